//! The line that sums a check up.

use super::paint::{Paint, Tone};
use super::results::other_diagnostics;
use super::verdict_name;
use crate::check::{Outcome, Verdict};
use crate::diagnostic::counted;

const VERDICTS: [Verdict; 5] =
    [Verdict::Refuted, Verdict::Undecided, Verdict::Proved, Verdict::Conditional, Verdict::Sampled];

/// Such as `failed: 1 refuted, 3 proved, 1 warning in 2 files`. A failed check is not counted again as an error.
pub fn summary(outcomes: &[&Outcome], paint: Paint) -> String {
    let diagnostics = || outcomes.iter().flat_map(|outcome| &outcome.diagnostics);
    let checks = || outcomes.iter().flat_map(|outcome| &outcome.checks);
    let errors = outcomes.iter().flat_map(|outcome| other_diagnostics(outcome)).filter(|it| it.is_error());
    let has_failed = outcomes.iter().any(|outcome| outcome.has_errors());

    let if_any = |count: usize, noun: &str| (count > 0).then(|| counted(count, noun));
    let mut parts = Vec::from_iter(if_any(errors.count(), "error"));
    for verdict in VERDICTS {
        let count = checks().filter(|check| check.verdict == verdict).count();
        parts.extend((count > 0).then(|| format!("{count} {}", verdict_name(verdict))));
    }
    if parts.is_empty() && !has_failed {
        parts.push("no assertions".to_owned());
    }
    parts.extend(if_any(diagnostics().filter(|diagnostic| !diagnostic.is_error()).count(), "warning"));

    let word = if has_failed { paint.with(Tone::Bad, "failed") } else { paint.with(Tone::Good, "passed") };
    let files = if outcomes.len() == 1 { String::new() } else { format!(" in {} files", outcomes.len()) };
    format!("{word}: {}{files}\n", parts.join(", "))
}
