//! Turns a model into unknowns and equations, each with the source that it came from.
//!
//! Links are written in their pins' coordinates, so that their equations are quadratic. Planar bodies have a place and
//! an angle. Spatial bodies hang on a tree of their joints, and only the joints that close loops give equations.
//! Unknowns and residuals are scaled to be of order one; measures stay in SI units.

mod bodies;
mod cuts;
mod joints;
mod jumps;
mod links;
mod loads;
mod rates;
mod routes;
mod sizes;
mod solids;
mod struts;
mod symbols;
mod virtual_displacements;
mod zones;

pub use cuts::Cuts;
pub use jumps::{Jump, JumpSource, Site};
pub use loads::Yielding;
pub use rates::Layer;
pub use routes::Move;
pub use sizes::Sizes;
pub use solids::{Choice, Excuse, PairSet, Solids};
pub use zones::Zone;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::math::{Expr, Frame, Graph, Var, Vec3};
use crate::model::{
    BodyId, Condition, ConstraintKind, Count, GapQuery, JointId, Model, Observed, PinId, Seat, Solid, StudyId,
};
use crate::source::Span;
use crate::units::Dim;

/// The share of the moving parts' size, or of a radian, below which a miss may pass.
pub const RESOLUTION: f64 = 1e-7;
/// From so many drives on, the box is too large to enclose closely, or to search by Taylor models alone.
pub const MANY_DRIVES: usize = 3;

pub struct System<'m> {
    pub model: &'m Model,
    /// The study that it is for, unless it is for the sweep.
    pub study: Option<StudyId>,
    pub graph: Graph,
    /// The length, in metres, that counts as one. A power of two, so that scaling is exact.
    pub scale: f64,
    pub sizes: Sizes,
    pub variables: Vec<Variable>,
    /// Each variable's value in the drawing.
    pub drawn: Vec<f64>,
    pub rows: Vec<Row>,
    /// In the order of the model's lists.
    pub drives: Vec<Var>,
    pub tolerances: Vec<Var>,
    pub zones: Vec<Zone>,
    /// The offset of each hole that has play.
    holes: FxHashMap<(PinId, BodyId), [Var; 2]>,
    /// For each `lowest` that has a condition of its own: that, in expressions of the model.
    pub stretches: FxHashMap<Var, (Condition, Span)>,
    /// The layer of each load that is measured.
    pub yieldings: FxHashMap<Yielding, usize>,
    /// World frames and positions, in metres.
    pub poses: Vec<Frame>,
    pub pins: Vec<[Expr; 2]>,
    /// For each body that hangs on a joint, that joint and the body at its other end.
    pub parents: Vec<Option<(JointId, BodyId)>>,
    /// Each such body's frame in that of its parent.
    mounts: FxHashMap<BodyId, Frame>,
    /// The same as elementary motions, but for a ball joint.
    moves: FxHashMap<BodyId, Vec<Move>>,
    /// The planar bodies that hang on another by a pin or a hinge, for routes alone.
    hinged: OnceCell<FxHashMap<BodyId, (BodyId, Vec<Move>)>>,
    /// For each ball joint that ends a strut: its first row, and better rows to solve by.
    struts: FxHashMap<JointId, (usize, Vec<Row>)>,
    /// The derivatives that `rate` needs.
    pub layers: Vec<Layer>,
    pub cuts: Rc<Cuts>,
    /// The unknown of each free drive.
    pub free_drives: Vec<Var>,
    /// For each seat whose reaction is measured, how far it gives way: along three axes, and then about them.
    pub gives: FxHashMap<Seat, [Var; 6]>,
    /// What stands for each of the model's variables, where it is needed.
    symbols: Vec<Option<Expr>>,
    copied: RefCell<FxHashMap<Expr, Expr>>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub role: Role,
    pub dim: Dim,
    /// The SI value of one unit of it.
    pub unit: f64,
}

#[derive(Clone, Debug)]
pub enum Role {
    Tolerance,
    /// Part of a position or of a quaternion.
    Place,
    /// The angle or travel of a joint, or the angle of a planar body.
    Freedom(Option<BodyId>),
    Shaft,
    /// The continuous angle of a vector, which is a link's x axis if one is named.
    Winding {
        y: Expr,
        x: Expr,
        link: Option<BodyId>,
    },
    /// Equal to a measure, scaled.
    Drive(Expr),
    /// A constant: the value of an expression in the assembled pose.
    Assembled(Expr),
    /// A constant: the whole turns by which an expression differs from zero.
    Turns(Expr),
    /// A constant in each cell, which tells of the stretch between two knots that the cell lies in.
    Stretch,
    /// That of a curve's path, which has no value of its own.
    Argument,
    /// A derivative of an unknown.
    Slope {
        of: Var,
        layer: usize,
    },
    /// A measure that no formula in the unknowns gives.
    Opaque(Opaque),
    /// What only a study can tell.
    Observed(Observed),
    /// Always zero. The force that it would take to change it is a reaction.
    Give,
}

