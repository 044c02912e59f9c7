//! A run: steps through time, finds the first event within each step, and starts afresh from there.
//!
//! Events are looked for at each stretch's samples and at the dips of parabolas through them, and then bisected.
//! Margins are taken to be smooth over a stretch, which the lookout sees to.

use super::envelope::{SAMPLES, sample_times};
use super::equations_of_motion::Tally;
use super::guards::Modes;
use super::laws::Laws;
use super::lookout::{Course, Lookout};
use super::mover::Mover;
use super::stepper::{Arc, Stepper};
use super::{Change, Fault, Party, Passage, Reader, Record, Request};
use crate::model::ElementId;
use crate::prove::Effort;
use crate::solve::largest;

/// No step is longer than the duration over this.
const FEWEST_STEPS: f64 = 32.0;
/// The operations that the samples of one stretch stand for, besides what is counted.
const SAMPLING_COST: u64 = 200 * SAMPLES as u64;
/// So many events in a row that each take no time to speak of will never end.
const MOST_HASTY_EVENTS: usize = 200;
/// A scaled speed, times the duration, that no machine has.
const RUNAWAY: f64 = 1e15;
/// A step that is taken again goes this many times as far as its event.
const OVERRUN: f64 = 1.5;

/// An event takes no time to speak of if it comes within this share of its step.
const HASTY_OF_STEP: f64 = 1e-4;
/// Or within this share of the duration.
const HASTY_OF_RUN: f64 = 1e-9;
/// Each row allows so many more of them, as a knock runs down a train mesh by mesh.
const HASTY_PER_ROW: usize = 4;
/// A step is taken again only if its event is this many shortest steps away, which leaves room to shorten it.
const LEAST_RETAKEN: f64 = 1e3;
/// More than a float has bits, so an event is found to the last of them unless it is next to zero.
const MOST_BISECTIONS: usize = 64;
/// A parabola is only a guess, so its lowest point is tested if it is below this share of its bend.
const DIP: f64 = 0.25;
/// Shares of the budget, each with how many budgets a run may be heading for by then. Starts are often slow.
const HOPELESS: [[f64; 2]; 2] = [[0.1, 50.0], [0.02, 2000.0]];

/// Things that drop on each other take nearly all their work in the first moments, so those count this many times.
const SETTLING: f64 = 40.0;

/// The last time before an event and the next time there is, with the element at stake.
type Crossing = ([f64; 2], ElementId);

/// A step that has been looked along, but not yet taken.
pub(super) struct Stride {
    pub arc: Arc,
    spans: Vec<[f64; 2]>,
    event: Option<Crossing>,
}

impl Stride {
    /// Just past its event, if it has one.
    pub fn end(&self) -> f64 {
        self.event.map_or(self.spans.last().map_or(self.arc.to, |span| span[1]), |([_, after], _)| after)
    }
}

pub(super) struct Run<'a> {
    pub mover: Mover<'a>,
    pub stepper: Stepper,
    pub modes: Modes,
    /// Whether it goes on past its duration.
    pub is_endless: bool,
    /// How many events in a row have taken no time to speak of.
    hasty: usize,
    lookout: Lookout,
    effort: Effort<'a>,
    reads_forces: bool,
    /// The greatest account in the middle of a step. Work that is given and taken back within one shows at no end.
    most_work: f64,
}

/// A stretch of an arc, before its first event.
struct Leg<'r, 'a> {
    run: &'r mut Run<'a>,
    arc: Option<&'r Arc>,
    span: [f64; 2],
}

impl Passage for Leg<'_, '_> {
    fn span(&self) -> [f64; 2] {
        self.span
    }

    fn state(&mut self, time: f64) -> &[f64] {
        let Run { mover, stepper, reads_forces, .. } = self.run;
        if let Some(arc) = self.arc {
            stepper.load(arc, time, mover);
            // Forces feel a speed that strays from the rows far more than other readings do.
            if mover.laws.is_curved && !if *reads_forces { mover.project() } else { mover.place() } {
                stepper.load(arc, time, mover);
            }
        }
        if *reads_forces {
            mover.survey();
            mover.accelerate(0.0);
        } else {
            mover.refresh_contacts();
        }
        &mover.state
    }

