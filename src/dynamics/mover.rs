//! One state of a study: keeps it on its rows, and solves for its accelerations and forces.
//!
//! Poses are projected by Newton's method in the metric of the masses, and speeds by one linear solve. The state must
//! start near its rows.

use super::contact::Contacts;
use super::equations_of_motion::{Duty, EquationsOfMotion};
use super::kkt::Kkt;
use super::laws::{Formulas, Laws};
use super::{Fault, Party};
use crate::math::{Expr, Var};
use crate::model::{ElementId, TieKind};
use crate::prove::Effort;
use crate::solve::{Echelon, largest};

/// A tie of which less than this is left after elimination follows from the others. Gear trains need it to be small.
const LEAST_TIE: f64 = 1e-11;
/// The operations that one step of the budget stands for.
pub const STEP_COST: u64 = 8000;

/// The operations that a factorisation stands for, however small it is.
const FACTORING_OVERHEAD: u64 = 60;
/// The operations that each row stands for when the active ones are chosen.
const CHOOSING_COST: u64 = 100;
/// Newton's method needs a handful of steps. The rest are for a singular pose, where it is slow.
const MOST_PROJECTIONS: usize = 16;
/// A projection is done once its step is this share of the pose, which is near rounding.
const PLACED: f64 = 1e-13;
/// One whose steps stop shrinking is good enough if they are below this share.
const NEARLY_PLACED: f64 = 1e-9;
/// A step this many times the last, or the pose itself, leads away from the rows.
const DIVERGING: f64 = 2.0;
/// A step above this share of the last shows that only rounding is left.
const STALLING: f64 = 0.5;
/// Springs that outweigh the masses by this much make a step span several of their periods.
const STIFF: f64 = 300.0;

pub struct Mover<'a> {
    pub equations: &'a EquationsOfMotion<'a>,
    pub laws: &'a Laws<'a>,
    pub state: Vec<f64>,
    pub kkt: Kkt<'a>,
    pub contacts: Option<Contacts<'a>>,
    /// The rows that are to hold. Those that do not follow from the others are active.
    pub is_held: Vec<bool>,
    /// Among rows of one duty, those that were last found to be pressed come first.
    urgency: Vec<u64>,
    /// The position at which each row is kept, unless it has a speed.
    pub anchors: Vec<f64>,
    /// A value for each unknown and then for each row: what is asked of the KKT system, and then its answer.
    pub work: Vec<f64>,
    pose: Formulas,
    pub forces: Formulas,
    /// Projections weigh in the stiffness, so as not to strain stiff parts. It is taken over the whole `span` that is
    /// being extrapolated: what strain is left then fades with Euler's step, and so cancels.
    stiffness: Vec<f64>,
    span: f64,
    accounts: Formulas,
    /// For each element, the forces and settings as they are written.
    written: Option<(Vec<ElementId>, Formulas)>,
    /// How fast things turn, once a spin has been suspected.
    pub turning: Option<Formulas>,
    pub spent: u64,
    factoring_cost: u64,
}

impl<'a> Mover<'a> {
    pub fn new(laws: &'a Laws<'a>, start: &[f64]) -> Self {
        let (equations, mut state) = (laws.equations, start.to_vec());
        state.resize(equations.width, 0.0);
        let kkt = Kkt::new(equations, &laws.metric_cells, &laws.stiffness_cells);
        Self {
            equations,
            laws,
            state,
            factoring_cost: FACTORING_OVERHEAD + kkt.cost() as u64,
            kkt,
            contacts: Contacts::new(equations, start),
            is_held: equations.rows.iter().map(|row| row.duty == Duty::Structure).collect(),
            urgency: vec![0; equations.rows.len()],
            anchors: vec![0.0; equations.rows.len()],
            work: vec![0.0; equations.size() + equations.rows.len()],
            pose: laws.pose.clone(),
            forces: laws.forces.clone(),
            accounts: laws.accounts.clone(),
            stiffness: Vec::new(),
            span: 0.0,
            written: None,
            turning: None,
            spent: 0,
        }
    }

    pub fn get(&self, var: Var) -> f64 {
        self.state[var.index()]
    }

    pub fn set(&mut self, var: Var, value: f64) {
        self.state[var.index()] = value;
    }

    pub fn time(&self) -> f64 {
        self.get(self.equations.time)
    }

