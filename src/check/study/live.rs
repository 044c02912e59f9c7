//! A `simulate` that is held open, to be stepped, commanded and read.

use ouroboros::self_referencing;
use rustc_hash::FxHashMap;

use super::{Ledger, Stage};
use crate::check::messages::{self, conflicts};
use crate::check::{Program, breaches};
use crate::diagnostic::{Diagnostic, suggest};
use crate::dynamics::{Change, EquationsOfMotion, Fault, Laws, LiveRun, Request};
use crate::math::{Expr, Tape, Var};
use crate::model::{Model, Observed, StudyId, StudyKind, Symbol};
use crate::prove::{Atlas, Cell, Effort, Filter, Inquiry, Motion, Objective, Prover};
use crate::solve::{Machine, assemble_for};

/// The longest step or ramp, in seconds.
const LONGEST: f64 = 1e6;
/// Variables from this one on stand for the clearances that a reading reads.
const FIRST_GAP: u32 = 1 << 30;

#[self_referencing]
struct Parts {
    program: Program,
    #[borrows(program)]
    #[not_covariant]
    machine: Machine<'this>,
    #[borrows(machine)]
    #[not_covariant]
    equations: EquationsOfMotion<'this>,
    #[borrows(equations)]
    #[not_covariant]
    laws: Laws<'this>,
    #[borrows(machine)]
    #[not_covariant]
    atlas: Atlas<'this>,
    #[borrows(atlas)]
    #[not_covariant]
    prover: Prover<'this>,
    #[borrows(program, machine, laws, prover)]
    #[not_covariant]
    running: (Stage<'this>, LiveRun<'this>),
}

/// Measures that are ready to be read off a state.
pub struct Readings {
    tape: Tape,
    gaps: Vec<Objective>,
}

pub struct Live {
    parts: Parts,
    study: StudyId,
}

/// The time, the name of the element, and what it did.
pub type Happening = (f64, String, Change);

impl Live {
    /// The program is compiled for this, and has no errors.
    pub fn new(program: Program, study: StudyId, budget: Option<u64>) -> Result<Self, Vec<Diagnostic>> {
        let effort = Effort { budget: budget.unwrap_or(Effort::DEFAULT_BUDGET), goes_on: &|| true };
        let parts = Parts::try_new(
            program,
            |program| {
                assemble_for(&program.model, study).map_err(|failure| {
                    failure.1.iter().map(|it| conflicts::conflict(program, &failure.0, it)).collect::<Vec<_>>()
                })
            },
            |machine| Ok(EquationsOfMotion::new(&machine.system, study)),
            |equations| Ok(Laws::new(equations)),
            |machine| Ok(Atlas::new(machine)),
            |atlas| Ok(Prover::new(atlas, Motion::at_rest(atlas), effort)),
            |program, machine, laws, prover| {
                let stage =
                    Stage { program, study: &program.model.studies[study.0], machine, laws, prover, twists: &[] };
                let StudyKind::Simulate { duration, tolerance } = stage.study.kind else { return Err(Vec::new()) };
                // Every stall is watched for, since any may be asked about.
                let measures: Vec<Expr> =
                    laws.equations.elements.iter().map(|it| laws.equations.observed(Observed::Stalled(it.0))).collect();
                let run = LiveRun::new(
                    laws,
                    duration,
                    tolerance,
                    &Request { start: &machine.start, measures: &measures, stops: &[], effort },
                );
                let run = run.map_err(|record| {
                    Vec::from_iter(record.fault.as_ref().map(|fault| stage.study_error(fault, &record)))
                })?;
                Ok((stage, run))
            },
        )?;
        Ok(Self { parts, study })
    }

    pub fn model(&self) -> &Model {
        &self.parts.borrow_program().model
    }

    /// Whether something that stands in this study, or in none, takes part.
    pub fn has(&self, study: Option<StudyId>) -> bool {
        study.is_none_or(|own| own == self.study)
    }

    pub fn time(&self) -> f64 {
        self.parts.with_running(|(_, run)| run.time())
    }

    pub fn step(&mut self, length: f64, goes_on: &dyn Fn() -> bool) -> Result<Vec<Happening>, String> {
        require_time("a step", length)?;
        self.parts.with_running_mut(|(stage, run)| {
            run.advance(run.time() + length, goes_on).map_err(|fault| worded(stage, run, fault))?;
            if !goes_on() {
                return Err("the step was interrupted".to_owned());
            }
            let is_on_curve =
                stage.program.model.stops.iter().any(|it| matches!(it.of, crate::model::Stopper::Curve { .. }));
            if let Some(stop) =
                is_on_curve.then(|| breaches::passed_end(stage.system(), run.state(), -super::STRAY)).flatten()
            {
                return Err(
                    messages::breaches::in_study(stage.program, stop, stage.study.span, Some(run.time())).message
                );
            }
            let events = run.take_events().into_iter();
            Ok(events.map(|it| (it.time, stage.program.model.elements[it.element.0].name.clone(), it.change)).collect())
        })
    }

