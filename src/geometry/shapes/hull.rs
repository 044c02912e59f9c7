//! The convex hull of points in space, by Quickhull. Its signs are exact.

use rustc_hash::FxHashMap;

use crate::geometry::space::{Vector, cross, greatest, norm, side, sub};

/// A triangle of the hull so far, and some of the points beyond it. Each such point is listed once.
struct Face {
    corners: [usize; 3],
    beyond: Vec<usize>,
    is_kept: bool,
}

fn edges([a, b, c]: [usize; 3]) -> [(usize, usize); 3] {
    [(a, b), (b, c), (c, a)]
}

/// Its triangles, anticlockwise from outside. There are none if the points lie in a plane.
pub fn hull_triangles(points: &[Vector]) -> Vec<[usize; 3]> {
    let Some(mut fresh) = tetrahedron(points) else { return Vec::new() };
    let height = |corners: [usize; 3], point: usize| -side(corners.map(|corner| points[corner]), points[point]);
    let (mut faces, mut face_of, mut next) = (Vec::<Face>::new(), FxHashMap::default(), 0);
    let mut loose: Vec<usize> = (0..points.len()).collect();
    loop {
        for corners in fresh.drain(..) {
            let beyond = loose.extract_if(.., |&mut point| height(corners, point) > 0.0).collect();
            face_of.extend(edges(corners).map(|edge| (edge, faces.len())));
            faces.push(Face { corners, beyond, is_kept: true });
        }
        loose.clear();
        let Some(first) = (next..faces.len()).find(|&face| !faces[face].beyond.is_empty()) else { break };
        let Face { corners, ref beyond, .. } = faces[first];
        let apex = greatest(beyond.iter().copied(), |&point| height(corners, point)).unwrap_or(0);
        let mut lit = vec![first];
        (next, faces[first].is_kept) = (first, false);
        while let Some(face) = lit.pop() {
            loose.append(&mut faces[face].beyond);
            for (from, to) in edges(faces[face].corners) {
                let other = face_of[&(to, from)];
                if height(faces[other].corners, apex) <= 0.0 {
                    fresh.push([from, to, apex]);
                } else if std::mem::take(&mut faces[other].is_kept) {
                    lit.push(other);
                }
            }
        }
    }
    faces.into_iter().filter(|face| face.is_kept).map(|face| face.corners).collect()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hull_is_closed_and_holds_every_point() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..60 {
            let mut entry = || if round % 2 == 0 { random.f64() } else { f64::from(random.u8(..4)) };
            let points: Vec<Vector> = (0..20 + 5 * round).map(|_| [entry(), entry(), entry()]).collect();
            let faces = hull_triangles(&points);
            let all: Vec<_> = faces.iter().flat_map(|&face| edges(face)).collect();
            assert!(all.len() >= 12 && all.iter().all(|&(from, to)| all.contains(&(to, from))));
            assert!(faces.iter().all(|face| points.iter().all(|&it| side(face.map(|k| points[k]), it) >= 0.0)));
        }
    }
}
