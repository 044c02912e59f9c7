//! What an editor needs to know about the names in a program.

use rustc_hash::FxHashSet;

use super::build::Thing;
use super::checker::{Checker, Slot, SlotId, State, Task};
use super::facts::Varies;
use super::kinds::{self, Class};
use super::names::{Maker, is_callable};
use super::values::{DIGITS, Item, Number, Value};
use crate::diagnostic::{Code, Diagnostic, counted};
use crate::model::{ConstraintKind, LengthUnit};
use crate::source::Span;
use crate::syntax::tree::{Keyword, Name, StatementKind};
use crate::units::Dim;

#[derive(Clone, Debug, Default)]
pub struct Index {
    /// In source order. What a loop or a part makes many times stands once, with its first value.
    pub definitions: Vec<Definition>,
    /// In source order. All uses and later declarations of an indexed name refer to its first declaration.
    pub references: Vec<Reference>,
}

/// A name that is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    pub span: Span,
    /// The [`Definition::span`] of what it names.
    pub definition: Span,
}

/// A name that is declared.
#[derive(Clone, Debug)]
pub struct Definition {
    /// Without indices.
    pub name: String,
    pub span: Span,
    /// The whole statement, or just the name of a loop's variable or a part's parameter.
    pub extent: Span,
    pub role: Role,
    pub doc: Option<String>,
    detail: Detail,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// With the name of its built-in kind, which is `mate` for a mate.
    Thing(&'static str, Class),
    /// What a part makes, or a declaration of no known kind.
    Instance,
    Part,
    /// A part's parameter or a loop's variable.
    Variable,
    Let,
    Function,
    Param,
    Drive,
    Report,
}

/// Numbers are worded only when asked for, as most never are.
#[derive(Clone, Debug)]
enum Detail {
    None,
    Quantity(f64, Dim),
    Text(String),
}

impl Index {
    pub fn definition(&self, span: Span) -> Option<&Definition> {
        self.definitions.binary_search_by_key(&span, |definition| definition.span).ok().map(|it| &self.definitions[it])
    }
}

impl Definition {
    /// One line on its value, or on what a mate does. Lengths are in `unit`.
    pub fn hover(&self, unit: &LengthUnit) -> Option<String> {
        match &self.detail {
            Detail::None => None,
            Detail::Quantity(value, dim) => Some(unit.show(*value, *dim, DIGITS)),
            Detail::Text(text) => Some(text.clone()),
        }
    }
}

impl Checker<'_> {
    /// The first slot of each name that is declared, and of each mate, among the wanted ones.
    fn defining_slots(&self, is_wanted: impl Fn(&Slot) -> bool) -> Vec<SlotId> {
        let mut seen = FxHashSet::default();
        let defines = |&id: &SlotId| {
            let slot = self.slot(id);
            let is_mate = || matches!(slot.statement().map(|it| &it.kind), Some(StatementKind::Mate { .. }));
            is_wanted(slot)
                && (slot.name.is_some() || is_mate())
                && !matches!(slot.task, Task::Indices(_))
                && (!self.scope(slot.scope).repeats || seen.insert(slot.span()))
        };
        (0..self.slots.len()).map(SlotId).filter(defines).collect()
    }

    pub fn take_index(&mut self) -> Index {
        let mut definitions: Vec<_> = self.defining_slots(|_| true).into_iter().map(|id| self.definition(id)).collect();
        definitions.sort_by_key(|definition| definition.span);
        let mut references = std::mem::take(&mut self.references);
        references.sort_by_key(|reference| reference.span);
        references.dedup_by_key(|reference| reference.span);
        Index { definitions, references }
    }

    /// A mate without a name stands under its keyword, with an empty name.
    fn definition(&mut self, id: SlotId) -> Definition {
        let (role, detail) = (self.role(id), self.detail(id));
        let (slot, statement) = (self.slot(id), self.slot(id).statement());
        let keyword = Span { end: slot.span().start + "mate".len() as u32, ..slot.span() };
        let (name, span) = slot.name.map_or((String::new(), keyword), |name| (name.text.to_string(), name.span));
        let (extent, doc) =
            statement.map_or((span, None), |statement| (statement.span, statement.doc.as_deref().map(str::to_owned)));
        Definition { name, span, extent, role, doc, detail }
    }

    fn role(&self, id: SlotId) -> Role {
        let slot = self.slot(id);
        let Some(statement) = slot.statement() else { return Role::Variable };
        let keyword = match &statement.kind {
            StatementKind::Let { .. } => Keyword::Let,
            StatementKind::Function { .. } => return Role::Function,
            StatementKind::Param { .. } => Keyword::Param,
            StatementKind::Drive { .. } => Keyword::Drive,
            StatementKind::Report { .. } => Keyword::Report,
            StatementKind::Mate { .. } => Keyword::Mate,
            StatementKind::Part(_) => Keyword::Part,
            StatementKind::Broken(broken) => match broken.keyword {
                Some(keyword) => keyword,
                None => return Role::Instance,
            },
            StatementKind::Declaration(declaration) if !matches!(slot.maker, Some(Maker::Part(..))) => {
                let kind = kinds::kind(&declaration.kind.text);
                return kind.map_or(Role::Instance, |kind| Role::Thing(kind.name, kind.class));
            }
            _ => return Role::Instance,
        };
        match keyword {
            Keyword::Param => Role::Param,
            Keyword::Drive => Role::Drive,
            Keyword::Report => Role::Report,
            Keyword::Part => Role::Part,
            Keyword::Mate => Role::Thing("mate", Class::Mate),
            _ => Role::Let,
        }
    }

