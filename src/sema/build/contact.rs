//! The geometry between two features: their distance, and the few equations from which every mate is built.

use super::Thing;
use crate::math::{Expr, Frame, Tape, Var, Vec3};
use crate::model::{BodyId, DRAWN_SQUARE, Equation, FeatureKind, Mobility, Symbol};
use crate::sema::checker::Checker;
use crate::units::Dim;

/// The cosine of 5°: axes drawn closer than that are taken to be parallel.
const NEARLY_PARALLEL: f64 = 0.996_194_698_091_745;

/// A feature in the world.
#[derive(Clone, Copy, Debug)]
pub struct Element {
    pub kind: FeatureKind,
    pub origin: Vec3,
    pub axis: Vec3,
    /// Two unit vectors square to the axis and to each other. In a planar thing, each is in the plane or square to it.
    across: [Vec3; 2],
}

/// A feature without its radius.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Core {
    Point,
    Axis,
    Plane,
    Cone,
}

impl Element {
    pub fn point(origin: Vec3) -> Self {
        let [x, y, axis] = Frame::IDENTITY.axes;
        Self { kind: FeatureKind::Point, origin, axis, across: [x, y] }
    }

    /// Its noun, its code in a mate's type, and its core. A type names the earlier of these first.
    fn row(&self) -> (usize, &'static str, &'static str, Core) {
        match self.kind {
            FeatureKind::Point => (0, "point", "POI", Core::Point),
            FeatureKind::Frame => (0, "frame", "POI", Core::Point),
            FeatureKind::Sphere { .. } => (1, "sphere", "SPH", Core::Point),
            FeatureKind::Line => (2, "line", "LIN", Core::Axis),
            FeatureKind::Plane => (3, "plane", "PLA", Core::Plane),
            FeatureKind::Cylinder { .. } => (4, "cylinder", "CYL", Core::Axis),
            FeatureKind::Cone { .. } => (5, "cone", "CON", Core::Cone),
        }
    }

    pub fn rank(&self) -> usize {
        self.row().0
    }

    pub fn noun(&self) -> &'static str {
        self.row().1
    }

    pub fn code(&self) -> &'static str {
        self.row().2
    }

    pub fn core(&self) -> Core {
        self.row().3
    }

    pub fn has_axis(&self) -> bool {
        !matches!(self.kind, FeatureKind::Point | FeatureKind::Sphere { .. })
    }

    /// How far its surface lies from its core.
    pub fn radius(&self) -> Expr {
        if let FeatureKind::Sphere { radius } | FeatureKind::Cylinder { radius } = self.kind {
            radius
        } else {
            Expr::ZERO
        }
    }
}

/// The pair in the order in which the formulas take it: a plane first, or else the simpler core.
pub fn arranged<'e>(a: &'e Element, b: &'e Element) -> (&'e Element, &'e Element) {
    let order = |element: &Element| {
        [Core::Plane, Core::Point, Core::Axis, Core::Cone].iter().position(|&it| it == element.core())
    };
    if order(b) < order(a) { (b, a) } else { (a, b) }
}

pub fn length_row(residual: Expr) -> Equation {
    Equation { residual, dim: Dim::LENGTH, up_to_turns: false, side: None }
}

pub fn angle_row(residual: Expr) -> Equation {
    Equation { dim: Dim::ANGLE, ..length_row(residual) }
}

