//! Arithmetic on the pose of an arm: every function, jumps, the edges of a `where`, and constants that cancel.

use std::f64::consts::PI;
use std::rc::Rc;

use fastrand::Rng;

use crate::random::outline::Point;
use crate::random::trial::{Trial, Unit};
use crate::random::view::View;
use crate::random::{between, magnitude, pick};

/// An arm of length one. `across` and `up` are the cosine and the sine of `theta`, as plain numbers.
fn arm(view: &View) -> Option<Trial> {
    let mut trial = Trial::new(view, 2.0);
    state!(trial, "pin O at {}\npin T near {}", view.place(Point::ZERO), view.place(Point::X));
    state!(trial, "link arm(O, T) {{ length: {} }}", view.length(1.0));
    for (name, along) in [("_across", Point::X), ("_up", Point::Y)] {
        state!(trial, "let {name} = ({}) / {}mm", view.coordinate("T", Point::ZERO, along), view.length(1.0));
    }
    trial.drive("theta", &view.turn_of("arm")?, [0.0, 1.5], Unit::ANGLE);
    Some(trial)
}

type OfTwo = fn(f64, f64) -> f64;

/// Functions of `A` and `B`, which take values from −1 to 1 to such values.
const FUNCTIONS: [(&str, OfTwo); 24] = [
    ("exp(A) / 3", |a, _| a.exp() / 3.0),
    ("ln(A + 1.5)", |a, _| (a + 1.5).ln()),
    ("sum([A / k for k in 2 .. 3] ) / count([A, B])", |a, _| a * 5.0 / 12.0),
    ("A * floor(random(3, 4) + 1)", |a, _| a),
    ("sin(3 rad * A)", |a, _| (3.0 * a).sin()),
    ("cos(2 rad * A + 1 rad * B)", |a, b| (2.0 * a + b).cos()),
    ("tan(0.7 rad * A)", |a, _| (0.7 * a).tan()),
    ("asin(0.8 * A) / 1 rad", |a, _| (0.8 * a).asin()),
    ("acos(0.9 * A) / 3 rad", |a, _| (0.9 * a).acos() / 3.0),
    ("atan(3 * A) / 2 rad", |a, _| (3.0 * a).atan() / 2.0),
    ("atan2(A, B + 1.5) / 2 rad", |a, b| a.atan2(b + 1.5) / 2.0),
    ("sqrt(A + 1.1) - 1", |a, _| (a + 1.1).sqrt() - 1.0),
    ("abs(A - B) / 2", |a, b| (a - b).abs() / 2.0),
    ("min(A, B)", f64::min),
    ("max(A, -B)", |a, b| a.max(-b)),
    ("abs(mod(A, 0.8) - 0.4)", |a, _| (a.rem_euclid(0.8) - 0.4).abs()),
    ("A * floor(B / 3 + 2.5) / 2", |a, _| a),
    ("hypot(A, B, 0.2) / 2", |a, b| a.hypot(b).hypot(0.2) / 2.0),
    ("dot((A, B), (0.3, -0.6))", |a, b| 0.3 * a - 0.6 * b),
    ("cross((A, 0.5), (0.5, B)).z / 2", |a, b| (a * b - 0.25) / 2.0),
    ("norm((A, B + 2)) / 4", |a, b| a.hypot(b + 2.0) / 4.0),
    ("polar(A * 1mm, B * pi * 1 rad).y / 1mm", |a, b| a * (b * PI).sin()),
    ("A^3 / (2 + B)", |a, b| a.powi(3) / (2.0 + b)),
    ("if A >= 0.1 then (A - 0.1) * B / 2 else (0.1 - A) / 2", |a, b| (a - 0.1) * if a >= 0.1 { b } else { -1.0 } / 2.0),
];

fn expression(random: &mut Rng, depth: u8) -> (String, Rc<dyn Fn(f64) -> f64>) {
    if depth == 0 {
        let (along, level) = (Point::from_angle(between(random, -PI, PI)) * 0.8, between(random, -0.2, 0.2));
        let text = format!("{} * _across + {} * _up + {level}", along.x, along.y);
        return (text, Rc::new(move |theta| along.dot(Point::from_angle(theta)) + level));
    }
    let (pattern, function) = pick(random, &FUNCTIONS);
    let ((a, first), (b, second)) = (expression(random, depth - 1), expression(random, depth - 1));
    let text = pattern.replace('A', &format!("({a})")).replace('B', &format!("({b})"));
    (text, Rc::new(move |theta| function(first(theta), second(theta))))
}

