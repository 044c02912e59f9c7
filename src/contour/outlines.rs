//! Finds the outlines among the marks of a drawing, or says why there are none.

use super::cover::{Cover, traced};
use super::curve::{Curve, Path, Point, bounds, left_of, reversed};
use super::enclose::Fit;
use super::holes::{Area, Areas};
use super::{CORNERS, Fault, GAP, Marks, NOISE, Place, ROUGH, Stroke, loops, size_of};

/// So many layers are tried, for one that would read by itself.
const LAYERS: usize = 20;
/// A share of the size that takes a point clear of an edge.
const INSET: f64 = 4.0 * GAP;

/// Closed curves, all anticlockwise.
#[derive(Default)]
pub struct Nest {
    /// Those that lie in no other.
    pub outer: Vec<Path>,
    pub inner: Vec<Path>,
    /// For each of those, the outer ones that hold it.
    holders: Vec<Vec<usize>>,
}

impl Nest {
    /// The loops within an outer one.
    pub fn within(&self, outer: usize) -> Vec<Path> {
        self.inner.iter().zip(&self.holders).filter(|it| it.1.contains(&outer)).map(|it| it.0.clone()).collect()
    }
}

/// The areas that hold all the material, and the number of holes that could not be kept.
///
/// A line that closes within an outline is a hole. What is painted never is, but may have holes of its own.
pub fn outlines(marks: &Marks, fills_holes: bool, place: Place) -> Result<(Vec<Area>, usize), Fault> {
    let size = size_of(marks.paths());
    let chains = loops::join(marks.strokes.iter().map(|stroke| stroke.path.clone()).collect(), GAP * size);
    let (stroked, mut areas) = (nest(chains.closed, size)?, Areas::default());
    let mut outlines: Vec<_> =
        (0..stroked.outer.len()).map(|it| (stroked.outer[it].clone(), stroked.within(it))).collect();
    let needs_covers = !marks.fills.is_empty() || !chains.open.is_empty();
    let covers = stroked.outer.iter().filter(|_| needs_covers).map(|path| Cover::new(path, size));
    let (mut covers, mut is_hole) = (covers.collect::<Result<Vec<_>, _>>()?, vec![false; outlines.len()]);
    let rings = stroked.outer.iter().filter(|_| !marks.fills.is_empty()).map(|path| ring_round(path, size));
    let rings = rings.collect::<Result<Vec<_>, _>>()?;
    let mut painted = Vec::new();
    for fill in &marks.fills {
        let own = nest(fill.iter().filter_map(|path| loops::closed(path, GAP * size)).collect(), size)?;
        for (index, path) in own.outer.iter().enumerate() {
            let (inside, mut within) = (Inside::new(path, size)?, own.within(index));
            for held in (0..rings.len()).filter(|&it| inside.holds(&rings[it])) {
                is_hole[held] = true;
                within.extend([outlines[held].0.clone()].into_iter().chain(outlines[held].1.clone()));
            }
            painted.push((path.clone(), within, inside));
        }
    }
    for (path, mut within, inside) in painted {
        let line = traced(&path, size)?;
        let holder = (0..covers.len()).find(|&it| is_hole.get(it) != Some(&true) && covers[it].covers(&line));
        if holder.is_some_and(|it| outlines[it].1.is_empty() || fills_holes) {
            continue;
        }
        // A hatch repeats the outline that it fills, and shares its holes.
        for held in holder.filter(|&it| it < rings.len()).map(|it| stroked.within(it)).unwrap_or_default() {
            within.extend(inside.holds(&ring_round(&held, size)?).then_some(held));
        }
        covers.push(Cover::new(&path, size)?);
        outlines.push((path, within));
    }
    let is_cut = marks.cut_holes > 0;
    for (_, (outer, within)) in outlines.into_iter().enumerate().filter(|it| is_hole.get(it.0) != Some(&true)) {
        areas.filled += if is_cut { within.len() } else { 0 };
        areas.add(outer, if fills_holes || is_cut { Vec::new() } else { within }, size, 0)?;
    }
    // A stray line within the outline is a marking. One outside may be the real outline, with a gap in it.
    for path in &chains.open {
        let line = traced(path, size)?;
        if !covers.iter().any(|cover| cover.covers(&line)) {
            let crosses = covers.iter().any(|cover| cover.meets(&line));
            return Err(stray(marks, path, &chains.forks, crosses, place));
        }
    }
    let filled = if fills_holes { 0 } else { areas.filled + marks.cut_holes };
    if areas.list.is_empty() { Err(Fault::new("it has no closed outline")) } else { Ok((areas.list, filled)) }
}

