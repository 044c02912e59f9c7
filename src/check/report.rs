//! The range of a report.

use super::Reading;
use super::evaluator::{Evaluator, Inset};
use super::jumps::IMPULSE;
use crate::diagnostic::{Code, Diagnostic};
use crate::math::Expr;
use crate::model::Report;
use crate::prove::{Aim, Inquiry, NO_PAIR, Objective, Witness};

impl Evaluator<'_> {
    /// The value of a measure of `lowest`s at the real poses that were found for them, however wide their brackets.
    pub fn reached_value(
        &self,
        inquiry: &Inquiry,
        objective: &Objective,
        best: &Witness,
        measure: Expr,
    ) -> Option<f64> {
        let inner = inquiry.inner_witnesses(objective, best);
        let reads_only_these =
            self.system().graph.variables(&[measure]).iter().all(|var| objective.lowests.contains(var));
        (reads_only_these && !inner.is_empty() && inner.len() == objective.lowests.len()).then(|| {
            let mut state = best.state();
            objective.lowests.iter().zip(inner).for_each(|(var, found)| state[var.index()] = found.value);
            self.system().value(measure, &state)
        })
    }

    pub fn read(&self, report: &Report, diagnostics: &mut Vec<Diagnostic>) -> Option<Reading> {
        let (inquiry, narrowing) = self.prepare(&[report.into()], &report.filter, diagnostics)?;
        let (system, measure) = (self.system(), self.system().measure(report.measure));
        let resolution = self.resolution(report.dim, &[measure]);
        inquiry.expect(measure, resolution);
        let mut extreme = |sign: f64| {
            let signed = system.graph.times(sign, measure);
            // With one build, both ends are the same `lowest`, which is found once.
            let is_opened = !system.tolerances.is_empty() || self.may_jump(signed);
            let written = if is_opened { self.flatten(signed).0 } else { signed };
            let (smooth, leaps) = self.split_at_jumps(narrowing.implied.least(written));
            let is_posed = smooth != written && !self.objective(written).is_pose_free;
            let objective = if is_posed { self.objective(smooth).over_poses() } else { self.objective(smooth) };
            let mut least = inquiry.least(&objective, Aim::Bracket(0.25 * resolution));
            if let Some((open, _)) = report.filter.as_ref().filter(|it| it.0.is_open()) {
                let closed = self.inquiry(&self.requirements(Some(open), Inset::None));
                least.lower =
                    least.lower.at_most(closed.least(&objective, Aim::Bracket(0.25 * resolution)).lower.get());
            }
            for leap in leaps {
                let inquiry = self.inquiry(&[&narrowing.requirements[..], &leap.requirements].concat());
                let lower =
                    inquiry.least(&self.objective(leap.measure).over_poses(), Aim::Bracket(IMPULSE)).lower.get();
                least.lower = least.lower.at_most(if lower < -IMPULSE.sqrt() { f64::NEG_INFINITY } else { lower });
            }
            let error = match (&least.undefined, &least.best) {
                (Some(pose), _) => self.undefined(report.span, &self.settings(&inquiry, &objective, pose)),
                (_, Some(best)) if best.value.abs() < 0.5 * NO_PAIR => {
                    let exact = system.graph.value(measure).map(|value| (value, value));
                    let (value, bound) = exact.unwrap_or((
                        self.known_value(measure)
                            .or_else(|| self.reached_value(&inquiry, &objective, best, measure))
                            .unwrap_or(sign * best.value.max(least.lower.get())),
                        sign * least.lower.get(),
                    ));
                    // Padding against underflow is all that parts an exact zero from its bounds.
                    let bound = if value == 0.0 && bound.abs() < 1e-130 { 0.0 } else { bound };
                    return Some((value + 0.0, bound, self.settings(&inquiry, &objective, best)));
                }
                (_, Some(_)) => Diagnostic::new(
                    Code::BadValue,
                    report.span,
                    "no pair is tested, so there is no clearance to report",
                )
                .help("give the bodies shapes, or name two of them: `clearance(a, b)`"),
                _ => Diagnostic::new(Code::Undecided, report.span, "no value of this could be found")
                    .help(format!("raise `--budget` from {}, or widen its `where`", self.prover.effort.budget)),
            };
            diagnostics.push(error);
            None
        };
        let (min, lower, min_at) = extreme(1.0)?;
        let (max, upper, max_at) = extreme(-1.0)?;
        // A search that is cut short can reach less of a `spread` than it has proved.
        let [min, max] = [min, max].map(|value| value.max(lower).min(upper));
        let findings =
            self.opaques(measure).into_iter().filter_map(|(var, _)| self.findings.borrow().get(&var).cloned());
        Some(Reading {
            name: report.name.clone(),
            span: report.span,
            dim: report.dim,
            min: min.min(max),
            max: max.max(min),
            min_at,
            max_at,
            bounds: Some([lower, upper]),
            is_tight: min - lower <= resolution && upper - max <= resolution,
            note: report.note.clone(),
            stretches: findings.rev().find_map(|finding| finding.stretches.clone()),
        })
    }
}
