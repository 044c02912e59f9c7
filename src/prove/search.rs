//! Branch and bound: the least value of an objective over the poses that a `where` admits.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::rc::Rc;

use smallvec::smallvec;

use super::cell::{Cell, Origin, Patch, UNIT};
use super::gaps::Live;
use super::margin::Margin;
use super::objective::Objective;
use super::region::{
    Point, Region, golden_section, hull, intersection, low_point, nested, point_in, project, relaxed, where_at_most,
};
use super::scene::{Inquiry, Scene, Terms, lowest};
use super::witness::Witness;
use crate::math::{Interval, Taylor, Var};
use crate::solve::largest;

/// In units of the resolution, a margin passes if it is proved to be at least the first, and fails if a pose has less
/// than the second. They overlap, so that a search can always end.
pub const PASSES: f64 = -0.9;
pub const FAILS: f64 = -0.5;
/// In the same units, how far outside a `where` poses are still bounded, and how far outside a witness may be.
const BOUNDED_OUTSIDE: f64 = 1e-5;
pub(super) const ADMITTED_OUTSIDE: f64 = 2e-3;
/// The boxes that may be spent on the margin of an assertion that has passed.
const POLISHING_BOXES: u64 = 60;
/// The same, once a mesh is known to overlap something.
const MESH_OVERLAP_BOXES: u64 = 24;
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
    best: Option<Witness>,
    undefined: Option<Witness>,
    open: BinaryHeap<Node>,
    /// The least bound of any box that is no longer open.
    closed: f64,
    opened: u64,
}

struct Node {
    lower: f64,
    order: u64,
    cell: Rc<Cell>,
    region: Region,
    live: Vec<Live>,
    history: History,
    next: Next,
}

/// What a box passes on to its parts.
#[derive(Clone, Copy)]
struct History {
    lower: f64,
    /// The remainders of the objective and of the `where`.
    noise: [f64; 2],
    /// Whether it is split along its widest axis, because the split before did not help.
    is_forced: bool,
}

const NO_HISTORY: History = History { lower: f64::NEG_INFINITY, noise: [f64::INFINITY; 2], is_forced: false };

enum Next {
    /// A whole cell, which so far has only a crude bound.
    Begin,
    /// The cell's own remainder is in the way.
    Solve(Option<usize>),
    Split(usize),
    Again,
}

impl Ord for Node {
    fn cmp(&self, other: &Self) -> Ordering {
        other.lower.total_cmp(&self.lower).then(other.order.cmp(&self.order))
    }
}

impl PartialOrd for Node {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.order == other.order
    }
}

impl Eq for Node {}

