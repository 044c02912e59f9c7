//! A convex piece with its faces and edges, as a contact needs them.

use std::f64::consts::TAU;

use smallvec::SmallVec;

use crate::geometry::frames::{self, Pose};
use crate::geometry::space::{
    AXES, Vector, add, combine, cross, dot, greatest, norm, perpendiculars, reject, scale, sub, unit,
};
use crate::geometry::{Piece, hull_indices, hull_triangles};

/// Corners within this share of the size lie in one face, and directions within this angle are one.
const FLUSH: f64 = 1e-9;
/// The corners that stand for a round end: one that presses on a face, and one that is pressed on.
const PRESSING_CORNERS: u32 = 12;
const PRESSED_CORNERS: u32 = 64;
/// The cosine of 45°: a round end faces whatever is nearer its axis than that.
const END_ON: f64 = std::f64::consts::FRAC_1_SQRT_2;

pub type Ring = SmallVec<[Vector; 12]>;

pub struct Face {
    pub normal: Vector,
    /// How far the surface lies along that.
    pub height: f64,
    /// Corners of the core, anticlockwise from outside. The face of a flat piece has two.
    ring: Vec<Vector>,
}

/// A core, swept by a disc and then by a ball, in the frame of its body.
pub struct Polytope {
    pub corners: Vec<Vector>,
    pub faces: Vec<Face>,
    /// A lone corner has one from itself to itself.
    pub edges: Vec<[usize; 2]>,
    /// The directions of the edges, each once. A flat piece has none.
    pub ways: Vec<Vector>,
    pub axis: Vector,
    pub disc: f64,
    pub ball: f64,
    /// A ball that holds it.
    pub centre: Vector,
    pub radius: f64,
}

/// The corners that lie furthest along a direction, anticlockwise round it.
fn ring_along(points: &[Vector], normal: Vector, size: f64) -> Vec<usize> {
    let top = points.iter().map(|&point| dot(point, normal)).fold(f64::NEG_INFINITY, f64::max);
    let level: Vec<usize> = (0..points.len()).filter(|&it| dot(points[it], normal) >= top - FLUSH * size).collect();
    let seen: Vec<_> = level.iter().map(|&it| perpendiculars(normal).map(|axis| dot(axis, points[it]))).collect();
    hull_indices(&seen).into_iter().map(|it| level[it]).collect()
}

fn sides(ring: &[usize]) -> impl Iterator<Item = [usize; 2]> + '_ {
    (0..ring.len()).map(|index| [ring[index], ring[(index + 1) % ring.len()]])
}

/// Keeps the first of each direction, or with `either_way` of each line.
fn distinct(directions: impl Iterator<Item = Vector>, either_way: bool) -> Vec<Vector> {
    let mut kept: Vec<Vector> = Vec::new();
    for new in directions {
        let is_same = |&old: &Vector| (either_way || dot(old, new) > 0.0) && norm(cross(old, new)) < FLUSH;
        kept.extend((!kept.iter().any(is_same)).then_some(new));
    }
    kept
}

impl Polytope {
    /// A flat one keeps only its shadow on the xy plane.
    pub fn new(piece: &Piece<f64>, frame: &Pose, is_flat: bool) -> Self {
        let place = |&point: &Vector| frames::point_from(frame, point);
        let points: Vec<Vector> =
            piece.points.iter().map(place).map(|it| if is_flat { reject(it, AXES[2]) } else { it }).collect();
        let [low, high] = frames::bounds(points.iter().map(|&point| (point, 0.0)));
        let (centre, size) = (scale(0.5, add(low, high)), norm(sub(high, low)));
        let widest = |of: &dyn Fn(Vector) -> Vector| {
            greatest(points.iter().map(|&it| of(sub(it, points[0]))), |&it| norm(it)).unwrap_or_default()
        };
        let along = unit(widest(&|offset| offset)).unwrap_or(AXES[0]);
        let plane = Some(widest(&|offset| cross(along, offset))).filter(|&it| norm(it) > FLUSH * size).and_then(unit);
        let plane = if is_flat { Some(AXES[2]) } else { plane };
        let mut rings: Vec<(Vector, Vec<usize>)> = Vec::new();
        let mut edges = vec![[0, 0]];
        match plane {
            Some(plane) if norm(widest(&|offset| scale(dot(offset, plane), plane))) > FLUSH * size => {
                let normal = |corners: [usize; 3]| {
                    crate::geometry::space::triangle_axes(corners.map(|it| points[it])).map(|it| it[1])
                };
                let normals = distinct(hull_triangles(&points).into_iter().filter_map(normal), false);
                rings.extend(normals.into_iter().map(|normal| (normal, ring_along(&points, normal, size))));
                edges = rings.iter().flat_map(|(_, ring)| sides(ring)).collect();
            }
            Some(plane) => {
                let ring = ring_along(&points, plane, 4.0 * size);
                edges = sides(&ring).collect();
                let outward = |&[from, to]: &[usize; 2]| {
                    Some((unit(cross(sub(points[to], points[from]), plane))?, vec![from, to]))
                };
                rings.extend(edges.iter().filter_map(outward));
                if !is_flat {
                    rings.extend([(scale(-1.0, plane), ring.iter().rev().copied().collect()), (plane, ring)]);
                }
            }
            None => {
                edges[0] =
                    [-1.0, 1.0].map(|way| greatest(0..points.len(), |&it| way * dot(points[it], along)).unwrap_or(0))
            }
        }
        edges.iter_mut().for_each(|edge| edge.sort_unstable());
        edges.sort_unstable();
        edges.dedup();
        let (disc, ball) = if is_flat { (0.0, piece.disc + piece.ball) } else { (piece.disc, piece.ball) };
        let ways = edges.iter().filter(|_| !is_flat).filter_map(|&[from, to]| unit(sub(points[to], points[from])));
        let (ways, radius) =
            (distinct(ways, true), points.iter().map(|&it| norm(sub(it, centre))).fold(0.0, f64::max) + disc + ball);
        let mut whole =
            Self { corners: points, faces: Vec::new(), edges, ways, axis: frame.axes[2], disc, ball, centre, radius };
        rings.retain(|(normal, _)| !whole.is_end_on(*normal));
        rings.extend([1.0, -1.0].into_iter().filter(|_| disc > 0.0).map(|way| (scale(way, whole.axis), Vec::new())));
        let face = |(normal, ring): (Vector, Vec<usize>)| Face {
            normal,
            height: whole.reach(normal),
            ring: ring.iter().map(|&it| whole.corners[it]).collect(),
        };
        whole.faces = rings.into_iter().map(face).collect();
        whole
    }

