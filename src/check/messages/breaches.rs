//! Words a pose that jumps, and a mate that runs off the end of its curve.

use crate::check::Program;
use crate::check::breaches::Breach;
use crate::check::evaluator::{located, setting};
use crate::diagnostic::{Code, Diagnostic};
use crate::lower::System;
use crate::source::Span;

pub fn breach(program: &Program, system: &System, breach: &Breach) -> Diagnostic {
    let (model, notation) = (&program.model, program.notation());
    // It is laid to the drive that has come furthest, or without one to `cause`.
    let at = |pose: &[f64], cause: Span, what: &str| {
        let gone =
            |&slot: &usize| (pose[system.drives[slot].index()] - system.drawn[system.drives[slot].index()]).abs();
        let slot = (0..system.drives.len()).max_by(|a, b| gone(a).total_cmp(&gone(b)));
        let given = system.drives.iter().chain(&system.tolerances);
        let at: Vec<_> = given.map(|&var| setting(system, var, pose[var.index()])).collect();
        let message = if at.is_empty() { what.to_owned() } else { format!("{what} at {}", notation.pose_with(&at, 5)) };
        located(Diagnostic::new(Code::CannotReach, slot.map_or(cause, |slot| model.drives[slot].span), message), &at)
    };
    match *breach {
        Breach::Jump { row, ref pose, step } => {
            let row = &system.rows[row];
            let span = system.source(row.cause).map_or(Span::default(), |(_, span)| span);
            at(pose, span, "the pose jumps")
                .label("no machine can follow it there")
                .also(span, format!("this changes by {} at once", notation.amount(step, row.dim)))
                .help("make the two sides meet, or write a `law`, whose segments always do")
        }
        Breach::RunOff { stop, ref pose } => {
            let (curve, mate) = (&model.curves[model.stops[stop].curve], &model.constraints[model.stops[stop].mate]);
            at(pose, mate.span, &format!("a mate runs off the end of `{}`", curve.name))
                .label("cannot go on from there")
                .also(mate.span, "this mate")
                .also(curve.span, "ends here")
                .help("end the range short of that, or make it longer; a curve whose ends meet takes `closed: true`")
        }
        Breach::Doubt(constraint) => {
            let message = "it could not be told whether the motion keeps to this without a jump or an overrun";
            Diagnostic::new(Code::Undecided, model.constraints[constraint].span, message)
                .label("so nothing about the motion is proved")
                .help("write a `law` in the place of an `if`, leave more room at the ends of a curve, or raise `--budget`")
        }
    }
}

/// For a study, which has left a curve by this time, or at rest.
pub fn in_study(program: &Program, stop: usize, study: Span, time: Option<f64>) -> Diagnostic {
    let model = &program.model;
    let (curve, mate) = (&model.curves[model.stops[stop].curve], &model.constraints[model.stops[stop].mate]);
    let when =
        time.map_or(String::new(), |it| format!(" by {}", program.notation().value(it, crate::units::Dim::TIME)));
    let error = Diagnostic::new(Code::CannotReach, study, format!("a mate runs off the end of `{}`{when}", curve.name))
        .also(mate.span, "this mate")
        .also(curve.span, "ends here")
        .help("make it longer, or hold the mate short of the end with a spring");
    time.into_iter().fold(error, |error, time| error.at("time", time))
}
