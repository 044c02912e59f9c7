//! How a follower is guided, and where it touches its cam.
//!
//! All is worked out in the seat of the input: a frame that does not turn, with the cam's axis as z. Seen from the cam,
//! a vector `v` of that frame changes at `v′ − σ·z×v`, where `σ` is the way that the cam turns.

use crate::diagnostic::{Code, Diagnostic};
use crate::math::{Expr, Frame, Graph, Var, Vec3};
use crate::model::{BodyId, FeatureKind, JointKind};
use crate::sema::build::frames::PARALLEL_SINE;
use crate::sema::build::{Given, Thing};
use crate::sema::checker::Checker;
use crate::source::Span;
use crate::units::Dim;

/// Axes count as parallel, or as square, to this sine. It is far below the resolution.
const ALIGNED: f64 = 1e-9;

/// A body that turns or slides on a base.
#[derive(Clone, Copy)]
pub struct Mount {
    pub body: BodyId,
    pub base: BodyId,
    /// The joint's frame in the base, and in the body.
    pub seat: Frame,
    pub own: Frame,
    /// The joint's angle or travel, its value as drawn, and the way that the body goes as it grows.
    pub coordinate: Expr,
    pub dim: Dim,
    pub drawn: f64,
    pub way: f64,
}

#[derive(Clone, Copy)]
pub struct Follower {
    pub body: BodyId,
    /// What the two below are formulas of: the output's travel or angle from the drawing.
    lift: Var,
    /// The centre of the roller, or a point of the face.
    centre: Vec3,
    pub tip: Tip,
    /// The way that the cam turns.
    pub way: f64,
    /// The point that the follower turns about and the way that it does, or else the way that it slides.
    guide: Result<(Vec3, f64), Vec3>,
}

#[derive(Clone, Copy)]
pub enum Tip {
    Roller {
        radius: Expr,
    },
    /// Its normal points away from the cam.
    Face {
        normal: Vec3,
    },
}

/// The contact, as formulas of the cam's angle.
#[derive(Clone, Copy)]
pub struct Touch {
    pub point: Vec3,
    /// A unit vector out of the cam.
    pub normal: Vec3,
    /// How the roller's centre, or the point of the face that touches, moves with the lift.
    pub guide: Vec3,
    /// That of the profile.
    pub curvature: Expr,
    /// For a roller, the curvature of its centre's path. For a face, the radius of the profile.
    pub bend: Expr,
    /// For a face: how fast it turns round the cam, which must be positive.
    pub rolling: Expr,
}

fn left(graph: &Graph, [x, y, _]: Vec3) -> Vec3 {
    [graph.neg(y), x, Expr::ZERO]
}

impl Mount {
    /// The frame of the body's side of the joint in its seat, once it has moved so far from the drawing.
    pub fn moved(&self, graph: &Graph, by: Expr) -> Frame {
        let value = graph.times(self.way, graph.add(by, graph.constant(self.drawn)));
        if self.dim == Dim::ANGLE { graph.turn(value) } else { Frame::at([Expr::ZERO, Expr::ZERO, value]) }
    }
}

impl Follower {
    /// The same with its roller or its face further from the axis, as drawn. A pivot goes with a roller.
    pub fn moved_out(&self, graph: &Graph, by: f64) -> Self {
        let (by, at_rest) = (graph.constant(by), |it: Expr| graph.substitute(it, self.lift, Expr::ZERO));
        if let Tip::Face { normal } = self.tip {
            return Self { centre: graph.plus(self.centre, graph.scaled(by, normal)), ..*self };
        }
        let shift = graph.scaled(by, graph.unit([at_rest(self.centre[0]), at_rest(self.centre[1]), Expr::ZERO]));
        let guide = self.guide.map(|(pivot, way)| (graph.plus(pivot, shift), way));
        Self { centre: graph.plus(self.centre, shift), guide, ..*self }
    }

