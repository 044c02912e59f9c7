//! Pictures of a mechanism: a drawing in SVG, a page on which it moves, and a sheet for a review.
//!
//! They are made from poses sampled in floats, and prove nothing. Every verdict in them comes from the check.

mod chart;
mod dials;
mod dimensions;
mod figures;
mod findings;
mod outline;
mod page;
mod review;
mod rods;
mod scene;
mod surface;
mod svg;
mod wording;

pub use page::page;
pub use review::review;
pub use svg::{animation, drawing};
