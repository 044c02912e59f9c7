//! Joints, mates and transmissions.

use super::forces::TORSIONAL_DAMPING;
use super::things::ORIENTATION;
use super::{
    Class, JOINED, Kind, LENGTH, PLAIN, Placing, Property, ROTOR, Sign, TWO_ROTORS, Type, argument, optional, required,
};
use crate::model::JointKind;
use crate::units::Dim;

const VIRTUAL: &[Property] = &[optional("virtual", Type::Flag, "`false`", "Exempts it from the `redundant` warning.")];
const LIMITS: &[Property] = &[
    optional("actuated", Type::Flag, "`false`", "Whether it holds the loads of the sweep, in place of a drive."),
    optional("stops", Type::Range, "none", "Rigid ends of its angle or its travel, as the unit says."),
    optional(
        "restitution",
        Type::Scalar(Dim::NONE, Sign::NotNegative),
        "`0`",
        "The share of its speed with which it rebounds from those.",
    ),
    optional(
        "friction",
        Type::Open("a torque or a force"),
        "`0`",
        "Dry friction on its angle or its travel, which sticks.",
    ),
    optional(
        "limits",
        Type::Range,
        "none",
        "Asserts that its angle or its travel stays in this range, as the unit says.",
    ),
];

const JOINT: Kind = Kind {
    class: Class::Joint,
    arguments: &[argument("a", Type::Thing(&JOINED)), argument("b", Type::Thing(&JOINED))],
    placing: Placing::Drawn,
    properties: &[ORIENTATION, LIMITS, VIRTUAL],
    ..PLAIN
};

pub const JOINTS: &[Kind] = &[
    Kind {
        name: "revolute",
        doc: "A hinge: b turns about the axis.",
        build: |checker, given| checker.joint(given, JointKind::Revolute),
        ..JOINT
    },
    Kind {
        name: "prismatic",
        doc: "A slide: b travels along the axis and does not turn.",
        build: |checker, given| checker.joint(given, JointKind::Prismatic),
        ..JOINT
    },
    Kind {
        name: "cylindrical",
        doc: "A sleeve: b turns about the axis and travels along it.",
        build: |checker, given| checker.joint(given, JointKind::Cylindrical),
        ..JOINT
    },
    Kind {
        name: "spherical",
        doc: "A ball joint: b turns every way about one point.",
        properties: &[ORIENTATION, VIRTUAL],
        build: |checker, given| checker.joint(given, JointKind::Spherical),
        ..JOINT
    },
    Kind {
        name: "universal",
        doc: "A ball joint that keeps an axis on a square to an axis on b.",
        properties: &[
            &[optional(
                "second_axis",
                Type::Direction,
                "the second feature's axis",
                "The arm of the cross that b holds.",
            )],
            ORIENTATION,
            VIRTUAL,
        ],
        build: |checker, given| checker.joint(given, JointKind::Universal),
        ..JOINT
    },
    Kind {
        name: "planar",
        doc: "b slides in the plane square to the axis, and turns about the axis.",
        build: |checker, given| checker.joint(given, JointKind::Planar),
        ..JOINT
    },
    Kind {
        name: "screw",
        doc: "b travels along the axis as it turns about it.",
        properties: &[
            &[required(
                "lead",
                Type::Scalar(Dim::LENGTH, Sign::NotZero),
                "The travel for each turn; negative for a left-hand thread.",
            )],
            ORIENTATION,
            LIMITS,
            VIRTUAL,
        ],
        build: |checker, given| checker.joint(given, JointKind::Screw { lead: given.scalar("lead")? }),
        ..JOINT
    },
    Kind {
        name: "weld",
        doc: "Holds two bodies together as one.",
        properties: &[ORIENTATION, VIRTUAL],
        build: |checker, given| checker.joint(given, JointKind::Weld),
        ..JOINT
    },
];

