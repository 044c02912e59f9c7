//! Taylor models: a polynomial over the box `[-1, 1]ⁿ` and a bound on what it leaves out.

use std::ops::{Add, Mul, Neg, Sub};

use num_traits::pow;
use smallvec::{SmallVec, smallvec};

use super::basis::{Basis, CONSTANT, CURVE_TERMS, Products};
use super::coefficients::{Coefficients, norm};
use super::interval::{Interval, TINY, down, up};

pub(super) const EPS: f64 = f64::EPSILON;

/// Encloses a function: at every point of the box, the function is within `remainder` of the polynomial.
///
/// A constant has one coefficient and mixes with any basis. Other operands must share theirs.
#[derive(Clone, Debug)]
pub struct Taylor {
    pub(super) basis: &'static Basis,
    pub(super) terms: Coefficients,
    pub(super) remainder: f64,
}

/// Inflates a sum of a few non-negative error terms to cover the rounding of that sum.
#[inline]
pub(super) fn padded(error: f64) -> f64 {
    error * (1.0 + 1e-12) + TINY
}

impl Taylor {
    #[inline]
    pub fn constant(value: f64) -> Self {
        Self::ball(value, 0.0)
    }

    /// Any value within `radius` of `centre`.
    #[inline]
    pub fn ball(centre: f64, radius: f64) -> Self {
        Self { basis: &CONSTANT, terms: Coefficients::constant(centre), remainder: radius }
    }

    /// Any value at all, or none: the result of an operation that may be undefined.
    pub fn unknown() -> Self {
        Self::ball(0.0, f64::INFINITY)
    }

    pub fn within(range: Interval) -> Self {
        if range.is_finite() { Self::ball(range.mid(), range.radius()) } else { Self::unknown() }
    }

    /// `range.mid() + range.radius()·t`, where `t` is the box's coordinate `index`.
    pub fn variable(basis: &'static Basis, index: usize, range: Interval) -> Self {
        if range.lo == range.hi {
            return Self::constant(range.lo);
        }
        let mut terms = Coefficients::zeros(basis.terms());
        (terms[0], terms[1 + index]) = (range.mid(), range.radius());
        Self { basis, terms, remainder: 0.0 }
    }

    /// The polynomial `centre + Σ slopes[v]·tᵥ`.
    pub fn affine(basis: &'static Basis, centre: f64, slopes: impl IntoIterator<Item = (usize, f64)>) -> Self {
        let mut terms = Coefficients::zeros(basis.terms());
        terms[0] = centre;
        slopes.into_iter().for_each(|(index, slope)| terms[1 + index] = slope);
        Self { basis, terms, remainder: 0.0 }
    }

    /// How many coordinates its box has; none for a constant.
    pub fn variables(&self) -> usize {
        self.basis.variables
    }

