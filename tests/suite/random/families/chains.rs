//! Bodies in series on every kind of joint, with every kind of shape and feature at the tip.

use std::f64::consts::TAU;
use std::rc::Rc;

use fastrand::Rng;
use parry3d_f64::math::{Pose, Rotation, Vector};

use crate::random::solid::{Placing, Solid};
use crate::random::trial::{Claim, Trial, Unit};
use crate::random::view::{View, Wrapping};
use crate::random::{between, braces, direction, magnitude, perhaps, pick, spot, tuple};

/// From the values of the drives and tolerances to a pose.
type Placer = Rc<dyn Fn(&[f64]) -> Pose>;

/// The first five have coordinates of their own.
const JOINTS: [&str; 8] = ["revolute", "prismatic", "cylindrical", "screw", "weld", "planar", "universal", "spherical"];

/// A joint. Its body's pose is that of the body before, times `out`, the joint's own move and the inverse of `into`.
#[derive(Default)]
struct Stage {
    out: Pose,
    into: Pose,
    /// The drives that turn and slide it, and the travel for each radian.
    turn: Option<usize>,
    slide: Option<usize>,
    pitch: f64,
    /// Tolerances that shift `out`, each with its direction.
    shifts: Vec<(usize, Vector)>,
}

struct Chain {
    trial: Trial,
    stages: Vec<Stage>,
    /// Where each body is drawn, and what stands between its braces. The first is the fixed one.
    bodies: Vec<(Placing, Vec<String>)>,
    probes: Vec<String>,
}

impl Chain {
    fn new(random: &mut Rng, view: &View, kinds: &[&str], drives: usize, tolerances: usize) -> Self {
        let bodies = vec![(Placing::random(random, 0.5), Vec::new())];
        let mut chain = Self { trial: Trial::new(view, 0.0), stages: Vec::new(), bodies, probes: Vec::new() };
        while chain.trial.drives.len() < drives {
            let (kind, left) = (pick(random, kinds), drives - chain.trial.drives.len());
            if kind != "cylindrical" || left > 1 || drives == 1 {
                let share = (tolerances - chain.trial.tolerances.len())
                    .div_ceil(left - usize::from(kind == "cylindrical" && left > 1));
                chain.add_stage(random, kind, share, left > 1);
            }
        }
        chain.trial.size = 4.0 + 3.0 * chain.stages.len() as f64;
        chain
    }

