//! The curves of SVG's paths and basic shapes.

use std::f64::consts::{FRAC_PI_2, TAU};

use svgtypes::{NumberListParser, PathParser, PathSegment};

use super::fault;
use super::space::{Space, Way};
use super::style::Style;
use crate::contour::curve::{self, Curve, Path, Point, affine, elliptic_arc, heading, left_of, mapped};
use crate::contour::{Fault, GAP};

pub const SHAPES: [&str; 7] = ["path", "line", "circle", "ellipse", "rect", "polygon", "polyline"];

/// One path for each subpath of an element that is among [`SHAPES`]. One of no size has none.
pub fn subpaths(style: &Style, space: Space) -> Result<Vec<Path>, Fault> {
    let node = style.node;
    let length = |name, way| space.length(node, name, style.get(name), way);
    let pair = |x, y| Ok::<_, Fault>([length(x, Way::Across)?, length(y, Way::Down)?]);
    let point = |x, y| pair(x, y).map(|pair| Point::from(pair.map(Option::unwrap_or_default)));
    let sizes = |sizes: Point| if sizes.min() < 0.0 { Err(fault(node, "a size is negative")) } else { Ok(sizes) };
    // Either stands for the other.
    let radii = || pair("rx", "ry").and_then(|[x, y]| sizes([x.or(y), y.or(x)].map(Option::unwrap_or_default).into()));
    let oval = |radii: Point| {
        let oval = elliptic_arc(point("cx", "cy")?, [Point::x() * radii.x, Point::y() * radii.y], 0.0, TAU);
        Ok(Vec::from_iter((radii.min() > 0.0).then_some(oval)))
    };
    match node.tag_name().name() {
        "path" => path(style),
        "line" => Ok(vec![vec![Curve::through([space.point(node, "x1", "y1")?, space.point(node, "x2", "y2")?])]]),
        "circle" => oval(sizes(Point::repeat(length("r", Way::Diagonal)?.unwrap_or_default()))?),
        "ellipse" => oval(radii()?),
        "rect" => {
            let (corner, size, radii) = (point("x", "y")?, sizes(point("width", "height")?)?, radii()?);
            Ok(Vec::from_iter((size.min() > 0.0).then(|| rectangle(corner, size, radii))))
        }
        name => {
            let numbers: Result<Vec<f64>, _> =
                NumberListParser::from(node.attribute("points").unwrap_or_default().trim()).collect();
            let numbers =
                numbers.ok().filter(|it| it.len() % 2 == 0).ok_or_else(|| fault(node, "`points` cannot be read"))?;
            let mut sides = curve::polygon(&Vec::from_iter(numbers.chunks(2).map(Point::from_row_slice)));
            sides.pop_if(|_| name == "polyline");
            Ok(vec![sides])
        }
    }
}

pub fn rectangle(corner: Point, size: Point, radii: Point) -> Path {
    let (half, radii) = (size / 2.0, radii.inf(&(size / 2.0)));
    if radii.min() <= 0.0 {
        return curve::polygon(&[corner, corner + Point::x() * size.x, corner + size, corner + Point::y() * size.y]);
    }
    let (centre, axes) = (corner + half, [Point::x() * radii.x, Point::y() * radii.y]);
    let corners = [(0.0, 1.0, 1.0), (1.0, -1.0, 1.0), (2.0, -1.0, -1.0), (3.0, 1.0, -1.0)].map(|(quarter, x, y)| {
        elliptic_arc(centre + (half - radii).component_mul(&Point::new(x, y)), axes, quarter * FRAC_PI_2, FRAC_PI_2)
            .remove(0)
    });
    let side = |index: usize| Curve::through([corners[index].end(), corners[(index + 1) % 4].start()]);
    (0..4).flat_map(|index| [corners[index].clone(), side(index)]).collect()
}

/// Draws the commands of a `d` attribute.
#[derive(Default)]
struct Pen {
    strokes: Vec<Path>,
    stroke: Path,
    start: Point,
    at: Point,
}

