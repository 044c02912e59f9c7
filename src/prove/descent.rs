//! What Taylor models say about where in a box to look.

use super::kernel::region::Point;
use crate::math::{GOLDEN, GoldenSection, Interval, Taylor};

/// How far to each side a parabola is fitted, in each round of the descent on a polynomial.
const PROBES: [f64; 3] = [0.25, 0.03, 1e-3];
/// They narrow a range to about 2e-7 of itself.
const GOLDEN_STEPS: usize = 32;
const PROJECTION_ROUNDS: usize = 12;
/// In units of the resolution, a miss that needs no projecting; and how many steps of a difference make one coordinate.
const SETTLED: f64 = 1e-6;
const NUDGES: f64 = 1e6;

/// A point of `region` at which the polynomial is low.
pub(super) fn low_point(term: &Taylor, region: &[Interval]) -> Point {
    let start = |(axis, range): (usize, &Interval)| {
        let (slope, curvature) = (term.slope(axis), term.curvature(axis));
        let downhill = if slope == 0.0 && curvature == 0.0 { 0.0 } else { -slope.signum() };
        range.nearest(if curvature > 0.0 { -0.5 * slope / curvature } else { downhill })
    };
    let mut point: Point = region.iter().enumerate().map(start).collect();
    let mut least = term.value_at(&point);
    for probe in PROBES {
        for (axis, range) in region.iter().enumerate().filter(|&(axis, _)| term.curvature(axis) != 0.0) {
            let here = point[axis];
            let mut value = |t: f64| {
                point[axis] = t;
                term.value_at(&point)
            };
            let (before, after) = (value(here - probe), value(here + probe));
            let bend = before + after - 2.0 * least;
            let next = range.nearest(
                here + if bend > 0.0 { 0.5 * probe * (before - after) / bend } else { (before - after).signum() },
            );
            let lower = value(next);
            (point[axis], least) = if lower < least { (next, lower) } else { (here, least) };
        }
    }
    point
}

/// Calls `value` at places that close in on a least value of it in `range`.
pub(super) fn golden_section(range: Interval, mut value: impl FnMut(f64) -> f64) {
    let mut search = GoldenSection::new([range.lo, range.hi], range.lo + GOLDEN * range.width());
    let mut least = value(search.best());
    for _ in 0..GOLDEN_STEPS {
        let tried = value(range.nearest(search.trial()));
        search.narrow(tried < least);
        least = if tried < least { tried } else { least };
    }
}

/// Moves `point` within `region` until each polynomial is at least its level, or equal to it if the flag says so.
pub(super) fn project(point: &mut Point, region: &[Interval], levels: &[(&Taylor, f64, bool)]) {
    for _ in 0..PROJECTION_ROUNDS {
        let mut is_settled = true;
        for &(term, level, is_equality) in levels {
            let short = level - term.value_at(point);
            if short.abs() < SETTLED || short < 0.0 && !is_equality {
                continue;
            }
            let slope = |axis: usize| {
                let mut moved = point.clone();
                moved[axis] += NUDGES.recip();
                let slope = (term.value_at(&moved) - level + short) * NUDGES;
                let is_blocked = point[axis] == if slope * short > 0.0 { region[axis].hi } else { region[axis].lo };
                if is_blocked { 0.0 } else { slope }
            };
            let slopes: Point = (0..point.len()).map(slope).collect();
            let stride = short / slopes.iter().map(|slope| slope * slope).sum::<f64>();
            if stride.is_finite() {
                (0..point.len())
                    .for_each(|axis| point[axis] = region[axis].nearest(point[axis] + stride * slopes[axis]));
                is_settled = false;
            }
        }
        if is_settled {
            break;
        }
    }
}
