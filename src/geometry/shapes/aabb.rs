//! Boxes that are square to the axes.

use crate::geometry::space::Vector;

/// The box round some boxes, each given as its lowest and highest corners.
pub fn enclosing(boxes: impl Iterator<Item = [Vector; 2]>) -> [Vector; 2] {
    boxes.fold([[f64::INFINITY; 3], [f64::NEG_INFINITY; 3]], |[low, high], [from, to]| {
        [[0, 1, 2].map(|k| low[k].min(from[k])), [0, 1, 2].map(|k| high[k].max(to[k]))]
    })
}