    pub fn basis(&self) -> &'static Basis {
        self.basis
    }

    /// Those of the polynomial, in the order of its basis.
    pub fn coefficients(&self) -> &[f64] {
        &self.terms
    }

    pub fn term_count(&self) -> usize {
        self.terms.len()
    }

    /// The polynomial's value at the centre of the box.
    #[inline]
    pub fn centre(&self) -> f64 {
        self.terms.first()
    }

    /// The coefficient of the box's coordinate `index`.
    #[inline]
    pub fn slope(&self, index: usize) -> f64 {
        self.terms.get(1 + index).copied().unwrap_or(0.0)
    }

    /// The coefficient of the square of the box's coordinate `index`.
    pub fn curvature(&self, index: usize) -> f64 {
        self.basis.squares.get(index).copied().flatten().map_or(0.0, |square| self.terms[usize::from(square)])
    }

    /// The summed size of all terms in which the coordinate `index` occurs.
    pub fn dependence(&self, index: usize) -> f64 {
        let runs = self.basis.runs.get(index).into_iter().flatten();
        runs.flat_map(|run| &run[1..]).map(|&m| self.terms[usize::from(m)].abs()).sum()
    }

    /// A bound on how far the polynomial's derivative by the coordinate `index` strays from [`Self::slope`].
    pub fn bend(&self, index: usize) -> f64 {
        let terms = self.basis.runs.get(index).into_iter().flatten().flat_map(|run| run.iter().enumerate());
        terms.map(|(power, &m)| power as f64 * self.terms[usize::from(m)].abs()).sum::<f64>() - self.slope(index).abs()
    }

    /// A bound on the polynomial's second derivative by the coordinate `index`.
    pub fn greatest_bend(&self, index: usize) -> f64 {
        let terms = self.basis.runs.get(index).into_iter().flatten().flat_map(|run| run.iter().enumerate().skip(2));
        padded(terms.map(|(power, &m)| (power * (power - 1)) as f64 * self.terms[usize::from(m)].abs()).sum())
    }

    #[inline]
    pub fn remainder(&self) -> f64 {
        if self.remainder.is_nan() { f64::INFINITY } else { self.remainder }
    }

    /// Whether this is exactly the constant `value`.
    #[inline]
    pub fn is_exactly(&self, value: f64) -> bool {
        self.terms.len() == 1 && self.centre() == value && self.remainder == 0.0
    }

    #[inline]
    pub fn is_known(&self) -> bool {
        self.magnitude().is_finite()
    }

    /// The polynomial alone, as an exact function of its own.
    #[inline]
    pub fn polynomial(mut self) -> Self {
        self.remainder = 0.0;
        self
    }

    #[inline]
    pub fn widen(mut self, by: f64) -> Self {
        self.remainder = padded(self.remainder + by);
        self
    }

    /// A bound on the distance from [`Self::centre`].
    #[inline]
    pub fn deviation(&self) -> f64 {
        let bound = padded(self.terms.variation() + self.remainder);
        if bound.is_nan() || !self.centre().is_finite() { f64::INFINITY } else { bound }
    }

    /// A bound on the absolute value.
    #[inline]
    pub fn magnitude(&self) -> f64 {
        let bound = padded(self.terms.norm() + self.remainder);
        if bound.is_nan() { f64::INFINITY } else { bound }
    }

    /// Bounds over the whole box. Each coordinate's own parabola is bounded exactly, and so is a steep curve.
    pub fn range(&self) -> Interval {
        let variation = self.terms.variation();
        let steep = self.terms.as_curve().filter(|_| self.basis.variables == 1).and_then(steep_ends);
        let (mut below, mut above) = steep.unwrap_or((variation, variation));
        for index in (0..self.basis.variables).filter(|_| steep.is_none()) {
            let (slope, curvature) = (self.slope(index).abs(), self.curvature(index));
            let bend = curvature.abs();
            let against = if slope >= 2.0 * bend { slope - bend } else { slope * (slope / (4.0 * bend)) };
            *(if curvature > 0.0 { &mut below } else { &mut above }) -= slope + bend - against;
        }
        let error = padded(self.remainder + variation * EPS * (8 * self.terms.len()) as f64);
        Interval::new(down(self.centre() - (below + error)), up(self.centre() + (above + error)))
    }

    /// The polynomial's value at a point of the box, in plain floats.
    #[inline]
    pub fn value_at(&self, point: &[f64]) -> f64 {
        if let (1, Some(c), &[t]) = (self.basis.variables, self.terms.as_curve(), point) {
            // Estrin's scheme: its products do not wait for each other.
            let square = t * t;
            let half = |i: usize| (c[i] + c[i + 1] * t) + (c[i + 2] + c[i + 3] * t) * square;
            return half(0) + half(4) * (square * square);
        }
        self.general_value_at(point)
    }

    fn general_value_at(&self, point: &[f64]) -> f64 {
        if self.basis.variables <= 1 {
            let t = point.first().copied().unwrap_or(0.0);
            return self.terms.iter().rev().fold(0.0, |sum, c| sum * t + c);
        }
        let (mut powers, mut sum): (SmallVec<[f64; 128]>, _) = (smallvec![1.0; self.terms.len()], self.centre());
        let (powers, terms) = (&mut powers[..], &self.terms[..]);
        for (index, &(parent, last)) in self.basis.parents.iter().enumerate().skip(1) {
            powers[index] = powers[usize::from(parent)] * point[usize::from(last)];
            sum += terms[index] * powers[index];
        }
        sum
    }

    /// An enclosure at a point of the box, whose coordinates may be off by a few roundings.
    pub fn range_at(&self, point: &[f64]) -> Interval {
        let rounding = (self.centre().abs() * self.terms.len() as f64 + self.shift_error()) * EPS;
        Interval::point(self.value_at(point)).widen(padded(self.remainder + rounding))
    }

    /// How many roundings' worth of error an inexact change of coordinates can add.
    fn shift_error(&self) -> f64 {
        self.terms.variation() * (8 * (self.terms.len() + self.basis.degree)) as f64
    }

    /// The same function over a part of the box, given for each coordinate as a centre and a radius.
    pub fn restrict(&self, part: &[(f64, f64)]) -> Self {
        let mut result = self.clone();
        if let (1, Some(&curve), &[(centre, radius)]) = (self.basis.variables, self.terms.as_curve(), part) {
            result.terms = Coefficients::curve(shifted_curve(curve, centre, radius));
            return result.widen((self.centre().abs() * self.basis.degree as f64 + self.shift_error()) * EPS);
        }
        // A part that lies within the box leaves the norm no larger, so each change of a coordinate rounds as the first.
        let (mut rounding, mut growth, terms) = (0.0, 1.0, &mut result.terms[..]);
        let each = (self.centre().abs() * self.basis.degree as f64 + self.shift_error()) * EPS;
        for (runs, &(centre, radius)) in self.basis.runs.iter().zip(part).filter(|(_, part)| **part != (0.0, 1.0)) {
            growth = (centre.abs() + radius.abs()).max(growth);
            rounding += each;
            for run in runs {
                let at = |power: usize| usize::from(run[power]);
                let mut scale = 1.0;
                for settled in 0..run.len() {
                    for power in (settled..run.len() - 1).rev() {
                        terms[at(power)] += centre * terms[at(power + 1)];
                    }
                    terms[at(settled)] *= scale;
                    scale *= radius;
                }
            }
        }
        if rounding == 0.0 { result } else { result.widen(rounding * pow(growth, self.basis.degree)) }
    }

    /// The function times an exact number.
    #[inline]
    pub fn scale(&self, factor: f64) -> Self {
        if factor == 0.0 && self.is_known() || self.is_exactly(0.0) && factor.is_finite() {
            return Self::constant(0.0);
        }
        let terms = self.terms.scaled(factor);
        let is_exact = factor.abs() == 1.0;
        let remainder =
            if is_exact { self.remainder } else { padded(self.remainder * factor.abs() + terms.norm() * EPS) };
        Self { basis: self.basis, terms, remainder }
    }

    /// The function plus an exact number.
    #[inline]
    pub fn offset(mut self, by: f64) -> Self {
        if by != 0.0 {
            self.terms[0] += by;
            self.remainder = padded(self.remainder + self.terms[0].abs() * EPS);
        }
        self
    }

    /// Adds `factor` times `other` in place.
    #[inline]
    pub fn add_scaled(&mut self, factor: f64, other: &Self) {
        if other.is_exactly(0.0) && factor.is_finite() {
            return;
        }
        if self.terms.len() < other.terms.len() {
            self.basis = other.basis;
        }
        let size = self.terms.add_scaled(factor, &other.terms) + factor.abs() * other.terms.norm();
        self.remainder = padded(self.remainder + other.remainder * factor.abs() + size * (0.5 * EPS));
    }

    /// The sum or the difference. Each of its terms is rounded once.
    #[inline(always)]
    fn signed_sum(&self, sign: f64, other: &Self) -> Self {
        match self.terms.inline_sum(sign, &other.terms) {
            Some((terms, changed)) if !other.is_exactly(0.0) => {
                let basis = if self.terms.len() < other.terms.len() { other.basis } else { self.basis };
                Self { basis, terms, remainder: padded(self.remainder + other.remainder + changed * (0.5 * EPS)) }
            }
            _ => self.long_sum(sign, other),
        }
    }

    fn long_sum(&self, sign: f64, other: &Self) -> Self {
        if self.terms.len() == other.terms.len() && self.terms.len() > CURVE_TERMS {
            let terms =
                Coefficients::long(self.terms.iter().zip(other.terms.iter()).map(|(a, b)| a + sign * b).collect());
            let remainder = padded(self.remainder + other.remainder + terms.norm() * (0.5 * EPS));
            return Self { basis: self.basis, terms, remainder };
        }
        let is_longer = self.terms.len() >= other.terms.len();
        let mut sum = if is_longer { self.clone() } else { other.scale(sign) };
        if is_longer {
            sum.add_scaled(sign, other)
        } else {
            sum.add_scaled(1.0, self)
        };
        sum
    }

    #[inline]
    fn product(&self, other: &Self) -> Self {
        let (1, Some(a), Some(b)) = (self.basis.variables, self.terms.as_curve(), other.terms.as_curve()) else {
            return self.any_product(other);
        };
        let (terms, dropped, sizes) = curve_product(a, b);
        self.carrying(
            other,
            Coefficients::curve(terms),
            dropped + sizes[0] * sizes[1] * EPS * CURVE_TERMS as f64,
            sizes,
        )
    }

    /// A product, from that of the polynomials, its error and the sizes of the two factors.
    #[inline]
    fn carrying(&self, other: &Self, terms: Coefficients, error: f64, sizes: [f64; 2]) -> Self {
        let carried = sizes[0] * other.remainder + sizes[1] * self.remainder + self.remainder * other.remainder;
        Self { basis: self.basis, terms, remainder: padded(error + carried) }
    }

    fn any_product(&self, other: &Self) -> Self {
        if self.terms.len() == 1 && self.remainder == 0.0 {
            return other.scale(self.centre());
        } else if other.terms.len() == 1 && other.remainder == 0.0 {
            return self.scale(other.centre());
        } else if self.terms.len() < other.terms.len() {
            return other.any_product(self);
        }
        let (a, b) = (&self.terms, &other.terms);
        if b.len() == 1 {
            let sizes = [a.norm(), b.norm()];
            return self.carrying(other, a.scaled(b.first()), sizes[0] * sizes[1] * EPS, sizes);
        }
        let (terms, error, sizes) = general_product(&self.basis.products, a, b);
        self.carrying(other, terms, error, sizes)
    }
}

