//! `rate` across a jump, where it has no bound.
//!
//! Such a rate is a smooth part plus an impulse. A statement is judged once with no impulse, over all its poses, and
//! then for each jump with a huge one, over just the poses where the jump is made. No jump is passed over unless the
//! search has shown that no pose makes it, or that it is below the resolution.

use super::evaluator::Evaluator;
use crate::lower::{Jump, JumpSource, Opaque, RESOLUTION, Site};
use crate::math::{Expr, Node, Var};
use crate::prove::{Cell, Witness};

/// It stands for a rate without a bound: beyond any threshold, and far from overflow.
pub const IMPULSE: f64 = 1e18;
/// How far to each side of a jump, scaled, the measure is looked at. The change across a true jump does not shrink.
const STRADDLES: [f64; 2] = [1e-5, 1e-7];

/// A jump that is made in one direction.
pub struct Leap {
    jump: Jump,
    sign: f64,
    /// What a pose must meet to be on it.
    pub requirements: Vec<(Expr, bool)>,
    /// The statement's measure there.
    pub measure: Expr,
}

impl Evaluator<'_> {
    /// The least value of a measure that counts as more than nothing.
    fn least_that_counts(&self, measure: Expr) -> f64 {
        RESOLUTION * self.magnitudes(measure).last().copied().filter(|&size| size > 0.0).unwrap_or(self.system().scale)
    }

    /// The requirements of being on a jump of this sign. `None` if the drive cannot make the jump.
    fn on_jump(&self, jump: &Jump, sign: f64) -> Option<Vec<(Expr, bool)>> {
        let (system, motion, graph) = (self.system(), &self.prover.motion, &self.system().graph);
        motion.counts(jump.site).then_some(())?;
        let (drive, surface) = (system.drives[jump.drive], self.objective(jump.surface));
        self.prover.follows(&surface, drive).then_some(())?;
        let (step, whole) = match jump.source {
            JumpSource::Measure { pace } => {
                (graph.times(sign, graph.select(pace, jump.step, graph.neg(jump.step))), jump.measure)
            }
            JumpSource::Row { row } => {
                // Whatever is worked out from a derivative of the row needs one of each of its unknowns.
                let objective = self.objective(jump.measure);
                let is_needed = |&(var, _): &(Var, Expr)| {
                    let slopes: Vec<Var> =
                        system.layers.iter().filter_map(|layer| layer.slopes.get(&var).copied()).collect();
                    system.drives.contains(&var)
                        || slopes.is_empty()
                        || !self.prover.among(&objective, &slopes).is_empty()
                };
                system.rows[row].gradient.iter().all(is_needed).then_some(())?;
                (graph.abs(jump.step), Expr::ONE)
            }
        };
        let (thin, small) = (self.thickness(jump.surface, jump.site), self.least_that_counts(whole));
        let mut requirements = vec![
            (graph.times(1.0 / thin, jump.surface), true),
            (graph.sub(graph.times(1.0 / small, step), graph.constant(0.5)), false),
        ];
        // At the end of a range nothing is crossed, unless the motion goes on round and the surface comes round with it.
        // A law's knot there is crossed only by a drive that states no range.
        let is_seam = motion.is_closed
            && (jump.site == Site::Anywhere || system.model.drives[jump.drive].range.is_none())
            && [0.0, 1.0].into_iter().all(|end| {
                jump.site == Site::Edge
                    || self.everywhere().estimate(&surface, &Cell::of_state(&self.pose_along(|_| end))).abs() <= thin
            });
        let is_seam = is_seam || jump.site == Site::Edge && motion.passes_seam[jump.drive];
        if !is_seam && (system.tolerances.is_empty() || !motion.has_limits) {
            requirements.extend(self.short_of_the_ends(jump.drive));
        }
        Some(requirements)
    }

    /// How near zero the surface of a jump is at a pose that counts as on it.
    pub(super) fn thickness(&self, surface: Expr, site: Site) -> f64 {
        if site == Site::Edge { RESOLUTION } else { self.least_that_counts(surface) }
    }

    /// The requirements of being inside the range of a drive.
    pub(super) fn short_of_the_ends(&self, slot: usize) -> [(Expr, bool); 2] {
        let (system, range) = (self.system(), self.prover.motion.ranges[slot]);
        let (graph, drive) = (&system.graph, system.graph.var(system.drives[slot]));
        [(range.lo, 1.0), (range.hi, -1.0)].map(|(end, way)| {
            let inside = graph.times(way / RESOLUTION, graph.sub(drive, graph.constant(end)));
            (graph.sub(inside, graph.constant(0.25)), false)
        })
    }

    /// Whether it is proved that none of these jumps is made in any pose of any build.
    pub fn never_jumps(&self, jumps: &[Jump]) -> bool {
        let mut sides = jumps.iter().flat_map(|jump| [1.0, -1.0].map(|sign| self.on_jump(jump, sign))).flatten();
        sides.all(|requirements| self.inquiry(&requirements).admits_no_pose_in(&self.prover.motion.builds))
    }

    /// Whether a measure, at any depth, reads a rate that may have an impulse.
    pub fn may_jump(&self, measure: Expr) -> bool {
        let is_open = |(var, opaque): &(Var, &Opaque)| {
            matches!(opaque, Opaque::Impulse(_)) && !self.prover.facts.borrow().contains_key(var)
        };
        self.opaques(measure).iter().any(is_open)
    }

    /// A measure without the impulses of its rates, and the leaps at which it has one.
    pub fn split_at_jumps(&self, measure: Expr) -> (Expr, Vec<Leap>) {
        let (system, graph) = (self.system(), &self.system().graph);
        let impulse = |var: Var| match system.role(var) {
            crate::lower::Role::Opaque(Opaque::Impulse(jumps)) => Some((var, jumps)),
            _ => None,
        };
        let impulses: Vec<_> = graph.variables(&[measure]).into_iter().filter_map(impulse).collect();
        let with = |value: &dyn Fn(Var) -> Option<Expr>| {
            graph.rewrite(measure, |_, node| if let Node::Var(var) = node { value(var) } else { None })
        };
        let mut leaps = Vec::new();
        for &(var, jumps) in impulses.iter().filter(|(var, _)| !self.prover.facts.borrow().contains_key(var)) {
            for (&jump, sign) in jumps.iter().flat_map(|jump| [(jump, 1.0), (jump, -1.0)]) {
                // Other impulses stay. They are nothing away from their own jumps, and unknown at them.
                let [up, down] =
                    [IMPULSE, -IMPULSE].map(|it| with(&|other| (other == var).then(|| graph.constant(it))));
                // There is no rate at a jump, so it meets no bound on either side.
                let measure = graph.min(up, down);
                leaps.extend(self.on_jump(&jump, sign).map(|requirements| Leap { jump, sign, requirements, measure }));
            }
        }
        (if impulses.is_empty() { measure } else { with(&|var| impulse(var).map(|_| Expr::ZERO)) }, leaps)
    }

    /// Whether the measure is seen to jump that way at a pose. Jumps that fall together can cancel, and a kink in an
    /// equation need not reach the measure.
    pub fn is_made(&self, leap: &Leap, witness: &Witness) -> bool {
        let (system, pose, inquiry) = (self.system(), witness.state(), self.everywhere());
        let (drive, objective) = (system.drives[leap.jump.drive], self.objective(leap.jump.measure));
        let Some(chart) = self.prover.atlas.chart(&system.drives, &pose) else { return false };
        let value = |shift: f64| {
            let mut state = pose.clone();
            state[drive.index()] += shift;
            let is_solved = chart.plan.solve(&mut state) && chart.rates.iter().all(|rates| rates.solve(&mut state));
            if is_solved { inquiry.estimate(&objective, &Cell::of_state(&state)) } else { f64::NAN }
        };
        let [wide, narrow] = STRADDLES.map(|shift| value(shift) - value(-shift));
        let stays = narrow.abs() > 0.5 * wide.abs() && narrow.abs() > 0.25 * self.least_that_counts(leap.jump.measure);
        stays && (narrow * leap.sign > 0.0 || leap.jump.is_inner)
    }
}
