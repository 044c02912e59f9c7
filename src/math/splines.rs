//! Splines through points, and their place on the graph.

use std::sync::Arc;

use super::graph::{Expr, Graph, Node, SplineId};
use super::{Cubic, Spline};

/// Each sweep of Gauss and Seidel's method at least halves the error, as the diagonal is twice the rest of its row.
const SWEEPS: usize = 64;

/// How points are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joining {
    Straight,
    /// By cubics that are straight at both ends.
    Natural,
    /// By cubics that meet smoothly where the last point, which is the first again, ends them.
    Periodic,
}

fn level(value: f64) -> Cubic {
    Cubic { origin: 0.0, coefficients: [value, 0.0, 0.0, 0.0] }
}

/// The second derivative at each point.
fn bends(widths: &[f64], slopes: &[f64], joining: Joining) -> Vec<f64> {
    let count = widths.len();
    let mut bends = vec![0.0; count + 1];
    for _ in 0..if joining == Joining::Straight { 0 } else { SWEEPS } {
        for point in usize::from(joining == Joining::Natural)..count {
            let before = (point + count - 1) % count;
            let others = widths[before] * bends[before] + widths[point] * bends[point + 1];
            bends[point] = (3.0 * (slopes[point] - slopes[before]) - 0.5 * others) / (widths[before] + widths[point]);
            bends[count] = bends[0];
        }
    }
    bends
}

impl Spline {
    /// Through two or more points whose inputs rise. Its first and last pieces go on beyond them.
    pub fn through(inputs: &[f64], outputs: &[f64], joining: Joining) -> Self {
        let widths: Vec<f64> = inputs.windows(2).map(|two| two[1] - two[0]).collect();
        let slopes: Vec<f64> = outputs.windows(2).zip(&widths).map(|(two, width)| (two[1] - two[0]) / width).collect();
        let bends = bends(&widths, &slopes, joining);
        let piece = |k: usize| {
            let slope = slopes[k] - widths[k] * (2.0 * bends[k] + bends[k + 1]) / 6.0;
            let coefficients = [outputs[k], slope, 0.5 * bends[k], (bends[k + 1] - bends[k]) / (6.0 * widths[k])];
            Cubic { origin: inputs[k], coefficients }
        };
        Self { knots: inputs[1..widths.len()].to_vec(), pieces: (0..widths.len()).map(piece).collect() }
    }

    /// The same, but beyond the points it keeps their end values.
    pub fn held_through(inputs: &[f64], outputs: &[f64], joining: Joining) -> Self {
        let inner = Self::through(inputs, outputs, joining).pieces;
        let pieces = [&[level(outputs[0])], &inner[..], &[level(outputs[outputs.len() - 1])]].concat();
        Self { knots: inputs.to_vec(), pieces }
    }

    pub fn is_finite(&self) -> bool {
        self.pieces.iter().flat_map(|piece| piece.coefficients).all(f64::is_finite)
    }

    pub(super) fn derivative(&self) -> Self {
        let slope = |&Cubic { origin, coefficients: [_, a, b, c] }: &Cubic| Cubic {
            origin,
            coefficients: [a, 2.0 * b, 3.0 * c, 0.0],
        };
        Self { knots: self.knots.clone(), pieces: self.pieces.iter().map(slope).collect() }
    }

    /// A spline with one piece round each knot of this one.
    fn round_knots(&self, piece: impl Fn(usize, f64) -> Cubic) -> Self {
        let knots = self.knots.windows(2).map(|two| 0.5 * (two[0] + two[1])).collect();
        Self { knots, pieces: self.knots.iter().enumerate().map(|(index, &knot)| piece(index, knot)).collect() }
    }

    /// A continuous function whose size is the distance to the nearest knot.
    pub(super) fn zigzag(&self) -> Self {
        self.round_knots(|index, origin| Cubic { origin, coefficients: [0.0, [1.0, -1.0][index % 2], 0.0, 0.0] })
    }

    /// Its value just past the nearest knot, or just before it.
    pub(super) fn beside_knots(&self, is_past: bool) -> Self {
        self.round_knots(|index, knot| level(self.pieces[index + usize::from(is_past)].at(&knot)))
    }

    /// A rising function whose whole part is the index of the piece, and one that takes an index to a place in its piece.
    pub fn ruler(&self) -> [Self; 2] {
        let (knots, count) = (&self.knots, self.knots.len());
        let measured = |k: usize| match k {
            0 => level(0.5),
            _ if k == count => level(k as f64 + 0.5),
            _ => Cubic { origin: knots[k - 1], coefficients: [k as f64, 1.0 / (knots[k] - knots[k - 1]), 0.0, 0.0] },
        };
        let within = |k: usize| level(if k == 0 { f64::MIN } else { knots[k - 1] });
        let indices = (1..=count).map(|index| index as f64 - 0.5).collect();
        [
            Self { knots: knots.clone(), pieces: (0..=count).map(measured).collect() },
            Self { knots: indices, pieces: (0..=count).map(within).collect() },
        ]
    }
}