    pub fn speeds(&self) -> &[f64] {
        &self.state[self.equations.speeds.index()..][..self.equations.size()]
    }

    pub fn accelerations(&self) -> &[f64] {
        &self.state[self.equations.accelerations.index()..][..self.equations.size()]
    }

    /// The share of the budget that is used; above one once the work is to stop.
    pub fn budget_used(&self, effort: Effort) -> f64 {
        if (effort.goes_on)() { self.spent as f64 / (effort.budget as f64 * STEP_COST as f64) } else { 2.0 }
    }

    /// Brings the metric and the rows up to date with the state.
    pub fn survey(&mut self) {
        let (kkt, values) = (&mut self.kkt, self.pose.run(&self.state));
        let (metric, rest) = values.split_at(kkt.metric.len());
        let entries = kkt.jacobian.len();
        kkt.metric.copy_from_slice(metric);
        kkt.jacobian.copy_from_slice(&rest[..entries]);
        kkt.directions.copy_from_slice(&rest[entries..2 * entries]);
        self.spent += self.pose.cost() as u64 + self.factoring_cost;
    }

    pub fn position(&self, row: usize) -> f64 {
        self.pose.values[self.pose.values.len() - 2 * (self.anchors.len() - row)]
    }

    pub fn target(&self, row: usize) -> f64 {
        self.pose.values[self.pose.values.len() - 2 * (self.anchors.len() - row) + 1]
    }

    /// How much faster a row moves than it is meant to.
    pub fn slip(&self, row: usize) -> f64 {
        self.kkt.row(row).map(|(column, slope)| slope * self.speeds()[column]).sum::<f64>() - self.target(row)
    }

    /// How fast its slip grows.
    pub fn gain(&self, row: usize) -> f64 {
        let own: f64 = self.kkt.row(row).map(|(column, slope)| slope * self.accelerations()[column]).sum();
        own - self.forces.values[self.equations.size() + row]
    }

    pub fn force(&self, row: usize) -> f64 {
        self.get(self.equations.rows[row].force)
    }

    /// The greatest entry of a row.
    pub fn leverage(&self, row: usize) -> f64 {
        largest(self.kkt.row(row).map(|entry| entry.1)).max(f64::MIN_POSITIVE)
    }

    fn tie_entries(&self, row: usize) -> Vec<(usize, f64)> {
        let leverage = self.leverage(row);
        self.kkt.row(row).map(|(column, slope)| (column, slope / leverage)).collect()
    }

    /// Adds a tie to `echelon`, unless it follows from the rows there.
    pub fn offer(&self, echelon: &mut Echelon, row: usize) -> bool {
        echelon.accepts(row, self.tie_entries(row), LEAST_TIE, |_| true)
    }

    /// Makes the held rows active that do not follow from others. The more easily one gives way, the later its turn.
    pub fn choose_rows(&mut self) -> Echelon {
        let rows = &self.equations.rows;
        let rank = |&row: &usize| match rows[row].duty {
            Duty::Structure => 0,
            Duty::Mesh { play: Expr::ZERO } => 1,
            Duty::Source | Duty::Start => 2,
            Duty::Mesh { .. } => 3,
            Duty::Friction { .. } => 4,
            Duty::Loss { .. } | Duty::Elastic { .. } => 5,
        };
        let mut held: Vec<usize> = (0..rows.len()).filter(|&row| self.is_held[row]).collect();
        held.sort_by_key(|row| (rank(row), std::cmp::Reverse(self.urgency[*row])));
        let (structure, ties) = held.split_at(held.partition_point(|row| rank(row) == 0));
        let mut echelon = Echelon::new(self.equations.size());
        echelon.absorb(structure.iter().map(|&row| (row, self.kkt.row(row).collect())), |_| false);
        ties.iter().for_each(|&row| _ = self.offer(&mut echelon, row));
        self.kkt.is_active.fill(false);
        echelon.independent_rows().for_each(|row| self.kkt.is_active[row] = true);
        self.spent += CHOOSING_COST * rows.len() as u64;
        if !self.equations.is_still {
            self.find_spins();
        }
        echelon
    }

    /// Has a flank that is pressed, but follows from other rows, take the place of one of those.
    pub fn urge(&mut self, row: usize) {
        self.urgency[row] = self.urgency.iter().max().map_or(0, |most| most + 1);
    }

