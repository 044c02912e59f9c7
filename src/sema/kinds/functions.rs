//! Functions, measures and constants.

use std::f64::consts::PI;
use std::ops::RangeInclusive;

use crate::math::Graph;
use crate::model::{Count, Observed};
use crate::sema::checker::{Checker, SlotId};
use crate::sema::values::{Call, Number, Value};
use crate::source::Span;
use crate::units::Dim;

type Evaluate = fn(&mut Checker<'_>, &Call) -> Option<Value>;

pub struct Function {
    pub name: &'static str,
    pub signature: &'static str,
    pub doc: &'static str,
    /// How many arguments it takes.
    pub arity: RangeInclusive<usize>,
    pub(in crate::sema) call: Evaluate,
}

pub(super) const fn row(
    name: &'static str,
    signature: &'static str,
    arity: RangeInclusive<usize>,
    doc: &'static str,
    call: Evaluate,
) -> Function {
    Function { name, signature, doc, arity, call }
}

const MANY: RangeInclusive<usize> = 1..=usize::MAX;

pub static MATHEMATICS: &[Function] = &[
    row("sin", "sin(angle)", 1..=1, "The sine.", |c, call| c.trigonometric(call, Graph::sin)),
    row("cos", "cos(angle)", 1..=1, "The cosine.", |c, call| c.trigonometric(call, Graph::cos)),
    row("tan", "tan(angle)", 1..=1, "The tangent.", |c, call| c.trigonometric(call, |g, a| g.div(g.sin(a), g.cos(a)))),
    row("asin", "asin(x)", 1..=1, "The angle from -90° to 90° with this sine.", |c, call| {
        c.inverse_trigonometric(call, Graph::atan2)
    }),
    row("acos", "acos(x)", 1..=1, "The angle from 0° to 180° with this cosine.", |c, call| {
        c.inverse_trigonometric(call, |g, cosine, sine| g.unsigned_angle(sine, cosine))
    }),
    row("atan", "atan(x)", 1..=1, "The angle from -90° to 90° with this tangent.", |c, call| c.arctangent(call)),
    row("atan2", "atan2(y, x)", 2..=2, "The angle of the vector (x, y), from -180° to 180°.", |c, call| {
        c.arctangent(call)
    }),
    row("sqrt", "sqrt(x)", 1..=1, "The square root.", |c, call| c.square_root(call)),
    row("exp", "exp(x)", 1..=1, "The number e to the power x.", |c, call| c.exponential(call)),
    row("ln", "ln(x)", 1..=1, "The natural logarithm.", |c, call| c.logarithm(call)),
    row("abs", "abs(x)", 1..=1, "The size, without the sign.", |c, call| c.absolute(call)),
    row("min", "min(a, b, …)", MANY, "The least of its arguments, or of one list.", |c, call| {
        c.require_choice(call, "lowest")?;
        c.over_like(call, |g, all| all.iter().copied().reduce(|a, b| g.min(a, b)))
    }),
    row("max", "max(a, b, …)", MANY, "The greatest of its arguments, or of one list.", |c, call| {
        c.require_choice(call, "highest")?;
        c.over_like(call, |g, all| all.iter().copied().reduce(|a, b| g.max(a, b)))
    }),
    row("sum", "sum(list)", 1..=1, "The sum of a list of numbers or of vectors.", |c, call| c.total(call)),
    row("count", "count(list)", 1..=1, "How many entries a list has.", |c, call| c.count_entries(call)),
    row(
        "random",
        "random(i, …)",
        MANY,
        "A number from 0 up to 1 that depends only on its whole-number arguments.",
        |c, call| c.random(call),
    ),
    row("mod", "mod(a, b)", 2..=2, "The remainder of a over b, with the sign of b.", |c, call| c.modulo(call)),
    row("floor", "floor(x)", 1..=1, "The greatest whole number that is not above a plain number.", |c, call| {
        c.floor(call)
    }),
    row("hypot", "hypot(a, b, …)", MANY, "The square root of the sum of the squares.", |c, call| {
        c.over_like(call, |g, all| Some(g.sqrt(g.sum(all.iter().map(|&term| g.square(term))))))
    }),
    row("dot", "dot(a, b)", 2..=2, "The dot product of two vectors.", |c, call| c.vector_product(call, false)),
    row("cross", "cross(a, b)", 2..=2, "The cross product, always with three coordinates.", |c, call| {
        c.vector_product(call, true)
    }),
    row("norm", "norm(a)", 1..=1, "The length of a vector.", |c, call| c.length_of(call)),
    row(
        "polar",
        "polar(length, angle)",
        2..=2,
        "The planar vector with this length and this angle from +x.",
        |c, call| c.polar(call),
    ),
    row(
        "uv",
        "uv(u, v)",
        2..=2,
        "In a link, the point u along it and v to its left, as fractions of its length.",
        |c, call| c.uv(call),
    ),
];

pub static MEASURES: &[Function] = &[
    row(
        "distance",
        "distance(a, b)",
        2..=2,
        "The distance between two features, or from a point to a curve; negative behind a plane or inside a surface.",
        |c, call| c.distance(call),
    ),
    row(
        "angle",
        "angle(rotor), angle(f, g) or angle(P, Q, R)",
        1..=3,
        "A rotor's angle, which never wraps; or, from 0° to 180°, the angle between two axes or at Q.",
        |c, call| c.angle(call),
    ),
    row("transmission", "transmission(P, Q, R)", 3..=3, "The angle at Q, folded to at most 90°.", |c, call| {
        c.transmission_angle(call)
    }),
    row(
        "signed_angle",
        "signed_angle(P, Q, R)",
        3..=3,
        "The anticlockwise angle from QP to QR in the plane. It never wraps.",
        |c, call| c.signed_angle(call),
    ),
    row("travel", "travel(joint)", 1..=1, "How far a joint's second body has slid along the axis.", |c, call| {
        c.travel(call)
    }),
    row(
        "extent",
        "extent(a, direction)",
        2..=2,
        "How far the shapes of a reach in a direction, from the world's origin.",
        |c, call| c.extent(call),
    ),
    row(
        "pressure_angle",
        "pressure_angle(cam)",
        1..=1,
        "The angle, up to 90°, between the contact normal and the way that the follower is guided.",
        |c, call| c.pressure_angle(call),
    ),
    row(
        "curvature",
        "curvature(cam)",
        1..=1,
        "That of the profile where the follower touches it; positive where it is convex.",
        |c, call| c.curvature(call),
    ),
    row("contact_point", "contact_point(cam)", 1..=1, "Where the follower touches the profile.", |c, call| {
        c.contact_point(call)
    }),
    row(
        "rate",
        "rate(e, drive)",
        2..=2,
        "The exact derivative of a formula along a drive. At a kink it takes both values.",
        |c, call| c.rate(call),
    ),
    row(
        "instant_center",
        "instant_center(a, b)",
        2..=2,
        "The point about which one planar body turns relative to another, under a single drive.",
        |c, call| c.instant_center(call),
    ),
    row(
        "lowest",
        "lowest(e) or lowest(e, condition)",
        1..=2,
        "The least value over the motion of one build, or over the poses that meet a condition.",
        |c, call| c.extremes(call, [1.0, 0.0]),
    ),
    row("highest", "highest(e) or highest(e, condition)", 1..=2, "The greatest value.", |c, call| {
        c.extremes(call, [0.0, 1.0])
    }),
    row("spread", "spread(e) or spread(e, condition)", 1..=2, "The highest value less the lowest.", |c, call| {
        c.extremes(call, [-1.0, 1.0])
    }),
    row(
        "clearance",
        "clearance(a, b), clearance(a) or clearance()",
        0..=2,
        "The gap between two things, parts or lists, negative if they overlap; or the least over the tested pairs of one, or of all.",
        |c, call| c.clearance(call),
    ),
    row(
        "overlap",
        "overlap(a, b)",
        2..=2,
        "The least length that the shadows of two outlines share, over all their edge normals.",
        |c, call| c.overlap(call),
    ),
    row("pairs", "pairs()", 0..=0, "How many pairs of bodies `clearance()` tests.", |c, call| {
        c.count(call, Count::Pairs)
    }),
    row("mobility", "mobility()", 0..=0, "The mechanism's true freedoms, drives aside.", |c, call| {
        c.count(call, Count::Mobility)
    }),
    row("gruebler", "gruebler()", 0..=0, "The freedoms that counting bodies and constraints predicts.", |c, call| {
        c.count(call, Count::Gruebler)
    }),
    row(
        "redundancy",
        "redundancy()",
        0..=0,
        "`mobility()` less `gruebler()`: how many constraints repeat others.",
        |c, call| c.count(call, Count::Redundancy),
    ),
    row(
        "grashof",
        "grashof(a, b, c, d)",
        4..=4,
        "A four-bar's two middle lengths less its shortest and longest. A link goes round if it is positive.",
        |c, call| c.grashof(call),
    ),
    row("layers", "layers()", 0..=0, "The fewest planes in which the links can be built.", |c, call| {
        c.count(call, Count::Layers)
    }),
    row("swept_area", "swept_area(a)", 1..=1, "The area that a planar body covers over the motion.", |c, call| {
        c.swept_area(call)
    }),
    row(
        "pieces",
        "pieces(condition)",
        1..=1,
        "How many separate stretches of the drive meet the condition.",
        |c, call| c.pieces(call),
    ),
];

pub struct Constant {
    pub name: &'static str,
    pub doc: &'static str,
    pub(in crate::sema) value: fn(&mut Checker<'_>, Span) -> Option<Value>,
}

pub static CONSTANTS: &[Constant] = &[
    Constant {
        name: "pi",
        doc: "The plain number 3.14159…",
        value: |c, span| Some(c.derived(c.graph.constant(PI), span).into()),
    },
    Constant { name: "true", doc: "The condition that always holds.", value: |_, _| Some(true.into()) },
    Constant { name: "false", doc: "The condition that never holds.", value: |_, _| Some(false.into()) },
    Constant { name: "x", doc: "The direction (1, 0, 0).", value: |c, span| Some(c.world_axis(0, span)) },
    Constant { name: "y", doc: "The direction (0, 1, 0).", value: |c, span| Some(c.world_axis(1, span)) },
    Constant { name: "z", doc: "The direction (0, 0, 1).", value: |c, span| Some(c.world_axis(2, span)) },
    Constant {
        name: "ground",
        doc: "The fixed body that holds all that is in no other.",
        value: |_, _| Some(Value::Thing(SlotId::GROUND)),
    },
    Constant {
        name: "octagon",
        doc: "For `ends`: regular octagons.",
        value: |_, _| Some(Value::Text("octagon".into())),
    },
    Constant { name: "round", doc: "For `ends`: exact discs.", value: |_, _| Some(Value::Text("round".into())) },
    Constant {
        name: "time",
        doc: "In a study, the time since it began.",
        value: |c, _| Some(Number::new(c.observed(Observed::Time), Dim::TIME).into()),
    },
    Constant { name: "deflection", doc: "In a `law`, the deflection.", value: |c, span| c.strain(span, false) },
    Constant { name: "rate", doc: "In a `law`, how fast the deflection grows.", value: |c, span| c.strain(span, true) },
];
