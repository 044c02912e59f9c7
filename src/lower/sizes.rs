//! The sizes of the parts as drawn, which set the resolution of a length.
//!
//! Only what a measure is worked out from counts. So a far point, a large floor or a second mechanism cannot widen the
//! miss that may pass.

use rustc_hash::FxHashMap;

use super::{Cause, Row, System};
use crate::geometry::frames::{Pose, frame_from, point_from};
use crate::geometry::space::{Vector, norm, sub};
use crate::geometry::{Placed, reach};
use crate::linalg::DisjointSets;
use crate::math::{Expr, Frame, Tape, Taylor, Var};
use crate::model::{ConstraintKind, Mobility, Model, Placement, Solid};

/// A box square to the world's axes.
#[derive(Clone, Copy)]
struct Bounds([Vector; 2]);

impl Bounds {
    const EMPTY: Self = Self([[f64::INFINITY; 3], [f64::NEG_INFINITY; 3]]);

    fn join(&mut self, Self([low, high]): Self) {
        self.0 = [[0, 1, 2].map(|k| self.0[0][k].min(low[k])), [0, 1, 2].map(|k| self.0[1][k].max(high[k]))];
    }

    fn add(&mut self, point: Vector) {
        self.join(Self([point; 2]));
    }

    /// Zero if it is empty.
    fn diagonal(self) -> f64 {
        Some(norm(sub(self.0[1], self.0[0]))).filter(|diagonal| diagonal.is_finite()).unwrap_or(0.0)
    }
}

/// Several parts together.
#[derive(Clone, Copy)]
struct Heap {
    bounds: Bounds,
    end_to_end: f64,
}

impl Heap {
    const EMPTY: Self = Self { bounds: Bounds::EMPTY, end_to_end: 0.0 };

    fn add(&mut self, part: Bounds) {
        self.bounds.join(part);
        self.end_to_end += part.diagonal();
    }

    /// Parts that are drawn far apart count no more than they would end to end.
    fn size(self) -> f64 {
        if self.end_to_end > 0.0 { self.bounds.diagonal().min(self.end_to_end) } else { self.bounds.diagonal() }
    }
}

pub struct Sizes {
    /// Round each body's shapes, pins, joints and mated features.
    bodies: Vec<Bounds>,
    /// The same with all its features, for bodies that have no size otherwise.
    with_features: Vec<Bounds>,
    shapes: Vec<f64>,
    /// The diameter of each pin.
    pins: Vec<f64>,
    /// For what belongs to no one mechanism: the drawing's size, unless that is far more than all that moves.
    pub overall: f64,
    /// The unknowns that place each body.
    unknowns: Vec<Vec<Var>>,
    /// For each variable, one that stands for its mechanism: all that equations or bodies tie it to.
    mechanisms: Vec<u32>,
    of_mechanisms: FxHashMap<u32, f64>,
}

/// A frame is often a few times the size of what moves in it. Anything beyond that is scenery.
const FRAME_OVER_PARTS: f64 = 4.0;
/// In metres. Where all that moves is one point, this keeps scenery from setting the size.
const SIZE_OF_A_POINT: f64 = 0.05;

