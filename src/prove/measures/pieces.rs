//! How many stretches meet a margin, for every build.
//!
//! Over a box of builds, the drive is cut into parts where the margin is met, is unmet, or is monotone to within the
//! resolution. If the monotone parts between any two others all go one way, each build crosses zero there at most once.

use std::rc::Rc;

use super::objective::{Filter, Objective, Requirement};
use super::scan::UNMET;
use super::scene::{Inquiry, Scene};
use crate::math::Interval;
use crate::prove::cell::Cell;
use crate::prove::kernel::PASSES;
use crate::prove::kernel::region::Region;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Part {
    Met,
    Unmet,
    Rising,
    Falling,
}

const MOST_BOXES_OF_BUILDS: usize = 200;
/// A part narrower than this, scaled, asks for a narrower box of builds instead.
const NARROWEST: f64 = 2e-4;
/// Cells that follow each other overlap by less than this, scaled.
const OVERLAP: f64 = 1e-6;
/// The evaluations that one part is worth.
const WEIGHT: u64 = 8;
/// A part is monotone to within the resolution if its remainder is at most this, and its slope so many times its bend.
const MOST_REMAINDER: f64 = 0.2;
const STEEP: f64 = 8.0;

impl Inquiry<'_> {
    /// The fewest and the most stretches that any build has, if that can be proved.
    pub fn pieces_in_all_builds(&self, margin: Objective) -> Option<Interval> {
        let (motion, drives) = (&self.prover.motion, &self.prover.system().drives);
        motion.cells.iter().all(|cell| cell.patch.axes.starts_with(drives)).then_some(())?;
        let margin = Filter(vec![Requirement { margin: Rc::new(margin), is_equality: false }]);
        let last_step = self.steps.get().saturating_add(self.prover.effort.budget);
        let (mut waiting, mut counts) = (vec![motion.builds.clone()], None::<Interval>);
        for _ in 0..MOST_BOXES_OF_BUILDS {
            let Some(builds) = waiting.pop() else { return counts };
            let count = self.parts(&margin, &builds, last_step).and_then(|parts| count(&parts, motion.is_closed));
            match count.map(|count| Interval::point(count as f64)) {
                Some(count) => counts = Some(counts.map_or(count, |counts| counts.hull(count))),
                None => waiting.extend(self.halves(&builds)?),
            }
        }
        None
    }

    /// A box of builds, cut across the tolerance that has been cut least.
    pub fn halves(&self, builds: &[Interval]) -> Option<[Vec<Interval>; 2]> {
        let share = |&index: &usize| builds[index].width() / self.prover.motion.builds[index].width();
        let widest = (0..self.prover.system().model.made_tolerances()).max_by(|a, b| share(a).total_cmp(&share(b)))?;
        Some(builds[widest].halves().map(|half| [&builds[..widest], &[half], &builds[widest + 1..]].concat()))
    }

    /// In the order of the drive.
    fn parts(&self, margin: &Filter, builds: &[Interval], last_step: u64) -> Option<Vec<Part>> {
        let spans = |cell: &Cell, test: fn(Interval, Interval) -> bool| {
            cell.patch.extent[1..].iter().zip(builds).all(|(&own, &wanted)| test(own, wanted))
        };
        let mut cells: Vec<_> = self
            .prover
            .motion
            .cells
            .iter()
            .filter(|cell| spans(cell, |own, wanted| own.contains(wanted.mid())))
            .collect();
        cells.iter().all(|cell| spans(cell, |own, wanted| own.hull(wanted) == own)).then_some(())?;
        let along = |cell: &Cell| cell.patch.values(0, cell.domain[0]);
        cells.sort_by(|a, b| along(a).lo.total_cmp(&along(b).lo));
        // Cells that share a face hold its builds twice.
        cells.windows(2).all(|pair| along(pair[0]).hi < along(pair[1]).lo + OVERLAP).then_some(())?;
        let mut parts = Vec::new();
        for cell in cells {
            let within = builds.iter().enumerate().map(|(index, &range)| cell.patch.coordinates(index + 1, range));
            let region: Region = [Some(cell.domain[0])].into_iter().chain(within).collect::<Option<_>>()?;
            self.classify(margin, cell, &region, last_step, &mut parts)?;
        }
        parts.dedup();
        Some(parts)
    }

    fn classify(
        &self,
        margin: &Filter,
        cell: &Cell,
        region: &[Interval],
        last_step: u64,
        parts: &mut Vec<Part>,
    ) -> Option<()> {
        self.spend_times(cell, WEIGHT);
        (self.steps.get() < last_step && (self.prover.effort.goes_on)()).then_some(())?;
        let value = Scene::new(self, cell, region).margins(margin).first()?.enclosure();
        let (range, slope) = (value.range(), value.slope(0));
        let is_monotone =
            value.remainder() <= MOST_REMAINDER && slope.abs() > STEEP * (value.dependence(0) - slope.abs());
        parts.push(match () {
            _ if range.lo >= PASSES && range.hi >= UNMET => Part::Met,
            _ if range.hi < UNMET && range.lo < PASSES => Part::Unmet,
            _ if is_monotone && slope > 0.0 => Part::Rising,
            _ if is_monotone => Part::Falling,
            _ => {
                (cell.patch.values(0, region[0]).width() > NARROWEST).then_some(())?;
                return region[0].halves().into_iter().try_for_each(|half| {
                    let part = [&[half], &region[1..]].concat();
                    match cell.refine(&part, None) {
                        Some(finer) => self.classify(margin, &finer, &finer.domain, last_step, parts),
                        None => self.classify(margin, cell, &part, last_step, parts),
                    }
                });
            }
        });
        Some(())
    }
}

/// The number of met stretches, if the parts settle it. No two neighbours may be alike.
fn count(parts: &[Part], is_closed: bool) -> Option<usize> {
    use Part::{Falling, Met, Rising, Unmet};
    let is_sloped = |part: Part| matches!(part, Rising | Falling);
    let turns = |a: Part, b: Part| a != b && is_sloped(a) && is_sloped(b);
    let has_doubtful_end = match is_closed {
        true => turns(*parts.first()?, *parts.last()?),
        false => parts.starts_with(&[Falling, Unmet]) || parts.ends_with(&[Unmet, Rising]),
    };
    let mut states: Vec<Part> = parts.iter().copied().filter(|&part| !is_sloped(part)).collect();
    states.dedup();
    let is_joined = is_closed && states.len() > 1 && states[0] == Met && states.last() == Some(&Met);
    let is_settled = !has_doubtful_end && !states.is_empty() && !parts.windows(2).any(|pair| turns(pair[0], pair[1]));
    is_settled.then(|| states.iter().filter(|&&state| state == Met).count() - usize::from(is_joined))
}

#[cfg(test)]
mod tests {
    use super::Part::{Falling, Met, Rising, Unmet};
    use super::count;

    #[test]
    fn only_settled_parts_are_counted() {
        let dip = [Met, Falling, Unmet, Rising, Met];
        assert_eq!([count(&dip, false), count(&dip, true)], [Some(2), Some(1)]);
        assert_eq!(count(&[Met, Falling, Rising, Met], false), None);
        assert_eq!(count(&[Falling, Unmet], false), None);
        assert_eq!(count(&[Rising, Met, Falling, Unmet, Rising], true), Some(1));
        assert_eq!(count(&[Falling, Unmet, Rising], true), None);
    }
}
