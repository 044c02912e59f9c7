//! Opens the scopes of loops, instances of parts, and bodies.

use super::{Entry, ScopeId, Space, with_suggestion};
use crate::diagnostic::{Code, Diagnostic};
use crate::sema::build::is_placing;
use crate::sema::checker::{Checker, Slot, SlotId, State, Task};
use crate::sema::kinds::{self, Kind};
use crate::sema::limits;
use crate::sema::values::{Item, Value};
use crate::source::Span;
use crate::syntax::tree::{self, Block, Declaration, Name, Part, StatementKind};

/// What the first word of a declaration stands for.
#[derive(Clone, Copy)]
pub enum Maker<'a> {
    BuiltIn(&'static Kind),
    /// With the scope that defines it.
    Part(&'a Part, ScopeId),
}

impl<'a> Checker<'a> {
    fn declaration_of(&self, slot: SlotId) -> Option<&'a Declaration> {
        if let StatementKind::Declaration(it) = &self.slot(slot).statement()?.kind { Some(it) } else { None }
    }

    pub fn maker(&mut self, slot: SlotId) -> Option<Maker<'a>> {
        if self.slot(slot).maker.is_none() {
            let (kind, scope) = (&self.declaration_of(slot)?.kind, self.slot(slot).scope);
            self.slot_mut(slot).maker = self.resolve_kind(kind, scope);
        }
        self.slot(slot).maker
    }

    pub(super) fn resolve_kind(&mut self, kind: &'a Name, scope: ScopeId) -> Option<Maker<'a>> {
        if let Some(Entry::Single(slot)) = self.resolve(scope, Space::Kind, &kind.text, kind.span) {
            let StatementKind::Part(part) = &self.slot(slot).statement()?.kind else { return None };
            return Some(Maker::Part(part, self.slot(slot).scope));
        }
        kinds::kind(&kind.text).map(Maker::BuiltIn).or_else(|| self.unknown_kind(kind, scope))
    }

    /// The scope inside a body or an instance, which is opened when first asked for. A body may have none.
    pub fn contents(&mut self, slot: SlotId) -> Option<ScopeId> {
        if self.slot(slot).inner.is_empty() {
            self.proceed()?;
            let declaration = self.declaration_of(slot)?;
            let scope = match self.maker(slot)? {
                Maker::Part(part, defined_in) => self.open_instance(slot, declaration, part, defined_in)?,
                Maker::BuiltIn(kind) => {
                    self.open_body(slot, declaration.block.as_ref().filter(|_| kind.class.holds_things())?)?
                }
            };
            self.slot_mut(slot).inner = scope.0..scope.0 + 1;
        }
        Some(ScopeId(self.slot(slot).inner.start))
    }

    fn open_body(&mut self, slot: SlotId, block: &'a Block) -> Option<ScopeId> {
        let outer = self.slot(slot).scope;
        if self.scope(outer).repeats {
            self.take_room(0.25, block, block.span)?;
        }
        block.statements.iter().find(|statement| !matches!(statement.kind, StatementKind::Property { .. }))?;
        let holder = Some(slot).filter(|_| !matches!(self.class(slot), kinds::Class::Study | kinds::Class::Law));
        let scope = self.open_scope(outer, Some(slot), |scope| (scope.holder, scope.depth) = (holder, scope.depth + 1));
        self.declare_all(scope, &block.statements, true);
        Some(scope)
    }

    /// Accounts for so many copies of a block.
    fn take_room(&mut self, copies: f64, block: &Block, span: Span) -> Option<()> {
        let needed = copies * (1 + block.statements.len()) as f64;
        if needed <= self.room_left as f64 {
            self.room_left -= needed as usize;
            return self.spend(copies as usize * block.span.range().len() / limits::BYTES_PER_STEP, span);
        }
        self.give_up(span, format!("loops and parts expand to over {} statements", limits::EXPANSION))
    }

    fn open_instance(
        &mut self,
        slot: SlotId,
        declaration: &'a Declaration,
        part: &'a Part,
        defined_in: ScopeId,
    ) -> Option<ScopeId> {
        let site = self.scope(self.slot(slot).scope).clone();
        if site.depth >= limits::PART_DEPTH {
            let message =
                format!("parts nest over {} deep; does `{}` make itself?", limits::PART_DEPTH, part.name.text);
            return self.give_up(declaration.kind.span, message);
        }
        self.take_room(1.0, &part.block, declaration.kind.span)?;
        self.spend(4 * part.parameters.len(), declaration.kind.span)?;
        self.names.visited.insert(part.block.span);
        let mut properties = declaration.block.iter().flat_map(|block| &block.statements);
        let placement = (declaration.placement.is_some() || properties.any(|it| is_placing(it, part))).then(|| {
            let own =
                Slot::new(Task::Placement(slot, (declaration, part)), self.slot(slot).scope, None, State::Pending);
            self.slots.push(own);
            SlotId(self.slots.len() - 1)
        });
        let scope = self.open_scope(defined_in, Some(slot), |scope| {
            (scope.holder, scope.placed) = (placement.or(site.holder), placement.or(site.placed));
            (scope.depth, scope.repeats) = (site.depth + 1, true);
        });
        let (arguments, is_sound) = self.match_arguments(declaration, part, scope);
        self.model.is_whole &= is_sound;
        for (parameter, argument) in part.parameters.iter().zip(arguments) {
            let written = argument.map(|value| Task::Argument(value, self.slot(slot).scope));
            let default = parameter.default.as_ref().map(|value| Task::Argument(value, scope));
            if written.or(default).is_none() && is_sound {
                let message = format!("`{}` needs a value for `{}`", part.name.text, parameter.name.text);
                let error = Diagnostic::new(Code::MissingProperty, declaration.kind.span, message);
                self.model.is_whole = false;
                self.error::<()>(error.also(parameter.name.span, "it has no default"));
            }
            let (task, state) =
                written.or(default).map_or((Task::Settled, State::Failed), |task| (task, State::Pending));
            self.add_value(Slot::new(task, scope, Some(&parameter.name), state));
        }
        self.declare_all(scope, &part.block.statements, false);
        Some(scope)
    }

    /// The value written for each parameter, by position or by name in a block, and whether nothing else was written.
    fn match_arguments(
        &mut self,
        declaration: &'a Declaration,
        part: &'a Part,
        scope: ScopeId,
    ) -> (Vec<Option<&'a tree::Expr>>, bool) {
        let (kind, count) = (&part.name.text, part.parameters.len());
        let listed = declaration.arguments.as_ref().map_or(&[][..], |arguments| &arguments.values);
        let mut values: Vec<_> = (0..count).map(|position| listed.get(position)).collect();
        let (mut errors, mut is_broken) = (Vec::new(), false);
        if let Some(extra) = listed.get(count) {
            let message = format!("too many arguments: `{kind}` takes {count}");
            errors.push(Diagnostic::new(Code::WrongType, extra.span, message).also(part.name.span, "defined here"));
        }
        for statement in declaration.block.iter().flat_map(|block| &block.statements).filter(|it| !is_placing(it, part))
        {
            let StatementKind::Property { name, value } = &statement.kind else {
                let message = format!("only the parameters of `{kind}` can be set here");
                is_broken |= matches!(statement.kind, StatementKind::Broken(_));
                errors.extend((!is_broken).then(|| Diagnostic::new(Code::WrongType, statement.header, message)));
                continue;
            };
            let Some(position) = part.parameters.iter().position(|parameter| parameter.name.text == name.text) else {
                let message = format!("`{kind}` has no parameter `{}`", name.text);
                let known = part.parameters.iter().map(|parameter| parameter.name.text.as_str());
                let known = known.chain(kinds::PLACEMENT.properties().map(|property| property.name));
                errors.push(with_suggestion(
                    Diagnostic::new(Code::UnknownProperty, name.span, message),
                    &name.text,
                    known,
                ));
                continue;
            };
            self.refer(scope, name.span, part.parameters[position].name.span);
            if let Some(first) = values[position].replace(value) {
                let error = Diagnostic::new(Code::DuplicateName, name.span, format!("`{}` is given twice", name.text));
                errors.push(error.also(first.span, "first given here"));
            }
        }
        let is_sound = errors.is_empty() && !is_broken;
        errors.into_iter().for_each(|error| _ = self.error::<()>(error));
        (values, is_sound)
    }

    pub(super) fn add_value(&mut self, slot: Slot<'a>) -> SlotId {
        let (scope, name) = (slot.scope, slot.name);
        let id = self.add_slot(slot);
        if let Some(name) = name {
            self.define(scope, Space::Value, name, Entry::Single(id));
        }
        id
    }

    pub fn expand_loop(
        &mut self,
        slot: SlotId,
        variable: &'a Name,
        values: &'a tree::Expr,
        block: &'a Block,
    ) -> Option<()> {
        let outer = self.slot(slot).scope;
        let rounds = self
            .item(values, outer)
            .and_then(|values| self.rounds(&values, |this, count| this.take_room(count, block, values.span)));
        if rounds.as_ref().is_none_or(Vec::is_empty) {
            self.proceed()?;
            self.skim_loop(outer, variable, block);
        }
        let (first, home) = (self.names.scopes.len(), self.scope(outer).home);
        for (number, value) in rounds? {
            let scope = self.open_scope(outer, Some(slot), |scope| {
                (scope.home, scope.round, scope.repeats) = (home, Some(number), true);
            });
            self.add_value(Slot::new(Task::Settled, scope, Some(variable), State::Done(value)));
            self.declare_all(scope, &block.statements, false);
        }
        self.slot_mut(slot).inner = first..self.names.scopes.len();
        Some(())
    }

    /// The number and the value of each round, if there is room for so many.
    pub fn rounds(
        &mut self,
        values: &Item,
        take_room: impl FnOnce(&mut Self, f64) -> Option<()>,
    ) -> Option<Vec<(i64, Value)>> {
        match &values.value {
            Value::List(list) | Value::Tuple(list) => {
                take_room(self, list.items.len() as f64)?;
                Some((1..).zip(list.items.iter().map(|item| item.value.clone())).collect())
            }
            Value::Range(range) => {
                let [low, high] = range.ends(values.span).map(|end| self.whole(&end, "the end of a loop"));
                let (low, high) = (low?, high?);
                take_room(self, (high - low + 1).max(0) as f64)?;
                Some(
                    (low..=high)
                        .map(|i| (i, self.derived(self.graph.constant(i as f64), values.span).into()))
                        .collect(),
                )
            }
            _ => self.wrong_type(values, "a range, such as `1 .. 4`, or a list"),
        }
    }
}
