//! A `simulate` that is held open. It stays on its worker's thread, so any Python thread may use it.

use mechcheck::scripting::{self, Watch};
use mechcheck::{Energy, Error, Simulation};
use pyo3::prelude::*;

use crate::worker::Worker;
use crate::{Forms, forms, usage};

#[pyclass(frozen, module = "mechcheck._native")]
pub struct Run(Worker<Option<Simulation>>);

fn owned<'a>(named: impl Iterator<Item = (&'a str, f64)>) -> Vec<(String, f64)> {
    named.map(|(name, value)| (name.to_owned(), value)).collect()
}

impl Run {
    pub fn open(py: Python<'_>, request: scripting::Request, study: Option<String>) -> PyResult<(Forms, Option<Run>)> {
        let worker = Worker::start()?;
        let open = move |state: &mut Option<Simulation>, _| {
            let (notes, simulation) = request.simulate(study.as_deref())?;
            *state = simulation;
            Ok::<_, Error>((forms(notes), state.is_some()))
        };
        let (notes, is_open) = worker.run(py, open)?.map_err(usage)?;
        Ok((notes, is_open.then_some(Run(worker))))
    }

    fn ask<R: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Simulation, Watch) -> R + Send + 'static,
    ) -> PyResult<R> {
        self.0.run(py, |state, watch| work(state.as_mut().expect("only an open run is handed out"), watch))
    }
}

#[pymethods]
impl Run {
    fn elements(&self, py: Python<'_>) -> PyResult<Vec<(String, String)>> {
        self.ask(py, |run, _| run.elements().map(|(name, kind)| (name.to_owned(), kind.to_owned())).collect())
    }

    fn inputs(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.ask(py, |run, _| run.inputs().map(str::to_owned).collect())
    }

    fn time(&self, py: Python<'_>) -> PyResult<f64> {
        self.ask(py, |run, _| run.time())
    }

    fn set(&self, py: Python<'_>, name: String, value: f64, ramp: f64) -> PyResult<()> {
        self.ask(py, move |run, _| run.set(&name, value, ramp))?.map_err(usage)
    }

    fn step(&self, py: Python<'_>, seconds: f64) -> PyResult<Vec<(&'static str, String, f64)>> {
        let events = self.ask(py, move |run, watch| scripting::step(run, seconds, &watch))?.map_err(usage)?;
        Ok(events.into_iter().map(|it| (it.kind, it.element, it.time)).collect())
    }

    fn read(&self, py: Python<'_>, measure: String) -> PyResult<f64> {
        self.ask(py, move |run, _| run.read(&measure))?.map_err(usage)
    }

    fn speeds(&self, py: Python<'_>) -> PyResult<Vec<(String, f64)>> {
        self.ask(py, |run, _| owned(run.speeds()))
    }

    fn torques(&self, py: Python<'_>) -> PyResult<Vec<(String, f64)>> {
        self.ask(py, |run, _| owned(run.torques()))
    }

    fn energy(&self, py: Python<'_>) -> PyResult<(f64, f64, f64, f64, f64)> {
        let Energy { put_in, taken_out, heat, stored, error, .. } = self.ask(py, |run, _| run.energy())?;
        Ok((put_in, taken_out, heat, stored, error))
    }
}
