//! The state of one check, and the lazy evaluation of its slots.

use std::ops::Range;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::build::{Sites, Thing, Things};
use super::claims::Claims;
use super::facts::Facts;
use super::index::Reference;
use super::limits;
use super::load::{Program, is_broken_value};
use super::names::{Maker, Names, ScopeId};
use super::params::Params;
use super::values::{Calls, Value};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::Graph;
use crate::model::Model;
use crate::source::{Files, Sources, Span};
use crate::syntax::tree::{self, Statement, StatementKind};

/// Evaluation that nests deeper than this is put off, so that a chain of any length fits the stack.
const DEEPEST_NESTING: usize = 160;
/// What evaluating a slot adds to the nesting, in levels of expression.
const SLOT_NESTING: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SlotId(pub usize);

impl SlotId {
    pub const GROUND: Self = Self(0);
}

#[derive(Clone, Copy)]
pub enum Task<'a> {
    Statement(&'a Statement),
    /// Works out the indices in the name of another slot.
    Indices(SlotId),
    /// A part's parameter, whose value is written in the given scope.
    Argument(&'a tree::Expr, ScopeId),
    /// Places the instance of a part that this slot declares.
    Placement(SlotId, (&'a tree::Declaration, &'a tree::Part)),
    /// A loop's variable, or anything else that is settled from the start.
    Settled,
}

#[derive(Clone)]
pub enum State {
    Pending,
    Running,
    Done(Value),
    Failed,
}

/// One statement in one scope, and what it comes to.
pub struct Slot<'a> {
    pub task: Task<'a>,
    pub scope: ScopeId,
    pub name: Option<&'a tree::Name>,
    pub indexer: Option<SlotId>,
    pub indices: SmallVec<[i64; 2]>,
    pub state: State,
    pub maker: Option<Maker<'a>>,
    pub thing: Thing,
    /// The scopes that it opens: one for a body or a part, and one for each round of a loop.
    pub inner: Range<usize>,
    /// The first few `param`s that it depends on.
    pub params: SmallVec<[u32; 4]>,
    /// How many positions and axes it reads, counting up to two.
    pub places_read: usize,
    /// Whether something inside it has failed.
    pub is_spoiled: bool,
    is_in_cycle: bool,
}

impl<'a> Slot<'a> {
    pub fn new(task: Task<'a>, scope: ScopeId, name: Option<&'a tree::Name>, state: State) -> Self {
        Self {
            task,
            scope,
            name,
            indexer: None,
            indices: SmallVec::new(),
            state,
            maker: None,
            thing: Thing::Other,
            inner: 0..0,
            params: SmallVec::new(),
            places_read: 0,
            is_spoiled: false,
            is_in_cycle: false,
        }
    }

    pub fn statement(&self) -> Option<&'a Statement> {
        if let Task::Statement(statement) = self.task { Some(statement) } else { None }
    }

    /// Its name, or else the start of its statement.
    pub fn span(&self) -> Span {
        if let Task::Placement(_, (declaration, _)) = self.task {
            return declaration.name.as_ref().map_or(declaration.kind.span, |name| name.span);
        }
        self.name.map(|name| name.span).or(self.statement().map(|statement| statement.header)).unwrap_or_default()
    }

    /// Whether the mechanism depends on it.
    pub fn builds(&self) -> bool {
        self.statement().is_some_and(builds) || matches!(self.task, Task::Placement(..))
    }
}

fn builds(statement: &Statement) -> bool {
    use StatementKind::{Assert, For, Function, Let, Param, Part, Report};
    match &statement.kind {
        Let { .. } | Function { .. } | Param { .. } | Assert { .. } | Report { .. } | Part(_) => false,
        For { block, .. } => block.statements.iter().any(builds),
        _ => !is_broken_value(statement),
    }
}

pub struct Checker<'a> {
    pub program: &'a Program,
    pub sources: &'a Sources,
    pub files: &'a dyn Files,
    /// Moves into the model at the end.
    pub graph: &'a Graph,
    pub model: Model,
    pub slots: Vec<Slot<'a>>,
    pub names: Names<'a>,
    pub facts: Facts,
    pub params: Params,
    pub things: Things,
    pub sites: Sites,
    pub claims: Claims,
    pub calls: Calls<'a>,
    pub references: Vec<Reference>,
    pub diagnostics: Vec<Diagnostic>,
    reported: FxHashSet<(Code, Span)>,
    /// The slots under evaluation, innermost last. Those that were put off stay here.
    stack: Vec<SlotId>,
    pub nesting: usize,
    /// Set while evaluation unwinds in order to start again from the top of `stack`.
    is_deferring: bool,
    /// Set once a limit has ended the check.
    pub is_exhausted: bool,
    steps_left: usize,
    pub room_left: usize,
}

