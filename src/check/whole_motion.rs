//! Measures of the whole mechanism or its whole motion: counts, layers, swept areas and pieces.

use std::rc::Rc;

use super::Stretches;
use super::evaluator::{Evaluator, Inset};
use crate::diagnostic::Diagnostic;
use crate::lower::Opaque;
use crate::math::{Expr, Interval};
use crate::model::{BodyId, Condition, Count, PinId};
use crate::prove::{Fact, Obstacles, Stack};
use crate::source::Span;

#[derive(Default)]
pub struct Finding {
    /// The stretches that `pieces` counted.
    pub stretches: Option<Stretches>,
    /// The bodies and pins that rule every stack out.
    pub blocked: Option<Vec<(PinId, BodyId)>>,
}

fn exactly(value: f64) -> Option<Fact> {
    Some(Fact { estimate: value, bounds: Interval::point(value) })
}

impl Evaluator<'_> {
    /// Works out each such measure that `measure`, which is written at `span`, reads.
    pub fn establish_facts(&self, measure: Expr, span: Span) -> Result<(), Box<Diagnostic>> {
        for (var, opaque) in self.opaques(measure) {
            if !self.findings.borrow().contains_key(&var) {
                let mut finding = Finding::default();
                if let Some((stretch, _)) = self.system().stretches.get(&var) {
                    let within = |inset| self.filter(&self.requirements(Some(stretch), inset));
                    let filters = (within(Inset::Close), stretch.is_open().then(|| within(Inset::None)));
                    self.prover.stretches.borrow_mut().insert(var, filters);
                }
                let fact = self.find(opaque, &mut finding);
                self.prover.facts.borrow_mut().extend(fact.map(|fact| (var, fact)));
                self.findings.borrow_mut().insert(var, Rc::new(finding));
            }
            if let Some(blocked) = &self.findings.borrow()[&var].blocked {
                return Err(Box::new(self.no_stack(blocked, span)));
            }
        }
        Ok(())
    }

    /// The best estimate of a measure that reads nothing but such facts.
    pub fn known_value(&self, measure: Expr) -> Option<f64> {
        let (graph, facts) = (&self.system().graph, self.prover.facts.borrow());
        let is_known = graph.variables(&[measure]).iter().all(|var| facts.contains_key(var));
        is_known.then(|| graph.evaluate(measure, |var| facts[&var].estimate))
    }

    /// A measure with the best estimate of each such fact in its place, to be shown.
    pub fn with_estimates(&self, measure: Expr) -> Expr {
        let (graph, facts) = (&self.system().graph, self.prover.facts.borrow());
        let estimate = |var| facts.get(&var).map_or(graph.var(var), |fact| graph.constant(fact.estimate));
        graph.import(graph, measure, &mut Default::default(), estimate)
    }

    fn find(&self, opaque: &Opaque, finding: &mut Finding) -> Option<Fact> {
        let structure = &self.prover.atlas.machine.structure;
        match opaque {
            Opaque::Count(Count::Pairs) => exactly(self.prover.solids.tested_bodies() as f64),
            Opaque::Count(Count::Mobility) => exactly(structure.mobility as f64),
            Opaque::Count(Count::Gruebler) => exactly(structure.gruebler as f64),
            Opaque::Count(Count::Redundancy) => exactly((structure.mobility - structure.gruebler) as f64),
            Opaque::Count(Count::Layers) => match Obstacles::find(self.prover).stack(self.prover.effort.budget) {
                Stack::Found { layers, fewest } => {
                    let planes = layers.into_iter().max().unwrap_or(0) as f64;
                    Some(Fact { estimate: planes, bounds: Interval::new(fewest as f64, planes) })
                }
                Stack::Impossible(blocked) => {
                    finding.blocked = Some(blocked);
                    None
                }
                Stack::Undecided => None,
            },
            Opaque::SweptArea(body) => Some(self.prover.swept_area(*body)),
            Opaque::Pieces(condition) => self.pieces(condition, finding),
            Opaque::Impulse(jumps) if self.never_jumps(jumps) => exactly(0.0),
            _ => None,
        }
    }

    fn pieces(&self, condition: &Condition, finding: &mut Finding) -> Option<Fact> {
        let (system, motion) = (self.system(), &self.prover.motion);
        let (&[drive], margin) = (&system.drives[..], self.objective(self.margin(condition))) else { return None };
        let found = self.everywhere().stretches(&margin);
        let mut met = found.met.clone();
        let starts_met = |first: &Interval| found.unmet.first().is_some_and(|unmet| first.lo < unmet.lo);
        let ends_met = |last: &Interval| found.unmet.last().is_some_and(|unmet| last.hi > unmet.hi);
        if motion.is_closed && met.len() > 1 && starts_met(&met[0]) && ends_met(&met[met.len() - 1]) {
            let (first, last) = (met.remove(0), met.len() - 1);
            met[last].hi += first.width();
        }
        finding.stretches = Some(self.stretches(0, &met, system.variable(drive).unit));
        let count = met.len() as f64;
        let bounds = match self.prover.tolerances_of(&margin).is_empty() {
            true => found.is_certain.then_some(Interval::point(count)),
            false => self.everywhere().pieces_in_all_builds(margin),
        };
        Some(Fact {
            estimate: count,
            bounds: bounds.unwrap_or(Interval::new(0.0, count + 1e6)).hull(Interval::point(count)),
        })
    }
}
