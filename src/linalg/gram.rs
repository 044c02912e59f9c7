//! Solves `(J·Jᵀ + λ·I)·y = b` for a sparse `J` of any rank, and a positive `λ`.

use std::ops::Range;

use super::buckets::Buckets;
use super::ordering::reverse_cuthill_mckee;
use super::sparse::Sparse;

pub struct Gram {
    sparse: Sparse,
    /// The entries of `J` by column, and then by place: the place of each one's row, and its index in the pattern.
    cells: Vec<(usize, usize)>,
    /// For the entries of each place, by column: the stretch of `cells` from each to the end of its column.
    tails: Buckets<Range<usize>>,
}

impl Gram {
    /// `pattern` lists the row and column of each entry of `J`, once.
    pub fn new(rows: usize, columns: usize, pattern: &[(usize, usize)]) -> Self {
        let (order, mut place) = (reverse_cuthill_mckee(rows, columns, pattern), vec![0; rows]);
        order.iter().enumerate().for_each(|(at, &row)| place[row] = at);
        let by_place = Buckets::new(rows, pattern.iter().enumerate().map(|(entry, &(row, _))| (place[row], entry)));
        let cell = |&entry: &usize| (pattern[entry].1, (place[pattern[entry].0], entry));
        let cells = Buckets::new(columns, by_place.items.iter().map(cell));
        let ranges = (0..columns).map(|column| cells.range(column));
        let tails = ranges.flat_map(|Range { start, end }| (start..end).map(move |from| from..end));
        let tails = Buckets::new(rows, tails.map(|tail| (cells.items[tail.start].0, tail)));
        let mut neighbours = vec![Vec::<usize>::new(); rows];
        // The rows of a column all meet. It is enough to say so of the first, whose elimination joins the rest.
        for (&(first, _), rest) in (0..columns).filter_map(|column| cells.of(column).split_first()) {
            let (known, met) = (&mut neighbours[order[first]], rest.iter().map(|&(at, _)| order[at]));
            // The unknowns of one body mostly have the same rows.
            if !met.clone().eq(known.iter().copied()) {
                known.extend(met);
            }
        }
        Self { sparse: Sparse::new(&order, &neighbours), cells: cells.items, tails }
    }

    /// `entries` follows the pattern.
    pub fn solve(&self, entries: &[f64], damping: f64, right: &[f64]) -> Vec<f64> {
        let add_column = |at: usize, sums: &mut [f64]| {
            for tail in self.tails.of(at) {
                let own = entries[self.cells[tail.start].1];
                self.cells[tail.clone()].iter().for_each(|&(row, entry)| sums[row] += own * entries[entry]);
            }
        };
        self.sparse.solve_damped(add_column, damping, right)
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{DMatrix, DVector};

    use super::*;

    #[test]
    fn agrees_with_a_dense_product() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..100 {
            let (rows, columns) = (random.usize(1..12), random.usize(1..12));
            let cells = (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column)));
            let pattern: Vec<_> = cells.filter(|_| random.f64() < 0.3).collect();
            let entries: Vec<f64> = pattern.iter().map(|_| random.f64() - 0.5).collect();
            let mut dense = DMatrix::zeros(rows, columns);
            pattern.iter().zip(&entries).for_each(|(&cell, &value)| dense[cell] = value);
            let right: Vec<f64> = (0..rows).map(|_| random.f64()).collect();
            let solution = DVector::from_vec(Gram::new(rows, columns, &pattern).solve(&entries, 0.01, &right));
            let product = &dense * (dense.transpose() * &solution) + solution * 0.01;
            assert!((product - DVector::from_vec(right)).amax() < 1e-10);
        }
    }

    #[test]
    fn a_pivot_that_rounds_below_zero_is_the_damping() {
        // Two equal rows, and a damping that is lost in the first pivot. The second is then rounding, of either sign.
        let (gram, damping) = (Gram::new(2, 2, &[(0, 0), (0, 1), (1, 0), (1, 1)]), 1e-30);
        let mut clamped = 0;
        for slope in (1..100).map(|it| 0.1 * f64::from(it)) {
            let square = 1.0 + slope * slope;
            if square - (square / square.sqrt()).powi(2) < 0.0 {
                let solution = gram.solve(&[1.0, slope, 1.0, slope], damping, &[1.0, 0.0]);
                assert!((solution[0] * damping - 1.0).abs() < 1e-12, "{solution:?}");
                clamped += 1;
            }
        }
        assert!(clamped > 0);
    }
}
