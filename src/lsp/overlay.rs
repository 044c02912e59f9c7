//! The texts of the open documents, laid over the files on disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::api::disk::Disk;
use crate::source::Files;

/// Gives the editor's text for a file that is open, and notes what is asked for.
pub struct Overlay {
    texts: BTreeMap<PathBuf, Arc<str>>,
    reads: Mutex<Vec<PathBuf>>,
}

impl Overlay {
    pub fn new(texts: BTreeMap<PathBuf, Arc<str>>) -> Overlay {
        Overlay { texts, reads: Mutex::default() }
    }

    pub fn open_paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.texts.keys()
    }

    pub fn into_reads(self) -> Vec<PathBuf> {
        self.reads.into_inner().unwrap_or_default()
    }
}

impl Files for Overlay {
    fn read(&self, path: &Path) -> Result<Vec<u8>, String> {
        self.reads.lock().unwrap_or_else(PoisonError::into_inner).push(path.to_owned());
        self.texts.get(path).map_or_else(|| Disk.read(path), |text| Ok(text.as_bytes().to_vec()))
    }
}
