//! Branch and bound: the least value of an objective over the poses that a `where` admits.

mod incumbent;
mod node;
mod sharpen;
mod visit;

use std::collections::BinaryHeap;
use std::rc::Rc;

use smallvec::smallvec;

use super::cell::{Cell, Patch, UNIT};
use super::gaps::Live;
use super::objective::Objective;
use super::region::{Point, Region};
use super::scene::{Inquiry, Scene, Terms};
use super::witness::Witness;
use crate::math::{Interval, Var};
use node::{History, NO_HISTORY, Next, Node};

/// In units of the resolution, a margin passes if it is proved to be at least the first, and fails if a pose has less
/// than the second. They overlap, so that a search can always end.
pub const PASSES: f64 = -0.9;
pub const FAILS: f64 = -0.5;
/// In the same units, how far outside a `where` poses are still bounded, and how far outside a witness may be.
const BOUNDED_OUTSIDE: f64 = 1e-5;
pub(super) const ADMITTED_OUTSIDE: f64 = 2e-3;
/// How far outside one may be and still refute: 1e-11 of the size, which rounding can account for.
const ROUNDING_OUTSIDE: f64 = 1e-4;
/// The boxes that may be spent on the margin of an assertion that has passed.
const POLISHING_BOXES: u64 = 60;
/// The same, once a mesh is known to overlap something.
const MESH_OVERLAP_BOXES: u64 = 24;
/// After so many boxes that only the depth of wedged things keeps in doubt, a pose is tried with that depth. And how often.
const WEDGED_BOXES: u64 = 12;
const THOROUGH_POSES: u32 = 4;
/// The same, once some box is past helping, so that only a better pose can still be found.
const BOXES_WHEN_STUCK: u64 = 2000;
/// The searches inside another may together go so far beyond its budget.
const SPARE_STEPS: u64 = 20_000;
const BOXES_PER_GROPE: u64 = 97;
/// The share of such a margin by which its bound may fall short.
const ROUGHNESS: f64 = 0.005;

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
    pub lower: f64,
    pub best: Option<Witness>,
    /// A pose at which the objective has no value.
    pub undefined: Option<Witness>,
}

/// What to search, beyond the objective.
#[derive(Clone, Copy, Default)]
pub(super) struct Scope<'a> {
    /// The builds to cover, if not all.
    pub builds: Option<&'a [Interval]>,
    /// Subtracted from the objective: for each tolerance, this slope times its distance from the middle of `builds`.
    pub tilt: &'a [f64],
    pub most_boxes: Option<u64>,
}

struct Search<'a> {
    inquiry: &'a Inquiry<'a>,
    objective: &'a Objective,
    aim: Aim,
    scope: Scope<'a>,
    /// The step at which a search inside another must end, however far it is.
    deadline: u64,
    best: Option<Witness>,
    undefined: Option<Witness>,
    open: BinaryHeap<Node>,
    /// The least bound of any box that is no longer open.
    closed: f64,
    opened: u64,
}

impl Inquiry<'_> {
    pub fn least(&self, objective: &Objective, aim: Aim) -> Extreme {
        self.least_in(objective, aim, Scope::default())
    }

    pub(super) fn least_in(&self, objective: &Objective, aim: Aim, scope: Scope) -> Extreme {
        let (best, undefined, open, closed) = (None, None, BinaryHeap::new(), f64::INFINITY);
        let outer = self.last_inner_step.get();
        let for_inner = self.steps.get().saturating_add(self.prover.effort.budget.saturating_add(SPARE_STEPS));
        self.last_inner_step.set(outer.or(Some(for_inner)));
        let deadline = outer.unwrap_or(u64::MAX);
        let least =
            Search { inquiry: self, objective, aim, scope, deadline, best, undefined, open, closed, opened: 0 }.run();
        self.last_inner_step.set(outer);
        least
    }

    /// Counts one evaluation in a cell.
    pub(super) fn spend(&self, cell: &Cell) {
        self.spend_times(cell, 1);
    }

    pub(super) fn spend_times(&self, cell: &Cell, evaluations: u64) {
        let terms = cell.patch.axes.first().map_or(1, |axis| cell.values[axis.index()].term_count());
        self.steps.set(self.steps.get() + evaluations * (1 + terms / 6) as u64);
    }
}

