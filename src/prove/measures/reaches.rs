//! Finds the measures of an arm that a chain of hulls can bound: how far a point or a shape reaches along a fixed
//! direction, and the distance between two points.
//!
//! A formula is read as the model has it, linear in the frames of bodies and in pins, with each coefficient enclosed over all builds.
//! What tolerances and rounding add to the nominal point becomes the chain's slack.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::chains::{Linked, Term};
use super::objective::{Bound, Objective};
use super::scene::Prover;
use crate::geometry::Form;
use crate::geometry::space::{AXES, Vector, add, dot, norm, reject, scale, unit};
use crate::math::{Binary, Expr, Frame, Graph, Interval, Node, Unary, up};
use crate::model::{BodyId, Mobility, PinId, Placement, Solid, Symbol};
use crate::prove::kernel::swing::{Cloud, Reading};

/// The share of a direction that may be in doubt. The chain's own padding covers what that does.
const DOUBT: f64 = 1e-12;
/// A formula is that of a point if it differs from one by less than this share, in the nominal build.
const FIT: f64 = 1e-9;
/// No larger formula is looked into, and no more constants are taken off one.
const MOST_NODES: usize = 500;
const MOST_LAYERS: usize = 12;

const ZERO: Interval = Interval { lo: 0.0, hi: 0.0 };
const WORLD: (BodyId, Frame) = (BodyId::GROUND, Frame::IDENTITY);

/// `factor` times something, plus `offset`.
#[derive(Clone, Copy)]
struct Scaled {
    factor: Interval,
    offset: Interval,
}

/// What a point moves with.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Carrier {
    Spatial(usize),
    Planar(usize),
    Pin(usize),
}

/// The coefficients of a frame's three axes and of its origin.
type Rows = [[Interval; 3]; 4];

/// A constant, and the coefficients of each frame.
#[derive(Clone)]
struct Linear {
    rest: Interval,
    frames: BTreeMap<Carrier, Rows>,
}

const ORIGIN: usize = 3;

impl Scaled {
    fn times(self, factor: Interval) -> Self {
        Self { factor: self.factor * factor, ..self }
    }

    fn plus(self, constant: Interval) -> Self {
        Self { offset: self.offset + self.factor * constant, ..self }
    }

    /// The same for what is inside `expr`, if that only negates it, or adds or multiplies a constant.
    fn inward(self, graph: &Graph, expr: Expr) -> Option<(Expr, Self)> {
        let (constant, negated) = (|it| graph.value(it).map(Interval::point), Self { factor: -self.factor, ..self });
        let either = |a, b| constant(a).map(|it| (b, it)).or(constant(b).map(|it| (a, it)));
        match graph.node(expr) {
            Node::Unary(Unary::Neg, a) => Some((a, negated)),
            Node::Binary(Binary::Mul, a, b) => either(a, b).map(|(inner, by)| (inner, self.times(by))),
            Node::Binary(Binary::Add, a, b) => either(a, b).map(|(inner, by)| (inner, self.plus(by))),
            Node::Binary(Binary::Sub, a, b) => constant(b)
                .map(|by| (a, self.plus(-by)))
                .or(constant(a).map(|from| (b, Self { offset: self.plus(from).offset, ..negated }))),
            _ => None,
        }
    }
}

impl Linear {
    fn map(&self, change: impl Fn(Interval) -> Interval) -> Self {
        let own = |it: Interval| if it == ZERO { it } else { change(it) };
        let frames = self.frames.iter().map(|(&body, frame)| (body, frame.map(|row| row.map(own))));
        Self { rest: own(self.rest), frames: frames.collect() }
    }

    /// A coefficient that only one of the two has stays exact.
    fn plus(mut self, other: &Self) -> Self {
        let sum =
            |a: Interval, b: Interval| [(a, b), (b, a)].into_iter().find(|it| it.0 == ZERO).map_or(a + b, |it| it.1);
        self.rest = sum(self.rest, other.rest);
        for (&body, frame) in &other.frames {
            let own = self.frames.entry(body).or_insert([[ZERO; 3]; 4]).as_flattened_mut();
            own.iter_mut().zip(frame.as_flattened()).for_each(|(own, &more)| *own = sum(*own, more));
        }
        self
    }

