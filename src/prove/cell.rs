//! A cell: every variable as a Taylor model over a box of drives and tolerances.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::chart::Chart;
use super::crossing::Crossing;
use super::krawczyk::{Anchor, Encloser};
use super::posed::{Posed, Seen};
use crate::math::{Basis, Interval, Taylor, Var};
use crate::solve::{State, largest};

/// A box of values of some variables. The first `wide` range far, and the rest are tolerances.
#[derive(Clone, Debug)]
pub struct Patch {
    pub axes: Vec<Var>,
    pub wide: usize,
    pub extent: Vec<Interval>,
}

pub struct Cell {
    pub patch: Patch,
    /// The part of the patch that belongs to the motion, in coordinates from −1 to 1.
    pub domain: Vec<Interval>,
    pub values: Vec<Taylor>,
    pub origin: Origin,
    /// Whether the drive rises with the first axis.
    pub is_rising: bool,
    /// For a cell that was solved afresh for a few variables, the cell of the motion that has them all.
    pub(super) ancestor: Option<Rc<Cell>>,
    /// Items that have been placed over the whole patch.
    pub(super) posed: RefCell<FxHashMap<Seen, Rc<Posed>>>,
}

#[derive(Clone)]
pub enum Origin {
    Verified(Rc<Chart>),
    /// Interpolated across a change point.
    Bridged(Rc<Crossing>),
    /// The values are simply given.
    Stated,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    Block(usize),
    /// A row that is left out does not keep closing.
    Strain,
}

pub const UNIT: Interval = Interval { lo: -1.0, hi: 1.0 };

impl Patch {
    pub const POINT: Self = Self { axes: Vec::new(), wide: 0, extent: Vec::new() };

    pub fn basis(&self) -> &'static Basis {
        Basis::get(self.wide, self.axes.len() - self.wide)
    }

    pub fn with_extent(&self, extent: Vec<Interval>) -> Self {
        Self { axes: self.axes.clone(), wide: self.wide, extent }
    }

    /// The values of `state` as constants, but for the axes.
    pub fn variables(&self, state: &[f64]) -> Vec<Taylor> {
        let mut values: Vec<Taylor> = state.iter().map(|&value| Taylor::constant(value)).collect();
        let basis = self.basis();
        for (index, (axis, &range)) in self.axes.iter().zip(&self.extent).enumerate() {
            values[axis.index()] = Taylor::variable(basis, index, range);
        }
        values
    }

    pub fn centres(&self) -> Vec<(Var, f64)> {
        self.axes.iter().zip(&self.extent).map(|(&axis, range)| (axis, range.mid())).collect()
    }

    /// The coordinate from −1 to 1 at which an axis has this value.
    pub fn coordinate(&self, axis: usize, value: f64) -> f64 {
        let range = self.extent[axis];
        if range.lo == range.hi { 0.0 } else { UNIT.nearest((value - range.mid()) / range.radius()) }
    }

    /// The coordinates that cover all these values of an axis, if it has any.
    pub fn coordinates(&self, axis: usize, values: Interval) -> Option<Interval> {
        let values = values.intersect(self.extent[axis])?;
        Interval::new(self.coordinate(axis, values.lo), self.coordinate(axis, values.hi))
            .widen(4.0 * f64::EPSILON)
            .intersect(UNIT)
    }

    /// The values that an axis takes over these coordinates.
    pub fn values(&self, axis: usize, coordinates: Interval) -> Interval {
        let range = self.extent[axis];
        if range.lo == range.hi || coordinates == UNIT {
            return range;
        }
        (Interval::point(range.mid()) + Interval::point(range.radius()) * coordinates).intersect(range).unwrap_or(range)
    }
}

impl Cell {
    pub(super) fn new(patch: Patch, values: Vec<Taylor>, origin: Origin) -> Self {
        Self {
            domain: vec![UNIT; patch.axes.len()],
            patch,
            values,
            origin,
            is_rising: true,
            ancestor: None,
            posed: RefCell::default(),
        }
    }

