//! What a shape is made of, over any kind of number.

use std::borrow::Cow;
use std::sync::Arc;

use super::aabb::enclosing;
use super::obb_tree::Tree;
use crate::geometry::Mesh;
use crate::geometry::bounds::moving::{Number, centre_of};
use crate::geometry::space::{ROUNDING, Vector, norm};
use crate::math::{Frame, Interval, Vec3};

/// A shape and its frame in the world.
#[derive(Debug)]
pub struct Placed<'a, T> {
    pub frame: &'a Frame<T>,
    pub form: &'a Form<T>,
}

impl<T> Clone for Placed<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Placed<'_, T> {}

/// A signed gap, and the points of the two shapes between which it is measured.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    pub gap: f64,
    pub on_a: [f64; 3],
    pub on_b: [f64; 3],
}

/// A convex piece: the hull of `points`, swept by a disc square to z and then by a ball. Either radius may be zero.
///
/// The points come in any order, and need not all be corners of the hull.
#[derive(Clone, Debug)]
pub struct Piece<T> {
    pub points: Vec<Vec3<T>>,
    pub disc: T,
    pub ball: T,
}

impl<T> Piece<T> {
    pub fn map<U>(&self, mut convert: impl FnMut(&T) -> U) -> Piece<U> {
        let points = self.points.iter().map(|point| point.each_ref().map(&mut convert)).collect();
        Piece { points, disc: convert(&self.disc), ball: convert(&self.ball) }
    }
}

/// A shape in its own frame.
#[derive(Clone, Debug)]
pub enum Form<T> {
    /// A union of pieces in the xy plane, drawn out through all z. Their `ball` is zero.
    Outline(Vec<Piece<T>>),
    /// A union of bounded pieces.
    Solid(Vec<Piece<T>>),
    Mesh(Arc<Mesh>),
}

impl<T> Form<T> {
    /// The convex pieces, of which a mesh has none.
    pub fn pieces(&self) -> &[Piece<T>] {
        if let Self::Outline(pieces) | Self::Solid(pieces) = self { pieces } else { &[] }
    }

    pub fn mesh(&self) -> Option<&Mesh> {
        if let Self::Mesh(mesh) = self { Some(mesh) } else { None }
    }

    pub fn map<U>(&self, mut convert: impl FnMut(&T) -> U) -> Form<U> {
        let mut piece = |piece: &Piece<T>| piece.map(&mut convert);
        match self {
            Self::Outline(pieces) => Form::Outline(pieces.iter().map(&mut piece).collect()),
            Self::Solid(pieces) => Form::Solid(pieces.iter().map(&mut piece).collect()),
            Self::Mesh(mesh) => Form::Mesh(Arc::clone(mesh)),
        }
    }
}

#[cfg(feature = "tools")]
impl Form<f64> {
    /// What a simple polygon encloses.
    pub fn within(corners: &[[f64; 2]]) -> Self {
        let point = |&index: &usize| [corners[index][0], corners[index][1], 0.0];
        let piece = |ring: &Vec<usize>| Piece { points: ring.iter().map(point).collect(), disc: 0.0, ball: 0.0 };
        Self::Outline(crate::geometry::convex_pieces(corners).iter().flatten().map(piece).collect())
    }
}

impl<T: Number> Form<T> {
    /// The lowest and highest corners of a box that holds the form however it varies.
    pub fn bounds(&self) -> [Vector; 2] {
        self.mesh().map_or_else(|| enclosing(self.pieces().iter().map(Piece::bounds)), Mesh::bounds)
    }

    /// A bound on the distance of any point from the frame's origin.
    pub fn radius(&self) -> f64 {
        let [low, high] = self.bounds();
        norm([0, 1, 2].map(|k| low[k].abs().max(high[k].abs())))
    }

    pub fn tree(&self) -> Cow<'_, Tree> {
        self.mesh().map_or_else(|| Cow::Owned(Tree::of_pieces(self.pieces())), |mesh| Cow::Borrowed(mesh.tree()))
    }
}

impl<T: Number> Piece<T> {
    pub fn hull(points: &[Vector]) -> Self {
        let points = points.iter().map(|point| point.map(T::constant)).collect();
        Self { points, disc: T::constant(0.0), ball: T::constant(0.0) }
    }

    pub fn bounds(&self) -> [Vector; 2] {
        let (disc, ball) = (self.disc.size(), self.ball.size());
        let [mut low, mut high] = enclosing(self.points.iter().map(|point| [centre_of(point); 2]));
        let play = self.points.iter().flatten().map(T::drift).fold(0.0, f64::max);
        for k in 0..3 {
            let reach = play + ball + if k < 2 { disc } else { 0.0 };
            let reach = reach + ROUNDING * (reach + low[k].abs() + high[k].abs());
            let ends = Interval::new(low[k] - reach, high[k] + reach);
            (low[k], high[k]) = (ends.lo, ends.hi);
        }
        [low, high]
    }
}
