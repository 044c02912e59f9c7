//! Charts: a choice of the variables that are given, and of the rows that then fix the rest.

use std::cell::RefCell;
use std::rc::Rc;

use super::kernel::Patch;
use crate::lower::{Cuts, Layer, Role, System};
use crate::math::{Basis, Expr, Interval, Tape, Var};
use crate::model::Tolerance;
use crate::solve::{Block, Machine, Plan, independent_rows, largest};

/// An operation on models costs as much as so many terms, besides its own. And so many terms are one step.
const OPERATION_OVERHEAD: usize = 24;
const TERMS_PER_STEP: usize = 2500;

pub struct Chart {
    /// One for each drive: the drive itself, or what stands in for it near a dead centre.
    pub given: Vec<Var>,
    pub rows: Vec<usize>,
    pub plan: Plan,
    /// Solves for the derivatives that `rate` needs.
    pub rates: Option<Plan>,
    pub tangent: Option<Tangent>,
    /// The rows that are left out, each in units of its slack.
    pub spare: Tape,
    /// Whether any of those is redundant without vanishing identically.
    pub assumes_closure: bool,
    pub cuts: Rc<Cuts>,
}

/// Tells which way the drive runs as its stand-in rises.
pub struct Tangent {
    pub plan: Plan,
    pub of_given: Var,
    pub of_drive: Var,
}

/// The charts of one machine.
pub struct Atlas<'a> {
    pub machine: &'a Machine<'a>,
    charts: RefCell<Vec<Rc<Chart>>>,
}

impl<'a> Atlas<'a> {
    pub fn new(machine: &'a Machine<'a>) -> Self {
        Self { machine, charts: RefCell::default() }
    }

    pub fn system(&self) -> &'a System<'a> {
        &self.machine.system
    }

    /// Whether there is more than one way to choose rows.
    pub fn is_redundant(&self) -> bool {
        self.machine.structure.mobility != self.machine.structure.gruebler
    }

    /// The best chart at `state` in which `given` is given.
    pub fn chart(&self, given: &[Var], state: &[f64]) -> Option<Rc<Chart>> {
        let active = &self.machine.structure.active;
        let chosen = self.is_redundant().then(|| independent_rows(self.system(), state, given));
        let rows = chosen.as_ref().filter(|rows| rows.len() == active.len()).unwrap_or(active);
        let mut charts = self.charts.borrow_mut();
        if let Some(known) = charts.iter().find(|chart| chart.given == given && chart.rows == *rows) {
            return Some(Rc::clone(known));
        }
        charts.push(Rc::new(Chart::new(self.system(), given, rows)?));
        charts.last().cloned()
    }

    pub fn charts(&self) -> Vec<Rc<Chart>> {
        self.charts.borrow().clone()
    }
}

impl Chart {
    fn new(system: &System, given: &[Var], rows: &[usize]) -> Option<Self> {
        let plan = Plan::for_pose(system, rows, given)?;
        let derived = |is_wanted: &dyn Fn(&Layer) -> bool, known: Option<Var>| {
            let layers = system.layers.iter().filter(|layer| is_wanted(layer));
            let holding = layers.clone().flat_map(|layer| &layer.holding).map(|row| (0, row));
            let rows: Vec<_> =
                layers.flat_map(|layer| rows.iter().map(|&row| (row, &layer.rows[row]))).chain(holding).collect();
            let is_slope =
                |var| matches!(system.role(var), Role::Slope { layer, .. } if is_wanted(&system.layers[*layer]));
            (!rows.is_empty()).then(|| Plan::new(system, &rows, |var| is_slope(var) && Some(var) != known)).flatten()
        };
        let tangent =
            system.layers.iter().find(|layer| layer.along.is_empty() && given != system.drives).and_then(|layer| {
                let (of_given, of_drive) = (layer.slopes[&given[0]], layer.slopes[&system.drives[0]]);
                Some(Tangent { plan: derived(&|layer| layer.along.is_empty(), Some(of_given))?, of_given, of_drive })
            });
        let rates = derived(&|layer| !layer.along.is_empty(), None);
        // Derivatives that nothing solves for would read as zero.
        (rates.is_some() || rows.is_empty() || system.yieldings.is_empty()).then_some(())?;
        let left_out = system.rows.iter().enumerate().filter(|(index, _)| rows.binary_search(index).is_err());
        let spare: Vec<_> =
            left_out.map(|(_, row)| row).filter(|row| system.graph.value(row.residual).is_none()).collect();
        let shares: Vec<Expr> =
            spare.iter().map(|row| system.graph.times(1.0 / system.slack(row), row.residual)).collect();
        Some(Self {
            given: given.to_vec(),
            rows: rows.to_vec(),
            plan,
            rates,
            tangent,
            cuts: Rc::clone(&system.cuts),
            spare: Tape::new(&system.graph, &shares.iter().map(|&it| system.staged(it, true)).collect::<Vec<_>>()),
            assumes_closure: spare
                .iter()
                .zip(&shares)
                .any(|(row, &share)| row.is_counted || !holds_in_all_builds(system, share)),
        })
    }

    /// The steps of the budget that it takes to enclose some variables, or all.
    pub fn steps(&self, basis: &Basis, needs: Option<&[bool]>) -> u64 {
        let blocks = self.rates.iter().chain([&self.plan]).flat_map(Plan::blocks);
        let wanted =
            blocks.filter(|block| needs.is_none_or(|needs| block.unknowns.iter().any(|var| needs[var.index()])));
        let operations = |block: &Block| {
            (basis.degree() + 1) * block.residuals.step_count()
                + block.slopes.step_count()
                + block.entries.len() * block.unknowns.len()
        };
        (1 + wanted.map(operations).sum::<usize>() * (basis.terms() + OPERATION_OVERHEAD) / TERMS_PER_STEP) as u64
    }

    /// The worst miss among the rows that are left out, in units of their slack.
    pub fn strain(&self, state: &[f64]) -> f64 {
        largest(self.spare.evaluate(|var| state[var.index()]))
    }

    /// Marks every variable that those already marked are worked out from.
    pub fn spread_needs(&self, is_needed: &mut [bool]) {
        let derived = self.rates.iter().chain(self.tangent.as_ref().map(|tangent| &tangent.plan));
        derived.chain([&self.plan]).for_each(|plan| plan.spread_needs(is_needed));
    }
}

/// Whether a row that only checks fixed things, in units of its slack, is proved to be met whatever the tolerances are.
fn holds_in_all_builds(system: &System, share: Expr) -> bool {
    let ends = |(&var, tolerance): (&Var, &Tolerance)| {
        Interval::new(tolerance.low / system.variable(var).unit, tolerance.high / system.variable(var).unit)
    };
    let extent = system.tolerances.iter().zip(&system.model.tolerances).map(ends).collect();
    let values = Patch::new(system.tolerances.clone(), 0, extent).variables(&system.drawn);
    let tape = Tape::new(&system.graph, &[share]);
    tape.inputs().all(|var| system.tolerances.contains(&var))
        && tape.evaluate(|var| values[var.index()].clone())[0].magnitude() <= 1.0
}
