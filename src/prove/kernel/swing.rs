//! How two convex things at the ends of a chain of joints lie to each other, along given directions, over wide ranges.
//!
//! All is measured in the pose at the middle of the ranges. With `Mᵢ` the motion of joint `i` from there, a point goes to
//! `M₁…Mₙ·p`, and so gains `Σ dᵢ·(Mᵢ·p − p)` along `d`, where `dᵢ` is `d` turned back by the joints before `i`. Each term
//! is its exact greatest for `d` itself, plus `|dᵢ − d|` times the chord of `p`. That is convex in `p`, so the corners
//! of a hull tell. The bound holds for any range, and loses only second order in a narrow one.

use std::cell::Cell;
use std::f64::consts::PI;

use multiversion::multiversion;
use smallvec::SmallVec;

use super::arithmetic::Interval;
use super::arithmetic::vector::{Vector, add, combine, cross, dot, norm, scale, sub, unit};

const LANES: usize = 4;
/// How far from orthonormal the axes of a fixed frame may be, and the most joints in a chain.
const SKEW: f64 = 1e-13;
const MOST_JOINTS: usize = 64;
/// Covers that skew and all rounding, over so many joints, as a share of the chain's reach.
const PAD: f64 = 1e-9;

#[derive(Clone, Copy, Debug)]
pub struct Rigid {
    pub origin: Vector,
    pub axes: [Vector; 3],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Joint {
    /// About z.
    Turn,
    Slide(usize),
}

/// What is bounded from below.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    /// The signed gap.
    Gap,
    /// The space between the two along a direction of the first end's frame.
    Height(Vector),
    /// The greatest distance from a point of one to a point of the other, negated.
    Nearness,
}

/// The hull of some points, swept by a ball.
pub struct Cloud {
    /// Coordinate by coordinate. The last point fills any lanes that are spare.
    groups: Vec<[[f64; LANES]; 3]>,
    radius: f64,
    /// A ball that holds the points.
    pub centre: Vector,
    pub spread: f64,
}

/// A ball on a joint's axis that holds one end, whatever that joint and those beyond it do.
#[derive(Clone, Copy)]
pub struct Ball {
    side: usize,
    joint: usize,
    height: f64,
    radius: f64,
}

pub struct Chain<C> {
    /// Each joint, after the fixed frame that leads to it; and the frame that leads on to the second end.
    links: Vec<(Rigid, Joint)>,
    last: Rigid,
    pub clouds: [C; 2],
    /// How far the fixed frames may be off, all together: in place, and in the norm of their axes.
    play: [f64; 2],
    balls: Vec<Ball>,
    reading: Reading,
}

/// One joint over its range.
#[derive(Clone, Copy)]
pub struct Swing {
    pub frame: Rigid,
    pub joint: Joint,
    /// Half of the range; for a turn also its sine, its cosine and its chord.
    pub half: f64,
    sin: f64,
    cos: f64,
    pub chord: f64,
}

/// A chain over some ranges of its joints, seen from its first end.
pub struct Picture<'a, C> {
    chain: &'a Chain<C>,
    pub swings: SmallVec<[Swing; 8]>,
    pub ends: [Rigid; 2],
    /// No point is further from the first end's origin.
    pub reach: f64,
    /// What every bound loses to rounding and to play.
    pub loss: f64,
    floor: Cell<f64>,
}

/// What a direction showed.
pub struct Attempt {
    pub floor: f64,
    /// What each joint takes from the space at the worst corner, and what it takes by the turn of the joints before it.
    pub losses: SmallVec<[[f64; 2]; 8]>,
}

impl Rigid {
    pub const IDENTITY: Self = Self { origin: [0.0; 3], axes: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]] };

    pub fn place(&self, local: Vector) -> Vector {
        add(self.origin, combine(&self.axes, local))
    }

    /// A direction of the outer frame, as seen in this one.
    pub fn seen(&self, outer: Vector) -> Vector {
        self.axes.map(|axis| dot(axis, outer))
    }

    fn then(&self, inner: &Self) -> Self {
        Self { origin: self.place(inner.origin), axes: inner.axes.map(|axis| combine(&self.axes, axis)) }
    }

    fn is_sound(&self) -> bool {
        let [x, y, z] = self.axes;
        let misses = [dot(x, x) - 1.0, dot(y, y) - 1.0, dot(x, y), norm(sub(cross(x, y), z))];
        misses.iter().all(|miss| miss.abs() <= SKEW) && norm(self.origin).is_finite()
    }
}

