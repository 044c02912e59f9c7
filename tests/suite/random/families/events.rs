//! Brief events in long runs, each with a closed form.

use std::f64::consts::PI;

use fastrand::Rng;

use crate::random::outline::Point;
use crate::random::trial::{Trial, Unit};
use crate::random::view::{View, raised};
use crate::random::{between, magnitude, pick};

/// The integral of 1 / (1 + x²)⁸ over all x, which is π·13!!/14!!.
const BELL_AREA: f64 = PI * 135_135.0 / 645_120.0;

fn bell(offset: &str, width: &str) -> String {
    format!("(1 + (({offset}) / ({width}))^2)^8")
}

/// A body named `slug`, of 1 kg, on a guide along x.
fn slider(view: &View, contents: &str) -> Trial {
    let mut trial = Trial::new(view, 1.0);
    state!(trial, "body slug near {} {{ mass: 1 kg{contents} }}", view.place(Point::ZERO));
    state!(trial, "prismatic guide(ground, slug) {{ axis: {} }}", view.way(raised(Point::X)));
    trial
}

fn launch(view: &View, speed: f64) -> Vec<String> {
    vec![format!("start(guide) {{ speed: {} }}", view.amount(speed, Unit::SPEED))]
}

/// A smooth blow, or a brake that a smooth signal sets off.
pub fn pulse(random: &mut Rng, view: &View) -> Option<Trial> {
    let view = &view.sized_for_forces();
    let (mut trial, duration) = (slider(view, ""), magnitude(random, 0.0, 2.0));
    let (when, width) = (duration * between(random, 0.2, 0.8), duration * magnitude(random, -6.0, -2.0));
    let (shape, force) =
        (bell(&format!("time - {when} s"), &format!("{width} s")), view.amount(1.0 / width, Unit::FORCE));
    let (value, impulse) = match random.bool() {
        true => (format!("{force} / {shape}"), BELL_AREA),
        false => (format!("if 1 / {shape} > 0.5 then {force} else 0"), 2.0 * (2f64.powf(0.125) - 1.0).sqrt()),
    };
    state!(trial, "force blow(guide) {{ value: {value} }}");
    let early = trial.simulate(duration, 100.0, Vec::new());
    trial.spans(format!("speed(guide) {early}"), Unit::SPEED, [0.0, impulse], 1e-4);
    trial.claim(false, format!("speed(guide) <= {}", view.amount(0.9 * impulse, Unit::SPEED)));
    // The nearer end of the range is the one that the speed ends up at.
    let [low, high] = [-2.0, 1.5 * impulse].map(|it| view.amount(it, Unit::SPEED));
    trial.claim(true, format!("speed(guide) in {low} .. {high}")).margin = Some(0.5 * impulse * view.metres());
    Some(trial)
}

/// A stop that is a thin, smooth hill of force sends the slug back as fast as it came.
pub fn thin_stop(random: &mut Rng, view: &View) -> Option<Trial> {
    let view = &view.sized_for_forces();
    let (mut trial, place, width) = (slider(view, ""), between(random, 2.0, 4.0), magnitude(random, -4.0, -1.5));
    // Its near side alone stores more than the slug's 50 units of energy.
    let height = between(random, 1.5, 5.0) * 100.0 / (BELL_AREA * width);
    let shape = bell(&format!("deflection - {}mm", view.length(place)), &format!("{}mm", view.length(width)));
    state!(trial, "spring(guide) {{ law: {} / {shape} }}", view.amount(height, Unit::FORCE));
    let early = trial.simulate(1.0, 30.0, launch(view, 10.0));
    trial.spans(format!("speed(guide) {early}"), Unit::SPEED, [-10.0, 10.0], 1e-3);
    trial.claim(true, format!("travel(guide) <= {}", view.length(place)));
    Some(trial)
}

/// A rail is the nearest thing all the way, but for the moment in which the slug passes a post or a tooth.
pub fn passing_post(random: &mut Rng, view: &View) -> Option<Trial> {
    let view = &view.sized_for_forces();
    let (radius, place) = (magnitude(random, -3.0, -1.5), between(random, 1.0, 9.0));
    // Any deeper than the rail is far, and the slug would be wedged between the two where they are one body.
    let (mut trial, gap) =
        (slider(view, &format!(", disc {{ radius: {} }}", view.length(radius))), between(random, -0.38, 0.3) * radius);
    let (edge, tip) = (1.4 * radius, Point::new(place, radius + gap));
    let mut corners =
        vec![Point::new(31.0, edge), Point::new(31.0, 1.0), Point::new(-1.0, 1.0), Point::new(-1.0, edge)];
    match random.bool() {
        true => corners.extend([Point::new(place - radius, edge), tip, Point::new(place + radius, edge)]),
        false => state!(
            trial,
            "disc post at {} {{ radius: {} }}",
            view.place(Point::new(place, -tip.y - radius)),
            view.length(radius)
        ),
    }
    state!(
        trial,
        "polygon rail {{ points: [{}] }}",
        corners.iter().map(|&it| view.place(it)).collect::<Vec<_>>().join(", ")
    );
    let early = trial.simulate(1.0, 3.0, launch(view, 10.0));
    trial.spans(format!("clearance() {early}"), Unit::LENGTH, [gap, 0.4 * radius], 1e-2 * radius);
    trial.claim(false, format!("clearance() >= {}", view.length(gap + 0.05 * radius)));
    Some(trial)
}

