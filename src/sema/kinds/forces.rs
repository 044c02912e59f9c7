//! Springs, loads, drivers and studies, and the measures that go with them.

use super::functions::{Function, row};
use super::{
    Argument, Class, ENDS, FEATURES, Kind, LENGTH, PLAIN, Property, ROTOR, Sign, TWO_ROTORS, Type, Wanted, argument,
    optional, required,
};
use crate::model::Observed;
use crate::units::Dim;

pub const TORSIONAL_STIFFNESS: Dim = Dim::new(2, 1, -2, -1);
pub const TORSIONAL_DAMPING: Dim = Dim::new(2, 1, -1, -1);
const DENSITY: Type = Type::Scalar(Dim::new(-3, 1, 0, 0), Sign::Positive);
const FLOW: Type = Type::Varying(Dim::new(3, 0, -1, 0));
const ONE_ROTOR: &[Argument] = &[argument("rotor", ROTOR)];
const SOME_ENDS: &[Argument] = &[argument("end", Type::Thing(&ENDS))];
const LOADED: Wanted = Wanted {
    classes: &[Class::Pin, Class::Feature, Class::Link, Class::Body],
    noun: "a pin, a point, a link or a body",
};
const STARTED: Wanted = Wanted {
    classes: &[Class::Shaft, Class::Link, Class::Body, Class::Joint, Class::Pin, Class::Feature],
    noun: "a rotor, a joint, a body or a point",
};

pub const MASS: &[Property] =
    &[optional("mass", Type::Scalar(Dim::MASS, Sign::NotNegative), "`0`", "Its mass, for forces and studies.")];
pub const INERTIA: &[Property] = &[
    optional("center", Type::Point, "its origin, or the mean of a link's pins", "Its centre of mass, in its frame."),
    optional(
        "inertia",
        Type::Open("one moment of inertia, or 3 or 6"),
        "`0`",
        "About the centre: one number if planar, else the tensor's xx, yy, zz and perhaps xy, xz, yz.",
    ),
];

pub const HEAT_CAPACITY: &[Property] = &[optional(
    "heat_capacity",
    Type::Scalar(Dim::HEAT_CAPACITY, Sign::Positive),
    "none",
    "As a housing, the heat that raises its `temperature` by 1 K.",
)];
const THROTTLE: &[Property] =
    &[optional("command", Type::Varying(Dim::NONE), "`1`", "The share of its value that acts, from 0 to 1.")];

const ELEMENT: Kind = Kind { class: Class::Element, ..PLAIN };

