//! Determinants, inverses and solutions for square matrices. Most have one or two rows, and those need neither the heap nor a factorisation.

use nalgebra::{DMatrix, DVector};
use smallvec::smallvec;

use super::{Column, Square};

impl Square {
    fn dense(&self) -> DMatrix<f64> {
        DMatrix::from_row_slice(self.size, self.size, &self.entries)
    }

    pub fn determinant(&self) -> f64 {
        match self.entries[..] {
            [a] => a,
            [a, b, c, d] => a * d - b * c,
            _ => self.dense().determinant(),
        }
    }

    pub fn row_norms(&self) -> impl Iterator<Item = f64> + '_ {
        self.entries.chunks(self.size).map(|row| row.iter().map(|entry| entry * entry).sum::<f64>().sqrt())
    }

    pub fn inverse(&self) -> Option<Self> {
        let entries = match self.entries[..] {
            [a] => smallvec![1.0 / a],
            [a, b, c, d] => Column::from_buf([d, -b, -c, a].map(|entry| entry / (a * d - b * c))),
            _ => Column::from_slice(self.dense().try_inverse()?.transpose().as_slice()),
        };
        entries.iter().all(|entry| entry.is_finite()).then_some(Self { size: self.size, entries })
    }

    pub fn solve(&self, right: &[f64]) -> Option<Column> {
        if self.size <= 2 {
            return Some(self.inverse()?.times(right, |entry| entry));
        }
        Some(Column::from_slice(self.dense().lu().solve(&DVector::from_column_slice(right))?.as_slice()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_and_large_ones_agree_with_a_factorisation() {
        let mut random = fastrand::Rng::with_seed(1);
        for size in (1..=4).cycle().take(80) {
            let mut square = Square::zeros(size);
            square.entries.fill_with(|| random.f64() - 0.5);
            (0..size).for_each(|index| square[(index, index)] += 3.0);
            let right: Vec<f64> = (0..size).map(|_| random.f64()).collect();
            let solutions = [square.solve(&right).unwrap(), square.inverse().unwrap().times(&right, |entry| entry)];
            for solution in solutions {
                let found = square.dense() * DVector::from_column_slice(&solution);
                assert!((found - DVector::from_column_slice(&right)).amax() < 1e-14);
            }
            assert!((square.determinant() / square.dense().lu().determinant() - 1.0).abs() < 1e-14);
        }
        assert!(Square::zeros(2).solve(&[1.0, 0.0]).is_none());
    }
}
