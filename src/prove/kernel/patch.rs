//! A box of values of some variables, and its own coordinates.

use super::arithmetic::{Basis, Interval, Taylor, Var};
use super::region::UNIT;

/// A box of values of some variables. The first `wide` range far, and the rest are tolerances.
#[derive(Clone, Debug)]
pub struct Patch {
    pub axes: Vec<Var>,
    pub wide: usize,
    pub extent: Vec<Interval>,
    /// Whether its models are of second order in the tolerances.
    pub is_quadratic: bool,
}

impl Patch {
    pub const POINT: Self = Self { axes: Vec::new(), wide: 0, extent: Vec::new(), is_quadratic: false };

    pub fn new(axes: Vec<Var>, wide: usize, extent: Vec<Interval>) -> Self {
        Self { axes, wide, extent, is_quadratic: false }
    }

    pub fn basis(&self) -> &'static Basis {
        Basis::with(self.wide, self.axes.len() - self.wide, self.is_quadratic)
    }

    pub fn with_extent(&self, extent: Vec<Interval>) -> Self {
        Self::new(self.axes.clone(), self.wide, extent)
    }

    /// The values of `state` as constants, but for the axes.
    pub fn variables(&self, state: &[f64]) -> Vec<Taylor> {
        let mut values: Vec<Taylor> = state.iter().map(|&value| Taylor::constant(value)).collect();
        let basis = self.basis();
        for (index, (axis, &range)) in self.axes.iter().zip(&self.extent).enumerate() {
            values[axis.index()] = Taylor::variable(basis, index, range);
        }
        values
    }

    pub fn centres(&self) -> Vec<(Var, f64)> {
        self.axes.iter().zip(&self.extent).map(|(&axis, range)| (axis, range.mid())).collect()
    }

    /// The coordinate from −1 to 1 at which an axis has this value.
    pub fn coordinate(&self, axis: usize, value: f64) -> f64 {
        let range = self.extent[axis];
        if range.lo == range.hi { 0.0 } else { UNIT.nearest((value - range.mid()) / range.radius()) }
    }

    /// The coordinates that cover all these values of an axis, if it has any.
    pub fn coordinates(&self, axis: usize, values: Interval) -> Option<Interval> {
        let values = values.intersect(self.extent[axis])?;
        Interval::new(self.coordinate(axis, values.lo), self.coordinate(axis, values.hi))
            .widen(4.0 * f64::EPSILON)
            .intersect(UNIT)
    }

    /// The values that an axis takes over these coordinates.
    pub fn values(&self, axis: usize, coordinates: Interval) -> Interval {
        let range = self.extent[axis];
        if range.lo == range.hi || coordinates == UNIT {
            return range;
        }
        (Interval::point(range.mid()) + Interval::point(range.radius()) * coordinates).intersect(range).unwrap_or(range)
    }
}
