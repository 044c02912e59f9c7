//! Things that push back: contacts, stops, elastic transmissions and housings, each with a closed form.

use std::f64::consts::{PI, TAU};

use fastrand::Rng;
use parry3d_f64::math::Vector;

use crate::random::outline::Point;
use crate::random::trial::{Trial, Unit};
use crate::random::view::{View, raised};
use crate::random::{between, magnitude, pick};

const FLOW: Unit = Unit::new("m^3/s", 3);

/// A block skids to a stop. A disc skids until it rolls, with two thirds of its speed.
pub fn skid(random: &mut Rng, view: &View) -> Option<Trial> {
    let view = &view.sized_for_forces();
    let (mut trial, friction, speed) = (Trial::new(view, 1.0), between(random, 0.2, 0.8), between(random, 0.5, 1.5));
    let (stiffness, is_round, [bearing, one]) =
        (magnitude(random, 5.0, 6.0), random.bool(), [view.bearing(), view.length(1.0)]);
    let shape = if is_round {
        format!("disc {{ radius: 0.1 * {one} }}")
    } else {
        format!("rect {{ size: ({one}, 0.2 * {one}) }}")
    };
    let (start, inertia) = (Point::Y * (0.1 - 10.0 / stiffness), view.amount(0.005, Unit::INERTIA));
    state!(trial, "gravity {{ acceleration: {} }}", view.amounts(view.turned(-10.0 * Vector::Y), Unit::ACCELERATION));
    state!(trial, "rect floor at {} {{ {bearing}, size: (20 * {one}, {one}) }}", view.place(-0.5 * Point::Y));
    state!(trial, "body puck near {} {{ {bearing}, mass: 1 kg, inertia: {inertia}, {shape} }}", view.place(start));
    state!(
        trial,
        "contact grip(puck, floor) {{ stiffness: {stiffness} N/m, damping: 500 N*s/m, friction: {friction} }}"
    );
    let launch = format!("start(puck) {{ velocity: {} }}", view.amounts(view.turned(speed * Vector::X), Unit::SPEED));
    trial.simulate(1.0, 3.0, vec![launch]);
    let lost = speed * speed / if is_round { 6.0 } else { 2.0 };
    let along = view.coordinate("puck", start, Point::X);
    trial.is(format!("speed({along}) where time == 1 s"), Unit::SPEED, if is_round { speed / 1.5 } else { 0.0 }, 1e-3);
    trial.is("heat(grip) where time == 1 s".to_owned(), Unit::TORQUE, lost, 2e-3);
    trial.claim(true, "touching(grip) and not slipping(grip) where time >= 0.9 s".to_owned());
    Some(trial)
}

/// A push takes a joint against its friction to a stop, from which it rebounds.
pub fn rebound(random: &mut Rng, view: &View) -> Option<Trial> {
    let view = &view.sized_for_forces();
    let (mut trial, kind) =
        (Trial::new(view, 1.0), pick(random, &["revolute", "prismatic", "cylindrical", "planar", "screw"]));
    // A planar body could not follow a screw out of its plane.
    let view = &View { is_spatial: kind == "screw", ..*view };
    let [room, friction, restitution, command] = [(); 4].map(|()| between(random, 0.2, 0.8));
    let (driver, coordinate, place, load, speed) = match kind {
        "prismatic" => ("force", "travel", Unit::LENGTH, Unit::FORCE, Unit::SPEED),
        _ => ("torque", "angle", Unit::ANGLE, Unit::TORQUE, Unit::SPIN),
    };
    let (lead, inertia) =
        if kind == "screw" { (format!(", lead: {}", view.length(TAU)), 2.0) } else { (String::new(), 1.0) };
    let [ends, rub, push] =
        [(room, place), (friction, load), (2.0 / command, load)].map(|(it, unit)| view.amount(it, unit));
    let axis = if kind == "prismatic" { view.way(raised(Point::X)) } else { view.axis(Vector::Z) };
    let (centre, masses) = (view.place(Point::ZERO), view.amounts(Vector::ONE, Unit::INERTIA));
    state!(trial, "body slug near {centre} {{ mass: 1 kg, inertia: {masses} }}");
    let properties = format!("stops: -({ends}) .. {ends}, restitution: {restitution}, friction: {rub}{lead}");
    state!(trial, "{kind} held(ground, slug) at {centre} {{ axis: {axis}, {properties} }}");
    state!(trial, "{driver}(held) {{ value: {push}, command: {command} }}");
    trial.simulate(20.0, 3.0, Vec::new());
    let top = (2.0 * (2.0 - friction) * room / inertia).sqrt();
    trial.spans(format!("speed({coordinate}(held))"), speed, [-restitution * top, top], 1e-5);
    trial.is(format!("{coordinate}(held) where time == 20 s"), place, room, 1e-6);
    trial.is("heat(held) where time == 20 s".to_owned(), Unit::TORQUE, 2.0 * room, 1e-5);
    Some(trial)
}

