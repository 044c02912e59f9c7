//! Chooses how the kernel bounds a gap, a height or a reach at the ends of a chain: by the two hulls, or by a ball for the outer links.
//!
//! It also says which joint most needs a narrower range. No bound rests on any of this being right.

use std::rc::Rc;

use smallvec::SmallVec;

use super::kernel::swing::{Attempt, Chain, Cloud, Joint, Picture, Reading};
use crate::geometry::nearest_point;
use crate::geometry::space::{Vector, cross, dot, norm, scale, sub, unit};
use crate::math::Interval;

pub type Hulls = Chain<Rc<Cloud>>;
type View<'a> = Picture<'a, Rc<Cloud>>;

/// The share of a distance to which it is found.
const CLOSE: f64 = 1e-4;
/// A ball is worth trying for a joint that still swings this far each way, in radians.
const WIDE_SWING: f64 = 0.4;
/// Hulls give way to Taylor models once they lose less than this share of the reach, or play takes this share of the room.
const FINE: f64 = 1e-4;
const TIGHT: f64 = 0.5;
/// Axes are parallel if the square of their sine is less.
const PARALLEL: f64 = 1e-6;

/// What worked for a box, and so is tried first for its parts.
#[derive(Clone, Copy, Default)]
pub struct Hint {
    direction: Vector,
    ball: Option<usize>,
}

/// What is to be done about a reading that is still in doubt.
pub struct Outlook {
    /// That of the hulls in the middle of the box.
    pub middle: f64,
    /// What a narrower range of each joint can win.
    pub stakes: SmallVec<[f64; 8]>,
    /// About how many narrower boxes it would take, if those are likely to settle it.
    pub boxes: Option<f64>,
}

/// Gives each turning joint the balls that suit it: round what lies beyond, and about the axis before.
pub fn add_balls(chain: &mut Hulls) {
    let (count, view) = (chain.joints(), chain.over(&vec![Interval::point(0.0); chain.joints()]));
    let frames: Vec<_> = view.swings.iter().map(|swing| swing.frame).collect();
    let centres = [0, 1].map(|side| view.ends[side].place(chain.clouds[side].centre));
    drop(view);
    for (side, mut beyond) in centres.into_iter().enumerate() {
        let joints: Vec<usize> = if side == 0 { (0..count).collect() } else { (0..count).rev().collect() };
        for (index, &joint) in joints.iter().enumerate() {
            let (own, axis) = (frames[joint].origin, frames[joint].axes[2]);
            let level = dot(axis, sub(beyond, own));
            let meeting = joints.get(index + 1).and_then(|&inner| {
                let square = cross(axis, frames[inner].axes[2]);
                let height = dot(cross(sub(frames[inner].origin, own), frames[inner].axes[2]), square);
                (dot(square, square) > PARALLEL).then(|| height / dot(square, square))
            });
            let other = meeting.filter(|height| (height - level).abs() > FINE * norm(sub(beyond, own)));
            [level].into_iter().chain(other).for_each(|height| chain.add_ball(side, joint, height));
            beyond = frames[joint].place([0.0, 0.0, meeting.unwrap_or(level)]);
        }
    }
}

/// The two ends, or one of them and a ball.
struct Pair<'a> {
    view: &'a View<'a>,
    ball: Option<usize>,
}

