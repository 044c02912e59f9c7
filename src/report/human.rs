//! The report for people: what held, what failed and where, and a summary.

use super::paint::{Paint, Tone};
use super::text::abridged;
use super::{results, snippet, studies, tally};
use crate::check::Outcome;
use crate::diagnostic::{Diagnostic, Severity};
use crate::source::Sources;

/// A message may quote the user's text, which can be of any length.
const LONGEST_MESSAGE: usize = 2000;

pub fn render(outcomes: &[&Outcome], paint: Paint) -> String {
    let mut out = String::new();
    for outcome in outcomes {
        out += &results::table(outcome, paint);
        out += &studies::render(outcome, paint);
        out += &diagnostics(&outcome.sources, &outcome.diagnostics, paint);
    }
    out + &tally::summary(outcomes, paint)
}

/// Each diagnostic with its source lines, and a blank line after it.
pub fn diagnostics(sources: &Sources, diagnostics: &[Diagnostic], paint: Paint) -> String {
    diagnostics.iter().map(|it| diagnostic(sources, it, paint) + "\n").collect()
}

pub fn diagnostic(sources: &Sources, diagnostic: &Diagnostic, paint: Paint) -> String {
    let tone = match diagnostic.severity {
        Severity::Error => Tone::Bad,
        Severity::Warning => Tone::Caution,
    };
    let kind = format!("{}[{}]", diagnostic.severity.as_str(), diagnostic.code.as_str());
    let message = abridged(&diagnostic.message, LONGEST_MESSAGE);
    let mut out = format!("{}: {}\n", paint.with(tone, &kind), paint.with(Tone::Strong, &message));
    out += &snippet::render(sources, diagnostic, paint);
    let help = diagnostic.help.as_ref().or(diagnostic.fixes.first().map(|fix| &fix.title));
    for (index, line) in help.iter().flat_map(|help| help.lines()).enumerate() {
        let lead = if index == 0 { "help:" } else { "     " };
        out += &format!("  {} {}\n", paint.with(Tone::Note, lead), abridged(line, LONGEST_MESSAGE));
    }
    out
}
