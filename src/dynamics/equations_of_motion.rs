//! The unknowns, rows and forces of one study, as expressions.
//!
//! A *state* has a value for each variable of the system, and then for those that are added here.
//! They are Lagrange's equations of the first kind: the unknowns may be redundant, and each row has a force.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Party;
use super::contact::layout::Layout;
use super::inertia::Inertia;
use super::switches::{Freezer, Switch};
use crate::lower::{Cause, Opaque, Role, System};
use crate::math::{Expr, Var};
use crate::model::{Element, ElementId, ElementKind, Store, StudyId, StudyKind, Tie, TieKind};

pub struct EquationsOfMotion<'a> {
    pub system: &'a System<'a>,
    pub elements: Vec<(ElementId, &'a Element)>,
    /// Whether it is for a `settle`, in which nothing has a speed.
    pub is_still: bool,
    /// The unknowns, by column. Each seat that gives way has columns after theirs.
    pub(super) places: Vec<Var>,
    pub(super) column_of: Vec<Option<usize>>,
    /// The first of a run of variables, one for each column.
    pub(super) speeds: Var,
    pub(super) accelerations: Var,
    pub time: Var,
    /// The length of an implicit step.
    pub(super) step: Var,
    pub(super) fraction: Var,
    pub(super) first_energy: Var,
    /// The first of a run of variables, one for each [`Tally`] of each element of the model.
    tallies: Var,
    pub(super) width: usize,
    pub(super) rows: Vec<Row>,
    /// For each entry of the Jacobian: its column, its value, and the direction of the row's force.
    pub(super) columns: Vec<usize>,
    pub(super) slopes: Vec<Expr>,
    pub(super) directions: Vec<Expr>,
    pub(super) loads: Vec<Load>,
    /// For each tie, its coordinates and what it puts on them.
    pub(super) efforts: FxHashMap<ElementId, Vec<(Expr, Expr)>>,
    /// Variables that add up work, with their rates.
    pub(super) accounts: Vec<(Var, Expr)>,
    /// The energy in each contact and elastic transmission. Their accounts have all their work, also what they store.
    pub(super) strains: FxHashMap<ElementId, Expr>,
    pub(super) layout: Layout,
    /// The first of four variables for each input.
    pub(super) inputs: Var,
    pub(super) switches: Vec<Switch>,
    /// The coordinates of bushings, and their speeds. They are smooth, though their formula is in two pieces.
    pub(super) twists: FxHashSet<Expr>,
    pub(super) hides_faults: bool,
    pub(super) inertias: Vec<Inertia>,
    pub(super) read: RefCell<FxHashMap<Expr, Expr>>,
}

/// What is kept for each element.
#[derive(Clone, Copy)]
pub enum Tally {
    Work,
    /// The energy in a store that has no formula.
    Stored,
    Broken,
    Slipping,
    Stalled,
    Touching,
    /// The strain at the start.
    FirstStrain,
    FirstSpeed,
}

/// The speed, in SI units, over which the losses of an elastic transmission change sides.
const STANDSTILL: f64 = 1e-4;
const TALLIES: usize = Tally::FirstSpeed as usize + 1;

pub(super) struct Row {
    pub party: Party,
    pub duty: Duty,
    pub entries: Range<usize>,
    pub position: Expr,
    /// The speed that the position is to have.
    pub target: Expr,
    pub engaged: Expr,
    pub force: Var,
    pub catch: Option<Catch>,
}

/// A mesh with play whose flanks are no teeth.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Catch {
    /// Its middle is at zero, and it has this restitution.
    Stops(Expr),
    /// Its one flank is wherever it is, and holds it from falling.
    Ratchet,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Duty {
    Structure,
    Mesh {
        play: Expr,
    },
    /// It never holds. Its spring goes by its position less `middle`, while `is_on` is one.
    Elastic {
        play: Expr,
        middle: Var,
        is_on: Var,
    },
    Source,
    Start,
    /// `slide` is the way that it slips, or zero.
    Friction {
        capacity: Expr,
        slide: Var,
    },
    /// The friction on one term of a mesh. The term gets `share` of its ideal force: the efficiency if it receives
    /// power, and else all. While the term stands still, this row holds it with anything in between.
    Loss {
        mesh: usize,
        weight: Expr,
        efficiency: Expr,
        share: Var,
    },
}

