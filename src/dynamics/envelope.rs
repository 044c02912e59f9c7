//! What an expression can do over a stretch of time, between even samples of it.
//!
//! The state is smooth over a step, so a narrow feature can only be made by an operation: a reciprocal, an exponential,
//! a high power, a kink. Each is tested where it stands. While its operands keep clear of whatever makes it sharp, its
//! samples show all that it does. Otherwise only interval arithmetic speaks for it, and the doubt is handed on as
//! `hidden`. Samples cancel exactly, so the test is as keen for a small pulse on a large load as for a pulse alone.
//!
//! These are estimates in plain floats, with a factor of safety. They steer the sampling, and prove nothing.

use std::array::from_fn;
use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::equations_of_motion::EquationsOfMotion;
use crate::math::{Basis, Binary, Expr, Interval, Node, Scalar, Spline, SplineId, Taylor, Unary};

/// How many samples a stretch has, its ends included. Each half keeps four of them.
pub const SAMPLES: usize = 7;
pub type Samples = [f64; SAMPLES];

/// Samples show a result while their fourth differences are below this share of it: a sine at a third of a radian each.
const RESOLVED: f64 = 0.02;
/// Fourth differences above this share of the whole swing are rounding, once a stretch is short.
const RAGGED: f64 = 0.25;
/// A stretch is short from this many halvings of a step on.
const SHORT: usize = 3;
/// A value may bend this much more between samples than it does at them.
const SAFETY: f64 = 1.5;
/// How wide a range of an angle or an exponent, and what ratio between divisors, samples can follow.
const WIDEST: f64 = 3.0;
/// The share of its greatest size by which rounding may take an operand out of its domain.
const GRAZE: f64 = 1e-9;

/// A stretch shorter than this share of its time has halves whose samples rounding would merge.
const LEAST_SPAN: f64 = 64.0 * f64::EPSILON;
/// The operations that one sample of one envelope stands for.
const ENVELOPE_COST: usize = 8;

/// The sample times of a stretch.
pub fn sample_times([from, to]: [f64; 2]) -> Samples {
    from_fn(|index| if index == SAMPLES - 1 { to } else { from + (to - from) * index as f64 / (SAMPLES - 1) as f64 })
}

/// Whether the halves of a stretch, which comes of `depth` halvings, would still have distinct samples.
pub fn can_halve([from, to]: [f64; 2], depth: usize) -> bool {
    depth < f64::MANTISSA_DIGITS as usize && to - from > LEAST_SPAN * to
}

#[derive(Clone, Copy, Debug)]
pub struct Envelope {
    pub values: Samples,
    /// How far it may stray from the smooth curve through its samples.
    pub hidden: f64,
    pub range: Interval,
    /// Whether it is all rounding, which no closer look would resolve.
    is_noise: bool,
}

fn hull(values: impl IntoIterator<Item = f64>) -> Interval {
    let ends = |(lo, hi): (f64, f64), value: f64| (lo.min(value), hi.max(value));
    let (lo, hi) = values.into_iter().fold((f64::INFINITY, f64::NEG_INFINITY), ends);
    Interval::new(lo, hi)
}

fn width(range: Interval) -> f64 {
    if range.lo == range.hi { 0.0 } else { range.width() }
}

/// The greatest fourth difference.
fn roughness(values: &Samples) -> f64 {
    let difference = |it: &[f64]| ((it[0] + it[4]) - 4.0 * (it[1] + it[3]) + 6.0 * it[2]).abs();
    values.windows(5).map(difference).fold(0.0, f64::max)
}

/// A product in which nothing times anything is nothing.
fn times(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}

impl Envelope {
    /// A value that its samples show, over a stretch that comes of `depth` halvings of a step.
    pub fn smooth(values: Samples, depth: usize) -> Self {
        Self::new(values, Interval::ENTIRE, 0.0, depth)
    }

