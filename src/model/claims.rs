//! What a file asserts and asks for.

use crate::math::{Expr, Graph};
use crate::source::Span;
use crate::units::Dim;

/// A truth value with its negations pushed inward. `All([])` is true and `Any([])` is false.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Compare(Comparison),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

/// Kept as written even if both sides are constant, so that a failure can say by how much. `e in a .. b` is two.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Comparison {
    pub left: Expr,
    pub relation: Relation,
    pub right: Expr,
    pub dim: Dim,
    pub left_span: Span,
    pub right_span: Span,
    /// If both sides are constant.
    pub order: Option<Order>,
}

/// How two constants compare as they are written, which their floats may not show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    Known(std::cmp::Ordering),
    /// They are too close to tell, and count as equal.
    Tied,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Less,
    AtMost,
    Equal,
    NotEqual,
    AtLeast,
    Greater,
}

impl Relation {
    /// Whether equal sides fail it.
    pub fn is_strict(self) -> bool {
        matches!(self, Self::Less | Self::Greater | Self::NotEqual)
    }

    /// By how much it holds, from the left side less the right.
    pub fn excess(self, graph: &Graph, difference: Expr) -> Expr {
        match self {
            Self::AtLeast | Self::Greater => difference,
            Self::AtMost | Self::Less => graph.neg(difference),
            Self::Equal => graph.neg(graph.abs(difference)),
            Self::NotEqual => graph.abs(difference),
        }
    }
}

impl Condition {
    pub const TRUE: Self = Self::All(Vec::new());

    /// The conditions that must all hold, with nested `and`s flattened.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match self {
            Self::All(parts) => parts.iter().flat_map(Self::conjuncts).collect(),
            other => vec![other],
        }
    }

    /// For each `<=` and `>=` that must hold, the whole condition with an `==` in its place.
    pub fn edges(&self) -> impl Iterator<Item = Self> {
        let parts = self.conjuncts();
        (0..parts.len()).filter_map(move |index| {
            let Self::Compare(side @ Comparison { relation: Relation::AtMost | Relation::AtLeast, .. }) = parts[index]
            else {
                return None;
            };
            let mut parts: Vec<Self> = parts.iter().copied().cloned().collect();
            parts[index] = Self::Compare(Comparison { relation: Relation::Equal, ..side.clone() });
            Some(Self::All(parts))
        })
    }

    /// Whether it leaves out some edge of what it admits.
    pub fn is_open(&self) -> bool {
        self.comparisons().iter().any(|it| it.relation.is_strict())
    }

    /// The same with its edges taken in.
    pub fn closed(&self) -> Self {
        let with = |relation, it: &Comparison| Self::Compare(Comparison { relation, ..it.clone() });
        match self {
            Self::All(parts) => Self::All(parts.iter().map(Self::closed).collect()),
            Self::Any(parts) => Self::Any(parts.iter().map(Self::closed).collect()),
            Self::Compare(it) => match it.relation {
                Relation::Less => with(Relation::AtMost, it),
                Relation::Greater => with(Relation::AtLeast, it),
                Relation::NotEqual => Self::TRUE,
                _ => self.clone(),
            },
        }
    }

    pub fn comparisons(&self) -> Vec<&Comparison> {
        match self {
            Self::Compare(comparison) => vec![comparison],
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::comparisons).collect(),
        }
    }

    /// Both sides of every comparison.
    pub fn measures(&self) -> Vec<Expr> {
        self.comparisons().into_iter().flat_map(|comparison| [comparison.left, comparison.right]).collect()
    }

    /// Joins the `margin` of each comparison into one expression that is at least zero where the condition holds.
    pub fn margin(&self, graph: &Graph, margin: &mut impl FnMut(&Comparison) -> Expr) -> Expr {
        let mut join = |parts: &[Self], pick: fn(&Graph, Expr, Expr) -> Expr, empty: f64| {
            let margins = parts.iter().map(|part| part.margin(graph, margin));
            margins.reduce(|a, b| pick(graph, a, b)).unwrap_or_else(|| graph.constant(empty))
        };
        match self {
            Self::All(parts) => join(parts, Graph::min, 1e30),
            Self::Any(parts) => join(parts, Graph::max, -1e30),
            Self::Compare(comparison) => margin(comparison),
        }
    }
}

/// An `assert`, or the `limits` of a joint.
#[derive(Clone, Debug)]
pub struct Assertion {
    /// The condition's source.
    pub span: Span,
    /// The source text without `assert` and `because`, on one line.
    pub text: String,
    /// The part instance and loop round that made it, such as `leg[2]` or `i = 3`; empty at top level.
    pub context: String,
    pub condition: Condition,
    /// The `where`: comparisons joined by `and`, none of them `!=`.
    pub filter: Option<(Condition, Span)>,
    pub because: Option<String>,
    /// The parameters that the condition names, directly or through the outlines that it measures, and then those
    /// that shape the mechanism. They index [`super::Model::params`].
    pub params: Vec<usize>,
}

/// A `lowest`, `highest` or `spread`, with the measure that it is taken of and the source of that.
#[derive(Clone, Copy, Debug)]
pub struct Extreme {
    pub value: Expr,
    pub measure: Expr,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Report {
    pub name: String,
    /// The measure's source.
    pub span: Span,
    /// A truth value is 1 or 0.
    pub measure: Expr,
    pub dim: Dim,
    pub filter: Option<(Condition, Span)>,
    /// A fact that goes with the number, such as a four-bar's Grashof class.
    pub note: Option<String>,
}
