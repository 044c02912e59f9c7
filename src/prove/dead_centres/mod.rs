//! Covers the tolerances along one drive, slab by slab. Each slab spans every build, in the chart that suits it.
//!
//! A slab holds the whole face where the one before ends, and shares a verified pose of that face. Both are regular all
//! over it, so they agree there in every build.

mod enclose;
mod fold;
mod touch;

use super::cell::{Cell, Origin};
use super::continuation::midpoints;
use super::halt::Halt;
use super::kernel::region::UNIT;
use super::kernel::{Anchor, Patch};
use super::tiling::{Tiling, anchor_among};
use crate::math::{Interval, Taylor, Var};
use crate::solve::largest;

const MOST_SLABS: usize = 400;
/// How far one slab moves the mechanism.
const LONGEST_ARC: f64 = 0.6;
const SHORTEST_ARC: f64 = 1e-3;
/// How many of the fastest variables are tried as the given one.
const MOST_CHOICES: usize = 4;
/// The shortest part of a cell, in its coordinates, in which a second turn is looked for.
const FINEST_PART: f64 = 0.01;
/// A slab of more cells than this suits its builds badly.
const CROWD: usize = 24;
/// How often the builds are halved, in a cell that is blurred or for slabs of their own.
const MOST_SPLITS: u8 = 6;
/// A slab goes this share of the way that is left to the nominal limit, and this arc more.
const APPROACH: [f64; 2] = [0.7, 0.01];
/// How the arc changes after a slab that fails, and after one that is verified.
const ARC_CHANGE: [f64; 2] = [0.3, 1.5];
/// Another variable must move so many times as fast to take over as the given one.
const LOYALTY: f64 = 1.5;
/// A cell that ends this near a face touches it.
const TOUCH: f64 = 1e-12;
/// The slope of a remainder is taken to be at most its size times the degree of the next term.
const NEXT_DEGREE: f64 = 8.0;

/// The pose in which the nominal build turns back, and the end of a stated range, which every build must reach.
type Goal<'a> = (&'a [f64], Option<f64>);

/// The far face of the last slab.
struct Front {
    axis: Var,
    /// The way that the axis goes, and where it has got to.
    way: f64,
    at: f64,
    /// The place of the slab's first cell in the cover.
    first: usize,
    /// The nominal build there.
    anchor: Anchor,
}

