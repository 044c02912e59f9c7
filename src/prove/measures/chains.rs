//! Two things as hulls at the ends of a chain of joints.

use std::rc::Rc;

use smallvec::SmallVec;

use super::scene::Prover;
use crate::geometry::Form;
use crate::geometry::space::{Vector, add, norm};
use crate::lower::{Move, Role};
use crate::math::{Expr, Frame, Graph, Interval, Tape, Taylor, Var, up};
use crate::model::BodyId;
use crate::prove::cell::Cell;
use crate::prove::kernel::moving::{Number, centre_of};
use crate::prove::kernel::swing::{Chain, Cloud, Joint, Reading, Rigid};
use crate::prove::ladder::{self, Hulls};

/// A disc is held by a polygon of so many corners, which is half a percent wider.
const DISC_CORNERS: usize = 32;
/// A coordinate whose terms beyond the first are below this is taken as a plane, with those added to its range.
const LINEAR: f64 = 1e-9;
/// Covers the rounding of a sum of products.
const ROUNDING: f64 = 1e-13;

pub struct Linked {
    pub hulls: Hulls,
    /// Whether they are outlines, which are taken as flat in one plane. Only a gap above zero is then theirs.
    pub is_flat: bool,
    /// Whether the shapes are much like their hulls, so that the worst pose of those is worth trying.
    pub is_snug: bool,
    /// That of each joint.
    coordinates: Vec<Expr>,
    /// All that the two things are placed by.
    pub inputs: Vec<Var>,
}

/// A part of an objective, which is at least `factor` times the reading of a chain, plus `offset`.
pub struct Term {
    pub linked: Rc<Linked>,
    pub factor: f64,
    pub offset: f64,
    /// A bound on the reading that is less than this says nothing of the part.
    pub least: f64,
}

/// A joint's coordinate over a cell.
pub struct Coordinate {
    model: Taylor,
    /// How far it can be from its tangent plane.
    bend: f64,
}

impl Coordinate {
    fn over(&self, region: &[Interval]) -> Interval {
        if self.bend > LINEAR {
            let part: SmallVec<[_; 8]> = region.iter().map(|range| (range.mid(), 0.5 * range.width())).collect();
            return self.model.restrict(&part).range();
        }
        let (mut centre, mut radius) = (self.model.centre(), self.bend);
        for (axis, range) in region.iter().enumerate() {
            centre += self.model.slope(axis) * range.mid();
            radius += self.model.slope(axis).abs() * 0.5 * range.width();
        }
        Interval::point(centre).widen(radius)
    }
}

