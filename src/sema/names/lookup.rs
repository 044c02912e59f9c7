//! Finds what a name stands for.

use super::path::with_indices;
use super::{Entry, Indices, ScopeId, Space};
use crate::diagnostic::{Code, Diagnostic, suggest};
use crate::sema::checker::{Checker, SlotId, State, Task};
use crate::sema::kinds;
use crate::sema::values::Value;
use crate::source::Span;
use crate::syntax::KEYWORDS;
use crate::syntax::tree::{BinaryOp, ExprKind, Name, StatementKind};
use crate::units;

/// After looking at this many names, "did you mean" considers only the built-in ones.
const SEARCH_BUDGET: usize = 1_000_000;

/// Adds "did you mean", with its fix, if one of the candidates is close to the name that the error points at.
pub fn with_suggestion<'c>(error: Diagnostic, name: &str, candidates: impl IntoIterator<Item = &'c str>) -> Diagnostic {
    let span = error.span();
    match suggest(name, candidates) {
        Some(meant) => error.help(format!("did you mean `{meant}`?")).fix(format!("write `{meant}`"), span, meant),
        None => error,
    }
}

impl<'a> Checker<'a> {
    /// The scope, those around it, and then the files that its file uses.
    fn visible_scopes(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        let used = self.program.files[self.scope(scope).file].uses.iter().map(|&file| ScopeId(file));
        std::iter::successors(Some(scope), |&inner| self.scope(inner).parent).chain(used)
    }

    fn bindings(&self, scope: ScopeId, space: Space, name: &'a str) -> impl Iterator<Item = (ScopeId, Entry)> {
        self.visible_scopes(scope).filter_map(move |it| Some((it, *self.names.entries.get(&(it, space, name))?)))
    }

    pub fn find(&self, scope: ScopeId, space: Space, name: &'a str) -> Option<Entry> {
        self.bindings(scope, space, name).next().map(|(_, entry)| entry)
    }

    /// Like [`Self::find`], for a name written at `span`.
    pub fn resolve(&mut self, scope: ScopeId, space: Space, name: &'a str, span: Span) -> Option<Entry> {
        let mut bindings = self.bindings(scope, space, name);
        let (found_in, entry) = bindings.next()?;
        let is_used = self.scope(found_in).file != self.scope(scope).file;
        let rival = if is_used { bindings.next() } else { None };
        drop(bindings);
        if let Some((_, rival)) = rival {
            self.model.is_whole = false;
            let error = Diagnostic::new(Code::DuplicateName, span, format!("two used files declare `{name}`"))
                .also(self.definition_span(entry), "one is here")
                .also(self.definition_span(rival), "the other is here")
                .help("rename one of them, or declare the name in this file");
            self.error_once_per::<()>(self.definition_span(rival), error);
        }
        self.record_reference(scope, span, entry);
        Some(entry)
    }

    pub fn name_value(&mut self, name: &'a str, span: Span, scope: ScopeId) -> Option<Value> {
        if let Some((_, value)) = self.calls.local(name) {
            return Some(value.clone());
        } else if let Some(entry) = self.resolve(scope, Space::Value, name, span) {
            return self.entry_value(entry, span);
        }
        if let Some(constant) = kinds::constant(name) {
            return (constant.value)(self, span);
        }
        match self.resolve(scope, Space::Report, name, span) {
            Some(entry) => self.entry_value(entry, span),
            None => self.unknown_name(name, span, scope),
        }
    }

    fn entry_value(&mut self, entry: Entry, span: Span) -> Option<Value> {
        match entry {
            Entry::Single(slot) => self.slot_value(slot, span),
            Entry::Family(family) => Some(Value::Family(family, Indices::new())),
        }
    }

    /// A thing is not built until more than its kind and its contents are asked for.
    fn slot_value(&mut self, slot: SlotId, span: Span) -> Option<Value> {
        match self.slot(slot).statement().map(|statement| &statement.kind) {
            Some(StatementKind::Declaration(_)) => self.maker(slot).map(|_| Value::Thing(slot)),
            Some(StatementKind::Mate { .. }) => Some(Value::Thing(slot)),
            Some(StatementKind::Report { filter: Some(_), .. }) => self.error(
                Diagnostic::new(Code::WrongType, span, "a report with a `where` has no value to compute with")
                    .help("name its measure with `let`, and use that name in both places"),
            ),
            _ => self.force(slot, span),
        }
    }

