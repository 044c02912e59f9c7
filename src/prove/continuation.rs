//! Follows one drive, cell by cell. Near a dead centre, whatever moves fastest stands in for the drive.

use std::rc::Rc;

use super::Effort;
use super::cell::{Cell, Failure};
use super::chart::{Atlas, Chart};
use super::crossing::Crossing;
use super::kernel::{Anchor, Patch};
use crate::lower::RESOLUTION;
use crate::math::{Interval, Taylor, Var};
use crate::solve::{State, largest};

/// The remainders that cells may have. A search solves them afresh where it needs better; but where a stand-in is in
/// use, the ends of the motion are read off the polynomials.
const ACCURACY: f64 = 1e-5;
const STAND_IN_ACCURACY: f64 = 1e-12;
const MOST_ROUNDING: f64 = 1e-9;
/// A step that moves nothing further than this has met something.
const SHORT_ARC: f64 = 0.04;
const SHORTEST_ARC: f64 = 1e-9;
const MOST_CRAWLING: usize = 400;
/// A drive may overshoot its range by this much without the cell being cut, so that a range can end at a dead centre.
const OVERSHOOT: f64 = 1e-11;
/// The most values that the cells of one continuation may hold.
const MOST_VALUES: usize = 8_000_000;
/// The first step, and the longest first step of a stand-in, scaled.
const FIRST_STEP: f64 = 0.4;
const FIRST_STAND_IN_STEP: f64 = 0.2;
/// The drive takes over from a stand-in once it moves at this share of the fastest speed.
const COMEBACK: f64 = 0.6;
/// A stand-in takes over from a drive in trouble if it moves so many times as fast.
const FAR_FASTER: f64 = 3.0;
/// The drive takes over once a knot is within so many steps of its stand-in.
const KNOT_STEPS: f64 = 3.0;
/// Over a half, so that nothing moves twice as fast as such a stand-in.
const NEARLY_FASTEST: f64 = 0.6;
/// What a cell holds besides its values, counted as values.
const CELL_OVERHEAD: usize = 8;
/// A remedy is looked for once the arc has shrunk to this share of the last good one, and again at the second share.
const TROUBLE: [f64; 2] = [0.3, 0.6];
/// The arc with which the motion goes on after a change point, and the one below which it is in trouble again.
const AFTER_CROSSING: [f64; 2] = [0.02, 0.01];
/// Other rows get a longer step than the one that failed.
const FRESH_ROWS: f64 = 1.5;
/// A spare row that has used this share of its slack is about to jam.
const NEARLY_JAMMED: f64 = 0.9;
/// A cell narrower than this gets nowhere.
const TINY_CELL: f64 = 1e3 * SHORTEST_ARC;
/// A step may be stretched so much to be the last.
const STRETCH: f64 = 1.1;
/// The rounding that each variable may add to a cell's remainder.
const ROUNDING: f64 = 1e-13;
/// In a step shorter than this, a remainder below the second number is rounding.
const ROUNDING_STEP: [f64; 2] = [1e-5, 0.1 * ACCURACY];
/// A remainder goes with the eighth power of the step. The next step aims a little short, and changes within limits.
const STEP_POWER: f64 = -0.125;
const CAUTION: f64 = 0.85;
const STEP_CHANGE: [f64; 2] = [0.3, 1.6];
/// A change point this far past the target is not crossed.
const PAST_TARGET: f64 = 10.0 * RESOLUTION;
/// The roundings by which the end of a cell may miss its target, and by which a range is widened.
const ROUNDINGS: f64 = 8.0;
const RANGE_ROUNDING: f64 = 1e-15;
/// The derivative of the terms above the first is at most their size times their degree.
const DEGREE: f64 = 7.0;
/// A turn is located to this width, unless the polynomial varies by less than the second number.
const TURN_WIDTH: f64 = 1e-11;
const LEVEL: f64 = 1e-40;

#[derive(Clone, Debug)]
pub enum End {
    Reached,
    /// The drive can go no further than this pose.
    Locked(State),
    /// No cell could be verified beyond this pose.
    Lost(State),
}

pub struct Leg {
    /// In the order of travel.
    pub cells: Vec<Cell>,
    pub crossings: Vec<Rc<Crossing>>,
    pub end: End,
}