    /// One pose, taken as it is.
    pub fn of_state(state: &[f64]) -> Self {
        Self::stated(Patch::POINT, state)
    }

    pub(super) fn stated(patch: Patch, state: &[f64]) -> Self {
        let values = patch.variables(state);
        Self::new(patch, values, Origin::Stated)
    }

    /// Encloses the solution that is near `guess` at the centre of the patch and that passes through `anchor`.
    ///
    /// The patch grows by as much as it takes to hold the anchor.
    pub(super) fn enclose(
        chart: &Rc<Chart>,
        mut patch: Patch,
        mut guess: State,
        anchor: Option<&[Interval]>,
        needs: Option<&[bool]>,
    ) -> Result<Self, Failure> {
        let anchor = anchor.map(|values| {
            let mut anchor = Anchor { values, point: Default::default(), doubt: 0.0 };
            for axis in 0..patch.axes.len() {
                let range = values[patch.axes[axis].index()];
                patch.extent[axis] = patch.extent[axis].hull(range);
                anchor.point.push(patch.coordinate(axis, range.mid()));
                anchor.doubt += patch.coordinate(axis, range.hi) - patch.coordinate(axis, range.lo);
            }
            anchor
        });
        patch.centres().into_iter().for_each(|(axis, centre)| guess[axis.index()] = centre);
        let (mut values, degree) = (patch.variables(&guess), patch.basis().degree());
        let encloser = |plan, anchor| Encloser { plan, degree, anchor, needs };
        encloser(&chart.plan, anchor.as_ref()).run(&mut guess, &mut values).map_err(Failure::Block)?;
        // The polynomial of a spare row is its true Taylor polynomial, so it shows a jam whatever the remainder.
        let is_closing = |row: Taylor| row.polynomial().magnitude() <= 1.0;
        if needs.is_none() && !chart.spare.evaluate(|var| values[var.index()].clone()).into_iter().all(is_closing) {
            return Err(Failure::Strain);
        }
        // These equations are linear, so they need no anchor. Where they fail, their values stay unknown.
        if let Some(rates) = &chart.rates {
            _ = encloser(rates, None).run(&mut guess, &mut values);
        }
        if let Some(tangent) = chart.tangent.as_ref().filter(|_| patch.axes.len() > patch.wide) {
            (guess[tangent.of_given.index()], values[tangent.of_given.index()]) = (1.0, Taylor::constant(1.0));
            _ = encloser(&tangent.plan, None).run(&mut guess, &mut values);
        }
        Ok(Self::new(patch, values, Origin::Verified(Rc::clone(chart))))
    }

    pub fn chart(&self) -> Option<&Rc<Chart>> {
        match &self.origin {
            Origin::Verified(chart) => Some(chart),
            Origin::Bridged(crossing) => Some(&crossing.chart),
            Origin::Stated => None,
        }
    }

    /// Whether its values are interpolated, not enclosed.
    pub fn is_bridged(&self) -> bool {
        matches!(self.origin, Origin::Bridged(_))
    }

    /// The largest remainder in the pose.
    pub fn error(&self) -> f64 {
        let unknowns = self.chart().into_iter().flat_map(|chart| &chart.plan.blocks).flat_map(|block| &block.unknowns);
        largest(unknowns.map(|var| self.values[var.index()].remainder()))
    }

    pub fn state_at(&self, point: &[f64]) -> State {
        self.values.iter().map(|value| value.value_at(point)).collect()
    }

    /// The same, polished to the precision of floats.
    pub fn exact_state(&self, point: &[f64]) -> State {
        let mut state = self.state_at(point);
        let Origin::Verified(chart) = &self.origin else { return state };
        if !chart.plan.solve(&mut state) {
            return self.state_at(point);
        }
        if let Some(rates) = chart.rates.as_ref().filter(|rates| !rates.solve(&mut state)) {
            rates.blocks.iter().flat_map(|block| &block.unknowns).for_each(|var| state[var.index()] = f64::NAN);
        }
        state
    }

