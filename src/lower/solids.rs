//! Everything that takes up room, and which pairs of it are tested against each other.

use rustc_hash::FxHashSet;

use super::System;
use crate::geometry::{Form, Piece};
use crate::math::{Expr, Frame};
use crate::model::{BodyId, GapQuery, Mobility, Model, PinId, Placement, ShapeId, Solid, StudyId};

/// A shape or a pin, in its place.
pub struct Item {
    pub frame: Frame,
    pub form: Form<Expr>,
    /// The corners of a polygon that tolerances reshape.
    pub ring: Option<Vec<[Expr; 2]>>,
}

pub struct Solids<'m> {
    model: &'m Model,
    /// The links that hold each pin, and the body that it is declared on.
    holders: Vec<Vec<BodyId>>,
    /// The pins that each body holds.
    held: Vec<Vec<PinId>>,
    /// Each pair is there both ways round.
    ignored: FxHashSet<(Solid, Solid)>,
    /// The same for the two sides of each contact.
    touching: FxHashSet<(Solid, Solid)>,
}

/// Why `clearance()` does not test two bodies or pins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excuse {
    Same,
    BothFixed,
    Ignored,
    /// They are links that share this pin.
    Joined(PinId),
    /// One is a pin of the other.
    Held,
    NoCommonLayer,
    /// A pin without a diameter takes up room only where it crosses a body's layer.
    NoDiameter,
    /// One has no shape but the cams that the other follows.
    Follower,
    /// A contact names all their shapes.
    Contact,
}

/// The pairs of items over which a clearance is the least.
#[derive(Clone, Debug)]
pub struct PairSet {
    pub first: Vec<usize>,
    /// The items that the first are paired with; `None` if they are paired among themselves.
    pub second: Option<Vec<usize>>,
    pub choice: Choice,
}

/// Which pairs of a set count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// All: each side is one thing.
    Whole,
    /// Those that `clearance()` tests.
    Tested,
    /// All but those that are joined, whatever their layers.
    Named,
}

impl PairSet {
    pub fn between(first: Vec<usize>, second: Vec<usize>) -> Self {
        Self { first, second: Some(second), choice: Choice::Whole }
    }

    /// Whether a side may be several things, of which only some pairs count.
    pub fn is_filtered(&self) -> bool {
        self.choice != Choice::Whole
    }
}

impl System<'_> {
    /// A body, and then each that it hangs on.
    pub(super) fn carriers(&self, body: BodyId) -> impl Iterator<Item = BodyId> + '_ {
        std::iter::successors(Some(body), |body| self.parents[body.0].map(|(_, parent)| parent))
    }

    /// The nearest moving body that carries both items, or else the ground. Its own motion cannot change their gap.
    pub fn base_of(&self, items: [usize; 2]) -> BodyId {
        let [Some(a), Some(b)] = items.map(|item| self.model.shapes.get(item)) else { return BodyId::GROUND };
        let base = self.carriers(a.body).find(|&base| self.carriers(b.body).any(|other| other == base));
        base.filter(|base| self.model.bodies[base.0].mobility != Mobility::Fixed).unwrap_or(BodyId::GROUND)
    }

    pub(super) fn pose_in(&self, body: BodyId, base: BodyId) -> Frame {
        if base == BodyId::GROUND {
            return self.poses[body.0];
        }
        let mounts = self.carriers(body).take_while(|&carrier| carrier != base).map(|carrier| &self.mounts[&carrier]);
        mounts.fold(Frame::IDENTITY, |pose, mount| self.graph.compose(mount, &pose))
    }

    /// Item `index`, as seen from a body that carries it. The model's shapes come first, and then its pins.
    pub fn item(&self, index: usize, base: BodyId) -> Item {
        if let Some(shape) = self.model.shapes.get(index) {
            let frame = self.graph.compose(&self.pose_in(shape.body, base), &self.frame(&shape.frame));
            let ring = shape
                .ring
                .as_ref()
                .map(|ring| ring.iter().map(|point| point.map(|entry| self.measure(entry))).collect());
            return Item { frame, form: shape.form.map(|&entry| self.measure(entry)), ring };
        }
        let (pin, zero) = (index - self.model.shapes.len(), Expr::ZERO);
        let disc = self.graph.times(0.5, self.measure(self.model.pins[pin].diameter));
        let form = Form::Outline(vec![Piece { points: vec![[zero; 3]], disc, ball: zero }]);
        Item { frame: Frame::at([self.pins[pin][0], self.pins[pin][1], zero]), form, ring: None }
    }
}

