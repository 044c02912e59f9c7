//! What studies give beyond their verdicts: events, ledgers, traces and pages.

use std::f64::consts::PI;

use serde_json::{Value, json};

use crate::support::{Scratch, mech};

fn study(path: &str) -> Value {
    mech(&["check", "--format", "json", path]).json()["files"][0]["studies"][0].clone()
}

#[track_caller]
fn assert_near(found: &Value, wanted: f64) {
    assert!((found.as_f64().unwrap() - wanted).abs() < 1e-6, "{found} is not {wanted}");
}

#[test]
fn events_and_heat_are_listed_by_element() {
    let run = study("tests/cases/shafts/clutch_and_brake.mech");
    let events = run["events"].as_array().unwrap();
    let wanted = [("plates", "slips", 0.0), ("plates", "holds", 1.2), ("band", "slips", 2.0), ("band", "holds", 3.0)];
    assert_eq!(events.len(), wanted.len(), "{events:?}");
    for (event, (element, change, time)) in events.iter().zip(wanted) {
        assert_eq!([&event["element"], &event["change"]], [&json!(element), &json!(change)]);
        assert_near(&event["time"], time);
    }
    assert_eq!(run["ledger"]["heat"][0]["element"], "plates");
    assert_near(&run["ledger"]["heat"][0]["energy"], 600.0);
    assert_near(&run["ledger"]["kinetic"], -1000.0);
}

#[test]
fn an_equilibrium_lists_its_strained_springs() {
    let springs = study("examples/spring_square.mech")["springs"].clone();
    let pulls = |spring: &&Value| spring["tension"].as_f64().unwrap() > 0.0;
    assert_eq!(
        springs.as_array().unwrap().iter().map(|it| pulls(&it)).collect::<Vec<_>>(),
        [true, true, false, false, false, false]
    );
    assert_eq!(study("examples/spring_tetrahedron.mech")["springs"], json!([]));
}

#[test]
fn a_trace_follows_the_time() {
    let source = "shaft a { inertia: 2 kg*m^2 }\ntorque(a) { value: 4 N*m }\nsimulate run { duration: 2 s, report e = kinetic() }";
    let scratch = Scratch::with(&[("a.mech", source)]);
    let run = scratch.mech(&["trace", "a.mech", "--study", "run", "--steps", "3"]);
    let rows: Vec<Vec<f64>> =
        run.stdout.lines().skip(1).map(|row| row.split(',').map(|it| it.parse().unwrap()).collect()).collect();
    assert!(run.stdout.starts_with("time (s),angle(a) (deg),speed(a) (rad/s),run.e"), "{run:?}");
    assert_eq!(rows.len(), 3);
    for (row, time) in rows.iter().zip([0.0f64, 1.0, 2.0]) {
        let wanted = [time, (time * time).to_degrees(), 2.0 * time, 4.0 * time * time];
        row.iter().zip(wanted).for_each(|(&found, wanted)| assert_near(&json!(found), wanted));
    }
    let misspelt = scratch.mech(&["trace", "a.mech", "--study", "rum"]);
    assert!(misspelt.status == 2 && misspelt.stderr.contains("did you mean `run`"), "{misspelt:?}");
}

#[test]
fn a_page_plays_a_run_or_a_relaxation() {
    for (name, axis) in [("swing", "time"), ("hang", "step")] {
        let page = mech(&["view", "examples/bushed_pendulum.mech", "--study", name]).stdout;
        assert!(page.contains(&format!("\"name\":\"{axis}\"")) && page.contains("\"values\":["), "{name}");
    }
}

#[test]
fn a_run_ends_with_its_budget() {
    let run = mech(&["check", "examples/bushed_pendulum.mech", "--budget", "1"]);
    assert!(run.status == 1 && run.stdout.contains("runs out of budget at time"), "{run:?}");
}

