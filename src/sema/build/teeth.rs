//! What the source alone tells about gears: whether they fit, how hard their teeth work, and whether they can turn.

use std::collections::VecDeque;
use std::f64::consts::PI;

use rustc_hash::FxHashMap;

use super::Thing;
use super::given::Given;
use crate::diagnostic::{Code, Diagnostic};
use crate::math::{Expr, Node, Vec3};
use crate::model::{BodyId, ElementId, Observed, TieKind};
use crate::sema::checker::Checker;
use crate::sema::facts::Varies;
use crate::source::Span;
use crate::units::Dim;

const PRESSURE_ANGLE: f64 = PI / 9.0;
const POISSON_RATIO: f64 = 0.3;
/// Axles may be off their distance by this share of the module.
const CENTRE_SLACK: f64 = 0.01;
/// With fewer teeth, Lewis's form factor says nothing.
const FEWEST_TEETH: i64 = 8;

/// How a coordinate turns with the first one that was met in its train.
#[derive(Clone, Copy)]
struct Geared {
    root: usize,
    /// The sign and the logarithm of the ratio.
    ratio: (f64, f64),
    /// The transmission that leads toward the root, and the coordinate at its other end.
    parent: Option<(usize, Expr)>,
}

impl Checker<'_> {
    /// Checks every gear that a choice can come to, as far as its form shows them.
    pub(super) fn check_gear_choices(&mut self, gear: Expr, count: usize, span: Span) -> Option<()> {
        let (mut choices, mut seen) = (vec![gear], rustc_hash::FxHashSet::default());
        while let Some(choice) = choices.pop() {
            if let Node::Select(_, a, b) = self.graph.node(choice) {
                choices.extend([a, b].into_iter().filter(|&it| seen.insert(it)));
                continue;
            }
            let value = self.drawn(choice);
            if value != value.round() || value < 0.0 || value > count as f64 {
                let shown = self.show(value, Dim::NONE);
                return self.bad_value(span, format!("there is no gear {shown}: the last is {count}"));
            }
        }
        Some(())
    }

    /// A place on a rotor's axle and its direction, in the frame of `carrier`, if the source tells them.
    fn axle(&mut self, rotor: Thing, carrier: BodyId) -> Option<[Vec3; 2]> {
        let upright = [Expr::ZERO, Expr::ZERO, Expr::ONE];
        match rotor {
            Thing::Joint(joint) => {
                let is_held = |it: &BodyId| *it == carrier || carrier == BodyId::GROUND && self.is_fixed(*it);
                let (body, seat) = self.model.joints[joint.0].sides.into_iter().find(|(body, _)| is_held(body))?;
                let seat =
                    if body == carrier { seat } else { self.graph.compose(&self.model.bodies[body.0].pose, &seat) };
                Some([seat.origin, seat.axes[2]])
            }
            Thing::Body(body) => {
                let pins = self.model.bodies[body.0].link.as_ref()?.pins.clone();
                let mut places = pins.iter().filter_map(|&(pin, _)| self.point_on(Thing::Pin(pin), carrier));
                let place = places.next()?;
                places.next().is_none().then_some([place, upright])
            }
            _ => None,
        }
    }

    /// How far apart the two axles are, where they are known and parallel.
    fn centre_distance(&mut self, given: &Given) -> Option<Expr> {
        let carrier = match given.thing("carrier") {
            Some((Thing::Joint(_), _)) => self.carrier(given, "carrier", &["a", "b"])??.body()?,
            Some((thing, _)) => self.body_of(thing)?,
            None => BodyId::GROUND,
        };
        let ([p, axis], [q, other]) =
            (self.axle(given.thing("a")?.0, carrier)?, self.axle(given.thing("b")?.0, carrier)?);
        let graph = self.graph;
        (self.drawn(graph.norm(graph.cross(axis, other))) < 1e-6)
            .then(|| graph.norm(graph.cross(axis, graph.minus(q, p))))
    }

    pub(super) fn check_gears(&mut self, given: &Given, [a, b]: [i64; 2]) -> Option<()> {
        let is_internal = given.is_set("internal");
        let allowed = given.span_of("allowable_stress").or(given.span_of("allowable_pressure"));
        if let Some(span) = allowed.filter(|_| given.span_of("face_width").is_none()) {
            return self.error(Diagnostic::new(
                Code::MissingProperty,
                span,
                "this needs the gears' `module` and `face_width`",
            ));
        }
        let Some(module) = given.scalar("module") else {
            let Some(span) = given.span_of("face_width").or(given.span_of("center_distance")) else { return Some(()) };
            return self.error(Diagnostic::new(Code::MissingProperty, span, "this needs the gears' `module`"));
        };
        if is_internal && a == b {
            return self.bad_value(given.span_of("teeth")?, "a ring must have more teeth than the gear inside it");
        } else if given.span_of("face_width").is_some() && a.min(b) < FEWEST_TEETH {
            return self
                .bad_value(given.span_of("teeth")?, format!("tooth stresses need at least {FEWEST_TEETH} teeth"));
        }
        let (module, teeth) = (self.drawn(module), if is_internal { (a - b).abs() } else { a + b } as f64);
        for distance in given.scalar("center_distance").into_iter().chain(self.centre_distance(given)) {
            let (found, needed) = (self.drawn(distance), 0.5 * module * teeth);
            if (found - needed).abs() > CENTRE_SLACK * module {
                let [apart, needed, fitting] =
                    [found, needed, 2.0 * found / teeth].map(|it| self.show(it, Dim::LENGTH));
                let message = format!("these gears mesh with their axles {needed} apart, but those are {apart} apart");
                let error = Diagnostic::new(Code::BadValue, given.span_of("module")?, message);
                return self.error(error.help(format!("move an axle, change the teeth, or use a module of {fitting}")));
            }
        }
        Some(())
    }

    pub(super) fn check_planets(&mut self, given: &Given, sun: i64, ring: i64) -> Option<()> {
        let (span, count) = (given.span_of("teeth")?, given.wholes("planets").map(|it| it[0]));
        if ring <= sun {
            return self.bad_value(span, "the ring must have more teeth than the sun inside it");
        } else if (count.is_some() || given.span_of("module").is_some()) && (ring - sun) % 2 != 0 {
            let message = format!("no planet fits: it would need {} teeth", (ring - sun) as f64 / 2.0);
            return self
                .error(Diagnostic::new(Code::BadValue, span, message).help("make both counts even, or both odd"));
        }
        let planet = (ring - sun) / 2;
        let clear =
            |count: i64| count == 1 || (sun + planet) as f64 * libm::sin(PI / count as f64) > (planet + 2) as f64;
        let message = match count {
            Some(count) if !clear(count) => format!("{count} planets of {planet} teeth would run into each other"),
            Some(count) if (sun + ring) % count != 0 => {
                format!("{count} planets cannot be spaced evenly: {count} does not divide {sun} + {ring}")
            }
            _ => return Some(()),
        };
        let fitting = (1..=12).filter(|&it| clear(it) && (sun + ring) % it == 0).map(|it| it.to_string());
        let help = format!("these counts fit: {}", fitting.collect::<Vec<_>>().join(", "));
        self.error(Diagnostic::new(Code::BadValue, given.span_of("planets")?, message).help(help))
    }

    /// For each unit of torque on a gear's second wheel: the force along the pitch circle, Lewis's stress, and the
    /// square of Hertz's pressure.
    fn tooth_loads(&self, given: &Given) -> Option<[Expr; 3]> {
        let (graph, module, width, teeth) =
            (self.graph, given.scalar("module")?, given.scalar("face_width")?, given.wholes("teeth")?);
        let [a, b] = [teeth[0] as f64, teeth[1] as f64];
        let force = graph.div(graph.constant(2.0 / b), module);
        let load = graph.div(force, graph.mul(module, width));
        let bend = if given.is_set("internal") { (1.0 / a - 1.0 / b).abs() } else { 1.0 / a + 1.0 / b };
        let stiffness = given.scalar("elastic_modulus").unwrap_or(graph.constant(200e9));
        let (sin, cos) = libm::sincos(PRESSURE_ANGLE);
        let factor = bend / (PI * (1.0 - POISSON_RATIO * POISSON_RATIO) * sin * cos);
        Some([
            force,
            graph.times(1.0 / (PI * (0.154 - 0.912 / a.min(b))), load),
            graph.times(factor, graph.mul(stiffness, load)),
        ])
    }

    /// The least of a `limit`, which is zero if there is none, and the torques that a gear's teeth allow.
    pub(super) fn weakest_of(&self, given: &Given, limit: Expr) -> Expr {
        let (graph, Some([_, bending, pressing])) = (self.graph, self.tooth_loads(given)) else { return limit };
        let by_stress = given.scalar("allowable_stress").map(|it| graph.div(it, bending));
        let by_pressure = given.scalar("allowable_pressure").map(|it| graph.div(graph.square(it), pressing));
        let limits = [Some(limit).filter(|&it| it != Expr::ZERO), by_stress, by_pressure];
        limits.into_iter().flatten().reduce(|a, b| graph.min(a, b)).unwrap_or(limit)
    }

    pub(super) fn add_tooth_stresses(&mut self, given: &Given, id: ElementId) {
        let (graph, Some([force, bending, pressing])) = (self.graph, self.tooth_loads(given)) else { return };
        let torque = graph.abs(self.observed(Observed::Effort(id, 1)));
        let stresses = [
            ("bending_stress", graph.mul(bending, torque)),
            ("contact_pressure", graph.sqrt(graph.mul(pressing, torque))),
        ];
        let measures = &mut self.things.elements[id.0].measures;
        measures.extend(stresses.map(|(name, it)| (name, vec![it], Dim::PRESSURE)));
        measures.extend(
            given
                .scalar("allowable_stress")
                .map(|it| ("lewis_force", vec![graph.mul(force, graph.div(it, bending))], Dim::FORCE)),
        );
    }

    /// Reports the first ring of transmissions whose ratios disagree, so that it cannot turn.
    pub fn check_rings(&mut self) {
        let mut meshes = Vec::new();
        for index in 0..self.model.elements.len() {
            let element = &self.model.elements[index];
            let is_mesh = |it: &&crate::model::Tie| matches!(it.kind, TieKind::Mesh { .. }) && element.study.is_none();
            let Some(tie) = element.tie.as_ref().filter(is_mesh).cloned() else { continue };
            let weighted = tie
                .terms
                .iter()
                .map(|&(it, weight)| (self.varies(it) > Varies::ByBuild).then(|| (it, self.drawn(weight))));
            let terms: Vec<(Expr, f64)> = weighted.flatten().collect();
            meshes.extend((terms.len() > 1 && self.drawn(tie.engaged) > 0.0).then_some((index, terms)));
        }
        let trains = trains(&meshes);
        for (index, terms) in &meshes {
            let Some(ends) = terms.iter().map(|(it, _)| trains.get(it).copied()).collect::<Option<Vec<_>>>() else {
                continue;
            };
            let speed = |end: &Geared| end.ratio.0 * libm::exp(end.ratio.1 - ends[0].ratio.1);
            let parts: Vec<f64> = terms.iter().zip(&ends).map(|((_, weight), end)| weight * speed(end)).collect();
            if ends.iter().all(|end| end.root == ends[0].root)
                && parts.iter().sum::<f64>().abs() > 1e-9 * parts[0].abs()
            {
                let climb = |end: &Geared| std::iter::successors(end.parent, |(_, up)| trains[up].parent);
                let mut ring: Vec<usize> = ends.iter().flat_map(climb).map(|(mesh, _)| mesh).chain([*index]).collect();
                ring.sort_unstable();
                let ring: Vec<usize> =
                    ring.chunk_by(|a, b| a == b).filter(|run| run.len() < ends.len()).map(|run| run[0]).collect();
                return self.locked_ring(&ring, -parts[1..].iter().sum::<f64>() / parts[0]);
            }
        }
    }

    fn locked_ring(&mut self, ring: &[usize], ratio: f64) {
        let mut spans: Vec<Span> = ring.iter().map(|&index| self.model.elements[index].span).collect();
        spans.sort_unstable();
        spans.dedup();
        let message = format!("this ring of {} transmissions is locked", ring.len());
        let error = Diagnostic::new(Code::Conflict, spans.pop().unwrap_or_default(), message)
            .label(format!("once round the ring the ratio is {}, and only 1 can turn", self.show(ratio, Dim::NONE)))
            .help(if ratio < 0.0 {
                "add an idler, or remove one of them"
            } else {
                "change a ratio, or remove one of them"
            });
        self.model.is_whole = false;
        self.error::<()>(spans.into_iter().take(64).fold(error, |error, span| error.also(span, "part of the ring")));
    }
}