    /// A value that keeps within `bound`, and within `hidden` of the curve through its samples.
    pub fn new(values: Samples, bound: Interval, hidden: f64, depth: usize) -> Self {
        let seen = hull(values);
        let range = bound.hull(seen);
        let hidden = hidden.min(width(range));
        let is_noise = depth >= SHORT && hidden == 0.0 && roughness(&values) > RAGGED * width(seen);
        let mut envelope = Self { values, hidden, range, is_noise };
        envelope.range = if hidden == 0.0 && seen.lo == seen.hi {
            seen
        } else {
            (0..SAMPLES - 1).map(|gap| envelope.between(gap)).fold(seen, Interval::hull)
        };
        envelope
    }

    /// A value of which nothing is known between its samples but `bound`.
    fn sharp(values: Samples, bound: Interval) -> Self {
        let range = bound.hull(hull(values));
        Self { values, hidden: width(range), range, is_noise: false }
    }

    /// The values that it can take from sample `gap` to the next.
    pub fn between(&self, gap: usize) -> Interval {
        let values = &self.values;
        let ends = hull([values[gap], values[gap + 1]]);
        if self.is_noise {
            return ends;
        }
        let inner = |at: usize| values[at - 1] - 2.0 * values[at] + values[at + 1];
        let bend = |at: usize| match at {
            0 => 2.0 * inner(1) - inner(2),
            _ if at == SAMPLES - 1 => 2.0 * inner(at - 1) - inner(at - 2),
            _ => inner(at),
        };
        let bends = hull([bend(gap), bend(gap + 1), 0.0]);
        // A parabola passes the nearer end only if it bends more than it rises.
        let overshoot = |bend: f64| {
            let turn = 0.5 * SAFETY * bend;
            if turn > width(ends) { (turn - width(ends)) * (1.0 - width(ends) / turn) / 4.0 } else { 0.0 }
        };
        let (below, above) = (overshoot(bends.hi) + self.hidden, overshoot(-bends.lo) + self.hidden);
        Interval::new((ends.lo - below).max(self.range.lo), (ends.hi + above).min(self.range.hi))
    }

    /// The result of an operation that may sharpen its operands. `hidden` is given if they keep clear of that.
    fn curved(values: Samples, bound: Interval, hidden: Option<f64>, depth: usize) -> Self {
        match hidden {
            Some(hidden) if roughness(&values) <= RESOLVED * hull(values).magnitude() => {
                Self::new(values, bound, hidden, depth)
            }
            _ => Self::sharp(values, bound),
        }
    }

    fn unary(&self, op: Unary, depth: usize) -> Self {
        let at = |value: f64| f64::unary(op, &value);
        let (values, Interval { lo, hi }) = (self.values.map(at), self.range);
        if op == Unary::Neg {
            return Self { values, range: -self.range, ..*self };
        } else if op == Unary::Seam {
            return *self;
        } else if self.is_noise || lo == hi {
            return Self { values, hidden: 0.0, range: hull(values), is_noise: self.is_noise };
        }
        let (least, most) = (self.range.nearest(0.0).abs(), self.range.magnitude());
        let (is_level, is_narrow, ends) = (most <= WIDEST * least, hi - lo <= WIDEST, hull([at(lo), at(hi)]));
        let (bound, steepest) = match op {
            Unary::Recip if least == 0.0 => (Interval::ENTIRE, None),
            Unary::Recip => (ends, is_level.then(|| 1.0 / (least * least))),
            Unary::Sqrt => (ends, is_level.then(|| 0.5 / least.sqrt())),
            Unary::Ln => (Interval::new(at(lo.max(0.0)), at(hi)), is_level.then(|| 1.0 / least)),
            Unary::Exp => (ends, is_narrow.then_some(ends.hi)),
            Unary::Sin | Unary::Cos => {
                let crest = if op == Unary::Sin { FRAC_PI_2 } else { 0.0 };
                let meets = |phase: f64| ((lo - phase) / TAU).ceil() <= (hi - phase) / TAU;
                let [low, high] = [(crest + PI, -1.0, ends.lo), (crest, 1.0, ends.hi)]
                    .map(|(phase, extreme, end)| if meets(phase) { extreme } else { end });
                (Interval::new(low, high), is_narrow.then_some(1.0))
            }
            Unary::Abs | Unary::Neg if lo >= 0.0 || hi <= 0.0 => return Self { values, range: ends, ..*self },
            Unary::Abs | Unary::Neg => (Interval::new(0.0, most), None),
            Unary::Floor | Unary::Doubt | Unary::Seam => (ends, None),
        };
        Self::curved(values, bound, steepest.map(|slope| times(slope, self.hidden)), depth)
    }

