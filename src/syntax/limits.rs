//! How much the parser takes. Each limit is far above real use, and bounds time, memory or the stack.

use crate::diagnostic::{Code, Diagnostic};
use crate::source::{FileId, Span};

pub const FILE_BYTES: usize = 16 << 20;
pub const LINE_BYTES: usize = 500_000;
pub const STATEMENTS: usize = 500_000;
pub const STATEMENT_TOKENS: usize = 200_000;
/// Of blocks, and apart from that of brackets.
pub const NESTING: usize = 64;
pub const EXPRESSION_DEPTH: usize = 256;
pub const ERRORS: usize = 100;

/// The diagnostic for passing a limit: `what` is followed by the number and by `things`.
pub fn exceeded(span: Span, what: &str, limit: usize, things: &str) -> Diagnostic {
    Diagnostic::new(Code::Limit, span, format!("{what} more than {limit} {things}"))
}

/// Refuses a text that is too large to be worth lexing.
pub fn check_size(file: FileId, text: &str) -> Result<(), Box<Diagnostic>> {
    if text.len() > FILE_BYTES {
        let error = exceeded(Span::new(file, 0, 0), "this file holds", FILE_BYTES >> 20, "MiB");
        return Err(error.help("write what repeats with `for` and `part`").into());
    }
    // Leaps from the start of one line to that of the last line within reach.
    let mut start = 0;
    while let Some(reach) = text.as_bytes().get(start..=start + LINE_BYTES) {
        let Some(last_break) = reach.iter().rposition(|byte| matches!(byte, b'\n' | b'\r')) else {
            let error = exceeded(Span::new(file, start as u32, start as u32), "this line holds", LINE_BYTES, "bytes");
            return Err(error.help("break it into shorter lines").into());
        };
        start += last_break + 1;
    }
    Ok(())
}
