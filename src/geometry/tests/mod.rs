//! Moving shapes for the tests, and a small branch-and-bound over them.

mod meshes;
mod plates;
mod random;
mod sweeps;
mod tightness;

use std::f64::consts::TAU;

use fastrand::Rng;

use super::bounds::moving::{self, highest, lowest};
use super::space::{self, Vector};
use super::*;
use crate::math::{Basis, Expr, Frame, Graph, Interval, Scalar, Tape, Taylor, Var};

fn piece(points: &[Vector], disc: f64, ball: f64) -> Piece<f64> {
    Piece { points: points.to_vec(), disc, ball }
}

fn outline(points: &[[f64; 2]], radius: f64) -> Form<f64> {
    Form::Outline(vec![piece(&Vec::from_iter(points.iter().map(|&[x, y]| [x, y, 0.0])), radius, 0.0)])
}

fn rectangle(x: f64, y: f64) -> Form<f64> {
    outline(&[[-x, -y], [x, -y], [x, y], [-x, y]], 0.0)
}

fn box_corners(centre: Vector, half: Vector) -> Vec<Vector> {
    (0..8).map(|i| [0, 1, 2].map(|k| centre[k] + if i >> k & 1 == 1 { half[k] } else { -half[k] })).collect()
}

fn cuboid(centre: Vector, half: Vector) -> Form<f64> {
    Form::Solid(vec![piece(&box_corners(centre, half), 0.0, 0.0)])
}

fn cylinder(radius: f64, half: f64) -> Form<f64> {
    Form::Solid(vec![piece(&[[0.0, 0.0, -half], [0.0, 0.0, half]], radius, 0.0)])
}

fn octagon_bar(length: f64, width: f64) -> Form<f64> {
    let corner = |k: i32| {
        let (angle, radius) = (TAU * (f64::from(k) + 0.5) / 8.0, 0.5 * width / (TAU / 16.0).cos());
        [radius * angle.cos() + if k < 8 { 0.0 } else { length }, radius * angle.sin()]
    };
    outline(&Vec::from_iter((0..16).map(corner)), 0.0)
}

/// A turn about an axis through the origin, then a shift.
fn pose(graph: &Graph, shift: [Expr; 3], axis: Vector, angle: Expr) -> Frame {
    if axis == [0.0, 0.0, 1.0] {
        return Frame { origin: shift, ..graph.turn(angle) };
    }
    let (half, axis) = (graph.times(0.5, angle), space::unit(axis).unwrap());
    let [x, y, z] = axis.map(|part| graph.times(part, graph.sin(half)));
    Frame { origin: shift, ..graph.quaternion_turn([graph.cos(half), x, y, z]) }
}

const TURN: Interval = Interval { lo: 0.0, hi: TAU };
const Z: Vector = [0.0, 0.0, 1.0];

/// Two shapes whose frames depend on up to three variables. The third also swells the first shape.
struct Scene {
    forms: [Form<f64>; 2],
    tape: Tape,
}

struct Posed<T> {
    frames: [Frame<T>; 2],
    forms: [Form<T>; 2],
}

impl<T> Posed<T> {
    fn both(&self) -> [Placed<'_, T>; 2] {
        [0, 1].map(|side| Placed { frame: &self.frames[side], form: &self.forms[side] })
    }
}

impl Scene {
    fn new(forms: [Form<f64>; 2], frames: impl FnOnce(&Graph, [Expr; 3]) -> [Frame; 2]) -> Self {
        let graph = Graph::default();
        let frames = frames(&graph, [0, 1, 2].map(|index| graph.var(Var(index))));
        Self { forms, tape: Tape::new(&graph, &Vec::from_iter(frames.iter().flat_map(Frame::entries).copied())) }
    }

    fn posed<T: Scalar>(&self, values: &[T]) -> Posed<T> {
        let load = |var: Var| values.get(var.index()).cloned().unwrap_or(T::constant(0.0));
        let mut entries = self.tape.evaluate(load).into_iter();
        let frames = [(); 2].map(|()| Frame::IDENTITY.map(|_| entries.next().unwrap()));
        let mut forms = self.forms.each_ref().map(|form| form.map(|&x| T::constant(x)));
        if let Some(swell) = values.get(2) {
            let swell = T::unary(crate::math::Unary::Exp, swell);
            let grown = |x: &f64| T::binary(crate::math::Binary::Mul, &T::constant(*x), &swell);
            forms[0] = self.forms[0].map(grown);
        }
        Posed { frames, forms }
    }

