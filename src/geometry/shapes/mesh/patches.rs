//! Sorts a mesh's triangles into patches, and finds the sums of patches that are closed.
//!
//! A patch ends at each edge that does not have exactly two triangles. A *cycle* is a sum of patches without a rim.
//! Its winding number about a point is the same along every ray, and is zero if the point can be reached from afar.
//! All of this is in whole numbers, and owes nothing to the way in which the file's triangles face.

use rustc_hash::FxHashMap;

use super::Budget;
use crate::linalg::DisjointSets;

/// A sum of edges or of patches: each one's number, in rising order, and its weight.
pub type Chain = Vec<(u32, i64)>;

/// Weights are 1 or 2 in any sane mesh. Up to this, no sum of their products overflows.
const HEAVIEST: i64 = 1 << 15;

pub struct Patches {
    /// The patch of each triangle.
    pub of_triangle: Vec<u32>,
    pub triangles: Vec<Vec<u32>>,
    pub rims: Vec<Chain>,
}

/// One side of a triangle.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Side {
    ends: [u32; 2],
    triangle: u32,
    is_rising: bool,
}

impl Patches {
    /// Turns triangles over so that each patch faces one way, and says which it turned. No two may be alike.
    pub fn orient(triangles: &mut [[u32; 3]]) -> (Patches, Vec<bool>) {
        let sides_of = |(&[a, b, c], triangle): (&[u32; 3], u32)| {
            [[a, b], [b, c], [c, a]].map(|[a, b]| Side { ends: [a.min(b), a.max(b)], triangle, is_rising: a < b })
        };
        let mut sides: Vec<Side> = triangles.iter().zip(0..).flat_map(sides_of).collect();
        sides.sort_unstable();
        let edges = || sides.chunk_by(|a, b| a.ends == b.ends);
        let mut neighbours = vec![smallvec::SmallVec::<[(u32, bool); 3]>::new(); triangles.len()];
        for edge in edges() {
            if let [a, b] = edge {
                neighbours[a.triangle as usize].push((b.triangle, a.is_rising == b.is_rising));
                neighbours[b.triangle as usize].push((a.triangle, a.is_rising == b.is_rising));
            }
        }
        let (mut of_triangle, mut is_turned) = (vec![u32::MAX; triangles.len()], vec![false; triangles.len()]);
        let mut members: Vec<Vec<u32>> = Vec::new();
        for first in 0..triangles.len() {
            if of_triangle[first] != u32::MAX {
                continue;
            }
            of_triangle[first] = members.len() as u32;
            let (mut patch, mut visited) = (vec![first as u32], 0);
            while let Some(&triangle) = patch.get(visited) {
                for &(next, disagrees) in &neighbours[triangle as usize] {
                    if std::mem::replace(&mut of_triangle[next as usize], members.len() as u32) == u32::MAX {
                        is_turned[next as usize] = is_turned[triangle as usize] != disagrees;
                        patch.push(next);
                    }
                }
                visited += 1;
            }
            members.push(patch);
        }
        let mut rims = vec![Chain::new(); members.len()];
        for (sides, edge) in edges().zip(0..) {
            for side in sides {
                let rim = &mut rims[of_triangle[side.triangle as usize] as usize];
                let weight = if side.is_rising == is_turned[side.triangle as usize] { -1 } else { 1 };
                let weight = weight + rim.pop_if(|last| last.0 == edge).map_or(0, |last| last.1);
                rim.extend((weight != 0).then_some((edge, weight)));
            }
        }
        triangles.iter_mut().zip(&is_turned).filter(|it| *it.1).for_each(|(triangle, _)| triangle.swap(1, 2));
        (Patches { of_triangle, triangles: members, rims }, is_turned)
    }

    /// The groups of patches whose rims meet. A closed patch is a group by itself.
    pub fn groups(&self) -> Vec<Vec<u32>> {
        let (mut sets, mut first_at) = (DisjointSets::new(self.rims.len()), FxHashMap::default());
        for (rim, patch) in self.rims.iter().zip(0..) {
            rim.iter().for_each(|&(edge, _)| sets.join(patch, *first_at.entry(edge).or_insert(patch)));
        }
        let mut groups = vec![Vec::new(); self.rims.len()];
        (0..self.rims.len() as u32).for_each(|patch| groups[sets.root(patch)].push(patch));
        groups.retain(|group| !group.is_empty());
        groups
    }

    pub fn is_cycle(&self, patches: &Chain) -> bool {
        let mut rim = FxHashMap::<u32, i64>::default();
        for &(patch, weight) in patches {
            self.rims[patch as usize].iter().for_each(|&(edge, own)| *rim.entry(edge).or_default() += weight * own);
        }
        rim.values().all(|&weight| weight == 0)
    }

    /// A basis of the cycles of a group, by Gaussian elimination on the rims. `None` if the budget runs out.
    pub fn cycles(&self, group: &[u32], budget: &Budget) -> Option<Vec<Chain>> {
        let (mut cycles, mut by_last_edge) = (Vec::new(), FxHashMap::<u32, (Chain, Chain)>::default());
        for &patch in group {
            let (mut rim, mut sum) = (self.rims[patch as usize].clone(), vec![(patch, 1)]);
            while let Some((other_rim, other_sum)) = rim.last().and_then(|last| by_last_edge.get(&last.0)) {
                budget.spend(rim.len() + sum.len() + other_rim.len() + other_sum.len())?;
                let (own, other) = (rim.last()?.1, other_rim.last()?.1);
                let factors = if own % other == 0 { [1, -own / other] } else { [other, -own] };
                (rim, sum) = (combined(factors, [&rim, other_rim])?, combined(factors, [&sum, other_sum])?);
            }
            match rim.last() {
                Some(&(edge, _)) => _ = by_last_edge.insert(edge, (rim, sum)),
                None => cycles.push(sum),
            }
        }
        Some(cycles)
    }
}

fn combined(factors: [i64; 2], chains: [&Chain; 2]) -> Option<Chain> {
    let scaled = |side: usize| chains[side].iter().map(move |&(item, weight)| (item, factors[side] * weight));
    let mut terms: Chain = scaled(0).chain(scaled(1)).collect();
    terms.sort_by_key(|term| term.0);
    let sums = terms.chunk_by(|a, b| a.0 == b.0).map(|alike| (alike[0].0, alike.iter().map(|term| term.1).sum()));
    sums.filter(|term| term.1 != 0).map(|term: (u32, i64)| (term.1.abs() <= HEAVIEST).then_some(term)).collect()
}
