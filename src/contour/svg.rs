//! The curves that an SVG file draws. Strokes count as having no width.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::str::FromStr;

use roxmltree::Node;
use rustc_hash::FxHashMap;
use svgtypes::{Length, LengthUnit, NumberListParser, PathParser, PathSegment, Transform, ViewBox};

use super::curve::{Curve, Map, Path, Point, affine, elliptic_arc, heading, left_of, mapped};
use super::{CURVES, Fault, Request, Sketch};
use crate::source::{SourceFile, parse_xml};
use crate::units::INCH;

const PIXEL: f64 = INCH / 96.0;
const USE_DEPTH: usize = 300;

pub fn read(text: &str, request: Request) -> Result<Sketch, Fault> {
    let document = parse_xml(text).map_err(|(offset, reason)| at(text, offset, &reason))?;
    let root = document.root_element();
    if root.tag_name().name() != "svg" {
        return Err(fault(root, "it is XML, but not SVG"));
    }
    let scale = request.unit.map_or_else(|| metres_per_unit(root), |unit| Ok(Point::repeat(unit)))?;
    let by_id = root.descendants().filter_map(|node| Some((node.attribute("id")?, node))).collect();
    let mut reader = Reader { by_id, select: request.select, strokes: Vec::new(), steps: 0 };
    reader.element(root, &Map::identity(), request.select.is_none(), 0)?;
    if let Some(name) = request.select.filter(|_| reader.strokes.is_empty()) {
        return Err(Fault::new(format!("it draws no curve in an element whose id or label is `{name}`")));
    }
    Ok(Sketch { strokes: reader.strokes, to_metres: Map::new_nonuniform_scaling(&Point::new(scale.x, -scale.y)) })
}

fn at(text: &str, offset: usize, reason: &str) -> Fault {
    Fault::new(format!("at line {}, {reason}", SourceFile::new("", text).position(offset as u32).line))
}

fn fault(node: Node, reason: &str) -> Fault {
    at(node.document().input_text(), node.range().start, reason)
}

fn parsed<T: FromStr>(node: Node, name: &str) -> Result<Option<T>, Fault> {
    let parse = |text: &str| text.trim().parse().map_err(|_| fault(node, &format!("`{name}` cannot be read")));
    node.attribute(name).map(parse).transpose()
}

/// `None` for a length that depends on the screen or the font.
fn metres(length: Length) -> Option<f64> {
    let unit = match length.unit {
        LengthUnit::Mm => 1e-3,
        LengthUnit::Cm => 1e-2,
        LengthUnit::In => INCH,
        LengthUnit::Pt => INCH / 72.0,
        LengthUnit::Pc => INCH / 6.0,
        _ => return None,
    };
    Some(length.number * unit)
}

/// Programs disagree on the size of a pixel, so the page must be given in a real unit.
fn metres_per_unit(root: Node) -> Result<Point, Fault> {
    let side = |name| parsed(root, name).ok().flatten().and_then(metres).filter(|&side| side > 0.0);
    let is_stretched = root.attribute("preserveAspectRatio").is_some_and(|it| it.contains("none"));
    let is_sliced = root.attribute("preserveAspectRatio").is_some_and(|it| it.contains("slice"));
    Ok(match (side("width"), side("height"), parsed::<ViewBox>(root, "viewBox")?) {
        (None, None, _) => return Err(Fault::no_unit("its `width` and `height` are not in mm or another real unit")),
        (.., None) => Point::repeat(PIXEL),
        (Some(width), Some(height), Some(view)) => match Point::new(width / view.w, height / view.h) {
            scale if is_stretched => scale,
            scale => Point::repeat(if is_sliced { scale.max() } else { scale.min() }),
        },
        (Some(width), None, Some(view)) => Point::repeat(width / view.w),
        (None, Some(height), Some(view)) => Point::repeat(height / view.h),
    })
}

/// A length in user units; zero if it is left out.
fn length(node: Node, name: &str) -> Result<f64, Fault> {
    match parsed::<Length>(node, name)?.unwrap_or_default() {
        Length { number, unit: LengthUnit::None | LengthUnit::Px } => Ok(number),
        other => {
            metres(other).map(|it| it / PIXEL).ok_or_else(|| fault(node, &format!("`{name}` has a relative unit")))
        }
    }
}

fn point(node: Node, x: &str, y: &str) -> Result<Point, Fault> {
    Ok(Point::new(length(node, x)?, length(node, y)?))
}

fn style<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    let rules = node.attribute("style").unwrap_or_default().split(';').filter_map(|rule| rule.split_once(':'));
    rules.map(|(key, value)| (key.trim(), value.trim())).rfind(|rule| rule.0 == name).map(|rule| rule.1)
}

struct Reader<'a> {
    by_id: FxHashMap<&'a str, Node<'a, 'a>>,
    select: Option<&'a str>,
    strokes: Vec<Path>,
    steps: usize,
}

