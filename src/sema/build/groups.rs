//! Parts and lists where a body could stand: in `clearance`, `ignore` and `stack`.
//!
//! What a part holds is known only once every thing is built, so all of these wait until then.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Given, Thing};
use crate::diagnostic::{Code, Diagnostic, suggest};
use crate::math::Expr;
use crate::model::{BodyId, Group, Solid};
use crate::sema::checker::{Checker, SlotId, Task};
use crate::sema::kinds::{Class, SOLIDS};
use crate::sema::values::{Item, Value};
use crate::source::Span;

/// The most pairs that all the `ignore`s of a file may name.
const MOST_IGNORED: usize = 2_000_000;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Member {
    Solid(Solid),
    Part(SlotId),
    /// A body by its full name, as a `stack` may give it.
    Named(Rc<str>),
}

#[derive(Default)]
pub struct Groups {
    /// Each with the place that first names it.
    written: Vec<(Vec<Member>, Span)>,
    numbers: FxHashMap<Vec<Member>, usize>,
    ignored: Vec<([usize; 2], Span)>,
    /// The group of each layer of each `stack`.
    stacks: Vec<Vec<(usize, Span)>>,
}

impl Checker<'_> {
    pub fn is_group(&self, item: &Item) -> bool {
        matches!(item.value, Value::List(_))
            || matches!(item.value, Value::Thing(slot) if self.class(slot) == Class::Instance)
    }

    /// The number that a thing, a part or a list has among the model's groups.
    pub fn group(&mut self, item: &Item) -> Option<usize> {
        self.group_of(item, |this, item| this.solid(item).map(Member::Solid))
    }

    fn group_of(&mut self, item: &Item, member: fn(&mut Self, &Item) -> Option<Member>) -> Option<usize> {
        let (mut members, mut waiting) = (Vec::new(), vec![item.clone()]);
        while let Some(item) = waiting.pop() {
            self.spend(1, item.span)?;
            match item.value {
                Value::List(_) => waiting.extend(item.entries()?),
                Value::Thing(slot) if self.class(slot) == Class::Instance => {
                    members.push(self.thing(slot, item.span).map(|_| Member::Part(slot))?)
                }
                _ => members.push(member(self, &item)?),
            }
        }
        let groups = &mut self.things.groups;
        Some(*groups.numbers.entry(members.clone()).or_insert_with(|| {
            groups.written.push((members, item.span));
            groups.written.len() - 1
        }))
    }

    /// A pin or a whole body.
    fn whole_member(&mut self, item: &Item) -> Option<Member> {
        Some(Member::Solid(match self.thing_of(item, &SOLIDS)? {
            Thing::Pin(pin) => Solid::Pin(pin),
            Thing::Cam(cam) => Solid::Body(self.require_body(Thing::Shape(self.things.cams[cam].shape), item.span)?),
            thing => Solid::Body(self.require_body(thing, item.span)?),
        }))
    }

    pub fn ignore(&mut self, given: &Given) -> Option<Thing> {
        let [a, b] = ["a", "b"].map(|name| self.group_of(given.item(name)?, Self::whole_member));
        if a? == b? && !self.is_group(given.item("a")?) {
            return self.bad_value(given.span_of("b")?, "`ignore` takes two different things");
        }
        self.things.groups.ignored.push(([a?, b?], given.span));
        Some(Thing::Other)
    }

    pub fn stack(&mut self, given: &Given) -> Option<Thing> {
        let member = |this: &mut Self, item: &Item| match &item.value {
            Value::Text(name) => Some(Member::Named(Rc::clone(name))),
            &Value::Thing(slot) if this.class(slot) == Class::Pin => this.wrong_type(item, "a body or a link"),
            _ => this.whole_member(item),
        };
        let layer = |entry: &super::given::Entry| Some((self.group_of(entry.item()?, member)?, entry.span));
        let layers = given.arguments.iter().map(layer).collect::<Option<_>>()?;
        self.things.groups.stacks.push(layers);
        Some(Thing::Other)
    }

    /// The bodies and the pins within each instance.
    fn contents_of_parts(&self) -> FxHashMap<SlotId, Vec<Solid>> {
        let mut contents = FxHashMap::<SlotId, Vec<Solid>>::default();
        let bodies = self.things.bodies.iter().enumerate().map(|(body, notes)| (notes.slot, Solid::Body(BodyId(body))));
        let pin = |(slot, it): (usize, &crate::sema::checker::Slot)| {
            if let Thing::Pin(pin) = it.thing { Some((SlotId(slot), Solid::Pin(pin))) } else { None }
        };
        for (slot, solid) in bodies.chain(self.slots.iter().enumerate().filter_map(pin)) {
            let first = if let Task::Placement(instance, _) = self.slot(slot).task {
                Some(instance)
            } else {
                self.enclosing_instance(slot)
            };
            std::iter::successors(first, |&it| self.enclosing_instance(it))
                .for_each(|it| contents.entry(it).or_default().push(solid));
        }
        contents
    }

    pub fn fill_groups(&mut self) -> Option<()> {
        let Groups { written, ignored, stacks, .. } = std::mem::take(&mut self.things.groups);
        let has = |is_wanted: fn(&Member) -> bool| written.iter().flat_map(|it| &it.0).any(is_wanted);
        let contents =
            if has(|it| matches!(it, Member::Part(_))) { self.contents_of_parts() } else { FxHashMap::default() };
        let named = self.model.bodies.iter().enumerate().filter(|_| !stacks.is_empty());
        let names: FxHashMap<String, BodyId> = named.map(|(body, it)| (it.name.clone(), BodyId(body))).collect();
        for (members, span) in written {
            let mut group = Group::default();
            for member in members {
                match member {
                    Member::Solid(solid) => group.members.push(solid),
                    Member::Named(name) => match names.get(&*name) {
                        Some(&body) => group.members.push(Solid::Body(body)),
                        None => {
                            let help = suggest(&name, names.keys().map(String::as_str))
                                .map(|meant| format!("did you mean \"{meant}\"?"));
                            let error =
                                Diagnostic::new(Code::UnknownName, span, format!("no body is named \"{name}\""));
                            self.model.is_whole = self.error::<()>(Diagnostic { help, ..error }).is_some();
                        }
                    },
                    Member::Part(instance) => {
                        contents.get(&instance).into_iter().flatten().for_each(|&solid| match solid {
                            Solid::Pin(pin) if self.model.pins[pin.0].diameter == Expr::ZERO => {
                                group.thin_pins.push(pin)
                            }
                            _ => group.members.push(solid),
                        })
                    }
                }
            }
            self.spend(group.members.len() / 4, span);
            self.model.groups.push(if self.is_exhausted { Group::default() } else { group });
        }
        stacks.iter().for_each(|layers| self.apply_stack(layers));
        ignored.into_iter().try_for_each(|(sides, span)| self.apply_ignore(sides, span))
    }

    fn apply_ignore(&mut self, sides: [usize; 2], span: Span) -> Option<()> {
        let [first, second] = sides.map(|side| {
            let Group { members, thin_pins } = &self.model.groups[side];
            members.iter().copied().chain(thin_pins.iter().copied().map(Solid::Pin)).collect::<Vec<_>>()
        });
        if self.model.ignored.len() + self.model.ignored_pins.len() + first.len() * second.len() > MOST_IGNORED {
            return self.give_up(span, format!("a file may ignore {MOST_IGNORED} pairs"));
        }
        for pair in first.iter().flat_map(|&a| second.iter().map(move |&b| (a, b))).filter(|(a, b)| a != b) {
            match pair {
                (Solid::Pin(pin), other) | (other, Solid::Pin(pin)) => self.model.ignored_pins.push((pin, other)),
                (Solid::Body(a), Solid::Body(b)) => self.model.ignored.push((a, b)),
                _ => {}
            }
        }
        Some(())
    }

    /// It takes the place of any layers that its bodies had.
    fn apply_stack(&mut self, layers: &[(usize, Span)]) {
        let mut stacked = FxHashMap::<BodyId, (Vec<i64>, Span)>::default();
        for (layer, &(group, span)) in (1..).zip(layers) {
            for &member in &self.model.groups[group].members {
                let Solid::Body(body) = member else { continue };
                stacked.entry(body).or_insert((Vec::new(), span)).0.push(layer);
            }
        }
        for (body, (mut layers, span)) in stacked {
            layers.dedup();
            if let Some(earlier) = self.things.bodies[body.0].layer_span.replace(span) {
                let warning = Diagnostic::new(Code::Unused, earlier, "a `stack` takes the place of this layer");
                self.error::<()>(warning.help("remove one of the two"));
            }
            self.model.bodies[body.0].layers = layers;
        }
    }
}
