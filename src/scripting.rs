//! What `bindings/python` calls. It is no part of the library's interface.
//!
//! Results are the command's own JSON and text. All of it needs a stack of [`STACK_BYTES`], and what comes of work
//! that its [`Watch`] has cancelled means nothing.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::api::disk::{self, Disk};
use crate::api::simulation::{Event, Simulation, Unopened};
use crate::api::{Checker, Error, Input};
use crate::check::{self, Program, Refusal};
use crate::diagnostic::Diagnostic;
use crate::exchange::robot;
use crate::report::{self, Format, Paint, PairTable, design};
use crate::source::Sources;
use crate::units::Dim;
use crate::{cli, commands, draw};

pub use crate::check::Watch;
pub use crate::threads::STACK_BYTES;

/// Runs the `mech` command, and gives its exit status. A wrong argument, or `--help`, ends the process.
pub fn run_command(arguments: Vec<OsString>) -> u8 {
    cli::run_with(["mech".into()].into_iter().chain(arguments))
}

/// [`Simulation::step`], which `watch` can cut short.
pub fn step(simulation: &mut Simulation, seconds: f64, watch: &Watch) -> Result<Vec<Event>, Error> {
    simulation.step_while(seconds, &|| watch(0.0))
}

/// A result in two forms.
pub struct Rendering {
    /// In SI units.
    pub json: String,
    /// As the command prints it.
    pub text: String,
}

/// The diagnostics of a file, and the answer unless they stand in its way.
pub type Answer<T> = (Rendering, Option<T>);

fn noted<T>(sources: &Sources, diagnostics: &[Diagnostic], answer: Option<T>) -> Answer<T> {
    let text = report::diagnostics(sources, diagnostics, Paint::Plain);
    (Rendering { json: report::diagnostics_json(sources, diagnostics), text }, answer)
}

/// Asks nothing of a file that has errors.
fn ask<T>(program: &Program, question: impl FnOnce() -> Result<T, Refusal>) -> Result<Answer<T>, Error> {
    match (!program.has_errors()).then(question).transpose() {
        Ok(answer) => Ok(noted(&program.sources, &program.diagnostics, answer)),
        Err(Refusal::Errors(errors)) => Ok(noted(&program.sources, &errors, None)),
        Err(Refusal::Usage(message)) => Err(Error::new(message)),
    }
}

/// A file that has been checked, and can be drawn.
pub struct Checked {
    program: Program,
    outcome: check::Outcome,
}

impl Checked {
    /// What `mech check` prints.
    pub fn rendering(&self) -> Rendering {
        let [json, text] = [Format::Json, Format::Human].map(|it| report::render(&[&self.outcome], it, Paint::Plain));
        Rendering { json, text }
    }

    /// What `mech draw` writes, if the file describes a whole mechanism.
    pub fn drawing(&self, is_animated: bool) -> Option<String> {
        let Checked { program, outcome } = self;
        let draw =
            || if is_animated { draw::animation(program, outcome) } else { draw::drawing(program, outcome, &[]) };
        program.model.is_whole.then(draw)
    }

    /// What `mech view` writes, on the same condition.
    pub fn page(&self, watch: Watch) -> Option<String> {
        let model = &self.program.model;
        model.is_whole.then(|| draw::page(&self.program, &self.outcome, model.default_study(), Some(watch)))
    }
}

/// What `mech trace` finds.
pub struct Trace {
    /// The name and the SI unit of each.
    pub columns: Vec<(String, String)>,
    /// Row after row.
    pub values: Vec<f64>,
}

/// What `mech solve` finds.
pub struct Solution {
    /// As the command has it. Its text leaves out the diagnostics.
    pub rendering: Rendering,
    /// The source with the new values.
    pub source: String,
    /// Its check.
    pub checked: Checked,
}

/// A file, and the settings with which it is read.
#[derive(Clone)]
pub struct Request {
    /// Where it is, or is taken to be.
    pub path: PathBuf,
    /// Without this, the file is read.
    pub text: Option<String>,
    /// The values of its parameters, and the budget.
    pub checker: Checker,
}

impl Request {
    fn input(&self) -> Result<Input, Error> {
        let bytes = match &self.text {
            Some(text) => disk::read_stream(text.as_bytes(), text.len()),
            None => disk::read(&self.path),
        };
        Input::new(self.path.display().to_string(), bytes)
    }

