//! How far folding may have taken a constant from its value as written.
//!
//! Each operation on constants adds its own rounding to what its operands bring. While that doubt is far below any
//! resolution, the constant stays a plain float. Once digits have cancelled, it is worked out afresh as a fraction,
//! or else becomes an enclosure.

use std::cmp::Ordering;

use super::exact::Exact;
use super::{Item, Number, Value};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::{Expr, Unary};
use crate::model::Order;
use crate::sema::checker::Checker;
use crate::source::Span;
use crate::units::Dim;

/// A doubt below this share of the value, or of a millimetre or of one, is at most a hundredth of a resolution.
const HARMLESS: f64 = 1e-9;
/// The rounding of a literal and its unit, or of one function.
const ROUNDING: f64 = 2.0 * f64::EPSILON;
/// Constants this close, relative to their size, may differ only by rounding that has not been kept track of.
const TIE: f64 = 1e-12;
/// A literal of so many characters can hold more digits than a float does.
pub(super) const LONG_LITERAL: u32 = 17;

/// The functions whose own rounding no rule of theirs counts.
const ROUNDED: [&str; 8] = ["hypot", "norm", "distance", "tan", "asin", "acos", "atan", "atan2"];

/// Whether a float is a whole number or a short binary fraction. Rounding does not come upon those by chance.
fn is_exact(value: f64) -> bool {
    value.abs() < 2f64.powi(53) && (value.fract() == 0.0 || value.to_bits().trailing_zeros() >= 26)
}

/// A constant and its doubt. Whatever varies is enclosed later, and has none.
#[derive(Clone, Copy)]
pub(super) struct Folded {
    pub value: f64,
    pub doubt: f64,
    pub exact: Option<Exact>,
    /// Whether it comes straight from a literal or a drawing, so that an equal float is the same number.
    is_stated: bool,
}

impl Folded {
    pub fn of(value: f64) -> Self {
        let exact = (is_exact(value) && value.fract() == 0.0).then(|| Exact::whole(value as i128));
        Self { value, doubt: 0.0, exact, is_stated: true }
    }

    /// Which of the two is larger, as they are written.
    pub fn order(self, other: Self) -> Order {
        let band = self.doubt + other.doubt + TIE * self.value.abs().max(other.value.abs());
        match self.exact.zip(other.exact).and_then(|(a, b)| a.order(b)) {
            Some(order) => Order::Known(order),
            None if self.value == other.value && self.is_stated && other.is_stated => Order::Known(Ordering::Equal),
            None if (self.value - other.value).abs() <= band => Order::Tied,
            None => Order::Known(self.value.total_cmp(&other.value)),
        }
    }

    /// Whether it is a whole number of quarter turns, as it is written or drawn.
    fn is_quarter_turns(self) -> bool {
        self.exact.map_or(self.is_stated, Exact::is_quarter_turns)
    }

    pub fn over(self, other: Self) -> Self {
        let exact = self.exact.zip(other.exact).and_then(|(a, b)| a.over(b));
        let doubt = self.product(other, true);
        Self { value: self.value / other.value, doubt, exact, is_stated: self.value == 0.0 && self.is_stated }
    }

    pub fn sum(self, other: Self, sign: f64) -> f64 {
        let (a, b) = (self.value, sign * other.value);
        // Knuth's two-sum gives the rounding exactly.
        let (sum, part) = (a + b, a + b - a);
        self.doubt + other.doubt + ((a - (sum - part)) + (b - part)).abs()
    }

    pub fn product(self, other: Self, divides: bool) -> f64 {
        let (a, b) = (self.value, other.value);
        let underflow = |result: f64| if a != 0.0 && b != 0.0 && !result.is_normal() { f64::MIN_POSITIVE } else { 0.0 };
        if !divides {
            let carried = a.abs() * other.doubt + b.abs() * self.doubt + self.doubt * other.doubt;
            return carried + libm::fma(a, b, -(a * b)).abs() + underflow(a * b);
        }
        let carried = self.doubt + (a / b).abs() * other.doubt + libm::fma(a / b, b, -a).abs();
        underflow(a / b) + if carried == 0.0 { 0.0 } else { carried / (b.abs() - other.doubt).max(0.0) }
    }

