//! Finds the outlines among the marks of a drawing, or says why there are none.

use super::cover::{Cover, traced};
use super::curve::{Curve, Path, Point, left_of};
use super::holes::{Area, Areas};
use super::nest::{INSET, Inside, area, nest, ring_round};
use super::{Fault, GAP, Marks, Place, Stroke, loops, size_of};

/// So many layers are tried, for one that would read by itself.
const LAYERS: usize = 20;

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
