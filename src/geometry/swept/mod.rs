//! The ground that a planar body covers as it moves.
//!
//! Between close poses, every point of the body keeps near a straight line. So a slightly larger polygon that follows
//! those lines covers more than the body does, and a slightly smaller one covers less.

mod footprint;
mod region;

use super::bounds::body::Body;
use super::bounds::extent::reach;
use super::bounds::moving::{Number, inner};
use super::shapes::aabb::enclosing;
use super::shapes::form::{Form, Placed};
use super::shapes::polygon::{Point, distance};
use super::space::{AXES, ROUNDING, Vector, norm, sub};
use crate::math::{Frame, Interval, Taylor, down, up};
use footprint::{Footprint, Stamp};
use region::{Bias, Region};

/// About how many moves of a polygon's edge, and how many tracks, one pass over all cells may take.
const MOST_STROKES: f64 = 3e6;
const MOST_TRACKS: f64 = 1500.0;

/// Between these sizes, areas neither underflow nor overflow.
const SIZES: [f64; 2] = [1e-100, 1e100];
/// The accuracy of the first round, as a share of the size. It is cheap, and shows how much finer to go.
const FIRST_ACCURACY: f64 = 1e-3;
/// Each round aims at the goal, so one that is not met in this many is out of reach.
const MOST_ROUNDS: usize = 5;
/// A round that leaves this share of the bounds' distance has met the tolerances or the budget.
const STALLED: f64 = 0.8;
/// A round aims at this share of the distance that is asked for, so as not to just miss it.
const AIM: f64 = 0.7;
/// The least factor on the accuracy, which keeps a poor first round from making the next too costly.
const FINEST_REFINEMENT: f64 = 0.02;
/// The greatest, so that each round is worth its cost.
const COARSEST_REFINEMENT: f64 = 0.5;
/// The estimate is worked out to this share of the distance that is asked for.
const ESTIMATE_SHARE: f64 = 0.1;
/// With several drives, the steps for each width that a piece travels, so that neighbouring tracks overlap.
const STEPS_PER_WIDTH: f64 = 5.0;
/// An accuracy finer than this share of the tolerances' play would not show in the bounds.
const PLAY_SHARE: f64 = 0.05;
/// Margins grow without bound as lengths shrink, so beyond this share a plain box is used.
const MOST_SHRINK: f64 = 0.4;
/// So it is beyond this many drives, as the grid grows with their power.
const MOST_MOVING: usize = 6;
/// Covers the rounding in placing a corner, as a share of its offset and the piece's size.
const PLACING_ROUNDING: f64 = 1e-13;

/// `lower` and `upper` hold for every build. `estimate` is for the build at the centre of the tolerances.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SweptArea {
    pub lower: f64,
    pub estimate: f64,
    pub upper: f64,
}

