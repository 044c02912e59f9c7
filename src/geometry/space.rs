//! Directions, triangles and rays, in floats.

use super::shapes::plane::turn;
pub use crate::prove::kernel::arithmetic::vector::{
    ROUNDING, Vector, abs, add, combine, cross, dot, norm, scale, sub, unit,
};

pub const AXES: [Vector; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

/// `a` less its part along the unit vector `direction`.
#[inline]
pub fn reject(a: Vector, direction: Vector) -> Vector {
    sub(a, scale(dot(a, direction), direction))
}

/// Two unit vectors square to a unit vector and to each other. For a vector in the xy plane, the first lies there too.
pub fn perpendiculars(direction: Vector) -> [Vector; 2] {
    let first = unit(cross(AXES[if direction[2].abs() < 0.9 { 2 } else { 0 }], direction)).unwrap_or(AXES[1]);
    [first, cross(direction, first)]
}

/// The direction of a triangle's longest side, and its unit normal, which is square to that side even for a sliver.
pub fn triangle_axes([a, b, c]: [Vector; 3]) -> Option<[Vector; 2]> {
    let sides = [sub(b, a), sub(c, b), sub(a, c)];
    let longest = greatest(0..3, |&i| dot(sides[i], sides[i]))?;
    let along = unit(sides[longest])?;
    Some([along, unit(cross(along, reject(sides[(longest + 1) % 3], along)))?])
}

/// Positive if `point` lies behind the anticlockwise triangle. The sign is exact.
pub fn side([a, b, c]: [Vector; 3], point: Vector) -> f64 {
    let coord = |[x, y, z]: Vector| robust::Coord3D { x, y, z };
    robust::orient3d(coord(a), coord(b), coord(c), coord(point))
}

/// How the ray up the z axis from `point` passes a triangle: 1 along its normal, −1 against it, 0 not at all.
///
/// A ray through an edge or a corner is nudged in the same way for every triangle, so sums over a closed surface are
/// exact winding numbers.
pub fn piercing(triangle: [Vector; 3], point: Vector) -> i32 {
    let passes = |corner: usize| {
        let ([ax, ay, _], [bx, by, _]) = (triangle[corner], triangle[(corner + 1) % 3]);
        let signs = [turn([ax, ay], [bx, by], [point[0], point[1]]), ay - by, bx - ax];
        signs.into_iter().find(|&sign| sign != 0.0).map_or(0, |sign| sign.signum() as i32)
    };
    let facing = passes(0);
    let is_hit = facing == passes(1) && facing == passes(2) && side(triangle, point) * f64::from(facing) > 0.0;
    if is_hit { facing } else { 0 }
}

/// The first item with the greatest key.
#[inline]
pub fn greatest<T>(items: impl IntoIterator<Item = T>, mut key: impl FnMut(&T) -> f64) -> Option<T> {
    let keyed = items.into_iter().map(|item| (key(&item), item));
    keyed.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|best| best.1)
}
