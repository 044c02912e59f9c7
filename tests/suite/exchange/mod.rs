//! `mech import`, `mech export`, and outlines from drawings.

mod cams;
mod decks;
mod exports;

use serde_json::Value;

use crate::support::{Scratch, run};

/// The source that a sound deck becomes.
#[track_caller]
fn import(deck: impl AsRef<[u8]>) -> String {
    let imported = run(Scratch::new().path(), &["import", "-"], deck.as_ref());
    assert_eq!(imported.status, 0, "{}", imported.stderr);
    imported.stdout
}

/// The least value of each report, in SI units, in a file that passes its check.
#[track_caller]
fn readings(scratch: &Scratch, source: &str) -> Vec<f64> {
    let checked = run(scratch.path(), &["check", "-", "--format", "json"], source.as_bytes());
    assert_eq!(checked.status, 0, "{source}\n{}", checked.stdout);
    let reports = checked.json()["files"][0]["reports"].clone();
    reports.as_array().unwrap().iter().map(|report: &Value| report["min"].as_f64().unwrap()).collect()
}

/// The readings of a model with these lines added to it.
#[track_caller]
fn measure(model: &str, lines: &str) -> Vec<f64> {
    readings(&Scratch::new(), &format!("{model}\n{lines}\n"))
}

#[track_caller]
fn assert_near(found: &[f64], wanted: &[f64], within: f64) {
    let is_near = found.len() == wanted.len() && found.iter().zip(wanted).all(|(a, b)| (a - b).abs() <= within);
    assert!(is_near, "found {found:?}, wanted {wanted:?}");
}
