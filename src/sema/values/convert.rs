//! Takes a value as what is expected of it, or says why it is not that.

use std::rc::Rc;

use super::{Item, Number, Origin, Range, Scale, Value};
use crate::diagnostic::{Code, Diagnostic, Fix};
use crate::math::{Binary, Expr, Node, Vec3};
use crate::model::{Condition, LengthUnit};
use crate::sema::checker::Checker;
use crate::sema::facts::Varies;

use crate::sema::kinds::Class;
use crate::sema::limits;
use crate::source::Span;
use crate::units::{Dim, Unit};

/// How many significant digits a message shows.
pub const DIGITS: usize = 6;

/// Two or three numbers. The third of a planar one is zero.
#[derive(Clone, Copy, Debug)]
pub struct Vector {
    pub parts: [Number; 3],
    pub spans: [Span; 3],
    pub is_planar: bool,
}

impl Vector {
    pub fn value(parts: [Number; 3], is_planar: bool, span: Span) -> Value {
        Value::vector(parts.into_iter().take(if is_planar { 2 } else { 3 }), span)
    }
}

/// Radians come and go beside another dimension.
pub fn is_compatible(a: Dim, b: Dim) -> bool {
    a == b || (a.without_angle() == b.without_angle() && a.without_angle() != Dim::NONE)
}

