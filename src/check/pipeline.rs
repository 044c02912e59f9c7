//! `mech check`

use super::messages::{conflicts, locks, no_effect};
use super::{Options, Outcome, Program, statistics, study};
use crate::prove::Aim;

pub fn check(program: &Program, options: &Options) -> Outcome {
    let (model, aim) = (&program.model, if options.skips_margins { Aim::Locate } else { Aim::Judge });
    let mut outcome = Outcome::of(program);
    if model.is_whole {
        outcome.diagnostics.extend(no_effect::warnings(program));
    }
    let is_swept = model.studies.is_empty() && model.sampled.is_empty()
        || !model.assertions.is_empty()
        || !model.reports.is_empty();
    match (model.is_whole && is_swept).then(|| program.assemble()) {
        None => {}
        Some(Err(conflicts)) => outcome.diagnostics.extend(conflicts),
        Some(Ok(machine)) => program.evaluate(&machine, options, |evaluator, errors| {
            outcome.diagnostics.extend(errors);
            outcome.diagnostics.extend(conflicts::warnings(program, &machine));
            outcome.diagnostics.extend(locks::change_points(evaluator));
            outcome.drives = evaluator.sweeps();
            let share = 1.0 / (1 + model.assertions.len() + model.reports.len()) as f64;
            let mut order: Vec<usize> = (0..model.assertions.len()).collect();
            if let Some(herald) = &options.herald {
                herald(None, &outcome.diagnostics[program.diagnostics.len()..]);
                order.sort_by_cached_key(|&index| evaluator.expense(&model.assertions[index]));
            }
            let judge = |index: usize| {
                evaluator.advance(share);
                let mut diagnostics = Vec::new();
                let check = evaluator.judge(&model.assertions[index], aim, &mut diagnostics);
                options.herald.iter().for_each(|herald| herald(check.as_ref(), &diagnostics));
                (index, check, diagnostics)
            };
            let mut judged: Vec<_> = order.into_iter().take_while(|_| evaluator.goes_on()).map(judge).collect();
            judged.sort_by_key(|it| it.0);
            for (_, check, diagnostics) in judged {
                outcome.checks.extend(check);
                outcome.diagnostics.extend(diagnostics);
            }
            for report in model.reports.iter().take_while(|_| evaluator.goes_on()) {
                evaluator.advance(share);
                outcome.reports.extend(evaluator.read(report, &mut outcome.diagnostics));
            }
        }),
    }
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
