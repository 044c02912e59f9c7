//! SVG's lengths, viewports and transforms.

use std::str::FromStr;

use roxmltree::Node;
use svgtypes::{Align, Angle, AspectRatio, Length, LengthUnit, Transform, TransformOrigin, ViewBox};

use super::fault;
use super::style::Style;
use crate::contour::Fault;
use crate::contour::curve::{Map, Point, affine, heading, left_of};
use crate::units::INCH;

/// What a length's unit stands for at some place in the file.
#[derive(Clone, Copy)]
pub struct Space {
    /// In metres.
    pixel: f64,
    /// The size in user units of which percentages are taken, if it is known.
    pub viewport: Option<Point>,
}

#[derive(Clone, Copy)]
pub enum Way {
    Across,
    Down,
    Diagonal,
}

pub fn parsed<T: FromStr>(node: Node, name: &str, text: Option<&str>) -> Result<Option<T>, Fault> {
    text.map(|text| text.trim().parse().map_err(|_| fault(node, &format!("`{name}` cannot be read")))).transpose()
}

pub fn attribute<T: FromStr>(node: Node, name: &str) -> Result<Option<T>, Fault> {
    parsed(node, name, node.attribute(name))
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

/// Before 0.92, Inkscape had 90 pixels to the inch. A `viewBox` would settle the scale by itself.
fn is_at_90_dpi(root: Node) -> bool {
    let is_inkscapes = |it: &roxmltree::Attribute| it.namespace().is_some_and(|it| it.contains("inkscape.org"));
    let version = root.attributes().filter(is_inkscapes).find(|it| it.name() == "version");
    let minor =
        version.and_then(|it| it.value().trim().strip_prefix("0.")?.split(|it: char| !it.is_ascii_digit()).next());
    minor.and_then(|it| it.parse().ok()).is_some_and(|minor: u32| minor < 92) && !root.has_attribute("viewBox")
}

/// Programs disagree on the size of a pixel, so the page must be given in a real unit.
pub fn metres_per_unit(root: Node) -> Result<Point, Fault> {
    let side = |name| attribute(root, name).ok().flatten().and_then(metres).filter(|&side| side > 0.0);
    Ok(match (side("width"), side("height"), attribute::<ViewBox>(root, "viewBox")?) {
        (None, None, _) if !is_at_90_dpi(root) => {
            return Err(Fault::no_unit("its `width` and `height` are not in mm or another real unit"));
        }
        (Some(width), Some(height), Some(view)) => fitted(root, view, Point::new(width, height))?.diagonal().xy(),
        (Some(width), None, Some(view)) => Point::repeat(width / view.w),
        (None, Some(height), Some(view)) => Point::repeat(height / view.h),
        _ => Point::repeat(Space::of_page(root).pixel),
    })
}

/// From a `viewBox` to a viewport of this size at the origin.
pub fn fitted(node: Node, view: ViewBox, size: Point) -> Result<Map, Fault> {
    let AspectRatio { align, slice, .. } = attribute(node, "preserveAspectRatio")?.unwrap_or_default();
    let (own, stretch) = (Point::new(view.w, view.h), Point::new(size.x / view.w, size.y / view.h));
    let even = Point::repeat(if slice { stretch.max() } else { stretch.min() });
    let (scale, share) = match align {
        Align::None => (stretch, [0.0, 0.0]),
        Align::XMinYMin => (even, [0.0, 0.0]),
        Align::XMidYMin => (even, [0.5, 0.0]),
        Align::XMaxYMin => (even, [1.0, 0.0]),
        Align::XMinYMid => (even, [0.0, 0.5]),
        Align::XMidYMid => (even, [0.5, 0.5]),
        Align::XMaxYMid => (even, [1.0, 0.5]),
        Align::XMinYMax => (even, [0.0, 1.0]),
        Align::XMidYMax => (even, [0.5, 1.0]),
        Align::XMaxYMax => (even, [1.0, 1.0]),
    };
    let margin = (size - own.component_mul(&scale)).component_mul(&Point::from(share));
    Ok(Map::new_translation(&margin)
        * Map::new_nonuniform_scaling(&scale)
        * Map::new_translation(&-Point::new(view.x, view.y)))
}

impl Space {
    pub fn of_page(root: Node) -> Space {
        let space = Space { pixel: INCH / if is_at_90_dpi(root) { 90.0 } else { 96.0 }, viewport: None };
        let side = |name| space.resolve(attribute(root, name).ok()??, Way::Across);
        let view = attribute::<ViewBox>(root, "viewBox").ok().flatten().map(|view| (view.w, view.h));
        Space { viewport: view.or(side("width").zip(side("height"))).map(|(x, y)| Point::new(x, y)), ..space }
    }

    pub fn within(self, viewport: Point) -> Space {
        Space { viewport: Some(viewport), ..self }
    }

    fn resolve(self, length: Length, way: Way) -> Option<f64> {
        match length.unit {
            LengthUnit::None | LengthUnit::Px => Some(length.number),
            LengthUnit::Percent => self.viewport.map(|size| {
                length.number / 100.0 * [size.x, size.y, size.norm() / std::f64::consts::SQRT_2][way as usize]
            }),
            _ => metres(length).map(|metres| metres / self.pixel),
        }
    }

    /// In user units; `None` if it is left out.
    pub fn length(self, node: Node, name: &str, text: Option<&str>, way: Way) -> Result<Option<f64>, Fault> {
        let resolve = |it| self.resolve(it, way).ok_or_else(|| fault(node, &format!("`{name}` has a relative unit")));
        parsed(node, name, text.filter(|&it| it != "auto"))?.map(resolve).transpose()
    }

    /// From two attributes, each of which is zero if it is left out.
    pub fn point(self, node: Node, x: &str, y: &str) -> Result<Point, Fault> {
        let entry = |name, way| self.length(node, name, node.attribute(name), way).map(Option::unwrap_or_default);
        Ok(Point::new(entry(x, Way::Across)?, entry(y, Way::Down)?))
    }

    /// From an element's coordinates to its parent's.
    pub fn transform(self, style: &Style) -> Result<Map, Fault> {
        let node = style.node;
        let unread = |name: &str| {
            fault(node, &format!("the CSS `{name}` cannot be read")).help("write a `transform` attribute instead")
        };
        let map = match style.css("transform") {
            // A page turns about the middle of whatever window shows it.
            Some(text) if node.parent_element().is_some() || text == "none" => {
                self.functions(&text.to_lowercase()).ok_or_else(|| unread("transform"))?
            }
            Some(_) => return Err(unread("transform")),
            None => {
                let Transform { a, b, c, d, e, f } =
                    parsed(node, "transform", node.attribute("transform").filter(|&it| it != "none"))?
                        .unwrap_or_default();
                affine(Point::new(a, b), Point::new(c, d), Point::new(e, f))
            }
        };
        if map == Map::identity() {
            return Ok(map);
        } else if style.sets("transform-box") && !style.is("transform-box", &["view-box"]) {
            return Err(unread("transform-box"));
        }
        let Some(origin) = parsed::<TransformOrigin>(node, "transform-origin", style.get("transform-origin"))? else {
            return Ok(map);
        };
        let origin = self.resolve(origin.x_offset, Way::Across).zip(self.resolve(origin.y_offset, Way::Down));
        let origin = origin.map(|(x, y)| Point::new(x, y)).ok_or_else(|| unread("transform-origin"))?;
        Ok(Map::new_translation(&origin) * map * Map::new_translation(&-origin))
    }

    /// CSS's flat transforms. Browsers drop one that lacks a unit and editors apply it, so it is refused.
    fn functions(self, text: &str) -> Option<Map> {
        let length = |text: &str, way| {
            self.resolve(text.parse().ok().filter(|it: &Length| it.unit != LengthUnit::None || it.number == 0.0)?, way)
        };
        let angle = |text: &str| {
            let has_unit = text == "0" || text.ends_with(char::is_alphabetic);
            text.parse::<Angle>().ok().filter(|_| has_unit).map(|angle| angle.to_degrees().to_radians())
        };
        let factor =
            |text: &str| text.strip_suffix('%').map_or(text.parse().ok(), |it| Some(it.parse::<f64>().ok()? / 100.0));
        let moved = |x: f64, y: f64| Map::new_translation(&Point::new(x, y));
        let scaled = |x: f64, y: f64| Map::new_nonuniform_scaling(&Point::new(x, y));
        let skewed = |x, y| affine(Point::new(1.0, libm::tan(y)), Point::new(libm::tan(x), 1.0), Point::zeros());
        text.split_inclusive(')').filter(|_| text != "none").try_fold(Map::identity(), |map, function| {
            let (name, arguments) = function.strip_suffix(')')?.split_once('(')?;
            let own = match (name.trim(), &Vec::from_iter(arguments.split(',').map(str::trim))[..]) {
                ("translate" | "translatex", [x]) => moved(length(x, Way::Across)?, 0.0),
                ("translatey", [y]) => moved(0.0, length(y, Way::Down)?),
                ("translate", [x, y]) | ("translate3d", [x, y, _]) => {
                    moved(length(x, Way::Across)?, length(y, Way::Down)?)
                }
                ("scale", [both]) => scaled(factor(both)?, factor(both)?),
                ("scale", [x, y]) => scaled(factor(x)?, factor(y)?),
                ("scalex", [x]) => scaled(factor(x)?, 1.0),
                ("scaley", [y]) => scaled(1.0, factor(y)?),
                ("rotate" | "rotatez", [turn]) => {
                    angle(turn).map(heading).map(|x| affine(x, left_of(x), Point::zeros()))?
                }
                ("skew" | "skewx", [x]) => skewed(angle(x)?, 0.0),
                ("skewy", [y]) => skewed(0.0, angle(y)?),
                ("skew", [x, y]) => skewed(angle(x)?, angle(y)?),
                ("matrix", entries @ [_, _, _, _, _, _]) => {
                    let entries = entries.iter().map(|it| it.parse().ok()).collect::<Option<Vec<f64>>>()?;
                    let [x, y, origin] = [0, 2, 4].map(|at| Point::new(entries[at], entries[at + 1]));
                    affine(x, y, origin)
                }
                _ => return None,
            };
            Some(map * own)
        })
    }
}
