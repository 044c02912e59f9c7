//! What a shaft runs in: the body that takes its reactions, and the heat of its clutches and brakes.

use super::{Given, Thing};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::{Expr, Frame, Vec3};
use crate::model::{BodyId, ElementId, Mobility, Observed, ShaftId};
use crate::sema::checker::Checker;
use crate::sema::kinds::HOUSINGS;
use crate::sema::values::{Call, Number, Value};
use crate::units::Dim;

#[derive(Default)]
pub struct Housings {
    capacities: Vec<(Thing, Expr)>,
    /// Each clutch and brake, with each housing that it is in and its share there.
    warming: Vec<(ElementId, Thing, f64)>,
}

impl Checker<'_> {
    pub(super) fn note_heat_capacity(&mut self, given: &Given, thing: Thing) {
        self.things.housings.capacities.extend(given.scalar("heat_capacity").map(|capacity| (thing, capacity)));
    }

    /// The angle of a shaft's housing; or else, for a body that has none about the shaft's axis, that body and that axis.
    pub(super) fn housing_of(&mut self, given: &Given) -> Option<(Expr, Option<(BodyId, Vec3)>)> {
        let (housing, axis) = (given.thing("housing"), given.direction("axis"));
        match (housing.and_then(|(thing, _)| self.body_of(thing)), given.span_of("axis")) {
            (None, Some(span)) => self.bad_value(span, "a shaft has an `axis` only in a `housing` that is a body"),
            (Some(body), _) if self.is_fixed(body) => Some((Expr::ZERO, None)),
            (Some(body), _)
                if self.model.bodies[body.0].mobility != Mobility::Planar
                    || axis.is_some_and(|it| it != Frame::IDENTITY.axes[2]) =>
            {
                Some((
                    Expr::ZERO,
                    Some((body, self.flips(body).reflect_axial(self.graph, axis.unwrap_or(Frame::IDENTITY.axes[2])))),
                ))
            }
            _ => Some((housing.map_or(Some(Expr::ZERO), |(thing, span)| self.rotor_angle(thing, span))?, None)),
        }
    }

    /// Coordinates and weights whose weighted speeds add up to that of a shaft, seen from the ground.
    pub fn shaft_terms(&self, shaft: ShaftId) -> Vec<(Expr, Expr)> {
        let (element, rotor) = self.things.shafts[shaft.0];
        let carried = self.model.elements[element.0].mount.map(|(body, axis)| {
            let pose = &self.model.bodies[body.0].pose;
            self.spin_terms(pose, self.graph.direction_from(pose, axis))
        });
        [vec![(rotor.angle, Expr::ONE)], carried.unwrap_or_default()].concat()
    }

    pub fn shaft_speed(&mut self, shaft: ShaftId) -> Expr {
        let graph = self.graph;
        graph.sum(
            self.shaft_terms(shaft)
                .into_iter()
                .map(|(coordinate, weight)| graph.mul(weight, self.speed_of(coordinate))),
        )
    }

    /// A clutch between two housings warms each with half of its heat.
    pub(super) fn note_warming(&mut self, element: ElementId, given: &Given) {
        let housing = |thing: Thing| match thing {
            Thing::Shaft(shaft) => self.things.shafts[shaft.0].1.housed_in,
            Thing::Joint(joint) => {
                Some(Thing::Body(self.model.joints[joint.0].sides[0].0)).filter(|&it| it != Thing::Body(BodyId::GROUND))
            }
            _ => None,
        };
        let all: Vec<Thing> = given.arguments.iter().filter_map(|entry| housing(entry.thing()?.0)).collect();
        self.things.housings.warming.extend(all.iter().map(|&it| (element, it, 1.0 / all.len() as f64)));
    }

    pub fn temperature(&mut self, call: &Call) -> Option<Value> {
        let (item, graph) = (&call.arguments[0], self.graph);
        let housing = self.thing_of(item, &HOUSINGS)?;
        self.build_everything()?;
        let Housings { capacities, warming } = &self.things.housings;
        let sources: Vec<_> = warming.iter().copied().filter(|it| it.1 == housing).collect();
        let (message, help) = match capacities.iter().find(|it| it.0 == housing) {
            None => ("this has no `heat_capacity`", "give it one, such as `heat_capacity: 2 kJ/K`"),
            Some(_) if sources.is_empty() => {
                ("no clutch or brake is in this housing", "name it as the `housing` of a shaft that has one")
            }
            Some(&(_, capacity)) => {
                let heat = graph.sum(
                    sources.into_iter().map(|(id, _, share)| graph.times(-share, self.observed(Observed::Work(id)))),
                );
                return Some(Number::new(graph.div(heat, capacity), Dim::TEMPERATURE).into());
            }
        };
        self.error(Diagnostic::new(Code::MissingProperty, item.span, message).help(help))
    }
}
