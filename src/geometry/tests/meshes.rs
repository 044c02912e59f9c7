//! Meshes, against the same solids as convex pieces.

use std::sync::Arc;

use super::random::any_frames;
use super::*;
use crate::geometry::shapes::mesh::Facet;

/// The surface of a union of unit cubes, scaled by `size`.
fn voxel_facets(cells: &[[i32; 3]], size: f64) -> Vec<Facet> {
    let mut facets = Vec::new();
    for (cell, axis, sign) in cells.iter().flat_map(|&cell| (0..6).map(move |k| (cell, k / 2, k as i32 % 2))) {
        let mut neighbour = cell;
        neighbour[axis] += 2 * sign - 1;
        let corner = |[u, v]: [i32; 2]| {
            let mut at = cell;
            [sign, u, v].into_iter().enumerate().for_each(|(k, step)| at[(axis + k) % 3] += step);
            at.map(|x| size * f64::from(x))
        };
        let [a, b, c, d] = [[0, 0], [sign, 1 - sign], [1, 1], [1 - sign, sign]].map(corner);
        facets.extend([[a, b, c], [a, c, d]].into_iter().filter(|_| !cells.contains(&neighbour)));
    }
    facets
}

fn voxel_mesh(cells: &[[i32; 3]], size: f64) -> Form<f64> {
    Form::Mesh(Arc::new(Mesh::from_facets(&voxel_facets(cells, size)).unwrap()))
}

fn voxel_solid(cells: &[[i32; 3]], size: f64) -> Form<f64> {
    let cube = |cell: &[i32; 3]| box_corners(cell.map(|x| size * (f64::from(x) + 0.5)), [0.5 * size; 3]);
    Form::Solid(cells.iter().map(|cell| piece(&cube(cell), 0.0, 0.0)).collect())
}

fn block([x, y, z]: [i32; 3]) -> Vec<[i32; 3]> {
    (0..x * y * z).map(|i| [i % x, i / x % y, i / (x * y)]).collect()
}

fn torus(major: f64, minor: f64, around: u32, across: u32) -> Form<f64> {
    let at = |i: u32, j: u32| {
        let (u, v) = (TAU * f64::from(i % around) / f64::from(around), TAU * f64::from(j % across) / f64::from(across));
        [(major + minor * v.cos()) * u.cos(), (major + minor * v.cos()) * u.sin(), minor * v.sin()]
    };
    let quad = |i, j| [[at(i, j), at(i + 1, j), at(i + 1, j + 1)], [at(i, j), at(i + 1, j + 1), at(i, j + 1)]];
    let facets = Vec::from_iter((0..around * across).flat_map(|k| quad(k / across, k % across)));
    Form::Mesh(Arc::new(Mesh::from_facets(&facets).unwrap()))
}

#[test]
fn meshes_agree_with_their_convex_pieces() {
    for seed in rounds(300) {
        let random = &mut Rng::with_seed(seed);
        let on_grid = random.bool();
        let [first, second] = [(); 2].map(|()| {
            let mut cells = block([2, 2, 2]);
            random.shuffle(&mut cells);
            cells.truncate(random.usize(1..=8));
            (cells, [0.125, 0.5, 1.0][random.usize(..3)])
        });
        let others = match random.u8(..4) {
            0 => [(); 2].map(|()| outline(&[[0.0, 0.0], [0.5, 0.0]], 0.125)),
            1 => [(); 2].map(|()| voxel_solid(&second.0, second.1)),
            _ => [voxel_mesh, voxel_solid].map(|make| make(&second.0, second.1)),
        };
        let mut firsts = [voxel_mesh, voxel_solid].map(|make| make(&first.0, first.1)).into_iter();
        let [meshed, solid] = others.map(|other| {
            let frames = |g: &Graph, vars| any_frames(g, vars, &mut Rng::with_seed(seed), [false; 2], on_grid);
            let forms = [firsts.next().unwrap(), other];
            Scene::new(if seed % 2 == 0 { forms } else { [forms[1].clone(), forms[0].clone()] }, frames)
        });
        let (expected, gap, [low, high]) = (solid.gap_at(&[]), meshed.gap_at(&[]), meshed.certify(&[0.0, 0.0]));
        let label = format!("seed {seed}: {gap} in {low} .. {high} for {expected}");
        if expected > 1e-9 {
            assert!([gap, low, high].iter().all(|x| (x - expected).abs() < 1e-9), "{label}");
        } else if expected < -1e-9 {
            assert!(low <= expected + 1e-9 && gap.max(high) < 0.01 * expected, "{label}");
        } else {
            assert!(low <= 1e-9 && gap.abs() < 1e-9 && high.abs() < 1e-9, "{label}");
        }
        meshed.assert_enclosed(&any_box(random), random, &label);
    }
}

