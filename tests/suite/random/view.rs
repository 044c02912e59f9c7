//! The ways to write one mechanism, none of which may change a verdict.
//!
//! A family designs in its own frame, with lengths near one. A view turns that into text.

use std::f64::consts::{PI, TAU};

use fastrand::Rng;
use parry3d_f64::math::{Rotation, Vector};

use super::outline::Point;
use super::trial::Unit;
use super::{between, magnitude, pick, spot, tuple};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wrapping {
    Bare,
    Part,
    /// A part inside a body. The body's place makes the move, and the statements know nothing of it.
    PlacedBody,
}

#[derive(Clone, Copy, Debug)]
pub struct View {
    /// The millimetres in a length of one.
    pub scale: f64,
    /// −1 for a mirror image, which reverses y. Then come the turn about z, the shift and the tilt.
    pub hand: f64,
    pub turn: f64,
    pub shift: Point,
    pub tilt: Option<Rotation>,
    /// Seeds the order of the statements, the errors of the drawing, and the choice among spellings.
    pub seed: u64,
    /// Whether links are written as spatial bodies on hinges.
    pub is_spatial: bool,
    pub wrapping: Wrapping,
    /// How far off an unrelated body lies.
    pub far: Option<f64>,
}

impl View {
    pub const PLAIN: Self = Self {
        scale: 100.0,
        hand: 1.0,
        turn: 0.0,
        shift: Point::ZERO,
        tilt: None,
        seed: 0,
        is_spatial: false,
        wrapping: Wrapping::Bare,
        far: None,
    };

    /// Moved in the plane, turned, perhaps mirrored, rescaled and reordered.
    pub fn moved(random: &mut Rng) -> Self {
        Self {
            scale: magnitude(random, -3.0, 6.0),
            turn: between(random, -PI, PI),
            hand: pick(random, &[1.0, -1.0]),
            shift: Point::from_angle(TAU * random.f64()) * magnitude(random, -1.0, 2.5),
            seed: random.u64(..),
            ..Self::PLAIN
        }
    }

    pub fn random(random: &mut Rng, may_tilt: bool) -> Self {
        let view = Self {
            wrapping: pick(random, &[Wrapping::Bare, Wrapping::Part, Wrapping::PlacedBody]),
            far: random.bool().then(|| magnitude(random, 2.0, 5.0)),
            tilt: may_tilt.then(|| Rotation::from_scaled_axis(2.0 * spot(random))),
            ..Self::moved(random)
        };
        // Bodies that are drawn a hundred times their size from their origins are beyond what is promised.
        if may_tilt { Self { shift: view.shift.clamp_length_max(20.0), ..view } } else { view }
    }

    /// Studies have no proof behind them, so they are held only to the sizes and places of real machines.
    pub fn sized_for_forces(&self) -> Self {
        let scale = Self::PLAIN.scale * (self.scale / Self::PLAIN.scale).powf(0.3);
        Self { scale, shift: self.shift.clamp_length_max(20.0), ..*self }
    }

    /// For choices that change the text and not the mechanism. The plain view makes none.
    pub fn spelling(&self) -> Option<Rng> {
        (self.seed != 0).then(|| Rng::with_seed(self.seed))
    }

    pub fn metres(&self) -> f64 {
        self.scale * 1e-3
    }

    pub fn length(&self, length: f64) -> String {
        format!("{:e}", length * self.scale)
    }

    /// The SI value of one `unit` of the design. Masses and times are never rescaled.
    pub fn size(&self, unit: Unit) -> f64 {
        self.metres().powi(unit.lengths)
    }

    /// A value that the answer must depend on. Such numbers, and no others, have an exponent.
    pub fn amount(&self, value: f64, unit: Unit) -> String {
        format!("{:e} {}", value * self.size(unit), unit.name)
    }

    /// A value that matters only if the mechanism reaches it.
    pub fn threshold(&self, value: f64, unit: Unit) -> String {
        format!("{} {}", value * self.size(unit), unit.name)
    }

    pub fn amounts(&self, values: Vector, unit: Unit) -> String {
        format!("({})", values.to_array().map(|value| self.amount(value, unit)).join(", "))
    }

    /// A vector of a body's own frame.
    pub fn mirrored(&self, vector: Vector) -> Vector {
        Vector::new(vector.x, self.hand * vector.y, vector.z)
    }

    /// A direction in the world.
    pub fn turned(&self, along: Vector) -> Vector {
        self.tilt.unwrap_or(Rotation::IDENTITY) * self.direction(flat(along)).extend(along.z)
    }

    pub fn direction(&self, along: Point) -> Point {
        Point::from_angle(self.turn).rotate(Point::new(along.x, self.hand * along.y))
    }

