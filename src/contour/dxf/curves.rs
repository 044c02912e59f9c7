//! Sweeps and splines, which entities and the edges of hatches give in the same way.

use std::f64::consts::TAU;

use super::records::{Group, Record};
use crate::contour::Fault;
use crate::contour::curve::{self, Path, weighted};

/// How far 2π can be off when it is written with two decimals, or more.
const ROUNDED_TURN: f64 = 5e-3;

/// Anticlockwise. It is a whole turn if the two angles are the same, or a turn apart but for their last digits.
pub fn sweep(start: f64, end: f64) -> f64 {
    let rounding = if (end - start).abs() > 1.0 { ROUNDED_TURN } else { 1e-9 };
    Some((end - start).rem_euclid(TAU)).filter(|&sweep| sweep > rounding || end < start && sweep > 1e-6).unwrap_or(TAU)
}

/// A SPLINE and a hatch's edge have different codes for the degree and for the weights.
pub fn spline(record: &Record, group: Group, [degree, weight]: [u16; 2]) -> Result<Path, Fault> {
    let points = group.each(10).map(|it| it.point(10)).collect::<Result<Vec<_>, _>>()?;
    if points.is_empty() {
        let fault = record.fault("has only fit points, through which each program draws its own curve");
        return Err(fault.help("save splines with their control points, or as polylines"));
    }
    let weights = Some(group.numbers(weight)?).filter(|it| !it.is_empty()).unwrap_or_else(|| vec![1.0; points.len()]);
    let controls: Vec<_> = points.iter().zip(&weights).map(|(&point, &weight)| weighted(point, weight)).collect();
    let spans = curve::spline(group.number(degree)? as usize, &group.numbers(40)?, &controls);
    let spans = spans.filter(|spans| !spans.is_empty() && weights.len() == points.len());
    spans.ok_or_else(|| record.fault("has knots or weights that do not fit its degree and its control points"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turn_that_is_rounded_up_is_whole() {
        for [start, end] in [["0", "6.28318531"], ["0", "6.2832"], ["1.5708", "7.854"], ["6.283185", "0"], ["2", "2"]] {
            assert_eq!(sweep(start.parse().unwrap(), end.parse().unwrap()), TAU, "{start} {end}");
        }
        assert!((sweep(TAU - 1e-3, 0.0) - 1e-3).abs() < 1e-12 && sweep(0.0, 1e-3) == 1e-3);
    }
}
