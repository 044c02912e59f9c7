//! Measures the error of a step in the forces of its springs.
//!
//! A stiff spring swings through its whole load within less than the tolerance on places. An implicit step that is
//! judged by places alone would damp that swing away, and the overshoot with it.

use std::ops::Range;

use super::equations_of_motion::EquationsOfMotion;
use super::laws::Formulas;
use super::mover::Mover;
use crate::model::ElementId;
use crate::solve::largest;

/// No force is followed more closely than this share of it, whatever the tolerance: ringing would cost too many steps.
const FINEST: f64 = 1e-6;
/// The error within a step does not carry on to the next, so it may be this many times that at its end.
const WITHIN: f64 = 10.0;
/// The rounding of the places, as a share of them, at the end of a step and within it.
const ROUNDING: [f64; 2] = [1e-15, 1e-14];
/// A force that changes in one step by this many times its rounding is not yet still.
const SWINGING: f64 = 4.0;
/// A slack spring is measured against this share of the greatest force of any.
const SHARE_OF_GREATEST: f64 = 1e-3;

/// Rounding is worth a warning once it makes up this share of the greatest force.
const BLURRED: f64 = 1e-5;

/// Added to the size of each scaled place, since one near zero still has the rounding of its neighbours.
const LEAST_PLACE: f64 = 1e-4;

/// One column that a spring's force depends on, or acts on.
struct Term {
    column: usize,
    /// Where the force's slope by the place is among the values. Its slope by the speed and its lever follow.
    at: usize,
}

struct Spring {
    element: ElementId,
    /// Where its force is among the values.
    at: usize,
    terms: Range<usize>,
    /// Its greatest force so far.
    size: f64,
    /// Its latest force, and the last two changes in that.
    last: f64,
    changes: [f64; 2],
}

/// The errors of a step, for each place and then for each speed.
pub struct Errors<'e> {
    pub at_end: &'e [f64],
    pub within: &'e [f64],
    /// Whether the step is the first to span whole swings. Its errors then show only a small part of a swing that it cuts off.
    pub is_leap: bool,
}

pub struct Springs {
    formulas: Formulas,
    springs: Vec<Spring>,
    terms: Vec<Term>,
    /// The greatest force that any has put on an unknown so far.
    greatest: f64,
    tolerance: f64,
}

/// How much a force would change if each place did by its own size.
fn reach(terms: &[Term], values: &[f64], mover: &Mover) -> f64 {
    let place = |term: &Term| mover.get(mover.equations.places[term.column]).abs() + LEAST_PLACE;
    terms.iter().map(|term| values[term.at].abs() * place(term)).sum()
}

impl Springs {
    /// For the loads that depend on the pose, if there are any.
    pub fn new(equations: &EquationsOfMotion, tolerance: f64) -> Option<Self> {
        let (graph, mut outputs) = (&equations.system.graph, Vec::new());
        let (mut springs, mut terms) = (Vec::new(), Vec::new());
        for load in &equations.loads {
            let by_place = equations.levers(load.force);
            if by_place.is_empty() {
                continue;
            }
            let speeds = graph.gradient(load.force).into_iter();
            let by_speed = speeds.filter_map(|(var, slope)| Some((equations.speed_column(var)?, slope))).collect();
            let lists: [Vec<_>; 3] = [by_place, by_speed, equations.levers(load.coordinate)];
            let mut columns: Vec<usize> =
                lists.iter().flatten().map(|it| it.0).filter(|&it| it < equations.size()).collect();
            columns.sort_unstable();
            columns.dedup();
            let own = terms.len()..terms.len() + columns.len();
            springs.push(Spring {
                element: load.element,
                at: outputs.len(),
                terms: own,
                size: 0.0,
                last: 0.0,
                changes: [0.0; 2],
            });
            outputs.push(load.force);
            for column in columns {
                terms.push(Term { column, at: outputs.len() });
                let entries = lists.iter().map(|list| list.iter().find(|it| it.0 == column));
                outputs.extend(entries.map(|entry| entry.map_or(crate::math::Expr::ZERO, |it| it.1)));
            }
        }
        let (formulas, tolerance) = (Formulas::new(graph, &outputs), tolerance.max(FINEST));
        (!springs.is_empty()).then_some(Self { formulas, springs, terms, greatest: 0.0, tolerance })
    }

