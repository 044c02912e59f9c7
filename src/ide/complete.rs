//! What could be written at the cursor.

use std::collections::BTreeMap;

use super::describe;
use super::highlight::Category;
use super::meaning::Meaning;
use super::snapshot::{ROOT, Snapshot, keyword};
use crate::sema::kinds::{self, Class, Type};
use crate::sema::{Definition, Role};
use crate::source::Span;
use crate::syntax::tree::{Keyword, Statement, StatementKind};
use crate::syntax::{KEYWORDS, TokenKind};
use crate::units::{Dim, UNITS};

pub struct Completion {
    pub label: String,
    pub category: Category,
    /// In Markdown.
    pub doc: Option<String>,
}

/// The word that is being typed, which may be empty, and what could replace it, the likeliest first.
pub fn completions(snapshot: &Snapshot, offset: u32) -> (Span, Vec<Completion>) {
    let mut next = snapshot.tokens.partition_point(|token| token.start < offset);
    let mut typed = Span::new(ROOT, offset, offset);
    if let Some(last) = next.checked_sub(1).filter(|&last| snapshot.tokens[last].end >= offset) {
        match snapshot.kind(last) {
            kind if matches!(kind, TokenKind::Word | TokenKind::Unit) || kind.is_reserved() => {
                (typed, next) = (snapshot.span(last), last);
            }
            kind if kind.is_comment() || kind == TokenKind::UnclosedString || snapshot.tokens[last].end > offset => {
                return (typed, Vec::new());
            }
            _ => {}
        }
    }
    let mut list = List { snapshot, typed, items: Vec::new() };
    match snapshot.before(next).and_then(|previous| Some((previous, list.continued(previous)?))) {
        Some((previous, statement)) => list.within(statement, previous),
        None => list.statement_starts(),
    }
    (typed, list.items)
}

struct List<'a> {
    snapshot: &'a Snapshot,
    typed: Span,
    items: Vec<Completion>,
}

