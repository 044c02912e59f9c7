//! Keeps users' text from acting on whatever displays it.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::diagnostic::Diagnostic;

/// The character itself, or a visible stand-in if a terminal would obey it or reorder the line for it.
pub fn printable_char(character: char) -> char {
    match character {
        '\t' | '\n' | '\r' => ' ',
        '\0'..='\x1F' => char::from_u32(0x2400 + u32::from(character)).unwrap_or(char::REPLACEMENT_CHARACTER),
        '\x7F'..='\u{9F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FFFE}' | '\u{FFFF}' => {
            char::REPLACEMENT_CHARACTER
        }
        _ => character,
    }
}

/// `text` on one line, without control characters.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.chars().all(|character| printable_char(character) == character) {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(text.chars().map(printable_char).collect())
    }
}

/// [`printable`], and cut to about `longest` characters.
pub fn abridged(text: &str, longest: usize) -> String {
    match text.char_indices().nth(longest) {
        Some((end, _)) => format!("{}…", printable(&text[..end])),
        None => printable(text).into_owned(),
    }
}

/// A path as it is written in a URI. Slashes are kept.
pub fn percent_encoded(path: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');
    utf8_percent_encode(path, RESERVED).to_string()
}

/// The message, the primary label and the help, a line each, for formats that show no source.
pub fn without_source(diagnostic: &Diagnostic) -> String {
    let mut lines = vec![diagnostic.message.clone(), diagnostic.labels[0].message.clone()];
    lines.extend(diagnostic.help.iter().map(|help| format!("help: {help}")));
    lines.retain(|line| !line.is_empty());
    lines.join("\n")
}