    fn over(&self, ranges: &[Interval]) -> Posed<Taylor> {
        let basis = Basis::get(ranges.len().min(2), ranges.len().saturating_sub(2));
        self.posed(&Vec::from_iter(ranges.iter().enumerate().map(|(i, &range)| Taylor::variable(basis, i, range))))
    }

    fn gap_at(&self, point: &[f64]) -> f64 {
        let posed = self.posed(point);
        let [a, b] = posed.both();
        contact(a, b).gap
    }

    fn bounds(&self, ranges: &[Interval], enough: f64) -> [Vec<Taylor>; 2] {
        let posed = self.over(ranges);
        let [a, b] = posed.both();
        [gap_floor(a, b, enough), gap_ceiling(a, b)]
    }

    /// The floor and ceiling at one pose.
    fn certify(&self, point: &[f64]) -> [f64; 2] {
        let posed = self.posed(&Vec::from_iter(point.iter().map(|&x| Taylor::ball(x, 1e-15))));
        let [a, b] = posed.both();
        [lowest(&gap_floor(a, b, f64::INFINITY)), highest(&gap_ceiling(a, b))]
    }

    /// The least gap (the greatest if `sign` is −1) to within `accuracy`, and how many boxes that took.
    fn extreme(&self, ranges: &[Interval], sign: f64, accuracy: f64) -> (f64, usize) {
        let (mut best, mut boxes) = (f64::INFINITY, 0);
        let mut pending = std::collections::VecDeque::from([(ranges.to_vec(), 0)]);
        while let Some((ranges, depth)) = pending.pop_front().filter(|_| boxes < 3000) {
            boxes += 1;
            best = best.min(sign * self.gap_at(&Vec::from_iter(ranges.iter().map(|range| range.mid()))));
            let posed = self.over(&ranges);
            let [a, b] = posed.both();
            let bound = if sign > 0.0 { lowest(&gap_floor(a, b, best)) } else { -highest(&gap_ceiling(a, b)) };
            if bound < best - accuracy {
                for half in ranges[depth % ranges.len()].halves() {
                    let mut part = ranges.clone();
                    part[depth % ranges.len()] = half;
                    pending.push_back((part, depth + 1));
                }
            }
        }
        (sign * best, boxes)
    }

    /// Checks that sampled gaps stay between the floor and the ceiling of a box.
    fn assert_enclosed(&self, ranges: &[Interval], random: &mut Rng, label: &str) {
        let enough = if random.bool() { f64::INFINITY } else { random.f64() - 0.3 };
        let [floor, ceiling] = self.bounds(ranges, enough);
        let has_mesh = self.forms.iter().any(|form| form.mesh().is_some());
        for _ in 0..8 {
            let at = Vec::from_iter(ranges.iter().map(|_| (2.4 * random.f64() - 1.2).clamp(-1.0, 1.0)));
            let point = Vec::from_iter(ranges.iter().zip(&at).map(|(range, t)| range.mid() + 0.5 * range.width() * t));
            let gap = self.gap_at(&point);
            let low = floor.iter().map(|term| term.range_at(&at).lo).fold(f64::INFINITY, f64::min);
            let high = ceiling.iter().map(|term| term.range_at(&at).hi).fold(f64::NEG_INFINITY, f64::max);
            let is_under = gap <= high + 1e-11 || has_mesh && gap < 0.0;
            assert!(low - 1e-11 <= gap && is_under, "{label}: {gap} is outside {low} .. {high}");
        }
    }
}

fn signed(random: &mut Rng) -> f64 {
    2.0 * random.f64() - 1.0
}

fn any_vector(random: &mut Rng) -> Vector {
    [signed(random), signed(random), signed(random)]
}

/// A box of one to three variables, of any size from large to tiny.
fn any_box(random: &mut Rng) -> Vec<Interval> {
    let radius = 0.1f64.powf(0.4 + 4.0 * random.f64().powi(2));
    let is_centred = random.bool();
    let range = |index| {
        let scale = if index == 2 { 0.2 } else { 1.0 };
        Interval::point(if is_centred { 0.0 } else { scale * signed(random) }).widen(scale * radius)
    };
    (0..Rng::with_seed(radius.to_bits()).usize(1..=3)).map(range).collect()
}

/// How many random cases a test tries.
fn rounds(usual: u64) -> std::ops::Range<u64> {
    0..usual * std::env::var("MECH_TEST_EFFORT").map_or(1, |factor| factor.parse().unwrap())
}
