//! The whole motion of every build, as cells.

use std::f64::consts::TAU;
use std::rc::Rc;

use super::Effort;
use super::cell::{Cell, Failure};
use super::chart::{Atlas, Chart};
use super::continuation::{Continuation, End, clip, midpoints};
use super::crossing::Crossing;
use super::halt::Halt;
use super::kernel::{Anchor, Cover, Patch, Run};
use super::tiling::Tiling;
use crate::lower::{Role, Site, System};
use crate::math::{Expr, Interval, Tape, Var};
use crate::solve::{Jitter, State};
use crate::units::Dim;

pub struct Motion {
    /// They cover every drive and every tolerance.
    pub cells: Cover<Cell>,
    /// They cover the nominal build, at least. With one drive, they are in its order.
    pub nominal: Cover<Cell>,
    /// The range of each drive and each tolerance, scaled.
    pub ranges: Vec<Interval>,
    pub builds: Vec<Interval>,
    /// The pose of the motion that is nearest the assembled one.
    pub start: State,
    /// Each with the drive that meets it.
    pub change_points: Vec<(usize, State)>,
    /// Whether one drive ends in the pose where it began.
    pub is_closed: bool,
    /// For each drive: whether it goes round, and the cells hold both sides of a knot at the ends of its turn.
    pub passes_seam: Vec<bool>,
    /// Whether one drive runs from limit to limit.
    pub has_limits: bool,
    /// Whether the cells of one drive may run on past its stated range.
    pub overshoots: bool,
    /// False if the place of such a limit was only read off a polynomial.
    pub encloses_limits: bool,
    /// Whether each cell keeps to one stretch between the knots of each drive.
    pub is_cut_cleanly: bool,
    /// The track of a drive among several for which something stands in, which tells what that is at each of its values.
    stand_in: Option<(Var, Track)>,
}

/// The cells of one drive's travel, in its order.
pub(super) struct Track {
    pub cells: Vec<Cell>,
    pub crossings: Vec<Rc<Crossing>>,
    /// Going down, and going up.
    pub ends: [End; 2],
}

/// How far a drive without a range is followed in search of its limits, scaled.
const FARTHEST: f64 = 200.0;
/// How far apart, scaled, the two ends of a turn may be: a few resolutions, or what a bridge can tell.
const SAME_POSE: f64 = 1e-6;
const SAME_INTERPOLATED_POSE: f64 = 1e-4;
/// The builds in which a turn is tried: two opposite corners of the tolerances, and the rest from inside.
const CLOSURE_TRIALS: usize = 6;
/// A range shorter than this, scaled, does not come back to its start: it has not left it.
const LEAST_LOOP: f64 = 1e-3;
/// Redundant equations that allow less travel than this are jammed, and move only within their slack.
const LEAST_TRAVEL: f64 = 1e-4;
/// The steps of a search that take about as long as assembling one variable.
const ASSEMBLY_STEPS: u64 = 10;
const TURN: Interval = Interval { lo: 0.0, hi: TAU };
/// A turn is followed this far past a knot at its ends, which is far more than rounding, and far less than the resolution.
const PAST_SEAM: f64 = 1e-11;

impl Track {
    pub fn follow(
        atlas: &Atlas,
        anchor: &Anchor,
        slot: usize,
        range: Interval,
        is_eager: bool,
        effort: Effort,
    ) -> Self {
        let drive = atlas.system().drives[slot];
        let mut track = Self { cells: Vec::new(), crossings: Vec::new(), ends: [End::Reached, End::Reached] };
        let here = anchor[drive.index()].mid();
        for (side, target, is_due) in
            [(0, range.lo, range.lo < here), (1, range.hi, range.hi > here || range.lo >= here)]
        {
            if is_due {
                let mut leg = Continuation::run(atlas, anchor, slot, target, is_eager, effort);
                if side == 0 {
                    leg.cells.reverse();
                }
                // At an end of the range, only the inner side of a knot counts.
                let cut = atlas.system().cuts.of(drive).filter(|_| range.width() > 0.0);
                let is_inner = |cell: &Cell| {
                    cell.patch.axes[0] != drive || cut.is_none_or(|cut| cut.enters(|var| cell.constant(var), range))
                };
                track.cells.extend(leg.cells.into_iter().filter(is_inner).filter_map(|cell| clip(cell, drive, range)));
                let is_met =
                    |crossing: &Rc<Crossing>| crossing.window.intersect(range).is_some() || crossing.axis != drive;
                track.crossings.extend(leg.crossings.into_iter().filter(is_met));
                track.ends[side] = leg.end;
            }
        }
        track
    }

