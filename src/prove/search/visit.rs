//! Bounds one box, and decides what to do with the part that is still in doubt.

use super::node::{History, NO_HISTORY, Next, Node, Open};
use super::{Aim, ROUGHNESS, Search};
use crate::math::{Interval, Taylor};
use crate::prove::cell::{Cell, Origin};
use crate::prove::descent::{low_point, project};
use crate::prove::kernel::region::{Point, point_in};
use crate::prove::kernel::{ADMITTED_OUTSIDE, Floor, PASSES, Sight};
use crate::prove::measures::question::Advice;
use crate::prove::witness::Witness;
use crate::solve::largest;

/// A pose is looked for wherever it could better a margin that passes by this share.
const LEAST_GAIN: f64 = 1e-5;
/// Stands for a number without a bound, in sums and ratios that must stay finite.
const HUGE: f64 = 1e300;
/// A remainder has stalled if a split leaves this share of it. It matters from the second share of what is lacking.
const STALLED: f64 = 0.4;
const NOTICEABLE: f64 = 0.1;
/// A remainder that solving afresh cannot lower, and a width that cannot be halved: scaled, and in coordinates.
const ROUNDING: f64 = 1e-14;
const NARROWEST: f64 = 1e-13;
/// A split that wins less than this share of what was lacking has not helped.
const LEAST_PROGRESS: f64 = 0.02;
/// A box that has been narrowed to less than this share of its volume is bounded again before it is split.
const WELL_NARROWED: f64 = 0.3;
/// So many of an objective's inputs stand for all of them.
const SAMPLED_INPUTS: usize = 24;
/// A drive counts as moving at least this share of its own width, so that none is left unsplit for good.
const LEAST_ACTIVITY: f64 = 1e-6;
/// Keeps a remainder from swamping, or from vanishing beside, the share of an axis in it.
const REMAINDER_RANGE: [f64; 2] = [1e-200, 1e200];

/// Whether a box is so much smaller than its cell that solving it afresh leaves far less of a remainder.
fn is_narrowed(region: &[Interval]) -> bool {
    region.iter().map(|range| 0.5 * range.width()).product::<f64>() < WELL_NARROWED
}