impl Prover<'_> {
    /// Holds an expression in all builds. It is unknown if it changes with the pose.
    pub(super) fn in_all_builds(&self, exprs: &[Expr]) -> Vec<Taylor> {
        let (system, motion) = (self.system(), &self.motion);
        let load = |var: Var| match system.tolerances.iter().position(|&it| it == var) {
            Some(index) => Taylor::within(motion.builds[index]),
            None if matches!(system.role(var), Role::Assembled(_)) => Taylor::constant(motion.start[var.index()]),
            None => Taylor::unknown(),
        };
        Tape::new(&system.graph, exprs).evaluate(load)
    }

    /// A convex thing that holds a shape in every build. For an outline, it has the same section in the xy plane.
    pub(super) fn cloud(&self, shape: usize) -> Option<Rc<Cloud>> {
        let make = || {
            let (system, own) = (self.system(), &self.system().model.shapes[shape]);
            let pieces = match &own.form {
                Form::Mesh(mesh) => return Cloud::new(mesh.vertices(), 0.0),
                Form::Solid(pieces) | Form::Outline(pieces) => pieces,
            };
            let (mut points, mut radius) = (Vec::new(), 0.0f64);
            for piece in pieces {
                let sizes = [piece.disc, piece.ball].into_iter().chain(piece.points.iter().flatten().copied());
                let sizes = self.in_all_builds(&sizes.map(|size| system.measure(size)).collect::<Vec<_>>());
                sizes.iter().all(Taylor::is_known).then_some(())?;
                let is_flat = matches!(own.form, Form::Outline(_));
                let (disc, ball) = (sizes[0].size(), sizes[1].size());
                let (rim, ball) = if is_flat { (rim(0.0), disc + ball) } else { (rim(disc), ball) };
                for point in sizes[2..].as_chunks::<3>().0 {
                    radius = radius.max(ball + norm(point.each_ref().map(Number::drift)));
                    points.extend(rim.iter().map(|&offset| add(centre_of(point), offset)));
                }
            }
            Cloud::new(&points, radius)
        };
        self.clouds.borrow_mut().entry(shape).or_insert_with(|| make().map(Rc::new)).clone()
    }

    /// A frame in a body, which is that of a shape.
    pub(super) fn seat(&self, shape: usize) -> Option<(BodyId, Frame)> {
        self.system().model.shapes.get(shape).map(|shape| (shape.body, self.system().frame(&shape.frame)))
    }

    /// Two clouds at the ends of a route. Their places may be off by `slack`, beyond what the route's tolerances do.
    pub(super) fn along(
        &self,
        route: Vec<Move>,
        clouds: [Rc<Cloud>; 2],
        slack: f64,
        reading: Reading,
    ) -> Option<Linked> {
        let graph = &self.system().graph;
        let (mut links, mut coordinates, mut fixed, mut play) = (Vec::new(), Vec::new(), Frame::IDENTITY, [slack, 0.0]);
        let mut rigid = |frame: Frame| {
            let mut entries = self.in_all_builds(&frame.entries().copied().collect::<Vec<_>>()).into_iter();
            let frame = frame.map(|_| entries.next().unwrap_or_else(Taylor::unknown));
            let nominal = Rigid { origin: centre_of(&frame.origin), axes: frame.axes.each_ref().map(centre_of) };
            let axes = squared(nominal.axes);
            let off = |k: usize| norm([0, 1, 2].map(|j| frame.axes[k][j].clone().offset(-axes[k][j]).magnitude()));
            play = [
                up(play[0] + norm(frame.origin.each_ref().map(Number::drift))),
                up(play[1] + norm([0, 1, 2].map(off))),
            ];
            Rigid { axes, ..nominal }
        };
        for step in route {
            let (joint, coordinate) = match step {
                Move::Fixed(frame) => {
                    fixed = graph.compose(&fixed, &frame);
                    continue;
                }
                Move::Turn(angle) => (Joint::Turn, angle),
                Move::Slide(axis, travel) => (Joint::Slide(axis), travel),
            };
            links.push((rigid(std::mem::replace(&mut fixed, Frame::IDENTITY)), joint));
            coordinates.push(coordinate);
        }
        let last = rigid(fixed);
        let mut hulls = Chain::new(links, last, clouds, play)?.for_reading(reading);
        ladder::add_balls(&mut hulls);
        Some(Linked { hulls, is_flat: false, is_snug: true, inputs: graph.variables(&coordinates), coordinates })
    }

    /// For the gap of two shapes. `None` unless joints without a ball lead from the one to the other.
    pub fn linked(&self, pair: [usize; 2]) -> Option<Rc<Linked>> {
        let make = || {
            let (graph, route) =
                (&self.system().graph, self.system().route([self.seat(pair[0])?, self.seat(pair[1])?])?);
            let [is_flat, is_other_flat] =
                pair.map(|shape| matches!(self.system().model.shapes[shape].form, Form::Outline(_)));
            (is_flat == is_other_flat).then_some(())?;
            let route = if is_flat {
                route.into_iter().map(|step| flattened(graph, step)).collect::<Option<_>>()?
            } else {
                route
            };
            let mut linked = self.along(route, [self.cloud(pair[0])?, self.cloud(pair[1])?], 0.0, Reading::Gap)?;
            let base = self.system().base_of(pair);
            pair.into_iter().for_each(|item| linked.inputs.extend(self.item((item, base)).inputs()));
            let is_convex =
                |form: &Form<Expr>| form.mesh().map_or(form.pieces().len() == 1, |it| it.is_nearly_convex());
            let is_snug = pair.iter().all(|&shape| is_convex(&self.system().model.shapes[shape].form));
            Some(Rc::new(Linked { is_flat, is_snug, ..linked }))
        };
        self.chains.borrow_mut().entry(pair).or_insert_with(make).clone()
    }
}

