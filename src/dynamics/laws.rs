//! The equations of motion, on tapes.
//!
//! Forces on the unknowns come from virtual work, and all slopes from the graph. In motion, the forces must be smooth
//! over a step, so their switches are frozen.

use rustc_hash::FxHashSet;

use super::equations_of_motion::{Duty, EquationsOfMotion, Load};
use super::kkt::Cell;
use crate::math::{Expr, Graph, Tape, Var};
use crate::model::ElementKind;

pub struct Laws<'a> {
    pub equations: &'a EquationsOfMotion<'a>,
    pub(super) metric_cells: Vec<Cell>,
    pub(super) stiffness_cells: Vec<Cell>,
    /// The metric, the Jacobian, the directions of the rows' forces, and then each row's position and target.
    pub(super) pose: Formulas,
    /// The force on each unknown, the acceleration that each row needs, and then the stiffness. The rows' own
    /// forces are its late variables.
    pub(super) forces: Formulas,
    pub(super) accounts: Formulas,
    /// Whether any row is not linear.
    pub(super) is_curved: bool,
    pub(super) has_losses: bool,
}

/// A tape, and the room to run it in.
#[derive(Clone)]
pub struct Formulas {
    tape: std::rc::Rc<Tape>,
    slots: Vec<f64>,
    pub values: Vec<f64>,
}

impl Formulas {
    pub fn new(graph: &Graph, outputs: &[Expr]) -> Self {
        Self::on(Tape::new(graph, outputs), outputs.len())
    }

    fn on(tape: Tape, outputs: usize) -> Self {
        Self { tape: tape.into(), slots: Vec::new(), values: vec![0.0; outputs] }
    }

    pub fn run(&mut self, state: &[f64]) -> &[f64] {
        self.rerun(state, true)
    }

    /// Unless `is_first`, only the late variables of its tape have changed since the last run.
    pub fn rerun(&mut self, state: &[f64], is_first: bool) -> &[f64] {
        let outputs = self.tape.rerun(&mut self.slots, is_first, |var| state[var.index()]);
        self.values.iter_mut().zip(outputs).for_each(|(value, &output)| *value = output);
        &self.values
    }

    /// How many operations the last run took.
    pub fn cost(&self) -> usize {
        self.slots.len() + self.values.len()
    }
}

/// Entries of a matrix, which add up where they share a cell.
#[derive(Default)]
struct Entries {
    cells: Vec<Cell>,
    values: Vec<Expr>,
}

impl Entries {
    fn add(&mut self, cell: Cell, value: Expr) {
        if value != Expr::ZERO {
            self.cells.push(cell);
            self.values.push(value);
        }
    }
}

impl<'a> Laws<'a> {
    pub fn new(equations: &'a EquationsOfMotion<'a>) -> Self {
        let graph = &equations.system.graph;
        let (metric, mut forces, mut stiffness) =
            if equations.is_still { at_rest(equations) } else { in_motion(equations) };
        forces.extend(equations.rows.iter().map(|row| match row.duty {
            Duty::Start => Expr::ZERO,
            _ => equations.drift(graph.sub(row.target, equations.drift(row.position))),
        }));
        forces.extend(stiffness.values.into_iter().chain(equations.layout.cells.iter().map(|_| Expr::ZERO)));
        stiffness.cells.extend(&equations.layout.cells);
        let row_forces: FxHashSet<Var> = equations.rows.iter().map(|row| row.force).collect();
        let ends = equations.rows.iter().flat_map(|row| [row.position, row.target]);
        let pose: Vec<Expr> =
            metric.values.iter().chain(&equations.slopes).chain(&equations.directions).copied().chain(ends).collect();
        Self {
            equations,
            metric_cells: metric.cells,
            stiffness_cells: stiffness.cells,
            pose: Formulas::new(graph, &pose),
            forces: Formulas::on(Tape::staged(graph, &forces, |var| row_forces.contains(&var)), forces.len()),
            accounts: Formulas::new(graph, &equations.accounts.iter().map(|account| account.1).collect::<Vec<_>>()),
            is_curved: graph.variables(&equations.slopes).into_iter().any(|var| equations.is_motion(var)),
            has_losses: equations.slopes != equations.directions,
        }
    }
}

