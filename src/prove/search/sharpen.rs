//! Makes the best pose of a search fit to be shown: it meets the `where`, and its value is its own.

use std::rc::Rc;

use super::{Aim, Search};
use crate::math::{Interval, Var};
use crate::prove::cell::Cell;
use crate::prove::descent::project;
use crate::prove::kernel::region::{Point, Region, UNIT, point_in};
use crate::prove::kernel::{Enclosure, FARTHEST_REACH, Measure, PASSES};
use crate::prove::measures::scene::Scene;
use crate::prove::witness::Witness;

/// In units of the resolution, how far a value that is shown may be from the pose's own.
const BLUR: f64 = 0.25;
/// The radii of the cells in which a pose is moved onto the `where`. Each is solved more closely than the one before.
const CLOSING_IN: [f64; 3] = [FARTHEST_REACH, 1e-6, 1e-9];

impl Search<'_> {
    /// `lower` is the bound that the search has reached.
    pub(super) fn sharpen(&mut self, lower: f64) {
        let (is_shown, blur) = match self.aim {
            Aim::Bracket(precision) => (self.question.scope.tilt.is_empty(), precision),
            Aim::Judge => (true, BLUR),
            Aim::Locate | Aim::Decide => (lower < PASSES, BLUR),
        };
        if !is_shown || self.objective.is_pose_free {
            return;
        }
        let is_rough = |best: &Witness| best.ceiling().get() - best.value > blur;
        for radius in CLOSING_IN.into_iter().filter(|_| !self.inquiry.filter.0.is_empty()) {
            let must_fit =
                |best: &Witness| !best.is_admitted() && lower < PASSES && !matches!(self.aim, Aim::Bracket(_));
            if let Some(best) = self.best.clone().filter(|best| must_fit(best) || is_rough(best)) {
                self.move_onto_filter(best, radius);
            }
        }
        let Some(best) = self.best.as_ref() else { return };
        let is_in_mesh = self.inquiry.has_met_mesh_overlap.get();
        if is_rough(best) || self.inquiry.has_met_compound.get() || is_in_mesh {
            let (cell, point) = best.whole();
            let pose = Cell::new(Enclosure::of_anchor(&cell.pinpoint(&point)), cell.origin.clone());
            let (value, ceiling) = match is_in_mesh && self.has_failed() && !self.inquiry.has_met_compound.get() {
                true => (self.inquiry.value_in_mesh(self.objective, &pose), self.ceiling()),
                false => {
                    let (value, ceiling) = Scene::at(self.inquiry, &pose, &[]).value_and_ceiling(self.objective);
                    (if is_in_mesh { self.inquiry.value_shown(self.objective, &pose) } else { value }, ceiling)
                }
            };
            if let Some(best) = self.best.as_mut().filter(|_| ceiling.is_finite()) {
                best.value = value;
                if ceiling < best.ceiling().get() {
                    best.tighten(self.question, &pose);
                }
            }
        }
    }

    fn move_onto_filter(&mut self, best: Witness, radius: f64) {
        let ((whole, point), prover) = (best.whole(), self.inquiry.prover);
        let builds = self.question.scope.builds.unwrap_or(&prover.motion.builds);
        let around = |(axis, (var, value)): (usize, (Var, f64))| {
            let allowed = match axis.checked_sub(whole.patch.wide) {
                Some(index) => builds[index],
                None if prover.system().drives[axis] == var => {
                    let cut = prover.system().cuts.of(var).filter(|_| prover.motion.is_cut_cleanly);
                    let stretch = cut.map_or(Interval::ENTIRE, |cut| cut.stretch(|var| whole.constant(var)));
                    stretch.intersect(prover.motion.ranges[axis]).unwrap_or(Interval::point(value))
                }
                None => whole.patch.values(axis, whole.domain[axis]),
            };
            Interval::point(value).widen(radius).intersect(allowed).unwrap_or(Interval::point(value))
        };
        let extent: Vec<Interval> = best.coordinates().into_iter().enumerate().map(around).collect();
        // An interpolated cell cannot be solved afresh.
        let cell = whole.over(extent.clone(), &point, None).map_or(Rc::clone(whole), Rc::new);
        let within = extent.iter().enumerate().map(|(axis, &values)| cell.patch.coordinates(axis, values));
        let Some(region) = within.collect::<Option<Region>>() else { return };
        let margins = Scene::new(self.inquiry.unfiltered(), &cell, &region).margins(&self.inquiry.filter);
        let binding: Vec<_> = margins.iter().filter(|it| !it.is_met(0.0)).filter_map(|it| it.smooth()).collect();
        let levels: Vec<_> = binding.iter().map(|(margin, is_equality)| (margin, 0.0, *is_equality)).collect();
        let coordinate = |((_, value), range): ((Var, f64), &Interval)| match range.width() > 0.0 {
            true => UNIT.nearest((value - range.mid()) / (0.5 * range.width())),
            false => 0.0,
        };
        let mut start: Point = best.coordinates().into_iter().zip(&extent).map(coordinate).collect();
        project(&mut start, &vec![UNIT; region.len()], &levels);
        self.best = None;
        self.offer(&cell, &point_in(&region, &start), &self.question.memo());
        self.best = self.best.take().or(Some(best));
    }
}
