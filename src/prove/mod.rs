//! Encloses the motion, and bounds measures over it. Floats propose, and Taylor models check.

mod builds;
mod cell;
mod chart;
mod continuation;
mod cover;
mod crossing;
mod dead_centres;
mod gaps;
mod krawczyk;
mod layering;
mod margin;
mod motion;
mod objective;
mod pieces;
mod posed;
mod region;
mod scan;
mod scene;
mod search;
mod swept;
mod track;
mod witness;

pub use builds::Miss;
pub use cell::Cell;
pub use chart::{Atlas, Chart};
pub use gaps::NO_PAIR;
pub use layering::{Obstacles, Stack};
pub use motion::{Halt, Motion};
pub use objective::{Filter, Objective, Requirement};
pub use scene::{Fact, Inquiry, Prover, Scene};
pub use search::{Aim, Extreme, FAILS, PASSES};
pub use witness::Witness;

/// How much work a proof may take, and who is watching.
#[derive(Clone, Copy)]
pub struct Effort<'a> {
    /// Steps for one search. They count work, not time, so that a verdict is the same on every machine.
    pub budget: u64,
    /// Asked now and then; false abandons the work.
    pub goes_on: &'a dyn Fn() -> bool,
}

impl Effort<'_> {
    pub const DEFAULT_BUDGET: u64 = 400_000;
}
