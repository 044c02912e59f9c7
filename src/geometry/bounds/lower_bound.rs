//! Chooses the directions along which the kernel bounds the gap between two convex pieces from below.
//!
//! The choice affects only how tight the bound is.

use super::body::Convex;
use super::features::{Edge, Meeting};
use super::moving::{Direction, fixed, lowest};
use super::ridge::{level_mean, worst_corner};
use crate::geometry::nearest::gjk::Difference;
use crate::geometry::space::greatest;
use crate::math::{Frame, Taylor};
use crate::prove::kernel::gap::{Hull, Space, space_along};

/// Drift of less than so many times the rounding leaves nothing to gain from a second direction.
const LEAST_DRIFT: f64 = 100.0;
/// A wish beyond this is one for the best bound that there is.
const BOUNDLESS: f64 = 1e20;
/// The other way out is tried only if it could win back this share of what the bound loses.
const LEAST_GAIN: f64 = 0.01;
/// A bound is tight if it loses no more than this share of the drift, and so many times the rounding.
const TIGHT: [f64; 2] = [1e-3, 4.0];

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
        let is_worth_it =
            drift > LEAST_DRIFT * self.difference.noise() && (gap + 2.0 * drift > enough || enough > BOUNDLESS);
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
        if found.gap - there.radius()
            <= best.lowest + LEAST_GAIN * (self.found.gap - self.difference.radius() - best.lowest)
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
        let allowed = TIGHT[0] * self.difference.drift() + TIGHT[1] * self.difference.noise();
        attempt.terms.iter().all(|term| gap - term.centre() + term.remainder() <= allowed)
    }

    fn attempt(&self, normal: Direction) -> Attempt {
        let leads = self.leads();
        let piece = |side: usize| {
            let convex: &Convex<Taylor> = self.sides[side];
            let (Frame { origin, axes }, piece) = (convex.body.frame, &*convex.piece);
            let disc = convex.core.rim.map(|_| &piece.disc);
            Hull { origin, axes, points: &piece.points, disc, radius: convex.radius(), size: convex.core.size }
        };
        let Space { terms, rivals } = space_along(&normal, [&piece(0), &piece(1)], leads);
        let rival = greatest((0..2).filter_map(|side| Some((side, rivals[side]?))), |(_, rival)| rival.1);
        let rival = rival.map(|(side, rival)| Edge::Between { side, from: leads[side], to: rival.0 });
        Attempt { lowest: lowest(&terms), terms, normal, rival }
    }
}
