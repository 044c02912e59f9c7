//! The sheet round a drawing: its size, names, caption and scale bar.

use super::{Subject, thinned};
use crate::draw::outline::{Point, Short, polyline};
use crate::draw::scene::Spot;
use crate::geometry::frames::{self, Pose};
use crate::geometry::space::Vector;
use crate::report::{Xml, abridged};
use crate::units::format_number;

pub const INK: &str = "#27303b";
pub const PAPER: &str = "#ffffff";
pub const ALARM: &str = "#e5383f";
const DARK: &str = "@media (prefers-color-scheme:dark){svg{color:#dde3ea}.paper{fill:#161b22}.halo{stroke:#161b22}}";

// Lengths on the sheet, in hundredths of the drawing's diagonal.
pub const LINE: f64 = 0.16;
pub const TEXT: f64 = 2.3;
pub const MARGIN: f64 = 6.0;
pub const SCALE_BAR: f64 = 18.0;

/// The most keyframes of a thing that moves.
pub const KEYFRAMES: usize = 121;

/// Coordinates on the sheet are those of the view, with y down.
pub struct Sheet<'a> {
    pub subject: &'a Subject<'a>,
    /// The viewer looks down its z axis.
    pub view: Pose,
    pub unit: f64,
    /// The corners of the drawing itself.
    pub low: Point,
    pub high: Point,
}

impl<'a> Sheet<'a> {
    pub fn new(subject: &'a Subject) -> Self {
        let view = subject.scene.view();
        let corners = subject.scene.bounds(&subject.poses, &view);
        let traced = subject.scene.traces.iter().flat_map(|spot| subject.route.iter().map(|pose| spot.at(pose)));
        let points = traced.map(|point| frames::point_in(&view, point)).chain(corners);
        let [low, high] = frames::bounds(points.map(|point| (point, 0.0)));
        let (width, height) = (high[0] - low[0], high[1] - low[1]);
        let unit = width.hypot(height).max(1e-3) / 100.0;
        let room = if subject.dimensions.is_empty() { 0.0 } else { super::dimensions::OFFSET * unit };
        Sheet { subject, view, unit, low: [low[0] - room, -high[1] - room], high: [high[0] + room, room - low[1]] }
    }

    /// The root element and the paper, which reaches to this lower right corner.
    pub fn opening(&self, [right, bottom]: Point) -> String {
        let [x, y] = self.low.map(|side| side - MARGIN * self.unit);
        let millimetres = |length: f64| format_number(length * self.subject.scene.metres * 1e3, 9);
        let (real_width, real_height) = (millimetres(right - x), millimetres(bottom - y));
        let [x, y, width, height] = [x, y, right - x, bottom - y].map(Short);
        let (title, text, line) = (Xml(self.subject.title), Short(TEXT * self.unit), Short(LINE * self.unit));
        let dark = if self.subject.is_printed { "" } else { DARK };
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{real_width}mm\" height=\"{real_height}mm\" \
             viewBox=\"{x} {y} {width} {height}\" role=\"img\" color=\"{INK}\" font-size=\"{text}\" \
             font-family=\"Inter, 'Segoe UI', Helvetica, Arial, sans-serif\" stroke-width=\"{line}\" \
             stroke-linejoin=\"round\" stroke-linecap=\"round\">\n<title>{title}</title>\n<style>{dark}</style>\n\
             <rect class=\"paper\" x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" fill=\"{PAPER}\"/>\n"
        )
    }

    pub fn project(&self, world: Vector) -> Point {
        let [x, y, _] = frames::point_in(&self.view, world);
        [x, -y]
    }

    /// The element that moves its parent through these transforms, in a loop.
    pub fn animate(&self, kind: &str, values: &[String]) -> String {
        let (values, seconds) = (values.join(";"), Short(self.subject.seconds));
        format!(
            "<animateTransform attributeName=\"transform\" type=\"{kind}\" values=\"{values}\" dur=\"{seconds}s\" \
             repeatCount=\"indefinite\"/>"
        )
    }

    pub fn text(&self, [x, y]: Point, attributes: &str, text: &str) -> String {
        let (x, y, halo, text) = (Short(x), Short(y), Short(0.22 * TEXT * self.unit), abridged(text, 40));
        format!(
            "<text class=\"halo\" x=\"{x}\" y=\"{y}\" stroke=\"{PAPER}\" stroke-width=\"{halo}\" stroke-opacity=\"0.9\" \
             paint-order=\"stroke\" {attributes}>{}</text>",
            Xml(&text)
        )
    }

    pub fn label(&self, spot: &Spot) -> String {
        let Subject { scene, poses, .. } = self.subject;
        let places: Vec<_> = thinned(poses, KEYFRAMES).iter().map(|pose| self.project(spot.at(pose))).collect();
        let is_moving = places.len() > 1 && !scene.parts[spot.part].is_fixed;
        if places.is_empty() || is_moving && scene.is_spatial || !places.iter().flatten().all(|it| it.is_finite()) {
            return String::new();
        }
        let text = self.text([1.6 * self.unit, -1.6 * self.unit], "font-weight=\"600\"", &spot.name);
        let places: Vec<_> = places.iter().map(|&[x, y]| format!("{} {}", Short(x), Short(y))).collect();
        let motion = if is_moving { self.animate("translate", &places) } else { String::new() };
        format!("<g transform=\"translate({})\" fill=\"currentColor\">{motion}{text}</g>\n", places[0])
    }

    pub fn caption(&self, baseline: f64) -> String {
        let Subject { title, subtitle, note, .. } = self.subject;
        let [x, first, second, gap] =
            [self.low[0], baseline, baseline + 1.6 * TEXT * self.unit, TEXT * self.unit].map(Short);
        let [title, subtitle, note] =
            [(*title, 40), (subtitle, 90), (note, 120)].map(|(text, most)| abridged(text, most));
        let mut out = format!(
            "<text x=\"{x}\" y=\"{first}\" fill=\"currentColor\"><tspan font-weight=\"700\">{}</tspan>\
             <tspan dx=\"{gap}\" fill-opacity=\"0.75\">{}</tspan></text>\n",
            Xml(&title),
            Xml(&subtitle),
        );
        if !note.is_empty() {
            out += &format!("<text x=\"{x}\" y=\"{second}\" fill=\"{ALARM}\">{}</text>\n", Xml(&note));
        }
        out
    }

    /// A round length in the file's unit, which ends at this point.
    pub fn scale_bar(&self, [right, y]: Point) -> String {
        let Subject { scene, unit, .. } = self.subject;
        let most = 0.7 * SCALE_BAR * self.unit * scene.metres / unit.metres;
        let decade = 10f64.powf(most.log10().floor());
        let length = [5.0, 2.0].into_iter().map(|step| step * decade).find(|&length| length <= most).unwrap_or(decade);
        let (left, top) = (right - length * unit.metres / scene.metres, y - 0.5 * TEXT * self.unit);
        format!(
            "<g opacity=\"0.75\"><path d=\"{}\" fill=\"none\" stroke=\"currentColor\"/>\
             <text x=\"{}\" y=\"{}\" fill=\"currentColor\" text-anchor=\"end\">{} {}</text></g>\n",
            polyline([[left, top], [left, y], [right, y], [right, top]]),
            Short(left - self.unit),
            Short(y),
            format_number(length, 1),
            Xml(&unit.name),
        )
    }
}
