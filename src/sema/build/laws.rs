//! Laws: segments one after another, as one formula.

use std::f64::consts::{PI, TAU};

use super::{Given, Thing};
use crate::diagnostic::{Code, Diagnostic, counted};
use crate::math::{Expr, Graph};
use crate::model::Timing;
use crate::sema::checker::{Checker, SlotId};
use crate::sema::facts::Varies;
use crate::sema::kinds::{Class, LAWS};
use crate::sema::limits;
use crate::sema::names::ScopeId;
use crate::sema::values::{Item, Number};
use crate::source::Span;
use crate::syntax::tree::StatementKind;
use crate::units::Dim;

/// A shape may miss 0 and 1 at its ends by this much, which is far below the resolution of a rise.
const END_MISS: f64 = 1e-10;

/// A law or a table.
#[derive(Clone)]
pub struct Law {
    pub name: String,
    /// Its value, in the first argument.
    pub formula: Expr,
    /// A number of each sort, and where it is written.
    pub input: (Number, Span),
    pub output: (Number, Span),
    /// The first and the last input, and the values there.
    pub span: [Expr; 2],
    pub ends: [Expr; 2],
    pub repeats: bool,
    /// Such as "4 segments".
    pub parts: String,
}

#[derive(Clone)]
pub struct Segment {
    to: Item,
    value: Option<Item>,
    /// The share of the segment at which each piece of its rise starts, and that piece in the first argument.
    pieces: Vec<(f64, Expr)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rise {
    Dwell,
    Linear,
    Parabolic,
    Harmonic,
    Cycloidal,
    Poly345,
    Poly4567,
    ModifiedSine,
    ModifiedTrapezoid,
    Own,
}

impl Rise {
    /// A rise from 0 to 1 as `u` goes from 0 to 1.
    fn pieces(self, graph: &Graph, u: Expr) -> Vec<(f64, Expr)> {
        let polynomial = |x: Expr, terms: &[f64]| {
            terms.iter().rev().fold(Expr::ZERO, |sum, &term| graph.add(graph.mul(sum, x), graph.constant(term)))
        };
        // A polynomial in `x`, and a wave of this height, frequency and phase.
        let wavy = |x: Expr, terms: &[f64], [height, frequency, phase]: [f64; 3]| {
            graph.add(polynomial(x, terms), graph.times(height, graph.sin(polynomial(x, &[phase, frequency]))))
        };
        let (rest, turned) = (graph.sub(Expr::ONE, u), |rise: Expr| graph.sub(Expr::ONE, rise));
        let quick = 2.0 * TAU;
        match self {
            Self::Dwell | Self::Own => vec![(0.0, Expr::ZERO)],
            Self::Linear => vec![(0.0, u)],
            Self::Parabolic => {
                vec![(0.0, polynomial(u, &[0.0, 0.0, 2.0])), (0.5, turned(polynomial(rest, &[0.0, 0.0, 2.0])))]
            }
            Self::Harmonic => vec![(0.0, graph.times(0.5, turned(graph.cos(graph.times(PI, u)))))],
            Self::Cycloidal => vec![(0.0, wavy(u, &[0.0, 1.0], [-1.0 / TAU, TAU, 0.0]))],
            Self::Poly345 => vec![(0.0, polynomial(u, &[0.0, 0.0, 0.0, 10.0, -15.0, 6.0]))],
            Self::Poly4567 => vec![(0.0, polynomial(u, &[0.0, 0.0, 0.0, 0.0, 35.0, -84.0, 70.0, -20.0]))],
            Self::ModifiedSine => {
                let share = 1.0 / (4.0 + PI);
                let onset = |x: Expr| wavy(x, &[0.0, PI * share], [-0.25 * share, quick, 0.0]);
                let middle = wavy(u, &[2.0 * share, PI * share], [-2.25 * share, quick / 3.0, PI / 3.0]);
                vec![(0.0, onset(u)), (0.125, middle), (0.875, turned(onset(rest)))]
            }
            Self::ModifiedTrapezoid => {
                let peak = 4.0 * TAU / (2.0 + PI);
                let (speed, height) = (peak / quick, peak / (quick * quick));
                let onset = |x: Expr| wavy(x, &[0.0, speed], [-height, quick, 0.0]);
                let level = |x: Expr| {
                    polynomial(graph.sub(x, graph.constant(0.125)), &[speed / 8.0 - height, speed, 0.5 * peak])
                };
                let middle = wavy(graph.sub(u, graph.constant(0.5)), &[0.5, 2.0 - speed], [height, quick, 0.0]);
                let (last_level, last) = (turned(level(rest)), turned(onset(rest)));
                vec![(0.0, onset(u)), (0.125, level(u)), (0.375, middle), (0.625, last_level), (0.875, last)]
            }
        }
    }
}

/// The formula that holds `x`, of those that each start at a knot. The first has no start.
pub(super) fn piecewise(graph: &Graph, x: Expr, pieces: &[(Expr, Expr)]) -> Expr {
    let (before, after) = pieces.split_at(pieces.len() / 2);
    if before.is_empty() {
        return after[0].1;
    }
    graph.select(graph.seam(graph.sub(x, after[0].0)), piecewise(graph, x, after), piecewise(graph, x, before))
}

impl Checker<'_> {
    fn law_around(&self, slot: SlotId) -> Option<SlotId> {
        let opener = |&inner: &SlotId| self.scope(self.slot(inner).scope).opener;
        std::iter::successors(opener(&slot), opener).find(|&it| self.class(it) == Class::Law)
    }

