//! Random arms and platforms with many drives, against their closed forms. `MACHINES` says how many of each.

use std::f64::consts::TAU;

use fastrand::Rng;
use mechcheck::{Checker, Verdict};
use parry3d_f64::math::{Pose, Rotation, Vector};

const AXES_AND_SLANT: [Vector; 4] = [Vector::X, Vector::NEG_Y, Vector::Z, Vector::new(0.6, 0.0, -0.8)];

type Formula = Box<dyn Fn(&[f64]) -> f64>;

/// Its drives are `q0`, `q1` and so on. All is in SI units.
struct Machine {
    source: String,
    ranges: Vec<[f64; 2]>,
    measure: String,
    formula: Formula,
}

fn between(random: &mut Rng, low: f64, high: f64) -> f64 {
    low + (high - low) * random.f64()
}

fn spot(random: &mut Rng) -> Vector {
    Vector::from_array([0; 3].map(|_| between(random, -1.0, 1.0)))
}

fn tuple(vector: Vector) -> String {
    format!("({:e}, {:e}, {:e})", vector.x, vector.y, vector.z)
}

/// The least along a segment of a convex function.
fn least_along([from, to]: [Vector; 2], height: impl Fn(Vector) -> f64) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..45 {
        let [a, b] = [low + 0.38 * (high - low), high - 0.38 * (high - low)];
        if height(from.lerp(to, a)) < height(from.lerp(to, b)) { high = b } else { low = a }
    }
    height(from.lerp(to, low))
}

fn to_segment(point: Vector, [from, to]: [Vector; 2]) -> f64 {
    point.distance(from.lerp(to, ((point - from).dot(to - from) / (to - from).length_squared()).clamp(0.0, 1.0)))
}

impl Machine {
    /// The least value that descents from the best of many samples find.
    fn least(&self, random: &mut Rng) -> f64 {
        let mut place = || {
            Vec::from_iter(
                self.ranges.iter().map(|&[a, b]| between(random, 1.2 * a - 0.2 * b, 1.2 * b - 0.2 * a).clamp(a, b)),
            )
        };
        let mut starts: Vec<_> = (0..600).map(|_| place()).map(|at| ((self.formula)(&at), at)).collect();
        starts.sort_by(|a, b| a.0.total_cmp(&b.0));
        let descend = |(mut least, mut at): (f64, Vec<f64>)| {
            for (step, axis, sign) in (6..60)
                .flat_map(|step| (0..at.len()).flat_map(move |k| [(step, k, 1.0), (step, k, -1.0)]))
                .collect::<Vec<_>>()
            {
                let ([low, high], mut moved) = (self.ranges[axis], at.clone());
                moved[axis] = (at[axis] + sign * (high - low) * 0.8f64.powi(step)).clamp(low, high);
                (least, at) = Some(((self.formula)(&moved), moved)).filter(|it| it.0 < least).unwrap_or((least, at));
            }
            least
        };
        starts.into_iter().take(6).map(descend).fold(f64::INFINITY, f64::min)
    }

    /// Holds the verdicts on thresholds to each side of the least value to the formula. False if it is too small to try.
    fn is_judged_rightly(&self, random: &mut Rng) -> bool {
        let least = self.least(random);
        let thresholds = [least - 0.01, least + 1e-5, least + 0.01];
        if least < 0.02 {
            return false;
        }
        let source = thresholds
            .iter()
            .fold(self.source.clone(), |text, it| format!("{text}assert {} >= {it:e}\n", self.measure));
        let outcome = Checker::new().check_text("machine.mech", &source).unwrap();
        assert_eq!(outcome.checks().count(), 3, "{source}");
        for (check, threshold) in outcome.checks().zip(thresholds) {
            let pose = || Vec::from_iter((0..self.ranges.len()).map(|k| check.at(&format!("q{k}")).unwrap()));
            match check.verdict() {
                Verdict::Refuted => assert!((self.formula)(&pose()) < threshold, "{threshold} in {source}"),
                Verdict::Undecided => assert!(threshold == thresholds[1], "{threshold} in {source}"),
                _ => assert!(threshold < least.min((self.formula)(&pose())), "{threshold} in {source}"),
            }
        }
        true
    }
}

fn try_many(make: fn(&mut Rng) -> Machine, count: usize) {
    let count = std::env::var("MACHINES").map_or(count, |count| count.parse().unwrap());
    let is_tried = |&seed: &u64| {
        let mut random = Rng::with_seed(seed);
        make(&mut random).is_judged_rightly(&mut random)
    };
    assert_eq!((0..20 * count as u64).filter(is_tried).take(count).count(), count);
}

