//! The ground that is covered under several drives, square by square. The square with most area in doubt is quartered.
//!
//! Each square keeps the boxes of poses that may reach it. From above, it counts as far as they can reach along one
//! direction. From below, it counts where it lies under the piece in one good pose. Along a smooth boundary both are
//! off by second order. Floats choose the direction and the pose, and a poor choice only loosens a bound.

use std::collections::{BinaryHeap, VecDeque};
use std::f64::consts::SQRT_2;

use smallvec::{SmallVec, smallvec};

use super::footprint::{Footprint, clipped};
use super::stride::{MOST_SHRINK, Motion, Play, Stride, place};
use super::{Allowance, SweptArea};
use crate::geometry::shapes::plane::{Point, dot, norm, scale, sub, unit};
use crate::geometry::space::greatest;
use crate::math::Taylor;

/// Curves are followed to this share of the size.
const ACCURACY: f64 = 1e-5;
/// While a square has few boxes, each is halved that moves a corner by so many of its half sides.
const TRAVEL: f64 = 4.0;
const FEW_BOXES: usize = 16;
/// So is one that reaches this share of a half side further than a real pose does, so many times at most.
const CLOSE: f64 = 0.01;
const MOST_HALVINGS: usize = 24;
/// The boxes in which a pose is looked for, and the sweeps over the drives that this takes.
const TRIED_BOXES: usize = 3;
const SWEEPS: usize = 3;
/// Keeps a drive that hardly moves a point from running to its end.
const DAMPING: f64 = 1e-4;
/// So many corners are each followed on their own.
const FEW_CORNERS: usize = 8;
/// A pose is moved until the square's centre is so many half sides deep in the piece, if it can be.
const DEPTH: f64 = 1.5;
/// What halving a box, and looking at so many corners, cost beside one step of work.
const HALVING_WORK: u64 = 20;
const CORNERS_PER_WORK: usize = 8;
/// The poses found cover too little. Bounds within this share of each other give a better estimate.
const NEAR: f64 = 0.05;
/// Covers the rounding of all the squares' areas, as a share of the size squared.
const AREA_ROUNDING: f64 = 1e-11;

/// One convex piece over one cell. Its points are offsets from the origin of its frame at the centre of the cell.
struct Piece<'a> {
    stride: &'a Stride<'a>,
    corners: Vec<Point>,
    centre: Point,
    radius: f64,
    /// How far its farthest point is from that origin.
    offset: f64,
    /// No build reaches further beyond `radius` from where the polynomials put the corners.
    error: f64,
    /// The outward normal of each side, and how far the piece reaches along that as the polynomials turn it.
    sides: Vec<(Point, f64)>,
    /// A polygon that every build covers wherever the polynomials put it, and one with about the nominal area.
    inner: Vec<Point>,
    middle: Vec<Point>,
}

/// A piece over a part of its cell, as a linear motion and a bound on the rest.
struct Poses {
    piece: usize,
    part: SmallVec<[(f64, f64); 4]>,
    at: Motion<f64>,
    slopes: SmallVec<[Motion<f64>; 2]>,
    /// For each corner, or one for them all if they are many.
    strays: SmallVec<[Stray; 4]>,
    bend: Play,
    /// For each axis, where its two halves are kept once they have been made.
    halves: SmallVec<[Option<usize>; 4]>,
}

/// How far a point departs from the linear motion, how far it moves, and the axis that moves it furthest.
#[derive(Clone, Copy)]
struct Stray {
    bend: f64,
    travel: f64,
    axis: usize,
}

struct Square {
    centre: Point,
    half: f64,
    boxes: Vec<usize>,
    area: SweptArea,
}

struct Quadtree<'a> {
    pieces: Vec<Piece<'a>>,
    boxes: Vec<Poses>,
    work: u64,
}

