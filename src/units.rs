//! Dimensions, the table of units, and numbers written for people.

use std::f64::consts::{PI, TAU};
use std::ops::{Div, Mul};

/// The exponents of a quantity's base dimensions. Angle is one of them.
///
/// `*`, `/` and [`Dim::powi`] saturate; [`Dim::overflowed`] tells when they have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dim {
    pub length: i8,
    pub mass: i8,
    pub time: i8,
    pub angle: i8,
    pub temperature: i8,
}

impl Dim {
    pub const NONE: Dim = Dim::new(0, 0, 0, 0);
    pub const LENGTH: Dim = Dim::new(1, 0, 0, 0);
    pub const AREA: Dim = Dim::new(2, 0, 0, 0);
    pub const VOLUME: Dim = Dim::new(3, 0, 0, 0);
    pub const MASS: Dim = Dim::new(0, 1, 0, 0);
    pub const TIME: Dim = Dim::new(0, 0, 1, 0);
    pub const ANGLE: Dim = Dim::new(0, 0, 0, 1);
    pub const FREQUENCY: Dim = Dim::new(0, 0, -1, 0);
    pub const SPEED: Dim = Dim::new(1, 0, -1, 0);
    pub const ACCELERATION: Dim = Dim::new(1, 0, -2, 0);
    pub const ANGULAR_SPEED: Dim = Dim::new(0, 0, -1, 1);
    pub const INERTIA: Dim = Dim::new(2, 1, 0, 0);
    pub const FORCE: Dim = Dim::new(1, 1, -2, 0);
    pub const TORQUE: Dim = Dim::new(2, 1, -2, 0);
    pub const POWER: Dim = Dim::new(2, 1, -3, 0);
    pub const PRESSURE: Dim = Dim::new(-1, 1, -2, 0);
    pub const STIFFNESS: Dim = Dim::new(0, 1, -2, 0);
    pub const DAMPING: Dim = Dim::new(0, 1, -1, 0);
    pub const ENERGY: Dim = Dim::TORQUE;
    pub const TEMPERATURE: Dim = Dim { temperature: 1, ..Dim::NONE };
    pub const HEAT_CAPACITY: Dim = Dim { temperature: -1, ..Dim::ENERGY };
    /// Only for showing an energy in joules. No value has it, since radians vanish beside another dimension.
    pub const WORK: Dim = Dim::new(2, 1, -2, 1);

    /// The dimension with these exponents.
    pub const fn new(length: i8, mass: i8, time: i8, angle: i8) -> Dim {
        Dim { length, mass, time, angle, temperature: 0 }
    }

    /// This dimension to a whole power.
    pub fn powi(self, power: i32) -> Dim {
        Dim::saturating(self.exponents().map(|exponent| exponent * i64::from(power)))
    }

    /// The `degree`th root, if every exponent divides by it.
    pub fn root(self, degree: i32) -> Option<Dim> {
        let (exponents, degree) = (self.exponents(), i64::from(degree));
        let divides = degree != 0 && exponents.iter().all(|exponent| exponent % degree == 0);
        divides.then(|| Dim::saturating(exponents.map(|exponent| exponent / degree)))
    }

    /// Whether an exponent has reached the end of its range, and so may be wrong.
    pub fn overflowed(self) -> bool {
        self.exponents().iter().any(|exponent| exponent.abs() >= i64::from(i8::MAX))
    }

    /// The same dimension with its radians dropped.
    pub fn without_angle(self) -> Dim {
        Dim { angle: 0, ..self }
    }

    /// A noun phrase for messages: "a length", or "a quantity in kg/m^3" if it has no name.
    pub fn describe(self) -> String {
        match NAMED.iter().find(|(dim, ..)| *dim == self) {
            Some((_, name, _)) => (*name).to_owned(),
            None => format!("a quantity in {}", self.si_symbol()),
        }
    }

    /// The SI unit, such as `rad/s` or `N*m`; empty for a plain number.
    pub fn si_symbol(self) -> String {
        if let Some((.., symbol)) = NAMED.iter().find(|(dim, ..)| *dim == self) {
            return (*symbol).to_owned();
        }
        let newtons = i8::from(self.mass == 1 && self.time < 0);
        let rest = self / Dim::FORCE.powi(newtons.into());
        let factors = [
            ("N", newtons),
            ("kg", rest.mass),
            ("m", rest.length),
            ("s", rest.time),
            ("rad", rest.angle),
            ("K", rest.temperature),
        ];
        let side = |sign: i8| {
            factors.iter().filter(move |(_, exponent)| exponent.signum() == sign).map(|(symbol, exponent)| {
                match exponent.unsigned_abs() {
                    1 => (*symbol).to_owned(),
                    power => format!("{symbol}^{power}"),
                }
            })
        };
        let above = side(1).collect::<Vec<_>>().join("*");
        side(-1).fold(if above.is_empty() { "1".to_owned() } else { above }, |text, below| text + "/" + &below)
    }