pub const SPRINGS: &[Kind] = &[
    Kind {
        name: "gravity",
        doc: "Pulls on every mass. In a study, it replaces the file's.",
        properties: &[&[required("acceleration", Type::Vector(Dim::ACCELERATION), "In world axes.")]],
        build: |checker, given| checker.gravity(given),
        ..ELEMENT
    },
    Kind {
        name: "load",
        doc: "A force at a point or at a body's centre of mass, or a torque on a body.",
        arguments: &[argument("p", Type::Thing(&LOADED))],
        properties: &[&[
            optional("force", Type::Vector(Dim::FORCE), "`0`", "In world axes."),
            optional("torque", Type::Vector(Dim::TORQUE), "`0`", "In world axes."),
        ]],
        build: |checker, given| checker.load(given),
        ..ELEMENT
    },
    Kind {
        name: "force",
        doc: "A force along one sliding joint, or one that pushes two points apart.",
        arguments: SOME_ENDS,
        repeats_last: true,
        properties: &[&[required("value", Type::Varying(Dim::FORCE), "Positive along the travel.")], THROTTLE],
        build: |checker, given| checker.line_force(given),
        ..ELEMENT
    },
    Kind {
        name: "spring",
        doc: "A spring and damper between two points, along a prismatic joint, on a rotor or between two rotors.",
        arguments: SOME_ENDS,
        repeats_last: true,
        properties: &[&[
            optional(
                "stiffness",
                Type::Open("a stiffness, at least 0"),
                "`0` beside a `law`",
                "For each unit of deflection.",
            ),
            optional("damping", Type::Open("a damping, at least 0"), "`0`", "For each unit of its rate."),
            optional(
                "length",
                Type::Scalar(Dim::LENGTH, Sign::Any),
                "as drawn",
                "The distance or travel of no deflection.",
            ),
            optional("angle", Type::Scalar(Dim::ANGLE, Sign::Any), "as drawn", "The same for a torsion spring."),
            optional("preload", Type::Open("a force or a torque"), "`0`", "Its tension at no deflection."),
            optional("law", Type::Open("a force or a torque"), "none", "More tension, from `deflection` and `rate`."),
        ]],
        build: |checker, given| checker.spring(given),
        ..ELEMENT
    },
    Kind {
        name: "bushing",
        doc: "Resists the offset and the turn of g from f, and their rates, along each of f's axes.",
        arguments: &[argument("f", Type::Thing(&FEATURES)), argument("g", Type::Thing(&FEATURES))],
        properties: &[&[
            optional("stiffness", Type::Scalars(3, Dim::STIFFNESS, Sign::NotNegative), "`0`", "Against the offset."),
            optional("damping", Type::Scalars(3, Dim::DAMPING, Sign::NotNegative), "`0`", "Against its rate."),
            optional("rest", Type::Scalars(3, Dim::LENGTH, Sign::Any), "`0`", "The offset of no deflection."),
            optional(
                "angular_stiffness",
                Type::Scalars(3, TORSIONAL_STIFFNESS, Sign::NotNegative),
                "`0`",
                "Against the rotation vector.",
            ),
            optional(
                "angular_damping",
                Type::Scalars(3, TORSIONAL_DAMPING, Sign::NotNegative),
                "`0`",
                "Against its rate.",
            ),
            optional(
                "law",
                Type::Open("3 forces"),
                "none",
                "More resistance, from the vectors `deflection` and `rate`.",
            ),
            optional("angular_law", Type::Open("3 torques"), "none", "The same for the rotation vector."),
        ]],
        build: |checker, given| checker.bushing(given),
        ..ELEMENT
    },
    Kind {
        name: "contact",
        doc: "In a study, pushes two things apart at each place where they overlap. `clearance()` excuses them.",
        arguments: &[argument("a", Type::Thing(&super::TOUCHING)), argument("b", Type::Thing(&super::TOUCHING))],
        properties: &[&[
            required(
                "stiffness",
                Type::Scalar(Dim::STIFFNESS, Sign::Positive),
                "The force of one place for each unit of its depth.",
            ),
            optional(
                "damping",
                Type::Scalar(Dim::DAMPING, Sign::NotNegative),
                "`0`",
                "For each unit of its rate. It never pulls.",
            ),
            optional("friction", Type::Scalar(Dim::NONE, Sign::NotNegative), "`0`", "Coulomb's coefficient."),
        ]],
        build: |checker, given| checker.contact(given),
        ..ELEMENT
    },
];

const STALL: &[Property] = &[
    optional(
        "stall_speed",
        Type::Scalar(Dim::ANGULAR_SPEED, Sign::Positive),
        "`0.1 rad/s`",
        "Below this it is stalling.",
    ),
    optional("stall_time", Type::Scalar(Dim::TIME, Sign::NotNegative), "`0.5 s`", "After this long it has stalled."),
];
const CAPACITY: &[Property] =
    &[required("capacity", Type::Scalar(Dim::TORQUE, Sign::NotNegative), "The most torque at a command of 1.")];
