//! Every variable as a Taylor model over a box, and the proof that two such boxes hold the same branch.
//!
//! An enclosure joins another through an anchor: a verified pose of the one, which lies in the tube of the other.

use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};

use super::arithmetic::{Interval, Taylor, Var};
use super::krawczyk::{Krawczyk, Predictor, Tether};
use super::patch::Patch;
use super::plan::{Equations, Plan};

/// How near a dead centre a range may end and still count as reached: the resolution, scaled.
pub(super) const DEAD_CENTRE: f64 = 1e-7;

pub struct Models {
    pub patch: Patch,
    pub values: Vec<Taylor>,
}

/// Which solution of the equations is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Branch {
    /// The one through some first pose. All that is joined to that has its number.
    Verified(u64),
    /// One that goes on smoothly through a change point, which is an assumption.
    Bridged,
    /// None: the values are simply given.
    Stated,
}

impl Branch {
    pub fn joins(self, other: Self) -> bool {
        self == other || [self, other].contains(&Self::Bridged) && ![self, other].contains(&Self::Stated)
    }
}

/// At each point of its patch, its models hold the pose of its branch.
pub struct Enclosure {
    models: Models,
    pub(super) branch: Branch,
}

/// Ranges that hold one pose of a branch.
#[derive(Clone)]
pub struct Anchor {
    values: Vec<Interval>,
    branch: Branch,
}

impl Deref for Enclosure {
    type Target = Models;

    fn deref(&self) -> &Models {
        &self.models
    }
}

impl Deref for Anchor {
    type Target = [Interval];

    fn deref(&self) -> &[Interval] {
        &self.values
    }
}

impl Enclosure {
    /// Values that claim to solve nothing.
    pub fn stated(patch: Patch, values: Vec<Taylor>) -> Self {
        Self { models: Models { patch, values }, branch: Branch::Stated }
    }

    /// Values that are interpolated across a change point. Whatever rests on them is conditional.
    pub fn bridged(patch: Patch, values: Vec<Taylor>) -> Self {
        Self { models: Models { patch, values }, branch: Branch::Bridged }
    }

    /// Encloses the branch of `anchor`, or without one a new branch. The patch grows as it must to hold the anchor.
    ///
    /// `constants` has the variables that are neither axes nor unknowns. `predict` is told the final patch. Fails with
    /// the first block that cannot be enclosed.
    pub fn verify<B: Deref<Target = Equations>, P: Predictor<B>>(
        plan: &Plan<B>,
        mut patch: Patch,
        constants: &[f64],
        anchor: Option<&Anchor>,
        needs: Option<&[bool]>,
        predict: impl FnOnce(&Patch) -> P,
    ) -> Result<(Self, P), usize> {
        static BRANCHES: AtomicU64 = AtomicU64::new(0);
        let tether = anchor.map(|values| {
            let mut tether = Tether { values, point: Default::default(), doubt: 0.0 };
            for axis in 0..patch.axes.len() {
                let range = values[patch.axes[axis].index()];
                patch.extent[axis] = patch.extent[axis].hull(range);
                tether.point.push(patch.coordinate(axis, range.mid()));
                tether.doubt += patch.coordinate(axis, range.hi) - patch.coordinate(axis, range.lo);
            }
            tether
        });
        let is_shared = |anchor: &Anchor, var: &Var| {
            anchor[var.index()].contains(constants[var.index()]) || patch.axes.contains(var)
        };
        if anchor.is_some_and(|anchor| !plan.given().iter().all(|var| is_shared(anchor, var))) {
            return Err(0);
        }
        let (mut values, mut predictor) = (patch.variables(constants), predict(&patch));
        let degree = patch.basis().degree();
        Krawczyk { plan, predictor: &mut predictor, degree, anchor: tether.as_ref(), needs }.run(&mut values)?;
        let branch = anchor.map_or_else(|| Branch::Verified(BRANCHES.fetch_add(1, Ordering::Relaxed)), |it| it.branch);
        Ok((Self { models: Models { patch, values }, branch }, predictor))
    }

    /// Adds the solution of linear equations for derivatives, of which `unit` is one. Being linear, they need no anchor.
    /// Where they fail, their values stay unknown.
    pub fn derive<B: Deref<Target = Equations>>(
        &mut self,
        plan: &Plan<B>,
        unit: Option<Var>,
        needs: Option<&[bool]>,
        predictor: &mut impl Predictor<B>,
    ) {
        let Models { patch, values } = &mut self.models;
        unit.into_iter().for_each(|var| values[var.index()] = Taylor::constant(1.0));
        _ = Krawczyk { plan, predictor, degree: patch.basis().degree(), anchor: None, needs }.run(values);
    }

    /// The same branch with `drive` on an axis in place of its stand-in, over a range that may end on a dead centre.
    ///
    /// The drive must be outside its range at both ends of the stand-in's, so that no pose which is joined to one here can
    /// leave. And it must stay within half the resolution of all its range, which then counts as reached.
    pub fn folded(&self, axis: usize, drive: Var, range: Interval) -> Option<Self> {
        let at = |value: &Taylor, place: f64| {
            value.restrict(&Vec::from_iter((0..axis).map(|_| (0.0, 1.0)).chain([(place, 0.0)])))
        };
        let own = &self.values[drive.index()];
        let is_trapped = [-1.0, 1.0].iter().all(|&end| at(own, end).range().intersect(range).is_none());
        (is_trapped && own.range().hull(range).width() <= 0.5 * DEAD_CENTRE).then_some(())?;
        let blur = |value: &Taylor| match value.dependence(axis) == 0.0 {
            true => value.clone(),
            false => at(value, 0.0).widen((value - &at(value, 0.0)).magnitude()),
        };
        let (mut patch, mut values) = (self.patch.clone(), Vec::from_iter(self.values.iter().map(blur)));
        (patch.axes[axis], patch.extent[axis]) = (drive, range);
        values[drive.index()] = Taylor::variable(patch.basis(), axis, range);
        Some(Self { models: Models { patch, values }, branch: self.branch })
    }

    /// The pose at a point of the patch.
    pub fn anchor_at(&self, point: &[f64]) -> Anchor {
        debug_assert!(point.iter().all(|at| at.abs() <= 1.0), "{point:?}");
        let enclose = |value: &Taylor| {
            if value.is_exactly(value.centre()) { Interval::point(value.centre()) } else { value.range_at(point) }
        };
        Anchor { values: self.values.iter().map(enclose).collect(), branch: self.branch }
    }

    /// The pose at which each axis has exactly the value that `state` gives it, or the nearest in the patch.
    pub fn anchor_near(&self, state: &[f64]) -> Anchor {
        let Patch { axes, extent, .. } = &self.patch;
        let value = |axis: usize| extent[axis].nearest(state[axes[axis].index()]);
        let point: Vec<f64> = (0..axes.len()).map(|axis| self.patch.coordinate(axis, value(axis))).collect();
        let mut anchor = self.anchor_at(&point);
        (0..axes.len()).for_each(|axis| anchor.values[axes[axis].index()] = Interval::point(value(axis)));
        anchor
    }

    /// That one pose.
    pub fn of_anchor(anchor: &Anchor) -> Self {
        let values = anchor.iter().copied().map(Taylor::within).collect();
        Self { models: Models { patch: Patch::POINT, values }, branch: anchor.branch }
    }
}
