//! The least value of a measure, from below. The search chooses the boxes, and the ledger sees that none is lost.
//!
//! Each part of the cover is always in some open box. A box can be bounded, narrowed, split or solved afresh. However
//! it ends, even by being dropped, the best bound that was proved for it enters the ledger.

use std::cell::Cell;
use std::rc::Rc;

use smallvec::smallvec;

use super::arithmetic::{Interval, Taylor, up};
use super::cover::{Place, with_seams};
use super::disc::{Disc, Lean, supported, within_caps};
use super::measure::{Measure, View};
use super::region::{Region, UNIT, hull, intersection, nested, where_at_most};
use super::terms::{Terms, relaxed};

/// In units of the resolution, how far outside a `where` poses are still bounded.
pub const BOUNDED_OUTSIDE: f64 = 1e-5;

/// No pose that counts has less. It is infinite if there is no such pose.
#[derive(Clone, Copy, Debug)]
pub struct LowerBound {
    value: f64,
    pub(super) is_bridged: bool,
}

impl LowerBound {
    pub const NONE: Self = Self { value: f64::NEG_INFINITY, is_bridged: false };

    pub fn get(self) -> f64 {
        self.value
    }

    /// A bound may always be lowered.
    pub fn at_most(self, value: f64) -> Self {
        Self { value: self.value.min(value), ..self }
    }
}

pub struct Ledger {
    /// The least bound of any box, or part of one, that is no longer open.
    closed: Rc<Cell<f64>>,
    is_bridged: bool,
}

/// The duty to account for one box.
struct Claim {
    closed: Rc<Cell<f64>>,
    lower: f64,
}

impl Claim {
    fn enter(&self, lower: f64) {
        self.closed.set(self.closed.get().min(lower));
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.enter(self.lower);
    }
}

/// A box that is still in doubt.
pub struct Open<C, M> {
    claim: Claim,
    cell: Rc<C>,
    region: Region,
    memo: M,
}

/// What one look at a box shows.
pub struct Sight {
    /// The part that the `where` may admit, in the box's own coordinates.
    pub inside: Region,
    /// The margins that may be zero in it, each with whether it must be.
    pub binding: Vec<(Taylor, bool)>,
    /// Whether some of it may fail the `where`.
    pub is_in_doubt: bool,
    terms: Terms,
    /// The same, raised by multiples of the binding margins and by the supports of the discs.
    raised: Option<Terms>,
    discs: Vec<Disc>,
    /// For each raised term, if there are discs.
    leans: Vec<Vec<Lean>>,
    least: f64,
}

/// One term of the measure, and the same as it is raised by the `where`.
#[derive(Clone, Copy)]
pub struct Floor<'a> {
    pub term: &'a Taylor,
    pub bound: &'a Taylor,
    pub lower: f64,
}

/// A box, with the sight of that very box.
pub struct Surveyed<C, M> {
    open: Open<C, M>,
    sight: Sight,
}

impl Ledger {
    /// A ledger, and boxes that hold every pose of the measure's cover in its builds.
    pub fn open<C: Place, M: Clone>(measure: &impl Measure<Cell = C, Memo = M>) -> (Self, Vec<Open<C, M>>) {
        let closed = Rc::new(Cell::new(f64::INFINITY));
        let root = |cell: &Rc<C>| {
            let within = |(axis, &domain): (usize, &Interval)| {
                let wanted = axis.checked_sub(cell.patch.wide).and_then(|index| measure.builds()[index]);
                wanted.map_or(Some(domain), |wanted| cell.patch.coordinates(axis, wanted))
            };
            let region = cell.domain().iter().enumerate().map(within).collect::<Option<Region>>()?;
            Some((Rc::clone(cell), region))
        };
        let (parts, mut roots) = (measure.parts(), Vec::new());
        for (cell, region) in measure.cover().iter().filter_map(root) {
            roots.extend(parts.iter().map(|memo| {
                let claim = Claim { closed: Rc::clone(&closed), lower: f64::NEG_INFINITY };
                Open { claim, cell: Rc::clone(&cell), region: region.clone(), memo: memo.clone() }
            }));
        }
        (Self { closed, is_bridged: measure.cover().is_bridged() }, roots)
    }

    /// The least bound of what has been closed so far.
    pub fn closed(&self) -> f64 {
        self.closed.get()
    }

    /// There is no bound while any box is still open.
    pub fn finish(self) -> LowerBound {
        let value = if Rc::strong_count(&self.closed) == 1 { self.closed.get() } else { f64::NEG_INFINITY };
        LowerBound { value, is_bridged: self.is_bridged }
    }
}

impl<C: Place, M: Clone> Open<C, M> {
    /// A box that is in no ledger, to look for poses in.
    pub fn aside(measure: &impl Measure<Memo = M>, cell: Rc<C>, region: Region) -> Self {
        Self { claim: Claim { closed: Rc::default(), lower: f64::NEG_INFINITY }, cell, region, memo: measure.memo() }
    }

    pub fn lower(&self) -> f64 {
        self.claim.lower
    }

    pub fn cell(&self) -> &Rc<C> {
        &self.cell
    }

    pub fn region(&self) -> &[Interval] {
        &self.region
    }

    pub fn memo(&self) -> &M {
        &self.memo
    }

