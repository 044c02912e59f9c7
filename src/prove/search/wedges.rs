//! Settles a margin by the depths of whole things, where their pieces leave it in doubt.
//!
//! A peg in a fork or in a mesh lies deeper than it does in any one piece. That depth takes long to bound.

use super::node::NO_HISTORY;
use super::{Aim, Search, middle};
use crate::prove::kernel::{Measure, PASSES};

/// The boxes that one round looks at whatever the budget, and the most that it does.
const THOROUGH_BOXES: [usize; 2] = [2, 64];

impl Search<'_> {
    /// Whether a margin has neither passed nor failed so far.
    pub(super) fn is_undecided(&self) -> bool {
        let is_open = self.open.peek().is_some_and(|node| node.open.lower() < PASSES);
        is_open && !self.has_failed() && !matches!(self.aim, Aim::Bracket(_))
    }

    /// Tries the middle of the worst box. A margin that stays undecided then has a few boxes bounded in the same way.
    pub(super) fn look_thoroughly(&mut self) {
        let (inquiry, memo) = (self.inquiry, self.question.memo());
        let Some((cell, point)) = self.open.peek().map(|it| (it.open.cell().clone(), middle(it.open.region()))) else {
            return;
        };
        inquiry.is_thorough.set(true);
        self.offer(&cell, &point, &memo);
        let (known, last_step) = (self.opened, inquiry.steps.get().saturating_add(inquiry.prover.effort.budget));
        for round in 0..THOROUGH_BOXES[1] {
            let is_due = round < THOROUGH_BOXES[0] || inquiry.steps.get() < last_step;
            let is_due = is_due && self.is_undecided() && self.goes_on();
            let Some(node) = is_due.then(|| self.open.pop()).flatten() else { break };
            if node.order <= known { self.visit(node.open, NO_HISTORY) } else { self.expand(node) }
        }
        inquiry.is_thorough.set(false);
        inquiry.wedged_boxes.set(0);
        inquiry.has_met_sunk.set(false);
    }
}
