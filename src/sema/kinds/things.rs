//! Pins, bodies, features and shapes.

use super::forces::{INERTIA, MASS};
use super::{
    Argument, Class, Kind, LENGTH, PLAIN, POINTS, Placing, Property, Sign, Type, argument, optional, required,
};
use crate::model::FeatureKind;
use crate::units::Dim;

pub const ORIENTATION: &[Property] = &[
    optional("axis", Type::Direction, "`z`", "The direction of its own z axis."),
    optional(
        "xaxis",
        Type::Direction,
        "`x`, or `y` if the axis lies along x",
        "The side to which its own x axis points.",
    ),
    optional("angle", Type::Scalar(Dim::ANGLE, Sign::Any), "`0`", "A further right-handed turn about the axis."),
];

const LAYER: &[Property] =
    &[optional("layer", Type::Wholes(0, Sign::Any), "every layer", "The plane or planes of the stack that it is in.")];
const OWN_LAYER: &[Property] =
    &[optional("layer", Type::Wholes(0, Sign::Any), "every layer", "Its plane or planes, if it is outside any body.")];
const ENDS: &[Property] =
    &[optional("ends", Type::Choice(&["octagon", "round"]), "`octagon`", "The outline around each pin or end.")];
const RADIUS: &[Property] = &[required("radius", LENGTH, "The radius.")];
const SLAB: &[Property] =
    &[optional("z", Type::Interval(Dim::LENGTH), "all z", "The stretch of its own z axis that it fills.")];
const TWO_ENDS: &[Argument] = &[argument("p", Type::Point), argument("q", Type::Point)];

const BORE: &[Property] = &[optional(
    "inner_radius",
    Type::Scalar(Dim::LENGTH, Sign::NotNegative),
    "no hole",
    "The radius of a hole along its axis.",
)];
const GROUP: Type = Type::Open("a body, a link, a shape, a pin, a part, or a list of them");

/// What an instance of a part takes beside its parameters. No declaration starts with its name.
pub static PLACEMENT: Kind = Kind {
    name: "part",
    class: Class::Instance,
    doc: "An instance of a part is placed as a body is. All that it holds is then in its own frame.",
    placing: Placing::At,
    properties: &[
        ORIENTATION,
        &[optional("mirror", Type::Direction, "none", "`x`, `y` or `z`: its own axis that is first reversed.")],
    ],
    ..PLAIN
};

pub const BODIES: &[Kind] = &[
    Kind {
        name: "pin",
        class: Class::Pin,
        doc: "A hinge in the xy plane, shared by every link that names it.",
        placing: Placing::Required,
        properties: &[&[
            optional("diameter", Type::Scalar(Dim::LENGTH, Sign::NotNegative), "`0`", "Its thickness, for clearance."),
            optional("through", Type::Flag, "`false`", "Whether it crosses every layer."),
            optional(
                "play",
                Type::Scalar(Dim::LENGTH, Sign::NotNegative),
                "`0`",
                "How far from its centre the hole of each link may be.",
            ),
        ]],
        build: |checker, given| checker.pin(given),
        ..PLAIN
    },
    Kind {
        name: "link",
        class: Class::Link,
        doc: "A planar body through two or more pins. Its frame starts at P, with x toward Q.",
        arguments: &[argument("P", Type::Thing(&POINTS)), argument("Q", Type::Thing(&POINTS))],
        repeats_last: true,
        properties: &[
            &[
                optional("length", LENGTH, "as drawn", "The distance between its two pins."),
                optional(
                    "lengths",
                    Type::Scalars(3, Dim::LENGTH, Sign::Positive),
                    "as drawn",
                    "PQ, QR and RP, for three pins.",
                ),
                optional("width", LENGTH, "no outline", "The width of a strip that wraps all its pins."),
                optional("boss", LENGTH, "none", "The width of a wider end around each pin."),
            ],
            ENDS,
            LAYER,
            MASS,
            INERTIA,
            super::forces::HEAT_CAPACITY,
        ],
        build: |checker, given| checker.link(given),
        ..PLAIN
    },
    Kind {
        name: "body",
        class: Class::Body,
        doc: "A rigid body: fixed with `at`, free with `near`. With neither, it is free and drawn at the origin.",
        placing: Placing::AtOrNear,
        properties: &[ORIENTATION, LAYER, MASS, INERTIA, super::forces::HEAT_CAPACITY],
        build: |checker, given| checker.body(given),
        ..PLAIN
    },
    Kind {
        name: "ignore",
        doc: "Leaves each of a against each of b out of `clearance()`, `clearance(a)` and `pairs()`.",
        arguments: &[argument("a", GROUP), argument("b", GROUP)],
        build: |checker, given| checker.ignore(given),
        ..PLAIN
    },
    Kind {
        name: "stack",
        doc: "Puts the bodies of its first list in layer 1, those of its second in layer 2, and so on.",
        arguments: &[argument(
            "layer",
            Type::Open("a list of bodies, links and parts, or of their full names as strings"),
        )],
        repeats_last: true,
        build: |checker, given| checker.stack(given),
        ..PLAIN
    },
];

