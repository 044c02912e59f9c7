//! The one table of all that is built into the language: kinds, their properties, relations, functions and constants.
//!
//! The checker, "did you mean", the editor and the reference page all read it. To add a kind, add a row and the
//! function that builds it; to add a function or a measure, likewise.

mod constraints;
mod design;
mod forces;
mod functions;
mod laws;
mod things;
mod wording;

pub use constraints::{MATE, RELATIONS, Relation, RelationKind};
pub use design::{PARAM, STATISTICS};
pub use forces::{FORCE_MEASURES, TORSIONAL_DAMPING, TORSIONAL_STIFFNESS};
pub use functions::{CONSTANTS, Constant, Function, MATHEMATICS, MEASURES};
pub use things::PLACEMENT;

use super::build::{Given, Thing};
use super::checker::Checker;
use crate::units::Dim;

/// A word that starts a declaration.
pub struct Kind {
    pub name: &'static str,
    pub class: Class,
    pub doc: &'static str,
    pub arguments: &'static [Argument],
    /// Whether the last argument may be given many times.
    pub repeats_last: bool,
    pub placing: Placing,
    /// In groups, which kinds share.
    properties: &'static [&'static [Property]],
    /// Adds the thing to the model. All that it is given has the type that the table states.
    pub(super) build: fn(&mut Checker<'_>, &Given) -> Option<Thing>,
}

/// The family that a kind belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Pin,
    Link,
    Body,
    Feature,
    Outline,
    Solid,
    Joint,
    Mate,
    Shaft,
    Transmission,
    /// A spring, a load, a driver, or a coupling that can slip.
    Element,
    Study,
    /// A law or a table.
    Law,
    Segment,
    Cam,
    /// A curve or a surface.
    Curve,
    /// A declaration that only says something about others.
    Rule,
    /// What a `part` makes.
    Instance,
}

impl Class {
    /// Whether its block may declare things of its own.
    pub fn holds_things(self) -> bool {
        matches!(self, Self::Link | Self::Body | Self::Study | Self::Law)
    }

    /// What may follow its name and a `.`, besides the things that it declares.
    pub fn members(self) -> &'static [&'static str] {
        match self {
            Self::Pin => &["x", "y", "z", "diameter"],
            Self::Link => &["x", "y", "z", "axis", "xaxis", "yaxis", "length"],
            Self::Feature => &["x", "y", "z", "axis", "xaxis", "yaxis", "radius", "height"],
            Self::Body | Self::Outline | Self::Solid | Self::Joint => &["x", "y", "z", "axis", "xaxis", "yaxis"],
            _ => &[],
        }
    }

    pub fn has_outline(self) -> bool {
        matches!(self, Self::Link | Self::Body | Self::Outline | Self::Solid)
    }
}

/// Which of `at` and `near` a kind takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placing {
    Neither,
    /// `at`, which may be left out.
    At,
    /// `at` or `near`, which may be left out.
    AtOrNear,
    /// `at` or `near`.
    Required,
    /// `at` a place in the drawing, which may be that of a moving thing.
    Drawn,
}

pub struct Argument {
    pub name: &'static str,
    pub ty: Type,
}

pub struct Property {
    pub name: &'static str,
    pub ty: Type,
    /// What holds if it is left out, in words; `None` if it is required.
    pub default: Option<&'static str>,
    pub doc: &'static str,
}

