//! Lets a joint or a pin give way by nothing, so that virtual work tells what it carries.

use super::{Role, System};
use crate::math::{Expr, Frame};
use crate::model::{BodyId, JointId, Observed, PinId, Seat, Symbol};
use crate::units::Dim;

impl System<'_> {
    pub(super) fn add_gives(&mut self, is_needed: &[bool]) {
        for (symbol, _) in self.model.symbols.iter().zip(is_needed).filter(|(_, is_needed)| **is_needed) {
            if let Symbol::Observed(Observed::Reaction(seat, _)) = symbol
                && !self.gives.contains_key(seat)
            {
                let vars = [(); 6].map(|()| self.add_variable(String::new(), Role::Give, Dim::NONE, 0.0));
                self.gives.insert(*seat, vars);
            }
        }
    }

    /// A joint's first frame, moved to first order.
    pub(super) fn giving_seat(&self, joint: JointId, seat: Frame) -> Frame {
        let Some(gives) = self.gives.get(&Seat::Joint(joint)) else { return seat };
        let graph = &self.graph;
        let [x, y, z, about @ ..] = gives.map(|var| graph.var(var));
        let axes = Frame::IDENTITY.axes.map(|axis| graph.plus(axis, graph.cross(about, axis)));
        graph.compose(&seat, &Frame { origin: [x, y, z], axes })
    }

    /// A pin's scaled place, as one of its links has it.
    pub(super) fn giving_pin(&self, pin: PinId, link: BodyId, places: &[[Expr; 2]]) -> [Expr; 2] {
        let (graph, play) = (&self.graph, self.play(pin, link));
        let give =
            |axis: usize| self.gives.get(&Seat::Pin(pin, link)).map_or(Expr::ZERO, |gives| graph.var(gives[axis]));
        [0, 1].map(|axis| graph.sum([places[pin.0][axis], play[axis], graph.times(1.0 / self.scale, give(axis))]))
    }
}
