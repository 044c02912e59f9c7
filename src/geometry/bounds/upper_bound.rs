//! Upper bounds on the gap between two convex pieces.
//!
//! Any point of the cores' difference bounds the gap by its length.

use super::body::Spot;
use super::features::{Meeting, OUTWARD};
use super::moving::{Direction, Moving, across, add_times, highest, inner, keep_greatest, length, minus};
use crate::geometry::nearest::gjk::Corner;
use crate::geometry::shapes::polygon::hull_indices;
use crate::geometry::space::{Vector, add, dot, greatest, norm, perpendiculars, scale, sub};
use crate::math::Taylor;

/// A bound within this share of the drift of the gap is not worth bettering.
const CLOSE_DRIFT: f64 = 1e-3;
/// Nor is one within this many roundings.
const CLOSE_NOISE: f64 = 4.0;
/// Shrinks weights, so that rounding cannot make them add up to more than one.
const INSIDE: f64 = 1.0 - 8.0 * f64::EPSILON;
/// Turns the eight directions of a ring off the axes, along which the corners of a box would tie.
const RING_PHASE: f64 = 0.1;
/// Corners of a ring that are closer than this share of the size count as one.
const SHORTEST_SIDE: f64 = 1e-5;
/// Outside these shares of an edge, its end is as good as the nearest point.
const NEAR_ENDS: [f64; 2] = [0.001, 0.999];

