//! Convex outlines of one fixed size that move in the plane, as most links do. Their gaps need no search.
//!
//! The gap of two convex polygons is the greatest space between their shadows. The direction that shows it is square
//! to an edge, or joins the two nearest corners.

mod bounds;
mod parting;

use std::rc::Rc;

use super::moving::Number;
use crate::geometry::shapes::form::Form;
use crate::geometry::shapes::plane::{Point, dot, norm, scale, unit};
use crate::geometry::shapes::polygon::hull;
use crate::geometry::space::ROUNDING;
use crate::math::{Frame, Interval, Taylor};

/// The work goes with the product of two such counts, and a search does better beyond.
const MOST_CORNERS: usize = 16;
/// How many corners or edges are handled at once: two vectors of four floats.
const LANES: usize = 8;

/// How far a normal's square may be from one, which leaves most of `ROUNDING` for its uses.
const UNIT_ROUNDING: f64 = ROUNDING / 8.0;
/// How many remainders an axis's square may be from one: two for the squaring, and as many to spare.
const AXIS_REMAINDERS: f64 = 4.0;

/// An outline in its own frame: a polygon, rounded by a radius.
pub struct Plate {
    /// Anticlockwise.
    corners: Vec<Point>,
    /// The outward normal of the edge that starts at each corner. A single point has none.
    normals: Vec<Point>,
    /// The same again, laid out for vector lanes. The last corner fills any that are spare.
    groups: Vec<Group>,
    radius: f64,
    /// The lowest and highest corner of a box round the polygon.
    extent: [Point; 2],
    /// Whether its frame has z downward. The corners are then mirrored, so that it only ever turns.
    is_face_down: bool,
}

struct Group {
    corners: [[f64; LANES]; 2],
    normals: [[f64; LANES]; 2],
    /// How far each edge lies along its normal.
    offsets: [f64; LANES],
}

/// A plate in motion.
pub struct Lying {
    plate: Rc<Plate>,
    origin: [Taylor; 2],
    /// The x axis, which has unit length.
    axis: [Taylor; 2],
    centre: Still,
    /// How far from there a corner can be along x and y, rounding included.
    play: Point,
    /// The same for the tip of a unit vector, in any direction.
    turn: f64,
    /// Lengths below this are rounding.
    noise: f64,
}

/// A frame at one point of the box.
#[derive(Clone, Copy)]
struct Still {
    origin: Point,
    axis: Point,
}

#[derive(Clone, Copy)]
pub struct Plates<'a>(pub [&'a Lying; 2]);

/// For finite numbers. Unlike `f64::min`, it is one instruction.
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

impl Still {
    fn turned(&self, [u, v]: Point) -> Point {
        [u * self.axis[0] - v * self.axis[1], u * self.axis[1] + v * self.axis[0]]
    }

    fn turned_back(&self, world: Point) -> Point {
        [dot(world, self.axis), world[1] * self.axis[0] - world[0] * self.axis[1]]
    }

    fn placed(&self, local: Point) -> Point {
        let turned = self.turned(local);
        [self.origin[0] + turned[0], self.origin[1] + turned[1]]
    }
}

impl Plate {
    /// For a form whose frame keeps z upward, or downward.
    pub fn new(form: &Form<f64>, is_face_down: bool) -> Option<Self> {
        let Form::Outline(pieces) = form else { return None };
        let [piece] = &pieces[..] else { return None };
        let radius = piece.disc + piece.ball;
        (piece.points.iter().flatten().sum::<f64>() + radius).is_finite().then_some(())?;
        let flat = |&[x, y, _]: &[f64; 3]| [x, if is_face_down { -y } else { y }];
        let corners = hull(&Vec::from_iter(piece.points.iter().map(flat)));
        let edges = corners.iter().zip(corners.iter().cycle().skip(1)).filter(|_| corners.len() > 1);
        let normals: Vec<Point> = edges.map(|(from, to)| unit([to[1] - from[1], from[0] - to[0]])).collect();
        let is_sound = normals.iter().all(|&normal| (dot(normal, normal) - 1.0).abs() < UNIT_ROUNDING);
        (is_sound && (1..=MOST_CORNERS).contains(&corners.len())).then_some(())?;
        let group = |first: usize| {
            let corner = |lane: usize| corners[(first + lane).min(corners.len() - 1)];
            let normal = |lane: usize| normals.get(first + lane).copied();
            Group {
                corners: [0, 1].map(|axis| std::array::from_fn(|lane| corner(lane)[axis])),
                normals: [0, 1].map(|axis| std::array::from_fn(|lane| normal(lane).map_or(0.0, |it| it[axis]))),
                offsets: std::array::from_fn(|lane| normal(lane).map_or(f64::INFINITY, |it| dot(it, corner(lane)))),
            }
        };
        let groups = (0..corners.len()).step_by(LANES).map(group).collect();
        let end = |pick: fn(f64, f64) -> f64| [0, 1].map(|k| corners.iter().fold(corners[0][k], |a, b| pick(a, b[k])));
        let extent = [end(f64::min), end(f64::max)];
        Some(Self { corners, normals, groups, radius, extent, is_face_down })
    }

