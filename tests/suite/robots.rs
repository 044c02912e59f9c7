//! URDF and MJCF in, and the table of pairs. `.ci/exchange` holds random robots to MuJoCo.

use serde_json::json;

use crate::support::{Scratch, mech};

const ARM: &str = "examples/desk_arm/desk_arm.urdf";

fn urdf(joints: &str) -> String {
    let link = |name| {
        format!("<link name='{name}'><collision><geometry><sphere radius='0.1'/></geometry></collision></link>\n")
    };
    format!("<robot name='r'>\n{}{joints}\n</robot>", ["a", "b-1", "x"].map(link).concat())
}

fn joint(name: &str, [parent, child]: [&str; 2], rest: &str) -> String {
    format!("<joint name='{name}' type='prismatic'><parent link='{parent}'/><child link='{child}'/>{rest}</joint>\n")
}

#[test]
fn pairs_are_sorted_as_their_closed_form_says() {
    let first = joint("out", ["a", "b-1"], "<origin xyz='0.25 0 0'/><limit lower='0' upper='1'/>");
    let second =
        joint("back", ["b-1", "x"], "<origin xyz='0.3 0 0'/><mimic joint='out' multiplier='-0.5' offset='0.1'/>");
    let scratch = Scratch::with(&[("r.urdf", &urdf(&(first + &second)))]);
    let verdicts = |margin: &str| {
        let table = scratch.mech(&["pairs", "r.urdf", "--format", "json", "--margin", margin]).json();
        let pairs = table["pairs"].as_array().unwrap();
        assert!(
            pairs[2]["a"] == "b-1"
                && pairs[2]["at"]["out"].as_f64() >= Some(0.4 - 2.0 * margin.parse::<f64>().unwrap() - 1e-6),
            "{table}"
        );
        json!(pairs.iter().map(|pair| &pair["verdict"]).collect::<Vec<_>>())
    };
    assert_eq!(verdicts("0.049"), json!(["never", "never", "sometimes"]));
    assert_eq!(verdicts("0.3"), json!(["sometimes", "never", "always"]));
}

#[test]
fn a_wrong_entry_fails_and_the_proved_table_passes() {
    let wrong = mech(&["pairs", ARM, "--against", "examples/desk_arm/desk_arm.srdf"]);
    assert!(
        wrong.status == 1 && wrong.stderr.matches("error[").count() == 1 && wrong.stderr.contains("`post` and `tool`"),
        "{wrong:?}"
    );
    let scratch = Scratch::with(&[("new.srdf", &mech(&["pairs", ARM, "--format", "srdf"]).stdout)]);
    assert_eq!(mech(&["pairs", ARM, "--against", scratch.path().join("new.srdf").to_str().unwrap()]).status, 0);
}

#[test]
fn each_mistake_gets_its_place() {
    let chain = |rest: &str| urdf(&(joint("p", ["a", "b-1"], "") + &joint("q", ["b-1", "x"], rest)));
    let mesh = |name: &str| chain("").replacen("<sphere radius='0.1'/>", &format!("<mesh filename='{name}'/>"), 1);
    let cases = [
        (chain("<axis xyz='0 0 0'/>"), "r.urdf:6:", "axis is zero"),
        (chain("<limit lower='1' upper='0'/>"), "r.urdf:6:", "above the upper"),
        (chain("<origin xyz='0,5 0 0'/>"), "r.urdf:6:", "decimal point"),
        (chain("<mimic joint='q'/>"), "r.urdf:6:", "mimics itself"),
        (chain("<origin xyz='${reach} 0 0'/>"), "r.urdf:6:", "xacro r.urdf -o"),
        (urdf(&(joint("p", ["x", "b-1"], "") + &joint("q", ["b-1", "x"], ""))), "r.urdf:", "make a loop"),
        (mesh("package://parts/gone.stl"), "r.urdf:2:", "--package parts=FOLDER"),
        (mesh("cut.stl"), "r.urdf:2:", "truncated"),
        (
            "<!DOCTYPE r [<!ENTITY e SYSTEM 'cut.stl'>]><robot>&e;</robot>".to_owned(),
            "r.urdf:1:",
            "no other file is read",
        ),
        ("<mujoco><include file='r.urdf'/></mujoco>".to_owned(), "r.urdf:1:", "include itself"),
    ];
    for (text, place, words) in cases {
        let run = Scratch::with(&[("r.urdf", &text), ("cut.stl", "solid\nfacet normal")]).mech(&["import", "r.urdf"]);
        assert!(
            run.status == 1 && run.stdout.is_empty() && run.stderr.contains(place) && run.stderr.contains(words),
            "{words}: {run:?}"
        );
    }
}

#[test]
fn a_loop_in_mjcf_keeps_one_drive() {
    let model = "<mujoco><default><joint axis='0 1 0'/><geom size='0.01'/></default><worldbody>
        <body name='crank'><joint name='turn'/><geom/><body name='rod' pos='0 0 1'><joint name='knee'/><geom/></body></body>
        <body name='rocker' pos='4 0 0'><joint name='swing'/><geom/></body></worldbody>
        <equality><connect body1='rocker' body2='rod' anchor='0 0 3'/></equality><actuator><motor joint='turn'/></actuator></mujoco>";
    let scratch = Scratch::with(&[("loop.xml", model)]);
    let source = scratch.mech(&["import", "loop.xml"]).stdout;
    scratch.write("loop.mech", format!("{source}report swing = spread(angle(j_swing))\nassert redundancy() == 0"));
    let found = scratch.mech(&["check", "loop.mech", "--format", "json"]).json()["files"][0].take();
    let extreme = |reach: f64| ((16.0 + 9.0 - reach * reach) / 24.0).acos();
    let swing = extreme(20f64.sqrt() + 1.0) - extreme(20f64.sqrt() - 1.0);
    assert!(
        source.matches("drive ").count() == 1 && source.contains("drive turn") && found["diagnostics"] == json!([]),
        "{source}{found}"
    );
    assert!((found["reports"][0]["min"].as_f64().unwrap() - swing).abs() < 1e-6, "{found}");
}

#[test]
fn a_mesh_in_another_unit_is_suspected() {
    let wedge = std::fs::read_to_string(crate::support::root().join("examples/desk_arm/tool.obj")).unwrap();
    let check = |rest: &str| {
        let source = format!(
            "units mm\nmesh tool {{ file: \"tool.obj\"{rest} }}\nbox table at (0, 0, -50) {{ size: (200, 200, 20) }}\nassert clearance(tool, table) >= 1"
        );
        Scratch::with(&[("tool.obj", &wedge), ("a.mech", &source)]).mech(&["check", "a.mech"]).stdout
    };
    assert!(
        check("").contains("far too small")
            && !check(", scale: 1000").contains("warning")
            && !check(", unit: 1 mm").contains("warning")
    );
}

#[test]
fn a_full_tensor_is_imported_as_it_can_be_read() {
    let robot = r#"<robot name="r"><link name="base"/><link name="arm"><inertial><mass value="2"/>
<inertia ixx="3" iyy="4" izz="5" ixy="0.2" ixz="0" iyz="0.1"/></inertial></link>
<joint name="q" type="continuous"><parent link="base"/><child link="arm"/></joint></robot>"#;
    let scratch = Scratch::with(&[("r.urdf", robot)]);
    let source = scratch.mech(&["import", "r.urdf"]).stdout;
    scratch.write("r.mech", &source);
    assert!(source.contains("5 kg*m^2, 0.2 kg*m^2") && scratch.mech(&["check", "r.mech"]).status == 0, "{source}");
}
