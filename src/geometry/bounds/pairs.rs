//! Hands out the pairs of convex pieces of two bodies, nearest first, and skips those that are certainly far.
//!
//! It descends the two trees of boxes together, best first, and keeps a lower bound for all that it has not handed out.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::body::Body;
use super::boxes::{PlacedBox, PlacedTree};
use super::moving::Number;
use crate::geometry::shapes::obb_tree::Holds;
use crate::geometry::space::dot;

/// With no more pairs than this, trees cost more than they save.
const FEW: usize = 12;

struct Entry {
    /// Entries come out in rising order of this, and then in rising order of size.
    rank: f64,
    size: f64,
    floor: f64,
    at: Place,
}

#[derive(Clone, Copy)]
enum Place {
    Nodes([usize; 2]),
    Pieces(Pair),
}

#[derive(Clone, Copy)]
pub struct Pair {
    pub pieces: [usize; 2],
    /// Whether this pair has been handed out before, and put back.
    pub is_ranked: bool,
}

impl Ord for Entry {
    fn cmp(&self, other: &Self) -> Ordering {
        other.rank.total_cmp(&self.rank).then(other.size.total_cmp(&self.size))
    }
}

impl PartialOrd for Entry {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Entry {}

pub struct Pairs<'a, T> {
    trees: Option<Box<[PlacedTree<'a, T>; 2]>>,
    waiting: BinaryHeap<Entry>,
    /// The least floor of what was skipped.
    skipped: f64,
    /// Whether a pair's floor is to hold over the whole box, or only at its centre.
    is_moving: bool,
    has_mesh: bool,
}

impl<'a, T: Number> Pairs<'a, T> {
    pub fn new(bodies: [&'a Body<'a, T>; 2], is_moving: bool) -> Self {
        let has_mesh = bodies.iter().any(|body| body.form.mesh().is_some());
        let (waiting, skipped) = (BinaryHeap::new(), f64::INFINITY);
        let mut pairs = Self { trees: None, waiting, skipped, is_moving, has_mesh };
        let [first, second] = bodies.map(Body::count);
        if first * second > FEW {
            let trees = bodies.map(PlacedTree::new);
            pairs.push_nodes([0, 0], [&trees[0].placed(0), &trees[1].placed(0)], f64::NEG_INFINITY, f64::INFINITY);
            pairs.trees = Some(Box::new(trees));
        } else {
            let all = (0..first * second).map(|k| Pair { pieces: [k / second, k % second], is_ranked: false });
            let unranked = f64::NEG_INFINITY;
            pairs.waiting =
                all.map(|pair| Entry { rank: unranked, size: 0.0, floor: unranked, at: Place::Pieces(pair) }).collect();
        }
        pairs
    }

    /// How deep triangles cross says little. So whatever may touch ranks the same, and is searched depth first.
    fn rank(&self, gap: f64, floor: f64) -> f64 {
        if self.has_mesh && floor.min(gap) <= 0.0 { 0.0 } else { gap }
    }

    fn push_nodes(&mut self, nodes: [usize; 2], [a, b]: [&PlacedBox; 2], inherited: f64, cutoff: f64) {
        crate::geometry::work::count(1);
        let (still, moving) = a.gap_to(b);
        let floor = inherited.max(if self.is_moving { moving } else { still });
        if floor > cutoff {
            return self.skip(floor);
        }
        let size = dot(a.half, a.half) + dot(b.half, b.half);
        self.waiting.push(Entry { rank: self.rank(still, floor), size, floor, at: Place::Nodes(nodes) });
    }

    /// The next pair whose gap may be `cutoff` or less.
    pub fn next(&mut self, cutoff: f64) -> Option<Pair> {
        loop {
            let Entry { floor, at, .. } = self.waiting.pop()?;
            let nodes = match at {
                _ if floor > cutoff => {
                    self.skip(floor);
                    continue;
                }
                Place::Pieces(pair) => return Some(pair),
                Place::Nodes(nodes) => nodes,
            };
            let trees = self.trees.as_ref()?;
            let [a, b] = [0, 1].map(|side| &trees[side].tree.nodes[nodes[side]]);
            let (side, second) = match (a.holds, b.holds) {
                (Holds::Item(i), Holds::Item(j)) => {
                    return Some(Pair { pieces: [i as usize, j as usize], is_ranked: false });
                }
                (Holds::Halves(_), Holds::Halves(second)) if dot(b.half, b.half) > dot(a.half, a.half) => (1, second),
                (Holds::Halves(second), _) => (0, second),
                (_, Holds::Halves(second)) => (1, second),
            };
            let whole = trees[1 - side].placed(nodes[1 - side]);
            let halves = [nodes[side] + 1, second as usize].map(|child| (child, trees[side].placed(child)));
            for (child, half) in &halves {
                let (mut nodes, mut boxes) = (nodes, [&whole; 2]);
                (nodes[side], boxes[side]) = (*child, half);
                self.push_nodes(nodes, boxes, floor, cutoff);
            }
        }
    }

    /// Puts a pair back, now that its gap is known, if others may be nearer. Says whether it did.
    pub fn defer(&mut self, pair: Pair, gap: f64, floor: f64) -> bool {
        let rank = self.rank(gap, floor);
        let is_early = !pair.is_ranked && self.waiting.peek().is_some_and(|next| next.rank < rank);
        if is_early {
            self.waiting.push(Entry { rank, size: 0.0, floor, at: Place::Pieces(Pair { is_ranked: true, ..pair }) });
        }
        is_early
    }

    pub fn skip(&mut self, floor: f64) {
        self.skipped = self.skipped.min(floor);
    }

    /// A floor for all pairs that were skipped or are still waiting.
    pub fn rest(&self) -> f64 {
        self.waiting.iter().map(|entry| entry.floor).fold(self.skipped, f64::min)
    }
}
