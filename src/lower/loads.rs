//! What pins, joints and actuators carry in the sweep, by virtual work.
//!
//! One seat gives way, or one actuator moves, while the drives or the other actuators are held. The derivative of every
//! unknown by that move is a layer, as for a `rate`. The load is the work that the forces then do, with its sign turned.

use rustc_hash::FxHashMap;

use super::{Cause, Layer, Role, Row, System};
use crate::math::{Expr, Var};
use crate::model::Seat;
use crate::units::Dim;

/// What a layer of loads is taken along, in place of a drive.
pub(super) const YIELDING: usize = usize::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Yielding {
    /// Along one of three axes, or then about one.
    Seat(Seat, usize),
    Actuator(usize),
}

impl System<'_> {
    /// The size of the move, in SI units, that makes its derivatives of order one.
    pub fn stride(&self, what: Yielding) -> f64 {
        match what {
            Yielding::Seat(Seat::Pin(..) | Seat::Joint(_), 0..3) => self.scale,
            Yielding::Actuator(index)
                if self.model.joints[self.model.actuators[index].0.0].kind == crate::model::JointKind::Prismatic =>
            {
                self.scale
            }
            _ => 1.0,
        }
    }

    /// The scaled coordinate of each actuator.
    pub fn actuated(&self) -> Vec<Expr> {
        let scaled = |(index, it): (usize, &(_, Expr))| {
            self.graph.times(1.0 / self.stride(Yielding::Actuator(index)), self.measure(it.1))
        };
        self.model.actuators.iter().enumerate().map(scaled).collect()
    }

    pub(super) fn lower_load(&mut self, what: Yielding) -> Expr {
        let (layer, actuated, stride) = (self.layers.len(), self.actuated(), self.stride(what));
        let mut slopes = FxHashMap::default();
        for of in self.vars() {
            if self.role(of).moves() && (!actuated.is_empty() || !matches!(self.role(of), Role::Drive(_))) {
                slopes.insert(of, self.add_variable(String::new(), Role::Slope { of, layer }, Dim::NONE, 0.0));
            }
        }
        let (graph, give) =
            (&self.graph, if let Yielding::Seat(seat, part) = what { Some(self.gives[&seat][part]) } else { None });
        let rate = |var: Var| match slopes.get(&var) {
            Some(&slope) => graph.var(slope),
            None => graph.constant(if Some(var) == give { stride } else { 0.0 }),
        };
        let derived = |residual: Expr, cause: Cause| {
            let gradient = self.gradient(residual);
            Row {
                residual,
                miss: residual,
                side: None,
                cause,
                dim: Dim::NONE,
                unit: 1.0,
                gradient,
                bar: None,
                is_counted: true,
            }
        };
        let rows = self.rows.iter().map(|row| derived(graph.derivative(row.residual, rate), row.cause)).collect();
        let held = |(index, coordinate): (usize, Expr)| {
            let moved = graph.constant(f64::from(what == Yielding::Actuator(index)));
            derived(graph.sub(graph.derivative(coordinate, rate), moved), Cause::Joint(self.model.actuators[index].0))
        };
        let holding = actuated.into_iter().enumerate().map(held).collect();
        let work = |&[coordinate, force]: &[Expr; 2]| {
            graph.mul(self.measure(force), graph.derivative(self.measure(coordinate), rate))
        };
        let load = graph.times(-1.0 / stride, graph.sum(self.model.loads.iter().flatten().map(work)));
        self.layers.push(Layer { along: vec![YIELDING], slopes, rows, holding });
        self.yieldings.insert(what, layer);
        load
    }

    /// `expr` with no seat giving way.
    pub(super) fn without_gives(&self, expr: Expr) -> Expr {
        if self.gives.is_empty() || self.study.is_some() {
            return expr;
        }
        let still = |var: Var| if matches!(self.role(var), Role::Give) { Expr::ZERO } else { self.graph.var(var) };
        self.graph.import(&self.graph, expr, &mut FxHashMap::default(), still)
    }
}
