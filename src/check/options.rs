//! How a check is to be run, and who is told of its progress.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Check;
use crate::diagnostic::Diagnostic;

/// Is told the fraction of the work that is done, and cancels the rest by returning false.
pub type Watch = Arc<dyn Fn(f64) -> bool + Send + Sync>;

/// Is told each verdict as soon as it is known, with its diagnostics.
pub type Herald = Arc<dyn Fn(Option<&Check>, &[Diagnostic]) + Send + Sync>;

#[derive(Clone, Default)]
pub struct Options {
    /// Each `--set`, as a name and the text of a value.
    pub overrides: Vec<(String, String)>,
    /// The most steps that one assertion or report may take.
    pub budget: Option<u64>,
    pub watch: Option<Watch>,
    /// With one, the assertions that look cheapest are judged first.
    pub herald: Option<Herald>,
    /// Saves the work of finding the least margin of each assertion that passes.
    pub skips_margins: bool,
    /// Fills [`Program::index`], which only an editor reads.
    pub indexes_names: bool,
    /// Compiles for a run that is driven from outside.
    pub is_live: bool,
    /// Takes statistics from a few builds, however rough they then are.
    pub samples_briefly: bool,
}

impl Options {
    /// The same for so many jobs on any threads. Each adds one to the counter, which is the progress that the watch is told.
    pub fn counting(&self, jobs: usize) -> (Self, Arc<AtomicUsize>) {
        let begun = Arc::new(AtomicUsize::new(0));
        let overall = |watch: Watch| -> Watch {
            let begun = Arc::clone(&begun);
            Arc::new(move |_| watch(begun.load(Ordering::Relaxed) as f64 / (1 + jobs) as f64))
        };
        (Self { watch: self.watch.clone().map(overall), ..self.clone() }, begun)
    }

    /// Tells the watch what share is done. False if it cancels the work.
    pub fn goes_on(&self, done: f64) -> bool {
        self.watch.as_ref().is_none_or(|watch| watch(done))
    }

    /// Says whether the work goes on. It asks the watch once in `period` calls, and a cancellation is final.
    pub fn poller(&self, period: u32) -> impl Fn() -> bool {
        let (is_cancelled, polls) = (Cell::new(false), Cell::new(0u32));
        move || {
            if polls.replace(polls.get().wrapping_add(1)).is_multiple_of(period) && !is_cancelled.get() {
                is_cancelled.set(!self.goes_on(0.0));
            }
            !is_cancelled.get()
        }
    }
}
