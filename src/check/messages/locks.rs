//! Words what keeps a mechanism from moving as asked: locks, missing ranges and change points.

use super::blame::sources;
use super::conflicts::conflict;
use super::skew_axes;
use crate::check::evaluator::{Evaluator, located, setting};
use crate::check::{Program, Setting};
use crate::diagnostic::{Code, Diagnostic};
use crate::lower::System;
use crate::math::Var;
use crate::prove::{Atlas, Halt};
use crate::source::Span;

fn settings(system: &System, vars: &[Var], state: &[f64]) -> Vec<Setting> {
    vars.iter().map(|&var| setting(system, var, state[var.index()])).collect()
}

pub fn halt(program: &Program, atlas: &Atlas, halt: &Halt) -> Vec<Diagnostic> {
    let (system, model, notation) = (atlas.system(), &program.model, program.notation());
    let all = [&system.drives[..], &system.tolerances].concat();
    let play = model
        .zones
        .iter()
        .find_map(|zone| zone.hole)
        .filter(|_| atlas.is_redundant() && !matches!(halt, Halt::NeedsRange(_)));
    if let Some((pin, _)) = play {
        let error = Diagnostic::new(
            Code::Undecided,
            model.pins[pin.0].span,
            "play cannot be proved where constraints are redundant",
        );
        return vec![
            error
                .label("the holes cannot each move by themselves")
                .help("leave out the link that repeats the others, or the `play`"),
        ];
    }
    vec![match halt {
        Halt::Locks { drive: Some(drive), pose, beyond } => {
            let (mut error, suspects) =
                (lock(program, atlas, *drive, pose, beyond), skew_axes::suspects(program, atlas.machine, *drive, pose));
            if !suspects.is_empty() {
                error =
                    error.help("some axes of its loop are slightly askew: set right each that has a `suspect` warning");
            }
            return [error].into_iter().chain(suspects).collect();
        }
        Halt::Locks { drive: None, beyond, .. } => {
            let build = settings(system, &system.tolerances, beyond);
            let in_build = |error: Diagnostic| Diagnostic {
                message: format!("{} when {}", error.message, notation.pose(&build)),
                ..error
            };
            let conflicts = atlas.machine.conflicts_of(beyond);
            if conflicts.is_empty() {
                return self::halt(program, atlas, &Halt::Lost(beyond.clone()));
            }
            return conflicts.iter().map(|found| located(in_build(conflict(program, system, found)), &build)).collect();
        }
        Halt::NeedsRange(drive) => {
            let drive = &model.drives[*drive];
            let example = if drive.dim == crate::units::Dim::ANGLE { "0deg .. 2 turn" } else { "low .. high" };
            let why = if model.drives.len() > 1 {
                "it does not simply go round"
            } else {
                "one turn does not restore the pose, and nothing stops it"
            };
            Diagnostic::new(Code::BadValue, drive.span, format!("`{}` needs a range", drive.name))
                .label(why)
                .help(format!("add one, as in `in {example}`"))
        }
        Halt::Lost(pose) => {
            let at = settings(system, &all, pose);
            let span = model
                .drives
                .first()
                .map(|drive| drive.span)
                .or_else(|| system.rows.iter().find_map(|row| Some(system.source(row.cause)?.1)));
            let place = if at.is_empty() { "the assembled pose".to_owned() } else { notation.pose(&at) };
            let error = Diagnostic::new(
                Code::Undecided,
                span.unwrap_or_default(),
                format!("the motion could not be enclosed near {place}"),
            );
            let help = "keep the ranges clear of poses where links line up, narrow the tolerances, or raise `--budget`";
            located(error.label("so nothing about it is proved").help(help), &at)
        }
    }]
}

