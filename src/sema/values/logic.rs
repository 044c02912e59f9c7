//! Comparisons, and what is made of them.

use std::cmp::Ordering;

use super::arithmetic::is_vector;
use super::{Item, Number, Value};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::Expr;
use crate::model::{Comparison, Condition, Order, Relation};
use crate::sema::checker::Checker;
use crate::sema::limits;
use crate::source::Span;
use crate::syntax::tree::BinaryOp;
use crate::units::Dim;

fn negated(condition: &Condition) -> Condition {
    match condition {
        Condition::All(parts) => Condition::Any(parts.iter().map(negated).collect()),
        Condition::Any(parts) => Condition::All(parts.iter().map(negated).collect()),
        Condition::Compare(comparison) => {
            let relation = match comparison.relation {
                Relation::Less => Relation::AtLeast,
                Relation::AtMost => Relation::Greater,
                Relation::Equal => Relation::NotEqual,
                Relation::NotEqual => Relation::Equal,
                Relation::AtLeast => Relation::Less,
                Relation::Greater => Relation::AtMost,
            };
            Condition::Compare(Comparison { relation, ..comparison.clone() })
        }
    }
}

/// Joins conditions by `and` or by `or`, without nesting like within like.
fn joined(conditions: impl IntoIterator<Item = Condition>, is_and: bool) -> Condition {
    let mut parts = Vec::new();
    for condition in conditions {
        match condition {
            Condition::All(inner) if is_and => parts.extend(inner),
            Condition::Any(inner) if !is_and => parts.extend(inner),
            other => parts.push(other),
        }
    }
    if is_and { Condition::All(parts) } else { Condition::Any(parts) }
}

fn size(condition: &Condition) -> usize {
    match condition {
        Condition::Compare(_) => 1,
        Condition::All(parts) | Condition::Any(parts) => parts.iter().map(size).sum::<usize>().max(1),
    }
}

/// `then` where `condition` holds, and `otherwise` elsewhere.
fn conditional(condition: &Condition, then: Condition, otherwise: Condition) -> Condition {
    joined([joined([condition.clone(), then], true), joined([negated(condition), otherwise], true)], false)
}

