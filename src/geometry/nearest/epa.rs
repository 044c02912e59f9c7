//! A closed surface inside the difference of two cores, grown outward from the origin to find how deep it lies.
//!
//! This is the expanding polytope algorithm, in floats. The cores must be convex, and touch or overlap.

use super::gjk::{Corner, Difference, Found, Simplex};
use crate::geometry::space::{
    AXES, Vector, cross, dot, greatest, norm, perpendiculars, reject, scale, sub, triangle_axes, unit,
};

/// The third corner of every face of a flat polytope: the point endlessly far up the z axis.
const ZENITH: usize = usize::MAX;

/// A curved difference could take corners for ever.
const MOST_CORNERS: usize = 250;

/// A closed surface has about two faces to a corner. With twice that, it is cut short.
const MOST_FACES: usize = 4 * MOST_CORNERS;
/// Ends the search for the depth if rounding keeps it from closing.
const MOST_DEEPENINGS: usize = 4 * MOST_CORNERS;
/// Filling takes a round to settle each face, besides one to add each corner.
const MOST_FILLINGS: usize = 8 * MOST_CORNERS;
/// Room for the corners, faces or horizon of most polytopes.
const USUAL_COUNT: usize = 16;
/// Faces whose cosines to the normal differ by less than this share a plane, but for rounding.
const COPLANAR: f64 = 1e-14;
/// A corner within this many roundings of a face is on it: one for each of the two.
const STALL: f64 = 2.0;

pub struct Face {
    corners: [usize; 3],
    pub outward: Vector,
    /// The distance of the face's plane from the origin.
    pub distance: f64,
    /// Whether the face is known to be close enough to the surface of the difference.
    settled: bool,
}

impl Face {
    pub fn corners(&self) -> &[usize] {
        &self.corners[..if self.corners[2] == ZENITH { 2 } else { 3 }]
    }
}

/// Each step swaps some faces for a cone on their boundary, so the surface stays closed whatever rounding does.
pub struct Polytope<'a> {
    difference: Difference<'a>,
    pub corners: Vec<Corner>,
    /// Empty if the difference is a point or, in space, a segment.
    pub faces: Vec<Face>,
    seed: Simplex,
}

impl<'a> Polytope<'a> {
    /// Starts as a two-sided face that holds `seed`, and takes in `extra`.
    pub fn new(difference: Difference<'a>, seed: &Simplex, extra: Corner) -> Self {
        let mut corners = Vec::with_capacity(USUAL_COUNT);
        corners.extend(seed.corners.iter().map(|corner| corner.0));
        let mut polytope = Self { difference, corners, faces: Vec::with_capacity(USUAL_COUNT), seed: seed.clone() };
        let needed = if difference.flat { 2 } else { 3 };
        let spare = polytope.corners.get(needed).copied();
        polytope.corners.truncate(needed);
        while polytope.corners.len() < needed {
            let Some(corner) = polytope.off_the_span() else { return polytope };
            polytope.corners.push(corner);
        }
        let third = if difference.flat { ZENITH } else { 2 };
        polytope.add_face([0, 1, third]);
        polytope.add_face([1, 0, third]);
        spare.into_iter().chain([extra]).for_each(|corner| polytope.insert(corner));
        polytope
    }

    /// The direction of the line through the first two corners.
    fn line(&self) -> Option<Vector> {
        unit(sub(self.corners.get(1)?.at, self.corners[0].at))
    }

    fn off_the_span(&self) -> Option<Corner> {
        let line = self.line();
        let away = |corner: &Corner| norm(reject(sub(corner.at, self.corners[0].at), line.unwrap_or([0.0; 3])));
        let directions = line.map(perpendiculars).map_or(AXES, |[u, v]| [u, v, cross(u, v)]);
        let corners = directions.into_iter().flat_map(|d| [d, scale(-1.0, d)]).map(|d| self.difference.lowest(d));
        greatest(corners, away).filter(|corner| away(corner) > self.difference.noise())
    }

