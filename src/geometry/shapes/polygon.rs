//! Simple polygons and their convex pieces.
//!
//! Ears are clipped, the triangles flipped toward Delaunay's, and diagonals removed as by Hertel and Mehlhorn. Hulls
//! come from the monotone chain. Turns have exact signs.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

pub use super::plane::{Point, turn};
use super::plane::{coord, dot, sub};
use crate::geometry::space::{self, Vector};

/// Points this close, as a share of the largest coordinate, differ only by the rounding of a few operations.
const COINCIDENT: f64 = 8.0 * f64::EPSILON;
/// Flipping can take quadratic time. Stopping early only leaves thinner triangles.
const FLIPS_PER_POINT: usize = 100;

/// Clipping ears can take quadratic time, so a face with more corners than this becomes a fan.
const MOST_CLIPPED: usize = 10_000;

/// Why a list of points is no polygon. Indices are into that list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PolygonFault {
    TooFewPoints,
    NoArea,
    /// The edges that start at these two points cross or touch.
    Crosses(usize, usize),
    /// The hole that starts at this point lies outside the outline.
    Outside(usize),
}

/// Cuts a simple polygon of either winding into few convex pieces, each an anticlockwise list of indices.
///
/// Repeated points, and those in the middle of a straight edge, are left out.
pub fn convex_pieces(points: &[Point]) -> Result<Vec<Vec<usize>>, PolygonFault> {
    let mut ring = corners(points)?;
    if let Some((first, second)) = crossing(points, &ring) {
        return Err(PolygonFault::Crosses(first.min(second), first.max(second)));
    }
    let count = ring.len();
    let bend = |ring: &[usize], i: usize| {
        turn(points[ring[(i + count - 1) % count]], points[ring[i]], points[ring[(i + 1) % count]])
    };
    let leftmost = (0..count).min_by(|&i, &j| by_position(points[ring[i]], points[ring[j]])).unwrap_or(0);
    if bend(&ring, leftmost) < 0.0 {
        ring.reverse();
    }
    if (0..count).all(|i| bend(&ring, i) > 0.0) {
        return Ok(vec![ring]);
    }
    let mut cells = Cells::new(points, &clip_ears(points, &ring).ok_or(PolygonFault::NoArea)?);
    cells.fatten();
    cells.merge(|_| true);
    Ok(cells.into_rings())
}

/// The same, but every point is a corner of some piece, and a piece of more than three has only corners that
/// `may_join` allows. `None` unless the polygon is simple.
pub fn pieces_on_all_corners(points: &[Point], may_join: impl Fn([usize; 3]) -> bool) -> Option<Vec<Vec<usize>>> {
    crossing(points, &corners(points).ok()?).is_none().then_some(())?;
    let mut all: Vec<usize> = (0..points.len()).collect();
    if (2..points.len()).map(|i| turn(points[0], points[i - 1], points[i])).sum::<f64>() < 0.0 {
        all.reverse();
    }
    // A point that repeats the one before it gets a triangle of no area.
    let (mut ring, mut slivers) = (Vec::<usize>::new(), Vec::new());
    let start = (0..all.len()).find(|&i| points[all[i]] != points[all[(i + all.len() - 1) % all.len()]])?;
    all.rotate_left(start);
    for (position, &index) in all.iter().enumerate() {
        match ring.last() {
            Some(&last) if points[last] == points[index] => {
                slivers.push(vec![last, index, all[(position + 1) % all.len()]])
            }
            _ => ring.push(index),
        }
    }
    let mut cells = Cells::new(points, &clip_ears(points, &ring)?);
    cells.fatten();
    cells.merge(may_join);
    Some([cells.into_rings(), slivers].concat())
}

/// Cuts a face in space into triangles that face as it does. Together they have the face's own edges as their rim.
pub fn triangulate(corners: &[Vector]) -> Vec<[usize; 3]> {
    let count = corners.len();
    let fan = || (2..count).map(|last| [0, last - 1, last]).collect::<Vec<_>>();
    let area =
        |&[a, b, c]: &[usize; 3]| space::cross(space::sub(corners[b], corners[a]), space::sub(corners[c], corners[a]));
    let cut = || {
        let normal = space::unit(fan().iter().map(area).reduce(space::add)?)?;
        fan().iter().any(|triangle| space::dot(area(triangle), normal) < 0.0).then_some(())?;
        let axes = space::perpendiculars(normal);
        let flat: Vec<Point> = corners.iter().map(|&corner| axes.map(|axis| space::dot(axis, corner))).collect();
        pieces_on_all_corners(&flat, |_| false)?.into_iter().map(|piece| piece.try_into().ok()).collect()
    };
    (4..=MOST_CLIPPED).contains(&count).then(cut).flatten().unwrap_or_else(fan)
}

