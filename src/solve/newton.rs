//! Solves a plan in floats, and follows its solution as the given variables change.

use smallvec::{SmallVec, smallvec};

use super::{Block, Column, Plan, Square, State, largest};
use crate::math::{Tape, Var, with_slots};

/// The step of a difference, scaled.
const DIFFERENCE: f64 = 1e-7;

/// How far a walk got.
pub struct Walk {
    pub state: State,
    pub has_arrived: bool,
}

fn floats(tape: &Tape, state: &[f64]) -> SmallVec<[f64; 12]> {
    with_slots(|slots| tape.run(slots, |var| state[var.index()]).copied().collect())
}

impl Block {
    pub fn jacobian(&self, state: &[f64]) -> Square {
        self.own_slopes(&self.slopes_at(state))
    }

    /// The value of each entry of the Jacobian.
    pub fn slopes_at(&self, state: &[f64]) -> SmallVec<[f64; 12]> {
        floats(&self.slopes, state)
    }

    /// The square part of the Jacobian, from the values of all its entries.
    pub fn own_slopes(&self, slopes: &[f64]) -> Square {
        let mut matrix = Square::zeros(self.unknowns.len());
        for (entry, &slope) in self.entries.iter().zip(slopes) {
            entry.column.into_iter().for_each(|column| matrix[(entry.row, column)] = slope);
        }
        matrix
    }

    /// Both places of a dyad's apex.
    pub fn apexes(&self, state: &[f64]) -> Option<[[f64; 2]; 2]> {
        let [x, y, dx, dy, square] = floats(self.dyad.as_ref()?, state)[..] else { return None };
        let height = (square >= 0.0).then(|| square.sqrt())?;
        Some([height, -height].map(|height| [x + height * dx, y + height * dy]))
    }

    pub fn place(&self, state: &mut [f64], values: impl IntoIterator<Item = f64>) {
        self.unknowns.iter().zip(values).for_each(|(var, value)| state[var.index()] = value);
    }

    /// Moves the unknowns to the solution that they are near. False if there is none.
    pub fn solve(&self, state: &mut [f64]) -> bool {
        if self.dyad.is_some() {
            let Some([a, b]) = self.apexes(state) else { return false };
            let miss =
                |apex: [f64; 2]| (0..2).map(|i| (apex[i] - state[self.unknowns[i].index()]).powi(2)).sum::<f64>();
            let nearer = if miss(a) <= miss(b) { a } else { b };
            self.place(state, nearer);
            return true;
        }
        with_slots(|slots| self.newton(slots, state))
    }

    fn newton(&self, slots: &mut Vec<f64>, state: &mut [f64]) -> bool {
        let mut last = f64::INFINITY;
        for round in 0..40 {
            let residuals = self.residuals.rerun(slots, round == 0, |var| state[var.index()]).copied();
            let Some(step) = self.jacobian(state).solve(&residuals.collect::<Column>()) else { return false };
            let size = largest(step.iter().copied());
            self.unknowns.iter().zip(&step).for_each(|(var, change)| state[var.index()] -= change);
            if size < 1e-9 * largest(self.unknowns.iter().map(|var| state[var.index()] * 1e-4)).max(1.0) {
                return size.is_finite();
            } else if size >= last && round > 2 || size.is_infinite() {
                return false;
            }
            last = size;
        }
        false
    }
}

impl Plan {
    pub fn solve(&self, state: &mut [f64]) -> bool {
        self.blocks().iter().all(|block| block.solve(state))
    }

    /// The determinant of each block's Jacobian. It is zero at a dead centre and at a change point.
    pub fn determinants(&self, state: &[f64]) -> Vec<f64> {
        self.blocks().iter().map(|block| block.jacobian(state).determinant()).collect()
    }

