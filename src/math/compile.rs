//! Lays part of a graph out as a tape.

use super::graph::{Binary, Expr, Graph, Node, Unary, Var};
use super::walk::Part;
use crate::prove::kernel::arithmetic::{Step, Tape};

impl Tape {
    pub fn new(graph: &Graph, outputs: &[Expr]) -> Self {
        Self::staged(graph, outputs, |_| true)
    }

    /// A tape that first does all the work that needs no late variable, so that [`Tape::rerun`] can skip it.
    pub fn staged(graph: &Graph, outputs: &[Expr], is_late: impl Fn(Var) -> bool) -> Self {
        let Part { nodes, roots } = graph.part(outputs);
        let mut late: Vec<bool> = Vec::with_capacity(nodes.len());
        for own in &nodes {
            late.push(match graph.node(own.expr) {
                Node::Var(var) => is_late(var),
                node => node.operands().zip(own.operands).any(|(_, operand)| late[operand as usize]),
            });
        }
        let (mut slots, mut early) = (vec![0; nodes.len()], (0, 0));
        let mut turned: rustc_hash::FxHashMap<Expr, u32> = Default::default();
        let (mut steps, mut filled) = (Vec::with_capacity(nodes.len()), 0);
        let mut splines = Vec::new();
        for stage in [false, true] {
            early = (steps.len(), filled as usize);
            for (index, own) in nodes.iter().enumerate().filter(|&(index, _)| late[index] == stage) {
                let slot = |position: usize| slots[own.operands[position] as usize];
                let step = match graph.node(own.expr) {
                    Node::Unary(op @ (Unary::Sin | Unary::Cos), angle) => {
                        let sine = *turned.entry(angle).or_insert_with(|| {
                            steps.push(Step::SinCos(slot(0)));
                            filled += 2;
                            filled - 2
                        });
                        slots[index] = sine + u32::from(op == Unary::Cos);
                        continue;
                    }
                    Node::Unary(Unary::Seam, _) => {
                        slots[index] = slot(0);
                        continue;
                    }
                    Node::Piece(spline, ..) => {
                        splines.push(graph.spline(spline));
                        Step::Piece(splines.len() as u32 - 1, slot(0), slot(1))
                    }
                    Node::Const(bits) => Step::Const(f64::from_bits(bits)),
                    Node::Var(var) => Step::Load(var),
                    Node::Unary(op, _) => Step::Unary(op, slot(0)),
                    Node::Binary(Binary::Add, ..) => Step::Add(slot(0), slot(1)),
                    Node::Binary(Binary::Sub, ..) => Step::Sub(slot(0), slot(1)),
                    Node::Binary(Binary::Mul, ..) => Step::Mul(slot(0), slot(1)),
                    Node::Binary(op, ..) => Step::Binary(op, slot(0), slot(1)),
                    Node::Select(..) => Step::Select(slot(0), slot(1), slot(2)),
                };
                steps.push(step);
                slots[index] = filled;
                filled += 1;
            }
        }
        Self::of_steps(steps, roots.into_iter().map(|root| slots[root as usize]).collect(), splines, early)
    }
}
