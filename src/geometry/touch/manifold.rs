//! Where two convex pieces press on each other: the shortest way to part them, and the corners of what they share.
//!
//! The way is the best of a few directions, each judged by the two support functions. The corners come of clipping one
//! face by the other. Each has a share by its outer angle, so the whole changes smoothly as corners come and go.

use std::f64::consts::TAU;

use smallvec::SmallVec;

use super::polytope::{Polytope, Ring};
use crate::geometry::frames::{self, Pose};
use crate::geometry::space::{Vector, add, combine, cross, dot, norm, reject, scale, sub, unit};
use crate::geometry::{Form, Placed, contact};

/// With more pairs of directions of edges, GJK and EPA propose one.
const MOST_CROSSINGS: usize = 400;
/// The cosine of 2°. A face that is tilted by more has no second corner that matters.
const FACING: f64 = 0.9994;
/// The shares of the smaller piece's size that are rounding, and by which a face is widened so that a flush one is within it.
const ROUNDING: f64 = 1e-10;
const FLUSH: f64 = 1e-7;
/// Edges at a smaller angle have no one crossing.
const PARALLEL: f64 = 1e-6;
/// Within this many depths, another way to part two pieces may be the shorter.
const NEAR: f64 = 10.0;

#[derive(Clone, Copy)]
pub struct Posed<'a> {
    pub piece: &'a Polytope,
    pub pose: &'a Pose,
}

/// A unit direction from the first piece to the second, and the space between their shadows on it.
#[derive(Clone, Copy)]
pub struct Axis {
    pub normal: Vector,
    pub gap: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Point {
    /// Halfway between the two surfaces.
    pub at: Vector,
    pub normal: Vector,
    pub depth: f64,
    pub share: f64,
}

pub type Points = SmallVec<[Point; 8]>;

impl Posed<'_> {
    pub fn inward(&self, direction: Vector) -> Vector {
        self.pose.axes.map(|axis| dot(axis, direction))
    }

    fn outward(&self, local: Vector) -> Vector {
        combine(&self.pose.axes, local)
    }

    pub fn placed(&self, local: Vector) -> Vector {
        frames::point_from(self.pose, local)
    }

    pub fn reach(&self, direction: Vector) -> f64 {
        dot(direction, self.pose.origin) + self.piece.reach(self.inward(direction))
    }

    fn ring(&self, direction: Vector, is_pressing: bool) -> Ring {
        let mut ring = self.piece.ring(self.inward(direction), is_pressing);
        ring.iter_mut().for_each(|corner| *corner = self.placed(*corner));
        ring
    }

    fn top_edge(&self, direction: Vector) -> [Vector; 2] {
        self.piece.top_edge(self.inward(direction)).map(|end| self.placed(end))
    }
}

fn along([from, to]: [Vector; 2], share: f64) -> Vector {
    add(from, scale(share, sub(to, from)))
}

pub fn nearest_on(edge: [Vector; 2], point: Vector) -> Vector {
    let way = sub(edge[1], edge[0]);
    along(edge, (dot(sub(point, edge[0]), way) / dot(way, way).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0))
}

/// The nearest points of two segments.
fn nearest(a: [Vector; 2], b: [Vector; 2]) -> [Vector; 2] {
    let (first, second) = (sub(a[1], a[0]), sub(b[1], b[0]));
    let square = cross(first, second);
    let share = dot(cross(sub(b[0], a[0]), second), square) / dot(square, square);
    let on_b = nearest_on(b, along(a, if share.is_finite() { share.clamp(0.0, 1.0) } else { 0.5 }));
    let on_a = nearest_on(a, on_b);
    [on_a, nearest_on(b, on_a)]
}

pub fn axis([a, b]: [Posed; 2], normal: Vector) -> Axis {
    Axis { normal, gap: -b.reach(scale(-1.0, normal)) - a.reach(normal) }
}

/// The normal of each face of the two.
pub fn face_axes(pair: [Posed; 2]) -> impl Iterator<Item = Axis> {
    [(pair[0], pair[1], 1.0), (pair[1], pair[0], -1.0)].into_iter().flat_map(|(own, other, way)| {
        own.piece.faces.iter().map(move |face| {
            let normal = own.outward(face.normal);
            let gap = -other.reach(scale(-1.0, normal)) - face.height - dot(normal, own.pose.origin);
            Axis { normal: scale(way, normal), gap }
        })
    })
}

