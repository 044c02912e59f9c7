//! What the drawing tells about a transmission's rotors: what each is measured from, and which way it counts.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Thing;
use super::given::Given;
use crate::diagnostic::{Code, Diagnostic};
use crate::geometry::frames::{Pose, WORLD, frame_from};
use crate::geometry::space::{Vector, add, cross, dot, norm, scale, sub};
use crate::math::Expr;
use crate::model::{BodyId, JointId, JointKind, Mobility};
use crate::sema::checker::{Checker, SlotId, State};
use crate::sema::kinds::Class;
use crate::sema::names::Maker;
use crate::source::Span;
use crate::syntax::tree::StatementKind;

/// The cosine of 5°: axles that are drawn closer than that are taken to be parallel.
const PARALLEL: f64 = 0.996_194_698_091_745;
/// A slide that runs within these multiples of a pinion's radius from its axle shows on which side the rack is.
const RACK_REACH: [f64; 2] = [0.5, 2.0];
/// Two axles meet, or are one, if they pass within this share of the distance between their joints.
const MEETING: f64 = 0.01;

/// A rotor as it is drawn.
#[derive(Clone, Copy)]
struct Axle {
    /// What it turns on, and what turns. A shaft is no body.
    base: BodyId,
    wheel: Option<BodyId>,
    /// The wheel turns on its base by the rotor's angle about this direction.
    axis: Vector,
    /// A place on the axle of a joint.
    place: Option<Vector>,
    /// Whether it is a joint that names its wheel first.
    is_reversed: bool,
}

impl Axle {
    fn reversed(self) -> Self {
        let Some(wheel) = self.wheel.filter(|_| self.place.is_some()) else { return self };
        Self { base: wheel, wheel: Some(self.base), axis: scale(-1.0, self.axis), is_reversed: true, ..self }
    }

    /// Whether it goes round the other's axle, or is tilted against it.
    fn is_off(&self, other: &Self) -> bool {
        let offset = self.place.zip(other.place).map_or([0.0; 3], |(own, other)| sub(own, other));
        dot(self.axis, other.axis).abs() < PARALLEL || norm(cross(offset, other.axis)) > MEETING * norm(offset) + 1e-12
    }
}

/// What a transmission says of its rotors' directions.
#[derive(Clone, Copy)]
pub enum Turning {
    /// Parallel axles turn the same way, if this is true, and else opposite ways.
    Alike(bool),
    /// Those of external gears, which may also meet at an angle.
    Meshing,
    /// A pinion of this radius on a rack.
    Rolling(f64),
}

struct Pending {
    name: String,
    span: Span,
    rotors: Vec<(Thing, Span)>,
    carrier: Option<Thing>,
    turning: Turning,
}

#[derive(Default)]
pub struct Axles {
    /// The transmissions whose directions are checked once every joint is known.
    pending: Vec<Pending>,
    /// Every joint among the slots before this one has been built.
    searched: usize,
    /// The joints on each body, among the first `indexed`.
    joints_at: FxHashMap<BodyId, Vec<JointId>>,
    indexed: usize,
}

/// A carrier, and how it is drawn.
pub(super) struct Carrier {
    thing: Thing,
    axle: Axle,
    /// The bodies that turn as it does.
    bodies: FxHashSet<BodyId>,
}

impl Carrier {
    pub fn body(&self) -> Option<BodyId> {
        self.axle.wheel
    }
}

