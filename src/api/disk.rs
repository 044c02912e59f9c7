//! Reads files, but nothing that could block or fill the memory.

use std::fmt::{self, Display};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use crate::source::Files;

const MEBIBYTE: u64 = 1 << 20;
const LARGEST_FILE: u64 = 64 * MEBIBYTE;

/// The file system.
pub struct Disk;

#[cfg(not(feature = "fs"))]
impl Files for Disk {
    fn read(&self, _: &Path) -> Result<Vec<u8>, String> {
        Err("this build reads no files".to_owned())
    }
}

#[cfg(feature = "fs")]
impl Files for Disk {
    fn read(&self, path: &Path) -> Result<Vec<u8>, String> {
        read(path).map_err(|error| error.to_string())
    }

    fn has(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn is_past_limit(&self, path: &Path) -> bool {
        matches!(size_of_file(path), Err(ReadError::NotAFile | ReadError::TooLarge))
    }
}

#[derive(Debug)]
pub enum ReadError {
    Folder,
    NotAFile,
    TooLarge,
    Io(io::Error),
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        ReadError::Io(error)
    }
}

impl Display for ReadError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ReadError::Folder => out.write_str("it is a folder"),
            ReadError::NotAFile => out.write_str("it is a device or a pipe, not a file"),
            ReadError::TooLarge => write!(out, "it is larger than {} MiB", LARGEST_FILE / MEBIBYTE),
            ReadError::Io(error) => out.write_str(&reason(error)),
        }
    }
}

/// An error in the same words on every system, where it is a common one.
pub fn reason(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "there is no such file or folder".to_owned(),
        io::ErrorKind::PermissionDenied => "permission is denied".to_owned(),
        _ => error.to_string(),
    }
}

#[cfg(feature = "fs")]
pub fn read(path: &Path) -> Result<Vec<u8>, ReadError> {
    // Ask before opening, since opening a pipe waits for a writer.
    let size = size_of_file(path)?;
    read_stream(File::open(path)?, size)
}

#[cfg(feature = "fs")]
fn size_of_file(path: &Path) -> Result<usize, ReadError> {
    match fs::metadata(path)? {
        entry if entry.is_dir() => Err(ReadError::Folder),
        entry if !entry.is_file() => Err(ReadError::NotAFile),
        entry if entry.len() > LARGEST_FILE => Err(ReadError::TooLarge),
        entry => Ok(entry.len() as usize),
    }
}

/// Reads to the end, or to the size limit.
pub fn read_stream(stream: impl Read, expected_size: usize) -> Result<Vec<u8>, ReadError> {
    let mut bytes = Vec::with_capacity(expected_size + 1);
    stream.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LARGEST_FILE { Err(ReadError::TooLarge) } else { Ok(bytes) }
}