    fn spend(&mut self, operations: u64) -> bool {
        self.run.mover.spent += operations;
        !self.run.is_exhausted()
    }

    fn sharers(&mut self, time: f64, read: &mut Reader) -> Option<Vec<Party>> {
        (!self.run.modes.spare_rows(&self.run.mover).is_empty()).then(|| _ = self.state(time))?;
        self.run.modes.sharers(&mut self.run.mover, read)
    }
}

/// Shows `observe` every stretch of the run in turn.
pub fn simulate<'a>(
    laws: &'a Laws<'a>,
    duration: f64,
    tolerance: f64,
    request: &Request<'_, 'a>,
    observe: &mut dyn FnMut(&mut dyn Passage),
) -> Record {
    let mut run = Run::new(laws, duration, tolerance, request);
    let begun = run.begin();
    let first = run.mover.state.clone();
    let fault = begun.and_then(|()| run.go(request, observe)).err();
    let blurred = run.stepper.springs.as_mut().map_or_else(Vec::new, |springs| springs.blurred(&run.mover));
    Record { blurred, ..run.record(first, fault) }
}

impl<'a> Run<'a> {
    pub fn new(laws: &'a Laws<'a>, duration: f64, tolerance: f64, request: &Request<'_, 'a>) -> Self {
        let (equations, mover) = (laws.equations, Mover::new(laws, request.start));
        let (modes, reads_forces) =
            (Modes::new(&mover, request.measures, duration), equations.reads_forces(request.measures));
        Self {
            stepper: Stepper::new(&mover, duration, tolerance),
            lookout: Lookout::new(equations, &modes, reads_forces, tolerance),
            effort: request.effort,
            mover,
            modes,
            reads_forces,
            is_endless: false,
            hasty: 0,
            most_work: 0.0,
        }
    }

    /// Hands over the events so far.
    pub fn record(&mut self, first: Vec<f64>, fault: Option<Fault>) -> Record {
        Record {
            ends: [first, self.mover.state.clone()],
            events: std::mem::take(&mut self.modes.events),
            energy_scale: self.stepper.scales.energy.max(self.most_work),
            open_loads: self.modes.open_loads.clone(),
            knocked: self.modes.knocked.clone(),
            sunk: self.mover.sunk(),
            blurred: Vec::new(),
            fault,
        }
    }

    pub fn begin(&mut self) -> Result<(), Fault> {
        let (equations, mover) = (self.mover.equations, &mut self.mover);
        self.modes.launch(mover)?;
        mover.contacts.iter_mut().try_for_each(|contacts| contacts.begin(&mut mover.state))?;
        let resolved = self.modes.resolve(mover);
        mover.hardest().and(resolved)?;
        mover.contacts.iter_mut().for_each(|contacts| _ = contacts.regroup(&mut mover.state, &mut Vec::new()));
        mover.refresh_contacts();
        // A motor without a ramp is at speed from the start, and the books open after that.
        equations.elements.iter().for_each(|&(id, _)| mover.set(equations.tally(id, Tally::Work), 0.0));
        for (&id, &strain) in &equations.strains {
            mover.set(equations.tally(id, Tally::FirstStrain), equations.system.value(strain, &mover.state));
        }
        equations.fill_stores(&mut mover.state);
        mover.set(equations.first_energy, equations.system.value(equations.energy(), &mover.state));
        self.stepper.note(mover);
        self.stepper.start_short(mover);
        Ok(())
    }

    fn go(&mut self, request: &Request, observe: &mut dyn FnMut(&mut dyn Passage)) -> Result<(), Fault> {
        let duration = self.modes.duration;
        while self.mover.time() < duration {
            let next = request.stops.partition_point(|&stop| stop <= self.mover.time());
            let stride = self.look_ahead(request.stops.get(next).map_or(duration, |stop| stop.min(duration)))?;
            for &span in &stride.spans {
                observe(&mut Leg { run: self, arc: Some(&stride.arc), span });
                if self.is_exhausted() {
                    return Err(Fault::Exhausted);
                }
            }
            self.take(&stride)?;
        }
        observe(&mut Leg { run: self, arc: None, span: [duration; 2] });
        Ok(())
    }

