//! Witnesses at the edge of a `where`, of a zone and of a cell.

use super::ledgers::{Ramp, square};
use super::*;

fn candidate(ramp: &Ramp, point: [f64; 2]) -> Option<Candidate<Arc>> {
    Candidate::at(ramp, &ramp.cover[0], &point, &0.0)
}

#[test]
fn a_candidate_has_the_value_of_its_pose_and_lies_in_each_zone() {
    let ramp = Ramp { radius: Some(0.6), ..Ramp::new([3.0, 4.0]) };
    let inside = candidate(&ramp, [0.5, 0.25]).unwrap();
    let (value, ceiling) = inside.value_and_ceiling();
    assert!((value - 2.5).abs() < 1e-14 && (value..value + 1e-10).contains(&ceiling));
    let witness = inside.confirm(&ramp).clone();
    assert_eq!((witness.value, witness.ceiling().get(), &witness.point[..]), (value, ceiling, &[0.5, 0.25][..]));
    assert!(witness.is_admitted() && candidate(&ramp, [0.5, 0.5]).is_none());
}

#[test]
fn a_pose_just_outside_a_where_answers_for_the_way_in() {
    // It is 1e-5 short of `x >= 0.5`, and the measure rises on the way.
    let ramp = |wheres, slopes| Ramp { wheres, ..Ramp::new(slopes) };
    let (edge, short) = ([-50.0, 100.0, 0.0], [0.5 - 1e-5, 0.0]);
    let narrowed = ramp(vec![edge], [3.0, 4.0]);
    let outside = candidate(&narrowed, short).unwrap();
    let way = outside.reach(&narrowed).unwrap().1;
    assert!(outside.may_be_outside(&narrowed) && is_about(way[0], 0.5 - 3.5e-5, 0.5 + 1.5e-5) && way[1].width() < 1e-9);
    assert!((outside.confirm(&narrowed).ceiling().get() - (1.5 + 4.5e-5)).abs() < 1e-9);
    for other in [ramp(vec![edge], [0.0; 2]), ramp(vec![[1.0, 0.0, 0.0], edge], [3.0, 4.0])] {
        assert!(!candidate(&other, short).unwrap().may_be_outside(&other));
    }
    // A gentler slope leaves it too far away.
    let gentle = ramp(vec![[-0.5, 1.0, 0.0]], [3.0, 4.0]);
    assert_eq!(candidate(&gentle, [0.499, 0.0]).unwrap().confirm(&gentle).ceiling().get(), f64::INFINITY);
    // With no slope at all the way may be along any axis, and a small cell does not hold it.
    let level = ramp(vec![[-1e-20, 0.0, 0.0]], [3.0, 4.0]);
    assert!(candidate(&level, [0.0; 2]).unwrap().reach(&level).unwrap().1.iter().all(|it| it.width() > 1.99e-4));
    let large = Rc::new(square([Interval::new(-4.0, 4.0); 2]));
    let way = Candidate::at(&level, &large, &[0.0; 2], &0.0).unwrap().reach(&level).unwrap().1;
    assert!(is_about(way[0], -0.2499999e-4, 0.2499999e-4), "{way:?}");
    let small = Rc::new(square([Interval::new(0.0, 1e-5), UNIT]));
    assert!(Candidate::at(&level, &small, &[0.0; 2], &0.0).unwrap().reach(&level).is_none());
}

#[test]
fn a_pose_of_a_refined_cell_is_found_in_the_whole_one() {
    let ramp = Ramp::new([3.0, 4.0]);
    let fine = Arc { ancestor: Some(Rc::clone(&ramp.cover[0])), ..square([Interval::new(0.0, 0.5), UNIT]) };
    let witness = Candidate::at(&ramp, &Rc::new(fine), &[0.0, 0.0], &0.0).unwrap().confirm(&ramp);
    assert_eq!(witness.coordinates(), [(X, 0.25), (Y, 0.0)]);
    let (whole, point) = witness.whole();
    assert!(Rc::ptr_eq(whole, &ramp.cover[0]) && (point[0] - 0.25).abs() < 1e-15 && point[1] == 0.0);
}

#[test]
fn a_ceiling_beside_a_where_or_from_a_whole_cell_is_not_tightened() {
    let tightened = |wheres, patch: Patch, var: f64| {
        let ramp = Ramp { wheres, ..Ramp::new([3.0, 4.0]) };
        let mut witness = candidate(&ramp, [0.5, 0.0]).unwrap().confirm(&ramp);
        let (before, values) = (witness.ceiling().get(), [0.5 - var, 0.0].map(Taylor::constant).to_vec());
        witness.tighten(&ramp, &Enclosure::bridged(patch, values).into());
        witness.ceiling().get() < before
    };
    assert!(tightened(Vec::new(), Patch::POINT, 1e-10) && !tightened(Vec::new(), Patch::POINT, 1e-8));
    assert!(!tightened(vec![[1.0, 0.0, 0.0]], Patch::POINT, 1e-10) && !tightened(Vec::new(), along(UNIT), 1e-10));
}
