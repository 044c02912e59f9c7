//! A placed shape, seen as a still picture at the centre of the box and a bound on how far it drifts from there.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::moving::{Moving, Number, add_times, centre_of, fixed};
use crate::geometry::shapes::form::{Form, Piece, Placed};
use crate::geometry::space::{ROUNDING, Vector, abs, add, combine, dot, greatest, norm, scale};
use crate::math::{Frame, Taylor, Vec3};

/// Axes that differ by less than this angle are parallel: prisms along them would meet a billion widths away.
pub const PARALLEL: f64 = 1e-9;

pub fn is_upright<T: Number>(frame: &Frame<T>) -> bool {
    frame.axes[2][0].size() + frame.axes[2][1].size() < PARALLEL
}

#[inline]
fn read<T>(frame: &Frame<T>, flat: bool, of: impl Fn(&T) -> f64) -> Frame<f64> {
    let vector = |v: &Vec3<T>| [of(&v[0]), of(&v[1]), if flat { 0.0 } else { of(&v[2]) }];
    let [x, y, z] = &frame.axes;
    Frame { origin: vector(&frame.origin), axes: [vector(x), vector(y), vector(z)] }
}

pub struct Body<'a, T> {
    pub frame: &'a Frame<T>,
    pub form: &'a Form<T>,
    /// Whether only the shadow on the xy plane counts. The z row of `still` and `drift` is then zero.
    pub flat: bool,
    pub still: Frame<f64>,
    drift: Frame<f64>,
    /// Whether a piece's disc casts a round shadow, and so acts as a ball.
    round: bool,
}

impl<'a, T: Number> Body<'a, T> {
    pub fn new(placed: Placed<'a, T>, flat: bool) -> Self {
        let Placed { frame, form } = placed;
        let (still, drift) = (read(frame, flat, T::centre), read(frame, flat, T::drift));
        Self { frame, form, flat, still, drift, round: flat && is_upright(frame) }
    }

    /// The frame's slopes along the first two coordinates of the box, and the body with only the drift that is left.
    pub fn split_drift(&self) -> ([Frame<f64>; 2], Self) {
        let slopes = [0, 1].map(|index| read(self.frame, self.flat, |entry| entry.slope(index)));
        let left = |entry: &T| entry.drift() * (1.0 + ROUNDING) - entry.slope(0).abs() - entry.slope(1).abs();
        (slopes, Self { drift: read(self.frame, self.flat, left), ..*self })
    }

    /// The same frame, holding another form.
    pub fn with<'b>(&'b self, form: &'b Form<T>) -> Body<'b, T> {
        Body { form, ..*self }
    }

    /// Whether there is anything here, and it is finite.
    pub fn is_known(&self) -> bool {
        // A lone piece is always looked at, but one of many could be passed over.
        let is_whole = self.form.pieces().len() < 2 || self.form.radius().is_finite();
        self.count() > 0 && is_whole && self.drift.entries().sum::<f64>().is_finite()
    }

    /// How many convex pieces or triangles there are.
    pub fn count(&self) -> usize {
        self.form.mesh().map_or(self.form.pieces().len(), |mesh| mesh.triangles().len())
    }

    pub fn place(&self, local: Vector) -> Vector {
        add(self.still.origin, combine(&self.still.axes, local))
    }

    /// How far, along each world axis, a point can be from where [`Self::place`] puts it, if its coordinates are at
    /// most `size` and move by at most `play`.
    pub fn drift_of(&self, size: Vector, play: Vector) -> Vector {
        let turning = add(self.drift.origin, combine(&self.drift.axes, add(size, play)));
        let shifting = combine(&self.still.axes.map(abs), add(play, scale(ROUNDING, size)));
        scale(1.0 + ROUNDING, add(add(turning, shifting), scale(ROUNDING, abs(self.still.origin))))
    }

    pub fn convex(&self, index: usize) -> Convex<'_, T> {
        let piece = match self.form.mesh() {
            Some(mesh) => Cow::Owned(Piece::hull(&mesh.facet(index))),
            None => Cow::Borrowed(&self.form.pieces()[index]),
        };
        let core = self.core(&piece);
        Convex { body: self, piece, core }
    }

    fn core(&self, piece: &Piece<T>) -> Core {
        let (mut size, mut play) = ([0.0f64; 3], [0.0f64; 3]);
        let mut points = SmallVec::with_capacity(piece.points.len());
        for point in &piece.points {
            let local = centre_of(point);
            for k in 0..3 {
                (size[k], play[k]) = (size[k].max(local[k].abs()), play[k].max(point[k].drift()));
            }
            points.push(self.place(local));
        }
        let (mut radius, mut radius_drift, mut rim) = (piece.ball.centre(), piece.ball.drift(), None);
        let (disc, disc_drift) = (piece.disc.centre(), piece.disc.drift());
        let mut spun = None;
        if self.round {
            (radius, radius_drift) = (radius + disc, radius_drift + disc_drift);
        } else if piece.disc.size() != 0.0 {
            rim = Some([scale(disc, self.still.axes[0]), scale(disc, self.still.axes[1])]);
            // However a disc spins, it stays within its radius times the tilt of its axis from where it was.
            let [x, y, z] = &self.frame.axes;
            let noise: f64 = x.iter().chain(y).chain(z).map(T::noise).sum();
            let tilt = norm(z.each_ref().map(T::drift)) + noise + ROUNDING;
            spun = Some(self.drift_of(size, play).map(|it| it + (disc.abs() * tilt + disc_drift) * (1.0 + ROUNDING)));
            (size, play) = (add(size, [disc.abs(), disc.abs(), 0.0]), add(play, [disc_drift, disc_drift, 0.0]));
        }
        let radius_drift = radius_drift + ROUNDING * (radius.abs() + radius_drift);
        let size_in_world = norm(self.still.origin) + norm(size);
        let drift = self.drift_of(size, play);
        let stray = spun.filter(|&spun| norm(spun) < norm(drift)).unwrap_or(drift);
        Core { points, rim, radius, size: size_in_world, drift, stray, radius_drift }
    }
}