const WATER: &[Property] = &[
    required("flow", FLOW, "The volume for each second."),
    optional("efficiency", Type::Scalar(Dim::NONE, Sign::Positive), "`1`", "The share of the power that is not lost."),
    optional("density", DENSITY, "`1000 kg/m^3`", "The water's."),
    optional(
        "gravity",
        Type::Scalar(Dim::ACCELERATION, Sign::Positive),
        "`9.81 m/s^2`",
        "The acceleration of its fall.",
    ),
];
const HEAD: Type = Type::Varying(Dim::LENGTH);
const RATED_SPEED: &[Property] = &[optional(
    "speed",
    Type::Scalar(Dim::ANGULAR_SPEED, Sign::Positive),
    "the same power at any speed above 1 rad/s",
    "Its rated speed. The torque then grows with the square of the speed.",
)];
const DRIVER: Kind = Kind { arguments: ONE_ROTOR, ..ELEMENT };

pub const DRIVERS: &[Kind] = &[
    Kind {
        name: "motor",
        doc: "A speed source.",
        properties: &[
            &[
                required("speed", Type::Varying(Dim::ANGULAR_SPEED), "It may depend on `time`."),
                optional("ramp", Type::Scalar(Dim::TIME, Sign::NotNegative), "`0`", "How long it takes to get there."),
                optional(
                    "limit",
                    Type::Scalar(Dim::TORQUE, Sign::Positive),
                    "none",
                    "The most torque that it delivers.",
                ),
            ],
            STALL,
        ],
        build: |checker, given| checker.motor(given),
        ..DRIVER
    },
    Kind {
        name: "torque",
        doc: "A torque on a rotor; a load is negative.",
        properties: &[
            &[required("value", Type::Varying(Dim::TORQUE), "From `time`, speeds and angles.")],
            THROTTLE,
            STALL,
        ],
        build: |checker, given| checker.torque(given),
        ..DRIVER
    },
    Kind {
        name: "clutch",
        doc: "Dry friction between two rotors. It sticks and slips.",
        arguments: TWO_ROTORS,
        properties: &[CAPACITY, &[optional("command", Type::Varying(Dim::NONE), "`1`", "From 0, open, to 1.")]],
        build: |checker, given| checker.clutch(given),
        ..ELEMENT
    },
    Kind {
        name: "brake",
        doc: "Dry friction between a rotor and its housing, or along a sliding joint.",
        properties: &[&[
            required(
                "capacity",
                Type::Open("a torque, or a slide's force"),
                "The most that it holds at a command of 1.",
            ),
            optional("command", Type::Varying(Dim::NONE), "`0`", "From 0, released, to 1."),
        ]],
        build: |checker, given| checker.brake(given),
        ..DRIVER
    },
    Kind {
        name: "ratchet",
        doc: "In a study, lets one rotor or slide move only forward, or a second only forward of the first.",
        arguments: ONE_ROTOR,
        repeats_last: true,
        build: |checker, given| checker.ratchet(given),
        ..ELEMENT
    },
    Kind {
        name: "viscous",
        doc: "A coupling whose torque grows with its slip.",
        arguments: TWO_ROTORS,
        properties: &[&[required(
            "damping",
            Type::Scalar(TORSIONAL_DAMPING, Sign::NotNegative),
            "For each unit of slip.",
        )]],
        build: |checker, given| checker.viscous(given),
        ..ELEMENT
    },
    Kind {
        name: "wind_turbine",
        doc: "Delivers a share of the power in the wind that crosses its disc.",
        properties: &[
            &[
                required("radius", LENGTH, "The length of a blade."),
                required("wind", Type::Varying(Dim::SPEED), "The wind's speed."),
                required("power_coefficient", Type::Scalar(Dim::NONE, Sign::Positive), "The share; at most 16/27."),
                optional(
                    "tip_speed_ratio",
                    Type::Scalar(Dim::NONE, Sign::Positive),
                    "the same power at any speed",
                    "Tip speed over wind at full power. The torque falls in a line to zero at twice that.",
                ),
                optional("density", DENSITY, "`1.225 kg/m^3`", "The air's."),
            ],
            STALL,
        ],
        build: |checker, given| checker.wind_turbine(given),
        ..DRIVER
    },
    Kind {
        name: "water_turbine",
        doc: "Delivers efficiency·density·gravity·flow·head, as a torque over max(speed, 1 rad/s).",
        properties: &[&[required("head", HEAD, "The height that the water falls.")], WATER, STALL],
        build: |checker, given| checker.water_turbine(given),
        ..DRIVER
    },
    Kind {
        name: "pump",
        doc: "Takes flow·pressure / efficiency. Its torque fades to zero at standstill.",
        properties: &[
            &[
                optional("head", HEAD, "that of the `pressure`", "The height that the water is lifted."),
                optional("pressure", Type::Varying(Dim::PRESSURE), "density·gravity·head", "The rise in pressure."),
            ],
            WATER,
            RATED_SPEED,
        ],
        build: |checker, given| checker.pump(given),
        ..DRIVER
    },
    Kind {
        name: "compressor",
        doc: "Takes n/(n − 1)·inlet_pressure·flow·(ratio^((n − 1)/n) − 1) / efficiency, as a `pump` takes its power.",
        properties: &[
            &[
                required("flow", FLOW, "The volume for each second, at the inlet."),
                required("inlet_pressure", Type::Varying(Dim::PRESSURE), "Absolute."),
                required("ratio", Type::Varying(Dim::NONE), "The outlet's pressure over that; at least 1."),
                optional(
                    "exponent",
                    Type::Scalar(Dim::NONE, Sign::Positive),
                    "`1.4`",
                    "The polytropic n; 1 keeps the gas at one temperature.",
                ),
                optional(
                    "efficiency",
                    Type::Scalar(Dim::NONE, Sign::Positive),
                    "`1`",
                    "The share of the power that is not lost.",
                ),
            ],
            RATED_SPEED,
        ],
        build: |checker, given| checker.compressor(given),
        ..DRIVER
    },
    Kind {
        name: "propeller",
        doc: "At n turns a second, takes the torque Kq·density·n²·D⁵ and gives the thrust Kt·density·n²·D⁴.",
        properties: &[&[
            required("diameter", LENGTH, "D."),
            required("torque_coefficient", Type::Scalar(Dim::NONE, Sign::NotNegative), "Kq."),
            required("thrust_coefficient", Type::Scalar(Dim::NONE, Sign::Any), "Kt."),
            optional("density", DENSITY, "`1000 kg/m^3`", "The fluid's."),
            optional("pushes", Type::Thing(&FEATURES), "nothing", "The feature along whose axis the thrust acts."),
        ]],
        build: |checker, given| checker.propeller(given),
        ..DRIVER
    },
];

