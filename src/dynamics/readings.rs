//! The measures of a study, in the variables of its state.
//!
//! Each is an expression on the graph. Reactions come from virtual work, and stored energy that has no formula from
//! adaptive quadrature.

use rustc_hash::FxHashSet;

use super::equations_of_motion::{Duty, EquationsOfMotion, Tally};
use crate::lower::Role;
use crate::math::{Expr, Node, Tape, Var};
use crate::model::{ElementId, Observed, Store};

/// Bounds the work on a law that is rough everywhere. The pieces that are left get the midpoint rule.
const MOST_PIECES: usize = 4000;
/// A wider piece is always halved, since its two rules may agree by chance.
const WIDEST_PIECE: f64 = 0.3;
/// Halving stops at this width, as the rules never agree across a jump.
const NARROWEST_PIECE: f64 = 1e-12;
/// The error allowed in a piece, as a share of the integrand: well below that of a step.
const QUADRATURE_TOLERANCE: f64 = 1e-12;

impl EquationsOfMotion<'_> {
    /// An expression of the model.
    pub fn reading(&self, measure: Expr) -> Expr {
        self.resolve(self.system.measure(measure))
    }

    /// An expression of the system.
    pub fn resolve(&self, expr: Expr) -> Expr {
        let graph = &self.system.graph;
        // Working out one variable may need others, so those that stand for something are done first.
        let due = graph.reachable_until(&[expr], |it| self.read.borrow().contains_key(&it));
        for node in due {
            if let Node::Var(var) = graph.node(node) {
                let meaning = match *self.system.role(var) {
                    Role::Observed(what) => self.observed(what),
                    Role::Drive(measure) => self.resolve(measure),
                    _ => node,
                };
                self.read.borrow_mut().insert(node, meaning);
            }
        }
        graph.import(graph, expr, &mut self.read.borrow_mut(), |var| graph.var(var))
    }

    pub fn observed(&self, what: Observed) -> Expr {
        let graph = &self.system.graph;
        let tally = |element, tally| graph.var(self.tally(element, tally));
        match what {
            Observed::Time => graph.var(self.time),
            Observed::Fraction => graph.var(self.fraction),
            Observed::Speed(coordinate) => self.drift(self.resolve(coordinate)),
            Observed::Effort(element, term) => self.efforts.get(&element).map_or(Expr::ZERO, |efforts| efforts[term].1),
            Observed::Work(element) => match self.strains.get(&element) {
                Some(&strain) => {
                    graph.add(tally(element, Tally::Work), graph.sub(strain, tally(element, Tally::FirstStrain)))
                }
                None => tally(element, Tally::Work),
            },
            Observed::Touching(element) => tally(element, Tally::Touching),
            Observed::Input(input, part) => graph.var(Var(self.inputs.0 + (4 * input + part) as u32)),
            Observed::Broken(element) => tally(element, Tally::Broken),
            Observed::Slipping(element) => tally(element, Tally::Slipping),
            Observed::Stalled(element) => tally(element, Tally::Stalled),
            Observed::FirstSpeed(element) => tally(element, Tally::FirstSpeed),
            Observed::Carried(angle) => self.carried(angle),
            Observed::Reaction(seat, part) => self.reaction(self.system.gives[&seat][part]),
            Observed::Potential => graph.sum(self.elements.iter().map(|&(id, element)| match element.store {
                Store::Formula(energy) => self.strains.get(&id).copied().unwrap_or_else(|| self.reading(energy)),
                Store::Integral(_) => tally(id, Tally::Stored),
            })),
            Observed::Kinetic => {
                graph.times(0.5, graph.sum(self.inertias.iter().map(|it| graph.mul(it.speed, it.momentum))))
            }
            Observed::EnergyError if !self.is_still => {
                let work = graph.sum(self.elements.iter().map(|&(id, _)| self.observed(Observed::Work(id))));
                graph.sub(work, graph.sub(self.energy(), graph.var(self.first_energy)))
            }
            Observed::EnergyError | Observed::Strain(_) => Expr::ZERO,
        }
    }

    /// How fast a reading changes.
    pub fn speed(&self, reading: Expr) -> Expr {
        self.drift(reading)
    }

    pub(super) fn energy(&self) -> Expr {
        self.system.graph.add(self.observed(Observed::Kinetic), self.observed(Observed::Potential))
    }

    /// The forces that the elements and the rows put on the unknown or the seat `var`.
    fn forces_on(&self, var: Var) -> Vec<Expr> {
        let graph = &self.system.graph;
        let loads = self
            .loads
            .iter()
            .filter(|load| !self.efforts.contains_key(&load.element))
            .map(|it| (it.coordinate, it.force));
        let ties = self.elements.iter().filter_map(|(id, _)| self.efforts.get(id)).flatten().copied();
        let structure =
            self.rows.iter().filter(|row| row.duty == Duty::Structure).map(|row| (row.position, graph.var(row.force)));
        let along = |(coordinate, force): (Expr, Expr)| match graph.node(coordinate) {
            Node::Var(own) => {
                if own == var {
                    force
                } else {
                    Expr::ZERO
                }
            }
            _ => graph.mul(force, graph.derivative(coordinate, |it| if it == var { Expr::ONE } else { Expr::ZERO })),
        };
        loads
            .chain(ties)
            .chain(structure)
            .map(along)
            .chain(self.contact_forces_on(var))
            .filter(|&force| force != Expr::ZERO)
            .collect()
    }

    /// The greater of all that turns a shaft one way and all that turns it the other.
    fn carried(&self, angle: Expr) -> Expr {
        let graph = &self.system.graph;
        let torques: Vec<Expr> = graph.variables(&[angle]).into_iter().flat_map(|var| self.forces_on(var)).collect();
        let toward = |sign: f64| graph.sum(torques.iter().map(|&it| graph.max(graph.times(sign, it), Expr::ZERO)));
        graph.max(toward(1.0), toward(-1.0))
    }

    /// The force that keeps a seat from giving way.
    fn reaction(&self, give: Var) -> Expr {
        let (graph, column) = (&self.system.graph, self.column(give));
        let inertial = self.inertias.iter().filter_map(|inertia| {
            let (_, lever) = inertia.speed_slopes.iter().find(|it| Some(it.0) == column)?;
            let gain = |&(column, slope): &(usize, Expr)| {
                graph.mul(slope, graph.var(Var(self.accelerations.0 + column as u32)))
            };
            Some(graph.mul(*lever, graph.add(inertia.swirl, graph.sum(inertia.momentum_slopes.iter().map(gain)))))
        });
        graph.sub(graph.sum(inertial), graph.sum(self.forces_on(give)))
    }

    /// Whether any of these readings needs forces or accelerations to be solved for.
    pub fn reads_forces(&self, readings: &[Expr]) -> bool {
        let forces: FxHashSet<Var> = self.rows.iter().map(|row| row.force).collect();
        let is_solved = |var: &Var| forces.contains(var) || (self.accelerations..self.time).contains(var);
        self.system.graph.variables(readings).iter().any(is_solved)
    }

    /// Whether any of them reads such a force, or the work or the heat that comes of one.
    pub fn reads_shares(&self, readings: &[Expr]) -> bool {
        let accounts: FxHashSet<Var> = self.accounts.iter().map(|account| account.0).collect();
        self.reads_forces(readings) || self.system.graph.variables(readings).iter().any(|var| accounts.contains(var))
    }

    /// Works out the energy in each store that has no formula.
    pub(super) fn fill_stores(&self, state: &mut [f64]) {
        for &(id, element) in &self.elements {
            let Store::Integral(integrand) = element.store else { continue };
            let (tape, mut slots) = (Tape::new(&self.system.graph, &[self.reading(integrand)]), Vec::new());
            let mut at = |share: f64| {
                tape.run(&mut slots, |var| if var == self.fraction { share } else { state[var.index()] }).sum()
            };
            state[self.tally(id, Tally::Stored).index()] = integral(&mut at);
        }
    }

    /// The work that an element has done by the time of a state.
    pub fn work(&self, element: ElementId, state: &[f64]) -> f64 {
        match self.strains.contains_key(&element) {
            true => self.system.value(self.observed(Observed::Work(element)), state),
            false => state[self.tally(element, Tally::Work).index()],
        }
    }
}

