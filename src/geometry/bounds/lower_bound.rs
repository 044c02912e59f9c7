//! Lower bounds on the gap between two convex pieces.
//!
//! For any unit direction, the gap is at least the space between the two shadows on it. So the choice of direction
//! affects only how tight the bound is.

use smallvec::SmallVec;

use super::body::Convex;
use super::features::{Edge, Meeting};
use super::moving::{Direction, Moving, Number, bound, centre_of, fixed, inner, lowest, minus, seen_in};
use super::ridge::{level_mean, worst_corner};
use crate::geometry::nearest::gjk::Difference;
use crate::geometry::space::{ROUNDING, abs, add, dot, greatest, sub};
use crate::math::{Interval, Taylor};

/// How many corners of a piece get terms of their own.
const MOST_RIVALS: usize = 5;

/// How far a piece's core reaches along a direction, from its frame's origin: at most `top` plus the greatest rise.
struct Shadow {
    top: Taylor,
    /// The corners that may pass the leading one, highest first, and by how much.
    rises: SmallVec<[(usize, Taylor); 2]>,
}

impl Shadow {
    fn new(convex: &Convex<Taylor>, lead: usize, direction: &Moving) -> Self {
        let (local, points) = (seen_in(convex.body.frame, direction), &convex.piece.points);
        let mut top = inner(&local, &points[lead]);
        if convex.core.rim.is_some() {
            top.add_product(&convex.piece.disc, &(&local[0].square() + &local[1].square()).sqrt());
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
            if most <= 3.0 * rise.remainder() + 1e-13 * convex.core.size {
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

/// The terms for one choice of normal.
pub struct Attempt {
    pub terms: Vec<Taylor>,
    pub lowest: f64,
    pub normal: Direction,
    /// The edge to the corner that cuts deepest into the bound.
    rival: Option<Edge>,
}

fn better(old: Option<Attempt>, new: Option<Attempt>) -> Option<Attempt> {
    greatest(old.into_iter().chain(new), |attempt| attempt.lowest)
}

impl Meeting<'_> {
    /// Terms whose least is at most the gap. No effort is spent on raising them beyond `enough`.
    ///
    /// `guide` is the normal and the bound of a nearer pair. Where a surface is cut into many pieces, it suits them all.
    pub fn floor(&self, enough: f64, guide: Option<&(Direction, f64)>) -> Option<Attempt> {
        let mut best = self.own_floor(enough);
        let is_below = |best: &Option<Attempt>, level: f64| best.as_ref().is_none_or(|best| best.lowest < level);
        if let Some((normal, _)) = guide.filter(|guide| is_below(&best, guide.1.min(enough))) {
            best = better(best, Some(self.attempt(normal.clone())));
        }
        let (gap, drift) = (self.found.gap - self.difference.radius(), self.difference.drift());
        let is_worth_it = drift > 100.0 * self.difference.noise() && (gap + 2.0 * drift > enough || enough > 1e20);
        if self.found.gap < drift && is_worth_it && is_below(&best, enough) {
            best = best.map(|best| self.across_ridge(best, enough));
        }
        best
    }

    fn own_floor(&self, enough: f64) -> Option<Attempt> {
        let attempt = |normal: Option<Direction>| normal.map(|normal| self.attempt(normal));
        let mut best = attempt(self.normal(&self.edges));
        // Near the end of an edge, its normal loses only second order, where a corner's loses first.
        let mut edges = self.edges.clone();
        let mut rival = best.as_ref().filter(|best| best.lowest <= enough).and_then(|best| best.rival);
        while let Some(more) = rival.and_then(|edge| self.with(&edges, edge)) {
            let next = attempt(self.normal(&more));
            (rival, edges) = (next.as_ref().and_then(|next| next.rival), more);
            best = better(best, next);
        }
        if !best.as_ref().is_some_and(|best| best.lowest > enough || self.is_tight(best)) {
            best = better(best, attempt(Direction::near(&fixed(self.found.normal))));
        }
        best
    }

    fn across_ridge(&self, mut best: Attempt, enough: f64) -> Attempt {
        let Some(corner) = worst_corner(&best.terms) else { return best };
        // The other way out is the best one at the corner of the box where this one is worst.
        let cores = self.sides.map(|side| side.core_at(&corner));
        let there = Difference { cores: cores.each_ref(), ..self.difference };
        let Some(found) = there.is_known().then(|| there.search(f64::INFINITY)) else { return best };
        if found.gap - there.radius() <= best.lowest + 0.01 * (self.found.gap - self.difference.radius() - best.lowest)
        {
            return best;
        }
        let meeting = Meeting::with_difference(self.sides, there, &found);
        if let Some(terms) = meeting.own_floor(enough).and_then(|other| level_mean(&best.terms, &other.terms)) {
            (best.lowest, best.terms) = (lowest(&terms), terms);
        }
        best
    }

    fn is_tight(&self, attempt: &Attempt) -> bool {
        let gap = self.found.gap - self.difference.radius();
        let allowed = 1e-3 * self.difference.drift() + 4.0 * self.difference.noise();
        attempt.terms.iter().all(|term| gap - term.centre() + term.remainder() <= allowed)
    }

    fn attempt(&self, normal: Direction) -> Attempt {
        let ([a, b], leads) = (self.sides, self.leads());
        let backward = normal.along.each_ref().map(|entry| -entry);
        let shadows = [Shadow::new(a, leads[0], &normal.along), Shadow::new(b, leads[1], &backward)];
        let mut space = inner(&normal.along, &minus(&b.body.frame.origin, &a.body.frame.origin));
        shadows.iter().for_each(|shadow| space.add_scaled(-1.0, &shadow.top));
        let (radius, level) = (&a.radius() + &b.radius(), Taylor::constant(0.0));
        let rises = |side: usize| std::iter::once(&level).chain(shadows[side].rises.iter().map(|rise| &rise.1));
        let mut terms = Vec::with_capacity(rises(0).count() * rises(1).count());
        for of_a in rises(0) {
            terms.extend(rises(1).map(|of_b| &normal.measure(&(&space - of_a) - of_b) - &radius));
        }
        let rivals = (0..2).filter_map(|side| Some((side, shadows[side].rises.first()?)));
        let rival = greatest(rivals, |(_, rise)| rise.1.range().hi);
        let rival = rival.map(|(side, rise)| Edge::Between { side, from: leads[side], to: rise.0 });
        Attempt { lowest: lowest(&terms), terms, normal, rival }
    }
}
