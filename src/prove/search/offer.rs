//! Tries single poses, and keeps the best.

use std::rc::Rc;

use super::node::{NO_HISTORY, Node};
use super::{ADMITTED_OUTSIDE, Search};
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
        let mut witness = Witness { value, ceiling: -lowest(&terms), cell: Rc::clone(cell), point: point.into() };
        let is_best =
            |it: &Witness| it.ceiling.is_finite() && self.best.as_ref().is_none_or(|best| it.ceiling < best.ceiling);
        if is_best(&witness) {
            witness.ceiling += self.doubt_of(&witness, &margins);
        }
        if is_best(&witness) {
            self.best = Some(witness);
        } else if !witness.ceiling.is_finite() && scene.is_undefined(self.objective) {
            self.undefined = Some(witness);
        }
        value
    }

    /// How much higher the objective may be at the nearest pose that meets the `where` exactly.
    fn doubt_of(&self, witness: &Witness, at_witness: &[Margin]) -> f64 {
        let (Witness { cell, point, .. }, filter) = (witness, &self.inquiry.filter);
        if at_witness.iter().take(filter.0.len()).all(|margin| margin.is_met(0.0)) || self.objective.inputs.is_empty() {
            return 0.0;
        }
        let around = |(&at, extent): (&f64, &Interval)| Interval::point(at).widen((1e-4 / extent.radius()).min(1.0));
        let part: Region = point.iter().zip(&cell.patch.extent).map(around).collect();
        let margins = Scene::new(self.inquiry.unfiltered(), cell, &part).margins(filter);
        let distance = largest(margins.iter().zip(at_witness).take(filter.0.len()).map(|(wide, at)| wide.distance(at)));
        let scene = Scene::new(self.inquiry, cell, &part);
        let side = |sign: f64| scene.floors(self.objective, sign, f64::INFINITY, &mut Live::fresh(self.objective));
        let terms = [side(1.0), side(-1.0)];
        let slopes = |term: &Taylor| (0..part.len()).map(|axis| term.slope(axis).abs()).sum::<f64>();
        match distance * largest(terms.iter().flatten().map(slopes)) {
            doubt if doubt.is_finite() => doubt,
            _ if at_witness.iter().all(|margin| margin.is_met(ADMITTED_OUTSIDE)) => 0.0,
            _ => f64::INFINITY,
        }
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
