//! Walks an expression.

use std::rc::Rc;

use smallvec::SmallVec;

use super::doubt::LONG_LITERAL;
use super::exact::Exact;
use super::{Item, Number, Scale, Sequence, Value};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::Expr;
use crate::sema::checker::{Checker, SlotId};
use crate::sema::limits;
use crate::sema::names::ScopeId;
use crate::source::Span;
use crate::syntax::tree::{self, BinaryOp, ExprKind, Joiner, Name, UnaryOp, UnitFactor};
use crate::units::{self, Dim, Unit};

/// Units beyond the language's first set. Each yields to a declared name, so that adding one breaks no file.
const YIELDING_UNITS: [&str; 5] = ["h", "Hz", "kJ", "MW", "K"];

const COORDINATES: [&str; 3] = ["x", "y", "z"];
const AXES: [&str; 3] = ["xaxis", "yaxis", "axis"];

pub type Items = SmallVec<[Item; 3]>;

impl<'a> Checker<'a> {
    pub fn item(&mut self, expr: &'a tree::Expr, scope: ScopeId) -> Option<Item> {
        Some(Item { value: self.eval(expr, scope)?, span: expr.span })
    }

    /// Evaluates them all, even after one has failed.
    pub fn eval_all(&mut self, exprs: &'a [tree::Expr], scope: ScopeId) -> Option<Items> {
        let items: Items = exprs.iter().filter_map(|expr| self.item(expr, scope)).collect();
        (items.len() == exprs.len()).then_some(items)
    }

    pub fn eval(&mut self, expr: &'a tree::Expr, scope: ScopeId) -> Option<Value> {
        let span = expr.span;
        self.spend(1, span)?;
        self.nesting += 1;
        let was_evaluating = std::mem::replace(&mut self.sites.is_evaluating, true);
        let value = match &expr.kind {
            ExprKind::Number { value, unit } => self.literal(*value, unit, span, scope).map(Value::Number),
            ExprKind::String(text) => Some(Value::Text(text.as_str().into())),
            ExprKind::Name(name) => self.name_value(name, span, scope),
            ExprKind::Tuple(items) => self.sequence(items, span, scope).map(Value::Tuple),
            ExprKind::List(items) => self.sequence(items, span, scope).map(Value::List),
            ExprKind::Generated { entry, rounds } => self.generated(expr, entry, rounds, scope),
            ExprKind::Paren(inner) => self.eval(inner, scope),
            ExprKind::Unary { op, operand } => self.unary(*op, operand, scope),
            ExprKind::Binary { op, left, right, .. } => self.binary(*op, left, right, scope),
            ExprKind::If { condition, then, otherwise } => self.branch(condition, [then, otherwise], scope),
            ExprKind::Call { function, arguments } => self.call(function, arguments, span, scope),
            ExprKind::Member { base, member } => self.member(base, member, scope),
            ExprKind::Index { .. } => self.indexed(expr, true, scope),
        };
        (self.nesting, self.sites.is_evaluating) = (self.nesting - 1, was_evaluating);
        match value {
            Some(Value::Number(number)) => self.checked(number, span).map(Value::Number),
            other => other,
        }
    }

    /// Refuses a number that has overflowed or is undefined, and encloses one whose digits have cancelled.
    pub fn checked(&mut self, number: Number, span: Span) -> Option<Number> {
        if number.dim.overflowed() {
            return self.error(Diagnostic::new(Code::Limit, span, "the powers of this quantity's units are too large"));
        }
        match self.graph.value(number.expr) {
            Some(value) if value.is_nan() => self.error(Diagnostic::new(Code::BadValue, span, "this has no value")),
            Some(value) if value.is_infinite() => {
                self.error(Diagnostic::new(Code::BadValue, span, "this is too large to be a number"))
            }
            _ if number.doubt > 0.0 => Some(self.enclosed(number, false, span)),
            _ => Some(number),
        }
    }

