//! Shrinks a set of equations that cannot hold to those that are at fault.

use super::fit::gathered;
use super::placing::{BRIEF_EFFORT, find_pose, guessed_senses};
use super::{Fit, State, largest};
use crate::lower::{Cause, System};
use crate::units::Dim;

#[derive(Clone, Debug)]
pub struct Conflict {
    pub causes: Vec<Cause>,
    /// The least change to one of them that would mend it. `None` if they hold only the other way round from the drawing.
    pub size: Option<(f64, Dim)>,
}

/// Beyond this many suspects, they are not tested one by one.
const MOST_SUSPECTS: usize = 48;
const MOST_CONFLICTS: usize = 8;

/// How many starts a search over so many rows can afford.
pub(super) fn tries(rows: usize) -> usize {
    (4000 / rows.max(1)).clamp(2, 24)
}

impl Conflict {
    pub(super) fn mirrored(system: &System, rows: impl IntoIterator<Item = usize>) -> Self {
        let causes: Vec<Cause> = rows.into_iter().map(|row| system.rows[row].cause).collect();
        Self { causes: system.with_carrying_joints(&causes), size: None }
    }

    /// The separate conflicts among `rows`, given the best pose that a search from `start` found.
    pub(super) fn all(system: &System, mut rows: Vec<usize>, start: &[f64], mut best: State) -> Vec<Self> {
        let mut found = Vec::new();
        loop {
            let conflict = Self::smallest(system, &rows, start, best);
            let count = rows.len();
            rows.retain(|&row| {
                system.source(system.rows[row].cause).is_none() || !conflict.causes.contains(&system.rows[row].cause)
            });
            found.push(conflict);
            match find_pose(system, &rows, start, &guessed_senses(system), [tries(rows.len()), 4 * BRIEF_EFFORT]) {
                Err(state) if rows.len() < count && found.len() < MOST_CONFLICTS => best = state,
                _ => return found,
            }
        }
    }

    fn smallest(system: &System, rows: &[usize], start: &[f64], mut best: State) -> Self {
        let fit = Fit::new(system, rows);
        let cause = |row: usize| system.rows[row].cause;
        let mirrored: Vec<usize> = fit.mirrored(&best).into_iter().map(|index| rows[index]).collect();
        // Where a mate's axes point the wrong way, it takes other mates to hold them so.
        let has_sense =
            |&row: &usize| matches!(cause(row), Cause::Constraint(it) if system.model.constraints[it].sense.is_some());
        if fit.holds(&best) && !mirrored.iter().any(has_sense) {
            return Self::mirrored(system, mirrored);
        }
        let only = |causes: &[Cause]| -> Vec<usize> {
            let is_kept =
                |&row: &usize| system.source(cause(row)).is_none() || causes.binary_search(&cause(row)).is_ok();
            rows.iter().copied().filter(is_kept).collect()
        };
        let (unsided, effort) = (guessed_senses(system), [tries(rows.len()).min(12), BRIEF_EFFORT]);
        let failure = |causes: &[Cause]| find_pose(system, &only(causes), start, &unsided, effort).err();
        let misses = fit.misses(&best);
        let strained = |least: f64| {
            let rows = rows
                .iter()
                .zip(&misses)
                .filter(|(_, miss)| miss.is_nan() || miss.abs() >= least)
                .map(|(&row, _)| cause(row));
            let mut causes: Vec<Cause> = rows.filter(|&cause| system.source(cause).is_some()).collect();
            causes.sort_unstable();
            causes.dedup();
            causes
        };
        let mut causes = strained(if fit.holds(&best) { 0.0 } else { 1e-3 * largest(misses.iter().copied()) });
        match failure(&causes) {
            Some(state) => best = state,
            None => causes = strained(0.0),
        }
        if causes.len() <= MOST_SUSPECTS {
            // Later declarations are let off first, so that earlier ones cannot change which conflict is found.
            for suspect in causes.clone().into_iter().rev() {
                let others: Vec<Cause> = causes.iter().copied().filter(|&cause| cause != suspect).collect();
                if let Some(state) = failure(&others) {
                    (causes, best) = (others, state);
                }
            }
        }
        let rows = only(&causes);
        let fit = Fit::new(system, &rows);
        if fit.holds(&best) {
            return Self { causes: system.with_carrying_joints(&causes), size: None };
        }
        let misses = fit.misses(&best);
        let written = (0..rows.len()).filter(|&index| system.source(cause(rows[index])).is_some());
        // A miss is easiest to picture as a length.
        let weight = |&index: &usize| {
            misses[index].abs() * if system.rows[rows[index]].dim == Dim::LENGTH { 100.0 } else { 1.0 }
        };
        let size = written.max_by(|a, b| weight(a).total_cmp(&weight(b))).map(|index| {
            let (row, share) = (&system.rows[rows[index]], largest(misses.iter().copied()) / misses[index].abs());
            (gathered(&misses) * share * row.unit, row.dim)
        });
        Self { causes: system.with_carrying_joints(&causes), size }
    }
}
