//! Finds an undriven freedom that the loads of an `effort` would move. No effort at a drive can hold those.

use super::MOST_MOVED_ALONE;
use super::roaming::{LEAST_STRIDE, Rover};
use crate::check::evaluator::{Evaluator, Subject};
use crate::diagnostic::Diagnostic;
use crate::math::{Expr, Tape, Var};
use crate::solve::{Jitter, State};

/// Work below this share of its terms is the error of a difference over two short strides.
const BALANCED: f64 = 1e-4;
/// Work below this share of the forces times the system's length is rounding.
const ROUNDING: f64 = 1e-9;

impl Evaluator<'_> {
    /// The error for a subject that reads such an `effort`.
    pub fn unheld(&self, subject: &Subject) -> Option<Diagnostic> {
        let (model, holds) = (&self.program.model, &self.prover.atlas.machine.structure.holds);
        subject.sides.iter().filter(|_| !holds.is_empty()).find_map(|&(side, span)| {
            let rates: Vec<Expr> = self.rates_in(side).into_iter().map(|var| model.graph.var(var)).collect();
            let of_seats = model.loads.as_ref().filter(|_| !self.sums_of_loads(side).is_empty());
            let of_drive = || model.efforts.iter().find(|effort| effort.rates.iter().all(|rate| rates.contains(rate)));
            let effort = of_seats.or_else(|| Some(&of_drive()?.loads))?;
            let alone = holds.iter().take(MOST_MOVED_ALONE).map(std::slice::from_ref);
            let mut sets = alone.chain((holds.len() > MOST_MOVED_ALONE).then_some(&holds[..]));
            let starts = self.starts();
            let [before, after] = sets.find_map(|moved| self.working_move(effort, moved, &starts))?;
            Some(self.undriven_error(span, "the loads would move it", &before, &after))
        })
    }

    /// Two poses close together, a move of these holds apart, between which the loads do work.
    fn working_move(&self, loads: &[[Expr; 2]], holds: &[Var], starts: &[State]) -> Option<[State; 2]> {
        let (system, rover, mut jitter) = (self.system(), Rover::new(self, holds), Jitter::new());
        let entries: Vec<Expr> = loads.iter().flatten().map(|&entry| system.measure(entry)).collect();
        let tape = Tape::new(&system.graph, &entries);
        starts.iter().find_map(|start| {
            let heading: Vec<f64> = holds.iter().map(|_| 1.5 + jitter.draw()).collect();
            let stride = |way: f64| {
                let heading: Vec<f64> = heading.iter().map(|share| way * share).collect();
                rover.path(start, &heading, LEAST_STRIDE, 1).into_iter().nth(1)
            };
            let ends = [stride(-1.0)?, stride(1.0)?];
            let [before, here, after] = [&ends[0], start, &ends[1]].map(|it| tape.evaluate(|var| it[var.index()]));
            let works = (0..entries.len()).step_by(2).map(|at| here[at + 1] * (after[at] - before[at]));
            let forces: f64 = here.iter().skip(1).step_by(2).map(|force| force.abs()).sum();
            let noise = BALANCED * works.clone().map(f64::abs).sum::<f64>() + ROUNDING * forces * system.scale;
            (works.sum::<f64>().abs() > noise).then_some(ends)
        })
    }
}
