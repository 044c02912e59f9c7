//! `angle(P, Q, R)` and `angle(f, g)` lie between 0° and 180°. Nothing can drive or hold one outside that.

use std::f64::consts::{PI, TAU};

use rustc_hash::FxHashMap;

use super::checker::Checker;
use crate::diagnostic::{Code, Diagnostic};
use crate::math::{Binary, Expr, Node, Tape, Unary, Var};
use crate::model::{Comparison, Condition, Symbol};
use crate::source::Span;
use crate::units::Dim;

/// An angle this far outside its range, in radians, is outside only by rounding.
const ROUNDING: f64 = 1e-9;
/// An angle is looked for under at most this many sums and constant factors.
const DEEPEST_TERM: usize = 8;
/// What an equation asks for is tried at this many steps along the drives.
const STEPS: u32 = 64;

/// The call that gave an unsigned angle.
#[derive(Clone, Copy)]
pub struct Unsigned {
    pub call: Span,
    /// Whether it takes three points of one xy plane, as `signed_angle` does.
    pub could_be_signed: bool,
}

pub type UnsignedAngles = FxHashMap<Expr, Unsigned>;

impl Checker<'_> {
    /// The unsigned angle in `expr`, and the value that it has where `expr` is `value`.
    fn solved_for_angle(&self, expr: Expr, value: Expr, depth: usize) -> Option<(Unsigned, Expr)> {
        if let Some(&angle) = self.claims.unsigned.get(&expr) {
            return Some((angle, value));
        }
        let (graph, depth) = (self.graph, depth.checked_sub(1)?);
        let within = |inner: Expr, value: Expr| self.solved_for_angle(inner, value, depth);
        match graph.node(expr) {
            Node::Var(var) => match self.model.symbol(var) {
                Symbol::Drive(drive) => within(self.model.drives[drive.0].measure, value),
                _ => None,
            },
            Node::Unary(Unary::Neg, a) => within(a, graph.neg(value)),
            Node::Binary(Binary::Add, a, b) => {
                within(a, graph.sub(value, b)).or_else(|| within(b, graph.sub(value, a)))
            }
            Node::Binary(Binary::Sub, a, b) => {
                within(a, graph.add(value, b)).or_else(|| within(b, graph.sub(a, value)))
            }
            Node::Binary(Binary::Mul, a, b) if graph.value(a).is_some() => within(b, graph.div(value, a)),
            Node::Binary(Binary::Mul, a, b) if graph.value(b).is_some() => within(a, graph.div(value, b)),
            _ => None,
        }
    }

    /// The least and the greatest value found of what depends on tolerances and on drives with ranges alone.
    fn extremes_asked(&mut self, value: Expr) -> Option<([f64; 2], bool)> {
        let tape = Tape::new(self.graph, &[value]);
        let mut ranges: Vec<(Var, [f64; 2])> = Vec::new();
        for var in tape.inputs() {
            let drive = match self.model.symbol(var) {
                Symbol::Tolerance(_) => continue,
                Symbol::Drive(drive) => &self.model.drives[drive.0],
                _ => self.model.drives.iter().find(|drive| drive.measure == self.graph.var(var))?,
            };
            ranges.push((var, drive.range?));
        }
        if ranges.is_empty() {
            return Some(([self.least(value), self.greatest(value)], false));
        }
        // Drives move independently, so each is tried with the others at their low ends, and at their high ends.
        let mut found = [f64::INFINITY, f64::NEG_INFINITY];
        for (&(moved, [low, high]), end) in ranges.iter().flat_map(|range| [(range, 0), (range, 1)]) {
            for step in 0..=STEPS {
                let asked = tape.evaluate(|var| match ranges.iter().find(|range| range.0 == var) {
                    Some(_) if var == moved => low + (high - low) * f64::from(step) / f64::from(STEPS),
                    Some((_, ends)) => ends[end],
                    None => self.model.drawn[var.index()],
                })[0];
                found = [found[0].min(asked), found[1].max(asked)];
            }
        }
        Some((found, true))
    }

    /// The unsigned angle in `measure` and a value outside its range, if making `measure` equal `value` asks for one.
    fn out_of_range(&mut self, measure: Expr, value: Expr) -> Option<(Unsigned, f64)> {
        let (angle, asked) = self.solved_for_angle(measure, value, DEEPEST_TERM)?;
        let (ends, moves) = self.extremes_asked(asked)?;
        // An equation between moving angles holds up to whole turns.
        let turns = if moves { TAU * ((0.5 * (ends[0] + ends[1] - PI)) / TAU).round() } else { 0.0 };
        let is_outside = |end: f64| !(-ROUNDING..=PI + ROUNDING).contains(&end);
        ends.iter().any(|end| is_outside(end - turns)).then_some(())?;
        Some((angle, ends.into_iter().rev().find(|&end| is_outside(end))?))
    }

    fn unsigned_fault(&self, code: Code, span: Span, (angle, asked): (Unsigned, f64)) -> Diagnostic {
        let (call, asked) = (self.text(angle.call), self.show(asked, Dim::ANGLE));
        let message = format!("`{call}` has no sign: it stays between 0° and 180°, and never comes to {asked}");
        let fault = Diagnostic::new(code, span, message);
        if !angle.could_be_signed {
            return fault.help("use a joint's `angle`, or `signed_angle(P, Q, R)` of three points in the xy plane");
        }
        let word = Span { end: angle.call.start + "angle".len() as u32, ..angle.call };
        let help =
            format!("write `signed_{call}`, which counts anticlockwise and goes on round, or use a joint's `angle`");
        fault.help(help).fix("write `signed_angle`", word, "signed_angle")
    }

    /// Refuses a drive's range that takes an unsigned angle where it cannot go.
    pub fn require_angle_range(&mut self, measure: Expr, ends: [f64; 2], span: Span) -> Option<()> {
        match ends.into_iter().rev().find_map(|end| self.out_of_range(measure, self.graph.constant(end))) {
            Some(fault) => self.error(self.unsigned_fault(Code::BadValue, span, fault)),
            None => Some(()),
        }
    }

    fn comparison_out_of_range(&mut self, comparison: &Comparison) -> Option<((Unsigned, f64), Span)> {
        let &Comparison { left, right, left_span, right_span, .. } = comparison;
        let fault = self.out_of_range(left, right).map(|fault| (fault, right_span));
        fault.or_else(|| self.out_of_range(right, left).map(|fault| (fault, left_span)))
    }

    /// The same for an equation.
    pub fn require_angle_equation(&mut self, equation: &Comparison) -> Option<()> {
        match self.comparison_out_of_range(equation) {
            Some((fault, span)) => self.error(self.unsigned_fault(Code::BadValue, span, fault)),
            None => Some(()),
        }
    }

    /// Looks at each equation again, since it may come before the drives that it reads.
    pub fn check_angle_equations(&mut self) {
        for equation in std::mem::take(&mut self.claims.angle_equations) {
            self.model.is_whole &= self.require_angle_equation(&equation).is_some();
        }
    }

    /// Warns of a bound on an unsigned angle that the angle never comes to, so that it tests nothing.
    pub fn suspect_angle_bounds(&mut self, condition: &Condition) {
        if self.claims.unsigned.is_empty() {
            return;
        }
        for comparison in condition.comparisons() {
            let is_fixed = [comparison.left, comparison.right].iter().any(|&side| self.graph.value(side).is_some());
            if is_fixed && let Some((fault, span)) = self.comparison_out_of_range(comparison) {
                self.error::<()>(self.unsigned_fault(Code::Suspect, span, fault));
            }
        }
    }
}
