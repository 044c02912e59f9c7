//! What studies give beyond their verdicts: events, ledgers, traces and pages.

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
        assert!(page.contains(&format!("\"name\":\"{axis}\"")) && page.contains("\"margins\":["), "{name}");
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
