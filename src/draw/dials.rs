//! Where the dials of shafts go.

use crate::geometry::frames::Pose;
use crate::geometry::space::{Vector, add, scale, sub};

/// Shafts have no place, so they are shown as dials, in rows under the mechanism.
pub struct Dials {
    pub radius: f64,
    first: Vector,
}

impl Dials {
    const IN_ROW: usize = 6;
    pub const MOST: usize = 24;

    /// For a mechanism of this size, whose box has this lowest corner.
    pub fn new(corner: Vector, size: f64) -> Self {
        Self { radius: 0.06 * size, first: sub(corner, [0.0, 0.3 * size, 0.0]) }
    }

    pub fn pose(&self, index: usize, angle: f64) -> Pose {
        let offset = [(index % Self::IN_ROW) as f64, -((index / Self::IN_ROW) as f64), 0.0];
        let (origin, (sin, cos)) = (add(self.first, scale(2.8 * self.radius, offset)), angle.sin_cos());
        Pose { origin, axes: [[cos, sin, 0.0], [-sin, cos, 0.0], [0.0, 0.0, 1.0]] }
    }
}
