//! Vectors and rigid frames, and their algebra on the graph.

use super::graph::{Expr, Graph};

pub type Vec3<T = Expr> = [T; 3];

/// A place and three right-handed unit axes, given in some outer frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Frame<T = Expr> {
    pub origin: Vec3<T>,
    pub axes: [Vec3<T>; 3],
}

impl<T> Frame<T> {
    #[inline]
    pub fn map<U>(&self, mut convert: impl FnMut(&T) -> U) -> Frame<U> {
        // Written out, since `array::map` copies large entries several times over.
        let mut vector = |[x, y, z]: &Vec3<T>| [convert(x), convert(y), convert(z)];
        let [x, y, z] = &self.axes;
        Frame { origin: vector(&self.origin), axes: [vector(x), vector(y), vector(z)] }
    }

    /// The twelve numbers, in the order in which [`Self::map`] visits them.
    pub fn entries(&self) -> impl Iterator<Item = &T> {
        self.origin.iter().chain(self.axes.iter().flatten())
    }
}

impl Frame {
    pub const IDENTITY: Self = {
        let (o, l) = (Expr::ZERO, Expr::ONE);
        Self { origin: [o; 3], axes: [[l, o, o], [o, l, o], [o, o, l]] }
    };

    pub fn at(origin: Vec3) -> Self {
        Self { origin, ..Self::IDENTITY }
    }
}

impl Graph {
    #[cfg(test)]
    pub fn vector(&self, values: [f64; 3]) -> Vec3 {
        values.map(|value| self.constant(value))
    }

    pub fn plus(&self, a: Vec3, b: Vec3) -> Vec3 {
        [0, 1, 2].map(|i| self.add(a[i], b[i]))
    }

    pub fn minus(&self, a: Vec3, b: Vec3) -> Vec3 {
        [0, 1, 2].map(|i| self.sub(a[i], b[i]))
    }

    pub fn scaled(&self, factor: Expr, a: Vec3) -> Vec3 {
        a.map(|entry| self.mul(factor, entry))
    }

    pub fn dot(&self, a: Vec3, b: Vec3) -> Expr {
        self.sum([0, 1, 2].map(|i| self.mul(a[i], b[i])))
    }

    pub fn cross(&self, a: Vec3, b: Vec3) -> Vec3 {
        [(1, 2), (2, 0), (0, 1)].map(|(i, j)| self.sub(self.mul(a[i], b[j]), self.mul(a[j], b[i])))
    }

    pub fn norm(&self, a: Vec3) -> Expr {
        self.sqrt(self.dot(a, a))
    }

    pub fn unit(&self, a: Vec3) -> Vec3 {
        let length = self.norm(a);
        a.map(|entry| self.div(entry, length))
    }

    /// A direction given in `frame`, in the outer frame.
    pub fn direction_from(&self, frame: &Frame, local: Vec3) -> Vec3 {
        [0, 1, 2].map(|row| self.dot(frame.axes.map(|axis| axis[row]), local))
    }

    /// A point given in `frame`, in the outer frame.
    pub fn point_from(&self, frame: &Frame, local: Vec3) -> Vec3 {
        if *frame == Frame::IDENTITY { local } else { self.plus(frame.origin, self.direction_from(frame, local)) }
    }

    /// A point of the outer frame, as seen in `frame`.
    pub fn point_in(&self, frame: &Frame, outer: Vec3) -> Vec3 {
        let offset = self.minus(outer, frame.origin);
        frame.axes.map(|axis| self.dot(axis, offset))
    }

    /// `inner`, which is given in `outer`, in the frame that `outer` is given in.
    pub fn compose(&self, outer: &Frame, inner: &Frame) -> Frame {
        let axes = inner.axes.map(|axis| self.direction_from(outer, axis));
        Frame { origin: self.point_from(outer, inner.origin), axes }
    }

    pub fn invert(&self, frame: &Frame) -> Frame {
        let axes = [0, 1, 2].map(|row| frame.axes.map(|axis| axis[row]));
        Frame { origin: self.point_in(frame, [Expr::ZERO; 3]), axes }
    }

    /// The frame at `origin` whose x axis is `(cos, sin, 0)` and whose z axis is the outer one.
    pub fn planar_frame(&self, origin: Vec3, cos: Expr, sin: Expr) -> Frame {
        let zero = Expr::ZERO;
        Frame { origin, axes: [[cos, sin, zero], [self.neg(sin), cos, zero], [zero, zero, Expr::ONE]] }
    }

    /// A turn by `angle` about z.
    pub fn turn(&self, angle: Expr) -> Frame {
        self.planar_frame([Expr::ZERO; 3], self.cos(angle), self.sin(angle))
    }

    /// The turn given by the unit quaternion `(w, x, y, z)`.
    pub fn quaternion_turn(&self, [w, x, y, z]: [Expr; 4]) -> Frame {
        let twice = |a, b| self.times(2.0, self.mul(a, b));
        let diagonal = |a, b| self.sub(Expr::ONE, self.add(twice(a, a), twice(b, b)));
        let axes = [
            [diagonal(y, z), self.add(twice(x, y), twice(w, z)), self.sub(twice(x, z), twice(w, y))],
            [self.sub(twice(x, y), twice(w, z)), diagonal(x, z), self.add(twice(y, z), twice(w, x))],
            [self.add(twice(x, z), twice(w, y)), self.sub(twice(y, z), twice(w, x)), diagonal(x, y)],
        ];
        Frame { origin: [Expr::ZERO; 3], axes }
    }
}
