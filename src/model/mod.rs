//! The checked mechanism: typed ids, SI values and spans. Data only.
//!
//! Every quantity is an expression in [`Model::graph`], whose variables are [`Symbol`]s. A *dimension* of the
//! design, such as a length or a local frame, may depend on [`Symbol::Tolerance`] alone. A *measure* may depend on any.

mod builds;
mod claims;
mod curves;
mod forces;
mod symbol;
mod things;
mod unit;

pub use builds::{Contributor, Freedom, Goal, Param, Sampled, Scatter, Tolerance, Zone};
pub use claims::{Assertion, Comparison, Condition, Extreme, Order, Relation, Report};
pub use curves::{Curve, Parameter, Profile, Stop, Stopper, Timing};
pub use forces::{
    Anchor, Contact, Effort, Element, ElementKind, Input, Linear, Live, Mass, Observed, Push, Seat, Store, Study,
    StudyKind, Tie, TieKind,
};
pub use symbol::{Count, GapQuery, Solid, Statistic, Symbol};
pub use things::{
    Body, Constraint, ConstraintKind, DRAWN_SQUARE, Drive, Equation, Feature, FeatureKind, Group, HALF_TURN_SLACK,
    Holes, Joint, JointKind, Link, Mobility, Pin, Placement, Sense, Shaft, Shape, first_turn,
};

pub use unit::LengthUnit;

use crate::math::{Expr, Graph, Node, Var};

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub usize);
    )*};
}

ids!(BodyId, PinId, ShapeId, JointId, ShaftId, DriveId, ToleranceId, ElementId, StudyId);

impl BodyId {
    pub const GROUND: Self = Self(0);
}

#[derive(Clone, Debug)]
pub struct Model {
    pub graph: Graph,
    /// The meaning of each variable of the graph.
    pub symbols: Vec<Symbol>,
    /// Each variable's value in the drawing of the nominal build; NaN where the drawing does not tell.
    pub drawn: Vec<f64>,
    pub unit: LengthUnit,
    /// The diagonal of the drawing, shapes included, or one length unit if it has none.
    pub size: f64,
    /// The ground comes first.
    pub bodies: Vec<Body>,
    pub pins: Vec<Pin>,
    pub features: Vec<Feature>,
    pub shapes: Vec<Shape>,
    pub shafts: Vec<Shaft>,
    pub joints: Vec<Joint>,
    pub constraints: Vec<Constraint>,
    pub drives: Vec<Drive>,
    /// Curves and surfaces.
    pub curves: Vec<Curve>,
    pub parameters: Vec<Parameter>,
    pub stops: Vec<Stop>,
    /// The drives whose ranges reach past the stops of every build. Statements then leave out what lies beyond those.
    pub stopped: Vec<DriveId>,
    pub timings: Vec<Timing>,
    pub params: Vec<Param>,
    pub tolerances: Vec<Tolerance>,
    pub zones: Vec<Zone>,
    pub goal: Option<Goal>,
    pub sampled: Sampled,
    /// Pairs of bodies that `clearance()` leaves out.
    pub ignored: Vec<(BodyId, BodyId)>,
    /// The same for a pin and a body, or two pins.
    pub ignored_pins: Vec<(PinId, Solid)>,
    pub groups: Vec<Group>,
    pub masses: Vec<Mass>,
    pub elements: Vec<Element>,
    pub studies: Vec<Study>,
    pub efforts: Vec<Effort>,
    /// If the sweep measures the load on a pin or a joint: each coordinate that is pushed, and the force along it.
    pub loads: Option<Vec<[Expr; 2]>>,
    /// The joints that hold those loads in place of the drives, each with its coordinate.
    pub actuators: Vec<(JointId, Expr)>,
    pub live: Live,
    /// Those of the sweep that are free of errors, in source order.
    pub assertions: Vec<Assertion>,
    pub reports: Vec<Report>,
    /// For plots.
    pub extremes: Vec<Extreme>,
    /// Where a choice was made by taking two constants as equal, which are too close to tell apart.
    pub ties: Vec<crate::source::Span>,
    /// False if an error may have cost the mechanism a thing, a constraint or a drive, so that solving it would mislead.
    pub is_whole: bool,
}

impl Model {
    pub fn symbol(&self, var: Var) -> &Symbol {
        &self.symbols[var.index()]
    }

    /// The body that a solid is, or is a shape of.
    pub fn body_of(&self, solid: Solid) -> Option<BodyId> {
        match solid {
            Solid::Body(body) => Some(body),
            Solid::Shape(shape) => Some(self.shapes[shape.0].body),
            Solid::Pin(_) => None,
        }
    }

