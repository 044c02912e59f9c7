//! A run that a program steps and commands.

use std::path::Path;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::{Value, json};

use super::disk::{self, Disk};
use super::{Checker, Error, Input};
use crate::check::study::live::{Live, Readings};
use crate::check::{self, Options, Program};
use crate::diagnostic::Diagnostic;
use crate::dynamics::Change;
use crate::model::{Model, StudyId, StudyKind};
use crate::source::Sources;
use crate::threads::on_large_stack;

/// A request, and a measure in one, may have so many bytes. So many measures are kept compiled.
pub const LONGEST_REQUEST: usize = 1 << 20;
const LONGEST_MEASURE: usize = 10_000;
const MOST_MEASURES: usize = 1000;

/// A `simulate` that is held open, past its `duration`. It follows the nominal build, and all its numbers are SI.
///
/// ```
/// let source = "
///     shaft drum { inertia: 2 kg*m^2 }
///     torque push(drum) { value: 0 }
///     simulate run { duration: 1 s }
/// ";
/// let mut run = mechcheck::Checker::new().simulate_text("drum.mech", source, None)?;
/// run.set("push.value", 4.0, 0.0)?;
/// run.step(3.0)?;
/// assert!((run.read("speed(drum)")? - 6.0).abs() < 1e-9);
/// # Ok::<(), mechcheck::Error>(())
/// ```
pub struct Simulation {
    live: Live,
    source: Input,
    options: Options,
    study: StudyId,
    speeds: (Vec<String>, Readings),
    torques: (Vec<String>, Readings),
    /// Each with whether it is a condition.
    measures: FxHashMap<String, (Readings, bool)>,
}

/// Something that has happened in a [`Simulation`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// `break`, `stall`, `recover`, `slip`, `hold`, `open`, `shift`, `knock`, `touch` or `release`. More may be added.
    pub kind: &'static str,
    /// The name of the element or the joint.
    pub element: String,
    /// In seconds.
    pub time: f64,
}

/// The ledger of a [`Simulation`] since its start, in joules.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Energy {
    /// The work of the drivers.
    pub put_in: f64,
    /// The work that loads have taken.
    pub taken_out: f64,
    /// What has been lost.
    pub heat: f64,
    /// The rise in kinetic and potential energy.
    pub stored: f64,
    /// The first, less the other three.
    pub error: f64,
}

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "lowercase", deny_unknown_fields)]
enum Request {
    Info {},
    Set {
        name: String,
        value: f64,
        #[serde(default)]
        ramp: f64,
    },
    Step {
        dt: f64,
    },
    State {
        #[serde(default)]
        read: Vec<String>,
    },
}

/// Why a run cannot be opened: mistakes in the file, or else in the request.
pub enum Unopened {
    Errors(Sources, Vec<Diagnostic>),
    Usage(Error),
}

impl From<Unopened> for Error {
    fn from(unopened: Unopened) -> Self {
        let (sources, errors) = match unopened {
            Unopened::Errors(sources, errors) => (sources, errors),
            Unopened::Usage(error) => return error,
        };
        let line = |it: &Diagnostic| format!("line {}: {}", sources.position(it.span()).line, it.message);
        Error::new(errors.iter().filter(|it| it.is_error()).map(line).collect::<Vec<_>>().join("\n"))
    }
}

impl Checker {
    /// Opens the `simulate` with this name in a file, or else its first.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, has a mistake, or has no such study.
    #[cfg(feature = "fs")]
    pub fn simulate_file(&self, path: impl AsRef<Path>, study: Option<&str>) -> Result<Simulation, Error> {
        let path = path.as_ref();
        Ok(self.open(Input::new(path.display().to_string(), disk::read(path))?, study)?)
    }

    /// The same for `text`, as if it stood at `path`.
    ///
    /// # Errors
    ///
    /// If it has a mistake, or no such study.
    pub fn simulate_text(&self, path: impl AsRef<Path>, text: &str, study: Option<&str>) -> Result<Simulation, Error> {
        Ok(self.open(
            Input::new(path.as_ref().display().to_string(), disk::read_stream(text.as_bytes(), text.len()))?,
            study,
        )?)
    }

