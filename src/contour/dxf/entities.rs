//! What each DXF entity draws. It is read, or is on the list of annotations, or is refused.

use std::f64::consts::TAU;

use super::curves::{spline, sweep};
use super::records::{Group, Record};
use super::{hatch, polyline};
use crate::contour::curve::{self, Curve, Map, Path, Point, circular_arc, left_of, polygon};
use crate::contour::{Fault, Marks, Stroke};

/// Text, dimensions, construction lines and settings, none of which is material.
const ANNOTATIONS: &str = "TEXT MTEXT RTEXT ARCALIGNEDTEXT ATTDEF ATTRIB ACAD_TABLE WIPEOUT DIMENSION ARC_DIMENSION \
    LARGE_RADIAL_DIMENSION LEADER MLEADER MULTILEADER TOLERANCE POINT RAY XLINE VIEWPORT LIGHT SUN SEQEND";

/// A normal this near z tilts nothing by more than rounding does.
const LEVEL: f64 = 1e-6;

pub fn is_annotation(kind: &str) -> bool {
    ANNOTATIONS.split(' ').any(|it| it == kind)
}

/// `vertices` are the records that follow a POLYLINE.
pub fn marks(record: &Record, vertices: &[&Record], layer: &str) -> Result<Marks, Fault> {
    let group = record.group();
    let stroked = |path: Path| Marks { strokes: vec![Stroke { path, layer: Some(layer.into()) }], ..Marks::default() };
    let filled = |fills| Marks { fills, ..Marks::default() };
    let radius = || group.text(40).map_or_else(|| Err(record.fault("has no radius")), |_| group.number(40));
    let own = match &*record.kind {
        "LINE" | "3DLINE" => {
            // A line with a thickness is a wall, which shows as a line only from straight above.
            if group.number(39)? != 0.0 {
                facing(record)?;
            }
            return Ok(stroked(vec![Curve::through([group.point(10)?, group.point(11)?])]));
        }
        "ELLIPSE" => {
            let (major, start) = (group.point(11)?, group.number(41)?);
            let axes = [major, left_of(major) * group.number_or(40, 1.0)? * facing(record)?[0]];
            let sweep = sweep(start, group.number_or(42, TAU)?);
            return Ok(stroked(curve::elliptic_arc(group.point(10)?, axes, start, sweep)));
        }
        "SPLINE" => return Ok(stroked(spline(record, group, [71, 41])?)),
        "CIRCLE" => stroked(circular_arc(group.point(10)?, radius()?, 0.0, TAU)),
        "ARC" => {
            let (start, end) = (group.number(50)?.to_radians(), group.number_or(51, 360.0)?.to_radians());
            stroked(circular_arc(group.point(10)?, radius()?, start, sweep(start, end)))
        }
        "POLYLINE" if group.has_flag(70, 16 | 64)? => return Err(unread(record)),
        "POLYLINE" | "LWPOLYLINE" => {
            let line = polyline::Polyline::read(record, vertices)?;
            let band = line.band().ok_or_else(|| {
                let fault = record.fault("has an arc whose width varies or is more than its diameter");
                fault.help("set its width to 0, or draw its edges")
            })?;
            let marks = Marks { fills: band.into_iter().map(|path| vec![path]).collect(), ..stroked(line.path()) };
            // One that wanders in space has the world's coordinates.
            if record.kind == "POLYLINE" && group.has_flag(70, 8)? {
                return Ok(marks);
            }
            marks
        }
        "SOLID" | "TRACE" => filled(solid(group)?),
        "HATCH" | "MPOLYGON" => filled(vec![hatch::loops(record)?]),
        _ => return Err(unread(record)),
    };
    Ok(own.mapped(&facing(record)?))
}

fn unread(record: &Record) -> Fault {
    let (reason, mend) = match &*record.kind {
        "POLYLINE" | "MESH" | "3DFACE" | "3DSOLID" | "BODY" | "REGION" => {
            ("is a region, a solid or a mesh, which cannot be read", "export its edges as lines, arcs and splines")
        }
        "IMAGE" | "OLEFRAME" | "OLE2FRAME" | "PDFUNDERLAY" | "DWFUNDERLAY" | "DGNUNDERLAY" => {
            ("is a picture, which has no curves to read", "trace it")
        }
        _ => ("cannot be read", "explode it into lines, arcs and splines"),
    };
    record.fault(reason).help(format!("{mend}; if it is no part of the shape, freeze its layer or `select` another"))
}

/// From an entity's own coordinates to the world's. One that faces −z has its own x axis along −x.
pub fn facing(record: &Record) -> Result<Map, Fault> {
    let (across, up) = (record.group().point(210)?.norm(), record.group().number_or(230, 1.0)?);
    if across <= LEVEL * up.abs() {
        return Ok(Map::new_nonuniform_scaling(&Point::new(up.signum(), 1.0)));
    }
    Err(record.fault("is not drawn in the xy plane").help("export the face or the sketch, laid flat"))
}

/// The corners come in a zigzag. Where the sides then cross, it shows as two triangles.
fn solid(group: Group) -> Result<Vec<Vec<Path>>, Fault> {
    let last = if group.text(13).is_some() { 13 } else { 12 };
    let ring = [group.point(10)?, group.point(11)?, group.point(last)?, group.point(12)?];
    let bow_tie = |first: usize| {
        let [a, b, c, d] = [0, 1, 2, 3].map(|k| ring[(first + k) % 4]);
        let [share, other] = [d - c, b - a].map(|way| (c - a).perp(&way) / (b - a).perp(&(d - c)));
        let (knot, is_within) = (a.lerp(&b, share), |share: f64| share > 0.0 && share < 1.0);
        (is_within(share) && is_within(other)).then(|| vec![vec![polygon(&[knot, b, c])], vec![polygon(&[knot, d, a])]])
    };
    Ok(bow_tie(0).or_else(|| bow_tie(1)).unwrap_or_else(|| vec![vec![polygon(&ring)]]))
}