/// The same move without its rise, which makes no difference to an outline. `None` unless it keeps z upright.
fn flattened(graph: &Graph, step: Move) -> Option<Move> {
    match step {
        Move::Fixed(Frame { origin: [x, y, _], axes }) => {
            let is_upright = axes[2][..2] == [Expr::ZERO; 2] && graph.value(axes[2][2]).is_some();
            is_upright.then_some(Move::Fixed(Frame { origin: [x, y, Expr::ZERO], axes }))
        }
        Move::Slide(2, _) => Some(Move::Fixed(Frame::IDENTITY)),
        _ => Some(step),
    }
}

/// Orthonormal axes near these.
fn squared([x, y, _]: [Vector; 3]) -> [Vector; 3] {
    use crate::geometry::space::{cross, reject, unit};
    let x = unit(x).unwrap_or(x);
    let y = unit(reject(y, x)).unwrap_or(y);
    [x, y, cross(x, y)]
}

/// The corners of a polygon that holds a disc.
fn rim(radius: f64) -> Vec<Vector> {
    let step = std::f64::consts::TAU / DISC_CORNERS as f64;
    let corner = |index: usize| {
        let ((sin, cos), radius) = (libm::sincos(step * index as f64), radius / libm::cos(0.5 * step));
        [radius * cos, radius * sin, 0.0]
    };
    (0..if radius == 0.0 { 1 } else { DISC_CORNERS }).map(corner).collect()
}

impl Linked {
    /// The coordinate of each joint over a cell, which the cell then keeps.
    pub fn coordinates(&self, prover: &Prover, cell: &Cell) -> SmallVec<[Rc<Coordinate>; 8]> {
        let make = |expr: Expr| {
            let model =
                Tape::new(&prover.system().graph, &[expr]).evaluate(|var| cell.values[var.index()].clone()).remove(0);
            let slopes: f64 = (0..model.variables()).map(|axis| model.slope(axis).abs()).sum();
            Rc::new(Coordinate { bend: model.deviation() - slopes + ROUNDING * model.magnitude(), model })
        };
        let mut known = cell.coordinates.borrow_mut();
        self.coordinates.iter().map(|&expr| Rc::clone(known.entry(expr).or_insert_with(|| make(expr)))).collect()
    }
}

/// Holds each coordinate over a part of its cell.
pub fn ranges(coordinates: &[Rc<Coordinate>], region: &[Interval]) -> SmallVec<[Interval; 8]> {
    coordinates.iter().map(|coordinate| coordinate.over(region)).collect()
}

/// Whether each is linear or follows just one axis, as the joints of an arm do, and not those in a loop.
pub fn are_independent(coordinates: &[Rc<Coordinate>]) -> bool {
    let axes = |model: &Taylor| (0..model.variables()).filter(|&axis| model.slope(axis).abs() > LINEAR).count();
    coordinates.iter().all(|it| it.bend <= LINEAR || axes(&it.model) <= 1)
}

/// Their values at a point, in floats.
pub fn values(coordinates: &[Rc<Coordinate>], point: &[f64]) -> SmallVec<[Interval; 8]> {
    let plane =
        |model: &Taylor| (0..point.len()).fold(model.centre(), |sum, axis| sum + model.slope(axis) * point[axis]);
    let value = |it: &Rc<Coordinate>| if it.bend > LINEAR { it.model.value_at(point) } else { plane(&it.model) };
    coordinates.iter().map(value).map(Interval::point).collect()
}

/// The axis whose halving wins most of the joints' stakes. And whether the cell's own remainder holds more of them.
pub fn axis_to_split(coordinates: &[Rc<Coordinate>], region: &[Interval], stakes: &[f64]) -> (Option<usize>, bool) {
    let mut shares: SmallVec<[f64; 9]> = SmallVec::from_elem(0.0, region.len() + 1);
    for (it, stake) in coordinates.iter().zip(stakes) {
        let moved = |axis: usize| match region.get(axis) {
            Some(range) if it.bend > LINEAR => it.model.dependence(axis) * range.width(),
            Some(range) => it.model.slope(axis).abs() * range.width(),
            None => 2.0 * it.model.remainder(),
        };
        let total: f64 = (0..shares.len()).map(moved).sum();
        (0..shares.len()).filter(|_| total > 0.0).for_each(|axis| shares[axis] += stake * moved(axis) / total);
    }
    let best = (0..region.len()).max_by(|&a, &b| shares[a].total_cmp(&shares[b])).filter(|&best| shares[best] > 0.0);
    (best, shares[region.len()] > best.map_or(0.0, |best| shares[best]))
}
