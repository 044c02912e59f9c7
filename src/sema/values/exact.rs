//! Constants as they are written: fractions, times a power of π. They tell which of two is larger, and what is left of
//! a difference, where floats cannot.

use std::cmp::Ordering;
use std::f64::consts::PI;

use num_rational::Ratio;
use num_traits::{CheckedAdd, CheckedDiv, CheckedMul, Zero, checked_pow};

/// Every unit is a decimal of no more digits than this, or the inverse of one, or such a multiple of π.
const UNIT_DIGITS: i32 = 9;

/// Each operation gives `None` where its result does not fit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exact {
    ratio: Ratio<i128>,
    power_of_pi: i8,
}

impl Exact {
    pub fn whole(value: i128) -> Self {
        Self { ratio: value.into(), power_of_pi: 0 }
    }

    fn decimal(digits: i128, exponent: i32) -> Option<Self> {
        Self::whole(digits).times(Self::whole(10).powi(exponent)?)
    }

    /// The number at the start of a literal.
    pub fn of_literal(text: &str) -> Option<Self> {
        let end = text.find(|it: char| !it.is_ascii_digit() && it != '.' && it != '_').unwrap_or(text.len());
        let (mut digits, mut decimals) = (0i128, None);
        for character in text[..end].chars() {
            if let Some(digit) = character.to_digit(10) {
                digits = digits.checked_mul(10)?.checked_add(digit.into())?;
                decimals = decimals.map(|count: i32| count + 1);
            } else if character == '.' {
                decimals = Some(0);
            }
        }
        let exponent = text[end..].strip_prefix(['e', 'E']).unwrap_or("");
        let is_part = |&(at, it): &(usize, char)| it.is_ascii_digit() || at == 0 && (it == '-' || it == '+');
        let exponent = match &exponent[..exponent.char_indices().take_while(is_part).count()] {
            "" | "-" | "+" => 0,
            written => written.parse::<i32>().ok()?,
        };
        Self::decimal(digits, exponent.checked_sub(decimals.unwrap_or(0))?)
    }

    /// The size of a unit, from its float.
    pub fn of_unit(size: f64) -> Option<Self> {
        let short = |value: f64| {
            let exponent = value.log10().floor() as i32 + 1 - UNIT_DIGITS;
            let digits = value / 10f64.powi(exponent);
            let is_short = (digits - digits.round()).abs() <= 8.0 * f64::EPSILON * digits;
            is_short.then(|| Self::decimal(digits.round() as i128, exponent))?
        };
        let plain = |value: f64| short(value).or_else(|| short(1.0 / value)?.powi(-1));
        plain(size).or_else(|| Some(Self { power_of_pi: 1, ..plain(size / PI)? }))
    }

    /// The power of π in which both can be written.
    fn shared_power(self, other: Self) -> Option<i8> {
        match (self.ratio.is_zero(), other.ratio.is_zero()) {
            (true, _) => Some(other.power_of_pi),
            (_, is_zero) => (is_zero || self.power_of_pi == other.power_of_pi).then_some(self.power_of_pi),
        }
    }

    pub fn plus(self, other: Self) -> Option<Self> {
        Self { ratio: self.ratio.checked_add(&other.ratio)?, power_of_pi: self.shared_power(other)? }.negatable()
    }

    pub fn negated(self) -> Self {
        Self { ratio: -self.ratio, ..self }
    }

    pub fn times(self, other: Self) -> Option<Self> {
        let power_of_pi = self.power_of_pi.checked_add(other.power_of_pi)?;
        Self { ratio: self.ratio.checked_mul(&other.ratio)?, power_of_pi }.negatable()
    }

    pub fn over(self, other: Self) -> Option<Self> {
        let power_of_pi = self.power_of_pi.checked_sub(other.power_of_pi)?;
        Self { ratio: self.ratio.checked_div(&other.ratio)?, power_of_pi }.negatable()
    }

    pub fn powi(self, power: i32) -> Option<Self> {
        let count = i8::try_from(power.unsigned_abs()).ok()?;
        let [above, below] = [self.ratio.numer(), self.ratio.denom()].map(|&it| checked_pow(it, count as usize));
        let ratio = Ratio::new_raw(above?, below?);
        let raised = Self { ratio, power_of_pi: self.power_of_pi.checked_mul(count)? }.negatable()?;
        if power < 0 { Self::whole(1).over(raised) } else { Some(raised) }
    }

    pub fn sqrt(self) -> Option<Self> {
        let root = |whole: &i128| whole.checked_isqrt().filter(|root| root * root == *whole);
        let ratio = Ratio::new_raw(root(self.ratio.numer())?, root(self.ratio.denom())?);
        (self.power_of_pi == 0).then_some(Self { ratio, ..self })
    }

    /// A float, and a bound on how far off that is.
    pub fn as_float(self) -> (f64, f64) {
        let value = *self.ratio.numer() as f64 / *self.ratio.denom() as f64 * libm::pow(PI, self.power_of_pi.into());
        (value, value.abs() * f64::EPSILON * (3.0 + f64::from(self.power_of_pi).abs()))
    }

    pub fn as_whole(self) -> Option<i32> {
        (self.ratio.is_integer() && self.power_of_pi == 0).then(|| self.ratio.to_integer().try_into().ok())?
    }

    pub fn is_quarter_turns(self) -> bool {
        self.ratio.is_zero() || self.power_of_pi == 1 && *self.ratio.denom() <= 2
    }

    pub fn order(self, other: Self) -> Option<Ordering> {
        self.shared_power(other).map(|_| self.ratio.cmp(&other.ratio))
    }

    fn negatable(self) -> Option<Self> {
        (*self.ratio.numer() != i128::MIN).then_some(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_and_units_are_read_without_rounding() {
        let read = |text| Exact::of_literal(text).unwrap();
        assert_eq!(read("0.1").plus(read("2e-1mm")), Some(read("0.3")));
        assert_eq!(read("1_250.5E+2 N"), Exact::whole(125_050));
        assert_eq!(Exact::of_literal("1e-40"), None);
        assert_eq!(Exact::of_unit(0.0254), Some(read("0.0254")));
        let [degree, turn] = [PI / 180.0, 2.0 * PI].map(|size| Exact::of_unit(size).unwrap());
        assert_eq!(degree.times(Exact::whole(360)), Some(turn));
        assert_eq!(["2.25", "2", "0"].map(|it| read(it).sqrt()), [Some(read("1.5")), None, Some(read("0"))]);
        assert_eq!([read("4").negated().sqrt(), turn.times(read("2")).unwrap().sqrt()], [None; 2]);
        assert_eq!(turn.as_float().0, 2.0 * PI);
        assert_eq!(turn.order(Exact::whole(6)), None);
        assert_eq!(Exact::whole(1).over(Exact::whole(0)), None);
    }
}
