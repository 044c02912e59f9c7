//! What a verdict takes on the word of floats. Each is listed with it, and makes a pass `conditional`.

use super::evaluator::{Evaluator, Narrowing};
use crate::lower::Opaque;
use crate::math::Expr;
use crate::model::Count;
use crate::prove::Witness;
use crate::prove::kernel::Assumption;

impl Evaluator<'_> {
    /// For a verdict on some margins: a refutation by this witness, or else a pass.
    pub fn assumptions(&self, margins: &[Expr], narrowing: &Narrowing, witness: Option<&Witness>) -> Vec<Assumption> {
        let (motion, is_pass) = (&self.prover.motion, witness.is_none());
        let measures: Vec<Expr> = margins.iter().copied().chain(narrowing.requirements.iter().map(|it| it.0)).collect();
        let opaques: Vec<&Opaque> = measures.iter().flat_map(|&it| self.opaques(it)).map(|(_, it)| it).collect();
        let moves = margins.iter().any(|&margin| self.needs_motion(margin));
        let reads_rank = opaques.iter().any(|it| matches!(it, Opaque::Count(Count::Mobility | Count::Redundancy)));
        // These rest on poses being reached, where all else rests only on none being left out.
        let spans_motion = opaques.iter().any(|it| matches!(it, Opaque::Lowest(_) | Opaque::Pieces(_)));
        // A bridge can reach into the range although its change point lies outside.
        let is_bridged = motion.cells.is_bridged() || motion.nominal.is_bridged();
        let assumptions = [
            (
                moves && motion.cells.iter().filter_map(|cell| cell.chart()).any(|chart| chart.assumes_closure),
                Assumption::RedundantRowsClose,
            ),
            (moves && (is_bridged || !motion.change_points.is_empty()), Assumption::ChangePointsAreSmooth),
            (
                moves && (is_pass || spans_motion) && measures.iter().any(|&it| !self.holds_in(it).is_empty()),
                Assumption::UndrivenIsHarmless,
            ),
            // A full rank is verified with the pose. A lesser one cannot be.
            (reads_rank && (self.prover.atlas.is_redundant() || !self.has_motion), Assumption::RankIsAsSeen),
            (moves && is_pass && !motion.encloses_limits, Assumption::LimitIsAsSeen),
            (
                moves
                    && (spans_motion && motion.has_limits_by_build() || witness.is_some_and(Witness::is_at_own_limit)),
                Assumption::NoBuildTurnsAgain,
            ),
            (moves && is_pass && !narrowing.is_met_by_all, Assumption::EveryBuildIsAdmitted),
        ];
        let made = assumptions.into_iter().filter(|&(is_made, _)| is_made).map(|(_, assumption)| assumption);
        let tie = |&span| Assumption::Tie(self.program.sources.position(span).line as usize);
        made.chain(self.program.model.ties.iter().map(tie)).collect()
    }
}
