//! Turns declarations into the things of the model.

mod axles;
mod bodies;
mod cams;
mod contact;
mod curves;
mod drawn;
mod drivers;
mod elements;
mod frames;
mod geneva;
mod given;
mod groups;
mod holes;
mod housings;
mod joints;
mod laws;
mod links;
mod live;
mod mates;
mod meshes;
mod placing;
mod read;
mod shapes;
mod sites;
mod springs;
mod stops;
mod tables;
mod teeth;
mod transmissions;

pub use contact::Element;
pub use elements::ElementNotes;
pub use given::Given;
pub use laws::Rise;
pub use placing::is_placing;
pub use sites::Sites;
pub use tables::file as table_file;

use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use super::checker::{Checker, SlotId};
use super::kinds::{Class, Wanted};
use super::names::Maker;
use super::values::{Item, Value};
use crate::contour::Region;
use crate::diagnostic::{Code, Diagnostic};
use crate::math::{Expr, Frame, Vec3};
use crate::model::{BodyId, ElementId, FeatureKind, JointId, PinId, ShaftId, ShapeId, StudyId};
use crate::source::Span;
use crate::syntax::tree::Declaration;

/// Where a declaration has gone in the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Thing {
    Pin(PinId),
    /// A body or a link.
    Body(BodyId),
    Feature(usize),
    Shape(ShapeId),
    Joint(JointId),
    Shaft(ShaftId),
    /// A mate or an equation.
    Constraint(usize),
    Element(ElementId),
    Study(StudyId),
    /// A law or a table.
    Law(usize),
    Cam(usize),
    /// A curve or a surface.
    Curve(usize),
    Other,
}

/// What is known about the things beyond what the model holds.
#[derive(Default)]
pub struct Things {
    /// Parallel to the model's bodies.
    pub bodies: Vec<BodyNotes>,
    /// Parallel to the model's elements and shafts.
    pub elements: Vec<ElementNotes>,
    pub shafts: Vec<(ElementId, transmissions::Rotor)>,
    axles: axles::Axles,
    /// The stops and the friction of each joint.
    pub of_joints: Vec<(JointId, ElementId)>,
    housings: housings::Housings,
    /// Whether it is compiled for a run that is driven from outside.
    pub is_live: bool,
    /// The studies that state no `tolerance`.
    pub usual_studies: Vec<usize>,
    pub laws: Vec<laws::Law>,
    /// By the slots that declare them.
    segments: FxHashMap<SlotId, laws::Segment>,
    pub cams: Vec<cams::Cam>,
    /// Each call of a law on the pose, and its value.
    law_calls: Vec<(usize, Expr, Expr)>,
    /// Whether every declaration has been built.
    pub is_complete: bool,
    /// For each feature, whether it has two coordinates in the world.
    is_planar_feature: Vec<bool>,
    /// The pin made for each point that a link names.
    pin_of_point: FxHashMap<usize, PinId>,
    /// The feature made for each pin that a mate names.
    pub point_of_pin: FxHashMap<PinId, usize>,
    /// Where each free pin is drawn, tolerances and all.
    pub near_pins: FxHashMap<PinId, Vec3>,
    meshes: meshes::Meshes,
    groups: groups::Groups,
    turned_over: FxHashSet<JointId>,
    /// `None` for a drawing that could not be used.
    drawings: FxHashMap<DrawingKey, Option<Region>>,
}

impl Things {
    /// Every coordinate in the drawing of the free pins and the bodies.
    pub fn rough_places(&self) -> Vec<Expr> {
        let of_bodies = self.bodies.iter().flat_map(|body| body.drawing.entries());
        self.near_pins.values().flatten().chain(of_bodies).copied().collect()
    }
}

/// A path, the bits of the unit and the tolerance, what is selected, and whether holes are filled.
type DrawingKey = (PathBuf, [Option<u64>; 2], Option<String>, bool);

pub struct BodyNotes {
    pub slot: SlotId,
    /// Where it is drawn, tolerances and all.
    drawing: Frame,
    flips: placing::Flips,
    /// Whether it is left at the origin of what holds it, unturned, so that its drawing may mean nothing.
    is_unplaced: bool,
    /// Its centre of mass, in its frame.
    centre: Option<Vec3>,
    /// Its `mass`, if nothing says where that is.
    pub mass_at_origin: Option<Span>,
    /// Its `layer` property.
    pub layer_span: Option<Span>,
}

impl<'a> Checker<'a> {
    pub fn declaration(&mut self, slot: SlotId, declaration: &'a Declaration) -> Option<()> {
        match self.maker(slot)? {
            Maker::Part(..) => {
                let inner = self.contents(slot)?;
                if let Some(placement) = self.scope(inner).placed {
                    self.force(placement, declaration.kind.span)?;
                }
            }
            Maker::BuiltIn(kind) => {
                let given = self.read_declaration(slot, kind, declaration)?;
                let thing = (kind.build)(self, &given)?;
                self.slot_mut(slot).thing = thing;
                self.weigh(&given, thing)?;
                self.note_heat_capacity(&given, thing);
                self.note_live_thing(&given, kind, thing)?;
            }
        }
        Some(())
    }

