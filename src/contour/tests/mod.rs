mod entities;
mod styles;

use std::f64::consts::{PI, TAU};

use super::curve::distance_to_segment;
use super::*;
use crate::geometry::hull_indices;

fn svg(content: &str) -> String {
    format!("<svg xmlns='http://www.w3.org/2000/svg' width='100cm' height='100cm' viewBox='0 0 1 1'>{content}</svg>")
}

/// A drawing in metres, from pairs that are parted by spaces.
fn dxf_with(blocks: &str, entities: &str) -> String {
    let section = |name: &str, pairs: &str| format!("0 SECTION 2 {name} {pairs} 0 ENDSEC ");
    let text = section("HEADER", "9 $INSUNITS 70 6") + &section("BLOCKS", blocks) + &section("ENTITIES", entities);
    (text + "0 EOF").split_whitespace().flat_map(|word| [word, "\n"]).collect()
}

fn dxf(entities: &str) -> String {
    dxf_with("", entities)
}

fn region(text: &str) -> Region {
    read(text.as_bytes(), Request::default()).unwrap()
}

fn reason(text: &str) -> String {
    read(text.as_bytes(), Request::default()).unwrap_err().reason
}

fn corners(piece: &Piece<f64>) -> Vec<Point> {
    let flat: Vec<_> = piece.points.iter().map(|&[x, y, _]| [x, y]).collect();
    hull_indices(&flat).into_iter().map(|index| flat[index].into()).collect()
}

/// How far each point lies outside the region.
fn outside(region: &Region, points: &[Point]) -> Vec<f64> {
    let pieces: Vec<_> = region.pieces.iter().map(|piece| (corners(piece), piece.disc)).collect();
    let from_piece = |point: Point, (corners, disc): &(Vec<Point>, f64)| {
        let edges = corners.iter().zip(corners.iter().cycle().skip(1));
        let is_inside = corners.len() > 2 && edges.clone().all(|(a, b)| (b - a).perp(&(point - a)) >= 0.0);
        if is_inside {
            0.0
        } else {
            edges.map(|(&a, &b)| distance_to_segment(point, a, b)).fold(f64::MAX, f64::min) - disc
        }
    };
    points.iter().map(|&point| pieces.iter().map(|piece| from_piece(point, piece)).fold(f64::MAX, f64::min)).collect()
}

/// The curve, which runs anticlockwise for t from 0 to 1, is covered, and nothing farther out than the error is.
#[track_caller]
fn assert_encloses(region: &Region, curve: impl Fn(f64) -> Point) {
    let mut random = fastrand::Rng::with_seed(7);
    let shares: Vec<f64> = (0..60).map(|_| 0.01 + 0.98 * random.f64()).collect();
    let beyond =
        |&t: &f64| curve(t) - curve::left_of(curve(t + 1e-6) - curve(t - 1e-6)).normalize() * 1.05 * region.error;
    let on = outside(region, &shares.iter().map(|&t| curve(t)).collect::<Vec<_>>());
    assert!(on.iter().all(|&distance| distance <= 1e-11), "{on:?}");
    let off = outside(region, &shares.iter().map(beyond).collect::<Vec<_>>());
    assert!(off.iter().all(|&distance| distance > 0.0), "{off:?}");
}

/// How far the region reaches to the left, down, to the right and up.
#[track_caller]
fn assert_spans(drawing: &str, wanted: [f64; 4]) {
    let region = read(drawing.as_bytes(), Request { tolerance: Some(1e-4), ..Request::default() });
    let Region { mut pieces, bores, .. } = region.unwrap_or_else(|fault| panic!("{drawing}: {fault:?}"));
    pieces.extend(bores.iter().map(|bore| bore.cylinder(bore.centre, &0.0)));
    let reaches = |piece: &Piece<f64>| {
        Vec::from_iter(
            corners(piece).into_iter().flat_map(|it| [it.add_scalar(piece.disc), it.add_scalar(-piece.disc)]),
        )
    };
    let [low, high] = curve::bounds(pieces.iter().flat_map(reaches));
    let excess = [wanted[0] - low.x, wanted[1] - low.y, high.x - wanted[2], high.y - wanted[3]];
    assert!(excess.iter().all(|it| (-1e-9..2e-4).contains(it)), "{drawing}: {low:?} .. {high:?}");
}

