//! Motion that starts and stops: laws, tables, Geneva wheels, cams, and points on curves.

use std::f64::consts::{PI, TAU};
use std::rc::Rc;

use fastrand::Rng;
use parry3d_f64::math::Vector;

use crate::random::law::{Law, spline};
use crate::random::oracle::least_along;
use crate::random::outline::Point;
use crate::random::trial::{Axis, Trial, Unit};
use crate::random::view::{View, raised};
use crate::random::{between, pick};

/// A hub at the origin, which `theta` turns.
fn hub(view: &View, size: f64, range: [f64; 2]) -> Trial {
    let (mut trial, centre) = (Trial::new(view, size), view.place(Point::ZERO));
    state!(trial, "body hub near {centre} {{ {} }}", view.bearing());
    state!(trial, "revolute bearing(ground, hub) at {centre} {{ axis: {} }}", view.axis(Vector::Z));
    trial.drive("theta", "angle(bearing)", range, Unit::ANGLE);
    trial
}

/// A slide follows a law over more than a turn, which may gain in each.
pub fn law(random: &mut Rng, view: &View) -> Option<Trial> {
    let (ends, smoothness) = ([between(random, -2.0, 2.0), between(random, -0.3, 0.3), random.f64()], random.u8(..3));
    let mut law = Law::random(random, ends, 1.0, smoothness);
    law.repeats = random.bool();
    let mut trial = hub(view, 4.0, [between(random, -3.0, 0.0), between(random, 4.0, 9.0)]);
    state!(trial, "{}", law.written(|value| view.threshold(value, Unit::LENGTH)));
    state!(trial, "body ram near {}", view.place(Point::X));
    state!(trial, "prismatic slide(ground, ram) {{ axis: {} }}", view.way(Vector::X));
    let has_tolerance = random.u8(..3) == 0;
    let gain = has_tolerance
        .then(|| trial.tolerance("gain", 1.0, 0.01))
        .map_or(String::new(), |_| format!(" * gain / {}mm", view.length(1.0)));
    state!(trial, "constrain travel(slide) == lift(theta){gain}");
    let measures = [
        ("travel(slide)", Unit::LENGTH),
        ("rate(travel(slide), theta)", Unit::RATE),
        ("rate(rate(travel(slide), theta), theta)", Unit::new("m/rad^2", 1)),
    ];
    for (order, (measure, unit)) in measures.into_iter().enumerate().take(1 + usize::from(smoothness)) {
        let law = law.clone();
        trial.ask(measure.to_owned(), unit, move |at| law.at(at[0])[order] * at.get(1).unwrap_or(&1.0));
    }
    Some(trial)
}

/// An arm follows a table, listed or in a file, past a post.
pub fn table(random: &mut Rng, view: &View) -> Option<Trial> {
    let (mut trial, count, is_smooth) = (Trial::new(view, 3.0), random.usize(3..14), random.bool());
    let inputs: Vec<f64> = (0..count).map(|row| row as f64 + between(random, 0.0, 0.5)).collect();
    let values: Vec<f64> = (0..count).map(|_| between(random, -1.0, 1.0)).collect();
    let rows = |row: fn((&f64, &f64)) -> String| inputs.iter().zip(&values).map(row).collect::<Vec<_>>();
    let source = if random.bool() {
        let text = rows(|(input, value)| format!("{value};{input}\n").replace('.', ",")).concat();
        trial.files.push(("path.csv".to_owned(), format!("swing;when\n{text}").into()));
        "file: \"path.csv\", input: \"when\", output: \"swing\", scale: (1 s, 1 rad)".to_owned()
    } else {
        format!("points: [{}]", rows(|(input, value)| format!("({input} s, {value} rad)")).join(", "))
    };
    state!(trial, "table path {{ {source}, smooth: {is_smooth} }}\ndrive t in -1 s .. {count} s");
    trial.drives.push(Axis::new("t", [-1.0, count as f64], 1.0));
    state!(trial, "pin O at {}\npin T near {}", view.place(Point::ZERO), view.place(Point::X));
    state!(trial, "link arm(O, T) {{ length: {} }}\nconstrain {} == path(t)", view.length(1.0), view.turn_of("arm")?);
    let (post, path) = (1.5 * Point::from_angle(between(random, -2.0, 2.0)), spline(inputs, values, is_smooth));
    state!(trial, "point post at {}", view.place(post));
    trial.ask("distance(T, post)".to_owned(), Unit::LENGTH, move |at| Point::from_angle(path(at[0])).distance(post));
    Some(trial)
}

