//! Contacts: the places at which things touch, and their forces.
//!
//! Which pieces overlap, and whether each place pushes and sticks, changes only between steps. Margins tell when it
//! must. The bristle of each place is three more numbers at the end of the state.

mod bodies;
mod law;
pub mod layout;
mod resting;

use nalgebra::Vector3;

use self::bodies::Bodies;
use self::law::{Law, Load, Mode, Twist};
use self::layout::{CENTRE, FORCE, MOMENT, OUTPUTS};
use super::equations_of_motion::{EquationsOfMotion, Tally};
use super::{Change, Event, Fault};
use crate::geometry::space::Vector;
use crate::geometry::touch::{self, Points, Touch};
use crate::linalg::DisjointSets;
use crate::model::ElementId;

/// The share of the drawing's size that rounding may amount to.
const NOISE: f64 = 1e-11;
/// Friction passes its limit by this share before a mode changes, since forces within a step are known no better.
const GRIP_SLACK: f64 = 2e-4;
/// Below this share of the drawing's size in a second, nothing counts as slipping.
const CREEP: f64 = 1e-6;
/// Places within this share of the thinner thing adjoin.
const ADJOINING: f64 = 1e-4;
/// Things may start in each other by this share of the thinner one.
const DEEPEST_START: f64 = 0.25;
/// Between two samples, things close in by no more than their gap and this share of their thicknesses.
const LONGEST_STRIDE: f64 = 0.05;
/// The operations that the force at one place stands for.
const LOAD_COST: u64 = 1500;

#[derive(Clone)]
struct Place {
    meeting: usize,
    /// Each pair of pieces, with its normal when it was last looked at.
    pairs: Vec<([usize; 2], Vector)>,
    mode: Mode,
    /// The bristle turns with this side, which turned less.
    steadier: usize,
}

/// A place as it was last loaded.
struct Loaded {
    place: usize,
    load: Load,
    at: Vector,
    twist: Twist,
    levers: smallvec::SmallVec<[Twist; 14]>,
}

/// All that changes between steps.
#[derive(Clone, Default)]
pub struct Places(Vec<Place>);

pub struct Contacts<'a> {
    equations: &'a EquationsOfMotion<'a>,
    bodies: Bodies<'a>,
    laws: Vec<Law>,
    pub places: Places,
    loaded: Vec<Loaded>,
    /// Whether each meeting has had a place that slides.
    slides: Vec<bool>,
    /// For each meeting, the greatest depth so far as a share of the thinner thing.
    sinking: Vec<f64>,
}

impl<'a> Contacts<'a> {
    pub fn new(equations: &'a EquationsOfMotion<'a>, start: &[f64]) -> Option<Self> {
        let (system, meetings) = (equations.system, &equations.layout.meetings);
        let law = |meeting: &layout::Meeting| {
            let own = meeting.contact;
            let [stiffness, damping, friction] =
                [own.stiffness, own.damping, own.friction].map(|it| system.value(system.measure(it), start));
            Law::new(stiffness, damping, friction, NOISE * system.model.size, equations.is_still)
        };
        (!meetings.is_empty()).then(|| Self {
            equations,
            bodies: Bodies::new(equations, start),
            laws: meetings.iter().map(law).collect(),
            places: Places::default(),
            loaded: Vec::new(),
            slides: vec![false; meetings.len()],
            sinking: vec![0.0; meetings.len()],
        })
    }

