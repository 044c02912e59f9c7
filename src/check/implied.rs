//! What a `where` and the drives' ranges say outright about the choices in a measure.
//!
//! An enclosure always reaches a little past the edge of a `where`. A step or a root at that very edge would keep it in
//! doubt for ever. So a choice whose condition is a multiple of one of the `where`'s own is made beforehand, by algebra.
//! The simpler measure equals the written one at every pose that the `where` admits.

use std::collections::BTreeMap;

use super::evaluator::Evaluator;
use crate::lower::{Role, System};
use crate::math::{Binary, Expr, Node, Unary};
use crate::model::{Condition, Relation};

/// Numbers that differ by this share are one number as written, scaled by two routes.
const SAME: f64 = 8.0 * f64::EPSILON;
/// Shared parts are opened each time that they are met, so their count is capped. The rest stay atoms.
const MOST_OPENED: usize = 256;

/// A sum of multiples of atoms, and a constant.
#[derive(Clone, Default)]
struct Linear {
    terms: BTreeMap<Expr, f64>,
    constant: f64,
}

impl Linear {
    fn of(system: &System, expr: Expr) -> Self {
        let (graph, mut sum, mut waiting) = (&system.graph, Self::default(), vec![(expr, 1.0)]);
        let mut opened = 0;
        while let Some((expr, factor)) = waiting.pop() {
            opened += 1;
            match graph.node(expr) {
                Node::Const(bits) => sum.constant += factor * f64::from_bits(bits),
                _ if opened > MOST_OPENED => *sum.terms.entry(expr).or_default() += factor,
                Node::Unary(Unary::Neg, a) => waiting.push((a, -factor)),
                Node::Binary(Binary::Add, a, b) => waiting.extend([(a, factor), (b, factor)]),
                Node::Binary(Binary::Sub, a, b) => waiting.extend([(a, factor), (b, -factor)]),
                node => match multiple(system, node) {
                    Some((of, by)) => waiting.push((of, factor * by)),
                    None => *sum.terms.entry(expr).or_default() += factor,
                },
            }
        }
        sum.terms.retain(|_, factor| *factor != 0.0);
        sum
    }

    fn negated(&self) -> Self {
        Self { terms: self.terms.iter().map(|(&atom, factor)| (atom, -factor)).collect(), constant: -self.constant }
    }

    /// `k` and `c` such that this is `k·other + c`.
    fn in_terms_of(&self, other: &Self) -> Option<(f64, f64)> {
        let is_same = |a: f64, b: f64| (a - b).abs() <= SAME * a.abs().max(b.abs());
        let factor = self.terms.values().next()? / other.terms.values().next()?;
        let is_multiple = self.terms.keys().eq(other.terms.keys())
            && self.terms.values().zip(other.terms.values()).all(|(&own, &its)| is_same(own, factor * its));
        let theirs = factor * other.constant;
        let rest = if is_same(self.constant, theirs) { 0.0 } else { self.constant - theirs };
        (is_multiple && factor.is_normal() && rest.is_finite()).then_some((factor, rest))
    }
}

/// What a node is a constant multiple of, and by how much. A drive is the measure that it drives.
fn multiple(system: &System, node: Node) -> Option<(Expr, f64)> {
    let graph = &system.graph;
    match node {
        Node::Binary(Binary::Mul, a, b) => graph.value(a).map(|by| (b, by)).or(graph.value(b).map(|by| (a, by))),
        Node::Var(var) => {
            if let Role::Drive(measure) = *system.role(var) {
                Some((measure, 1.0))
            } else {
                None
            }
        }
        _ => None,
    }
}

/// A form that is at least zero, or above it, in every admitted pose.
#[derive(Clone)]
struct Premise {
    form: Linear,
    is_strict: bool,
    /// False if a choice must be left open where the form is zero: a `rate` takes both one-sided values there.
    includes_edge: bool,
}

/// A number that an expression stays on one side of.
struct Limit {
    value: f64,
    is_lower: bool,
    is_strict: bool,
}

pub struct Implied<'a> {
    system: &'a System<'a>,
    premises: Vec<Premise>,
    /// A form that the `where` keeps at zero, if a `rate` may have a kink there.
    pinned: Option<Linear>,
}

/// What a statement's own measures have in them.
#[derive(Clone, Copy)]
pub struct Contents {
    pub has_rate: bool,
    /// An `if`, a `floor` or a domain, which unlike a kink has one value at its edge.
    pub has_step: bool,
}