pub struct Continuation<'a> {
    atlas: &'a Atlas<'a>,
    /// The drive's place in the list, the way that it goes, and where to.
    slot: usize,
    heading: f64,
    target: f64,
    chart: Rc<Chart>,
    /// The way that the given variable goes.
    way: f64,
    anchor: Anchor,
    step: f64,
    /// The remainder of the last cell, if that was too rough.
    rejected: f64,
    /// The step and the remainder of the last cell that was good.
    accepted: (f64, f64),
    /// The arc below which to look for a remedy next.
    trouble: f64,
    /// The drive takes over again once it moves at this share of the fastest speed.
    comeback: f64,
    /// The next knot of the drive, if that comes before the target.
    knot: Option<f64>,
    /// The knot ahead, if the drive has taken over again for its sake. It does so only once.
    approach: Option<f64>,
    leg: Leg,
}

impl<'a> Continuation<'a> {
    /// Moves drive `slot` from `anchor` to `target`. If `is_eager`, a stand-in takes over as soon as it moves faster.
    pub fn run(atlas: &'a Atlas<'a>, anchor: &Anchor, slot: usize, target: f64, is_eager: bool, effort: Effort) -> Leg {
        let (drives, state) = (&atlas.system().drives, midpoints(anchor));
        let leg = Leg { cells: Vec::new(), crossings: Vec::new(), end: End::Reached };
        let Some(chart) = atlas.chart(drives, &state) else { return Leg { end: End::Lost(state), ..leg } };
        let heading = (target - state[drives[slot].index()]).signum();
        let anchor = anchor.clone();
        let mut continuation = Self {
            atlas,
            slot,
            heading,
            target,
            chart,
            way: heading,
            anchor,
            step: FIRST_STEP,
            rejected: f64::INFINITY,
            accepted: (0.0, 0.0),
            trouble: SHORT_ARC,
            comeback: COMEBACK,
            knot: None,
            approach: None,
            leg,
        };
        continuation.leg.end = loop {
            if continuation.leg.cells.len() * (state.len() + CELL_OVERHEAD) > MOST_VALUES || !(effort.goes_on)() {
                break End::Lost(midpoints(&continuation.anchor));
            } else if let Some(end) = continuation.advance(is_eager) {
                break end;
            }
        };
        continuation.leg
    }

    fn drive(&self) -> Var {
        self.atlas.system().drives[self.slot]
    }

    fn given(&self) -> Var {
        self.chart.given[self.slot]
    }

    /// Adds one cell, or changes chart, or ends.
    fn advance(&mut self, is_eager: bool) -> Option<End> {
        let (system, mut state) = (self.atlas.system(), midpoints(&self.anchor));
        let here = state[self.drive().index()];
        if let Some(cut) = system.cuts.of(self.drive()) {
            cut.enter(&mut state, here, self.heading);
            let stretch = cut.ahead(here, self.heading);
            let knot = if self.heading > 0.0 { stretch.hi } else { stretch.lo };
            self.knot = cut.knot_within(Interval::between(here, self.target)).map(|_| knot);
        }
        let Some(tangent) = self.chart.plan.tangent(&state, &[(self.given(), self.way)]) else {
            return Some(End::Lost(state));
        };
        let pace = |var: &Var| tangent[var.index()].abs();
        let fastest =
            system.vars().filter(|&var| system.role(var).moves()).max_by(|a, b| pace(a).total_cmp(&pace(b)))?;
        let (speed, is_standing_in) = (pace(&fastest), self.given() != self.drive());
        let fastest = self.nearest_stand_in(&tangent, speed).unwrap_or(fastest);
        // Only the drive itself can end a cell on a knot, and a stand-in may turn back there.
        let reach = KNOT_STEPS * self.step * pace(&self.drive());
        let is_near = |knot: &f64| (knot - here).abs() < reach;
        self.approach = self.approach.filter(|&knot| self.heading * (knot - here) > SHORTEST_ARC);
        if let Some(knot) = self.knot.filter(|knot| is_standing_in && self.approach.is_none() && is_near(knot)) {
            self.approach = Some(knot);
            if self.switch(self.drive(), &tangent) {
                return None;
            }
        }
        let is_eager = is_eager && self.approach.is_none();
        if is_standing_in && pace(&self.drive()) > self.comeback * speed && self.switch(self.drive(), &tangent)
            || (is_standing_in || is_eager) && speed > 2.0 && self.switch(fastest, &tangent)
        {
            return None;
        }
        let mut may_choose_rows = self.atlas.is_redundant();
        loop {
            let failure = match self.attempt(&state, &tangent) {
                Ok(_) if self.is_crawling() => return Some(End::Lost(state)),
                Ok(cell) => {
                    self.trouble = self.trouble.max((TROUBLE[0] * self.step * speed).min(SHORT_ARC));
                    return self.accept(cell);
                }
                Err(failure) => failure,
            };
            if std::mem::take(&mut may_choose_rows) && failure.is_some() {
                let chart = self.atlas.chart(&self.chart.given, &state).filter(|chart| !Rc::ptr_eq(chart, &self.chart));
                if let Some(chart) = chart {
                    (self.chart, self.step) = (chart, FRESH_ROWS * self.step);
                    continue;
                }
            }
            let arc = self.step * speed;
            if failure == Some(Failure::Strain) && (self.chart.strain(&state) > NEARLY_JAMMED || arc < SHORTEST_ARC) {
                return Some(End::Locked(state));
            } else if arc < SHORTEST_ARC || arc.is_nan() {
                return Some(End::Lost(state));
            } else if arc < self.trouble && failure != Some(Failure::Strain) {
                self.trouble = TROUBLE[1] * arc;
                if let Some(cell) = self.cross(&state) {
                    (self.step, self.trouble) = (AFTER_CROSSING[0] / speed, AFTER_CROSSING[1]);
                    return self.accept(cell);
                } else if speed > FAR_FASTER && self.switch(fastest, &tangent) {
                    self.comeback = if is_eager { COMEBACK } else { (2.0 / speed).min(COMEBACK) };
                    return None;
                }
            }
        }
    }

