//! The files that a text can name, in memory.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::source::Files;

#[derive(Default)]
pub struct Shelf(BTreeMap<PathBuf, Vec<u8>>);

impl Shelf {
    pub fn keep(&mut self, path: &str, bytes: &[u8]) {
        self.0.insert(path.into(), bytes.to_vec());
    }

    /// A dropped file has lost its folder, so it stands for every path that ends in its name.
    fn find(&self, path: &Path) -> Option<&Vec<u8>> {
        path.file_name().and_then(|name| self.0.get(Path::new(name))).or(self.0.get(path))
    }
}

impl Files for Shelf {
    fn read(&self, path: &Path) -> Result<Vec<u8>, String> {
        self.find(path).cloned().ok_or_else(|| "no file of that name has been dropped on the page".to_owned())
    }

    fn has(&self, path: &Path) -> bool {
        self.find(path).is_some()
    }
}
