//! Trials on spatial loops and arms. Everything is drawn in world coordinates, so a pose is a move from the drawing.

use std::f64::consts::{PI, TAU};
use std::rc::Rc;

use fastrand::Rng;
use parry3d_f64::math::{Pose, Rotation, Vector};
use parry3d_f64::query::contact;
use parry3d_f64::shape::SharedShape;

use crate::random::oracle::{Formula, Quantity, Range};
use crate::random::trial::{Axis, Question, Trial, Unit};
use crate::random::view::View;
use crate::random::{between, direction, pick, spot, tuple};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// A crank and a rocker on skew axes, with a ball joint at each end of the coupler.
    Rssr,
    /// Four hinges whose axes meet.
    Spherical,
    SliderCrank,
    Wishbone,
    Bennett,
    /// One hinge, or two, with solids.
    Arm(usize),
}

/// The pose of the body named `output`, and the least squared sine of any bend on the way to it.
type Motion = Rc<dyn Fn(&[f64]) -> (Pose, f64)>;

#[derive(Clone, Copy)]
struct Hinge {
    origin: Vector,
    axis: Vector,
}

impl Hinge {
    fn random(random: &mut Rng) -> Self {
        Self { origin: spot(random), axis: direction(random) }
    }

    fn write(self, view: &View, head: &str) -> String {
        format!("{head} at {} {{ axis: {} }}\n", view.spot(self.origin), view.axis(self.axis))
    }

    fn turn(self, angle: f64) -> Pose {
        let rotation = Rotation::from_axis_angle(self.axis, angle);
        Pose::from_parts(self.origin - rotation * self.origin, rotation)
    }

    /// Positive if turning `point` brings it nearer to `target`.
    fn side(self, point: Vector, target: Vector) -> f64 {
        self.axis.cross(point - self.origin).dot(target - self.origin).signum()
    }

    /// The turn that puts `point` at `length` from `target`, and the squared sine of the bend.
    fn reach(self, point: Vector, target: Vector, length: f64, side: f64) -> (Pose, f64) {
        let (arm, to) = (point - self.origin, target - self.origin);
        let axial = arm.dot(self.axis) * to.dot(self.axis);
        let (along, across) = (arm.dot(to) - axial, self.axis.cross(arm).dot(to));
        let cos = (0.5 * (arm.length_squared() + to.length_squared() - length * length) - axial) / along.hypot(across);
        let health = (1.0 - cos * cos) * along.hypot(across).min(1.0);
        (self.turn(across.atan2(along) - side * cos.clamp(-1.0, 1.0).acos()), health)
    }
}

fn four_bar(random: &mut Rng, view: &View, is_spherical: bool) -> (String, Motion) {
    let (input, mut output, a, b) = (Hinge::random(random), Hinge::random(random), spot(random), spot(random));
    let a = input.origin.lerp(a, between(random, 0.2, 1.0));
    let ends = [("crank, rod", a), ("rod, output", b)];
    let mut source = "body crank\nbody rod\n".to_owned() + &input.write(view, "revolute input(ground, crank)");
    for (bodies, origin) in ends {
        source += &match is_spherical {
            true => Hinge { origin, axis: origin - input.origin }.write(view, &format!("revolute({bodies})")),
            false => format!("spherical({bodies}) at {}\n", view.spot(origin)),
        };
    }
    output.origin = if is_spherical { input.origin } else { output.origin };
    source += &output.write(view, "revolute(ground, output)");
    (source, Rc::new(move |at| output.reach(b, input.turn(at[0]) * a, a.distance(b), output.side(b, a))))
}

fn slider_crank(random: &mut Rng, view: &View) -> (String, Motion) {
    let (input, guide, a) = (Hinge::random(random), Hinge::random(random), spot(random));
    let (a, b) = (input.origin.lerp(a, 0.4), guide.origin);
    let source = format!(
        "body crank\nbody rod\n{}{}spherical(crank, rod) at {}\nspherical(rod, output) at {}\n",
        input.write(view, "revolute input(ground, crank)"),
        guide.write(view, "prismatic(ground, output)"),
        view.spot(a),
        view.spot(b)
    );
    let motion = move |at: &[f64]| {
        let offset = input.turn(at[0]) * a - b;
        let square = a.distance_squared(b) - offset.cross(guide.axis).length_squared();
        let travel = offset.dot(guide.axis) + (b - a).dot(guide.axis).signum() * square.max(0.0).sqrt();
        (Pose::from_translation(guide.axis * travel), square)
    };
    (source, Rc::new(motion))
}

