//! `mech run`, and the library's `Simulation`.

use mechcheck::{Checker, Simulation};
use serde_json::{Value, json};

use crate::support::{Scratch, mech, root, run};

const WINCH: &str = "
shaft drum { inertia: 2 kg*m^2 }
shaft load { inertia: 2 kg*m^2 }
gear teeth(drum, load) { teeth: (20, 20), limit: 30 N*m }
torque push(drum) { value: 8 N*m }
brake band(load) { capacity: 40 N*m }
simulate run { duration: 1 s }
";

fn open(example: &str) -> Simulation {
    Checker::new().simulate_file(root().join("examples").join(example), None).unwrap()
}

fn answers(source: &str, requests: &[&str]) -> Vec<Value> {
    let ran = run(Scratch::with(&[("a.mech", source)]).path(), &["run", "a.mech"], requests.join("\n").as_bytes());
    assert_eq!(ran.status, 0, "{ran:?}");
    ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn many_small_steps_give_what_one_run_gives() {
    let mut random = fastrand::Rng::with_seed(1);
    for (example, end, measure, report) in
        [("car.mech", 6.0, "0.3 m * speed(cage)", 0), ("paddle_and_crate.mech", 2.0, "force(jam)", 1)]
    {
        let whole = mech(&["check", "--format", "json", &format!("examples/{example}")]).json();
        let (wanted, mut stepped) = (whole["files"][0]["reports"][report]["min"].as_f64().unwrap(), open(example));
        while stepped.time() < end {
            stepped.step((0.01 * random.f64()).min(end - stepped.time())).unwrap();
            assert!(stepped.energy().error.abs() < 1e-3 * stepped.energy().put_in.max(1.0));
        }
        let found = stepped.read(measure).unwrap();
        assert!((found / wanted - 1.0).abs() < 1e-4, "{example}: {found} and {wanted}");
    }
}

#[test]
fn commands_take_effect_from_their_moment_and_give_events() {
    let lines = answers(
        WINCH,
        &[
            r#"{"op": "info"}"#,
            r#"{"op": "step", "dt": 2}"#,
            r#"{"op": "set", "name": "band.command", "value": 1}"#,
            r#"{"op": "step", "dt": 1}"#,
            r#"{"op": "state", "read": ["angle(drum)", "slipping(band)"]}"#,
            r#"{"op": "set", "name": "push.value", "value": 48, "ramp": 4}"#,
            r#"{"op": "step", "dt": 4}"#,
        ],
    );
    let near = |value: &Value, wanted: f64| (value.as_f64().unwrap() - wanted).abs() < 1e-6;
    let event = |line: usize, kind: &str| {
        lines[line]["events"].as_array().unwrap().iter().find(|it| it["kind"] == kind).unwrap()
    };
    assert!(lines[0]["elements"].as_array().unwrap().contains(&json!({ "name": "teeth", "kind": "gear" })));
    assert!(lines[0]["inputs"].as_array().unwrap().contains(&json!("band.command")));
    assert!(near(&event(3, "hold")["time"], 2.5) && event(3, "hold")["element"] == "band", "{lines:?}");
    assert!(near(&lines[4]["values"][0], 5.0) && lines[4]["values"][1] == false, "{lines:?}");
    assert!(near(&lines[4]["energy"]["in"], 40.0) && near(&lines[4]["energy"]["heat"], 40.0), "{lines:?}");
    assert!(near(&event(6, "break")["time"], 5.2), "{lines:?}");
}

#[test]
fn a_wrong_line_gets_an_error_and_changes_nothing() {
    let long = " ".repeat(3 << 20);
    let wrong = [
        "",
        "step",
        &long,
        r#"{"op": "fly"}"#,
        r#"{"op": "step"}"#,
        r#"{"op": "step", "dt": -1}"#,
        r#"{"op": "step", "dt": NaN}"#,
        r#"{"op": "step", "dt": "1"}"#,
        r#"{"op": "step", "dt": 1e300}"#,
        r#"{"op": "step", "dt": 1, "ramp": 1}"#,
        r#"{"op": "set", "name": "band.comand", "value": 1}"#,
        r#"{"op": "set", "name": "band.command", "value": 2}"#,
        r#"{"op": "set", "name": "band.command", "value": 1, "ramp": -1}"#,
        r#"{"op": "state", "read": ["speed(nothing)"]}"#,
        r#"{"op": "state", "read": ["lowest(speed(drum))"]}"#,
        r#"{"op": "state", "read": ["1 } shaft more {"]}"#,
    ];
    let lines = answers(WINCH, &[&wrong[..], &[r#"{"op": "step", "dt": 1}"#, r#"{"op": "state"}"#]].concat());
    assert!(lines[..wrong.len()].iter().all(|line| line["error"].is_string()), "{lines:?}");
    assert!(lines[10]["error"].as_str().unwrap().contains("did you mean `band.command`"));
    assert!((lines[wrong.len() + 1]["speeds"]["drum"].as_f64().unwrap() - 2.0).abs() < 1e-9);
}

#[test]
fn the_throttle_of_the_library_s_engine_can_be_set() {
    let gain = |opening: f64| {
        let mut engine = open("engine_and_compressor.mech");
        engine.set("engine.throttle.command", opening, 0.0).unwrap();
        engine.step(0.05).unwrap();
        engine.read("work(engine.throttle)").unwrap()
    };
    // One working stroke of an Otto cycle: (firing − 1)·p·V·(compression^0.35 − 1) / 0.35.
    let volume = std::f64::consts::PI * 0.04 * 0.04 * 0.09;
    let work = 2.5 * 1e5 * volume * (9f64.powf(0.35) - 1.0) / 0.35;
    assert!((gain(1.0) / work - 1.0).abs() < 1e-4 && gain(0.0) == 0.0, "{} and {work}", gain(1.0));
}

#[test]
fn the_manual_s_requests_get_answers() {
    let page = std::fs::read_to_string(root().join("docs/contact.md")).unwrap();
    let requests = page.lines().filter_map(|line| line.strip_prefix("| `{")?.split('`').next());
    let requests: Vec<String> = requests.map(|rest| format!("{{{rest}")).collect();
    let mut car = open("car.mech");
    assert!(
        requests.len() == 4 && requests.iter().all(|it| !car.answer(it).starts_with(r#"{"error""#)),
        "{requests:?}"
    );
}
