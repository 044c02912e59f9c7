//! The depth of an overlap between things of several convex pieces: the shortest move that parts them whole.
//!
//! It is never less than the depth of their deepest pair of pieces, and can be far more, as for a peg that is wedged in
//! a fork. Floats look for a move. It bounds the depth only once the gap after it is enclosed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::body::is_upright;
use super::gap::{comes_within, contact, gap_ceiling, gap_floor};
use super::moving::{Number, add_times, fixed, highest, lowest};
use crate::geometry::shapes::form::{Contact, Form, Piece, Placed};
use crate::geometry::space::{AXES, ROUNDING, Vector, add, combine, dot, greatest, norm, scale, sub, unit};
use crate::math::{Frame, Interval, Taylor, down};

/// How many contacts one move is pushed out of. Three make a corner in space.
const MOST_PUSHES: usize = 6;
/// How often a move is lengthened to hold all over a box.
const MOST_ATTEMPTS: usize = 3;
/// The moves that may be tried to show that none is short enough.
const MOST_TRIALS: usize = 3000;
/// How close to the best move that is shown, as a share of its length.
const CLOSE: f64 = 1e-3;

/// Hildreth's method needs one sweep for one plane, and converges only linearly for more.
const SWEEPS_PER_PLANE: usize = 100;
/// Lengthens a crude bound by far more than its rounding.
const PADDING: f64 = 1.001;
/// A gap within this share of `touch` is taken for zero.
const PARTED: f64 = 0.01;
/// A stride is at least this share of the way so far, so that a long way takes few.
const STRIDE_GROWTH: f64 = 0.3;
/// And at least this share of the deepest overlap, since crossed triangles show no depth.
const LEAST_STRIDE: f64 = 1e-4;
/// An exit is narrowed to this share of `touch`, so that two can be compared to within that.
const EXIT_ACCURACY: f64 = 0.1;
/// A move is lengthened by this many remainders, so that the first attempt mostly holds.
const SPARE_NOISE: f64 = 3.0;
/// And by this share of `touch`, which is twice what `PARTED` lets pass.
const SPARE_TOUCH: f64 = 0.02;
/// A move that falls short gains this many times the lack, as it may leave at a slant.
const LENGTHENING: f64 = 2.0;

/// Two things, each of one or more shapes, over a box.
pub struct Wedged<'a> {
    things: [&'a [Placed<'a, Taylor>]; 2],
    /// The shapes at the centre of the box.
    still: [Vec<(Frame<f64>, Form<f64>)>; 2],
    /// Pieces that overlap by less than this count as touching.
    touch: f64,
    /// No overlap is deeper than this.
    deepest: f64,
    /// Whether moves are tried all round, and not only along the normal and the axes.
    is_thorough: bool,
    /// How many gaps have been worked out.
    pub work: std::cell::Cell<u64>,
}

fn shifted<T: Number>(frame: &Frame<T>, length: &T, way: Vector) -> Frame<T> {
    let mut frame = frame.clone();
    add_times(&mut frame.origin, length, &way.map(T::constant));
    frame
}

/// The way in which moving the second shape widens the gap.
fn way_out(contact: &Contact) -> Option<Vector> {
    unit(scale(contact.gap.signum(), sub(contact.on_b, contact.on_a)))
}

/// Directions in a frame that, with their opposites, leave none more than about 13° away.
fn all_round(axes: [Vector; 3], is_flat: bool) -> impl Iterator<Item = Vector> {
    let steps = |reach: i8| (-reach..=reach).map(f64::from);
    let grid = steps(3)
        .flat_map(move |x| steps(3).flat_map(move |y| steps(if is_flat { 0 } else { 3 }).map(move |z| [x, y, z])));
    grid.filter(|it| it.contains(&3.0)).map(move |it| combine(&axes, it))
}

/// The shortest vector whose product with each normal is at least its offset, by Hildreth's method.
fn shortest_past(planes: &[(Vector, f64)]) -> Vector {
    let (mut shortest, mut weights) = ([0.0; 3], vec![0.0f64; planes.len()]);
    for _ in 0..SWEEPS_PER_PLANE * (planes.len() - 1) + 1 {
        for (&(normal, offset), weight) in planes.iter().zip(&mut weights) {
            let change = (offset - dot(normal, shortest)).max(-*weight);
            (shortest, *weight) = (add(shortest, scale(change, normal)), *weight + change);
        }
    }
    shortest
}

