//! Scopes, and the names that statements declare in them.

mod expand;
mod lookup;
mod path;
mod skim;

pub use expand::Maker;
pub use lookup::with_suggestion;

use std::cell::OnceCell;
use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::checker::{Checker, Slot, SlotId, State, Task};
use super::index::Reference;
use super::kinds::{self, Class};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::tree::{Block, IndexedName, Keyword, Name, Statement, StatementKind};

/// The scopes of files come first, in the order of the program's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScopeId(pub usize);

impl ScopeId {
    pub const ROOT: Self = Self(0);
}

#[derive(Clone)]
pub struct Scope {
    /// Where names are looked for next.
    pub parent: Option<ScopeId>,
    /// Where its indexed names go: itself, unless it is a round of a loop.
    pub home: ScopeId,
    /// The body, instance or loop that opened it.
    pub opener: Option<SlotId>,
    /// The body or link that its things are fixed in.
    pub holder: Option<SlotId>,
    /// The placement of the nearest part around it that has one.
    pub placed: Option<SlotId>,
    pub file: usize,
    pub slots: Range<usize>,
    /// For a round: the loop's variable if that is a whole number, or else the round's number.
    pub round: Option<i64>,
    /// How many instances enclose it.
    pub depth: u16,
    /// Whether other scopes may share its source.
    pub repeats: bool,
    /// Whether it is only there to resolve names, and nothing in it is evaluated.
    pub is_phantom: bool,
    /// The path of its opener, once that has been spelled out.
    prefix: OnceCell<Rc<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Value,
    Kind,
    Report,
    /// What a used file declares and `use` leaves behind.
    LeftBehind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    Single(SlotId),
    /// Indexes [`Names::families`].
    Family(usize),
}

pub type Indices = SmallVec<[i64; 2]>;

/// All the names of a scope that differ only in their indices.
pub struct Family<'a> {
    /// Where it is first declared.
    pub name: &'a Name,
    members: FxHashMap<Indices, SlotId>,
    /// The loops and indices that add members. Those before `started` have been asked to.
    sources: Vec<SlotId>,
    started: usize,
    /// Whether a mistake may have cost it a member.
    is_damaged: bool,
}

#[derive(Default)]
pub struct Names<'a> {
    pub scopes: Vec<Scope>,
    entries: FxHashMap<(ScopeId, Space, &'a str), Entry>,
    pub families: Vec<Family<'a>>,
    /// The references recorded so far in scopes that repeat.
    recorded: FxHashSet<Span>,
    /// The blocks and branches whose names have been resolved.
    visited: FxHashSet<Span>,
    /// How many names "did you mean" has looked at.
    searched: usize,
}

/// What a statement declares.
struct Declared<'a> {
    name: &'a Name,
    space: Space,
    is_indexed: bool,
}

fn indexed_name(statement: &Statement) -> Option<&IndexedName> {
    use StatementKind::{Declaration, Drive, Let, Mate, Param, Report};
    match &statement.kind {
        Let { name, .. } | Param { name, .. } | Drive { name, .. } | Report { name, .. } => Some(name),
        Mate { name, .. } => name.as_ref(),
        Declaration(declaration) => declaration.name.as_ref(),
        _ => None,
    }
}

fn declared(statement: &Statement, is_imported: bool) -> Option<Declared<'_>> {
    let (name, is_indexed) = match &statement.kind {
        StatementKind::Part(part) => (&part.name, false),
        StatementKind::Function { name, .. } => (name, false),
        StatementKind::Broken(broken) if broken.keyword != Some(Keyword::For) => {
            (broken.name.as_ref()?, broken.indexed)
        }
        _ => indexed_name(statement).map(|name| (&name.base, !name.indices.is_empty()))?,
    };
    let space = match &statement.kind {
        StatementKind::Part(_) => Space::Kind,
        StatementKind::Report { .. } => Space::Report,
        StatementKind::Broken(broken) if broken.keyword == Some(Keyword::Part) => Space::Kind,
        StatementKind::Broken(broken) if broken.keyword == Some(Keyword::Report) => Space::Report,
        StatementKind::Let { .. } | StatementKind::Param { .. } | StatementKind::Broken(_) => Space::Value,
        _ if is_imported && !is_callable(statement) => Space::LeftBehind,
        _ => Space::Value,
    };
    Some(Declared { name, space, is_indexed })
}

