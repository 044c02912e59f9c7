//! Parts that are all drawn at the origin, whose mates are read off a random assembly and so are known to close.

use std::fmt::Write;

use fastrand::Rng;
use mechcheck::{Checker, Outcome};
use nalgebra::{Isometry3, Point3, Quaternion, Translation3, UnitQuaternion, Vector3};

use crate::support::assert_none;

type Pose = Isometry3<f64>;

#[derive(Clone, Copy)]
enum Fitting {
    ThreeFaces,
    KeyedBore,
    ThreePoints,
    Hinge,
    Revolute,
    Sleeve,
    Ball,
    Face,
}

const RIGID: &[Fitting] = &[Fitting::ThreeFaces, Fitting::KeyedBore, Fitting::ThreePoints];
const LOOSE: &[Fitting] = &[Fitting::Hinge, Fitting::Revolute, Fitting::Sleeve, Fitting::Ball, Fitting::Face];

struct Assembly {
    random: Rng,
    /// In millimetres. The first part is fixed at the origin.
    poses: Vec<Pose>,
    features: Vec<String>,
    mates: Vec<String>,
    states_senses: bool,
}

fn written(vector: Vector3<f64>) -> String {
    format!("({:?}, {:?}, {:?})", vector.x, vector.y, vector.z)
}

impl Assembly {
    /// A tree of fittings, and so many more that close loops.
    fn new(seed: u64, parts: usize, loops: usize, fittings: &[Fitting], states_senses: bool) -> Self {
        let (random, features) = (Rng::with_seed(seed), vec![String::new(); parts]);
        let mut assembly = Self { random, poses: vec![Pose::identity()], features, mates: Vec::new(), states_senses };
        for part in 1..parts {
            let pose = assembly.any_pose();
            assembly.poses.push(pose);
            let other = assembly.random.usize(part.saturating_sub(3)..part);
            assembly.fit([other, part], fittings);
        }
        for _ in 0..loops {
            let part = assembly.random.usize(2..parts);
            let other = assembly.random.usize(..part - 1);
            assembly.fit([other, part], fittings);
        }
        assembly.random.shuffle(&mut assembly.mates);
        assembly
    }

    fn any_pose(&mut self) -> Pose {
        let [x, y, z, w, i, j, k] = [(); 7].map(|()| 2.0 * self.random.f64() - 1.0);
        let turn = UnitQuaternion::from_quaternion(Quaternion::new(w, i, j, k));
        Pose::from_parts(Translation3::new(100.0 * x, 100.0 * y, 100.0 * z), turn)
    }

    /// Gives both parts a feature at this place, and returns their names and whether their axes point apart.
    fn pair(&mut self, parts: [usize; 2], kind: &str, place: Point3<f64>, axis: Vector3<f64>) -> (String, bool) {
        let [first, second] = parts.map(|part| self.poses[part].inverse_transform_vector(&axis));
        // A joint's axes point as they are drawn.
        let is_opposed = if kind == "frame" { false } else { self.random.bool() };
        let way = if is_opposed { -1.0 } else { 1.0 };
        let axes = [first, way * second];
        let name = format!("f{}", self.mates.len());
        for (part, axis) in parts.into_iter().zip(axes) {
            let at = written(self.poses[part].inverse_transform_point(&place).coords);
            let properties = if kind == "point" { String::new() } else { format!(" {{ axis: {} }}", written(axis)) };
            writeln!(self.features[part], "  {kind} {name} at {at}{properties}").unwrap();
        }
        (format!("p{}.{name}, p{}.{name}", parts[0], parts[1]), is_opposed)
    }

    fn mate(&mut self, parts: [usize; 2], relation: &str, kind: &str, place: Point3<f64>, axis: Vector3<f64>) {
        let (names, is_opposed) = self.pair(parts, kind, place, axis);
        let sense =
            if self.states_senses && kind != "point" { format!(", opposed: {is_opposed}") } else { String::new() };
        self.mates.push(format!("mate {relation}({names}) {{ virtual: true{sense} }}"));
    }

