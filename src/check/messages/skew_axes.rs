//! Finds the axes whose slight tilt locks a loop, as the rounding in a CAD system's export does.
//!
//! A tilt is blamed only if the mechanism, with those joints set straight, moves on past the place where it locked.

use crate::check::Program;
use crate::diagnostic::{Code, Diagnostic};
use crate::geometry::frames::{Pose, frame_from, frame_in};
use crate::geometry::space::{AXES, Vector, cross, dot, norm, scale, sub, unit};
use crate::lower::{Cause, RESOLUTION};
use crate::model::{BodyId, ConstraintKind, JointKind, Model};
use crate::prove::Atlas;
use crate::solve::{Machine, assemble};
use crate::units::{Dim, format_number};

/// The sine of 1°. Axes that are closer than that were most likely meant to be parallel.
const NEARLY: f64 = 0.017_452_406_437_283_6;
/// Axes that are closer than this are as good as parallel.
const EXACTLY: f64 = 0.1 * RESOLUTION;
/// How far past the lock, in radians or in lengths of a link, the straightened mechanism must get.
const BEYOND: f64 = 0.01;
/// How many of a group's axes are tried as the one that was meant.
const MOST_TRIED: usize = 4;
/// With more axes than this on loops, they are not compared.
const MOST_AXES: usize = 2000;

/// The axis of a joint or a mate on a loop, in the assembled pose.
struct Axis {
    cause: Cause,
    direction: Vector,
    slides: bool,
}

/// An axis that is off the direction that it was meant to have.
struct Tilt<'a> {
    axis: &'a Axis,
    meant: Vector,
    /// The direction that it is nearly along, or nearly square to, and the axis that has it, if any does.
    reference: (Vector, Option<&'a Axis>),
    is_square: bool,
}

fn sine(a: Vector, b: Vector) -> f64 {
    norm(cross(a, b))
}

fn pose_of(machine: &Machine, body: BodyId) -> Pose {
    machine.system.poses[body.0].map(|&entry| machine.system.value(entry, &machine.start))
}

fn placed(machine: &Machine, body: BodyId, local: &crate::math::Frame) -> Pose {
    frame_from(&pose_of(machine, body), &local.map(|&entry| machine.system.model.as_drawn(entry)))
}

fn axes_on_loops(machine: &Machine) -> Vec<Axis> {
    let (system, model) = (&machine.system, machine.system.model);
    let closing: Vec<Cause> = system.rows.iter().map(|row| row.cause).collect();
    let axis = |cause: Cause| {
        let (body, frame, slides) = match cause {
            Cause::Joint(joint) => match (model.joints[joint.0].kind, &model.joints[joint.0].sides[0]) {
                (JointKind::Weld | JointKind::Spherical | JointKind::Universal, _) => return None,
                (kind, (body, frame)) => (*body, frame, kind == JointKind::Prismatic),
            },
            Cause::Constraint(index) => match (model.constraints[index].sense, &model.constraints[index].kind) {
                (Some(_), &ConstraintKind::Mate { features: [first, _], .. }) => {
                    (model.features[first].body, &model.features[first].frame, false)
                }
                _ => return None,
            },
            _ => return None,
        };
        Some(Axis { cause, direction: placed(machine, body, frame).axes[2], slides })
    };
    system.with_carrying_joints(&closing).into_iter().filter_map(axis).collect()
}

/// The tilts, if each group of nearly parallel axes was meant to have its `choice`-th likeliest direction.
fn tilts(axes: &[Axis], choice: usize) -> Vec<Tilt<'_>> {
    let mut groups: Vec<Vec<&Axis>> = Vec::new();
    for axis in axes {
        match groups.iter_mut().find(|group| group.iter().any(|it| sine(it.direction, axis.direction) <= NEARLY)) {
            Some(group) => group.push(axis),
            None => groups.push(vec![axis]),
        }
    }
    let references: Vec<_> = groups.iter().map(|group| reference(group, choice)).collect();
    let mut tilts = Vec::new();
    for (group, &own) in groups.iter().zip(&references) {
        // A slide in a flat loop runs square to its hinges.
        let is_askew = |(other, (normal, _)): &(&Vec<&Axis>, &(Vector, _))| {
            group.iter().all(|it| it.slides) && other.iter().any(|it| !it.slides) && dot(*normal, own.0).abs() <= NEARLY
        };
        let square = groups.iter().zip(&references).find(is_askew).map(|(_, &reference)| reference);
        let flat = square.and_then(|(normal, _)| unit(sub(own.0, scale(dot(own.0, normal), normal))));
        for &axis in group {
            let meant = flat.unwrap_or(own.0);
            let meant = scale(dot(meant, axis.direction).signum(), meant);
            let square = square.filter(|(normal, _)| dot(*normal, axis.direction).abs() > EXACTLY);
            if sine(meant, axis.direction) > EXACTLY {
                tilts.push(Tilt { axis, meant, reference: square.unwrap_or(own), is_square: square.is_some() });
            }
        }
    }
    tilts
}