    /// `lift` is a formula of `angle`.
    pub fn touch(&self, graph: &Graph, angle: Var, lift: Expr) -> Touch {
        let lifted = |vector: Vec3| vector.map(|entry| graph.substitute(entry, self.lift, lift));
        let (way, rate) = (graph.constant(self.way), |it: Expr| graph.slope_by(it, angle));
        let flat = |[x, y, _]: Vec3| [x, y, Expr::ZERO];
        let seen_rate = |vector: Vec3| graph.minus(flat(vector).map(rate), graph.scaled(way, left(graph, vector)));
        let guide = |point: Vec3| match self.guide {
            Ok((pivot, way)) => graph.scaled(graph.constant(way), left(graph, graph.minus(point, pivot))),
            Err(direction) => direction,
        };
        let centre = lifted(self.centre);
        match self.tip {
            Tip::Roller { radius } => {
                let along = seen_rate(centre);
                let (speed, turning) = (graph.norm(along), graph.cross(along, seen_rate(along))[2]);
                let normal = graph.scaled(graph.div(way, speed), left(graph, along));
                let bend = graph.div(graph.times(-self.way, turning), graph.mul(speed, graph.dot(along, along)));
                let curvature = graph.div(bend, graph.sub(Expr::ONE, graph.mul(radius, bend)));
                let point = graph.minus(centre, graph.scaled(radius, normal));
                Touch { point, normal, guide: guide(centre), curvature, bend, rolling: Expr::ONE }
            }
            Tip::Face { normal } => {
                // The face's distance from the axis is the profile's support function, by the angle of its normal.
                let normal = lifted(normal);
                let spin = self.guide.map_or(Expr::ZERO, |(_, way)| graph.times(way, rate(lift)));
                let (height, turning) = (graph.dot(normal, centre), graph.sub(spin, way));
                let aside = graph.div(rate(height), turning);
                let bend = graph.add(height, graph.div(rate(aside), turning));
                let [x, y, _] = graph.plus(graph.scaled(height, normal), graph.scaled(aside, left(graph, normal)));
                let (point, rolling) = ([x, y, centre[2]], graph.times(-self.way, turning));
                Touch { point, normal, guide: guide(point), curvature: graph.div(Expr::ONE, bend), bend, rolling }
            }
        }
    }
}

