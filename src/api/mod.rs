//! The public interface. Its types are opaque, so that the ones inside can change.

mod checker;
pub mod disk;
mod outcome;
pub mod simulation;

pub use checker::{Checker, Error, Input};
pub use outcome::{Check, Diagnostic, Location, Outcome, Report, render, render_with};