    /// The next step, which ends by `stop`.
    pub fn look_ahead(&mut self, stop: f64) -> Result<Stride, Fault> {
        let (now, mut arc) = (self.mover.time(), self.step(stop)?);
        let (mut spans, mut event) = self.survey(&arc);
        while let Some(([_, after], _)) = event.filter(|&([_, after], _)| self.ends_far_beyond(&arc, after)) {
            self.stepper.load(&arc, now, &mut self.mover);
            arc = self.step(now + OVERRUN * (after - now))?;
            (spans, event) = self.survey(&arc);
        }
        self.stepper.load(&arc, 0.5 * (now + spans.last().map_or(arc.to, |span| span[1])), &mut self.mover);
        let accounts = self.mover.equations.accounts.iter().map(|account| self.mover.get(account.0));
        self.most_work = self.most_work.max(largest(accounts));
        Ok(Stride { arc, spans, event })
    }

    pub fn take(&mut self, stride: &Stride) -> Result<(), Fault> {
        let (Stride { arc, event, .. }, end) = (stride, stride.end());
        self.stepper.load(arc, end, &mut self.mover);
        self.arrive(event.is_some())?;
        let is_hasty = end - arc.from < (HASTY_OF_STEP * (arc.to - arc.from)).max(HASTY_OF_RUN * self.modes.duration);
        self.hasty = if is_hasty && event.is_some() { self.hasty + 1 } else { 0 };
        let endless = event.filter(|_| self.hasty > MOST_HASTY_EVENTS + HASTY_PER_ROW * self.modes.rows.len());
        endless.map_or(Ok(()), |(_, element)| Err(Fault::Chatter(element)))
    }

    /// The stretches of an arc up to its first event, and that event.
    fn survey(&mut self, arc: &Arc) -> (Vec<[f64; 2]>, Option<Crossing>) {
        let mut spans = self.lookout.stretches(&mut Course { stepper: &self.stepper, arc, mover: &mut self.mover });
        for index in 0..spans.len() {
            self.mover.spent += SAMPLING_COST;
            if let Some(event @ ([before, _], _)) = self.first_event(arc, &sample_times(spans[index])) {
                spans[index][1] = before;
                spans.truncate(index + 1);
                return (spans, Some(event));
            }
        }
        (spans, None)
    }

    /// A force that is frozen in its mode goes on growing past its event, and so do the errors of the arc.
    fn ends_far_beyond(&mut self, arc: &Arc, event: f64) -> bool {
        let (elapsed, length) = (event - arc.from, arc.to - arc.from);
        elapsed > LEAST_RETAKEN * self.stepper.shortest(arc.from)
            && 2.0 * OVERRUN * elapsed < length
            && self.stepper.dwarfs(arc, event, &mut self.mover)
    }

    fn is_exhausted(&self) -> bool {
        self.mover.budget_used(self.effort) > 1.0
    }

    fn step(&mut self, stop: f64) -> Result<Arc, Fault> {
        let (now, duration) = (self.mover.time(), self.modes.duration);
        let promise = if self.mover.contacts.is_some() { SETTLING } else { 1.0 };
        loop {
            self.stepper.length = self.stepper.length.min(duration / FEWEST_STEPS).min(self.lookout.longest);
            let used = self.mover.budget_used(self.effort);
            let is_runaway = largest(self.mover.speeds().iter().copied()) * duration > RUNAWAY;
            if is_runaway || self.stepper.length < self.stepper.shortest(now) {
                return Err(self.divergence());
            } else if is_hopeless(used, if self.is_endless { 1.0 } else { promise * now / duration }) {
                return Err(Fault::Exhausted);
            } else if let Some(arc) = self.stepper.attempt(&mut self.mover, stop) {
                if self.lookout.approves(&mut Course { stepper: &self.stepper, arc: &arc, mover: &mut self.mover }) {
                    return Ok(arc);
                }
                self.stepper.load(&arc, now, &mut self.mover);
            }
        }
    }