    fn binary(&self, op: Binary, other: &Self, depth: usize) -> Self {
        let values: Samples = from_fn(|index| f64::binary(op, &self.values[index], &other.values[index]));
        let (a, b, both) = (self.range, other.range, self.hidden + other.hidden);
        let corners = || hull([a.lo, a.hi].into_iter().flat_map(|a| [b.lo, b.hi].map(|b| f64::binary(op, &a, &b))));
        match op {
            Binary::Add => Self::new(values, Interval::new(a.lo + b.lo, a.hi + b.hi), both, depth),
            Binary::Sub => Self::new(values, Interval::new(a.lo - b.hi, a.hi - b.lo), both, depth),
            Binary::Mul => {
                let bound = match std::ptr::eq(self, other) {
                    true => Interval::new(a.nearest(0.0).powi(2), a.magnitude().powi(2)),
                    false => corners(),
                };
                let hidden = times(a.magnitude(), other.hidden) + times(b.magnitude(), self.hidden);
                match a.lo == a.hi || b.lo == b.hi || self.is_noise || other.is_noise {
                    true => Self::new(values, bound, hidden, depth),
                    false => Self::curved(values, bound, Some(hidden), depth),
                }
            }
            Binary::Atan2 if self.is_noise && both == 0.0 => Self::smooth(values, depth),
            Binary::Atan2 if b.lo <= 0.0 && a.lo < 0.0 && a.hi >= 0.0 => Self::sharp(values, Interval::new(-PI, PI)),
            Binary::Atan2 => {
                let (least, most) = (a.nearest(0.0).hypot(b.nearest(0.0)), a.magnitude().hypot(b.magnitude()));
                Self::curved(values, corners(), (most <= WIDEST * least).then(|| times(1.0 / least, both)), depth)
            }
            Binary::Min | Binary::Max => {
                let [low, high] = if op == Binary::Max { [other, self] } else { [self, other] };
                let bound = Interval::new(f64::binary(op, &a.lo, &b.lo), f64::binary(op, &a.hi, &b.hi));
                high.binary(Binary::Sub, low, depth).select(self, other, bound, depth)
            }
            Binary::Guard => Self { values, ..*other },
        }
    }

    /// At this, the piece of a spline that holds `at`.
    fn piece(&self, spline: &Spline, at: &Self, depth: usize) -> Self {
        let values = from_fn(|index| f64::piece(spline, &self.values[index], &at.values[index]));
        let (first, last) = (spline.place(at.range.lo), spline.place(at.range.hi));
        let reach = |place: usize| {
            let low = if place > first { spline.knots[place - 1] } else { self.range.lo };
            let high = if place < last { spline.knots[place] } else { self.range.hi };
            spline.pieces[place].at(&Taylor::variable(Basis::get(1, 0), 0, Interval::between(low, high))).range()
        };
        let bound = (first..=last).map(reach).fold(hull(values), Interval::hull);
        match first == last && self.hidden == 0.0 || self.is_noise {
            true => Self::new(values, bound, 0.0, depth),
            false => Self::sharp(values, bound),
        }
    }

