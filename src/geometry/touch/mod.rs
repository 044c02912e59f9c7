//! Where two things that push on each other touch, in floats.
//!
//! A thing is a union of convex pieces, or of a mesh's triangles. The seams between those are inside it, and push nothing.

mod manifold;
mod polytope;
#[cfg(test)]
mod tests;

pub use manifold::{Point, Points};

use self::manifold::{Axis, Posed};
use self::polytope::Polytope;
use super::frames::{self, Pose, WORLD};
use super::space::{AXES, Vector, add, dot, greatest, norm, scale, sub};
use super::{Form, Piece};

/// A surface goes on into another piece where that rises from it at more than this slope.
const SEAM_SLOPE: f64 = 0.1;
/// A point within this share of a thing's size from a piece is on it.
const ON_PIECE: f64 = 1e-6;
/// In the place of a seam, a surface counts only if it is deeper by less than this share of the thinner thing.
const NEAR_SEAM: f64 = 0.1;
/// A normal has turned over once its cosine to the last one is below this.
const REVERSED: f64 = -0.1;

/// The cosine of 25°, within which two parts of one place push.
const ALIKE: f64 = 0.9;

/// A ball round some pieces: one, or those of two other nodes.
struct Node {
    centre: Vector,
    radius: f64,
    holds: Result<usize, [usize; 2]>,
}

/// In the frame of its body.
pub struct Thing {
    pieces: Vec<Polytope>,
    meshes: Vec<(Form<f64>, Pose)>,
    /// The root is the last.
    nodes: Vec<Node>,
    /// The least width of any of its shapes.
    pub thickness: f64,
    /// How far from the origin turning can move anything that is not round.
    pub lever: f64,
    pub is_flat: bool,
}

/// A thing, and the pose of its body.
pub type Side<'a> = (&'a Thing, &'a Pose);

/// How two pieces lie to each other.
pub struct Touch {
    /// Negative where they overlap.
    pub gap: f64,
    /// From the first to the second.
    pub normal: Vector,
    /// None where only seams meet.
    pub points: Points,
    /// The sum of their radii.
    pub rounding: f64,
}

impl Thing {
    /// Unless it `is_flat`, an outline is drawn out so far each way.
    pub fn new(shapes: &[(Form<f64>, Pose)], is_flat: bool, far: f64) -> Self {
        let (mut pieces, mut thickness) = (Vec::new(), f64::INFINITY);
        for (form, frame) in shapes {
            let drawn_out = |piece: &Piece<f64>| {
                let points = piece.points.iter().flat_map(|&[x, y, _]| [[x, y, -far], [x, y, far]]).collect();
                Piece { points, ..*piece }
            };
            let own: Vec<Piece<f64>> = match form {
                Form::Mesh(mesh) => (0..mesh.triangles().len()).map(|it| Piece::hull(&mesh.facet(it))).collect(),
                Form::Outline(own) if !is_flat => own.iter().map(drawn_out).collect(),
                _ => form.pieces().to_vec(),
            };
            let first = pieces.len();
            pieces.extend(own.iter().map(|piece| Polytope::new(piece, frame, is_flat)));
            let reach = |way: Vector| pieces[first..].iter().map(|it| it.reach(way)).fold(f64::NEG_INFINITY, f64::max);
            let ways = frame.axes[..3 - usize::from(is_flat)]
                .iter()
                .copied()
                .chain(pieces[first].faces.iter().map(|it| it.normal).take(8));
            thickness = ways.map(|way| reach(way) + reach(scale(-1.0, way))).fold(thickness, f64::min);
        }
        let lever =
            pieces.iter().flat_map(|it| it.corners.iter().map(|&corner| norm(corner) + it.disc)).fold(0.0, f64::max);
        let meshes = shapes.iter().filter(|it| it.0.mesh().is_some()).cloned().collect();
        let mut thing = Self { meshes, nodes: Vec::new(), thickness, lever, is_flat, pieces };
        thing.add_node(&mut (0..thing.pieces.len()).collect::<Vec<_>>());
        thing
    }

