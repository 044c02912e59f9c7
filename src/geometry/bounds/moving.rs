//! Vector algebra and lists of terms, in Taylor models.

use crate::geometry::frames::WORLD;
use crate::geometry::space::Vector;
use crate::math::{Frame, Interval, Scalar, Taylor, Vec3};

pub type Moving = Vec3<Taylor>;

/// A float, or a model that stays near one.
pub trait Number: Scalar {
    fn centre(&self) -> f64;
    /// A bound on the distance from the centre. It is infinite if the number may be undefined.
    fn drift(&self) -> f64;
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

pub fn centre_of<T: Number>(a: &Vec3<T>) -> Vector {
    [a[0].centre(), a[1].centre(), a[2].centre()]
}

pub fn minus<T: Number>(a: &Vec3<T>, b: &Vec3<T>) -> Vec3<T> {
    let mut difference = a.clone();
    add_times(&mut difference, &T::constant(-1.0), b);
    difference
}

/// Adds `factor·a` to `sum`.
#[inline]
pub fn add_times<T: Number>(sum: &mut Vec3<T>, factor: &T, a: &Vec3<T>) {
    sum.iter_mut().zip(a).for_each(|(sum, a)| sum.add_product(factor, a));
}

pub fn times(factor: &Taylor, a: &Moving) -> Moving {
    let mut product = fixed([0.0; 3]);
    add_times(&mut product, factor, a);
    product
}

#[inline]
pub fn inner<T: Number>(a: &Vec3<T>, b: &Vec3<T>) -> T {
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

/// A direction of the outer frame, as seen in `frame`.
pub fn seen_in<T: Number>(frame: &Frame<T>, direction: &Vec3<T>) -> Vec3<T> {
    frame.axes.each_ref().map(|axis| inner(axis, direction))
}

/// `frame` as seen in `base`.
pub fn relative<T: Number>(base: &Frame<T>, frame: &Frame<T>) -> Frame<T> {
    let origin = seen_in(base, &minus(&frame.origin, &base.origin));
    Frame { origin, axes: frame.axes.each_ref().map(|axis| seen_in(base, axis)) }
}

pub fn identity<T: Number>() -> Frame<T> {
    WORLD.map(|&entry| T::constant(entry))
}

/// An exact polynomial direction of nearly unit length.
#[derive(Clone)]
pub struct Direction {
    pub along: Moving,
    /// A bound on the relative error of taking the length as one.
    error: f64,
}

impl Direction {
    /// A direction close to that of `guide`, unless that turns too fast.
    pub fn near(guide: &Moving) -> Option<Self> {
        let guide = guide.clone().map(Taylor::polynomial);
        let square = inner(&guide, &guide).polynomial();
        let is_steady = square.deviation() < 1e-14 * square.centre();
        let factor = if is_steady { Taylor::constant(1.0 / square.centre().sqrt()) } else { square.sqrt().recip() };
        let along = times(&factor.polynomial(), &guide).map(Taylor::polynomial);
        // |1/√(1 + e) − 1| ≤ |e| while |e| ≤ ½.
        let error = inner(&along, &along).offset(-1.0).magnitude();
        (error < 0.5).then_some(Self { along, error })
    }

    /// Turns a product with `along` into a true length.
    pub fn measure(&self, product: Taylor) -> Taylor {
        let error = self.error * product.magnitude();
        product.widen(error)
    }
}

/// A constant term, or an unknown one if the bound is lost.
pub fn bound(value: f64) -> Taylor {
    if value.is_finite() { Taylor::constant(value) } else { Taylor::unknown() }
}

/// A constant in place of terms that it beats. It keeps their remainder, which tells a search to solve afresh.
pub fn or_crude(terms: &[Taylor], crude: f64) -> Vec<Taylor> {
    let noise = terms.iter().map(Taylor::remainder).filter(|noise| noise.is_finite()).fold(0.0, f64::max);
    vec![if noise > 0.0 { Taylor::within(Interval::new(crude, crude + 2.0 * noise)) } else { bound(crude) }]
}

/// The lower end of the least term.
pub fn lowest(terms: &[Taylor]) -> f64 {
    terms.iter().map(|term| term.range().lo).fold(f64::INFINITY, f64::min)
}

/// The upper end of the greatest term.
pub fn highest(terms: &[Taylor]) -> f64 {
    terms.iter().map(|term| term.range().hi).fold(f64::NEG_INFINITY, f64::max)
}

/// Drops the terms that cannot be the least, and merges those that agree to within their remainders.
pub fn keep_least(terms: &mut Vec<Taylor>) {
    /// Comparing every pair would be quadratic.
    const RIVALS: usize = 12;
    if terms.len() < 2 {
        return;
    }
    let mut ranked: Vec<_> = terms.drain(..).map(|term| (term.range(), term)).collect();
    ranked.sort_by(|a, b| a.0.lo.total_cmp(&b.0.lo));
    let cutoff = ranked.iter().map(|(range, _)| range.hi).fold(f64::INFINITY, f64::min);
    for (_, term) in ranked.into_iter().take_while(|(range, _)| range.lo <= cutoff) {
        if !terms.iter_mut().take(RIVALS).any(|rival| absorbs(rival, &term)) {
            terms.push(term);
        }
    }
}

pub fn keep_greatest(terms: &mut Vec<Taylor>) {
    terms.iter_mut().for_each(|term| *term = -&*term);
    keep_least(terms);
    terms.iter_mut().for_each(|term| *term = -&*term);
}

/// Makes `rival` enclose the lesser of itself and `term`, if that costs next to nothing.
fn absorbs(rival: &mut Taylor, term: &Taylor) -> bool {
    let undercut = -(term - &rival.clone().polynomial()).range().lo - rival.remainder();
    let allowed = 2.0 * rival.remainder() + 1e-14 * rival.centre().abs();
    if undercut <= allowed {
        *rival = rival.clone().widen(undercut.max(0.0));
    }
    undercut <= allowed || !rival.is_known()
}
