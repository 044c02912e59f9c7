//! `mech solve`, `mech tolerances`, and the figures for the shop.

use std::fs;

use serde_json::Value;

use crate::support::{Scratch, files, mech};

fn near(found: &Value, wanted: f64, within: f64) -> bool {
    (found.as_f64().unwrap() - wanted).abs() <= within
}

/// Each task states the best objective that differential evolution found.
#[test]
fn each_task_is_solved_to_a_hundredth_and_then_passes() {
    for path in files("tests/cases/solve", "mech") {
        let text = fs::read_to_string(&path).unwrap();
        let best = text.lines().find_map(|line| line.strip_prefix("// best: ")).unwrap().parse::<f64>().ok();
        let scratch = Scratch::with(&[("a.mech", &text)]);
        let run = scratch.mech(&["solve", "a.mech", "--write", "--format", "json"]);
        let (answer, written) = (run.json(), String::from_utf8(scratch.read("a.mech")).unwrap());
        let Some(best) = best else {
            assert_eq!((run.status, answer["conflict"].as_array().unwrap().len(), written), (1, 2, text));
            continue;
        };
        assert!(near(&answer["objective"], best, 0.01 * best), "{}: {answer}", path.display());
        assert_eq!(scratch.mech(&["check", "a.mech"]).status, 0, "{written}");
        let is_kept = |(old, new): (&str, &str)| old == new || old.starts_with("param") || old.contains(" near ");
        assert!(text.lines().zip(written.lines()).all(is_kept), "{written}");
    }
}

#[test]
fn a_solution_leaves_room_for_tolerances_and_keeps_the_bytes_of_the_file() {
    let source =
        "\u{feff}param a = 1 in +- 0.01 in { range: 0.5 in .. 3 in } // wide\r\nassert a <= 2.01 in\r\nmaximize(a)\r\n";
    let scratch = Scratch::with(&[("a.mech", &source.replace(" in", "inch"))]);
    let answer = scratch.mech(&["solve", "a.mech", "--write", "--format", "json"]).json();
    let (value, written) = (answer["params"]["a"].as_f64().unwrap() / 0.0254, scratch.read("a.mech"));
    assert!((1.995..=2.0 + 1e-9).contains(&value), "{answer}");
    assert_eq!(
        written,
        source.replace(" in", "inch").replace("= 1inch", &format!("= {}inch", value as f32)).as_bytes()
    );
}

#[test]
fn what_cannot_be_solved_is_told_what_to_write() {
    for (source, words) in [
        ("param a = 1\nassert a > 2", "{ range: 30 .. 60 }"),
        ("param a = 9 { range: 0 .. 5 }\nassert a > 2", "outside its range"),
        ("param a = 1 { range: 0 .. 5 }\nmaximize(a)\nminimize(a)", "objective"),
        ("param a = 1 { range: 0 .. 5 }\ndrive t in 0 .. 1\nmaximize(a * t)", "`lowest`"),
        ("param a = 1 +- 0.1\ndrive t in 0 .. 1\nreport s = sigma(a * t)", "`lowest`"),
    ] {
        let scratch = Scratch::with(&[("a.mech", source)]);
        let run =
            scratch.mech(if source.contains("sigma") { &["check", "a.mech"] } else { &["solve", "a.mech", "--write"] });
        assert!(run.status == 1 && (run.stdout.clone() + &run.stderr).contains(words), "{run:?}");
        assert_eq!(scratch.read("a.mech"), source.as_bytes());
    }
}

#[test]
fn a_stack_is_ranked_and_told_what_to_tighten() {
    let source = "param a = 50mm +- 0.3mm\nparam b = 20mm +- 0.06mm\nassert a - 2 * b >= 9.7mm";
    let answer = Scratch::with(&[("a.mech", source)]).mech(&["tolerances", "a.mech", "--format", "json"]).json();
    let (entry, variance) = (&answer["statements"][0], 0.1e-3f64.powi(2) + 0.04e-3f64.powi(2));
    let (numbers, advice) = (&entry["statistics"][0], &entry["tighten"]);
    assert!(near(&entry["margin"], -0.12e-3, 1e-9) && near(&numbers["sigma"], variance.sqrt(), 2e-6), "{entry}");
    let shares = &numbers["contributors"];
    assert!(near(&shares[0]["share"], 1e-8 / variance, 1e-6) && near(&shares[1]["slope"], -2.0, 1e-6), "{entry}");
    assert!(advice["name"] == "a" && near(&advice["plus"], 0.175e-3, 0.0051e-3), "{entry}");
}

#[test]
fn a_kerf_widens_each_blank_and_narrows_each_hole() {
    let source = "units mm\npin O at (0, 0) { diameter: 4 }\npin A near (30, 0) { diameter: 4 }
link arm(O, A) { width: 10, ends: round }\ndrive turn = angle(arm)";
    let sheet = Scratch::with(&[("a.mech", source)]).mech(&["export", "a.mech", "--to", "svg", "--kerf", "0.2"]).stdout;
    assert!(sheet.matches("r=\"1.9\"").count() == 2 && sheet.contains("5.1"), "{sheet}");
}

#[test]
fn pins_are_as_long_as_the_planes_that_they_cross() {
    let listed = mech(&["layers", "examples/crank_rocker.mech", "--thickness", "3"]).stdout;
    assert_eq!(listed.lines().filter(|line| line.starts_with("//") && line.contains("6 mm")).count(), 4, "{listed}");
}