    fn add_node(&mut self, held: &mut [usize]) -> usize {
        let balls = || held.iter().map(|&it| (self.pieces[it].centre, self.pieces[it].radius));
        let [low, high] = frames::bounds(balls());
        let centre = scale(0.5, add(low, high));
        let radius = balls().map(|(own, radius)| norm(sub(own, centre)) + radius).fold(0.0, f64::max);
        let holds = if let [only] = *held {
            Ok(only)
        } else {
            let [low, high] = frames::bounds(balls().map(|(centre, _)| (centre, 0.0)));
            let longest = greatest(0..3, |&k| high[k] - low[k]).unwrap_or(0);
            held.sort_by(|&a, &b| self.pieces[a].centre[longest].total_cmp(&self.pieces[b].centre[longest]));
            let (first, second) = held.split_at_mut(held.len() / 2);
            Err([self.add_node(first), self.add_node(second)])
        };
        self.nodes.push(Node { centre, radius, holds });
        self.nodes.len() - 1
    }

    pub fn size(&self) -> f64 {
        self.nodes[self.nodes.len() - 1].radius
    }

    /// Whether the surface of a piece goes on into another at a point, where it looks along `normal`.
    fn is_seam(&self, piece: usize, point: Vector, normal: Vector) -> bool {
        let near = ON_PIECE * self.thickness.max(ON_PIECE * self.size());
        let probe = std::cell::LazyCell::new(|| {
            Polytope::new(&Piece { ball: near, ..Piece::hull(&[point]) }, &WORLD, self.is_flat)
        });
        let mut waiting = vec![self.nodes.len() - 1];
        while let Some(node) = waiting.pop().map(|it| &self.nodes[it]) {
            match node.holds {
                _ if norm(sub(node.centre, point)) > node.radius + near => {}
                Err(halves) => waiting.extend(halves),
                Ok(other) if other != piece => {
                    let other = &self.pieces[other];
                    let far = norm(sub(other.corners[other.top(normal)], point)) + other.disc + other.ball;
                    let pair = || [other, &*probe].map(|piece| Posed { piece, pose: &WORLD });
                    if other.reach(normal) - dot(point, normal) > near + SEAM_SLOPE * far.min(self.thickness)
                        && manifold::axes(pair())[0].gap < 0.0
                    {
                        return true;
                    }
                }
                Ok(_) => {}
            }
        }
        false
    }
}

fn posed<'a>(sides: [Side<'a>; 2], pair: [usize; 2]) -> [Posed<'a>; 2] {
    [0, 1].map(|side| Posed { piece: &sides[side].0.pieces[pair[side]], pose: sides[side].1 })
}

/// The least gap of the pairs of pieces that `are_open`, or less if it is positive. `overlaps` is told each that does.
///
/// Adds what it takes to `work`.
pub fn survey(
    sides: [Side; 2],
    are_open: impl Fn([usize; 2]) -> bool,
    mut overlaps: impl FnMut([usize; 2]),
    work: &mut u64,
) -> f64 {
    let mut waiting: smallvec::SmallVec<[[usize; 2]; 16]> =
        smallvec::smallvec![sides.map(|(thing, _)| thing.nodes.len() - 1)];
    let mut least = f64::INFINITY;
    while let Some(indices) = waiting.pop() {
        let nodes = [0, 1].map(|side| &sides[side].0.nodes[indices[side]]);
        let centres = [0, 1].map(|side| frames::point_from(sides[side].1, nodes[side].centre));
        // The ball round a large floor tells little, and its faces much.
        let above = |side: usize| {
            let (Ok(piece), point) = (nodes[side].holds, frames::point_in(sides[side].1, centres[1 - side])) else {
                return f64::NEG_INFINITY;
            };
            let faces = sides[side].0.pieces[piece].faces.iter().take(AXES.len() * 2);
            faces.map(|face| dot(face.normal, point) - face.height).fold(f64::NEG_INFINITY, f64::max)
                - nodes[1 - side].radius
        };
        let apart = (norm(sub(centres[0], centres[1])) - nodes[0].radius - nodes[1].radius).max(above(0)).max(above(1));
        *work += 40;
        match [nodes[0].holds, nodes[1].holds] {
            [Ok(a), Ok(b)] if !are_open([a, b]) => {}
            _ if apart > 0.0 => least = least.min(apart),
            [Ok(a), Ok(b)] => {
                let pair = posed(sides, [a, b]);
                let by_faces = manifold::face_axes(pair).map(|it| it.gap).fold(f64::NEG_INFINITY, f64::max);
                let gap = if by_faces > 0.0 { by_faces } else { manifold::axes(pair)[0].gap };
                *work += cost(pair);
                least = least.min(gap);
                if gap < 0.0 {
                    overlaps([a, b]);
                }
            }
            [Err(halves), other] if other.is_ok() || nodes[0].radius > nodes[1].radius => {
                waiting.extend(halves.map(|it| [it, indices[1]]))
            }
            [_, other] => waiting.extend(other.err().into_iter().flatten().map(|it| [indices[0], it])),
        }
    }
    least
}