    fn halt(&self, system: &System, slot: usize, range: Interval) -> Result<(), Halt> {
        for (end, target) in [(&self.ends[1], range.hi), (&self.ends[0], range.lo)] {
            match end {
                End::Reached => {}
                End::Lost(pose) => return Err(Halt::Lost(pose.clone())),
                End::Locked(pose) => {
                    let mut beyond = pose.clone();
                    beyond[system.drives[slot].index()] = target;
                    return Err(Halt::Locks { drive: Some(slot), pose: pose.clone(), beyond });
                }
            }
        }
        Ok(())
    }

    fn has_limits(&self) -> bool {
        matches!(self.ends, [End::Locked(_), _])
    }

    /// Whether something stands in for the drive, and the drive then follows from that alone. Its dead centres are then
    /// the same in every build, and wherever the other drives are.
    fn turns_back_alone(&self, system: &System, slot: usize) -> bool {
        let (drive, others) = (system.drives[slot], || system.drives.iter().chain(&system.tolerances));
        let is_alone = |chart: &Rc<Chart>| {
            let mut needs = vec![false; system.variables.len()];
            needs[drive.index()] = true;
            chart.plan.spread_needs(&mut needs);
            others().all(|&other| other == drive || !needs[other.index()])
        };
        let stands_in = |cell: &&Cell| cell.patch.axes[0] != drive;
        let ends_stand_in = [self.cells.first(), self.cells.last()].map(|end| end.is_some_and(|cell| stands_in(&cell)));
        let has_ends = if self.has_limits() { ends_stand_in == [true; 2] } else { ends_stand_in.contains(&true) };
        has_ends && self.cells.iter().filter(stands_in).filter_map(Cell::chart).all(is_alone)
    }

    /// The cell and the coordinate at which the drive is nearest `value`.
    fn locate(&self, drive: Var, value: f64) -> Option<(&Cell, f64)> {
        let cell = self.cells.iter().find(|cell| cell.ends(drive).hi >= value).or(self.cells.last())?;
        Some((cell, cell.locate(drive, value)))
    }

    fn anchor(&self, drive: Var, value: f64) -> Option<Anchor> {
        self.locate(drive, value).map(|(cell, at)| cell.pinpoint(&[at]))
    }

    /// Whether every body and shaft is at the end as it was at the start.
    fn is_closed(&self, system: &System, drive: Var, range: Interval) -> bool {
        let end = |value: f64| self.locate(drive, value).map(|(cell, at)| (cell, vec![at]));
        let ends = end(range.lo).zip(end(range.hi));
        range.width() > LEAST_LOOP && ends.is_some_and(|(a, b)| Placement::new(system).is_same([a, b]))
    }
}

