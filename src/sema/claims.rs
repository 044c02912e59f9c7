//! Drives, assertions and reports.

use std::f64::consts::TAU;

use rustc_hash::{FxHashMap, FxHashSet};

use super::build::{Given, Thing};
use super::checker::{Checker, SlotId};
use super::facts::Varies;
use super::limits;
use super::names::Maker;
use super::unsigned::UnsignedAngles;
use super::values::{Item, Number, Origin, Range, Value};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::Expr;
use crate::model::{Assertion, Comparison, Condition, Drive, DriveId, Parameter, Relation, Report, Symbol};
use crate::source::Span;
use crate::syntax::tree::{self, Statement, Text};
use crate::units::Dim;

/// A measure that can be checked only once every thing is built.
pub struct LateUse {
    pub expr: Expr,
    pub span: Span,
    pub arguments: Vec<Span>,
}

enum Claim {
    Assertion(Assertion),
    Report(Report),
}

#[derive(Default)]
pub struct Claims {
    /// Those that wait for their turn in source order.
    waiting: FxHashMap<SlotId, Claim>,
    pub late_uses: Vec<LateUse>,
    /// The source of the objective, and whether it is to be greatest.
    pub goal: Option<(Span, bool)>,
    /// The `limits` of joints.
    pub limits: FxHashSet<Span>,
    pub unsigned: UnsignedAngles,
    /// The `constrain`s that may ask too much of one, once every drive is known.
    pub angle_equations: Vec<Comparison>,
}

type Filter = Option<(Condition, Span)>;

impl<'a> Checker<'a> {
    pub fn drive(
        &mut self,
        slot: SlotId,
        statement: &Statement,
        measure: Option<&'a tree::Expr>,
        range: Option<&'a tree::Expr>,
    ) -> Option<Value> {
        let scope = self.slot(slot).scope;
        let Some(measure) = measure else { return self.free_drive(slot, statement, range?) };
        let number = self.item(measure, scope).and_then(|item| self.number(&item));
        let range = range.map(|range| self.item(range, scope).and_then(|item| Some((self.range(&item)?, item.span))));
        let number = number?;
        let range = match range {
            Some(range) => range.and_then(|(range, span)| self.drive_range(&range, span, number)).map(Some),
            None => Some(None),
        };
        self.require_smooth(number.expr, Varies::WithPose, measure.span, "a drive")?;
        let (name, drawn, range) = (self.path(slot), self.drawn(number.expr), range?);
        if self.varies(number.expr) < Varies::WithPose {
            let message = format!("`{name}` cannot move: it is {} in every pose", self.show(drawn, number.dim));
            let error = Diagnostic::new(Code::CannotReach, statement.span, message).at(name, drawn);
            return self.error(error.help("drive a measure of something that is placed with `near`"));
        }
        self.add_drive(slot, statement, number, range)
    }

    fn free_drive(&mut self, slot: SlotId, statement: &Statement, written: &'a tree::Expr) -> Option<Value> {
        let item = self.item(written, self.slot(slot).scope)?;
        let range = self.range(&item)?;
        let ends = self.drive_range(&range, item.span, range.high)?;
        let own = self.add_parameter(Parameter { name: self.path(slot), dim: range.high.dim, range: Some(ends) });
        self.add_drive(slot, statement, range.high.with(own), Some(ends))
    }

    fn add_drive(
        &mut self,
        slot: SlotId,
        statement: &Statement,
        number: Number,
        range: Option<[f64; 2]>,
    ) -> Option<Value> {
        let (name, drawn) = (self.path(slot), self.drawn(number.expr));
        if self.model.drives.len() == limits::DRIVES {
            return self.give_up(statement.span, format!("a mechanism may have {} drives", limits::DRIVES));
        }
        self.model.drives.push(Drive { name, span: statement.span, measure: number.expr, dim: number.dim, range });
        let value = self.new_symbol(Symbol::Drive(DriveId(self.model.drives.len() - 1)), drawn);
        Some(number.with(value).into())
    }

    /// The ends of a range that must not be empty.
    pub fn rising_range(&mut self, range: &Range, span: Span, dim: Dim) -> Option<[Expr; 2]> {
        let [low, high] = self.fit_range(range, span, dim)?.map(|end| self.require_still(end, span));
        let (low, high) = (low?, high?);
        if self.drawn(low) <= self.drawn(high) {
            return Some([low, high]);
        }
        let mut error = Diagnostic::new(Code::BadValue, span, "this range is empty").help("write the lower end first");
        if range.spans[0].to(range.spans[1]) == span {
            let [first, second] = range.spans.map(|end| self.sources.text(end));
            error = error.fix("swap the ends", span, format!("{second} .. {first}"));
        }
        self.error(error)
    }

    fn drive_range(&mut self, range: &Range, span: Span, measure: Number) -> Option<[f64; 2]> {
        let dim = measure.dim;
        let [low, high] = self.rising_range(range, span, dim)?.map(|end| self.constant(end, span, "a drive's range"));
        let (low, high) = (low?, high?);
        if dim == Dim::ANGLE && high.max(-low) > limits::DRIVE_TURNS * TAU * (1.0 + 1e-12) {
            let message = format!("a drive's range must stay within {} turns of zero", limits::DRIVE_TURNS);
            return self.error(Diagnostic::new(Code::Limit, span, message));
        }
        self.require_angle_range(measure.expr, [low, high], span)?;
        Some([low, high])
    }

    fn filter(&mut self, slot: SlotId, filter: Option<&'a tree::Expr>) -> Option<Filter> {
        let Some(filter) = filter else { return Some(None) };
        let item = self.item(filter, self.slot(slot).scope)?;
        self.narrowing(&item)
    }

