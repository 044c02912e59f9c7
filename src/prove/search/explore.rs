//! Looks for a bad pose before any box is bounded: samples in floats, and descends from the worst.
//!
//! With many drives, boxes must be halved very often before their models point anywhere.

use std::rc::Rc;

use super::node::Open;
use super::{Search, middle};
use crate::math::Interval;
use crate::prove::kernel::region::{Point, Region};
use crate::prove::kernel::{Measure, View};
use crate::solve::Jitter;

/// The poses that are sampled, and those of them that are descended from: where shapes stand in as hulls, and otherwise.
const SAMPLES: [usize; 2] = [256, 48];
const STARTS: [usize; 2] = [4, 1];
/// So many times as far as the ends is drawn from, since the worst pose often has drives at their ends.
const SPREAD: f64 = 1.3;
/// The steps of a descent, as shares of each range. It ends with the last.
const FIRST_STEP: f64 = 0.25;
const LAST_STEP: [f64; 2] = [1e-4, 2e-3];
const MOST_SWEEPS: usize = 60;
/// A cell with a larger remainder is solved afresh at a pose, which would otherwise seem better than it is.
const SHARP: f64 = 1e-11;

impl Search<'_> {
    pub(super) fn explore(&mut self, roots: &[Open]) {
        let has_equality = self.inquiry.filter.0.iter().any(|it| it.is_equality);
        if roots.is_empty()
            || has_equality
            || !self.question.scope.tilt.is_empty()
            || !self.objective.lowests.is_empty()
        {
            return;
        }
        let (kind, mut jitter) = (usize::from(!roots.iter().all(|root| root.memo().is_snug())), Jitter::new());
        let count = SAMPLES[kind].max(if kind == 0 { roots.len() } else { 0 });
        let mut samples: Vec<(f64, &Open, Point)> = Vec::new();
        for sample in (0..count).take_while(|_| self.goes_on()) {
            let root = &roots[sample * roots.len() / count];
            let mut point = middle(root.region());
            for (at, range) in point.iter_mut().zip(root.region()).take(root.cell().patch.wide) {
                *at = range.nearest(*at + SPREAD * 0.5 * range.width() * jitter.draw());
            }
            samples.push((self.question.estimate(root.cell(), &point, root.memo()), root, point));
        }
        samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        samples.truncate(STARTS[kind]);
        samples.iter_mut().for_each(|(value, root, point)| *value = self.descend(root, point, *value));
        if let Some((value, root, point)) =
            samples.into_iter().filter(|it| it.0.is_finite()).min_by(|a, b| a.0.total_cmp(&b.0))
        {
            self.promised = value - 1.0;
            self.offer_sharply(root, &self.in_worst_build(root, point));
        }
    }

    /// Moves a point downhill, one drive at a time, anywhere in its cell. Returns the estimate there.
    pub(super) fn descend(&self, open: &Open, point: &mut Point, mut value: f64) -> f64 {
        let (cell, mut step) = (open.cell(), FIRST_STEP);
        for _ in 0..MOST_SWEEPS {
            if step < LAST_STEP[usize::from(!open.memo().is_snug())] || !self.goes_on() {
                break;
            }
            let before = value;
            for (axis, range) in cell.domain.iter().enumerate().take(cell.patch.wide) {
                let here = point[axis];
                let trials = [step, -step].map(|step| range.nearest(here + step * range.width()));
                let better = trials.into_iter().filter(|&at| at != here).find_map(|at| {
                    point[axis] = at;
                    Some((at, self.question.estimate(cell, point, open.memo()))).filter(|trial| trial.1 < value - 1.0)
                });
                (point[axis], value) = better.unwrap_or((here, value));
            }
            step *= if value < before { 1.0 } else { 0.25 };
        }
        value
    }

    /// The same drives, with each tolerance at the end that its slope there points to.
    fn in_worst_build(&self, open: &Open, mut point: Point) -> Point {
        let (cell, wide) = (open.cell(), open.cell().patch.wide);
        if point.len() > wide {
            let region: Region = point[..wide]
                .iter()
                .copied()
                .map(Interval::point)
                .chain(open.region()[wide..].iter().copied())
                .collect();
            let sharp = (cell.error() > SHARP).then(|| self.solve(open, &region)).flatten();
            let (cell, part) = sharp.as_ref().map_or((&**cell, &region[..]), |sharp| (sharp, &sharp.domain));
            let terms = self.question.floors(cell, View::Part(part), -1.0, f64::INFINITY, &mut open.memo().clone());
            let Some(term) = terms.iter().min_by(|a, b| a.centre().total_cmp(&b.centre())) else { return point };
            for axis in (wide..point.len()).filter(|&axis| term.slope(axis) != 0.0) {
                point[axis] = if term.slope(axis) > 0.0 { region[axis].hi } else { region[axis].lo };
            }
        }
        point
    }

    pub(super) fn offer_sharply(&mut self, open: &Open, point: &[f64]) {
        let at: Region = point.iter().copied().map(Interval::point).collect();
        match (open.cell().error() > SHARP).then(|| self.solve(open, &at)).flatten() {
            Some(sharp) => self.offer(&Rc::new(sharp), &vec![0.0; point.len()], open.memo()),
            None => self.offer(open.cell(), point, open.memo()),
        };
    }
}
