//! Finds, in floats, where two convex pieces are nearest or overlap least deeply. No bound rests on its being right.

pub mod epa;
pub mod gjk;
pub mod meshes;
