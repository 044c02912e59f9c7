//! Swept areas, against closed forms and random points.

use crate::geometry::swept::{Allowance, SweptArea};
use std::f64::consts::PI;

use super::*;

/// The first shape of a scene, over `cells` equal parts of each of the first `moving` ranges.
fn swept(scene: &Scene, ranges: &[Interval], moving: usize, cells: u32) -> SweptArea {
    let cell = |index: u32| {
        let part = |(axis, range): (usize, &Interval)| {
            let end = |k: u32| range.lo + range.width() * f64::from(k) / f64::from(cells);
            let mark = index / cells.pow(axis as u32) % cells;
            if axis < moving { Interval::new(end(mark), end(mark + 1)) } else { *range }
        };
        let Posed { frames: [frame, _], forms: [form, _] } =
            scene.over(&Vec::from_iter(ranges.iter().enumerate().map(part)));
        vec![(frame, form)]
    };
    swept_area(
        &Vec::from_iter((0..cells.pow(moving as u32)).map(cell)),
        moving,
        1e-3,
        Allowance { work: 10_000_000, goes_on: &|| true },
    )
}

fn alone(form: Form<f64>, frame: impl FnOnce(&Graph, [Expr; 3]) -> Frame) -> Scene {
    Scene::new([form, outline(&[[0.0; 2]], 0.0)], |graph, vars| [frame(graph, vars), Frame::IDENTITY])
}

#[track_caller]
fn assert_brackets(area: SweptArea, expected: f64, gap: f64) {
    let is_close = area.upper - area.lower <= gap * expected && (area.estimate / expected - 1.0).abs() < 0.5 * gap;
    assert!(area.lower <= expected && expected <= area.upper && is_close, "{area:?} for {expected}");
}

#[test]
fn turning_shapes_sweep_discs_and_rings() {
    let area = |form| swept(&alone(form, |g, [s, ..]| g.turn(s)), &[TURN], 1, 16);
    assert_brackets(area(outline(&[[0.0, 0.0], [10.0, 0.0]], 3.0)), PI * 169.0, 1e-3);
    let wheel = Vec::from_iter((0..24).map(|k| <[f64; 2]>::from((TAU * f64::from(k) / 24.0).sin_cos())));
    assert_brackets(area(outline(&wheel, 0.0)), PI, 1e-3);
    assert_brackets(area(rectangle(4.0, 0.1)), PI * 16.01, 1e-3);
    assert_brackets(area(outline(&[[5.0, 0.0]], 0.5)), PI * 10.0, 1e-3);
    assert_brackets(area(outline(&[[2.0, -1.0], [3.0, -1.0], [3.0, 1.0], [2.0, 1.0]], 0.0)), PI * 6.0, 1e-3);
    let lying = |g: &Graph, [s, ..]: [Expr; 3]| {
        g.compose(&g.turn(s), &pose(g, [Expr::ZERO; 3], space::AXES[0], g.constant(TAU / 4.0)))
    };
    assert_brackets(swept(&alone(cylinder(1.0, 2.0), lying), &[TURN], 1, 16), PI * 5.0, 1e-3);
}

#[test]
fn a_still_shape_covers_its_own_area() {
    assert_brackets(swept(&alone(rectangle(1.0, 2.0), |_, _| Frame::IDENTITY), &[], 0, 1), 8.0, 1e-3);
}

#[test]
fn two_drives_fill_a_region() {
    let table = alone(outline(&[[0.0; 2]], 0.25), |_, [s, t, _]| Frame::at([s, t, Expr::ZERO]));
    assert_brackets(swept(&table, &[Interval::new(0.0, 2.0); 2], 2, 1), 6.0 + PI / 16.0, 1e-3);
    let arm = alone(outline(&[[0.0; 2], [1.0, 0.0]], 0.2), |g, [s, t, _]| {
        g.compose(&g.turn(s), &Frame { origin: g.vector([2.0, 0.0, 0.0]), ..g.turn(t) })
    });
    assert_brackets(swept(&arm, &[TURN; 2], 2, 16), PI * (3.2 * 3.2 - 0.8 * 0.8), 1.1e-3);
    // Only the corners of a square touch the ring that it sweeps.
    let square = alone(rectangle(0.5, 0.5), |g, [s, t, _]| {
        g.compose(&g.turn(s), &Frame { origin: g.vector([2.0, 0.0, 0.0]), ..g.turn(t) })
    });
    assert_brackets(swept(&square, &[TURN; 2], 2, 16), 8.0 * PI * 0.5f64.sqrt(), 2e-2);
}

