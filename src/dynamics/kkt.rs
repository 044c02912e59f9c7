//! Solves `A·x − Gᵀ·λ = f` together with `J·x = b`, over the rows that are active.
//!
//! `G` is `J` but for losses. `A` need be regular only on the motions that the rows allow: a multiple of `JᵀJ`, which
//! changes no solution, is added to it, and each row is eliminated right after the last of its unknowns.
//! Where it is not, one unknown of each such motion can be *pinned*. Solutions then have no part of that motion.

use super::equations_of_motion::EquationsOfMotion;
use crate::linalg::{Sparse, dissect};

/// A weight below this share of the mean is rounding, and too small to scale a row's penalty by.
const MASSLESS: f64 = 1e-20;

/// The row and the column of an entry of `A`.
pub type Cell = (usize, usize);

pub struct Kkt<'a> {
    equations: &'a EquationsOfMotion<'a>,
    sparse: Sparse,
    metric_slots: Vec<usize>,
    stiffness_slots: Vec<usize>,
    diagonal_slots: Vec<usize>,
    /// For each entry of `J`: where it is kept if `G` equals `J`, and else where each of the two is.
    row_slots: Vec<[usize; 3]>,
    /// For each row, those of the products of its entries.
    product_slots: Vec<Vec<usize>>,
    penalties: Vec<f64>,
    /// The symmetric part of `A` that measures lengths: the masses, or the identity.
    pub metric: Vec<f64>,
    pub jacobian: Vec<f64>,
    pub directions: Vec<f64>,
    pub is_active: Vec<bool>,
    pub pinned: Vec<usize>,
    /// Of the last factors: an orthonormal basis of the motions that only the pins resist.
    pub spins: Vec<Vec<f64>>,
}

impl<'a> Kkt<'a> {
    /// In a `settle`, the stiffness is symmetric and lists each pair once, like the metric.
    pub fn new(equations: &'a EquationsOfMotion<'a>, metric: &[Cell], stiffness: &[Cell]) -> Self {
        let (size, rows) = (equations.size(), &equations.rows);
        let products = |row: usize| {
            let columns = &equations.columns[rows[row].entries.clone()];
            (0..columns.len()).flat_map(move |a| columns[..=a].iter().map(move |&b| (columns[a], b)))
        };
        let mut neighbours = vec![Vec::new(); size];
        for (a, b) in
            metric.iter().chain(stiffness).copied().chain((0..rows.len()).flat_map(products)).filter(|(a, b)| a != b)
        {
            neighbours[a].push(b);
            neighbours[b].push(a);
        }
        for list in &mut neighbours {
            list.sort_unstable();
            list.dedup();
        }
        let mut ranks = vec![0; size];
        dissect(&neighbours).into_iter().enumerate().for_each(|(rank, column)| ranks[column] = rank);
        for (index, row) in rows.iter().enumerate() {
            let columns = &equations.columns[row.entries.clone()];
            ranks.push(columns.iter().map(|&column| ranks[column]).max().unwrap_or(0));
            columns.iter().for_each(|&column| neighbours[column].push(size + index));
            neighbours.push(columns.to_vec());
        }
        let mut order: Vec<usize> = (0..ranks.len()).collect();
        order.sort_by_key(|&index| ranks[index]);
        let sparse = Sparse::new(&order, &neighbours);
        let shared = |(a, b): Cell| sparse.shared_slot(a, b);
        let entries = (size..)
            .zip(rows)
            .flat_map(|(row, it)| equations.columns[it.entries.clone()].iter().map(move |&column| (row, column)));
        Self {
            equations,
            metric_slots: metric.iter().copied().map(shared).collect(),
            stiffness_slots: stiffness
                .iter()
                .map(|&(a, b)| if equations.is_still { shared((a, b)) } else { sparse.slot(a, b) })
                .collect(),
            diagonal_slots: (0..order.len()).map(|index| shared((index, index))).collect(),
            row_slots: entries.map(|(a, b)| [shared((a, b)), sparse.slot(a, b), sparse.slot(b, a)]).collect(),
            product_slots: (0..rows.len()).map(|row| products(row).map(shared).collect()).collect(),
            penalties: vec![0.0; rows.len()],
            metric: vec![0.0; metric.len()],
            jacobian: vec![0.0; equations.columns.len()],
            directions: vec![0.0; equations.columns.len()],
            is_active: vec![false; rows.len()],
            pinned: Vec::new(),
            spins: Vec::new(),
            sparse,
        }
    }

    pub fn cost(&self) -> usize {
        self.sparse.cost() + self.metric_slots.len() + self.stiffness_slots.len()
    }