impl Sizes {
    pub(super) fn of_drawing(model: &Model) -> Self {
        let seats = || model.joints.iter().flat_map(|joint| &joint.sides);
        let mut entries: Vec<Expr> =
            model.pins.iter().flat_map(|pin| [pin.position[0], pin.position[1], pin.diameter]).collect();
        let frames = model.bodies.iter().map(|body| &body.pose).chain(model.shapes.iter().map(|shape| &shape.frame));
        entries.extend(frames.flat_map(Frame::entries));
        entries.extend(seats().flat_map(|(_, seat)| seat.origin));
        entries.extend(model.features.iter().flat_map(|feature| feature.frame.origin));
        model.shapes.iter().for_each(|shape| _ = shape.form.map(|&size| entries.push(size)));
        let mut values = Tape::new(&model.graph, &entries).evaluate(|var| model.drawn[var.index()]).into_iter();
        let mut next = || values.next().unwrap_or(0.0);

        let pins: Vec<Vector> = model.pins.iter().map(|_| [next(), next(), next()]).collect();
        let mut frames = |count: usize| (0..count).map(|_| Frame::IDENTITY.map(|_| next())).collect::<Vec<Pose>>();
        let (poses, shape_frames) = (frames(model.bodies.len()), frames(model.shapes.len()));
        let mut bodies = vec![Bounds::EMPTY; model.bodies.len()];
        for (index, body) in model.bodies.iter().enumerate() {
            for (pin, _) in body.link.iter().flat_map(|link| &link.pins) {
                bodies[index].add([pins[pin.0][0], pins[pin.0][1], 0.0]);
            }
        }
        for (pin, &[x, y, _]) in model.pins.iter().zip(&pins) {
            if let Placement::On(body, _) = pin.placement {
                bodies[body.0].add([x, y, 0.0]);
            }
        }
        let mut world = |body: usize| point_from(&poses[body], [next(), next(), next()]);
        seats().for_each(|(body, _)| bodies[body.0].add(world(body.0)));
        let features: Vec<Vector> = model.features.iter().map(|feature| world(feature.body.0)).collect();
        let mut mated: Vec<usize> = Vec::new();
        for constraint in &model.constraints {
            if let ConstraintKind::Mate { features, .. } = &constraint.kind {
                mated.extend(features);
            }
        }
        mated.iter().for_each(|&feature| bodies[model.features[feature].body.0].add(features[feature]));
        let mut shapes = Vec::with_capacity(model.shapes.len());
        for (shape, own) in model.shapes.iter().zip(&shape_frames) {
            let frame = frame_from(&poses[shape.body.0], own).map(|&entry| Taylor::constant(entry));
            let ranges = reach(Placed { frame: &frame, form: &shape.form.map(|_| Taylor::constant(next())) });
            // An outline has no end along its axis, and no size there.
            let end = |end: usize| {
                [0, 1, 2].map(|k| {
                    if ranges[k].is_finite() { [ranges[k].lo, ranges[k].hi][end] } else { frame.origin[k].centre() }
                })
            };
            let bounds = Bounds([end(0), end(1)]);
            bodies[shape.body.0].join(bounds);
            shapes.push(bounds.diagonal());
        }
        let mut with_features = bodies.clone();
        model.features.iter().zip(&features).for_each(|(feature, &place)| with_features[feature.body.0].add(place));

        let mut sizes = Self {
            bodies,
            with_features,
            shapes,
            pins: pins.iter().map(|pin| pin[2]).collect(),
            overall: model.size,
            unknowns: Vec::new(),
            mechanisms: Vec::new(),
            of_mechanisms: FxHashMap::default(),
        };
        let moving: Vec<usize> = (0..poses.len()).filter(|&it| model.bodies[it].mobility != Mobility::Fixed).collect();
        let strokes = model.drives.iter().filter(|drive| drive.dim == crate::units::Dim::LENGTH);
        let stroke = strokes.filter_map(|drive| drive.range).map(|[low, high]| high - low).fold(0.0, f64::max);
        let own = sizes.together(&moving).unwrap_or(stroke);
        let mut places = Bounds::EMPTY;
        moving.iter().for_each(|&body| places.add(poses[body].origin));
        mated.iter().for_each(|&feature| places.add(features[feature]));
        let free = model.pins.iter().zip(&pins).filter(|(pin, _)| pin.placement != Placement::Fixed);
        free.for_each(|(_, &[x, y, _])| places.add([x, y, 0.0]));
        let own = if own > 0.0 { own } else { places.diagonal().max(SIZE_OF_A_POINT) };
        sizes.overall = model.size.min(FRAME_OVER_PARTS * own);
        sizes
    }

    /// The size of some bodies together, if they have one.
    fn together(&self, bodies: &[usize]) -> Option<f64> {
        [&self.bodies, &self.with_features].into_iter().find_map(|bounds| {
            let mut heap = Heap::EMPTY;
            bodies.iter().for_each(|&body| heap.add(bounds[body]));
            // What is one point but for rounding has no size.
            Some(heap.size()).filter(|&size| size > 1e-9 * self.overall)
        })
    }

    fn of_solid(&self, solid: Solid) -> f64 {
        match solid {
            Solid::Body(body) => self.bodies[body.0].diagonal(),
            Solid::Shape(shape) => self.shapes[shape.0],
            Solid::Pin(pin) => self.pins[pin.0],
        }
    }