/// The corners of the convex hull, anticlockwise.
pub fn hull_indices(points: &[Point]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..points.len()).collect();
    order.sort_unstable_by(|&i, &j| by_position(points[i], points[j]).then(i.cmp(&j)));
    order.dedup_by_key(|i| points[*i]);
    if order.len() < 3 {
        return order;
    }
    let mut hull: Vec<usize> = Vec::with_capacity(order.len() + 1);
    for _ in 0..2 {
        let start = hull.len();
        for &next in &order {
            while matches!(hull[start..], [.., a, b] if turn(points[a], points[b], points[next]) <= 0.0) {
                hull.pop();
            }
            hull.push(next);
        }
        hull.pop();
        order.reverse();
    }
    hull
}

pub fn hull(points: &[Point]) -> Vec<Point> {
    hull_indices(points).into_iter().map(|index| points[index]).collect()
}

fn by_position(a: Point, b: Point) -> std::cmp::Ordering {
    (a[0] + 0.0).total_cmp(&(b[0] + 0.0)).then((a[1] + 0.0).total_cmp(&(b[1] + 0.0)))
}

pub fn distance(a: Point, b: Point) -> f64 {
    libm::hypot(a[0] - b[0], a[1] - b[1])
}

/// The points at which the outline really turns.
fn corners(points: &[Point]) -> Result<Vec<usize>, PolygonFault> {
    if !points.iter().flatten().all(|x| x.is_finite()) {
        return Err(PolygonFault::NoArea);
    }
    let noise = COINCIDENT * points.iter().flatten().fold(0.0, |size, x| x.abs().max(size));
    let same = |i: usize, j: usize| distance(points[i], points[j]) <= noise;
    let mut distinct: Vec<usize> = (0..points.len()).collect();
    distinct.dedup_by(|i, j| same(*i, *j));
    while matches!(distinct[..], [first, .., last] if same(first, last)) {
        distinct.pop();
    }
    if distinct.len() < 3 {
        return Err(PolygonFault::TooFewPoints);
    }
    let on_line = |a: Point, b: Point, c: Point| turn(a, b, c).abs() <= noise * distance(a, c);
    let farthest = points.iter().max_by(|a, b| distance(points[0], **a).total_cmp(&distance(points[0], **b)));
    if farthest.is_some_and(|&far| points.iter().all(|&point| on_line(points[0], point, far))) {
        return Err(PolygonFault::NoArea);
    }
    let straight = |a: usize, b: usize, c: usize| {
        let [a, b, c] = [points[a], points[b], points[c]];
        on_line(a, b, c) && dot(sub(b, a), sub(c, b)) > 0.0
    };
    let mut ring: Vec<usize> = Vec::with_capacity(distinct.len());
    for (position, &index) in distinct.iter().enumerate() {
        let before = ring.last().copied().unwrap_or(distinct[distinct.len() - 1]);
        let after = distinct.get(position + 1).or(ring.first()).copied().unwrap_or(index);
        if !straight(before, index, after) {
            ring.push(index);
        }
    }
    if ring.len() < 3 { Err(PolygonFault::NoArea) } else { Ok(ring) }
}

/// The starts of two edges that meet without being neighbours.
fn crossing(points: &[Point], ring: &[usize]) -> Option<(usize, usize)> {
    crossing_among(points, &(0..ring.len()).map(|i| [ring[i], ring[(i + 1) % ring.len()]]).collect::<Vec<_>>())
}

/// The same among any edges, each given by its two points.
pub(super) fn crossing_among(points: &[Point], sides: &[[usize; 2]]) -> Option<(usize, usize)> {
    let ends = |edge: usize| (points[sides[edge][0]], points[sides[edge][1]]);
    let bounds = |edge: usize| {
        let (a, b) = ends(edge);
        (edge, [a[0].min(b[0]), a[0].max(b[0]), a[1].min(b[1]), a[1].max(b[1])])
    };
    let straddles = |(a, b): (Point, Point), (c, d): (Point, Point)| {
        let (first, second) = (turn(a, b, c), turn(a, b, d));
        first.min(second) <= 0.0 && first.max(second) >= 0.0
    };
    let mut edges: Vec<_> = (0..sides.len()).map(bounds).collect();
    edges.sort_by(|a, b| a.1[0].total_cmp(&b.1[0]));
    for (position, &(i, [_, right, bottom, top])) in edges.iter().enumerate() {
        for &(j, [_, _, low, high]) in edges[position + 1..].iter().take_while(|other| other.1[0] <= right) {
            let apart = low > top || high < bottom || sides[i].iter().any(|end| sides[j].contains(end));
            if !apart && straddles(ends(i), ends(j)) && straddles(ends(j), ends(i)) {
                return Some((sides[i][0], sides[j][0]));
            }
        }
    }
    None
}

