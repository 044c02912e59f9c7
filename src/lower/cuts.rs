//! Where a choice turns on one drive alone, as in a law or a table, the motion is cut at its knots.
//!
//! Each cell holds the bounds of one *stretch* between two knots, and a *station* inside it. Within those bounds, such a
//! choice is made at the station, so the formula is smooth up to both knots and gives its one-sided values there.
//! Outside them it is made as written. So whatever stretch a cell is given, its formulas mean the same, but for a
//! sliver beside each knot.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Cause, Role, System};
use crate::math::{Choice, Expr, Interval, Knots, Var};
use crate::units::Dim;

/// As shares of a knot, or of one. A stretch reaches past it by the first, which is well above the rounding of a
/// model. Knots closer than the second are one.
const SLIVER: f64 = 1e-10;
const SAME_KNOT: f64 = 1e-13;
/// A stretch without a knot on one side ends so many times as far out.
const FAR: f64 = 1e9;
/// A chain of linear equations is followed through so many passes over them.
const PASSES: usize = 16;

#[derive(Default)]
pub struct Cuts {
    pub drives: Vec<Cut>,
    /// For each choice that is cut: the place of its drive above, and its argument in that drive alone.
    staged: FxHashMap<Choice, (usize, Expr)>,
    has_choices: bool,
}

/// The knots of one drive, and the variables that tell of a stretch.
pub struct Cut {
    pub drive: Var,
    knots: Knots,
    /// With their slivers.
    bounds: [Var; 2],
    station: Var,
    /// The knot at its top, and the station beyond that.
    pub edge: Var,
    next: Var,
}

fn share_of(value: f64, share: f64) -> f64 {
    share * value.abs().max(1.0)
}

impl Cut {
    /// The stretch that a value enters as it moves up, if `heading` is 1, or down.
    pub fn ahead(&self, value: f64, heading: f64) -> Interval {
        self.knots.around(value + heading * share_of(value, SAME_KNOT))
    }

    /// A knot well inside a range, near its middle.
    pub fn knot_within(&self, range: Interval) -> Option<f64> {
        let is_inside = |&knot: &f64| (knot - range.lo).min(range.hi - knot) > share_of(knot, SAME_KNOT);
        let stretch = self.ahead(range.mid(), 1.0);
        [stretch.lo, stretch.hi].into_iter().find(is_inside)
    }

    /// Whether a value is a knot, but for rounding.
    pub fn is_knot(&self, value: f64) -> bool {
        self.ahead(value, -1.0).hi < value + share_of(value, SAME_KNOT)
    }

    /// Whether a stretch, given by the value of each variable, holds these values of the drive.
    pub fn holds(&self, value: impl Fn(Var) -> f64, values: Interval) -> bool {
        value(self.bounds[0]) < values.lo && values.hi < value(self.bounds[1])
    }

    /// Whether it holds more of them than a sliver.
    pub fn enters(&self, value: impl Fn(Var) -> f64, values: Interval) -> bool {
        let shared = self.stretch(value).intersect(values);
        shared.is_some_and(|it| it.width() > share_of(it.lo, 0.5 * SAME_KNOT).min(0.25 * values.width()))
    }

    /// From knot to knot.
    pub fn stretch(&self, value: impl Fn(Var) -> f64) -> Interval {
        Interval::new(self.knots.around(value(self.station)).lo, value(self.edge))
    }

    /// Gives a state the stretch round the middle of some values of the drive, unless it has one that holds them.
    pub fn place(&self, state: &mut [f64], values: Interval) {
        if !self.holds(|var| state[var.index()], values) {
            self.enter(state, values.mid(), 1.0);
        }
    }

