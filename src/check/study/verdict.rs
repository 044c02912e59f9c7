//! The verdicts and ranges of a study's statements, over all its builds.

use super::probe::{Point, Probe};
use super::{Stage, Trial};
use crate::check::evaluator::located;
use crate::check::{Check, Margin, Reading, Setting, Stretches, Verdict};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::{Expr, Node};
use crate::model::{Assertion, Comparison, Condition, Observed, Report, StudyKind, Symbol};
use crate::prove::NO_PAIR;
use crate::source::Span;
use crate::units::Dim;

/// The point of all trials that `pick` finds with the least `rank`.
fn foremost<'t, 'a>(
    trials: &'t [Trial<'a>],
    index: usize,
    pick: impl Fn(&'t Probe<'a>) -> &'t Option<Point>,
    rank: impl Fn(&Point) -> f64,
) -> Option<(&'t Trial<'a>, &'t Point)> {
    let points = trials.iter().filter_map(|trial| Some((trial, pick(&trial.probes[index]).as_ref()?)));
    points.min_by(|a, b| rank(a.1).total_cmp(&rank(b.1)))
}

impl Stage<'_> {
    /// Tells an energy from a torque by what it is made of.
    fn shown_dim(&self, dim: Dim, measures: &[Expr]) -> Dim {
        use Observed::{EnergyError, Kinetic, Potential, Work};
        let model = &self.program.model;
        let is_energy = |var| match *model.symbol(var) {
            Symbol::Observed(what) => matches!(what, Work(_) | Potential | Kinetic | EnergyError),
            Symbol::Lowest(inner, _) => self.shown_dim(dim, &[inner]) == Dim::WORK,
            _ => false,
        };
        if dim == Dim::ENERGY && model.graph.variables(measures).into_iter().any(is_energy) { Dim::WORK } else { dim }
    }

    pub fn duration(&self) -> Option<f64> {
        if let StudyKind::Simulate { duration, .. } = self.study.kind { Some(duration) } else { None }
    }

    /// A time that only rounding parts from the end of the run is that end.
    pub fn snapped(&self, time: f64) -> f64 {
        self.duration().filter(|end| (time - end).abs() <= 1e-12 * end).unwrap_or(time)
    }

    /// The time, in a run, and the build.
    pub fn settings(&self, time: f64, build: &[Setting]) -> Vec<Setting> {
        let time = self.duration().map(|_| Setting { name: "time".to_owned(), dim: Dim::TIME, value: time });
        time.into_iter().chain(build.iter().cloned()).collect()
    }

    /// Such as ` at time = 2 s`, or nothing.
    pub fn when(&self, at: &[Setting]) -> String {
        if at.is_empty() { String::new() } else { format!(" at {}", self.program.notation().pose(at)) }
    }

    /// The error that keeps a statement from having a result.
    fn flaw(
        &self,
        span: Span,
        filter: &Option<(Condition, Span)>,
        trials: &[Trial],
        index: usize,
    ) -> Option<Diagnostic> {
        trials.iter().find_map(|trial| match &trial.probes[index] {
            Probe { least: [None, _], .. } => {
                let error = Diagnostic::new(
                    Code::BadValue,
                    filter.as_ref()?.1,
                    format!("`{}` never meets this `where`", self.study.name),
                );
                let help = match self.duration() {
                    Some(end) => format!("widen it: the run lasts {}", self.program.notation().value(end, Dim::TIME)),
                    None => "a `settle` has one pose, at time 0".to_owned(),
                };
                Some(self.in_build(error.label("so there would be nothing to check").help(help), &trial.settings))
            }
            probe => {
                let at = self.settings(probe.undefined?, &trial.settings);
                let error = Diagnostic::new(Code::BadValue, span, "this does not always have a value");
                let help = "keep each root and divisor in its domain, or leave such times out with `where`";
                Some(located(error.label(format!("it has none{}", self.when(&at))).help(help), &at))
            }
        })
    }

    /// Whether a comparison stands for `broken`, `slipping`, `stalled` or `touching`, and so has no amount.
    pub fn is_state(&self, comparison: &Comparison) -> bool {
        use Observed::{Broken, Slipping, Stalled, Touching};
        let model = &self.program.model;
        matches!(model.graph.node(comparison.left), Node::Var(var) if matches!(model.symbol(var), Symbol::Observed(Broken(_) | Slipping(_) | Stalled(_) | Touching(_))))
    }

    pub fn check(
        &self,
        assertion: &Assertion,
        trials: &[Trial],
        index: usize,
        errors: &mut Vec<Diagnostic>,
    ) -> Option<Check> {
        if let Some(error) = self.flaw(assertion.span, &assertion.filter, trials, index) {
            errors.push(error);
            return None;
        }
        let (trial, worst) = foremost(trials, index, |probe| &probe.least[0], |point| point.aims[0])?;
        let decision =
            trial.probes[index].decision(worst).filter(|it| !self.is_state(it.0) && it.2.abs() < 0.5 * NO_PAIR);
        let mut check = Check {
            span: assertion.span,
            text: assertion.text.clone(),
            context: assertion.context.clone(),
            verdict: Verdict::Sampled,
            assumptions: Vec::new(),
            margin: decision.map(|(comparison, _, found)| Margin {
                dim: self.shown_dim(comparison.dim, &[comparison.left, comparison.right]),
                found,
                lower: found,
            }),
            at: self.settings(worst.time, &trial.settings),
            worst_at: None,
            fails_over: Vec::new(),
        };
        let Some((failed, first)) = foremost(trials, index, |probe| &probe.first_failure, |point| point.time) else {
            return Some(check);
        };
        let earliest = self.settings(first.time, &failed.settings);
        let mut error = Diagnostic::new(
            Code::Refuted,
            assertion.span,
            format!("`{}` fails in `{}`{}", self.program.quote(assertion.span), self.study.name, self.when(&earliest)),
        );
        error = match decision {
            Some((comparison, sides, _)) => {
                let notation = self.program.notation();
                let (graph, [left, right]) = (
                    &self.program.model.graph,
                    sides.map(|side| {
                        notation.value(side, self.shown_dim(comparison.dim, &[comparison.left, comparison.right]))
                    }),
                );
                let (value, bound) = if graph.value(comparison.left).is_some() { (right, left) } else { (left, right) };
                error.label(format!("{value} against {bound}{}", self.when(&check.at)))
            }
            None => error.label(format!("false{}", self.when(&earliest))),
        };
        let advice = decision.and_then(|(comparison, sides, _)| self.missing_contact(comparison, sides, &worst.pose));
        let help = [assertion.because.clone(), advice].into_iter().flatten().reduce(|a, b| format!("{a}\n{b}"));
        errors.push(located(Diagnostic { help, ..error }, &earliest));
        let ranges = failed.probes[index].failing.clone();
        check.fails_over.extend(self.duration().map(|_| Stretches {
            drive: "time".to_owned(),
            dim: Dim::TIME,
            ranges,
        }));
        let worst_at = decision.map(|_| check.at.clone());
        Some(Check { verdict: Verdict::Refuted, at: earliest, worst_at, ..check })
    }

    pub fn reading(
        &self,
        report: &Report,
        trials: &[Trial],
        index: usize,
        errors: &mut Vec<Diagnostic>,
    ) -> Option<Reading> {
        if let Some(error) = self.flaw(report.span, &report.filter, trials, index) {
            errors.push(error);
            return None;
        }
        let [low, high] = [0, 1].map(|aim| foremost(trials, index, |probe| &probe.least[aim], |point| point.aims[aim]));
        let [(min, min_at), (max, max_at)] =
            [low?, high?].map(|(trial, it)| (it.aims[0] + 0.0, self.settings(it.time, &trial.settings)));
        if max >= 0.5 * NO_PAIR {
            let error =
                Diagnostic::new(Code::BadValue, report.span, "no pair is tested, so there is no clearance to report");
            errors.push(error.help("give the bodies shapes, or name two of them: `clearance(a, b)`"));
            return None;
        }
        let (name, span, dim, note) =
            (report.name.clone(), report.span, self.shown_dim(report.dim, &[report.measure]), report.note.clone());
        Some(Reading {
            name,
            span,
            dim,
            min,
            max,
            min_at,
            max_at,
            bounds: None,
            is_tight: false,
            note,
            stretches: None,
        })
    }
}
