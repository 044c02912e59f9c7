//! Checks source text and looks at the model that comes out.

mod index;
mod limits;
mod mates;
mod mistakes;
mod reference;
mod things;
mod values;

use std::path::Path;

use super::{Analysed, Override, OverrideValue, analyse};
use crate::model::Model;
use crate::source::{Files, Sources};

/// Files by path. The first is the one to check.
struct Shelf<'a>(&'a [(&'a str, &'a str)]);

impl Files for Shelf<'_> {
    fn read(&self, path: &Path) -> Result<Vec<u8>, String> {
        let found = self.0.iter().find(|(name, _)| Path::new(name) == path);
        found.map(|(_, text)| text.as_bytes().to_vec()).ok_or_else(|| "there is no such file".to_owned())
    }
}

fn run_with(files: &[(&str, &str)], overrides: &[Override]) -> (Analysed, Sources) {
    let mut sources = Sources::default();
    let root = sources.add(files[0].0, files[0].1);
    (analyse(&mut sources, root, &Shelf(files), overrides, true, false), sources)
}

fn run(text: &str) -> Analysed {
    run_with(&[("main.mech", text)], &[]).0
}

fn set(name: &str, text: &str) -> Override {
    Override { name: name.to_owned(), value: OverrideValue::Text(text.to_owned()) }
}

fn error_codes(analysed: &Analysed) -> Vec<&'static str> {
    analysed.diagnostics.iter().filter(|it| it.is_error()).map(|it| it.code.as_str()).collect()
}

#[track_caller]
fn sound(analysed: Analysed) -> Model {
    assert!(error_codes(&analysed).is_empty(), "{:#?}", analysed.diagnostics);
    assert!(analysed.bad_overrides.is_empty() && analysed.model.is_whole, "{:?}", analysed.bad_overrides);
    analysed.model
}

/// The model of a file in millimetres that has no error.
#[track_caller]
fn model(text: &str) -> Model {
    sound(run(&format!("units mm\n{text}")))
}

/// The drawn value of each report, in SI units.
fn readings(model: &Model) -> Vec<f64> {
    model.reports.iter().map(|report| model.as_drawn(report.measure)).collect()
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64]) {
    let is_near = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-12 + 1e-10 * b.abs();
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(is_near), "{found:?} is not {expected:?}");
}

/// A crank-rocker with outlines.
const FOUR_BAR: &str = "pin O at (0, 0); pin Q at (40, 0); pin A near (9, 5); pin B near (34, 29)
link frame(O, Q) { width: 6 }; link crank(O, A) { length: 10, width: 6 }
link coupler(A, B) { length: 35, width: 6, point C at uv(0.5, 0.3) }; link rocker(Q, B) { length: 30 }
drive theta = angle(crank)
";