    /// Gives a state the stretch that lies ahead of a value.
    pub fn enter(&self, state: &mut [f64], value: f64, heading: f64) {
        let station = |stretch: Interval, near: f64| {
            stretch.intersect(Interval::point(near).widen(1.0)).map_or(near, Interval::mid)
        };
        let (stretch, far) = (self.ahead(value, heading), share_of(value, FAR));
        let [low, high] = [stretch.lo.max(-far), stretch.hi.min(far)];
        let bounds = [low - share_of(low, SLIVER), high + share_of(high, SLIVER)];
        let values = [bounds[0], bounds[1], station(stretch, value), high, station(self.ahead(high, 1.0), high)];
        for (var, value) in [self.bounds[0], self.bounds[1], self.station, self.edge, self.next].into_iter().zip(values)
        {
            state[var.index()] = value;
        }
    }
}

impl Cuts {
    pub fn of(&self, drive: Var) -> Option<&Cut> {
        self.drives.iter().find(|cut| cut.drive == drive)
    }
}

impl System<'_> {
    /// Finds the choices that turn on one drive, and gives `start` its stretches. It has the assembled constants.
    pub fn lower_cuts(&mut self, start: &mut Vec<f64>) {
        let written = self.rows.iter().filter(|row| matches!(row.cause, Cause::Constraint(_)));
        let mut choices = self.graph.choices(&written.map(|row| row.residual).collect::<Vec<_>>());
        if self.model.graph.has_seams() {
            let mut measures = self.model.measures(None);
            measures.extend(self.model.symbols.iter().flat_map(crate::model::Symbol::operands));
            let measures: Vec<Expr> = measures.into_iter().map(|measure| self.measure(measure)).collect();
            choices.extend(self.graph.choices(&measures).into_iter().filter(|&it| self.graph.is_seam(it)));
        }
        if choices.is_empty() {
            return;
        }
        let (forms, mut cuts) = (self.straight_forms(start), Cuts { has_choices: true, ..Cuts::default() });
        let mut copied = FxHashMap::default();
        let graph = &self.graph;
        let in_drives = |choice: Choice| {
            let form = |var: Var| forms.get(&var).copied().unwrap_or_else(|| graph.var(var));
            let argument = graph.import(graph, choice.argument, &mut copied, form);
            let [drive] = graph.variables(&[argument])[..] else { return None };
            graph.is_piecewise_straight(argument, drive).then_some((drive, choice, argument))
        };
        let straight: Vec<_> = choices.into_iter().filter_map(in_drives).collect();
        for drive in self.drives.clone() {
            let own: Vec<_> = straight.iter().filter(|it| it.0 == drive).collect();
            if own.is_empty() {
                continue;
            }
            cuts.staged.extend(own.iter().map(|&&(_, choice, argument)| (choice, (cuts.drives.len(), argument))));
            let choices: Vec<Choice> =
                own.iter().map(|&&(_, choice, argument)| Choice { argument, ..choice }).collect();
            let [low, high, station, edge, next] =
                [(); 5].map(|()| self.add_variable(String::new(), Role::Stretch, Dim::NONE, 0.0));
            let knots = Knots::new(&self.graph, drive, &choices);
            cuts.drives.push(Cut { drive, knots, bounds: [low, high], station, edge, next });
        }
        start.resize(self.variables.len(), 0.0);
        for cut in &cuts.drives {
            let here = start[cut.drive.index()];
            cut.enter(start, here, 1.0);
        }
        self.cuts = Rc::new(cuts);
    }

    /// The constants of the assembly, and each unknown that linear equations tie to drives, as a formula in those.
    fn straight_forms(&self, start: &[f64]) -> FxHashMap<Var, Expr> {
        let graph = &self.graph;
        let known = |var: Var| match self.role(var) {
            Role::Assembled(_) | Role::Turns(_) => Some((var, graph.constant(start[var.index()]))),
            Role::Drive(_) => Some((var, graph.var(var))),
            _ => None,
        };
        let mut forms: FxHashMap<Var, Expr> = self.vars().filter_map(known).collect();
        let rows = self.rows.iter().filter(|row| !matches!(row.cause, Cause::Hold(_)));
        let linear: Vec<_> =
            rows.filter_map(|row| Some((row.residual, graph.constant_slopes(row.residual)?))).collect();
        for _ in 0..PASSES {
            let before = forms.len();
            for (residual, slopes) in &linear {
                let mut open = slopes.iter().filter(|(var, _)| !forms.contains_key(var));
                let (Some((&var, &slope)), None) = (open.next(), open.next()) else { continue };
                if self.role(var).moves() && slope != 0.0 {
                    let form = |own: Var| forms.get(&own).copied().unwrap_or(Expr::ZERO);
                    let rest = graph.import(graph, *residual, &mut FxHashMap::default(), form);
                    forms.insert(var, graph.times(-1.0 / slope, rest));
                }
            }
            if forms.len() == before {
                break;
            }
        }
        // An undriven freedom is held at a value that is tried elsewhere too.
        let is_held = |var: Var| self.rows.iter().any(|row| row.cause == Cause::Hold(var));
        forms.retain(|&var, _| !matches!(self.role(var), Role::Assembled(_)) || !is_held(var));
        forms
    }

    /// The drive at whose knots a choice is cut. In a measure, only a seam is: any other choice has one value at its edge.
    pub(super) fn cut_of(&self, choice: Choice, is_row: bool) -> Option<(&Cut, Expr)> {
        let &(index, argument) = self.cuts.staged.get(&choice).filter(|_| is_row || self.graph.is_seam(choice))?;
        Some((&self.cuts.drives[index], argument))
    }

    /// `expr` with each choice that is cut made where its drive is `place`.
    fn chosen_at(&self, expr: Expr, is_row: bool, place: impl Fn(&Cut) -> Expr) -> Expr {
        let graph = &self.graph;
        graph.rewrite(expr, |old, node| {
            let (cut, argument) = self.cut_of(graph.choice(graph.node(old))?, is_row)?;
            Some(graph.chosen_by(node, graph.substitute(argument, cut.drive, place(cut))))
        })
    }

    fn station(&self, cut: &Cut) -> Expr {
        let [drive, low, high, station] =
            [cut.drive, cut.bounds[0], cut.bounds[1], cut.station].map(|it| self.graph.var(it));
        let below = self.graph.select(self.graph.sub(high, drive), station, drive);
        self.graph.select(self.graph.sub(drive, low), below, drive)
    }

    /// A row, a derivative of one, or else a measure, in the form in which it is enclosed over a cell.
    pub fn staged(&self, expr: Expr, is_row: bool) -> Expr {
        let graph = &self.graph;
        if !self.cuts.has_choices {
            return if graph.has_floors() { graph.with_steps_outside(expr, |_| true) } else { expr };
        }
        let is_wrap = |choice: Choice| {
            let vars = graph.variables(&[choice.argument]);
            vars.into_iter().all(|var| !matches!(self.role(var), Role::Stretch))
        };
        graph.with_steps_outside(self.chosen_at(expr, is_row, |cut| self.station(cut)), is_wrap)
    }

    /// A row whose choices read a drive itself, and not what is tied to it.
    pub fn as_written(&self, row: usize, own: &Cut) -> Expr {
        let place = |cut: &Cut| if cut.drive == own.drive { self.graph.var(cut.drive) } else { self.station(cut) };
        self.chosen_at(self.rows[row].residual, true, place)
    }

    /// By how much `expr` jumps at the top of a cell's stretch.
    pub(super) fn step_at_edge(&self, expr: Expr, is_row: bool, own: &Cut) -> Expr {
        let graph = &self.graph;
        let [past, before] = [own.next, own.station].map(|side| {
            self.chosen_at(expr, is_row, |cut| if cut.drive == own.drive { graph.var(side) } else { self.station(cut) })
        });
        graph.substitute(graph.difference(past, before), own.drive, graph.var(own.edge))
    }
}
