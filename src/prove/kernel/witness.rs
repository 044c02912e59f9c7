//! The least value of a measure, from above: a real pose, with a bound on the value there.

use std::ops::Deref;
use std::rc::Rc;

use super::arithmetic::{Interval, Taylor, Var, largest};
use super::cover::Place;
use super::disc::Disc;
use super::margin::Margin;
use super::measure::{Measure, View};
use super::region::{Point, Region};
use super::terms::lowest;

/// In units of the resolution, how far outside a `where` a witness may be.
pub const ADMITTED_OUTSIDE: f64 = 2e-3;
/// How far outside one may be and still refute: 1e-11 of the size, which rounding can account for.
pub const ROUNDING_OUTSIDE: f64 = 1e-4;
/// How far outside the rounding of a witness may reach.
const MOST_NOISE: f64 = 0.1;
/// How far, scaled, a pose that nearly meets a `where` can be from one that does. At a tangent that is the root of its miss.
pub const FARTHEST_REACH: f64 = 1e-4;
/// How far apart, scaled, two enclosures of one pose may put an axis.
const SAME_POSE: f64 = 1e-9;

/// Some pose that counts has no more. It is infinite if none is known.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct UpperBound(f64);

impl UpperBound {
    pub fn get(self) -> f64 {
        self.0
    }
}

/// A point of a cell.
pub struct Pose<C> {
    pub cell: Rc<C>,
    pub point: Point,
}

/// A pose that nearly meets the `where`, and that may yet become a witness.
pub struct Candidate<C> {
    pose: Pose<C>,
    value: f64,
    ceiling: f64,
    margins: Vec<Margin>,
}

/// A pose of the motion. The measure is at most the ceiling there, or at a pose close by that meets the `where` exactly.
pub struct Witness<C> {
    pose: Pose<C>,
    /// An estimate, to be shown.
    pub value: f64,
    ceiling: UpperBound,
    /// Whether it meets the `where` but for rounding. Only such a pose can refute.
    is_admitted: bool,
}

impl<C> Clone for Witness<C> {
    fn clone(&self) -> Self {
        Self { pose: Pose { cell: Rc::clone(&self.cell), point: self.point.clone() }, ..*self }
    }
}

impl<C> Deref for Witness<C> {
    type Target = Pose<C>;

    fn deref(&self) -> &Pose<C> {
        &self.pose
    }
}

impl<C: Place> Pose<C> {
    /// The values of the variables that it was found by.
    pub fn coordinates(&self) -> Vec<(Var, f64)> {
        self.cell.patch.axes.iter().map(|&axis| (axis, self.cell.values[axis.index()].value_at(&self.point))).collect()
    }

    /// The cell of the motion, which unlike a refined one holds every variable, and its point at this pose.
    pub fn whole(&self) -> (&Rc<C>, Point) {
        let Some(whole) = self.cell.ancestor() else { return (&self.cell, self.point.clone()) };
        let place = |(axis, (_, value)): (usize, (Var, f64))| whole.patch.coordinate(axis, value);
        (whole, self.coordinates().into_iter().enumerate().map(place).collect())
    }
}

impl<C: Place> Candidate<C> {
    /// `None` if the pose is outside the `where`. `memo` may be that of any box.
    pub fn at<M: Measure<Cell = C>>(measure: &M, cell: &Rc<C>, point: &[f64], memo: &M::Memo) -> Option<Self> {
        let margins = measure.margins(cell, View::Point(point));
        margins.iter().all(|margin| margin.seems_met(ADMITTED_OUTSIDE) && margin.is_met(MOST_NOISE)).then_some(())?;
        measure.discs(cell, View::Point(point)).iter().all(Disc::holds_all).then_some(())?;
        let terms = measure.floors(cell, View::Point(point), -1.0, f64::INFINITY, &mut memo.clone());
        let value = -terms.iter().map(Taylor::centre).fold(f64::INFINITY, f64::min);
        let pose = Pose { cell: Rc::clone(cell), point: point.into() };
        Some(Self { pose, value, ceiling: -lowest(&terms), margins })
    }

    /// An estimate of the measure, and the least ceiling that a witness here could have.
    pub fn value_and_ceiling(&self) -> (f64, f64) {
        (self.value, self.ceiling)
    }

