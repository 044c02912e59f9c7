//! Parses a file statement by statement, and carries on after each mistake.

use rustc_hash::FxHashMap;

use super::build::Builder;
use super::explain::Refusal;
use super::grammar::{self, Rule, Shapes};
use super::layout::{Header, Layout};
use super::limits;
use super::mistakes::{self, Built};
use super::token::Kind;
use super::tree::{Block, Broken, Declaration, Expr, Keyword, Part, Statement, StatementKind, Tree};
use crate::diagnostic::Diagnostic;
use crate::source::FileId;

/// The tree of `text`, whatever is wrong with it, and its mistakes in order. A few are only warnings.
pub fn parse(file: FileId, text: &str) -> (Tree, Vec<Diagnostic>) {
    if let Err(error) = limits::check_size(file, text) {
        return (Tree::default(), vec![*error]);
    }
    if let Some(error) = mistakes::unmarked_utf16(file, text) {
        return (Tree::default(), vec![error]);
    }
    let layout = Layout::new(file, text);
    let mut parser = Parser::new(&layout);
    parser
        .diagnostics
        .extend(text.contains(char::REPLACEMENT_CHARACTER).then(|| mistakes::damaged_string(&layout)).flatten());
    parser.statements(None);
    if parser.statement_count > limits::STATEMENTS {
        parser.statements = Vec::new();
    }
    parser.diagnostics.sort_by_key(|diagnostic| diagnostic.span().start);
    (Tree { statements: parser.statements }, parser.diagnostics)
}

/// The expression that makes up all of `text`.
#[allow(clippy::result_large_err, reason = "it runs once for each `--set`")]
pub fn parse_expression(file: FileId, text: &str) -> Result<Expr, Diagnostic> {
    limits::check_size(file, text).map_err(|error| *error)?;
    let layout = Layout::new(file, text);
    if let Some(&comment) = layout.bad_comments.first() {
        return Err(mistakes::bad_comment(&layout, comment));
    }
    let end = (0..).take_while(|&index| layout.kind(index) != Kind::End).count();
    if end == 0 {
        return Err(mistakes::error(layout.span(0), "expected a value"));
    }
    let header = Header { end, stray_continuation: None, ..layout.header(0) };
    let mut letters = String::new();
    spell(&layout, header, &mut letters).map_err(|error| *error)?;
    match grammar::parse(Rule::lone_expression, &letters) {
        Ok(node) => {
            Builder { layout: &layout, first: 0, warnings: &mut Vec::new() }.value(&node).map_err(|error| *error)
        }
        Err(mismatch) => {
            Err(Refusal { layout: &layout, header, mismatch: &mismatch, among_properties: false }.explain_value())
        }
    }
}

/// Writes the grammar's input for a statement, unless it can be seen to be wrong or too large without the grammar.
fn spell(layout: &Layout, header: Header, letters: &mut String) -> Built<()> {
    letters.clear();
    let mut depth = 0usize;
    for index in header.start..header.end {
        let letter = layout.kind(index).letter();
        match letter {
            '(' | '[' | 'I' => depth += 1,
            ')' | ']' | 'E' => depth = depth.saturating_sub(1),
            '?' => mistakes::bad_token(layout, index).map_or(Ok(()), Err)?,
            _ => {}
        }
        if depth > limits::NESTING {
            let error = limits::exceeded(layout.span(index), "brackets are nested", limits::NESTING, "deep");
            return Err(error.help("name the inner parts with `let`").into());
        }
        letters.push(letter);
    }
    if letters.len() > limits::STATEMENT_TOKENS {
        let span = layout.span(header.start);
        return Err(limits::exceeded(span, "this statement has", limits::STATEMENT_TOKENS, "words and signs").into());
    }
    match (header.unclosed, header.stray_continuation) {
        (Some(opener), _) => {
            let end = header.end - usize::from(header.opens_block);
            let mut index = opener + 1;
            while index < end
                && !layout.kind(index).is_closer()
                && !matches!(layout.kind(index), Kind::At | Kind::Near | Kind::Where | Kind::Because)
            {
                index = layout.partner(index).unwrap_or(index) + 1;
            }
            Err(mistakes::unclosed(layout, opener, index - 1).into())
        }
        (None, Some(index)) => Err(mistakes::stray_continuation(layout, index).into()),
        (None, None) => Ok(()),
    }
}

/// The block that is being read.
#[derive(Clone, Copy)]
struct Enclosing {
    header: Header,
    takes_properties: bool,
    depth: usize,
}

