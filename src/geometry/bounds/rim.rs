//! A polygon of very many corners, as the profile of a cam is. A gap to it is bounded from a few stand-ins.
//!
//! Any run of its edges lies in a capsule round that run's chord, in every build. So capsules that are short where the
//! other shape is near, and long elsewhere, cover its boundary. Their gap is a lower bound while the other's core stays
//! outside. Discs about the origin, round it and in it, give the bounds that stay level while it dwells.

use super::body::is_upright;
use super::extent::extent_terms;
use super::gap::{contact, gap_ceiling, gap_floor};
use super::moving::{Moving, Number, add_times, highest, inner, lowest, relative};
use crate::geometry::shapes::form::{Contact, Form, Piece, Placed};
use crate::geometry::shapes::plane::{Point, dot, norm, scale, sub};
use crate::geometry::shapes::polygon::convex_pieces;
use crate::geometry::shapes::polygon::hull;
use crate::geometry::space::ROUNDING;
use crate::math::{Frame, Interval, Taylor};

/// Against a shape of more corners, the polygon is taken whole.
const MOST_CORNERS: usize = 256;
/// A capsule is halved while its radius is more than this share of how much further off it is than the nearest.
const OF_EXCESS: f64 = 0.25;
/// In a box over which the other shape moves by more than this share of the size, the whole is not worth its cost.
const WIDE: f64 = 0.02;

#[derive(Debug)]
pub struct Rim {
    /// The first is also the last.
    corners: Vec<Point>,
    /// For each tolerance, how far each corner moves as that goes from its middle to its top.
    shifts: Vec<Vec<Point>>,
    /// The true outline of each build lies within this of its polygon.
    error: f64,
    /// The radius of each run's capsule. Run 1 is the whole, and the halves of run `k` are `2k` and `2k + 1`.
    radii: Vec<f64>,
    /// Those of the discs. The inner one is not positive if there is none.
    inner: f64,
    outer: f64,
}

/// A rim in a frame, with each tolerance as a number from −1 to 1.
pub struct PlacedRim<'a, T> {
    pub rim: &'a Rim,
    pub frame: &'a Frame<T>,
    pub build: &'a [T],
}

#[derive(Clone, Copy)]
struct Run {
    index: usize,
    ends: [usize; 2],
}

/// The other shape in the polygon's frame, at the centre of the box.
struct Other {
    /// The hull of each piece's points, and its radius.
    cores: Vec<(Vec<Point>, f64)>,
    /// No piece is rounded by less, and no point moves further.
    rounding: f64,
    drift: f64,
    noise: f64,
}

impl Run {
    fn halves(self) -> Option<[Self; 2]> {
        let (Self { index, ends: [from, to] }, middle) = (self, self.ends[0].midpoint(self.ends[1]));
        (to - from > 1).then_some([
            Self { index: 2 * index, ends: [from, middle] },
            Self { index: 2 * index + 1, ends: [middle, to] },
        ])
    }
}

/// How far along a segment its nearest point is.
fn share_along(point: Point, [from, to]: [Point; 2]) -> f64 {
    let along = sub(to, from);
    (dot(sub(point, from), along) / dot(along, along).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
}

fn from_share(point: Point, [from, to]: [Point; 2], share: f64) -> f64 {
    norm(sub(sub(point, from), scale(share, sub(to, from))))
}

fn from_segment(point: Point, segment: [Point; 2]) -> f64 {
    from_share(point, segment, share_along(point, segment))
}

/// By the edges that a ray crosses.
fn is_inside([x, y]: Point, edges: impl Iterator<Item = [Point; 2]>) -> bool {
    let crosses =
        |&[a, b]: &[Point; 2]| (a[1] > y) != (b[1] > y) && x < a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0]);
    edges.filter(crosses).count() % 2 == 1
}

fn disc<T: Number>(radius: f64) -> Form<T> {
    Form::Outline(vec![Piece { disc: T::constant(radius), ..Piece::hull(&[[0.0; 3]]) }])
}

