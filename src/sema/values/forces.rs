//! Measures of forces, speeds and energies.

use super::{Call, Item, Number, Value};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::{Expr, Vec3};
use crate::model::{
    Comparison, Condition, ElementId, ElementKind, JointId, JointKind, Observed, Relation, Seat, Symbol,
};
use crate::sema::build::Thing;
use crate::sema::checker::{Checker, SlotId};
use crate::sema::facts::Varies;
use crate::sema::kinds::{Class, ELEMENTS, LINKS, POINTS, ROTORS};
use crate::sema::names::ScopeId;
use crate::source::Span;
use crate::syntax::tree::StatementKind;
use crate::units::Dim;

fn quantity(parts: &[Expr], dim: Dim, span: Span) -> Value {
    match parts {
        [only] => Number::new(*only, dim).into(),
        _ => Value::vector(parts.iter().map(|&part| Number::new(part, dim)), span),
    }
}

impl Checker<'_> {
    /// Two or three numbers that may change in a study.
    pub fn formula_vector(&mut self, item: &Item, dim: Dim) -> Option<Vec3> {
        let vector = self.vector(item)?;
        let [x, y, z] = self.fit_vector(&vector, dim)?.map(|part| self.require_formula(part, item.span));
        Some([x?, y?, z?])
    }

    fn element_named(&mut self, item: &Item) -> Option<ElementId> {
        match self.thing_of(item, &ELEMENTS)? {
            Thing::Element(id) => Some(id),
            Thing::Shaft(shaft) => Some(self.things.shafts[shaft.0].0),
            _ => self.wrong_type(item, ELEMENTS.noun),
        }
    }

    /// One element, or the stops and then the friction of a joint.
    fn elements_named(&mut self, item: &Item) -> Option<Vec<ElementId>> {
        let slot = match item.value {
            Value::Thing(slot) if self.class(slot) == Class::Joint => slot,
            _ => return self.element_named(item).map(|id| vec![id]),
        };
        let joint = self.thing(slot, item.span)?;
        let own: Vec<_> =
            self.things.of_joints.iter().filter(|it| Thing::Joint(it.0) == joint).map(|it| it.1).collect();
        let error = Diagnostic::new(Code::WrongType, item.span, "this joint has no `stops` and no `friction`");
        if own.is_empty() { self.error(error) } else { Some(own) }
    }

    pub fn force_measure(&mut self, call: &Call) -> Option<Value> {
        if let [cam @ Item { value: Value::Thing(slot), .. }] = &call.arguments[..]
            && self.class(*slot) == Class::Cam
        {
            return self.cam_force(cam);
        }
        let [pin, link] = &call.arguments[..] else { return self.element_measure(call, "force") };
        let (held, holder) = (self.thing_of(pin, &POINTS), self.thing_of(link, &LINKS));
        let body = self.body_of(holder?)?;
        let pins = &self.model.bodies[body.0].link.as_ref()?.pins;
        let Some(&(pin, _)) = pins.iter().find(|it| held == Some(Thing::Pin(it.0))).filter(|_| !self.is_fixed(body))
        else {
            return held.and_then(|_| self.bad_value(call.span, "this takes a pin, and a moving link that names it"));
        };
        let parts = [0, 1].map(|part| self.observed(Observed::Reaction(Seat::Pin(pin, body), part)));
        Some(quantity(&parts, Dim::FORCE, call.span))
    }

    /// A measure that the element's declaration has worked out.
    pub fn element_measure(&mut self, call: &Call, name: &str) -> Option<Value> {
        let item = &call.arguments[0];
        if let (&Value::Thing(slot), "force" | "torque") = (&item.value, name)
            && self.class(slot) == Class::Joint
            && let Thing::Joint(joint) = self.thing(slot, item.span)?
        {
            return self.reaction(joint, name == "torque", call.span);
        }
        let id = self.element_named(item)?;
        let measures = &self.things.elements[id.0].measures;
        let Some((_, parts, dim)) = measures.iter().find(|measure| measure.0 == name).cloned() else {
            let known: Vec<&str> = measures.iter().map(|measure| measure.0).collect();
            let help = match name {
                "bending_stress" | "contact_pressure" => "it takes a `gear` with `module` and `face_width`".to_owned(),
                "lewis_force" => "it takes a `gear` with `allowable_stress`".to_owned(),
                _ if known.is_empty() => "name a spring, a driver or a coupling".to_owned(),
                _ => format!("it has `{}`", known.join("`, `")),
            };
            let message = format!("`{}` has no `{name}`", self.model.elements[id.0].name);
            return self.error(Diagnostic::new(Code::WrongType, item.span, message).help(help));
        };
        let parts: Vec<Expr> = parts.into_iter().map(|part| self.resting(part)).collect();
        Some(quantity(&parts, dim, call.span))
    }

    /// Lets the sweep take a force at rest at time zero, if nothing more is needed to know it.
    pub fn resting(&mut self, force: Expr) -> Expr {
        use Observed::{Broken, Input, Speed, Stalled, Time};
        let is_solved = |it: &Symbol| matches!(it, Symbol::Observed(what) if !matches!(what, Time | Speed(_) | Broken(_) | Stalled(_) | Input(..)));
        if !self.reads(force, |it| matches!(it, Symbol::Observed(_))) || self.reads(force, is_solved) {
            return force;
        }
        let drawn = self.drawn(force);
        self.symbol(Symbol::Resting(force), drawn)
    }

    /// In world axes, without the parts along which the joint is free.
    fn reaction(&mut self, joint: JointId, is_torque: bool, span: Span) -> Option<Value> {
        let free: &[usize] = match self.model.joints[joint.0].kind {
            JointKind::Revolute => &[5],
            JointKind::Prismatic => &[2],
            JointKind::Cylindrical => &[2, 5],
            JointKind::Spherical => &[3, 4, 5],
            JointKind::Planar => &[0, 1, 5],
            JointKind::Universal | JointKind::Screw { .. } | JointKind::Weld => &[],
        };
        let own = if is_torque { [3, 4, 5] } else { [0, 1, 2] }.map(|part| match free.contains(&part) {
            true => Expr::ZERO,
            false => self.observed(Observed::Reaction(Seat::Joint(joint), part)),
        });
        let world = self.graph.direction_from(&self.world_frame(Thing::Joint(joint))?, own);
        let world =
            world.map(|part| if is_torque && self.own_flips().is_mirrored() { self.graph.neg(part) } else { part });
        Some(quantity(&world, if is_torque { Dim::TORQUE } else { Dim::FORCE }, span))
    }

    pub fn speed(&mut self, call: &Call) -> Option<Value> {
        let item = &call.arguments[0];
        let (coordinate, dim) = match item.value {
            Value::Thing(slot) if matches!(self.class(slot), Class::Pin | Class::Feature) => {
                let point = self.thing(slot, item.span)?;
                let velocity = self.world_frame(point)?.origin.map(|part| self.speed_of(part));
                return Some(Number::new(self.graph.norm(velocity), Dim::SPEED).into());
            }
            Value::Thing(slot) if self.class(slot) == Class::Shaft => {
                let Thing::Shaft(shaft) = self.thing(slot, item.span)? else { return None };
                return Some(Number::new(self.shaft_speed(shaft), Dim::ANGULAR_SPEED).into());
            }
            Value::Number(number) => {
                self.require_smooth(number.expr, Varies::WithPose, item.span, "`speed`")?;
                (number.expr, number.dim)
            }
            _ => self.thing_of(item, &ROTORS).and_then(|rotor| self.coordinate_of(rotor, item.span, false))?,
        };
        Some(Number::new(self.speed_of(coordinate), dim / Dim::TIME).into())
    }

    pub fn element_power(&mut self, call: &Call) -> Option<Value> {
        let (id, graph) = (self.element_named(&call.arguments[0])?, self.graph);
        self.spread_gravity_over_all(id)?;
        if self.model.elements[id.0].contact.is_some() {
            return self.error(
                Diagnostic::new(Code::WrongType, call.span, "a contact has no one `power`").help("ask for its `heat`"),
            );
        }
        let pushes = self.model.elements[id.0].pushes.iter().map(|it| (graph.add(it.elastic, it.other), it.coordinate));
        let outlets: Vec<_> = self.things.elements[id.0].outlet.map_or_else(|| pushes.collect(), |outlet| vec![outlet]);
        let power =
            graph.sum(outlets.into_iter().map(|(force, coordinate)| graph.mul(force, self.speed_of(coordinate))));
        Some(Number::new(power, Dim::POWER).into())
    }

    fn spread_gravity_over_all(&mut self, id: ElementId) -> Option<()> {
        if self.model.elements[id.0].kind == ElementKind::Gravity { self.build_everything() } else { Some(()) }
    }

    /// A driver's `work`, or else the `heat` of something that is none.
    pub fn energy_of(&mut self, call: &Call, is_work: bool) -> Option<Value> {
        let ids = self.elements_named(&call.arguments[0])?;
        let element = &self.model.elements[ids[0].0];
        if is_work != (element.kind == ElementKind::Driver) {
            let message = match is_work {
                true => format!("`{}` is no driver: ask for its `heat`, or for `potential()`", element.name),
                false => format!("`{}` is a driver or a load, and makes no heat: ask for its `work`", element.name),
            };
            return self.error(Diagnostic::new(Code::WrongType, call.span, message));
        }
        let graph = self.graph;
        let work = graph.sum(ids.into_iter().map(|id| self.observed(Observed::Work(id))));
        Some(Number::new(if is_work { work } else { self.graph.neg(work) }, Dim::ENERGY).into())
    }

    pub fn energy(&mut self, which: Observed) -> Value {
        Number::new(self.observed(which), Dim::ENERGY).into()
    }

    pub fn element_state(&mut self, call: &Call, state: fn(ElementId) -> Observed) -> Option<Value> {
        let id = self.elements_named(&call.arguments[0])?.pop()?;
        if matches!(state(id), Observed::Touching(_)) && self.model.elements[id.0].contact.is_none() {
            return self.wrong_type(&call.arguments[0], "a `contact`");
        }
        let (left, right, span) = (self.observed(state(id)), self.graph.constant(0.5), call.span);
        let holds = Comparison {
            left,
            relation: Relation::Greater,
            right,
            dim: Dim::NONE,
            left_span: span,
            right_span: span,
            order: None,
        };
        Some(Condition::Compare(holds).into())
    }

    /// Builds every thing of the file, so that no force or mass is missed.
    pub fn build_everything(&mut self) -> Option<()> {
        let mut todo = vec![self.scope(ScopeId::ROOT).slots.clone()];
        while let Some(slots) = todo.pop().filter(|_| !self.things.is_complete) {
            for slot in slots.map(SlotId) {
                let kind = self.slot(slot).statement().map(|statement| &statement.kind);
                if matches!(kind, Some(StatementKind::Declaration(_) | StatementKind::For { .. }))
                    && !self.is_objective(slot)
                {
                    self.force(slot, self.slot(slot).span());
                    self.proceed()?;
                    todo.extend(self.slot(slot).inner.clone().map(|scope| self.scope(ScopeId(scope)).slots.clone()));
                }
            }
        }
        if !std::mem::replace(&mut self.things.is_complete, true) {
            self.spread_gravity();
        }
        Some(())
    }

    fn actuator_effort(&mut self, item: &Item) -> Option<Value> {
        let Thing::Joint(joint) = self.thing_of(item, &crate::sema::kinds::JOINTS)? else { return None };
        let Some(index) = self.model.actuators.iter().position(|it| it.0 == joint) else {
            let error = Diagnostic::new(Code::BadValue, item.span, "this joint holds nothing, so it has no effort");
            return self.error(error.help("give it `actuated: true`, or name the drive that moves it"));
        };
        let dim = if self.model.joints[joint.0].kind == JointKind::Prismatic { Dim::FORCE } else { Dim::TORQUE };
        Some(Number::new(self.symbol(Symbol::Effort(index), f64::NAN), dim).into())
    }

    pub fn effort(&mut self, call: &Call) -> Option<Value> {
        let (item, graph) = (&call.arguments[0], self.graph);
        if matches!(item.value, Value::Thing(slot) if self.class(slot) == Class::Joint) {
            return self.actuator_effort(item);
        }
        let symbol = if let Value::Number(number) = item.value { self.symbol_of(number.expr) } else { None };
        let Some(&Symbol::Drive(drive)) = symbol else {
            return self.wrong_type(item, "the name of a drive, or an `actuated` joint");
        };
        self.build_everything()?;
        let standing = self.model.elements.iter().filter(|it| it.study.is_none());
        let pushes: Vec<_> = standing.flat_map(|element| element.pushes.iter().copied()).collect();
        self.spend(pushes.len(), call.span)?;
        let (mut effort, mut held) = (Expr::ZERO, crate::model::Effort::default());
        for push in pushes {
            let force = self.resting(graph.add(push.elastic, push.other));
            if force != Expr::ZERO && self.varies(push.coordinate) > Varies::ByBuild {
                let rate = self.symbol(Symbol::Rate(push.coordinate, drive), f64::NAN);
                effort = graph.sub(effort, graph.mul(force, rate));
                held.rates.push(rate);
                held.loads.push([push.coordinate, force]);
            }
        }
        if !held.rates.is_empty() && self.model.efforts.iter().all(|known| known.rates != held.rates) {
            self.model.efforts.push(held);
        }
        Some(Number::new(effort, Dim::ENERGY / self.model.drives[drive.0].dim.without_angle()).into())
    }
}
