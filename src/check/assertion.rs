//! The verdict on an assertion.

use std::rc::Rc;

use super::evaluator::{Evaluator, Inset, Narrowing, Subject};
use super::jumps::Leap;
use super::messages::assumptions::worded;
use super::messages::refuted::Failure;
use super::messages::undecided::Doubt;
use super::{Check, Margin, Setting, Stretches, Verdict};
use crate::diagnostic::Diagnostic;
use crate::math::{Expr, Interval};
use crate::model::{Assertion, Condition};
use crate::prove::kernel::{self, Assumption, Evidence, LowerBound, Ruling};
use crate::prove::{Aim, Cell, Extreme, FAILS, Inquiry, NO_PAIR, Objective, PASSES, Witness};
use crate::source::Span;

/// Each edge of a `where` that is tried has a budget of its own.
const MOST_EDGES: usize = 4;
/// Sides that cross seldom tie in a float. One with less than this margin for ties, 4e-13 of their size, is taken for a crossing.
const NEAR_TIE: f64 = 20.0;

/// One of the conditions that an assertion joins with `and`: over all its poses, or at one jump of a rate in it.
struct Clause<'a, 'p> {
    condition: &'a Condition,
    margin: Expr,
    objective: Objective,
    inquiry: Rc<Inquiry<'p>>,
    least: Extreme,
    leap: Option<Leap>,
    /// For one at a jump: whether its best pose makes that jump.
    is_made: Option<bool>,
    is_wedged: bool,
}

/// What the kernel has made of the clauses of an assertion. `shown` is the one that decides.
struct Ruled<'a, 'p> {
    verdict: Verdict,
    shown: usize,
    assumptions: Vec<String>,
    clauses: Vec<Clause<'a, 'p>>,
    inquiry: Rc<Inquiry<'p>>,
    narrowing: Narrowing<'p>,
    /// No admitted pose has less of a margin, in any clause.
    floor: f64,
    /// Whether it passes but for the strip along the edge of a strict `where`.
    is_open_at_edge: bool,
}

impl Ruled<'_, '_> {
    fn has_passed(&self) -> bool {
        matches!(self.verdict, Verdict::Proved | Verdict::Conditional)
    }

    /// Whether it is left undecided with a pose whose margin seems to be less than this.
    fn seems_below(&self, margin: f64) -> bool {
        let mut open = self.clauses.iter().filter(|it| !it.evidence().has_passed());
        self.verdict == Verdict::Undecided
            && open.any(|it| it.least.best.as_ref().is_some_and(|best| best.is_admitted() && best.value < margin))
    }
}

impl Clause<'_, '_> {
    fn evidence(&self) -> Evidence<'_, Cell> {
        Evidence { lower: self.least.lower, best: self.least.best.as_ref(), jump: self.is_made }
    }

    fn floor(&self) -> f64 {
        if self.leap.is_some() && !self.evidence().has_passed() { f64::NEG_INFINITY } else { self.least.lower.get() }
    }
}

