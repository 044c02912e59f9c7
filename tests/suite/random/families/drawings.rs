//! One cam as an outline in the plain view, and otherwise as a DXF, an SVG or a mesh, written in many ways.

use std::f64::consts::TAU;

use fastrand::Rng;

use super::{dxf, svg};
use crate::random::outline::{Outline, Point};
use crate::random::solid::{Triangle, shell, stl};
use crate::random::trial::{Trial, Unit};
use crate::random::view::{View, raised};
use crate::random::{between, perhaps, pick};

/// Loops that overlap, in the cam's own frame. Corners run anticlockwise unless it is mirrored.
pub struct Cam {
    /// It is dented, and can all be seen from the origin.
    pub hub: Vec<Point>,
    /// Each is a rectangle that starts inside the hub.
    pub teeth: Vec<Vec<Point>>,
    /// The centre and the radius of a round lobe.
    pub lobe: Option<(Point, f64)>,
    /// A long tooth that is drawn, but does not show.
    pub decoy: Vec<Point>,
}

/// A file, and what else the shape must be told.
pub struct Drawing {
    pub bytes: Vec<u8>,
    pub properties: String,
    /// Whether it has something that may be refused, so long as it is not passed over.
    pub is_exotic: bool,
}

/// On a grid that single precision holds exactly.
fn snapped(point: Point) -> Point {
    (point * 1024.0).round() / 1024.0
}

fn tooth(along: Point, length: f64) -> Vec<Point> {
    [(0.05, -0.08), (length, -0.08), (length, 0.08), (0.05, 0.08)]
        .map(|(x, y)| snapped(along.rotate(Point::new(x, y))))
        .into()
}

impl Cam {
    /// Also gives the directions in which its teeth, its lobe and its decoy point.
    fn random(random: &mut Rng, has_lobe: bool) -> (Self, [Point; 4]) {
        let (count, first) = (random.u32(6..10), TAU * random.f64());
        let corner = |k: u32| {
            Point::from_angle(TAU * (f64::from(k) + 0.6 * random.f64()) / f64::from(count)) * between(random, 0.6, 1.0)
        };
        let hub = (0..count).map(corner).map(snapped).collect();
        let ways = [0.0, 0.25, 0.5, 0.75].map(|share| Point::from_angle(first + TAU * share));
        let teeth = ways[..2].iter().map(|&along| tooth(along, between(random, 1.2, 1.6))).collect();
        let lobe = (has_lobe && random.bool()).then(|| (snapped(0.75 * ways[2]), 0.5));
        (Self { hub, teeth, lobe, decoy: tooth(ways[3], 1.9) }, ways)
    }

    pub fn map(&self, factor: f64, hand: f64) -> Self {
        let point = |it: Point| factor * Point::new(it.x, hand * it.y);
        let ring = |ring: &Vec<Point>| ring.iter().copied().map(point).collect();
        let lobe = self.lobe.map(|(centre, radius)| (point(centre), factor * radius));
        Self { hub: ring(&self.hub), teeth: self.teeth.iter().map(ring).collect(), lobe, decoy: ring(&self.decoy) }
    }

    fn pieces(&self) -> Vec<Outline> {
        let teeth = self.teeth.iter().map(|corners| Outline { corners: corners.clone(), radius: 0.0 });
        let lobe = self.lobe.map(|(centre, radius)| Outline::disc(centre, radius));
        Outline::fan(&self.hub, Point::ZERO).into_iter().chain(teeth).chain(lobe).collect()
    }

    fn outlines(&self, view: &View) -> String {
        let polygon = |corners: &Vec<Point>| {
            format!(
                "polygon {{ points: [{}] }}",
                corners.iter().map(|&it| view.place(it)).collect::<Vec<_>>().join(", ")
            )
        };
        let lobe = self
            .lobe
            .map(|(centre, radius)| format!("disc at {} {{ radius: {} }}", view.place(centre), view.length(radius)));
        self.teeth.iter().chain([&self.hub]).map(polygon).chain(lobe).collect::<Vec<_>>().join(", ")
    }
}

type Writer = fn(&Cam, &mut Rng, &View) -> Drawing;