impl Checker<'_> {
    pub fn describe(&self, value: &Value) -> String {
        match value {
            Value::Number(number) => number.dim.describe(),
            Value::Truth(_) => "a condition".to_owned(),
            Value::Text(_) => "a string".to_owned(),
            Value::Tuple(tuple) => format!("a tuple of {}", tuple.items.len()),
            Value::List(list) => format!("a list of {}", list.items.len()),
            Value::Range(_) => "a range".to_owned(),
            Value::Function(slot) => format!("the function `{}`", self.path(*slot)),
            Value::Thing(slot) => self.describe_slot(*slot),
            Value::Family(family, _) => format!("`{}` without its index", self.names.families[*family].name.text),
        }
    }

    /// A value in the checked file's units.
    pub fn show(&self, value: f64, dim: Dim) -> String {
        self.model.unit.show(value, dim, DIGITS)
    }

    pub fn mismatch(&self, item: &Item, expected: &str) -> Diagnostic {
        let found = self.describe(&item.value);
        Diagnostic::new(Code::WrongType, item.span, format!("expected {expected}, but this is {found}"))
    }

    pub fn wrong_type<T>(&mut self, item: &Item, expected: &str) -> Option<T> {
        self.error(self.mismatch(item, expected))
    }

    pub fn bad_value<T>(&mut self, span: Span, message: impl Into<String>) -> Option<T> {
        self.error(Diagnostic::new(Code::BadValue, span, message))
    }

    pub fn number(&mut self, item: &Item) -> Option<Number> {
        let help = match &item.value {
            Value::Number(number) => return Some(*number),
            Value::Range(range) if range.middle.is_some() => "only a `param` takes a tolerance: `param a = 10 +- 0.1`",
            Value::Range(_) => "a tolerance is written about its middle: `param a = 10 +- 0.1`",
            Value::Tuple(_) => "take one coordinate with `.x`, `.y` or `.z`, or its length with `norm(…)`",
            _ if self.is_callable(&item.value) => "call it, with its input in brackets",
            Value::Thing(_) => "measure it, for instance with `.x`, `angle(…)` or `distance(…)`",
            _ => return self.wrong_type(item, "a number"),
        };
        self.error(self.mismatch(item, "a number").help(help))
    }

    pub fn truth(&mut self, item: &Item) -> Option<Rc<Condition>> {
        match &item.value {
            Value::Truth(condition) => Some(Rc::clone(condition)),
            Value::Number(_) => self.error(self.mismatch(item, "a condition").help("compare it, as in `… >= 0`")),
            _ => self.wrong_type(item, "a condition"),
        }
    }

    /// The item in SI units of `dim`.
    pub fn scalar(&mut self, item: &Item, dim: Dim) -> Option<Expr> {
        let number = self.number(item)?;
        self.fit(number, item.span, dim)
    }

    pub fn fit(&mut self, number: Number, span: Span, dim: Dim) -> Option<Expr> {
        self.fit_to(number, span, Number::new(Expr::ONE, dim))
    }

    /// The number in SI units of the dimension of `sort`, beside which it stands.
    pub fn fit_to(&mut self, number: Number, span: Span, sort: Number) -> Option<Expr> {
        let dim = sort.dim;
        let regains_radians = number.has_lost_radians && number.dim == Dim::NONE && dim == Dim::ANGLE;
        if is_compatible(number.dim, dim) || regains_radians {
            return Some(number.expr);
        }
        if let (Origin::Param(param), Dim::NONE, Dim::LENGTH) = (number.origin, number.dim, dim) {
            self.params.note_length(param);
        }
        let wrong = |found: String| {
            Diagnostic::new(Code::WrongUnit, span, format!("expected {}, but this is {found}", dim.describe()))
        };
        match number.scale {
            _ if number.is_plain_zero() => Some(Expr::ZERO),
            _ if number.dim != Dim::NONE => self.error(wrong(number.dim.describe())),
            Scale::Ratio => {
                let help = format!("multiply it by {}, such as `1 {}`", dim.describe(), self.usual_unit(dim));
                self.error(wrong("a ratio".to_owned()).help(help))
            }
            Scale::Written(Some(unit)) | Scale::Derived(Some(unit)) if dim == Dim::LENGTH => {
                Some(self.in_metres(number.expr, unit))
            }
            Scale::Mixed if dim == Dim::LENGTH => self.error(
                Diagnostic::new(Code::MissingUnit, span, "this mixes plain numbers from files whose `units` differ")
                    .help("write the unit after each number that is a length"),
            ),
            _ => self.missing_unit(span, &[span], sort),
        }
    }

    fn in_metres(&self, plain: Expr, unit: &Unit) -> Expr {
        // A toleranced `param` is a variable in metres, divided by its unit.
        if let Node::Binary(Binary::Mul, a, b) = self.graph.node(plain) {
            let undoes = |factor| self.graph.value(factor) == Some(1.0 / unit.factor);
            if undoes(a) || undoes(b) {
                return if undoes(a) { b } else { a };
            }
        }
        self.graph.times(unit.factor, plain)
    }

    fn usual_unit(&self, dim: Dim) -> String {
        match dim {
            Dim::LENGTH if self.model.unit.name == "in" => "inch".to_owned(),
            Dim::LENGTH => self.model.unit.name.clone(),
            Dim::ANGLE => "rad".to_owned(),
            _ => dim.si_symbol(),
        }
    }

    /// What a plain number beside `sort` most likely lacks, the likeliest first. Lengths are in the file's own unit.
    fn likely_units(&self, span: Span, sort: Number) -> Vec<String> {
        let own = self.unit_at(span).map(|unit| LengthUnit {
            name: unit.symbol.to_owned(),
            metres: unit.factor,
            uses_rpm: false,
        });
        match (sort.dim, own) {
            (Dim::ANGLE, _) if sort.origin == Origin::Leverage => vec![" rad".into()],
            (Dim::ANGLE, _) => vec!["deg".into(), " rad".into()],
            (dim, Some(own)) if dim.length > 0 && dim.mass == 0 && dim.time == 0 => {
                let unit = own.unit_of(dim).0;
                vec![format!(" {}", if own.name == "in" { unit.replacen("in", "inch", 1) } else { unit })]
            }
            (dim, _) if dim.si_symbol().starts_with('1') => {
                vec![format!(" {}", dim.si_symbol()[1..].replace('/', "/ 1 "))]
            }
            (dim, _) => vec![format!(" {}", dim.si_symbol())],
        }
    }

    /// `numbers` are the places within `span` that want the unit of `sort`.
    fn missing_unit<T>(&mut self, span: Span, numbers: &[Span], sort: Number) -> Option<T> {
        let dim = sort.dim;
        let message = format!("expected {}, but this number has no unit", dim.describe());
        let mut error = Diagnostic::new(Code::MissingUnit, span, message);
        if dim == Dim::LENGTH {
            error = error.help("write one, as in `10 mm`, or start the file with a line such as `units mm`");
            if self.unit_at(span).is_none() {
                error = error.fix("add `units mm`", Span::new(span.file, 0, 0), "units mm\n");
            }
            // One missing line should not bury the file in errors.
            let statement = self.current().and_then(|slot| self.slot(slot).statement()).map(|it| it.span);
            return self.error_once_per(statement.filter(|it| it.file == span.file).unwrap_or(span), error);
        }
        let suffixes = self.likely_units(span, sort);
        let is_literal = |span: &Span| {
            let digits = self.sources.text(*span).replace('_', "");
            digits.ends_with(|last: char| last.is_ascii_digit()) && digits.parse::<f64>().is_ok()
        };
        if let Some(divisor) = suffixes[0].strip_prefix(" / ").filter(|_| !numbers.iter().all(is_literal)) {
            return self.error(error.help(format!("divide it by `{divisor}`")));
        } else if !numbers.iter().all(is_literal) {
            return self.error(error.help(format!("give its numbers a unit, or multiply it by `1{}`", suffixes[0])));
        }
        for suffix in &suffixes {
            let edits = numbers.iter().map(|number| (number.after(), suffix.clone())).collect();
            error.fixes.push(Fix { title: format!("add `{}`", suffix.trim()), edits });
        }
        let example = numbers.last().map_or("1", |&number| self.sources.text(number));
        let why = if sort.origin == Origin::Leverage {
            "; a ratio that a `rate` by an angle gives is in radians"
        } else {
            ""
        };
        self.error(error.help(format!("write `{example}{}`{why}", suffixes[0])))
    }

    pub fn range(&mut self, item: &Item) -> Option<Rc<Range>> {
        match &item.value {
            Value::Range(range) => Some(Rc::clone(range)),
            _ => self.wrong_type(item, "a range, such as `0deg .. 90deg`"),
        }
    }

    /// Both ends of a range that is used at `span`, in SI units of `dim`.
    pub fn fit_range(&mut self, range: &Range, span: Span, dim: Dim) -> Option<[Expr; 2]> {
        self.fit_range_to(range, span, Number::new(Expr::ONE, dim))
    }

    /// The same in the dimension of `sort`, which is to lie in the range.
    pub fn fit_range_to(&mut self, range: &Range, span: Span, sort: Number) -> Option<[Expr; 2]> {
        let dim = sort.dim;
        let is_plain = range.low.dim == Dim::NONE && matches!(range.high.scale, Scale::Written(_));
        let is_zero = range.low.is_plain_zero() && range.high.is_plain_zero();
        if is_plain && !is_zero && dim != Dim::NONE && dim != Dim::LENGTH {
            let is_own = range.spans.iter().all(|&end| super::lies_within(end, span));
            return self.missing_unit(span, if is_own { &range.spans } else { std::slice::from_ref(&span) }, sort);
        }
        Some([self.fit_to(range.low, span, sort)?, self.fit_to(range.high, span, sort)?])
    }

    /// Refuses what is not the same in every pose.
    pub fn require_still(&mut self, expr: Expr, span: Span) -> Option<Expr> {
        if self.graph.value(expr).is_some_and(|value| value.abs() <= limits::MAGNITUDE) {
            return Some(expr);
        } else if self.varies(expr) > Varies::ByBuild {
            let error = Diagnostic::new(Code::WrongType, span, "this changes as the mechanism moves");
            return self
                .error(error.label("a fixed value is needed here").help("build it from numbers, `let`s and `param`s"));
        }
        let least = self.least(expr);
        if least.is_nan() {
            return self.bad_value(span, "this has no value in some builds");
        } else if self.greatest(expr).max(-least) > limits::MAGNITUDE {
            return self.bad_value(span, format!("this is too large: the most is {:e} in SI units", limits::MAGNITUDE));
        }
        Some(expr)
    }

    /// The value of what must be the same in every pose and every build.
    pub fn constant(&mut self, expr: Expr, span: Span, what: &str) -> Option<f64> {
        self.require_still(expr, span)?;
        self.graph.value(expr).or_else(|| self.bad_value(span, format!("{what} cannot have a tolerance")))
    }

    pub fn whole(&mut self, item: &Item, what: &str) -> Option<i64> {
        let expr = self.scalar(item, Dim::NONE)?;
        let value = self.constant(expr, item.span, what)?;
        if (value - value.round()).abs() <= 1e-9 {
            return Some(value.round() as i64);
        }
        self.bad_value(item.span, format!("{what} must be a whole number, and this is {}", self.show(value, Dim::NONE)))
    }

    /// A tuple of two or three numbers, or the place of a pin or a feature in the world.
    pub fn vector(&mut self, item: &Item) -> Option<Vector> {
        let zero = self.derived(Expr::ZERO, item.span);
        let mut vector = Vector { parts: [zero; 3], spans: [item.span; 3], is_planar: true };
        match &item.value {
            &Value::Thing(slot) if matches!(self.class(slot), Class::Pin | Class::Feature) => {
                let thing = self.thing(slot, item.span)?;
                vector.parts = self.world_frame(thing)?.origin.map(|entry| Number::new(entry, Dim::LENGTH));
                vector.is_planar = self.is_planar_point(thing);
            }
            Value::Tuple(tuple) if matches!(tuple.items.len(), 2 | 3) => {
                vector.is_planar = tuple.items.len() == 2;
                for (index, entry) in item.entries()?.enumerate() {
                    (vector.parts[index], vector.spans[index]) = (self.number(&entry)?, entry.span);
                }
            }
            _ => return self.wrong_type(item, "two or three coordinates, such as `(10, 20)`"),
        }
        Some(vector)
    }

    pub fn fit_vector(&mut self, vector: &Vector, dim: Dim) -> Option<Vec3> {
        let mut fit = |index: usize| self.fit(vector.parts[index], vector.spans[index], dim);
        Some([fit(0)?, fit(1)?, fit(2)?])
    }

    /// The vector's entries in their common dimension, and a number of that sort.
    pub fn uniform(&mut self, vector: &Vector) -> Option<(Vec3, Number)> {
        let items = [0, 1, 2].map(|index| vector.parts[index].at(vector.spans[index]));
        let (entries, sort) = self.unify(&items)?;
        Some(([entries[0], entries[1], entries[2]], sort))
    }

    /// A vector of any dimension, as a unit vector.
    pub fn direction(&mut self, item: &Item) -> Option<Vec3> {
        let vector = self.vector(item)?;
        let (entries, _) = self.uniform(&vector)?;
        let length = self.graph.norm(entries);
        if self.varies(length) <= Varies::ByBuild {
            let least = self.least(length);
            if !(1.0 / limits::MAGNITUDE..f64::INFINITY).contains(&least) {
                let size = if least.is_infinite() { "too long" } else { "zero" };
                return self.bad_value(item.span, format!("this vector is {size}, so it points nowhere"));
            }
        }
        Some(self.graph.unit(entries))
    }
}
