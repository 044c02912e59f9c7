//! The tables of a review sheet.

use std::collections::BTreeMap;

use super::html::{code, element, prose, table, text};
use crate::check::{Check, Options, Outcome, Program};
use crate::commands::{Stacking, stacking};
use crate::diagnostic::{Diagnostic, counted};
use crate::draw::dimensions::{Dimension, MOST_DIMENSIONS, tolerance_text};
use crate::draw::findings::{assertion_of, tone};
use crate::draw::wording::Wording;
use crate::model::{Mobility, Model, Param, Placement, Scatter};
use crate::report::{Place, other_diagnostics, study_rows, verdict_name};
use crate::units::Dim;

pub fn requirements(model: &Model, outcome: &Outcome, wording: &Wording) -> String {
    let row = |check: &Check| {
        let notes = (!check.context.is_empty()).then(|| check.context.clone()).into_iter();
        let notes = notes.chain(check.assumptions.iter().map(|it| format!("assuming that {it}")));
        let margin = match (wording.check(check), check.margin) {
            (words, Some(margin)) if words.is_empty() && margin.found <= 0.0 => "margin 0".to_owned(),
            (words, _) => words,
        };
        [
            element("b", tone(check.verdict), text(verdict_name(check.verdict))),
            code(&check.text) + &notes.map(|it| element("p", "note", prose(&it))).collect::<String>(),
            text(&margin),
            text(assertion_of(model, check).and_then(|it| it.0.because.as_deref()).unwrap_or_default()),
        ]
    };
    table(["verdict", "requirement", "margin", "because"], outcome.checks.iter().map(row))
}

/// The errors and warnings that belong to no requirement.
pub fn diagnostics(outcome: &Outcome) -> String {
    let row = |it: &Diagnostic| {
        let place = Place::of(&outcome.sources, it.span());
        let word = element("b", if it.is_error() { "bad" } else { "caution" }, text(it.code.as_str()));
        [word, prose(&it.message), text(&format!("{}:{}", place.path, place.line))]
    };
    table(["code", "finding", "where"], other_diagnostics(outcome).map(row))
}

pub fn reports(outcome: &Outcome, wording: &Wording) -> String {
    table(["report", "value"], outcome.reports.iter().map(|it| [code(&it.name), text(&wording.reading(it))]))
}

pub fn studies(outcome: &Outcome, wording: &Wording) -> String {
    let rows = outcome.studies.iter().flat_map(|study| {
        let rows = study_rows(study, wording.of_file()).into_iter().enumerate();
        rows.map(|(index, (word, words))| {
            [if index == 0 { code(&study.name) } else { String::new() }, text(word), prose(&words)]
        })
    });
    table(["study", "entry", "value"], rows)
}

/// The layers that the file states; or else, for flat links, the fewest that will do.
pub fn stack(program: &Program, options: &Options) -> String {
    let bodies = &program.model.bodies;
    let mut placed: Vec<(i64, &str)> =
        bodies.iter().flat_map(|it| it.layers.iter().map(|&layer| (layer, &*it.name))).collect();
    let mut note = "As the file states it.".to_owned();
    if placed.is_empty() {
        let is_flat = bodies.iter().all(|it| matches!(it.mobility, Mobility::Fixed | Mobility::Planar));
        let has_links = bodies.iter().filter(|it| it.link.is_some() && !it.shapes.is_empty()).count() > 1;
        match (is_flat && has_links).then(|| stacking(program, options)) {
            Some(Ok(Stacking::Found(stack, fewest))) => {
                placed = stack.iter().map(|&(body, layer)| (layer as i64, &*bodies[body.0].name)).collect();
                let least = counted(fewest, "plane");
                note = format!("The file states no layers, so this stack is a proposal. None has fewer than {least}.");
            }
            Some(Ok(Stacking::Lacking(why))) => return element("p", "lines", prose(why.trim_end())),
            _ => return String::new(),
        }
    }
    let mut layers: BTreeMap<i64, Vec<String>> = BTreeMap::new();
    placed.into_iter().for_each(|(layer, name)| layers.entry(layer).or_default().push(code(name)));
    let rows = layers.into_iter().rev().map(|(layer, names)| [layer.to_string(), names.join(", ")]);
    table(["layer", "parts"], rows) + &element("p", "note", note)
}

pub fn parameters(model: &Model, wording: &Wording) -> String {
    let (notation, contributors) = (wording.of_file(), model.contributors());
    let value = |param: &Param| notation.value(param.nominal, param.dim);
    let mut rows = Vec::new();
    for (index, param) in model.params.iter().enumerate() {
        let range = param.freedom.map(|it| it.range.map(|end| notation.value(end, param.dim)).join(" .. "));
        let range = text(&range.unwrap_or_default());
        let is_own = |tolerances: &[crate::model::Tolerance]| tolerances.iter().any(|it| it.param == index);
        let Some(own) = contributors.iter().find(|it| is_own(&model.tolerances[it.tolerances.clone()])) else {
            rows.push([code(&param.name), text(&value(param)), String::new(), String::new(), range]);
            continue;
        };
        let tolerances = &model.tolerances[own.tolerances.clone()];
        if own.is_play() || tolerances[0].param != index {
            continue;
        }
        let (unit, size) = notation.unit(param.dim);
        let (nominal, tolerance) = match own.zone {
            Some(zone) => (
                format!(
                    "({})",
                    tolerances.iter().map(|it| value(&model.params[it.param])).collect::<Vec<_>>().join(", ")
                ),
                format!("within {}", notation.value(zone.radius, param.dim)),
            ),
            None => {
                let reach = [param.nominal - tolerances[0].low, tolerances[0].high - param.nominal];
                (value(param), tolerance_text(reach, size) + if param.dim == Dim::ANGLE { "" } else { " " } + &unit)
            }
        };
        let scatter = match tolerances[0].scatter {
            Scatter::Normal { cpk } => format!("normal, cpk {}", notation.value(cpk, Dim::NONE)),
            Scatter::Uniform => "uniform".to_owned(),
        };
        rows.push([code(own.name), text(&nominal), text(tolerance.trim_end()), scatter, range]);
    }
    for pin in model.pins.iter().filter(|pin| pin.play > 0.0) {
        let play = text(&format!("within {}", notation.value(pin.play, Dim::LENGTH)));
        rows.push([format!("play at {}", code(&pin.name)), String::new(), play, String::new(), String::new()]);
    }
    table(["parameter", "nominal", "tolerance", "scatter", "range"], rows)
}

pub fn dimensions(model: &Model, dimensions: &[Dimension], has_more: bool) -> String {
    let notation = crate::check::Notation(&model.unit);
    let row = |it: &Dimension| {
        let length = format!("{} {}", it.length, model.unit.name);
        [code(&it.body), it.between.each_ref().map(|name| code(name)).join(" to "), text(&length), text(&it.tolerance)]
    };
    let fixed = model.pins.iter().filter(|pin| pin.placement == Placement::Fixed).map(|pin| {
        let [x, y] = pin.position.map(|it| text(&notation.value(model.as_drawn(it), Dim::LENGTH)));
        [code(&pin.name), x, y]
    });
    let more = has_more.then(|| element("p", "note", format!("Only the first {MOST_DIMENSIONS} lengths are listed.")));
    table(["part", "between", "length", "tolerance"], dimensions.iter().map(row))
        + &more.unwrap_or_default()
        + &table(["fixed pin", "x", "y"], fixed)
}
