//! Elementary functions of Taylor models. Each trusts `libm` at a single point, to within [`LIBM_ERROR`].

use std::f64::consts::PI;

use num_traits::pow;

use super::interval::{Interval, down, up};
use super::taylor::{EPS, Taylor, padded};

/// The relative error allowed to `libm`: four times the one unit in the last place that it keeps to.
const LIBM_ERROR: f64 = 4.0 * EPS;

fn from_libm(value: f64) -> Taylor {
    Taylor::ball(value, padded(value.abs() * LIBM_ERROR))
}

impl Taylor {
    pub fn square(&self) -> Self {
        self * self
    }

    /// Whichever is tighter: this model, or a plain range known to hold the same function.
    fn or_within(self, range: Interval) -> Self {
        if self.remainder <= range.radius() && self.is_known() { self } else { Self::within(range) }
    }

    /// A polynomial built term by term from `next(k, the terms so far)`.
    fn by_recurrence(&self, first: f64, next: impl Fn(usize, &[f64]) -> f64) -> Self {
        let mut result = self.clone().polynomial();
        result.terms[0] = first;
        for k in 1..self.terms.len() {
            result.terms[k] = next(k, &result.terms);
        }
        result
    }

    /// The part of term `k` of `a·b` that involves neither constant.
    fn cross_terms(&self, k: usize, a: &[f64], b: &[f64]) -> f64 {
        self.basis.factors[k].iter().map(|&(i, j)| a[usize::from(i)] * b[usize::from(j)]).sum()
    }

    pub fn recip(&self) -> Self {
        let range = self.range();
        if range.contains(0.0) || !range.is_finite() {
            return Self::unknown();
        }
        let (a, first) = (&self.terms, 1.0 / self.centre());
        let guess = self.by_recurrence(first, |k, q| -(a[k] * first + self.cross_terms(k, a, q)) * first);
        // 1/a − q = (1 − a·q)/a
        let error = (self * &guess).offset(-1.0).magnitude() / range.lo.abs().min(range.hi.abs());
        guess.widen(error).or_within(Interval::new(down(1.0 / range.hi), up(1.0 / range.lo)))
    }

    /// The square root, taking anything below zero as zero.
    pub fn sqrt(&self) -> Self {
        let range = self.range();
        let plain = Interval::new(down(range.lo.max(0.0).sqrt()).max(0.0), up(range.hi.max(0.0).sqrt()));
        if range.lo <= 0.0 || !range.is_finite() {
            return Self::within(plain);
        }
        let first = self.centre().sqrt();
        let guess = self.by_recurrence(first, |k, q| (self.terms[k] - self.cross_terms(k, q, q)) * (0.5 / first));
        // √a − q = (a − q²)/(√a + q)
        let divisor = down(plain.lo + guess.range().lo);
        let error = if divisor > 0.0 { (self - &guess.square()).magnitude() / divisor } else { f64::INFINITY };
        guess.widen(error).or_within(plain)
    }

    /// The function less its centre.
    fn varying(&self) -> Self {
        let mut result = self.clone();
        result.terms[0] = 0.0;
        result
    }

    /// `Σ coefficient(k)·selfᵏ`, cut where more terms no longer help. The coefficients may be off by a rounding for
    /// each power, and `tail(k)` must bound the sum of all terms from the `k`th on.
    fn series(&self, most: usize, coefficient: impl Fn(usize) -> f64, tail: impl Fn(usize) -> f64) -> Self {
        let count = (1..most).find(|&k| tail(k) < 1e-17).unwrap_or(most);
        let term = |k: usize| Self::ball(coefficient(k), coefficient(k).abs() * EPS * k as f64);
        let sum = (0..count - 1).rev().fold(term(count - 1), |sum, k| &(&sum * self) + &term(k));
        sum.widen(padded(tail(count)))
    }

    pub fn sin_cos(&self) -> (Self, Self) {
        let (turn, reach) = (self.varying(), self.deviation());
        if reach >= 2.0 {
            let any = if self.is_known() { Self::ball(0.0, 1.0) } else { Self::unknown() };
            return (any.clone(), any);
        }
        if let Some(&[centre, slope, ref rest @ ..]) = self.terms.as_curve().filter(|_| self.basis.variables == 1)
            && rest.iter().all(|&term| term == 0.0)
        {
            return self.sin_cos_of_line(centre, slope);
        }
        let (square, most) = (turn.square(), self.basis.degree.max(4) / 2 + 2);
        let part = |odd: usize| {
            let tail = |k: usize| pow(reach, 2 * k) / factorial(2 * k + odd);
            square.series(most, |k| alternating(k) / factorial(2 * k + odd), tail)
        };
        let (cos_turn, sin_turn) = (part(0), &part(1) * &turn);
        let (sin, cos) = libm::sincos(self.centre());
        let (sin, cos) = (from_libm(sin), from_libm(cos));
        (&(&sin * &cos_turn) + &(&cos * &sin_turn), &(&cos * &cos_turn) - &(&sin * &sin_turn))
    }

