//! `mech check`

use super::messages::{conflicts, locks, no_effect};
use super::statements::Statements;
use super::{Options, Outcome, Program, statistics, study};

pub fn check(program: &Program, options: &Options) -> Outcome {
    let (model, mut outcome) = (&program.model, Outcome::of(program));
    if model.is_whole {
        outcome.diagnostics.extend(no_effect::warnings(program));
    }
    let is_swept = model.studies.is_empty() && model.sampled.is_empty()
        || !model.assertions.is_empty()
        || !model.reports.is_empty();
    let mut statements = Statements::new(program, options);
    match (model.is_whole && is_swept).then(|| program.assemble()) {
        None => {}
        Some(Err(conflicts)) => outcome.diagnostics.extend(conflicts),
        Some(Ok(machine)) => program.evaluate(&machine, &statements.options.clone(), |evaluator, errors| {
            outcome.diagnostics.extend(errors);
            outcome.diagnostics.extend(conflicts::warnings(program, &machine));
            outcome.diagnostics.extend(locks::change_points(evaluator));
            outcome.drives = evaluator.sweeps();
            options.herald.iter().for_each(|herald| herald(None, &outcome.diagnostics[program.diagnostics.len()..]));
            statements.begin(evaluator);
        }),
    }
    statements.finish(&mut outcome);
    if model.is_whole && !model.sampled.is_empty() {
        statistics::judge(program, options, &mut outcome);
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