impl Motion {
    pub fn enclose(atlas: &Atlas, effort: Effort) -> Result<Self, Halt> {
        let (system, assembled) = (atlas.system(), &atlas.machine.start);
        let (model, drives) = (system.model, &system.drives);
        if let Some(&drive) = atlas.machine.structure.locked.first() {
            return Err(Halt::Locks { drive: Some(drive), pose: assembled.clone(), beyond: assembled.clone() });
        }
        let lost = || Halt::Lost(assembled.clone());
        let chart = atlas.chart(drives, assembled).ok_or_else(lost)?;
        let rest =
            Cell::enclose(&chart, Patch::POINT, assembled.clone(), None, None).map_err(|failure| match failure {
                Failure::Strain => {
                    Halt::Locks { drive: drives.first().map(|_| 0), pose: assembled.clone(), beyond: assembled.clone() }
                }
                Failure::Block(_) => lost(),
            })?;
        let stated: Vec<_> = drives
            .iter()
            .zip(&model.drives)
            .map(|(&var, drive)| drive.range.map(|range| scaled(system, var, range)))
            .collect();
        let builds = builds(system);

        let mut anchor = rest.anchor_at(&[]);
        if drives.len() > 1 {
            for (slot, range) in stated.iter().enumerate().filter_map(|(slot, range)| Some((slot, (*range)?))) {
                let nearest = Interval::point(range.nearest(anchor[drives[slot].index()].mid()));
                if !range.contains(anchor[drives[slot].index()].mid()) {
                    let track = Track::follow(atlas, &anchor, slot, nearest, false, effort);
                    track.halt(system, slot, nearest)?;
                    anchor = track.anchor(drives[slot], nearest.lo).ok_or_else(lost)?;
                }
            }
        }
        let (mut tracks, mut ranges, mut has_limits) = (Vec::new(), Vec::new(), false);
        for (slot, &range) in stated.iter().enumerate() {
            let (track, range) = travel(atlas, &anchor, slot, range, effort)?;
            has_limits |= track.has_limits();
            let here = anchor[drives[slot].index()].mid();
            if !range.contains(here) {
                anchor = track.anchor(drives[slot], range.nearest(here)).ok_or_else(lost)?;
            }
            tracks.push(track);
            ranges.push(range);
        }
        let crossings: Vec<_> = tracks.iter().flat_map(|track| track.crossings.iter().cloned()).collect();
        let met = tracks
            .iter()
            .enumerate()
            .flat_map(|(slot, track)| track.crossings.iter().map(move |c| (slot, c.pose.clone())));
        let mut change_points: Vec<_> =
            met.filter(|(slot, pose)| ranges[*slot].widen(SAME_POSE).contains(pose[drives[*slot].index()])).collect();
        change_points.sort_by(|(i, a), (j, b)| i.cmp(j).then(a[drives[*i].index()].total_cmp(&b[drives[*j].index()])));

        let lone = (0..drives.len()).find(|&slot| tracks[slot].turns_back_alone(system, slot));
        let mut encloses_limits = true;
        for (slot, track) in tracks.iter_mut().enumerate().filter(|(_, track)| track.has_limits()) {
            if drives.len() > 1 && lone != Some(slot) {
                return Err(Halt::NeedsRange(slot));
            }
            let ends = [(0, false), (track.cells.len() - 1, true)];
            encloses_limits &=
                ends.into_iter().all(|(cell, is_top)| track.cells[cell].enclose_turn(drives[slot], is_top));
        }
        let is_stopped: Vec<bool> = tracks.iter().map(Track::has_limits).collect();

        let mut cover = Tiling {
            atlas,
            crossings: &crossings,
            builds: builds.clone(),
            ranges: ranges.clone(),
            effort,
            cells: Vec::new(),
            work: 0,
            longest: None,
        };
        let patch =
            Patch::new([&drives[..], &system.tolerances].concat(), drives.len(), [&ranges[..], &builds].concat());
        let shapes_motion = builds.iter().any(|range| range.width() > 0.0)
            && system
                .rows
                .iter()
                .any(|row| system.graph.variables(&[row.residual]).iter().any(|v| system.tolerances.contains(v)));
        let overshoots = matches!(stated[..], [Some(_)]) && system.has_tangent();
        let covered = match &tracks[..] {
            [] | [_] if builds.is_empty() => Ok(()),
            [track] if !shapes_motion => cover.fill_along(&track.cells, 0),
            [track @ Track { ends: [End::Locked(low), End::Locked(high)], .. }] => {
                let middle = track.anchor(drives[0], ranges[0].mid()).ok_or_else(lost)?;
                cover.fill_to_limit(&middle, -1.0, low).and_then(|()| cover.fill_to_limit(&middle, 1.0, high))
            }
            [track] if overshoots => {
                let middle = track.anchor(drives[0], ranges[0].mid()).ok_or_else(lost)?;
                cover.fill_to_end(&middle, -1.0).and_then(|()| cover.fill_to_end(&middle, 1.0))
            }
            _ => match lone {
                Some(slot) => cover.fill_along(&tracks[slot].cells, slot),
                None => cover.fill(drives, patch, &anchor),
            },
        };
        covered.map_err(|halt| sharpen(atlas, &anchor, &ranges, halt, effort))?;

        let is_closed = matches!(&tracks[..], [track] if !has_limits && track.is_closed(system, drives[0], ranges[0]));
        let run = |(&var, &range): (&Var, &Interval)| Run { var, range, is_open: false };
        let moves: Vec<Run> = drives.iter().zip(&ranges).map(run).collect();
        let mut all: Vec<Run> = moves.iter().copied().chain(system.tolerances.iter().zip(&builds).map(run)).collect();
        if has_limits && shapes_motion && drives.len() == 1 {
            // Each build has limits of its own, to which it has been followed from the middle.
            all[0] = Run { range: Interval::point(ranges[0].mid()), is_open: true, ..all[0] };
        }
        let checked =
            |cells: Vec<Cell>, runs| Cover::check(cells.into_iter().map(Rc::new).collect(), runs).ok_or_else(lost);
        let tiled = (!cover.cells.is_empty()).then(|| checked(cover.cells, all)).transpose()?;
        let stand_in = lone.filter(|_| drives.len() > 1).map(|slot| (drives[slot], tracks.swap_remove(slot)));
        let nominal = match drives.len() {
            0 => checked(vec![rest], moves)?,
            1 => checked(tracks.into_iter().flat_map(|track| track.cells).collect(), moves)?,
            _ => tiled.clone().ok_or_else(lost)?,
        };
        let cells = tiled.unwrap_or_else(|| nominal.clone());
        let start = midpoints(&anchor);
        let passes_seam: Vec<bool> = ranges.iter().map(|&range| range == TURN.widen(PAST_SEAM)).collect();
        let ranges =
            ranges.iter().zip(&passes_seam).map(|(&range, &passes)| if passes { TURN } else { range }).collect();
        let motion = Self {
            is_cut_cleanly: cells.iter().chain(nominal.iter()).all(|cell| keeps_to_its_stretches(system, cell)),
            cells,
            nominal,
            ranges,
            builds,
            start,
            change_points,
            is_closed,
            passes_seam,
            has_limits,
            overshoots,
            encloses_limits,
            stand_in,
        };
        let goes_round =
            |&slot: &usize| stated[slot].is_none() && !is_stopped[slot] && (shapes_motion || drives.len() > 1);
        match (0..drives.len()).filter(goes_round).find(|&slot| !motion.is_restored_by_turn(system, slot)) {
            Some(slot) => Err(Halt::NeedsRange(slot)),
            None => Ok(motion),
        }
    }

