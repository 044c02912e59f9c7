use super::super::arithmetic::Basis;
use super::super::gap::{Hull, space_along};
use super::super::moving::{Direction, fixed};
use super::*;

/// A square of side 2 turns about the origin, and a ball of radius ½ stands at (3, 0).
#[test]
fn no_direction_and_no_corner_overstates_a_gap() {
    let (mut random, mut closest) = (Rng::with_seed(3), f64::INFINITY);
    let mut record = Record::default();
    for _ in 0..3000 {
        let range = Interval::point(signed(&mut random)).widen(0.3 * pow(random.f64(), 3));
        let turn = Taylor::variable(Basis::get(1, 0), 0, range);
        let ((sin, cos), zero) = (turn.sin_cos(), Taylor::constant(0.0));
        let axes = [[cos.clone(), sin.clone(), zero.clone()], [-&sin, cos, zero.clone()], fixed([0.0, 0.0, 1.0])];
        let corners = [[1.0, 1.0], [1.0, -1.0], [-1.0, -1.0], [-1.0, 1.0]].map(|[x, y]| fixed([x, y, 0.0]));
        let (origin, centre, still) =
            (fixed([0.0; 3]), [fixed([3.0, 0.0, 0.0])], [0, 1, 2].map(|k| fixed([0, 1, 2].map(|j| f64::from(j == k)))));
        let square = Hull { origin: &origin, axes: &axes, points: &corners, disc: None, radius: zero, size: 2.0 };
        let radius = Taylor::constant(0.5);
        let ball = Hull { origin: &origin, axes: &still, points: &centre, disc: None, radius, size: 3.0 };
        let guide =
            [1.0, 0.0, 0.0].map(|it| turn.scale(pow(random.f64(), 4)).offset(it + 3.0 * pow(signed(&mut random), 9)));
        let Some(direction) = Direction::near(&guide) else { continue };
        let (back, lead) = (Direction::near(&guide.each_ref().map(|it| -it)).unwrap(), random.usize(..4));
        let terms = match random.bool() {
            true => space_along(&direction, [&square, &ball], [lead, 0]).terms,
            false => space_along(&back, [&ball, &square], [0, lead]).terms,
        };
        record.note_models(&terms);
        for at in [-1.0, 1.0, signed(&mut random)] {
            let (sin, cos) = turn.value_at(&[at]).sin_cos();
            let gap = (3.0 * cos.abs() - 1.0).max(0.0).hypot((3.0 * sin.abs() - 1.0).max(0.0)) - 0.5;
            let floor = terms.iter().map(|term| term.range_at(&[at]).lo).fold(f64::INFINITY, f64::min);
            assert!(floor <= gap + 1e-14, "{floor} > {gap}");
            closest = closest.min(gap - floor);
        }
    }
    assert!(closest < 1e-4, "{closest}");
    record.assert_is(0xC3B5_FF08);
}

/// Corners that move of their own accord, on a thick plate that tilts, along a fixed direction to a point.
#[test]
fn a_shadow_holds_every_corner_and_the_rim() {
    let (mut random, mut record, basis) = (Rng::with_seed(4), Record::default(), Basis::get(2, 0));
    for _ in 0..200 {
        let (size, disc) = (0.3 * pow(random.f64(), 4), Taylor::constant(random.f64()));
        let (sin, cos) = Taylor::affine(basis, 0.8, [(0, 0.3 * pow(random.f64(), 4))]).sin_cos();
        let zero = || Taylor::constant(0.0);
        let axes = [[cos.clone(), zero(), sin.clone()], fixed([0.0, 1.0, 0.0]), [-&sin, zero(), cos]];
        let mut entry =
            |_| Taylor::affine(basis, 0.3 * signed(&mut random), [(1, size * signed(&mut random))]).widen(1e-3);
        let points = Vec::from_iter((0..12).map(|_| [0; 3].map(&mut entry)));
        let (origin, far, radius) = (fixed([0.0; 3]), fixed([5.0, 0.0, 0.0]), Taylor::constant(0.25));
        let plate = Hull { origin: &origin, axes: &axes, points: &points, disc: Some(&disc), radius, size: 2.0 };
        let point = Hull { origin: &far, points: std::slice::from_ref(&origin), disc: None, radius: zero(), ..plate };
        let lead = random.usize(..12);
        let space = space_along(&Direction::near(&fixed([1.0, 0.0, 0.0])).unwrap(), [&plate, &point], [lead, 0]);
        for at in [[-1.0; 2], [1.0; 2], [-1.0, 1.0], [1.0, -1.0]] {
            let [cos, sin] = [0, 2].map(|k| axes[0][k].value_at(&at));
            let height = |it: &[Taylor; 3]| cos * (it[0].value_at(&at) + 1e-3) - sin * (it[2].value_at(&at) - 1e-3);
            let top = points.iter().map(height).fold(f64::NEG_INFINITY, f64::max);
            let floor = space.terms.iter().map(|term| term.range_at(&at).lo).fold(f64::INFINITY, f64::min);
            assert!(floor <= 5.0 - top - disc.centre() * cos - 0.25 && space.terms.len() <= 7);
            assert!(space.rivals[0].is_none_or(|(_, rise)| rise >= top - height(&points[lead])));
        }
        assert!(space.rivals[1].is_none());
        record.note_models(&space.terms);
    }
    record.assert_is(0xBE7F_BCCB);
}
