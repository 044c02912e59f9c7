//! The units in which a page shows a statement: as near as can be to those that it is written in.

use crate::check::{Check, Margin, Notation, Outcome, Reading};
use crate::model::LengthUnit;
use crate::report::{describe_check, describe_reading};
use crate::source::Span;
use crate::syntax::lex;
use crate::units::Dim;

pub struct Wording<'a> {
    outcome: &'a Outcome,
    /// The file's units, with rpm if it writes that anywhere.
    own: LengthUnit,
}

fn writes(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.contains(word)) && lex(text).any(|token| words.contains(&token.text(text)))
}

impl<'a> Wording<'a> {
    pub fn new(outcome: &'a Outcome) -> Self {
        let uses_rpm = outcome.sources.ids().any(|file| writes(outcome.sources.file(file).text(), &["rpm"]));
        Self { outcome, own: LengthUnit { uses_rpm, ..outcome.unit.clone() } }
    }

    pub fn of_file(&self) -> Notation<'_> {
        Notation(&self.own)
    }

    /// The notation of the statement at `span`, and the dimension that its values are shown as.
    pub fn of(&self, span: Span, dim: Dim) -> (Notation<'_>, Dim) {
        let text = self.outcome.sources.text(span);
        let unit = if writes(text, &["rad"]) && !writes(text, &["rpm"]) { &self.outcome.unit } else { &self.own };
        (Notation(unit), if dim == Dim::ENERGY && writes(text, &["J", "kJ"]) { Dim::WORK } else { dim })
    }

    /// By how much a check holds or fails, and where.
    pub fn check(&self, check: &Check) -> String {
        let (notation, dim) = self.of(check.span, check.margin.map_or(Dim::NONE, |it| it.dim));
        match (check.margin, &check.worst_at) {
            (Some(margin), Some(at)) if margin.found < 0.0 && !at.is_empty() => {
                format!("misses by {} at {}", notation.amount(-margin.found, dim), notation.pose(at))
            }
            _ => describe_check(
                &Check { margin: check.margin.map(|it| Margin { dim, ..it }), ..check.clone() },
                notation,
            ),
        }
    }

    pub fn reading(&self, reading: &Reading) -> String {
        let (notation, dim) = self.of(reading.span, reading.dim);
        describe_reading(&Reading { dim, ..reading.clone() }, notation)
    }
}
