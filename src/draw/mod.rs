//! Pictures of a mechanism: a drawing in SVG, and a page on which it moves.
//!
//! They are made from poses sampled in floats, and prove nothing. Every verdict in them comes from the check.

mod figures;
mod findings;
mod outline;
mod page;
mod rods;
mod scene;
mod surface;
mod svg;

pub use page::page;
pub use svg::{animation, drawing};
