//! The continuation, the tiling and the search, each against the closed form of a slider-crank.

use super::continuation::{Continuation, End};
use super::kernel::Patch;
use super::*;
use crate::check::{Options, Program, compile};
use crate::math::Interval;
use crate::source::NoFiles;

const EFFORT: Effort = Effort { budget: Effort::DEFAULT_BUDGET, goes_on: &|| true };

fn slider_crank(rod: &str, range: &str) -> Program {
    let source = format!(
        "units m\nparam rod = {rod}\npin O at (0, 0)\npin A near (1, 0)\npin B near (1 + rod, 0)\n\
        link crank(O, A) {{ length: 1 }}\nlink coupler(A, B) {{ length: rod }}\nconstrain B.y == 0\n\
        drive theta = angle(crank) in {range}\nreport travel = B.x"
    );
    compile("test.mech", &source, &NoFiles, &Options::default())
}

fn travel(theta: f64, rod: f64) -> f64 {
    theta.cos() + (rod * rod - theta.sin().powi(2)).sqrt()
}

#[test]
fn the_continuation_keeps_its_branch_and_stops_at_the_dead_centre() {
    for (rod, limit) in [(1.01, None), (0.8, Some(0.8f64.asin()))] {
        let program = slider_crank(&rod.to_string(), "0deg .. 10deg");
        let machine = program.machine().unwrap();
        let (atlas, system) = (Atlas::new(&machine), &machine.system);
        let chart = atlas.chart(&system.drives, &machine.start).unwrap();
        let start = Cell::enclose(&chart, Patch::POINT, machine.start.clone(), None, None).unwrap().anchor_at(&[]);
        let leg = Continuation::run(&atlas, &start, 0, 6.0, false, EFFORT);
        let (slider, drive) = (system.measure(program.model.reports[0].measure), system.drives[0].index());
        for state in leg.cells.iter().map(|cell| cell.exact_state(&[cell.domain[0].mid()])) {
            assert!((system.value(slider, &state) - travel(state[drive], rod)).abs() < 1e-9);
        }
        match (leg.end, limit) {
            (End::Reached, None) => {}
            (End::Locked(pose), Some(limit)) => assert!((pose[drive] - limit).abs() < 1e-9),
            (end, _) => panic!("{end:?}"),
        }
    }
}

#[test]
fn the_search_brackets_the_least_value_over_all_builds() {
    let program = slider_crank("2 +- 0.1", "10deg .. 150deg");
    let machine = program.machine().unwrap();
    let atlas = Atlas::new(&machine);
    let prover = Prover::new(&atlas, Motion::enclose(&atlas, EFFORT).unwrap(), EFFORT);
    let objective = Objective::new(&prover, machine.system.measure(program.model.reports[0].measure));
    let least = Inquiry::new(&prover, Filter::default()).least(&objective, Aim::Bracket(1e-8));
    let bracket = Interval { lo: least.lower.get(), hi: least.best.unwrap().ceiling().get() };
    assert!(bracket.contains(travel(150f64.to_radians(), 1.9)) && bracket.width() < 1.1e-8, "{bracket:?}");
}

#[test]
fn the_tiling_finds_the_build_that_locks() {
    let program = slider_crank("1.05 +- 0.06", "0deg .. 180deg");
    let machine = program.machine().unwrap();
    let Err(Halt::Locks { pose, .. }) = Motion::enclose(&Atlas::new(&machine), EFFORT) else { panic!("no lock") };
    let (system, rod) = (&machine.system, machine.system.tolerances[0]);
    let rod = pose[rod.index()] * system.variable(rod).unit;
    assert!(rod <= 1.0 && (pose[system.drives[0].index()].sin() - rod).abs() < 1e-6);
}
