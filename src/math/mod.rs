//! Numbers and expressions: intervals, Taylor models, the expression graph and its tape.
//!
//! Nothing here knows about mechanisms. Every enclosure includes its own rounding error.

mod basis;
mod bundle;
mod calculus;
mod coefficients;
mod elementary;
mod golden_section;
mod graph;
mod identity;
mod interval;
mod span;
mod switches;
mod tape;
mod taylor;
#[cfg(test)]
mod tests;
mod vector;
mod walk;

pub use basis::Basis;
pub use bundle::Bundle;
pub use golden_section::{GOLDEN, GoldenSection};
pub use graph::{Binary, Expr, Graph, Node, Unary, Var};
pub use interval::{Interval, down, up};
pub use tape::{Scalar, Tape, with_slots};
pub use taylor::Taylor;
pub use vector::{Frame, Vec3};
