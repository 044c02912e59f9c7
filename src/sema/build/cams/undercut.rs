//! Proves that a profile does not double back in any build, or finds where it does so worst.
//!
//! A roller's does where its centre's path bends to a radius below its own, and a face's where its radius is below
//! zero. Both do at a corner, where the law's speed jumps the wrong way.

use super::follower::{Follower, Tip};
use super::pieces::{Formulas, Piece};
use super::{Cam, SAME};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::{Expr, Interval};
use crate::model::Symbol;
use crate::sema::checker::Checker;
use crate::units::Dim;

/// The boxes that one cam may take, besides one for each piece.
const MOST_BOXES: usize = 20_000;
/// The worst margin is found to this share of itself, which places it to a hundredth of a degree or so.
const PRECISION: f64 = 1e-9;

/// The margin where there is no contact at all.
const HOPELESS: f64 = 1e20;
/// The move that would mend a cam is looked for among so many doublings of its size, and then found to a millionth.
const DOUBLINGS: u32 = 8;
const BISECTIONS: usize = 20;
/// That is not tried for more pieces than this.
const MOST_MENDED: usize = 400;

/// A place on a piece, in some build, and its margin.
struct Spot {
    piece: usize,
    point: Vec<f64>,
    margin: f64,
}

/// The least of the first formula over all pieces if that is not above zero. Fails if it cannot be told.
fn worst(pieces: &[Formulas], is_any_enough: bool) -> Result<Option<Spot>, ()> {
    let mut open: Vec<(usize, Vec<Interval>)> = pieces.iter().map(Formulas::whole).enumerate().collect();
    let mut worst: Option<Spot> = None;
    // Each round halves all that is left, so that the worst place so far is a good one before any dip is followed down.
    let mut spent = 0;
    while !open.is_empty() && spent < MOST_BOXES + pieces.len() && !(is_any_enough && worst.is_some()) {
        spent += open.len();
        for (piece, ranges) in std::mem::take(&mut open) {
            let model = pieces[piece].over(&ranges).swap_remove(0);
            if model.range().lo > worst.as_ref().map_or(0.0, |it| it.margin - PRECISION * it.margin.abs()) {
                continue;
            }
            let lowest = |(axis, range): (usize, &Interval)| match (model.slope(axis), model.curvature(axis)) {
                (slope, bend) if bend > 0.0 => range.nearest(range.mid() - range.radius() * slope / (2.0 * bend)),
                (slope, _) => {
                    if slope > 0.0 {
                        range.lo
                    } else if slope < 0.0 {
                        range.hi
                    } else {
                        range.mid()
                    }
                }
            };
            let point: Vec<f64> = ranges.iter().enumerate().map(lowest).collect();
            let margin = Some(pieces[piece].at(&point)[0]).filter(|it| !it.is_nan()).unwrap_or(-HOPELESS);
            if margin <= worst.as_ref().map_or(0.0, |it| it.margin) {
                worst = Some(Spot { piece, point, margin });
            }
            let whole = pieces[piece].whole();
            let looseness = |&axis: &usize| {
                model.dependence(axis) + model.remainder().min(1e200) * ranges[axis].width() / whole[axis].width()
            };
            let axis = (0..ranges.len()).max_by(|a, b| looseness(a).total_cmp(&looseness(b))).unwrap_or(0);
            open.extend(
                ranges[axis].halves().map(|half| (piece, [&ranges[..axis], &[half], &ranges[axis + 1..]].concat())),
            );
        }
    }
    if worst.is_none() && !open.is_empty() { Err(()) } else { Ok(worst) }
}