/// The directions that a group may have been meant to have: that of most of them first, and then one of the world's.
fn reference<'a>(group: &[&'a Axis], choice: usize) -> (Vector, Option<&'a Axis>) {
    let is_along = |a: Vector, b: Vector| sine(a, b) <= EXACTLY;
    let mut candidates: Vec<(Vector, Option<&Axis>)> = Vec::new();
    let world = AXES.into_iter().filter(|&it| group.len() > 1 && sine(it, group[0].direction) <= NEARLY);
    for candidate in group.iter().map(|&it| (it.direction, Some(it))).chain(world.map(|it| (it, None))) {
        if !candidates.iter().any(|known| is_along(known.0, candidate.0)) {
            candidates.push(candidate);
        }
    }
    candidates.sort_by_cached_key(|&(direction, _)| {
        let sharing = group.iter().filter(|it| is_along(it.direction, direction)).count();
        std::cmp::Reverse((sharing.max(1), AXES.iter().any(|&it| is_along(it, direction))))
    });
    candidates[choice.min(candidates.len() - 1)]
}

/// The model with these joints' axes as they were meant.
fn straightened(machine: &Machine, tilts: &[Tilt]) -> Model {
    let mut model = machine.system.model.clone();
    for tilt in tilts {
        let Cause::Joint(joint) = tilt.axis.cause else { continue };
        for (body, seat) in &mut model.joints[joint.0].sides {
            let mut world = placed(machine, *body, seat);
            let z = scale(dot(tilt.meant, world.axes[2]).signum(), tilt.meant);
            let y = unit(cross(z, world.axes[0])).unwrap_or(world.axes[1]);
            world.axes = [cross(y, z), y, z];
            seat.axes = frame_in(&pose_of(machine, *body), &world).map(|&entry| model.graph.constant(entry)).axes;
        }
    }
    model
}

/// Whether a drive gets to one of these scaled values.
fn reaches(model: &Model, drive: usize, targets: &[f64]) -> bool {
    let Ok(machine) = assemble(model) else { return false };
    let (atlas, drives) = (Atlas::new(&machine), &machine.system.drives);
    let chart = atlas.chart(drives, &machine.start).filter(|_| machine.structure.locked.is_empty());
    chart.is_some_and(|chart| {
        let walk = |&to: &f64| chart.plan.walk(&machine.start, &[(drives[drive], to)], |it| chart.strain(it) <= 1.0);
        targets.iter().map(walk).any(|walk| walk.has_arrived)
    })
}

/// A warning on each joint whose tilt makes a drive lock at `pose`.
pub fn suspects(program: &Program, machine: &Machine, drive: usize, pose: &[f64]) -> Vec<Diagnostic> {
    let axes = axes_on_loops(machine);
    let [start, lock] = [&machine.start[..], pose].map(|state| state[machine.system.drives[drive].index()]);
    let is_rigid = (lock - start).abs() < BEYOND;
    let targets =
        if is_rigid { vec![lock + BEYOND, lock - BEYOND] } else { vec![lock + BEYOND.copysign(lock - start)] };
    // A mate has its features in its equations, so it cannot be set straight to see.
    let explains = |tilts: &Vec<Tilt>| match tilts.iter().any(|tilt| matches!(tilt.axis.cause, Cause::Constraint(_))) {
        true => is_rigid,
        false => !tilts.is_empty() && reaches(&straightened(machine, tilts), drive, &targets),
    };
    let found = (0..MOST_TRIED).filter(|_| axes.len() <= MOST_AXES).map(|choice| tilts(&axes, choice)).find(explains);
    found.iter().flatten().filter_map(|tilt| warning(program, machine, tilt)).collect()
}

fn warning(program: &Program, machine: &Machine, tilt: &Tilt) -> Option<Diagnostic> {
    let ((name, span), own) = (machine.system.source(tilt.axis.cause)?, tilt.axis.direction);
    let (direction, other) = (tilt.reference.0, tilt.reference.1.and_then(|it| machine.system.source(it.cause)));
    let (off, relation) =
        if tilt.is_square { (dot(own, direction).abs(), "square") } else { (sine(own, direction), "parallel") };
    let angle = program.notation().digits(libm::asin(off), Dim::ANGLE, 3);
    let theirs = other.map_or(written(direction), |(name, _)| format!("that of `{name}`, {}", written(direction)));
    let message = format!("the axis of `{name}`, {}, is {angle} from {relation} to {theirs}", written(own));
    let warning = Diagnostic::new(Code::Suspect, span, message).label("this tilt locks the loop");
    let warning = other.into_iter().fold(warning, |warning, (_, span)| warning.also(span, "the other axis"));
    Some(warning.help(format!(
        "if that is rounding, make it {} in the world; if it is meant, the loop needs a `spherical` joint",
        written(tilt.meant)
    )))
}

/// With enough digits to be pasted into the source.
fn written(direction: Vector) -> String {
    let entry = |it: f64| format_number(if it.abs() < 1e-12 { 0.0 } else { it }, 9);
    format!("({})", direction.map(entry).join(", "))
}
