//! The things of a mechanism, and what holds them together.
//!
//! A thing's `name` is its full path, such as `b[3].conrod`, and its `span` is that of its name, or of its kind if it
//! has none.

use std::f64::consts::{PI, TAU};

use super::{BodyId, PinId, ShapeId};
use crate::geometry::{Bore, Form};
use crate::math::{Expr, Frame};
use crate::source::Span;
use crate::units::Dim;

#[derive(Clone, Debug)]
pub struct Body {
    pub name: String,
    pub span: Span,
    pub mobility: Mobility,
    /// Where it is in the world: dimensions if it is fixed, and otherwise symbols, with constants for whatever a
    /// planar body or a particle cannot change.
    pub pose: Frame,
    pub link: Option<Link>,
    pub shapes: Vec<ShapeId>,
    /// In rising order. Empty for a body that is in every layer.
    pub layers: Vec<i64>,
    /// Its angle starts within half a turn of this: the angle of the part that it is placed with.
    pub datum: f64,
    /// Whether its name can be written outside the loop or the part that declares it.
    pub has_path: bool,
}

impl Body {
    /// The angle at which it starts, of those that differ from this one by whole turns.
    pub fn first_turn(&self, angle: f64) -> f64 {
        first_turn(angle, self.datum)
    }
}

/// `angle`, shifted by whole turns to within half a turn of `datum`. Rounding must not turn 180° into −180°.
pub fn first_turn(angle: f64, datum: f64) -> f64 {
    angle + TAU * ((datum + PI + HALF_TURN_SLACK - angle) / TAU).floor()
}

pub const HALF_TURN_SLACK: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mobility {
    /// The ground, a body placed with `at`, a shape at top level, or a link whose pins are all fixed.
    Fixed,
    /// A planar body or a moving link.
    Planar,
    Spatial,
    /// A free point: it has an origin and does not turn.
    PlanarParticle,
    Particle,
}

#[derive(Clone, Debug)]
pub struct Link {
    /// Two or more distinct pins, each with its place in the link's frame: `(0, 0)`, `(length, 0)`, and so on.
    pub pins: Vec<(PinId, [Expr; 2])>,
    /// Whether the source gives its lengths. A fixed link without them follows its pins, tolerances included.
    pub has_lengths: bool,
}

#[derive(Clone, Debug)]
pub struct Pin {
    pub name: String,
    pub span: Span,
    pub placement: Placement,
    /// In the world: dimensions if it is fixed, and otherwise symbols.
    pub position: [Expr; 2],
    pub diameter: Expr,
    pub through: bool,
    pub play: f64,
}

impl Pin {
    /// Its place in the body that it is on.
    pub fn seat(&self) -> Option<[Expr; 2]> {
        if let Placement::On(_, place) = self.placement { Some(place) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    Fixed,
    Free,
    /// At a place in the frame of a body: a pin declared inside it, or a point of it that a link names.
    On(BodyId, [Expr; 2]),
}

/// Measures and mates already hold their features' geometry; this list is for pictures and exports.
#[derive(Clone, Debug)]
pub struct Feature {
    pub name: String,
    pub span: Span,
    pub kind: FeatureKind,
    pub body: BodyId,
    /// In the body's frame.
    pub frame: Frame,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FeatureKind {
    Point,
    Line,
    Plane,
    Sphere { radius: Expr },
    Cylinder { radius: Expr },
    Cone { radius: Expr, height: Expr },
    Frame,
}

#[derive(Clone, Debug)]
pub struct Shape {
    /// The body's name, for a shape without one of its own.
    pub name: String,
    pub span: Span,
    pub body: BodyId,
    /// In the body's frame.
    pub frame: Frame,
    pub form: Form<Expr>,
    /// For a polygon whose corners have tolerances: those corners in order. `form` is cut for the nominal build only.
    pub ring: Option<Vec<[Expr; 2]>>,
    pub holes: Holes,
    pub profile: Option<super::Profile>,
}

#[derive(Clone, Debug, Default)]
pub struct Holes {
    /// The index in the shape's `ring` at which each hole starts.
    pub starts: Vec<usize>,
    /// The material round each round hole. After its first `plain` pieces, the form has equal sectors that hold these.
    pub bores: Vec<Bore<Expr>>,
    pub plain: usize,
}

/// What a part or a list stands for in a `clearance`.
#[derive(Clone, Debug, Default)]
pub struct Group {
    pub members: Vec<super::Solid>,
    /// The pins without a diameter that its parts declare.
    pub thin_pins: Vec<PinId>,
}

#[derive(Clone, Debug)]
pub struct Shaft {
    pub name: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Joint {
    pub name: String,
    pub span: Span,
    pub kind: JointKind,
    /// The two bodies, each with the joint's frame in it. The axis is z, and the joint reads zero where they meet.
    pub sides: [(BodyId, Frame); 2],
    pub is_virtual: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JointKind {
    Revolute,
    Prismatic,
    Cylindrical,
    Spherical,
    /// Keeps the first frame's z square to the second frame's z.
    Universal,
    Planar,
    /// Travels `lead` along z for each right-handed turn.
    Screw {
        lead: Expr,
    },
    Weld,
}

/// A mate, a `constrain` or a transmission.
#[derive(Clone, Debug)]
pub struct Constraint {
    /// Its name, or else its source text.
    pub name: String,
    pub span: Span,
    pub kind: ConstraintKind,
    /// Independent equations, without those that planar things meet by construction.
    pub equations: Vec<Equation>,
    pub is_virtual: bool,
    /// Set if it keeps two axes parallel. The `side` of its equations in angles is then their cosine, or minus that.
    pub sense: Option<Sense>,
    /// Whether only a proof can tell that its equations are continuous, as with an `if` on the pose.
    pub may_jump: bool,
}

/// Axes whose cosine in the drawing is smaller than this are drawn square, and are taken to point together.
pub const DRAWN_SQUARE: f64 = 1e-9;

/// What says whether two parallel axes point together or apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sense {
    /// `opposed`, or an angle of 0° or 180°.
    Stated,
    Drawn,
    /// A drawing that shows nothing of the assembly. Its word is taken unless nothing can be assembled that way.
    Guessed,
}

#[derive(Clone, Debug)]
pub enum ConstraintKind {
    /// `type_name` is MotionSolve's where there is one. `features` index [`super::Model::features`], in that name's
    /// order, and `value` is the distance or angle that is held.
    Mate {
        type_name: String,
        features: [usize; 2],
        value: Expr,
    },
    Equation,
    Transmission,
    /// A transmission that a study keeps as an equation too, as it has no one ratio.
    Indexer,
}

/// Holds where `residual` is zero. Near there, the residual is smooth and measures the miss in `dim`.
#[derive(Clone, Copy, Debug)]
pub struct Equation {
    pub residual: Expr,
    pub dim: Dim,
    /// For `constrain` between angles: it holds up to the whole turns of the drawing.
    pub up_to_turns: bool,
    /// Must be positive in the assembled pose: it tells the meant solution from a mirrored one.
    pub side: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Drive {
    pub name: String,
    /// The whole statement.
    pub span: Span,
    pub measure: Expr,
    pub dim: Dim,
    /// Low and high, in that order.
    pub range: Option<[f64; 2]>,
}