fn shifted(forms: [Form<f64>; 2], offset: Vector) -> Scene {
    Scene::new(forms, |g, [s, ..]| [Frame::IDENTITY, Frame::at(g.plus(g.vector(offset), [s, Expr::ZERO, Expr::ZERO]))])
}

#[test]
fn resting_passes_while_flush_and_nested_overlap() {
    let cube = |size| voxel_mesh(&block([2, 2, 2]), size);
    let resting = shifted([cube(1.0), cube(0.5)], [0.5, 0.3, 2.0]);
    assert!(lowest(&resting.bounds(&[Interval::new(-0.2, 0.2)], -1e-7)[0]) >= -1e-7);
    assert!(resting.certify(&[0.0]).iter().all(|end| end.abs() < 1e-8));
    for (size, offset) in [(1.0, [0.0; 3]), (1.0, [1.5, 0.0, 0.0]), (0.25, [0.7; 3]), (0.25, [0.0; 3])] {
        let [low, high] = shifted([cube(1.0), cube(size)], offset).certify(&[0.0]);
        assert!(low <= -0.5 && high < -0.02, "{offset:?}: {low} .. {high}");
    }
}

#[test]
fn a_cavity_is_empty() {
    let mut shell = block([3, 3, 3]);
    shell.retain(|&cell| cell != [1, 1, 1]);
    let ends = shifted([voxel_mesh(&shell, 1.0), voxel_mesh(&[[0; 3]], 0.5)], [1.2; 3]).certify(&[0.0]);
    assert!(ends.iter().all(|end| (end - 0.2).abs() < 1e-10), "{ends:?}");
}

fn cuboid(low: Vector, high: Vector) -> Vec<Facet> {
    let stretch = |corner: Vector| [0, 1, 2].map(|k| if corner[k] == 0.0 { low[k] } else { high[k] });
    voxel_facets(&[[0; 3]], 1.0).into_iter().map(|facet| facet.map(stretch)).collect()
}

fn cube(low: f64, high: f64) -> Vec<Facet> {
    cuboid([low; 3], [high; 3])
}

fn reversed(facets: &[Facet]) -> Vec<Facet> {
    facets.iter().map(|&[a, b, c]| [a, c, b]).collect()
}

/// The same squares, each cut along its other diagonal.
fn recut(facets: &[Facet]) -> Vec<Facet> {
    facets.chunks(2).flat_map(|two| [[two[0][0], two[0][1], two[1][2]], [two[0][1], two[0][2], two[1][2]]]).collect()
}

/// Whether a small ball at each point is found to be buried. Both bounds on its gap must agree.
fn buried(facets: &[Facet], points: &[Vector]) -> Vec<bool> {
    let mesh = Form::Mesh(Arc::new(Mesh::from_facets(facets).unwrap()));
    let is_buried = |&point: &Vector| {
        let ball = Form::Solid(vec![Piece { ball: 0.01, ..Piece::hull(&[point]) }]);
        let [low, high] = shifted([mesh.clone(), ball], [0.0; 3]).certify(&[0.0]);
        assert_eq!(low < 0.0, high < 0.0, "{point:?}: {low} .. {high}");
        high < 0.0
    };
    points.iter().map(is_buried).collect()
}

#[test]
fn blocks_are_solid_however_their_triangles_face_or_repeat() {
    for seed in rounds(300) {
        let random = &mut Rng::with_seed(seed);
        // On so small a grid, blocks cross and share corners, edges and faces, but none is clear inside another.
        let corners = |random: &mut Rng| {
            let low = [(); 3].map(|()| random.u8(..2));
            [low, low.map(|low| random.u8(low + 1..3))].map(|corner| corner.map(f64::from))
        };
        let blocks: Vec<_> = (0..random.usize(1..5)).map(|_| corners(random)).collect();
        let mut facets = Vec::new();
        for &[low, high] in &blocks {
            let mut own = cuboid(low, high);
            match random.u8(..7) {
                0 => own = reversed(&own),
                1 => own.extend(reversed(&own)),
                2 => own.extend(own.clone()),
                3 => own.extend(reversed(&recut(&own))),
                4 => own.push(own[random.usize(..12)]),
                5 => own.iter_mut().filter(|_| random.bool()).for_each(|facet| facet.swap(0, 1)),
                _ => {}
            }
            facets.extend(own);
        }
        random.shuffle(&mut facets);
        let points: Vec<_> = block([3, 2, 2]).iter().map(|cell| cell.map(|x| f64::from(x) + 0.5)).collect();
        let is_in = |at: &Vector| blocks.iter().any(|[low, high]| (0..3).all(|k| low[k] < at[k] && at[k] < high[k]));
        assert_eq!(buried(&facets, &points), Vec::from_iter(points.iter().map(is_in)), "seed {seed}: {blocks:?}");
    }
}

