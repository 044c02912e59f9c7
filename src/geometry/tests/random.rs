//! Random convex pieces and unions of them, against other routes.

use super::*;

/// A number from −1 to 1. On the grid, shapes often touch, line up or coincide exactly.
fn number(random: &mut Rng, on_grid: bool) -> f64 {
    if on_grid { f64::from(random.i32(-2..=2)) / 2.0 } else { signed(random) }
}

fn any_form(random: &mut Rng, is_outline: bool, on_grid: bool) -> Form<f64> {
    let count = [1, 1, 1, 2, 5][random.usize(..5)];
    let any_piece = |_| {
        let mut vector = |z: f64| [1.0, 1.0, z].map(|scale| scale * number(random, on_grid));
        let depth = if is_outline { 0.0 } else { 1.0 };
        let (centre, half, cloud) = (vector(depth), vector(depth), [(); 7].map(|()| vector(depth)));
        let points = match random.u8(..4) {
            0 => box_corners(centre, half),
            1 => vec![centre, space::add(centre, [0.0, 0.0, half[2]])],
            _ => cloud[..random.usize(1..=7)].to_vec(),
        };
        let mut radius = || if random.u8(..3) == 0 { 0.5 * number(random, on_grid).abs() } else { 0.0 };
        piece(&points, radius(), depth * radius())
    };
    let pieces = (0..count).map(any_piece).collect();
    if is_outline { Form::Outline(pieces) } else { Form::Solid(pieces) }
}

pub fn any_frames(
    graph: &Graph,
    [s, t, _]: [Expr; 3],
    random: &mut Rng,
    planar: [bool; 2],
    on_grid: bool,
) -> [Frame; 2] {
    planar.map(|is_planar| {
        let mut line = |var: Expr, scale: f64| {
            let rate = if random.bool() { 0.0 } else { number(random, on_grid) };
            graph.add(graph.constant(scale * number(random, on_grid)), graph.times(rate, var))
        };
        let (shift, angle) = ([line(t, 1.0), line(s, 1.0), line(t, 1.0)], line(s, TAU / 2.0));
        let axis = if on_grid { space::AXES[random.usize(..3)] } else { any_vector(random) };
        pose(graph, shift, if is_planar { Z } else { axis }, angle)
    })
}

fn any_scene(random: &mut Rng) -> Scene {
    let on_grid = random.bool();
    let outlines = [[true, true], [true, true], [false, false], [false, false], [true, false], [false, true]];
    let outlines = outlines[random.usize(..6)];
    let forms = outlines.map(|is_outline| any_form(random, is_outline, on_grid));
    let planar = [0, 1].map(|_| outlines == [true; 2] || random.u8(..3) == 0);
    Scene::new(forms, |graph, vars| any_frames(graph, vars, random, planar, on_grid))
}

#[test]
fn sampled_gaps_stay_between_floor_and_ceiling() {
    for seed in rounds(1500) {
        let random = &mut Rng::with_seed(seed);
        any_scene(random).assert_enclosed(&any_box(random), random, &format!("seed {seed}"));
    }
}

#[test]
fn floor_and_ceiling_meet_at_a_single_pose() {
    let mut loose = 0;
    for seed in rounds(2000) {
        let scene = any_scene(&mut Rng::with_seed(seed));
        let is_curved = scene.forms.iter().any(|f| matches!(f, Form::Solid(p) if p.iter().any(|p| p.disc > 0.0)));
        for at in [0.0, 1e-8, 0.3] {
            let ([low, high], gap) = (scene.certify(&[at, at]), scene.gap_at(&[at, at]));
            if !(high - low <= 5e-10 && (low - 1e-11..=high + 1e-11).contains(&gap)) {
                // A rim can have a whole circle of equally short ways out, which no polytope follows exactly.
                assert!(is_curved && high < 0.8 * low && (gap - low).abs() < 1e-4, "seed {seed}: {low} {gap} {high}");
                loose += 1;
            }
        }
    }
    assert!(loose < rounds(20).end, "{loose}");
}

