//! The support function of a shape: its greatest product with a direction, as the greatest over its corners.
//!
//! An outline counts as its section in its own xy plane.

use super::moving::{Moving, Number, centre_of, fixed, inner, keep_greatest, length, minus, seen_in};
use crate::geometry::shapes::form::{Piece, Placed};
use crate::geometry::shapes::mesh::Mesh;
use crate::geometry::space::{ROUNDING, Vector, abs, dot, greatest, norm, sub};
use crate::math::{Interval, Taylor};

/// How many corners of a mesh get terms of their own.
const MOST_TERMS: usize = 200;

/// The extent, with an outline cut down to its own xy plane.
pub fn section_extent_at(a: Placed<f64>, direction: Vector) -> f64 {
    let local = seen_in(a.frame, &direction);
    let of_piece = |piece: &Piece<f64>| {
        let rounding = piece.disc * norm([local[0], local[1], 0.0]) + piece.ball * norm(direction);
        piece.points.iter().map(|&point| dot(local, point)).fold(f64::NEG_INFINITY, f64::max) + rounding
    };
    let of_mesh = a.form.mesh().into_iter().flat_map(|mesh| mesh.vertices()).map(|&point| dot(local, point));
    dot(direction, a.frame.origin) + a.form.pieces().iter().map(of_piece).chain(of_mesh).fold(f64::NAN, f64::max)
}

pub fn section_extent(a: Placed<Taylor>, direction: &Moving) -> Vec<Taylor> {
    let local = seen_in(a.frame, direction);
    let mut terms = a.form.mesh().map_or_else(Vec::new, |mesh| mesh_extent(mesh, &local));
    for piece in a.form.pieces() {
        let mut rounding = Taylor::constant(0.0);
        if !piece.disc.is_exactly(0.0) {
            rounding.add_product(&piece.disc, &(&local[0].square() + &local[1].square()).sqrt());
        }
        if !piece.ball.is_exactly(0.0) {
            rounding.add_product(&piece.ball, &length(direction));
        }
        terms.extend(piece.points.iter().map(|point| &inner(&local, point) + &rounding));
    }
    keep_greatest(&mut terms);
    let base = inner(direction, &a.frame.origin);
    terms.iter().map(|term| term + &base).collect()
}

/// The terms of the corners that can pass the one that leads at the centre of the box.
fn mesh_extent(mesh: &Mesh, local: &Moving) -> Vec<Taylor> {
    let (still, turn) = (centre_of(local), local.each_ref().map(Number::drift));
    let points = mesh.vertices().iter().copied();
    let lead = greatest(points.clone(), |&point| dot(still, point)).unwrap_or_default();
    let most_rise = |point: Vector| {
        let edge = sub(point, lead);
        let drift = dot(turn, abs(edge));
        dot(still, edge) + drift + ROUNDING * (drift + dot(abs(still), abs(edge)))
    };
    let mut rivals: Vec<_> =
        points.map(|point| (most_rise(point), point)).filter(|rival| rival.0 >= 0.0 || rival.0.is_nan()).collect();
    rivals.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let term = |point: Vector| inner(local, &fixed(point));
    let mut terms: Vec<Taylor> = rivals.iter().take(MOST_TERMS).map(|rival| term(rival.1)).collect();
    if rivals.len() > MOST_TERMS {
        let rise = |point| inner(local, &minus(&fixed(point), &fixed(lead))).range().hi;
        let most = rivals[MOST_TERMS..].iter().map(|rival| rise(rival.1)).fold(0.0, f64::max);
        terms.push(&term(lead) + &Taylor::within(Interval::new(0.0, most)));
    }
    terms
}
