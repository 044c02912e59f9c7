//! Each mate, from random drawings: the pose that it reaches, and the freedoms that it removes.

use fastrand::Rng;
use parry3d_f64::math::Vector;

use crate::random::solid::Placing;
use crate::random::trial::{Trial, Unit};
use crate::random::view::View;
use crate::random::{between, braces, direction, perhaps, pick, spot, tuple};

/// A relation, its two features, whether their axes are drawn nearly parallel, and the freedoms that it removes.
type Mate = (&'static str, &'static str, &'static str, bool, u8);

const COINCIDENT: [(&str, &str, u8); 10] = [
    ("point", "point", 3),
    ("point", "line", 2),
    ("point", "plane", 1),
    ("point", "sphere", 1),
    ("point", "cylinder", 1),
    ("point", "cone", 1),
    ("line", "line", 4),
    ("line", "cylinder", 3),
    ("line", "plane", 2),
    ("plane", "plane", 3),
];

fn mates() -> Vec<Mate> {
    let is_aligned = |a: &str, b: &str| a == b || (a, b) == ("line", "cylinder");
    let mut mates: Vec<Mate> = COINCIDENT.map(|(a, b, removed)| ("coincident", a, b, is_aligned(a, b), removed)).into();
    mates.extend(["point", "line", "plane", "sphere", "cylinder"].map(|b| ("distance", "point", b, false, 1)));
    mates
        .extend([("line", "line", false, 1), ("line", "line", true, 3)].map(|it| ("distance", it.0, it.1, it.2, it.3)));
    mates.extend([("distance", "line", "plane", false, 2), ("distance", "plane", "plane", true, 3)]);
    for relation in ["distance", "tangent"] {
        mates.extend(["sphere", "line", "cylinder", "plane", "cone"].map(|b| (relation, "sphere", b, false, 1)));
        mates.extend(["cylinder", "cone"].map(|a| (relation, a, "plane", false, 2)));
        for a in ["line", "cylinder"] {
            mates.extend([(relation, a, "cylinder", false, 1), (relation, a, "cylinder", true, 3)]);
        }
    }
    mates.extend([("concentric", "sphere", "sphere", false, 3), ("concentric", "cylinder", "cylinder", true, 4)]);
    mates.extend([("parallel", "line", "line", true, 2), ("perpendicular", "line", "line", false, 1)]);
    mates.push(("angle", "line", "line", false, 1));
    mates
}

#[derive(Clone, Copy)]
struct Feature {
    kind: &'static str,
    origin: Vector,
    axis: Vector,
    radius: f64,
}

const CONE_HEIGHT: f64 = 0.6;

impl Feature {
    fn random(random: &mut Rng, kind: &'static str) -> Self {
        let radius = if matches!(kind, "sphere" | "cylinder" | "cone") { between(random, 0.05, 0.2) } else { 0.0 };
        Self { kind, origin: 0.4 * spot(random), axis: direction(random), radius }
    }

    fn body(&self, view: &View, name: &str, word: &str) -> String {
        let size = match self.kind {
            "cone" => format!(" {{ radius: {}, height: {} }}", view.length(self.radius), view.length(CONE_HEIGHT)),
            "sphere" | "cylinder" => format!(" {{ radius: {} }}", view.length(self.radius)),
            _ => String::new(),
        };
        let (origin, axis, kind) = (view.spot(self.origin), view.way(self.axis), self.kind);
        format!("body {name} {word} {origin} {{ axis: {axis}, {kind} f at (0, 0, 0){size}, line k at (0, 0, 0) }}")
    }

    /// The signed distance of the point `p` from the surface, as source text that uses nothing but coordinates.
    fn distance(&self, view: &View, p: &str) -> String {
        let (offset, axis) =
            (format!("({p} - {} * 1mm)", tuple(view.world(self.origin))), tuple(view.turned(self.axis)));
        let (up, out) = (format!("dot({offset}, {axis})"), format!("norm(cross({offset}, {axis}))"));
        let [radius, height] = [self.radius, CONE_HEIGHT].map(|it| view.length(it));
        match self.kind {
            "point" | "sphere" => format!("norm({offset}) - {radius}mm"),
            "line" | "cylinder" => format!("{out} - {radius}mm"),
            "plane" => up,
            _ => format!("({out} * {height} + ({up} - {height}mm) * {radius}) / hypot({height}, {radius})"),
        }
    }

    /// Its distance from the fixed feature at a place along it. That is the same at every place if the mate holds.
    fn distance_at(&self, view: &View, along: f64, fixed: &Self, is_aligned: bool) -> String {
        let (origin, axis, mm) = ("(moving.k.x, moving.k.y, moving.k.z)", "moving.k.axis", |it| view.length(it) + "mm");
        let normal = format!("cross({axis}, {})", tuple(view.turned(fixed.axis)));
        let (here, down) =
            (fixed.distance(view, origin), fixed.distance(view, &format!("{origin} - {axis} * {}", mm(along))));
        match (self.kind, fixed.kind) {
            ("point" | "sphere", _) => format!("{here} - {}", mm(self.radius)),
            ("plane", _) => format!("{here} + norm({normal}) * {}", mm(along)),
            ("cone", _) => format!("{down} - norm({normal}) * {}", mm(self.radius * (1.0 + along / CONE_HEIGHT))),
            (_, "line" | "cylinder") if !is_aligned => {
                let offset = format!("{origin} - {} * 1mm", tuple(view.world(fixed.origin)));
                format!("abs(dot({offset}, {normal})) / norm({normal}) - {}", mm(self.radius + fixed.radius))
            }
            _ => format!("{down} - {}", mm(self.radius)),
        }
    }
}

fn trial(random: &mut Rng, view: &View, (relation, first, second, is_aligned, removed): Mate) -> Trial {
    let (mut fixed, mut moving) = (Feature::random(random, second), Feature::random(random, first));
    while !is_aligned && moving.axis.dot(fixed.axis).abs() > 0.95 {
        moving.axis = direction(random);
    }
    if is_aligned {
        moving.axis = (fixed.axis + 0.04 * spot(random)).normalize() * pick(random, &[1.0, -1.0]);
    }
    let (mut trial, mut properties) = (Trial::new(view, 2.0), vec![perhaps(random, "virtual: true".to_owned())]);
    let (apart, angle) = (between(random, 0.01, 0.2), between(random, 0.5, 2.6));
    let (value, mut distance) = match relation {
        "distance" => (format!(" == {}", view.length(apart)), apart),
        "angle" => (format!(" == {angle} rad"), 0.0),
        _ => (String::new(), 0.0),
    };
    let mut cosine = match relation {
        "angle" => Some(angle.cos()),
        "perpendicular" => Some(0.0),
        _ => (is_aligned && first != "point").then(|| moving.axis.dot(fixed.axis).signum()),
    };
    let has_sides = matches!(relation, "distance" | "tangent");
    match (first, second) {
        _ if random.bool() => {}
        ("point" | "sphere", "plane") if has_sides => {
            properties.push("flip: true".to_owned());
            distance = -distance - 2.0 * moving.radius;
        }
        ("sphere", "sphere" | "cylinder") if has_sides => {
            properties.push("inside: true".to_owned());
            (fixed.radius, distance) = (fixed.radius + 0.4, -distance - 2.0 * moving.radius);
        }
        ("line" | "cylinder", "line" | "cylinder") if has_sides => properties.push(format!("parallel: {is_aligned}")),
        _ if is_aligned && first != "point" => {
            cosine = Some(pick(random, &[1.0, -1.0]));
            properties.push(format!("opposed: {}", cosine == Some(-1.0)));
        }
        _ => {}
    }
    // Of two planes, the first says which side is meant.
    let pair = if first == "plane" || random.bool() { "stand.f, moving.f" } else { "moving.f, stand.f" };
    trial.lines.extend([fixed.body(view, "stand", "at"), moving.body(view, "moving", "near")]);
    state!(trial, "mate {relation}({pair}){value} {}", braces(&properties));
    trial.is("mobility()".to_owned(), Unit::NUMBER, f64::from(6 - removed), 0.0);
    if relation == "concentric" {
        distance = -fixed.radius - moving.radius;
    }
    for along in [0.0, 1.0].into_iter().filter(|_| !matches!(relation, "parallel" | "perpendicular" | "angle")) {
        trial.is(moving.distance_at(view, along, &fixed, is_aligned), Unit::LENGTH, distance, 2e-7);
    }
    if let Some(cosine) = cosine {
        trial.is(format!("dot(moving.k.axis, {})", tuple(view.turned(fixed.axis))), Unit::NUMBER, cosine, 2e-8);
    }
    trial
}

pub fn single(random: &mut Rng, view: &View) -> Option<Trial> {
    let mate = pick(random, &mates());
    Some(trial(random, view, mate))
}

/// Parts that are all drawn at the origin. Each meets the one before at a corner and on two faces.
pub fn heap(random: &mut Rng, view: &View) -> Option<Trial> {
    let (mut trial, local, count) = (Trial::new(view, 4.0), view.local(), random.usize(1..=4));
    let places: Vec<Placing> = (0..=count).map(|_| Placing::random(random, 1.0)).collect();
    let mut contents = vec![Vec::new(); count + 1];
    for k in 1..=count {
        let (corner, faces) = (spot(random), Placing::random(random, 0.0).pose().rotation);
        let (senses, is_by_angle) = ([0; 2].map(|_| pick(random, &[1.0, -1.0])), random.bool());
        for (body, end, senses) in [(k - 1, "head", [1.0; 2]), (k, "tail", senses)] {
            let seen = places[body].pose().inverse();
            contents[body].push(format!("point {end} at {}", local.spot(seen * corner)));
            for (face, sense) in senses.into_iter().enumerate() {
                let normal = local.way(seen.rotation * faces * Vector::AXES[face] * sense);
                contents[body].push(format!("plane {end}{face} at {} {{ axis: {normal} }}", local.spot(seen * corner)));
            }
        }
        state!(trial, "mate coincident(b{}.head, b{k}.tail)", k - 1);
        for (face, sense) in senses.into_iter().enumerate() {
            let (pair, spare) = (format!("b{}.head{face}, b{k}.tail{face}", k - 1), format!("virtual: {}", face == 1));
            trial.lines.push(match is_by_angle {
                true => format!("mate angle({pair}) == {}deg {{ {spare} }}", 90.0 - 90.0 * sense),
                false => format!("mate parallel({pair}) {{ opposed: {}, {spare} }}", sense < 0.0),
            });
        }
    }
    let (mark, along) = (spot(random), direction(random));
    contents[count].push(format!("point mark at {}", local.spot(mark)));
    state!(trial, "body b0 at {} {{ {}, {} }}", places[0].place(view), places[0].axes(view), contents[0].join(", "));
    (1..=count).for_each(|k| state!(trial, "body b{k} {{ {} }}", contents[k].join(", ")));
    trial.is(
        view.reach(&format!("b{count}.mark"), along),
        Unit::LENGTH,
        (places[count].pose() * mark).dot(along),
        1e-6,
    );
    trial.is("mobility()".to_owned(), Unit::NUMBER, 0.0, 0.0);
    Some(trial)
}

#[test]
fn each_mate_reaches_a_true_pose_and_removes_its_freedoms() {
    let (mut random, mut faults) = (Rng::with_seed(6), Vec::new());
    for mate in mates().repeat(3) {
        let record = trial(&mut random, &View::PLAIN, mate).run(&[]);
        let wrong = record.findings.iter().filter(|(finding, _)| *finding != crate::random::judge::Finding::Right);
        faults.extend(wrong.map(|(_, words)| format!("{words} in\n{}", record.input.source)));
    }
    crate::support::assert_none(&faults);
}
