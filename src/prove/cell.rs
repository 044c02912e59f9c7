//! A cell: every variable as a Taylor model over a box of drives and tolerances.

use std::cell::RefCell;
use std::ops::Deref;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::chart::Chart;
use super::crossing::Crossing;
use super::kernel::region::UNIT;
use super::kernel::{Anchor, Enclosure, Patch, Place};
use super::measures::chains::Coordinate;
use super::measures::posed::{Posed, Seen};
use super::predictor::Newton;
use crate::math::{Expr, Interval, Taylor, Var};
use crate::solve::{State, largest};

/// They narrow a cell to the last digit of its coordinate.
const BISECTIONS: usize = 55;

pub struct Cell {
    enclosure: Enclosure,
    /// The part of the patch that belongs to the motion, in coordinates from −1 to 1.
    pub domain: Vec<Interval>,
    pub origin: Origin,
    /// Whether the drive rises with the first axis.
    pub is_rising: bool,
    /// For a cell that was solved afresh for a few variables, the cell of the motion that has them all.
    pub(super) ancestor: Option<Rc<Cell>>,
    /// Items that have been placed over the whole patch.
    pub(super) posed: RefCell<FxHashMap<Seen, Rc<Posed>>>,
    /// The same for the coordinates of joints.
    pub(super) coordinates: RefCell<FxHashMap<Expr, Rc<Coordinate>>>,
}

#[derive(Clone)]
pub enum Origin {
    Verified(Rc<Chart>),
    /// Interpolated across a change point.
    Bridged(Rc<Crossing>),
    /// Both sides of a dead centre that the drives just touch. It cannot be solved more closely.
    Folded,
    /// The values are simply given.
    Stated,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    Block(usize),
    /// A row that is left out does not keep closing.
    Strain,
}

impl Deref for Cell {
    type Target = Enclosure;

    fn deref(&self) -> &Enclosure {
        &self.enclosure
    }
}

impl Place for Cell {
    fn domain(&self) -> &[Interval] {
        &self.domain
    }

    fn ancestor(&self) -> Option<&Rc<Self>> {
        self.ancestor.as_ref()
    }
}

impl Cell {
    pub(super) fn new(enclosure: Enclosure, origin: Origin) -> Self {
        let domain = vec![UNIT; enclosure.patch.axes.len()];
        Self {
            enclosure,
            domain,
            origin,
            is_rising: true,
            ancestor: None,
            posed: RefCell::default(),
            coordinates: RefCell::default(),
        }
    }

    /// One pose, taken as it is.
    pub fn of_state(state: &[f64]) -> Self {
        Self::stated(Patch::POINT, state)
    }

    pub(super) fn stated(patch: Patch, state: &[f64]) -> Self {
        let values = patch.variables(state);
        Self::new(Enclosure::stated(patch, values), Origin::Stated)
    }

    /// Encloses the solution that is near `guess` at the centre of the patch and that passes through `anchor`.
    ///
    /// The patch grows by as much as it takes to hold the anchor.
    pub(super) fn enclose(
        chart: &Rc<Chart>,
        patch: Patch,
        mut guess: State,
        anchor: Option<&Anchor>,
        needs: Option<&[bool]>,
    ) -> Result<Self, Failure> {
        for cut in &chart.cuts.drives {
            let axis = patch.axes.iter().position(|&axis| axis == cut.drive);
            let values = axis.map_or(Interval::point(guess[cut.drive.index()]), |axis| patch.extent[axis]);
            cut.place(&mut guess, values);
        }
        let predict = |patch: &Patch| {
            let mut centre = guess.clone();
            patch.centres().into_iter().for_each(|(axis, value)| centre[axis.index()] = value);
            Newton(centre)
        };
        let (mut enclosure, mut newton) =
            Enclosure::verify(&chart.plan, patch, &guess, anchor, needs, predict).map_err(Failure::Block)?;
        let (values, has_tolerances) = (&enclosure.values, enclosure.patch.axes.len() > enclosure.patch.wide);
        // The polynomial of a spare row is its true Taylor polynomial, so it shows a jam whatever the remainder.
        let is_closing = |row: Taylor| row.polynomial().magnitude() <= 1.0;
        if needs.is_none() && !chart.spare.evaluate(|var| values[var.index()].clone()).into_iter().all(is_closing) {
            return Err(Failure::Strain);
        }
        if let Some(rates) = &chart.rates {
            enclosure.derive(rates, None, needs, &mut newton);
        }
        if let Some(tangent) = chart.tangent.as_ref().filter(|_| has_tolerances) {
            newton.0[tangent.of_given.index()] = 1.0;
            enclosure.derive(&tangent.plan, Some(tangent.of_given), needs, &mut newton);
        }
        Ok(Self::new(enclosure, Origin::Verified(Rc::clone(chart))))
    }

