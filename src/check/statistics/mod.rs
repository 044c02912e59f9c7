//! The statements that read `mean`, `sigma`, `cpk` or `yield`. They are sampled, and nothing here is a proof.

mod builds;
mod sample;

pub use builds::deviation;
pub use sample::{Column, Number, Samples, sample};

use rustc_hash::FxHashMap;

use super::{Check, Margin, Options, Outcome, Program, Reading, Verdict};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::{Expr, Var};
use crate::model::{Assertion, Comparison, Condition, Statistic, Symbol};
use crate::source::Span;

type Filter = Option<(Condition, Span)>;

/// The samples of a file, and the column of each statistic of each statement.
struct Found<'a> {
    program: &'a Program,
    samples: Vec<Samples>,
    columns: FxHashMap<(Var, Option<Span>), usize>,
}

fn statistic(program: &Program, var: Var) -> Option<&Statistic> {
    if let Symbol::Statistic(statistic) = program.model.symbol(var) { Some(statistic) } else { None }
}

/// Adds the verdicts and the reports to an outcome.
pub fn judge(program: &Program, options: &Options, outcome: &mut Outcome) {
    let (model, mut wanted, mut columns) = (&program.model, Vec::<Column>::new(), FxHashMap::default());
    let assertions = model.sampled.assertions.iter().map(|it| (it.condition.measures(), &it.filter, it.span));
    for (measures, filter, span) in
        assertions.chain(model.sampled.reports.iter().map(|it| (vec![it.measure], &it.filter, it.span)))
    {
        for var in model.graph.variables(&measures) {
            let number = match statistic(program, var) {
                Some(Statistic::Mean(measure, _) | Statistic::Sigma(measure, _)) => Number::Only(*measure),
                Some(Statistic::Yield(condition)) => Number::Holds(condition.clone()),
                None => continue,
            };
            // A mean and a sigma of one measure share their builds.
            let known = wanted.iter().position(|it| it.number == number && it.filter == *filter);
            columns.insert((var, filter.as_ref().map(|it| it.1)), known.unwrap_or(wanted.len()));
            wanted.extend(known.is_none().then(|| Column { number, filter: filter.clone(), span }));
        }
    }
    let (samples, drives) = match sample(program, options, &wanted) {
        Ok(found) => found,
        Err(errors) => return outcome.diagnostics.extend(errors),
    };
    if outcome.drives.is_empty() {
        outcome.drives = drives;
    }
    let found = Found { program, samples, columns };
    for assertion in &model.sampled.assertions {
        if found
            .vet(&assertion.condition.measures(), &assertion.filter, assertion.span, &mut outcome.diagnostics)
            .is_some()
        {
            outcome.checks.push(found.check(assertion, &mut outcome.diagnostics));
        }
    }
    for report in &model.sampled.reports {
        let Some(builds) = found.vet(&[report.measure], &report.filter, report.span, &mut outcome.diagnostics) else {
            continue;
        };
        let value = found.value(report.measure, &report.filter);
        outcome.reports.push(Reading {
            name: report.name.clone(),
            span: report.span,
            dim: report.dim,
            min: value,
            max: value,
            min_at: Vec::new(),
            max_at: Vec::new(),
            bounds: None,
            is_tight: true,
            note: Some(format!("{builds} builds")),
            stretches: None,
        });
    }
    outcome.checks.sort_by_key(|check| check.span);
    outcome.reports.sort_by_key(|report| report.span);
}

