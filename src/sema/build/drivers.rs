//! What turns rotors and what holds them back: motors, torques, turbines, clutches and brakes.

use std::f64::consts::{PI, TAU};

use super::Thing;
use super::elements::{ElementNotes, push};
use super::given::Given;
use super::live::ANY_VALUE;
use super::transmissions::Rotor;
use crate::diagnostic::{Code, Diagnostic};
use crate::math::{Expr, Unary};
use crate::model::{Element, ElementKind, Observed, Push, Symbol, Tie, TieKind};
use crate::sema::checker::Checker;
use crate::sema::kinds::Sign;
use crate::units::Dim;

/// The greatest share of the wind's power that a rotor can take.
const BETZ_LIMIT: f64 = 16.0 / 27.0;

/// An exponent this near one is taken as one, since the general formula then cancels.
const NEARLY_ISOTHERMAL: f64 = 1e-8;

impl Checker<'_> {
    fn stated_or(&self, given: &Given, name: &str, default: f64) -> Expr {
        given.scalar(name).unwrap_or_else(|| self.graph.constant(default))
    }

    /// The one rotor of a declaration, with its angle and its speed in its housing.
    fn driven(&mut self, given: &Given) -> Option<(Rotor, Expr, Expr)> {
        let rotor = self.rotor(given.thing("rotor")?)?;
        let angle = self.graph.sub(rotor.angle, rotor.housing);
        Some((rotor, angle, self.speed_of(angle)))
    }

    /// It is stalling while it is slow and `strain` is positive.
    fn stall(&self, given: &Given, speed: Expr, strain: Expr) -> Option<[Expr; 2]> {
        let slowness = self.graph.sub(self.stated_or(given, "stall_speed", 0.1), self.graph.abs(speed));
        Some([self.graph.min(slowness, strain), self.stated_or(given, "stall_time", 0.5)])
    }

    pub fn motor(&mut self, given: &Given) -> Option<Thing> {
        let ((rotor, angle, speed), graph) = (self.driven(given)?, self.graph);
        let mut target = self.require_timetable(given, "speed")?;
        let (mut element, id) = self.blank(given, ElementKind::Driver)?;
        if let Some(ramp) = given.scalar("ramp").filter(|&ramp| ramp != Expr::ZERO) {
            let (time, first) = (self.observed(Observed::Time), self.observed(Observed::FirstSpeed(id)));
            let rising = graph.add(first, graph.mul(graph.sub(target, first), graph.div(time, ramp)));
            target = graph.select(graph.sub(time, ramp), target, rising);
        }
        let target = self.settable(given, "speed", target, ANY_VALUE)?;
        let kind = given.scalar("limit").map_or(TieKind::Source, |capacity| TieKind::Friction { capacity });
        element.tie = Some(Tie { terms: vec![(angle, Expr::ONE)], speed: target, engaged: rotor.intact, kind });
        let is_at_limit = self.observed(Observed::Slipping(id));
        element.stall = self.stall(given, speed, is_at_limit).filter(|_| kind != TieKind::Source);
        let torque = self.observed(Observed::Effort(id, 0));
        Some(self.add_element(element, ElementNotes::turning(torque, angle)))
    }

    /// A property that may depend on the time, but not on the motion.
    fn require_timetable(&mut self, given: &Given, name: &str) -> Option<Expr> {
        let value = given.scalar(name)?;
        let is_timetable = |it: &Symbol| {
            matches!(
                it,
                Symbol::Tolerance(_) | Symbol::Observed(Observed::Time | Observed::Broken(_) | Observed::Stalled(_))
            )
        };
        if !self.reads(value, |symbol| !is_timetable(symbol)) {
            return Some(value);
        }
        let error =
            Diagnostic::new(Code::WrongType, given.span_of(name)?, format!("`{name}` may depend only on `time`"));
        self.error(error.help("to follow the motion, use a `torque`"))
    }

    /// Adds a driver whose torque `law` gives from its speed.
    fn add_driver(&mut self, given: &Given, law: impl FnOnce(&mut Self, Expr) -> Option<Expr>) -> Option<Thing> {
        let ((rotor, angle, speed), graph) = (self.driven(given)?, self.graph);
        let torque = graph.mul(rotor.intact, law(self, speed)?);
        let (mut element, _) = self.blank(given, ElementKind::Driver)?;
        (element.pushes, element.stall) = (vec![push(angle, torque)], self.stall(given, speed, graph.abs(torque)));
        Some(self.add_element(element, ElementNotes::turning(torque, angle)))
    }

    pub fn torque(&mut self, given: &Given) -> Option<Thing> {
        self.add_driver(given, |checker, _| checker.commanded_value(given))
    }

    /// A `command`, which goes no higher than one.
    fn command(&mut self, given: &Given, usual: f64) -> Option<Expr> {
        let command = self.stated_or(given, "command", usual);
        if let Some(value) = self.graph.value(command).filter(|value| !(0.0..=1.0).contains(value)) {
            let message = format!("`command` runs from 0 to 1, and it is {}", self.show(value, Dim::NONE));
            return self.bad_value(given.span_of("command")?, message);
        }
        self.settable(given, "command", self.graph.min(command, Expr::ONE), [0.0, 1.0])
    }

    /// The `value` of a force or a torque, times its `command`.
    pub(super) fn commanded_value(&mut self, given: &Given) -> Option<Expr> {
        let (graph, value) = (self.graph, self.settable(given, "value", given.scalar("value")?, ANY_VALUE)?);
        Some(graph.mul(value, graph.max(self.command(given, 1.0)?, Expr::ZERO)))
    }

    pub fn wind_turbine(&mut self, given: &Given) -> Option<Thing> {
        let (graph, share, radius) = (self.graph, given.scalar("power_coefficient")?, given.scalar("radius")?);
        if self.greatest(share) > BETZ_LIMIT {
            let message = "no turbine takes more than 16/27 of the wind's power: that is the Betz limit";
            let error = Diagnostic::new(Code::BadValue, given.span_of("power_coefficient")?, message);
            return self.error(error.help("stay at or below 0.592; a good rotor reaches 0.45"));
        }
        let wind = graph.max(given.scalar("wind")?, Expr::ZERO);
        let disc = graph.mul(graph.times(0.5 * PI, graph.square(radius)), self.stated_or(given, "density", 1.225));
        let force = graph.mul(graph.mul(share, disc), wind);
        self.add_driver(given, |_, speed| {
            let Some(ratio) = given.scalar("tip_speed_ratio") else {
                return Some(graph.div(graph.mul(force, graph.square(wind)), graph.max(speed, Expr::ONE)));
            };
            let arm = graph.div(radius, ratio);
            Some(graph.mul(graph.mul(force, arm), graph.sub(graph.times(2.0, wind), graph.mul(arm, speed))))
        })
    }

    fn water_power(&mut self, given: &Given) -> Option<Expr> {
        let graph = self.graph;
        let weight = graph.mul(self.stated_or(given, "density", 1000.0), self.stated_or(given, "gravity", 9.81));
        let of_head = ["head", "density", "gravity"].into_iter().find_map(|name| Some((name, given.span_of(name)?)));
        let pressure = match (given.scalar("pressure"), of_head, given.scalar("head")) {
            (Some(_), Some((name, span)), _) => {
                return self.bad_value(span, format!("a pump with a `pressure` takes no `{name}`"));
            }
            (Some(pressure), ..) => graph.max(pressure, Expr::ZERO),
            (None, _, Some(head)) => graph.mul(weight, graph.max(head, Expr::ZERO)),
            (None, _, None) => {
                return self.error(Diagnostic::new(
                    Code::MissingProperty,
                    given.span,
                    "a pump needs `head` or `pressure`",
                ));
            }
        };
        Some(graph.mul(pressure, graph.max(given.scalar("flow")?, Expr::ZERO)))
    }

    fn water_efficiency(&mut self, given: &Given) -> Option<Expr> {
        for name in ["flow", "head", "pressure", "inlet_pressure"] {
            if given.scalar(name).is_some_and(|value| self.drawn(value) < 0.0) {
                return self.bad_value(given.span_of(name)?, format!("`{name}` cannot be negative"));
            }
        }
        self.efficiency(given)
    }

    pub fn water_turbine(&mut self, given: &Given) -> Option<Thing> {
        let graph = self.graph;
        let power = graph.mul(self.water_efficiency(given)?, self.water_power(given)?);
        self.add_driver(given, |_, speed| Some(graph.div(power, graph.max(speed, Expr::ONE))))
    }

    pub fn pump(&mut self, given: &Given) -> Option<Thing> {
        let power = self.water_power(given)?;
        self.add_pump(given, power)
    }

    pub fn compressor(&mut self, given: &Given) -> Option<Thing> {
        let (graph, ratio, exponent) = (self.graph, given.scalar("ratio")?, self.stated_or(given, "exponent", 1.4));
        for (name, least) in [("ratio", self.drawn(ratio)), ("exponent", self.least(exponent))] {
            if least < 1.0 {
                return self.bad_value(given.span_of(name)?, format!("a compressor's `{name}` is at least 1"));
            }
        }
        let [flow, inlet] =
            [given.scalar("flow")?, given.scalar("inlet_pressure")?].map(|it| graph.max(it, Expr::ZERO));
        let (rise, power) =
            (graph.unary(Unary::Ln, graph.max(ratio, Expr::ONE)), graph.sub(Expr::ONE, graph.div(Expr::ONE, exponent)));
        let polytropic = graph.div(graph.sub(graph.unary(Unary::Exp, graph.mul(power, rise)), Expr::ONE), power);
        let per_volume =
            graph.mul(inlet, graph.select(graph.sub(power, graph.constant(NEARLY_ISOTHERMAL)), polytropic, rise));
        self.add_pump(given, graph.mul(flow, per_volume))
    }

    fn add_pump(&mut self, given: &Given, useful: Expr) -> Option<Thing> {
        let graph = self.graph;
        let power = graph.neg(graph.div(useful, self.water_efficiency(given)?));
        self.add_driver(given, |_, speed| {
            let per_power = match given.scalar("speed") {
                Some(rated) => graph.div(graph.mul(speed, graph.abs(speed)), graph.mul(rated, graph.square(rated))),
                None => graph.div(speed, graph.max(graph.square(speed), Expr::ONE)),
            };
            Some(graph.mul(power, per_power))
        })
    }

    pub fn propeller(&mut self, given: &Given) -> Option<Thing> {
        let ((rotor, angle, speed), graph, diameter) = (self.driven(given)?, self.graph, given.scalar("diameter")?);
        let turning = graph.times(1.0 / (TAU * TAU), graph.mul(speed, graph.abs(speed)));
        let size = graph.mul(self.stated_or(given, "density", 1000.0), graph.square(graph.square(diameter)));
        let force = graph.mul(rotor.intact, graph.mul(size, turning));
        let thrust = graph.mul(given.scalar("thrust_coefficient")?, force);
        let torque = graph.neg(graph.mul(graph.mul(given.scalar("torque_coefficient")?, diameter), force));
        let mut pushes = vec![push(angle, torque)];
        if let Some((feature, _)) = given.thing("pushes") {
            let frame = self.world_frame(feature)?;
            pushes.extend([0, 1, 2].map(|i| push(frame.origin[i], graph.mul(thrust, frame.axes[2][i]))));
        }
        let element = Element { pushes, ..self.blank(given, ElementKind::Driver)?.0 };
        Some(self.add_element(element, ElementNotes::turning(torque, angle).with("thrust", &[thrust], Dim::FORCE)))
    }

    pub fn viscous(&mut self, given: &Given) -> Option<Thing> {
        let ([a, b], graph) = (self.rotors(given, ["a", "b"])?, self.graph);
        let slip = graph.sub(b.angle, a.angle);
        let damping = graph.mul(given.scalar("damping")?, graph.mul(a.intact, b.intact));
        let torque = graph.neg(graph.mul(damping, self.speed_of(slip)));
        let pushes: Vec<Push> = vec![push(slip, torque)];
        let element = Element { pushes, ..self.blank(given, ElementKind::Coupling)?.0 };
        Some(self.add_element(element, ElementNotes::turning(torque, b.angle)))
    }

    pub fn clutch(&mut self, given: &Given) -> Option<Thing> {
        let ([a, b], graph) = (self.rotors(given, ["a", "b"])?, self.graph);
        let terms = vec![(a.angle, graph.constant(-1.0)), (b.angle, Expr::ONE)];
        let capacity = graph.mul(given.scalar("capacity")?, self.command(given, 1.0)?);
        self.add_friction(given, terms, graph.mul(a.intact, b.intact), (capacity, Dim::ANGLE))
    }

    pub fn brake(&mut self, given: &Given) -> Option<Thing> {
        let item = given.item("capacity")?;
        let is_force = self.number(item)?.dim == Dim::FORCE;
        let (coordinate, dim, intact) = self.in_housing(given.thing("rotor")?, is_force)?;
        let capacity = self.dimension("capacity", item, Dim::ENERGY / dim.without_angle(), Sign::NotNegative)?;
        let capacity = self.graph.mul(capacity, self.command(given, 0.0)?);
        self.add_friction(given, vec![(coordinate, Expr::ONE)], intact, (capacity, dim))
    }

    fn add_friction(
        &mut self,
        given: &Given,
        terms: Vec<(Expr, Expr)>,
        intact: Expr,
        (capacity, dim): (Expr, Dim),
    ) -> Option<Thing> {
        let tie = Tie {
            terms,
            speed: Expr::ZERO,
            engaged: self.graph.mul(intact, capacity),
            kind: TieKind::Friction { capacity },
        };
        let (element, id) = self.blank(given, ElementKind::Coupling)?;
        let last = tie.terms.len() - 1;
        let notes = ElementNotes::along(self.observed(Observed::Effort(id, last)), tie.terms[last].0, dim);
        self.note_warming(id, given);
        Some(self.add_coupling(given, Element { tie: Some(tie), ..element }, notes, dim))
    }
}