const FEATURE: Kind = Kind { class: Class::Feature, placing: Placing::At, properties: &[ORIENTATION], ..PLAIN };

pub const FEATURES: &[Kind] = &[
    Kind {
        name: "point",
        doc: "A point of a body. With `near`, outside any body, it is a free particle.",
        placing: Placing::AtOrNear,
        properties: &[MASS],
        build: |checker, given| checker.feature(given, FeatureKind::Point),
        ..FEATURE
    },
    Kind {
        name: "line",
        doc: "An endless line along its axis.",
        build: |checker, given| checker.feature(given, FeatureKind::Line),
        ..FEATURE
    },
    Kind {
        name: "plane",
        doc: "An endless plane, square to its axis.",
        build: |checker, given| checker.feature(given, FeatureKind::Plane),
        ..FEATURE
    },
    Kind {
        name: "sphere",
        doc: "A spherical surface to mate with. For clearance, use `ball`.",
        properties: &[RADIUS],
        build: |checker, given| checker.feature(given, FeatureKind::Sphere { radius: given.scalar("radius")? }),
        ..FEATURE
    },
    Kind {
        name: "cylinder",
        doc: "An endless cylindrical surface to mate with. For clearance, use `rod`.",
        properties: &[RADIUS, ORIENTATION],
        build: |checker, given| checker.feature(given, FeatureKind::Cylinder { radius: given.scalar("radius")? }),
        ..FEATURE
    },
    Kind {
        name: "cone",
        doc: "A conical surface that widens without end from its apex.",
        properties: &[
            &[
                required("radius", LENGTH, "The radius at its position."),
                required("height", LENGTH, "How far along the axis its apex lies."),
            ],
            ORIENTATION,
        ],
        build: |checker, given| {
            checker
                .feature(given, FeatureKind::Cone { radius: given.scalar("radius")?, height: given.scalar("height")? })
        },
        ..FEATURE
    },
    Kind {
        name: "frame",
        doc: "A place with three axes, for a joint to hold.",
        build: |checker, given| checker.feature(given, FeatureKind::Frame),
        ..FEATURE
    },
];

const OUTLINE: Kind = Kind { class: Class::Outline, placing: Placing::At, ..PLAIN };

