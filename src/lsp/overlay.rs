//! The texts of the open documents, laid over the files on disk.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::api::disk::Disk;
use crate::source::Files;

/// Gives the editor's text for a file that is open, and notes what is asked for.
pub struct Overlay {
    texts: BTreeMap<PathBuf, Arc<str>>,
    reads: RefCell<Vec<PathBuf>>,
}

impl Overlay {
    pub fn new(texts: BTreeMap<PathBuf, Arc<str>>) -> Overlay {
        Overlay { texts, reads: RefCell::default() }
    }

    pub fn open_paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.texts.keys()
    }

    pub fn into_reads(self) -> Vec<PathBuf> {
        self.reads.into_inner()
    }
}

impl Files for Overlay {
    fn read(&self, path: &Path) -> Result<Vec<u8>, String> {
        self.reads.borrow_mut().push(path.to_owned());
        self.texts.get(path).map_or_else(|| Disk.read(path), |text| Ok(text.as_bytes().to_vec()))
    }
}
