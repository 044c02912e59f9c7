use super::super::arithmetic::Basis;
use super::super::gap::{Hull, space_along};
use super::super::moving::{Direction, fixed};
use super::*;

/// A square of side 2 turns about the origin, and a ball of radius ½ stands at (3, 0).
#[test]
fn no_direction_and_no_corner_overstates_a_gap() {
    let (mut random, mut closest) = (Rng::with_seed(3), f64::INFINITY);
    for _ in 0..3000 {
        let range = Interval::point(signed(&mut random)).widen(0.3 * random.f64().powi(3));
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
            [1.0, 0.0, 0.0].map(|it| turn.scale(random.f64().powi(4)).offset(it + 3.0 * signed(&mut random).powi(9)));
        let Some(direction) = Direction::near(&guide) else { continue };
        let (back, lead) = (Direction::near(&guide.each_ref().map(|it| -it)).unwrap(), random.usize(..4));
        let terms = match random.bool() {
            true => space_along(&direction, [&square, &ball], [lead, 0]).terms,
            false => space_along(&back, [&ball, &square], [0, lead]).terms,
        };
        for at in [-1.0, 1.0, signed(&mut random)] {
            let (sin, cos) = turn.value_at(&[at]).sin_cos();
            let gap = (3.0 * cos.abs() - 1.0).max(0.0).hypot((3.0 * sin.abs() - 1.0).max(0.0)) - 0.5;
            let floor = terms.iter().map(|term| term.range_at(&[at]).lo).fold(f64::INFINITY, f64::min);
            assert!(floor <= gap + 1e-14, "{floor} > {gap}");
            closest = closest.min(gap - floor);
        }
    }
    assert!(closest < 1e-4, "{closest}");
}