    pub fn segment(&mut self, given: &Given, rise: Rise) -> Option<Thing> {
        if self.law_around(given.slot).is_none() {
            let error = Diagnostic::new(Code::WrongType, given.span, "a segment belongs in the braces of a `law`");
            return self.error(error.help("write `law lift { … }` round it"));
        }
        let argument = self.argument(0);
        let u = self.graph.var(argument);
        let pieces = match given.item("shape") {
            Some(shape) => vec![(0.0, self.own_rise(shape, u)?)],
            None => rise.pieces(self.graph, u),
        };
        let segment = Segment { to: given.item("to")?.clone(), value: given.item("value").cloned(), pieces };
        self.things.segments.insert(given.slot, segment);
        Some(Thing::Other)
    }

    fn own_rise(&mut self, shape: &Item, u: Expr) -> Option<Expr> {
        let value = self.apply(shape, &[self.derived(u, shape.span).at(shape.span)], shape.span)?;
        let rise = self.scalar(&Item { value, span: shape.span }, Dim::NONE)?;
        let argument = self.argument(0);
        for end in [Expr::ZERO, Expr::ONE] {
            let there = self.graph.substitute(rise, argument, end);
            let miss = self.graph.abs(self.graph.sub(self.require_still(there, shape.span)?, end));
            if self.greatest(miss) > END_MISS {
                let [end, there] = [end, there].map(|it| self.drawn(it));
                let message = format!(
                    "a shape goes from 0 to 1, and at {end} this one is {}",
                    crate::units::format_number(there, 11)
                );
                return self.bad_value(shape.span, message);
            }
        }
        self.require_alone(&[rise], shape.span)?;
        Some(rise)
    }

    /// Refuses formulas that read more than their arguments and tolerances.
    pub(super) fn require_alone(&mut self, formulas: &[Expr], span: Span) -> Option<()> {
        use crate::model::Symbol::{Argument, Tolerance};
        let vars = self.graph.variables(formulas);
        if vars.into_iter().all(|var| matches!(self.model.symbol(var), Argument(_) | Tolerance(_))) {
            return Some(());
        }
        let error = Diagnostic::new(Code::WrongType, span, "this changes as the mechanism moves");
        self.error(error.help("build it from its arguments, numbers, `let`s and `param`s"))
    }