impl<'a> Implied<'a> {
    pub fn new(
        evaluator: &Evaluator<'a>,
        filter: Option<&Condition>,
        Contents { has_rate, has_step }: Contents,
    ) -> Self {
        let (system, mut premises, mut pinned) = (evaluator.system(), Vec::new(), None);
        let graph = &system.graph;
        for (&var, range) in system.drives.iter().zip(&evaluator.prover.motion.ranges) {
            // Builds that turn back at limits of their own go beyond the nominal range.
            if system.tolerances.is_empty() || !evaluator.prover.motion.has_limits {
                let [low, high] = [range.lo, range.hi].map(|end| graph.sub(graph.var(var), graph.constant(end)));
                let forms = [low, graph.neg(high)].map(|margin| Linear::of(system, margin));
                premises.extend(forms.map(|form| Premise { form, is_strict: false, includes_edge: true }));
            }
        }
        for condition in filter.into_iter().flat_map(Condition::conjuncts) {
            let Condition::Compare(comparison) = condition else { continue };
            let excess = graph.sub(system.measure(comparison.left), system.measure(comparison.right));
            let (margins, is_strict) = match comparison.relation {
                Relation::AtLeast => (vec![excess], false),
                Relation::Greater => (vec![excess], true),
                Relation::AtMost => (vec![graph.neg(excess)], false),
                Relation::Less => (vec![graph.neg(excess)], true),
                Relation::Equal => (vec![excess, graph.neg(excess)], false),
                Relation::NotEqual => continue,
            };
            if comparison.relation == Relation::Equal && has_rate && !has_step {
                pinned.get_or_insert_with(|| Linear::of(system, excess));
            }
            let premise = |margin| Premise { form: Linear::of(system, margin), is_strict, includes_edge: !has_rate };
            premises.extend(margins.into_iter().map(premise));
        }
        Self { system, premises, pinned }
    }

    /// What holds just to each side of a kink that the `where` pins, where a `rate` takes both its values.
    pub fn sides(&self) -> Vec<Self> {
        let side = |form: Option<Linear>| {
            let strict = form.map(|form| Premise { form, is_strict: true, includes_edge: true });
            Self { system: self.system, premises: self.premises.iter().cloned().chain(strict).collect(), pinned: None }
        };
        match &self.pinned {
            Some(form) => vec![side(Some(form.clone())), side(Some(form.negated()))],
            None => vec![side(None)],
        }
    }

    /// The least value that a measure takes in each admitted pose, in its simplest form.
    pub fn least(&self, measure: Expr) -> Expr {
        let values = self.sides().into_iter().map(|side| side.simplify(measure));
        values.reduce(|a, b| if a == b { a } else { self.system.graph.min(a, b) }).unwrap_or(measure)
    }

    /// Whether a condition only keeps one drive to a range.
    pub fn bounds_a_drive(evaluator: &Evaluator, condition: &Condition) -> bool {
        let (system, Condition::Compare(comparison)) = (evaluator.system(), condition) else { return false };
        let excess = system.graph.sub(system.measure(comparison.left), system.measure(comparison.right));
        let form = Linear::of(system, excess);
        let is_drive = |&var| form.in_terms_of(&Linear::of(system, system.graph.var(var))).is_some();
        comparison.relation != Relation::NotEqual && system.drives.iter().any(is_drive)
    }

    fn limits(&self, expr: Expr) -> Vec<Limit> {
        let form = Linear::of(self.system, expr);
        let limit = |premise: &Premise| {
            let (factor, value) = form.in_terms_of(&premise.form)?;
            (premise.includes_edge || premise.is_strict || value != 0.0).then_some(Limit {
                value,
                is_lower: factor > 0.0,
                is_strict: premise.is_strict,
            })
        };
        self.premises.iter().filter_map(limit).collect()
    }

    fn is_at_least_zero(&self, expr: Expr) -> bool {
        self.limits(expr).iter().any(|limit| limit.is_lower && limit.value >= 0.0)
    }

    fn is_below_zero(&self, expr: Expr) -> bool {
        self.limits(expr).iter().any(|it| !it.is_lower && (it.value < 0.0 || it.value == 0.0 && it.is_strict))
    }

    /// `floor(a)`, kept between the whole numbers that `a` is known to stay between.
    fn bounded_floor(&self, a: Expr) -> Expr {
        let graph = &self.system.graph;
        self.limits(a).into_iter().fold(graph.unary(Unary::Floor, a), |floor, Limit { value, is_lower, is_strict }| {
            let whole = value.round();
            match ((value - whole).abs() <= SAME * whole.abs(), is_lower) {
                (true, true) => graph.max(floor, graph.constant(whole)),
                (true, false) if is_strict => graph.min(floor, graph.constant(whole - 1.0)),
                _ => floor,
            }
        })
    }

    pub fn simplify(&self, measure: Expr) -> Expr {
        let graph = &self.system.graph;
        let greater = |a: Expr, b: Expr| {
            let is_above = |a, b| self.is_at_least_zero(graph.sub(a, b));
            is_above(a, b).then_some((a, b)).or_else(|| is_above(b, a).then_some((b, a)))
        };
        graph.rewrite(measure, |_, node| match node {
            Node::Select(condition, a, _) | Node::Binary(Binary::Guard, condition, a)
                if self.is_at_least_zero(condition) =>
            {
                Some(a)
            }
            Node::Select(condition, _, b) if self.is_below_zero(condition) => Some(b),
            Node::Binary(Binary::Max, a, b) => greater(a, b).map(|(greater, _)| greater),
            Node::Binary(Binary::Min, a, b) => greater(a, b).map(|(_, lesser)| lesser),
            Node::Unary(Unary::Abs, a) => greater(a, Expr::ZERO).map(|(it, _)| if it == a { a } else { graph.neg(a) }),
            Node::Unary(Unary::Floor, a) => Some(self.bounded_floor(a)),
            _ => None,
        })
    }
}