impl Cloud {
    /// `None` without points, or if any is not finite.
    pub fn new(points: &[Vector], radius: f64) -> Option<Self> {
        let end = |pick: fn(f64, f64) -> f64| points.iter().copied().reduce(|a, b| [0, 1, 2].map(|k| pick(a[k], b[k])));
        let centre = scale(0.5, add(end(f64::min)?, end(f64::max)?));
        let distances = || points.iter().map(|&point| norm(sub(point, centre)));
        let group = |few: &[Vector]| [0, 1, 2].map(|k| std::array::from_fn(|lane| few[lane.min(few.len() - 1)][k]));
        let (groups, spread) = (points.chunks(LANES).map(group).collect(), distances().fold(0.0, f64::max));
        (distances().sum::<f64>() + radius).is_finite().then_some(Self { groups, radius, centre, spread })
    }

    pub fn radius(&self) -> f64 {
        self.radius
    }

    /// About how many points it has.
    pub fn size(&self) -> usize {
        self.groups.len() * LANES
    }

    /// The point that is furthest along a direction.
    pub fn support(&self, direction: Vector) -> Vector {
        highest(&self.groups, direction, &[], f64::INFINITY).0
    }
}

/// What one turn can add to the height of a point, in the point's own frame.
struct Gain {
    /// The point's two coordinates round the axis, the first toward the direction, as products and offsets.
    across: [(Vector, f64); 2],
    /// The size of the direction's part square to the axis.
    tilt: f64,
    sin: f64,
    cos: f64,
    /// How far the joints before can turn the direction, times the chord.
    slip: f64,
}

impl Gain {
    #[inline(always)]
    fn at(&self, point: Vector) -> [f64; 2] {
        let (x, y) =
            (dot(self.across[0].0, point) + self.across[0].1, (dot(self.across[1].0, point) + self.across[1].1).abs());
        let lever = (x * x + y * y).sqrt();
        // It turns to face the direction if it can, and else as far that way as it may.
        let best = if x * self.sin >= y * self.cos { lever } else { x * self.cos + y * self.sin };
        [self.tilt * (best - x), self.slip * lever]
    }
}

/// The point whose height and gains are greatest, and their sum. No point gains more than `most`.
#[multiversion(targets("x86_64+avx2"))]
fn highest(groups: &[[[f64; LANES]; 3]], direction: Vector, gains: &[Gain], most: f64) -> (Vector, f64) {
    let (mut best, mut places, mut top) = ([f64::NEG_INFINITY; LANES], [0; LANES], f64::NEG_INFINITY);
    for (place, [x, y, z]) in groups.iter().enumerate() {
        let mut heights = [0.0; LANES];
        for lane in 0..LANES {
            heights[lane] = direction[0] * x[lane] + direction[1] * y[lane] + direction[2] * z[lane];
        }
        if !gains.is_empty() {
            if heights.iter().all(|height| height + most < top) {
                continue;
            }
            for gain in gains {
                for lane in 0..LANES {
                    let [own, slip] = gain.at([x[lane], y[lane], z[lane]]);
                    heights[lane] += own + slip;
                }
            }
            top = heights.iter().fold(top, |top, &height| if height > top { height } else { top });
        }
        for lane in 0..LANES {
            let is_higher = heights[lane] > best[lane];
            (best[lane], places[lane]) = if is_higher { (heights[lane], place) } else { (best[lane], places[lane]) };
        }
    }
    let lane = (1..LANES).fold(0, |lead, lane| if best[lane] > best[lead] { lane } else { lead });
    (groups[places[lane]].map(|coordinates| coordinates[lane]), best[lane])
}

impl<C: AsRef<Cloud>> Chain<C> {
    /// `None` if it is too long, or a frame is not rigid.
    pub fn new(links: Vec<(Rigid, Joint)>, last: Rigid, clouds: [C; 2], play: [f64; 2]) -> Option<Self> {
        let is_sound = links.len() <= MOST_JOINTS && last.is_sound() && links.iter().all(|link| link.0.is_sound());
        let chain = Self { links, last, clouds, play, balls: Vec::new(), reading: Reading::Gap };
        (is_sound && (play[0] + play[1]).is_finite()).then_some(chain)
    }

    /// The same chain, to bound something else than its gap.
    pub fn for_reading(self, reading: Reading) -> Self {
        Self { reading, ..self }
    }

    pub fn reading(&self) -> Reading {
        self.reading
    }

    pub fn joints(&self) -> usize {
        self.links.len()
    }

    pub fn balls(&self) -> &[Ball] {
        &self.balls
    }