/// Whatever the gears, the losses and the play, the books balance and no element makes energy.
#[test]
fn random_trains_keep_their_books() {
    let (mut random, scratch) = (fastrand::Rng::with_seed(6), Scratch::new());
    for _ in 0..25 {
        let mut source = "shaft w0 { inertia: 0.1 kg*m^2 }\n".to_owned();
        for stage in 1..random.usize(2..6) {
            let (from, teeth) = (random.usize(0..stage), random.usize(12..60));
            source += &format!("shaft w{stage} {{ inertia: {} kg*m^2 }}\n", 0.01 + random.f64());
            source += &match random.u8(0..4) {
                0 => format!("clutch(w{from}, w{stage}) {{ capacity: {} N*m }}\n", 5.0 * random.f64()),
                1 => format!("gear(w{from}, w{stage}) {{ teeth: (30, {teeth}), efficiency: 0.8 }}\n"),
                2 => format!("gear(w{from}, w{stage}) {{ teeth: (30, {teeth}), efficiency: 0.9, backlash: 2deg }}\n"),
                _ => format!(
                    "gear(w{from}, w{stage}) {{ teeth: (30, {teeth}) }}\nbrake(w{stage}) {{ capacity: 2 N*m, command: time / 2 s }}\n"
                ),
            };
            source += &format!("torque(w{stage}) {{ value: {} N*m }}\n", random.i8(-2..3));
        }
        source += [
            "torque(w0) { value: 8 N*m * sin(5 rad/s * time) }\n",
            "motor(w0) { speed: 4 rad/s * sin(5 rad/s * time) }\n",
        ][random.usize(0..2)];
        scratch
            .write("a.mech", source.clone() + "simulate run { duration: 2 s, assert abs(energy_error()) <= 1e-5 J }");
        let run = scratch.mech(&["check", "--format", "json", "a.mech"]);
        assert_eq!(run.status, 0, "{source}{}", run.stdout);
        let heat = run.json()["files"][0]["studies"][0]["ledger"]["heat"].clone();
        assert!(heat.as_array().unwrap().iter().all(|it| it["energy"].as_f64().unwrap() > -1e-6), "{source}{heat}");
    }
}

#[test]
fn studies_that_run_side_by_side_give_the_bits_that_each_gives_alone() {
    let machine =
        "shaft a { inertia: 2 kg*m^2, drag: 0.1 N*m*s/rad }\nspring(a) { stiffness: 9 N*m/rad, angle: 1 rad }\n";
    let run = |index: usize| format!("simulate s{index} {{ duration: {index} s, report e = kinetic() }}\n");
    let reports = |source: String| {
        let outcome = mechcheck::Checker::new().check_text("a.mech", &source).unwrap();
        outcome.reports().map(|report| (report.name().to_owned(), report.max().to_bits())).collect::<Vec<_>>()
    };
    let alone: Vec<_> = (1..=5).flat_map(|index| reports(machine.to_owned() + &run(index))).collect();
    assert_eq!(reports(machine.to_owned() + &(1..=5).map(run).collect::<String>()), alone);
    assert_eq!(alone.len(), 5);
}

#[test]
fn an_energy_is_shown_in_joules_and_a_torque_is_not() {
    let source = "shaft a { inertia: 2 kg*m^2 }\ntorque push(a) { value: 4 N*m }\n\
        simulate run { duration: 2 s, report e = highest(kinetic()), report t = torque(push) }";
    let shown = Scratch::with(&[("a.mech", source)]).mech(&["check", "a.mech"]).stdout;
    assert!(shown.contains("run.e  16 J") && shown.contains("run.t  4 N*m"), "{shown}");
}

fn checked(source: &str) -> Value {
    Scratch::with(&[("a.mech", source)]).mech(&["check", "--format", "json", "a.mech"]).json()["files"][0].clone()
}

#[test]
fn the_margin_of_a_range_is_that_of_its_nearer_end() {
    // The speed swings between 20 and 140 rad/s. In shares of its end, 30 below 170 is less than 15 above 5.
    for (range, margin, time) in
        [("5 rad/s .. 170 rad/s", 15.0, 1.5), ("-100 rad/s .. 150 rad/s", 10.0, 0.5), ("0 .. 141 rad/s", 1.0, 0.5)]
    {
        let result = checked(&format!(
            "shaft a {{ inertia: 1 kg*m^2 }}\nmotor(a) {{ speed: 80 rad/s + 60 rad/s * sin(time * 30 rpm) }}\n\
            simulate run {{ duration: 2 s, assert speed(a) in {range} }}"
        ));
        assert_near(&result["checks"][0]["margin"]["found"], margin);
        assert!((result["checks"][0]["at"]["time"].as_f64().unwrap() - time).abs() < 1e-3, "{result}");
    }
    let car = mech(&["check", "examples/car.mech"]).stdout;
    assert!(car.contains("margin 66.0") && car.contains("at time = 0.88"), "{car}");
}

