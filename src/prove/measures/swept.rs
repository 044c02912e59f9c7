//! The area that a planar body covers.

use std::rc::Rc;

use super::objective::Filter;
use super::scene::{Fact, Inquiry, Prover, Scene};
use crate::geometry::{Allowance, Form, swept_area};
use crate::math::{Frame, Interval, Taylor};
use crate::model::{BodyId, Solid};
use crate::prove::Cell;
use crate::prove::kernel::region::Region;
use crate::solve::largest;

/// How far apart the bounds on an area may be, as a share of it.
const AREA_GAP: f64 = 1e-3;
/// A profile is followed to this share of its size. The cost of its union grows with the cube of its corners.
const PROFILE_SHARE: f64 = 1e-3;
/// The cells of several drives are rough. They are halved until the body's place is known to this share of the
/// mechanism's size, or until there have been so many halvings.
const SHARP: f64 = 2e-5;
const MOST_HALVINGS: u64 = 300;
/// The steps of the budget that one halving stands for, and the work on squares that one step allows.
const STEPS_PER_HALVING: u64 = 100;
const WORK_PER_STEP: u64 = 25;

/// A body over a part of a cell.
struct Sweep {
    cell: Rc<Cell>,
    part: Region,
    shapes: Vec<(Frame<Taylor>, Form<Taylor>)>,
    is_exact: bool,
    /// The remainder of its place.
    blur: f64,
}

impl Sweep {
    fn new(inquiry: &Inquiry, items: &[usize], cell: Rc<Cell>, part: Region) -> Self {
        let scene = Scene::new(inquiry, &cell, &part);
        let outlines = Vec::from_iter(items.iter().map(|&item| scene.posed(item).outline(PROFILE_SHARE)));
        let is_exact = outlines.iter().all(|it| it.2);
        let shapes = outlines.into_iter().map(|(frame, form, _)| (frame, form)).collect();
        drop(scene);
        let sweep = Self { cell, part, shapes, is_exact, blur: 0.0 };
        Self { blur: sweep.moved(Taylor::remainder), ..sweep }
    }

    /// About how far a point of the body is moved by some part of each entry of its frame.
    fn moved(&self, part: impl Fn(&Taylor) -> f64) -> f64 {
        let of = |entries: &[Taylor]| largest(entries.iter().map(&part));
        largest(
            self.shapes.iter().map(|(frame, form)| of(&frame.origin) + of(frame.axes.as_flattened()) * form.radius()),
        )
    }

    /// Two that together hold it, each solved afresh if it can be.
    fn halves(&self, inquiry: &Inquiry, items: &[usize]) -> [Self; 2] {
        // Over a wide angle a sine is known only by its range, and so shows no axis.
        let width = |axis: usize| self.cell.patch.values(axis, self.part[axis]).width();
        let stake = |&axis: &usize| self.moved(|entry| entry.dependence(axis)) + self.blur * width(axis);
        let axis = (0..self.cell.patch.wide).max_by(|a, b| stake(a).total_cmp(&stake(b))).unwrap_or(0);
        self.part[axis].halves().map(|half| {
            let mut part = self.part.clone();
            part[axis] = half;
            let (part, cell) = match self.cell.refine(&part, None) {
                Some(finer) => (finer.domain[..].into(), Rc::new(finer)),
                None => (part, Rc::clone(&self.cell)),
            };
            Self::new(inquiry, items, cell, part)
        })
    }
}

impl Prover<'_> {
    pub fn swept_area(&self, body: BodyId) -> Fact {
        let (inquiry, items) = (Inquiry::new(self, Filter::default()), self.solids.items(Solid::Body(body)));
        let (drives, effort) = (self.system().drives.len(), self.effort);
        let whole = |cell: &Rc<Cell>| Sweep::new(&inquiry, &items, Rc::clone(cell), cell.domain[..].into());
        let mut sweeps: Vec<Sweep> = self.motion.cells.iter().map(whole).collect();
        for _ in 0..if drives > 1 { MOST_HALVINGS.min(effort.budget / STEPS_PER_HALVING) } else { 0 } {
            let worst = (0..sweeps.len()).max_by(|&a, &b| sweeps[a].blur.total_cmp(&sweeps[b].blur));
            let worst = worst.filter(|&it| sweeps[it].blur > SHARP * self.system().scale && (effort.goes_on)());
            let Some(worst) = worst else { break };
            let halves = sweeps.swap_remove(worst).halves(&inquiry, &items);
            sweeps.extend(halves);
        }
        let is_exact = sweeps.iter().all(|it| it.is_exact);
        let area_of = |sweeps: Vec<Sweep>| {
            let allowance = Allowance { work: effort.budget.saturating_mul(WORK_PER_STEP), goes_on: effort.goes_on };
            swept_area(&Vec::from_iter(sweeps.into_iter().map(|it| it.shapes)), drives, AREA_GAP, allowance)
        };
        let area = area_of(sweeps);
        if self.motion.has_limits_by_build() {
            // The cells then reach past the limits of some builds, or past the drive's range.
            let estimate = area_of(self.motion.nominal.iter().map(whole).collect()).estimate;
            return Fact { estimate: estimate.min(area.upper), bounds: Interval::new(0.0, area.upper) };
        }
        Fact { estimate: area.estimate, bounds: Interval::new(if is_exact { area.lower } else { 0.0 }, area.upper) }
    }
}
