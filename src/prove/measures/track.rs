//! Bounds a measure of shapes along a motion that is given, as that of a study is.

use super::gaps::Live;
use super::objective::Objective;
use super::scene::{Inquiry, Scene};
use crate::geometry::lowest;
use crate::math::{Basis, Interval, Taylor, Var};
use crate::prove::cell::{Cell, Origin};
use crate::prove::kernel::region::UNIT;
use crate::prove::kernel::{Enclosure, Patch};

/// The share of an overlap's depth by which it may change unseen between samples.
const DEPTH_PLAY: f64 = 1e-2;

/// What a measure can do along a track.
pub struct Excursion {
    pub range: Interval,
    /// How far it can be from the polynomial through its samples.
    pub deviation: f64,
    /// The steps of the budget that it took to tell.
    pub steps: u64,
}

/// The polynomial through even samples from −1 to 1, by Newton's differences.
fn through(samples: &[f64]) -> Taylor {
    if samples.iter().all(|&sample| sample == samples[0]) {
        return Taylor::constant(samples[0]);
    }
    let (mut differences, spacing) = (samples.to_vec(), 2.0 / (samples.len() - 1) as f64);
    for order in 1..samples.len() {
        for index in (order..samples.len()).rev() {
            differences[index] = (differences[index] - differences[index - 1]) / (order as f64 * spacing);
        }
    }
    let along = Taylor::variable(Basis::get(1, 0), 0, UNIT);
    let nest = |later: Taylor, (index, &difference): (usize, &f64)| {
        (&later * &along.clone().offset(1.0 - index as f64 * spacing)).offset(difference)
    };
    differences.iter().enumerate().rev().fold(Taylor::constant(0.0), nest).polynomial()
}

impl Inquiry<'_> {
    /// Along the polynomial through up to eight evenly spaced `poses`, at which the objective has `values`.
    ///
    /// `None` where it has no close bounds even in one pose, as the depth of a mesh in another has not.
    pub fn excursion(&self, objective: &Objective, poses: &[&[f64]], values: &[f64]) -> Option<Excursion> {
        let (fit, spent) = (through(values), self.steps.get());
        let is_overlap = values.iter().any(|&value| value < 0.0);
        if is_overlap && self.has_met_mesh_overlap.get() {
            return None;
        }
        let track = |var: usize| through(&poses.iter().map(|pose| pose[var]).collect::<Vec<_>>());
        let axis = objective.inputs.first().copied().or((!poses[0].is_empty()).then_some(Var(0)))?;
        let patch = Patch::new(vec![axis], 1, vec![UNIT]);
        let cell = Cell::new(Enclosure::stated(patch, (0..poses[0].len()).map(track).collect()), Origin::Stated);
        let floors =
            |scene: &Scene, sign: f64, enough: f64| scene.floors(objective, sign, enough, &mut Live::fresh(objective));
        let (scene, enough) = (Scene::new(self, &cell, &[UNIT]), fit.range().hi);
        let (below, above) = (floors(&scene, 1.0, enough), floors(&scene, -1.0, f64::INFINITY));
        // What parts the two bounds in the middle pose would part them over any stretch, however short.
        let mut looseness = 0.0;
        if is_overlap || !below.iter().chain(&above).all(Taylor::is_known) {
            let middle = Scene::at(self, &cell, &[0.0]);
            let parting = -lowest(&floors(&middle, -1.0, f64::INFINITY)) - lowest(&floors(&middle, 1.0, enough));
            looseness = 2.0 * Some(parting).filter(|parting| parting.is_finite())?.max(0.0);
        }
        // A depth is bounded only to a share of itself, however short the stretch; that of wedged things not even so.
        let play = -DEPTH_PLAY * fit.range().hi.min(0.0);
        if play > 0.0 && looseness > play {
            return None;
        }
        let under = below.iter().map(|term| (&fit - term).range().hi - play);
        let over = above.iter().map(|term| -(&fit + term).range().lo - play);
        let top = (-lowest(&above) - play).max(values.iter().copied().fold(f64::NEG_INFINITY, f64::max));
        Some(Excursion {
            range: Interval::new((lowest(&below) + looseness + play).min(top), top),
            deviation: (under.chain(over).fold(0.0, f64::max) - looseness).max(0.0),
            steps: self.steps.get() - spent,
        })
    }
}