/// The directions among which is the shortest way to part the two, best first. A face wins a tie.
pub fn axes(pair @ [a, b]: [Posed; 2]) -> SmallVec<[Axis; 32]> {
    let (mut axes, tie): (SmallVec<[Axis; 32]>, _) =
        (face_axes(pair).collect(), ROUNDING * a.piece.radius.min(b.piece.radius));
    let best = |axes: &[Axis]| axes.iter().fold(f64::NEG_INFINITY, |most, it| most.max(it.gap));
    let offer = |axes: &mut SmallVec<[Axis; 32]>, direction: Option<Vector>| {
        let Some(own) = direction.map(|normal| axis(pair, normal)) else { return };
        if axes.iter().all(|it| own.gap > it.gap + tie || dot(it.normal, own.normal) < FACING) {
            axes.push(own);
        }
    };
    let is_large = a.piece.ways.len() * b.piece.ways.len() > MOST_CROSSINGS;
    let between = sub(b.placed(b.piece.centre), a.placed(a.piece.centre));
    let seconds: SmallVec<[Vector; 8]> = b.piece.ways.iter().filter(|_| !is_large).map(|&way| b.outward(way)).collect();
    for first in a.piece.ways.iter().map(|&way| a.outward(way)) {
        for square in seconds.iter().map(|&second| cross(first, second)).filter(|&it| norm(it) > PARALLEL) {
            offer(&mut axes, unit(scale(dot(square, between).signum(), square)));
        }
    }
    if !is_large && (a.piece.is_round() || b.piece.is_round() || axes.is_empty()) {
        let edges = |it: Posed| -> SmallVec<[[Vector; 2]; 12]> {
            it.piece.edges.iter().map(|edge| edge.map(|end| it.placed(it.piece.corners[end]))).collect()
        };
        let (firsts, seconds) = (edges(a), edges(b));
        let chords = firsts.iter().flat_map(|&first| seconds.iter().map(move |&second| nearest(first, second)));
        let shortest = chords.map(|[from, to]| sub(to, from)).min_by(|&p, &q| dot(p, p).total_cmp(&dot(q, q)));
        offer(&mut axes, shortest.and_then(unit).or(Some([1.0, 0.0, 0.0])));
    }
    axes.sort_by(|p, q| q.gap.total_cmp(&p.gap));
    let has_rim = a.piece.disc + b.piece.disc > 0.0;
    // Where a second axis is nearly as shallow, one between the two may be shallower than both.
    let is_near_corner = axes.get(1).is_some_and(|second| second.gap > NEAR * axes[0].gap);
    let is_doubtful = || is_near_corner || !is_seated(pair, axes[0]) || !is_borne_out(pair, axes[0]);
    if best(&axes) < tie && (is_large || has_rim && is_doubtful()) {
        offer(&mut axes, proposed(pair));
        axes.sort_by(|p, q| q.gap.total_cmp(&p.gap));
    }
    axes
}

/// Whether they press at points that are far apart. What presses on one spot may part sooner over a rim.
fn is_seated(pair: [Posed; 2], axis: Axis) -> bool {
    let mut pressing = clipped(pair, axis.normal).into_iter().filter(|it| it.depth > 0.0);
    pressing.next().is_some_and(|first| pressing.any(|it| norm(sub(it.at, first.at)) > -NEAR * axis.gap))
}

/// Whether the surfaces lie as deep in each other, at one place, as their shadows on an axis do.
fn is_borne_out(pair: [Posed; 2], axis: Axis) -> bool {
    let flush = FLUSH * pair[0].piece.radius.min(pair[1].piece.radius);
    let [from, to] = witness(pair, axis.normal);
    norm(reject(sub(to, from), axis.normal)) < flush
        || clipped(pair, axis.normal).iter().any(|it| it.depth > -axis.gap - flush)
}

/// The normal that GJK and EPA find.
fn proposed(pair: [Posed; 2]) -> Option<Vector> {
    let [a, b] = pair.map(|it| {
        let (piece, frame) = it.piece.as_piece();
        (Form::Solid(vec![piece]), frames::frame_from(it.pose, &frame))
    });
    let found = contact(Placed { frame: &a.1, form: &a.0 }, Placed { frame: &b.1, form: &b.0 });
    unit(scale(found.gap.signum(), sub(found.on_b, found.on_a)))
}

/// The points of the two surfaces that face each other along a normal, if edges or corners meet there.
fn witness([a, b]: [Posed; 2], normal: Vector) -> [Vector; 2] {
    let [first, second] = [a.top_edge(normal), b.top_edge(scale(-1.0, normal))];
    let seen = |edge: [Vector; 2]| edge.map(|end| reject(end, normal));
    let height = |edge: [Vector; 2], ball: f64| scale(dot(edge[0], normal) + ball, normal);
    // An edge that falls away from the top meets only at its corner.
    let level = |edge: [Vector; 2]| {
        if dot(sub(edge[1], edge[0]), normal).abs() > PARALLEL * norm(sub(edge[1], edge[0])) {
            [edge[0]; 2]
        } else {
            edge
        }
    };
    let [on_a, on_b] = nearest(seen(level(first)), seen(level(second)));
    // A round end that is seen end on meets the other anywhere within its rim.
    let toward = |own: Posed, from: Vector, to: Vector| {
        let reach = own.piece.level_disc(own.inward(normal));
        along([from, to], (reach / norm(sub(to, from)).max(f64::MIN_POSITIVE)).min(1.0))
    };
    let on_a = toward(a, on_a, on_b);
    let on_b = toward(b, on_b, on_a);
    [add(on_a, height(first, a.piece.ball)), add(on_b, height(second, -b.piece.ball))]
}