/// How far a polynomial falls and rises from its centre, if its slope keeps one sign so that its ends tell.
#[inline]
fn steep_ends(terms: &[f64; CURVE_TERMS]) -> Option<(f64, f64)> {
    let bend: f64 = (2..CURVE_TERMS).map(|power| power as f64 * terms[power].abs()).sum();
    let sum_from = |first: usize| terms[first..].iter().step_by(2).sum::<f64>();
    (terms[1].abs() > padded(bend)).then(|| (sum_from(1).abs() - sum_from(2), sum_from(1).abs() + sum_from(2)))
}

/// The polynomial of `centre + radius·t`.
fn shifted_curve(mut terms: [f64; CURVE_TERMS], centre: f64, radius: f64) -> [f64; CURVE_TERMS] {
    let mut scale = 1.0;
    for settled in 0..CURVE_TERMS {
        for power in (settled..CURVE_TERMS - 1).rev() {
            terms[power] += centre * terms[power + 1];
        }
        terms[settled] *= scale;
        scale *= radius;
    }
    terms
}

/// The kept terms of a product in one variable, a bound on the others, and the norms of the factors.
fn curve_product(a: &[f64; CURVE_TERMS], b: &[f64; CURVE_TERMS]) -> ([f64; CURVE_TERMS], f64, [f64; 2]) {
    // Each row of the product reads `b` after a zero, so that all of it runs in pairs of lanes.
    let mut shifted = [0.0; CURVE_TERMS + 1];
    shifted[1..].copy_from_slice(b);
    let mut kept = b.map(|term| a[0] * term);
    for i in 1..CURVE_TERMS {
        for k in i & !1..CURVE_TERMS {
            kept[k] += a[i] * shifted[1 + k - i];
        }
    }
    let (mut tail, mut dropped) = (0.0, 0.0);
    for i in 1..CURVE_TERMS {
        tail += b[CURVE_TERMS - i].abs();
        dropped += a[i].abs() * tail;
    }
    (kept, dropped, [norm(a), tail + b[0].abs()])
}