    pub fn is_round(&self) -> bool {
        self.disc + self.ball > 0.0
    }

    fn is_end_on(&self, direction: Vector) -> bool {
        self.disc > 0.0 && dot(direction, self.axis).abs() > END_ON
    }

    pub fn top(&self, direction: Vector) -> usize {
        greatest(0..self.corners.len(), |&it| dot(self.corners[it], direction)).unwrap_or(0)
    }

    /// How far the surface reaches along a unit direction.
    pub fn reach(&self, direction: Vector) -> f64 {
        let core = self.corners.iter().map(|&corner| dot(corner, direction)).fold(f64::NEG_INFINITY, f64::max);
        core + self.ball + if self.disc > 0.0 { self.disc * norm(cross(direction, self.axis)) } else { 0.0 }
    }

    /// What the disc adds to a corner along a direction.
    fn spoke(&self, direction: Vector) -> Vector {
        if self.disc > self.level_disc(direction) {
            scale(self.disc, unit(reject(direction, self.axis)).unwrap_or_default())
        } else {
            [0.0; 3]
        }
    }

    /// The radius of the disc if it lies square to a direction, so that all of it is furthest along that. Otherwise zero.
    pub fn level_disc(&self, direction: Vector) -> f64 {
        if self.disc > 0.0 && norm(reject(direction, self.axis)) <= FLUSH { self.disc } else { 0.0 }
    }

    /// The edge that lies furthest along a direction, from its furthest corner. The ball is left out.
    pub fn top_edge(&self, direction: Vector) -> [Vector; 2] {
        let top = self.top(direction);
        let others = self.edges.iter().filter(|edge| edge.contains(&top)).map(|&[from, to]| from + to - top);
        let level =
            |&other: &usize| unit(sub(self.corners[other], self.corners[top])).map_or(-2.0, |way| dot(way, direction));
        [top, greatest(others, level).unwrap_or(top)].map(|it| add(self.corners[it], self.spoke(direction)))
    }

    /// The face that looks most nearly along a direction.
    pub fn facing(&self, direction: Vector) -> Option<&Face> {
        let is_due = |face: &&Face| face.ring.is_empty() == self.is_end_on(direction);
        greatest(self.faces.iter().filter(is_due), |face| dot(face.normal, direction))
    }

    /// The corners of the face, the edge or the corner that is turned toward a direction. The ball is left out.
    ///
    /// A round end that presses has a corner where it is deepest.
    pub fn ring(&self, direction: Vector, is_pressing: bool) -> Ring {
        let moved = |&corner: &Vector| add(corner, self.spoke(direction));
        let Some(face) = self.facing(direction) else {
            let [from, to] = self.edges[0];
            return [from, to][..1 + usize::from(from != to)].iter().map(|&it| moved(&self.corners[it])).collect();
        };
        if !face.ring.is_empty() {
            return face.ring.iter().map(moved).collect();
        }
        let deepest = Some(reject(direction, self.axis)).filter(|&it| is_pressing && norm(it) > FLUSH).and_then(unit);
        let first = deepest.unwrap_or(perpendiculars(self.axis)[0]);
        let (axes, count) = (
            [first, cross(face.normal, first), face.normal],
            if is_pressing { PRESSING_CORNERS } else { PRESSED_CORNERS },
        );
        let corner = |step: u32| {
            let (sin, cos) = libm::sincos(TAU * f64::from(step) / f64::from(count));
            add(
                self.corners[self.top(combine(&axes, [cos, sin, 1.0]))],
                scale(self.disc, combine(&axes, [cos, sin, 0.0])),
            )
        };
        (0..count).map(corner).collect()
    }

    /// The same as a piece, and the frame that it is in.
    pub fn as_piece(&self) -> (Piece<f64>, Pose) {
        let frame = frames::along([0.0; 3], self.axis);
        let points = self.corners.iter().map(|&corner| frames::point_in(&frame, corner)).collect();
        (Piece { points, disc: self.disc, ball: self.ball }, frame)
    }
}
