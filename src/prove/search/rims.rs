//! Keeps the poses that are tried inside the discs of the tolerances, and moves them to the rims, where the worst are.

use super::Search;
use crate::math::{Interval, Taylor};
use crate::prove::cell::Cell;
use crate::prove::kernel::region::Point;

/// They find the rim to the last digits of a coordinate.
const BISECTIONS: usize = 48;
/// The step of a difference, in the coordinates of a box.
const NUDGE: f64 = 1e-3;

fn build_at(cell: &Cell, point: &[f64]) -> Vec<f64> {
    let value = |(range, at): (&Interval, &f64)| range.mid() + range.radius() * at;
    cell.patch.extent.iter().zip(point).skip(cell.patch.wide).map(value).collect()
}

impl Search<'_> {
    /// The point, or the nearest on the way to the middle of each disc that lies in all of them.
    pub(super) fn inside_zones(&self, cell: &Cell, point: &[f64]) -> Point {
        let (mut point, wide) = (Point::from(point), cell.patch.wide);
        for zone in self.question.zones.iter().filter(|zone| wide + zone.tolerances.end <= cell.domain.len()) {
            let (start, mut shares) = (point.clone(), Interval::new(0.0, 1.0));
            let mut is_inside_at = |share: f64| {
                for (axis, &centre) in (wide + zone.tolerances.start..).zip(&zone.centre) {
                    point[axis] = start[axis] + share * (cell.patch.coordinate(axis, centre) - start[axis]);
                }
                zone.distance(&build_at(cell, &point)) <= zone.radius * (1.0 + 1e-10)
            };
            if !is_inside_at(0.0) {
                (0..BISECTIONS).for_each(|_| shares = shares.halves()[usize::from(!is_inside_at(shares.mid()))]);
                is_inside_at(shares.hi);
            }
        }
        point
    }

    /// A point of a box, with the coordinates of each disc moved to where a term over that box is least on its rim.
    pub(super) fn on_rims(&self, cell: &Cell, region: &[Interval], term: &Taylor, point: &[f64]) -> Point {
        let (wide, mut point) = (cell.patch.wide, Point::from(point));
        let values: Vec<Interval> =
            region.iter().enumerate().map(|(axis, &part)| cell.patch.values(axis, part)).collect();
        let mut build: Vec<f64> =
            values.iter().zip(&point).skip(wide).map(|(range, at)| range.mid() + range.radius() * at).collect();
        for zone in self.question.zones.iter().filter(|zone| wide + zone.tolerances.end <= region.len()) {
            let axes = wide + zone.tolerances.start..wide + zone.tolerances.end;
            let downhill = |axis: usize| {
                let [before, after] = [-NUDGE, NUDGE].map(|by| {
                    let mut moved = point.clone();
                    moved[axis] += by;
                    term.value_at(&moved)
                });
                if values[axis].width() > 0.0 { (before - after) / values[axis].radius() } else { 0.0 }
            };
            zone.push(&mut build, &axes.clone().map(downhill).collect::<Vec<_>>());
            for axis in axes.filter(|&axis| values[axis].width() > 0.0) {
                point[axis] = ((build[axis - wide] - values[axis].mid()) / values[axis].radius()).clamp(-1.0, 1.0);
            }
        }
        point
    }
}
