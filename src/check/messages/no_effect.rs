//! Warns of the parts of a statement that have no effect on its result.

use crate::check::Program;
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::lower::{Excuse, Solids};
use crate::math::Expr;
use crate::model::{Condition, GapQuery, Model, Solid, Symbol};
use crate::source::Span;

/// More excused pairs than this are only counted.
const MOST_EXPLAINED: usize = 12;

/// The measures of an assertion or a report, each with its source, and its `where`.
struct Statement<'m> {
    measures: Vec<(Expr, Span)>,
    filter: Option<&'m (Condition, Span)>,
}

pub fn warnings(program: &Program) -> Vec<Diagnostic> {
    let model = &program.model;
    let is_at_risk = |symbol: &Symbol| is_filtered_gap(symbol) || spans_whole_motion(symbol).is_some();
    if !model.symbols.iter().any(is_at_risk) {
        return Vec::new();
    }
    let (solids, mut warnings) = (Solids::new(model, None), Vec::new());
    for Statement { measures, filter } in statements(model) {
        let narrowing = filter.iter().flat_map(|(filter, _)| sides(filter));
        for (measure, span) in measures.iter().copied().chain(narrowing) {
            for symbol in symbols_under(model, measure) {
                if let (Symbol::Clearance(query), true) = (symbol, is_filtered_gap(symbol)) {
                    warnings.extend(nothing_tested(model, &solids, *query, span));
                }
            }
        }
        let whole =
            measures.iter().flat_map(|&(measure, _)| symbols_under(model, measure)).find_map(spans_whole_motion);
        if let Some((name, (_, span))) = whole.zip(filter) {
            let warning = Diagnostic::new(Code::Unused, *span, format!("this `where` does not narrow `{name}`"));
            warnings.push(warning.label("the whole motion is counted").help("narrow the range of the drive instead"));
        }
    }
    warnings
}

fn is_filtered_gap(symbol: &Symbol) -> bool {
    matches!(symbol, Symbol::Clearance(query) if !matches!(query, GapQuery::Between(..)))
}

/// The name of a measure that no `where` narrows.
fn spans_whole_motion(symbol: &Symbol) -> Option<&'static str> {
    match symbol {
        Symbol::SweptArea(_) => Some("swept_area"),
        Symbol::Pieces(_) => Some("pieces"),
        Symbol::Count(crate::model::Count::Layers) => Some("layers"),
        _ => None,
    }
}

fn sides(condition: &Condition) -> Vec<(Expr, Span)> {
    condition.comparisons().into_iter().flat_map(|it| [(it.left, it.left_span), (it.right, it.right_span)]).collect()
}

fn statements(model: &Model) -> Vec<Statement<'_>> {
    let own = model.studies.iter().map(|study| (&study.assertions, &study.reports));
    let mut statements = Vec::new();
    for (assertions, reports) in own.chain([(&model.assertions, &model.reports)]) {
        for it in assertions {
            statements.push(Statement { measures: sides(&it.condition), filter: it.filter.as_ref() });
        }
        for it in reports {
            statements.push(Statement { measures: vec![(it.measure, it.span)], filter: it.filter.as_ref() });
        }
    }
    statements
}

fn symbols_under(model: &Model, measure: Expr) -> Vec<&Symbol> {
    let (mut found, mut waiting) = (Vec::new(), vec![measure]);
    while !waiting.is_empty() {
        for var in model.graph.variables(&std::mem::take(&mut waiting)) {
            if !found.contains(&var) {
                found.push(var);
                waiting.extend(model.symbol(var).operands());
            }
        }
    }
    found.into_iter().map(|var| model.symbol(var)).collect()
}

fn name(model: &Model, solid: Solid) -> &str {
    match solid {
        Solid::Body(body) => &model.bodies[body.0].name,
        Solid::Shape(shape) => &model.shapes[shape.0].name,
        Solid::Pin(pin) => &model.pins[pin.0].name,
    }
}

fn nothing_tested(model: &Model, solids: &Solids, query: GapQuery, span: Span) -> Option<Diagnostic> {
    let set = solids.pairs(query);
    if let GapQuery::Across(..) = query {
        let mut pairs = set.first.iter().flat_map(|&a| set.second.iter().flatten().map(move |&b| [a, b]));
        let warning = Diagnostic::new(Code::NothingTested, span, "this `clearance` tests no pair");
        let help = "a body is not tested against itself, a link that shares a pin with it, or its own cam";
        return (!pairs.any(|pair| solids.counts(&set, pair)))
            .then(|| warning.label("so it cannot find a collision").help(help));
    }
    let owners = |items: &[usize]| {
        let mut owners: Vec<Solid> = items.iter().map(|&item| solids.owner(item)).collect();
        owners.sort_unstable();
        owners.dedup();
        owners
    };
    let (first, second) = (owners(&set.first), set.second.as_deref().map(owners));
    let (mut reasons, mut count) = (Vec::new(), 0);
    for (index, &a) in first.iter().enumerate() {
        for &b in second.as_deref().unwrap_or(&first[index + 1..]) {
            // The rest are no pairs to a reader: a thing and itself, or its own pin.
            let excuse = solids.excuse(a, b)?;
            if !matches!(excuse, Excuse::Same | Excuse::Held | Excuse::NoDiameter) {
                count += 1;
                reasons.extend((count <= MOST_EXPLAINED).then(|| reason(model, [a, b], excuse)));
            }
        }
    }
    reasons.extend((count > MOST_EXPLAINED).then(|| format!("{} more pairs are excused", count - MOST_EXPLAINED)));
    reasons.push(match (count, &first[..]) {
        (0, []) => "nothing has a shape: give the links a `width`, or put shapes in the bodies".to_owned(),
        (0, _) => "nothing else has a shape: give the other links a `width`, or put shapes in the bodies".to_owned(),
        _ => "to test two of them all the same, name them or their shapes, as in `clearance(a.stop, b)`".to_owned(),
    });
    let warning = Diagnostic::new(Code::NothingTested, span, "this `clearance` tests no pair");
    Some(warning.label("so it cannot find a collision").help(reasons.join("\n")))
}

fn reason(model: &Model, pair: [Solid; 2], excuse: Excuse) -> String {
    let both = listed(&pair.map(|solid| name(model, solid)));
    match excuse {
        Excuse::Joined(pin) => format!("{both} share the pin `{}`", model.pins[pin.0].name),
        Excuse::Follower => format!("{both} are a cam and its follower"),
        Excuse::Contact => format!("{both} have a `contact`"),
        Excuse::BothFixed => format!("{both} are both fixed"),
        Excuse::Ignored => format!("{both} are named by `ignore`, or one is declared inside the other"),
        _ => format!("{both} have no layer in common"),
    }
}