impl<'p> Evaluator<'p> {
    /// A step can make an assertion fail on the very edge of its `where` alone, which no search of the inside meets.
    fn rule<'a>(&self, assertion: &'a Assertion, aim: Aim, diagnostics: &mut Vec<Diagnostic>) -> Option<Ruled<'a, 'p>> {
        let subjects: Vec<Subject> = assertion.condition.comparisons().into_iter().map(Subject::from).collect();
        let mut whole = self.rule_where(assertion, (&subjects, &assertion.filter, Inset::Clear), aim, diagnostics)?;
        let mut floor = f64::INFINITY;
        let is_open = assertion.filter.as_ref().is_some_and(|it| it.0.is_open());
        if is_open && (whole.has_passed() || !matches!(aim, Aim::Decide)) {
            // Only a search that takes in the edge bounds all that is admitted.
            let wider = self.rule_where(assertion, (&subjects, &assertion.filter, Inset::None), aim, &mut Vec::new());
            floor = wider.as_ref().map_or(f64::NEG_INFINITY, |it| it.floor);
            if whole.has_passed() {
                let assumed = wider.filter(Ruled::has_passed).map(|it| it.assumptions);
                whole = self.up_to_edge(assertion, &subjects, whole, assumed, aim);
            }
        }
        let is_due = whole.verdict == Verdict::Undecided && self.contents(&subjects).has_step;
        let on_edge = assertion.filter.iter().filter(|_| is_due).find_map(|(filter, span)| {
            let rule = |edge| {
                self.rule_where(assertion, (&subjects, &Some((edge, *span)), Inset::Clear), aim, &mut Vec::new())
            };
            filter.edges().take(MOST_EDGES).filter_map(rule).find(|ruled| ruled.verdict == Verdict::Refuted)
        });
        let ruled = on_edge.unwrap_or(whole);
        Some(Ruled { floor: ruled.floor.min(floor), ..ruled })
    }

    /// Extends a pass over the strip that was left out along each strict comparison of its `where`. If it passes with
    /// the edge taken in, `assumed` is what that rests on.
    fn up_to_edge<'a>(
        &self,
        assertion: &'a Assertion,
        subjects: &[Subject],
        mut inside: Ruled<'a, 'p>,
        mut assumed: Option<Vec<String>>,
        aim: Aim,
    ) -> Ruled<'a, 'p> {
        let (within, is_strict) = (|inset| (subjects, &assertion.filter, inset), assertion.condition.is_open());
        let is_broken = |it: &Ruled| it.verdict == Verdict::Refuted;
        // What fails on the edge alone is not admitted.
        let near = || self.rule_where(assertion, within(Inset::ForTies), Aim::Decide, &mut Vec::new());
        let near = assumed.is_none().then(near).flatten();
        if let Some(near) = near.as_ref().filter(|it| is_broken(it) || is_strict && it.seems_below(NEAR_TIE)) {
            let shown = || self.rule_where(assertion, within(Inset::Closest), aim, &mut Vec::new());
            let shown = is_broken(near).then(shown).flatten().filter(is_broken);
            return shown.unwrap_or(Ruled { verdict: Verdict::Undecided, is_open_at_edge: true, ..inside });
        }
        // A tie on the edge is let pass if none is further in than rounding reaches, and no step can hide one there.
        if let Some(near) = near.filter(|it| is_strict && it.has_passed() && !self.contents(subjects).has_step) {
            let closed = Assertion { condition: assertion.condition.closed(), ..assertion.clone() };
            let whole = self.rule_where(&closed, within(Inset::None), Aim::Decide, &mut Vec::new());
            assumed = whole.filter(Ruled::has_passed).map(|whole| [near.assumptions, whole.assumptions].concat());
        }
        for more in assumed.unwrap_or_else(|| vec![worded(Assumption::EdgeIsNoWorse)]) {
            if !inside.assumptions.contains(&more) {
                inside.assumptions.push(more);
                inside.verdict = Verdict::Conditional;
            }
        }
        inside
    }

    /// Searches each clause over the poses that a filter admits, and has the kernel rule on what is found.
    fn rule_where<'a>(
        &self,
        assertion: &'a Assertion,
        (subjects, filter, inset): (&[Subject], &Option<(Condition, Span)>, Inset),
        aim: Aim,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Ruled<'a, 'p>> {
        let (inquiry, narrowing) = self.prepare_within(subjects, (filter, inset), diagnostics)?;
        for gauge in assertion.condition.comparisons().into_iter().map(|comparison| self.gauge(comparison)) {
            inquiry.expect(gauge.difference, gauge.amount(1.0) - gauge.amount(0.0));
        }
        let (inquiry, mut conditions) = (Rc::new(inquiry), assertion.condition.conjuncts());
        conditions.extend(conditions.is_empty().then_some(&assertion.condition));
        let search = |condition| self.clauses((condition, inset), &inquiry, &narrowing, aim);
        let clauses: Vec<Clause> = conditions.into_iter().flat_map(search).collect();
        if let Some((clause, pose)) = clauses.iter().find_map(|clause| Some((clause, clause.least.undefined.as_ref()?)))
        {
            diagnostics.push(self.undefined(assertion.span, &self.settings(&clause.inquiry, &clause.objective, pose)));
            return None;
        }
        let assumed = |broken: Option<usize>| match broken.map(|index| &clauses[index]) {
            Some(clause) => self.assumptions(&[clause.margin], &narrowing, clause.least.best.as_ref()),
            None => self.assumptions(&clauses.iter().map(|clause| clause.margin).collect::<Vec<_>>(), &narrowing, None),
        };
        let ruled = kernel::Verdict::on(&clauses.iter().map(Clause::evidence).collect::<Vec<_>>(), assumed)?;
        let verdict = match ruled.ruling() {
            Ruling::Proved => Verdict::Proved,
            Ruling::Conditional => Verdict::Conditional,
            Ruling::Refuted => Verdict::Refuted,
            Ruling::Undecided => Verdict::Undecided,
        };
        let (shown, assumptions) = (ruled.margin(), ruled.assumptions().iter().map(|&it| worded(it)).collect());
        let floor = clauses.iter().map(Clause::floor).fold(f64::INFINITY, f64::min);
        Some(Ruled { verdict, shown, assumptions, clauses, inquiry, narrowing, floor, is_open_at_edge: false })
    }

    /// The verdict alone, and the worst pose that was found on the way to it.
    pub fn decide(&self, assertion: &Assertion) -> Option<(Verdict, Vec<Setting>)> {
        let Ruled { verdict, shown, clauses, .. } = self.rule(assertion, Aim::Decide, &mut Vec::new())?;
        let Clause { inquiry, objective, least, .. } = &clauses[shown];
        Some((verdict, least.best.iter().flat_map(|best| self.settings(inquiry, objective, best)).collect()))
    }

    pub fn judge(&self, assertion: &Assertion, aim: Aim, diagnostics: &mut Vec<Diagnostic>) -> Option<Check> {
        let ruled = self.rule(assertion, aim, diagnostics)?;
        let has_passed = ruled.has_passed();
        let Ruled { verdict, shown, assumptions, clauses, inquiry, narrowing, floor, is_open_at_edge } = ruled;
        let shown = &clauses[shown];
        let best = shown.least.best.as_ref();
        let mut check = Check {
            span: assertion.span,
            text: assertion.text.clone(),
            context: assertion.context.clone(),
            verdict,
            assumptions,
            margin: self.amounts(shown, floor, verdict),
            at: best.iter().flat_map(|best| self.settings(&shown.inquiry, &shown.objective, best)).collect(),
            worst_at: None,
            fails_over: Vec::new(),
        };
        // A measure of the whole motion has no worst pose. A failure keeps one, to show.
        if shown.objective.is_pose_free && has_passed {
            check.at.drain(..check.at.len().min(self.program.model.drives.len()));
        }
        match (verdict, best) {
            (Verdict::Refuted, Some(witness)) => {
                check.fails_over = self.fails_over(&inquiry, &clauses, &narrowing.requirements, witness);
                let failure = Failure {
                    assertion,
                    condition: shown.condition,
                    objective: &shown.objective,
                    witness,
                    implied: &narrowing.implied,
                    is_jump: shown.leap.is_some(),
                    check: &check,
                };
                diagnostics.push(self.refutation(&inquiry, &failure));
            }
            _ if has_passed => {}
            _ => {
                let Clause { margin, ref objective, is_wedged, .. } = *shown;
                let (inquiry, least, condition) = (&*shown.inquiry, &shown.least, shown.condition);
                let doubt = Doubt {
                    margin,
                    objective,
                    inquiry,
                    least,
                    condition,
                    is_narrowed: assertion.filter.is_some(),
                    is_at_jump: shown.leap.is_some(),
                    is_wedged,
                    is_open_at_edge,
                };
                diagnostics.push(self.undecided(&check, &doubt));
            }
        }
        Some(check)
    }

    /// Searches one condition: first over all its poses, and then at each jump.
    fn clauses<'a>(
        &self,
        (condition, inset): (&'a Condition, Inset),
        inquiry: &Rc<Inquiry<'p>>,
        narrowing: &Narrowing,
        aim: Aim,
    ) -> Vec<Clause<'a, 'p>> {
        let search = |margin: Expr, objective: Objective, inquiry: Rc<Inquiry<'p>>, aim: Aim, leap: Option<Leap>| {
            let objective = objective.into_margin();
            let mut least = inquiry.least(&objective, aim);
            let is_wedged = inquiry.has_met_wedge();
            if least.lower.get() < PASSES && objective.may_understate_depth(self.prover) {
                least.lower = LowerBound::NONE;
            }
            let failing = least.best.as_ref().filter(|best| best.ceiling().get() < FAILS && best.is_admitted());
            let is_made = leap.as_ref().map(|leap| failing.is_some_and(|best| self.is_made(leap, best)));
            Clause { condition, margin, objective, inquiry, least, leap, is_made, is_wedged }
        };
        let (written, objective) = self.flatten(self.margin_within(condition, inset));
        let (margin, leaps) = self.split_at_jumps(narrowing.implied.least(written));
        let objective = match (margin == written, objective.is_pose_free) {
            (true, _) => objective,
            (false, true) => self.objective(margin),
            (false, false) => self.objective(margin).over_poses(),
        };
        let at_leap = |leap: Leap| {
            let inquiry = Rc::new(self.inquiry(&[&narrowing.requirements[..], &leap.requirements].concat()));
            search(leap.measure, self.objective(leap.measure).over_poses(), inquiry, Aim::Decide, Some(leap))
        };
        let whole = search(margin, objective, Rc::clone(inquiry), aim, None);
        [whole].into_iter().chain(leaps.into_iter().map(at_leap)).collect()
    }

    fn amounts(&self, clause: &Clause, lower: f64, verdict: Verdict) -> Option<Margin> {
        let (Condition::Compare(comparison), Some(best), None) = (clause.condition, &clause.least.best, &clause.leap)
        else {
            return None;
        };
        let gauge = self.gauge(comparison);
        // The top of a bracket is a bound. So is all that a pose shows if it only seems to fail.
        let is_bound = verdict == Verdict::Undecided || best.value < FAILS && best.ceiling().get() >= FAILS;
        let reached = || self.reached_value(&clause.inquiry, &clause.objective, best, clause.margin);
        let found = gauge.amount(if is_bound { best.ceiling().get() } else { reached().unwrap_or(best.value) });
        // What rounding leaves of an exact fit reads as zero.
        let found = if found.abs() < 0.01 * gauge.resolution { 0.0 } else { found };
        (found.abs() < 0.5 * NO_PAIR).then(|| Margin {
            dim: comparison.dim,
            found,
            lower: gauge.amount(lower).min(found),
        })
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
        let posed = clauses.iter().filter(|it| !it.objective.is_pose_free && it.evidence().is_broken());
        if posed.clone().next().is_none() || !witness.has_pose() {
            return Vec::new();
        }
        // A jump fails at its own pose alone.
        let margins = posed.filter(|clause| clause.leap.is_none()).map(|clause| clause.margin);
        let margin = margins.reduce(|a, b| graph.min(a, b)).unwrap_or(Expr::ONE);
        let excused = self.objective(
            requirements
                .iter()
                .fold(margin, |margin, &(inside, _)| graph.max(margin, graph.sub(graph.neg(inside), Expr::ONE))),
        );
        let excused = excused.into_margin();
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
}
