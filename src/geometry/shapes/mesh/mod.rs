//! Triangle meshes.
//!
//! Seams are welded and copies merged, and the triangles are then sorted into shells. A mesh that is open gets lids.

mod open;
mod patches;
mod shells;

use std::cell::Cell;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::aabb::enclosing;
use super::obb_tree::Tree;
use crate::geometry::space::{Vector, add, dot, norm, sub, unit};
use crate::linalg::DisjointSets;
use open::Opening;
use patches::Patches;
pub use shells::Hit;
use shells::{Shells, Survey, vector_area};

/// Corners of open edges are joined if they are this close, as a fraction of the largest coordinate.
const WELD: f64 = 1e-6;
/// The steps that may go into telling inside from outside: a few seconds' worth. A plain mesh takes none.
const STEPS: usize = 200_000_000;

/// Coordinates stay below this, so that the products in exact predicates cannot overflow.
const HUGE: f64 = 1e30;

/// The hulls that robots come with have dents of less than this share of their size. So many heights take a few milliseconds.
const DENT: f64 = 5e-3;
const MOST_HEIGHTS: usize = 2_000_000;

pub type Facet = [Vector; 3];

#[derive(Debug)]
pub struct Mesh {
    vertices: Vec<[f64; 3]>,
    /// Its own come first, and then the lids that bound its solid.
    triangles: Vec<[u32; 3]>,
    own: usize,
    opening: Option<Opening>,
    bounds: [Vector; 2],
    surfaces: Vec<usize>,
    shells: Shells,
    tree: OnceLock<Tree>,
    is_nearly_convex: OnceLock<bool>,
}

impl Mesh {
    pub fn require_finite(facets: &[Facet]) -> Result<(), String> {
        match facets.iter().position(|facet| !facet.iter().flatten().all(|x| x.abs() < HUGE)) {
            Some(bad) => Err(format!("triangle {} has a coordinate that is huge or not a finite number", bad + 1)),
            None => Ok(()),
        }
    }

    /// The error is worded for the user.
    pub fn from_facets(facets: &[Facet]) -> Result<Self, String> {
        Self::require_finite(facets)?;
        let (mut vertices, mut known) = (Vec::new(), FxHashMap::default());
        let mut index_of = |point: [f64; 3]| {
            *known.entry(point.map(f64::to_bits)).or_insert_with(|| {
                vertices.push(point);
                vertices.len() as u32 - 1
            })
        };
        let mut triangles: Vec<[u32; 3]> = facets.iter().map(|facet| facet.map(&mut index_of)).collect();
        weld_seams(&vertices, &mut triangles);
        triangles.retain(|&[a, b, c]| a != b && b != c && c != a);
        if triangles.is_empty() {
            return Err("the mesh has no triangles".into());
        }
        let vertices = keep_used(&vertices, &mut triangles);
        let bounds = enclosing(vertices.iter().map(|&vertex| [vertex; 2]));
        let unpaired = open_edges(&triangles);
        let mut votes = merge_copies(&mut triangles);
        let (patches, is_turned) = Patches::orient(&mut triangles);
        votes.iter_mut().zip(is_turned).filter(|it| it.1).for_each(|(vote, _)| *vote = -*vote);
        let surfaces = surfaces(vertices.len(), &triangles);
        let mut mesh = Self {
            vertices,
            own: triangles.len(),
            opening: None,
            triangles,
            bounds,
            surfaces,
            shells: Shells::default(),
            tree: OnceLock::new(),
            is_nearly_convex: OnceLock::new(),
        };
        let [budget, elimination] = [(); 2].map(|()| Budget(STEPS.into()));
        let shells = Survey { mesh: &mesh, patches: &patches, votes: &votes, budget, elimination }.shells();
        mesh.shells =
            shells.ok_or("its surfaces are too tangled to tell inside from outside; export one united solid")?;
        let open = mesh.open_edges(&patches, &unpaired);
        if !open.is_empty() {
            let opening = Opening::new(&mesh, &patches, &votes, &open);
            mesh.triangles.extend(opening.bounding_lids(&mesh));
            (mesh.opening, mesh.tree) = (Some(opening), OnceLock::new());
        }
        Ok(mesh)
    }

