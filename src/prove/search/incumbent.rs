//! Tries single poses, and keeps the best.

use std::rc::Rc;

use super::node::{NO_HISTORY, Node};
use super::{ADMITTED_OUTSIDE, ROUNDING_OUTSIDE, Search};
use crate::geometry::lowest;
use crate::math::{Interval, Taylor};
use crate::prove::cell::Cell;
use crate::prove::gaps::Live;
use crate::prove::margin::Margin;
use crate::prove::region::{Point, Region, golden_section};
use crate::prove::scene::Scene;
use crate::prove::witness::Witness;
use crate::solve::largest;

/// In units of the resolution, how far outside a `where` the rounding of a witness may reach.
const MOST_NOISE: f64 = 0.1;
/// How far, scaled, a pose that nearly meets a `where` can be from one that does. At a tangent that is the root of its miss.
pub(super) const FARTHEST_REACH: f64 = 1e-4;
/// How far round the best pose a margin is polished, in the coordinates of its cell.
const POLISHED: [f64; 3] = [0.3, 0.1, 0.03];

impl Search<'_> {
    /// Takes a pose as the best so far, if it is admitted and is that. Returns its value.
    pub(super) fn offer(&mut self, cell: &Rc<Cell>, point: &[f64], live: &[Live]) -> f64 {
        self.inquiry.spend(cell);
        let is_narrowed = !self.objective.is_pose_free;
        let margins =
            is_narrowed.then(|| Scene::at(self.inquiry.unfiltered(), cell, point).margins(&self.inquiry.filter));
        let margins = margins.unwrap_or_default();
        if !margins.iter().all(|margin| margin.seems_met(ADMITTED_OUTSIDE) && margin.is_met(MOST_NOISE)) {
            return f64::INFINITY;
        }
        let scene = Scene::at(self.inquiry, cell, point);
        let terms = self.tilted(&scene, scene.floors(self.objective, -1.0, f64::INFINITY, &mut live.to_vec()), -1.0);
        let value = -terms.iter().map(Taylor::centre).fold(f64::INFINITY, f64::min);
        let is_admitted = margins.iter().take(self.inquiry.filter.0.len()).all(|it| it.seems_met(ROUNDING_OUTSIDE));
        let mut witness =
            Witness { value, ceiling: -lowest(&terms), is_admitted, cell: Rc::clone(cell), point: point.into() };
        let is_best =
            |it: &Witness| it.ceiling.is_finite() && self.best.as_ref().is_none_or(|best| it.ceiling < best.ceiling);
        if is_best(&witness) {
            witness.ceiling = witness.ceiling.max(self.ceiling_within_reach(&witness, &margins));
        }
        if is_best(&witness) {
            self.inquiry.wedged_boxes.set(0);
            self.best = Some(witness);
        } else if !witness.ceiling.is_finite()
            && scene.is_undefined(self.objective)
            && self.stays_undefined(&witness, &margins)
        {
            self.undefined = Some(witness);
        }
        value
    }

    fn may_be_outside(&self, at_witness: &[Margin]) -> bool {
        let mut stated = at_witness.iter().take(self.inquiry.filter.0.len());
        !self.objective.inputs.is_empty() && !stated.all(|margin| margin.is_met(0.0))
    }

    /// For a pose that may lie just outside the `where`: a box round it that reaches a pose inside, if one is near.
    fn reach_of<'w>(&self, witness: &'w Witness, at_witness: &[Margin]) -> Option<(&'w Rc<Cell>, Region)> {
        let filter = &self.inquiry.filter;
        let within = |(cell, point): (&'w Rc<Cell>, Point)| {
            let around = |share: f64| -> Region {
                let radius = |extent: &Interval| share * (FARTHEST_REACH / extent.radius()).min(1.0);
                let axes = point.iter().zip(&cell.patch.extent);
                axes.map(|(&at, extent)| Interval::point(at).widen(radius(extent))).collect()
            };
            let margins = Scene::new(self.inquiry.unfiltered(), cell, &around(1.0)).margins(filter);
            let distances = margins.iter().zip(at_witness).take(filter.0.len()).map(|(wide, at)| wide.distance(at));
            let distance = largest(distances);
            (distance <= 1.0).then(|| (cell, around(distance)))
        };
        // A cell that was solved afresh can be too small to reach so far.
        within((&witness.cell, witness.point.clone())).or_else(|| within(witness.whole()))
    }

    /// A bound on the objective at the nearest pose that meets the `where` exactly, whatever jumps on the way.
    fn ceiling_within_reach(&self, witness: &Witness, at_witness: &[Margin]) -> f64 {
        if !self.may_be_outside(at_witness) {
            return witness.ceiling;
        }
        let Some((cell, reach)) = self.reach_of(witness, at_witness) else { return f64::INFINITY };
        let scene = Scene::new(self.inquiry, cell, &reach);
        let terms = scene.floors(self.objective, -1.0, f64::INFINITY, &mut Live::fresh(self.objective));
        -lowest(&self.tilted(&scene, terms, -1.0))
    }

    /// Whether the objective has no value inside the `where` either.
    fn stays_undefined(&self, witness: &Witness, at_witness: &[Margin]) -> bool {
        !self.may_be_outside(at_witness)
            || self.reach_of(witness, at_witness).is_some_and(|(cell, reach)| {
                let corners = [reach.iter().map(|it| it.lo).collect::<Point>(), reach.iter().map(|it| it.hi).collect()];
                corners.iter().all(|corner| Scene::at(self.inquiry, cell, corner).is_undefined(self.objective))
            })
    }

    /// A margin that passes is bounded only roughly. Its pose is then moved to the bottom of its dip, for the digits' sake.
    pub(super) fn polish(&mut self) {
        for reach in POLISHED {
            let Some(Witness { cell, point, ceiling, .. }) = self.best.clone() else { return };
            let around = |(&at, &domain): (&f64, &Interval)| Interval::point(at).widen(reach).intersect(domain);
            let Some(region) = point.iter().zip(&cell.domain).map(around).collect() else { return };
            self.visit(cell, region, Live::fresh(self.objective), NO_HISTORY);
            if self.best.as_ref().is_none_or(|best| ceiling - best.ceiling < 1e-4 * ceiling.abs()) {
                return;
            }
        }
    }

    /// No slope points to a least value that lies on a kink, so a search that drags on feels for it along a drive.
    pub(super) fn grope(&mut self, Node { cell, region, live, .. }: &Node) {
        let axis = (self.opened as usize).checked_rem(cell.patch.wide);
        let Some(axis) = axis.filter(|_| self.scope.most_boxes.is_none()) else { return };
        let mut point: Point = region.iter().map(|range| range.mid()).collect();
        golden_section(region[axis], |at| {
            point[axis] = at;
            self.offer(cell, &point, live)
        });
    }
}
