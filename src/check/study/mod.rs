//! Runs each `settle` and `simulate`, and judges its statements.

mod account;
pub mod live;
pub mod meter;
pub mod probe;
mod refine;
mod verdict;

pub use account::{Account, Happening, Ledger, Strain};

use std::sync::{Mutex, PoisonError};

use super::evaluator::setting;
use super::messages::{self, conflicts};
use super::{Check, Options, Outcome, Program, Reading, Setting, breaches};
use crate::diagnostic::Diagnostic;
use crate::dynamics::{self, EquationsOfMotion, Laws, Passage, Record, Request};
use crate::lower::{Cause, System};
use crate::math::Expr;
use crate::model::{Condition, ElementKind, Stopper, Study, StudyId, StudyKind};
use crate::prove::{Atlas, Effort, Motion, Prover};
use crate::solve::{Fit, Machine, State, assemble_for};
use crate::threads::parallel_map;
use probe::{Probe, Question};

/// Within a step, a pose may stray past an end by so many resolutions.
const STRAY: f64 = 10.0;

/// A study that is ready to run.
pub struct Stage<'a> {
    pub program: &'a Program,
    pub study: &'a Study,
    machine: &'a Machine<'a>,
    pub laws: &'a Laws<'a>,
    /// For clearances.
    pub prover: &'a Prover<'a>,
    /// The square of each bushing's angle.
    twists: &'a [Expr],
}

/// One build, assembled.
pub struct Build {
    pub start: State,
    /// The tolerance that is at one of its ends, if any is.
    pub settings: Vec<Setting>,
}

/// What one build came to.
pub struct Trial<'a> {
    /// One for each assertion, then one for each report, and last one for the greatest twist of a bushing.
    pub probes: Vec<Probe<'a>>,
    pub record: Record,
    pub settings: Vec<Setting>,
}

/// What one study adds to an outcome.
#[derive(Default)]
struct Results {
    checks: Vec<Check>,
    reports: Vec<Reading>,
    diagnostics: Vec<Diagnostic>,
    account: Option<Account>,
}

/// Adds the results of every study to an outcome. Several run side by side, since they share nothing.
pub fn run_all(program: &Program, options: &Options, outcome: &mut Outcome) {
    let run = |program: &Program, study: usize| {
        let results = stage(program, StudyId(study), options, |stage| stage.judge());
        results.unwrap_or_else(|diagnostics| Results { diagnostics, ..Results::default() })
    };
    let all = match program.model.studies.len() {
        1 => vec![run(program, 0)],
        count => {
            // A graph serves one thread at a time, so each study takes a copy when its turn comes.
            let shared = Mutex::new(program.clone());
            let copy = || shared.lock().unwrap_or_else(PoisonError::into_inner).clone();
            parallel_map(vec![(); count], |study, ()| run(&copy(), study))
        }
    };
    for results in all {
        outcome.checks.extend(results.checks);
        outcome.reports.extend(results.reports);
        outcome.diagnostics.extend(results.diagnostics);
        outcome.studies.extend(results.account);
    }
}

pub fn stage<T>(
    program: &Program,
    id: StudyId,
    options: &Options,
    work: impl FnOnce(&Stage) -> Result<T, Vec<Diagnostic>>,
) -> Result<T, Vec<Diagnostic>> {
    let machine = assemble_for(&program.model, id).map_err(|failure| {
        failure.1.iter().map(|it| conflicts::conflict(program, &failure.0, it)).collect::<Vec<_>>()
    })?;
    let goes_on = options.poller(16);
    let effort = Effort { budget: options.budget.unwrap_or(Effort::DEFAULT_BUDGET), goes_on: &goes_on };
    let (equations, atlas) = (EquationsOfMotion::new(&machine.system, id), Atlas::new(&machine));
    let (laws, prover) = (Laws::new(&equations), Prover::new(&atlas, Motion::at_rest(&atlas), effort));
    let twists = equations
        .elements
        .iter()
        .filter_map(|(_, it)| if let ElementKind::Bushing(twist) = it.kind { Some(twist) } else { None });
    let twists = &twists.collect::<Vec<_>>();
    work(&Stage {
        twists,
        program,
        study: &program.model.studies[id.0],
        machine: &machine,
        laws: &laws,
        prover: &prover,
    })
}

impl<'a> Stage<'a> {
    pub fn system(&self) -> &'a System<'a> {
        &self.machine.system
    }

    pub fn equations(&self) -> &'a EquationsOfMotion<'a> {
        self.laws.equations
    }

    pub fn nominal(&self) -> Build {
        Build { start: self.machine.start.clone(), settings: Vec::new() }
    }

    /// The nominal build, and then each tolerance at each of its ends.
    fn builds(&self) -> Result<Vec<Build>, Vec<Diagnostic>> {
        let (system, mut builds) = (self.system(), vec![self.nominal()]);
        for (tolerance, &var) in system.model.tolerances.iter().zip(&system.tolerances) {
            let rows = (0..system.rows.len()).filter(|&row| !matches!(system.rows[row].cause, Cause::Hold(_)));
            let fit = Fit::new(system, &rows.collect::<Vec<_>>());
            for end in [tolerance.low, tolerance.high] {
                let mut start = self.machine.start.clone();
                start[var.index()] = end / system.variable(var).unit;
                let settings = vec![setting(system, var, start[var.index()])];
                fit.descend(&mut start);
                if !fit.holds(&start) {
                    let conflicts = self.machine.conflicts_of(&start);
                    return Err(conflicts
                        .iter()
                        .map(|it| self.in_build(conflicts::conflict(self.program, system, it), &settings))
                        .collect());
                }
                builds.push(Build { start, settings });
            }
        }
        Ok(builds)
    }