    /// A place in the world, in millimetres.
    pub fn world(&self, place: Vector) -> Vector {
        let shifted = (self.direction(flat(place)) + self.shift).extend(place.z);
        self.tilt.unwrap_or(Rotation::IDENTITY) * shifted * self.scale
    }

    /// The view in which declarations give their places.
    pub fn written(&self) -> Self {
        if self.wrapping == Wrapping::PlacedBody { self.local() } else { *self }
    }

    /// The view of what stands between a body's braces.
    pub fn local(&self) -> Self {
        Self { turn: 0.0, shift: Point::ZERO, tilt: None, wrapping: Wrapping::Bare, ..*self }
    }

    pub fn place(&self, place: Point) -> String {
        let Vector { x, y, .. } = self.written().world(raised(place));
        format!("({x:e}, {y:e}{})", if self.is_spatial { ", 0" } else { "" })
    }

    pub fn spot(&self, place: Vector) -> String {
        tuple(self.written().world(place))
    }

    pub fn way(&self, along: Vector) -> String {
        tuple(self.written().turned(along))
    }

    /// The axis of a hinge, which a mirror reverses so that the same angle gives the mirrored pose.
    pub fn axis(&self, along: Vector) -> String {
        self.way(self.hand * along)
    }

    /// The `angle` property of a planar body whose own axes are those of the design.
    pub fn bearing(&self) -> String {
        format!("angle: {:e} rad", self.written().turn)
    }

    /// How far a named point lies from `origin` in a direction.
    pub fn coordinate(&self, name: &str, origin: Point, along: Point) -> String {
        let (Point { x, y }, origin) = (self.direction(along), flat(self.world(raised(origin))));
        format!("{name}.x * {x:e} + {name}.y * {y:e} - {:e}", self.direction(along).dot(origin))
    }

    /// The same in space, from the design's origin.
    pub fn reach(&self, name: &str, along: Vector) -> String {
        let Vector { x, y, z } = self.turned(along);
        format!("({name}.x * {x:e} + {name}.y * {y:e} + {name}.z * {z:e} - {:e}mm)", self.level(along))
    }

    pub fn extent(&self, name: &str, along: Vector) -> String {
        format!("(extent({name}, {}) - {:e}mm)", tuple(self.turned(along)), self.level(along))
    }

    fn level(&self, along: Vector) -> f64 {
        self.turned(along).dot(self.world(Vector::ZERO))
    }

    pub fn drawn_angle(&self, angle: f64) -> f64 {
        let world = self.hand * angle + self.turn;
        world - TAU * (world / TAU).round()
    }

    /// The angle of a link or a planar body that is drawn along x. `None` if the view takes that too near half a turn.
    pub fn turn_of(&self, name: &str) -> Option<String> {
        (self.turn.abs() < PI - 0.4).then(|| match (self.hand, self.turn) {
            (1.0, 0.0) => format!("angle({name})"),
            (hand, turn) => format!("{hand} * (angle({name}) - {turn} rad)"),
        })
    }

    pub fn file(&self, mut lines: Vec<String>) -> String {
        Rng::with_seed(self.seed).shuffle(&mut lines);
        let statements = lines.join("\n");
        let mechanism = match self.wrapping {
            Wrapping::Bare => statements,
            Wrapping::Part => format!("part everything() {{\n{statements}\n}}\neverything whole()"),
            Wrapping::PlacedBody => format!("part everything() {{\n{statements}\n}}\n{}", self.base()),
        };
        format!("units mm\n{mechanism}\n{}", self.far.map_or(String::new(), |far| self.stranger(far)))
    }

    fn base(&self) -> String {
        let [origin, axis, side] = [self.world(Vector::ZERO), self.turned(Vector::Z), self.turned(Vector::X)];
        let placing = match self.tilt {
            Some(_) => format!("{} {{ axis: {}, xaxis: {}", tuple(origin), tuple(axis), tuple(side)),
            None => format!("({:e}, {:e}) {{ angle: {:e} rad", origin.x, origin.y, self.turn),
        };
        format!("body base at {placing}, everything whole() }}")
    }

    /// A small thing far away, or a floor as large as it is far.
    fn stranger(&self, far: f64) -> String {
        let below = self.world(Vector::ZERO) - Vector::Y * far * self.scale;
        let size = self.length(if self.seed.is_multiple_of(2) { far } else { 1.0 });
        format!("rect stranger at ({:e}, {:e}) {{ size: ({size}, {size}) }}\n", below.x, below.y)
    }
}

pub fn flat(vector: Vector) -> Point {
    Point::new(vector.x, vector.y)
}

pub fn raised(point: Point) -> Vector {
    Vector::new(point.x, point.y, 0.0)
}