    pub fn chart(&self) -> Option<&Rc<Chart>> {
        match &self.origin {
            Origin::Verified(chart) => Some(chart),
            Origin::Bridged(crossing) => Some(&crossing.chart),
            Origin::Folded | Origin::Stated => None,
        }
    }

    /// Whether its values are interpolated, not enclosed.
    pub fn is_bridged(&self) -> bool {
        matches!(self.origin, Origin::Bridged(_))
    }

    /// The value of a variable that is the same all over it.
    pub fn constant(&self, var: Var) -> f64 {
        self.values[var.index()].centre()
    }

    /// The largest remainder in the pose.
    pub fn error(&self) -> f64 {
        let unknowns = self.chart().into_iter().flat_map(|chart| chart.plan.blocks()).flat_map(|block| &block.unknowns);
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
            rates.blocks().iter().flat_map(|block| &block.unknowns).for_each(|var| state[var.index()] = f64::NAN);
        }
        state
    }

    /// The pose at a point, as tight as floats allow.
    pub(super) fn pinpoint(&self, point: &[f64]) -> Anchor {
        let state = self.state_at(point);
        let anchor = self.anchor_near(&state);
        let Origin::Verified(chart) = &self.origin else { return anchor };
        let centre = anchor.iter().zip(state).map(|(range, value)| range.nearest(value)).collect();
        Self::enclose(chart, Patch::POINT, centre, Some(&anchor), None)
            .map(|cell| cell.anchor_at(&[]))
            .unwrap_or(anchor)
    }

    /// The same solution over another extent, which holds `point` of this cell.
    pub(super) fn over(&self, extent: Vec<Interval>, point: &[f64], needs: Option<&[bool]>) -> Option<Self> {
        self.over_patch(self.patch.with_extent(extent), point, needs)
    }

    fn over_patch(&self, patch: Patch, point: &[f64], needs: Option<&[bool]>) -> Option<Self> {
        let mut cell = match &self.origin {
            Origin::Verified(chart) => {
                Self::enclose(chart, patch, self.state_at(point), Some(&self.anchor_at(point)), needs).ok()?
            }
            Origin::Bridged(crossing) if patch.axes.len() > 1 => crossing.bridge(patch)?,
            Origin::Stated => Self::stated(patch, &self.state_at(point)),
            Origin::Bridged(_) | Origin::Folded => return None,
        };
        cell.is_rising = self.is_rising;
        Some(cell)
    }

    /// A part of this cell, solved afresh.
    pub fn refine(&self, part: &[Interval], needs: Option<&[bool]>) -> Option<Self> {
        self.refine_to_order(part, needs, false)
    }

    /// The same, and to second order in the tolerances if it `is_quadratic`.
    pub(super) fn refine_to_order(
        &self,
        part: &[Interval],
        needs: Option<&[bool]>,
        is_quadratic: bool,
    ) -> Option<Self> {
        let extent = part.iter().enumerate().map(|(axis, &range)| self.patch.values(axis, range)).collect();
        let patch = Patch { is_quadratic, ..self.patch.with_extent(extent) };
        self.over_patch(patch, &part.iter().map(|range| range.mid()).collect::<Vec<_>>(), needs)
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
        for _ in 0..BISECTIONS {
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
