//! Seeded property tests of the enclosures.

mod models;
mod tapes;
mod values;
mod wide;

use fastrand::Rng;

use super::{Basis, Interval, Taylor};

/// A digest of the bounds that a test has met. They are the same bit for bit on every machine.
///
/// No sample can show that a generous allowance for rounding has gone, or that a bound is looser than it was. This
/// does. Whoever changes a bound on purpose gives the new digest.
#[derive(Default)]
pub struct Record(u64);

impl Record {
    pub fn note(&mut self, values: impl IntoIterator<Item = f64>) {
        for value in values {
            let bits = if value.is_nan() { 1 } else { (value + 0.0).to_bits() };
            self.0 = (self.0.rotate_left(23) ^ bits).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        }
    }

    pub fn note_ranges(&mut self, ranges: &[Interval]) {
        self.note(ranges.iter().flat_map(|range| [range.lo, range.hi]));
    }

    pub fn note_models(&mut self, models: &[Taylor]) {
        self.note(models.iter().flat_map(|it| it.coefficients().iter().copied().chain([it.remainder()])));
    }

    #[track_caller]
    pub fn assert_is(&self, digest: u32) {
        let own = (self.0 >> 32) as u32;
        assert!(own == digest, "a bound has changed, and the digest is now {own:#010X}");
    }
}

/// Whether it holds the range, and no more than rounding besides.
pub fn is_about(found: Interval, lo: f64, hi: f64) -> bool {
    (lo - 1e-10..=lo).contains(&found.lo) && (hi..hi + 1e-10).contains(&found.hi)
}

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
