//! Bounds one box, and decides what to do with the part that is still in doubt.

use std::rc::Rc;

use smallvec::smallvec;

use super::node::{History, Next, Node};
use super::{ADMITTED_OUTSIDE, Aim, BOUNDED_OUTSIDE, Search};
use crate::math::{Interval, Taylor};
use crate::prove::cell::{Cell, Origin, UNIT};
use crate::prove::gaps::Live;
use crate::prove::region::{
    Point, Region, hull, intersection, low_point, nested, point_in, project, relaxed, where_at_most,
};
use crate::prove::scene::{Scene, Terms};
use crate::prove::witness::Witness;
use crate::solve::largest;

/// What a `where` leaves of a box.
struct Admission {
    inside: Region,
    /// The margins that may be zero in it, each with whether it must be.
    binding: Vec<(Taylor, bool)>,
    is_in_doubt: bool,
}

/// One term of the objective, and the same as it is raised by the `where`.
#[derive(Clone, Copy)]
struct Floor<'a> {
    term: &'a Taylor,
    bound: &'a Taylor,
    lower: f64,
}

impl Search<'_> {
    /// Bounds a box, looks in it for a better pose, and keeps it if it is still in doubt.
    pub(super) fn visit(&mut self, cell: Rc<Cell>, region: Region, mut live: Vec<Live>, parent: History) {
        self.inquiry.spend(&cell);
        let Some(admission) = self.admission(&cell, &region) else { return };
        // A margin is only bounded roughly, but any better pose that shows up is taken.
        let ambition = match (self.aim, &self.best) {
            (Aim::Judge, Some(best)) => self.threshold().max(best.ceiling - 1e-5 * best.ceiling.abs()),
            _ => self.threshold(),
        };
        let enough = if self.scope.tilt.is_empty() { ambition } else { f64::INFINITY };
        let scene = Scene::new(self.inquiry, &cell, &region);
        let terms = self.tilted(&scene, scene.floors(self.objective, 1.0, enough, &mut live), 1.0);
        let raise = |term: &Taylor| relaxed(term, &admission.binding, BOUNDED_OUTSIDE);
        let raised: Option<Terms> = (!admission.binding.is_empty()).then(|| terms.iter().map(raise).collect());
        let floors = terms.iter().zip(raised.as_ref().unwrap_or(&terms));
        let least = if self.scope.tilt.is_empty() { self.objective.least } else { f64::NEG_INFINITY };
        let lower = |bound: &Taylor| if bound.is_known() { bound.range().lo.max(least) } else { f64::NEG_INFINITY };
        let floors = floors.map(|(term, bound)| Floor { term, bound, lower: lower(bound) });
        let Some(worst) = floors.clone().min_by(|a, b| a.lower.total_cmp(&b.lower)) else { return };
        if worst.lower < ambition {
            self.try_low_point(&cell, &region, &admission, worst, &live);
        }
        let lower = worst.lower.max(parent.known);
        let Some(kept) = self.doubtful_part(floors, lower, &admission.inside) else { return };
        let region = nested(&region, &kept);
        let Some((history, next)) = self.next_step(&cell, &region, &kept, &admission, worst, parent) else {
            return self.closed = self.closed.min(lower);
        };
        self.opened += 1;
        let (order, cell) = (self.opened, Rc::clone(&cell));
        self.open.push(Node { lower, order, cell, region, live, history, next });
    }

    /// `None` if the `where` leaves nothing.
    fn admission(&self, cell: &Cell, region: &[Interval]) -> Option<Admission> {
        let mut admission =
            Admission { inside: smallvec![UNIT; region.len()], binding: Vec::new(), is_in_doubt: false };
        if self.objective.is_pose_free {
            return Some(admission);
        }
        for margin in Scene::new(self.inquiry.unfiltered(), cell, region).margins(&self.inquiry.filter) {
            admission.inside = intersection(&admission.inside, &margin.admitted(BOUNDED_OUTSIDE, region.len())?)?;
            if !margin.is_met(BOUNDED_OUTSIDE) {
                admission.is_in_doubt = true;
                admission.binding.extend(margin.smooth());
            }
        }
        Some(admission)
    }

    fn try_low_point(
        &mut self,
        cell: &Rc<Cell>,
        region: &[Interval],
        admission: &Admission,
        worst: Floor,
        live: &[Live],
    ) {
        let mut point = low_point(worst.bound, &admission.inside);
        let levels = admission.binding.iter();
        let levels =
            levels.map(|(margin, is_equal)| (margin, if *is_equal { 0.0 } else { margin.remainder() }, *is_equal));
        project(&mut point, &admission.inside, &levels.collect::<Vec<_>>());
        let doubt = if worst.lower < self.threshold() { worst.term.remainder() } else { 0.0 };
        if self.best.as_ref().is_none_or(|best| worst.term.value_at(&point) - doubt < best.ceiling) {
            self.offer(cell, &point_in(region, &point), live);
        }
    }

    /// The part of a box that can hold something below the threshold. The rest is closed.
    fn doubtful_part<'t>(
        &mut self,
        floors: impl Iterator<Item = Floor<'t>>,
        lower: f64,
        inside: &Region,
    ) -> Option<Region> {
        let threshold = self.threshold();
        let below = |term: &Taylor| where_at_most(term, threshold, inside.len());
        let parts = floors.filter_map(|floor| intersection(&below(floor.term)?, &below(floor.bound)?));
        let kept = (lower < threshold).then(|| intersection(&parts.reduce(hull)?, inside)).flatten();
        if kept.as_ref() != Some(inside) {
            self.closed = self.closed.min(lower.max(threshold));
        }
        kept
    }

    /// For a box of which `kept` is left as `region`. `None` if nothing can be gained from it.
    fn next_step(
        &self,
        cell: &Cell,
        region: &[Interval],
        kept: &[Interval],
        admission: &Admission,
        Floor { term, bound, lower }: Floor,
        parent: History,
    ) -> Option<(History, Next)> {
        let (threshold, of_filter) = (self.threshold(), admission.binding.iter().map(|(margin, _)| margin.remainder()));
        let noise = [term.remainder(), largest(of_filter)].map(|noise| noise.min(1e300));
        let is_stalled =
            |which: usize, matters: f64| noise[which] > 0.4 * parent.noise[which] && noise[which] > matters;
        // The best pose may suffer from the cell's remainder far more than the bound does.
        let matters = (0.1 * (threshold - lower)).min(1e299);
        let is_blurred = |best: &Witness| std::ptr::eq(&*best.cell, cell) && best.ceiling - best.value > 2.0 * matters;
        let matters = if self.best.as_ref().is_some_and(is_blurred) { 0.0 } else { matters };
        let is_noisy = is_stalled(0, matters) || is_stalled(1, 0.1 * ADMITTED_OUTSIDE);
        let can_improve = || !matches!(cell.origin, Origin::Stated) && (cell.error() > 1e-14 || noise[0] >= 1e300);
        // A bound may hide which axis loosens it.
        let is_forced = !parent.is_forced && lower - parent.lower < 0.02 * (threshold - parent.lower).min(1e299);
        let split_by = |guide: &Taylor| self.axis_to_split(cell, region, kept, guide, admission.is_in_doubt);
        // Slices that are thinner than the remainder of a requirement cannot be told apart by it.
        let is_told_apart = |&axis: &usize| {
            let mut margins = admission.binding.iter().map(|(margin, _)| margin);
            margins.all(|margin| margin.remainder() <= margin.dependence(axis).max(0.1 * ADMITTED_OUTSIDE))
        };
        let guided = (!is_forced).then(|| split_by(bound)).flatten().filter(is_told_apart);
        let next = match guided.or_else(|| split_by(&Taylor::unknown())) {
            axis if is_noisy && can_improve() => Next::Solve(axis),
            Some(_) if kept.iter().map(|range| 0.5 * range.width()).product::<f64>() < 0.3 => Next::Again,
            Some(axis) => Next::Split(axis),
            None if kept.iter().any(|range| range.width() < 0.5) && noise != parent.noise => Next::Again,
            None => return None,
        };
        Some((History { lower, known: lower.max(parent.known), noise, is_forced }, next))
    }

    /// The axis that does most to loosen `bound`, which is over a box of which `kept` is left as `region`.
    fn axis_to_split(
        &self,
        cell: &Cell,
        region: &[Interval],
        kept: &[Interval],
        bound: &Taylor,
        is_in_doubt: bool,
    ) -> Option<usize> {
        let drives = &self.inquiry.prover.system().drives;
        let activity = |axis: usize| {
            let values = cell.patch.values(axis, region[axis]);
            let inputs = self
                .measures()
                .flat_map(|measure| measure.inputs.iter().step_by(measure.inputs.len() / 24 + 1).copied());
            let is_open = values.width() > 1e-13 * values.magnitude().max(1.0) && region[axis].width() > 1e-14;
            let inputs = inputs
                .chain(cell.patch.axes[..cell.patch.wide].iter().copied().filter(|_| region.len() == 1 || is_in_doubt));
            let guard = cell.guard().filter(|_| is_in_doubt);
            let inputs = inputs.chain(guard.into_iter().flat_map(|(slope, _)| [slope, drives[0]]));
            let moved = largest(inputs.map(|var| cell.values[var.index()].dependence(axis)));
            let moved = if self.objective.is_pose_free {
                cell.values[cell.patch.axes[axis].index()].dependence(axis)
            } else {
                moved
            };
            let least = if axis < cell.patch.wide { 1e-6 * cell.patch.extent[axis].width() } else { 0.0 };
            if is_open { moved.max(least) * region[axis].width() } else { 0.0 }
        };
        let activity: Point = (0..region.len()).map(activity).collect();
        let (total, most) = (activity.iter().sum::<f64>(), largest(activity.iter().copied()));
        let score = |&axis: &usize| {
            let own = if bound.is_known() { bound.dependence(axis) * 0.5 * kept[axis].width() } else { 0.0 };
            own + bound.remainder().clamp(1e-200, 1e200) * activity[axis] / total
        };
        // While it is in doubt which poses are admitted, no axis may fall far behind.
        let is_eligible = |&axis: &usize| activity[axis] > 0.0 && (!is_in_doubt || activity[axis] > 0.1 * most);
        (0..region.len()).filter(is_eligible).max_by(|a, b| score(a).total_cmp(&score(b)))
    }
}
