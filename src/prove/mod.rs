//! Encloses the motion, and bounds measures over it. The kernel checks, and all else proposes.

mod cell;
mod chart;
mod continuation;
mod crossing;
mod dead_centres;
mod descent;
mod halt;
pub mod kernel;
mod ladder;
mod layering;
mod measures;
mod motion;
mod predictor;
mod search;
#[cfg(test)]
mod tests;
mod tiling;
mod witness;

pub use cell::Cell;
pub use chart::{Atlas, Chart};
pub use halt::Halt;
pub use kernel::{FAILS, PASSES};
pub use layering::{Obstacles, Stack};
pub use measures::builds::Miss;
pub use measures::gaps::NO_PAIR;
pub use measures::objective::{Filter, Objective, Requirement};
pub use measures::scene::{Fact, Inquiry, Prover, Scene};
pub use motion::Motion;
pub use search::{Aim, Extreme};
pub use witness::Witness;

use crate::lower::MANY_DRIVES;

/// The box of two drives and their tolerances is as large as that of many drives, with more axes than this in all.
const MANY_AXES: usize = 8;

fn is_large(patch: &kernel::Patch) -> bool {
    patch.wide >= MANY_DRIVES || patch.wide > 1 && patch.axes.len() > MANY_AXES
}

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
