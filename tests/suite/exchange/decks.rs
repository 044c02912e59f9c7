use std::f64::consts::PI;

use super::{assert_near, import, measure};
use crate::support::{Scratch, run};

pub const PENDULUM: &str = include_str!("../../decks/pendulum.adm");
pub const SLIDER: &str = include_str!("../../decks/slider.xml");
const MOBILITY: &str = "report freedoms = mobility()";

/// Markers 1 and 2 are on the ground and on part 2. Those of parts 2 and 3 that end in 5 lie at x = 1.
fn deck(statements: &str) -> String {
    format!(
        "title\nUNITS/SYSTEM = MKS\nPART/1, GROUND\nMARKER/1\nMARKER/15, QP = 1, 0, 0\nMARKER/16, ZP = 0, 1, 0\n\
         PART/2\nMARKER/2\nMARKER/25, QP = 1, 0, 0\nMARKER/26, ZP = 0, 1, 0\n{statements}\nEND\n"
    )
}

#[test]
fn the_result_is_readable_and_formatted() {
    for (name, deck) in [("pendulum", PENDULUM), ("slider", SLIDER)] {
        let source = import(deck);
        assert_eq!(run(Scratch::new().path(), &["fmt", "-"], source.as_bytes()).stdout, source);
        insta::assert_snapshot!(name, source);
    }
}

#[test]
fn each_constraint_leaves_its_freedoms() {
    let joints = [("REVOLUTE", 1), ("TRANS", 1), ("CYL", 2), ("SPH", 3), ("HOOKE", 2), ("PLANAR", 3), ("FIXED", 0)];
    let primitives = [("ATPOINT", 3), ("INLINE", 4), ("INPLANE", 5), ("ORIENTATION", 3), ("PARALLEL_AXES", 4)];
    let others = [
        ("JOINT/1, SCREW, I = 2, J = 1, PITCH = 0.1", 1),
        ("JOINT/1, UNIVERSAL, I = 26, J = 1", 2),
        ("MARKER/9, REULER = 0, 180D, 0\nJOINT/1, CONVEL, I = 9, J = 1", 2),
        ("JPRIM/1, PERPENDICULAR, I = 26, J = 1", 5),
        ("GCON/1, FUNCTION = DM(25, 1) - 1\nGCON/2, FUNCTION = DY(2, 1, 16)\nGCON/3, FUNCTION = UVX(2)*UVY(1)", 3),
        ("GCON/1, FUNCTION = 2*DX(25) + UVZ(2)*UVX(1) - 2", 5),
        ("MARKER/9, QP = 0, 0, 2, ZP = 1, 0, 2\nMATE/1, TAN_PLA_CYL, I = 1, J = 9, RADIUS = 2", 4),
        ("JOINT/1, CYL, I = 2, J = 1\nMOTION/1, JOINT = 1, ROTATION, FUNCTION = 0", 1),
    ];
    let joints = joints.map(|(kind, freedoms)| (format!("JOINT/1, {kind}, I = 2, J = 1"), freedoms));
    let primitives = primitives.map(|(kind, freedoms)| (format!("JPRIM/1, {kind}, I = 2, J = 1"), freedoms));
    for (statements, freedoms) in joints.into_iter().chain(primitives).chain(others.map(|it| (it.0.to_owned(), it.1))) {
        let source = import(deck(&statements));
        assert_eq!(measure(&source, MOBILITY), [f64::from(freedoms)], "{source}");
    }
}

