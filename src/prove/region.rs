//! What Taylor models say about where in a box to look.

use smallvec::{SmallVec, smallvec};

use super::cell::UNIT;
use crate::math::{GOLDEN, GoldenSection, Interval, Taylor};

/// A box, in the coordinates of some cell or scene.
pub(super) type Region = SmallVec<[Interval; 2]>;
pub(super) type Point = SmallVec<[f64; 4]>;

/// A box that holds every point at which `term` can be at most `limit`, judging by its slopes.
pub(super) fn where_at_most(term: &Taylor, limit: f64, axes: usize) -> Option<Region> {
    let room = (Interval::point(limit) - Interval::point(term.centre())).widen(term.deviation()).hi;
    if room < 0.0 || term.range().lo > limit {
        return None;
    }
    let along = |axis: usize| {
        let reach = room / term.slope(axis).abs() * (1.0 + 1e-14) + 4.0 * f64::EPSILON;
        match (reach < 2.0, term.slope(axis) > 0.0) {
            (false, _) => UNIT,
            (true, true) => Interval::new(-1.0, reach - 1.0),
            (true, false) => Interval::new(1.0 - reach, 1.0),
        }
    };
    Some((0..axes).map(along).collect())
}

pub(super) fn hull(a: Region, b: Region) -> Region {
    a.iter().zip(b).map(|(a, b)| a.hull(b)).collect()
}

pub(super) fn intersection(a: &[Interval], b: &[Interval]) -> Option<Region> {
    a.iter().zip(b).map(|(a, &b)| a.intersect(b)).collect()
}

/// `inner`, which is given in the coordinates of `outer`, in those that `outer` is given in.
pub(super) fn nested(outer: &[Interval], inner: &[Interval]) -> Region {
    let place = |(&outer, &inner): (&Interval, &Interval)| {
        let range = (Interval::point(outer.mid()) + Interval::point(0.5 * outer.width()) * inner)
            .widen(f64::EPSILON * outer.magnitude());
        if inner == UNIT { outer } else { range.intersect(outer).unwrap_or(outer) }
    };
    outer.iter().zip(inner).map(place).collect()
}

pub(super) fn point_in(outer: &[Interval], point: &[f64]) -> Point {
    outer.iter().zip(point).map(|(range, t)| range.nearest(range.mid() + 0.5 * range.width() * t)).collect()
}

/// A point of `region` at which the polynomial is low.
pub(super) fn low_point(term: &Taylor, region: &[Interval]) -> Point {
    let start = |(axis, range): (usize, &Interval)| {
        let (slope, curvature) = (term.slope(axis), term.curvature(axis));
        let downhill = if slope == 0.0 && curvature == 0.0 { 0.0 } else { -slope.signum() };
        range.nearest(if curvature > 0.0 { -0.5 * slope / curvature } else { downhill })
    };
    let mut point: Point = region.iter().enumerate().map(start).collect();
    let mut least = term.value_at(&point);
    for probe in [0.25, 0.03, 1e-3] {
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
    for _ in 0..32 {
        let tried = value(range.nearest(search.trial()));
        search.narrow(tried < least);
        least = if tried < least { tried } else { least };
    }
}

/// Moves `point` within `region` until each polynomial is at least its level, or equal to it if the flag says so.
pub(super) fn project(point: &mut Point, region: &[Interval], levels: &[(&Taylor, f64, bool)]) {
    for _ in 0..12 {
        let mut is_settled = true;
        for &(term, level, is_equality) in levels {
            let short = level - term.value_at(point);
            if short.abs() < 1e-6 || short < 0.0 && !is_equality {
                continue;
            }
            let slope = |axis: usize| {
                let mut moved = point.clone();
                moved[axis] += 1e-6;
                let slope = (term.value_at(&moved) - level + short) * 1e6;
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

/// The multiple of `b` that best cancels the slopes of `a`.
fn cancelling(a: &Taylor, b: &Taylor) -> f64 {
    let axes = 0..a.variables().max(b.variables());
    let (across, own) =
        axes.fold((0.0, 0.0), |(across, own), i| (across + a.slope(i) * b.slope(i), own + b.slope(i) * b.slope(i)));
    Some(across / own).filter(|multiple: &f64| multiple.is_finite()).unwrap_or(0.0)
}

/// A mean of two functions, weighted to be as flat as it can. It is nowhere above their greater.
pub(super) fn blend(a: &Taylor, b: &Taylor) -> Taylor {
    let excess = a - b;
    let mut mean = a.clone();
    mean.add_scaled(-cancelling(a, &excess).clamp(0.0, 1.0), &excess);
    mean
}

/// `term` less multiples of margins, chosen to raise its lower bound. Wherever each margin is at least `-slack`, or
/// within `slack` of zero if its flag says so, this is at most `term`.
pub(super) fn relaxed(term: &Taylor, margins: &[(Taylor, bool)], slack: f64) -> Taylor {
    let mut best = term.clone();
    for (margin, is_equality) in margins {
        // The best multiple for a linear bound cancels one slope exactly.
        let mut multiples: SmallVec<[f64; 8]> = smallvec![cancelling(&best, margin)];
        multiples.extend(
            (0..margin.variables())
                .filter(|_| margin.variables() > 1)
                .map(|axis| best.slope(axis) / margin.slope(axis)),
        );
        let base = best.clone();
        for multiple in
            multiples.into_iter().filter(|multiple| multiple.is_normal() && (*is_equality || *multiple > 0.0))
        {
            let mut trial = base.clone();
            trial.add_scaled(-multiple, margin);
            let trial = trial.widen(multiple.abs() * slack);
            if trial.range().lo > best.range().lo {
                best = trial;
            }
        }
    }
    best
}
