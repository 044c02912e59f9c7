//! Cams: an equation that follows a law, and a profile that is derived from it.

mod follower;
mod pieces;
mod profile;
mod undercut;

use std::f64::consts::TAU;

use self::follower::{Mount, Touch};
use super::laws::Law;
use super::{Given, Thing};
use crate::diagnostic::{Code, Diagnostic};
use crate::geometry::Form;
use crate::math::{Expr, Frame, Var};
use crate::model::{DriveId, Equation, Observed, Seat, ShapeId, Symbol, Timing};
use crate::sema::checker::{Checker, SlotId};
use crate::sema::kinds::CAMS;
use crate::sema::values::{Call, Item, Number, Value, between};
use crate::source::Span;
use crate::units::Dim;

/// Angles and lifts that differ by this share are the same but for rounding.
const SAME: f64 = 1e-9;

#[derive(Clone)]
pub struct Cam {
    pub shape: ShapeId,
    slot: SlotId,
    pub constraint: usize,
    /// Where its law is named.
    law_span: Span,
    input: Mount,
    /// The input's angle from the drawing, and what stands for that in `lift` and `touch`.
    turned: Expr,
    argument: Var,
    lift: Expr,
    follower: follower::Follower,
    touch: Touch,
    is_groove: bool,
    /// The first and the last input of the law, and whether it comes back to its start in a turn.
    span: [Expr; 2],
    is_closed: bool,
    repeats: bool,
}

