//! What is valid but most likely not meant gets a diagnostic, and what is sound gets none.

use mechcheck::{Checker, Outcome, Verdict};

use crate::support::{Scratch, assert_none};

fn check(source: &str) -> Outcome {
    Checker::new().check_text("a.mech", &format!("units mm\n{source}")).unwrap()
}

/// Each diagnostic with this code, with its help.
fn said(source: &str, code: &str) -> Vec<String> {
    let outcome = check(source);
    let found = outcome.diagnostics().filter(|it| it.code() == code);
    found.map(|it| format!("{}; {}", it.message(), it.help().unwrap_or_default())).collect()
}

/// Each source gets one diagnostic with this code that has these words, or none at all if there are no words.
#[track_caller]
fn expect(setting: &str, code: &str, rows: &[(&str, &str)]) {
    let fault = |&(source, words): &(&str, &str)| {
        let whole = format!("{setting}\n{source}");
        let is_right = match &said(&whole, code)[..] {
            [] => words.is_empty() && check(&whole).diagnostics().all(|it| !it.is_error() || it.code() == "refuted"),
            [one] => !words.is_empty() && one.contains(words),
            _ => false,
        };
        let all =
            || check(&whole).diagnostics().map(|it| format!("{}; {:?}", it.message(), it.help())).collect::<Vec<_>>();
        (!is_right).then(|| format!("{source}: {:?}", all()))
    };
    assert_none(&rows.iter().filter_map(fault).collect::<Vec<_>>());
}

#[test]
fn transmissions_against_their_drawing() {
    let setting = "part wheel(place, way) { body b, revolute j(ground, b) at place { axis: way } }
        wheel up((0, 0, 0), z); wheel next((30, 0, 0), z); wheel down((60, 0, 0), -z); wheel under((0, 0, -9), -z)
        wheel outward((20, 0, 20), x); wheel inward((20, 0, 20), -x); wheel worm((20, 50, 20), x); shaft s
        body r; revolute back(r, ground) at (0, 30, 0); body flat near (0, 60)
        body bar; prismatic above(ground, bar) at (0, 10, 0) { axis: x }
        body rod; prismatic below(ground, rod) at (0, -10, 0) { axis: x }
        body cog; revolute rider(rod, cog) at (0, 0, 0)";
    expect(
        setting,
        "suspect",
        &[
            ("gear(up.j, next.j) { teeth: (10, 20) }", ""),
            ("gear(down.j, under.j) { teeth: (10, 20) }", ""),
            ("gear(s, down.j) { teeth: (10, 20) }", ""),
            ("gear(up.j, down.j) { teeth: (10, 20) }", "the same way"),
            ("gear(flat, down.j) { teeth: (10, 20) }", "reverse the `axis` of `down.j`"),
            ("gear(up.j, down.j) { teeth: (10, 20), internal: true }", "opposite ways"),
            ("gear(up.j, back) { teeth: (10, 20) }", "swap the two bodies of `back`"),
            ("gear(down.j, back) { teeth: (10, 20) }", ""),
            ("gear(up.j, outward.j) { teeth: (10, 10) }", "against each other"),
            ("gear(up.j, inward.j) { teeth: (10, 10) }", ""),
            ("gear(up.j, worm.j) { teeth: (10, 1) }", ""),
            ("belt(up.j, down.j) { radii: (10, 20) }", "opposite ways"),
            ("belt(up.j, down.j) { radii: (10, 20), crossed: true }", "the same way"),
            ("gearbox(up.j, under.j) { ratios: [2], gear: 1 }", "opposite ways"),
            ("clutch(up.j, under.j) { capacity: 1 N*m }", "opposite ways"),
            ("planetary(up.j, under.j, s) { teeth: (10, 30) }", "opposite ways"),
            ("differential(s, outward.j, inward.j)", "opposite ways"),
            ("differential(outward.j, up.j, next.j)", ""),
            ("rack(up.j, above) { radius: 10 }", "against the teeth"),
            ("rack(up.j, below) { radius: 10 }", ""),
            // A pinion that rides on the slide rolls along a rack that stands still.
            ("rack(rider, below) { radius: 10 }", "against the teeth"),
        ],
    );
}

