//! DXF's entities and layers.

use super::*;

const PLATE: &str = "0 LWPOLYLINE 70 1 10 0 20 0 10 4 20 0 10 4 20 2 10 0 20 2";

fn with_section(drawing: &str, name: &str, pairs: &str) -> String {
    let section = format!("0 SECTION 2 {name} {pairs} 0 ENDSEC 0 EOF").replace(' ', "\n");
    drawing.replace("0\nEOF\n", &section)
}

/// The layers Frozen, Off and Locked are what they say.
fn layered(blocks: &str, entities: &str) -> String {
    let layers = "0 LAYER 2 Frozen 70 1 62 7 0 LAYER 2 Off 70 0 62 -7 0 LAYER 2 Locked 70 4 62 7";
    with_section(&dxf_with(blocks, entities), "TABLES", layers)
}

#[test]
fn painted_areas_are_material() {
    let cases = [
        ("0 SOLID 10 3 20 0 11 9 21 0 12 3 22 1 13 8 23 1", [0.0, 0.0, 9.0, 2.0]),
        ("0 TRACE 10 3 20 0 11 9 21 0 12 3 22 5 230 -1", [-9.0, 0.0, 4.0, 5.0]),
        (
            "0 HATCH 10 0 20 0 91 1 92 2 72 1 73 1 93 2 10 4 20 0 42 1 10 4 20 2 97 0 75 0 98 1 10 50 20 50",
            [0.0, 0.0, 5.0, 2.0],
        ),
        (
            "0 HATCH 91 1 92 1 93 2 72 2 10 2 20 0 40 3 50 0 51 180 73 0 72 1 10 5 20 0 11 -1 21 0 75 0",
            [-1.0, -3.0, 5.0, 2.0],
        ),
        ("0 HATCH 91 1 92 1 93 1 72 3 10 0 20 0 11 0 21 6 40 0.5 50 0 51 360 73 1 75 0", [-3.0, -6.0, 4.0, 6.0]),
        ("0 MPOLYGON 91 1 92 2 73 1 72 0 93 3 10 0 20 0 10 1 20 0 10 0 20 1 76 1 11 7 21 0 99 0", [0.0, 0.0, 8.0, 2.0]),
        ("0 LWPOLYLINE 43 1 10 2 20 1 10 9 20 1", [0.0, 0.0, 9.0, 2.0]),
        ("0 LWPOLYLINE 70 1 43 2 10 6 20 0 42 1 10 8 20 0 42 1", [0.0, -2.0, 9.0, 2.0]),
        // The mitres of a right-angled triangle.
        (
            "0 POLYLINE 70 1 40 2 41 2 0 VERTEX 10 0 20 0 0 VERTEX 10 4 20 0 0 VERTEX 10 0 20 3 0 SEQEND",
            [-1.0, -1.0, 7.0, 5.0],
        ),
    ];
    for (entity, wanted) in cases {
        assert_spans(&dxf(&format!("{PLATE} {entity}")), wanted);
    }
}

#[test]
fn a_solid_whose_sides_cross_is_two_triangles() {
    let bow_tie = region(&dxf("0 SOLID 10 0 20 0 11 2 21 0 12 2 22 2 13 0 23 2"));
    let points = [(1.0, 0.5), (1.0, 1.5), (0.2, 1.0)].map(|(x, y)| Point::new(x, y));
    assert_eq!(Vec::from_iter(outside(&bow_tie, &points).iter().map(|&it| it > 0.0)), [false, false, true]);
}

#[test]
fn a_hatch_or_a_bend_line_within_its_outline_adds_nothing() {
    let ring = |radius| format!("92 1 93 1 72 2 10 0 20 0 40 {radius} 50 0 51 360 73 1");
    let hatch = format!("0 HATCH 91 2 {} {} 75 0", ring(3), ring(1));
    let drawn = region(&dxf(&format!("0 CIRCLE 40 3 {hatch} 0 SOLID 11 1 22 1 0 LINE 10 -3 11 3")));
    assert_eq!((drawn.pieces.len(), drawn.bores.len()), (1, 0));
    assert_eq!(region(&dxf(&hatch)).bores.len(), 1);
}