impl<'a> Checker<'a> {
    pub fn new(
        program: &'a Program,
        sources: &'a Sources,
        files: &'a dyn Files,
        graph: &'a Graph,
        lengths: Option<FxHashSet<String>>,
    ) -> Self {
        let bytes: usize = program.files.iter().map(|file| sources.file(file.id).text().len()).sum();
        Self {
            program,
            sources,
            files,
            graph,
            model: super::finish::empty_model(program),
            slots: Vec::with_capacity(program.files[0].tree.statements.len() + 1),
            names: Names::default(),
            facts: Facts::default(),
            params: Params::new(program, lengths),
            things: Things::default(),
            sites: Sites::default(),
            claims: Claims::default(),
            calls: Calls::default(),
            references: Vec::new(),
            diagnostics: program.diagnostics.clone(),
            reported: FxHashSet::default(),
            stack: Vec::new(),
            nesting: 0,
            is_deferring: false,
            is_exhausted: false,
            steps_left: limits::STEPS + bytes,
            room_left: limits::EXPANSION,
        }
    }

    /// Evaluates every statement of the checked file, in source order.
    pub fn check_program(&mut self) {
        self.add_ground();
        self.open_files();
        let mut todo = vec![self.scope(ScopeId::ROOT).slots.clone()];
        while let Some(slots) = todo.last_mut().filter(|_| !self.is_exhausted) {
            let Some(slot) = slots.next().map(SlotId) else {
                todo.pop();
                continue;
            };
            self.settle(slot);
            self.publish_claim(slot);
            todo.extend(self.slot(slot).inner.clone().rev().map(|scope| self.scope(ScopeId(scope)).slots.clone()));
        }
        self.settle_overridden_imports();
        self.skim_unused_parts();
    }