/// What an argument or a property takes. Its numbers may have tolerances, but are the same in every pose.
#[derive(Clone, Copy, Debug)]
pub enum Type {
    Flag,
    Scalar(Dim, Sign),
    /// A tuple or a list of this many; of one or more if the count is 0.
    Scalars(usize, Dim, Sign),
    Whole(Sign),
    /// A tuple or a list of this many whole numbers; if the count is 0, one alone or any number.
    Wholes(usize, Sign),
    /// A number that may depend on the time, the pose and speeds.
    Varying(Dim),
    /// Two or three such numbers.
    Vector(Dim),
    /// It depends on the rest of the declaration, so the kind's own function checks it.
    Open(&'static str),
    Direction,
    /// Coordinates in the enclosing body, or one of its points.
    Point,
    Points,
    /// Lists of those.
    Loops,
    Interval(Dim),
    /// A range of any dimension.
    Range,
    Text,
    Choice(&'static [&'static str]),
    Thing(&'static Wanted),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Any,
    NotNegative,
    Positive,
    NotZero,
}

/// The things that will do for some purpose.
#[derive(Debug)]
pub struct Wanted {
    pub classes: &'static [Class],
    pub noun: &'static str,
}

pub const POINTS: Wanted = Wanted { classes: &[Class::Pin, Class::Feature], noun: "a pin or a point" };
pub const FEATURES: Wanted =
    Wanted { classes: &[Class::Pin, Class::Feature, Class::Curve], noun: "a feature or a pin" };
pub const LINKS: Wanted = Wanted { classes: &[Class::Link], noun: "a link" };
pub const JOINTS: Wanted = Wanted { classes: &[Class::Joint], noun: "a joint" };
pub const BODIES: Wanted =
    Wanted { classes: &[Class::Link, Class::Body, Class::Outline, Class::Solid], noun: "a body or a link" };
pub const SOLIDS: Wanted = Wanted {
    classes: &[Class::Link, Class::Body, Class::Outline, Class::Solid, Class::Cam, Class::Pin],
    noun: "a body, a link, a shape or a pin",
};
pub const JOINED: Wanted = Wanted {
    classes: &[Class::Link, Class::Body, Class::Outline, Class::Solid, Class::Feature, Class::Pin],
    noun: "a body or a feature",
};
pub const ROTORS: Wanted = Wanted {
    classes: &[Class::Shaft, Class::Link, Class::Body, Class::Joint],
    noun: "a shaft, a link, a planar body or a joint",
};

pub const HOUSINGS: Wanted = Wanted { noun: "a shaft, a link, a body or a joint", ..ROTORS };
pub const TOUCHING: Wanted = Wanted {
    classes: &[Class::Link, Class::Body, Class::Outline, Class::Solid, Class::Cam],
    noun: "a body, a link or a shape",
};
pub const LAWS: Wanted = Wanted { classes: &[Class::Law], noun: "a law or a table" };
pub const CAMS: Wanted = Wanted { classes: &[Class::Cam], noun: "a cam" };
pub const CURVES: Wanted = Wanted { classes: &[Class::Curve], noun: "a curve or a surface" };

pub const ENDS: Wanted = Wanted {
    classes: &[Class::Pin, Class::Feature, Class::Shaft, Class::Link, Class::Body, Class::Joint],
    noun: "a point, a joint or a rotor",
};
pub const ELEMENTS: Wanted = Wanted {
    classes: &[Class::Element, Class::Transmission, Class::Shaft],
    noun: "a spring, a contact, a driver, a coupling or a shaft",
};

const LENGTH: Type = Type::Scalar(Dim::LENGTH, Sign::Positive);
const ROTOR: Type = Type::Thing(&ROTORS);
const TWO_ROTORS: &[Argument] = &[argument("a", ROTOR), argument("b", ROTOR)];

const fn required(name: &'static str, ty: Type, doc: &'static str) -> Property {
    Property { name, ty, default: None, doc }
}

const fn optional(name: &'static str, ty: Type, default: &'static str, doc: &'static str) -> Property {
    Property { name, ty, default: Some(default), doc }
}

const fn argument(name: &'static str, ty: Type) -> Argument {
    Argument { name, ty }
}

/// The base of every row.
const PLAIN: Kind = Kind {
    name: "",
    class: Class::Rule,
    doc: "",
    arguments: &[],
    repeats_last: false,
    placing: Placing::Neither,
    properties: &[],
    build: |_, _| Some(Thing::Other),
};

/// Every kind, under the heading that the reference gives it.
pub static SECTIONS: &[(&str, &[Kind])] = &[
    ("Pins and bodies", things::BODIES),
    ("Features", things::FEATURES),
    ("Outlines", things::OUTLINES),
    ("Solids", things::SOLIDS),
    ("Joints", constraints::JOINTS),
    ("Shafts and transmissions", constraints::TRANSMISSIONS),
    ("Laws and tables", laws::LAWS),
    ("Cams and curves", laws::CAMS),
    ("Springs, loads and contacts", forces::SPRINGS),
    ("Drivers, clutches and brakes", forces::DRIVERS),
    ("Studies", forces::STUDIES),
    ("Objectives", design::OBJECTIVES),
];

impl Kind {
    pub fn properties(&self) -> impl Iterator<Item = &'static Property> + use<> {
        self.properties.iter().copied().flatten()
    }

    pub fn property(&self, name: &str) -> Option<&'static Property> {
        self.properties().find(|property| property.name == name)
    }
}

pub fn all() -> impl Iterator<Item = &'static Kind> {
    SECTIONS.iter().flat_map(|(_, kinds)| kinds.iter())
}

pub fn kind(name: &str) -> Option<&'static Kind> {
    all().find(|kind| kind.name == name)
}

/// The functions of mathematics, and then the measures.
pub fn functions() -> impl Iterator<Item = &'static Function> {
    MATHEMATICS.iter().chain(MEASURES).chain(FORCE_MEASURES).chain(STATISTICS)
}

pub fn function(name: &str) -> Option<&'static Function> {
    functions().find(|function| function.name == name)
}

pub fn constant(name: &str) -> Option<&'static Constant> {
    CONSTANTS.iter().find(|constant| constant.name == name)
}
