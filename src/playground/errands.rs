//! What the buttons do. Each gives a text if it succeeds, and notes for the user either way.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use super::Subject;
use super::shelf::Shelf;
use crate::check::{Options, Program, Refusal};
use crate::diagnostic::Diagnostic;
use crate::exchange::{self, Cut, Target, Translated, robot};
use crate::ide::ROOT;
use crate::report::{self, Csv, Format, Paint, design};
use crate::source::{Files, Sources, decode_xml};
use crate::{commands, draw};

/// The rows of a table, as `mech trace` has them by default.
const STEPS: usize = 361;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Drawing,
    Svg,
    Dxf,
    Csv,
    Json,
}

fn shown(sources: &Sources, diagnostics: &[Diagnostic]) -> String {
    report::diagnostics(sources, diagnostics, Paint::Plain)
}

fn respond(sources: &Sources, result: Result<Translated, Refusal>) -> Value {
    match result {
        Ok(Translated { text, warnings }) => json!({ "text": text, "notes": shown(sources, &warnings) }),
        Err(Refusal::Errors(errors)) => json!({ "text": null, "notes": shown(sources, &errors) }),
        Err(Refusal::Usage(message)) => json!({ "text": null, "notes": message }),
    }
}

pub fn save(subject: &mut Subject, kind: Kind, options: &Options) -> Value {
    let (program, plain) = (&subject.snapshot.program, |text| Translated { text, warnings: Vec::new() });
    let mistakes = || Err(Refusal::Errors(program.diagnostics.clone()));
    let result = match kind {
        Kind::Json => Ok(plain(report::render(&[subject.checked(options).1], Format::Json, Paint::Plain))),
        Kind::Drawing if program.model.is_whole => {
            let (snapshot, outcome) = subject.checked(options);
            Ok(plain(draw::drawing(&snapshot.program, outcome, &[])))
        }
        Kind::Drawing => mistakes(),
        _ if program.has_errors() => mistakes(),
        Kind::Svg => exchange::export(program, Target::Svg, Cut::default()),
        Kind::Dxf => exchange::export(program, Target::Dxf, Cut::default()),
        Kind::Csv => {
            let table = commands::trace(program, None, STEPS, options);
            table.map(|table| plain(Csv(&table, program.notation()).to_string()))
        }
    };
    respond(&subject.snapshot.program.sources, result)
}

pub fn solve(program: &Program, shelf: &Shelf, options: &Options) -> Value {
    let source = program.sources.file(ROOT);
    match commands::solve(source.path(), source.text(), shelf, options) {
        Ok(solution) if solution.failure.is_none() => {
            json!({ "text": solution.text, "notes": design::solution(&solution, Paint::Plain) })
        }
        Ok(solution) => json!({ "text": null, "notes": shown(&solution.outcome.sources, solution.failure.as_slice()) }),
        Err(refusal) => respond(&program.sources, Err(refusal)),
    }
}

/// The source of a URDF or MJCF file. It names its meshes from the robot's own folder.
pub fn import(path: &str, shelf: &Shelf) -> Value {
    let mut sources = Sources::default();
    let result = shelf.read(Path::new(path)).map_err(Refusal::Usage).and_then(|bytes| {
        let (file, folder) = (sources.add(path, decode_xml(&bytes)), Path::new(path).with_file_name(""));
        let request = robot::Request { home: Some(folder.clone()), folder, ..robot::Request::default() };
        let imported = robot::import(&mut sources, file, shelf, &request).map_err(Refusal::Errors)?;
        Ok(Translated { text: imported.text, warnings: imported.warnings })
    });
    respond(&sources, result)
}