#[test]
fn couplers_gears_and_racks_keep_their_ratios() {
    let hinges = "JOINT/1, REV, I = 2, J = 1\nPART/3\nMARKER/35, QP = 1, 0, 0\nMARKER/36, ZP = 0, 1, 0";
    let cases = [
        ("JOINT/2, REV, I = 35, J = 15\nCOUPLER/1, JOINTS = 1, 2, SCALES = 1, 4", "angle", -0.25),
        ("JOINT/2, TRA, I = 36, J = 16\nCOUPLER/1, JOINTS = 1, 2, TYPE = R:T, SCALES = 3, -2", "travel", 1.5),
        (
            "JOINT/2, REV, I = 35, J = 15\nMARKER/9, PART = 1, QP = .2, 0, 0, ZP = .2, 1, 0\nGEAR/1, JOINTS = 1, 2, CV = 9",
            "angle",
            -0.25,
        ),
        ("JOINT/2, TRA, I = 16, J = 36\nJOINT/3, RACKPIN, I = 2, J = 36, PD = 0.5", "travel", -0.25),
        ("JOINT/2, REV, I = 35, J = 15\nGCON/1, FUNCTION = AZ(15, 35) - 2*AZ(2, 1)", "angle", -2.0),
    ];
    for (statements, coordinate, wanted) in cases {
        let lines =
            format!("drive t = angle(joint_1) in 0 .. 1 rad\nreport moved = {coordinate}(joint_2) where t == 1 rad");
        assert_near(&measure(&import(deck(&format!("{hinges}\n{statements}"))), &lines), &[wanted], 1e-6);
    }
}

#[test]
fn an_inertia_is_turned_moved_to_the_centre_and_given_the_tensors_signs() {
    let part = "PART/3, MASS = 2, CM = 31, IM = 32, IP = 10, 20, 30, 1, 2, 3\nMARKER/31, QP = 1, 1, 0\nMARKER/32, REULER = 90D, 0, 0";
    let source = import(deck(part)).replace(" kg*m^2", "");
    assert!(source.contains("inertia: (18, 8, 26, 3, 3, -2)"), "{source}");
}

/// The torque of the spring balances that of the weight.
pub fn assert_pendulum_settles(source: &str) {
    let depth = measure(source, "settle rest { report depth = bob.marker_201.z }")[0];
    let angle = ((0.5 - depth) / 0.3).asin();
    assert_near(&[20.0 * (angle - PI / 18.0)], &[2.0 * 9.81 * 0.3 * angle.cos()], 1e-5);
}

/// In N and mm, 3·(10 − z) − 5 + 8 − 2·z = 40.
pub fn assert_slider_settles(source: &str) {
    assert_near(&measure(source, "settle rest { report height = block.middle.z }"), &[0.1 - 0.0014], 1e-8);
}

#[test]
fn springs_bushings_and_gravity_balance_as_in_the_deck() {
    assert_pendulum_settles(&import(PENDULUM));
    assert_slider_settles(&import(SLIDER));
}

#[test]
fn a_first_velocity_is_offered_for_a_run() {
    let source = import(
        deck("PART/3, MASS = 1, CM = 31, IP = 1, 1, 1, VX = 2, WZ = 1\nMARKER/31\nMARKER/32, QP = 1, 0, 0")
            .replace("PART/2\n", ""),
    );
    let start = source.split_once("as: ").unwrap().1;
    let lines = format!("simulate run {{ duration: 1 s, {start}report far = part_3.marker_32.x where time == 1 s }}");
    assert_near(&measure(&source, &lines), &[2.0 + 1f64.cos()], 1e-6);
}

