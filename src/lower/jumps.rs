//! The places where a measure, an equation or a derivative of one may jump.

use super::{Cause, Opaque, Role, System};
use crate::math::{Expr, Switch};

/// A place where the measure under a `rate`, or the pose itself, may jump.
#[derive(Clone, Copy, Debug)]
pub struct Jump {
    /// The measure, and the drive that the rate is taken along.
    pub measure: Expr,
    pub drive: usize,
    /// Zero at the place.
    pub surface: Expr,
    /// How far something jumps there.
    pub step: Expr,
    pub source: JumpSource,
    pub site: Site,
    /// Whether that measure is under a further `rate`, whose own is then a rate that has no bound there.
    pub is_inner: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum JumpSource {
    /// The step is the measure's own. The drive crosses the surface forward where this is positive.
    Measure { pace: Expr },
    /// The step is in an equation or a derivative of it, which the measure may be worked out from.
    Row { row: usize },
}

/// The jumps at knots are listed twice: one by one, and all together as the edge of each cell. The second costs one
/// search in all, but serves only if no cell reaches across a knot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    Anywhere,
    Knot,
    Edge,
}

impl System<'_> {
    /// The switches of `expr` that the motion can cross.
    fn moving_switches(&self, expr: Expr, is_row: bool) -> Vec<(Switch, Site)> {
        let graph = &self.graph;
        let site = |switch: &Switch| match switch.choice.and_then(|choice| self.cut_of(choice, is_row)) {
            Some(_) => Site::Knot,
            None => Site::Anywhere,
        };
        let moves = |switch: &Switch| !self.gradient(switch.surface).is_empty();
        let mut switches: Vec<_> = graph.switches(expr).into_iter().filter(moves).map(|it| (it, site(&it))).collect();
        if switches.iter().any(|it| it.1 == Site::Knot) {
            for cut in &self.cuts.drives {
                let (crossing, step) = (graph.var(cut.drive), self.step_at_edge(expr, is_row, cut));
                let switch = Switch { surface: graph.sub(crossing, graph.var(cut.edge)), crossing, step, choice: None };
                switches.extend((step != Expr::ZERO).then_some((switch, Site::Edge)));
            }
        }
        switches
    }

    /// Every place where `measure` may jump as the mechanism moves.
    pub(super) fn jumps(&mut self, measure: Expr, drive: usize) -> Vec<Jump> {
        let jump = |(Switch { surface, step, .. }, site), source| Jump {
            measure,
            drive,
            surface,
            step,
            source,
            site,
            is_inner: false,
        };
        let mut jumps = Vec::new();
        for own in self.moving_switches(measure, false) {
            jumps.push(jump(own, JumpSource::Measure { pace: self.derivative(own.0.crossing, Some(drive)) }));
        }
        let mut highest = 0;
        for var in self.graph.variables(&[measure]) {
            match self.role(var) {
                Role::Opaque(Opaque::Impulse(inner)) => {
                    jumps.extend(inner.iter().map(|&jump| Jump { is_inner: true, ..jump }))
                }
                &Role::Slope { layer, .. } => highest = highest.max(self.layers[layer].along.len()),
                _ => {}
            }
        }
        // A kink in an equation makes the derivatives of the unknowns jump.
        for own in self
            .layers
            .iter()
            .filter(|it| (1..=highest).contains(&it.along.len()) && it.along[0] != super::loads::YIELDING)
        {
            for (row, derived) in own.rows.iter().enumerate() {
                let switches = self.moving_switches(derived.residual, true);
                jumps.extend(switches.into_iter().map(|it| jump(it, JumpSource::Row { row })));
            }
        }
        jumps
    }

    /// The rows that only a proof shows to be continuous.
    pub fn rows_that_may_jump(&self) -> impl Iterator<Item = usize> {
        let may_jump = |cause| matches!(cause, Cause::Constraint(index) if self.model.constraints[index].may_jump);
        (0..self.rows.len()).filter(move |&row| may_jump(self.rows[row].cause))
    }

    /// Where a row may jump. Each step is in units of the resolution.
    pub fn switches_of_row(&self, row: usize) -> Vec<(Switch, Site)> {
        let switches = self.moving_switches(self.rows[row].residual, true).into_iter();
        switches.map(|(it, site)| (Switch { step: self.as_a_move(row, it.step), ..it }, site)).collect()
    }

    /// A miss in a row, in units of the resolution of the move that would mend it.
    pub fn as_a_move(&self, row: usize, miss: Expr) -> Expr {
        let (graph, row) = (&self.graph, &self.rows[row]);
        let slopes = row.gradient.iter().filter(|(var, _)| !self.drives.contains(var));
        let keenest = slopes.map(|&(_, slope)| self.value(slope, &self.drawn).abs()).fold(0.0, f64::max);
        graph.times(1.0 / (self.slack(row) * if keenest > 0.0 { keenest.min(1.0) } else { 1.0 }), miss)
    }
}