    fn exponents(self) -> [i64; 5] {
        [self.length, self.mass, self.time, self.angle, self.temperature].map(i64::from)
    }

    fn saturating(exponents: [i64; 5]) -> Dim {
        let limit = i64::from(i8::MAX);
        let [length, mass, time, angle, temperature] = exponents.map(|exponent| exponent.clamp(-limit, limit) as i8);
        Dim { length, mass, time, angle, temperature }
    }

    fn times_power_of(self, other: Dim, power: i64) -> Dim {
        let (left, right) = (self.exponents(), other.exponents());
        Dim::saturating(std::array::from_fn(|base| left[base] + power * right[base]))
    }
}

impl Mul for Dim {
    type Output = Dim;

    fn mul(self, other: Dim) -> Dim {
        self.times_power_of(other, 1)
    }
}

impl Div for Dim {
    type Output = Dim;

    fn div(self, other: Dim) -> Dim {
        self.times_power_of(other, -1)
    }
}

const NAMED: &[(Dim, &str, &str)] = &[
    (Dim::NONE, "a plain number", ""),
    (Dim::LENGTH, "a length", "m"),
    (Dim::AREA, "an area", "m^2"),
    (Dim::VOLUME, "a volume", "m^3"),
    (Dim::MASS, "a mass", "kg"),
    (Dim::TIME, "a time", "s"),
    (Dim::ANGLE, "an angle", "rad"),
    (Dim::FREQUENCY, "a frequency", "1/s"),
    (Dim::SPEED, "a speed", "m/s"),
    (Dim::ACCELERATION, "an acceleration", "m/s^2"),
    (Dim::ANGULAR_SPEED, "an angular speed", "rad/s"),
    (Dim::INERTIA, "a moment of inertia", "kg*m^2"),
    (Dim::FORCE, "a force", "N"),
    (Dim::TORQUE, "a torque or an energy", "N*m"),
    (Dim::WORK, "an energy", "J"),
    (Dim::POWER, "a power", "W"),
    (Dim::PRESSURE, "a pressure", "Pa"),
    (Dim::STIFFNESS, "a stiffness", "N/m"),
    (Dim::DAMPING, "a damping", "N*s/m"),
    (Dim::TEMPERATURE, "a rise in temperature", "K"),
    (Dim::HEAT_CAPACITY, "a heat capacity", "J/K"),
];

/// A unit that may follow a number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    /// How it is written: `mm`.
    pub symbol: &'static str,
    /// Its size in SI units.
    pub factor: f64,
    pub dim: Dim,
    /// What it is called: "millimetre".
    pub name: &'static str,
}

const fn unit(symbol: &'static str, factor: f64, dim: Dim, name: &'static str) -> Unit {
    Unit { symbol, factor, dim, name }
}

/// In metres.
pub const INCH: f64 = 0.0254;
/// In metres.
pub const FOOT: f64 = 0.3048;
/// In kilograms.
pub const POUND: f64 = 0.453_592_37;
/// In newtons.
pub const POUND_FORCE: f64 = 4.448_221_615_260_5;

/// Every unit. `µm` stands twice: with the micro sign and with the Greek letter.
pub const UNITS: &[Unit] = &[
    unit("nm", 1e-9, Dim::LENGTH, "nanometre"),
    unit("um", 1e-6, Dim::LENGTH, "micrometre"),
    unit("\u{B5}m", 1e-6, Dim::LENGTH, "micrometre"),
    unit("\u{3BC}m", 1e-6, Dim::LENGTH, "micrometre"),
    unit("mm", 1e-3, Dim::LENGTH, "millimetre"),
    unit("cm", 1e-2, Dim::LENGTH, "centimetre"),
    unit("m", 1.0, Dim::LENGTH, "metre"),
    unit("km", 1e3, Dim::LENGTH, "kilometre"),
    unit("in", INCH, Dim::LENGTH, "inch"),
    unit("inch", INCH, Dim::LENGTH, "inch"),
    unit("ft", FOOT, Dim::LENGTH, "foot"),
    unit("thou", 2.54e-5, Dim::LENGTH, "thousandth of an inch"),
    unit("deg", PI / 180.0, Dim::ANGLE, "degree"),
    unit("°", PI / 180.0, Dim::ANGLE, "degree"),
    unit("rad", 1.0, Dim::ANGLE, "radian"),
    unit("turn", TAU, Dim::ANGLE, "full turn"),
    unit("ms", 1e-3, Dim::TIME, "millisecond"),
    unit("s", 1.0, Dim::TIME, "second"),
    unit("min", 60.0, Dim::TIME, "minute"),
    unit("h", 3600.0, Dim::TIME, "hour"),
    unit("Hz", 1.0, Dim::FREQUENCY, "hertz"),
    unit("rpm", TAU / 60.0, Dim::ANGULAR_SPEED, "turn per minute"),
    unit("g", 1e-3, Dim::MASS, "gram"),
    unit("kg", 1.0, Dim::MASS, "kilogram"),
    unit("lb", POUND, Dim::MASS, "pound"),
    unit("N", 1.0, Dim::FORCE, "newton"),
    unit("kN", 1e3, Dim::FORCE, "kilonewton"),
    unit("lbf", POUND_FORCE, Dim::FORCE, "pound-force"),
    unit("J", 1.0, Dim::ENERGY, "joule"),
    unit("kJ", 1e3, Dim::ENERGY, "kilojoule"),
    unit("W", 1.0, Dim::POWER, "watt"),
    unit("kW", 1e3, Dim::POWER, "kilowatt"),
    unit("MW", 1e6, Dim::POWER, "megawatt"),
    unit("Pa", 1.0, Dim::PRESSURE, "pascal"),
    unit("kPa", 1e3, Dim::PRESSURE, "kilopascal"),
    unit("MPa", 1e6, Dim::PRESSURE, "megapascal"),
    unit("GPa", 1e9, Dim::PRESSURE, "gigapascal"),
    unit("bar", 1e5, Dim::PRESSURE, "bar"),
    unit("psi", POUND_FORCE / (INCH * INCH), Dim::PRESSURE, "pound-force per square inch"),
    unit("L", 1e-3, Dim::VOLUME, "litre"),
    unit("K", 1.0, Dim::TEMPERATURE, "kelvin"),
];