#[test]
fn how_a_deck_is_saved_changes_nothing() {
    for (deck, comment) in [(PENDULUM, &b"\n! 90\xB0, caf\xE9\n"[..]), (SLIDER, b"\n<!-- 90\xB0, caf\xE9 -->\n")] {
        let (first, rest) = deck.split_once('\n').unwrap();
        let wide: Vec<u8> = format!("\u{FEFF}{deck}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let variants = [deck.replace('\n', "\r\n"), format!("\u{FEFF}{deck}"), deck.to_lowercase()];
        for variant in variants
            .map(String::into_bytes)
            .into_iter()
            .chain([wide, [first.as_bytes(), comment, rest.as_bytes()].concat()])
        {
            // Labels keep their case.
            assert_eq!(import(&variant).to_lowercase(), import(deck).to_lowercase());
        }
    }
}

#[test]
fn whatever_is_left_out_has_a_warning_and_a_comment() {
    let statements = "BEAM/4, I = 2, J = 1\nJOINT/1, REV, I = 2, J = 1, ICROT = 1, 0\nSFORCE/2, TRA, I = 25, J = 1, FUNCTION = DM(25, 1)**2";
    let imported = run(Scratch::new().path(), &["import", "-"], deck(statements).as_bytes());
    for (what, place) in [("BEAM/4", ":11:1"), ("`ICROT` of JOINT/1", ":12:29"), ("SFORCE/2", ":13:1")] {
        assert!(imported.stdout.contains(&format!("// {what} is not imported")), "{imported:?}");
        assert!(
            imported.stderr.contains(&format!("warning[left-out]: {what}")) && imported.stderr.contains(place),
            "{imported:?}"
        );
    }
    assert_eq!(measure(&imported.stdout, MOBILITY), [1.0]);
}

#[test]
fn nothing_that_is_not_understood_is_passed_over() {
    let hinge = "JOINT/1, REV, I = 2, J = 1";
    let cases = [
        (deck("JOINT/1, REV, I = 2, J = 1, PRELOAD = 0"), "`PRELOAD` of JOINT/1"),
        (deck("POINT_MASS/7, MASS = 1\nMARKER/71"), "MARKER/71"),
        (deck(&format!("{hinge}\nMOTION/1, I = 2, J = 1, B3, FUNCTION = 0")), "MOTION/1"),
        (deck(&format!("{hinge}\nMOTION/1, I = 2, J = 1, X, VELOCITY, FUNCTION = 1")), "MOTION/1"),
        (deck("SFORCE/1, TRA, I = 25, J = 2, ACTIONONLY, FUNCTION = TIME"), "SFORCE/1"),
        (deck("ACCGRAV/KGRAV = STEP(TIME, 0, 0, 1, -9.81)"), "ACCGRAV"),
        (SLIDER.replace("kx=", "lock_flag='FALSE' kx="), "`lock_flag` of Force_Bushing 1"),
        (SLIDER.replace("<Simulate", "<Deactivate element_id='1'/><Simulate"), "Deactivate"),
        (SLIDER.replace("<Simulate", "<Reference_Marker id='10'/><Simulate"), "Reference_Marker 10"),
        (SLIDER.replace("isground=\"TRUE\"/>", "isground='TRUE'><Shape/></Body_Rigid>"), "Shape"),
        (SLIDER.replace("id=\"10\" body_id", "id='10' body_type='PointBody' body_id"), "Reference_Marker 10"),
    ];
    for (deck, what) in cases {
        let source = import(&deck);
        assert!(source.contains(&format!("// {what} is not imported")) && !source.contains("constrain"), "{source}");
    }
    assert!(import(deck("").replace("MKS", "NONE")).contains("names no units"));
}

#[test]
fn a_marker_is_held_along_each_axis_of_another() {
    // Marker 16 has its x along the world's x, its y along −z and its z along y.
    let held = [("X", 1), ("Y", 2), ("Z", 3)]
        .map(|(axis, at)| format!("MOTION/{at}, I = 2, J = 16, {axis}, FUNCTION = .{at}"));
    let source = import(deck(&format!("JPRIM/1, ORIENTATION, I = 2, J = 1\n{}", held.join("\n"))));
    let reports = ["x", "y", "z"].map(|axis| format!("report at_{axis} = part_2.marker_2.{axis}"));
    assert_near(&measure(&source, &reports.join("\n")), &[0.1, 0.3, -0.2], 1e-7);
}

#[test]
fn a_torque_without_reaction_acts_about_the_other_markers_axis() {
    let statements =
        "MARKER/9, ZP = 0, 3, 4\nJOINT/1, REV, I = 2, J = 1\nSFORCE/1, ROT, I = 25, J = 9, ACT, FUNCTION = 5";
    let lines = "drive t = angle(joint_1) in 0 .. 1 rad\nreport held = effort(t)";
    assert_near(&measure(&import(deck(statements)), lines), &[-4.0], 1e-5);
}

#[test]
fn a_label_becomes_a_name_and_nothing_more() {
    let labels = ["for", "x", "4 bar", "a } assert false //", "", "twin", "twin", "θ&#10;&#155;"];
    let bodies: String =
        (1..).zip(labels).map(|(id, label)| format!("<Body_Rigid id='{id}' label='{label}'/>")).collect();
    assert_eq!(measure(&import(format!("<Model>{bodies}</Model>")), MOBILITY), [48.0]);
}

#[test]
fn a_bad_deck_is_refused_at_its_place_and_nothing_is_written() {
    let outside = "<!DOCTYPE a [<!ENTITY m SYSTEM 'kept.mech'>]>\n<Model>&m;</Model>";
    let cases = [
        (PENDULUM[..PENDULUM.find("ZP").unwrap()].to_owned(), "without `END`", ":10:1"),
        (deck("JOINT/1, REV, I = 7, J = 1"), "no marker 7", ":11:15"),
        (deck("JOINT/1, REV, I = 2"), "lacks `J`", ":11:1"),
        (deck("JOINT/1, REV, I = 2, J = 25"), "both markers", ":11:1"),
        (deck("MARKER/02"), "defined twice", ":11:1"),
        (deck("MARKER/9, PART = 7"), "no part 7", ":11:11"),
        (deck("MARKER/9, QP = 1, 2"), "takes 3 numbers", ":11:11"),
        (deck("MARKER/9, QP = 1, 2, 1e999"), "takes 3 numbers", ":11:11"),
        (deck("MARKER/9, QP = 1, 2, 3, ZP = 1, 2, 3"), "the axes", ":11:1"),
        (deck("MARKER/8, RM = 9\nMARKER/9, RM = 8"), "from itself", ":12:1"),
        (deck("JOINT/1, R, I = 2, J = 1"), "each of `RACKPIN` and `REVOLUTE`", ":11:10"),
        (deck("MARKER/9, REULER = 0, 0, 0, ZP = 1, 0, 0"), "angles and axes", ":11:1"),
        (deck("JOINT/1, CYL, I = 2, J = 1\nMOTION/1, JOINT = 1, Z, FUNCTION = 0"), "a rotation or", ":12:22"),
        (deck("JOINT/1, REV, I = 2, J = 1\nMOTION/1, JOINT = 1, TRANS, FUNCTION = 5"), "takes the travel", ":12:1"),
        (deck("JOINT/1, TRA, I = 2, J = 1\nMOTION/1, JOINT = 1, ROT, FUNCTION = 5"), "takes the angle", ":12:1"),
        (deck("ACCGRAV/KGRAV = -9,81"), "takes a number", ":11:9"),
        (deck("").replace("SYSTEM = MKS", "LENGTH = MILLI"), "a unit such as", ":2:7"),
        (deck("").replace("MKS", "NONE, UCF = 1000"), "`UCF` takes 1,", ":2:22"),
        (deck("MATE/1, TAN_POI_POI, I = 2, J = 1"), "32 types", ":11:9"),
        (deck("").replace("SYSTEM = MKS", "LENGTH = CUBIT"), "a unit such as", ":2:7"),
        (SLIDER[..SLIDER.find("<Force_G").unwrap()].to_owned(), "ends before", ":16:"),
        (SLIDER.replace("\"4.\"", "\"4,5\""), "`mass` takes a number", ":7:"),
        (outside.to_owned(), "no other file is read", ":2:"),
        ("<world/>".to_owned(), "no rigid part", ":1:1"),
        (String::new(), "without `END`", ":1:1"),
    ];
    for (deck, message, place) in cases {
        let scratch = Scratch::with(&[("deck", &deck), ("kept.mech", "kept")]);
        let refusal = scratch.mech(&["import", "deck", "-o", "kept.mech"]);
        assert!(
            refusal.status == 1 && refusal.stderr.contains(message) && refusal.stderr.contains(place),
            "{refusal:?}"
        );
        assert_eq!(scratch.read("kept.mech"), b"kept");
    }
}

#[test]
fn damage_gives_an_error_or_source_that_parses() {
    let (mut random, scratch) = (fastrand::Rng::with_seed(2), Scratch::new());
    for deck in [PENDULUM, SLIDER].repeat(60) {
        let mut bytes = deck.as_bytes().to_vec();
        bytes[random.usize(..deck.len())] = b"0-,=/\n!;&(\\\xE9 \""[random.usize(..14)];
        let imported = run(scratch.path(), &["import", "-"], &bytes);
        assert!(imported.status == 1 || run(scratch.path(), &["fmt", "-"], imported.stdout.as_bytes()).status == 0);
        assert!(matches!(imported.status, 0 | 1) && !imported.stdout.contains("NaN"), "{imported:?}");
    }
}
