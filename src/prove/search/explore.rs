//! Looks for a bad pose before any box is bounded: samples in floats, and descends from the worst.
//!
//! With many drives, boxes must be halved very often before their models point anywhere.

use std::rc::Rc;

use super::node::Open;
use super::{Search, middle};
use crate::math::Interval;
use crate::prove::cell::Cell;
use crate::prove::kernel::region::{Point, Region};
use crate::prove::kernel::{Measure, View};
use crate::prove::measures::question::Memo;
use crate::solve::Jitter;

/// The poses that are sampled, and those of them that are descended from: where shapes stand in as hulls, and otherwise.
const SAMPLES: [usize; 2] = [256, 48];
const STARTS: [usize; 2] = [4, 1];
/// So many times as far as the ends is drawn from, since the worst pose often has drives at their ends.
const SPREAD: f64 = 1.3;
/// The steps of a descent, as shares of each range. It ends with the last.
const FIRST_STEP: f64 = 0.25;
const LAST_STEP: [f64; 2] = [1e-4, 2e-3];
/// A sweep that gains less than a resolution shortens the step by this factor.
const SHRINKING: f64 = 0.25;
const MOST_SWEEPS: usize = 60;
/// A cell with a larger remainder is solved afresh at a pose, which would otherwise seem better than it is.
const SHARP: f64 = 1e-11;

/// Slopes are read over this share of each tolerance.
const NEARBY: f64 = 1e-3;

/// A pose, and an estimate of the part of the objective that a memo stands for.
struct Trial<'m> {
    cell: Rc<Cell>,
    point: Point,
    memo: &'m Memo,
    value: f64,
}