    /// A patch that encloses nothing is open, unless it is a fin: two-sided, and too flat to be meant as the skin of a solid.
    fn open_edges(&self, patches: &Patches, unpaired: &[[u32; 2]]) -> Vec<[u32; 2]> {
        let mut open = Vec::new();
        for (patch, members) in patches.triangles.iter().enumerate().filter(|it| !self.shells.has(it.0)) {
            let triangles: Vec<_> = members.iter().map(|&index| self.triangles[index as usize]).collect();
            let areas = members.iter().map(|&index| vector_area(self.facet(index as usize)));
            let is_flat = 2.0 * norm(areas.clone().fold([0.0; 3], add)) >= areas.map(norm).sum();
            let rim = open_edges(&triangles);
            if rim.is_empty() && !patches.rims[patch].is_empty() {
                // It passes through itself, and is open along the seam where its two sides meet.
                open.extend(
                    open::rim(triangles.iter().map(|&it| (it, 1))).into_iter().map(|[a, b]| [a.min(b), a.max(b)]),
                );
            }
            let lone = rim.iter().filter(|edge| unpaired.binary_search(edge).is_ok());
            if is_flat || lone.clone().next().is_some() { open.extend(lone) } else { open.extend(&rim) }
        }
        open.sort_unstable_by_key(|edge: &[u32; 2]| *edge);
        open.dedup();
        open
    }

    /// If it is open: how many edges have a triangle on one side only, and a place on the longest.
    pub fn gaps(&self) -> Option<(usize, Vector)> {
        self.opening.as_ref().map(|opening| (opening.edges, opening.place))
    }

    /// The triangles without any lids.
    pub fn own_triangles(&self) -> &[[u32; 3]] {
        &self.triangles[..self.own]
    }

    pub fn vertices(&self) -> &[[f64; 3]] {
        &self.vertices
    }

    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    pub fn facet(&self, index: usize) -> Facet {
        self.triangles[index].map(|vertex| self.vertices[vertex as usize])
    }

    pub fn bounds(&self) -> [Vector; 2] {
        self.bounds
    }

    /// Whether no corner stands far beyond the plane of any triangle. It is false if that would take long to tell.
    pub fn is_nearly_convex(&self) -> bool {
        let slack = DENT * norm(sub(self.bounds[1], self.bounds[0]));
        let is_outermost = |index: usize| {
            let (corner, normal) = (self.facet(index)[0], unit(vector_area(self.facet(index))).unwrap_or_default());
            let heights = || self.vertices.iter().map(|&vertex| dot(normal, sub(vertex, corner)));
            heights().all(|height| height <= slack) || heights().all(|height| height >= -slack)
        };
        let is_small = self.vertices.len() * self.triangles.len() <= MOST_HEIGHTS;
        *self.is_nearly_convex.get_or_init(|| is_small && (0..self.triangles.len()).all(is_outermost))
    }

    /// One triangle of each connected surface.
    pub fn surfaces(&self) -> &[usize] {
        &self.surfaces
    }

    /// Whether a point of its own frame is in the solid, given all of its own triangles that one ray from there passes.
    pub fn is_solid(&self, point: Vector, hits: &[Hit]) -> bool {
        self.shells.is_solid(hits) || self.opening.as_ref().is_some_and(|it| it.winding(self, point).abs() > 0.5)
    }

    pub fn tree(&self) -> &Tree {
        self.tree.get_or_init(|| Tree::of_facets((0..self.triangles.len()).map(|index| self.facet(index))))
    }
}

