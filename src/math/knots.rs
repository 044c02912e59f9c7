//! The values of one variable at which some choices change, if their arguments are straight between those.

use rustc_hash::FxHashMap;

use super::choices::{Choice, Rule};
use super::graph::{Binary, Expr, Graph, Node, Unary, Var};
use super::{Interval, Tape};

/// The degree of whatever is not straight.
const CURVED: u8 = 2;

pub struct Knots {
    /// It holds the splines.
    graph: Graph,
    rules: Vec<Rule>,
    /// The argument of each choice, and its slope.
    tape: Tape,
}

impl Graph {
    /// Whether `expr` is straight in `var` between the steps and kinks of its choices, which are so too. Any other
    /// variable counts as a constant.
    pub fn is_piecewise_straight(&self, expr: Expr, var: Var) -> bool {
        let mut degrees: FxHashMap<Expr, u8> = FxHashMap::default();
        for part in self.reachable(&[expr]) {
            let node = self.node(part);
            let highest = node.operands().map(|operand| degrees[&operand]).max().unwrap_or(0);
            let degree = match node {
                Node::Var(own) => u8::from(own == var),
                _ if highest == 0 || highest == CURVED => highest,
                Node::Unary(Unary::Floor, _) => 0,
                Node::Binary(Binary::Mul, a, b) => degrees[&a] + degrees[&b],
                Node::Select(_, a, b) => degrees[&a].max(degrees[&b]),
                Node::Unary(Unary::Neg | Unary::Abs | Unary::Seam, _)
                | Node::Binary(Binary::Add | Binary::Sub | Binary::Min | Binary::Max, ..) => highest,
                _ => CURVED,
            };
            degrees.insert(part, degree);
        }
        degrees[&expr] < CURVED
    }

    /// The derivative of `expr` by one variable.
    pub fn slope_by(&self, expr: Expr, var: Var) -> Expr {
        self.derivative(expr, |own| if own == var { Expr::ONE } else { Expr::ZERO })
    }
}

impl Knots {
    /// Each argument must read `var` alone, and be piecewise straight in it.
    pub fn new(source: &Graph, var: Var, choices: &[Choice]) -> Self {
        let arguments: Vec<Expr> = choices.iter().map(|choice| choice.argument).collect();
        let (graph, all) = (Graph::default(), [&source.choices(&arguments), choices].concat());
        let own = |choice: &Choice| match choice.rule {
            Rule::Knots(spline) => Rule::Knots(graph.add_spline(source.spline(spline))),
            rule => rule,
        };
        let outputs: Vec<Expr> = all.iter().flat_map(|it| [it.argument, source.slope_by(it.argument, var)]).collect();
        Self { rules: all.iter().map(own).collect(), tape: Tape::new(source, &outputs), graph }
    }

    /// The stretch round a value over which no choice changes. Its ends are good to a few roundings.
    pub fn around(&self, at: f64) -> Interval {
        let (values, mut stretch) = (self.tape.evaluate(|_| at), Interval::ENTIRE);
        for (&[value, slope], &rule) in values.as_chunks().0.iter().zip(&self.rules).filter(|it| it.0[1] != 0.0) {
            let alike = self.graph.alike_around(rule, value);
            let own = Interval::between(at + (alike.lo - value) / slope, at + (alike.hi - value) / slope);
            stretch = Interval::new(stretch.lo.max(own.lo), stretch.hi.min(own.hi));
        }
        stretch
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{Joining, Spline};

    #[test]
    fn stretches_end_where_a_choice_changes() {
        let (graph, var) = (Graph::default(), Var(0));
        let (_, phase) = graph.wrapped(graph.times(-2.0, graph.var(var)), Expr::ZERO, graph.constant(10.0));
        let table = graph.spline_at(Spline::held_through(&[1.0, 4.0], &[0.0, 1.0], Joining::Straight), phase);
        let expr = graph.add(table, graph.abs(graph.sub(phase, graph.constant(7.0))));
        let choices = graph.choices(&[expr]);
        assert!(choices.iter().all(|it| graph.is_piecewise_straight(it.argument, var)));
        assert!(!graph.is_piecewise_straight(graph.square(phase), var));
        let knots = Knots::new(&graph, var, &choices);
        for (at, ends) in
            [(0.2, [0.0, 1.5]), (2.0, [1.5, 3.0]), (4.0, [3.0, 4.5]), (4.9, [4.5, 5.0]), (-1.0, [-2.0, -0.5])]
        {
            let found = knots.around(at);
            assert!((found.lo - ends[0]).abs() + (found.hi - ends[1]).abs() < 1e-14, "{at}: {found:?}");
        }
    }
}
