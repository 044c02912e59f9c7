//! Couplers, gears, racks, motions and general constraints: all that becomes a `constrain`.

use super::bodies::Marker;
use super::formula::{Measure, Sum};
use super::joints::{Coordinate, Joint, virtual_flag};
use super::record::{Read, Record, bad};
use super::units::{self, degrees};
use super::{Importer, block, name_for};
use crate::exchange::numbers::{number, tidy};
use crate::geometry::frames::twist;
use crate::geometry::space::{cross, dot, sub};
use crate::report::abridged;

/// An equation is written in the greatest of its terms' sorts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sort {
    Plain,
    Angle,
    Length,
}

/// A measure's source, its sort, and its weight.
type Term = (String, Sort, f64);

fn term(coordinate: &Coordinate, weight: f64) -> Term {
    (coordinate.source(), if coordinate.is_angle { Sort::Angle } else { Sort::Length }, weight)
}

/// The record's function, if it is linear.
pub fn function(record: &Record) -> Read<Sum> {
    let sum = record.field("FUNCTION").and_then(|field| Sum::parse(&field.value));
    sum.map_or_else(|| record.skip("it has no function that is a weighted sum of measures"), Ok)
}

impl Importer<'_> {
    /// The terms add up to `total`.
    fn constrain(&mut self, record: &Record, mut terms: Vec<Term>, mut total: f64) -> Read<()> {
        terms.retain(|term| term.2 != 0.0);
        let Some(sort) = terms.iter().map(|term| term.1).max() else { return record.skip("it holds nothing") };
        if let [only] = &mut terms[..] {
            total /= std::mem::replace(&mut only.2, 1.0);
        }
        let mut left = String::new();
        for (measure, own, weight) in &terms {
            let factor = match sort {
                _ if *own == sort => number(weight.abs()),
                Sort::Length => self.units.quantity(weight.abs(), units::LENGTH),
                _ => format!("{} rad", number(weight.abs())),
            };
            let sign = [["", "-"], [" + ", " - "]][usize::from(!left.is_empty())][usize::from(*weight < 0.0)];
            left += &if factor == "1" { format!("{sign}{measure}") } else { format!("{sign}{factor} * {measure}") };
        }
        let right = match sort {
            Sort::Plain => tidy(total, 1.0),
            Sort::Angle => degrees(total),
            Sort::Length => self.units.length(total),
        };
        self.lines.push(format!("constrain {left} == {right} // {}", name_for(record, &mut self.names)));
        Ok(())
    }

    /// Keeps a weighted sum of coordinates as it is drawn.
    fn couple(&mut self, record: &Record, weighted: Vec<(Coordinate, f64)>) -> Read<()> {
        let drawn: f64 = weighted.iter().map(|(coordinate, weight)| weight * coordinate.drawn).sum();
        let noise = 1e-12 * weighted.iter().map(|it| it.1.abs()).sum::<f64>();
        let terms = weighted.iter().map(|(coordinate, weight)| term(coordinate, *weight)).collect();
        self.constrain(record, terms, if drawn.abs() < noise { 0.0 } else { drawn })
    }

    fn listed_joints(&self, record: &Record, counts: &[usize]) -> Read<Vec<Joint>> {
        let field = record.required("JOINTS")?;
        let ids = field.items().map(|id| id.parse().ok()).filter(|id| *id != Some(0)).collect::<Option<Vec<u64>>>();
        let ids =
            ids.filter(|ids| counts.contains(&ids.len())).map_or_else(|| field.refuse("the ids of its joints"), Ok)?;
        ids.into_iter().map(|id| self.joint_by_id(record, id, field.span)).collect()
    }

    /// `letter` says whether a sleeve's angle (R) or its travel (T) is meant.
    fn chosen(record: &Record, joint: &Joint, letter: Option<&str>) -> Read<Coordinate> {
        let stated = |start: &str| letter.is_some_and(|it| !it.is_empty() && start.starts_with(&it.to_uppercase()));
        let is_angle = match (joint.turns && joint.slides, stated("ROTATIONAL"), stated("TRANSLATIONAL")) {
            (_, false, false) if letter.is_some() => {
                return record.required("TYPE")?.refuse("a rotation or a translation");
            }
            (true, false, false) => None,
            (false, false, false) => Some(joint.turns),
            (_, is_angle, _) if joint.coordinate(is_angle).is_none() => {
                let lacked = if is_angle { "angle" } else { "travel" };
                return bad(
                    record.span,
                    format!("{} takes the {lacked} of `{}`, which has none", record.title(), joint.name),
                );
            }
            (_, is_angle, _) => Some(is_angle),
        };
        let message =
            || format!("{} must say whether it takes the angle or the travel of `{}`", record.title(), joint.name);
        is_angle.and_then(|is_angle| joint.coordinate(is_angle)).map_or_else(|| bad(record.span, message()), Ok)
    }

    pub(super) fn coupler(&mut self, record: &Record) -> Read<()> {
        let joints = self.listed_joints(record, &[2, 3])?;
        let Some(scales) = record.field("SCALES") else { return record.skip("it is not linear") };
        let (field, scales) = (scales, scales.reals(&[joints.len(), 3][..4 - joints.len()])?);
        if scales[joints.len()..].iter().any(|&scale| scale != 0.0) {
            return field.refuse("one number for each joint");
        }
        let letters: Vec<&str> = record.field("TYPE").iter().flat_map(|field| field.items()).collect();
        let coordinates =
            joints.iter().enumerate().map(|(index, joint)| Self::chosen(record, joint, letters.get(index).copied()));
        let weighted =
            coordinates.zip(scales).map(|(coordinate, scale)| Ok((coordinate?, scale))).collect::<Read<_>>()?;
        self.couple(record, weighted)
    }

    /// Both gears move alike at the marker CV, along its z.
    pub(super) fn gear(&mut self, record: &Record) -> Read<()> {
        let (joints, mesh) = (self.listed_joints(record, &[2])?, self.marker_at(record, record.required("CV")?)?);
        let mut weighted = Vec::new();
        for (joint, sign) in joints.iter().zip([1.0, -1.0]) {
            let (axis, way) = (joint.j.world.axes[2], mesh.world.axes[2]);
            let rates = [dot(way, axis), dot(way, cross(axis, sub(mesh.world.origin, joint.j.world.origin)))];
            let sign = if joint.i.part == mesh.part { -sign } else { sign };
            let moving = [false, true].into_iter().zip(rates).filter(|(_, rate)| rate.abs() > 1e-12);
            weighted.extend(moving.filter_map(|(is_angle, rate)| Some((joint.coordinate(is_angle)?, sign * rate))));
        }
        self.couple(record, weighted)
    }

    /// A positive turn of I about its z moves J along its z.
    pub(super) fn rack(&mut self, record: &Record) -> Read<()> {
        record.type_name()?;
        let ([i, j], diameter) = (self.ends(record)?, record.required("PD")?.reals(&[1])?[0]);
        let mover =
            |it: &Marker, is_angle| self.mover(&self.parts[it.part].joints, it.part, it.world.axes[2], is_angle);
        let Some((pinion, rack)) = mover(&i, true).zip(mover(&j, false)) else {
            return record.skip("its pinion is on no hinge, or its rack on no slide");
        };
        self.lines.push("// A positive turn of the pinion is taken to move the rack along its own z axis.".to_owned());
        self.couple(record, vec![(rack.0, rack.1), (pinion.0, -pinion.1 * diameter / 2.0)])
    }

    /// One that holds I at a fixed x, y or z from J, in J's axes.
    fn marker_motion(&mut self, record: &Record) -> Read<()> {
        let ([i, j], component) = (self.ends(record)?, record.type_name()?);
        let (sum, _) = (function(record)?, record.field("DISPLACEMENT"));
        let is_fixed = sum.terms.is_empty() && !record.is_set("VELOCITY")? && !record.is_set("ACCELERATION")?;
        let Some(axis) = ["X", "Y", "Z"].iter().position(|&name| name == component).filter(|_| is_fixed) else {
            return record.skip("it moves a marker, and is no constant `X`, `Y` or `Z`");
        };
        let offset = format!("dot({} - {}, {}.axis)", i.path, j.path, self.axis(&j, axis));
        self.constrain(record, vec![(offset, Sort::Length, 1.0)], sum.constant)
    }

    /// One that holds a joint still, or turns it at a steady speed.
    pub(super) fn motion(&mut self, record: &Record) -> Read<()> {
        let Some(field) = record.field("JOINT") else { return self.marker_motion(record) };
        if record.field("I").or(record.field("J")).is_some() {
            return bad(record.span, format!("{} names both a joint and a marker", record.title()));
        }
        let joint = self.joint_by_id(record, field.id()?, field.span)?;
        let coordinate = Self::chosen(record, &joint, record.field("TYPE").map(|field| &*field.value))?;
        let (sum, is_speed) = (function(record)?, record.is_set("VELOCITY")?);
        record.field("DISPLACEMENT");
        let speed = match &sum.terms[..] {
            _ if record.is_set("ACCELERATION")? => None,
            [] if is_speed => Some(sum.constant),
            [] => return self.constrain(record, vec![term(&coordinate, 1.0)], sum.constant),
            [(time, speed)] if time.name == "TIME" && !is_speed && (sum.constant - coordinate.drawn).abs() < 1e-6 => {
                Some(*speed)
            }
            _ => None,
        };
        let Some(speed) = speed.filter(|_| coordinate.is_angle) else {
            return record.skip("it is no steady turn from the drawing; a `drive` can move the joint");
        };
        let (name, speed) = (name_for(record, &mut self.names), self.units.quantity(speed, units::SPIN));
        self.lines.push(format!("motor {name}({}) {{ speed: {speed} }}", joint.name));
        Ok(())
    }

    /// The markers that a measure names; `None` stands for the world.
    pub(super) fn measured(&self, record: &Record, measure: &Measure) -> Read<[Option<Marker>; 3]> {
        let span = record.required("FUNCTION")?.span;
        let id = |index: usize| measure.ids.get(index).copied().filter(|&id| id != 0);
        let [i, j, k] = [0, 1, 2].map(|index| id(index).map(|id| self.marker_by_id(record, id, span)).transpose());
        Ok([i?, j?, k?])
    }

    pub(super) fn general_constraint(&mut self, record: &Record) -> Read<()> {
        let (sum, _) = (function(record)?, [record.field("I"), record.field("TYPE")]);
        if let [(measure, weight)] = &sum.terms[..]
            && let Some(relation) = self.as_mate(record, measure, -sum.constant / weight)?
        {
            let name = name_for(record, &mut self.names);
            self.lines.push(format!("mate {name} = {relation}{}", block(virtual_flag(record)?)));
            return Ok(());
        }
        let (mut terms, mut total) = (Vec::new(), -sum.constant);
        for (measure, weight) in &sum.terms {
            let ((source, sort, sense), offset) = self.measure(record, measure)?;
            terms.push((source, sort, sense * weight));
            total -= weight * offset;
        }
        self.constrain(record, terms, total)
    }

    /// The relation that holds a distance or an angle between two parts at this value.
    fn as_mate(&mut self, record: &Record, measure: &Measure, value: f64) -> Read<Option<String>> {
        let axes = dotted_axes(&measure.name);
        if measure.name != "DM" && axes.is_none() {
            return Ok(None);
        }
        let [Some(i), Some(j), _] = self.measured(record, measure)? else { return Ok(None) };
        Ok(match axes {
            _ if i.part == j.part => None,
            None => (value > 0.0).then(|| format!("distance({}, {}) == {}", i.path, j.path, self.units.length(value))),
            Some(_) if value.abs() >= 1.0 => None,
            Some([a, b]) if value.abs() < 1e-14 => {
                Some(format!("perpendicular({}, {})", self.axis(&i, a), self.axis(&j, b)))
            }
            Some([a, b]) => {
                Some(format!("angle({}, {}) == {}", self.axis(&i, a), self.axis(&j, b), degrees(libm::acos(value))))
            }
        })
    }

    /// A measure as a multiple of one of ours, and what is then left over.
    fn measure(&mut self, record: &Record, measure: &Measure) -> Read<(Term, f64)> {
        let unknown = || record.skip(format!("nothing here stands for its `{}`", abridged(&measure.name, 40)));
        let axes = dotted_axes(&measure.name);
        if !["DM", "DX", "DY", "DZ", "AZ"].contains(&&*measure.name) && axes.is_none() {
            return unknown();
        }
        let [Some(i), j, k] = self.measured(record, measure)? else { return unknown() };
        let offset = j.as_ref().map_or(i.path.clone(), |j| format!("{} - {}", i.path, j.path));
        let (source, sort) = match (&*measure.name, j, axes) {
            (_, Some(j), Some([a, b])) => {
                (format!("dot({}.axis, {}.axis)", self.axis(&i, a), self.axis(&j, b)), Sort::Plain)
            }
            ("DM", ..) => (format!("norm({offset})"), Sort::Length),
            ("AZ", Some(j), _) => {
                let Some((angle, sense)) = self.hinge_between(&i, &j) else { return unknown() };
                return Ok((term(&angle, sense), twist(&j.world, &i.world) - sense * angle.drawn));
            }
            ("DX" | "DY" | "DZ", ..) => {
                let axis = usize::from(measure.name.as_bytes()[1] - b'X');
                let way = k.map_or(["x", "y", "z"][axis].to_owned(), |k| format!("{}.axis", self.axis(&k, axis)));
                (format!("dot({offset}, {way})"), Sort::Length)
            }
            _ => return unknown(),
        };
        Ok(((source, sort, 1.0), 0.0))
    }
}

/// The two axes of a product such as `UVZ*UVX`.
fn dotted_axes(name: &str) -> Option<[usize; 2]> {
    let (first, second) = name.split_once('*')?;
    let axis = |name| ["UVX", "UVY", "UVZ"].iter().position(|&it| it == name);
    Some([axis(first)?, axis(second)?])
}