/// A force along a coordinate that is known before the rows are solved.
pub(super) struct Load {
    pub element: ElementId,
    pub coordinate: Expr,
    pub force: Expr,
}

impl<'a> EquationsOfMotion<'a> {
    pub fn new(system: &'a System<'a>, study: StudyId) -> Self {
        let is_place = |&var: &Var| system.role(var).moves() && !matches!(system.role(var), Role::Drive(_));
        let places: Vec<Var> = system.vars().filter(is_place).collect();
        let gives = system.vars().filter(|&var| matches!(system.role(var), Role::Give));
        let mut column_of = vec![None; system.variables.len()];
        places.iter().copied().chain(gives).enumerate().for_each(|(column, var)| column_of[var.index()] = Some(column));
        let (columns, mut width) = (column_of.iter().flatten().count(), system.variables.len());
        let mut fresh = |count: usize| {
            width += count;
            Var((width - count) as u32)
        };
        let mut equations = Self {
            system,
            elements: system.model.elements_in(study).collect(),
            is_still: system.model.studies[study.0].kind == StudyKind::Settle,
            places,
            column_of,
            speeds: fresh(columns),
            accelerations: fresh(columns),
            time: fresh(1),
            step: fresh(1),
            fraction: fresh(1),
            first_energy: fresh(1),
            tallies: fresh(TALLIES * system.model.elements.len()),
            inputs: fresh(4 * system.model.live.inputs.len()),
            width,
            strains: FxHashMap::default(),
            layout: Layout::default(),
            rows: Vec::new(),
            columns: Vec::new(),
            slopes: Vec::new(),
            directions: Vec::new(),
            loads: Vec::new(),
            efforts: FxHashMap::default(),
            accounts: Vec::new(),
            switches: Vec::new(),
            twists: FxHashSet::default(),
            hides_faults: false,
            inertias: Vec::new(),
            read: RefCell::default(),
        };
        equations.add_structure();
        equations.add_elements();
        equations.inertias = if equations.is_still { Vec::new() } else { Inertia::all(&equations) };
        equations
    }

    /// How many unknowns there are.
    pub(super) fn size(&self) -> usize {
        self.places.len()
    }

    pub(super) fn fresh(&mut self, count: usize) -> Var {
        self.width += count;
        Var((self.width - count) as u32)
    }

    pub(super) fn tally(&self, element: ElementId, tally: Tally) -> Var {
        Var(self.tallies.0 + (TALLIES * element.0) as u32 + tally as u32)
    }

    pub(super) fn column(&self, var: Var) -> Option<usize> {
        self.column_of.get(var.index()).copied().flatten()
    }

    pub(super) fn speed_column(&self, var: Var) -> Option<usize> {
        (self.speeds..self.accelerations).contains(&var).then(|| var.index() - self.speeds.index())
    }

    pub(super) fn is_motion(&self, var: Var) -> bool {
        self.column(var).or(self.speed_column(var)).is_some()
    }

    /// Marks the variables that can change within a step. Modes and tolerances cannot.
    pub(super) fn varying(&self) -> Vec<bool> {
        let mut varying = vec![false; self.width];
        varying[self.speeds.index()..=self.time.index()].fill(true);
        let others = self.rows.iter().map(|row| row.force).chain(self.accounts.iter().map(|account| account.0));
        self.places.iter().copied().chain(others).for_each(|var| varying[var.index()] = true);
        for meeting in &self.layout.meetings {
            varying[meeting.outputs.index()..][..super::contact::layout::OUTPUTS].fill(true);
            varying[self.tally(meeting.element, Tally::Stored).index()] = true;
        }
        varying
    }

