//! The wording of mistakes that show without the grammar: in a token, a bracket or a line break.

use super::layout::Layout;
use super::token::{Kind, Token};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{FileId, RECODE, Span};

/// Boxed, since the builder recurses and errors are rare.
pub type Built<T> = Result<T, Box<Diagnostic>>;

/// Signs from other languages and from typeset text, and how each is written here.
const FOREIGN_SIGNS: &[(&[&str], &str)] = &[
    (&["&&", "&", "∧"], "and"),
    (&["||", "|", "∨"], "or"),
    (&["!", "¬"], "not"),
    (&["**"], "^"),
    (&["=>", "≥", "⩾"], ">="),
    (&["=<", "≤", "⩽"], "<="),
    (&["<>", "!==", "≠"], "!="),
    (&["==="], "=="),
    (&[":=", "＝"], "="),
    (&["+/-"], "+-"),
    (&["...", "..=", "…"], ".."),
    (&["×", "·", "⋅", "∗"], "*"),
    (&["÷", "∕"], "/"),
    (&["–", "—", "‐", "‑"], "-"),
    (&["²"], "^2"),
    (&["³"], "^3"),
    (&["˚"], "°"),
    (&["，"], ","),
    (&["："], ":"),
    (&["；"], ";"),
];

pub fn error(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::Syntax, span, message)
}

/// The user's text in backticks, cut short if it is long.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((cut, _)) => format!("`{}…`", &text[..cut]),
        None => format!("`{text}`"),
    }
}

pub fn bad_comment(layout: &Layout, comment: Token) -> Diagnostic {
    let opening = |length| Span::new(layout.file, comment.start, comment.start + length);
    match comment.kind {
        Kind::HashComment => {
            error(opening(1), "a comment starts with `//`, not `#`").fix("write `//`", opening(1), "//")
        }
        _ => error(opening(2), "this comment is never closed").help("end it with `*/`"),
    }
}

/// The error for the bracket at `opener`, which would be closed after the token `last`.
pub fn unclosed(layout: &Layout, opener: usize, last: usize) -> Diagnostic {
    let closer = layout.kind(opener).closer().map_or("", |(_, closer)| closer);
    let inserted = if closer == "}" { " }" } else { closer };
    error(layout.span(opener), format!("this `{}` is never closed", layout.text(opener)))
        .help(format!("add the missing `{closer}`"))
        .fix(format!("insert `{closer}`"), layout.span(last).after(), inserted)
}

/// The error for a statement that starts at `index`, hard after another.
pub fn missing_separator(layout: &Layout, index: usize) -> Diagnostic {
    let separator = if layout.kind(index + 1) == Kind::Colon { "," } else { ";" };
    error(layout.span(index), format!("`{separator}` or a new line is missing before {}", quoted(layout.text(index))))
        .fix(format!("insert `{separator}`"), layout.span(index - 1).after(), separator)
}

/// The error for a line that starts at `index` and would have to continue the one before.
pub fn stray_continuation(layout: &Layout, index: usize) -> Diagnostic {
    let gap = layout.gap_before(index);
    let found = error(layout.span(index), format!("a line cannot start with {}", quoted(layout.text(index))))
        .label("the statement ended with the line before")
        .help("join the lines; a statement runs on only in brackets, or after an operator other than `in`");
    if layout.source[gap.range()].trim().is_empty() { found.fix("join the lines", gap, " ") } else { found }
}

/// The error for a token that no statement can hold.
pub fn bad_token(layout: &Layout, index: usize) -> Option<Diagnostic> {
    let (text, span) = (layout.text(index), layout.span(index));
    Some(match layout.kind(index) {
        Kind::UnclosedString => error(Span { end: span.start + 1, ..span }, "this string is never closed")
            .help("end it with `\"` on the same line; within it, `\\\"` is a quote and `\\\\` a backslash")
            .fix("insert `\"`", span.after(), if text.ends_with("\\\"") { " \"" } else { "\"" }),
        Kind::MisquotedString => {
            let mut inside = text.chars();
            let style = if inside.next() == Some('\'') { "single" } else { "curly" };
            inside.next_back();
            error(span, format!("this string is in {style} quotes")).help("use straight double quotes: `\"`").fix(
                "use straight double quotes",
                span,
                format!("\"{}\"", inside.as_str().replace('"', "\\\"")),
            )
        }
        Kind::Unknown => unknown_sign(layout, index),
        _ => return None,
    })
}

/// For a text that starts with zeros between its letters, which would otherwise be a mistake at each.
pub fn unmarked_utf16(file: FileId, text: &str) -> Option<Diagnostic> {
    let from = match text.as_bytes() {
        [1..0x80, 0, 1..0x80, 0, ..] => "utf-16le",
        [0, 1..0x80, 0, 1..0x80, ..] => "utf-16be",
        _ => return None,
    };
    let found = error(Span { file, start: 0, end: 1 }, "this file looks like UTF-16 without a byte order mark");
    Some(found.help(format!("save it as UTF-8; `mech recode --from {from} FILE` does that")))
}

/// The warning for the first string that has lost a character.
pub fn damaged_string(layout: &Layout) -> Option<Diagnostic> {
    let mut strings =
        (0..).take_while(|&it| layout.kind(it) != Kind::End).filter(|&it| layout.kind(it) == Kind::String);
    let span = layout.span(strings.find(|&it| layout.text(it).contains(char::REPLACEMENT_CHARACTER))?);
    Some(Diagnostic::new(Code::Suspect, span, "a byte of this string is not UTF-8").help(RECODE))
}

fn unknown_sign(layout: &Layout, index: usize) -> Diagnostic {
    let (text, span) = (layout.text(index), layout.span(index));
    if let Some(&(_, ours)) = FOREIGN_SIGNS.iter().find(|(signs, _)| signs.contains(&text)) {
        let pad = |index| if ours.starts_with(char::is_alphabetic) && layout.is_tight(index) { " " } else { "" };
        let replacement = format!("{}{ours}{}", pad(index), pad(index + 1));
        return error(span, format!("`{text}` is written `{ours}`")).fix(format!("write `{ours}`"), span, replacement);
    }
    if text.starts_with(char::REPLACEMENT_CHARACTER) {
        return error(span, "this byte is not UTF-8").help(RECODE);
    }
    let shown = match text.chars().next() {
        Some(character) if character.escape_debug().len() > 2 || character.is_control() => {
            format!("the character U+{:04X}", u32::from(character))
        }
        _ => quoted(text),
    };
    let found = error(span, format!("{shown} has no meaning here"));
    match text {
        "%" => found.help("for a remainder write `mod(a, b)`, and for a percentage a fraction such as `0.05`"),
        "°" => found.help("a unit follows a number; multiply anything else by `1°`"),
        "'" | "’" | "′" => found.help("a name holds only letters, digits and `_`"),
        "?" => found.help("a choice is written `if condition then a else b`"),
        "“" | "”" | "‘" | "„" => found.help("a string stands in straight double quotes: `\"`"),
        _ => found.fix("remove it", span, ""),
    }
}