impl Search<'_> {
    /// Bounds a box, looks in it for a better pose, and keeps it if it is still in doubt.
    pub(super) fn visit(&mut self, open: Open, parent: History) {
        let Some(open) = self.visit_hulls(open) else { return };
        self.inquiry.spend(open.cell());
        // A margin is only bounded roughly, but any better pose that shows up is taken.
        let ambition = match (self.aim, &self.best) {
            _ if self.inquiry.is_thorough.get() && open.lower() < PASSES => PASSES,
            // Close bounds on a mesh take long, so its verdict comes first.
            (Aim::Judge, _) if self.objective.has_mesh && open.lower() < PASSES && !self.has_failed() => PASSES,
            (Aim::Judge, Some(_)) => self.threshold().max(self.ceiling() - LEAST_GAIN * self.ceiling().abs()),
            _ => self.threshold(),
        };
        let Some(surveyed) = open.survey(self.question, ambition) else { return };
        let (open, sight) = surveyed.parts();
        if let Some(worst) = sight.worst().filter(|worst| worst.lower < ambition) {
            self.try_low_point(open, sight, worst);
        }
        let Some((open, kept, sight)) = surveyed.narrow(self.threshold()) else { return };
        let step = sight.worst().and_then(|it| self.next_step(open.cell(), open.region(), &kept, &sight, it, parent));
        let Some((history, next)) = step else { return };
        self.opened += 1;
        self.open.push(Node { open, order: self.opened, history, next });
    }

    /// Gives the box back if it needs Taylor models.
    fn visit_hulls(&mut self, mut open: Open) -> Option<Open> {
        if !open.memo().is_linked() {
            return Some(open);
        }
        // A verdict comes before a margin.
        let is_margin = !matches!(self.aim, Aim::Bracket(_)) && !self.has_failed();
        let has_passed = is_margin && open.lower() >= PASSES && self.best.is_some();
        open.bound_crudely(self.question, if is_margin && !has_passed { PASSES } else { self.threshold() });
        let next = match open.memo().advice {
            _ if open.lower() >= self.threshold() => return None,
            None if is_margin && !has_passed && self.best.is_some() && open.lower() >= PASSES => Next::Rest,
            None => return Some(open),
            Some(Advice { middle, axis, is_blurred, is_promising }) => {
                if middle < self.ceiling() - ROUGHNESS * self.ceiling().abs() - 1.0 || self.best.is_none() {
                    self.try_middle(&open, middle);
                }
                match axis.filter(|_| is_promising || has_passed || self.has_failed() && is_margin) {
                    Some(axis) if is_blurred && is_narrowed(open.region()) => Next::Solve(Some(axis)),
                    Some(axis) => Next::Split(axis),
                    None if has_passed => return None,
                    None => return Some(open),
                }
            }
        };
        self.opened += 1;
        self.open.push(Node { open, order: self.opened, history: NO_HISTORY, next });
        None
    }

    fn try_low_point(&mut self, open: &Open, sight: &Sight, worst: Floor) {
        let (cell, lowest) = (open.cell(), low_point(worst.bound, &sight.inside));
        let levels = sight.binding.iter();
        let levels: Vec<_> = levels
            .map(|(margin, is_equal)| (margin, if *is_equal { 0.0 } else { margin.remainder() }, *is_equal))
            .collect();
        let doubt = if worst.lower < self.threshold() { worst.term.remainder() } else { 0.0 };
        let pushed = (!self.question.zones.is_empty()).then(|| self.on_rims(cell, open.region(), worst.term, &lowest));
        // A `where` on the discs may not admit their rims.
        let plain = (pushed.is_none() || !levels.is_empty()).then_some(lowest);
        for mut point in pushed.into_iter().chain(plain) {
            project(&mut point, &sight.inside, &levels);
            if self.best.is_none() || worst.term.value_at(&point) - doubt < self.ceiling() {
                self.offer(cell, &point_in(open.region(), &point), open.memo());
            }
        }
    }

    /// For a box of which `kept` is left as `region`. `None` if nothing can be gained from it.
    fn next_step(
        &self,
        cell: &Cell,
        region: &[Interval],
        kept: &[Interval],
        admission: &Sight,
        Floor { term, bound, lower }: Floor,
        parent: History,
    ) -> Option<(History, Next)> {
        if matches!(cell.origin, Origin::Folded) && term.clone().polynomial().deviation() <= term.remainder() {
            return None;
        }
        let (threshold, of_filter) = (self.threshold(), admission.binding.iter().map(|(margin, _)| margin.remainder()));
        let noise = [term.remainder(), largest(of_filter)].map(|noise| noise.min(HUGE));
        let is_stalled =
            |which: usize, matters: f64| noise[which] > STALLED * parent.noise[which] && noise[which] > matters;
        // The best pose may suffer from the cell's remainder far more than the bound does.
        let matters = (NOTICEABLE * (threshold - lower)).min(NOTICEABLE * HUGE);
        let is_blurred =
            |best: &Witness| std::ptr::eq(&*best.cell, cell) && best.ceiling().get() - best.value > 2.0 * matters;
        let matters = if self.best.as_ref().is_some_and(is_blurred) { 0.0 } else { matters };
        let is_noisy = is_stalled(0, matters) || is_stalled(1, NOTICEABLE * ADMITTED_OUTSIDE);
        let can_improve = || !matches!(cell.origin, Origin::Stated) && (cell.error() > ROUNDING || noise[0] >= HUGE);
        // A bound may hide which axis loosens it.
        let is_forced = !parent.is_forced
            && lower - parent.lower < LEAST_PROGRESS * (threshold - parent.lower).min(NOTICEABLE * HUGE);
        let split_by = |guide: &Taylor| self.axis_to_split(cell, region, kept, guide, admission.is_in_doubt);
        // Slices that are thinner than the remainder of a requirement cannot be told apart by it.
        let is_told_apart = |&axis: &usize| {
            let mut margins = admission.binding.iter().map(|(margin, _)| margin);
            margins.all(|margin| margin.remainder() <= margin.dependence(axis).max(NOTICEABLE * ADMITTED_OUTSIDE))
        };
        let is_on_rim = !self.question.zones.is_empty() && !admission.binding.is_empty();
        let guided = (!is_forced).then(|| split_by(bound)).flatten().filter(is_told_apart);
        let next = match guided.or_else(|| split_by(&Taylor::unknown())) {
            axis if is_noisy && can_improve() => Next::Solve(axis),
            // The way from a pose to a `where` is a share of its cell, and on the rim of a zone no corner ends it.
            axis if is_forced && is_on_rim && is_narrowed(region) && cell.chart().is_some() => Next::Solve(axis),
            Some(_) if is_narrowed(kept) => Next::Again,
            Some(axis) => Next::Split(axis),
            None if kept.iter().any(|range| range.width() < 0.5) && noise != parent.noise => Next::Again,
            None => return None,
        };
        Some((History { lower, noise, is_forced }, next))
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
                .flat_map(|measure| measure.inputs.iter().step_by(measure.inputs.len() / SAMPLED_INPUTS + 1).copied());
            let is_open = values.width() > NARROWEST * values.magnitude().max(1.0) && region[axis].width() > ROUNDING;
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
            let least = if axis < cell.patch.wide { LEAST_ACTIVITY * cell.patch.extent[axis].width() } else { 0.0 };
            if is_open { moved.max(least) * region[axis].width() } else { 0.0 }
        };
        let activity: Point = (0..region.len()).map(activity).collect();
        let (total, most) = (activity.iter().sum::<f64>(), largest(activity.iter().copied()));
        let score = |&axis: &usize| {
            let own = if bound.is_known() { bound.dependence(axis) * 0.5 * kept[axis].width() } else { 0.0 };
            own + bound.remainder().clamp(REMAINDER_RANGE[0], REMAINDER_RANGE[1]) * activity[axis] / total
        };
        // While it is in doubt which poses are admitted, no axis may fall far behind.
        let is_eligible = |&axis: &usize| activity[axis] > 0.0 && (!is_in_doubt || activity[axis] > NOTICEABLE * most);
        (0..region.len()).filter(is_eligible).max_by(|a, b| score(a).total_cmp(&score(b)))
    }
}