/// All of the ground lies within `half` of `centre`, along x and along y.
pub fn swept_area(strides: &[Stride], centre: Point, half: f64, gap: f64, allowance: Allowance) -> SweptArea {
    let pieces: Vec<Piece> = strides.iter().flat_map(|stride| Piece::all(stride, ACCURACY * half)).collect();
    let whole =
        |(index, piece): (usize, &Piece)| Poses::new(index, piece, vec![(0.0, 1.0); piece.stride.moving].into());
    let mut tree = Quadtree { boxes: pieces.iter().enumerate().map(whole).collect(), pieces, work: 0 };
    let mut squares = vec![tree.square(centre, half, &Vec::from_iter(0..tree.boxes.len()))];
    // The bits of a float that is not negative sort as it does.
    let doubt = |square: &Square| (square.area.upper - square.area.lower).max(0.0);
    let (mut waiting, mut total) = (BinaryHeap::from([(doubt(&squares[0]).to_bits(), 0)]), squares[0].area);
    while total.upper - total.lower > gap * total.lower && tree.work < allowance.work && (allowance.goes_on)() {
        let Some((_, index)) = waiting.pop() else { break };
        let old = &mut squares[index];
        let (boxes, centre, half) = (std::mem::take(&mut old.boxes), old.centre, 0.5 * old.half);
        total = total.plus(-1.0, std::mem::take(&mut old.area));
        for [x, y] in corners(half) {
            let square = tree.square([centre[0] + x, centre[1] + y], half, &boxes);
            total = total.plus(1.0, square.area);
            waiting.extend((doubt(&square) > 0.0).then(|| (doubt(&square).to_bits(), squares.len())));
            squares.push(square);
        }
    }
    let total = squares.iter().fold(SweptArea::default(), |total, square| total.plus(1.0, square.area));
    let rounding = half * half * (AREA_ROUNDING + 4.0 * f64::EPSILON * squares.len() as f64);
    let (lower, upper) = ((total.lower - rounding).max(0.0), total.upper + rounding);
    let is_close = total.upper - total.lower <= NEAR * total.lower;
    SweptArea {
        lower,
        estimate: if is_close {
            total.estimate.max(0.5 * (lower + upper))
        } else {
            total.estimate.max(lower).min(upper)
        },
        upper,
    }
}

impl SweptArea {
    fn plus(self, sign: f64, other: Self) -> Self {
        let sum = |part: fn(Self) -> f64| part(self) + sign * part(other);
        Self { lower: sum(|it| it.lower), estimate: sum(|it| it.estimate), upper: sum(|it| it.upper) }
    }
}

impl<'a> Piece<'a> {
    fn all(stride: &'a Stride<'a>, accuracy: f64) -> Vec<Self> {
        let (origin, shrink) = (stride.origin(), stride.shrink(Play::default()));
        let offsets = |points: &[Point]| Vec::from_iter(points.iter().map(|&point| sub(point, origin)));
        let piece = |core| {
            let print = Footprint::new(&core, accuracy);
            let (offset, corners) = (print.offset_from(origin), offsets(&print.corners));
            let error = stride.error(&core, offset);
            let inner = if shrink < MOST_SHRINK { print.within(error / (1.0 - shrink)) } else { Vec::new() };
            let centre = scale(1.0 / corners.len() as f64, [0, 1].map(|k| corners.iter().map(|it| it[k]).sum()));
            let (inner, middle) = (offsets(&inner), offsets(&print.within(0.0)));
            let error = error + print.sag;
            // The polynomials are a rotation only to within `shrink`.
            let slack = print.radius + (1.0 + shrink) * error + shrink * (2.0 + shrink) * offset;
            let side = |(&a, &b): (&Point, &Point)| {
                let normal = unit([b[1] - a[1], a[0] - b[0]]);
                (normal, corners.iter().map(|&corner| dot(normal, corner)).fold(f64::NEG_INFINITY, f64::max) + slack)
            };
            let ends = corners.iter().zip(corners.iter().cycle().skip(1));
            let sides = ends.map(side).filter(|it| it.1.is_finite() && corners.len() <= FEW_CORNERS).collect();
            Self { stride, corners, centre, radius: print.radius, offset, error, sides, inner, middle }
        };
        stride.cores().into_iter().filter(|core| !core.points.is_empty()).map(piece).collect()
    }

    /// The point of its core that is nearest a place, if it moves rigidly.
    fn nearest(&self, at: &Motion<f64>, target: Point) -> Point {
        let away = sub(target, [at[0][3], at[1][3]]);
        let own = [0, 1].map(|column| dot([at[0][column], at[1][column]], away));
        let (mut best, mut is_inside) = ((f64::INFINITY, self.corners[0]), self.corners.len() > 2);
        for (&a, &b) in self.corners.iter().zip(self.corners.iter().cycle().skip(1)) {
            let (side, reach) = (sub(b, a), sub(own, a));
            let foot =
                sub(a, scale(-(dot(reach, side) / dot(side, side).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0), side));
            let distance = dot(sub(own, foot), sub(own, foot));
            best = if distance < best.0 { (distance, foot) } else { best };
            is_inside &= side[0] * reach[1] >= side[1] * reach[0];
        }
        if is_inside { own } else { best.1 }
    }