#[test]
fn several_drives_bound_every_build_and_any_amount_of_work() {
    let table = alone(rectangle(0.5, 0.25), |_, [s, t, _]| Frame::at([s, t, Expr::ZERO]));
    let ranges = [Interval::new(0.0, 2.0), Interval::new(-1.0, 0.0), Interval::new(-0.01, 0.01)];
    let of_build = |swell: f64| (2.0 + swell.exp()) * (1.0 + 0.5 * swell.exp());
    let Posed { frames: [frame, _], forms: [form, _] } = table.over(&ranges);
    for work in [0, 1000, 1_000_000] {
        let cells = [vec![(frame.clone(), form.clone())]];
        let area = swept_area(&cells, 2, 1e-3, Allowance { work, goes_on: &|| true });
        assert!(area.lower <= of_build(-0.01) && of_build(0.01) <= area.upper, "{area:?}");
        assert!(work < 1_000_000 || area.upper < 1.04 * area.lower && (area.estimate - 4.5).abs() < 0.01, "{area:?}");
    }
}

#[test]
fn bounds_hold_for_every_build() {
    let scene = alone(outline(&[[0.0, 0.0], [10.0, 0.0]], 3.0), |g, [s, ..]| g.turn(s));
    let area = swept(&scene, &[TURN, Interval::point(0.0), Interval::new(-0.01, 0.01)], 1, 16);
    let of_build = |swell: f64| PI * 169.0 * (2.0 * swell).exp();
    assert!(area.lower <= of_build(-0.01) && of_build(0.01) <= area.upper && area.upper < 1.1 * area.lower, "{area:?}");
    assert!((area.estimate / of_build(0.0) - 1.0).abs() < 1e-3, "{area:?}");
}

#[test]
fn a_tumbling_bar_agrees_with_random_points() {
    let scene = alone(octagon_bar(2.0, 0.4), |g, [s, ..]| {
        pose(g, [g.cos(s), g.sin(g.times(2.0, s)), Expr::ZERO], Z, g.times(1.5, g.sin(g.add(s, Expr::ONE))))
    });
    let area = swept(&scene, &[TURN], 1, 32);
    assert!(area.upper - area.lower <= 1e-3 * area.lower, "{area:?}");
    let posed = Vec::from_iter((0..=600).map(|k| scene.posed(&[TAU * f64::from(k) / 600.0])));
    let is_covered = |[x, y]: [f64; 2]| {
        posed.iter().any(|posed| {
            let [u, v, _] = moving::seen_in(&posed.frames[0], &space::sub([x, y, 0.0], posed.frames[0].origin));
            let (u, v) = (((u - 1.0).abs() - 1.0).max(0.0), v.abs());
            u.max(v).max((u + v) * 0.5f64.sqrt()) <= 0.2
        })
    };
    let mut random = Rng::with_seed(3);
    let mut jittered = |mark: u32| 7.0 * (f64::from(mark) + random.f64()) / 150.0 - 3.5;
    let hits = (0..150 * 150).filter(|k| is_covered([jittered(k / 150), jittered(k % 150)])).count();
    assert!((hits as f64 * 49.0 / 22_500.0 / area.estimate - 1.0).abs() < 0.01, "{hits} for {area:?}");
}

#[test]
fn an_arm_of_two_links_has_its_elbow_on_the_boundary() {
    let arm = alone(outline(&[[0.0; 2], [70.0, 0.0]], 5.0), |g, [s, t, _]| {
        g.compose(&g.turn(s), &Frame { origin: g.vector([100.0, 0.0, 0.0]), ..g.turn(t) })
    });
    let area = swept(&arm, &[Interval::new(0.0, TAU), Interval::new(0.0, 0.5 * PI)], 2, 16);
    assert_brackets(area, PI * (175.0 * 175.0 - 95.0 * 95.0), 1.1e-3);
}
