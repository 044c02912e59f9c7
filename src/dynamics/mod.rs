//! Equilibrium and motion in time, from the equations that the sweep uses. Nothing here is a proof.
//!
//! A [`EquationsOfMotion`] names the unknowns, rows and forces of a study. A mover solves for its accelerations, with all its
//! rows together. `simulate` steps that through time and changes modes at events; `settle` walks it downhill.

mod barriers;
mod catches;
mod contact;
mod envelope;
mod equations_of_motion;
mod guards;
mod inertia;
mod kkt;
mod laws;
mod live;
mod lookout;
mod mover;
mod readings;
mod redundancy;
mod ringing;
mod settle;
mod simulate;
mod spins;
mod stepper;
mod stick_slip;
mod switches;

pub use envelope::{Envelope, EnvelopeTape, SAMPLES, Samples, can_halve, sample_times, sharp_parts};
pub use equations_of_motion::EquationsOfMotion;
pub use laws::Laws;
pub use live::LiveRun;
pub use mover::STEP_COST;
pub use redundancy::Reader;
pub use settle::settle;
pub use simulate::simulate;

use crate::lower::Cause;
use crate::math::{Expr, Var};
use crate::model::ElementId;
use crate::prove::Effort;

/// What is asked of a study.
pub struct Request<'a, 'e> {
    /// The assembled pose of the build.
    pub start: &'a [f64],
    /// The readings that will be taken.
    pub measures: &'a [Expr],
    /// Times at which a step must end.
    pub stops: &'a [f64],
    pub effort: Effort<'e>,
}

/// A stretch of a study in which nothing jumps.
pub trait Passage {
    /// Its first and last time. Its [`sample_times`] show every swing of the state and of the forces.
    fn span(&self) -> [f64; 2];
    /// The value of every variable at a time within it.
    fn state(&mut self, time: f64) -> &[f64];
    /// Counts so many operations against the budget. False once that is used up, and the study then ends.
    fn spend(&mut self, operations: u64) -> bool;
    /// The redundant constraints whose shares of a load leave one of some readings open at a time, if any do.
    fn sharers(&mut self, time: f64, read: &mut Reader) -> Option<Vec<Party>>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Slips,
    Sticks,
    Opens,
    Shifts,
    Knocks,
    Stalls,
    Recovers,
    Breaks,
    Touches,
    Parts,
}

#[derive(Clone, Copy, Debug)]
pub struct Event {
    pub time: f64,
    pub element: ElementId,
    pub change: Change,
}

/// How a study went.
pub struct Record {
    /// The state at the start and at the end.
    pub ends: [Vec<f64>; 2],
    pub events: Vec<Event>,
    /// About the greatest energy that moved or was passed on.
    pub energy_scale: f64,
    /// The elements whose `limit` is held against a load that is open, each with those that share it.
    pub open_loads: Vec<(ElementId, Vec<Party>)>,
    /// Those whose `limit` a knock has passed through unseen.
    pub knocked: Vec<Event>,
    /// The contacts that sank in by half the thinner thing or more, each with its depth.
    pub sunk: Vec<(ElementId, f64)>,
    /// The springs in whose forces rounding shows, each with its share of the greatest force. Only a whole run has any.
    pub blurred: Vec<(ElementId, f64)>,
    pub fault: Option<Fault>,
}

/// Why a study stopped short.
#[derive(Clone, Debug)]
pub enum Fault {
    /// Nothing resists a motion that changes this unknown.
    NoInertia(Var),
    /// These ask for different speeds. The first came last.
    Fight(Vec<Party>),
    Undefined(ElementId),
    /// The unknown that moves fastest, and the element that pushes hardest.
    Diverged(Var, Option<ElementId>),
    NoEquilibrium(Var, Option<ElementId>),
    /// It switches back and forth without end.
    Chatter(ElementId),
    /// The two sides of a contact start so deep in each other.
    StartsDeep(ElementId, f64),
    /// The budget ran out.
    Exhausted,
}

#[derive(Clone, Copy, Debug)]
pub enum Party {
    Element(ElementId),
    Structure(Cause),
}