const STUDY: Kind = Kind { class: Class::Study, ..PLAIN };

pub const STUDIES: &[Kind] = &[
    Kind {
        name: "settle",
        doc: "Finds the stable equilibrium downhill from the drawing, and checks its own statements there.",
        build: |checker, given| checker.study(given),
        ..STUDY
    },
    Kind {
        name: "simulate",
        doc: "Follows the motion in time from the drawing, and checks its own statements along the way.",
        properties: &[&[
            required("duration", Type::Scalar(Dim::TIME, Sign::Positive), "How long it runs."),
            optional(
                "tolerance",
                Type::Scalar(Dim::NONE, Sign::Positive),
                "`1e-8`, or `1e-6` with a contact",
                "The relative error of a step.",
            ),
        ]],
        build: |checker, given| checker.study(given),
        ..STUDY
    },
    Kind {
        name: "start",
        doc: "Sets something moving as a run begins, along with all that it drags rigidly.",
        arguments: &[argument("thing", Type::Thing(&STARTED))],
        properties: &[&[
            optional("speed", Type::Open("an angular speed or a speed"), "free", "Of a rotor, or along a joint."),
            optional("velocity", Type::Vector(Dim::SPEED), "free", "Of a point or a body's centre, in world axes."),
            optional("spin", Type::Vector(Dim::ANGULAR_SPEED), "free", "Of a body, in world axes."),
        ]],
        build: |checker, given| checker.start(given),
        ..ELEMENT
    },
];

