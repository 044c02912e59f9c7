//! The functions of the WebAssembly module. `bindings/web/src/checker.js` is their other side.

use std::cell::RefCell;
use std::panic;

use super::{Host, Session};

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn answer(start: *const u8, length: usize);
    safe fn fail(start: *const u8, length: usize);
    safe fn progress(hundredths: u32);
    safe fn now() -> f64;
}

thread_local! {
    static REQUEST: RefCell<Vec<u8>> = RefCell::default();
    static SESSION: RefCell<Session> = RefCell::default();
}

/// Where the host is to write a request of this length.
#[unsafe(no_mangle)]
extern "C" fn mech_reserve(length: usize) -> *mut u8 {
    REQUEST.set(vec![0; length]);
    REQUEST.with_borrow_mut(Vec::as_mut_ptr)
}

/// Calls `answer` with JSON, or `fail` with a reason. After a panic the instance is of no more use.
#[unsafe(no_mangle)]
extern "C" fn mech_ask() {
    let complain = |reason: String| fail(reason.as_ptr(), reason.len());
    panic::set_hook(Box::new(move |panic| complain(panic.to_string())));
    let host = Host { progress: |hundredths| progress(hundredths), now: || now() };
    match SESSION.with_borrow_mut(|session| session.answer(&REQUEST.take(), host)) {
        Ok(value) => {
            let json = value.to_string();
            answer(json.as_ptr(), json.len());
        }
        Err(error) => complain(error.to_string()),
    }
}
