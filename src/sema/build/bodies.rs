//! Pins, bodies, particles and features.

use super::given::{Given, Place, Spot};
use super::placing::Flips;
use super::{BodyNotes, Thing};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::{Expr, Frame};
use crate::model::{Body, BodyId, Feature, FeatureKind, Joint, JointKind, Mobility, Pin, PinId, Placement, Symbol};
use crate::sema::checker::{Checker, Slot, SlotId, State, Task};
use crate::sema::names::ScopeId;
use crate::sema::values::Value;
use crate::source::Span;

impl Checker<'_> {
    pub fn add_ground(&mut self) {
        let state = State::Done(Value::Thing(SlotId::GROUND));
        self.slots.push(Slot::new(Task::Settled, ScopeId::ROOT, None, state));
        let span = Span::new(self.program.files[0].id, 0, 0);
        let given = Given {
            slot: SlotId::GROUND,
            name: "ground".into(),
            span,
            arguments: Vec::new(),
            place: None,
            properties: Vec::new(),
        };
        self.slot_mut(SlotId::GROUND).thing =
            Thing::Body(self.add_body(&given, Mobility::Fixed, (Frame::IDENTITY, Flips::default())));
    }

    pub(super) fn add_body(&mut self, given: &Given, mobility: Mobility, (drawing, flips): (Frame, Flips)) -> BodyId {
        let id = BodyId(self.model.bodies.len());
        let pose = if mobility == Mobility::Fixed { drawing } else { self.moving_pose(id, mobility, &drawing) };
        let is_at_origin = |place: Place| matches!(place.spot, Spot::Coordinates { at, .. } if at == [Expr::ZERO; 3]);
        let is_turned = ["axis", "xaxis", "angle"].iter().any(|name| given.span_of(name).is_some());
        let is_unplaced = given.arguments.is_empty() && given.place.is_none_or(is_at_origin) && !is_turned;
        let mut layers = given.wholes("layer").unwrap_or_default().to_vec();
        layers.sort_unstable();
        layers.dedup();
        let (name, span) = (given.name.clone(), given.span);
        let (datum, has_path) = (self.angle_datum(), self.has_path(given.slot));
        self.model.bodies.push(Body {
            name,
            span,
            mobility,
            pose,
            link: None,
            shapes: Vec::new(),
            layers,
            datum,
            has_path,
        });
        self.things.bodies.push(BodyNotes {
            slot: given.slot,
            drawing,
            flips,
            is_unplaced,
            centre: None,
            mass_at_origin: None,
            layer_span: given.span_of("layer"),
        });
        id
    }

    fn moving_pose(&mut self, id: BodyId, mobility: Mobility, drawing: &Frame) -> Frame {
        let drawn = self.drawn_frame(drawing);
        let is_planar = matches!(mobility, Mobility::Planar | Mobility::PlanarParticle);
        let origin = [0, 1, 2].map(|i| match is_planar && i == 2 {
            true => Expr::ZERO,
            false => self.new_symbol(Symbol::Origin(id, i), drawn.origin[i]),
        });
        let mut entry = |axis: usize, i: usize| self.new_symbol(Symbol::Axis(id, axis, i), drawn.axes[axis][i]);
        match mobility {
            Mobility::Spatial => Frame { origin, axes: [0, 1, 2].map(|axis| [0, 1, 2].map(|i| entry(axis, i))) },
            Mobility::Planar => {
                let (cos, sin) = (entry(0, 0), entry(0, 1));
                self.graph.planar_frame(origin, cos, sin)
            }
            _ => Frame::at(origin),
        }
    }

    pub fn body(&mut self, given: &Given) -> Option<Thing> {
        let holder = self.holder(given)?;
        let outer = self.things.bodies[holder.0].drawing;
        let flips = self.flips(holder);
        if given.place.is_some_and(|place| place.is_fixed) {
            let local = self.local_frame(given, holder)?;
            return self.attached_body(given, holder, (local, flips.inherited()), false).map(Thing::Body);
        }
        let turn = (self.oriented(given, [Expr::ZERO; 3], flips)?, flips.inherited());
        let is_planar = given.place.is_some_and(|place| self.is_planar_spot(place.spot));
        let (turn, flips) = if is_planar { self.righted(given, false, &outer, turn) } else { turn };
        let mut drawing = self.graph.compose(&outer, &turn);
        if let Some(place) = given.place {
            drawing.origin = self.drawn_point(place.spot, holder)?;
        }
        if is_planar {
            self.require_flat(given, &drawing)?;
        }
        Some(Thing::Body(self.add_body(
            given,
            if is_planar { Mobility::Planar } else { Mobility::Spatial },
            (drawing, flips),
        )))
    }

    fn is_flat(&mut self, drawing: &Frame) -> bool {
        self.is_upright(drawing) && drawing.origin[2] == Expr::ZERO
    }

    fn require_flat(&mut self, given: &Given, drawing: &Frame) -> Option<()> {
        if self.is_flat(drawing) {
            return Some(());
        }
        let span = given.span_of("axis").unwrap_or(given.span);
        let error = Diagnostic::new(Code::BadValue, span, "a planar body lies in the xy plane, with its axis along +z");
        self.error(error.help("turn it with `angle`, or give it three coordinates to free it in space"))
    }

    /// A body that is placed with `at`. It is welded to an enclosing body that moves.
    pub(super) fn attached_body(
        &mut self,
        given: &Given,
        holder: BodyId,
        local: (Frame, Flips),
        is_placement: bool,
    ) -> Option<BodyId> {
        let outer = self.things.bodies[holder.0].drawing;
        let (local, flips) = self.righted(given, is_placement, &outer, local);
        let (drawing, mut mobility) = (self.graph.compose(&outer, &local), self.model.bodies[holder.0].mobility);
        if mobility == Mobility::Planar && is_placement && !self.is_flat(&drawing) {
            mobility = Mobility::Spatial;
        } else if mobility == Mobility::Planar {
            self.require_flat(given, &drawing)?;
        }
        let body = self.add_body(given, mobility, (drawing, flips));
        if mobility != Mobility::Fixed {
            let (name, sides) = (given.name.clone(), [(holder, local), (body, Frame::IDENTITY)]);
            self.model.joints.push(Joint { name, span: given.span, kind: JointKind::Weld, sides, is_virtual: false });
            self.model.ignored.push((holder, body));
        }
        Some(body)
    }

    pub fn pin(&mut self, given: &Given) -> Option<Thing> {
        let (place, holder) = (given.place?, self.holder(given)?);
        let (placement, world) = if place.is_fixed {
            let local = self.local_point(place.spot, place.span, holder)?;
            self.seat_pin(holder, local, place.span)?
        } else {
            (Placement::Free, self.drawn_point(place.spot, holder)?)
        };
        if self.drawn(world[2]) != 0.0 {
            let error = Diagnostic::new(Code::BadValue, place.span, "a pin lies in the xy plane");
            return self.error(error.help("give it two coordinates; in space, join bodies with `revolute`"));
        }
        let (name, span, position) = (given.name.clone(), given.span, [world[0], world[1]]);
        let (diameter, through) = (given.scalar("diameter").unwrap_or(Expr::ZERO), given.is_set("through"));
        let play = given.scalar("play").zip(given.span_of("play"));
        let play = play.map_or(Some(0.0), |(play, span)| self.constant(play, span, "`play`"))?;
        let pin = self.add_pin(Pin { name, span, placement, position, diameter, through, play });
        self.things.near_pins.extend((placement == Placement::Free).then_some((pin, world)));
        Some(Thing::Pin(pin))
    }

    /// The placement of a pin at `local` in `body`, and where that is in the world.
    pub(super) fn seat_pin(&mut self, body: BodyId, local: [Expr; 3], span: Span) -> Option<(Placement, [Expr; 3])> {
        let (mobility, pose) = (self.model.bodies[body.0].mobility, self.model.bodies[body.0].pose);
        let placement = match mobility {
            Mobility::Fixed if body == BodyId::GROUND || self.is_placement(body) || !self.is_upright(&pose) => {
                Placement::Fixed
            }
            Mobility::Fixed | Mobility::Planar | Mobility::PlanarParticle => Placement::On(body, [local[0], local[1]]),
            Mobility::Spatial | Mobility::Particle => {
                let message =
                    format!("a pin stays in the xy plane, and `{}` moves in space", self.model.bodies[body.0].name);
                let help = "place that with `near (x, y)` to make it planar, or join bodies with `revolute`";
                return self.error(Diagnostic::new(Code::WrongType, span, message).help(help));
            }
        };
        Some((placement, self.graph.point_from(&pose, local)))
    }

    /// Adds a pin. One that moves gets symbols for its position, which is where it is drawn.
    pub(super) fn add_pin(&mut self, pin: Pin) -> PinId {
        let (id, position) = (PinId(self.model.pins.len()), pin.position);
        self.model.pins.push(pin);
        if !self.is_fixed_pin(id) {
            let drawn = position.map(|entry| self.drawn(entry));
            self.model.pins[id.0].position = [0, 1].map(|i| self.new_symbol(Symbol::Pin(id, i), drawn[i]));
        }
        id
    }

    /// The body that a pin is fixed in, and its place there.
    pub(super) fn pin_seat(&self, pin: PinId) -> Option<(BodyId, [Expr; 2])> {
        match self.model.pins[pin.0].placement {
            Placement::Fixed => Some((BodyId::GROUND, self.model.pins[pin.0].position)),
            Placement::On(body, place) => Some((body, place)),
            Placement::Free => None,
        }
    }

    pub fn is_fixed_pin(&self, pin: PinId) -> bool {
        self.pin_seat(pin).is_some_and(|(body, _)| self.is_fixed(body))
    }

    pub fn feature(&mut self, given: &Given, kind: FeatureKind) -> Option<Thing> {
        let holder = self.holder(given)?;
        let is_planar = given.place.is_none_or(|place| self.is_planar_spot(place.spot));
        let (body, frame) = match given.place.filter(|place| !place.is_fixed) {
            None => (holder, self.local_frame(given, holder)?),
            Some(place) if self.is_at_site(given, holder)? => {
                let drawing = Frame::at(self.drawn_point(place.spot, holder)?);
                if is_planar {
                    let axes = self.things.bodies[holder.0].drawing.axes;
                    self.require_flat(given, &Frame { axes, ..drawing })?;
                }
                let mobility = if is_planar { Mobility::PlanarParticle } else { Mobility::Particle };
                (self.add_body(given, mobility, (drawing, Flips::default())), Frame::IDENTITY)
            }
            Some(place) => {
                let error = Diagnostic::new(Code::WrongType, place.span, "a point of a body is fixed in it");
                return self.error(error.help("write `at` for `near`, or declare a free particle outside the body"));
            }
        };
        let pose = self.model.bodies[body.0].pose;
        let is_planar = is_planar && pose.origin[2] == Expr::ZERO && self.is_upright(&pose);
        let feature = Feature { name: given.name.clone(), span: given.span, kind, body, frame };
        Some(Thing::Feature(self.add_feature(feature, is_planar)))
    }

    pub(super) fn add_feature(&mut self, feature: Feature, is_planar: bool) -> usize {
        self.model.features.push(feature);
        self.things.is_planar_feature.push(is_planar);
        self.model.features.len() - 1
    }
}
