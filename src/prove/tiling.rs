//! Covers a box of several drives or tolerances with cells, by halving it.
//!
//! Two halves share a verified pose on their common face. Each holds a solution that is regular over all of that face,
//! so they agree on all of it.

use std::rc::Rc;

use super::cell::{Cell, Failure};
use super::chart::{Atlas, Chart};
use super::continuation::midpoints;
use super::crossing::Crossing;
use super::halt::Halt;
use super::kernel::{Anchor, Patch};
use super::{Effort, is_large};
use crate::lower::{RESOLUTION, Role};
use crate::math::{Interval, Var};
use crate::solve::{State, largest};

pub struct Tiling<'a> {
    pub atlas: &'a Atlas<'a>,
    pub crossings: &'a [Rc<Crossing>],
    /// The range of each tolerance that is being covered.
    pub builds: Vec<Interval>,
    /// That of each drive.
    pub ranges: Vec<Interval>,
    pub effort: Effort<'a>,
    pub cells: Vec<Cell>,
    pub work: u64,
    /// The longest sum of arcs that a recent cell has had.
    pub longest: Option<f64>,
}

/// How far a patch may move the mechanism for a failure to suggest a lock.
const SUSPECT_ARC: f64 = 0.1;
const SMALLEST_ARC: f64 = 1e-7;
/// The remainder that a cell may have with one drive and with several, and the share of the tolerances' arc that is added.
const ACCURACY: [f64; 2] = [1e-5, 1e-3];
const TOLERANCE_SHARE: f64 = 0.05;
/// A cell's work is its terms times its variables and so many more, over the second number. A bridge has so many nodes.
const WORK: [usize; 2] = [16, 32];
const BRIDGE_WORK: u64 = 8;
/// The motion may take so many budgets.
const BUDGETS: u64 = 4;
/// No patch is cut nearer its edge than this, nor at all if it is narrower than the second.
const EDGE: f64 = 1e-9;
const NARROWEST: f64 = 1e-10;
/// A build that stops this far short of a change point locks, and one that moves less than this is not split.
const SHORT_OF_CROSSING: f64 = 1e-4;
/// The share of a range over which the health of a block is compared.
const NUDGE: f64 = 1e-3;
/// A patch is not tried if its arcs are so many times those of recent cells. Each new cell shortens those by this factor.
const HOPE: f64 = 1.6;
const FORGETTING: f64 = 0.98;
/// With many, the joints may have this remainder, and any once a cell is this share of the box.
const JOINT_ACCURACY: f64 = 5e-3;
const SMALLEST_SHARE: f64 = 0.01;
/// A cell that ends this near a pose holds it.
const TOUCH: f64 = 1e-12;

