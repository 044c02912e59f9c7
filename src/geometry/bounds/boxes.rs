//! Bounds on the gap between the boxes of two trees, in floats padded for rounding and drift.
//!
//! Each is the space between the boxes' shadows on a few likely directions. Any direction gives a sound bound.

use std::borrow::Cow;

use super::body::Body;
use super::moving::Number;
use crate::geometry::shapes::obb_tree::Tree;
use crate::geometry::space::{ROUNDING, Vector, abs, add, combine, dot, greatest, scale, sub, unit};
use crate::math::Frame;

/// An axis whose square is less than this has been flattened away, and gives no direction.
const LEAST_AXIS_SQUARED: f64 = 1e-6;

/// A body's tree in the world.
pub struct PlacedTree<'a, T> {
    pub tree: Cow<'a, Tree>,
    /// The linear part of the motion is kept apart, so that sliding past a box does not count as closing on it.
    slopes: [Option<Frame<f64>>; 2],
    body: Body<'a, T>,
}

impl<'a, T: Number> PlacedTree<'a, T> {
    pub fn new(body: &Body<'a, T>) -> Self {
        let (slopes, body) = body.split_drift();
        let slopes = slopes.map(|slope| Some(slope).filter(|slope| slope.entries().any(|&entry| entry != 0.0)));
        Self { tree: body.form.tree(), slopes, body }
    }

    pub fn placed(&self, index: usize) -> PlacedBox {
        let node = &self.tree.nodes[index];
        let through = |frame: &Frame<f64>| Frame {
            origin: add(frame.origin, combine(&frame.axes, node.centre)),
            axes: [0, 1, 2].map(|k| combine(&frame.axes, node.axes[k])),
        };
        let drift = self.body.drift_of(add(abs(node.centre), node.extent()), [0.0; 3]);
        let slopes = [self.slopes[0].as_ref().map(through), self.slopes[1].as_ref().map(through)];
        PlacedBox { still: through(&self.body.still), slopes, half: node.half, drift }
    }
}

pub struct PlacedBox {
    still: Frame<f64>,
    slopes: [Option<Frame<f64>>; 2],
    pub half: Vector,
    drift: Vector,
}

impl PlacedBox {
    #[inline]
    fn radius_along(&self, frame: &Frame<f64>, direction: Vector) -> f64 {
        let [x, y, z] = frame.axes;
        dot(abs([dot(x, direction), dot(y, direction), dot(z, direction)]), self.half)
    }

    fn nearest_to(&self, point: Vector) -> Vector {
        let offset = sub(point, self.still.origin);
        let along = |k: usize| dot(self.still.axes[k], offset).min(self.half[k]).max(-self.half[k]);
        add(self.still.origin, combine(&self.still.axes, [along(0), along(1), along(2)]))
    }

    /// The space between this box and another along a unit direction, in the still picture.
    #[inline]
    fn space_to(&self, other: &Self, way: Vector) -> f64 {
        let apart = dot(way, sub(other.still.origin, self.still.origin));
        apart - self.radius_along(&self.still, way) - other.radius_along(&other.still, way)
    }

    /// How much of that space the motion can take away.
    fn closing(&self, other: &Self, way: Vector) -> f64 {
        let linear = |index: usize| {
            let parts = |own: &Self| {
                own.slopes[index]
                    .as_ref()
                    .map_or((0.0, 0.0), |rate| (dot(way, rate.origin), own.radius_along(rate, way)))
            };
            let (own, other) = (parts(self), parts(other));
            (other.0 - own.0).abs() + own.1 + other.1
        };
        (linear(0) + linear(1) + dot(abs(way), add(self.drift, other.drift))) * (1.0 + ROUNDING)
    }

    /// The box's axis along which another is farthest from it.
    fn best_axis(&self, other: &Self) -> Option<Vector> {
        let offset = sub(other.still.origin, self.still.origin);
        let axes = self.still.axes.into_iter().filter(|&axis| dot(axis, axis) > LEAST_AXIS_SQUARED);
        let toward = axes.map(|axis| scale(dot(axis, offset).signum(), axis));
        greatest(toward, |&way| self.space_to(other, way)).and_then(unit)
    }

    /// Lower bounds on the signed gap to another box: in the still picture, and all over the box of the motion.
    pub fn gap_to(&self, other: &Self) -> (f64, f64) {
        let there = other.nearest_to(self.nearest_to(other.nearest_to(self.still.origin)));
        let straight = unit(sub(there, self.nearest_to(there)));
        let (mut still, mut moving) = (f64::NEG_INFINITY, f64::NEG_INFINITY);
        for way in [straight, self.best_axis(other), other.best_axis(self).map(|way| scale(-1.0, way))] {
            let Some(way) = way else { continue };
            let space = self.space_to(other, way);
            still = still.max(space);
            if space > moving {
                moving = moving.max(space - self.closing(other, way));
            }
        }
        (still, moving)
    }
}

/// A floor for the gap between everything inside the two bodies' outermost boxes.
pub fn outer_floor<T: Number>(bodies: [&Body<T>; 2]) -> f64 {
    let [a, b] = bodies.map(|body| PlacedTree::new(body).placed(0));
    a.gap_to(&b).1
}
