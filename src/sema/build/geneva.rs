//! A Geneva drive: a pin on the driver that turns a slotted wheel by one step in each turn.

use std::f64::consts::{PI, TAU};

use super::laws::piecewise;
use super::{Given, Thing};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::Expr;
use crate::model::{ConstraintKind, Timing};
use crate::sema::checker::Checker;
use crate::units::Dim;

const SLOTS: std::ops::RangeInclusive<i64> = 3..=1000;

impl Checker<'_> {
    pub fn geneva(&mut self, given: &Given) -> Option<Thing> {
        let (graph, slots) = (self.graph, given.wholes("slots")?[0]);
        if !SLOTS.contains(&slots) {
            let message = format!("a Geneva wheel has from {} to {} slots", SLOTS.start(), SLOTS.end());
            return self.bad_value(given.span_of("slots")?, message);
        } else if self.study_around(given.slot)?.is_some() {
            let error = Diagnostic::new(Code::WrongType, given.span, "a Geneva drive cannot stand in a study");
            return self.error(error.help("move it out; it then acts in the sweep and in every study"));
        }
        let [driver, wheel] = self.rotors(given, ["a", "b"])?;
        let base = if driver.housing == wheel.housing { driver.housing } else { Expr::ZERO };
        let [input, output] = [driver, wheel].map(|rotor| self.change(graph.sub(rotor.angle, base)));
        let argument = self.argument(0);
        let (rounds, phase) = graph.wrapped(graph.var(argument), Expr::ZERO, graph.constant(TAU));
        // The pin enters along the slot, so its radius is the sine of half a step, in distances between the axles.
        let (half_step, crank) = (PI / slots as f64, graph.sub(phase, graph.constant(0.5 * PI - PI / slots as f64)));
        let [across, along] = [graph.sin(crank), graph.cos(crank)].map(|part| graph.times(libm::sin(half_step), part));
        let turning = graph.add(graph.constant(half_step), graph.atan2(across, graph.sub(Expr::ONE, along)));
        let pieces = [(Expr::ZERO, turning), (graph.constant(PI - 2.0 * half_step), graph.constant(2.0 * half_step))];
        let law = graph.neg(graph.add(piecewise(graph, phase, &pieces), graph.times(2.0 * half_step, rounds)));
        self.model.timings.push(Timing { name: given.name.clone(), law, argument, input, dims: [Dim::ANGLE; 2] });
        let row = super::contact::angle_row(graph.sub(output, self.instance(law, argument, input)));
        Some(self.add_constraint(given, ConstraintKind::Indexer, vec![row]))
    }
}
