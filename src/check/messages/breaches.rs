//! Words a pose that jumps, a mate that runs off the end of its curve, and a joint that passes its stop.

use crate::check::Program;
use crate::check::breaches::Breach;
use crate::check::evaluator::{located, setting};
use crate::diagnostic::{Code, Diagnostic};
use crate::lower::System;
use crate::model::Stopper;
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
            let (what, span) = passing(program, stop);
            ended(
                program,
                stop,
                at(pose, span, &what).label("cannot go on from there"),
                "end the range short of that, or ",
            )
        }
        Breach::Doubt(span) => {
            let message = "it could not be told whether the motion keeps to this without a jump or an overrun";
            Diagnostic::new(Code::Undecided, span, message)
                .label("so nothing about the motion is proved")
                .help("write a `law` in the place of an `if`, leave more room at the ends, give each drive a range, or raise `--budget`")
        }
    }
}

/// What happens at a stop, and the statement that it happens to.
fn passing(program: &Program, stop: usize) -> (String, Span) {
    let model = &program.model;
    match model.stops[stop].of {
        Stopper::Curve { curve, mate } => {
            (format!("a mate runs off the end of `{}`", model.curves[curve].name), model.constraints[mate].span)
        }
        Stopper::Joint(joint, span) => (format!("`{}` runs into its stop", model.joints[joint.0].name), span),
    }
}

fn ended(program: &Program, stop: usize, error: Diagnostic, otherwise: &str) -> Diagnostic {
    let model = &program.model;
    match model.stops[stop].of {
        Stopper::Curve { curve, mate } => error
            .also(model.constraints[mate].span, "this mate")
            .also(model.curves[curve].span, "ends here")
            .help(format!("{otherwise}make the curve longer; one whose ends meet takes `closed: true`")),
        Stopper::Joint(_, span) => error.also(span, "it moves between these").help(format!("{otherwise}move the stop")),
    }
}

/// For a study, which has passed an end by this time, or at rest.
pub fn in_study(program: &Program, stop: usize, study: Span, time: Option<f64>) -> Diagnostic {
    let when =
        time.map_or(String::new(), |it| format!(" by {}", program.notation().value(it, crate::units::Dim::TIME)));
    let error = Diagnostic::new(Code::CannotReach, study, passing(program, stop).0 + &when);
    time.into_iter()
        .fold(ended(program, stop, error, "keep it short of that, or "), |error, time| error.at("time", time))
}
