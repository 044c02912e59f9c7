//! Damped least squares over any set of rows, by the shortest moves that will do.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Jitter, State, largest};
use crate::linalg::Gram;
use crate::lower::{Cause, Row, System};
use crate::math::{Expr, Tape, Var};
use crate::units::Dim;

pub struct Fit {
    misses: Tape,
    slopes: Tape,
    sides: Tape,
    /// The row and column of each slope.
    pattern: Vec<(usize, usize)>,
    columns: Vec<Var>,
    slacks: Vec<f64>,
    /// Made at the first step, since many a fit is only asked whether it holds.
    gram: OnceLock<Gram>,
}

const LEAST_DAMPING: f64 = 1e-13;

impl Fit {
    pub fn new(system: &System, rows: &[usize]) -> Self {
        Self::moving(system, rows, |_| true)
    }

    /// A fit that changes only the unknowns that `may_move`.
    pub fn moving(system: &System, rows: &[usize], may_move: impl Fn(Var) -> bool) -> Self {
        Self::of(system, &rows.iter().map(|&row| &system.rows[row]).collect::<Vec<_>>(), may_move)
    }

    /// A fit that is also drawn toward the side that each row means, but for the parallel axes of `unsided` causes.
    ///
    /// Two sines are as small for axes that point the wrong way as for those that point the right way. With one less
    /// the cosine beside them, the cost is the squared chord between the two directions, which has only one minimum.
    pub(super) fn aligning(system: &System, rows: &[usize], unsided: &[Cause], may_move: impl Fn(Var) -> bool) -> Self {
        let (graph, mut all, mut pulled) = (&system.graph, Vec::new(), FxHashSet::default());
        for row in rows.iter().map(|&row| &system.rows[row]) {
            let side = row.side.filter(|_| !unsided.contains(&row.cause));
            all.push(Row { side, ..row.clone() });
            let is_cosine = match row.cause {
                Cause::Constraint(index) => system.model.constraints[index].sense.is_some(),
                cause => matches!(cause, Cause::Joint(_)),
            };
            if let Some(side) = side.filter(|&side| pulled.insert(side)) {
                let miss = if is_cosine { graph.sub(Expr::ONE, side) } else { graph.min(side, Expr::ZERO) };
                let gradient = system.gradient(miss);
                all.push(Row { residual: miss, miss, side: None, dim: Dim::ANGLE, gradient, ..row.clone() });
            }
        }
        Self::of(system, &all.iter().collect::<Vec<_>>(), may_move)
    }

    fn of(system: &System, rows: &[&Row], may_move: impl Fn(Var) -> bool) -> Self {
        let (mut pattern, mut slopes, mut columns) = (Vec::new(), Vec::new(), Vec::new());
        let mut column_of = FxHashMap::default();
        for (index, row) in rows.iter().enumerate() {
            let gradient = if row.miss == row.residual { row.gradient.clone() } else { system.gradient(row.miss) };
            for (var, slope) in gradient.into_iter().filter(|&(var, _)| may_move(var)) {
                let column = *column_of.entry(var).or_insert_with(|| {
                    columns.push(var);
                    columns.len() - 1
                });
                pattern.push((index, column));
                slopes.push(slope);
            }
        }
        let tape = |outputs: Vec<Expr>| Tape::new(&system.graph, &outputs);
        Self {
            misses: tape(rows.iter().map(|row| row.miss).collect()),
            slopes: tape(slopes),
            sides: tape(rows.iter().map(|row| row.side.unwrap_or(Expr::ONE)).collect()),
            slacks: rows.iter().map(|row| system.slack(row)).collect(),
            gram: OnceLock::new(),
            pattern,
            columns,
        }
    }

    pub fn misses(&self, state: &[f64]) -> Vec<f64> {
        self.misses.evaluate(|var| state[var.index()])
    }

    /// The indices of the rows that are met by the mirror image of the pose that they mean.
    pub fn mirrored(&self, state: &[f64]) -> Vec<usize> {
        let sides = self.sides.evaluate(|var| state[var.index()]);
        (0..sides.len()).filter(|&row| sides[row] < 0.0).collect()
    }

    /// Whether the misses, gathered into any one row, would stay well below the resolution.
    pub fn holds(&self, state: &[f64]) -> bool {
        let shares: Vec<f64> = self.misses(state).iter().zip(&self.slacks).map(|(miss, slack)| miss / slack).collect();
        gathered(&shares) <= 0.5
    }

    /// Whether the rows hold, each on the side that it means.
    pub(super) fn is_met(&self, state: &[f64]) -> bool {
        self.holds(state) && self.mirrored(state).is_empty()
    }

    /// The shortest move that, to first order, changes the rows by `change`.
    fn step(&self, slopes: &[f64], damping: f64, change: &[f64]) -> Vec<f64> {
        let gram = self.gram.get_or_init(|| Gram::new(self.slacks.len(), self.columns.len(), &self.pattern));
        let weights = gram.solve(slopes, damping, change);
        let mut step = vec![0.0; self.columns.len()];
        self.pattern.iter().zip(slopes).for_each(|(&(row, column), slope)| step[column] += slope * weights[row]);
        step
    }

