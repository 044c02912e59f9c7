//! Intervals and Taylor models, and tapes that evaluate formulas over them. Every enclosure includes its own rounding.

mod basis;
mod coefficients;
mod elementary;
mod interval;
mod matrix;
mod operations;
mod spline;
mod straddle;
mod tape;
mod taylor;
#[cfg(test)]
pub mod tests;
pub mod vector;

pub use basis::{Basis, CURVE_TERMS};
pub use interval::{Interval, down, largest, up};
pub use matrix::{Column, Square};
pub use operations::{Binary, Unary, Var};
pub use spline::{Cubic, Spline};
pub use straddle::Straddle;
pub use tape::{Scalar, Step, Tape, with_slots};
pub use taylor::Taylor;
