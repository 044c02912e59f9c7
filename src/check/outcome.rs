//! What a check finds out about one file. Numbers are SI.

use super::{Account, Program};
use crate::diagnostic::Diagnostic;
use crate::model::LengthUnit;
use crate::source::{Sources, Span};
use crate::units::Dim;

#[derive(Clone, Debug)]
pub struct Outcome {
    /// The checked file comes first.
    pub sources: Sources,
    pub unit: LengthUnit,
    /// In source order, like the next two.
    pub diagnostics: Vec<Diagnostic>,
    pub checks: Vec<Check>,
    pub reports: Vec<Reading>,
    /// The drives and the range that each one covered.
    pub drives: Vec<Sweep>,
    /// The `param`s that are set to an exact value, where the source gives them a tolerance.
    pub made_exact: Vec<Setting>,
    /// The studies that came to their end.
    pub studies: Vec<Account>,
}

impl Outcome {
    /// What is known of a file before anything is solved.
    pub fn of(program: &Program) -> Self {
        let exact = program.model.params.iter().filter(|param| param.is_made_exact);
        Self {
            sources: program.sources.clone(),
            unit: program.model.unit.clone(),
            diagnostics: program.diagnostics.clone(),
            checks: Vec::new(),
            reports: Vec::new(),
            drives: Vec::new(),
            made_exact: exact.map(|it| Setting { name: it.name.clone(), dim: it.dim, value: it.nominal }).collect(),
            studies: Vec::new(),
        }
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

#[derive(Clone, Debug)]
pub struct Sweep {
    pub name: String,
    pub dim: Dim,
    pub range: [f64; 2],
}

/// The value of a drive, a toleranced parameter or the time.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub name: String,
    pub dim: Dim,
    pub value: f64,
}

/// How an assertion came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// It holds over the whole motion and every build, rounding included.
    Proved,
    /// It is proved on a stated assumption.
    Conditional,
    /// It held throughout a study, which is computed without proof.
    Sampled,
    /// A real pose breaks it.
    Refuted,
    /// The budget ran out.
    Undecided,
}

#[derive(Clone, Debug)]
pub struct Check {
    pub span: Span,
    pub text: String,
    /// The part instance, loop round or study that made it; empty at top level.
    pub context: String,
    pub verdict: Verdict,
    /// What a `conditional` verdict assumes, each as a clause.
    pub assumptions: Vec<String>,
    /// By how much it holds at the worst pose found; negative if it fails.
    pub margin: Option<Margin>,
    /// That pose; but in a study that fails, the first failure.
    pub at: Vec<Setting>,
    /// Where such a study has its `margin`.
    pub worst_at: Option<Vec<Setting>>,
    /// For each drive, the stretches over which it fails.
    pub fails_over: Vec<Stretches>,
}

impl Check {
    /// The margin at the worst pose found, by which checks are ranked. It is infinite if there is none.
    pub fn found_margin(&self) -> f64 {
        self.margin.map_or(f64::INFINITY, |margin| margin.found)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Margin {
    pub dim: Dim,
    /// Reached at a real pose.
    pub found: f64,
    /// No pose has less. It may be infinite.
    pub lower: f64,
}

#[derive(Clone, Debug)]
pub struct Stretches {
    pub drive: String,
    pub dim: Dim,
    pub ranges: Vec<[f64; 2]>,
}

/// The result of a `report`.
#[derive(Clone, Debug)]
pub struct Reading {
    pub name: String,
    pub span: Span,
    pub dim: Dim,
    /// The least and the greatest value, each reached at a real pose.
    pub min: f64,
    pub max: f64,
    pub min_at: Vec<Setting>,
    pub max_at: Vec<Setting>,
    /// The proved lower and upper bound; `None` in a study.
    pub bounds: Option<[f64; 2]>,
    /// False if the bounds are further than the resolution from `min` and `max`.
    pub is_tight: bool,
    /// A fact that goes with the number, such as a four-bar's Grashof class.
    pub note: Option<String>,
    /// The stretches that `pieces` counted.
    pub stretches: Option<Stretches>,
}
