//! Boxes in a cell's own coordinates, which run from −1 to 1. Each box that is worked out holds the exact one.

use smallvec::SmallVec;

use super::arithmetic::{Interval, Taylor};

pub const UNIT: Interval = Interval { lo: -1.0, hi: 1.0 };
/// Covers the rounding of a quotient and of its operands.
const PAD: f64 = 1.0 + 1e-14;

/// A box, in the coordinates of some cell or scene.
pub type Region = SmallVec<[Interval; 2]>;
pub type Point = SmallVec<[f64; 4]>;

/// A box that holds every point at which `term` can be at most `limit`, judging by its slopes.
pub fn where_at_most(term: &Taylor, limit: f64, axes: usize) -> Option<Region> {
    let room = (Interval::point(limit) - Interval::point(term.centre())).widen(term.deviation()).hi;
    if room < 0.0 || term.range().lo > limit {
        return None;
    }
    let along = |axis: usize| {
        let reach = room / term.slope(axis).abs() * PAD + 4.0 * f64::EPSILON;
        match (reach < 2.0, term.slope(axis) > 0.0) {
            (false, _) => UNIT,
            (true, true) => Interval::new(-1.0, reach - 1.0),
            (true, false) => Interval::new(1.0 - reach, 1.0),
        }
    };
    Some((0..axes).map(along).collect())
}

pub fn hull(a: Region, b: Region) -> Region {
    a.iter().zip(b).map(|(a, b)| a.hull(b)).collect()
}

pub fn intersection(a: &[Interval], b: &[Interval]) -> Option<Region> {
    a.iter().zip(b).map(|(a, &b)| a.intersect(b)).collect()
}

/// `inner`, which is given in the coordinates of `outer`, in those that `outer` is given in.
pub fn nested(outer: &[Interval], inner: &[Interval]) -> Region {
    let place = |(&outer, &inner): (&Interval, &Interval)| {
        let range = (Interval::point(outer.mid()) + Interval::point(0.5 * outer.width()) * inner)
            .widen(f64::EPSILON * outer.magnitude());
        if inner == UNIT { outer } else { range.intersect(outer).unwrap_or(outer) }
    };
    outer.iter().zip(inner).map(place).collect()
}

pub fn point_in(outer: &[Interval], point: &[f64]) -> Point {
    outer.iter().zip(point).map(|(range, t)| range.nearest(range.mid() + 0.5 * range.width() * t)).collect()
}