impl<'a> Wedged<'a> {
    pub fn new(things: [&'a [Placed<'a, Taylor>]; 2], touch: f64, is_thorough: bool) -> Self {
        let centre = |shape: &Placed<Taylor>| (shape.frame.map(Taylor::centre), shape.form.map(Taylor::centre));
        let from = things[0][0].frame.origin.each_ref().map(Taylor::centre);
        let reach = |shape: &Placed<Taylor>| {
            norm([0, 1, 2].map(|k| shape.frame.origin[k].clone().offset(-from[k]).magnitude())) + shape.form.radius()
        };
        // Two balls about one point hold the things, and crossed outlines are passed in the same way.
        let deepest = things.iter().map(|thing| thing.iter().map(reach).fold(0.0, f64::max)).sum::<f64>() * PADDING;
        let still = things.map(|thing| thing.iter().map(centre).collect());
        Self { things, still, touch, deepest, is_thorough, work: 0.into() }
    }

    fn pairs(&self) -> impl Iterator<Item = [usize; 2]> + use<> {
        let [first, second] = self.things.map(<[_]>::len);
        (0..first).flat_map(move |a| (0..second).map(move |b| [a, b]))
    }

    /// The deepest contact at the centre of the box, once the second thing has moved.
    fn contact_after(&self, by: Vector) -> Option<([usize; 2], Contact)> {
        let contacts = self.pairs().map(|pair| {
            let ((frame, form), other) = (&self.still[0][pair[0]], &self.still[1][pair[1]]);
            self.work.set(self.work.get() + 1);
            (pair, contact(Placed { frame, form }, Placed { frame: &shifted(&other.0, &1.0, by), form: &other.1 }))
        });
        greatest(contacts, |(_, contact)| -contact.gap).filter(|(_, contact)| contact.gap.is_finite())
    }

    fn is_parted(&self, (pair, contact): &([usize; 2], Contact)) -> bool {
        // Triangles that cross have a gap of zero.
        let has_mesh = (0..2).any(|side| self.still[side][pair[side]].1.mesh().is_some());
        contact.gap > if has_mesh { PARTED } else { -PARTED } * self.touch
    }

    /// `None` if a move parts them, and else a depth that they still overlap by.
    fn depth_after(&self, by: Vector) -> Option<f64> {
        if self.still.iter().flatten().all(|(_, form)| form.mesh().is_none()) {
            return self.contact_after(by).map_or(Some(0.0), |found| (!self.is_parted(&found)).then_some(-found.1.gap));
        }
        let overlaps = |pair: [usize; 2]| {
            let ((frame, form), other) = (&self.still[0][pair[0]], &self.still[1][pair[1]]);
            let room = if form.mesh().or(other.1.mesh()).is_some() { PARTED } else { -PARTED } * self.touch;
            self.work.set(self.work.get() + 1);
            comes_within(Placed { frame, form }, Placed { frame: &shifted(&other.0, &1.0, by), form: &other.1 }, room)
        };
        self.pairs().any(overlaps).then_some(0.0)
    }

    /// How the hulls meet, for a pair that has a mesh. Its crossing triangles show no way out.
    fn contact_of_hulls(&self, pair: [usize; 2]) -> Option<Contact> {
        let [a, b] = [0, 1].map(|side| &self.still[side][pair[side]]);
        a.1.mesh().or(b.1.mesh())?;
        let hull =
            |form: &Form<f64>| form.mesh().map_or(form.clone(), |it| Form::Solid(vec![Piece::hull(it.vertices())]));
        Some(contact(Placed { frame: &a.0, form: &hull(&a.1) }, Placed { frame: &b.0, form: &hull(&b.1) }))
    }

    /// A move near `from` that parts them, found by keeping out of each contact that is met.
    fn pushed_out(&self, from: Vector, mut planes: Vec<(Vector, f64)>) -> Option<Vector> {
        let mut by = from;
        for _ in 0..MOST_PUSHES {
            let found = self.contact_after(by).filter(|_| norm(by) < self.deepest)?;
            if self.is_parted(&found) {
                return Some(by);
            }
            let normal = way_out(&found.1)?;
            planes.push((normal, dot(normal, by) - found.1.gap));
            by = shortest_past(&planes);
        }
        None
    }

    /// The ends of a stretch along `way`, short of `limit`, over which they come apart.
    fn exit(&self, way: Vector, limit: f64) -> Option<[f64; 2]> {
        let mut stretch = [0.0; 2];
        loop {
            let Some(depth) = self.depth_after(scale(stretch[1], way)) else { return Some(stretch) };
            let stride = depth.max(STRIDE_GROWTH * stretch[1]).max(LEAST_STRIDE * self.deepest);
            stretch = (stretch[1] < limit).then_some([stretch[1], limit.min(stretch[1] + stride)])?;
        }
    }

    fn narrowed(&self, way: Vector, mut stretch: [f64; 2], to: f64) -> f64 {
        while stretch[1] - stretch[0] > to.max(ROUNDING * stretch[1]) {
            let middle = 0.5 * (stretch[0] + stretch[1]);
            stretch[usize::from(self.depth_after(scale(middle, way)).is_none())] = middle;
        }
        stretch[1]
    }

    /// The direction and length of a short move that parts them at the centre of the box, and their depth by pieces.
    fn best_move(&self) -> Option<(Vector, f64, f64)> {
        let first = self.contact_after([0.0; 3])?;
        let (normal, depth) = (way_out(&first.1), -first.1.gap);
        if self.is_parted(&first) {
            return Some((normal?, depth, depth));
        }
        let mut best = self.pushed_out([0.0; 3], Vec::new()).and_then(|by| Some((unit(by)?, norm(by))));
        if best.is_none_or(|(_, length)| length > depth + self.touch) {
            let axes = (0..2).flat_map(|side| self.still[side][first.0[side]].0.axes);
            let is_flat = self.is_flat();
            let around = all_round(self.still[0][first.0[0]].0.axes, is_flat).filter(|_| self.is_thorough);
            let ways = normal.into_iter().chain(axes).chain(around).flat_map(|way| [way, scale(-1.0, way)]);
            for way in self.contact_of_hulls(first.0).and_then(|it| way_out(&it)).into_iter().chain(ways) {
                let limit = best.map_or(self.deepest, |(_, length)| length - self.touch);
                let way = unit(if is_flat { [way[0], way[1], 0.0] } else { way });
                let found = way.and_then(|way| {
                    Some((way, self.narrowed(way, self.exit(way, limit)?, EXIT_ACCURACY * self.touch)))
                });
                best = found.or(best);
            }
            best = best.map(|best| self.slid(best));
        }
        best.map(|(way, length)| (way, length, depth))
    }

    /// The same move, slid along the face that it leaves by for as long as that shortens it.
    fn slid(&self, mut best: (Vector, f64)) -> (Vector, f64) {
        for _ in 0..MOST_PUSHES {
            let inside = scale(best.1 * (1.0 - CLOSE), best.0);
            let shorter = self.contact_after(inside).and_then(|(_, contact)| {
                let normal = way_out(&contact)?;
                let planes = vec![(normal, dot(normal, inside) - contact.gap)];
                self.pushed_out(shortest_past(&planes), planes).filter(|&by| norm(by) < best.1 - self.touch)
            });
            let Some(next) = shorter.and_then(|by| Some((unit(by)?, norm(by)))) else { break };
            best = next;
        }
        best
    }

    /// The length of the shortest move that is found to part them, at the centre of the box. It is no bound.
    pub fn depth(&self) -> Option<f64> {
        self.depth_of_hulls().or_else(|| self.best_move().map(|(_, length, _)| length))
    }

    /// Two things that are all but convex part the way that their hulls do.
    fn depth_of_hulls(&self) -> Option<f64> {
        let is_convex = |form: &Form<f64>| form.mesh().map_or(form.pieces().len() == 1, |mesh| mesh.is_nearly_convex());
        self.still.iter().all(|thing| matches!(&thing[..], [only] if is_convex(&only.1))).then_some(())?;
        let contact = self.contact_of_hulls([0, 0]).filter(|contact| contact.gap < 0.0)?;
        let (way, depth, accuracy) = (way_out(&contact)?, -contact.gap, EXIT_ACCURACY * self.touch);
        let is_exact = self.depth_after(scale(depth - accuracy, way)).is_some();
        Some(if is_exact { depth } else { self.narrowed(way, [0.0, depth], accuracy) })
    }

    /// Whether a move along z changes nothing.
    fn is_flat(&self) -> bool {
        let is_outline =
            |(frame, form): &(Frame<f64>, Form<f64>)| matches!(form, Form::Outline(_)) && is_upright(frame);
        self.still.iter().any(|thing| thing.iter().all(is_outline))
    }

    /// A term that is at most the gap of the whole things, given one that is at most the gap of their pieces; and
    /// whether the move that it rests on is longer than the pieces ask for.
    pub fn floor(&self, by_pieces: &Taylor) -> (Taylor, bool) {
        let unshown = || (by_pieces + &Taylor::within(Interval::new(-self.deepest, 0.0)), false);
        let Some((way, length, depth)) = self.best_move().filter(|_| by_pieces.is_known()) else { return unshown() };
        let (noise, extra) = (by_pieces.remainder(), (length - depth).max(0.0));
        let mut length =
            (-by_pieces).polynomial().offset(extra + SPARE_NOISE * noise + SPARE_TOUCH * self.touch).polynomial();
        for _ in 0..MOST_ATTEMPTS {
            let short = self.short_after(&length, way);
            if short <= self.touch {
                // The way has unit length only to rounding. The noise is kept, since it tells a search to solve afresh.
                let rounding = ROUNDING * length.magnitude();
                return ((-&length).offset(-short).widen(noise + rounding), extra > self.touch);
            } else if short >= self.deepest {
                break;
            }
            length = length.offset(LENGTHENING * short).polynomial();
        }
        unshown()
    }

    /// A number that the gap exceeds, since one move parts the things all over the box.
    pub fn floor_by_one_move(&self) -> Option<f64> {
        let (way, length, _) = self.best_move()?;
        let drift = |shape: &Placed<Taylor>| {
            let most = |entries: &[Taylor]| entries.iter().map(Number::drift).sum::<f64>();
            most(&shape.frame.origin) + most(shape.frame.axes.as_flattened()) * shape.form.radius()
        };
        let spare = self.things.iter().map(|thing| thing.iter().map(drift).fold(self.touch, f64::max)).sum::<f64>();
        (0..MOST_ATTEMPTS).map(|attempt| length.max(0.0) + spare * (PADDING + attempt as f64)).find_map(|length| {
            let short = self.short_after(&Taylor::constant(length), way);
            (short <= self.touch).then(|| down(-length * (1.0 + ROUNDING) - short))
        })
    }

    /// A bound on how far any two pieces overlap, anywhere in the box, after a move.
    fn short_after(&self, length: &Taylor, way: Vector) -> f64 {
        let frames: Vec<_> = self.things[1].iter().map(|shape| shifted(shape.frame, length, way)).collect();
        let gap = |[a, b]: [usize; 2]| {
            self.work.set(self.work.get() + 2);
            lowest(&gap_floor(self.things[0][a], Placed { frame: &frames[b], form: self.things[1][b].form }, 0.0))
        };
        -self.pairs().map(gap).fold(0.0, f64::min)
    }

    /// A number that the gap does not exceed: every shorter move is shown to leave some pieces overlapping. None is
    /// looked for that is much below `enough`, nor any if that is out of reach.
    ///
    /// Pieces that overlap by some depth after one move still overlap after any other within that distance of it.
    pub fn ceiling(&self, enough: f64, goes_on: &dyn Fn() -> bool) -> f64 {
        let Some((_, length, depth)) = self.best_move().filter(|it| it.2 > 0.0) else { return f64::INFINITY };
        if length <= depth + self.touch || enough.is_finite() && length < -enough {
            return f64::INFINITY;
        }
        let length = length.min(-enough * (1.0 + 2.0 * CLOSE));
        let axes = &AXES[..if self.is_flat() { 2 } else { 3 }];
        let nearest = |centre: Vector, half: f64| norm(centre.map(|part| (part.abs() - half).max(0.0)));
        // The bits of a float that is not negative sort as it does.
        let key = |centre: Vector, half: f64| {
            Reverse((nearest(centre, half).to_bits(), half.to_bits(), centre.map(f64::to_bits)))
        };
        let mut waiting = BinaryHeap::from([key([0.0; 3], length.log2().ceil().exp2())]);
        let mut shown = 0.0;
        for _ in (0..MOST_TRIALS).take_while(|_| goes_on()) {
            let Some(Reverse((distance, half, centre))) = waiting.pop() else { break };
            let (half, centre) = (f64::from_bits(half), centre.map(f64::from_bits));
            shown = f64::from_bits(distance).min(length);
            if shown >= length * (1.0 - CLOSE) {
                break;
            }
            let diagonal = half * (axes.len() as f64).sqrt() * (1.0 + ROUNDING) + self.touch;
            let is_covered =
                self.contact_after(centre).filter(|(_, it)| it.gap < -diagonal).is_some_and(|([a, b], _)| {
                    let mut frame = self.things[1][b].frame.clone();
                    add_times(&mut frame.origin, &Taylor::constant(1.0), &fixed(centre));
                    highest(&gap_ceiling(self.things[0][a], Placed { frame: &frame, form: self.things[1][b].form }))
                        < -diagonal
                });
            for corner in (0..1 << axes.len()).filter(|_| !is_covered) {
                let step =
                    |(k, &axis): (usize, &Vector)| scale(if corner >> k & 1 == 1 { 0.5 } else { -0.5 } * half, axis);
                waiting.push(key(axes.iter().enumerate().map(step).fold(centre, add), 0.5 * half));
            }
        }
        -down(shown * (1.0 - ROUNDING))
    }
}
