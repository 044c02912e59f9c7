//! The values that an expression can take, whatever its variables are.

use std::f64::consts::{FRAC_PI_2, PI};

use super::graph::{Binary, Expr, Graph, Node, Unary};
use super::{Interval, Scalar, up};

/// Such limits come from the last few operations.
const DEEPEST: usize = 10;

impl Graph {
    /// A range that holds every value of `expr`. A Taylor model of a distance or an angle can stray outside it.
    pub fn span(&self, expr: Expr) -> Interval {
        self.span_within(expr, DEEPEST)
    }

    fn span_within(&self, expr: Expr, depth: usize) -> Interval {
        let of = |operand| if depth > 0 { self.span_within(operand, depth - 1) } else { Interval::ENTIRE };
        let either_way = |size: f64| Interval::new(-size, size);
        let scaled =
            |factor: f64, span: Interval| Interval::between(factor * span.lo, factor * span.hi) + Interval::point(0.0);
        match self.node(expr) {
            Node::Const(bits) => Interval::point(f64::from_bits(bits)),
            Node::Unary(Unary::Abs, a) => Interval::new(0.0, of(a).magnitude()),
            Node::Unary(Unary::Sqrt | Unary::Exp, _) => Interval::new(0.0, f64::INFINITY),
            Node::Unary(Unary::Sin | Unary::Cos, _) => either_way(1.0),
            Node::Unary(Unary::Neg, a) => -of(a),
            Node::Binary(Binary::Add, a, b) => of(a) + of(b),
            Node::Binary(Binary::Sub, a, b) => of(a) - of(b),
            Node::Binary(op @ (Binary::Min | Binary::Max), a, b) => {
                let (a, b) = (of(a), of(b));
                Interval::new(f64::binary(op, &a.lo, &b.lo), f64::binary(op, &a.hi, &b.hi))
            }
            Node::Binary(Binary::Mul, a, b) => match (self.value(a), self.value(b)) {
                (Some(factor), _) => scaled(factor, of(b)),
                (_, Some(factor)) => scaled(factor, of(a)),
                _ => Interval::ENTIRE,
            },
            Node::Binary(Binary::Atan2, _, x) => either_way(up(if of(x).lo >= 0.0 { FRAC_PI_2 } else { PI })),
            _ => Interval::ENTIRE,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Var;

    #[test]
    fn an_unsigned_angle_stays_within_half_a_turn() {
        let graph = Graph::default();
        let [x, y] = [0, 1].map(|index| graph.var(Var(index)));
        let angle = graph.unsigned_angle(graph.abs(y), x);
        let span = graph.span(graph.sub(Expr::ONE, graph.times(2.0, angle)));
        assert!(span.contains(1.0) && span.contains(1.0 - 2.0 * PI) && span.width() < 2.0 * PI + 1e-13);
        let far = graph.span(graph.times(-3.0, graph.sqrt(x)));
        assert!(far.lo == f64::NEG_INFINITY && (0.0..1e-100).contains(&far.hi));
        assert_eq!(graph.span(graph.mul(x, y)), Interval::ENTIRE);
    }
}
