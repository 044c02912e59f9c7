//! `mech layers`: a stack with the fewest planes, as declarations to paste.

use std::collections::BTreeMap;

use super::Answer;
use crate::check::{Options, Program, Refusal};
use crate::diagnostic::counted;
use crate::model::Body;
use crate::prove::{Obstacles, Stack};
use crate::source::Span;
use crate::syntax::tree::{Statement, StatementKind};

pub fn layers(program: &Program, options: &Options) -> Result<Answer, Refusal> {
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
                let bodies = obstacles.bodies.iter().map(|body| &program.model.bodies[body.0]);
                return Ok(Answer {
                    text: stack_text(program, bodies.zip(layers).collect(), fewest),
                    is_success: true,
                });
            }
            Stack::Impossible(blocked) => {
                let reasons: String =
                    blocked.chunks(1).map(|reason| format!("  {}\n", evaluator.blockage(reason))).collect();
                format!("no stack exists:\n{reasons}help: {}\n", evaluator.blockage_remedy(&blocked))
            }
            Stack::Undecided => "no stack was found within the budget; raise `--budget`\n".to_owned(),
        };
        Ok(Answer { text, is_success: false })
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