#[test]
fn scale_changes_nothing() {
    for seed in rounds(200) {
        let posed = any_scene(&mut Rng::with_seed(seed)).posed(&[0.1, 0.2]);
        let expected = contact(posed.both()[0], posed.both()[1]).gap;
        for factor in [2f64.powi(-30), 2f64.powi(20)] {
            let frames = posed.frames.map(|frame| Frame { origin: space::scale(factor, frame.origin), ..frame });
            let frames = frames.map(|frame| frame.map(|&x| Taylor::constant(x)));
            let forms = posed.forms.each_ref().map(|form| form.map(|x| Taylor::constant(factor * x)));
            let scaled = Posed { frames, forms };
            let [a, b] = scaled.both();
            let ends = [lowest(&gap_floor(a, b, f64::INFINITY)), highest(&gap_ceiling(a, b))];
            assert!(ends.iter().all(|end| (end / factor - expected).abs() < 1e-4), "seed {seed}: {ends:?}");
        }
    }
}

fn world_points(shape: Placed<f64>) -> Vec<Vector> {
    let place = |&point| space::add(shape.frame.origin, space::combine(&shape.frame.axes, point));
    shape.form.pieces()[0].points.iter().map(place).collect()
}

#[test]
fn planar_gaps_agree_with_parry() {
    use parry2d_f64::{math, query, shape::SharedShape};
    for seed in rounds(500) {
        let random = &mut Rng::with_seed(seed);
        let forms = [0.0, 0.2].map(|radius| outline(&[(); 6].map(|()| [signed(random), signed(random)]), radius));
        let posed = Scene::new(forms, |graph, vars| any_frames(graph, vars, random, [true; 2], false)).posed(&[0.0]);
        let [a, b] = posed.both();
        let [p, q] = [a, b].map(|shape| {
            let points = Vec::from_iter(world_points(shape).iter().map(|at| math::Vector::new(at[0], at[1])));
            SharedShape::convex_hull(&points).unwrap()
        });
        let expected = query::contact(&math::Pose::IDENTITY, &*p, &math::Pose::IDENTITY, &*q, 99.0).unwrap().unwrap();
        let Contact { gap, on_a, on_b } = contact(a, b);
        assert!((gap - (expected.dist - 0.2)).abs() < 1e-6, "seed {seed}: {gap} against {}", expected.dist - 0.2);
        assert!((space::norm(space::sub(on_a, on_b)) - gap.abs()).abs() < 1e-9, "seed {seed}");
    }
}

#[test]
fn spatial_gaps_agree_with_parry() {
    use parry3d_f64::{math, query, shape::SharedShape};
    for seed in rounds(500) {
        let random = &mut Rng::with_seed(seed);
        let cloud = Form::Solid(vec![piece(&[(); 8].map(|()| any_vector(random)), 0.0, 0.0)]);
        let is_curved = random.bool();
        let other = if is_curved { cylinder(0.4, 0.7) } else { cuboid([0.0; 3], [0.4, 0.4, 0.7]) };
        let still = |graph: &Graph, vars| [any_frames(graph, vars, random, [false; 2], false)[0], Frame::IDENTITY];
        let posed = Scene::new([cloud, other], still).posed(&[0.0]);
        let [a, b] = posed.both();
        // Parry's cylinders stand along y.
        let points = Vec::from_iter(world_points(a).iter().map(|at| math::Vector::new(at[1], at[2], at[0])));
        let p = SharedShape::convex_hull(&points).unwrap();
        let q = if is_curved { SharedShape::cylinder(0.7, 0.4) } else { SharedShape::cuboid(0.4, 0.7, 0.4) };
        let expected = query::contact(&math::Pose::IDENTITY, &*p, &math::Pose::IDENTITY, &*q, 99.0).unwrap().unwrap();
        let gap = contact(a, b).gap;
        assert!((gap - expected.dist).abs() < if is_curved { 1e-3 } else { 1e-6 }, "seed {seed}: {gap} {expected:?}");
    }
}

#[test]
fn an_outline_acts_as_a_very_tall_solid() {
    for seed in rounds(300) {
        let random = &mut Rng::with_seed(seed);
        let forms = [any_form(random, true, false), any_form(random, false, false)];
        let mut posed =
            Scene::new(forms, |graph, vars| any_frames(graph, vars, random, [false; 2], false)).posed(&[0.0]);
        let gap = |posed: &Posed<f64>| contact(posed.both()[0], posed.both()[1]).gap;
        let endless = gap(&posed);
        let stretch = |old: &Piece<f64>| {
            let points = old.points.iter().flat_map(|&[x, y, _]| [[x, y, -20.0], [x, y, 20.0]]);
            piece(&Vec::from_iter(points), old.disc, 0.0)
        };
        posed.forms[0] = Form::Solid(posed.forms[0].pieces().iter().map(stretch).collect());
        assert!((endless - gap(&posed)).abs() < 1e-7, "seed {seed}: {endless} against {}", gap(&posed));
    }
}