fn trial(random: &mut Rng, view: &View, extension: &str, write: Writer) -> Option<Trial> {
    let (mut trial, (cam, ways)) = (Trial::new(view, 5.0), Cam::random(random, extension != "stl"));
    let mut shapes = cam.outlines(&view.local());
    if let Some(spelling) = &mut view.spelling() {
        let Drawing { bytes, mut properties, is_exotic } = write(&cam, spelling, view);
        if extension != "stl" {
            properties += &perhaps(spelling, ", fill_holes: true".to_owned());
            properties += &perhaps(spelling, format!(", tolerance: {}", view.length(5e-7)));
        }
        let kind = if extension == "stl" { "mesh" } else { "polygon" };
        shapes = format!("{kind} {{ file: \"cam.{extension}\"{properties} }}");
        trial.files.push((format!("cam.{extension}"), bytes));
        trial.refusal = is_exotic.then_some("bad-shape");
    }
    let (centre, post) = (view.place(Point::ZERO), Point::from_angle(TAU * random.f64()) * 2.2);
    state!(trial, "body cam near {centre} {{ {}, {shapes} }}", view.bearing());
    state!(trial, "revolute axle(ground, cam) at {centre}");
    state!(trial, "ball post at {} {{ radius: {} }}", view.spot(raised(post)), view.length(0.1));
    // It is buried where a tooth and the hub overlap.
    state!(trial, "ball grain at {} {{ radius: {} }}", view.spot(raised(0.2 * ways[0])), view.length(0.03));
    trial.drive("theta", &format!("{} * angle(axle)", view.hand), [0.0, 2.0], Unit::ANGLE);
    trial.claim(false, "clearance(cam, grain) >= 0 where theta <= 0.01 rad".to_owned());
    let pieces = cam.pieces();
    for along in ways {
        let reach = pieces.iter().map(|piece| piece.reach(along)).fold(0.0, f64::max);
        trial.is(format!("{} where theta == 0", view.extent("cam", raised(along))), Unit::LENGTH, reach, 2e-6);
    }
    let gap = move |at: &[f64]| Outline::disc(Point::from_angle(-at[0]).rotate(post), 0.1).least_gap(&pieces);
    // A curve may be taken as a little larger than it is.
    trial.ask("clearance(cam, post)".to_owned(), Unit::LENGTH, gap).doubt = 4.0;
    Some(trial)
}

pub fn dxf(random: &mut Rng, view: &View) -> Option<Trial> {
    trial(random, view, "dxf", dxf::write)
}

pub fn svg(random: &mut Rng, view: &View) -> Option<Trial> {
    trial(random, view, "svg", svg::write)
}

pub fn mesh(random: &mut Rng, view: &View) -> Option<Trial> {
    trial(random, view, "stl", write_mesh)
}

/// Shells that cross, with one of the flaws that exporters leave.
fn write_mesh(cam: &Cam, spelling: &mut Rng, view: &View) -> Drawing {
    let middle = |corners: &[Point]| snapped(corners.iter().sum::<Point>() / corners.len() as f64);
    let teeth = cam.teeth.iter().map(|corners| shell(corners, middle(corners), 0.25));
    let mut shells: Vec<Vec<Triangle>> = [shell(&cam.hub, Point::ZERO, 0.5)].into_iter().chain(teeth).collect();
    let reversed = |&[a, b, c]: &Triangle| [a, c, b];
    let (flaw, chosen) = (spelling.u8(..6), &mut shells[spelling.usize(..2)]);
    match flaw {
        0 => *chosen = chosen.iter().map(reversed).collect(),
        1 => chosen.iter_mut().filter(|_| spelling.u8(..4) == 0).for_each(|it| *it = reversed(it)),
        2 => chosen.extend(chosen.iter().map(reversed).collect::<Vec<_>>()),
        3 => chosen.extend(chosen.clone()),
        _ => {}
    }
    let mut triangles: Vec<Triangle> =
        shells.concat().into_iter().map(|it| it.map(|corner| view.mirrored(corner))).collect();
    if flaw != 4 {
        spelling.shuffle(&mut triangles);
    }
    let mut bytes = stl(&triangles, flaw == 4 || pick(spelling, &[true, false]));
    if flaw == 4 {
        // The count takes in only the hub.
        bytes[80..84].copy_from_slice(&(shells[0].len() as u32).to_le_bytes());
    }
    Drawing { bytes, properties: format!(", unit: {}", view.length(1.0)), is_exotic: flaw == 4 }
}
