//! What to say about the token under the pointer.

use super::describe::{self, code, plain};
use super::hints::hints;
use super::meaning::Meaning;
use super::snapshot::{ROOT, Snapshot, keyword};
use crate::check::{Notation, Options, Outcome, check, compile};
use crate::report::describe_reading;
use crate::sema::{Definition, Role};
use crate::source::{Files, Span};
use crate::syntax::TokenKind;
use crate::syntax::tree::Keyword;
use crate::units;

/// The token at `offset` and Markdown about it. `options` bounds the time spent on finding a measure's range.
pub fn hover(
    snapshot: &Snapshot,
    outcome: Option<&Outcome>,
    offset: u32,
    files: &dyn Files,
    options: &Options,
) -> Option<(Span, String)> {
    let token = snapshot.token_at(offset)?;
    let (span, meaning) = (snapshot.span(token), snapshot.meaning(token));
    let mut paragraphs = Vec::from_iter(match snapshot.kind(token) {
        TokenKind::Unit => units::lookup(snapshot.text(span)).map(describe::unit),
        TokenKind::Mate => snapshot.program.index.definition(span).map(|mate| describe::definition(snapshot, mate)),
        _ => meaning.and_then(|meaning| describe::meaning(snapshot, meaning)),
    });
    if let Some(outcome) = outcome {
        match (meaning, snapshot.kind(token)) {
            (Some(Meaning::Declared(it)), _) if it.role == Role::Drive => paragraphs.extend(sweep(outcome, it)),
            (Some(Meaning::Declared(it)), _) if it.role == Role::Report => {
                paragraphs.extend(result(snapshot, outcome, it.span))
            }
            (_, TokenKind::Assert | TokenKind::Report) => paragraphs.extend(result(snapshot, outcome, span)),
            _ => {}
        }
    }
    if let Some(measure) =
        meaning.and_then(|meaning| measure_at(snapshot, token, meaning)).map(|span| snapshot.text(span))
        && let Some(range) = range_of(snapshot, measure, files, options)
    {
        paragraphs.extend((!matches!(meaning, Some(Meaning::Declared(_)))).then(|| code(measure)));
        paragraphs.push(plain(&range));
    }
    (!paragraphs.is_empty()).then(|| (span, paragraphs.join("\n\n")))
}

fn sweep(outcome: &Outcome, drive: &Definition) -> Option<String> {
    let sweep = outcome.drives.iter().find(|sweep| sweep.name == drive.name)?;
    let [from, to] = sweep.range.map(|end| Notation(&outcome.unit).value(end, sweep.dim));
    Some(plain(&format!("It runs over {from} .. {to}.")))
}

/// The verdict or the range of the statement that holds `place`.
fn result(snapshot: &Snapshot, outcome: &Outcome, place: Span) -> Option<String> {
    let hint =
        hints(snapshot, outcome).into_iter().find(|hint| hint.span.to(place) == hint.span && place.file == ROOT)?;
    Some([hint.label].iter().chain(&hint.details).map(|line| plain(line)).collect::<Vec<_>>().join("  \n"))
}

/// The expression that a word stands for, if it would mean the same in a `report` at the end of the file.
fn measure_at(snapshot: &Snapshot, token: usize, meaning: Meaning) -> Option<Span> {
    let span = snapshot.span(token);
    let is_at_top = matches!(snapshot.enclosing(span)[..], [only] if keyword(only) != Some(Keyword::Part));
    match meaning {
        Meaning::Declared(it) if matches!(it.role, Role::Let | Role::Param) => {
            snapshot.scope(it).is_none().then_some(span)
        }
        Meaning::Function(_) if is_at_top => {
            let mut depth = 0;
            let closer = (token + 1..snapshot.tokens.len()).find(|&next| {
                depth += i32::from(snapshot.kind(next) == TokenKind::OpenParen);
                depth -= i32::from(snapshot.kind(next) == TokenKind::CloseParen);
                depth == 0
            });
            Some(span.to(snapshot.span(closer?)))
        }
        Meaning::Member if is_at_top => {
            let dot_before = |word: &usize| snapshot.before(*word).filter(|&dot| snapshot.kind(dot) == TokenKind::Dot);
            let first =
                std::iter::successors(Some(token), |word| snapshot.word_before_dot(dot_before(word)?)).last()?;
            Some(span.to(snapshot.span(first)))
        }
        _ => None,
    }
}

/// Checks the file with a report of `measure` in place of its own claims.
fn range_of(snapshot: &Snapshot, measure: &str, files: &dyn Files, options: &Options) -> Option<String> {
    let source = snapshot.source();
    let mut program =
        compile(source.path(), &format!("{}\nreport _hovered = {measure}", source.text()), files, options);
    let model = &mut program.model;
    model.assertions.clear();
    model.sampled.assertions.clear();
    for reports in [&mut model.reports, &mut model.sampled.reports] {
        reports.retain(|report| report.span.file == ROOT && report.span.start as usize > source.text().len());
    }
    let (report, is_sampled) = (model.reports.first().or(model.sampled.reports.first())?, model.reports.is_empty());
    if let Some(value) = model.graph.value(report.measure) {
        // The account of a name has its value already.
        return measure.contains(['(', '.']).then(|| Notation(&model.unit).value(value, report.dim));
    }
    let outcome = check(&program, options);
    let is_complete = options.goes_on(1.0);
    let range = describe_reading(outcome.reports.first().filter(|_| is_complete)?, Notation(&outcome.unit));
    Some(format!("Over {}: {range}", if is_sampled { "many builds" } else { "the whole motion" }))
}