/// The properties of a `mate`, which is a keyword and so in no section.
pub static MATE: Kind = Kind {
    name: "mate",
    class: Class::Mate,
    doc: "Holds two features in a relation.",
    properties: &[
        &[
            optional("inside", Type::Flag, "`false`", "Puts the smaller within the larger sphere, cylinder or cone."),
            optional("flip", Type::Flag, "`false`", "Takes the side of the plane that its axis points away from."),
            optional("parallel", Type::Flag, "true if drawn within 5°", "Whether two axes are kept parallel."),
            optional("opposed", Type::Flag, "as drawn", "Whether parallel axes or normals point apart."),
        ],
        VIRTUAL,
    ],
    ..PLAIN
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelationKind {
    Coincident,
    Tangent,
    Distance,
    Parallel,
    Perpendicular,
    Concentric,
    Angle,
}

/// What follows `mate`.
pub struct Relation {
    pub name: &'static str,
    pub kind: RelationKind,
    pub signature: &'static str,
    pub doc: &'static str,
}

const fn relation(name: &'static str, kind: RelationKind, signature: &'static str, doc: &'static str) -> Relation {
    Relation { name, kind, signature, doc }
}

pub static RELATIONS: &[Relation] = &[
    relation(
        "coincident",
        RelationKind::Coincident,
        "coincident(a, b)",
        "A point, a line or a plane lies in the other.",
    ),
    relation("tangent", RelationKind::Tangent, "tangent(a, b)", "A sphere, a cylinder or a cone touches the other."),
    relation(
        "distance",
        RelationKind::Distance,
        "distance(a, b) == d",
        "The surfaces stay d apart; without `== d`, as drawn.",
    ),
    relation(
        "parallel",
        RelationKind::Parallel,
        "parallel(a, b)",
        "Two axes, two planes, or an axis and a plane stay parallel.",
    ),
    relation(
        "perpendicular",
        RelationKind::Perpendicular,
        "perpendicular(a, b)",
        "Two axes, two planes, or an axis and a plane stay square.",
    ),
    relation("concentric", RelationKind::Concentric, "concentric(a, b)", "Their centres or their axes coincide."),
    relation(
        "angle",
        RelationKind::Angle,
        "angle(a, b) == t",
        "Their axes stay at the angle t; without `== t`, as drawn.",
    ),
];

const CARRIER: &[Property] =
    &[optional("carrier", ROTOR, "the ground", "The rotor from which both angles are measured.")];
const LOSSES: &[Property] = &[
    optional("efficiency", Type::Scalar(Dim::NONE, Sign::Positive), "`1`", "The share of the power that gets through."),
    optional(
        "backlash",
        Type::Open("an angle, or a rack's length"),
        "`0`",
        "The whole free play of its second member.",
    ),
    optional(
        "limit",
        Type::Open("a torque, or a rack's force"),
        "none",
        "The load on its second member that breaks it.",
    ),
    optional(
        "stiffness",
        Type::Open("a stiffness, above 0"),
        "rigid",
        "Makes it elastic in a study, at its second member.",
    ),
    optional("damping", Type::Open("a damping, at least 0"), "`0`", "For each unit of the rate of that strain."),
];
const TRANSMISSION: Kind = Kind { class: Class::Transmission, arguments: TWO_ROTORS, properties: &[LOSSES], ..PLAIN };

pub const TRANSMISSIONS: &[Kind] = &[
    Kind {
        name: "shaft",
        class: Class::Shaft,
        doc: "A rotor with an angle and no geometry.",
        properties: &[
            &[
                optional("inertia", Type::Scalar(Dim::INERTIA, Sign::NotNegative), "`0`", "Its moment of inertia."),
                optional(
                    "drag",
                    Type::Scalar(TORSIONAL_DAMPING, Sign::NotNegative),
                    "`0`",
                    "The torque lost for each unit of speed.",
                ),
                optional(
                    "housing",
                    Type::Thing(&super::HOUSINGS),
                    "the ground",
                    "What takes the reaction of its drag, drivers and brakes.",
                ),
                optional("axis", Type::Direction, "`z`", "Its direction in the frame of a housing that is a body."),
                optional("diameter", LENGTH, "none", "That of its solid round section."),
                optional(
                    "shear_strength",
                    Type::Scalar(Dim::PRESSURE, Sign::Positive),
                    "none",
                    "The stress that breaks it.",
                ),
            ],
            super::forces::HEAT_CAPACITY,
        ],
        build: |checker, given| checker.shaft(given),
        ..PLAIN
    },
    Kind {
        name: "gear",
        doc: "Two meshing gears: na·a + nb·b = 0.",
        properties: &[
            &[
                required("teeth", Type::Wholes(2, Sign::Positive), "The tooth counts na and nb."),
                optional("internal", Type::Flag, "`false`", "One is a ring, so that both turn the same way."),
                optional("module", LENGTH, "none", "The pitch diameter for each tooth. The axles must then fit it."),
                optional(
                    "center_distance",
                    LENGTH,
                    "that of the axles, if they have places",
                    "How far apart the axles are.",
                ),
                optional("face_width", LENGTH, "none", "The width of the teeth, for their stresses."),
                optional(
                    "elastic_modulus",
                    Type::Scalar(Dim::PRESSURE, Sign::Positive),
                    "`200 GPa`",
                    "That of both gears.",
                ),
                optional(
                    "allowable_stress",
                    Type::Scalar(Dim::PRESSURE, Sign::Positive),
                    "none",
                    "The `bending_stress` that breaks it.",
                ),
                optional(
                    "allowable_pressure",
                    Type::Scalar(Dim::PRESSURE, Sign::Positive),
                    "none",
                    "The `contact_pressure` that breaks it.",
                ),
            ],
            CARRIER,
            LOSSES,
        ],
        build: |checker, given| checker.gear(given),
        ..TRANSMISSION
    },
    Kind {
        name: "belt",
        doc: "Two pulleys and a belt: ra·a = rb·b.",
        properties: &[
            &[
                required("radii", Type::Scalars(2, Dim::LENGTH, Sign::Positive), "The radii ra and rb."),
                optional("crossed", Type::Flag, "`false`", "The belt crosses, so that they turn opposite ways."),
            ],
            CARRIER,
            LOSSES,
        ],
        build: |checker, given| checker.belt(given),
        ..TRANSMISSION
    },
    Kind {
        name: "rack",
        doc: "A pinion that moves a sliding joint: travel = radius·a.",
        arguments: &[argument("a", ROTOR), argument("joint", Type::Thing(&super::JOINTS))],
        properties: &[&[required("radius", LENGTH, "The pinion's pitch radius.")], LOSSES],
        build: |checker, given| checker.rack(given),
        ..TRANSMISSION
    },
    Kind {
        name: "planetary",
        doc: "A planetary set: ns·sun + nr·ring = (ns + nr)·carrier.",
        arguments: &[argument("sun", ROTOR), argument("ring", ROTOR), argument("carrier", ROTOR)],
        properties: &[
            &[
                required("teeth", Type::Wholes(2, Sign::Positive), "The tooth counts ns and nr."),
                optional("module", LENGTH, "none", "The pitch diameter for each tooth. A planet must then fit."),
                optional("planets", Type::Whole(Sign::Positive), "any", "How many planets must fit, evenly spaced."),
            ],
            LOSSES,
        ],
        build: |checker, given| checker.planetary(given),
        ..TRANSMISSION
    },
    Kind {
        name: "differential",
        doc: "An open differential: left + right = 2·input.",
        arguments: &[argument("input", ROTOR), argument("left", ROTOR), argument("right", ROTOR)],
        build: |checker, given| checker.differential(given),
        ..TRANSMISSION
    },
    Kind {
        name: "gearbox",
        doc: "A choice of ratios: a = ratios[gear]·b.",
        properties: &[
            &[
                required(
                    "ratios",
                    Type::Scalars(0, Dim::NONE, Sign::NotZero),
                    "The turns of a for each turn of b, gear by gear.",
                ),
                required("gear", Type::Varying(Dim::NONE), "The gear that is engaged; 0 is neutral."),
            ],
            LOSSES,
        ],
        build: |checker, given| checker.gearbox(given),
        ..TRANSMISSION
    },
];