    /// The fault of a held row that the active ones keep from holding.
    pub fn fight(&mut self, row: usize) -> Fault {
        let mut echelon = self.choose_rows();
        echelon.absorb([(row, self.tie_entries(row))], |_| false);
        let rows = echelon.dependencies().find(|rows| rows[0] == row).unwrap_or(vec![row]);
        Fault::Fight(rows.into_iter().map(|row| self.equations.rows[row].party).collect())
    }

    pub fn miss(&self, row: usize) -> f64 {
        if self.equations.rows[row].target == Expr::ZERO { self.position(row) - self.anchors[row] } else { 0.0 }
    }

    /// Moves the pose onto the active rows by the shortest way, and tells whether it got there.
    ///
    /// It leaves the metric factored.
    pub fn place(&mut self) -> bool {
        let (size, mut last) = (self.equations.size(), f64::INFINITY);
        let reach = largest(self.equations.places.iter().map(|&var| self.get(var))).max(1.0);
        for _ in 0..MOST_PROJECTIONS {
            self.survey();
            self.kkt.factor(1.0, &self.stiffness, false);
            self.work[..size].fill(0.0);
            (0..self.anchors.len()).for_each(|row| self.work[size + row] = -self.miss(row));
            self.kkt.solve(&mut self.work);
            let stride = largest(self.work[..size].iter().copied()) / reach;
            if stride > DIVERGING * last.min(1.0) {
                return last < NEARLY_PLACED;
            }
            self.equations.places.iter().zip(&self.work).for_each(|(var, change)| self.state[var.index()] += change);
            if stride < PLACED || stride < NEARLY_PLACED && stride > STALLING * last {
                return true;
            }
            last = stride;
        }
        false
    }

    /// Leaves in `work` the least change of speeds that meets the active rows, and its impulses.
    ///
    /// The metric must be factored. Some rows are to end with a slip.
    pub fn find_jolt(&mut self, rebounds: &[(usize, f64)]) {
        let size = self.equations.size();
        self.work[..size].fill(0.0);
        (0..self.anchors.len()).for_each(|row| self.work[size + row] = -self.slip(row));
        rebounds.iter().for_each(|&(row, slip)| self.work[size + row] += slip);
        self.kkt.solve(&mut self.work);
    }

    pub fn take_jolt(&mut self) {
        let speeds = &mut self.state[self.equations.speeds.index()..][..self.equations.size()];
        speeds.iter_mut().zip(&self.work).for_each(|(speed, change)| *speed += change);
    }

    /// Puts the pose and the speeds back on the active rows.
    pub fn project(&mut self) -> bool {
        let is_placed = self.place();
        self.find_jolt(&[]);
        self.take_jolt();
        is_placed
    }

    /// Where the contacts' entries of the stiffness start among the values of the forces.
    pub fn first_contact_cell(&self) -> usize {
        self.forces.values.len() - self.equations.layout.cells.len()
    }

    fn run_forces(&mut self, step: f64) {
        self.set(self.equations.step, step);
        self.forces.run(&self.state);
        let first = self.first_contact_cell();
        if let Some(contacts) = &mut self.contacts {
            let (forces, stiffness) = self.forces.values.split_at_mut(first);
            contacts.push(&mut self.state, step, forces, stiffness);
            self.spent += contacts.take_work();
        }
    }

    /// Brings what is read of contacts up to date with the state.
    pub fn refresh_contacts(&mut self) {
        self.contacts.iter_mut().for_each(|contacts| contacts.refresh(&mut self.state));
    }

    /// The contacts that have sunk in by half the thinner thing.
    pub fn sunk(&self) -> Vec<(ElementId, f64)> {
        self.contacts.iter().flat_map(|contacts| contacts.deeper_than(0.5)).collect()
    }