impl Other {
    /// `None` unless its shadow is a few rounded polygons.
    fn new<T: Number>(own: &Frame<T>, other: Placed<T>) -> Option<Self> {
        let pieces = other.form.pieces();
        (1..=MOST_CORNERS).contains(&pieces.iter().map(|piece| piece.points.len()).sum()).then_some(())?;
        let frame = relative(own, other.frame);
        let may_tilt = matches!(other.form, Form::Solid(_)) && pieces.iter().all(|piece| piece.disc.size() == 0.0);
        (may_tilt || is_upright(&frame)).then_some(())?;
        let mut seen = Self { cores: Vec::new(), rounding: f64::INFINITY, drift: 0.0, noise: 0.0 };
        for piece in pieces {
            let mut points = Vec::new();
            for local in &piece.points {
                let mut point = frame.origin.clone();
                frame.axes.iter().zip(local).for_each(|(axis, factor)| add_times(&mut point, factor, axis));
                seen.drift = seen.drift.max(point[0].drift() + point[1].drift());
                seen.noise = seen.noise.max(point[0].noise() + point[1].noise());
                points.push([point[0].centre(), point[1].centre()]);
            }
            let radius = piece.disc.centre() + piece.ball.centre();
            (seen.drift + radius).is_finite().then_some(())?;
            seen.rounding = seen.rounding.min(radius - piece.disc.drift() - piece.ball.drift());
            seen.cores.push((hull(&points), radius));
        }
        Some(seen)
    }

    /// About the gap to a segment, if they are apart.
    fn gap(&self, chord: [Point; 2]) -> f64 {
        let of_core = |(core, radius): &(Vec<Point>, f64)| {
            let edge = |index: usize| {
                let edge = [core[index], core[(index + 1) % core.len()]];
                from_segment(edge[0], chord).min(from_segment(chord[0], edge)).min(from_segment(chord[1], edge))
            };
            (0..core.len()).map(edge).fold(f64::INFINITY, f64::min) - radius
        };
        self.cores.iter().map(of_core).fold(f64::INFINITY, f64::min)
    }
}

impl Rim {
    pub fn new(mut corners: Vec<Point>, mut shifts: Vec<Vec<Point>>, error: f64) -> Self {
        shifts.iter_mut().chain([&mut corners]).for_each(|line| line.push(line[0]));
        let count = corners.len() - 1;
        let play = |index: usize, way: Point| shifts.iter().map(|it| dot(it[index], way).abs()).sum::<f64>();
        let toward = |point: Point| scale(1.0 / norm(point).max(f64::MIN_POSITIVE), point);
        let farthest = |index: usize| match toward(corners[index]) {
            [0.0, 0.0] => shifts.iter().map(|it| norm(it[index])).sum(),
            [x, y] => norm([norm(corners[index]) + play(index, [x, y]), play(index, [-y, x])]),
        };
        let edges = || corners.windows(2).map(|two| [two[0], two[1]]);
        let outer = (0..count).map(farthest).fold(0.0, f64::max) * (1.0 + ROUNDING) + error;
        let room = edges().enumerate().map(|(index, edge @ [from, to])| {
            let way = toward(sub(from, scale(-share_along([0.0; 2], edge), sub(to, from))));
            (dot(from, way) - play(index, way)).min(dot(to, way) - play(index + 1, way))
        });
        let inner =
            if is_inside([0.0; 2], edges()) { room.fold(outer, f64::min) - error - ROUNDING * outer } else { 0.0 };
        let (mut radii, mut waiting) =
            (vec![0.0; 2 * count.next_power_of_two()], vec![Run { index: 1, ends: [0, count] }]);
        while let Some(run) = waiting.pop() {
            let stray = |index: usize| {
                let share = share_along(corners[index], run.ends.map(|end| corners[end]));
                shifts
                    .iter()
                    .chain([&corners])
                    .map(|line| from_share(line[index], run.ends.map(|end| line[end]), share))
                    .sum()
            };
            radii[run.index] = (run.ends[0] + 1..run.ends[1]).map(stray).fold(0.0, f64::max) + error + ROUNDING * outer;
            waiting.extend(run.halves().into_iter().flatten());
        }
        Self { corners, shifts, error, radii, inner, outer }
    }

    /// A disc that holds it.
    pub fn disc<T: Number>(&self) -> Form<T> {
        disc(self.outer)
    }

