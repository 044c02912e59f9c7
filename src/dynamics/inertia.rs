//! Masses and inertias, as weights on speeds that are linear in those of the unknowns.
//!
//! These are Newton's and Euler's equations for rigid bodies, in the body's own axes for its spin. Projected on the
//! unknowns, as in Kane's method, they give the mass matrix and the forces of inertia.

use super::equations_of_motion::EquationsOfMotion;
use crate::math::{Expr, Frame, Vec3};
use crate::model::{ElementKind, Mass, Mobility};

/// One speed of a rigid thing: along an axis, or about one of its own.
pub struct Inertia {
    pub speed: Expr,
    pub momentum: Expr,
    /// The derivatives of those two by the speed of each column.
    pub speed_slopes: Vec<(usize, Expr)>,
    pub momentum_slopes: Vec<(usize, Expr)>,
    /// The force that it takes while no unknown accelerates.
    pub swirl: Expr,
}

/// In the frame's own axes.
fn spin_of(equations: &EquationsOfMotion, pose: &Frame) -> Vec3 {
    let turning = pose.axes.map(|axis| axis.map(|it| equations.drift(it)));
    [(2, 1), (0, 2), (1, 0)].map(|(onto, of)| equations.system.graph.dot(pose.axes[onto], turning[of]))
}

impl Inertia {
    pub fn all(equations: &EquationsOfMotion) -> Vec<Self> {
        let (model, graph) = (equations.system.model, &equations.system.graph);
        let mut all = Vec::new();
        for (_, element) in &equations.elements {
            if let ElementKind::Shaft(angle, inertia) = element.kind {
                let speed = equations.drift(equations.reading(angle));
                let (spin, axis) = element.mount.map_or(([Expr::ZERO; 3], [Expr::ZERO; 3]), |(body, axis)| {
                    (spin_of(equations, &equations.system.poses[body.0]), axis.map(|it| equations.reading(it)))
                });
                let speed = graph.add(speed, graph.dot(spin, axis));
                let momentum = graph.mul(equations.reading(inertia), speed);
                all.extend(Self::new(equations, speed, momentum, Expr::ZERO));
                // A housing that swings the axis round feels the shaft as a gyroscope.
                let gyration = graph.cross(spin, graph.scaled(momentum, axis));
                all.extend((0..3).filter_map(|k| Self::new(equations, spin[k], Expr::ZERO, gyration[k])));
            }
        }
        for mass in model.masses.iter().filter(|mass| model.bodies[mass.body.0].mobility != Mobility::Fixed) {
            all.extend(Self::of_body(equations, mass).into_iter().flatten());
        }
        all
    }

    fn new(equations: &EquationsOfMotion, speed: Expr, momentum: Expr, gyration: Expr) -> Option<Self> {
        let graph = &equations.system.graph;
        let slopes = |expr| {
            graph
                .gradient(expr)
                .into_iter()
                .filter_map(|(var, slope)| Some((equations.speed_column(var)?, slope)))
                .collect()
        };
        let swirl = graph.add(equations.drift(momentum), gyration);
        let matters = speed != Expr::ZERO && [momentum, swirl] != [Expr::ZERO; 2];
        matters.then(|| Self { speed, momentum, speed_slopes: slopes(speed), momentum_slopes: slopes(momentum), swirl })
    }

    fn of_body(equations: &EquationsOfMotion, mass: &Mass) -> Vec<Option<Self>> {
        let graph = &equations.system.graph;
        let pose = equations.system.poses[mass.body.0];
        let (weight, centre) =
            (equations.reading(mass.mass), graph.point_from(&pose, mass.centre.map(|it| equations.reading(it))));
        let along = centre
            .map(|it| equations.drift(it))
            .map(|speed| Self::new(equations, speed, graph.mul(weight, speed), Expr::ZERO));
        let spin = spin_of(equations, &pose);
        let momentum = mass.inertia.map(|row| graph.dot(row.map(|it| equations.reading(it)), spin));
        let gyration = graph.cross(spin, momentum);
        along
            .into_iter()
            .chain([0, 1, 2].map(|axis| Self::new(equations, spin[axis], momentum[axis], gyration[axis])))
            .collect()
    }
}