#[derive(Clone, Debug)]
pub enum Opaque {
    Rate(Expr, usize),
    /// What a `rate` gains where its measure jumps: nothing elsewhere, and no bound there.
    Impulse(Vec<Jump>),
    Clearance(GapQuery),
    Overlap(Solid, Solid),
    Extent(Solid, Vec3),
    Distance {
        curve: usize,
        point: Vec3,
        path: Vec3,
    },
    Lowest(Expr),
    /// It becomes a formula, unless the actuators cannot hold the mechanism.
    Load(Yielding),
    Statistic,
    Count(Count),
    SweptArea(BodyId),
    /// Its sides are expressions of the model.
    Pieces(Condition),
}

impl Role {
    /// Whether it changes as the mechanism moves.
    pub fn moves(&self) -> bool {
        matches!(self, Self::Place | Self::Freedom(_) | Self::Shaft | Self::Winding { .. } | Self::Drive(_))
    }
}

/// What asks for an equation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Cause {
    Link(BodyId),
    /// A pin that sits on a moving body.
    Pin(PinId),
    Joint(JointId),
    Constraint(usize),
    /// A quaternion's unit length.
    Rigidity(BodyId),
    /// The meaning of a winding or a drive.
    Defines(Var),
    /// Keeps an undriven freedom at the value of this variable.
    Hold(Var),
}

#[derive(Clone, Debug)]
pub struct Row {
    pub residual: Expr,
    /// Zero at the same poses, and the true size of the miss far from them too.
    pub miss: Expr,
    /// Positive in the pose that is meant, and negative in its mirror image.
    pub side: Option<Expr>,
    pub cause: Cause,
    pub dim: Dim,
    /// The SI value of a residual of one.
    pub unit: f64,
    /// The residual's derivatives by whatever moves.
    pub gradient: Vec<(Var, Expr)>,
    /// Set if it keeps two points of the plane at a distance.
    pub bar: Option<Bar>,
    /// False if it only checks fixed things against each other, and so takes no part in counts of freedoms.
    pub is_counted: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Bar {
    pub ends: [[Expr; 2]; 2],
    /// What play adds to the chord from the first to the second.
    pub play: [Expr; 2],
    pub length: Expr,
}

impl<'m> System<'m> {
    pub fn lower(model: &'m Model) -> Self {
        Self::lower_for(model, None)
    }

    pub fn lower_for(model: &'m Model, study: Option<StudyId>) -> Self {
        let sizes = Sizes::of_drawing(model);
        let mut system = Self {
            model,
            study,
            gives: FxHashMap::default(),
            graph: Graph::default(),
            scale: typical_length(model, sizes.overall).log2().round().exp2(),
            sizes,
            variables: Vec::new(),
            drawn: Vec::new(),
            rows: Vec::new(),
            drives: Vec::new(),
            tolerances: Vec::new(),
            zones: Vec::new(),
            holes: FxHashMap::default(),
            stretches: FxHashMap::default(),
            yieldings: FxHashMap::default(),
            poses: Vec::new(),
            pins: Vec::new(),
            parents: vec![None; model.bodies.len()],
            mounts: FxHashMap::default(),
            moves: FxHashMap::default(),
            hinged: OnceCell::new(),
            struts: FxHashMap::default(),
            layers: Vec::new(),
            cuts: Rc::default(),
            free_drives: Vec::new(),
            symbols: vec![None; model.symbols.len()],
            copied: RefCell::default(),
        };
        system.add_tolerances();
        let is_needed = system.needed_symbols();
        system.add_gives(&is_needed);
        let readings = system.add_bodies();
        system.add_symbols(readings, is_needed);
        system.add_constraints();
        system.size_mechanisms();
        system
    }

    /// An expression of the model, in the unknowns.
    pub fn measure(&self, expr: Expr) -> Expr {
        let symbol = |var: Var| self.symbols[var.index()].unwrap_or_else(|| self.graph.constant(f64::NAN));
        self.graph.import(&self.model.graph, expr, &mut self.copied.borrow_mut(), symbol)
    }

    pub fn frame(&self, frame: &Frame) -> Frame {
        frame.map(|&entry| self.measure(entry))
    }

    /// Each expression of the model that has become one of these, with the index of that one. They come in a fixed order.
    pub fn originals(&self, exprs: &[Expr]) -> Vec<(usize, Expr)> {
        let copied = self.copied.borrow();
        let found =
            copied.iter().filter_map(|(&original, copy)| Some((exprs.iter().position(|it| it == copy)?, original)));
        let mut found: Vec<_> = found.collect();
        found.sort_unstable();
        found
    }