/// A convex piece in the still picture, less its ball.
#[derive(Clone)]
pub struct Core {
    pub points: SmallVec<[Vector; 16]>,
    /// Two radii of the disc, square to each other before any shadow is taken.
    pub rim: Option<[Vector; 2]>,
    pub radius: f64,
    /// A bound on the distance from the world's origin, which sets the scale of rounding.
    pub size: f64,
    /// How far any one of its points can move along each axis, and how far the whole can from where the whole was.
    pub drift: Vector,
    pub stray: Vector,
    pub radius_drift: f64,
}

/// A point of a core: one of its points, moved to a place on the unit disc.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spot {
    pub index: usize,
    pub rim: [f64; 2],
}

impl Core {
    /// The spot farthest along `direction`.
    #[inline]
    pub fn support(&self, direction: Vector) -> Spot {
        let index = greatest(0..self.points.len(), |&i| dot(self.points[i], direction)).unwrap_or(0);
        let rim = self.rim.map_or([0.0; 2], |[u, v]| {
            let (along_u, along_v) = (dot(u, direction), dot(v, direction));
            // Rounding must not carry the spot outside the disc.
            let length = norm([along_u, along_v, 0.0]) * (1.0 + 4.0 * f64::EPSILON);
            if length > 1e-140 { [along_u / length, along_v / length] } else { [0.0; 2] }
        });
        Spot { index, rim }
    }

    #[inline]
    pub fn at(&self, Spot { index, rim }: Spot) -> Vector {
        let point = self.points[index];
        self.rim.map_or(point, |[u, v]| add(point, add(scale(rim[0], u), scale(rim[1], v))))
    }

    /// How far the whole piece can stray along a unit direction, rounding included.
    pub fn drift_along(&self, direction: Vector) -> f64 {
        (dot(abs(direction), self.stray) + self.radius_drift) * (1.0 + ROUNDING)
    }

    pub fn most_drift(&self) -> f64 {
        norm(self.drift) + self.radius_drift
    }

    /// Whether there is anything here, and all of it is finite.
    pub fn is_known(&self) -> bool {
        !self.points.is_empty() && (self.size + self.radius + self.most_drift()).is_finite()
    }
}

/// One convex piece of a body.
pub struct Convex<'a, T: Clone> {
    pub body: &'a Body<'a, T>,
    pub piece: Cow<'a, Piece<T>>,
    pub core: Core,
}

impl Convex<'_, Taylor> {
    /// The radius that rounds the core in every direction.
    pub fn radius(&self) -> Taylor {
        if self.body.round { &self.piece.ball + &self.piece.disc } else { self.piece.ball.clone() }
    }

    /// The core at some other point of the box, in floats.
    pub fn core_at(&self, point: &[f64]) -> Core {
        let value = |number: &Taylor| number.value_at(point);
        let (frame, form) = (self.body.frame.map(value), Form::Solid(Vec::new()));
        let body = Body::new(Placed { frame: &frame, form: &form }, self.body.flat);
        Body { round: self.body.round, ..body }.core(&self.piece.map(value))
    }

    /// A local direction, in the world.
    pub fn turned(&self, local: &Moving) -> Moving {
        self.added_to(fixed([0.0; 3]), local)
    }

    fn added_to(&self, mut sum: Moving, local: &Moving) -> Moving {
        self.body.frame.axes.iter().zip(local).for_each(|(axis, factor)| add_times(&mut sum, factor, axis));
        if self.body.flat {
            sum[2] = Taylor::constant(0.0);
        }
        sum
    }

    /// One of the points, moved by a vector of the unit disc, in the world.
    pub fn point(&self, index: usize, rim: &[Taylor; 2]) -> Moving {
        let mut local = self.piece.points[index].clone();
        if self.core.rim.is_some() {
            local.iter_mut().zip(rim).for_each(|(entry, part)| entry.add_product(&self.piece.disc, part));
        }
        self.added_to(self.body.frame.origin.clone(), &local)
    }

    pub fn spot(&self, spot: Spot) -> Moving {
        self.point(spot.index, &spot.rim.map(Taylor::constant))
    }
}
