//! Lists that a rule generates, and functions of lists.

use super::{Call, Item, Value};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::Expr;
use crate::sema::checker::Checker;
use crate::sema::limits;
use crate::sema::names::ScopeId;
use crate::source::Span;
use crate::syntax::tree::{self, BinaryOp, Round};

/// SplitMix64's mixing function. `random` is part of the language, so this must never change.
fn mixed(state: u64) -> u64 {
    let state = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let state = (state ^ (state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let state = (state ^ (state >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    state ^ (state >> 31)
}

impl<'a> Checker<'a> {
    pub(super) fn generated(
        &mut self,
        whole: &'a tree::Expr,
        entry: &'a tree::Expr,
        rounds: &'a [Round],
        scope: ScopeId,
    ) -> Option<Value> {
        self.skim_branch(whole, scope);
        let mut items = Vec::new();
        self.generate(entry, rounds, scope, &mut items)?;
        self.sequence_of(items, whole.span).map(Value::List)
    }

    fn generate(
        &mut self,
        entry: &'a tree::Expr,
        rounds: &'a [Round],
        scope: ScopeId,
        items: &mut Vec<Item>,
    ) -> Option<()> {
        let Some((round, inner)) = rounds.split_first() else {
            items.push(self.item(entry, scope)?);
            return Some(());
        };
        let values = self.item(&round.values, scope)?;
        let has_room = |this: &mut Self, count: f64| {
            if items.len() as f64 + count > limits::ENTRIES as f64 {
                let message = format!("a list may have {} entries", limits::ENTRIES);
                return this.error(Diagnostic::new(Code::Limit, values.span, message).label("this makes more"));
            }
            this.spend(count as usize, values.span)
        };
        for (_, value) in self.rounds(&values, has_room)? {
            self.calls.locals.push((&round.variable, value));
            let done = self.generate(entry, inner, scope, items);
            self.calls.locals.pop();
            done?;
        }
        Some(())
    }

    fn listed(&mut self, item: &Item) -> Option<Vec<Item>> {
        let entries: Option<Vec<Item>> = item.entries().map(Iterator::collect);
        let entries = entries.or_else(|| self.wrong_type(item, "a list, such as `[1, 2, 3]`"))?;
        self.spend(entries.len(), item.span).map(|()| entries)
    }

    pub fn total(&mut self, call: &Call) -> Option<Value> {
        let mut entries = self.listed(&call.arguments[0])?.into_iter();
        let Some(first) = entries.next() else { return Some(self.zero(call.span)) };
        // A lone entry must be a number or a vector too.
        let first = Item { value: self.negative(&first).and(Some(first.value))?, span: first.span };
        let add = |sum: Item, entry: Item| Some(Item { value: self.operate(BinaryOp::Add, &sum, &entry)?, ..sum });
        entries.try_fold(first, add).map(|sum| sum.value)
    }

    fn zero(&self, span: Span) -> Value {
        self.derived(Expr::ZERO, span).into()
    }

    pub fn count_entries(&mut self, call: &Call) -> Option<Value> {
        let count = self.listed(&call.arguments[0])?.len();
        Some(self.derived(self.graph.constant(count as f64), call.span).into())
    }

    pub fn random(&mut self, call: &Call) -> Option<Value> {
        let mut state = 0;
        for item in &call.arguments {
            state = mixed(state ^ self.whole(item, "an argument of `random`")?.cast_unsigned());
        }
        let share = (mixed(state) >> (u64::BITS - f64::MANTISSA_DIGITS)) as f64 / (1u64 << f64::MANTISSA_DIGITS) as f64;
        Some(self.derived(self.graph.constant(share), call.span).into())
    }
}
