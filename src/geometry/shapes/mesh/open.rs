//! What an open mesh encloses: all where its winding number is over a half in size.
//!
//! Each loop of its rim gets a lid. The mesh and its lids are closed, so their winding number is whole, and a ray counts it.
//! That less the solid angle of the lids is the mesh's own. A lid bounds the solid where that is about a half, or more.

use std::f64::consts::PI;

use rustc_hash::FxHashMap;

use super::patches::Patches;
use super::shells::vector_area;
use super::{Facet, Mesh};
use crate::geometry::shapes::obb_tree::Node;
use crate::geometry::shapes::polygon::triangulate;
use crate::geometry::space::{Vector, add, combine, dot, greatest, norm, piercing, scale, side, sub, unit};

/// From this many of its radii away, a lid counts as a point, which is off by under a thousandth.
const FAR: f64 = 8.0;
/// The mouth of the shortest tube that has solid on its axis has a winding number of 0.38.
const BOUNDING: f64 = 0.3;
/// As shares of the size: a step that takes a point off any edge or lid, and one to either side of a lid.
const NUDGE: Vector = [3.1e-14, 5.7e-14, 7.6e-14];
const BESIDE: f64 = 1e-6;
/// The lids and their triangles that may be looked at, to tell which of them bound the solid. The rest are taken to.
const STEPS: usize = 20_000_000;

#[derive(Debug)]
pub struct Opening {
    pub edges: usize,
    pub place: Vector,
    /// For each triangle, 1 if it faces as most of its patch does in the file, and otherwise −1.
    facing: Vec<i8>,
    lids: Vec<Lid>,
}

#[derive(Debug)]
struct Lid {
    triangles: Vec<[u32; 3]>,
    centre: Vector,
    radius: f64,
    area: Vector,
}

/// The edges that would close some triangles, each of which counts 1 or −1 times.
pub fn rim(triangles: impl Iterator<Item = ([u32; 3], i8)>) -> Vec<[u32; 2]> {
    let sides = triangles.flat_map(|([a, b, c], way)| {
        [[a, b], [b, c], [c, a]].map(|[a, b]| ([a.min(b), a.max(b)], if a < b { way } else { -way }))
    });
    let mut sides: Vec<_> = sides.collect();
    sides.sort_unstable();
    let sums =
        sides.chunk_by(|a, b| a.0 == b.0).map(|run| (run[0].0, run.iter().map(|it| i64::from(it.1)).sum::<i64>()));
    sums.flat_map(|([a, b], sum)| {
        std::iter::repeat_n(if sum > 0 { [b, a] } else { [a, b] }, sum.unsigned_abs() as usize)
    })
    .collect()
}

/// Splits edges, of which as many leave each vertex as reach it, into loops that pass no vertex twice.
fn loops(edges: &[[u32; 2]]) -> Vec<Vec<u32>> {
    let mut ways = FxHashMap::<u32, Vec<u32>>::default();
    edges.iter().for_each(|&[from, to]| ways.entry(from).or_default().push(to));
    let mut loops = Vec::new();
    for &[start, _] in edges {
        let (mut path, mut places) = (vec![start], FxHashMap::from_iter([(start, 0)]));
        while let Some(next) = path.last().and_then(|last| ways.get_mut(last)?.pop()) {
            if let Some(&place) = places.get(&next) {
                path[place + 1..].iter().for_each(|vertex| _ = places.remove(vertex));
                loops.push(path.split_off(place));
            }
            places.insert(next, path.len());
            path.push(next);
        }
    }
    loops
}

/// As a share of the sphere, and positive from behind, by the formula of Van Oosterom and Strackee.
fn solid_angle(facet: Facet, point: Vector) -> f64 {
    let [a, b, c] = facet.map(|corner| sub(corner, point));
    let [p, q, r] = [a, b, c].map(norm);
    libm::atan2(side(facet, point), p * q * r + dot(a, b) * r + dot(b, c) * p + dot(c, a) * q) / (2.0 * PI)
}

impl Mesh {
    fn corners(&self, triangle: [u32; 3]) -> Facet {
        triangle.map(|vertex| self.vertices[vertex as usize])
    }

    fn diagonal(&self) -> f64 {
        norm(sub(self.bounds[1], self.bounds[0]))
    }
}

impl Opening {
    pub fn new(mesh: &Mesh, patches: &Patches, votes: &[i32], open: &[[u32; 2]]) -> Self {
        let vote =
            |&triangle: &u32| f64::from(votes[triangle as usize]) * norm(vector_area(mesh.facet(triangle as usize)));
        let of_patch = |members: &Vec<u32>| if members.iter().map(vote).sum::<f64>() < 0.0 { -1 } else { 1 };
        let ways: Vec<i8> = patches.triangles.iter().map(of_patch).collect();
        let facing: Vec<i8> = patches.of_triangle.iter().map(|&patch| ways[patch as usize]).collect();
        let lid = |ring: Vec<u32>| {
            let points: Vec<Vector> = ring.iter().map(|&vertex| mesh.vertices[vertex as usize]).collect();
            let triangles: Vec<_> = triangulate(&points).into_iter().map(|it| it.map(|corner| ring[corner])).collect();
            let centre = scale(1.0 / points.len() as f64, points.iter().copied().fold([0.0; 3], add));
            let radius = points.iter().map(|&point| norm(sub(point, centre))).fold(0.0, f64::max);
            let area = triangles.iter().map(|&it| vector_area(mesh.corners(it))).fold([0.0; 3], add);
            Lid { triangles, centre, radius, area }
        };
        let lids =
            loops(&rim(mesh.triangles.iter().copied().zip(facing.iter().copied()))).into_iter().map(lid).collect();
        let ends = open.iter().map(|edge| edge.map(|vertex| mesh.vertices[vertex as usize]));
        let place = greatest(ends, |&[a, b]| norm(sub(b, a))).map_or([0.0; 3], |[a, b]| scale(0.5, add(a, b)));
        Self { edges: open.len(), place, facing, lids }
    }