impl Checker<'_> {
    /// The input, the output and the follower of a cam.
    pub(super) fn mounted(&mut self, given: &Given) -> Option<(Mount, Mount, Follower)> {
        let (graph, (feature, span)) = (self.graph, self.tip_of(given)?);
        let (body, frame, kind) = self.model.features.get(feature).map(|it| (it.body, it.frame, it.kind))?;
        let (inputs, outputs) = (self.mounts(given.thing("input")?, false), self.mounts(given.thing("output")?, true));
        let Some(output) = outputs?.into_iter().find(|it| it.body == body) else {
            let error = Diagnostic::new(Code::BadMate, span, "this is not on a body that the output moves");
            return self
                .error(error.also(given.span_of("output")?, "the output").help("declare it in the follower's braces"));
        };
        let shares_base = |it: &Mount| it.base == output.base || self.is_fixed(it.base) && self.is_fixed(output.base);
        let Some(input) = inputs?.into_iter().find(|it| shares_base(it) && it.body != body) else {
            let message = format!(
                "the cam and its follower must be mounted on one body, and the follower is on `{}`",
                self.model.bodies[output.base.0].name
            );
            return self.error(Diagnostic::new(Code::BadMate, given.span_of("input")?, message));
        };
        let pose =
            |base: BodyId| if input.base == output.base { Frame::IDENTITY } else { self.model.bodies[base.0].pose };
        let seats = [&input, &output].map(|it| graph.compose(&pose(it.base), &it.seat));
        let seat = graph.compose(&graph.invert(&seats[0]), &seats[1]);
        let lift = self.argument(1);
        let moved =
            graph.compose(&graph.compose(&seat, &output.moved(graph, graph.var(lift))), &graph.invert(&output.own));
        let Frame { origin: centre, axes: [.., axis] } = graph.compose(&moved, &frame);

        let at_rest = |it: Expr| graph.substitute(it, lift, Expr::ZERO);
        let tilt = |[x, y, z]: Vec3, is_along: bool| {
            at_rest(if is_along { graph.norm([x, y, Expr::ZERO]) } else { graph.abs(z) })
        };
        let is_roller = matches!(kind, FeatureKind::Cylinder { .. });
        if self.greatest(tilt(seat.axes[2], output.dim == Dim::ANGLE)).max(self.greatest(tilt(axis, is_roller)))
            > ALIGNED
        {
            let error = Diagnostic::new(
                Code::BadMate,
                span,
                "a follower must move in the plane of its cam, and touch it along its axis",
            );
            return self.error(error.help("a roller and a pivot are parallel to the cam's axis; a slide and the `axis` of a face are square to it"));
        }
        let tip = if let FeatureKind::Cylinder { radius } = kind {
            Tip::Roller { radius }
        } else {
            let normal = [axis[0], axis[1], Expr::ZERO];
            let side = self.drawn(at_rest(graph.dot(normal, centre))).signum();
            Tip::Face { normal: graph.scaled(graph.constant(side), normal) }
        };
        let guide = match output.dim {
            Dim::ANGLE => Ok((seat.origin, output.way * self.drawn(seat.axes[2][2]).signum())),
            _ => Err(graph.scaled(graph.constant(output.way), [seat.axes[2][0], seat.axes[2][1], Expr::ZERO])),
        };
        if let (Tip::Face { normal }, Err(direction)) = (tip, guide)
            && self.drawn(at_rest(graph.dot(normal, direction))).abs() < PARALLEL_SINE
        {
            return self.error(Diagnostic::new(
                Code::BadMate,
                span,
                "this face slides along itself, so no cam can push it",
            ));
        }
        Some((input, output, Follower { body, lift, centre, tip, way: input.way, guide }))
    }

    /// The feature that rides on a cam.
    fn tip_of(&mut self, given: &Given) -> Option<(usize, Span)> {
        let (is_roller, (thing, span)) =
            match (given.thing("roller"), given.thing("face")) {
                (Some(roller), None) => (true, roller),
                (None, Some(_)) if given.is_set("groove") => {
                    return self.bad_value(given.span_of("groove")?, "only a roller runs in a groove");
                }
                (None, Some(face)) => (false, face),
                (Some(_), Some((_, span))) => {
                    return self.bad_value(span, "a cam has a `roller` or a `face`, and not both");
                }
                (None, None) => {
                    let error = Diagnostic::new(Code::MissingProperty, given.span, "a cam needs `roller` or `face`");
                    return self.error(error.help(
                        "name a `cylinder` or a `plane` of the follower; for the motion alone, write `constrain`",
                    ));
                }
            };
        let Thing::Feature(feature) = thing else { return None };
        match (is_roller, self.model.features[feature].kind) {
            (true, FeatureKind::Cylinder { .. }) | (false, FeatureKind::Plane) => Some((feature, span)),
            (true, _) => self.error(Diagnostic::new(Code::WrongType, span, "a roller is a `cylinder`")),
            (false, _) => self.error(Diagnostic::new(Code::WrongType, span, "a face is a `plane`")),
        }
    }

    /// Each way in which a joint or a link is one body that moves on another.
    fn mounts(&mut self, (thing, span): (Thing, Span), may_slide: bool) -> Option<Vec<Mount>> {
        if let Thing::Joint(joint) = thing {
            let (kind, sides) = (self.model.joints[joint.0].kind, self.model.joints[joint.0].sides);
            if kind != JointKind::Revolute && !(may_slide && kind == JointKind::Prismatic) {
                let wanted =
                    if may_slide { "output is a revolute or a prismatic joint" } else { "input is a revolute joint" };
                return self.error(Diagnostic::new(Code::WrongType, span, format!("a cam's {wanted}, or a link")));
            }
            let (coordinate, dim) = self.coordinate_of(thing, span, false)?;
            let drawn = self.drawn(coordinate);
            let mount = |[(base, seat), (body, own)]: [(BodyId, Frame); 2], way| Mount {
                body,
                base,
                seat,
                own,
                coordinate,
                dim,
                drawn,
                way,
            };
            return Some(vec![mount(sides, 1.0), mount([sides[1], sides[0]], -1.0)]);
        }
        let body = self.body_of(thing)?;
        let pins = self.model.bodies[body.0].link.iter().flat_map(|link| &link.pins);
        let [(pin, [x, y])] = pins.copied().filter(|&(pin, _)| self.is_fixed_pin(pin)).collect::<Vec<_>>()[..] else {
            let error = Diagnostic::new(
                Code::BadMate,
                span,
                "a link that carries a cam or its follower turns on one fixed pin",
            );
            return self.error(error.help("on a body that moves, use a `revolute` joint"));
        };
        let (coordinate, [pivot_x, pivot_y]) = (self.rotor_angle(thing, span)?, self.model.pins[pin.0].position);
        let axes = self.placement().map_or(Frame::IDENTITY.axes, |it| self.model.bodies[it.0].pose.axes);
        let (seat, own) = (Frame { origin: [pivot_x, pivot_y, Expr::ZERO], axes }, Frame::at([x, y, Expr::ZERO]));
        Some(vec![Mount {
            body,
            base: BodyId::GROUND,
            seat,
            own,
            coordinate,
            dim: Dim::ANGLE,
            drawn: self.drawn(coordinate),
            way: self.own_flips().sense(),
        }])
    }
}