    /// How fast every variable changes when the given ones change at these rates.
    pub fn tangent(&self, state: &[f64], given: &[(Var, f64)]) -> Option<Vec<f64>> {
        let mut rates = vec![0.0; state.len()];
        given.iter().for_each(|&(var, rate)| rates[var.index()] = rate);
        for block in self.blocks() {
            let slopes = block.slopes_at(state);
            let mut pushed: Column = smallvec![0.0; block.unknowns.len()];
            for (entry, slope) in block.entries.iter().zip(&slopes).filter(|(entry, _)| entry.column.is_none()) {
                pushed[entry.row] -= slope * rates[entry.var.index()];
            }
            block.place(&mut rates, block.own_slopes(&slopes).solve(&pushed)?);
        }
        largest(rates.iter().copied()).is_finite().then_some(rates)
    }

    /// How every variable changes, to first order, with each of these changes of a tolerance.
    ///
    /// Rows have no derivatives by tolerances, so those are taken by a difference.
    pub fn responses(&self, state: &[f64], changes: &[(Var, f64)]) -> Option<Vec<Vec<f64>>> {
        let own =
            |&(var, by): &(Var, f64)| (0..state.len()).map(|it| if it == var.index() { by } else { 0.0 }).collect();
        let (mut responses, mut moved): (Vec<Vec<f64>>, State) = (changes.iter().map(own).collect(), state.to_vec());
        for block in self.blocks().iter().filter(|_| !changes.is_empty()) {
            let (slopes, misses) = (block.slopes_at(state), floats(&block.residuals, state));
            let (inverse, inputs) = (block.own_slopes(&slopes).inverse()?, Vec::from_iter(block.residuals.inputs()));
            for (&(var, by), response) in changes.iter().zip(&mut responses) {
                if inputs.iter().all(|input| response[input.index()] == 0.0) {
                    continue;
                }
                let mut pushed: Column = smallvec![0.0; block.unknowns.len()];
                if inputs.contains(&var) {
                    moved[var.index()] += DIFFERENCE;
                    let changed = floats(&block.residuals, &moved).into_iter().zip(&misses);
                    pushed = changed.map(|(new, old)| (old - new) / DIFFERENCE * by).collect();
                    moved[var.index()] = state[var.index()];
                }
                let outer =
                    block.entries.iter().zip(&slopes).filter(|(entry, _)| entry.column.is_none() && entry.var != var);
                outer.for_each(|(entry, slope)| pushed[entry.row] -= slope * response[entry.var.index()]);
                block.place(response, inverse.times(&pushed, |entry| entry));
            }
        }
        Some(responses)
    }

    /// Moves the given variables along a straight line to `targets`, for as long as each pose `is_allowed`.
    pub fn walk(&self, from: &[f64], targets: &[(Var, f64)], is_allowed: impl Fn(&[f64]) -> bool) -> Walk {
        let mut state = from.to_vec();
        // The change over the last step predicts the next.
        let (mut done, mut stride, mut rates) = (0.0, 1.0_f64, vec![0.0; from.len()]);
        targets.iter().for_each(|&(var, target)| rates[var.index()] = target - from[var.index()]);
        if targets.len() > 1 {
            let changes: Vec<_> = targets.iter().map(|&(var, _)| (var, rates[var.index()])).collect();
            rates = self.tangent(from, &changes).unwrap_or(rates);
        }
        for _ in 0..100_000 {
            if done >= 1.0 || stride < 1e-11 {
                break;
            }
            let step = stride.min(1.0 - done);
            let guess: State = state.iter().zip(&rates).map(|(value, rate)| value + step * rate).collect();
            let mut trial = guess.clone();
            let is_last = step >= 1.0 - done;
            targets.iter().filter(|_| is_last).for_each(|&(var, target)| trial[var.index()] = target);
            let is_solved = self.solve(&mut trial);
            let surprise = largest(trial.iter().zip(&guess).map(|(found, guessed)| found - guessed));
            if is_solved && surprise < 0.02 && is_allowed(&trial) {
                rates = trial.iter().zip(&state).map(|(new, old)| (new - old) / step).collect();
                (state, done) = (trial, if is_last { 1.0 } else { done + step });
                stride = step * if surprise < 0.005 { 2.0 } else { 1.0 };
            } else {
                stride = step / 3.0;
            }
        }
        Walk { state, has_arrived: done >= 1.0 }
    }
}
