//! What a verdict takes on the word of floats. Each is listed with it, and makes a pass `conditional`.

use super::evaluator::{Evaluator, Narrowing};
use crate::lower::Opaque;
use crate::math::Expr;
use crate::model::Count;
use crate::prove::Witness;

impl Evaluator<'_> {
    /// For a verdict on some margins: a refutation by this witness, or else a pass.
    pub fn assumptions(&self, margins: &[Expr], narrowing: &Narrowing, witness: Option<&Witness>) -> Vec<String> {
        let (motion, is_pass) = (&self.prover.motion, witness.is_none());
        let measures: Vec<Expr> = margins.iter().copied().chain(narrowing.requirements.iter().map(|it| it.0)).collect();
        let opaques: Vec<&Opaque> = measures.iter().flat_map(|&it| self.opaques(it)).map(|(_, it)| it).collect();
        let moves = margins.iter().any(|&margin| self.needs_motion(margin));
        let reads_rank = opaques.iter().any(|it| matches!(it, Opaque::Count(Count::Mobility | Count::Redundancy)));
        // These rest on poses being reached, where all else rests only on none being left out.
        let spans_motion = opaques.iter().any(|it| matches!(it, Opaque::Lowest(_) | Opaque::Pieces(_)));
        // A bridge can reach into the range although its change point lies outside.
        let is_bridged = motion.cells.iter().chain(&motion.nominal).any(|cell| cell.is_bridged());
        let assumptions = [
            (
                moves && motion.cells.iter().filter_map(|cell| cell.chart()).any(|chart| chart.assumes_closure),
                "the redundant equations keep closing",
            ),
            (moves && (is_bridged || !motion.change_points.is_empty()), "each change point is passed smoothly"),
            (
                moves && (is_pass || spans_motion) && measures.iter().any(|&it| !self.holds_in(it).is_empty()),
                "the undriven freedoms are harmless",
            ),
            // A full rank is verified with the pose. A lesser one cannot be.
            (
                reads_rank && (self.prover.atlas.is_redundant() || !self.has_motion),
                "the equations have the rank that floats show",
            ),
            (moves && is_pass && !motion.encloses_limits, "the drive turns back where its polynomial does"),
            (
                moves
                    && (spans_motion && motion.has_limits_by_build() || witness.is_some_and(Witness::is_at_own_limit)),
                "no build turns forward again just past its limit",
            ),
            (moves && is_pass && !narrowing.is_met_by_all, "every build meets the `where` in some pose"),
        ];
        let made = assumptions.into_iter().filter(|&(is_made, _)| is_made).map(|(_, words)| words.to_owned());
        let lines = self.program.model.ties.iter().map(|&span| self.program.sources.position(span).line);
        let tie = |line| format!("the constants on line {line}, which agree to the last digits, are equal");
        made.chain(std::collections::BTreeSet::from_iter(lines).into_iter().map(tie)).collect()
    }
}
