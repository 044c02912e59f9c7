//! Joints: as freedoms where a spatial body hangs on one, and as equations where one closes a loop.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::{FRAC_PI_2, TAU};

use super::routes::{Move, reversed};
use super::{Cause, Role, System};
use crate::math::{Expr, Frame};
use crate::model::{BodyId, DRAWN_SQUARE, JointId, JointKind, Mobility};
use crate::units::Dim;

const PLATFORM_LEGS: usize = 3;

/// What a joint reads.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub angle: Angle,
    pub travel: Expr,
}

#[derive(Clone, Copy)]
pub(super) enum Angle {
    Known(Expr),
    /// That of this vector. It becomes an unknown only if something asks for it.
    Of {
        y: Expr,
        x: Expr,
    },
}

fn freedoms(kind: JointKind) -> usize {
    match kind {
        JointKind::Weld => 0,
        JointKind::Revolute | JointKind::Prismatic | JointKind::Screw { .. } => 1,
        JointKind::Cylindrical | JointKind::Universal => 2,
        JointKind::Planar => 3,
        // It has three, but its quaternion costs four unknowns.
        JointKind::Spherical => 4,
    }
}

impl System<'_> {
    /// Hangs each spatial body on the tightest joint that reaches it, and returns those joints' readings.
    pub(super) fn hang_spatial_bodies(&mut self) -> Vec<Option<Reading>> {
        let model = self.model;
        let mut readings = vec![None; model.joints.len()];
        let mut is_placed: Vec<bool> = model.bodies.iter().map(|body| body.mobility != Mobility::Spatial).collect();
        let mut joints_at = vec![Vec::new(); model.bodies.len()];
        for (index, joint) in model.joints.iter().enumerate() {
            (0..2).for_each(|side| joints_at[joint.sides[side].0.0].push((index, 1 - side)));
        }
        let offers = |body: usize, depth: usize| {
            joints_at[body]
                .iter()
                .map(move |&(joint, side)| Reverse((freedoms(model.joints[joint].kind), depth, joint, side)))
        };
        let mut waiting: BinaryHeap<_> =
            (0..is_placed.len()).filter(|&b| is_placed[b]).flat_map(|b| offers(b, 0)).collect();
        for root in 0..=model.bodies.len() {
            while let Some(Reverse((_, depth, joint, side))) = waiting.pop() {
                let child = model.joints[joint].sides[side].0;
                if !std::mem::replace(&mut is_placed[child.0], true) {
                    // Hung on one of its legs, a platform would tie the equations of all the others to that one.
                    let legs =
                        joints_at[child.0].iter().filter(|&&(it, far)| is_placed[model.joints[it].sides[far].0.0]);
                    if model.joints[joint].kind == JointKind::Spherical && legs.count() >= PLATFORM_LEGS {
                        self.float_body(child);
                    } else {
                        readings[joint] = Some(self.hang(JointId(joint), side));
                    }
                    waiting.extend(offers(child.0, depth + 1));
                }
            }
            if is_placed.get(root) == Some(&false) {
                is_placed[root] = true;
                self.float_body(BodyId(root));
                waiting.extend(offers(root, 0));
            }
        }
        readings
    }

    /// The joint's frame in each of its bodies, and the second as drawn in the first.
    ///
    /// Axes that are drawn pointing apart stay so.
    fn seats(&self, id: JointId) -> ([Frame; 2], Frame<f64>) {
        let (graph, joint) = (&self.graph, &self.model.joints[id.0]);
        let mut seats = joint.sides.map(|(_, seat)| self.frame(&seat));
        seats[0] = self.giving_seat(id, seats[0]);
        let drawn = |seats: &[Frame; 2]| {
            let [a, b] = [0, 1].map(|side| {
                let pose = self.drawn_pose(joint.sides[side].0).map(|&entry| graph.constant(entry));
                graph.compose(&pose, &seats[side])
            });
            graph.compose(&graph.invert(&a), &b).map(|&entry| self.value(entry, &self.drawn))
        };
        let has_axis = !matches!(joint.kind, JointKind::Weld | JointKind::Spherical | JointKind::Universal);
        if has_axis && drawn(&seats).axes[2][2] < -DRAWN_SQUARE {
            seats[1].axes[1..].iter_mut().for_each(|axis| *axis = axis.map(|entry| graph.neg(entry)));
        }
        (seats, drawn(&seats))
    }

    /// Places the body on `side` of a joint from the body on its other side.
    fn hang(&mut self, id: JointId, side: usize) -> Reading {
        let joint = &self.model.joints[id.0];
        let (child, parent) = (joint.sides[side].0, joint.sides[1 - side].0);
        let (seats, drawn) = self.seats(id);
        let (motion, moves, reading) = self.motion(id, child, &drawn);
        let graph = &self.graph;
        if let Some(moves) = moves {
            let moves = if side == 1 { moves } else { reversed(graph, &moves) };
            let [from, to] = [seats[1 - side], graph.invert(&seats[side])].map(|seat| vec![Move::Fixed(seat)]);
            self.moves.insert(child, [from, moves, to].concat());
        }
        let motion = if side == 1 { motion } else { graph.invert(&motion) };
        let mount = graph.compose(&graph.compose(&seats[1 - side], &motion), &graph.invert(&seats[side]));
        let pose = graph.compose(&self.poses[parent.0], &mount);
        self.mounts.insert(child, mount);
        self.bind_pose(child, &pose);
        self.parents[child.0] = Some((id, parent));
        reading
    }

    /// A joint's second frame in its first, in new unknowns that start as `drawn`.
    fn motion(&mut self, id: JointId, child: BodyId, drawn: &Frame<f64>) -> (Frame, Option<Vec<Move>>, Reading) {
        let (joint, zero) = (&self.model.joints[id.0], Expr::ZERO);
        let free = |system: &mut Self, what: &str, dim: Dim, start: f64| {
            system.add_quantity(format!("{what}({})", joint.name), Role::Freedom(None), dim, start)
        };
        let twist = libm::atan2(drawn.axes[0][1], drawn.axes[0][0]);
        let (mut angle, mut origin) = (zero, [zero; 3]);
        let (mut turn, mut turns) = (None, None);
        match joint.kind {
            JointKind::Weld => {}
            JointKind::Revolute => angle = free(self, "angle", Dim::ANGLE, twist),
            JointKind::Prismatic => origin[2] = free(self, "travel", Dim::LENGTH, drawn.origin[2]),
            JointKind::Cylindrical => {
                angle = free(self, "angle", Dim::ANGLE, twist);
                origin[2] = free(self, "travel", Dim::LENGTH, drawn.origin[2]);
            }
            JointKind::Screw { lead } => {
                angle = free(self, "angle", Dim::ANGLE, self.screw_angle(lead, drawn));
                origin[2] = self.screw_travel(lead, angle);
            }
            JointKind::Planar => {
                angle = free(self, "angle", Dim::ANGLE, twist);
                origin[0] = free(self, "x", Dim::LENGTH, drawn.origin[0]);
                origin[1] = free(self, "y", Dim::LENGTH, drawn.origin[1]);
            }
            JointKind::Spherical => turn = Some(self.free_turn(child, drawn)),
            JointKind::Universal => {
                let first = free(self, "first", Dim::ANGLE, libm::atan2(drawn.axes[2][0], -drawn.axes[2][1]));
                let second = free(self, "second", Dim::ANGLE, libm::atan2(drawn.axes[0][2], drawn.axes[1][2]));
                let graph = &self.graph;
                let (cos, sin) = (graph.cos(graph.constant(FRAC_PI_2)), Expr::ONE);
                let cross =
                    Frame { origin, axes: [[Expr::ONE, zero, zero], [zero, cos, sin], [zero, graph.neg(sin), cos]] };
                turn = Some(graph.compose(&graph.compose(&graph.turn(first), &cross), &graph.turn(second)));
                turns = Some(vec![Move::Turn(first), Move::Fixed(cross), Move::Turn(second)]);
            }
        }
        let slides = (0..3).filter(|&axis| origin[axis] != zero).map(|axis| Move::Slide(axis, origin[axis]));
        let moves = if turn.is_some() {
            turns
        } else {
            Some(slides.chain((angle != zero).then_some(Move::Turn(angle))).collect())
        };
        let turn = turn.unwrap_or_else(|| self.graph.turn(angle));
        (Frame { origin, ..turn }, moves, Reading { angle: Angle::Known(angle), travel: origin[2] })
    }

    /// The drawn twist, with the whole turns that best explain the drawn travel.
    fn screw_angle(&self, lead: Expr, drawn: &Frame<f64>) -> f64 {
        let twist = libm::atan2(drawn.axes[0][1], drawn.axes[0][0]);
        let turns = (drawn.origin[2] / self.model.as_drawn(lead) - twist / TAU).round();
        if turns.is_finite() { twist + TAU * turns } else { twist }
    }

    fn screw_travel(&self, lead: Expr, angle: Expr) -> Expr {
        self.graph.mul(self.graph.times(1.0 / TAU, self.measure(lead)), angle)
    }

    /// Adds the equations of every joint that no body hangs on.
    pub(super) fn close_loops(&mut self, readings: Vec<Option<Reading>>) -> Vec<Reading> {
        let close = |(index, reading): (usize, Option<Reading>)| reading.unwrap_or_else(|| self.close(JointId(index)));
        readings.into_iter().enumerate().map(close).collect()
    }

    fn close(&mut self, id: JointId) -> Reading {
        use JointKind::{Cylindrical, Planar, Prismatic, Revolute, Screw, Spherical, Universal, Weld};
        let (graph, joint) = (&self.graph, &self.model.joints[id.0]);
        let (seats, drawn) = self.seats(id);
        let [a, b] = [0, 1].map(|side| graph.compose(&self.poses[joint.sides[side].0.0], &seats[side]));
        let offset = graph.minus(b.origin, a.origin);
        let along = |axis: usize| graph.dot(offset, a.axes[axis]);
        let cosine = |of_a: usize, of_b: usize| graph.dot(a.axes[of_a], b.axes[of_b]);
        let lengths = match joint.kind {
            Revolute | Spherical | Universal | Weld => offset.to_vec(),
            Prismatic | Cylindrical | Screw { .. } => vec![along(0), along(1)],
            Planar => vec![along(2)],
        };
        let mut rows: Vec<_> = lengths.into_iter().map(|residual| (residual, Dim::LENGTH, None)).collect();
        match joint.kind {
            Spherical => {}
            Universal => rows.push((cosine(2, 2), Dim::ANGLE, None)),
            _ => rows.extend([0, 1].map(|axis| (cosine(axis, 2), Dim::ANGLE, Some(cosine(2, 2))))),
        }
        if matches!(joint.kind, Prismatic | Weld) {
            rows.push((cosine(1, 0), Dim::ANGLE, Some(cosine(0, 0))));
        }
        let (y, x, travel) = (cosine(1, 0), cosine(0, 0), along(2));
        let mut angle = Angle::Of { y, x };
        if let Screw { lead } = joint.kind {
            let var = self.add_winding(format!("angle({})", joint.name), y, x, None);
            self.drawn[var.index()] = self.screw_angle(lead, &drawn);
            angle = Angle::Known(self.quantity(var));
            rows.push((self.graph.sub(travel, self.screw_travel(lead, self.quantity(var))), Dim::LENGTH, None));
        }
        let mobility = |side: usize| self.model.bodies[joint.sides[side].0.0].mobility;
        let is_planar = (0..2).all(|side| !matches!(mobility(side), Mobility::Spatial | Mobility::Particle));
        if joint.kind == JointKind::Spherical && !is_planar && self.study.is_none() {
            self.add_strut(id, [a.origin, b.origin], seats.map(|seat| seat.origin));
        }
        for (residual, dim, side) in rows {
            let is_met = self
                .graph
                .value(self.without_gives(residual))
                .is_some_and(|value| (value / self.unit_of(dim)).abs() < 1e-12);
            if !(is_planar && is_met) {
                self.add_row(Cause::Joint(id), residual, dim).side = side;
            }
        }
        Reading { angle, travel }
    }

    /// The causes, together with the joints that carry their bodies and so lie on the same loops.
    pub fn with_carrying_joints(&self, causes: &[Cause]) -> Vec<Cause> {
        let mut all = causes.to_vec();
        for &cause in causes {
            let mut bodies = self.bodies_of(cause);
            if bodies.len() == 1 {
                bodies.push(BodyId::GROUND);
            }
            let climb = |&body: &BodyId| std::iter::successors(self.parents[body.0], |&(_, up)| self.parents[up.0]);
            let mut joints: Vec<JointId> = bodies.iter().flat_map(climb).map(|(joint, _)| joint).collect();
            joints.sort_unstable();
            // A joint that carries all the bodies moves them as one.
            let parting = joints.chunk_by(|a, b| a == b).filter(|run| run.len() < bodies.len());
            all.extend(parting.map(|run| Cause::Joint(run[0])));
        }
        all.sort_unstable();
        all.dedup();
        all
    }
}