/// A measure of how far a tip gets, which stays above zero, and its least value for the two ends of the tip's tolerance.
fn reach(
    random: &mut Rng,
    tip: &str,
    mark: &str,
    is_flat: bool,
) -> (String, impl Fn([Vector; 2], Vector) -> f64 + use<>) {
    let (kind, along) = (random.u8(..4), if is_flat { spot(random).with_z(0.0) } else { spot(random) });
    let height = format!("{tip}.x * {:e} - {tip}.y * {:e}", along.x, -along.y);
    let height = if is_flat { height } else { format!("{height} + {:e} * {tip}.z", along.z) };
    let measure = match kind {
        0 => format!("{height} + 9m"),
        1 => format!("9m - abs({height} - 0.1m)"),
        2 => format!("9m - distance({mark}, {tip})"),
        _ => format!("1m + 2 * distance({tip}, {mark})"),
    };
    let formula = move |tips: [Vector; 2], mark: Vector| {
        let least = |of: &dyn Fn(Vector) -> f64| of(tips[0]).min(of(tips[1]));
        match kind {
            0 => least(&|tip| tip.dot(along) + 9.0),
            1 => least(&|tip| 9.0 - (tip.dot(along) - 0.1).abs()),
            2 => least(&|tip| 9.0 - tip.distance(mark)),
            _ => 1.0 + 2.0 * to_segment(mark, tips),
        }
    };
    (measure, formula)
}

/// A tree of hinges and slides, with a capsule on one branch and a box on the other. It asks for their gap, or for a reach.
fn tree(random: &mut Rng, is_reach: bool) -> Machine {
    let (count, fork) = (random.usize(3..=7), random.usize(..3));
    let (mut source, mut ranges, mut joints) = ("units m\n".to_owned(), Vec::new(), Vec::new());
    let mut centres = [Vector::X * -1.2, Vector::X * 1.2];
    for index in 0..count {
        let (side, axis, is_slide) = (usize::from(index >= fork), spot(random).normalize(), random.u8(..5) == 0);
        centres[side] += 0.3 * spot(random) * f64::from(random.u8(..3) > 0);
        let ends = [
            if index == 0 || index == fork { "ground".to_owned() } else { format!("b{}", index - 1) },
            format!("b{index}"),
        ];
        let (is_reversed, reach) = (random.bool(), if is_slide { 0.3 } else { 3.0 * random.f64() });
        let (kind, measure, unit) = if is_slide { ("prismatic", "travel", "m") } else { ("revolute", "angle", "rad") };
        let [first, second] = [is_reversed, !is_reversed].map(|end| &ends[usize::from(end)]);
        let [low, high] = [-reach * random.f64(), 0.01 + reach * random.f64()];
        source +=
            &format!("{kind} j{index}({first}, {second}) at {} {{ axis: {} }}\n", tuple(centres[side]), tuple(axis));
        source += &format!("drive q{index} = {measure}(j{index}) in {low:e} {unit} .. {high:e} {unit}\n");
        ranges.push([low, high]);
        joints.push((side, centres[side], if is_reversed { -axis } else { axis }, is_slide));
    }
    let (centre, half) = (centres[0] + 0.3 * spot(random), 0.02 + 0.4 * spot(random).abs());
    let ends = [0; 2].map(|_| centres[1] + 0.4 * spot(random));
    let block = format!("box block at {} {{ size: {} }}", tuple(centre), tuple(2.0 * half));
    let mut tool = format!("capsule tool({}, {}) {{ radius: 0.05 }}", tuple(ends[0]), tuple(ends[1]));
    let block = format!("{block}; point mark at {}", tuple(centre));
    if is_reach {
        source += "param slip = 0m +- 1mm\n";
        tool += &format!(", point tip at ({:e} + slip, {:e}, {:e})", ends[0].x, ends[0].y, ends[0].z);
    }
    for index in 0..count {
        let shape = if index + 1 == fork {
            &block
        } else if index + 1 == count {
            &tool
        } else {
            ""
        };
        source += &format!("body b{index} near (0, 0, 0) {{ {shape} }}\n");
    }
    let holder = if fork == 0 { "block".to_owned() } else { format!("b{}", fork - 1) };
    source += &if fork == 0 { format!("{block}\n") } else { String::new() };
    let poses = move |at: &[f64]| {
        let mut poses = [Pose::IDENTITY; 2];
        for (&(side, centre, axis, is_slide), &value) in joints.iter().zip(at) {
            let turn = Rotation::from_axis_angle(axis, value);
            let own = if is_slide {
                Pose::from_translation(axis * value)
            } else {
                Pose::from_parts(centre - turn * centre, turn)
            };
            poses[side] *= own;
        }
        poses
    };
    let (last, along) = (format!("b{}", count - 1), AXES_AND_SLANT[count % 4]);
    if is_reach && random.u8(..5) == 0 {
        let formula = move |at: &[f64]| {
            8.95 - ends.map(|end| (poses(at)[1] * end).dot(along)).into_iter().fold(f64::MIN, f64::max)
        };
        return Machine {
            source,
            ranges,
            measure: format!("9m - extent({last}, {})", tuple(along)),
            formula: Box::new(formula),
        };
    } else if is_reach {
        let mark = if fork == 0 { "mark".to_owned() } else { format!("{holder}.mark") };
        let (measure, least) = reach(random, &format!("{last}.tip"), &mark, false);
        let formula = move |at: &[f64]| {
            let [first, second] = poses(at);
            least([-1e-3, 1e-3].map(|slip| second * (ends[0] + slip * Vector::X)), first * centre)
        };
        return Machine { source, ranges, measure, formula: Box::new(formula) };
    }
    let formula = move |at: &[f64]| {
        let poses = poses(at);
        let ends = ends.map(|end| poses[0].inverse() * (poses[1] * end));
        least_along(ends, |point| ((point - centre).abs() - half).max(Vector::ZERO).length()) - 0.05
    };
    Machine { source, ranges, measure: format!("clearance({holder}, {last})"), formula: Box::new(formula) }
}

