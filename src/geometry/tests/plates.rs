//! The closed forms for plates, against the search that serves all shapes.

use std::rc::Rc;

use super::random::any_frames;
use super::*;

fn any_plate(random: &mut Rng, on_grid: bool) -> Form<f64> {
    let number = |random: &mut Rng| if on_grid { f64::from(random.i32(-2..=2)) / 2.0 } else { signed(random) };
    match random.u8(..5) {
        0 => octagon_bar(1.0 + number(random).abs(), 0.5),
        1 => rectangle(0.5, 1.0),
        _ => {
            let points =
                Vec::from_iter((0..[1, 2, 3, 7, 30][random.usize(..5)]).map(|_| [number(random), number(random)]));
            outline(&points, if random.bool() { 0.0 } else { 0.25 })
        }
    }
}

/// Either plate may lie face down.
fn any_scene(random: &mut Rng) -> Scene {
    let (on_grid, is_down) = (random.bool(), [random.u8(..4) == 0, random.u8(..4) == 0]);
    Scene::new([(); 2].map(|()| any_plate(random, on_grid)), |graph, vars| {
        let mut frames = any_frames(graph, vars, random, [true; 2], on_grid);
        for (frame, _) in frames.iter_mut().zip(is_down).filter(|(_, is_down)| *is_down) {
            frame.axes[1..].iter_mut().flatten().for_each(|entry| *entry = graph.neg(*entry));
        }
        frames
    })
}

fn lying(scene: &Scene, posed: &Posed<Taylor>) -> [Lying; 2] {
    [0, 1].map(|side| {
        let Frame { origin: [x, y, _], axes: [[cos, sin, _], _, up] } = posed.frames[side].clone();
        let plate = Plate::new(&scene.forms[side], up[2].centre() < 0.0).unwrap();
        Lying::new(&Rc::new(plate), [x, y], [cos, sin]).unwrap()
    })
}

#[test]
fn sampled_gaps_stay_between_the_bounds_of_plates() {
    for seed in rounds(6000) {
        let random = &mut Rng::with_seed(seed);
        let (scene, mut ranges) = (any_scene(random), any_box(random));
        ranges.truncate(2);
        let lying = lying(&scene, &scene.over(&ranges));
        let plates = Plates(lying.each_ref());
        let (floor, ceiling) = (plates.floor(f64::INFINITY), plates.ceiling());
        for _ in 0..8 {
            let at = Vec::from_iter(ranges.iter().map(|_| (1.2 * signed(random)).clamp(-1.0, 1.0)));
            let point = Vec::from_iter(ranges.iter().zip(&at).map(|(range, t)| range.mid() + 0.5 * range.width() * t));
            let (gap, still) = (scene.gap_at(&point), scene.posed(&point));
            assert!(plates.crude_floor() <= gap + 1e-11, "seed {seed}");
            assert!(floor.iter().all(|terms| terms.iter().any(|it| it.range_at(&at).lo <= gap + 1e-11)), "seed {seed}");
            assert!(
                ceiling.iter().all(|terms| terms.iter().any(|it| it.range_at(&at).hi >= gap - 1e-11)),
                "seed {seed}"
            );
            for (axis, reach) in space::AXES.into_iter().zip(lying[0].reach()).take(2) {
                let extent = |sign: f64| sign * extent_at(still.both()[0], space::scale(sign, axis));
                assert!(reach.contains(extent(1.0)) && reach.contains(extent(-1.0)), "seed {seed}");
            }
        }
    }
}

#[test]
fn the_bounds_of_plates_meet_at_a_single_pose() {
    let mut without_ceiling = 0;
    for seed in rounds(3000) {
        let scene = any_scene(&mut Rng::with_seed(seed));
        let (posed, gap) = (scene.posed(&[Taylor::ball(0.3, 1e-15), Taylor::constant(0.0)]), scene.gap_at(&[0.3]));
        let lying = lying(&scene, &posed);
        let plates = Plates(lying.each_ref());
        let ends = [plates.floor(f64::INFINITY).map(|it| lowest(&it)), plates.ceiling().map(|it| highest(&it))];
        assert!(ends.iter().flatten().all(|end| (end - gap).abs() < 1e-9), "seed {seed}: {ends:?} for {gap}");
        without_ceiling += u64::from(ends[1].is_none());
        let frames = [lying[0].frame(), lying[1].frame()].map(|frame| frame.map(Taylor::centre));
        let [a, b] = [0, 1].map(|side| Placed { frame: &frames[side], form: &scene.forms[side] });
        assert!((contact(a, b).gap - gap).abs() < 1e-12, "seed {seed}");
    }
    assert!(without_ceiling < rounds(600).end, "{without_ceiling}");
}