fn wishbone(random: &mut Rng, view: &View) -> (String, Motion) {
    let ([lower, upper], [a, b, tie, rack]) = ([0; 2].map(|_| Hinge::random(random)), [0; 4].map(|_| spot(random)));
    let source = format!(
        "body lower\nbody upper\n{}{}spherical(lower, output) at {}\nspherical(upper, output) at {}\n\
         point rack at {}\nbody knuckle {{ point tie at {} }}\nweld(output, knuckle) at {}\n\
         mate distance(rack, knuckle.tie)\n",
        lower.write(view, "revolute input(ground, lower)"),
        upper.write(view, "revolute(ground, upper)"),
        view.spot(a),
        view.spot(b),
        view.spot(rack),
        view.spot(tie),
        view.spot(tie)
    );
    let drawn = Hinge { origin: a, axis: (b - a).normalize() };
    let motion = move |at: &[f64]| {
        let origin = lower.turn(at[0]) * a;
        let (arm, first) = upper.reach(b, origin, a.distance(b), upper.side(b, a));
        let kingpin = Hinge { origin, axis: (arm * b - origin).normalize() };
        let rotation = Rotation::from_rotation_arc(drawn.axis, kingpin.axis);
        let carried = Pose::from_parts(origin - rotation * a, rotation);
        let (steer, second) = kingpin.reach(carried * tie, rack, tie.distance(rack), drawn.side(tie, rack));
        (steer * carried, first.min(second))
    };
    (source, Rc::new(motion))
}

/// Opposite sides are equal, and tan(θ₁/2)·tan(θ₂/2) is a constant of the two twists.
fn bennett(random: &mut Rng, view: &View) -> (String, Motion) {
    let (alpha, start) = (between(random, 0.3, 1.0), between(random, 0.5, PI - 0.5));
    let beta = alpha + between(random, 0.3, 1.2);
    let ratio = (0.5 * (beta + alpha)).sin() / (0.5 * (beta - alpha)).sin();
    let knee = move |angle: f64| 2.0 * (ratio * (0.5 * angle).cos()).atan2((0.5 * angle).sin());
    let side = |angle: f64, twist: f64| {
        Pose::from_rotation(Rotation::from_rotation_z(angle))
            * Pose::from_parts(Vector::X * twist.sin(), Rotation::from_rotation_x(twist))
    };
    let mut frames = vec![Pose::from_parts(0.3 * spot(random), Rotation::from_scaled_axis(spot(random)))];
    for (angle, twist) in [(start, alpha), (knee(start), beta), (-start, alpha)] {
        frames.push(frames[frames.len() - 1] * side(angle, twist));
    }
    let hinges: Vec<Hinge> =
        frames.iter().map(|frame| Hinge { origin: frame.translation, axis: frame.rotation * Vector::Z }).collect();
    let heads = [" input(ground, crank)", "(crank, output)", "(output, rocker)", "(rocker, ground)"];
    let joints: String =
        hinges.iter().zip(heads).map(|(hinge, head)| hinge.write(view, &format!("revolute{head}"))).collect();
    let motion = move |at: &[f64]| (hinges[0].turn(at[0]) * hinges[1].turn(knee(start + at[0]) - knee(start)), 1.0);
    (format!("body crank\nbody rocker\n{joints}"), Rc::new(motion))
}

fn arm(random: &mut Rng, view: &View, joints: usize) -> (String, Motion) {
    let [first, second] = [0; 2].map(|_| Hinge::random(random));
    if joints == 1 {
        return (first.write(view, "revolute input(ground, output)"), Rc::new(move |at| (first.turn(at[0]), 1.0)));
    }
    let joints =
        first.write(view, "revolute input(ground, upper)") + &second.write(view, "revolute elbow(upper, output)");
    (format!("body upper\n{joints}"), Rc::new(move |at| (first.turn(at[0]) * second.turn(at[1]), 1.0)))
}

/// All that lies within `radius` of a convex core.
struct Solid {
    declaration: String,
    core: SharedShape,
    pose: Pose,
    radius: f64,
}

impl Solid {
    fn random(random: &mut Rng, view: &View, kinds: &[&str]) -> Self {
        let (centre, reach, radius) = (spot(random), 0.4 * direction(random), between(random, 0.05, 0.3));
        let ends = format!(
            "({}, {}) {{ radius: {} }}",
            view.spot(centre - reach),
            view.spot(centre + reach),
            view.length(radius)
        );
        let pose = Pose::from_parts(centre, Rotation::from_rotation_arc(Vector::Y, reach.normalize()));
        let (kind, frame) = (pick(random, kinds), [Vector::Z, Vector::X].map(|axis| view.way(pose.rotation * axis)));
        let half = spot(random).abs() * 0.3 + 0.05;
        let corners: Vec<Vector> = (0..7).map(|_| 0.4 * direction(random)).collect();
        let points: Vec<String> = corners.iter().map(|&corner| view.spot(pose * corner)).collect();
        let (rest, core, radius) = match kind {
            "ball" => (
                format!(" at {} {{ radius: {} }}", view.spot(centre), view.length(radius)),
                SharedShape::ball(radius),
                0.0,
            ),
            "capsule" => (ends, SharedShape::segment(-0.4 * Vector::Y, 0.4 * Vector::Y), radius),
            "rod" => (ends, SharedShape::cylinder(0.4, radius), 0.0),
            "box" => (
                format!(
                    " at {} {{ size: {}, axis: {}, xaxis: {} }}",
                    view.spot(centre),
                    tuple(2.0 * half * view.scale),
                    frame[0],
                    frame[1]
                ),
                SharedShape::cuboid(half.x, half.y, half.z),
                0.0,
            ),
            _ => (format!(" {{ points: [{}] }}", points.join(", ")), SharedShape::convex_hull(&corners).unwrap(), 0.0),
        };
        Self { declaration: format!("{kind} shape{rest}"), core, pose, radius }
    }