    pub(crate) fn open(&self, source: Input, name: Option<&str>) -> Result<Simulation, Unopened> {
        on_large_stack(|| {
            let plain = self.compile(&source).map_err(Unopened::Usage)?;
            if plain.has_errors() {
                return Err(Unopened::Errors(plain.sources, plain.diagnostics));
            }
            let options = Options { is_live: true, ..self.options(None) };
            let program = check::compile(&source.path, &source.text, &Disk, &options);
            let is_due =
                |it: &crate::model::Study| it.kind != StudyKind::Settle && name.is_none_or(|name| it.name == name);
            let study = program.model.studies.iter().position(is_due).map(StudyId).ok_or_else(|| {
                let which = name.map_or(String::new(), |name| format!(" named `{name}`"));
                Unopened::Usage(Error::new(format!(
                    "this file has no `simulate`{which}; add `simulate {} {{ duration: 1 s }}`",
                    name.unwrap_or("run")
                )))
            })?;
            let live =
                Live::new(program, study, options.budget).map_err(|errors| Unopened::Errors(plain.sources, errors))?;
            let model = live.model();
            let torques = model
                .live
                .torques
                .iter()
                .map(|&(id, it)| (&model.elements[id.0], it))
                .filter(|it| live.has(it.0.study));
            let named = |(names, measures): (Vec<String>, Vec<_>)| {
                live.prepare(model, &measures)
                    .map(|it| (names, it))
                    .ok_or_else(|| Unopened::Usage(Error::new("a force in this file cannot be read in a live run")))
            };
            let speeds = named(model.live.speeds.iter().cloned().unzip())?;
            let torques = named(torques.map(|(element, it)| (element.name.clone(), it)).unzip())?;
            Ok(Simulation { live, source, options, study, speeds, torques, measures: FxHashMap::default() })
        })
    }
}

impl Simulation {
    /// The name and the kind of each body, joint, shaft, transmission and other element.
    pub fn elements(&self) -> impl Iterator<Item = (&str, &str)> {
        self.live.model().live.things.iter().filter(|it| self.live.has(it.2)).map(|it| (&*it.0, it.1))
    }

    /// The names that [`Simulation::set`] takes, such as `band.command`.
    pub fn inputs(&self) -> impl Iterator<Item = &str> {
        self.live.model().live.inputs.iter().filter(|it| self.live.has(it.study)).map(|it| &*it.name)
    }

    /// The seconds since the start.
    pub fn time(&self) -> f64 {
        self.live.time()
    }

    /// Gives a `command`, a `gear`, a `speed` or a `value` this value from now on. It gets there along a line, in `ramp` seconds.
    ///
    /// # Errors
    ///
    /// If there is no such input, or it cannot have the value. The run is then as it was.
    pub fn set(&mut self, name: &str, value: f64, ramp: f64) -> Result<(), Error> {
        self.live.set(name, value, ramp).map_err(Error::new)
    }

    /// Goes on for so many seconds, and tells what has happened since the last step.
    ///
    /// # Errors
    ///
    /// If that is no time from 0 to 1e6 s, or the motion cannot be followed. It then stands where it has got to.
    pub fn step(&mut self, seconds: f64) -> Result<Vec<Event>, Error> {
        self.step_while(seconds, &|| true)
    }

    /// A step that is cut short leaves its events to the next.
    pub(crate) fn step_while(&mut self, seconds: f64, goes_on: &dyn Fn() -> bool) -> Result<Vec<Event>, Error> {
        let kind = |change: Change| match change {
            Change::Slips => "slip",
            Change::Sticks => "hold",
            Change::Opens => "open",
            Change::Shifts => "shift",
            Change::Knocks => "knock",
            Change::Stalls => "stall",
            Change::Recovers => "recover",
            Change::Breaks => "break",
            Change::Touches => "touch",
            Change::Parts => "release",
        };
        let happenings = self.live.step(seconds, goes_on).map_err(Error::new)?.into_iter();
        Ok(happenings.map(|(time, element, change)| Event { kind: kind(change), element, time }).collect())
    }

    /// The speed of each shaft, joint, link and planar body.
    pub fn speeds(&mut self) -> impl Iterator<Item = (&str, f64)> {
        self.speeds.0.iter().map(String::as_str).zip(self.live.read(&self.speeds.1))
    }

    /// The `torque` of each element that has one.
    pub fn torques(&mut self) -> impl Iterator<Item = (&str, f64)> {
        self.torques.0.iter().map(String::as_str).zip(self.live.read(&self.torques.1))
    }

    /// The ledger so far.
    pub fn energy(&mut self) -> Energy {
        let ledger = self.live.ledger();
        let [put_in, taken_out, heat] =
            [&ledger.put_in, &ledger.taken_out, &ledger.heat].map(|list| list.iter().map(|it| it.1).sum::<f64>() + 0.0);
        Energy { put_in, taken_out, heat, stored: ledger.kinetic + ledger.potential, error: ledger.error }
    }