#[test]
fn tolerances_that_take_no_effect() {
    let setting = "param t = 40 +- 0.5; pin O at (0, 0)";
    let arm = "link arm(O, T); drive theta = angle(arm); report x = T.x";
    expect(
        setting,
        "unused",
        &[
            (&format!("pin T near (t, 0); {arm}"), "nothing but a `near`"),
            (&format!("let half = t / 2; pin T near O + (half, half); {arm}"), "nothing but a `near`"),
            (&format!("pin P at (t, 0); pin T near P; {arm}"), "nothing but a `near`"),
            ("body b near (t, 0); revolute j(ground, b) at O; drive a = angle(j); report x = b.x", "a `near`"),
            (
                "shaft a; shaft b; gear(a, b) { teeth: (40, 40), module: 1, center_distance: t }; report x = O.x",
                "that is checked",
            ),
            ("pin T near (t, 0); link arm(O, T) { length: t }; drive theta = angle(arm); report x = T.x", ""),
            ("pin P at (t, 0); link frame(O, P); report x = frame.length", ""),
            ("disc post at (t, 0) { radius: 1 }; report gap = clearance(post, O)", ""),
            ("shaft a { inertia: t * 1 kg*m^2 }; report x = O.x", ""),
        ],
    );
    expect(
        setting,
        "suspect",
        &[
            (&format!("pin T near (t, 0); {arm}; assert T.x <= t + 1"), "lacks the tolerance on `t`"),
            ("pin P at (t, 0); pin T near P + (9, 0); link arm(P, T); drive a = angle(arm); report x = T.x + O.x", ""),
        ],
    );
}

