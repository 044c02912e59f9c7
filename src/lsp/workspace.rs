//! The open documents, and the folders in which other files are looked for.

use std::collections::{BTreeMap, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use super::document::Document;
use super::overlay::Overlay;
use super::uri;
use crate::ide::Snapshot;
use crate::source::{Files, decode};

/// Bounds the search for the files that use a name, in case the editor was opened on a whole disk.
const MOST_ENTRIES: usize = 100_000;

#[derive(Default)]
pub struct Workspace {
    /// By address.
    pub documents: BTreeMap<String, Document>,
    pub folders: Vec<PathBuf>,
}

impl Workspace {
    pub fn files(&self) -> Overlay {
        let texts = self.documents.values().map(|document| (PathBuf::from(&document.path), document.text.clone()));
        Overlay::new(texts.collect())
    }

    pub fn snapshot<'a>(&self, document: &'a Document) -> &'a Snapshot {
        document.snapshot.get_or_init(|| Snapshot::new(&document.path, &document.text, &self.files()))
    }

    /// For an open file, the address as the editor spells it.
    pub fn uri_of(&self, path: &str) -> String {
        let open = self.documents.iter().find(|(_, document)| Path::new(&document.path) == Path::new(path));
        open.map_or_else(|| uri::from_path(path), |(uri, _)| uri.clone())
    }

    /// The paths and texts of the open documents and of the `.mech` files in the workspace, or else beside `near`.
    pub fn texts(&self, near: Option<&Document>) -> impl Iterator<Item = (String, String)> {
        let beside = near.map(|document| Path::new(&document.path)).and_then(Path::parent);
        let beside = beside.filter(|folder| !self.folders.iter().any(|root| folder.starts_with(root)));
        let mut paths = mech_files(self.folders.iter().cloned().chain(beside.map(Path::to_owned)).collect());
        let files = self.files();
        paths.extend(files.open_paths().cloned());
        paths.sort();
        paths.dedup();
        paths.into_iter().filter_map(move |path| Some((path.to_str()?.to_owned(), decode(&files.read(&path).ok()?))))
    }
}

/// Nearest first. Hidden folders and links to folders are passed over.
fn mech_files(mut folders: VecDeque<PathBuf>) -> Vec<PathBuf> {
    let (mut found, mut entries) = (Vec::new(), 0);
    while let Some(folder) = folders.pop_front().filter(|_| entries < MOST_ENTRIES) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            entries += 1;
            let path = entry.path();
            if entry.file_name().as_encoded_bytes().starts_with(b".") {
                continue;
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push_back(path);
            } else if path.extension().is_some_and(|extension| extension == "mech") {
                found.push(path);
            }
        }
    }
    found
}
