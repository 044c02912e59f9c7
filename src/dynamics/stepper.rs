//! Steps of high order, by extrapolating ever finer runs of Euler's rule to a step of zero.
//!
//! Each of those runs is implicit in the springs and stays on the rows, so one method serves stiff bushings, closed
//! loops and singular poses. The differences at the end of each run are extrapolated too, and give the motion within
//! the step.

use super::equations_of_motion::Duty;
use super::mover::Mover;
use super::ringing::{Errors, Springs};
use crate::solve::largest;

/// Fewer runs give too poor an estimate of the error.
const FEWEST_RUNS: usize = 3;
/// With more, the extrapolation magnifies rounding by more than it gains.
const MOST_RUNS: usize = 8;
/// The steps that a run of a stiff system takes first, for its fast parts to come to rest.
const STIFF_LEAD: usize = 3;
/// A row that seemed to follow from the others may miss by this much after a step.
const MOST_STRAY: f64 = 1e-6;
/// A step that is cut short by an event is taken again if it would have changed anything this many times its size.
const DWARFING: f64 = 16.0;
/// The share of the duration below which the first step is not shortened for a spring. One without a mass has no period.
const SHORTEST_START: f64 = 1e-9;

/// The first step, as a share of the duration. Error control soon corrects it.
const FIRST_STEP: f64 = 1e-3;
/// A first step that is stiff is divided by this, about the radians of swing that make it so.
const START_SHORTENING: f64 = 16.0;
/// Times are taken to be at least this share of the duration, so that a step from zero has a least length too.
const EARLIEST: f64 = 1e-6;
/// A step below this share of the time would be lost in its rounding.
const LEAST_STEP: f64 = 4.0 * f64::EPSILON;
/// A step below this share of the duration is a crawl.
const CRAWL: f64 = 1e-3;
/// So many of those come before the first leap.
const FIRST_WAIT: usize = 16;
/// Each wait is longer by one part in this many, so that leaps that fail cost little.
const WAIT_GROWTH: usize = 4;
/// The multiples of the step that a leap tries, since the period to be cleared is not known.
const LEAPS: [f64; 3] = [8.0, 64.0, 512.0];
/// No leap passes this share of the duration.
const LONGEST_LEAP: f64 = 0.02;
/// A step is stretched by up to this to reach its limit, so that no sliver is left.
const STRETCH: f64 = 1.05;
/// The most that is tried of a step that left a spare row, of which its error says nothing.
const AFTER_STRAYING: f64 = 0.3;
/// The most that is tried of a step whose error was too large, so that each try is shorter.
const AFTER_REJECTION: f64 = 0.7;
/// What is tried of a step that gave no estimate of its error.
const AFTER_BREAKDOWN: f64 = 0.25;
/// The next step aims at this share of the error allowed, since a rejection wastes all its runs.
const AIMED_ERROR: f64 = 0.6;
/// And it is this share of the length that would give it.
const SAFETY: f64 = 0.9;
/// One estimate of the error is trusted to shorten a step only this far.
const LEAST_FACTOR: f64 = 0.05;
/// And to lengthen it only this far.
const MOST_FACTOR: f64 = 6.0;
/// The work round a step, in Euler steps, for choosing the order.
const STEP_OVERHEAD: usize = 6;
/// A higher order is tried if the last one cut the cost per unit of time to this share.
const GAIN: f64 = 0.95;
/// The error within an arc, as a share of its highest term over the count of terms. It is a rule of thumb.
const HIGHEST_SHARE: f64 = 0.1;
/// Differences magnify rounding, which sets this floor for the tolerance within an arc.
const FINEST_WITHIN: f64 = 1e-10;
/// Only this share of a place loosens its tolerance: a shaft's angle matters as much after many turns.
const PLACE_SHARE: f64 = 1e-4;
/// The energy of other things loosens the tolerance on a speed by no more than this.
const MOST_LENT: f64 = 100.0;

/// The sizes against which errors are measured.
pub struct Scales {
    /// For each unknown, the greatest speed so far; at least one unit in the whole run.
    pub speeds: Vec<f64>,
    /// Whether each belongs to a body that has a contact. Its speed is measured against the energy of them all, since a
    /// contact makes it tremble in ways that nothing else does.
    is_carried: Vec<bool>,
    /// For each unknown, its own entry in the masses.
    masses: Vec<f64>,
    pub energy: f64,
}