    /// Shows `observe` a whole run, or an equilibrium.
    pub fn perform(
        &self,
        build: &Build,
        measures: &[Expr],
        stops: &[f64],
        observe: &mut dyn FnMut(&mut dyn Passage),
    ) -> Record {
        let request = Request { start: &build.start, measures, stops, effort: self.prover.effort };
        let StudyKind::Simulate { duration, tolerance } = self.study.kind else {
            return dynamics::settle(self.laws, &request, &mut |_| {}, observe);
        };
        dynamics::simulate(self.laws, duration, tolerance, &request, observe)
    }

    pub fn probes(&self, build: &Build) -> Vec<Probe<'a>> {
        let equations = self.equations();
        let filter = |filter: &'a Option<(Condition, _)>| filter.as_ref().map(|filter| &filter.0);
        let assertions = self.study.assertions.iter().map(|it| (Question::Holds(&it.condition), filter(&it.filter)));
        let reports =
            self.study.reports.iter().map(|it| (Question::Range(equations.reading(it.measure)), filter(&it.filter)));
        let questions = assertions.chain(reports).chain([(Question::Greatest(self.twists), None)]);
        questions.map(|(question, filter)| Probe::new(self, question, filter, &build.start)).collect()
    }

    /// The first end that has been passed, and when. The stops of a joint hold by themselves once a study has begun.
    fn run_off(&self, passage: &mut dyn Passage) -> Option<(usize, f64)> {
        let has_curve = self.program.model.stops.iter().any(|it| matches!(it.of, Stopper::Curve { .. }));
        let mut times = dynamics::sample_times(passage.span()).into_iter().filter(|_| has_curve);
        times.find_map(|time| Some((breaches::passed_end(self.system(), passage.state(time), -STRAY)?, time)))
    }

    /// Runs one build: once, and once more for each `lowest` that a statement must know first.
    pub fn try_build(&self, build: &Build) -> Result<Trial<'a>, Vec<Diagnostic>> {
        let mut probes = self.probes(build);
        loop {
            let mut scouts: Vec<Option<Probe>> = probes.iter().map(|probe| probe.scout(self, &build.start)).collect();
            let is_last = scouts.iter().all(Option::is_none);
            let mut due: Vec<&mut Probe> =
                if is_last { probes.iter_mut().collect() } else { scouts.iter_mut().flatten().collect() };
            let measures: Vec<Expr> = due.iter().flat_map(|probe| probe.measures()).collect();
            let mut stops: Vec<f64> = due.iter().filter_map(|probe| probe.instant()).collect();
            stops.sort_by(f64::total_cmp);
            let mut run_off = breaches::passed_end(self.system(), &build.start, 0.0).map(|stop| (stop, 0.0));
            let record = self.perform(build, &measures, &stops, &mut |passage| {
                run_off = run_off.or_else(|| self.run_off(passage));
                probe::watch_all(&mut due, passage);
            });
            if let Some((stop, time)) = run_off {
                let time = Some(time).filter(|_| self.study.kind != StudyKind::Settle);
                let error = messages::breaches::in_study(self.program, stop, self.study.span, time);
                return Err(vec![self.in_build(error, &build.settings)]);
            } else if let Some(fault) = &record.fault {
                let error = self.in_build(self.study_error(fault, &record), &build.settings);
                return Err([vec![error], self.blurs(&record, &build.settings)].concat());
            } else if is_last {
                return Ok(Trial { probes, record, settings: build.settings.clone() });
            }
            probes
                .iter_mut()
                .zip(scouts)
                .for_each(|(probe, scout)| scout.into_iter().for_each(|scout| probe.learn(&scout)));
        }
    }

    fn judge(&self) -> Result<Results, Vec<Diagnostic>> {
        let mut results =
            Results { diagnostics: conflicts::warnings(self.program, self.machine), ..Results::default() };
        // A study is assembled without the rank, which only a mechanism that seems redundant needs.
        if let Some(Ok(machine)) = self.machine.seems_redundant().then(|| self.program.assemble()) {
            results.diagnostics = conflicts::warnings(self.program, &machine);
        }
        let trials: Vec<Trial> = self.builds()?.iter().map(|build| self.try_build(build)).collect::<Result<_, _>>()?;
        for (index, assertion) in self.study.assertions.iter().enumerate() {
            results.checks.extend(self.check(assertion, &trials, index, &mut results.diagnostics));
        }
        for (index, report) in (self.study.assertions.len()..).zip(&self.study.reports) {
            results.reports.extend(self.reading(report, &trials, index, &mut results.diagnostics));
        }
        results.diagnostics.extend(self.open_forces(&trials));
        results.diagnostics.extend(self.approximations(&trials));
        results.diagnostics.extend(trials.iter().find_map(|trial| self.large_twist(trial)));
        results.diagnostics.extend(trials.iter().find_map(|trial| self.imbalance(trial)));
        Ok(Results { account: Some(self.account(&trials[0].record, trials.len())), ..results })
    }
}