    /// Whether one turn of a drive restores the pose, in builds from all over the tolerances and with the other drives
    /// anywhere. A pose that drifts does so in nearly all of them.
    fn is_restored_by_turn(&self, system: &System, slot: usize) -> bool {
        let (placement, mut jitter) = (Placement::new(system), Jitter::new());
        (0..CLOSURE_TRIALS).all(|trial| {
            let mut pose = self.start.clone();
            for (var, range) in system.drives.iter().zip(&self.ranges).chain(system.tolerances.iter().zip(&self.builds))
            {
                pose[var.index()] = jitter.within(*range, trial);
            }
            placement.is_same([self.ranges[slot].lo, self.ranges[slot].hi].map(|end| {
                pose[system.drives[slot].index()] = end;
                let (cell, point) = self.nearest(&self.cells, pose.clone());
                (&**cell, point)
            }))
        })
    }

    /// About how many steps of a search would take as long as assembling and enclosing it did.
    pub fn steps(&self) -> u64 {
        let steps = |cell: &Rc<Cell>| cell.chart().map_or(0, |chart| chart.steps(cell.patch.basis(), None));
        self.cells.iter().map(steps).sum::<u64>() + ASSEMBLY_STEPS * self.start.len() as u64
    }

    /// Whether a jump must be looked at, and is not covered by others.
    pub fn counts(&self, site: Site) -> bool {
        site != if self.is_cut_cleanly { Site::Knot } else { Site::Edge }
    }

