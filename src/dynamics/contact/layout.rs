//! What the equations of motion keep for contacts: how their bodies move with the unknowns, and where their forces go.

use crate::dynamics::equations_of_motion::{EquationsOfMotion, Tally};
use crate::dynamics::kkt::Cell;
use crate::math::{Expr, Frame, Var, Vec3};
use crate::model::{BodyId, Contact, ElementId};

/// Each contact has variables for its whole normal force; the force on its second thing and the moment of that about
/// the world's origin; and the middle of where it acts.
pub const FORCE: usize = 1;
pub const MOMENT: usize = 4;
pub const CENTRE: usize = 7;
pub const OUTPUTS: usize = 10;

#[derive(Default)]
pub struct Layout {
    pub carriers: Vec<Carrier>,
    pub meetings: Vec<Meeting>,
    /// For each carrier: its pose, and then its velocity and its spin by the speed of each of its columns.
    pub motions: Vec<Expr>,
    /// The entries of the stiffness that contacts may have.
    pub cells: Vec<Cell>,
}

/// A body that has a contact.
pub struct Carrier {
    pub body: BodyId,
    pub columns: Vec<usize>,
    /// Where it starts among the motions.
    pub first: usize,
}

pub struct Meeting {
    pub element: ElementId,
    pub contact: Contact,
    pub carriers: [usize; 2],
    /// Those of both, rising. It has a cell for each pair of them; at rest, for each pair once.
    pub columns: Vec<usize>,
    pub first_cell: usize,
    pub outputs: Var,
}

impl EquationsOfMotion<'_> {
    /// The velocity of a frame's origin and its spin, for each unit of a variable's speed.
    fn twist_by(&self, pose: &Frame, var: Var) -> [Vec3; 2] {
        let graph = &self.system.graph;
        let slope = |vector: Vec3| vector.map(|entry| graph.slope_by(entry, var));
        let spin = pose.axes.iter().fold([Expr::ZERO; 3], |sum, &axis| graph.plus(sum, graph.cross(axis, slope(axis))));
        [slope(pose.origin), spin.map(|part| graph.times(0.5, part))]
    }

    fn carrier(&mut self, body: BodyId) -> usize {
        if let Some(known) = self.layout.carriers.iter().position(|it| it.body == body) {
            return known;
        }
        let pose = self.system.poses[body.0];
        let mut motions: Vec<Expr> = pose.origin.into_iter().chain(pose.axes.into_iter().flatten()).collect();
        let mut columns: Vec<usize> =
            self.system.graph.variables(&motions).into_iter().filter_map(|var| self.column(var)).collect();
        columns.retain(|&column| column < self.size());
        motions.extend(columns.iter().flat_map(|&column| self.twist_by(&pose, self.places[column])).flatten());
        self.layout.carriers.push(Carrier { body, columns, first: self.layout.motions.len() });
        self.layout.motions.extend(motions);
        self.layout.carriers.len() - 1
    }

    pub(in crate::dynamics) fn add_contact(&mut self, element: ElementId, contact: Contact) {
        let (model, graph) = (self.system.model, &self.system.graph);
        let carriers = contact.sides.map(|side| self.carrier(model.body_of(side).unwrap_or(BodyId::GROUND)));
        let mut columns = carriers.map(|it| &self.layout.carriers[it].columns[..]).concat();
        columns.sort_unstable();
        columns.dedup();
        let (outputs, first_cell) = (self.fresh(OUTPUTS), self.layout.cells.len());
        let cells = columns.iter().flat_map(|&row| columns.iter().map(move |&column| (row, column)));
        self.layout.cells.extend(cells.filter(|(row, column)| !self.is_still || row >= column));
        self.layout.meetings.push(Meeting { element, contact, carriers, columns, first_cell, outputs });
        self.efforts.insert(element, vec![(Expr::ZERO, graph.var(outputs))]);
        self.strains.insert(element, graph.var(self.tally(element, Tally::Stored)));
        // Its rate has no formula: each step adds the work itself.
        self.accounts.push((self.tally(element, Tally::Work), Expr::ZERO));
    }

    /// The forces that contacts put on an unknown or a seat.
    pub(in crate::dynamics) fn contact_forces_on(&self, var: Var) -> impl Iterator<Item = Expr> {
        let graph = &self.system.graph;
        self.layout.meetings.iter().flat_map(move |meeting| {
            let [force, moment] =
                [FORCE, MOMENT].map(|first| [0, 1, 2].map(|k| graph.var(Var(meeting.outputs.0 + (first + k) as u32))));
            meeting.carriers.into_iter().zip([-1.0, 1.0]).map(move |(carrier, way)| {
                let pose = &self.system.poses[self.layout.carriers[carrier].body.0];
                let ([velocity, spin], own) =
                    (self.twist_by(pose, var), graph.minus(moment, graph.cross(pose.origin, force)));
                graph.times(way, graph.add(graph.dot(force, velocity), graph.dot(own, spin)))
            })
        })
    }

    /// For each contact, the place at which it acts and its force on the second thing.
    pub fn contact_forces(&self, state: &[f64]) -> Vec<[[f64; 3]; 2]> {
        let own = |meeting: &Meeting| {
            [CENTRE, FORCE].map(|first| [0, 1, 2].map(|k| state[meeting.outputs.index() + first + k]))
        };
        self.layout.meetings.iter().map(own).collect()
    }
}
