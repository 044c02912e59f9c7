//! Which loops lie inside which.

use super::curve::{Curve, Path, Point, bounds, reversed};
use super::enclose::Fit;
use super::{CORNERS, Fault, GAP, NOISE, ROUGH};

/// A share of the size that takes a point clear of an edge.
pub const INSET: f64 = 4.0 * GAP;

/// Closed curves, all anticlockwise.
#[derive(Default)]
pub struct Nest {
    /// Those that lie in no other.
    pub outer: Vec<Path>,
    pub inner: Vec<Path>,
    /// For each of those, the outer ones that hold it.
    holders: Vec<Vec<usize>>,
}

impl Nest {
    /// The loops within an outer one.
    pub fn within(&self, outer: usize) -> Vec<Path> {
        self.inner.iter().zip(&self.holders).filter(|it| it.1.contains(&outer)).map(|it| it.0.clone()).collect()
    }
}

/// A closed line that keeps to the right of a loop, and near it.
pub fn ring_round(path: &[Curve], size: f64) -> Result<Vec<Point>, Fault> {
    let corners = Fit { tolerance: ROUGH * size, noise: NOISE * size }
        .corners(path, 50 * CORNERS)
        .ok_or_else(Fault::too_large)?;
    Ok([&corners[..], &corners[..1]].concat())
}

/// A loop is inner only if it is certainly within an outer one.
pub fn nest(closed: Vec<Path>, size: f64) -> Result<Nest, Fault> {
    let mut closed: Vec<(f64, Path)> = closed.into_iter().map(|path| (area(&path), path)).collect();
    closed.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
    let (mut nest, mut insides) = (Nest::default(), Vec::<Inside>::new());
    for (area, path) in closed {
        let path = if area < 0.0 { reversed(&path) } else { path };
        let ring = ring_round(&path, size)?;
        let holders: Vec<usize> = (0..insides.len()).filter(|&it| insides[it].holds(&ring)).collect();
        if !holders.is_empty() {
            nest.inner.push(path);
            nest.holders.push(holders);
        } else {
            insides.push(Inside::new(&path, size)?);
            nest.outer.push(path);
        }
    }
    Ok(nest)
}

/// Roughly, and positive if the loop runs anticlockwise.
pub fn area(path: &[Curve]) -> f64 {
    let samples = path.iter().flat_map(|curve| (0..=32).map(|step| curve.at(f64::from(step) / 32.0) - path[0].start()));
    samples.collect::<Vec<_>>().windows(2).map(|two| two[0].perp(&two[1]) / 2.0).sum()
}

/// A polygon that lies within an outline.
pub struct Inside {
    corners: Vec<Point>,
    bounds: [Point; 2],
}

impl Inside {
    pub fn new(path: &[Curve], size: f64) -> Result<Inside, Fault> {
        let corners = ring_round(&reversed(path), size)?;
        Ok(Inside { bounds: bounds(corners.iter().copied()), corners })
    }

    /// Whether a line through these points starts in the polygon, and never crosses its edge.
    pub fn holds(&self, line: &[Point]) -> bool {
        let [low, high] = bounds(line.iter().copied());
        if !(low >= self.bounds[0] && high <= self.bounds[1]) {
            return false;
        }
        let edges = self.corners.iter().zip(self.corners.iter().cycle().skip(1));
        let is_left = |a: &Point, b: &Point, point: &Point| (b - a).perp(&(point - a)) > 0.0;
        let is_passed = |(a, b): &(&Point, &Point)| {
            (a.y > line[0].y) != (b.y > line[0].y) && is_left(a, b, &line[0]) == (b.y > a.y)
        };
        let is_crossed = |(a, b): (&Point, &Point)| {
            let crosses =
                |c: &Point, d: &Point| is_left(a, b, c) != is_left(a, b, d) && is_left(c, d, a) != is_left(c, d, b);
            a.sup(b) >= low && a.inf(b) <= high && line.windows(2).any(|two| crosses(&two[0], &two[1]))
        };
        edges.clone().filter(is_passed).count() % 2 == 1 && !edges.clone().any(is_crossed)
    }
}
