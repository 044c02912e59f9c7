//! Arithmetic on numbers and vectors, and the dimensions that it gives.

use std::rc::Rc;

use smallvec::SmallVec;

use super::convert::is_compatible;
use super::exact::Exact;
use super::{Item, Number, Origin, Range, Scale, Value, Vector};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::{Binary, Expr, Unary};
use crate::sema::checker::Checker;
use crate::sema::limits;
use crate::source::Span;
use crate::syntax::tree::BinaryOp;
use crate::units::Dim;

impl Scale {
    /// In a product, a number from a file without `units` is only a factor.
    fn join(self, other: Self, is_product: bool) -> Self {
        use Scale::{Derived, Mixed, Ratio, Written};
        match (self, other) {
            (Ratio, _) | (_, Ratio) => Ratio,
            (Mixed, _) | (_, Mixed) => Mixed,
            (Derived(None), scale) | (scale, Derived(_)) | (Derived(_), scale) => scale,
            (Written(None), scale) | (scale, Written(None)) if is_product => scale,
            (Written(a), Written(b)) if a.map(|unit| unit.factor) == b.map(|unit| unit.factor) => self,
            _ => Mixed,
        }
    }
}

impl Checker<'_> {
    pub fn operate(&mut self, op: BinaryOp, left: &Item, right: &Item) -> Option<Value> {
        match op {
            BinaryOp::Add => self.sum(Binary::Add, left, right),
            BinaryOp::Subtract => self.sum(Binary::Sub, left, right),
            BinaryOp::Multiply => self.multiply(left, right, false),
            BinaryOp::Divide => self.multiply(left, right, true),
            BinaryOp::Power => self.power(left, right).map(Value::Number),
            BinaryOp::Range | BinaryOp::PlusMinus => self.make_range(left, right, op == BinaryOp::PlusMinus),
            BinaryOp::And | BinaryOp::Or => self.connect(left, right, op == BinaryOp::And),
            BinaryOp::In => self.membership(left, right).map(Value::from),
            _ => self.comparison(op, left, right).map(Value::from),
        }
    }

    /// Numbers in their common dimension, and a number of that sort.
    pub fn unify(&mut self, items: &[Item]) -> Option<(SmallVec<[Expr; 3]>, Number)> {
        let numbers: SmallVec<[Number; 3]> = items.iter().map(|item| self.number(item)).collect::<Option<_>>()?;
        let leader = numbers.iter().position(|number| number.dim != Dim::NONE);
        let leader = leader.or_else(|| numbers.iter().position(|number| !number.is_plain_zero())).unwrap_or(0);
        let mut sort = *numbers.get(leader)?;
        let mut exprs = SmallVec::new();
        for (number, item) in numbers.iter().zip(items) {
            if number.dim != Dim::NONE && !is_compatible(number.dim, sort.dim) {
                let (first, second) = (sort.dim.describe(), number.dim.describe());
                let error =
                    Diagnostic::new(Code::WrongUnit, item.span, format!("{first} and {second} do not go together"));
                return self.error(error.label(second).also(items[leader].span, first));
            }
            exprs.push(self.fit_to(*number, item.span, sort)?);
            sort.has_lost_radians |= number.has_lost_radians;
            if sort.dim == Dim::NONE && !number.is_plain_zero() {
                sort.scale = sort.scale.join(number.scale, false);
            }
            match (sort.origin, number.origin) {
                (Origin::Param(first), Origin::Param(second)) => self.params.note_alike(first, second),
                (_, Origin::Param(_)) if sort.dim == Dim::NONE => sort.origin = number.origin,
                _ => {}
            }
        }
        Some((exprs, sort))
    }

    pub fn unify_pair(&mut self, left: &Item, right: &Item) -> Option<(Expr, Expr, Number)> {
        let (exprs, sort) = self.unify(&[left.clone(), right.clone()])?;
        Some((exprs[0], exprs[1], sort))
    }

    /// Applies `combine` to matching coordinates of two vectors.
    pub(super) fn zip_vectors<T>(
        &mut self,
        left: &Item,
        right: &Item,
        mut combine: impl FnMut(&mut Self, &Item, &Item) -> Option<T>,
    ) -> Option<Vec<T>> {
        let (a, b) = (self.vector(left), self.vector(right));
        let (a, b) = (a?, b?);
        let count = if a.is_planar && b.is_planar { 2 } else { 3 };
        (0..count).map(|i| combine(self, &a.parts[i].at(a.spans[i]), &b.parts[i].at(b.spans[i]))).collect()
    }

    fn sum(&mut self, op: Binary, left: &Item, right: &Item) -> Option<Value> {
        let add = |this: &mut Self, left: &Item, right: &Item| {
            let (a, b, sort) = this.unify_pair(left, right)?;
            let folded = this.folded_as(left, a, sort).zip(this.folded_as(right, b, sort));
            let doubt = folded.map_or(0.0, |(a, b)| a.sum(b, if op == Binary::Add { 1.0 } else { -1.0 }));
            let exact =
                folded.and_then(|(a, b)| a.exact?.plus(if op == Binary::Add { b.exact? } else { b.exact?.negated() }));
            let sum = this.restored(Number { doubt, exact, ..sort.with(this.graph.binary(op, a, b)) });
            this.checked(sum, left.span.to(right.span))
        };
        if is_vector(left) && is_vector(right) {
            return Some(Value::vector(self.zip_vectors(left, right, add)?, left.span.to(right.span)));
        }
        add(self, left, right).map(Value::Number)
    }

    pub(super) fn negative(&mut self, operand: &Item) -> Option<Value> {
        let graph = self.graph;
        let negate = |number: Number| {
            let (doubt, exact) = (number.doubt, number.exact.map(Exact::negated));
            Number { doubt, exact, ..number.with(graph.neg(number.expr)) }
        };
        if is_vector(operand) {
            let vector = self.vector(operand)?;
            return Some(Vector::value(vector.parts.map(negate), vector.is_planar, operand.span));
        }
        Some(negate(self.number(operand)?).into())
    }

    fn multiply(&mut self, left: &Item, right: &Item, divides: bool) -> Option<Value> {
        let span = left.span.to(right.span);
        let (vector, factor) = match (is_vector(left), is_vector(right)) {
            (true, true) if !divides => {
                let error = Diagnostic::new(Code::WrongType, span, "two vectors have no plain product");
                return self.error(error.help("write `dot(a, b)` or `cross(a, b)`"));
            }
            (true, _) => (left, right),
            (_, true) if !divides => (right, left),
            _ => {
                let (a, b) = (self.number(left), self.number(right));
                return self.product(a?, b?, divides, span).map(Value::Number);
            }
        };
        let (doubt, vector, factor) = (self.doubt_in(&vector.value), self.vector(vector)?, self.number(factor)?);
        let (entries, sort) = self.uniform(&vector)?;
        let part = |axis: usize| match vector.parts[axis] {
            own if own.expr == entries[axis] => Number { doubt: own.doubt, exact: own.exact, ..sort.with(own.expr) },
            _ => Number { doubt, exact: None, ..sort.with(entries[axis]) },
        };
        let [x, y, z] = [0, 1, 2].map(|axis| self.product(part(axis), factor, divides, span));
        Some(Vector::value([x?, y?, z?], vector.is_planar, span))
    }

    pub fn product(&mut self, a: Number, b: Number, divides: bool, span: Span) -> Option<Number> {
        if divides && b.expr == Expr::ZERO {
            return self.bad_value(span, "this divides by zero");
        }
        let folded = self.folded(a).zip(self.folded(b));
        let doubt = folded.map(|(a, b)| a.product(b, divides));
        let exact = folded.and_then(|(a, b)| if divides { a.exact?.over(b.exact?) } else { a.exact?.times(b.exact?) });
        let [a, b] = [a, b].map(|factor| if doubt.is_none() { self.enclosed(factor, true, span) } else { factor });
        let (expr, mut dim) = match divides {
            true => (self.graph.div(a.expr, b.expr), a.dim / b.dim),
            false => (self.graph.mul(a.expr, b.expr), a.dim * b.dim),
        };
        let drops_radians = dim.angle > 0 && (dim.length != 0 || dim.mass != 0);
        if drops_radians {
            dim = dim.without_angle();
        }
        let scale = match (a.dim, b.dim) {
            (Dim::NONE, Dim::NONE) => a.scale.join(b.scale, true),
            _ if a.dim.length != 0 => Scale::Ratio,
            _ => Scale::Derived(self.unit_at(span)),
        };
        let origin = match (a.origin, b.origin) {
            (Origin::Param(_), _) if dim == Dim::NONE && (divides || matches!(b.scale, Scale::Derived(_))) => a.origin,
            (_, Origin::Param(_)) if dim == Dim::NONE && !divides && matches!(a.scale, Scale::Derived(_)) => b.origin,
            (Origin::Leverage, _) | (_, Origin::Leverage) if dim == Dim::ANGLE => Origin::Leverage,
            _ if dim == Dim::ANGLE && (a.dim.length != 0 || a.dim.angle < 0 || b.dim.angle < 0) => Origin::Leverage,
            _ => Origin::Unknown,
        };
        let has_lost_radians = drops_radians || a.has_lost_radians || b.has_lost_radians;
        self.checked(Number { expr, dim, scale, has_lost_radians, origin, doubt: doubt.unwrap_or(0.0), exact }, span)
    }

    pub fn power(&mut self, base: &Item, exponent: &Item) -> Option<Number> {
        let (number, power) = (self.number(base), self.scalar(exponent, Dim::NONE));
        let (number, power, graph) = (number?, power?, self.graph);
        let fixed = graph.value(power);
        let Some(dim) = fixed.map_or((number.dim == Dim::NONE).then_some(Dim::NONE), |it| raised(number.dim, it))
        else {
            let message = format!("{} has no unit when raised to this power", number.dim.describe());
            return self.error(Diagnostic::new(Code::WrongUnit, base.span.to(exponent.span), message));
        };
        let expr = match (graph.value(number.expr), fixed) {
            (Some(base), Some(power)) => graph.constant(libm::pow(base, power)),
            (_, Some(power)) if power.abs() > limits::EXPONENT => {
                let message = format!("an exponent may be at most {}", limits::EXPONENT);
                return self.error(Diagnostic::new(Code::Limit, exponent.span, message));
            }
            (_, Some(power)) if power.fract() == 0.0 => self.whole_power(number.expr, power as i32),
            (_, Some(power)) if power.fract().abs() == 0.5 => {
                let root = self.guarded_root(number.expr, base.span)?;
                self.whole_power(root, (2.0 * power) as i32)
            }
            (Some(value), None) if value <= 0.0 => {
                return self.bad_value(base.span, "only a positive number can be raised to a varying power");
            }
            _ => graph.unary(Unary::Exp, graph.mul(power, graph.unary(Unary::Ln, number.expr))),
        };
        let folded = self.folded(number).zip(self.folded_as(exponent, power, Number::new(power, Dim::NONE)));
        let doubt = folded.map_or(0.0, |(base, exponent)| base.power(exponent));
        let exact = folded.and_then(|(base, exponent)| base.exact?.powi(exponent.exact?.as_whole()?));
        Some(Number { expr, dim, origin: Origin::Unknown, doubt, exact, ..number })
    }

    fn whole_power(&self, base: Expr, power: i32) -> Expr {
        let graph = self.graph;
        match power {
            0 => Expr::ONE,
            ..0 => graph.div(Expr::ONE, self.whole_power(base, -power)),
            _ => graph
                .mul(graph.square(self.whole_power(base, power / 2)), if power % 2 == 1 { base } else { Expr::ONE }),
        }
    }

    fn make_range(&mut self, left: &Item, right: &Item, is_centred: bool) -> Option<Value> {
        let (a, b, sort) = self.unify_pair(left, right)?;
        let spans = [left.span, right.span];
        if !is_centred {
            let [low, high] = [(left, a), (right, b)].map(|(item, end)| self.converted(item, end, sort));
            return Some(Value::Range(Rc::new(Range { low, high, spans, middle: None })));
        }
        if self.graph.value(b).is_some_and(|half| half < 0.0) {
            return self.bad_value(right.span, "what follows `+-` cannot be negative");
        }
        if self.graph.has_doubt(b) {
            return self
                .bad_value(right.span, "what follows `+-` must be known exactly, and its digits have cancelled");
        }
        let [middle, half] = [(left, a), (right, b)].map(|(item, it)| self.converted(item, it, sort).exact);
        let [low, high] = [(Binary::Sub, half.map(Exact::negated)), (Binary::Add, half)].map(|(op, step)| Number {
            exact: middle.zip(step).and_then(|(middle, step)| middle.plus(step)),
            ..sort.with(self.tolerance_end(op, a, b))
        });
        let (low, high) = (self.checked(low, right.span)?, self.checked(high, right.span)?);
        Some(Value::Range(Rc::new(Range { low, high, spans, middle: Some(sort.with(a)) })))
    }

    /// A middle, plus or minus a size. A size that rounding would swallow becomes one that it does not.
    pub fn tolerance_end(&self, op: Binary, middle: Expr, size: Expr) -> Expr {
        let (graph, end) = (self.graph, self.graph.binary(op, middle, size));
        match graph.value(middle).zip(graph.value(size)) {
            Some((value, size)) if size > 0.0 && graph.value(end) == Some(value) => {
                graph.binary(op, middle, graph.constant(value.abs() * f64::EPSILON))
            }
            _ => end,
        }
    }
}

pub fn is_vector(item: &Item) -> bool {
    matches!(item.value, Value::Tuple(_) | Value::Thing(_))
}

/// The dimension to a power that is a simple fraction.
fn raised(dim: Dim, power: f64) -> Option<Dim> {
    if dim == Dim::NONE {
        return Some(dim);
    }
    (1..=6).find_map(|degree| {
        let numerator = power * f64::from(degree);
        dim.root(degree)
            .filter(|_| (numerator - numerator.round()).abs() < 1e-12)
            .map(|it| it.powi(numerator.round() as i32))
    })
}
