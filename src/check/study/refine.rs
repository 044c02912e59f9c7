//! Halves a stretch of a run for as long as something that matters to a statement may lie between its samples.

use std::array::from_fn;

use super::probe::{MOST_STRETCHES, Point, Probe, Question, Sampled, Scale};
use crate::dynamics::{Envelope, SAMPLES, can_halve};
use crate::lower::RESOLUTION;
use crate::math::Interval;
use crate::model::{Condition, Relation};
use crate::solve::largest;

/// The least size that a report is taken to have. It spares the search for a pulse the far end of its tail.
const LEAST_SIZE: f64 = 1e-20;

/// A range less `grain` at each end. It may turn inside out.
fn shrunk(range: Interval, grain: f64) -> [f64; 2] {
    [range.lo + grain, range.hi - grain]
}

impl Scale<'_> {
    /// A change in its sides that is too small to look for.
    fn grain(&self) -> f64 {
        0.5 * self.slack().abs()
    }

    /// The least and the greatest margin, to within the grain, if its left side exceeds its right by `difference`.
    fn margins(&self, difference: Interval) -> [f64; 2] {
        let ends = [difference.lo, difference.nearest(0.0), difference.hi].map(|it| self.margin([it, 0.0]));
        let range = Interval::between(ends[0], ends[2]).hull(Interval::point(ends[1]));
        shrunk(range, self.grain() / self.unit)
    }
}

impl Probe<'_> {
    /// Follows the statement over a stretch with these samples, which comes of `depth` halvings.
    pub fn explore(&mut self, points: [Point; SAMPLES], depth: usize, passage: &mut Sampled) {
        points.iter().for_each(|point| self.note(point));
        let can_go_on = self.undefined.is_none() && can_halve([points[0].time, points[SAMPLES - 1].time], depth);
        if !can_go_on || !self.may_hide(&points, depth, passage) {
            return self.scan(points.into(), passage);
        }
        for first in [0, SAMPLES / 2] {
            let half = from_fn(|index| match &points[first + index / 2..] {
                [before, after, ..] if index % 2 == 1 => self.sample(0.5 * (before.time + after.time), passage),
                later => later[0].clone(),
            });
            self.explore(half, depth + 1, passage);
        }
    }

    /// Whether the samples may miss an extreme, a failure, or a time that the `where` admits.
    fn may_hide(&mut self, points: &[Point; SAMPLES], depth: usize, passage: &mut Sampled) -> bool {
        let Some(tape) = &mut self.envelopes else { return false };
        let (meter, leaves) = (&self.meter, tape.leaves.clone());
        let (poses, mut cost) = (points.each_ref().map(|point| &point.pose[..]), tape.cost() + meter.cost());
        let leaf = |index: usize| {
            let values = points.each_ref().map(|point| point.leaves[index]);
            meter.envelope(leaves[index], values, &poses, depth, &mut cost)
        };
        let envelopes = tape.run(leaf, depth);
        // The budget is for the search. One look at each step comes with the step.
        passage.spend(if depth == 0 { 0 } else { cost })
            && (0..SAMPLES - 1).any(|gap| self.may_hide_in(gap, &envelopes, [&points[gap], &points[gap + 1]]))
    }

    /// `envelopes` has the difference of each comparison's sides, and then a report's measure.
    fn may_hide_in(&self, gap: usize, envelopes: &[Envelope], ends: [&Point; 2]) -> bool {
        let requirements = || self.scales[..self.requirements].iter().zip(envelopes);
        if requirements().any(|(scale, it)| scale.margins(it.between(gap))[1] + scale.grain() / scale.unit < 0.0) {
            return false;
        }
        let has_unseen_edge = |(scale, envelope): (&Scale, &Envelope)| {
            let ([low, high], values) = (shrunk(envelope.between(gap), 0.01 * scale.grain()), &envelope.values);
            let is_seen = (values[gap] > 0.0) != (values[gap + 1] > 0.0) && envelope.hidden <= scale.grain();
            low < 0.0 && high > 0.0 && !is_seen
        };
        if requirements().any(has_unseen_edge) {
            return true;
        }
        // The extremes of one smooth measure are left to the search for dips.
        let least = |aim: usize| self.least[aim].as_ref().map_or(f64::INFINITY, |point| point.aims[aim]);
        let Question::Holds(condition) = self.question else {
            let (measure, found) = (&envelopes[self.requirements], [least(0), least(1)]);
            let grain = RESOLUTION * largest(found.into_iter().filter(|it| it.is_finite())).max(LEAST_SIZE);
            let [low, high] = shrunk(measure.between(gap), grain);
            return measure.hidden > grain && (low < found[0] || -high < found[1]);
        };
        let mut own = self.scales.iter().zip(envelopes).skip(self.requirements);
        let is_sharp = own.len() > 1
            || own.any(|(scale, it)| it.hidden > scale.grain() || scale.comparison.relation == Relation::NotEqual);
        let [low, high] = self.margins(condition, gap, envelopes, &mut { self.requirements });
        let may_turn = match ends.map(|end| end.aims[0] < 0.0) {
            _ if self.failing.len() == MOST_STRETCHES => false,
            [false, false] => low < 0.0,
            [true, true] => high > 0.0,
            // A failure that a sample shows need not be the first.
            _ => low < 0.0 && high > 0.0,
        };
        is_sharp && (low < least(0) - RESOLUTION * least(0).abs().min(f64::MAX) || may_turn)
    }

    /// The least and the greatest margin of a condition whose first comparison is `next`, between two samples.
    fn margins(&self, condition: &Condition, gap: usize, envelopes: &[Envelope], next: &mut usize) -> [f64; 2] {
        let (parts, pick, none): (_, fn(f64, f64) -> f64, _) = match condition {
            Condition::Compare(_) => {
                *next += 1;
                return self.scales[*next - 1].margins(envelopes[*next - 1].between(gap));
            }
            Condition::All(parts) => (parts, f64::min, f64::INFINITY),
            Condition::Any(parts) => (parts, f64::max, f64::NEG_INFINITY),
        };
        let margins = parts.iter().map(|part| self.margins(part, gap, envelopes, next));
        margins.fold([none; 2], |[a, b], [low, high]| [pick(a, low), pick(b, high)])
    }
}