impl<'m> Solids<'m> {
    /// For a study, or for the sweep.
    pub fn new(model: &'m Model, study: Option<StudyId>) -> Self {
        let (mut holders, mut held) = (vec![Vec::new(); model.pins.len()], vec![Vec::new(); model.bodies.len()]);
        let mut hold = |body: BodyId, pin: PinId| {
            holders[pin.0].push(body);
            held[body.0].push(pin);
        };
        for (index, body) in model.bodies.iter().enumerate() {
            body.link.iter().flat_map(|link| &link.pins).for_each(|&(pin, _)| hold(BodyId(index), pin));
        }
        for (index, pin) in model.pins.iter().enumerate() {
            if let Placement::On(body, _) = pin.placement {
                hold(body, PinId(index));
            }
        }
        let ignored = model.ignored.iter().map(|&(a, b)| (Solid::Body(a), Solid::Body(b)));
        let ignored = ignored.chain(model.ignored_pins.iter().map(|&(pin, other)| (Solid::Pin(pin), other)));
        let acting = model.elements.iter().filter(|it| it.study.is_none() || it.study == study);
        let touching = acting
            .filter_map(|it| it.contact)
            .flat_map(|it| [(it.sides[0], it.sides[1]), (it.sides[1], it.sides[0])])
            .collect();
        Self { model, holders, held, touching, ignored: ignored.flat_map(|(a, b)| [(a, b), (b, a)]).collect() }
    }

    pub fn count(&self) -> usize {
        self.model.shapes.len() + self.model.pins.len()
    }

    /// The body or pin that an item is part of.
    pub fn owner(&self, item: usize) -> Solid {
        let shapes = &self.model.shapes;
        shapes.get(item).map_or_else(|| Solid::Pin(PinId(item - shapes.len())), |shape| Solid::Body(shape.body))
    }

    /// The shape or pin that an item is.
    pub fn solid(&self, item: usize) -> Solid {
        if item < self.model.shapes.len() { Solid::Shape(ShapeId(item)) } else { self.owner(item) }
    }

    /// The items of a solid, without the pins that are declared on it.
    pub fn shapes(&self, solid: Solid) -> Vec<usize> {
        match solid {
            Solid::Body(body) => self.model.bodies[body.0].shapes.iter().map(|shape| shape.0).collect(),
            Solid::Shape(shape) => vec![shape.0],
            Solid::Pin(pin) => vec![self.model.shapes.len() + pin.0],
        }
    }

