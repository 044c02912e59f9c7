//! The force at one place of contact.
//!
//! It pushes with the stiffness times its depth. Where several corners are about as deep, they share that force by how
//! far they are below a common level, which is a soft maximum: a face sinks as a point does, and is far stiffer against
//! rocking. Friction is a stiff spring and damper, the *bristle*, in series with a slider. So what sticks gives by a
//! little and no more, and the force is continuous where it starts to slide.

use nalgebra::{Matrix3, Matrix3x6, Matrix6, Vector3, Vector6};
use smallvec::SmallVec;

use crate::geometry::touch::Point;

/// How much stiffer a place is against rocking, and along its surface, than along its normal.
const ROCKING: f64 = 100.0;
const BRISTLE: f64 = 16.0;
/// The least damping of a bristle, as the time in which it relaxes.
const LEAST_LAG: f64 = 1e-4;
/// Under an even pressure, friction against a twist acts at about this share of the distance of the corners.
const TWIST_ARM: f64 = 0.57;

/// The velocity of the second thing against the first, at the first point of a place; and then its spin. A wrench has
/// the same order.
pub type Twist = Vector6<f64>;

#[derive(Clone, Copy)]
pub struct Law {
    pub stiffness: f64,
    /// The damping over the stiffness, along the normal and along the surface.
    pub lags: [f64; 2],
    pub friction: f64,
    /// A length that is lost in rounding.
    pub noise: f64,
}

/// What stays as it is over a step.
#[derive(Clone, Copy, PartialEq)]
pub struct Mode {
    pub is_pushing: bool,
    /// The way that it slides, if it does.
    pub slide: Option<Vector3<f64>>,
}

pub struct Load {
    /// On the second thing, and how fast that falls as the twist grows.
    pub wrench: Twist,
    pub resistance: Matrix6<f64>,
    /// The depth that the force goes by, with its damping; the force; and where it acts.
    pub press: f64,
    pub force: f64,
    pub centre: Vector3<f64>,
    /// The friction that sticking would take, and the most that there is.
    pub trial: Vector3<f64>,
    pub limit: f64,
    pub stored: f64,
    /// The bristle within the surface, the friction, and how that grows with the twist.
    bristle: Vector3<f64>,
    friction: Vector3<f64>,
    grip: Matrix3x6<f64>,
}

/// Each point's share of the force, given how deep each is.
fn weights(points: &[Point], depths: &[f64]) -> SmallVec<[f64; 8]> {
    let mut order: SmallVec<[usize; 8]> = (0..points.len()).collect();
    order.sort_unstable_by(|&a, &b| depths[b].total_cmp(&depths[a]));
    let (deepest, mut sums, mut level) = (depths[order[0]], [0.0; 2], f64::NEG_INFINITY);
    for index in order {
        if depths[index] < level {
            break;
        }
        // Just past its end, a place is carried on with depths below zero.
        sums = [sums[0] + points[index].share * depths[index], sums[1] + points[index].share];
        level = sums[0] / sums[1] - (sums[0] / sums[1]).abs() / (1.0 + ROCKING * sums[1]);
    }
    let own = |(point, &depth): (&Point, &f64)| {
        point.share * ((depth - level).max(0.0) + if depth == deepest { f64::MIN_POSITIVE.sqrt() } else { 0.0 })
    };
    let parts: SmallVec<[f64; 8]> = points.iter().zip(depths).map(own).collect();
    let total: f64 = parts.iter().sum();
    parts.into_iter().map(|part| part / total).collect()
}

fn mean(weights: &[f64], values: &[f64]) -> f64 {
    weights.iter().zip(values).map(|(weight, value)| weight * value).sum()
}

impl Law {
    pub fn new(stiffness: f64, damping: f64, friction: f64, noise: f64, is_still: bool) -> Self {
        let lag = damping / stiffness;
        Self { stiffness, lags: if is_still { [0.0; 2] } else { [lag, lag.max(LEAST_LAG)] }, friction, noise }
    }

    /// The friction that a speed of sliding adds to what a bristle would take.
    pub fn drag(&self, speed: f64) -> f64 {
        BRISTLE * self.stiffness * (self.noise + self.lags[1] * speed)
    }