    /// The least product of a local direction with a corner.
    fn least_along(&self, [x, y]: Point) -> f64 {
        let of_group = |Group { corners: [xs, ys], .. }: &Group| {
            let pair =
                |lane: usize| lesser(x * xs[lane] + y * ys[lane], x * xs[lane + LANES / 2] + y * ys[lane + LANES / 2]);
            lesser(lesser(pair(0), pair(2)), lesser(pair(1), pair(3)))
        };
        self.groups.iter().map(of_group).fold(f64::INFINITY, lesser)
    }

    /// The corner that has it.
    fn lowest_along(&self, direction: Point) -> usize {
        let least = self.least_along(direction);
        self.corners.iter().position(|&corner| dot(direction, corner) <= least).unwrap_or(0)
    }
}

impl Lying {
    /// `None` unless the frame is known, and its axis seems to have unit length.
    pub fn new(plate: &Rc<Plate>, origin: [Taylor; 2], axis: [Taylor; 2]) -> Option<Self> {
        let still = |[x, y]: &[Taylor; 2]| [x.centre(), y.centre()];
        let (centre, [low, high]) = (Still { origin: still(&origin), axis: still(&axis) }, plate.extent);
        let slack = ROUNDING + AXIS_REMAINDERS * (axis[0].remainder() + axis[1].remainder());
        ((dot(centre.axis, centre.axis) - 1.0).abs() <= slack).then_some(())?;
        let (drift, reach) = ([axis[0].drift(), axis[1].drift()], [0, 1].map(|k| high[k].max(-low[k])));
        let noise = ROUNDING * (norm(centre.origin) + reach[0] + reach[1] + plate.radius.abs());
        // No point of a line moves further than both of its ends.
        let play = |k: usize| {
            let mut far = origin[k].clone();
            far.add_scaled(high[0], &axis[k]);
            let line = (origin[k].drift() + (-low[0]).max(0.0) * drift[k]).max(far.drift());
            (line + reach[1] * drift[1 - k]) * (1.0 + ROUNDING) + noise
        };
        let (play, turn) = ([play(0), play(1)], norm(drift) * (1.0 + ROUNDING) + ROUNDING);
        let is_known = (turn + play[0] + play[1]).is_finite();
        is_known.then(|| Self { plate: Rc::clone(plate), origin, axis, centre, play, turn, noise })
    }

    /// The whole frame, but for its height, which makes no difference to an outline.
    pub fn frame(&self) -> Frame<Taylor> {
        let ([x, y], [cos, sin], zero) = (self.origin.clone(), self.axis.clone(), || Taylor::constant(0.0));
        let up = if self.plate.is_face_down { -1.0 } else { 1.0 };
        let across = [sin.scale(-up), cos.scale(up), zero()];
        Frame { origin: [x, y, zero()], axes: [[cos, sin, zero()], across, [zero(), zero(), Taylor::constant(up)]] }
    }

    /// A world box that holds it all over the box of the motion.
    pub fn reach(&self) -> [Interval; 3] {
        let along = |k: usize, way: Point| {
            let ends = Interval::new(self.least_along(way), -self.least_along(scale(-1.0, way)));
            ends.widen(self.play[k] + self.plate.radius.abs())
        };
        [along(0, [1.0, 0.0]), along(1, [0.0, 1.0]), Interval::ENTIRE]
    }

    /// The least product of a world direction with a corner, at the centre of the box.
    fn least_along(&self, direction: Point) -> f64 {
        dot(direction, self.centre.origin) + self.plate.least_along(self.centre.turned_back(direction))
    }

    fn corner(&self, index: usize) -> Point {
        self.centre.placed(self.plate.corners[index])
    }

    /// Adds one world coordinate of a local vector.
    fn add_turned(&self, sum: &mut Taylor, [u, v]: Point, k: usize) {
        let parts = [(u, &self.axis[k]), (if k == 0 { -v } else { v }, &self.axis[1 - k])];
        parts.into_iter().filter(|part| part.0 != 0.0).for_each(|(factor, axis)| sum.add_scaled(factor, axis));
    }
}
