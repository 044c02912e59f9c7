//! Where an expression can jump, and by how much.

use std::f64::consts::PI;

use rustc_hash::FxHashMap;

use super::Choice;
use super::graph::{Binary, Expr, Graph, Node, Unary};

/// A surface across which an expression changes from one formula to another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Switch {
    /// Zero on the surface.
    pub surface: Expr,
    /// It rises where the surface is crossed forward.
    pub crossing: Expr,
    /// On the surface: the value just past it, less the value just before.
    pub step: Expr,
    /// `None` for the cut of an arctangent.
    pub choice: Option<Choice>,
}

/// What two formulas share is looked for so far down.
const DEEPEST_SHARED: usize = 12;

impl Graph {
    /// `expr` with other nodes in the place of some. `replace` sees each node with its operands already rewritten.
    pub fn rewrite(&self, expr: Expr, mut replace: impl FnMut(Expr, Node) -> Option<Expr>) -> Expr {
        let mut new: FxHashMap<Expr, Expr> = FxHashMap::default();
        for old in self.reachable(&[expr]) {
            let node = self.node(old).map(|operand| new[&operand]);
            let rebuilt =
                replace(old, node).unwrap_or_else(|| if node == self.node(old) { old } else { self.build(node) });
            new.insert(old, rebuilt);
        }
        new[&expr]
    }

    /// `a − b`, without the terms that both have. In an enclosure, their remainders would not cancel.
    pub fn difference(&self, a: Expr, b: Expr) -> Expr {
        self.difference_within(a, b, DEEPEST_SHARED)
    }

    fn difference_within(&self, a: Expr, b: Expr, depth: usize) -> Expr {
        let of = |a, b| self.difference_within(a, b, depth - 1);
        match (self.node(a), self.node(b)) {
            _ if a == b || depth == 0 => self.sub(a, b),
            (Node::Unary(Unary::Neg, a), Node::Unary(Unary::Neg, b)) => of(b, a),
            (Node::Binary(Binary::Sub, p, q), Node::Binary(Binary::Sub, r, s)) => self.sub(of(p, r), of(q, s)),
            (Node::Binary(op @ (Binary::Add | Binary::Mul), p, q), Node::Binary(other, r, s)) if op == other => {
                match [(p, q, r, s), (p, q, s, r), (q, p, r, s), (q, p, s, r)].into_iter().find(|it| it.0 == it.2) {
                    Some((shared, own, _, its)) if op == Binary::Mul => self.mul(shared, of(own, its)),
                    Some((_, own, _, its)) => of(own, its),
                    None => self.sub(a, b),
                }
            }
            _ => self.sub(a, b),
        }
    }

    /// For each choice and each `floor` in the whole graph, an expression that is zero where it switches.
    #[cfg(feature = "tools")]
    pub fn switch_surfaces(&self) -> Vec<Expr> {
        let surface = |expr: Expr| match self.node(expr) {
            Node::Select(condition, ..) => Some(condition),
            Node::Unary(Unary::Floor, a) => Some(self.sin(self.times(PI, a))),
            _ => None,
        };
        let mut surfaces: Vec<Expr> = (0..self.node_count() as u32).map(Expr).filter_map(surface).collect();
        surfaces.sort_unstable();
        surfaces.dedup();
        surfaces
    }

    /// Every surface on which `expr` may jump. Off all of them it is continuous wherever it has a value.
    ///
    /// The steps of all choices on one condition are taken together, so that those which cancel come to zero.
    pub fn switches(&self, expr: Expr) -> Vec<Switch> {
        let mut switches: Vec<Switch> = Vec::new();
        for jumping in self.reachable(&[expr]) {
            let with = |value: Expr| self.rewrite(expr, |old, _| (old == jumping).then_some(value));
            let choice = self.choice(self.node(jumping));
            let switch = match self.node(jumping) {
                Node::Select(condition, ..) => {
                    let opposite = self.neg(condition);
                    if switches.iter().any(|known| known.surface == condition || known.surface == opposite) {
                        continue;
                    }
                    let side = |is_past: bool| {
                        self.rewrite(expr, |old, node| match (self.node(old), node) {
                            (Node::Select(own, ..), Node::Select(_, a, b)) if own == condition || own == opposite => {
                                Some(if is_past == (own == condition) { a } else { b })
                            }
                            _ => None,
                        })
                    };
                    Switch {
                        surface: condition,
                        crossing: condition,
                        step: self.difference(side(true), side(false)),
                        choice,
                    }
                }
                Node::Unary(Unary::Floor, a) => {
                    let nearest = self.unary(Unary::Floor, self.add(a, self.constant(0.5)));
                    let step = self.difference(with(nearest), with(self.sub(nearest, Expr::ONE)));
                    Switch { surface: self.sin(self.times(PI, a)), crossing: a, step, choice }
                }
                Node::Piece(spline, _, at) if switches.iter().all(|known| known.choice != choice) => {
                    let [past, before] = [true, false].map(|is_past| {
                        self.rewrite(expr, |old, node| match node {
                            Node::Piece(own, _, at) if self.choice(self.node(old)) == choice => {
                                Some(self.spline_at(self.spline(own).beside_knots(is_past), at))
                            }
                            _ => None,
                        })
                    });
                    Switch {
                        surface: self.spline_at(self.spline(spline).zigzag(), at),
                        crossing: at,
                        step: self.difference(past, before),
                        choice,
                    }
                }
                Node::Binary(Binary::Atan2, y, x) if self.span(x).lo < 0.0 => {
                    let across_cut = self.sub(with(self.constant(PI)), with(self.constant(-PI)));
                    Switch { surface: y, crossing: y, step: self.select(x, Expr::ZERO, across_cut), choice }
                }
                _ => continue,
            };
            switches.push(switch);
        }
        switches.retain(|switch| switch.step != Expr::ZERO);
        switches
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Var;

    #[test]
    fn steps_are_the_differences_across_each_surface() {
        let graph = Graph::default();
        let x = graph.var(Var(0));
        let past_two = graph.sub(x, graph.constant(2.0));
        let choice = graph.select(past_two, graph.square(x), Expr::ONE);
        let stairs = graph.mul(x, graph.unary(Unary::Floor, graph.times(0.5, x)));
        let bearing = graph.atan2(past_two, graph.neg(x));
        let cancelled =
            graph.add(graph.select(past_two, x, Expr::ZERO), graph.select(graph.neg(past_two), x, Expr::ZERO));
        for (expr, step) in [(choice, 3.0), (stairs, 2.0), (bearing, 2.0 * PI)] {
            let [switch] = graph.switches(expr)[..] else { panic!("one switch") };
            let at = |expr, x: f64| graph.evaluate(expr, |_| x);
            assert!(at(switch.surface, 2.0).abs() < 1e-15);
            assert!((at(switch.step, 2.0) - step).abs() < 1e-12);
            assert!((at(expr, 2.0 + 1e-9) - at(expr, 2.0 - 1e-9) - step).abs() < 1e-6);
        }
        assert_eq!(graph.switches(cancelled), []);
        assert_eq!(graph.switches(graph.unsigned_angle(graph.abs(x), past_two)), []);
    }
}
