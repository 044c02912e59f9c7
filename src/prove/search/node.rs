//! A box that is still in doubt. The one with the lowest bound comes first.

use std::cmp::Ordering;

use crate::prove::cell::Cell;
use crate::prove::kernel;
use crate::prove::measures::question::Memo;

pub type Open = kernel::Open<Cell, Memo>;

pub struct Node {
    pub open: Open,
    pub order: u64,
    pub history: History,
    pub next: Next,
}

/// What a box passes on to its parts.
#[derive(Clone, Copy)]
pub struct History {
    /// Its own bound, which can be worse than that of a box round it.
    pub lower: f64,
    /// The remainders of the objective and of the `where`.
    pub noise: [f64; 2],
    /// Whether it is split along its widest axis, because the split before did not help.
    pub is_forced: bool,
}

pub const NO_HISTORY: History = History { lower: f64::NEG_INFINITY, noise: [f64::INFINITY; 2], is_forced: false };

pub enum Next {
    /// A whole cell, which so far has only a crude bound.
    Begin,
    /// A box that hulls have shown to pass, and that only the least margin may still be in.
    Rest,
    /// The cell's own remainder is in the way.
    Solve(Option<usize>),
    Split(usize),
    Again,
}

impl Ord for Node {
    fn cmp(&self, other: &Self) -> Ordering {
        // Among boxes without any bound the newest comes first, which leads straight to a pole if there is one.
        let by_age = other.order.cmp(&self.order);
        other.open.lower().total_cmp(&self.open.lower()).then(if self.open.lower() == f64::NEG_INFINITY {
            by_age.reverse()
        } else {
            by_age
        })
    }
}

impl PartialOrd for Node {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Node {}