fn circle(x: f64, y: f64, radius: f64, from: f64, to: f64) -> impl Fn(f64) -> Point {
    move |t| Point::new(x, y) + radius * curve::heading(from + t * (to - from))
}

#[test]
fn a_circle_is_one_disc_however_it_is_drawn() {
    let w = 0.5f64.sqrt();
    let knots = [0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4].map(|knot| format!("40 {knot} ")).concat();
    let controls = [(5, 2), (5, 5), (2, 5), (-1, 5), (-1, 2), (-1, -1), (2, -1), (5, -1), (5, 2)];
    let weights = [1.0, w, 1.0, w, 1.0, w, 1.0, w, 1.0].map(|it| format!("41 {it} ")).concat();
    let controls = controls.map(|(x, y)| format!("10 {x} 20 {y} 30 0 ")).concat();
    let drawings = [
        dxf("0 CIRCLE 10 2 20 2 40 3"),
        dxf("0 CIRCLE 10 -2 20 2 40 3 210 0 220 0 230 -1"),
        dxf("0 ARC 10 2 20 2 40 3 50 10 51 200 0 ARC 10 2 20 2 40 3 50 200 51 10"),
        dxf("0 LWPOLYLINE 70 1 10 -1 20 2 42 -1 10 5 20 2 42 -1"),
        dxf("0 POLYLINE 70 1 0 VERTEX 10 -1 20 2 42 1 0 VERTEX 10 5 20 2 42 1 0 SEQEND"),
        dxf(&format!("0 SPLINE 71 2 {knots}{weights}{controls}")),
        dxf_with("0 BLOCK 2 B 10 1 20 0 0 CIRCLE 10 2 20 0 40 1 0 ENDBLK", "0 INSERT 2 B 10 2 20 -1 41 3 42 3 50 90"),
        svg("<circle cx='2' cy='-2' r='3'/>"),
        svg("<path d='M-1-2a3 3 0 0 0 6 0A1 1 0 1 0-1-2z'/>"),
        svg("<path d='M2 1A3 3 0 1 1 5-2A3 3 0 0 1 2 1'/>"),
        svg(
            "<g transform='translate(2 -2)'><rect x='-1' y='-1' width='2' height='2' rx='5' transform='scale(3)'/></g>",
        ),
        svg(
            "<defs><circle id='c' r='3'/></defs><use href='#c' x='2' y='-2'/><rect width='9' height='9' display='none'/>",
        ),
    ];
    for drawing in drawings {
        let Region { pieces, .. } = region(&drawing);
        assert_eq!(pieces.len(), 1, "{drawing}");
        let miss = (corners(&pieces[0])[0] - Point::new(2.0, 2.0)).norm() + (pieces[0].disc - 3.0).abs();
        assert!(miss < 1e-12, "{drawing}");
    }
}

#[test]
fn a_slot_from_loose_strokes_is_exact() {
    let arcs = "0 ARC 10 4 20 0 40 1 50 270 51 90 0 ARC 10 0 20 0 40 1 50 90 51 270";
    let line = "0 LINE 10 0 20 1 11 4.000001 21 1";
    let slot = region(&dxf(&format!("{line} {arcs} {line} 0 LINE 10 0 20 -1 11 4 21 -1 0 TEXT 10 9 20 9 1 slot")));
    assert_eq!(slot.pieces.len(), 3);
    assert_encloses(&Region { error: 1e-12, ..slot }, circle(4.0, 0.0, 1.0, -PI / 2.0, PI / 2.0));
}

#[test]
fn arcs_are_enclosed_to_the_resolution_whichever_way_they_bend() {
    // A half disc of radius 2 with a bite of radius 1.
    let arch = region(&svg("<path d='M2 0A2 2 0 0 0-2 0H-1A1 1 0 0 1 1 0z'/>"));
    assert!(arch.error <= 1e-7 * 4.0f64.hypot(2.0) && !arch.is_coarse);
    assert_encloses(&arch, circle(0.0, 0.0, 2.0, 0.0, PI));
    assert_encloses(&arch, circle(0.0, 0.0, 1.0, PI, 0.0));
}