    /// Whether builds turn back at limits of their own.
    pub fn has_limits_by_build(&self) -> bool {
        self.cells.iter().any(|cell| cell.guard().is_some())
    }

    /// No motion at all: enough for measures that belong to no pose.
    pub fn at_rest(atlas: &Atlas) -> Self {
        let (system, start) = (atlas.system(), atlas.machine.start.clone());
        let cells = Cover::of_one(Rc::new(Cell::of_state(&start)));
        let ranges = system.drives.iter().map(|drive| Interval::point(start[drive.index()])).collect();
        Self {
            nominal: cells.clone(),
            cells,
            ranges,
            builds: builds(system),
            start,
            change_points: Vec::new(),
            is_closed: false,
            passes_seam: vec![false; system.drives.len()],
            has_limits: false,
            overshoots: false,
            encloses_limits: true,
            is_cut_cleanly: false,
            stand_in: None,
        }
    }

    /// The cell of the nominal build, and the point of it, at which the drives are nearest these scaled values.
    pub fn locate(&self, system: &System, drives: &[f64]) -> (&Rc<Cell>, Vec<f64>) {
        if let ([drive], 1) = (&system.drives[..], self.nominal[0].patch.axes.len()) {
            let (drive, range) = (*drive, self.ranges[0]);
            let inside = if self.passes_seam[0] {
                drives[0].clamp(range.lo + PAST_SEAM, range.hi - PAST_SEAM)
            } else {
                drives[0]
            };
            let index = self.nominal.partition_point(|cell| cell.ends(drive).hi < inside).min(self.nominal.len() - 1);
            return (&self.nominal[index], vec![self.nominal[index].locate(drive, drives[0])]);
        }
        let mut pose = self.start.clone();
        system.drives.iter().zip(drives).for_each(|(var, &value)| pose[var.index()] = value);
        self.nearest(&self.nominal, pose)
    }

    /// The cell and the point of it that come nearest to the drives and tolerances of `pose`.
    fn nearest<'a>(&self, cells: &'a [Rc<Cell>], mut pose: State) -> (&'a Rc<Cell>, Vec<f64>) {
        let own = self
            .stand_in
            .as_ref()
            .and_then(|(drive, track)| Some((*drive, track.locate(*drive, pose[drive.index()])?)));
        let Some((drive, (along, at))) = own else {
            return nearest(cells.iter(), &pose).unwrap_or((&cells[0], Vec::new()));
        };
        let axis = along.patch.axes[0];
        pose[axis.index()] = along.values[axis.index()].value_at(&[at]);
        // The stand-in can have the same value elsewhere on the track.
        let is_here = |cell: &&Rc<Cell>| {
            cell.patch.axes.contains(&axis)
                && cell.values[drive.index()].range().widen(SAME_POSE).contains(pose[drive.index()])
        };
        let found = nearest(cells.iter().filter(is_here), &pose).or_else(|| nearest(cells.iter(), &pose));
        found.unwrap_or((&cells[0], Vec::new()))
    }
}

/// Where every body and shaft is, by numbers of order one.
struct Placement(Tape);

