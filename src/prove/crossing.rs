//! Change points: where two branches cross, no tube holds just one, so the smooth branch is interpolated.
//!
//! The polynomial meets every equation to within the resolution. That the machine follows it is an assumption.

use std::f64::consts::PI;
use std::rc::Rc;

use super::cell::{Cell, Origin};
use super::chart::Chart;
use super::kernel::region::UNIT;
use super::kernel::{Enclosure, Patch};
use crate::lower::System;
use crate::math::{Expr, Interval, Tape, Taylor, Var};
use crate::solve::{State, largest};

const NODES: usize = 8;
/// How far a bridge may move the mechanism to each side. The longest that fits is taken.
const BRIDGE_ARCS: [f64; 3] = [0.08, 0.02, 0.005];
/// The pose that a bridge starts from must lie within this share of it.
const WELL_INSIDE: f64 = 0.9;
/// The singular pose is found by cutting this share off one end, so many times.
const SECTION: f64 = 0.38;
const SECTIONS: usize = 60;
/// A determinant that falls to this share of those at the ends vanishes.
const SINGULAR: f64 = 1e-5;
/// An interpolant's error is taken as so many times that of its nodes, and this share of its last difference.
const ERROR: [f64; 2] = [3.0, 0.05];

pub struct Crossing {
    pub chart: Rc<Chart>,
    pub axis: Var,
    /// The values of the axis that are bridged.
    pub window: Interval,
    /// The singular pose.
    pub pose: State,
    /// Poses on the smooth branch, none of them near the middle of the window.
    nodes: Vec<State>,
    /// Every row, in units of its slack.
    rows: Rc<Tape>,
}

fn node_coordinate(node: usize) -> f64 {
    libm::cos((2 * node + 1) as f64 * PI / (2 * NODES) as f64)
}

impl Crossing {
    /// The change point that lies just ahead of `state`, if there is one. `stride` is a short step toward it.
    pub(super) fn ahead(system: &System, chart: &Rc<Chart>, axis: Var, state: &[f64], stride: f64) -> Option<Rc<Self>> {
        let (plan, here) = (&chart.plan, state[axis.index()]);
        let behind = plan.walk(state, &[(axis, here - stride)], |_| true);
        let (before, now) = (plan.determinants(&behind.state), plan.determinants(state));
        let strides = before.iter().zip(&now).map(|(before, now)| now / (before - now)).enumerate();
        let (block, strides) = strides.filter(|(_, strides)| *strides > 0.0).min_by(|a, b| a.1.total_cmp(&b.1))?;
        let (tangent, earlier) = (plan.tangent(state, &[(axis, 1.0)])?, plan.tangent(&behind.state, &[(axis, 1.0)])?);
        let speed = system.top_speed(&tangent);
        let shares: Vec<Expr> =
            system.rows.iter().map(|row| system.graph.times(1.0 / system.slack(row), row.residual)).collect();
        let mut radii = BRIDGE_ARCS
            .map(|arc| arc / speed)
            .into_iter()
            .filter(|&radius| strides * stride.abs() < WELL_INSIDE * radius);
        radii.find_map(|radius| {
            let window = Interval::point(here + strides * stride).widen(radius);
            let node = |node: usize| {
                let step = window.mid() + radius * node_coordinate(node) - here;
                let bend = |var: usize| 0.5 * (tangent[var] - earlier[var]) / stride;
                let mut pose: State =
                    (0..state.len()).map(|var| state[var] + step * (tangent[var] + step * bend(var))).collect();
                plan.solve(&mut pose).then_some(pose)
            };
            let nodes = (0..NODES).map(node).collect::<Option<_>>()?;
            let rows = Rc::new(Tape::new(&system.graph, &shares));
            let draft = Rc::new(Self { chart: Rc::clone(chart), axis, window, pose: Vec::new(), nodes, rows });
            let cell = draft.bridge(Patch::new(vec![axis], 1, vec![window]))?;
            let health = |at: f64| plan.blocks()[block].jacobian(&cell.state_at(&[at])).determinant().abs();
            let mut range = UNIT;
            for _ in 0..SECTIONS {
                let [a, b] = [range.lo + SECTION * range.width(), range.hi - SECTION * range.width()];
                range = if health(a) < health(b) { Interval::new(range.lo, b) } else { Interval::new(a, range.hi) };
            }
            let (pose, is_singular) =
                (cell.state_at(&[range.mid()]), health(range.mid()) < SINGULAR * health(-1.0).min(health(1.0)));
            drop(cell);
            is_singular.then_some(Rc::new(Self { pose, ..Rc::into_inner(draft)? }))
        })
    }

    /// A cell whose domain is `patch`, which must lie in the window.
    pub(super) fn bridge(self: &Rc<Self>, mut patch: Patch) -> Option<Cell> {
        let axis = patch.axes.iter().position(|&axis| axis == self.axis)?;
        let wanted = patch.extent[axis];
        let node = |pose: &State| {
            patch.extent[axis] = Interval::point(pose[self.axis.index()]);
            let walk = self.chart.plan.walk(pose, &patch.centres(), |_| true);
            Cell::enclose(&self.chart, patch.clone(), walk.state, None, None).ok().filter(|_| walk.has_arrived)
        };
        let nodes: Vec<Cell> = self.nodes.iter().map(node).collect::<Option<_>>()?;
        patch.extent[axis] = self.window;
        let places: Vec<f64> = self.nodes.iter().map(|pose| patch.coordinate(axis, pose[self.axis.index()])).collect();
        let along = Taylor::affine(patch.basis(), 0.0, [(axis, 1.0)]);
        let mut values = patch.variables(&self.nodes[0]);
        let solved = self.chart.rates.iter().chain([&self.chart.plan]).flat_map(|plan| plan.blocks());
        for var in solved.flat_map(|block| &block.unknowns) {
            values[var.index()] = interpolate(&places, nodes.iter().map(|node| &node.values[var.index()]), &along);
        }
        let rows = self.rows.evaluate(|var| values[var.index()].clone().polynomial());
        rows.into_iter().all(|row| row.polynomial().magnitude() <= 1.0).then_some(())?;
        let domain = patch.coordinates(axis, wanted)?;
        let mut cell = Cell::new(Enclosure::bridged(patch, values), Origin::Bridged(Rc::clone(self)));
        cell.domain[axis] = domain;
        Some(cell)
    }
}

/// Newton's divided differences. The last of them stands in for the error.
fn interpolate<'a>(places: &[f64], samples: impl Iterator<Item = &'a Taylor> + Clone, along: &Taylor) -> Taylor {
    let noise = largest(samples.clone().map(Taylor::remainder));
    let mut differences: Vec<Taylor> = samples.map(|sample| sample.clone().polynomial()).collect();
    for order in 1..NODES {
        for node in (order..NODES).rev() {
            let rise = &differences[node] - &differences[node - 1];
            differences[node] = rise.scale(1.0 / (places[node] - places[node - order])).polynomial();
        }
    }
    let horner = |sum: Taylor, node: usize| &(&sum * &along.clone().offset(-places[node])) + &differences[node];
    let last = differences[NODES - 1].clone();
    let error = ERROR[0] * noise + ERROR[1] * last.magnitude();
    (0..NODES - 1).rev().fold(last, horner).widen(error)
}
