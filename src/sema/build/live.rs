//! What a run that is driven from outside can be told and asked.

use super::{Given, Thing};
use crate::math::Expr;
use crate::model::{BodyId, ElementId, Input, JointId, JointKind, Mobility, Observed, Seat, Symbol};
use crate::sema::checker::Checker;
use crate::sema::kinds::{Class, Kind};

pub const ANY_VALUE: [f64; 2] = [-crate::sema::limits::MAGNITUDE, crate::sema::limits::MAGNITUDE];

impl Checker<'_> {
    /// A property that such a run can set, and that is `written` until then.
    pub(super) fn settable(&mut self, given: &Given, name: &str, written: Expr, range: [f64; 2]) -> Option<Expr> {
        if !self.things.is_live {
            return Some(written);
        }
        let (graph, study, index) = (self.graph, self.study_around(given.slot)?, self.model.live.inputs.len());
        let [is_set, from, slope, since] = [0, 1, 2, 3].map(|part| self.observed(Observed::Input(index, part)));
        let line = graph.add(from, graph.mul(slope, graph.sub(self.observed(Observed::Time), since)));
        let value = graph.select(graph.sub(is_set, graph.constant(0.5)), line, written);
        self.model.live.inputs.push(Input {
            name: format!("{}.{name}", given.name),
            study,
            value,
            range,
            is_whole: name == "gear",
        });
        Some(value)
    }

    pub(super) fn note_live_thing(&mut self, given: &Given, kind: &Kind, thing: Thing) -> Option<()> {
        use Class::{Body, Cam, Element, Joint, Link, Shaft, Transmission};
        if self.things.is_live
            && thing != Thing::Other
            && matches!(kind.class, Body | Link | Joint | Shaft | Transmission | Element | Cam)
        {
            let study = self.study_around(given.slot)?;
            self.model.live.things.push((given.name.clone(), kind.name, study));
        }
        Some(())
    }

    /// Names the speed of each rotor and slide, and each torque. Whatever else needs an unknown of its own gets one.
    pub fn list_live_measures(&mut self) {
        if !self.things.is_live {
            return;
        }
        let (mut coordinates, mut seats) = (Vec::new(), Vec::new());
        for (index, shaft) in self.model.shafts.clone().into_iter().enumerate() {
            let speed = self.shaft_speed(crate::model::ShaftId(index));
            self.model.live.speeds.push((shaft.name, speed));
        }
        for (id, joint) in (0..).map(JointId).zip(self.model.joints.clone()) {
            let angle = super::joints::turns(joint.kind).then(|| self.joint_angle(id, joint.span)).flatten();
            let travel = super::joints::slides(joint.kind).then(|| self.joint_travel(id, joint.span)).flatten();
            self.model.live.kept.extend(travel.filter(|_| joint.kind != JointKind::Prismatic));
            coordinates.extend(angle.or(travel).map(|it| (joint.name, it)));
            seats.push(Seat::Joint(id));
        }
        for (id, body) in
            (0..).map(BodyId).zip(self.model.bodies.clone()).filter(|it| it.1.mobility == Mobility::Planar)
        {
            seats.extend(body.link.iter().flat_map(|link| &link.pins).map(|&(pin, _)| Seat::Pin(pin, id)));
            coordinates.extend(self.rotor_angle(Thing::Body(id), body.span).map(|it| (body.name, it)));
        }
        seats.extend(self.things.cams.iter().map(|cam| Seat::Cam(cam.constraint)));
        for (name, coordinate) in coordinates {
            let speed = self.speed_of(coordinate);
            self.model.live.speeds.push((name, speed));
        }
        for seat in seats {
            let reaction = self.symbol(Symbol::Observed(Observed::Reaction(seat, 0)), 0.0);
            self.model.live.kept.push(reaction);
        }
        let live = &mut self.model.live;
        for (index, notes) in self.things.elements.iter().enumerate() {
            let torque = notes.measures.iter().find(|it| it.0 == "torque" && it.1.len() == 1);
            live.torques.extend(torque.map(|it| (ElementId(index), it.1[0])));
        }
        live.kept.extend(
            live.speeds
                .iter()
                .map(|it| it.1)
                .chain(live.torques.iter().map(|it| it.1))
                .chain(live.inputs.iter().map(|it| it.value)),
        );
    }
}
