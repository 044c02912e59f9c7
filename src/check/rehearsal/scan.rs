//! The least value along a drive: even steps, then parabolas through each dip and secants through each edge of a `where`.

use std::rc::Rc;

use super::{Least, Rehearsal};
use crate::math::{GOLDEN, Interval};
use crate::solve::{Jitter, State};

/// A single drive is cut into so many parts, each with a least value of its own.
const SEGMENTS: usize = 12;
/// The steps to a segment: at least, and at most.
const STEPS: [usize; 2] = [2, 200];
/// So many cells of the motion add one step to every segment: usually, and for shapes or a thorough scan.
const CELLS_PER_STEP: [usize; 2] = [12, 4];
/// The dips that are closed in on: usually, and at most.
const DIPS: [usize; 2] = [3, 24];
const MOST_ROUNDS: usize = 30;
/// A dip is left once a parabola promises less than this share of how much the measure varies: usually, and thoroughly.
const PRECISION: [f64; 2] = [1e-7, 1e-11];
/// With several drives: the poses that are tried, those that are then moved one drive at a time, and how often.
const TRIED: usize = 48;
const STARTS: usize = 3;
const SWEEPS: usize = 3;

/// The poses at even steps of one drive, the others being held.
pub(super) struct Line {
    key: (Vec<f64>, usize, Interval),
    poses: Rc<[State]>,
}

/// A value of a drive, and the height there.
type Spot = (f64, f64);

fn lowest_of(spots: &[Spot]) -> usize {
    (0..spots.len()).min_by(|&a, &b| spots[a].1.total_cmp(&spots[b].1)).unwrap_or(0)
}

/// The bottom of a dip, from three spots in rising order.
fn close_in(mut spots: Vec<Spot>, precision: f64, height: impl Fn(f64) -> f64) -> Spot {
    for _ in 0..MOST_ROUNDS {
        let (best, [(a, at_a), (b, at_b), (c, at_c)]) = (lowest_of(&spots), [spots[0], spots[1], spots[2]]);
        let slope = (at_b - at_a) / (b - a);
        let bend = ((at_c - at_b) / (c - b) - slope) / (c - a);
        let vertex = 0.5 * (a + b - slope / bend);
        let next = match bend > 0.0 && a < vertex && vertex < c {
            true if bend * (vertex - spots[best].0).powi(2) <= precision || vertex == b => break,
            true => vertex,
            false if best == 1 && at_a.max(at_c) - at_b > precision => {
                b + GOLDEN * if c - b > b - a { c - b } else { a - b }
            }
            false => break,
        };
        spots.insert(if next < b { 1 } else { 2 }, (next, height(next)));
        spots.remove(if lowest_of(&spots) < 2 { 3 } else { 0 });
    }
    spots[lowest_of(&spots)]
}

/// Where a margin, in units of its resolution, is zero between two spots of opposite sign.
fn edge_between([mut kept, mut last]: [Spot; 2], margin: impl Fn(f64) -> f64) -> f64 {
    for _ in 0..MOST_ROUNDS {
        if last.1.abs() < 1e-3 || last.1.is_nan() {
            break;
        }
        let place = last.0 - last.1 * (last.0 - kept.0) / (last.1 - kept.1);
        let next = (place, margin(place));
        (kept, last) = (if next.1 * last.1 < 0.0 { last } else { (kept.0, 0.5 * kept.1) }, next);
    }
    last.0
}

impl Rehearsal<'_, '_> {
    /// The height of a pose, or infinity if it is not admitted. None is, once the work is cancelled.
    fn admitted_height(&self, least: &Least, state: &[f64]) -> f64 {
        let is_met = |(margin, is_equality): &(super::Formula, bool)| {
            let margin = self.value_with(margin, state, None);
            margin >= -1.0 && (margin <= 1.0 || !is_equality)
        };
        if self.evaluator.goes_on() && least.others.iter().all(is_met) {
            self.height(least, state)
        } else {
            f64::INFINITY
        }
    }

    fn height_at(&self, least: &Least, at: &[f64]) -> f64 {
        self.pose(at).map_or(f64::INFINITY, |state| self.admitted_height(least, &state))
    }

    fn line(&self, anchor: &[f64], axis: usize, range: Interval, steps: usize) -> Option<Rc<[State]>> {
        let mut key = (anchor.to_vec(), axis, range);
        key.0[axis] = 0.0;
        if let Some(known) = self.lines.borrow().iter().find(|line| line.key == key && line.poses.len() == steps + 1) {
            return Some(Rc::clone(&known.poses));
        }
        let mut at = anchor.to_vec();
        let pose = |step: usize| {
            at[axis] = range.nearest(range.lo + range.width() * step as f64 / steps as f64);
            self.evaluator.goes_on().then(|| self.pose(&at))?
        };
        let poses: Rc<[State]> = (0..=steps).map(pose).collect::<Option<_>>()?;
        self.lines.borrow_mut().push(Line { key, poses: Rc::clone(&poses) });
        Some(poses)
    }

