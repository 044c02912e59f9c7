//! What shapes are made of: convex pieces, polygons and meshes, in their own frames.

pub mod aabb;
pub mod bore;
pub mod dents;
pub mod form;
pub mod holes;
pub mod hull;
pub mod mesh;
pub mod obb_tree;
pub mod plane;
pub mod polygon;