/// Follows the transmissions that join two coordinates.
fn trains(meshes: &[(usize, Vec<(Expr, f64)>)]) -> FxHashMap<Expr, Geared> {
    let mut neighbours: FxHashMap<Expr, Vec<(usize, Expr, f64)>> = FxHashMap::default();
    for (index, terms) in meshes {
        if let [(a, of_a), (b, of_b)] = terms[..] {
            neighbours.entry(a).or_default().push((*index, b, -of_a / of_b));
            neighbours.entry(b).or_default().push((*index, a, -of_b / of_a));
        }
    }
    let mut trains = FxHashMap::default();
    for (root, terms) in meshes {
        let mut queue = VecDeque::from([(terms[0].0, Geared { root: *root, ratio: (1.0, 0.0), parent: None })]);
        while let Some((own, geared)) = queue.pop_front() {
            if let std::collections::hash_map::Entry::Vacant(place) = trains.entry(own) {
                place.insert(geared);
                queue.extend(neighbours.get(&own).into_iter().flatten().map(|&(mesh, other, ratio)| {
                    let ratio = (geared.ratio.0 * ratio.signum(), geared.ratio.1 + libm::log(ratio.abs()));
                    (other, Geared { root: *root, ratio, parent: Some((mesh, own)) })
                }));
            }
        }
    }
    trains
}
