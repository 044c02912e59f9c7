//! The tokens that matter to the grammar, with their brackets paired, and where statements end.

use rustc_hash::FxHashMap;

use super::lexer::{is_line_break, lex};
use super::token::{Kind, Token};
use super::tree::Name;
use crate::source::{FileId, Span};

/// The end of a generated list is looked for so many tokens past a `for` that starts a line.
const LONGEST_ROUND: usize = 500;

/// A token that is neither space nor comment.
#[derive(Clone, Copy)]
struct Item {
    kind: Kind,
    starts_line: bool,
    /// That of its line.
    indent: u16,
    start: u32,
    end: u32,
    /// For a bracket within a statement, the index of the one that closes it; or else 0.
    partner: u32,
}

/// A file as the parser sees it. Tokens are named by their index, and any index past the last is [`Kind::End`].
pub struct Layout<'a> {
    pub file: FileId,
    pub source: &'a str,
    items: Vec<Item>,
    /// The `///` lines before a token.
    pub docs: FxHashMap<usize, String>,
    /// Comments that are themselves mistakes.
    pub bad_comments: Vec<Token>,
    /// How many blocks are still open at the end of the file.
    pub unclosed_blocks: usize,
}

/// The tokens `start..end` of one statement, with the `{` of its block if it has one.
#[derive(Clone, Copy)]
pub struct Header {
    pub start: usize,
    pub end: usize,
    pub opens_block: bool,
    /// The innermost bracket that is never closed.
    pub unclosed: Option<usize>,
    /// A token that starts a line, cannot start a statement, and was probably meant to continue this one.
    pub stray_continuation: Option<usize>,
}

impl<'a> Layout<'a> {
    pub fn new(file: FileId, source: &'a str) -> Layout<'a> {
        let items = Vec::with_capacity(source.len() / 3);
        let mut layout =
            Layout { file, source, items, docs: FxHashMap::default(), bad_comments: Vec::new(), unclosed_blocks: 0 };
        layout.read_tokens();
        layout.pair_brackets();
        layout
    }

    fn read_tokens(&mut self) {
        let (mut starts_line, mut indent) = (true, 0u16);
        for token in lex(self.source) {
            let Token { kind, start, end } = token;
            match kind {
                Kind::Newline => (starts_line, indent) = (true, 0),
                Kind::Space if starts_line => {
                    let width = |character| if character == '\t' { 4 } else { 1 };
                    indent = token.text(self.source).chars().map(width).fold(indent, u16::saturating_add);
                }
                Kind::BlockComment => starts_line |= token.text(self.source).contains(is_line_break),
                Kind::DocComment if starts_line => self.add_doc(&token.text(self.source)[3..]),
                Kind::UnclosedComment | Kind::HashComment => self.bad_comments.push(token),
                Kind::Space | Kind::LineComment | Kind::DocComment => {}
                _ => {
                    self.items.push(Item { kind, starts_line, indent, start, end, partner: 0 });
                    starts_line = false;
                }
            }
        }
        let end = self.source.len() as u32;
        self.items.push(Item { kind: Kind::End, starts_line: true, indent: 0, start: end, end, partner: 0 });
    }

    fn add_doc(&mut self, line: &str) {
        let doc = self.docs.entry(self.items.len()).and_modify(|doc| doc.push('\n')).or_default();
        doc.push_str(line.strip_prefix(' ').unwrap_or(line).trim_end());
    }

    /// A bracket stays unpaired if a block or another statement starts before it is closed.
    fn pair_brackets(&mut self) {
        let mut open: Vec<usize> = Vec::new();
        for index in 0..self.items.len() {
            let kind = self.kind(index);
            if !open.is_empty() && self.starts_line(index) && self.starts_declaration(index) && !self.is_round(index) {
                open.clear();
            }
            let closes = |opener: &usize| self.kind(*opener).closer().is_some_and(|(closer, _)| closer == kind);
            match kind {
                Kind::OpenBrace if !self.is_value_brace(index) => {
                    open.clear();
                    self.unclosed_blocks += 1;
                }
                Kind::CloseBrace if !open.last().is_some_and(closes) => {
                    open.clear();
                    self.unclosed_blocks = self.unclosed_blocks.saturating_sub(1);
                }
                Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace => open.push(index),
                Kind::CloseParen | Kind::CloseBracket | Kind::CloseBrace => {
                    if matches!(&open[..], [.., outer, inner] if closes(outer) && !closes(inner)) {
                        open.pop();
                    }
                    if let Some(opener) = open.pop() {
                        self.items[opener].partner = index as u32;
                    }
                }
                _ => {}
            }
        }
    }

    /// Whether a `for` belongs to a generated list: a bracket closes round it before any block opens.
    fn is_round(&self, index: usize) -> bool {
        let (mut depth, reach) = (0, if self.kind(index) == Kind::For { LONGEST_ROUND } else { 0 });
        let last = (index..index + reach).map(|next| self.kind(next)).find(|&kind| {
            depth += i32::from(kind == Kind::OpenBracket) - i32::from(kind == Kind::CloseBracket);
            depth < 0 || matches!(kind, Kind::OpenBrace | Kind::End)
        });
        last == Some(Kind::CloseBracket)
    }

    /// Whether a `{` stands where a value should, as a slip for `(` or `[`.
    pub fn is_value_brace(&self, index: usize) -> bool {
        use Kind::*;
        matches!(self.kind_before(index), Colon | Equals | At | Near | Comma | OpenParen | OpenBracket)
            && matches!(self.kind(index + 1), Number | Minus | OpenParen | OpenBracket)
    }

    fn item(&self, index: usize) -> &Item {
        &self.items[index.min(self.items.len() - 1)]
    }

    pub fn kind(&self, index: usize) -> Kind {
        self.item(index).kind
    }

    pub fn kind_before(&self, index: usize) -> Kind {
        self.kind(index.wrapping_sub(1))
    }

    pub fn starts_line(&self, index: usize) -> bool {
        self.item(index).starts_line
    }

    pub fn indent(&self, index: usize) -> u16 {
        self.item(index).indent
    }

    pub fn partner(&self, index: usize) -> Option<usize> {
        Some(self.item(index).partner as usize).filter(|&partner| partner > 0)
    }

    pub fn span(&self, index: usize) -> Span {
        self.span_of(index, index + 1)
    }

    /// The span of the tokens `start..end`, of which there must be one.
    pub fn span_of(&self, start: usize, end: usize) -> Span {
        Span::new(self.file, self.item(start).start, self.item(end - 1).end)
    }

    /// The space between a token and the one before it.
    pub fn gap_before(&self, index: usize) -> Span {
        Span::new(self.file, self.item(index.saturating_sub(1)).end.min(self.item(index).start), self.item(index).start)
    }

    /// Whether nothing stands between a token and the one before it.
    pub fn is_tight(&self, index: usize) -> bool {
        self.gap_before(index).range().is_empty()
    }

    pub fn text(&self, index: usize) -> &'a str {
        &self.source[self.span(index).range()]
    }