    /// The class of what a slot declares. It is known before the thing is built, and even if that fails.
    pub fn class(&self, slot: SlotId) -> Class {
        match self.slot(slot).maker {
            Some(Maker::BuiltIn(kind)) => kind.class,
            Some(Maker::Part(..)) => Class::Instance,
            None if slot == SlotId::GROUND => Class::Body,
            None => Class::Mate,
        }
    }

    /// Builds the thing that is named at `span`, unless that has been done.
    pub fn thing(&mut self, slot: SlotId, span: Span) -> Option<Thing> {
        if let Some(placement) = self.placement_slot() {
            self.force(placement, span)?;
        }
        self.force(slot, span).map(|_| self.slot(slot).thing)
    }

    pub fn thing_of(&mut self, item: &Item, wanted: &Wanted) -> Option<Thing> {
        match item.value {
            Value::Thing(slot) if wanted.classes.contains(&self.class(slot)) => self.thing(slot, item.span),
            Value::Thing(slot)
                if matches!(self.class(slot), Class::Outline | Class::Solid)
                    && wanted.classes.contains(&Class::Feature) =>
            {
                let help = "a shape only takes up room: put a `cylinder`, `sphere`, `plane` or `point` beside it, and name that";
                self.error(self.mismatch(item, wanted.noun).help(help))
            }
            _ => self.wrong_type(item, wanted.noun),
        }
    }

    /// The body that a thing is: a shape outside any body is one of its own.
    pub fn body_of(&self, thing: Thing) -> Option<BodyId> {
        match thing {
            Thing::Body(body) => Some(body),
            Thing::Shape(shape) => {
                let body = self.model.shapes[shape.0].body;
                (self.slot(self.things.bodies[body.0].slot).thing == thing).then_some(body)
            }
            _ => None,
        }
    }

    /// Like [`Self::body_of`], for a thing that is a body or a shape.
    pub fn require_body(&mut self, thing: Thing, span: Span) -> Option<BodyId> {
        self.body_of(thing).or_else(|| {
            let mut error = Diagnostic::new(Code::WrongType, span, "expected a whole body, but this is part of one");
            if let Thing::Shape(shape) = thing {
                error = error.help(format!("name `{}`", self.model.bodies[self.model.shapes[shape.0].body.0].name));
            }
            self.error(error)
        })
    }

    /// The body that a feature or a shape is fixed in, and its frame there.
    fn seat(&self, thing: Thing) -> Option<(BodyId, Frame)> {
        match thing {
            Thing::Body(body) => Some((body, Frame::IDENTITY)),
            Thing::Feature(index) => Some((self.model.features[index].body, self.model.features[index].frame)),
            Thing::Shape(shape) => Some((self.model.shapes[shape.0].body, self.model.shapes[shape.0].frame)),
            Thing::Joint(joint) => Some(self.model.joints[joint.0].sides[0]),
            Thing::Pin(pin) => self.pin_seat(pin).map(|(body, [x, y])| (body, Frame::at([x, y, Expr::ZERO]))),
            Thing::Shaft(_) | Thing::Constraint(_) | Thing::Element(_) | Thing::Study(_) | Thing::Other => None,
            Thing::Law(_) | Thing::Cam(_) | Thing::Curve(_) => None,
        }
    }

    /// Where a thing is in the world; or, within an expression, in the frame that this is written in.
    pub fn world_frame(&self, thing: Thing) -> Option<Frame> {
        if let Thing::Pin(pin) = thing {
            let [x, y] = self.model.pins[pin.0].position;
            return Some(self.as_read(Frame::at([x, y, Expr::ZERO])));
        }
        let (body, frame) = self.seat(thing)?;
        Some(self.as_read(self.graph.compose(&self.model.bodies[body.0].pose, &frame)))
    }

    pub fn is_planar_point(&self, thing: Thing) -> bool {
        if let Thing::Feature(index) = thing { self.things.is_planar_feature[index] } else { true }
    }

    /// A length that a thing has under this name.
    pub fn size_named(&self, thing: Thing, name: &str) -> Option<Expr> {
        use FeatureKind::{Cone, Cylinder, Sphere};
        match (thing, name) {
            (Thing::Pin(pin), "diameter") => Some(self.model.pins[pin.0].diameter),
            (Thing::Body(body), "length") => Some(self.model.bodies[body.0].link.as_ref()?.pins[1].1[0]),
            (Thing::Feature(index), _) => match (self.model.features[index].kind, name) {
                (Sphere { radius } | Cylinder { radius } | Cone { radius, .. }, "radius") => Some(radius),
                (Cone { height, .. }, "height") => Some(height),
                _ => None,
            },
            _ => None,
        }
    }
}
