//! One requirement of a `where`, over a box.

use super::arithmetic::{Taylor, largest};
use super::region::{Region, hull, intersection, where_at_most};
use super::terms::{Terms, lowest};

/// A requirement that varies by less than this share of its remainder shows no way to where it is met.
const FLAT: f64 = 0.05;
/// How many times further a pose is looked for than the slope, and than the curvature, say that it is.
const SAFETY: [f64; 2] = [2.5, 2.0];

/// A function that must be at least zero, or zero.
pub struct Margin {
    /// The least of these is at most the function.
    pub floors: Terms,
    /// The least of these is at most its negative.
    pub negated: Terms,
    pub is_equality: bool,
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
    /// That is next to nothing unless the requirement is only just touched, as at the top of a circle. It is `None` if
    /// the requirement changes too little over the scene to tell.
    pub fn distance(&self, at_centre: &Self) -> Option<f64> {
        let below = |terms: &Terms| (-lowest(terms)).max(0.0);
        let short = below(&at_centre.floors).max(if self.is_equality { below(&at_centre.negated) } else { 0.0 });
        let term = self.floors.iter().min_by(|a, b| a.centre().total_cmp(&b.centre()))?;
        let size = |part: fn(&Taylor, usize) -> f64| largest((0..term.variables()).map(|axis| part(term, axis)));
        let (slope, curvature) = (size(Taylor::slope), size(Taylor::curvature));
        let is_flat = slope + curvature <= FLAT * term.remainder();
        let distance = (SAFETY[0] * short / slope).min(SAFETY[1] * (short / curvature).sqrt());
        if short == 0.0 { Some(0.0) } else { (!is_flat).then_some(distance) }
    }

    /// One model that holds the function itself.
    pub fn enclosure(&self) -> Taylor {
        let least = |terms: &Terms| terms.iter().cloned().reduce(|a, b| a.min(&b)).unwrap_or_else(Taylor::unknown);
        least(&self.floors).hull(&-&least(&self.negated))
    }
}