    /// The condition of a `where`, or one that is written as such. It is `None` inside if every pose meets it.
    pub fn narrowing(&mut self, item: &Item) -> Option<Filter> {
        let condition = self.truth(item)?;
        if self.act_on(&condition) == Some(false) {
            return self.bad_value(item.span, "this `where` is never met, so nothing would be checked");
        }
        let mut parts = Vec::new();
        for conjunct in condition.conjuncts().into_iter().filter(|it| self.decide(it).is_none()).collect::<Vec<_>>() {
            let comparison = match conjunct {
                Condition::Compare(comparison) if comparison.relation != Relation::NotEqual => comparison,
                _ => {
                    let message = "`where` takes `==`, `in` a range and inequalities, joined by `and`";
                    let error = Diagnostic::new(Code::WrongType, item.span, message);
                    return self.error(error.help("write one statement for each alternative"));
                }
            };
            if comparison.relation == Relation::Equal {
                if [comparison.left, comparison.right].iter().any(|&side| self.varies(side) <= Varies::ByBuild) {
                    self.require_angle_equation(comparison)?;
                }
                self.require_smooth(comparison.left, Varies::WithMotion, comparison.left_span, "`where … ==`")?;
                self.require_smooth(comparison.right, Varies::WithMotion, comparison.right_span, "`where … ==`")?;
            }
            parts.push(conjunct.clone());
        }
        self.suspect_angle_bounds(&condition);
        Some((!parts.is_empty()).then_some((Condition::All(parts), item.span)))
    }

    pub fn assertion(
        &mut self,
        slot: SlotId,
        written: &'a tree::Expr,
        filter: Option<&'a tree::Expr>,
        reason: Option<&Text>,
    ) -> Option<()> {
        let condition = self.item(written, self.slot(slot).scope).and_then(|item| self.truth(&item));
        let mut text = self.text(written.span);
        text.extend(filter.map(|filter| format!(" where {}", self.text(filter.span))));
        let (filter, condition) = (self.filter(slot, filter)?, condition?);
        self.spend(condition.comparisons().len() + text.len() / limits::BYTES_PER_STEP, written.span)?;
        self.suspect_angle_bounds(&condition);
        let plain = self.plain_assertion(slot, written.span, text, Condition::clone(&condition));
        let assertion = Assertion { filter, because: reason.map(|reason| reason.value.clone()), ..plain };
        self.claims.waiting.insert(slot, Claim::Assertion(assertion));
        Some(())
    }

    fn plain_assertion(&self, slot: SlotId, span: Span, text: String, condition: Condition) -> Assertion {
        let params = self.slot(slot).params.iter().map(|&param| param as usize).collect();
        Assertion {
            span,
            text,
            context: self.context(self.slot(slot).scope),
            condition,
            filter: None,
            because: None,
            params,
        }
    }

    /// An assertion that a declaration implies.
    pub fn add_assertion(&mut self, slot: SlotId, span: Span, text: String, condition: Condition) {
        self.claims.limits.insert(span);
        self.claims.waiting.insert(slot, Claim::Assertion(self.plain_assertion(slot, span, text, condition)));
    }

    pub fn report(&mut self, slot: SlotId, written: &'a tree::Expr, filter: Option<&'a tree::Expr>) -> Option<Value> {
        let item = self.item(written, self.slot(slot).scope);
        let number = item.as_ref().and_then(|item| match &item.value {
            Value::Truth(condition) => Some(Number::new(self.pick(condition, Expr::ONE, Expr::ZERO), Dim::NONE)),
            _ => self.number(item),
        });
        let (filter, number) = (self.filter(slot, filter)?, number?);
        let note = if let Origin::Grashof(class) = number.origin { Some((*class).to_owned()) } else { None };
        let report =
            Report { name: self.path(slot), span: written.span, measure: number.expr, dim: number.dim, filter, note };
        self.claims.waiting.insert(slot, Claim::Report(report));
        item.map(|item| item.value)
    }

    /// Whether a statement is a `maximize` or a `minimize`.
    pub fn is_objective(&mut self, slot: SlotId) -> bool {
        matches!(self.maker(slot), Some(Maker::BuiltIn(kind)) if matches!(kind.name, "maximize" | "minimize"))
    }

    /// It is checked as a report is, and is taken from among those at the end.
    pub fn objective(&mut self, given: &Given, is_greatest: bool) -> Option<Thing> {
        let item = given.item("e")?;
        let (number, span) = (self.number(item)?, item.span);
        if let Some((first, _)) = self.claims.goal.replace((span, is_greatest)) {
            let error = Diagnostic::new(Code::DuplicateName, span, "a file has one objective, and this is a second");
            let help = "add them up with weights, as in `minimize(a + 0.1 * b)`, or make one an `assert`";
            return self.error(error.also(first, "the first").help(help));
        }
        let report =
            Report { name: self.text(span), span, measure: number.expr, dim: number.dim, filter: None, note: None };
        self.claims.waiting.insert(given.slot, Claim::Report(report));
        Some(Thing::Other)
    }

    /// Moves the slot's claim, if it has one, into the model.
    pub fn publish_claim(&mut self, slot: SlotId) -> Option<()> {
        match self.claims.waiting.remove(&slot)? {
            Claim::Assertion(it) => {
                let conditions = [Some(&it.condition), it.filter.as_ref().map(|filter| &filter.0)];
                self.claim_lists(slot, Vec::new(), &conditions)?.0.push(it);
            }
            Claim::Report(it) => {
                let conditions = [it.filter.as_ref().map(|filter| &filter.0)];
                self.claim_lists(slot, vec![(it.measure, it.span)], &conditions)?.1.push(it);
            }
        }
        Some(())
    }
}
