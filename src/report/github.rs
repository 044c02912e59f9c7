//! Workflow commands, which GitHub Actions shows as annotations on the source.

use super::text::{printable, without_source};
use super::{Paint, Place, tally};
use crate::check::Outcome;
use crate::diagnostic::Diagnostic;
use crate::source::Sources;

pub fn render(outcomes: &[&Outcome]) -> String {
    let mut out = String::new();
    for outcome in outcomes {
        out.extend(outcome.diagnostics.iter().map(|diagnostic| annotation(&outcome.sources, diagnostic)));
    }
    out + &tally::summary(outcomes, Paint::Plain)
}

fn annotation(sources: &Sources, diagnostic: &Diagnostic) -> String {
    let Place { path, line, column, end_line, end_column } = Place::of(sources, diagnostic.span());
    // GitHub takes columns only within one line.
    let columns = if line == end_line { format!(",col={column},endColumn={end_column}") } else { String::new() };
    format!(
        "::{} title=mech ({}),file={},line={line},endLine={end_line}{columns}::{}\n",
        diagnostic.severity.as_str(),
        diagnostic.code.as_str(),
        escape(path.strip_prefix("./").unwrap_or(path)).replace(':', "%3A").replace(',', "%2C"),
        escape(&without_source(diagnostic)),
    )
}

fn escape(text: &str) -> String {
    text.split('\n').map(|line| printable(line).replace('%', "%25")).collect::<Vec<_>>().join("%0A")
}