    /// The same, moved inward until it is about `depth` from the outline.
    fn deep_point(&self, at: &Motion<f64>, target: Point, depth: f64) -> Point {
        let nearest = self.nearest(at, target);
        let outward = sub(nearest, self.centre);
        let mut share = 1.0f64;
        for (&a, &b) in self.corners.iter().zip(self.corners.iter().cycle().skip(1)).filter(|_| self.corners.len() > 2)
        {
            let normal = unit([b[1] - a[1], a[0] - b[0]]);
            let room = dot(normal, sub(a, self.centre)) - (depth - self.radius).max(0.0);
            share = if dot(normal, outward) > 0.0 { share.min(room.max(0.0) / dot(normal, outward)) } else { share };
        }
        sub(self.centre, scale(-share, outward))
    }
}

impl Poses {
    fn new(index: usize, piece: &Piece, part: SmallVec<[(f64, f64); 4]>) -> Self {
        let (stride, axes) = (piece.stride, 0..part.len());
        let motion = stride.over(&part);
        let map = |of: &dyn Fn(&Taylor) -> f64| motion.each_ref().map(|row| row.each_ref().map(of));
        let stray = |motion: &Motion<Taylor>, offset: f64| {
            let travel = |axis: usize| Play::of(motion, |entry| entry.dependence(axis)).at(offset);
            let axis = axes.clone().max_by(|&a, &b| travel(a).total_cmp(&travel(b))).unwrap_or(0);
            Stray { bend: stride.bend(motion).at(offset), travel: axes.clone().map(travel).sum(), axis }
        };
        // A corner on a joint's axis stays still however far that turns.
        let of_corner = |&[x, y]: &Point| {
            let mut own = motion.clone();
            for [a, b, _, place] in &mut own {
                place.add_scaled(x, a);
                place.add_scaled(y, b);
            }
            stray(&own, 0.0)
        };
        Self {
            piece: index,
            at: map(&Taylor::centre),
            slopes: axes.clone().map(|axis| map(&|entry| entry.slope(axis))).collect(),
            strays: match piece.corners.len() {
                0..=FEW_CORNERS => piece.corners.iter().map(of_corner).collect(),
                _ => smallvec![stray(&motion, piece.offset)],
            },
            bend: stride.bend(&motion),
            halves: smallvec![None; part.len()],
            part,
        }
    }

    /// Within a square, no pose and no build reaches further past the centre along a unit direction. Also tells of the
    /// corner that reaches furthest.
    fn reach(&self, piece: &Piece, square: &Square, way: Point) -> (f64, Stray) {
        let height = |(&corner, &stray): (&Point, &Stray)| {
            let swing: f64 = self.slopes.iter().map(|slope| dot(way, place(slope, corner)).abs()).sum();
            let height =
                dot(way, sub(place(&self.at, corner), square.centre)) + swing + stray.bend + piece.radius + piece.error;
            (if height.is_nan() { f64::INFINITY } else { height }, stray)
        };
        let heights = piece.corners.iter().zip(self.strays.iter().cycle()).map(height);
        let (reach, stray) = greatest(heights, |it| it.0).expect("a piece has a corner");
        (self.reach_of_side(piece, square, way).map_or(reach, |own| own.min(reach)), stray)
    }

    /// The same by the side that faces that way, whose normal turns with it. So its far end does not count, though a
    /// slight turn swings that a long way.
    fn reach_of_side(&self, piece: &Piece, square: &Square, way: Point) -> Option<f64> {
        let turned = |motion: &Motion<f64>, [x, y]: Point| motion.map(|row| row[0] * x + row[1] * y);
        let &(side, support) = greatest(&piece.sides, |it| dot(turned(&self.at, it.0), way))?;
        let (normal, away) = (turned(&self.at, side), sub(square.centre, place(&self.at, [0.0; 2])));
        let (mut turn, mut shift) = (self.bend.turn, self.bend.shift);
        let mut reach = support - dot(normal, away) + turn * norm(away) + shift * norm(normal);
        for slope in &self.slopes {
            let (turning, shifting) = (turned(slope, side), place(slope, [0.0; 2]));
            reach += (dot(turning, away) - dot(normal, shifting)).abs();
            (turn, shift) = (turn + norm(turning), shift + norm(shifting));
        }
        let share = dot(way, normal).max(0.0);
        let aside = sub(way, scale(share, normal));
        Some(share * (reach + turn * (SQRT_2 * square.half + shift)) + square.half * (aside[0].abs() + aside[1].abs()))
    }

