//! SARIF 2.1.0, the format that code scanning services read.

use std::collections::BTreeSet;
use std::path::MAIN_SEPARATOR;

use serde_json::{Value, json};

use super::text::{percent_encoded, without_source};
use super::{Place, explain};
use crate::check::Outcome;
use crate::diagnostic::{Code, Diagnostic, Fix, Label};
use crate::source::{Sources, Span};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub fn render(outcomes: &[&Outcome]) -> String {
    let diagnostics =
        || outcomes.iter().flat_map(|outcome| outcome.diagnostics.iter().map(|it| (&outcome.sources, it)));
    let codes: BTreeSet<Code> = diagnostics().map(|(_, diagnostic)| diagnostic.code).collect();
    let rules: Vec<_> = codes.into_iter().map(rule).collect();
    super::json::pretty(&json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "mech", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "columnKind": "unicodeCodePoints",
            "newlineSequences": ["\r\n", "\n", "\r"],
            "results": diagnostics().map(|(sources, diagnostic)| result(sources, diagnostic)).collect::<Vec<_>>(),
        }],
    }))
}

fn rule(code: Code) -> Value {
    json!({
        "id": code.as_str(),
        "shortDescription": { "text": explain::headline(code) },
        "fullDescription": { "text": explain::description(code) },
        "help": { "text": explain::explain(code), "markdown": explain::markdown(code) },
        "defaultConfiguration": { "level": code.severity().as_str() },
    })
}

fn result(sources: &Sources, diagnostic: &Diagnostic) -> Value {
    let related = |(id, label): (usize, &Label)| {
        let mut location = json!({ "id": id, "physicalLocation": location(sources, label.span) });
        if !label.message.is_empty() {
            location["message"] = message(&label.message);
        }
        location
    };
    json!({
        "ruleId": diagnostic.code.as_str(),
        "level": diagnostic.severity.as_str(),
        "message": message(&without_source(diagnostic)),
        "locations": [{ "physicalLocation": location(sources, diagnostic.span()) }],
        "relatedLocations": diagnostic.labels.iter().enumerate().skip(1).map(related).collect::<Vec<_>>(),
        "fixes": diagnostic.fixes.iter().map(|it| fix(sources, it)).collect::<Vec<_>>(),
    })
}

/// A viewer reads `[text](target)` in a message as a link, which a user's string must not become.
fn message(text: &str) -> Value {
    json!({ "text": text.replace("](", "] (") })
}

fn fix(sources: &Sources, fix: &Fix) -> Value {
    let files: BTreeSet<_> = fix.edits.iter().map(|(span, _)| span.file).collect();
    let change = |file| {
        let replacements = fix.edits.iter().filter(|(span, _)| span.file == file).map(|(span, text)| {
            json!({ "deletedRegion": region(Place::of(sources, *span)), "insertedContent": { "text": text } })
        });
        json!({
            "artifactLocation": { "uri": uri(sources.file(file).path()) },
            "replacements": replacements.collect::<Vec<_>>(),
        })
    };
    json!({ "description": message(&fix.title), "artifactChanges": files.into_iter().map(change).collect::<Vec<_>>() })
}

fn location(sources: &Sources, span: Span) -> Value {
    let place = Place::of(sources, span);
    json!({ "artifactLocation": { "uri": uri(place.path) }, "region": region(place) })
}

fn region(place: Place) -> Value {
    json!({ "startLine": place.line, "startColumn": place.column, "endLine": place.end_line, "endColumn": place.end_column })
}

/// A relative path stays relative, as services match it against the repository.
fn uri(path: &str) -> String {
    let path = path.replace(MAIN_SEPARATOR, "/");
    let (start, rest) = match path.as_bytes() {
        [b'/', ..] => ("file://".to_owned(), &*path),
        [drive, b':', b'/', ..] if cfg!(windows) => (format!("file:///{}:", char::from(*drive)), &path[2..]),
        _ => (String::new(), path.trim_start_matches("./")),
    };
    start + &percent_encoded(rest)
}
