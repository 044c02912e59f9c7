//! Masses, the elements that push and couple them, and the studies that set them going.
//!
//! An element acts on *coordinates*: smooth measures of one pose, such as an angle or a distance.

use super::{Assertion, BodyId, ElementId, JointId, PinId, Report, Solid, StudyId};
use crate::math::{Expr, Vec3};
use crate::source::Span;

/// What has a value only in a study.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Observed {
    Time,
    /// How fast a coordinate changes.
    Speed(Expr),
    /// What an element's tie puts on one of its terms.
    Effort(ElementId, usize),
    /// The work that an element has done on the rest, leaving aside what it stores.
    Work(ElementId),
    /// These four are 1 or 0.
    Touching(ElementId),
    Broken(ElementId),
    Slipping(ElementId),
    Stalled(ElementId),
    /// The speed at which an element's tie starts.
    FirstSpeed(ElementId),
    /// The torque that passes through the shaft with this angle.
    Carried(Expr),
    /// Three parts of the force on a seat, and then three of the torque.
    Reaction(Seat, usize),
    Potential,
    Kinetic,
    EnergyError,
    /// The variable of [`Store::Integral`].
    Fraction,
    /// In a law as it is written: three parts of the deflection, and then three of its rate.
    Strain(usize),
    /// Of one of [`Live::inputs`]: whether it has been set, and the value, the slope and the time of its line since.
    Input(usize, usize),
}

/// A place where a reaction can be measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Seat {
    /// What a joint puts on its second body, in the axes of its first frame.
    Joint(JointId),
    /// What a pin puts on a link, in world axes.
    Pin(PinId, BodyId),
    /// What the constraint with this index puts on the output of its cam.
    Cam(usize),
}

#[derive(Clone, Debug)]
pub struct Mass {
    pub body: BodyId,
    pub mass: Expr,
    /// In the body's frame, like the tensor.
    pub centre: Vec3,
    pub inertia: [Vec3; 3],
}

/// A spring, a driver, a coupling, or the like.
#[derive(Clone, Debug)]
pub struct Element {
    pub name: String,
    pub span: Span,
    pub kind: ElementKind,
    /// The one study in which it acts, if it is declared there.
    pub study: Option<StudyId>,
    /// The two points, if it is a spring or a bushing between such.
    pub ends: Option<[Anchor; 2]>,
    pub pushes: Vec<Push>,
    pub store: Store,
    pub tie: Option<Tie>,
    /// It breaks once the size of the first is above the second.
    pub strength: Option<[Expr; 2]>,
    /// It has stalled once the first has been positive for as long as the second.
    pub stall: Option<[Expr; 2]>,
    /// All the same again, if it is simple enough for other programs to have it.
    pub linear: Option<Linear>,
    pub contact: Option<Contact>,
    /// For a shaft in a housing that has no one angle: that body, and the shaft's axis in it. Its angle is then relative.
    pub mount: Option<(BodyId, Vec3)>,
}

/// Two things that push each other apart wherever they overlap.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    pub sides: [Solid; 2],
    pub stiffness: Expr,
    pub damping: Expr,
    pub friction: Expr,
}