    pub fn variable(&self, var: Var) -> &Variable {
        &self.variables[var.index()]
    }

    pub fn role(&self, var: Var) -> &Role {
        &self.variable(var).role
    }

    pub fn vars(&self) -> impl Iterator<Item = Var> + use<> {
        (0..self.variables.len() as u32).map(Var)
    }

    /// The greatest rate, in size, of any variable that moves the mechanism.
    pub fn top_speed(&self, rates: &[f64]) -> f64 {
        let speeds = self.vars().filter(|&var| self.role(var).moves()).map(|var| rates[var.index()].abs());
        speeds.fold(0.0, |most, speed| if speed.is_nan() { f64::INFINITY } else { most.max(speed) })
    }

    pub fn value(&self, expr: Expr, state: &[f64]) -> f64 {
        self.graph.evaluate(expr, |var| state[var.index()])
    }

    /// The residual below which a row counts as met.
    pub fn slack(&self, row: &Row) -> f64 {
        if row.dim == Dim::LENGTH { RESOLUTION * self.size_of_row(row) / row.unit } else { RESOLUTION }
    }

    pub fn is_transmission(&self, row: &Row) -> bool {
        let kind = |index: usize| &self.model.constraints[index].kind;
        matches!(row.cause, Cause::Constraint(index) if matches!(kind(index), ConstraintKind::Transmission | ConstraintKind::Indexer))
    }

    /// The name and place in the source of a cause that the user wrote.
    pub fn source(&self, cause: Cause) -> Option<(&'m str, Span)> {
        let model = self.model;
        match cause {
            Cause::Link(id) => Some((&model.bodies[id.0].name, model.bodies[id.0].span)),
            Cause::Pin(id) => Some((&model.pins[id.0].name, model.pins[id.0].span)),
            Cause::Joint(id) => Some((&model.joints[id.0].name, model.joints[id.0].span)),
            Cause::Constraint(index) => Some((&model.constraints[index].name, model.constraints[index].span)),
            Cause::Rigidity(_) | Cause::Defines(_) | Cause::Hold(_) => None,
        }
    }

    /// The SI value that counts as one for a quantity of this dimension.
    fn unit_of(&self, dim: Dim) -> f64 {
        self.scale.powi(dim.length.into())
    }

    /// A new variable, from its SI value in the drawing.
    pub fn add_variable(&mut self, name: String, role: Role, dim: Dim, drawn: f64) -> Var {
        let unit = self.unit_of(dim);
        self.variables.push(Variable { name, role, dim, unit });
        self.drawn.push(if drawn.is_finite() { drawn / unit } else { 0.0 });
        Var(self.variables.len() as u32 - 1)
    }

    /// A variable's value in SI units.
    pub fn quantity(&self, var: Var) -> Expr {
        self.graph.times(self.variable(var).unit, self.graph.var(var))
    }

    fn add_quantity(&mut self, name: String, role: Role, dim: Dim, drawn: f64) -> Expr {
        let var = self.add_variable(name, role, dim, drawn);
        self.quantity(var)
    }

    /// A row from a residual in SI units.
    pub fn add_row(&mut self, cause: Cause, residual: Expr, dim: Dim) -> &mut Row {
        let scaled = self.graph.times(1.0 / self.unit_of(dim), residual);
        self.add_scaled_row(cause, scaled, dim)
    }

    fn add_scaled_row(&mut self, cause: Cause, residual: Expr, dim: Dim) -> &mut Row {
        let (gradient, unit) = (self.gradient(residual), self.unit_of(dim));
        let index = self.rows.len();
        self.rows.push(Row {
            residual,
            miss: residual,
            side: None,
            cause,
            dim,
            unit,
            gradient,
            bar: None,
            is_counted: true,
        });
        &mut self.rows[index]
    }

    /// The derivatives of `expr` by the unknowns and their rates.
    pub fn gradient(&self, expr: Expr) -> Vec<(Var, Expr)> {
        let mut gradient = self.graph.gradient_by_cases(expr);
        gradient.retain(|&(var, _)| self.role(var).moves() || matches!(self.role(var), Role::Slope { .. }));
        gradient
    }
}

/// The size of the drawing, or of a few links where it holds very many.
fn typical_length(model: &Model, overall: f64) -> f64 {
    let links = model.bodies.iter().filter_map(|body| body.link.as_ref());
    let mut lengths: Vec<f64> =
        links.map(|link| model.as_drawn(link.pins[1].1[0])).filter(|&length| length > 0.0).collect();
    lengths.sort_by(f64::total_cmp);
    lengths.get(lengths.len() / 2).map_or(overall, |&median| overall.min(median))
}
