//! Every format, on made-up outcomes with awkward text.

use serde_json::{Value, json};

use super::*;
use crate::check::{Check, Margin, Notation, Reading, Setting, Stretches, Sweep};
use crate::commands::Table;
use crate::diagnostic::{Code, Diagnostic};
use crate::model::LengthUnit;
use crate::source::{Sources, Span};
use crate::units::Dim;

const FORMATS: [Format; 6] = [Format::Human, Format::Short, Format::Json, Format::Github, Format::Sarif, Format::Junit];

fn empty(path: &str, text: &str) -> Outcome {
    let mut sources = Sources::default();
    sources.add(path, text);
    let unit = LengthUnit { name: "mm".to_owned(), metres: 1e-3, uses_rpm: false };
    Outcome {
        sources,
        unit,
        diagnostics: Vec::new(),
        checks: Vec::new(),
        reports: Vec::new(),
        drives: Vec::new(),
        made_exact: Vec::new(),
        studies: Vec::new(),
    }
}

fn span_of(outcome: &Outcome, text: &str) -> Span {
    let start = outcome.sources.file(FileId(0)).text().find(text).unwrap();
    Span::new(FileId(0), start as u32, (start + text.len()) as u32)
}

fn theta(degrees: f64) -> Vec<Setting> {
    vec![Setting { name: "θ".to_owned(), dim: Dim::ANGLE, value: degrees.to_radians() }]
}

fn check(outcome: &Outcome, text: &str, verdict: Verdict, found: f64) -> Check {
    Check {
        span: span_of(outcome, text),
        text: text.to_owned(),
        context: String::new(),
        verdict,
        assumptions: Vec::new(),
        margin: Some(Margin { dim: Dim::LENGTH, found, lower: found }),
        at: theta(191.6),
        worst_at: None,
        fails_over: Vec::new(),
    }
}

fn sample() -> Outcome {
    let text = "link k(A, C)\nlink top(P, B)\n\nassert θ.x < 2\nassert clearance(k, top) >= 0\nreport lift = F.y\n";
    let mut outcome = empty("legs/a b.mech", text);
    let held = check(&outcome, "θ.x < 2", Verdict::Conditional, 2e-3);
    let broken = check(&outcome, "clearance(k, top) >= 0", Verdict::Refuted, -9.1e-5);
    let stretches = Stretches { drive: "θ".to_owned(), dim: Dim::ANGLE, ranges: vec![[3.25, 3.5]] };
    outcome.diagnostics = vec![
        Diagnostic::new(Code::Unused, span_of(&outcome, "x <"), "`x` is unused").fix("remove it", held.span, ""),
        Diagnostic::new(Code::Refuted, broken.span, "`k` runs 0.091 mm into `top`")
            .label("-0.091 mm at θ = 191.6°")
            .also(span_of(&outcome, "k(A"), "this link")
            .also(span_of(&outcome, "top"), "meets this one")
            .help("100% <sure> & \"so\"")
            .at("θ", 3.375),
    ];
    outcome.checks = vec![
        Check { assumptions: vec!["the change point is passed smoothly".to_owned()], ..held },
        Check { fails_over: vec![stretches], ..broken },
    ];
    outcome.reports = vec![Reading {
        name: "lift".to_owned(),
        span: span_of(&outcome, "F.y"),
        dim: Dim::LENGTH,
        min: -0.0918,
        max: 1e-19,
        min_at: theta(0.0),
        max_at: theta(180.0),
        bounds: Some([f64::NEG_INFINITY, 0.5]),
        is_tight: false,
        note: None,
        stretches: None,
    }];
    outcome.drives = vec![Sweep { name: "θ".to_owned(), dim: Dim::ANGLE, range: [0.0, std::f64::consts::TAU] }];
    outcome
}

fn plain(outcome: &Outcome, format: Format) -> String {
    render(&[outcome], format, Paint::Plain)
}

#[test]
fn text_formats_read_well() {
    let shown = [Format::Human, Format::Short, Format::Github, Format::Junit].map(|format| plain(&sample(), format));
    insta::assert_snapshot!(shown.join("\n"));
}

#[test]
fn json_has_si_numbers_and_columns_in_characters() {
    let document: Value = serde_json::from_str(&plain(&sample(), Format::Json)).unwrap();
    let file = &document["files"][0];
    assert_eq!(file["diagnostics"][0]["labels"][0]["column"], 10);
    assert_eq!(file["diagnostics"][0]["fixes"][0]["edits"][0]["end_column"], 15);
    assert_eq!(file["diagnostics"][1]["at"], json!({ "θ": 3.375 }));
    assert_eq!(file["checks"][1]["fails_over"], json!({ "θ": [[3.25, 3.5]] }));
    assert_eq!(file["reports"][0]["unit"], "m");
    assert!(file["reports"][0]["lower"].as_f64().unwrap() < -1e300);
}