    /// The even steps, and then the edges and the bottoms of the dips.
    fn scan(&self, least: &Least, anchor: &[f64], axis: usize, steps: usize) -> Vec<Spot> {
        let (range, kind) = (least.bounds[axis], usize::from(self.is_thorough));
        let Some(poses) = self.line(anchor, axis, range, steps) else { return Vec::new() };
        let place = |step: usize| range.lo + range.width() * step as f64 / steps as f64;
        let moved = |value: f64| [&anchor[..axis], &[value], &anchor[axis + 1..]].concat();
        let mut spots: Vec<Spot> =
            poses.iter().enumerate().map(|(step, it)| (place(step), self.admitted_height(least, it))).collect();
        let heights: Vec<f64> = spots.iter().map(|spot| spot.1).collect();
        let (low, high) = heights
            .iter()
            .filter(|it| it.is_finite())
            .fold((f64::MAX, f64::MIN), |(low, high), &it| (low.min(it), high.max(it)));
        let beside = |step: usize| [heights[step.saturating_sub(1)], heights[(step + 1).min(steps)]];
        let is_dip = |&step: &usize| {
            let ([before, after], own) = (beside(step), heights[step]);
            own <= before.min(after)
                && own < before.max(after)
                && (self.is_thorough || 2.0 * own - before.max(after) <= low)
        };
        let mut dips: Vec<usize> = (0..=steps).filter(is_dip).collect();
        dips.sort_by(|&a, &b| heights[a].total_cmp(&heights[b]));
        for step in dips.into_iter().take(DIPS[kind]) {
            let three = spots[step.clamp(1, steps - 1) - 1..][..3].to_vec();
            let precision = PRECISION[kind] * (high - low) + 4.0 * f64::EPSILON * low.abs();
            spots.push(close_in(three, precision, |value| self.height_at(least, &moved(value))));
        }
        for (formula, _) in &least.others {
            let margins: Vec<Spot> =
                poses.iter().enumerate().map(|(step, it)| (place(step), self.value_with(formula, it, None))).collect();
            for ends in margins.windows(2).filter(|ends| ends[0].1 * ends[1].1 < 0.0) {
                let margin =
                    |value: f64| self.pose(&moved(value)).map_or(f64::NAN, |it| self.value_with(formula, &it, None));
                let edge = edge_between([ends[0], ends[1]], margin);
                spots.push((edge, self.height_at(least, &moved(edge))));
            }
        }
        spots
    }

    /// The least value on each segment of a single drive, or else the one least value.
    pub(super) fn search(&self, least: &Least) -> Vec<f64> {
        let start: Vec<f64> = least.bounds.iter().map(|range| range.lo).collect();
        match (0..start.len()).filter(|&axis| least.bounds[axis].width() > 0.0).collect::<Vec<_>>()[..] {
            [] => vec![self.height_at(least, &start)],
            [axis] => {
                let has_shapes = !self.evaluator.program.model.shapes.is_empty();
                let fine = if self.is_thorough || has_shapes { 2 } else { 1 };
                let each = (self.evaluator.prover.motion.nominal.len() / CELLS_PER_STEP[fine - 1])
                    .clamp(STEPS[0] * fine, STEPS[1]);
                let (range, mut pieces) = (least.bounds[axis], vec![f64::INFINITY; SEGMENTS]);
                for (place, height) in self.scan(least, &start, axis, each * SEGMENTS) {
                    // A step between two segments belongs to both, so that neither jumps as a dip crosses over.
                    for side in [-1e-9, 1e-9] {
                        let piece = &mut pieces[(((place - range.lo) / range.width() * SEGMENTS as f64 + side)
                            as usize)
                            .min(SEGMENTS - 1)];
                        *piece = if height < *piece || height.is_nan() { height } else { *piece };
                    }
                }
                pieces
            }
            ref free => vec![self.descend(least, free)],
        }
    }

    fn descend(&self, least: &Least, free: &[usize]) -> f64 {
        let mut jitter = Jitter::new();
        let tried =
            (0..TRIED).map(|trial| least.bounds.iter().map(|&range| jitter.within(range, trial)).collect::<Vec<_>>());
        let mut tried: Vec<(f64, Vec<f64>)> = tried.map(|at| (self.height_at(least, &at), at)).collect();
        tried.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut low = f64::INFINITY;
        for (count, (mut height, mut at)) in tried.into_iter().enumerate() {
            if count >= STARTS && low.is_finite() || self.is_jammed() {
                break;
            }
            for &axis in free.iter().cycle().take(SWEEPS * free.len()) {
                let spots = self.scan(least, &at, axis, SEGMENTS);
                (at[axis], height) =
                    spots.get(lowest_of(&spots)).copied().filter(|it| it.1 < height).unwrap_or((at[axis], height));
            }
            self.lines.borrow_mut().clear();
            low = low.min(height);
        }
        low
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dips_and_edges_are_found() {
        let height = |x: f64| (x - 0.13).cosh();
        for places in [[-0.2, 0.1, 0.4], [0.1, 0.4, 0.7]] {
            let (place, low) = close_in(places.map(|x| (x, height(x))).to_vec(), 1e-13, height);
            assert!((place - 0.13).abs() < 1e-4 && low - 1.0 < 1e-9, "{place}");
        }
        let margin = |x: f64| 1e7 * (x.exp() - 2.0);
        assert!((edge_between([0.0, 1.0].map(|x| (x, margin(x))), margin) - 2f64.ln()).abs() < 1e-9);
    }
}