#[test]
fn only_a_shell_that_is_inside_and_faces_the_other_way_is_a_cavity() {
    let (outer, inner, core) = (cube(0.0, 9.0), cube(2.0, 7.0), cube(4.0, 5.0));
    let mut flawed = reversed(&inner);
    flawed[0].swap(0, 1);
    let cases = [
        (vec![outer.clone(), reversed(&inner)], [true, false, false]),
        (vec![reversed(&outer), inner.clone()], [true, false, false]),
        (vec![outer.clone(), flawed], [true, false, false]),
        (vec![outer.clone(), outer.clone(), reversed(&inner), reversed(&inner)], [true, false, false]),
        (vec![outer.clone(), inner.clone()], [true, true, true]),
        (vec![outer.clone(), inner.clone(), reversed(&inner)], [true, true, true]),
        (vec![outer.clone(), reversed(&inner), core.clone()], [true, false, true]),
        (vec![outer.clone(), reversed(&inner), reversed(&core)], [true, false, true]),
        (vec![outer.clone(), reversed(&inner), cube(4.0, 11.0)], [true, false, true]),
        (vec![outer.clone(), reversed(&cube(2.0, 9.5))], [true, true, true]),
    ];
    for (index, (shells, wanted)) in cases.into_iter().enumerate() {
        assert_eq!(buried(&shells.concat(), &[[1.0; 3], [3.0; 3], [4.5; 3]]), wanted, "case {index}");
    }
}

#[test]
fn a_reversed_bar_whose_corners_are_all_buried_is_no_cavity() {
    let fork = voxel_facets(&[[0, 0, 0], [1, 0, 0], [2, 0, 0], [0, 1, 0], [2, 1, 0]], 10.0);
    let bar = reversed(&cuboid([1.0, 14.0, 4.0], [21.0, 16.0, 6.0]));
    assert_eq!(buried(&[fork, bar].concat(), &[[5.0, 15.0, 5.0], [15.0, 15.0, 5.0]]), [true; 2]);
}

#[test]
fn the_room_between_bodies_that_touch_is_empty() {
    let mut walls = block([3, 3, 4]);
    walls.retain(|cell| !matches!(cell, [1, 1, 1 | 2]));
    let (lower, upper): (Vec<_>, Vec<_>) = walls.iter().partition(|cell| cell[2] < 2);
    let halves = [voxel_facets(&lower, 1.0), recut(&voxel_facets(&upper, 1.0))].concat();
    let bricks: Vec<_> = walls.iter().flat_map(|&cell| voxel_facets(&[cell], 1.0)).collect();
    for facets in [reversed(&halves), halves, bricks] {
        assert_eq!(buried(&facets, &[[0.5; 3], [1.5; 3], [2.5; 3]]), [true, false, true]);
    }
}

#[test]
fn doubling_hides_neither_a_hole_nor_a_seam() {
    let doubled = |facets: &[Facet]| [facets, &reversed(facets)].concat();
    let mut facets = cube(0.0, 1.0);
    assert_eq!(Mesh::from_facets(&doubled(&facets[2..])).unwrap().gaps().unwrap().0, 4);
    facets[0][0][0] += 1e-8;
    facets.push([[0.0; 3], [1.0, 0.0, 0.0], [0.0, -1.0, -1.0]]);
    assert_eq!(buried(&doubled(&facets), &[[0.5; 3], [-0.5; 3]]), [true, false]);
}

#[test]
fn linked_rings_of_ten_thousand_triangles() {
    let ring = torus(1.0, 0.15, 100, 50);
    let scene = Scene::new([ring.clone(), ring], |g, [s, ..]| {
        let upright = pose(g, g.vector([1.1, 0.0, 0.0]), space::AXES[0], g.constant(TAU / 4.0));
        [Frame::IDENTITY, g.compose(&pose(g, g.vector([0.0; 3]), [0.1, 1.0, 0.2], s), &upright)]
    });
    let (gap, boxes) = scene.extreme(&[Interval::new(-0.5, 0.5)], 1.0, 1e-7);
    let sampled = (0..=20).map(|k| scene.gap_at(&[f64::from(k) / 20.0 - 0.5])).fold(f64::INFINITY, f64::min);
    assert!(gap > 0.0 && gap <= sampled + 1e-7 && boxes < 200, "{gap} against {sampled} in {boxes} boxes");
}
