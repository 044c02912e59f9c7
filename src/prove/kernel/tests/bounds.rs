//! The pieces that bounds are put together from: regions, terms, margins, patches and moving vectors.

use super::super::arithmetic::Basis;
use super::super::moving::{self, Direction, Number, fixed};
use super::super::region::{self, where_at_most};
use super::super::terms::{self, Terms, lowest};
use super::*;

/// `centre + slopes·t`, in two coordinates.
fn plane(centre: f64, slopes: [f64; 2]) -> Taylor {
    Taylor::affine(Basis::get(2, 0), centre, slopes.into_iter().enumerate())
}

fn any_surface(random: &mut Rng) -> Taylor {
    let [a, b, c] = [(); 3].map(|()| plane(signed(random), [signed(random), signed(random)]));
    &a + &(&b * &c).scale(0.1)
}

#[test]
fn a_region_holds_every_point_that_is_low_enough() {
    let cut = |slopes, limit| where_at_most(&plane(1.0, slopes), limit, 2).map(|it| it.into_vec());
    let [rising, falling] = [4.0, -4.0].map(|slope| cut([slope, 1.0], -2.0).unwrap());
    assert!(is_about(rising[0], -1.0, -0.5) && is_about(falling[0], 0.5, 1.0) && rising[1] == UNIT);
    assert_eq!(cut([4.0, 1.0], -4.001), None);
    // Its own range can tell more than its slopes do.
    assert_eq!(where_at_most(&plane(0.0, [1.0, 0.0]).square(), -0.1, 2), None);

    let (outer, inner) = ([Interval::new(2.0, 10.0), Interval::new(0.1, 0.7)], [Interval::new(-0.5, 0.75), UNIT]);
    let nested = region::nested(&outer, &inner);
    assert!(is_about(nested[0], 4.0, 9.0) && nested[1] == outer[1]);
    assert_eq!(region::point_in(&outer, &[0.75, 2.0])[..], [9.0, 0.7]);
    assert_eq!(region::hull(outer[..].into(), inner[..].into())[..], [Interval::new(-0.5, 10.0), UNIT]);
    assert_eq!(region::intersection(&outer[1..], &inner[1..]).unwrap()[..], outer[1..]);
    assert_eq!(region::intersection(&outer, &inner), None);

    let (mut random, mut record) = (Rng::with_seed(8), Record::default());
    for _ in 0..200 {
        let (term, point) = (any_surface(&mut random), [signed(&mut random), signed(&mut random)]);
        let low = where_at_most(&term, term.value_at(&point), 2).unwrap();
        assert!(low.iter().zip(point).all(|(range, at)| range.contains(at)));
        record.note_ranges(&[low.clone(), region::nested(&outer, &low)].map(|it| it.into_vec()).concat());
    }
    record.assert_is(0xEE59_2EE4);
}

#[test]
fn terms_stay_under_what_they_stand_for() {
    let (rising, falling) = (plane(0.0, [3.0, 0.0]), plane(1.0, [-1.0, 0.0]));
    let greatest = |parts: &[&Taylor]| terms::greatest(parts.iter().map(|&it| smallvec![it.clone()]).collect());
    // They cross at a height of 3/4, and neither alone stays above zero.
    assert!((0.75 - 1e-9..=0.75).contains(&lowest(&greatest(&[&rising, &falling]))));
    assert!(!greatest(&[])[0].is_known() && !greatest(&[&rising, &Taylor::unknown()])[0].is_known());
    assert!((3.0..3.0 + 1e-9).contains(&terms::highest(&[rising.clone(), falling.clone()])));
    assert!(terms::bound(2.0).is_exactly(2.0) && !terms::bound(f64::INFINITY).is_known());
    // Where x is at least 1/2, or is 1/2.
    let least =
        |term: &Taylor, is_equality| terms::relaxed(term, &[(plane(-1.0, [2.0, 0.0]), is_equality)], 0.02).range().lo;
    let found = [least(&rising, false), least(&falling, false), least(&falling, true)];
    assert!(found.iter().zip([1.47, 0.0, 0.49]).all(|(found, least)| (least - 1e-9..=least).contains(found)));

    let (mut random, mut record) = (Rng::with_seed(9), Record::default());
    for _ in 0..200 {
        let ([a, b], point) = ([(); 2].map(|()| any_surface(&mut random)), [signed(&mut random), signed(&mut random)]);
        let (floor, margin) = (greatest(&[&a, &b]), b.clone().offset(-b.value_at(&point) - 0.01));
        assert!(floor[0].range_at(&point).lo <= a.value_at(&point).max(b.value_at(&point)));
        let raised = terms::relaxed(&a, &[(margin, random.bool())], 0.01);
        assert!(raised.range_at(&point).lo <= a.value_at(&point) && raised.range().lo >= a.range().lo);
        record.note_models(&[floor[0].clone(), raised]);
    }
    record.assert_is(0x8C7F_A2AF);
}