    /// Whether a variable is a clearance, an overlap or an extent.
    pub(super) fn is_of_shapes(&self, var: Var) -> bool {
        let role = self.system.variables.get(var.index()).map(|variable| &variable.role);
        matches!(
            role,
            Some(Role::Opaque(
                Opaque::Clearance(_) | Opaque::Overlap(..) | Opaque::Extent(..) | Opaque::Distance { .. }
            ))
        )
    }

    /// The derivatives of `expr` by the unknowns.
    pub(super) fn levers(&self, expr: Expr) -> Vec<(usize, Expr)> {
        self.gradient(expr).into_iter().filter(|it| it.0 < self.size()).collect()
    }

    /// The derivatives of `expr` by column.
    pub(super) fn gradient(&self, expr: Expr) -> Vec<(usize, Expr)> {
        self.system
            .graph
            .gradient(expr)
            .into_iter()
            .filter_map(|(var, slope)| Some((self.column(var)?, slope)))
            .collect()
    }

    /// How fast `expr` changes while no speed does.
    pub(super) fn drift(&self, expr: Expr) -> Expr {
        let graph = &self.system.graph;
        if self.is_still {
            return Expr::ZERO;
        }
        graph.derivative(expr, |var| match self.column(var) {
            Some(column) => graph.var(Var(self.speeds.0 + column as u32)),
            None if var == self.time => Expr::ONE,
            None => Expr::ZERO,
        })
    }

    fn add_structure(&mut self) {
        let system = self.system;
        for row in system.rows.iter().filter(|row| row.is_counted) {
            let is_released = match row.cause {
                Cause::Hold(_) => true,
                Cause::Defines(var) => self.column(var).is_none(),
                _ => false,
            };
            if !is_released {
                let term = (self.resolve(row.residual), Expr::ONE);
                self.add_row(Party::Structure(row.cause), Duty::Structure, &[term], &[Expr::ONE]);
            }
        }
    }

    /// A row on the weighted sum of `terms`. Each term gets its share of the row's force.
    fn add_row(&mut self, party: Party, duty: Duty, terms: &[(Expr, Expr)], shares: &[Expr]) -> Expr {
        let (graph, first) = (&self.system.graph, self.columns.len());
        for (&(coordinate, weight), &share) in terms.iter().zip(shares) {
            for (column, slope) in self.levers(coordinate) {
                let entry =
                    (first..self.columns.len()).find(|&entry| self.columns[entry] == column).unwrap_or_else(|| {
                        self.columns.push(column);
                        self.slopes.push(Expr::ZERO);
                        self.directions.push(Expr::ZERO);
                        self.columns.len() - 1
                    });
                let slope = graph.mul(weight, slope);
                self.slopes[entry] = graph.add(self.slopes[entry], slope);
                self.directions[entry] = graph.add(self.directions[entry], graph.mul(share, slope));
            }
        }
        let position = graph.sum(terms.iter().map(|&(coordinate, weight)| graph.mul(weight, coordinate)));
        let (entries, force) = (first..self.columns.len(), self.fresh(1));
        self.rows.push(Row {
            party,
            duty,
            entries,
            position,
            target: Expr::ZERO,
            engaged: Expr::ONE,
            force,
            catch: None,
        });
        graph.var(force)
    }

