//! Covers the tolerances along the cells of one drive, in those cells' own charts.
//!
//! Where the motion ends in limits, each build has its own, so the cover runs on until every build has turned back.

use super::cell::{Cell, Origin, Patch};
use super::cover::{Cover, anchor_among};
use super::motion::Halt;
use crate::math::{Interval, Var};
use crate::solve::State;

/// The shares of its range, at each end, that the drive leaves to its stand-ins: some builds may lock there.
const BERTHS: [f64; 5] = [f64::NEG_INFINITY, 0.004, 0.015, 0.04, 0.12];
const MOST_EXTENSIONS: i32 = 12;

/// The part of the cover that has one given variable.
struct Run {
    axis: Var,
    is_rising: bool,
    span: Interval,
    /// The place of its first cell in the cover.
    first: usize,
    pose: State,
}

impl Cover<'_> {
    /// `range` is from limit to limit in the nominal build.
    pub(super) fn fill_to_limits(&mut self, track: &[Cell], range: Interval) -> Result<(), Halt> {
        let mut outcome = Ok(());
        for berth in BERTHS.map(|share| share * range.width()) {
            self.cells.clear();
            // Each build is meant to run up to its own limits, so a lock only shows that a chart has failed.
            let r = self.fill_along(track, Some(Interval::new(range.lo + berth, range.hi - berth)));
            if std::env::var("DBG").is_ok() {
                eprintln!(
                    "berth {berth}: {:?} cells {}",
                    r.as_ref().err().map(|e| format!("{e:.4?}")),
                    self.cells.len()
                );
            }
            match r {
                Err(Halt::Locks { pose, .. }) => outcome = outcome.and(Err(Halt::Lost(pose))),
                other => return other,
            }
        }
        outcome
    }

    /// If the track ends in limits, the drive itself is given only while it is `safe`.
    pub(super) fn fill_along(&mut self, track: &[Cell], safe: Option<Interval>) -> Result<(), Halt> {
        let drive = self.atlas.system().drives[0];
        let runs: Vec<_> = track.chunk_by(|a, b| a.patch.axes == b.patch.axes && a.is_rising == b.is_rising).collect();
        let mut joint = None;
        for (index, cells) in runs.iter().enumerate() {
            let allowed = safe.filter(|_| cells[0].patch.axes[0] == drive).unwrap_or(Interval::ENTIRE);
            let mut run = self.start_run(cells, allowed, joint)?;
            let guard = self.cells.last().and_then(Cell::guard);
            for (is_last, neighbour) in [(false, index.checked_sub(1)), (true, Some(index + 1))] {
                let Some(safe) = safe else { break };
                match (neighbour.and_then(|index| runs.get(index)), guard) {
                    (None, Some((slope, sign))) => {
                        self.extend(&mut run, is_last, slope, |slope| (slope * Interval::point(sign)).hi < 0.0)?
                    }
                    (Some(next), _) if next[0].patch.axes[0] == drive => {
                        self.extend(&mut run, is_last, drive, |at| {
                            if is_last { at.lo >= safe.lo } else { at.hi <= safe.hi }
                        })?
                    }
                    _ => {}
                }
            }
            joint = runs.get(index + 1).map(|next| self.at_end(&run, true, next[0].patch.axes[0]));
        }
        Ok(())
    }

    /// Covers what is allowed of these cells, and `joint`, where the run before them ends.
    fn start_run(&mut self, cells: &[Cell], allowed: Interval, joint: Option<Interval>) -> Result<Run, Halt> {
        let parts =
            || cells.iter().filter_map(|cell| Some((cell, cell.patch.values(0, cell.domain[0]).intersect(allowed)?)));
        let verified = parts().find(|(cell, _)| matches!(cell.origin, Origin::Verified(_)));
        let (seed, part) = verified.or_else(|| parts().next()).ok_or_else(|| Halt::Lost(cells[0].state_at(&[0.0])))?;
        let span = parts().map(|(_, part)| part).chain(joint).fold(part, Interval::hull);
        let (axis, point) = (seed.patch.axes[0], [seed.patch.coordinate(0, part.mid())]);
        let run = Run { axis, is_rising: seed.is_rising, span, first: self.cells.len(), pose: seed.state_at(&point) };
        self.fill_run(&run, span, &seed.pinpoint(&point))?;
        Ok(run)
    }

    fn fill_run(&mut self, run: &Run, span: Interval, anchor: &[Interval]) -> Result<(), Halt> {
        if std::env::var("DBG").is_ok() {
            eprintln!("  run {} {span:.4?} rising {}", self.atlas.system().variable(run.axis).name, run.is_rising);
        }
        let axes = [&[run.axis], &self.atlas.system().tolerances[..]].concat();
        self.fill(&[run.axis], Patch { axes, wide: 1, extent: [&[span], self.builds].concat() }, anchor)?;
        self.cells[run.first..].iter_mut().for_each(|cell| cell.is_rising = run.is_rising);
        Ok(())
    }

    /// Lengthens a run at its first or its last end, until `var` is far enough there in every build.
    fn extend(
        &mut self,
        run: &mut Run,
        is_last: bool,
        var: Var,
        is_far: impl Fn(Interval) -> bool,
    ) -> Result<(), Halt> {
        for round in 0..MOST_EXTENSIONS {
            if is_far(self.at_end(run, is_last, var)) {
                return Ok(());
            }
            let (end, way) = run.end(is_last);
            run.pose[run.axis.index()] = end;
            let Some(anchor) = anchor_among(&self.cells[run.first..], &run.pose) else { break };
            let further = Interval::between(end, end + way * 0.004 * 1.5_f64.powi(round));
            self.fill_run(run, further, &anchor)?;
            run.span = run.span.hull(further);
        }
        Err(Halt::Lost(run.pose.clone()))
    }

    /// What a variable is, for all builds, at one end of a run.
    fn at_end(&self, run: &Run, is_last: bool, var: Var) -> Interval {
        let end = run.end(is_last).0;
        let touches = |cell: &&Cell| cell.patch.values(0, cell.domain[0]).widen(1e-12).contains(end);
        let on_face = |cell: &Cell| cell.values[var.index()].restrict(&[(cell.patch.coordinate(0, end), 0.0)]).range();
        self.cells[run.first..].iter().filter(touches).map(on_face).reduce(Interval::hull).unwrap_or(Interval::ENTIRE)
    }
}

impl Run {
    /// The given variable at one end, and the way outward from there.
    fn end(&self, is_last: bool) -> (f64, f64) {
        if is_last == self.is_rising { (self.span.hi, 1.0) } else { (self.span.lo, -1.0) }
    }
}