#[test]
fn an_exact_setting_says_that_it_drops_a_tolerance() {
    let scratch =
        Scratch::with(&[("a.mech", "param a = 10mm +- 1mm\nparam b = a\nparam c = 1mm\nassert a + b + c >= 1mm\n")]);
    let told = |setting: &str| {
        let heading = scratch.mech(&["check", "a.mech", "--set", setting]).stdout;
        let json = scratch.mech(&["check", "a.mech", "--format", "json", "--set", setting]).json();
        (heading.lines().next().unwrap().to_owned(), json["files"][0]["dropped_tolerances"].to_string())
    };
    assert_eq!(
        told("a=8mm"),
        ("a.mech, with a = 8 mm set exactly, without its tolerance".into(), r#"{"a":0.008}"#.into())
    );
    assert_eq!([told("b=8mm").1, told("a=8mm+-0mm").1], [r#"{"b":0.008}"#, r#"{"a":0.008}"#]);
    for kept in ["a=8mm+-0.5mm", "c=2mm"] {
        assert_eq!(told(kept), ("a.mech".into(), "{}".into()));
    }
}

#[test]
fn unsigned_angles_past_their_range() {
    let setting = "pin O at (0, 0); pin Q at (40, 0); pin A near (9, 5); link crank(O, A); line base { axis: x }";
    let driven = "shaft s; drive t = angle(s) in 10deg .. 100deg";
    expect(
        setting,
        "bad-value",
        &[
            ("drive t = angle(Q, O, A) in 10deg .. 170deg", ""),
            ("drive t = angle(Q, O, A) in -10deg .. 170deg", "never comes to -10°; write `signed_angle(Q, O, A)`"),
            ("let bend = angle(Q, O, A); drive t = 180deg - bend in 10deg .. 200deg", "never comes to -20°"),
            ("drive t = 2 * angle(Q, O, A) in 20deg .. 340deg", ""),
            ("drive t = angle(base, crank) in 10deg .. 190deg", "a joint's `angle`"),
            ("constrain 200deg == angle(Q, O, A)", "never comes to 200°"),
            ("constrain angle(Q, O, A) - 90deg == 100deg", "never comes to 190°"),
            ("param a = 179deg +- 2deg; constrain angle(Q, O, A) == a", "never comes to 181°"),
            (&format!("{driven}; constrain angle(Q, O, A) == 1.5 * t"), ""),
            (&format!("{driven}; constrain angle(Q, O, A) == 2 * t"), "never comes to 200°"),
            (&format!("{driven}; constrain angle(Q, O, A) == 2 * angle(s)"), "never comes to 200°"),
            ("drive t = angle(crank); report x = A.x where angle(Q, O, A) == 270deg", "signed_angle"),
        ],
    );
    let rows =
        [("assert angle(Q, O, A) <= 270deg", "never comes to 270°"), ("assert angle(Q, O, A) in 0deg .. 180deg", "")];
    expect(&format!("{setting}; drive t = angle(crank) in 10deg .. 90deg"), "suspect", &rows);
}

#[test]
fn inertias_that_no_body_has() {
    let body = |moments: &str| format!("body b {{ mass: 1 kg, inertia: ({moments}) * 1 kg*m^2 }}");
    let plate = "body b { mass: 1 kg, inertia: (0.333 kg*m^2, 0.333 kg*m^2, 0.667 kg*m^2) }";
    // Its diagonal would do, but its principal moments are 0.1, 1 and 1.9.
    let skewed = "let i = 1 kg*m^2; body b { mass: 1 kg, inertia: (i, i, i, 0.9 * i, 0, 0) }";
    let rows = [
        (&*body("1, 1, 3"), "3 kg*m^2, is above the sum of the other two, 2 kg*m^2"),
        (&*body("0, 1, 1"), ""),
        (plate, ""),
        (skewed, "1.9 kg*m^2"),
        ("body b near (0, 0) { mass: 1 kg, inertia: 5 kg*m^2 }", ""),
    ];
    expect("", "suspect", &rows);
}

#[test]
fn a_missing_unit_is_offered_at_the_size_that_is_meant() {
    let setting = "pin O at (0, 0); pin T near (40, 0); link arm(O, T); drive theta = angle(arm) in 0deg .. 30deg
        let lift = rate(T.y, theta)";
    expect(
        setting,
        "missing-unit",
        &[
            ("assert 130mm / lift >= 3", "write `3 rad`"),
            ("let leverage = abs(130mm / lift); assert 3 <= 0.9 * lowest(leverage)", "write `3 rad`"),
            ("assert 130mm / lift in 3 .. 4", "write `4 rad`"),
            ("assert 130mm / lift >= 3 rad", ""),
            ("assert lift / 130mm >= 0.2", "write `0.2 / 1 rad`"),
            ("assert lift / 130mm >= 0.2 / 1 rad", ""),
            ("assert lift >= 30", "write `30 mm/rad`"),
            ("assert T.x * T.y <= 900", "write `900 mm^2`"),
            ("assert theta <= 45", "write `45deg`"),
        ],
    );
}

#[test]
fn opposed_where_it_has_no_meaning() {
    let setting = "plane top; line post; body b near (0, 0, 9) { plane face, line edge { axis: x }, point tip }";
    expect(
        setting,
        "bad-mate",
        &[
            ("mate coincident(top, b.tip) { opposed: true }", "keeps two axes or normals parallel"),
            ("mate parallel(top, b.edge) { opposed: false }", "keeps two axes or normals parallel"),
            ("mate distance(post, b.edge) == 5 { opposed: true, parallel: false }", "keeps two axes"),
            ("mate angle(top, b.face) == 30deg { opposed: true }", "keeps two axes"),
            ("mate angle(top, b.face) == 0deg { opposed: true }", "contradicts the angle"),
            ("mate angle(top, b.face) == 180deg { opposed: true }", ""),
            ("mate perpendicular(top, b.edge) { opposed: true }", ""),
            ("mate distance(post, b.edge) == 5 { opposed: true }", ""),
        ],
    );
}

/// A four-bar whose hinges have these axes.
fn four_bar([a, b, c, d]: [&str; 4]) -> String {
    format!(
        "body crank; body coupler; body rocker {{ point B at (28, 42, 0) }}
        revolute a(ground, crank) at (0, 0, 0) {{ axis: {a} }}; revolute b(crank, coupler) at (0, 15, 0) {{ axis: {b} }}
        revolute c(coupler, rocker) at (28, 42, 0) {{ axis: {c} }}; revolute d(ground, rocker) at (50, 0, 0) {{ axis: {d} }}
        drive theta = angle(a) in 0deg .. 360deg; assert rocker.B.y >= 10"
    )
}

#[test]
fn a_tilted_hinge_is_either_harmless_or_named() {
    for tilt in [1e-12, 1e-9, 2e-8, 1e-7, 3e-7, 1e-6, 3e-6, 2e-5, 1e-3, 0.017] {
        let source = four_bar(["z", &format!("({tilt:e}, 0, 1)"), "-z", "z"]);
        let (verdicts, suspects) =
            (check(&source).checks().map(|it| it.verdict()).collect::<Vec<_>>(), said(&source, "suspect"));
        if verdicts == [Verdict::Conditional] {
            assert!(tilt <= 1e-7 && suspects.is_empty(), "{tilt}: {suspects:?}");
        } else {
            assert!(
                tilt > 2e-8 && said(&source, "cannot-reach").len() == 1,
                "{tilt}: {:?}",
                check(&source).diagnostics().collect::<Vec<_>>()
            );
            assert!(matches!(&suspects[..], [it] if it.starts_with("the axis of `b`")), "{tilt}: {suspects:?}");
        }
    }
    let source = four_bar(["z", "(2e-5, 0, 1)", "z", "z"]);
    assert!(
        said(&source, "suspect")[0].contains("(0.00002, 0, 1), is 0.00115° from parallel to that of `a`, (0, 0, 1)")
    );
}

#[test]
fn each_odd_axis_is_named_and_no_other() {
    let count = |source: &str| said(source, "suspect").len();
    assert_eq!(count(&four_bar(["(0, 1e-4, 1)", "z", "(3e-5, 0, -1)", "z"])), 2);
    assert_eq!(count(&four_bar(["(0, 1e-4, 1)", "(1e-4, 0, 1)", "(3e-5, 0, 1)", "(0, -2e-5, 1)"])), 4);
    assert_eq!(count(&four_bar(["z", "(0.1, 0, 1)", "z", "z"])), 0);
    let rigid = "; revolute(ground, coupler) at (9, 60, 0)";
    assert_eq!(count(&(four_bar(["z", "(2e-5, 0, 1)", "z", "z"]) + rigid)), 0);
    let door = "body door; revolute low(ground, door) at (0, 0, 0) { axis: (1, 1.0001, 0) }
        revolute high(ground, door) at (90, 90, 0) { axis: (1, 1, 0) }; drive t = angle(high) in 0deg .. 90deg";
    assert!(matches!(&said(door, "suspect")[..], [it] if it.starts_with("the axis of `low`")));
    let slider = "body crank; body rod; body block; revolute a(ground, crank) at (0, 0, 0)
        revolute(crank, rod) at (0, 15, 0); revolute(rod, block) at (50, 0, 0)
        prismatic way(ground, block) { axis: (1, 0, 3e-5) }; drive t = angle(a) in 0deg .. 90deg";
    assert!(matches!(&said(slider, "suspect")[..], [it] if it.contains("from square to")));
}

#[test]
fn a_mate_that_is_turned_over_says_so() {
    let corner = |senses: [&str; 3]| {
        let mates = ["x", "y", "z"]
            .iter()
            .zip(senses)
            .map(|(axis, sense)| format!("mate coincident(w{axis}, b.f{axis}) {{ virtual: true, {sense} }}\n"));
        "plane wx { axis: x }; plane wy { axis: y }; plane wz; report up = b.tip.z
        body b { plane fx { axis: x }, plane fy { axis: y }, plane fz { axis: -z }, point tip at (1, 2, 3) }\n"
            .to_owned()
            + &mates.collect::<String>()
    };
    assert!(said(&corner(["", "", ""]), "suspect").is_empty());
    let turned = said(&corner(["opposed: false", "", "opposed: false"]), "suspect");
    assert!(
        matches!(&turned[..], [it] if it.contains("coincident(wy, b.fy)") && it.contains("opposed: true")),
        "{turned:?}"
    );
    let mirrored = said(&corner(["opposed: false"; 3]), "conflict");
    assert!(
        matches!(&mirrored[..], [it] if it.matches("coincident").count() == 3 && it.contains("`opposed`")),
        "{mirrored:?}"
    );
}

#[test]
fn a_part_in_a_moving_body_leaves_the_ground_behind() {
    let setting = "part flap(base) { body leaf, revolute(base, leaf) at (0, 0, 0) }
        part stuck() { body leaf, revolute(ground, leaf) at (0, 0, 0) }";
    let rows = [
        ("body cart near (9, 0, 0) { stuck door() }", "stays behind"),
        ("body cart near (9, 0, 0) { flap door(cart) }", ""),
    ];
    expect(setting, "suspect", &rows);
}

#[test]
fn a_depth_that_is_shown_is_the_poses_own() {
    let shown = crate::support::mech(&["check", "tests/cases/soundness/ball_sunk_in_a_mesh.mech"]).stdout;
    assert!(shown.contains("runs 20.75 mm into") && shown.contains("margin 1.01 mm"), "{shown}");
}
