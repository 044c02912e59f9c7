//! Does the work on another thread, while the caller waits without the interpreter's lock and looks out for Ctrl-C.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;
use std::{process, thread};

use mechcheck::scripting::{STACK_BYTES, Watch};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

const POLL: Duration = Duration::from_millis(20);
/// How long cancelled work is waited for. A stage that cannot be cut short then comes to its end unseen.
const GRACE: Duration = Duration::from_secs(1);

type Job<S> = Box<dyn FnOnce(&mut S) + Send>;

/// A thread and a state that never leaves it. Both end when this is dropped.
pub struct Worker<S> {
    jobs: Sender<Job<S>>,
    process: u32,
}

impl<S: Default + 'static> Worker<S> {
    pub fn start() -> PyResult<Self> {
        let (jobs, queue) = channel::<Job<S>>();
        thread::Builder::new().name("mech".to_owned()).stack_size(STACK_BYTES).spawn(|| {
            let mut state = S::default();
            queue.into_iter().for_each(|job| job(&mut state));
        })?;
        Ok(Worker { jobs, process: process::id() })
    }

    /// If a signal's handler raises meanwhile, the work is cancelled and that exception is passed on.
    pub fn run<R: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut S, Watch) -> R + Send + 'static,
    ) -> PyResult<R> {
        if self.process != process::id() {
            return Err(crate::usage("this was opened before the process forked; open it again"));
        }
        let is_cancelled = Arc::new(AtomicBool::new(false));
        let seen = Arc::clone(&is_cancelled);
        let watch: Watch = Arc::new(move |_| !seen.load(Ordering::Relaxed));
        let (reply, mut replies) = channel();
        // If the thread has panicked, the job is dropped with its `reply`, which is noticed below.
        _ = self.jobs.send(Box::new(move |state| _ = reply.send(work(state, watch))));
        let mut wait = |patience| {
            let replies = &mut replies;
            py.detach(move || replies.recv_timeout(patience))
        };
        loop {
            match wait(POLL) {
                Ok(result) => return Ok(result),
                Err(RecvTimeoutError::Timeout) => py.check_signals().inspect_err(|_| {
                    is_cancelled.store(true, Ordering::Relaxed);
                    _ = wait(GRACE);
                })?,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(PyRuntimeError::new_err(
                        "mech has a bug, so it gives no verdict; please report it with the file",
                    ));
                }
            }
        }
    }
}

/// Runs one job on a thread of its own.
pub fn run<R: Send + 'static>(py: Python<'_>, work: impl FnOnce(Watch) -> R + Send + 'static) -> PyResult<R> {
    Worker::start()?.run(py, |(), watch| work(watch))
}