    fn divergence(&mut self) -> Fault {
        self.mover.survey();
        self.mover.accelerate(0.0);
        let fastest = self.mover.foremost(self.mover.speeds());
        self.mover.hardest().map_or_else(|fault| fault, |hardest| Fault::Diverged(fastest, hardest))
    }

    /// Tidies the state at the end of a step.
    pub fn arrive(&mut self, is_event: bool) -> Result<(), Fault> {
        let mover = &mut self.mover;
        let has_touched =
            mover.contacts.as_mut().is_some_and(|it| it.regroup(&mut mover.state, &mut self.modes.events));
        if mover.equations.hides_faults {
            mover.hardest()?;
        }
        if !mover.kkt.pinned.is_empty() {
            mover.project();
            mover.survey();
            mover.accelerate(0.0).map_or(Ok(()), |var| Err(Fault::NoInertia(var)))?;
        }
        if is_event {
            // Within a step, the speeds keep to the rows only to the tolerance. That must not be taken for a slip.
            mover.project();
            self.modes.resolve(mover)?;
        } else if mover.laws.is_curved {
            mover.place();
            mover.choose_rows();
        }
        mover.project();
        // A knock elsewhere changes the speeds that the modes of contacts go by.
        if let Some(contacts) = mover.contacts.as_mut().filter(|_| is_event) {
            contacts.regroup(&mut mover.state, &mut self.modes.events);
        }
        self.stepper.note(mover);
        self.modes.note(mover);
        let has_knocked =
            || self.modes.events.last().is_some_and(|it| it.time == mover.time() && it.change == Change::Knocks);
        if has_touched || !mover.equations.strains.is_empty() && has_knocked() {
            self.stepper.start_short(mover);
        }
        Ok(())
    }

    /// The element whose margin has run out at a time, if any has.
    fn due_at(&mut self, arc: &Arc, time: f64, margins: &mut Vec<(f64, ElementId)>) -> Option<ElementId> {
        self.stepper.load(arc, time, &mut self.mover);
        self.modes.margins(&mut self.mover, margins);
        margins.iter().find(|margin| margin.0 < 0.0).map(|margin| margin.1)
    }

    fn first_event(&mut self, arc: &Arc, times: &[f64]) -> Option<Crossing> {
        self.modes.can_change.then_some(())?;
        let (mut recent, mut scratch): ([Vec<_>; 3], Vec<_>) = Default::default();
        self.due_at(arc, times[0], &mut recent[2]);
        let (mut before, mut after, mut element) = (1..times.len()).find_map(|index| {
            recent.rotate_left(1);
            let due = self.due_at(arc, times[index], &mut recent[2]);
            let spacing = times[index] - times[index - 1];
            let mut dips: Vec<f64> = dips(&recent).map(|offset| times[index - 1] + offset * spacing).collect();
            dips.sort_by(f64::total_cmp);
            let dip =
                dips.into_iter().find_map(|time| Some((times[index - 2], time, self.due_at(arc, time, &mut scratch)?)));
            dip.or(due.map(|element| (times[index - 1], times[index], element)))
        })?;
        for _ in 0..MOST_BISECTIONS {
            let middle = 0.5 * (before + after);
            if middle <= before || middle >= after {
                break;
            }
            match self.due_at(arc, middle, &mut scratch) {
                Some(due) => (after, element) = (middle, due),
                None => before = middle,
            }
        }
        Some(([before, after], element))
    }
}

/// Where, in samples from the middle one of three, a margin may run out and come back between them.
fn dips([first, middle, last]: &[Vec<(f64, ElementId)>; 3]) -> impl Iterator<Item = f64> {
    first.iter().zip(middle).zip(last).filter_map(|((&(a, _), &(b, _)), &(c, _))| {
        let (slope, bend) = (0.5 * (c - a), a - 2.0 * b + c);
        let (offset, least) = (-slope / bend, b - 0.5 * slope * slope / bend);
        (bend > 0.0 && offset.abs() < 1.0 && least < DIP * bend).then_some(offset)
    })
}

/// Whether a run that has used this share of its budget, for this share of its time, has no chance of ending.
fn is_hopeless(used: f64, done: f64) -> bool {
    used > 1.0 || HOPELESS.iter().any(|&[share, budgets]| used > share && used > budgets * done)
}
