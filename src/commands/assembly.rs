//! The assembled pose of the nominal build, for exports.

use crate::check::{Program, Refusal};
use crate::geometry::frames::{self, Pose, WORLD};
use crate::math::{Expr, Frame, Tape, Var};
use crate::model::{BodyId, JointId, Model, Symbol};

pub struct Assembly<'m> {
    pub model: &'m Model,
    /// Of each of the model's variables.
    values: Vec<f64>,
    poses: Vec<Pose>,
}

pub fn assembly(program: &Program) -> Result<Assembly<'_>, Refusal> {
    let (model, machine) = (&program.model, program.machine()?);
    let system = &machine.system;
    let mut roots = model.measures(None);
    roots.extend(model.bodies.iter().flat_map(|body| body.pose.entries()));
    roots.extend(model.pins.iter().flat_map(|pin| pin.position));
    roots.extend(model.elements.iter().flat_map(|element| element.measures()));
    let mut variables = model.graph.variables(&roots);
    variables.sort_unstable_by_key(|var| var.index());
    let lower = |&var: &Var| match *model.symbol(var) {
        Symbol::Pin(pin, axis) => system.pins[pin.0][axis],
        _ => system.measure(model.graph.var(var)),
    };
    let lowered: Vec<Expr> = variables.iter().map(lower).collect();
    let solved = Tape::new(&system.graph, &lowered).evaluate(|var| machine.start[var.index()]);
    let mut assembly = Assembly { model, values: model.drawn.clone(), poses: Vec::new() };
    let (known, unasked): (Vec<_>, Vec<_>) = variables.into_iter().zip(solved).partition(|it| it.1.is_finite());
    known.into_iter().for_each(|(var, value)| assembly.values[var.index()] = value);
    assembly.poses = model.bodies.iter().map(|body| body.pose.map(|&entry| assembly.value(entry))).collect();
    for (var, _) in unasked {
        assembly.values[var.index()] = assembly.read_off(var);
    }
    Ok(assembly)
}

impl Assembly<'_> {
    pub fn value(&self, expr: Expr) -> f64 {
        self.model.graph.evaluate(expr, |var| self.values[var.index()])
    }

    pub fn pose(&self, body: BodyId) -> Pose {
        self.poses[body.0]
    }

    /// A frame of a body, in the world.
    pub fn placed(&self, body: BodyId, local: &Frame) -> Pose {
        frames::frame_from(&self.poses[body.0], &local.map(|&entry| self.value(entry)))
    }

    /// A coordinate that the solver had no need of, from the poses. An angle keeps the turns of the drawing.
    fn read_off(&self, var: Var) -> f64 {
        let drawn = self.model.drawn[var.index()];
        let near_drawn = |angle: f64| frames::wound_toward(angle, drawn);
        let sides = |joint: JointId| self.model.joints[joint.0].sides.map(|(body, frame)| self.placed(body, &frame));
        match *self.model.symbol(var) {
            Symbol::BodyAngle(body) => near_drawn(frames::twist(&WORLD, &self.poses[body.0])),
            Symbol::JointAngle(joint) => near_drawn(frames::twist(&sides(joint)[0], &sides(joint)[1])),
            Symbol::JointTravel(joint) => frames::point_in(&sides(joint)[0], sides(joint)[1].origin)[2],
            _ => drawn,
        }
    }
}
