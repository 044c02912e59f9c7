//! Words the freedom that moves between two poses.

use nalgebra::Vector3;

use crate::check::evaluator::Evaluator;
use crate::diagnostic::{Code, Diagnostic};
use crate::math::Frame;
use crate::model::{BodyId, Mobility, Placement};
use crate::source::Span;
use crate::units::format_number;

impl Evaluator<'_> {
    /// `effect` is a clause that says why the freedom matters.
    pub fn undriven_error(&self, span: Span, effect: &str, before: &[f64], after: &[f64]) -> Diagnostic {
        let message = format!("`{}` depends on a freedom that has no drive", self.program.quote(span));
        let error = Diagnostic::new(Code::Undriven, span, message);
        let Some(Freedom { name, span, words, measure }) = self.freedom(before, after) else { return error };
        let remedy = measure.map_or("add a drive for it".to_owned(), |measure| {
            format!("add a drive, such as `drive theta = {measure}`")
        });
        error
            .label(format!("`{name}` can {words}, and {effect}"))
            .also(span, format!("free to {words}"))
            .help(format!("{remedy}, or a constraint that holds it"))
    }

    /// The simplest way to say what moves between two poses.
    fn freedom(&self, before: &[f64], after: &[f64]) -> Option<Freedom> {
        let (system, model) = (self.system(), &self.program.model);
        let pose = |body: usize, state: &[f64]| system.poses[body].map(|&entry| system.value(entry, state));
        let twists = (0..model.bodies.len()).filter_map(|body| {
            Some((BodyId(body), Twist::between(&pose(body, before), &pose(body, after), system.scale)?))
        });
        let is_grounded = |body: BodyId| {
            model.bodies[body.0]
                .link
                .iter()
                .flat_map(|link| &link.pins)
                .any(|(pin, _)| model.pins[pin.0].placement == Placement::Fixed)
        };
        let Some((id, twist)) = twists.min_by_key(|(body, _)| !is_grounded(*body)) else {
            let var = system
                .vars()
                .find(|&var| system.role(var).moves() && (before[var.index()] - after[var.index()]).abs() > 1e-6)?;
            let name = &system.variable(var).name;
            let shaft = model
                .shafts
                .iter()
                .find(|shaft| *name == format!("angle({})", shaft.name))
                .map(|shaft| (&shaft.name, shaft.span, "turn"));
            let pin = || {
                model
                    .pins
                    .iter()
                    .find(|pin| name.rsplit_once('.').is_some_and(|parts| parts.0 == pin.name))
                    .map(|pin| (&pin.name, pin.span, "move"))
            };
            let (owner, span, words) = shaft.or_else(pin)?;
            return Some(Freedom { name: owner.clone(), span, words: words.to_owned(), measure: Some(name.clone()) });
        };
        let body = &model.bodies[id.0];
        let stays = |point: [f64; 3], moved: [f64; 3]| {
            (Vector3::from(point) - Vector3::from(moved)).norm() < 1e-6 * system.scale
        };
        let pivot = body.link.iter().flat_map(|link| &link.pins).map(|(pin, _)| *pin).find(|pin| {
            let place = |state: &[f64]| {
                [system.value(system.pins[pin.0][0], state), system.value(system.pins[pin.0][1], state), 0.0]
            };
            stays(place(before), place(after))
        });
        let joints = || {
            model
                .joints
                .iter()
                .flat_map(|joint| joint.sides.iter().filter(|side| side.0 == id).map(move |side| (joint, side.1)))
        };
        let seat = |frame: &Frame, state: &[f64]| {
            system
                .graph
                .point_from(&system.poses[id.0], system.frame(frame).origin)
                .map(|entry| system.value(entry, state))
        };
        let still: Vec<_> = joints()
            .filter(|(_, frame)| stays(seat(frame, before), seat(frame, after)))
            .map(|(joint, _)| joint)
            .collect();
        let is_flat = body.mobility == Mobility::Planar;
        let words = match (twist.axis, pivot, &still[..]) {
            (None, ..) => format!("slide along {}", direction(twist.shift)),
            (_, Some(pin), _) => format!("turn about `{}`", model.pins[pin.0].name),
            (_, _, [_, _, ..]) if !is_flat => "spin about its axis".to_owned(),
            (_, _, [joint, ..]) => format!("turn about `{}`", joint.name),
            _ if is_flat => "turn".to_owned(),
            (Some(axis), ..) => format!("turn about {}", direction(axis)),
        };
        let hinge = still.iter().find(|joint| joint.kind == crate::model::JointKind::Revolute).map(|joint| &joint.name);
        let measure = hinge
            .or(is_flat.then_some(&body.name))
            .filter(|_| twist.axis.is_some())
            .map(|rotor| format!("angle({rotor})"));
        Some(Freedom { name: body.name.clone(), span: body.span, words, measure })
    }
}

struct Freedom {
    name: String,
    span: Span,
    words: String,
    /// A measure that could drive it.
    measure: Option<String>,
}

struct Twist {
    shift: Vector3<f64>,
    axis: Option<Vector3<f64>>,
}

impl Twist {
    /// `None` if the body stays where it is.
    fn between(before: &Frame<f64>, after: &Frame<f64>, scale: f64) -> Option<Self> {
        let shift = (Vector3::from(after.origin) - Vector3::from(before.origin)) / scale;
        let turn: Vector3<f64> =
            before.axes.iter().zip(&after.axes).map(|(&a, &b)| Vector3::from(a).cross(&Vector3::from(b))).sum();
        (shift.norm() > 1e-6 || turn.norm() > 1e-6)
            .then_some(Self { shift, axis: (turn.norm() > 1e-6).then_some(turn) })
    }
}

fn direction(vector: Vector3<f64>) -> String {
    let unit = vector.normalize() * vector[vector.iamax()].signum();
    if unit.amax() > 0.9999 {
        return ["x", "y", "z"][unit.iamax()].to_owned();
    }
    format!(
        "({})",
        unit.iter().map(|part| format_number((part * 100.0).round() / 100.0, 2)).collect::<Vec<_>>().join(", ")
    )
}