    /// `a` where this is at least zero, and `b` elsewhere, which keeps within `bound`.
    fn select(&self, a: &Self, b: &Self, bound: Interval, depth: usize) -> Self {
        let values = from_fn(|index| f64::select(&self.values[index], &a.values[index], &b.values[index]));
        match self.range {
            Interval { lo: 0.0.., .. } => Self { values, ..*a },
            Interval { hi: ..0.0, .. } => Self { values, ..*b },
            _ if self.is_noise => Self::new(values, bound, a.hidden.max(b.hidden), depth),
            _ => Self::sharp(values, bound),
        }
    }
}

/// Evaluates the sharp parts of some expressions over envelopes.
pub struct EnvelopeTape {
    /// The largest parts that are smooth by their form, and the measures of shapes. The caller samples these.
    pub leaves: Vec<Expr>,
    /// Each with the slots of its operands. The leaves have the first slots.
    steps: Vec<(Node, [usize; 3])>,
    splines: FxHashMap<SplineId, Arc<Spline>>,
    outputs: Vec<usize>,
    slots: Vec<Envelope>,
    /// For each step that has a domain, the greatest size of what it tests so far.
    sizes: Vec<f64>,
}

/// A polynomial in the state of no higher degree than this is as smooth as the state.
const SMOOTH_DEGREE: u8 = 2;
const SHARP: u8 = SMOOTH_DEGREE + 1;

/// The parts of `roots` that their samples may not show.
pub fn sharp_parts(equations: &EquationsOfMotion, roots: &[Expr]) -> FxHashSet<Expr> {
    sharp_parts_given(equations, roots, &equations.twists)
}

/// The same, where samples are taken to show each of `smooth`.
pub fn sharp_parts_given(equations: &EquationsOfMotion, roots: &[Expr], smooth: &FxHashSet<Expr>) -> FxHashSet<Expr> {
    let (graph, mut degrees) = (&equations.system.graph, FxHashMap::<Expr, u8>::default());
    let varying = equations.varying();
    for expr in graph.reachable(roots) {
        let node = graph.node(expr);
        let highest = node.operands().map(|operand| degrees[&operand]).max().unwrap_or(0);
        let degree = match node {
            Node::Var(var) if equations.is_of_shapes(var) => SHARP,
            Node::Var(var) => u8::from(varying[var.index()]),
            _ if highest == 0 => 0,
            _ if smooth.contains(&expr) => 1,
            Node::Unary(Unary::Neg | Unary::Seam, _) | Node::Binary(Binary::Add | Binary::Sub, ..) => highest,
            Node::Binary(Binary::Mul, a, b) => (degrees[&a] + degrees[&b]).min(SHARP),
            Node::Select(condition, ..) if degrees[&condition] == 0 => highest,
            _ => SHARP,
        };
        degrees.insert(expr, degree);
    }
    degrees.into_iter().filter(|&(_, degree)| degree == SHARP).map(|(expr, _)| expr).collect()
}

impl EnvelopeTape {
    /// `sharp` is from [`sharp_parts`].
    pub fn new(equations: &EquationsOfMotion, outputs: &[Expr], sharp: &FxHashSet<Expr>) -> Self {
        let graph = &equations.system.graph;
        let is_leaf = |expr: Expr| !sharp.contains(&expr) || matches!(graph.node(expr), Node::Var(_));
        let inner = graph.reachable_until(outputs, is_leaf);
        let operands = inner.iter().flat_map(|&expr| graph.node(expr).operands());
        let mut leaves: Vec<Expr> = operands.chain(outputs.iter().copied()).filter(|&expr| is_leaf(expr)).collect();
        leaves.sort_unstable();
        leaves.dedup();
        let slots: FxHashMap<Expr, usize> = leaves.iter().chain(&inner).copied().zip(0..).collect();
        let spline =
            |&expr: &Expr| if let Node::Piece(id, ..) = graph.node(expr) { Some((id, graph.spline(id))) } else { None };
        let step = |&expr: &Expr| {
            let mut operands = graph.node(expr).operands();
            (graph.node(expr), from_fn(|_| operands.next().map_or(0, |operand| slots[&operand])))
        };
        Self {
            steps: inner.iter().map(step).collect(),
            splines: inner.iter().filter_map(spline).collect(),
            outputs: outputs.iter().map(|output| slots[output]).collect(),
            sizes: vec![0.0; inner.len()],
            slots: Vec::new(),
            leaves,
        }
    }