    /// The unit of the file that `span` is in.
    pub fn unit_at(&self, span: Span) -> Option<&'static Unit> {
        let file = self.params.home_of(span.file);
        self.program.files.iter().find(|it| it.id == file)?.unit
    }

    /// A number without a dimension that is computed, not written, at `span`.
    pub fn derived(&self, expr: Expr, span: Span) -> Number {
        Number { scale: Scale::Derived(self.unit_at(span)), ..Number::new(expr, Dim::NONE) }
    }

    fn literal(&mut self, mut value: f64, factors: &'a [UnitFactor], span: Span, scope: ScopeId) -> Option<Number> {
        let (mut dim, mut named, mut exact) = (Dim::NONE, Vec::new(), Exact::of_literal(self.sources.text(span)));
        for factor in factors {
            let name = factor.name.text.as_str();
            let joiner = factor.joiner.filter(|&(joiner, _)| joiner != Joiner::Dot);
            match joiner.and_then(|joiner| Some((joiner, self.declared_number(scope, name)?))) {
                Some(_) if YIELDING_UNITS.contains(&name) => named.push(factor),
                Some((joiner, declared)) => return self.error(ambiguous_unit(factor, joiner, declared)),
                None => {
                    let unit = units::lookup(name)?;
                    value *= unit.factor.powi(factor.power());
                    exact = exact.and_then(|it| it.times(Exact::of_unit(unit.factor)?.powi(factor.power())?));
                    dim = dim * unit.dim.powi(factor.power());
                }
            }
        }
        let mut number = Number { exact, ..Number::new(self.graph.constant(value), dim) };
        if span.end - span.start >= LONG_LITERAL {
            number.doubt = f64::EPSILON * value.abs();
        }
        let digits = || self.sources.text(span).chars().take_while(|&it| it.is_ascii_digit() || it == '.' || it == '_');
        if !value.is_normal() && digits().any(|digit| ('1'..='9').contains(&digit)) {
            // It has underflowed, and is not the zero that it seems.
            number.doubt = f64::MIN_POSITIVE;
        }
        if factors.is_empty() {
            number.scale = Scale::Written(self.unit_at(span));
        }
        for factor in named {
            let item = Item { value: self.name_value(&factor.name.text, factor.name.span, scope)?, span: factor.span };
            let exponent = self.derived(self.graph.constant(factor.power().into()), span).at(span);
            let power = self.power(&item, &exponent)?;
            number = self.product(number, power, false, span)?;
        }
        Some(number)
    }

    fn sequence(&mut self, exprs: &'a [tree::Expr], span: Span, scope: ScopeId) -> Option<Rc<Sequence>> {
        let items = self.eval_all(exprs, scope)?.into_vec();
        self.sequence_of(items, span)
    }

    pub(super) fn sequence_of(&mut self, items: Vec<Item>, span: Span) -> Option<Rc<Sequence>> {
        let depth_of = |item: &Item| if let Value::Tuple(it) | Value::List(it) = &item.value { it.depth } else { 0 };
        let depth = 1 + items.iter().map(depth_of).max().unwrap_or(0);
        if depth > limits::LIST_DEPTH {
            return self.error(Diagnostic::new(
                Code::Limit,
                span,
                format!("lists nest over {} deep", limits::LIST_DEPTH),
            ));
        }
        Some(Rc::new(Sequence { items, depth }))
    }

    fn unary(&mut self, op: UnaryOp, operand: &'a tree::Expr, scope: ScopeId) -> Option<Value> {
        let operand = self.item(operand, scope)?;
        match op {
            UnaryOp::Negate => self.negative(&operand),
            UnaryOp::Not => self.negation(&operand),
        }
    }

    fn binary(&mut self, op: BinaryOp, left: &'a tree::Expr, right: &'a tree::Expr, scope: ScopeId) -> Option<Value> {
        let (left, right) = (self.item(left, scope), self.item(right, scope));
        self.operate(op, &left?, &right?)
    }

    fn branch(&mut self, condition: &'a tree::Expr, branches: [&'a tree::Expr; 2], scope: ScopeId) -> Option<Value> {
        let Some(condition) = self.item(condition, scope).and_then(|item| self.truth(&item)) else {
            branches.into_iter().for_each(|branch| self.skim_branch(branch, scope));
            return None;
        };
        if let Some(holds) = self.act_on(&condition) {
            self.skim_branch(branches[usize::from(holds)], scope);
            return self.eval(branches[usize::from(!holds)], scope);
        }
        let [then, otherwise] = branches.map(|branch| self.item(branch, scope));
        self.either(&condition, &then?, &otherwise?)
    }

    /// `is_last` is false if another index follows.
    fn indexed(&mut self, expr: &'a tree::Expr, is_last: bool, scope: ScopeId) -> Option<Value> {
        let ExprKind::Index { base, index } = &expr.kind else { return self.eval(expr, scope) };
        self.nesting += 1;
        let (whole, index) = (self.indexed(base, false, scope), self.item(index, scope));
        self.nesting -= 1;
        let (whole, index) = (whole?, index?);
        let position = self.whole(&index, "an index")?;
        match whole {
            Value::Family(family, mut indices) => {
                indices.push(position);
                self.family_member(family, indices, is_last, expr.span)
            }
            Value::Tuple(sequence) | Value::List(sequence) => {
                let entry = usize::try_from(position - 1).ok().and_then(|position| sequence.items.get(position));
                entry.map(|entry| entry.value.clone()).or_else(|| {
                    let message = format!("there is no entry {position} among these {}", sequence.items.len());
                    self.error(Diagnostic::new(Code::BadValue, index.span, message).help("entries count from 1"))
                })
            }
            value => self.wrong_type(&Item { value, span: base.span }, "a list or an indexed name"),
        }
    }

    fn member(&mut self, base: &'a tree::Expr, member: &'a Name, scope: ScopeId) -> Option<Value> {
        let base = self.item(base, scope)?;
        let coordinate = COORDINATES.iter().position(|name| *name == member.text);
        match (&base.value, coordinate) {
            (&Value::Thing(slot), _) => match self.declared_member(slot, member, scope) {
                Some(value) => value,
                None => self.built_in_member(slot, base.span, member),
            },
            (Value::Tuple(_), Some(coordinate)) => Some(self.vector(&base)?.parts[coordinate].into()),
            _ => {
                let message = format!("{} has nothing named `{}`", self.describe(&base.value), member.text);
                self.error(Diagnostic::new(Code::WrongType, member.span, message))
            }
        }
    }

    fn built_in_member(&mut self, slot: SlotId, span: Span, member: &Name) -> Option<Value> {
        self.proceed()?;
        let names = self.class(slot).members();
        let name = member.text.as_str();
        if !names.contains(&name) {
            return self.unknown_member(slot, member, names);
        }
        let thing = self.thing(slot, span)?;
        let frame = self.written_frame(thing)?;
        if let Some(axis) = AXES.iter().position(|it| *it == name) {
            return Some(Value::vector(frame.axes[axis].map(|entry| self.derived(entry, span)), span));
        }
        let coordinate = COORDINATES.iter().position(|it| *it == name).map(|index| frame.origin[index]);
        match coordinate.or_else(|| self.size_named(thing, name)) {
            Some(length) => Some(Number::new(length, Dim::LENGTH).into()),
            None => self.unknown_member(slot, member, &[]),
        }
    }
}

fn ambiguous_unit(factor: &UnitFactor, (joiner, joiner_span): (Joiner, Span), declared: Span) -> Diagnostic {
    let (name, sign) = (&factor.name.text, if joiner == Joiner::Star { "*" } else { "/" });
    let as_unit = if factor.power() == 1 { format!("·{name}") } else { format!("·{name}^{}", factor.power()) };
    Diagnostic::new(Code::AmbiguousUnit, factor.name.span, format!("`{name}` is both a unit and a number of yours"))
        .also(declared, "declared here")
        .help(format!("write ` {sign} {name}` for the number; for the unit, write `{as_unit}` or rename the number"))
        .fix("mean the number", joiner_span, format!(" {sign} "))
        .fix("mean the unit", joiner_span.to(factor.span), as_unit)
}