    fn gap(&self, moved: Pose, other: &Self) -> f64 {
        let pose = moved * self.pose;
        let contact = contact(&pose, &*self.core, &other.pose, &*other.core, 100.0).unwrap().unwrap();
        // Parry can stop short of the nearest points, and stepping to and fro between the two only brings them nearer.
        let (mut on_other, mut apart) = (contact.point2, contact.dist);
        for _ in (0..6).filter(|_| contact.dist > 0.0) {
            let on_self = self.core.project_point(&pose, on_other, true).point;
            on_other = other.core.project_point(&other.pose, on_self, true).point;
            apart = apart.min(on_self.distance(on_other));
        }
        apart - self.radius - other.radius
    }
}

fn ranges(random: &mut Rng, motion: &Motion, drives: usize) -> Option<Vec<Range>> {
    let reach = pick(random, &[PI, PI, 1.0, 0.4]) / drives as f64;
    let ranges: Vec<Range> =
        (0..drives).map(|_| random.f64()).map(|k| [-k, 1.0 - k].map(|it| 2.0 * reach * it)).collect();
    let motion = Rc::clone(motion);
    (Quantity::of(Rc::new(move |at| motion(at).1)).range(&ranges, &[])[0] > 0.02).then_some(ranges)
}

pub fn trial(random: &mut Rng, view: &View, kind: Kind) -> Option<Trial> {
    let (mut source, motion) = match kind {
        Kind::Rssr | Kind::Spherical => four_bar(random, view, kind == Kind::Spherical),
        Kind::SliderCrank => slider_crank(random, view),
        Kind::Wishbone => wishbone(random, view),
        Kind::Bennett => bennett(random, view),
        Kind::Arm(joints) => arm(random, view, joints),
    };
    let mut drives = Vec::new();
    let ranges = ranges(random, &motion, if kind == Kind::Arm(2) { 2 } else { 1 })?;
    for ([low, high], (name, joint)) in ranges.into_iter().zip([("theta", "input"), ("phi", "elbow")]) {
        source += &format!("drive {name} = angle({joint}) in {low:e} rad .. {high:e} rad\n");
        drives.push(Axis::new(name, [low, high], 1.0));
    }
    let kinds = ["ball", "capsule", "box", "hull", "rod"];
    let (tip, [moving, fixed]) = (spot(random), [0; 2].map(|_| Solid::random(random, view, &kinds)));
    source += &format!("body output {{ point tip at {}, {} }}\n", view.spot(tip), moving.declaration);
    source += &format!("body block at (0, 0, 0) {{ {} }}\n", fixed.declaration);
    let formula = |of_pose: Box<dyn Fn(Pose) -> f64>| -> Formula {
        let motion = Rc::clone(&motion);
        Rc::new(move |at| of_pose(motion(at).0))
    };
    let [first, second] = [0, 1].map(|_| random.usize(..3)).map(|axis| {
        let measure = view.reach("output.tip", Vector::AXES[axis]);
        Question::new(measure, Unit::LENGTH, formula(Box::new(move |pose| (pose * tip)[axis])))
    });
    let mut trial = Trial { lines: source.lines().map(str::to_owned).collect(), drives, ..Trial::new(view, TAU) };
    let question = match random.u8(..5) {
        0 => first.rate(),
        1 => trial.narrowed(first, &second, random),
        2 => first.summarised(random),
        _ => first,
    };
    trial.questions.push(question);
    if matches!(kind, Kind::Arm(_)) || random.u8(..3) == 0 {
        // Parry's depths are rough, most of all on a curved core.
        let gap = formula(Box::new(move |pose| moving.gap(pose, &fixed).max(0.0)));
        let gap = Question::new("max(clearance(output, block), 0)".to_owned(), Unit::LENGTH, gap);
        trial.questions.push(Question { doubt: 20.0, ..gap });
    }
    Some(trial)
}
