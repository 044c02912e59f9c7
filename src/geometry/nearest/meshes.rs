//! Whether the surfaces of two meshes come within a distance, in floats: down both trees of boxes, to the first pair that does.

use super::gjk::nearest_point;
use crate::geometry::frames::{Pose, point_from};
use crate::geometry::shapes::mesh::Mesh;
use crate::geometry::shapes::obb_tree::{Holds, Node};
use crate::geometry::space::{Vector, abs, combine, dot, greatest, norm, sub};

/// The share of a distance between triangles to which it is found.
const CLOSE: f64 = 1e-12;

/// Whether a face of either box parts them by more than `distance`. The second is given in `frame`.
fn are_apart(a: &Node, b: &Node, frame: &Pose, distance: f64) -> bool {
    let (offset, axes) = (sub(point_from(frame, b.centre), a.centre), b.axes.map(|axis| combine(&frame.axes, axis)));
    let cosines = a.axes.map(|own| abs(axes.map(|other| dot(own, other))));
    let spaces = |space: &dyn Fn(usize) -> f64| norm([0, 1, 2].map(|k| space(k).max(0.0)));
    spaces(&|k| dot(a.axes[k], offset).abs() - a.half[k] - dot(cosines[k], b.half)) > distance
        || spaces(&|k| dot(axes[k], offset).abs() - b.half[k] - dot(cosines.map(|row| row[k]), a.half)) > distance
}

fn triangles_come_within(a: [Vector; 3], b: [Vector; 3], distance: f64) -> bool {
    let top = |corners: [Vector; 3], way: Vector, sign: f64| {
        greatest(corners, |&it| sign * dot(way, it)).unwrap_or(corners[0])
    };
    let nearest = nearest_point(sub(b[0], a[0]), CLOSE, |way| sub(top(b, way, -1.0), top(a, way, 1.0)));
    nearest.is_none_or(|nearest| norm(nearest) <= distance)
}

/// `frame` is that of `b`, as seen in that of `a`.
pub fn come_within([a, b]: [&Mesh; 2], frame: &Pose, distance: f64) -> bool {
    let (mut waiting, nodes) = (vec![[0, 0]], [&a.tree().nodes, &b.tree().nodes]);
    while let Some([i, j]) = waiting.pop() {
        let (first, second) = (&nodes[0][i], &nodes[1][j]);
        match (first.holds, second.holds) {
            _ if are_apart(first, second, frame, distance) => {}
            (Holds::Item(own), Holds::Item(other)) => {
                let other = b.facet(other as usize).map(|corner| point_from(frame, corner));
                if triangles_come_within(a.facet(own as usize), other, distance) {
                    return true;
                }
            }
            (Holds::Halves(half), Holds::Item(_)) => waiting.extend([[i + 1, j], [half as usize, j]]),
            (Holds::Halves(half), _) if dot(first.half, first.half) > dot(second.half, second.half) => {
                waiting.extend([[i + 1, j], [half as usize, j]]);
            }
            (_, Holds::Halves(half)) => waiting.extend([[i, j + 1], [i, half as usize]]),
        }
    }
    false
}
