//! The declarations and claims of a file, as a tree.

use super::highlight::Category;
use super::snapshot::{ROOT, keyword};
use crate::report::abridged;
use crate::source::Span;
use crate::syntax::parse;
use crate::syntax::tree::{Keyword, Statement, StatementKind};

const LONGEST_NAME: usize = 80;

pub struct Symbol {
    /// Its name, or for want of one its text.
    pub name: String,
    /// The word that its statement starts with, if it has a name.
    pub detail: Option<String>,
    pub category: Category,
    pub name_span: Span,
    pub span: Span,
    pub children: Vec<Symbol>,
}

pub fn outline(text: &str) -> Vec<Symbol> {
    symbols(text, &parse(ROOT, text).0.statements)
}

fn symbols(text: &str, statements: &[Statement]) -> Vec<Symbol> {
    statements.iter().filter_map(|statement| symbol(text, statement)).collect()
}

fn symbol(text: &str, statement: &Statement) -> Option<Symbol> {
    let name = match &statement.kind {
        StatementKind::Let { name, .. }
        | StatementKind::Param { name, .. }
        | StatementKind::Drive { name, .. }
        | StatementKind::Report { name, .. } => Some(name.span),
        StatementKind::Mate { name, .. } => name.as_ref().map(|name| name.span),
        StatementKind::Declaration(declaration) => declaration.name.as_ref().map(|name| name.span),
        StatementKind::Function { name, .. } => Some(name.span),
        StatementKind::Part(part) => Some(part.name.span),
        StatementKind::Broken(broken) => Some(broken.name.as_ref()?.span),
        StatementKind::Assert { .. } | StatementKind::Constrain(_) | StatementKind::For { .. } => None,
        StatementKind::Units(_) | StatementKind::Use(_) | StatementKind::Property { .. } => return None,
    };
    let category = match keyword(statement) {
        _ if matches!(statement.kind, StatementKind::Function { .. }) => Category::Function,
        Some(Keyword::Let) => Category::Value,
        Some(Keyword::Param | Keyword::Drive) => Category::Parameter,
        Some(Keyword::Assert | Keyword::Report) => Category::Claim,
        Some(Keyword::Part) => Category::Kind,
        Some(Keyword::For) => Category::Keyword,
        _ => Category::Thing,
    };
    let name_span = name.unwrap_or(statement.header);
    let first_word = text[statement.span.start as usize..name_span.start as usize].split_whitespace().next();
    Some(Symbol {
        name: abridged(&text[name_span.range()], LONGEST_NAME),
        detail: first_word.map(str::to_owned),
        category,
        name_span,
        span: statement.span,
        children: statement.block().map_or(Vec::new(), |block| symbols(text, &block.statements)),
    })
}
