//! How far a shape reaches, and how much two shapes' shadows share.
//!
//! Reaches come from the support function, and overlaps from the gaps of convex pieces. Both hold all over a box.

use super::body::{Body, PARALLEL};
use super::gap::{gap_ceiling, gap_floor};
use super::moving::{Moving, Number, centre_of, identity, inner, lowest};
use super::support::section_extent;
use crate::geometry::shapes::form::{Form, Placed};
use crate::geometry::space::{abs, add, combine, norm, scale, sub};
use crate::math::{Frame, Interval, Taylor};

/// A world box that holds the shape all over the box of the motion. An outline's is endless along its z axis.
pub fn reach(a: Placed<Taylor>) -> [Interval; 3] {
    let ([low, high], body) = (a.form.bounds(), Body::new(a, false));
    let (centre, half) = (scale(0.5, add(low, high)), scale(0.5, sub(high, low)));
    let drift = body.drift_of(add(abs(centre), half), [0.0; 3]);
    let (centre, radius) = (body.place(centre), add(combine(&body.still.axes.map(abs), half), drift));
    let is_endless = |k: usize| matches!(a.form, Form::Outline(_)) && a.frame.axes[2][k].size() >= PARALLEL / 2.0;
    [0, 1, 2].map(|k| if is_endless(k) { Interval::ENTIRE } else { Interval::point(centre[k]).widen(radius[k]) })
}

/// The greatest product of `direction` with a point of the shape. An outline is endless unless it is square to that.
#[cfg(test)]
pub fn extent_at(a: Placed<f64>, direction: [f64; 3]) -> f64 {
    if is_endless(a, &direction) { f64::INFINITY } else { super::support::section_extent_at(a, direction) }
}

/// Terms whose greatest is the extent, at every point of the box. There is at least one.
pub fn extent_terms(a: Placed<Taylor>, direction: &Moving) -> Vec<Taylor> {
    let terms = if is_endless(a, direction) { Vec::new() } else { section_extent(a, direction) };
    if terms.is_empty() { vec![Taylor::unknown()] } else { terms }
}

fn is_endless<T: Number>(a: Placed<T>, direction: &[T; 3]) -> bool {
    let is_square = || inner(&a.frame.axes[2], direction).size() <= PARALLEL * norm(centre_of(direction));
    matches!(a.form, Form::Outline(_)) && !is_square()
}

/// Every convex piece of some shapes as an outline of its own, with its frame.
fn outlines<'a, T: Clone>(shapes: &[Placed<'a, T>]) -> Vec<(&'a Frame<T>, Form<T>)> {
    let pieces = shapes.iter().flat_map(|shape| shape.form.pieces().iter().map(|piece| (shape.frame, piece)));
    pieces.map(|(frame, piece)| (frame, Form::Outline(vec![piece.clone()]))).collect()
}

/// [`overlap`] in floats.
#[cfg(test)]
pub fn overlap_at(a: &[Placed<f64>], b: &[Placed<f64>]) -> f64 {
    let depth = |a: Placed<f64>, b: Placed<f64>| {
        Some(-crate::geometry::contact(a, b).gap).filter(|&depth| depth > 0.0 || depth.is_nan())
    };
    let either = |pick: fn(f64, f64) -> f64| move |a: f64, b: f64| if (a + b).is_nan() { f64::NAN } else { pick(a, b) };
    shared_length(a, b, depth, either(f64::min), either(f64::max))
}

/// The least length that the shadows of two convex pieces share, in any direction; the greatest over pairs of pieces.
///
/// For one pair that is the least of their depth and their two widths, and a width is a piece's depth in itself.
pub fn overlap(a: &[Placed<Taylor>], b: &[Placed<Taylor>]) -> Taylor {
    let depth = |a: Placed<Taylor>, b: Placed<Taylor>| {
        let floor = Some(gap_floor(a, b, 0.0)).filter(|floor| lowest(floor) < 0.0)?;
        let floor = floor.into_iter().reduce(|least, term| least.min(&term))?;
        let ceiling = gap_ceiling(a, b).into_iter().reduce(|most, term| most.max(&term))?;
        Some(-&floor.hull(&ceiling))
    };
    shared_length(a, b, depth, |a, b| a.min(&b), |a, b| a.max(&b))
}

/// `depth` gives none for pieces that are certainly apart.
fn shared_length<T: Number>(
    a: &[Placed<T>],
    b: &[Placed<T>],
    depth: impl Fn(Placed<T>, Placed<T>) -> Option<T>,
    min: impl Fn(T, T) -> T,
    max: impl Fn(T, T) -> T,
) -> T {
    let (still, zero) = (identity(), T::constant(0.0));
    let width = |form| depth(Placed { frame: &still, form }, Placed { frame: &still, form }).unwrap_or(zero.clone());
    let (of_a, of_b) = (outlines(a), outlines(b));
    let pairs = of_a.iter().flat_map(|a| of_b.iter().map(move |b| (a, b)));
    let shared = pairs.filter_map(|(a, b)| {
        let depth = depth(Placed { frame: a.0, form: &a.1 }, Placed { frame: b.0, form: &b.1 })?;
        Some(min(depth, min(width(&a.1), width(&b.1))))
    });
    shared.fold(zero.clone(), max)
}