impl Checker<'_> {
    pub fn cam(&mut self, given: &Given) -> Option<Thing> {
        let (graph, (Thing::Law(law), law_span)) = (self.graph, given.thing("law")?) else { return None };
        let (input, output, follower) = self.mounted(given)?;
        let Law {
            formula, input: (of_input, input_span), output: (of_output, output_span), span, ends, repeats, ..
        } = self.things.laws[law];
        self.fit(of_input.with(Expr::ONE), input_span, Dim::ANGLE)?;
        let is_level = self.graph.value(formula) == Some(0.0);
        let unit = if is_level { Expr::ONE } else { self.fit(of_output.with(Expr::ONE), output_span, output.dim)? };
        let argument = self.argument(0);

        let (period, gain) = (graph.sub(span[1], span[0]), graph.abs(graph.sub(ends[1], ends[0])));
        let [least, most] = [self.least(period), self.greatest(period)].map(|period| TAU / period);
        let fits_a_turn =
            if repeats { least - most < SAME && (least - least.round()).abs() < SAME } else { most > 1.0 - SAME };
        let is_closed = fits_a_turn && self.greatest(gain) <= SAME * self.greatest(graph.abs(ends[0]));
        let within_a_turn = graph.wrapped(graph.var(argument), span[0], graph.constant(TAU)).1;
        let formula = if is_closed && !repeats { self.instance(formula, argument, within_a_turn) } else { formula };
        let lift = graph.mul(unit, formula);

        let turned = graph.sub(input.coordinate, graph.constant(input.drawn));
        let (moved, wanted) =
            (graph.sub(output.coordinate, graph.constant(output.drawn)), self.instance(lift, argument, turned));
        let equation = Equation { residual: graph.sub(moved, wanted), dim: output.dim, up_to_turns: false, side: None };
        self.add_equations(given, vec![equation]);
        self.model.timings.push(Timing {
            name: given.name.clone(),
            law: lift,
            argument,
            input: turned,
            dims: [Dim::ANGLE, output.dim],
        });
        // The shape is filled in once the drives are known.
        let shape = self.add_shape(given, input.body, input.own, Form::Outline(Vec::new()));
        self.things.cams.push(Cam {
            shape,
            slot: given.slot,
            constraint: self.model.constraints.len() - 1,
            law_span,
            touch: follower.touch(graph, argument, lift),
            input,
            turned,
            argument,
            lift,
            follower,
            is_groove: given.is_set("groove"),
            span,
            is_closed,
            repeats,
        });
        Some(Thing::Cam(self.things.cams.len() - 1))
    }

    /// Derives each profile. A cam that has none costs the mechanism its verdicts.
    pub fn derive_profiles(&mut self) {
        for cam in self.things.cams.clone() {
            let is_derived = self.stretch_of(&cam).and_then(|stretch| self.derive_profile(&cam, stretch)).is_some();
            self.model.is_whole &= is_derived;
        }
    }

    /// The drive that turns a cam directly, with the cam's angle where that is zero and how fast it grows.
    fn drive_of(&mut self, cam: &Cam) -> Option<(DriveId, [f64; 2])> {
        let (graph, &[var]) = (self.graph, &self.graph.variables(&[cam.turned])[..]) else { return None };
        let slope = |measure: Expr| graph.constant_slopes(measure).filter(|it| it.len() == 1)?.get(&var).copied();
        let mut drives = self.model.drives.iter().enumerate();
        let (index, measure, slope) = drives.find_map(|(index, it)| Some((index, it.measure, slope(it.measure)?)))?;
        Some((DriveId(index), [-self.drawn(measure) / slope, 1.0 / slope]))
    }

    /// The angles of the input over which there is a profile.
    fn stretch_of(&mut self, cam: &Cam) -> Option<[Expr; 2]> {
        let graph = self.graph;
        if cam.is_closed {
            return Some([cam.span[0], graph.add(cam.span[0], graph.constant(TAU))]);
        }
        let drive = self.drive_of(cam);
        let stretch = match drive {
            Some((drive, [start, pace])) => self.model.drives[drive.0].range.map(|range| {
                let ends = crate::math::Interval::between(start + pace * range[0], start + pace * range[1]);
                [ends.lo, ends.hi].map(|end| graph.constant(end))
            }),
            None => Some(cam.span).filter(|_| !cam.repeats),
        };
        let width = stretch.map(|[from, to]| graph.sub(to, from));
        let Some(stretch) =
            stretch.filter(|_| width.is_some_and(|it| self.least(it) > SAME && self.greatest(it) < TAU * (1.0 - SAME)))
        else {
            let error = Diagnostic::new(
                Code::BadValue,
                cam.law_span,
                "this law does not return to its start in one turn of the cam",
            )
            .also(self.model.shapes[cam.shape.0].span, "so this has no profile");
            return self.error(error.help(
                "end it on its first value, at 360° or a whole part of that; or turn the cam by less than a turn",
            ));
        };
        // Nothing else keeps the input on the profile.
        if drive.is_none() {
            let (name, span) = (&self.model.shapes[cam.shape.0].name, cam.law_span);
            let text = format!("the input of {name} stays within its law");
            self.add_assertion(
                cam.slot,
                span,
                text,
                between(cam.turned, self.model.shapes[cam.shape.0].span, stretch, span, Dim::ANGLE),
            );
            self.publish_claim(cam.slot);
        }
        Some(stretch)
    }

    fn cam_named(&mut self, item: &Item) -> Option<Cam> {
        if let Thing::Cam(cam) = self.thing_of(item, &CAMS)? { Some(self.things.cams[cam].clone()) } else { None }
    }

    /// A formula of a cam's angle, in the pose.
    fn in_pose(&mut self, cam: &Cam, formula: Expr) -> Expr {
        self.instance(formula, cam.argument, cam.turned)
    }

    pub fn pressure_angle(&mut self, call: &Call) -> Option<Value> {
        let (cam, graph) = (self.cam_named(&call.arguments[0])?, self.graph);
        let Touch { normal, guide, .. } = cam.touch;
        let slant = graph.atan2(graph.cross(normal, guide)[2], graph.abs(graph.dot(normal, guide)));
        Some(Number::new(graph.abs(self.in_pose(&cam, slant)), Dim::ANGLE).into())
    }

    pub fn curvature(&mut self, call: &Call) -> Option<Value> {
        let cam = self.cam_named(&call.arguments[0])?;
        Some(Number::new(self.in_pose(&cam, cam.touch.curvature), Dim::NONE / Dim::LENGTH).into())
    }

    pub fn contact_point(&mut self, call: &Call) -> Option<Value> {
        let cam = self.cam_named(&call.arguments[0])?;
        let own = cam.touch.point.map(|entry| self.in_pose(&cam, entry));
        let seat: Frame = self.graph.compose(&self.model.bodies[cam.input.base.0].pose, &cam.input.seat);
        let point = self.as_read(Frame::at(self.graph.point_from(&seat, own))).origin;
        let count = if point[2] == Expr::ZERO { 2 } else { 3 };
        Some(Value::vector(point[..count].iter().map(|&entry| Number::new(entry, Dim::LENGTH)), call.span))
    }

    /// The normal force does the work that the cam's equation does on the output.
    pub fn cam_force(&mut self, item: &Item) -> Option<Value> {
        let cam = self.cam_named(item)?;
        let lever = self.in_pose(&cam, self.graph.dot(cam.touch.normal, cam.touch.guide));
        let effort = self.symbol(Symbol::Observed(Observed::Reaction(Seat::Cam(cam.constraint), 0)), 0.0);
        Some(Number::new(self.graph.div(effort, lever), Dim::FORCE).into())
    }
}