impl Graph {
    pub fn spline(&self, id: SplineId) -> Arc<Spline> {
        Arc::clone(&self.splines.borrow()[id.0 as usize].0)
    }

    /// Equal splines share an id.
    pub fn add_spline(&self, spline: impl Into<Arc<Spline>>) -> SplineId {
        let (spline, mut splines) = (spline.into(), self.splines.borrow_mut());
        let known = splines
            .iter()
            .position(|(own, _)| Arc::ptr_eq(own, &spline) || own.pieces == spline.pieces && **own == *spline);
        SplineId(known.unwrap_or_else(|| {
            let alike = splines.iter().position(|(own, _)| own.knots == spline.knots).unwrap_or(splines.len());
            splines.push((spline, SplineId(alike as u32)));
            splines.len() - 1
        }) as u32)
    }

    /// The first spline that has the same knots.
    pub(super) fn first_alike(&self, id: SplineId) -> SplineId {
        self.splines.borrow()[id.0 as usize].1
    }

    /// The value of a spline at `x`.
    pub fn spline_at(&self, spline: Spline, x: Expr) -> Expr {
        self.piece(self.add_spline(spline), x, x)
    }

    /// The value at `x` of the piece that holds `at`.
    pub fn piece(&self, id: SplineId, x: Expr, at: Expr) -> Expr {
        let spline = self.spline(id);
        let known = match self.value(at) {
            Some(at) if at.is_nan() => return self.constant(at),
            Some(at) => Some(spline.place(at)),
            None => spline.pieces.iter().all(|it| it.coefficients == [0.0; 4] || spline.knots.is_empty()).then_some(0),
        };
        let Some(Cubic { origin, coefficients }) = known.map(|place| spline.pieces[place]) else {
            return self.intern(Node::Piece(id, x, at));
        };
        let offset = self.sub(x, self.constant(origin));
        coefficients.iter().rev().fold(Expr::ZERO, |sum, &next| self.add(self.mul(sum, offset), self.constant(next)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{Basis, Interval, Scalar, Taylor};

    fn value(spline: &Spline, x: f64) -> f64 {
        f64::piece(spline, &x, &x)
    }

    /// Passing through the points with two continuous derivatives, and the ends, leave only one spline.
    #[test]
    fn a_spline_meets_its_points_smoothly_and_is_enclosed() {
        let mut random = fastrand::Rng::with_seed(15);
        for trial in 0..200 {
            let count = random.usize(3..30);
            let inputs: Vec<f64> = (0..count).map(|k| k as f64 + 0.95 * random.f64()).collect();
            let mut outputs: Vec<f64> = (0..count).map(|_| random.f64()).collect();
            let joining = [Joining::Natural, Joining::Periodic][trial % 2];
            outputs[count - 1] = outputs[0];
            let spline = Spline::through(&inputs, &outputs, joining);
            assert!(inputs.iter().zip(&outputs).all(|(&x, y)| (value(&spline, x) - y).abs() < 1e-12));
            let (slope, ends) = (spline.derivative(), [inputs[0], inputs[count - 1]]);
            for derived in [&spline, &slope, &slope.derivative()] {
                let [past, before] = [true, false].map(|is_past| derived.beside_knots(is_past));
                assert!(spline.knots.iter().all(|&knot| (value(&past, knot) - value(&before, knot)).abs() < 1e-10));
            }
            let [slopes, bends] = [&slope, &slope.derivative()].map(|it| ends.map(|end| value(it, end)));
            let misses = if joining == Joining::Natural { bends } else { [slopes[0] - slopes[1], bends[0] - bends[1]] };
            assert!(misses.iter().all(|miss| miss.abs() < 1e-10), "{misses:?}");

            let range = Interval::point(count as f64 * random.f64()).widen(2.0 * random.f64());
            let x = Taylor::variable(Basis::get(1, 0), 0, range);
            let (model, [ruler, within]) = (Taylor::piece(&spline, &x, &x), spline.ruler());
            for at in (-20..=20).map(|step| f64::from(step) / 20.0) {
                let x = x.value_at(&[at]);
                assert!(model.range_at(&[at]).widen(1e-12).contains(value(&spline, x)));
                assert_eq!(spline.place(value(&within, value(&ruler, x).floor())), spline.place(x));
            }
        }
    }
}
