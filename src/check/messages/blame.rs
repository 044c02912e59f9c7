//! Points a diagnostic at the statements that some equations come from.

use crate::diagnostic::{Code, Diagnostic, listed};
use crate::lower::{Cause, System};
use crate::source::Span;

/// More labels than this do not help.
const MOST_LABELS: usize = 64;

/// In source order.
pub fn sources<'m>(system: &System<'m>, causes: &[Cause]) -> Vec<(&'m str, Span)> {
    let mut sources: Vec<_> = causes.iter().filter_map(|&cause| system.source(cause)).collect();
    sources.sort_by_key(|&(_, span)| span);
    sources
}

pub fn names(sources: &[(&str, Span)]) -> String {
    listed(&sources.iter().map(|source| source.0).collect::<Vec<_>>())
}

/// A diagnostic on the last of `sources`, with labels on the others.
pub fn on_all(code: Code, sources: &[(&str, Span)], message: String, other: &str) -> Diagnostic {
    let mut spans: Vec<Span> = sources.iter().map(|source| source.1).collect();
    spans.dedup();
    let error = Diagnostic::new(code, spans.pop().unwrap_or_default(), message);
    spans.into_iter().take(MOST_LABELS).fold(error, |error, span| error.also(span, other))
}
