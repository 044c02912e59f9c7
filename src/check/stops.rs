//! The range that the stops of joints give to a drive that states none.
//!
//! It is found in floats. The search for breaches then shows that no stop is passed within it. Where builds meet their
//! stops at different values, the range reaches past them all, and each statement leaves out what lies beyond its own.

use std::f64::consts::TAU;

use super::Program;
use super::breaches::room;
use crate::math::{Expr, Var};
use crate::model::{Comparison, Condition, DriveId, Relation, Stopper, Symbol};
use crate::prove::Atlas;
use crate::solve::{Machine, largest};

/// A drive is followed for so many turns.
const MOST_TURNS: usize = 1000;
/// In resolutions: how far a range may go past its stop, and the change in a room over a turn that is none.
const OVERRUN: f64 = 0.01;
const UNCHANGED: f64 = 1.0;
/// A range reaches so many times as far as the tolerances, one at a time, move its end.
const WIDENING: f64 = 1.5;

/// How far a drive goes one way from a pose, scaled, and whether a stop ends that. `None` if it goes on and on.
fn end_of(atlas: &Atlas, rooms: &[Expr], start: &[f64], drive: Var, way: f64) -> Option<(f64, bool)> {
    let (system, mut pose) = (atlas.system(), start.to_vec());
    let (chart, left) = (atlas.chart(&system.drives, start)?, |pose: &[f64]| {
        rooms.iter().map(|&it| system.value(it, pose)).collect::<Vec<_>>()
    });
    for _ in 0..MOST_TURNS {
        let walk = chart.plan.walk(&pose, &[(drive, pose[drive.index()] + way * TAU)], |it| {
            left(it).iter().all(|&room| room > -OVERRUN)
        });
        let (before, after) = (left(&pose), left(&walk.state));
        if !walk.has_arrived {
            return Some((walk.state[drive.index()], after.iter().any(|&room| room < UNCHANGED)));
        }
        (largest(before.iter().zip(&after).map(|(a, b)| a - b)) > UNCHANGED).then_some(())?;
        pose = walk.state;
    }
    None
}

/// The range of each such drive, and by how much tolerances move its two ends.
fn ranges(machine: &Machine) -> Vec<(DriveId, [[f64; 2]; 2])> {
    let (atlas, system, start) = (Atlas::new(machine), &machine.system, &machine.start);
    let stops = (0..system.model.stops.len()).filter(|&it| matches!(system.model.stops[it].of, Stopper::Joint(..)));
    let rooms: Vec<Expr> = stops.map(|stop| room(system, stop)).collect();
    let range = |slot: usize| {
        let (drive, unit) = (system.drives[slot], system.variable(system.drives[slot]).unit);
        let [low, high] = [-1.0, 1.0].map(|way| end_of(&atlas, &rooms, start, drive, way));
        let ends = Some([low?, high?]).filter(|ends| ends.iter().any(|end| end.1))?;
        // Builds are compared from the middle, where all of them are between their stops.
        let chart = atlas.chart(&system.drives, start)?;
        let middle = chart.plan.walk(start, &[(drive, 0.5 * (ends[0].0 + ends[1].0))], |_| true).state;
        let shift = |side: usize| {
            let of_tolerance = |(&var, own): (&Var, &crate::model::Tolerance)| {
                largest([own.low, own.high].into_iter().filter_map(|value| {
                    let build = chart.plan.walk(&middle, &[(var, value / system.variable(var).unit)], |_| true).state;
                    Some(end_of(&atlas, &rooms, &build, drive, [-1.0, 1.0][side])?.0 - ends[side].0)
                }))
            };
            let total: f64 =
                system.tolerances.iter().zip(&system.model.tolerances).filter(|_| ends[side].1).map(of_tolerance).sum();
            if total > crate::lower::RESOLUTION { total * unit } else { 0.0 }
        };
        Some((DriveId(slot), [ends.map(|end| end.0 * unit), [shift(0), shift(1)]]))
    };
    (0..system.drives.len()).filter(|&slot| system.model.drives[slot].range.is_none()).filter_map(range).collect()
}

impl Program {
    pub(super) fn bound_by_stops(&mut self) {
        let model = &self.model;
        let is_due = model.stops.iter().any(|it| matches!(it.of, Stopper::Joint(..)))
            && model.drives.iter().any(|it| it.range.is_none());
        let Some(found) = (is_due && model.is_whole).then(|| self.assemble().ok().map(|it| ranges(&it))).flatten()
        else {
            return;
        };
        let model = &mut self.model;
        // No `where` narrows these.
        let may_narrow = !model.symbols.iter().any(|it| matches!(it, Symbol::SweptArea(_) | Symbol::Pieces(_)));
        for (drive, [[low, high], shifts]) in found {
            let [below, above] = shifts.map(|shift| if may_narrow { WIDENING * shift } else { 0.0 });
            model.drives[drive.0].range = Some([low - below, high + above]);
            model.stopped.extend((below + above > 0.0).then_some(drive));
        }
        self.narrow_to_stops();
    }

    /// Lets each statement leave out what lies beyond the stops, where a drive reaches past them.
    pub fn narrow_to_stops(&mut self) {
        let model = &mut self.model;
        for stop in model.stops.iter().filter(|_| !model.stopped.is_empty()) {
            let Stopper::Joint(_, span) = stop.of else { continue };
            let within = Condition::Compare(Comparison {
                left: stop.room,
                relation: Relation::AtLeast,
                right: Expr::ZERO,
                dim: stop.dim,
                left_span: span,
                right_span: span,
                order: None,
            });
            let filters = model
                .assertions
                .iter_mut()
                .map(|it| &mut it.filter)
                .chain(model.reports.iter_mut().map(|it| &mut it.filter));
            for (condition, _) in filters.map(|filter| filter.get_or_insert((Condition::TRUE, span))) {
                *condition = Condition::All(vec![condition.clone(), within.clone()]);
            }
        }
    }
}
