//! `mech check`

use super::messages::{conflicts, locks, no_effect};
use super::{Options, Outcome, Program, study};
use crate::prove::Aim;

pub fn check(program: &Program, options: &Options) -> Outcome {
    let (model, aim) = (&program.model, if options.skips_margins { Aim::Locate } else { Aim::Judge });
    let mut outcome = Outcome::of(program);
    if model.is_whole {
        outcome.diagnostics.extend(no_effect::warnings(program));
    }
    let is_swept = model.studies.is_empty() || !model.assertions.is_empty() || !model.reports.is_empty();
    match (model.is_whole && is_swept).then(|| program.assemble()) {
        None => {}
        Some(Err(conflicts)) => outcome.diagnostics.extend(conflicts),
        Some(Ok(machine)) => program.evaluate(&machine, options, |evaluator, errors| {
            outcome.diagnostics.extend(errors);
            outcome.diagnostics.extend(conflicts::warnings(program, &machine));
            outcome.diagnostics.extend(locks::change_points(evaluator));
            outcome.drives = evaluator.sweeps();
            let share = 1.0 / (1 + model.assertions.len() + model.reports.len()) as f64;
            for assertion in &model.assertions {
                evaluator.advance(share);
                outcome.checks.extend(evaluator.judge(assertion, aim, &mut outcome.diagnostics));
            }
            for report in &model.reports {
                evaluator.advance(share);
                outcome.reports.extend(evaluator.read(report, &mut outcome.diagnostics));
            }
        }),
    }
    if model.is_whole && !model.studies.is_empty() {
        study::run_all(program, options, &mut outcome);
    }
    outcome.diagnostics.sort_by_key(|diagnostic| diagnostic.span());
    // The rounds of a loop can fail alike, but each failed check keeps its own diagnostic.
    let is_verdict = |code| matches!(code, crate::diagnostic::Code::Refuted | crate::diagnostic::Code::Undecided);
    outcome
        .diagnostics
        .dedup_by(|a, b| a.span() == b.span() && a.code == b.code && a.message == b.message && !is_verdict(a.code));
    outcome
}
