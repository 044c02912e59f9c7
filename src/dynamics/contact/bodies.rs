//! The things that have contacts, where they are in a state and how they move.

use std::rc::Rc;

use nalgebra::{Matrix3, Vector3};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::law::Twist;
use super::layout::Meeting;
use crate::dynamics::equations_of_motion::EquationsOfMotion;
use crate::dynamics::laws::Formulas;
use crate::geometry::Form;
use crate::geometry::frames::{Pose, WORLD};
use crate::geometry::touch::{Side, Thing};
use crate::math::Tape;
use crate::model::{Mobility, ShapeId, Solid};

/// Against a solid, an outline is drawn out by so many times the size of the drawing.
const DRAWN_OUT: f64 = 20.0;
/// A frame whose z axis is within this of the world's lies in the plane.
const UPRIGHT: f64 = 1e-9;

pub struct Bodies<'a> {
    equations: &'a EquationsOfMotion<'a>,
    /// For each meeting.
    pub things: Vec<[Rc<Thing>; 2]>,
    motions: Formulas,
    /// For each carrier: its pose, the same without its height, and the twist at its origin.
    poses: Vec<[Pose; 2]>,
    twists: Vec<Twist>,
    ahead: Vec<f64>,
    pub work: u64,
}

/// The same motion, seen at a point so far from where it was.
fn moved(twist: &Twist, offset: Vector3<f64>) -> Twist {
    let mut moved = *twist;
    moved.fixed_rows_mut::<3>(0).axpy(1.0, &twist.fixed_rows::<3>(3).cross(&offset), 1.0);
    moved
}

impl<'a> Bodies<'a> {
    /// Shapes have the sizes that they have in the build of `start`.
    pub fn new(equations: &'a EquationsOfMotion<'a>, start: &[f64]) -> Self {
        let (system, model, layout) = (equations.system, equations.system.model, &equations.layout);
        let shape = |id: ShapeId| {
            let (own, mut sizes) = (&model.shapes[id.0], Vec::new());
            let form = own.form.map(|&size| sizes.push(system.measure(size)));
            let mut values = Tape::new(&system.graph, &sizes).evaluate(|var| start[var.index()]).into_iter();
            (
                form.map(|()| values.next().unwrap_or(0.0)),
                own.frame.map(|&entry| system.value(system.measure(entry), start)),
            )
        };
        let shapes = |side: Solid| match side {
            Solid::Body(body) => model.bodies[body.0].shapes.clone(),
            Solid::Shape(shape) => vec![shape],
            Solid::Pin(_) => Vec::new(),
        };
        let lies_flat = |id: ShapeId| {
            let (own, is_upright) = (&model.shapes[id.0], |up| 1.0 - system.value(up, start).abs() < UPRIGHT);
            matches!(own.form, Form::Outline(_))
                && model.bodies[own.body.0].mobility != Mobility::Spatial
                && is_upright(system.measure(own.frame.axes[2][2]))
                && is_upright(system.poses[own.body.0].axes[2][2])
        };
        let mut made: FxHashMap<(Solid, bool), Rc<Thing>> = FxHashMap::default();
        let things = layout.meetings.iter().map(|meeting| {
            let is_flat = meeting.contact.sides.into_iter().flat_map(shapes).all(lies_flat);
            let make = |side: Solid| {
                Thing::new(&shapes(side).into_iter().map(shape).collect::<Vec<_>>(), is_flat, DRAWN_OUT * model.size)
            };
            meeting
                .contact
                .sides
                .map(|side| Rc::clone(made.entry((side, is_flat)).or_insert_with(|| Rc::new(make(side)))))
        });
        Self {
            equations,
            things: things.collect(),
            motions: Formulas::new(&system.graph, &layout.motions),
            poses: vec![[WORLD; 2]; layout.carriers.len()],
            twists: vec![Twist::zeros(); layout.carriers.len()],
            ahead: Vec::new(),
            work: 0,
        }
    }

    /// Places them where they would be so much later at the speeds of a state.
    pub fn locate(&mut self, state: &[f64], later: f64) {
        let (equations, speeds) = (self.equations, &state[self.equations.speeds.index()..]);
        state[..equations.system.variables.len()].clone_into(&mut self.ahead);
        equations.places.iter().zip(speeds).for_each(|(var, speed)| self.ahead[var.index()] += later * speed);
        let values = self.motions.run(&self.ahead);
        for (index, carrier) in equations.layout.carriers.iter().enumerate() {
            let own = &values[carrier.first..];
            let mut axes = Matrix3::from_column_slice(&own[3..12]);
            // A step ahead leaves the unit sphere of a quaternion, which must not squeeze the shape.
            for _ in 0..2 * usize::from(equations.system.model.bodies[carrier.body.0].mobility != Mobility::Fixed) {
                axes = axes * (Matrix3::identity() * 1.5 - axes.tr_mul(&axes) * 0.5);
            }
            self.poses[index] = [own[2], 0.0].map(|z| Pose { origin: [own[0], own[1], z], axes: axes.into() });
            let columns = carrier.columns.iter().zip(own[12..].chunks(6));
            self.twists[index] = columns.map(|(&column, unit)| Twist::from_column_slice(unit) * speeds[column]).sum();
        }
        self.work += self.motions.cost() as u64;
    }

    fn meeting(&self, index: usize) -> &'a Meeting {
        &self.equations.layout.meetings[index]
    }

    pub fn sides(&self, meeting: usize) -> [Side<'_>; 2] {
        let pose =
            |thing: &Thing, side: usize| &self.poses[self.meeting(meeting).carriers[side]][usize::from(thing.is_flat)];
        [0, 1].map(|side| (&*self.things[meeting][side], pose(&self.things[meeting][side], side)))
    }

    fn offset(&self, carrier: usize, point: [f64; 3]) -> Vector3<f64> {
        Vector3::from(point) - Vector3::from(self.poses[carrier][0].origin)
    }

    /// That of the second thing against the first, at a point.
    pub fn twist(&self, meeting: usize, point: [f64; 3]) -> Twist {
        let [a, b] = self.meeting(meeting).carriers.map(|it| moved(&self.twists[it], self.offset(it, point)));
        b - a
    }

    /// The same for a unit speed of each of the meeting's columns.
    pub fn levers(&self, meeting: usize, point: [f64; 3]) -> SmallVec<[Twist; 14]> {
        let meeting = self.meeting(meeting);
        let mut levers = smallvec::smallvec![Twist::zeros(); meeting.columns.len()];
        for (index, way) in meeting.carriers.into_iter().zip([-1.0, 1.0]) {
            let carrier = &self.equations.layout.carriers[index];
            for (column, unit) in carrier.columns.iter().zip(self.motions.values[carrier.first + 12..].chunks(6)) {
                let lever: &mut Twist = &mut levers[meeting.columns.partition_point(|it| it < column)];
                *lever += moved(&Twist::from_column_slice(unit), self.offset(index, point)) * way;
            }
        }
        levers
    }

    /// The spin of one side.
    pub fn spin(&self, meeting: usize, side: usize) -> Vector3<f64> {
        self.twists[self.meeting(meeting).carriers[side]].fixed_rows::<3>(3).into()
    }

    /// No gap between the two closes faster.
    pub fn closing_speed(&self, meeting: usize) -> f64 {
        let of_side = |side: usize| {
            let twist = self.twist(meeting, self.poses[self.meeting(meeting).carriers[side]][0].origin);
            twist.fixed_rows::<3>(0).norm() + twist.fixed_rows::<3>(3).norm() * self.things[meeting][side].lever
        };
        of_side(0).min(of_side(1))
    }
}
