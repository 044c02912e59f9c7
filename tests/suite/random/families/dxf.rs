//! The ways to draw a cam in a DXF file.

use fastrand::Rng;

use super::drawings::{Cam, Drawing};
use crate::random::outline::Point;
use crate::random::view::View;
use crate::random::{between, pick};

/// `$INSUNITS`, and its millimetres.
const UNITS: [(u8, f64); 4] = [(4, 1.0), (1, 25.4), (5, 10.0), (6, 1000.0)];

/// Names, flags and colours. The last two do not show.
const LAYERS: [(&str, u8, i8); 5] =
    [("PART", 0, 7), ("LOCKED", 4, 3), ("OTHER", 0, 2), ("FROZEN", 1, 1), ("OFF", 0, -5)];

/// Here, spaces stand for the line breaks between codes and values.
fn entity(kind: &str, layer: &str, rest: &str) -> String {
    format!("0 {kind} 100 AcDbEntity 8 {layer} {rest} ")
}

fn point(index: usize, Point { x, y }: Point) -> String {
    format!("{} {x} {} {y} ", 10 + index, 20 + index)
}

fn light_polyline(layer: &str, corners: &[Point], more: &str) -> String {
    let points: String = corners.iter().map(|&corner| point(0, corner)).collect();
    entity("LWPOLYLINE", layer, &format!("100 AcDbPolyline 90 {} 70 1 {points}{more}", corners.len()))
}

#[derive(Default)]
struct File {
    blocks: String,
    entities: Vec<String>,
    is_exotic: bool,
}

impl File {
    fn add_loop(&mut self, random: &mut Rng, layer: &str, corners: &[Point]) {
        let count = corners.len();
        let numbered = |order: [usize; 4]| (0..4).map(|index| point(index, corners[order[index]])).collect::<String>();
        let listed: String = corners.iter().map(|&corner| point(0, corner)).collect();
        let way = random.u8(..if count == 4 { 10 } else { 5 });
        self.is_exotic |= way >= 8;
        self.entities.push(match way {
            0 => light_polyline(layer, corners, ""),
            1 => {
                let vertex = |&corner: &Point| {
                    entity("VERTEX", layer, &format!("100 AcDbVertex 100 AcDb2dVertex {}", point(0, corner)))
                };
                let vertices: String = corners.iter().rev().map(vertex).collect();
                entity("POLYLINE", layer, "100 AcDb2dPolyline 66 1 70 1") + &vertices + &entity("SEQEND", layer, "")
            }
            2 => {
                let line = |k: usize| {
                    let first = random.usize(..2);
                    let ends = point(first, corners[k]) + &point(1 - first, corners[(k + 1) % count]);
                    entity("LINE", layer, &format!("100 AcDbLine {ends}"))
                };
                (0..count).map(line).collect()
            }
            // Seen from below, its own x is reversed.
            3 => light_polyline(
                layer,
                &corners.iter().map(|it| Point::new(-it.x, it.y)).collect::<Vec<_>>(),
                "210 0 220 0 230 -1",
            ),
            4 => {
                let (name, turn, size) =
                    (format!("B{}", self.entities.len()), between(random, -3.0, 3.0), between(random, 0.5, 2.0));
                let inner: Vec<Point> =
                    corners.iter().map(|&it| Point::from_angle(-turn).rotate(it - corners[0]) / size).collect();
                self.blocks += &entity("BLOCK", "0", &format!("100 AcDbBlockBegin 2 {name} 70 0 10 0 20 0"));
                self.blocks += &(light_polyline("0", &inner, "") + &entity("ENDBLK", "0", "100 AcDbBlockEnd"));
                let placing = format!("{}41 {size} 42 {size} 50 {}", point(0, corners[0]), turn.to_degrees());
                entity("INSERT", layer, &format!("100 AcDbBlockReference 2 {name} {placing}"))
            }
            5..8 => {
                entity(pick(random, &["SOLID", "TRACE"]), layer, &format!("100 AcDbTrace {}", numbered([0, 1, 3, 2])))
            }
            8 => entity("3DFACE", layer, &format!("100 AcDbFace {}", numbered([0, 1, 2, 3]))),
            _ if random.bool() => entity(
                "MPOLYGON",
                layer,
                &format!("100 AcDbMPolygon 70 1 10 0 20 0 2 SOLID 71 1 91 1 92 2 73 1 72 0 93 4 {listed}"),
            ),
            _ => entity(
                "MESH",
                layer,
                &format!("100 AcDbSubDMesh 71 2 72 0 91 0 92 4 {listed}93 5 90 4 90 0 90 1 90 2 90 3 94 0 95 0"),
            ),
        });
    }