pub fn functions(random: &mut Rng, view: &View) -> Option<Trial> {
    let (mut trial, (text, formula)) = (arm(view)?, expression(random, 2));
    trial.ask(format!("({text})"), Unit::NUMBER, move |at| formula(at[0]));
    // A jump that cancels is enclosed as a jump.
    trial.budget = text.contains("mod").then_some(3000);
    Some(trial)
}

/// `rate` has a bound at a kink, and none across a jump.
pub fn jump(random: &mut Rng, view: &View) -> Option<Trial> {
    let (mut trial, place, height) = (arm(view)?, between(random, 0.3, 1.2), magnitude(random, -3.0, 0.0));
    let level = place.sin();
    let kink = pick(random, &["max(_up, L)", "abs(_up - L)", "min(_up, L)"]).replace('L', &level.to_string());
    let step = match random.u8(..5) {
        0 => format!("(if _up >= {level} then _across + {height} else _across)"),
        1 => format!("{height} * mod(_up - {level}, 2)"),
        2 => format!("atan2(_up - {level}, -_across - 0.2) / 1 rad"),
        3 => {
            let law = format!("if deflection > {} rad then {height} N*m else 0", view.hand * place);
            state!(trial, "spring coil(arm) {{ law: 1 N*m*s/rad * rate + 1 N*m/rad * deflection + ({law}) }}");
            "torque(coil) / (1 N*m)".to_owned()
        }
        _ => format!("rate({kink}, theta) * 1 rad"),
    };
    let bounded = |measure: &str| format!("abs(rate({measure}, theta)) * 1 rad <= 50");
    trial.claim(false, bounded(&step));
    trial.claim(true, format!("{} where theta >= {} rad", bounded(&step), place + 0.05));
    trial.claim(false, format!("rate({step}, theta) * 1 rad {}", pick(random, &["<= 50", ">= -50"])));
    trial.claim(true, bounded(&kink));
    trial.budget = Some(3000);
    Some(trial)
}

/// What holds on a closed set is not refuted from just outside it, and what fails on its edge does not pass.
pub fn edge(random: &mut Rng, view: &View) -> Option<Trial> {
    let (mut trial, place) = (arm(view)?, between(random, 0.3, 1.2));
    let (measure, level) =
        if random.bool() { ("theta", format!("{place} rad")) } else { ("_up", place.sin().to_string()) };
    let (within, without) = pick(random, &[(">=", "<="), ("<=", ">=")]);
    let past = format!("({measure} - {level}) / {level} * {}", if within == ">=" { 1 } else { -1 });
    let (inside, outside) = (format!("where {measure} {within} {level}"), format!("where {measure} {without} {level}"));
    let lift = format!("(if {measure} {within} {level} then 1 else 0)");
    trial.claim(true, format!("{lift} >= 0.5 {inside}"));
    trial.claim(false, format!("{lift} <= 0.5 {outside}"));
    trial.claim(true, format!("sqrt(max({past}, 0)) * {}mm <= 0 {outside}", view.length(1.0)));
    trial.claim(false, format!("sqrt(max({past}, 0)) <= 0.01 {inside}"));
    trial.budget = Some(3000);
    Some(trial)
}

/// A shim of one, as written, that floats would round to something else.
pub fn cancelling(random: &mut Rng, view: &View) -> Option<Trial> {
    let (mut trial, power) = (arm(view)?, random.u8(3..25));
    let shim = match random.u8(..4) {
        0 => format!("(1e{power} + 1 - 1e{power})"),
        1 => format!("((1 + 1e-{power}) - 1) * 1e{power}"),
        2 => format!("(1{}1 - 1e{power})", "0".repeat(usize::from(power) - 1)),
        _ => format!("(sqrt(1e{power}^2 + 2e{power} + 1) - 1e{power})"),
    };
    for (holds, condition) in [(false, "<= 1.9"), (true, "<= 2.1"), (false, ">= 1.2"), (true, ">= 1")] {
        trial.claim(holds, format!("_across + {shim} {condition}"));
    }
    trial.budget = Some(300);
    Some(trial)
}
