//! The profile of a cam, cut out and read back.

use std::f64::consts::{PI, TAU};

use dxf::entities::EntityType;
use parry2d_f64::math::Vector;

use super::{assert_near, readings};
use crate::support::{Scratch, run};

const ROLLER: f64 = 9.0;

fn cam(groove: bool) -> String {
    format!(
        "units mm\nlaw lift {{ cycloidal {{ to: 90deg, value: 20 }}, dwell {{ to: 180deg }}, harmonic {{ to: 360deg, value: 0 }} }}\n\
         body hub near (0, 0)\nbody follower near (6, 40) {{ cylinder wheel {{ radius: {ROLLER} }} }}\n\
         revolute bearing(ground, hub) at (0, 0)\nprismatic stem(ground, follower) {{ axis: y }}\n\
         cam lobe(bearing, stem) {{ law: lift, roller: follower.wheel, groove: {groove} }}\n"
    )
}

fn exported(source: &str, target: &str) -> String {
    let exported = run(Scratch::new().path(), &["export", "-", "--to", target, "--hole", "8mm"], source.as_bytes());
    assert_eq!((exported.status, &*exported.stderr), (0, ""));
    exported.stdout
}

/// Each closed line of a DXF, from the centre of its one hole.
fn walls(drawing: &str) -> Vec<Vec<Vector>> {
    let (mut walls, mut centre) = (Vec::new(), Vector::NAN);
    for entity in dxf::Drawing::load(&mut drawing.as_bytes()).unwrap().entities() {
        match &entity.specific {
            EntityType::Circle(hole) => centre = Vector::new(hole.center.x, hole.center.y),
            EntityType::LwPolyline(line) => {
                walls.push(line.vertices.iter().map(|it| Vector::new(it.x, it.y) - centre).collect())
            }
            _ => {}
        }
    }
    walls
}

#[test]
fn the_roller_stays_within_a_micrometre_of_each_wall() {
    let lift = |theta: f64| match theta / (PI / 2.0) {
        u @ ..1.0 => 20.0 * (u - (TAU * u).sin() / TAU),
        ..2.0 => 20.0,
        _ => 10.0 - 10.0 * theta.cos(),
    };
    for groove in [false, true] {
        let walls = walls(&exported(&cam(groove), "dxf"));
        assert_eq!(walls.len(), 1 + usize::from(groove));
        for (wall, step) in walls.iter().flat_map(|wall| (0..1000).map(move |step| (wall, step))) {
            let theta = TAU * f64::from(step) / 1000.0;
            let centre = Vector::from_angle(-theta).rotate(Vector::new(6.0, 40.0 + lift(theta)));
            let from_edge = |(&a, &b): (&Vector, &Vector)| {
                centre.distance(a.lerp(b, ((centre - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0)))
            };
            let gap = wall.iter().zip(wall.iter().cycle().skip(1)).map(from_edge).fold(f64::INFINITY, f64::min);
            assert!((gap - ROLLER).abs() < 1e-3, "{gap} at {theta}");
        }
    }
}

#[test]
fn the_drawings_are_as_wide_as_the_profile() {
    let width = "report width = extent(hub, x) + extent(hub, -x)";
    let derived =
        readings(&Scratch::new(), &format!("{}drive theta = angle(bearing)\n{width} where theta == 0", cam(false)));
    for (target, layer) in [("dxf", "CUT"), ("svg", "cut")] {
        let source = format!(
            "body hub at (0, 0) {{ polygon {{ file: \"cam\", select: \"{layer}\", fill_holes: true }} }}\n{width}"
        );
        assert_near(&readings(&Scratch::with(&[("cam", &exported(&cam(false), target))]), &source), &derived, 2e-6);
    }
}