    /// A polygon of few corners, for a share of the size. The doubt in its rounding takes in the outline of every build.
    pub fn rough(&self, share: f64) -> Option<Form<Taylor>> {
        let (mut waiting, mut corners, mut doubt) = (vec![self.all()], Vec::new(), 0.0_f64);
        while let Some(run) = waiting.pop() {
            match run.halves().filter(|_| self.radii[run.index] > share * self.outer) {
                Some([first, second]) => waiting.extend([second, first]),
                None => {
                    let play = |end: usize| self.shifts.iter().map(|line| norm(line[end])).sum::<f64>();
                    doubt = doubt.max(self.radii[run.index] + play(run.ends[0]).max(play(run.ends[1])));
                    corners.push(self.corners[run.ends[0]]);
                }
            }
        }
        let disc = Taylor::within(Interval::point(0.0).widen(doubt));
        let piece = |ring: &Vec<usize>| {
            let points: Vec<_> = ring.iter().map(|&index| [corners[index][0], corners[index][1], 0.0]).collect();
            Piece { disc: disc.clone(), ..Piece::hull(&points) }
        };
        Some(Form::Outline(convex_pieces(&corners).ok()?.iter().map(piece).collect()))
    }

    fn all(&self) -> Run {
        Run { index: 1, ends: [0, self.corners.len() - 1] }
    }

    /// All of it in convex pieces, unless tolerances shape it.
    pub fn whole(&self) -> Option<Form<f64>> {
        let corners = Some(&self.corners[1..]).filter(|_| self.shifts.is_empty())?;
        let point = |&index: &usize| [corners[index][0], corners[index][1], 0.0];
        let piece = |ring: &Vec<usize>| Piece { points: ring.iter().map(point).collect(), disc: self.error, ball: 0.0 };
        Some(Form::Outline(convex_pieces(corners).ok()?.iter().map(piece).collect()))
    }
}

impl<T: Number> PlacedRim<'_, T> {
    /// At the centre of the box.
    fn chord(&self, run: Run) -> [Point; 2] {
        let shifts = || self.rim.shifts.iter().zip(self.build);
        run.ends
            .map(|end| shifts().fold(self.rim.corners[end], |sum, (line, by)| sub(sum, scale(-by.centre(), line[end]))))
    }

    fn capsules(&self, runs: &[Run]) -> Form<T> {
        let corner = |index: usize| {
            let mut point = [self.rim.corners[index][0], self.rim.corners[index][1], 0.0].map(T::constant);
            for (line, by) in self.rim.shifts.iter().zip(self.build) {
                add_times(&mut point, by, &[line[index][0], line[index][1], 0.0].map(T::constant));
            }
            point
        };
        let piece = |run: &Run| Piece {
            points: run.ends.map(corner).into(),
            disc: T::constant(self.rim.radii[run.index]),
            ball: T::constant(0.0),
        };
        Form::Outline(runs.iter().map(piece).collect())
    }

    /// Runs that make up the whole, the nearest first. None is halved once its capsule is as thin as `enough`.
    fn cover(&self, other: &Other, enough: f64) -> Vec<Run> {
        let measured = |run: Run| (other.gap(self.chord(run)), run);
        let (mut waiting, mut cover, mut least) = (vec![measured(self.rim.all())], Vec::new(), f64::INFINITY);
        while let Some((gap, run)) = waiting.pop() {
            let radius = self.rim.radii[run.index];
            least = least.min(gap + radius);
            // Where the other shape lies along it, every edge is as near as the next.
            let is_coarse = radius > enough.max(OF_EXCESS * (gap - least)) && cover.len() < MOST_CORNERS;
            match run.halves().filter(|_| is_coarse).map(|halves| halves.map(measured)) {
                Some([a, b]) => waiting.extend(if a.0 < b.0 { [b, a] } else { [a, b] }),
                None => cover.push((gap, run)),
            }
        }
        cover.sort_by(|a, b| a.0.total_cmp(&b.0));
        cover.into_iter().map(|it| it.1).collect()
    }

    /// Whether the other's cores are outside, given its gap to the capsules. A core that meets none of those is on one
    /// side of the boundary, and on the same side of their chords.
    fn is_outside(&self, other: &Other, cover: &[Run], gap: f64) -> bool {
        gap + other.rounding > other.noise + ROUNDING * self.rim.outer
            && !other.cores.iter().any(|(core, _)| is_inside(core[0], cover.iter().map(|&run| self.chord(run))))
    }
}