#[test]
fn an_entity_that_is_not_read_is_refused_unless_it_is_hidden() {
    for kind in ["MESH", "MLINE", "HELIX", "IMAGE", "ACAD_PROXY_ENTITY", "PLANESURFACE", "REGION", "WALL"] {
        let block = format!("0 BLOCK 2 B 0 {kind} 8 Extra 0 ENDBLK");
        for drawing in [dxf(&format!("0 {kind} 8 Extra {PLATE}")), dxf_with(&block, &format!("{PLATE} 0 INSERT 2 b"))] {
            assert!(reason(&drawing).contains(&format!("the {kind} at line")), "{}", reason(&drawing));
            assert!(read(drawing.as_bytes(), Request { select: Some("0"), ..Request::default() }).is_ok());
        }
        assert_spans(&layered(&block, &format!("{PLATE} 0 {kind} 8 off")), [0.0, 0.0, 4.0, 2.0]);
    }
    let owners = "0 DICTIONARY 5 B 330 A 0 DICTIONARY 5 C 330 B 0 SPATIAL_FILTER 330 C 71 1";
    let drawing = dxf_with(&format!("0 BLOCK 2 B {PLATE} 0 ENDBLK"), "0 INSERT 5 A 2 B");
    assert!(reason(&with_section(&drawing, "OBJECTS", owners)).contains("is clipped"));
}

#[test]
fn what_does_not_show_is_no_material() {
    let block = "0 BLOCK 2 B 0 CIRCLE 8 0 40 9 0 CIRCLE 8 Locked 40 5 0 CIRCLE 8 Frozen 40 20 0 ENDBLK";
    let cases = [
        ("0 CIRCLE 8 FROZEN 40 9", 3.0),
        ("0 CIRCLE 8 Off 40 9", 3.0),
        ("0 CIRCLE 60 1 40 9", 3.0),
        ("0 CIRCLE 67 1 40 9", 3.0),
        ("0 CIRCLE 8 Locked 40 9", 9.0),
        ("0 INSERT 2 B 8 Frozen", 3.0),
        ("0 INSERT 2 B 60 1", 3.0),
        ("0 INSERT 2 B 8 Off", 5.0),
        ("0 INSERT 2 B 8 Locked", 9.0),
    ];
    for (entity, radius) in cases {
        assert_spans(&layered(block, &format!("0 CIRCLE 40 3 {entity}")), [-radius, -radius, radius, radius]);
    }
    assert!(reason(&layered("", "0 CIRCLE 8 Off 40 9")).contains("`Off` is frozen, off or invisible"));
    for drawing in [dxf("0 CIRCLE 67 1 40 9"), dxf_with("0 BLOCK 2 *Paper_Space0 0 CIRCLE 40 9 0 ENDBLK", "")] {
        assert!(reason(&drawing).contains("only in paper space"));
    }
}

#[test]
fn names_are_read_in_the_encoding_that_the_drawing_gives() {
    let latin = |text: &str| Vec::from_iter(text.chars().map(|character| character as u8));
    let radius = |bytes: &[u8]| {
        let request = Request { select: Some("Größe"), ..Request::default() };
        read(bytes, request).map(|region| (region.pieces[0].disc * 1e3).round()).map_err(|fault| fault.reason)
    };
    let layers = "0 LAYER 2 Größe 70 0 62 7 0 LAYER 2 Grüße 70 1 62 7";
    let plain = with_section(&dxf("0 CIRCLE 8 Größe 10 0 20 0 40 3 0 CIRCLE 8 Grüße 10 0 20 0 40 5"), "TABLES", layers);
    let saved_as = |version| {
        plain.replace("$INSUNITS", &format!("$ACADVER\n1\n{version}\n9\n$DWGCODEPAGE\n3\nANSI_1252\n9\n$INSUNITS"))
    };
    let vector = "<?xml version='1.0' encoding='ISO-8859-1'?>".to_owned() + &svg("<circle id='Größe' r='3'/>");
    for bytes in [latin(&saved_as("AC1015")), saved_as("AC1021").into(), plain.clone().into(), latin(&vector)] {
        assert_eq!(radius(&bytes), Ok(3000.0));
    }
    assert!(radius(&latin(&plain)).is_err_and(|reason| reason.contains("no `$DWGCODEPAGE`")));
}

#[test]
fn a_binary_file_is_read_as_its_text_is() {
    let text = layered("", &format!("{PLATE} 0 SOLID 10 3 20 0 11 9.5 21 0 12 3 22 1 0 CIRCLE 8 Off 40 20"));
    let words: Vec<&str> = text.lines().collect();
    for code_bytes in [1, 2] {
        let mut bytes = b"AutoCAD Binary DXF\r\n\x1A\0".to_vec();
        for pair in words.chunks(2) {
            let code: u16 = pair[0].parse().unwrap();
            bytes.extend(&code.to_le_bytes()[..code_bytes]);
            match code {
                ..10 => bytes.extend(pair[1].bytes().chain([0])),
                10..60 => bytes.extend(pair[1].parse::<f64>().unwrap().to_le_bytes()),
                _ => bytes.extend(pair[1].parse::<i16>().unwrap().to_le_bytes()),
            }
        }
        assert_eq!(format!("{:?}", read(&bytes, Request::default()).unwrap()), format!("{:?}", region(&text)));
        assert!((22..bytes.len()).all(|length| read(&bytes[..length], Request::default()).is_err()));
    }
}
