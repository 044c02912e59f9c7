//! Words an assertion that was neither proved nor refuted, and what may decide it.

use crate::check::evaluator::{Evaluator, located};
use crate::check::{Check, Margin};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::Expr;
use crate::prove::Objective;

/// The condition that was left open.
pub struct Doubt<'a> {
    pub margin: Expr,
    pub objective: &'a Objective,
    /// Whether it is open only at the jump of a rate.
    pub is_at_jump: bool,
    /// Whether things lie deeper in each other than any of their pieces do.
    pub is_wedged: bool,
}

impl Evaluator<'_> {
    pub fn undecided(&self, check: &Check, doubt: &Doubt) -> Diagnostic {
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
            None if doubt.is_at_jump => "a rate in it may have no bound, where its measure may jump".to_owned(),
            None => "no pose was found that breaks it".to_owned(),
        };
        let context = if check.context.is_empty() { String::new() } else { format!(" ({})", check.context) };
        let error =
            Diagnostic::new(Code::Undecided, check.span, format!("this could be neither proved nor refuted{context}"));
        let help = format!(
            "raise `--budget` from {}, narrow the ranges and tolerances, or leave more margin",
            self.prover.effort.budget
        );
        let cause = if self.system().graph.has_doubt(doubt.margin) {
            "rounding has cancelled the digits of a constant in it: write that number in another way\nor "
        } else if doubt.is_at_jump || self.may_jump(doubt.margin) {
            "smooth the step in what it takes the `rate` of, or leave that pose out with `where`\nor "
        } else if doubt.is_wedged {
            "the things overlap in several places at once, and no short move was found that parts them: test their pieces one by one\nor "
        } else if check.margin.is_some_and(|it| !it.lower.is_finite()) && doubt.objective.pair_sets().is_empty() {
            "it may grow without end, as `rate` and `effort` do at a dead centre: keep the drive's range short of that\nor "
        } else {
            ""
        };
        located(error.label(label).help(cause.to_owned() + &help), &check.at)
    }
}
