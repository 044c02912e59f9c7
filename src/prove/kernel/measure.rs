//! What the kernel takes as given: the function that is bounded, and the poses over which it is.

use super::arithmetic::Interval;
use super::cover::{Cover, Place};
use super::disc::Disc;
use super::margin::Margin;
use super::terms::Terms;

/// Where in a cell.
#[derive(Clone, Copy)]
pub enum View<'a> {
    Part(&'a [Interval]),
    Point(&'a [f64]),
}

/// A function of the pose. Each implementation is trusted to keep the promises made here.
pub trait Measure {
    type Cell: Place;
    /// What a box passes on to its parts, such as the pairs of shapes that can still matter.
    type Memo: Clone;

    fn cover(&self) -> &Cover<Self::Cell>;

    /// For each axis of a cell after the wide ones, the values to cover. `None` for all that the cover has.
    fn builds(&self) -> &[Option<Interval>];

    /// The memo of a box that nothing is known of.
    fn memo(&self) -> Self::Memo;

    /// Memos that each stand for a part of the function, such as one pair of shapes. It is the least of its parts.
    fn parts(&self) -> Vec<Self::Memo> {
        vec![self.memo()]
    }

    /// Terms whose least is at most `sign` times the function. What stays above `enough` may be bounded crudely.
    fn floors(&self, cell: &Self::Cell, view: View, sign: f64, enough: f64, memo: &mut Self::Memo) -> Terms;

    /// A number that the function exceeds, if that is cheap to tell.
    fn crude_floor(&self, cell: &Self::Cell, region: &[Interval], enough: f64, memo: &mut Self::Memo) -> Option<f64>;

    /// A number that it is never below, by its very form.
    fn least(&self) -> f64;

    /// What a pose must meet to count, in units of the resolution.
    fn margins(&self, cell: &Self::Cell, view: View) -> Vec<Margin>;

    /// The discs that a pose must lie in to count.
    fn discs(&self, _cell: &Self::Cell, _view: View) -> Vec<Disc> {
        Vec::new()
    }

    /// How many of the margins, from the first, the user has written.
    fn stated_margins(&self) -> usize;

    /// False if it is the same in every pose and build.
    fn varies(&self) -> bool;
}
