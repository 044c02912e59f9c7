//! The output formats of a check, one to a file. Each turns outcomes into text and touches no stream.

#[cfg(feature = "tools")]
mod csv;
#[cfg(feature = "tools")]
pub mod design;
mod explain;
mod github;
mod human;
mod json;
mod junit;
mod paint;
#[cfg(feature = "tools")]
mod pairs;
mod place;
mod results;
mod sarif;
mod short;
mod snippet;
mod studies;
mod tally;
mod text;
mod xml;

#[cfg(test)]
mod tests;

#[cfg(feature = "tools")]
pub use csv::Csv;
pub use explain::{explain, list_codes};
pub use human::diagnostics;
#[cfg(feature = "scripting")]
pub use json::diagnostics_json;
pub use paint::{Paint, Tone};
#[cfg(feature = "tools")]
pub use pairs::PairTable;
pub use place::Place;
pub use results::{describe_check, describe_reading, failures, other_diagnostics};
#[cfg(feature = "tools")]
pub use studies::study_rows;
pub use tally::summary;
pub use text::{abridged, printable, without_source};
pub use xml::{Markup, Tag, Xml};

use crate::check::{Outcome, Verdict};
use crate::source::FileId;

/// A way to print the results of a check.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Verdicts and reports in the file's units, and diagnostics with their source lines.
    #[default]
    Human,
    /// One line for each diagnostic.
    Short,
    /// Everything, in SI units.
    Json,
    /// Annotations for GitHub Actions.
    Github,
    /// SARIF 2.1.0, for code scanning.
    Sarif,
    /// JUnit XML, with a test case for each assertion.
    Junit,
}

/// One document about all the `outcomes`.
pub fn render(outcomes: &[&Outcome], format: Format, paint: Paint) -> String {
    match format {
        Format::Human => human::render(outcomes, paint),
        Format::Short => short::render(outcomes),
        Format::Json => json::render(outcomes),
        Format::Github => github::render(outcomes),
        Format::Sarif => sarif::render(outcomes),
        Format::Junit => junit::render(outcomes),
    }
}

/// The name of a verdict in every format.
pub fn verdict_name(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Proved => "proved",
        Verdict::Conditional => "conditional",
        Verdict::Sampled => "sampled",
        Verdict::Refuted => "refuted",
        Verdict::Undecided => "undecided",
    }
}

/// Whether a verdict lets the check pass.
pub fn passes(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::Proved | Verdict::Conditional | Verdict::Sampled)
}

/// The path of the checked file.
pub fn path_of(outcome: &Outcome) -> &str {
    outcome.sources.file(FileId(0)).path()
}
