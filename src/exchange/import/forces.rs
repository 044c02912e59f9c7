//! Springs, bushings and gravity.

use super::bodies::Marker;
use super::equations::function;
use super::formula::Sum;
use super::record::{Read, Record, real};
use super::units::{self, ABOUT, ALONG, degrees};
use super::{Importer, block, name_for};
use crate::geometry::frames::twist;
use crate::geometry::space::{dot, norm, sub};

/// Pushes I from J, or turns it about the z of J, with `load − stiffness·(q − rest) − damping·q′`.
struct Law {
    is_angle: bool,
    stiffness: f64,
    damping: f64,
    rest: f64,
    load: f64,
}

fn is_rotational(record: &Record) -> Read<bool> {
    match &*record.type_name()? {
        "ROTATIONAL" | "ROTATION" | "TORQUE" => Ok(true),
        "TRANSLATIONAL" | "TRANSLATION" | "FORCE" => Ok(false),
        _ => record.required("TYPE")?.refuse("TRANSLATIONAL or ROTATIONAL"),
    }
}

/// A number, or an expression that comes to one. It is zero if it is left out.
fn constant(record: &Record, name: &str) -> Read<f64> {
    let Some(field) = record.field(name) else { return Ok(0.0) };
    // Spaces mean nothing in an expression, but between digits they part numbers.
    let is_list = field.items().all(|item| real(item).is_some());
    match Sum::parse(&field.value).filter(|_| !is_list) {
        Some(sum) if sum.terms.is_empty() => Ok(sum.constant),
        _ if field.value.contains('(') || field.value.to_uppercase().contains("TIME") => {
            record.skip(format!("its `{}` is not constant", field.word))
        }
        _ => Ok(field.reals(&[1])?[0]),
    }
}