/// The vertices that some triangle uses, with the triangles renumbered to match.
fn keep_used(vertices: &[Vector], triangles: &mut [[u32; 3]]) -> Vec<Vector> {
    let (mut used, mut numbers) = (Vec::with_capacity(vertices.len()), vec![None; vertices.len()]);
    for vertex in triangles.as_flattened_mut() {
        *vertex = *numbers[*vertex as usize].get_or_insert_with(|| {
            used.push(vertices[*vertex as usize]);
            used.len() as u32 - 1
        });
    }
    used
}

/// The steps that are left.
struct Budget(Cell<usize>);

impl Budget {
    fn spend(&self, steps: usize) -> Option<()> {
        self.0.set(self.0.get().saturating_sub(steps));
        (self.0.get() > 0).then_some(())
    }
}

fn surfaces(vertices: usize, triangles: &[[u32; 3]]) -> Vec<usize> {
    let (mut sets, mut seen) = (DisjointSets::new(vertices), vec![false; vertices]);
    directed_edges(triangles).for_each(|[a, b]| sets.join(a, b));
    (0..triangles.len()).filter(|&i| !std::mem::replace(&mut seen[sets.root(triangles[i][0])], true)).collect()
}

/// Keeps the first of the triangles with the same corners, and counts how many more face its way than the other.
fn merge_copies(triangles: &mut Vec<[u32; 3]>) -> Vec<i32> {
    let (mut votes, mut firsts) = (Vec::new(), FxHashMap::default());
    triangles.retain(|&[a, b, c]| {
        let (mut corners, way) = ([a, b, c], (a < b) ^ (b < c) ^ (c < a));
        corners.sort_unstable();
        let &mut (index, first_way) = firsts.entry(corners).or_insert((votes.len(), way));
        let is_first = index == votes.len();
        votes.extend(is_first.then_some(0));
        votes[index] += if way == first_way { 1 } else { -1 };
        is_first
    });
    votes
}

fn directed_edges(triangles: &[[u32; 3]]) -> impl Iterator<Item = [u32; 2]> {
    triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).filter(|[a, b]| a != b)
}

/// The edges that an odd number of triangles share.
fn open_edges(triangles: &[[u32; 3]]) -> Vec<[u32; 2]> {
    let mut edges: Vec<_> = directed_edges(triangles).map(|[a, b]| [a.min(b), a.max(b)]).collect();
    edges.sort_unstable();
    edges.chunk_by(|a, b| a == b).filter(|run| run.len() % 2 == 1).map(|run| run[0]).collect()
}

/// Joins the corners that an exporter rounded differently on the two sides of a seam.
fn weld_seams(vertices: &[[f64; 3]], triangles: &mut [[u32; 3]]) {
    let reach = WELD * vertices.iter().flatten().fold(0.0, |size, x| x.abs().max(size));
    let mut distinct = triangles.to_vec();
    merge_copies(&mut distinct);
    let mut loose = open_edges(triangles).into_flattened();
    if distinct.len() < triangles.len() {
        loose.extend(open_edges(&distinct).into_flattened());
    }
    loose.sort_unstable();
    loose.dedup();
    let mut grid: FxHashMap<[i64; 3], u32> = FxHashMap::default();
    let mut joined: Vec<u32> = (0..vertices.len() as u32).collect();
    for vertex in loose {
        let point = vertices[vertex as usize];
        let [x, y, z] = point.map(|x| (x / reach).floor() as i64);
        let around = (0..27).filter_map(|k| grid.get(&[x + k % 3 - 1, y + k / 3 % 3 - 1, z + k / 9 - 1]));
        let is_near = |&other: &u32| (0..3).all(|k| (vertices[other as usize][k] - point[k]).abs() <= reach);
        let near = around.copied().find(is_near);
        joined[vertex as usize] = near.unwrap_or_else(|| *grid.entry([x, y, z]).or_insert(vertex));
    }
    triangles.iter_mut().flatten().for_each(|vertex| *vertex = joined[*vertex as usize]);
}
