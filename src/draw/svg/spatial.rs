//! The parts of a spatial mechanism, shaded and outlined, in parallel projection.

use rustc_hash::FxHashMap;

use super::sheet::{ALARM, INK, Sheet};
use super::thinned;
use super::visible::{Face, Occluders};
use crate::draw::figures::{Figure, Look, Shape};
use crate::draw::outline::{Short, polyline};
use crate::draw::surface::Surface;
use crate::geometry::frames::{self, Pose};
use crate::geometry::space::{Vector, cross, dot, sub, unit};

/// Towards the lamp, in the view's axes.
const LIGHT: Vector = [-0.37, 0.56, 0.74];
/// The cosine of the least angle between two faces at which their edge is drawn.
const CREASE: f64 = 0.85;
/// An animation is a picture for each frame, so the triangles of all of them together are limited.
const MOST_FRAMES: usize = 72;
const MOST_TRIANGLES: usize = 120_000;
/// Outlines lie on shaded faces, so they stay dark on dark paper.
const OUTLINE: &str = INK;
const TRACE: &str = "#77828f";

type Segment = [Vector; 2];

fn surfaces<'a>(sheet: &Sheet<'a>) -> impl Iterator<Item = (&'a Figure, &'a Surface)> {
    sheet.subject.scene.figures.iter().filter_map(|figure| match &figure.shape {
        Shape::Solid(surface) => Some((figure, surface)),
        Shape::Flat(_) => None,
    })
}

pub fn parts(sheet: &Sheet) -> String {
    if let [pose] = sheet.subject.poses[..] {
        return picture(sheet, pose);
    }
    let triangles: usize = surfaces(sheet).map(|(_, surface)| surface.triangles.len()).sum();
    let poses = thinned(&sheet.subject.poses, (MOST_TRIANGLES / triangles.max(1)).clamp(12, MOST_FRAMES));
    let count = poses.len().saturating_sub(1);
    let frame = |(index, pose): (usize, &&[Pose])| {
        let [from, to] = [index, index + 1].map(|at| Short(at as f64 / count as f64));
        format!(
            "<g display=\"{}\"><animate attributeName=\"display\" values=\"none;inline;none\" keyTimes=\"0;{from};{to}\" \
             calcMode=\"discrete\" dur=\"{}s\" repeatCount=\"indefinite\"/>\n{}</g>\n",
            if index == 0 { "inline" } else { "none" },
            Short(sheet.subject.seconds),
            picture(sheet, pose),
        )
    };
    poses[..count].iter().enumerate().map(frame).collect()
}

fn picture(sheet: &Sheet, pose: &[Pose]) -> String {
    let subject = sheet.subject;
    let (mut faces, mut edges, mut focused_edges) = (Vec::new(), Vec::new(), Vec::new());
    for (figure, surface) in surfaces(sheet).filter(|(figure, _)| frames::is_finite(&pose[figure.part])) {
        let seen = frames::frame_in(&sheet.view, &pose[figure.part]);
        let edges = if subject.focus.contains(&figure.part) { &mut focused_edges } else { &mut edges };
        project(surface, &seen, colour(sheet, figure), &mut faces, edges);
    }
    let occluders = Occluders::new(faces, 0.002 * sheet.unit);
    let mut traces = Vec::new();
    for spot in &subject.scene.traces {
        let points = thinned(&subject.route, 121).into_iter().map(|pose| frames::point_in(&sheet.view, spot.at(pose)));
        let points: Vec<_> = points.filter(|point| point.iter().all(|it| it.is_finite())).collect();
        traces.extend(points.windows(2).map(|pair| [pair[0], pair[1]]));
    }

    // Two decimals of a hundredth of the diagonal are enough, and keep the file small.
    let grain = 10f64.powf(2.0 - sheet.unit.log10().floor()).min(1e4);
    let flat = |&[x, y, _]: &Vector| [x, -y].map(|coordinate| (coordinate * grain).round() / grain);
    let lines = |segments: &[Segment], attributes: String| {
        let seen = segments.iter().flat_map(|&segment| occluders.stretches(segment));
        let path: String = seen.map(|ends| polyline(ends.iter().map(flat))).collect();
        if path.is_empty() { path } else { format!("<path d=\"{path}\" fill=\"none\" {attributes}/>\n") }
    };
    // A thin line of a face's own colour closes the seams between faces.
    let mut out = format!("<g stroke-width=\"{}\">\n", Short(0.18 * sheet.unit));
    for (index, face) in occluders.faces.iter().enumerate() {
        let path: String = occluders.fragments(index).iter().map(|it| polyline(it.iter().map(flat)) + "Z").collect();
        if !path.is_empty() {
            out += &format!("<path d=\"{path}\" fill=\"{0}\" stroke=\"{0}\"/>\n", shade(face.paint, face.normal));
        }
    }
    out + "</g>\n"
        + &lines(&edges, format!("stroke=\"{OUTLINE}\""))
        + &lines(&focused_edges, format!("stroke=\"{ALARM}\""))
        + &lines(&traces, format!("stroke=\"{TRACE}\""))
}

/// Adds the faces that the viewer sees, and the edges that are creases or lie on the silhouette.
fn project(surface: &Surface, seen: &Pose, paint: Vector, faces: &mut Vec<Face<Vector>>, edges: &mut Vec<Segment>) {
    let vertices: Vec<_> = surface.vertices.iter().map(|&vertex| frames::point_from(seen, vertex)).collect();
    let mut normal_beside = FxHashMap::default();
    for &[a, b, c] in &surface.triangles {
        let corners = [a, b, c].map(|corner| vertices[corner as usize]);
        let Some(normal) = unit(cross(sub(corners[1], corners[0]), sub(corners[2], corners[0]))) else { continue };
        let is_facing = |normal: Vector| normal[2] > 1e-9;
        faces.extend(is_facing(normal).then_some(Face { corners, normal, paint }));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let Some(other) = normal_beside.insert((from.min(to), from.max(to)), normal) else { continue };
            if is_facing(normal) != is_facing(other) || is_facing(normal) && dot(normal, other) < CREASE {
                edges.push([vertices[from as usize], vertices[to as usize]]);
            }
        }
    }
}

fn colour(sheet: &Sheet, figure: &Figure) -> Vector {
    let part = &sheet.subject.scene.parts[figure.part];
    let own = [1, 3, 5].map(|at| f64::from(u8::from_str_radix(&part.colour[at..at + 2], 16).unwrap_or(0)));
    let paled = |share: f64| own.map(|channel| channel + share * (225.0 - channel));
    match figure.look {
        Look::Pin | Look::Support => [214.0, 219.0, 225.0],
        Look::Point => [70.0, 80.0, 92.0],
        _ if sheet.subject.is_faded(figure.part) => paled(0.7),
        _ if part.is_fixed => paled(0.45),
        _ => own,
    }
}

fn shade(colour: Vector, normal: Vector) -> String {
    let [red, green, blue] = colour.map(|channel| (channel * (0.74 + 0.34 * dot(normal, LIGHT))) as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}