fn cost([a, b]: [Posed; 2]) -> u64 {
    100 + 4
        * ((1 + a.piece.faces.len()) * b.piece.corners.len() + (1 + b.piece.faces.len()) * a.piece.corners.len()) as u64
}

/// How two pieces touch. With the `last` normal, neither comes out on the far side of the other, however deep it sinks.
pub fn touch(sides: [Side; 2], pair: [usize; 2], last: Option<Vector>, work: &mut u64) -> Touch {
    let pieces = posed(sides, pair);
    let mut axes = manifold::axes(pieces);
    if let Some(last) = last.filter(|&last| dot(axes[0].normal, last) < REVERSED) {
        axes.retain(|it| dot(it.normal, last) >= REVERSED);
        let kept = manifold::axis(pieces, last);
        axes.insert(axes.partition_point(|it| it.gap >= kept.gap), kept);
    }
    let Axis { normal, gap } = axes[0];
    let is_seam = |point: &Point| {
        [(0, 1.0), (1, -1.0)].into_iter().filter(|&(side, _)| sides[side].0.pieces.len() > 1).any(|(side, way)| {
            let at = frames::point_in(sides[side].1, add(point.at, scale(0.5 * way * point.depth, point.normal)));
            sides[side].0.is_seam(pair[side], at, pieces[side].inward(scale(way, point.normal)))
        })
    };
    let deepest = gap - NEAR_SEAM * sides[0].0.thickness.min(sides[1].0.thickness);
    let tried = axes.iter().take_while(|it| it.gap >= deepest).inspect(|_| *work += 2 * cost(pieces));
    let real = tried.map(|&axis| manifold::points(pieces, axis)).find(|points| !points.iter().all(is_seam));
    let rounding = pieces.iter().map(|it| it.piece.disc + it.piece.ball).sum();
    Touch { gap, normal, points: real.unwrap_or_default(), rounding }
}

impl Touch {
    /// Whether two are parts of one place: they push the same way, and what they share adjoins.
    pub fn adjoins(&self, other: &Self, near: f64) -> bool {
        let deepest = |touch: &Self| touch.points.iter().map(|it| it.depth).fold(0.0, f64::max);
        let depth = deepest(self).max(deepest(other));
        let reach = near + 3.0 * (depth + (depth * self.rounding.max(other.rounding)).sqrt());
        let is_by = |own: &Self, other: &Self| {
            own.points.iter().any(|point| {
                let mut sides = other.points.iter().zip(other.points.iter().cycle().skip(1));
                sides.any(|(from, to)| {
                    dot(point.normal, from.normal) > ALIKE
                        && norm(sub(manifold::nearest_on([from.at, to.at], point.at), point.at)) < reach
                })
            })
        };
        is_by(self, other) || is_by(other, self)
    }
}

/// Whether a corner of one thing lies within a mesh of the other, whose triangles alone would not show it.
pub fn is_engulfed(sides: [Side; 2]) -> bool {
    [[sides[0], sides[1]], [sides[1], sides[0]]].into_iter().any(|[(own, pose), (other, its_pose)]| {
        let point = Form::Solid(vec![Piece::hull(&[other.pieces[0].corners[0]])]);
        own.meshes.iter().any(|(form, frame)| {
            let found = super::contact(
                super::Placed { frame: &frames::frame_from(pose, frame), form },
                super::Placed { frame: its_pose, form: &point },
            );
            found.gap < -NEAR_SEAM * own.thickness.min(other.thickness)
        })
    })
}
