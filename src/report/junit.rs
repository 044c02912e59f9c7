//! JUnit XML: a suite for each file, and a case for each assertion.
//!
//! A refuted or undecided assertion is a *failure*. Any other error is an *error*, in a case of its own.

use super::results::{failures, other_diagnostics};
use super::xml::{Markup, Tag, Xml};
use super::{Paint, Place, describe_check, describe_reading, human, passes, path_of, verdict_name};
use crate::check::{Check, Notation, Outcome};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Passed,
    Failure,
    Error,
}

struct Case {
    status: Status,
    xml: String,
}

pub fn render(outcomes: &[&Outcome]) -> String {
    let suites: Vec<_> = outcomes.iter().map(|outcome| cases(outcome)).collect();
    let mut out = Markup::new(counted(Tag::new("testsuites").with("name", "mech"), suites.iter().flatten()));
    for (outcome, cases) in outcomes.iter().zip(&suites) {
        out.open(counted(Tag::new("testsuite").with("name", path_of(outcome)), cases.iter()));
        cases.iter().for_each(|case| out.add(&case.xml));
        let text = warnings_and_reports(outcome);
        if !text.is_empty() {
            out.add_text(Tag::new("system-out"), &text);
        }
        out.close();
    }
    out.finish()
}

fn counted<'a>(tag: Tag, cases: impl Iterator<Item = &'a Case> + Clone) -> Tag {
    let count = |status| cases.clone().filter(|case| case.status == status).count();
    let (failures, errors) = (count(Status::Failure), count(Status::Error));
    tag.with("tests", count(Status::Passed) + failures + errors).with("failures", failures).with("errors", errors)
}

fn cases(outcome: &Outcome) -> Vec<Case> {
    let errors = other_diagnostics(outcome).filter(|diagnostic| diagnostic.is_error());
    let mut cases: Vec<_> = errors.map(|it| error_case(outcome, it)).collect();
    let failures = failures(outcome);
    cases.extend(outcome.checks.iter().zip(failures).map(|(check, failure)| check_case(outcome, check, failure)));
    if cases.is_empty() {
        cases.push(case(outcome, "has no errors", Span::default(), Status::Passed, ""));
    }
    cases
}

fn check_case(outcome: &Outcome, check: &Check, failure: Option<&Diagnostic>) -> Case {
    let name =
        if check.context.is_empty() { check.text.clone() } else { format!("{} ({})", check.text, check.context) };
    let (verdict, detail) = (verdict_name(check.verdict), describe_check(check, Notation(&outcome.unit)));
    if passes(check.verdict) {
        let assumptions = check.assumptions.iter().map(|assumption| format!("assuming that {assumption}"));
        let mut lines: Vec<_> = [verdict.to_owned(), detail].into_iter().chain(assumptions).collect();
        lines.retain(|line| !line.is_empty());
        let body = Tag::new("system-out").around(Xml(&lines.join("; ")));
        return case(outcome, &name, check.span, Status::Passed, &body);
    }
    let body = match failure {
        Some(diagnostic) => problem("failure", outcome, diagnostic),
        None => Tag::new("failure").with("type", verdict).with("message", detail).to_string(),
    };
    case(outcome, &name, check.span, Status::Failure, &body)
}

fn error_case(outcome: &Outcome, diagnostic: &Diagnostic) -> Case {
    let place = Place::of(&outcome.sources, diagnostic.span());
    let name = format!("{} at {}:{}", diagnostic.code.as_str(), place.line, place.column);
    case(outcome, &name, diagnostic.span(), Status::Error, &problem("error", outcome, diagnostic))
}

fn problem(tag: &'static str, outcome: &Outcome, diagnostic: &Diagnostic) -> String {
    let (code, shown) = (diagnostic.code.as_str(), human::diagnostic(&outcome.sources, diagnostic, Paint::Plain));
    Tag::new(tag).with("type", code).with("message", &diagnostic.message).around(Xml(&shown))
}

fn case(outcome: &Outcome, name: &str, span: Span, status: Status, body: &str) -> Case {
    let Place { path, line, .. } = Place::of(&outcome.sources, span);
    let tag = Tag::new("testcase").with("name", name).with("classname", path_of(outcome));
    Case { status, xml: tag.with("file", path).with("line", line).around(body) }
}

fn warnings_and_reports(outcome: &Outcome) -> String {
    let notation = Notation(&outcome.unit);
    let warnings = outcome.diagnostics.iter().filter(|diagnostic| !diagnostic.is_error());
    let warnings = warnings.map(|warning| human::diagnostic(&outcome.sources, warning, Paint::Plain));
    let reports = outcome.reports.iter().map(|it| format!("{} = {}\n", it.name, describe_reading(it, notation)));
    warnings.chain(reports).collect()
}