/// The integral from 0 to 1, by Simpson's rule on ever smaller pieces.
fn integral(at: &mut impl FnMut(f64) -> f64) -> f64 {
    let (mut pieces, mut total) = (vec![(0.0, 1.0)], 0.0);
    let size = at(1.0).abs() + at(0.5).abs();
    for _ in 0..MOST_PIECES {
        let Some((from, width)) = pieces.pop() else { return total };
        let [a, b, c, d, e] = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| at(from + share * width));
        let (coarse, fine) = (width * (a + 4.0 * c + e) / 6.0, width * (a + 4.0 * (b + d) + 2.0 * c + e) / 12.0);
        if width > WIDEST_PIECE || width > NARROWEST_PIECE && (fine - coarse).abs() > QUADRATURE_TOLERANCE * size {
            pieces.extend([(from, 0.5 * width), (from + 0.5 * width, 0.5 * width)]);
        } else {
            total += fine + (fine - coarse) / 15.0;
        }
    }
    total + pieces.into_iter().map(|(from, width)| width * at(from + 0.5 * width)).sum::<f64>()
}

#[cfg(test)]
mod tests {
    use super::integral;

    #[test]
    fn smooth_and_kinked_laws_are_integrated() {
        assert!((integral(&mut |x| x.powi(7)) - 0.125).abs() < 1e-12);
        assert!((integral(&mut |x| (x - 0.3f64).max(0.0)) - 0.245).abs() < 1e-11);
    }
}