impl Scales {
    /// The momentum of an unknown at its greatest speed. One without a mass of its own is given all the energy.
    pub fn momentum(&self, column: usize) -> f64 {
        let (mass, speed) = (self.masses[column], self.speeds[column]);
        if mass > 0.0 { mass * speed } else { self.energy / speed }
    }
}

/// The motion over one step.
pub struct Arc {
    pub from: f64,
    pub to: f64,
    start: Vec<f64>,
    /// The change since the start, by rising power of the share of the step less one.
    terms: Vec<Vec<f64>>,
}

impl Arc {
    /// The share of its highest term that is taken for the error within it.
    fn highest_share(&self) -> f64 {
        HIGHEST_SHARE / self.terms.len() as f64
    }
}

pub struct Stepper {
    /// Where the places, the speeds and the accounts are in the state.
    slots: Vec<usize>,
    /// How many of them there are without the bristles of contacts, whose errors follow those of the places.
    judged: usize,
    tolerance: f64,
    /// The length to try next.
    pub length: f64,
    pub scales: Scales,
    pub springs: Option<Springs>,
    /// How many steps each run takes before its states are used, to let stiff parts come to rest.
    lead: usize,
    /// Whether the last step that was kept had such a lead.
    was_stiff: bool,
    duration: f64,
    /// Short steps since the last leap, and how many there must be before the next.
    crawl: [usize; 2],
}

impl Stepper {
    pub fn new(mover: &Mover, duration: f64, tolerance: f64) -> Self {
        let (equations, size) = (mover.equations, mover.equations.size());
        let places = equations.places.iter().map(|var| var.index());
        let slots = places
            .chain((equations.speeds.index()..).take(size))
            .chain(equations.accounts.iter().map(|it| it.0.index()));
        let mut is_carried = vec![false; size];
        equations.layout.carriers.iter().flat_map(|it| &it.columns).for_each(|&column| is_carried[column] = true);
        let scales = Scales {
            is_carried,
            speeds: vec![1.0 / duration; size],
            masses: vec![0.0; size],
            energy: f64::MIN_POSITIVE,
        };
        let (slots, springs): (Vec<usize>, _) = (slots.collect(), Springs::new(equations, tolerance));
        Self {
            judged: slots.len(),
            slots,
            tolerance,
            length: FIRST_STEP * duration,
            scales,
            springs,
            lead: 0,
            was_stiff: false,
            duration,
            crawl: [0, FIRST_WAIT],
        }
    }

    /// No step from this time can be shorter.
    pub fn shortest(&self, time: f64) -> f64 {
        LEAST_STEP * time.max(EARLIEST * self.duration)
    }

    /// Takes in the sizes of the mover's state.
    pub fn note(&mut self, mover: &Mover) {
        self.slots.truncate(self.judged);
        self.slots.extend(mover.equations.width..mover.state.len());
        let Scales { speeds, masses, .. } = &mut self.scales;
        speeds.iter_mut().zip(mover.speeds()).for_each(|(most, speed)| *most = most.max(speed.abs()));
        masses.fill(0.0);
        let own = mover.laws.metric_cells.iter().zip(&mover.kkt.metric).filter(|(cell, _)| cell.0 == cell.1);
        own.for_each(|(cell, mass)| masses[cell.0] += mass);
        let kinetic: f64 = masses.iter().zip(speeds.iter()).map(|(mass, speed)| mass * speed * speed).sum();
        self.springs.iter_mut().for_each(|springs| springs.note(mover));
        self.scales.energy =
            largest(mover.equations.accounts.iter().map(|it| mover.get(it.0))).max(kinetic).max(self.scales.energy);
    }

    /// Sets the mover to a time within an arc.
    pub fn load(&self, arc: &Arc, time: f64, mover: &mut Mover) {
        let back = (time - arc.to) / (arc.to - arc.from);
        for (index, &slot) in self.slots.iter().enumerate() {
            let change = arc.terms.iter().rev().fold(0.0, |sum, term| sum * back + term[index]);
            mover.state[slot] = arc.start[index] + if time > arc.from { change } else { 0.0 };
        }
        mover.set(mover.equations.time, time);
        mover.spent += (self.slots.len() * arc.terms.len()) as u64;
    }

    /// Whether an arc ends so far beyond its state at `time` that its errors, which go with its end, would swamp that.
    pub fn dwarfs(&self, arc: &Arc, time: f64, mover: &mut Mover) -> bool {
        self.load(arc, time, mover);
        self.slots.iter().enumerate().take(self.judged).any(|(index, &slot)| {
            let own = mover.state[slot].abs().max(arc.start[index].abs());
            arc.terms[0][index].abs() > DWARFING * own.max(self.usual(index, mover.equations.size()))
        })
    }

