//! Every operation on Taylor models and intervals, against wide numbers.

use super::wide::Wide;
use super::*;
use crate::math::{Binary, Interval, Scalar, Taylor, Unary};

fn any_model(basis: &'static Basis, random: &mut Rng) -> Taylor {
    let centre = match random.u8(..6) {
        0 => f64::from(random.i8(-2..=2)),
        1 => 1e-6 * signed(random),
        2 => 30.0 * signed(random),
        _ => 3.0 * signed(random),
    };
    let spread = [1e-12, 1e-4, 0.02, 0.2, 1.0][random.usize(..5)] * random.f64();
    let remainder = [0.0, 0.0, 1e-15, 0.1 * spread][random.usize(..4)];
    if random.u8(..5) == 0 {
        return Taylor::ball(centre, remainder);
    }
    let mut model = Taylor::affine(basis, centre, []);
    for (term, monomial) in model.terms.iter_mut().zip(&monomials(basis)).skip(1) {
        *term = signed(random) * spread * num_traits::pow(0.5 * spread, monomial.len() - 1) / basis.variables() as f64;
    }
    Taylor { remainder, ..model }
}

/// Each as its variables, repeats included.
fn monomials(basis: &Basis) -> Vec<Vec<u16>> {
    let mut monomials = vec![Vec::new()];
    for &(parent, last) in basis.parents.iter().skip(1) {
        monomials.push([&monomials[usize::from(parent)][..], &[last]].concat());
    }
    monomials
}

fn polynomial_at(model: &Taylor, point: &[Wide]) -> Wide {
    let term =
        |(&c, monomial): (&f64, &Vec<u16>)| monomial.iter().fold(Wide::from(c), |x, &v| x * point[usize::from(v)]);
    model.terms.iter().zip(&monomials(model.basis)).skip(1).map(term).fold(model.centre().into(), |sum, x| sum + x)
}

/// A value at one edge of what the model allows.
fn member(model: &Taylor, point: &[Wide], random: &mut Rng) -> Wide {
    polynomial_at(model, point) + model.remainder * if random.bool() { 1.0 } else { -1.0 }
}

fn holds(range: Interval, value: Wide) -> bool {
    let noise = 1e-27 * (1.0 + value.0.abs());
    !range.is_finite() || (value - range.lo).0 >= -noise && (value - range.hi).0 <= noise
}

/// An undefined value is NaN, and only an unknown model encloses it.
fn encloses(model: &Taylor, point: &[Wide], value: Wide) -> bool {
    let miss = (value - polynomial_at(model, point)).0.abs() - model.remainder();
    !model.is_known() || miss <= 1e-27 * (1.0 + value.0.abs()) && holds(model.range(), value)
}

fn widened(point: &[f64]) -> Vec<Wide> {
    point.iter().map(|&t| t.into()).collect()
}

#[test]
fn every_operation_encloses_its_exact_result() {
    let (mut known, mut record) = ([0; 21], Record::default());
    for seed in 0..4000 {
        let random = &mut Rng::with_seed(seed);
        let basis = any_basis(random);
        let ([a, b, c], factor) = ([(); 3].map(|()| any_model(basis, random)), 5.0 * signed(random));
        let point = widened(&any_point(basis, random));
        let [x, y, z] = [&a, &b, &c].map(|model| member(model, &point, random));
        let (unary, binary) = (|op| Taylor::unary(op, &a), |op| Taylor::binary(op, &a, &b));
        let mut sum = a.clone();
        sum.add_scaled(factor, &b);
        let results = [
            (unary(Unary::Neg), -x),
            (unary(Unary::Recip), x.recip()),
            (unary(Unary::Sqrt), x.sqrt()),
            (unary(Unary::Sin), x.sin_cos().0),
            (unary(Unary::Cos), x.sin_cos().1),
            (unary(Unary::Exp), x.exp()),
            (unary(Unary::Ln), x.ln()),
            (unary(Unary::Abs), x.max(-x)),
            (unary(Unary::Floor), x.floor()),
            (binary(Binary::Add), x + y),
            (binary(Binary::Sub), x - y),
            (binary(Binary::Mul), x * y),
            (binary(Binary::Atan2), if x.0 == 0.0 && y.0 == 0.0 { x } else { x.atan2(y) }),
            (binary(Binary::Min), -(-x).max(-y)),
            (binary(Binary::Max), x.max(y)),
            (binary(Binary::Guard), if x.0 >= 0.0 { y } else { f64::NAN.into() }),
            (Taylor::select(&a, &b, &c), if x.0 >= 0.0 { y } else { z }),
            (a.hull(&b), if random.bool() { x } else { y }),
            (a.scale(factor), x * factor),
            (a.clone().offset(factor), x + factor),
            (sum, x + y * factor),
        ];
        for (index, (model, exact)) in results.iter().enumerate() {
            assert!(encloses(model, &point, *exact), "seed {seed}, operation {index}: {exact:?} in {model:?}");
            known[index] += usize::from(model.is_known());
            record.note_models(std::slice::from_ref(model));
        }
    }
    assert!(known.iter().all(|&count| count > 1000), "{known:?}");
    record.assert_is(0x1E7A_BE9D);
}

