//! Files for a laser or a router: every flat body with its holes, at true scale.

mod sheet;
mod union;

use dxf::entities::{Circle, Entity, EntityType, Line, LwPolyline, Text};
use dxf::enums::{AcadVersion, DrawingUnits, Units};
use dxf::tables::Layer;
use dxf::{Color, Drawing, LwPolylineVertex};

use super::numbers::tidy;
use super::{Cut, Translated};
use crate::check::Refusal;
use crate::commands::Assembly;
use crate::report::{Markup, Tag};
use sheet::{Blank, Sheet};
use union::{Edge, Point};

/// The name of each DXF layer, and its colour's number.
const CUT: (&str, u8) = ("CUT", 1);
const LABELS: (&str, u8) = ("LABELS", 5);

/// The holes of a blank, on the sheet. They are cut before its outline lets it fall.
fn holes(blank: &Blank) -> impl Iterator<Item = (Point, f64)> {
    blank.holes.iter().filter(|hole| hole.1 > 0.0).map(|&(centre, radius)| (centre + blank.shift, radius))
}

pub fn dxf(assembly: &Assembly, cut: Cut) -> Result<Translated, Refusal> {
    let (sheet, mut drawing) = (Sheet::new(assembly, cut)?, empty_drawing());
    let at = |point: Point| dxf::Point::new(point.x, point.y, 0.0);
    let circle = |(centre, radius)| EntityType::Circle(Circle::new(at(centre), radius));
    drawing.header.maximum_drawing_extents = at(sheet.size);
    let mut add = |(layer, _): (&str, u8), specific| {
        let mut entity = Entity::new(specific);
        entity.common.layer = layer.to_owned();
        drawing.add_entity(entity);
    };
    for blank in &sheet.blanks {
        holes(blank).for_each(|hole| add(CUT, circle(hole)));
        for ring in &blank.rings {
            let round = union::as_circle(ring).map(|(centre, radius)| circle((centre + blank.shift, radius)));
            add(CUT, round.unwrap_or_else(|| polyline(ring, blank.shift)));
        }
        sheet.marks(blank).for_each(|[from, to]| add(LABELS, EntityType::Line(Line::new(at(from), at(to)))));
        let (location, text_height, value) = (at(blank.label_at), sheet.letter_height, blank.label.clone());
        add(LABELS, EntityType::Text(Text { location, text_height, value, ..Text::default() }));
    }
    let mut bytes = Vec::new();
    drawing.save(&mut bytes).map_err(|error| Refusal::Usage(format!("cannot write the drawing: {error}")))?;
    Ok(Translated { text: with_table_handles(&String::from_utf8_lossy(&bytes)), warnings: sheet.warnings })
}

/// The writer gives no handle to the head of a table, which R2000 asks for. They take those that are next free.
fn with_table_handles(text: &str) -> String {
    let lines: Vec<&str> = text.lines().collect();
    let (pairs, mut out) = (lines.as_chunks::<2>().0, String::new());
    let seed = pairs.iter().position(|pair| pair[1] == "$HANDSEED").map(|name| name + 1);
    let mut next = seed.and_then(|seed| u64::from_str_radix(pairs[seed][1], 16).ok()).unwrap_or(0);
    let is_head = |index: usize| index > 0 && pairs[index - 1] == ["  0", "TABLE"];
    let end = format!("{:X}", next + (0..pairs.len()).filter(|&index| is_head(index)).count() as u64);
    for (index, &[code, value]) in pairs.iter().enumerate() {
        out.extend([code, "\r\n", if Some(index) == seed { &end } else { value }, "\r\n"]);
        if is_head(index) {
            out += &format!("  5\r\n{next:X}\r\n");
            next += 1;
        }
    }
    out
}

/// It has no date and no random identity, so that one model always gives the same bytes.
fn empty_drawing() -> Drawing {
    let mut drawing = Drawing::new();
    let header = &mut drawing.header;
    header.version = AcadVersion::R2000;
    (header.default_drawing_units, header.drawing_units) = (Units::Millimeters, DrawingUnits::Metric);
    (header.fingerprint_guid, header.version_guid) = Default::default();
    (header.creation_date_universal, header.update_date_universal) = Default::default();
    let epoch = header.creation_date_universal.naive_utc().and_local_timezone(header.creation_date.timezone());
    header.creation_date = epoch.earliest().unwrap_or_default();
    header.update_date = header.creation_date;
    for (name, colour) in [CUT, LABELS] {
        drawing.add_layer(Layer { name: name.to_owned(), color: Color::from_index(colour), ..Layer::default() });
    }
    drawing
}

fn polyline(ring: &[Edge], shift: Point) -> EntityType {
    let vertex = |edge: &Edge| {
        let place = edge.from + shift;
        LwPolylineVertex { x: place.x, y: place.y, bulge: edge.bulge(), ..LwPolylineVertex::default() }
    };
    let mut polyline = LwPolyline { vertices: ring.iter().map(vertex).collect(), ..LwPolyline::default() };
    polyline.set_is_closed(true);
    EntityType::LwPolyline(polyline)
}

pub fn svg(assembly: &Assembly, cut: Cut) -> Result<Translated, Refusal> {
    let sheet = Sheet::new(assembly, cut)?;
    let length = |value: f64| tidy(value, sheet.size.max());
    let place = |point: Point| vec![length(point.x), length(sheet.size.y - point.y)];
    let [width, height] = [sheet.size.x, sheet.size.y].map(length);
    let page = Tag::new("svg").with("xmlns", "http://www.w3.org/2000/svg");
    let page = page.with("width", format!("{width}mm")).with("height", format!("{height}mm"));
    let mut out = Markup::new(page.with("viewBox", format!("0 0 {width} {height}")));
    let stroked = |tag: Tag, colour| tag.with("fill", "none").with("stroke", colour).with("stroke-width", "0.1");
    out.open(stroked(Tag::new("g").with("id", "cut"), "#f00"));
    for blank in &sheet.blanks {
        let circles = holes(blank).map(|(centre, radius)| {
            Tag::new("circle").with_each(["cx", "cy"], place(centre)).with("r", length(radius))
        });
        let step = |edge: &Edge| {
            let (radius, to) = (length(edge.radius()), place(edge.to + blank.shift).join(" "));
            // With y down, an anticlockwise arc has a sweep flag of 0.
            if edge.arc.is_some() { format!("A{radius} {radius} 0 0 0 {to}") } else { format!("L{to}") }
        };
        let path = |ring: &Vec<Edge>| {
            let start = place(ring[ring.len() - 1].to + blank.shift).join(" ");
            Tag::new("path").with("d", format!("M{start}{}Z", ring.iter().map(step).collect::<String>()))
        };
        out.group(Tag::new("g").with("aria-label", &blank.label), circles.chain(blank.rings.iter().map(path)));
    }
    out.close();
    let labels = Tag::new("g").with("id", "labels").with("fill", "#00f").with("font-family", "sans-serif");
    out.open(labels.with("font-size", length(sheet.letter_height)));
    for blank in &sheet.blanks {
        out.add_text(Tag::new("text").with_each(["x", "y"], place(blank.label_at)), &blank.label);
        let line = |ends: [Point; 2]| Tag::new("line").with_each(["x1", "y1", "x2", "y2"], ends.map(place).concat());
        out.group(stroked(Tag::new("g"), "#00f"), sheet.marks(blank).map(line));
    }
    Ok(Translated { text: out.finish(), warnings: sheet.warnings })
}
