//! Writing: to streams that may close, and to files that must never be left half written.

use std::fmt::Display;
use std::fs::{self, OpenOptions};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;
use std::{env, ffi};

use clap::ColorChoice;

use super::{Status, inputs, interrupt};
use crate::api::{Error, disk};
use crate::diagnostic::Diagnostic;
use crate::report::{self, Paint, Tone, printable};
use crate::source::Sources;

/// Knows which streams take colour, and speaks on standard error.
pub struct Console(ColorChoice);

impl Console {
    pub fn new(choice: ColorChoice) -> Console {
        Console(choice)
    }

    pub fn stdout_paint(&self) -> Paint {
        self.paint(&io::stdout())
    }

    fn paint(&self, stream: &impl IsTerminal) -> Paint {
        let is_refused = || {
            env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
                || env::var_os("TERM").as_deref() == Some(ffi::OsStr::new("dumb"))
        };
        match self.0 {
            ColorChoice::Always => Paint::Ansi,
            ColorChoice::Auto if stream.is_terminal() && !is_refused() => Paint::Ansi,
            _ => Paint::Plain,
        }
    }

    /// Says why the job cannot be done.
    pub fn complain(&self, error: &Error) -> Status {
        let word = self.paint(&io::stderr()).with(Tone::Bad, "error");
        self.say(format_args!("{word}: {}\n", printable(&error.to_string())));
        Status::Unable
    }

    /// Shows the diagnostics of a command whose standard output is something else.
    pub fn show(&self, sources: &Sources, diagnostics: &[Diagnostic]) -> Status {
        self.say(report::diagnostics(sources, diagnostics, self.paint(&io::stderr())));
        Status::of(!diagnostics.iter().any(Diagnostic::is_error))
    }

    /// There is nowhere to report a failure to write here.
    pub fn say(&self, text: impl Display) {
        let _ = io::stderr().write_all(text.to_string().as_bytes());
    }
}

pub fn print(text: impl Display) -> Result<(), Error> {
    to_stdout(|out| write!(out, "{text}"))
}

/// A reader that has left is no error: it has seen what it wanted.
pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    match buffered(io::stdout().lock(), write) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write to standard output: {}", disk::reason(&error))))
        }
        _ => Ok(()),
    }
}

fn buffered(stream: impl Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, stream);
    write(&mut out).and_then(|()| out.flush())
}

/// Writes what was made from `source` to the file at `path`, or else to standard output.
pub fn deliver(path: Option<&Path>, source: &Path, text: impl Display) -> Result<(), Error> {
    let Some(path) = path.filter(|path| !inputs::is_stream(path)) else {
        return print(text);
    };
    if fs::canonicalize(path).is_ok_and(|target| fs::canonicalize(source).is_ok_and(|source| source == target)) {
        return Err(Error::new(format!("`{}` is the input; name another file to write", path.display())));
    }
    // All of it is made before the file is opened, so that an interruption need not wait long.
    replace(path, text.to_string().as_bytes())
}

/// Gives the file this content in one step, keeping its permissions and any link that leads to it.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    try_replace(path, bytes)
        .map_err(|error| Error::new(format!("cannot write `{}`: {}", path.display(), disk::reason(&error))))
}

fn try_replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    match &existing {
        // A device or a pipe cannot be swapped for a file.
        Some(entry) if !entry.is_file() => return OpenOptions::new().write(true).open(path)?.write_all(bytes),
        Some(entry) if entry.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        _ => {}
    }
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let create = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
    interrupt::put_off(|| {
        let mut draft = tempfile::Builder::new().prefix(".mech-").make_in(folder, create)?;
        if let Some(entry) = existing {
            draft.as_file().set_permissions(entry.permissions())?;
        }
        draft.write_all(bytes)?;
        draft.persist(&target).map(drop).map_err(|failure| failure.error)
    })
}