impl Importer<'_> {
    pub(super) fn gravity(&mut self, record: &Record) -> Read<()> {
        let [x, y, z] = ["IGRAV", "JGRAV", "KGRAV"].map(|name| constant(record, name));
        let acceleration = self.units.tuple(&[x?, y?, z?], units::ACCELERATION);
        self.lines.push(format!("gravity {{ acceleration: {acceleration} }}"));
        Ok(())
    }

    pub(super) fn spring_damper(&mut self, record: &Record) -> Read<()> {
        let is_angle = is_rotational(record)?;
        let names =
            if is_angle && !record.is_xml { ["KT", "CT", "ANGLE", "TORQUE"] } else { ["K", "C", "LENGTH", "FORCE"] };
        let [stiffness, damping, rest, load] = names.map(|name| record.real(name).map(Option::unwrap_or_default));
        self.spring(
            record,
            self.ends(record)?,
            Law { is_angle, stiffness: stiffness?, damping: damping?, rest: rest?, load: load? },
        )
    }

    /// One whose function is linear in the distance or the angle between its own markers, and in the rate of that.
    pub(super) fn scalar_force(&mut self, record: &Record) -> Read<()> {
        if record.is_set("ACTIONONLY")? {
            return self.action(record);
        }
        let (is_angle, [i, j], sum) = (is_rotational(record)?, self.ends(record)?, function(record)?);
        let mut law = Law { is_angle, stiffness: 0.0, damping: 0.0, rest: 0.0, load: sum.constant };
        for (measure, weight) in &sum.terms {
            let names = if is_angle { ["AZ", "WZ"] } else { ["DM", "VR"] };
            let not_a_spring = || {
                record.skip(format!("its function is not linear in {} and {} of its own markers", names[0], names[1]))
            };
            let Some(rate) = names.iter().position(|name| *name == measure.name) else { return not_a_spring() };
            let [Some(a), Some(b), about] = self.measured(record, measure)? else { return not_a_spring() };
            let sense = match [&a.path, &b.path] {
                ends if ends == [&i.path, &j.path] => 1.0,
                ends if ends == [&j.path, &i.path] => {
                    if is_angle {
                        -1.0
                    } else {
                        1.0
                    }
                }
                _ => return not_a_spring(),
            };
            let axis = if measure.name == "WZ" {
                about.map_or([0.0, 0.0, 1.0], |it| it.world.axes[2])
            } else {
                b.world.axes[2]
            };
            let along = if is_angle { dot(axis, j.world.axes[2]) } else { 1.0 };
            if along.abs() < 1.0 - 1e-6 {
                return not_a_spring();
            }
            *[&mut law.stiffness, &mut law.damping][rate] -= weight * sense * along.signum();
        }
        if law.stiffness > 0.0 && (is_angle || law.load >= 0.0) {
            law.rest = std::mem::take(&mut law.load) / law.stiffness;
        }
        self.spring(record, [i, j], law)
    }

    /// One with no reaction. It acts at I, along or about the z of J, which may be on any part.
    fn action(&mut self, record: &Record) -> Read<()> {
        let [i, j] = ["I", "J"].map(|name| self.marker_at(record, record.required(name)?));
        let (is_angle, i, j, sum) = (is_rotational(record)?, i?, j?, function(record)?);
        if !sum.terms.is_empty() {
            return record.skip("it has no reaction, and is not constant");
        } else if sum.constant == 0.0 || self.parts[i.part].is_ground {
            return record.skip("it is zero or acts on the ground, and so moves nothing");
        }
        let (place, property, powers) =
            if is_angle { (&self.parts[i.part].name, "torque", ABOUT[0]) } else { (&i.path, "force", ALONG[0]) };
        let (name, size) = (name_for(record, &mut self.names), self.units.quantity(sum.constant, powers));
        self.lines.push(format!("load {name}({place}) {{ {property}: {size} * {}.axis }}", j.path));
        Ok(())
    }

    fn spring(&mut self, record: &Record, [i, j]: [Marker; 2], law: Law) -> Read<()> {
        if law.stiffness < 0.0 || law.damping < 0.0 || (law.rest < 0.0 && !law.is_angle) {
            return record.skip("its stiffness, damping or length is negative");
        }
        let (ends, rest, sense) = if law.is_angle {
            let Some((angle, sense)) = self.hinge_between(&i, &j) else {
                return self.free_torsion(record, [i, j], law);
            };
            let rest = angle.drawn + sense * (law.rest - twist(&j.world, &i.world));
            (angle.joint, format!("angle: {}", degrees(rest)), sense)
        } else if norm(sub(i.world.origin, j.world.origin)) == 0.0 && (law.rest != 0.0 || law.load != 0.0) {
            return record.skip("its markers are at one place, so it has no direction");
        } else {
            (format!("{}, {}", i.path, j.path), format!("length: {}", self.units.length(law.rest)), 1.0)
        };
        let ([force, stiffness, damping], name) =
            (if law.is_angle { ABOUT } else { ALONG }, name_for(record, &mut self.names));
        if law.stiffness == 0.0 && law.damping == 0.0 {
            let (kind, value) =
                (if law.is_angle { "torque" } else { "force" }, self.units.quantity(sense * law.load, force));
            self.lines.push(format!("{kind} {name}({ends}) {{ value: {value} }}"));
            return Ok(());
        }
        let mut properties = vec![format!("stiffness: {}", self.units.quantity(law.stiffness, stiffness)), rest];
        properties
            .extend((law.damping != 0.0).then(|| format!("damping: {}", self.units.quantity(law.damping, damping))));
        properties
            .extend((law.load != 0.0).then(|| format!("preload: {}", self.units.quantity(-sense * law.load, force))));
        self.lines.push(format!("spring {name}({ends}){}", block(properties)));
        Ok(())
    }

    /// A torsion spring with no hinge beside it is a bushing that resists only a turn about z.
    fn free_torsion(&mut self, record: &Record, [i, j]: [Marker; 2], law: Law) -> Read<()> {
        if law.rest != 0.0 || law.load != 0.0 {
            return record.skip("it has a torque in the deck's pose, and lies across no hinge");
        }
        let rates = [("angular_stiffness", law.stiffness, ABOUT[1]), ("angular_damping", law.damping, ABOUT[2])];
        let rates =
            rates.map(|(name, rate, powers)| format!("{name}: {}", self.units.tuple(&[0.0, 0.0, rate], powers)));
        self.lines.push(format!(
            "bushing {}({}, {}){}",
            name_for(record, &mut self.names),
            j.path,
            i.path,
            block(rates)
        ));
        Ok(())
    }

    pub(super) fn bushing(&mut self, record: &Record) -> Read<()> {
        let ([i, j], mut properties) = (self.ends(record)?, Vec::new());
        let rates = [
            ("K", "stiffness", ALONG[1]),
            ("C", "damping", ALONG[2]),
            ("KT", "angular_stiffness", ABOUT[1]),
            ("CT", "angular_damping", ABOUT[2]),
        ];
        for (name, property, powers) in rates {
            let Some(rate) = record.vector(name)?.filter(|&rate| rate != [0.0; 3]) else { continue };
            if rate.iter().any(|&part| part < 0.0) {
                return record.skip("its stiffness or damping is negative");
            }
            properties.push(format!("{property}: {}", self.units.tuple(&rate, powers)));
        }
        let (stiffness, force) = (record.vector("K")?.unwrap_or_default(), record.vector("FORCE")?.unwrap_or_default());
        // A preload is an offset at which the bushing rests, where it has the stiffness for that.
        let rest = [0, 1, 2].map(|k| if stiffness[k] > 0.0 { force[k] / stiffness[k] } else { 0.0 });
        properties.extend((rest != [0.0; 3]).then(|| format!("rest: {}", self.units.place(rest, 0.0))));
        let steady = [0, 1, 2].map(|k| if stiffness[k] > 0.0 { 0.0 } else { force[k] });
        for (property, load, powers) in
            [("law", steady, ALONG[0]), ("angular_law", record.vector("TORQUE")?.unwrap_or_default(), ABOUT[0])]
        {
            properties.extend(
                (load != [0.0; 3]).then(|| format!("{property}: {}", self.units.tuple(&load.map(|it| -it), powers))),
            );
        }
        let name = name_for(record, &mut self.names);
        self.lines.push(format!("bushing {name}({}, {}) {{\n{}\n}}", j.path, i.path, properties.join("\n")));
        Ok(())
    }
}