impl Tiling<'_> {
    /// Adds cells that cover `patch`, in which `anchor` lies.
    pub fn fill(&mut self, given: &[Var], patch: Patch, anchor: &Anchor) -> Result<(), Halt> {
        let here = midpoints(anchor);
        self.work += (patch.basis().terms() * (here.len() + WORK[0]) / WORK[1] + 1) as u64;
        let is_spent = self.work > BUDGETS * self.effort.budget.max(Effort::DEFAULT_BUDGET) || !(self.effort.goes_on)();
        let Some(chart) = self.atlas.chart(given, &here).filter(|_| !is_spent) else { return Err(Halt::Lost(here)) };
        for crossing in self.crossings {
            let Some(axis) = patch.axes.iter().position(|&axis| axis == crossing.axis) else { continue };
            let (range, window) = (patch.extent[axis], crossing.window);
            let is_inside = |value: f64| range.lo + EDGE < value && value < range.hi - EDGE;
            if let Some(edge) = [window.lo, window.hi].into_iter().find(|&edge| is_inside(edge)) {
                return self.split(given, &patch, anchor, axis, edge);
            } else if window.contains(range.mid()) {
                return self.bridge(crossing, axis, patch, anchor);
            }
        }
        for axis in 0..patch.wide {
            if let Some(knot) = chart.cuts.of(patch.axes[axis]).and_then(|cut| cut.knot_within(patch.extent[axis])) {
                return self.split(given, &patch, anchor, axis, knot);
            }
        }
        let walk = chart.plan.walk(&here, &patch.centres(), |state| chart.strain(state) <= 1.0);
        if !walk.has_arrived && !self.atlas.is_redundant() {
            return Err(self.lock(&patch, walk.state, &patch.centres()));
        }
        let mut arcs = self.arcs(&chart, &patch, &walk.state);
        let (widest, narrow_arc) =
            (largest(arcs[..patch.wide].iter().copied()), arcs[patch.wide..].iter().sum::<f64>());
        let total = arcs.iter().sum::<f64>();
        let is_hopeless = patch.wide > 1 && widest > SUSPECT_ARC && self.longest.is_some_and(|it| total > HOPE * it);
        let tried =
            (!is_hopeless).then(|| Cell::enclose(&chart, patch.clone(), walk.state.clone(), Some(anchor), None));
        if let Some(Err(Failure::Block(block))) = tried.as_ref().filter(|_| patch.wide > 1) {
            // Halving what a block does not read cannot help it.
            let mut needs = vec![false; here.len()];
            chart.plan.blocks()[*block].unknowns.iter().for_each(|var| needs[var.index()] = true);
            chart.plan.spread_needs(&mut needs);
            arcs.iter_mut().zip(&patch.axes).filter(|it| !needs[it.1.index()]).for_each(|it| *it.0 = 0.0);
        }
        match tried.unwrap_or(Err(Failure::Block(0))) {
            Ok(cell) => {
                let accuracy = ACCURACY[usize::from(patch.wide > 1)] + TOLERANCE_SHARE * narrow_arc;
                // A kink that moves with a tolerance blurs a stretch as wide as that, however the drives are cut.
                let blurred = largest(patch.extent[patch.wide..].iter().map(|it| it.radius())).min(SUSPECT_ARC);
                // With many drives, a search solves afresh just the boxes that it needs.
                if is_large(&patch) && self.is_close_enough(&cell)
                    || cell.error() <= accuracy
                    || widest <= narrow_arc.max(blurred)
                {
                    self.longest = Some(self.longest.map_or(total, |it| total.max(FORGETTING * it)));
                    self.cells.push(cell);
                    return Ok(());
                }
            }
            Err(failure) if largest(arcs[..patch.wide].iter().copied()) < SUSPECT_ARC || failure == Failure::Strain => {
                self.probe(&chart, &patch, &walk.state, failure)?
            }
            Err(_) => {}
        }
        match (0..arcs.len()).max_by(|&a, &b| arcs[a].total_cmp(&arcs[b])).filter(|&axis| arcs[axis] > SMALLEST_ARC) {
            Some(axis) if patch.extent[axis].width() > NARROWEST => {
                self.split(given, &patch, anchor, axis, patch.extent[axis].mid())
            }
            // One drive is followed round its dead centre instead, which loses nothing.
            _ if patch.wide > 1 => self.fold(&chart, &patch, anchor).ok_or(Halt::Lost(walk.state)),
            _ => Err(Halt::Lost(walk.state)),
        }
    }

    /// Each pair of bodies is searched on its own, so while cells are few it is cheaper to have all the joints close once.
    fn is_close_enough(&self, cell: &Cell) -> bool {
        let system = self.atlas.system();
        let joints = system.vars().filter(|&var| matches!(system.role(var), Role::Freedom(None)));
        let shares = cell.patch.extent.iter().zip(&self.ranges).filter(|it| it.1.width() > 0.0);
        let share: f64 = shares.map(|(own, whole)| own.width() / whole.width()).product();
        share < SMALLEST_SHARE || largest(joints.map(|var| cell.values[var.index()].remainder())) <= JOINT_ACCURACY
    }

    /// How far each axis of the patch moves the mechanism.
    pub(super) fn arcs(&self, chart: &Chart, patch: &Patch, state: &[f64]) -> Vec<f64> {
        let system = self.atlas.system();
        let changes: Vec<(Var, f64)> =
            patch.axes.iter().zip(&patch.extent).map(|(&axis, it)| (axis, it.radius())).collect();
        let (wide, narrow) = changes.split_at(patch.wide);
        let responses = chart.plan.responses(state, narrow);
        let responses = responses.unwrap_or_else(|| narrow.iter().map(|it| vec![it.1; state.len()]).collect());
        let moves = wide.iter().map(|&(axis, by)| rates(chart, state, axis, by)).chain(responses);
        moves.map(|rates| system.top_speed(&rates)).collect()
    }

    fn bridge(&mut self, crossing: &Rc<Crossing>, axis: usize, patch: Patch, anchor: &Anchor) -> Result<(), Halt> {
        self.work += BRIDGE_WORK * patch.basis().terms() as u64;
        if let Some(cell) = crossing.bridge(patch.clone()) {
            self.cells.push(cell);
            return Ok(());
        }
        let here = midpoints(anchor);
        let mut arcs = self.arcs(&crossing.chart, &patch, &here);
        arcs[axis] = 0.0;
        // A build that is a little off does not cross at all, and may well lock on the way.
        for (other, end) in
            (0..arcs.len()).filter(|&other| arcs[other] > 0.0).flat_map(|other| [(other, false), (other, true)])
        {
            let range = patch.extent[other];
            let target = [(patch.axes[other], if end { range.hi } else { range.lo })];
            let across = [(crossing.axis, patch.extent[axis].nearest(crossing.pose[crossing.axis.index()]))];
            let aside = crossing.chart.plan.walk(&here, &target, |_| true);
            let walk = crossing.chart.plan.walk(&aside.state, &across, |_| true);
            if (walk.state[crossing.axis.index()] - across[0].1).abs() > SHORT_OF_CROSSING {
                return Err(self.lock(&patch, walk.state, &across));
            }
        }
        match (0..arcs.len())
            .max_by(|&a, &b| arcs[a].total_cmp(&arcs[b]))
            .filter(|&other| arcs[other] > SHORT_OF_CROSSING)
        {
            Some(other) => self.split(&crossing.chart.given, &patch, anchor, other, patch.extent[other].mid()),
            None => Err(Halt::Lost(crossing.pose.clone())),
        }
    }

    fn split(&mut self, given: &[Var], patch: &Patch, anchor: &Anchor, axis: usize, at: f64) -> Result<(), Halt> {
        let mut pose = midpoints(anchor);
        let range = patch.extent[axis];
        let mut halves = [Interval::new(range.lo, at), Interval::new(at, range.hi)].map(|half| {
            let mut extent = patch.extent.clone();
            extent[axis] = half;
            patch.with_extent(extent)
        });
        if pose[patch.axes[axis].index()] > at {
            halves.swap(0, 1);
        }
        let ([near, far], first) = (halves, self.cells.len());
        self.fill(given, near, anchor)?;
        pose[patch.axes[axis].index()] = at;
        let anchor = anchor_among(&self.cells[first..], &pose).ok_or(Halt::Lost(pose))?;
        self.fill(given, far, &anchor)
    }

    /// Walks from `state` toward the corner that is most likely to jam, and fails if it does.
    fn probe(&self, chart: &Chart, patch: &Patch, state: &[f64], failure: Failure) -> Result<(), Halt> {
        let health = |state: &[f64]| match failure {
            Failure::Block(block) => chart.plan.blocks()[block].jacobian(state).determinant().abs(),
            Failure::Strain => -chart.strain(state),
        };
        let corner = |axis: usize| {
            let var = patch.axes[axis];
            let range = if axis < patch.wide { patch.extent[axis] } else { self.builds[axis - patch.wide] };
            let rates = rates(chart, state, var, NUDGE * range.radius());
            let nudged: State = state.iter().zip(rates).map(|(value, rate)| value + rate).collect();
            (var, if health(&nudged) < health(state) { range.hi } else { range.lo })
        };
        let corner: Vec<(Var, f64)> = (0..patch.axes.len()).map(corner).collect();
        let walk = chart.plan.walk(state, &corner, |state| chart.strain(state) <= 1.0);
        let is_short = largest(corner.iter().map(|&(var, target)| target - walk.state[var.index()])) > RESOLUTION;
        // A choice of redundant rows can fail where the mechanism goes on.
        let is_real = || {
            self.atlas.chart(&chart.given, &walk.state).is_none_or(|best| {
                best.rows == chart.rows
                    || !best.plan.walk(&walk.state, &corner, |state| best.strain(state) <= 1.0).has_arrived
            })
        };
        if is_short && is_real() { Err(self.lock(patch, walk.state, &corner)) } else { Ok(()) }
    }

    fn lock(&self, patch: &Patch, pose: State, targets: &[(Var, f64)]) -> Halt {
        let mut beyond = pose.clone();
        targets.iter().for_each(|&(var, target)| beyond[var.index()] = target);
        let short = |&slot: &usize| (beyond[patch.axes[slot].index()] - pose[patch.axes[slot].index()]).abs();
        Halt::Locks { drive: (0..patch.wide).max_by(|a, b| short(a).total_cmp(&short(b))), pose, beyond }
    }
}

/// How every variable changes when `axis` changes by `by`, to first order.
pub(super) fn rates(chart: &Chart, state: &[f64], axis: Var, by: f64) -> Vec<f64> {
    let exact = chart.given.contains(&axis).then(|| chart.plan.tangent(state, &[(axis, by)])).flatten();
    let by_difference = || chart.plan.responses(state, &[(axis, by)])?.pop();
    exact.or_else(by_difference).unwrap_or_else(|| vec![by; state.len()])
}

/// A tight anchor at the values that `pose` gives to the cells' axes.
pub(super) fn anchor_among(cells: &[Cell], pose: &[f64]) -> Option<Anchor> {
    let value = |cell: &Cell, axis: usize| pose[cell.patch.axes[axis].index()];
    let holds = |cell: &&Cell| {
        (0..cell.domain.len()).all(|axis| cell.patch.extent[axis].widen(TOUCH).contains(value(cell, axis)))
    };
    let cell = cells.iter().rev().find(holds)?;
    Some(cell.pinpoint(
        &(0..cell.domain.len()).map(|axis| cell.patch.coordinate(axis, value(cell, axis))).collect::<Vec<_>>(),
    ))
}
