//! Covers the region to the left of a path with a polygon and discs.

use super::curve::{Curve, Point, diagonal, distance_to_segment};
use crate::geometry::hull_indices;

/// How closely to follow curves.
#[derive(Clone, Copy)]
pub struct Fit {
    /// How far to the right of the path the polygon may lie.
    pub tolerance: f64,
    /// The length below which a difference is rounding.
    pub noise: f64,
}

impl Fit {
    /// The corners of a line that starts with the path and never lies to its left, without its end.
    /// `None` if they would be more than `most`.
    pub fn corners(self, path: &[Curve], most: usize) -> Option<Vec<Point>> {
        let mut corners = Vec::new();
        let mut waiting: Vec<Curve> = path.iter().rev().cloned().collect();
        while let Some(curve) = waiting.pop() {
            let (between, error) = self.cover(&curve);
            if error <= self.tolerance {
                [curve.start()].into_iter().chain(between).for_each(|corner| self.add_corner(&mut corners, corner));
            } else {
                // The error falls with the square of the length.
                let count = if error.is_finite() { (error / self.tolerance).sqrt().ceil() } else { 2.0 };
                let [first, second] = curve.split(((count / 2.0).floor() / count).max(1.0 / 3.0));
                waiting.extend([second, first]);
            }
            if corners.len() > most || waiting.len() > path.len() + 200 {
                return None;
            }
        }
        Some(corners)
    }

    /// Where two tangents meet on a curve there is no corner, though rounding would make a dent of it.
    fn add_corner(self, corners: &mut Vec<Point>, corner: Point) {
        if matches!(corners[..], [.., a, b] if distance_to_segment(b, a, corner) <= self.noise / 100.0) {
            corners.pop();
        }
        corners.push(corner);
    }

    /// Corners between the ends of a curve that keep to its right, and how far from it they may stray.
    fn cover(self, curve: &Curve) -> (Vec<Point>, f64) {
        let (start, end) = (curve.start(), curve.end());
        if curve.is_line() || curve.points().all(|point| distance_to_segment(point, start, end) <= self.noise) {
            return (Vec::new(), 0.0);
        }
        let halves = curve.split(0.5);
        if let Some(apex) = self.apex(curve) {
            // The curve is convex, so two chords of it lie inside.
            let middle = halves[0].end();
            let error = distance_to_segment(apex, start, middle).min(distance_to_segment(apex, middle, end));
            return (vec![apex], error);
        }
        let (chord, length) = (end - start, (end - start).norm());
        let inner = halves.iter().flat_map(Curve::points).skip(1).filter(|point| *point != end);
        let seen = |point: Point| [(point - start).dot(&chord) / length, chord.perp(&(point - start)) / length];
        let is_between = |point: Point| (-self.noise..=length + self.noise).contains(&seen(point)[0]);
        if !inner.clone().all(is_between) {
            return (Vec::new(), f64::INFINITY);
        }
        let heights = inner.clone().map(|point| seen(point)[1]);
        let error = heights.clone().fold(0.0, f64::max) - heights.fold(0.0, f64::min);
        let outer: Vec<Point> = [start, end].into_iter().chain(inner.filter(|&it| seen(it)[1] < -self.noise)).collect();
        let mut hull = hull_indices(&outer.iter().map(|&point| seen(point)).collect::<Vec<_>>());
        let first = hull.iter().position(|&index| index == 0).unwrap_or(0);
        hull.rotate_left(first);
        (hull.into_iter().filter(|&index| index > 1).map(|index| outer[index]).collect(), error)
    }

    /// Where the tangents at its ends meet, if the curve turns only left, and gently.
    fn apex(self, curve: &Curve) -> Option<Point> {
        let (start, chord) = (curve.start(), curve.end() - curve.start());
        let legs = curve.points().zip(curve.points().skip(1)).map(|(from, to)| to - from);
        let legs: Vec<Point> = legs.filter(|leg| leg.norm() > self.noise).collect();
        let is_convex = legs.windows(2).all(|two| two[0].perp(&two[1]) >= 0.0);
        let (first, last) = (legs.first()?, legs.last()?);
        let apex = start + first * (chord.perp(last) / first.perp(last));
        let is_gentle = legs.iter().all(|leg| leg.dot(&chord) > 0.0);
        let is_between = (0.0..=chord.norm_squared()).contains(&(apex - start).dot(&chord));
        (is_convex && is_gentle && is_between).then_some(apex)
    }

    /// Replaces by its chord each arc of an anticlockwise loop whose whole disc lies inside, and returns those discs.
    /// None of them reaches into the `holes`.
    pub fn take_discs(self, path: &mut [Curve], holes: &[Curve]) -> Vec<(Point, f64)> {
        let slack = self.tolerance.min(1000.0 * self.noise);
        let size = diagonal(path.iter().flat_map(Curve::points));
        let circles: Vec<_> = path.iter().map(|curve| curve.circle(slack / 10.0).filter(|it| it.1 < size)).collect();
        let is_same = |a: (Point, f64), b: (Point, f64)| (a.0 - b.0).norm() + (a.1 - b.1).abs() <= slack;
        let (mut discs, mut arcs) = (Vec::new(), Vec::new());
        for (index, circle) in circles.iter().enumerate().filter_map(|(index, circle)| Some((index, (*circle)?))) {
            let leaves_room = |(curve, own): (&Curve, &Option<(Point, f64)>)| {
                own.is_some_and(|own| is_same(own, circle)) || stays_off(curve, circle.0, circle.1 - self.tolerance, 12)
            };
            if discs.iter().any(|&disc| is_same(disc, circle)) {
                arcs.push(index);
            } else if path.iter().zip(&circles).all(leaves_room)
                && holes.iter().all(|it| stays_off(it, circle.0, circle.1, 12))
            {
                discs.push(circle);
                arcs.push(index);
            }
        }
        arcs.into_iter().for_each(|index| path[index] = Curve::through([path[index].start(), path[index].end()]));
        discs
    }
}

/// Whether the curve can be shown to keep `reach` from a point, with so many halvings.
fn stays_off(curve: &Curve, point: Point, reach: f64, halvings: u32) -> bool {
    let (start, end) = (curve.start(), curve.end());
    let spread = curve.points().map(|control| distance_to_segment(control, start, end)).fold(0.0, f64::max);
    distance_to_segment(point, start, end) - spread >= reach
        || (halvings > 0 && (start - point).norm() >= reach)
            && curve.split(0.5).iter().all(|half| stays_off(half, point, reach, halvings - 1))
}
