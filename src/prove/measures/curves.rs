//! The least distance from a point to a curve or a surface.
//!
//! Each part of the path lies within some distance of a *flat*: the linear terms of its Taylor model, which make a
//! segment or a parallelogram. The gap to a flat along any direction, less that distance, is a lower bound. Flats are
//! halved until none of them can be much nearer than one point of the path, which gives the upper bound.

use super::scene::Scene;
use crate::geometry::space::{Vector, add, dot, norm, scale, sub};
use crate::lower::{RESOLUTION, Role};
use crate::math::{Basis, Expr, Interval, Tape, Taylor, Var, Vec3, up};

/// A point that is as near to all of a path as to any part of it gets no more flats than this.
const MOST_FLATS: usize = 6000;
/// The share of the resolution to which the distance is found in one pose.
const PRECISION: f64 = 0.01;
/// A flat is halved only while its own error is more than this share of what its bound lacks.
const WORTH_HALVING: f64 = 0.25;
/// The rounds of the search for the nearest point of a parallelogram, one side at a time.
const ROUNDS: usize = 12;
/// Shortens a unit vector by more than its rounding.
const SHORTENED: f64 = 1.0 - 1e-14;
/// No flat needs to be finer than this share of the error that a model of first order has anyway.
const OF_CURVATURE: f64 = 0.1;
const FLATS_PER_STEP: usize = 4;

struct Path {
    tape: Tape,
    arguments: Vec<Var>,
    /// Each tolerance that it reads, with its range in the scene, and its coordinate in that range as a model.
    tolerances: Vec<(Var, Interval, Taylor)>,
}

struct Flat {
    ranges: Vec<Interval>,
    /// Over the arguments, and then the tolerances.
    models: Vec<Taylor>,
    /// No point of the part is further than this from the flat.
    error: f64,
    /// The coordinates of its nearest point, and the way from there to the centre of the point's models.
    foot: Vec<f64>,
    offset: Vector,
}

impl Path {
    fn flat(&self, ranges: Vec<Interval>, point: Vector) -> Flat {
        let basis = Basis::get(ranges.len(), self.tolerances.len());
        let all = self.arguments.iter().copied().zip(ranges.iter().copied());
        let all: Vec<(Var, Interval)> = all.chain(self.tolerances.iter().map(|it| (it.0, it.1))).collect();
        let models = self.tape.evaluate(|var| {
            let axis = all.iter().position(|it| it.0 == var);
            axis.map_or_else(Taylor::unknown, |axis| Taylor::variable(basis, axis, all[axis].1))
        });
        let rest = |model: &Taylor| {
            let linear = Taylor::affine(basis, model.centre(), (0..all.len()).map(|axis| (axis, model.slope(axis))));
            (model - &linear).magnitude()
        };
        let error = up(norm([0, 1, 2].map(|k| rest(&models[k])))) / SHORTENED;
        let (mut foot, mut offset) = (vec![0.0; ranges.len()], sub(point, [0, 1, 2].map(|k| models[k].centre())));
        for axis in (0..ranges.len()).cycle().take(if ranges.len() == 1 { 1 } else { 2 * ROUNDS }) {
            let side = [0, 1, 2].map(|k| models[k].slope(axis));
            let to = (foot[axis] + dot(offset, side) / dot(side, side).max(f64::MIN_POSITIVE)).clamp(-1.0, 1.0);
            (offset, foot[axis]) = (add(offset, scale(foot[axis] - to, side)), to);
        }
        Flat { ranges, models, error: if error.is_nan() { f64::INFINITY } else { error }, foot, offset }
    }

    fn halves(&self, flat: &Flat, point: Vector) -> [Flat; 2] {
        let length = |&axis: &usize| match flat.error.is_finite() {
            true => flat.models.iter().map(|model| model.dependence(axis)).sum(),
            false => flat.ranges[axis].width(),
        };
        let axis = (0..flat.ranges.len()).max_by(|a, b| length(a).total_cmp(&length(b))).unwrap_or(0);
        flat.ranges[axis]
            .halves()
            .map(|half| self.flat([&flat.ranges[..axis], &[half], &flat.ranges[axis + 1..]].concat(), point))
    }

    /// A model over the scene that is at most the distance to any point of a part.
    fn floor(&self, flat: &Flat, point: &[Taylor]) -> Taylor {
        let (way, sides) =
            (scale(SHORTENED / norm(flat.offset).max(f64::MIN_POSITIVE), flat.offset), flat.ranges.len());
        let along = |part: &dyn Fn(&Taylor) -> f64| {
            let mut sum = Taylor::constant(0.0);
            (0..3).for_each(|k| sum.add_scaled(way[k], &Taylor::constant(part(&flat.models[k]))));
            sum
        };
        let reach: f64 = (0..sides).map(|axis| along(&|model| model.slope(axis)).magnitude()).sum();
        let mut floor = (-&along(&Taylor::centre)).offset(-up(up(reach) + flat.error));
        (0..3).for_each(|k| floor.add_scaled(way[k], &point[k]));
        for (axis, (.., coordinate)) in (sides..).zip(&self.tolerances) {
            floor = &floor - &(&along(&|model| model.slope(axis)) * coordinate);
        }
        floor
    }
}

