//! From the paths on the command line to the files that they stand for.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::api::disk::{self, ReadError};
use crate::api::{Error, Input};
use crate::source::{FileId, Sources, decode_xml};

/// Whether the path stands for standard input or output.
pub fn is_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The path as messages show it.
pub fn name(path: &Path) -> String {
    if is_stream(path) { "<stdin>".to_owned() } else { path.display().to_string() }
}

pub fn read(path: &Path) -> Result<Vec<u8>, ReadError> {
    if is_stream(path) { disk::read_stream(io::stdin().lock(), 0) } else { disk::read(path) }
}

pub fn load(path: &Path) -> Result<Input, Error> {
    Input::new(name(path), read(path))
}

/// Reads a file that is no `.mech` file.
pub fn add(sources: &mut Sources, path: &Path) -> Result<FileId, Error> {
    let bytes = read(path).map_err(|error| Error::unreadable(name(path), error))?;
    Ok(sources.add(name(path), decode_xml(&bytes)))
}

/// The absolute path of the folder that a file is in.
pub fn folder(file: &Path) -> PathBuf {
    let whole = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
    crate::sema::tidy(whole.parent().unwrap_or(&whole))
}

/// Each file once, in the order given, with folders searched in the order of their names. Never empty.
pub fn find(paths: &[PathBuf]) -> Vec<Result<PathBuf, Error>> {
    let mut search = Search::default();
    for path in paths {
        if is_stream(path) || !path.is_dir() {
            search.add(path);
        } else {
            search.walk(path);
        }
    }
    if search.found.is_empty() {
        let folders: Vec<_> = paths.iter().map(|path| format!("`{}`", path.display())).collect();
        return vec![Err(Error::new(format!("there is no .mech file in {}", folders.join(" or "))))];
    }
    search.found
}

#[derive(Default)]
struct Search {
    found: Vec<Result<PathBuf, Error>>,
    /// Real paths, so that a link back to a folder ends the search there.
    seen: FxHashSet<PathBuf>,
}

impl Search {
    fn is_new(&mut self, path: &Path) -> bool {
        self.seen.insert(fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()))
    }

    fn add(&mut self, file: &Path) {
        if self.is_new(file) {
            self.found.push(Ok(file.to_owned()));
        }
    }

    /// Hidden entries are passed over: they hold version control and editors' lock files.
    fn walk(&mut self, folder: &Path) {
        if !self.is_new(folder) {
            return;
        }
        let mut entries: Vec<_> = match fs::read_dir(folder).and_then(Iterator::collect) {
            Ok(entries) => entries,
            Err(error) => return self.found.push(Err(Error::unreadable(folder.display(), error.into()))),
        };
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        for entry in entries.iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
            let path = entry.path();
            if entry.file_type().is_ok_and(|kind| kind.is_dir() || kind.is_symlink() && path.is_dir()) {
                self.walk(&path);
            } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mech")) {
                self.add(&path);
            }
        }
    }
}