    /// The value now of a measure that is written as in the file, such as `speed(drum)`. A condition is 1 or 0.
    ///
    /// # Errors
    ///
    /// If it has a mistake, has no value now, or is about more than this moment, as `lowest` is.
    pub fn read(&mut self, measure: &str) -> Result<f64, Error> {
        if !self.measures.contains_key(measure) {
            let compiled = on_large_stack(|| self.compiled(measure))
                .map_err(|why| Error::new(format!("cannot read `{}`: {why}", crate::report::abridged(measure, 60))))?;
            if self.measures.len() == MOST_MEASURES {
                self.measures.clear();
            }
            self.measures.insert(measure.to_owned(), compiled);
        }
        let value = self.live.read(&self.measures[measure].0)[0];
        if value.abs() < 0.5 * crate::prove::NO_PAIR {
            Ok(value)
        } else {
            Err(Error::new(format!("`{measure}` has no value now")))
        }
    }

    /// Compiles the file once more, with the measure as a report in a study of its own.
    fn compiled(&self, measure: &str) -> Result<(Readings, bool), String> {
        if measure.len() > LONGEST_MEASURE || measure.contains(['\n', '\r', ';', '{', '}']) {
            return Err(format!(
                "a measure is one line of up to {LONGEST_MEASURE} bytes, without braces or semicolons"
            ));
        }
        let model = self.live.model();
        let study = &model.studies[self.study.0].name;
        let local = self.elements().filter_map(|(name, _)| name.strip_prefix(&format!("{study}.")));
        let is_word = |name: &&str| name.chars().all(|it| it.is_alphanumeric() || it == '_') && measure.contains(name);
        let names: String = local.filter(is_word).map(|name| format!("let {name} = {study}.{name}\n")).collect();
        let attempt = |report: &str| {
            let text = format!(
                "{}\nsimulate _reading {{\nduration: 1 s\n{names}report value = {report}\n}}\n",
                self.source.text
            );
            let program: Program = check::compile(&self.source.path, &text, &Disk, &self.options);
            program.diagnostics.iter().find(|it| it.is_error()).map(|it| it.message.clone()).map_or(Ok(program), Err)
        };
        let (program, is_condition) = match attempt(&format!("if ({measure}) then 1 else 0")) {
            Ok(program) => (program, true),
            Err(_) => (attempt(measure)?, false),
        };
        let reading =
            program.model.studies.iter().find(|it| it.name == "_reading").filter(|it| it.assertions.is_empty());
        let report = match reading.map(|it| &it.reports[..]) {
            Some([only]) if only.filter.is_none() && things(&program.model).eq(things(model)) => only,
            _ => return Err("it is not one measure".to_owned()),
        };
        let readings = self.live.prepare(&program.model, &[report.measure]);
        Ok((
            readings
                .ok_or("a live run gives the pose, speeds, forces, energies and clearances of this moment alone")?,
            is_condition,
        ))
    }

    /// Answers one line of JSON with another, as `mech run` does.
    pub fn answer(&mut self, request: &str) -> String {
        let request = serde_json::from_str(request).map_err(|error| Error::new(format!("this is no request: {error}")));
        request
            .and_then(|request| self.answered(request))
            .unwrap_or_else(|error| json!({ "error": error.to_string() }))
            .to_string()
    }

    fn answered(&mut self, request: Request) -> Result<Value, Error> {
        Ok(match request {
            Request::Info {} => {
                let elements: Value =
                    self.elements().map(|(name, kind)| json!({ "name": name, "kind": kind })).collect();
                json!({ "elements": elements, "inputs": self.inputs().collect::<Value>() })
            }
            Request::Set { name, value, ramp } => self.set(&name, value, ramp).map(|()| json!({ "ok": true }))?,
            Request::Step { dt } => {
                let events = self
                    .step(dt)?
                    .into_iter()
                    .map(|it| json!({ "kind": it.kind, "element": it.element, "time": it.time }));
                json!({ "time": self.time(), "events": events.collect::<Value>() })
            }
            Request::State { read } => {
                let value = |measure: &String| {
                    let value = self.read(measure)?;
                    Ok(if self.measures[measure].1 { json!(value > 0.5) } else { json!(value) })
                };
                let values: Value = read.iter().map(value).collect::<Result<_, Error>>()?;
                let Energy { put_in, taken_out, heat, stored, error } = self.energy();
                let (speeds, torques): (Value, Value) = (self.speeds().collect(), self.torques().collect());
                let energy = json!({ "in": put_in, "out": taken_out, "heat": heat, "stored": stored, "error": error });
                json!({ "time": self.time(), "speeds": speeds, "torques": torques, "energy": energy, "values": values })
            }
        })
    }
}

/// The names of all that a measure can refer to, in the order of their ids.
fn things(model: &Model) -> impl Iterator<Item = &String> {
    let parts = model
        .bodies
        .iter()
        .map(|it| &it.name)
        .chain(model.pins.iter().map(|it| &it.name))
        .chain(model.shapes.iter().map(|it| &it.name));
    let joints =
        model.joints.iter().map(|it| &it.name).chain(model.tolerances.iter().map(|it| &model.params[it.param].name));
    parts.chain(joints).chain(model.elements.iter().map(|it| &it.name))
}