/// Links on pins, some written from their far ends, or planar bodies on hinges; and a post. It asks for their gap, or for a reach.
fn planar_arm(random: &mut Rng, is_reach: bool) -> Machine {
    let (count, has_links) = (random.usize(3..=6), random.bool());
    let is_on_pin = is_reach && has_links && random.bool();
    let lengths: Vec<f64> = (0..count).map(|_| between(random, 0.2, 0.6)).collect();
    let (mut source, mut ranges, mut reach) = ("units m\n".to_owned(), Vec::new(), 0.0);
    source += if has_links { "pin P0 at (0, 0)\n" } else { "" };
    source += if is_reach && !is_on_pin { "param slip = 0m +- 1mm\n" } else { "" };
    let mut before = "0 rad".to_owned();
    for (k, length) in lengths.iter().enumerate() {
        let (from, to, next) = (reach, reach + length, k + 1);
        let is_backward = has_links && random.bool();
        let angle = if is_backward { format!("(angle(b{k}) - 180deg)") } else { format!("angle(b{k})") };
        let pins = if is_backward { format!("P{next}, P{k}") } else { format!("P{k}, P{next}") };
        let parent = if k == 0 { "ground".to_owned() } else { format!("b{}", k - 1) };
        // It lies 0.1 m to the left of the far end.
        let tip = match (has_links, is_backward) {
            _ if next < count || !is_reach || is_on_pin => String::new(),
            (true, true) => ", point tip at (slip, -0.1)".to_owned(),
            (true, false) => format!(", point tip at ({length:e} + slip, 0.1)"),
            (false, _) => format!(", point tip at ({to:e} + slip, 0.1)"),
        };
        source += &match has_links {
            true => format!(
                "pin P{next} near ({to:e}, 0)\nlink b{k}({pins}) {{ length: {length:e}, width: 0.1, ends: round{tip} }}\n"
            ),
            false => format!(
                "body b{k} near (0, 0) {{ bar(({from:e}, 0), ({to:e}, 0)) {{ width: 0.1, ends: round }}{tip} }}\nrevolute({parent}, b{k}) at ({from:e}, 0)\n"
            ),
        };
        let [low, high] = [-1.5 * random.f64(), 0.01 + 1.5 * random.f64()];
        source += &format!("drive q{k} = {angle} - {before} in {low:e} rad .. {high:e} rad\n");
        ranges.push([low, high]);
        (reach, before) = (to, angle);
    }
    let post = reach * spot(random).with_z(0.0);
    source += &format!("disc post at ({:e}, {:e}) {{ radius: 0.1 }}\n", post.x, post.y);
    if is_reach {
        source += &format!("point mark at ({:e}, {:e})\n", post.x, post.y);
        let tip = if is_on_pin { format!("P{count}") } else { format!("b{}.tip", count - 1) };
        let (measure, least) = self::reach(random, &tip, "mark", true);
        let formula = move |at: &[f64]| {
            let (mut end, mut way) = (Vector::ZERO, Vector::X);
            for (length, &turn) in lengths.iter().zip(at) {
                way = Rotation::from_rotation_z(turn) * way;
                end += *length * way;
            }
            let (slip, aside) = if is_on_pin { (1e-12, 0.0) } else { (1e-3, 0.1) };
            least([-slip, slip].map(|slip| end + slip * way + aside * Vector::Z.cross(way)), post)
        };
        return Machine { source, ranges, measure, formula: Box::new(formula) };
    }
    let formula = move |at: &[f64]| {
        let (mut tip, mut angle, mut least) = (Vector::ZERO, 0.0, f64::INFINITY);
        for (length, turn) in lengths.iter().zip(at) {
            angle += turn;
            let next = tip + *length * Vector::new(angle.cos(), angle.sin(), 0.0);
            (least, tip) = (least.min(to_segment(post, [tip, next]) - 0.15), next);
        }
        least
    };
    Machine { source, ranges, measure: "clearance(post)".to_owned(), formula: Box::new(formula) }
}

