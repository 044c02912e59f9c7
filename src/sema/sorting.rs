//! Sorts the finished statements by what they read: loads, statistics, play, and the objective.

use super::checker::Checker;
use super::facts::Varies;
use crate::diagnostic::{Code, Diagnostic};
use crate::math::Expr;
use crate::model::{Assertion, Condition, Goal, Report, Symbol};
use crate::source::Span;

/// The measures of a statement, those of its `where`, and its place.
type Reads = (Vec<Expr>, Vec<Expr>, Span);

fn narrowed_by(filter: &Option<(Condition, Span)>) -> Vec<Expr> {
    filter.iter().flat_map(|it| it.0.measures()).collect()
}

fn of_assertion(it: &Assertion) -> Reads {
    (it.condition.measures(), narrowed_by(&it.filter), it.span)
}

fn of_report(it: &Report) -> Reads {
    (vec![it.measure], narrowed_by(&it.filter), it.span)
}

fn is_statistic(symbol: &Symbol) -> bool {
    matches!(symbol, Symbol::Statistic(_))
}

impl Checker<'_> {
    fn sweep_statements(&self) -> Vec<Reads> {
        self.model.assertions.iter().map(of_assertion).chain(self.model.reports.iter().map(of_report)).collect()
    }

    fn any_reads(&self, (own, narrowing, _): &Reads, is_sought: impl Fn(&Symbol) -> bool) -> bool {
        let under = self.symbols_under([&own[..], narrowing].concat());
        under.into_iter().filter_map(|var| self.symbol_of(var)).any(is_sought)
    }

    /// Lists what pushes the mechanism, if the sweep asks what its pins or joints carry.
    pub fn gather_loads(&mut self) {
        if !self.model.symbols.iter().any(Symbol::is_load)
            || !self.sweep_statements().iter().any(|it| self.any_reads(it, Symbol::is_load))
        {
            return;
        }
        let standing = self.model.elements.iter().filter(|it| it.study.is_none());
        let (pushes, mut loads): (Vec<_>, _) =
            (standing.flat_map(|it| it.pushes.iter().copied()).collect(), Vec::new());
        for push in pushes {
            let force = self.resting(self.graph.add(push.elastic, push.other));
            if force != Expr::ZERO && self.varies(push.coordinate) > Varies::ByBuild {
                loads.push([push.coordinate, force]);
            }
        }
        self.model.loads = Some(loads);
    }

    pub fn warn_of_play_left_out(&mut self) {
        let Some(pin) = self.model.zones.iter().find_map(|zone| Some(self.model.pins[zone.hole?.0.0].span)) else {
            return;
        };
        let leaves_out = |it: &Symbol| it.is_load() || is_statistic(it) || matches!(it, Symbol::Rate(..));
        let statements = self.sweep_statements().into_iter().filter(|it| self.any_reads(it, leaves_out)).map(|it| it.2);
        for span in statements.chain(self.model.studies.iter().map(|study| study.span)).collect::<Vec<_>>() {
            let warning = Diagnostic::new(Code::LeftOut, span, "this leaves play out").also(pin, "this pin has play");
            self.error::<()>(
                warning.help("rates, loads, statistics and studies take each hole at the centre of its pin"),
            );
        }
    }

    /// Whether a statement is sampled. `None` if it mixes a statistic with a measure of one build.
    fn is_sampled(&mut self, statement: &Reads) -> Option<bool> {
        if !self.any_reads(statement, is_statistic) {
            return Some(false);
        }
        let is_whole = self.graph.variables(&statement.0).into_iter().all(|var| is_statistic(self.model.symbol(var)));
        if is_whole && !statement.1.iter().any(|&side| self.reads(side, is_statistic)) {
            return Some(true);
        }
        let error = Diagnostic::new(
            Code::WrongType,
            statement.2,
            "this mixes a statistic with a measure of one build or one pose",
        );
        self.error(
            error
                .help("compare a statistic with a constant or with another statistic, outside any `where` or `lowest`"),
        )
    }

    /// Takes the objective, and the statements that read statistics, from among those of the sweep.
    pub fn set_statements_apart(&mut self) {
        let has_statistics = self.model.symbols.iter().any(is_statistic);
        for assertion in if has_statistics { std::mem::take(&mut self.model.assertions) } else { Vec::new() } {
            match self.is_sampled(&of_assertion(&assertion)) {
                Some(true) => self.model.sampled.assertions.push(assertion),
                Some(false) => self.model.assertions.push(assertion),
                None => {}
            }
        }
        for report in std::mem::take(&mut self.model.reports) {
            let is_sampled = if has_statistics { self.is_sampled(&of_report(&report)) } else { Some(false) };
            match (is_sampled, self.claims.goal.filter(|goal| goal.0 == report.span)) {
                (None, _) => {}
                (_, Some((_, is_greatest))) => self.model.goal = Some(Goal { report, is_greatest }),
                (Some(true), _) => self.model.sampled.reports.push(report),
                (Some(false), _) => self.model.reports.push(report),
            }
        }
    }
}