/// The second member of a transmission is loaded at once, while the others are held, and swings past its rest.
pub fn wind_up(random: &mut Rng, view: &View) -> Option<Trial> {
    let view = &view.sized_for_forces();
    let (mut trial, frequency, ratio) =
        (Trial::new(view, 1.0), magnitude(random, 1.0, 3.0), between(random, 0.05, 0.5));
    let [one, stress] = [view.length(1.0), view.amount(1e6, Unit::PRESSURE)];
    let teeth = format!(
        "module: 0.1 * {one}, face_width: {one}, allowable_stress: {stress}, allowable_pressure: 1000 * {stress}"
    );
    let kinds = [
        format!("gear tie(a, b) {{ teeth: (20, 40), {teeth}"),
        format!("belt tie(a, b) {{ radii: ({one}, 3 * {one})"),
        "gearbox tie(a, b) { ratios: [3], gear: 1".to_owned(),
        "planetary tie(a, b, c) { teeth: (20, 60)".to_owned(),
        "differential tie(a, b, c) { efficiency: 1".to_owned(),
        format!("rack tie(a, b) {{ radius: {one}"),
    ];
    let (kind, inertia) = (&kinds[random.usize(..kinds.len())], view.amount(1.0, Unit::INERTIA));
    state!(trial, "shaft a\nshaft c\nmotor(a) {{ speed: 0 rad/s }}\nmotor(c) {{ speed: 0 rad/s }}");
    let (measure, unit, stiffness, damping) = if kind.starts_with("rack") {
        state!(trial, "body slug near {} {{ mass: 1 kg }}", view.place(Point::ZERO));
        state!(trial, "prismatic b(ground, slug) {{ axis: {} }}", view.way(raised(Point::X)));
        state!(trial, "force(b) {{ value: {} }}", view.amount(frequency * frequency * 0.01, Unit::FORCE));
        ("travel(b)", Unit::LENGTH, Unit::new("N/m", 0), Unit::new("N*s/m", 0))
    } else {
        state!(trial, "shaft b {{ inertia: {inertia} }}");
        state!(trial, "torque(b) {{ value: {} }}", view.amount(frequency * frequency * 0.01, Unit::TORQUE));
        ("angle(b)", Unit::ANGLE, Unit::TORSION, Unit::DRAG)
    };
    let [stiffness, damping] =
        [view.amount(frequency * frequency, stiffness), view.amount(2.0 * ratio * frequency, damping)];
    state!(trial, "{kind}, stiffness: {stiffness}, damping: {damping} }}");
    trial.simulate(10.0 / frequency, 10.0, Vec::new());
    trial.spans(
        measure.to_owned(),
        unit,
        [0.0, 0.01 * (1.0 + (-PI * ratio / (1.0 - ratio * ratio).sqrt()).exp())],
        1e-6,
    );
    if kind.starts_with("gear ") {
        trial.is("lewis_force(tie)".to_owned(), Unit::FORCE, 1e5 * PI * (0.154 - 0.912 / 20.0), 1e-3);
    }
    Some(trial)
}

/// A brake stops a rotor and warms its housing, beside a motor that drives a pump and a compressor through a ratchet.
pub fn plant(random: &mut Rng, view: &View) -> Option<Trial> {
    let view = &view.sized_for_forces();
    let (mut trial, speed, ratio, exponent) =
        (Trial::new(view, 1.0), between(random, 2.0, 5.0), between(random, 2.0, 9.0), between(random, 1.1, 1.6));
    let [capacity, inertia, torque, flow, pressure] =
        [Unit::new("J/K", 2), Unit::INERTIA, Unit::TORQUE, FLOW, Unit::PRESSURE].map(|it| view.amount(1.0, it));
    let axis = match random.usize(..3) {
        0 => {
            state!(trial, "shaft casing {{ heat_capacity: {capacity} }}\nmotor(casing) {{ speed: 0 rad/s }}");
            ""
        }
        1 => {
            state!(trial, "pin O at {}\npin T near {}", view.place(Point::ZERO), view.place(Point::X));
            state!(trial, "link casing(O, T) {{ heat_capacity: {capacity} }}\nmotor(casing) {{ speed: 0 rad/s }}");
            ""
        }
        _ => {
            state!(trial, "body casing at {} {{ heat_capacity: {capacity} }}", view.place(Point::ZERO));
            ", axis: x"
        }
    };
    state!(
        trial,
        "shaft rotor {{ inertia: {inertia}, housing: casing{axis} }}\nbrake(rotor) {{ capacity: 10 * {torque}, command: 1 }}"
    );
    state!(
        trial,
        "shaft input\nshaft line {{ inertia: {inertia} }}\nmotor(input) {{ speed: 10 rad/s }}\nratchet(input, line)"
    );
    state!(trial, "pump oil(line) {{ flow: {flow}, pressure: {ratio} * {pressure} }}");
    let gas = format!("flow: {flow}, inlet_pressure: {pressure}, ratio: {ratio}, exponent: {exponent}");
    state!(trial, "compressor air(line) {{ {gas}, efficiency: 0.5, speed: 20 rad/s }}");
    trial.simulate(1.0, 10.0, vec![format!("start(rotor) {{ speed: {speed} rad/s }}")]);
    trial.is("temperature(casing) / 1 K where time == 1 s".to_owned(), Unit::NUMBER, 0.5 * speed * speed, 1e-5);
    trial.is("power(oil) where time == 1 s".to_owned(), Unit::POWER, -ratio, 1e-5);
    let power = 1.0 - 1.0 / exponent;
    trial.is("power(air) where time == 1 s".to_owned(), Unit::POWER, -(ratio.powf(power) - 1.0) / power / 4.0, 1e-5);
    Some(trial)
}
