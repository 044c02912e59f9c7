//! Motion that no drive's range spells out: a freedom without a drive, and a drive without a range.

use std::f64::consts::TAU;

use fastrand::Rng;

use crate::random::outline::Point;
use crate::random::trial::{Trial, Unit};
use crate::random::view::{View, raised};
use crate::random::{between, magnitude, pick};

/// Something loose can reach a thin post in a narrow window. A round idler spins to no effect.
pub fn undriven(random: &mut Rng, view: &View) -> Option<Trial> {
    let (mut trial, local, thin) = (Trial::new(view, 4.0), view.local(), magnitude(random, -4.0, -2.0));
    let (centre, hub, bearing) = (view.place(Point::ZERO), view.place(Point::new(-2.0, 0.0)), view.bearing());
    // The pad is nearer to the idler than the needle is to the post, but for that window.
    state!(trial, "body idler near {hub} {{ disc {{ radius: {} }} }}", view.length(0.2));
    state!(trial, "revolute(ground, idler) at {hub}");
    let size = format!("size: ({}, {})", view.length(0.8), view.length(0.2));
    state!(
        trial,
        "body pad near {} {{ {bearing}, rect {{ {size} }} }}",
        view.place(Point::new(-2.0, 0.3 + 2.0 * thin))
    );
    state!(trial, "prismatic guide(ground, pad) {{ axis: {} }}", view.way(raised(Point::X)));
    trial.drive("stroke", "travel(guide)", [-0.1, 0.1], Unit::LENGTH);
    let (angle, width) = (between(random, 0.3, TAU - 0.3), view.length(thin));
    let mut post = 0.98 * Point::from_angle(angle);
    let needle = format!("bar((0, 0), {}) {{ width: {width}, ends: round }}", local.place(Point::X));
    match random.u8(..3) {
        0 => state!(
            trial,
            "pin O at {centre}\npin T near {}\nlink needle(O, T) {{ width: {width} }}",
            view.place(Point::X)
        ),
        1 => state!(trial, "body needle near {centre} {{ {bearing}, {needle} }}\nrevolute(ground, needle) at {centre}"),
        _ => {
            state!(trial, "body needle near {centre} {{ {bearing}, {needle} }}");
            state!(trial, "prismatic(ground, needle) {{ axis: {} }}", view.way(raised(Point::Y)));
            post = Point::new(0.5, pick(random, &[1.0, -1.0]) * magnitude(random, -0.5, 1.5));
        }
    }
    state!(trial, "disc post at {} {{ radius: {width} }}", view.place(post));
    trial.claim(false, format!("clearance() >= {width}"));
    trial.claim(false, format!("min(clearance(needle, post), {width}mm) >= {}", view.length(0.5 * thin)));
    trial.claim(true, format!("clearance(pad, idler) >= {width}"));
    trial.refusal = Some("undriven");
    Some(trial)
}

/// A belt's pulleys are equal only in the nominal build, so its arms drift apart turn by turn.
pub fn drift(random: &mut Rng, view: &View) -> Option<Trial> {
    let (mut trial, start) = (Trial::new(view, 4.0), Point::from_angle(between(random, -2.0, 2.0)));
    let (radius, error) = (between(random, 0.1, 0.5), magnitude(random, -5.0, -2.5));
    trial.tolerance("radius", radius, error * radius);
    for (side, centre) in [("0", Point::ZERO), ("1", Point::new(3.0, 0.0))] {
        state!(trial, "pin O{side} at {}\npin A{side} near {}", view.place(centre), view.place(centre + start));
        state!(trial, "link arm{side}(O{side}, A{side})");
    }
    state!(trial, "belt(arm0, arm1) {{ radii: (radius, {}) }}", view.length(radius));
    state!(trial, "drive theta = angle(arm0)");
    trial.claim(false, format!("distance(A0, A1) <= {}", view.length(3.5)));
    trial.refusal = Some("bad-value");
    Some(trial)
}
