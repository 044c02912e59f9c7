//! Judges the assertions and reads the reports of the sweep, on several threads if that pays.
//!
//! Each lot has a mechanism and a motion of its own. The lots follow from counts of steps alone, so the results are the
//! same bit for bit on any number of threads.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::evaluator::Evaluator;
use super::{Check, Options, Outcome, Program, Reading};
use crate::diagnostic::Diagnostic;
use crate::prove::Aim;
use crate::threads::parallel_map;

const MOST_LOTS: u64 = 8;
/// A lot is worth its while if it is likely to take so many steps, and so many times those of enclosing the motion.
const LEAST_STEPS: u64 = 4000;
const LEAST_MOTIONS: u64 = 3;

/// Assertions come first, and then reports. Each is known by its place in that list.
pub struct Statements<'a> {
    program: &'a Program,
    pub options: Options,
    answers: Vec<Answer>,
    lots: Vec<Vec<usize>>,
    answered: Arc<AtomicUsize>,
}

struct Answer {
    place: usize,
    check: Option<Check>,
    reading: Option<Reading>,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Statements<'a> {
    pub fn new(program: &'a Program, options: &Options) -> Self {
        let (options, answered) = options.counting(program.model.assertions.len() + program.model.reports.len());
        Self { program, options, answers: Vec::new(), lots: Vec::new(), answered }
    }

    /// Takes them in turn, until those that are left look worth sharing out.
    pub fn begin(&mut self, evaluator: &Evaluator) {
        let model = &self.program.model;
        let mut order: Vec<usize> = (0..model.assertions.len()).collect();
        if self.options.herald.is_some() {
            order.sort_by_cached_key(|&place| evaluator.expense(&model.assertions[place]));
        }
        order.extend((model.assertions.len()..).take(model.reports.len()));
        let motion = evaluator.prover.motion.steps().max(1);
        for (done, &place) in order.iter().enumerate().take_while(|_| evaluator.goes_on()) {
            let (left, spent) = (&order[done..], evaluator.prover.steps.get());
            let likely = spent.saturating_mul(left.len() as u64) / done.max(1) as u64;
            // Should the rest be quick after all, their motions take at most twice what has been spent already.
            let lots = (likely / LEAST_STEPS.max(LEAST_MOTIONS * motion)).min(2 * spent / motion);
            let lots = (lots.min(MOST_LOTS) as usize).min(left.len());
            if lots > 1 && evaluator.has_motion {
                self.lots = (0..lots).map(|lot| left.iter().copied().skip(lot).step_by(lots).collect()).collect();
                return;
            }
            self.answers.push(answer(evaluator, place, &self.options, &self.answered));
        }
    }

    pub fn finish(self, outcome: &mut Outcome) {
        let Self { program, options, mut answers, lots, answered } = self;
        let work = |_, (program, lot): (Program, Vec<usize>)| {
            // It has assembled before, and does so alike each time.
            let machine = options.goes_on(0.0).then(|| program.assemble().ok())??;
            program.evaluate(&machine, &options, |evaluator, _| {
                let due = lot.into_iter().take_while(|_| evaluator.goes_on());
                Some(Vec::from_iter(due.map(|place| answer(evaluator, place, &options, &answered))))
            })
        };
        let lots = lots.into_iter().map(|lot| (program.clone(), lot)).collect();
        answers.extend(parallel_map(lots, work).into_iter().flatten().flatten());
        answers.sort_by_key(|answer| answer.place);
        for Answer { check, reading, diagnostics, .. } in answers {
            outcome.checks.extend(check);
            outcome.reports.extend(reading);
            outcome.diagnostics.extend(diagnostics);
        }
    }
}

fn answer(evaluator: &Evaluator, place: usize, options: &Options, answered: &AtomicUsize) -> Answer {
    let (model, mut diagnostics) = (&evaluator.program.model, Vec::new());
    answered.fetch_add(1, Ordering::Relaxed);
    let Some(assertion) = model.assertions.get(place) else {
        let reading = evaluator.read(&model.reports[place - model.assertions.len()], &mut diagnostics);
        return Answer { place, check: None, reading, diagnostics };
    };
    let aim = if options.skips_margins { Aim::Locate } else { Aim::Judge };
    let check = evaluator.judge(assertion, aim, &mut diagnostics);
    options.herald.iter().for_each(|herald| herald(check.as_ref(), &diagnostics));
    Answer { place, check, reading: None, diagnostics }
}
