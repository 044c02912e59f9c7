//! Words outcomes as diagnostics, in the file's own names and units. Nothing here bears on a verdict.

pub mod assumptions;
mod blame;
pub mod breaches;
pub mod conflicts;
pub mod locks;
pub mod no_effect;
mod no_stack;
pub mod notation;
pub mod refuted;
mod skew_axes;
mod study;
pub mod undecided;
mod undriven;