    fn add_stage(&mut self, random: &mut Rng, kind: &str, tolerances: usize, may_take_two: bool) {
        let (view, k) = (self.trial.view, self.bodies.len());
        let (local, [out, body]) = (view.local(), [0; 2].map(|_| Placing::random(random, 0.5)));
        let seat = out.carried(self.bodies[k - 1].0.pose());
        let body = body.carried(Pose::from_translation(seat.pose().translation));
        let into = seat.carried(body.pose().inverse());
        let mut stage = Stage { out: out.pose(), into: into.pose(), ..Stage::default() };
        let mut place = format!("{} * 1mm", out.place(&local));
        for _ in 0..tolerances {
            let (name, along) = (format!("d{}", self.trial.tolerances.len()), direction(random));
            stage.shifts.push((self.trial.tolerance(&name, 0.0, magnitude(random, -4.0, -2.0)), along));
            place += &format!(" + {name} * {}", local.way(along));
        }
        // Frames that the joint does not hold are there to be measured.
        self.bodies[k - 1].1.push(format!("frame out at {place} {{ {} }}", out.axes(&local)));
        self.bodies.push((body, vec![format!("frame into at {} {{ {} }}", into.place(&local), into.axes(&local))]));
        let [a, b] = [format!("b{}.out", k - 1), format!("b{k}.into")];
        self.probes.extend([&a, &b, &format!("j{k}")].into_iter().flat_map(|name| frame_probes(name)));

        let mut properties = vec![perhaps(random, "virtual: true".to_owned())];
        let head = if tolerances > 0 || (kind != "universal" && random.bool()) {
            format!("{kind} j{k}({a}, {b})")
        } else {
            properties.push(seat.axes(&view));
            format!("{kind} j{k}(b{}, b{k}) at {}", k - 1, seat.place(&view))
        };
        let range = [-between(random, 0.1, 1.2), between(random, 0.1, 1.2)];
        let (mut angle, travel) = (format!("angle(j{k})"), format!("travel(j{k})"));
        let offset =
            |axis: &str| format!("constrain dot(({b}.x - {a}.x, {b}.y - {a}.y, {b}.z - {a}.z), {a}.{axis}) == 0");
        match kind {
            "screw" => {
                stage.pitch = pick(random, &[1.0, -1.0]) * between(random, 0.1, 0.5);
                properties.push(format!("lead: {}", view.length(view.hand * TAU * stage.pitch)));
            }
            "cylindrical" if !may_take_two => state!(self.trial, "constrain {travel} == 0"),
            "planar" => self.trial.lines.extend(["xaxis", "yaxis"].map(offset)),
            "universal" => {
                properties.push(format!("second_axis: {}", view.way(seat.pose().rotation * Vector::X)));
                state!(self.trial, "constrain dot({b}.yaxis, {a}.axis) == 0");
            }
            "spherical" => state!(self.trial, "mate parallel({a}, {b})"),
            _ => {}
        }
        if matches!(kind, "universal" | "spherical") {
            angle = format!("asin(dot({b}.xaxis, {a}.yaxis))");
        }
        if !matches!(kind, "prismatic" | "weld") {
            stage.turn = Some(self.trial.drives.len());
            let measure = if view.hand > 0.0 { angle } else { format!("-{angle}") };
            self.trial.drive(&format!("q{k}"), &measure, range, Unit::ANGLE);
        }
        if kind == "prismatic" || (kind == "cylindrical" && may_take_two) {
            stage.slide = Some(self.trial.drives.len());
            self.trial.drive(&format!("s{k}"), &travel, range, Unit::LENGTH);
        }
        let room =
            (!matches!(kind, "weld" | "universal" | "spherical") && random.bool()).then(|| pick(random, &[0.9, 1.1]));
        if let Some(room) = room {
            let (unit, hand) = if kind == "prismatic" { (Unit::LENGTH, 1.0) } else { (Unit::ANGLE, view.hand) };
            let [a, b] = range.map(|end| hand * room * end);
            properties.push(format!(
                "limits: {} .. {}",
                view.threshold(a.min(b), unit),
                view.threshold(a.max(b), unit)
            ));
        }
        let statement = format!("{head} {}", braces(&properties));
        self.trial.claims.extend(room.map(|room| Claim {
            statement: statement.clone(),
            holds: room > 1.0,
            margin: None,
        }));
        self.trial.lines.push(statement);
        self.stages.push(stage);
    }

    fn tip(&self) -> String {
        format!("b{}", self.stages.len())
    }

    /// The trial with its bodies, and the pose of the last.
    fn finish(self) -> (Trial, Placer) {
        let Self { mut trial, stages, bodies, probes } = self;
        for (k, (placing, inner)) in bodies.iter().enumerate() {
            let (word, view) = (if k == 0 { "at" } else { "near" }, &trial.view);
            let mut axes = placing.axes(view);
            if k > 0 {
                // These are only the drawing, so they are written without exponents.
                axes = without_exponents(&axes);
            }
            state!(trial, "body b{k} {word} {} {{ {axes}, {} }}", placing.place(view), inner.join(", "));
        }
        trial.probes = (trial.drives.len() == 1).then_some(probes);
        let (base, drives) = (bodies[0].0.pose(), trial.drives.len());
        let motion = move |at: &[f64]| {
            stages.iter().fold(base, |pose, stage| {
                let [angle, travel] = [stage.turn, stage.slide].map(|drive| drive.map_or(0.0, |drive| at[drive]));
                let shift = stage.shifts.iter().map(|&(index, along)| along * at[drives + index]).sum();
                let moved =
                    Pose::from_parts(Vector::Z * (travel + stage.pitch * angle), Rotation::from_rotation_z(angle));
                pose * Pose::from_translation(shift) * stage.out * moved * stage.into.inverse()
            })
        };
        (trial, Rc::new(motion))
    }
}