    /// At the end of a step, which may be of no length, to which the points already belong. Without a `mode`, it is in
    /// whichever one fits.
    pub fn load(&self, points: &[Point], twist: &Twist, bristle: Vector3<f64>, mode: Option<Mode>, step: f64) -> Load {
        let arm = |point: &Point| -> Vector3<f64> { Vector3::from(point.at) - Vector3::from(points[0].at) };
        let row = |point: &Point| {
            let turning = arm(point).cross(&Vector3::from(point.normal));
            Twist::from_iterator(point.normal.into_iter().chain(turning.iter().copied()))
        };
        let rows: SmallVec<[Twist; 8]> = points.iter().map(row).collect();
        let depths: SmallVec<[f64; 8]> = points.iter().map(|point| point.depth).collect();
        let deepest = depths.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        // A corner's damping sets in as it sinks, so that none acts before it touches.
        let reach = |depth: f64| (2.0 - 2.0 * (deepest - depth) / (deepest.abs() + self.noise)).clamp(0.0, 1.0);
        let presses: SmallVec<[f64; 8]> = depths
            .iter()
            .zip(&rows)
            .map(|(&depth, row)| depth - self.lags[0] * reach(depth) * row.dot(twist))
            .collect();
        let shares = weights(points, &presses);
        let (press, sunk) = (mean(&shares, &presses), mean(&weights(points, &depths), &depths).max(0.0));
        let stiffness = if mode.map_or(press > 0.0, |it| it.is_pushing) { self.stiffness } else { 0.0 };
        let (force, whole): (f64, Twist) =
            (stiffness * press, rows.iter().zip(&shares).map(|(row, &share)| row * share).sum());
        let active = || {
            rows.iter().zip(points).zip(&shares).filter(|it| *it.1 > 0.0).map(|((row, point), _)| (row, point.share))
        };
        let middle = active().map(|(row, share)| row * share).sum::<Twist>() / active().map(|it| it.1).sum::<f64>();
        let rocking: Matrix6<f64> =
            active().map(|(row, share)| (row - middle) * ((row - middle) * (ROCKING * share)).transpose()).sum();
        let give = stiffness * (step + self.lags[0]);
        let offset: Vector3<f64> = points.iter().zip(&shares).map(|(point, &share)| arm(point) * share).sum();

        let normal = whole.fixed_rows::<3>(0).normalize();
        let spread: f64 =
            points.iter().zip(&shares).map(|(point, share)| share * (arm(point) - offset).norm_squared()).sum();
        let (along, twist_arm) = (normal * normal.transpose(), TWIST_ARM * spread.sqrt());
        let surface = Matrix3::identity() - along;
        // A twist is kept as a length along the normal.
        let mut sliding = Matrix3x6::zeros();
        sliding.fixed_columns_mut::<3>(0).copy_from(&surface);
        sliding.fixed_columns_mut::<3>(3).copy_from(&(along * twist_arm - surface * offset.cross_matrix()));
        let bristle = if twist_arm > self.noise { bristle } else { surface * bristle };
        let (spring, limit) = (BRISTLE * self.stiffness, self.friction * force);
        let held = sliding * (spring * (step + self.lags[1]));
        let trial = bristle * spring + held * twist;
        let size = trial.norm().max(f64::MIN_POSITIVE);
        let (friction, grip) = match mode.map_or((size > limit).then_some(trial), |it| it.slide) {
            _ if self.friction == 0.0 => (Vector3::zeros(), Matrix3x6::zeros()),
            None => (trial, held),
            Some(last) => {
                // Just past where it comes to stick, it is carried on the same way.
                let way = trial * (trial.dot(&last).signum() / size);
                let across = (Matrix3::identity() - way * way.transpose()) * (limit.abs() / size.max(limit.abs()));
                (way * limit, across * held - way * (whole * (self.friction * give)).transpose())
            }
        };
        Load {
            wrench: whole * force - sliding.tr_mul(&friction),
            resistance: (rocking + whole * whole.transpose()) * give + sliding.tr_mul(&grip),
            centre: Vector3::from(points[0].at) + offset,
            stored: 0.5 * (self.stiffness * sunk * sunk + spring * bristle.norm_squared()),
            press,
            force,
            trial,
            limit,
            bristle,
            friction,
            grip,
        }
    }

    /// The bristle at the end of a step in which the twist has changed by so much.
    pub fn bristle_after(&self, load: &Load, change: &Twist, step: f64) -> Vector3<f64> {
        let friction = load.friction + load.grip * change;
        (load.bristle * self.lags[1] + friction * (step / (BRISTLE * self.stiffness))) / (self.lags[1] + step)
    }
}

impl Load {
    pub fn mode(&self) -> Mode {
        Mode { is_pushing: self.press > 0.0, slide: (self.trial.norm() > self.limit).then_some(self.trial) }
    }
}