    fn detail(&mut self, id: SlotId) -> Detail {
        let State::Done(value) = self.slot(id).state.clone() else { return Detail::None };
        match (&value, self.slot(id).thing) {
            (_, Thing::Constraint(index)) => {
                let constraint = &self.model.constraints[index];
                let ConstraintKind::Mate { type_name, .. } = &constraint.kind else { return Detail::None };
                let count = constraint.equations.len();
                Detail::Text(format!("{type_name}: removes {}", counted(count, "freedom")))
            }
            (_, thing @ Thing::Body(_)) => self
                .size_named(thing, "length")
                .map_or(Detail::None, |it| Detail::Quantity(self.drawn(it), Dim::LENGTH)),
            (_, Thing::Law(law)) => Detail::Text(self.describe_law(law)),
            (Value::Thing(own) | Value::Function(own), _) if *own == id => Detail::None,
            (Value::Number(number), _) => match self.graph.value(number.expr) {
                Some(value) => Detail::Quantity(value, number.dim),
                None => Detail::Text(self.word_number(*number)),
            },
            (Value::Range(range), _) => {
                Detail::Text(format!("{} .. {}", self.word_number(range.low), self.word_number(range.high)))
            }
            (Value::Tuple(tuple), _) if tuple.items.len() <= 3 => {
                let word = |item: &Item| match item.value {
                    Value::Number(number) => self.word_number(number),
                    _ => "…".to_owned(),
                };
                Detail::Text(format!("({})", tuple.items.iter().map(word).collect::<Vec<_>>().join(", ")))
            }
            (Value::Truth(condition), _) if self.decide(condition).is_some() => {
                Detail::Text((self.decide(condition) == Some(true)).to_string())
            }
            _ => Detail::Text(self.describe(&value)),
        }
    }

    fn word_number(&mut self, Number { expr, dim, .. }: Number) -> String {
        let drawn = self.drawn(expr);
        match self.varies(expr) {
            Varies::Never => self.show(drawn, dim),
            Varies::ByBuild => format!("{} (nominal)", self.show(drawn, dim)),
            _ if drawn.is_nan() => dim.describe(),
            _ => format!("{} (as drawn)", self.show(drawn, dim)),
        }
    }

    /// Warns of values and pins that the checked file never names. After an error, a use may have gone unseen.
    pub fn warn_of_unused(&mut self) {
        if self.diagnostics.iter().any(Diagnostic::is_error) || !self.params.bad_overrides.is_empty() {
            return;
        }
        let root = &self.program.files[0];
        // A file that builds and claims nothing is there to be used by others.
        let is_library = root.tree.statements.iter().all(|statement| {
            use StatementKind::{For, Let, Param, Part, Units, Use};
            matches!(statement.kind, Units(_) | Use(_) | Let { .. } | Param { .. } | Part(_) | For { .. })
                || is_callable(statement)
        });
        if is_library {
            return;
        }
        // The places where a used name is declared, or an indexed one is declared again, by their first bytes.
        let mut is_used = vec![false; self.sources.file(root.id).text().len()];
        let named = self.references.iter().flat_map(|reference| [reference.definition, reference.span]);
        for span in named.chain(self.names.families.iter().map(|family| family.name.span)) {
            if span.file == root.id {
                is_used[span.start as usize] = true;
            }
        }
        let is_unused = |slot: &Slot| {
            let is_unnamed = |name: &Name| name.span.file == root.id && !is_used[name.span.start as usize];
            matches!(slot.thing, Thing::Pin(_) | Thing::Law(_) | Thing::Other) && slot.name.is_some_and(is_unnamed)
        };
        for id in self.defining_slots(is_unused) {
            let Some(Name { text: name, span }) = self.slot(id).name.filter(|it| !it.text.starts_with('_')) else {
                continue;
            };
            let noun = match self.role(id) {
                Role::Let => "value",
                Role::Function => "function",
                Role::Thing(kind, Class::Law) => kind,
                Role::Param => "param",
                Role::Thing(_, Class::Pin) => "pin",
                _ => continue,
            };
            let warning = Diagnostic::new(Code::Unused, *span, format!("the {noun} `{name}` is never used"))
                .help(format!("remove it, or name it `_{name}` to keep it"))
                .fix(format!("rename it `_{name}`"), *span, format!("_{name}"));
            self.diagnostics.push(warning);
        }
    }
}
