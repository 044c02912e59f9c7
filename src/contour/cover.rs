//! Tells whether lines stay within a closed curve, its edge included.

use super::curve::{Curve, Point, bounds, distance_to_segment};
use super::enclose::Fit;
use super::{CORNERS, Fault, GAP, NOISE};

/// The edges are sorted into this many level strips, at most.
const STRIPS: usize = 256;

/// A polygon that follows a closed curve to within a quarter of `slack`.
pub struct Cover {
    corners: Vec<Point>,
    bounds: [Point; 2],
    slack: f64,
    /// The edges that come within `slack` of each strip.
    strips: Vec<Vec<usize>>,
}

/// Points along a path, both ends included, as close as a [`Cover`] needs in a drawing of this size.
pub fn traced(path: &[Curve], size: f64) -> Result<Vec<Point>, Fault> {
    let fit = Fit { tolerance: GAP * size / 4.0, noise: NOISE * size };
    let corners = fit.corners(path, 50 * CORNERS).ok_or_else(Fault::too_large)?;
    Ok(corners.into_iter().chain(path.last().map(Curve::end)).collect())
}

impl Cover {
    pub fn new(path: &[Curve], size: f64) -> Result<Cover, Fault> {
        let (corners, slack) = (traced(path, size)?, GAP * size);
        let [low, high] = bounds(corners.iter().copied());
        let strips = vec![Vec::new(); (corners.len() / 8).clamp(1, STRIPS)];
        let mut cover = Cover { corners, bounds: [low.add_scalar(-slack), high.add_scalar(slack)], slack, strips };
        for edge in 1..cover.corners.len() {
            let (a, b) = (cover.corners[edge - 1].y, cover.corners[edge].y);
            (cover.strip(a.min(b) - slack)..=cover.strip(a.max(b) + slack)).for_each(|it| cover.strips[it].push(edge));
        }
        Ok(cover)
    }

    fn strip(&self, y: f64) -> usize {
        let share = (y - self.bounds[0].y) / (self.bounds[1].y - self.bounds[0].y);
        ((share * self.strips.len() as f64) as usize).min(self.strips.len() - 1)
    }

    /// The edges near the heights from one to another, some more than once.
    fn edges(&self, from: f64, to: f64) -> impl Iterator<Item = (Point, Point)> {
        let strips = &self.strips[self.strip(from.min(to))..=self.strip(from.max(to))];
        strips.iter().flatten().map(|&edge| (self.corners[edge - 1], self.corners[edge]))
    }

    pub fn contains(&self, point: Point) -> bool {
        let is_passed = |(a, b): &(Point, Point)| {
            (a.y > point.y) != (b.y > point.y) && ((b - a).perp(&(point - a)) > 0.0) == (b.y > a.y)
        };
        self.edges(point.y, point.y).filter(is_passed).count() % 2 == 1
    }

    fn reaches(&self, point: Point) -> bool {
        self.contains(point)
            || self.edges(point.y, point.y).any(|(a, b)| distance_to_segment(point, a, b) <= self.slack)
    }

    /// The ends of a segment, and a point in each stretch into which the edges cut it.
    fn samples(&self, from: Point, to: Point) -> Vec<Point> {
        let crossing = |(a, b): (Point, Point)| {
            let [share, on_edge] = [b - a, to - from].map(|way| (a - from).perp(&way) / (to - from).perp(&(b - a)));
            ((0.0..=1.0).contains(&share) && (-NOISE..=1.0 + NOISE).contains(&on_edge)).then_some(share)
        };
        let mut shares: Vec<f64> = self.edges(from.y, to.y).filter_map(crossing).chain([0.0, 1.0]).collect();
        shares.sort_by(f64::total_cmp);
        shares.windows(2).map(|two| from.lerp(&to, (two[0] + two[1]) / 2.0)).chain([from, to]).collect()
    }

    /// Whether all of a line through these points is inside, or within `slack` of the edge.
    pub fn covers(&self, line: &[Point]) -> bool {
        line.iter().all(|point| *point >= self.bounds[0] && *point <= self.bounds[1])
            && line.windows(2).all(|two| self.samples(two[0], two[1]).into_iter().all(|it| self.reaches(it)))
    }

    /// Whether any of it is inside.
    pub fn meets(&self, line: &[Point]) -> bool {
        let [low, high] = bounds(line.iter().copied());
        low <= self.bounds[1]
            && high >= self.bounds[0]
            && line.windows(2).any(|two| self.samples(two[0], two[1]).into_iter().any(|it| self.contains(it)))
    }
}
