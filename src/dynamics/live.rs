//! A run that is stepped and commanded from outside.
//!
//! It takes the steps that it would take anyway, and reads each time that is asked for off the step that holds it. So
//! many small requests give what one run gives. Only a command cuts a step short.

use super::laws::Laws;
use super::simulate::{Run, Stride};
use super::{Event, Fault, Record, Request};

/// An input on its way to a value.
#[derive(Clone, Copy)]
struct Ramp {
    input: usize,
    until: f64,
    to: f64,
}

pub struct LiveRun<'a> {
    run: Run<'a>,
    first: Vec<f64>,
    now: f64,
    /// The step that holds the present, unless the mover has arrived there.
    ahead: Option<Stride>,
    ramps: Vec<Ramp>,
}

impl<'a> LiveRun<'a> {
    pub fn new(
        laws: &'a Laws<'a>,
        duration: f64,
        tolerance: f64,
        request: &Request<'_, 'a>,
    ) -> Result<Self, Box<Record>> {
        let mut run = Run::new(laws, duration, tolerance, request);
        run.is_endless = true;
        match run.begin() {
            Ok(()) => Ok(Self { first: run.mover.state.clone(), run, now: 0.0, ahead: None, ramps: Vec::new() }),
            Err(fault) => Err(Box::new(run.record(Vec::new(), Some(fault)))),
        }
    }

    pub fn time(&self) -> f64 {
        self.now
    }

    /// The value of every variable now.
    pub fn state(&mut self) -> &[f64] {
        let Run { mover, stepper, .. } = &mut self.run;
        if let Some(stride) = &self.ahead {
            stepper.load(&stride.arc, self.now, mover);
            if mover.laws.is_curved && !mover.project() {
                stepper.load(&stride.arc, self.now, mover);
            }
        }
        mover.survey();
        mover.accelerate(0.0);
        &mover.state
    }

    /// The record so far, without its events.
    pub fn record(&mut self, fault: Option<Fault>) -> Record {
        self.state();
        let mut record = self.run.record(self.first.clone(), fault);
        self.run.modes.events = std::mem::take(&mut record.events);
        record
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.run.modes.events)
    }

    /// After a fault, or once `goes_on` says no, it stands where it has got to.
    pub fn advance(&mut self, to: f64, goes_on: &dyn Fn() -> bool) -> Result<(), Fault> {
        self.run.mover.spent = 0;
        while self.now < to && goes_on() {
            let horizon = self.ramps.iter().map(|ramp| ramp.until).fold(f64::INFINITY, f64::min);
            let stride = self.ahead.take().map_or_else(|| self.run.look_ahead(horizon), Ok)?;
            if stride.end() > to {
                (self.now, self.ahead) = (to, Some(stride));
                break;
            }
            self.now = stride.end();
            self.run.take(&stride)?;
            for Ramp { input, to, .. } in self.ramps.extract_if(.., |ramp| ramp.until <= self.now).collect::<Vec<_>>() {
                self.command(input, [to, 0.0])?;
            }
        }
        Ok(())
    }

    /// Takes an input from one value to another in so long a time. If the run cannot have that, nothing is changed.
    pub fn set(&mut self, input: usize, [from, to]: [f64; 2], ramp: f64) -> Result<(), Fault> {
        if let Some(stride) = self.ahead.take() {
            self.run.stepper.load(&stride.arc, self.now, &mut self.run.mover);
            self.run.arrive(false)?;
        }
        let (until, Run { mover, modes, .. }) = (self.now + ramp, &self.run);
        let is_ramp = until - self.now > 2.0 * self.run.stepper.shortest(self.now);
        let before = (
            mover.state.clone(),
            modes.rows.clone(),
            modes.events.len(),
            mover.contacts.as_ref().map(|it| it.places.clone()),
        );
        if let Err(fault) = self.command(input, if is_ramp { [from, (to - from) / ramp] } else { [to, 0.0] }) {
            let Run { mover, modes, .. } = &mut self.run;
            (mover.state, modes.rows) = (before.0, before.1);
            modes.events.truncate(before.2);
            mover.contacts.iter_mut().zip(before.3).for_each(|(contacts, places)| contacts.places = places);
            mover.survey();
            modes.hold(mover);
            return self.run.arrive(true).and(Err(fault));
        }
        self.ramps.retain(|it| it.input != input);
        self.ramps.extend(is_ramp.then_some(Ramp { input, until, to }));
        Ok(())
    }

    fn command(&mut self, input: usize, [value, slope]: [f64; 2]) -> Result<(), Fault> {
        let mover = &mut self.run.mover;
        // The speeds are first put on the rows as they have been, so that the jolt of a new speed counts as work.
        mover.project();
        mover.state[mover.equations.inputs.index() + 4 * input..][..4].copy_from_slice(&[1.0, value, slope, self.now]);
        self.run.modes.resolve(mover)?;
        self.run.arrive(false)
    }
}
