//! The corners, edges and faces at which two convex pieces meet, and the normal that turns with them.
//!
//! They are read from the nearest points at one pose. The thresholds choose only a direction, so no bound rests on
//! them.

use smallvec::SmallVec;

use super::body::Convex;
use super::moving::{Direction, Moving, across, add_times, centre_of, fixed, inner, minus, times};
use crate::geometry::nearest::gjk::{Difference, Found};
use crate::geometry::space::{AXES, Vector, add, cross, dot, greatest, norm, perpendiculars, reject, scale, sub, unit};
use crate::math::Taylor;

/// Points tie if their heights differ by less than this share of the size, which is above the search's rounding.
const LEVEL: f64 = 1e-11;
/// A corner of the simplex that weighs less than this is there only by rounding.
const LEAST_WEIGHT: f64 = 1e-9;
/// A disc faces the normal if it tilts by less than this, since its rim then has no farthest point.
const FACE_ON: f64 = 1e-9;
/// An edge at a smaller angle to the first makes no steady normal with it.
const LEAST_SINE: f64 = 1e-6;
/// Nor does one below this share of the size, whose direction is rounding.
const SHORTEST_EDGE: f64 = 1e-10;
/// Each step gains a power of the box's size, and more would be lost in the remainder.
const NEWTON_STEPS: usize = 3;
/// Below this share of the size, the curvature does not fix the normal, and it is left as it is.
const LEAST_STIFFNESS: f64 = 1e-9;

/// A direction in one of the two pieces to which the normal stays square.
#[derive(Clone, Copy, Debug)]
pub enum Edge {
    /// From one point of a side to another.
    Between { side: usize, from: usize, to: usize },
    /// An axis in the plane of a side's disc.
    InDisc { side: usize, axis: usize },
}

#[derive(Clone, Default)]
pub struct Edges {
    pub list: SmallVec<[Edge; 2]>,
    first_direction: Vector,
}

pub struct Meeting<'a> {
    pub sides: [&'a Convex<'a, Taylor>; 2],
    pub difference: Difference<'a>,
    pub found: &'a Found,
    /// For each side, the points that reach as far as any toward the other. The first is a corner of the simplex.
    pub tied: [SmallVec<[usize; 8]>; 2],
    /// For each side, whether it faces the other with the flat of its disc.
    pub face_on: [bool; 2],
    pub edges: Edges,
}

/// The sign of the normal as it leaves each side.
pub const OUTWARD: [f64; 2] = [1.0, -1.0];

impl<'a> Meeting<'a> {
    pub fn new(sides: [&'a Convex<'a, Taylor>; 2], found: &'a Found) -> Self {
        let difference = Difference { cores: sides.map(|side| &side.core), flat: sides[0].body.flat };
        Self::with_difference(sides, difference, found)
    }

    /// Takes the features from a picture of the pieces anywhere in the box.
    pub fn with_difference(sides: [&'a Convex<'a, Taylor>; 2], difference: Difference<'a>, found: &'a Found) -> Self {
        let level = LEVEL * difference.size();
        let tied = [0, 1].map(|side| {
            let (core, normal) = (difference.cores[side], scale(OUTWARD[side], found.normal));
            let top = dot(normal, core.points[core.support(normal).index]);
            let used = found.simplex.corners.iter().filter(|corner| corner.1 > LEAST_WEIGHT);
            let mut tied: SmallVec<_> = used.map(|corner| corner.0.spots[side].index).collect();
            tied.extend((0..core.points.len()).filter(|&i| dot(normal, core.points[i]) >= top - level));
            tied
        });
        let face_on = difference.cores.map(|core| {
            let tilt = |[u, v]: [Vector; 2]| dot(u, found.normal).abs() + dot(v, found.normal).abs();
            core.rim.is_some_and(|rim| tilt(rim) <= FACE_ON * (norm(rim[0]) + norm(rim[1])))
        });
        let mut meeting = Self { sides, difference, found, tied, face_on, edges: Edges::default() };
        meeting.edges = meeting.tied_edges();
        meeting
    }

    /// Edges of one side make a face of it, which is steadier than a pair from both.
    fn tied_edges(&self) -> Edges {
        let extend = |mut edges: Edges, side: usize| {
            let from = self.tied[side][0];
            let between = self.tied[side].iter().map(|&to| Edge::Between { side, from, to });
            let in_disc = (0..2).filter(|_| self.face_on[side]).map(|axis| Edge::InDisc { side, axis });
            let choices = between.chain(in_disc);
            while let Some(more) =
                greatest(choices.clone(), |&edge| self.novelty(&edges, edge)).and_then(|edge| self.with(&edges, edge))
            {
                edges = more;
            }
            edges
        };
        let [first, second] = [0, 1].map(|side| extend(Edges::default(), side));
        if second.list.len() > first.list.len() { extend(second, 0) } else { extend(first, 1) }
    }

    pub fn still_edge(&self, edge: Edge) -> Vector {
        let cores = self.difference.cores;
        match edge {
            Edge::Between { side, from, to } => sub(cores[side].points[to], cores[side].points[from]),
            Edge::InDisc { side, axis } => cores[side].rim.map_or([0.0; 3], |rim| rim[axis]),
        }
    }

    fn moving_edge(&self, edge: Edge) -> Moving {
        match edge {
            Edge::Between { side, from, to } => {
                let points = &self.sides[side].piece.points;
                self.sides[side].turned(&minus(&points[to], &points[from]))
            }
            Edge::InDisc { side, axis } => self.sides[side].turned(&fixed(AXES[axis])),
        }
    }

    /// The length of the part of an edge that points in a new direction.
    fn novelty(&self, edges: &Edges, edge: Edge) -> f64 {
        norm(reject(self.still_edge(edge), edges.first_direction))
    }

