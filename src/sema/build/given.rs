//! What a declaration says, once it has been checked against the table of kinds.

use std::rc::Rc;

use super::Thing;
use crate::math::{Expr, Vec3};
use crate::sema::checker::SlotId;
use crate::sema::values::{Item, Range};
use crate::source::Span;

/// A point as it is written.
#[derive(Clone, Copy, Debug)]
pub enum Spot {
    Coordinates { at: Vec3, is_planar: bool },
    Named(Thing),
}

/// The value of an argument or a property.
#[derive(Clone, Debug)]
pub enum Datum {
    Flag(bool),
    Scalar(Expr),
    Scalars(Vec<Expr>),
    Wholes(Vec<i64>),
    Direction(Vec3),
    Spots(Vec<(Spot, Span)>),
    Loops(Vec<Vec<(Spot, Span)>>),
    Range(Rc<Range>),
    Text(Rc<str>),
    Thing(Thing),
    /// Not checked yet.
    Item(Item),
}

pub struct Entry {
    pub name: &'static str,
    pub datum: Datum,
    /// The value's source.
    pub span: Span,
}

/// What follows `at` or `near`.
#[derive(Clone, Copy)]
pub struct Place {
    pub is_fixed: bool,
    pub spot: Spot,
    pub span: Span,
}

pub struct Given {
    pub slot: SlotId,
    /// The full path.
    pub name: String,
    /// Of the name, or else of the kind.
    pub span: Span,
    pub arguments: Vec<Entry>,
    pub place: Option<Place>,
    pub properties: Vec<Entry>,
}

/// Each getter gives `None` for a property that is left out.
impl Given {
    fn entry(&self, name: &str) -> Option<&Entry> {
        self.properties.iter().chain(&self.arguments).find(|entry| entry.name == name)
    }

    fn datum(&self, name: &str) -> Option<&Datum> {
        self.entry(name).map(|entry| &entry.datum)
    }

    pub fn span_of(&self, name: &str) -> Option<Span> {
        self.entry(name).map(|entry| entry.span)
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        if let Datum::Flag(flag) = self.datum(name)? { Some(*flag) } else { None }
    }

    pub fn is_set(&self, name: &str) -> bool {
        self.flag(name) == Some(true)
    }

    pub fn scalar(&self, name: &str) -> Option<Expr> {
        if let Datum::Scalar(expr) = self.datum(name)? { Some(*expr) } else { None }
    }

    /// Also the two ends of an interval.
    pub fn scalars(&self, name: &str) -> Option<&[Expr]> {
        if let Datum::Scalars(exprs) = self.datum(name)? { Some(exprs) } else { None }
    }

    /// Also a lone whole number.
    pub fn wholes(&self, name: &str) -> Option<&[i64]> {
        if let Datum::Wholes(wholes) = self.datum(name)? { Some(wholes) } else { None }
    }

    /// A unit vector, or any vector that the table asks for.
    pub fn direction(&self, name: &str) -> Option<Vec3> {
        if let Datum::Direction(direction) = self.datum(name)? { Some(*direction) } else { None }
    }

    /// Also a lone point.
    pub fn spots(&self, name: &str) -> Option<&[(Spot, Span)]> {
        if let Datum::Spots(spots) = self.datum(name)? { Some(spots) } else { None }
    }

    pub fn loops(&self, name: &str) -> Option<&[Vec<(Spot, Span)>]> {
        if let Datum::Loops(loops) = self.datum(name)? { Some(loops) } else { None }
    }

    pub fn range(&self, name: &str) -> Option<&Range> {
        if let Datum::Range(range) = self.datum(name)? { Some(range) } else { None }
    }

    pub fn shared_range(&self, name: &str) -> Option<Rc<Range>> {
        if let Datum::Range(range) = self.datum(name)? { Some(Rc::clone(range)) } else { None }
    }

    pub fn item(&self, name: &str) -> Option<&Item> {
        self.entry(name)?.item()
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        if let Datum::Text(text) = self.datum(name)? { Some(text) } else { None }
    }

    pub fn thing(&self, name: &str) -> Option<(Thing, Span)> {
        self.entry(name).and_then(Entry::thing)
    }
}

impl Entry {
    pub fn item(&self) -> Option<&Item> {
        if let Datum::Item(item) = &self.datum { Some(item) } else { None }
    }

    pub fn thing(&self) -> Option<(Thing, Span)> {
        if let Datum::Thing(thing) = self.datum { Some((thing, self.span)) } else { None }
    }
}