    pub fn power(self, exponent: Self) -> f64 {
        let value = libm::pow(self.value, exponent.value);
        let raised = |power: f64| self.change(|base| libm::pow(base.abs(), power), value.abs());
        let carried = raised(exponent.value - exponent.doubt).max(raised(exponent.value + exponent.doubt));
        // The ends of a small doubt round to the value itself, so the slope counts too.
        let logarithm = libm::log(self.value.abs());
        let of_base = -libm::log1p(-self.doubt / self.value.abs());
        let swing = (exponent.value.abs() + exponent.doubt) * of_base + exponent.doubt * logarithm.abs();
        let slope = match swing {
            _ if self.doubt >= self.value.abs() => {
                if exponent.value < 0.0 {
                    f64::INFINITY
                } else {
                    value.abs()
                }
            }
            ..=1.0 => value.abs() * libm::expm1(swing),
            _ => value.abs() + libm::exp(exponent.value * logarithm + swing),
        };
        let has_either_sign = self.value < 0.0 && exponent.doubt >= 0.5;
        let slope = slope + if has_either_sign { 2.0 * value.abs() } else { 0.0 };
        let is_whole = exponent.value.fract() == 0.0 && self.value.fract() == 0.0 && exponent.value >= 0.0;
        let underflow = if self.value != 0.0 && !value.is_normal() { f64::MIN_POSITIVE } else { 0.0 };
        underflow + carried.max(slope) + if is_whole && is_exact(value) { 0.0 } else { ROUNDING * value.abs() }
    }

    /// How far from `value` a function is at the ends of the doubt.
    fn change(self, function: impl Fn(f64) -> f64, value: f64) -> f64 {
        [-self.doubt, self.doubt]
            .map(|shift| (function(self.value + shift) - value).abs())
            .into_iter()
            .fold(0.0, f64::max)
    }
}