impl Flat {
    fn least(&self) -> f64 {
        Some(norm(self.offset) - self.error).filter(|it| !it.is_nan()).unwrap_or(f64::NEG_INFINITY)
    }

    fn most(&self) -> f64 {
        Some(norm(self.offset) + self.error).filter(|it| !it.is_nan()).unwrap_or(f64::INFINITY)
    }
}

impl Scene<'_> {
    /// Encloses the distance from a point to a path, both in the frame of the curve's body.
    pub(super) fn distance_to_curve(&self, curve: usize, point: Vec3, path: Vec3) -> Taylor {
        let system = self.inquiry.prover.system();
        let (graph, curve) = (&system.graph, &system.model.curves[curve]);
        let point = Tape::new(graph, &point).evaluate(|var| self.value(var));
        if !point.iter().all(Taylor::is_known) {
            return Taylor::unknown();
        }
        let tape = Tape::new(graph, &path);
        let tolerance = |var: Var| {
            let (value, range) = (self.value(var), self.value(var).range());
            let coordinate = &value.offset(-range.mid()) * &Taylor::constant(range.radius()).recip();
            let is_resolved = coordinate.remainder() < 1.0;
            (var, range, if is_resolved { coordinate } else { Taylor::within(Interval::new(-1.0, 1.0)) })
        };
        let tolerances =
            tape.inputs().filter(|&var| matches!(system.role(var), Role::Tolerance)).map(tolerance).collect();
        // A path need not read all its arguments.
        let own = |var: Var| -> Expr { system.measure(system.model.graph.var(var)) };
        let arguments = curve.arguments.iter().map(|it| graph.variables(&[own(it.0)]).pop().unwrap_or(Var(u32::MAX)));
        let path = Path { tape, arguments: arguments.collect(), tolerances };
        let whole = curve.arguments.iter().map(|&(_, [low, high])| Interval::new(low, high)).collect();
        let precision = PRECISION * RESOLUTION * system.scale.min(system.sizes.overall);
        let (distance, flats) = path.distance(whole, &point, precision, |var| self.value(var));
        self.inquiry.spend_times(self.cell, (flats / FLATS_PER_STEP) as u64);
        distance
    }
}

impl Path {
    /// Also gives the count of flats that it took.
    fn distance(
        &self,
        whole: Vec<Interval>,
        point: &[Taylor],
        precision: f64,
        load: impl Fn(Var) -> Taylor,
    ) -> (Taylor, usize) {
        let centre = [0, 1, 2].map(|k| point[k].centre());
        let (mut open, mut done, mut count) = (vec![self.flat(whole, centre)], Vec::new(), 1);
        let mut best = (f64::INFINITY, Vec::new());
        let wobble = |flat: &Flat| -> f64 {
            let axes = flat.ranges.len()..flat.ranges.len() + self.tolerances.len();
            axes.map(|axis| norm([0, 1, 2].map(|k| flat.models[k].slope(axis)))).sum()
        };
        let enough = |flat: &Flat, distance: f64| {
            precision.max(OF_CURVATURE * wobble(flat).powi(2) / distance.max(wobble(flat)))
        };
        // The nearer half comes first, so that the best point so far soon rules the others out.
        while let Some(flat) = open.pop() {
            if flat.most() < best.0 || best.1.is_empty() {
                let at = |(range, foot): (&Interval, &f64)| range.nearest(range.mid() + range.radius() * foot);
                best = (flat.most(), flat.ranges.iter().zip(&flat.foot).map(at).collect());
            }
            if flat.least() >= best.0 || flat.error < enough(&flat, best.0) || count > MOST_FLATS {
                done.push(flat);
                continue;
            }
            let mut halves = self.halves(&flat, centre);
            halves.sort_by(|a, b| b.least().total_cmp(&a.least()));
            count += 2;
            // What tolerances add to the error does not shrink with the part.
            let has_stalled = halves.iter().all(|half| half.error > 0.9 * flat.error && half.error < 1e-2 * best.0);
            if has_stalled { done.extend(halves) } else { open.extend(halves) }
        }
        let nearest = self.tape.evaluate(|var| match self.arguments.iter().position(|&it| it == var) {
            Some(axis) => Taylor::constant(best.1[axis]),
            None => load(var),
        });
        let square = (0..3).fold(Taylor::constant(0.0), |sum, k| &sum + &(&point[k] - &nearest[k]).square());
        let (ceiling, mut lack) = (square.sqrt(), 0.0_f64);
        while let Some(flat) = done.pop() {
            let own = (&ceiling - &self.floor(&flat, point)).range().hi;
            if own > lack && flat.error > enough(&flat, best.0).max(WORTH_HALVING * own) && count <= MOST_FLATS {
                done.extend(self.halves(&flat, centre));
                count += 2;
            } else {
                lack = lack.max(own);
            }
        }
        let lack = lack.min(ceiling.magnitude());
        (&ceiling + &Taylor::within(Interval::new(-lack, 0.0)), count)
    }
}