/// What is the matter with an open curve that no outline holds.
fn stray(marks: &Marks, path: &[Curve], forks: &[Point], crosses: bool, place: Place) -> Fault {
    let (gap, start, end) = (GAP * size_of(marks.paths()), path[0].start(), path[path.len() - 1].end());
    let is_first = |stroke: &&Stroke| {
        let ends = stroke.path.first().zip(stroke.path.last());
        ends.is_some_and(|(first, last)| first.0 == path[0].0 || last.0.iter().rev().eq(&path[0].0))
    };
    let layer = marks.strokes.iter().find(is_first).and_then(|stroke| stroke.layer.as_deref());
    let curve = layer.map_or("a curve".to_owned(), |layer| format!("a curve on the layer `{layer}`"));
    let run = format!("{curve} runs from {} and stops at {}", place(start), place(end));
    let fork = forks.iter().find(|&fork| [start, end].iter().any(|it| (it - fork).norm() <= gap));
    let (reason, mend) = match fork {
        Some(&fork) => {
            (format!("it has no one closed outline: more than two curves meet at {}", place(fork)), "mend the drawing")
        }
        None if crosses => {
            (format!("a line crosses its outline: {run}"), "if that is a centre line, hide or delete it")
        }
        None => (format!("its outline is not closed: {run}"), "mend the drawing"),
    };
    Fault::new(reason).help(match best_layer(marks, gap) {
        Some(layer) => format!("{mend}, or add `select: \"{layer}\"` to read that layer alone"),
        None => format!("{mend}, or `select` the layer or element that holds the outline"),
    })
}

/// The largest of the layers on which every curve closes.
fn best_layer(marks: &Marks, gap: f64) -> Option<&str> {
    let mut layers: Vec<&str> = marks.strokes.iter().filter_map(|stroke| stroke.layer.as_deref()).collect();
    layers.sort_unstable();
    layers.dedup();
    let joined = layers.into_iter().take(LAYERS).map(|layer| {
        let own = marks.strokes.iter().filter(|stroke| stroke.layer.as_deref() == Some(layer));
        (layer, loops::join(own.map(|stroke| stroke.path.clone()).collect(), gap))
    });
    let closed = joined.filter(|(_, chains)| chains.open.is_empty() && !chains.closed.is_empty());
    closed.map(|(layer, chains)| (layer, size_of(&chains.closed))).max_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
}

/// A closed line that keeps to the right of a loop, and near it.
fn ring_round(path: &[Curve], size: f64) -> Result<Vec<Point>, Fault> {
    let corners = Fit { tolerance: ROUGH * size, noise: NOISE * size }
        .corners(path, 50 * CORNERS)
        .ok_or_else(Fault::too_large)?;
    Ok([&corners[..], &corners[..1]].concat())
}

/// A loop is inner only if it is certainly within an outer one.
pub fn nest(closed: Vec<Path>, size: f64) -> Result<Nest, Fault> {
    let mut closed: Vec<(f64, Path)> = closed.into_iter().map(|path| (area(&path), path)).collect();
    closed.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
    let (mut nest, mut insides) = (Nest::default(), Vec::<Inside>::new());
    for (area, path) in closed {
        let path = if area < 0.0 { reversed(&path) } else { path };
        let ring = ring_round(&path, size)?;
        let holders: Vec<usize> = (0..insides.len()).filter(|&it| insides[it].holds(&ring)).collect();
        if !holders.is_empty() {
            nest.inner.push(path);
            nest.holders.push(holders);
        } else {
            insides.push(Inside::new(&path, size)?);
            nest.outer.push(path);
        }
    }
    Ok(nest)
}

