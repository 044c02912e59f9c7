//! `mech lower`: the unknowns, the equations and the order in which they are solved.

use std::fmt::Write;

use super::Answer;
use crate::check::{Program, Refusal};
use crate::diagnostic::counted;
use crate::lower::{Cause, Role, Row, System};
use crate::math::{Expr, Var};
use crate::model::{BodyId, ConstraintKind};
use crate::solve::{Machine, Plan};
use crate::units::Dim;

pub fn lowering(program: &Program) -> Result<Answer, Refusal> {
    let machine = program.machine()?;
    let mut text = String::new();
    _ = write_machine(&mut text, program, &machine);
    Ok(Answer { text, is_success: true })
}

fn write_machine(out: &mut String, program: &Program, machine: &Machine) -> std::fmt::Result {
    let (system, structure) = (&machine.system, &machine.structure);
    let unknowns: Vec<Var> = system.vars().filter(|&var| system.role(var).moves()).collect();
    let width = unknowns.iter().map(|&var| system.variable(var).name.chars().count()).max().unwrap_or(0);
    writeln!(out, "unknowns, as assembled")?;
    for &var in &unknowns {
        let (variable, value) = (system.variable(var), machine.start[var.index()]);
        let value = if value.abs() < 1e-9 { 0.0 } else { value * variable.unit };
        let note = if system.drives.contains(&var) { "  (drive)" } else { "" };
        writeln!(out, "  {:width$} = {}{note}", variable.name, program.notation().value(value, variable.dim))?;
    }
    writeln!(out, "\nequations")?;
    let mut number = 0;
    for rows in system.rows.chunk_by(|a, b| a.cause == b.cause) {
        for (index, row) in rows.iter().enumerate() {
            number += 1;
            let is_spare = row.is_counted && structure.active.binary_search(&(number - 1)).is_err();
            let line =
                system.source(row.cause).map(|(_, span)| format!("  [line {}]", program.sources.position(span).line));
            let note = if is_spare { "  (redundant)" } else { "" };
            writeln!(
                out,
                "{number:>4}  {}{}{note}",
                describe(program, system, row, index, rows.len()),
                line.unwrap_or_default()
            )?;
        }
    }
    if let Some(plan) = Plan::for_pose(system, &structure.active, &system.drives) {
        writeln!(out, "\norder")?;
        for (step, block) in plan.blocks().iter().enumerate() {
            let names: Vec<&str> = block.unknowns.iter().map(|&var| &*system.variable(var).name).collect();
            let rows: Vec<String> = block.rows.iter().map(|row| (row + 1).to_string()).collect();
            let own_slopes = block
                .rows
                .iter()
                .flat_map(|&row| &system.rows[row].gradient)
                .filter(|(var, _)| block.unknowns.contains(var));
            let slopes: Vec<Expr> = own_slopes.map(|&(_, slope)| slope).collect();
            let is_linear = system.graph.variables(&slopes).iter().all(|var| !block.unknowns.contains(var));
            let method = match block.dyad {
                Some(_) => "a dyad, in closed form",
                None if is_linear => "linear",
                None => "by Newton's method",
            };
            writeln!(out, "{:>4}  {} from {}, {method}", step + 1, names.join(", "), rows.join(", "))?;
        }
    }
    writeln!(
        out,
        "\nfreedoms: {} by rank, {} by formula; {} undriven",
        structure.mobility,
        structure.gruebler,
        structure.holds.len()
    )
}

/// Row `index` of the `count` that its cause has.
fn describe(program: &Program, system: &System, row: &Row, index: usize, count: usize) -> String {
    let model = system.model;
    let part = if count > 1 { format!(", {} of {count}", index + 1) } else { String::new() };
    match row.cause {
        Cause::Link(id) => format!("link {}: {}", model.bodies[id.0].name, link_row(program, system, id, row, index)),
        Cause::Pin(id) => format!("{}.{} stays on its body", model.pins[id.0].name, ["x", "y"][index % 2]),
        Cause::Joint(id) => {
            let joint = &model.joints[id.0];
            format!("joint {}: {}{part}", joint.name, if row.dim == Dim::LENGTH { "no offset" } else { "no turn" })
        }
        Cause::Constraint(id) => match (&model.constraints[id].name, &model.constraints[id].kind) {
            (name, ConstraintKind::Mate { type_name, .. }) => {
                format!("mate {name}: {type_name}, which removes {}{part}", counted(count, "freedom"))
            }
            (name, _) => format!("{name}{part}"),
        },
        Cause::Rigidity(id) => format!("|{}.turn| = 1", model.bodies[id.0].name),
        Cause::Defines(var) => match (system.role(var), system.drives.iter().position(|&drive| drive == var)) {
            (_, Some(drive)) => program.quote(model.drives[drive].span),
            (Role::Winding { link: Some(link), .. }, _) => {
                format!("{} points along {}", system.variable(var).name, model.bodies[link.0].name)
            }
            _ => format!("{} follows its two directions", system.variable(var).name),
        },
        Cause::Hold(_) => "an undriven freedom stays as assembled".to_owned(),
    }
}

fn link_row(program: &Program, system: &System, id: BodyId, row: &Row, index: usize) -> String {
    let (model, graph) = (system.model, &system.graph);
    let pins = || model.bodies[id.0].link.iter().flat_map(|link| &link.pins).map(|(pin, _)| pin.0);
    let is_at =
        |pin: usize, end: &[Expr; 2]| (0..2).all(|axis| graph.times(system.scale, end[axis]) == system.pins[pin][axis]);
    let Some(bar) = system.rows.iter().find(|other| other.cause == row.cause).and_then(|first| first.bar) else {
        return String::new();
    };
    let [from, to] = bar.ends.map(|end| pins().find(|&pin| is_at(pin, &end)).map_or("?", |pin| &model.pins[pin].name));
    if index == 0 {
        return format!(
            "|{from} - {to}| = {}",
            program.notation().value(system.value(bar.length, &system.drawn) * system.scale, Dim::LENGTH)
        );
    }
    let carried = pins().filter(|&pin| !bar.ends.iter().any(|end| is_at(pin, end))).nth((index - 1) / 2);
    format!("{}.{} follows {from} and {to}", carried.map_or("?", |pin| &model.pins[pin].name), ["y", "x"][index % 2])
}