#[test]
fn an_ellipse_stays_one_convex_piece() {
    for drawing in [dxf("0 ELLIPSE 10 0 20 0 11 0 21 3 40 0.5"), svg("<circle r='1.5' transform='scale(1 2)'/>")] {
        let oval = region(&drawing);
        assert_eq!(oval.pieces.len(), 1);
        assert_encloses(&oval, |t| curve::heading(t * TAU).component_mul(&Point::new(1.5, 3.0)));
    }
}

#[test]
fn random_cubics_are_enclosed_at_any_tolerance() {
    let mut random = fastrand::Rng::with_seed(3);
    for tolerance in [1e-2, 1e-3, 1e-4, 1e-6].repeat(4) {
        let [x1, x2, y1, y2] = [(); 4].map(|()| random.f64());
        let [y1, y2] = [y1, y2].map(|y| 2.0 * y - 1.0);
        let drawing = svg(&format!("<path d='M0 0C{x1} {} {x2} {} 1 0V-2H0z'/>", -y1, -y2));
        let region = read(drawing.as_bytes(), Request { tolerance: Some(tolerance), ..Request::default() }).unwrap();
        assert_encloses(&region, |t| {
            let [b, c, d] = [3.0 * t * (1.0 - t) * (1.0 - t), 3.0 * t * t * (1.0 - t), t * t * t];
            Point::new(b * x1 + c * x2 + d, b * y1 + c * y2)
        });
    }
}

#[test]
fn a_periodic_spline_follows_its_basis_functions() {
    let controls = [(2.0, 0.0), (0.2, 0.3), (0.0, 2.0), (-2.0, 0.0), (0.0, -2.0)].map(|(x, y)| Point::new(x, y));
    let listed: String = (0..8).map(|i| format!("10 {} 20 {} 30 0 ", controls[i % 5].x, controls[i % 5].y)).collect();
    let knots: String = (0..12).map(|knot| format!("40 {knot} ")).collect();
    assert_encloses(&region(&dxf(&format!("0 SPLINE 71 3 {knots}{listed}"))), |t| {
        let (span, u) = ((5.0 * t) as usize, (5.0 * t).fract());
        let middle = |u: f64| 3.0 * u * u * u - 6.0 * u * u + 4.0;
        let basis = [(1.0 - u).powi(3), middle(u), middle(1.0 - u), u.powi(3)];
        (0..4).map(|i| controls[(span + i) % 5] * basis[i] / 6.0).sum()
    });
}

#[test]
fn a_loop_is_a_hole_unless_it_is_painted_or_in_a_hole() {
    let plate = |inside: &str| {
        region(&svg(&format!("<rect width='9' height='9'/><path d='M1 1H3'/><g fill='none' stroke='red'>{inside}</g>")))
    };
    let is_solid = |found: &Region, x: f64| outside(found, &[Point::new(x, -4.0)]) == [0.0];
    let window = "<rect x='2' y='2' width='5' height='5'/>";
    let island = plate(&format!("{window}{window}<rect x='3' y='3' width='2' height='2'/>"));
    assert_eq!([1.0, 2.5, 4.0, 6.0, 8.0].map(|x| is_solid(&island, x)), [true, false, true, false, true]);
    assert!(is_solid(&plate(&window.replace("/>", " fill='white'/>")), 4.0));
    let bored = plate("<circle cx='4' cy='4' r='1'/>");
    assert!(!is_solid(&bored, 4.0) && (bored.bores[0].inner - 1.0).abs() < 1e-12 && bored.pieces.len() < 12);
    let crossed = plate(&format!("{window}<circle cx='7' cy='4' r='1'/>"));
    assert_eq!((crossed.filled, crossed.pieces.len(), island.filled), (2, 1, 0));
}

#[test]
fn a_layer_can_be_selected_and_a_unit_given() {
    let drawing = dxf("0 CIRCLE 8 Cut 10 0 20 0 40 3 0 LINE 8 Axes 10 -9 20 0 11 9 21 0");
    let Fault { reason, help, .. } = read(drawing.as_bytes(), Request::default()).unwrap_err();
    assert!(reason.contains("crosses its outline: a curve on the layer `Axes` runs from (-9, 0) and stops at (9, 0)"));
    assert!(help.is_some_and(|help| help.contains("centre line") && help.contains("`select: \"Cut\"`")));
    let request = Request { select: Some("cut"), unit: Some(0.5), tolerance: None, fills_holes: false };
    assert!((read(drawing.as_bytes(), request).unwrap().pieces[0].disc - 1.5).abs() < 1e-12);
}

