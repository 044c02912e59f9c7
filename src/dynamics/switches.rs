//! Takes the jumps and kinks out of a force. Each choice becomes a variable that changes only at an event.

use rustc_hash::FxHashMap;

use super::equations_of_motion::EquationsOfMotion;
use crate::math::{Binary, Expr, Node, Unary, Var};
use crate::model::ElementId;

pub struct Switch {
    /// 1 or −1 as `cause` is at least zero or not; for a step, the whole part of `cause`.
    pub mode: Var,
    pub cause: Expr,
    pub is_step: bool,
    /// Whether it depends on the motion, and so carries rounding errors.
    pub is_noisy: bool,
    pub element: ElementId,
}

/// Keeps roots and logarithms, and their slopes, finite just past the edge of a choice.
const LEAST_ARGUMENT: f64 = 1e-60;

#[derive(Default)]
pub struct Freezer {
    done: FxHashMap<Expr, Expr>,
    /// Whether something that can be undefined was made defined.
    pub hides_faults: bool,
}

impl Freezer {
    /// Leaves a coordinate alone wherever it turns up, as it is smooth.
    pub fn spare(&mut self, coordinate: Expr) {
        self.done.insert(coordinate, coordinate);
    }

    pub fn freeze(&mut self, equations: &mut EquationsOfMotion, root: Expr, element: ElementId) -> Expr {
        let graph = &equations.system.graph;
        for old in graph.reachable_until(&[root], |expr| self.done.contains_key(&expr)) {
            let new = |operand: Expr| self.done[&operand];
            let mut switch = |cause: Expr, is_step: bool| {
                let is_noisy = graph.variables(&[cause]).into_iter().any(|var| equations.is_motion(var));
                let mode = equations.fresh(1);
                equations.switches.push(Switch { mode, cause, is_step, is_noisy, element });
                graph.var(mode)
            };
            let frozen = match graph.node(old) {
                Node::Const(_) | Node::Var(_) => old,
                Node::Select(cause, a, b) => graph.select(switch(new(cause), false), new(a), new(b)),
                Node::Unary(Unary::Floor, a) => switch(new(a), true),
                Node::Piece(spline, x, at) => {
                    let [ruler, within] = graph.spline(spline).ruler();
                    let index = switch(graph.spline_at(ruler, new(at)), true);
                    graph.piece(spline, new(x), graph.spline_at(within, index))
                }
                Node::Unary(Unary::Abs, a) => graph.mul(switch(new(a), false), new(a)),
                Node::Binary(Binary::Min, a, b) => {
                    graph.select(switch(graph.sub(new(b), new(a)), false), new(a), new(b))
                }
                Node::Binary(Binary::Max, a, b) => {
                    graph.select(switch(graph.sub(new(a), new(b)), false), new(a), new(b))
                }
                Node::Unary(op @ (Unary::Sqrt | Unary::Ln), a) => {
                    graph.unary(op, graph.max(new(a), graph.constant(LEAST_ARGUMENT)))
                }
                Node::Binary(Binary::Guard, _, value) => new(value),
                Node::Unary(op, a) => graph.unary(op, new(a)),
                Node::Binary(op, a, b) => graph.binary(op, new(a), new(b)),
            };
            self.hides_faults |= matches!(graph.node(old), Node::Binary(Binary::Guard, ..) | Node::Unary(Unary::Ln, _));
            self.done.insert(old, frozen);
        }
        self.done[&root]
    }
}
