//! A polygon of very many corners, as the profile of a cam is. A gap to it is bounded from a few stand-ins.
//!
//! Any run of its edges lies in a capsule round that run's chord. So capsules that are short where the other shape is
//! near, and long elsewhere, cover its boundary. Their gap is a lower bound while the other's core stays outside. Discs
//! about the origin, round it and in it, give the bounds that stay level while it dwells.

use super::body::is_upright;
use super::gap::{contact, gap_ceiling, gap_floor};
use super::moving::{Number, add_times, highest, lowest, relative};
use crate::geometry::shapes::form::{Contact, Form, Piece, Placed};
use crate::geometry::shapes::plane::{Point, dot, norm, scale, sub};
use crate::geometry::shapes::polygon::hull;
use crate::geometry::space::ROUNDING;
use crate::math::Taylor;

/// Against a shape of more corners, the polygon is taken whole.
const MOST_CORNERS: usize = 256;
/// A capsule is halved while its radius is more than this share of how much further off it is than the nearest.
const OF_EXCESS: f64 = 0.25;
/// In a box over which the other shape moves by more than this share of the size, the whole is not worth its cost.
const WIDE: f64 = 0.02;

pub struct Rim {
    /// The first is also the last.
    corners: Vec<Point>,
    /// The true outline lies within this of the polygon.
    error: f64,
    /// The radius of each run's capsule. Run 1 is the whole, and the halves of run `k` are `2k` and `2k + 1`.
    radii: Vec<f64>,
    /// Those of the discs. The inner one is not positive if there is none.
    inner: f64,
    outer: f64,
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

fn from_segment(point: Point, [from, to]: [Point; 2]) -> f64 {
    let (along, offset) = (sub(to, from), sub(point, from));
    norm(sub(offset, scale((dot(offset, along) / dot(along, along).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0), along)))
}

/// By the edges that a ray crosses.
fn is_inside([x, y]: Point, edges: impl Iterator<Item = [Point; 2]>) -> bool {
    let crosses =
        |&[a, b]: &[Point; 2]| (a[1] > y) != (b[1] > y) && x < a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0]);
    edges.filter(crosses).count() % 2 == 1
}

fn outline<T: Number>(capsules: impl IntoIterator<Item = ([Point; 2], f64)>) -> Form<T> {
    let piece = |(ends, radius): ([Point; 2], f64)| {
        let points = ends.map(|[x, y]| [x, y, 0.0]);
        Piece { disc: T::constant(radius), ..Piece::hull(&points[..1 + usize::from(ends[0] != ends[1])]) }
    };
    Form::Outline(capsules.into_iter().map(piece).collect())
}

