//! Cuts a polygon with holes into convex pieces, by a constrained Delaunay triangulation.

use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation, mitigate_underflow};

use super::polygon::{Point, PolygonFault, crossing_among, merged, turn};

/// Each edge of a polygon of `count` points, whose holes start at these.
pub fn sides(count: usize, holes: &[usize]) -> Vec<[usize; 2]> {
    let starts = [&[0], holes, &[count]].concat();
    let of_loop = |&[from, to]: &[usize; 2]| (from..to).map(move |i| [i, if i + 1 == to { from } else { i + 1 }]);
    starts.windows(2).flat_map(|ends| of_loop(&[ends[0], ends[1]])).collect()
}

/// The outline's points come first, and `holes` has the index at which each further loop starts. Loops wind either way,
/// and one within a hole is solid. Every point is a corner, and pieces are joined only at those that `may_join` allows.
pub fn pieces_with_holes(
    points: &[Point],
    holes: &[usize],
    may_join: impl Fn([usize; 3]) -> bool,
) -> Result<Vec<Vec<usize>>, PolygonFault> {
    let edges = sides(points.len(), holes);
    if [&[0], holes, &[points.len()]].concat().windows(2).any(|ends| ends[1] < ends[0] + 3) {
        return Err(PolygonFault::TooFewPoints);
    } else if let Some((a, b)) = crossing_among(points, &edges) {
        return Err(PolygonFault::Crosses(a.min(b), a.max(b)));
    }
    let is_inside = |point: Point| {
        let outline = edges[..holes[0]].iter().map(|ends| ends.map(|end| points[end]));
        let is_passed =
            |&[a, b]: &[Point; 2]| (a[1] > point[1]) != (b[1] > point[1]) && (turn(a, b, point) > 0.0) == (b[1] > a[1]);
        outline.filter(is_passed).count() % 2 == 1
    };
    if let Some(&hole) = holes.iter().find(|&&hole| !is_inside(points[hole])) {
        return Err(PolygonFault::Outside(hole));
    }
    Ok(merged(points, &triangles(points, edges).ok_or(PolygonFault::NoArea)?, may_join))
}

/// Those that an odd number of edges part from the outside. `None` if points coincide, or a loop has no area.
fn triangles(points: &[Point], edges: Vec<[usize; 2]>) -> Option<Vec<[usize; 3]>> {
    let (vertices, count) = (points.iter().map(|&[x, y]| mitigate_underflow(Point2::new(x, y))).collect(), edges.len());
    let mesh = ConstrainedDelaunayTriangulation::<Point2<f64>>::try_bulk_load_cdt(vertices, edges, |_| ()).ok()?;
    (mesh.num_vertices() == points.len() && mesh.num_constraints() == count).then_some(())?;
    let (mut is_seen, mut solid) = (vec![false; mesh.num_all_faces()], Vec::new());
    let mut waiting: Vec<_> = mesh.convex_hull().map(|edge| (edge, false)).collect();
    while let Some((edge, was_solid)) = waiting.pop() {
        let is_solid = was_solid != edge.is_constraint_edge();
        let Some(face) = edge.rev().face().as_inner() else { continue };
        if !std::mem::replace(&mut is_seen[face.fix().index()], true) {
            solid.extend(is_solid.then(|| face.vertices().map(|vertex| vertex.fix().index())));
            waiting.extend(face.adjacent_edges().map(|edge| (edge, is_solid)));
        }
    }
    Some(solid)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn convex_pieces_tile_what_the_holes_leave() {
        let mut random = fastrand::Rng::with_seed(1);
        let area = |ring: &[Point]| (2..ring.len()).map(|i| turn(ring[0], ring[i - 1], ring[i]) / 2.0).sum::<f64>();
        for count in 1..12 {
            let mut points = vec![[-3.0, -3.0], [9.0, -3.0], [60.0, -3.0], [60.0, 3.0], [-3.0, 3.0]];
            let (mut holes, mut left) = (Vec::new(), area(&points));
            for hole in 0..count {
                let way = if random.bool() { 0.9 } else { -0.9 };
                let spoke = |i: i32| (1.0 + random.f64(), (way * f64::from(i)).sin_cos());
                let ring: Vec<Point> =
                    (0..7).map(spoke).map(|(r, (y, x))| [5.0 * f64::from(hole) + r * x, r * y]).collect();
                left -= area(&ring).abs();
                holes.push(points.len());
                points.extend(ring);
            }
            let pieces = pieces_with_holes(&points, &holes, |_| true).unwrap();
            let rings: Vec<Vec<Point>> =
                pieces.iter().map(|piece| piece.iter().map(|&i| points[i]).collect()).collect();
            assert!(rings.iter().all(|it| (0..it.len()).all(|i| turn(
                it[i],
                it[(i + 1) % it.len()],
                it[(i + 2) % it.len()]
            ) >= 0.0)));
            assert!((rings.iter().map(|ring| area(ring)).sum::<f64>() - left).abs() < 1e-9);
        }
    }

    #[test]
    fn misplaced_holes_are_named() {
        let with = |x: f64| {
            let points = [[0., 0.], [9., 0.], [9., 9.], [0., 9.], [x, 1.], [x + 2., 1.], [x, 2.]];
            pieces_with_holes(&points, &[4], |_| true).map(drop)
        };
        assert_eq!([with(1.0), with(12.0)], [Ok(()), Err(PolygonFault::Outside(4))]);
        assert!([with(7.0), with(8.0)].iter().all(|it| matches!(it, Err(PolygonFault::Crosses(..)))));
    }
}