    /// Whether the edges leave the normal no freedom.
    pub fn is_face(&self, edges: &Edges) -> bool {
        edges.list.len() + usize::from(self.difference.flat) == 2
    }

    /// The edges and one more, if there is room for it.
    pub fn with(&self, edges: &Edges, edge: Edge) -> Option<Edges> {
        if self.is_face(edges) {
            return None;
        }
        let vector = self.still_edge(edge);
        let is_new = self.novelty(edges, edge) > LEAST_SINE * norm(vector) + SHORTEST_EDGE * self.difference.size();
        let list = edges.list.iter().copied().chain([edge]).collect();
        let first_direction = if edges.list.is_empty() { unit(vector)? } else { edges.first_direction };
        is_new.then_some(Edges { list, first_direction })
    }

    /// The normal that stays square to the edges and is otherwise the best.
    pub fn normal(&self, edges: &Edges) -> Option<Direction> {
        let moving: SmallVec<[Moving; 2]> = edges.list.iter().map(|&edge| self.moving_edge(edge)).collect();
        let guide = match &moving[..] {
            [first, second] => across(first, second),
            [edge] if self.difference.flat => [-&edge[1], edge[0].clone(), Taylor::constant(0.0)],
            _ if self.difference.is_curved() => return self.rolled_normal(edges, moving.first()),
            [edge] => across(edge, &across(&self.span(self.leads(), None)?, edge)),
            _ => self.span(self.leads(), None)?,
        };
        let is_reversed = dot(centre_of(&guide), self.found.normal) < 0.0;
        Direction::near(&if is_reversed { guide.each_ref().map(|entry| -entry) } else { guide })
    }

    pub fn leads(&self) -> [usize; 2] {
        [self.tied[0][0], self.tied[1][0]]
    }

    /// From a point of the first side to one of the second, each moved to where its rim faces along `normal`.
    pub fn span(&self, indices: [usize; 2], normal: Option<&Moving>) -> Option<Moving> {
        Some(minus(&self.facing_point(1, indices[1], normal)?, &self.facing_point(0, indices[0], normal)?))
    }

    pub fn facing_point(&self, side: usize, index: usize, normal: Option<&Moving>) -> Option<Moving> {
        let has_rim = self.sides[side].core.rim.is_some();
        let rim = if has_rim { self.facing_rim(side, normal?)? } else { [0.0; 2].map(Taylor::constant) };
        Some(self.sides[side].point(index, &rim))
    }

    /// The point of the unit circle at which a side's rim faces the other side.
    pub fn facing_rim(&self, side: usize, normal: &Moving) -> Option<[Taylor; 2]> {
        let [u, v] = [0, 1].map(|axis| inner(&self.sides[side].body.frame.axes[axis], normal));
        let factor = (&u.square() + &v.square()).sqrt().recip().scale(OUTWARD[side]);
        factor.is_known().then(|| [&u * &factor, &v * &factor])
    }

    /// Where a rim takes part there is no formula. Each of these Newton steps gains a power of the box's size.
    fn rolled_normal(&self, edges: &Edges, edge: Option<&Moving>) -> Option<Direction> {
        let square_to_edge = |guide: Moving| match edge {
            Some(edge) => Direction::near(&across(edge, &across(&guide, edge))),
            None => Direction::near(&guide),
        };
        let steps = self.newton_steps(edges);
        let mut normal = square_to_edge(fixed(self.found.normal))?;
        for _ in 0..NEWTON_STEPS {
            let mut slip = self.span(self.leads(), Some(normal.along()))?.map(Taylor::polynomial);
            let rise = -&inner(&slip, normal.along());
            add_times(&mut slip, &rise, normal.along());
            if let Some(edge) = edge {
                slip = times(&inner(edge, edge).recip(), &across(edge, &across(&slip, edge)));
            }
            let mut guide = normal.along().clone();
            for (free, step) in steps {
                add_times(&mut guide, &inner(&fixed(free), &slip), &fixed(step));
            }
            normal = square_to_edge(guide)?;
        }
        Some(normal)
    }

    /// The directions in which the normal is free, each with the turn that cancels a unit of slip along it.
    fn newton_steps(&self, edges: &Edges) -> [(Vector, Vector); 2] {
        let normal = self.found.normal;
        let [mut p, mut q] = perpendiculars(normal);
        if !edges.list.is_empty() {
            p = cross(normal, edges.first_direction);
        }
        if !edges.list.is_empty() || self.difference.flat {
            q = [0.0; 3];
        }
        let stiffness = |s: Vector, t: Vector| {
            let of_rim = |[u, v]: [Vector; 2]| {
                let (along_u, along_v) = (dot(u, normal), dot(v, normal));
                let tangent = sub(scale(along_u, v), scale(along_v, u));
                dot(s, tangent) * dot(t, tangent) / norm([along_u, along_v, 0.0]).powi(3)
            };
            self.found.gap * dot(s, t)
                + self.difference.cores.iter().filter_map(|core| core.rim).map(of_rim).sum::<f64>()
        };
        let (pp, pq) = (stiffness(p, p), stiffness(p, q));
        let qq = if q == [0.0; 3] { pp } else { stiffness(q, q) };
        let determinant = pp * qq - pq * pq;
        let factor =
            if determinant > (LEAST_STIFFNESS * self.difference.size()).powi(2) { 1.0 / determinant } else { 0.0 };
        let mix = |of_p: f64, of_q: f64| add(scale(factor * of_p, p), scale(factor * of_q, q));
        [(p, mix(qq, -pq)), (q, mix(-pq, pp))]
    }
}
