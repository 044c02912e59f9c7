//! The joints that lead from one body to another, as elementary motions.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{Role, System};
use crate::math::{Expr, Frame, Graph, Var, Vec3};
use crate::model::{BodyId, JointKind, Mobility, PinId, Placement};

/// One move of a frame, in its own axes.
#[derive(Clone, Copy, Debug)]
pub enum Move {
    Fixed(Frame),
    /// About z.
    Turn(Expr),
    /// Along one of the axes.
    Slide(usize, Expr),
}

/// The moves that undo these.
pub(super) fn reversed(graph: &Graph, moves: &[Move]) -> Vec<Move> {
    let undone = |step: &Move| match *step {
        Move::Fixed(frame) => Move::Fixed(graph.invert(&frame)),
        Move::Turn(angle) => Move::Turn(graph.neg(angle)),
        Move::Slide(axis, travel) => Move::Slide(axis, graph.neg(travel)),
    };
    moves.iter().rev().map(undone).collect()
}

impl System<'_> {
    /// From a frame in one body to a frame in another. `None` if a ball joint or a body on no joint lies between.
    pub fn route(&self, ends: [(BodyId, Frame); 2]) -> Option<Vec<Move>> {
        let [mut up, mut down] = ends.map(|(body, frame)| {
            std::iter::successors(Some((body, vec![Move::Fixed(frame)])), |leg| self.leg(leg.0)).collect::<Vec<_>>()
        });
        (up.last()?.0 == down.last()?.0).then_some(())?;
        while up.len() > 1 && down.len() > 1 && up[up.len() - 2].0 == down[down.len() - 2].0 {
            (_, _) = (up.pop(), down.pop());
        }
        let [up, down] = [up, down].map(|legs| legs.into_iter().rev().flat_map(|leg| leg.1).collect::<Vec<_>>());
        Some([reversed(&self.graph, &up), down].concat())
    }

    /// The body that this one hangs on, and the moves from there.
    fn leg(&self, body: BodyId) -> Option<(BodyId, Vec<Move>)> {
        match self.model.bodies[body.0].mobility {
            _ if body == BodyId::GROUND => None,
            Mobility::Fixed => Some((BodyId::GROUND, vec![Move::Fixed(self.poses[body.0])])),
            Mobility::Spatial => Some((self.parents[body.0]?.1, self.moves.get(&body)?.clone())),
            _ => self.hinged.get_or_init(|| self.hinge_planar_bodies()).get(&body).cloned(),
        }
    }

    /// A tree of the planar bodies whose angles are unknowns, outward from the ground. Any tree holds in every pose.
    fn hinge_planar_bodies(&self) -> FxHashMap<BodyId, (BodyId, Vec<Move>)> {
        let (model, graph) = (self.model, &self.graph);
        let is_fixed = |body: BodyId| model.bodies[body.0].mobility == Mobility::Fixed;
        let angle = |var: Var| match *self.role(var) {
            Role::Freedom(Some(body)) => Some((body, self.quantity(var))),
            Role::Winding { link: Some(body), .. } if model.bodies[body.0].link.is_some() && !is_fixed(body) => {
                Some((body, self.quantity(var)))
            }
            _ => None,
        };
        let angles: FxHashMap<BodyId, Expr> =
            self.vars().filter_map(angle).chain([(BodyId::GROUND, Expr::ZERO)]).collect();
        // Each hinge is the bodies that turn about one point, with that point in their own planes.
        let seat = |body: BodyId, [x, y]: [Expr; 2], z: Expr| {
            let local = [x, y, z].map(|entry| self.measure(entry));
            let (body, [x, y, _]) = if is_fixed(body) {
                (BodyId::GROUND, graph.point_from(&self.poses[body.0], local))
            } else {
                (body, local)
            };
            (body, [x, y, Expr::ZERO])
        };
        let mut hinges: Vec<Vec<(BodyId, Vec3)>> = vec![Vec::new(); model.pins.len()];
        for (index, pin) in model.pins.iter().enumerate() {
            hinges[index].extend(match pin.placement {
                _ if self.is_fixed_pin(PinId(index)) => {
                    Some((BodyId::GROUND, [self.pins[index][0], self.pins[index][1], Expr::ZERO]))
                }
                Placement::On(body, place) => Some(seat(body, place, Expr::ZERO)),
                _ => None,
            });
        }
        for (index, link) in
            model.bodies.iter().enumerate().filter_map(|(index, body)| Some((index, body.link.as_ref()?)))
        {
            // A link with play turns about no one point.
            link.pins
                .iter()
                .filter(|it| model.pins[it.0.0].play == 0.0)
                .for_each(|&(pin, place)| hinges[pin.0].push(seat(BodyId(index), place, Expr::ZERO)));
        }
        let revolutes = model.joints.iter().filter(|joint| joint.kind == JointKind::Revolute);
        hinges
            .extend(revolutes.map(|joint| {
                joint.sides.map(|(body, Frame { origin: [x, y, z], .. })| seat(body, [x, y], z)).to_vec()
            }));
        let mut hinges_at: FxHashMap<BodyId, Vec<(usize, Vec3)>> = FxHashMap::default();
        for (index, hinge) in hinges.iter().enumerate() {
            hinge.iter().for_each(|&(body, place)| hinges_at.entry(body).or_default().push((index, place)));
        }
        let (mut tree, mut waiting) = (FxHashMap::default(), VecDeque::from([BodyId::GROUND]));
        while let Some(parent) = waiting.pop_front() {
            for (hinge, from) in hinges_at.remove(&parent).unwrap_or_default() {
                for (body, to) in std::mem::take(&mut hinges[hinge]) {
                    let Some(&angle) =
                        angles.get(&body).filter(|_| body != BodyId::GROUND && !tree.contains_key(&body))
                    else {
                        continue;
                    };
                    let [from, back] =
                        [from, to.map(|entry| graph.neg(entry))].map(|place| Move::Fixed(Frame::at(place)));
                    tree.insert(body, (parent, vec![from, Move::Turn(graph.sub(angle, angles[&parent])), back]));
                    waiting.push_back(body);
                }
            }
        }
        tree
    }
}