/// The area of the shadow on the xy plane that some shapes cover.
///
/// Each cell gives the shapes over one box, whose first `moving` variables are motion and whose others are tolerances.
/// The bounds are refined until they are within `gap` times the area, or refining no longer pays.
pub fn swept_area(cells: &[Vec<(Frame<Taylor>, Form<Taylor>)>], moving: usize, gap: f64) -> SweptArea {
    let shapes: Vec<_> = cells.iter().flatten().map(|(frame, form)| Placed { frame, form }).collect();
    let boxes = shapes.iter().map(|&shape| reach(shape)).map(|[x, y, _]| [[x.lo, y.lo, 0.0], [x.hi, y.hi, 0.0]]);
    let [low, high] = enclosing(boxes);
    let size = norm(sub(high, low));
    if !(size > SIZES[0] && size < SIZES[1]) {
        return SweptArea { lower: 0.0, estimate: 0.0, upper: if shapes.is_empty() { 0.0 } else { up(size * size) } };
    }
    let strides: Vec<Stride> = shapes.into_iter().map(|shape| Stride::new(shape, moving)).collect();
    let measure = |goal: Goal, accuracy: f64| {
        let mut region = Region::new([0, 1].map(|k| 0.5 * (low[k] + high[k])), size);
        strides.iter().for_each(|stride| stride.cover(&mut region, goal, accuracy, 1.0 / strides.len() as f64));
        region.area()
    };
    let (mut lower, mut upper, mut accuracy) = (0.0f64, f64::INFINITY, FIRST_ACCURACY * size);
    for round in 1.. {
        let (before, inner, outer) = (upper - lower, measure(Goal::Inner, accuracy), measure(Goal::Outer, accuracy));
        (lower, upper) = (lower.max(down(inner.0 - inner.1)), upper.min(up(outer.0 + outer.1)));
        if upper - lower <= gap * lower {
            return SweptArea { lower, estimate: 0.5 * (lower + upper), upper };
        } else if upper - lower > STALLED * before || round == MOST_ROUNDS {
            break;
        }
        accuracy *= (AIM * gap * lower / (upper - lower)).clamp(FINEST_REFINEMENT, COARSEST_REFINEMENT);
    }
    let estimate = measure(Goal::Estimate, ESTIMATE_SHARE * gap * upper / size).0;
    SweptArea { lower, estimate: estimate.max(lower).min(upper), upper }
}

/// Rows x and y of the map from a point's offset from the origin of `start` to its place in `frame`. The columns are
/// for the offset's x, y and z, and then the constant.
type Motion<T> = [[T; 4]; 2];

fn motion<T: Number>(frame: &Frame<T>, start: &Frame<f64>) -> Motion<T> {
    [0, 1].map(|row| {
        let now = frame.axes.each_ref().map(|axis| axis[row].clone());
        let [x, y, z] = [0, 1, 2].map(|column| inner(&now, &start.axes.map(|axis| T::constant(axis[column]))));
        [x, y, z, frame.origin[row].clone()]
    })
}