/// Whether a statement defines a function, a law or a table.
pub fn is_callable(statement: &Statement) -> bool {
    match &statement.kind {
        StatementKind::Declaration(it) => kinds::kind(&it.kind.text).is_some_and(|kind| kind.class == Class::Law),
        other => matches!(other, StatementKind::Function { .. }),
    }
}

fn loop_block(statement: &Statement) -> Option<&Block> {
    match &statement.kind {
        StatementKind::For { block, .. } => Some(block),
        StatementKind::Broken(broken) if broken.keyword == Some(Keyword::For) => broken.block.as_ref(),
        _ => None,
    }
}

impl<'a> Checker<'a> {
    pub fn scope(&self, id: ScopeId) -> &Scope {
        &self.names.scopes[id.0]
    }

    pub fn open_files(&mut self) {
        self.names.entries.reserve(self.slots.capacity());
        for (index, file) in self.program.files.iter().enumerate() {
            let scope = ScopeId(index);
            self.names.scopes.push(Scope {
                parent: None,
                home: scope,
                opener: None,
                holder: None,
                placed: None,
                file: index,
                slots: self.slots.len()..self.slots.len(),
                round: None,
                depth: 0,
                repeats: false,
                is_phantom: false,
                prefix: OnceCell::new(),
            });
            self.declare_all(scope, &file.tree.statements, false);
        }
    }

    /// Opens an empty scope inside `parent`. Its slots must be added before any other scope's.
    fn open_scope(&mut self, parent: ScopeId, opener: Option<SlotId>, adjust: impl FnOnce(&mut Scope)) -> ScopeId {
        let id = ScopeId(self.names.scopes.len());
        let slots = self.slots.len()..self.slots.len();
        let mut scope = Scope {
            parent: Some(parent),
            home: id,
            opener,
            slots,
            round: None,
            prefix: OnceCell::new(),
            ..self.scope(parent).clone()
        };
        adjust(&mut scope);
        self.names.scopes.push(scope);
        id
    }

    fn add_slot(&mut self, slot: Slot<'a>) -> SlotId {
        self.names.scopes[slot.scope.0].slots.end += 1;
        self.slots.push(slot);
        SlotId(self.slots.len() - 1)
    }

    /// Whether the scope is the top level of a used file, or a loop there.
    pub fn is_imported(&self, scope: ScopeId) -> bool {
        (1..self.program.files.len()).contains(&self.scope(scope).home.0)
    }

    /// Gives each statement a slot. Nothing is evaluated.
    fn declare_all(&mut self, scope: ScopeId, statements: &'a [Statement], takes_properties: bool) {
        let is_file = self.scope(scope).parent.is_none();
        for statement in statements {
            let misplaced = match &statement.kind {
                StatementKind::Units(_) | StatementKind::Use(_) if is_file => continue,
                StatementKind::Property { .. } if takes_properties => continue,
                StatementKind::Units(_) | StatementKind::Use(_) => {
                    Diagnostic::new(Code::Syntax, statement.span, "`units` and `use` belong at the top level of a file")
                }
                StatementKind::Property { name, .. } => Diagnostic::new(
                    Code::UnknownProperty,
                    name.span,
                    format!("`{}` is a property of nothing", name.text),
                )
                .help(format!("put it between a thing's braces, or name a value with `let {} = …`", name.text)),
                _ => {
                    self.declare(scope, statement);
                    continue;
                }
            };
            self.model.is_whole = false;
            self.error::<()>(misplaced);
        }
    }

    fn declare(&mut self, scope: ScopeId, statement: &'a Statement) {
        let declared = declared(statement, self.is_imported(scope));
        let name = declared.as_ref().map(|declared| declared.name);
        let slot = self.add_slot(Slot::new(Task::Statement(statement), scope, name, State::Pending));
        if let Some(block) = loop_block(statement) {
            self.declare_families(scope, block, slot);
        }
        match declared {
            Some(declared) if declared.is_indexed => {
                let indexer = self.add_slot(Slot::new(Task::Indices(slot), scope, name, State::Pending));
                self.slot_mut(slot).indexer = Some(indexer);
                self.add_source(scope, &declared, indexer);
            }
            Some(declared) => _ = self.define(scope, declared.space, declared.name, Entry::Single(slot)),
            None => {}
        }
    }