    fn add_elements(&mut self) {
        let (graph, mut freezer) = (&self.system.graph, Freezer::default());
        for (id, element) in self.elements.clone() {
            let coordinates: Vec<Expr> = element.pushes.iter().map(|push| self.reading(push.coordinate)).collect();
            for &coordinate in coordinates.iter().filter(|_| !self.is_still) {
                let both = [coordinate, self.drift(coordinate)];
                both.into_iter().for_each(|it| freezer.spare(it));
                self.twists.extend(both.into_iter().filter(|_| matches!(element.kind, ElementKind::Bushing(_))));
            }
            let mut frozen = |equations: &mut Self, expr: Expr| {
                if equations.is_still { expr } else { freezer.freeze(equations, expr, id) }
            };
            let mut smooth = |equations: &mut Self, expr: Expr| frozen(equations, equations.reading(expr));
            let (mut work, mut stored) = (Expr::ZERO, Expr::ZERO);
            for (push, coordinate) in element.pushes.iter().zip(coordinates) {
                let (elastic, other, speed) =
                    (smooth(self, push.elastic), smooth(self, push.other), self.drift(coordinate));
                self.loads.push(Load { element: id, coordinate, force: graph.add(elastic, other) });
                work = graph.add(work, graph.mul(other, speed));
                if let Store::Integral(_) = element.store {
                    stored = graph.sub(stored, graph.mul(elastic, speed));
                }
            }
            if let Some(tie) = &element.tie {
                work = graph.add(work, self.add_tie(id, tie, frozen));
            }
            element.contact.into_iter().for_each(|contact| self.add_contact(id, contact));
            let accounts = [(self.tally(id, Tally::Work), work), (self.tally(id, Tally::Stored), stored)];
            self.accounts.extend(accounts.into_iter().filter(|account| account.1 != Expr::ZERO));
        }
        self.hides_faults = freezer.hides_faults;
    }

    /// Returns the power that the tie puts in.
    fn add_tie(&mut self, id: ElementId, tie: &Tie, mut frozen: impl FnMut(&mut Self, Expr) -> Expr) -> Expr {
        let mut smooth = |equations: &mut Self, expr: Expr| frozen(equations, equations.reading(expr));
        let (graph, party, row) = (&self.system.graph, Party::Element(id), self.rows.len());
        let terms: Vec<(Expr, Expr)> =
            tie.terms.iter().map(|&(it, weight)| (self.reading(it), smooth(self, weight))).collect();
        let (mut efficiency, mut sliding) = (Expr::ONE, Expr::ZERO);
        let duty = match tie.kind {
            TieKind::Mesh { .. } if self.is_still => Duty::Mesh { play: Expr::ZERO },
            TieKind::Mesh { efficiency: stated, backlash } => {
                efficiency = self.reading(stated);
                Duty::Mesh { play: graph.times(0.5, self.reading(backlash)) }
            }
            TieKind::Friction { capacity } => {
                let (capacity, slide) = (smooth(self, capacity), self.fresh(1));
                sliding = graph.neg(graph.mul(graph.var(slide), capacity));
                Duty::Friction { capacity, slide }
            }
            TieKind::Elastic { .. } => return self.add_elastic(id, tie, &terms, frozen),
            TieKind::Stops { play, .. } => Duty::Mesh { play: self.reading(play) },
            TieKind::Ratchet => Duty::Mesh { play: Expr::ONE },
            TieKind::Source => Duty::Source,
            TieKind::Start => Duty::Start,
        };
        let is_lossy = |coordinate: Expr| efficiency != Expr::ONE && graph.value(coordinate).is_none();
        let shares: Vec<Option<Var>> = terms.iter().map(|term| is_lossy(term.0).then(|| self.fresh(1))).collect();
        let factors: Vec<Expr> = shares.iter().map(|share| share.map_or(Expr::ONE, |share| graph.var(share))).collect();
        let force = self.add_row(party, duty, &terms, &factors);
        (self.rows[row].target, self.rows[row].engaged) = (smooth(self, tie.speed), smooth(self, tie.engaged));
        self.rows[row].catch = match tie.kind {
            TieKind::Stops { restitution, .. } => Some(Catch::Stops(self.reading(restitution))),
            TieKind::Ratchet => Some(Catch::Ratchet),
            _ => None,
        };
        if sliding != Expr::ZERO {
            self.loads.push(Load { element: id, coordinate: self.rows[row].position, force: sliding });
        }
        let mut efforts = Vec::new();
        for ((&(coordinate, weight), share), factor) in terms.iter().zip(shares).zip(factors) {
            let holding = share.map_or(Expr::ZERO, |share| {
                self.add_row(
                    party,
                    Duty::Loss { mesh: row, weight, efficiency, share },
                    &[(coordinate, Expr::ONE)],
                    &[Expr::ONE],
                )
            });
            efforts.push((
                coordinate,
                graph.add(graph.mul(weight, graph.add(graph.mul(factor, force), sliding)), holding),
            ));
        }
        let is_ideal = efficiency == Expr::ONE && matches!(duty, Duty::Mesh { .. } | Duty::Start);
        let power = graph.sum(
            efforts.iter().filter(|_| !is_ideal).map(|&(coordinate, effort)| graph.mul(effort, self.drift(coordinate))),
        );
        self.efforts.insert(id, efforts);
        power
    }

