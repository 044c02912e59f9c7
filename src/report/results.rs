//! Verdicts and reports in words, in the file's own units.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ptr;

use unicode_width::UnicodeWidthStr;

use super::paint::{Paint, Tone};
use super::text::{abridged, printable};
use super::{passes, path_of, verdict_name};
use crate::check::{Check, Margin, Notation, Outcome, Reading, Sweep, Verdict};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::units::{Dim, format_number};

const LONGEST_TEXT: usize = 160;
/// A longer cell pushes its own row out, and leaves the column alone.
const WIDEST_COLUMN: usize = 56;
const MOST_STRETCHES: usize = 12;
/// The digits of a report, and so the share of its size below which a difference does not show.
const DIGITS: i32 = 6;

/// The diagnostics that stand for no failed check. An `undecided` on a drive is one.
pub fn other_diagnostics(outcome: &Outcome) -> impl Iterator<Item = &Diagnostic> {
    let paired: BTreeSet<_> = failures(outcome).into_iter().flatten().map(ptr::from_ref).collect();
    outcome.diagnostics.iter().filter(move |&diagnostic| !paired.contains(&ptr::from_ref(diagnostic)))
}

/// For each check, its diagnostic if it failed.
pub fn failures(outcome: &Outcome) -> Vec<Option<&Diagnostic>> {
    let mut waiting: BTreeMap<Span, VecDeque<&Diagnostic>> = BTreeMap::new();
    for diagnostic in outcome.diagnostics.iter().filter(|it| matches!(it.code, Code::Refuted | Code::Undecided)) {
        waiting.entry(diagnostic.span()).or_default().push_back(diagnostic);
    }
    let mut take = |span: Span| {
        waiting.range_mut(Span { end: span.start, ..span }..=span.after()).find_map(|(_, queue)| queue.pop_front())
    };
    outcome.checks.iter().map(|check| if passes(check.verdict) { None } else { take(check.span) }).collect()
}

/// By how much a check holds or fails, and where. Empty if there is nothing to add to its verdict.
pub fn describe_check(check: &Check, notation: Notation) -> String {
    let place = if check.at.is_empty() { String::new() } else { format!(" at {}", notation.pose(&check.at)) };
    let Some(Margin { dim, found, lower }) = check.margin.filter(|margin| margin.found.is_finite()) else {
        let is_located = check.verdict == Verdict::Refuted && !place.is_empty();
        return if is_located { format!("fails{place}") } else { String::new() };
    };
    let amount = |value: f64| notation.amount(value, dim);
    match check.verdict {
        // A run tells when it first fails, which is not when it fails most.
        Verdict::Refuted if found < 0.0 && check.fails_over.iter().any(|it| it.dim == Dim::TIME) => {
            format!("fails first{place}, and misses by up to {}", amount(-found))
        }
        Verdict::Refuted if found < 0.0 => format!("misses by {}{place}", amount(-found)),
        Verdict::Refuted => format!("fails{place}"),
        Verdict::Undecided if lower.is_finite() => format!("margin between {} and {}", amount(lower), amount(found)),
        Verdict::Undecided => format!("margin at most {}", amount(found)),
        _ if found <= 0.0 => String::new(),
        Verdict::Sampled => format!("margin {}{place}", amount(found)),
        // A proof stops once the sign is known, so the least margin may lie below the one that was found.
        _ if lower >= 0.99 * found => format!("margin {}{place}", amount(found)),
        _ => format!("least margin found {}", amount(found)),
    }
}

/// A report's value or range, with whatever else is known about it.
pub fn describe_reading(reading: &Reading, notation: Notation) -> String {
    let mut parts = vec![range([reading.min, reading.max], reading.dim, notation)];
    match reading.bounds {
        None => parts.push("sampled".to_owned()),
        Some(bounds) if reading.is_tight || range(bounds, reading.dim, notation) == parts[0] => {}
        Some(bounds) if bounds.iter().all(|bound| bound.is_finite()) => {
            parts.push(format!("proved only within {}", range(bounds, reading.dim, notation)));
        }
        Some(_) => parts.push("no bounds proved".to_owned()),
    }
    parts.extend(reading.note.clone());
    if let Some(along) = reading.stretches.as_ref().filter(|along| !along.ranges.is_empty()) {
        let stretch = |ends: &[f64; 2]| ends.map(|end| notation.place(end, along.dim)).join(" .. ");
        let listed: Vec<_> = along.ranges.iter().take(MOST_STRETCHES).map(stretch).collect();
        let more = if along.ranges.len() > MOST_STRETCHES { ", …" } else { "" };
        parts.push(format!("{} in {}{more}", along.drive, listed.join(", ")));
    }
    parts.join("; ")
}

