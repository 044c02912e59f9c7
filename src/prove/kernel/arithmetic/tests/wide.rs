//! Numbers of about thirty digits, as unevaluated sums of two floats: a second route that sees rounding errors.

use std::ops::{Add, Mul, Neg, Sub};

#[derive(Clone, Copy, Debug)]
pub struct Wide(pub f64, pub f64);

impl From<f64> for Wide {
    fn from(value: f64) -> Self {
        Self(value, 0.0)
    }
}

fn exact_sum(a: f64, b: f64) -> Wide {
    let (sum, part) = (a + b, a + b - a);
    Wide(sum, (a - (sum - part)) + (b - part))
}

impl<T: Into<Self>> Add<T> for Wide {
    type Output = Self;
    fn add(self, other: T) -> Self {
        let other = other.into();
        let Self(sum, error) = exact_sum(self.0, other.0);
        exact_sum(sum, error + self.1 + other.1)
    }
}

impl Neg for Wide {
    type Output = Self;
    fn neg(self) -> Self {
        Self(-self.0, -self.1)
    }
}

impl<T: Into<Self>> Sub<T> for Wide {
    type Output = Self;
    fn sub(self, other: T) -> Self {
        self + -other.into()
    }
}

impl<T: Into<Self>> Mul<T> for Wide {
    type Output = Self;
    fn mul(self, other: T) -> Self {
        let other = other.into();
        let product = self.0 * other.0;
        exact_sum(product, self.0.mul_add(other.0, -product) + self.0 * other.1 + self.1 * other.0)
    }
}

impl Wide {
    pub fn recip(self) -> Self {
        let guess = Self::from(1.0 / self.0);
        guess - guess * (self * guess - 1.0)
    }

    pub fn sqrt(self) -> Self {
        let guess = Self::from(self.0.max(0.0).sqrt());
        if guess.0 == 0.0 { guess } else { guess + (self - guess * guess) * (0.5 / guess.0) }
    }

    /// The terms `xᵏ/k!` for a sixty-fourth of this number, whose functions are then doubled six times.
    fn small_powers(self) -> impl Iterator<Item = Self> {
        let step = move |term: &mut Self, k: i32| {
            Some(std::mem::replace(term, *term * self * Self::from(64.0 * f64::from(k)).recip()))
        };
        (1..40).scan(Self::from(1.0), step)
    }

    pub fn exp(self) -> Self {
        (0..6).fold(self.small_powers().fold(Self::from(0.0), Add::add), |power, _| power * power)
    }

    pub fn sin_cos(self) -> (Self, Self) {
        let mut sums = [Self::from(0.0); 4];
        self.small_powers().enumerate().for_each(|(k, term)| sums[k % 4] = sums[k % 4] + term);
        (0..6).fold((sums[1] - sums[3], sums[0] - sums[2]), |(sin, cos), _| (sin * cos * 2.0, cos * cos - sin * sin))
    }

    pub fn ln(self) -> Self {
        let guess = Self::from(self.0.ln());
        guess + (self * (-guess).exp() - 1.0)
    }

    pub fn atan2(self, x: Self) -> Self {
        let guess = Self::from((self.0 + 0.0).atan2(x.0));
        let (sin, cos) = guess.sin_cos();
        guess + (self * cos - x * sin) * (x * cos + self * sin).recip()
    }

    pub fn max(self, other: Self) -> Self {
        if (self - other).0 >= 0.0 { self } else { other }
    }

    pub fn floor(self) -> Self {
        let whole = self.0.floor();
        Self::from(if whole == self.0 && self.1 < 0.0 { whole - 1.0 } else { whole })
    }
}

#[test]
fn wide_numbers_know_pi_and_e() {
    let (pi, e) =
        (Wide(std::f64::consts::PI, 1.2246467991473532e-16), Wide(std::f64::consts::E, 1.4456468917292502e-16));
    let one = Wide::from(1.0);
    let zeros =
        [one.exp() - e, e.ln() - 1.0, one.atan2(one) * 4.0 - pi, pi.sin_cos().0, (e * e).sqrt() * e.recip() - 1.0];
    assert!(zeros.iter().all(|zero| zero.0.abs() < 1e-28), "{zeros:?}");
}