    fn slopes(&self, state: &[f64]) -> Vec<f64> {
        let slopes = self.slopes.evaluate(|var| state[var.index()]);
        slopes.into_iter().map(|slope| if slope.is_finite() { slope } else { 0.0 }).collect()
    }

    fn moved(&self, state: &[f64], step: &[f64], by: f64) -> State {
        let mut moved = state.to_vec();
        self.columns.iter().zip(step).for_each(|(var, change)| moved[var.index()] += by * change);
        moved
    }

    /// Goes downhill until the rows are met or nothing helps, and returns the sum of the squared misses.
    pub fn descend(&self, state: &mut State) -> f64 {
        let cost_of =
            |misses: &[f64]| Some(misses.iter().map(|m| m * m).sum()).filter(|c: &f64| !c.is_nan()).unwrap_or(f64::MAX);
        let mut misses = self.misses(state);
        let (mut cost, mut trust) = (cost_of(&misses), 0.3);
        let rounding = 4.0 * f64::EPSILON * largest(self.columns.iter().map(|var| state[var.index()])).max(1.0);
        let mut slopes = Vec::new();
        for _ in 0..300 {
            let worst = largest(misses.iter().copied());
            if worst <= rounding || worst.is_infinite() || trust > 1e22 {
                break;
            }
            if slopes.is_empty() {
                slopes = self.slopes(state);
            }
            let step = self.step(&slopes, (trust * worst.min(1.0)).max(LEAST_DAMPING), &misses);
            let trial = self.moved(state, &step, -1.0);
            let trial_misses = self.misses(&trial);
            let gain = 1.0 - cost_of(&trial_misses) / cost;
            if gain > 0.0 {
                (cost, misses, *state) = (cost_of(&trial_misses), trial_misses, trial);
                slopes.clear();
                trust *= if gain > 1e-3 { 0.3 } else { 0.7 };
            } else {
                trust = (trust * 6.0).max(6.0 * LEAST_DAMPING / worst);
            }
            if gain.abs() < 1e-11 || gain <= 0.0 && worst < 1e3 * rounding {
                break;
            }
        }
        cost
    }

    /// Descends from `start`, and then from ever wider guesses round it. Fails with the best pose found.
    pub fn search(&self, start: &[f64], tries: usize) -> Result<State, State> {
        let mut jitter = Jitter::new();
        let mut best: Option<((bool, f64), State)> = None;
        for attempt in 0..tries {
            let spread = if attempt == 0 { 0.0 } else { (0.01 * 2f64.powi(attempt as i32)).min(2.5) };
            let mut state = self.moved(start, &self.columns.iter().map(|_| jitter.draw()).collect::<Vec<_>>(), spread);
            let cost = self.descend(&mut state);
            let is_mirrored = !self.mirrored(&state).is_empty();
            if !is_mirrored && self.holds(&state) {
                return Ok(state);
            }
            if best.as_ref().is_none_or(|(known, _)| (is_mirrored, cost * 1.001) < *known) {
                best = Some(((is_mirrored, cost), state));
            }
        }
        Err(best.map_or_else(|| start.to_vec(), |(_, state)| state))
    }

    /// Slides a pose that meets the rows toward `target`, as far as they let it.
    pub fn approach(&self, state: &mut State, target: &[f64]) {
        let offset =
            |state: &[f64]| self.columns.iter().map(|v| target[v.index()] - state[v.index()]).collect::<Vec<_>>();
        let distance = |state: &[f64]| offset(state).iter().map(|d| d * d).sum::<f64>();
        let mut stride = 1.0;
        for _ in 0..(20_000 / (self.columns.len() + 1)).min(60) {
            let (wanted, slopes) = (offset(state), self.slopes(state));
            let mut change = vec![0.0; self.slacks.len()];
            self.pattern.iter().zip(&slopes).for_each(|(&(row, column), slope)| change[row] += slope * wanted[column]);
            let barred = self.step(&slopes, 1e-11, &change);
            let step: Vec<f64> = wanted.iter().zip(barred).map(|(wanted, barred)| wanted - barred).collect();
            if largest(step.iter().copied()) * stride < 1e-9 {
                break;
            }
            let mut trial = self.moved(state, &step, stride);
            self.descend(&mut trial);
            if self.holds(&trial) && self.mirrored(&trial).is_empty() && distance(&trial) < distance(state) {
                *state = trial;
            } else {
                stride *= 0.25;
            }
        }
    }
}

/// The miss that is left if least-squares misses are all moved into the row that has the largest.
pub(super) fn gathered(misses: &[f64]) -> f64 {
    match largest(misses.iter().copied()) {
        worst @ (0.0 | f64::INFINITY) => worst,
        worst => misses.iter().map(|miss| miss * miss).sum::<f64>() / worst,
    }
}
