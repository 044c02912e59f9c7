//! Seeded property tests of the enclosures.

mod models;
mod wide;

use fastrand::Rng;

use super::Basis;

pub fn signed(random: &mut Rng) -> f64 {
    2.0 * random.f64() - 1.0
}

/// One basis of each shape.
pub fn any_basis(random: &mut Rng) -> &'static Basis {
    let shapes =
        [(1, 0), (1, 0), (0, 1), (0, 4), (0, 13), (1, 2), (1, 4), (1, 7), (2, 0), (2, 5), (3, 1), (4, 2), (7, 1)];
    let (wide, narrow) = shapes[random.usize(..shapes.len())];
    Basis::with(wide, narrow, random.bool())
}

/// A point of the box, often on its boundary.
pub fn any_point(basis: &Basis, random: &mut Rng) -> Vec<f64> {
    let stretch = [1.0, 2.0, 1e9][random.usize(..3)];
    (0..basis.variables()).map(|_| (stretch * signed(random)).clamp(-1.0, 1.0)).collect()
}
