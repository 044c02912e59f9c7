//! Cubics side by side, each between two knots.

use super::operations::Binary;
use super::tape::Scalar;
use super::taylor::Taylor;

/// A model is the hull of no more pieces than this. Over more it is unknown, and its box must be split.
const MOST_PIECES: usize = 8;

/// `Σ coefficients[k]·(x − origin)ᵏ`
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cubic {
    pub origin: f64,
    pub coefficients: [f64; 4],
}

/// Piece `k` runs from knot `k − 1`, which it holds, up to knot `k`. The first and the last have no outer end.
#[derive(Clone, Debug, PartialEq)]
pub struct Spline {
    /// They rise.
    pub knots: Vec<f64>,
    /// One more than the knots.
    pub pieces: Vec<Cubic>,
}

impl Cubic {
    pub fn at<S: Scalar>(&self, x: &S) -> S {
        let degree = self.coefficients.iter().rposition(|&it| it != 0.0).unwrap_or(0);
        let offset = S::binary(Binary::Sub, x, &S::constant(self.origin));
        self.coefficients[..degree].iter().rev().fold(S::constant(self.coefficients[degree]), |sum, &next| {
            S::binary(Binary::Add, &S::binary(Binary::Mul, &sum, &offset), &S::constant(next))
        })
    }
}

impl Spline {
    /// The index of the piece that holds `at`.
    pub fn place(&self, at: f64) -> usize {
        self.knots.partition_point(|&knot| knot <= at)
    }

    /// Encloses the value at `x` of whichever piece holds `at`.
    pub(super) fn enclose(&self, x: &Taylor, at: &Taylor) -> Taylor {
        let range = at.range();
        let ends = if at.is_exactly(at.centre()) { [at.centre(); 2] } else { [range.lo, range.hi] };
        let pieces = &self.pieces[self.place(ends[0])..=self.place(ends[1])];
        let is_few = at.is_known() && pieces.len() <= MOST_PIECES;
        let hull = is_few.then(|| pieces.iter().map(|piece| piece.at(x)).reduce(|a, b| a.hull(&b)));
        hull.flatten().unwrap_or_else(Taylor::unknown)
    }
}
