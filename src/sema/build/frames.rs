//! Places and directions within bodies.

use super::Thing;
use super::given::{Given, Spot};
use super::placing::Flips;
use crate::diagnostic::{Code, Diagnostic};
use crate::math::{Expr, Frame, Vec3};
use crate::model::{BodyId, Mobility, Symbol};
use crate::sema::checker::Checker;
use crate::sema::facts::Varies;
use crate::source::Span;

/// Directions with a smaller sine between them count as parallel.
pub const PARALLEL_SINE: f64 = 1e-6;

impl Checker<'_> {
    /// The body that encloses a declaration.
    pub(super) fn holder(&mut self, given: &Given) -> Option<BodyId> {
        match self.scope(self.slot(given.slot).scope).holder {
            Some(holder) => self.thing(holder, given.span).and_then(|thing| self.body_of(thing)),
            None => Some(BodyId::GROUND),
        }
    }

    pub fn is_fixed(&self, body: BodyId) -> bool {
        self.model.bodies[body.0].mobility == Mobility::Fixed
    }

    /// Where a pin or a feature is in the frame of `body`, if it stays there.
    pub(super) fn point_on(&mut self, thing: Thing, body: BodyId) -> Option<Vec3> {
        if let Thing::Pin(pin) = thing
            && let Some([x, y]) = self.place_on(pin, body)
        {
            return Some([x, y, Expr::ZERO]);
        }
        match self.seat(thing)? {
            (own, frame) if own == body => Some(frame.origin),
            (own, _) if self.is_fixed(own) && self.is_fixed(body) => {
                Some(self.graph.point_in(&self.model.bodies[body.0].pose, self.world_frame(thing)?.origin))
            }
            _ => None,
        }
    }

    /// A point that is fixed in `body`, in that body's frame.
    pub(super) fn local_point(&mut self, spot: Spot, span: Span, body: BodyId) -> Option<Vec3> {
        match spot {
            Spot::Coordinates { at, .. } => Some(self.flips(body).reflect(self.graph, at)),
            Spot::Named(thing) => self.point_on(thing, body).or_else(|| {
                let message = format!("this point moves relative to `{}`", self.model.bodies[body.0].name);
                self.error(
                    Diagnostic::new(Code::WrongType, span, message)
                        .help("give coordinates, or a point of the same body"),
                )
            }),
        }
    }

    /// Where a point is drawn in the world, tolerances and all. Coordinates are in the frame of `body`.
    pub(super) fn drawn_point(&mut self, spot: Spot, body: BodyId) -> Option<Vec3> {
        Some(match spot {
            Spot::Coordinates { at, .. } => {
                self.graph.point_from(&self.things.bodies[body.0].drawing, self.flips(body).reflect(self.graph, at))
            }
            Spot::Named(thing) => self
                .world_frame(thing)?
                .origin
                .map(|entry| self.freeze(entry, |_, it| matches!(it, Symbol::Tolerance(_)))),
        })
    }

    pub(super) fn is_planar_spot(&self, spot: Spot) -> bool {
        match spot {
            Spot::Coordinates { is_planar, .. } => is_planar,
            Spot::Named(thing) => self.is_planar_point(thing),
        }
    }

    /// The frame that a declaration's `at`, `axis`, `xaxis` and `angle` give within `body`.
    pub(super) fn local_frame(&mut self, given: &Given, body: BodyId) -> Option<Frame> {
        let origin = match given.place {
            Some(place) => self.local_point(place.spot, place.span, body)?,
            None => [Expr::ZERO; 3],
        };
        self.oriented(given, origin, self.flips(body))
    }

    /// The frame at `origin` that a declaration's `axis`, `xaxis` and `angle` give, within one that has these flips.
    pub(super) fn oriented(&mut self, given: &Given, origin: Vec3, flips: Flips) -> Option<Frame> {
        let graph = self.graph;
        let frame = match (given.direction("axis"), given.direction("xaxis")) {
            (None, None) => Frame::at(origin),
            (Some(axis), None) => self.frame_about(origin, axis),
            (axis, Some(side)) => {
                let axis = axis.unwrap_or(Frame::IDENTITY.axes[2]);
                if self.least(graph.norm(graph.cross(axis, side))) < PARALLEL_SINE {
                    return self.bad_value(given.span_of("xaxis")?, "`xaxis` cannot lie along the axis");
                }
                self.frame_toward(origin, axis, side)
            }
        };
        let written = given.scalar("angle").map_or(frame, |angle| graph.compose(&frame, &graph.turn(angle)));
        Some(flips.inherited().reverse_axes(graph, Frame { origin, ..flips.reflect_frame(graph, &written) }))
    }

    /// A frame whose z is the unit vector `axis`, and whose x is as near the outer x as can be.
    pub(super) fn frame_about(&mut self, origin: Vec3, axis: Vec3) -> Frame {
        let [_, y, z] = self.drawn_vector(axis);
        // A tolerance could swing an axis that is nearly along x right through it.
        let is_exact = axis.iter().all(|&entry| self.varies(entry) == Varies::Never);
        let is_along_x = libm::hypot(y, z) < if is_exact { PARALLEL_SINE } else { 0.2 };
        self.frame_toward(origin, axis, Frame::IDENTITY.axes[usize::from(is_along_x)])
    }

    pub(super) fn frame_toward(&self, origin: Vec3, axis: Vec3, side: Vec3) -> Frame {
        let graph = self.graph;
        let y = graph.unit(graph.cross(axis, side));
        Frame { origin, axes: [graph.cross(y, axis), y, axis] }
    }

    /// Whether a frame's z is the outer z.
    pub(super) fn is_upright(&mut self, frame: &Frame) -> bool {
        frame.axes[2][..2] == [Expr::ZERO; 2] && self.drawn(frame.axes[2][2]) > 0.0
    }
}