    /// A pose in which the piece lies well over a place, and the way in which the place is from it.
    fn toward(&self, piece: &Piece, target: Point, depth: f64) -> (Motion<f64>, Point) {
        let (mut at, mut miss, mut steps) = (self.at, [0.0; 2], vec![0.0f64; self.part.len()]);
        for _ in 0..SWEEPS {
            let point = piece.deep_point(&at, target, depth);
            miss = sub(target, place(&at, point));
            for (slope, step) in self.slopes.iter().zip(&mut steps) {
                let velocity = place(slope, point);
                let change = dot(velocity, miss) / (dot(velocity, velocity) + DAMPING * depth * depth);
                let change = change.max(-1.0 - *step).min(1.0 - *step);
                (*step, miss) = (*step + change, sub(miss, scale(change, velocity)));
            }
            let coordinate = |(&(centre, half), step): (&(f64, f64), &f64)| (centre + half * step).clamp(-1.0, 1.0);
            at = piece.stride.at(self.part.iter().zip(&steps).map(coordinate).collect());
        }
        (at, miss)
    }
}

impl Quadtree<'_> {
    fn halves(&mut self, index: usize, axis: usize) -> usize {
        if let Some(first) = self.boxes[index].halves[axis] {
            return first;
        }
        let (first, &Poses { piece, ref part, .. }) = (self.boxes.len(), &self.boxes[index]);
        let halves = [-0.5, 0.5].map(|side| {
            let mut half = part.clone();
            half[axis] = (part[axis].0 + side * part[axis].1, 0.5 * part[axis].1);
            Poses::new(piece, &self.pieces[piece], half)
        });
        self.boxes.extend(halves);
        self.work += HALVING_WORK * (1 + self.pieces[piece].stride.terms() / CORNERS_PER_WORK) as u64;
        *self.boxes[index].halves[axis].insert(first)
    }

    /// How far a square's centre is from the piece in the middle of a box. `None` if no pose of it reaches the square.
    fn distance(&mut self, index: usize, square: &Square) -> Option<(f64, Stray)> {
        let (poses, piece) = (&self.boxes[index], &self.pieces[self.boxes[index].piece]);
        self.work += 2 + (piece.corners.len() / CORNERS_PER_WORK) as u64;
        let miss = sub(square.centre, place(&poses.at, piece.nearest(&poses.at, square.centre)));
        let (way, distance) = (unit(miss), norm(miss) - piece.radius);
        let (reach, stray) = poses.reach(piece, square, way);
        // Where the centre is in the core, there is no way, and the comparison fails.
        let is_clear = reach < -square.half * (way[0].abs() + way[1].abs());
        (!is_clear).then_some((distance, stray))
    }

    /// The halves of a box, if it moves a corner far beside the size of a square.
    fn split(&mut self, index: usize, stray: Stray, half: f64) -> Option<[usize; 2]> {
        let is_wide = stray.travel > half.max(self.pieces[self.boxes[index].piece].error);
        is_wide.then(|| self.halves(index, stray.axis)).map(|first| [first, first + 1])
    }

    /// Gives a square those of some boxes, or of their parts, that may reach it. The nearest comes first.
    fn gather(&mut self, square: &mut Square, boxes: &[usize]) {
        let (mut waiting, mut kept) = (VecDeque::from(boxes.to_vec()), Vec::new());
        while let Some(index) = waiting.pop_front() {
            let Some((distance, stray)) = self.distance(index, square) else { continue };
            let has_room = waiting.len() + kept.len() < FEW_BOXES;
            match has_room.then(|| self.split(index, stray, TRAVEL * square.half)).flatten() {
                Some(halves) => waiting.extend(halves),
                None => kept.push((distance, index)),
            }
        }
        kept.sort_by(|a, b| a.0.total_cmp(&b.0));
        square.boxes = kept.into_iter().map(|it| it.1).collect();
    }

    /// How far a square's boxes reach past its centre along a way, and which does. While that is more than `enough`,
    /// the farthest is halved.
    fn farthest(&mut self, square: &mut Square, way: Point, enough: f64) -> Option<(f64, usize)> {
        let reach = |tree: &Self, index: usize| {
            let (reach, stray) = tree.boxes[index].reach(&tree.pieces[tree.boxes[index].piece], square, way);
            (reach, stray, index)
        };
        let mut reaches = Vec::from_iter(square.boxes.iter().map(|&index| reach(self, index)));
        self.work += reaches.len() as u64;
        let top = |reaches: &[(f64, Stray, usize)]| greatest(0..reaches.len(), |&it| reaches[it].0);
        for _ in 0..MOST_HALVINGS {
            let Some(worst) = top(&reaches).filter(|&it| reaches[it].0 > enough) else { break };
            let Some(halves) = self.split(reaches[worst].2, reaches[worst].1, square.half) else { break };
            reaches.swap_remove(worst);
            for half in halves {
                reaches.extend(self.distance(half, square).map(|_| reach(self, half)));
            }
        }
        square.boxes = reaches.iter().map(|it| it.2).collect();
        top(&reaches).map(|it| (reaches[it].0, reaches[it].2))
    }

    fn square(&mut self, centre: Point, half: f64, boxes: &[usize]) -> Square {
        let full = 4.0 * half * half;
        let mut square = Square { centre, half, boxes: Vec::new(), area: SweptArea::default() };
        self.gather(&mut square, boxes);
        let (mut area, mut next) = (SweptArea { upper: full, ..square.area }, square.boxes.first().copied());
        for _ in 0..TRIED_BOXES {
            let Some(poses) = next.take().map(|index| &self.boxes[index]) else { break };
            let piece = &self.pieces[poses.piece];
            let (at, miss) = poses.toward(piece, centre, DEPTH * half + piece.error);
            let under = |polygon: &[Point]| overlap(polygon.iter().map(|&it| sub(place(&at, it), centre)), half);
            self.work += (SWEEPS * (2 + piece.corners.len()) + piece.inner.len() / CORNERS_PER_WORK) as u64;
            area.lower = area.lower.max(under(&piece.inner));
            if area.lower == full {
                return Square { boxes: Vec::new(), area: SweptArea { estimate: full, ..area }, ..square };
            }
            area.estimate = area.estimate.max(under(&piece.middle));
            let Some(way) = Some(unit(miss)).filter(|&way| norm(way).is_normal()) else { break };
            let heights = piece.corners.iter().map(|&corner| dot(way, sub(place(&at, corner), centre)));
            let below = |reach: f64| area_of(&clipped(&corners(half), |point| reach - dot(way, point)));
            let reached = heights.fold(f64::NEG_INFINITY, f64::max) + piece.radius;
            // A sharp corner leaves so much of the square bare that a close bound from above would gain little.
            let bare = 0.25 * (below(reached) - area.lower) / half;
            let enough = reached + 2.0 * piece.error + bare.max(CLOSE * half);
            let Some((reach, index)) = self.farthest(&mut square, way, enough) else { break };
            if reach.is_finite() {
                area.upper = area.upper.min(below(reach));
            }
            next = (reach > enough).then_some(index);
        }
        Square { area: if square.boxes.is_empty() { SweptArea::default() } else { area }, ..square }
    }
}

/// Of a square about the origin, anticlockwise.
fn corners(half: f64) -> [Point; 4] {
    [[-half, -half], [half, -half], [half, half], [-half, half]]
}

fn area_of(ring: &[Point]) -> f64 {
    let sides = ring.iter().zip(ring.iter().cycle().skip(1));
    0.5 * sides.map(|(a, b)| a[0] * b[1] - a[1] * b[0]).sum::<f64>()
}

/// The area that an anticlockwise convex polygon shares with a square about the origin.
fn overlap(polygon: impl Iterator<Item = Point>, half: f64) -> f64 {
    let (polygon, mut shared) = (Vec::from_iter(polygon), corners(half).to_vec());
    if polygon.len() < 3 || polygon.as_flattened().iter().any(|it| !it.is_finite()) {
        return 0.0;
    }
    for (&a, &b) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let inward = [a[1] - b[1], b[0] - a[0]];
        if -dot(inward, a) < half * (inward[0].abs() + inward[1].abs()) {
            shared = clipped(&shared, |point| dot(inward, sub(point, a)));
        }
    }
    // Rounding can collapse a polygon, whose sides then cut nothing off.
    area_of(&shared).min(area_of(&polygon)).max(0.0)
}
