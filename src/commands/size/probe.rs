//! Checks a file with one parameter at a value, or over a whole range of values.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::check::{Options, Outcome, Program, check};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::{Basis, GOLDEN, Interval, Tape, Taylor, Var};
use crate::sema::OverrideValue;
use crate::source::Span;

/// A switch is located to this share of a range, far below the digits that are shown, in at most so many steps.
const SWITCH_WIDTH: f64 = 1e-8;
const MOST_SWITCH_STEPS: usize = 4000;

pub struct Prober<'a> {
    name: &'a str,
    compile: &'a dyn Fn(Option<OverrideValue>) -> Program,
    options: &'a Options,
    /// How far the parameter's own tolerance reaches below and above its value.
    pub band: [f64; 2],
    /// By the bits of the value, and by whether least margins were asked for.
    known: RefCell<FxHashMap<(u64, bool), Rc<Probe>>>,
}

/// What the check at one value found.
pub struct Probe {
    /// The first error, and its place.
    pub failure: Option<(String, Span)>,
    /// That of each check that has one, by its place.
    pub margins: Vec<(Span, f64)>,
    pub assumptions: Vec<String>,
}

/// What the check of a whole range found.
pub enum Proof {
    /// On these assumptions.
    Holds(Vec<String>),
    /// Nothing is proved. These values of the parameter are named in the errors.
    Lacks(Vec<f64>),
    /// A wide tolerance would be another mechanism. These values are named in its errors, and are worth a try.
    Impossible(Vec<f64>),
}

fn assumptions(outcome: &Outcome) -> Vec<String> {
    let mut clauses: Vec<String> = outcome.checks.iter().flat_map(|check| check.assumptions.clone()).collect();
    clauses.sort();
    clauses.dedup();
    clauses
}

impl<'a> Prober<'a> {
    pub fn new(
        name: &'a str,
        compile: &'a dyn Fn(Option<OverrideValue>) -> Program,
        options: &'a Options,
        band: [f64; 2],
    ) -> Self {
        Self { name, compile, options, band, known: RefCell::default() }
    }

    fn over(&self, nominal: f64, [low, high]: [f64; 2]) -> Program {
        (self.compile)(Some(OverrideValue::Si { nominal, low: low + self.band[0], high: high + self.band[1] }))
    }

    fn outcome(&self, mut program: Program, finds_margins: bool) -> Outcome {
        program.model.reports.clear();
        program.model.sampled.reports.clear();
        let refused = program.bad_overrides.drain(..).map(|why| Diagnostic::new(Code::BadValue, Span::default(), why));
        program.diagnostics.extend(refused.collect::<Vec<_>>());
        check(&program, &Options { skips_margins: !finds_margins, ..self.options.clone() })
    }

    pub fn probe(&self, value: f64, finds_margins: bool) -> Rc<Probe> {
        let key = (value.to_bits(), finds_margins);
        if let Some(known) = self.known.borrow().get(&key) {
            return Rc::clone(known);
        }
        let outcome = self.outcome(self.over(value, [value; 2]), finds_margins);
        let worded = |error: &Diagnostic| {
            (format!("{} (line {})", error.message, outcome.sources.position(error.span()).line), error.span())
        };
        let probe = Rc::new(Probe {
            failure: outcome.diagnostics.iter().find(|it| it.is_error()).map(worded),
            margins: outcome.checks.iter().filter_map(|check| Some((check.span, check.margin?.found))).collect(),
            assumptions: assumptions(&outcome),
        });
        self.known.borrow_mut().insert(key, Rc::clone(&probe));
        probe
    }

    /// Why the file fails with this value, if it does.
    pub fn failure(&self, value: f64) -> Option<String> {
        self.probe(value, false).failure.as_ref().map(|(why, _)| why.clone())
    }

    pub fn prove(&self, ends @ [low, high]: [f64; 2], nominal: f64) -> Proof {
        // What is taken as drawn follows a set value, but not a tolerance. It may be the same at the two ends by symmetry.
        let program = self.over(nominal, ends);
        let others = [low, high, low + GOLDEN * (high - low)].map(|nominal| self.over(nominal, ends));
        if others.iter().chain([&program]).any(Program::has_errors) {
            return Proof::Lacks(Vec::new());
        }
        let is_same = others.iter().all(|other| other.model.has_dimensions_of(&program.model));
        let outcome = self.outcome(program, false);
        let named = outcome.diagnostics.iter().filter(|it| it.is_error()).flat_map(|error| &error.at);
        let named = named.filter(|(name, _)| name == self.name).map(|&(_, value)| value).collect();
        match (is_same, outcome.has_errors()) {
            (false, _) => Proof::Impossible(named),
            (true, true) => Proof::Lacks(named),
            (true, false) => Proof::Holds(assumptions(&outcome)),
        }
    }

    /// A value from each stretch into which the file's `if`s and `floor`s on the parameter cut a range.
    pub fn between_switches(&self, ends @ [low, high]: [f64; 2]) -> Vec<f64> {
        let model = self.over(low, ends).model;
        let Some(own) = model.tolerances.iter().find(|it| model.params[it.param].name == self.name) else {
            return Vec::new();
        };
        let (graph, mut cuts) = (&model.graph, vec![low, high]);
        for surface in graph.switch_surfaces().into_iter().filter(|&it| graph.variables(&[it]).contains(&own.var)) {
            let tape = Tape::new(graph, &[surface]);
            let mut waiting = vec![Interval::new(low, high)];
            for _ in 0..MOST_SWITCH_STEPS {
                let Some(part) = waiting.pop() else { break };
                let over = Taylor::variable(Basis::get(1, 0), 0, part);
                let load =
                    |var: Var| if var == own.var { over.clone() } else { Taylor::constant(model.drawn[var.index()]) };
                match tape.evaluate(load)[0].range().contains(0.0) {
                    true if part.width() < SWITCH_WIDTH * (high - low) => cuts.push(part.mid()),
                    true => waiting.extend(part.halves()),
                    false => {}
                }
            }
        }
        cuts.sort_by(f64::total_cmp);
        let stretches = cuts.windows(2).filter(|two| two[1] - two[0] > 4.0 * SWITCH_WIDTH * (high - low));
        stretches.map(|two| 0.5 * (two[0] + two[1])).collect()
    }

    /// Whether the parameter counts something, as the rounds of a loop or the teeth of a gear.
    pub fn takes_only_whole(&self, value: f64) -> bool {
        let is_hemmed_in = value.fract() == 0.0 && self.is_refused(value - 0.01) && self.is_refused(value + 0.01);
        is_hemmed_in && !(self.is_refused(value - 1.0) && self.is_refused(value + 1.0))
    }

    /// Whether the source itself rules this value out.
    pub fn is_refused(&self, value: f64) -> bool {
        (self.compile)(Some(OverrideValue::Si { nominal: value, low: value, high: value })).has_errors()
    }
}
