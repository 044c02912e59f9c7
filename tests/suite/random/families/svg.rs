//! The ways to draw a cam in an SVG file.

use fastrand::Rng;

use super::drawings::{Cam, Drawing};
use crate::random::outline::Point;
use crate::random::view::View;
use crate::random::{between, pick};

fn list(corners: impl IntoIterator<Item = Point>) -> String {
    corners.into_iter().map(|Point { x, y }| format!("{x},{y}")).collect::<Vec<_>>().join(" ")
}

fn polygon(corners: impl IntoIterator<Item = Point>, attributes: &str) -> String {
    format!("<polygon points='{}' {attributes}/>", list(corners))
}

/// `id` is its own to use, and `style` is the style sheet.
fn shown(random: &mut Rng, corners: &[Point], id: usize, style: &mut String) -> String {
    let (all, first, size) = (|| corners.iter().copied(), corners[0], between(random, 0.5, 2.0));
    match random.u8(..9) {
        0 => polygon(all(), ""),
        1 => format!("<path d='M {} Z'/>", list(all().rev())),
        2 => format!("<path d='m {} l {} z'/>", list([first]), list(corners.windows(2).map(|pair| pair[1] - pair[0]))),
        3 => format!("<polyline points='{}'/>", list(all().chain([first]))),
        4 => {
            let turn = between(random, -3.0, 3.0);
            let inner = polygon(
                all().map(|it| Point::from_angle(-turn).rotate(it - first) / size),
                &format!("transform='scale({size})'"),
            );
            format!("<g transform='translate({}) rotate({})'>{inner}</g>", list([first]), turn.to_degrees())
        }
        5 => {
            let stored = polygon(all().map(|it| it - first), &format!("id='s{id}'"));
            format!("<defs>{stored}</defs><use href='#s{id}' x='{}' y='{}'/>", first.x, first.y)
        }
        6 => {
            *style += &format!(".s{id} {{ transform: scale({size}) }} ");
            polygon(all().map(|it| it / size), &format!("class='cut s{id}'"))
        }
        7 => format!("<g visibility='hidden'>{}</g>", polygon(all(), "visibility='visible'")),
        _ => format!("<switch><g>{}</g></switch>", polygon(all(), "")),
    }
}

fn hidden(random: &mut Rng, cam: &Cam, style: &mut String) -> String {
    let decoy = |attributes: &str| polygon(cam.decoy.iter().copied(), attributes);
    match random.u8(..8) {
        0 => decoy(pick(random, &["display='none'", "style='display: none'"])),
        1 => decoy(pick(random, &["visibility='hidden'", "style='fill:red;visibility:collapse'"])),
        2 => format!("<g visibility='hidden'>{}</g>", decoy("")),
        3 => {
            *style += pick(
                random,
                &[".draft { display: none } ", "#old { display: none } ", "g > .draft { visibility: hidden } "],
            );
            format!("<g>{}</g>", decoy("id='old' class='cut draft'"))
        }
        4 => format!("<switch>{}<g/></switch>", decoy("requiredExtensions='urn:example:unknown'")),
        5 => format!("<switch><g/>{}</switch>", decoy("")),
        6 => {
            let window = polygon(cam.decoy.iter().map(|&it| -it), "");
            format!("<clipPath id='window'>{window}</clipPath>{}", decoy("clip-path='url(#window)'"))
        }
        _ => format!("<defs>{}</defs>", decoy("")),
    }
}

pub fn write(cam: &Cam, random: &mut Rng, view: &View) -> Drawing {
    let (side, mut properties) = (4.0 * view.scale, String::new());
    let page = |size: String, units: f64| {
        format!("width='{size}' height='{size}' viewBox='{0} {0} {1} {1}'", -2.0 * units, 4.0 * units)
    };
    let inkscape = "xmlns:inkscape='http://www.inkscape.org/namespaces/inkscape' inkscape:version";
    // The root's attributes, and the user units in a length of one.
    let (root, units) = match random.u8(..6) {
        0 => (page(format!("{side}mm"), view.scale), view.scale),
        1 => (page(format!("{}in", side / 25.4), 250.0), 250.0),
        2 => (page(format!("{}cm", side / 10.0), 1.0) + &format!(" {inkscape}='0.91'"), 1.0),
        3 => (format!("width='{side}mm' height='{side}mm' {inkscape}='0.48.4 r9939'"), view.scale * 90.0 / 25.4),
        4 => (format!("width='{side}mm' height='{side}mm' {inkscape}='1.2'"), view.scale * 96.0 / 25.4),
        _ => {
            properties += &format!(", unit: {}", view.length(0.01));
            (String::new(), 100.0)
        }
    };
    // Its y runs down.
    let (cam, mut style) = (cam.map(units, -view.hand), ".cut { fill: red } ".to_owned());
    let loops = cam.teeth.iter().chain([&cam.hub]).enumerate();
    let mut elements: Vec<String> = loops.map(|(id, corners)| shown(random, corners, id, &mut style)).collect();
    elements.extend(cam.lobe.map(|(Point { x, y }, r)| match random.u8(..3) {
        0 => format!("<circle cx='{x}' cy='{y}' r='{r}'/>"),
        1 => format!("<rect x='{}' y='{}' width='{2}' height='{2}' rx='{r}'/>", x - r, y - r, 2.0 * r),
        _ => format!("<path d='M {} {y} A {r} {r} 0 1 1 {x} {} A {r} {r} 0 0 1 {0} {y} Z'/>", x + r, y - r),
    }));
    let mut outside = String::new();
    if random.u8(..6) == 0 {
        (outside, properties) = (polygon(cam.decoy.iter().copied(), ""), properties + ", select: \"part\"");
    } else {
        elements.push(hidden(random, &cam, &mut style));
    }
    random.shuffle(&mut elements);
    let inside = elements.join("\n");
    let text = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' {root}>\n<style>{style}</style>\n<g id='part'>\n{inside}\n</g>{outside}</svg>\n"
    );
    Drawing { is_exotic: inside.contains("clipPath"), bytes: text.into(), properties }
}
