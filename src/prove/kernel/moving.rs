//! Vectors whose entries are Taylor models. Each result encloses the same formula of whatever its operands enclose.

use super::arithmetic::vector::Vector;
use super::arithmetic::{Scalar, Taylor};

pub type Moving = [Taylor; 3];

/// A float, or a model that stays near one.
pub trait Number: Scalar {
    fn centre(&self) -> f64;
    /// A bound on the distance from the centre. It is infinite if the number may be undefined.
    fn drift(&self) -> f64;
    /// A bound on how far the centre is from the true value at the centre of the box.
    fn noise(&self) -> f64;
    /// The part of the drift that is linear in one coordinate of the box.
    fn slope(&self, index: usize) -> f64;
    /// Adds `a·b`.
    fn add_product(&mut self, a: &Self, b: &Self);

    fn size(&self) -> f64 {
        self.centre().abs() + self.drift()
    }
}

impl Number for f64 {
    #[inline]
    fn centre(&self) -> f64 {
        *self
    }

    #[inline]
    fn drift(&self) -> f64 {
        if self.is_finite() { 0.0 } else { f64::INFINITY }
    }

    fn noise(&self) -> f64 {
        0.0
    }

    fn slope(&self, _: usize) -> f64 {
        0.0
    }

    #[inline]
    fn add_product(&mut self, a: &Self, b: &Self) {
        *self += a * b;
    }
}

impl Number for Taylor {
    #[inline]
    fn centre(&self) -> f64 {
        self.centre()
    }

    #[inline]
    fn drift(&self) -> f64 {
        if is_fixed(self) { 0.0 } else { self.deviation() }
    }

    fn noise(&self) -> f64 {
        self.remainder()
    }

    fn slope(&self, index: usize) -> f64 {
        self.slope(index)
    }

    #[inline]
    fn add_product(&mut self, a: &Self, b: &Self) {
        if a.is_exactly(0.0) || b.is_exactly(0.0) {
        } else if is_fixed(a) {
            self.add_scaled(a.centre(), b);
        } else if is_fixed(b) {
            self.add_scaled(b.centre(), a);
        } else {
            self.add_scaled(1.0, &(a * b));
        }
    }
}

#[inline]
fn is_fixed(value: &Taylor) -> bool {
    value.is_exactly(value.centre()) && value.centre().is_finite()
}

pub fn fixed(a: Vector) -> Moving {
    a.map(Taylor::constant)
}

pub fn centre_of<T: Number>(a: &[T; 3]) -> Vector {
    [a[0].centre(), a[1].centre(), a[2].centre()]
}

pub fn minus<T: Number>(a: &[T; 3], b: &[T; 3]) -> [T; 3] {
    let mut difference = a.clone();
    add_times(&mut difference, &T::constant(-1.0), b);
    difference
}

/// Adds `factor·a` to `sum`.
#[inline]
pub fn add_times<T: Number>(sum: &mut [T; 3], factor: &T, a: &[T; 3]) {
    sum.iter_mut().zip(a).for_each(|(sum, a)| sum.add_product(factor, a));
}

pub fn times(factor: &Taylor, a: &Moving) -> Moving {
    let mut product = fixed([0.0; 3]);
    add_times(&mut product, factor, a);
    product
}

#[inline]
pub fn inner<T: Number>(a: &[T; 3], b: &[T; 3]) -> T {
    let mut sum = T::constant(0.0);
    a.iter().zip(b).for_each(|(a, b)| sum.add_product(a, b));
    sum
}

pub fn across(a: &Moving, b: &Moving) -> Moving {
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| {
        let mut sum = Taylor::constant(0.0);
        sum.add_product(&a[i], &b[j]);
        sum.add_product(&-&a[j], &b[i]);
        sum
    })
}

pub fn length(a: &Moving) -> Taylor {
    inner(a, a).sqrt()
}

/// A guide whose squared length varies by less than this share is scaled by a constant.
const STEADY: f64 = 1e-14;

/// An exact polynomial direction of nearly unit length.
#[derive(Clone)]
pub struct Direction {
    along: Moving,
    /// A bound on the relative error of taking the length as one.
    error: f64,
}

impl Direction {
    /// A direction close to that of `guide`, unless that turns too fast.
    pub fn near(guide: &Moving) -> Option<Self> {
        let guide = guide.clone().map(Taylor::polynomial);
        let square = inner(&guide, &guide).polynomial();
        let is_steady = square.deviation() < STEADY * square.centre();
        let factor = if is_steady { Taylor::constant(1.0 / square.centre().sqrt()) } else { square.sqrt().recip() };
        let along = times(&factor.polynomial(), &guide).map(Taylor::polynomial);
        // |1/√(1 + e) − 1| ≤ |e| while |e| ≤ ½.
        let error = inner(&along, &along).offset(-1.0).magnitude();
        (error < 0.5).then_some(Self { along, error })
    }

    pub fn along(&self) -> &Moving {
        &self.along
    }

    /// Turns a product with `along` into a true length.
    pub fn measure(&self, product: Taylor) -> Taylor {
        let error = self.error * product.magnitude();
        product.widen(error)
    }
}
