//! Shafts with every driver, coupling and load. There is no formula: the ledger must close, and all views must agree.

use fastrand::Rng;

use crate::random::outline::Point;
use crate::random::trial::{Trial, Unit};
use crate::random::view::{View, raised};
use crate::random::{between, braces, perhaps, pick};

/// A share of each reading's size. A run keeps its steps to far less, but events enlarge the error.
const AGREEMENT: f64 = 1e-3;

struct Drivetrain<'a> {
    random: &'a mut Rng,
    trial: Trial,
    measures: Vec<(String, Unit)>,
    shafts: u32,
    /// Whether a limit may cut part of it off, so that some numbers bear on nothing.
    may_break: bool,
}

impl Drivetrain<'_> {
    /// A property whose value is near `typical`.
    fn about(&mut self, name: &str, typical: f64, unit: Unit) -> String {
        format!("{name}: {}", self.trial.view.amount(typical * between(self.random, 0.7, 1.3), unit))
    }

    fn perhaps(&mut self, name: &str, typical: f64, unit: Unit) -> String {
        let property = self.about(name, typical, unit);
        perhaps(self.random, property)
    }

    /// One that matters only if it is reached.
    fn threshold(&mut self, name: &str, typical: f64, unit: Unit) -> String {
        format!("{name}: {}", self.trial.view.threshold(typical * between(self.random, 0.7, 1.3), unit))
    }

    fn declare(&mut self, head: String, properties: &[String]) {
        state!(self.trial, "{head} {}", braces(properties));
    }

    fn measure(&mut self, word: &str, of: &str, unit: Unit) {
        self.measures.push((format!("{word}({of})"), unit));
    }

    fn shaft(&mut self, more: &str) -> String {
        self.shafts += 1;
        let name = format!("s{}", self.shafts);
        let properties =
            [self.about("inertia", 0.3, Unit::INERTIA), self.perhaps("drag", 0.2, Unit::DRAG), more.to_owned()];
        self.declare(format!("shaft {name}"), &properties);
        self.measure("speed", &name, Unit::SPIN);
        name
    }

    fn water(&mut self, flow: f64) -> Vec<String> {
        vec![
            self.about("flow", flow, Unit::new("m^3/s", 3)),
            self.about("head", 1.0, Unit::LENGTH),
            self.about("density", 1.0, Unit::DENSITY),
            self.about("gravity", 10.0, Unit::ACCELERATION),
            self.perhaps("efficiency", 0.7, Unit::NUMBER),
        ]
    }

    fn add_driver(&mut self, shaft: &str) {
        let kind = pick(self.random, &["motor", "torque", "wind_turbine", "water_turbine"]);
        let mut properties = match kind {
            "motor" => vec![
                self.about("speed", 8.0, Unit::SPIN),
                self.about("ramp", 0.6, Unit::TIME),
                self.threshold("limit", 60.0, Unit::TORQUE),
            ],
            "torque" => vec![self.about("value", 6.0, Unit::TORQUE) + " * (1.5 + sin(time * 5 rad/s))"],
            "water_turbine" => self.water(2.0),
            _ => vec![
                self.about("radius", 1.0, Unit::LENGTH),
                self.about("wind", 4.0, Unit::SPEED),
                self.about("power_coefficient", 0.4, Unit::NUMBER),
                self.about("density", 1.0, Unit::DENSITY),
                self.perhaps("tip_speed_ratio", 3.0, Unit::NUMBER),
            ],
        };
        properties
            .extend([self.threshold("stall_speed", 0.2, Unit::SPIN), self.threshold("stall_time", 0.5, Unit::TIME)]);
        // A motor at its limit takes no notice of its target.
        self.may_break |= kind == "motor";
        self.declare(format!("{kind} engine({shaft})"), &properties);
        self.measure("work", "engine", Unit::TORQUE);
        if kind != "motor" {
            self.measure("power", "engine", Unit::POWER);
            self.measure("torque", "engine", Unit::TORQUE);
        }
    }

    fn losses(&mut self, is_rack: bool) -> Vec<String> {
        let (play, load) = if is_rack { (Unit::LENGTH, Unit::FORCE) } else { (Unit::ANGLE, Unit::TORQUE) };
        let mut properties = vec![self.perhaps("efficiency", 0.75, Unit::NUMBER)];
        match self.random.u8(..4) {
            0 => properties.push(self.about("backlash", 0.02, play)),
            1 => {
                self.may_break = true;
                properties.push(self.threshold("limit", 6.0, load));
            }
            _ => {}
        }
        properties
    }

    /// Gives the shaft that it drives.
    fn add_coupling(&mut self, input: &str) -> String {
        let kind = pick(self.random, &["gear", "belt", "planetary", "differential", "gearbox", "clutch", "viscous"]);
        let (view, output) = (self.trial.view, self.shaft(""));
        let (name, mut members) = (format!("c{}", self.shafts), format!("{input}, {output}"));
        let mut properties = if matches!(kind, "clutch" | "viscous") { Vec::new() } else { self.losses(false) };
        let teeth = [0; 2].map(|_| self.random.u32(20..40));
        match kind {
            "gear" => {
                let [module, apart] = [1.0, 0.5 * f64::from(teeth[0] + teeth[1])].map(|it| view.length(0.01 * it));
                properties.push(format!(
                    "teeth: ({}, {}), internal: false, module: {module}, center_distance: {apart}",
                    teeth[0], teeth[1]
                ));
                properties.extend([
                    self.about("face_width", 0.1, Unit::LENGTH),
                    self.about("elastic_modulus", 1e6, Unit::PRESSURE),
                ]);
                self.measure("bending_stress", &name, Unit::PRESSURE);
                self.measure("contact_pressure", &name, Unit::PRESSURE);
            }
            "belt" => {
                properties.push(format!("radii: ({})", teeth.map(|it| view.length(0.01 * f64::from(it))).join(", ")))
            }
            "planetary" => {
                members = format!("{input}, {}, {output}", self.shaft(""));
                properties.push(format!("teeth: ({}, {})", teeth[0], teeth[0] + 2 * teeth[1]));
            }
            "differential" => members = format!("{input}, {}, {output}", self.shaft("")),
            "gearbox" => properties.push("ratios: [2e0, 1.2e0], gear: if time < 0.55 s then 1 else 2".to_owned()),
            "clutch" => properties
                .extend([self.about("capacity", 3.0, Unit::TORQUE), "command: min(time / 0.8 s, 1)".to_owned()]),
            _ => properties.push(self.about("damping", 1.0, Unit::DRAG)),
        }
        self.declare(format!("{kind} {name}({members})"), &properties);
        self.measure("heat", &name, Unit::TORQUE);
        output
    }

    fn add_load(&mut self, shaft: &str) {
        let (view, kind) = (self.trial.view, pick(self.random, &["pump", "propeller", "brake", "rack"]));
        let mut members = shaft.to_owned();
        let properties = match kind {
            "pump" => [self.water(0.2), vec![self.perhaps("speed", 5.0, Unit::SPIN)]].concat(),
            "propeller" => {
                self.measure("thrust", "sink", Unit::FORCE);
                let shares =
                    ["torque_coefficient", "thrust_coefficient"].map(|name| self.about(name, 0.3, Unit::NUMBER));
                [shares, [self.about("diameter", 1.0, Unit::LENGTH), self.about("density", 5.0, Unit::DENSITY)]]
                    .concat()
            }
            "brake" => {
                vec![self.threshold("capacity", 2.0, Unit::TORQUE), "command: if time < 0.4 s then 0 else 1".to_owned()]
            }
            _ => {
                members += ", guide";
                state!(self.trial, "body bar near {} {{ mass: 2e0 kg }}", view.place(Point::ZERO));
                state!(
                    self.trial,
                    "prismatic guide(ground, bar) {{ axis: {} }}",
                    view.way(raised(Point::X)).replace("e0", "")
                );
                self.measure("travel", "guide", Unit::LENGTH);
                [self.losses(true), vec![self.about("radius", 0.3, Unit::LENGTH)]].concat()
            }
        };
        self.declare(format!("{kind} sink({members})"), &properties);
    }
}

pub fn drivetrain(random: &mut Rng, view: &View) -> Option<Trial> {
    let trial = Trial::new(&view.sized_for_forces(), 1.0);
    let mut train = Drivetrain { random, trial, measures: Vec::new(), shafts: 0, may_break: false };
    let housing = if train.random.u8(..4) == 0 { format!("housing: {}", train.shaft("")) } else { String::new() };
    let mut shaft = train.shaft(&housing);
    train.add_driver(&shaft);
    for _ in 0..train.random.u8(1..=2) {
        shaft = train.add_coupling(&shaft);
    }
    train.add_load(&shaft);

    let Drivetrain { mut trial, measures, may_break, .. } = train;
    let early = trial.simulate(1.0, 3.0, Vec::new());
    trial.spans(format!("energy_error() {early}"), Unit::TORQUE, [0.0; 2], AGREEMENT);
    for (measure, unit) in measures.into_iter().chain([("kinetic()".to_owned(), Unit::TORQUE)]) {
        trial.observe(format!("{measure} {early}"), unit, AGREEMENT);
    }
    trial.probes = (!may_break).then(Vec::new);
    Some(trial)
}