impl<'a> Reader<'a> {
    fn element(&mut self, node: Node<'a, 'a>, outer: &Map, is_selected: bool, depth: usize) -> Result<(), Fault> {
        self.steps += 1;
        if self.steps > 100 * CURVES || depth > USE_DEPTH {
            return Err(Fault::too_large());
        } else if style(node, "display").or(node.attribute("display")) == Some("none") {
            return Ok(());
        }
        let is_named = |name| node.attributes().any(|it| matches!(it.name(), "id" | "label") && it.value() == name);
        let is_selected = is_selected || self.select.is_some_and(is_named);
        let Transform { a, b, c, d, e, f } = parsed(node, "transform")?.unwrap_or_default();
        let map = outer * affine(Point::new(a, b), Point::new(c, d), Point::new(e, f));
        let is_styled = style(node, "transform").is_some() || node.has_attribute("transform-origin");
        match node.tag_name().name() {
            "defs" | "symbol" | "text" => Ok(()),
            _ if is_styled => Err(fault(node, "a transform is set by CSS").help("save the drawing as plain SVG")),
            "svg" if depth > 0 => Err(fault(node, "one `svg` lies within another").help("put its content in a group")),
            "svg" | "g" | "a" | "switch" => node
                .children()
                .filter(Node::is_element)
                .try_for_each(|it| self.element(it, &map, is_selected, depth + 1)),
            "use" => {
                let id = node.attributes().find(|it| it.name() == "href").and_then(|it| it.value().strip_prefix('#'));
                let used = id.and_then(|id| self.by_id.get(id)).filter(|used| used.tag_name().name() != "symbol");
                let used = *used.ok_or_else(|| fault(node, "`use` names no shape or group of this file"))?;
                self.element(used, &(map * Map::new_translation(&point(node, "x", "y")?)), is_selected, depth + 1)
            }
            _ if !is_selected => Ok(()),
            _ => {
                let strokes = strokes(node)?;
                self.steps += 100 * strokes.iter().map(Vec::len).sum::<usize>();
                self.strokes.extend(strokes.into_iter().map(|stroke| mapped(&map, stroke)));
                if self.steps > 100 * CURVES { Err(Fault::too_large()) } else { Ok(()) }
            }
        }
    }
}

fn strokes(node: Node) -> Result<Vec<Path>, Fault> {
    let oval = |radii: Point| {
        Ok(elliptic_arc(point(node, "cx", "cy")?, [Point::x() * radii.x, Point::y() * radii.y], 0.0, TAU))
    };
    Ok(vec![match node.tag_name().name() {
        "path" => return path(node),
        "line" => vec![Curve::through([point(node, "x1", "y1")?, point(node, "x2", "y2")?])],
        "circle" => oval(point(node, "r", "r")?)?,
        "ellipse" => oval(radii(node)?)?,
        "rect" => rectangle(node)?,
        name @ ("polygon" | "polyline") => {
            let numbers: Result<Vec<f64>, _> =
                NumberListParser::from(node.attribute("points").unwrap_or_default().trim()).collect();
            let numbers =
                numbers.ok().filter(|it| it.len() % 2 == 0).ok_or_else(|| fault(node, "`points` cannot be read"))?;
            let corners = numbers.chunks(2).map(Point::from_row_slice);
            let next = corners.clone().skip(1).chain(corners.clone().next().filter(|_| name == "polygon"));
            corners.zip(next).map(|(from, to)| Curve::through([from, to])).collect()
        }
        _ => return Ok(Vec::new()),
    }])
}

/// Either stands for the other.
fn radii(node: Node) -> Result<Point, Fault> {
    let either = |name, other| if node.has_attribute(name) { name } else { other };
    point(node, either("rx", "ry"), either("ry", "rx"))
}

fn rectangle(node: Node) -> Result<Path, Fault> {
    let half = point(node, "width", "height")? / 2.0;
    let radii = Some(radii(node)?.inf(&half)).filter(|radii| radii.min() > 0.0).unwrap_or_default();
    let (centre, axes) = (point(node, "x", "y")? + half, [Point::x() * radii.x, Point::y() * radii.y]);
    let corners = [(0.0, 1.0, 1.0), (1.0, -1.0, 1.0), (2.0, -1.0, -1.0), (3.0, 1.0, -1.0)].map(|(quarter, x, y)| {
        elliptic_arc(centre + (half - radii).component_mul(&Point::new(x, y)), axes, quarter * FRAC_PI_2, FRAC_PI_2)
            .remove(0)
    });
    let side = |index: usize| Curve::through([corners[index].end(), corners[(index + 1) % 4].start()]);
    Ok((0..4).flat_map(|index| [corners[index].clone(), side(index)]).collect())
}

/// Draws the commands of a `d` attribute.
#[derive(Default)]
struct Pen {
    strokes: Vec<Path>,
    stroke: Path,
    start: Point,
    at: Point,
}

fn path(node: Node) -> Result<Vec<Path>, Fault> {
    let (mut pen, mut follows_curve) = (Pen::default(), false);
    for segment in PathParser::from(node.attribute("d").unwrap_or_default()) {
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
                let size = super::curve::diagonal(self.stroke.iter().flat_map(Curve::points));
                self.stroke.extend(
                    ((from - self.start).norm() > 0.1 * super::GAP * size).then(|| Curve::through([from, self.start])),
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
    let circle = super::curve::bulged(-half, half, sense * libm::tan(half_sweep / 2.0));
    mapped(&affine(a, b, (from + to) / 2.0), circle)
}