    /// The pins with a diameter that are declared on a body, and so are shapes of it.
    fn studs(&self, solid: Solid) -> impl Iterator<Item = PinId> + '_ {
        let held = if let Solid::Body(body) = solid { &self.held[body.0][..] } else { &[] };
        held.iter().copied().filter(move |&pin| self.has_diameter(pin) && self.seat(Solid::Pin(pin)) == solid)
    }

    pub fn items(&self, solid: Solid) -> Vec<usize> {
        self.items_against(solid, None)
    }

    /// The items of a solid, but for the pins by which it is joined to `other`.
    pub fn items_against(&self, solid: Solid, other: Option<Solid>) -> Vec<usize> {
        let joins = |pin: &PinId| match other {
            Some(Solid::Pin(other)) => other == *pin,
            Some(Solid::Body(body)) => self.held[body.0].contains(pin),
            Some(Solid::Shape(shape)) => self.held[self.model.shapes[shape.0].body.0].contains(pin),
            None => false,
        };
        let mut items = self.shapes(solid);
        let against =
            other.map(|other| if let Solid::Shape(shape) = other { self.owner(shape.0) } else { self.seat(other) });
        items.retain(|&item| against.is_none_or(|other| !self.is_followed_by(item, other)));
        items.extend(self.studs(solid).filter(|pin| !joins(pin)).map(|pin| self.model.shapes.len() + pin.0));
        items
    }

    /// Whether an item is the profile of a cam, and this body is its follower.
    fn is_followed_by(&self, item: usize, body: Solid) -> bool {
        let profile = self.model.shapes.get(item).and_then(|shape| shape.profile.as_ref());
        profile.is_some_and(|profile| body == Solid::Body(profile.follower))
    }

    /// Whether `clearance()` tests two items.
    pub fn tests_items(&self, a: usize, b: usize) -> bool {
        self.is_tested(self.owner(a), self.owner(b)) && !self.is_cam_pair(a, b) && !self.have_contact(a, b)
    }

    fn is_cam_pair(&self, a: usize, b: usize) -> bool {
        let follows = |item: usize, other: usize| match self.owner(other) {
            Solid::Pin(pin) => self.holders[pin.0].iter().any(|&body| self.is_followed_by(item, Solid::Body(body))),
            owner => self.is_followed_by(item, owner),
        };
        follows(a, b) || follows(b, a)
    }

    pub fn have_contact(&self, a: usize, b: usize) -> bool {
        let names = |item: usize| [self.solid(item), self.owner(item)];
        !self.touching.is_empty()
            && names(a).into_iter().any(|a| names(b).into_iter().any(|b| self.touching.contains(&(a, b))))
    }

    fn have_only_contacts(&self, a: Solid, b: Solid) -> bool {
        let is_all = |[own, other]: [Vec<usize>; 2]| {
            !own.is_empty() && !other.is_empty() && own.iter().all(|&a| other.iter().all(|&b| self.have_contact(a, b)))
        };
        !self.touching.is_empty() && is_all([a, b].map(|solid| self.shapes(solid)))
    }

    pub fn pairs(&self, query: GapQuery) -> PairSet {
        let is_exposed = |&item: &usize| match self.owner(item) {
            Solid::Pin(pin) => self.pin_layers(pin).is_some(),
            _ => true,
        };
        let all = || (0..self.count()).filter(is_exposed).collect::<Vec<_>>();
        let of_group = |group: usize| {
            let mut items: Vec<usize> =
                self.model.groups[group].members.iter().flat_map(|&it| self.items(it)).collect();
            items.sort_unstable();
            items.dedup();
            items
        };
        let tested = |first, second| PairSet { first, second, choice: Choice::Tested };
        match query {
            GapQuery::Between(a, b) => PairSet::between(self.items_against(a, Some(b)), self.items_against(b, Some(a))),
            GapQuery::Around(solid) => tested(self.items(solid), Some(all())),
            GapQuery::Across(a, b) => PairSet { first: of_group(a), second: Some(of_group(b)), choice: Choice::Named },
            GapQuery::Beyond(group) => {
                let (own, pins) = (of_group(group), &self.model.groups[group].thin_pins);
                let is_own = |item: &usize| {
                    own.binary_search(item).is_ok()
                        || matches!(self.owner(*item), Solid::Pin(pin) if pins.contains(&pin))
                };
                let others = all().into_iter().filter(|item| !is_own(item)).collect();
                tested(own, Some(others))
            }
            GapQuery::All => tested(all(), None),
        }
    }

    /// Whether a pair of items counts in a set.
    pub fn counts(&self, set: &PairSet, [a, b]: [usize; 2]) -> bool {
        match set.choice {
            Choice::Whole => true,
            Choice::Tested => self.tests_items(a, b),
            Choice::Named => a != b && !self.are_joined(self.owner(a), self.owner(b)) && !self.is_cam_pair(a, b),
        }
    }

    /// Whether two bodies or pins are one, or always meet at a pin.
    fn are_joined(&self, a: Solid, b: Solid) -> bool {
        match (a, b) {
            (Solid::Body(first), Solid::Body(second)) => a == b || self.joining_pin(first, second).is_some(),
            (Solid::Body(body), Solid::Pin(pin)) | (Solid::Pin(pin), Solid::Body(body)) => {
                self.held[body.0].contains(&pin)
            }
            _ => a == b,
        }
    }

    /// Each pair of a set, unless there may be more than `most`.
    pub fn listed(&self, set: &PairSet, most: usize) -> Option<Vec<[usize; 2]>> {
        let others = |index: usize| set.second.as_deref().unwrap_or(&set.first[index + 1..]);
        ((0..set.first.len()).map(|index| others(index).len()).sum::<usize>() <= most).then_some(())?;
        let all = set.first.iter().enumerate().flat_map(|(index, &a)| others(index).iter().map(move |&b| [a, b]));
        Some(all.filter(|&pair| self.counts(set, pair)).collect())
    }

    pub fn has_diameter(&self, pin: PinId) -> bool {
        self.model.pins[pin.0].diameter != Expr::ZERO
    }

    /// The body that a pin is declared on; anything else stands for itself.
    fn seat(&self, solid: Solid) -> Solid {
        let Solid::Pin(pin) = solid else { return solid };
        if let Placement::On(body, _) = self.model.pins[pin.0].placement { Solid::Body(body) } else { solid }
    }

    /// Whether a pin is in every layer, however its links are stacked.
    pub fn is_through(&self, pin: PinId) -> bool {
        let has_link = self.holders[pin.0].iter().any(|body| self.model.bodies[body.0].link.is_some());
        self.model.pins[pin.0].through || self.has_diameter(pin) && !has_link
    }

    /// The lowest and the highest layer that a pin is in, if it is in any.
    fn pin_layers(&self, pin: PinId) -> Option<(i64, i64)> {
        let mut links =
            self.holders[pin.0].iter().map(|body| &self.model.bodies[body.0]).filter(|it| it.link.is_some());
        let is_in_all = self.is_through(pin) || self.has_diameter(pin) && links.any(|link| link.layers.is_empty());
        if is_in_all { Some((i64::MIN, i64::MAX)) } else { self.span(pin) }
    }

    /// The items of the two things, whole, that a pair of a set belongs to.
    pub fn things(&self, set: &PairSet, pair: [usize; 2]) -> [Vec<usize>; 2] {
        match &set.second {
            Some(second) if !set.is_filtered() => [set.first.clone(), second.clone()],
            // A list may name only some shapes of a body.
            second => [(pair[0], Some(&set.first)), (pair[1], second.as_ref())].map(|(item, side)| {
                let is_named =
                    |own: &usize| *own == item || second.is_none() || side.is_some_and(|side| side.contains(own));
                self.shapes(self.owner(item)).into_iter().filter(is_named).collect()
            }),
        }
    }

    /// Whether the depth of a pair's overlap can fall short of that of the things that it belongs to.
    ///
    /// The gap to a lone mesh is bounded by moves of the whole.
    pub fn is_compound(&self, set: &PairSet, pair: [usize; 2]) -> bool {
        let shapes = pair.map(|item| self.model.shapes.get(item));
        let has_company = match &set.second {
            Some(second) if !set.is_filtered() => set.first.len() * second.len() > 1,
            _ => shapes.iter().flatten().any(|shape| self.model.bodies[shape.body.0].shapes.len() > 1),
        };
        let has_mesh = shapes.iter().flatten().any(|shape| matches!(shape.form, Form::Mesh(_)));
        let has_pieces = |shape: &&crate::model::Shape| {
            shape.ring.is_some()
                || matches!(&shape.form, Form::Outline(pieces) | Form::Solid(pieces) if pieces.len() > 1)
        };
        has_company || !has_mesh && shapes.iter().flatten().any(has_pieces)
    }

    /// The bodies that a pin joins.
    pub fn holders(&self, pin: PinId) -> &[BodyId] {
        &self.holders[pin.0]
    }

    /// The lowest and highest layer of a pin's links. One that sits on another body reaches the nearest layer of that.
    fn span(&self, pin: PinId) -> Option<(i64, i64)> {
        let holders = || self.holders[pin.0].iter().map(|body| &self.model.bodies[body.0]);
        let layers =
            |is_link| holders().filter(move |body| body.link.is_some() == is_link).flat_map(|body| &body.layers);
        let (&low, &high) = layers(true).min().zip(layers(true).max())?;
        let seat = layers(false).copied().min_by_key(|&layer| layer.abs_diff(layer.clamp(low, high))).unwrap_or(low);
        Some((low.min(seat), high.max(seat)))
    }

    /// The pin that two links have in common.
    pub fn joining_pin(&self, a: BodyId, b: BodyId) -> Option<PinId> {
        let is_link = |body: BodyId| self.model.bodies[body.0].link.is_some();
        let shared = || self.held[a.0].iter().copied().find(|pin| self.held[b.0].contains(pin));
        (is_link(a) && is_link(b)).then(shared).flatten()
    }

    fn is_fixed(&self, solid: Solid) -> bool {
        match self.seat(solid) {
            Solid::Body(body) => self.model.bodies[body.0].mobility == Mobility::Fixed,
            Solid::Pin(pin) => self.model.pins[pin.0].placement == Placement::Fixed,
            Solid::Shape(shape) => self.is_fixed(Solid::Body(self.model.shapes[shape.0].body)),
        }
    }

    /// A pin that is a shape of a body is ignored along with that body.
    fn is_ignored(&self, a: Solid, b: Solid) -> bool {
        let names = |solid| {
            [solid, if matches!(solid, Solid::Pin(pin) if self.has_diameter(pin)) { self.seat(solid) } else { solid }]
        };
        !self.ignored.is_empty()
            && names(a).into_iter().any(|a| names(b).into_iter().any(|b| self.ignored.contains(&(a, b))))
    }

    fn has_only_cams_for(&self, solid: Solid, follower: Solid) -> bool {
        let shapes = if let Solid::Body(body) = solid { &self.model.bodies[body.0].shapes[..] } else { &[] };
        !shapes.is_empty() && shapes.iter().all(|shape| self.is_followed_by(shape.0, follower))
    }

    /// Why two bodies or pins would not be tested even if their layers met.
    fn lasting_excuse(&self, a: Solid, b: Solid) -> Option<Excuse> {
        let own = match (a, b) {
            _ if a == b => Some(Excuse::Same),
            _ if self.is_fixed(a) && self.is_fixed(b) => Some(Excuse::BothFixed),
            _ if self.has_only_cams_for(a, b) || self.has_only_cams_for(b, a) => Some(Excuse::Follower),
            _ if self.have_only_contacts(a, b) => Some(Excuse::Contact),
            (Solid::Body(a), Solid::Body(b)) => self.joining_pin(a, b).map(Excuse::Joined),
            (Solid::Body(body), Solid::Pin(pin)) | (Solid::Pin(pin), Solid::Body(body)) => {
                self.held[body.0].contains(&pin).then_some(Excuse::Held)
            }
            (Solid::Pin(a), Solid::Pin(b)) if self.has_diameter(a) && self.has_diameter(b) => None,
            _ => Some(Excuse::NoDiameter),
        };
        own.or_else(|| self.is_ignored(a, b).then_some(Excuse::Ignored))
    }

    /// Whether two bodies or pins would be tested if their layers met.
    pub fn can_collide(&self, a: Solid, b: Solid) -> bool {
        self.lasting_excuse(a, b).is_none()
    }

    pub fn share_a_layer(&self, a: Solid, b: Solid) -> bool {
        let layers = |body: BodyId| &self.model.bodies[body.0].layers;
        match (a, b) {
            (Solid::Body(a), Solid::Body(b)) => {
                layers(a).is_empty() || layers(b).is_empty() || layers(a).iter().any(|layer| layers(b).contains(layer))
            }
            (Solid::Body(body), Solid::Pin(pin)) | (Solid::Pin(pin), Solid::Body(body)) => {
                let crosses =
                    |(low, high)| layers(body).is_empty() || layers(body).iter().any(|l| (low..=high).contains(l));
                self.pin_layers(pin).is_some_and(crosses)
            }
            (Solid::Pin(a), Solid::Pin(b)) => {
                self.pin_layers(a).zip(self.pin_layers(b)).is_some_and(|(a, b)| a.0 <= b.1 && b.0 <= a.1)
            }
            _ => false,
        }
    }

    /// Why `clearance()` passes over two bodies or pins, if it does.
    pub fn excuse(&self, a: Solid, b: Solid) -> Option<Excuse> {
        self.lasting_excuse(a, b).or_else(|| (!self.share_a_layer(a, b)).then_some(Excuse::NoCommonLayer))
    }

    pub fn is_tested(&self, a: Solid, b: Solid) -> bool {
        self.share_a_layer(a, b) && self.can_collide(a, b)
    }

    /// How many pairs of bodies are tested.
    pub fn tested_bodies(&self) -> usize {
        let bodies = self.model.bodies.iter().enumerate().filter(|(_, body)| !body.shapes.is_empty());
        let shaped: Vec<Solid> = bodies.map(|(index, _)| Solid::Body(BodyId(index))).collect();
        (0..shaped.len()).map(|i| shaped[..i].iter().filter(|&&other| self.is_tested(shaped[i], other)).count()).sum()
    }
}
