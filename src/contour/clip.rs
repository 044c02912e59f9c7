//! Cuts marks down to what shows through windows. Curves are split, and never flattened, so an arc stays an arc.

use super::cover::{Cover, traced};
use super::curve::{Curve, Path, Point, bounds, diagonal, distance_to_segment, left_of};
use super::nest::{Nest, nest};
use super::{Fault, GAP, Marks, NOISE, Stroke, loops, size_of};

/// A curve shorter than this share of the size is straight, to within its square.
const STRAIGHT: f64 = 1e-7;
/// The pairs of curves that one cut may compare. Curves that run along one another would take far more.
const COMPARISONS: usize = 2_000_000;

/// An anticlockwise loop.
struct Window {
    path: Path,
    cover: Cover,
}

/// The marks within any of the fills of `windows`. `None` if that cannot be worked out.
pub fn clipped(marks: Marks, windows: &Marks) -> Result<Option<Marks>, Fault> {
    marks.require_in_range().and(windows.require_in_range())?;
    let (size, mut open) = (size_of(marks.paths()), Vec::new());
    if marks.is_empty() || size == 0.0 {
        return Ok(Some(marks));
    }
    let loops_of = |fill: &[Path]| nest(fill.iter().filter_map(|it| loops::closed(it, GAP * size)).collect(), size);
    for fill in &windows.fills {
        let Nest { outer, inner, .. } = loops_of(fill)?;
        if !inner.is_empty() {
            return Ok(None);
        }
        for path in outer {
            open.push(Window { cover: Cover::new(&path, size)?, path });
        }
    }
    let cutter = Cutter { windows: open, size };
    if marks.paths().try_fold(true, |so_far, path| Ok::<_, Fault>(so_far && cutter.shows_whole(path)?))? {
        return Ok(Some(marks));
    }
    let chains = loops::join(marks.strokes.into_iter().map(|stroke| stroke.path).collect(), GAP * size);
    let mut shown = Marks { cut_holes: marks.cut_holes, ..Marks::default() };
    let Some(mut strokes) = cutter.areas(nest(chains.closed, size)?, &mut shown.cut_holes)? else { return Ok(None) };
    for path in chains.open {
        let Some(runs) = cutter.line(path)? else { return Ok(None) };
        strokes.extend(runs);
    }
    shown.strokes.extend(strokes.into_iter().map(|path| Stroke { path, layer: None }));
    for fill in &marks.fills {
        let Some(fill) = cutter.areas(loops_of(fill)?, &mut shown.cut_holes)? else { return Ok(None) };
        shown.fills.push(fill);
    }
    Ok(Some(shown))
}

struct Cutter {
    windows: Vec<Window>,
    size: f64,
}

/// A part of a curve, and the shares of the whole at which it starts and ends.
type Part = (Curve, [f64; 2]);

impl Cutter {
    fn shows_whole(&self, path: &[Curve]) -> Result<bool, Fault> {
        let line = traced(path, self.size)?;
        Ok(self.windows.iter().any(|window| window.cover.covers(&line)))
    }

    fn areas(&self, nest: Nest, cut_holes: &mut usize) -> Result<Option<Vec<Path>>, Fault> {
        let mut shown = Vec::new();
        for path in nest.outer {
            if self.shows_whole(&path)? {
                shown.push(path);
                continue;
            }
            let cover = Cover::new(&path, self.size)?;
            for window in &self.windows {
                let Some(loops) = self.intersection(&path, &cover, window) else { return Ok(None) };
                shown.extend(loops);
            }
        }
        for hole in nest.inner {
            let line = traced(&hole, self.size)?;
            if self.shows_whole(&hole)? {
                shown.push(hole);
            } else if self.windows.iter().any(|window| window.cover.meets(&line)) {
                *cut_holes += 1;
            }
        }
        Ok(Some(shown))
    }

    fn line(&self, path: Path) -> Result<Option<Vec<Path>>, Fault> {
        if self.shows_whole(&path)? {
            return Ok(Some(vec![path]));
        }
        let within = |window: &Window| {
            let [own, _] = self.cut([&path, &window.path])?;
            Some(runs(own, |curve| window.cover.contains(curve.at(0.5))))
        };
        Ok(self.windows.iter().map(within).collect::<Option<Vec<_>>>().map(|runs| runs.concat()))
    }

    /// Where the two edges run together, the shape's own is kept. What is kept must close up, or nothing is believed.
    fn intersection(&self, path: &[Curve], cover: &Cover, window: &Window) -> Option<Vec<Path>> {
        let [own, frame] = self.cut([path, &window.path])?;
        let beside = |curve: &Curve, side: f64| {
            let across = left_of(curve.at(0.51) - curve.at(0.49)).try_normalize(0.0).unwrap_or_default();
            curve.at(0.5) + across * side * GAP * self.size
        };
        let own = runs(own, |curve| window.cover.contains(beside(curve, 1.0)));
        let frame = runs(frame, |curve| [1.0, -1.0].iter().all(|&side| cover.contains(beside(curve, side))));
        let chains = loops::join([own, frame].concat(), GAP * self.size);
        chains.open.is_empty().then_some(chains.closed)
    }