impl Other {
    /// `None` unless its shadow is a few rounded polygons.
    fn new<T: Number>(own: Placed<T>, other: Placed<T>) -> Option<Self> {
        let pieces = other.form.pieces();
        (1..=MOST_CORNERS).contains(&pieces.iter().map(|piece| piece.points.len()).sum()).then_some(())?;
        let frame = relative(own.frame, other.frame);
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
    pub fn new(polygon: &[Point], error: f64) -> Self {
        let corners = [polygon, &polygon[..1]].concat();
        let edges = || corners.windows(2).map(|two| [two[0], two[1]]);
        let outer = corners.iter().map(|&corner| norm(corner)).fold(0.0, f64::max) * (1.0 + ROUNDING) + error;
        let room = edges().map(|edge| from_segment([0.0; 2], edge)).fold(outer, f64::min) - error - ROUNDING * outer;
        let inner = if is_inside([0.0; 2], edges()) { room } else { 0.0 };
        let mut rim = Self { radii: vec![0.0; 2 * polygon.len().next_power_of_two()], corners, error, inner, outer };
        let mut waiting = vec![rim.whole()];
        while let Some(run) = waiting.pop() {
            let (chord, between) = (rim.chord(run), &rim.corners[run.ends[0] + 1..run.ends[1]]);
            let stray = between.iter().map(|&corner| from_segment(corner, chord)).fold(0.0, f64::max);
            rim.radii[run.index] = stray + error + ROUNDING * outer;
            waiting.extend(run.halves().into_iter().flatten());
        }
        rim
    }

    fn whole(&self) -> Run {
        Run { index: 1, ends: [0, self.corners.len() - 1] }
    }

    fn chord(&self, run: Run) -> [Point; 2] {
        run.ends.map(|end| self.corners[end])
    }

    /// A disc that holds it.
    pub fn disc<T: Number>(&self) -> Form<T> {
        outline([([[0.0; 2]; 2], self.outer)])
    }

    /// Runs that make up the whole, the nearest first. None is halved once its capsule is as thin as `enough`.
    fn cover(&self, other: &Other, enough: f64) -> Vec<Run> {
        let measured = |run: Run| (other.gap(self.chord(run)), run);
        let (mut waiting, mut cover, mut least) = (vec![measured(self.whole())], Vec::new(), f64::INFINITY);
        while let Some((gap, run)) = waiting.pop() {
            let radius = self.radii[run.index];
            least = least.min(gap + radius);
            // Along a dwell about the other shape itself, every edge is as near as the next.
            let is_coarse = radius > enough.max(OF_EXCESS * (gap - least)) && cover.len() < MOST_CORNERS;
            match run.halves().filter(|_| is_coarse).map(|halves| halves.map(measured)) {
                Some([a, b]) => waiting.extend(if a.0 < b.0 { [b, a] } else { [a, b] }),
                None => cover.push((gap, run)),
            }
        }
        cover.sort_by(|a, b| a.0.total_cmp(&b.0));
        cover.into_iter().map(|it| it.1).collect()
    }

    fn capsules<T: Number>(&self, runs: &[Run]) -> Form<T> {
        outline(runs.iter().map(|&run| (self.chord(run), self.radii[run.index])))
    }

    /// Whether the other's cores are outside, given its gap to the capsules. A core that meets none of those is on one
    /// side of the boundary, and on the same side of their chords.
    fn is_outside(&self, other: &Other, cover: &[Run], gap: f64) -> bool {
        gap + other.rounding > other.noise + ROUNDING * self.outer
            && !other.cores.iter().any(|(core, _)| is_inside(core[0], cover.iter().map(|&run| self.chord(run))))
    }

    /// As [`gap_floor`], where `own` is the whole polygon.
    pub fn floor(&self, own: Placed<Taylor>, other: Placed<Taylor>, enough: f64) -> Vec<Taylor> {
        let of = |form: &Form<Taylor>| gap_floor(Placed { frame: own.frame, form }, other, enough);
        let round = of(&self.disc());
        if lowest(&round) > enough {
            return round;
        }
        let seen = Other::new(own, other);
        let by_capsules = seen.as_ref().and_then(|seen| {
            let cover = self.cover(seen, seen.drift * seen.drift / (32.0 * self.outer));
            Some(of(&self.capsules(&cover))).filter(|terms| self.is_outside(seen, &cover, lowest(terms)))
        });
        let is_wide = seen.is_some_and(|seen| seen.drift > WIDE * self.outer);
        by_capsules
            .or_else(|| (!is_wide).then(|| of(own.form)))
            .filter(|terms| lowest(terms) > lowest(&round))
            .unwrap_or(round)
    }

    /// As [`gap_ceiling`]. Any part of the polygon gives one, and the nearest edge a close one.
    pub fn ceiling(&self, own: Placed<Taylor>, other: Placed<Taylor>) -> Vec<Taylor> {
        let of = |form: &Form<Taylor>| gap_ceiling(Placed { frame: own.frame, form }, other);
        let by_edge = Other::new(own, other).and_then(|seen| {
            let cover = self.cover(&seen, 0.0);
            let edge = cover.iter().find(|run| run.halves().is_none())?;
            let terms = of(&outline([(self.chord(*edge), self.error)]));
            let at_centre = terms.iter().map(Taylor::centre).fold(f64::NEG_INFINITY, f64::max);
            (seen.drift > WIDE * self.outer || self.is_outside(&seen, &cover, at_centre + seen.noise)).then_some(terms)
        });
        let terms = by_edge.unwrap_or_else(|| of(own.form));
        let round = (self.inner > 0.0).then(|| of(&outline([([[0.0; 2]; 2], self.inner)])));
        round.filter(|round| highest(round) < highest(&terms)).unwrap_or(terms)
    }

    /// As [`contact`].
    pub fn contact(&self, own: Placed<f64>, other: Placed<f64>) -> Contact {
        let by_capsules = Other::new(own, other).and_then(|seen| {
            let cover = self.cover(&seen, 0.0);
            let found = contact(Placed { frame: own.frame, form: &self.capsules(&cover) }, other);
            (cover[0].halves().is_none() && self.is_outside(&seen, &cover, found.gap)).then_some(found)
        });
        by_capsules.unwrap_or_else(|| contact(own, other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::shapes::polygon::convex_pieces;
    use crate::math::{Basis, Frame, Interval};

    #[test]
    fn stand_ins_agree_with_the_whole_polygon() {
        let mut random = fastrand::Rng::with_seed(2);
        let corner = |step: u32| {
            let angle = f64::from(step) * std::f64::consts::TAU / 300.0;
            scale(1.0 + 0.3 * (3.0 * angle).sin().max(-0.5), [angle.cos(), angle.sin()])
        };
        let corners: Vec<Point> = (0..300).map(corner).collect();
        let piece = |ring: &Vec<usize>| {
            Piece::hull(&ring.iter().map(|&it| [corners[it][0], corners[it][1], 0.0]).collect::<Vec<_>>())
        };
        let whole = Form::<f64>::Outline(convex_pieces(&corners).ok().unwrap().iter().map(piece).collect());
        let (rim, models, still) =
            (Rim::new(&corners, 0.0), whole.map(|&it| Taylor::constant(it)), super::super::moving::identity());
        for _ in 0..150 {
            let [x, y, length, radius] = [4.0, 4.0, 1.0, 0.3].map(|size: f64| size * random.f64());
            let bar = outline::<f64>([([[x - 2.0, y - 2.0], [x - 2.0 + length, y - 2.0]], radius)]);
            let (width, bars) = (10f64.powf(-1.0 - 6.0 * random.f64()), bar.map(|&it| Taylor::constant(it)));
            let shift = Taylor::variable(Basis::get(1, 0), 0, Interval::new(-width, width));
            let moving =
                Frame { origin: [shift.clone(), shift, Taylor::constant(0.0)], ..super::super::moving::identity() };
            let (own, other) = (Placed { frame: &still, form: &models }, Placed { frame: &moving, form: &bars });
            let (floor, ceiling) = (lowest(&rim.floor(own, other, f64::INFINITY)), highest(&rim.ceiling(own, other)));
            for by in [-width, 0.0, width] {
                let frames = [0.0, by].map(|by| crate::geometry::frames::at([by, by, 0.0]));
                let (own, other) =
                    (Placed { frame: &frames[0], form: &whole }, Placed { frame: &frames[1], form: &bar });
                let gap = contact(own, other).gap;
                assert!(
                    gap < 0.0 && floor < 0.0 || floor <= gap + 1e-12 && gap <= ceiling + 1e-12,
                    "{floor} {gap} {ceiling}"
                );
                assert!(gap < 0.0 || ceiling - floor < 8.0 * width + 1e-9 || width > 1e-3, "{floor} {ceiling} {width}");
                assert!(gap < 0.0 || (rim.contact(own, other).gap - gap).abs() < 1e-12);
            }
        }
    }
}