fn lock(program: &Program, atlas: &Atlas, slot: usize, pose: &[f64], beyond: &[f64]) -> Diagnostic {
    let (system, model, notation) = (atlas.system(), &program.model, program.notation());
    let (drive, var) = (&model.drives[slot], system.drives[slot]);
    let mut at = settings(system, &system.drives, pose);
    let (here, start) = (at[slot].value, atlas.machine.start[var.index()] * system.variable(var).unit);
    let shown = notation.digits(here, drive.dim, 5);
    let is_rigid = (here - start).abs() < 1e-4 * system.variable(var).unit
        && system.tolerances.iter().all(|t| pose[t.index()] == atlas.machine.start[t.index()]);
    let mut error = if is_rigid && atlas.machine.structure.mobility > 0 && model.drives.len() > 1 {
        Diagnostic::new(
            Code::CannotReach,
            drive.span,
            format!("`{}` cannot move while the other drives stand still", drive.name),
        )
        .label(format!("locks at once, at {shown}"))
        .help(format!(
            "the mechanism has {} freedoms and {} drives: remove a drive, or a constraint",
            atlas.machine.structure.mobility,
            model.drives.len()
        ))
    } else if is_rigid && (atlas.machine.structure.locked.contains(&slot) || atlas.is_redundant()) {
        Diagnostic::new(Code::CannotReach, drive.span, format!("`{}` cannot move at all", drive.name))
            .label(format!("locks at once, at {shown}"))
            .help("the constraints leave it no freedom: remove one, or drive something that moves")
    } else {
        let target = notation.place(beyond[var.index()] * system.variable(var).unit, drive.dim);
        let help = if system.tolerances.is_empty() {
            format!("end the range short of {shown}, or change the lengths so that it gets past")
        } else {
            format!("end the range short of {shown}, or tighten the tolerances")
        };
        Diagnostic::new(Code::CannotReach, drive.span, format!("the mechanism locks at {}", notation.pose_with(&at, 5)))
            .label(if target == notation.place(here, drive.dim) {
                "it cannot be assembled there".to_owned()
            } else {
                format!("cannot go on to {target}")
            })
            .help(help)
    };
    for (name, span) in straightened(atlas, pose).into_iter().filter(|_| !is_rigid) {
        error = error.also(span, format!("`{name}` is at a dead centre"));
    }
    for (tolerance, setting) in model.tolerances.iter().zip(settings(system, &system.tolerances, pose)) {
        let param = &model.params[tolerance.param];
        if (setting.value - param.nominal).abs() > 1e-9 * (tolerance.high - tolerance.low) {
            error = error.also(
                param.span,
                format!("in the build where `{}` is {}", param.name, notation.value(setting.value, setting.dim)),
            );
        }
        at.push(setting);
    }
    located(error, &at)
}

/// The few things whose equations have become singular at a pose.
fn straightened<'a>(atlas: &Atlas<'a>, pose: &[f64]) -> Vec<(&'a str, Span)> {
    let system = atlas.system();
    let Some(chart) = atlas.chart(&system.drives, &atlas.machine.start) else { return Vec::new() };
    let health = |block: &crate::solve::Block| {
        (block.jacobian(pose).determinant() / block.jacobian(&atlas.machine.start).determinant()).abs()
    };
    let weakest = chart
        .plan
        .blocks()
        .iter()
        .min_by(|a, b| health(a).total_cmp(&health(b)))
        .filter(|block| health(block) < 1e-2 && block.rows.len() <= 4);
    let mut found = sources(
        system,
        &weakest.into_iter().flat_map(|block| &block.rows).map(|&row| system.rows[row].cause).collect::<Vec<_>>(),
    );
    found.dedup();
    found
}

pub fn change_points(evaluator: &Evaluator) -> Vec<Diagnostic> {
    let (system, notation) = (evaluator.system(), evaluator.program.notation());
    let warn = |points: &[(usize, Vec<f64>)]| {
        let (slot, pose) = &points[0];
        let (drive, var) = (&system.model.drives[*slot], system.drives[*slot]);
        let mut places: Vec<String> = points
            .iter()
            .map(|(_, pose)| notation.place(setting(system, var, pose[var.index()]).value, drive.dim))
            .collect();
        places.dedup();
        let more = if places.len() > 4 { format!(" and {} more", places.len() - 4) } else { String::new() };
        places.truncate(4);
        let warning = Diagnostic::new(
            Code::ChangePoint,
            drive.span,
            format!("two branches of the motion cross at {} = {}{more}", drive.name, places.join(", ")),
        )
        .label("the check follows the smooth one, but a real machine can take either")
        .help("keep the range clear of it, or add a link that carries the motion through");
        let warning = straightened(evaluator.prover.atlas, pose)
            .into_iter()
            .fold(warning, |warning, (_, span)| warning.also(span, "lines up there"));
        located(warning, &settings(system, &system.drives, pose))
    };
    evaluator.prover.motion.change_points.chunk_by(|a, b| a.0 == b.0).map(warn).collect()
}
