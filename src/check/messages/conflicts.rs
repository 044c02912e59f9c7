//! Words what is wrong with a mechanism as it is assembled: conflicts, redundancy and mates that are turned over.

use super::blame::{names, on_all, sources};
use crate::check::Program;
use crate::diagnostic::{Code, Diagnostic};
use crate::lower::{Cause, System};
use crate::model::{ConstraintKind, Count, Sense, Symbol};
use crate::solve::{Conflict, Machine};

pub fn conflict(program: &Program, system: &System, conflict: &Conflict) -> Diagnostic {
    let sources = sources(system, &conflict.causes);
    let (names, together) = (names(&sources), if sources.len() > 1 { " together" } else { "" });
    let is_stated = |cause: &Cause| matches!(*cause, Cause::Constraint(it) if system.model.constraints[it].sense == Some(Sense::Stated));
    match conflict.size {
        Some((size, dim)) if size.is_finite() => {
            let size = program.notation().amount(size, dim);
            let help = if sources.len() > 1 {
                format!("change one of them by about {size}, or remove one")
            } else {
                format!("change it by {size}, or remove it")
            };
            on_all(Code::Conflict, &sources, format!("{names} cannot hold{together}: the miss is {size}"), "given this")
                .label(format!("misses by {size}"))
                .help(help)
        }
        Some(_) => on_all(Code::Conflict, &sources, format!("{names} cannot hold{together}"), "given this")
            .label("has no value in any pose near the drawing"),
        None if conflict.causes.iter().any(is_stated) => on_all(
            Code::Conflict,
            &sources,
            format!("{names} cannot hold{together} with the axes pointing as stated"),
            "given this",
        )
        .label("holds only with some axes the other way round")
        .help("change `opposed` on one of them, or an angle of 0° or 180°"),
        None => on_all(
            Code::Conflict,
            &sources,
            format!("{names} cannot hold{together} the way that the drawing shows"),
            "given this",
        )
        .label("holds only the other way round")
        .help("redraw the `near` positions on the side where they can be assembled"),
    }
}

/// What there is to say about a mechanism that has been assembled.
pub fn warnings(program: &Program, machine: &Machine) -> Vec<Diagnostic> {
    let mut warnings = redundancies(program, machine);
    warnings.extend(machine.turned_over().into_iter().filter_map(|mate| turned_over(machine, mate)));
    warnings
}

fn turned_over(machine: &Machine, mate: usize) -> Option<Diagnostic> {
    let (system, mate) = (&machine.system, &machine.system.model.constraints[mate]);
    let ConstraintKind::Mate { features, .. } = mate.kind else { return None };
    let [a, b] = features.map(|feature| {
        let feature = &system.model.features[feature];
        system.graph.direction_from(&system.poses[feature.body.0], system.frame(&feature.frame).axes[2])
    });
    let is_opposed = system.value(system.graph.dot(a, b), &machine.start) < 0.0;
    let way = if is_opposed { "apart" } else { "together" };
    let message = format!("`{}` is assembled with its axes pointing {way}, against the drawing", mate.name);
    let warning =
        Diagnostic::new(Code::Suspect, mate.span, message).label("no assembly was found with all axes as drawn");
    Some(warning.help(format!(
        "if that is meant, add `{{ opposed: {is_opposed} }}`; if not, turn another mate over with `opposed`"
    )))
}

fn redundancies(program: &Program, machine: &Machine) -> Vec<Diagnostic> {
    let model = &program.model;
    let asserted: Vec<_> = model.assertions.iter().flat_map(|assertion| assertion.condition.measures()).collect();
    if model.graph.variables(&asserted).into_iter().any(|var| *model.symbol(var) == Symbol::Count(Count::Redundancy)) {
        return Vec::new();
    }
    let total = machine.structure.mobility - machine.structure.gruebler;
    let warn = |(causes, count): (Vec<Cause>, usize)| {
        let sources = sources(&machine.system, &causes);
        let follow =
            if count == 1 { "1 equation that follows".to_owned() } else { format!("{count} equations that follow") };
        let have = if sources.len() == 1 { "has" } else { "have" };
        on_all(
            Code::Redundant,
            &sources,
            format!("{} {have} {follow} from the others", names(&sources)),
            "part of the same loop",
        )
        .label("fits only if the dimensions agree exactly")
        .help(format!("free one of them, or say that it is meant: `assert redundancy() == {total}`"))
    };
    machine.redundancies().into_iter().map(warn).collect()
}