impl<'a> List<'a> {
    /// The statement of the token before the cursor, unless it has ended.
    fn continued(&self, previous: usize) -> Option<&'a Statement> {
        let (span, kind) = (self.snapshot.span(previous), self.snapshot.kind(previous));
        let statement = self.snapshot.enclosing(span).pop().filter(|statement| span.end <= statement.header.end)?;
        let is_new_line =
            self.snapshot.text(Span { start: span.end, end: self.typed.start, ..span }).contains(['\n', '\r']);
        (!(is_new_line && span.end == statement.header.end && kind.ends_value())).then_some(statement)
    }

    fn add(&mut self, label: &str, meaning: Meaning) {
        let (category, doc) = (Category::of(meaning), describe::meaning(self.snapshot, meaning));
        self.items.push(Completion { label: label.to_owned(), category, doc });
    }

    fn words(&mut self, words: &[&str], category: Category) {
        self.items.extend(words.iter().map(|&word| Completion { label: word.to_owned(), category, doc: None }));
    }

    fn statement_starts(&mut self) {
        let parent = self.snapshot.parent(self.typed);
        if let Some((block, kind)) = parent.and_then(|parent| Some((parent.block()?, self.snapshot.kind_of(parent)?))) {
            let is_given = |property: &str| {
                block.statements.iter().any(|statement| {
                    matches!(&statement.kind, StatementKind::Property { name, .. } if name.text == property && name.span != self.typed)
                })
            };
            let missing: Vec<_> = kind.properties().filter(|property| !is_given(property.name)).collect();
            missing.into_iter().for_each(|property| self.add(property.name, Meaning::Property(property)));
            if kind.name == "law" {
                let segments = kinds::all().filter(|kind| kind.class == Class::Segment);
                return segments.for_each(|kind| self.add(kind.name, Meaning::Kind(kind)));
            } else if !kind.class.holds_things() || kind.class == Class::Law {
                return;
            }
        }
        self.visible(|role| role == Role::Part);
        kinds::all()
            .filter(|kind| kind.class != Class::Segment)
            .for_each(|kind| self.add(kind.name, Meaning::Kind(kind)));
        self.words(&KEYWORDS, Category::Keyword);
    }

    fn within(&mut self, statement: &Statement, previous: usize) {
        use TokenKind::*;
        let snapshot = self.snapshot;
        let is_second = snapshot.span(previous).start == statement.span.start;
        match snapshot.kind(previous) {
            Dot => self.members(previous),
            Units => self.units(|dim| dim == Dim::LENGTH),
            UnitJoiner => self.units(|_| true),
            Number => {
                self.units(|_| true);
                self.connectives(statement);
            }
            _ if snapshot.is_before_relation(previous) => {
                kinds::RELATIONS.iter().for_each(|relation| self.add(relation.name, Meaning::Relation(relation)));
            }
            Use | Because => {}
            // A new name comes next.
            Word | Let | Param | Drive | Report | For | Part if is_second => {}
            kind if kind.ends_value() => self.connectives(statement),
            _ => self.values(previous),
        }
    }

    fn units(&mut self, is_wanted: impl Fn(Dim) -> bool) {
        self.items.extend(UNITS.iter().filter(|unit| is_wanted(unit.dim)).map(|unit| Completion {
            label: unit.symbol.to_owned(),
            category: Category::Unit,
            doc: Some(describe::unit(unit)),
        }));
    }

    fn connectives(&mut self, statement: &Statement) {
        let words: &[&str] = match keyword(statement) {
            None if self.snapshot.kind_of(statement).is_some() => &["at", "near"],
            Some(Keyword::Assert) => &["where", "because", "in", "and", "or", "then", "else"],
            Some(Keyword::Report) => &["where", "in", "and", "or", "then", "else"],
            _ => &["in", "and", "or", "then", "else"],
        };
        self.words(words, Category::Keyword);
    }

    fn values(&mut self, previous: usize) {
        let snapshot = self.snapshot;
        let name = snapshot.before(previous).filter(|_| snapshot.kind(previous) == TokenKind::Colon);
        if let Some(Meaning::Property(property)) = name.and_then(|name| snapshot.meaning(name))
            && let Type::Choice(words) = property.ty
        {
            return self.words(words, Category::Constant);
        }
        self.visible(|role| !matches!(role, Role::Part | Role::Report));
        kinds::functions().for_each(|function| self.add(function.name, Meaning::Function(function)));
        kinds::CONSTANTS.iter().for_each(|constant| self.add(constant.name, Meaning::Constant(constant)));
        self.words(&["if", "not"], Category::Keyword);
    }

    fn members(&mut self, dot: usize) {
        let snapshot = self.snapshot;
        let owner = snapshot.owner(dot);
        if let Some(contents) = owner.and_then(|owner| snapshot.contents(owner)) {
            let inside = snapshot
                .definitions()
                .iter()
                .filter(|it| it.span.file == contents.file && contents.to(it.span) == contents);
            self.declared(inside.filter(|it| it.role != Role::Report && snapshot.scope(it) == Some(contents)));
        }
        let built_in = match owner.map(|owner| owner.role) {
            Some(Role::Thing(_, class)) => class.members(),
            Some(Role::Instance) => &[],
            _ => Class::Pin.members(),
        };
        self.words(built_in, Category::Property);
    }

    /// The names that can be seen from the cursor, the nearest first.
    fn visible(&mut self, is_wanted: impl Fn(Role) -> bool) {
        let (snapshot, mut by_distance) = (self.snapshot, BTreeMap::<_, Vec<_>>::new());
        let chain = snapshot.enclosing(self.typed);
        for definition in snapshot.definitions().iter().filter(|it| is_wanted(it.role)) {
            if let Some(distance) = snapshot.distance(definition, &chain) {
                by_distance.entry(distance).or_default().push(definition);
            }
        }
        self.declared(by_distance.into_values().flatten());
    }

    /// Adds the first definition of each name.
    fn declared(&mut self, definitions: impl Iterator<Item = &'a Definition>) {
        let mut seen = rustc_hash::FxHashSet::from_iter([""]);
        for definition in definitions.filter(|it| seen.insert(&it.name)) {
            self.add(&definition.name, Meaning::Declared(definition));
        }
    }
}
