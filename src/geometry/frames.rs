//! Rigid frames in floats.
//!
//! Axes are taken to be orthonormal, so a transpose inverts them.

use std::f64::consts::TAU;

use super::shapes::aabb::enclosing;
use super::space::{AXES, Vector, add, combine, dot, perpendiculars, sub, unit};
use crate::math::Frame;

pub type Pose = Frame<f64>;

pub const WORLD: Pose = Frame { origin: [0.0; 3], axes: AXES };

/// The side of the box that stands in for none, so that an empty picture still has a scale.
const HANDY_SIZE: f64 = 100.0;

pub fn at(origin: Vector) -> Pose {
    Frame { origin, ..WORLD }
}

/// A frame at `origin` whose z axis is along `direction`, or along z if that is zero.
pub fn along(origin: Vector, direction: Vector) -> Pose {
    let z = unit(direction).unwrap_or(AXES[2]);
    let [x, y] = perpendiculars(z);
    Frame { origin, axes: [x, y, z] }
}

/// A point given in `frame`, in the outer frame.
pub fn point_from(frame: &Pose, local: Vector) -> Vector {
    add(frame.origin, combine(&frame.axes, local))
}

/// A point of the outer frame, as seen in `frame`.
pub fn point_in(frame: &Pose, outer: Vector) -> Vector {
    frame.axes.map(|axis| dot(axis, sub(outer, frame.origin)))
}

/// A frame given in `frame`, in the outer frame.
pub fn frame_from(frame: &Pose, local: &Pose) -> Pose {
    Frame { origin: point_from(frame, local.origin), axes: local.axes.map(|axis| combine(&frame.axes, axis)) }
}

/// How far the x axis of `other` is turned from that of `frame`, about the z axis of `frame`.
pub fn twist(frame: &Pose, other: &Pose) -> f64 {
    libm::atan2(dot(other.axes[0], frame.axes[1]), dot(other.axes[0], frame.axes[0]))
}

/// `angle`, shifted by the whole turns that bring it nearest to `target`.
pub fn wound_toward(angle: f64, target: f64) -> f64 {
    angle + TAU * ((target - angle) / TAU).round()
}

/// A frame of the outer frame, as seen in `frame`.
pub fn frame_in(frame: &Pose, outer: &Pose) -> Pose {
    let axes = outer.axes.map(|direction| frame.axes.map(|axis| dot(axis, direction)));
    Frame { origin: point_in(frame, outer.origin), axes }
}

pub fn is_finite(frame: &Pose) -> bool {
    frame.entries().all(|entry| entry.is_finite())
}

/// The lowest and highest corners of the box round some balls, or a box of a handy size if none is finite.
pub fn bounds(balls: impl IntoIterator<Item = (Vector, f64)>) -> [Vector; 2] {
    let finite = balls.into_iter().filter(|(centre, radius)| centre.iter().all(|it| (it + radius).is_finite()));
    let mut boxes = finite.map(|(centre, radius)| [sub(centre, [radius; 3]), add(centre, [radius; 3])]).peekable();
    if boxes.peek().is_some() { enclosing(boxes) } else { [[0.0; 3], [HANDY_SIZE; 3]] }
}
