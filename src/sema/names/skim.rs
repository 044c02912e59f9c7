//! Resolves the names in source that is never evaluated: a branch not taken, a loop with no rounds, a part not used.

use super::{Maker, ScopeId, Space, indexed_name};
use crate::sema::checker::{Checker, Slot, SlotId, State, Task};
use crate::sema::kinds;
use crate::syntax::tree::{Block, Expr, ExprKind, Name, Part, Statement, StatementKind};

impl<'a> Checker<'a> {
    pub fn skim_branch(&mut self, branch: &'a Expr, scope: ScopeId) {
        if self.proceed().is_some() && !self.calls.is_inside() && self.names.visited.insert(branch.span) {
            self.skim(branch, scope);
        }
    }

    pub fn skim_function(&mut self, outer: ScopeId, parameters: &'a [Name], body: &'a Expr) {
        if self.names.visited.insert(body.span) {
            let scope = self.open_names(outer, None, parameters);
            self.skim(body, scope);
        }
    }

    pub(super) fn skim_loop(&mut self, outer: ScopeId, variable: &'a Name, block: &'a Block) {
        if self.names.visited.insert(block.span) {
            let scope = self.open_phantom(outer, Some(self.scope(outer).home), [variable], block, false);
            self.skim_statements(scope, block);
        }
    }

    pub fn skim_unused_parts(&mut self) {
        // Skimming adds slots, which may be further parts.
        let mut next = 0;
        while let Some(slot) = self.slots.get(next).filter(|_| !self.is_exhausted) {
            if let Some(StatementKind::Part(part)) = slot.statement().map(|statement| &statement.kind) {
                self.skim_part(self.slot(SlotId(next)).scope, part);
            }
            next += 1;
        }
    }

    fn skim_part(&mut self, outer: ScopeId, part: &'a Part) {
        if self.names.visited.insert(part.name.span) {
            let was_evaluated = self.names.visited.contains(&part.block.span);
            let parameters = part.parameters.iter().map(|parameter| &parameter.name);
            let scope = self.open_phantom(outer, None, parameters, &part.block, false);
            part.parameters.iter().flat_map(|parameter| &parameter.default).for_each(|value| self.skim(value, scope));
            if !was_evaluated {
                self.skim_statements(scope, &part.block);
            }
        }
    }

    fn open_phantom(
        &mut self,
        outer: ScopeId,
        home: Option<ScopeId>,
        given: impl IntoIterator<Item = &'a Name>,
        block: &'a Block,
        takes_properties: bool,
    ) -> ScopeId {
        let scope = self.open_names(outer, home, given);
        self.declare_all(scope, &block.statements, takes_properties);
        scope
    }

    /// A scope with names that have no values.
    fn open_names(
        &mut self,
        outer: ScopeId,
        home: Option<ScopeId>,
        given: impl IntoIterator<Item = &'a Name>,
    ) -> ScopeId {
        let scope = self.open_scope(outer, None, |scope| {
            (scope.home, scope.is_phantom, scope.repeats) = (home.unwrap_or(scope.home), true, true);
        });
        for name in given {
            self.add_value(Slot::new(Task::Settled, scope, Some(name), State::Pending));
        }
        scope
    }

    fn skim_statements(&mut self, scope: ScopeId, block: &'a Block) {
        block.statements.iter().for_each(|statement| self.skim_statement(scope, statement));
    }

    fn skim_statement(&mut self, scope: ScopeId, statement: &'a Statement) {
        let mut values: Vec<&Expr> = indexed_name(statement).iter().flat_map(|name| &name.indices).collect();
        match &statement.kind {
            StatementKind::Let { value, .. }
            | StatementKind::Property { value, .. }
            | StatementKind::Constrain(value) => values.push(value),
            StatementKind::Function { parameters, body, .. } => self.skim_function(scope, parameters, body),
            StatementKind::Drive { measure, range, .. } => values.extend(measure.iter().chain(range)),
            StatementKind::Assert { condition: value, filter: more, .. }
            | StatementKind::Report { value, filter: more, .. } => values.extend([value].into_iter().chain(more)),
            StatementKind::Mate { relation, block, .. } | StatementKind::Param { value: relation, block, .. } => {
                values.push(relation);
                block.iter().for_each(|block| self.skim_statements(scope, block));
            }
            StatementKind::For { variable, values: rounds, block } => {
                values.push(rounds);
                self.skim_loop(scope, variable, block);
            }
            StatementKind::Declaration(declaration) => {
                let maker = self.resolve_kind(&declaration.kind, scope);
                values.extend(declaration.arguments.iter().flat_map(|arguments| &arguments.values));
                values.extend(declaration.placement.iter().map(|placement| &placement.position));
                if let Some(block) = &declaration.block {
                    if let Some(Maker::BuiltIn(kind)) = maker {
                        self.check_property_names(kind, block);
                    }
                    let inner = self.open_phantom(scope, None, [], block, true);
                    self.skim_statements(inner, block);
                }
            }
            StatementKind::Units(_) | StatementKind::Use(_) | StatementKind::Part(_) | StatementKind::Broken(_) => {}
        }
        values.into_iter().for_each(|value| self.skim(value, scope));
    }

    fn skim(&mut self, expr: &'a Expr, scope: ScopeId) {
        let mut todo = vec![expr];
        while let Some(expr) = todo.pop() {
            match &expr.kind {
                ExprKind::Name(name) => {
                    let is_known = self.resolve(scope, Space::Value, name, expr.span).is_some()
                        || kinds::constant(name).is_some()
                        || self.resolve(scope, Space::Report, name, expr.span).is_some();
                    if !is_known {
                        self.unknown_name::<()>(name, expr.span, scope);
                    }
                }
                ExprKind::Call { function, arguments } => {
                    if self.is_own_function(function, scope) {
                        self.resolve(scope, Space::Value, &function.text, function.span);
                    } else if !kinds::RELATIONS.iter().any(|relation| relation.name == function.text) {
                        self.function(function, scope);
                    }
                    todo.extend(arguments);
                }
                ExprKind::Generated { entry, rounds } => {
                    let inner = rounds.iter().fold(scope, |outer, round| {
                        self.skim(&round.values, outer);
                        self.open_names(outer, None, [&round.variable])
                    });
                    self.skim(entry, inner);
                }
                ExprKind::Tuple(items) | ExprKind::List(items) => todo.extend(items),
                ExprKind::Paren(inner)
                | ExprKind::Unary { operand: inner, .. }
                | ExprKind::Member { base: inner, .. } => {
                    todo.push(inner);
                }
                ExprKind::Binary { left, right, .. } | ExprKind::Index { base: left, index: right } => {
                    todo.extend([&**left, right]);
                }
                ExprKind::If { condition, then, otherwise } => todo.extend([&**condition, then, otherwise]),
                ExprKind::Number { .. } | ExprKind::String(_) => {}
            }
        }
    }
}
