//! Chooses the poses that a page can show and plot.
//!
//! A grid over several drives is coarse, so each marked pose also gets a fine line along each drive.

use super::animation::{Layout, shoot};
use super::{Animation, Line};
use crate::check::evaluator::Evaluator;
use crate::check::{Program, Setting, Sweep, Watch, passed_end};
use crate::diagnostic::Code;
use crate::solve::State;

/// The steps of one line.
const FEWEST_STEPS: usize = 21;
const MOST_STEPS: usize = 361;
/// A grid of corners alone is of no use.
const FEWEST_GRID_STEPS: usize = 3;
/// A scaled travel below this is none.
const LEAST_REACH: f64 = 1e-4;

/// Like [`super::animation`], with the reports' curves. Several drives get up to `stills` poses in a grid, and about as
/// many on lines. A mechanism that locks is followed as far as it goes.
pub fn survey(program: &Program, stills: usize, marked: &[Vec<Setting>], watch: Option<Watch>) -> Animation {
    shoot(program, marked, watch, |evaluator, errors, marked| {
        let locks = errors.iter().any(|error| error.code == Code::CannotReach);
        let layout = match &evaluator.sweeps()[..] {
            [] => locks.then(|| evaluator.within_reach(stills)).flatten().unwrap_or_else(|| evaluator.grid(1)),
            [sweep] => evaluator.grid(evaluator.round_steps(sweep, stills)),
            sweeps => evaluator.grid_and_lines(sweeps, stills, marked),
        };
        Layout { has_curves: true, ..layout }
    })
}

fn evenly([from, to]: [f64; 2], steps: usize) -> impl Iterator<Item = f64> {
    (0..steps).map(move |step| from + (to - from) * step as f64 / (steps - 1) as f64)
}

impl Evaluator<'_> {
    /// At most so many steps, and fewer if they then fall on round values.
    fn round_steps(&self, sweep: &Sweep, most: usize) -> usize {
        let width = (sweep.range[1] - sweep.range[0]) / self.program.notation().unit(sweep.dim).1;
        let decade = 10f64.powf((width / most as f64).log10().floor());
        let mut counts = [1.0, 2.0, 2.5, 5.0, 10.0, 20.0].into_iter().map(|stride| width / (stride * decade) + 1.0);
        let fits =
            |count: &f64| (count - count.round()).abs() < 1e-6 && (0.4..=1.0).contains(&(count.round() / most as f64));
        counts.find(fits).map_or(most, |count| count.round() as usize).max(2)
    }

    fn grid_and_lines(&self, sweeps: &[Sweep], stills: usize, marked: &[State]) -> Layout {
        let system = self.system();
        let mut layout = match ((stills as f64).powf(1.0 / sweeps.len() as f64) + 1e-9) as usize {
            steps @ FEWEST_GRID_STEPS.. => self.grid(steps),
            _ => Layout { axes: sweeps.iter().map(|sweep| (sweep.clone(), 0)).collect(), ..Layout::default() },
        };
        let marked = &marked[..marked.len().min((stills / FEWEST_STEPS / sweeps.len()).max(1))];
        let most = (2 * stills / (sweeps.len() * marked.len()).max(1)).clamp(FEWEST_STEPS, MOST_STEPS);
        for (state, (axis, sweep)) in
            marked.iter().flat_map(|state| sweeps.iter().enumerate().map(move |it| (state, it)))
        {
            let mut at = self.drives_of(state);
            at[axis] = sweep.range[0];
            if layout.lines.iter().any(|line| line.axis == axis && layout.poses[line.stills.start].0 == at) {
                continue;
            }
            let first = layout.poses.len();
            for value in evenly(sweep.range, self.round_steps(sweep, most)) {
                at[axis] = value;
                let scaled: Vec<f64> =
                    at.iter().zip(&system.drives).map(|(it, &var)| it / system.variable(var).unit).collect();
                let (cell, point) = self.prover.motion.locate(system, &scaled);
                layout.poses.push((at.clone(), cell.exact_state(&point)));
            }
            layout.lines.push(Line { axis, stills: first..layout.poses.len() });
        }
        layout
    }

    /// A line along each drive from the assembled pose, over as much of its range as the nominal build reaches.
    fn within_reach(&self, stills: usize) -> Option<Layout> {
        let (system, start) = (self.system(), &self.prover.motion.start);
        let chart = self.prover.atlas.chart(&system.drives, start)?;
        let is_allowed = |state: &[f64]| chart.strain(state) <= 1.0 && passed_end(system, state, 0.0).is_none();
        let (mut layout, mut moves) = (Layout::default(), false);
        for (axis, (&var, drive)) in system.drives.iter().zip(&system.model.drives).enumerate() {
            let (unit, here) = (system.variable(var).unit, start[var.index()]);
            let go = |from: &State, value: f64| chart.plan.walk(from, &[(var, value)], is_allowed).state;
            let asked = drive.range.map_or([here; 2], |range| range.map(|end| end / unit));
            let ends = asked.map(|end| go(start, end)[var.index()]);
            moves |= ends[1] - ends[0] > LEAST_REACH;
            let sweep = Sweep { name: drive.name.clone(), dim: drive.dim, range: ends.map(|end| end * unit) };
            let steps = (stills / system.drives.len()).max(FEWEST_STEPS);
            // No walk can start from a dead centre, so they all lead outward.
            let (mut below, above): (Vec<f64>, Vec<f64>) = evenly(ends, steps).partition(|&value| value < here);
            below.reverse();
            let [below, above] = [below, above].map(|values| {
                let onward = |state: &mut State, value: f64| {
                    *state = go(state, value);
                    Some((self.drives_of(state), state.clone()))
                };
                values.into_iter().scan(start.clone(), onward).collect::<Vec<_>>()
            });
            layout.lines.push(Line { axis, stills: layout.poses.len()..layout.poses.len() + steps });
            layout.poses.extend(below.into_iter().rev().chain(above));
            layout.axes.push((sweep, 0));
        }
        moves.then_some(layout)
    }
}