/// How many loops of one filled shape cut into another without lying within it, which [`nest`] would count.
///
/// Two loops cancel where they overlap if the rule is even-odd, or if they run opposite ways.
pub fn notches(paths: &[Path], is_even_odd: bool) -> Result<usize, Fault> {
    let size = size_of(paths);
    let closed: Vec<Path> = paths.iter().filter_map(|path| loops::closed(path, GAP * size)).collect();
    let is_clockwise = |path: &Path| area(path) < 0.0;
    if closed.len() < 2
        || !size.is_normal()
        || !is_even_odd && closed.iter().all(|it| is_clockwise(it) == is_clockwise(&closed[0]))
    {
        return Ok(0);
    }
    let (mut covers, mut count) = (Vec::<(Cover, bool)>::new(), 0);
    for path in nest(closed.clone(), size)?.outer {
        let was_reversed = !closed.iter().any(|own| own.len() == path.len() && own[0].0 == path[0].0);
        // Just inside the loop, so that one which only touches another from outside does not count.
        let inward = |two: &[Point]| {
            let along = (two[1] - two[0]).try_normalize(2.0 * INSET * size)? * INSET * size;
            Some([two[0] + along + left_of(along), two[1] - along + left_of(along)])
        };
        let line: Vec<Point> = traced(&path, size)?.windows(2).filter_map(inward).flatten().collect();
        let cancels = |(cover, other): &(Cover, bool)| (is_even_odd || *other != was_reversed) && cover.meets(&line);
        count += usize::from(covers.iter().any(cancels));
        covers.push((Cover::new(&path, size)?, was_reversed));
    }
    Ok(count)
}

/// Roughly, and positive if the loop runs anticlockwise.
pub fn area(path: &[Curve]) -> f64 {
    let samples = path.iter().flat_map(|curve| (0..=32).map(|step| curve.at(f64::from(step) / 32.0) - path[0].start()));
    samples.collect::<Vec<_>>().windows(2).map(|two| two[0].perp(&two[1]) / 2.0).sum()
}

/// A polygon that lies within an outline.
struct Inside {
    corners: Vec<Point>,
    bounds: [Point; 2],
}

impl Inside {
    fn new(path: &[Curve], size: f64) -> Result<Inside, Fault> {
        let corners = ring_round(&reversed(path), size)?;
        Ok(Inside { bounds: bounds(corners.iter().copied()), corners })
    }

    /// Whether a line through these points starts in the polygon, and never crosses its edge.
    fn holds(&self, line: &[Point]) -> bool {
        let [low, high] = bounds(line.iter().copied());
        if !(low >= self.bounds[0] && high <= self.bounds[1]) {
            return false;
        }
        let edges = self.corners.iter().zip(self.corners.iter().cycle().skip(1));
        let is_left = |a: &Point, b: &Point, point: &Point| (b - a).perp(&(point - a)) > 0.0;
        let is_passed = |(a, b): &(&Point, &Point)| {
            (a.y > line[0].y) != (b.y > line[0].y) && is_left(a, b, &line[0]) == (b.y > a.y)
        };
        let is_crossed = |(a, b): (&Point, &Point)| {
            let crosses =
                |c: &Point, d: &Point| is_left(a, b, c) != is_left(a, b, d) && is_left(c, d, a) != is_left(c, d, b);
            a.sup(b) >= low && a.inf(b) <= high && line.windows(2).any(|two| crosses(&two[0], &two[1]))
        };
        edges.clone().filter(is_passed).count() % 2 == 1 && !edges.clone().any(is_crossed)
    }
}
