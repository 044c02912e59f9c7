//! Joins the strokes of a drawing end to end.

use rustc_hash::FxHashMap;

use super::curve::{Curve, Path, Point, diagonal, distance_to_segment, reversed, weighted};

/// The strokes of a drawing, joined as far as they go.
#[derive(Default)]
pub struct Chains {
    /// Each curve starts exactly where the one before it ends.
    pub closed: Vec<Path>,
    pub open: Vec<Path>,
    /// The places where more than two strokes meet.
    pub forks: Vec<Point>,
}

/// The ends of strokes that lie within `gap` of one another, by the square of that side in which the first lies.
struct Nodes {
    gap: f64,
    by_square: FxHashMap<[i64; 2], Vec<usize>>,
    places: Vec<Point>,
    /// The strokes that end at each.
    strokes: Vec<Vec<usize>>,
}

impl Nodes {
    fn at(&mut self, point: Point) -> usize {
        let [x, y] = [point.x, point.y].map(|entry| (entry / self.gap).floor() as i64);
        let around = (0..9).map(|index| [x.saturating_add(index % 3 - 1), y.saturating_add(index / 3 - 1)]);
        let mut near = around.filter_map(|square| self.by_square.get(&square)).flatten().copied();
        near.find(|&node| (self.places[node] - point).norm() <= self.gap).unwrap_or_else(|| {
            self.by_square.entry([x, y]).or_default().push(self.places.len());
            self.places.push(point);
            self.strokes.push(Vec::new());
            self.places.len() - 1
        })
    }
}

/// Ends that lie within `gap` count as one point, and a stroke that is drawn twice counts once.
pub fn join(strokes: Vec<Path>, gap: f64) -> Chains {
    let mut nodes = Nodes { gap, by_square: FxHashMap::default(), places: Vec::new(), strokes: Vec::new() };
    let (mut chains, mut loose) = (Chains::default(), Vec::<(Path, [usize; 2])>::new());
    for stroke in strokes.into_iter().filter(|it| !it.is_empty() && diagonal(it.iter().flat_map(Curve::points)) > gap) {
        let (start, end) = (stroke[0].start(), stroke[stroke.len() - 1].end());
        if (start - end).norm() <= gap {
            chains.closed.push(sealed(stroke));
            continue;
        }
        let ends = [nodes.at(start), nodes.at(end)];
        let is_copy = |&other: &usize| {
            let other = &loose[other].0;
            other.len() == stroke.len() && (coincide(other, &stroke, gap) || coincide(other, &reversed(&stroke), gap))
        };
        if !nodes.strokes[ends[0]].iter().take(8).any(is_copy) {
            ends.iter().for_each(|&node| nodes.strokes[node].push(loose.len()));
            loose.push((stroke, ends));
        }
    }
    let mut is_taken = vec![false; loose.len()];
    // Open chains are walked first, each from one of its ends.
    let (ends, middles): (Vec<usize>, Vec<usize>) =
        (0..nodes.places.len()).partition(|&it| nodes.strokes[it].len() != 2);
    for first in ends.into_iter().chain(middles) {
        for &stroke in &nodes.strokes[first] {
            let (mut path, mut node, mut next) = (Path::new(), first, Some(stroke));
            while let Some(stroke) = next.filter(|&it| !std::mem::replace(&mut is_taken[it], true)) {
                let (curves, [from, to]) = &loose[stroke];
                path.extend(if *from == node { curves.clone() } else { reversed(curves) });
                node = from + to - node;
                next = if let [a, b] = nodes.strokes[node][..] { Some(a + b - stroke) } else { None };
            }
            match (path.is_empty(), node == first) {
                (true, _) => {}
                (_, true) => chains.closed.push(sealed(path)),
                _ => chains.open.push(path),
            }
        }
    }
    chains.forks = (nodes.places.iter().zip(&nodes.strokes)).filter(|it| it.1.len() > 2).map(|it| *it.0).collect();
    chains
}

fn coincide(a: &[Curve], b: &[Curve], gap: f64) -> bool {
    let is_alike =
        |(a, b): (&Curve, &Curve)| (0..5).all(|i| (a.at(i as f64 / 4.0) - b.at(i as f64 / 4.0)).norm() <= gap);
    a.iter().zip(b).all(is_alike)
}

/// The loop round a painted area, with a line across each gap wider than `gap`. `None` if it is all in line.
pub fn closed(path: &[Curve], gap: f64) -> Option<Path> {
    let points = || path.iter().flat_map(Curve::points);
    let farthest = |from: Point| points().max_by(|a, b| (a - from).norm().total_cmp(&(b - from).norm()));
    let first = farthest(path.first()?.start())?;
    let last = farthest(first)?;
    points().find(|&point| distance_to_segment(point, first, last) > super::NOISE * (first.norm() + last.norm()))?;
    // A small area must not collapse.
    let gap = gap.min(super::ROUGH * (last - first).norm());
    let bridged = path.iter().zip(path.iter().cycle().skip(1)).flat_map(|(curve, next)| {
        let bridge = ((curve.end() - next.start()).norm() > gap).then(|| Curve::through([curve.end(), next.start()]));
        [curve.clone()].into_iter().chain(bridge)
    });
    Some(sealed(bridged.collect()))
}

/// Closes the gaps of a loop. A line gives way to a curve, so that an arc stays on its circle.
fn sealed(mut path: Path) -> Path {
    for index in 0..path.len() {
        let next = (index + 1) % path.len();
        let (moved, control, place) =
            if path[index].is_line() { (index, 1, path[next].start()) } else { (next, 0, path[index].end()) };
        path[moved].0[control] = weighted(place, path[moved].0[control].z);
    }
    path
}