impl PlacedRim<'_, Taylor> {
    /// As [`gap_floor`]. `of_whole` gives that of the whole shape.
    pub fn floor(&self, other: Placed<Taylor>, enough: f64, of_whole: impl FnOnce() -> Vec<Taylor>) -> Vec<Taylor> {
        let of = |form: &Form<Taylor>| gap_floor(Placed { frame: self.frame, form }, other, enough);
        let (round, size) = (of(&self.rim.disc()), self.rim.outer);
        if lowest(&round) > enough {
            return round;
        }
        let seen = Other::new(self.frame, other);
        let by_capsules = seen.as_ref().and_then(|seen| {
            let cover = self.cover(seen, seen.drift * seen.drift / (32.0 * size));
            Some(of(&self.capsules(&cover))).filter(|terms| self.is_outside(seen, &cover, lowest(terms)))
        });
        let is_wide = seen.is_some_and(|seen| seen.drift > WIDE * size);
        by_capsules
            .or_else(|| (!is_wide).then(of_whole))
            .filter(|terms| lowest(terms) > lowest(&round))
            .unwrap_or(round)
    }

    /// As [`extent_terms`], of the polygon that its error rounds. A run reaches at least as far as its ends, and at most
    /// as far as its capsule.
    pub fn extent(&self, direction: &Moving) -> Vec<Taylor> {
        let (rim, local) = (self.rim, [0, 1].map(|axis| inner(&self.frame.axes[axis], direction)));
        let way = [local[0].centre(), local[1].centre()];
        let (length, turn) = (norm(way), (local[0].drift() + local[1].drift()) / norm(way).max(f64::MIN_POSITIVE));
        let measured = |run: Run| (self.chord(run).map(|end| dot(end, way)).into_iter().fold(f64::MIN, f64::max), run);
        let (mut waiting, mut cover, mut most) = (vec![measured(rim.all())], Vec::new(), f64::MIN);
        while let Some((reach, run)) = waiting.pop() {
            most = most.max(reach);
            let enough = (rim.outer * turn * turn / 32.0).max(OF_EXCESS * (most - reach) / length);
            match run.halves().filter(|_| rim.radii[run.index] > enough).map(|halves| halves.map(measured)) {
                Some([a, b]) => waiting.extend(if a.0 > b.0 { [b, a] } else { [a, b] }),
                None => cover.push((reach, run)),
            }
        }
        let drift = 2.0 * rim.outer * (turn + self.build.iter().map(Number::drift).sum::<f64>() + ROUNDING);
        let is_rival =
            |&(reach, run): &(f64, Run)| reach + length * (rim.radii[run.index] * (1.0 + turn) + drift) >= most;
        let cover: Vec<Run> = cover.into_iter().filter(is_rival).map(|it| it.1).collect();
        let doubted = |piece: &Piece<Taylor>| Piece {
            disc: Taylor::within(Interval::new(rim.error, piece.disc.centre())),
            ..piece.clone()
        };
        let unmoved = Frame { origin: [0.0; 3].map(Taylor::constant), axes: self.frame.axes.clone() };
        let of = |form: &Form<Taylor>| extent_terms(Placed { frame: &unmoved, form }, direction);
        let mut terms = of(&Form::Outline(self.capsules(&cover).pieces().iter().map(doubted).collect()));
        terms.extend((rim.inner > 0.0).then(|| of(&disc(rim.inner + 2.0 * rim.error))).into_iter().flatten());
        let round = highest(&of(&rim.disc()));
        if highest(&terms) > round && terms.iter().all(Taylor::is_known) {
            let reached = terms.iter().map(|term| term.range().lo).fold(f64::MIN, f64::max);
            terms = vec![Taylor::within(Interval::between(reached, round))];
        }
        let base = inner(direction, &self.frame.origin);
        terms.iter().map(|term| term + &base).collect()
    }

    /// As [`gap_ceiling`], of the polygon that its error rounds. Any part gives one, and the nearest edge a close one,
    /// unless the overlap is deep.
    pub fn ceiling(&self, other: Placed<Taylor>) -> Option<Vec<Taylor>> {
        let of = |form: &Form<Taylor>| gap_ceiling(Placed { frame: self.frame, form }, other);
        let seen = Other::new(self.frame, other)?;
        let cover = self.cover(&seen, 0.0);
        let terms = of(&self.capsules(&[*cover.iter().find(|run| run.halves().is_none())?]));
        let at_centre = terms.iter().map(Taylor::centre).fold(f64::NEG_INFINITY, f64::max);
        (seen.drift > WIDE * self.rim.outer || self.is_outside(&seen, &cover, at_centre + seen.noise)).then_some(())?;
        let round = (self.rim.inner > 0.0).then(|| of(&disc(self.rim.inner)));
        Some(round.filter(|round| highest(round) < highest(&terms)).unwrap_or(terms))
    }
}

