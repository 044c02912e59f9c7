use fastrand::Rng;

use super::*;
use crate::geometry::{Placed, contact};

fn block(half: Vector) -> Piece<f64> {
    Piece::hull(
        &(0..8).map(|it| [0, 1, 2].map(|k| if it >> k & 1 == 0 { -half[k] } else { half[k] })).collect::<Vec<_>>(),
    )
}

fn random_piece(random: &mut Rng, is_flat: bool) -> Piece<f64> {
    let point =
        |random: &mut Rng| [random.f64() - 0.5, random.f64() - 0.5, if is_flat { 0.0 } else { random.f64() - 0.5 }];
    let (count, radius) = (random.usize(1..8), 0.1 + 0.3 * random.f64());
    let hull = Piece::hull(&(0..count).map(|_| point(random)).collect::<Vec<_>>());
    match random.u8(..4) {
        _ if is_flat => Piece { disc: if count < 3 || random.bool() { radius } else { 0.0 }, ..hull },
        0 => block([0; 3].map(|_| 0.1 + 0.4 * random.f64())),
        1 => Piece { disc: radius, ..Piece::hull(&[[0.0, 0.0, -0.3], [0.0, 0.0, 0.4]]) },
        _ => Piece { ball: if count < 4 || random.bool() { radius } else { 0.0 }, ..hull },
    }
}

#[test]
fn depths_agree_with_epa_and_points_lie_in_both() {
    let mut random = Rng::with_seed(1);
    for round in 0..5000 {
        let is_flat = round % 3 == 0;
        let forms = [0; 2].map(|_| vec![random_piece(&mut random, is_flat)]).map(if is_flat {
            Form::Outline
        } else {
            Form::Solid
        });
        let way = [random.f64() - 0.5, random.f64() - 0.5, if is_flat { 0.0 } else { random.f64() - 0.5 }];
        let mut pose = frames::along(
            scale(8.0 / norm(way), way),
            if is_flat { AXES[2] } else { [0; 3].map(|_| random.f64() - 0.5) },
        );
        let found =
            |pose: &Pose| contact(Placed { frame: &WORLD, form: &forms[0] }, Placed { frame: pose, form: &forms[1] });
        let apart = found(&pose);
        pose.origin = add(pose.origin, scale(1.0 + 1e-3 / apart.gap, sub(apart.on_a, apart.on_b)));
        let things = forms.each_ref().map(|form| Thing::new(&[(form.clone(), WORLD)], is_flat, 1.0));
        let own = touch([(&things[0], &WORLD), (&things[1], &pose)], [0, 0], None, &mut 0);
        let deepest = greatest(own.points.iter(), |it| it.depth).unwrap();
        assert!(
            (own.gap - found(&pose).gap).abs() < 1e-6 && (deepest.depth + own.gap).abs() < 1e-5,
            "{round}: {} for {}, and a depth of {}",
            own.gap,
            found(&pose).gap,
            deepest.depth
        );
        let probe = Form::Solid(vec![Piece::hull(&[deepest.at])]);
        for (form, frame) in forms.iter().zip([&WORLD, &pose]) {
            assert!(contact(Placed { frame, form }, Placed { frame: &WORLD, form: &probe }).gap < 3e-3, "{round}");
        }
    }
}

#[test]
fn flush_faces_share_evenly_and_a_seam_pushes_nothing() {
    let cube = Thing::new(&[(Form::Solid(vec![block([1.0; 3])]), WORLD)], false, 1.0);
    let above = frames::at([1e-13, -1e-13, 1.99]);
    let points = touch([(&cube, &WORLD), (&cube, &above)], [0, 0], None, &mut 0).points;
    assert!(
        points.len() == 4 && points.iter().all(|it| (it.share - 0.25).abs() + (it.depth - 0.01).abs() < 1e-9),
        "{points:?}"
    );

    let floor =
        Thing::new(&[0.0, 2.0].map(|x| (Form::Solid(vec![block([1.0; 3])]), frames::at([x, 0.0, 0.0]))), false, 1.0);
    let entering = frames::at([0.001, 0.0, 1.99]);
    let [old, new] = [0, 1].map(|piece| touch([(&floor, &WORLD), (&cube, &entering)], [piece, 0], None, &mut 0));
    assert!(old.adjoins(&new, 1e-6) && new.points.iter().all(|it| it.normal == AXES[2]), "{:?}", new.points);
}
