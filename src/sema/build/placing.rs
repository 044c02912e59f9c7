//! Parts that are placed or mirrored.
//!
//! Such a part gets a body of its own, its *placement*, in which all that it declares is held. The model has only
//! right-handed frames. So each body notes which of its axes the source means the other way, and what is written
//! in it is reflected to match. Features and shapes keep their x and z, and so differ only in y.

use std::f64::consts::TAU;

use super::{Given, Thing};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::{Expr, Frame, Graph, Vec3};
use crate::model::{BodyId, HALF_TURN_SLACK, JointId, Mobility, Symbol, first_turn};
use crate::sema::checker::{Checker, SlotId, Task};
use crate::sema::kinds::PLACEMENT;
use crate::sema::values::Value;
use crate::source::Span;
use crate::syntax::tree::{Declaration, Part, Statement, StatementKind};

/// The axes of a frame that the source means the other way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flips {
    y: bool,
    z: bool,
}

impl Flips {
    pub fn is_mirrored(self) -> bool {
        self.y != self.z
    }

    /// Those of a frame within this one whose x and z are as written.
    pub fn inherited(self) -> Self {
        Self { y: self.is_mirrored(), z: false }
    }

    /// For a frame that stands along z: −1 if its angles run clockwise, and otherwise 1.
    pub fn sense(self) -> f64 {
        if self.y { -1.0 } else { 1.0 }
    }

    /// Takes coordinates from the source's frame to the model's, or back.
    pub fn reflect(self, graph: &Graph, [x, y, z]: Vec3) -> Vec3 {
        [x, if self.y { graph.neg(y) } else { y }, if self.z { graph.neg(z) } else { z }]
    }

    /// The same for a spin or a torque, which a mirror reverses once more.
    pub fn reflect_axial(self, graph: &Graph, vector: Vec3) -> Vec3 {
        self.reflect(graph, vector).map(|entry| if self.is_mirrored() { graph.neg(entry) } else { entry })
    }

    /// The same for a frame that is given in this one.
    pub fn reflect_frame(self, graph: &Graph, frame: &Frame) -> Frame {
        Frame { origin: self.reflect(graph, frame.origin), axes: frame.axes.map(|axis| self.reflect(graph, axis)) }
    }

    /// A frame that has these flips, as the source means it; or the other way about.
    pub fn reverse_axes(self, graph: &Graph, Frame { origin, axes: [x, y, z] }: Frame) -> Frame {
        let reversed =
            |axis: Vec3, is_flipped: bool| if is_flipped { axis.map(|entry| graph.neg(entry)) } else { axis };
        Frame { origin, axes: [x, reversed(y, self.y), reversed(z, self.z)] }
    }
}

/// Turns a frame over about its x axis.
pub const OVER: Flips = Flips { y: true, z: true };

/// Whether a statement in the braces of an instance places it. A parameter of the part hides such a property.
pub fn is_placing(statement: &Statement, part: &Part) -> bool {
    matches!(&statement.kind, StatementKind::Property { name, .. }
        if PLACEMENT.property(&name.text).is_some() && part.parameters.iter().all(|it| it.name.text != name.text))
}

impl<'a> Checker<'a> {
    pub fn flips(&self, body: BodyId) -> Flips {
        self.things.bodies[body.0].flips
    }

    pub fn is_placement(&self, body: BodyId) -> bool {
        matches!(self.slot(self.things.bodies[body.0].slot).task, Task::Placement(..))
    }

    /// Builds the placement of an instance, whose slot is `slot`.
    pub fn place_part(
        &mut self,
        slot: SlotId,
        instance: SlotId,
        (declaration, part): (&'a Declaration, &'a Part),
    ) -> Option<Value> {
        let given = self.read_placement(instance, declaration, part)?;
        let holder = self.holder(&given)?;
        let (graph, mut local, mut flips) =
            (self.graph, self.local_frame(&given, holder)?, self.flips(holder).inherited());
        if let Some(axis) = given.direction("mirror") {
            let is_along = |&k: &usize| (0..3).all(|other| other == k || axis[other] == Expr::ZERO);
            let Some(reversed) = (0..3).find(is_along) else {
                let error = Diagnostic::new(Code::BadValue, given.span_of("mirror")?, "`mirror` takes `x`, `y` or `z`");
                return self.error(error.help("for another plane, turn the part with `axis` or `angle` as well"));
            };
            // Reversing y as well makes that a turn, and the flips then reverse it back.
            [reversed, 1].into_iter().for_each(|k| local.axes[k] = local.axes[k].map(|entry| graph.neg(entry)));
            flips.y = !flips.y;
        }
        let body = self.attached_body(&given, holder, (local, flips), true)?;
        self.things.bodies[body.0].slot = slot;
        self.slot_mut(slot).thing = Thing::Body(body);
        Some(Value::Thing(slot))
    }

