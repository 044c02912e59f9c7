//! Bounds on gaps and extents that hold all over a box. `nearest` chooses their directions and points.

pub mod body;
mod boxes;
mod depth;
pub mod extent;
mod features;
pub mod gap;
mod interior;
mod lower_bound;
pub mod moving;
mod pairs;
pub mod parting;
pub mod pierced;
pub mod plate;
pub mod ridge;
pub mod rim;
mod sleeve;
mod support;
mod union;
mod upper_bound;