impl Checker<'_> {
    pub fn element_of(&mut self, thing: Thing) -> Option<Element> {
        let (index, graph) = match thing {
            Thing::Feature(index) => (index, self.graph),
            Thing::Pin(_) => return Some(Element::point(self.world_frame(thing)?.origin)),
            _ => return None,
        };
        let (kind, body) = (self.model.features[index].kind, self.model.features[index].body);
        let (mut outer, mut own) = (self.model.bodies[body.0].pose, self.model.features[index].frame);
        if self.is_fixed(body) {
            (outer, own) = (Frame::IDENTITY, graph.compose(&outer, &own));
        }
        // The feature's own x may be tilted, and would then hide a row that the plane makes trivial.
        let is_steep = self.drawn(own.axes[2][2]).abs() > 0.7;
        let own = self.frame_toward(own.origin, own.axes[2], Frame::IDENTITY.axes[if is_steep { 0 } else { 2 }]);
        let Frame { origin, axes: [x, y, axis] } = self.as_read(graph.compose(&outer, &own));
        Some(Element { kind, origin, axis, across: [x, y] })
    }

    pub(super) fn are_drawn_parallel(&mut self, a: &Element, b: &Element) -> bool {
        self.drawn(self.graph.dot(a.axis, b.axis)).abs() >= NEARLY_PARALLEL
    }

    /// `expr` or its negative, whichever is not below zero in the drawing.
    pub(super) fn on_drawn_side(&mut self, expr: Expr) -> Expr {
        if self.drawn(expr) < 0.0 { self.graph.neg(expr) } else { expr }
    }

    /// The two coordinates of a point across an axis.
    pub(super) fn off_axis(&self, point: Vec3, line: &Element) -> [Expr; 2] {
        line.across.map(|across| self.graph.dot(self.graph.minus(point, line.origin), across))
    }

    fn reach_from_axis(&self, point: Vec3, line: &Element) -> Expr {
        let [x, y] = self.off_axis(point, line);
        self.graph.norm([x, y, Expr::ZERO])
    }

    /// The signed distance between two axes that cross.
    pub(super) fn skew_offset(&self, a: &Element, b: &Element) -> Expr {
        let graph = self.graph;
        let normal = graph.cross(a.axis, b.axis);
        graph.div(graph.dot(graph.minus(a.origin, b.origin), normal), graph.norm(normal))
    }

    /// The apex of a cone, and the sine and cosine of half its opening.
    pub(super) fn opening(&self, cone: &Element) -> Option<(Vec3, Expr, Expr)> {
        let (FeatureKind::Cone { radius, height }, graph) = (cone.kind, self.graph) else { return None };
        let [sin, cos, _] = graph.unit([radius, height, Expr::ZERO]);
        Some((graph.plus(cone.origin, graph.scaled(height, cone.axis)), sin, cos))
    }

    /// How far a point lies outside the nearest line of a cone's surface, and how far down that line from the apex.
    pub(super) fn off_cone(&self, point: Vec3, cone: &Element) -> Option<(Expr, Expr)> {
        let ((apex, sin, cos), graph) = (self.opening(cone)?, self.graph);
        let (out, up) = (self.reach_from_axis(point, cone), graph.dot(graph.minus(point, apex), cone.axis));
        Some((graph.add(graph.mul(out, cos), graph.mul(up, sin)), graph.sub(graph.mul(out, sin), graph.mul(up, cos))))
    }

    /// The height above a plane of a feature's origin, or of a cone's apex.
    pub(super) fn height_over(&self, plane: &Element, other: &Element) -> Expr {
        let point = self.opening(other).map_or(other.origin, |(apex, ..)| apex);
        self.graph.dot(self.graph.minus(point, plane.origin), plane.axis)
    }

    /// The signed distance between two surfaces, if they have one. `are_parallel` overrides the drawing, for two axes.
    pub fn separation(&mut self, a: &Element, b: &Element, are_parallel: Option<bool>) -> Option<Expr> {
        let ((a, b), graph) = (arranged(a, b), self.graph);
        let between_cores = match (a.core(), b.core()) {
            (Core::Plane, _) => self.height_over(a, b),
            (Core::Point, Core::Point) => graph.norm(graph.minus(a.origin, b.origin)),
            (Core::Point, Core::Cone) => {
                let (out, down) = self.off_cone(a.origin, b)?;
                graph.select(down, out, graph.norm([out, down, Expr::ZERO]))
            }
            (Core::Axis, Core::Axis) if !are_parallel.unwrap_or_else(|| self.are_drawn_parallel(a, b)) => {
                graph.abs(self.skew_offset(a, b))
            }
            (_, Core::Axis) => self.reach_from_axis(a.origin, b),
            _ => return None,
        };
        Some(graph.sub(between_cores, graph.add(a.radius(), b.radius())))
    }

    /// Keeps the vector with these perpendicular `parts` at length `reach`: one row, or one for each part if that is 0.
    pub(super) fn rows_at_reach(&mut self, parts: &[Expr], reach: Expr) -> Vec<Equation> {
        let graph = self.graph;
        let parts: Vec<Expr> = parts.iter().copied().filter(|&part| part != Expr::ZERO).collect();
        match parts[..] {
            _ if reach == Expr::ZERO => parts.into_iter().map(length_row).collect(),
            [] => vec![length_row(reach)],
            [only] => vec![length_row(graph.sub(self.on_drawn_side(only), reach))],
            _ => {
                let excess = graph.sub(graph.sum(parts.iter().map(|&part| graph.square(part))), graph.square(reach));
                vec![length_row(graph.div(excess, graph.times(2.0, reach)))]
            }
        }
    }

    /// Keeps two axes parallel: together or apart as `sense` says, or else as drawn.
    pub(super) fn parallel_rows(&mut self, a: &Element, b: &Element, sense: Option<f64>) -> Vec<Equation> {
        let along = self.graph.dot(a.axis, b.axis);
        let sense = sense.unwrap_or(if self.drawn(along) < -DRAWN_SQUARE { -1.0 } else { 1.0 });
        let side = self.graph.times(sense, along);
        if self.graph.value(side).is_some_and(|side| side < 0.0) {
            return vec![angle_row(self.angle_between(a.axis, self.graph.scaled(self.graph.constant(sense), b.axis)))];
        }
        let side = self.graph.value(side).is_none().then_some(side);
        b.across.iter().map(|&across| Equation { side, ..angle_row(self.graph.dot(a.axis, across)) }).collect()
    }

    /// Whether a residual is zero all round the drawing, so that planar things meet it by construction.
    pub(super) fn is_identity(&self, equation: &Equation) -> bool {
        let tape = Tape::new(self.graph, &[equation.residual]);
        let is_planar = |body: BodyId| self.model.bodies[body.0].mobility == Mobility::Planar;
        let size = tape.inputs().filter(|&var| matches!(self.model.symbol(var), Symbol::Origin(..) | Symbol::Pin(..)));
        let size = size.map(|var| self.model.drawn[var.index()].abs()).fold(self.model.unit.metres, f64::max);
        // Steps of the golden ratio spread evenly, with no pattern for a residual to match.
        let scatter =
            |index: usize, trial: usize| ((7 * index + 3 * trial + 1).pow(2) as f64 * 0.618_033_988_749_895).fract();
        let noise = 1e-13 * if equation.dim == Dim::LENGTH { size } else { 1.0 };
        let seems_so = (0..3).all(|trial| {
            let turned = |body: BodyId| {
                let drawn = |entry| self.graph.evaluate(entry, |var| self.model.drawn[var.index()]);
                let [x, y, _] = self.model.bodies[body.0].pose.axes[0].map(drawn);
                let (sin, cos) = libm::sincos(libm::atan2(y, x) + 0.05 * scatter(body.0 % 1000, trial + 3));
                [cos, sin]
            };
            let value = |var: Var| match *self.model.symbol(var) {
                Symbol::Axis(body, _, entry) if is_planar(body) => turned(body)[entry],
                Symbol::Origin(..) | Symbol::Pin(..) => {
                    self.model.drawn[var.index()] + size * scatter(var.index() % 1000, trial)
                }
                Symbol::Tolerance(id) => {
                    let tolerance = &self.model.tolerances[id.0];
                    tolerance.low + (tolerance.high - tolerance.low) * scatter(var.index() % 1000, trial)
                }
                _ => f64::NAN,
            };
            tape.evaluate(value)[0].abs() <= noise
        });
        let axis = |body: BodyId, entry: usize| {
            let is_it =
                |&var: &Var| matches!(*self.model.symbol(var), Symbol::Axis(own, _, k) if (own, k) == (body, entry));
            tape.inputs().find(is_it).map(|var| self.graph.var(var))
        };
        let circle = |var: Var| match *self.model.symbol(var) {
            Symbol::Axis(body, _, 0) => Some([axis(body, 0)?, axis(body, 1)?]),
            _ => None,
        };
        // Samples can only rule an identity out. Algebra must show it.
        seems_so
            && self.graph.is_identically_zero(
                equation.residual,
                &tape.inputs().filter_map(circle).collect::<Vec<_>>(),
                noise,
            )
    }
}
