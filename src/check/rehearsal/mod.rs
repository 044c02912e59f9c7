//! Measures of one build in floats, fast enough for many thousands of builds. Nothing here is a proof.
//!
//! Each pose starts from that of the nominal motion, and is solved for the build. A `lowest` scans the drives and
//! closes in on each dip. A build jams if some pose on the way cannot be solved.

mod scan;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::evaluator::{Evaluator, Inset};
use crate::lower::{Opaque, Role};
use crate::math::{Expr, Interval, Tape, Var, with_slots};
use crate::prove::{self, Inquiry, Objective};
use crate::solve::{Block, State};

/// The margins of a `where`, each with whether it must be zero.
type Requirements = Vec<(Expr, bool)>;

/// With its least soundness above this, the nominal build is far from any jam.
const SOUND: f64 = 0.1;

/// A quantity, and what a pose must meet to count.
type Question = (Expr, [Requirements; 2]);

pub struct Rehearsal<'e, 'a> {
    evaluator: &'e Evaluator<'a>,
    inquiry: Inquiry<'a>,
    /// The assembled pose, with the tolerances of the build.
    rest: State,
    is_nominal: bool,
    /// Counts the builds, so that what is known of one is not taken for another.
    stamp: u64,
    is_jammed: Cell<bool>,
    lines: RefCell<Vec<scan::Line>>,
    leasts: RefCell<FxHashMap<Question, Rc<Least>>>,
    /// Whether every dip is closed in on, and not only those that may be the deepest.
    is_thorough: bool,
    /// How far the equations are from singular, where they are nearest to it.
    pub soundness: Rc<Least>,
    is_far_from_jams: bool,
}

/// A measure in one pose.
pub struct Formula {
    tape: Tape,
    sources: Vec<(Var, Source)>,
}

enum Source {
    Lowest(Rc<Least>),
    Shapes(Box<Objective>),
    Known(f64),
}

/// The least value of a formula over the poses that a `where` admits.
pub struct Least {
    /// None for the soundness.
    formula: Option<Formula>,
    /// Where the requirements on single drives leave those.
    bounds: Vec<Interval>,
    others: Vec<(Formula, bool)>,
    known: RefCell<(u64, Vec<f64>)>,
}

impl Formula {
    pub fn lowests(&self) -> impl Iterator<Item = (Var, &Rc<Least>)> {
        self.sources
            .iter()
            .filter_map(|(var, source)| if let Source::Lowest(least) = source { Some((*var, least)) } else { None })
    }
}

impl<'e, 'a> Rehearsal<'e, 'a> {
    pub fn new(evaluator: &'e Evaluator<'a>, is_thorough: bool) -> Self {
        let motion = &evaluator.prover.motion;
        let soundness = Rc::new(Least {
            formula: None,
            bounds: motion.ranges.clone(),
            others: Vec::new(),
            known: RefCell::default(),
        });
        Self {
            evaluator,
            inquiry: evaluator.everywhere(),
            rest: motion.start.clone(),
            is_nominal: true,
            stamp: 1,
            is_jammed: Cell::new(false),
            lines: RefCell::default(),
            leasts: RefCell::default(),
            is_thorough,
            soundness,
            is_far_from_jams: false,
        }
    }

    /// Goes on to the build with these scaled tolerances. False if it jams.
    pub fn enter(&mut self, build: &[f64]) -> bool {
        if self.is_nominal {
            self.is_far_from_jams = self.evaluator.prover.motion.has_limits || self.lowest(&self.soundness) > SOUND;
        }
        self.evaluator.system().tolerances.iter().zip(build).for_each(|(var, &value)| self.rest[var.index()] = value);
        (self.is_nominal, self.stamp) = (false, self.stamp + 1);
        self.is_jammed.set(false);
        self.lines.get_mut().clear();
        if !self.evaluator.system().rows.is_empty() {
            self.lowest(&self.soundness);
        }
        !self.is_jammed()
    }

    pub fn is_jammed(&self) -> bool {
        self.is_jammed.get()
    }

    /// For an expression of the system. `shared` narrows each `lowest` in it.
    pub fn formula(&self, measure: Expr, shared: &[(Expr, bool)]) -> Formula {
        let (evaluator, system) = (self.evaluator, self.evaluator.system());
        let tape = Tape::new(&system.graph, &[measure]);
        let source = |var: Var| {
            let (Role::Opaque(opaque), known) = (system.role(var), evaluator.prover.facts.borrow().get(&var).copied())
            else {
                return None;
            };
            Some((
                var,
                match *opaque {
                    Opaque::Lowest(inner) => {
                        let own = evaluator.requirements(system.stretches.get(&var).map(|it| &it.0), Inset::Close);
                        Source::Lowest(self.narrowed(inner, [shared.to_vec(), own]))
                    }
                    Opaque::Impulse(_) => Source::Known(0.0),
                    _ => known.map_or_else(
                        || Source::Shapes(evaluator.objective(system.graph.var(var)).into()),
                        |it| Source::Known(it.estimate),
                    ),
                },
            ))
        };
        Formula { sources: tape.inputs().filter_map(source).collect(), tape }
    }

    pub fn least(&self, measure: Expr, requirements: &[(Expr, bool)]) -> Rc<Least> {
        self.narrowed(measure, [requirements.to_vec(), Vec::new()])
    }

