//! Reads the outline in a DXF or SVG drawing, and encloses it in convex pieces.
//!
//! The pieces always hold the whole of the drawn region. They reach beyond it by at most [`Region::error`].

mod clip;
mod cover;
mod curve;
mod dxf;
mod enclose;
mod holes;
mod loops;
mod nest;
mod outlines;
mod svg;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use crate::diagnostic::Code;
use crate::geometry::{Bore, Piece, PolygonFault, convex_pieces, pieces_with_holes};
use crate::source::decode_xml;
use crate::units::format_number;
use curve::{Curve, Map, Path, Point, diagonal, mapped};
use enclose::Fit;
use holes::Area;

/// Lines and curves in one drawing.
const CURVES: usize = 20_000;
/// Entities or elements that are looked at, each time that a block or a `use` repeats them.
const VISITS: usize = 100 * CURVES;
/// Corners of the polygons that stand for them.
const CORNERS: usize = 20_000;
/// As shares of an outline's diagonal. The first is the resolution, less what a turn can take off a diagonal.
const FINEST: f64 = 0.7e-7;
const GAP: f64 = 1e-5;
const ROUGH: f64 = 1e-4;
const NOISE: f64 = 1e-12;

/// What to read. Lengths are in metres.
#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    /// What 1 stands for, whatever the file says.
    pub unit: Option<f64>,
    /// The only DXF layer, or SVG element, to read.
    pub select: Option<&'a str>,
    pub tolerance: Option<f64>,
    pub fills_holes: bool,
}

#[derive(Clone, Debug)]
pub struct Region {
    pub pieces: Vec<Piece<f64>>,
    /// The material round each round hole, which the pieces leave to it.
    pub bores: Vec<Bore<f64>>,
    /// How far outside the outline the pieces may reach.
    pub error: f64,
    /// Whether that is more than was asked for, or than the resolution.
    pub is_coarse: bool,
    /// How many holes could not be kept, and were filled.
    pub filled: usize,
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub code: Code,
    pub reason: String,
    pub help: Option<String>,
}

impl Fault {
    fn new(reason: impl Into<String>) -> Fault {
        Fault { code: Code::BadShape, reason: reason.into(), help: None }
    }

    fn help(self, help: impl Into<String>) -> Fault {
        Fault { help: Some(help.into()), ..self }
    }

    fn no_unit(reason: &str) -> Fault {
        Fault { code: Code::MissingUnit, ..Fault::new(reason) }.help("add `unit: 1 mm`, or whatever 1 stands for in it")
    }

    fn too_large() -> Fault {
        Fault { code: Code::Limit, ..Fault::new(format!("it holds more than {CURVES} lines and curves")) }
    }
}

/// A line that is drawn. It bounds material if it closes, alone or with others.
struct Stroke {
    path: Path,
    /// What `select` calls it.
    layer: Option<Rc<str>>,
}

/// What shows of a drawing.
#[derive(Default)]
struct Marks {
    strokes: Vec<Stroke>,
    /// The loops round each area that is painted. A gap in one stands for a line.
    fills: Vec<Vec<Path>>,
    /// The holes that reach the edge, or that a clip has cut through, and that have been filled.
    cut_holes: usize,
}

impl Marks {
    fn paths(&self) -> impl Iterator<Item = &Path> {
        self.strokes.iter().map(|stroke| &stroke.path).chain(self.fills.iter().flatten())
    }

    fn curves(&self) -> usize {
        self.paths().map(Vec::len).sum()
    }

    fn is_empty(&self) -> bool {
        self.paths().all(Vec::is_empty)
    }

    fn extend(&mut self, other: Marks) {
        self.strokes.extend(other.strokes);
        self.fills.extend(other.fills);
        self.cut_holes += other.cut_holes;
    }

    fn mapped(mut self, map: &Map) -> Marks {
        let paths = self.strokes.iter_mut().map(|stroke| &mut stroke.path).chain(self.fills.iter_mut().flatten());
        paths.for_each(|path| *path = mapped(map, std::mem::take(path)));
        self
    }

    fn require_in_range(&self) -> Result<(), Fault> {
        let is_sound = |curve: &Curve| curve.0.iter().all(|it| it.z > 0.0 && (it.x.abs() + it.y.abs()) / it.z < 1e12);
        let is_sound = self.paths().flatten().all(is_sound);
        if is_sound { Ok(()) } else { Err(Fault::new("it has a coordinate or a weight that is out of range")) }
    }
}

/// The work that a reader has done, which blocks within blocks could make endless.
#[derive(Default)]
struct Effort {
    curves: usize,
    visits: usize,
}

impl Effort {
    fn spend(&mut self, curves: usize, visits: usize) -> Result<(), Fault> {
        (self.curves, self.visits) = (self.curves + curves, self.visits + visits);
        if self.curves > CURVES || self.visits > VISITS { Err(Fault::too_large()) } else { Ok(()) }
    }
}