    /// Adds the ball at a height on a joint's axis, if that joint turns, and is the outermost or the next has a ball.
    pub fn add_ball(&mut self, side: usize, joint: usize, height: f64) {
        let picture = self.over(&vec![Interval::point(0.0); self.joints()]);
        let (centre, cloud) = (picture.swings[joint].frame.place([0.0, 0.0, height]), self.clouds[side].as_ref());
        let radius =
            match if side == 0 { joint.checked_sub(1) } else { Some(joint + 1).filter(|&it| it < self.joints()) } {
                Some(next) => {
                    let beyond = self.balls.iter().filter(|ball| (ball.side, ball.joint) == (side, next));
                    beyond
                        .map(|ball| ball.radius + norm(sub(picture.centre_of(ball), centre)))
                        .fold(f64::INFINITY, f64::min)
                }
                None => {
                    let points = cloud.groups.iter().flat_map(|group| (0..LANES).map(|lane| group.map(|it| it[lane])));
                    points.map(|point| norm(sub(picture.ends[side].place(point), centre))).fold(0.0, f64::max)
                        + cloud.radius
                }
            };
        drop(picture);
        let is_sound = self.links[joint].1 == Joint::Turn && (radius + height).is_finite();
        self.balls.extend(is_sound.then_some(Ball { side, joint, height, radius }));
    }

    /// `ranges` has one for each joint.
    pub fn over(&self, ranges: &[Interval]) -> Picture<'_, C> {
        let (mut frame, mut swings, mut reach) = (Rigid::IDENTITY, SmallVec::new(), norm(self.last.origin));
        for ((fixed, joint), range) in self.links.iter().zip(ranges) {
            (frame, reach) = (frame.then(fixed), reach + norm(fixed.origin));
            let mut swing = Swing { frame, joint: *joint, half: range.radius(), sin: 0.0, cos: 1.0, chord: 0.0 };
            if let Joint::Slide(axis) = *joint {
                frame.origin = add(frame.origin, scale(range.mid(), frame.axes[axis]));
                reach += range.magnitude();
            } else {
                let (sin, cos) = libm::sincos(if range.is_finite() { range.mid() } else { 0.0 });
                let [x, y, z] = frame.axes;
                frame.axes = [add(scale(cos, x), scale(sin, y)), sub(scale(cos, y), scale(sin, x)), z];
                swing.half = if range.is_finite() { swing.half.min(PI) } else { PI };
                let (sin, cos) = libm::sincos(0.5 * swing.half);
                (swing.sin, swing.cos, swing.chord) = (2.0 * sin * cos, 1.0 - 2.0 * sin * sin, 2.0 * sin);
            }
            swings.push(swing);
        }
        reach += self.clouds.iter().map(AsRef::as_ref).map(|it| norm(it.centre) + it.spread + it.radius).sum::<f64>();
        let loss = self.play[0] + (self.play[1] + PAD) * (reach + self.play[0]);
        // No overlap is deeper than that of two balls round them, on one centre.
        let deepest: f64 = self.clouds.iter().map(AsRef::as_ref).map(|it| it.spread + it.radius).sum();
        let floor = Some(-deepest - loss).filter(|floor| self.reading == Reading::Gap && floor.is_finite());
        let (ends, floor) = ([Rigid::IDENTITY, frame.then(&self.last)], Cell::new(floor.unwrap_or(f64::NEG_INFINITY)));
        Picture { chain: self, swings, ends, reach, loss, floor }
    }
}

impl Ball {
    pub fn side(&self) -> usize {
        self.side
    }

    pub fn joint(&self) -> usize {
        self.joint
    }

    pub fn radius(&self) -> f64 {
        self.radius
    }
}