impl Checker<'_> {
    pub(super) fn folded(&self, number: Number) -> Option<Folded> {
        let value = self.graph.value(number.expr)?;
        let doubt = number.doubt.max(if is_exact(value) { 0.0 } else { ROUNDING * value.abs() });
        let exact = number.exact.or_else(|| Folded::of(value).exact.filter(|_| doubt == 0.0));
        Some(Folded { value, doubt, exact, is_stated: number.doubt == 0.0 })
    }

    /// The same for a number that has been brought to the dimension of `sort`, where it is `expr`.
    pub(super) fn folded_as(&self, item: &Item, expr: Expr, sort: Number) -> Option<Folded> {
        let Value::Number(number) = item.value else { return self.folded(sort.with(expr)) };
        let unit = if number.dim == Dim::NONE && sort.dim == Dim::LENGTH { self.model.unit.metres } else { 1.0 };
        let gain = self.graph.value(expr)? / self.graph.value(number.expr)?;
        let exact = self.folded(number)?.exact;
        let exact = if expr == number.expr { exact } else { exact.and_then(|it| it.times(Exact::of_unit(gain)?)) };
        let doubt = number.doubt * if gain.is_finite() { gain } else { unit };
        self.folded(Number { doubt, exact, ..sort.with(expr) })
    }

    /// A number that has been brought to the dimension of `sort`, with all that is known of its rounding.
    pub fn converted(&self, item: &Item, expr: Expr, sort: Number) -> Number {
        let folded = self.folded_as(item, expr, sort);
        let doubt = folded.filter(|it| !it.is_stated).map_or(0.0, |it| it.doubt);
        Number { doubt, exact: folded.and_then(|it| it.exact), ..sort.with(expr) }
    }

    /// A difference whose digits have cancelled, with its exact value in place of what floats have left.
    pub(super) fn restored(&self, number: Number) -> Number {
        let lost = self.graph.value(number.expr).filter(|value| number.doubt > HARMLESS * value.abs());
        match lost.zip(number.exact.map(Exact::as_float)) {
            Some((lost, (value, doubt))) if (value - lost).abs() <= number.doubt + doubt => {
                Number { expr: self.graph.constant(value), doubt, ..number }
            }
            _ => number,
        }
    }

    /// The greatest whole number that is not above a constant as it is written.
    pub(super) fn rounded_down(&mut self, constant: Folded, span: Span) -> f64 {
        let nearest = constant.value.round();
        match constant.order(Folded::of(nearest)) {
            Order::Known(Ordering::Less) => return nearest - 1.0,
            Order::Known(_) => {}
            Order::Tied => self.model.ties.push(span),
        }
        nearest
    }

    /// The largest size and the largest doubt among the constants of a value.
    pub(super) fn largest_folded(&self, value: &Value) -> Folded {
        let none = Folded::of(0.0);
        match value {
            &Value::Number(number) => self.folded(number).map_or(none, |it| Folded { value: it.value.abs(), ..it }),
            Value::Tuple(sequence) | Value::List(sequence) => sequence.items.iter().fold(none, |most, item| {
                let own = self.largest_folded(&item.value);
                Folded { value: most.value.max(own.value), doubt: most.doubt.max(own.doubt), exact: None, ..own }
            }),
            _ => none,
        }
    }

    pub(super) fn doubt_in(&self, value: &Value) -> f64 {
        self.largest_folded(value).doubt
    }

    /// Gives the result of a built-in function the doubt of its arguments.
    pub(super) fn carry_doubt(&self, function: &str, arguments: &[Item], result: Value, span: Span) -> Value {
        let all: Vec<Folded> = arguments.iter().map(|item| self.largest_folded(&item.value)).collect();
        let Some(&first) = all.first().filter(|_| function != "sum") else { return result };
        let (second, brought) = (all.get(1).copied(), all.iter().map(|it| it.doubt).sum::<f64>());
        let angle = second.unwrap_or(first);
        let doubt = |value: f64| match function {
            // What is within rounding of whole quarter turns folds as they do.
            "sin" | "cos" | "tan" | "polar" if value == 0.0 && angle.is_quarter_turns() => 0.0,
            "sin" | "cos" | "tan" if value == 0.0 => brought + ROUNDING * first.value,
            "floor" => 0.0,
            "exp" if first.value != 0.0 => value * (brought + ROUNDING),
            "ln" => brought / first.value + ROUNDING * value.abs(),
            "sin" | "cos" if value != 0.0 && first.value != 0.0 => brought + ROUNDING * value.abs(),
            "tan" => (1.0 + value * value) * brought,
            "sqrt" => Folded { doubt: brought, ..first }.power(Folded::of(0.5)),
            "asin" | "acos" => (brought / (1.0 - first.value * first.value).sqrt()).min((2.0 * brought).sqrt()),
            "atan2" => brought / first.value.max(second.map_or(0.0, |it| it.value)),
            "mod" => second.map_or(0.0, |it| first.doubt + (it.doubt + ROUNDING * it.value) * (first.value / it.value)),
            "dot" | "cross" => {
                second.map_or(0.0, |it| 3.0 * (first.product(it, false) + ROUNDING * first.value * it.value))
            }
            "polar" => first.doubt + first.value * (angle.doubt + ROUNDING * angle.value),
            "abs" | "min" | "max" | "hypot" | "norm" | "distance" | "atan" | "sin" | "cos" => 2.0 * brought,
            _ => 0.0,
        };
        let carry = |number: Number| {
            let doubt = self.graph.value(number.expr).map(doubt).filter(|doubt| !doubt.is_nan()).unwrap_or(0.0);
            let exact = if function == "mod" { number.exact } else { self.exact_result(function, arguments, number) };
            // A float that looks exact may have swallowed a small term, as in `hypot(1e8, 1)`.
            let may_round = ROUNDED.contains(&function) && exact.is_none() && first.value != 0.0;
            let swallowed = self.graph.value(number.expr).filter(|&it| may_round && is_exact(it)).unwrap_or(0.0);
            Number { doubt: doubt + ROUNDING * swallowed.abs(), exact, ..number }
        };
        let part = |item: &Item| if let Value::Number(number) = item.value { Some(carry(number)) } else { None };
        match &result {
            &Value::Number(number) => carry(number).into(),
            Value::Tuple(sequence) if matches!(function, "cross" | "polar") => {
                let parts: Option<Vec<Number>> = sequence.items.iter().map(part).collect();
                parts.map_or(result.clone(), |parts| Value::vector(parts, span))
            }
            _ => result,
        }
    }

    /// The exact `result` of a root, or of a function that picks one of its arguments.
    fn exact_result(&self, function: &str, arguments: &[Item], result: Number) -> Option<Exact> {
        let exact = |item: &Item| match item.value {
            Value::Number(number) if number.dim == result.dim => self.folded(number)?.exact,
            _ => None,
        };
        let wanted = match function {
            "min" => Ordering::Less,
            "max" | "abs" => Ordering::Greater,
            "sqrt" => {
                let Value::Number(square) = arguments[0].value else { return None };
                return self.folded(square)?.exact?.sqrt();
            }
            "hypot" | "norm" => {
                let parts = arguments[0].entries().map_or(arguments.to_vec(), Iterator::collect);
                return parts.iter().try_fold(Exact::whole(0), |sum, it| sum.plus(exact(it)?.powi(2)?))?.sqrt();
            }
            _ => return None,
        };
        let first = exact(&arguments[0])?;
        let mut rivals = arguments[1..].iter().map(exact).chain((function == "abs").then(|| Some(first.negated())));
        rivals.try_fold(first, |best, rival| if rival?.order(best)? == wanted { rival } else { Some(best) })
    }

    /// Turns a constant into an enclosure if its doubt matters. Beside something that varies, only its share counts.
    pub(super) fn enclosed(&mut self, number: Number, is_factor: bool, span: Span) -> Number {
        let Some(value) = self.graph.value(number.expr) else { return Number { doubt: 0.0, ..number } };
        let one = if number.dim == Dim::LENGTH { 1e-3 } else { 1.0 };
        let matters = number.doubt > HARMLESS * value.abs().max(one);
        if !(matters || is_factor && number.doubt > HARMLESS * value.abs()) {
            return number;
        } else if matters {
            let warning = Diagnostic::new(Code::Suspect, span, "rounding cancels the digits of this number");
            self.error::<()>(
                warning
                    .label("floats keep about 16 digits, so only bounds on it are known")
                    .help("write it so that no two large or nearly equal terms cancel"),
            );
        }
        let doubt = self.graph.unary(Unary::Doubt, self.graph.constant(number.doubt.min(f64::MAX)));
        Number { expr: self.graph.add(number.expr, doubt), doubt: 0.0, ..number }
    }
}
