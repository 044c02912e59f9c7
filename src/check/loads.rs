//! Finds the loads that statics cannot tell: those that redundant constraints share, and those that nothing holds.

use rustc_hash::FxHashMap;

use super::evaluator::{Evaluator, Subject};
use crate::diagnostic::{Code, Diagnostic, counted};
use crate::lower::{Opaque, Yielding};
use crate::math::{Binary, Expr, Node, Unary};
use crate::model::{Observed, Symbol};
use crate::prove::Cell;

/// A load is open if a stress between the constraints changes it by more than this share.
const NOTICEABLE: f64 = 1e-6;

#[derive(Clone, Copy, PartialEq)]
enum Reads {
    NoLoad,
    Linearly,
    Otherwise,
}

fn yielding(symbol: &Symbol) -> Option<Yielding> {
    match *symbol {
        Symbol::Observed(Observed::Reaction(seat, part)) => Some(Yielding::Seat(seat, part)),
        Symbol::Effort(actuator) => Some(Yielding::Actuator(actuator)),
        _ => None,
    }
}

impl Evaluator<'_> {
    /// The largest parts of a measure of the model that are weighted sums of loads, such as one component of a force.
    pub fn sums_of_loads(&self, measure: Expr) -> Vec<Expr> {
        let (model, mut found, mut reads) = (&self.program.model, Vec::new(), FxHashMap::default());
        for expr in model.graph.reachable(&[measure]).into_iter().filter(|_| model.loads.is_some()) {
            let node = model.graph.node(expr);
            let count = |kind: Reads| node.operands().filter(|operand| reads[operand] == kind).count();
            let own = match (node, count(Reads::Linearly), count(Reads::Otherwise)) {
                (Node::Var(var), ..) if model.symbol(var).is_load() => Reads::Linearly,
                (Node::Var(var), ..) => {
                    found.extend(model.symbol(var).operands().into_iter().flat_map(|inner| self.sums_of_loads(inner)));
                    Reads::NoLoad
                }
                (_, 0, 0) => Reads::NoLoad,
                (Node::Unary(Unary::Neg, _) | Node::Binary(Binary::Add | Binary::Sub, ..), _, 0) => Reads::Linearly,
                (Node::Binary(Binary::Mul, ..), 1, 0) => Reads::Linearly,
                _ => Reads::Otherwise,
            };
            found
                .extend(node.operands().filter(|operand| own == Reads::Otherwise && reads[operand] == Reads::Linearly));
            reads.insert(expr, own);
        }
        found.extend((reads.get(&measure) == Some(&Reads::Linearly)).then_some(measure));
        found
    }

    /// Whether the mechanism cannot give way as a sum of loads needs it to, without straining a redundant equation.
    fn is_open(&self, sum: Expr) -> bool {
        let (model, system, inquiry) = (&self.program.model, self.system(), self.everywhere());
        let term = |(var, weight)| {
            let what = yielding(model.symbol(var))?;
            Some((
                &system.layers[*system.yieldings.get(&what)?],
                self.objective(system.measure(weight)),
                system.stride(what),
            ))
        };
        let terms: Vec<_> = model.graph.gradient(sum).into_iter().filter_map(term).collect();
        let active = &self.prover.atlas.machine.structure.active;
        let is_strained = |state: &Vec<f64>| {
            let weights: Vec<f64> =
                terms.iter().map(|it| inquiry.estimate(&it.1, &Cell::of_state(state)) / it.2).collect();
            let strain = |row: usize| -> f64 {
                terms
                    .iter()
                    .zip(&weights)
                    .map(|(it, weight)| weight * system.value(it.0.rows[row].residual, state))
                    .sum()
            };
            let size: f64 = weights.iter().map(|weight| weight.abs()).sum();
            (0..system.rows.len()).any(|row| strain(row).abs() > NOTICEABLE * size)
        };
        active.len() < system.rows.len() && self.samples().iter().any(is_strained)
    }

    /// The error for a subject that reads such a load.
    pub fn indeterminate(&self, subject: &Subject) -> Option<Diagnostic> {
        let model = &self.program.model;
        subject.sides.iter().filter(|_| model.loads.is_some()).find_map(|&(side, span)| {
            if self.opaques(self.system().measure(side)).iter().any(|it| matches!(it.1, Opaque::Load(_))) {
                let error = Diagnostic::new(Code::BadValue, span, "the actuated joints cannot hold the mechanism still");
                let (actuated, drives) = (counted(model.actuators.len(), "actuated joint"), counted(model.drives.len(), "drive"));
                let error = model.actuators.iter().fold(error, |error, it| error.also(model.joints[it.0.0].span, "actuated"));
                return Some(error.help(match model.actuators.len() == model.drives.len() {
                    true => "in the drawn pose it can move although they stand still: actuate another joint".to_owned(),
                    false => format!("it has {drives} and {actuated}: give it one of each for every freedom"),
                }));
            }
            self.sums_of_loads(side).into_iter().any(|sum| self.is_open(sum)).then(|| {
                Diagnostic::new(Code::BadValue, span, "statics cannot tell this load")
                    .label("redundant constraints share it in any proportion")
                    .help("free one of them, as with a `spherical` or a `cylindrical` in place of a `revolute`; or hold the parts with bushings, in a `settle`")
            })
        })
    }
}