    /// The study that is followed unless another is named: the first, in a file without drives.
    pub fn default_study(&self) -> Option<StudyId> {
        (self.drives.is_empty() && !self.studies.is_empty()).then_some(StudyId(0))
    }

    /// Whether a drive is a parameter of its own, and no measure of the mechanism.
    pub fn is_free(&self, drive: &Drive) -> bool {
        matches!(self.graph.node(drive.measure), Node::Var(var) if matches!(self.symbol(var), Symbol::Parameter(_)))
    }

    /// Every expression whose value the engine may be asked for, in the sweep or in a study.
    pub fn measures(&self, study: Option<StudyId>) -> Vec<Expr> {
        let equations = self.constraints.iter().flat_map(|constraint| &constraint.equations);
        let mut measures: Vec<Expr> = equations.flat_map(|e| e.side.into_iter().chain([e.residual])).collect();
        measures.extend(self.drives.iter().map(|drive| drive.measure));
        measures.extend(self.stops.iter().map(|stop| stop.room));
        let (assertions, reports) = match study {
            Some(study) => {
                measures.extend(self.elements_in(study).flat_map(|(_, element)| element.measures()));
                measures.extend(&self.live.kept);
                (&self.studies[study.0].assertions, &self.studies[study.0].reports)
            }
            None => {
                measures.extend(self.loads.iter().flatten().flatten());
                measures.extend(self.actuators.iter().filter(|_| self.loads.is_some()).map(|it| it.1));
                (&self.assertions, &self.reports)
            }
        };
        measures.extend(assertions.iter().flat_map(|assertion| assertion.condition.measures()));
        measures.extend(reports.iter().map(|report| report.measure));
        let filters = assertions.iter().map(|a| &a.filter).chain(reports.iter().map(|r| &r.filter));
        measures.extend(filters.flatten().flat_map(|(filter, _)| filter.measures()));
        measures
    }

    /// Whether two models of one source differ in no more than their drawings and nominal values.
    pub fn has_dimensions_of(&self, other: &Self) -> bool {
        let ranges = |model: &Self| model.drives.iter().map(|drive| drive.range).collect::<Vec<_>>();
        let expressions = |model: &Self| {
            let mut roots = model.measures(None);
            roots.extend((0..model.studies.len()).flat_map(|study| model.measures(Some(StudyId(study)))));
            roots.extend(model.symbols.iter().flat_map(Symbol::operands));
            roots.extend(model.pins.iter().flat_map(|pin| pin.position.into_iter().chain([pin.diameter])));
            roots.extend(
                model.bodies.iter().flat_map(|body| &body.link).flat_map(|link| &link.pins).flat_map(|pin| pin.1),
            );
            let seats = model.joints.iter().flat_map(|joint| &joint.sides).map(|side| &side.1);
            let frames =
                model.bodies.iter().map(|body| &body.pose).chain(model.shapes.iter().map(|shape| &shape.frame));
            roots.extend(frames.chain(seats).flat_map(|frame| frame.entries().copied()));
            model.shapes.iter().for_each(|shape| _ = shape.form.map(|&size| roots.push(size)));
            let lead = |joint: &Joint| if let JointKind::Screw { lead } = joint.kind { Some(lead) } else { None };
            roots.extend(model.joints.iter().filter_map(lead));
            roots.extend(model.pins.iter().flat_map(Pin::seat).flatten());
            roots
        };
        // Equal expressions become one node when they are copied into one graph.
        let graph = Graph::default();
        let copies = |model: &Self| {
            let mut copied = Default::default();
            expressions(model)
                .into_iter()
                .map(|root| graph.import(&model.graph, root, &mut copied, |var| graph.var(var)))
                .collect::<Vec<_>>()
        };
        ranges(self) == ranges(other) && copies(self) == copies(other)
    }

    /// The elements that act in a study.
    pub fn elements_in(&self, study: StudyId) -> impl Iterator<Item = (ElementId, &Element)> {
        let has_gravity = self.elements.iter().any(|it| it.kind == ElementKind::Gravity && it.study == Some(study));
        let acts = move |it: &Element| match it.study {
            Some(own) => own == study,
            None => it.kind != ElementKind::Gravity || !has_gravity,
        };
        self.elements.iter().enumerate().filter(move |(_, it)| acts(it)).map(|(index, it)| (ElementId(index), it))
    }

    /// The value of `expr` in the drawing of the nominal build.
    pub fn as_drawn(&self, expr: Expr) -> f64 {
        self.graph.evaluate(expr, |var| self.drawn[var.index()])
    }
}
