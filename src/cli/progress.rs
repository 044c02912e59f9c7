//! A progress bar, on a terminal, for work that turns out to be slow.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::check::Watch;

const PATIENCE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);
const STEPS_PER_JOB: u64 = 1000;

/// How far each job has come; nothing if nobody is looking.
pub struct Progress(Option<Arc<[AtomicU64]>>);

impl Progress {
    pub fn watch(&self, job: usize) -> Option<Watch> {
        let jobs = Arc::clone(self.0.as_ref()?);
        Some(Arc::new(move |fraction: f64| {
            jobs[job].store((fraction.clamp(0.0, 1.0) * STEPS_PER_JOB as f64) as u64, Ordering::Relaxed);
            true
        }))
    }
}

/// Runs `work`, which is made of so many jobs. The bar is gone when this returns.
pub fn with_progress<R>(jobs: usize, work: impl FnOnce(&Progress) -> R) -> R {
    if !io::stderr().is_terminal() {
        return work(&Progress(None));
    }
    let jobs: Arc<[AtomicU64]> = (0..jobs).map(|_| AtomicU64::new(0)).collect();
    thread::scope(|scope| {
        // Dropping the sender, on return or in a panic, ends the bar.
        let (_running, ended) = mpsc::channel::<()>();
        let jobs = &jobs;
        let _ = thread::Builder::new().spawn_scoped(scope, move || show(jobs, &ended));
        work(&Progress(Some(Arc::clone(jobs))))
    })
}

fn show(jobs: &[AtomicU64], ended: &Receiver<()>) {
    let outlasts = |wait| ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
    if !outlasts(PATIENCE) {
        return;
    }
    let style = ProgressStyle::with_template("{spinner} proving {bar:30} {percent:>3}%  {elapsed}");
    let bar = ProgressBar::new(jobs.len() as u64 * STEPS_PER_JOB)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_elapsed(PATIENCE);
    while outlasts(TICK) {
        bar.set_position(jobs.iter().map(|job| job.load(Ordering::Relaxed)).sum());
        bar.tick();
    }
    bar.finish_and_clear();
}