    /// The size against which an error in a slot is measured, unless the slot itself is larger.
    fn usual(&self, index: usize, size: usize) -> f64 {
        let Scales { speeds, is_carried, masses, energy } = &self.scales;
        match index.checked_sub(size) {
            None => 1.0,
            Some(at) if at >= size => *energy,
            Some(at) if is_carried[at] && masses[at] > 0.0 => {
                (energy / masses[at]).sqrt().clamp(speeds[at], MOST_LENT * speeds[at])
            }
            Some(at) => speeds[at],
        }
    }

    /// Shortens the next step to about the period of the stiffest spring, so that no first swing is damped away.
    pub fn start_short(&mut self, mover: &mut Mover) {
        let is_sprung = self.springs.is_some() || mover.contacts.is_some();
        while is_sprung && self.length > SHORTEST_START * self.duration && mover.is_stiff(self.length) {
            self.length /= START_SHORTENING;
        }
    }

    /// Tries one step that ends by `limit`. If that fails, the mover is put back and the next try is shorter.
    ///
    /// A step about as long as a stiff part's period can fail where a far longer one succeeds, so now and then a
    /// crawling run tries a leap.
    pub fn attempt(&mut self, mover: &mut Mover, limit: f64) -> Option<Arc> {
        let usual = self.length;
        self.crawl[0] += usize::from(!mover.laws.stiffness_cells.is_empty() && usual < CRAWL * self.duration);
        if self.crawl[0] >= self.crawl[1] {
            self.crawl = [0, self.crawl[1] + self.crawl[1] / WAIT_GROWTH];
            for factor in LEAPS {
                self.length = (factor * usual).min(LONGEST_LEAP * self.duration);
                if let Some(arc) = self.try_length(mover, limit) {
                    return Some(arc);
                }
            }
            self.length = usual;
        }
        self.try_length(mover, limit)
    }

    fn try_length(&mut self, mover: &mut Mover, limit: f64) -> Option<Arc> {
        let (from, wanted) = (mover.time(), self.length);
        let to = if from + STRETCH * wanted >= limit { limit } else { from + wanted };
        let mut arc =
            Arc { from, to, start: self.slots.iter().map(|&slot| mover.state[slot]).collect(), terms: Vec::new() };
        self.lead = if mover.is_stiff(to - from) { STIFF_LEAD } else { 0 };
        let (is_good, factor) = self.extrapolate(mover, &mut arc);
        self.length = factor * (to - from);
        if is_good && self.stays_closed(&arc, mover) {
            self.length = if to == limit && factor >= 1.0 { self.length.max(wanted) } else { self.length };
            self.was_stiff = self.lead > 0;
            return Some(arc);
        }
        self.length = self.length.min(if is_good { AFTER_STRAYING } else { AFTER_REJECTION } * (to - from));
        self.load(&arc, from, mover);
        None
    }

    fn stays_closed(&self, arc: &Arc, mover: &mut Mover) -> bool {
        let spare =
            |mover: &Mover, row: usize| mover.equations.rows[row].duty == Duty::Structure && !mover.kkt.is_active[row];
        let rows = 0..mover.anchors.len();
        if !rows.clone().any(|row| spare(mover, row)) {
            return true;
        }
        self.load(arc, arc.to, mover);
        mover.place() && largest(rows.filter(|&row| spare(mover, row)).map(|row| mover.miss(row))) < MOST_STRAY
    }