    pub fn name(&self, index: usize) -> Name {
        Name { text: self.text(index).into(), span: self.span(index) }
    }

    /// Whether a keyword, or a kind and a name, start here. No expression holds either.
    fn starts_declaration(&self, index: usize) -> bool {
        let next = if self.starts_line(index + 1) { Kind::End } else { self.kind(index + 1) };
        match self.kind(index) {
            Kind::Word => next == Kind::Word,
            kind => kind.keyword().is_some() && (next.starts_value() || next == Kind::Unit),
        }
    }

    fn surely_starts_statement(&self, index: usize) -> bool {
        use Kind::*;
        self.starts_declaration(index) || self.kind(index) == Word && matches!(self.kind(index + 1), Colon | At | Near)
    }

    /// The statement that starts at `start`. It has at least that token.
    pub fn header(&self, start: usize) -> Header {
        let mut header = Header { start, end: start, opens_block: false, unclosed: None, stray_continuation: None };
        loop {
            let index = header.end;
            header.end += 1;
            if self.kind(index).closer().is_some() {
                match self.partner(index) {
                    Some(partner) => {
                        let inner =
                            (index..partner).rfind(|&i| self.kind(i).closer().is_some() && self.partner(i).is_none());
                        header.unclosed = inner.or(header.unclosed);
                        header.end = partner + 1;
                    }
                    None if self.kind(index) == Kind::OpenBrace => return Header { opens_block: true, ..header },
                    None => header.unclosed = Some(index),
                }
            }
            if !self.continues(&mut header) {
                return header;
            }
        }
    }

    /// Whether the token after `header` belongs to it.
    fn continues(&self, header: &mut Header) -> bool {
        use Kind::*;
        let index = header.end;
        let (previous, next) = (self.kind_before(index), self.kind(index));
        match next {
            End | CloseBrace => false,
            Semicolon => header.unclosed.is_some() && self.kind(index + 1) == Number,
            // No statement starts with a number, so this is a decimal comma or a tuple without brackets.
            Comma => header.unclosed.is_some() || matches!(self.kind(index + 1), Number | Minus),
            _ if !self.starts_line(index) => !self.lacks_separator(header),
            Where | Because | Then | Else | OpenBrace => true,
            _ if self.surely_starts_statement(index) => false,
            _ if previous != In && previous.binary_op().is_some() => true,
            _ if matches!(previous, Equals | Colon | If | Then | Else | Not | Where | Because | Comma) => true,
            _ if header.unclosed.is_some() => next != Word || previous.closer().is_some(),
            _ if next.binary_op().is_some() || matches!(next, At | Near) || previous == In && next == Number => {
                header.stray_continuation.get_or_insert(index);
                true
            }
            _ => false,
        }
    }

    /// Whether another statement follows `header` on its line with nothing between them.
    fn lacks_separator(&self, header: &Header) -> bool {
        let (index, previous) = (header.end, self.kind_before(header.end));
        let starts = match self.kind(index) {
            Kind::Word if self.kind(index + 1) == Kind::Colon => true,
            Kind::Word => previous == Kind::CloseParen && self.starts_declaration(index),
            _ => self.starts_declaration(index),
        };
        starts && index >= header.start + 3 && previous.ends_value()
    }
}
