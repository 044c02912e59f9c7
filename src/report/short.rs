//! One line for each diagnostic, in the form that editors and build tools parse.

use std::borrow::Cow;
use std::ops::Range;

use codespan_reporting::diagnostic as codespan;
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term::{self, Config, DisplayStyle};

use super::paint::Paint;
use super::tally;
use super::text::printable;
use crate::check::Outcome;
use crate::diagnostic::{Diagnostic, Severity};
use crate::source::{FileId, Sources};

pub fn render(outcomes: &[&Outcome]) -> String {
    let config = Config { display_style: DisplayStyle::Short, ..Config::default() };
    let mut out = String::new();
    for outcome in outcomes {
        for diagnostic in &outcome.diagnostics {
            // Neither a string nor `Indexed` can fail.
            let _ = term::emit_to_string(&mut out, &config, &Indexed(&outcome.sources), &convert(diagnostic));
        }
    }
    out + &tally::summary(outcomes, Paint::Plain)
}

fn convert(diagnostic: &Diagnostic) -> codespan::Diagnostic<FileId> {
    let severity = match diagnostic.severity {
        Severity::Error => codespan::Severity::Error,
        Severity::Warning => codespan::Severity::Warning,
    };
    let primary = &diagnostic.labels[0];
    let detail = if primary.message.is_empty() { String::new() } else { format!(": {}", primary.message) };
    codespan::Diagnostic::new(severity)
        .with_code(diagnostic.code.as_str())
        .with_message(printable(&format!("{}{detail}", diagnostic.message)))
        .with_label(codespan::Label::primary(primary.span.file, primary.span.range()))
}

/// Lends our line index to codespan, so that every format gives the same positions.
struct Indexed<'a>(&'a Sources);

impl<'a> Files<'a> for Indexed<'a> {
    type FileId = FileId;
    type Name = Cow<'a, str>;
    type Source = &'a str;

    fn name(&'a self, id: FileId) -> Result<Self::Name, Error> {
        Ok(printable(self.0.file(id).path()))
    }

    fn source(&'a self, id: FileId) -> Result<&'a str, Error> {
        Ok(self.0.file(id).text())
    }

    fn line_index(&'a self, id: FileId, byte: usize) -> Result<usize, Error> {
        Ok(self.0.file(id).position(byte as u32).line as usize - 1)
    }

    fn column_number(&'a self, id: FileId, _line_index: usize, byte: usize) -> Result<usize, Error> {
        Ok(self.0.file(id).position(byte as u32).column as usize)
    }

    fn line_range(&'a self, id: FileId, line_index: usize) -> Result<Range<usize>, Error> {
        Ok(self.0.file(id).line_range(line_index as u32 + 1))
    }
}