    /// The same for a transmission that is a spring.
    fn add_elastic(
        &mut self,
        id: ElementId,
        tie: &Tie,
        terms: &[(Expr, Expr)],
        mut frozen: impl FnMut(&mut Self, Expr) -> Expr,
    ) -> Expr {
        let (graph, TieKind::Elastic { efficiency, backlash, stiffness, damping }) = (&self.system.graph, tie.kind)
        else {
            return Expr::ZERO;
        };
        let [efficiency, backlash, stiffness, damping, engaged] =
            [efficiency, backlash, stiffness, damping, tie.engaged].map(|it| self.reading(it));
        let (play, loss) = if self.is_still {
            (Expr::ZERO, Expr::ZERO)
        } else {
            (graph.times(0.5, backlash), graph.sub(Expr::ONE, efficiency))
        };
        let (row, middle, is_on) = (self.rows.len(), self.fresh(1), self.fresh(1));
        self.add_row(Party::Element(id), Duty::Elastic { play, middle, is_on }, terms, &vec![Expr::ONE; terms.len()]);
        self.rows[row].engaged = frozen(self, engaged);
        let (gap, viscous) = (
            graph.sub(self.rows[row].position, graph.var(middle)),
            graph.mul(damping, self.drift(self.rows[row].position)),
        );
        let (tension, strain) = if play == Expr::ZERO {
            (graph.add(graph.mul(stiffness, gap), viscous), gap)
        } else {
            let flank = |way: f64| {
                let depth = graph.sub(graph.times(way, gap), play);
                let push = graph.add(graph.mul(stiffness, depth), graph.times(way, viscous));
                graph.times(
                    way,
                    graph.select(
                        depth,
                        if damping == Expr::ZERO { push } else { graph.max(push, Expr::ZERO) },
                        Expr::ZERO,
                    ),
                )
            };
            (frozen(self, graph.add(flank(1.0), flank(-1.0))), graph.max(graph.sub(graph.abs(gap), play), Expr::ZERO))
        };
        self.strains
            .insert(id, graph.mul(graph.var(is_on), graph.times(0.5, graph.mul(stiffness, graph.square(strain)))));
        let mut efforts = Vec::new();
        for &(coordinate, weight) in terms {
            let (ideal, speed) =
                (graph.neg(graph.mul(graph.var(is_on), graph.mul(weight, tension))), self.drift(coordinate));
            // Whichever member receives power loses a share of its torque, which fades in round a standstill.
            let way = graph.div(speed, graph.norm([speed, graph.constant(STANDSTILL), Expr::ZERO]));
            let size = if loss == Expr::ZERO { ideal } else { frozen(self, graph.abs(ideal)) };
            let force = graph.sub(ideal, graph.mul(graph.times(0.5, loss), graph.add(ideal, graph.mul(size, way))));
            self.loads.push(Load { element: id, coordinate, force });
            efforts.push((coordinate, force));
        }
        let power = graph.sum(efforts.iter().map(|&(coordinate, effort)| graph.mul(effort, self.drift(coordinate))));
        self.efforts.insert(id, efforts);
        power
    }
}
