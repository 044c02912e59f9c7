//! What the equations allow and no machine does: a pose that jumps, a mate that runs off the end of its curve, and a
//! joint that passes its stop.
//!
//! The motion counts only once searches have shown that no pose of any build does either.

use super::evaluator::Evaluator;
use crate::lower::{RESOLUTION, Site, System};
use crate::math::{Expr, Switch};
use crate::model::Stopper;
use crate::prove::{Aim, Atlas, FAILS, Halt, PASSES};
use crate::solve::State;
use crate::source::Span;
use crate::units::Dim;

/// How near a jump or an end a motion that is lost there gets, scaled. The step must be far larger than that.
const NEAR: f64 = 1e-5;
const FAR_LARGER: f64 = 100.0;
/// A knot is known to so many roundings.
const ROUNDINGS: usize = 4;

pub enum Breach {
    /// A row changes at once, by so much in SI units.
    Jump { row: usize, pose: State, step: f64 },
    /// It indexes the model's stops.
    RunOff { stop: usize, pose: State },
    /// It could not be told for the statement at this place.
    Doubt(Span),
}

/// The room that a stop leaves, in units of the resolution.
pub(super) fn room(system: &System, stop: usize) -> Expr {
    let (room, dim) = (system.measure(system.model.stops[stop].room), system.model.stops[stop].dim);
    let size = if dim == Dim::ANGLE { 1.0 } else { system.sizes.of_mechanisms(system.graph.variables(&[room])) };
    system.graph.times(1.0 / (RESOLUTION * size), room)
}

fn jump(system: &System, row: usize, step: Expr, pose: State) -> Breach {
    let per_resolution = system.rows[row].unit / system.value(system.as_a_move(row, Expr::ONE), &pose);
    Breach::Jump { row, step: system.value(step, &pose).abs() * per_resolution, pose }
}

/// Where the way from the assembled pose to `beyond` first passes any end.
fn run_off(atlas: &Atlas, stop: usize, beyond: State) -> Breach {
    let (system, start) = (atlas.system(), &atlas.machine.start);
    let rooms: Vec<Expr> = (0..system.model.stops.len()).map(|stop| room(system, stop)).collect();
    let targets: Vec<_> =
        system.drives.iter().chain(&system.tolerances).map(|&var| (var, beyond[var.index()])).collect();
    let is_on = |state: &[f64]| rooms.iter().all(|&room| system.value(room, state) >= FAILS);
    let walk = atlas.chart(&system.drives, start).map(|chart| chart.plan.walk(start, &targets, is_on));
    let pose = walk.map_or(beyond, |walk| walk.state);
    let left = |&stop: &usize| system.value(rooms[stop], &pose);
    Breach::RunOff { stop: (0..rooms.len()).min_by(|a, b| left(a).total_cmp(&left(b))).unwrap_or(stop), pose }
}

/// The end that a pose lies beyond, if any.
pub fn passed_end(system: &System, pose: &[f64], slack: f64) -> Option<usize> {
    (0..system.model.stops.len()).find(|&stop| system.value(room(system, stop), pose) < FAILS + slack)
}

/// The breach at which a motion has halted, if that is why.
pub fn behind(atlas: &Atlas, halt: &Halt) -> Option<Breach> {
    let (Halt::Lost(pose) | Halt::Locks { pose, .. }) = halt else { return None };
    let system = atlas.system();
    if let Some(stop) = passed_end(system, pose, NEAR / RESOLUTION) {
        return Some(run_off(atlas, stop, pose.clone()));
    }
    system.rows_that_may_jump().find_map(|row| {
        let is_met = |(switch, site): &(Switch, Site)| {
            let [off, step] = [switch.surface, switch.step].map(|it| system.value(it, pose).abs());
            *site != Site::Edge && off < NEAR && step > 1.0 + FAR_LARGER * off / RESOLUTION
        };
        system
            .switches_of_row(row)
            .into_iter()
            .find(is_met)
            .map(|(switch, _)| jump(system, row, switch.step, pose.clone()))
    })
}