    fn fit(&mut self, parts: [usize; 2], fittings: &[Fitting]) {
        let seat = self.any_pose();
        let (place, [x, y, z]) =
            (seat * Point3::origin(), [Vector3::x(), Vector3::y(), Vector3::z()].map(|it| seat * it));
        let mates: &[(&str, &str, Point3<f64>, Vector3<f64>)] = match fittings[self.random.usize(..fittings.len())] {
            Fitting::ThreeFaces => &[x, y, z].map(|axis| ("coincident", "plane", place, axis)),
            Fitting::KeyedBore => {
                &[("concentric", "line", place, z), ("coincident", "plane", place, z), ("parallel", "plane", place, x)]
            }
            Fitting::ThreePoints => &[x, y, z].map(|axis| ("coincident", "point", place + 40.0 * axis, z)),
            Fitting::Hinge => &[("concentric", "line", place, z), ("coincident", "plane", place, z)],
            Fitting::Sleeve => &[("coincident", "line", place, z)],
            Fitting::Ball => &[("coincident", "point", place, z)],
            Fitting::Face => &[("coincident", "plane", place, z)],
            Fitting::Revolute => {
                let [a, b] = parts.map(|part| self.poses[part].inverse_transform_vector(&z));
                if a.dot(&b) > 0.0 {
                    let names = self.pair(parts, "frame", place, z).0;
                    return self.mates.push(format!("revolute({names}) {{ virtual: true }}"));
                }
                &[("concentric", "line", place, z), ("coincident", "point", place, z)]
            }
        };
        mates.iter().for_each(|&(relation, kind, place, axis)| self.mate(parts, relation, kind, place, axis));
    }

    fn check(&self, reports: &str) -> Outcome {
        let mut source = "units mm\n".to_owned();
        for (part, features) in self.features.iter().enumerate() {
            let place = if part == 0 { " at (0, 0, 0)" } else { "" };
            writeln!(source, "body p{part}{place} {{\n{features}}}").unwrap();
        }
        source += &(self.mates.join("\n") + "\n" + reports);
        Checker::new().check_text("assembly.mech", &source).unwrap()
    }
}

fn errors(outcome: &Outcome) -> Vec<String> {
    outcome.diagnostics().filter(|it| it.is_error()).map(|it| it.message().to_owned()).collect()
}

/// `MECH_ASSEMBLIES` asks for more of them.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("MECH_ASSEMBLIES").map_or(12, |count| count.parse().unwrap())
}

#[test]
fn rigid_assemblies_come_out_where_they_were() {
    let mut faults = Vec::new();
    for seed in seeds() {
        let parts = 3 + seed as usize % 10;
        let assembly = Assembly::new(seed, parts, seed as usize % 3, RIGID, true);
        let reports =
            (1..parts).flat_map(|part| ["x", "y", "z"].map(|axis| format!("report {axis}{part} = p{part}.{axis}\n")));
        let outcome = assembly.check(&reports.collect::<String>());
        let found: Vec<f64> = outcome.reports().map(|report| 1e3 * report.min()).collect();
        let wanted: Vec<f64> = assembly.poses[1..].iter().flat_map(|pose| <[f64; 3]>::from(pose.translation)).collect();
        if found.len() != wanted.len() || found.iter().zip(&wanted).any(|(a, b)| (a - b).abs() > 1e-5) {
            faults.push(format!("seed {seed}: {:?}", errors(&outcome)));
        }
    }
    assert_none(&faults);
}

fn conflicts(make: impl Fn(u64) -> Assembly) -> Vec<String> {
    let conflict = |seed: u64| {
        let outcome = make(seed).check("report freedoms = mobility()");
        let found = outcome.diagnostics().find(|it| it.code() == "conflict").map(|it| it.message().to_owned());
        assert!(found.is_some() || outcome.reports().count() == 1, "seed {seed}: {:?}", errors(&outcome));
        found.map(|message| format!("seed {seed}: {message}"))
    };
    seeds().filter_map(conflict).collect()
}

#[test]
fn loops_of_loose_fittings_close() {
    assert_none(&conflicts(|seed| Assembly::new(seed, 3 + seed as usize % 7, 1 + seed as usize % 2, LOOSE, true)));
}

#[test]
fn senses_that_the_drawing_cannot_tell_are_found() {
    let fittings = [RIGID, LOOSE].concat();
    assert_none(&conflicts(|seed| Assembly::new(seed, 3 + seed as usize % 4, seed as usize % 2, &fittings, false)));
}

#[test]
fn a_true_conflict_blames_only_its_own_mates() {
    for seed in 0..3 {
        let mut assembly = Assembly::new(seed, 6, 0, RIGID, true);
        assembly.features[4] += "  point near_end at (0, 0, 0)\n  point far_end at (30, 0, 0)\n";
        assembly.features.push("  point near_end at (0, 0, 0)\n  point far_end at (0, 32, 0)\n".to_owned());
        assembly
            .mates
            .extend(["near", "far"].map(|end| format!("mate {end}_fit = coincident(p4.{end}_end, p6.{end}_end)")));
        let errors = errors(&assembly.check("report freedoms = mobility()"));
        assert!(matches!(&errors[..], [it] if it.starts_with("`near_fit` and `far_fit` cannot hold")), "{errors:?}");
    }
}