    /// A frame that is drawn upside down in a placed part, turned over so that what is planar can stay so.
    pub(super) fn righted(
        &mut self,
        given: &Given,
        is_placement: bool,
        outer: &Frame,
        (local, flips): (Frame, Flips),
    ) -> (Frame, Flips) {
        let is_placed = is_placement || self.scope(self.slot(given.slot).scope).placed.is_some();
        let over = OVER.reverse_axes(self.graph, local);
        match is_placed && self.is_upright(&self.graph.compose(outer, &over)) {
            true => (over, Flips { y: !flips.y, z: !flips.z }),
            false => (local, flips),
        }
    }

    /// The placement in whose frame the statement at hand is written.
    pub fn placement_slot(&self) -> Option<SlotId> {
        let slot = self.slot(self.current()?);
        self.scope(if let Task::Argument(_, scope) = slot.task { scope } else { slot.scope }).placed
    }

    /// Its body, which is built before any thing is.
    pub fn placement(&self) -> Option<BodyId> {
        if let Thing::Body(body) = self.slot(self.placement_slot()?).thing { Some(body) } else { None }
    }

    pub fn own_flips(&self) -> Flips {
        self.placement().map(|body| self.flips(body)).unwrap_or_default()
    }

    /// A frame of the world, in that of the statement at hand.
    pub(super) fn in_own_frame(&self, world: Frame) -> Frame {
        let Some(body) = self.placement() else { return world };
        let seen = self.graph.compose(&self.graph.invert(&self.model.bodies[body.0].pose), &world);
        self.flips(body).reflect_frame(self.graph, &seen)
    }

    /// The origin of the statement at hand, and one of its vectors, in the world. `is_axial` is for a spin or a torque.
    pub fn in_world(&mut self, own: Vec3, is_axial: bool, span: Span) -> Option<[Vec3; 2]> {
        let Some(slot) = self.placement_slot() else { return Some([[Expr::ZERO; 3], own]) };
        let (graph, body) = (self.graph, self.thing(slot, span).and_then(|thing| self.body_of(thing))?);
        let (pose, flips) = (self.model.bodies[body.0].pose, self.flips(body));
        let local = if is_axial { flips.reflect_axial(graph, own) } else { flips.reflect(graph, own) };
        Some([pose.origin, graph.direction_from(&pose, local)])
    }

    /// Where a thing is, with its axes as the source means them.
    pub fn written_frame(&self, thing: Thing) -> Option<Frame> {
        let flips = match thing {
            Thing::Body(body) => self.flips(body),
            Thing::Joint(joint) if self.is_turned_over(joint) => Flips { y: false, z: true },
            Thing::Pin(_) => Flips::default(),
            _ => self.flips(self.seat(thing)?.0).inherited(),
        };
        Some(flips.reverse_axes(self.graph, self.world_frame(thing)?))
    }

    /// Whether a joint's axis is reversed, so that its angle counts as in a mirror.
    pub fn is_turned_over(&self, joint: JointId) -> bool {
        self.things.turned_over.contains(&joint)
    }

    /// Where the angle of a body that is declared here is to start: within half a turn of this.
    pub(super) fn angle_datum(&mut self) -> f64 {
        let Some(body) = self.placement() else { return 0.0 };
        let [x, y, _] = self.drawn_vector(self.model.bodies[body.0].pose.axes[0]);
        // In a mirror, the half turn that is kept is the other one.
        libm::atan2(y + 0.0, x) + HALF_TURN_SLACK * (self.flips(body).sense() - 1.0)
    }

    /// The angle of a body that stays upright, from the world's x axis.
    pub(super) fn world_angle(&mut self, body: BodyId) -> Option<Expr> {
        let (mobility, pose) = (self.model.bodies[body.0].mobility, self.model.bodies[body.0].pose);
        let [x, y, _] = pose.axes[0];
        if mobility == Mobility::Planar {
            let drawn = libm::atan2(self.drawn(y), self.drawn(x));
            return Some(self.symbol(Symbol::BodyAngle(body), self.model.bodies[body.0].first_turn(drawn)));
        }
        self.is_upright(&pose).then(|| self.graph.atan2(y, x))
    }

    /// The same from the x axis of the statement at hand, toward its y axis. It is drawn within half a turn of zero.
    pub(super) fn own_angle(&mut self, body: BodyId) -> Option<Expr> {
        let (graph, mut angle) = (self.graph, self.world_angle(body)?);
        if let Some(placement) = self.placement() {
            angle = graph.times(self.flips(placement).sense(), graph.sub(angle, self.world_angle(placement)?));
        } else if self.model.bodies[body.0].datum == 0.0 {
            return Some(angle);
        }
        let drawn = self.drawn(angle);
        Some(graph.add(angle, graph.constant(TAU * ((first_turn(drawn, 0.0) - drawn) / TAU).round())))
    }
}
