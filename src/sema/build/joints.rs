//! Joints, and the coordinates that they have.

use super::Thing;
use super::frames::PARALLEL_SINE;
use super::given::{Given, Spot};
use super::placing::OVER;
use super::sites::Site;
use crate::diagnostic::{Code, Diagnostic};
use crate::math::{Expr, Frame};
use crate::model::{BodyId, Joint, JointId, JointKind, Mobility, Symbol};
use crate::sema::checker::Checker;
use crate::sema::values::between;
use crate::source::Span;
use crate::units::Dim;

/// One argument of a joint: a body, with a frame in it if the argument is a feature.
type Side = (BodyId, Option<Frame>);

pub(super) fn turns(kind: JointKind) -> bool {
    matches!(kind, JointKind::Revolute | JointKind::Cylindrical | JointKind::Planar | JointKind::Screw { .. })
}

pub(super) fn slides(kind: JointKind) -> bool {
    matches!(kind, JointKind::Prismatic | JointKind::Cylindrical | JointKind::Screw { .. })
}

impl Checker<'_> {
    pub fn joint(&mut self, given: &Given, kind: JointKind) -> Option<Thing> {
        let [a, b] =
            ["a", "b"].map(|name| given.thing(name).and_then(|(thing, span)| self.joint_side(thing, span, kind)));
        let (a, b) = (a?, b?);
        if a.0 == b.0 {
            let message = format!("both sides of this joint are on `{}`", self.model.bodies[a.0.0].name);
            return self
                .error(Diagnostic::new(Code::BadMate, given.span_of("b")?, message).help("join two different bodies"));
        }
        let site = self.site(given.slot)?;
        let frames = match (a.1, b.1) {
            (None, None) => self.frames_as_drawn(given, &site, kind, [a.0, b.0])?,
            _ => self.frames_of_features(given, &site, kind, [a, b])?,
        };
        self.suspect_ground(given, &site);
        // A mirror reverses a turn. So the axis is reversed to undo that, and then the travel along it, and the lead.
        let is_turned_over = site.flips.is_mirrored() && turns(kind);
        let frames = frames.map(|frame| if is_turned_over { OVER.reverse_axes(self.graph, frame) } else { frame });
        let kind = match kind {
            JointKind::Screw { lead } if is_turned_over => JointKind::Screw { lead: self.graph.neg(lead) },
            _ => kind,
        };
        self.things.turned_over.extend(is_turned_over.then_some(JointId(self.model.joints.len())));
        let (name, sides) = (given.name.clone(), [(a.0, frames[0]), (b.0, frames[1])]);
        self.model.joints.push(Joint { name, span: given.span, kind, sides, is_virtual: given.is_set("virtual") });
        let joint = JointId(self.model.joints.len() - 1);
        // Faulty limits cost only their assertion.
        self.joint_limits(given, joint);
        self.joint_stops(given, joint).and(self.joint_friction(given, joint))?;
        if given.is_set("actuated") {
            self.actuate(given, joint)?;
        }
        Some(Thing::Joint(joint))
    }

    fn actuate(&mut self, given: &Given, joint: JointId) -> Option<()> {
        let span = given.span_of("actuated")?;
        let coordinate = match self.model.joints[joint.0].kind {
            JointKind::Prismatic => self.joint_travel(joint, span)?,
            JointKind::Revolute | JointKind::Screw { .. } => self.joint_angle(joint, span)?,
            _ => {
                let error = Diagnostic::new(Code::BadValue, span, "only a joint with one freedom can be actuated");
                return self.error(error.help("write it as a `prismatic` and a `revolute`, with a body between them"));
            }
        };
        self.model.actuators.push((joint, coordinate));
        Some(())
    }

    fn joint_side(&mut self, thing: Thing, span: Span, kind: JointKind) -> Option<Side> {
        if let Thing::Body(_) | Thing::Shape(_) = thing {
            return Some((self.require_body(thing, span)?, None));
        }
        let Some((body, frame)) = self.seat(thing) else {
            let error = Diagnostic::new(Code::WrongType, span, "a free pin belongs to no one body");
            return self.error(
                error.help(
                    "name the link, and put the joint `at` the pin; a pin alone slides with `constrain B.y == 0`",
                ),
            );
        };
        let is_particle = matches!(self.model.bodies[body.0].mobility, Mobility::Particle | Mobility::PlanarParticle);
        if is_particle && kind != JointKind::Spherical {
            let error = Diagnostic::new(Code::BadMate, span, "a particle has no axes for this joint to hold");
            return self.error(error.help("use a `mate`, or make it a `body`"));
        }
        Some((body, Some(frame)))
    }

    /// A side that is a whole body takes the other side's feature where it is drawn.
    fn frames_of_features(
        &mut self,
        given: &Given,
        site: &Site,
        kind: JointKind,
        [a, b]: [Side; 2],
    ) -> Option<[Frame; 2]> {
        let direction = ["axis", "xaxis", "angle", "second_axis"].into_iter().find_map(|name| given.span_of(name));
        if let Some(span) = given.place.map(|place| place.span).or(direction) {
            let error = Diagnostic::new(Code::BadMate, span, "a joint on a feature takes its place and axes from it");
            return self.error(error.help("leave this out, or name two bodies"));
        }
        let copy = |this: &mut Self, (from, frame): Side, to: BodyId| {
            if kind == JointKind::Universal {
                let message = "a universal joint takes two features or two bodies";
                return this.error(Diagnostic::new(Code::BadMate, given.span, message));
            }
            let world = this.graph.compose(&this.things.bodies[from.0].drawing, &frame?);
            Some(this.seen_from(to, &this.nominal_at(site, &world)))
        };
        Some([a.1.or_else(|| copy(self, b, a.0))?, b.1.or_else(|| copy(self, a, b.0))?])
    }

    fn frames_as_drawn(
        &mut self,
        given: &Given,
        site: &Site,
        kind: JointKind,
        bodies: [BodyId; 2],
    ) -> Option<[Frame; 2]> {
        let graph = self.graph;
        let origin = match given.place.map(|place| place.spot) {
            Some(Spot::Coordinates { at, .. }) => graph.point_from(&site.frame, site.flips.reflect(graph, at)),
            Some(Spot::Named(thing)) => self.drawn_at(site, thing)?,
            None if matches!(kind, JointKind::Weld | JointKind::Prismatic) => {
                self.nominal_at(site, &self.things.bodies[bodies[1].0].drawing).origin
            }
            None => {
                let error =
                    Diagnostic::new(Code::MissingProperty, given.span, "a joint between two bodies needs a position");
                return self.error(error.help("add `at (x, y, z)`, or name a feature of each body"));
            }
        };
        let first = self.oriented(given, origin, site.flips)?;
        let second = if kind == JointKind::Universal { self.second_arm(given, site, &first)? } else { first };
        let [first, second] = [first, second].map(|own| Frame { origin, ..graph.compose(&site.frame, &own) });
        let mut frames = [self.seen_from(bodies[0], &first), self.seen_from(bodies[1], &second)];
        // A link may be drawn at other than its stated length, so a point of its own is taken exactly.
        if let Some(Spot::Named(point)) = given.place.map(|place| place.spot) {
            for (frame, body) in frames.iter_mut().zip(bodies) {
                frame.origin = self.point_on(point, body).unwrap_or(frame.origin);
            }
        }
        Some(frames)
    }

    fn second_arm(&mut self, given: &Given, site: &Site, first: &Frame) -> Option<Frame> {
        let Some(axis) = given.direction("second_axis").map(|axis| site.flips.reflect(self.graph, axis)) else {
            let error = Diagnostic::new(Code::MissingProperty, given.span, "a universal joint needs `second_axis`");
            return self.error(error.help("give the direction of the arm that the second body holds"));
        };
        if self.least(self.graph.norm(self.graph.cross(first.axes[2], axis))) < PARALLEL_SINE {
            return self
                .bad_value(given.span_of("second_axis")?, "`second_axis` must be square to `axis`, not along it");
        }
        Some(self.frame_about(first.origin, axis))
    }

    /// A frame of the drawing, in the frame of a body.
    ///
    /// The body is taken at its nominal place, so that the joint cannot absorb a tolerance on that. A tolerance that
    /// places both of them moves them together.
    fn seen_from(&mut self, body: BodyId, world: &Frame) -> Frame {
        let shared = self.graph.variables(&world.entries().copied().collect::<Vec<_>>());
        let drawing =
            self.things.bodies[body.0].drawing.map(|&entry| self.freeze(entry, |var, _| shared.contains(&var)));
        Frame {
            origin: self.graph.point_in(&drawing, world.origin),
            axes: world.axes.map(|axis| drawing.axes.map(|own| self.graph.dot(own, axis))),
        }
    }

    /// The coordinate that a range of a joint is on, its dimension, and the two ends.
    pub(super) fn joint_range(&mut self, given: &Given, joint: JointId, name: &str) -> Option<(Expr, Dim, [Expr; 2])> {
        let (range, span, kind) = (given.range(name)?, given.span_of(name)?, self.model.joints[joint.0].kind);
        let unit = if range.low.dim == Dim::NONE && name == "stops" { range.high.dim } else { range.low.dim };
        let is_angle = unit == Dim::ANGLE || (unit != Dim::LENGTH && !slides(kind));
        let (dim, word) = if is_angle { (Dim::ANGLE, "angle") } else { (Dim::LENGTH, "travel") };
        if !(if is_angle { turns(kind) } else { slides(kind) }) {
            let message = format!("these {name} are on the {word}, which `{}` does not have", given.name);
            return self.error(Diagnostic::new(Code::WrongUnit, span, message));
        }
        let ends = self.rising_range(range, span, dim)?;
        Some((if is_angle { self.joint_angle(joint, span) } else { self.joint_travel(joint, span) }?, dim, ends))
    }

    fn joint_limits(&mut self, given: &Given, joint: JointId) -> Option<()> {
        let ((measure, dim, ends), span) = (self.joint_range(given, joint, "limits")?, given.span_of("limits")?);
        let text =
            format!("{}({}) in {}", if dim == Dim::ANGLE { "angle" } else { "travel" }, given.name, self.text(span));
        self.add_assertion(given.slot, span, text, between(measure, given.span, ends, span, dim));
        Some(())
    }

    /// The frame of a joint's second side, in that of its first, as drawn.
    fn drawn_offset(&mut self, joint: JointId) -> Frame<f64> {
        let graph = self.graph;
        let [a, b] = self.model.joints[joint.0]
            .sides
            .map(|(body, frame)| graph.compose(&self.things.bodies[body.0].drawing, &frame));
        self.drawn_frame(&graph.compose(&graph.invert(&a), &b))
    }

    pub(super) fn joint_angle(&mut self, joint: JointId, span: Span) -> Option<Expr> {
        if !turns(self.model.joints[joint.0].kind) {
            return self.lacks_coordinate(joint, "angle", span);
        }
        let [x, y, _] = self.drawn_offset(joint).axes[0];
        Some(self.symbol(Symbol::JointAngle(joint), libm::atan2(y, x)))
    }

    pub fn joint_travel(&mut self, joint: JointId, span: Span) -> Option<Expr> {
        if !slides(self.model.joints[joint.0].kind) {
            return self.lacks_coordinate(joint, "travel", span);
        }
        let drawn = self.drawn_offset(joint).origin[2];
        let travel = self.symbol(Symbol::JointTravel(joint), drawn);
        Some(if self.is_turned_over(joint) { self.graph.neg(travel) } else { travel })
    }

    fn lacks_coordinate<T>(&mut self, joint: JointId, word: &str, span: Span) -> Option<T> {
        let joint = &self.model.joints[joint.0];
        let error = Diagnostic::new(Code::WrongType, span, format!("`{}` has no one {word}", joint.name))
            .also(joint.span, "this kind of joint has none")
            .help("measure between features of the two bodies, with `angle(f, g)` or `distance(f, g)`");
        self.error(error)
    }
}
