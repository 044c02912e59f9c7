//! What the variables of a model's graph stand for.

use super::{BodyId, Condition, DriveId, JointId, Observed, PinId, ShaftId, ShapeId, ToleranceId};
use crate::math::{Expr, Graph, Vec3};
use crate::source::Span;
use crate::units::Dim;

/// Equal symbols share one variable. A symbol's operands use only earlier variables.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// The value of a toleranced parameter in one build.
    Tolerance(ToleranceId),
    /// The x (0) or y (1) of a pin that is not fixed.
    Pin(PinId, usize),
    /// A world coordinate of a moving body's origin.
    Origin(BodyId, usize),
    /// A world coordinate (last) of one of a moving body's axes. A planar body has two: those of its x axis.
    Axis(BodyId, usize, usize),
    /// The continuous angle of a moving link or planar body from +x.
    BodyAngle(BodyId),
    JointAngle(JointId),
    JointTravel(JointId),
    ShaftAngle(ShaftId),
    /// Indexes [`super::Model::parameters`].
    Parameter(usize),
    /// What a law or a path is a formula of. Each use puts something in its place.
    Argument(usize),
    /// The value of a drive.
    Drive(DriveId),
    /// The continuous angle of the vector `(x, y)`, which starts in (−π, π].
    Winding {
        y: Expr,
        x: Expr,
    },
    /// The value of a smooth measure in the assembled pose of the nominal build.
    Assembled(Expr),
    /// The derivative of a smooth measure along a drive, the other drives being held.
    Rate(Expr, DriveId),
    Clearance(GapQuery),
    Overlap(Solid, Solid),
    /// The least distance from a point, in the frame of a curve's body, to that curve, which has this path.
    Distance {
        curve: usize,
        point: Vec3,
        path: Vec3,
    },
    /// The greatest `point · direction` over a solid, for a unit direction in world axes.
    Extent(Solid, Vec3),
    /// The least value over the motion of one build, narrowed by the statement's `where` and by any condition of its own.
    /// `highest(e)` is `-lowest(-e)`.
    Lowest(Expr, Option<Box<(Condition, Span)>>),
    Statistic(Statistic),
    /// What the actuator with this index needs to hold the loads.
    Effort(usize),
    Count(Count),
    SweptArea(BodyId),
    Pieces(Condition),
    Observed(Observed),
    /// A force that depends on the time or on speeds. The sweep takes those as zero.
    Resting(Expr),
}

impl Symbol {
    /// Whether it has no meaning once the drives are released.
    pub fn is_of_sweep(&self) -> bool {
        use Symbol::{Count, Effort, Lowest, Pieces, Rate, Statistic, SweptArea};
        matches!(self, Rate(..) | Count(_) | SweptArea(_) | Pieces(_) | Statistic(_) | Effort(_) | Lowest(_, Some(_)))
    }

    /// Whether the sweep finds it by holding the mechanism still.
    pub fn is_load(&self) -> bool {
        matches!(self, Self::Effort(_) | Self::Observed(Observed::Reaction(..)))
    }

    pub fn operands(&self) -> Vec<Expr> {
        match self {
            Self::Winding { y, x } => vec![*y, *x],
            Self::Assembled(measure)
            | Self::Rate(measure, _)
            | Self::Statistic(Statistic::Mean(measure, _) | Statistic::Sigma(measure, _)) => vec![*measure],
            Self::Lowest(measure, stretch) => {
                [*measure].into_iter().chain(stretch.iter().flat_map(|it| it.0.measures())).collect()
            }
            Self::Observed(Observed::Speed(measure) | Observed::Carried(measure)) | Self::Resting(measure) => {
                vec![*measure]
            }
            Self::Distance { point, path, .. } => [*point, *path].concat(),
            Self::Extent(_, direction) => direction.to_vec(),
            Self::Pieces(condition) | Self::Statistic(Statistic::Yield(condition)) => condition.measures(),
            _ => Vec::new(),
        }
    }
}

/// Something that takes up room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Solid {
    /// All the shapes of a body, which has at least one.
    Body(BodyId),
    Shape(ShapeId),
    Pin(PinId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GapQuery {
    Between(Solid, Solid),
    /// The least over the tested pairs of one solid.
    Around(Solid),
    /// The least over each of one group against each of another. These index [`super::Model::groups`].
    Across(usize, usize),
    /// The least over the tested pairs of a group with all that is not in it.
    Beyond(usize),
    /// The least over all tested pairs.
    All,
}

/// A whole number that describes the mechanism, not a pose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Count {
    Pairs,
    Mobility,
    Gruebler,
    Redundancy,
    Layers,
}

/// A number that sums up all builds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Statistic {
    Mean(Expr, Dim),
    Sigma(Expr, Dim),
    Yield(Condition),
}

impl Statistic {
    /// What it is taken of: for a yield, the first side of a comparison that varies.
    pub fn subject(&self, graph: &Graph) -> Option<(Expr, Dim)> {
        match self {
            &(Self::Mean(measure, dim) | Self::Sigma(measure, dim)) => Some((measure, dim)),
            Self::Yield(condition) => {
                let mut sides =
                    condition.comparisons().into_iter().flat_map(|it| [(it.left, it.dim), (it.right, it.dim)]);
                sides.find(|side| graph.value(side.0).is_none())
            }
        }
    }
}
