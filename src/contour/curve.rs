//! Rational Bézier curves, which hold lines, arcs, ellipses and splines exactly.

use std::f64::consts::FRAC_PI_2;

use nalgebra::{Matrix3, Vector2, Vector3};
use smallvec::SmallVec;

pub type Point = Vector2<f64>;
/// An affine map of the plane.
pub type Map = Matrix3<f64>;
/// `(x·w, y·w, w)`, for a control point of weight w.
pub type Control = Vector3<f64>;

/// With positive weights, it lies in the convex hull of its control points.
#[derive(Clone, Debug)]
pub struct Curve(pub SmallVec<[Control; 4]>);

/// Curves that follow one another.
pub type Path = Vec<Curve>;

pub fn weighted(point: Point, weight: f64) -> Control {
    (point * weight).push(weight)
}

pub fn left_of(direction: Point) -> Point {
    Point::new(-direction.y, direction.x)
}

pub fn heading(angle: f64) -> Point {
    Point::new(libm::cos(angle), libm::sin(angle))
}

pub fn affine(x: Point, y: Point, origin: Point) -> Map {
    Map::from_columns(&[x.push(0.0), y.push(0.0), origin.push(1.0)])
}

pub fn distance_to_segment(point: Point, from: Point, to: Point) -> f64 {
    let chord = to - from;
    let share = (point - from).dot(&chord) / chord.norm_squared();
    (point - from - chord * if share > 0.0 { share.min(1.0) } else { 0.0 }).norm()
}

/// The lowest and highest corners of the box round some points.
pub fn bounds(points: impl IntoIterator<Item = Point>) -> [Point; 2] {
    let empty = [Point::repeat(f64::INFINITY), Point::repeat(f64::NEG_INFINITY)];
    points.into_iter().fold(empty, |[low, high], point| [low.inf(&point), high.sup(&point)])
}

pub fn diagonal(points: impl IntoIterator<Item = Point>) -> f64 {
    let [low, high] = bounds(points);
    (high - low).norm()
}

/// The points `centre + a·cos(t) + b·sin(t)`, for t from `start` through `sweep`, which is at most a turn.
pub fn elliptic_arc(centre: Point, [a, b]: [Point; 2], start: f64, sweep: f64) -> Path {
    let count = ((sweep.abs() / FRAC_PI_2 - 1e-9).ceil() as usize).clamp(1, 4);
    let step = sweep / count as f64;
    let at = |steps: f64, weight: f64| {
        let way = heading(start + steps * step) / weight;
        weighted(centre + a * way.x + b * way.y, weight)
    };
    let piece = |from: f64| [at(from, 1.0), at(from + 0.5, libm::cos(step / 2.0)), at(from + 1.0, 1.0)];
    (0..count).map(|index| Curve(SmallVec::from_slice(&piece(index as f64)))).collect()
}

pub fn circular_arc(centre: Point, radius: f64, start: f64, sweep: f64) -> Path {
    elliptic_arc(centre, [Point::x() * radius, Point::y() * radius], start, sweep)
}

/// The arc between two points whose `bulge` is the tangent of a quarter of its anticlockwise sweep.
pub fn bulged(from: Point, to: Point, bulge: f64) -> Path {
    let (middle, across) = ((from + to) / 2.0, left_of(from - to) / 2.0);
    if bulge == 0.0 {
        return vec![Curve::through([from, to])];
    } else if bulge.abs() > 0.42 {
        let (top, half) = (middle + across * bulge, libm::tan(libm::atan(bulge) / 2.0));
        return [bulged(from, top, half), bulged(top, to, half)].concat();
    }
    // The centre of a shallow arc is far away, so it is never worked out.
    let half_sweep = 2.0 * libm::atan(bulge);
    let apex = weighted(middle + across * libm::tan(half_sweep), libm::cos(half_sweep));
    vec![Curve(SmallVec::from_slice(&[from.push(1.0), apex, to.push(1.0)]))]
}

/// The spans of a B-spline; `None` unless its knots rise and are as many as its degree and controls ask for.
pub fn spline(degree: usize, knots: &[f64], controls: &[Control]) -> Option<Path> {
    let is_sound = (1..=25).contains(&degree) && controls.len() > degree && knots.len() == controls.len() + degree + 1;
    // A Bézier control is the spline's blossom at the two ends of a span, each taken some number of times.
    let blossom = |span: usize, ends: usize| {
        let mut row = controls[span - degree..=span].to_vec();
        for level in 1..=degree {
            let at = knots[span + usize::from(level <= ends)];
            for index in (level..=degree).rev() {
                let (low, high) = (knots[span - degree + index], knots[span + 1 + index - level]);
                row[index] = row[index - 1].lerp(&row[index], (at - low) / (high - low));
            }
        }
        row[degree]
    };
    let spans = (degree..controls.len()).filter(|&span| knots[span] < knots[span + 1]);
    (is_sound && knots.is_sorted())
        .then(|| spans.map(|span| Curve((0..=degree).map(|ends| blossom(span, ends)).collect())).collect())
}

/// The lines from each corner to the next, and back to the first.
pub fn polygon(corners: &[Point]) -> Path {
    corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&from, &to)| Curve::through([from, to])).collect()
}

pub fn reversed(path: &[Curve]) -> Path {
    path.iter().rev().map(|curve| Curve(curve.0.iter().rev().copied().collect())).collect()
}

pub fn mapped(map: &Map, path: Path) -> Path {
    path.into_iter().map(|curve| Curve(curve.0.iter().map(|control| map * control).collect())).collect()
}

impl Curve {
    /// The polynomial curve with these control points: a line, if they are two.
    pub fn through(points: impl IntoIterator<Item = Point>) -> Curve {
        Curve(points.into_iter().map(|point| point.push(1.0)).collect())
    }

    pub fn points(&self) -> impl DoubleEndedIterator<Item = Point> + Clone {
        self.0.iter().map(|control| control.xy() / control.z)
    }

    pub fn start(&self) -> Point {
        self.points().next().unwrap_or_default()
    }

    pub fn end(&self) -> Point {
        self.points().next_back().unwrap_or_default()
    }

    pub fn is_line(&self) -> bool {
        self.0.len() == 2
    }

    pub fn at(&self, share: f64) -> Point {
        self.split(share)[0].end()
    }

    pub fn split(&self, share: f64) -> [Curve; 2] {
        let (mut before, mut after) = (SmallVec::new(), self.0.clone());
        for left in (0..after.len()).rev() {
            before.push(after[0]);
            (0..left).for_each(|index| after[index] = after[index].lerp(&after[index + 1], share));
        }
        [Curve(before), Curve(after)]
    }

    /// The centre and radius, if it is an arc of a circle that turns left, to within `noise`.
    pub fn circle(&self, noise: f64) -> Option<(Point, f64)> {
        let (start, is_conic) = (self.start(), self.0.len() == 3);
        let (a, b) = is_conic.then(|| (self.at(0.5) - start, self.end() - start))?;
        let centre = start + left_of(a * b.norm_squared() - b * a.norm_squared()) / (2.0 * a.perp(&b));
        let radius = (start - centre).norm();
        // Five points settle a conic.
        let is_round = [0.25, 0.75].iter().all(|&share| ((self.at(share) - centre).norm() - radius).abs() <= noise);
        (is_round && a.perp(&b) > 0.0).then_some((centre, radius))
    }
}