    fn add_circle(&mut self, random: &mut Rng, centre: Point, radius: f64) {
        let circle = format!("100 AcDbCircle {}40 {radius}", point(0, centre));
        let [left, right] = [-radius, radius].map(|x| point(0, centre + Point::X * x));
        self.entities.push(match random.u8(..3) {
            0 => entity("CIRCLE", "PART", &circle),
            1 => ["50 30 51 200", "50 200 51 30"]
                .map(|ends| entity("ARC", "PART", &format!("{circle} 100 AcDbArc {ends}")))
                .concat(),
            _ => entity("LWPOLYLINE", "PART", &format!("100 AcDbPolyline 90 2 70 1 {left}42 1 {right}42 1")),
        });
    }
}

pub fn write(cam: &Cam, random: &mut Rng, view: &View) -> Drawing {
    let ((code, unit), mut file, mut properties) = (pick(random, &UNITS), File::default(), String::new());
    let is_unit_stated = random.u8(..4) == 0;
    let cam = cam.map(if is_unit_stated { 1.0 } else { view.scale / unit }, view.hand);
    if is_unit_stated {
        properties += &format!(", unit: {}", view.length(1.0));
    }
    let hiding = pick(random, &["OTHER", "FROZEN", "OFF", "invisible", "paper", "nothing"]);
    match hiding {
        "invisible" => file.entities.push(light_polyline("PART 60 1", &cam.decoy, "")),
        "paper" => file.entities.push(light_polyline("PART 67 1", &cam.decoy, "")),
        "nothing" => {}
        layer => file.entities.push(light_polyline(layer, &cam.decoy, "")),
    }
    if hiding == "OTHER" {
        properties += ", select: \"PART\"";
    }
    for corners in cam.teeth.iter().chain([&cam.hub]) {
        let layer = if hiding == "OTHER" { "PART" } else { pick(random, &["PART", "LOCKED"]) };
        file.add_loop(random, layer, corners);
    }
    if let Some((centre, radius)) = cam.lobe {
        file.add_circle(random, centre, radius);
    }
    random.shuffle(&mut file.entities);
    let layer = |(name, flags, colour)| {
        format!(
            "0 LAYER 100 AcDbSymbolTableRecord 100 AcDbLayerTableRecord 2 {name} 70 {flags} 62 {colour} 6 CONTINUOUS "
        )
    };
    let sections = [
        format!("HEADER 9 $ACADVER 1 AC1015 9 $INSUNITS 70 {code}"),
        format!("TABLES 0 TABLE 2 LAYER 100 AcDbSymbolTable 70 5 {}0 ENDTAB", LAYERS.map(layer).concat()),
        format!("BLOCKS {}", file.blocks),
        format!("ENTITIES {}", file.entities.concat()),
    ];
    let text = sections.map(|section| format!("0 SECTION 2 {section} 0 ENDSEC ")).concat() + "0 EOF";
    let end = pick(random, &["\n", "\r\n"]);
    let lines: String = text.split_whitespace().flat_map(|word| [word, end]).collect();
    Drawing { bytes: lines.into(), properties, is_exotic: file.is_exotic }
}
