//! `mech solve` as a fix. It runs on a thread of its own, and the next edit ends it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread;

use super::worker::Job;
use crate::check::{Options, Refusal};
use crate::commands::solve;
use crate::threads::on_large_stack;

pub const COMMAND: &str = "mech.solve";

/// Delivers the solved text, or why there is none. `None` if the solver panicked.
pub fn spawn(job: Job, deliver: impl FnOnce(Job, Option<Result<String, String>>) + Send + 'static) {
    let work = move || {
        let ticket = job.ticket.clone();
        let options = Options { watch: Some(Arc::new(move |_| ticket.is_valid())), ..Options::default() };
        let solved = catch_unwind(AssertUnwindSafe(|| solve(&job.path, &job.text, &job.files, &options)));
        let answer = solved.ok().map(|solved| match solved {
            Ok(solution) => solution.failure.map_or(Ok(solution.text), |failure| Err(failure.message)),
            Err(Refusal::Errors(errors)) => {
                Err(errors.into_iter().find(|it| it.is_error()).map(|it| it.message).unwrap_or_default())
            }
            Err(Refusal::Usage(message)) => Err(message),
        });
        deliver(job, answer);
    };
    thread::spawn(|| on_large_stack(work));
}
