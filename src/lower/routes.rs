//! The joints that lead from one shape to another, as elementary motions.

use super::System;
use crate::math::{Expr, Frame, Graph};
use crate::model::{BodyId, Mobility};

/// One move of a frame, in its own axes.
#[derive(Clone, Copy, Debug)]
pub enum Move {
    Fixed(Frame),
    /// About z.
    Turn(Expr),
    /// Along one of the axes.
    Slide(usize, Expr),
}

/// The moves that undo these.
pub(super) fn reversed(graph: &Graph, moves: &[Move]) -> Vec<Move> {
    let undone = |step: &Move| match *step {
        Move::Fixed(frame) => Move::Fixed(graph.invert(&frame)),
        Move::Turn(angle) => Move::Turn(graph.neg(angle)),
        Move::Slide(axis, travel) => Move::Slide(axis, graph.neg(travel)),
    };
    moves.iter().rev().map(undone).collect()
}

impl System<'_> {
    /// From the frame of one shape to that of another. `None` if a ball joint or a body on no joint lies between.
    pub fn route(&self, shapes: [usize; 2]) -> Option<Vec<Move>> {
        let base = self.base_of(shapes);
        let from_base = |shape: usize| {
            let shape = self.model.shapes.get(shape)?;
            let mut legs = vec![vec![Move::Fixed(self.frame(&shape.frame))]];
            for body in self.carriers(shape.body).take_while(|&body| body != base && body != BodyId::GROUND) {
                let is_fixed = self.model.bodies[body.0].mobility == Mobility::Fixed;
                legs.push(if is_fixed {
                    vec![Move::Fixed(self.poses[body.0])]
                } else {
                    self.moves.get(&body)?.clone()
                });
            }
            Some(legs.into_iter().rev().flatten().collect::<Vec<_>>())
        };
        Some([reversed(&self.graph, &from_base(shapes[0])?), from_base(shapes[1])?].concat())
    }
}
