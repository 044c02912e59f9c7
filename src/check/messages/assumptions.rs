//! Words what a verdict assumes, as clauses that follow "assuming that".

use crate::prove::kernel::Assumption;

pub fn worded(assumption: Assumption) -> String {
    let clause = match assumption {
        Assumption::RedundantRowsClose => "the redundant equations keep closing",
        Assumption::ChangePointsAreSmooth => "each change point is passed smoothly",
        Assumption::UndrivenIsHarmless => "the undriven freedoms are harmless",
        Assumption::RankIsAsSeen => "the equations have the rank that floats show",
        Assumption::LimitIsAsSeen => "the drive turns back where its polynomial does",
        Assumption::NoBuildTurnsAgain => "no build turns forward again just past its limit",
        Assumption::EveryBuildIsAdmitted => "every build meets the `where` in some pose",
        Assumption::EdgeIsNoWorse => "it holds right up to the edge of its strict `where`",
        Assumption::Tie(line) => &format!("the constants on line {line}, which agree to the last digits, are equal"),
    };
    clause.to_owned()
}
