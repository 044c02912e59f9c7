//! Dimension lines, with their arrows and their numbers.

use super::sheet::{LINE, Sheet, TEXT};
use crate::draw::dimensions::Dimension;
use crate::draw::outline::{Point, Short, polyline};
use crate::geometry::space::scale;

/// From what is measured to its line, and the length of an arrow's head, in the sheet's unit.
pub const OFFSET: f64 = 6.0;
const HEAD: f64 = 1.2;
const COLOUR: &str = "#1d5aa6";

impl Sheet<'_> {
    fn ends_of(&self, dimension: &Dimension) -> [Point; 2] {
        dimension.ends.map(|end| self.project(scale(1.0 / self.subject.scene.metres, end)))
    }

    /// It lies on the side that faces away from the rest of its plate, or else from all that is measured.
    pub fn dimension_line(&self, dimension: &Dimension) -> String {
        let [from, to] = self.ends_of(dimension);
        let length = (to[0] - from[0]).hypot(to[1] - from[1]) / self.unit;
        if !length.is_finite() || length < 2.0 * HEAD {
            return String::new();
        }
        let along = [0, 1].map(|k| (to[k] - from[k]) / length);
        let is_own = |it: &&Dimension| it.body == dimension.body;
        let is_plate = self.subject.dimensions.iter().filter(is_own).count() > 1;
        let all = self.subject.dimensions.iter().filter(|it| !is_plate || is_own(it)).flat_map(|it| self.ends_of(it));
        let crowding: f64 = all.map(|[x, y]| (y - from[1]) * along[0] - (x - from[0]) * along[1]).sum();
        let side = if crowding > 0.0 { -1.0 } else { 1.0 };
        let at = |u: f64, v: f64| {
            [from[0] + u * along[0] - side * v * along[1], from[1] + u * along[1] + side * v * along[0]]
        };

        let mut path = polyline([at(0.0, OFFSET), at(length, OFFSET)]);
        for (end, inward) in [(0.0, HEAD), (length, length - HEAD)] {
            path += &polyline([at(end, 1.0), at(end, OFFSET + 1.0)]);
            path += &polyline([at(inward, OFFSET - 0.3 * HEAD), at(end, OFFSET), at(inward, OFFSET + 0.3 * HEAD)]);
        }
        let [x, y] = at(0.5 * length, OFFSET + 0.7 * TEXT).map(Short);
        let style = format!("fill=\"{COLOUR}\" font-size=\"{}\" text-anchor=\"middle\"", Short(TEXT * self.unit));
        let words = format!("{} {}", dimension.length, dimension.tolerance);
        format!(
            "<g class=\"dimension\"><path d=\"{path}\" fill=\"none\" stroke=\"{COLOUR}\" stroke-width=\"{}\"/>\
             <g transform=\"translate({x} {y}) rotate({})\">{}</g></g>\n",
            Short(0.7 * LINE * self.unit),
            Short((along[1] / along[0]).atan().to_degrees()),
            self.text([0.0, 0.3 * TEXT * self.unit], &style, words.trim_end()),
        )
    }
}
