//! Bounds on the gap between two plates that hold all over the box.
//!
//! Floats choose an edge or two corners at the centre of the box, and the distance from those is enclosed.

use super::parting::{Face, Parting};
use super::{Lying, Plates, Still};
use crate::geometry::bounds::moving::{Number, bound, highest, lowest, or_crude};
use crate::geometry::bounds::ridge::{level_mean, worst_corner};
use crate::geometry::shapes::plane::{Point, dot, norm, scale, sub, unit};
use crate::geometry::space::ROUNDING;
use crate::math::Taylor;

type Chord = [Taylor; 2];

/// The sign of the way from the first plate to the second, as it leaves each.
const OUTWARD: [f64; 2] = [1.0, -1.0];

/// Terms that are within this many roundings of the crude bound are as good, and keep their slopes.
const TIE: f64 = 10.0;

fn length([x, y]: &Chord) -> Taylor {
    (&x.square() + &y.square()).sqrt()
}

impl Plates<'_> {
    fn radius(&self) -> f64 {
        self.0[0].plate.radius + self.0[1].plate.radius
    }

    pub fn noise(&self) -> f64 {
        self.0[0].noise + self.0[1].noise
    }

    /// How far the vector between two corners can change along x and y.
    fn play(&self) -> Point {
        [self.0[0].play[0] + self.0[1].play[0], self.0[0].play[1] + self.0[1].play[1]]
    }

    fn parting_at_centre(&self) -> Option<Parting> {
        self.parting([&self.0[0].centre, &self.0[1].centre])
    }

    /// A number that the gap exceeds.
    pub fn crude_floor(&self) -> f64 {
        self.parting_at_centre().map_or(f64::NEG_INFINITY, |parting| self.crude_floor_by(&parting))
    }

    fn crude_floor_by(&self, parting: &Parting) -> f64 {
        let way = match *parting {
            Parting::Corners(_, way) => way,
            Parting::Face(Face { side, edge, .. }) => {
                scale(OUTWARD[side], unit(self.0[side].centre.turned(self.0[side].plate.normals[edge])))
            }
        };
        let space = self.0[1].least_along(way) + self.0[0].least_along(scale(-1.0, way));
        space - dot([way[0].abs(), way[1].abs()], self.play()) * (1.0 + ROUNDING) - self.radius()
    }

    /// From a corner of one side to a corner of the other.
    fn chord(&self, side: usize, from: usize, to: usize) -> Chord {
        let (own, other) = (self.0[side], self.0[1 - side]);
        let part = |k: usize| {
            let mut sum = &other.origin[k] - &own.origin[k];
            own.add_turned(&mut sum, scale(-1.0, own.plate.corners[from]), k);
            other.add_turned(&mut sum, other.plate.corners[to], k);
            sum
        };
        [part(0), part(1)]
    }

    /// The product of a chord with a vector that is given in one side's frame.
    fn along(&self, side: usize, local: Point, chord: &Chord) -> Taylor {
        let mut sum = Taylor::constant(0.0);
        for (k, part) in chord.iter().enumerate() {
            let mut factor = Taylor::constant(0.0);
            self.0[side].add_turned(&mut factor, local, k);
            sum.add_product(&factor, part);
        }
        sum
    }

    /// From a length between the polygons to one between the plates. Frames and normals are unit only to rounding.
    fn finished(&self, term: Taylor) -> Taylor {
        let rounding = self.noise() + 2.0 * ROUNDING * term.magnitude();
        term.offset(-self.radius()).widen(rounding)
    }

    /// Terms whose least is at most the gap. Above `enough`, a crude constant does.
    pub fn floor(&self, enough: f64) -> Option<Vec<Taylor>> {
        let parting = self.parting_at_centre()?;
        let crude = self.crude_floor_by(&parting);
        if crude > enough {
            return Some(vec![bound(crude)]);
        }
        let terms = match parting {
            Parting::Face(face) => self.floor_over(face, enough),
            Parting::Corners(ends, way) => {
                let chord = self.chord(0, ends[0], ends[1]);
                match (0..2).find(|&side| self.can_be_passed(side, ends[side], &chord)) {
                    None => vec![self.finished(length(&chord))],
                    Some(side) => self.spaces(side, unit(self.0[side].centre.turned_back(scale(OUTWARD[side], way)))),
                }
            }
        };
        Some(if lowest(&terms) >= crude - TIE * self.noise() { terms } else { or_crude(&terms, crude) })
    }

    /// Terms whose least is the space between the shadows on a direction that turns with one side.
    fn spaces(&self, side: usize, local: Point) -> Vec<Taylor> {
        let (own, other) = (self.0[side], self.0[1 - side]);
        let (top, seen) =
            (own.plate.lowest_along(scale(-1.0, local)), other.centre.turned_back(own.centre.turned(local)));
        let (corners, turn) = (&other.plate.corners, own.turn + other.turn * (1.0 + own.turn));
        let lead = corners[other.plate.lowest_along(seen)];
        let can_lead = |&corner: &usize| {
            let step = sub(corners[corner], lead);
            dot(seen, step) <= turn * norm(step) + other.noise
        };
        let term = |corner: usize| self.finished(self.along(side, local, &self.chord(side, top, corner)));
        (0..corners.len()).filter(can_lead).map(term).collect()
    }

    /// Whether a neighbour may come to reach further along a chord than the corner at its end.
    fn can_be_passed(&self, side: usize, end: usize, chord: &Chord) -> bool {
        let (own, still) = (self.0[side], [chord[0].centre(), chord[1].centre()]);
        let (corners, slip) = (&own.plate.corners, own.turn * norm(still) + norm(self.play()));
        let can_pass = |other: usize| {
            let step = scale(OUTWARD[side], sub(corners[other % corners.len()], corners[end]));
            dot(still, own.centre.turned(step)) + (slip + self.noise()) * norm(step) > 0.0
                && self.along(side, step, chord).range().hi > 0.0
        };
        corners.len() > 1 && (can_pass(end + 1) || can_pass(end + corners.len() - 1))
    }

    fn floor_over(&self, face: Face, enough: f64) -> Vec<Taylor> {
        let over = |face: Face| self.spaces(face.side, self.0[face.side].plate.normals[face.edge]);
        let terms = over(face);
        // The other way out is the best one at the corner of the box where this one is worst.
        let across_ridge = || {
            let corner =
                (face.height < norm(self.play()) && lowest(&terms) <= enough).then(|| worst_corner(&terms))??;
            let at = |[x, y]: &[Taylor; 2]| [x.value_at(&corner), y.value_at(&corner)];
            let still = |lying: &Lying| Still { origin: at(&lying.origin), axis: at(&lying.axis) };
            let Parting::Face(other) = self.parting([&still(self.0[0]), &still(self.0[1])])? else { return None };
            ((other.side, other.edge) != (face.side, face.edge)).then(|| level_mean(&terms, &over(other)))?
        };
        across_ridge().unwrap_or(terms)
    }

    /// Terms whose greatest is at least the gap, unless the parts that meet may change.
    pub fn ceiling(&self) -> Option<Vec<Taylor>> {
        let terms = match self.parting_at_centre()? {
            Parting::Corners([a, b], _) => vec![length(&self.chord(0, a, b))],
            Parting::Face(face) => self.ceiling_over(face)?,
        };
        Some(terms.into_iter().map(|term| self.finished(term)).collect())
    }

    fn height(&self, side: usize, edge: usize, corner: usize) -> Taylor {
        self.along(side, self.0[side].plate.normals[edge], &self.chord(side, edge, corner))
    }

    /// A corner over an edge is no further off than its height. Where all heights are negative, the greatest is the gap.
    fn ceiling_over(&self, face: Face) -> Option<Vec<Taylor>> {
        let height = self.height(face.side, face.edge, face.corner);
        let (range, stays_over_edge) = (height.range(), self.stays_over_edge(face));
        if range.lo > 0.0 || !stays_over_edge && range.hi >= -self.noise() {
            return stays_over_edge.then(|| vec![height]);
        }
        let (mut terms, play) = (Vec::new(), norm(self.play()));
        for side in 0..2 {
            let (own, other) = (self.0[side], self.0[1 - side]);
            for (edge, &normal) in own.plate.normals.iter().enumerate() {
                let normal = own.centre.turned(normal);
                let corner = other.plate.lowest_along(other.centre.turned_back(normal));
                let lever = sub(other.corner(corner), own.corner(edge));
                let most = dot(normal, lever) + (own.turn * norm(lever) + play) * (1.0 + ROUNDING);
                if most >= range.lo - self.noise() && (side, edge) != (face.side, face.edge) {
                    terms.push(self.height(side, edge, corner));
                }
            }
        }
        (highest(&terms) < -self.noise()).then_some(())?;
        terms.push(height);
        Some(terms)
    }

    /// Whether the foot of a face's corner never leaves its edge.
    fn stays_over_edge(&self, face: Face) -> bool {
        let (own, corner) = (self.0[face.side], self.0[1 - face.side].corner(face.corner));
        let is_past = |from: usize, to: usize| {
            let (step, lever) = (sub(own.plate.corners[to], own.plate.corners[from]), sub(corner, own.corner(from)));
            let slip = (own.turn * norm(lever) + norm(self.play())) * (1.0 + ROUNDING);
            dot(own.centre.turned(step), lever) >= slip * norm(step)
        };
        let next = (face.edge + 1) % own.plate.corners.len();
        is_past(face.edge, next) && is_past(next, face.edge)
    }
}
