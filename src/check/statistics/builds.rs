//! Draws builds from scrambled Sobol sequences, which fill the space of tolerances far more evenly than chance does.

use std::f64::consts::{SQRT_2, TAU};

use sobol_burley::NUM_DIMENSIONS;

use crate::model::{Contributor, Model, Scatter};

/// Half a step of the sequence, which keeps a share from being zero.
const HALF_STEP: f64 = 1.0 / (1 << 24) as f64;

/// The value below which a standard normal variable lies with this probability, to about 1e-9.
fn normal(share: f64) -> f64 {
    let tail = share.min(1.0 - share);
    // Abramowitz and Stegun 26.2.22, and one step of Halley's method.
    let root = (-2.0 * libm::log(tail)).sqrt();
    let guess = (2.30753 + 0.27061 * root) / (1.0 + root * (0.99229 + 0.04481 * root)) - root;
    let step = (0.5 * libm::erfc(-guess / SQRT_2) - tail) * TAU.sqrt() * libm::exp(0.5 * guess * guess);
    (guess - step / (1.0 + 0.5 * guess * step)).copysign(share - 0.5)
}

/// The standard deviation of each coordinate of a tolerance, in SI units.
pub fn deviation(model: &Model, contributor: &Contributor) -> f64 {
    let own = &model.tolerances[contributor.tolerances.start];
    0.5 * (own.high - own.low)
        / match own.scatter {
            _ if contributor.is_play() => f64::INFINITY,
            Scatter::Normal { cpk } => 3.0 * cpk,
            Scatter::Uniform => (2.0 + contributor.tolerances.len() as f64).sqrt(),
        }
}

/// The SI value of each tolerance in one build of one sequence. Play is left out.
pub fn draw(model: &Model, contributors: &[Contributor], sequence: u32, index: u32) -> Vec<f64> {
    let mut build = Vec::with_capacity(model.tolerances.len());
    for contributor in contributors {
        let (own, first) = (&model.tolerances[contributor.tolerances.clone()], contributor.tolerances.start as u32);
        let share = |axis: usize| {
            let dimension = first + axis as u32;
            f64::from(sobol_burley::sample(
                index,
                dimension % NUM_DIMENSIONS,
                sequence | (dimension / NUM_DIMENSIONS) << 8,
            )) + HALF_STEP
        };
        let offsets = match (own[0].scatter, own.len()) {
            _ if contributor.is_play() => [0.0; 3],
            (Scatter::Normal { cpk }, count) => {
                [0, 1, 2].map(|axis| if axis < count { normal(share(axis)) / (3.0 * cpk) } else { 0.0 })
            }
            (Scatter::Uniform, 1) => [2.0 * share(0) - 1.0; 3],
            (Scatter::Uniform, count) => {
                let (reach, up) =
                    (libm::pow(share(0), 1.0 / count as f64), if count == 3 { 2.0 * share(2) - 1.0 } else { 0.0 });
                let (level, (sin, cos)) = (reach * (1.0 - up * up).sqrt(), libm::sincos(TAU * share(1)));
                [level * cos, level * sin, reach * up]
            }
        };
        build
            .extend(own.iter().zip(offsets).map(|(it, offset)| 0.5 * (it.low + it.high + offset * (it.high - it.low))));
    }
    build
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_normal_quantile_undoes_its_distribution() {
        for value in [-5.0, -2.5, -0.3, 0.0, 1.0, 4.0] {
            assert!((normal(0.5 * libm::erfc(-value / SQRT_2)) - value).abs() < 1e-7, "{value}");
        }
    }
}