    pub fn set(&mut self, name: &str, value: f64, ramp: f64) -> Result<(), String> {
        let (model, own) = (self.model(), format!("{}.{name}", self.model().studies[self.study.0].name));
        let inputs = || model.live.inputs.iter().enumerate().filter(|it| self.has(it.1.study));
        let Some((index, input)) =
            inputs().find(|it| it.1.name == name).or_else(|| inputs().find(|it| it.1.name == own))
        else {
            let hint = suggest(name, inputs().map(|it| &*it.1.name)).map(|it| format!("; did you mean `{it}`?"));
            return Err(format!("no input is named `{name}`{}", hint.unwrap_or_default()));
        };
        let ([low, high], written) = (input.range, input.value);
        require_time("a ramp", ramp)?;
        if !(low..=high).contains(&value) || input.is_whole && value.fract() != 0.0 {
            let what = if input.is_whole { "a whole number" } else { "a number" };
            let [low, high] = [low, high].map(|end| crate::units::format_number(end, 6));
            return Err(format!("`{name}` takes {what} from {low} to {high}"));
        } else if input.is_whole && ramp > 0.0 {
            return Err(format!("`{name}` takes no ramp"));
        }
        self.parts.with_running_mut(|(stage, run)| {
            let from =
                if ramp > 0.0 { stage.system().value(stage.equations().reading(written), run.state()) } else { value };
            run.set(index, [from, value], ramp).map_err(|fault| worded(stage, run, fault))
        })
    }

    pub fn ledger(&mut self) -> Ledger {
        self.parts.with_running_mut(|(stage, run)| stage.ledger(&run.record(None)).unwrap_or_default())
    }

    /// For measures of `model`, which is this one's or one with the same things. `None` if a run cannot give one.
    pub fn prepare(&self, model: &Model, measures: &[Expr]) -> Option<Readings> {
        self.parts.with_running(|(stage, _)| {
            let mut reader = Reader { stage, model, meanings: FxHashMap::default(), gaps: Vec::new() };
            let outputs: Vec<Expr> =
                measures.iter().map(|&measure| reader.translated(measure)).collect::<Option<_>>()?;
            Some(Readings { tape: Tape::new(&stage.system().graph, &outputs), gaps: reader.gaps })
        })
    }

    pub fn read(&mut self, readings: &Readings) -> Vec<f64> {
        self.parts.with_running_mut(|(stage, run)| {
            let state = run.state();
            let gap = |index: u32| {
                let pose = Cell::of_state(&state[..stage.system().variables.len()]);
                Inquiry::new(stage.prover, Filter::default()).estimate(&readings.gaps[index as usize], &pose)
            };
            readings.tape.evaluate(|var| var.0.checked_sub(FIRST_GAP).map_or_else(|| state[var.index()], gap))
        })
    }
}

fn require_time(what: &str, seconds: f64) -> Result<(), String> {
    if (0.0..=LONGEST).contains(&seconds) { Ok(()) } else { Err(format!("{what} takes from 0 to {LONGEST} seconds")) }
}

fn worded(stage: &Stage, run: &mut LiveRun, fault: Fault) -> String {
    let error = stage.study_error(&fault, &run.record(None));
    [Some(error.message), error.help].into_iter().flatten().collect::<Vec<_>>().join("; ")
}

/// Takes the measures of a model into the state of a run.
struct Reader<'r, 'a> {
    stage: &'r Stage<'a>,
    model: &'r Model,
    meanings: FxHashMap<Var, Expr>,
    gaps: Vec<Objective>,
}

impl Reader<'_, '_> {
    fn translated(&mut self, measure: Expr) -> Option<Expr> {
        for var in self.model.graph.variables(&[measure]) {
            if !self.meanings.contains_key(&var) {
                let meaning = self.meaning(self.model.symbol(var))?;
                self.meanings.insert(var, meaning);
            }
        }
        Some(
            self.stage
                .system()
                .graph
                .import(&self.model.graph, measure, &mut FxHashMap::default(), |var| self.meanings[&var]),
        )
    }

    fn meaning(&mut self, symbol: &Symbol) -> Option<Expr> {
        let (system, equations, graph) = (self.stage.system(), self.stage.equations(), &self.stage.system().graph);
        Some(match *symbol {
            Symbol::Pin(pin, axis) => system.pins[pin.0][axis],
            Symbol::Origin(body, axis) => system.poses[body.0].origin[axis],
            Symbol::Axis(body, which, axis) => system.poses[body.0].axes[which][axis],
            Symbol::Drive(drive) => equations.reading(system.model.drives[drive.0].measure),
            Symbol::Winding { y, x } => graph.atan2(self.translated(y)?, self.translated(x)?),
            Symbol::Assembled(measure) => {
                graph.constant(system.value(self.translated(measure)?, &self.stage.machine.start))
            }
            Symbol::Resting(force) => self.translated(force)?,
            Symbol::Observed(Observed::Speed(measure)) => equations.speed(self.translated(measure)?),
            Symbol::Observed(Observed::Carried(angle)) => {
                equations.observed(Observed::Carried(self.translated(angle)?))
            }
            Symbol::Observed(what) => equations.observed(what),
            Symbol::Clearance(query) => {
                let pairs = crate::lower::Solids::new(self.model, system.study).pairs(query);
                self.gaps.push(Objective::of_gap(self.stage.prover, pairs, 1.0));
                graph.var(Var(FIRST_GAP + self.gaps.len() as u32 - 1))
            }
            Symbol::Tolerance(id) => system.quantity(system.tolerances[id.0]),
            Symbol::BodyAngle(_) | Symbol::JointAngle(_) | Symbol::JointTravel(_) | Symbol::ShaftAngle(_) => {
                let own = system.model.symbols.iter().position(|it| it == symbol)?;
                equations.reading(system.model.graph.var(Var(own as u32)))
            }
            _ => return None,
        })
    }
}