/// Cuts an anticlockwise ring into triangles.
fn clip_ears(points: &[Point], ring: &[usize]) -> Option<Vec<[usize; 3]>> {
    let count = ring.len();
    let at = |corner: usize| points[ring[corner]];
    let mut links: Vec<_> = (0..count).map(|i| Some(((i + count - 1) % count, (i + 1) % count))).collect();
    let is_dent = |&i: &usize| turn(at((i + count - 1) % count), at(i), at((i + 1) % count)) <= 0.0;
    let mut dents: Vec<(Point, usize)> = (0..count).filter(is_dent).map(|i| (at(i), i)).collect();
    dents.sort_by(|a, b| by_position(a.0, b.0));
    let mut triangles = Vec::with_capacity(count);
    let (mut queue, mut clipped_before_pass) = (VecDeque::new(), None);
    while triangles.len() < count - 2 {
        if queue.is_empty() && clipped_before_pass.replace(triangles.len()) != Some(triangles.len()) {
            queue.extend((0..count).step_by(2).chain((1..count).step_by(2)));
        }
        let tip = queue.pop_front()?;
        let Some((before, after)) = links[tip] else { continue };
        let [a, b, c] = [before, tip, after].map(at);
        let [(left, right), (low, high)] = [0, 1].map(|k| (a[k].min(b[k]).min(c[k]), a[k].max(b[k]).max(c[k])));
        let blocks = |&(p, dent): &(Point, usize)| {
            let near = (low..=high).contains(&p[1]) && links[dent].is_some() && ![before, tip, after].contains(&dent);
            near && turn(c, a, p) >= 0.0 && turn(a, b, p) >= 0.0 && turn(b, c, p) >= 0.0
        };
        let from_left = &dents[dents.partition_point(|dent| dent.0[0] < left)..];
        if turn(a, b, c) > 0.0 && !from_left.iter().take_while(|dent| dent.0[0] <= right).any(blocks) {
            triangles.push([before, tip, after].map(|corner| ring[corner]));
            links[tip] = None;
            links[before] = links[before].map(|(other, _)| (other, after));
            links[after] = links[after].map(|(_, other)| (before, other));
            queue.extend([before, after]);
        }
    }
    Some(triangles)
}

/// Joins anticlockwise triangles into few convex pieces, at the corners that `may_join` allows.
pub(super) fn merged(
    points: &[Point],
    triangles: &[[usize; 3]],
    may_join: impl Fn([usize; 3]) -> bool,
) -> Vec<Vec<usize>> {
    let mut cells = Cells::new(points, triangles);
    cells.merge(may_join);
    cells.into_rings()
}

/// Anticlockwise cells that tile a polygon: for each directed edge, the corners before and after it.
struct Cells<'a> {
    points: &'a [Point],
    around: FxHashMap<(usize, usize), (usize, usize)>,
}

impl<'a> Cells<'a> {
    fn new(points: &'a [Point], triangles: &[[usize; 3]]) -> Self {
        let mut cells = Self { points, around: FxHashMap::default() };
        triangles.iter().for_each(|&triangle| cells.insert(triangle));
        cells
    }

    fn insert(&mut self, [a, b, c]: [usize; 3]) {
        self.around.extend([((a, b), (c, c)), ((b, c), (a, a)), ((c, a), (b, b))]);
    }

    fn diagonals(&self) -> Vec<(usize, usize)> {
        let shared = |&(a, b): &(usize, usize)| a < b && self.around.contains_key(&(b, a));
        let mut diagonals: Vec<_> = self.around.keys().copied().filter(shared).collect();
        diagonals.sort_unstable();
        diagonals
    }

    /// Flips diagonals toward the Delaunay triangulation, which has the fewest slivers.
    fn fatten(&mut self) {
        let mut queue = VecDeque::from(self.diagonals());
        for _ in 0..FLIPS_PER_POINT * self.points.len() {
            let Some((a, b)) = queue.pop_front() else { break };
            let (Some(&(c, _)), Some(&(d, _))) = (self.around.get(&(a, b)), self.around.get(&(b, a))) else { continue };
            let [pa, pb, pc, pd] = [a, b, c, d].map(|index| coord(self.points[index]));
            if robust::incircle(pa, pb, pc, pd) > 0.0 {
                self.around.remove(&(a, b));
                self.around.remove(&(b, a));
                self.insert([a, d, c]);
                self.insert([d, b, c]);
                queue.extend([(a, d), (d, b), (b, c), (c, a)]);
            }
        }
    }