/// What a run that is driven from outside can be told and asked. It is empty unless the file is compiled for one.
#[derive(Clone, Debug, Default)]
pub struct Live {
    /// The name and the kind of each thing, and the one study that it is in.
    pub things: Vec<(String, &'static str, Option<StudyId>)>,
    pub inputs: Vec<Input>,
    pub speeds: Vec<(String, Expr)>,
    pub torques: Vec<(ElementId, Expr)>,
    /// Further measures that may be read, and so must be lowered.
    pub kept: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub struct Input {
    pub name: String,
    pub study: Option<StudyId>,
    /// Its value, set or not.
    pub value: Expr,
    pub range: [f64; 2],
    pub is_whole: bool,
}

/// What an export can say of an element.
#[derive(Clone, Copy, Debug)]
pub enum Linear {
    Gravity(Vec3),
    Spring {
        coordinate: Expr,
        rest: Expr,
        stiffness: Expr,
        damping: Expr,
        preload: Expr,
    },
    /// The rates are the stiffness, the damping, the angular stiffness and the angular damping.
    Bushing {
        ends: [Anchor; 2],
        rest: Vec3,
        rates: [Vec3; 4],
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Anchor {
    Feature(usize),
    Pin(PinId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ElementKind {
    Gravity,
    /// Puts work in or takes it out. All others turn what they take into heat.
    Driver,
    /// For one along a line, with its tension and its deflection.
    Spring(Option<[Expr; 2]>),
    /// With the square of the angle by which it is turned.
    Bushing(Expr),
    /// With its angle and its inertia.
    Shaft(Expr, Expr),
    Coupling,
}

/// A force along a coordinate, in two parts.
#[derive(Clone, Copy, Debug)]
pub struct Push {
    pub coordinate: Expr,
    /// Draws on the element's store.
    pub elastic: Expr,
    pub other: Expr,
}

/// The energy in an element.
#[derive(Clone, Copy, Debug)]
pub enum Store {
    Formula(Expr),
    /// The integral of this as [`Observed::Fraction`] goes from 0 to 1.
    Integral(Expr),
}

/// Keeps a weighted sum of the speeds of some coordinates at `speed`.
#[derive(Clone, Debug)]
pub struct Tie {
    /// Coordinates and their weights. The second weight, or else the only one, is 1 or −1.
    pub terms: Vec<(Expr, Expr)>,
    pub speed: Expr,
    /// It acts while this is positive.
    pub engaged: Expr,
    pub kind: TieKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TieKind {
    /// An efficiency of one and a backlash of zero cost nothing.
    Mesh { efficiency: Expr, backlash: Expr },
    /// A spring in the place of the mesh, at its second term.
    Elastic { efficiency: Expr, backlash: Expr, stiffness: Expr, damping: Expr },
    /// Its one term stays within `play` of zero.
    Stops { play: Expr, restitution: Expr },
    /// Its sum cannot fall.
    Ratchet,
    /// Slips where it would need more than this.
    Friction { capacity: Expr },
    /// Delivers whatever it takes.
    Source,
    /// Acts only before a run begins.
    Start,
}

#[derive(Clone, Debug)]
pub struct Study {
    pub name: String,
    pub span: Span,
    pub kind: StudyKind,
    pub assertions: Vec<Assertion>,
    pub reports: Vec<Report>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StudyKind {
    Settle,
    Simulate { duration: f64, tolerance: f64 },
}

impl Element {
    /// Every expression in it.
    pub fn measures(&self) -> Vec<Expr> {
        let (Store::Formula(stored) | Store::Integral(stored)) = self.store;
        let mut all = vec![stored];
        all.extend(self.pushes.iter().flat_map(|push| [push.coordinate, push.elastic, push.other]));
        all.extend(self.strength.iter().chain(&self.stall).flatten());
        if let ElementKind::Shaft(angle, _) = self.kind {
            all.push(angle);
        }
        if let Some(tie) = &self.tie {
            all.extend(tie.terms.iter().flat_map(|&(coordinate, weight)| [coordinate, weight]));
            all.extend([tie.speed, tie.engaged]);
            match tie.kind {
                TieKind::Friction { capacity } => all.push(capacity),
                TieKind::Elastic { efficiency, backlash, stiffness, damping } => {
                    all.extend([efficiency, backlash, stiffness, damping])
                }
                TieKind::Stops { play, restitution } => all.extend([play, restitution]),
                TieKind::Mesh { .. } | TieKind::Ratchet | TieKind::Source | TieKind::Start => {}
            }
        }
        all.extend(self.contact.iter().flat_map(|it| [it.stiffness, it.damping, it.friction]));
        all.extend(self.mount.iter().flat_map(|it| it.1));
        all
    }
}

/// What one `effort` holds still.
#[derive(Clone, Debug, Default)]
pub struct Effort {
    /// The rate of each coordinate along the drive, by which a measure is known to read it.
    pub rates: Vec<Expr>,
    /// Each coordinate, and the force along it.
    pub loads: Vec<[Expr; 2]>,
}