pub fn geneva(random: &mut Rng, view: &View) -> Option<Trial> {
    let (mut trial, slots) =
        (hub(view, 1.0, [between(random, -7.0, 0.0), between(random, 0.3, 9.0)]), random.u8(3..12));
    state!(
        trial,
        "shaft driver\nshaft wheel\nconstrain angle(driver) == theta\ngeneva g(driver, wheel) {{ slots: {slots} }}"
    );
    let half_step = PI / f64::from(slots);
    // The slot points at the pin for as long as that is within the wheel.
    let wheel = move |theta: f64| {
        let pin = half_step.sin() * Point::from_angle(theta.rem_euclid(TAU) + half_step - PI / 2.0);
        let seen = if pin.distance(Point::X) < half_step.cos() { (Point::X - pin).to_angle() } else { -half_step };
        seen - half_step - 2.0 * half_step * (theta / TAU).floor()
    };
    trial.ask("(angle(wheel) + 0.1 * theta)".to_owned(), Unit::ANGLE, move |at| wheel(at[0]) + 0.1 * at[0]);
    Some(trial)
}

/// A roller on a slide or an arm, with a post beside the cam.
pub fn roller_cam(random: &mut Rng, view: &View) -> Option<Trial> {
    let (mut trial, law) = (hub(view, 5.0, [0.0, TAU]), Law::random(random, [0.0; 3], 0.2, 1));
    let (drawn, radius) = (Point::new(between(random, -0.2, 0.2), 1.0), between(random, 0.05, 0.2));
    let pivot = random.bool().then(|| drawn - Point::from_angle(between(random, -0.3, 0.3)));
    state!(trial, "body rider near {} {{ cylinder wheel {{ radius: {} }} }}", view.place(drawn), view.length(radius));
    match pivot {
        Some(pivot) => {
            state!(trial, "revolute guide(ground, rider) at {} {{ axis: {} }}", view.place(pivot), view.axis(Vector::Z))
        }
        None => state!(trial, "prismatic guide(ground, rider) {{ axis: {} }}", view.way(Vector::Y)),
    }
    state!(
        trial,
        "{}",
        law.written(|value| view.threshold(value, if pivot.is_some() { Unit::ANGLE } else { Unit::LENGTH }))
    );
    let is_groove = random.u8(..4) == 0;
    state!(trial, "cam lobe(bearing, guide) {{ law: lift, roller: rider.wheel, groove: {is_groove} }}");
    // The roller's centre, the way that it is guided, and its velocity as the cam sees it.
    let rider = Rc::new(move |theta: f64| {
        let [lift, speed, _] = law.at(theta);
        let arm = pivot.map(|pivot| (pivot, Point::from_angle(lift).rotate(drawn - pivot)));
        let (centre, way) = arm.map_or((drawn + lift * Point::Y, Point::Y), |(pivot, arm)| (pivot + arm, arm.perp()));
        [centre, way, speed * way - centre.perp()]
    });
    let ([for_angle, for_point], post) =
        ([0; 2].map(|_| Rc::clone(&rider)), 1.7 * Point::from_angle(between(random, -3.0, 0.0)));
    trial.ask("pressure_angle(lobe)".to_owned(), Unit::ANGLE, move |at| {
        let [_, way, along] = for_angle(at[0]);
        way.dot(along.normalize()).abs().asin()
    });
    let across = format!("({})", view.coordinate("contact_point(lobe)", Point::ZERO, Point::X));
    trial.ask(across, Unit::LENGTH, move |at| {
        let [centre, _, along] = for_point(at[0]);
        (centre - radius * along.normalize().perp()).x
    });
    state!(trial, "disc post at {} {{ radius: {} }}", view.place(post), view.length(0.1));
    trial.ask("clearance(hub, post)".to_owned(), Unit::LENGTH, move |at| {
        let mut from_path = |other: f64| Point::from_angle(at[0] - other).rotate(rider(other)[0]).distance(post);
        least_along([-0.5, TAU + 0.5], 40, &mut from_path) - 0.1 + if is_groove { -radius } else { radius }
    });
    trial.refusal = Some("undercut");
    Some(trial)
}

/// A wall meets the cam as its flat face does.
pub fn face_cam(random: &mut Rng, view: &View) -> Option<Trial> {
    let (mut trial, law) = (hub(view, 5.0, [0.0, TAU]), Law::random(random, [0.0; 3], 0.1, 2));
    let foot = format!("plane foot {{ axis: {} }}", view.local().way(Vector::Y));
    state!(trial, "body rider near {} {{ {}, {foot} }}", view.place(Point::new(random.f64(), 1.0)), view.bearing());
    state!(trial, "prismatic guide(ground, rider) {{ axis: {} }}", view.way(Vector::Y));
    state!(
        trial,
        "{}\ncam lobe(bearing, guide) {{ law: lift, face: rider.foot }}",
        law.written(|value| view.threshold(value, Unit::LENGTH))
    );
    let ends = [-2.0, 2.0].map(|y| view.place(Point::new(1.5, y)));
    state!(trial, "bar wall({}, {}) {{ width: {} }}", ends[0], ends[1], view.length(0.2));
    let own = law.clone();
    trial.ask("1 / curvature(lobe)".to_owned(), Unit::LENGTH, move |at| 1.0 + own.at(at[0])[0] + own.at(at[0])[2]);
    trial.ask("clearance(hub, wall)".to_owned(), Unit::LENGTH, move |at| 0.4 - law.at(at[0] + PI / 2.0)[0]);
    Some(trial)
}

