//! Spins that have no inertia, as that of a thin rod about its own axis.
//!
//! While nothing loads such a spin, the rest of the motion is the same whatever it does, so it is left as it is.
//! Each is found from a weak pivot of the masses, and confirmed by the energy of its motion.

use super::equations_of_motion::EquationsOfMotion;
use super::laws::Formulas;
use super::mover::Mover;
use crate::math::{Expr, Var};
use crate::model::{BodyId, ElementKind, Mobility};
use crate::solve::largest;

/// A motion has no inertia if its terms cancel to this share. Tensors are written to about eleven digits.
const WEIGHTLESS: f64 = 1e-10;
/// A motion has no load if its terms cancel to this share.
const UNLOADED: f64 = 1e-6;
/// What rounding leaves of a part of a motion, or of a force, as a share of the greatest.
const ROUNDING: f64 = 1e-12;
/// The same for the forces of inertia, which carry the errors of a step too.
const IDLE: f64 = 1e-9;
/// Masses that differ widely leave weak pivots too. After this many of those, no more are tried.
const MOST_REFUSALS: usize = 8;

/// The square of the rate at which the things turn that may not spin freely, and then that of the others.
///
/// A shaft is nothing but its speed, and a body without a mass has most likely been forgotten. A rod between two
/// joints is the exception: it is there to keep a distance.
fn turning(equations: &EquationsOfMotion) -> [Expr; 2] {
    let (model, graph, mut squares) = (equations.system.model, &equations.system.graph, [Expr::ZERO; 2]);
    let mut add = |may_spin: bool, coordinate: Expr| {
        let sum = &mut squares[usize::from(may_spin)];
        *sum = graph.add(*sum, graph.square(equations.drift(coordinate)));
    };
    for (_, element) in &equations.elements {
        if let ElementKind::Shaft(angle, _) = element.kind {
            add(false, equations.reading(angle));
        }
    }
    for (index, (body, pose)) in model.bodies.iter().zip(&equations.system.poses).enumerate() {
        let joints = model.joints.iter().filter(|joint| joint.sides.iter().any(|side| side.0 == BodyId(index))).count();
        let is_rod = body.mobility == Mobility::Spatial && joints != 1 && !equations.inertias.is_empty();
        let has_mass =
            model.masses.iter().any(|it| it.body == BodyId(index) && model.graph.value(it.mass) != Some(0.0));
        pose.axes.iter().flatten().for_each(|&entry| add(is_rod || has_mass, entry));
    }
    squares
}

impl Mover<'_> {
    /// Finds the spins that the active rows leave, and has the KKT system pin one unknown of each.
    pub(super) fn find_spins(&mut self) {
        let mut tried = Vec::new();
        self.kkt.pinned.clear();
        self.kkt.factor_metric();
        while let Some(column) = self.kkt.weak_columns().into_iter().find(|column| !tried.contains(column)) {
            tried.push(column);
            self.kkt.pinned.push(column);
            self.kkt.factor_metric();
            let motion = self.kkt.yielding(column);
            self.kkt.pinned.pop();
            let is_spin = self.is_weightless(&motion) && self.is_spin(&motion);
            // The unknown that moves most will go on moving for longest.
            let foremost = (0..motion.len()).max_by(|&a, &b| motion[a].abs().total_cmp(&motion[b].abs()));
            self.kkt.pinned.extend(foremost.filter(|_| is_spin));
            self.kkt.factor_metric();
            self.spent += 2 * self.kkt.cost() as u64;
            if !is_spin && tried.len() > self.kkt.pinned.len() + MOST_REFUSALS {
                break;
            }
        }
    }

    fn is_weightless(&self, motion: &[f64]) -> bool {
        let terms = self.laws.metric_cells.iter().zip(&self.kkt.metric);
        let terms = terms.map(|(&(a, b), mass)| if a == b { 1.0 } else { 2.0 } * mass * motion[a] * motion[b]);
        let (sum, size) = terms.fold((0.0, 0.0), |(sum, size), term: f64| (sum + term, size + term.abs()));
        f64::abs(sum) <= WEIGHTLESS * size + ROUNDING * ROUNDING * largest(self.kkt.metric.iter().copied())
    }

    fn is_spin(&mut self, motion: &[f64]) -> bool {
        let (equations, mut state) = (self.equations, self.state.clone());
        state[equations.speeds.index()..][..equations.size()].copy_from_slice(motion);
        let rates =
            self.turning.get_or_insert_with(|| Formulas::new(&equations.system.graph, &turning(equations))).run(&state);
        rates[0] < ROUNDING && rates[1] > ROUNDING
    }

    /// An unknown of a spin that the last forces would turn.
    pub(super) fn loaded_spin(&self) -> Option<Var> {
        let forces = &self.forces.values[..self.equations.size()];
        let is_loaded = |motion: &[f64]| {
            let work: f64 = motion.iter().zip(forces).map(|(part, force)| part * force).sum();
            let own = motion.iter().zip(forces).filter(|(part, _)| part.abs() > ROUNDING).map(|(_, &force)| force);
            work.abs() > UNLOADED * largest(own) + ROUNDING * largest(forces.iter().copied()) + self.idle_force()
        };
        self.kkt.spins.iter().find(|motion| is_loaded(motion)).map(|motion| self.foremost(motion))
    }

    /// What errors in the pose and the speeds leave of the forces of inertia, where those should cancel.
    fn idle_force(&self) -> f64 {
        IDLE * largest(self.kkt.metric.iter().copied()) * largest(self.speeds().iter().copied()).powi(2)
    }
}
