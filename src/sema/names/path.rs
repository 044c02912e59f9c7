//! The full names by which things are shown and `param`s are set.

use std::fmt::Write;
use std::path::Path;

use super::{Entry, Maker, ScopeId, Space};
use crate::sema::checker::{Checker, SlotId};
use crate::syntax::tree::StatementKind;

pub fn with_indices(name: &str, indices: &[i64]) -> String {
    indices.iter().fold(name.to_owned(), |mut text, index| {
        _ = write!(text, "[{index}]");
        text
    })
}

impl Checker<'_> {
    /// Such as `b[3].conrod`. A plain name in a loop is told from those of other rounds by an index.
    pub fn path(&self, id: SlotId) -> String {
        let slot = self.slot(id);
        if id == SlotId::GROUND {
            return "ground".to_owned();
        }
        let mut rounds: Vec<i64> = self.rounds_around(slot.scope).filter_map(|it| self.scope(it).round).collect();
        rounds.reverse();
        let indices = if slot.indexer.is_some() { &slot.indices[..] } else { &rounds };
        let own = match slot.name {
            Some(name) => with_indices(&name.text, indices),
            None => with_indices(&self.stand_in_name(id), indices),
        };
        match self.prefix(slot.scope) {
            Some(prefix) => [prefix, ".", &own].concat(),
            None if self.is_hidden_import(id) => {
                let file = self.sources.file(slot.span().file).path();
                format!("{}.{own}", Path::new(file).file_stem().unwrap_or_default().to_string_lossy())
            }
            None => own,
        }
    }

    /// Whether its path is a name that can be written at top level.
    pub fn has_path(&self, id: SlotId) -> bool {
        let slot = self.slot(id);
        slot.name.is_some()
            && (slot.indexer.is_some() || self.rounds_around(slot.scope).next().is_none())
            && self.scope(self.scope(slot.scope).home).opener.is_none_or(|owner| self.has_path(owner))
    }

    /// The path of the body or instance that a scope is in.
    fn prefix(&self, scope: ScopeId) -> Option<&str> {
        let home = self.scope(self.scope(scope).home);
        home.opener.map(|owner| &**home.prefix.get_or_init(|| self.path(owner).into()))
    }

    fn stand_in_name(&self, id: SlotId) -> String {
        let span = self.slot(id).span();
        match self.slot(id).statement().map(|statement| &statement.kind) {
            Some(StatementKind::Declaration(declaration)) => match &declaration.arguments {
                Some(arguments) => self.text(declaration.kind.span.to(arguments.span)),
                None => format!("{} (line {})", declaration.kind.text, self.sources.position(span).line),
            },
            Some(StatementKind::Mate { relation: it, .. } | StatementKind::Constrain(it)) => self.text(it.span),
            _ => self.text(span),
        }
    }

    /// Whether a used file declares it, and the checked file means something else by its name.
    fn is_hidden_import(&self, id: SlotId) -> bool {
        let slot = self.slot(id);
        let Some(name) = slot.name.filter(|_| self.is_imported(slot.scope)) else { return false };
        let seen: Option<Entry> = self.find(ScopeId::ROOT, Space::Value, &name.text);
        seen.is_some() && seen != self.find(slot.scope, Space::Value, &name.text)
    }

    /// The rounds that enclose `scope` within its home, innermost first.
    fn rounds_around(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&it| self.scope(it).parent).take_while(|&it| self.scope(it).round.is_some())
    }

    /// The instance or body and the rounds that a scope belongs to, such as `leg[2], i = 3`.
    pub fn context(&self, scope: ScopeId) -> String {
        let describe = |round: ScopeId| {
            let variable = self.slots[self.scope(round).slots.start].name?;
            Some(format!("{} = {}", variable.text, self.scope(round).round?))
        };
        let mut parts: Vec<String> = self.rounds_around(scope).filter_map(describe).collect();
        parts.extend(self.prefix(scope).map(str::to_owned));
        parts.reverse();
        parts.join(", ")
    }

    /// The innermost instance whose part holds the source of `slot`.
    pub fn enclosing_instance(&self, slot: SlotId) -> Option<SlotId> {
        let opener = |&inner: &SlotId| self.scope(self.slot(inner).scope).opener;
        std::iter::successors(opener(&slot), opener).find(|&it| matches!(self.slot(it).maker, Some(Maker::Part(..))))
    }

    /// Such as "the link `crank`".
    pub fn describe_slot(&self, slot: SlotId) -> String {
        let kind = match self.slot(slot).maker {
            _ if slot == SlotId::GROUND => return "the ground".to_owned(),
            Some(Maker::BuiltIn(kind)) => kind.name,
            Some(Maker::Part(part, _)) => &part.name.text,
            None => "mate",
        };
        format!("the {kind} `{}`", self.path(slot))
    }
}
