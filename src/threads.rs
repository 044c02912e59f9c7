//! Threads with room for the deepest nesting that the language allows.

use std::cell::Cell;
use std::panic::resume_unwind;
use std::sync::{Mutex, PoisonError};
use std::thread::{self, Builder, ScopedJoinHandle};

/// Only the pages that are touched cost memory.
pub const STACK_BYTES: usize = 64 << 20;
/// Keeps the address space of all the stacks within a modest limit on memory.
const MOST_THREADS: usize = 8;

thread_local! {
    /// Whether the cores are taken already.
    static IS_SHARING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` on a large stack. A thread would do, but takes longer to start than a small check takes.
pub fn on_large_stack<R>(work: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(STACK_BYTES / 2, STACK_BYTES, work)
}

/// Maps in order.
#[cfg(not(feature = "threads"))]
pub fn parallel_map<T, R>(items: Vec<T>, work: impl Fn(usize, T) -> R) -> Vec<R> {
    items.into_iter().enumerate().map(|(index, item)| work(index, item)).collect()
}

/// Maps on this thread and, if there are several items, on others. The order is kept.
#[cfg(feature = "threads")]
pub fn parallel_map<T: Send, R: Send>(items: Vec<T>, work: impl Fn(usize, T) -> R + Sync) -> Vec<R> {
    let cores = || thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    let others = if items.len() > 1 && !IS_SHARING.get() { cores().min(items.len()) - 1 } else { 0 };
    let queue = Mutex::new(items.into_iter().enumerate());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let drain = || {
        let was_sharing = IS_SHARING.replace(IS_SHARING.get() || others > 0);
        let results: Vec<_> = std::iter::from_fn(next).map(|(index, item)| (index, work(index, item))).collect();
        IS_SHARING.set(was_sharing);
        results
    };
    let mut results = thread::scope(|scope| {
        let spawn = |_| Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, drain).ok();
        let threads: Vec<_> = (0..others).filter_map(spawn).collect();
        let mut results = drain();
        results.extend(threads.into_iter().flat_map(join));
        results
    });
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

fn join<R>(thread: ScopedJoinHandle<'_, R>) -> R {
    thread.join().unwrap_or_else(|panic| resume_unwind(panic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order() {
        let squares = parallel_map((0..1000).collect(), |index, item: usize| index * item);
        assert!(squares.into_iter().eq((0..1000).map(|item| item * item)));
    }
}
