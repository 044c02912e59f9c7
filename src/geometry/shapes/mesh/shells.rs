//! What a mesh encloses.
//!
//! A *shell* is a closed patch, or a group of patches that meet. All that it encloses is solid, however it faces, so
//! shells that cross never cancel. The one exception is a cavity: a shell that lies wholly in the solid of another,
//! without touching it, and plainly faces the other way. Every doubt is settled in favour of solid.

use smallvec::SmallVec;

use super::patches::{Chain, Patches};
use super::{Budget, Facet, Mesh, WELD};
use crate::geometry::shapes::aabb::enclosing;
use crate::geometry::shapes::obb_tree::Node;
use crate::geometry::space::{Vector, abs, add, combine, cross, dot, greatest, norm, piercing, scale, side, sub, unit};

/// A shell faces one way if that way has this much more of its area than the other has: two thirds against one.
const MAJORITY: f64 = 1.0 / 3.0;

/// A triangle that a ray passes, and 1 or −1 for the way in which it does.
pub type Hit = (usize, i32);

#[derive(Debug, Default)]
pub struct Shells {
    patch_of_triangle: Vec<u32>,
    /// The cycles that each patch is in, and its weight there.
    cycles_of_patch: Vec<SmallVec<[(u32, i64); 1]>>,
    shell_of_cycle: Vec<u32>,
    /// For each shell that is a cavity, the shell that it hollows.
    hollowed: Vec<Option<u32>>,
}

impl Shells {
    /// Whether a point is in the solid, given all the hits of one ray from it.
    pub fn is_solid(&self, hits: &[Hit]) -> bool {
        let around = self.around(hits);
        around.iter().any(|&shell| self.is_solid_in(shell, &around))
    }

    fn is_solid_in(&self, shell: u32, around: &[u32]) -> bool {
        self.hollowed[shell as usize].is_none() && around.iter().all(|&it| self.hollowed[it as usize] != Some(shell))
    }

    /// The shells that enclose the start of a ray.
    fn around(&self, hits: &[Hit]) -> SmallVec<[u32; 4]> {
        let mut turns = SmallVec::<[(u32, i64); 8]>::new();
        for &(triangle, way) in hits {
            let cycles = &self.cycles_of_patch[self.patch_of_triangle[triangle] as usize];
            turns.extend(cycles.iter().map(|&(cycle, weight)| (cycle, weight * i64::from(way))));
        }
        turns.sort_unstable();
        let wound = turns.chunk_by(|a, b| a.0 == b.0).filter(|run| run.iter().map(|it| it.1).sum::<i64>() != 0);
        let mut shells: SmallVec<_> = wound.map(|run| self.shell_of_cycle[run[0].0 as usize]).collect();
        shells.dedup();
        shells
    }

    /// Whether a patch is a part of anything closed.
    pub fn has(&self, patch: usize) -> bool {
        !self.cycles_of_patch[patch].is_empty()
    }
}

/// Works out the shells of a mesh that has none yet.
pub struct Survey<'a> {
    pub mesh: &'a Mesh,
    pub patches: &'a Patches,
    /// How many more times the file has each triangle as it now faces than the other way.
    pub votes: &'a [i32],
    /// For looking about the mesh. A cycle that it does not stretch to is not believed.
    pub budget: Budget,
    pub elimination: Budget,
}

struct Shell {
    patches: Vec<u32>,
    /// 1 for outward, −1 for inward, and 0 if that is not plain.
    facing: f64,
    volume: f64,
}

pub fn vector_area([a, b, c]: Facet) -> Vector {
    scale(0.5, cross(sub(b, a), sub(c, a)))
}

fn bounds(facet: Facet) -> [Vector; 2] {
    enclosing(facet.into_iter().map(|corner| [corner; 2]))
}

