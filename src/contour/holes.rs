//! Sorts loops into outlines with their holes, and finds the round holes among those.

use std::f64::consts::{PI, TAU};

use super::cover::Cover;
use super::curve::{Curve, Path, Point, bounds, distance_to_segment, heading, polygon, reversed};
use super::enclose::Fit;
use super::nest::{Nest, area, nest};
use super::{CORNERS, Fault, GAP, NOISE, ROUGH, size_of};
use crate::geometry::Bore;

/// Holes in islands in holes are followed so deep, and an outline keeps so many. Any more are filled.
const DEPTH: usize = 16;
const MOST_HOLES: usize = 1000;
/// The share of the way to the next edge that the material round one hole takes, so that two never meet.
const WALL: f64 = 0.45;
/// A hole is taken as a polygon if that wall is thinner than this share of its radius.
const THINNEST: f64 = 0.01;

/// One outline and its holes. The material lies to the left of each.
#[derive(Clone)]
pub struct Area {
    pub outer: Path,
    pub holes: Vec<Path>,
}

#[derive(Default)]
pub struct Areas {
    pub list: Vec<Area>,
    /// How many holes were filled.
    pub filled: usize,
}

/// Whether two loops are one that is drawn twice.
fn are_alike(a: &Path, b: &Path, size: f64) -> bool {
    let [first, second] =
        [a, b].map(|path| bounds(path.iter().flat_map(|curve| (0..8).map(|k| curve.at(f64::from(k) / 8.0)))));
    let covers = |outer: &Path, inner: &Path| {
        Some(Cover::new(outer, size).ok()?.covers(&super::cover::traced(inner, size).ok()?))
    };
    (0..2).all(|end| (first[end] - second[end]).norm() <= 0.02 * (first[1] - first[0]).norm())
        && [covers(a, b), covers(b, a)] == [Some(true); 2]
}

impl Areas {
    /// Adds an outline with the loops that lie within it.
    pub fn add(&mut self, outer: Path, within: Vec<Path>, size: f64, depth: usize) -> Result<(), Fault> {
        if depth == DEPTH || within.len() > MOST_HOLES {
            self.filled += within.len();
            self.list.push(Area { outer, holes: Vec::new() });
            return Ok(());
        }
        let (Nest { outer: found, inner, .. }, mut holes) = (nest(within, size)?, Vec::<Path>::new());
        for hole in found {
            // They come in order of area, so a copy is among the last few.
            let is_like = |other: &&Path| (area(other) + area(&hole)).abs() <= 0.01 * area(&hole);
            let mut near = holes
                .iter()
                .rev()
                .take_while(is_like)
                .filter(|it| (it[0].start() - hole[0].start()).norm() <= 2.0 * size_of([&hole]));
            if !near.any(|other| are_alike(other, &hole, size)) {
                holes.push(reversed(&hole));
            }
        }
        self.list.push(Area { outer, holes });
        let islands = nest(inner, size)?;
        (0..islands.outer.len())
            .try_for_each(|it| self.add(islands.outer[it].clone(), islands.within(it), size, depth + 1))
    }
}

/// The centre and the radius of an anticlockwise loop that is a circle.
fn circle(path: &[Curve], slack: f64) -> Option<(Point, f64)> {
    let (centre, radius) = path.first()?.circle(slack)?;
    let is_same = |curve: &Curve| {
        curve.circle(slack).is_some_and(|it| (it.0 - centre).norm() + (it.1 - radius).abs() <= 10.0 * slack)
    };
    path.iter().all(is_same).then_some((centre, radius))
}

impl Area {
    /// The outline comes first. A washer has none left, once its bore is taken.
    pub fn loops(&self) -> impl Iterator<Item = &Path> {
        [&self.outer].into_iter().chain(&self.holes).filter(|path| !path.is_empty())
    }

    /// Widens each round hole to a polygon, and gives the ring of material that makes up for that.
    pub fn take_bores(&mut self, fit: Fit, size: f64) -> Result<Vec<Bore<f64>>, Fault> {
        let slack = fit.tolerance.min(1000.0 * fit.noise) / 20.0;
        let circles: Vec<_> = self.holes.iter().map(|hole| circle(&reversed(hole), slack)).collect();
        let bore = |(centre, inner): (Point, f64), outer: f64| Bore { centre: centre.into(), inner, outer, ends: None };
        if let (&[Some(hole)], Some((centre, outer))) = (&circles[..], circle(&self.outer, slack))
            && (centre - hole.0).norm() <= 10.0 * slack
        {
            (self.outer, self.holes) = Default::default();
            return Ok(vec![bore(hole, outer)]);
        } else if circles.iter().all(Option::is_none) {
            return Ok(Vec::new());
        }
        let rough = Fit { tolerance: ROUGH * size, noise: NOISE * size };
        let rings: Option<Vec<_>> = self.loops().map(|path| rough.corners(path, CORNERS)).collect();
        let (rings, mut bores) = (rings.ok_or_else(Fault::too_large)?, Vec::new());
        for (index, (centre, inner)) in circles.into_iter().enumerate().filter_map(|(index, it)| Some((index, it?))) {
            let others = rings.iter().enumerate().filter(|it| it.0 != index + 1).map(|it| it.1);
            let edges = others.flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1)));
            let room = edges.map(|(&a, &b)| distance_to_segment(centre, a, b)).fold(f64::INFINITY, f64::min);
            let outer = inner + (WALL * (room - rough.tolerance - inner)).min(0.5 * inner);
            if outer - inner > THINNEST * inner {
                let count = (PI / libm::acos((1.0 + THINNEST / 10.0) * inner / outer)).ceil();
                let corner = |k: usize| centre + heading(-TAU * k as f64 / count) * outer * (1.0 - GAP);
                self.holes[index] = polygon(&(0..count as usize).map(corner).collect::<Vec<_>>());
                bores.push(bore((centre, inner), outer));
            }
        }
        Ok(bores)
    }
}

/// Sorts the closed loops of one painted shape into groups in each of which every loop parts paint from none.
pub fn painted(loops: Vec<Path>, is_even_odd: bool) -> Result<Vec<Vec<Path>>, Fault> {
    let size = size_of(&loops);
    if is_even_odd || loops.len() < 2 || !size.is_normal() {
        return Ok(vec![loops]);
    }
    let covers = loops
        .iter()
        .map(|path| Ok((Cover::new(path, size)?, area(path).signum())))
        .collect::<Result<Vec<_>, Fault>>()?;
    let mut groups = vec![Vec::new()];
    for (index, path) in loops.into_iter().enumerate().filter(|it| !it.1.is_empty()) {
        let around = covers.iter().enumerate().filter(|(other, it)| *other != index && it.0.contains(path[0].at(0.5)));
        let winding: f64 = around.map(|(_, it)| it.1).sum();
        if winding == 0.0 || winding + covers[index].1 == 0.0 { groups[0].push(path) } else { groups.push(vec![path]) }
    }
    Ok(groups)
}
