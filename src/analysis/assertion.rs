//! The verdict on an assertion.

use super::examiner::{Examiner, Subject, located};
use super::refutation::Failure;
use super::{Check, Margin, Stretches, Verdict};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::{Expr, Interval};
use crate::model::{Assertion, Condition};
use crate::prove::{Aim, Extreme, FAILS, Inquiry, NO_PAIR, Objective, PASSES, Witness};

/// One of the conditions that an assertion joins with `and`.
struct Clause<'a> {
    condition: &'a Condition,
    margin: Expr,
    objective: Objective,
    least: Extreme,
}

impl Clause<'_> {
    fn found(&self) -> f64 {
        self.least.best.as_ref().map_or(f64::INFINITY, |best| best.ceiling)
    }
}

impl Examiner<'_> {
    pub fn judge(&self, assertion: &Assertion, aim: Aim, diagnostics: &mut Vec<Diagnostic>) -> Option<Check> {
        let subjects: Vec<Subject> = assertion.condition.comparisons().into_iter().map(Subject::from).collect();
        let (inquiry, requirements) = self.prepare(&subjects, &assertion.filter, diagnostics)?;
        for gauge in assertion.condition.comparisons().into_iter().map(|comparison| self.gauge(comparison)) {
            inquiry.expect(gauge.difference, gauge.amount(1.0) - gauge.amount(0.0));
        }
        let mut conditions = assertion.condition.conjuncts();
        conditions.extend(conditions.is_empty().then_some(&assertion.condition));
        let search = |condition| {
            let (margin, objective) = self.flatten(self.margin(condition));
            Clause { condition, margin, least: inquiry.least(&objective, aim), objective }
        };
        let clauses: Vec<Clause> = conditions.into_iter().map(search).collect();
        if let Some((clause, pose)) = clauses.iter().find_map(|clause| Some((clause, clause.least.undefined.as_ref()?)))
        {
            diagnostics.push(self.undefined(assertion.span, &self.settings(&inquiry, &clause.objective, pose)));
            return None;
        }
        let worst = clauses.iter().min_by(|a, b| a.found().total_cmp(&b.found()))?;
        let doubtful = clauses
            .iter()
            .find(|clause| clause.least.best.is_none() || clause.least.lower < PASSES || clause.least.lower.is_nan());
        let (verdict, shown) = match doubtful {
            _ if worst.found() < FAILS => (Verdict::Refuted, worst),
            Some(doubtful) => (Verdict::Undecided, doubtful),
            None => (Verdict::Proved, worst),
        };
        let lower = clauses.iter().map(|clause| clause.least.lower).fold(f64::INFINITY, f64::min);
        let mut check = Check {
            span: assertion.span,
            text: assertion.text.clone(),
            context: assertion.context.clone(),
            verdict,
            assumptions: Vec::new(),
            margin: self.amounts(shown, lower),
            at: shown.least.best.iter().flat_map(|best| self.settings(&inquiry, &shown.objective, best)).collect(),
            fails_over: Vec::new(),
        };
        // A measure of the whole motion has no worst pose. A failure keeps one, to show.
        if shown.objective.is_pose_free && verdict == Verdict::Proved {
            check.at.drain(..check.at.len().min(self.program.model.drives.len()));
        }
        match (verdict, &shown.least.best) {
            (Verdict::Refuted, Some(witness)) => {
                check.fails_over = self.fails_over(&inquiry, &clauses, &requirements, witness);
                let failure = Failure {
                    assertion,
                    condition: shown.condition,
                    objective: &shown.objective,
                    witness,
                    check: &check,
                };
                diagnostics.push(self.refutation(&inquiry, &failure));
            }
            (Verdict::Proved, _) => {
                check.assumptions = self.assumptions(&clauses.iter().map(|clause| clause.margin).collect::<Vec<_>>());
                check.verdict = if check.assumptions.is_empty() { Verdict::Proved } else { Verdict::Conditional };
            }
            _ => diagnostics.push(self.undecided(&check)),
        }
        Some(check)
    }

    fn amounts(&self, clause: &Clause, lower: f64) -> Option<Margin> {
        let (Condition::Compare(comparison), Some(best)) = (clause.condition, &clause.least.best) else { return None };
        let gauge = self.gauge(comparison);
        // A pose that only seems to fail, as one just outside the `where` can, shows no more than its ceiling.
        let found = gauge.amount(if best.value < FAILS && best.ceiling >= FAILS { best.ceiling } else { best.value });
        // What rounding leaves of an exact fit reads as zero.
        let found = if found.abs() < 0.01 * gauge.resolution { 0.0 } else { found };
        (found.abs() < 0.5 * NO_PAIR).then(|| Margin {
            dim: comparison.dim,
            found,
            lower: gauge.amount(lower).min(found),
        })
    }

    /// What a proof about these measures takes for granted.
    fn assumptions(&self, measures: &[Expr]) -> Vec<String> {
        let motion = &self.prover.motion;
        if !measures.iter().any(|&measure| self.needs_motion(measure)) {
            return Vec::new();
        }
        // A bridge can reach into the range although its change point lies outside.
        let is_bridged = motion.cells.iter().chain(&motion.nominal).any(|cell| cell.is_bridged());
        let assumptions = [
            (
                motion.cells.iter().filter_map(|cell| cell.chart()).any(|chart| chart.assumes_closure),
                "the redundant equations keep closing",
            ),
            (is_bridged || !motion.change_points.is_empty(), "each change point is passed smoothly"),
            (measures.iter().any(|&measure| !self.holds_in(measure).is_empty()), "the undriven freedoms are harmless"),
        ];
        assumptions.into_iter().filter(|&(is_made, _)| is_made).map(|(_, words)| words.to_owned()).collect()
    }

    /// For each drive, the stretches through the worst pose over which the assertion fails.
    fn fails_over(
        &self,
        inquiry: &Inquiry,
        clauses: &[Clause],
        requirements: &[(Expr, bool)],
        witness: &Witness,
    ) -> Vec<Stretches> {
        let (system, graph) = (self.system(), &self.system().graph);
        let posed = clauses.iter().filter(|clause| !clause.objective.is_pose_free && clause.found() < FAILS);
        let Some(margin) =
            posed.map(|clause| clause.margin).reduce(|a, b| graph.min(a, b)).filter(|_| witness.has_pose())
        else {
            return Vec::new();
        };
        let excused = self.objective(
            requirements
                .iter()
                .fold(margin, |margin, &(inside, _)| graph.max(margin, graph.sub(graph.neg(inside), Expr::ONE))),
        );
        let pinned: Vec<Objective> = requirements
            .iter()
            .filter(|(_, is_equality)| *is_equality)
            .map(|&(margin, _)| self.objective(margin))
            .collect();
        let pose = witness.state();
        let along = |(slot, &drive): (usize, &crate::math::Var)| {
            let (variable, here) = (system.variable(drive), Interval::point(pose[drive.index()]));
            let is_pinned = pinned.iter().any(|margin| !self.prover.among(margin, &[drive]).is_empty());
            let mut ranges =
                if is_pinned { Vec::new() } else { inquiry.stretches_through(&excused, witness, slot).unmet };
            ranges.extend((!ranges.iter().any(|range| range.widen(1e-5).contains(here.lo))).then_some(here));
            ranges.sort_by(|a, b| a.lo.total_cmp(&b.lo));
            self.stretches(slot, &ranges, variable.unit)
        };
        system.drives.iter().enumerate().map(along).collect()
    }

    /// From scaled values of a drive.
    pub fn stretches(&self, slot: usize, ranges: &[Interval], unit: f64) -> Stretches {
        let (drive, whole) = (&self.program.model.drives[slot], self.prover.motion.ranges[slot]);
        let snap = |end: f64| unit * if (whole.nearest(end) - end).abs() < 1e-9 { whole.nearest(end) } else { end };
        Stretches {
            drive: drive.name.clone(),
            dim: drive.dim,
            ranges: ranges.iter().map(|range| [snap(range.lo), snap(range.hi)]).collect(),
        }
    }

    fn undecided(&self, check: &Check) -> Diagnostic {
        let notation = self.program.notation();
        let label = match check.margin {
            Some(Margin { dim, found, lower }) if lower.is_finite() => {
                format!(
                    "its least margin lies between {} and {}",
                    notation.amount(lower, dim),
                    notation.amount(found, dim)
                )
            }
            Some(Margin { dim, found, .. }) => {
                format!("its least margin is at most {}, and has no bound below", notation.amount(found, dim))
            }
            None => "no pose was found that breaks it".to_owned(),
        };
        let context = if check.context.is_empty() { String::new() } else { format!(" ({})", check.context) };
        let error =
            Diagnostic::new(Code::Undecided, check.span, format!("this could be neither proved nor refuted{context}"));
        let help = format!(
            "raise `--budget` from {}, narrow the ranges and tolerances, or leave more margin",
            self.prover.effort.budget
        );
        let is_unbounded = check.margin.is_some_and(|margin| !margin.lower.is_finite());
        let cause = "it may grow without end, as `rate` and `effort` do at a dead centre: keep the drive's range short of that\nor ";
        located(error.label(label).help(if is_unbounded { cause.to_owned() + &help } else { help }), &check.at)
    }
}