    /// The operations since this was last asked.
    pub fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.bodies.work)
    }

    fn element(&self, meeting: usize) -> ElementId {
        self.equations.layout.meetings[meeting].element
    }

    fn thinner(&self, meeting: usize) -> f64 {
        self.bodies.things[meeting][0].thickness.min(self.bodies.things[meeting][1].thickness)
    }

    /// The contacts that have sunk in by more than this share of the thinner thing.
    pub fn deeper_than(&self, share: f64) -> impl Iterator<Item = (ElementId, f64)> {
        let deep = self.sinking.iter().enumerate().filter(move |it| *it.1 > share);
        deep.map(|(meeting, own)| (self.element(meeting), own * self.thinner(meeting)))
    }

    /// Finds the first places.
    pub fn begin(&mut self, state: &mut Vec<f64>) -> Result<(), Fault> {
        self.regroup(state, &mut Vec::new());
        let inside = (0..self.laws.len())
            .find(|&it| touch::is_engulfed(self.bodies.sides(it)))
            .map(|it| (self.element(it), self.thinner(it)));
        self.deeper_than(DEEPEST_START)
            .next()
            .or(inside)
            .map_or(Ok(()), |(element, depth)| Err(Fault::StartsDeep(element, depth)))
    }

    fn bristle(&self, state: &[f64], place: usize) -> Vector3<f64> {
        Vector3::from_column_slice(&state[self.equations.width + 3 * place..][..3])
    }

    fn touch(&mut self, meeting: usize, pair: [usize; 2], last: Option<Vector>) -> Touch {
        let mut work = 0;
        let touch = touch::touch(self.bodies.sides(meeting), pair, last, &mut work);
        self.bodies.work += work;
        touch
    }

    /// The least gap of the pieces of a meeting that are in no place. `overlaps` is told those that do.
    fn survey(&mut self, meeting: usize, overlaps: impl FnMut([usize; 2])) -> f64 {
        let (places, mut work) = (&self.places.0, 0);
        let own = &places
            [places.partition_point(|it| it.meeting < meeting)..places.partition_point(|it| it.meeting <= meeting)];
        let is_open = |pair: [usize; 2]| own.iter().flat_map(|place| &place.pairs).all(|it| it.0 != pair);
        let gap = touch::survey(self.bodies.sides(meeting), is_open, overlaps, &mut work);
        self.bodies.work += work;
        gap
    }

    /// Makes the places and their modes fit a state. Tells whether one is new.
    pub fn regroup(&mut self, state: &mut Vec<f64>, events: &mut Vec<Event>) -> bool {
        self.bodies.locate(state, 0.0);
        let (equations, mut places, mut bristles, mut is_new) = (self.equations, Vec::new(), Vec::new(), false);
        for meeting in 0..self.laws.len() {
            let old = self.places.0.iter().enumerate().filter(|it| it.1.meeting == meeting);
            let mut pairs: Vec<_> = old
                .flat_map(|(index, it)| it.pairs.iter().map(move |&(pair, last)| (pair, Some((index, last)))))
                .collect();
            self.survey(meeting, |pair| pairs.push((pair, None)));
            let mut touches: Vec<_> = pairs
                .into_iter()
                .map(|(pair, old)| (pair, old.map(|it| it.0), self.touch(meeting, pair, old.map(|it| it.1))))
                .collect();
            touches.retain(|it| it.2.gap < 0.0);
            let (mut groups, near) = (DisjointSets::new(touches.len()), ADJOINING * self.thinner(meeting));
            for (a, b) in (0..touches.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
                if groups.root(a as u32) != groups.root(b as u32) && touches[a].2.adjoins(&touches[b].2, near) {
                    groups.join(a as u32, b as u32);
                }
            }
            self.bodies.work += 10 * (touches.len() * touches.len()) as u64;
            let (roots, mut heirs): (Vec<usize>, _) =
                ((0..touches.len()).map(|it| groups.root(it as u32)).collect(), Vec::new());
            let (first, mut is_touching, mut slides) = (places.len(), false, false);
            for root in (0..roots.len()).filter(|&it| roots[it] == it) {
                let members = || touches.iter().zip(&roots).filter(|it| *it.1 == root).map(|it| it.0);
                let mut bristle = Vector3::zeros();
                for old in members().filter_map(|it| it.1) {
                    bristle += if heirs.contains(&old) { Vector3::zeros() } else { self.bristle(state, old) };
                    heirs.push(old);
                }
                let (points, law): (Points, _) =
                    (members().flat_map(|it| it.2.points.clone()).collect(), self.laws[meeting]);
                let load = points.first().map(|it| {
                    law.load(&points, &self.bodies.twist(meeting, it.at), bristle, None, f64::from(equations.is_still))
                });
                let mode = load.as_ref().map_or(Mode { is_pushing: true, slide: None }, Load::mode);
                let deepest = points.iter().map(|it| it.depth).fold(0.0, f64::max);
                self.sinking[meeting] = self.sinking[meeting].max(deepest / self.thinner(meeting));
                is_new |= members().all(|it| it.1.is_none());
                is_touching = true;
                slides |= law.friction > 0.0
                    && load.is_some_and(|it| {
                        if mode.is_pushing {
                            self.is_slipping(meeting, &it) || mode.slide.is_some() && self.slides[meeting]
                        } else {
                            self.slides[meeting]
                        }
                    });
                let steadier = usize::from(self.bodies.spin(meeting, 1).norm() < self.bodies.spin(meeting, 0).norm());
                places.push(Place {
                    meeting,
                    pairs: members().map(|it| (it.0, it.2.normal)).collect(),
                    mode,
                    steadier,
                });
                bristles.extend(bristle.iter());
            }
            let (element, time) = (self.element(meeting), state[equations.time.index()]);
            let was_touching = std::mem::replace(
                &mut state[equations.tally(element, Tally::Touching).index()],
                f64::from(is_touching),
            ) > 0.0;
            let has_slid = std::mem::replace(&mut self.slides[meeting], slides);
            let changes = [
                (is_touching && !was_touching, Change::Touches),
                (slides && !has_slid, Change::Slips),
                (has_slid && !slides && places.len() > first, Change::Sticks),
                (was_touching && !is_touching, Change::Parts),
            ];
            events.extend(changes.into_iter().filter(|it| it.0).map(|(_, change)| Event { time, element, change }));
        }
        self.places = Places(places);
        state.truncate(equations.width);
        state.extend::<Vec<f64>>(bristles);
        is_new
    }

    fn is_slipping(&self, meeting: usize, load: &Load) -> bool {
        load.trial.norm()
            > (1.0 + GRIP_SLACK) * load.limit + self.laws[meeting].drag(CREEP * self.equations.system.model.size)
    }

    /// Loads one place where the bodies have been located. `on_pair` is told the gap of each of its pairs.
    fn load(
        &mut self,
        state: &[f64],
        index: usize,
        step: f64,
        mut on_pair: impl FnMut(f64),
    ) -> Option<(Load, Vector, Twist)> {
        let (&Place { meeting, mode, steadier, .. }, mut points) = (&self.places.0[index], Points::new());
        for member in 0..self.places.0[index].pairs.len() {
            let (pair, last) = self.places.0[index].pairs[member];
            let touch = self.touch(meeting, pair, Some(last));
            on_pair(touch.gap);
            points.extend(touch.points);
        }
        self.bodies.work += LOAD_COST;
        let (at, bristle) = (points.first()?.at, self.bristle(state, index));
        let (twist, turned) =
            (self.bodies.twist(meeting, at), bristle + self.bodies.spin(meeting, steadier).cross(&bristle) * step);
        Some((self.laws[meeting].load(&points, &twist, turned, Some(mode), step), at, twist))
    }

    fn load_all(&mut self, state: &[f64], step: f64) {
        self.loaded.clear();
        for place in 0..self.places.0.len() {
            let Some((load, at, twist)) = self.load(state, place, step, drop) else { continue };
            self.loaded.push(Loaded {
                place,
                load,
                at,
                twist,
                levers: self.bodies.levers(self.places.0[place].meeting, at),
            });
        }
    }

    fn add_forces(&self, forces: &mut [f64]) {
        for Loaded { place, load, levers, .. } in &self.loaded {
            let columns = &self.equations.layout.meetings[self.places.0[*place].meeting].columns;
            columns.iter().zip(levers).for_each(|(&column, lever)| forces[column] += lever.dot(&load.wrench));
        }
    }

    /// Adds the forces at the end of a step, and their entries of the stiffness. With no step, it sets the readings.
    pub fn push(&mut self, state: &mut [f64], step: f64, forces: &mut [f64], stiffness: &mut [f64]) {
        self.bodies.locate(state, step);
        self.load_all(state, step);
        self.add_forces(forces);
        if step == 0.0 {
            return self.show(state);
        }
        for Loaded { place, load, levers, .. } in &self.loaded {
            let cells = &mut stiffness[self.equations.layout.meetings[self.places.0[*place].meeting].first_cell..];
            for (row, cells) in levers.iter().zip(cells.chunks_mut(levers.len().max(1))) {
                let resisted = load.resistance.tr_mul(row) * step;
                cells.iter_mut().zip(levers).for_each(|(cell, column)| *cell += resisted.dot(column));
            }
        }
    }

    /// Sets what readings read of contacts.
    pub fn refresh(&mut self, state: &mut [f64]) {
        self.bodies.locate(state, 0.0);
        self.load_all(state, 0.0);
        self.show(state);
    }

    fn show(&self, state: &mut [f64]) {
        let (equations, meetings) = (self.equations, &self.equations.layout.meetings);
        for meeting in meetings {
            state[meeting.outputs.index()..][..OUTPUTS].fill(0.0);
            [Tally::Stored, Tally::Slipping]
                .into_iter()
                .for_each(|it| state[equations.tally(meeting.element, it).index()] = 0.0);
        }
        for Loaded { place, load, at, .. } in &self.loaded {
            let index = self.places.0[*place].meeting;
            let tally = |tally: Tally| equations.tally(meetings[index].element, tally).index();
            state[tally(Tally::Stored)] += load.stored;
            state[tally(Tally::Slipping)] = state[tally(Tally::Slipping)].max(f64::from(self.is_slipping(index, load)));
            let (outputs, force) = (&mut state[meetings[index].outputs.index()..], load.wrench.fixed_rows::<3>(0));
            let moment = load.wrench.fixed_rows::<3>(3) + Vector3::from(*at).cross(&force);
            outputs[0] += load.force.max(0.0);
            let share = if outputs[0] > 0.0 { load.force.max(0.0) / outputs[0] } else { 1.0 };
            for k in 0..3 {
                outputs[FORCE + k] += force[k];
                outputs[MOMENT + k] += moment[k];
                outputs[CENTRE + k] += share * (load.centre[k] - outputs[CENTRE + k]);
            }
        }
    }

    /// Takes the bristles and the work over the step that was last pushed, given its accelerations.
    pub fn advance(&self, state: &mut [f64], step: f64, accelerations: &[f64]) {
        for Loaded { place, load, twist, levers, .. } in &self.loaded {
            let index = self.places.0[*place].meeting;
            let meeting = &self.equations.layout.meetings[index];
            let change: Twist =
                meeting.columns.iter().zip(levers).map(|(&it, lever)| lever * (step * accelerations[it])).sum();
            state[self.equations.tally(meeting.element, Tally::Work).index()] +=
                step * (load.wrench - load.resistance * change).dot(&(twist + change));
            state[self.equations.width + 3 * place..][..3]
                .copy_from_slice(self.laws[index].bristle_after(load, &change, step).as_slice());
        }
    }

    /// Adds a number for everything that can change, which is negative once it must.
    pub fn margins(&mut self, state: &[f64], margins: &mut Vec<(f64, ElementId)>) {
        self.bodies.locate(state, 0.0);
        for meeting in 0..self.laws.len() {
            let gap = self.survey(meeting, drop).min(self.equations.system.model.size);
            margins.push((gap + self.laws[meeting].noise, self.element(meeting)));
        }
        for index in 0..self.places.0.len() {
            let Place { meeting, mode, .. } = self.places.0[index];
            let (law, element) = (self.laws[meeting], self.element(meeting));
            let loaded = self.load(state, index, 0.0, |gap| margins.push((law.noise - gap, element)));
            let of_load = |(Load { press, trial, limit, .. }, ..): (Load, Vector, Twist)| {
                let slack = GRIP_SLACK * limit.abs() + law.drag(0.0);
                let grip =
                    mode.slide.map_or(limit - trial.norm(), |last| trial.norm() * trial.dot(&last).signum() - limit);
                [
                    if mode.is_pushing { press } else { -press } + 2.0 * law.noise,
                    if law.friction > 0.0 && mode.is_pushing { grip + slack } else { 1.0 },
                ]
            };
            margins.extend(loaded.map_or([1.0; 2], of_load).map(|margin| (margin, element)));
        }
    }

    /// For each meeting: the least gap of what does not touch, and how fast that can close.
    pub fn approaches(&mut self, state: &[f64]) -> Vec<[f64; 2]> {
        self.bodies.locate(state, 0.0);
        (0..self.laws.len())
            .map(|meeting| [self.survey(meeting, drop).max(0.0), self.bodies.closing_speed(meeting)])
            .collect()
    }

    /// How far two things may close in beyond their gap, unseen, without any chance of passing through each other.
    pub fn stride(&self, meeting: usize) -> f64 {
        let [a, b] = &self.bodies.things[meeting];
        (LONGEST_STRIDE * (a.thickness + b.thickness)).min(5.0 * LONGEST_STRIDE * a.size().min(b.size()))
    }
}
