//! Closed intervals, rounded outward by padding.

use std::ops::{Add, Mul, Neg, Sub};

/// A little over one unit in the last place, relative to the value.
const PAD: f64 = f64::EPSILON * (0.5 + f64::EPSILON);
/// Covers underflow, and keeps later arithmetic clear of slow subnormal numbers.
pub(super) const TINY: f64 = 1e-140;

/// A number no less than any real that rounds to `x`.
#[inline]
pub fn up(x: f64) -> f64 {
    if x == f64::NEG_INFINITY { f64::MIN } else { x + (x.abs() * PAD + TINY) }
}

/// A number no greater than any real that rounds to `x`.
#[inline]
pub fn down(x: f64) -> f64 {
    -up(-x)
}

/// The greatest absolute value; infinite if any is NaN.
pub fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(0.0, |most, value| if value.is_nan() { f64::INFINITY } else { most.max(value.abs()) })
}

/// The reals from `lo` to `hi`. Neither end is ever NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub lo: f64,
    pub hi: f64,
}

impl Interval {
    pub const ENTIRE: Self = Self { lo: f64::NEG_INFINITY, hi: f64::INFINITY };

    /// The interval between two ends, or the whole line if they are NaN or out of order.
    #[inline]
    pub fn new(lo: f64, hi: f64) -> Self {
        if lo <= hi { Self { lo, hi } } else { Self::ENTIRE }
    }

    pub fn point(x: f64) -> Self {
        Self::new(x, x)
    }

    /// The interval between two ends given in either order.
    pub fn between(a: f64, b: f64) -> Self {
        if a <= b { Self::new(a, b) } else { Self::new(b, a) }
    }

    pub fn mid(self) -> f64 {
        0.5 * self.lo + 0.5 * self.hi
    }

    /// A radius about [`Self::mid`] that reaches both ends.
    pub fn radius(self) -> f64 {
        if self.lo == self.hi { 0.0 } else { up((self.hi - self.mid()).max(self.mid() - self.lo)) }
    }

    pub fn width(self) -> f64 {
        self.hi - self.lo
    }

    /// The greatest absolute value.
    pub fn magnitude(self) -> f64 {
        self.lo.abs().max(self.hi.abs())
    }

    pub fn is_finite(self) -> bool {
        self.lo.is_finite() && self.hi.is_finite()
    }

    pub fn contains(self, x: f64) -> bool {
        self.lo <= x && x <= self.hi
    }

    /// The point of the interval nearest to `x`.
    pub fn nearest(self, x: f64) -> f64 {
        x.max(self.lo).min(self.hi)
    }

    pub fn hull(self, other: Self) -> Self {
        Self { lo: self.lo.min(other.lo), hi: self.hi.max(other.hi) }
    }

    pub fn intersect(self, other: Self) -> Option<Self> {
        let (lo, hi) = (self.lo.max(other.lo), self.hi.min(other.hi));
        (lo <= hi).then_some(Self { lo, hi })
    }

    pub fn widen(self, by: f64) -> Self {
        Self::new(down(self.lo - by), up(self.hi + by))
    }

    pub fn halves(self) -> [Self; 2] {
        [Self::new(self.lo, self.mid()), Self::new(self.mid(), self.hi)]
    }
}

impl Add for Interval {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::new(down(self.lo + other.lo), up(self.hi + other.hi))
    }
}

impl Neg for Interval {
    type Output = Self;
    fn neg(self) -> Self {
        Self { lo: -self.hi, hi: -self.lo }
    }
}

impl Sub for Interval {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Interval {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        if !self.is_finite() || !other.is_finite() {
            return Self::ENTIRE;
        }
        let [a, b, c, d] = [self.lo * other.lo, self.lo * other.hi, self.hi * other.lo, self.hi * other.hi];
        Self::new(down(a.min(b).min(c).min(d)), up(a.max(b).max(c).max(d)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn padding_passes_the_neighbouring_float() {
        for x in [0.0, 1.0, -1.0, 0.1, 1.0 - f64::EPSILON / 2.0, 1e300, -3e-200, 4096.0] {
            assert!(up(x) >= f64::next_up(x) && down(x) <= f64::next_down(x), "{x}");
        }
    }

    #[test]
    fn nan_becomes_the_whole_line() {
        assert_eq!(Interval::point(f64::NAN), Interval::ENTIRE);
        assert_eq!(Interval::ENTIRE * Interval::point(0.0), Interval::ENTIRE);
        assert_eq!(Interval::ENTIRE - Interval::ENTIRE, Interval::ENTIRE);
    }
}