    pub(super) fn unknown_name<T>(&mut self, name: &'a str, span: Span, scope: ScopeId) -> Option<T> {
        if self.lacks_import(scope) || self.is_reported(Code::UnknownName, span) {
            return None;
        }
        let mut error = Diagnostic::new(Code::UnknownName, span, format!("nothing here is named `{name}`"));
        if let Some(entry) = self.find(scope, Space::LeftBehind, name) {
            let help =
                "`use` brings in only parts, `let`s, `param`s, laws and tables: pass this to a part as an argument";
            return self.error(error.also(self.definition_span(entry), "a used file declares it").help(help));
        }
        if let Some(function) = kinds::function(name) {
            return self.error(error.help(format!("`{name}` is a function: write `{}`", function.signature)));
        } else if units::lookup(name).is_some() {
            error = error.help(format!("a unit follows a number, as in `1 {name}`"));
        } else if let Some(inner) = self.hidden_namesake(name) {
            return self.error(error.help(inner));
        }
        let declared = self.candidates(self.visible_scopes(scope).collect(), Space::Value);
        self.error(with_suggestion(error, name, declared.into_iter().chain(kinds::CONSTANTS.iter().map(|it| it.name))))
    }

    /// Advice on reaching a name that is declared in another scope.
    fn hidden_namesake(&mut self, name: &str) -> Option<String> {
        self.search(self.slots.len())?;
        let is_namesake = |&slot: &SlotId| self.slot(slot).name.is_some_and(|it| it.text == name);
        let slot = (0..self.slots.len()).map(SlotId).find(is_namesake)?;
        let scope = self.scope(self.slot(slot).scope);
        match scope.round {
            Some(_) => Some(format!("`{name}` lasts one round of its loop; only indexed names outlive it")),
            None => scope.opener.map(|_| format!("from outside, it is `{}`", self.path(slot))),
        }
    }

    fn search(&mut self, count: usize) -> Option<()> {
        self.names.searched += count;
        (self.names.searched <= SEARCH_BUDGET).then_some(())
    }

    pub fn lacks_import(&self, scope: ScopeId) -> bool {
        self.program.files[self.scope(scope).file].lacks_import
    }

