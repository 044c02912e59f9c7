//! What each token is, for colouring.

use super::meaning::Meaning;
use super::snapshot::Snapshot;
use crate::sema::Role;
use crate::sema::kinds::Class;
use crate::source::Span;
use crate::syntax::TokenKind;

/// The sorts of thing that an editor tells apart, by colour or by icon.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Keyword,
    Comment,
    String,
    Number,
    Unit,
    /// Built in, or a part.
    Kind,
    Property,
    Function,
    Constant,
    Thing,
    Value,
    /// A `param`, a drive, or what a part or a loop is given.
    Parameter,
    Claim,
}

impl Category {
    pub(super) fn of(meaning: Meaning) -> Category {
        match meaning {
            Meaning::Declared(definition) => match definition.role {
                Role::Function | Role::Thing(_, Class::Law) => Category::Function,
                Role::Thing(..) | Role::Instance => Category::Thing,
                Role::Part => Category::Kind,
                Role::Variable | Role::Param | Role::Drive => Category::Parameter,
                Role::Let => Category::Value,
                Role::Report => Category::Claim,
            },
            Meaning::Kind(_) => Category::Kind,
            Meaning::Property(_) | Meaning::Member => Category::Property,
            Meaning::Function(_) | Meaning::Relation(_) => Category::Function,
            Meaning::Constant(_) => Category::Constant,
        }
    }
}

pub struct Highlight {
    /// Only a comment's may cover several lines.
    pub span: Span,
    pub category: Category,
    pub is_declaration: bool,
}

/// In source order.
pub fn highlights(snapshot: &Snapshot) -> impl Iterator<Item = Highlight> {
    (0..snapshot.tokens.len()).filter_map(|token| {
        let category = match snapshot.kind(token) {
            TokenKind::Word => Category::of(snapshot.meaning(token)?),
            TokenKind::Number => Category::Number,
            TokenKind::Unit | TokenKind::UnitJoiner | TokenKind::UnitExponent => Category::Unit,
            TokenKind::String | TokenKind::UnclosedString | TokenKind::MisquotedString => Category::String,
            kind if kind.is_reserved() => Category::Keyword,
            kind if kind.is_comment() => Category::Comment,
            _ => return None,
        };
        let span = snapshot.span(token);
        let is_declaration = category != Category::Keyword && snapshot.program.index.definition(span).is_some();
        Some(Highlight { span, category, is_declaration })
    })
}