impl Tiling<'_> {
    /// Follows the cells of one drive's track in their own charts. Where that drive turns back must be its own affair.
    pub fn fill_along(&mut self, track: &[Cell], slot: usize) -> Result<(), Halt> {
        for run in track.chunk_by(|a, b| a.patch.axes == b.patch.axes && a.is_rising == b.is_rising) {
            let part = |cell: &Cell| cell.patch.values(0, cell.domain[0]);
            let seed = run.iter().find(|cell| matches!(cell.origin, Origin::Verified(_))).unwrap_or(&run[0]);
            let (span, anchor) = (run.iter().map(part).fold(part(seed), Interval::hull), seed.domain[0].mid());
            self.fill_slab((slot, seed.patch.axes[0]), span, seed.is_rising, &seed.pinpoint(&[anchor]))?;
        }
        Ok(())
    }

    /// With `axis` in the place of one drive, and over all of the others and the tolerances.
    fn fill_slab(
        &mut self,
        (slot, axis): (usize, Var),
        span: Interval,
        is_rising: bool,
        anchor: &Anchor,
    ) -> Result<(), Halt> {
        let (system, first) = (self.atlas.system(), self.cells.len());
        let (mut given, mut extent) = (system.drives.clone(), [&self.ranges[..], &self.builds].concat());
        (given[slot], extent[slot]) = (axis, span);
        let patch = Patch::new([&given[..], &system.tolerances].concat(), given.len(), extent);
        let filled = self.fill(&given, patch, anchor);
        self.cells[first..].iter_mut().for_each(|cell| cell.is_rising = is_rising);
        filled.inspect_err(|_| self.cells.truncate(first))
    }

    /// Runs the drive from `start` until every build has turned back, each at its own limit near the nominal one.
    pub fn fill_to_limit(&mut self, start: &Anchor, heading: f64, limit: &[f64]) -> Result<(), Halt> {
        self.fill_in_parts(start, heading, (limit, None), MOST_SPLITS)
    }

    /// Builds that differ much may suit no one chart. Each half of them then gets slabs of its own.
    fn fill_in_parts(&mut self, start: &Anchor, heading: f64, goal: Goal, splits: u8) -> Result<(), Halt> {
        let (system, first) = (self.atlas.system(), self.cells.len());
        let lost = match self.fill_by_slabs(start, heading, goal, if splits > 0 { CROWD } else { usize::MAX }) {
            Err(Halt::Lost(pose)) if splits > 0 => pose,
            filled => return filled,
        };
        self.cells.truncate(first);
        let (drive, mut pose) = (system.drives[0], midpoints(start));
        let across = Patch::new(system.tolerances.clone(), 0, self.builds.clone());
        let chart = self.atlas.chart(&[drive], &lost).ok_or_else(|| Halt::Lost(lost.clone()))?;
        let arcs = self.arcs(&chart, &across, &lost);
        let widest = (0..arcs.len()).max_by(|&a, &b| arcs[a].total_cmp(&arcs[b])).unwrap_or(0);
        // The cells of this face tie each half to the branch of the whole.
        self.fill_slab((0, drive), start[drive.index()], true, start).map_err(|_| Halt::Lost(lost.clone()))?;
        let (face, whole) = (self.cells.split_off(first), self.builds[widest]);
        for half in whole.halves() {
            (self.builds[widest], pose[system.tolerances[widest].index()]) = (half, half.mid());
            let start = anchor_among(&face, &pose).ok_or_else(|| Halt::Lost(lost.clone()))?;
            self.fill_in_parts(&start, heading, goal, splits - 1)?;
        }
        self.builds[widest] = whole;
        Ok(())
    }

    fn fill_by_slabs(&mut self, start: &Anchor, heading: f64, (limit, end): Goal, crowd: usize) -> Result<(), Halt> {
        let drive = self.atlas.system().drives[0];
        let (at, first) = (start[drive.index()].mid(), self.cells.len());
        let (mut front, mut arc) = (Front { axis: drive, way: heading, at, first, anchor: start.clone() }, LONGEST_ARC);
        for _ in 0..MOST_SLABS {
            let guard = self.cells[front.first..].last().and_then(Cell::guard);
            let progress = guard.map(|(slope, sign)| self.on_face(&front, slope) * Interval::point(sign));
            if progress.is_some_and(|progress| progress.hi < 0.0) {
                let is_reached = end.is_none_or(|end| self.all_reach(&self.cells[first..], heading, end));
                return if is_reached { Ok(()) } else { Err(Halt::Lost(midpoints(&front.anchor))) };
            } else if self.cells.len() - front.first > crowd {
                break;
            }
            // A long slab could run on to where the drive turns once more.
            let left = largest(midpoints(&front.anchor).iter().zip(limit).map(|(here, there)| here - there));
            arc = arc.min(APPROACH[1] + APPROACH[0] * left);
            match self.advance(&front, heading, arc, progress.is_none_or(|progress| progress.lo > 0.0)) {
                Some(next) => (front, arc) = (next, (ARC_CHANGE[1] * arc).min(LONGEST_ARC)),
                None if arc > SHORTEST_ARC => arc *= ARC_CHANGE[0],
                None => break,
            }
        }
        Err(Halt::Lost(midpoints(&front.anchor)))
    }

    /// Adds a slab. The drive itself may be given only while no build has turned back.
    fn advance(&mut self, front: &Front, heading: f64, arc: f64, may_drive: bool) -> Option<Front> {
        let (system, here, first) = (self.atlas.system(), midpoints(&front.anchor), self.cells.len());
        let tangent = self.atlas.chart(&[front.axis], &here)?.plan.tangent(&here, &[(front.axis, front.way)])?;
        let is_allowed = |&var: &Var| match first > front.first {
            true => system.role(var).moves() && (may_drive || var != system.drives[0]),
            false => var == front.axis,
        };
        let mut choices: Vec<Var> = system.vars().filter(is_allowed).collect();
        let merit = |var: &Var| tangent[var.index()].abs() * if *var == front.axis { LOYALTY } else { 1.0 };
        choices.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
        let speed = system.top_speed(&tangent);
        choices.into_iter().take(MOST_CHOICES).find_map(|axis| {
            let (rate, mut pose) = (tangent[axis.index()] / speed, here.clone());
            let face = if axis == front.axis { Interval::point(front.at) } else { self.on_face(front, axis) };
            let span = face.hull(Interval::point(here[axis.index()] + arc * rate));
            span.is_finite().then(|| self.fill_slab((0, axis), span, rate * heading > 0.0, &front.anchor).ok())??;
            pose[axis.index()] = if rate > 0.0 { span.hi } else { span.lo };
            let slab = &self.cells[first..];
            let anchor = slab
                .iter()
                .all(|cell| turns_once(cell, rate.signum(), MOST_SPLITS))
                .then(|| anchor_among(slab, &pose))
                .flatten();
            self.cells.truncate(if anchor.is_some() { usize::MAX } else { first });
            Some(Front { axis, way: rate.signum(), at: pose[axis.index()], first, anchor: anchor? })
        })
    }

    /// What a variable is on a face, in all builds.
    fn on_face(&self, front: &Front, var: Var) -> Interval {
        let touches = |cell: &&Cell| cell.patch.values(0, cell.domain[0]).widen(TOUCH).contains(front.at);
        let range =
            |cell: &Cell| cell.values[var.index()].restrict(&[(cell.patch.coordinate(0, front.at), 0.0)]).range();
        self.cells[front.first..].iter().filter(touches).map(range).reduce(Interval::hull).unwrap_or(Interval::ENTIRE)
    }
}

