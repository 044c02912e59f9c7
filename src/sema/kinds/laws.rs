//! Laws and tables, cams and curves.

use super::things::ORIENTATION;
use super::{Class, Kind, PLAIN, Placing, Property, Sign, TWO_ROTORS, Type, Wanted, argument, optional, required};
use crate::sema::build::Rise;

const INPUT: Type = Type::Open("a value of the law's input");
const OUTPUT: Type = Type::Open("a value of the law's output");
const TO: &[Property] = &[required("to", INPUT, "Where it ends. It starts where the one before ends.")];
const VALUE: &[Property] = &[required("value", OUTPUT, "The value that it ends on.")];
const SEGMENT: Kind = Kind { class: Class::Segment, properties: &[TO, VALUE], ..PLAIN };

pub const LAWS: &[Kind] = &[
    Kind {
        name: "law",
        class: Class::Law,
        doc: "A function made of the segments in its braces. Outside them it keeps its end values.",
        properties: &[&[
            optional("from", INPUT, "`0`", "Where it starts."),
            optional("start", OUTPUT, "`0`", "Its value there."),
            optional("repeat", Type::Flag, "`false`", "Repeats it. Each period adds its last value less its first."),
        ]],
        build: |checker, given| checker.law(given),
        ..PLAIN
    },
    Kind {
        name: "dwell",
        doc: "A segment that stands still.",
        properties: &[TO],
        build: |checker, given| checker.segment(given, Rise::Dwell),
        ..SEGMENT
    },
    Kind {
        name: "linear",
        doc: "A segment of one speed, which jumps at its ends.",
        build: |checker, given| checker.segment(given, Rise::Linear),
        ..SEGMENT
    },
    Kind {
        name: "parabolic",
        doc: "A segment of one acceleration, and then its opposite.",
        build: |checker, given| checker.segment(given, Rise::Parabolic),
        ..SEGMENT
    },
    Kind {
        name: "harmonic",
        doc: "A segment that is half a cosine wave. Its acceleration jumps at its ends.",
        build: |checker, given| checker.segment(given, Rise::Harmonic),
        ..SEGMENT
    },
    Kind {
        name: "cycloidal",
        doc: "A segment whose acceleration is a sine wave.",
        build: |checker, given| checker.segment(given, Rise::Cycloidal),
        ..SEGMENT
    },
    Kind {
        name: "poly345",
        doc: "A segment of degree 5, without speed or acceleration at its ends.",
        build: |checker, given| checker.segment(given, Rise::Poly345),
        ..SEGMENT
    },
    Kind {
        name: "poly4567",
        doc: "A segment of degree 7, without speed, acceleration or jerk at its ends.",
        build: |checker, given| checker.segment(given, Rise::Poly4567),
        ..SEGMENT
    },
    Kind {
        name: "modified_sine",
        doc: "A segment whose acceleration is parts of sine waves, with a low peak speed.",
        build: |checker, given| checker.segment(given, Rise::ModifiedSine),
        ..SEGMENT
    },
    Kind {
        name: "modified_trapezoid",
        doc: "A segment whose acceleration is level between parts of sine waves, with a low peak.",
        build: |checker, given| checker.segment(given, Rise::ModifiedTrapezoid),
        ..SEGMENT
    },
    Kind {
        name: "segment",
        doc: "A segment of your own shape.",
        properties: &[
            TO,
            VALUE,
            &[required("shape", Type::Open("a function"), "It goes from 0 to 1 as its argument does.")],
        ],
        build: |checker, given| checker.segment(given, Rise::Own),
        ..SEGMENT
    },
    Kind {
        name: "table",
        class: Class::Law,
        doc: "A function through points, listed or in a CSV file. Outside them it keeps its end values.",
        properties: &[&[
            optional(
                "points",
                Type::Open("a list of pairs"),
                "the rows of `file`",
                "Each input, in rising order, with its output.",
            ),
            optional("file", Type::Text, "none", "The path of a CSV file, from this file's folder."),
            optional("input", Type::Text, "none", "The heading of the file's column of inputs."),
            optional("output", Type::Text, "none", "That of its column of outputs."),
            optional(
                "scale",
                Type::Open("a pair"),
                "the units in the headings",
                "What 1 stands for in each of the two.",
            ),
            optional(
                "smooth",
                Type::Flag,
                "`false`",
                "Joins the points by a natural cubic spline, not by straight lines.",
            ),
        ]],
        build: |checker, given| checker.table(given),
        ..PLAIN
    },
];

const PIVOTS: Wanted = Wanted { classes: &[Class::Joint, Class::Link], noun: "a joint or a link" };
const FOLLOWERS: Wanted = Wanted { classes: &[Class::Feature], noun: "a `cylinder` or a `plane`" };
const PATH: Type = Type::Open("a function that gives a point");

pub const CAMS: &[Kind] = &[
    Kind {
        name: "cam",
        class: Class::Cam,
        doc: "Holds the output at a law of the input's angle. Its profile is derived, and is a shape of the input's body.",
        arguments: &[argument("input", Type::Thing(&PIVOTS)), argument("output", Type::Thing(&PIVOTS))],
        properties: &[&[
            required("law", Type::Thing(&super::LAWS), "The output's travel or angle, from the drawing."),
            optional(
                "roller",
                Type::Thing(&FOLLOWERS),
                "the `face`",
                "The `cylinder` of the follower that rides on it.",
            ),
            optional("face", Type::Thing(&FOLLOWERS), "the `roller`", "The `plane` of the follower that rides on it."),
            optional("groove", Type::Flag, "`false`", "Makes it a track, with a wall on each side of the roller."),
        ]],
        build: |checker, given| checker.cam(given),
        ..PLAIN
    },
    Kind {
        name: "geneva",
        class: Class::Transmission,
        doc: "A Geneva drive, assembled as its pin enters a slot: b steps back by one slot in each turn of a.",
        arguments: TWO_ROTORS,
        properties: &[&[required("slots", Type::Whole(Sign::Positive), "How many slots the wheel has: at least 3.")]],
        build: |checker, given| checker.geneva(given),
        ..PLAIN
    },
    Kind {
        name: "curve",
        class: Class::Curve,
        doc: "A curve to mate with or to measure from: a slot, a wire or a rim.",
        placing: Placing::At,
        properties: &[
            &[
                optional("path", PATH, "the spline through `points`", "Its point for each value in `over`."),
                optional("over", Type::Range, "none", "The values that the path runs over."),
                optional("points", Type::Points, "the `path`", "The points of a cubic spline, in order."),
                optional("closed", Type::Flag, "`false`", "Joins its ends."),
            ],
            ORIENTATION,
        ],
        build: |checker, given| checker.curve(given),
        ..PLAIN
    },
    Kind {
        name: "surface",
        class: Class::Curve,
        doc: "A surface to mate with or to measure from.",
        placing: Placing::At,
        properties: &[
            &[
                optional("path", PATH, "the spline through `points`", "Its point for each pair of values in `over`."),
                optional("over", Type::Open("two ranges"), "none", "The values that each argument runs over."),
                optional(
                    "points",
                    Type::Open("a list of rows of points"),
                    "the `path`",
                    "The points of a bicubic spline.",
                ),
            ],
            ORIENTATION,
        ],
        build: |checker, given| checker.surface(given),
        ..PLAIN
    },
];