    /// Solves for the mean accelerations and forces over a step, which may be of no length. Returns an unknown that
    /// nothing resists.
    pub fn accelerate(&mut self, step: f64) -> Option<Var> {
        let (equations, count) = (self.equations, self.work.len());
        self.run_forces(step);
        let (right, stiffness) = self.forces.values.split_at(count);
        self.work.copy_from_slice(right);
        let unresisted = self.kkt.factor(1.0, if step > 0.0 { stiffness } else { &[] }, self.laws.has_losses);
        self.kkt.solve(&mut self.work);
        self.state[equations.accelerations.index()..][..equations.size()]
            .copy_from_slice(&self.work[..equations.size()]);
        self.take_forces();
        self.spent += self.forces.cost() as u64 + self.factoring_cost;
        unresisted
            .map(|column| equations.places[column])
            .or_else(|| if step == 0.0 { self.loaded_spin() } else { None })
    }

    /// Gets ready for a step of this length, and tells whether the springs and dampers far outweigh the masses in it.
    pub fn is_stiff(&mut self, span: f64) -> bool {
        self.span = span;
        if !self.laws.stiffness_cells.is_empty() {
            self.run_forces(span);
            self.forces.values[self.work.len()..].clone_into(&mut self.stiffness);
        }
        let finite = self.stiffness.iter().copied().filter(|value| value.is_finite());
        largest(finite) > STIFF * largest(self.kkt.metric.iter().copied())
    }

    /// That of the contacts stays as it was at the start of the span.
    fn weigh_stiffness(&mut self) {
        let own = self.work.len()..self.first_contact_cell();
        if !own.is_empty() {
            self.set(self.equations.step, self.span);
            self.stiffness[..own.len()].copy_from_slice(&self.forces.run(&self.state)[own]);
        }
    }

    /// Keeps the rows' forces from the KKT system's answer.
    pub fn take_forces(&mut self) {
        let forces = self.equations.rows.iter().zip(&self.work[self.equations.size()..]);
        forces.for_each(|(row, &force)| self.state[row.force.index()] = force);
    }

    /// One step of Euler's rule, implicit in the springs and dampers, that ends on the rows at `time`.
    pub fn advance(&mut self, step: f64, time: f64) -> bool {
        let equations = self.equations;
        self.accelerate(step);
        self.contacts.iter().for_each(|contacts| contacts.advance(&mut self.state, step, &self.work));
        self.accounts.run(&self.state);
        equations
            .accounts
            .iter()
            .zip(&self.accounts.values)
            .for_each(|(it, rate)| self.state[it.0.index()] += step * rate);
        for (column, place) in equations.places.iter().enumerate() {
            let speed = &mut self.state[equations.speeds.index() + column];
            *speed += step * self.work[column];
            self.state[place.index()] += step * *speed;
        }
        self.set(equations.time, time);
        if self.laws.is_curved {
            self.weigh_stiffness();
            return self.project();
        }
        self.survey();
        true
    }

    /// The element that pushes hardest, or the fault of one whose force has no value.
    pub fn hardest(&mut self) -> Result<Option<ElementId>, Fault> {
        let equations = self.equations;
        let (elements, formulas) = self.written.get_or_insert_with(|| {
            let (mut elements, mut outputs) = (Vec::new(), Vec::new());
            for &(id, element) in &equations.elements {
                let mut own: Vec<Expr> = element.pushes.iter().flat_map(|push| [push.elastic, push.other]).collect();
                if let Some(tie) = &element.tie {
                    own.extend(if let TieKind::Friction { .. } = tie.kind { None } else { Some(tie.engaged) });
                    own.push(tie.speed);
                }
                elements.extend(own.iter().map(|_| id));
                outputs.extend(own.into_iter().map(|it| equations.reading(it)));
            }
            (elements, Formulas::new(&equations.system.graph, &outputs))
        });
        let forces: Vec<(ElementId, f64)> =
            elements.iter().copied().zip(formulas.run(&self.state).iter().copied()).collect();
        if let Some(&(element, _)) = forces.iter().find(|force| !force.1.is_finite()) {
            return Err(Fault::Undefined(element));
        }
        let ties = equations.rows.iter().filter_map(|row| match row.party {
            Party::Element(element) => Some((element, self.get(row.force))),
            Party::Structure(_) => None,
        });
        Ok(forces.into_iter().chain(ties).max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())).map(|force| force.0))
    }

    /// The unknown for which `changes` is greatest.
    pub fn foremost(&self, changes: &[f64]) -> Var {
        let column = (0..self.equations.size()).max_by(|&a, &b| changes[a].abs().total_cmp(&changes[b].abs()));
        column.map_or(self.equations.time, |column| self.equations.places[column])
    }
}