#[test]
fn crossed_outlines_have_a_gap() {
    let forms = || [rectangle(1.0, 0.5), outline(&[[0.0, 0.0]], 0.25)];
    let tipped =
        |g: &Graph, [s, ..]: [Expr; 3]| [Frame::IDENTITY, pose(g, g.vector([3.0, 0.0, 0.0]), space::AXES[0], s)];
    let scene = Scene::new(forms(), tipped);
    assert!(scene.certify(&[1.0]).iter().chain([&scene.gap_at(&[1.0])]).all(|gap| (gap - 1.75).abs() < 1e-12));
    scene.assert_enclosed(&[Interval::new(-0.1, 0.1)], &mut Rng::with_seed(0), "through parallel");
}

#[test]
fn extents_reaches_and_overlaps_enclose_their_samples() {
    for seed in rounds(400) {
        let random = &mut Rng::with_seed(seed);
        let (is_outline, on_grid, ranges) = (random.bool(), random.bool(), any_box(random));
        let forms = [(); 2].map(|()| any_form(random, is_outline, on_grid));
        let scene = Scene::new(forms, |graph, vars| any_frames(graph, vars, random, [is_outline; 2], on_grid));
        let at = Vec::from_iter(ranges.iter().map(|_| signed(random)));
        let point = Vec::from_iter(ranges.iter().zip(&at).map(|(range, t)| range.mid() + 0.5 * range.width() * t));
        let (moving, still) = (scene.over(&ranges), scene.posed(&point));
        let ([a, b], [p, q]) = (moving.both(), still.both());
        for (axis, reach) in space::AXES.into_iter().zip(reach(a)) {
            let extent = extent_at(p, axis);
            assert!(reach.lo <= -extent_at(p, space::scale(-1.0, axis)) && extent <= reach.hi, "seed {seed}");
            let ends = extent_terms(a, &moving::fixed(axis)).into_iter().map(|term| term.range_at(&at));
            let most = ends.reduce(|a, b| Interval::new(a.lo.max(b.lo), a.hi.max(b.hi))).unwrap();
            assert!(most.widen(1e-13).contains(extent), "seed {seed}: {extent} is outside {most:?}");
        }
        if is_outline {
            assert!(overlap(&[a], &[b]).range_at(&at).widen(1e-11).contains(overlap_at(&[p], &[q])), "seed {seed}");
        }
    }
}

#[test]
fn overlap_is_the_least_shared_shadow_over_edge_normals() {
    for seed in rounds(200) {
        let random = &mut Rng::with_seed(seed);
        let forms = [octagon_bar(2.0, 0.4), octagon_bar(1.0, 0.7)];
        let posed = Scene::new(forms, |graph, vars| any_frames(graph, vars, random, [true; 2], false)).posed(&[0.0]);
        let [a, b] = posed.both();
        let shared = |frame: &Frame<f64>, k: i32| {
            let (sin, cos) = (TAU * f64::from(k) / 8.0).sin_cos();
            let ends = [1.0, -1.0].map(|sign| space::combine(&frame.axes, [sign * cos, sign * sin, 0.0]));
            ends.iter().map(|&way| extent_at(a, way).min(extent_at(b, way))).sum::<f64>()
        };
        let least = (0..8).map(|k| shared(&posed.frames[k as usize / 4], k)).fold(f64::INFINITY, f64::min);
        assert!((overlap_at(&[a], &[b]) - least.max(0.0)).abs() < 1e-12, "seed {seed}");
    }
}

#[test]
fn what_is_undefined_stays_unknown() {
    let scene = Scene::new([rectangle(1.0, 1.0), rectangle(1.0, 1.0)], |g, [s, ..]| {
        [Frame::IDENTITY, Frame::at([g.div(g.constant(9.0), s), Expr::ZERO, Expr::ZERO])]
    });
    assert!(scene.bounds(&[Interval::new(-1.0, 1.0)], 0.0).iter().flatten().all(|term| !term.is_known()));
    assert!(scene.gap_at(&[0.0]).is_nan());
}
