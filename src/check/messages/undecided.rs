//! Words an assertion that was neither proved nor refuted, and what may decide it.

use crate::check::evaluator::{Evaluator, located};
use crate::check::{Check, Margin, Sweep};
use crate::diagnostic::{Code, Diagnostic};
use crate::lower::{Opaque, Role};
use crate::math::{Expr, Node, Unary, Var};
use crate::model::{Comparison, Condition, Relation};
use crate::prove::{Extreme, Inquiry, Objective};

/// So many tolerances are named, if each has this share of the effect.
const MOST_NAMED: usize = 5;
const LEAST_SHARE: f64 = 0.01;
/// The digits of a threshold that is offered.
const DIGITS: i32 = 5;

/// The condition that was left open.
pub struct Doubt<'a> {
    pub margin: Expr,
    pub objective: &'a Objective,
    pub inquiry: &'a Inquiry<'a>,
    pub least: &'a Extreme,
    pub condition: &'a Condition,
    /// Whether the assertion has a `where`.
    pub is_narrowed: bool,
    /// Whether it is open only at the jump of a rate.
    pub is_at_jump: bool,
    /// Whether things lie deeper in each other than any of their pieces do.
    pub is_wedged: bool,
    /// Whether only the strip along the edge of a strict `where` is in doubt.
    pub is_open_at_edge: bool,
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
        } else if doubt.is_open_at_edge {
            "it may fail a hair inside the edge of its strict `where`: move that edge further in\nor "
        } else if doubt.is_at_jump || self.may_jump(doubt.margin) {
            "smooth the step in what it takes the `rate` of, or leave that pose out with `where`\nor "
        } else if doubt.is_wedged {
            "the things overlap in several places at once, and no short move was found that parts them: test their pieces one by one\nor "
        } else if check.margin.is_some_and(|it| !it.lower.is_finite()) && self.may_have_pole(doubt.margin) {
            "it may grow without end, as `rate` and `effort` do at a dead centre: keep the drive's range short of that\nor "
        } else {
            ""
        };
        let found = [self.region_left(doubt), self.tolerances_at_work(doubt), self.proved_threshold(check, doubt)];
        let lines: Vec<String> = found.into_iter().flatten().chain([cause.to_owned() + &help]).collect();
        located(error.label(label).help(lines.join("\n")), &check.at)
    }

    fn may_have_pole(&self, margin: Expr) -> bool {
        let (system, inner) = (self.system(), self.opaques(margin).into_iter().map(|it| it.1));
        let inner = inner.filter_map(|opaque| if let Opaque::Lowest(measure) = *opaque { Some(measure) } else { None });
        system.graph.reachable(&Vec::from_iter(inner.chain([margin]))).into_iter().any(|expr| {
            match system.graph.node(expr) {
                Node::Unary(Unary::Recip | Unary::Ln, _) => true,
                Node::Var(var) => matches!(system.role(var), Role::Slope { .. }),
                _ => false,
            }
        })
    }

    /// The drives that it depends on, each over the values that are still in doubt.
    fn region_left(&self, doubt: &Doubt) -> Option<String> {
        let (system, sweeps) = (self.system(), self.sweeps());
        let words = |(&drive, sweep): (&Var, Sweep)| {
            let left = doubt.least.left.iter().find(|it| it.0 == drive)?.1;
            let ends =
                [left.lo, left.hi].map(|end| (end * system.variable(drive).unit).clamp(sweep.range[0], sweep.range[1]));
            let is_followed = !doubt.objective.is_pose_free && self.prover.follows(doubt.objective, drive);
            let [from, to] = self.program.notation().ends(ends, sweep.dim);
            is_followed.then(|| format!("{} from {from} to {to}", sweep.name))
        };
        let drives: Vec<String> = system.drives.iter().zip(sweeps).filter_map(words).collect();
        (!drives.is_empty()).then(|| format!("it is still in doubt for {}", drives.join(", ")))
    }

    fn tolerances_at_work(&self, doubt: &Doubt) -> Option<String> {
        let (model, effects) =
            (&self.program.model, doubt.inquiry.sensitivities(doubt.objective, doubt.least.best.as_ref()?));
        let total: f64 = effects.iter().map(|effect| effect.abs()).sum();
        let shares = effects.iter().map(|effect| effect.abs() / total).zip(&model.tolerances);
        let mut shares: Vec<_> = shares.filter(|&(share, _)| share >= LEAST_SHARE && total > 1.0).collect();
        shares.sort_by(|a, b| b.0.total_cmp(&a.0));
        let named =
            shares.iter().map(|(share, it)| format!("`{}` ({:.0}%)", model.params[it.param].name, 100.0 * share));
        let named: Vec<String> = named.take(MOST_NAMED).collect();
        (!named.is_empty()).then(|| format!("the tolerances that matter there are {}", named.join(", ")))
    }

    /// The same claim with the threshold that the lower bound proves, rounded away from it.
    fn proved_threshold(&self, check: &Check, doubt: &Doubt) -> Option<String> {
        let (&Condition::Compare(Comparison { left, relation, right, left_span, right_span, dim, .. }), margin) =
            (doubt.condition, check.margin?)
        else {
            return None;
        };
        let is_least = match relation {
            Relation::AtLeast | Relation::Greater => true,
            Relation::AtMost | Relation::Less => false,
            Relation::Equal | Relation::NotEqual => return None,
        };
        let (graph, notation) = (&self.program.model.graph, self.program.notation());
        let (limit, subject, is_least) = match (graph.value(left), graph.value(right)) {
            (None, Some(limit)) => (limit, left_span, is_least),
            (Some(limit), None) => (limit, right_span, !is_least),
            _ => return None,
        };
        let sign = if is_least { 1.0 } else { -1.0 };
        let proved = Some(limit + sign * margin.lower).filter(|proved| proved.is_finite())?;
        // One unit of the last digit at least, in whatever unit it is shown.
        let shown = notation.digits(proved - sign * proved.abs() * 10f64.powi(1 - DIGITS), dim, DIGITS as usize);
        let side = if is_least { "at least" } else { "at most" };
        let scope = if doubt.is_narrowed { "within the `where`, " } else { "" };
        Some(format!("{scope}it is proved that `{}` is {side} {shown}", self.program.quote(subject)))
    }
}
