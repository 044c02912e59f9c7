//! The one step from bounds and witnesses to a verdict.

use super::cover::Place;
use super::ledger::LowerBound;
use super::witness::Witness;

/// In units of the resolution, a margin passes if it is proved to be at least the first, and fails if a pose has less
/// than the second. They overlap, so that a search can always end.
pub const PASSES: f64 = -0.9;
pub const FAILS: f64 = -0.5;

/// What a verdict takes on the word of floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Assumption {
    RedundantRowsClose,
    ChangePointsAreSmooth,
    UndrivenIsHarmless,
    RankIsAsSeen,
    LimitIsAsSeen,
    NoBuildTurnsAgain,
    EveryBuildIsAdmitted,
    EdgeIsNoWorse,
    /// The constants that this line compares are equal.
    Tie(usize),
}

/// What is known of one margin, all of which must pass.
pub struct Evidence<'a, C> {
    pub lower: LowerBound,
    pub best: Option<&'a Witness<C>>,
    /// For a margin at the jump of a rate, which no pose need make: whether the best pose does.
    pub jump: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ruling {
    Proved,
    Conditional,
    Refuted,
    Undecided,
}

pub struct Verdict {
    ruling: Ruling,
    margin: usize,
    assumptions: Vec<Assumption>,
}

impl<C: Place> Evidence<'_, C> {
    fn ceiling(&self) -> f64 {
        self.best.map_or(f64::INFINITY, |best| best.ceiling().get())
    }

    /// A pose that counts breaks it.
    pub fn is_broken(&self) -> bool {
        self.ceiling() < FAILS && self.best.is_some_and(Witness::is_admitted) && self.jump != Some(false)
    }

    /// No pose breaks it, and it is not for want of any pose.
    pub fn has_passed(&self) -> bool {
        self.lower.get() >= PASSES && (self.ceiling().is_finite() || self.jump.is_some())
    }
}

impl Verdict {
    /// `assumed` is told the margin that is broken, if one is. `None` if there is no margin over the poses themselves.
    pub fn on<C: Place>(
        margins: &[Evidence<C>],
        assumed: impl FnOnce(Option<usize>) -> Vec<Assumption>,
    ) -> Option<Self> {
        let worst = |is_wanted: &dyn Fn(&Evidence<C>) -> bool| {
            let wanted = (0..margins.len()).filter(|&index| is_wanted(&margins[index]));
            wanted.min_by(|&a, &b| margins[a].ceiling().total_cmp(&margins[b].ceiling()))
        };
        let broken = worst(&|it| it.is_broken());
        if let (None, Some(margin)) = (broken, margins.iter().position(|it| !it.has_passed())) {
            return Some(Self { ruling: Ruling::Undecided, margin, assumptions: Vec::new() });
        }
        let mut assumptions = assumed(broken);
        assumptions.extend(margins.iter().any(|it| it.lower.is_bridged).then_some(Assumption::ChangePointsAreSmooth));
        assumptions.sort_unstable();
        assumptions.dedup();
        let ruling = match broken {
            Some(_) => Ruling::Refuted,
            None if assumptions.is_empty() => Ruling::Proved,
            None => Ruling::Conditional,
        };
        Some(Self { ruling, margin: broken.or_else(|| worst(&|it| it.jump.is_none()))?, assumptions })
    }

    pub fn ruling(&self) -> Ruling {
        self.ruling
    }

    /// The margin that is broken worst, or the first in doubt, or else the one that comes closest.
    pub fn margin(&self) -> usize {
        self.margin
    }

    pub fn assumptions(&self) -> &[Assumption] {
        &self.assumptions
    }
}