impl Checker<'_> {
    /// Builds every joint now, since what a rotor is measured from must not depend on the order of the statements.
    fn build_joints(&mut self) -> Option<()> {
        while self.things.axles.searched < self.slots.len() {
            let id = SlotId(self.things.axles.searched);
            let slot = self.slot(id);
            let is_open = matches!(slot.state, State::Pending)
                && !self.scope(slot.scope).is_phantom
                && !self.is_imported(slot.scope);
            let is_due = match slot.statement().filter(|_| is_open).map(|statement| &statement.kind) {
                Some(StatementKind::For { .. }) => true,
                Some(StatementKind::Declaration(_)) => match self.maker(id) {
                    Some(Maker::BuiltIn(kind)) => matches!(kind.class, Class::Joint | Class::Body | Class::Link),
                    other => other.is_some(),
                },
                _ => false,
            };
            if is_due {
                self.force(id, self.slot(id).span());
            }
            self.proceed()?;
            self.things.axles.searched = self.things.axles.searched.max(id.0 + 1);
        }
        Some(())
    }

    fn joints_at(&mut self, body: BodyId) -> Vec<JointId> {
        let axles = &mut self.things.axles;
        for (index, joint) in self.model.joints.iter().enumerate().skip(axles.indexed) {
            joint.sides.iter().for_each(|side| axles.joints_at.entry(side.0).or_default().push(JointId(index)));
        }
        axles.indexed = self.model.joints.len();
        axles.joints_at.get(&body).cloned().unwrap_or_default()
    }

    /// The ground stands for every fixed body.
    fn grounded(&self, body: BodyId) -> BodyId {
        if self.is_fixed(body) { BodyId::GROUND } else { body }
    }

    /// A moving body and all that are welded to it or slide on it, short of the ground.
    fn turning_with(&mut self, body: BodyId) -> FxHashSet<BodyId> {
        let (mut found, mut waiting) = (FxHashSet::from_iter([body]), vec![body]);
        while let Some(body) = waiting.pop() {
            for joint in if body == BodyId::GROUND { Vec::new() } else { self.joints_at(body) } {
                let joint = &self.model.joints[joint.0];
                if matches!(joint.kind, JointKind::Weld | JointKind::Prismatic) {
                    waiting.extend(joint.sides.iter().map(|it| self.grounded(it.0)).filter(|&it| found.insert(it)));
                }
            }
        }
        found
    }

    fn drawn_seat(&mut self, joint: JointId) -> Pose {
        let (body, seat) = self.model.joints[joint.0].sides[0];
        frame_from(&self.drawn_frame(&{ self.things.bodies[body.0].drawing }), &self.drawn_frame(&seat))
    }

    /// A joint's first body is taken for its base.
    fn drawn_axle(&mut self, rotor: Thing) -> Axle {
        let upright = Axle { base: BodyId::GROUND, wheel: None, axis: WORLD.axes[2], place: None, is_reversed: false };
        let Thing::Joint(joint) = rotor else {
            let (wheel, sense) = (self.body_of(rotor), |body| self.flips(body).sense());
            return Axle { wheel, axis: scale(wheel.map_or(1.0, sense), upright.axis), ..upright };
        };
        let ([base, wheel], seat) =
            (self.model.joints[joint.0].sides.map(|side| self.grounded(side.0)), self.drawn_seat(joint));
        Axle { base, wheel: Some(wheel), axis: seat.axes[2], place: Some(seat.origin), ..upright }
    }

    /// A joint that is a carrier carries its planets on its second body, unless the drawing shows them on its first.
    fn drawn_carrier(&mut self, thing: Thing, rotors: &[Thing]) -> Carrier {
        let (axle, others) = (self.drawn_axle(thing), rotors.iter().map(|&it| self.drawn_axle(it)).collect::<Vec<_>>());
        let mut reading = |axle: Axle| {
            let bodies = axle.wheel.map(|body| self.turning_with(body)).unwrap_or_default();
            let is_on =
                |it: &&Axle| it.place.is_some() && it.wheel.iter().chain([&it.base]).any(|b| bodies.contains(b));
            let has_planet =
                axle.wheel != Some(BodyId::GROUND) && others.iter().filter(is_on).any(|it| it.is_off(&axle));
            (has_planet, Carrier { thing, axle, bodies })
        };
        match (reading(axle), reading(axle.reversed())) {
            ((false, _), (true, carrier)) | ((_, carrier), _) => carrier,
        }
    }

    /// The carrier of a transmission, if any rotor is a joint: all others are measured from the ground.
    pub(super) fn carrier(&mut self, given: &Given, carrier: &str, rotors: &[&str]) -> Option<Option<Carrier>> {
        let Some((thing, _)) = given.thing(carrier) else { return Some(None) };
        let rotors: Vec<Thing> = rotors.iter().filter_map(|name| Some(given.thing(name)?.0)).collect();
        if !rotors.iter().chain([&thing]).any(|it| matches!(it, Thing::Joint(_))) {
            return Some(None);
        }
        self.build_joints()?;
        Some(Some(self.drawn_carrier(thing, &rotors)))
    }

    /// A rotor's axle, with the side for its base that is on the carrier, or else on what the carrier turns on.
    fn axle_by(&mut self, rotor: Thing, carrier: &Carrier) -> Axle {
        let (axle, frame) = (self.drawn_axle(rotor), self.turning_with(carrier.axle.base));
        let rank = |body: BodyId| (carrier.bodies.contains(&body), frame.contains(&body));
        if axle.wheel.is_some_and(|wheel| rank(wheel) > rank(axle.base)) { axle.reversed() } else { axle }
    }

    /// How far `to` has turned on `from` about `axis`, if joints about that axis lead from one to the other.
    fn turn_between(&mut self, from: BodyId, to: BodyId, axis: Vector, span: Span) -> Option<Expr> {
        let graph = self.graph;
        // Each step holds the body before it, and a rotor with the sign of its angle.
        let mut steps: FxHashMap<BodyId, (BodyId, Option<(Thing, f64)>)> = FxHashMap::from_iter([(from, (from, None))]);
        let mut waiting = VecDeque::from([from]);
        while let Some(body) = waiting.pop_front().filter(|_| !steps.contains_key(&to)) {
            let group: Vec<BodyId> = match body {
                BodyId::GROUND => (0..self.model.bodies.len()).map(BodyId).collect(),
                _ => vec![body],
            };
            self.spend(group.len(), span)?;
            let mut next = Vec::new();
            for member in group {
                if self.grounded(member) == body {
                    for joint in self.joints_at(member) {
                        let axle = self.drawn_axle(Thing::Joint(joint));
                        let axle = if axle.base == body { axle } else { axle.reversed() };
                        let along = dot(axle.axis, axis);
                        match self.model.joints[joint.0].kind {
                            JointKind::Weld | JointKind::Prismatic => next.push((axle.wheel?, None)),
                            JointKind::Spherical | JointKind::Universal => {}
                            _ if along.abs() < PARALLEL => {}
                            _ => next.push((axle.wheel?, Some((Thing::Joint(joint), along.signum())))),
                        }
                    }
                }
                if self.model.bodies[member.0].mobility == Mobility::Planar && axis[2].abs() >= PARALLEL {
                    let (other, way) = if member == body { (BodyId::GROUND, -1.0) } else { (member, 1.0) };
                    next.push((other, Some((Thing::Body(member), way * axis[2].signum()))));
                }
            }
            for (other, rotor) in next {
                steps.entry(other).or_insert_with(|| {
                    waiting.push_back(other);
                    (body, rotor)
                });
            }
        }
        let (mut turn, mut body) = (Expr::ZERO, to);
        while body != from {
            let (before, rotor) = *steps.get(&body)?;
            if let Some((rotor, sign)) = rotor {
                let angle =
                    if let Thing::Body(body) = rotor { self.world_angle(body) } else { self.rotor_angle(rotor, span) };
                turn = graph.add(turn, graph.times(sign, angle?));
            }
            body = before;
        }
        Some(turn)
    }

    /// What must be taken off a rotor's angle to measure it from the carrier, whose own angle is `carried`.
    ///
    /// That is nothing for a joint on the carrier. Where the drawing does not tell, it is `carried`.
    pub(super) fn carried_turn(&mut self, (rotor, span): (Thing, Span), carrier: &Carrier, carried: Expr) -> Expr {
        let (graph, axle) = (self.graph, self.axle_by(rotor, carrier));
        if axle.place.is_some() && carrier.bodies.contains(&axle.base) {
            return Expr::ZERO;
        }
        let has_shaft = axle.wheel.is_none() || carrier.axle.wheel.is_none();
        let (own, other) = (carrier.axle, if axle.is_reversed { -1.0 } else { 1.0 });
        // A shaft has no axis of its own, so it counts as the joint beside it does.
        let (axis, along) = match (axle.wheel, own.wheel) {
            (None, _) => (own.axis, 1.0),
            (_, None) => (axle.axis, other),
            _ => (axle.axis, dot(axle.axis, own.axis)),
        };
        let beneath = self.turn_between(axle.base, own.base, axis, span).filter(|_| along.abs() >= PARALLEL);
        let Some(beneath) = beneath else {
            if !has_shaft {
                let message =
                    "this rotor is not on the carrier, nor about its axis, and the carrier's angle is taken off it";
                let help = "name the joint between this wheel and the carrier's body";
                self.error::<()>(Diagnostic::new(Code::Suspect, span, message).help(help));
            }
            return carried;
        };
        graph.add(graph.times(along.signum(), carried), beneath)
    }

    /// The angle that a member of a planetary set or a differential has beside the carrier's, which is `carried`.
    pub(super) fn beside_carrier(&mut self, rotor: Thing, angle: Expr, carrier: &Carrier, carried: Expr) -> Expr {
        let axle = self.axle_by(rotor, carrier);
        let is_on_it = axle.place.is_some() && carrier.bodies.contains(&axle.base) && rotor != carrier.thing;
        if is_on_it { self.graph.add(angle, carried) } else { angle }
    }

    /// Has the directions of these rotors checked against the drawing.
    pub(super) fn check_turning(&mut self, given: &Given, rotors: &[&str], carrier: &str, turning: Turning) {
        let (name, span, carrier) = (given.name.clone(), given.span, given.thing(carrier).map(|it| it.0));
        let rotors: Vec<_> = rotors.iter().filter_map(|name| given.thing(name)).collect();
        if rotors.iter().any(|(rotor, _)| matches!(rotor, Thing::Joint(_))) {
            self.things.axles.pending.push(Pending { name, span, rotors, carrier, turning });
        }
    }

    /// Warns of each transmission that turns its wheels otherwise than wheels that are drawn so would turn.
    pub fn suspect_directions(&mut self) {
        for pending in std::mem::take(&mut self.things.axles.pending) {
            let things: Vec<Thing> = pending.rotors.iter().map(|it| it.0).collect();
            let carrier = pending.carrier.map(|thing| self.drawn_carrier(thing, &things));
            // A shaft has no axis to contradict.
            let rotors: Vec<_> = pending.rotors.iter().filter(|it| !matches!(it.0, Thing::Shaft(_))).collect();
            for &&(second, span) in rotors.iter().skip(1) {
                let (first, first_span) = *rotors[0];
                let axles = match &carrier {
                    Some(carrier) => Some([first, second].map(|it| match it == carrier.thing {
                        true => carrier.axle,
                        false => self.axle_by(it, carrier),
                    })),
                    None => self.axles_on_one_base([first, second]),
                };
                let spans = [first_span, span];
                if let Some(warning) = axles.and_then(|axles| self.contradiction(&pending, axles, spans)) {
                    self.error::<()>(warning);
                }
            }
        }
    }

    /// Two axles, each with the side for its base that does not turn on the other's.
    fn axles_on_one_base(&mut self, rotors: [Thing; 2]) -> Option<[Axle; 2]> {
        let [a, b] = rotors.map(|rotor| self.drawn_axle(rotor));
        let readings = [[a, b], [a, b.reversed()], [a.reversed(), b], [a.reversed(), b.reversed()]];
        let exact = readings.into_iter().find(|[a, b]| a.base == b.base);
        exact.or_else(|| {
            readings.into_iter().find(|[a, b]| !self.turning_with(a.base).is_disjoint(&self.turning_with(b.base)))
        })
    }

    fn contradiction(&self, pending: &Pending, [a, b]: [Axle; 2], spans: [Span; 2]) -> Option<Diagnostic> {
        let ([first, second], name) = (spans.map(|span| self.text(span)), &pending.name);
        let along = dot(a.axis, b.axis);
        let message = match pending.turning {
            Turning::Rolling(radius) => {
                let arm = sub(b.place?, a.place?);
                let speed = dot(cross(a.axis, arm), b.axis) / radius;
                (RACK_REACH[0]..=RACK_REACH[1]).contains(&-speed).then_some(())?;
                format!("`{name}` moves `{second}` against the teeth of `{first}`, on the side where it is drawn")
            }
            Turning::Alike(true) if along <= -PARALLEL => {
                format!("`{name}` turns `{first}` and `{second}` opposite ways, as they are drawn")
            }
            Turning::Alike(false) | Turning::Meshing if along <= -PARALLEL => {
                format!("`{name}` turns `{first}` and `{second}` the same way, as they are drawn")
            }
            Turning::Meshing if along < PARALLEL && bevels_clash(&a, &b)? => {
                format!("`{name}` turns the teeth of `{first}` and `{second}` against each other, as they are drawn")
            }
            _ => return None,
        };
        let mut warning = Diagnostic::new(Code::Suspect, pending.span, message);
        for (axle, span) in [a, b].iter().zip(spans) {
            let is_slide = matches!(pending.turning, Turning::Rolling(_)) && span == spans[1];
            let way = format!("counts {} {}", if is_slide { "along" } else { "about" }, direction(axle.axis));
            let why = if axle.is_reversed { ", since it names its moving body first" } else { "" };
            warning = warning.also(span, way + why);
        }
        let odd = if b.place.is_some() && (b.is_reversed || !a.is_reversed) { (b, second) } else { (a, first) };
        Some(warning.help(match odd {
            (Axle { is_reversed: true, .. }, joint) => format!("swap the two bodies of `{joint}`"),
            (_, joint) => format!("reverse the `axis` of `{joint}`"),
        }))
    }
}

/// For axles that meet: whether one counts toward the place where they do, and the other away from it.
fn bevels_clash(a: &Axle, b: &Axle) -> Option<bool> {
    let (offset, normal) = (sub(b.place?, a.place?), cross(a.axis, b.axis));
    let reach = |other: &Axle| dot(cross(offset, other.axis), normal) / dot(normal, normal);
    let (from_a, from_b, least) = (reach(b), reach(a), MEETING * norm(offset));
    let miss = norm(sub(scale(from_a, a.axis), add(offset, scale(from_b, b.axis))));
    (miss <= least && from_a.abs() > least && from_b.abs() > least).then_some(from_a * from_b < 0.0)
}

/// `-z`, or else three rounded coordinates.
fn direction(axis: Vector) -> String {
    match (0..3).find(|&k| axis[k].abs() > 1.0 - 1e-9) {
        Some(k) => format!("{}{}", if axis[k] < 0.0 { "-" } else { "+" }, ["x", "y", "z"][k]),
        None => format!("({})", axis.map(|it| ((it * 1e3).round() / 1e3 + 0.0).to_string()).join(", ")),
    }
}
