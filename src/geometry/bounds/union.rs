//! The least gap over all pairs of convex pieces of two bodies. A mesh counts here as its triangles alone.
//!
//! Pairs come nearest first, and each lowers the cutoff beyond which the rest need only a crude bound.

use super::body::{Body, Convex};
use super::features::Meeting;
use super::moving::{Direction, Number, bound, keep_least, lowest, or_crude};
use super::pairs::Pairs;
use crate::geometry::nearest::gjk::{Difference, Found};
use crate::geometry::shapes::form::Contact;
use crate::math::Taylor;

/// How many pairs get Taylor terms once the floor cannot be `enough` any more, and how many while it still can.
/// The others share a crude term, which a smaller box improves.
const PAIRS_WHEN_SHORT: usize = 60;
const PAIRS_WHEN_CLEAR: usize = 200;

/// How many touching pairs of triangles are enough to look at.
const TOUCHES: usize = 48;

/// Gaps within this many roundings of each other are taken for equal.
const TIE: f64 = 10.0;
/// A pair must be able to lead by this many roundings, well above a tie, to get terms of its own.
const CLEAR_LEAD: f64 = 50.0;

pub type Bodies<'a, T> = [&'a Body<'a, T>; 2];

fn convex_pair<'a, T: Number>(bodies: Bodies<'a, T>, pieces: [usize; 2]) -> [Convex<'a, T>; 2] {
    [bodies[0].convex(pieces[0]), bodies[1].convex(pieces[1])]
}

fn difference<'a, T: Number>([a, b]: &'a [Convex<T>; 2]) -> Difference<'a> {
    Difference { cores: [&a.core, &b.core], flat: a.body.flat }
}

/// Terms whose least is at most the gap of every pair. Gives up, with a poor bound, once one is below `hopeless`.
///
/// `normal` is a direction worth trying for all pairs.
pub fn floor(bodies: Bodies<Taylor>, enough: f64, hopeless: f64, normal: Option<Direction>) -> Vec<Taylor> {
    let (mut pairs, mut guide) = (Pairs::new(bodies, true), normal.map(|normal| (normal, enough)));
    let (mut terms, mut cutoff, mut least, mut spent) = (Vec::new(), enough, f64::INFINITY, 0);
    while least >= hopeless && spent < if least > enough { PAIRS_WHEN_CLEAR } else { PAIRS_WHEN_SHORT } {
        let Some(pair) = pairs.next(cutoff) else { break };
        let sides = convex_pair(bodies, pair.pieces);
        let difference = difference(&sides);
        if !difference.is_known() {
            return vec![Taylor::unknown()];
        }
        let found = difference.search(cutoff);
        let crude = difference.crude_floor(found.normal);
        if crude > cutoff {
            pairs.skip(crude);
        } else if !pairs.defer(pair, found.gap - difference.radius(), crude) {
            let mut attempt = Meeting::new(sides.each_ref(), &found).floor(enough, guide.as_ref());
            let is_better = attempt.as_ref().is_some_and(|best| best.lowest >= crude - TIE * difference.noise());
            let tried = attempt.as_mut().map_or_else(Vec::new, |best| std::mem::take(&mut best.terms));
            let mut own = if is_better { tried } else { or_crude(&tried, crude) };
            guide = guide.or(attempt.filter(|_| is_better).map(|best| (best.normal, best.lowest)));
            // Pairs that can at best tie with this one need no terms of their own.
            let most = own.iter().map(|term| term.range().hi).fold(f64::INFINITY, f64::min);
            cutoff = cutoff.min(most - CLEAR_LEAD * difference.noise());
            (least, spent) = (least.min(lowest(&own)), spent + 1);
            terms.append(&mut own);
        }
    }
    terms.extend(Some(pairs.rest()).filter(|&rest| rest < f64::INFINITY).map(bound));
    keep_least(&mut terms);
    terms
}

/// A pair of pieces in the still picture.
#[derive(Clone)]
pub struct Near {
    pub pieces: [usize; 2],
    pub found: Found,
    pub contact: Contact,
}

impl Near {
    pub fn ceiling(&self, bodies: Bodies<Taylor>) -> Vec<Taylor> {
        Meeting::new(convex_pair(bodies, self.pieces).each_ref(), &self.found).ceiling()
    }
}

/// Whether some pair has a gap of `distance` or less, in the still picture.
pub fn any_within<T: Number>(bodies: Bodies<T>, distance: f64) -> bool {
    let mut pairs = Pairs::new(bodies, false);
    std::iter::from_fn(|| pairs.next(distance)).any(|pair| {
        let sides = convex_pair(bodies, pair.pieces);
        let difference = difference(&sides);
        !difference.is_known() || difference.search(distance).gap - difference.radius() <= distance
    })
}

/// The pair with the least gap, unless a piece is not finite.
pub fn nearest<T: Number>(bodies: Bodies<T>) -> Option<Near> {
    nearest_few(bodies, f64::NEG_INFINITY, f64::INFINITY).pop()
}

/// The pair with the least gap, if that is within `cutoff`, and then some others whose gaps are `touching` or less.
pub fn nearest_few<T: Number>(bodies: Bodies<T>, touching: f64, mut cutoff: f64) -> Vec<Near> {
    let mut pairs = Pairs::new(bodies, false);
    let mut kept = Vec::<Near>::new();
    while let Some(pair) = pairs.next(cutoff).filter(|_| kept.len() < TOUCHES) {
        let sides = convex_pair(bodies, pair.pieces);
        let difference = difference(&sides);
        if !difference.is_known() {
            return Vec::new();
        }
        let found = difference.search(cutoff);
        let gap = found.gap - difference.radius();
        if gap <= cutoff {
            cutoff = touching.max(gap - TIE * difference.noise()).min(cutoff);
            let [on_a, on_b] = difference.points(&found);
            kept.retain(|near| near.contact.gap <= touching);
            kept.push(Near { pieces: pair.pieces, found, contact: Contact { gap, on_a, on_b } });
        }
    }
    kept.sort_by(|a, b| a.contact.gap.total_cmp(&b.contact.gap));
    kept
}
