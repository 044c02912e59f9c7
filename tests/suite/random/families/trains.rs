//! Trains of every transmission in the sweep, between every kind of rotor, with carriers.

use fastrand::Rng;

use crate::random::outline::Point;
use crate::random::trial::{Trial, Unit};
use crate::random::view::{View, raised};
use crate::random::{between, pick};

#[derive(Clone)]
struct Rotor {
    name: String,
    /// Its turns in the world for each turn of the drive.
    ratio: f64,
    /// The body and its axle's place, if it is a joint on the ground.
    hinge: Option<(String, Point)>,
}

struct Train {
    trial: Trial,
    count: u32,
}

impl Train {
    fn name(&mut self) -> (String, Point) {
        self.count += 1;
        (format!("r{}", self.count), Point::X * f64::from(self.count))
    }

    /// Declares a rotor, and reads its ratio.
    fn rotor(&mut self, kind: &str, ratio: f64) -> Rotor {
        let ((name, centre), view) = (self.name(), self.trial.view);
        let (place, tip) = (view.place(centre), view.place(centre + 0.3 * Point::Y));
        match kind {
            "shaft" => state!(self.trial, "shaft {name}"),
            "link" => {
                state!(self.trial, "pin O{name} at {place}\npin A{name} near {tip}\nlink {name}(O{name}, A{name})")
            }
            _ => state!(self.trial, "body b{name} near {place}\nrevolute {name}(ground, b{name}) at {place}"),
        }
        self.read(&name, ratio);
        Rotor { hinge: (kind == "joint").then(|| (format!("b{name}"), centre)), name, ratio }
    }

    fn any_rotor(&mut self, random: &mut Rng, ratio: f64) -> Rotor {
        self.rotor(pick(random, &["shaft", "link", "joint"]), ratio)
    }

    fn read(&mut self, name: &str, ratio: f64) {
        self.trial.is(format!("rate(angle({name}), theta)"), Unit::NUMBER, ratio, 1e-6 * ratio.abs().max(1.0));
    }

    /// A rotor that an equation turns at some other rate than `input`.
    fn companion(&mut self, random: &mut Rng, kind: &str, input: &Rotor) -> Rotor {
        let share = between(random, -0.8, 0.8);
        let rotor = self.rotor(kind, share * input.ratio);
        state!(self.trial, "constrain angle({}) == {:e} * theta", rotor.name, rotor.ratio);
        rotor
    }

    /// A gear or a belt: its word, its properties and its ratio.
    fn pair(&self, random: &mut Rng) -> (&'static str, String, f64) {
        let ([a, b], is_alike) = ([0; 2].map(|_| f64::from(random.u32(15..45))), random.bool());
        let radii = [a, b].map(|teeth| self.trial.view.length(0.01 * teeth));
        let ratio = if is_alike { a / b } else { -a / b };
        match random.bool() {
            true => ("gear", format!("teeth: ({a}, {b}), internal: {is_alike}"), ratio),
            false => ("belt", format!("radii: ({}, {}), crossed: {}", radii[0], radii[1], !is_alike), ratio),
        }
    }

    fn stage(&mut self, random: &mut Rng, input: &Rotor) -> Rotor {
        let (a, view) = (&input.name, self.trial.view);
        match random.u8(..7) {
            0 | 1 => {
                let (word, properties, ratio) = self.pair(random);
                let output = self.any_rotor(random, ratio * input.ratio);
                state!(self.trial, "{word}({a}, {}) {{ {properties} }}", output.name);
                output
            }
            2 | 3 => {
                let (carrier, (word, properties, ratio)) = (self.companion(random, "joint", input), self.pair(random));
                let on_carrier = ratio * (input.ratio - carrier.ratio);
                let mut planet = self.rotor("shaft", on_carrier + carrier.ratio);
                let mut name = planet.name.clone();
                if random.bool() {
                    // A joint on the carrier is measured from it already.
                    let ((arm, centre), body) = (carrier.hinge.unwrap(), format!("b{name}"));
                    let place = view.place(centre + 0.4 * Point::Y);
                    state!(self.trial, "body {body} near {place}\nrevolute j{name}({arm}, {body}) at {place}");
                    state!(self.trial, "gear({body}, {name}) {{ teeth: (20, 20), internal: true }}");
                    name = format!("j{name}");
                    self.read(&name, on_carrier);
                    planet.hinge = None;
                }
                state!(self.trial, "{word}({a}, {name}) {{ {properties}, carrier: {} }}", carrier.name);
                planet
            }
            4 => {
                let (ring, [sun, planet]) =
                    (self.companion(random, "shaft", input), [3..6, 2..5].map(|it| f64::from(6 * random.u32(it))));
                let teeth = sun + 2.0 * planet;
                let carrier = self.rotor("shaft", (sun * input.ratio + teeth * ring.ratio) / (sun + teeth));
                let properties =
                    format!("teeth: ({sun}, {teeth}), module: {}, planets: 3", view.threshold(0.01, Unit::LENGTH));
                state!(self.trial, "planetary({a}, {}, {}) {{ {properties} }}", ring.name, carrier.name);
                carrier
            }
            5 => {
                let left = self.companion(random, "shaft", input);
                let right = self.any_rotor(random, 2.0 * input.ratio - left.ratio);
                state!(self.trial, "differential({a}, {}, {})", left.name, right.name);
                right
            }
            _ => {
                let (ratios, gear) = ([3.5, -2.0, 0.8].map(|it| it * between(random, 0.8, 1.2)), random.usize(..3));
                let output = self.any_rotor(random, input.ratio / ratios[gear]);
                state!(self.trial, "gearbox({a}, {}) {{ ratios: {ratios:?}, gear: {} }}", output.name, gear + 1);
                output
            }
        }
    }
}

/// Every rotor turns about z, so a mirror changes no ratio.
pub fn train(random: &mut Rng, view: &View) -> Option<Trial> {
    let mut train = Train { trial: Trial::new(view, 10.0), count: 0 };
    let mut rotor = train.rotor(pick(random, &["shaft", "joint"]), 1.0);
    train.trial.drive("theta", "angle(r1)", [0.0, 1.0], Unit::ANGLE);
    for _ in 0..random.u8(1..=3) {
        rotor = train.stage(random, &rotor);
    }
    let (mut trial, radius) = (train.trial, between(random, 0.1, 0.5));
    state!(
        trial,
        "body bar near {}\nprismatic guide(ground, bar) {{ axis: {} }}",
        view.place(Point::Y),
        view.way(raised(Point::X))
    );
    state!(trial, "rack({}, guide) {{ radius: {} }}", rotor.name, view.length(radius));
    trial.ask("travel(guide)".to_owned(), Unit::LENGTH, move |at| radius * rotor.ratio * at[0]);
    Some(trial)
}