    /// Notes that the loop `source` declares the indexed names in `block`.
    fn declare_families(&mut self, scope: ScopeId, block: &'a Block, source: SlotId) {
        self.spend(block.statements.len(), block.span);
        for statement in &block.statements {
            if let Some(inner) = loop_block(statement) {
                self.declare_families(scope, inner, source);
            } else if let Some(declared) = declared(statement, self.is_imported(scope)).filter(|it| it.is_indexed) {
                self.add_source(scope, &declared, source);
            }
        }
    }

    fn add_source(&mut self, scope: ScopeId, declared: &Declared<'a>, source: SlotId) {
        let (name, home) = (declared.name, self.scope(scope).home);
        let fresh = Entry::Family(self.names.families.len());
        let known = self.define(home, declared.space, name, fresh);
        if known == fresh {
            let family =
                Family { name, members: FxHashMap::default(), sources: Vec::new(), started: 0, is_damaged: false };
            self.names.families.push(family);
        }
        let Entry::Family(family) = known else { return };
        if self.names.families[family].name.span != name.span {
            self.record_reference(scope, name.span, known);
        }
        if !self.scope(scope).is_phantom {
            self.names.families[family].sources.push(source);
        }
    }

    /// Binds a name unless it is taken, and returns what it is bound to.
    fn define(&mut self, scope: ScopeId, space: Space, name: &'a Name, entry: Entry) -> Entry {
        let known = match self.names.entries.entry((scope, space, &name.text)) {
            Vacant(vacant) => return *vacant.insert(entry),
            Occupied(occupied) => *occupied.get(),
        };
        let is_broken = |entry| match entry {
            Entry::Single(slot) => {
                self.slot(slot).statement().is_some_and(|it| matches!(it.kind, StatementKind::Broken(_)))
            }
            Entry::Family(_) => false,
        };
        let is_one_family = matches!((known, entry), (Entry::Family(_), Entry::Family(_)));
        if !is_one_family && !is_broken(known) && !is_broken(entry) {
            self.duplicate::<()>(space, &name.text, name.span, self.definition_span(known));
        }
        known
    }

    fn duplicate<T>(&mut self, space: Space, name: &str, span: Span, first: Span) -> Option<T> {
        self.model.is_whole &= space == Space::Report;
        let error = Diagnostic::new(Code::DuplicateName, span, format!("`{name}` is declared twice"));
        self.error(if first == span {
            error.label("in two rounds of a loop").help("index the name by the variable of every loop around it")
        } else {
            error.label("declared again here").also(first, "first declared here").help("rename one of them")
        })
    }

    fn definition_span(&self, entry: Entry) -> Span {
        match entry {
            Entry::Single(slot) => self.slot(slot).span(),
            Entry::Family(family) => self.names.families[family].name.span,
        }
    }

    fn record_reference(&mut self, scope: ScopeId, span: Span, entry: Entry) {
        self.refer(scope, span, self.definition_span(entry));
    }

    fn refer(&mut self, scope: ScopeId, span: Span, definition: Span) {
        if !self.scope(scope).repeats && !self.calls.is_inside() || self.names.recorded.insert(span) {
            self.references.push(Reference { span, definition });
        }
    }

    /// Evaluates the indices in the name of `slot`, and enters it in its family.
    pub fn work_out_indices(&mut self, slot: SlotId) -> Option<()> {
        let (statement, scope) = (self.slot(slot).statement()?, self.slot(slot).scope);
        let name = indexed_name(statement)?;
        let items = self.eval_all(&name.indices, scope)?;
        let indices: Indices = items.iter().map(|item| self.whole(item, "an index")).collect::<Option<_>>()?;
        self.slot_mut(slot).indices = indices.clone();
        let space = declared(statement, self.is_imported(scope))?.space;
        let key = (self.scope(scope).home, space, name.base.text.as_str());
        let Entry::Family(family) = *self.names.entries.get(&key)? else { return None };
        let first = *self.names.families[family].members.entry(indices).or_insert(slot);
        if first != slot {
            let shown = path::with_indices(&name.base.text, &self.slot(slot).indices);
            self.duplicate::<()>(space, &shown, name.base.span, self.slot(first).span());
        }
        Some(())
    }
}
