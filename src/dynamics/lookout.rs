//! Looks along a step for what its samples would miss: a pulse in a force, a thin stop, a switch that is briefly thrown.
//!
//! The formulas that can be sharp are run over envelopes, and a stretch is halved while they may hide more than the
//! tolerance. It is an estimate, which takes the state itself to be smooth over the step.

use super::Party;
use super::envelope::{Envelope, EnvelopeTape, SAMPLES, can_halve, sample_times, sharp_parts};
use super::equations_of_motion::{Duty, EquationsOfMotion};
use super::guards::Modes;
use super::laws::Formulas;
use super::mover::Mover;
use super::stepper::{Arc, Stepper};
use crate::lower::{Cause, RESOLUTION};
use crate::math::Expr;
use crate::solve::largest;

/// A step that needs more stretches than this is cut short.
const MOST_STRETCHES: usize = 512;
/// After a step was too long, the next ones grow by no more than this.
const GROWTH: f64 = 1.5;
/// No machine has a force this small. It spares the search for a pulse the far end of its tail.
const LEAST_SIZE: f64 = 1e-20;

/// A step is halved only while it is this many times the shortest, so that what is left can still be taken.
const LEAST_HALVED: f64 = 16.0;

/// How much of an expression may go unseen.
#[derive(Clone, Copy, PartialEq)]
enum Stake {
    /// The force of this load: an impulse that changes no speed by more than the tolerance.
    Impulse(usize),
    /// A share of its greatest size so far, or else of this size.
    Size(f64),
    /// The same, but anything while it keeps clear of zero.
    Sign,
}

/// Those of some expressions that can be sharp.
struct Watch {
    tape: EnvelopeTape,
    /// The leaves of the tape, and then the levers.
    formulas: Formulas,
    reads_forces: bool,
    stakes: Vec<Stake>,
    sizes: Vec<f64>,
    /// For each lever of a load: the place of the load in `stakes`, and the column.
    levers: Vec<(usize, usize)>,
}

impl Watch {
    fn new(equations: &EquationsOfMotion, mut watched: Vec<(Expr, Stake)>) -> Option<Self> {
        let sharp = sharp_parts(equations, &watched.iter().map(|it| it.0).collect::<Vec<_>>());
        watched.retain(|it| sharp.contains(&it.0));
        let (outputs, stakes): (Vec<Expr>, Vec<Stake>) = watched.into_iter().unzip();
        let tape = (!outputs.is_empty()).then(|| EnvelopeTape::new(equations, &outputs, &sharp))?;
        let (mut sampled, mut levers) = (tape.leaves.clone(), Vec::new());
        for (index, &stake) in stakes.iter().enumerate() {
            let Stake::Impulse(load) = stake else { continue };
            for (column, lever) in equations.levers(equations.loads[load].coordinate) {
                sampled.push(lever);
                levers.push((index, column));
            }
        }
        Some(Self {
            formulas: Formulas::new(&equations.system.graph, &sampled),
            reads_forces: equations.reads_forces(&sampled),
            sizes: stakes.iter().map(|&stake| if let Stake::Size(size) = stake { size } else { LEAST_SIZE }).collect(),
            tape,
            stakes,
            levers,
        })
    }

    /// Whether more than `share` of any stake may lie between the samples of a stretch.
    fn hides(&mut self, course: &mut Course, span: [f64; 2], depth: usize, share: f64) -> bool {
        let Course { stepper, arc, mover } = course;
        let samples: [Vec<f64>; SAMPLES] = sample_times(span).map(|time| {
            stepper.load(arc, time, mover);
            if self.reads_forces {
                mover.survey();
                mover.accelerate(0.0);
            }
            self.formulas.run(&mover.state).to_vec()
        });
        mover.spent += self.tape.cost() + (SAMPLES * self.formulas.cost()) as u64;
        let sampled = |index: usize| samples.each_ref().map(|sample| sample[index]);
        let envelopes = self.tape.run(|leaf| Envelope::smooth(sampled(leaf), depth), depth);
        let mut hides = false;
        for ((envelope, stake), size) in envelopes.iter().zip(&self.stakes).zip(&mut self.sizes) {
            *size = size.max(largest(envelope.values.into_iter().filter(|it| it.is_finite())));
            hides |= match stake {
                Stake::Impulse(_) => false,
                Stake::Size(_) => envelope.hidden > share * *size,
                Stake::Sign => envelope.range.contains(0.0) && envelope.hidden > share * *size,
            };
        }
        let mut levers = (self.tape.leaves.len()..).zip(&self.levers).filter(|it| envelopes[it.1.0].hidden > 0.0);
        hides
            || levers.any(|(lever, &(load, column))| {
                let impulse = envelopes[load].hidden * (span[1] - span[0]) * largest(sampled(lever));
                impulse > share * stepper.scales.momentum(column)
            })
    }
}

/// A step, and what it takes to read it.
pub struct Course<'c, 'a> {
    pub stepper: &'c Stepper,
    pub arc: &'c Arc,
    pub mover: &'c mut Mover<'a>,
}

