//! Puts off Ctrl-C while a file is being written.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

struct Flags {
    may_end: Arc<AtomicBool>,
    caught: [(i32, Arc<AtomicBool>); 2],
}

static FLAGS: LazyLock<Flags> = LazyLock::new(|| {
    let flags = Flags { may_end: Arc::new(true.into()), caught: [SIGINT, SIGTERM].map(|it| (it, Arc::default())) };
    for (signal, is_caught) in &flags.caught {
        // Where a signal cannot be caught, it ends the process at once, as it would anyway.
        if flag::register_conditional_default(*signal, Arc::clone(&flags.may_end)).is_ok() {
            _ = flag::register(*signal, Arc::clone(is_caught));
        }
    }
    flags
});

/// If a signal comes during `work`, the process ends by it afterwards.
pub fn put_off<T>(work: impl FnOnce() -> T) -> T {
    FLAGS.may_end.store(false, Ordering::SeqCst);
    let result = work();
    FLAGS.may_end.store(true, Ordering::SeqCst);
    for (signal, _) in FLAGS.caught.iter().filter(|(_, is_caught)| is_caught.load(Ordering::SeqCst)) {
        _ = low_level::emulate_default_handler(*signal);
    }
    result
}
