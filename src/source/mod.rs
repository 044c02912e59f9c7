//! Source text, and positions in it.

mod encoding;
mod xml;

pub use encoding::{RECODE, decode, decode_as, encode_like};
pub use xml::{decode_xml, parse_xml};

use std::ops::Range;
use std::path::Path;

/// Supplies the files that a source names with `use` or `file:`.
pub trait Files {
    /// The bytes of the file at `path`, or the reason why there are none, worded for the user.
    fn read(&self, path: &Path) -> Result<Vec<u8>, String>;

    /// Whether there is a file at `path`, though it may not be one that can be read.
    fn has(&self, path: &Path) -> bool {
        self.read(path).is_ok()
    }

    /// Whether a file that could not be read was refused for being too large, or possibly endless.
    fn is_past_limit(&self, _path: &Path) -> bool {
        false
    }
}

/// For a text that names no other file.
#[cfg(any(test, feature = "benchmarks", feature = "fuzzing"))]
pub struct NoFiles;

#[cfg(any(test, feature = "benchmarks", feature = "fuzzing"))]
impl Files for NoFiles {
    fn read(&self, _: &Path) -> Result<Vec<u8>, String> {
        Err("this text stands alone".to_owned())
    }
}

/// A file's place in [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// The bytes `start..end` of a file's decoded text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The bytes `start..end` of `file`.
    pub fn new(file: FileId, start: u32, end: u32) -> Span {
        Span { file, start, end }
    }

    /// The smallest span that covers both; `self` if they are in different files.
    pub fn to(self, other: Span) -> Span {
        if self.file != other.file {
            return self;
        }
        Span::new(self.file, self.start.min(other.start), self.end.max(other.end))
    }

    /// The empty span just after this one, where a fix inserts text.
    pub fn after(self) -> Span {
        Span::new(self.file, self.end, self.end)
    }

    /// The span as an index into its file's text.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A position as people count it: from 1, with columns in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// Characters are counted ahead of time at this spacing, so that a column costs the same on any length of line.
const CHECKPOINT_BYTES: usize = 256;

/// One file's text, indexed by line. A line ends at LF, CRLF or a lone CR.
#[derive(Clone, Debug)]
pub struct SourceFile {
    path: String,
    text: String,
    line_starts: Vec<u32>,
    characters_before_checkpoint: Vec<u32>,
}

impl SourceFile {
    /// Indexes `text`. The path is only for display.
    pub fn new(path: impl Into<String>, text: impl Into<String>) -> SourceFile {
        let text = text.into();
        let bytes = text.as_bytes();
        let mut line_starts = vec![0];
        for (offset, &byte) in bytes.iter().enumerate() {
            if byte == b'\n' || (byte == b'\r' && bytes.get(offset + 1) != Some(&b'\n')) {
                line_starts.push(offset as u32 + 1);
            }
        }
        let mut characters_before_checkpoint = vec![0];
        let mut total = 0;
        for chunk in bytes.chunks(CHECKPOINT_BYTES) {
            total += count_characters(chunk);
            characters_before_checkpoint.push(total);
        }
        SourceFile { path: path.into(), text, line_starts, characters_before_checkpoint }
    }

    /// The path as it is shown in diagnostics.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The number of lines, counting the empty one after a final line break.
    pub fn line_count(&self) -> u32 {
        self.line_starts.len() as u32
    }

    /// The line and column of a byte offset. An offset past the end counts as the end.
    pub fn position(&self, offset: u32) -> Position {
        let offset = offset.min(self.text.len() as u32);
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let column = self.characters_before(offset) - self.characters_before(self.line_starts[line - 1]) + 1;
        Position { line: line as u32, column }
    }

    /// The bytes of a line (from 1) without its line break; empty past the last line.
    pub fn line_range(&self, line: u32) -> Range<usize> {
        let start_of = |index: u32| self.line_starts.get(index as usize).map_or(self.text.len(), |&at| at as usize);
        let start = start_of(line.saturating_sub(1));
        start..start + self.text[start..start_of(line)].trim_end_matches(['\n', '\r']).len()
    }

    fn characters_before(&self, offset: u32) -> u32 {
        let checkpoint = offset as usize / CHECKPOINT_BYTES;
        let rest = &self.text.as_bytes()[checkpoint * CHECKPOINT_BYTES..offset as usize];
        self.characters_before_checkpoint[checkpoint] + count_characters(rest)
    }
}

fn count_characters(utf8: &[u8]) -> u32 {
    utf8.iter().filter(|&&byte| byte & 0xC0 != 0x80).count() as u32
}

/// All the files of one check.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<SourceFile>,
}

impl Sources {
    /// Adds a file. Ids count up from 0.
    pub fn add(&mut self, path: impl Into<String>, text: impl Into<String>) -> FileId {
        self.files.push(SourceFile::new(path, text));
        FileId(self.files.len() as u32 - 1)
    }

    /// The file that [`Sources::add`] gave this id.
    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }

    /// The id of each file, in order.
    pub fn ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    /// The text that a span covers.
    pub fn text(&self, span: Span) -> &str {
        &self.file(span.file).text[span.range()]
    }

    /// Where a span starts.
    pub fn position(&self, span: Span) -> Position {
        self.file(span.file).position(span.start)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_ending_gives_the_same_positions() {
        for ending in ["\n", "\r\n", "\r"] {
            let text = ["a", "", "\tθ = x"].join(ending);
            let file = SourceFile::new("a.mech", &text);
            assert_eq!(file.position(text.find('x').unwrap() as u32), Position { line: 3, column: 6 });
            assert_eq!(file.position(u32::MAX), Position { line: 3, column: 7 });
            assert_eq!([1, 2, 3, 4].map(|line| &text[file.line_range(line)]), ["a", "", "\tθ = x", ""]);
            assert_eq!(file.line_count(), 3);
        }
    }

    #[test]
    fn columns_count_characters_on_a_long_line() {
        let file = SourceFile::new("a.mech", format!("é\n{}", "θ".repeat(500_000)));
        for index in (0..=500_000).step_by(5) {
            assert_eq!(file.position(3 + 2 * index), Position { line: 2, column: index + 1 });
        }
    }

    #[test]
    fn spans_join_and_give_their_text() {
        let mut sources = Sources::default();
        let (first, second) = (sources.add("a", ""), sources.add("b", "let a = 1"));
        let name = Span::new(second, 4, 5);
        assert_eq!(sources.text(Span::new(second, 8, 9).to(name)), "a = 1");
        assert_eq!(name.to(Span::new(first, 0, 0)), name);
        assert_eq!(sources.position(Span::new(first, 0, 0)), Position { line: 1, column: 1 });
    }
}
