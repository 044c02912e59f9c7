//! Numbers and their units, and the ways in which they are mistyped.

use super::layout::Layout;
use super::mistakes::{Built, error, quoted};
use super::token::Kind;
use super::tree::{ExprKind, Joiner, Name, UnitFactor};
use crate::diagnostic::{Code, Diagnostic, Fix, Severity, suggest};
use crate::units::{self, UNITS, format_number};

/// What people write for a unit, in lower case, and how it is written here.
const OTHER_SPELLINGS: &[(&[&str], &str)] = &[
    (&["degree", "degrees", "degs", "º", "˚"], "deg"),
    (&["radian", "radians", "rads"], "rad"),
    (&["turns", "rev", "revs"], "turn"),
    (&["inches", "ins"], "inch"),
    (&["foot", "feet"], "ft"),
    (&["mil", "mils"], "thou"),
    (&["millimetre", "millimetres", "millimeter", "millimeters"], "mm"),
    (&["metre", "metres", "meter", "meters"], "m"),
    (&["sec", "secs", "second", "seconds"], "s"),
    (&["lbs"], "lb"),
    (&["nmm"], "N*mm"),
    (&["knm"], "kN*m"),
];

/// The number at `start`, with the unit that runs to `end`.
pub fn quantity(layout: &Layout, start: usize, end: usize) -> Built<ExprKind> {
    let Some(value) = number(layout.text(start)) else {
        let error = Diagnostic::new(Code::BadValue, layout.span(start), "this number is too large");
        return Err(error.help("numbers reach to about 1e308").into());
    };
    let symbols = (start + 1..end).filter(|&index| layout.kind(index) == Kind::Unit);
    let unit = symbols.map(|index| factor(layout, index)).collect::<Built<Vec<_>>>()?;
    if matches!(&unit[..], [only] if matches!(&*only.name.text, "in" | "inch") && only.exponent == 1) {
        refuse_fraction(layout, start)?;
    }
    Ok(ExprKind::Number { value, unit: unit.into() })
}

fn number(text: &str) -> Option<f64> {
    let parsed = text.parse().or_else(|_| text.replace('_', "").replace('−', "-").parse());
    parsed.ok().filter(|value: &f64| value.is_finite())
}

fn factor(layout: &Layout, index: usize) -> Built<UnitFactor> {
    let joiner = (layout.kind_before(index) == Kind::UnitJoiner).then(|| match layout.text(index - 1) {
        "*" => (Joiner::Star, layout.span(index - 1)),
        "/" => (Joiner::Slash, layout.span(index - 1)),
        _ => (Joiner::Dot, layout.span(index - 1)),
    });
    let mut factor = UnitFactor { joiner, name: layout.name(index), exponent: 1, span: layout.span(index) };
    if layout.kind(index + 1) == Kind::UnitExponent {
        let whole = number(&layout.text(index + 1)[1..]).filter(|power| power.fract() == 0.0 && power.abs() < 100.0);
        factor.span = layout.span_of(index, index + 2);
        factor.exponent = whole.ok_or_else(|| {
            error(layout.span(index + 1), "the exponent of a unit must be a whole number below 100")
                .help("to raise the whole quantity to a power, put it in brackets")
        })? as i32;
    }
    Ok(factor)
}

/// The unit after `units`.
pub fn lone_unit(layout: &Layout, index: usize) -> Built<Name> {
    if layout.kind(index + 1) == Kind::UnitExponent {
        return Err(error(layout.span(index + 1), "`units` takes one unit of length, such as `mm`").into());
    }
    Ok(layout.name(index))
}

/// `1/2in` would be one over two inches.
fn refuse_fraction(layout: &Layout, below: usize) -> Built<()> {
    let is_fraction = layout.kind_before(below) == Kind::Slash
        && layout.kind_before(below - 1) == Kind::Number
        && layout.is_tight(below)
        && layout.is_tight(below - 1)
        && layout.kind_before(below - 2) != Kind::Caret;
    if is_fraction { Err(fraction(layout, below - 2, 0.0, below - 2).into()) } else { Ok(()) }
}

/// The error for the tokens from `start`, which are `whole` and a fraction of an inch whose numerator is `above`.
pub fn fraction(layout: &Layout, start: usize, whole: f64, above: usize) -> Diagnostic {
    let span = layout.span_of(start, above + 4);
    let value = |index| number(layout.text(index)).unwrap_or(f64::NAN);
    let inches = whole + value(above) / value(above + 2);
    let found = error(span, format!("{} is not a fraction of an inch", quoted(&layout.source[span.range()])))
        .label("the unit belongs to the last number alone");
    if !inches.is_finite() {
        return found;
    }
    let decimal = format!("{}in", format_number(inches, 15));
    found.help(format!("write `{decimal}`")).fix(format!("write `{decimal}`"), span, decimal)
}