fn drag(region: &mut Region, stamp: &Stamp, start: Vector, motions: &[Motion<f64>], bias: Bias) {
    let place = |motion: &Motion<f64>, [x, y]: Point| {
        motion.map(|row| row[0] * (x - start[0]) + row[1] * (y - start[1]) + row[3])
    };
    region.add_track(motions.iter().map(|motion| stamp.polygon.iter().map(|&at| place(motion, at)).collect()), bias);
    for &centre in &stamp.centres {
        let path = motions.iter().map(|motion| place(motion, centre));
        region.add_track(path.map(|[x, y]| stamp.disc.iter().map(|rim| [x + rim[0], y + rim[1]]).collect()), bias);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Goal {
    Inner,
    Estimate,
    Outer,
}

/// A bound on how far something can displace a point: `shift`, and `turn` for each unit of its offset.
#[derive(Clone, Copy, Default)]
struct Play {
    turn: f64,
    shift: f64,
}

impl Play {
    fn of(motion: &Motion<Taylor>, size: impl Fn(&Taylor) -> f64) -> Self {
        let [[a, b, _, x], [c, d, _, y]] = motion.each_ref().map(|row| row.each_ref().map(&size));
        Self { turn: (a + b).max(c + d).max(a + c).max(b + d), shift: libm::hypot(x, y) }
    }

    fn max(self, other: Self) -> Self {
        Self { turn: self.turn.max(other.turn), shift: self.shift.max(other.shift) }
    }

    fn at(self, offset: f64) -> f64 {
        self.shift + self.turn * offset
    }
}

/// One shape over one cell.
struct Stride<'a> {
    shape: Placed<'a, Taylor>,
    moving: usize,
    variables: usize,
    /// The motion of the central build, as exact polynomials.
    nominal: Motion<Taylor>,
    /// How far any build can be from that.
    tolerance: Play,
    /// The same, for a shape that tips out of its plane or a frame that is not quite square, per unit of its size.
    tilt: f64,
}

impl<'a> Stride<'a> {
    fn new(shape: Placed<'a, Taylor>, moving: usize) -> Self {
        let start = shape.frame.map(Taylor::centre);
        let whole = motion(shape.frame, &start);
        let variables = whole.as_flattened().iter().map(Taylor::variables).max().unwrap_or(0);
        let central = Vec::from_iter((0..variables).map(|index| (0.0, f64::from(index < moving))));
        let nominal = whole.each_ref().map(|row| row.each_ref().map(|entry| entry.restrict(&central).polynomial()));
        let off = [0, 1].map(|row| [0, 1, 2, 3].map(|column| &whole[row][column] - &nominal[row][column]));
        let skew = |j: usize| norm(sub(start.axes.map(|axis| inner(&axis, &start.axes[j])), AXES[j]));
        let tilt = whole[0][2].magnitude() + whole[1][2].magnitude() + 2.0 * (skew(0) + skew(1) + skew(2)) + ROUNDING;
        Self {
            shape,
            moving: moving.min(variables),
            variables,
            tolerance: Play::of(&off, Taylor::magnitude),
            nominal,
            tilt,
        }
    }

    /// The points of a grid with `count` marks along each of `axes` variables.
    fn grid(count: usize, axes: usize) -> impl Iterator<Item = Vec<usize>> {
        (0..count.pow(axes as u32)).map(move |k| (0..axes).map(|axis| k / count.pow(axis as u32) % count).collect())
    }

    /// Over the boxes of a grid, the most that the motion departs from a linear one, and the most that it moves.
    fn bend_and_travel(&self, steps: usize) -> (Play, Play) {
        let half = 1.0 / steps as f64;
        let linear = |entry: &Taylor| (0..self.moving).map(|index| entry.slope(index).abs()).sum::<f64>();
        Self::grid(steps, self.moving).fold(Default::default(), |(bend, travel), marks| {
            let part = Vec::from_iter(marks.iter().map(|&mark| ((2 * mark + 1) as f64 * half - 1.0, half)));
            let motion = self.nominal.each_ref().map(|row| row.each_ref().map(|entry| entry.restrict(&part)));
            let own_bend = Play::of(&motion, |entry| entry.deviation() - linear(entry));
            (own_bend.max(bend), Play::of(&motion, linear).max(travel))
        })
    }

    /// The nominal motion along each line of the grid.
    fn lines(&self, steps: usize) -> Vec<Vec<Motion<f64>>> {
        let at = |marks: &[usize]| {
            let mut point = Vec::from_iter(marks.iter().map(|&mark| 2.0 * mark as f64 / steps as f64 - 1.0));
            point.resize(self.variables, 0.0);
            self.nominal.each_ref().map(|row| row.each_ref().map(|entry| entry.value_at(&point)))
        };
        let line = |axis: usize, others: Vec<usize>| {
            (0..=steps).map(|mark| at(&[&others[..axis], &[mark], &others[axis..]].concat())).collect()
        };
        let along = |axis| Self::grid(steps + 1, self.moving - 1).map(move |others| line(axis, others));
        if self.moving == 0 { vec![vec![at(&[])]] } else { (0..self.moving).flat_map(along).collect() }
    }

    /// How many steps along each variable give this accuracy, or fewer if `share` of the budget does not allow them.
    fn steps(&self, prints: &[Footprint], offset: f64, accuracy: f64, share: f64) -> usize {
        let (bend, travel) = self.bend_and_travel(1);
        let mut wanted = (2.0 * bend.at(offset) / accuracy).sqrt();
        if self.moving > 1 {
            let width = prints.iter().map(Footprint::width).fold(f64::INFINITY, f64::min);
            let turning = 2.0 * travel.turn * travel.at(offset) / accuracy;
            wanted = (wanted * wanted + turning).sqrt().max(STEPS_PER_WIDTH * travel.at(offset) / width);
        }
        let stamps = prints.iter().map(|print| print.outer(0.0));
        let edges: usize = stamps.map(|stamp| stamp.polygon.len() + stamp.centres.len() * stamp.disc.len()).sum();
        let axes = self.moving.max(1) as f64;
        let by_strokes = libm::pow(share * MOST_STROKES / (axes * edges as f64), 1.0 / axes);
        let by_tracks = libm::pow((share * MOST_TRACKS / (axes * prints.len() as f64)).max(1.0), 1.0 / (axes - 1.0));
        wanted.ceil().min(by_strokes).min(if axes > 1.0 { by_tracks } else { by_strokes }).max(1.0) as usize
    }

    fn cover(&self, region: &mut Region, goal: Goal, accuracy: f64, share: f64) {
        let (start, form) = (self.shape.frame.map(Taylor::centre), self.shape.form);
        let still = start.map(|&entry| Taylor::constant(entry));
        let body = Body::new(Placed { frame: &still, form }, true);
        let cores = Vec::from_iter((0..body.count()).map(|index| body.convex(index).core));
        let size = form.radius();
        // No bound can be finer than the tolerances allow.
        let play = cores.iter().map(|core| core.most_drift()).fold(0.0, f64::max) + self.tolerance.at(0.5 * size);
        let accuracy = if goal == Goal::Estimate { accuracy } else { accuracy.max(PLAY_SHARE * play) };
        let mut prints = Vec::from_iter(cores.iter().map(|core| Footprint::new(core, accuracy)));
        let origin = [start.origin[0], start.origin[1]];
        let offset_of = |print: &Footprint| {
            print.corners.iter().map(|&corner| distance(corner, origin)).fold(0.0, f64::max) + print.radius + print.sag
        };
        let farthest = prints.iter().map(offset_of).fold(0.0, f64::max);
        let steps = self.steps(&prints, farthest, accuracy, share);
        let (bend, travel) = self.bend_and_travel(steps);
        prints.iter_mut().for_each(|print| print.accuracy = accuracy.max(bend.at(farthest)));
        // No straight move between two poses of any build shrinks a length by more than this.
        let shrink = 2.0 * bend.turn + self.tolerance.turn + 2.0 * self.tilt;
        if !(shrink < MOST_SHRINK && self.moving <= MOST_MOVING) {
            return self.cover_roughly(region, goal);
        }
        let lines = self.lines(steps);
        for (print, core) in prints.iter().zip(&cores) {
            let offset = offset_of(print);
            let error = 2.0 * bend.at(offset) + self.tolerance.at(offset) + self.tilt * size + core.most_drift();
            // Discs neither turn nor shrink with the polygon, and must still meet it.
            let error = error + shrink * print.radius;
            let margin = |error: f64| (error + PLACING_ROUNDING * (offset + core.size)) / (1.0 - shrink);
            let stamp = match goal {
                Goal::Inner => print.inner(margin(error)),
                Goal::Estimate => print.middle(),
                Goal::Outer => print.outer(margin(error + self.between_lines(print, travel, offset, shrink))),
            };
            let bias = if goal == Goal::Inner { Bias::Inner } else { Bias::Outer };
            lines.iter().for_each(|line| drag(region, &stamp, start.origin, line, bias));
        }
    }

    /// How far a point that is covered inside a box of the grid can be from what is covered along its edges.
    ///
    /// A piece that is longer than its path over the box cannot hide inside that path, so only its turning counts.
    fn between_lines(&self, print: &Footprint, travel: Play, offset: f64, shrink: f64) -> f64 {
        let path = 2.0 * travel.at(offset);
        let is_long = 0.5 * print.length() * (1.0 - shrink) > path;
        if self.moving < 2 {
            0.0
        } else if is_long {
            path * travel.turn / (1.0 - shrink)
        } else {
            path
        }
    }

    fn cover_roughly(&self, region: &mut Region, goal: Goal) {
        let [Interval { lo: left, hi: right }, Interval { lo: bottom, hi: top }, _] = reach(self.shape);
        let corners = vec![[left, bottom], [right, bottom], [right, top], [left, top]];
        region.add_track((goal == Goal::Outer).then_some(corners).into_iter(), Bias::Outer);
    }
}