impl Meeting<'_> {
    /// Terms whose greatest is at least the gap.
    pub fn ceiling(&self) -> Vec<Taylor> {
        let depth = if self.found.gap < 0.0 { self.depth() } else { None };
        let mut terms = depth.unwrap_or_else(|| self.witnessed());
        keep_greatest(&mut terms);
        let radius = &self.sides[0].radius() + &self.sides[1].radius();
        terms.iter().map(|term| term - &radius).collect()
    }

    fn witnessed(&self) -> Vec<Taylor> {
        let is_face = self.is_face(&self.edges);
        let normal = if is_face || self.difference.is_curved() { self.normal(&self.edges) } else { None };
        let over_face = normal.as_ref().filter(|_| is_face).and_then(|normal| self.over_face(normal));
        let moving = over_face.or_else(|| self.over_edge(normal.as_ref().map(|normal| normal.along())));
        match moving {
            Some(terms) if self.is_close_above(&terms, self.found.gap.max(0.0)) => terms,
            _ => {
                let choices = moving.into_iter().chain([vec![length(&self.held_point())]]);
                greatest(choices, |terms| -highest(terms)).unwrap_or_default()
            }
        }
    }

    pub fn is_close_above(&self, terms: &[Taylor], gap: f64) -> bool {
        let allowed = gap + CLOSE_DRIFT * self.difference.drift() + CLOSE_NOISE * self.difference.noise();
        terms.iter().all(|term| term.centre() + term.remainder() <= allowed)
    }

    fn held(&self, spots: [Spot; 2]) -> Moving {
        minus(&self.sides[1].spot(spots[1]), &self.sides[0].spot(spots[0]))
    }

    /// A corner whose spots roll round their rims to face along the normal.
    fn rolling(&self, spots: [Spot; 2], normal: Option<&Moving>) -> Moving {
        let point = |side: usize| {
            let rolled = if self.face_on[side] { None } else { self.facing_point(side, spots[side].index, normal) };
            rolled.unwrap_or_else(|| self.sides[side].spot(spots[side]))
        };
        minus(&point(1), &point(0))
    }

    /// The difference of the nearest points, each held still in its piece.
    fn held_point(&self) -> Moving {
        let corners = &self.found.simplex.corners;
        let first = self.held(corners[0].0.spots);
        let mut sum = first.clone();
        for (corner, weight) in &corners[1..] {
            let weight = Taylor::constant(weight * INSIDE);
            add_times(&mut sum, &weight, &minus(&self.held(corner.spots), &first));
        }
        sum
    }

    /// Of the corners level with the nearest point, the one farthest along `direction`.
    fn farthest_tied(&self, direction: Vector) -> Corner {
        self.difference.corner([0, 1].map(|side| {
            let (core, direction) = (self.difference.cores[side], scale(-OUTWARD[side], direction));
            let index = greatest(self.tied[side].iter().copied(), |&i| dot(core.points[i], direction)).unwrap_or(0);
            let facing = if self.face_on[side] { direction } else { scale(OUTWARD[side], self.found.normal) };
            Spot { index, rim: core.support(facing).rim }
        }))
    }

    /// If the line along the normal passes through a ring of corners, it meets the difference between their heights.
    fn over_face(&self, normal: &Direction) -> Option<Vec<Taylor>> {
        let (n, [p, q]) = (normal.along(), perpendiculars(self.found.normal));
        let ring: Vec<Moving> = if self.difference.flat {
            let ends = [-1.0, 1.0].map(|sign| self.rolling(self.farthest_tied(scale(sign, p)).spots, Some(n)));
            let [behind, ahead] = ends.each_ref().map(|end| across(n, end)[2].range());
            (behind.hi < 0.0 && ahead.lo > 0.0).then(|| ends.into())?
        } else {
            let turns = (0..8).map(|k| libm::sincos(RING_PHASE + f64::from(k) * std::f64::consts::FRAC_PI_4));
            let around = turns.map(|(sin, cos)| self.farthest_tied(add(scale(cos, p), scale(sin, q))));
            let corners: Vec<Corner> = around.chain(self.found.simplex.corners.iter().map(|c| c.0)).collect();
            let mut hull = hull_indices(&Vec::from_iter(corners.iter().map(|c| [dot(c.at, p), dot(c.at, q)])));
            // Corners that differ only by rounding would make a side with no direction.
            let is_close =
                |i: usize, j: usize| norm(sub(corners[i].at, corners[j].at)) < SHORTEST_SIDE * self.difference.size();
            hull.dedup_by(|i, j| is_close(*i, *j));
            if matches!(hull[..], [first, .., last] if is_close(first, last)) {
                hull.pop();
            }
            let ring: Vec<Moving> = hull.into_iter().map(|i| self.rolling(corners[i].spots, Some(n))).collect();
            let sweeps = |i: usize| inner(n, &across(&ring[i], &ring[(i + 1) % ring.len()])).range().lo > 0.0;
            (ring.len() >= 3 && (0..ring.len()).all(sweeps)).then_some(ring)?
        };
        let heights = ring.iter().map(|corner| normal.measure(inner(n, corner)));
        Some(heights.flat_map(|height| [-&height, height]).collect())
    }

    /// The nearest point of the corner or the edge of the difference that is nearest at the centre.
    fn over_edge(&self, normal: Option<&Moving>) -> Option<Vec<Taylor>> {
        let mut corners = self.found.simplex.corners.clone();
        corners.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
        let ends = match (&self.edges.list[..], &corners[..]) {
            (&[edge], _) => [-1.0, 1.0].map(|sign| self.farthest_tied(scale(sign, self.still_edge(edge)))),
            ([_, _], [first, second, ..]) => [first.0, second.0],
            _ => return Some(vec![length(&self.rolling(corners[0].0.spots, normal))]),
        };
        let [mut point, end] = ends.map(|end| self.rolling(end.spots, normal));
        let edge = minus(&end, &point);
        let share = (&inner(&point, &edge) * &inner(&edge, &edge).recip()).scale(-1.0).polynomial();
        let range = share.range();
        if range.lo >= 0.0 && range.hi <= 1.0 {
            add_times(&mut point, &share, &edge);
        } else if share.centre() > NEAR_ENDS[1] {
            point = end;
        } else if share.centre() >= NEAR_ENDS[0] {
            return None;
        }
        Some(vec![length(&point)])
    }
}
