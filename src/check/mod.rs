//! Runs the stages on one file, and gives each statement its verdict. `messages` words the outcomes.

mod assertion;
mod assumptions;
mod breaches;
pub mod evaluator;
mod implied;
mod jumps;
mod loads;
mod messages;
mod options;
mod outcome;
mod pipeline;
mod program;
pub mod rehearsal;
mod report;
mod resolution;
mod statements;
pub mod statistics;
mod stops;
pub mod study;
mod undriven;
mod whole_motion;

#[cfg(feature = "tools")]
pub use breaches::passed_end;
pub use messages::notation::Notation;
pub use options::{Options, Watch};
pub use outcome::{Check, Margin, Outcome, Reading, Setting, Stretches, Sweep, Verdict};
pub use pipeline::check;
pub use program::{Program, Refusal, compile, compile_with};
pub use study::{Account, Happening, Ledger, Strain};
