//! Finds poses in floats: assembles the mechanism, counts its freedoms and moves it. Nothing here is a proof.

mod assemble;
mod bends;
mod conflict;
mod echelon;
mod fit;
mod newton;
mod placing;
mod plan;
mod square;
mod structure;

pub use assemble::{Machine, assemble, assemble_for};
pub use conflict::Conflict;
pub use echelon::Echelon;
pub use fit::Fit;
pub use plan::{Block, Plan};
pub use structure::{Structure, independent_rows};

use crate::math::Interval;
pub use crate::prove::kernel::arithmetic::{Column, Square, largest};

/// The value of every variable of a system.
pub type State = Vec<f64>;

/// A repeatable sequence of numbers from −1 to 1.
pub struct Jitter(u64);

impl Jitter {
    pub fn new() -> Self {
        Self(0x9E37_79B9_7F4A_7C15)
    }

    pub fn draw(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 11) as f64 / (1u64 << 52) as f64 - 1.0
    }

    /// A value from `range` for a trial: its low end for the first, its high end for the second, and then any.
    pub fn within(&mut self, range: Interval, trial: usize) -> f64 {
        let share = [-1.0, 1.0].get(trial).copied().unwrap_or_else(|| self.draw());
        range.nearest(range.mid() + share * range.radius())
    }
}