#[test]
fn bounds_and_restrictions_hold() {
    let mut record = Record::default();
    for seed in 0..3000 {
        let random = &mut Rng::with_seed(seed);
        let basis = any_basis(random);
        let (model, point) = (any_model(basis, random), any_point(basis, random));
        let value = member(&model, &widened(&point), random);
        assert!(holds(model.range(), value) && holds(model.range_at(&point), value), "seed {seed}");
        assert!(value.0.abs() <= model.magnitude() && (value - model.centre()).0.abs() <= model.deviation() + 1e-27);
        let any_part = |_| {
            let radius = [0.0, 0.5, 1.0, random.f64()][random.usize(..4)];
            ((1.0 - radius) * (2.0 * signed(random)).clamp(-1.0, 1.0), radius)
        };
        let part = Vec::from_iter((0..basis.variables()).map(any_part));
        let outer =
            Vec::from_iter(part.iter().zip(&point).map(|(&(centre, radius), &t)| Wide::from(t) * radius + centre));
        let restricted = model.restrict(&part);
        assert!(encloses(&restricted, &widened(&point), member(&model, &outer, random)), "seed {seed}");
        assert!(restricted.remainder() <= model.remainder() + 1e-10 * model.magnitude() + 1e-100, "seed {seed}");
        record.note_ranges(&[model.range(), model.range_at(&point)]);
        record.note([model.magnitude(), model.deviation(), restricted.remainder()]);
    }
    record.assert_is(0xA6D0_E9E6);
}

/// An angle that changes evenly has a series of its own.
#[test]
fn a_drive_has_its_sine_and_cosine_enclosed() {
    let (random, mut record) = (&mut Rng::with_seed(2), Record::default());
    for _ in 0..300 {
        let range = Interval::point(7.0 * signed(random)).widen(2.2 * num_traits::pow(random.f64(), 4));
        let (angle, point) =
            (Taylor::variable(Basis::get(1, 0), 0, range), widened(&any_point(Basis::get(1, 0), random)));
        let ((sin, cos), exact) = (angle.sin_cos(), polynomial_at(&angle, &point).sin_cos());
        assert!(encloses(&sin, &point, exact.0) && encloses(&cos, &point, exact.1), "{range:?}");
        record.note_models(&[sin, cos]);
    }
    record.assert_is(0x5261_5955);
}

#[test]
fn smooth_functions_are_enclosed_to_high_order() {
    let x = Taylor::variable(Basis::get(1, 0), 0, Interval::new(0.99, 1.01));
    for model in [x.recip(), x.sqrt(), x.sin_cos().0, x.sin_cos().1, x.exp(), x.ln(), x.atan2(&x.square())] {
        assert!(model.remainder() < 1e-13, "{model:?}");
    }
}

#[test]
fn what_may_be_undefined_stays_unknown() {
    use {Binary::*, Unary::*};
    let others =
        [Taylor::constant(0.0), Taylor::constant(2.0), Taylor::variable(Basis::get(2, 0), 1, Interval::new(1.0, 2.0))];
    for lost in [Taylor::unknown(), Taylor::constant(f64::NAN), Taylor::ball(1.0, f64::NAN)] {
        for op in [Neg, Recip, Sqrt, Sin, Cos, Exp, Ln, Abs, Floor] {
            assert!(!Taylor::unary(op, &lost).is_known(), "{op:?} of {lost:?}");
        }
        for (op, other) in
            [Add, Sub, Mul, Atan2, Min, Max, Guard].iter().flat_map(|op| others.iter().map(move |x| (*op, x)))
        {
            let results = [Taylor::binary(op, &lost, other), Taylor::binary(op, other, &lost), lost.hull(other)];
            assert!(
                results.iter().all(|result| result.range() == Interval::ENTIRE),
                "{op:?} of {lost:?} and {other:?}"
            );
        }
    }
}

#[test]
fn intervals_enclose_their_exact_results() {
    let random = &mut Rng::with_seed(1);
    for _ in 0..5000 {
        let [p, q, r, s] = [(); 4].map(|()| signed(random) * 10f64.powi(random.i32(-3..3)));
        let (a, b, x) = (Interval::between(p, q), Interval::between(r, s), Wide::from(p));
        assert!(holds(a + b, x + r) && holds(a - b, x - r) && holds(a * b, x * r) && holds(a.widen(r.abs()), x + r));
        assert!((x - a.mid()).0.abs() <= a.radius() && holds(Taylor::within(a).range(), x));
    }
}
