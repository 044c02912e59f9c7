//! The requirements of a `where`, over one scene.

use smallvec::smallvec;

use super::gaps::Live;
use super::objective::{Filter, Objective};
use super::scene::Scene;
use crate::lower::Role;
use crate::math::Taylor;
use crate::prove::kernel::Margin;

/// Brings the slope of the drive, which is of order one, to about the scale of a margin.
const GUARD_GAIN: f64 = 1e6;
/// Beside a dead centre a pose goes with the root of the drive, so a witness may be only 2e-12 past the end of its range.
const END_GAIN: f64 = 1e9;

impl Scene<'_> {
    /// The requirements of a filter, and that of staying within the limits of each build and the range of its drive.
    pub fn margins(&self, filter: &Filter) -> Vec<Margin> {
        let side = |margin: &Objective, sign: f64| self.floors(margin, sign, f64::INFINITY, &mut Live::fresh(margin));
        let stated = filter.0.iter().map(|r| Margin {
            floors: side(&r.margin, 1.0),
            negated: side(&r.margin, -1.0),
            is_equality: r.is_equality,
        });
        let guard = self.cell.guard().map(|(slope, sign)| self.value(slope).scale(sign * GUARD_GAIN));
        let (drives, motion) = (&self.inquiry.prover.system().drives, &self.inquiry.prover.motion);
        let ends = (motion.overshoots && self.cell.patch.axes.len() > 1).then(|| {
            let ends = [(motion.ranges[0].lo, END_GAIN), (motion.ranges[0].hi, -END_GAIN)];
            ends.map(|(end, gain)| self.value(drives[0]).offset(-end).scale(gain))
        });
        let unstated = |it: Taylor| Margin { negated: smallvec![-&it], floors: smallvec![it], is_equality: false };
        stated.chain(guard.into_iter().chain(ends.into_iter().flatten()).map(unstated)).collect()
    }

    /// Whether the objective has no value at the centre, although all that it reads has one.
    pub fn is_undefined(&self, objective: &Objective) -> bool {
        let system = self.inquiry.prover.system();
        let is_slope = |var| matches!(system.role(var), Role::Slope { .. });
        // A derivative has none at a kink, such as that of a distance at zero, and that is no mistake.
        objective.tape.inputs().all(|var| self.value(var).is_known() && !is_slope(var))
            && objective.tape.evaluate(|var| self.value(var).centre()).iter().any(|value| !value.is_finite())
    }
}