/// A platform on six telescoping legs, with three of its coordinates driven and the others held.
fn platform(random: &mut Rng) -> Machine {
    let ring = |radius: f64, spread: f64, height: f64, random: &mut Rng| {
        [0, 1, 2, 3, 4, 5].map(|leg| {
            let angle = TAU / 3.0 * f64::from(leg / 2) + spread * (f64::from(leg % 2) - 0.5);
            Vector::new(radius * angle.cos(), radius * angle.sin(), height) + 0.02 * spot(random)
        })
    };
    let (feet, heads) = (ring(0.8, 0.5, 0.0, random), ring(0.5, 1.6, 1.0, random));
    let mut source = "units m\nbody top near (0, 0, 1)\n".to_owned();
    for (leg, (&foot, &head)) in feet.iter().zip(&heads).enumerate() {
        let (along, across) = ((head - foot).normalize(), Vector::Z.cross(head - foot).normalize());
        let [from, to, foot, head, along, across, second] =
            [foot + 0.2 * along, foot + 0.7 * along, foot, head, along, across, along.cross(across)].map(tuple);
        source += &format!(
            "body barrel{leg} {{ capsule({from}, {to}) {{ radius: 0.05 }} }}\nbody ram{leg} near (0, 0, 0)
            universal(ground, barrel{leg}) at {foot} {{ axis: {across}, second_axis: {second} }}
            prismatic s{leg}(barrel{leg}, ram{leg}) {{ axis: {along} }}\nspherical(ram{leg}, top) at {head}\n"
        );
    }
    let ranges: Vec<_> = (0..3).map(|_| [-0.2 * random.f64(), 0.01 + 0.2 * random.f64()]).collect();
    let measures = [("top.x", "m"), ("top.z - 1", "m"), ("atan2(top.xaxis.y, top.xaxis.x)", "rad")];
    for (k, ((measure, unit), [low, high])) in measures.iter().zip(&ranges).enumerate() {
        source += &format!("drive q{k} = {measure} in {low:e} {unit} .. {high:e} {unit}\n");
    }
    source += "constrain top.y == 0\nconstrain top.axis.x == 0\nconstrain top.axis.y == 0\n";
    let (leg, is_stroke) = (random.usize(..6), random.bool());
    let formula = move |at: &[f64]| {
        let strut =
            |leg: usize| Rotation::from_rotation_z(at[2]) * heads[leg] + Vector::new(at[0], 0.0, at[1]) - feet[leg];
        let barrel = |leg: usize| [0.2, 0.7].map(|share| feet[leg] + share * strut(leg).normalize());
        match is_stroke {
            true => 1.0 + strut(leg).length() - heads[leg].distance(feet[leg]),
            false => least_along(barrel(leg), |point| to_segment(point, barrel(leg ^ 1))) - 0.1,
        }
    };
    let measure =
        if is_stroke { format!("1m + travel(s{leg})") } else { format!("clearance(barrel{leg}, barrel{})", leg ^ 1) };
    Machine { source, ranges, measure, formula: Box::new(formula) }
}

#[test]
fn trees_of_joints() {
    try_many(|random| tree(random, false), 30);
}

#[test]
fn reaches_of_trees() {
    try_many(|random| tree(random, true), 30);
}

#[test]
fn planar_arms() {
    try_many(|random| planar_arm(random, false), 20);
}

#[test]
fn reaches_of_planar_arms() {
    try_many(|random| planar_arm(random, true), 30);
}

#[test]
fn platforms() {
    try_many(platform, 6);
}

#[test]
fn a_stack_on_the_sum_of_its_tolerances_is_no_trouble() {
    let source =
        "units mm\nlet level[0] = 0mm\nfor i in 1 .. 200 {\nparam h[i] = 2 +- 0.02\nlet level[i] = level[i - 1] + h[i]
        box plate[i] at (150, 0, level[i - 1] + h[i] / 2) { size: (80, 80, h[i]) }\n}
        body arm { box at (100, 0, 411) { size: (200, 30, 10) } }\nrevolute pivot(ground, arm) at (0, 0, 0)
        drive theta = angle(pivot) in -60deg .. 60deg\nassert clearance(arm) >= 1.999\nassert clearance(arm) >= 2.001";
    let outcome = Checker::new().check_text("stack.mech", source).unwrap();
    assert!(outcome.checks().map(|check| check.verdict()).eq([Verdict::Proved, Verdict::Refuted]));
}
