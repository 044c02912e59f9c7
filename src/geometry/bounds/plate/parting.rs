//! Finds, in floats, where two plates are nearest or overlap least deeply. No bound rests on its being right.
//!
//! Every edge is tried against every corner, which suits convex outlines of few corners.

use super::{LANES, MOST_CORNERS, Plate, Plates, Still, lesser};
use crate::geometry::shapes::plane::{Point, dot, norm, scale, sub, unit};

/// An edge of one side, the corner of the other that is lowest over it, and the height of that.
#[derive(Clone, Copy)]
pub struct Face {
    pub side: usize,
    pub edge: usize,
    pub corner: usize,
    pub height: f64,
}

pub enum Parting {
    Face(Face),
    /// With the unit direction from the first to the second.
    Corners([usize; 2], Point),
}

impl Still {
    /// Another frame, as seen in this one.
    fn view_of(&self, other: &Self) -> Self {
        Self { origin: self.turned_back(sub(other.origin, self.origin)), axis: self.turned_back(other.axis) }
    }
}

impl Plate {
    /// The edge over which the lowest of some points is highest, and that height.
    fn best_edge(&self, points: &[Point]) -> (usize, f64) {
        let mut best = (0, f64::NEG_INFINITY);
        for (first, group) in (0..).step_by(LANES).zip(&self.groups) {
            let mut least = [f64::INFINITY; LANES];
            for &[x, y] in points {
                for (lane, least) in least.iter_mut().enumerate() {
                    *least = lesser(*least, x * group.normals[0][lane] + y * group.normals[1][lane]);
                }
            }
            for (lane, least) in least.into_iter().enumerate() {
                let height = least - group.offsets[lane];
                best = if height > best.1 { (first + lane, height) } else { best };
            }
        }
        best
    }

    /// The corner that is nearest to any of some points.
    fn nearest_corner(&self, points: &[Point]) -> usize {
        let mut best = (0, f64::INFINITY);
        for (first, group) in (0..).step_by(LANES).zip(&self.groups) {
            let mut least = [f64::INFINITY; LANES];
            for &point in points {
                for (lane, least) in least.iter_mut().enumerate() {
                    let chord = sub(point, [group.corners[0][lane], group.corners[1][lane]]);
                    *least = lesser(*least, dot(chord, chord));
                }
            }
            for (lane, least) in least.into_iter().enumerate() {
                best = if least < best.1 { (first + lane, least) } else { best };
            }
        }
        best.0
    }
}

impl Plates<'_> {
    /// For the plates in these frames. `None` for two single points in one place.
    pub(super) fn parting(&self, frames: [&Still; 2]) -> Option<Parting> {
        let plates = [&*self.0[0].plate, &*self.0[1].plate];
        let views = [frames[0].view_of(frames[1]), frames[1].view_of(frames[0])];
        let mut room = [[[0.0; 2]; MOST_CORNERS]; 2];
        for side in 0..2 {
            let corners = room[side].iter_mut().zip(&plates[1 - side].corners);
            corners.for_each(|(seen, &corner)| *seen = views[side].placed(corner));
        }
        let seen = |side: usize| &room[side][..plates[1 - side].corners.len()];
        let (first, second) = (plates[0].best_edge(seen(0)), plates[1].best_edge(seen(1)));
        let (side, (edge, height)) = if first.1 >= second.1 { (0, first) } else { (1, second) };
        let face = plates[side].normals.get(edge).map(|&normal| Face {
            side,
            edge,
            corner: plates[1 - side].lowest_along(views[side].turned_back(normal)),
            height,
        });
        let is_over_edge = |face: Face| {
            let (own, corner) = (&plates[side].corners, seen(side)[face.corner]);
            let (from, to) = (own[edge], *own.get(edge + 1).unwrap_or(&own[0]));
            dot(sub(to, from), sub(corner, from)) >= 0.0 && dot(sub(to, from), sub(corner, to)) <= 0.0
        };
        if let Some(face) = face.filter(|&face| height < -self.noise() || is_over_edge(face)) {
            return Some(Parting::Face(face));
        }
        let a = plates[0].nearest_corner(seen(0));
        let b = plates[1].nearest_corner(&seen(1)[a..=a]);
        let chord = sub(seen(0)[b], plates[0].corners[a]);
        let way = unit(chord);
        let space = || {
            dot(way, views[0].origin)
                + plates[1].least_along(views[0].turned_back(way))
                + plates[0].least_along(scale(-1.0, way))
        };
        match norm(chord) > self.noise() && space() > height {
            true => Some(Parting::Corners([a, b], unit(frames[0].turned(way)))),
            false => face.map(Parting::Face),
        }
    }
}
