//! The settings of a check, and running it.

use std::fmt::{self, Display};
use std::path::Path;

use super::Outcome;
use super::disk::{self, Disk, ReadError};
use crate::check::{self, Options, Program, Watch};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::report::Format;
use crate::sema;
use crate::source::{Files, Span, decode};
use crate::threads::{on_large_stack, parallel_map};

/// Checks `.mech` files. The default checks as `mech check` does without options.
#[derive(Clone, Debug, Default)]
pub struct Checker {
    overrides: Vec<(String, String)>,
    budget: Option<u64>,
    denies_warnings: bool,
    skips_margins: bool,
}

impl Checker {
    /// A checker with the default settings.
    pub fn new() -> Checker {
        Checker::default()
    }

    /// Gives the `param` of this name another value, written as in the file: `"6mm"` or `"10 +- 0.1"`.
    #[must_use]
    pub fn set(mut self, name: &str, value: &str) -> Checker {
        self.overrides.retain(|(other, _)| other != name);
        self.overrides.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Limits the steps of one assertion or report. An assertion that needs more is [`Undecided`].
    ///
    /// [`Undecided`]: crate::Verdict::Undecided
    #[must_use]
    pub fn budget(mut self, steps: u64) -> Checker {
        self.budget = Some(steps);
        self
    }

    /// Whether warnings become errors.
    #[must_use]
    pub fn deny_warnings(mut self, deny: bool) -> Checker {
        self.denies_warnings = deny;
        self
    }

    /// Leaves out the work whose results `format` does not show.
    pub(crate) fn for_format(self, format: Format) -> Checker {
        Checker { skips_margins: matches!(format, Format::Short | Format::Github | Format::Sarif), ..self }
    }

    /// Checks the file at `path`. Mistakes in it are no [`Error`]: they are the outcome's diagnostics.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or a value given to [`Checker::set`] does not fit it.
    #[cfg(feature = "fs")]
    pub fn check_file(&self, path: impl AsRef<Path>) -> Result<Outcome, Error> {
        let path = path.as_ref();
        self.check_one(Input::new(path.display().to_string(), disk::read(path))?)
    }

    /// Checks `text` as if it stood at `path`. The files that it names are read from disk, relative to that path.
    ///
    /// # Errors
    ///
    /// If a value given to [`Checker::set`] does not fit the text.
    pub fn check_text(&self, path: impl AsRef<Path>, text: &str) -> Result<Outcome, Error> {
        self.check_one(Input::new(path.as_ref().display().to_string(), disk::read_stream(text.as_bytes(), text.len()))?)
    }

    fn check_one(&self, input: Input) -> Result<Outcome, Error> {
        on_large_stack(|| Ok(self.check_all(vec![input], |_| None)?.remove(0)))
    }

    /// Checks in parallel. `watch` gives the observer of each input, by its index.
    pub(crate) fn check_all(
        &self,
        inputs: Vec<Input>,
        watch: impl Fn(usize) -> Option<Watch> + Sync,
    ) -> Result<Vec<Outcome>, Error> {
        let programs = parallel_map(inputs, |_, input| self.compile_leniently(&input, &Disk));
        self.vet_overrides(&programs)?;
        Ok(parallel_map(programs, |index, program| Outcome(self.prove(&program, watch(index)))))
    }

    pub(crate) fn compile(&self, input: &Input) -> Result<Program, Error> {
        self.compile_with(input, &Disk)
    }

    pub(crate) fn compile_with(&self, input: &Input, files: &dyn Files) -> Result<Program, Error> {
        let program = self.compile_leniently(input, files);
        self.vet_overrides(std::slice::from_ref(&program))?;
        Ok(program)
    }

    pub(crate) fn prove(&self, program: &Program, watch: Option<Watch>) -> check::Outcome {
        let mut outcome = check::check(program, &self.options(watch.clone()));
        if self.denies_warnings {
            outcome.diagnostics.iter_mut().for_each(|diagnostic| diagnostic.severity = Severity::Error);
        }
        if let Some(watch) = watch {
            watch(1.0);
        }
        outcome
    }

    pub(crate) fn options(&self, watch: Option<Watch>) -> Options {
        Options {
            overrides: self.overrides.clone(),
            budget: self.budget,
            watch,
            herald: None,
            skips_margins: self.skips_margins,
            indexes_names: false,
            is_live: false,
            samples_briefly: false,
        }
    }

    fn compile_leniently(&self, input: &Input, files: &dyn Files) -> Program {
        let mut program = check::compile(&input.path, &input.text, files, &self.options(None));
        if input.is_too_large {
            let message = format!("cannot check this file: {}", ReadError::TooLarge);
            program.diagnostics.push(Diagnostic::new(Code::Limit, Span::default(), message));
            program.model.is_whole = false;
            program.bad_overrides.clear();
        }
        program
    }

    /// A name needs to be a parameter of only one of the files.
    fn vet_overrides(&self, programs: &[Program]) -> Result<(), Error> {
        let is_excused = |complaint: &String| {
            let mut unknown = self.overrides.iter().map(|(name, _)| sema::no_such_param(name));
            let lacks = |program: &Program, start: &str| program.bad_overrides.iter().any(|it| it.starts_with(start));
            unknown.any(|start| complaint.starts_with(&start) && !programs.iter().all(|program| lacks(program, &start)))
        };
        let bad = programs.iter().flat_map(|program| &program.bad_overrides).find(|complaint| !is_excused(complaint));
        bad.map_or(Ok(()), |bad| Err(Error(bad.clone())))
    }
}

/// The decoded text of a file.
pub struct Input {
    pub path: String,
    pub text: String,
    /// Such a file has no text, and gets a `limit` diagnostic.
    is_too_large: bool,
}

impl Input {
    pub fn new(path: String, bytes: Result<Vec<u8>, ReadError>) -> Result<Input, Error> {
        match bytes {
            Ok(bytes) => Ok(Input { path, text: decode(&bytes), is_too_large: false }),
            Err(ReadError::TooLarge) => Ok(Input { path, text: String::new(), is_too_large: true }),
            Err(error) => Err(Error::unreadable(path, error)),
        }
    }
}

/// Why a check could not be made at all. It displays as a sentence for the user.
#[derive(Debug)]
pub struct Error(String);

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Error {
        Error(message.into())
    }

    pub(crate) fn unreadable(path: impl Display, error: ReadError) -> Error {
        Error(format!("cannot read `{path}`: {error}"))
    }
}

impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