impl Checker<'_> {
    fn bounded(&mut self, condition: Condition, span: Span) -> Option<Condition> {
        self.spend(size(&condition), span)?;
        if size(&condition) > limits::COMPARISONS {
            let message = format!("this condition has over {} comparisons", limits::COMPARISONS);
            return self.error(Diagnostic::new(Code::Limit, span, message));
        }
        Some(condition)
    }

    pub(super) fn negation(&mut self, operand: &Item) -> Option<Value> {
        let condition = self.truth(operand)?;
        self.bounded(negated(&condition), operand.span).map(Value::from)
    }

    pub(super) fn connect(&mut self, left: &Item, right: &Item, is_and: bool) -> Option<Value> {
        let (a, b) = (self.truth(left), self.truth(right));
        let both = joined([a?, b?].map(|condition| Condition::clone(&condition)), is_and);
        self.bounded(both, left.span.to(right.span)).map(Value::from)
    }

    pub(super) fn comparison(&mut self, op: BinaryOp, left: &Item, right: &Item) -> Option<Condition> {
        let relation = match op {
            BinaryOp::Less => Relation::Less,
            BinaryOp::LessEqual => Relation::AtMost,
            BinaryOp::GreaterEqual => Relation::AtLeast,
            BinaryOp::Greater => Relation::Greater,
            BinaryOp::NotEqual => return self.equality(left, right).map(|equal| negated(&equal)),
            _ => return self.equality(left, right),
        };
        self.compare(left, relation, right)
    }

    fn compare(&mut self, left: &Item, relation: Relation, right: &Item) -> Option<Condition> {
        let (a, b, sort) = self.unify_pair(left, right)?;
        let (left_span, right_span) = (left.span, right.span);
        let (order, dim) = (self.order([(left, a), (right, b)], sort), sort.dim);
        Some(Condition::Compare(Comparison { left: a, relation, right: b, dim, left_span, right_span, order }))
    }

    /// For two constants, each with its value in the dimension of `sort`.
    fn order(&self, sides: [(&Item, Expr); 2], sort: Number) -> Option<Order> {
        let [a, b] = sides.map(|(item, expr)| self.folded_as(item, expr, sort));
        Some(a?.order(b?))
    }

    fn equality(&mut self, left: &Item, right: &Item) -> Option<Condition> {
        match (&left.value, &right.value) {
            (Value::Text(a), Value::Text(b)) => Some(joined([], a == b)),
            (Value::Truth(a), Value::Truth(b)) => {
                self.bounded(conditional(a, Condition::clone(b), negated(b)), left.span.to(right.span))
            }
            (Value::Number(_), Value::Range(_)) => {
                self.error(self.mismatch(right, "a number").help("write `in` for `==` to compare with a range"))
            }
            _ if is_vector(left) && is_vector(right) => {
                self.zip_vectors(left, right, |this, a, b| this.compare(a, Relation::Equal, b)).map(Condition::All)
            }
            _ => self.compare(left, Relation::Equal, right),
        }
    }

    pub(super) fn membership(&mut self, item: &Item, set: &Item) -> Option<Condition> {
        if let Value::List(_) = set.value {
            let choices: Vec<_> = set.entries()?.map(|entry| self.equality(item, &entry)).collect::<Option<_>>()?;
            return self.bounded(joined(choices, false), set.span);
        }
        let (number, range) = (self.number(item), self.range(set));
        let (number, range) = (number?, range?);
        let dim = if number.dim == Dim::NONE { range.low.dim } else { number.dim };
        let ends = self.fit_range_to(&range, set.span, Number { dim, ..number })?;
        let measure = self.fit(number, item.span, dim)?;
        let [low, high] = range.ends(set.span);
        let order = |end: (&Item, Expr)| self.order([(item, measure), end], Number { dim, ..number });
        Some(ordered_between(
            measure,
            item.span,
            ends,
            set.span,
            dim,
            [order((&low, ends[0])), order((&high, ends[1]))],
        ))
    }

    /// The same as [`Self::decide`], for a caller that acts on the answer. Every verdict then assumes its ties.
    pub fn act_on(&mut self, condition: &Condition) -> Option<bool> {
        let ties = condition.comparisons().into_iter().filter(|it| it.order == Some(Order::Tied));
        self.model.ties.extend(ties.map(|it| it.left_span));
        self.decide(condition)
    }

    /// Whether a condition holds, if that is the same in every pose and every build.
    pub fn decide(&self, condition: &Condition) -> Option<bool> {
        let (parts, decisive) = match condition {
            Condition::All(parts) => (parts, false),
            Condition::Any(parts) => (parts, true),
            Condition::Compare(comparison) => {
                let (a, b) = (self.graph.value(comparison.left)?, self.graph.value(comparison.right)?);
                let order = match comparison.order {
                    Some(Order::Known(order)) => order,
                    Some(Order::Tied) => Ordering::Equal,
                    None => a.partial_cmp(&b)?,
                };
                return Some(match comparison.relation {
                    Relation::Less => order.is_lt(),
                    Relation::AtMost => order.is_le(),
                    Relation::Equal => order.is_eq(),
                    Relation::NotEqual => order.is_ne(),
                    Relation::AtLeast => order.is_ge(),
                    Relation::Greater => order.is_gt(),
                });
            }
        };
        let mut outcome = Some(!decisive);
        for part in parts {
            match self.decide(part) {
                Some(truth) if truth == decisive => return Some(decisive),
                Some(_) => {}
                None => outcome = None,
            }
        }
        outcome
    }

    /// `a` where the condition holds, and `b` elsewhere.
    pub fn pick(&mut self, condition: &Condition, a: Expr, b: Expr) -> Expr {
        let comparison = match condition {
            Condition::All(parts) => return parts.iter().fold(a, |rest, part| self.pick(part, rest, b)),
            Condition::Any(parts) => return parts.iter().fold(b, |rest, part| self.pick(part, a, rest)),
            Condition::Compare(comparison) => comparison,
        };
        if let Some(holds) = self.act_on(condition) {
            return if holds { a } else { b };
        }
        let excess = self.graph.sub(comparison.left, comparison.right);
        let margin = match comparison.relation {
            Relation::AtLeast | Relation::Less => excess,
            Relation::AtMost | Relation::Greater => self.graph.neg(excess),
            Relation::Equal | Relation::NotEqual => self.graph.neg(self.graph.abs(excess)),
        };
        match comparison.relation {
            Relation::AtLeast | Relation::AtMost | Relation::Equal => self.choose(margin, a, b),
            Relation::Less | Relation::Greater | Relation::NotEqual => self.choose(margin, b, a),
        }
    }

    /// An `if` whose condition depends on the pose or the build.
    pub(super) fn either(&mut self, condition: &Condition, then: &Item, otherwise: &Item) -> Option<Value> {
        let span = then.span.to(otherwise.span);
        self.spend(size(condition), span)?;
        let choose = |this: &mut Self, then: &Item, otherwise: &Item| {
            let (a, b, sort) = this.unify_pair(then, otherwise)?;
            Some(sort.with(this.pick(condition, a, b)))
        };
        match (&then.value, &otherwise.value) {
            (Value::Truth(a), Value::Truth(b)) => {
                self.bounded(conditional(condition, Condition::clone(a), Condition::clone(b)), span).map(Value::from)
            }
            _ if is_vector(then) => Some(Value::vector(self.zip_vectors(then, otherwise, choose)?, span)),
            _ => choose(self, then, otherwise).map(Value::Number),
        }
    }
}

/// `measure in low .. high`.
pub fn between(measure: Expr, left_span: Span, ends: [Expr; 2], right_span: Span, dim: Dim) -> Condition {
    ordered_between(measure, left_span, ends, right_span, dim, [None; 2])
}

fn ordered_between(
    left: Expr,
    left_span: Span,
    ends: [Expr; 2],
    right_span: Span,
    dim: Dim,
    orders: [Option<Order>; 2],
) -> Condition {
    let side = |end: usize, relation| {
        let (right, order) = (ends[end], orders[end]);
        Condition::Compare(Comparison { left, relation, right, dim, left_span, right_span, order })
    };
    Condition::All(vec![side(0, Relation::AtLeast), side(1, Relation::AtMost)])
}