/// The integral of (1 + u²)⁻⁸ is 429π / 2048.
#[test]
fn a_pulse_counts_wherever_it_is_and_however_long_the_run() {
    let mut random = fastrand::Rng::with_seed(12);
    for _ in 0..20 {
        let duration = 10f64.powf(4.0 * random.f64() - 1.0);
        let (at, width) = (duration * (0.1 + 0.8 * random.f64()), duration * 10f64.powf(-4.0 - 3.0 * random.f64()));
        let result = checked(&format!(
            "shaft a {{ inertia: 1 kg*m^2 }}\n\
            torque blow(a) {{ value: 1 N*m / {width:e} / (1 + ((time - {at} s) / {width:e} s)^2)^8 }}\n\
            simulate run {{ duration: {duration} s, report gained = speed(a), report peak = torque(blow) * {width:e} }}"
        ));
        for (report, wanted) in [(0, 429.0 * PI / 2048.0), (1, 1.0)] {
            assert!((result["reports"][report]["max"].as_f64().unwrap() - wanted).abs() < 1e-5, "{result}");
        }
    }
}

#[test]
fn endless_ringing_gives_its_peak_or_ends_in_limit() {
    for duration in ["0.1 ms", "10 s", "1e4 s"] {
        let source = format!(
            "shaft a {{ inertia: 0.001 kg*m^2 }}\nspring quill(a) {{ stiffness: 1e9 N*m/rad }}\ntorque(a) {{ value: 1 N*m }}\n\
            simulate run {{ duration: {duration}, report peak = abs(torque(quill)) }}"
        );
        let result = checked(&source);
        match result["reports"][0]["max"].as_f64() {
            Some(peak) => assert!((peak - 2.0).abs() < 1e-3, "{result}"),
            None => assert!(duration != "0.1 ms" && result["diagnostics"][0]["code"] == "limit", "{result}"),
        }
    }
}

#[test]
fn only_the_forces_that_redundant_hinges_leave_open_are_suspect() {
    // Both hinges hold the door up. Their sum is its weight, and neither can resist a turn about the axis.
    let door = "gravity { acceleration: (0, 0, -10 m/s^2) }\n\
        body door { mass: 20 kg, center: (0.4 m, 0, 0.7 m), inertia: (4 kg*m^2, 5 kg*m^2, 1 kg*m^2) }\n\
        revolute low(ground, door) at (0, 0, 0)\nrevolute high(ground, door) at (0, 0, 1.5 m)\n\
        spring closer(low) { stiffness: 3 N*m/rad, angle: 20deg }\n";
    for study in ["settle s {", "simulate s { duration: 1 s,"] {
        for (statement, is_open) in [
            ("report a = force(low).z", true),
            ("report a = torque(high).x", true),
            ("assert norm(force(high)) <= 1 kN", true),
            ("report a = highest(force(high).x)", true),
            ("report a = angle(low) where force(high).z <= 1 kN", true),
            ("report a = force(low).z + force(high).z", false),
            ("report a = torque(high).z", false),
            ("report a = torque(closer)", false),
        ] {
            let result = checked(&format!("{door}{study} {statement} }}"));
            let codes: Vec<&Value> = result["diagnostics"].as_array().unwrap().iter().map(|it| &it["code"]).collect();
            let wanted = if is_open { &["redundant", "suspect"][..] } else { &["redundant"] };
            assert_eq!(codes, wanted, "{study} {statement}");
        }
    }
}

#[test]
fn work_that_is_given_and_taken_back_balances() {
    let result = checked(
        "shaft a { inertia: 1 kg*m^2 }
        torque blow(a) { value: if time in 1 s .. 1.002 s then 1000 N*m * (1 - (time - 1 s) / 1 ms) else 0 }
        simulate run { duration: 3600 s, report given = work(blow) }",
    );
    assert_near(&result["reports"][0]["max"], 0.125);
    assert_eq!(result["diagnostics"].as_array().unwrap().len(), 0, "{result}");
}
