//! Hidden surfaces and lines, for a viewer who looks down the z axis from far away.

use std::cell::RefCell;

use crate::geometry::frames;
use crate::geometry::space::{Vector, add, cross, dot, scale, sub, unit};

/// Cells along each side of the grid that finds the faces near a place.
const CELLS: usize = 48;

/// A triangle that faces the viewer.
pub struct Face<T> {
    pub corners: [Vector; 3],
    pub normal: Vector,
    pub paint: T,
}

/// The points where `normal · point + offset` is positive.
#[derive(Clone, Copy)]
struct HalfSpace {
    normal: Vector,
    offset: f64,
}

impl HalfSpace {
    fn at(self, point: Vector) -> f64 {
        dot(self.normal, point) + self.offset
    }

    fn flipped(self) -> HalfSpace {
        HalfSpace { normal: scale(-1.0, self.normal), offset: -self.offset }
    }

    fn clip(self, polygon: &[Vector]) -> Vec<Vector> {
        let mut kept = Vec::new();
        for (index, &from) in polygon.iter().enumerate() {
            let to = polygon[(index + 1) % polygon.len()];
            let (here, there) = (self.at(from), self.at(to));
            kept.extend((here > 0.0).then_some(from));
            kept.extend(((here > 0.0) != (there > 0.0)).then(|| between(from, to, here / (here - there))));
        }
        kept
    }
}

fn between(from: Vector, to: Vector, share: f64) -> Vector {
    add(from, scale(share, sub(to, from)))
}

fn area(polygon: &[Vector]) -> f64 {
    polygon.windows(2).map(|pair| cross(sub(pair[0], polygon[0]), sub(pair[1], polygon[0]))[2] / 2.0).sum()
}

/// Faces, roughly from back to front, and the space that each one hides.
pub struct Occluders<T> {
    pub faces: Vec<Face<T>>,
    shadows: Vec<[HalfSpace; 4]>,
    /// The faces over each cell, in their order.
    grid: Vec<Vec<usize>>,
    /// The faces that a search has met. A long one lies over many cells, and is tested once.
    is_met: RefCell<Vec<bool>>,
    bounds: [Vector; 2],
    /// A length too small to see.
    speck: f64,
}

impl<T> Occluders<T> {
    pub fn new(mut faces: Vec<Face<T>>, speck: f64) -> Self {
        let furthest = |face: &Face<T>| face.corners.iter().map(|corner| corner[2]).fold(f64::INFINITY, f64::min);
        faces.sort_by(|a, b| furthest(a).total_cmp(&furthest(b)));
        let bounds = frames::bounds(faces.iter().flat_map(|face| face.corners).map(|corner| (corner, speck)));
        let shadows = faces.iter().map(|face| shadow(face, speck)).collect();
        let (grid, is_met) = (vec![Vec::new(); CELLS * CELLS], RefCell::new(vec![false; faces.len()]));
        let mut occluders = Occluders { faces, shadows, grid, is_met, bounds, speck };
        for index in 0..occluders.faces.len() {
            for cell in occluders.cells(&occluders.faces[index].corners) {
                occluders.grid[cell].push(index);
            }
        }
        occluders
    }

    fn cells(&self, points: &[Vector]) -> Vec<usize> {
        let [low, high] = self.bounds;
        let cell = |point: Vector| {
            [0, 1].map(|k| (((point[k] - low[k]) / (high[k] - low[k]) * CELLS as f64) as usize).min(CELLS - 1))
        };
        let [first, last] = frames::bounds(points.iter().map(|&point| (point, 0.0))).map(cell);
        (first[1]..=last[1]).flat_map(|row| (first[0]..=last[0]).map(move |column| row * CELLS + column)).collect()
    }

    /// The shadows, among those of the first `count` faces, that may fall on the hull of these points.
    fn near(&self, points: &[Vector], count: usize) -> impl Iterator<Item = &[HalfSpace; 4]> {
        let (mut found, mut is_met) = (Vec::new(), self.is_met.borrow_mut());
        for cell in self.cells(points) {
            let earlier = self.grid[cell].iter().copied().take_while(|&index| index < count);
            found.extend(earlier.filter(|&index| !std::mem::replace(&mut is_met[index], true)));
        }
        found.iter().for_each(|&index| is_met[index] = false);
        let reaches = |side: &HalfSpace| points.iter().any(|&point| side.at(point) > 0.0);
        found.retain(|&index| self.shadows[index].iter().all(reaches));
        found.sort_unstable();
        found.into_iter().map(|index| &self.shadows[index])
    }