    /// Removes each diagonal, longest first, whose two cells make a convex one.
    fn merge(&mut self, may_join: impl Fn([usize; 3]) -> bool) {
        let points = self.points;
        let length = |&(a, b): &(usize, usize)| distance(points[a], points[b]);
        let mut diagonals = self.diagonals();
        diagonals.sort_by(|first, second| length(second).total_cmp(&length(first)));
        for (a, b) in diagonals {
            let ((before_a, after_b), (before_b, after_a)) = (self.around[&(a, b)], self.around[&(b, a)]);
            let joins = [[before_a, a, after_a], [before_b, b, after_b]];
            if joins.iter().all(|&[p, q, r]| turn(points[p], points[q], points[r]) >= 0.0 && may_join([p, q, r])) {
                self.around.remove(&(a, b));
                self.around.remove(&(b, a));
                for [p, q, r] in joins {
                    self.around.entry((p, q)).and_modify(|ends| ends.1 = r);
                    self.around.entry((q, r)).and_modify(|ends| ends.0 = p);
                }
            }
        }
    }

    fn into_rings(mut self) -> Vec<Vec<usize>> {
        let mut edges: Vec<_> = self.around.keys().copied().collect();
        edges.sort_unstable();
        let walk = |mut edge: (usize, usize)| {
            let mut ring = Vec::new();
            while let Some((_, after)) = self.around.remove(&edge) {
                ring.push(edge.0);
                edge = (edge.1, after);
            }
            ring
        };
        edges.into_iter().map(walk).filter(|ring| !ring.is_empty()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn area(points: &[Point], ring: &[usize]) -> f64 {
        (1..ring.len() - 1).map(|i| turn(points[ring[0]], points[ring[i]], points[ring[i + 1]]) / 2.0).sum()
    }

    /// Convex anticlockwise pieces whose areas add up to the polygon's.
    fn assert_tiles(points: &[Point]) -> usize {
        let pieces = convex_pieces(points).unwrap();
        for ring in &pieces {
            let at = |i: usize| points[ring[i % ring.len()]];
            assert!((0..ring.len()).all(|i| turn(at(i), at(i + 1), at(i + 2)) >= 0.0));
        }
        let whole = area(points, &Vec::from_iter(0..points.len())).abs();
        assert!((pieces.iter().map(|ring| area(points, ring)).sum::<f64>() - whole).abs() < 1e-9 * whole);
        pieces.len()
    }

    #[test]
    fn an_ell_has_two_pieces_in_either_winding() {
        let mut ell = [[0., 0.], [2., 0.], [4., 0.], [4., 1.], [4., 1.], [1., 1.], [1., 4.], [0., 4.], [0., 0.]];
        assert_eq!(assert_tiles(&ell), 2);
        ell.reverse();
        assert_eq!(assert_tiles(&ell), 2);
    }

    #[test]
    fn random_stars_and_grid_skylines_are_tiled() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in (4..60).chain([10_000]) {
            let spoke = |i: i32| {
                let (angle, radius) = (std::f64::consts::TAU * f64::from(i) / f64::from(count), 1.0 + random.f64());
                [radius * angle.cos(), radius * angle.sin()]
            };
            assert_tiles(&Vec::from_iter((0..count).map(spoke)));
            let roofs = (0..count / 2).map(|i| (f64::from(i), f64::from(random.u8(1..5))));
            let roofs = roofs.flat_map(|(x, y)| [[x, y], [x + 1.0, y]]);
            assert_tiles(&Vec::from_iter(roofs.chain([[f64::from(count / 2), 0.0], [0.0, 0.0]])));
        }
    }

    #[test]
    fn faults_are_named() {
        assert_eq!(convex_pieces(&[[0., 0.], [1., 0.], [0., 0.]]), Err(PolygonFault::TooFewPoints));
        assert_eq!(convex_pieces(&[[0., 0.], [0.1, 0.3], [0.3, 0.9]]), Err(PolygonFault::NoArea));
        assert_eq!(convex_pieces(&[[0., 0.], [1., 1.], [1., 0.], [0., 1.]]), Err(PolygonFault::Crosses(0, 2)));
        let spike = [[0., 0.], [3., 0.], [2., 0.], [1., 1.]];
        assert!(matches!(convex_pieces(&spike), Err(PolygonFault::Crosses(..))));
    }

    #[test]
    fn a_hull_keeps_only_corners() {
        assert_eq!(hull_indices(&[[0., 0.], [1., 0.], [2., 0.], [1., 0.5], [1., 2.], [0., 0.]]), [0, 2, 4]);
        assert_eq!(hull_indices(&[[0., 0.], [2., 2.], [1., 1.]]), [0, 1]);
        assert_eq!(hull_indices(&[[1., 1.], [1., 1.]]), [0]);
    }
}
