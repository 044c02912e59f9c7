//! A deck's units, and its quantities as the language writes them.

use super::record::{Read, Record};
use crate::exchange::numbers::{number, tidy, tidy_all};
use crate::geometry::space::Vector;
use crate::units::{self, FOOT, INCH, POUND, POUND_FORCE};

/// A deck's name for a unit, its size in SI units, and the unit in which it is written here.
type Row = (&'static str, f64, &'static str);

const LENGTHS: &[Row] = &[
    ("METER", 1.0, "m"),
    ("MILLIMETER", 1e-3, "mm"),
    ("CENTIMETER", 1e-2, "cm"),
    ("KILOMETER", 1e3, "km"),
    ("MICROMETER", 1e-6, "um"),
    ("NANOMETER", 1e-9, "nm"),
    ("ANGSTROM", 1e-10, "nm"),
    ("INCH", INCH, "inch"),
    ("FOOT", FOOT, "ft"),
    ("YARD", 0.9144, "ft"),
    ("MILE", 1609.344, "ft"),
    ("MILS", 2.54e-5, "thou"),
    ("MILLIINCH", 2.54e-5, "thou"),
    ("MICROINCH", 2.54e-8, "thou"),
];
const MASSES: &[Row] = &[
    ("KILOGRAM", 1.0, "kg"),
    ("GRAM", 1e-3, "g"),
    ("MEGAGRAM", 1e3, "kg"),
    ("TONNE", 1e3, "kg"),
    ("MILLIGRAM", 1e-6, "g"),
    ("MICROGRAM", 1e-9, "g"),
    ("NANOGRAM", 1e-12, "g"),
    ("POUND_MASS", POUND, "lb"),
    ("KPOUND_MASS", 453.592_37, "lb"),
    ("OUNCE_MASS", POUND / 16.0, "lb"),
    ("US_TON", 907.184_74, "lb"),
    ("SLUG", POUND_FORCE / FOOT, "lb"),
    ("SLINCH", POUND_FORCE / INCH, "lb"),
];
const FORCES: &[Row] = &[
    ("NEWTON", 1.0, "N"),
    ("KILONEWTON", 1e3, "kN"),
    ("MEGANEWTON", 1e6, "kN"),
    ("CENTINEWTON", 1e-2, "N"),
    ("MILLINEWTON", 1e-3, "N"),
    ("MICRONEWTON", 1e-6, "N"),
    ("NANONEWTON", 1e-9, "N"),
    ("DYNE", 1e-5, "N"),
    ("KILOGRAM_FORCE", 9.806_65, "N"),
    ("POUND_FORCE", POUND_FORCE, "lbf"),
    ("KPOUND_FORCE", 1e3 * POUND_FORCE, "lbf"),
    ("OUNCE_FORCE", POUND_FORCE / 16.0, "lbf"),
    ("POUNDAL", 0.138_254_954_376, "lbf"),
];
const TIMES: &[Row] = &[
    ("SECOND", 1.0, "s"),
    ("MILLISECOND", 1e-3, "s"),
    ("MICROSECOND", 1e-6, "s"),
    ("NANOSECOND", 1e-9, "s"),
    ("MINUTE", 60.0, "s"),
    ("HOUR", 3600.0, "s"),
    ("DAY", 86400.0, "s"),
];
const TABLES: [(&str, &[Row]); 4] = [("FORCE", FORCES), ("MASS", MASSES), ("LENGTH", LENGTHS), ("TIME", TIMES)];
/// Other spellings, and the short forms that would otherwise fit several units.
const ALIASES: &str = "M=METER MM=MILLIMETER CM=CENTIMETER KM=KILOMETER MICRON=MICROMETER MIL=MILS FT=FOOT FEET=FOOT \
    INCHES=INCH KG=KILOGRAM LB=POUND_MASS LBM=POUND_MASS N=NEWTON KN=KILONEWTON KNEWTON=KILONEWTON \
    KG_FORCE=KILOGRAM_FORCE LBF=POUND_FORCE POUND=POUND_FORCE MS=MILLISECOND";
const SYSTEMS: [(&str, [&str; 4]); 6] = [
    ("MKS", ["NEWTON", "KILOGRAM", "METER", "SECOND"]),
    ("MMKS", ["NEWTON", "KILOGRAM", "MILLIMETER", "SECOND"]),
    ("CGS", ["DYNE", "GRAM", "CENTIMETER", "SECOND"]),
    ("FPS", ["POUND_FORCE", "POUND_MASS", "FOOT", "SECOND"]),
    ("IPS", ["POUND_FORCE", "POUND_MASS", "INCH", "SECOND"]),
    ("NONE", ["NEWTON", "KILOGRAM", "METER", "SECOND"]),
];

/// The share by which a stated `UCF`, such as 386.1, may be off.
const UCF_ROUNDING: f64 = 1e-3;

/// The exponents of force, mass, length, time and angle.
pub type Powers = [i32; 5];

pub const LENGTH: Powers = [0, 0, 1, 0, 0];
pub const MASS: Powers = [0, 1, 0, 0, 0];
pub const INERTIA: Powers = [0, 1, 2, 0, 0];
pub const SPEED: Powers = [0, 0, 1, -1, 0];
pub const SPIN: Powers = [0, 0, 0, -1, 1];
pub const ACCELERATION: Powers = [0, 0, 1, -2, 0];
/// A force, a stiffness and a damping; and the same about an axis.
pub const ALONG: [Powers; 3] = [[1, 0, 0, 0, 0], [1, 0, -1, 0, 0], [1, 0, -1, 1, 0]];
pub const ABOUT: [Powers; 3] = [[1, 0, 1, 0, 0], [1, 0, 1, 0, -1], [1, 0, 1, 1, -1]];

