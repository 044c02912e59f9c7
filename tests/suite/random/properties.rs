//! Proved bounds against random builds, hinges against pins, and the commands that give advice.

use std::f64::consts::TAU;

use fastrand::Rng;
use mechcheck::{Checker, Outcome, Verdict};

use super::between;
use super::families::planar::{Design, Recipe, Travel};
use super::linkage::Pin;
use super::oracle::least_along;
use super::view::View;
use crate::support::Scratch;

fn check(source: &str) -> Outcome {
    Checker::new().check_text("random.mech", source).unwrap()
}

fn design(random: &mut Rng, loops: usize, has_tolerances: bool) -> Design {
    Recipe { loops, travel: Travel::Range, has_tolerances }.design(random)
}

/// The declarations of a design, its drive, and `more`.
fn file(design: &Design, view: &View, more: &[String]) -> String {
    let mut lines = view.draw(&design.linkage, 0.0);
    design.drives(view, &mut lines).unwrap();
    view.file(lines) + &more.join("\n") + "\n"
}

fn ranges(outcome: &Outcome) -> Vec<f64> {
    outcome.reports().flat_map(|report| [report.min(), report.max()]).collect()
}

#[test]
fn random_builds_stay_within_the_proved_bounds() {
    let mut random = Rng::with_seed(2);
    for round in 0..10 {
        let design = design(&mut random, 1 + round % 2, true);
        let (linkage, tip) = (&design.linkage, design.linkage.pins.len() - 1);
        let source = file(&design, &View::PLAIN, &["x", "y"].map(|axis| format!("report {axis}s = P{tip}.{axis}")));
        let bounds: Vec<_> = check(&source).reports().map(|report| report.bounds().unwrap()).collect();
        let ranges = [design.ranges.clone(), linkage.tolerance_ranges()].concat();
        for _ in 0..3000 {
            // The faces and corners of the box, where extremes lie, get their share.
            let at: Vec<f64> = ranges
                .iter()
                .map(|[low, high]| low + (high - low) * between(&mut random, -0.3, 1.3).clamp(0.0, 1.0))
                .collect();
            let place = linkage.pose(&at).places[tip] * View::PLAIN.scale * 1e-3;
            assert!(bounds[0].contains(&place.x) && bounds[1].contains(&place.y), "{at:?} in {source}");
        }
    }
}

#[test]
fn spatial_hinges_give_the_reports_of_planar_links() {
    let mut random = Rng::with_seed(3);
    for round in 0..6 {
        let design = design(&mut random, 1 + round % 2, false);
        let [planar, spatial] = [false, true].map(|is_spatial| {
            let view = View { is_spatial, ..View::PLAIN };
            let [first, last] = [1, design.linkage.pins.len() - 1].map(|pin| view.pin(&design.linkage, pin));
            let measures = [format!("{last}.x"), format!("{last}.y - {first}.y"), format!("distance(P0, {last})")];
            let reports: Vec<_> = measures.iter().enumerate().map(|(k, it)| format!("report r{k} = {it}")).collect();
            ranges(&check(&file(&design, &view, &reports)))
        });
        assert_eq!((planar.len(), spatial.len()), (6, 6));
        assert!(planar.iter().zip(&spatial).all(|(a, b)| (a - b).abs() < 4e-8), "{planar:?} and {spatial:?}");
    }
}

#[test]
fn a_stack_pasted_in_proves_that_nothing_collides() {
    let (mut random, mut stacked) = (Rng::with_seed(4), 0);
    for round in 0..12 {
        let design = design(&mut random, 1 + round % 3, false);
        let source = file(&design, &View::PLAIN, &["assert clearance() >= 0".to_owned()]);
        let advice = Scratch::with(&[("a.mech", &source)]).mech(&["layers", "a.mech"]);
        if advice.status != 0 {
            assert!(advice.stdout.starts_with("no stack exists"), "{advice:?}");
            continue;
        }
        let rest: Vec<&str> = source.lines().filter(|line| !line.starts_with("link")).collect();
        let outcome = check(&(advice.stdout.clone() + &rest.join("\n")));
        assert!(outcome.passed() && outcome.checks().all(|it| it.verdict() == Verdict::Proved), "{source}{advice:?}");

        let layer = |link: usize| {
            let line = advice.stdout.lines().find(|line| line.starts_with(&format!("link l{link}("))).unwrap();
            line.split("layer: ").nth(1).unwrap().trim_end_matches([' ', '}']).to_owned()
        };
        let linkage = &design.linkage;
        for (a, b) in (0..linkage.links.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
            let gap = |angle: f64| linkage.gap(a, b, &linkage.pose(&[angle]));
            assert!(layer(a) != layer(b) || least_along(design.ranges[0], 300, &mut { gap }) > -1e-6, "{source}");
        }
        stacked += 1;
    }
    assert!(stacked >= 6);
}

#[test]
fn the_ends_from_size_pass_just_inside_and_fail_just_outside() {
    let mut random = Rng::with_seed(5);
    let goes_round = |design: &Design| design.ranges[0] == [0.0, TAU];
    let is_four_bar = |design: &Design| matches!(design.linkage.pins[..], [_, _, _, Pin::Dyad { .. }]);
    let designs = std::iter::repeat_with(|| design(&mut random, 1, false)).filter(goes_round).filter(is_four_bar);
    for design in designs.take(3) {
        // The least bend between coupler and rocker falls off on both sides of some length of the coupler.
        let (linkage, view) = (&design.linkage, View::PLAIN);
        let (frame, crank) = (linkage.places[0].distance(linkage.places[2]), linkage.links[0].length);
        let rocker = linkage.links[2].length;
        let bend = |coupler: f64| {
            let cosine = |span: f64| (coupler * coupler + rocker * rocker - span * span) / (2.0 * coupler * rocker);
            cosine(frame - crank).abs().max(cosine(frame + crank).abs()).acos()
        };
        let (least, length) = (0.7 * bend(linkage.links[1].length), view.length(linkage.links[1].length));
        let more = [format!("param coupler = {length}mm"), format!("assert transmission(P1, P3, P2) >= {least} rad")];
        let source = file(&design, &view, &more).replace(&format!("length: {length}"), "length: coupler");
        let advice = Scratch::with(&[("a.mech", &source)]).mech(&["size", "a.mech", "coupler"]).stdout;
        let ends: Vec<f64> = advice.lines().next().unwrap().split(' ').filter_map(|word| word.parse().ok()).collect();
        assert_eq!(ends.len(), 2, "{advice}");
        for (end, beyond) in [(ends[0], ends[0] * (1.0 - 2e-4)), (ends[1], ends[1] * (1.0 + 2e-4))] {
            let passes = |value: f64| {
                Checker::new().set("coupler", &format!("{value}mm")).check_text("a", &source).unwrap().passed()
            };
            assert!(passes(end) && !passes(beyond), "{advice}");
            assert!(bend(end / view.scale) > least - 1e-7 && bend(beyond / view.scale) < least, "{advice}");
        }
    }
}
