//! Placed and mirrored parts, and things that move in holes. Each gap has a closed form.

use fastrand::Rng;

use crate::random::outline::Point;
use crate::random::solid::{shell, stl};
use crate::random::trial::{Trial, Unit};
use crate::random::view::View;
use crate::random::{between, pick};

/// Places an instance of the part `placed` as the view has it. In the part, lengths are in `one`.
fn place(trial: &mut Trial, view: &View, spatial: &mut Rng) {
    let mirror = if view.hand < 0.0 { ", mirror: y" } else { pick(spatial, &["", ", mirror: z"]) };
    state!(
        trial,
        "placed unit({}) at {} {{ {}, axis: z, xaxis: x{mirror} }}",
        view.length(1.0),
        view.place(Point::ZERO),
        view.bearing()
    );
}

/// A crank's roller goes round off the centre of a ring, and in a square window.
pub fn bush(random: &mut Rng, view: &View) -> Option<Trial> {
    let mut trial = Trial::new(view, 3.0);
    let [offset, throw, radius] = [(); 3].map(|()| between(random, 0.05, 0.3));
    let corners = |half: f64| {
        [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)]
            .map(|(x, y)| format!("({x} * {half} * one, {y} * {half} * one)"))
            .join(", ")
    };
    let lines = [
        format!("pin O at (0, {offset} * one), pin A near ({throw} * one, {offset} * one)"),
        format!("link crank(O, A) {{ disc roller at ({throw} * one, 0) {{ radius: {radius} * one }} }}"),
        "disc ring { radius: 1.2 * one, inner_radius: one }".to_owned(),
        format!("polygon plate {{ points: [{}], holes: [[{}]] }}", corners(2.0), corners(1.5)),
        "let turn = angle(crank)".to_owned(),
    ];
    trial.lines.push(format!("part placed(one) {{\n{}\n}}", lines.join("\n")));
    place(&mut trial, view, random);
    state!(trial, "stack([unit.crank, unit.plate], [unit.ring])");
    trial.drive("theta", "unit.turn", [-1.0, 3.0], Unit::ANGLE);
    let centre = move |at: &[f64]| Point::Y * offset + Point::from_angle(at[0]) * throw;
    trial.ask("clearance([unit.crank], [unit.ring, unit.plate])".to_owned(), Unit::LENGTH, move |at: &[f64]| {
        1.0 - radius - centre(at).length()
    });
    trial.ask("clearance([unit.crank])".to_owned(), Unit::LENGTH, move |at: &[f64]| {
        1.5 - radius - centre(at).abs().max_element()
    });
    Some(trial)
}

/// A shaft tilts in a sleeve, and comes nearest to a rim. The hull of a dented mesh stands by.
pub fn sleeve(random: &mut Rng, view: &View) -> Option<Trial> {
    let (mut trial, half, radius) = (Trial::new(view, 6.0), between(random, 0.5, 1.5), between(random, 0.3, 0.7));
    let dented = [(1.0, 0.0), (0.25, 0.25), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)].map(|(x, y)| Point::new(x, y));
    trial.files.push(("dented.stl".to_owned(), stl(&shell(&dented, Point::ZERO, 0.5), true)));
    let lines = [
        format!("rod sleeve((-{half} * one, 0, 0), ({half} * one, 0, 0)) {{ radius: 1.3 * one, inner_radius: one }}"),
        format!("body spindle {{ rod((-3 * one, 0, 0), (3 * one, 0, 0)) {{ radius: {radius} * one }} }}"),
        "revolute pivot(ground, spindle) at (0, 0, 0)".to_owned(),
        "mesh block at (0, 4 * one, 0) { file: \"dented.stl\", unit: one, scale: (2, 2, 1), hull: true }".to_owned(),
        "ball probe at (2 * one, 6 * one, 0) { radius: 0.1 * one }".to_owned(),
    ];
    trial.lines.push(format!("part placed(one) {{\n{}\n}}", lines.join("\n")));
    place(&mut trial, view, random);
    trial.drive("theta", "angle(unit.pivot)", [0.02, 0.15], Unit::ANGLE);
    trial.is("clearance(unit.probe, unit.block)".to_owned(), Unit::LENGTH, 2f64.sqrt() - 0.1, 2e-6);
    trial.ask("clearance(unit.spindle, unit.sleeve)".to_owned(), Unit::LENGTH, move |at: &[f64]| {
        at[0].cos() - half * at[0].sin() - radius
    });
    Some(trial)
}
