//! What each study did, in words: its events, its ledger, and the springs that it left strained.

use super::paint::{Paint, Tone};
use super::text::printable;
use crate::check::{Account, Ledger, Notation, Outcome, Strain};
use crate::diagnostic::some_of;
use crate::units::{Dim, format_number};

const MOST_EVENTS: usize = 24;
const MOST_NAMES: usize = 6;

pub fn render(outcome: &Outcome, paint: Paint) -> String {
    outcome.studies.iter().map(|study| render_study(study, Notation(&outcome.unit), paint)).collect()
}

/// Each with the word that heads it.
pub fn study_rows(study: &Account, notation: Notation) -> Vec<(&'static str, String)> {
    let mut rows: Vec<(&str, String)> = Vec::new();
    if study.builds > 1 {
        rows.push((
            "builds",
            format!("{}: the nominal one, shown here, and each `param` at its two ends in turn", study.builds),
        ));
    }
    for event in study.events.iter().take(MOST_EVENTS) {
        let when = study.duration.map(|_| format!(" at {}", notation.value(event.time, Dim::TIME)));
        rows.push(("event", format!("{} {}{}", event.element, event.change, when.unwrap_or_default())));
    }
    rows.extend(
        (study.events.len() > MOST_EVENTS).then(|| ("event", format!("and {} more", study.events.len() - MOST_EVENTS))),
    );
    rows.extend(study.ledger.iter().flat_map(ledger_rows));
    for (word, sign) in [("stretched", 1.0), ("squeezed", -1.0)] {
        let describe = |it: &Strain| {
            let (amount, force) =
                (notation.digits(it.deflection.abs(), Dim::LENGTH, 4), notation.digits(it.tension, Dim::FORCE, 4));
            format!("{} by {amount} ({force})", it.spring)
        };
        let springs: Vec<&Strain> = study.strains.iter().filter(|it| sign * it.deflection > 0.0).collect();
        rows.extend((!springs.is_empty()).then(|| (word, some_of(&springs, MOST_NAMES, |it| describe(it)))));
    }
    rows
}

fn render_study(study: &Account, notation: Notation, paint: Paint) -> String {
    let rows = study_rows(study, notation);
    let what =
        study.duration.map_or("at rest".to_owned(), |duration| format!("over {}", notation.value(duration, Dim::TIME)));
    let width = rows.iter().map(|row| row.0.len()).max().unwrap_or(0);
    let line = |(word, text): (&str, String)| {
        format!("  {}  {}\n", paint.with(Tone::Note, &format!("{word:width$}")), printable(&text))
    };
    format!(
        "{}, {what}\n{}\n",
        paint.with(Tone::Strong, &printable(&study.name)),
        rows.into_iter().map(line).collect::<String>()
    )
}

fn ledger_rows(ledger: &Ledger) -> Vec<(&'static str, String)> {
    // What lies below the digits of the largest entry is noise.
    let grain = 1e-6 * ledger.turnover();
    let joules = |energy: f64| format!("{} J", format_number(if energy.abs() < grain { 0.0 } else { energy }, 6));
    let list = |entries: &[(String, f64)]| match entries {
        [] => joules(0.0),
        _ => format!(
            "{}: {}",
            joules(entries.iter().map(|it| it.1).sum()),
            some_of(entries, MOST_NAMES, |it| format!("{} {}", it.0, joules(it.1)))
        ),
    };
    let stored = format!(
        "{}: kinetic {}, potential {}",
        joules(ledger.kinetic + ledger.potential),
        joules(ledger.kinetic),
        joules(ledger.potential)
    );
    vec![
        ("in", list(&ledger.put_in)),
        ("out", list(&ledger.taken_out)),
        ("heat", list(&ledger.heat)),
        ("stored", stored),
        ("error", joules(ledger.error)),
    ]
}
