//! Square matrices of floats.

use std::ops::{Index, IndexMut};

use smallvec::{SmallVec, smallvec};

pub type Column = SmallVec<[f64; 4]>;

#[derive(Clone)]
pub struct Square {
    pub size: usize,
    /// By rows.
    pub entries: Column,
}

impl Square {
    pub fn zeros(size: usize) -> Self {
        Self { size, entries: smallvec![0.0; size * size] }
    }

    /// The product with a column, after `change` has been applied to each entry.
    #[inline]
    pub fn times(&self, column: &[f64], change: impl Fn(f64) -> f64) -> Column {
        let mut product: Column = smallvec![0.0; self.size];
        for (sum, row) in product.iter_mut().zip(self.entries.chunks(self.size)) {
            *sum = row.iter().zip(column).map(|(&entry, value)| change(entry) * value).sum();
        }
        product
    }
}

impl Index<(usize, usize)> for Square {
    type Output = f64;

    #[inline]
    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.entries[row * self.size + column]
    }
}

impl IndexMut<(usize, usize)> for Square {
    #[inline]
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
        &mut self.entries[row * self.size + column]
    }
}
