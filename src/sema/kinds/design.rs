//! What turns a check into a design: the block of a `param`, objectives and statistics.

use super::functions::{Function, row};
use super::{Kind, PLAIN, Sign, Type, argument, optional};
use crate::model::Statistic;
use crate::units::Dim;

const LIKE_ITS_VALUE: Type = Type::Open("a number like its value, at least 0");

pub static PARAM: Kind = Kind {
    name: "param",
    doc: "A value that can be set from outside. `+-` gives a number a tolerance, and a point a disc or a ball to lie in.",
    properties: &[&[
        optional("range", Type::Range, "none", "Where `mech solve` may move its nominal value."),
        optional("plus", LIKE_ITS_VALUE, "`0`", "How far above its nominal value a build may lie."),
        optional("minus", LIKE_ITS_VALUE, "`0`", "How far below."),
        optional(
            "distribution",
            Type::Choice(&["normal", "uniform"]),
            "`\"normal\"`",
            "How builds scatter, for statistics.",
        ),
        optional(
            "cpk",
            Type::Scalar(Dim::NONE, Sign::Positive),
            "`1`",
            "The half-width of the band, over three standard deviations.",
        ),
    ]],
    ..PLAIN
};

const OBJECTIVE: Kind = Kind { arguments: &[argument("e", Type::Open("one number for the nominal build"))], ..PLAIN };

pub const OBJECTIVES: &[Kind] = &[
    Kind {
        name: "maximize",
        doc: "What `mech solve` makes as great as it can.",
        build: |checker, given| checker.objective(given, true),
        ..OBJECTIVE
    },
    Kind {
        name: "minimize",
        doc: "What `mech solve` makes as small as it can.",
        build: |checker, given| checker.objective(given, false),
        ..OBJECTIVE
    },
];

pub static STATISTICS: &[Function] = &[
    row("mean", "mean(e)", 1..=1, "The mean over builds of a measure that has one value in each.", |c, call| {
        c.moment(call, Statistic::Mean).map(Into::into)
    }),
    row("sigma", "sigma(e)", 1..=1, "Its standard deviation.", |c, call| {
        c.moment(call, Statistic::Sigma).map(Into::into)
    }),
    row(
        "cpk",
        "cpk(e, range)",
        2..=2,
        "From its mean to the nearer end of the range, over three standard deviations.",
        |c, call| c.capability(call),
    ),
    row(
        "yield",
        "yield(condition)",
        1..=1,
        "The share of builds that move freely and meet the condition.",
        |c, call| c.share_of_builds(call),
    ),
];