    /// Raises its bound to the measure's crude one. False if there is none.
    pub fn bound_crudely(&mut self, measure: &impl Measure<Cell = C, Memo = M>, enough: f64) -> bool {
        let floor = measure.crude_floor(&self.cell, &self.region, enough, &mut self.memo);
        floor.inspect(|&floor| self.claim.lower = self.claim.lower.max(floor)).is_some()
    }

    /// Two boxes that together hold it.
    pub fn halves(mut self, axis: usize) -> [Self; 2] {
        let (claim, [low, high]) = (&self.claim, self.region[axis].halves());
        let claim = Claim { closed: Rc::clone(&claim.closed), lower: claim.lower };
        let mut first =
            Self { claim, cell: Rc::clone(&self.cell), region: self.region.clone(), memo: self.memo.clone() };
        (first.region[axis], self.region[axis]) = (low, high);
        [first, self]
    }

    /// Moves it into a cell that was solved afresh, if that holds all of it on the same branch.
    pub fn move_into(&mut self, finer: C) -> bool {
        let (own, domain) = (&self.cell.patch, finer.domain());
        let holds = |(axis, &part): (usize, &Interval)| {
            let held = with_seams(finer.patch.values(axis, domain[axis]));
            held.hull(own.values(axis, part)) == held
        };
        let is_same = finer.branch.joins(self.cell.branch) && finer.patch.axes == own.axes;
        let is_held = is_same && self.region.iter().enumerate().all(holds);
        if is_held {
            (self.region, self.cell) = (domain.iter().copied().collect(), Rc::new(finer));
        }
        is_held
    }

    /// Bounds it. `None`, and it is closed for good, if the `where` leaves nothing of it.
    pub fn survey(mut self, measure: &impl Measure<Cell = C, Memo = M>, enough: f64) -> Option<Surveyed<C, M>> {
        let (view, axes) = (View::Part(&self.region), self.region.len());
        let (mut inside, mut binding, mut is_in_doubt): (Region, _, _) = (smallvec![UNIT; axes], Vec::new(), false);
        for margin in measure.margins(&self.cell, view) {
            let Some(admitted) = margin.admitted(BOUNDED_OUTSIDE, axes).and_then(|it| intersection(&inside, &it))
            else {
                self.claim.lower = f64::INFINITY;
                return None;
            };
            inside = admitted;
            if !margin.is_met(BOUNDED_OUTSIDE) {
                is_in_doubt = true;
                binding.extend(margin.smooth());
            }
        }
        let (discs, mut leans) = (measure.discs(&self.cell, view), Vec::new());
        if discs.iter().any(Disc::holds_none) {
            self.claim.lower = f64::INFINITY;
            return None;
        }
        let terms = measure.floors(&self.cell, view, 1.0, enough, &mut self.memo);
        let raise = |term: &Taylor| {
            let (raised, own) = supported(relaxed(term, &binding, BOUNDED_OUTSIDE), &discs);
            leans.extend((!discs.is_empty()).then_some(own));
            raised
        };
        let raised = (!binding.is_empty() || !discs.is_empty()).then(|| terms.iter().map(raise).collect());
        let sight = Sight { inside, binding, is_in_doubt, terms, raised, discs, leans, least: measure.least() };
        self.claim.lower = self.claim.lower.max(sight.worst()?.lower);
        Some(Surveyed { open: self, sight })
    }
}

impl Sight {
    fn floors(&self) -> impl Iterator<Item = Floor<'_>> {
        let lower =
            |bound: &Taylor| if bound.is_known() { bound.range().lo.max(self.least) } else { f64::NEG_INFINITY };
        let floors = self.terms.iter().zip(self.raised.as_ref().unwrap_or(&self.terms));
        floors.map(move |(term, bound)| Floor {
            term,
            bound,
            lower: if self.discs.is_empty() { lower(bound) } else { lower(bound).max(lower(term)) },
        })
    }

    /// The term with the lowest bound.
    pub fn worst(&self) -> Option<Floor<'_>> {
        self.floors().min_by(|a, b| a.lower.total_cmp(&b.lower))
    }
}

impl<C: Place, M: Clone> Surveyed<C, M> {
    pub fn parts(&self) -> (&Open<C, M>, &Sight) {
        (&self.open, &self.sight)
    }

    /// Closes all of the box that cannot be below `threshold`. Gives the rest, and the share of the old box that it is.
    pub fn narrow(self, threshold: f64) -> Option<(Open<C, M>, Region, Sight)> {
        let Self { mut open, sight } = self;
        let (lower, axes) = (open.claim.lower, sight.inside.len());
        let below = |term: &Taylor| where_at_most(term, threshold, axes);
        let parts = sight.floors().enumerate().filter_map(|(index, floor)| {
            let part = intersection(&below(floor.term)?, &below(floor.bound)?)?;
            let Some(leans) = sight.leans.get(index).filter(|_| floor.bound.is_known()) else { return Some(part) };
            within_caps(part, &sight.discs, leans, up(threshold - floor.bound.range().lo))
        });
        let kept = (lower < threshold).then(|| intersection(&parts.reduce(hull)?, &sight.inside)).flatten();
        let Some(kept) = kept else {
            open.claim.lower = lower.max(threshold);
            return None;
        };
        if kept != sight.inside {
            open.claim.enter(threshold);
        }
        open.region = nested(&open.region, &kept);
        Some((open, kept, sight))
    }
}
