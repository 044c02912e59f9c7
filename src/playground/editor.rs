//! The answers of `ide`, in the editor's terms.

use serde_json::{Value, json};

use super::handles;
use super::offsets::{Offsets, bytes};
use crate::check::{Options, Outcome};
use crate::diagnostic::{Diagnostic, Fix};
use crate::ide::{self, Category, ROOT, Snapshot};
use crate::report::{self, Paint, without_source};
use crate::source::Files;

fn name(category: Category) -> String {
    format!("{category:?}").to_lowercase()
}

/// All that is known before anything is solved.
pub fn reading(snapshot: &Snapshot) -> Value {
    let offsets = Offsets::of(snapshot.source().text());
    let colours = ide::highlights(snapshot).map(|it| json!([offsets.span(it.span), name(it.category)]));
    json!({
        "colours": colours.collect::<Value>(),
        "squiggles": squiggles(snapshot, &snapshot.program.diagnostics, &offsets),
        "handles": handles::of(&snapshot.program, &offsets),
    })
}

pub fn verdicts(snapshot: &Snapshot, outcome: &Outcome) -> Value {
    let offsets = Offsets::of(snapshot.source().text());
    let hints = ide::hints(snapshot, outcome);
    let hints =
        hints.iter().map(|it| json!({ "at": offsets.units(it.span.end), "label": it.label, "details": it.details }));
    json!({
        "summary": report::summary(&[outcome], Paint::Plain).trim_end(),
        "hasPassed": !outcome.has_errors(),
        "squiggles": squiggles(snapshot, &outcome.diagnostics, &offsets),
        "hints": hints.collect::<Value>(),
    })
}

fn squiggles(snapshot: &Snapshot, diagnostics: &[Diagnostic], offsets: &Offsets) -> Value {
    let fix = |fix: &Fix| {
        let edits = fix.edits.iter().map(|(span, text)| json!([offsets.span(*span), text]));
        json!({ "title": fix.title, "edits": edits.collect::<Value>() })
    };
    let squiggle = |it: &Diagnostic| {
        let origin = match it.span().file {
            ROOT => String::new(),
            other => format!("in {}: ", snapshot.program.sources.file(other).path()),
        };
        let own = it.fixes.iter().filter(|fix| fix.edits.iter().all(|(span, _)| span.file == ROOT));
        json!({
            "span": offsets.span(ide::anchor(snapshot, it)),
            "severity": it.severity.as_str(),
            "code": it.code.as_str(),
            "message": origin + &without_source(it),
            "fixes": own.map(fix).collect::<Value>(),
        })
    };
    diagnostics.iter().map(squiggle).collect()
}

pub fn completions(snapshot: &Snapshot, at: usize) -> Value {
    let text = snapshot.source().text();
    let (typed, items) = ide::completions(snapshot, bytes(text, at));
    let items = items.iter().map(|it| json!({ "label": it.label, "category": name(it.category), "doc": it.doc }));
    json!({ "span": Offsets::of(text).span(typed), "items": items.collect::<Value>() })
}

pub fn hover(snapshot: &Snapshot, outcome: Option<&Outcome>, at: usize, files: &dyn Files, options: &Options) -> Value {
    let text = snapshot.source().text();
    let found = ide::hover(snapshot, outcome, bytes(text, at), files, options);
    found.map_or(Value::Null, |(span, doc)| json!({ "span": Offsets::of(text).span(span), "doc": doc }))
}