#[test]
fn a_margin_tells_where_it_is_met() {
    let of = |it: Taylor, is_equality| Margin { is_equality, ..at_least_zero(it) };
    let verdicts = |centre: f64, doubt: f64, is_equality| {
        let margin = of(Taylor::ball(centre, doubt), is_equality);
        [margin.is_met(0.5), margin.seems_met(0.5)]
    };
    let table = [(2.0, 0.0, false), (2.0, 0.0, true), (0.4, 0.0, true), (-0.4, 0.2, false), (-0.6, 0.0, false)];
    let expected = [[true; 2], [false; 2], [true; 2], [false, true], [false; 2]];
    assert_eq!(table.map(|(centre, doubt, is_equality)| verdicts(centre, doubt, is_equality)), expected);

    let line = || plane(-1.0, [4.0, 0.0]);
    assert!(is_about(of(line(), false).admitted(1.0, 2).unwrap()[0], 0.0, 1.0));
    assert!(is_about(of(line(), true).admitted(1.0, 2).unwrap()[0], 0.0, 0.5));
    assert!(of(line().offset(-5.0), false).admitted(1.0, 2).is_none());

    // The function lies between two lines, and only the upper is sure to be at least zero where it is.
    let band =
        |is_equality| Margin { floors: smallvec![line()], negated: smallvec![-&line().offset(1.0)], is_equality };
    let shape = |(model, is_zero): (Taylor, bool)| (model.centre(), (model.remainder() * 1e6).round(), is_zero);
    assert_eq!([false, true].map(|it| shape(band(it).smooth().unwrap())), [(0.0, 0.0, false), (-0.5, 5e5, true)]);
    assert_eq!(shape((band(false).enclosure(), true)), (-0.5, 5e5, true));
    let kinked: Terms = smallvec![line(), -&line()];
    assert!(Margin { negated: kinked, ..band(false) }.smooth().is_none());

    let way = |wide: Taylor, centre: f64, is_equality| {
        let at = of(Taylor::constant(centre), is_equality);
        of(wide, is_equality).distance(&at).map(|distance| (distance * 1e6).round() / 1e6)
    };
    let bowl = || &plane(0.0, [2.0, 0.0]).square().offset(-1.0) + &plane(0.0, [0.0, 1e-3]);
    assert_eq!(
        [way(line(), -2.0, false), way(line(), 2.0, true), way(line(), 2.0, false)],
        [1.25, 1.25, 0.0].map(Some)
    );
    assert_eq!([79.0, 81.0].map(|doubt| way(bowl().widen(doubt), -0.25, false)), [Some(0.5), None]);
}