/// For force, mass, length and time: the unit that is written, and how many of it the deck's unit is.
pub struct Units([(&'static str, f64); 4]);

impl Default for Units {
    fn default() -> Units {
        Units(TABLES.map(|(_, rows)| (rows[0].2, 1.0)))
    }
}

fn factor(symbol: &str) -> f64 {
    units::lookup(symbol).map_or(1.0, |unit| unit.factor)
}

/// The row that a name stands for. A short form must fit one only.
fn named(rows: &'static [Row], name: &str) -> Option<&'static Row> {
    let name = name.replace("METRE", "METER");
    let exact = |name: &str| {
        let alias = ALIASES.split(' ').filter_map(|it| it.split_once('=')).find(|it| it.0 == name).map(|it| it.1);
        rows.iter().find(|row| row.0 == name || Some(row.0) == alias)
    };
    let mut longer = rows.iter().filter(|row| row.0.starts_with(&name));
    let singular = name.strip_suffix('S').filter(|it| it.len() > 1);
    exact(&name).or_else(|| exact(singular?)).or_else(|| longer.next().filter(|_| longer.next().is_none()))
}

impl Units {
    /// Whether the statement gives any unit, as one with `SYSTEM = NONE` does not.
    pub fn are_named(record: &Record) -> bool {
        record.field("SYSTEM").is_some_and(|field| !field.value.eq_ignore_ascii_case("NONE"))
            || TABLES.iter().any(|table| record.field(table.0).is_some())
    }

    pub fn read(record: &Record) -> Read<Units> {
        let mut names = SYSTEMS[0].1.map(str::to_owned);
        if let Some(field) = record.field("SYSTEM") {
            let system = SYSTEMS.iter().find(|system| system.0.eq_ignore_ascii_case(&field.value));
            names = system
                .map_or_else(|| field.refuse("MKS, MMKS, CGS, FPS, IPS or NONE"), |it| Ok(it.1.map(str::to_owned)))?;
        }
        let mut units = Units::default();
        for (index, (quantity, rows)) in TABLES.into_iter().enumerate() {
            let name = record.field(quantity).map_or(names[index].clone(), |field| field.value.to_uppercase());
            let Some(&(_, size, symbol)) = named(rows, &name) else {
                return record.required(quantity)?.refuse(&format!("a unit such as {} or {}", rows[0].0, rows[1].0));
            };
            units.0[index] = (symbol, size / factor(symbol));
        }
        // Mass times acceleration is this many times the force.
        let [force, mass, length, time] = units.0.map(|(symbol, count)| count * factor(symbol));
        let consistent = force * time * time / (mass * length);
        if record.real("UCF")?.is_some_and(|stated| (stated / consistent - 1.0).abs() > UCF_ROUNDING) {
            let wanted = format!("{}, to suit the deck's `FORCE`, `MASS`, `LENGTH` and `TIME`", number(consistent));
            return record.required("UCF")?.refuse(&wanted);
        }
        Ok(units)
    }

    pub fn length_symbol(&self) -> &'static str {
        self.0[2].0
    }

    /// A plain number, which the file's `units` makes a length.
    pub fn length(&self, value: f64) -> String {
        number(value * self.0[2].1)
    }

    /// Without the rounding of numbers as large as `scale`.
    pub fn place(&self, point: Vector, scale: f64) -> String {
        format!("({})", tidy_all(&point.map(|entry| entry * self.0[2].1), scale * self.0[2].1).join(", "))
    }

    pub fn quantity(&self, value: f64, powers: Powers) -> String {
        self.each(&[value], powers).remove(0)
    }

    pub fn tuple(&self, values: &[f64], powers: Powers) -> String {
        format!("({})", self.each(values, powers).join(", "))
    }

    fn each(&self, values: &[f64], powers: Powers) -> Vec<String> {
        let units = self.0.into_iter().chain([("rad", 1.0)]).zip(powers);
        let factor: f64 = units.clone().map(|((_, size), power)| size.powi(power)).product();
        let side = |sign: i32| {
            let own = units.clone().filter(move |(_, power)| power.signum() == sign);
            own.map(
                |((symbol, _), power)| {
                    if power.abs() == 1 { symbol.to_owned() } else { format!("{symbol}^{}", power.abs()) }
                },
            )
        };
        let unit = side(-1).fold(side(1).collect::<Vec<_>>().join("*"), |unit, below| unit + "/" + &below);
        // A stiffness may be far smaller than its neighbour and still matter; an inertia's small entries are rounding.
        let scale =
            if powers == INERTIA { values.iter().fold(0.0, |most, it| it.abs().max(most)) * factor } else { 0.0 };
        let amounts = values.iter().map(|value| tidy(value * factor, scale));
        amounts.map(|amount| if amount == "0" { amount } else { format!("{amount} {unit}") }).collect()
    }
}

pub fn degrees(radians: f64) -> String {
    format!("{}deg", tidy(radians.to_degrees(), 360.0))
}

/// By its name, if it has one.
pub fn direction(direction: Vector) -> String {
    let parts = tidy_all(&direction, 1.0);
    let mut along = parts.iter().zip(["x", "y", "z"]).filter(|(part, _)| *part != "0");
    match (along.next(), along.next()) {
        (Some((part, name)), None) => format!("{}{name}", if part.starts_with('-') { "-" } else { "" }),
        _ => format!("({})", parts.join(", ")),
    }
}