    /// The requirements are the statement's, and then those of this `lowest` alone.
    fn narrowed(&self, measure: Expr, requirements: [Requirements; 2]) -> Rc<Least> {
        let key = (measure, requirements);
        if let Some(known) = self.leasts.borrow().get(&key) {
            return Rc::clone(known);
        }
        let (system, mut bounds, mut others) =
            (self.evaluator.system(), self.evaluator.prover.motion.ranges.clone(), Vec::new());
        for &(margin, is_equality) in key.1.iter().flatten() {
            let slopes = system.graph.constant_slopes(margin).filter(|slopes| slopes.len() == 1);
            let on_drive = slopes.and_then(|slopes| {
                system.drives.iter().enumerate().find_map(|(slot, var)| Some((slot, *slopes.get(var)?)))
            });
            let Some((slot, slope)) = on_drive else {
                others.push((self.formula(margin, &[]), is_equality));
                continue;
            };
            let (range, edge) = (bounds[slot], bounds[slot].nearest(-system.graph.evaluate(margin, |_| 0.0) / slope));
            bounds[slot] = Interval::new(
                if is_equality || slope > 0.0 { edge } else { range.lo },
                if is_equality || slope < 0.0 { edge } else { range.hi },
            );
        }
        let least = Rc::new(Least {
            formula: Some(self.formula(measure, &key.1[0])),
            bounds,
            others,
            known: RefCell::default(),
        });
        self.leasts.borrow_mut().insert(key, Rc::clone(&least));
        least
    }

    /// The value of a formula that belongs to no pose, with one variable changed by some amount.
    pub fn value(&self, formula: &Formula, change: Option<(Var, f64)>) -> f64 {
        self.value_with(formula, &self.rest, change)
    }

    fn value_with(&self, formula: &Formula, state: &[f64], change: Option<(Var, f64)>) -> f64 {
        let found = |(var, source): &(Var, Source)| {
            let value = match source {
                Source::Lowest(least) => self.lowest(least),
                Source::Shapes(objective) => self.inquiry.estimate(objective, &prove::Cell::of_state(state)),
                Source::Known(value) => *value,
            };
            (*var, value + change.filter(|it| it.0 == *var).map_or(0.0, |it| it.1))
        };
        let found: Vec<(Var, f64)> = formula.sources.iter().map(found).collect();
        let load = |var: Var| found.iter().find(|it| it.0 == var).map_or(state[var.index()], |it| it.1);
        with_slots(|slots| formula.tape.run(slots, load).next().copied().unwrap_or(f64::NAN))
    }

    /// Infinite if no pose is admitted, and NaN if the formula has no value in one.
    pub fn lowest(&self, least: &Least) -> f64 {
        self.with_pieces(least, |pieces| {
            pieces.iter().fold(f64::INFINITY, |low, &it| if it < low || it.is_nan() { it } else { low })
        })
    }

    /// Lends the least value on each of some parts of the motion. They are the same parts in every build.
    pub fn with_pieces<T>(&self, least: &Least, read: impl FnOnce(&[f64]) -> T) -> T {
        if least.known.borrow().0 != self.stamp {
            *least.known.borrow_mut() = (self.stamp, self.search(least));
        }
        read(&least.known.borrow().1)
    }

    /// What a search makes least, in one pose.
    fn height(&self, least: &Least, state: &[f64]) -> f64 {
        let sine = |block: &Block| {
            let jacobian = block.jacobian(state);
            (jacobian.determinant() / jacobian.row_norms().product::<f64>()).powi(2)
        };
        match &least.formula {
            Some(formula) => self.value_with(formula, state, None),
            None if self.is_far_from_jams => 1.0,
            None => {
                let chart = self.evaluator.prover.atlas.chart(&self.evaluator.system().drives, state);
                chart
                    .iter()
                    .flat_map(|it| it.plan.blocks())
                    .filter(|it| it.unknowns.len() > 1)
                    .map(sine)
                    .fold(1.0, f64::min)
            }
        }
    }

    /// The pose of the build at these values of the drives.
    fn pose(&self, at: &[f64]) -> Option<State> {
        let (system, prover) = (self.evaluator.system(), self.evaluator.prover);
        let (cell, point) = prover.motion.locate(system, at);
        if self.is_nominal {
            return Some(cell.exact_state(&point));
        }
        let mut state = cell.state_at(&point);
        // Between limits of its own, a build is followed by what stands in for the drive, and so never jams at them.
        let own = cell.chart().filter(|chart| prover.motion.has_limits || chart.given == system.drives).cloned();
        let chart = own.or_else(|| prover.atlas.chart(&system.drives, &state)).filter(|_| !self.is_jammed())?;
        let is_allowed = |state: &[f64]| chart.spare.step_count() == 0 || chart.strain(state) <= 1.0;
        system.tolerances.iter().for_each(|var| state[var.index()] = self.rest[var.index()]);
        if !chart.plan.solve(&mut state) || !is_allowed(&state) {
            let build: Vec<(Var, f64)> = system.tolerances.iter().map(|&var| (var, self.rest[var.index()])).collect();
            let walk = chart.plan.walk(&cell.exact_state(&point), &build, is_allowed);
            self.is_jammed.set(!walk.has_arrived);
            state = Some(walk.state).filter(|_| walk.has_arrived)?;
        }
        if let Some(rates) = chart.rates.as_ref().filter(|rates| !rates.solve(&mut state)) {
            rates.blocks().iter().flat_map(|block| &block.unknowns).for_each(|var| state[var.index()] = f64::NAN);
        }
        Some(state)
    }
}