#[test]
fn an_intricate_outline_is_coarser_and_says_so() {
    let wave = region(&svg(&format!("<path d='M0 0{}v5H0z'/>", "q.5 2 1 0t1 0".repeat(40))));
    assert!(wave.is_coarse && wave.error < 1e-3);
    assert_encloses(&wave, |t| Point::new(1.0 - t, -4.0 * t * (1.0 - t)));
}

#[test]
fn bad_drawings_say_what_is_wrong() {
    let circle = dxf("0 CIRCLE 10 0 20 0 40 3");
    let cases = [
        (circle.replace("$INSUNITS", "$LUNITS"), "names no unit"),
        (circle.replace("40\n3", "40\n3,5"), "line 28 should hold a number, but `3,5` has a decimal comma"),
        (circle.replace("0\nEOF\n", ""), "cut short"),
        (dxf("0 TEXT 1 hello"), "no closed outline"),
        (dxf("0 CIRCLE 40 1 0 ARC 40 5 50 0 51 350"), "not closed"),
        (dxf("0 CIRCLE 40 1 210 1 220 0 230 0"), "not drawn in the xy plane"),
        (dxf("0 CIRCLE 40 1e300"), "out of range"),
        (dxf("0 SPLINE 71 3 11 0 21 0 31 0"), "fit points"),
        (dxf_with("0 BLOCK 2 B 0 INSERT 2 B 0 ENDBLK", "0 INSERT 2 B"), "holds itself"),
        ("solid cam".to_owned(), "line 1 should hold a DXF group code"),
        ("<svg viewBox='0 0 9 9'><circle r='1'/></svg>".to_owned(), "real unit"),
        (svg("<polygon points='0 0 1 1 1 0 0 2'/>"), "crosses itself"),
        (svg("<path fill='none' stroke='red' d='M0 0H1V1H0M0 1V0M0 0L1 1M1 1V2'/>"), "more than two curves meet"),
        (svg("\n<path d='M0 0 L1 x'/>"), "at line 2"),
        (svg("<g id='a'><use href='#a'/></g>"), "holds itself"),
    ];
    for (drawing, wanted) in cases {
        assert!(reason(&drawing).contains(wanted), "{}", reason(&drawing));
    }
}

#[test]
fn damage_never_panics() {
    let mut random = fastrand::Rng::with_seed(11);
    let drawings = [
        dxf("0 LWPOLYLINE 70 1 10 -1 20 2 42 0.3 10 5 20 2 42 1 0 ELLIPSE 10 1 20 3 11 0 21 1 40 0.5"),
        dxf("0 HATCH 91 1 92 1 72 2 10 0 20 0 40 2 50 0 51 180 73 0 72 1 10 -2 20 0 11 2 21 0 75 0 \
             0 SOLID 10 0 20 0 11 3 21 0 12 0 22 1 13 3 23 1 0 LWPOLYLINE 70 1 43 0.1 10 0 20 0 42 0.5 10 1 20 3 10 0 20 3"),
        svg("<style>g>*{transform:rotate(9deg)}</style><clipPath id='c'><path d='M0-1H9L1 3z'/></clipPath>\
             <g clip-path='url(#c)'><svg width='9' height='2' viewBox='-1 0 4 1'><circle r='1.5'/></svg></g>"),
        svg("<path d='M0 0C1 2 3-2 4 0s2 2 0 3A2 3 20 0 1 1 4Q0 3 1 2z' transform='skewX(20)'/>"),
    ];
    let request = Request { tolerance: Some(1e-3), ..Request::default() };
    let mut read_count = 0;
    for drawing in drawings.iter().cycle().take(2000) {
        let mut bytes = drawing.clone().into_bytes();
        (0..2).for_each(|_| bytes[random.usize(drawing.len() / 2..drawing.len())] = b"0019-e. "[random.usize(..8)]);
        let Ok(region) = read(&bytes, request) else { continue };
        assert!(region.pieces.iter().flat_map(|piece| piece.points.iter().flatten()).all(|it| it.is_finite()));
        read_count += 1;
    }
    assert!(read_count > 20);
}