impl Placement {
    fn new(system: &System) -> Self {
        let graph = &system.graph;
        let places =
            system.poses.iter().flat_map(|pose| pose.origin).map(|entry| graph.times(1.0 / system.scale, entry));
        let mut entries: Vec<Expr> =
            places.chain(system.poses.iter().flat_map(|pose| pose.axes[..2].concat())).collect();
        let shafts = system.vars().filter(|&var| matches!(system.role(var), Role::Shaft)).map(|var| graph.var(var));
        entries.extend(shafts.flat_map(|angle| [graph.cos(angle), graph.sin(angle)]));
        Self(Tape::new(graph, &entries))
    }

    /// Whether two points of cells are the same pose.
    fn is_same(&self, poses: [(&Cell, Vec<f64>); 2]) -> bool {
        let is_rough = poses.iter().any(|(cell, _)| cell.is_bridged());
        let [a, b] =
            poses.map(|(cell, point)| cell.exact_state(&point)).map(|it| self.0.evaluate(|var| it[var.index()]));
        a.iter().zip(b).all(|(a, b)| (a - b).abs() < if is_rough { SAME_INTERPOLATED_POSE } else { SAME_POSE })
    }
}

fn keeps_to_its_stretches(system: &System, cell: &Cell) -> bool {
    system.cuts.drives.iter().all(|cut| {
        let part: Vec<_> = cell.domain.iter().map(|range| (range.mid(), 0.5 * range.width())).collect();
        let values = cell.values[cut.drive.index()].restrict(&part).range();
        !cell.is_bridged() && cut.holds(|var| cell.constant(var), values)
    })
}

fn scaled(system: &System, var: Var, [low, high]: [f64; 2]) -> Interval {
    Interval::new(low / system.variable(var).unit, high / system.variable(var).unit)
}

fn builds(system: &System) -> Vec<Interval> {
    system
        .tolerances
        .iter()
        .zip(&system.model.tolerances)
        .map(|(&var, t)| scaled(system, var, [t.low, t.high]))
        .collect()
}

/// The cell and the point of it that come nearest to the values that `pose` gives to the cells' axes.
fn nearest<'a>(cells: impl Iterator<Item = &'a Rc<Cell>>, pose: &[f64]) -> Option<(&'a Rc<Cell>, Vec<f64>)> {
    let wanted = |cell: &Cell, axis: usize| pose[cell.patch.axes[axis].index()];
    let distance = |cell: &Cell| -> f64 {
        let miss = |axis: usize| {
            (cell.patch.values(axis, cell.domain[axis]).nearest(wanted(cell, axis)) - wanted(cell, axis)).abs()
        };
        (0..cell.domain.len()).map(miss).sum()
    };
    let (_, cell) = cells.map(|cell| (distance(cell), cell)).min_by(|a, b| a.0.total_cmp(&b.0))?;
    let place = |axis: usize| cell.domain[axis].nearest(cell.patch.coordinate(axis, wanted(cell, axis)));
    Some((cell, (0..cell.domain.len()).map(place).collect()))
}

