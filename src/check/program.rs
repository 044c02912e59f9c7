//! A compiled file, and the steps that every command takes from there.

use super::evaluator::Evaluator;
use super::messages::{self, conflicts, locks};
use super::{Notation, Options, breaches};
use crate::diagnostic::Diagnostic;
use crate::model::Model;
use crate::prove::{Atlas, Effort, Halt, Motion, Prover};
use crate::sema::{self, Index, Override, OverrideValue};
use crate::solve::{Machine, assemble};
use crate::source::{Files, Sources, Span};

/// A file whose names and dimensions have been checked.
#[derive(Clone)]
pub struct Program {
    pub sources: Sources,
    pub model: Model,
    pub diagnostics: Vec<Diagnostic>,
    pub index: Index,
    pub bad_overrides: Vec<String>,
}

/// Why a command has no answer.
#[derive(Clone, Debug)]
pub enum Refusal {
    /// The file is at fault.
    Errors(Vec<Diagnostic>),
    /// The request is.
    Usage(String),
}

pub fn compile(path: &str, text: &str, files: &dyn Files, options: &Options) -> Program {
    compile_with(path, text, files, options, Vec::new())
}

/// `last` overrules any `--set` of the same name.
pub fn compile_with(path: &str, text: &str, files: &dyn Files, options: &Options, last: Vec<Override>) -> Program {
    let stated = options.overrides.iter().filter(|(name, _)| last.iter().all(|last| last.name != *name));
    let mut overrides: Vec<_> =
        stated.map(|(name, text)| Override { name: name.clone(), value: OverrideValue::Text(text.clone()) }).collect();
    overrides.extend(last);
    let mut sources = Sources::default();
    let root = sources.add(path, text);
    let sema::Analysed { model, diagnostics, index, bad_overrides } =
        sema::analyse(&mut sources, root, files, &overrides, options.indexes_names, options.is_live);
    let mut program = Program { sources, model, diagnostics, index, bad_overrides };
    program.bound_by_stops();
    program
}

impl Program {
    pub fn notation(&self) -> Notation<'_> {
        Notation(&self.model.unit)
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// A piece of the source on one line, cut short if it is long.
    pub fn quote(&self, span: Span) -> String {
        let text = self.sources.text(span).split_whitespace().take(40).collect::<Vec<_>>().join(" ");
        text.char_indices().nth(60).map_or(text.clone(), |(end, _)| format!("{}…", &text[..end]))
    }

    pub fn assemble(&self) -> Result<Machine<'_>, Vec<Diagnostic>> {
        assemble(&self.model).map_err(|failure| {
            failure.1.iter().map(|conflict| conflicts::conflict(self, &failure.0, conflict)).collect()
        })
    }

    /// The machine of a file without errors.
    pub fn machine(&self) -> Result<Machine<'_>, Refusal> {
        let errors: Vec<_> = self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).cloned().collect();
        if errors.is_empty() { self.assemble().map_err(Refusal::Errors) } else { Err(Refusal::Errors(errors)) }
    }

    /// Encloses the motion, and lends `work` the means to ask about it, with the errors that kept it from moving.
    pub fn evaluate<T>(
        &self,
        machine: &Machine,
        options: &Options,
        work: impl FnOnce(&Evaluator, Vec<Diagnostic>) -> T,
    ) -> T {
        let goes_on = options.poller(1);
        let effort = Effort { budget: options.budget.unwrap_or(Effort::DEFAULT_BUDGET), goes_on: &goes_on };
        let turning;
        let mut atlas = Atlas::new(machine);
        let mut enclosed = Motion::enclose(&atlas, effort);
        // The range may end on a dead centre of some build. Few do, and the tangent doubles the variables.
        if let Err(Halt::Lost(_)) = enclosed
            && let Some(machine) = goes_on().then(|| machine.with_tangent()).flatten()
        {
            turning = machine;
            let again = Atlas::new(&turning);
            if let Ok(motion) = Motion::enclose(&again, effort) {
                (atlas, enclosed) = (again, Ok(motion));
            }
        }
        let errors = match enclosed {
            Ok(motion) => {
                let prover = Prover::new(&atlas, motion, effort);
                let evaluator = Evaluator::new(self, &prover, true);
                match evaluator.breach() {
                    None => return work(&evaluator, Vec::new()),
                    Some(breach) => vec![messages::breaches::breach(self, atlas.system(), &breach)],
                }
            }
            Err(halt) => match breaches::behind(&atlas, &halt) {
                Some(breach) => vec![messages::breaches::breach(self, atlas.system(), &breach)],
                None => locks::halt(self, &atlas, &halt),
            },
        };
        let prover = Prover::new(&atlas, Motion::at_rest(&atlas), effort);
        work(&Evaluator::new(self, &prover, false), errors)
    }
}