    /// A planar body has symbols for its x axis alone. This gives its y axis a share, which leaves the sum the same.
    fn with_both_axes(mut self) -> Self {
        for (_, frame) in self.frames.iter_mut().filter(|it| matches!(it.0, Carrier::Planar(_))) {
            let ([x, y, _], [cos, sin, _]) = (frame[ORIGIN].map(|it| it.mid()), frame[0]);
            let across = (cos.mid() * y - sin.mid() * x) / (x * x + y * y).max(f64::MIN_POSITIVE);
            let [x, y] = [x, y].map(|it| Interval::point(across * it));
            (frame[0], frame[1]) = ([cos - y, sin + x, ZERO], [x, y, ZERO]);
        }
        self
    }
}

/// The point whose height along `way` has these coefficients. `None` if no point does.
fn point_of(frame: &Rows, way: Vector) -> Option<Vector> {
    let rows = [0, 1, 2].map(|axis| frame[axis].map(|it| it.mid()));
    let point = rows.map(|row| dot(row, way) / dot(way, way));
    rows.iter()
        .all(|&row| norm(reject(row, unit(way).unwrap_or(way))) <= FIT * norm(point) * norm(way))
        .then_some(point)
}

/// How far the terms of the axes can be from those of a point's height along `way`, in any pose and build.
fn slack(frame: &Rows, way: Vector, point: Vector) -> f64 {
    let off =
        |axis: usize| norm([0, 1, 2].map(|k| (frame[axis][k] - Interval::point(point[axis] * way[k])).magnitude()));
    off(0) + off(1) + off(2)
}

