//! The parts of a planar mechanism, with their exact outlines.

use super::sheet::{ALARM, INK, KEYFRAMES, LINE, PAPER, Sheet, TEXT};
use super::thinned;
use crate::draw::figures::{Figure, Look, Shape};
use crate::draw::outline::{Rounded, Short, polyline};
use crate::geometry::frames::{self, Pose};
use crate::report::{Xml, abridged};

pub fn parts(sheet: &Sheet) -> String {
    let subject = sheet.subject;
    let mut out = "<g fill=\"none\" stroke=\"currentColor\" stroke-opacity=\"0.4\">\n".to_owned();
    for spot in subject.scene.traces.iter().filter(|_| !subject.route.is_empty()) {
        let path = polyline(subject.route.iter().map(|pose| sheet.project(spot.at(pose))));
        out += &format!("<path d=\"{path}\"/>\n");
    }
    let named = |figure| outline(sheet, figure).into_iter().chain(name(sheet, figure));
    out + "</g>\n" + &upright(sheet, 1.0, subject.scene.figures.iter().flat_map(named))
}

/// Two parts alone, with lines that look the same as the others once they are enlarged by `zoom`.
pub fn detail(sheet: &Sheet, parts: [usize; 2], zoom: f64) -> String {
    let figures = sheet.subject.scene.figures.iter().filter(|it| parts.contains(&it.part) || it.look == Look::Pin);
    upright(sheet, zoom, figures.filter_map(|figure| outline(sheet, figure)))
}

/// Elements whose y runs up.
fn upright(sheet: &Sheet, zoom: f64, elements: impl Iterator<Item = String>) -> String {
    // The fill covers the inner half of the line, and with it the seams between a shape's pieces.
    let (width, elements) = (Short(2.0 * LINE * sheet.unit / zoom), elements.collect::<String>());
    format!("<g transform=\"scale(1 -1)\" stroke-width=\"{width}\" paint-order=\"stroke\">\n{elements}</g>\n")
}

fn outline(sheet: &Sheet, figure: &Figure) -> Option<String> {
    let (subject, Shape::Flat(pieces)) = (sheet.subject, &figure.shape) else { return None };
    let part = &subject.scene.parts[figure.part];
    let keyframes = thinned(&subject.poses, KEYFRAMES).into_iter().map(|pose| pose[figure.part]);
    let poses: Vec<_> = keyframes.filter(frames::is_finite).take(if part.is_fixed { 1 } else { KEYFRAMES }).collect();
    let places: Vec<_> =
        poses.iter().map(|pose| format!("{} {}", Short(pose.origin[0]), Short(pose.origin[1]))).collect();
    let angles = degrees(&poses);
    let motion = |kind, values: &[String]| {
        if values.iter().all(|value| *value == values[0]) { String::new() } else { sheet.animate(kind, values) }
    };
    Some(format!(
        "<g transform=\"translate({})\">{}<path transform=\"rotate({})\" d=\"{}\" {}><title>{}</title>{}</path></g>\n",
        places.first()?,
        motion("translate", &places),
        angles[0],
        pieces.iter().map(Rounded::path).collect::<String>(),
        paint(sheet, figure),
        Xml(&part.name),
        motion("rotate", &angles),
    ))
}

/// It lies along the body, the right way up. A moving picture leaves it out.
fn name(sheet: &Sheet, figure: &Figure) -> Option<String> {
    let [pose] = sheet.subject.poses[..] else { return None };
    let frame = Some(&pose[figure.part]).filter(|frame| frames::is_finite(frame))?;
    let ([x, y, _], [cos, sin, _]) = (frames::point_from(frame, figure.name_place?).map(Short), frame.axes[0]);
    let (colour, opacity) = if sheet.subject.is_faded(figure.part) { ("currentColor", 0.6) } else { (INK, 1.0) };
    Some(format!(
        "<text transform=\"translate({x} {y}) rotate({}) scale(1 -1)\" y=\"{}\" font-size=\"{}\" font-style=\"italic\" \
         text-anchor=\"middle\" fill=\"{colour}\" opacity=\"{opacity}\">{}</text>\n",
        Short((sin / cos).atan().to_degrees()),
        Short(0.27 * TEXT * sheet.unit),
        Short(0.85 * TEXT * sheet.unit),
        Xml(&abridged(&sheet.subject.scene.parts[figure.part].name, 40)),
    ))
}

fn paint(sheet: &Sheet, figure: &Figure) -> String {
    let subject = sheet.subject;
    let stroke = if subject.focus.contains(&figure.part) { ALARM } else { "currentColor" };
    let colour = subject.scene.parts[figure.part].colour;
    let opacity = match figure.look {
        Look::Pin => return format!("class=\"paper\" fill=\"{PAPER}\" stroke=\"{stroke}\""),
        Look::Point => return "fill=\"currentColor\"".to_owned(),
        Look::Support | Look::Guide => 0.55,
        Look::Material => 0.85,
    };
    let opacity = if subject.is_faded(figure.part) { 0.5 * opacity } else { opacity };
    format!("fill=\"{colour}\" stroke=\"{stroke}\" opacity=\"{}\"", Short(opacity))
}

/// Each pose's angle, without jumps of a whole turn.
fn degrees(poses: &[Pose]) -> Vec<String> {
    let mut before = 0.0;
    let angle = |pose: &Pose| {
        let angle = pose.axes[0][1].atan2(pose.axes[0][0]);
        before = frames::wound_toward(angle, before);
        Short(before.to_degrees()).to_string()
    };
    poses.iter().map(angle).collect()
}
