//! Shapes, their convex pieces and the signed gaps between them. Nothing here knows the language.

mod body;
mod boxes;
mod cage;
mod ceiling;
mod dents;
mod depth;
mod extent;
mod features;
mod floor;
mod footprint;
pub mod frames;
mod gap;
mod interior;
mod mesh;
mod moving;
mod pairs;
mod parting;
mod plate;
mod polygon;
mod region;
mod ridge;
mod search;
mod shape;
pub mod space;
mod stl;
mod swept;
#[cfg(test)]
mod tests;
mod tree;
mod union;

pub use dents::{cut, nominal_pieces};
#[cfg(test)]
use extent::{extent_at, overlap_at};
pub use extent::{extent_terms, overlap, reach};
pub use gap::{contact, gap_ceiling, gap_floor};
pub use mesh::Mesh;
pub use moving::lowest;
pub use parting::Wedged;
pub use plate::{Lying, Plate, Plates};
pub use polygon::{PolygonFault, convex_pieces, hull_indices};
pub use ridge::level_mean;
pub use shape::{Contact, Form, Piece, Placed};
pub use swept::swept_area;