pub const OUTLINES: &[Kind] = &[
    Kind {
        name: "polygon",
        doc: "A polygon in either winding. It may be dented, and may not cross itself.",
        properties: &[
            &[
                optional("points", Type::Points, "the outline in `file`", "Its corners, in order."),
                optional("holes", Type::Loops, "none", "The corners of each hole. A loop within a hole is solid."),
                optional("file", Type::Text, "none", "The path of a DXF or SVG drawing, from this file's folder."),
                optional("unit", LENGTH, "as the drawing says", "The length that 1 stands for in the drawing."),
                optional("select", Type::Text, "all of it", "The DXF layer, or the id of the SVG element, to read."),
                optional("tolerance", LENGTH, "the resolution", "How far it may reach beyond the drawing's curves."),
                optional("fill_holes", Type::Flag, "`false`", "Takes the drawing's holes as solid."),
            ],
            SLAB,
            ORIENTATION,
            OWN_LAYER,
        ],
        build: |checker, given| checker.polygon(given),
        ..OUTLINE
    },
    Kind {
        name: "disc",
        doc: "A filled circle, or a ring.",
        properties: &[RADIUS, BORE, SLAB, ORIENTATION, OWN_LAYER],
        build: |checker, given| checker.disc(given),
        ..OUTLINE
    },
    Kind {
        name: "rect",
        doc: "A rectangle, centred on its position.",
        properties: &[
            &[required("size", Type::Scalars(2, Dim::LENGTH, Sign::Positive), "Its sides along x and y.")],
            SLAB,
            ORIENTATION,
            OWN_LAYER,
        ],
        build: |checker, given| checker.rect(given),
        ..OUTLINE
    },
    Kind {
        name: "bar",
        doc: "A strip between two points, shaped like a link.",
        arguments: TWO_ENDS,
        properties: &[&[required("width", LENGTH, "The width of the strip.")], ENDS, SLAB, ORIENTATION, OWN_LAYER],
        build: |checker, given| checker.bar(given),
        ..OUTLINE
    },
];

const SOLID: Kind = Kind { class: Class::Solid, placing: Placing::At, ..PLAIN };

pub const SOLIDS: &[Kind] = &[
    Kind {
        name: "box",
        doc: "A block, centred on its position.",
        properties: &[
            &[required("size", Type::Scalars(3, Dim::LENGTH, Sign::Positive), "Its sides along x, y and z.")],
            ORIENTATION,
            OWN_LAYER,
        ],
        build: |checker, given| checker.cuboid(given),
        ..SOLID
    },
    Kind {
        name: "ball",
        doc: "A solid sphere.",
        properties: &[RADIUS, OWN_LAYER],
        build: |checker, given| checker.ball(given),
        ..SOLID
    },
    Kind {
        name: "capsule",
        doc: "All that lies within its radius of the segment from p to q.",
        arguments: TWO_ENDS,
        properties: &[RADIUS, ORIENTATION, OWN_LAYER],
        build: |checker, given| checker.capsule(given),
        ..SOLID
    },
    Kind {
        name: "rod",
        doc: "A cylinder or a tube from p to q, with flat ends.",
        arguments: TWO_ENDS,
        properties: &[RADIUS, BORE, ORIENTATION, OWN_LAYER],
        build: |checker, given| checker.rod(given),
        ..SOLID
    },
    Kind {
        name: "hull",
        doc: "The convex hull of some points.",
        properties: &[&[required("points", Type::Points, "The points, in any order.")], ORIENTATION, OWN_LAYER],
        build: |checker, given| checker.hull(given),
        ..SOLID
    },
    Kind {
        name: "mesh",
        doc: "A triangle mesh, which may be dented.",
        properties: &[
            &[
                required(
                    "file",
                    Type::Text,
                    "The path of an STL, OBJ, DAE, glTF, GLB or 3MF file, from this file's folder.",
                ),
                optional(
                    "unit",
                    LENGTH,
                    "the format's own, or else this file's",
                    "The length that 1 stands for in it.",
                ),
                optional(
                    "scale",
                    Type::Open("one number, or three"),
                    "`1`",
                    "Stretches it about its origin. A negative number mirrors it.",
                ),
                optional("hull", Type::Flag, "`false`", "Takes its convex hull."),
            ],
            ORIENTATION,
            OWN_LAYER,
        ],
        build: |checker, given| checker.mesh(given),
        ..SOLID
    },
];
