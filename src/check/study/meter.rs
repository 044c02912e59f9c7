//! Reads measures off a state of a study, clearances included.

use super::Stage;
use crate::dynamics::{Envelope, STEP_COST, Samples};
use crate::lower::{Opaque, RESOLUTION, Role};
use crate::math::{Expr, Interval, Node, Tape, Var};
use crate::prove::{Cell, Filter, Inquiry, NO_PAIR, Objective};

/// A stretch that overlaps throughout is halved only so often. The bounds on a depth need not close in.
const DEEPEST_IN_OVERLAP: usize = 12;

pub struct Meter<'a> {
    pub measures: Vec<Expr>,
    tape: Tape,
    slots: Vec<f64>,
    inquiry: Inquiry<'a>,
    /// The measures of shapes that it reads.
    shapes: Vec<(Var, Objective)>,
    /// The `lowest`s that it reads, each with what it is the least of. Inner ones come first.
    pub lowests: Vec<(Var, Expr)>,
    /// The values of the first of those.
    pub known: Vec<(Var, f64)>,
}

impl<'a> Meter<'a> {
    /// For expressions in the state of the study.
    pub fn new(stage: &Stage<'a>, measures: Vec<Expr>) -> Self {
        let (system, graph) = (stage.system(), &stage.system().graph);
        let (tape, mut shapes, mut lowests) = (Tape::new(graph, &measures), Vec::new(), Vec::new());
        let mut waiting: Vec<(Var, bool)> = tape.inputs().map(|var| (var, true)).collect();
        while let Some((var, is_own)) = waiting.pop() {
            match system.variables.get(var.index()).map(|variable| &variable.role) {
                Some(&Role::Opaque(Opaque::Lowest(inner))) if lowests.iter().all(|&(known, _)| known != var) => {
                    lowests.push((var, stage.equations().resolve(inner)));
                    waiting.extend(
                        graph.variables(&[stage.equations().resolve(inner)]).into_iter().map(|var| (var, false)),
                    );
                }
                Some(Role::Opaque(Opaque::Lowest(_))) => {}
                Some(Role::Opaque(_)) if is_own => shapes.push((var, Objective::new(stage.prover, graph.var(var)))),
                _ => {}
            }
        }
        lowests.sort_unstable();
        let inquiry = Inquiry::new(stage.prover, Filter::default());
        Self { measures, tape, slots: Vec::new(), inquiry, shapes, lowests, known: Vec::new() }
    }

    /// About how many operations a reading takes, shapes aside.
    pub fn cost(&self) -> u64 {
        self.tape.step_count() as u64
    }

    /// The part of a state that places the shapes, if it reads any.
    pub fn pose<'s>(&self, state: &'s [f64]) -> &'s [f64] {
        &state[..if self.shapes.is_empty() { 0 } else { self.inquiry.prover.system().variables.len() }]
    }

    /// What a leaf of an envelope tape can do over a stretch with these poses. Adds to `cost` what it takes to tell.
    pub fn envelope(&self, leaf: Expr, values: Samples, poses: &[&[f64]], depth: usize, cost: &mut u64) -> Envelope {
        let system = self.inquiry.prover.system();
        let shape = self.shapes.iter().find(|shape| system.graph.node(leaf) == Node::Var(shape.0));
        let is_measured = values.iter().all(|value| value.abs() < 0.5 * NO_PAIR);
        let is_sunk = depth >= DEEPEST_IN_OVERLAP && values.iter().all(|&value| value < 0.0);
        let excursion =
            shape.filter(|_| is_measured && !is_sunk).and_then(|it| self.inquiry.excursion(&it.1, poses, &values));
        let Some(excursion) = excursion else { return Envelope::smooth(values, depth) };
        *cost += STEP_COST * excursion.steps;
        let resolution = RESOLUTION * system.scale.min(system.sizes.of_mechanisms([]));
        let (lo, hi) = (excursion.range.lo + resolution, excursion.range.hi - resolution);
        let range = if lo <= hi { Interval::new(lo, hi) } else { Interval::point(values[0]) };
        Envelope::new(values, range, (excursion.deviation - resolution).max(0.0), depth)
    }

    pub fn read(&mut self, state: &[f64]) -> Vec<f64> {
        let mut given = self.known.clone();
        if !self.shapes.is_empty() {
            let pose = Cell::of_state(self.pose(state));
            given.extend(self.shapes.iter().map(|(var, objective)| (*var, self.inquiry.estimate(objective, &pose))));
        }
        let load = |var: Var| given.iter().find(|it| it.0 == var).map_or(state[var.index()], |it| it.1);
        self.tape.run(&mut self.slots, load).copied().collect()
    }
}
