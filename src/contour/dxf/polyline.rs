//! Polylines, and the band that one with a width paints.

use super::records::{Group, Record};
use crate::contour::curve::{Path, Point, affine, bulged, heading, left_of, mapped, polygon};
use crate::contour::{Fault, NOISE};

/// A corner whose mitre would reach farther than so many half widths is cut off square.
const MITRE: f64 = 10.0;

/// It also describes the segment that starts at it.
struct Vertex {
    at: Point,
    bulge: f64,
    widths: [f64; 2],
}

pub struct Polyline {
    vertices: Vec<Vertex>,
    is_closed: bool,
}

impl Vertex {
    fn read(group: Group, [start, end]: [f64; 2]) -> Result<Vertex, Fault> {
        let widths = [group.number_or(40, start)?.abs(), group.number_or(41, end)?.abs()];
        Ok(Vertex { at: group.point(10)?, bulge: group.number(42)?, widths })
    }

    /// The direction at the start and at the end of its segment.
    fn tangents(&self, to: Point) -> [Point; 2] {
        let (chord, half_sweep) = ((to - self.at).normalize(), 2.0 * libm::atan(self.bulge));
        [-half_sweep, half_sweep].map(heading).map(|turn| chord * turn.x + left_of(chord) * turn.y)
    }
}

impl Polyline {
    /// An LWPOLYLINE, or a POLYLINE with the records of its vertices.
    pub fn read(record: &Record, records: &[&Record]) -> Result<Polyline, Fault> {
        let (group, mut vertices) = (record.group(), Vec::new());
        if record.kind == "LWPOLYLINE" {
            let width = group.number(43)?.abs();
            for vertex in group.each(10) {
                let vertex = Vertex::read(vertex, [width; 2])?;
                vertices.push(Vertex { widths: vertex.widths.map(|own| own.max(width)), ..vertex });
            }
        }
        for vertex in records.iter().map(|record| record.group()) {
            // The frame of a fitted spline does not show.
            if !vertex.has_flag(70, 16)? {
                vertices.push(Vertex::read(vertex, [group.number(40)?, group.number(41)?])?);
            }
        }
        Ok(Polyline { vertices, is_closed: group.has_flag(70, 1)? })
    }

    /// A loop of a hatch.
    pub fn closed(group: Group) -> Result<Polyline, Fault> {
        let vertices = group.each(10).map(|vertex| Vertex::read(vertex, [0.0; 2])).collect::<Result<_, _>>()?;
        Ok(Polyline { vertices, is_closed: true })
    }

    fn segments(&self) -> impl Iterator<Item = (&Vertex, Point)> + Clone {
        let next = self.vertices.iter().skip(1).chain(self.vertices.first().filter(|_| self.is_closed));
        self.vertices.iter().zip(next.map(|next| next.at)).filter(|(from, to)| from.at != *to)
    }

    pub fn path(&self) -> Path {
        self.segments().flat_map(|(from, to)| bulged(from.at, to, from.bulge)).collect()
    }

    /// A loop round each wide segment, and round each mitre between two. `None` if an arc's edges are no arcs.
    pub fn band(&self) -> Option<Vec<Path>> {
        let mut loops = Vec::new();
        for (from, to) in self.segments().filter(|(from, _)| from.widths != [0.0; 2]) {
            let [first, last] = [0, 1].map(|end| left_of(from.tangents(to)[end]) * from.widths[end] / 2.0);
            let diameter = (to - from.at).norm() / libm::sin(2.0 * libm::atan(from.bulge)).abs();
            if from.bulge != 0.0 && (from.widths[0] != from.widths[1] || from.widths[0] > diameter * (1.0 + 1e-9)) {
                return None;
            }
            loops.push(
                [bulged(from.at - first, to - last, from.bulge), bulged(to + last, from.at + first, -from.bulge)]
                    .concat(),
            );
        }
        let next = self.segments().skip(1).chain(self.segments().take(usize::from(self.is_closed)));
        for ((before, corner), (after, to)) in self.segments().zip(next) {
            let (arrival, departure) = (before.tangents(corner)[1], after.tangents(to)[0]);
            let (turn, half) = (Point::new(arrival.dot(&departure), arrival.perp(&departure)), after.widths[0] / 2.0);
            if half > 0.0 && before.widths[1] == after.widths[0] && turn.y.abs() > NOISE.sqrt() {
                // Here x runs along the arrival, and y to the outside of the bend, in half widths.
                let (tip, end) = (Point::new(turn.y.abs() / (1.0 + turn.x), 1.0), Point::new(turn.y.abs(), turn.x));
                let kite = [Point::zeros(), Point::y(), if tip.norm() <= MITRE { tip } else { end }, end];
                loops.push(mapped(
                    &affine(arrival * half, left_of(arrival) * -half * turn.y.signum(), corner),
                    polygon(&kite),
                ));
            }
        }
        Some(loops)
    }
}
