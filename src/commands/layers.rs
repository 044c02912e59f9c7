//! `mech layers`: a stack with the fewest planes, as declarations to paste.

use std::collections::BTreeMap;

use super::Answer;
use crate::check::{Options, Program, Refusal};
use crate::diagnostic::counted;
use crate::model::{Body, BodyId, Placement};
use crate::prove::{Obstacles, Stack};
use crate::source::Span;
use crate::syntax::tree::{Statement, StatementKind};
use crate::units::Dim;

pub enum Stacking {
    /// The layer of each body, from 1. No stack has fewer planes than the second.
    Found(Vec<(BodyId, usize)>, usize),
    /// Why there is none.
    Lacking(String),
}

/// With the `thickness` of a layer, it lists the pins too.
pub fn layers(program: &Program, thickness: Option<f64>, options: &Options) -> Result<Answer, Refusal> {
    Ok(match stacking(program, options)? {
        Stacking::Found(stack, fewest) => {
            let text = stack_text(
                program,
                stack.iter().map(|&(body, layer)| (&program.model.bodies[body.0], layer)).collect(),
                fewest,
            );
            Answer {
                text: text + &thickness.map(|it| pins_text(program, &stack, it)).unwrap_or_default(),
                is_success: true,
            }
        }
        Stacking::Lacking(text) => Answer { text, is_success: false },
    })
}

/// The length of each pin, from the lowest of its links to the highest, and the spacers that fill the layers between.
fn pins_text(program: &Program, stack: &[(BodyId, usize)], thickness: f64) -> String {
    let (model, length) =
        (&program.model, |layers: usize| program.notation().value(layers as f64 * thickness, Dim::LENGTH));
    let (planes, mut holders) = (stack.iter().map(|it| it.1).max().unwrap_or(0), vec![Vec::new(); model.pins.len()]);
    for &(id, layer) in stack {
        let (body, carried) = (
            &model.bodies[id.0],
            model.pins.iter().enumerate().filter(|it| matches!(it.1.placement, Placement::On(on, _) if on == id)),
        );
        for pin in body.link.iter().flat_map(|link| &link.pins).map(|it| it.0.0).chain(carried.map(|it| it.0)) {
            holders[pin].push((layer, body.name.as_str()));
        }
    }
    let mut text = format!("//\n// the stack is {} high\n", length(planes));
    for (pin, mut own) in model.pins.iter().zip(holders).filter(|it| !it.1.is_empty()) {
        own.sort_unstable();
        own.dedup();
        let ends = if pin.through { [1, planes] } else { [own[0].0, own[own.len() - 1].0] };
        let (mut parts, mut next) = (Vec::new(), ends[0]);
        for (layer, name) in own.into_iter().chain([(ends[1] + 1, "")]) {
            parts.extend((layer > next).then(|| format!("a spacer of {}", length(layer - next))));
            parts.extend((!name.is_empty()).then(|| name.to_owned()));
            next = layer + 1;
        }
        text += &format!(
            "// pin {}: {} long, from layer {}: {}\n",
            pin.name,
            length(ends[1] + 1 - ends[0]),
            ends[0],
            parts.join(", ")
        );
    }
    text
}

pub fn stacking(program: &Program, options: &Options) -> Result<Stacking, Refusal> {
    // Two links that share a pin and a layer are what this command is there to mend.
    let machine =
        if program.model.is_whole { program.assemble().map_err(Refusal::Errors)? } else { program.machine()? };
    program.evaluate(&machine, options, |evaluator, mut errors| {
        errors.extend(evaluator.undriven_shapes());
        if !errors.is_empty() {
            return Err(Refusal::Errors(errors));
        }
        let obstacles = Obstacles::find(evaluator.prover);
        let text = match obstacles.stack(evaluator.prover.effort.budget) {
            Stack::Found { layers, fewest } => {
                return Ok(Stacking::Found(obstacles.bodies.iter().copied().zip(layers).collect(), fewest));
            }
            Stack::Impossible(blocked) => {
                let reasons: String =
                    blocked.chunks(1).map(|reason| format!("  {}\n", evaluator.blockage(reason))).collect();
                format!("no stack exists:\n{reasons}help: {}\n", evaluator.blockage_remedy(&blocked))
            }
            Stack::Undecided => "no stack was found within the budget; raise `--budget`\n".to_owned(),
        };
        Ok(Stacking::Lacking(text))
    })
}

fn stack_text(program: &Program, stack: Vec<(&Body, usize)>, fewest: usize) -> String {
    let planes = stack.iter().map(|&(_, layer)| layer).max().unwrap_or(0);
    let claim = if fewest == planes {
        "the fewest that will do".to_owned()
    } else {
        format!("no stack has fewer than {fewest}")
    };
    let mut text = format!("// {}: {claim}\n", counted(planes, "plane"));
    let mut by_place: BTreeMap<Span, Vec<(&Body, usize)>> = BTreeMap::new();
    stack.into_iter().for_each(|entry| by_place.entry(entry.0.span).or_default().push(entry));
    let (mut trees, mut listed) = (BTreeMap::new(), vec![Vec::new(); planes]);
    for (span, entries) in by_place {
        let tree = trees
            .entry(span.file)
            .or_insert_with(|| crate::syntax::parse(span.file, program.sources.file(span.file).text()).0);
        let is_stacked = tree
            .statements
            .iter()
            .any(|it| matches!(&it.kind, StatementKind::Declaration(it) if it.kind.text == "stack"));
        match declaration_at(&tree.statements, span).filter(|_| span.file.0 == 0 && !is_stacked) {
            Some(statement) => text += &format!("{}\n", with_layer(program, statement, entries[0].1)),
            None => entries.iter().for_each(|&(body, layer)| {
                listed[layer - 1].push(if body.has_path { body.name.clone() } else { format!("{:?}", body.name) })
            }),
        }
    }
    if listed.iter().any(|bodies| !bodies.is_empty()) {
        let rows: String = listed.iter().map(|bodies| format!("  [{}],\n", bodies.join(", "))).collect();
        text += &format!("stack(\n{rows})\n");
    }
    text
}

/// Unless it is in a part or a loop, where one declaration can make many bodies.
fn declaration_at(statements: &[Statement], span: Span) -> Option<&Statement> {
    let statement =
        statements.iter().find(|statement| statement.span.start <= span.start && span.end <= statement.span.end)?;
    match &statement.kind {
        StatementKind::Declaration(_) if span.end <= statement.header.end => Some(statement),
        StatementKind::Declaration(declaration) => declaration_at(&declaration.block.as_ref()?.statements, span),
        _ => None,
    }
}

/// A declaration's source, with its `layer` set.
fn with_layer(program: &Program, statement: &Statement, layer: usize) -> String {
    let source = |from: u32, to: u32| program.sources.text(Span::new(statement.span.file, from, to));
    let (whole, property) = (statement.span, format!("layer: {layer}"));
    let StatementKind::Declaration(declaration) = &statement.kind else { return String::new() };
    let inside = declaration.block.as_ref().map_or(&[][..], |block| &block.statements);
    let stated =
        inside.iter().find(|inner| matches!(&inner.kind, StatementKind::Property { name, .. } if name.text == "layer"));
    let (from, to, new) = match (stated, inside.last()) {
        (Some(stated), _) => (stated.span.start, stated.span.end, property),
        (None, Some(last)) => (last.span.end, last.span.end, format!(", {property}")),
        (None, None) => (statement.header.end, whole.end, format!(" {{ {property} }}")),
    };
    format!("{}{new}{}", source(whole.start, from), source(to, whole.end))
}
