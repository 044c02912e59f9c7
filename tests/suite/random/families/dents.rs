//! Shapes that are not convex: dents that a tolerance makes or removes, and the depths of overlaps.

use std::f64::consts::TAU;

use fastrand::Rng;

use crate::random::outline::{Outline, Point, star};
use crate::random::solid::{shell, stl};
use crate::random::trial::{Trial, Unit};
use crate::random::view::{View, raised};
use crate::random::{between, pick};

/// A body named `head`, which slides from `place` along x.
fn slide(trial: &mut Trial, place: Point, contents: &str, range: [f64; 2]) {
    let view = trial.view;
    state!(trial, "body head near {} {{ {}, {contents} }}", view.place(place), view.bearing());
    state!(trial, "prismatic guide(ground, head) {{ axis: {} }}", view.way(raised(Point::X)));
    trial.drive("stroke", "travel(guide)", range, Unit::LENGTH);
}

/// A disc passes over a plate, whose top has a corner or two that stand proud in some builds and sink in others.
pub fn under_tolerance(random: &mut Rng, view: &View) -> Option<Trial> {
    let (mut trial, count) = (Trial::new(view, 3.0), random.usize(1..=2));
    let (radius, follows) = (between(random, 0.05, 0.3), pick(random, &[0.0, 1.0]));
    let places: Vec<f64> = [0.3, -0.3][..count].iter().map(|middle| middle + between(random, -0.2, 0.2)).collect();
    let frame = [(-1.0, 0.0), (-1.0, -1.0), (1.0, -1.0), (1.0, 0.0)].map(|(x, y)| Point::new(x, y));
    let mut points = frame.map(|corner| view.place(corner)).to_vec();
    let up = view.written().direction(Point::Y);
    for (index, &x) in places.iter().enumerate() {
        trial.tolerance(&format!("crown{index}"), between(random, -0.05, 0.05), between(random, 0.06, 0.12));
        points.push(format!("{} * 1mm + crown{index} * ({:e}, {:e})", view.place(Point::new(x, 0.0)), up.x, up.y));
    }
    state!(trial, "polygon plate {{ points: [{}] }}", points.join(", "));
    // One that is set from the corner goes down into its dent.
    let start = Point::new(places[0], radius + if follows > 0.0 { 0.1 } else { 0.2 });
    let disc = format!("disc at (0mm, {} * crown0) {{ radius: {} }}", follows * view.hand, view.length(radius));
    slide(&mut trial, start, &disc, [-0.05, 0.05]);
    let gap = move |at: &[f64]| {
        let corners: Vec<Point> =
            frame.into_iter().chain(places.iter().zip(&at[1..]).map(|(&x, &y)| Point::new(x, y))).collect();
        let disc = Outline::disc(start + Point::new(at[0], follows * at[1]), radius);
        disc.least_gap(&Outline::fan(&corners, Point::new(0.0, -0.9))).max(0.0)
    };
    trial.ask("max(clearance(head, plate), 0)".to_owned(), Unit::LENGTH, gap).slack = 2e-3;
    trial.budget = Some(3000);
    Some(trial)
}

/// Bounds on the shortest move that parts two things, from a grid of moves. A gap changes no faster than the move.
fn parting(moving: &Outline, pieces: &[Outline]) -> [f64; 2] {
    const STEP: f64 = 0.02;
    let mut lower = None;
    for ring in 0.. {
        let (radius, count) = (STEP * f64::from(ring), 1 + 7 * ring);
        for shift in (0..count).map(|k| radius * Point::from_angle(TAU * f64::from(k) / f64::from(count))) {
            let moved = Outline { corners: moving.corners.iter().map(|&corner| corner + shift).collect(), ..*moving };
            let gap = moved.least_gap(pieces);
            if gap > -STEP {
                lower.get_or_insert(radius - STEP);
            }
            if gap > 0.0 {
                return [lower.unwrap(), radius];
            }
        }
    }
    unreachable!()
}

/// A round peg lies in a dented shape: a polygon in the plain view, and otherwise several shapes or a mesh.
pub fn depth(random: &mut Rng, view: &View) -> Option<Trial> {
    let (mut trial, local) = (Trial::new(view, 3.0), view.local());
    let corners: Vec<Point> =
        star(random, Point::ZERO, 1.0).into_iter().map(|it| (it * 256.0).round() / 256.0).collect();
    let (pieces, radius) = (Outline::fan(&corners, Point::ZERO), between(random, 0.05, 0.3));
    let peg = Outline::disc(Point::from_angle(TAU * random.f64()) * between(random, 0.0, 0.6), radius);
    let [lower, upper] = parting(&peg, &pieces);
    (lower > 0.05).then_some(())?;
    let polygon = |corners: &[Point]| {
        format!("polygon {{ points: [{}] }}", corners.iter().map(|&it| local.place(it)).collect::<Vec<_>>().join(", "))
    };
    let (contents, kind) = match view.spelling().map(|mut spelling| spelling.bool()) {
        None => (polygon(&corners), "disc"),
        Some(true) => (pieces.iter().map(|piece| polygon(&piece.corners)).collect::<Vec<_>>().join(", "), "disc"),
        Some(false) => {
            // It is too tall for the way out to lead up or down.
            let faces = shell(&corners, Point::ZERO, 2.0).into_iter().map(|it| it.map(|corner| view.mirrored(corner)));
            trial.files.push(("block.stl".to_owned(), stl(&faces.collect::<Vec<_>>(), true)));
            (format!("mesh {{ file: \"block.stl\", unit: {} }}", view.length(1.0)), "ball")
        }
    };
    state!(trial, "body block at {} {{ {}, {contents} }}", view.place(Point::ZERO), view.bearing());
    const STROKE: f64 = 0.01;
    slide(&mut trial, peg.corners[0], &format!("{kind} {{ radius: {} }}", view.length(radius)), [0.0, STROKE]);
    let [shallow, deep] = [lower - STROKE, upper + 2.0 * STROKE].map(|depth| view.length(-depth));
    trial.claim(false, format!("clearance(head, block) >= {shallow}"));
    trial.claim(true, format!("clearance(head, block) >= {deep}"));
    trial.claim(true, format!("clearance(head, block) <= {shallow}"));
    trial.claim(false, format!("clearance(head, block) <= {deep}"));
    trial.budget = Some(300);
    Some(trial)
}

#[test]
fn a_peg_in_a_fork_has_a_long_way_out() {
    let prong = |y: f64| Outline::of_link(&[Point::new(-1.0, y), Point::new(1.0, y)], 0.4, true);
    let [lower, upper] = parting(&Outline::disc(Point::ZERO, 0.3), &[prong(0.4), prong(-0.4)]);
    assert!(lower <= 0.9 && 0.9 <= upper && upper - lower < 0.1, "{lower} {upper}");
}
