//! The ways in which a deck places a part or a marker.

use super::record::{Read, Record, bad};
use crate::geometry::frames::{self, Pose, WORLD};
use crate::geometry::space::{AXES, Vector, cross, dot, norm, sub, unit};

/// Two statements of one orientation may differ by this many radians, as their digits are rounded.
const AGREEMENT: f64 = 1e-3;

/// A turn about x (0) or z (2).
fn turn(axis: usize, angle: f64) -> Pose {
    let (sin, cos) = libm::sincos(angle);
    let axes = if axis == 0 {
        [AXES[0], [0.0, cos, sin], [0.0, -sin, cos]]
    } else {
        [[cos, sin, 0.0], [-sin, cos, 0.0], AXES[2]]
    };
    Pose { axes, ..WORLD }
}

/// The unit vector along `first`, and the one square to it on the side of `second`.
fn square_pair(first: Vector, second: Vector) -> Option<[Vector; 2]> {
    let first = unit(first)?;
    let normal = Some(cross(first, unit(second)?)).filter(|&normal| norm(normal) > 1e-9)?;
    Some([first, cross(unit(normal)?, first)])
}

/// The frame that the fields for an origin, a point on z and a point toward x give, or else the angles or the axes.
pub fn frame(record: &Record, [origin, z_point, x_point]: [&str; 3]) -> Read<Pose> {
    let origin = record.vector(origin)?.unwrap_or_default();
    let given = by_axes(record, origin, [z_point, x_point]);
    let Some([first, second, third]) = record.vector("REULER")? else { return given };
    let turned = frames::frame_from(&frames::frame_from(&turn(2, first), &turn(0, second)), &turn(2, third));
    let has_axes = [z_point, x_point, "XAXIS", "YAXIS", "ZAXIS"].iter().any(|name| record.field(name).is_some());
    if has_axes && given?.axes.iter().zip(turned.axes).any(|(&axis, other)| norm(sub(axis, other)) > AGREEMENT) {
        return bad(record.span, format!("{} has both angles and axes, and they differ; keep one", record.title()));
    }
    Ok(Pose { origin, ..turned })
}

fn by_axes(record: &Record, origin: Vector, [z_point, x_point]: [&str; 2]) -> Read<Pose> {
    let toward = |point: &str, axis: &str| -> Read<Option<Vector>> {
        Ok(record.vector(point)?.map(|point| sub(point, origin)).or(record.vector(axis)?))
    };
    let (x, y, z) = (toward(x_point, "XAXIS")?, record.vector("YAXIS")?, toward(z_point, "ZAXIS")?);
    let (x, z) = (x.or(y.zip(z).map(|(y, z)| cross(y, z))), z.or(x.zip(y).map(|(x, y)| cross(x, y))));
    // An axis that is left out stays as near as it can to the outer one.
    let pair = |first, second: Option<Vector>, usual: Vector| match second {
        Some(second) => square_pair(first, second),
        None => square_pair(first, usual).or_else(|| square_pair(first, AXES[1])),
    };
    let keeps_x = record.is_set("USEXP")? || z.is_none();
    let axes = match keeps_x {
        true => pair(x.unwrap_or(AXES[0]), z, AXES[2]).map(|[x, z]| [x, cross(z, x), z]),
        false => pair(z.unwrap_or(AXES[2]), x, AXES[0]).map(|[z, x]| [x, cross(z, x), z]),
    };
    match axes.filter(|axes| y.is_none_or(|y| dot(y, axes[1]) > 0.99 * norm(y))) {
        Some(axes) => Ok(Pose { origin, axes }),
        None => {
            bad(record.span, format!("the axes of {} are in line, of no length, or not right-handed", record.title()))
        }
    }
}
