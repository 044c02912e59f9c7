//! How much a file may ask for. `docs/limits.md` lists these for users.

/// Files open at once along a chain of `use`.
pub const USE_DEPTH: usize = 32;
pub const FILES: usize = 1000;
/// Parts and bodies inside one another.
pub const PART_DEPTH: u16 = 100;
/// Statements, indexed names and rounds that loops and parts may add to those written out.
pub const EXPANSION: usize = 400_000;
/// Steps of evaluation, beyond one for each byte of source.
pub const STEPS: usize = 8_000_000;
/// Source that is expanded, and names that are spelled out, cost a step for this many bytes.
pub const BYTES_PER_STEP: usize = 16;
/// Mistakes reported for one file.
pub const ERRORS: usize = 1000;
/// Nodes of the expression graph.
pub const GRAPH_NODES: usize = 4_000_000;
/// Lists inside lists.
pub const LIST_DEPTH: u8 = 32;
/// Comparisons in one condition.
pub const COMPARISONS: usize = 1000;
/// Points of a polygon or a hull.
pub const POINTS: usize = 5000;
/// Pins of one link.
pub const LINK_PINS: usize = 256;
/// Each of these adds terms to every Taylor model.
pub const DRIVES: usize = 64;
pub const TOLERANCES: usize = 1000;
/// `rate`, `lowest` and the like inside one another. Each level multiplies the work.
pub const MEASURE_DEPTH: u8 = 6;
pub const DRIVE_TURNS: f64 = 1000.0;
/// The size of a dimension, in SI units. Its reciprocal is the least that counts as positive.
pub const MAGNITUDE: f64 = 1e15;
/// The size of an exponent.
pub const EXPONENT: f64 = 1000.0;
/// Levels of expression that calls of functions may nest to.
pub const CALL_DEPTH: usize = 2000;
/// Entries of a generated list.
pub const ENTRIES: usize = 100_000;
/// Segments of a law, and pieces of a cam's profile.
pub const SEGMENTS: usize = 500;
pub const PROFILE_PIECES: usize = 20_000;
/// Rows of a table, and those of its values, or of a spline's points, that may have a tolerance.
pub const ROWS: usize = 100_000;
pub const TOLERANCED_ROWS: usize = 200;
/// Rows of a surface, and points in each.
pub const GRID: usize = 100;