    /// The segments in a law's braces, also those of loops and parts there.
    fn segments_in(&mut self, law: SlotId) -> Option<Vec<Segment>> {
        let (mut scopes, mut found, mut is_sound) = (Vec::from_iter(self.contents(law)), Vec::new(), true);
        while let Some(scope) = scopes.pop() {
            for slot in self.scope(scope).slots.clone().map(SlotId) {
                let Some(statement) = self.slot(slot).statement() else { continue };
                let is_own = match statement.kind {
                    StatementKind::Declaration(_) => {
                        self.maker(slot).is_none() || matches!(self.class(slot), Class::Segment | Class::Instance)
                    }
                    StatementKind::For { .. } | StatementKind::Broken(_) => true,
                    StatementKind::Constrain(_) | StatementKind::Mate { .. } | StatementKind::Drive { .. } => false,
                    _ => continue,
                };
                if !is_own {
                    let error = Diagnostic::new(Code::WrongType, statement.header, "this is no segment of a law");
                    return self.error(error.help("move it out of the braces"));
                }
                is_sound &= self.force(slot, statement.header).is_some();
                self.proceed()?;
                found.extend(self.things.segments.get(&slot).cloned());
                scopes.extend(self.slot(slot).inner.clone().rev().map(ScopeId));
            }
        }
        is_sound.then_some(found)
    }

    /// Values that are the same in every pose, in their common dimension, and a number of that sort.
    pub(super) fn still_alike(&mut self, items: &[Item]) -> Option<(Vec<Expr>, Number)> {
        let (exprs, sort) = self.unify(items)?;
        let still = exprs.iter().zip(items).map(|(&expr, item)| self.require_still(expr, item.span));
        Some((still.collect::<Option<_>>()?, sort))
    }

    pub fn law(&mut self, given: &Given) -> Option<Thing> {
        let (graph, segments) = (self.graph, self.segments_in(given.slot)?);
        if segments.is_empty() {
            let error = Diagnostic::new(Code::MissingProperty, given.span, "a law needs a segment");
            return self.error(error.help("add one, as in `cycloidal { to: 90deg, value: 10mm }`"));
        } else if segments.len() > limits::SEGMENTS {
            let error =
                Diagnostic::new(Code::Limit, given.span, format!("a law may have {} segments", limits::SEGMENTS));
            return self.error(error.help("for so many, write a `table`"));
        }
        let zero = self.derived(Expr::ZERO, given.span).at(given.span);
        let [from, start] = ["from", "start"].map(|name| given.item(name).unwrap_or(&zero).clone());
        let inputs: Vec<Item> = [from].into_iter().chain(segments.iter().map(|it| it.to.clone())).collect();
        let outputs = segments.iter().map(|it| it.value.clone().unwrap_or_else(|| zero.clone()));
        let outputs: Vec<Item> = [start].into_iter().chain(outputs).collect();
        let (knots, values) = (self.still_alike(&inputs), self.still_alike(&outputs));
        let ((knots, input), (values, output)) = (knots?, values?);

        let mut order: Vec<(f64, usize)> = (1..knots.len()).map(|index| (self.drawn(knots[index]), index)).collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        let argument = self.argument(0);
        let (x, last) = (graph.var(argument), knots[order[order.len() - 1].1]);
        let (rounds, x) = if given.is_set("repeat") {
            graph.wrapped(x, knots[0], graph.sub(last, knots[0]))
        } else {
            (Expr::ZERO, x)
        };
        let (mut pieces, mut before, mut value) = (Vec::new(), 0, values[0]);
        for (_, index) in order {
            let width = graph.sub(knots[index], knots[before]);
            self.require_room(width, [&inputs[before], &inputs[index]], before == 0)?;
            let segment = &segments[index - 1];
            let end = if segment.value.is_some() { values[index] } else { value };
            let u = graph.div(graph.sub(x, knots[before]), width);
            for &(share, rise) in &segment.pieces {
                let rise = graph.mul(graph.sub(end, value), self.instance(rise, argument, u));
                pieces.push((graph.add(knots[before], graph.times(share, width)), graph.add(value, rise)));
            }
            (before, value) = (index, end);
        }
        if !given.is_set("repeat") {
            pieces = [&[(knots[0], values[0])], &pieces[..], &[(last, value)]].concat();
        }
        let formula = graph.add(piecewise(graph, x, &pieces), graph.mul(rounds, graph.sub(value, values[0])));
        let written = outputs.iter().zip(&values).find(|it| *it.1 != Expr::ZERO).map_or(given.span, |it| it.0.span);
        Some(self.add_law(Law {
            name: given.name.clone(),
            formula,
            input: (input, inputs[before].span),
            output: (output, written),
            span: [knots[0], last],
            ends: [values[0], value],
            repeats: given.is_set("repeat"),
            parts: counted(segments.len(), "segment"),
        }))
    }