    fn add_face(&mut self, corners: [usize; 3]) {
        let at = |i: usize| self.corners[corners[i]].at;
        let outward = match corners[2] {
            ZENITH => unit(cross(sub(at(1), at(0)), AXES[2])),
            _ => triangle_axes([at(0), at(1), at(2)]).map(|axes| axes[1]),
        };
        let distance = outward.map_or(f64::INFINITY, |outward| dot(outward, at(0)));
        self.faces.push(Face { corners, outward: outward.unwrap_or(AXES[0]), distance, settled: false });
    }

    fn insert(&mut self, corner: Corner) {
        let (noise, flat) = (self.difference.noise(), self.difference.flat);
        let mut horizon: smallvec::SmallVec<[[usize; 2]; USUAL_COUNT]> = Default::default();
        self.faces.retain(|face| {
            let is_seen = dot(face.outward, corner.at) - face.distance > noise;
            let [a, b, c] = face.corners;
            for [from, to] in [[a, b], [b, c], [c, a]].into_iter().skip(usize::from(flat)).filter(|_| is_seen) {
                match horizon.iter().position(|&edge| edge == [to, from]) {
                    Some(twin) => drop(horizon.swap_remove(twin)),
                    None => horizon.push([from, to]),
                }
            }
            !is_seen
        });
        let new = self.corners.len();
        self.corners.push(corner);
        for [from, to] in horizon {
            self.add_face(if from == ZENITH { [to, new, from] } else { [new, from, to] });
        }
    }

    fn nearest_face(&self, is_wanted: impl Fn(&Face) -> bool) -> Option<usize> {
        let wanted = (0..self.faces.len()).filter(|&i| is_wanted(&self.faces[i]));
        greatest(wanted, |&i| -self.faces[i].distance)
    }

    fn is_full(&self) -> bool {
        self.faces.len() > MOST_FACES || self.difference.is_curved() && self.corners.len() >= MOST_CORNERS
    }

    /// The least depth of the origin, and its direction.
    pub fn deepen(mut self) -> Found {
        let noise = self.difference.noise();
        let normal = self.line().map_or(AXES[0], |line| perpendiculars(line)[0]);
        let mut best = (dot(normal, self.difference.lowest(normal).at), normal);
        for _ in 0..MOST_DEEPENINGS {
            let Some(index) = self.nearest_face(|_| true) else { break };
            let (normal, distance) = (scale(-1.0, self.faces[index].outward), self.faces[index].distance);
            let corner = self.difference.lowest(normal);
            let separation = dot(normal, corner.at);
            if separation >= best.0 - noise {
                best = (separation, normal);
            }
            if -separation - distance <= STALL * noise || self.is_full() {
                break;
            }
            self.insert(corner);
        }
        let (separation, normal) = best;
        let as_simplex = |face: &Face| match *face.corners() {
            [p, q, r] => Simplex::of_triangle([p, q, r].map(|i| self.corners[i])),
            _ => Simplex::of_segment(self.corners[face.corners[0]], self.corners[face.corners[1]]),
        };
        // Several faces may share the plane, and only one of them lies straight ahead.
        let least_tilt = self.faces.iter().map(|face| dot(face.outward, normal)).fold(1.0, f64::min);
        let in_plane = self.faces.iter().filter(|face| dot(face.outward, normal) <= least_tilt + COPLANAR);
        let simplex = Simplex::best(in_plane.map(as_simplex)).unwrap_or(self.seed);
        Found { gap: separation, normal, separation, simplex }
    }

    /// Grows until the faces within `margin` of the depth lie on the difference, or for a curved one within `slack`.
    pub fn fill(&mut self, depth: f64, margin: f64, slack: f64) {
        for _ in 0..MOST_FILLINGS {
            let Some(index) = self.nearest_face(|face| !face.settled && face.distance < depth + margin) else { break };
            let Face { outward, distance, .. } = self.faces[index];
            let corner = self.difference.lowest(scale(-1.0, outward));
            let allowed = if self.difference.is_curved() { slack + (distance - depth).max(0.0) } else { 0.0 };
            if dot(outward, corner.at) - distance <= allowed + STALL * self.difference.noise() || self.is_full() {
                self.faces[index].settled = true;
            } else {
                self.insert(corner);
            }
        }
    }
}
