//! Small cases whose answers can be worked out by hand.

use std::f64::consts::PI;

use super::super::{Square, largest, up, vector};
use super::*;

fn range(lo: f64, hi: f64) -> Interval {
    Interval { lo, hi }
}

#[test]
fn an_interval_knows_its_ends() {
    let it = Interval::between(1.0, -3.0);
    assert_eq!([it.lo, it.hi, it.mid(), it.width(), it.magnitude()], [-3.0, 1.0, -1.0, 4.0, 3.0]);
    assert_eq!([it.radius(), Interval::point(5.0).radius()], [2f64.next_up(), 0.0]);
    assert_eq!([-4.0, 0.5, 2.0].map(|x| it.nearest(x)), [-3.0, 0.5, 1.0]);
    assert_eq!([-4.0, -3.0, 1.0, 2.0].map(|x| it.contains(x)), [false, true, true, false]);
    assert_eq!((it.halves(), -it), ([range(-3.0, -1.0), range(-1.0, 1.0)], range(-1.0, 3.0)));
    let other = range(2.0, 5.0);
    assert_eq!((it.hull(other), it.intersect(other)), (range(-3.0, 5.0), None));
    assert_eq!(it.intersect(range(1.0, 2.0)), Some(Interval::point(1.0)));
    assert!(is_about(it + other, -1.0, 6.0) && is_about(it - other, -8.0, -1.0) && is_about(it * other, -15.0, 5.0));
    assert!(is_about(it.widen(0.5), -3.5, 1.5));
    let ray = range(1.0, f64::INFINITY);
    assert!(!ray.is_finite() && !(-ray).is_finite() && [ray * other, other * ray] == [Interval::ENTIRE; 2]);
    // The middle of two neighbouring floats is one of them.
    for lo in [1.0, 1f64.next_up()] {
        assert!((f64::EPSILON..2.0 * f64::EPSILON).contains(&range(lo, lo.next_up()).radius()));
    }
    assert_eq!([up(1.0), up(1.5), up(f64::NEG_INFINITY)], [1f64.next_up(), 1.5f64.next_up(), f64::MIN]);
    assert_eq!([largest([2.0, -3.0]), largest([f64::NAN, 1.0]), largest([])], [3.0, f64::INFINITY, 0.0]);
}

#[test]
fn vectors_and_matrices_agree_with_nalgebra() {
    let (a, b, c) = ([2.0, -3.0, 6.0], [5.0, 7.0, -11.0], [-13.0, 4.0, 9.0]);
    let [p, q, r] = [a, b, c].map(nalgebra::Vector3::from);
    let own = [vector::add(a, b), vector::sub(a, b), vector::scale(3.0, a), vector::abs(a), vector::cross(a, b)];
    assert_eq!(own.map(nalgebra::Vector3::from), [p + q, p - q, 3.0 * p, p.abs(), p.cross(&q)]);
    assert_eq!([vector::dot(a, b), vector::norm(a)], [p.dot(&q), 7.0]);
    assert_eq!(nalgebra::Vector3::from(vector::combine(&[a, b, c], a)), 2.0 * p - 3.0 * q + 6.0 * r);
    let units = [4.0, 1e-150, 1e-160, f64::INFINITY].map(|x| vector::unit([x, 0.0, 0.0]));
    assert_eq!(units, [Some([1.0, 0.0, 0.0]), None, None, None]);
    assert_eq!(vector::ROUNDING, 1.0 / (1u64 << 47) as f64);

    let (mut matrix, peer) = (Square::zeros(3), nalgebra::Matrix3::from_columns(&[p, q, r]));
    let places = || (0..3).flat_map(|row| (0..3).map(move |column| (row, column)));
    places().for_each(|place| matrix[place] = peer[place]);
    assert!(places().all(|place| matrix[place] == peer[place]) && matrix.entries.len() == 9);
    assert_eq!(&matrix.times(&b, f64::abs)[..], (peer.abs() * q).as_slice());
}

#[test]
fn a_basis_keeps_the_monomials_of_its_order() {
    let shape = |basis: &Basis| (basis.variables(), basis.degree(), basis.terms());
    assert_eq!(shape(Basis::get(1, 0)), (1, 7, 8));
    assert_eq!(shape(Basis::get(2, 0)), (2, 5, 21));
    assert_eq!(shape(Basis::get(0, 13)), (13, 1, 14));
    assert_eq!(shape(Basis::with(0, 13, true)), (13, 2, 105));
    assert_eq!(shape(Taylor::constant(1.0).basis()), (0, 0, 1));
}