    /// Returns whether the arc is good, and by what factor to change the length.
    fn extrapolate(&mut self, mover: &mut Mover, arc: &mut Arc) -> (bool, f64) {
        // For each derivative, the last row of its table.
        let mut tables: Vec<Vec<Vec<f64>>> = Vec::new();
        let (mut best, mut last_error) = ((f64::INFINITY, AFTER_BREAKDOWN), f64::INFINITY);
        for runs in 1..=MOST_RUNS {
            let Some(differences) = self.run(mover, arc, runs + self.lead) else { return (false, AFTER_BREAKDOWN) };
            tables.push(Vec::new());
            tables
                .iter_mut()
                .zip(differences)
                .for_each(|(table, newest)| extend_table(table, newest, runs + self.lead));
            if runs < FEWEST_RUNS {
                continue;
            }
            arc.terms = tables.iter().map(|table| table[table.len() - 1].clone()).collect();
            // One more term takes the series through the start.
            let closing = |index: usize| arc.terms.iter().fold(0.0, |later, term| term[index] - later);
            arc.terms.push((0..arc.start.len()).map(closing).collect());
            let cruder = &tables[0][runs - 2];
            let error = self.error(mover.equations.size(), arc, cruder).max(self.error_in_springs(mover, arc, cruder));
            let factor = (SAFETY * libm::pow(AIMED_ERROR / error, 1.0 / runs as f64)).clamp(LEAST_FACTOR, MOST_FACTOR);
            let cost = |runs: usize| (runs * (runs + 1) / 2 + runs * self.lead + STEP_OVERHEAD) as f64;
            let is_gaining = cost(runs) / factor < GAIN * best.0;
            if cost(runs) / factor < best.0 {
                best = (cost(runs) / factor, factor);
            }
            if error <= 1.0 {
                return (
                    true,
                    if is_gaining && runs < MOST_RUNS - 1 { factor * cost(runs + 1) / cost(runs) } else { best.1 },
                );
            } else if error > last_error {
                break;
            }
            last_error = error;
        }
        (false, best.1)
    }

    /// Crosses the arc in so many steps. Returns the change, and the next terms of its series about the end.
    fn run(&self, mover: &mut Mover, arc: &Arc, steps: usize) -> Option<Vec<Vec<f64>>> {
        let length = (arc.to - arc.from) / steps as f64;
        self.slots.iter().zip(&arc.start).for_each(|(&slot, &value)| mover.state[slot] = value);
        mover.set(mover.equations.time, arc.from);
        mover.survey();
        let mut path: Vec<Vec<f64>> = Vec::with_capacity(steps);
        for step in 1..=steps {
            mover.advance(length, arc.from + step as f64 * length).then_some(())?;
            path.push(self.slots.iter().zip(&arc.start).map(|(&slot, start)| mover.state[slot] - start).collect());
        }
        path.reverse();
        path.truncate(steps - self.lead);
        for order in 1..path.len() {
            for index in (order..path.len()).rev() {
                let (later, own) = path.split_at_mut(index);
                own[0]
                    .iter_mut()
                    .zip(&later[index - 1])
                    .for_each(|(own, later)| *own = (later - *own) * steps as f64 / order as f64);
            }
        }
        path[0].iter().all(|change| change.is_finite()).then_some(path)
    }

    fn error_in_springs(&mut self, mover: &mut Mover, arc: &Arc, cruder: &[f64]) -> f64 {
        if self.springs.is_some() {
            self.load(arc, arc.to, mover);
        }
        let Some(springs) = &mut self.springs else { return 0.0 };
        let at_end: Vec<f64> = arc.terms[0].iter().zip(cruder).map(|(change, cruder)| change - cruder).collect();
        let within: Vec<f64> = arc.terms[arc.terms.len() - 1].iter().map(|it| it * arc.highest_share()).collect();
        let errors = Errors { at_end: &at_end, within: &within, is_leap: self.lead > 0 && !self.was_stiff };
        springs.error(mover, &self.scales.masses, arc.to - arc.from, &errors)
    }

    /// The greatest error at the end of the arc or within it, as a share of what is allowed.
    fn error(&self, size: usize, arc: &Arc, cruder: &[f64]) -> f64 {
        let (change, highest) = (&arc.terms[0], &arc.terms[arc.terms.len() - 1]);
        let within = arc.highest_share() / self.tolerance.max(FINEST_WITHIN);
        largest((0..self.judged).map(|index| {
            let scale = if index < size {
                PLACE_SHARE * arc.start[index].abs()
            } else {
                (arc.start[index] + change[index]).abs()
            };
            ((change[index] - cruder[index]).abs() / self.tolerance).max(highest[index].abs() * within)
                / self.usual(index, size).max(scale).max(change[index].abs())
        }))
    }
}

/// Neville's rule: adds the result of the run with `steps` steps to the last row of a table.
fn extend_table(row: &mut Vec<Vec<f64>>, mut newest: Vec<f64>, steps: usize) {
    for (depth, older) in (1..).zip(row.iter_mut()) {
        let weight = (steps - depth) as f64 / depth as f64;
        older.iter_mut().zip(&mut newest).for_each(|(old, new)| (*old, *new) = (*new, *new + (*new - *old) * weight));
    }
    row.push(newest);
}
