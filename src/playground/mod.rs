//! What the playground in `bindings/web` asks, in JSON. It is no part of the library's interface.
//!
//! `bindings/web/src/types.d.ts` describes the answers. Offsets count UTF-16 code units, as JavaScript's do.

#[cfg(target_arch = "wasm32")]
mod abi;
mod editor;
mod errands;
mod handles;
mod offsets;
mod shelf;

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::check::{Options, Outcome, check};
use crate::draw;
use crate::ide::Snapshot;
use crate::report::{self, Paint};
use shelf::Shelf;

/// How long a hover may look for the range of a measure.
const HOVER_MILLISECONDS: f64 = 500.0;

/// What the page lends to the checker.
#[derive(Clone, Copy)]
pub struct Host {
    /// Is told how many hundredths of a long task are done.
    pub progress: fn(u32),
    /// A clock, in milliseconds.
    pub now: fn() -> f64,
}

#[derive(Deserialize)]
struct Request {
    path: String,
    #[serde(default)]
    text: String,
    #[serde(flatten)]
    question: Question,
}

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "lowercase")]
enum Question {
    /// Keeps the bytes that follow the request, as the file at its path.
    Keep,
    /// Translates the robot that is kept at its path.
    Import,
    Read,
    Complete {
        at: usize,
    },
    Hover {
        at: usize,
    },
    Check,
    View,
    Solve,
    Save {
        kind: errands::Kind,
    },
}

/// The files that were given, and what is known of the last text.
#[derive(Default)]
pub struct Session {
    shelf: Shelf,
    subject: Option<Subject>,
}

struct Subject {
    snapshot: Snapshot,
    outcome: Option<Outcome>,
}

impl Subject {
    fn checked(&mut self, options: &Options) -> (&Snapshot, &Outcome) {
        (&self.snapshot, self.outcome.get_or_insert_with(|| check(&self.snapshot.program, options)))
    }
}

impl Session {
    /// Answers one line of JSON, which the bytes of a file may follow.
    ///
    /// # Errors
    ///
    /// If that line is no request.
    pub fn answer(&mut self, message: &[u8], host: Host) -> Result<Value, serde_json::Error> {
        let mut halves = message.splitn(2, |&byte| byte == b'\n');
        let Request { path, text, question } = serde_json::from_slice(halves.next().unwrap_or_default())?;
        let (Session { shelf, subject }, options) = (self, reporting(host));
        let is_same = |it: &mut Subject| it.snapshot.source().path() == path && it.snapshot.source().text() == text;
        let known = subject.take_if(is_same);
        let fresh = || Subject { snapshot: Snapshot::new(&path, &text, shelf), outcome: None };
        let current = subject.insert(known.unwrap_or_else(fresh));
        Ok(match question {
            Question::Keep => {
                shelf.keep(&path, halves.next().unwrap_or_default());
                *subject = None;
                Value::Null
            }
            Question::Import => errands::import(&path, shelf),
            Question::Read => editor::reading(&current.snapshot),
            Question::Complete { at } => editor::completions(&current.snapshot, at),
            Question::Hover { at } => {
                let deadline = (host.now)() + HOVER_MILLISECONDS;
                let options = Options { watch: Some(Arc::new(move |_| (host.now)() < deadline)), ..options };
                editor::hover(&current.snapshot, current.outcome.as_ref(), at, shelf, &options)
            }
            Question::Check => {
                let (snapshot, outcome) = current.checked(&options);
                editor::verdicts(snapshot, outcome)
            }
            Question::View => {
                let (snapshot, outcome) = current.checked(&options);
                view(snapshot, outcome)
            }
            Question::Solve => errands::solve(&current.snapshot.program, shelf, &options),
            Question::Save { kind } => errands::save(current, kind, &options),
        })
    }
}

fn reporting(host: Host) -> Options {
    let told = AtomicU32::new(0);
    let watch = move |done: f64| {
        let hundredths = (100.0 * done) as u32;
        if told.swap(hundredths, Ordering::Relaxed) != hundredths {
            (host.progress)(hundredths);
        }
        true
    };
    Options { watch: Some(Arc::new(watch)), ..Options::default() }
}

/// The page of `mech view`, or the mistakes that leave nothing to draw.
fn view(snapshot: &Snapshot, outcome: &Outcome) -> Value {
    let (program, model) = (&snapshot.program, &snapshot.program.model);
    if !model.is_whole {
        return json!({ "text": null, "notes": report::diagnostics(&program.sources, &program.diagnostics, Paint::Plain) });
    }
    json!({ "text": draw::page(program, outcome, model.default_study(), None), "notes": "" })
}