    /// `mech check`
    pub fn check(&self, watch: Watch) -> Result<Checked, Error> {
        let program = self.checker.compile(&self.input()?)?;
        Ok(Checked { outcome: self.checker.prove(&program, Some(watch)), program })
    }

    /// `mech trace`
    pub fn trace(&self, study: Option<&str>, steps: usize, watch: Watch) -> Result<Answer<Trace>, Error> {
        let program = self.checker.compile(&self.input()?)?;
        ask(&program, || {
            let table = commands::trace(&program, study, steps, &self.checker.options(Some(watch)))?;
            let columns = table.columns.into_iter().map(|(name, dim)| (name, dim.si_symbol())).collect();
            Ok(Trace { columns, values: table.values })
        })
    }

    /// `mech solve`
    pub fn solve(&self, watch: Watch) -> Result<Answer<Solution>, Error> {
        let (input, options) = (self.input()?, self.checker.options(Some(watch)));
        let program = self.checker.compile(&input)?;
        let (notes, found) = ask(&program, || commands::solve(&input.path, &input.text, &Disk, &options))?;
        let Some(found) = found else { return Ok((notes, None)) };
        let text = if found.failure.is_none() { design::solution(&found, Paint::Plain) } else { String::new() };
        let solution = Solution {
            rendering: Rendering { json: design::solution_json(&found), text },
            checked: Checked {
                program: check::compile(&input.path, &found.text, &Disk, &options),
                outcome: found.outcome.clone(),
            },
            source: found.text,
        };
        let diagnostics = [found.failure.as_slice(), &found.outcome.diagnostics].concat();
        Ok(noted(&found.outcome.sources, &diagnostics, Some(solution)))
    }

    /// `mech pairs`: the table, and the same as SRDF. The diagnostics of a robot's import come first.
    pub fn pairs(
        &self,
        margin: &str,
        packages: &[(String, PathBuf)],
        watch: Watch,
    ) -> Result<(Rendering, Answer<(Rendering, String)>), Error> {
        let (mut input, mut sources) = (self.input()?, Sources::default());
        let mut title = self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let (mut renamed, mut warnings) = (Vec::new(), Vec::new());
        if robot::is_robot(&input.text) {
            let own = sources.add(&input.path, &input.text);
            match robot::import(&mut sources, own, &Disk, &import_request(&self.path, packages)?) {
                Ok(it) => (input.text, title, renamed, warnings) = (it.text, it.name, it.renamed, it.warnings),
                Err(errors) => return Ok((noted::<()>(&sources, &errors, None).0, noted(&sources, &[], None))),
            }
            input.path += " (imported)";
        }
        let program = self.checker.compile(&input)?;
        let answer = ask(&program, || {
            let length = cli::quantity(margin, Dim::LENGTH, program.model.unit.metres);
            let length = length.filter(|it| (0.0..1e15).contains(it)).ok_or_else(|| {
                Refusal::Usage(format!("`margin` takes a length of zero or more, such as 3mm, and not `{margin}`"))
            })?;
            let pairs = commands::pairs(&program, length, &self.checker.options(Some(watch)))?;
            let table = PairTable { title: &title, model: &program.model, pairs: &pairs, renamed: &renamed };
            Ok((Rendering { json: table.json(), text: table.human() }, table.srdf()))
        })?;
        Ok((noted::<()>(&sources, &warnings, None).0, answer))
    }

    /// `mech run`
    pub fn simulate(&self, study: Option<&str>) -> Result<Answer<Simulation>, Error> {
        match self.checker.open(self.input()?, study) {
            Ok(simulation) => Ok(noted(&Sources::default(), &[], Some(simulation))),
            Err(Unopened::Errors(sources, errors)) => Ok(noted(&sources, &errors, None)),
            Err(Unopened::Usage(error)) => Err(error),
        }
    }
}

fn import_request(file: &Path, packages: &[(String, PathBuf)]) -> Result<robot::Request, Error> {
    let package = |(name, folder): &(String, PathBuf)| match folder.is_dir() {
        true => Ok((name.clone(), cli::folder(&folder.join("package.xml")))),
        false => Err(Error::new(format!("there is no folder `{}` for the package `{name}`", folder.display()))),
    };
    let packages = packages.iter().map(package).collect::<Result<_, _>>()?;
    Ok(robot::Request { folder: cli::folder(file), packages, ..robot::Request::default() })
}