/// What of a polygon, a segment or a point is no higher than zero.
fn cut(ring: &Ring, height: impl Fn(Vector) -> f64) -> Ring {
    let mut kept = Ring::new();
    for (index, &from) in ring.iter().enumerate() {
        let to = ring[(index + 1) % ring.len()];
        let (own, next) = (height(from), height(to));
        kept.extend((own <= 0.0).then_some(from));
        kept.extend(
            ((own <= 0.0) != (next <= 0.0) && (ring.len() > 2 || index == 0))
                .then(|| along([from, to], own / (own - next))),
        );
    }
    kept
}

/// Each corner's share of a whole turn. Corners that all but coincide are one.
fn with_shares(mut ring: Ring, least: f64) -> impl Iterator<Item = (Vector, f64)> {
    ring.dedup_by(|own, before| norm(sub(*own, *before)) < least);
    if ring.len() > 1 && norm(sub(ring[0], ring[ring.len() - 1])) < least {
        ring.pop();
    }
    (0..ring.len()).map(move |index| {
        let [before, own, after] = [ring.len() - 1, 0, 1].map(|step| ring[(index + step) % ring.len()]);
        let (from, to) = (sub(own, before), sub(after, own));
        (own, if ring.len() == 1 { 1.0 } else { libm::atan2(norm(cross(from, to)), dot(from, to)) / TAU })
    })
}

/// The corners of what presses on a face, or along an edge, that lies square to a normal.
fn clipped(pair: [Posed; 2], normal: Vector) -> Points {
    let (size, ways) = (pair[0].piece.radius.min(pair[1].piece.radius), [normal, scale(-1.0, normal)]);
    let faces = [0, 1]
        .map(|side| pair[side].piece.facing(pair[side].inward(ways[side])).map(|it| pair[side].outward(it.normal)));
    let squareness = |side: usize| faces[side].map_or(0.0, |face| dot(face, ways[side]));
    let pressed = usize::from(squareness(1) > squareness(0));
    let (own, other) = (pair[pressed], pair[1 - pressed]);
    let Some(outward) = faces[pressed].filter(|_| squareness(pressed) > FACING) else {
        return side_by_side(pair, normal);
    };
    let (border, mut ring) = (own.ring(outward, false), other.ring(scale(-1.0, outward), true));
    for (index, &from) in border.iter().enumerate() {
        let side = sub(border[(index + 1) % border.len()], from);
        let beyond = unit(if border.len() > 2 { cross(side, outward) } else { scale(-1.0, side) }).unwrap_or_default();
        ring = cut(&ring, |corner| dot(sub(corner, from), beyond) - FLUSH * size);
    }
    let top = dot(border[0], outward) + own.piece.ball;
    let point = |(corner, share): (Vector, f64)| {
        let depth = top - dot(corner, outward) + other.piece.ball;
        let normal = if pressed == 0 { outward } else { scale(-1.0, outward) };
        Point { at: add(corner, scale(0.5 * depth - other.piece.ball, outward)), normal, depth, share }
    };
    // The edge of a sheet bears only what lies in line with it.
    let is_thin = border.len() == 2 && !own.piece.ways.is_empty();
    if is_thin { side_by_side(pair, normal) } else { with_shares(ring, 10.0 * FLUSH * size).map(point).collect() }
}

/// The two ends of the line along which edges that are nearly parallel press on each other.
fn side_by_side([a, b]: [Posed; 2], normal: Vector) -> Points {
    let (edge, other) = (a.top_edge(normal), b.top_edge(scale(-1.0, normal)));
    let ways = [edge, other].map(|[from, to]| unit(sub(to, from)).unwrap_or_default());
    if dot(ways[0], ways[1]).abs() < FACING {
        return Points::new();
    }
    let ring = cut(&cut(&other.into_iter().collect(), |it| dot(sub(edge[0], it), ways[0])), |it| {
        dot(sub(it, edge[1]), ways[0])
    });
    let radius = a.piece.ball + b.piece.ball + a.piece.disc + b.piece.disc;
    let point = |&end: &Vector| {
        let chord = sub(end, nearest_on(edge, end));
        // Round sides fall away from each other as they cross.
        let aside = if radius > 0.0 { norm(reject(chord, normal)).powi(2) / (2.0 * radius) } else { 0.0 };
        let depth = a.piece.ball + b.piece.ball - dot(chord, normal) - aside;
        Point {
            at: add(sub(end, scale(0.5, reject(chord, normal))), scale(0.5 * depth - b.piece.ball, normal)),
            normal,
            depth,
            share: 0.5,
        }
    };
    ring.iter().map(point).collect()
}

/// There is at least one, and the deepest is as deep as the axis says, but for a tilt of the face.
pub fn points(pair: [Posed; 2], Axis { normal, gap }: Axis) -> Points {
    let (mut points, rounding) = (clipped(pair, normal), ROUNDING * pair[0].piece.radius.min(pair[1].piece.radius));
    if points.iter().all(|point| point.depth < -gap - rounding) {
        let [from, to] = witness(pair, normal);
        points.push(Point { at: along([from, to], 0.5), normal, depth: -gap, share: 1.0 / (1 + points.len()) as f64 });
    }
    points
}