    /// The columns and values of a row of `J`.
    pub fn row(&self, row: usize) -> impl Iterator<Item = (usize, f64)> + '_ {
        let entries = self.equations.rows[row].entries.clone();
        self.equations.columns[entries.clone()].iter().copied().zip(self.jacobian[entries].iter().copied())
    }

    /// Factors with `A` as the metric alone, and without losses.
    pub fn factor_metric(&mut self) {
        self.factor(1.0, &[], false);
    }

    /// Factors with `A` as `weight` times the metric, plus `stiffness`. Returns an unknown that nothing resists.
    pub fn factor(&mut self, weight: f64, stiffness: &[f64], has_losses: bool) -> Option<usize> {
        self.sparse.clear();
        self.metric_slots
            .iter()
            .zip(&self.metric)
            .for_each(|(&slot, value)| self.sparse.values[slot] += weight * value);
        let is_symmetric = self.equations.is_still || stiffness.is_empty() && !has_losses;
        if is_symmetric {
            self.add_stiffness(stiffness);
        }
        self.add_penalties();
        self.add_pins();
        if !is_symmetric {
            self.sparse.mirror();
            self.add_stiffness(stiffness);
        }
        let (size, values) = (self.equations.size(), &mut self.sparse.values);
        for (index, row) in self.equations.rows.iter().enumerate() {
            if !self.is_active[index] {
                values[self.diagonal_slots[size + index]] = -1.0;
                continue;
            }
            for entry in row.entries.clone() {
                let [shared, own, mirrored] = self.row_slots[entry];
                if is_symmetric {
                    values[shared] = self.jacobian[entry];
                } else {
                    (values[own], values[mirrored]) = (self.jacobian[entry], self.directions[entry]);
                }
            }
        }
        let unresisted = self.sparse.factor().filter(|&index| index < size);
        self.spins.clear();
        for index in 0..self.pinned.len() {
            let mut motion = self.yielding(self.pinned[index]);
            remove(&self.spins, &mut motion);
            self.spins.push(normalised(motion));
        }
        unresisted
    }

    /// A pin is as stiff as its unknown is already. It carries no force, so any stiffness gives the same solution.
    fn add_pins(&mut self) {
        for &column in &self.pinned {
            let own = &mut self.sparse.values[self.diagonal_slots[column]];
            *own += if *own > 0.0 { *own } else { self.metric.iter().copied().fold(f64::EPSILON, f64::max) };
        }
    }

    /// The unknowns whose pivots in the last factors may have vanished.
    pub fn weak_columns(&self) -> Vec<usize> {
        self.sparse.weak_indices().filter(|&index| index < self.equations.size()).collect()
    }

    /// The direction in which the unknowns move under a force on one of them.
    pub fn yielding(&mut self, column: usize) -> Vec<f64> {
        let mut motion = vec![0.0; self.diagonal_slots.len()];
        motion[column] = 1.0;
        self.sparse.solve(&mut motion);
        motion.truncate(self.equations.size());
        normalised(motion)
    }

    fn add_stiffness(&mut self, stiffness: &[f64]) {
        let finite = self.stiffness_slots.iter().zip(stiffness).filter(|(_, value)| value.is_finite());
        finite.for_each(|(&slot, value)| self.sparse.values[slot] += value);
    }

    /// Each row weighs as much as the heaviest of its unknowns.
    fn add_penalties(&mut self) {
        let diagonal = |column: usize| self.sparse.values[self.diagonal_slots[column]].abs();
        let weights = (0..self.equations.size()).map(diagonal).filter(|&weight| weight > 0.0);
        let (total, count) = weights.fold((0.0, 0.0), |(total, count), weight| (total + weight, count + 1.0));
        let usual = if total > 0.0 { total / count } else { 1.0 };
        for row in 0..self.penalties.len() {
            let sizes = self.row(row).map(|(column, value)| (diagonal(column), value * value));
            let (heaviest, square) =
                sizes.fold((0.0f64, 0.0), |(most, sum), (weight, square)| (most.max(weight), sum + square));
            self.penalties[row] = if self.is_active[row] {
                (if heaviest > MASSLESS * usual { heaviest } else { usual }) / square
            } else {
                0.0
            };
        }
        for (index, row) in self.equations.rows.iter().enumerate().filter(|&(index, _)| self.is_active[index]) {
            let (entries, mut slots) = (&self.jacobian[row.entries.clone()], self.product_slots[index].iter());
            for (a, first) in entries.iter().enumerate() {
                let factor = self.penalties[index] * first;
                entries[..=a]
                    .iter()
                    .zip(&mut slots)
                    .for_each(|(second, &slot)| self.sparse.values[slot] += factor * second);
            }
        }
    }

    /// Whether a symmetric `A` is positive on every motion that the rows allow.
    pub fn is_positive(&self) -> bool {
        self.sparse.negative_pivots() == self.penalties.len()
    }

    /// Replaces `f` and then `b` by `x` and then `λ`.
    pub fn solve(&mut self, right: &mut [f64]) {
        let size = self.equations.size();
        for row in 0..self.penalties.len() {
            if self.is_active[row] {
                let pull = self.penalties[row] * right[size + row];
                self.row(row).for_each(|(column, value)| right[column] += pull * value);
            } else {
                right[size + row] = 0.0;
            }
        }
        self.sparse.solve(right);
        remove(&self.spins, &mut right[..size]);
        right[size..].iter_mut().for_each(|force| *force = -*force);
    }
}

fn normalised(mut vector: Vec<f64>) -> Vec<f64> {
    let length = vector.iter().map(|part| part * part).sum::<f64>().sqrt();
    vector.iter_mut().for_each(|part| *part /= length);
    vector
}

/// Takes from a vector all that it has along some orthonormal ones.
fn remove(basis: &[Vec<f64>], vector: &mut [f64]) {
    for unit in basis {
        let along: f64 = unit.iter().zip(&*vector).map(|(a, b)| a * b).sum();
        vector.iter_mut().zip(unit).for_each(|(part, unit)| *part -= along * unit);
    }
}
