//! Unions of the ground that convex polygons cover as their corners move along straight lines.
//!
//! Corners are snapped to a grid of integers, where the union is exact but for a slip that the area's bound includes.

use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay::{Overlay, ShapeType};
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::i_float::int::point::IntPoint;
use rustc_hash::FxHashMap;

use crate::geometry::shapes::plane::sub;
use crate::geometry::shapes::polygon::{Point, distance, hull};

/// Grid units from the middle of the region to its edge.
const UNITS: f64 = (1u64 << 46) as f64;

/// How many grid units rounding and the clipper's snapping are allowed to move an edge. They keep to a handful.
const SLIP: f64 = 4096.0;

/// The share of its distance from the origin that is added to the reach, so that rounding stays within the slip.
const OFFSET_SHARE: f64 = 1e-3;
/// A move of fewer grid units than this is skipped, as the slip covers it.
const STANDSTILL: f64 = 0.25 * SLIP;
/// How many edges a batch may hold beyond those of two outlines, before it is united.
const SPARE_EDGES: usize = 100;

type Node = [i64; 2];
type Ring = Vec<IntPoint<i64>>;

/// Which way to err where the ground covered has a curved boundary.
#[derive(Clone, Copy, PartialEq)]
pub enum Bias {
    Inner,
    Outer,
}

pub struct Region {
    middle: Point,
    unit: f64,
    /// Unions of 1, 2, 4, … batches, so that each clip is between outlines of like size.
    merged: Vec<(u32, Vec<Ring>)>,
    /// The edges of the current batch. Most cancel, as one step's front is the next one's back.
    edges: FxHashMap<[Node; 2], i32>,
    /// A bound on the length of all edges so far.
    length: f64,
}

impl Region {
    /// Everything added must lie within a few times `reach` of `middle`.
    pub fn new(middle: Point, reach: f64) -> Self {
        let reach = reach + OFFSET_SHARE * (middle[0].abs() + middle[1].abs());
        Self { middle, unit: reach / UNITS, merged: Vec::new(), edges: FxHashMap::default(), length: 0.0 }
    }

    /// Adds what an anticlockwise convex polygon covers as it passes through these places.
    pub fn add_track(&mut self, mut places: impl Iterator<Item = Vec<Point>>, bias: Bias) {
        let Some(mut from) = places.next().filter(|first| !first.is_empty()) else { return };
        self.add_ring(&from);
        for to in places {
            if from.iter().zip(&to).all(|(&a, &b)| distance(a, b) < STANDSTILL * self.unit) {
                continue;
            }
            // Edges that fail to cancel tend to cross each other, which the clipper pays for by the pair.
            if self.edges.len() > 2 * from.len() + SPARE_EDGES {
                self.flush();
            }
            for (i, j) in (0..from.len()).zip((1..from.len()).chain([0])) {
                self.add_stroke([from[i], from[j]], [to[i], to[j]], bias);
            }
            from = to;
        }
        self.flush();
    }

    fn flush(&mut self) {
        let (mut level, mut rings) = (0, unite(&self.take_rings()));
        while let Some((_, mut more)) = self.merged.pop_if(|top| top.0 == level) {
            more.append(&mut rings);
            (level, rings) = (level + 1, unite(&more));
        }
        self.merged.push((level, rings));
    }

    /// New ground is only ever reached by a part of an edge that moves outward.
    fn add_stroke(&mut self, from: [Point; 2], to: [Point; 2], bias: Bias) {
        let outward = |[a, b]: [Point; 2]| {
            let (edge, moves) = (sub(b, a), [sub(to[0], from[0]), sub(to[1], from[1])]);
            moves.map(|step| step[0] * edge[1] - step[1] * edge[0])
        };
        // At the start and the end of the step, the outward speed of each end. It is linear along the edge.
        let speeds = [outward(from), outward(to)];
        let turning = speeds.map(|[p, q]| if (p > 0.0) == (q > 0.0) { 0.0 } else { p / (p - q) });
        let cuts = [0.0, turning[0].min(turning[1]), turning[0].max(turning[1]), 1.0];
        let at = |[a, b]: [Point; 2], share: f64| [0, 1].map(|k| (1.0 - share) * a[k] + share * b[k]);
        for (start, end) in cuts.into_iter().zip(cuts.into_iter().skip(1)).filter(|(start, end)| start < end) {
            let corners = [at(from, end), at(from, start), at(to, start), at(to, end)];
            match speeds.map(|[p, q]| p + 0.5 * (start + end) * (q - p) > 0.0) {
                [true, true] => self.add_ring(&corners),
                [true, false] | [false, true] if bias == Bias::Outer => self.add_ring(&hull(&corners)),
                _ => {}
            }
        }
    }

    fn add_ring(&mut self, ring: &[Point]) {
        for (from, to) in ring.iter().zip(ring.iter().cycle().skip(1)) {
            self.length += (to[0] - from[0]).abs() + (to[1] - from[1]).abs() + self.unit;
            let snap = |point: &Point| [0, 1].map(|k| ((point[k] - self.middle[k]) / self.unit) as i64);
            let (from, to) = (snap(from), snap(to));
            let (key, sign) = if from < to { ([from, to], 1) } else { ([to, from], -1) };
            let count = self.edges.remove(&key).unwrap_or(0) + sign;
            if count != 0 && from != to {
                self.edges.insert(key, count);
            }
        }
    }

    /// Joins the edges that are left into closed rings.
    fn take_rings(&mut self) -> Vec<Ring> {
        let directed = |([a, b], count): ([Node; 2], i32)| {
            std::iter::repeat_n(if count > 0 { (a, b) } else { (b, a) }, count.unsigned_abs() as usize)
        };
        let mut edges: Vec<(Node, Node)> = self.edges.drain().flat_map(directed).collect();
        edges.sort_unstable();
        let mut is_used = vec![false; edges.len()];
        let walk = |first: usize| {
            let (mut ring, mut next) = (Ring::new(), Some(first).filter(|&i| !is_used[i]));
            while let Some(index) = next {
                let (from, to) = edges[index];
                is_used[index] = true;
                ring.push(IntPoint::new(from[0], from[1]));
                let leaving =
                    (edges.partition_point(|edge| edge.0 < to)..edges.len()).take_while(|&i| edges[i].0 == to);
                next = leaving.into_iter().find(|&i| !is_used[i]);
            }
            ring
        };
        (0..edges.len()).map(walk).filter(|ring| ring.len() > 2).collect()
    }

    /// The area, and a bound on what the grid may have done to it.
    pub fn area(&self) -> (f64, f64) {
        let twice = |ring: &Ring| -> i128 {
            let sides = ring.iter().zip(ring.iter().cycle().skip(1));
            sides.map(|(a, b)| i128::from(a.x) * i128::from(b.y) - i128::from(a.y) * i128::from(b.x)).sum()
        };
        let area = 0.5 * self.whole().iter().map(twice).sum::<i128>() as f64 * self.unit * self.unit;
        (area, SLIP * self.unit * self.length)
    }

    fn whole(&self) -> Vec<Ring> {
        unite(&Vec::from_iter(self.merged.iter().flat_map(|(_, rings)| rings.iter().cloned())))
    }
}

fn unite(rings: &[Ring]) -> Vec<Ring> {
    let mut overlay = Overlay::new(rings.iter().map(Vec::len).sum());
    overlay.add_source(rings, ShapeType::Subject);
    overlay.overlay(OverlayRule::Subject, FillRule::NonZero).into_iter().flatten().collect()
}
