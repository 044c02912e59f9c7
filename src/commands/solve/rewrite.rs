//! Puts values into the source, each in the unit that it is written in. All else stays as it is.

use crate::check::Program;
use crate::model::{Freedom, Param, Placement};
use crate::source::{FileId, Span};
use crate::syntax::tree::{Expr, ExprKind, StatementKind, UnaryOp, UnitFactor};
use crate::syntax::{parse, parse_expression};
use crate::units::{self, Dim, format_number};

/// They keep a value well within the resolution.
const DIGITS: usize = 10;
/// A `near` misleads once its pin lies this share of the drawing away from it.
const MISLEADING: f64 = 0.25;

/// How the value of a `param` is written.
pub struct Writing {
    /// The SI value of a 1.
    pub unit: f64,
    pub suffix: String,
}

fn literal(expr: &Expr) -> Option<&[UnitFactor]> {
    match &expr.kind {
        ExprKind::Number { unit, .. } => Some(unit),
        ExprKind::Unary { op: UnaryOp::Negate, operand } => literal(operand),
        _ => None,
    }
}

impl Writing {
    pub fn of(program: &Program, param: &Param, freedom: Freedom) -> Self {
        let source = program.sources.text(freedom.written);
        let parsed = parse_expression(FileId(0), source).ok();
        match (parsed.as_ref().and_then(literal), freedom.plain) {
            (Some(factors @ [first, ..]), _) => Self {
                unit: factors
                    .iter()
                    .filter_map(|it| Some(units::lookup(&it.name.text)?.factor.powi(it.power())))
                    .product(),
                suffix: source[source[..first.span.start as usize].trim_end().len()..].to_owned(),
            },
            (_, Some(unit)) => Self { unit, suffix: String::new() },
            _ if param.dim == Dim::ANGLE => Self { unit: 1f64.to_radians(), suffix: "deg".to_owned() },
            _ if param.dim == Dim::LENGTH => Self { unit: 1e-3, suffix: " mm".to_owned() },
            _ => Self { unit: 1.0, suffix: format!(" {}", param.dim.si_symbol()) },
        }
    }

    pub fn number(&self, value: f64) -> String {
        format_number(value / self.unit, DIGITS)
    }

    /// The value that its text stands for.
    pub fn as_written(&self, value: f64) -> f64 {
        self.number(value).parse::<f64>().map_or(value, |number| number * self.unit)
    }
}

pub fn edited(text: &str, mut edits: Vec<(Span, String)>) -> String {
    let mut text = text.to_owned();
    edits.sort();
    edits.into_iter().rev().for_each(|(span, new)| text.replace_range(span.range(), &new));
    text
}

/// The source with each `near` of plain numbers that is far from its pin moved to it. `None` if there is none.
pub fn redrawn(program: &Program) -> Option<String> {
    let (model, machine, text) = (&program.model, program.assemble().ok()?, program.sources.file(FileId(0)).text());
    let (tree, mut edits) = (parse(FileId(0), text).0, Vec::new());
    for (pin, place) in model.pins.iter().zip(&machine.system.pins).filter(|(pin, _)| pin.placement == Placement::Free)
    {
        let position = tree.statements.iter().find_map(|statement| match &statement.kind {
            StatementKind::Declaration(it) if it.name.as_ref().is_some_and(|name| name.span == pin.span) => {
                it.placement.as_ref()
            }
            _ => None,
        });
        let Some(ExprKind::Tuple(entries)) = position.map(|it| &it.position.kind) else { continue };
        let ([x, y], drawn) =
            (place.map(|it| machine.system.value(it, &machine.start)), pin.position.map(|it| model.as_drawn(it)));
        if (x - drawn[0]).hypot(y - drawn[1]) > MISLEADING * model.size
            && entries.iter().all(|it| literal(it).is_some_and(<[_]>::is_empty))
        {
            let grain = 10f64.powf((model.size / model.unit.metres / 100.0).log10().floor());
            edits.extend(entries.iter().zip([x, y]).map(|(entry, at)| {
                (entry.span, format_number((at / model.unit.metres / grain).round() * grain + 0.0, 6))
            }));
        }
    }
    (!edits.is_empty()).then(|| edited(text, edits))
}
