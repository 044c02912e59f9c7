//! One state of a file and of what it uses, with the means to find things by position.

use std::path::Path;

use rustc_hash::FxHashMap;

use crate::check::{Options, Program, compile};
use crate::sema::kinds::Class;
use crate::sema::{Definition, Role, beside};
use crate::source::{FileId, Files, SourceFile, Span};
use crate::syntax::tree::{Block, Keyword, Statement, StatementKind, Text, Tree};
use crate::syntax::{Token, TokenKind, lex, parse};

/// The file that a snapshot is of.
pub const ROOT: FileId = FileId(0);

pub struct Snapshot {
    pub program: Program,
    /// Those of the root, without spaces and line breaks.
    pub(super) tokens: Vec<Token>,
    /// One for each of the program's files.
    trees: Vec<Tree>,
    /// The places in the index of the definitions of each name.
    by_name: FxHashMap<String, Vec<usize>>,
    /// The files that the root uses, and where it names them.
    pub(super) uses: Vec<(Span, FileId)>,
}

impl Snapshot {
    pub fn new(path: &str, text: &str, files: &dyn Files) -> Snapshot {
        let program = compile(path, text, files, &Options { indexes_names: true, ..Options::default() });
        let trees: Vec<_> = program.sources.ids().map(|id| parse(id, program.sources.file(id).text()).0).collect();
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (place, definition) in program.index.definitions.iter().enumerate() {
            by_name.entry(definition.name.clone()).or_default().push(place);
        }
        let used = |name: &Text| {
            let path = beside(&program.sources, ROOT, &name.value);
            Some((name.span, program.sources.ids().find(|&id| Path::new(program.sources.file(id).path()) == path)?))
        };
        let uses = trees[0].statements.iter().filter_map(|statement| match &statement.kind {
            StatementKind::Use(name) => used(name),
            _ => None,
        });
        let tokens = lex(program.sources.file(ROOT).text());
        let tokens = tokens.filter(|token| !matches!(token.kind, TokenKind::Space | TokenKind::Newline)).collect();
        Snapshot { uses: uses.collect(), program, tokens, trees, by_name }
    }

    pub fn source(&self) -> &SourceFile {
        self.program.sources.file(ROOT)
    }

    pub(super) fn text(&self, span: Span) -> &str {
        self.program.sources.text(span)
    }

    pub(super) fn span(&self, token: usize) -> Span {
        Span::new(ROOT, self.tokens[token].start, self.tokens[token].end)
    }

    pub(super) fn kind(&self, token: usize) -> TokenKind {
        self.tokens.get(token).map_or(TokenKind::End, |token| token.kind)
    }

    /// The last token before this one that is not a comment.
    pub(super) fn before(&self, token: usize) -> Option<usize> {
        self.tokens[..token].iter().rposition(|earlier| !earlier.kind.is_comment())
    }

    /// The token under the cursor, or else the word that ends there.
    pub(super) fn token_at(&self, offset: u32) -> Option<usize> {
        let last = self.tokens.partition_point(|token| token.start <= offset).checked_sub(1)?;
        let touching = (last.saturating_sub(1)..=last).filter(|&token| self.tokens[token].end >= offset);
        touching.max_by_key(|&token| matches!(self.kind(token), TokenKind::Word | TokenKind::Unit))
    }

    /// The statements that hold the start of `span`, outermost first.
    pub(super) fn enclosing(&self, span: Span) -> Vec<&Statement> {
        let (mut chain, mut statements) = (Vec::new(), &self.trees[span.file.0 as usize].statements[..]);
        while let Some(statement) = statements[..statements.partition_point(|it| it.span.start <= span.start)].last() {
            let block = statement.block();
            if span.start >= statement.span.end && block.is_none_or(|block| self.is_closed(block)) {
                break;
            }
            chain.push(statement);
            statements = block.map_or(&[], |block| &block.statements);
        }
        chain
    }

    fn is_closed(&self, block: &Block) -> bool {
        self.text(block.span).ends_with('}')
            && block.statements.last().is_none_or(|last| last.span.end < block.span.end)
    }

    /// The statement whose block holds the start of `span`.
    pub(super) fn parent(&self, span: Span) -> Option<&Statement> {
        self.enclosing(span).into_iter().rfind(|it| it.block().is_some_and(|block| block.span.start < span.start))
    }

    pub(super) fn definitions(&self) -> &[Definition] {
        &self.program.index.definitions
    }

    pub(super) fn named(&self, name: &str) -> impl Iterator<Item = &Definition> + use<'_> {
        self.by_name.get(name).into_iter().flatten().map(|&place| &self.definitions()[place])
    }

    pub(super) fn is_indexed(&self, definition: &Definition) -> bool {
        let rest = &self.program.sources.file(definition.span.file).text()[definition.span.end as usize..];
        rest.trim_start_matches([' ', '\t']).starts_with('[')
    }

    /// The statement within which a name holds; `None` if that is its whole file.
    pub(super) fn scope(&self, definition: &Definition) -> Option<Span> {
        let mut chain = self.enclosing(definition.span);
        if definition.role != Role::Variable {
            chain.pop();
        }
        let outlives = |statement: &Statement| keyword(statement) == Some(Keyword::For) && self.is_indexed(definition);
        chain.into_iter().rfind(|statement| !outlives(statement)).map(|statement| statement.span)
    }

    /// How far out from `chain`, a place in the root, a name is declared; `None` if it cannot be seen from there.
    pub(super) fn distance(&self, definition: &Definition, chain: &[&Statement]) -> Option<usize> {
        match self.scope(definition) {
            Some(scope) => chain.iter().rev().position(|statement| statement.span == scope),
            None if definition.span.file == ROOT => Some(chain.len()),
            None => {
                let is_used = self.uses.iter().any(|&(_, file)| file == definition.span.file);
                (is_used
                    && matches!(
                        definition.role,
                        Role::Let | Role::Function | Role::Param | Role::Part | Role::Thing(_, Class::Law)
                    ))
                .then_some(chain.len() + 1)
            }
        }
    }
}

/// The keyword that a statement starts with, even a broken one.
pub(super) fn keyword(statement: &Statement) -> Option<Keyword> {
    Some(match &statement.kind {
        StatementKind::Units(_) => Keyword::Units,
        StatementKind::Use(_) => Keyword::Use,
        StatementKind::Let { .. } | StatementKind::Function { .. } => Keyword::Let,
        StatementKind::Param { .. } => Keyword::Param,
        StatementKind::Drive { .. } => Keyword::Drive,
        StatementKind::Mate { .. } => Keyword::Mate,
        StatementKind::Constrain(_) => Keyword::Constrain,
        StatementKind::Assert { .. } => Keyword::Assert,
        StatementKind::Report { .. } => Keyword::Report,
        StatementKind::For { .. } => Keyword::For,
        StatementKind::Part(_) => Keyword::Part,
        StatementKind::Broken(broken) => return broken.keyword,
        StatementKind::Property { .. } | StatementKind::Declaration(_) => return None,
    })
}
