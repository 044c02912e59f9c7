//! Looks along a step of a descent for a force that neither of its ends shows, such as that of a thin stop.
//!
//! The sharp forces are run over envelopes along the straight move. The result is an estimate, and only shortens steps.

use super::envelope::{Envelope, EnvelopeTape, SAMPLES, sample_times, sharp_parts_given};
use super::equations_of_motion::EquationsOfMotion;
use super::laws::Formulas;
use super::mover::Mover;
use crate::math::Expr;
use crate::solve::largest;

/// The loads whose force can be sharp.
pub struct Barriers {
    tape: EnvelopeTape,
    /// The leaves of the tape, and then the coordinate of each load.
    formulas: Formulas,
}

impl Barriers {
    pub fn new(equations: &EquationsOfMotion) -> Option<Self> {
        let graph = &equations.system.graph;
        let mut forces: Vec<Expr> = equations.loads.iter().map(|load| load.force).collect();
        // A force that is linear in its own coordinate hides nothing, whatever the formula of that coordinate is.
        let coordinates = equations.loads.iter().map(|load| load.coordinate).collect();
        let sharp = sharp_parts_given(equations, &forces, &coordinates);
        forces.retain(|force| sharp.contains(force));
        let tape = (!forces.is_empty()).then(|| EnvelopeTape::new(equations, &forces, &sharp))?;
        let own = equations.loads.iter().filter(|load| sharp.contains(&load.force)).map(|load| load.coordinate);
        Some(Self { formulas: Formulas::new(graph, &tape.leaves.iter().copied().chain(own).collect::<Vec<_>>()), tape })
    }

    /// The most by which any of them strays from a straight line over a move, times how far it is moved. It is an
    /// estimate in floats, and leaves the mover at the end of the move.
    pub fn unseen_work(&mut self, mover: &mut Mover, from: &[f64], step: &[f64], share: f64) -> f64 {
        let samples: [Vec<f64>; SAMPLES] = sample_times([0.0, share]).map(|along| {
            for (column, &var) in mover.equations.places.iter().enumerate() {
                mover.set(var, from[column] + along * step[column]);
            }
            self.formulas.run(&mover.state).to_vec()
        });
        mover.spent += self.tape.cost() + (SAMPLES * self.formulas.cost()) as u64;
        let sampled = |index: usize| samples.each_ref().map(|sample| sample[index]);
        let forces = self.tape.run(|leaf| Envelope::smooth(sampled(leaf), 0), 0);
        let work = |(Envelope { values, hidden, .. }, coordinate): (&Envelope, usize)| {
            let (line, travel) = (sample_times([values[0], values[SAMPLES - 1]]), sampled(coordinate));
            let stray = hidden + largest(values.iter().zip(line).map(|(value, straight)| value - straight));
            stray * largest(travel.map(|place| place - travel[0]))
        };
        largest(forces.iter().zip(self.tape.leaves.len()..).map(work).filter(|work| !work.is_nan()))
    }
}
