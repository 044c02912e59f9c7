//! Files that say something other than what was meant. Each must get its diagnostic.

use fastrand::Rng;
use parry3d_f64::math::Vector;

use crate::random::outline::Point;
use crate::random::trial::{Trial, Unit};
use crate::random::view::View;
use crate::random::{between, magnitude, pick};

pub fn mistake(random: &mut Rng, view: &View) -> Option<Trial> {
    let mut trial = Trial::new(view, 3.0);
    let writers = [
        tolerance_in_a_drawing,
        past_half_a_turn,
        impossible_inertia,
        axles_back_to_back,
        noisy_axis,
        shared_load,
        two_freedoms,
    ];
    trial.complaint = Some(pick(random, &writers)(random, &mut trial));
    Some(trial)
}

fn tolerance_in_a_drawing(random: &mut Rng, trial: &mut Trial) -> &'static str {
    let (view, way) = (trial.view, trial.view.written().direction(Point::X));
    trial.tolerance("reach", 1.0, magnitude(random, -3.0, -1.0));
    state!(trial, "pin O at {0}\npin T near {0} * 1mm + reach * ({1}, {2})", view.place(Point::ZERO), way.x, way.y);
    state!(trial, "link arm(O, T)\ndrive theta = angle(arm)\nreport height = T.y");
    "unused"
}

fn past_half_a_turn(random: &mut Rng, trial: &mut Trial) -> &'static str {
    let [origin, mark, tip] = [Point::ZERO, Point::X, Point::from_angle(1.0)].map(|it| trial.view.place(it));
    state!(trial, "pin O at {origin}\npin Q at {mark}\npin A near {tip}\nlink crank(O, A)\nreport height = A.y");
    let angle = between(random, 181.0, 360.0);
    match random.bool() {
        true => state!(trial, "drive theta = angle(Q, O, A) in 30deg .. {angle}deg"),
        false => state!(trial, "constrain angle(Q, O, A) == {angle}deg"),
    }
    "bad-value"
}

fn impossible_inertia(random: &mut Rng, trial: &mut Trial) -> &'static str {
    let (view, mut moments) = (trial.view, [0; 3].map(|_| between(random, 1.0, 2.0)));
    moments[0] = (moments[1] + moments[2]) * between(random, 1.1, 100.0);
    random.shuffle(&mut moments);
    state!(trial, "body top {{ mass: 2 kg, inertia: {} }}", view.amounts(Vector::from_array(moments), Unit::INERTIA));
    state!(trial, "spherical(ground, top) at {}", view.spot(Vector::ZERO));
    state!(trial, "simulate run {{ duration: 0.1 s, report energy = kinetic() }}");
    "suspect"
}

fn axles_back_to_back(random: &mut Rng, trial: &mut Trial) -> &'static str {
    let (view, teeth) = (trial.view, [0; 2].map(|_| random.u32(12..60)));
    state!(trial, "body wheel\nbody pinion\ngear(first, second) {{ teeth: ({}, {}) }}", teeth[0], teeth[1]);
    state!(trial, "revolute first(ground, wheel) at {} {{ axis: z }}", view.spot(Vector::ZERO));
    state!(trial, "revolute second(ground, pinion) at {} {{ axis: -z }}", view.spot(Vector::X));
    state!(trial, "drive theta = angle(first) in 0deg .. 90deg\nreport turned = angle(second)");
    "suspect"
}

fn noisy_axis(random: &mut Rng, trial: &mut Trial) -> &'static str {
    let (view, odd) = (trial.view, random.usize(..4));
    let hinges = [
        ("ground, crank", 0.0, 0.0),
        ("crank, coupler", 0.0, 0.3),
        ("coupler, rocker", 0.56, 0.84),
        ("ground, rocker", 1.0, 0.0),
    ];
    for (index, (bodies, x, y)) in hinges.into_iter().enumerate() {
        let tilt = if index == odd { magnitude(random, -4.0, -2.0) } else { 0.0 };
        let (place, axis) = (view.spot(Vector::new(x, y, 0.0)), view.axis(Vector::new(tilt, 0.0, 1.0)));
        state!(trial, "revolute j{index}({bodies}) at {place} {{ axis: {axis} }}");
    }
    state!(
        trial,
        "body crank\nbody coupler\nbody rocker\ndrive theta = angle(j0) in 0deg .. 360deg\nreport swing = angle(j3)"
    );
    "suspect"
}

fn shared_load(random: &mut Rng, trial: &mut Trial) -> &'static str {
    let (view, height) = (trial.view, between(random, 0.5, 2.0));
    state!(trial, "gravity {{ acceleration: {} }}", view.amounts(-10.0 * Vector::Z, Unit::ACCELERATION));
    state!(trial, "body door {{ mass: 20 kg, center: {} }}", view.spot(Vector::new(0.4, 0.0, 0.5 * height)));
    for (name, z) in [("low", 0.0), ("high", height)] {
        state!(trial, "revolute {name}(ground, door) at {}", view.spot(Vector::Z * z));
    }
    let hinge = pick(random, &["low", "high"]);
    state!(trial, "constrain angle(low) == 0\nsettle rest {{ report share = norm(force({hinge})) }}");
    "suspect"
}

fn two_freedoms(random: &mut Rng, trial: &mut Trial) -> &'static str {
    let (kind, centre) = (pick(random, &["cylindrical", "planar"]), trial.view.spot(Vector::ZERO));
    state!(trial, "body ram near {centre}\n{kind} guide(ground, ram) at {centre} {{ actuated: true }}");
    "bad-value"
}
