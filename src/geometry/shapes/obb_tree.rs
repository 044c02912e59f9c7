//! A hierarchy of boxes round the triangles or pieces of a shape, in its own frame.
//!
//! It is built from the top by splitting at the median. Each box is padded for rounding, and holds all that is below
//! it.

use super::form::Piece;
use super::mesh::Facet;
use crate::geometry::bounds::moving::Number;
use crate::geometry::space::{
    AXES, ROUNDING, Vector, abs, add, combine, cross, dot, greatest, norm, perpendiculars, scale, sub, unit,
};

/// How many triangles a box's axes are fitted to. They decide only how tight it is.
const AXIS_SAMPLES: usize = 24;

#[derive(Clone, Debug)]
pub struct Node {
    pub centre: Vector,
    pub axes: [Vector; 3],
    pub half: Vector,
    pub holds: Holds,
}

#[derive(Clone, Copy, Debug)]
pub enum Holds {
    Item(u32),
    /// The next node and this one.
    Halves(u32),
}

impl Node {
    /// The half sizes of a box round this one that is square to the frame.
    pub fn extent(&self) -> Vector {
        combine(&self.axes.map(abs), self.half)
    }
}

/// The root is the first node. There must be at least one item.
#[derive(Clone, Debug)]
pub struct Tree {
    pub nodes: Vec<Node>,
}

struct Item {
    corners: Facet,
    /// A triangle's normal times twice its area. It is zero for a piece.
    area: Vector,
    index: u32,
}

/// Axes along the mean plane of a sample of the triangles, the first in the direction of their greatest spread.
fn fitted_axes(items: &[Item]) -> Option<[Vector; 3]> {
    let sample = items.iter().step_by(items.len().div_ceil(AXIS_SAMPLES));
    let largest = greatest(sample.clone(), |item| dot(item.area, item.area))?;
    let up = unit(sample.clone().map(|item| scale(dot(item.area, largest.area).signum(), item.area)).reduce(add)?)?;
    let [u, v] = perpendiculars(up);
    let (mut count, mut sum, mut squares) = (0.0, [0.0; 3], [0.0; 3]);
    for corner in sample.flat_map(|item| item.corners).map(|corner| sub(corner, largest.corners[0])) {
        let (x, y) = (dot(corner, u), dot(corner, v));
        (count, sum, squares) = (count + 1.0, add(sum, [x, y, 0.0]), add(squares, [x * x, y * y, x * y]));
    }
    let [xx, yy, xy] = sub(scale(count, squares), [sum[0] * sum[0], sum[1] * sum[1], sum[0] * sum[1]]);
    let lead = 0.5 * (xx - yy).abs() + norm([0.5 * (xx - yy), xy, 0.0]);
    let [x, y] = if xx >= yy { [lead, xy] } else { [xy, lead] };
    let along = unit(add(scale(x, u), scale(y, v))).unwrap_or(u);
    Some([along, cross(up, along), up])
}

impl Tree {
    /// Each box lies along its triangles, so that it is thin wherever the surface is smooth.
    pub fn of_facets(facets: impl Iterator<Item = Facet>) -> Self {
        Self::new(facets.map(|[a, b, c]| ([a, b, c], cross(sub(b, a), sub(c, a)))))
    }

    /// The boxes hold the pieces however their points and radii vary.
    pub fn of_pieces<T: Number>(pieces: &[Piece<T>]) -> Self {
        Self::new(pieces.iter().map(|piece| {
            let [low, high] = piece.bounds();
            ([low, high, low], [0.0; 3])
        }))
    }

    fn new(items: impl Iterator<Item = (Facet, Vector)>) -> Self {
        let mut items: Vec<_> = items.zip(0..).map(|((corners, area), index)| Item { corners, area, index }).collect();
        let mut tree = Self { nodes: Vec::with_capacity(2 * items.len()) };
        tree.grow(&mut items);
        tree
    }

    fn grow(&mut self, items: &mut [Item]) {
        let axes = fitted_axes(items).unwrap_or(AXES);
        let (mut low, mut high) = ([f64::INFINITY; 3], [f64::NEG_INFINITY; 3]);
        let (mut first, mut last) = (low, high);
        for item in items.iter() {
            for k in 0..3 {
                let [a, b, c] = item.corners.map(|corner| dot(corner, axes[k]));
                (low[k], high[k]) = (low[k].min(a).min(b.min(c)), high[k].max(a).max(b.max(c)));
                (first[k], last[k]) = (first[k].min(a + b + c), last[k].max(a + b + c));
            }
        }
        let pad = ROUNDING * norm(add(abs(low), abs(high)));
        let centre = combine(&axes, add(low, high).map(|sum| 0.5 * sum));
        let half = sub(high, low).map(|width| 0.5 * width + pad);
        let here = self.nodes.len();
        self.nodes.push(Node { centre, axes, half, holds: Holds::Item(items[0].index) });
        if items.len() > 1 {
            let axis = axes[greatest(0..3, |&k| last[k] - first[k]).unwrap_or(0)];
            let key = |item: &Item| dot(combine(&item.corners, [1.0; 3]), axis);
            let middle = items.len() / 2;
            items.select_nth_unstable_by(middle, |a, b| key(a).total_cmp(&key(b)));
            let (left, right) = items.split_at_mut(middle);
            self.grow(left);
            self.nodes[here].holds = Holds::Halves(self.nodes.len() as u32);
            self.grow(right);
        }
    }

    /// Calls `visit` on each item whose boxes are all wanted.
    pub fn walk(&self, mut is_wanted: impl FnMut(&Node) -> bool, mut visit: impl FnMut(usize)) {
        let mut pending = vec![0];
        while let Some(index) = pending.pop() {
            match self.nodes.get(index).filter(|node| is_wanted(node)).map(|node| node.holds) {
                Some(Holds::Item(item)) => visit(item as usize),
                Some(Holds::Halves(second)) => pending.extend([index + 1, second as usize]),
                None => {}
            }
        }
    }
}
