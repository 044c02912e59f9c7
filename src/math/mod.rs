//! The expression graph: folding, derivatives and tapes. Nothing here knows about mechanisms.
//!
//! The numbers that tapes run on are the kernel's, and are offered from here too.

mod bundle;
mod calculus;
mod compile;
mod golden_section;
mod graph;
mod identity;
mod span;
mod switches;
#[cfg(test)]
mod tests;
mod vector;
mod walk;

pub use bundle::Bundle;
pub use golden_section::{GOLDEN, GoldenSection};
pub use graph::{Expr, Graph, Node};
pub use vector::{Frame, Vec3};

pub use crate::prove::kernel::arithmetic::{
    Basis, Binary, Interval, Scalar, Tape, Taylor, Unary, Var, down, up, with_slots,
};
