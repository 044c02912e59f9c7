//! Play, tolerances of place, statistics and the loads on pins. Each has a closed form.

use std::f64::consts::TAU;

use fastrand::Rng;
use parry3d_f64::math::Vector;

use crate::random::oracle::{Range, least_along};
use crate::random::outline::Point;
use crate::random::trial::{Trial, Unit};
use crate::random::view::{View, raised};
use crate::random::{between, magnitude, pick};

/// Claims just inside and just outside both ends of a measure's true range, and reads it.
fn bracket(trial: &mut Trial, measure: &str, filter: &str, unit: Unit, truth @ [low, high]: Range) {
    let step = 2e-7 * trial.size;
    for (relation, end, inward) in [(">=", low, step), ("<=", high, -step)] {
        for (holds, limit) in [(true, end - inward), (false, end + inward)] {
            trial.claim(holds, format!("{measure} {relation} {}{filter}", trial.view.threshold(limit, unit)));
        }
    }
    trial.spans(format!("{measure}{filter}"), unit, truth, step);
}

fn extremes(range: Range, value: impl Fn(f64, f64) -> f64) -> Range {
    [-1.0, 1.0].map(|side| -side * least_along(range, 300, &mut |theta| -side * value(theta, side)))
}

/// A crank of length one, and a rod to a slider that runs `offset` above its pivot.
fn slider_crank(view: &View, [rod, offset]: [f64; 2], pins: [String; 3], range: Range) -> Option<Trial> {
    let (mut trial, slider) =
        (Trial::new(view, 2.0 + rod), Point::new(1.0 + (rod * rod - offset * offset).sqrt(), offset));
    state!(trial, "pin O at {} {}", view.place(Point::ZERO), pins[0]);
    state!(trial, "pin A near {} {}\npin B near {} {}", view.place(Point::X), pins[1], view.place(slider), pins[2]);
    state!(trial, "link crank(O, A) {{ length: {} }}", view.length(1.0));
    state!(trial, "link conrod(A, B) {{ length: {} }}", view.length(rod));
    state!(trial, "constrain {} == 0", view.coordinate("B", offset * Point::Y, Point::Y));
    trial.drive("theta", &view.turn_of("crank")?, range, Unit::ANGLE);
    Some(trial)
}

/// The four holes add up to one disc, which lengthens or shortens the rod by its radius.
pub fn play(random: &mut Rng, view: &View) -> Option<Trial> {
    let [rod, offset] = [between(random, 2.5, 4.0), between(random, -0.5, 0.5)];
    let plays = [(); 3].map(|()| magnitude(random, -4.0, -2.3));
    let range = [between(random, -1.5, 0.0), between(random, 0.5, 4.0)];
    let mut trial =
        slider_crank(view, [rod, offset], plays.map(|it| format!("{{ play: {} }}", view.length(it))), range)?;
    let slack = plays[0] + 2.0 * plays[1] + plays[2];
    let slider =
        |theta: f64, side: f64| theta.cos() + ((rod + side * slack).powi(2) - (theta.sin() - offset).powi(2)).sqrt();
    let (measure, at) = (format!("({})", view.coordinate("B", Point::ZERO, Point::X)), between(random, 0.0, 0.3));
    match random.bool() {
        true => bracket(&mut trial, &measure, "", Unit::LENGTH, extremes(range, slider)),
        false => {
            let truth = [-1.0, 1.0].map(|side| slider(at, side));
            bracket(&mut trial, &measure, &format!(" where theta == {at} rad"), Unit::LENGTH, truth);
        }
    }
    Some(trial)
}

/// A rocker's pivot lies in a disc, and so the diagonal of the four-bar is off by up to its radius.
pub fn zone(random: &mut Rng, view: &View) -> Option<Trial> {
    let (mut trial, [coupler, rocker]) = (Trial::new(view, 6.0), [(); 2].map(|()| between(random, 2.6, 3.0)));
    let (pivot, radius) =
        (Point::new(between(random, 3.0, 3.8), between(random, -0.5, 0.5)), magnitude(random, -3.0, -1.3));
    let range = pick(random, &[[0.0, TAU], [-1.0, 2.0]]);
    state!(trial, "param mount = {} +- {}\npin Q at mount", view.place(pivot), view.length(radius));
    state!(trial, "pin O at {}\npin A near {}", view.place(Point::ZERO), view.place(Point::X));
    state!(trial, "pin B near {}", view.place(Point::new(2.2, 2.5)));
    for (link, length) in [("crank(O, A)", 1.0), ("coupler(A, B)", coupler), ("rocker(Q, B)", rocker)] {
        state!(trial, "link {link} {{ length: {} }}", view.length(length));
    }
    trial.drive("theta", &view.turn_of("crank")?, range, Unit::ANGLE);
    let opening = |theta: f64, side: f64| {
        let diagonal = Point::from_angle(theta).distance(pivot) + side * radius;
        ((coupler * coupler + rocker * rocker - diagonal * diagonal) / (2.0 * coupler * rocker)).acos()
    };
    bracket(&mut trial, "angle(A, B, Q)", "", Unit::ANGLE, extremes(range, opening));
    Some(trial)
}