/// The error for `1 1/2in`, if its second number is at `above`.
pub fn mixed_fraction(layout: &Layout, above: usize) -> Option<Diagnostic> {
    let is_mixed = [Kind::Number, Kind::Slash, Kind::Number].into_iter().eq((above..above + 3).map(|i| layout.kind(i)))
        && matches!(layout.text(above + 3), "in" | "inch");
    Some(fraction(layout, above - 1, number(layout.text(above - 1)).filter(|_| is_mixed)?, above))
}

/// Fails if the token at `index` is the `in` of `1 in`. The caller knows that no range follows.
pub fn refuse_spaced_inch(layout: &Layout, index: usize) -> Built<()> {
    if layout.kind(index) != Kind::In || layout.kind_before(index) != Kind::Number {
        return Ok(());
    }
    let (amount, span) = (layout.text(index - 1), layout.span_of(index - 1, index + 1));
    Err(error(span, "after a space, `in` is the operator and not the inch")
        .help(format!("write `{amount}in` or `{amount} inch`; the operator needs a range after it, on the same line"))
        .fix(format!("write `{amount}in`"), span, format!("{amount}in"))
        .into())
}

/// Whether the comma at `index` has digits hard against both sides, as in `10,5`.
pub fn is_decimal_comma(layout: &Layout, index: usize) -> bool {
    let is_whole = |index| layout.kind(index) == Kind::Number && layout.text(index).bytes().all(|b| b.is_ascii_digit());
    layout.is_tight(index + 1) && layout.is_tight(index) && is_whole(index - 1) && is_whole(index + 1)
}

/// The error for these decimal commas, of which there must be one.
pub fn decimal_commas(layout: &Layout, commas: &[usize]) -> Diagnostic {
    let span = layout.span_of(commas[0] - 1, commas[0] + 2);
    let written = &layout.source[span.range()];
    let mut found = error(span, format!("{} has a decimal comma", quoted(written)))
        .help(format!("write {}: a comma always separates two things", quoted(&written.replace(',', "."))));
    let edits = commas.iter().map(|&comma| (layout.span(comma), ".".to_owned())).collect();
    found.fixes.push(Fix { title: "write a decimal point".to_owned(), edits });
    if commas.len() == 1 && layout.text(commas[0] + 1).len() == 3 {
        found = found.fix("group the thousands with `_`", layout.span(commas[0]), "_");
    }
    found
}

/// Between brackets `10,5` is two numbers, but in `(10,5, 20)` the spacing suggests one.
pub fn decimal_commas_among(
    layout: &Layout,
    commas: impl Iterator<Item = usize> + Clone,
    is_certain: bool,
) -> Option<Diagnostic> {
    let tight: Vec<_> = commas.clone().filter(|&comma| layout.is_tight(comma + 1)).collect();
    let is_suspect = (1..commas.count()).contains(&tight.len())
        && tight.iter().all(|&comma| is_decimal_comma(layout, comma))
        && tight.windows(2).all(|pair| pair[1] > pair[0] + 2);
    let found = is_suspect.then(|| decimal_commas(layout, &tight))?;
    if is_certain {
        return Some(found);
    }
    let message =
        found.message.replace("has a decimal comma", "is two numbers, but looks like one with a decimal comma");
    Some(Diagnostic { severity: Severity::Warning, message, ..found })
}

/// The error for a word that stands where a unit should.
pub fn unknown_unit(layout: &Layout, index: usize) -> Diagnostic {
    let (word, span) = (layout.text(index), layout.span(index));
    let lowercase = word.to_lowercase();
    let replace = |found: Diagnostic, unit: &str| {
        // After a space, `in` would be the operator.
        let unit = if unit == "in" { "inch" } else { unit };
        found.help(format!("write `{unit}`")).fix(format!("write `{unit}`"), span, unit)
    };
    let found = error(span, format!("{} is not a unit", quoted(word)));
    let is_call = matches!(layout.kind(index + 1), Kind::OpenParen | Kind::OpenBracket | Kind::Dot);
    let other_spelling = OTHER_SPELLINGS.iter().find(|(spellings, _)| spellings.contains(&&*lowercase));
    if let Some(unit) = other_spelling.map(|(_, unit)| *unit).or((word == "Nm").then_some("N*m")) {
        return replace(found, unit);
    }
    if let Some(unit) =
        UNITS.iter().find(|unit| !is_call && unit.symbol != word && unit.symbol.to_lowercase() == lowercase)
    {
        let message = format!("{} is in the wrong case: units are case-sensitive", quoted(word));
        return replace(error(span, message), unit.symbol);
    }
    match suggest(word, UNITS.iter().map(|unit| unit.symbol)).filter(|_| !is_call && word.len() > 2) {
        Some(unit) => replace(found, unit),
        None if layout.kind_before(index) == Kind::Units => {
            found.help("name a unit of length, such as `mm`, `m` or `in`")
        }
        None if units::lookup(word).is_some() => {
            error(span, "an operator is missing before this name").fix("multiply", layout.gap_before(index), " * ")
        }
        None => found.help("to multiply by a name, write `*`").fix("multiply", layout.gap_before(index), " * "),
    }
}