impl Course<'_, '_> {
    /// Whether the two sides of a contact may meet and part again between the samples of a stretch.
    fn may_tunnel(&mut self, [from, to]: [f64; 2]) -> bool {
        let Self { stepper, arc, mover } = self;
        if mover.contacts.is_none() {
            return false;
        }
        let [first, middle, last] = [from, 0.5 * (from + to), to].map(|time| {
            stepper.load(arc, time, mover);
            mover.contacts.as_mut().map_or_else(Vec::new, |contacts| contacts.approaches(&mover.state))
        });
        (0..first.len()).any(|meeting| {
            let [gaps, speeds] = [0, 1].map(|part| [&first, &middle, &last].map(|it| it[meeting][part]));
            let (travel, stride) =
                (largest(speeds) * (to - from), mover.contacts.as_ref().map_or(0.0, |it| it.stride(meeting)));
            gaps.iter().any(|&gap| gap < 0.5 * travel) && travel > stride * SAMPLES as f64
        })
    }
}

pub struct Lookout {
    /// What the motion follows from. A step that passes over a feature of these is wrong.
    causes: Option<Watch>,
    /// What the margins and the solved forces follow from. A feature of these only needs samples.
    signs: Option<Watch>,
    tolerance: f64,
    /// The longest step that is worth trying next.
    pub longest: f64,
}

impl Lookout {
    /// `reads_forces` tells whether any reading needs forces to be solved for.
    pub fn new(equations: &EquationsOfMotion, modes: &Modes, reads_forces: bool, tolerance: f64) -> Self {
        let (graph, slowest) = (&equations.system.graph, 1.0 / modes.duration);
        let mut causes: Vec<_> =
            (0..).zip(&equations.loads).map(|(index, it)| (it.force, Stake::Impulse(index))).collect();
        let stake = |is_step: bool| if is_step { Stake::Size(1.0) } else { Stake::Sign };
        let mut signs: Vec<_> = equations.switches.iter().map(|it| (it.cause, stake(it.is_step))).collect();
        for row in &equations.rows {
            causes.push((row.target, Stake::Size(slowest)));
            // Joints and links are smooth by their form. An equation or a ratio is whatever the user wrote.
            if matches!(row.party, Party::Element(_) | Party::Structure(Cause::Constraint(_))) {
                causes.push((row.position, Stake::Size(1.0)));
            }
            signs.push((row.engaged, Stake::Sign));
            if let Duty::Friction { capacity, .. } = row.duty {
                signs.push((capacity, Stake::Size(LEAST_SIZE)));
            }
        }
        for (_, element) in &equations.elements {
            let spare = element.strength.map(|it| it.map(|it| equations.reading(it)));
            signs.extend(spare.map(|[load, strength]| (graph.sub(strength, graph.abs(load)), Stake::Sign)));
        }
        let stalls = modes.stalling.iter().filter_map(|it| equations.system.model.elements[it.0.0].stall);
        signs.extend(stalls.map(|[slowness, _]| (equations.reading(slowness), Stake::Sign)));
        if reads_forces || modes.reads_forces {
            signs.extend(equations.loads.iter().map(|load| (load.force, Stake::Size(LEAST_SIZE))));
            let places =
                equations.loads.iter().map(|it| it.coordinate).chain(equations.rows.iter().map(|it| it.position));
            signs.extend(places.map(|place| (place, Stake::Size(1.0))));
        }
        Self {
            causes: Watch::new(equations, causes),
            signs: Watch::new(equations, signs),
            tolerance,
            longest: f64::INFINITY,
        }
    }

    /// Whether a step can have seen all that drives it. If not, `longest` is one that can.
    pub fn approves(&mut self, course: &mut Course) -> bool {
        let Some(watch) = &mut self.causes else { return true };
        let (mut span, mut depth) = ([course.arc.from, course.arc.to], 0);
        let is_long = |span: [f64; 2], stepper: &Stepper| span[1] - span[0] > LEAST_HALVED * stepper.shortest(span[0]);
        while is_long(span, course.stepper) && watch.hides(course, span, 0, self.tolerance) {
            (span[1], depth) = (0.5 * (span[0] + span[1]), depth + 1);
        }
        self.longest = if depth == 0 { GROWTH * self.longest } else { span[1] - span[0] };
        depth == 0
    }

    /// Cuts a step, or its first part, into stretches whose samples show all that can end it.
    pub fn stretches(&mut self, course: &mut Course) -> Vec<[f64; 2]> {
        let (mut waiting, mut done) = (vec![([course.arc.from, course.arc.to], 0)], Vec::new());
        while let Some((span, depth)) = waiting.pop().filter(|_| done.len() < MOST_STRETCHES) {
            let watch = self.signs.as_mut().filter(|_| can_halve(span, depth));
            if watch.is_some_and(|watch| watch.hides(course, span, depth, RESOLUTION))
                || can_halve(span, depth) && course.may_tunnel(span)
            {
                let middle = 0.5 * (span[0] + span[1]);
                waiting.extend([([middle, span[1]], depth + 1), ([span[0], middle], depth + 1)]);
            } else {
                done.push(span);
            }
        }
        done
    }
}