/// The masses, and the forces at the end of a step to second order in its length.
fn in_motion(equations: &EquationsOfMotion) -> (Entries, Vec<Expr>, Entries) {
    let (graph, size, step) = (&equations.system.graph, equations.size(), equations.system.graph.var(equations.step));
    let (mut masses, mut forces, mut stiffness) = (Entries::default(), vec![Expr::ZERO; size], Entries::default());
    for inertia in &equations.inertias {
        for &(row, lever) in inertia.speed_slopes.iter().filter(|it| it.0 < size) {
            forces[row] = graph.sub(forces[row], graph.mul(lever, inertia.swirl));
            for &(column, slope) in inertia.momentum_slopes.iter().filter(|it| it.0 <= row) {
                masses.add((row, column), graph.mul(lever, slope));
            }
        }
    }
    for load in &equations.loads {
        let mut slopes: Vec<(usize, Expr)> = Vec::new();
        for (var, slope) in graph.gradient(load.force) {
            let by_place = equations.column(var).map(|column| (column, graph.mul(step, slope)));
            let Some((column, slope)) = by_place.or(equations.speed_column(var).map(|column| (column, slope))) else {
                continue;
            };
            match slopes.iter_mut().find(|known| known.0 == column) {
                Some(known) => known.1 = graph.add(known.1, slope),
                None => slopes.extend((column < size).then_some((column, slope))),
            }
        }
        let change = equations.drift(load.force);
        let change = graph.add(change, graph.mul(graph.times(0.5, step), equations.drift(change)));
        let force = graph.add(load.force, graph.mul(step, change));
        for (row, lever) in equations.levers(load.coordinate) {
            forces[row] = graph.add(forces[row], graph.mul(lever, force));
            let factor = graph.neg(graph.mul(step, lever));
            slopes.iter().for_each(|&(column, slope)| stiffness.add((row, column), graph.mul(factor, slope)));
        }
    }
    (masses, forces, stiffness)
}

/// The identity, the forces, and the curvature of the energy with the rows' forces held.
fn at_rest(equations: &EquationsOfMotion) -> (Entries, Vec<Expr>, Entries) {
    let (graph, size) = (&equations.system.graph, equations.size());
    let (mut forces, mut curvature) = (vec![Expr::ZERO; size], Entries::default());
    let is_driver = |load: &&Load| matches!(equations.system.model.elements[load.element.0].kind, ElementKind::Driver);
    let (drivers, springs): (Vec<&Load>, Vec<&Load>) = equations.loads.iter().partition(is_driver);
    // What a driver applies need have no potential. Only the symmetric part of its slopes bends the work that it does.
    for Load { coordinate, force, .. } in drivers {
        for (row, lever) in equations.levers(*coordinate) {
            let own = graph.mul(lever, *force);
            forces[row] = graph.add(forces[row], own);
            for (column, slope) in equations.levers(own) {
                let share = if row == column { -1.0 } else { -0.5 };
                curvature.add((row.max(column), row.min(column)), graph.times(share, slope));
            }
        }
    }
    let loads = springs.into_iter().map(|load| (load.coordinate, load.force, true));
    for (coordinate, force, is_load) in
        loads.chain(equations.rows.iter().map(|row| (row.position, graph.var(row.force), false)))
    {
        // Unknowns that are pushed alike or oppositely, as at the two ends of a spring, share their derivatives.
        let mut known: Vec<(Expr, Vec<(usize, Expr)>)> = Vec::new();
        for (row, lever) in equations.levers(coordinate) {
            let own = graph.mul(lever, force);
            forces[row] = if is_load { graph.add(forces[row], own) } else { forces[row] };
            let opposite = known.iter().position(|(other, _)| *other == graph.neg(lever));
            let index = opposite.unwrap_or_else(|| {
                known.push((lever, equations.gradient(own)));
                known.len() - 1
            });
            for &(column, slope) in known[index].1.iter().filter(|it| it.0 <= row) {
                curvature.add((row, column), if opposite.is_some() { slope } else { graph.neg(slope) });
            }
        }
    }
    (
        Entries { cells: (0..size).map(|column| (column, column)).collect(), values: vec![Expr::ONE; size] },
        forces,
        curvature,
    )
}