fn path(style: &Style) -> Result<Vec<Path>, Fault> {
    let (mut pen, mut follows_curve) = (Pen::default(), false);
    let (node, data) = (style.node, style.get("d").filter(|&it| it != "none").unwrap_or_default());
    let quoted = data.strip_prefix("path(").and_then(|it| it.strip_suffix(')'));
    for segment in PathParser::from(quoted.map_or(data, |it| it.trim().trim_matches(['"', '\'']))) {
        let segment = segment.map_err(|error| fault(node, &format!("the path's `d` cannot be read: {error}")))?;
        pen.draw(segment, follows_curve);
        follows_curve = !matches!(segment, PathSegment::EllipticalArc { .. });
    }
    pen.strokes.push(pen.stroke);
    Ok(pen.strokes)
}

impl Pen {
    fn draw(&mut self, segment: PathSegment, follows_curve: bool) {
        let (from, origin) = (self.at, if segment.is_abs() { Point::zeros() } else { self.at });
        let to = |x, y| origin + Point::new(x, y);
        // A smooth curve mirrors the last control of one of its own degree.
        let mirrored = |count: usize| {
            let last = self.stroke.last().filter(|curve| follows_curve && curve.0.len() == count);
            last.and_then(|curve| curve.points().nth_back(1)).map_or(from, |control| 2.0 * from - control)
        };
        let controls = match segment {
            PathSegment::MoveTo { x, y, .. } => return self.lift(to(x, y)),
            PathSegment::ClosePath { .. } => {
                // Rounded relative steps miss the start by a little, and a line back to it could cross the outline.
                let size = curve::diagonal(self.stroke.iter().flat_map(Curve::points));
                self.stroke.extend(
                    ((from - self.start).norm() > 0.1 * GAP * size).then(|| Curve::through([from, self.start])),
                );
                return self.lift(self.start);
            }
            PathSegment::EllipticalArc { rx, ry, x_axis_rotation, large_arc, sweep, x, y, .. } => {
                let along = heading(x_axis_rotation.to_radians());
                self.at = to(x, y);
                let axes = [along * rx.abs(), left_of(along) * ry.abs()];
                return self.stroke.extend(arc([from, self.at], axes, large_arc, sweep));
            }
            PathSegment::LineTo { x, y, .. } => vec![to(x, y)],
            PathSegment::HorizontalLineTo { x, .. } => vec![Point::new(origin.x + x, from.y)],
            PathSegment::VerticalLineTo { y, .. } => vec![Point::new(from.x, origin.y + y)],
            PathSegment::CurveTo { x1, y1, x2, y2, x, y, .. } => vec![to(x1, y1), to(x2, y2), to(x, y)],
            PathSegment::SmoothCurveTo { x2, y2, x, y, .. } => vec![mirrored(4), to(x2, y2), to(x, y)],
            PathSegment::Quadratic { x1, y1, x, y, .. } => vec![to(x1, y1), to(x, y)],
            PathSegment::SmoothQuadratic { x, y, .. } => vec![mirrored(3), to(x, y)],
        };
        self.at = controls[controls.len() - 1];
        self.stroke.push(Curve::through([from].into_iter().chain(controls)));
    }

    fn lift(&mut self, to: Point) {
        self.strokes.push(std::mem::take(&mut self.stroke));
        (self.start, self.at) = (to, to);
    }
}

/// An ellipse that is too small to reach from end to end grows until it does.
fn arc([from, to]: [Point; 2], [a, b]: [Point; 2], is_large: bool, is_positive: bool) -> Path {
    let (area, sense) = (a.perp(&b), if is_positive { 1.0 } else { -1.0 });
    // Half the chord, where the ellipse is a unit circle.
    let half = Point::new((to - from).perp(&b), a.perp(&(to - from))) / (2.0 * area);
    if area == 0.0 || from == to {
        return vec![Curve::through([from, to])];
    }
    // The root would blow the rounding in a half turn up to 1e-8.
    let sine = if half.norm() > 1.0 - 1e-14 { 1.0 } else { half.norm() };
    let half_sweep = if is_large { TAU / 2.0 - libm::asin(sine) } else { libm::asin(sine) };
    let circle = curve::bulged(-half, half, sense * libm::tan(half_sweep / 2.0));
    mapped(&affine(a, b, (from + to) / 2.0), circle)
}
