//! Tapes, on each kind of number.

use std::sync::Arc;

use super::super::{Binary, Cubic, Scalar, Spline, Step, Straddle, Tape, Unary, Var};
use super::*;

#[test]
fn floats_give_each_function_and_keep_what_is_undefined() {
    use {Binary::*, Unary::*};
    let x = 2.25f64;
    let values = [-x, 1.0 / x, 1.5, x.sin(), x.cos(), x.exp(), x.ln(), x, 2.0, 0.0, x];
    for (op, value) in [Neg, Recip, Sqrt, Sin, Cos, Exp, Ln, Abs, Floor, Doubt, Seam].into_iter().zip(values) {
        assert!((f64::unary(op, &x) - value).abs() < 1e-14, "{op:?}");
    }
    assert_eq!((f64::unary(Sqrt, &-1.0), Scalar::sin_cos(&x)), (0.0, (libm::sin(x), libm::cos(x))));
    let values = [-0.75, 5.25, -6.75, x.atan2(-3.0), -3.0, x, -3.0];
    for (op, value) in [Add, Sub, Mul, Atan2, Min, Max, Guard].into_iter().zip(values) {
        assert!((f64::binary(op, &x, &-3.0) - value).abs() < 1e-14, "{op:?}");
        assert!(f64::binary(op, &x, &f64::NAN).is_nan() && f64::binary(op, &f64::NAN, &x).is_nan(), "{op:?}");
    }
    assert!(f64::binary(Guard, &-1.0, &x).is_nan() && f64::binary(Atan2, &-0.0, &-1.0) > 3.0);
    assert_eq!([-1.0, 0.0, 1.0].map(|condition| f64::select(&condition, &3.0, &4.0)), [4.0, 3.0, 3.0]);
    assert!(!Taylor::select(&Taylor::unknown(), &Taylor::constant(1.0), &Taylor::constant(2.0)).is_known());
    assert!(Taylor::unary(Doubt, &Taylor::constant(0.5)).range().contains(-0.5));
}

#[test]
fn a_second_run_keeps_the_early_steps() {
    let steps = [Step::Load(Var(4)), Step::SinCos(0), Step::Load(Var(7)), Step::Mul(2, 3), Step::Add(3, 4)];
    let tape = Tape::of_steps(steps.to_vec(), vec![5, 1], Vec::new(), (2, 3));
    assert_eq!(
        (tape.step_count(), tape.has_choices(), Vec::from_iter(tape.inputs())),
        (5, false, vec![Var(4), Var(7)])
    );
    let mut slots = Vec::new();
    assert!(tape.run(&mut slots, |var| f64::from(var.0) - 4.0).eq(&[6.0, 0.0]));
    assert!(tape.rerun(&mut slots, false, |_| 5.0).eq(&[10.0, 0.0]));
    assert_eq!(tape.evaluate(|var| var.index() as f64 - 4.0), [6.0, 0.0]);
    for step in [Step::Select(0, 0, 0), Step::Piece(0, 0, 0), Step::Unary(Unary::Floor, 0)] {
        assert!(Tape::of_steps(vec![step], Vec::new(), Vec::new(), (0, 0)).has_choices());
    }
}

/// Piece `k` is `k + (x − k)²`, from `k` up to `k + 1`.
fn stairs() -> Spline {
    let piece = |k: i32| Cubic { origin: k.into(), coefficients: [k.into(), 0.0, 1.0, 0.0] };
    Spline { knots: (1..12).map(f64::from).collect(), pieces: (0..12).map(piece).collect() }
}

#[test]
fn a_spline_takes_each_piece_that_may_hold() {
    let (spline, x) = (stairs(), Taylor::constant(3.0));
    assert_eq!([-5.0, 0.9, 1.0, 2.5, 99.0].map(|at| spline.place(at)), [0, 0, 1, 2, 11]);
    assert!(f64::piece(&spline, &3.0, &1.0) == 5.0 && f64::piece(&spline, &3.0, &f64::NAN).is_nan());
    assert_eq!(Cubic { origin: 1.0, coefficients: [5.0, 0.0, 3.0, 2.0] }.at(&3.0), 33.0);
    let over = |at: Taylor| Taylor::piece(&spline, &x, &at).range();
    let (one, two) = (over(Taylor::constant(1.0)), over(Taylor::ball(1.0, 0.1)));
    assert!(one.contains(5.0) && one.width() < 1e-12 && two.contains(5.0) && two.contains(9.0));
    let are_known = [Taylor::ball(4.0, 3.5), Taylor::ball(4.5, 4.0), Taylor::unknown()].map(|at| over(at).is_finite());
    assert_eq!(are_known, [true, false, false]);
}

#[test]
fn a_point_takes_every_choice_that_its_tube_may_make() {
    let steps = vec![
        Step::Load(Var(0)),
        Step::Const(1.0),
        Step::Sub(0, 1),
        Step::Unary(Unary::Floor, 0),
        Step::Select(2, 0, 2),
        Step::Piece(0, 0, 0),
        Step::Unary(Unary::Neg, 0),
        Step::SinCos(2),
    ];
    let tape = Tape::of_steps(steps, (3..9).collect(), vec![Arc::new(stairs())], (0, 0));
    let found = tape.evaluate(|_| Straddle { point: Taylor::constant(1.25), tube: Taylor::ball(1.25, 0.5) });
    let (sin, cos) = libm::sincos(0.25);
    let ends = [[0.0, 1.0], [0.25, 1.25], [1.0625, 1.5625], [-1.25; 2], [sin; 2], [cos; 2]];
    for (found, [lo, hi]) in found.iter().zip(ends) {
        let (point, tube) = (found.point.range(), found.tube.range());
        assert!(point.contains(lo) && point.contains(hi) && point.width() < hi - lo + 1e-9, "{point:?}");
        assert!(tube.contains(lo) && tube.contains(hi) && tube.width() > 0.1, "{tube:?}");
    }
}
