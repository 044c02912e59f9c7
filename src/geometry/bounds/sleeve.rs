//! The gap between the material round a hole and a shape without one.
//!
//! Three things bound it from below: the gap to the filled cylinder, the room between the shape and the wall of the hole,
//! and the gap to sectors that hold the material. The gap to any one spoke bounds it from above. Floats choose the
//! sectors and the spoke, which affects only how tight the bounds are.

use std::f64::consts::TAU;

use super::body::is_upright;
use super::gap::{contact, gap_floor};
use super::moving::{Moving, Number, across, add_times, centre_of, fixed, keep_least, length, lowest, relative, times};
use crate::geometry::frames;
use crate::geometry::shapes::bore::Bore;
use crate::geometry::shapes::form::{Contact, Form, Placed};
use crate::geometry::space::{greatest, norm};
use crate::math::{Frame, Taylor};

/// The sectors that a survey starts with, and the most that it ends with: over a box, and at a point. A shaft that is
/// nearly in line is almost as near all round, and so takes many.
const SECTORS: [usize; 3] = [8, 120, 800];
/// Sectors are halved until they lose this share of the outer radius: at a point, and at the most over a box.
const LOSS: [f64; 2] = [1e-9, 1e-3];
/// In between, they may lose this share of what the curved wall loses to the drift anyway.
const SHARE_OF_DRIFT: f64 = 0.01;
/// A shape with more corners than this is bounded by sectors alone.
const MOST_CORNERS: usize = 1024;

/// A bore in the world. Its frame is on its axis, and does not spin with it.
pub struct Sleeve<'a> {
    pub frame: Frame<Taylor>,
    bore: &'a Bore<Taylor>,
}

/// What floats have found at the centre of the box.
struct Survey {
    /// They cover a turn. There are none if the bound that was known is tight.
    sectors: Vec<[f64; 2]>,
    /// The angle of the nearest spoke.
    spoke: f64,
}

fn zero() -> Taylor {
    Taylor::constant(0.0)
}

fn about_axis(radius: &Taylor, way: [f64; 2]) -> [Taylor; 2] {
    way.map(|part| radius.scale(part))
}

pub fn higher(first: Vec<Taylor>, second: Vec<Taylor>) -> Vec<Taylor> {
    if lowest(&second) > lowest(&first) || !first.iter().all(Taylor::is_known) { second } else { first }
}

/// The frame with the same origin and z axis whose x axis leans toward `side`.
fn facing(frame: &Frame<Taylor>, side: &Moving) -> Option<Frame<Taylor>> {
    let (z, normal) = (&frame.axes[2], across(&frame.axes[2], side));
    let y = times(&Some(length(&normal).recip()).filter(Taylor::is_known)?, &normal);
    Some(Frame { origin: frame.origin.clone(), axes: [across(&y, z), y, z.clone()] })
}

fn turns_to([x, y, _]: [f64; 3]) -> f64 {
    libm::atan2(y, x) / TAU
}

impl<'a> Sleeve<'a> {
    /// `frame` is that of the shape which has the bore.
    pub fn new(frame: &Frame<Taylor>, bore: &'a Bore<Taylor>) -> Self {
        let mut frame = frame.clone();
        (0..2).for_each(|k| add_times(&mut frame.origin, &bore.centre[k], &frame.axes[k]));
        Self { frame: facing(&frame, &fixed(centre_of(&frame.axes[0]))).unwrap_or(frame), bore }
    }

    pub fn placed<'f>(&'f self, form: &'f Form<Taylor>) -> Placed<'f, Taylor> {
        Placed { frame: &self.frame, form }
    }

    pub fn cylinder(&self) -> Form<Taylor> {
        self.bore.form(vec![self.bore.cylinder([zero(), zero()], &zero())])
    }

    pub fn sectors(&self, count: usize) -> Form<Taylor> {
        self.bore.form(self.bore.sectors(count, &zero(), &about_axis))
    }

    /// The spoke along the x axis of each frame that [`Self::spokes`] gives.
    pub fn spoke(&self) -> Form<Taylor> {
        self.bore.form(vec![self.bore.spoke(0.0, &zero(), &about_axis)])
    }

    /// Balls, seen in this frame, whose hull holds all of a shape, as far as its distance from the axis goes.
    fn balls(&self, other: Placed<Taylor>) -> Vec<(Moving, Taylor)> {
        let (seen, pieces) = (relative(&self.frame, other.frame), other.form.pieces());
        let vertices = other.form.mesh().map_or(&[][..], |mesh| mesh.vertices());
        let count = vertices.len() + pieces.iter().map(|piece| piece.points.len()).sum::<usize>();
        if count > MOST_CORNERS || matches!(other.form, Form::Outline(_)) && !is_upright(&seen) {
            return Vec::new();
        }
        let place = |local: &Moving| {
            let mut point = seen.origin.clone();
            (0..3).for_each(|k| add_times(&mut point, &local[k], &seen.axes[k]));
            let [x, y, _] = point;
            [x, y, zero()]
        };
        let of_pieces =
            pieces.iter().flat_map(|piece| piece.points.iter().map(|it| (place(it), &piece.disc + &piece.ball)));
        of_pieces.chain(vertices.iter().map(|&vertex| (place(&fixed(vertex)), zero()))).collect()
    }

