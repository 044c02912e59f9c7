//! Vector algebra in the plane, in floats.

use robust::Coord;

pub type Point = [f64; 2];

#[inline]
pub fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

#[inline]
pub fn sub(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1]]
}

#[inline]
pub fn scale(factor: f64, a: Point) -> Point {
    [factor * a[0], factor * a[1]]
}

#[inline]
pub fn norm(a: Point) -> f64 {
    dot(a, a).sqrt()
}

/// The vector must not be zero.
#[inline]
pub fn unit(a: Point) -> Point {
    let length = norm(a);
    [a[0] / length, a[1] / length]
}

pub(super) fn coord([x, y]: Point) -> Coord<f64> {
    Coord { x, y }
}

/// Twice the signed area of a triangle. The sign is exact.
pub fn turn(a: Point, b: Point, c: Point) -> f64 {
    robust::orient2d(coord(a), coord(b), coord(c))
}
