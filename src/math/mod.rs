//! The expression graph: folding, derivatives and tapes. Nothing here knows about mechanisms.
//!
//! The numbers that tapes run on are the kernel's, and are offered from here too.

mod bundle;
mod calculus;
mod choices;
mod compile;
mod golden_section;
mod graph;
mod identity;
mod knots;
mod span;
mod splines;
mod switches;
#[cfg(test)]
mod tests;
mod vector;
mod walk;

pub use bundle::Bundle;
pub use choices::Choice;
pub use golden_section::{GOLDEN, GoldenSection};
pub use graph::{Expr, Graph, Node, SplineId};
pub use knots::Knots;
pub use splines::Joining;
pub use switches::Switch;
pub use vector::{Frame, Vec3};

pub use crate::prove::kernel::arithmetic::{
    Basis, Binary, Cubic, Interval, Scalar, Spline, Tape, Taylor, Unary, Var, down, up, with_slots,
};