impl Checker<'_> {
    /// For each piece, and in a groove for each of its walls: the margin, the bend that it comes of, and the cam's angle.
    fn margins(&self, cam: &Cam, follower: &Follower, pieces: &[Piece]) -> Vec<Formulas> {
        let graph = self.graph;
        let own = |(piece, side): (&Piece, f64)| {
            let touch = follower.touch(graph, cam.argument, piece.lift);
            let bend = graph.times(side, touch.bend);
            let margin = match follower.tip {
                Tip::Roller { radius } => graph.sub(Expr::ONE, graph.mul(radius, bend)),
                Tip::Face { .. } => graph.select(touch.rolling, bend, graph.constant(-HOPELESS)),
            };
            self.formulas_over(cam, piece.ends, &[margin, bend, graph.var(cam.argument)])
        };
        let sides = |piece| [(piece, 1.0), (piece, -1.0)].into_iter().take(1 + usize::from(cam.is_groove));
        pieces.iter().flat_map(sides).map(own).collect()
    }

    pub(super) fn require_no_undercut(&mut self, cam: &Cam, pieces: &[Piece]) -> Option<()> {
        let all = self.margins(cam, &cam.follower, pieces);
        self.spend(all.iter().map(Formulas::cost).sum(), cam.law_span)?;
        let Ok(found) = worst(&all, false) else {
            let error = Diagnostic::new(
                Code::Undecided,
                self.model.shapes[cam.shape.0].span,
                "it could not be told whether this cam is undercut",
            );
            return self
                .error(error.help("it is at least very nearly so: take a larger base circle, or a smaller roller"));
        };
        let Some(Spot { piece, point, margin }) = found else { return self.require_no_corner(cam, pieces) };
        let [_, bend, angle] = all[piece].at(&point)[..] else { return None };
        let length = |value: f64| self.show(value, Dim::LENGTH);
        let (label, help) = match cam.follower.tip {
            _ if margin <= -HOPELESS || !bend.is_finite() => (
                "the follower cannot keep to the law there".to_owned(),
                "take a larger base circle, or a gentler law".to_owned(),
            ),
            Tip::Roller { .. } => {
                let (wall, radius) =
                    (if cam.is_groove && piece % 2 == 1 { ", in the outer wall" } else { "" }, length(1.0 / bend));
                let further = self
                    .move_that_mends(cam, pieces)
                    .map_or(String::new(), |it| format!(", or draw it {} further from the cam's axis", length(it)));
                (
                    format!("the roller's path bends to a radius of {radius}{wall}"),
                    format!(
                        "take a roller whose radius is below {radius}{further}; or give that segment more of the turn"
                    ),
                )
            }
            Tip::Face { .. } => {
                let base = self.base_circle(cam, pieces);
                let further = self.move_that_mends(cam, pieces).unwrap_or(-bend);
                (
                    format!("the profile would need a radius of {}", length(bend)),
                    format!(
                        "make the radius of the base circle more than {}, from {}; or give that segment more of the turn",
                        length(base + further),
                        length(base)
                    ),
                )
            }
        };
        let mut error = self.undercut(cam, angle).label(label).help(help);
        for (&(var, ..), &value) in all[piece].axes.iter().zip(&point).skip(1) {
            let Symbol::Tolerance(id) = self.model.symbol(var) else { continue };
            let param = &self.model.params[self.model.tolerances[id.0].param];
            error = error
                .also(param.span, format!("in the build where `{}` is {}", param.name, self.show(value, param.dim)))
                .at(&param.name, value);
        }
        self.error(error)
    }

    /// The least distance of a face from the axis, in the nominal build.
    fn base_circle(&self, cam: &Cam, pieces: &[Piece]) -> f64 {
        let height = |piece: &Piece| {
            self.formulas_over(cam, piece.ends, &[self.graph.dot(piece.touch.point, piece.touch.normal)])
        };
        pieces.iter().map(height).flat_map(|it| [0.0, 1.0].map(|end| it.nominal(end)[0])).fold(f64::INFINITY, f64::min)
    }

    /// How much further from the axis the roller or the face would have to be, or a little more.
    fn move_that_mends(&self, cam: &Cam, pieces: &[Piece]) -> Option<f64> {
        let graph = self.graph;
        let size = self.formulas_over(cam, pieces[0].ends, &[graph.norm(pieces[0].touch.point)]).nominal(0.0)[0];
        let is_sound =
            |by: f64| matches!(worst(&self.margins(cam, &cam.follower.moved_out(graph, by), pieces), true), Ok(None));
        let mut doublings =
            (0..DOUBLINGS).map(|power| size * f64::from(1 << power)).take_while(|_| pieces.len() <= MOST_MENDED);
        let far = doublings.find(|&by| is_sound(by))?;
        let halve = |range: Interval, _| range.halves()[usize::from(!is_sound(range.mid()))];
        Some((0..BISECTIONS).fold(Interval::new(0.0, far), halve).hi)
    }

    /// The error, at an angle of the cam from the drawing.
    pub(super) fn undercut(&mut self, cam: &Cam, angle: f64) -> Diagnostic {
        let drive = self.drive_of(cam).map(|(drive, [start, pace])| {
            let drive = &self.model.drives[drive.0];
            // A closed profile comes round again, and is named within the range if it can be.
            let (value, turn) = ((angle - start) / pace, std::f64::consts::TAU / pace.abs());
            let low = drive.range.map_or(0.0, |[low, _]| low);
            (drive, if cam.is_closed { low + (value - low + SAME).rem_euclid(turn) - SAME } else { value })
        });
        let place = match drive {
            Some((drive, value)) => {
                format!("{} = {}", drive.name, self.show(if value.abs() < 2.0 * SAME { 0.0 } else { value }, drive.dim))
            }
            None => format!("{} of its own turn", self.show(angle, Dim::ANGLE)),
        };
        let shape = &self.model.shapes[cam.shape.0];
        let error = Diagnostic::new(
            Code::Undercut,
            shape.span,
            format!("the profile of `{}` would cross itself at {place}", shape.name),
        );
        drive.into_iter().fold(error, |error, (drive, value)| error.at(&drive.name, value))
    }

    /// How far the point of contact leaps on along the profile from one piece to the next, as a share of its distance.
    pub(super) fn leap(&self, cam: &Cam, [before, after]: [&Piece; 2]) -> Expr {
        let graph = self.graph;
        let at = |piece: &Piece, end: usize, vector: [Expr; 3]| {
            vector.map(|it| graph.substitute(it, cam.argument, piece.ends[end]))
        };
        let (from, to) = (at(before, 1, before.touch.point), at(after, 0, after.touch.point));
        let onward = graph.cross(graph.minus(to, from), at(before, 1, before.touch.normal))[2];
        graph.div(graph.times(cam.follower.way, onward), graph.norm([from[0], from[1], Expr::ZERO]))
    }

    fn require_no_corner(&mut self, cam: &Cam, pieces: &[Piece]) -> Option<()> {
        for (before, after) in
            pieces.iter().zip(pieces.iter().cycle().skip(1)).take(pieces.len() - usize::from(!cam.is_closed))
        {
            let leap = self.leap(cam, [before, after]);
            if self.least(leap) < -SAME || cam.is_groove && self.greatest(leap) > SAME {
                let angle = self.drawn(before.ends[1]);
                let error =
                    self.undercut(cam, angle).label("the law's speed jumps there, which no follower can be given");
                return self.error(error.help(match std::ptr::eq(after, &pieces[0]) {
                    true => "end the turn at the speed that it starts with: at rest, with a `law` of segments such as `cycloidal`",
                    false => "use a segment that starts and ends at rest, such as `cycloidal`, or a table with `smooth: true`",
                }));
            }
        }
        Some(())
    }
}