    /// The better of the two bounds in closed form.
    fn plain_floor(&self, balls: &[(Moving, Taylor)], whole: Vec<Taylor>) -> Vec<Taylor> {
        let mut room: Vec<Taylor> =
            balls.iter().map(|(centre, radius)| &(&self.bore.inner - radius) - &length(centre)).collect();
        if room.is_empty() || !room.iter().all(Taylor::is_known) {
            return whole;
        }
        keep_least(&mut room);
        higher(whole, room)
    }

    /// Terms whose least is at most the gap, if that is above zero, and is otherwise not above zero.
    pub fn floor(&self, other: Placed<Taylor>, enough: f64) -> Vec<Taylor> {
        let whole = gap_floor(self.placed(&self.cylinder()), other, enough);
        if lowest(&whole) > enough {
            return whole;
        }
        let balls = self.balls(other);
        let plain = self.plain_floor(&balls, whole);
        let sectors =
            if lowest(&plain) > enough { Vec::new() } else { self.survey(other, &balls, &plain, enough).sectors };
        if sectors.is_empty() {
            return plain;
        }
        let pieces = sectors.into_iter().map(|ends| self.bore.sector(ends, &zero(), &about_axis)).collect();
        higher(plain, gap_floor(self.placed(&self.bore.form(pieces)), other, enough))
    }

    /// The frame of the spoke that is nearest at the centre of the box, and perhaps of one that follows the shape round.
    pub fn spokes(&self, other: Placed<Taylor>) -> Vec<Frame<Taylor>> {
        let balls = self.balls(other);
        let plain = self.plain_floor(&balls, gap_floor(self.placed(&self.cylinder()), other, f64::INFINITY));
        let (sin, cos) = libm::sincos(TAU * self.survey(other, &balls, &plain, f64::INFINITY).spoke);
        let toward = |[x, y, _]: &Moving| {
            let mut side = times(x, &self.frame.axes[0]);
            add_times(&mut side, y, &self.frame.axes[1]);
            facing(&self.frame, &side)
        };
        let in_line =
            |centre: &&Moving| (cos * centre[0].centre() + sin * centre[1].centre()) / norm(centre_of(centre));
        let followed = greatest(balls.iter().map(|ball| &ball.0).filter(|it| norm(centre_of(it)) > 0.0), in_line);
        let held = toward(&fixed([cos, sin, 0.0])).unwrap_or_else(|| self.frame.clone());
        [held].into_iter().chain(followed.and_then(toward)).collect()
    }

    /// Halves the nearest sector until it is about as far as the nearest spoke, or further than `enough`.
    fn survey(&self, other: Placed<Taylor>, balls: &[(Moving, Taylor)], known: &[Taylor], enough: f64) -> Survey {
        let (bore, frame) = (self.bore.map(Taylor::centre), self.frame.map(Taylor::centre));
        let (form, pose) = (other.form.map(Taylor::centre), other.frame.map(Taylor::centre));
        let meet = |piece| -> Contact {
            contact(Placed { frame: &frame, form: &bore.form(vec![piece]) }, Placed { frame: &pose, form: &form })
        };
        let place = |radius: &f64, way: [f64; 2]| way.map(|part| radius * part);
        let spoke = |at: f64| (meet(bore.spoke(at, &0.0, &place)).gap, at);
        let sector = |ends: [f64; 2]| (meet(bore.sector(ends, &0.0, &place)).gap, ends);
        let nearer = |a: (f64, f64), b: (f64, f64)| if b.0 < a.0 { b } else { a };

        let seen = relative(&self.frame, other.frame);
        let drift = norm(seen.origin.each_ref().map(Number::drift))
            + bore.outer * norm(seen.axes[2].each_ref().map(Number::drift));
        let loss = bore.outer * (SHARE_OF_DRIFT * (drift / bore.outer).powi(2)).clamp(LOSS[0], LOSS[1]);
        let outermost = greatest(balls, |(centre, radius)| norm(centre_of(centre)) + radius.centre());
        let outside = frames::point_in(&frame, meet(bore.cylinder([0.0; 2], &0.0)).on_a);
        let mut best = nearer(spoke(turns_to(outside)), spoke(outermost.map_or(0.0, |it| turns_to(centre_of(&it.0)))));
        let known = known.iter().map(Taylor::centre).fold(f64::INFINITY, f64::min);
        if best.0 <= known + loss || !best.0.is_finite() {
            return Survey { sectors: Vec::new(), spoke: best.1 };
        }
        let mut sectors: Vec<_> =
            (0..SECTORS[0]).map(|k| sector([k, k + 1].map(|end| end as f64 / SECTORS[0] as f64))).collect();
        let most = SECTORS[if drift <= LOSS[0] * bore.outer { 2 } else { 1 }];
        while let Some(nearest) = greatest(0..sectors.len(), |&k| -sectors[k].0).filter(|_| sectors.len() < most) {
            let (gap, [from, to]) = sectors[nearest];
            if gap >= (best.0 - loss).min(enough + drift) {
                break;
            }
            let middle = 0.5 * (from + to);
            (best, sectors[nearest]) = (nearer(best, spoke(middle)), sector([from, middle]));
            sectors.push(sector([middle, to]));
        }
        Survey { sectors: sectors.into_iter().map(|it| it.1).collect(), spoke: best.1 }
    }
}
