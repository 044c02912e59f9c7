//! Finds out whether a freedom without a drive changes a measure, by moving it.
//!
//! All of this is in floats. A change that is found is real. Where none is, the verdict says that it assumes so.

mod loaded;
mod roaming;
mod windows;

pub use roaming::Trials;

use super::evaluator::{Evaluator, Subject};
use crate::diagnostic::Diagnostic;
use crate::lower::{Cause, Opaque};
use crate::math::{Binary, Expr, Node, Var};
use crate::model::Count;
use crate::prove::{Cell, Inquiry, Objective};
use crate::solve::{Jitter, State, largest};
use crate::units::Dim;

/// More freedoms than this are only moved all together.
const MOST_MOVED_ALONE: usize = 24;
/// How far, scaled, a pose may be from the true one although it meets its equations.
const POSE_ERROR: f64 = 1e-12;
/// A change is real if it is this many times what such an error makes.
const NOISE_MARGIN: f64 = 1e3;

/// A measure of one pose, and how far it may change unnoticed.
struct Watched<'a> {
    inquiry: &'a Inquiry<'a>,
    measure: Expr,
    objective: Objective,
    resolution: f64,
    /// Whether it has no value in some poses by its own terms, and not only where a formula is singular.
    is_partial: bool,
}

impl Watched<'_> {
    fn value(&self, state: &[f64]) -> f64 {
        self.inquiry.estimate(&self.objective, &Cell::of_state(state))
    }

    /// How far the value may be off for the rounding of the pose. Near a singular pose that is a long way.
    fn noise(&self, state: &[f64]) -> f64 {
        let (system, mut jitter, value) = (self.inquiry.prover.system(), Jitter::new(), self.value(state));
        let binding = system.rows.iter().filter(|row| row.is_counted && !matches!(row.cause, Cause::Hold(_)));
        let error = largest(binding.map(|row| system.value(row.residual, state))).max(POSE_ERROR);
        let mut shift = || {
            let shaken: State = state.iter().map(|it| it + error * jitter.draw()).collect();
            (self.value(&shaken) - value).abs()
        };
        // Both shakes seldom cross a step.
        shift().min(shift()).max(0.0) * NOISE_MARGIN
    }

    /// Whether a pose has another value than `held`, which is that of `origin`. To gain or lose a value is a change too.
    fn differs(&self, state: &[f64], origin: &[f64], held: f64) -> bool {
        let value = self.value(state);
        let excess = (value - held).abs() - self.resolution;
        excess > 0.0 && excess > self.noise(state) + self.noise(origin)
            || self.is_partial && value.is_nan() != held.is_nan()
    }

    fn changes_along(&self, path: &[State]) -> bool {
        let held = self.value(&path[0]);
        path[1..]
            .iter()
            .take_while(|_| (self.inquiry.prover.effort.goes_on)())
            .any(|state| self.differs(state, &path[0], held))
    }
}

impl Evaluator<'_> {
    /// `measure`, and whatever it reads over the whole motion, as measures of one pose, each with its resolution if
    /// that is not the subject's.
    fn posewise(&self, measure: Expr) -> Vec<(Expr, Option<f64>)> {
        let (system, graph) = (self.system(), &self.system().graph);
        let place = |body: usize| {
            system.poses[body]
                .origin
                .into_iter()
                .map(|x| graph.times(1.0 / system.scale, x))
                .chain(system.poses[body].axes[0])
        };
        let mut measures = vec![(measure, None)];
        for (var, opaque) in self.opaques(measure) {
            measures.extend(system.stretches.get(&var).map(|it| (self.margin(&it.0), Some(1.0))));
            match opaque {
                Opaque::Lowest(inner) => measures.push((*inner, None)),
                Opaque::Pieces(condition) => measures.push((self.margin(condition), Some(1.0))),
                Opaque::SweptArea(body) => measures.extend(place(body.0).map(|entry| (entry, Some(1e-7)))),
                Opaque::Count(Count::Layers) => {
                    let shaped = (0..system.poses.len()).filter(|&body| !system.model.bodies[body].shapes.is_empty());
                    measures.extend(shaped.flat_map(place).map(|entry| (entry, Some(1e-7))));
                }
                _ => {}
            }
        }
        measures
    }

    /// The held freedoms that a measure is worked out from.
    pub fn holds_in(&self, measure: Expr) -> Vec<Var> {
        let holds = &self.prover.atlas.machine.structure.holds;
        let measures = if holds.is_empty() { Vec::new() } else { self.posewise(measure) };
        measures.into_iter().flat_map(|(measure, _)| self.prover.among(&self.objective(measure), holds)).collect()
    }

    /// The error for a freedom that moves something with a shape.
    pub fn undriven_shapes(&self) -> Option<Diagnostic> {
        let shaped = self.program.model.bodies.iter().filter(|body| !body.shapes.is_empty());
        let parts = shaped.flat_map(|body| {
            let places = body.pose.origin.map(|entry| (entry, Dim::LENGTH));
            places
                .into_iter()
                .chain(body.pose.axes[0].map(|entry| (entry, Dim::NONE)))
                .map(|(entry, dim)| Subject { sides: vec![(entry, body.span)], dim })
        });
        parts.into_iter().find_map(|subject| self.undriven(&subject))
    }

    pub fn undriven(&self, subject: &Subject) -> Option<Diagnostic> {
        let (system, holds) = (self.system(), &self.prover.atlas.machine.structure.holds);
        let sides: Vec<Expr> = subject.sides.iter().map(|&(side, _)| system.measure(side)).collect();
        let whole = sides.iter().copied().reduce(|a, b| system.graph.sub(a, b)).filter(|_| !holds.is_empty())?;
        // What a measure is compared with makes no difference, if that is constant.
        let varying = sides.iter().copied().filter(|&side| system.graph.value(side).is_none());
        let key = (varying.collect(), self.resolution(subject.dim, &sides).to_bits());
        (!self.trials.unchanged.borrow().contains(&key)).then_some(())?;
        let inquiry = self.everywhere();
        let found = self.posewise(whole).into_iter().find_map(|(measure, resolution)| {
            let objective = self.objective(measure);
            let relevant = Some(self.prover.among(&objective, holds)).filter(|relevant| !relevant.is_empty())?;
            let resolution = resolution.unwrap_or_else(|| self.resolution(subject.dim, &sides));
            let is_guard = |expr: Expr| matches!(system.graph.node(expr), Node::Binary(Binary::Guard, ..));
            let is_partial = system.graph.reachable(&[measure]).into_iter().any(is_guard);
            let watched = Watched { inquiry: &inquiry, measure, objective, resolution, is_partial };
            let alone = relevant.iter().take(MOST_MOVED_ALONE).map(|&hold| vec![hold]);
            let mut sets = alone.chain((relevant.len() > 1).then(|| relevant.clone()));
            let plain = sets.find(|moved| self.paths(moved).iter().any(|path| watched.changes_along(path)));
            let moved = plain.or_else(|| self.window(&watched, &relevant))?;
            Some((moved.clone(), self.paths(&moved)))
        });
        let Some((moved, paths)) = found else {
            self.trials.unchanged.borrow_mut().push(key);
            return None;
        };
        // The first step of any path shows what moves.
        let side = sides.iter().position(|&side| self.holds_in(side).iter().any(|hold| moved.contains(hold)));
        let (span, start) = (subject.sides[side.unwrap_or(0)].1, &self.prover.atlas.machine.start);
        let step = paths.iter().find_map(|path| Some((&path[0], path.get(1)?))).unwrap_or((start, start));
        Some(self.undriven_error(span, "that changes this", step.0, step.1))
    }
}
