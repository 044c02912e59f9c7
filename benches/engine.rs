//! Times single stages in process, and prints `name seconds` for `compare.py` to read.

use std::fmt::Write;
use std::hint::black_box;
use std::time::Instant;

use mechcheck::benchmarks::Compiled;
use parry2d_f64::math::{Pose, Vector};
use parry2d_f64::query::contact;
use parry2d_f64::shape::ConvexPolygon;

const JANSEN: &str = include_str!("../tests/cases/bench/jansen_bars.mech");
const CAR: &str = include_str!("../examples/car.mech");
const TRIAD: &str = include_str!("../tests/cases/planar/triad.mech");

/// Prints the least time of several runs, for each of the things that a run counts if `per_item`.
fn time(name: &str, per_item: bool, mut run: impl FnMut() -> usize) {
    let (mut least, began) = (f64::INFINITY, Instant::now());
    for _ in (0..200).take_while(|&round| round < 3 || began.elapsed().as_secs_f64() < 1.5) {
        let start = Instant::now();
        let count = black_box(run());
        assert!(count > 0, "`{name}` did no work");
        least = least.min(start.elapsed().as_secs_f64() / if per_item { count as f64 } else { 1.0 });
    }
    println!("{name} {least:e}");
}

/// The lines that declare the mechanism, without its assertions and reports.
fn mechanism(text: &str) -> Compiled {
    let kept = text.lines().filter(|line| !line.starts_with("assert") && !line.starts_with("report"));
    Compiled::new(&kept.collect::<Vec<_>>().join("\n"))
}

/// A chain of links, written out in full.
fn long_file(lines: usize) -> String {
    let mut text = "units mm\npin T0 at (0, 30)\n".to_owned();
    for i in 1..=lines / 4 {
        let (x, before) = (40 * i, i - 1);
        _ = writeln!(text, "pin O{i} at ({x}, 0)\npin T{i} near ({x}, 30)");
        _ = writeln!(text, "link arm{i}(O{i}, T{i}) {{ length: 30 }}\nlink tie{i}(T{before}, T{i}) {{ length: 40 }}");
    }
    text
}

/// The pins O, P, A, B, C, D, E and F of Jansen's leg.
fn jansen_pins(theta: f64) -> [Vector; 8] {
    let meet = |a: Vector, b: Vector, first: f64, second: f64, side: f64| {
        let (chord, square) = (b - a, (b - a).length_squared());
        let along = 0.5 + 0.5 * (first * first - second * second) / square;
        a + chord * along + chord.perp() * side * (first * first / square - along * along).sqrt()
    };
    let (p, a) = (Vector::new(-38.0, -7.8), Vector::from_angle(theta) * 15.0);
    let (b, c) = (meet(a, p, 50.0, 41.5, -1.0), meet(a, p, 61.9, 39.3, 1.0));
    let d = meet(b, p, 55.8, 40.1, -1.0);
    let e = meet(d, c, 39.4, 36.7, -1.0);
    [Vector::ZERO, p, a, b, c, d, e, meet(e, c, 65.7, 49.0, -1.0)]
}

/// What a sampler has to ask of parry for the same 40 pairs, at 3,600 poses.
fn parry_queries() -> impl FnMut() -> usize {
    let bars = [(0, 1), (0, 2), (2, 3), (1, 3), (2, 4), (1, 4), (3, 5), (1, 5), (5, 6), (4, 6), (6, 7), (4, 7)];
    let corner = |k: u8| Vector::from_angle((f64::from(k) + 0.5) * std::f64::consts::FRAC_PI_4) * 1.623_588;
    let outline = |(a, b): (usize, usize)| {
        let far = Vector::new(jansen_pins(0.0)[a].distance(jansen_pins(0.0)[b]), 0.0);
        let points: Vec<Vector> = (0..8).flat_map(|k| [corner(k), far + corner(k)]).collect();
        ConvexPolygon::from_convex_hull(&points).expect("a bar has an area")
    };
    let pose = |pins: [Vector; 8]| bars.map(|(a, b)| Pose::new(pins[a], (pins[b] - pins[a]).to_angle()));
    let poses: Vec<_> = (0..3600).map(|step| pose(jansen_pins(f64::from(step).to_radians() / 10.0))).collect();
    let is_apart =
        |&(i, j): &(usize, usize)| [bars[i].0, bars[i].1].iter().all(|&pin| pin != bars[j].0 && pin != bars[j].1);
    let pairs: Vec<_> = (0..12).flat_map(|i| (0..i).map(move |j| (i, j))).filter(is_apart).collect();
    let outlines = bars.map(outline);
    move || {
        let touches = |poses: &[Pose; 12], (i, j): (usize, usize)| {
            contact(&poses[i], &outlines[i], &poses[j], &outlines[j], 0.0).is_ok_and(|found| found.is_some())
        };
        poses.iter().map(|poses| pairs.iter().filter(|&&pair| touches(poses, pair)).count()).sum()
    }
}

/// Steps of 1/240 s through the pull-away and the shift, each with the speeds read.
fn car_steps() -> impl FnMut() -> usize {
    let open = || mechcheck::Checker::new().simulate_text("car.mech", CAR, None).expect("the example runs");
    let mut cars: Vec<_> = (0..200).map(|_| open()).collect();
    move || {
        let mut car = cars.pop().unwrap_or_else(open);
        (0..6 * 240).filter(|_| car.step(1.0 / 240.0).is_ok() && car.speeds().all(|it| it.1.is_finite())).count()
    }
}

fn main() {
    let (jansen, leg, triad) = (Compiled::new(JANSEN), mechanism(JANSEN), mechanism(TRIAD));
    time("verdicts", false, || jansen.verdicts(false));
    time("verdicts_and_margins", false, || jansen.verdicts(true));
    time("parry", false, parry_queries());
    time("leg_position", true, || leg.positions(100_000));
    time("triad_position", true, || triad.positions(100_000));
    time("car_step", true, car_steps());
    for lines in [10_000, 100_000] {
        let text = long_file(lines);
        time(&format!("lines_{lines}"), false, || usize::from(Compiled::new(&text).diagnostics() == 0));
    }
}