    /// What to paint of a face, if the faces are painted in order: all but what earlier ones hide.
    pub fn fragments(&self, index: usize) -> Vec<Vec<Vector>> {
        let corners = self.faces[index].corners;
        let is_seen = |polygon: &[Vector]| area(polygon) > self.speck * self.speck;
        let mut fragments = vec![corners.to_vec()];
        for shadow in self.near(&corners, index) {
            for fragment in std::mem::take(&mut fragments) {
                if shadow.iter().any(|side| fragment.iter().all(|&point| side.at(point) <= 0.0)) {
                    fragments.push(fragment);
                    continue;
                }
                let (mut hidden, mut outside) = (fragment.clone(), Vec::new());
                for side in shadow {
                    outside.push(side.flipped().clip(&hidden));
                    hidden = side.clip(&hidden);
                }
                outside.retain(|piece| is_seen(piece));
                fragments.extend(if is_seen(&hidden) { outside } else { vec![fragment] });
            }
        }
        fragments
    }

    /// The stretches of a segment that no face hides.
    pub fn stretches(&self, [from, to]: [Vector; 2]) -> Vec<[Vector; 2]> {
        let hidden = |shadow: &[HalfSpace; 4]| {
            shadow.iter().fold([0f64, 1.0], |[start, end], side| match (side.at(from), side.at(to)) {
                (here, there) if here <= 0.0 => [start.max(here / (here - there)), end],
                (here, there) if there <= 0.0 => [start, end.min(here / (here - there))],
                _ => [start, end],
            })
        };
        let mut hidden: Vec<_> =
            self.near(&[from, to], usize::MAX).map(hidden).filter(|[start, end]| start < end).collect();
        hidden.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let (mut seen, mut reached) = (Vec::new(), 0.0);
        for [start, end] in hidden.into_iter().chain([[1.0, 1.0]]) {
            if (start - reached) * (to[0] - from[0]).hypot(to[1] - from[1]) > self.speck {
                seen.push([between(from, to, reached), between(from, to, start)]);
            }
            reached = end.max(reached);
        }
        seen
    }
}

/// The space behind a face. It starts a speck back, so that a surface does not hide its own edges.
fn shadow<T>(face: &Face<T>, speck: f64) -> [HalfSpace; 4] {
    let side = |index: usize| {
        let (from, to) = (face.corners[index], face.corners[(index + 1) % 3]);
        let normal = unit([from[1] - to[1], to[0] - from[0], 0.0]).unwrap_or([0.0; 3]);
        HalfSpace { normal, offset: -dot(normal, from) }
    };
    let behind = HalfSpace { normal: scale(-1.0, face.normal), offset: dot(face.normal, face.corners[0]) - speck };
    [side(0), side(1), side(2), behind]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn face(corners: [Vector; 3]) -> Face<()> {
        Face {
            corners,
            normal: unit(cross(sub(corners[1], corners[0]), sub(corners[2], corners[0]))).unwrap(),
            paint: (),
        }
    }

    #[test]
    fn a_face_that_pierces_another_hides_half_of_it() {
        let level = face([[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
        let slanted = face([[-1.0, 0.0, -1.0], [1.0, 0.0, 1.0], [0.0, 1.0, 0.0]]);
        let occluders = Occluders::new(vec![level, slanted], 1e-6);
        let painted = [0, 1].map(|index| occluders.fragments(index).iter().map(|it| area(it)).sum::<f64>());
        assert!((painted[0] - 1.0).abs() < 1e-4 && (painted[1] - 0.5).abs() < 1e-4, "{painted:?}");

        let behind = occluders.stretches([[-2.0, 0.5, -5.0], [2.0, 0.5, -5.0]]);
        let ends: Vec<_> = behind.iter().flatten().map(|point| (point[0] * 1e3).round() / 1e3).collect();
        assert_eq!(ends, [-2.0, -0.5, 0.5, 2.0]);
        assert_eq!(occluders.stretches([[-2.0, 0.5, 5.0], [2.0, 0.5, 5.0]]).len(), 1);
    }
}