    pub fn slot(&self, id: SlotId) -> &Slot<'a> {
        &self.slots[id.0]
    }

    pub fn slot_mut(&mut self, id: SlotId) -> &mut Slot<'a> {
        &mut self.slots[id.0]
    }

    /// The slot being evaluated.
    pub fn current(&self) -> Option<SlotId> {
        self.stack.last().copied()
    }

    /// Evaluates a slot from the top, along with all that gets put off on the way.
    pub fn settle(&mut self, slot: SlotId) {
        self.force(slot, Span::default());
        while let Some(top) = self.current() {
            self.is_deferring = false;
            self.run(top);
        }
    }

    /// The value of a slot that is named at `span`.
    ///
    /// A caller must give up without changing the model if this does, as it may be run again.
    pub fn force(&mut self, slot: SlotId, span: Span) -> Option<Value> {
        self.proceed()?;
        match self.slot(slot).state {
            State::Running => return self.cycle(slot, span),
            State::Pending => {
                self.slot_mut(slot).state = State::Running;
                self.stack.push(slot);
                self.is_deferring = self.nesting > DEEPEST_NESTING;
                self.proceed()?;
                self.run(slot);
            }
            State::Done(_) | State::Failed => {}
        }
        let State::Done(value) = self.slot(slot).state.clone() else { return None };
        self.inherit_params(slot);
        self.reread(slot, value, span)
    }

    /// Fails while evaluation is unwinding.
    pub fn proceed(&self) -> Option<()> {
        (!self.is_deferring && !self.is_exhausted).then_some(())
    }

    fn run(&mut self, slot: SlotId) {
        self.nesting += SLOT_NESTING;
        let (reading, places_read) = (self.sites.reading.take(), self.sites.places_read.take());
        let (calls, is_evaluating) = (std::mem::take(&mut self.calls), std::mem::take(&mut self.sites.is_evaluating));
        let is_named =
            self.slot(slot).indexer.is_none_or(|indexer| self.force(indexer, self.slot(slot).span()).is_some());
        let value = self.proceed().and_then(|()| self.compute(slot)).filter(|_| is_named);
        self.nesting -= SLOT_NESTING;
        (self.sites.reading, self.sites.is_evaluating, self.calls) = (reading, is_evaluating, calls);
        self.slot_mut(slot).places_read = self.sites.places_read.replace(places_read).min(2);
        if self.is_deferring {
            return;
        }
        if self.graph.node_count() > limits::GRAPH_NODES {
            self.give_up::<()>(self.slot(slot).span(), "the mechanism's equations are too large".into());
        }
        if self.model.tolerances.len() > limits::TOLERANCES {
            let message = format!("a mechanism may have {} tolerances", limits::TOLERANCES);
            self.give_up::<()>(self.slot(slot).span(), message);
        }
        self.stack.pop();
        match value {
            Some(value) => self.slot_mut(slot).state = State::Done(value),
            None => self.fail(slot),
        }
    }

    pub fn fail(&mut self, slot: SlotId) {
        self.slot_mut(slot).state = State::Failed;
        if self.slot(slot).builds() {
            self.model.is_whole = false;
            if let Some(holder) = self.scope(self.slot(slot).scope).holder {
                self.slot_mut(holder).is_spoiled = true;
            }
        }
    }

    fn compute(&mut self, slot: SlotId) -> Option<Value> {
        let scope = self.slot(slot).scope;
        let statement = match self.slot(slot).task {
            Task::Statement(statement) => statement,
            Task::Indices(target) => return self.work_out_indices(target).map(|()| Value::Thing(slot)),
            Task::Argument(value, written_in) => return self.eval(value, written_in),
            Task::Placement(instance, source) => return self.place_part(slot, instance, source),
            Task::Settled => return None,
        };
        self.check_place(slot, statement)?;
        let done = match &statement.kind {
            StatementKind::Let { value, .. } => return self.eval(value, scope),
            StatementKind::Function { parameters, body, .. } => return self.define_function(slot, parameters, body),
            StatementKind::Param { value, block, .. } => return self.param(slot, value, block.as_ref()),
            StatementKind::Drive { measure, range, .. } => {
                return self.drive(slot, statement, measure.as_ref(), range.as_ref());
            }
            StatementKind::Report { value, filter, .. } => return self.report(slot, value, filter.as_ref()),
            StatementKind::Assert { condition, filter, reason } => {
                self.assertion(slot, condition, filter.as_ref(), reason.as_ref())
            }
            StatementKind::Constrain(equation) => self.constrain(slot, equation),
            StatementKind::Mate { relation, block, .. } => self.mate(slot, relation, block.as_ref()),
            StatementKind::For { variable, values, block } => self.expand_loop(slot, variable, values, block),
            StatementKind::Declaration(declaration) => self.declaration(slot, declaration),
            StatementKind::Part(_) => Some(()),
            StatementKind::Units(_)
            | StatementKind::Use(_)
            | StatementKind::Property { .. }
            | StatementKind::Broken(_) => None,
        };
        done.map(|()| Value::Thing(slot))
    }

    fn cycle<T>(&mut self, slot: SlotId, span: Span) -> Option<T> {
        if std::mem::replace(&mut self.slot_mut(slot).is_in_cycle, true) {
            return None;
        }
        let nameless =
            if let Task::Placement(..) = self.slot(slot).task { "the place of this part" } else { "this loop" };
        let subject = self.slot(slot).name.map_or(nameless.to_owned(), |name| format!("`{}`", name.text));
        let mut error = Diagnostic::new(Code::Cycle, span, format!("{subject} depends on itself"))
            .label("needed here, before it is known")
            .help("give one of these a value that needs none of the others");
        for &step in self.stack.iter().skip_while(|&&other| other != slot).take(4) {
            error = error.also(self.slot(step).span(), "while working out this");
        }
        self.error(error)
    }

    /// Reports a mistake, unless another round or instance has met it already.
    pub fn error<T>(&mut self, diagnostic: Diagnostic) -> Option<T> {
        self.error_once_per(diagnostic.span(), diagnostic)
    }

    /// Reports a mistake, unless one with the same code has been reported for `key`.
    pub fn error_once_per<T>(&mut self, key: Span, mut diagnostic: Diagnostic) -> Option<T> {
        self.proceed()?;
        let key = self.calls.blame(&mut diagnostic).unwrap_or(key);
        if self.reported.insert((diagnostic.code, key)) {
            if self.reported.len() > limits::ERRORS && diagnostic.code != Code::Limit {
                return self.give_up(diagnostic.span(), format!("the check stops after {} mistakes", limits::ERRORS));
            }
            if let Some(instance) = self.current().and_then(|slot| self.enclosing_instance(slot)) {
                diagnostic = diagnostic.also(self.slot(instance).span(), "in this instance");
            }
            self.diagnostics.push(diagnostic);
        }
        None
    }

    pub fn is_reported(&self, code: Code, span: Span) -> bool {
        self.reported.contains(&(code, span))
    }

    /// Ends the check at a limit.
    pub fn give_up<T>(&mut self, span: Span, message: String) -> Option<T> {
        self.proceed()?;
        self.error::<()>(Diagnostic::new(Code::Limit, span, message).label("the limit is reached here"));
        self.is_exhausted = true;
        self.model.is_whole = false;
        None
    }

    /// Accounts for work done at `span`.
    pub fn spend(&mut self, steps: usize, span: Span) -> Option<()> {
        match self.steps_left.checked_sub(steps) {
            Some(left) => self.steps_left = left,
            None => return self.give_up(span, format!("the file takes over {} steps to work out", limits::STEPS)),
        }
        Some(())
    }

    /// Source text on one line.
    pub fn text(&self, span: Span) -> String {
        self.sources.text(span).split_whitespace().collect::<Vec<_>>().join(" ")
    }
}