#[test]
fn a_polynomial_tells_its_slopes_and_bends() {
    let basis = Basis::get(2, 0);
    let [x, y] = [0, 1].map(|axis| Taylor::affine(basis, 0.0, [(axis, 1.0)]));
    // 7 − 3x + 5y + 2x² − 4x³y
    let mut it = Taylor::affine(basis, 7.0, [(0, -3.0), (1, 5.0)]);
    it.add_scaled(2.0, &x.square());
    it.add_scaled(-4.0, &(&x.square() * &(&x * &y)));
    assert_eq!((it.variables(), it.term_count(), &it.coefficients()[..4]), (2, 21, &[7.0, -3.0, 5.0, 2.0][..]));
    assert_eq!([it.centre(), it.slope(0), it.slope(1), it.curvature(0), it.curvature(1)], [7.0, -3.0, 5.0, 2.0, 0.0]);
    assert_eq!([it.dependence(0), it.dependence(1), it.bend(0), it.bend(1)], [9.0, 9.0, 16.0, 4.0]);
    assert!((28.0..28.0 + 1e-9).contains(&it.greatest_bend(0)) && it.greatest_bend(1) < 1e-100);
    assert_eq!(it.value_at(&[0.5, -1.0]), 1.5);
    // Beyond the box, rounding grows with the highest power.
    let rounding = |centre: f64| it.clone().polynomial().restrict(&[(centre, 0.5)]).remainder();
    assert!((rounding(1.5) / rounding(0.25) - 32.0).abs() < 1e-9);
    let line = Taylor::variable(basis, 1, range(2.0, 8.0));
    assert!(line.slope(0) == 0.0 && is_about(line.range(), 2.0, 8.0));
    assert!(Taylor::variable(basis, 1, range(2.0, 2.0)).is_exactly(2.0));
    // The lowest point of a parabola is inside the box, or at its edge.
    assert!(is_about((&x.square().scale(3.0) + &x.scale(3.0)).range(), -0.75, 6.0));
    assert!(is_about((&x.scale(5.0) - &x.square()).range(), -6.0, 4.0));
}

#[test]
fn exact_constants_stay_exact() {
    let [zero, two, lost] = [Taylor::constant(0.0), Taylor::constant(2.5), Taylor::unknown()];
    let x = Taylor::variable(Basis::get(1, 0), 0, range(1.0, 2.0));
    assert!([x.scale(0.0), zero.scale(3.0), &zero * &x, &x * &zero].iter().all(|it| it.is_exactly(0.0)));
    assert!([&zero + &two, &two + &zero, &two - &zero, two.clone().offset(0.0)].iter().all(|it| it.is_exactly(2.5)));
    assert!(!lost.scale(0.0).is_known() && !zero.scale(f64::INFINITY).is_known());
    assert!(two.floor().is_exactly(2.0) && Taylor::constant(2.0).floor().is_exactly(2.0));
    assert!(is_about(Taylor::ball(2.0, 0.1).floor().range(), 1.0, 2.0));
    let signs = [&zero, &x, &-&x, &x.clone().offset(-1.5), &lost].map(Taylor::is_non_negative);
    assert_eq!(signs, [Some(true), Some(true), Some(false), None, None]);
    assert_eq!(Taylor::constant(f64::INFINITY).deviation(), f64::INFINITY);
    assert!(!Taylor::constant(f64::INFINITY).recip().is_known());
}

#[test]
fn an_angle_is_whole_only_across_its_cut() {
    let angle = |y: Taylor, x: f64| y.atan2(&Taylor::ball(x, 0.1)).range();
    assert!(is_about(angle(Taylor::constant(0.0), -1.0), PI, PI));
    assert!(is_about(angle(Taylor::constant(-0.0), -1.0), PI, PI));
    assert!(is_about(angle(Taylor::ball(0.0, 0.01), -1.0), -PI, PI));
    assert!(is_about(angle(Taylor::constant(0.0), 0.0), -PI, PI));
    assert!(is_about(angle(Taylor::ball(0.0, 5.0), 1.1), -5f64.atan(), 5f64.atan()));
}
