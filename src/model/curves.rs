//! Curves and the profiles of cams, the ends of a motion, and the unknowns that place nothing.

use std::sync::Arc;

use super::{BodyId, JointId};
use crate::geometry::Rim;
use crate::math::{Expr, Var, Vec3};
use crate::source::Span;
use crate::units::Dim;

/// A curve, or with two arguments a surface.
#[derive(Clone, Debug)]
pub struct Curve {
    pub name: String,
    pub span: Span,
    pub body: BodyId,
    /// Its points in the body's frame.
    pub path: Vec3,
    /// Each variable of the path, with the two ends between which it runs.
    pub arguments: Vec<(Var, [f64; 2])>,
    pub is_closed: bool,
    /// Points all over it in the nominal build: for a surface, row by row.
    pub samples: Vec<Vec<[f64; 3]>>,
}

/// An unknown that is no coordinate of a body: a free drive, or a place along a curve.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub dim: Dim,
    /// For a free drive, its range. It is assembled at the low end, and stays there in a study.
    pub range: Option<[f64; 2]>,
}

/// An end that the motion must not pass.
#[derive(Clone, Debug)]
pub struct Stop {
    /// A length or an angle that is at least zero short of the end.
    pub room: Expr,
    pub dim: Dim,
    pub of: Stopper,
}

#[derive(Clone, Copy, Debug)]
pub enum Stopper {
    /// The open end of a curve. These index the model's curves and its constraints.
    Curve { curve: usize, mate: usize },
    /// With the place of its `stops`.
    Joint(JointId, Span),
}

/// What more there is to know of a shape that a cam has derived.
#[derive(Clone, Debug)]
pub struct Profile {
    /// The shape is not tested against this body.
    pub follower: BodyId,
    /// The shape's own form is coarse. The true outline of each build lies within this of its polygon, which it is rounded by.
    pub error: f64,
    /// A far closer polygon, and each tolerance that shapes it, as a number from −1 to 1.
    pub rim: Arc<Rim>,
    pub build: Vec<Expr>,
    /// How far that may reach beyond the true outline, if that is more than the resolution.
    pub blur: f64,
    /// What is cut in the nominal build, in the shape's frame: one loop, or the two walls of a groove.
    pub walls: Vec<Vec<[f64; 2]>>,
}

/// One use of a law or a table in an equation, for a timing chart.
#[derive(Clone, Debug)]
pub struct Timing {
    pub name: String,
    /// The output, as a formula of `argument`.
    pub law: Expr,
    pub argument: Var,
    /// What stands for that in the pose.
    pub input: Expr,
    /// Those of the input and the output.
    pub dims: [Dim; 2],
}
