//! A file that the editor has open.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use gen_lsp_types::{TextDocumentContentChangeEvent as Change, TextDocumentItem};

use super::worker::{Finding, Ticket};
use super::{positions, uri};
use crate::check::Outcome;
use crate::ide::Snapshot;
use crate::source::SourceFile;

/// How long the other diagnostics wait for the verdicts. Most proofs take less, so their squiggles do not flicker.
const PATIENCE: Duration = Duration::from_millis(100);

pub struct Document {
    pub path: String,
    pub text: Arc<str>,
    pub version: i32,
    pub ticket: Ticket,
    pub progress: Progress,
    /// What its proof has found and that is not yet published; and all that is, until the proof is done.
    pub news: Vec<Finding>,
    pub so_far: Option<Box<Outcome>>,
    /// Made when a request first needs it.
    pub snapshot: OnceCell<Snapshot>,
}

/// How far the proof of the present text has come.
pub enum Progress {
    /// What is new is not published yet, nor will be before this time unless the proof ends.
    Started(Instant),
    /// All that is known so far is published.
    Slow,
    Done {
        outcome: Option<Box<Outcome>>,
        reads: Vec<PathBuf>,
    },
}

impl Document {
    pub fn new(item: TextDocumentItem) -> Document {
        Document {
            path: uri::to_path(&item.uri.0),
            text: item.text.into(),
            version: item.version,
            ticket: Ticket::default(),
            progress: Progress::Slow,
            news: Vec::new(),
            so_far: None,
            snapshot: OnceCell::new(),
        }
    }

    pub fn edit(&mut self, change: Change) {
        self.text = match change {
            Change::TextDocumentContentChangeWholeDocument(whole) => whole.text.into(),
            Change::TextDocumentContentChangePartial(part) => {
                let replaced = positions::bytes(&SourceFile::new("", &*self.text), part.range);
                [&self.text[..replaced.start], &part.text, &self.text[replaced.end..]].concat().into()
            }
        };
    }

    /// Forgets all that was worked out from the text, and stops its proof.
    pub fn invalidate(&mut self) {
        std::mem::take(&mut self.ticket).void();
        self.snapshot.take();
        (self.news, self.so_far) = (Vec::new(), None);
        self.publish_soon();
    }

    pub fn publish_soon(&mut self) {
        if self.deadline().is_none() {
            self.progress = Progress::Started(Instant::now() + PATIENCE);
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        match self.progress {
            Progress::Started(deadline) => Some(deadline),
            _ => None,
        }
    }

    pub fn outcome(&self) -> Option<&Outcome> {
        match &self.progress {
            Progress::Done { outcome, .. } => outcome.as_deref(),
            _ => self.so_far.as_deref(),
        }
    }

    /// Until its proof is done, it may depend on any file.
    pub fn may_depend_on(&self, path: &Path) -> bool {
        match &self.progress {
            Progress::Done { reads, .. } => reads.iter().any(|read| read == path),
            _ => true,
        }
    }
}
