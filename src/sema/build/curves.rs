//! Curves and surfaces, and the mates and distances that they have.

use super::contact::{Core, Element, length_row};
use super::frames::PARALLEL_SINE;
use super::given::Spot;
use super::{Given, Thing};
use crate::diagnostic::{Code, Diagnostic};
use crate::geometry::space::{Vector, norm, sub};
use crate::math::{Expr, Joining, Spline, Tape, Var, Vec3};
use crate::model::{Curve, FeatureKind, Parameter, Stop, Stopper, Symbol};
use crate::sema::checker::Checker;
use crate::sema::facts::Varies;
use crate::sema::kinds::{CURVES, Relation, RelationKind};
use crate::sema::limits;
use crate::sema::values::{Item, Number, Value};
use crate::source::Span;
use crate::units::Dim;

/// The steps in which a path is sampled, each way for a surface. A spline gets so many for each point, if that is more.
const STEPS: [usize; 2] = [720, 40];
const STEPS_PER_POINT: [usize; 2] = [8, 2];
/// The ends of a closed path meet to this share of its length.
const CLOSURE: f64 = 1e-9;

/// Points in a declaration's own frame, in arguments that run between these ends, and through so many points.
struct Path {
    point: Vec3,
    ranges: Vec<[f64; 2]>,
    knots: usize,
}

fn length(line: impl Iterator<Item = Vector> + Clone) -> f64 {
    line.clone().zip(line.skip(1)).map(|(a, b)| norm(sub(b, a))).sum()
}

fn counted_up(count: usize) -> Vec<f64> {
    (0..count).map(|index| index as f64).collect()
}