impl Pair<'_> {
    /// The centre and radius of the ball that stands for a side.
    fn ball_of(&self, side: usize) -> Option<(Vector, f64)> {
        let ball = self.ball.map(|index| &self.view.chain().balls()[index]).filter(|ball| ball.side() == side)?;
        Some((self.view.centre_of(ball), ball.radius()))
    }

    fn cloud(&self, side: usize) -> &Cloud {
        &self.view.chain().clouds[side]
    }

    /// A ball round the core of a side.
    fn core(&self, side: usize) -> (Vector, f64) {
        let whole = || (self.view.ends[side].place(self.cloud(side).centre), self.cloud(side).spread);
        self.ball_of(side).map_or_else(whole, |ball| (ball.0, 0.0))
    }

    /// The point of the cores' difference that is least far along a direction.
    fn lowest(&self, direction: Vector) -> Vector {
        let support = |side: usize, way: Vector| {
            let frame = &self.view.ends[side];
            self.ball_of(side).map_or_else(|| frame.place(self.cloud(side).support(frame.seen(way))), |ball| ball.0)
        };
        sub(support(1, scale(-1.0, direction)), support(0, direction))
    }

    /// The best direction, and the reading along it. That of an overlap is only the best of a few.
    fn parting(&self, guess: Vector) -> (Vector, f64) {
        let radius: f64 = (0..2).map(|side| self.ball_of(side).map_or(self.cloud(side).radius(), |it| it.1)).sum();
        let across = unit(sub(self.core(1).0, self.core(0).0)).unwrap_or([1.0, 0.0, 0.0]);
        match self.view.chain().reading() {
            Reading::Gap => {}
            Reading::Height(up) => return (up, dot(up, self.lowest(up)) - radius),
            Reading::Nearness => return (across, -norm(self.lowest(scale(-1.0, across))) - radius),
        }
        let nearest = nearest_point(unit(guess).unwrap_or(across), CLOSE, |direction| self.lowest(direction));
        if let Some((direction, nearest)) = nearest.and_then(|it| Some((unit(it)?, it))) {
            return (direction, norm(nearest) - radius);
        }
        let axes = self.view.ends.iter().flat_map(|end| end.axes).map(|axis| scale(dot(axis, across).signum(), axis));
        let spaces = axes.chain([across]).map(|way| (way, dot(way, self.lowest(way)) - radius));
        spaces.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((across, f64::NEG_INFINITY))
    }

    /// The joints that move something, from the first end to the second.
    fn joints(&self) -> std::ops::Range<usize> {
        match self.ball.map(|index| &self.view.chain().balls()[index]) {
            Some(ball) if ball.side() == 0 => ball.joint() + 1..self.view.swings.len(),
            Some(ball) => 0..ball.joint(),
            None => 0..self.view.swings.len(),
        }
    }

    /// Where the direction is best held, judging by a ball round each side.
    fn pivot(&self, direction: Vector) -> usize {
        if let Reading::Height(_) = self.view.chain().reading() {
            return 0;
        }
        let (cores, joints) = ([0, 1].map(|side| self.core(side)), self.joints());
        let measure = |joint: usize| {
            let swing = &self.view.swings[joint];
            if let Joint::Slide(axis) = swing.joint {
                return (dot(swing.frame.axes[axis], direction).abs(), 0.0, [swing.half; 2]);
            }
            let off_axis = |vector: Vector| norm(cross(swing.frame.axes[2], vector));
            let moved =
                cores.map(|(centre, spread)| swing.chord * (off_axis(sub(centre, swing.frame.origin)) + spread));
            (off_axis(direction), swing.chord, moved)
        };
        let measures: SmallVec<[_; 8]> = joints.clone().map(measure).collect();
        let lost = |pivot: usize| {
            let (inward, outward) = measures.split_at(pivot);
            let add = |side: usize| {
                move |(sum, turned): (f64, f64), &(tilt, chord, moved): &(f64, f64, [f64; 2])| {
                    (sum + (tilt * chord.min(1.0) + turned) * moved[side], turned + tilt * chord)
                }
            };
            inward.iter().rev().fold((0.0, 0.0), add(0)).0 + outward.iter().fold((0.0, 0.0), add(1)).0
        };
        let losses = (0..=measures.len()).map(|pivot| (pivot, lost(pivot)));
        joints.start + losses.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |best| best.0)
    }

    /// Shares out what is lost by the turn of earlier joints among those joints and the one that loses it.
    fn stakes(&self, direction: Vector, pivot: usize, attempt: &Attempt) -> SmallVec<[f64; 8]> {
        let swings = &self.view.swings;
        let turn = |joint: usize| swings[joint].chord * norm(cross(swings[joint].frame.axes[2], direction));
        let mut stakes: SmallVec<[f64; 8]> = attempt.losses.iter().map(|loss| loss[0] + loss[1]).collect();
        for (joint, loss) in attempt.losses.iter().enumerate().filter(|(_, loss)| loss[1] > 0.0) {
            let before = if joint < pivot { joint + 1..pivot } else { pivot..joint };
            let total: f64 = before.clone().map(turn).sum();
            before.for_each(|other| stakes[other] += loss[1] * turn(other) / total);
        }
        stakes
    }
}

/// The reading of the hulls in one pose, roughly.
pub fn reading(view: &View) -> f64 {
    Pair { view, ball: None }.parting([0.0; 3]).1
}

/// Has the kernel bound the reading in ever more ways, until one shows it to be `enough`. Counts those in `attempts`.
pub fn climb(view: &View, enough: f64, hint: &mut Hint, attempts: &mut u64) -> Option<Outlook> {
    if view.floor() >= enough {
        return None;
    }
    let balls = view.chain().balls();
    let is_useful = |&index: &usize| view.swings[balls[index].joint()].half > WIDE_SWING && Some(index) != hint.ball;
    let others = (0..balls.len()).filter(is_useful).map(Some).chain(hint.ball.map(|_| None));
    let rungs: SmallVec<[Option<usize>; 16]> = [hint.ball].into_iter().chain(others).collect();
    let mut outlook = Outlook { middle: f64::INFINITY, stakes: SmallVec::new(), boxes: None };
    let guess = hint.direction;
    for ball in rungs {
        let pair = Pair { view, ball };
        // A ball that reaches the other end along the way between their cores is past helping.
        let way = unit(sub(pair.core(1).0, pair.core(0).0)).unwrap_or(guess);
        let is_past_helping = |index: usize| match view.chain().reading() {
            Reading::Gap => norm(pair.lowest(way)) - balls[index].radius() <= enough,
            Reading::Height(_) => balls[index].side() == 0,
            Reading::Nearness => false,
        };
        if ball.is_some_and(is_past_helping) {
            continue;
        }
        *attempts += 1;
        let (direction, space) = pair.parting(guess);
        let (pivot, room) = (pair.pivot(direction), space - enough - view.loss);
        let Some(attempt) = (room > 0.0 || ball.is_none()).then(|| view.attempt(direction, pivot, ball)).flatten()
        else {
            continue;
        };
        if attempt.floor >= enough {
            *hint = Hint { direction, ball };
            return None;
        }
        let stakes = pair.stakes(direction, pivot, &attempt);
        let is_promising = TIGHT * room > view.loss && space - attempt.floor > FINE * view.reach;
        // About how many boxes it would take.
        let boxes = stakes.iter().map(|stake| (2.0 * stake / room).max(1.0)).product::<f64>();
        if ball.is_none() {
            outlook.middle = space;
        }
        if outlook.boxes.map_or(is_promising || ball.is_none(), |fewest| is_promising && boxes < fewest) {
            (outlook.stakes, outlook.boxes, *hint) = (stakes, is_promising.then_some(boxes), Hint { direction, ball });
        }
    }
    Some(outlook)
}
