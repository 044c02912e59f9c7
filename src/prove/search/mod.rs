//! Branch and bound: the least value of an objective over the poses that a `where` admits.

mod explore;
mod incumbent;
mod node;
mod rims;
mod sharpen;
mod visit;
mod wedges;

use std::collections::BinaryHeap;
use std::rc::Rc;

use super::cell::Cell;
use super::kernel::region::Point;
use super::kernel::{FAILS, Ledger, LowerBound, PASSES, Patch};
use super::measures::objective::Objective;
use super::measures::question::{Memo, Question, Scope, measures};
use super::measures::scene::Inquiry;
use super::witness::Witness;
use crate::math::{Basis, Interval, Var};
use crate::solve::largest;
use node::{NO_HISTORY, Next, Node, Open};

/// The boxes that may be spent on the margin of an assertion that has passed.
const POLISHING_BOXES: u64 = 60;
/// The same for one that has failed, with many drives. A descent has then found the bottom of its dip already.
const BOXES_ONCE_FAILED: u64 = 30;
/// The same, once a mesh is known to overlap something.
const MESH_OVERLAP_BOXES: u64 = 24;
/// After so many boxes that only the depth of wedged things keeps in doubt, that depth is bounded. And how often.
const WEDGED_BOXES: u64 = 12;
const THOROUGH_ROUNDS: u32 = 4;
/// The same, once some box is past helping, so that only a better pose can still be found.
const BOXES_WHEN_STUCK: u64 = 2000;
/// The searches inside another may together go so far beyond its budget.
const SPARE_STEPS: u64 = 20_000;
const BOXES_PER_GROPE: u64 = 97;
/// The share of such a margin by which its bound may fall short.
const ROUGHNESS: f64 = 0.005;
/// In units of the resolution, how closely the least of a margin is found.
const PRECISION: f64 = 0.25;
/// A margin that has failed gets this fraction of the budget more, to find its worst pose.
const BUDGET_FRACTION_ONCE_FAILED: u64 = 8;
/// The poses that are tried first where the least value is wanted.
const FIRST_SAMPLES: usize = 5;
/// With fewer tolerances halving does as well, and with more their products are too many.
const QUADRATIC_TOLERANCES: std::ops::RangeInclusive<usize> = 12..=64;
/// A margin that has passed may take so many more steps.
const POLISHING_STEPS: u64 = 20_000;
/// An evaluation counts one step more for every so many terms of its models.
const TERMS_PER_STEP: usize = 6;

#[derive(Clone, Copy, Debug)]
pub enum Aim {
    /// Bracket the least value this closely.
    Bracket(f64),
    /// Tell whether a margin passes, and then find its least value roughly; or, if it fails, exactly.
    Judge,
    /// The same, but leave the least value of a margin that passes.
    Locate,
    /// Tell whether a margin passes, and no more.
    Decide,
}

pub struct Extreme {
    /// No admitted pose has less. Infinite if none is admitted.
    pub lower: LowerBound,
    pub best: Option<Witness>,
    /// A pose at which the objective has no value.
    pub undefined: Option<Witness>,
    /// The values of each axis over the boxes in which a margin may still fail. Empty if there are none.
    pub left: Vec<(Var, Interval)>,
}

struct Search<'a> {
    inquiry: &'a Inquiry<'a>,
    objective: &'a Objective,
    question: &'a Question<'a>,
    aim: Aim,
    /// The step at which a search inside another must end, however far it is.
    deadline: u64,
    best: Option<Witness>,
    undefined: Option<Witness>,
    open: BinaryHeap<Node>,
    opened: u64,
    /// The least value that hulls have promised for a pose.
    promised: f64,
}

impl Inquiry<'_> {
    pub fn least(&self, objective: &Objective, aim: Aim) -> Extreme {
        self.least_in(objective, aim, Scope::default())
    }

    pub(super) fn least_in(&self, objective: &Objective, aim: Aim, scope: Scope) -> Extreme {
        let (best, undefined, open, question) = (None, None, BinaryHeap::new(), &Question::new(self, objective, scope));
        let outer = self.last_inner_step.get();
        let for_inner = self.steps.get().saturating_add(self.prover.effort.budget.saturating_add(SPARE_STEPS));
        self.last_inner_step.set(outer.or(Some(for_inner)));
        let deadline = outer.unwrap_or(u64::MAX);
        let least = Search {
            inquiry: self,
            objective,
            question,
            aim,
            deadline,
            best,
            undefined,
            open,
            opened: 0,
            promised: f64::INFINITY,
        }
        .run();
        self.last_inner_step.set(outer);
        least
    }

    /// Counts one evaluation in a cell.
    pub(super) fn spend(&self, cell: &Cell) {
        self.spend_times(cell, 1);
    }

    pub(super) fn spend_times(&self, cell: &Cell, evaluations: u64) {
        let terms = cell.patch.axes.first().map_or(1, |axis| cell.values[axis.index()].term_count());
        self.spend_steps(evaluations * (1 + terms / TERMS_PER_STEP) as u64);
    }

    pub(super) fn spend_steps(&self, steps: u64) {
        self.steps.set(self.steps.get() + steps);
        self.prover.steps.set(self.prover.steps.get() + steps);
    }
}

