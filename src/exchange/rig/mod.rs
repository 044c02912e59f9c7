//! The assembled mechanism as a multibody solver sees it: parts in space, markers on them, and ties between markers.
//!
//! Everything is in SI units and in the world's frame.

mod couplers;
mod freedoms;
mod geoms;
mod loads;
mod mates;
mod mjcf;
mod motionsolve;
mod ties;

pub use mjcf::mjcf;
pub use motionsolve::motionsolve;

use super::names::Names;
use crate::commands::Assembly;
use crate::diagnostic::{Code, Diagnostic};
use crate::geometry::frames::{Pose, point_in, twist};
use crate::geometry::space::Vector;
use crate::model::{BodyId, Mobility};
use crate::source::Span;

const GROUND: usize = BodyId::GROUND.0;

struct Rig<'a> {
    assembly: &'a Assembly<'a>,
    /// The model's bodies, and then its shafts.
    parts: Vec<Part>,
    /// Those of the model's features come first.
    markers: Vec<Marker>,
    /// Those of the model's joints come first.
    ties: Vec<Tie>,
    couplers: Vec<Coupler>,
    springs: Vec<Spring>,
    bushings: Vec<Bushing>,
    gravity: Vector,
    /// A marker at each pin that is on a part.
    pin_markers: Vec<Option<usize>>,
    /// For each part that turns about z, the part that it is held to, and the tie.
    planar_parents: Vec<Option<(usize, usize)>>,
    warnings: Vec<Diagnostic>,
    names: Names,
}

struct Part {
    name: String,
    span: Span,
    pose: Pose,
    is_fixed: bool,
    mass: Option<Mass>,
}

#[derive(Clone, Copy)]
struct Mass {
    mass: f64,
    /// In the part's frame.
    centre: Vector,
    /// The tensor's xx, yy, zz, xy, xz and yz about the centre, in the part's axes.
    inertia: [f64; 6],
}

struct Marker {
    name: String,
    part: usize,
    pose: Pose,
}

/// Its coordinates are those of the marker `i` relative to `j`.
struct Tie {
    name: String,
    hold: Hold,
    i: usize,
    j: usize,
    is_virtual: bool,
}

/// The types are MotionSolve's.
#[derive(Clone, PartialEq)]
enum Hold {
    Joint(&'static str),
    Screw {
        lead: f64,
    },
    Primitive(&'static str),
    /// The radii are those of `i` and `j`, and the height is that of a cone at `j`. Each is zero if there is none.
    Mate {
        type_name: String,
        distance: f64,
        radii: [f64; 2],
        height: f64,
    },
    Angle {
        cosine: f64,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Coordinate {
    tie: usize,
    is_angle: bool,
}

/// A weighted sum of coordinates.
type Terms = Vec<(Coordinate, f64)>;

/// Keeps its sum as it is in the assembled pose.
struct Coupler {
    name: String,
    span: Span,
    terms: Terms,
}

struct Spring {
    name: String,
    span: Span,
    ends: SpringEnds,
    stiffness: f64,
    damping: f64,
    /// For two markers, its length where its tension is `preload`. For a sum, how far that place is from here.
    rest: f64,
    preload: f64,
}

enum SpringEnds {
    Markers([usize; 2]),
    Sum(Terms),
}

/// It resists the motion of `i` as seen from `j`.
struct Bushing {
    name: String,
    span: Span,
    i: usize,
    j: usize,
    /// The force on `i` where the two meet.
    preload: Vector,
    /// Stiffness, damping, angular stiffness and angular damping.
    rates: [Vector; 4],
}

impl<'a> Rig<'a> {
    fn new(assembly: &'a Assembly<'a>) -> Rig<'a> {
        let model = assembly.model;
        let mut rig = Rig {
            assembly,
            parts: Vec::new(),
            markers: Vec::new(),
            ties: Vec::new(),
            couplers: Vec::new(),
            springs: Vec::new(),
            bushings: Vec::new(),
            gravity: [0.0; 3],
            pin_markers: Vec::new(),
            planar_parents: Vec::new(),
            warnings: Vec::new(),
            names: Names::default(),
        };
        // MuJoCo keeps this name for itself.
        rig.names.fresh("world");
        for (index, body) in model.bodies.iter().enumerate() {
            rig.add_part(&body.name, body.span, assembly.pose(BodyId(index)), body.mobility == Mobility::Fixed);
        }
        for feature in &model.features {
            rig.add_marker(&feature.name, feature.body.0, assembly.placed(feature.body, &feature.frame));
        }
        rig.add_ties();
        rig.add_constraints();
        rig.add_loads();
        rig
    }

    fn add_part(&mut self, name: &str, span: Span, pose: Pose, is_fixed: bool) -> usize {
        self.parts.push(Part { name: self.names.fresh(name), span, pose, is_fixed, mass: None });
        self.parts.len() - 1
    }

    fn add_marker(&mut self, name: &str, part: usize, pose: Pose) -> usize {
        self.markers.push(Marker { name: self.names.fresh(name), part, pose });
        self.markers.len() - 1
    }

    /// A marker that is named as a member of its part.
    fn add_member(&mut self, name: &str, part: usize, pose: Pose) -> usize {
        self.add_marker(&format!("{}.{name}", self.parts[part].name), part, pose)
    }

    fn add_tie(&mut self, name: &str, hold: Hold, [i, j]: [usize; 2], is_virtual: bool) {
        self.ties.push(Tie { name: self.names.fresh(name), hold, i, j, is_virtual });
    }

    /// The parts of `i` and `j`.
    fn parts_of(&self, tie: &Tie) -> [usize; 2] {
        [tie.i, tie.j].map(|marker| self.markers[marker].part)
    }

    /// A coordinate's value here. An angle is within half a turn of zero.
    fn reading(&self, Coordinate { tie, is_angle }: Coordinate) -> f64 {
        let [i, j] = [self.ties[tie].i, self.ties[tie].j].map(|marker| &self.markers[marker].pose);
        if is_angle { twist(j, i) } else { point_in(j, i.origin)[2] }
    }
}

fn left_out(span: Span, reason: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::LeftOut, span, reason).label("the export lacks this")
}
