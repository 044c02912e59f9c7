//! Each assertion's margin and each report's range, to be shown after its statement.

use std::collections::BTreeMap;

use super::snapshot::{ROOT, Snapshot};
use crate::check::{Check, Notation, Outcome, Reading};
use crate::report::{describe_check, describe_reading, passes, verdict_name};
use crate::source::Span;

pub struct Hint {
    /// The statement, without its block.
    pub span: Span,
    pub label: String,
    /// What else is known, in plain lines.
    pub details: Vec<String>,
}

/// In source order. A statement that a loop or a part repeats gets one.
pub fn hints(snapshot: &Snapshot, outcome: &Outcome) -> Vec<Hint> {
    let notation = Notation(&outcome.unit);
    let checks = by_statement(snapshot, &outcome.checks, |check| check.span);
    let readings = by_statement(snapshot, &outcome.reports, |reading| reading.span);
    let checks = checks.into_iter().filter_map(|(span, group)| check_hint(span, &group, notation));
    let readings = readings.into_iter().map(|(span, group)| reading_hint(span, &group, notation));
    let mut hints: Vec<_> = checks.chain(readings).collect();
    hints.sort_by_key(|hint| hint.span);
    hints
}

fn by_statement<'a, T>(snapshot: &Snapshot, items: &'a [T], span: impl Fn(&T) -> Span) -> BTreeMap<Span, Vec<&'a T>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for item in items.iter().filter(|item| span(item).file == ROOT) {
        if let Some(statement) = snapshot.enclosing(span(item)).last() {
            groups.entry(statement.header).or_default().push(item);
        }
    }
    groups
}

fn check_hint(span: Span, group: &[&Check], notation: Notation) -> Option<Hint> {
    let worst = group
        .iter()
        .min_by(|a, b| passes(a.verdict).cmp(&passes(b.verdict)).then(a.found_margin().total_cmp(&b.found_margin())))?;
    let mut label = verdict_name(worst.verdict).to_owned();
    let description = describe_check(worst, notation);
    if !description.is_empty() {
        label += &format!(": {description}");
    }
    if group.len() > 1 {
        label += &format!(" (worst of {})", group.len());
    }
    let context = Some(&worst.context).filter(|context| !context.is_empty()).map(|context| format!("for {context}"));
    let assumptions = worst.assumptions.iter().map(|clause| format!("assuming that {clause}"));
    Some(Hint { span, label, details: context.into_iter().chain(assumptions).collect() })
}

fn reading_hint(span: Span, group: &[&Reading], notation: Notation) -> Hint {
    const MOST_DETAILS: usize = 20;
    let label = describe_reading(group[0], notation);
    if let [only] = group {
        let ends = [("least", &only.min_at), ("greatest", &only.max_at)].into_iter();
        let reached = ends.filter(|(_, pose)| !pose.is_empty() && only.min < only.max);
        return Hint {
            span,
            label,
            details: reached.map(|(end, pose)| format!("{end} at {}", notation.pose(pose))).collect(),
        };
    }
    let each = group.iter().map(|reading| format!("{}: {}", reading.name, describe_reading(reading, notation)));
    Hint { span, label: format!("{label} (first of {})", group.len()), details: each.take(MOST_DETAILS).collect() }
}
