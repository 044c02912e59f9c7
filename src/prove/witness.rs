//! A real pose that a search has found, with the objective's value there.

use std::rc::Rc;

use super::cell::{Cell, Origin};
use super::region::Point;
use crate::math::Var;
use crate::solve::State;

#[derive(Clone)]
pub struct Witness {
    pub value: f64,
    /// The true value at this pose is no more.
    pub ceiling: f64,
    /// Whether it meets the `where` but for rounding. Only such a pose can refute.
    pub is_admitted: bool,
    pub(super) cell: Rc<Cell>,
    pub(super) point: Point,
}

impl Witness {
    /// The cell of the motion, which unlike a refined one holds every variable, and its point at this pose.
    pub(super) fn whole(&self) -> (&Rc<Cell>, Point) {
        let Some(whole) = &self.cell.ancestor else { return (&self.cell, self.point.clone()) };
        (
            whole,
            self.coordinates()
                .into_iter()
                .enumerate()
                .map(|(axis, (_, value))| whole.patch.coordinate(axis, value))
                .collect(),
        )
    }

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

    /// The values of the variables that this pose was found by.
    pub(super) fn coordinates(&self) -> Vec<(Var, f64)> {
        self.cell.patch.axes.iter().map(|&axis| (axis, self.cell.values[axis.index()].value_at(&self.point))).collect()
    }
}