impl Survey<'_> {
    /// `None` if the budget runs out.
    pub fn shells(&self) -> Option<Shells> {
        let mut found = Shells {
            patch_of_triangle: self.patches.of_triangle.clone(),
            cycles_of_patch: vec![SmallVec::new(); self.patches.rims.len()],
            ..Shells::default()
        };
        let mut shells = Vec::new();
        for patches in self.patches.groups() {
            let (cycles, facing, volume) = self.cycles(&patches)?;
            for cycle in cycles {
                let number = found.shell_of_cycle.len() as u32;
                cycle.iter().for_each(|&(patch, weight)| found.cycles_of_patch[patch as usize].push((number, weight)));
                found.shell_of_cycle.push(shells.len() as u32);
            }
            shells.push(Shell { patches, facing, volume });
        }
        found.hollowed = vec![None; shells.len()];
        if [1.0, -1.0].iter().all(|&facing| shells.iter().any(|shell| shell.facing == facing)) {
            self.find_cavities(&shells, &mut found)?;
        }
        Some(found)
    }

    /// The cycles that bound a group's solid, the way in which it faces, and its volume if it faces any.
    fn cycles(&self, group: &[u32]) -> Option<(Vec<Chain>, f64, f64)> {
        let (cycle, vote) = match *group {
            [patch] if self.patches.rims[patch as usize].is_empty() => (vec![(patch, 1)], self.vote(patch)),
            _ => {
                let written: Chain = group.iter().map(|&patch| (patch, self.vote(patch).round() as i64)).collect();
                if !(self.patches.is_cycle(&written) && self.is_sound(&written) == Some(true)) {
                    return Some((self.patches.cycles(group, &self.elimination)?, 0.0, 0.0));
                }
                (written, 1.0)
            }
        };
        let apex = self.facets(group[0]).next()?[0];
        let cones = |patch| self.facets(patch).map(|it| dot(vector_area(it), sub(it[0], apex)) / 3.0).sum::<f64>();
        let volume: f64 = cycle.iter().map(|&(patch, weight)| weight as f64 * cones(patch)).sum();
        Some((vec![cycle], if vote.abs() > MAJORITY { (vote * volume).signum() } else { 0.0 }, volume.abs()))
    }

    fn facets(&self, patch: u32) -> impl Iterator<Item = Facet> {
        self.patches.triangles[patch as usize].iter().map(|&triangle| self.mesh.facet(triangle as usize))
    }

    /// The mean of the votes over a patch's area.
    fn vote(&self, patch: u32) -> f64 {
        let areas = self.facets(patch).map(|facet| norm(vector_area(facet)));
        let votes = self.patches.triangles[patch as usize].iter().map(|&triangle| self.votes[triangle as usize]);
        let [sum, area] =
            areas.zip(votes).fold([0.0; 2], |[a, b], (area, vote)| [a + area * f64::from(vote), b + area]);
        if area > 0.0 { sum / area } else { f64::from(self.votes[self.patches.triangles[patch as usize][0] as usize]) }
    }

    /// The middle of the largest triangle of some patches.
    fn landmark(&self, patches: &[u32]) -> Option<Vector> {
        let largest = greatest(patches.iter().flat_map(|&patch| self.facets(patch)), |&it| norm(vector_area(it)))?;
        Some(combine(&largest, [1.0 / 3.0; 3]))
    }

    /// Whether a cycle is that of bodies that only touch: it never crosses itself, winds one way only, and has solid
    /// beside each triangle. It is then believed, so that the room between two halves of a housing stays empty.
    fn is_sound(&self, cycle: &Chain) -> Option<bool> {
        let step = 2.0 * WELD * self.mesh.bounds.as_flattened().iter().fold(0.0, |most, x| x.abs().max(most));
        let weight = |triangle: usize| {
            let found = cycle.binary_search_by_key(&self.patches.of_triangle[triangle], |term| term.0);
            found.ok().map(|index| cycle[index].1)
        };
        let mut way = 0;
        for facet in cycle.iter().flat_map(|term| self.facets(term.0)) {
            let Some(normal) = unit(vector_area(facet)) else { continue };
            let mut is_beside_solid = false;
            for point in [step, -step].map(|step| add(combine(&facet, [1.0 / 3.0; 3]), scale(step, normal))) {
                let turns = self.hits(point)?.into_iter().filter_map(|hit| Some(weight(hit.0)? * i64::from(hit.1)));
                match turns.sum::<i64>().signum() {
                    0 => {}
                    own if own == -way => return Some(false),
                    own => (way, is_beside_solid) = (own, true),
                }
            }
            let passes = |other: Facet| {
                let heights = other.map(|corner| dot(normal, sub(corner, facet[0])));
                heights.iter().any(|&it| it > step) && heights.iter().any(|&it| it < -step) && pierces(other, facet)
            };
            let is_crossed = |other: usize| weight(other).is_some() && passes(self.mesh.facet(other));
            if !is_beside_solid || self.near(bounds(facet))?.into_iter().any(is_crossed) {
                return Some(false);
            }
        }
        Some(true)
    }

    /// The triangles that may reach into a box.
    fn near(&self, [low, high]: [Vector; 2]) -> Option<Vec<usize>> {
        let overlaps = |node: &Node| {
            let reach = add(node.extent(), scale(f64::EPSILON, abs(node.centre)));
            self.budget.spend(1).is_some()
                && (0..3).all(|k| node.centre[k] - reach[k] <= high[k] && node.centre[k] + reach[k] >= low[k])
        };
        let mut triangles = Vec::new();
        self.mesh.tree().walk(overlaps, |triangle| triangles.push(triangle));
        self.budget.spend(triangles.len()).map(|()| triangles)
    }

    fn hits(&self, point: Vector) -> Option<Vec<Hit>> {
        let above = self.near([point, [point[0], point[1], f64::INFINITY]])?.into_iter();
        Some(above.map(|triangle| (triangle, piercing(self.mesh.facet(triangle), point))).collect())
    }

    /// The larger shells come first, since a shell within a cavity is solid again.
    fn find_cavities(&self, shells: &[Shell], found: &mut Shells) -> Option<()> {
        let mut order: Vec<usize> = (0..shells.len()).filter(|&index| shells[index].facing != 0.0).collect();
        order.sort_by(|&a, &b| shells[b].volume.total_cmp(&shells[a].volume));
        for index in order {
            let shell = &shells[index];
            let around = found.around(&self.hits(self.landmark(&shell.patches)?)?);
            self.budget.spend(around.len().pow(2))?;
            let may_hold = |&&other: &&u32| {
                let outer = &shells[other as usize];
                outer.facing == -shell.facing && outer.volume > shell.volume && found.is_solid_in(other, &around)
            };
            let mut outers: Vec<u32> = around.iter().filter(may_hold).copied().collect();
            if !outers.is_empty() {
                let met = self.patches_met(shell)?;
                outers.retain(|&outer| met.iter().all(|it| shells[outer as usize].patches.binary_search(it).is_err()));
            }
            found.hollowed[index] = greatest(outers, |&outer| -shells[outer as usize].volume);
        }
        Some(())
    }

    /// The other patches that a shell crosses or touches, apart from at corners and edges that they share.
    fn patches_met(&self, shell: &Shell) -> Option<Vec<u32>> {
        let mut met = Vec::new();
        for own in shell.patches.iter().flat_map(|&patch| self.facets(patch)) {
            for triangle in self.near(bounds(own))? {
                let (patch, other) = (self.patches.of_triangle[triangle], self.mesh.facet(triangle));
                let is_new = shell.patches.binary_search(&patch).is_err() && !met.contains(&patch);
                if is_new && (pierces(own, other) || pierces(other, own)) {
                    met.push(patch);
                }
            }
        }
        Some(met)
    }
}

/// Whether an edge of one triangle meets another, from outside its plane and not at a corner of both. It is exact.
fn pierces([a, b, c]: Facet, other: Facet) -> bool {
    [[a, b], [b, c], [c, a]].into_iter().filter(|edge| !edge.iter().any(|end| other.contains(end))).any(|[from, to]| {
        let [start, end] = [from, to].map(|end| side(other, end).partial_cmp(&0.0));
        start != end && {
            let turns = [0, 1, 2].map(|k| side([from, to, other[k]], other[(k + 1) % 3]));
            turns.iter().all(|&turn| turn >= 0.0) || turns.iter().all(|&turn| turn <= 0.0)
        }
    })
}