impl Trial<'_> {
    fn value_of(&self, axis: usize) -> f64 {
        let range = self.cell.patch.extent[axis];
        range.nearest(range.mid() + 0.5 * range.width() * self.point[axis])
    }
}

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
        let mut samples: Vec<Trial> = Vec::new();
        for sample in (0..count).take_while(|_| self.goes_on()) {
            let root = &roots[sample * roots.len() / count];
            let mut point = middle(root.region());
            for (at, range) in point.iter_mut().zip(root.region()).take(root.cell().patch.wide) {
                *at = range.nearest(*at + SPREAD * 0.5 * range.width() * jitter.draw());
            }
            samples.push(self.trial(root.cell(), point, root.memo()));
        }
        samples.sort_by(|a, b| a.value.total_cmp(&b.value));
        let descents = samples.into_iter().take(STARTS[kind]).map(|start| self.descend(start));
        if let Some(best) = descents.filter(|it| it.value.is_finite()).min_by(|a, b| a.value.total_cmp(&b.value)) {
            self.offer_in_worst_build(best);
        }
    }

    /// Even snug hulls can promise a worse pose than the shapes have. So they are believed only if they beat their last promise.
    pub(super) fn try_middle(&mut self, open: &Open, value: f64) {
        if value < self.promised && open.memo().is_snug() {
            let (cell, point, memo) = (Rc::clone(open.cell()), middle(open.region()), open.memo());
            self.offer_in_worst_build(self.descend(Trial { cell, point, memo, value }));
        }
    }

    fn trial<'m>(&self, cell: &Rc<Cell>, point: Point, memo: &'m Memo) -> Trial<'m> {
        Trial { value: self.question.estimate(cell, &point, memo), cell: Rc::clone(cell), point, memo }
    }

    /// The pose with some axes at other values, or as near them as the cover reaches.
    fn moved(&self, from: &Trial, changes: &[(usize, f64)]) -> (Rc<Cell>, Point) {
        let mut values: Point = (0..from.point.len()).map(|axis| from.value_of(axis)).collect();
        changes.iter().for_each(|&(axis, value)| values[axis] = value);
        let miss = |cell: &Cell| -> f64 {
            let along = |(axis, &value): (usize, &f64)| {
                (cell.patch.values(axis, cell.domain[axis]).nearest(value) - value).abs()
            };
            values.iter().enumerate().map(along).sum()
        };
        let others =
            self.question.cover().iter().filter(|it| it.patch.axes == from.cell.patch.axes).map(|it| (miss(it), it));
        let nearest = (miss(&from.cell) > 0.0).then(|| others.min_by(|a, b| a.0.total_cmp(&b.0))).flatten();
        let cell = nearest.map_or(&from.cell, |nearest| nearest.1);
        let place = |(axis, &value): (usize, &f64)| cell.domain[axis].nearest(cell.patch.coordinate(axis, value));
        (Rc::clone(cell), values.iter().enumerate().map(place).collect())
    }

    /// Moves a pose downhill, one drive at a time.
    fn descend<'m>(&self, mut best: Trial<'m>) -> Trial<'m> {
        let (ranges, mut step) = (&self.inquiry.prover.motion.ranges, FIRST_STEP);
        for _ in 0..MOST_SWEEPS {
            if step < LAST_STEP[usize::from(!best.memo.is_snug())] || !self.goes_on() {
                break;
            }
            let before = best.value;
            for (axis, range) in ranges.iter().enumerate() {
                let better = [step, -step].into_iter().find_map(|step| {
                    let (cell, point) = self.moved(&best, &[(axis, best.value_of(axis) + step * range.width())]);
                    Some(self.trial(&cell, point, best.memo)).filter(|trial| trial.value < best.value - 1.0)
                });
                best = better.unwrap_or(best);
            }
            step *= if best.value < before { 1.0 } else { SHRINKING };
        }
        best
    }

    /// Each tolerance goes to the end that its slope at the pose points to.
    fn offer_in_worst_build(&mut self, trial: Trial) {
        self.promised = self.promised.min(trial.value - 1.0);
        let (cell, point) = self.moved(&trial, &self.worst_ends(&trial));
        let at: Region = point.iter().copied().map(Interval::point).collect();
        match (cell.error() > SHARP).then(|| self.solve(&cell, trial.memo, &at)).flatten() {
            Some(sharp) => self.offer(&Rc::new(sharp), &vec![0.0; point.len()], trial.memo),
            None => self.offer(&cell, &point, trial.memo),
        };
    }

    fn worst_ends(&self, Trial { cell, point, memo, .. }: &Trial) -> Vec<(usize, f64)> {
        let (wide, builds) = (cell.patch.wide, self.question.builds().iter().zip(&self.inquiry.prover.motion.builds));
        if point.len() == wide {
            return Vec::new();
        }
        // Over all builds, a rough cell cannot always be solved afresh.
        let near =
            |(&at, range): (&f64, &Interval)| Interval::between(range.nearest(at - NEARBY), range.nearest(at + NEARBY));
        let builds_near = point.iter().zip(&cell.domain).skip(wide).map(near);
        let region: Region = point[..wide].iter().copied().map(Interval::point).chain(builds_near).collect();
        let sharp = (cell.error() > SHARP).then(|| self.solve(cell, memo, &region)).flatten();
        let (cell, part) = sharp.as_ref().map_or((&**cell, &region[..]), |sharp| (sharp, &sharp.domain));
        let negated = self.question.floors(cell, View::Part(part), -1.0, f64::INFINITY, &mut Memo::clone(memo));
        let term = negated.iter().min_by(|a, b| a.centre().total_cmp(&b.centre()));
        let end = |(axis, (wanted, all)): (usize, (&Option<Interval>, &Interval))| {
            let (range, slope) = (wanted.unwrap_or(*all), term.map_or(0.0, |term| term.slope(axis)));
            (axis, if slope == 0.0 { range.mid() } else { range.nearest(slope * f64::INFINITY) })
        };
        let mut build: Vec<f64> = (wide..).zip(builds).map(end).map(|it| it.1).collect();
        for zone in &self.question.zones {
            let slope = |index: usize| {
                term.map_or(0.0, |term| {
                    term.slope(wide + index) / cell.patch.values(wide + index, part[wide + index]).radius()
                })
            };
            zone.push(&mut build, &zone.tolerances.clone().map(slope).collect::<Vec<_>>());
            zone.pull_in(&mut build);
        }
        (wide..).zip(build).collect()
    }
}
