//! The signed gap between two placed shapes: the least distance apart, minus the shortest parting move together.
//!
//! Floats choose features at the centre of the box. Only Taylor arithmetic, or floats padded for rounding and drift,
//! say what holds.

use super::body::{Body, PARALLEL, is_upright};
use super::interior;
use super::moving::{Number, across, bound, identity, length, relative, times};
use super::support::{section_extent, section_extent_at};
use super::union::{self, Bodies};
use crate::geometry::nearest::meshes;
use crate::geometry::shapes::form::{Contact, Form, Placed};
use crate::geometry::space::{add, combine, cross, scale, unit};
use crate::math::{Frame, Taylor};

/// Lengthens a crude bound by far more than its rounding.
const PADDING: f64 = 1.001;

/// The gap and where it is. It is NaN if a shape is empty or not finite.
pub fn contact(a: Placed<f64>, b: Placed<f64>) -> Contact {
    let found = with_bodies(a, b, |bodies, base| {
        let Contact { gap, on_a, on_b } = match has_mesh(bodies) {
            true => interior::contact(bodies)?,
            false => union::nearest(bodies)?.contact,
        };
        let to_world = |at| base.map_or(at, |base| add(base.origin, combine(&base.axes, at)));
        Some(Contact { gap, on_a: to_world(on_a), on_b: to_world(on_b) })
    });
    let undefined = Contact { gap: f64::NAN, on_a: a.frame.origin, on_b: b.frame.origin };
    found.unwrap_or_else(|Skew| skew_contact(a, b)).unwrap_or(undefined)
}

/// Whether the gap is `distance` or less. That is far quicker to tell than a gap. With a mesh, it must not be negative.
pub fn comes_within(a: Placed<f64>, b: Placed<f64>, distance: f64) -> bool {
    let is_near = |bodies: Bodies<f64>| {
        let surfaces = match a.form.mesh().zip(b.form.mesh()) {
            Some((first, second)) => meshes::come_within([first, second], &relative(a.frame, b.frame), distance),
            None => union::any_within(bodies, distance),
        };
        surfaces || has_mesh(bodies) && interior::is_nested(bodies)
    };
    let found = with_bodies(a, b, |bodies, _| Some(is_near(bodies)));
    found.unwrap_or_else(|Skew| skew_contact(a, b).map(|it| it.gap <= distance)).unwrap_or(true)
}

/// Terms whose least is at most the gap, at every point of the box. There is at least one.
///
/// Whatever certainly stays above `enough` may be summed up in a crude constant.
pub fn gap_floor(a: Placed<Taylor>, b: Placed<Taylor>, enough: f64) -> Vec<Taylor> {
    let terms = with_bodies(a, b, |bodies, _| match has_mesh(bodies) {
        true => Some(interior::floor(bodies, enough)),
        false => Some(union::floor(bodies, enough, f64::NEG_INFINITY, None)),
    });
    or_unknown(terms.unwrap_or_else(|Skew| Some(vec![skew_floor(a, b)])))
}

/// Terms whose greatest is at least the gap, at every point of the box. There is at least one.
pub fn gap_ceiling(a: Placed<Taylor>, b: Placed<Taylor>) -> Vec<Taylor> {
    let terms = with_bodies(a, b, |bodies, _| match has_mesh(bodies) {
        true => interior::ceiling(bodies),
        false => Some(union::nearest(bodies)?.ceiling(bodies)),
    });
    or_unknown(terms.unwrap_or_else(|Skew| skew_gap(a, b).map(|gap| vec![gap])))
}

fn or_unknown(terms: Option<Vec<Taylor>>) -> Vec<Taylor> {
    let is_usable = |terms: &Vec<Taylor>| !terms.is_empty() && terms.iter().all(Taylor::is_known);
    terms.filter(is_usable).unwrap_or_else(|| vec![Taylor::unknown()])
}

fn has_mesh<T>(bodies: Bodies<T>) -> bool {
    bodies.iter().any(|body| body.form.mesh().is_some())
}

/// Two outlines that may not be parallel.
struct Skew;

