//! Solids as triangles.

use std::f64::consts::{PI, TAU};

use crate::geometry::space::{Vector, add, combine, scale, sub};
use crate::geometry::{Piece, frames, hull_triangles};

/// Facets round a disc, and round a ball, which needs them in two directions.
const DISC_FACETS: usize = 48;
const BALL_FACETS: usize = 20;

/// A closed surface. Each triangle is anticlockwise from outside.
#[derive(Clone, Debug, Default)]
pub struct Surface {
    pub vertices: Vec<Vector>,
    pub triangles: Vec<[u32; 3]>,
}

pub fn circle(radius: f64) -> impl Iterator<Item = Vector> {
    let angles = (0..DISC_FACETS).map(|step| TAU * step as f64 / DISC_FACETS as f64);
    angles.map(move |angle| [radius * angle.cos(), radius * angle.sin(), 0.0])
}

/// Points whose hull is close to the piece.
pub fn samples(piece: &Piece<f64>) -> Vec<Vector> {
    let grown = |points: Vec<Vector>, offsets: Vec<Vector>| {
        points.iter().flat_map(|&point| offsets.iter().map(move |&offset| add(point, offset))).collect()
    };
    let mut points = piece.points.clone();
    if piece.disc > 0.0 {
        points = grown(points, circle(piece.disc).collect());
    }
    if let (true, Some(&first), Some(&last)) = (piece.ball > 0.0, piece.points.first(), piece.points.last()) {
        // With its poles on a capsule's axis, the ball's equator makes straight facets along it.
        let axes = frames::along(first, sub(last, first)).axes;
        points = grown(points, sphere().map(|way| scale(piece.ball, combine(&axes, way))).collect());
    }
    points
}

fn sphere() -> impl Iterator<Item = Vector> {
    let angle = |step: usize| 2.0 * PI * step as f64 / BALL_FACETS as f64;
    let ring = move |down: f64| {
        (0..BALL_FACETS).map(angle).map(move |round| [down.sin() * round.cos(), down.sin() * round.sin(), down.cos()])
    };
    (1..BALL_FACETS / 2).map(angle).flat_map(ring).chain([[0.0, 0.0, 1.0], [0.0, 0.0, -1.0]])
}

impl Surface {
    /// The convex hull. It is empty if the points lie in a plane.
    pub fn hull(points: &[Vector]) -> Surface {
        let mut surface = Surface::default();
        let mut renumbered = vec![None; points.len()];
        for face in hull_triangles(points) {
            let triangle = face.map(|corner| {
                *renumbered[corner].get_or_insert_with(|| {
                    surface.vertices.push(points[corner]);
                    surface.vertices.len() as u32 - 1
                })
            });
            surface.triangles.push(triangle);
        }
        surface
    }

    pub fn append(&mut self, other: Surface) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(other.vertices);
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|corner| first + corner)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::space::{cross, dot};

    fn volume(piece: &Piece<f64>) -> f64 {
        let Surface { vertices, triangles } = Surface::hull(&samples(piece));
        assert_eq!(triangles.len(), 2 * vertices.len() - 4, "the surface is closed");
        let corners = triangles.iter().map(|triangle| triangle.map(|corner| vertices[corner as usize]));
        corners.map(|[a, b, c]| dot(a, cross(b, c)) / 6.0).sum()
    }

    #[test]
    fn hulls_have_nearly_the_true_volume() {
        let grid = (0..27).map(|index| [index % 3, index / 3 % 3, index / 9].map(f64::from)).collect();
        assert!((volume(&Piece { points: grid, disc: 0.0, ball: 0.0 }) - 8.0).abs() < 1e-12);
        let rod = volume(&Piece { points: vec![[0.0; 3], [0.0, 0.0, 5.0]], disc: 2.0, ball: 0.0 });
        let capsule = volume(&Piece { points: vec![[1.0; 3], [3.0, 4.0, 7.0]], disc: 0.0, ball: 1.0 });
        for share in [rod / (20.0 * PI), capsule / (PI * (7.0 + 4.0 / 3.0))] {
            assert!((0.97..1.0).contains(&share), "{share}");
        }
    }

    #[test]
    fn flat_points_have_no_hull() {
        assert!(Surface::hull(&circle(1.0).collect::<Vec<_>>()).triangles.is_empty());
    }
}
