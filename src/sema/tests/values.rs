//! Expressions, units, scopes and `param`s.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use super::{FOUR_BAR, assert_near, error_codes, model, readings, run_with, set, sound};
use crate::model::{Model, Symbol};
use crate::sema::{Override, OverrideValue};
use crate::units::Dim;

#[test]
fn expressions_have_their_values_and_dimensions() {
    for (text, value, dim) in [
        ("1in + 5", 0.0304, Dim::LENGTH),
        ("2 N·m * 3 rad/s", 6.0, Dim::POWER),
        ("2 N·m * 3 rad/s / 12 W", 0.5, Dim::NONE),
        ("10mm * 90deg", 0.01 * FRAC_PI_2, Dim::LENGTH),
        ("10mm * 1rad / 5mm + 1rad", 3.0, Dim::ANGLE),
        ("60 rpm * 0.5 s", PI, Dim::ANGLE),
        ("1mm + 50 * cos(60deg)", 0.026, Dim::LENGTH),
        ("0 + 3 kg", 3.0, Dim::MASS),
        ("-2^2 + 2^-1", -3.5, Dim::NONE),
        ("(8 m^3)^(1/3)", 2.0, Dim::LENGTH),
        ("hypot(3mm, 4)", 0.005, Dim::LENGTH),
        ("mod(-30deg, 1 turn)", 330f64.to_radians(), Dim::ANGLE),
        ("floor(0.3 / 0.1)", 3.0, Dim::NONE),
        ("max([1, 5, 2]) - min(4, 3)", 2.0, Dim::NONE),
        ("acos(-1) + asin(-1) + atan2(1mm, 1)", FRAC_PI_2 + FRAC_PI_4, Dim::ANGLE),
        ("cross(x, y).z + dot(polar(2, 60deg), x) + norm((3, 4) * 2 - (6, 0))", 10.0, Dim::NONE),
        ("if 0.1 + 0.2 == 0.3 and not 2 in [1, 3] then (1, 2)[2] else 0", 2.0, Dim::NONE),
        ("\"a\" != \"b\" or false", 1.0, Dim::NONE),
    ] {
        let model = model(&format!("report r = {text}"));
        assert_near(&readings(&model), &[value]);
        assert_eq!(model.reports[0].dim, dim, "{text}");
    }
}

