//! Vectors of floats.

pub type Vector = [f64; 3];

/// Covers the rounding of a few dozen operations, as a fraction of the size of their operands.
pub const ROUNDING: f64 = 32.0 * f64::EPSILON;

#[inline]
pub fn add(a: Vector, b: Vector) -> Vector {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

#[inline]
pub fn sub(a: Vector, b: Vector) -> Vector {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline]
pub fn scale(factor: f64, a: Vector) -> Vector {
    [factor * a[0], factor * a[1], factor * a[2]]
}

#[inline]
pub fn abs(a: Vector) -> Vector {
    [a[0].abs(), a[1].abs(), a[2].abs()]
}

#[inline]
pub fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline]
pub fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

#[inline]
pub fn norm(a: Vector) -> f64 {
    dot(a, a).sqrt()
}

#[inline]
pub fn unit(a: Vector) -> Option<Vector> {
    let length = norm(a);
    (length > 1e-150 && length.is_finite()).then(|| scale(1.0 / length, a))
}

/// The sum of three vectors with these weights.
#[inline]
pub fn combine(vectors: &[Vector; 3], weights: Vector) -> Vector {
    add(add(scale(weights[0], vectors[0]), scale(weights[1], vectors[1])), scale(weights[2], vectors[2]))
}