impl Search<'_> {
    fn run(mut self) -> Extreme {
        let (inquiry, effort) = (self.inquiry, self.inquiry.prover.effort);
        let roots = self.roots();
        inquiry.has_met_mesh_overlap.set(false);
        inquiry.has_met_compound.set(false);
        inquiry.wedged_boxes.set(0);
        let mut thorough_poses = 0;
        self.begin(roots);
        let (mut last_step, mut boxes_left) =
            (inquiry.steps.get().saturating_add(effort.budget), self.scope.most_boxes.unwrap_or(u64::MAX));
        while self.open.peek().is_some_and(|node| node.lower < self.threshold()) && self.undefined.is_none() {
            let has_passed = self.best.is_some() && self.open.peek().is_some_and(|node| node.lower >= PASSES);
            match self.aim {
                Aim::Judge if has_passed => boxes_left = boxes_left.min(POLISHING_BOXES),
                Aim::Judge | Aim::Locate if self.has_failed() => {
                    last_step = last_step.min(inquiry.steps.get() + effort.budget / 8)
                }
                _ => {}
            }
            if inquiry.has_met_mesh_overlap.get() && (self.has_failed() || matches!(self.aim, Aim::Bracket(_))) {
                boxes_left = boxes_left.min(MESH_OVERLAP_BOXES);
            }
            if self.best.is_some() && self.closed < self.threshold() {
                boxes_left = boxes_left.min(BOXES_WHEN_STUCK);
            }
            let is_new = self.open.peek().is_some_and(|node| matches!(node.next, Next::Begin));
            if !is_new && (inquiry.steps.get() >= last_step || boxes_left == 0) || !self.goes_on() {
                break;
            }
            boxes_left -= u64::from(!is_new);
            let Some(node) = self.open.pop() else { break };
            if node.order.is_multiple_of(BOXES_PER_GROPE) && !is_new {
                self.grope(&node);
            }
            if inquiry.wedged_boxes.get() >= WEDGED_BOXES {
                self.offer_thoroughly(&node.cell, &node.region);
                inquiry.wedged_boxes.set(0);
                thorough_poses += 1;
                boxes_left = if thorough_poses == THOROUGH_POSES || self.has_failed() { 0 } else { boxes_left };
            }
            self.expand(node);
        }
        let lower = self.open.peek().map_or(self.closed, |node| node.lower.min(self.closed));
        if matches!(self.aim, Aim::Judge) && lower > 0.0 && self.objective.lowests.is_empty() {
            self.polish();
        }
        self.sharpen(lower);
        Extreme {
            lower: self.best.as_ref().map_or(lower, |best| lower.min(best.ceiling)),
            best: self.best,
            undefined: self.undefined,
        }
    }

    fn goes_on(&self) -> bool {
        self.inquiry.steps.get() < self.deadline && (self.inquiry.prover.effort.goes_on)()
    }

    /// Where cells have cheap bounds, they wait their turn. Otherwise a few samples give something to beat.
    fn begin(&mut self, roots: Vec<(Rc<Cell>, Region)>) {
        let enough = if matches!(self.aim, Aim::Decide | Aim::Locate) { PASSES } else { f64::INFINITY };
        let crude = |(cell, region): &(Rc<Cell>, Region)| {
            let is_plain = self.scope.tilt.is_empty() && self.goes_on();
            is_plain.then(|| Scene::new(self.inquiry, cell, region).crude_floor(self.objective, enough))?
        };
        if let Some(floors) = roots.iter().map(crude).collect::<Option<Vec<f64>>>() {
            self.open.reserve(roots.len());
            for ((cell, region), lower) in roots.into_iter().zip(floors) {
                let (live, history, next) = (Vec::new(), History { known: lower, ..NO_HISTORY }, Next::Begin);
                self.open.push(Node { lower, order: 0, cell, region, live, history, next });
            }
            return;
        }
        let samples = if matches!(self.aim, Aim::Decide | Aim::Locate) { 1 } else { 5 };
        for (cell, region) in roots.iter().step_by(roots.len() / samples + 1) {
            if self.inquiry.steps.get() < self.deadline {
                let middle: Point = region.iter().map(|range| range.mid()).collect();
                self.offer(cell, &middle, &Live::fresh(self.objective));
            }
        }
        for (cell, region) in roots {
            if !self.goes_on() {
                self.closed = f64::NEG_INFINITY;
                break;
            }
            self.visit(cell, region, Live::fresh(self.objective), NO_HISTORY);
        }
    }

    /// The objective and the margins of the `where` that narrow it.
    fn measures(&self) -> impl Iterator<Item = &Objective> + Clone {
        let narrowing = self.inquiry.filter.0.iter().filter(|_| !self.objective.is_pose_free);
        narrowing.map(|requirement| &*requirement.margin).chain([self.objective])
    }

    /// The tolerances that can matter.
    fn tolerances(&self) -> Vec<Var> {
        let prover = self.inquiry.prover;
        let through_lowest =
            self.inquiry.filter.0.iter().filter(|_| !self.objective.lowests.is_empty()).map(|r| &*r.margin);
        self.measures().chain(through_lowest).flat_map(|measure| prover.tolerances_of(measure)).collect()
    }

    fn roots(&self) -> Vec<(Rc<Cell>, Region)> {
        let (motion, system) = (&self.inquiry.prover.motion, self.inquiry.prover.system());
        let (relevant, builds) = (self.tolerances(), self.scope.builds.unwrap_or(&motion.builds));
        // A tolerance that cannot matter stays at one value.
        let wanted = |index: usize| match (system.tolerances[index], builds[index]) {
            (var, range) if relevant.contains(&var) => range,
            (var, range) => Interval::point(range.nearest(motion.start[var.index()])),
        };
        if self.objective.is_pose_free {
            let patch =
                Patch { axes: system.tolerances.clone(), wide: 0, extent: (0..builds.len()).map(wanted).collect() };
            return vec![(Rc::new(Cell::stated(patch, &motion.start)), smallvec![UNIT; builds.len()])];
        }
        let root = |cell: &Rc<Cell>| {
            let within = |axis: usize| match axis.checked_sub(cell.patch.wide) {
                Some(index) => cell
                    .patch
                    .coordinates(axis, wanted(index))
                    .map(|range| if wanted(index) == motion.builds[index] { UNIT } else { range }),
                None => Some(cell.domain[axis]),
            };
            Some((Rc::clone(cell), (0..cell.domain.len()).map(within).collect::<Option<Region>>()?))
        };
        if relevant.is_empty() { &motion.nominal } else { &motion.cells }.iter().filter_map(root).collect()
    }

    fn has_failed(&self) -> bool {
        self.best.as_ref().is_some_and(|best| best.ceiling < FAILS)
    }

    /// A box whose bound is at least this needs no more work.
    fn threshold(&self) -> f64 {
        let Some(best) = self.best.as_ref().map(|best| best.ceiling) else { return f64::INFINITY };
        match self.aim {
            Aim::Bracket(precision) => best - precision,
            Aim::Judge | Aim::Locate if self.has_failed() => best - 0.25,
            Aim::Judge => (best - 0.25 - ROUGHNESS * best.abs()).max(PASSES),
            Aim::Decide if self.has_failed() => f64::NEG_INFINITY,
            Aim::Decide | Aim::Locate => PASSES,
        }
    }

    fn tilted(&self, scene: &Scene, mut terms: Terms, sign: f64) -> Terms {
        let tolerances = &self.inquiry.prover.system().tolerances;
        for ((&slope, &var), range) in
            self.scope.tilt.iter().zip(tolerances).zip(self.scope.builds.into_iter().flatten())
        {
            let offset = scene.value(var).offset(-range.mid());
            terms.iter_mut().for_each(|term| term.add_scaled(-sign * slope, &offset));
        }
        terms
    }

    fn expand(&mut self, node: Node) {
        let Node { cell, region, live, history, next, lower, .. } = node;
        let axis = match next {
            Next::Begin => return self.visit(cell, region, Live::fresh(self.objective), history),
            Next::Again => return self.visit(cell, region, live, history),
            Next::Split(axis) => Some(axis),
            Next::Solve(axis) => match self.solve(&cell, &region) {
                Some(finer) => {
                    let region = finer.domain.iter().copied().collect();
                    return self.visit(Rc::new(finer), region, live, History { known: lower, ..NO_HISTORY });
                }
                None => axis,
            },
        };
        let Some(axis) = axis else { return self.closed = self.closed.min(lower) };
        for half in region[axis].halves() {
            let mut part = region.clone();
            part[axis] = half;
            self.visit(Rc::clone(&cell), part, live.clone(), history);
        }
    }

    fn solve(&self, cell: &Rc<Cell>, region: &[Interval]) -> Option<Cell> {
        let (chart, drives) = (cell.chart()?, &self.inquiry.prover.system().drives);
        let mut needs = vec![false; cell.values.len()];
        drives.iter().for_each(|drive| needs[drive.index()] = true);
        chart.spread_needs(&mut needs);
        for measure in self.measures() {
            needs.iter_mut().zip(&*measure.needs(chart, cell.values.len())).for_each(|(any, own)| *any |= own);
        }
        self.inquiry.spend_times(cell, 2 + needs.iter().filter(|&&need| need).count() as u64 / 2);
        let ancestor = Some(Rc::clone(cell.ancestor.as_ref().unwrap_or(cell)));
        cell.refine(region, Some(&needs)).map(|finer| Cell { ancestor, ..finer })
    }
}
