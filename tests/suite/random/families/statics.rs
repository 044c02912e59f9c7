//! A loaded linkage. Its `effort` is the slope of a potential, and `settle` stops where that is zero.

use std::f64::consts::PI;
use std::rc::Rc;

use fastrand::Rng;

use super::planar::Design;
use crate::random::linkage::Pose;
use crate::random::oracle::{Formula, derivative};
use crate::random::outline::Point;
use crate::random::trial::{Question, Trial, Unit};
use crate::random::view::{View, flat, raised};
use crate::random::{between, pick, spot};

/// Terms that are nothing at time 0 and at rest, as plain numbers.
const PASSING: [&str; 4] = ["0", "time / 1 s", "sin(time * 3 rad/s)", "speed(l0) / 1 rad/s"];

struct Loads {
    design: Design,
    trial: Trial,
    /// What springs and gravity store, and the potential of the steady loads.
    stored: Vec<Formula>,
    steady: Vec<Formula>,
    /// What the view's shift adds to the potential.
    level: f64,
}

impl Loads {
    fn world(&self, vector: Point, unit: Unit, factor: &str) -> String {
        let view = &self.trial.view;
        format!(
            "({})",
            view.direction(vector).to_array().map(|it| format!("{} * {factor}", view.amount(it, unit))).join(", ")
        )
    }

    fn weigh(&mut self, random: &mut Rng) {
        let (view, linkage, pull) = (self.trial.view, Rc::clone(&self.design.linkage), 3.0 * flat(spot(random)));
        state!(self.trial, "gravity {{ acceleration: {} }}", self.world(pull, Unit::ACCELERATION, "1"));
        // Its potential is from the world's origin.
        let level = view.direction(pull).dot(view.shift);
        for (index, link) in linkage.links.iter().enumerate() {
            let (mass, centre, [a, b]) =
                (between(random, 0.2, 1.0), 0.3 * flat(spot(random)), [link.pins[0], link.pins[1]]);
            let stated = format!(
                "{{ mass: {mass:e} kg, center: {}, inertia: {}, ",
                view.local().place(centre),
                view.threshold(0.1, Unit::INERTIA)
            );
            let line = &mut self.trial.lines[linkage.pins.len() + index];
            *line = line.replacen("{ ", &stated, 1);
            let place =
                move |Pose { places, .. }: &Pose| places[a] + (places[b] - places[a]).normalize().rotate(centre);
            self.stored.push(self.design.formula(move |pose| -mass * pull.dot(place(pose))));
            self.level -= mass * level;
        }
    }

    fn push(&mut self, random: &mut Rng) {
        let (view, last) = (self.trial.view, self.design.linkage.pins.len() - 1);
        let [first, second, third] = [0; 3].map(|_| format!("(1 + {})", pick(random, &PASSING)));
        let (force, apart, torque) = (flat(spot(random)), between(random, -1.0, 1.0), between(random, -1.0, 1.0));
        state!(self.trial, "load(P{last}) {{ force: {} }}", self.world(force, Unit::FORCE, &first));
        self.steady.push(self.design.formula(move |pose| -force.dot(pose.places[last])));
        state!(self.trial, "force(anchor, P1) {{ value: {} * {second} }}", view.amount(apart, Unit::FORCE));
        self.steady.push(self.design.formula(move |pose| -apart * pose.places[1].distance(ANCHOR)));
        let value = format!("{} * {third}", view.amount(view.hand * torque, Unit::TORQUE));
        self.trial
            .lines
            .push(pick(random, &["torque(l0) { value: V }", "load(l0) { torque: V }"]).replace('V', &value));
        self.steady.push(Rc::new(move |at| -torque * at[0]));
    }

    fn stretch(&mut self, random: &mut Rng) {
        let (view, last) = (self.trial.view, self.design.linkage.pins.len() - 1);
        let [stiffness, length, preload, cubic] =
            [(0.1, 1.0), (2.0, 4.0), (-1.0, 1.0), (0.01, 0.1)].map(|(a, b)| between(random, a, b));
        let law = format!("{} * deflection^3", view.amount(cubic, Unit::new("N/m^3", -2)));
        let (rest, load) = (view.length(length), view.amount(preload, Unit::FORCE));
        let properties =
            format!("stiffness: {stiffness:e} N/m, damping: 1 N*s/m, length: {rest}, preload: {load}, law: {law}");
        state!(self.trial, "spring coil(anchor, P{last}) {{ {properties} }}");
        let strain = move |pose: &Pose| pose.places[last].distance(ANCHOR) - length;
        let energy = move |it: f64| preload * it + stiffness * it * it / 2.0 + cubic * it.powi(4) / 4.0;
        self.stored.push(self.design.formula(move |pose| energy(strain(pose))));
        let tension = move |it: f64| preload + stiffness * it + cubic * it.powi(3);
        self.trial.questions.push(match random.bool() {
            true => Question::new(
                "force(coil)".to_owned(),
                Unit::FORCE,
                self.design.formula(move |pose| tension(strain(pose))),
            ),
            false => Question::new("deflection(coil)".to_owned(), Unit::LENGTH, self.design.formula(strain)),
        });
    }