/// The unit written exactly so.
pub fn lookup(symbol: &str) -> Option<&'static Unit> {
    UNITS.iter().find(|unit| unit.symbol == symbol)
}

/// Rounds to significant digits, without trailing zeros or `-0`. Very large and small values get an exponent.
pub fn format_number(value: f64, significant_digits: usize) -> String {
    if value == 0.0 {
        return "0".to_owned();
    }
    let scientific = format!("{:.*e}", significant_digits.clamp(1, 17) - 1, value);
    let rounded = scientific.parse().ok().filter(|rounded: &f64| rounded.is_finite()).unwrap_or(value);
    if (1e-5..1e9).contains(&rounded.abs()) { format!("{rounded}") } else { format!("{rounded:e}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dimensions_combine() {
        assert_eq!(Dim::FORCE * Dim::LENGTH, Dim::TORQUE);
        assert_eq!((Dim::TORQUE * Dim::ANGULAR_SPEED).without_angle(), Dim::POWER);
        assert_eq!(Dim::FORCE / Dim::LENGTH.powi(2), Dim::PRESSURE);
        assert_eq!([2, 3, 0].map(|degree| Dim::AREA.root(degree)), [Some(Dim::LENGTH), None, None]);
    }

    #[test]
    fn overflow_saturates_and_shows() {
        let huge = Dim::FORCE.powi(i32::MIN);
        assert_eq!(huge * huge, Dim::new(-127, -127, 127, 0));
        assert!(huge.overflowed() && !Dim::POWER.powi(10).overflowed());
    }

    #[test]
    fn dimensions_are_spelled_out() {
        assert_eq!((Dim::TORQUE / Dim::ANGULAR_SPEED).si_symbol(), "N*m*s/rad");
        assert_eq!((Dim::LENGTH / Dim::ANGLE.powi(2)).si_symbol(), "m/rad^2");
        assert_eq!(Dim::LENGTH.powi(-1).si_symbol(), "1/m");
        assert_eq!(Dim::NONE.si_symbol(), "");
        assert_eq!(Dim::ANGLE.describe(), "an angle");
        assert_eq!((Dim::MASS / Dim::VOLUME).describe(), "a quantity in kg/m^3");
    }

    #[test]
    fn units_have_their_defined_sizes() {
        let size = |symbol| lookup(symbol).unwrap().factor;
        for (left, right) in [
            (size("ft"), 12_000.0 * size("thou")),
            (size("lbf"), 9.80665 * size("lb")),
            (size("psi"), 6_894.757_293_168_36),
            (size("rpm"), 360.0 * size("°") / size("min")),
            (size("\u{B5}m"), size("\u{3BC}m")),
        ] {
            assert!((left / right - 1.0).abs() < 1e-14, "{left} and {right}");
        }
        assert_eq!(lookup("MM"), None);
        assert!(UNITS.iter().all(|unit| lookup(unit.symbol) == Some(unit)));
    }

    #[test]
    fn numbers_read_well() {
        let values = [-0.090_881_3, 30.400_000_001, -0.0, 999.96, 123_456.0, 1.5e-9, 2e12, f64::INFINITY];
        let expected = ["-0.09088", "30.4", "0", "1000", "123500", "1.5e-9", "2e12", "inf"];
        assert_eq!(values.map(|value| format_number(value, 4)), expected);
    }
}
