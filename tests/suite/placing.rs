//! A whole file, made into a part and then placed or mirrored, gives the results that it gave before.

use std::fs;

use serde_json::Value;

use crate::support::{Scratch, assert_none, mech, root, run};

const FILES: [&str; 12] = [
    "examples/bushed_pendulum.mech",
    "examples/crank_rocker.mech",
    "examples/gas_strut_lid.mech",
    "examples/geneva_indexer.mech",
    "examples/gripper.mech",
    "examples/hooke_joint.mech",
    "examples/rolling_cone.mech",
    "examples/slider_crank.mech",
    "examples/valve_train.mech",
    "tests/cases/assemblies/drawn_hole.mech",
    "tests/cases/assemblies/mesh_dae.mech",
    "tests/cases/assemblies/placed_part.mech",
];

fn results(name: &str, text: &str) -> (Vec<Value>, Vec<f64>) {
    let found =
        run(root().join(name).parent().unwrap(), &["check", "-", "--format", "json"], text.as_bytes()).json()["files"]
            [0]
        .take();
    let all = |list: &'static str, field: &'static str| {
        found[list].as_array().unwrap().iter().map(move |it| it[field].clone())
    };
    // Redundant rows vanish identically along the world's axes, and are an assumption at any other angle.
    let alike = |verdict: Value| {
        if text.contains("redundancy()") && verdict == "conditional" { "proved".into() } else { verdict }
    };
    (
        all("diagnostics", "code").chain(all("checks", "verdict").map(alike)).collect(),
        all("reports", "min").chain(all("reports", "max")).map(|it| it.as_f64().unwrap()).collect(),
    )
}

#[test]
fn a_placed_part_reads_the_same_from_within() {
    let (mut faults, places) = (Vec::new(), ["angle: 170deg, mirror: y", "mirror: x", "angle: -70deg, mirror: z"]);
    for (name, place) in FILES.into_iter().zip(places.iter().cycle()) {
        let text = fs::read_to_string(root().join(name)).unwrap();
        let (units, rest): (Vec<&str>, Vec<&str>) = text.lines().partition(|line| line.starts_with("units "));
        let wrapped = format!(
            "{}\npart whole() {{\n{}\n}}\nwhole it() at (3 cm, -2 cm) {{ {place} }}",
            units.concat(),
            rest.join("\n")
        );
        let [plain, placed] = [&text, &wrapped].map(|text| results(name, text));
        let is_close = plain.1.iter().zip(&placed.1).all(|(a, b)| (a - b).abs() <= 1e-5 * a.abs() + 1e-7);
        faults.extend(
            (plain.0 != placed.0 || plain.1.len() != placed.1.len() || !is_close)
                .then(|| format!("{name}: {plain:?} {placed:?}")),
        );
    }
    assert_none(&faults);
}

#[test]
fn a_mirrored_screw_changes_hand() {
    let source = "units mm
        part jack() { body nut { point p at (5, 0, 0) }; screw thread(ground, nut) at (0, 0, 0) { lead: 8 } }
        jack own() at (0, 0, 0)
        jack other() at (0, 0, 0) { mirror: y }
        drive turn = angle(own.thread) in 0deg .. 400deg
        constrain angle(other.thread) == turn
        assert other.nut.p.y == -own.nut.p.y and other.nut.p.z == own.nut.p.z and travel(other.thread) == travel(own.thread)";
    let run = run(root(), &["check", "-"], source.as_bytes());
    assert!(run.stdout.contains("passed: 1 proved"), "{run:?}");
}

#[test]
fn the_stack_of_links_in_parts_and_loops_can_be_pasted() {
    let source = "units mm\npin O at (0, 0)\npin A near (9, 0)\nlink crank(O, A) { width: 4 }\ndrive turn = angle(crank)
        part leg(tip) { pin Q at (40, 0); pin B near (35, 30); link rod(tip, B) { width: 4 }; link rocker(Q, B) { width: 4 } }
        leg first(A)\nfor i in 1 .. 2 { leg other(A) { angle: i * 20deg } }\nassert clearance() >= 0\n";
    let scratch = Scratch::with(&[("a.mech", source)]);
    let printed = scratch.mech(&["layers", "a.mech"]).stdout;
    let crank = printed.lines().find(|line| line.starts_with("link crank")).unwrap_or_else(|| panic!("{printed}"));
    scratch.write(
        "b.mech",
        source.replace("link crank(O, A) { width: 4 }", crank) + &printed[printed.find("stack(").unwrap()..],
    );
    assert_eq!(
        ["a.mech", "b.mech"].map(|name| scratch.mech(&["check", "-D", "warnings", name]).status),
        [1, 0],
        "{printed}"
    );
}

#[test]
fn holes_reach_the_cutting_file() {
    let sheet = mech(&["export", "examples/gripper.mech", "--to", "svg"]).stdout;
    let blank = |name: &str| sheet.split("aria-label").find(|part| part.starts_with(&format!("=\"{name}\""))).unwrap();
    assert!(blank("bush").contains("r=\"3\"") && blank("right.finger").matches("<path").count() == 2, "{sheet}");
}