/// Runs `job` in a frame where any outline stands along z. That frame is passed on unless it is the world.
fn with_bodies<T: Number, R>(
    a: Placed<T>,
    b: Placed<T>,
    job: impl FnOnce(Bodies<T>, Option<&Frame<T>>) -> Option<R>,
) -> Result<Option<R>, Skew> {
    let is_outline = |shape: &Placed<T>| matches!(shape.form, Form::Outline(_));
    let (shapes, flat) = ([a, b], is_outline(&a) || is_outline(&b));
    let run = |shapes: [Placed<T>; 2], base| {
        let [a, b] = shapes.map(|shape| Body::new(shape, flat));
        Ok(if a.is_known() && b.is_known() { job([&a, &b], base) } else { None })
    };
    // Crude bounds on a mesh's many triangles are far better if they leave out what the bodies do together.
    let moves = |shape: &Placed<T>| shape.frame.entries().any(|entry| entry.drift() > PARALLEL * entry.size());
    let move_together = shapes.iter().any(|shape| shape.form.mesh().is_some()) && shapes.iter().all(moves);
    if !move_together && shapes.iter().all(|shape| !is_outline(shape) || is_upright(shape.frame)) {
        return run(shapes, None);
    }
    let base = usize::from(flat && !is_outline(&a));
    let mut frames = [identity(), identity()];
    frames[1 - base] = relative(shapes[base].frame, shapes[1 - base].frame);
    if is_outline(&shapes[1 - base]) && !is_upright(&frames[1 - base]) {
        return Err(Skew);
    }
    run([0, 1].map(|side| Placed { frame: &frames[side], form: shapes[side].form }), Some(shapes[base].frame))
}

/// Each piece of an outline, as a form of its own.
fn singly<T: Clone>(form: &Form<T>) -> impl Iterator<Item = Form<T>> {
    form.pieces().iter().map(|piece| Form::Outline(vec![piece.clone()]))
}

/// Crossed prisms can only be parted square to both, so each piece counts as its shadow on that line.
fn skew_contact(a: Placed<f64>, b: Placed<f64>) -> Option<Contact> {
    let normal = unit(cross(a.frame.axes[2], b.frame.axes[2]))?;
    let shadows = |shape: Placed<f64>| -> Vec<[f64; 2]> {
        let end = |form: &Form<f64>, sign: f64| {
            let local = Placed { frame: shape.frame, form };
            sign * section_extent_at(local, scale(sign, normal))
        };
        singly(shape.form).map(|form| [end(&form, -1.0), end(&form, 1.0)]).collect()
    };
    let (of_a, of_b) = (shadows(a), shadows(b));
    let gaps = of_a.iter().flat_map(|a| of_b.iter().map(|b| (b[0] - a[1]).max(a[0] - b[1])));
    Some(Contact { gap: gaps.reduce(f64::min)?, on_a: a.frame.origin, on_b: b.frame.origin })
}

fn skew_gap(a: Placed<Taylor>, b: Placed<Taylor>) -> Option<Taylor> {
    let square_to_both = across(&a.frame.axes[2], &b.frame.axes[2]);
    let normal = times(&Some(length(&square_to_both).recip()).filter(Taylor::is_known)?, &square_to_both);
    let shadows = |shape: Placed<Taylor>| -> Option<Vec<[Taylor; 2]>> {
        let end = |form: &Form<Taylor>, sign: f64| {
            let direction = times(&Taylor::constant(sign), &normal);
            let terms = section_extent(Placed { frame: shape.frame, form }, &direction);
            Some(terms.into_iter().reduce(|most, term| most.max(&term))?.scale(sign))
        };
        singly(shape.form).map(|form| Some([end(&form, -1.0)?, end(&form, 1.0)?])).collect()
    };
    let (of_a, of_b) = (shadows(a)?, shadows(b)?);
    let gaps = of_a.iter().flat_map(|a| of_b.iter().map(|b| (&b[0] - &a[1]).max(&(&a[0] - &b[1]))));
    gaps.reduce(|least, gap| least.min(&gap))
}

/// Prisms that may or may not be parallel can always be parted by moving them past each other's widths.
fn skew_floor(a: Placed<Taylor>, b: Placed<Taylor>) -> Taylor {
    skew_gap(a, b).unwrap_or_else(|| bound(-PADDING * (a.form.radius() + b.form.radius())))
}
