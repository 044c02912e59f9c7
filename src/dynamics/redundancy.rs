//! Tells whether a reading depends on how redundant rows share a load.
//!
//! Each spare row gives a *self-stress*: forces in the rows that cancel on every unknown. Any multiple of it could be
//! added to the solution, so a reading that it changes is open. One that it leaves alone, such as a sum, is not.

use super::Party;
use super::equations_of_motion::Duty;
use super::guards::Modes;
use super::mover::Mover;
use crate::solve::{Jitter, largest};

/// A reading is open if a self-stress changes it by this share of what unbalanced forces of that size do.
const LEAST_SHARE: f64 = 1e-6;

/// Forces this many times the greatest are tried too, which takes a reading past a `max` or an `if`.
const FAR: f64 = 1e3;

/// Takes some readings of a state.
pub type Reader<'r> = dyn FnMut(&[f64]) -> Vec<f64> + 'r;

impl Mover<'_> {
    /// The forces in the rows that balance these forces in spare ones, and those too. The KKT system must be factored.
    fn self_stress(&mut self, spare: &[(usize, f64)]) -> Vec<f64> {
        let mut work = vec![0.0; self.work.len()];
        for &(row, force) in spare {
            for entry in self.equations.rows[row].entries.clone() {
                work[self.equations.columns[entry]] += force * self.kkt.directions[entry];
            }
        }
        self.kkt.solve(&mut work);
        let mut stress = work.split_off(self.equations.size());
        spare.iter().for_each(|&(row, force)| stress[row] = force);
        stress
    }

    /// The most that each reading changes if forces in these proportions are added to the rows', either way.
    fn changes(&self, stress: &[f64], read: &mut Reader) -> Vec<f64> {
        let own = largest((0..stress.len()).map(|row| self.force(row)));
        let scale = if own > 0.0 { own } else { 1.0 } / largest(stress.iter().copied());
        let (mut rates, equations) = (self.laws.accounts.clone(), self.equations);
        let usual = rates.run(&self.state).to_vec();
        let [same, others @ ..] = [0.0, -1.0, 1.0, -FAR, FAR].map(|factor| {
            let mut state = self.state.clone();
            equations
                .rows
                .iter()
                .zip(stress)
                .for_each(|(row, force)| state[row.force.index()] += factor * scale * force);
            // Work and heat are as open as the forces that they add up, here over one second.
            for ((account, rate), usual) in equations.accounts.iter().zip(rates.run(&state)).zip(&usual) {
                state[account.0.index()] += rate - usual;
            }
            read(&state)
        });
        (0..same.len()).map(|it| others.iter().map(|other| (other[it] - same[it]).abs()).fold(0.0, f64::max)).collect()
    }
}

impl Modes {
    /// The rows that hold, and follow from others. The friction in a mesh at rest is no constraint.
    pub fn spare_rows(&self, mover: &Mover) -> Vec<usize> {
        let holds = |row: usize| mover.is_held[row] || self.rows[row].is_pinned;
        let is_loss = |row: usize| matches!(mover.equations.rows[row].duty, Duty::Loss { .. });
        (0..self.rows.len()).filter(|&row| holds(row) && !mover.kkt.is_active[row] && !is_loss(row)).collect()
    }

    /// The parties whose shares of a load leave one of the readings open, if any do.
    pub fn sharers(&self, mover: &mut Mover, read: &mut Reader) -> Option<Vec<Party>> {
        let mut jitter = Jitter::new();
        let mut draw = || {
            let share = jitter.draw();
            share + share.signum()
        };
        let spare: Vec<(usize, f64)> = self.spare_rows(mover).into_iter().map(|row| (row, draw())).collect();
        (!spare.is_empty()).then_some(())?;
        mover.survey();
        mover.kkt.factor(1.0, &[], mover.laws.has_losses);
        let unbalanced = mover.changes(&self.rows.iter().map(|_| draw()).collect::<Vec<_>>(), read);
        let mut opening = |spare: &[(usize, f64)]| {
            let stress = mover.self_stress(spare);
            let mut changes = mover.changes(&stress, read).into_iter().zip(&unbalanced);
            changes.any(|(change, usual)| change > LEAST_SHARE * usual).then_some(stress)
        };
        // All at once, in proportions that have no reason to cancel, and only then one by one.
        opening(&spare)?;
        let mut is_party = vec![false; self.rows.len()];
        for stress in spare.chunks(1).filter_map(opening) {
            let least = LEAST_SHARE * largest(stress.iter().copied());
            is_party.iter_mut().zip(stress).for_each(|(is_party, force)| *is_party |= force.abs() > least);
        }
        let parties = mover.equations.rows.iter().zip(is_party).filter(|(_, is_party)| *is_party);
        Some(parties.map(|(row, _)| row.party).collect::<Vec<_>>()).filter(|parties| !parties.is_empty())
    }

    /// Notes each element whose `limit` is held against a load that is open.
    pub fn check_strengths(&mut self, mover: &mut Mover) {
        if self.fragile.is_empty() || self.spare_rows(mover).is_empty() {
            return;
        }
        let mut watched = self.watched.clone();
        for (index, element) in self.fragile.clone().into_iter().enumerate() {
            if self.open_loads.iter().all(|known| known.0 != element) {
                let at = self.place_of_pair(index);
                let parties = self.sharers(mover, &mut |state| vec![watched.run(state)[at]]);
                self.open_loads.extend(parties.map(|parties| (element, parties)));
            }
        }
    }
}
