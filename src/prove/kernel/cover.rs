//! That some cells hold one branch over the whole of a box.

use std::ops::Deref;
use std::rc::Rc;

use super::arithmetic::{Interval, Var};
use super::enclosure::{Branch, DEAD_CENTRE, Enclosure};
use super::region::UNIT;

/// What rounding can leave between two cells that meet, as a share of the value there or of one.
const SEAM: f64 = 1e-13;

/// An enclosure, as the search keeps it.
pub trait Place: Deref<Target = Enclosure> {
    /// The part of the patch that belongs to the motion.
    fn domain(&self) -> &[Interval];
    /// For one that was solved afresh: the larger one that it came from.
    fn ancestor(&self) -> Option<&Rc<Self>>;
}

/// The values that a variable runs over.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub var: Var,
    pub range: Interval,
    /// Whether the motion may go on past the range, as where each build turns back at a limit of its own.
    pub is_open: bool,
}

/// Each choice of a value from every run lies in a cell, and all cells hold the same branch.
pub struct Cover<C> {
    cells: Vec<Rc<C>>,
    runs: Vec<Run>,
    branch: Branch,
}

impl<C> Clone for Cover<C> {
    fn clone(&self) -> Self {
        Self { cells: self.cells.clone(), runs: self.runs.clone(), branch: self.branch }
    }
}

impl<C> Deref for Cover<C> {
    type Target = [Rc<C>];

    fn deref(&self) -> &[Rc<C>] {
        &self.cells
    }
}

/// A range, and the seams at its ends.
pub(super) fn with_seams(range: Interval) -> Interval {
    range.widen(SEAM * range.magnitude().max(1.0))
}

/// The values that a variable takes in a cell, or a few more.
fn footprint(cell: &impl Place, var: Var) -> Interval {
    if let Some(axis) = cell.patch.axes.iter().position(|&axis| axis == var) {
        return with_seams(cell.patch.values(axis, cell.domain()[axis]));
    }
    let part: Vec<_> = cell.domain().iter().map(|range| (range.mid(), range.radius())).collect();
    let range = cell.values[var.index()].restrict(&part).range();
    if range.is_finite() { range.widen(DEAD_CENTRE) } else { Interval::point(f64::MAX) }
}

/// Whether the boxes leave no point of `whole` out. It is cut at their faces until each part lies in one.
fn fill(boxes: &[Vec<Interval>], whole: Vec<Interval>) -> bool {
    let mut waiting = vec![(whole, boxes.iter().collect::<Vec<_>>())];
    while let Some((part, mut near)) = waiting.pop() {
        // A box that only touches a part adds nothing to it, since the union of the others is closed.
        let enters = |own: &Interval, part: &Interval| own.lo < part.hi && part.lo < own.hi || own.hull(*part) == *own;
        near.retain(|own| own.iter().zip(&part).all(|(own, part)| enters(own, part)));
        if near.iter().any(|own| own.iter().zip(&part).all(|(own, &part)| own.hull(part) == *own)) {
            continue;
        }
        let faces = near.iter().flat_map(|own| own.iter().enumerate()).flat_map(|(k, it)| [(k, it.lo), (k, it.hi)]);
        let off_centre = |&(k, at): &(usize, f64)| (at - part[k].mid()).abs() / part[k].width();
        let inside = faces.filter(|&(k, at)| part[k].lo < at && at < part[k].hi);
        let Some((k, at)) = inside.min_by(|a, b| off_centre(a).total_cmp(&off_centre(b))) else { return false };
        // A box that reaches only a seam's width past the cut is needed on that side just for the seam.
        let seam = with_seams(with_seams(with_seams(Interval::point(at))));
        for side in
            [Interval::new(part[k].lo, seam.lo.max(part[k].lo)), Interval::new(seam.hi.min(part[k].hi), part[k].hi)]
        {
            let half = [&part[..k], &[side], &part[k + 1..]].concat();
            waiting.extend((side.lo < side.hi || part[k].width() <= seam.width()).then(|| (half, near.clone())));
        }
    }
    true
}

impl<C: Place> Cover<C> {
    /// `None` if the cells leave a hole wider than rounding, or are not joined.
    pub fn check(cells: Vec<Rc<C>>, runs: Vec<Run>) -> Option<Self> {
        let branch = cells.iter().map(|cell| cell.branch).find(|&it| it != Branch::Bridged).unwrap_or(Branch::Bridged);
        let is_within = |cell: &Rc<C>| cell.domain().iter().all(|&range| UNIT.hull(range) == UNIT);
        let is_joined = cells.iter().all(|cell| cell.branch.joins(branch) && is_within(cell));
        let boxes: Vec<Vec<_>> =
            cells.iter().map(|it| runs.iter().map(|run| footprint(&**it, run.var)).collect()).collect();
        (is_joined && fill(&boxes, runs.iter().map(|run| run.range).collect())).then_some(Self { cells, runs, branch })
    }

    /// One cell, as the cover of its own domain.
    pub fn of_one(cell: Rc<C>) -> Self {
        Self { branch: cell.branch, cells: vec![cell], runs: Vec::new() }
    }

    /// Whether any of it rests on a bridge across a change point.
    pub fn is_bridged(&self) -> bool {
        self.cells.iter().any(|cell| cell.branch == Branch::Bridged)
    }

    /// Whether a point of some cell is a pose of this motion.
    pub(super) fn holds(&self, cell: &C, point: &[f64]) -> bool {
        let is_within = |run: &Run| {
            run.is_open
                || cell.values[run.var.index()].range_at(point).intersect(run.range.widen(DEAD_CENTRE)).is_some()
        };
        self.branch.joins(cell.branch) && point.iter().all(|at| at.abs() <= 1.0) && self.runs.iter().all(is_within)
    }
}
