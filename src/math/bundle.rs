//! Many polynomials in one variable, evaluated side by side in vector lanes.

use multiversion::multiversion;

use crate::prove::kernel::arithmetic::{CURVE_TERMS, Taylor};

const LANES: usize = 4;

pub struct Bundle {
    count: usize,
    /// For each group of polynomials, their coefficients of each power.
    groups: Vec<[[f64; LANES]; CURVE_TERMS]>,
}

impl Bundle {
    /// The polynomials of models in one wide variable.
    pub fn new(models: &[Taylor]) -> Self {
        let coefficient =
            |model: Option<&Taylor>, power| model.and_then(|it| it.coefficients().get(power)).map_or(0.0, |&it| it);
        let group = |models: &[Taylor]| {
            std::array::from_fn(|power| std::array::from_fn(|lane| coefficient(models.get(lane), power)))
        };
        Self { count: models.len(), groups: models.chunks(LANES).map(group).collect() }
    }

    /// Appends the value of each at a coordinate.
    pub fn append_values(&self, at: f64, values: &mut Vec<f64>) {
        let end = values.len() + self.count;
        append_groups(&self.groups, at, values);
        values.truncate(end);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn append_groups(groups: &[[[f64; LANES]; CURVE_TERMS]], at: f64, values: &mut Vec<f64>) {
    for group in groups {
        let mut sums = [0.0; LANES];
        for coefficients in group.iter().rev() {
            for lane in 0..LANES {
                sums[lane] = sums[lane] * at + coefficients[lane];
            }
        }
        values.extend_from_slice(&sums);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{Basis, Interval};

    #[test]
    fn lanes_give_the_bits_of_plain_floats() {
        let (sin, cos) = Taylor::variable(Basis::get(1, 0), 0, Interval::new(0.2, 0.5)).sin_cos();
        let models = [&sin * &cos, Taylor::constant(3.0), sin.exp(), sin, cos];
        let mut values = vec![9.0];
        Bundle::new(&models).append_values(0.37, &mut values);
        let horner = |model: &Taylor| model.coefficients().iter().rev().fold(0.0, |sum, term| sum * 0.37 + term);
        assert_eq!(values[1..], models.each_ref().map(horner));
    }
}