impl<C: AsRef<Cloud>> Picture<'_, C> {
    pub fn chain(&self) -> &Chain<C> {
        self.chain
    }

    /// The chain's reading exceeds this, all over the ranges. It is the best of the attempts so far.
    pub fn floor(&self) -> f64 {
        self.floor.get()
    }

    pub fn centre_of(&self, ball: &Ball) -> Vector {
        self.swings[ball.joint].frame.place([0.0, 0.0, ball.height])
    }

    /// Bounds the reading by a direction from the first end to the second, which is fixed in the link after `pivot`
    /// joints. One of the chain's balls may stand for its end, if it lies on that side of the pivot. A height has a
    /// direction and a pivot of its own.
    pub fn attempt(&self, direction: Vector, pivot: usize, ball: Option<usize>) -> Option<Attempt> {
        let (direction, pivot) =
            if let Reading::Height(up) = self.chain.reading { (up, 0) } else { (direction, pivot) };
        let (direction, ball) = (unit(direction)?, ball.map(|index| &self.chain.balls[index]));
        let is_beyond = ball.is_none_or(|ball| (ball.side == 0) == (ball.joint < pivot));
        (is_beyond && pivot <= self.swings.len() && self.reach.is_finite()).then_some(())?;
        let mut attempt = match self.chain.reading {
            Reading::Gap | Reading::Height(_) => self.space(direction, pivot, ball),
            Reading::Nearness => self.nearness(direction, pivot, ball)?,
        };
        attempt.floor = Some(attempt.floor - self.loss).filter(|floor| floor.is_finite())?;
        self.floor.set(self.floor.get().max(attempt.floor));
        Some(attempt)
    }

    /// The least space between the ends along a unit direction, before `loss`.
    fn space(&self, direction: Vector, pivot: usize, ball: Option<&Ball>) -> Attempt {
        let mut losses = SmallVec::from_elem([0.0; 2], self.swings.len());
        let [first, second] = [0, 1].map(|side| ball.filter(|ball| ball.side == side));
        let inward = first.map_or(0, |ball| ball.joint + 1)..pivot;
        let outward = pivot..second.map_or(self.swings.len(), |ball| ball.joint);
        let tops = self.top(0, first, direction, inward.rev(), &mut losses)
            + self.top(1, second, scale(-1.0, direction), outward, &mut losses);
        Attempt { floor: -tops, losses }
    }

    /// Every chord between the two cores lies in a box on three square directions, so none is longer than its far corner.
    fn nearness(&self, direction: Vector, pivot: usize, ball: Option<&Ball>) -> Option<Attempt> {
        let radius = |side: usize| {
            ball.filter(|ball| ball.side == side).map_or(self.chain.clouds[side].as_ref().radius, |ball| ball.radius)
        };
        let radii = radius(0) + radius(1);
        let aside = unit(cross(direction, Rigid::IDENTITY.axes[usize::from(direction[0].abs() > 0.5)]))?;
        let sides = [direction, aside, cross(direction, aside)].map(|way| {
            let [ahead, behind] = [way, scale(-1.0, way)].map(|way| self.space(way, pivot, ball));
            (ahead.floor + behind.floor).is_finite().then_some(if ahead.floor < behind.floor { ahead } else { behind })
        });
        let [Some(first), Some(second), Some(third)] = sides else { return None };
        let sides = [first, second, third];
        let corner = sides.each_ref().map(|side| side.floor + radii);
        let shares = unit(corner).unwrap_or_default().map(f64::abs);
        let loss = |joint: usize| [0, 1].map(|kind| dot(shares, sides.each_ref().map(|side| side.losses[joint][kind])));
        Some(Attempt { floor: -norm(corner) - radii, losses: (0..self.swings.len()).map(loss).collect() })
    }

    /// How far one end can reach along a unit direction, when these joints move it. The nearest comes first.
    fn top(
        &self,
        side: usize,
        ball: Option<&Ball>,
        direction: Vector,
        joints: impl Iterator<Item = usize>,
        losses: &mut [[f64; 2]],
    ) -> f64 {
        let (cloud, centre) = (self.chain.clouds[side].as_ref(), [[[0.0; LANES]; 3]]);
        let frame = ball.map_or(self.ends[side], |it| Rigid { origin: self.centre_of(it), ..Rigid::IDENTITY });
        let (groups, radius) = ball.map_or((&cloud.groups[..], cloud.radius), |it| (&centre[..], it.radius));
        let (mut gains, mut turns) = (SmallVec::<[Gain; 8]>::new(), SmallVec::<[usize; 8]>::new());
        let (mut turned, mut slid, mut most) = (0.0f64, 0.0, 0.0);
        for joint in joints {
            let Swing { frame: own, half, sin, cos, chord, .. } = self.swings[joint];
            let seen = own.seen(direction);
            if let Joint::Slide(axis) = self.swings[joint].joint {
                losses[joint] = [half * seen[axis].abs(), half * turned];
                slid += losses[joint][0] + losses[joint][1];
                continue;
            }
            let (tilt, [x, y, _]) =
                (norm([seen[0], seen[1], 0.0]), unit([seen[0], seen[1], 0.0]).unwrap_or([1.0, 0.0, 0.0]));
            let ways = [[x, y, 0.0], [-y, x, 0.0]].map(|way| combine(&own.axes, way));
            let across = ways.map(|way| (frame.seen(way), dot(way, sub(frame.origin, own.origin))));
            let [x, y] = across.map(|(way, offset)| dot(way, cloud.centre) + offset);
            most += (tilt + turned) * chord * (norm([x, y, 0.0]) + cloud.spread);
            gains.push(Gain { across, tilt, sin, cos, slip: turned * chord });
            turns.push(joint);
            turned = (turned + chord * tilt).min(2.0);
        }
        let (point, height) = highest(groups, frame.seen(direction), &gains, most);
        gains.iter().zip(turns).for_each(|(gain, joint)| losses[joint] = gain.at(point));
        dot(direction, frame.origin) + height + slid + radius
    }
}