/// The properties that give a curve the design's axes.
fn facing(random: &mut Rng, view: &View) -> String {
    let axes = format!("axis: z, xaxis: {}", view.way(Vector::X));
    format!("at {} {{ {}", view.place(Point::ZERO), pick(random, &[&view.bearing(), &axes]))
}

/// A pin runs in a closed slot, past a rail through some points.
pub fn curve(random: &mut Rng, view: &View) -> Option<Trial> {
    let (mut trial, local, [wave, lobes]) =
        (Trial::new(view, 5.0), view.local(), [between(random, 0.05, 0.3), f64::from(random.u8(1..5))]);
    let radius = format!("{} * (1 + {wave} * sin({lobes} * u))", view.length(1.0));
    state!(trial, "let wavy(u) = polar({radius}, {} * u)", view.hand);
    state!(trial, "curve slot {}, path: wavy, over: 0deg .. 360deg, closed: true }}", facing(random, view));
    let xs: Vec<f64> = (0..5).map(|k| f64::from(k - 2) + between(random, -0.2, 0.2)).collect();
    let ys: Vec<f64> = (0..5).map(|_| between(random, 1.6, 2.2)).collect();
    let points: Vec<String> = xs.iter().zip(&ys).map(|(&x, &y)| local.place(Point::new(x, y))).collect();
    state!(trial, "curve rail {}, points: [{}] }}", facing(random, view), points.join(", "));
    state!(
        trial,
        "pin O at {}\npin A near {}\npin B near {}",
        view.place(Point::ZERO),
        view.place(0.5 * Point::X),
        view.place(Point::X)
    );
    state!(
        trial,
        "link arm(O, A) {{ line spoke {{ axis: x }} }}\nmate coincident(B, arm.spoke)\nmate coincident(B, slot)"
    );
    trial.drive("theta", &view.turn_of("arm")?, [between(random, -2.0, 0.0), between(random, 1.0, 7.0)], Unit::ANGLE);
    let pin = move |theta: f64| (1.0 + wave * (lobes * theta).sin()) * Point::from_angle(theta);
    let [x, y] = [xs, ys].map(|values| spline((0..5).map(f64::from).collect(), values, true));
    trial.ask(format!("({})", view.coordinate("B", Point::ZERO, Point::Y)), Unit::LENGTH, move |at| pin(at[0]).y);
    trial.ask("distance(B, rail)".to_owned(), Unit::LENGTH, move |at| {
        least_along([0.0, 4.0], 24, &mut |place| Point::new(x(place), y(place)).distance(pin(at[0])))
    });
    trial.budget = Some(100_000);
    Some(trial)
}

/// A bead on the tip of an arm slides up and down over a surface.
pub fn surface(random: &mut Rng, view: &View) -> Option<Trial> {
    let (view, mut trial) = (&View { is_spatial: true, ..*view }, Trial::new(view, 4.0));
    let [across, along] = [0; 2].map(|_| (0..4).map(|_| between(random, -0.3, 0.3)).collect::<Vec<f64>>());
    let (is_grid, knots, one) = (random.bool(), vec![-1.5, -0.5, 0.5, 1.5], view.length(1.0));
    let shape = if is_grid {
        let point = |row: usize, step: usize| {
            view.local().spot(Vector::new(knots[row], knots[step], across[row] + along[step]))
        };
        let rows = [0, 1, 2, 3].map(|row| format!("[{}]", [0, 1, 2, 3].map(|step| point(row, step)).join(", ")));
        format!("points: [{}]", rows.join(", "))
    } else {
        state!(trial, "let saddle(u, w) = {one} * (u, {} * w, {} * u^2 + {} * u * w)", view.hand, across[0], along[0]);
        "path: saddle, over: (-1.5 .. 1.5, -1.5 .. 1.5)".to_owned()
    };
    let (bend, twist, [by_x, by_y]) = (across[0], along[0], [across, along].map(|it| spline(knots.clone(), it, true)));
    let height = move |Point { x, y }: Point| if is_grid { by_x(x) + by_y(y) } else { x * (bend * x + twist * y) };
    state!(trial, "surface roof {}, {shape} }}", facing(random, view));
    state!(trial, "body arm near {} {{ {}, line post at ({one}, 0, 0) }}", view.place(Point::ZERO), view.bearing());
    state!(trial, "revolute bearing(ground, arm) at {} {{ axis: {} }}", view.place(Point::ZERO), view.axis(Vector::Z));
    state!(trial, "point bead near {}", view.spot(raised(Point::X) + height(Point::X) * Vector::Z));
    state!(trial, "mate coincident(bead, arm.post)\nmate coincident(bead, roof)");
    trial.drive("theta", "angle(bearing)", [0.0, between(random, 1.0, 6.0)], Unit::ANGLE);
    trial.ask("bead.z".to_owned(), Unit::LENGTH, move |at| height(Point::from_angle(at[0])));
    Some(trial)
}
