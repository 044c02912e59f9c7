//! The numbers that can be dragged: those of the `param`s and fixed pins at the top level of the text.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::offsets::Offsets;
use crate::check::Program;
use crate::ide::ROOT;
use crate::model::{Param, Pin};
use crate::source::Span;
use crate::syntax::parse;
use crate::syntax::tree::{BinaryOp, Declaration, Expr, ExprKind, StatementKind, UnaryOp, UnitFactor};
use crate::units::{self, Dim};

/// More sliders or grips than this would be of no use, and would slow the page.
const MOST: usize = 64;

/// A number as it is written. Its unit stays as it is when it is dragged.
struct Numeral<'a> {
    /// The sign and the digits.
    span: Span,
    value: f64,
    unit: &'a str,
    /// The SI value of that unit, if there is one.
    factor: Option<f64>,
}

fn nominal(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Binary { op: BinaryOp::PlusMinus, left, .. } => left,
        _ => expr,
    }
}

fn literal(expr: &Expr) -> Option<(f64, &[UnitFactor])> {
    match &expr.kind {
        ExprKind::Number { value, unit } => Some((*value, unit)),
        ExprKind::Unary { op: UnaryOp::Negate, operand } => literal(operand).map(|(value, unit)| (-value, unit)),
        _ => None,
    }
}

fn numeral<'a>(program: &'a Program, expr: &Expr) -> Option<Numeral<'a>> {
    let whole = nominal(expr).span;
    let (value, factors) = literal(nominal(expr))?;
    let unit_start = factors.first().map_or(whole.end, |first| first.span.start);
    let digits = program.sources.text(Span { end: unit_start, ..whole }).trim_end();
    let sizes = factors.iter().filter_map(|it| Some(units::lookup(&it.name.text)?.factor.powi(it.power())));
    Some(Numeral {
        span: Span { end: whole.start + digits.len() as u32, ..whole },
        value,
        unit: program.sources.text(Span { start: unit_start, ..whole }),
        factor: sizes.reduce(|a, b| a * b),
    })
}

fn slider(program: &Program, param: &Param, written: &Expr, offsets: &Offsets) -> Option<Value> {
    let Numeral { span, value, unit, factor } = numeral(program, written)?;
    let is_bare_length = factor.is_none() && param.dim == Dim::LENGTH;
    let size = if is_bare_length { program.model.unit.metres } else { factor.unwrap_or(1.0) };
    Some(json!({
        "name": param.name,
        "span": offsets.span(span),
        "value": value,
        "unit": if is_bare_length { &program.model.unit.name } else { unit },
        "range": param.freedom.map(|it| it.range.map(|end| end / size)),
        "mayCount": param.dim == Dim::NONE && !program.sources.text(span).contains('.') && value >= 1.0,
    }))
}

/// A coordinate that is a formula is `null`, and stays as it is.
fn grip(program: &Program, pin: &Pin, position: &Expr, offsets: &Offsets) -> Option<Value> {
    let ExprKind::Tuple(entries) = &nominal(position).kind else { return None };
    let [x, y] = &entries[..] else { return None };
    let coordinate = |Numeral { span, value, factor, .. }| {
        let size = factor.map_or(1.0, |factor| factor / program.model.unit.metres);
        json!({ "span": offsets.span(span), "value": value, "size": size })
    };
    let coordinates = [x, y].map(|entry| numeral(program, entry).map(coordinate));
    coordinates.iter().any(Option::is_some).then(|| json!({ "name": pin.name, "coordinates": coordinates }))
}

pub fn of(program: &Program, offsets: &Offsets) -> Value {
    let tree = parse(ROOT, program.sources.file(ROOT).text()).0;
    let written = tree.statements.iter().filter_map(|statement| match &statement.kind {
        StatementKind::Param { name, value, .. } => Some((name.span, value)),
        StatementKind::Declaration(Declaration { name: Some(name), placement: Some(place), .. }) if place.fixed => {
            Some((name.span, &place.position))
        }
        _ => None,
    });
    let (written, model): (FxHashMap<_, _>, _) = (written.collect(), &program.model);
    let mut params: Vec<_> = model.params.iter().collect();
    params.sort_by_key(|param| param.span);
    let sliders = params.iter().filter_map(|it| slider(program, it, written.get(&it.span)?, offsets));
    let grips = model.pins.iter().filter_map(|it| grip(program, it, written.get(&it.span)?, offsets));
    json!({ "params": sliders.take(MOST).collect::<Value>(), "pins": grips.take(MOST).collect::<Value>() })
}