    /// Enclosures of every variable at a point. Those of the given variables are exact.
    pub(super) fn anchor_at(&self, point: &[f64]) -> Vec<Interval> {
        let enclose = |value: &Taylor| {
            if value.is_exactly(value.centre()) { Interval::point(value.centre()) } else { value.range_at(point) }
        };
        self.values.iter().map(enclose).collect()
    }

    /// The same, as tight as floats allow.
    pub(super) fn pinpoint(&self, point: &[f64]) -> Vec<Interval> {
        let state = self.state_at(point);
        let axes = || {
            self.patch
                .axes
                .iter()
                .enumerate()
                .map(|(axis, var)| (axis, var, self.patch.extent[axis].nearest(state[var.index()])))
        };
        let mut anchor =
            self.anchor_at(&axes().map(|(axis, _, value)| self.patch.coordinate(axis, value)).collect::<Vec<_>>());
        axes().for_each(|(_, var, value)| anchor[var.index()] = Interval::point(value));
        let Origin::Verified(chart) = &self.origin else { return anchor };
        let centre = anchor.iter().zip(state).map(|(range, value)| range.nearest(value)).collect();
        Self::enclose(chart, Patch::POINT, centre, Some(&anchor), None)
            .map(|cell| cell.anchor_at(&[]))
            .unwrap_or(anchor)
    }

    /// The same solution over another extent, which holds `point` of this cell.
    pub(super) fn over(&self, extent: Vec<Interval>, point: &[f64], needs: Option<&[bool]>) -> Option<Self> {
        let patch = self.patch.with_extent(extent);
        let mut cell = match &self.origin {
            Origin::Verified(chart) => {
                Self::enclose(chart, patch, self.state_at(point), Some(&self.anchor_at(point)), needs).ok()?
            }
            Origin::Bridged(crossing) if patch.axes.len() > 1 => crossing.bridge(patch)?,
            Origin::Stated => Self::stated(patch, &self.state_at(point)),
            Origin::Bridged(_) => return None,
        };
        cell.is_rising = self.is_rising;
        Some(cell)
    }

    /// A part of this cell, solved afresh.
    pub fn refine(&self, part: &[Interval], needs: Option<&[bool]>) -> Option<Self> {
        let extent = part.iter().enumerate().map(|(axis, &range)| self.patch.values(axis, range)).collect();
        self.over(extent, &part.iter().map(|range| range.mid()).collect::<Vec<_>>(), needs)
    }

    /// Where builds turn back at different places: a variable, and the sign that it has for as long as they go on.
    pub(super) fn guard(&self) -> Option<(Var, f64)> {
        let tangent = self.chart()?.tangent.as_ref().filter(|_| self.patch.axes.len() > self.patch.wide)?;
        matches!(self.origin, Origin::Verified(_))
            .then_some((tangent.of_drive, if self.is_rising { 1.0 } else { -1.0 }))
    }

    /// The coordinate of the first axis at which `var`, which must be monotone in it, is nearest to `value`.
    pub fn locate(&self, var: Var, value: f64) -> f64 {
        if self.patch.axes[0] == var {
            return self.domain[0].nearest(self.patch.coordinate(0, value));
        }
        let mut range = self.domain[0];
        for _ in 0..55 {
            range = range.halves()
                [usize::from((self.values[var.index()].value_at(&[range.mid()]) < value) == self.is_rising)];
        }
        range.mid()
    }

    /// The values that `var` has at the two ends of a cell with one axis.
    pub fn ends(&self, var: Var) -> Interval {
        let [a, b] = [self.domain[0].lo, self.domain[0].hi].map(|end| self.values[var.index()].value_at(&[end]));
        Interval::between(a, b)
    }
}
