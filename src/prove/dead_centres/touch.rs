//! A stated range that ends on the dead centre of its shortest build.
//!
//! The drive is no coordinate there, so every build is followed to its own limit, and poses beyond the range are left out
//! as by a `where`. It remains to show that no build turns back short of the end.

use crate::lower::RESOLUTION;
use crate::math::Interval;
use crate::prove::cell::Cell;
use crate::prove::continuation::{Continuation, End};
use crate::prove::descent::golden_section;
use crate::prove::halt::Halt;
use crate::prove::kernel::Anchor;
use crate::prove::kernel::region::where_at_most;
use crate::prove::tiling::Tiling;

/// How far past the end, scaled, the limit of the nominal build is looked for.
const BEYOND: f64 = 1.0;
/// A build may turn back this far short of the end, as the nominal one may.
const SHORT: f64 = 0.5 * RESOLUTION;
/// The boxes of builds that may be tried. One that narrows to less than this share of itself is tried again whole.
const MOST_BOXES: usize = 2000;
const NARROWED: f64 = 0.5;

impl Tiling<'_> {
    /// Covers every build from `start` to one end of the drive's range.
    pub fn fill_to_end(&mut self, start: &Anchor, heading: f64) -> Result<(), Halt> {
        let (drive, range) = (self.atlas.system().drives[0], self.ranges[0]);
        let end = if heading > 0.0 { range.hi } else { range.lo };
        let lost = match self.fill_slab((0, drive), Interval::between(start[drive.index()].mid(), end), true, start) {
            Err(lost @ Halt::Lost(_)) => lost,
            filled => return filled,
        };
        let leg = Continuation::run(self.atlas, start, 0, end + heading * BEYOND, true, self.effort);
        let End::Locked(limit) = leg.end else { return Err(lost) };
        self.work = 0;
        self.fill_in_parts(start, heading, (&limit, Some(end)), super::MOST_SPLITS).map_err(|_| lost)
    }

    /// Whether every build has a pose in these cells at which the drive has reached `end`.
    pub(super) fn all_reach(&self, cells: &[Cell], heading: f64, end: f64) -> bool {
        let (drive, mut waiting) = (self.atlas.system().drives[0], vec![self.builds.clone()]);
        for _ in 0..MOST_BOXES {
            let Some(builds) = waiting.pop() else { return true };
            let Some((cell, point)) = self.farthest(cells, heading, &builds) else { return false };
            let face = Interval::point(cell.values[cell.patch.axes[0].index()].value_at(&point));
            let Some(face) = cell.over([&[face], &builds[..]].concat(), &point, None) else { return false };
            let excess = face.values[drive.index()].clone().offset(-end).scale(heading);
            let Some(short) = where_at_most(&excess, -SHORT, point.len()) else { continue };
            let mut rest = Vec::from_iter((1..point.len()).map(|axis| face.patch.values(axis, short[axis])));
            if short.iter().map(|it| 0.5 * it.width()).product::<f64>() > NARROWED {
                let stake = |index: &usize| excess.dependence(index + 1) + excess.remainder() * rest[*index].width();
                let Some(index) = (0..rest.len()).max_by(|a, b| stake(a).total_cmp(&stake(b))) else { return false };
                let [low, high] = rest[index].halves();
                rest[index] = low;
                waiting.push(rest.clone());
                rest[index] = high;
            }
            waiting.push(rest);
        }
        false
    }

    /// Where the drive gets furthest in the middle one of some builds.
    fn farthest<'c>(&self, cells: &'c [Cell], heading: f64, builds: &[Interval]) -> Option<(&'c Cell, Vec<f64>)> {
        let (drive, mut best) = (self.atlas.system().drives[0], (f64::INFINITY, None));
        let holds = |cell: &&Cell| cell.patch.extent[1..].iter().zip(builds).all(|(own, it)| own.contains(it.mid()));
        for cell in cells.iter().filter(|cell| cell.guard().is_some() && (self.effort.goes_on)()).filter(holds) {
            let build = || builds.iter().zip(1..).map(|(range, axis)| cell.patch.coordinate(axis, range.mid()));
            golden_section(cell.domain[0], |at| {
                let point = Vec::from_iter([at].into_iter().chain(build()));
                let lag = -heading * cell.exact_state(&point)[drive.index()];
                if lag < best.0 {
                    best = (lag, Some((cell, point)));
                }
                lag
            });
        }
        best.1
    }
}