    /// Both paths, split wherever they meet.
    fn cut(&self, paths: [&[Curve]; 2]) -> Option<[Path; 2]> {
        let noise = NOISE * self.size;
        let straightened = |curve: &Curve| {
            let is_flat = curve.points().all(|it| distance_to_segment(it, curve.start(), curve.end()) <= noise);
            if is_flat { Curve::through([curve.start(), curve.end()]) } else { curve.clone() }
        };
        let paths =
            paths.map(|path| Vec::from_iter(path.iter().filter(|it| diagonal(it.points()) > noise).map(straightened)));
        let (mut shares, mut left) = (paths.each_ref().map(|path| vec![Vec::new(); path.len()]), COMPARISONS);
        for (i, j) in (0..paths[0].len()).flat_map(|i| (0..paths[1].len()).map(move |j| (i, j))) {
            for [own, other] in self.meetings([&paths[0][i], &paths[1][j]], &mut left)? {
                shares[0][i].push(own);
                shares[1][j].push(other);
            }
        }
        Some(
            [0, 1]
                .map(|side| paths[side].iter().zip(&mut shares[side]).flat_map(|it| self.split(it.0, it.1)).collect()),
        )
    }

    /// No part is shorter than half the gap at which ends are joined, unless the whole is.
    fn split(&self, curve: &Curve, shares: &mut [f64]) -> Path {
        shares.sort_by(f64::total_cmp);
        let (mut parts, mut rest, mut done) = (Path::new(), curve.clone(), 0.0);
        for &share in shares.iter().filter(|&&share| share > 0.0 && share < 1.0) {
            let [before, after] = rest.split((share - done) / (1.0 - done));
            if [&before, &after].iter().all(|part| diagonal(part.points()) > GAP * self.size / 2.0) {
                parts.push(before);
                (rest, done) = (after, share);
            }
        }
        parts.push(rest);
        parts
    }

    /// The shares of two curves at which they meet, by halving until both are straight.
    fn meetings(&self, curves: [&Curve; 2], left: &mut usize) -> Option<Vec<[f64; 2]>> {
        let (mut found, noise) = (Vec::new(), NOISE * self.size);
        let mut waiting: Vec<[Part; 2]> = vec![curves.map(|curve| (curve.clone(), [0.0, 1.0]))];
        while let Some(pair) = waiting.pop() {
            *left = left.checked_sub(1)?;
            let [a, b] = [&pair[0].0, &pair[1].0];
            if is_clear_of(a, b, noise) || is_clear_of(b, a, noise) {
                continue;
            }
            let bends = [a, b].map(|curve| if curve.is_line() { 0.0 } else { diagonal(curve.points()) });
            let side = usize::from(bends[1] > bends[0]);
            if bends[side] > STRAIGHT * self.size {
                let (curve, [from, to]) = &pair[side];
                let middle = (from + to) / 2.0;
                for half in curve.split(0.5).into_iter().zip([[*from, middle], [middle, *to]]) {
                    let mut next = pair.clone();
                    next[side] = half;
                    waiting.push(next);
                }
                continue;
            }
            let (ways, offset) = ([a, b].map(|curve| curve.end() - curve.start()), b.start() - a.start());
            let shares = [ways[1], ways[0]].map(|way| offset.perp(&way) / ways[0].perp(&ways[1]));
            let is_on = |k: usize| (shares[k] - 0.5).abs() <= 0.5 + noise / ways[k].norm();
            if is_on(0) && is_on(1) {
                found.push([0, 1].map(|k| pair[k].1[0] + shares[k] * (pair[k].1[1] - pair[k].1[0])));
            }
        }
        Some(found)
    }
}

/// Whether one curve lies beyond the box round another that is square to that one's chord.
fn is_clear_of(curve: &Curve, other: &Curve, noise: f64) -> bool {
    let along = (other.end() - other.start()).try_normalize(0.0).unwrap_or(Point::x());
    let seen = |it: &Curve| bounds(it.points().map(|point| Point::new(along.dot(&point), along.perp(&point))));
    let ([low, high], [other_low, other_high]) = (seen(curve), seen(other));
    (low - other_high).max() > noise || (other_low - high).max() > noise
}

/// The stretches of a path whose curves are wanted.
fn runs(path: Path, is_wanted: impl Fn(&Curve) -> bool) -> Vec<Path> {
    path.split(|curve| !is_wanted(curve)).filter(|run| !run.is_empty()).map(<[Curve]>::to_vec).collect()
}