    /// Takes in the forces of the mover's state.
    pub fn note(&mut self, mover: &Mover) {
        let values = self.formulas.run(&mover.state);
        for spring in self.springs.iter_mut().filter(|spring| values[spring.at].is_finite()) {
            let force = values[spring.at];
            spring.size = spring.size.max(force.abs());
            (spring.last, spring.changes) = (force, [(force - spring.last).abs(), spring.changes[0]]);
            let levers = self.terms[spring.terms.clone()].iter().map(|term| values[term.at + 2]);
            self.greatest = self.greatest.max(values[spring.at].abs() * largest(levers.filter(|it| it.is_finite())));
        }
    }

    /// The springs that are so stiff that the rounding of the places shows in their forces, each with its share of the
    /// greatest force. With no load from outside there may be nothing but rounding, and so there are none.
    pub fn blurred(&mut self, mover: &Mover) -> Vec<(ElementId, f64)> {
        let equations = mover.equations;
        let size = |expr| equations.system.value(expr, &mover.state).abs();
        let outside = equations.loads.iter().filter(|load| equations.levers(load.force).is_empty());
        let pushes =
            outside.map(|it| size(it.force) * largest(equations.levers(it.coordinate).iter().map(|it| size(it.1))));
        let (load, values) = (largest(pushes.filter(|it| it.is_finite())), self.formulas.run(&mover.state));
        let share = |spring: &Spring| {
            let terms = &self.terms[spring.terms.clone()];
            let lever = largest(terms.iter().map(|term| values[term.at + 2]));
            (spring.element, ROUNDING[0] * reach(terms, values, mover) * lever / load.max(self.greatest))
        };
        self.springs.iter().map(share).filter(|it| load > 0.0 && it.1 > BLURRED && it.1.is_finite()).collect()
    }

    /// The greatest error in a force, as a share of what is allowed. The mover is at the end of the step.
    pub fn error(&mut self, mover: &mut Mover, masses: &[f64], length: f64, errors: &Errors) -> f64 {
        mover.spent += 2 * self.formulas.cost() as u64;
        let (values, size) = (self.formulas.run(&mover.state), mover.equations.size());
        let heaviest = largest(masses.iter().copied());
        let error = |spring: &Spring| {
            let terms = &self.terms[spring.terms.clone()];
            let sum =
                |of: &dyn Fn(usize, &[f64]) -> f64| terms.iter().map(|it| of(it.column, &values[it.at..])).sum::<f64>();
            let mass = |column: usize| if masses[column] > 0.0 { masses[column] } else { heaviest };
            // An error in the speed is one in the place a radian of the swing later.
            let delay = sum(&|column, it| (it[0] * it[2]).abs() / mass(column)).sqrt().recip().min(length);
            let miss = |errors: &[f64]| {
                let now = sum(&|column, it| it[0] * errors[column] + it[1] * errors[size + column]);
                now.hypot(delay * sum(&|column, it| it[0] * errors[size + column]))
            };
            let reach = reach(terms, values, mover);
            let is_swinging = largest(spring.changes) > SWINGING * ROUNDING[0] * reach;
            let reach = if errors.is_leap && is_swinging { 0.0 } else { reach };
            let lever = largest(terms.iter().map(|term| values[term.at + 2]));
            let allowed = self.tolerance
                * spring.size.max(values[spring.at].abs()).max(SHARE_OF_GREATEST * self.greatest / lever);
            let at_end = miss(errors.at_end) / (allowed + ROUNDING[0] * reach);
            at_end.max(miss(errors.within) / (WITHIN * allowed + ROUNDING[1] * reach))
        };
        largest(self.springs.iter().map(error).filter(|error| error.is_finite()))
    }
}