    /// About how many operations a run takes.
    pub fn cost(&self) -> u64 {
        (ENVELOPE_COST * SAMPLES * (self.leaves.len() + self.steps.len())) as u64
    }

    /// The outputs over a stretch that comes of `depth` halvings of a step, given each leaf there.
    pub fn run(&mut self, leaf: impl FnMut(usize) -> Envelope, depth: usize) -> Vec<Envelope> {
        self.slots.clear();
        self.slots.extend((0..self.leaves.len()).map(leaf));
        for (&(node, operands), size) in self.steps.iter().zip(&mut self.sizes) {
            let [a, b, c] = operands.map(|slot| &self.slots[slot]);
            let mut result = match node {
                Node::Unary(op, _) => a.unary(op, depth),
                Node::Binary(op, ..) => a.binary(op, b, depth),
                Node::Piece(spline, ..) => a.piece(&self.splines[&spline], b, depth),
                _ => a.select(b, c, b.range.hull(c.range), depth),
            };
            if let Node::Binary(Binary::Guard, ..) = node {
                // If the samples do not show that it has no value, it may have none between them.
                let seen = hull(a.values);
                *size = size.max(seen.magnitude());
                if seen.lo >= 0.0 && a.range.lo < -GRAZE * *size {
                    result = Envelope::sharp(result.values, Interval::ENTIRE);
                }
            }
            self.slots.push(result);
        }
        self.outputs.iter().map(|&slot| self.slots[slot]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Random formulas in the time, over stretches of many lengths, against a fine grid.
    #[test]
    fn an_envelope_holds_what_lies_between_its_samples() {
        const FINE: usize = 50;
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..3000 {
            let (from, length) = (4.0 * random.f64() - 2.0, 10f64.powf(3.0 * random.f64() - 2.0));
            let grid = (0..=FINE * (SAMPLES - 1)).map(|it| from + length * it as f64 / (FINE * (SAMPLES - 1)) as f64);
            let leaf = |fine: Vec<f64>| (Envelope::smooth(from_fn(|index| fine[FINE * index]), 0), fine);
            let constant = leaf(vec![0.1 + random.f64(); grid.clone().count()]);
            let mut made = vec![leaf(grid.collect()), constant];
            for _ in 0..6 {
                let (a, b) = (&made[made.len() - 1], &made[random.usize(0..made.len())]);
                let (envelope, fine): (_, Vec<f64>) = if random.bool() {
                    use Unary::{Abs, Cos, Exp, Floor, Recip, Sin, Sqrt};
                    let op = [Abs, Cos, Exp, Floor, Recip, Sin, Sqrt][random.usize(0..7)];
                    (a.0.unary(op, 0), a.1.iter().map(|it| f64::unary(op, it)).collect())
                } else {
                    use Binary::{Add, Atan2, Max, Min, Mul, Sub};
                    let op = [Add, Atan2, Max, Min, Mul, Sub][random.usize(0..6)];
                    (a.0.binary(op, &b.0, 0), a.1.iter().zip(&b.1).map(|(a, b)| f64::binary(op, a, b)).collect())
                };
                if !fine.iter().all(|it| it.abs() < 1e12) {
                    break;
                }
                let slack = 1e-3 * (1.0 + hull(fine.iter().copied()).magnitude());
                for (index, &value) in fine[..fine.len() - 1].iter().enumerate() {
                    assert!(envelope.between(index / FINE).widen(slack).contains(value), "{value} {envelope:?}");
                }
                made.push((envelope, fine));
            }
        }
    }
}