fn without_exponents(text: &str) -> String {
    let plain = |piece: &str| {
        let word = piece.trim_end_matches(['(', ')', ',', ' ']);
        word.parse::<f64>().map_or(piece.to_owned(), |number| format!("{number}{}", &piece[word.len()..]))
    };
    text.split_inclusive(['(', ')', ',', ' ']).map(plain).collect()
}

fn frame_probes(name: &str) -> [String; 3] {
    let along = tuple(Vector::new(0.3, 0.5, 0.8));
    [
        format!("dot(({name}.x, {name}.y, {name}.z), {along})"),
        format!("dot({name}.axis, {along})"),
        format!("dot({name}.xaxis, {along})"),
    ]
}

/// A shape and a ball, one of which rides on a joint, in the same layer or not.
pub fn shapes(random: &mut Rng, view: &View) -> Option<Trial> {
    let (is_carried, layer) = (random.bool(), random.u8(1..=4));
    // In a body, a shape has no layer of its own.
    (is_carried || view.wrapping != Wrapping::PlacedBody).then_some(())?;
    let view = &View { far: view.far.filter(|_| layer < 4), ..*view };
    let mut chain = Chain::new(random, view, &JOINTS, 1, 0);
    let (solid, placing, centre) = (Solid::random(random, view), Placing::random(random, 0.5), spot(random));
    let ball = |view: &View| format!("ball probe at {} {{ radius: {} }}", view.spot(centre), view.length(0.1));
    let (tip, inner) = (chain.tip(), &mut chain.bodies.last_mut().unwrap().1);
    let [name, probe] = if is_carried {
        inner.push(solid.declaration("shape", placing, &view.local(), ""));
        chain.trial.lines.push(ball(view));
        [format!("{tip}.shape"), "probe".to_owned()]
    } else {
        inner.extend(["layer: [1, 2, 3]".to_owned(), ball(&view.local())]);
        chain.trial.lines.push(solid.declaration("shape", placing, view, &format!(", layer: {layer}")));
        ["shape".to_owned(), format!("{tip}.probe")]
    };
    chain.probes.push(format!("extent({probe}, (1, 2, 3))"));
    chain.probes.extend(Vector::AXES.iter().flat_map(|&axis| [axis, -axis]).map(|along| view.extent(&name, along)));
    let (mut trial, motion) = chain.finish();
    trial.files.extend(solid.file.clone());
    // The corner of a polygon or a hull may be furthest in none of those directions, and a round thing ignores a turn.
    if matches!(solid.kind, "polygon" | "hull" | "disc") {
        trial.probes = None;
    }
    let poses = move |at: &[f64]| {
        if is_carried { (motion(at) * placing.pose(), centre) } else { (placing.pose(), motion(at) * centre) }
    };
    let (along, reach, poses) = (direction(random), solid.reach, Rc::new(poses));
    let moved = Rc::clone(&poses);
    trial.ask(view.extent(&name, along), Unit::LENGTH, move |at| {
        let (pose, _) = moved(at);
        pose.translation.dot(along) + reach(pose.rotation.inverse() * along)
    });
    let is_tested = is_carried || layer < 4;
    if !is_tested {
        state!(trial, "assert clearance() >= 0");
        trial.complaint = Some("nothing-tested");
    }
    if let Some(distance) = solid.distance {
        let measure = if is_tested { "clearance()".to_owned() } else { format!("clearance({name}, {probe})") };
        let (measure, floor) =
            if solid.kind == "mesh" { (format!("max({measure}, 0)"), 0.0) } else { (measure, f64::MIN) };
        trial.ask(measure, Unit::LENGTH, move |at| {
            let (pose, centre) = poses(at);
            (distance(pose.inverse() * centre) - 0.1).max(floor)
        });
    }
    Some(trial)
}

