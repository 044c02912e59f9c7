//! A convex piece's shadow on the xy plane, as polygons just inside and just outside it.
//!
//! Circles become inscribed or circumscribed polygons, and are added to the hull as Minkowski sums.

use std::f64::consts::{PI, TAU};

use crate::geometry::bounds::body::Core;
use crate::geometry::shapes::polygon::{Point, distance, hull, turn};

/// The most sides given to a circle.
const MOST_SIDES: f64 = 1024.0;

/// Clipping is quadratic, and leaving out corners beyond this many only makes the polygon smaller.
const MOST_CLIPPED: usize = 1024;
/// A disc of no more sides than this is cheaper as part of the polygon than on tracks of its own.
const FEW_SIDES: usize = 16;

/// The hull of `corners`, rounded by `radius`. The true shadow holds it, and reaches at most `sag` further.
pub struct Footprint {
    pub corners: Vec<Point>,
    pub radius: f64,
    pub sag: f64,
    /// How closely stamps follow the rounding.
    pub accuracy: f64,
}

/// A convex polygon that turns with the body, and copies of a disc that move with some points of it but never turn.
///
/// A polygon for a disc that did turn would scrape new ground with every side, at every step.
#[derive(Default)]
pub struct Stamp {
    pub polygon: Vec<Point>,
    pub disc: Vec<Point>,
    pub centres: Vec<Point>,
}

/// Points round the unit circle whose chords keep within `accuracy` of a circle of this radius, and the cosine of half
/// the angle between them.
fn circle(radius: f64, accuracy: f64) -> (Vec<Point>, f64) {
    let sides = 4.0 * (0.25 * PI * (0.5 * radius / accuracy).sqrt()).ceil().clamp(2.0, MOST_SIDES / 4.0);
    let point = |k: u32| [libm::cos, libm::sin].map(|part| part(TAU * f64::from(k) / sides));
    ((0..sides as u32).map(point).collect(), libm::cos(PI / sides))
}

impl Footprint {
    /// Curves are followed to within about `accuracy`.
    pub fn new(core: &Core, accuracy: f64) -> Self {
        let mut corners = hull(&Vec::from_iter(core.points.iter().map(|&[x, y, _]| [x, y])));
        let mut sag = 0.0;
        if let Some([u, v]) = core.rim {
            let radius = libm::hypot(libm::hypot(u[0], u[1]), libm::hypot(v[0], v[1]));
            let (circle, inset) = circle(radius, accuracy);
            let ellipse = circle.iter().map(|&[c, s]| [c * u[0] + s * v[0], c * u[1] + s * v[1]]);
            (corners, sag) = (sum(&corners, ellipse), radius * (1.0 - inset));
        }
        Self { corners, radius: core.radius, sag, accuracy }
    }

    /// Holds everything within `margin` of the shadow.
    pub fn outer(&self, margin: f64) -> Stamp {
        self.rounded(self.radius + self.sag + margin, |inset| 1.0 / inset)
    }

    /// Has about the area of the shadow.
    pub fn middle(&self) -> Stamp {
        self.rounded(self.radius + self.sag * 2.0 / 3.0, |inset| 3.0 / (1.0 + 2.0 * inset))
    }

    /// Keeps at least `margin` inside the shadow, and may be empty.
    pub fn inner(&self, margin: f64) -> Stamp {
        if self.radius >= margin {
            return self.rounded(self.radius - margin, |_| 1.0);
        }
        let ring = Vec::from_iter(self.corners.iter().copied().step_by(self.corners.len().div_ceil(MOST_CLIPPED)));
        let sides = ring.iter().zip(ring.iter().cycle().skip(1));
        let inside = |kept: Vec<Point>, (&a, &b): (&Point, &Point)| {
            clipped(&kept, |point| turn(a, b, point) / distance(a, b) - (margin - self.radius))
        };
        let polygon = if ring.len() < 3 { Vec::new() } else { hull(&sides.fold(ring.clone(), inside)) };
        Stamp { polygon, ..Stamp::default() }
    }

    fn rounded(&self, radius: f64, stretch: impl Fn(f64) -> f64) -> Stamp {
        let (circle, inset) = circle(radius.max(0.0), self.accuracy);
        let disc = Vec::from_iter(circle.iter().map(|point| point.map(|x| radius * stretch(inset) * x)));
        if self.corners.len() > 1 && disc.len() <= self.corners.len().max(FEW_SIDES) {
            return Stamp { polygon: sum(&self.corners, disc.into_iter()), ..Stamp::default() };
        }
        let pushed_out = |(&a, &b): (&Point, &Point)| {
            let factor = radius / distance(a, b);
            [a, b].map(|[x, y]| [x + factor * (b[1] - a[1]), y - factor * (b[0] - a[0])])
        };
        let sides = self.corners.iter().zip(self.corners.iter().cycle().skip(1)).filter(|(a, b)| a != b);
        Stamp { polygon: hull(&Vec::from_iter(sides.flat_map(pushed_out))), disc, centres: self.corners.clone() }
    }

    /// The same as [`Self::inner`], as one convex polygon that turns with the body.
    pub fn within(&self, margin: f64) -> Vec<Point> {
        if self.radius <= margin {
            return self.inner(margin).polygon;
        }
        let radius = self.radius - margin;
        sum(&self.corners, circle(radius, self.accuracy).0.into_iter().map(|point| point.map(|x| radius * x)))
    }

    /// No point of the shadow is further from `origin`.
    pub fn offset_from(&self, origin: Point) -> f64 {
        self.corners.iter().map(|&corner| distance(corner, origin)).fold(0.0, f64::max) + self.radius + self.sag
    }
}

/// The hull of all sums of a corner and an offset.
fn sum(corners: &[Point], offsets: impl Iterator<Item = Point>) -> Vec<Point> {
    hull(&Vec::from_iter(offsets.flat_map(|[x, y]| corners.iter().map(move |corner| [corner[0] + x, corner[1] + y]))))
}

/// The part of a convex ring where a linear function is not negative.
pub fn clipped(ring: &[Point], height: impl Fn(Point) -> f64) -> Vec<Point> {
    let mut kept = Vec::with_capacity(ring.len() + 1);
    for (&a, &b) in ring.iter().zip(ring.iter().cycle().skip(1)) {
        let (from, to) = (height(a), height(b));
        if from >= 0.0 {
            kept.push(a);
        }
        if (from >= 0.0) != (to >= 0.0) {
            kept.push([0, 1].map(|k| a[k] + from / (from - to) * (b[k] - a[k])));
        }
    }
    kept
}
