//! Read-only views of what a check found.

use std::fmt::{self, Debug};
use std::ops::RangeInclusive;

use crate::check::{self, Verdict};
use crate::diagnostic;
use crate::report::{self, Format, Paint, Place};

/// What the check of one file found. Numbers are SI: metres, radians, seconds and kilograms.
#[derive(Clone)]
pub struct Outcome(pub(super) check::Outcome);

impl Outcome {
    /// Whether no error was found. A refuted or undecided assertion is an error.
    pub fn passed(&self) -> bool {
        !self.0.has_errors()
    }

    /// The errors and warnings, in source order.
    pub fn diagnostics(&self) -> impl Iterator<Item = Diagnostic<'_>> {
        let place = |inner: &diagnostic::Diagnostic| Place::of(&self.0.sources, inner.span());
        self.0.diagnostics.iter().map(move |inner| Diagnostic { inner, place: place(inner) })
    }

    /// The assertions, in source order. One that an error kept from being evaluated is left out.
    pub fn checks(&self) -> impl Iterator<Item = Check<'_>> {
        self.0.checks.iter().map(|inner| Check { inner, place: Place::of(&self.0.sources, inner.span) })
    }

    /// The reports, in source order. One that an error kept from being evaluated is left out.
    pub fn reports(&self) -> impl Iterator<Item = Report<'_>> {
        self.0.reports.iter().map(|inner| Report { inner })
    }
}

impl Debug for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = report::path_of(&self.0);
        out.debug_struct("Outcome").field("path", &path).field("passed", &self.passed()).finish_non_exhaustive()
    }
}

/// One document about all the `outcomes`, as `mech check --format` prints it, without colour.
pub fn render<'a>(outcomes: impl IntoIterator<Item = &'a Outcome>, format: Format) -> String {
    render_with(outcomes, format, Paint::Plain)
}

pub fn render_with<'a>(outcomes: impl IntoIterator<Item = &'a Outcome>, format: Format, paint: Paint) -> String {
    report::render(&outcomes.into_iter().map(|outcome| &outcome.0).collect::<Vec<_>>(), format, paint)
}

/// An error or a warning.
#[derive(Clone, Debug)]
pub struct Diagnostic<'a> {
    inner: &'a diagnostic::Diagnostic,
    place: Place<'a>,
}

impl<'a> Diagnostic<'a> {
    /// The stable name of its kind, such as `unknown-name`.
    pub fn code(&self) -> &'a str {
        self.inner.code.as_str()
    }

    /// Whether it fails the check.
    pub fn is_error(&self) -> bool {
        self.inner.is_error()
    }

    /// What is wrong. The wording may change between releases.
    pub fn message(&self) -> &'a str {
        &self.inner.message
    }

    /// What would mend it.
    pub fn help(&self) -> Option<&'a str> {
        self.inner.help.as_deref()
    }

    /// Where its primary label starts.
    pub fn location(&self) -> Location<'a> {
        Location(self.place)
    }
}

/// An assertion and its verdict.
#[derive(Clone, Debug)]
pub struct Check<'a> {
    inner: &'a check::Check,
    place: Place<'a>,
}

impl<'a> Check<'a> {
    /// The condition as it is written.
    pub fn text(&self) -> &'a str {
        &self.inner.text
    }

    /// How it came out.
    pub fn verdict(&self) -> Verdict {
        self.inner.verdict
    }

    /// The value of a drive, a toleranced parameter or `time` at the worst pose found.
    pub fn at(&self, name: &str) -> Option<f64> {
        self.inner.at.iter().find(|setting| setting.name == name).map(|setting| setting.value)
    }

    /// Where the condition starts.
    pub fn location(&self) -> Location<'a> {
        Location(self.place)
    }
}

/// The range of a reported measure.
#[derive(Clone, Debug)]
pub struct Report<'a> {
    inner: &'a check::Reading,
}

impl<'a> Report<'a> {
    /// The name after `report`.
    pub fn name(&self) -> &'a str {
        &self.inner.name
    }

    /// The least value that was reached at a real pose.
    pub fn min(&self) -> f64 {
        self.inner.min
    }

    /// The greatest value that was reached at a real pose.
    pub fn max(&self) -> f64 {
        self.inner.max
    }

    /// A range that the measure is proved never to leave. A study has none.
    pub fn bounds(&self) -> Option<RangeInclusive<f64>> {
        self.inner.bounds.map(|[lower, upper]| lower..=upper)
    }
}

/// A position in a file.
#[derive(Clone, Debug)]
pub struct Location<'a>(Place<'a>);

impl<'a> Location<'a> {
    /// The checked file, or one that it uses.
    pub fn path(&self) -> &'a str {
        self.0.path
    }

    /// The line, from 1.
    pub fn line(&self) -> usize {
        self.0.line as usize
    }

    /// The column in characters, from 1.
    pub fn column(&self) -> usize {
        self.0.column as usize
    }
}
