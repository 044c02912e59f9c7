//! Cuts a polygon whose corners move with the tolerances, so that each build keeps its own dents.
//!
//! The winding numbers of the pieces add up to that of the polygon, however the corners move. So their hulls always
//! hold the polygon, and they are the polygon for as long as each piece stays convex.

use super::form::{Form, Piece};
use super::holes::{pieces_with_holes, sides};
use super::polygon::{Point, pieces_on_all_corners};
use crate::geometry::bounds::moving::Number;
use crate::geometry::space::ROUNDING;
use crate::math::Taylor;

/// A corner that is straight in every build is so only to this share, after the rounding of its models.
const STRAIGHT: f64 = 1e3 * ROUNDING;

/// A polygon over a box.
pub struct Cut {
    /// It holds the polygon of every build.
    pub outer: Form<Taylor>,
    /// Unless `outer` is the very polygon: its edges, which every build holds.
    pub inner: Option<Form<Taylor>>,
}

fn pieces(corners: &[Point], holes: &[usize], may_join: impl Fn([usize; 3]) -> bool) -> Option<Vec<Vec<usize>>> {
    if holes.is_empty() {
        pieces_on_all_corners(corners, may_join)
    } else {
        pieces_with_holes(corners, holes, may_join).ok()
    }
}

/// The pieces of a polygon with these corners, as lists of their indices. Its holes start at `holes`.
pub fn nominal_pieces(corners: &[Point], holes: &[usize]) -> Vec<Vec<usize>> {
    pieces(corners, holes, |_| true).unwrap_or_default()
}

/// Keeps the `nominal` pieces if they serve. `heights` makes the outline a prism between them.
pub fn cut(corners: &[[Taylor; 2]], holes: &[usize], heights: Option<&[Taylor; 2]>, nominal: &[Vec<usize>]) -> Cut {
    let size = corners.iter().flatten().map(Number::size).fold(0.0, f64::max);
    let stays_convex = |[a, b, c]: [usize; 3]| {
        let step = |to: usize, k: usize| &corners[to][k] - &corners[b][k];
        let turn = &(&step(c, 0) * &step(a, 1)) - &(&step(c, 1) * &step(a, 0));
        let longest =
            [(a, 0), (a, 1), (c, 0), (c, 1)].map(|(to, k)| step(to, k).size()).into_iter().fold(0.0, f64::max);
        turn.range().lo >= -STRAIGHT * size * longest
    };
    let is_exact = |pieces: &[Vec<usize>]| {
        let all_convex =
            |ring: &Vec<usize>| (0..ring.len()).all(|i| stays_convex([i, i + 1, i + 2].map(|i| ring[i % ring.len()])));
        !pieces.is_empty() && pieces.iter().all(all_convex)
    };
    let form = |pieces: &[Vec<usize>]| {
        let levels = heights.map_or(vec![Taylor::constant(0.0)], |heights| heights.to_vec());
        let piece = |ring: &Vec<usize>| {
            let at = |z: &Taylor| {
                ring.iter().map(|&i| [corners[i][0].clone(), corners[i][1].clone(), z.clone()]).collect::<Vec<_>>()
            };
            Piece { points: levels.iter().flat_map(at).collect(), ..Piece::hull(&[]) }
        };
        let pieces = pieces.iter().map(piece).collect();
        if heights.is_some() { Form::Solid(pieces) } else { Form::Outline(pieces) }
    };
    if is_exact(nominal) {
        return Cut { outer: form(nominal), inner: None };
    }
    let centres: Vec<Point> = corners.iter().map(|[x, y]| [x.centre(), y.centre()]).collect();
    let pieces = pieces(&centres, holes, stays_convex);
    let edges = || sides(corners.len(), holes).into_iter().map(Vec::from).collect::<Vec<_>>();
    Cut {
        inner: (!pieces.as_deref().is_some_and(is_exact)).then(|| form(&edges())),
        outer: form(&pieces.unwrap_or_else(|| vec![(0..corners.len()).collect()])),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{Basis, Interval};

    fn crowned(crown: Interval) -> Cut {
        let corners = |crown: Taylor| {
            let mut corners =
                [[-3.0, -2.0], [3.0, -2.0], [3.0, 0.0], [0.0; 2], [-3.0, 0.0]].map(|it| it.map(Taylor::constant));
            corners[3][1] = crown;
            corners
        };
        let nominal = nominal_pieces(&corners(Taylor::constant(1.0)).map(|it| it.map(|entry| entry.centre())), &[]);
        cut(&corners(Taylor::variable(Basis::get(0, 1), 0, crown)), &[], None, &nominal)
    }

    #[test]
    fn a_corner_that_may_be_a_dent_parts_its_pieces() {
        let counts = |cut: Cut| (cut.outer.pieces().len(), cut.inner.map(|edges| edges.pieces().len()));
        assert_eq!(counts(crowned(Interval::new(0.5, 1.5))), (1, None));
        assert_eq!(counts(crowned(Interval::new(-0.5, 1.5))), (2, None));
        // The crown can pass through the base, so no cut is the polygon of every build.
        assert_eq!(counts(crowned(Interval::new(-2.5, 1.5))).1, Some(5));
    }
}
