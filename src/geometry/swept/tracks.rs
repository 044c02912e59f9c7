//! The ground that is covered under one drive, as a union of tracks.
//!
//! Between close poses, every point of the body keeps near a straight line. So a slightly larger polygon that follows
//! those lines covers more than the body does, and a slightly smaller one covers less.

use super::SweptArea;
use super::footprint::{Footprint, Stamp};
use super::region::{Bias, Region};
use super::stride::{MOST_SHRINK, Motion, Play, Stride, place};
use crate::geometry::bounds::extent::reach;
use crate::geometry::shapes::plane::{Point, sub};
use crate::math::{Interval, down, up};

/// About how many moves of a polygon's edge one pass over all cells may take.
const MOST_STROKES: f64 = 3e6;
/// The accuracy of the first round, as a share of the size. It is cheap, and shows how much finer to go.
const FIRST_ACCURACY: f64 = 1e-3;
/// Each round aims at the goal, so one that is not met in this many is out of reach.
const MOST_ROUNDS: usize = 5;
/// A round that leaves this share of the bounds' distance has met the tolerances or the budget.
const STALLED: f64 = 0.8;
/// A round aims at this share of the distance that is asked for, so as not to just miss it.
const AIM: f64 = 0.7;
/// The least factor on the accuracy, which keeps a poor first round from making the next too costly.
const FINEST_REFINEMENT: f64 = 0.02;
/// The greatest, so that each round is worth its cost.
const COARSEST_REFINEMENT: f64 = 0.5;
/// The estimate is worked out to this share of the distance that is asked for.
const ESTIMATE_SHARE: f64 = 0.1;
/// An accuracy finer than this share of the tolerances' play would not show in the bounds.
const PLAY_SHARE: f64 = 0.05;

/// All of the ground lies within `size` of `middle`.
pub fn swept_area(strides: &[Stride], middle: Point, size: f64, gap: f64, goes_on: &dyn Fn() -> bool) -> SweptArea {
    let measure = |goal: Goal, accuracy: f64| {
        let mut region = Region::new(middle, size);
        for stride in strides {
            goes_on().then(|| stride.cover(&mut region, goal, accuracy, 1.0 / strides.len() as f64))?;
        }
        Some(region.area())
    };
    let (mut lower, mut upper, mut accuracy) = (0.0f64, f64::INFINITY, FIRST_ACCURACY * size);
    for round in 1.. {
        let Some((inner, outer)) = measure(Goal::Inner, accuracy).zip(measure(Goal::Outer, accuracy)) else { break };
        let before = upper - lower;
        (lower, upper) = (lower.max(down(inner.0 - inner.1)), upper.min(up(outer.0 + outer.1)));
        if upper - lower <= gap * lower {
            return SweptArea { lower, estimate: 0.5 * (lower + upper), upper };
        } else if upper - lower > STALLED * before || round == MOST_ROUNDS {
            break;
        }
        accuracy *= (AIM * gap * lower / (upper - lower)).clamp(FINEST_REFINEMENT, COARSEST_REFINEMENT);
    }
    let estimate = measure(Goal::Estimate, ESTIMATE_SHARE * gap * upper / size).map_or(lower, |it| it.0);
    SweptArea { lower, estimate: estimate.max(lower).min(upper), upper }
}

fn drag(region: &mut Region, stamp: &Stamp, start: Point, motions: &[Motion<f64>], bias: Bias) {
    let place = |motion: &Motion<f64>, point: Point| place(motion, sub(point, start));
    region.add_track(motions.iter().map(|motion| stamp.polygon.iter().map(|&at| place(motion, at)).collect()), bias);
    for &centre in &stamp.centres {
        let path = motions.iter().map(|motion| place(motion, centre));
        region.add_track(path.map(|[x, y]| stamp.disc.iter().map(|rim| [x + rim[0], y + rim[1]]).collect()), bias);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Goal {
    Inner,
    Estimate,
    Outer,
}

impl Stride<'_> {
    /// The most that the motion departs from a linear one within any of so many even steps.
    fn bend_in(&self, steps: usize) -> Play {
        let half = 1.0 / steps as f64;
        let bend = |mark: usize| self.bend(&self.over(&[((2 * mark + 1) as f64 * half - 1.0, half)][..self.moving]));
        (0..steps).map(bend).fold(Play::default(), Play::max)
    }

    /// How many steps give this accuracy, or fewer if `share` of the budget does not allow them.
    fn steps(&self, prints: &[Footprint], offset: f64, accuracy: f64, share: f64) -> usize {
        let wanted = (2.0 * self.bend_in(1).at(offset) / accuracy).sqrt();
        let stamps = prints.iter().map(|print| print.outer(0.0));
        let edges: usize = stamps.map(|stamp| stamp.polygon.len() + stamp.centres.len() * stamp.disc.len()).sum();
        wanted.ceil().min(share * MOST_STROKES / edges as f64).max(1.0) as usize
    }

    fn cover(&self, region: &mut Region, goal: Goal, accuracy: f64, share: f64) {
        let (origin, cores, size) = (self.origin(), self.cores(), self.shape.form.radius());
        // No bound can be finer than the tolerances allow.
        let play = cores.iter().map(|core| core.most_drift()).fold(0.0, f64::max) + self.tolerance.at(0.5 * size);
        let accuracy = if goal == Goal::Estimate { accuracy } else { accuracy.max(PLAY_SHARE * play) };
        let mut prints = Vec::from_iter(cores.iter().map(|core| Footprint::new(core, accuracy)));
        let farthest = prints.iter().map(|print| print.offset_from(origin)).fold(0.0, f64::max);
        let steps = self.steps(&prints, farthest, accuracy, share);
        let bend = self.bend_in(steps);
        prints.iter_mut().for_each(|print| print.accuracy = accuracy.max(bend.at(farthest)));
        let Some(shrink) = Some(self.shrink(bend)).filter(|&it| it < MOST_SHRINK) else {
            return self.cover_roughly(region, goal);
        };
        let marks = 0..=steps * self.moving;
        let line = Vec::from_iter(marks.map(|mark| self.at(vec![2.0 * mark as f64 / steps as f64 - 1.0; self.moving])));
        for (print, core) in prints.iter().zip(&cores) {
            let offset = print.offset_from(origin);
            // Discs neither turn nor shrink with the polygon, and must still meet it.
            let margin = (2.0 * bend.at(offset) + self.error(core, offset) + shrink * print.radius) / (1.0 - shrink);
            let (stamp, bias) = match goal {
                Goal::Inner => (print.inner(margin), Bias::Inner),
                Goal::Estimate => (print.middle(), Bias::Outer),
                Goal::Outer => (print.outer(margin), Bias::Outer),
            };
            drag(region, &stamp, origin, &line, bias);
        }
    }

    fn cover_roughly(&self, region: &mut Region, goal: Goal) {
        let [Interval { lo: left, hi: right }, Interval { lo: bottom, hi: top }, _] = reach(self.shape);
        let corners = vec![[left, bottom], [right, bottom], [right, top], [left, top]];
        region.add_track((goal == Goal::Outer).then_some(corners).into_iter(), Bias::Outer);
    }
}
