//! What holds a motion back one way: contacts, ratchets, and the stops and the friction of a joint.

use super::elements::ElementNotes;
use super::{Given, Thing};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::Expr;
use crate::model::{Contact, Element, ElementKind, JointId, Observed, Solid, Stop, Stopper, Tie, TieKind};
use crate::sema::checker::Checker;
use crate::sema::kinds::Sign;
use crate::source::Span;
use crate::units::Dim;

/// A drawing may lie past a stop by this share of the way between the two.
const ON_STOP: f64 = 1e-9;

impl Checker<'_> {
    fn touching_side(&mut self, (thing, span): (Thing, Span)) -> Option<Solid> {
        match thing {
            Thing::Shape(shape) => Some(Solid::Shape(shape)),
            Thing::Cam(cam) => Some(Solid::Shape(self.things.cams[cam].shape)),
            _ => self.require_body(thing, span).map(Solid::Body),
        }
    }

    pub fn contact(&mut self, given: &Given) -> Option<Thing> {
        let [a, b] = ["a", "b"].map(|name| self.touching_side(given.thing(name)?));
        let (sides, span) = ([a?, b?], given.span_of("b")?);
        let [a, b] = [self.model.body_of(sides[0])?, self.model.body_of(sides[1])?];
        if a == b || self.is_fixed(a) && self.is_fixed(b) {
            let message = if a == b {
                format!("both sides of this contact are on `{}`", self.model.bodies[a.0].name)
            } else {
                "both sides of this contact are fixed".to_owned()
            };
            return self.error(
                Diagnostic::new(Code::BadValue, span, message).help("name two things that can move against each other"),
            );
        }
        let [damping, friction] = ["damping", "friction"].map(|name| given.scalar(name).unwrap_or(Expr::ZERO));
        let (mut element, id) = self.blank(given, ElementKind::Coupling)?;
        element.contact = Some(Contact { sides, stiffness: given.scalar("stiffness")?, damping, friction });
        let force = self.observed(Observed::Effort(id, 0));
        Some(self.add_element(element, ElementNotes::default().with("force", &[force], Dim::FORCE)))
    }

    /// A body's shapes are known only once all of it is built.
    pub fn check_contacts(&mut self) {
        // A shape that has a mistake is left out of its body.
        if self.diagnostics.iter().any(Diagnostic::is_error) {
            return;
        }
        for index in 0..self.model.elements.len() {
            let (element, is_bare) = (
                &self.model.elements[index],
                |side: &Solid| matches!(side, Solid::Body(body) if self.model.bodies[body.0].shapes.is_empty()),
            );
            let Some(Solid::Body(body)) = element.contact.and_then(|it| it.sides.into_iter().find(is_bare)) else {
                continue;
            };
            let body = &self.model.bodies[body.0];
            let error =
                Diagnostic::new(Code::BadShape, element.span, format!("`{}` has no shape to touch with", body.name));
            let error = error
                .also(body.span, "declared here")
                .help("give a link a `width`, or a body a shape such as `box` or `disc`");
            self.error::<()>(error);
            self.model.is_whole = false;
        }
    }

    /// Adds an element that is one tie on some coordinates, and nothing in the sweep.
    fn add_catch(
        &mut self,
        given: &Given,
        terms: Vec<(Expr, Expr)>,
        (kind, dim): (TieKind, Dim),
        engaged: Expr,
    ) -> Option<Thing> {
        let (element, id) = self.blank(given, ElementKind::Coupling)?;
        let notes =
            ElementNotes::along(self.observed(Observed::Effort(id, terms.len() - 1)), terms[terms.len() - 1].0, dim);
        Some(self.add_element(Element { tie: Some(Tie { terms, speed: Expr::ZERO, engaged, kind }), ..element }, notes))
    }

    pub fn ratchet(&mut self, given: &Given) -> Option<Thing> {
        let ends: Vec<(Thing, Span)> = given.arguments.iter().filter_map(|entry| entry.thing()).collect();
        let (terms, dim, intact) = match ends[..] {
            [only] => {
                let (coordinate, dim, intact) = self.in_housing(only, false)?;
                (vec![(coordinate, Expr::ONE)], dim, intact)
            }
            [a, b] if a.0 == b.0 => return self.bad_value(b.1, "this rotor is named twice in one ratchet"),
            [a, b] => {
                let (a, b) = (self.rotor(a)?, self.rotor(b)?);
                (
                    vec![(a.angle, self.graph.constant(-1.0)), (b.angle, Expr::ONE)],
                    Dim::ANGLE,
                    self.graph.mul(a.intact, b.intact),
                )
            }
            _ => {
                return self.error(Diagnostic::new(
                    Code::WrongType,
                    ends.last()?.1,
                    "a ratchet takes one rotor or slide, or two rotors",
                ));
            }
        };
        self.add_catch(given, terms, (TieKind::Ratchet, dim), intact)
    }

    pub(super) fn joint_stops(&mut self, given: &Given, joint: JointId) -> Option<()> {
        let (graph, restitution) = (self.graph, given.scalar("restitution").unwrap_or(Expr::ZERO));
        let Some(span) = given.span_of("stops") else {
            let Some(span) = given.span_of("restitution") else { return Some(()) };
            return self.error(Diagnostic::new(Code::MissingProperty, span, "`restitution` needs `stops`"));
        };
        if self.greatest(restitution) > 1.0 {
            return self.bad_value(given.span_of("restitution")?, "`restitution` runs from 0 to 1");
        }
        let (coordinate, dim, [low, high]) = self.joint_range(given, joint, "stops")?;
        let [drawn, from, to] = [coordinate, low, high].map(|it| self.drawn(it));
        if self.least(graph.sub(high, low)) <= 0.0 {
            return self.bad_value(span, "these stops leave no room between them");
        } else if (drawn - to).max(from - drawn) > ON_STOP * (to - from) {
            let message = format!("`{}` is drawn at {}, outside its stops", given.name, self.show(drawn, dim));
            return self.error(
                Diagnostic::new(Code::BadValue, span, message)
                    .help("draw it between them; a joint between two bodies counts from where it is drawn"),
            );
        }
        let rooms = [graph.sub(coordinate, low), graph.sub(high, coordinate)];
        self.model.stops.extend(rooms.map(|room| Stop { room, dim, of: Stopper::Joint(joint, span) }));
        let (from_middle, play) =
            (graph.sub(coordinate, graph.times(0.5, graph.add(low, high))), graph.times(0.5, graph.sub(high, low)));
        self.add_to_joint(given, joint, from_middle, (TieKind::Stops { play, restitution }, dim))
    }

    pub(super) fn joint_friction(&mut self, given: &Given, joint: JointId) -> Option<()> {
        let Some(item) = given.item("friction") else { return Some(()) };
        let is_force = self.number(item)?.dim == Dim::FORCE;
        let (coordinate, dim) = self.coordinate_of(Thing::Joint(joint), item.span, is_force)?;
        let capacity = self.dimension("friction", item, Dim::ENERGY / dim.without_angle(), Sign::NotNegative)?;
        if capacity == Expr::ZERO {
            Some(())
        } else {
            self.add_to_joint(given, joint, coordinate, (TieKind::Friction { capacity }, dim))
        }
    }

    fn add_to_joint(&mut self, given: &Given, joint: JointId, coordinate: Expr, kind: (TieKind, Dim)) -> Option<()> {
        let Thing::Element(id) = self.add_catch(given, vec![(coordinate, Expr::ONE)], kind, Expr::ONE)? else {
            return None;
        };
        self.things.of_joints.push((joint, id));
        Some(())
    }
}