struct Parser<'a> {
    layout: &'a Layout<'a>,
    next: usize,
    shapes: Shapes,
    letters: String,
    /// Those of the file, then those of each open block.
    statements: Vec<Statement>,
    statement_count: usize,
    diagnostics: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    unclosed_blocks: usize,
    /// The diagnostic for each reserved word used as a name, so that its later uses add none.
    reserved_names: FxHashMap<Kind, usize>,
    /// Where a comment that is never closed starts. What follows is read only for its names.
    doubtful_from: u32,
    has_given_up: bool,
}

impl<'a> Parser<'a> {
    fn new(layout: &'a Layout<'a>) -> Parser<'a> {
        let mut parser = Parser {
            layout,
            next: 0,
            shapes: Shapes::default(),
            letters: String::new(),
            statements: Vec::new(),
            statement_count: 0,
            diagnostics: Vec::new(),
            warnings: Vec::new(),
            unclosed_blocks: layout.unclosed_blocks,
            reserved_names: FxHashMap::default(),
            doubtful_from: u32::MAX,
            has_given_up: false,
        };
        for &comment in layout.bad_comments.iter().take(limits::ERRORS + 1) {
            parser.report(mistakes::bad_comment(layout, comment));
            if comment.kind == Kind::UnclosedComment {
                parser.doubtful_from = comment.start;
                break;
            }
        }
        parser
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        if self.has_given_up || diagnostic.span().start > self.doubtful_from {
            return;
        }
        if self.diagnostics.iter().filter(|it| it.severity == diagnostic.severity).count() < limits::ERRORS {
            self.diagnostics.push(diagnostic);
        } else if diagnostic.is_error() {
            let error = limits::exceeded(diagnostic.span(), "this file has", limits::ERRORS, "syntax errors");
            self.give_up(error.label("not read from here on"));
        }
    }

    fn give_up(&mut self, reason: Diagnostic) {
        self.diagnostics.push(reason);
        self.has_given_up = true;
    }

    /// Reads statements up to the end of their block, and says whether a `}` ends it.
    fn statements(&mut self, enclosing: Option<Enclosing>) -> bool {
        let layout = self.layout;
        while !self.has_given_up {
            let kind = layout.kind(self.next);
            if enclosing.is_some_and(|block| self.seems_outside(block)) {
                self.unclosed_blocks -= 1;
                break;
            }
            match kind {
                Kind::End => break,
                Kind::Comma | Kind::Semicolon => self.next += 1,
                Kind::CloseBrace if enclosing.is_some() => {
                    self.next += 1;
                    return true;
                }
                _ => self.statement(enclosing),
            }
        }
        false
    }

    /// Where a `}` is missing, the indentation tells which block lacks it.
    fn seems_outside(&self, block: Enclosing) -> bool {
        let layout = self.layout;
        let least =
            layout.indent(block.header.start).saturating_add((layout.kind(self.next) != Kind::CloseBrace).into());
        self.unclosed_blocks > 0 && layout.starts_line(self.next) && layout.indent(self.next) < least
    }

    fn statement(&mut self, enclosing: Option<Enclosing>) {
        let layout = self.layout;
        if layout.kind(self.next) == Kind::CloseBrace {
            let span = layout.span(self.next);
            self.next += 1;
            return self.report(mistakes::error(span, "this `}` closes nothing").fix("remove it", span, ""));
        }
        let header = layout.header(self.next);
        self.next = header.end;
        self.statement_count += 1;
        if self.statement_count > limits::STATEMENTS {
            return self.give_up(limits::exceeded(
                layout.span(header.start),
                "this file has",
                limits::STATEMENTS,
                "statements",
            ));
        }
        let mut kind = self.header(header, enclosing.is_some_and(|block| block.takes_properties));
        let head = layout.span_of(header.start, (header.end - usize::from(header.opens_block)).max(header.start + 1));
        if header.opens_block {
            let takes_properties = !matches!(layout.kind(header.start), Kind::For | Kind::Part);
            let block =
                self.block(Enclosing { header, takes_properties, depth: enclosing.map_or(1, |outer| outer.depth + 1) });
            attach(&mut kind, block);
        }
        let doc = layout.docs.get(&header.start).map(|doc| doc.as_str().into());
        self.statements.push(Statement { kind, doc, span: layout.span_of(header.start, self.next), header: head });
    }

    fn block(&mut self, block: Enclosing) -> Block {
        let (layout, opener, first) = (self.layout, block.header.end - 1, self.statements.len());
        if block.depth > limits::NESTING {
            self.give_up(limits::exceeded(layout.span(opener), "blocks are nested", limits::NESTING, "deep"));
        }
        if !self.statements(Some(block)) && self.doubtful_from == u32::MAX {
            self.report(mistakes::unclosed(layout, opener, self.next - 1));
        }
        Block { statements: self.statements.drain(first..).collect(), span: layout.span_of(opener, self.next) }
    }

    fn header(&mut self, header: Header, among_properties: bool) -> StatementKind {
        let layout = self.layout;
        if layout.span(header.start).start > self.doubtful_from {
            return StatementKind::Broken(broken(layout, header, None));
        }
        let (mut meant, mut reserved) = (None, None);
        let built =
            spell(layout, header, &mut self.letters).and_then(|()| match self.shapes.statement(&self.letters) {
                Ok(node) => Builder { layout, first: header.start, warnings: &mut self.warnings }.statement(node),
                Err(mismatch) => {
                    let refusal = Refusal { layout, header, mismatch, among_properties };
                    meant = refusal.meant_keyword().and_then(|word| Kind::of_word(word).keyword());
                    let is_known = |index: &usize| self.reserved_names.contains_key(&layout.kind(*index));
                    reserved = refusal.reserved_name().or(Some(header.start + mismatch.at).filter(is_known));
                    Err(refusal.explain().into())
                }
            });
        match built {
            Ok(kind) => {
                while let Some(warning) = self.warnings.pop() {
                    self.report(warning);
                }
                self.check_separation(header.start);
                kind
            }
            Err(error) => {
                self.warnings.clear();
                self.report_once(*error, reserved);
                StatementKind::Broken(broken(layout, header, meant))
            }
        }
    }

    fn check_separation(&mut self, start: usize) {
        let follows_broken = matches!(self.statements.last(), Some(Statement { kind: StatementKind::Broken(_), .. }));
        let is_separate = matches!(self.layout.kind_before(start), Kind::Comma | Kind::Semicolon | Kind::OpenBrace);
        if !is_separate && !self.layout.starts_line(start) && !follows_broken {
            self.report(mistakes::missing_separator(self.layout, start));
        }
    }

    /// Reports `error`, unless it is about a `reserved` word that has been reported: then that fix grows instead.
    fn report_once(&mut self, error: Diagnostic, reserved: Option<usize>) {
        let Some(index) = reserved.filter(|&index| !matches!(self.layout.kind(index + 1), Kind::Colon)) else {
            return self.report(error);
        };
        let place = *self.reserved_names.entry(self.layout.kind(index)).or_insert(self.diagnostics.len());
        match self.diagnostics.get_mut(place).and_then(|first| first.fixes.first_mut()) {
            Some(fix) => fix.edits.push((self.layout.span(index).after(), "_".to_owned())),
            None => self.report(error),
        }
    }
}

