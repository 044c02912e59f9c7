//! What a word stands for. The checker's index tells for most; in a broken statement, its place does.

use super::snapshot::{Snapshot, keyword};
use crate::sema::kinds::{self, Class, Constant, Function, Kind, Property, Relation};
use crate::sema::{Definition, Role};
use crate::source::Span;
use crate::syntax::TokenKind;
use crate::syntax::tree::{Keyword, Statement, StatementKind};

/// Bounds the recursion through `a.b.c`.
const LONGEST_PATH: usize = 16;

#[derive(Clone, Copy)]
pub enum Meaning<'a> {
    Declared(&'a Definition),
    Kind(&'static Kind),
    Property(&'static Property),
    Function(&'static Function),
    Relation(&'static Relation),
    Constant(&'static Constant),
    /// A member that no one declared, such as the `x` of `P.x`.
    Member,
}

impl Snapshot {
    pub(super) fn meaning(&self, token: usize) -> Option<Meaning<'_>> {
        self.meaning_within(token, LONGEST_PATH)
    }

    /// The declaration that the word names, or is.
    pub(super) fn declared(&self, token: usize) -> Option<&Definition> {
        match self.meaning(token)? {
            Meaning::Declared(definition) => Some(definition),
            _ => None,
        }
    }

    fn meaning_within(&self, token: usize, steps: usize) -> Option<Meaning<'_>> {
        if self.kind(token) != TokenKind::Word {
            return None;
        }
        let (span, index) = (self.span(token), &self.program.index);
        let reference = index.references.binary_search_by_key(&span, |reference| reference.span);
        let target = reference.map_or(span, |place| index.references[place].definition);
        index.definition(target).map(Meaning::Declared).or_else(|| self.meaning_by_place(token, steps))
    }

    fn meaning_by_place(&self, token: usize, steps: usize) -> Option<Meaning<'_>> {
        let span = self.span(token);
        let (word, statement) = (self.text(span), *self.enclosing(span).last()?);
        if statement.span.start == span.start {
            let property = self.parent(span).and_then(|parent| self.kind_of(parent)?.property(word));
            let kind = self.find(word, span, true).map(Meaning::Declared).or(kinds::kind(word).map(Meaning::Kind));
            let property = property.map(Meaning::Property);
            return if self.kind(token + 1) == TokenKind::Colon { property } else { kind.or(property) };
        }
        let previous = self.before(token)?;
        let follows_first = self.tokens[previous].start == statement.span.start;
        if self.kind(previous) == TokenKind::Dot {
            let owner = self.owner_within(previous, steps).and_then(|owner| self.contents(owner));
            let member = self.named(word).find(|member| owner.is_some() && self.scope(member) == owner);
            Some(member.map_or(Meaning::Member, Meaning::Declared))
        } else if follows_first
            && !matches!(keyword(statement), Some(Keyword::Assert | Keyword::Constrain | Keyword::Mate))
        {
            None
        } else if self.kind(token + 1) == TokenKind::OpenParen {
            let relation = kinds::RELATIONS.iter().find(|it| it.name == word && self.is_before_relation(previous));
            let own = self
                .find(word, span, false)
                .filter(|it| matches!(it.role, Role::Function | Role::Thing(_, Class::Law)));
            relation
                .map(Meaning::Relation)
                .or(own.map(Meaning::Declared))
                .or(kinds::function(word).map(Meaning::Function))
        } else {
            self.find(word, span, false).map(Meaning::Declared).or(kinds::constant(word).map(Meaning::Constant))
        }
    }

    /// Whether a mate's relation comes after this token.
    pub(super) fn is_before_relation(&self, token: usize) -> bool {
        let is_mate = self.enclosing(self.span(token)).last().is_some_and(|it| keyword(it) == Some(Keyword::Mate));
        is_mate && matches!(self.kind(token), TokenKind::Mate | TokenKind::Equals)
    }

    /// The nearest part, or else value, of this name that can be seen from `place`.
    fn find(&self, name: &str, place: Span, is_part: bool) -> Option<&Definition> {
        let chain = self.enclosing(place);
        let candidates = self.named(name).filter(|it| it.role != Role::Report && (it.role == Role::Part) == is_part);
        candidates.filter_map(|it| Some((self.distance(it, &chain)?, it))).min_by_key(|(far, _)| *far).map(|(_, it)| it)
    }

    /// The word before the `.` at `dot`, passing over indices.
    pub(super) fn word_before_dot(&self, dot: usize) -> Option<usize> {
        let mut depth = 0usize;
        let is_outside = |token: &usize| {
            depth += usize::from(self.kind(*token) == TokenKind::CloseBracket);
            let is_outside = depth == 0;
            depth = depth.saturating_sub((self.kind(*token) == TokenKind::OpenBracket).into());
            is_outside
        };
        (0..dot).rev().find(is_outside).filter(|&token| self.kind(token) == TokenKind::Word)
    }

    /// What stands before the `.` at `dot`.
    pub(super) fn owner(&self, dot: usize) -> Option<&Definition> {
        self.owner_within(dot, LONGEST_PATH)
    }

    fn owner_within(&self, dot: usize, steps: usize) -> Option<&Definition> {
        match self.meaning_within(self.word_before_dot(dot)?, steps.checked_sub(1)?)? {
            Meaning::Declared(definition) => Some(definition),
            _ => None,
        }
    }

    /// The scope that holds a thing's members: its own statement, or that of the part that makes it.
    pub(super) fn contents(&self, owner: &Definition) -> Option<Span> {
        match (owner.role, &self.enclosing(owner.span).last()?.kind) {
            (Role::Instance, StatementKind::Declaration(declaration)) => {
                let index = &self.program.index;
                let place = index.references.binary_search_by_key(&declaration.kind.span, |it| it.span).ok()?;
                Some(index.definition(index.references[place].definition)?.extent)
            }
            _ => Some(owner.extent),
        }
    }

    /// The built-in kind that a statement declares.
    pub(super) fn kind_of(&self, statement: &Statement) -> Option<&'static Kind> {
        let name = match &statement.kind {
            _ if keyword(statement) == Some(Keyword::Mate) => return Some(&kinds::MATE),
            _ if keyword(statement) == Some(Keyword::Param) => return statement.block().map(|_| &kinds::PARAM),
            StatementKind::Declaration(declaration) => &declaration.kind,
            StatementKind::Broken(broken) => broken.kind.as_ref()?,
            _ => return None,
        };
        if self.find(&name.text, name.span, true).is_some() { Some(&kinds::PLACEMENT) } else { kinds::kind(&name.text) }
    }
}
