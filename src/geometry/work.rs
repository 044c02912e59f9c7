//! Counts the work of finding gaps, which no caller can foresee. Its unit is one round of GJK, or one pair of boxes.

use std::cell::Cell;

thread_local! {
    static DONE: Cell<u64> = const { Cell::new(0) };
}

#[inline]
pub(super) fn count(units: u64) {
    DONE.set(DONE.get() + units);
}

/// The result of a job, and the work that it took.
pub fn metered<T>(job: impl FnOnce() -> T) -> (T, u64) {
    let before = DONE.get();
    (job(), DONE.get() - before)
}