    fn candidates(&mut self, scopes: Vec<ScopeId>, space: Space) -> Vec<&'a str> {
        if self.search(self.names.entries.len()).is_none() {
            return Vec::new();
        }
        self.names.entries.keys().filter(|key| key.1 == space && scopes.contains(&key.0)).map(|key| key.2).collect()
    }

    /// The functions, laws and tables that can be seen from a scope.
    pub fn callable_names(&mut self, scope: ScopeId) -> Vec<&'a str> {
        let mut names = self.candidates(self.visible_scopes(scope).collect(), Space::Value);
        let statement = |entry| if let Entry::Single(slot) = entry { self.slot(slot).statement() } else { None };
        names.retain(|name| self.find(scope, Space::Value, name).and_then(statement).is_some_and(super::is_callable));
        names
    }

    pub(super) fn unknown_kind<T>(&mut self, kind: &'a Name, scope: ScopeId) -> Option<T> {
        if self.lacks_import(scope) || self.is_reported(Code::UnknownName, kind.span) {
            return None;
        }
        let name = kind.text.as_str();
        let mut error = Diagnostic::new(Code::UnknownName, kind.span, format!("no kind or part is named `{name}`"));
        if kinds::RELATIONS.iter().any(|relation| relation.name == name) {
            let fixed = format!("mate {name}");
            return self.error(error.help(format!("write `{fixed}(…)`")).fix("add `mate`", kind.span, fixed));
        } else if matches!(name, "slider" | "slide" | "slot") {
            let help = "a pin slides on a fixed line with `constrain B.y == 0`, or on a link's `line` with `mate coincident(B, lever.slot)`";
            return self.error(error.help(help));
        } else if kinds::all().any(|other| other.property(name).is_some()) {
            error = error.help(format!("a property takes a colon: `{name}: …`"));
        }
        let parts = self.candidates(self.visible_scopes(scope).collect(), Space::Kind);
        self.error(with_suggestion(
            error,
            name,
            parts.into_iter().chain(kinds::all().map(|it| it.name)).chain(KEYWORDS),
        ))
    }

    /// What the body or instance `owner` declares under this name, if anything.
    pub fn declared_member(&mut self, owner: SlotId, member: &'a Name, from: ScopeId) -> Option<Option<Value>> {
        let inner = self.contents(owner)?;
        let entry = *self.names.entries.get(&(inner, Space::Value, member.text.as_str()))?;
        self.record_reference(from, member.span, entry);
        Some(self.entry_value(entry, member.span))
    }

    pub fn unknown_member<T>(&mut self, owner: SlotId, member: &Name, built_in: &[&'static str]) -> Option<T> {
        if self.is_reported(Code::UnknownName, member.span) {
            return None;
        }
        let message = format!("{} has nothing named `{}`", self.describe_slot(owner), member.text);
        let mut error = Diagnostic::new(Code::UnknownName, member.span, message);
        if let Some(function) = kinds::function(&member.text) {
            error = error.help(format!("`{}` is a function: write `{}`", member.text, function.signature));
        }
        let inner = self.contents(owner).into_iter().collect();
        let declared = self.candidates(inner, Space::Value);
        self.error(with_suggestion(error, &member.text, declared.into_iter().chain(built_in.iter().copied())))
    }

    /// The member of a family with these indices, or the family again if more indices are to follow.
    pub fn family_member(&mut self, family: usize, indices: Indices, is_last: bool, span: Span) -> Option<Value> {
        loop {
            let it = &mut self.names.families[family];
            if let Some(&slot) = it.members.get(&indices) {
                return self.slot_value(slot, span);
            }
            let Some(&source) = it.sources.get(it.started) else { break };
            self.proceed()?;
            self.names.families[family].started += 1;
            if matches!(self.slot(source).state, State::Pending) {
                self.force(source, span);
            }
        }
        if !is_last {
            return Some(Value::Family(family, indices));
        }
        self.proceed()?;
        self.missing_member(family, &indices, span)
    }

    fn missing_member<T>(&mut self, family: usize, indices: &[i64], span: Span) -> Option<T> {
        let (slots, it) = (&self.slots, &mut self.names.families[family]);
        it.is_damaged |= it.sources.iter().any(|source| matches!(slots[source.0].state, State::Failed));
        it.sources.retain(|source| matches!(slots[source.0].state, State::Running));
        it.started = it.sources.len();
        if it.is_damaged {
            return None;
        }
        if let Some(&unfinished) = it.sources.first() {
            self.force(unfinished, span)?;
        }
        if self.is_reported(Code::UnknownName, span) {
            return None;
        }
        let it = &self.names.families[family];
        let show = |indices: &[i64]| with_indices(&it.name.text, indices);
        let help = match (it.members.keys().min(), it.members.keys().max()) {
            (Some(first), Some(last)) if first == last => format!("there is only `{}`", show(first)),
            (Some(first), Some(last)) => format!("they run from `{}` to `{}`", show(first), show(last)),
            _ => "the loop that declares them has no rounds".to_owned(),
        };
        let error = Diagnostic::new(Code::UnknownName, span, format!("there is no `{}`", show(indices)));
        self.error(error.also(it.name.span, "declared here").help(help))
    }

    /// Where `name` is declared, if it may stand for a number. Nothing is evaluated, so this causes no cycle.
    pub fn declared_number(&self, scope: ScopeId, name: &'a str) -> Option<Span> {
        if let Some((own, value)) = self.calls.local(name) {
            return matches!(value, Value::Number(_)).then_some(own.span);
        }
        let first = self.find(scope, Space::Value, name)?;
        let mut entry = first;
        for _ in 0..8 {
            let Entry::Single(slot) = entry else { return None };
            let slot = self.slot(slot);
            let (value, scope) = match (slot.task, slot.statement().map(|statement| &statement.kind)) {
                (Task::Argument(value, scope), _) => (value, scope),
                (_, Some(StatementKind::Let { value, .. } | StatementKind::Param { value, .. })) => (value, slot.scope),
                (_, Some(StatementKind::Drive { .. })) => break,
                _ if matches!(slot.state, State::Done(Value::Number(_))) => break,
                _ => return None,
            };
            match &value.kind {
                ExprKind::Name(other) if other != "pi" => entry = self.find(scope, Space::Value, other)?,
                ExprKind::Tuple(_) | ExprKind::List(_) | ExprKind::Generated { .. } | ExprKind::String(_) => {
                    return None;
                }
                ExprKind::Binary { op, .. } if !yields_number(*op) => return None,
                _ => break,
            }
        }
        Some(self.definition_span(first))
    }
}

fn yields_number(op: BinaryOp) -> bool {
    use BinaryOp::{Add, Divide, Multiply, PlusMinus, Power, Subtract};
    matches!(op, Add | Subtract | Multiply | Divide | Power | PlusMinus)
}