#[test]
fn a_patch_turns_values_into_coordinates_and_back() {
    let patch = Patch::new(vec![Y, RADIUS, X], 1, vec![Interval::new(2.0, 10.0), Interval::point(3.0), UNIT]);
    assert!(std::ptr::eq(patch.basis(), Basis::get(1, 2)));
    assert_eq!(patch.centres(), [(Y, 6.0), (RADIUS, 3.0), (X, 0.0)]);
    assert_eq!([patch.coordinate(0, 99.0), patch.coordinate(1, 3.0)], [1.0, 0.0]);
    assert!(is_about(patch.coordinates(0, Interval::new(4.0, 9.0)).unwrap(), -0.5, 0.75));
    assert!(is_about(patch.values(0, Interval::new(-0.5, 0.75)), 4.0, 9.0));
    assert_eq!(patch.coordinates(0, Interval::new(11.0, 12.0)), None);
    assert_eq!([patch.values(0, UNIT), patch.values(1, Interval::point(0.5))][..], patch.extent[..2]);
    let values = patch.with_extent(vec![Interval::new(0.0, 1.0); 3]).variables(&[0.0, 0.0, 0.0, 7.0]);
    assert!(values[3].is_exactly(7.0) && values[Y.index()].slope(0) >= 0.5 && values[X.index()].slope(2) >= 0.5);
}

#[test]
fn moving_vectors_hold_the_same_formulas_of_their_points() {
    use super::super::arithmetic::vector::{cross, dot, norm, scale, sub};
    let (mut random, mut record) = (Rng::with_seed(10), Record::default());
    for _ in 0..100 {
        let mut entry = || match random.u8(..4) {
            0 => Taylor::constant(f64::from(random.i8(-1..3))),
            _ => any_surface(&mut random).scale(0.02).offset(signed(&mut random)),
        };
        let [a, b] = [(); 2].map(|()| [(); 3].map(|()| entry()));
        let point = [signed(&mut random), signed(&mut random)];
        let [p, q] = [&a, &b].map(|it| it.each_ref().map(|entry| entry.value_at(&point)));
        let mut models = [moving::across(&a, &b), moving::minus(&a, &b), moving::times(&a[0], &b)].concat();
        let mut values = [cross(p, q), sub(p, q), scale(p[0], q)].concat();
        models.extend([moving::inner(&a, &b), moving::length(&a)]);
        values.extend([dot(p, q), norm(p)]);
        if let Some(direction) = Direction::near(&a) {
            let along = direction.along().each_ref().map(|entry| entry.value_at(&point));
            models.push(direction.measure(moving::inner(direction.along(), &b)));
            values.push(dot(along, q) / norm(along));
        }
        assert!(models.iter().zip(values).all(|(model, value)| model.range_at(&point).widen(1e-15).contains(value)));
        assert_eq!((moving::inner(&p, &q), moving::minus(&p, &q)), (dot(p, q), sub(p, q)));
        record.note_models(&models);
    }
    record.assert_is(0x77F0_F78B);
    assert!(Direction::near(&fixed([0.0; 3])).is_none());
    // A guide of steady length is only scaled.
    let steady = [plane(4.0, [1e-15, 0.0]), plane(0.0, [0.0; 2]), plane(0.0, [0.0; 2])];
    assert_eq!(Direction::near(&steady).unwrap().along()[0].slope(0), 0.25e-15);
    assert!(Direction::near(&[plane(0.1, [1.0, 0.0]), plane(0.1, [0.0, 1.0]), plane(0.0, [0.0; 2])]).is_none());
    assert_eq!(moving::centre_of(Direction::near(&fixed([0.0, -4.0, 0.0])).unwrap().along()), [0.0, -1.0, 0.0]);
}

#[test]
fn a_number_tells_how_far_it_strays() {
    fn facts(it: &impl Number) -> [f64; 5] {
        [it.centre(), it.drift(), it.noise(), it.slope(1), it.size()].map(|fact| (fact * 1e6).round() / 1e6)
    }
    assert_eq!(facts(&plane(-5.0, [2.0, -3.0]).widen(0.5)), [-5.0, 5.5, 0.5, -3.0, 10.5]);
    assert_eq!([facts(&-5.0), facts(&Taylor::constant(-5.0))], [[-5.0, 0.0, 0.0, 0.0, 5.0]; 2]);
    assert_eq!(Number::drift(&Taylor::constant(2.0)), 0.0);
    assert_eq!([f64::NAN.drift(), Taylor::constant(f64::INFINITY).drift()], [f64::INFINITY; 2]);
}