impl Checker<'_> {
    pub fn add_parameter(&mut self, parameter: Parameter) -> Expr {
        let drawn = parameter.range.map_or(0.0, |[low, _]| low);
        self.model.parameters.push(parameter);
        self.new_symbol(Symbol::Parameter(self.model.parameters.len() - 1), drawn)
    }

    pub fn curve(&mut self, given: &Given) -> Option<Thing> {
        let path = match self.path_of(given)? {
            Some(function) => {
                let range = Item { value: Value::Range(given.shared_range("over")?), span: given.span_of("over")? };
                self.written_path(function, &[range]).and_then(|path| self.reflected(given, path))?
            }
            None => self.spline_path(given)?,
        };
        self.add_curve(given, path)
    }

    pub fn surface(&mut self, given: &Given) -> Option<Thing> {
        let path = match self.path_of(given)? {
            Some(function) => {
                let over = given.item("over")?;
                let ranges = over.entries().map(Vec::from_iter).filter(|ranges| ranges.len() == 2);
                let ranges = ranges.or_else(|| self.wrong_type(over, "two ranges, such as `(0 .. 1, 0 .. 1)`"))?;
                self.written_path(function, &ranges)?
            }
            None => self.grid_path(given.item("points")?)?,
        };
        let path = self.reflected(given, path)?;
        self.add_curve(given, path)
    }

    fn reflected(&mut self, given: &Given, path: Path) -> Option<Path> {
        let holder = self.holder(given)?;
        Some(Path { point: self.flips(holder).inherited().reflect(self.graph, path.point), ..path })
    }

    /// The function of one that has a `path`, and nothing for one that has `points`.
    fn path_of<'g>(&mut self, given: &'g Given) -> Option<Option<&'g Item>> {
        match ["path", "over", "points"].map(|name| given.span_of(name)) {
            [Some(_), Some(_), None] | [None, None, Some(_)] => Some(given.item("path")),
            [Some(span), _, Some(_)] | [_, Some(span), Some(_)] => {
                self.bad_value(span, "with `points`, there is no `path` and no `over`")
            }
            _ => {
                let error =
                    Diagnostic::new(Code::MissingProperty, given.span, "this needs `path` and `over`, or `points`");
                self.error(error.help("add `path: f, over: 0 .. 1`, where `f` is a function that gives a point"))
            }
        }
    }

    fn written_path(&mut self, function: &Item, ranges: &[Item]) -> Option<Path> {
        let (graph, mut arguments) = (self.graph, Vec::new());
        for (index, item) in ranges.iter().enumerate() {
            let range = self.range(item)?;
            let [low, high] = self.rising_range(&range, item.span, range.high.dim)?;
            if self.least(graph.sub(high, low)) <= 0.0 {
                return self.bad_value(item.span, "this range has no length");
            }
            // The path's own argument runs from 0 to 1, so that the ends may have tolerances.
            let value = graph.add(low, graph.mul(graph.sub(high, low), graph.var(self.argument(index))));
            let sort = if range.high.dim == Dim::NONE { self.derived(value, item.span) } else { range.high };
            arguments.push(sort.with(value).at(item.span));
        }
        let value = self.apply(function, &arguments, function.span)?;
        let vector = self.vector(&Item { value, span: function.span })?;
        let point = self.fit_vector(&vector, Dim::LENGTH)?;
        self.require_alone(&point, function.span)?;
        Some(Path { point, ranges: vec![[0.0, 1.0]; ranges.len()], knots: 0 })
    }

    fn spline_path(&mut self, given: &Given) -> Option<Path> {
        let (span, is_closed) = (given.span_of("points")?, given.is_set("closed"));
        let mut points: Vec<Vec3> = self.own_points(given, "points")?.into_iter().map(|(point, _)| point).collect();
        if is_closed && points.first() != points.last() {
            points.push(points[0]);
        }
        if points.len() < if is_closed { 4 } else { 2 } {
            let least = if is_closed { "a closed curve needs at least three" } else { "a curve needs at least two" };
            return self.error(Diagnostic::new(Code::BadShape, span, format!("{least} points")));
        }
        let point =
            self.spline_of_points(&points, if is_closed { Joining::Periodic } else { Joining::Natural }, 0, span)?;
        Some(Path { point, ranges: vec![[0.0, (points.len() - 1) as f64]], knots: points.len() })
    }

    fn spline_of_points(&mut self, points: &[Vec3], joining: Joining, argument: usize, span: Span) -> Option<Vec3> {
        let (inputs, x) = (counted_up(points.len()), self.graph.var(self.argument(argument)));
        let [x, y, z] = [0, 1, 2].map(|axis| {
            let values: Vec<Expr> = points.iter().map(|point| point[axis]).collect();
            match values.iter().all(|&value| value == values[0]) {
                true => Some(values[0]),
                false => self.spline_through(&values, |outputs| Spline::through(&inputs, outputs, joining), x, span),
            }
        });
        Some([x?, y?, z?])
    }

    /// A bicubic spline is a spline through the splines of its rows.
    fn grid_path(&mut self, grid: &Item) -> Option<Path> {
        let rows: Option<Vec<Vec<Item>>> =
            grid.entries().and_then(|rows| rows.map(|row| row.entries().map(Vec::from_iter)).collect());
        let rows = rows.or_else(|| self.wrong_type(grid, "a list of rows, each a list of points"))?;
        let width = rows.first().map_or(0, Vec::len);
        if rows.len().min(width) < 2 || rows.iter().any(|row| row.len() != width) {
            return self.error(Diagnostic::new(
                Code::BadShape,
                grid.span,
                "a surface needs two or more rows, each of the same two or more points",
            ));
        } else if rows.len().max(width) > limits::GRID {
            return self.error(Diagnostic::new(
                Code::Limit,
                grid.span,
                format!("a surface may have {0} rows of {0} points", limits::GRID),
            ));
        }
        let mut lines = Vec::new();
        for row in &rows {
            let place = |item: &Item| match self.spot(item, false)? {
                Spot::Coordinates { at, .. } => Some(at),
                Spot::Named(_) => self.wrong_type(item, "coordinates, such as `(10, 20, 0)`"),
            };
            let points: Vec<Vec3> = row.iter().map(place).collect::<Option<_>>()?;
            lines.push(self.spline_of_points(&points, Joining::Natural, 1, grid.span)?);
        }
        let point = self.spline_of_points(&lines, Joining::Natural, 0, grid.span)?;
        Some(Path {
            point,
            ranges: [rows.len(), width].map(|count| [0.0, (count - 1) as f64]).into(),
            knots: rows.len().max(width),
        })
    }

    fn add_curve(&mut self, given: &Given, Path { point, ranges, knots }: Path) -> Option<Thing> {
        let (graph, body) = (self.graph, self.holder(given)?);
        let path = graph.point_from(&self.local_frame(given, body)?, point);
        let arguments: Vec<(Var, [f64; 2])> =
            ranges.into_iter().enumerate().map(|(index, ends)| (self.argument(index), ends)).collect();
        let (tape, kind) = (Tape::new(graph, &path), arguments.len() - 1);
        let steps = STEPS[kind].max(STEPS_PER_POINT[kind] * knots.saturating_sub(1));
        self.spend((steps + 1).pow(arguments.len() as u32) * tape.step_count() / 64, given.span)?;
        // The last argument runs along a row.
        let sample = |places: [usize; 2]| {
            let value = |var: Var| match arguments.iter().rev().position(|it| it.0 == var) {
                Some(which) => arguments[kind - which].1[1] * places[which] as f64 / steps as f64,
                None => self.model.drawn[var.index()],
            };
            let point = tape.evaluate(value);
            [point[0], point[1], point[2]]
        };
        let samples: Vec<Vec<Vector>> =
            (0..=kind * steps).map(|row| (0..=steps).map(|step| sample([step, row])).collect()).collect();
        let (span, whole) =
            (given.span_of("path").or(given.span_of("points"))?, length(samples[samples.len() / 2].iter().copied()));
        let gap = norm(sub(samples[0][0], samples[0][steps]));
        if !samples.iter().flatten().flatten().all(|entry| entry.abs() <= limits::MAGNITUDE) {
            return self.bad_value(span, "this has no point for some of the values that it runs over");
        } else if whole == 0.0 {
            return self.error(Diagnostic::new(Code::BadShape, span, "this stays in one place"));
        } else if given.is_set("closed") && gap > CLOSURE * whole {
            let message =
                format!("the ends of this path are {} apart, so it cannot be closed", self.show(gap, Dim::LENGTH));
            return self.error(Diagnostic::new(Code::BadValue, span, message).help("let `over` run until they meet"));
        }
        let (name, span, is_closed) = (given.name.clone(), given.span, given.is_set("closed"));
        self.model.curves.push(Curve { name, span, body, path, arguments, is_closed, samples });
        Some(Thing::Curve(self.model.curves.len() - 1))
    }

    pub fn distance_to_curve(&mut self, point: &Item, curve: &Item) -> Option<Value> {
        let (element, Thing::Curve(curve)) = (self.element(point), self.thing_of(curve, &CURVES)?) else { return None };
        let (element, graph, Curve { body, path, .. }) = (element?, self.graph, &self.model.curves[curve]);
        let (pose, path) = (self.in_own_frame(self.model.bodies[body.0].pose), *path);
        let is_planar =
            path[2] == Expr::ZERO && pose.axes[2][..2] == [Expr::ZERO; 2] && element.axis[..2] == [Expr::ZERO; 2];
        let mut own = graph.point_in(&pose, element.origin);
        match element.core() {
            Core::Point => {}
            Core::Axis if is_planar => own[2] = Expr::ZERO,
            _ => return self.wrong_type(point, "a point, a sphere, or an axis square to a planar curve"),
        }
        for entry in own {
            self.require_formula_of(entry, Varies::WithPose, point.span, "the distance to a curve")?;
        }
        let distance = self.symbol(Symbol::Distance { curve, point: own, path }, f64::NAN);
        Some(Number::new(graph.sub(distance, element.radius()), Dim::LENGTH).into())
    }

    pub(super) fn mate_with_curve(
        &mut self,
        given: &Given,
        (relation, word): (&Relation, Span),
        other: Thing,
        curve: Thing,
    ) -> Option<Thing> {
        let (graph, Thing::Curve(index)) = (self.graph, curve) else { return None };
        let curve = self.model.curves[index].clone();
        let element = self.element_of(other).filter(|element| match (relation.kind, element.kind) {
            (RelationKind::Coincident, FeatureKind::Point | FeatureKind::Frame) => true,
            (RelationKind::Tangent, FeatureKind::Cylinder { .. }) => curve.arguments.len() == 1,
            _ => false,
        });
        let Some(element) = element else {
            let error = Diagnostic::new(Code::BadMate, word, format!("`{}` has no such mate", curve.name));
            return self.error(error.help(
                "a point can be `coincident` with a curve or a surface, and a cylinder `tangent` to a planar curve",
            ));
        };
        if let Some(idle) = given.properties.iter().find(|entry| entry.name != "virtual") {
            let error =
                Diagnostic::new(Code::BadMate, idle.span, format!("a mate with a curve takes no `{}`", idle.name));
            return self.error(error.help("it keeps to the side that is drawn"));
        } else if self.point_on(other, curve.body).is_some() {
            return self.on_one_body(curve.body, word);
        }
        let pose = self.model.bodies[curve.body.0].pose;
        let seen = self.drawn_vector(graph.point_in(&pose, element.origin));
        let (places, rooms) = self.places_on(&curve, seen, &given.name);
        let at = |this: &mut Self, vector: Vec3| {
            vector.map(|entry| {
                curve.arguments.iter().zip(&places).fold(entry, |it, (own, &place)| this.instance(it, own.0, place))
            })
        };
        let point = graph.point_from(&pose, at(self, curve.path));
        let (misses, has_corners) = if relation.kind == RelationKind::Coincident {
            (graph.minus(element.origin, point).to_vec(), false)
        } else {
            let along = curve.path.map(|entry| graph.slope_by(entry, curve.arguments[0].0));
            let is_spline = graph.choices(&curve.path).iter().all(|it| it.argument == graph.var(curve.arguments[0].0));
            let along = graph.direction_from(&pose, at(self, along));
            let misses = self.rolling_misses(&element, &curve, [point, along], word)?;
            (misses, !is_spline || curve.is_closed && curve.arguments[0].1[1] == 1.0)
        };
        let thing = self.add_equations(given, misses.into_iter().map(length_row).collect());
        let mate = self.model.constraints.len() - 1;
        self.model.constraints[mate].may_jump |=
            has_corners || curve.path.into_iter().any(|entry| self.has_steps(entry));
        self.model.stops.extend(rooms.into_iter().map(|room| Stop {
            room,
            dim: Dim::LENGTH,
            of: Stopper::Curve { curve: index, mate },
        }));
        Some(thing)
    }

    /// New unknowns for a place on a curve, drawn where that is nearest to a point, and the room that each open end
    /// leaves. They are lengths, so that they are on the scale of the others.
    fn places_on(&mut self, curve: &Curve, near: Vector, mate: &str) -> (Vec<Expr>, Vec<Expr>) {
        let (graph, samples) = (self.graph, &curve.samples);
        let all = samples.iter().enumerate().flat_map(|(row, line)| (0..line.len()).map(move |step| (row, step)));
        let miss = |&(row, step): &(usize, usize)| norm(sub(samples[row][step], near));
        let (row, step) = all.min_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap_or_default();
        let (steps, middle) = (samples[0].len() - 1, samples.len() / 2);
        let along_row = (step, length(samples[middle].iter().copied()));
        let lines = if samples.len() == 1 {
            vec![along_row]
        } else {
            vec![(row, length(samples.iter().map(|line| line[middle]))), along_row]
        };
        let (mut places, mut rooms) = (Vec::new(), Vec::new());
        for (index, ((step, whole), &(_, [_, end]))) in lines.into_iter().zip(&curve.arguments).enumerate() {
            let name = format!("{mate}: along {}{}", curve.name, ["", ", across"][index]);
            let (moved, whole) = (
                self.add_parameter(Parameter { name, dim: Dim::LENGTH, range: None }),
                whole.max(CLOSURE * along_row.1),
            );
            let gone = graph.add(moved, graph.constant(whole * step as f64 / steps as f64));
            let place = graph.times(end / whole, gone);
            places.push(if curve.is_closed { graph.wrapped(place, Expr::ZERO, graph.constant(end)).1 } else { place });
            rooms.extend([gone, graph.sub(graph.constant(whole), gone)].into_iter().filter(|_| !curve.is_closed));
        }
        (places, rooms)
    }

    /// How far a roller is from where it would touch a curve at a point, which runs along a vector there.
    fn rolling_misses(
        &mut self,
        roller: &Element,
        curve: &Curve,
        [point, along]: [Vec3; 2],
        word: Span,
    ) -> Option<Vec<Expr>> {
        let (graph, normal) = (self.graph, self.model.bodies[curve.body.0].pose.axes[2]);
        let is_flat = curve.samples[0].iter().all(|sample| sample[2] == curve.samples[0][0][2]);
        if !is_flat || self.drawn(graph.norm(graph.cross(normal, roller.axis))) > PARALLEL_SINE {
            let error = Diagnostic::new(
                Code::BadMate,
                word,
                "a roller needs a curve in its body's xy plane, and an axis square to that",
            );
            return self.error(error);
        }
        let outward = graph.unit(graph.cross(normal, along));
        let side = self.drawn(graph.dot(outward, graph.minus(roller.origin, point)));
        if side.is_nan() || side.abs() <= PARALLEL_SINE * self.drawn(roller.radius()) {
            let error = Diagnostic::new(
                Code::BadMate,
                word,
                "the drawing does not show on which side of the curve the roller is",
            );
            return self.error(error.help("draw its centre about one radius from a smooth part of the curve"));
        }
        let centre = graph.plus(point, graph.scaled(graph.times(side.signum(), roller.radius()), outward));
        Some(self.off_axis(centre, roller).to_vec())
    }
}
