//! One shape over one cell: the motion of the central build as exact polynomials, and how far any build is from that.

use crate::geometry::bounds::body::{Body, Core};
use crate::geometry::bounds::moving::{Number, inner};
use crate::geometry::shapes::form::Placed;
use crate::geometry::shapes::polygon::Point;
use crate::geometry::space::{AXES, ROUNDING, norm, sub};
use crate::math::{Frame, Taylor};

/// Margins grow without bound as lengths shrink, so beyond this share nothing counts as surely covered.
pub const MOST_SHRINK: f64 = 0.4;
/// Covers the rounding in placing a corner, as a share of its offset and the piece's size.
const PLACING_ROUNDING: f64 = 1e-13;

/// Rows x and y of the map from a point's offset from the origin of `start` to its place in `frame`. The columns are
/// for the offset's x, y and z, and then the constant.
pub type Motion<T> = [[T; 4]; 2];

fn motion<T: Number>(frame: &Frame<T>, start: &Frame<f64>) -> Motion<T> {
    [0, 1].map(|row| {
        let now = frame.axes.each_ref().map(|axis| axis[row].clone());
        let [x, y, z] = [0, 1, 2].map(|column| inner(&now, &start.axes.map(|axis| T::constant(axis[column]))));
        [x, y, z, frame.origin[row].clone()]
    })
}

pub fn place(motion: &Motion<f64>, [x, y]: Point) -> Point {
    motion.map(|row| row[0] * x + row[1] * y + row[3])
}

/// A bound on how far something can displace a point: `shift`, and `turn` for each unit of its offset.
#[derive(Clone, Copy, Default)]
pub struct Play {
    pub turn: f64,
    pub shift: f64,
}

impl Play {
    pub fn of(motion: &Motion<Taylor>, size: impl Fn(&Taylor) -> f64) -> Self {
        let [[a, b, _, x], [c, d, _, y]] = motion.each_ref().map(|row| row.each_ref().map(&size));
        Self { turn: (a + b).max(c + d).max(a + c).max(b + d), shift: libm::hypot(x, y) }
    }

    pub fn max(self, other: Self) -> Self {
        Self { turn: self.turn.max(other.turn), shift: self.shift.max(other.shift) }
    }

    pub fn at(self, offset: f64) -> f64 {
        self.shift + self.turn * offset
    }
}

pub struct Stride<'a> {
    pub shape: Placed<'a, Taylor>,
    /// How many of its variables, from the first, are motion.
    pub moving: usize,
    variables: usize,
    nominal: Motion<Taylor>,
    pub tolerance: Play,
    /// The same, for a shape that tips out of its plane or a frame that is not quite square, per unit of its size.
    tilt: f64,
}

impl<'a> Stride<'a> {
    pub fn new(shape: Placed<'a, Taylor>, moving: usize) -> Self {
        let start = shape.frame.map(Taylor::centre);
        let whole = motion(shape.frame, &start);
        let variables = whole.as_flattened().iter().map(Taylor::variables).max().unwrap_or(0);
        let central = Vec::from_iter((0..variables).map(|index| (0.0, f64::from(index < moving))));
        let nominal = whole.each_ref().map(|row| row.each_ref().map(|entry| entry.restrict(&central).polynomial()));
        let off = [0, 1].map(|row| [0, 1, 2, 3].map(|column| &whole[row][column] - &nominal[row][column]));
        let skew = |j: usize| norm(sub(start.axes.map(|axis| inner(&axis, &start.axes[j])), AXES[j]));
        let tilt = whole[0][2].magnitude() + whole[1][2].magnitude() + 2.0 * (skew(0) + skew(1) + skew(2)) + ROUNDING;
        let (moving, tolerance) = (moving.min(variables), Play::of(&off, Taylor::magnitude));
        Self { shape, moving, variables, tolerance, nominal, tilt }
    }

    /// That of its frame at the centre of the cell, from which offsets are measured.
    pub fn origin(&self) -> Point {
        [0, 1].map(|axis| self.shape.frame.origin[axis].centre())
    }

    /// Its convex pieces, where they are at the centre of the cell.
    pub fn cores(&self) -> Vec<Core> {
        let still = self.shape.frame.map(|entry| Taylor::constant(entry.centre()));
        let body = Body::new(Placed { frame: &still, form: self.shape.form }, true);
        (0..body.count()).map(|index| body.convex(index).core).collect()
    }

    /// The most coefficients that one of its polynomials has.
    pub fn terms(&self) -> usize {
        self.nominal.as_flattened().iter().map(Taylor::term_count).max().unwrap_or(1)
    }

    /// The motion at these values of its first variables.
    pub fn at(&self, mut point: Vec<f64>) -> Motion<f64> {
        point.resize(self.variables, 0.0);
        self.nominal.each_ref().map(|row| row.each_ref().map(|entry| entry.value_at(&point)))
    }

    /// The motion over a centre and a radius for each of them.
    pub fn over(&self, part: &[(f64, f64)]) -> Motion<Taylor> {
        self.nominal.each_ref().map(|row| row.each_ref().map(|entry| entry.restrict(part)))
    }

    /// The most that such a motion departs from a linear one.
    pub fn bend(&self, motion: &Motion<Taylor>) -> Play {
        Play::of(motion, |entry| entry.deviation() - (0..self.moving).map(|axis| entry.slope(axis).abs()).sum::<f64>())
    }

    /// No straight move between two poses of any build, over a part with this bend, shrinks a length by more than this.
    pub fn shrink(&self, bend: Play) -> f64 {
        2.0 * bend.turn + self.tolerance.turn + 2.0 * self.tilt
    }

    /// How far a point of a piece, within this offset, can be in any build from where the polynomials put it.
    pub fn error(&self, core: &Core, offset: f64) -> f64 {
        let rounding = PLACING_ROUNDING * (offset + core.size);
        self.tolerance.at(offset) + self.tilt * self.shape.form.radius() + core.most_drift() + rounding
    }
}