/// A weight is let go on a stiff spring, which swings past its rest however long the run is.
pub fn overshoot(random: &mut Rng, view: &View) -> Option<Trial> {
    let view = &view.sized_for_forces();
    let (mut trial, frequency, ratio) = (slider(view, ""), magnitude(random, 2.0, 6.0), magnitude(random, -1.5, -0.3));
    let stiffness = format!("{:e} N/m", frequency * frequency);
    state!(
        trial,
        "gravity {{ acceleration: {} }}",
        view.amounts(view.turned(raised(10.0 * Point::X)), Unit::ACCELERATION)
    );
    state!(trial, "spring cell(guide) {{ stiffness: {stiffness}, damping: {:e} N*s/m }}", 2.0 * ratio * frequency);
    let early = trial.simulate(10.0 / frequency, 0.1 * frequency, Vec::new());
    let peak = 10.0 * (1.0 + (-PI * ratio / (1.0 - ratio * ratio).sqrt()).exp());
    for filter in [early.as_str(), ""] {
        trial.spans(format!("deflection(cell) * {stiffness} {filter}"), Unit::FORCE, [0.0, peak], 0.05);
    }
    trial.may_blur = true;
    trial.claim(false, format!("deflection(cell) * {stiffness} <= {}", view.amount(0.98 * peak, Unit::FORCE)));
    Some(trial)
}

/// A gear carries a small part of its limit, as a motor comes to the end of its ramp and an arm goes over the top.
pub fn end_of_ramp(random: &mut Rng, view: &View) -> Option<Trial> {
    let view = &view.sized_for_forces();
    let (mut trial, speed, ramp) = (Trial::new(view, 1.0), between(random, 5.0, 15.0), between(random, 0.2, 1.0));
    let [inertia, strength, power] =
        [(0.1, Unit::INERTIA), (500.0, Unit::TORQUE), (2000.0, Unit::TORQUE)].map(|(it, unit)| view.amount(it, unit));
    state!(
        trial,
        "gravity {{ acceleration: {} }}",
        view.amounts(view.turned(raised(-10.0 * Point::Y)), Unit::ACCELERATION)
    );
    state!(trial, "pin O at {}\npin T near {}", view.place(Point::ZERO), view.place(Point::X));
    state!(trial, "shaft input {{ inertia: {inertia} }}\nlink arm(O, T) {{ mass: 1 kg, inertia: {inertia} }}");
    state!(
        trial,
        "gear teeth(input, arm) {{ teeth: (20, 40), limit: {strength}, efficiency: {} }}",
        pick(random, &[1.0, 0.9])
    );
    state!(trial, "motor engine(input) {{ speed: {speed} rad/s, ramp: {ramp} s, limit: {power} }}");
    trial.simulate(1.5, 2.0, Vec::new());
    trial.claim(true, "not broken(teeth)".to_owned());
    trial.claim(true, "not slipping(engine)".to_owned());
    trial.spans("speed(arm)".to_owned(), Unit::SPIN, [-0.5 * speed, 0.0], 1e-5);
    Some(trial)
}

/// A rising torque against a brake first stalls, and later shears its shaft.
pub fn overload(random: &mut Rng, view: &View) -> Option<Trial> {
    let view = &view.sized_for_forces();
    let (mut trial, [stalls, breaks]) = (Trial::new(view, 1.0), [between(random, 0.1, 0.4), between(random, 0.5, 0.9)]);
    let (diameter, torque) = (between(random, 0.05, 0.2), view.amount(1.0, Unit::TORQUE));
    let strength = view.amount(16.0 * breaks / (PI * diameter.powi(3)), Unit::PRESSURE);
    let section = format!("diameter: {}, shear_strength: {strength}", view.length(diameter));
    state!(trial, "shaft axle {{ inertia: {}, {section} }}", view.amount(0.1, Unit::INERTIA));
    state!(trial, "torque engine(axle) {{ value: {torque} * (time / 1 s + 1e-9), stall_time: {stalls} s }}");
    state!(trial, "brake(axle) {{ capacity: 10 * {torque}, command: 1 }}");
    trial.simulate(1.0, 10.0, Vec::new());
    for (state, when) in [("stalled(engine)", stalls), ("broken(axle)", breaks)] {
        trial.claim(true, format!("not {state} where time <= {} s", when - 1e-4));
        trial.claim(false, format!("not {state} where time <= {} s", when + 1e-4));
    }
    Some(trial)
}