    /// Beside other drives or tolerances: of what moves nearly fastest, that which is worked out first. It is the likeliest
    /// to owe nothing to them.
    fn nearest_stand_in(&self, tangent: &[f64], speed: f64) -> Option<Var> {
        let system = self.atlas.system();
        let has_range = system.model.drives[self.slot].range.is_some();
        (system.drives.len() > 1 || has_range && !system.tolerances.is_empty()).then_some(())?;
        let mut unknowns = self.chart.plan.blocks().iter().flat_map(|block| &block.unknowns).copied();
        unknowns.find(|var| tangent[var.index()].abs() >= NEARLY_FASTEST * speed)
    }

    /// Whether the last cells have together brought the mechanism next to nowhere.
    fn is_crawling(&self) -> bool {
        let is_tiny = |cell: &&Cell| cell.patch.extent[0].width() < TINY_CELL;
        self.leg.cells.iter().rev().take_while(is_tiny).count() > MOST_CRAWLING
    }

    /// Tries a step, and fits the next one to how that went. Fails with `None` if the cell is only too rough.
    fn attempt(&mut self, state: &[f64], tangent: &[f64]) -> Result<Cell, Option<Failure>> {
        let (given, is_drive) = (self.given(), self.given() == self.drive());
        let from = state[given.index()];
        let (end, stride) = (self.knot.unwrap_or(self.target), self.step);
        let is_last = is_drive && (end - from).abs() <= STRETCH * self.step;
        let to = if is_last { end } else { from + self.way * self.step };
        self.step = self.step.min((to - from).abs());
        let guess = state.iter().zip(tangent).map(|(value, rate)| value + 0.5 * (to - from).abs() * rate).collect();
        let patch = Patch::new(vec![given], 1, vec![Interval::between(from, to)]);
        let cell =
            Cell::enclose(&self.chart, patch, guess, Some(&self.anchor), None).inspect_err(|_| self.step *= 0.5)?;
        let noise = ROUNDING * state.len() as f64 * largest(state.iter().copied()).max(1.0);
        let excess = cell.error() / (if is_drive { ACCURACY } else { STAND_IN_ACCURACY } + noise);
        // Rounding, which the mechanism amplifies, does not shrink with the step.
        let is_stuck = cell.error() > 0.5 * self.rejected && cell.error() < MOST_ROUNDING;
        let (last_step, last_error) = self.accepted;
        let is_level = self.step < last_step && cell.error() > last_error * (self.step / last_step).powi(2);
        let is_rounding = match excess > 1.0 {
            true => is_stuck || self.step < ROUNDING_STEP[0] && cell.error() < ROUNDING_STEP[1],
            false => is_level && cell.error() < MOST_ROUNDING,
        };
        let is_good = excess <= 1.0 || is_rounding;
        self.rejected = if is_good { f64::INFINITY } else { cell.error() };
        self.accepted = if is_good { (self.step, cell.error()) } else { self.accepted };
        self.step *= if is_rounding {
            STEP_CHANGE[1]
        } else {
            (CAUTION * excess.powf(STEP_POWER)).clamp(if is_good { CAUTION } else { STEP_CHANGE[0] }, STEP_CHANGE[1])
        };
        if is_good && is_last {
            // A short stretch says nothing of the next.
            self.step = self.step.max(stride);
        }
        if is_good { Ok(cell) } else { Err(None) }
    }

