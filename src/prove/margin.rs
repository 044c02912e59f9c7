//! The requirements of a `where`, over one scene.

use smallvec::smallvec;

use super::gaps::Live;
use super::objective::{Filter, Objective};
use super::region::{Region, hull, intersection, where_at_most};
use super::scene::{Scene, Terms};
use crate::geometry::lowest;
use crate::lower::Role;
use crate::math::Taylor;
use crate::solve::largest;

/// A function that must be at least zero, or zero.
pub(super) struct Margin {
    /// The least of these is at most the function.
    floors: Terms,
    /// The least of these is at most its negative.
    negated: Terms,
    is_equality: bool,
}

impl Margin {
    /// Whether it is met all over the scene, to within `slack`.
    pub fn is_met(&self, slack: f64) -> bool {
        lowest(&self.floors) >= -slack && (!self.is_equality || lowest(&self.negated) >= -slack)
    }

    /// The same, leaving remainders aside.
    pub fn seems_met(&self, slack: f64) -> bool {
        let seems = |terms: &Terms| terms.iter().all(|term| term.centre() >= -slack);
        seems(&self.floors) && (!self.is_equality || seems(&self.negated))
    }

    /// A box that holds every point at which it can be met to within `slack`.
    pub fn admitted(&self, slack: f64, axes: usize) -> Option<Region> {
        let at_most_zero =
            |terms: &Terms| terms.iter().filter_map(|term| where_at_most(term, slack, axes)).reduce(hull);
        let not_below = at_most_zero(&self.negated)?;
        if self.is_equality { intersection(&not_below, &at_most_zero(&self.floors)?) } else { Some(not_below) }
    }

    /// One model that is at least zero wherever the requirement is met, and whether it is then zero.
    pub fn smooth(&self) -> Option<(Taylor, bool)> {
        match (&self.floors[..], &self.negated[..]) {
            ([floor], [negated]) if self.is_equality => Some((floor.hull(&-negated), true)),
            (_, [negated]) => Some((-negated, false)),
            _ => None,
        }
    }

    /// How far from the centre of the scene, in its coordinates, the nearest pose may be that really meets it.
    ///
    /// That is next to nothing unless the requirement is only just touched, as at the top of a circle.
    pub fn distance(&self, at_centre: &Self) -> f64 {
        let below = |terms: &Terms| (-lowest(terms)).max(0.0);
        let short = below(&at_centre.floors).max(if self.is_equality { below(&at_centre.negated) } else { 0.0 });
        let Some(term) = self.floors.iter().min_by(|a, b| a.centre().total_cmp(&b.centre())) else { return 0.0 };
        let size = |part: fn(&Taylor, usize) -> f64| largest((0..term.variables()).map(|axis| part(term, axis)));
        let (slope, curvature) = (size(Taylor::slope), size(Taylor::curvature));
        let is_flat = slope + curvature <= 0.05 * term.remainder();
        if is_flat { 0.0 } else { (2.5 * short / slope).min(2.0 * (short / curvature).sqrt()) }
    }

    /// One model that holds the function itself.
    pub fn enclosure(&self) -> Taylor {
        let least = |terms: &Terms| terms.iter().cloned().reduce(|a, b| a.min(&b)).unwrap_or_else(Taylor::unknown);
        least(&self.floors).hull(&-&least(&self.negated))
    }
}

impl Scene<'_> {
    /// The requirements of a filter, and that of staying within the limits of each build.
    pub(super) fn margins(&self, filter: &Filter) -> Vec<Margin> {
        let side = |margin: &Objective, sign: f64| self.floors(margin, sign, f64::INFINITY, &mut Live::fresh(margin));
        let stated = filter.0.iter().map(|r| Margin {
            floors: side(&r.margin, 1.0),
            negated: side(&r.margin, -1.0),
            is_equality: r.is_equality,
        });
        let guard = self.cell.guard().map(|(slope, sign)| self.value(slope).scale(sign * 1e6));
        stated
            .chain(guard.map(|guard| Margin {
                negated: smallvec![-&guard],
                floors: smallvec![guard],
                is_equality: false,
            }))
            .collect()
    }

    /// Whether the objective has no value at the centre, although all that it reads has one.
    pub(super) fn is_undefined(&self, objective: &Objective) -> bool {
        let system = self.inquiry.prover.system();
        let is_slope = |var| matches!(system.role(var), Role::Slope { .. });
        // A derivative has none at a kink, such as that of a distance at zero, and that is no mistake.
        objective.tape.inputs().all(|var| self.value(var).is_known() && !is_slope(var))
            && objective.tape.evaluate(|var| self.value(var).centre()).iter().any(|value| !value.is_finite())
    }
}
