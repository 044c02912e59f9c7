//! Paths along which undriven freedoms move, while the drives stand still.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::check::evaluator::Evaluator;
use crate::lower::{Cause, Role};
use crate::math::{Expr, Interval, Var};
use crate::prove::Chart;
use crate::solve::{Fit, Jitter, State, largest};

type Paths = Rc<[Vec<State>]>;

/// For a set of holds, paths that start at poses of the motion and move them.
#[derive(Default)]
pub struct Trials {
    paths: RefCell<FxHashMap<Vec<Var>, Paths>>,
    /// The measures that no freedom changes, each with the bits of its resolution.
    pub(super) unchanged: RefCell<Vec<(Vec<Expr>, u64)>>,
}

/// A freedom is moved each way in so many steps, from all of the starting poses together.
const STEPS: usize = 112;
/// The starting poses of the nominal build; and those of others, in two opposite corners of the tolerances and inside.
const NOMINAL_STARTS: usize = 7;
const BUILD_STARTS: usize = 3;
/// How far a path goes, in radians or in the system's lengths: half a turn, and a little.
const REACH: f64 = 3.2;
/// The first path of each way goes so many times as far, which takes a loop past its dead centres and all round.
const CIRCUIT: usize = 3;
/// A shaky structure moves less than this within its slack.
pub const LEAST_STRIDE: f64 = 2e-3;
/// A move so short that it shows the tangent.
const NUDGE: f64 = 1e-5;

/// Moves some held freedoms by arc length, so that it goes on where their own values turn back.
pub struct Rover<'a> {
    evaluator: &'a Evaluator<'a>,
    holds: &'a [Var],
    fit: Fit,
}

impl<'a> Rover<'a> {
    pub fn new(evaluator: &'a Evaluator<'a>, holds: &'a [Var]) -> Self {
        let system = evaluator.system();
        let is_released = |cause: Cause| matches!(cause, Cause::Hold(var) if holds.contains(&var));
        let rows = system.rows.iter().enumerate().filter(|(_, row)| row.is_counted && !is_released(row.cause));
        let rows: Vec<usize> = rows.map(|(index, _)| index).collect();
        Self { evaluator, holds, fit: Fit::moving(system, &rows, |var| !system.drives.contains(&var)) }
    }

    /// From `start`, where the holds set out in the ratios of `heading`. It ends early where nothing moves on.
    pub fn path(&self, start: &State, heading: &[f64], stride: f64, steps: usize) -> Vec<State> {
        let (mut path, mut next) = (vec![start.clone()], start.clone());
        let Some(chart) = self.evaluator.prover.atlas.chart(&self.evaluator.system().drives, start) else {
            return path;
        };
        self.holds.iter().zip(heading).for_each(|(hold, share)| next[hold.index()] += NUDGE * share);
        let mut direction = chart.plan.solve(&mut next).then(|| self.direction(start, &next).0);
        let (mut length, mut left) = (stride, stride * steps as f64);
        while let Some(way) =
            direction.as_ref().filter(|_| left > 0.0 && length >= LEAST_STRIDE && self.evaluator.goes_on())
        {
            let here = &path[path.len() - 1];
            match self.step(&chart, here, way, length).filter(|_| path.len() <= 4 * steps) {
                Some(next) => {
                    direction = Some(self.direction(here, &next).0);
                    (left, length) = (left - length, stride.min(2.0 * length));
                    path.push(next);
                }
                None => length /= 3.0,
            }
        }
        path
    }

    /// The move of the pose between two states, scaled to a largest part of one; and that part.
    fn direction(&self, from: &[f64], to: &[f64]) -> (Vec<f64>, f64) {
        let system = self.evaluator.system();
        let change = |var: Var| if system.role(var).moves() { to[var.index()] - from[var.index()] } else { 0.0 };
        let size = largest(system.vars().map(change));
        (system.vars().map(|var| change(var) / size).collect(), size)
    }

    fn step(&self, chart: &Chart, here: &[f64], direction: &[f64], length: f64) -> Option<State> {
        let system = self.evaluator.system();
        let guess: State = here.iter().zip(direction).map(|(value, share)| value + length * share).collect();
        let mut state = guess.clone();
        self.fit.descend(&mut state);
        let is_near = self.direction(&guess, &state).1 < 0.5 * length;
        (is_near && self.fit.holds(&state) && self.fit.mirrored(&state).is_empty()).then_some(())?;
        for &hold in self.holds {
            if let Role::Assembled(held) = *system.role(hold) {
                state[hold.index()] = system.value(held, &state);
            }
        }
        chart.rates.iter().for_each(|rates| _ = rates.solve(&mut state));
        Some(state)
    }

    /// Half a turn each way.
    pub fn both_ways(&self, start: &State, steps: usize, jitter: &mut Jitter, reach: usize) -> [Vec<State>; 2] {
        let is_alone = self.holds.len() == 1;
        [1.0, -1.0].map(|way| {
            let heading: Vec<f64> = self.holds.iter().map(|_| if is_alone { way } else { jitter.draw() }).collect();
            self.path(start, &heading, REACH / steps as f64, reach * steps)
        })
    }
}

impl Evaluator<'_> {
    /// Poses from all over the motion, and from builds that are off the nominal one. A runout may be zero in that.
    pub(super) fn starts(&self) -> Vec<State> {
        let (system, mut jitter) = (self.system(), Jitter::new());
        let ends = [1e-3, 0.999].into_iter().filter(|_| !system.drives.is_empty());
        let mut starts: Vec<State> =
            self.samples().iter().cloned().chain(ends.map(|end| self.pose_along(|_| end))).collect();
        for trial in (0..BUILD_STARTS).filter(|_| !system.tolerances.is_empty()) {
            let from = &self.samples()[trial % self.samples().len()];
            let place = |(&var, &range): (&Var, &Interval)| (var, jitter.within(range, trial));
            let build: Vec<_> = system.tolerances.iter().zip(&self.prover.motion.builds).map(place).collect();
            let Some(chart) = self.prover.atlas.chart(&system.drives, from) else { continue };
            let mut walk = chart.plan.walk(from, &build, |state| chart.strain(state) <= 1.0);
            chart.rates.iter().for_each(|rates| _ = rates.solve(&mut walk.state));
            starts.extend(walk.has_arrived.then_some(walk.state));
        }
        starts
    }

    pub fn paths(&self, holds: &[Var]) -> Paths {
        let known = self.trials.paths.borrow().get(holds).cloned();
        let paths = known.unwrap_or_else(|| {
            let (rover, mut jitter) = (Rover::new(self, holds), Jitter::new());
            let starts = self.starts();
            // Steps of different lengths leave no direction untried from every pose.
            let steps =
                |index: usize| STEPS / starts.len().min(NOMINAL_STARTS) + index - starts.len().min(NOMINAL_STARTS) / 2;
            let from = |(index, start): (usize, &State)| {
                rover.both_ways(start, steps(index), &mut jitter, if index == 0 { CIRCUIT } else { 1 })
            };
            starts.iter().enumerate().flat_map(from).collect()
        });
        self.trials.paths.borrow_mut().insert(holds.to_vec(), Rc::clone(&paths));
        paths
    }
}