impl Search<'_> {
    fn run(mut self) -> Extreme {
        let (inquiry, effort) = (self.inquiry, self.inquiry.prover.effort);
        let (ledger, roots) = Ledger::open(self.question);
        inquiry.has_met_mesh_overlap.set(false);
        inquiry.has_met_compound.set(false);
        inquiry.wedged_boxes.set(0);
        inquiry.has_met_sunk.set(false);
        inquiry.blur.set(0.0);
        let (mut thorough_rounds, mut has_looked) = (0, false);
        self.begin(roots);
        let (mut last_step, mut boxes_left) =
            (inquiry.steps.get().saturating_add(effort.budget), self.question.scope.most_boxes.unwrap_or(u64::MAX));
        while self.open.peek().is_some_and(|node| node.open.lower() < self.threshold()) && self.undefined.is_none() {
            let has_passed = self.best.is_some() && self.open.peek().is_some_and(|node| node.open.lower() >= PASSES);
            match self.aim {
                Aim::Judge if has_passed => {
                    boxes_left = boxes_left.min(POLISHING_BOXES);
                    last_step = last_step.min(inquiry.steps.get() + POLISHING_STEPS);
                }
                Aim::Judge | Aim::Locate if self.has_failed() => {
                    last_step = last_step.min(inquiry.steps.get() + effort.budget / BUDGET_FRACTION_ONCE_FAILED)
                }
                _ => {}
            }
            if inquiry.has_met_mesh_overlap.get() && (self.has_failed() || matches!(self.aim, Aim::Bracket(_))) {
                boxes_left = boxes_left.min(MESH_OVERLAP_BOXES);
            }
            if self.has_failed() && self.question.is_large() && !matches!(self.aim, Aim::Bracket(_)) {
                boxes_left = boxes_left.min(if self.question.is_pairwise() { 0 } else { BOXES_ONCE_FAILED });
            }
            if self.best.is_some() && ledger.closed() < self.threshold() {
                boxes_left = boxes_left.min(BOXES_WHEN_STUCK);
            }
            let is_new = self.open.peek().is_some_and(|node| matches!(node.next, Next::Begin));
            if !is_new && (inquiry.steps.get() >= last_step || boxes_left == 0) || !self.goes_on() {
                break;
            }
            boxes_left -= u64::from(!is_new);
            if inquiry.wedged_boxes.get() >= WEDGED_BOXES {
                self.look_thoroughly();
                thorough_rounds += 1;
                boxes_left = if thorough_rounds == THOROUGH_ROUNDS || self.has_failed() { 0 } else { boxes_left };
            } else if inquiry.has_met_sunk.get() && !has_looked && self.is_undecided() {
                self.look_thoroughly();
                has_looked = true;
                boxes_left = if self.has_failed() { 0 } else { boxes_left };
            }
            let Some(node) = self.open.pop() else { break };
            if node.order.is_multiple_of(BOXES_PER_GROPE) && !is_new && !self.question.is_large() {
                self.grope(&node.open);
            }
            self.expand(node);
        }
        if inquiry.has_met_sunk.get() && self.is_undecided() && self.goes_on() {
            self.look_thoroughly();
        }
        let left = self.left();
        self.open.clear();
        let lower = ledger.finish();
        if matches!(self.aim, Aim::Judge)
            && lower.get() > 0.0
            && self.objective.lowests.is_empty()
            && !self.question.is_pairwise()
        {
            self.polish();
        }
        self.sharpen(lower.get());
        Extreme { lower: lower.at_most(self.ceiling()), best: self.best, undefined: self.undefined, left }
    }

    fn left(&self) -> Vec<(Var, Interval)> {
        let system = self.inquiry.prover.system();
        let is_open =
            |open: &&Open| open.lower() < PASSES && !self.has_failed() && !matches!(self.aim, Aim::Bracket(_));
        let values = |var: Var, open: &Open| match open.cell().patch.axes.iter().position(|&axis| axis == var) {
            Some(axis) => open.cell().patch.values(axis, open.region()[axis]),
            None => open.cell().values[var.index()].range(),
        };
        let over_all = |&var: &Var| {
            let open = self.open.iter().map(|node| &node.open).filter(is_open);
            Some((var, open.map(|open| values(var, open)).reduce(Interval::hull)?))
        };
        system.drives.iter().chain(&system.tolerances).filter_map(over_all).collect()
    }

    /// That of the best pose so far.
    fn ceiling(&self) -> f64 {
        self.best.as_ref().map_or(f64::INFINITY, |best| best.ceiling().get())
    }

    fn goes_on(&self) -> bool {
        self.inquiry.steps.get() < self.deadline && (self.inquiry.prover.effort.goes_on)()
    }

    /// Where cells have cheap bounds, they wait their turn. Otherwise a few samples give something to beat.
    fn begin(&mut self, mut roots: Vec<Open>) {
        let is_sign_enough = matches!(self.aim, Aim::Decide | Aim::Locate);
        let enough = if is_sign_enough { PASSES } else { f64::INFINITY };
        if self.question.is_large() {
            self.explore(&roots);
        }
        if self.question.is_pairwise() || self.question.is_large() && self.best.is_some() {
            self.open.extend(roots.into_iter().map(|open| Node {
                open,
                order: 0,
                history: NO_HISTORY,
                next: Next::Again,
            }));
            return;
        } else if roots.iter_mut().all(|root| self.goes_on() && root.bound_crudely(self.question, enough)) {
            self.open.extend(roots.into_iter().map(|open| Node {
                open,
                order: 0,
                history: NO_HISTORY,
                next: Next::Begin,
            }));
            return;
        }
        for root in roots.iter().step_by(roots.len() / if is_sign_enough { 1 } else { FIRST_SAMPLES } + 1) {
            if self.inquiry.steps.get() < self.deadline {
                self.offer(root.cell(), &middle(root.region()), root.memo());
            }
        }
        for root in roots {
            if self.goes_on() {
                self.visit(root, NO_HISTORY);
            }
        }
    }

    fn measures(&self) -> impl Iterator<Item = &Objective> + Clone {
        measures(self.inquiry, self.objective)
    }

    fn has_failed(&self) -> bool {
        self.ceiling() < FAILS
    }

    /// A box whose bound is at least this needs no more work.
    fn threshold(&self) -> f64 {
        let Some(best) = self.best.as_ref().map(|best| best.ceiling().get()) else { return f64::INFINITY };
        let blur = self.inquiry.blur.get();
        let best = if blur > 0.0 { best - 3.0 * blur * self.objective.tree.steepest() } else { best };
        match self.aim {
            Aim::Bracket(precision) => best - precision,
            Aim::Judge | Aim::Locate if self.has_failed() => best - PRECISION,
            Aim::Judge => (best - PRECISION - ROUGHNESS * best.abs()).max(PASSES),
            Aim::Decide if self.has_failed() => f64::NEG_INFINITY,
            Aim::Decide | Aim::Locate => PASSES,
        }
    }

    fn expand(&mut self, Node { mut open, history, next, .. }: Node) {
        let axis = match next {
            Next::Begin | Next::Again | Next::Rest => return self.visit(open, history),
            Next::Split(axis) => Some(axis),
            Next::Solve(axis) => {
                match self.solve(open.cell(), open.memo(), open.region()).is_some_and(|it| open.move_into(it)) {
                    true => return self.visit(open, NO_HISTORY),
                    false => axis,
                }
            }
        };
        if let Some(axis) = axis {
            open.halves(axis).into_iter().for_each(|half| self.visit(half, history));
        }
    }

    /// Whether the products of tolerances are what loosens a box. Halving many of them in turn would hardly help.
    fn wants_second_order(&self, cell: &Cell, region: &[Interval]) -> bool {
        let moved = |axes: std::ops::Range<usize>| {
            let own = |var: &Var| {
                axes.clone().map(|axis| cell.values[var.index()].slope(axis).abs() * region[axis].width()).sum()
            };
            largest(self.objective.inputs.iter().filter(|var| !cell.patch.axes.contains(var)).map(own))
        };
        let (wide, all) = (cell.patch.wide, region.len());
        QUADRATIC_TOLERANCES.contains(&(all - wide)) && moved(wide..all) > moved(0..wide).powi(2)
    }

    /// A part of a cell, solved afresh for what a box with this memo needs.
    fn solve(&self, cell: &Rc<Cell>, memo: &Memo, region: &[Interval]) -> Option<Cell> {
        let (chart, drives) = (cell.chart()?, &self.inquiry.prover.system().drives);
        let mut needs = vec![false; cell.values.len()];
        let own = memo.inputs();
        drives.iter().chain(own.into_iter().flatten()).for_each(|var| needs[var.index()] = true);
        chart.spread_needs(&mut needs);
        for measure in self.measures().filter(|&measure| own.is_none() || !std::ptr::eq(measure, self.objective)) {
            needs.iter_mut().zip(&*measure.needs(chart, cell.values.len())).for_each(|(any, own)| *any |= own);
        }
        let is_quadratic = cell.ancestor.is_some() && self.wants_second_order(cell, region);
        let Patch { axes, wide, .. } = &cell.patch;
        self.inquiry.spend_steps(chart.steps(Basis::with(*wide, axes.len() - wide, is_quadratic), Some(&needs)));
        let ancestor = Some(Rc::clone(cell.ancestor.as_ref().unwrap_or(cell)));
        let mut finer = cell.refine_to_order(region, Some(&needs), is_quadratic)?;
        finer.ancestor = ancestor;
        Some(finer)
    }
}

fn middle(region: &[Interval]) -> Point {
    region.iter().map(|range| range.mid()).collect()
}