    /// The winding number of the mesh about a point, or zero outside its box.
    pub fn winding(&self, mesh: &Mesh, point: Vector) -> f64 {
        let is_outside = (0..3).any(|k| point[k] < mesh.bounds[0][k] || point[k] > mesh.bounds[1][k]);
        if is_outside { 0.0 } else { self.winding_anywhere(mesh, point, &mut 0) }
    }

    fn winding_anywhere(&self, mesh: &Mesh, point: Vector, steps: &mut usize) -> f64 {
        let (size, mut sum) = (mesh.diagonal() + norm(point), 0.0);
        let point = add(point, scale(size, NUDGE));
        let is_in_line = |node: &Node| {
            let (offset, reach) = (sub(node.centre, point), node.extent().map(|it| it + BESIDE * size));
            offset[0].abs() <= reach[0] && offset[1].abs() <= reach[1] && offset[2] >= -reach[2]
        };
        mesh.tree().walk(is_in_line, |triangle| {
            sum += f64::from(
                self.facing.get(triangle).map_or(0, |&way| i32::from(way) * piercing(mesh.facet(triangle), point)),
            );
        });
        for lid in &self.lids {
            let (offset, facets) = (sub(lid.centre, point), lid.triangles.iter().map(|&it| mesh.corners(it)));
            if libm::hypot(offset[0], offset[1]) <= lid.radius + BESIDE * size {
                sum += f64::from(facets.clone().map(|facet| piercing(facet, point)).sum::<i32>());
            }
            let is_far = norm(offset) > FAR * lid.radius;
            *steps += if is_far { 1 } else { FAR as usize * lid.triangles.len() };
            sum -= match is_far {
                true => dot(lid.area, offset) / (4.0 * PI * norm(offset).powi(3)),
                false => facets.map(|facet| solid_angle(facet, point)).sum(),
            };
        }
        sum
    }

    /// The triangles of the lids that have solid behind them.
    pub fn bounding_lids(&self, mesh: &Mesh) -> Vec<[u32; 3]> {
        let mut steps = 0;
        let bounds = |triangle: &[u32; 3]| {
            let facet = mesh.corners(*triangle);
            let Some(normal) = unit(vector_area(facet)) else { return false };
            let beside = |way: f64| add(combine(&facet, [1.0 / 3.0; 3]), scale(way * BESIDE * mesh.diagonal(), normal));
            steps > STEPS
                || [1.0, -1.0]
                    .into_iter()
                    .all(|way| self.winding_anywhere(mesh, beside(way), &mut steps).abs() >= BOUNDING)
        };
        self.lids.iter().flat_map(|lid| &lid.triangles).copied().filter(bounds).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tube(length: f64) -> Vec<Facet> {
        let at =
            |step: i32, z: f64| [(f64::from(step % 16) * PI / 8.0).cos(), (f64::from(step % 16) * PI / 8.0).sin(), z];
        (0..16)
            .flat_map(|k| {
                [[at(k, 0.0), at(k + 1, 0.0), at(k + 1, length)], [at(k, 0.0), at(k + 1, length), at(k, length)]]
            })
            .collect()
    }

    #[test]
    fn the_winding_number_is_the_sum_of_the_solid_angles() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..40 {
            let mut facets = tube(0.5 + 3.0 * random.f64());
            (0..round / 4).for_each(|_| _ = facets.swap_remove(random.usize(..facets.len())));
            let mesh = Mesh::from_facets(&facets).unwrap();
            for point in (0..30).map(|_| [3.0 * random.f64() - 1.5, 3.0 * random.f64() - 1.5, 4.0 * random.f64()]) {
                let sum: f64 = facets.iter().map(|&facet| solid_angle(facet, point)).sum();
                let found = mesh.opening.as_ref().unwrap().winding_anywhere(&mesh, point, &mut 0);
                assert!((found - sum).abs() < 2e-3, "{round}: {found} for {sum}");
            }
        }
    }

    #[test]
    fn a_long_tube_is_solid_and_a_short_band_is_not() {
        let [long, short] = [5.0, 0.3].map(|length| Mesh::from_facets(&tube(length)).unwrap());
        // Of the lids of the band, only four slivers at its rim have so much winding behind them.
        assert_eq!([&long, &short].map(|mesh| (mesh.gaps().unwrap().0, mesh.triangles().len())), [(32, 60), (32, 36)]);
        assert!(
            long.is_solid([0.0, 0.0, 1.0], &[])
                && !short.is_solid([0.0; 3], &[])
                && !short.is_solid([0.0, 0.0, 0.15], &[])
        );
    }
}
