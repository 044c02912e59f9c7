//! Tries single poses, and keeps the best.

use std::rc::Rc;

use super::node::{NO_HISTORY, Open};
use super::{Search, middle};
use crate::math::Interval;
use crate::prove::cell::Cell;
use crate::prove::descent::golden_section;
use crate::prove::kernel::Candidate;
use crate::prove::kernel::region::Point;
use crate::prove::measures::question::Memo;
use crate::prove::measures::scene::Scene;

/// How far round the best pose a margin is polished, in the coordinates of its cell.
const POLISHED: [f64; 3] = [0.3, 0.1, 0.03];
/// A round that gains less than this share of the margin is the last.
const LEAST_GAIN: f64 = 1e-4;

impl Search<'_> {
    /// Takes a pose as the best so far, if it is admitted and is that. Returns its value.
    pub(super) fn offer(&mut self, cell: &Rc<Cell>, point: &[f64], memo: &Memo) -> f64 {
        self.inquiry.spend(cell);
        let point = &self.inside_zones(cell, point)[..];
        let Some(candidate) = Candidate::at(self.question, cell, point, memo) else { return f64::INFINITY };
        let (value, mut ceiling) = candidate.value_and_ceiling();
        if ceiling.is_finite() && ceiling < self.ceiling() {
            let witness = candidate.confirm(self.question);
            ceiling = witness.ceiling().get();
            if ceiling < self.ceiling() {
                self.inquiry.wedged_boxes.set(0);
                self.best = Some(witness);
            }
        }
        if !ceiling.is_finite() && self.is_undefined(cell, point) && self.stays_undefined(&candidate) {
            self.undefined = Some(candidate.confirm(self.question));
        }
        value
    }

    fn is_undefined(&self, cell: &Cell, point: &[f64]) -> bool {
        Scene::at(self.inquiry, cell, point).is_undefined(self.objective)
    }

    /// Whether the objective has no value inside the `where` either.
    fn stays_undefined(&self, candidate: &Candidate<Cell>) -> bool {
        !candidate.may_be_outside(self.question)
            || candidate.reach(self.question).is_some_and(|(cell, reach)| {
                let corners = [reach.iter().map(|it| it.lo).collect::<Point>(), reach.iter().map(|it| it.hi).collect()];
                corners.iter().all(|corner| self.is_undefined(cell, corner))
            })
    }

    /// A margin that passes is bounded only roughly. Its pose is then moved to the bottom of its dip, for the digits' sake.
    pub(super) fn polish(&mut self) {
        for reach in POLISHED {
            let (Some(best), before) = (&self.best, self.ceiling()) else { return };
            let around = |(&at, &domain): (&f64, &Interval)| Interval::point(at).widen(reach).intersect(domain);
            let Some(region) = best.point.iter().zip(&best.cell.domain).map(around).collect() else { return };
            self.visit(Open::aside(self.question, Rc::clone(&best.cell), region), NO_HISTORY);
            if before - self.ceiling() < LEAST_GAIN * before.abs() {
                return;
            }
        }
    }

    /// No slope points to a least value that lies on a kink, so a search that drags on feels for it along a drive.
    pub(super) fn grope(&mut self, open: &Open) {
        let axis = (self.opened as usize).checked_rem(open.cell().patch.wide);
        let Some(axis) = axis.filter(|_| self.question.scope.most_boxes.is_none()) else { return };
        let mut point = middle(open.region());
        golden_section(open.region()[axis], |at| {
            point[axis] = at;
            self.offer(open.cell(), &point, open.memo())
        });
    }
}