macro_rules! own {
    ($name:literal, $signature:literal, $doc:literal) => {
        row($name, $signature, 1..=1, $doc, |c, call| c.element_measure(call, $name))
    };
}

pub static FORCE_MEASURES: &[Function] = &[
    row(
        "effort",
        "effort(drive) or effort(joint)",
        1..=1,
        "The force or torque along a drive or an `actuated` joint that holds it still against gravity and every spring, load, force, torque, turbine and pump, \
         at time 0 and at rest.",
        |c, call| c.effort(call),
    ),
    row(
        "force",
        "force(e) or force(pin, link)",
        1..=2,
        "A spring's tension, or the normal force of a contact or a cam; or, as a vector, what a bushing puts on g, a joint on its second body or a pin on a link.",
        |c, call| c.force_measure(call),
    ),
    own!(
        "torque",
        "torque(e)",
        "What an element puts on its last rotor, a shaft carries, or a joint or bushing holds."
    ),
    own!("deflection", "deflection(e)", "How far a spring is stretched or wound; a bushing's offset from rest."),
    own!("twist", "twist(bushing)", "A bushing's rotation vector."),
    own!("thrust", "thrust(propeller)", "A propeller's thrust."),
    own!("bending_stress", "bending_stress(gear)", "The greater Lewis stress at the roots of the two gears' teeth."),
    own!("contact_pressure", "contact_pressure(gear)", "The Hertz pressure between the flanks at the pitch point."),
    own!(
        "lewis_force",
        "lewis_force(gear)",
        "The force along the pitch circle at which a tooth reaches its `allowable_stress`."
    ),
    row(
        "temperature",
        "temperature(housing)",
        1..=1,
        "How far the heat of its clutches and brakes has warmed it.",
        |c, call| c.temperature(call),
    ),
    row("touching", "touching(contact)", 1..=1, "Whether its two things overlap.", |c, call| {
        c.element_state(call, Observed::Touching)
    }),
    row(
        "speed",
        "speed(e)",
        1..=1,
        "How fast a rotor, a joint or a smooth measure changes; a point's speed.",
        |c, call| c.speed(call),
    ),
    row("power", "power(e)", 1..=1, "What a driver delivers, or a coupling gives its last rotor.", |c, call| {
        c.element_power(call)
    }),
    row("work", "work(e)", 1..=1, "The work that a driver has done so far; negative for a load.", |c, call| {
        c.energy_of(call, true)
    }),
    row(
        "heat",
        "heat(e)",
        1..=1,
        "The energy that an element, a joint or a shaft's drag has lost so far.",
        |c, call| c.energy_of(call, false),
    ),
    row("broken", "broken(e)", 1..=1, "Whether a transmission or a shaft has broken.", |c, call| {
        c.element_state(call, Observed::Broken)
    }),
    row(
        "slipping",
        "slipping(e)",
        1..=1,
        "Whether a clutch, a brake, a contact or a joint with friction slips, a ratchet runs on, or a motor is at its limit.",
        |c, call| c.element_state(call, Observed::Slipping),
    ),
    row("stalled", "stalled(e)", 1..=1, "Whether a driver has been too slow for too long.", |c, call| {
        c.element_state(call, Observed::Stalled)
    }),
    row("potential", "potential()", 0..=0, "The energy in springs, and in gravity from the origin.", |c, _| {
        Some(c.energy(Observed::Potential))
    }),
    row("kinetic", "kinetic()", 0..=0, "The energy of motion.", |c, _| Some(c.energy(Observed::Kinetic))),
    row(
        "energy_error",
        "energy_error()",
        0..=0,
        "Work put in, less work taken out, heat, and the rise in stored energy.",
        |c, _| Some(c.energy(Observed::EnergyError)),
    ),
];
