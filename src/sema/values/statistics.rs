//! Measures over all builds.

use super::{Call, Number, Value};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::Expr;
use crate::model::{Condition, Count, Statistic, Symbol};
use crate::sema::checker::Checker;
use crate::units::Dim;

impl Checker<'_> {
    fn statistic(&mut self, statistic: Statistic, call: &Call) -> Option<Expr> {
        let symbol = Symbol::Statistic(statistic);
        let is_barred = |it: &Symbol| {
            matches!(it, Symbol::Statistic(_) | Symbol::SweptArea(_) | Symbol::Pieces(_) | Symbol::Count(Count::Layers))
        };
        if symbol.operands().into_iter().any(|operand| self.reads(operand, is_barred)) {
            let error =
                Diagnostic::new(Code::WrongType, call.arguments[0].span, "this is not worked out build by build");
            return self
                .error(error.help("a statistic cannot take `swept_area`, `pieces`, `layers` or another statistic"));
        }
        Some(self.symbol(symbol, f64::NAN))
    }

    pub fn moment(&mut self, call: &Call, which: fn(Expr, Dim) -> Statistic) -> Option<Number> {
        let number = self.number(&call.arguments[0])?;
        Some(number.with(self.statistic(which(number.expr, number.dim), call)?))
    }

    pub fn capability(&mut self, call: &Call) -> Option<Value> {
        let (graph, item) = (self.graph, &call.arguments[1]);
        let (mean, sigma, range) =
            (self.moment(call, Statistic::Mean)?, self.moment(call, Statistic::Sigma)?, self.range(item)?);
        let dim = if mean.dim == Dim::NONE { range.high.dim } else { mean.dim };
        let [low, high] = self.rising_range(&range, item.span, dim)?;
        let [mean, sigma] = [mean, sigma].map(|it| self.fit(it, call.arguments[0].span, dim));
        let room = graph.min(graph.sub(mean?, low), graph.sub(high, mean?));
        Some(Number::new(graph.div(room, graph.times(3.0, sigma?)), Dim::NONE).into())
    }

    pub fn share_of_builds(&mut self, call: &Call) -> Option<Value> {
        let condition = self.truth(&call.arguments[0])?;
        Some(Number::new(self.statistic(Statistic::Yield(Condition::clone(&condition)), call)?, Dim::NONE).into())
    }
}