impl Prover<'_> {
    /// Terms whose least is the objective. `None` unless each of its parts is such a measure.
    pub fn reaches(&self, objective: &Objective) -> Option<Vec<Term>> {
        let mut terms = Vec::new();
        self.gather(objective, &objective.tree, ZERO, &mut terms)?;
        // Taylor models bound the objective as a whole.
        terms
            .iter_mut()
            .filter_map(|term| Rc::get_mut(&mut term.linked))
            .for_each(|it| it.inputs.extend(&objective.inputs));
        (!terms.is_empty()).then_some(terms)
    }

    fn gather(&self, objective: &Objective, bound: &Bound, offset: Interval, terms: &mut Vec<Term>) -> Option<()> {
        match bound {
            Bound::Sum(a, b) => {
                let ((&Bound::Constant(value), rest) | (rest, &Bound::Constant(value))) = (&**a, &**b) else {
                    return None;
                };
                self.gather(objective, rest, offset + Interval::point(value), terms)?;
            }
            Bound::Least(parts) => parts.iter().try_for_each(|part| self.gather(objective, part, offset, terms))?,
            &Bound::Smooth(output) => terms.push(self.formula(objective.outputs[output], offset)?),
            &Bound::Extent(solid, output, factor) if factor < 0.0 => {
                let [x, y, z] = [0, 1, 2].map(|axis| self.system().graph.value(objective.outputs[output + axis]));
                terms.extend(self.extents(solid, [x?, y?, z?], Scaled { factor: Interval::point(factor), offset })?);
            }
            _ => return None,
        }
        Some(())
    }

    /// One term for each shape of a solid.
    fn extents(&self, solid: Solid, way: Vector, scaled: Scaled) -> Option<Vec<Term>> {
        let term = |shape: usize| {
            let seat = self.seat(shape)?;
            let is_solid = !matches!(self.system().model.shapes[shape].form, Form::Outline(_));
            is_solid.then(|| self.height(seat, self.cloud(shape)?, way, 0.0, scaled))?
        };
        Some(self.solids.items(solid).into_iter().map(term).collect::<Option<Vec<_>>>()?).filter(|it| !it.is_empty())
    }

    /// For an expression of the system, which is looked up in the model once its constants are off.
    fn formula(&self, expr: Expr, offset: Interval) -> Option<Term> {
        let (system, graph) = (self.system(), &self.system().graph);
        let outermost = (expr, Scaled { factor: Interval::point(1.0), offset });
        let layers = std::iter::successors(Some(outermost), |&(expr, scaled)| scaled.inward(graph, expr));
        let either_sign =
            |(expr, it): (Expr, Scaled)| [(expr, it), (graph.neg(expr), Scaled { factor: -it.factor, ..it })];
        let (exprs, scalings): (Vec<_>, Vec<_>) = layers.take(MOST_LAYERS).flat_map(either_sign).unzip();
        system.originals(&exprs).into_iter().find_map(|(index, original)| match system.model.graph.node(original) {
            Node::Unary(Unary::Sqrt, squares) => self.distance(squares, scalings[index]),
            _ => self.coordinate(original, scalings[index]),
        })
    }

    /// For an expression of the model. `None` unless it is linear in frames and pins, and reads nothing else that moves.
    fn linear(&self, expr: Expr) -> Option<Linear> {
        let (system, model) = (self.system(), self.system().model);
        let nodes = Some(model.graph.reachable(&[expr])).filter(|nodes| nodes.len() <= MOST_NODES)?;
        let mut moving: FxHashMap<Expr, Linear> = FxHashMap::default();
        let constant = |expr: Expr| {
            let value = self.in_all_builds(&[system.measure(expr)]).remove(0);
            Some(system.graph.value(system.measure(expr)).map_or(value.range(), Interval::point))
                .filter(|_| value.is_known())
        };
        for own in nodes {
            let node = model.graph.node(own);
            let operand = |expr: Expr| {
                moving.get(&expr).cloned().or_else(|| Some(Linear { rest: constant(expr)?, frames: BTreeMap::new() }))
            };
            let linear = match node {
                Node::Var(var) => {
                    let carrier = |body: BodyId| match model.bodies[body.0].mobility {
                        Mobility::Spatial => Some(Carrier::Spatial(body.0)),
                        Mobility::Planar => Some(Carrier::Planar(body.0)),
                        _ => None,
                    };
                    let (carrier, row, entry) = match *model.symbol(var) {
                        Symbol::Origin(body, entry) => (carrier(body)?, ORIGIN, entry),
                        Symbol::Axis(body, axis, entry) => (carrier(body)?, axis, entry),
                        Symbol::Pin(pin, entry) => (Carrier::Pin(pin.0), ORIGIN, entry),
                        _ => continue,
                    };
                    let mut frame = [[ZERO; 3]; 4];
                    frame[row][entry] = Interval::point(1.0);
                    Linear { rest: ZERO, frames: BTreeMap::from([(carrier, frame)]) }
                }
                _ if node.operands().all(|it| !moving.contains_key(&it)) => continue,
                Node::Unary(Unary::Neg, a) => operand(a)?.map(|it| -it),
                Node::Binary(Binary::Add, a, b) => operand(a)?.plus(&operand(b)?),
                Node::Binary(Binary::Sub, a, b) => operand(a)?.plus(&operand(b)?.map(|it| -it)),
                Node::Binary(Binary::Mul, a, b) if moving.contains_key(&a) != moving.contains_key(&b) => {
                    let (inner, by) = if moving.contains_key(&a) { (a, constant(b)?) } else { (b, constant(a)?) };
                    moving[&inner].map(|it| it * by)
                }
                _ => return None,
            };
            moving.insert(own, linear);
        }
        moving.remove(&expr).map(Linear::with_both_axes)
    }

    /// A carrier's frame in a body. A pin has that of the link on it which is fewest joints from the ground.
    fn frame_of(&self, carrier: Carrier) -> Option<(BodyId, Frame)> {
        let (system, model) = (self.system(), self.system().model);
        let pin = match carrier {
            Carrier::Spatial(body) | Carrier::Planar(body) => return Some((BodyId(body), Frame::IDENTITY)),
            Carrier::Pin(pin) => Some(pin).filter(|&pin| model.pins[pin].play == 0.0)?,
        };
        let on_body =
            if let Placement::On(body, place) = model.pins[pin].placement { Some((body, place)) } else { None };
        let on_links = model.bodies.iter().enumerate().filter_map(|(index, body)| {
            body.link.as_ref()?.pins.iter().find(|it| it.0 == PinId(pin)).map(|it| (BodyId(index), it.1))
        });
        let seats = on_body.into_iter().chain(on_links).filter(|it| model.bodies[it.0.0].mobility == Mobility::Planar);
        let seats = seats.map(|(body, [x, y])| (body, system.frame(&Frame::at([x, y, Expr::ZERO]))));
        seats.filter_map(|seat| Some((system.route([WORLD, seat])?.len(), seat))).min_by_key(|it| it.0).map(|it| it.1)
    }

    /// For the height of a point that one body carries.
    fn coordinate(&self, expr: Expr, scaled: Scaled) -> Option<Term> {
        let Linear { rest, frames } = self.linear(expr)?;
        let (&carrier, frame) = frames.first_key_value().filter(|_| frames.len() == 1)?;
        let way = frame[ORIGIN].map(|it| it.mid());
        (norm(frame[ORIGIN].map(|it| it.width())) < DOUBT * norm(way)).then_some(())?;
        let point = point_of(frame, way)?;
        let (cloud, slack) = (Rc::new(Cloud::new(&[point], 0.0)?), slack(frame, way, point) / norm(way));
        self.height(self.frame_of(carrier)?, cloud, way, slack, scaled.plus(rest))
    }

    /// For the least that `scaled` makes of the product of `way` with any point of a cloud.
    fn height(&self, seat: (BodyId, Frame), cloud: Rc<Cloud>, way: Vector, slack: f64, scaled: Scaled) -> Option<Term> {
        let (factor, origin) = (scaled.factor.mid(), Rc::new(Cloud::new(&[[0.0; 3]], 0.0)?));
        let reading = Reading::Height(unit(scale(factor.signum(), way))?);
        let linked = self.along(self.system().route([WORLD, seat])?, [origin, cloud], up(slack), reading)?;
        term(linked, factor.abs() * norm(way), scaled)
    }

    /// For the root of some squares, which are those of the coordinates of the way from one point to another.
    fn distance(&self, squares: Expr, scaled: Scaled) -> Option<Term> {
        let graph = &self.system().model.graph;
        let terms =
            |expr: Expr| if let Node::Binary(Binary::Add, a, b) = graph.node(expr) { vec![a, b] } else { vec![expr] };
        let root = |square: Expr| match graph.node(square) {
            Node::Binary(Binary::Mul, a, b) if a == b => self.linear(a),
            _ => None,
        };
        let mut roots: Vec<Linear> = terms(squares).into_iter().flat_map(terms).map(root).collect::<Option<_>>()?;
        let carriers: Vec<Carrier> = roots[0].frames.keys().copied().collect();
        if carriers.iter().all(|it| !matches!(it, Carrier::Spatial(_))) {
            // Planar routes keep to the plane, so the way from one end to the other has no rise.
            let rise = |sign: f64| [[ZERO; 3], [ZERO; 3], [ZERO; 3], scale(sign, AXES[2]).map(Interval::point)];
            roots.push(Linear { rest: ZERO, frames: carriers.iter().copied().zip([1.0, -1.0].map(rise)).collect() });
        }
        let is_whole = roots.len() == 3 && roots.iter().all(|it| it.frames.keys().eq(&carriers));
        (is_whole && carriers.len() <= 2).then_some(())?;
        // Each is a coordinate of the first carrier's point, less that of the other point.
        let is_along = |root: &Linear, way: Vector| {
            let ways = [way, scale(-1.0, way)].map(|way| way.map(Interval::point));
            root.frames.values().zip(ways).all(|(frame, way)| frame[ORIGIN] == way)
        };
        let coordinate = |way: Vector| {
            roots.iter().flat_map(|root| [root.clone(), root.map(|it| -it)]).find(|root| is_along(root, way))
        };
        let coordinates = [coordinate(AXES[0])?, coordinate(AXES[1])?, coordinate(AXES[2])?];
        let (mut ends, mut slacks) = (Vec::new(), [0.0; 3]);
        for (carrier, sign) in carriers.iter().zip([1.0, -1.0]) {
            let point = point_of(&coordinates[0].frames[carrier], scale(sign, AXES[0]))?;
            let off = |k: usize| match (carrier, k) {
                (Carrier::Planar(_), 2) => 0.0,
                _ => slack(&coordinates[k].frames[carrier], scale(sign, AXES[k]), point),
            };
            slacks = add(slacks, [0, 1, 2].map(off));
            ends.push((self.frame_of(*carrier)?, point));
        }
        let rests = coordinates.each_ref().map(|it| it.rest);
        let fixed = rests.map(|rest| if ends.len() == 1 { -rest.mid() } else { 0.0 });
        slacks = add(slacks, [0, 1, 2].map(|k| (rests[k] + Interval::point(fixed[k])).magnitude()));
        let ends = [ends.get(1).copied().unwrap_or((WORLD, fixed)), ends[0]];
        let [first, second] = ends.map(|end| Cloud::new(&[end.1], 0.0).map(Rc::new));
        let (route, factor) = (self.system().route(ends.map(|end| end.0))?, scaled.factor.mid());
        let reading = if factor > 0.0 { Reading::Gap } else { Reading::Nearness };
        term(self.along(route, [first?, second?], up(norm(slacks)), reading)?, factor.abs(), scaled)
    }
}

fn term(linked: Linked, factor: f64, scaled: Scaled) -> Option<Term> {
    let is_sharp = factor.is_normal() && scaled.factor.width() < DOUBT * scaled.factor.magnitude();
    let (offset, least) = (scaled.offset.lo, f64::NEG_INFINITY);
    (is_sharp && offset.is_finite()).then(|| Term { linked: Rc::new(linked), factor, offset, least })
}
