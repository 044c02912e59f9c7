//! What can be read off a witness: its whole pose, in floats.

use super::cell::{Cell, Origin};
use super::kernel;
use crate::math::Var;
use crate::solve::State;

pub type Witness = kernel::Witness<Cell>;

impl Witness {
    /// Whether it lies so near its build's dead centre that the motion's cell cannot tell on which side.
    pub fn is_at_own_limit(&self) -> bool {
        let (cell, point) = self.whole();
        cell.guard().is_some_and(|(slope, _)| cell.values[slope.index()].range_at(&point).contains(0.0))
    }

    /// False if it only names a build.
    pub fn has_pose(&self) -> bool {
        !matches!(self.cell.origin, Origin::Stated)
    }

    /// Every variable at this pose.
    pub fn state(&self) -> State {
        let (cell, point) = self.whole();
        cell.exact_state(&point)
    }

    /// A state in which these variables, at least, are right. It saves solving if they are axes.
    pub fn state_of(&self, vars: &[Var]) -> State {
        let (cell, point) = self.whole();
        if vars.iter().all(|var| cell.patch.axes.contains(var)) { cell.state_at(&point) } else { self.state() }
    }
}