    /// Refuses a segment that has no width in some build.
    fn require_room(&mut self, width: Expr, [before, own]: [&Item; 2], is_first: bool) -> Option<()> {
        let size = self.number(own).map(|it| self.drawn(it.expr).abs())?;
        if self.least(width) > 1e-9 * size.min(1.0) {
            return Some(());
        }
        let when = if self.drawn(width) > 1e-9 * size.min(1.0) { "within the tolerances, " } else { "" };
        let error = match is_first {
            true => Diagnostic::new(
                Code::BadValue,
                own.span,
                format!("{when}this segment ends no later than the law starts"),
            )
            .help("give it a later `to`, or the law an earlier `from`"),
            false => Diagnostic::new(
                Code::BadValue,
                own.span,
                format!("{when}two segments overlap: they end at the same input"),
            )
            .also(before.span, "the other ends here")
            .help("each `to` is where a segment ends, not how long it is"),
        };
        self.error(error)
    }

    pub(super) fn add_law(&mut self, law: Law) -> Thing {
        self.things.laws.push(law);
        Thing::Law(self.things.laws.len() - 1)
    }

    pub fn describe_law(&mut self, law: usize) -> String {
        let Law { span, input, repeats, parts, .. } = self.things.laws[law].clone();
        let [from, to] = span.map(|end| self.drawn(end)).map(|end| self.show(end, input.0.dim));
        format!("{parts} over {from} .. {to}{}", if repeats { ", repeated" } else { "" })
    }

    pub fn call_law(&mut self, callee: &Item, input: &Item, span: Span) -> Option<Number> {
        let Thing::Law(index) = self.thing_of(callee, &LAWS)? else { return None };
        let Law { formula, input: (sort, written), output, .. } = self.things.laws[index];
        // A law in plain numbers takes a length in the unit of its file.
        let (given, unit, _) = self.unify_pair(input, &sort.with(Expr::ONE).at(written))?;
        let argument = self.argument(0);
        let input = self.graph.div(given, unit);
        let value = self.instance(formula, argument, input);
        if self.varies(value) == Varies::WithPose {
            self.things.law_calls.push((index, value, input));
        }
        self.checked(output.0.with(value), span)
    }

    /// Enters each law that an equation follows in the timing chart, and tells whether there is any.
    pub(super) fn note_timings(&mut self, residual: Expr) -> bool {
        if self.things.law_calls.is_empty() {
            return false;
        }
        let parts = self.graph.reachable(&[residual]);
        // A negation may have been moved outward.
        let is_part = |value: Expr| [value, self.graph.neg(value)].iter().any(|it| parts.binary_search(it).is_ok());
        let used: Vec<_> = self.things.law_calls.iter().copied().filter(|it| is_part(it.1)).collect();
        for &(law, _, input) in &used {
            let argument = self.argument(0);
            let Law { ref name, formula: law, input: (from, _), output: (to, _), .. } = self.things.laws[law];
            let timing = Timing { name: name.clone(), law, argument, input, dims: [from.dim, to.dim] };
            self.model
                .timings
                .extend(self.model.timings.iter().all(|it| (it.law, it.input) != (law, input)).then_some(timing));
        }
        !used.is_empty()
    }
}
