//! Sparse matrices in floats, and the graphs of their patterns. Nothing here knows the rest of the crate.

mod buckets;
mod disjoint_sets;
mod gram;
mod ordering;
mod sparse;

pub use disjoint_sets::DisjointSets;
pub use gram::Gram;
pub use ordering::dissect;
pub use sparse::Sparse;
