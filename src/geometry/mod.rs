//! Shapes, their convex pieces and the signed gaps between them. Nothing here knows the language.

mod bounds;
pub mod frames;
mod nearest;
mod shapes;
pub mod space;
mod swept;
#[cfg(test)]
mod tests;
pub mod touch;
mod work;

#[cfg(test)]
use bounds::extent::extent_at;
#[cfg(test)]
use bounds::extent::overlap_at;
pub use bounds::extent::{extent_terms, overlap, reach};
pub use bounds::gap::{comes_within, contact, gap_ceiling, gap_floor};
pub use bounds::moving::lowest;
pub use bounds::parting::Wedged;
pub use bounds::pierced::{Pierced, Whole};
pub use bounds::plate::{Lying, Plate, Plates};
pub use bounds::ridge::level_mean;
pub use bounds::rim::{PlacedRim, Rim};
pub use nearest::gjk::nearest_point;
pub use shapes::bore::Bore;
pub use shapes::dents::{cut, nominal_pieces};
pub use shapes::form::{Contact, Form, Piece, Placed};
pub use shapes::holes::pieces_with_holes;
pub use shapes::hull::hull_triangles;
pub use shapes::mesh::{Facet, Mesh};
pub use shapes::polygon::{PolygonFault, convex_pieces, hull_indices, triangulate};
pub use swept::{Allowance, swept_area};
pub use work::metered;
