//! What the model's symbols, constraints and drives become.

use std::f64::consts::TAU;

use super::bodies::Readings;
use super::joints::Angle;
use super::{Cause, MANY_DRIVES, Opaque, Role, System, Yielding};
use crate::math::{Expr, Var};
use crate::model::{BodyId, Condition, ConstraintKind, Mobility, Observed, Parameter, Placement, Seat, Symbol};
use crate::units::Dim;

/// About how wide the range of a free drive is, scaled: as wide as a turn.
const FREE_RANGE: f64 = TAU;

impl System<'_> {
    /// Lowers each symbol that is needed. One that is not, such as an unused angle, must not be able to stop the motion.
    pub(super) fn add_symbols(&mut self, readings: Readings, is_needed: Vec<bool>) {
        let model = self.model;
        for drive in &model.drives {
            let var = self.add_variable(drive.name.clone(), Role::Drive(Expr::ZERO), drive.dim, 0.0);
            if let Some(range) = drive.range.filter(|_| model.is_free(drive)) {
                self.rescale(var, range);
            }
            self.drives.push(var);
        }
        let shaft = |shaft: &crate::model::Shaft| format!("angle({})", shaft.name);
        let shafts: Vec<Expr> =
            model.shafts.iter().map(|s| self.add_quantity(shaft(s), Role::Shaft, Dim::ANGLE, 0.0)).collect();
        for (index, is_needed) in is_needed.into_iter().enumerate() {
            if is_needed && self.symbols[index].is_none() {
                self.symbols[index] = Some(self.lower_symbol(&model.symbols[index], &readings, &shafts));
            }
        }
        if model.drives.len() >= MANY_DRIVES && self.study.is_none() {
            self.wind_all_links();
        }
        for (drive, var) in model.drives.iter().zip(self.drives.clone()) {
            let measure = self.graph.times(1.0 / self.variable(var).unit, self.measure(drive.measure));
            self.variables[var.index()].role = Role::Drive(measure);
            self.drawn[var.index()] = Some(self.value(measure, &self.drawn)).filter(|v| v.is_finite()).unwrap_or(0.0);
            self.add_scaled_row(Cause::Defines(var), self.graph.sub(measure, self.graph.var(var)), drive.dim);
        }
    }

    /// Gives each moving link an angle, so that a route can lead through it.
    fn wind_all_links(&mut self) {
        let model = self.model;
        let mut is_due: Vec<bool> =
            model.bodies.iter().map(|it| it.link.is_some() && it.mobility != Mobility::Fixed).collect();
        for variable in &self.variables {
            if let Role::Winding { link: Some(body), .. } = variable.role {
                is_due[body.0] = false;
            }
        }
        for body in (0..is_due.len()).filter(|&body| is_due[body]) {
            let [x, y, _] = self.poses[body].axes[0];
            self.add_winding(format!("angle({})", model.bodies[body].name), y, x, Some(BodyId(body)));
        }
    }

    pub(super) fn needed_symbols(&self) -> Vec<bool> {
        let model = self.model;
        let mut is_needed = vec![false; model.symbols.len()];
        let mut roots = model.measures(self.study);
        while !roots.is_empty() {
            for var in model.graph.variables(&std::mem::take(&mut roots)) {
                if !std::mem::replace(&mut is_needed[var.index()], true) {
                    roots.extend(model.symbol(var).operands());
                }
            }
        }
        is_needed
    }

    fn lower_symbol(&mut self, symbol: &Symbol, readings: &Readings, shafts: &[Expr]) -> Expr {
        let model = self.model;
        let winding = |system: &mut Self, name: &str, y: Expr, x: Expr, link: Option<BodyId>| {
            let var = system.add_winding(format!("angle({name})"), y, x, link);
            system.quantity(var)
        };
        let opaque = match *symbol {
            Symbol::Tolerance(id) => return self.quantity(self.tolerances[id.0]),
            Symbol::Pin(pin, axis) => return self.pins[pin.0][axis],
            Symbol::Origin(body, axis) => return self.poses[body.0].origin[axis],
            Symbol::Axis(body, which, axis) => return self.poses[body.0].axes[which][axis],
            Symbol::BodyAngle(body) => {
                let [x, y, _] = self.poses[body.0].axes[0];
                return readings.bodies[body.0]
                    .unwrap_or_else(|| winding(self, &model.bodies[body.0].name, y, x, Some(body)));
            }
            Symbol::JointAngle(joint) => {
                return match readings.joints[joint.0].angle {
                    Angle::Known(angle) => angle,
                    Angle::Of { y, x } => winding(self, &model.joints[joint.0].name, y, x, None),
                };
            }
            Symbol::JointTravel(joint) => return readings.joints[joint.0].travel,
            Symbol::ShaftAngle(shaft) => return shafts[shaft.0],
            Symbol::Parameter(index) => return self.add_parameter(&model.parameters[index]),
            Symbol::Argument(_) => return self.add_quantity(String::new(), Role::Argument, Dim::NONE, 0.0),
            Symbol::Distance { curve, point, path } => {
                let [point, path] = [point, path].map(|vector| vector.map(|entry| self.measure(entry)));
                Opaque::Distance { curve, point, path }
            }
            Symbol::Drive(drive) => return self.quantity(self.drives[drive.0]),
            Symbol::Winding { y, x } => return winding(self, "…", self.measure(y), self.measure(x), None),
            Symbol::Assembled(measure) => {
                let measure = self.measure(measure);
                let drawn = self.value(measure, &self.drawn);
                return self.add_quantity("start".to_owned(), Role::Assembled(measure), Dim::NONE, drawn);
            }
            Symbol::Resting(force) => return self.measure(force),
            Symbol::Observed(Observed::Reaction(seat, part)) if self.study.is_none() => {
                Opaque::Load(Yielding::Seat(seat, part))
            }
            Symbol::Effort(actuator) => Opaque::Load(Yielding::Actuator(actuator)),
            Symbol::Statistic(_) => Opaque::Statistic,
            Symbol::Observed(_) if self.study.is_none() => return Expr::ZERO,
            Symbol::Observed(what) => {
                let what = match what {
                    Observed::Speed(measure) => Observed::Speed(self.measure(measure)),
                    Observed::Carried(angle) => Observed::Carried(self.measure(angle)),
                    other => other,
                };
                return self.add_quantity(String::new(), Role::Observed(what), Dim::NONE, 0.0);
            }
            Symbol::Rate(measure, drive) => Opaque::Rate(self.measure(measure), drive.0),
            Symbol::Clearance(query) => Opaque::Clearance(query),
            Symbol::Overlap(a, b) => Opaque::Overlap(a, b),
            Symbol::Extent(solid, direction) => Opaque::Extent(solid, direction.map(|entry| self.measure(entry))),
            Symbol::Lowest(measure, ref stretch) => {
                self.stretches.extend(stretch.as_deref().map(|it| (Var(self.variables.len() as u32), it.clone())));
                Opaque::Lowest(self.measure(measure))
            }
            Symbol::Count(count) => Opaque::Count(count),
            Symbol::SweptArea(body) => Opaque::SweptArea(body),
            Symbol::Pieces(ref condition) => Opaque::Pieces(Condition::clone(condition)),
        };
        self.add_quantity(String::new(), Role::Opaque(opaque), Dim::NONE, 0.0)
    }

    fn add_parameter(&mut self, Parameter { name, dim, range }: &Parameter) -> Expr {
        let Some([low, high]) = *range else { return self.add_quantity(name.clone(), Role::Freedom(None), *dim, 0.0) };
        if self.study.is_some() {
            return self.graph.constant(low);
        }
        let var = self.add_variable(name.clone(), Role::Freedom(None), *dim, low);
        self.rescale(var, [low, high]);
        self.free_drives.push(var);
        self.quantity(var)
    }

    /// Gives a free drive a unit of its own, since the drawing has none for a time or a plain number.
    fn rescale(&mut self, var: Var, [low, high]: [f64; 2]) {
        let variable = &mut self.variables[var.index()];
        if variable.dim != Dim::ANGLE && high > low {
            variable.unit = ((high - low) / FREE_RANGE).log2().round().exp2();
        }
        self.drawn[var.index()] = low / variable.unit;
    }

    /// An unknown for the continuous angle of `(x, y)`.
    pub(super) fn add_winding(&mut self, name: String, y: Expr, x: Expr, link: Option<BodyId>) -> Var {
        let [drawn_y, drawn_x] = [y, x].map(|entry| self.value(entry, &self.drawn));
        let drawn = libm::atan2(drawn_y + 0.0, drawn_x);
        let drawn = link.map_or(drawn, |link| self.model.bodies[link.0].first_turn(drawn));
        let var = self.add_variable(name, Role::Winding { y, x, link }, Dim::ANGLE, drawn);
        let length =
            Some(libm::hypot(drawn_x, drawn_y)).filter(|&length| link.is_none() && length > 0.0).unwrap_or(1.0);
        let (residual, side) = self.heading(self.graph.var(var), y, x);
        self.add_row(Cause::Defines(var), self.graph.times(1.0 / length, residual), Dim::ANGLE).side = Some(side);
        var
    }

    /// The parts of `(x, y)` across and along the direction at `angle`.
    pub fn heading(&self, angle: Expr, y: Expr, x: Expr) -> (Expr, Expr) {
        let graph = &self.graph;
        let (cos, sin) = (graph.cos(angle), graph.sin(angle));
        (graph.sub(graph.mul(cos, y), graph.mul(sin, x)), graph.add(graph.mul(cos, x), graph.mul(sin, y)))
    }

    pub(super) fn add_constraints(&mut self) {
        for (index, constraint) in self.model.constraints.iter().enumerate() {
            // A study has ties in place of transmissions.
            let is_kept = self.study.is_none() || !matches!(constraint.kind, ConstraintKind::Transmission);
            for equation in constraint.equations.iter().filter(|_| is_kept) {
                let mut residual = self.measure(equation.residual);
                if equation.up_to_turns {
                    let turns = TAU * (self.value(residual, &self.drawn) / TAU).round();
                    let turns = self.add_quantity("turns".to_owned(), Role::Turns(residual), Dim::ANGLE, turns);
                    residual = self.graph.sub(residual, turns);
                }
                if let Some(gives) = self.gives.get(&Seat::Cam(index)) {
                    residual = self.graph.sub(residual, self.graph.var(gives[0]));
                }
                let side = equation.side.map(|side| self.measure(side));
                self.add_row(Cause::Constraint(index), residual, equation.dim).side = side;
            }
        }
    }

    /// The bodies that a cause ties together.
    pub(super) fn bodies_of(&self, cause: Cause) -> Vec<BodyId> {
        let model = self.model;
        let of_joint = |joint: crate::model::JointId| model.joints[joint.0].sides.map(|(body, _)| body).to_vec();
        let mut bodies = match cause {
            Cause::Joint(joint) => of_joint(joint),
            Cause::Pin(pin) => match model.pins[pin.0].placement {
                Placement::On(body, _) => vec![body],
                _ => Vec::new(),
            },
            Cause::Constraint(index) => match &model.constraints[index].kind {
                ConstraintKind::Mate { features, .. } => features.map(|feature| model.features[feature].body).to_vec(),
                _ => {
                    let residuals: Vec<Expr> = model.constraints[index].equations.iter().map(|e| e.residual).collect();
                    let bodies = |var: Var| match *model.symbol(var) {
                        Symbol::Origin(body, _) | Symbol::Axis(body, ..) => vec![body],
                        Symbol::JointAngle(joint) | Symbol::JointTravel(joint) => of_joint(joint),
                        _ => Vec::new(),
                    };
                    model.graph.variables(&residuals).into_iter().flat_map(bodies).collect()
                }
            },
            _ => Vec::new(),
        };
        bodies.sort_unstable();
        bodies.dedup();
        bodies
    }
}