impl Evaluator<'_> {
    pub fn breach(&self) -> Option<Breach> {
        let system = self.system();
        let jumps =
            system.rows_that_may_jump().find_map(|row| self.jump_across(row).or_else(|| self.jump_on_a_knot(row)));
        jumps.or_else(|| (0..system.model.stops.len()).find_map(|stop| self.run_off(stop)))
    }

    fn run_off(&self, stop: usize) -> Option<Breach> {
        let (system, model) = (self.system(), &self.program.model);
        let span = match model.stops[stop].of {
            Stopper::Curve { mate, .. } => model.constraints[mate].span,
            Stopper::Joint(_, span) if !model.stopped.is_empty() => {
                return self.short_of_stops().then_some(Breach::Doubt(span));
            }
            Stopper::Joint(_, span) => span,
        };
        let least = self.everywhere().least(&self.objective(room(system, stop)).into_margin(), Aim::Decide);
        match least.best.filter(|best| best.ceiling().get() < FAILS) {
            Some(best) => Some(run_off(self.prover.atlas, stop, best.state())),
            None => (least.lower.get() < PASSES).then_some(Breach::Doubt(span)),
        }
    }

    /// Whether some build may not have met a stop at the end of a range that is to reach past them all.
    fn short_of_stops(&self) -> bool {
        let (system, graph, motion) = (self.system(), &self.system().graph, &self.prover.motion);
        let free = (0..system.model.stops.len()).map(|stop| (graph.sub(room(system, stop), Expr::ONE), false));
        let ends = system
            .model
            .stopped
            .iter()
            .flat_map(|it| [motion.ranges[it.0].lo, motion.ranges[it.0].hi].map(|end| (it.0, end)));
        ends.into_iter().any(|(slot, end)| {
            let at_end = graph.times(1.0 / RESOLUTION, graph.sub(graph.var(system.drives[slot]), graph.constant(end)));
            !self.inquiry(&free.clone().chain([(at_end, true)]).collect::<Vec<_>>()).admits_no_pose_in(&motion.builds)
        })
    }

    fn jump_across(&self, row: usize) -> Option<Breach> {
        let (system, graph, motion) = (self.system(), &self.system().graph, &self.prover.motion);
        let crate::lower::Cause::Constraint(constraint) = system.rows[row].cause else { return None };
        system.switches_of_row(row).into_iter().filter(|it| motion.counts(it.1)).find_map(|(switch, site)| {
            let on_surface = graph.times(1.0 / self.thickness(switch.surface, site), switch.surface);
            let mut requirements = vec![(on_surface, true), (graph.sub(graph.abs(switch.step), Expr::ONE), false)];
            let is_crossed = |&slot: &usize| site == Site::Edge && graph.var(system.drives[slot]) == switch.crossing;
            requirements.extend((0..system.drives.len()).filter(is_crossed).flat_map(|it| self.short_of_the_ends(it)));
            let inquiry = self.inquiry(&requirements);
            let found = inquiry.any_pose(&motion.builds);
            let Some(any) = found.best else {
                return (found.lower.get() < f64::INFINITY)
                    .then_some(Breach::Doubt(system.model.constraints[constraint].span));
            };
            let along = self.objective(graph.sum(system.drives.iter().map(|&drive| graph.var(drive)))).over_poses();
            let first = inquiry.least(&along, Aim::Bracket(NEAR)).best.unwrap_or(any);
            Some(jump(system, row, switch.step, first.state()))
        })
    }

    /// Cells hold only the two sides of a knot. A row as written can take a third value on it, as with `==`, or take
    /// the outer side at the end of a range.
    fn jump_on_a_knot(&self, row: usize) -> Option<Breach> {
        let (system, motion) = (self.system(), &self.prover.motion);
        let corners = motion.cells.iter().flat_map(|cell| [false, true].map(|is_top| (cell, is_top)));
        let misses: Vec<Expr> =
            system.cuts.drives.iter().map(|cut| system.as_a_move(row, system.as_written(row, cut))).collect();
        corners.into_iter().find_map(|(cell, is_top)| {
            let point: Vec<f64> = cell.domain.iter().map(|range| if is_top { range.hi } else { range.lo }).collect();
            let rough = cell.state_at(&point);
            system.cuts.drives.iter().zip(&misses).find_map(|(cut, &miss)| {
                let here = Some(rough[cut.drive.index()]).filter(|&here| cut.is_knot(here))?;
                let (mut pose, knot) = (cell.exact_state(&point), cut.ahead(here, -1.0).hi);
                let range = motion.ranges[system.drives.iter().position(|&drive| drive == cut.drive)?];
                let lowest = (0..ROUNDINGS).fold(knot, |value, _| value.next_down());
                let near = std::iter::successors(Some(lowest), |value| Some(value.next_up())).take(2 * ROUNDINGS + 1);
                let ends = [0.0, range.lo, range.hi].into_iter().filter(|end| (end - knot).abs() < RESOLUTION);
                let is_off = near.chain(ends).any(|value| {
                    pose[cut.drive.index()] = range.nearest(value);
                    system.value(miss, &pose).abs() > 1.0
                });
                is_off.then(|| jump(system, row, miss, pose))
            })
        })
    }
}
