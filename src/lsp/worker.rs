//! Proves documents one at a time, away from the thread that answers requests.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::thread;

use super::overlay::Overlay;
use crate::check::{Check, Options, Outcome, check, compile};
use crate::diagnostic::Diagnostic;
use crate::threads::on_large_stack;

/// Stands for one state of a document and of what it uses. The next edit voids it.
#[derive(Clone, Default)]
pub struct Ticket(Arc<AtomicBool>);

impl Ticket {
    pub fn void(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_valid(&self) -> bool {
        !self.0.load(Ordering::Relaxed)
    }
}

pub struct Job {
    pub uri: String,
    pub path: String,
    pub text: Arc<str>,
    pub files: Overlay,
    pub ticket: Ticket,
}

/// The result of a job. Unless its ticket is still valid, it is stale or was cut short.
pub struct Proof {
    pub uri: String,
    pub ticket: Ticket,
    /// `None` if the checker panicked.
    pub outcome: Option<Outcome>,
    /// The other files that it asked for, whether or not they exist.
    pub reads: Vec<PathBuf>,
}

/// What a job has found on its way.
pub struct Finding {
    pub uri: String,
    pub ticket: Ticket,
    pub check: Option<Check>,
    pub diagnostics: Vec<Diagnostic>,
}

pub fn spawn(
    tell: impl Fn(Finding) + Clone + Send + Sync + 'static,
    deliver: impl Fn(Proof) + Send + 'static,
) -> Sender<Job> {
    let (sender, jobs) = channel::<Job>();
    let work = move || {
        jobs.into_iter().filter(|job| job.ticket.is_valid()).map(|job| prove(job, tell.clone())).for_each(deliver)
    };
    thread::spawn(|| on_large_stack(work));
    sender
}

fn prove(Job { uri, path, text, files, ticket }: Job, tell: impl Fn(Finding) + Send + Sync + 'static) -> Proof {
    let (watched, told) = (ticket.clone(), (uri.clone(), ticket.clone()));
    let herald = move |check: Option<&Check>, diagnostics: &[Diagnostic]| {
        let (uri, ticket) = told.clone();
        tell(Finding { uri, ticket, check: check.cloned(), diagnostics: diagnostics.to_vec() });
    };
    let options = Options {
        watch: Some(Arc::new(move |_| watched.is_valid())),
        herald: Some(Arc::new(herald)),
        ..Options::default()
    };
    let outcome = catch_unwind(AssertUnwindSafe(|| check(&compile(&path, &text, &files, &options), &options))).ok();
    Proof { uri, ticket, outcome, reads: files.into_reads() }
}
