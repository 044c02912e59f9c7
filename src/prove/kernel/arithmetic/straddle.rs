//! A formula at a point, with each choice made as it may be anywhere in a tube round that point.
//!
//! A derivative says nothing of a step. Each value in the tube is that of one smooth formula, though, and so is this
//! enclosure plus a derivative times the way there.

use std::cell::RefCell;
use std::thread::LocalKey;

use super::operations::{Binary, Unary};
use super::spline::Spline;
use super::tape::{Scalar, SpareSlots};
use super::taylor::Taylor;

#[derive(Clone)]
pub struct Straddle {
    pub point: Taylor,
    pub tube: Taylor,
}

thread_local! {
    static SPARE: SpareSlots<Straddle> = const { RefCell::new(Vec::new()) };
}

impl Scalar for Straddle {
    fn spare_slots() -> &'static LocalKey<SpareSlots<Self>> {
        &SPARE
    }

    fn constant(value: f64) -> Self {
        Self { point: Taylor::constant(value), tube: Taylor::constant(value) }
    }

    fn unary(op: Unary, a: &Self) -> Self {
        let point = if op == Unary::Floor { &a.tube } else { &a.point };
        Self { point: Taylor::unary(op, point), tube: Taylor::unary(op, &a.tube) }
    }

    fn binary(op: Binary, a: &Self, b: &Self) -> Self {
        Self { point: Taylor::binary(op, &a.point, &b.point), tube: Taylor::binary(op, &a.tube, &b.tube) }
    }

    fn select(condition: &Self, a: &Self, b: &Self) -> Self {
        let choose = |a, b| Taylor::select(&condition.tube, a, b);
        Self { point: choose(&a.point, &b.point), tube: choose(&a.tube, &b.tube) }
    }

    fn sin_cos(a: &Self) -> (Self, Self) {
        let (point, tube) = (a.point.sin_cos(), a.tube.sin_cos());
        (Self { point: point.0, tube: tube.0 }, Self { point: point.1, tube: tube.1 })
    }

    fn piece(spline: &Spline, x: &Self, at: &Self) -> Self {
        Self { point: spline.enclose(&x.point, &at.tube), tube: spline.enclose(&x.tube, &at.tube) }
    }
}