#[test]
fn sarif_has_relative_uris_and_its_rules() {
    let document: Value = serde_json::from_str(&plain(&sample(), Format::Sarif)).unwrap();
    let run = &document["runs"][0];
    let location = &run["results"][1]["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "legs/a%20b.mech");
    assert_eq!(location["region"], json!({ "startLine": 5, "startColumn": 8, "endLine": 5, "endColumn": 30 }));
    assert_eq!(run["tool"]["driver"]["rules"][0]["id"], "refuted");
}

#[test]
fn a_label_at_the_end_of_the_file_is_drawn() {
    let mut outcome = empty("a.mech", "let a =");
    outcome.diagnostics = vec![Diagnostic::new(Code::Syntax, Span::new(FileId(0), 7, 7), "m").label("a value")];
    assert!(plain(&outcome, Format::Human).contains(" 1 │ let a =\n   ·        ▲\n   ·        ╰── a value\n"));
}

#[test]
fn a_long_line_is_cropped_round_each_label() {
    let mut outcome = empty("a.mech", &format!("first{}last", "é".repeat(500_000)));
    let (first, last) = (span_of(&outcome, "first"), span_of(&outcome, "last"));
    outcome.diagnostics = vec![Diagnostic::new(Code::Syntax, last, "m").label("here").also(first, "there")];
    let shown = plain(&outcome, Format::Human);
    assert!(shown.len() < 1000 && shown.contains("a.mech:1:500006]"), "{shown}");
    assert!(["│ firsté", "éélast\n", "here", "there"].iter().all(|part| shown.contains(part)), "{shown}");
}

#[test]
fn any_text_and_any_spans_stay_harmless() {
    let alphabet: Vec<char> = "ab  \t\r\n\n\x1B\0\u{9B}\u{202E}θ漢│·<&]>\"%\u{301}\u{FFFF}".chars().collect();
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..300 {
        let mut words = |most| (0..random.usize(..most)).filter_map(|_| random.choice(&alphabet)).collect::<String>();
        let (text, message) = (words(40) + &"x".repeat(words(400).len()) + &words(40), words(20));
        let mut ends: Vec<u32> = text.char_indices().map(|(at, _)| at as u32).chain([text.len() as u32]).collect();
        let mut span = || {
            random.shuffle(&mut ends);
            let (one, other) = (ends[0], ends[usize::from(random.bool()) % ends.len()]);
            Span::new(FileId(0), one.min(other), one.max(other))
        };
        let mut outcome = empty(&message, &text);
        let diagnostic = Diagnostic::new(Code::Syntax, span(), &message).label("the primary").help(&message);
        outcome.diagnostics = vec![diagnostic.also(span(), &message).also(span(), "")];

        let [human, short, json, github, sarif, junit] = FORMATS.map(|format| plain(&outcome, format));
        for shown in [&human, &short, &github, &junit] {
            assert!(shown.chars().all(|it| it == '\n' || !it.is_control() && it != '\u{202E}'), "{shown:?}");
            assert!(shown.contains("the primary"), "{shown:?} for {outcome:?}");
        }
        assert_eq!([short.lines().count(), github.lines().count()], [2, 2]);
        assert!([json, sarif].iter().all(|text| serde_json::from_str::<Value>(text).is_ok()));
        roxmltree::Document::parse(&junit).unwrap();
    }
}

#[test]
fn an_undecided_motion_is_an_error_although_it_has_no_check() {
    let mut outcome = empty("a.mech", "drive theta");
    outcome.diagnostics = vec![Diagnostic::new(Code::Undecided, span_of(&outcome, "theta"), "m")];
    assert!(plain(&outcome, Format::Short).ends_with("failed: 1 error\n"));
    assert!(plain(&outcome, Format::Junit).contains("tests=\"1\" failures=\"0\" errors=\"1\""));
}

#[test]
fn a_repeated_assertion_takes_one_row() {
    let mut outcome = empty("a.mech", "a > 0");
    let round = |round: u32| Check {
        context: format!("i = {round}"),
        ..check(&outcome, "a > 0", Verdict::Proved, f64::from(round.abs_diff(2) + 1))
    };
    outcome.checks = (1..=4).map(round).collect();
    let expected = "a.mech\n  proved  a > 0 (worst of 4: i = 2)  margin 1000 mm at θ = 191.6°\n\npassed: 4 proved\n";
    assert_eq!(plain(&outcome, Format::Human), expected);
}

#[test]
fn csv_is_in_the_files_units_without_noise() {
    let columns = vec![("θ".to_owned(), Dim::ANGLE), ("P[1,2].x".to_owned(), Dim::LENGTH), ("n".to_owned(), Dim::NONE)];
    let values = vec![0.0, 0.1 + 0.2, f64::NAN, 30f64.to_radians(), -1e-19, 1e30, -1e-3, -0.010_05, 1.0];
    let csv = Csv(&Table { columns, values }, Notation(&sample().unit)).to_string();
    assert_eq!(csv, "θ (deg),\"P[1,2].x (mm)\",n\n0,300,\n30,0,1e30\n-0.0572957795,-10.05,1\n");
}

#[test]
fn every_code_has_a_wrong_and_a_mended_example() {
    for &code in Code::ALL {
        let section = explain::markdown(code);
        // What only `import` and `export` say is shown in a session.
        let wrong =
            section.find(&format!("```mech {}", code.as_str())).or(section.find(&format!("[{}]", code.as_str())));
        assert!(
            wrong.is_some() && wrong < section.rfind("```mech\n").max(section.rfind("```console\n")),
            "docs/diagnostics.md lacks {code:?}"
        );
        assert!(explain::headline(code).ends_with('.'));
    }
}
