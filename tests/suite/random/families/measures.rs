//! The measures of a whole four-bar, and the advice of `mech size`.

use std::f64::consts::{PI, TAU};
use std::rc::Rc;

use fastrand::Rng;

use super::planar::Design;
use crate::random::linkage::Pin;
use crate::random::outline::{Outline, Point};
use crate::random::trial::{Question, Sizing, Trial, Unit};
use crate::random::view::{View, Wrapping};
use crate::random::{between, magnitude};

pub fn four_bar(random: &mut Rng, view: &View) -> Option<Trial> {
    let design = Design::plain(random, 1);
    let linkage = Rc::clone(&design.linkage);
    matches!(linkage.pins[..], [_, _, _, Pin::Dyad { .. }]).then_some(())?;
    let (mut trial, [low, high], crank) = (design.bare_trial(view)?, design.ranges[0], &linkage.links[0]);
    state!(trial, "link frame(P0, P2)");
    let mut lengths: Vec<f64> = linkage.links.iter().map(|link| link.length).collect();
    lengths.push(linkage.places[0].distance(linkage.places[2]));
    lengths.sort_by(f64::total_cmp);
    trial.is(
        "grashof(frame, l0, l1, l2)".to_owned(),
        Unit::LENGTH,
        lengths[1] + lengths[2] - lengths[0] - lengths[3],
        1e-6,
    );
    for (measure, count) in [("mobility()", 1.0), ("gruebler()", 1.0), ("redundancy()", 0.0)] {
        trial.is(measure.to_owned(), Unit::NUMBER, count, 0.0);
    }
    match random.u8(..5) {
        0 if crank.is_round && high - low == TAU => {
            let area = PI * (crank.length + 0.5 * crank.width).powi(2);
            trial.is("swept_area(l0)".to_owned(), Unit::new("m^2", 2), area, 2e-3 * area);
        }
        1 if high - low < TAU => {
            let (waves, level) = (between(random, 1.0, 8.0), between(random, -0.9, 0.9));
            let is_met = |k: u32| (waves * (low + (high - low) * f64::from(k) / 5000.0)).sin() >= level;
            let is_clear = |end: f64| ((waves * end).sin() - level).abs() > 0.01;
            (is_clear(low) && is_clear(high)).then_some(())?;
            let count = (0..=5000).filter(|&k| is_met(k) && (k == 0 || !is_met(k - 1))).count();
            trial.is(format!("pieces(sin({waves} * theta) >= {level})"), Unit::NUMBER, count as f64, 0.0);
        }
        2 if !crank.is_round && !linkage.links[2].is_round => {
            let linkage = Rc::clone(&linkage);
            let shared = design.formula(move |pose| shared_shadow([0, 2].map(|link| linkage.outline(link, pose))));
            trial
                .questions
                .push(Question { slack: 1e-4, ..Question::new("overlap(l0, l2)".to_owned(), Unit::LENGTH, shared) });
            trial.budget = Some(3000);
        }
        3 => {
            let place = Point::new(random.f64(), between(random, -0.5, 0.5));
            let line = &mut trial.lines[linkage.pins.len() + 1];
            *line = line.replace(" }", &format!(", point C at uv({}, {}) }}", place.x, view.hand * place.y));
            let height = design.formula(move |pose| (pose.places[1] + place.rotate(pose.places[3] - pose.places[1])).y);
            trial.questions.push(Question::new(
                format!("({})", view.coordinate("l1.C", Point::ZERO, Point::Y)),
                Unit::LENGTH,
                height,
            ));
            let bend =
                design.formula(|pose| (pose.places[1] - pose.places[3]).angle_to(pose.places[2] - pose.places[3]));
            trial.questions.push(Question::new(
                format!("{} * sin(signed_angle(P1, P3, P2))", view.hand),
                Unit::NUMBER,
                Rc::new(move |at| bend(at).sin()),
            ));
        }
        4 => {
            trial.observe("layers()".to_owned(), Unit::NUMBER, 0.0);
            trial.refusal = Some("no-stack");
        }
        _ => return None,
    }
    Some(trial)
}

/// The least length that the shadows of two polygons share, over the normals of their edges.
fn shared_shadow(polygons: [Outline; 2]) -> f64 {
    let normals = polygons
        .iter()
        .flat_map(|it| (0..it.corners.len()).map(|k| it.corners[(k + 1) % it.corners.len()] - it.corners[k]));
    let shared = |normal: Point| {
        [normal, -normal].map(|way| polygons[0].reach(way).min(polygons[1].reach(way))).iter().sum::<f64>()
    };
    normals.map(|edge| shared(edge.perp().normalize())).fold(f64::MAX, f64::min).max(0.0)
}

/// A post may stand anywhere over a stretch, but for a narrow gap where the tip of a rotor meets it.
pub fn size(random: &mut Rng, view: &View) -> Option<Trial> {
    // The advice is in words, and has only so many digits.
    let view = &View { scale: view.scale.clamp(1.0, 1000.0), ..*view };
    let (mut trial, centre, way) = (Trial::new(view, 3.0), view.place(Point::ZERO), view.written().direction(Point::X));
    let ([low, high], reach, thin) =
        ([0.2, between(random, 1.0, 2.0)], between(random, 0.4, 0.9), magnitude(random, -3.0, -1.5));
    let radius = view.length(thin);
    state!(trial, "disc post at {centre} * 1mm + offset * ({}, {}) {{ radius: {radius} }}", way.x, way.y);
    state!(trial, "body rotor near {centre} {{ disc at ({}, 0) {{ radius: {radius} }} }}", view.length(reach));
    state!(trial, "revolute axle(ground, rotor) at {centre}\ndrive theta = angle(axle)");
    state!(trial, "param offset = {}mm", view.length(0.3));
    trial.claim(true, "clearance(rotor, post) >= 0".to_owned());
    trial.claim(true, format!("offset in {} .. {}", view.length(low), view.length(high)));
    let stretches =
        [[low, reach - 2.0 * thin], [reach + 2.0 * thin, high]].map(|ends| ends.map(|end| end * view.scale));
    trial.sizing = Some(Sizing { param: "offset", stretches: stretches.into() });
    (view.wrapping == Wrapping::Bare).then_some(trial)
}