#[test]
fn functions_of_a_moving_point_match_floats() {
    type Formula = fn(f64) -> f64;
    let formulas: [(&str, Formula); 9] = [
        ("t^5 / t^-2", |t| t.powi(7)),
        ("t^1.5 + t^0.3 + 2^t", |t| t.powf(1.5) + t.powf(0.3) + t.exp2()),
        ("sqrt(t)", f64::sqrt),
        ("asin(t)", f64::asin),
        ("acos(t)", f64::acos),
        ("tan(t * 1rad)", f64::tan),
        ("mod(t, 0.3)", |t| t.rem_euclid(0.3)),
        ("t > 0 and not t >= 0.5", |t| f64::from(t > 0.0 && t < 0.5)),
        ("if t < -0.5 or t in 0 +- 0.25 then t else 2", |t| if t < -0.5 || t.abs() <= 0.25 { t } else { 2.0 }),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for (text, formula) in formulas {
        let model = model(&format!("pin P near (300, 0)\nlet t = P.x / 1m\nreport r = {text}"));
        for t in (0..50).map(|_| 3.0 * random.f64() - 1.5) {
            let (found, expected) = (model.graph.evaluate(model.reports[0].measure, |_| t), formula(t));
            assert!(
                (found - expected).abs() <= 1e-9 * expected.abs() || (found.is_nan() && expected.is_nan()),
                "{text} at {t}"
            );
        }
    }
}

#[test]
fn measures_of_the_drawing() {
    let model = model(
        "pin O at (0, 0); pin A near (10, 0); pin B near (0, -10); link a(O, A); link b(O, B); pin C at (-10, 10)
        report r1 = angle(A, O, B); report r2 = signed_angle(A, O, B); report r3 = transmission(A, O, C)
        report r4 = angle(b); report r5 = angle(a, b); report r6 = distance(A, (13, 4)); report r7 = r6 * 2",
    );
    assert_near(&readings(&model), &[FRAC_PI_2, -FRAC_PI_2, FRAC_PI_4, -FRAC_PI_2, FRAC_PI_2, 0.005, 0.01]);
}

#[test]
fn spread_is_the_highest_less_the_lowest() {
    let model = model(&format!("{FOUR_BAR}report r = spread(B.x)"));
    let value = model.graph.evaluate(model.reports[0].measure, |var| match *model.symbol(var) {
        Symbol::Lowest(inner, _) if model.as_drawn(inner) > 0.0 => 3.0,
        _ => -10.0,
    });
    assert_eq!(value, 7.0);
}

#[test]
fn grashof_names_the_class() {
    for (lengths, margin, class) in [
        ([40, 10, 35, 30], 15.0, "crank-rocker"),
        ([10, 30, 35, 30], 15.0, "drag link"),
        ([40, 35, 10, 30], 15.0, "double rocker"),
        ([40, 30, 40, 30], 0.0, "change point"),
        ([100, 60, 50, 70], -20.0, "not Grashof"),
    ] {
        let [frame, a, b, c] = lengths;
        let model = model(&format!(
            "pin O at (0, 0); pin Q at ({frame}, 0); pin A near (9, 5); pin B near (34, 29); link f(O, Q)
            link a(O, A) {{ length: {a} }}; link b(A, B) {{ length: {b} }}; link c(Q, B) {{ length: {c} }}
            report r = grashof(b, f, c, a)"
        ));
        assert_near(&readings(&model), &[margin / 1000.0]);
        assert!(model.reports[0].note.as_ref().unwrap().contains(class));
    }
}

#[test]
fn order_never_matters() {
    let mut statements = vec![
        "report r = leg[2].foot.x + w[3] + reach[2][2]",
        "for i in 1 .. n { limb leg[i](hub, 10 * i); for j in 1 .. count[i] { let reach[i][j] = i * j } }",
        "for i in 1 .. n { let count[i] = i; let w[i] = w[i - 1] + 1 }",
        "let w[0] = 100",
        "let n = 3",
        "pin hub at (arm.offset, 0)",
        "link arm(hub, leg[1].foot) { let offset = 1 }",
        "part limb(root, size, twice = 2 * size) { pin foot near root + (twice, 0) }",
    ];
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..30 {
        random.shuffle(&mut statements);
        assert_near(&readings(&model(&statements.join("\n"))), &[0.041 + 0.103 + 0.004]);
    }
}

#[test]
fn users_names_hide_built_in_ones() {
    let model = model(
        "let x = 2; let h = 3; let sin = 4; part disc(r) { report q = r }; disc d(x + sin * sin(90deg))
        report r = 2mm*h",
    );
    assert_near(&readings(&model), &[6.0, 0.006]);
}

#[test]
fn things_and_claims_have_full_names() {
    let model = model(
        "part leg(a) { for k in 1 .. 1 { pin P at (a, k); assert P.x > 0   where P.y > -1mm * P.x / 1mm or true because \"so\" } }
        for i in 2 .. 3 { leg l[i] { a: i }; report r = i }",
    );
    assert_eq!(model.pins.iter().map(|pin| &*pin.name).collect::<Vec<_>>(), ["l[2].P[1]", "l[3].P[1]"]);
    assert_eq!(model.reports.iter().map(|report| &*report.name).collect::<Vec<_>>(), ["r[2]", "r[3]"]);
    let assertion = &model.assertions[1];
    assert_eq!((&*assertion.context, assertion.because.as_deref()), ("l[3], k = 1", Some("so")));
    assert!(assertion.text.starts_with("P.x > 0 where P.y"));
}

#[test]
fn plain_numbers_keep_the_unit_of_their_file() {
    let inches =
        "units in\nuse \"../shared.mech\"\nlet reach = 2\npart post(r) { report a = 0mm + r; report b = 0mm + 1 }";
    let check = |main: &str| {
        let main = format!("units mm\nuse \"lib/inch.mech\"\n{main}");
        run_with(&[("top/main.mech", &main), ("top/lib/inch.mech", inches), ("top/shared.mech", "")], &[]).0
    };
    assert_near(&readings(&sound(check("post p(5)\nreport c = 1mm + reach * cos(0)"))), &[0.005, 0.0254, 0.0518]);
    assert_eq!(error_codes(&check("report c = 1mm + (reach + 1)")), ["missing-unit"]);
    assert_near(&readings(&sound(check("report count = reach + 1"))), &[3.0]);
}

const TOLERANCED: &str = "units mm
param a = 10 +- 0.1; param w = 6; param n = 2; param extra = 1
part arm(hub) { param b = 20; pin T near (20, 0); link l(hub, T) { length: b + extra } }
pin O at (0, 0); pin A near (9, 5); link crank(O, A) { length: a, width: w / 2 }
for i in 1 .. n { arm arm[i](O) }
disc post at (50, 0) { radius: 1 }
assert clearance(crank, post) > 0";

fn toleranced(overrides: &[Override]) -> Model {
    sound(run_with(&[("main.mech", TOLERANCED)], overrides).0)
}

fn tolerances(model: &Model) -> Vec<f64> {
    model.tolerances.iter().flat_map(|it| [it.low, model.drawn[it.var.index()], it.high]).collect()
}

#[test]
fn plain_params_that_are_lengths_are_in_metres() {
    let model = toleranced(&[]);
    let params: Vec<_> = model.params.iter().map(|it| (&*it.name, it.dim == Dim::LENGTH)).collect();
    assert_eq!(
        params,
        [("a", true), ("w", true), ("n", false), ("extra", true), ("arm[1].b", true), ("arm[2].b", true)]
    );
    assert_near(&model.params.iter().map(|it| it.nominal).collect::<Vec<_>>(), &[0.01, 0.006, 2.0, 0.001, 0.02, 0.02]);
    assert_near(&tolerances(&model), &[0.0099, 0.01, 0.0101]);
    assert_eq!(model.bodies[1].link.as_ref().unwrap().pins[1].1[0], model.graph.var(model.tolerances[0].var));
    assert_eq!(model.assertions[0].params[..2], [0, 1]);
}

#[test]
fn overrides_replace_values_and_tolerances() {
    let model = toleranced(&[set("a", "1cm + 2"), set("arm[2].b", "30+-0.5"), set("n", "9"), set("n", "3")]);
    let lengths = model.bodies[1..5].iter().map(|body| model.as_drawn(body.link.as_ref().unwrap().pins[1].1[0]));
    assert_near(&lengths.collect::<Vec<_>>(), &[0.012, 0.021, 0.031, 0.021]);
    assert_near(&tolerances(&model), &[0.0295, 0.03, 0.0305]);

    let si = |name: &str, low, nominal, high| Override {
        name: name.into(),
        value: OverrideValue::Si { nominal, low, high },
    };
    let model = toleranced(&[si("w", 0.004, 0.005, 0.008), si("a", 0.011, 0.011, 0.011)]);
    assert_near(&tolerances(&model), &[0.004, 0.005, 0.008]);
    assert_near(&[model.params[0].nominal], &[0.011]);
}

#[test]
fn a_hidden_param_of_a_used_file_is_set_by_its_files_name() {
    let files = [
        ("main.mech", "use \"lib.mech\"\nparam a = 1\nreport r = a\nreport s = twice"),
        ("lib.mech", "param a = 2\nparam idle = 0\nlet twice = 2 * a"),
    ];
    let overrides = [set("a", "5"), set("lib.a", "7"), set("idle", "1")];
    assert_near(&readings(&sound(run_with(&files, &overrides).0)), &[5.0, 14.0]);
}
