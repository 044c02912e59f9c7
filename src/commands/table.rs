//! Rows of numbers, as a trace of a sweep or of a study gives them.

use crate::units::Dim;

/// Rows of SI values. NaN marks a report whose `where` leaves that row out.
#[derive(Clone, Debug)]
pub struct Table {
    pub columns: Vec<(String, Dim)>,
    /// Row after row.
    pub values: Vec<f64>,
}

impl Table {
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        self.values.chunks(self.columns.len().max(1))
    }
}

pub const MOST_VALUES: usize = 60_000_000;
