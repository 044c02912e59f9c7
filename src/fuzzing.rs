//! What the fuzzers run. Each function panics where a promise is broken.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::check::{self, Options, Outcome, Program};
use crate::commands;
use crate::diagnostic::Diagnostic;
use crate::exchange::{self, Target};
use crate::report::{self, Format, Paint};
use crate::source::{FileId, NoFiles, Sources, decode};
use crate::syntax::{self, TokenKind};
use crate::{contour, draw, geometry, ide};

/// A check is cancelled after asking so often whether to go on. Work that never asks shows up as a timeout.
const PATIENCE: u32 = 300;

/// The tokens make up the text, and every mistake has a place in it.
pub fn parse(bytes: &[u8]) {
    let (sources, text) = sole_file(bytes);
    assert_eq!(syntax::lex(&text).map(|token| token.text(&text)).collect::<String>(), text);
    show(&sources, &syntax::parse(FileId(0), &text).1);
    ide::outline(&text);
}

/// Formatting keeps every word and comment, and a second pass changes nothing.
pub fn format(bytes: &[u8]) {
    let text = decode(bytes).replace("\r\n", "\n").replace('\r', "\n");
    let Some(formatted) = syntax::format(&text) else { return };
    let words = |text: &str| {
        use TokenKind::{Comma, Newline, Semicolon, Space};
        let kept = syntax::lex(text).filter(|token| !matches!(token.kind, Space | Newline | Comma | Semicolon));
        kept.map(|token| token.text(text).replace('−', "-").split_whitespace().collect::<String>()).collect::<Vec<_>>()
    };
    assert_eq!(words(&formatted), words(&text));
    assert_eq!(syntax::format(&formatted), Some(formatted));
}

/// The whole check in every format, and then one of the other commands, chosen by the text's length.
pub fn check(bytes: &[u8]) {
    let text = decode(bytes);
    let program = check::compile("input.mech", &text, &NoFiles, &Options::default());
    let outcome = check::check(&program, &impatient());
    show(&outcome.sources, &outcome.diagnostics);
    for format in [Format::Human, Format::Short, Format::Json, Format::Github, Format::Sarif, Format::Junit] {
        expect_numbers(&report::render(&[&outcome], format, Paint::Plain), &text);
    }
    for reading in &outcome.reports {
        let [lower, upper] = reading.bounds.unwrap_or([reading.min, reading.max]);
        assert!(lower <= reading.min && reading.min <= reading.max && reading.max <= upper, "{reading:?}");
    }
    if let Some(written) = other_command(&program, &outcome, &text) {
        expect_numbers(&written, &text);
    }
}

fn other_command(program: &Program, outcome: &Outcome, text: &str) -> Option<String> {
    let export =
        |target| exchange::export(program, target, exchange::Cut { hole: None, kerf: 1e-4 }).ok().map(|file| file.text);
    match text.len() % 32 {
        0 => commands::lowering(program).ok().map(|answer| answer.text),
        1 => commands::layers(program, Some(3e-3), &impatient()).ok().map(|answer| answer.text),
        2 => export(Target::Dxf),
        3 => export(Target::Svg),
        4 => export(Target::Mjcf),
        5 => export(Target::MotionSolve),
        6 if program.model.is_whole => Some(draw::drawing(program, outcome, &[])),
        7 => ask_as_an_editor(text, outcome),
        _ => None,
    }
}

fn ask_as_an_editor(text: &str, outcome: &Outcome) -> Option<String> {
    let snapshot = ide::Snapshot::new("input.mech", text, &NoFiles);
    ide::highlights(&snapshot).for_each(drop);
    ide::hints(&snapshot, outcome);
    for token in syntax::lex(text).step_by(7) {
        ide::completions(&snapshot, token.end);
        ide::occurrences(&snapshot, token.start);
    }
    let last_name = syntax::lex(text).filter(|token| token.kind == TokenKind::Word).last()?;
    ide::hover(&snapshot, Some(outcome), last_name.start, &NoFiles, &impatient()).map(|(_, markdown)| markdown)
}

/// The bytes as a deck, a drawing and a mesh. What a deck becomes must parse.
pub fn import(bytes: &[u8]) {
    let (sources, text) = sole_file(bytes);
    match exchange::import(FileId(0), &text) {
        Ok(model) => {
            show(&sources, &model.warnings);
            expect_numbers(&model.text, &text);
            let mistakes = syntax::parse(FileId(0), &model.text).1;
            assert!(!mistakes.iter().any(Diagnostic::is_error), "{mistakes:?}\n{}", model.text);
        }
        Err(errors) => show(&sources, &errors),
    }
    let request = contour::Request { unit: Some(1e-3), select: None, tolerance: Some(1e-4), fills_holes: false };
    if let Ok(region) = contour::read(bytes, request) {
        assert!(region.error.is_finite() && !region.pieces.is_empty());
    }
    let soups = ["a.stl", "a.obj"].map(|name| crate::meshes::read(bytes, name.as_ref(), &crate::source::NoFiles));
    for mesh in soups.iter().flatten().filter_map(|soup| geometry::Mesh::from_facets(&soup.facets).ok()) {
        assert!(mesh.vertices().iter().flatten().all(|coordinate| coordinate.is_finite()));
    }
}

fn sole_file(bytes: &[u8]) -> (Sources, String) {
    let (mut sources, text) = (Sources::default(), decode(bytes));
    sources.add("input", &text);
    (sources, text)
}

fn impatient() -> Options {
    let polls = AtomicU32::new(0);
    let watch = Arc::new(move |_| polls.fetch_add(1, Ordering::Relaxed) < PATIENCE);
    Options { budget: Some(300), watch: Some(watch), ..Options::default() }
}

/// Every span must cut its file between characters, and no control character may reach the terminal.
fn show(sources: &Sources, diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        let edits = diagnostic.fixes.iter().flat_map(|fix| &fix.edits).map(|(span, _)| *span);
        for span in diagnostic.labels.iter().map(|label| label.span).chain(edits) {
            assert!(sources.file(span.file).text().get(span.range()).is_some(), "{diagnostic:?}");
        }
    }
    let shown = report::diagnostics(sources, diagnostics, Paint::Plain);
    assert!(!shown.contains(|character: char| character.is_control() && character != '\n'), "{shown:?}");
}

fn expect_numbers(output: &str, input: &str) {
    assert!(!output.contains("NaN") || input.to_lowercase().contains("nan"), "{output}");
}
