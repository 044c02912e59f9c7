//! The unknowns that place pins and bodies.

use nalgebra::{Matrix3, Rotation3, UnitQuaternion};

use super::joints::Reading;
use super::{Cause, Role, System};
use crate::math::{Expr, Frame, Node, Vec3};
use crate::model::{BodyId, Mobility, PinId, Placement, Symbol};
use crate::units::Dim;

const AXES: [&str; 3] = ["x", "y", "z"];

/// The angles and travels that are unknowns in their own right.
pub(super) struct Readings {
    pub bodies: Vec<Option<Expr>>,
    pub joints: Vec<Reading>,
}

impl System<'_> {
    pub(super) fn add_tolerances(&mut self) {
        let model = self.model;
        // A study leaves play out.
        for tolerance in
            &model.tolerances[..if self.study.is_some() { model.made_tolerances() } else { model.tolerances.len() }]
        {
            let param = &model.params[tolerance.param];
            let var = self.add_variable(param.name.clone(), Role::Tolerance, param.dim, param.nominal);
            self.symbols[tolerance.var.index()] = Some(self.quantity(var));
            self.tolerances.push(var);
        }
        self.add_zones();
    }

    /// Places everything, and adds the equations of links and joints.
    pub(super) fn add_bodies(&mut self) -> Readings {
        let model = self.model;
        let places: Vec<[Expr; 2]> = (0..model.pins.len()).map(|pin| self.place_pin(PinId(pin))).collect();
        self.pins = places.iter().map(|place| place.map(|entry| self.graph.times(self.scale, entry))).collect();
        let mut angles = vec![None; model.bodies.len()];
        self.poses = vec![Frame::IDENTITY; model.bodies.len()];
        for (index, body) in model.bodies.iter().enumerate().filter(|(_, body)| body.mobility != Mobility::Spatial) {
            let id = BodyId(index);
            let own = match (body.mobility, &body.link) {
                (Mobility::Fixed, _) => Frame::IDENTITY,
                (_, Some(link)) => self.link_frame(id, link, &places),
                (Mobility::Planar, None) => {
                    let [cos, sin, _] = body.pose.axes[0].map(|entry| model.as_drawn(entry));
                    let name = format!("angle({})", body.name);
                    let angle = self.add_quantity(
                        name,
                        Role::Freedom(Some(id)),
                        Dim::ANGLE,
                        body.first_turn(libm::atan2(sin, cos)),
                    );
                    angles[index] = Some(angle);
                    Frame { origin: self.free_origin(id, 2), ..self.graph.turn(angle) }
                }
                (Mobility::PlanarParticle, None) => Frame::at(self.free_origin(id, 2)),
                _ => Frame::at(self.free_origin(id, 3)),
            };
            self.bind_pose(id, &own);
        }
        let joints = self.hang_spatial_bodies();
        self.add_link_rows(&places);
        let joints = self.close_loops(joints);
        Readings { bodies: angles, joints }
    }

    /// A pin's scaled position.
    fn place_pin(&mut self, id: PinId) -> [Expr; 2] {
        let (model, pin) = (self.model, &self.model.pins[id.0]);
        [0, 1].map(|axis| {
            if self.is_fixed_pin(id) {
                return self.graph.times(1.0 / self.scale, self.measure(pin.position[axis]));
            }
            let name = format!("{}.{}", pin.name, AXES[axis]);
            let var = self.add_variable(name, Role::Place, Dim::LENGTH, model.as_drawn(pin.position[axis]));
            self.graph.var(var)
        })
    }

    pub fn is_fixed_pin(&self, id: PinId) -> bool {
        match self.model.pins[id.0].placement {
            Placement::Fixed => true,
            Placement::Free => false,
            Placement::On(body, _) => self.model.bodies[body.0].mobility == Mobility::Fixed,
        }
    }

    fn free_origin(&mut self, id: BodyId, dimensions: usize) -> Vec3 {
        let (model, body) = (self.model, &self.model.bodies[id.0]);
        [0, 1, 2].map(|axis| {
            if axis >= dimensions {
                return Expr::ZERO;
            }
            let name = format!("{}.{}", body.name, AXES[axis]);
            self.add_quantity(name, Role::Place, Dim::LENGTH, model.as_drawn(body.pose.origin[axis]))
        })
    }

    /// Lets the symbols in a body's pose stand for the entries of `own`.
    pub(super) fn bind_pose(&mut self, id: BodyId, own: &Frame) {
        let (model, pose) = (self.model, &self.model.bodies[id.0].pose);
        for &entry in pose.entries() {
            if let Node::Var(var) = model.graph.node(entry) {
                match *model.symbol(var) {
                    Symbol::Origin(_, axis) => self.symbols[var.index()] = Some(own.origin[axis]),
                    Symbol::Axis(_, which, axis) => self.symbols[var.index()] = Some(own.axes[which][axis]),
                    Symbol::Pin(pin, axis) => self.symbols[var.index()] = Some(self.pins[pin.0][axis]),
                    _ => {}
                }
            }
        }
        self.poses[id.0] = self.frame(pose);
    }

    /// Gives a spatial body all six freedoms.
    pub(super) fn float_body(&mut self, id: BodyId) {
        let drawn = self.drawn_pose(id);
        let own = Frame { origin: self.free_origin(id, 3), ..self.free_turn(id, &drawn) };
        self.bind_pose(id, &own);
    }

    pub(super) fn drawn_pose(&self, id: BodyId) -> Frame<f64> {
        self.model.bodies[id.0].pose.map(|&entry| self.model.as_drawn(entry))
    }

    /// Any turn at all, starting from that of `drawn`.
    pub(super) fn free_turn(&mut self, id: BodyId, drawn: &Frame<f64>) -> Frame {
        let matrix = Matrix3::from_fn(|row, column| drawn.axes[column][row]);
        let start = UnitQuaternion::from_rotation_matrix(&Rotation3::from_matrix_unchecked(matrix)).normalize();
        let parts = [("w", start.w), ("i", start.i), ("j", start.j), ("k", start.k)].map(|(part, value)| {
            self.add_quantity(format!("{}.turn.{part}", self.model.bodies[id.0].name), Role::Place, Dim::NONE, value)
        });
        let graph = &self.graph;
        let excess = graph.sub(graph.sum(parts.map(|part| graph.square(part))), Expr::ONE);
        self.add_row(Cause::Rigidity(id), graph.times(0.5, excess), Dim::NONE);
        self.graph.quaternion_turn(parts)
    }
}
