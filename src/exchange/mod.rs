//! Other tools' files: solver decks and robots in, and cutting files and solver models out.
//!
//! Whatever one side cannot say in the other's terms is a `left-out` warning, and never dropped in silence.

mod cutting;
mod import;
mod names;
mod numbers;
mod rig;
pub mod robot;

pub use import::import;

use crate::check::{Program, Refusal};
use crate::commands;
use crate::diagnostic::Diagnostic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Dxf,
    Svg,
    Mjcf,
    MotionSolve,
}

/// A translation, and the warnings about what it lacks.
pub struct Translated {
    pub text: String,
    pub warnings: Vec<Diagnostic>,
}

/// How flat parts are cut, in metres.
#[derive(Clone, Copy, Default)]
pub struct Cut {
    /// The diameter for a pin that has none of its own.
    pub hole: Option<f64>,
    /// The width that the beam takes away.
    pub kerf: f64,
}

pub fn export(program: &Program, target: Target, cut: Cut) -> Result<Translated, Refusal> {
    let assembly = commands::assembly(program)?;
    match target {
        Target::Dxf => cutting::dxf(&assembly, cut),
        Target::Svg => cutting::svg(&assembly, cut),
        Target::Mjcf => Ok(rig::mjcf(&assembly)),
        Target::MotionSolve => Ok(rig::motionsolve(&assembly)),
    }
}
