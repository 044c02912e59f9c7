//! Cuts a cam's law into smooth pieces, whose ends may move with the tolerances.

use super::follower::Touch;
use super::{Cam, SAME};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::{Basis, Expr, Interval, Tape, Taylor, Var};
use crate::model::Symbol;
use crate::sema::checker::Checker;
use crate::sema::limits;

/// A piece is looked at this far past its start, in radians.
const JUST_PAST: f64 = 1e-10;

pub struct Piece {
    /// The first and the last angle of the cam.
    pub ends: [Expr; 2],
    /// Formulas of that angle.
    pub lift: Expr,
    pub touch: Touch,
}

/// Formulas of a share from 0 to 1, and of the tolerances.
pub struct Formulas {
    tape: Tape,
    /// The share comes first. Each has its range and its nominal value.
    pub axes: Vec<(Var, Interval, f64)>,
}

impl Formulas {
    pub fn whole(&self) -> Vec<Interval> {
        self.axes.iter().map(|axis| axis.1).collect()
    }

    fn axis(&self, var: Var) -> usize {
        self.axes.iter().position(|axis| axis.0 == var).unwrap_or(0)
    }

    pub fn over(&self, ranges: &[Interval]) -> Vec<Taylor> {
        let basis = Basis::get(1, ranges.len() - 1);
        self.tape.evaluate(|var| Taylor::variable(basis, self.axis(var), ranges[self.axis(var)]))
    }

    pub fn at(&self, point: &[f64]) -> Vec<f64> {
        self.tape.evaluate(|var| point[self.axis(var)])
    }

    /// In the nominal build.
    pub fn nominal(&self, share: f64) -> Vec<f64> {
        self.tape.evaluate(|var| if var == self.axes[0].0 { share } else { self.axes[self.axis(var)].2 })
    }

    pub fn cost(&self) -> usize {
        self.tape.step_count() * self.axes.len()
    }
}

impl Checker<'_> {
    /// For formulas that read the first argument as the share.
    pub(super) fn formulas(&self, share: Var, outputs: &[Expr]) -> Formulas {
        let tolerance = |var: Var| match *self.model.symbol(var) {
            Symbol::Tolerance(id) => {
                let own = &self.model.tolerances[id.0];
                Some((var, Interval::new(own.low, own.high), self.model.drawn[var.index()]))
            }
            _ => None,
        };
        let tolerances = self.graph.variables(outputs).into_iter().filter_map(tolerance);
        let axes = [(share, Interval::new(0.0, 1.0), 0.5)].into_iter().chain(tolerances).collect();
        Formulas { tape: Tape::new(self.graph, outputs), axes }
    }

    /// The same for formulas of the cam's angle, over a piece.
    pub(super) fn formulas_over(&self, cam: &Cam, [from, to]: [Expr; 2], outputs: &[Expr]) -> Formulas {
        let (graph, mut copied) = (self.graph, Default::default());
        let angle = graph.add(from, graph.mul(graph.sub(to, from), graph.var(cam.argument)));
        let own = |var: Var| if var == cam.argument { angle } else { graph.var(var) };
        let outputs: Vec<Expr> = outputs.iter().map(|&it| graph.import(graph, it, &mut copied, own)).collect();
        self.formulas(cam.argument, &outputs)
    }

    pub(super) fn smooth_pieces(&mut self, cam: &Cam, [from, to]: [Expr; 2]) -> Option<Vec<Piece>> {
        let (graph, mut pieces, mut start) = (self.graph, Vec::new(), from);
        while self.drawn(start) < self.drawn(to) - SAME {
            let here = self.drawn(start) + JUST_PAST;
            let (lift, knots) = self.piece_at(cam, here);
            self.spend(graph.reachable(&[cam.lift]).len(), cam.law_span)?;
            let (mut end, mut is_orderly) = (to, true);
            for &knot in &knots {
                end = if (here..self.drawn(end) - SAME).contains(&self.drawn(knot)) { knot } else { end };
            }
            // The piece is the same one in every build only if no knot can pass either of its ends.
            for knot in knots {
                let room = if self.drawn(knot) < here { graph.sub(start, knot) } else { graph.sub(knot, end) };
                is_orderly &= self.least(room) > -SAME;
            }
            let speed = graph.slope_by(lift, cam.argument);
            let reads_angle = |surface: Expr| graph.variables(&[surface]).contains(&cam.argument);
            let hidden = graph.switches(speed).iter().any(|it| it.choice.is_some() && reads_angle(it.surface));
            if !is_orderly || hidden {
                let why = if hidden {
                    "a shape in it chooses by more than a multiple of its argument"
                } else {
                    "its tolerances take a knot past another, or past an end of the profile"
                };
                return self.bad_value(cam.law_span, format!("no profile can be derived from this law: {why}"));
            } else if pieces.len() == limits::PROFILE_PIECES {
                let message = format!("the profile of a cam may have {} pieces", limits::PROFILE_PIECES);
                return self.error(Diagnostic::new(Code::Limit, cam.law_span, message));
            }
            pieces.push(Piece { ends: [start, end], lift, touch: cam.follower.touch(graph, cam.argument, lift) });
            start = end;
        }
        Some(pieces)
    }

    /// The lift with each choice made as it is at an angle in the nominal build, and the angles at which one changes.
    fn piece_at(&self, cam: &Cam, angle: f64) -> (Expr, Vec<Expr>) {
        let (graph, mut knots) = (self.graph, Vec::new());
        let nominal = |it: Expr| {
            graph.evaluate(it, |var| if var == cam.argument { angle } else { self.model.drawn[var.index()] })
        };
        let lift = graph.rewrite(cam.lift, |_, node| {
            let choice = graph.choice(node)?;
            let slope = graph.slope_by(choice.argument, cam.argument);
            let is_straight =
                graph.choices(&[choice.argument]).is_empty() && !graph.variables(&[slope]).contains(&cam.argument);
            let value = Some(nominal(choice.argument)).filter(|_| is_straight && slope != Expr::ZERO)?;
            let (alike, start) =
                (graph.alike_around(choice.rule, value), graph.substitute(choice.argument, cam.argument, Expr::ZERO));
            let levels = [alike.lo, alike.hi].into_iter().filter(|level| level.is_finite());
            knots.extend(levels.map(|level| graph.div(graph.sub(graph.constant(level), start), slope)));
            Some(graph.chosen_by(node, graph.constant(value)))
        });
        (lift, knots)
    }
}
