//! The gap between two convex pieces, along a given direction.
//!
//! For any unit direction, the signed gap is at least the space between the two shadows on it. So a wrong direction,
//! or a wrong leading corner, can only loosen the bound.

use smallvec::SmallVec;

use super::arithmetic::vector::{ROUNDING, abs, add, dot, sub};
use super::arithmetic::{Interval, Taylor};
use super::moving::{Direction, Moving, Number, centre_of, inner, minus};
use super::terms::bound;

/// How many corners of a piece get terms of their own. The rest share a constant.
const MOST_RIVALS: usize = 5;
/// A corner that can pass the leading one by no more than so many remainders, and this share of the size, only ties.
const TIE: [f64; 2] = [3.0, 1e-13];

/// The hull of `points`, swept by a disc square to the third axis and then by a ball, in a moving frame.
pub struct Hull<'a> {
    pub origin: &'a Moving,
    pub axes: &'a [Moving; 3],
    pub points: &'a [Moving],
    pub disc: Option<&'a Taylor>,
    pub radius: Taylor,
    /// About how far it reaches from the world's origin.
    pub size: f64,
}

pub struct Space {
    /// At every point of the box, the least of these is at most the gap.
    pub terms: Vec<Taylor>,
    /// For each piece, the corner that can pass its leading one by most, and by how much.
    pub rivals: [Option<(usize, f64)>; 2],
}

/// How far a piece's core reaches along a direction, from its frame's origin: at most `top` plus the greatest rise.
struct Shadow {
    top: Taylor,
    /// The corners that may pass the leading one, highest first, and by how much.
    rises: SmallVec<[(usize, Taylor); 2]>,
}

impl Shadow {
    fn new(hull: &Hull, lead: usize, direction: &Moving) -> Self {
        let (local, points) = (hull.axes.each_ref().map(|axis| inner(axis, direction)), hull.points);
        let mut top = inner(&local, &points[lead]);
        if let Some(disc) = hull.disc {
            top.add_product(disc, &(&local[0].square() + &local[1].square()).sqrt());
        }
        let drift_of = |vector: &Moving| vector.each_ref().map(Number::drift);
        let (still, turn) = (centre_of(&local), drift_of(&local));
        let (lead_at, lead_play) = (centre_of(&points[lead]), drift_of(&points[lead]));
        let (mut slack, mut rises) = (0.0f64, SmallVec::<[(f64, usize, Taylor); 2]>::new());
        for (index, point) in points.iter().enumerate().filter(|&(index, _)| index != lead) {
            let (edge, play) = (sub(centre_of(point), lead_at), add(drift_of(point), lead_play));
            let drift = dot(turn, abs(edge)) + dot(add(abs(still), turn), play);
            if dot(still, edge) + drift + ROUNDING * (drift + dot(abs(still), abs(edge))) < 0.0 {
                continue;
            }
            let rise = inner(&local, &minus(point, &points[lead]));
            let most = rise.range().hi;
            if most <= TIE[0] * rise.remainder() + TIE[1] * hull.size {
                slack = slack.max(most);
            } else {
                rises.push((most, index, rise));
            }
        }
        rises.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        if let Some((most, _, rise)) = rises.get_mut(MOST_RIVALS) {
            *rise = bound(*most);
            rises.truncate(MOST_RIVALS + 1);
        }
        top.add_scaled(1.0, &Taylor::within(Interval::new(0.0, slack)));
        Self { top, rises: rises.into_iter().map(|(_, index, rise)| (index, rise)).collect() }
    }
}

/// Bounds the gap from `a` to `b` from below. `leads` name the corners that are thought to face each other.
pub fn space_along(normal: &Direction, [a, b]: [&Hull; 2], leads: [usize; 2]) -> Space {
    let backward = normal.along().each_ref().map(|entry| -entry);
    let shadows = [Shadow::new(a, leads[0], normal.along()), Shadow::new(b, leads[1], &backward)];
    let mut space = inner(normal.along(), &minus(b.origin, a.origin));
    shadows.iter().for_each(|shadow| space.add_scaled(-1.0, &shadow.top));
    let (radius, level) = (&a.radius + &b.radius, Taylor::constant(0.0));
    let rises = |side: usize| std::iter::once(&level).chain(shadows[side].rises.iter().map(|rise| &rise.1));
    let mut terms = Vec::with_capacity(rises(0).count() * rises(1).count());
    for of_a in rises(0) {
        terms.extend(rises(1).map(|of_b| &normal.measure(&(&space - of_a) - of_b) - &radius));
    }
    Space { terms, rivals: shadows.each_ref().map(|it| it.rises.first().map(|rise| (rise.0, rise.1.range().hi))) }
}
