//! The ground that a planar body covers as it moves, bounded from both sides.

mod footprint;
mod quadtree;
mod region;
mod stride;
mod tracks;

use super::bounds::extent::reach;
use super::shapes::aabb::enclosing;
use super::shapes::form::{Form, Placed};
use super::space::{norm, sub};
use crate::math::{Frame, Taylor, up};
use stride::Stride;

/// Between these sizes, areas neither underflow nor overflow.
const SIZES: [f64; 2] = [1e-100, 1e100];

/// `lower` and `upper` hold for every build. `estimate` is for the build at the centre of the tolerances.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SweptArea {
    pub lower: f64,
    pub estimate: f64,
    pub upper: f64,
}

#[derive(Clone, Copy)]
pub struct Allowance<'a> {
    /// With several drives, about how often a piece may be tested against a square.
    pub work: u64,
    /// False ends the work, with whatever bounds it has.
    pub goes_on: &'a dyn Fn() -> bool,
}

/// The area of the shadow on the xy plane that some shapes cover.
///
/// Each cell gives the shapes over one box, whose first `moving` variables are motion and whose others are tolerances.
/// The bounds are refined until they are within `gap` times the area, or refining no longer pays.
pub fn swept_area(
    cells: &[Vec<(Frame<Taylor>, Form<Taylor>)>],
    moving: usize,
    gap: f64,
    allowance: Allowance,
) -> SweptArea {
    let shapes: Vec<_> = cells.iter().flatten().map(|(frame, form)| Placed { frame, form }).collect();
    let boxes = shapes.iter().map(|&shape| reach(shape)).map(|[x, y, _]| [[x.lo, y.lo, 0.0], [x.hi, y.hi, 0.0]]);
    let [low, high] = enclosing(boxes);
    let (middle, size) = ([0, 1].map(|k| 0.5 * (low[k] + high[k])), norm(sub(high, low)));
    if !(size > SIZES[0] && size < SIZES[1]) {
        return SweptArea { upper: if shapes.is_empty() { 0.0 } else { up(size * size) }, ..SweptArea::default() };
    }
    let strides: Vec<Stride> = shapes.into_iter().map(|shape| Stride::new(shape, moving)).collect();
    if moving < 2 {
        return tracks::swept_area(&strides, middle, size, gap, allowance.goes_on);
    }
    // Squares whose sides are powers of two, and whose centres are multiples of those, fit each other exactly.
    let half = libm::exp2(libm::log2(size).ceil());
    quadtree::swept_area(&strides, middle.map(|it| (2.0 * it / half).round() * 0.5 * half), half, gap, allowance)
}