/// Whether no build in the cell turns forward again. Wide tolerances blur that, so fewer builds are then solved at once.
fn turns_once(cell: &Cell, way: f64, splits: u8) -> bool {
    let Some((slope, sign)) = cell.guard() else { return true };
    let progress = cell.values[slope.index()].scale(sign);
    let in_halves = || {
        let axes = 1..cell.domain.len();
        let widest = axes.max_by(|&a, &b| progress.dependence(a).total_cmp(&progress.dependence(b)))?;
        let is_good = |half: Interval| {
            let mut part = vec![UNIT; cell.domain.len()];
            part[widest] = half;
            cell.refine(&part, None).is_some_and(|finer| turns_once(&finer, way, splits - 1))
        };
        Some(UNIT.halves().into_iter().all(is_good))
    };
    let is_blurred = || progress.is_known() && only_falls_through_zero(&progress.clone().polynomial(), way, UNIT);
    only_falls_through_zero(&progress, way, UNIT) || splits > 0 && is_blurred() && in_halves() == Some(true)
}

/// Whether `progress` never rises through zero as the first axis goes this `way`.
///
/// Poses count as reached where it is positive, which is wrong of those beyond a second turn.
fn only_falls_through_zero(progress: &Taylor, way: f64, part: Interval) -> bool {
    let here = progress.restrict(&[(part.mid(), part.radius())]);
    let is_falling = -way * here.slope(0) > here.bend(0) + NEXT_DEGREE * progress.remainder() * part.radius();
    here.is_known() && (is_falling || !here.range().contains(0.0))
        || part.radius() > FINEST_PART
            && part.halves().into_iter().all(|half| only_falls_through_zero(progress, way, half))
}
