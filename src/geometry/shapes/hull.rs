//! The convex hull of points in space. Its signs are exact.

use rustc_hash::FxHashSet;

use crate::geometry::space::{Vector, cross, greatest, norm, side, sub};

/// Its triangles, anticlockwise from outside. There are none if the points lie in a plane.
pub fn hull_triangles(points: &[Vector]) -> Vec<[usize; 3]> {
    let Some(mut faces) = tetrahedron(points) else { return Vec::new() };
    let (mut rim, mut lit) = (FxHashSet::default(), Vec::new());
    for (index, &point) in points.iter().enumerate() {
        lit.clear();
        lit.extend(faces.extract_if(.., |face| side(face.map(|corner| points[corner]), point) < 0.0));
        let edges = || lit.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
        rim.clear();
        rim.extend(edges());
        faces.extend(edges().filter(|&(from, to)| !rim.contains(&(to, from))).map(|(from, to)| [from, to, index]));
    }
    faces
}

fn tetrahedron(points: &[Vector]) -> Option<Vec<[usize; 3]>> {
    let furthest = |distance: &dyn Fn(Vector) -> f64| greatest(0..points.len(), |&index| distance(points[index]));
    let first = *points.first()?;
    let b = furthest(&|point| norm(sub(point, first)))?;
    let c = furthest(&|point| norm(cross(sub(point, first), sub(points[b], first))))?;
    let base = [first, points[b], points[c]];
    let d = furthest(&|point| side(base, point).abs())?;
    let (b, c) = match side(base, points[d]) {
        depth if depth > 0.0 => (b, c),
        depth if depth < 0.0 => (c, b),
        _ => return None,
    };
    Some(vec![[0, b, c], [0, d, b], [b, d, c], [c, d, 0]])
}