fn attach(statement: &mut StatementKind, own: Block) {
    match statement {
        StatementKind::For { block, .. } | StatementKind::Part(Part { block, .. }) => *block = own,
        StatementKind::Mate { block, .. }
        | StatementKind::Param { block, .. }
        | StatementKind::Declaration(Declaration { block, .. })
        | StatementKind::Broken(Broken { block, .. }) => *block = Some(own),
        _ => {}
    }
}

/// What the first tokens tell about a statement. `meant` is the keyword that its first word is a slip for.
fn broken(layout: &Layout, header: Header, meant: Option<Keyword>) -> Broken {
    let kind_at = |index| if index < header.end { layout.kind(index) } else { Kind::End };
    let start = header.start;
    let keyword = kind_at(start).keyword().or(meant);
    let name = if meant.is_some() && kind_at(start + 1) == Kind::Equals { start } else { start + 1 };
    let declares = match keyword {
        Some(Keyword::Units | Keyword::Use | Keyword::Constrain | Keyword::Assert) => false,
        Some(Keyword::Mate) => matches!(kind_at(name + 1), Kind::Equals | Kind::OpenBracket),
        Some(_) => true,
        None => kind_at(start) == Kind::Word,
    };
    let name = Some(name).filter(|&name| declares && kind_at(name) == Kind::Word);
    Broken {
        keyword,
        kind: (keyword.is_none() && kind_at(start) == Kind::Word).then(|| layout.name(start)),
        name: name.map(|name| layout.name(name)),
        indexed: name.is_some_and(|name| kind_at(name + 1) == Kind::OpenBracket),
        block: None,
    }
}