    /// Lets `var` be the given variable from here on.
    fn switch(&mut self, var: Var, tangent: &[f64]) -> bool {
        let mut given = self.chart.given.clone();
        given[self.slot] = var;
        let Some(chart) = self.atlas.chart(&given, &midpoints(&self.anchor)) else { return false };
        if let Some(cell) = self.leg.cells.last().filter(|cell| cell.patch.axes[0] == self.given()) {
            self.anchor = cell.pinpoint(&[if self.way > 0.0 { cell.domain[0].hi } else { cell.domain[0].lo }]);
        }
        (self.chart, self.way) = (chart, tangent[var.index()].signum());
        self.step = (2.0 * self.step * tangent[var.index()].abs()).min(FIRST_STAND_IN_STEP);
        true
    }

    /// The cell that carries the motion across a change point just ahead.
    fn cross(&mut self, state: &[f64]) -> Option<Cell> {
        let (given, drive) = (self.given(), self.drive());
        let crossing = Crossing::ahead(self.atlas.system(), &self.chart, given, state, self.way * self.step)?;
        let (here, window) = (state[given.index()], crossing.window);
        if self.heading * (crossing.pose[drive.index()] - self.target) > PAST_TARGET {
            return None;
        }
        let extent = Interval::between(here, if self.way > 0.0 { window.hi } else { window.lo });
        let cell = crossing.bridge(Patch::new(vec![given], 1, vec![extent]))?;
        self.leg.crossings.push(crossing);
        Some(cell)
    }

    fn accept(&mut self, mut cell: Cell) -> Option<End> {
        let drive = self.drive();
        cell.is_rising = self.way == self.heading;
        let Interval { lo, hi } = cell.domain[0];
        let (start, end) = if self.way > 0.0 { (lo, hi) } else { (hi, lo) };
        let travel = cell.values[drive.index()].scale(self.heading).polynomial();
        let turn = (self.given() != drive).then(|| first_turn(&travel, start, end)).flatten();
        let end = turn.unwrap_or(end);
        cell.domain[0] = Interval::between(start, end);
        self.anchor = cell.anchor_at(&[end]);
        let short_by = self.heading * self.target - travel.value_at(&[end]);
        let pose = turn.map(|_| cell.exact_state(&[end]));
        self.leg.cells.push(cell);
        match pose {
            Some(pose) if short_by > 0.5 * RESOLUTION => Some(End::Locked(pose)),
            Some(_) => Some(End::Reached),
            None => (short_by <= ROUNDINGS * f64::EPSILON * self.target.abs().max(1.0)).then_some(End::Reached),
        }
    }
}

pub(super) fn midpoints(anchor: &[Interval]) -> State {
    anchor.iter().map(|range| if range.is_finite() { range.mid() } else { 0.0 }).collect()
}

/// The first place on the way from `from` to `to` where a polynomial stops rising.
fn first_turn(travel: &Taylor, from: f64, to: f64) -> Option<f64> {
    let middle = 0.5 * (from + to);
    let part = travel.restrict(&[(middle, 0.5 * (to - from))]).polynomial();
    let (slope, rest) = (part.slope(0), part.deviation() - part.slope(0).abs());
    if slope > DEGREE * rest {
        None
    } else if (to - from).abs() < TURN_WIDTH || -slope > DEGREE * rest {
        (slope < 0.0).then_some(from)
    } else if part.deviation() < LEVEL {
        None
    } else {
        first_turn(travel, from, middle).or_else(|| first_turn(travel, middle, to))
    }
}

/// Cuts a cell down to where `drive` is in `range`; `None` if that is nowhere.
pub(super) fn clip(mut cell: Cell, drive: Var, range: Interval) -> Option<Cell> {
    let is_exact = cell.patch.axes[0] == drive;
    let doubt =
        if is_exact { RANGE_ROUNDING * range.magnitude() } else { OVERSHOOT + cell.values[drive.index()].remainder() };
    let range = range.widen(doubt);
    let ends = cell.ends(drive);
    ends.intersect(range)?;
    let (start, end) =
        if cell.is_rising { (cell.domain[0].lo, cell.domain[0].hi) } else { (cell.domain[0].hi, cell.domain[0].lo) };
    let cut = |is_outside: bool, value: f64, whole: f64| if is_outside { cell.locate(drive, value) } else { whole };
    let spill = if is_exact { ROUNDINGS * doubt } else { 0.0 };
    cell.domain[0] = Interval::between(
        cut(ends.lo < range.lo - spill, range.lo, start),
        cut(ends.hi > range.hi + spill, range.hi, end),
    );
    Some(cell)
}