impl Found<'_> {
    fn of(&self, var: Var, filter: &Filter) -> &Samples {
        &self.samples[self.columns[&(var, filter.as_ref().map(|it| it.1))]]
    }

    fn value(&self, measure: Expr, filter: &Filter) -> f64 {
        self.program.model.graph.evaluate(measure, |var| match statistic(self.program, var) {
            Some(Statistic::Sigma(..)) => self.of(var, filter).sigma(),
            _ => self.of(var, filter).mean(),
        })
    }

    /// How many builds a statement rests on, unless it has no value. Says what it leaves out.
    fn vet(&self, measures: &[Expr], filter: &Filter, span: Span, diagnostics: &mut Vec<Diagnostic>) -> Option<usize> {
        let used: Vec<&Samples> =
            self.program.model.graph.variables(measures).into_iter().map(|var| self.of(var, filter)).collect();
        if let Some(mut error) = used.iter().find_map(|it| it.fault.clone()) {
            error.labels[0].span = span;
            diagnostics.push(error);
            return None;
        }
        if let Some(own) = used.iter().find(|it| it.left_out() > 0) {
            let message =
                format!("this leaves out {} of {} builds, which jam or give it no value", own.left_out(), own.count());
            diagnostics.push(Diagnostic::new(Code::LeftOut, span, message).help("a `yield` counts them as failures"));
        }
        if !measures.iter().all(|&measure| self.value(measure, filter).is_finite()) {
            let error = Diagnostic::new(Code::BadValue, span, "this statistic has no value");
            diagnostics.push(error.help(
                "a `cpk` needs a measure that some tolerance changes, and every statistic needs builds that move",
            ));
            return None;
        }
        used.iter().map(|it| it.count()).min()
    }

    /// Whether a condition holds, and the comparison that decides it, with its margin.
    fn decide<'c>(&self, condition: &'c Condition, filter: &Filter) -> (bool, Option<(&'c Comparison, f64)>) {
        let (parts, decisive) = match condition {
            Condition::All(parts) => (parts, false),
            Condition::Any(parts) => (parts, true),
            Condition::Compare(it) => {
                let graph = &self.program.model.graph;
                let margin = self.value(it.relation.excess(graph, graph.sub(it.left, it.right)), filter);
                let is_strict = it.relation.is_strict();
                return (margin > 0.0 || margin == 0.0 && !is_strict, Some((it, margin)));
            }
        };
        let decided: Vec<_> = parts.iter().map(|part| self.decide(part, filter)).collect();
        let margin = |it: &(bool, Option<(&Comparison, f64)>)| {
            it.1.map_or(if it.0 { f64::INFINITY } else { f64::NEG_INFINITY }, |it| it.1)
        };
        let order = |a: &_, b: &_| margin(a).total_cmp(&margin(b));
        let holds = decided.iter().any(|it| it.0 == decisive) == decisive;
        (
            holds,
            if decisive { decided.into_iter().max_by(order) } else { decided.into_iter().min_by(order) }
                .and_then(|it| it.1),
        )
    }

    fn check(&self, assertion: &Assertion, diagnostics: &mut Vec<Diagnostic>) -> Check {
        let (program, (holds, decisive)) = (self.program, self.decide(&assertion.condition, &assertion.filter));
        if !holds {
            let mut message = decisive.map_or("this does not hold".to_owned(), |(it, _)| {
                let sides = [(it.left, it.left_span), (it.right, it.right_span)];
                let [own, limit] =
                    if program.model.graph.value(it.left).is_some() { [sides[1], sides[0]] } else { sides };
                let [value, limit_value] = [own.0, limit.0]
                    .map(|side| program.notation().digits(self.value(side, &assertion.filter), it.dim, 4));
                format!("`{}` is {value}, and its limit is {limit_value}", program.quote(own.1))
            });
            message.extend((!assertion.context.is_empty()).then(|| format!(" ({})", assertion.context)));
            message.extend(assertion.because.iter().map(|reason| format!(": {reason}")));
            let help = format!(
                "`mech tolerances {}` ranks the tolerances by their share",
                program.sources.file(Default::default()).path()
            );
            diagnostics.push(
                Diagnostic::new(Code::Refuted, assertion.span, message).label("in a sample of builds").help(help),
            );
        }
        Check {
            span: assertion.span,
            text: assertion.text.clone(),
            context: assertion.context.clone(),
            verdict: if holds { Verdict::Sampled } else { Verdict::Refuted },
            assumptions: Vec::new(),
            margin: decisive.map(|(it, found)| Margin { dim: it.dim, found, lower: found }),
            at: Vec::new(),
            worst_at: None,
            fails_over: Vec::new(),
        }
    }
}