/// `-71.5216 .. -3.61313 mm`, or one value if the ends read the same.
fn range(ends: [f64; 2], dim: Dim, notation: Notation) -> String {
    let noise = ends[0].abs().max(ends[1].abs()) * 10f64.powi(-DIGITS - 1);
    let [low, high] = ends.map(|end| if end.abs() < noise { 0.0 } else { end });
    let last = notation.value(high, dim);
    match notation.value(low, dim) {
        first if first == last => last,
        first if dim == Dim::ANGLE => format!("{first} .. {last}"),
        _ => format!("{} .. {last}", format_number(low / notation.unit(dim).1, DIGITS as usize)),
    }
}

/// What `--set` has taken a tolerance from, if anything: the verdicts say nothing of those builds.
fn describe_exact(outcome: &Outcome) -> Option<String> {
    let whose = if outcome.made_exact.len() == 1 { "its tolerance" } else { "their tolerances" };
    let values = Notation(&outcome.unit).pose_with(&outcome.made_exact, DIGITS as usize);
    (!values.is_empty()).then(|| format!("with {values} set exactly, without {whose}"))
}

struct Row {
    word: &'static str,
    tone: Tone,
    subject: String,
    detail: String,
}

/// The file's drives, checks, assumptions and reports; nothing if it has no check or report.
pub fn table(outcome: &Outcome, paint: Paint) -> String {
    let notation = Notation(&outcome.unit);
    let (checks, reports) = (check_rows(outcome, notation), report_rows(outcome, notation));
    if checks.is_empty() && reports.is_empty() {
        return String::new();
    }
    let sweep = |sweep: &Sweep| format!("{} in {}", sweep.name, range(sweep.range, sweep.dim, notation));
    let drives = outcome.drives.iter().map(sweep).collect::<Vec<_>>().join(", ");
    let mut out = paint.with(Tone::Strong, &printable(path_of(outcome)));
    out.extend((!drives.is_empty()).then(|| format!(", over {}", printable(&drives))));
    out.extend(describe_exact(outcome).map(|exact| format!(", {}", printable(&exact))));
    out.push('\n');

    let assumptions = assumption_rows(outcome);
    let word_width = checks.iter().chain(&assumptions).chain(&reports).map(|row| row.word.len()).max().unwrap_or(0);
    for rows in [checks, assumptions, reports] {
        let width = rows.iter().map(|row| row.subject.width()).filter(|&it| it <= WIDEST_COLUMN).max().unwrap_or(0);
        for Row { word, tone, subject, detail } in rows {
            let (word, gap) = (format!("{word:word_width$}"), " ".repeat(width.saturating_sub(subject.width())));
            out += format!("  {}  {subject}{gap}  {}", paint.with(tone, &word), printable(&detail)).trim_end();
            out.push('\n');
        }
    }
    out + "\n"
}

/// An assertion that a loop or a part repeats gets one row for each verdict, which shows its worst case.
fn check_rows(outcome: &Outcome, notation: Notation) -> Vec<Row> {
    let mut groups: BTreeMap<(Span, &str), Vec<&Check>> = BTreeMap::new();
    for check in &outcome.checks {
        groups.entry((check.span, verdict_name(check.verdict))).or_default().push(check);
    }
    let row = |((_, word), group): ((Span, &'static str), Vec<&Check>)| {
        let worst = group.iter().min_by(|a, b| a.found_margin().total_cmp(&b.found_margin()))?;
        let context = match (group.len(), &*worst.context) {
            (1, "") => String::new(),
            (1, context) => format!(" ({context})"),
            (count, _) if worst.margin.is_none() || worst.context.is_empty() => format!(" ({count} times)"),
            (count, context) => format!(" (worst of {count}: {context})"),
        };
        let tone = match worst.verdict {
            Verdict::Proved => Tone::Good,
            Verdict::Conditional | Verdict::Sampled => Tone::Caution,
            Verdict::Refuted | Verdict::Undecided => Tone::Bad,
        };
        let subject = abridged(&worst.text, LONGEST_TEXT) + &abridged(&context, LONGEST_TEXT);
        Some(Row { word, tone, subject, detail: describe_check(worst, notation) })
    };
    groups.into_iter().filter_map(row).collect()
}

fn assumption_rows(outcome: &Outcome) -> Vec<Row> {
    let mut clauses: Vec<&String> = outcome.checks.iter().flat_map(|check| &check.assumptions).collect();
    clauses.sort();
    clauses.dedup();
    let row = |clause| Row {
        word: "assuming",
        tone: Tone::Faint,
        subject: format!("that {}", printable(clause)),
        detail: String::new(),
    };
    clauses.into_iter().map(String::as_str).map(row).collect()
}

fn report_rows(outcome: &Outcome, notation: Notation) -> Vec<Row> {
    let row = |reading: &Reading| Row {
        word: "report",
        tone: Tone::Note,
        subject: abridged(&reading.name, LONGEST_TEXT),
        detail: describe_reading(reading, notation),
    };
    outcome.reports.iter().map(row).collect()
}
