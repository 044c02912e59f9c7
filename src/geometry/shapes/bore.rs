//! The material round a round hole, and convex pieces that hold it or lie within it.
//!
//! Angles are in turns, so that the last sector ends exactly where the first begins.

use std::f64::consts::TAU;

use super::form::{Form, Piece};

/// Moves a corner by more than the rounding of its direction.
const PAD: f64 = 8.0 * f64::EPSILON;

/// All that lies between two circles, about an axis along z.
#[derive(Clone, Debug)]
pub struct Bore<T> {
    pub centre: [T; 2],
    pub inner: T,
    pub outer: T,
    /// The heights between which it lies, unless it runs through all z.
    pub ends: Option<[T; 2]>,
}

/// Gives x and y of the point that a radius times a direction leads to.
pub type Place<'a, T> = &'a dyn Fn(&T, [f64; 2]) -> [T; 2];

fn way(turns: f64, length: f64) -> [f64; 2] {
    let (sin, cos) = libm::sincos(TAU * turns.fract());
    [length * cos, length * sin]
}

impl<T: Clone> Bore<T> {
    pub fn map<U>(&self, mut convert: impl FnMut(&T) -> U) -> Bore<U> {
        let (centre, inner, outer) =
            (self.centre.each_ref().map(&mut convert), convert(&self.inner), convert(&self.outer));
        Bore { centre, inner, outer, ends: self.ends.as_ref().map(|ends| ends.each_ref().map(convert)) }
    }

    pub fn form(&self, pieces: Vec<Piece<T>>) -> Form<T> {
        if self.ends.is_some() { Form::Solid(pieces) } else { Form::Outline(pieces) }
    }

    fn piece(&self, corners: &[[T; 2]], zero: &T) -> Piece<T> {
        let heights = self.ends.as_ref().map_or(std::slice::from_ref(zero), |ends| ends);
        let points = heights.iter().flat_map(|z| corners.iter().map(move |[x, y]| [x.clone(), y.clone(), z.clone()]));
        Piece { points: points.collect(), disc: zero.clone(), ball: zero.clone() }
    }

    /// With its hole filled, about this centre.
    pub fn cylinder(&self, centre: [T; 2], zero: &T) -> Piece<T> {
        Piece { disc: self.outer.clone(), ..self.piece(&[centre], zero) }
    }

    /// Holds all of it between two angles, which are less than half a turn apart.
    pub fn sector(&self, [from, to]: [f64; 2], zero: &T, place: Place<T>) -> Piece<T> {
        let apex = way(0.5 * (from + to), (1.0 + PAD) / libm::cos(0.5 * TAU * (to - from)));
        let outside = [way(from, 1.0 + PAD), apex, way(to, 1.0 + PAD)].map(|way| place(&self.outer, way));
        let inside = [to, from].map(|end| place(&self.inner, way(end, 1.0 - PAD)));
        self.piece(&[&outside[..], &inside].concat(), zero)
    }

    /// So many equal sectors.
    pub fn sectors(&self, count: usize, zero: &T, place: Place<T>) -> Vec<Piece<T>> {
        (0..count).map(|k| self.sector([k, k + 1].map(|end| end as f64 / count as f64), zero, place)).collect()
    }

    /// Its section at one angle, which lies within it.
    pub fn spoke(&self, at: f64, zero: &T, place: Place<T>) -> Piece<T> {
        self.piece(&[place(&self.inner, way(at, 1.0 + PAD)), place(&self.outer, way(at, 1.0 - PAD))], zero)
    }

    /// Lies within it between two angles, if the chord of its outer circle clears the inner one.
    pub fn core(&self, [from, to]: [f64; 2], zero: &T, place: Place<T>) -> Piece<T> {
        let tangent = (1.0 + PAD) / libm::cos(0.5 * TAU * (to - from));
        let section = |at: f64| [place(&self.inner, way(at, tangent)), place(&self.outer, way(at, 1.0 - PAD))];
        self.piece([section(from), section(to)].as_flattened(), zero)
    }
}