/// One drive's track: over its range, or once round, or from limit to limit.
fn travel(
    atlas: &Atlas,
    anchor: &Anchor,
    slot: usize,
    stated: Option<Interval>,
    effort: Effort,
) -> Result<(Track, Interval), Halt> {
    let system = atlas.system();
    let drive = system.drives[slot];
    if let Some(range) = stated {
        let track = Track::follow(atlas, anchor, slot, range, false, effort);
        track.halt(system, slot, range)?;
        return if track.cells.is_empty() { Err(Halt::Lost(midpoints(anchor))) } else { Ok((track, range)) };
    }
    if system.variable(drive).dim == Dim::ANGLE {
        if system.cuts.of(drive).is_some_and(|cut| cut.is_knot(TURN.lo) || cut.is_knot(TURN.hi)) {
            let beyond = TURN.widen(PAST_SEAM);
            let track = Track::follow(atlas, anchor, slot, beyond, false, effort);
            if track.halt(system, slot, beyond).is_ok() && track.is_closed(system, drive, TURN) {
                return Ok((track, beyond));
            }
        }
        let track = Track::follow(atlas, anchor, slot, TURN, false, effort);
        match track.halt(system, slot, TURN) {
            Ok(()) if track.is_closed(system, drive, TURN) => return Ok((track, TURN)),
            Ok(()) => return Err(Halt::NeedsRange(slot)),
            Err(Halt::Locks { .. }) => {}
            Err(halt) => return Err(halt),
        }
    }
    let far = anchor[drive.index()].widen(FARTHEST * (system.model.size / system.scale).max(1.0));
    let track = Track::follow(atlas, anchor, slot, far, true, effort);
    match &track.ends {
        [End::Locked(low), End::Locked(high)] => {
            let range = Interval::new(low[drive.index()], high[drive.index()]);
            match range.width() > LEAST_TRAVEL || !atlas.is_redundant() {
                true if !track.cells.is_empty() => Ok((track, range)),
                true => Err(Halt::NeedsRange(slot)),
                false => Err(Halt::Locks { drive: Some(slot), pose: high.clone(), beyond: high.clone() }),
            }
        }
        [End::Lost(pose), _] | [_, End::Lost(pose)] => Err(Halt::Lost(pose.clone())),
        _ => Err(Halt::NeedsRange(slot)),
    }
}

/// Turns a lock that was met somewhere in the box into the one that its worst build meets, going from the start.
fn sharpen(atlas: &Atlas, anchor: &Anchor, ranges: &[Interval], halt: Halt, effort: Effort) -> Halt {
    let system = atlas.system();
    let Halt::Locks { beyond, pose, drive } = &halt else { return halt };
    let values = |state: &[f64]| system.tolerances.iter().map(|var| state[var.index()]).collect::<Vec<_>>();
    let (mut build, stopped) = (values(beyond), values(pose));
    system.zones.iter().for_each(|zone| zone.pull_in(&mut build));
    let build: Vec<(Var, f64)> = system.tolerances.iter().copied().zip(build).collect();
    // The cells cover a box round each disc, and a lock in its corners is none of the mechanism's.
    let in_reach = || {
        if system.zones.iter().all(|zone| zone.distance(&stopped) <= zone.radius) && drive.is_some() {
            return halt.clone();
        }
        let targets: Vec<_> =
            system.drives.iter().map(|&var| (var, beyond[var.index()])).chain(build.iter().copied()).collect();
        let (start, mut beyond) = (midpoints(anchor), beyond.clone());
        targets.iter().for_each(|&(var, value)| beyond[var.index()] = value);
        match atlas
            .chart(&system.drives, &start)
            .map(|chart| chart.plan.walk(&start, &targets, |it| chart.strain(it) <= 1.0))
        {
            _ if system.zones.is_empty() => halt.clone(),
            Some(walk) if !walk.has_arrived => Halt::Locks { drive: *drive, pose: walk.state, beyond },
            _ => Halt::Lost(pose.clone()),
        }
    };
    let &[range] = ranges else { return in_reach() };
    let exact = atlas.chart(&system.drives, &midpoints(anchor)).and_then(|chart| {
        let walk = Some(chart.plan.walk(&midpoints(anchor), &build, |_| true)).filter(|walk| walk.has_arrived)?;
        if chart.strain(&walk.state) > 1.0 {
            let drive = atlas.machine.conflicts_of(&walk.state).is_empty().then_some(0);
            return Some(Halt::Locks { drive, pose: walk.state.clone(), beyond: walk.state });
        }
        let start = Cell::enclose(&chart, Patch::POINT, walk.state, None, None).ok()?.anchor_at(&[]);
        Track::follow(atlas, &start, 0, range, false, effort).halt(system, 0, range).err()
    });
    exact.filter(|exact| matches!(exact, Halt::Locks { .. })).unwrap_or_else(in_reach)
}