/// The kept terms of any product, a bound on the others and on rounding, and the norms of the factors.
fn general_product(table: &Products, a: &[f64], b: &[f64]) -> (Coefficients, f64, [f64; 2]) {
    debug_assert_eq!(a.len(), b.len());
    let mut terms = Coefficients::of(a.iter().zip(b).map(|(x, y)| a[0] * y + x * b[0]));
    let sums = &mut terms[..];
    sums[0] = a[0] * b[0];
    for [i, k] in table.squares.iter().map(|entry| entry.map(usize::from)) {
        sums[k] += a[i] * b[i];
    }
    for &[i, j, k] in &table.singles {
        let (i, j) = (usize::from(i), usize::from(j));
        sums[usize::from(k)] += a[i] * b[j] + a[j] * b[i];
    }
    for [i, j, k, count] in table.runs.iter().map(|entry| entry.map(usize::from)) {
        for ((sum, x), y) in sums[k..k + count].iter_mut().zip(&a[j..j + count]).zip(&b[j..j + count]) {
            *sum += a[i] * y + x * b[i];
        }
    }
    let [mut of_a, mut of_b] = [[0.0; CURVE_TERMS]; 2];
    for (range, weight) in &table.grades {
        of_a[*weight] += norm(&a[range.clone()]);
        of_b[*weight] += norm(&b[range.clone()]);
    }
    let (mut heavy, mut dropped) = (0.0, 0.0);
    for weight in 1..=table.order {
        heavy += of_b[table.order + 1 - weight];
        dropped += of_a[weight] * heavy;
    }
    let (light, constants) = (of_a.iter().sum::<f64>(), [a[0].abs(), b[0].abs()]);
    let varying = light * heavy + light * constants[1] + constants[0] * heavy;
    let rounding = varying * (table.longest + 2) as f64 + constants[0] * constants[1];
    (terms, dropped + rounding * EPS, [constants[0] + light, constants[1] + heavy])
}

impl Add for &Taylor {
    type Output = Taylor;
    #[inline]
    fn add(self, other: Self) -> Taylor {
        if self.is_exactly(0.0) {
            return other.clone();
        }
        self.signed_sum(1.0, other)
    }
}

impl Sub for &Taylor {
    type Output = Taylor;
    #[inline]
    fn sub(self, other: Self) -> Taylor {
        self.signed_sum(-1.0, other)
    }
}

impl Mul for &Taylor {
    type Output = Taylor;
    #[inline]
    fn mul(self, other: Self) -> Taylor {
        self.product(other)
    }
}

impl Neg for &Taylor {
    type Output = Taylor;
    #[inline]
    fn neg(self) -> Taylor {
        self.scale(-1.0)
    }
}
