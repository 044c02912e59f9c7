//! Runs the pipeline, and words its outcomes as diagnostics.

mod assembly;
mod assertion;
mod assumptions;
mod check;
mod examiner;
mod facts;
mod faults;
mod film;
mod idle;
mod implied;
mod jumps;
mod layers;
mod lowering;
mod notation;
mod outcome;
mod program;
mod reading;
mod refutation;
mod resolution;
mod size;
mod skew;
mod study;
mod trace;
mod undriven;

pub use assembly::{Assembly, assembly};
pub use check::check;
pub use film::{Film, Still, film};
pub use layers::layers;
pub use lowering::lowering;
pub use notation::Notation;
pub use outcome::{Check, Margin, Outcome, Reading, Setting, Stretches, Sweep, Verdict};
pub use program::{Answer, Options, Program, Refusal, Watch, compile};
pub use size::size;
pub use study::{Account, Happening, Ledger, Strain, study_film, study_trace};
pub use trace::{Table, trace};