    /// On a shaft that turns with the crank, and the same way in a mirror.
    fn add_turbine(&mut self, random: &mut Rng) {
        let (view, [a, b, share]) = (self.trial.view, [0; 3].map(|_| between(random, 0.3, 0.55)));
        let wind = format!(
            "radius: {}, wind: {}, power_coefficient: {share:e}",
            view.length(a),
            view.amount(b + 1.0, Unit::SPEED)
        );
        let (density, power) = (view.amount(2.0, Unit::DENSITY), share * PI * a * a * (b + 1.0).powi(3));
        let water =
            format!("flow: {}, head: {}, efficiency: {share:e}", view.amount(a, Unit::new("m^3/s", 3)), view.length(b));
        let gravity = view.amount(5.0, Unit::ACCELERATION);
        let (kind, properties, torque) = match random.u8(..4) {
            0 => ("wind_turbine", wind, power),
            1 => ("wind_turbine", wind + ", tip_speed_ratio: 3e0", 2.0 * power * a / (3.0 * (b + 1.0))),
            2 => ("water_turbine", format!("{water}, gravity: {gravity}"), 10.0 * share * a * b),
            _ => return,
        };
        state!(self.trial, "shaft hub\n{kind}(hub) {{ {properties}, density: {density} }}");
        state!(self.trial, "belt(l0, hub) {{ radii: (1, 1), crossed: {} }}", view.hand < 0.0);
        self.steady.push(Rc::new(move |at| -torque * at[0]));
    }
}

/// Outside all that a linkage can reach.
const ANCHOR: Point = Point::new(3.0, 3.5);

fn sum(terms: Vec<Formula>) -> Formula {
    Rc::new(move |at| terms.iter().map(|term| term(at)).sum())
}

pub fn statics(random: &mut Rng, view: &View) -> Option<Trial> {
    let view = &view.sized_for_forces();
    let design = Design::plain(random, 1);
    let (start, [low, high]) = (design.linkage.start[0], design.ranges[0]);
    let rest = start + between(random, -0.1, 0.1);
    (design.health > 0.03 && low < rest - 0.1 && rest + 0.1 < high).then_some(())?;
    let mut loads =
        Loads { trial: design.bare_trial(view)?, design, stored: Vec::new(), steady: Vec::new(), level: 0.0 };
    // A spring is wound further by every turn.
    loads.trial.lines.pop();
    loads.trial.drives.clear();
    loads.trial.drive("theta", &view.angle(0, start), [low, high], Unit::ANGLE);
    // The widths of the links bear on nothing.
    loads
        .trial
        .lines
        .iter_mut()
        .filter(|line| line.starts_with("link"))
        .for_each(|line| *line = line.split(", width").next().unwrap().to_owned() + " }");
    state!(loads.trial, "point anchor at {}", view.spot(raised(ANCHOR)));
    loads.weigh(random);
    loads.push(random);
    loads.stretch(random);
    loads.add_turbine(random);

    // A torsion spring, so stiff that it leaves one equilibrium, is wound to put that at `rest`.
    let Loads { mut trial, mut stored, steady, level, .. } = loads;
    let slope = derivative(sum([&stored[..], &steady].concat()));
    let steepest =
        (-10..=10).map(|k| derivative(slope.clone())(&[rest + 0.01 * f64::from(k)]).abs()).fold(0.0, f64::max);
    let stiffness = 3.0 * (steepest + slope(&[rest]).abs());
    let free = rest + slope(&[rest]) / stiffness;
    let angle = view.drawn_angle(start) + view.hand * (free - start);
    state!(trial, "spring(l0) {{ stiffness: {}, angle: {angle:e} rad }}", view.amount(stiffness, Unit::TORSION));
    stored.push(Rc::new(move |at| 0.5 * stiffness * (at[0] - free).powi(2)));

    let (effort, energy) = (derivative(sum([&stored[..], &steady].concat())), sum(stored)(&[rest]) + level);
    trial.questions.push(Question { doubt: 10.0, ..Question::new("effort(theta)".to_owned(), Unit::TORQUE, effort) });
    trial.study = Some(("settle", Vec::new()));
    trial.is(view.angle(0, start), Unit::ANGLE, rest, 1e-6);
    trial.is("potential()".to_owned(), Unit::TORQUE, energy, 1e-5 * energy.abs().max(1.0));
    trial.probes = Some(Vec::new());
    Some(trial)
}