    pub fn may_be_outside(&self, measure: &impl Measure) -> bool {
        measure.varies() && !self.margins.iter().take(measure.stated_margins()).all(|margin| margin.is_met(0.0))
    }

    /// For a pose that may lie just outside the `where`: a box round it that reaches a pose inside, if one is near.
    pub fn reach<'w>(&'w self, measure: &impl Measure<Cell = C>) -> Option<(&'w Rc<C>, Region)> {
        let within = |(cell, point): (&'w Rc<C>, Point)| {
            // Where nothing shows the way, all of the farthest reach counts. A small cell does not hold that.
            let is_roomy = cell.patch.extent[..cell.patch.wide].iter().all(|it| it.radius() >= FARTHEST_REACH);
            let blind = if is_roomy { 1.0 } else { f64::INFINITY };
            let around = |share: f64, is_needed: &dyn Fn(usize) -> bool| -> Region {
                let radius = |axis: usize| share * (FARTHEST_REACH / cell.patch.extent[axis].radius()).min(1.0);
                let along = |(axis, &at)| Interval::point(at).widen(if is_needed(axis) { radius(axis) } else { 0.0 });
                point.iter().enumerate().map(along).collect()
            };
            let margins = measure.margins(cell, View::Part(&around(1.0, &|_| true)));
            let stated = margins.iter().zip(&self.margins).take(measure.stated_margins());
            let distance = largest(stated.map(|(wide, at)| wide.distance(at).unwrap_or(blind)));
            // A distance is worked out from slopes and curvatures, so the way follows no axis that has none.
            let terms =
                || margins.iter().take(measure.stated_margins()).flat_map(|it| it.floors.iter().chain(&it.negated));
            let is_needed = |axis: usize| distance == 1.0 || terms().any(|term| term.dependence(axis) > 0.0);
            (distance <= 1.0).then(|| (cell, around(distance, &is_needed)))
        };
        // A cell that was solved afresh can be too small to reach so far.
        within((&self.pose.cell, self.pose.point.clone())).or_else(|| within(self.pose.whole()))
    }

    /// Its ceiling then covers the way to the `where` too, whatever jumps on that way. A pose that is not one of the
    /// measure's motion gets none.
    pub fn confirm(&self, measure: &impl Measure<Cell = C>) -> Witness<C> {
        let Pose { cell, point } = &self.pose;
        let on_the_way = |(cell, reach): (&Rc<C>, Region)| {
            -lowest(&measure.floors(cell, View::Part(&reach), -1.0, f64::INFINITY, &mut measure.memo()))
        };
        let ceiling = match self.may_be_outside(measure) {
            _ if !self.ceiling.is_finite() || !measure.cover().holds(cell, point) => f64::INFINITY,
            true => self.ceiling.max(self.reach(measure).map_or(f64::INFINITY, on_the_way)),
            false => self.ceiling,
        };
        let is_admitted = self.margins.iter().take(measure.stated_margins()).all(|it| it.seems_met(ROUNDING_OUTSIDE));
        let pose = Pose { cell: Rc::clone(cell), point: point.clone() };
        Witness { pose, value: self.value, ceiling: UpperBound(ceiling), is_admitted }
    }
}

impl<C: Place> Witness<C> {
    pub fn ceiling(&self) -> UpperBound {
        self.ceiling
    }

    pub fn is_admitted(&self) -> bool {
        self.is_admitted
    }

    /// Lowers the ceiling to what a closer enclosure of the same pose shows. Beside a `where`, the ceiling also covers
    /// the way to it, and so stays.
    pub fn tighten(&mut self, measure: &impl Measure<Cell = C>, pose: &C) {
        let is_at = |(var, value): (Var, f64)| pose.values[var.index()].range().widen(SAME_POSE).contains(value);
        let is_same = pose.branch.joins(self.cell.branch) && self.coordinates().into_iter().all(is_at);
        if is_same && pose.patch.axes.is_empty() && measure.stated_margins() == 0 {
            let ceiling = -lowest(&measure.floors(pose, View::Point(&[]), -1.0, f64::INFINITY, &mut measure.memo()));
            self.ceiling.0 = if ceiling.is_finite() { self.ceiling.0.min(ceiling) } else { self.ceiling.0 };
        }
    }
}
