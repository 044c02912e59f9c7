//! `mechcheck._native`. It hands the command's JSON and text to the Python half, which makes objects of them.

mod simulation;
mod worker;

use std::ffi::OsString;
use std::fmt::Display;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use mechcheck::Checker;
use mechcheck::scripting::{self, Rendering, Watch};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use simulation::Run;

pyo3::import_exception!(mechcheck._results, Error);

fn usage(message: impl Display) -> PyErr {
    Error::new_err(message.to_string())
}

/// JSON, and text.
type Forms = (String, String);
/// The diagnostics, and the answer if there is one.
type Answer<T> = (Forms, Option<T>);
/// Each column's name and unit, and the rows as floats.
type Table<'py> = (Vec<(String, String)>, Bound<'py, PyByteArray>);
/// What was found, the source with those values, and its outcome.
type Solution = (Forms, String, (Forms, Checked));

fn forms(Rendering { json, text }: Rendering) -> Forms {
    (json, text)
}

#[pyclass(frozen, module = "mechcheck._native")]
struct Request(scripting::Request);

impl Request {
    fn ask<R: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(scripting::Request, Watch) -> Result<R, mechcheck::Error> + Send + 'static,
    ) -> PyResult<R> {
        let request = self.0.clone();
        worker::run(py, |watch| work(request, watch))?.map_err(usage)
    }
}

#[pymethods]
impl Request {
    #[new]
    fn new(
        path: PathBuf,
        text: Option<String>,
        values: Vec<(String, String)>,
        budget: Option<u64>,
        deny_warnings: bool,
    ) -> Self {
        let checker = budget.into_iter().fold(Checker::new().deny_warnings(deny_warnings), Checker::budget);
        let checker = values.iter().fold(checker, |checker, (name, value)| checker.set(name, value));
        Request(scripting::Request { path, text, checker })
    }

    fn check(&self, py: Python<'_>) -> PyResult<(Forms, Checked)> {
        self.ask(py, |request, watch| request.check(watch).map(Checked::with_forms))
    }

    fn trace<'py>(&self, py: Python<'py>, study: Option<String>, steps: usize) -> PyResult<Answer<Table<'py>>> {
        let (notes, trace) = self.ask(py, move |request, watch| request.trace(study.as_deref(), steps, watch))?;
        let table = |scripting::Trace { columns, values }| {
            let fill = |bytes: &mut [u8]| {
                bytes.as_chunks_mut().0.iter_mut().zip(&values).for_each(|(to, from)| *to = from.to_ne_bytes());
                Ok(())
            };
            PyByteArray::new_with(py, size_of_val(&values[..]), fill).map(|bytes| (columns, bytes))
        };
        Ok((forms(notes), trace.map(table).transpose()?))
    }

    fn solve(&self, py: Python<'_>) -> PyResult<Answer<Solution>> {
        self.ask(py, |request, watch| {
            let (notes, solution) = request.solve(watch)?;
            Ok((forms(notes), solution.map(|it| (forms(it.rendering), it.source, Checked::with_forms(it.checked)))))
        })
    }

    fn pairs(
        &self,
        py: Python<'_>,
        margin: String,
        packages: Vec<(String, PathBuf)>,
    ) -> PyResult<(Forms, Answer<(Forms, String)>)> {
        let (of_import, (notes, table)) =
            self.ask(py, move |request, watch| request.pairs(&margin, &packages, watch))?;
        Ok((forms(of_import), (forms(notes), table.map(|(table, srdf)| (forms(table), srdf)))))
    }

    fn simulate(&self, py: Python<'_>, study: Option<String>) -> PyResult<Answer<Run>> {
        Run::open(py, self.0.clone(), study)
    }
}

#[pyclass(frozen, module = "mechcheck._native")]
struct Checked(Arc<Mutex<scripting::Checked>>);

impl Checked {
    fn with_forms(checked: scripting::Checked) -> (Forms, Checked) {
        (forms(checked.rendering()), Checked(Arc::new(Mutex::new(checked))))
    }

    fn draw(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&scripting::Checked, Watch) -> Option<String> + Send + 'static,
    ) -> PyResult<Option<String>> {
        let checked = Arc::clone(&self.0);
        worker::run(py, move |watch| work(&checked.lock().unwrap_or_else(PoisonError::into_inner), watch))
    }
}

#[pymethods]
impl Checked {
    fn drawing(&self, py: Python<'_>, animate: bool) -> PyResult<Option<String>> {
        self.draw(py, move |checked, _| checked.drawing(animate))
    }

    fn page(&self, py: Python<'_>) -> PyResult<Option<String>> {
        self.draw(py, scripting::Checked::page)
    }
}

#[pyfunction]
fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| scripting::run_command(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Checked, Request, Run, run_command};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
