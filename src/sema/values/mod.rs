//! Expressions and what they evaluate to.

mod arithmetic;
mod calls;
mod convert;
mod doubt;
mod eval;
mod exact;
mod forces;
mod functions;
mod lists;
mod logic;
mod measures;
mod solids;
mod statistics;

pub use arithmetic::is_vector;
pub use calls::Calls;
pub use convert::{DIGITS, Vector};
pub use functions::Call;
pub use logic::between;

use std::rc::Rc;

use self::exact::Exact;
use super::checker::SlotId;
use super::names::Indices;
use crate::math::Expr;
use crate::model::Condition;
use crate::source::Span;
use crate::units::{Dim, Unit};

#[derive(Clone, Debug)]
pub enum Value {
    Number(Number),
    Truth(Rc<Condition>),
    Text(Rc<str>),
    Tuple(Rc<Sequence>),
    List(Rc<Sequence>),
    Range(Rc<Range>),
    /// What a declaration makes. It need not have been built yet.
    Thing(SlotId),
    /// One that a `let` defines.
    Function(SlotId),
    /// Indexed names that start with these indices.
    Family(usize, Indices),
}

/// A value and the source that gives it.
#[derive(Clone, Debug)]
pub struct Item {
    pub value: Value,
    pub span: Span,
}

#[derive(Debug)]
pub struct Sequence {
    pub items: Vec<Item>,
    /// How many sequences deep it goes.
    depth: u8,
}

/// The ends have one dimension.
#[derive(Debug)]
pub struct Range {
    pub low: Number,
    pub high: Number,
    /// The source of the two operands.
    pub spans: [Span; 2],
    /// For one written with `+-`.
    pub middle: Option<Number>,
}

impl Range {
    /// Its ends, with their own source if that lies within `span`, where the range is used.
    pub fn ends(&self, span: Span) -> [Item; 2] {
        let is_own = self.middle.is_none() && self.spans.iter().all(|&end| lies_within(end, span));
        let [low, high] = if is_own { self.spans } else { [span; 2] };
        [self.low.at(low), self.high.at(high)]
    }
}

fn lies_within(inner: Span, outer: Span) -> bool {
    inner.file == outer.file && outer.start <= inner.start && inner.end <= outer.end
}

/// In SI units, unless it has no dimension.
#[derive(Clone, Copy, Debug)]
pub struct Number {
    pub expr: Expr,
    pub dim: Dim,
    pub scale: Scale,
    /// Whether radians were dropped beside another dimension. They come back if that one cancels.
    pub has_lost_radians: bool,
    pub origin: Origin,
    /// For a constant: how far folding may have taken it from the value as written.
    pub doubt: f64,
    /// That value, if it is a fraction of modest size.
    pub exact: Option<Exact>,
}

/// What a number without a dimension means where a length is expected.
#[derive(Clone, Copy, Debug)]
pub enum Scale {
    /// It is written in a file with this unit.
    Written(Option<&'static Unit>),
    /// A cosine, a count or the like. It has its file's unit when alone, and yields to a written number.
    Derived(Option<&'static Unit>),
    /// It comes from files with different units.
    Mixed,
    /// Lengths have cancelled in it, so it is no length.
    Ratio,
}

/// What a number is known to stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Unknown,
    /// It is of the same sort as this plain `param`, which is a length if it is used as one.
    Param(u32),
    /// An angle that is left where lengths or torques cancel, as in `130mm / rate(T.y, theta)`. It reads in radians.
    Leverage,
    /// The margin of a four-bar of this class.
    Grashof(&'static &'static str),
}

impl Number {
    pub fn new(expr: Expr, dim: Dim) -> Self {
        let (scale, origin) = (Scale::Ratio, Origin::Unknown);
        Self { expr, dim, scale, has_lost_radians: false, origin, doubt: 0.0, exact: None }
    }

    /// Another number of the same sort.
    pub fn with(self, expr: Expr) -> Self {
        let origin = if let Origin::Param(_) | Origin::Leverage = self.origin { self.origin } else { Origin::Unknown };
        let (doubt, exact) = if expr == self.expr { (self.doubt, self.exact) } else { (0.0, None) };
        Self { expr, origin, doubt, exact, ..self }
    }

    pub fn at(self, span: Span) -> Item {
        Item { value: self.into(), span }
    }

    /// Whether it is the `0` that fits any dimension.
    pub fn is_plain_zero(self) -> bool {
        self.expr == Expr::ZERO && self.dim == Dim::NONE
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        Self::Number(number)
    }
}

impl From<Condition> for Value {
    fn from(condition: Condition) -> Self {
        Self::Truth(Rc::new(condition))
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        if truth { Condition::TRUE } else { Condition::Any(Vec::new()) }.into()
    }
}

impl Value {
    pub fn vector(parts: impl IntoIterator<Item = Number>, span: Span) -> Self {
        Self::Tuple(Rc::new(Sequence { items: parts.into_iter().map(|part| part.at(span)).collect(), depth: 1 }))
    }
}

impl Item {
    /// The entries of a tuple or a list. One that is written elsewhere is blamed where the whole is used.
    pub fn entries(&self) -> Option<impl ExactSizeIterator<Item = Item> + '_> {
        let (Value::Tuple(sequence) | Value::List(sequence)) = &self.value else { return None };
        Some(sequence.items.iter().map(|entry| Item {
            value: entry.value.clone(),
            span: if lies_within(entry.span, self.span) { entry.span } else { self.span },
        }))
    }
}