impl PlacedRim<'_, f64> {
    /// As [`contact`], unless the overlap is deep.
    pub fn contact(&self, other: Placed<f64>) -> Option<Contact> {
        let seen = Other::new(self.frame, other)?;
        let cover = self.cover(&seen, 0.0);
        let found = contact(Placed { frame: self.frame, form: &self.capsules(&cover) }, other);
        (cover[0].halves().is_none() && self.is_outside(&seen, &cover, found.gap)).then_some(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::bounds::moving::identity;
    use crate::geometry::frames;
    use crate::math::{Basis, Interval};

    #[test]
    fn stand_ins_agree_with_the_whole_polygon() {
        let mut random = fastrand::Rng::with_seed(2);
        let line = |radius: &dyn Fn(f64) -> f64| -> Vec<Point> {
            let angles = (0..200).map(|step| f64::from(step) * std::f64::consts::TAU / 200.0);
            angles.map(|angle| scale(radius(angle), [angle.cos(), angle.sin()])).collect()
        };
        let (radius, shift) =
            (|angle: f64| 1.0 + 0.3 * (3.0 * angle).sin().max(-0.5), |angle: f64| 0.05 * (5.0 * angle).cos());
        let (rim, still) = (Rim::new(line(&radius), vec![line(&shift)], 0.0), identity());
        for _ in 0..100 {
            let [x, y, length, disc, middle] = [4.0, 4.0, 1.0, 0.3, 0.9].map(|size: f64| size * random.f64());
            let ends = [[x - 2.0, y - 2.0, 0.0], [x - 2.0 + length, y - 2.0, 0.0]];
            let (bar, width) =
                (Form::Outline(vec![Piece { disc, ..Piece::hull(&ends) }]), 10f64.powf(-1.0 - 6.0 * random.f64()));
            let by = Taylor::variable(Basis::get(1, 0), 0, Interval::new(-width, width));
            let (build, bars) = ([by.clone().offset(middle)], bar.map(|&it| Taylor::constant(it)));
            let way = [by.clone().offset(x), Taylor::constant(y - 2.0), Taylor::constant(0.0)];
            let terms = PlacedRim { rim: &rim, frame: &still, build: &build }.extent(&way);
            let extent = Interval::new(terms.iter().map(|it| it.range().lo).fold(f64::MIN, f64::max), highest(&terms));
            let moving = Frame { origin: [by.clone(), by, Taylor::constant(0.0)], ..identity() };
            let (own, other) =
                (PlacedRim { rim: &rim, frame: &still, build: &build }, Placed { frame: &moving, form: &bars });
            let floor = lowest(&own.floor(other, f64::INFINITY, || vec![Taylor::unknown()]));
            let ceiling = own.ceiling(other).map_or(f64::INFINITY, |terms| highest(&terms));
            for by in [-width, 0.0, width] {
                let whole = Rim::new(line(&|angle| radius(angle) + (middle + by) * shift(angle)), Vec::new(), 0.0)
                    .whole()
                    .unwrap();
                let far = crate::geometry::bounds::extent::extent_at(
                    Placed { frame: &frames::WORLD, form: &whole },
                    [x + by, y - 2.0, 0.0],
                );
                assert!(
                    extent.contains(far) && (extent.width() < 8.0 * width + 1e-9 || width > 1e-3),
                    "{extent:?} {far}"
                );
                let other = Placed { frame: &frames::at([by, by, 0.0]), form: &bar };
                let gap = contact(Placed { frame: &frames::WORLD, form: &whole }, other).gap;
                if gap < 0.0 {
                    assert!(floor < 0.0);
                    continue;
                }
                assert!(floor <= gap + 1e-12 && gap <= ceiling + 1e-12, "{floor} {gap} {ceiling}");
                assert!(ceiling - floor < 8.0 * width + 1e-9 || width > 1e-3, "{floor} {ceiling} {width}");
                let found = PlacedRim { rim: &rim, frame: &frames::WORLD, build: &[middle + by] }.contact(other);
                assert!((found.unwrap().gap - gap).abs() < 1e-12);
            }
        }
    }
}