impl Inquiry<'_> {
    pub fn least(&self, objective: &Objective, aim: Aim) -> Extreme {
        self.least_in(objective, aim, Scope::default())
    }

    pub(super) fn least_in(&self, objective: &Objective, aim: Aim, scope: Scope) -> Extreme {
        let (best, undefined, open) = (None, None, BinaryHeap::new());
        Search { inquiry: self, objective, aim, scope, best, undefined, open, closed: f64::INFINITY, opened: 0 }.run()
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
            let is_new = self.open.peek().is_some_and(|node| matches!(node.next, Next::Begin));
            if !is_new && (inquiry.steps.get() >= last_step || boxes_left == 0) || !(effort.goes_on)() {
                break;
            }
            boxes_left -= u64::from(!is_new);
            let Some(node) = self.open.pop() else { break };
            if node.order.is_multiple_of(BOXES_PER_GROPE) && !is_new {
                self.grope(&node);
            }
            self.expand(node);
        }
        let lower = self.open.peek().map_or(self.closed, |node| node.lower.min(self.closed));
        Extreme {
            lower: self.best.as_ref().map_or(lower, |best| lower.min(best.ceiling)),
            best: self.best,
            undefined: self.undefined,
        }
    }

    /// Where cells have cheap bounds, they wait their turn. Otherwise a few samples give something to beat.
    fn begin(&mut self, roots: Vec<(Rc<Cell>, Region)>) {
        let enough = if matches!(self.aim, Aim::Decide | Aim::Locate) { PASSES } else { f64::INFINITY };
        let crude = |(cell, region): &(Rc<Cell>, Region)| {
            let is_plain = self.scope.tilt.is_empty() && (self.inquiry.prover.effort.goes_on)();
            is_plain.then(|| Scene::new(self.inquiry, cell, region).crude_floor(self.objective, enough))?
        };
        if let Some(floors) = roots.iter().map(crude).collect::<Option<Vec<f64>>>() {
            for ((cell, region), lower) in roots.into_iter().zip(floors) {
                let (live, history, next) = (Live::fresh(self.objective), NO_HISTORY, Next::Begin);
                self.open.push(Node { lower, order: 0, cell, region, live, history, next });
            }
            return;
        }
        let samples = if matches!(self.aim, Aim::Decide | Aim::Locate) { 1 } else { 5 };
        for (cell, region) in roots.iter().step_by(roots.len() / samples + 1) {
            self.offer(cell, &region.iter().map(|range| range.mid()).collect::<Point>(), &Live::fresh(self.objective));
        }
        for (cell, region) in roots {
            if !(self.inquiry.prover.effort.goes_on)() {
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

    /// Takes a pose as the best so far, if it is admitted and is that. Returns its value.
    fn offer(&mut self, cell: &Rc<Cell>, point: &[f64], live: &[Live]) -> f64 {
        self.inquiry.spend(cell);
        let is_narrowed = !self.objective.is_pose_free;
        let margins =
            is_narrowed.then(|| Scene::at(self.inquiry.unfiltered(), cell, point).margins(&self.inquiry.filter));
        let margins = margins.unwrap_or_default();
        if !margins.iter().all(|margin| margin.is_met(ADMITTED_OUTSIDE)) {
            return f64::INFINITY;
        }
        let scene = Scene::at(self.inquiry, cell, point);
        let terms = self.tilted(&scene, scene.floors(self.objective, -1.0, f64::INFINITY, &mut live.to_vec()), -1.0);
        let value = -terms.iter().map(Taylor::centre).fold(f64::INFINITY, f64::min);
        let mut witness = Witness { value, ceiling: -lowest(&terms), cell: Rc::clone(cell), point: point.into() };
        let is_best =
            |it: &Witness| it.ceiling.is_finite() && self.best.as_ref().is_none_or(|best| it.ceiling < best.ceiling);
        if is_best(&witness) && witness.ceiling < FAILS && !matches!(self.aim, Aim::Bracket(_)) {
            witness.ceiling += self.doubt_of(&witness, &margins);
        }
        if is_best(&witness) {
            self.best = Some(witness);
        } else if !witness.ceiling.is_finite() && scene.is_undefined(self.objective) {
            self.undefined = Some(witness);
        }
        value
    }

    /// How much higher the objective may be at the nearest pose that meets the `where` exactly.
    fn doubt_of(&self, witness: &Witness, at_witness: &[Margin]) -> f64 {
        let (Witness { cell, point, .. }, filter) = (witness, &self.inquiry.filter);
        if at_witness.iter().take(filter.0.len()).all(|margin| margin.is_met(0.0)) {
            return 0.0;
        }
        let around = |(&at, extent): (&f64, &Interval)| Interval::point(at).widen((1e-4 / extent.radius()).min(1.0));
        let part: Region = point.iter().zip(&cell.patch.extent).map(around).collect();
        let margins = Scene::new(self.inquiry.unfiltered(), cell, &part).margins(filter);
        let distance = largest(margins.iter().zip(at_witness).take(filter.0.len()).map(|(wide, at)| wide.distance(at)));
        let terms = Scene::new(self.inquiry, cell, &part).floors(
            self.objective,
            -1.0,
            f64::INFINITY,
            &mut Live::fresh(self.objective),
        );
        let slopes = |term: &Taylor| (0..part.len()).map(|axis| term.slope(axis).abs()).sum::<f64>();
        Some(distance * largest(terms.iter().map(slopes))).filter(|doubt| doubt.is_finite()).unwrap_or(0.0)
    }

    /// Bounds a box, looks in it for a better pose, and keeps it if it is still in doubt.
    fn visit(&mut self, cell: Rc<Cell>, region: Region, mut live: Vec<Live>, parent: History) {
        self.inquiry.spend(&cell);
        let axes = region.len();
        let (mut admitted, mut binding): (Region, Vec<(Taylor, bool)>) = (smallvec![UNIT; axes], Vec::new());
        let mut is_in_doubt = false;
        if !self.objective.is_pose_free {
            for margin in Scene::new(self.inquiry.unfiltered(), &cell, &region).margins(&self.inquiry.filter) {
                let Some(inside) =
                    margin.admitted(BOUNDED_OUTSIDE, axes).and_then(|inside| intersection(&admitted, &inside))
                else {
                    return;
                };
                admitted = inside;
                if !margin.is_met(BOUNDED_OUTSIDE) {
                    is_in_doubt = true;
                    binding.extend(margin.smooth());
                }
            }
        }
        let scene = Scene::new(self.inquiry, &cell, &region);
        // A margin is only bounded roughly, but any better pose that shows up is taken.
        let ambition = match (self.aim, &self.best) {
            (Aim::Judge, Some(best)) => self.threshold().max(best.ceiling - 1e-5 * best.ceiling.abs()),
            _ => self.threshold(),
        };
        let enough = if self.scope.tilt.is_empty() { ambition } else { f64::INFINITY };
        let terms = self.tilted(&scene, scene.floors(self.objective, 1.0, enough, &mut live), 1.0);
        let bounds: Terms = terms.iter().map(|term| relaxed(term, &binding, BOUNDED_OUTSIDE)).collect();
        let floors: Point = bounds.iter().map(|bound| bound.range().lo).collect();
        let Some(worst) = (0..bounds.len()).min_by(|&a, &b| floors[a].total_cmp(&floors[b])) else { return };
        let lower = floors[worst];
        if lower < ambition {
            let mut point = low_point(&bounds[worst], &admitted);
            let levels: Vec<_> = binding
                .iter()
                .map(|(margin, is_equal)| (margin, if *is_equal { 0.0 } else { margin.remainder() }, *is_equal))
                .collect();
            project(&mut point, &admitted, &levels);
            let hoped = terms[worst].value_at(&point);
            if self.best.as_ref().is_none_or(|best| {
                hoped - if lower < self.threshold() { terms[worst].remainder() } else { 0.0 } < best.ceiling
            }) {
                self.offer(&cell, &point_in(&region, &point), &live);
            }
        }
        let threshold = self.threshold();
        let in_doubt = |(term, bound): (&Taylor, &Taylor)| {
            intersection(&where_at_most(term, threshold, axes)?, &where_at_most(bound, threshold, axes)?)
        };
        let doubtful = terms.iter().zip(&bounds).filter_map(in_doubt).reduce(hull).filter(|_| lower < threshold);
        let Some(kept) = doubtful.and_then(|doubtful| intersection(&doubtful, &admitted)) else {
            self.closed = self.closed.min(lower.max(threshold));
            return;
        };
        if kept != admitted {
            self.closed = self.closed.min(threshold);
        }
        let noise = [terms[worst].remainder(), largest(binding.iter().map(|(margin, _)| margin.remainder()))]
            .map(|noise| noise.min(1e300));
        let is_stalled =
            |which: usize, matters: f64| noise[which] > 0.4 * parent.noise[which] && noise[which] > matters;
        let is_noisy = is_stalled(0, (0.1 * (threshold - lower)).min(1e299)) || is_stalled(1, 0.1 * ADMITTED_OUTSIDE);
        let region = nested(&region, &kept);
        // A bound may hide which axis loosens it.
        let is_forced = !parent.is_forced && lower - parent.lower < 0.02 * (threshold - parent.lower).min(1e299);
        let guide = if is_forced { &Taylor::unknown() } else { &bounds[worst] };
        let axis = self.axis_to_split(&cell, &region, &kept, guide, is_in_doubt);
        let next = match axis {
            _ if is_noisy && !matches!(cell.origin, Origin::Stated) && (cell.error() > 1e-14 || noise[0] >= 1e300) => {
                Next::Solve(axis)
            }
            Some(_) if kept.iter().map(|range| 0.5 * range.width()).product::<f64>() < 0.3 => Next::Again,
            Some(axis) => Next::Split(axis),
            None if kept.iter().any(|range| range.width() < 0.5) && noise != parent.noise => Next::Again,
            None => {
                self.closed = self.closed.min(lower);
                return;
            }
        };
        self.opened += 1;
        self.open.push(Node {
            lower,
            order: self.opened,
            cell: Rc::clone(&cell),
            region,
            live,
            history: History { lower, noise, is_forced },
            next,
        });
    }

    /// The axis that does most to loosen `bound`, which is over a box of which `kept` is left as `region`.
    fn axis_to_split(
        &self,
        cell: &Cell,
        region: &[Interval],
        kept: &[Interval],
        bound: &Taylor,
        is_in_doubt: bool,
    ) -> Option<usize> {
        let activity = |axis: usize| {
            let values = cell.patch.values(axis, region[axis]);
            let inputs = self
                .measures()
                .flat_map(|measure| measure.inputs.iter().step_by(measure.inputs.len() / 24 + 1).copied());
            let is_open = values.width() > 1e-13 * values.magnitude().max(1.0) && region[axis].width() > 1e-14;
            let inputs = inputs
                .chain(cell.patch.axes[..cell.patch.wide].iter().copied().filter(|_| region.len() == 1 || is_in_doubt));
            let moved = largest(inputs.map(|var| cell.values[var.index()].dependence(axis)));
            let moved = if self.objective.is_pose_free {
                cell.values[cell.patch.axes[axis].index()].dependence(axis)
            } else {
                moved
            };
            let least = if axis < cell.patch.wide { 1e-6 * cell.patch.extent[axis].width() } else { 0.0 };
            if is_open { moved.max(least) * region[axis].width() } else { 0.0 }
        };
        let activity: Point = (0..region.len()).map(activity).collect();
        let (total, most) = (activity.iter().sum::<f64>(), largest(activity.iter().copied()));
        let score = |&axis: &usize| {
            let own = if bound.is_known() { bound.dependence(axis) * 0.5 * kept[axis].width() } else { 0.0 };
            own + bound.remainder().clamp(1e-200, 1e200) * activity[axis] / total
        };
        // While it is in doubt which poses are admitted, no axis may fall far behind.
        let is_eligible = |&axis: &usize| activity[axis] > 0.0 && (!is_in_doubt || activity[axis] > 0.1 * most);
        (0..region.len()).filter(is_eligible).max_by(|a, b| score(a).total_cmp(&score(b)))
    }

    /// No slope points to a least value that lies on a kink, so a search that drags on feels for it along a drive.
    fn grope(&mut self, Node { cell, region, live, .. }: &Node) {
        let axis = (self.opened as usize).checked_rem(cell.patch.wide);
        let Some(axis) = axis.filter(|_| self.scope.most_boxes.is_none()) else { return };
        let mut point: Point = region.iter().map(|range| range.mid()).collect();
        golden_section(region[axis], |at| {
            point[axis] = at;
            self.offer(cell, &point, live)
        });
    }

    fn expand(&mut self, node: Node) {
        let Node { cell, region, live, history, next, lower, .. } = node;
        let axis = match next {
            Next::Begin | Next::Again => return self.visit(cell, region, live, history),
            Next::Split(axis) => Some(axis),
            Next::Solve(axis) => match self.solve(&cell, &region) {
                Some(finer) => {
                    let region = finer.domain.iter().copied().collect();
                    return self.visit(Rc::new(finer), region, live, NO_HISTORY);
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