/// In a sum of tolerances the bands add, and so do the variances.
pub fn stack(random: &mut Rng, view: &View) -> Option<Trial> {
    let (mut trial, [plus, minus, flat]) = (Trial::new(view, 3.0), [(); 3].map(|()| between(random, 0.01, 0.1)));
    let (cpk, mm) = (between(random, 0.5, 2.0), |length: f64| format!("{}mm", view.length(length)));
    let band = format!("plus: {}, minus: {}, cpk: {cpk}, range: {} .. {}", mm(plus), mm(minus), mm(1.0), mm(3.0));
    state!(trial, "param long = {} {{ {band} }}", mm(2.0));
    state!(trial, "param short = {} +- {} {{ distribution: \"uniform\" }}", mm(1.0), mm(flat));
    let (mean, sigma) = (1.0 + 0.5 * (plus - minus), ((plus + minus) / 6.0 / cpk).hypot(flat / 3f64.sqrt()));
    bracket(&mut trial, "long - short", "", Unit::LENGTH, [1.0 - minus - flat, 1.0 + plus + flat]);
    trial.is("mean(long - short)".to_owned(), Unit::LENGTH, mean, 0.02 * sigma);
    trial.is("sigma(long - short)".to_owned(), Unit::LENGTH, sigma, 0.02 * sigma);
    trial.is(format!("cpk(long - short, {} .. {})", mm(mean - 3.0 * sigma), mm(9.0)), Unit::NUMBER, 1.0, 0.03);
    trial.is(format!("yield(short <= {})", mm(1.0 - 0.5 * flat)), Unit::NUMBER, 0.25, 0.004);
    Some(trial)
}

/// The rod carries the piston's load along its own line, and turns about the point where crank and slide point to.
pub fn piston(random: &mut Rng, view: &View) -> Option<Trial> {
    let view = &view.sized_for_forces();
    let [rod, offset, load] = [between(random, 2.5, 4.0), between(random, -0.5, 0.5), between(random, 0.5, 2.0)];
    let range = [between(random, -1.0, 0.0), between(random, 0.3, 1.0)];
    let mut trial = slider_crank(view, [rod, offset], Default::default(), range)?;
    state!(trial, "load(B) {{ force: {} }}", view.amounts(view.turned(-load * Vector::X), Unit::FORCE));
    let run = move |theta: f64| (rod * rod - (theta.sin() - offset).powi(2)).sqrt();
    let pin = pick(random, &["A, conrod", "B, conrod", "A, crank", "O, crank"]);
    trial.ask(format!("norm(force({pin}))"), Unit::FORCE, move |at| load * rod / run(at[0]));
    let height = format!("({})", view.coordinate("instant_center(conrod, ground)", Point::ZERO, Point::Y));
    trial.ask(height, Unit::LENGTH, move |at| (at[0].cos() + run(at[0])) * at[0].tan());
    Some(trial)
}

/// A loaded boom is held by its hinge, and its tip by a ram.
pub fn boom(random: &mut Rng, view: &View) -> Option<Trial> {
    let view = &view.sized_for_forces();
    let (mut trial, load) = (Trial::new(view, 4.0), between(random, 0.5, 2.0) * Point::from_angle(TAU * random.f64()));
    let (centre, tip, out) = (view.place(Point::ZERO), view.place(Point::X), between(random, 0.0, 1.0));
    state!(trial, "body arm near {centre}\nbody ram near {tip} {{ point hook }}");
    state!(trial, "revolute hinge(ground, arm) at {centre} {{ axis: {}, actuated: true }}", view.axis(Vector::Z));
    state!(trial, "prismatic slide(arm, ram) at {tip} {{ axis: {}, actuated: true }}", view.way(Vector::X));
    trial.drive("theta", "angle(hinge)", [between(random, -2.0, 0.0), between(random, 0.3, 2.0)], Unit::ANGLE);
    trial.drive("out", "travel(slide)", [0.0, 0.1 + out], Unit::LENGTH);
    state!(trial, "load(ram.hook) {{ force: {} }}", view.amounts(view.turned(raised(load)), Unit::FORCE));
    trial.ask("effort(hinge)".to_owned(), Unit::TORQUE, move |at| {
        -(1.0 + at[1]) * Point::from_angle(at[0]).perp_dot(load)
    });
    trial.ask("effort(slide)".to_owned(), Unit::FORCE, move |at| -Point::from_angle(at[0]).dot(load));
    trial.is("norm(force(hinge))".to_owned(), Unit::FORCE, load.length(), 1e-6);
    Some(trial)
}

/// A jack lifts a load by a screw, whose torque is the load times its lead over a turn.
pub fn jack(random: &mut Rng, view: &View) -> Option<Trial> {
    let view = &View { is_spatial: true, ..view.sized_for_forces() };
    let (mut trial, [lead, load], centre) =
        (Trial::new(view, 2.0), [(); 2].map(|()| between(random, 0.1, 1.0)), view.place(Point::ZERO));
    state!(trial, "body nut near {centre} {{ point seat }}");
    state!(trial, "screw thread(ground, nut) at {centre} {{ lead: {}, actuated: true }}", view.length(lead));
    state!(trial, "load(nut.seat) {{ force: {} }}", view.amounts(-load * Vector::Z, Unit::FORCE));
    trial.drive("theta", "angle(thread)", [0.0, 9.0], Unit::ANGLE);
    trial.is("effort(thread)".to_owned(), Unit::TORQUE, load * lead / TAU, 1e-7);
    Some(trial)
}