pub fn features(random: &mut Rng, view: &View) -> Option<Trial> {
    let tolerances = random.usize(..=2);
    let kinds = if tolerances > 0 { &JOINTS[..6] } else { &JOINTS };
    let mut chain = Chain::new(random, view, kinds, 1, tolerances);
    let kind = pick(random, &["point", "line", "plane", "sphere", "cylinder", "cone", "frame"]);
    let (placing, mark, radius) = (Placing::random(random, 0.5), spot(random), between(random, 0.1, 0.4));
    let (name, has_axes) = (format!("{}.f", chain.tip()), !matches!(kind, "point" | "sphere"));
    let radius = if matches!(kind, "sphere" | "cylinder" | "cone") { radius } else { 0.0 };
    let properties = [
        (has_axes, placing.axes(&view.local())),
        (radius > 0.0, format!("radius: {}", view.length(radius))),
        (kind == "cone", format!("height: {}", view.length(0.8))),
    ];
    let properties = braces(&properties.map(|(is_stated, text)| if is_stated { text } else { String::new() }));
    chain.bodies.last_mut().unwrap().1.push(format!("{kind} f at {} {properties}", placing.place(&view.local())));
    state!(chain.trial, "point mark at {}", view.spot(mark));
    chain.probes.extend(frame_probes(&name).into_iter().take(if has_axes { 3 } else { 1 }));
    chain.probes.push(format!("distance(mark, {name})"));
    let (mut trial, motion) = chain.finish();
    if has_axes {
        let (along, motion) = (direction(random), Rc::clone(&motion));
        let side = move |at: &[f64]| ((motion(at) * placing.pose()).rotation * Vector::X).dot(along);
        trial.ask(format!("dot({name}.xaxis, {})", tuple(view.turned(along))), Unit::NUMBER, side);
    }
    if kind != "cone" {
        trial.ask(format!("distance(mark, {name})"), Unit::LENGTH, move |at| {
            let seen = (motion(at) * placing.pose()).inverse() * mark;
            match kind {
                "plane" => seen.z,
                "line" | "cylinder" => seen.x.hypot(seen.y) - radius,
                _ => seen.length() - radius,
            }
        });
    }
    Some(trial)
}

/// Up to seven drives and twenty tolerances. That is too many for a report to reach the resolution, so few have one.
pub fn robot(random: &mut Rng, view: &View) -> Option<Trial> {
    let (drives, tolerances) = (random.usize(3..=7), pick(random, &[0, 2, 5, 10, 20]));
    let mut chain = Chain::new(random, view, &JOINTS[..5], drives, tolerances);
    let (tool, post, along, tip) = (0.5 * spot(random), 2.0 * spot(random), direction(random), chain.tip());
    let ball =
        |name: &str, view: &View, at| format!("ball {name} at {} {{ radius: {} }}", view.spot(at), view.length(0.2));
    chain.bodies.last_mut().unwrap().1.push(ball("tool", &view.local(), tool));
    chain.trial.lines.push(ball("post", view, post));
    let (mut trial, motion) = chain.finish();
    let question = match random.bool() {
        true => {
            trial.ask(view.reach(&format!("{tip}.tool"), along), Unit::LENGTH, move |at| (motion(at) * tool).dot(along))
        }
        false => trial
            .ask(format!("clearance({tip}, post)"), Unit::LENGTH, move |at| (motion(at) * tool).distance(post) - 0.4),
    };
    question.slack = magnitude(random, -3.0, -0.5);
    trial.has_reports = random.u8(..3) == 0;
    trial.budget = trial.has_reports.then_some(200);
    Some(trial)
}