/// What a file draws, in its own coordinates.
struct Sketch {
    marks: Marks,
    /// From those coordinates to metres, with y up.
    to_metres: Map,
}

/// Words a point in the drawing's own coordinates.
type Place<'a> = &'a dyn Fn(Point) -> String;

/// Tells the format from the content.
pub fn read(bytes: &[u8], request: Request) -> Result<Region, Fault> {
    let text = decode_xml(bytes);
    let sketch =
        if text.trim_start().starts_with('<') { svg::read(&text, request) } else { dxf::read(bytes, &text, request) }?;
    let marks = sketch.marks.mapped(&sketch.to_metres);
    marks.require_in_range()?;
    let from_metres = sketch.to_metres.try_inverse().unwrap_or_default();
    let place = |point: Point| {
        let own = (from_metres * point.push(1.0)).map(|entry| format_number((entry * 1e9).round() / 1e9, 6));
        format!("({}, {})", own[0], own[1])
    };
    let (areas, filled) = outlines::outlines(&marks, request.fills_holes, &place)?;
    enclose(areas, filled, request.tolerance, &place)
}

fn size_of<'a>(paths: impl IntoIterator<Item = &'a Path>) -> f64 {
    diagonal(paths.into_iter().flatten().flat_map(|curve| [curve.start(), curve.at(0.5), curve.end()]))
}

/// Loosens the tolerance until the corners are few enough.
fn enclose(areas: Vec<Area>, filled: usize, tolerance: Option<f64>, place: Place) -> Result<Region, Fault> {
    let size = size_of(areas.iter().map(|area| &area.outer));
    let reach = areas.iter().flat_map(|area| &area.outer).map(|curve| curve.start().norm()).fold(size, f64::max);
    let wanted = tolerance.unwrap_or(FINEST * size);
    let mut fit = Fit { tolerance: wanted.max(100.0 * NOISE * reach), noise: NOISE * reach };
    let (mut plain, mut discs, mut bores) = (areas.clone(), Vec::new(), Vec::new());
    for area in &mut plain {
        // The discs keep off the holes as those are once they have been widened.
        bores.extend(area.take_bores(fit, size)?);
        discs.extend(fit.take_discs(&mut area.outer, &area.holes.concat()));
    }
    let polygons = loop {
        let mut left = CORNERS;
        let mut polygon = |path: &Path| fit.corners(path, left).inspect(|corners| left -= corners.len());
        let loops = |area: &Area| area.loops().map(&mut polygon).collect::<Option<Vec<_>>>();
        match plain.iter().map(loops).collect::<Option<Vec<_>>>() {
            Some(polygons) => break polygons,
            None if fit.tolerance < ROUGH * size => fit.tolerance *= 4.0,
            None => return Err(Fault::too_large()),
        }
    };
    let piece = |points: Vec<Point>, disc| Piece {
        points: points.iter().map(|it| [it.x, it.y, 0.0]).collect(),
        disc,
        ball: 0.0,
    };
    let is_in_disc = |points: &[Point]| {
        discs
            .iter()
            .any(|(centre, radius)| points.iter().all(|point| (point - centre).norm() <= radius + 100.0 * fit.noise))
    };
    let mut pieces: Vec<_> = discs.iter().map(|&(centre, radius)| piece(vec![centre], radius)).collect();
    for (index, loops) in polygons.into_iter().enumerate().filter(|it| !it.1.is_empty()) {
        let corners = loops.concat();
        let flat: Vec<_> = corners.iter().map(|it| [it.x, it.y]).collect();
        let starts: Vec<usize> = (1..loops.len()).map(|count| loops[..count].iter().map(Vec::len).sum()).collect();
        let rings =
            match if starts.is_empty() { convex_pieces(&flat) } else { pieces_with_holes(&flat, &starts, |_| true) } {
                Ok(rings) => rings,
                Err(_) if !starts.is_empty() => {
                    // Holes that touch or cross have no one meaning.
                    let mut areas = areas;
                    let lost: usize = areas[index..].iter_mut().map(|area| std::mem::take(&mut area.holes).len()).sum();
                    return enclose(areas, filled + lost, tolerance, place);
                }
                Err(PolygonFault::Crosses(edge, _)) => {
                    return Err(Fault::new(format!("its outline crosses itself after {}", place(corners[edge]))));
                }
                Err(_) => return Err(Fault::new(format!("the outline through {} has no area", place(corners[0])))),
            };
        let cells = rings.iter().map(|ring| ring.iter().map(|&index| corners[index]).collect::<Vec<_>>());
        pieces.extend(cells.filter(|cell| !is_in_disc(cell)).map(|cell| piece(cell, 0.0)));
    }
    Ok(Region { pieces, bores, error: fit.tolerance, is_coarse: fit.tolerance > wanted, filled })
}