    /// The size of the smallest of some things that do not move.
    pub fn of_smallest(&self, solids: impl IntoIterator<Item = Solid>) -> Option<f64> {
        solids.into_iter().map(|solid| self.of_solid(solid)).filter(|&size| size > 0.0).reduce(f64::min)
    }

    /// The size of the whole mechanism that a variable belongs to.
    pub fn of_mechanism(&self, var: Var) -> Option<f64> {
        self.of_mechanisms.get(self.mechanisms.get(var.index())?).copied()
    }

    /// The size of the smallest mechanism that any of `vars` belongs to; if none does, of the smallest there is.
    pub fn of_mechanisms(&self, vars: impl IntoIterator<Item = Var>) -> f64 {
        let own = vars.into_iter().filter_map(|var| self.of_mechanism(var)).reduce(f64::min);
        own.or_else(|| self.of_mechanisms.values().copied().reduce(f64::min)).unwrap_or(self.overall)
    }

    /// The moving bodies that `is_wanted` picks, by mechanism.
    fn by_mechanism(&self, is_wanted: impl Fn(usize, &[Var]) -> bool) -> FxHashMap<u32, Vec<usize>> {
        let mut groups: FxHashMap<u32, Vec<usize>> = FxHashMap::default();
        for (body, unknowns) in self.unknowns.iter().enumerate() {
            if let Some(first) = unknowns.first().filter(|_| is_wanted(body, unknowns)) {
                groups.entry(self.mechanisms[first.index()]).or_default().push(body);
            }
        }
        groups
    }
}

impl System<'_> {
    /// Sorts the unknowns into mechanisms, once all the equations are there.
    pub(super) fn size_mechanisms(&mut self) {
        let placing = |(body, pose): (&crate::model::Body, &Frame)| {
            let entries: Vec<Expr> = match &body.link {
                Some(link) => link.pins[..2].iter().flat_map(|(pin, _)| self.pins[pin.0]).collect(),
                None => pose.entries().copied().collect(),
            };
            let mut unknowns = self.graph.variables(&entries);
            unknowns.retain(|&var| self.role(var).moves());
            unknowns
        };
        let unknowns: Vec<Vec<Var>> = self.model.bodies.iter().zip(&self.poses).map(placing).collect();
        let mut sets = DisjointSets::new(self.variables.len());
        let mut tie = |a: Var, b: Var| sets.join(a.0, b.0);
        unknowns.iter().for_each(|vars| vars.iter().for_each(|&var| tie(vars[0], var)));
        self.rows.iter().for_each(|row| row.gradient.iter().for_each(|&(var, _)| tie(row.gradient[0].0, var)));
        self.sizes.mechanisms = (0..self.variables.len() as u32).map(|var| sets.root(var) as u32).collect();
        self.sizes.unknowns = unknowns;
        let groups = self.sizes.by_mechanism(|_, _| true).into_iter();
        self.sizes.of_mechanisms =
            groups.filter_map(|(id, bodies)| Some((id, self.sizes.together(&bodies)?))).collect();
    }

    /// The size of the moving parts that are worked out from the variables that `is_needed` marks. Of several
    /// mechanisms, the smallest counts.
    pub fn size_of_parts(&self, is_needed: impl Fn(Var) -> bool) -> Option<f64> {
        // A link that only hangs on a pin which is needed is not needed itself.
        let is_wanted = |body: usize, unknowns: &[Var]| match self.model.bodies[body].link {
            Some(_) => unknowns.iter().all(|&var| is_needed(var)),
            None => unknowns.iter().any(|&var| is_needed(var)),
        };
        let size = |(id, bodies): (u32, Vec<usize>)| {
            self.sizes.together(&bodies).or_else(|| self.sizes.of_mechanisms.get(&id).copied())
        };
        self.sizes.by_mechanism(is_wanted).into_iter().filter_map(size).reduce(f64::min)
    }

    /// The size of the parts that an equation holds together.
    pub(super) fn size_of_row(&self, row: &Row) -> f64 {
        let own = match (row.gradient.first(), row.cause) {
            (Some(&(var, _)), _) => self.sizes.of_mechanism(var),
            (None, Cause::Link(link)) => self.sizes.of_smallest([Solid::Body(link)]),
            _ => None,
        };
        own.unwrap_or(self.sizes.overall)
    }
}