    /// The series of an angle that changes evenly, as a drive does, can be written down.
    fn sin_cos_of_line(&self, centre: f64, slope: f64) -> (Self, Self) {
        let (mut sines, mut cosines, mut power) = (self.clone(), self.clone(), 1.0);
        let ((mut sin, mut cos), mut size) = (libm::sincos(centre), 0.0);
        for k in 0..self.terms.len() {
            (sines.terms[k], cosines.terms[k]) = (sin * power, cos * power);
            (sin, cos, size) = (cos, -sin, size + power.abs());
            power *= slope / (k + 1) as f64;
        }
        let error = power.abs() + size * (LIBM_ERROR + self.terms.len() as f64 * EPS);
        (sines.widen(error), cosines.widen(error))
    }

    /// The angle of `(x, self)`, from −π to π.
    pub fn atan2(&self, x: &Self) -> Self {
        if !self.is_known() || !x.is_known() {
            return Self::unknown();
        }
        let (ys, xs) = (self.range(), x.range());
        if xs.lo <= 0.0 && ys.contains(0.0) && !(self.is_exactly(0.0) && xs.hi < 0.0) {
            return Self::ball(0.0, up(PI));
        }
        let (y0, x0) = (self.centre(), x.centre());
        let (mut along, mut across) = (x.scale(x0), self.scale(x0));
        along.add_scaled(y0, self);
        across.add_scaled(-y0, x);
        let tangent = &across * &along.recip();
        let reach = tangent.magnitude();
        if reach < 0.9 && along.range().lo > 0.0 {
            let tail = |k: usize| pow(reach, 2 * k) / (2 * k + 1) as f64;
            let most = self.basis.degree.max(x.basis.degree).max(4) / 2 + 2;
            let ratio = tangent.square().series(most, |k| alternating(k) / (2 * k + 1) as f64, tail);
            return &from_libm(libm::atan2(y0 + 0.0, x0)) + &(&ratio * &tangent);
        }
        let corners = [(ys.lo, xs.lo), (ys.lo, xs.hi), (ys.hi, xs.lo), (ys.hi, xs.hi)];
        let angles = corners.map(|(y, x)| from_libm(libm::atan2(y, x)).range());
        Self::within(angles.into_iter().fold(angles[0], Interval::hull))
    }

    pub fn exp(&self) -> Self {
        let (range, reach) = (self.range(), self.deviation());
        let plain = from_libm(libm::exp(range.lo)).range().hull(from_libm(libm::exp(range.hi)).range());
        let tail = |k: usize| pow(reach, k) / factorial(k) * libm::exp(reach);
        let growth = self.varying().series(self.basis.degree + 3, |k| 1.0 / factorial(k), tail);
        (&growth * &from_libm(libm::exp(self.centre()))).or_within(plain)
    }

    pub fn ln(&self) -> Self {
        let range = self.range();
        if range.lo <= 0.0 {
            return Self::unknown();
        }
        let plain = from_libm(libm::log(range.lo)).range().hull(from_libm(libm::log(range.hi)).range());
        let excess = &self.varying() * &Self::constant(self.centre()).recip();
        let reach = excess.magnitude();
        if reach >= 0.9 {
            return Self::within(plain);
        }
        let tail = |k: usize| pow(reach, k) / (1.0 - reach);
        let ratio = excess.series(self.basis.degree + 3, |k| alternating(k) / (k + 1) as f64, tail);
        (&from_libm(libm::log(self.centre())) + &(&ratio * &excess)).or_within(plain)
    }

    /// `max(self, 0)`
    fn positive_part(&self) -> Self {
        let Interval { lo, hi } = self.range();
        if !self.is_known() {
            return Self::unknown();
        } else if lo >= 0.0 {
            return self.clone();
        } else if hi <= 0.0 {
            return Self::constant(0.0);
        }
        // For any slope from 0 to 1, max(x, 0) − slope·x lies between 0 and its larger end value.
        let slope = (hi / (hi - lo)).clamp(0.0, 1.0);
        let bulge = padded((-lo * slope).max(hi * (1.0 - slope)));
        &self.scale(slope) + &Self::within(Interval::new(0.0, bulge))
    }

    pub fn abs(&self) -> Self {
        self.max(&-self)
    }

    pub fn max(&self, other: &Self) -> Self {
        let (high, low) = if self.centre() >= other.centre() { (self, other) } else { (other, self) };
        high + &(low - high).positive_part()
    }

    pub fn min(&self, other: &Self) -> Self {
        -&(-self).max(&-other)
    }

    pub fn floor(&self) -> Self {
        if self.terms.len() == 1 && self.remainder == 0.0 {
            return Self::constant(self.centre().floor());
        }
        let range = self.range();
        Self::within(Interval::new(range.lo.floor(), range.hi.floor()))
    }

    /// A model that holds, at each point, everything between two others.
    pub fn hull(&self, other: &Self) -> Self {
        let mut middle = self.scale(0.5);
        middle.add_scaled(0.5, other);
        let middle = middle.polynomial();
        let reach = (self - &middle).magnitude().max((other - &middle).magnitude());
        middle.widen(reach).or_within(self.range().hull(other.range()))
    }

    /// Whether the function is certainly at least zero, or certainly below.
    pub fn is_non_negative(&self) -> Option<bool> {
        let range = self.range();
        (range.lo >= 0.0 || self.is_exactly(0.0)).then_some(true).or((range.hi < 0.0).then_some(false))
    }
}

fn factorial(n: usize) -> f64 {
    (2..=n).map(|k| k as f64).product()
}

fn alternating(k: usize) -> f64 {
    if k.is_multiple_of(2) { 1.0 } else { -1.0 }
}
