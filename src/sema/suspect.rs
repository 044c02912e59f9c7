//! Warnings about what is valid, but hardly ever what was meant.

use super::checker::Checker;
use crate::diagnostic::{Code, Diagnostic};
use crate::geometry::{Form, frames};
use crate::model::{BodyId, JointKind, Mobility};
use crate::syntax::tree::{BinaryOp, Expr, ExprKind};

/// A centre of mass this share of its shapes' width from their middle is at their edge.
const OFF_CENTRE: f64 = 0.4;

fn operands(expr: &Expr, wanted: BinaryOp) -> Option<[&Expr; 2]> {
    match &expr.kind {
        ExprKind::Binary { op, left, right, .. } if *op == wanted => Some([left, right]),
        _ => None,
    }
}

impl Checker<'_> {
    /// `25 +0.1/-0.2` and `25 +0.1 -0.2` are tolerances on a drawing, and arithmetic here.
    pub fn suspect_drawn_tolerance(&mut self, value: &Expr) {
        let is_number = |expr: &Expr| matches!(expr.kind, ExprKind::Number { .. });
        let is_negative = |expr: &Expr| matches!(&expr.kind, ExprKind::Unary { operand, .. } if is_number(operand));
        let stacked = operands(value, BinaryOp::Add).is_some_and(|[size, rest]| {
            is_number(size)
                && operands(rest, BinaryOp::Divide).is_some_and(|[up, down]| is_number(up) && is_negative(down))
        });
        let in_a_row = operands(value, BinaryOp::Subtract).is_some_and(|[sum, down]| {
            let is_signed = |expr: &Expr| {
                self.sources.file(expr.span.file).text()[..expr.span.start as usize].ends_with(['+', '-'])
            };
            let is_spaced = |[size, up]: [&Expr; 2]| is_number(size) && size.span.end + 1 < up.span.start;
            operands(sum, BinaryOp::Add)
                .is_some_and(|it| is_spaced(it) && [it[1], down].into_iter().all(|it| is_number(it) && is_signed(it)))
        });
        if stacked || in_a_row {
            let warning = Diagnostic::new(Code::Suspect, value.span, "this is arithmetic, and gives no tolerance");
            self.error::<()>(warning.help("a tolerance is symmetric: write 25 +0.1/-0.2 as `24.95 +- 0.15`"));
        }
    }

    pub fn suspect_joints_and_masses(&mut self) {
        for index in 0..self.model.joints.len() {
            let joint = self.model.joints[index].clone();
            let stays_flat = |&(body, _): &(BodyId, _)| {
                !matches!(self.model.bodies[body.0].mobility, Mobility::Spatial | Mobility::Particle)
            };
            if joint.kind == JointKind::Prismatic && joint.sides.iter().all(stays_flat) {
                let (body, frame) = joint.sides[0];
                let axis = self.graph.direction_from(&self.model.bodies[body.0].pose, frame.axes[2]);
                if self.drawn(axis[2]).abs() > 1.0 - 1e-9 {
                    let message = "this joint slides along z, and its bodies cannot leave the xy plane";
                    self.error::<()>(
                        Diagnostic::new(Code::Suspect, joint.span, message)
                            .help("give it an `axis`, such as `{ axis: x }`"),
                    );
                }
            }
        }
        for body in (0..self.model.bodies.len()).map(BodyId) {
            if let Some(span) = self.things.bodies[body.0].mass_at_origin.filter(|_| self.is_lopsided(body)) {
                let message = format!(
                    "the mass of `{}` sits at its origin, far from the middle of its shapes",
                    self.model.bodies[body.0].name
                );
                self.error::<()>(
                    Diagnostic::new(Code::Suspect, span, message)
                        .help("say where it is with `center`; shapes do not move it"),
                );
            }
        }
    }

    /// Whether a moving body's origin lies at or beyond the edge of its shapes.
    fn is_lopsided(&mut self, body: BodyId) -> bool {
        let mut balls = Vec::new();
        for shape in self.model.bodies[body.0].shapes.clone() {
            let shape = self.model.shapes[shape.0].clone();
            let frame = self.drawn_frame(&shape.frame);
            match shape.form.map(|&size| self.drawn(size)) {
                Form::Mesh(mesh) => {
                    balls.extend(mesh.vertices().iter().map(|&at| (frames::point_from(&frame, at), 0.0)))
                }
                Form::Outline(pieces) | Form::Solid(pieces) => {
                    let corners =
                        pieces.iter().flat_map(|piece| piece.points.iter().map(|&at| (at, piece.disc + piece.ball)));
                    balls.extend(corners.map(|(at, radius)| (frames::point_from(&frame, at), radius)));
                }
            }
        }
        let (is_moving, has_shapes) = (self.model.bodies[body.0].mobility != Mobility::Fixed, !balls.is_empty());
        let [low, high] = frames::bounds(balls);
        let widest = (0..3).map(|k| high[k] - low[k]).fold(0.0, f64::max);
        let is_off = |k: usize| 0.5 * (low[k] + high[k]).abs() > OFF_CENTRE * (high[k] - low[k]).max(0.5 * widest);
        is_moving && has_shapes && (0..3).any(is_off)
    }
}
