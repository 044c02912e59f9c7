//! The nodes that choose among formulas, and what each chooses by.

use std::f64::consts::TAU;

use super::Interval;
use super::graph::{Binary, Expr, Graph, Node, SplineId, Unary};

/// Each wrap that is made fit for enclosures triples a formula, so only so many are.
const MOST_WRAPS: usize = 2;

/// What settles a choice. Nodes that choose alike, as a formula and its derivatives do, have the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Choice {
    pub argument: Expr,
    pub rule: Rule,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    Sign,
    WholePart,
    /// The knots of this spline.
    Knots(SplineId),
}

impl Graph {
    pub fn choice(&self, node: Node) -> Option<Choice> {
        let (argument, rule) = match node {
            Node::Select(a, ..) | Node::Unary(Unary::Abs, a) => (a, Rule::Sign),
            Node::Binary(Binary::Min, a, b) => (self.sub(b, a), Rule::Sign),
            Node::Binary(Binary::Max, a, b) => (self.sub(a, b), Rule::Sign),
            Node::Unary(Unary::Floor, a) => (a, Rule::WholePart),
            Node::Piece(spline, _, at) => (at, Rule::Knots(self.first_alike(spline))),
            _ => return None,
        };
        Some(Choice { argument, rule })
    }

    /// Every choice that `roots` make, the inner ones first.
    pub fn choices(&self, roots: &[Expr]) -> Vec<Choice> {
        self.reachable(roots).into_iter().filter_map(|expr| self.choice(self.node(expr))).collect()
    }

    /// A node that makes its choice by `argument` instead.
    pub fn chosen_by(&self, node: Node, argument: Expr) -> Expr {
        match node {
            Node::Select(_, a, b) | Node::Binary(Binary::Min | Binary::Max, a, b) => self.select(argument, a, b),
            Node::Unary(Unary::Abs, a) => self.select(argument, a, self.neg(a)),
            Node::Unary(Unary::Floor, _) => self.unary(Unary::Floor, argument),
            Node::Piece(spline, x, _) => self.piece(spline, x, argument),
            _ => self.build(node),
        }
    }

    /// The values of a choice's argument that choose as `value` does, with their ends.
    pub fn alike_around(&self, rule: Rule, value: f64) -> Interval {
        match rule {
            Rule::Sign if value >= 0.0 => Interval::new(0.0, f64::INFINITY),
            Rule::Sign => Interval::new(f64::NEG_INFINITY, 0.0),
            Rule::WholePart => Interval::new(value.floor(), value.floor() + 1.0),
            Rule::Knots(id) => {
                let spline = self.spline(id);
                let (place, knots) = (spline.place(value), &spline.knots);
                let low = place.checked_sub(1).map_or(f64::NEG_INFINITY, |before| knots[before]);
                Interval::new(low, knots.get(place).copied().unwrap_or(f64::INFINITY))
            }
        }
    }

    pub fn seam(&self, argument: Expr) -> Expr {
        if self.is_seam_mark(argument) { argument } else { self.unary(Unary::Seam, argument) }
    }

    fn is_seam_mark(&self, expr: Expr) -> bool {
        matches!(self.node(expr), Node::Unary(Unary::Seam, _))
    }

    /// Whether either side may be taken at the edge of a choice.
    pub fn is_seam(&self, choice: Choice) -> bool {
        matches!(choice.rule, Rule::Knots(_)) || self.is_seam_mark(choice.argument)
    }

    /// Whether any expression so far has a seam.
    pub fn has_seams(&self) -> bool {
        !self.splines.borrow().is_empty() || (0..self.node_count() as u32).any(|index| self.is_seam_mark(Expr(index)))
    }

    /// `expr` with a seam at each `if` and each `floor`.
    pub fn with_seams(&self, expr: Expr) -> Expr {
        self.rewrite(expr, |_, node| match node {
            Node::Select(argument, ..) | Node::Unary(Unary::Floor, argument) => {
                Some(self.chosen_by(node, self.seam(argument)))
            }
            _ => None,
        })
    }

    /// How many whole periods `x` lies past `from`, and what is left of it without them.
    pub fn wrapped(&self, x: Expr, from: Expr, period: Expr) -> (Expr, Expr) {
        let rounds = self.unary(Unary::Floor, self.seam(self.div(self.sub(x, from), period)));
        (rounds, self.sub(x, self.mul(period, rounds)))
    }

    /// The same function, in a form whose enclosure shrinks with its box where a step of some `floor`s cancels.
    ///
    /// An enclosure of a `floor` at its step is a whole unit wide. So near a step, the choice is made last of all.
    pub fn with_steps_outside(&self, expr: Expr, is_due: impl Fn(Choice) -> bool) -> Expr {
        let due = self.choices(&[expr]).into_iter().filter(|&it| it.rule == Rule::WholePart && is_due(it));
        let due: Vec<Choice> = due.take(MOST_WRAPS).collect();
        // The outer ones come first, since their arguments change with the inner ones.
        due.into_iter().rev().fold(expr, |expr, Choice { argument, .. }| {
            let floor = self.unary(Unary::Floor, argument);
            let with = |value: Expr| self.rewrite(expr, |old, _| (old == floor).then_some(value));
            let nearest = self.unary(Unary::Floor, self.add(argument, self.constant(0.5)));
            let near = self.select(self.sub(argument, nearest), with(nearest), with(self.sub(nearest, Expr::ONE)));
            self.select(self.cos(self.times(TAU, argument)), near, expr)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{Basis, Tape, Taylor, Var};

    #[test]
    fn a_wave_is_enclosed_closely_across_its_wrap() {
        let graph = Graph::default();
        let (_, phase) = graph.wrapped(graph.var(Var(0)), Expr::ZERO, graph.constant(2.0));
        let wave = graph.square(graph.sub(phase, Expr::ONE));
        let fit = graph.with_steps_outside(wave, |_| true);
        for x in (-40..40).map(|step| 0.13 * f64::from(step)) {
            assert!((graph.evaluate(fit, |_| x) - graph.evaluate(wave, |_| x)).abs() < 1e-14);
        }
        let x = Taylor::variable(Basis::get(1, 0), 0, Interval::point(4.0).widen(1e-6));
        let [plain, close] = [wave, fit].map(|it| Tape::new(&graph, &[it]).evaluate(|_| x.clone())[0].range());
        assert!(plain.width() > 0.5 && close.width() < 1e-5 && close.contains(1.0), "{plain:?} {close:?}");
    }
}
