//! A MotionSolve XML deck, in kilograms, newtons, seconds and the file's own unit of length.

use super::{Bushing, Coordinate, Coupler, GROUND, Hold, Rig, Spring, SpringEnds, Tie, left_out};
use crate::commands::Assembly;
use crate::exchange::Translated;
use crate::exchange::numbers::{number, tidy_all};
use crate::geometry::frames::{self, Pose};
use crate::report::{Markup, Tag};
use crate::units::{FOOT, INCH};

const UNITS: [(&str, f64); 5] =
    [("MILLIMETER", 1e-3), ("CENTIMETER", 1e-2), ("METER", 1.0), ("INCH", INCH), ("FOOT", FOOT)];

struct Writer<'a> {
    rig: Rig<'a>,
    /// In the deck's unit of length.
    metres: f64,
}

pub fn motionsolve(assembly: &Assembly) -> Translated {
    let (unit, metres) = UNITS.into_iter().find(|unit| unit.1 == assembly.model.unit.metres).unwrap_or(UNITS[0]);
    let mut writer = Writer { rig: Rig::new(assembly), metres };
    let bodies: Vec<Tag> = (0..writer.rig.parts.len()).map(|part| writer.body(part)).collect();
    let units = ["NEWTON", "KILOGRAM", unit, "SECOND"].map(str::to_owned).to_vec();
    let mut out = Markup::new(Tag::new("MultiBodySystem"));
    out.open(Tag::new("Model"));
    out.add(Tag::new("Param_Unit").with_each(["force_unit", "mass_unit", "length_unit", "time_unit"], units));
    let rig = &writer.rig;
    let markers = (0..rig.markers.len()).map(|marker| writer.marker(marker));
    let ties = rig.ties.iter().enumerate().map(|(index, tie)| writer.tie(index, tie));
    let bushings = rig.bushings.iter().enumerate().map(|(index, bushing)| writer.bushing(index, bushing));
    bodies.into_iter().chain(markers).chain(ties).chain(bushings).for_each(|tag| out.add(tag));
    let couplers =
        rig.couplers.iter().enumerate().map(|(index, it)| {
            writer.coupler(index, it).ok_or((it.span, "a coupler joins two or three hinges or slides"))
        });
    let springs = rig
        .springs
        .iter()
        .enumerate()
        .map(|(index, it)| writer.spring(index, it).ok_or((it.span, "a torsion spring lies across one joint")));
    let mut warnings = rig.warnings.clone();
    for element in couplers.chain(springs) {
        match element {
            Ok(tag) => out.add(tag),
            Err((span, rule)) => warnings.push(left_out(span, format!("in MotionSolve, {rule}"))),
        }
    }
    if rig.gravity != [0.0; 3] {
        out.add(
            Tag::new("Force_Gravity")
                .with_each(["grav_x", "grav_y", "grav_z"], tidy_all(&rig.gravity.map(|it| it / metres), 0.0)),
        );
    }
    Translated { text: out.finish(), warnings }
}

/// Ids count from 1.
fn element(name: &'static str, index: usize, label: &str) -> Tag {
    Tag::new(name).with("id", index + 1).with("label", label)
}

fn between(tag: Tag, i: usize, j: usize) -> Tag {
    tag.with("i_marker_id", i + 1).with("j_marker_id", j + 1)
}

impl Writer<'_> {
    fn length(&self, metres: f64) -> String {
        number(metres / self.metres)
    }

    fn body(&mut self, index: usize) -> Tag {
        let (part, metres) = (&self.rig.parts[index], self.metres);
        let (tag, pose, mass) = (element("Body_Rigid", index, &part.name), part.pose, part.mass);
        if index == GROUND {
            return tag.with("isground", "TRUE");
        }
        let origin = self.rig.add_member("origin", index, pose);
        let tag = tag.with("lprf_id", origin + 1);
        let Some(mass) = mass else { return tag.with("cg_id", origin + 1) };
        let centre = self.rig.add_member("cg", index, Pose { origin: frames::point_from(&pose, mass.centre), ..pose });
        // A deck's products of inertia are the integrals, whose signs the tensor reverses.
        let inertia: [f64; 6] =
            std::array::from_fn(|k| mass.inertia[k] / (metres * metres) * if k < 3 { 1.0 } else { -1.0 });
        let names = ["inertia_xx", "inertia_yy", "inertia_zz", "inertia_xy", "inertia_xz", "inertia_yz"];
        tag.with("cg_id", centre + 1).with("mass", number(mass.mass)).with_each(names, tidy_all(&inertia, 0.0))
    }

    fn marker(&self, index: usize) -> Tag {
        let marker = &self.rig.markers[index];
        let own = marker.name.strip_prefix(&self.rig.parts[marker.part].name).and_then(|rest| rest.strip_prefix('.'));
        let place =
            tidy_all(&marker.pose.origin.map(|it| it / self.metres), self.rig.assembly.model.size / self.metres);
        element("Reference_Marker", index, own.unwrap_or(&marker.name))
            .with("body_id", marker.part + 1)
            .with_each(["pos_x", "pos_y", "pos_z"], place)
            .with_each(
                ["a00", "a10", "a20", "a02", "a12", "a22"],
                tidy_all(&[marker.pose.axes[0], marker.pose.axes[2]].concat(), 1.0),
            )
    }

    fn tie(&self, index: usize, tie: &Tie) -> Tag {
        let typed = |name, kind: &str| between(element(name, index, &tie.name).with("type", kind), tie.i, tie.j);
        let tag = match &tie.hold {
            Hold::Joint(kind) => typed("Constraint_Joint", kind),
            Hold::Screw { lead } => typed("Constraint_Joint", "SCREW").with("pitch", self.length(*lead)),
            Hold::Primitive(kind) => typed("Constraint_Jprim", kind),
            Hold::Angle { cosine } => {
                let equation = format!("UVZ({})*UVZ({}) - ({})", tie.i + 1, tie.j + 1, number(*cosine));
                element("Constraint_General", index, &tie.name).with("type", "EXPRESSION").with("expr", equation)
            }
            Hold::Mate { type_name, distance, radii, height } => {
                let names = if radii[0] > 0.0 && radii[1] > 0.0 { ["iradius", "jradius"] } else { ["radius"; 2] };
                let sizes = [(names[0], radii[0]), (names[1], radii[1]), ("height", *height)]
                    .into_iter()
                    .filter(|it| it.1 > 0.0);
                let sizes = sizes.chain(type_name.starts_with("DIS").then_some(("dist", *distance)));
                sizes.fold(typed("Constraint_Mate", type_name), |tag, (name, size)| tag.with(name, self.length(size)))
            }
        };
        if tie.is_virtual { tag.with("is_virtual", "TRUE") } else { tag }
    }

    fn coupler(&self, index: usize, coupler: &Coupler) -> Option<Tag> {
        let is_coupled =
            |tie: usize| matches!(self.rig.ties[tie].hold, Hold::Joint("REVOLUTE" | "TRANSLATIONAL" | "CYLINDRICAL"));
        let (mut tag, mut weights) = (element("Constraint_Coupler", index, &coupler.name), Vec::new());
        for (count, &(Coordinate { tie, is_angle }, weight)) in (1..).zip(&coupler.terms) {
            tag = tag
                .with(&format!("joint{count}_id"), tie + 1)
                .with(&format!("freedom_{count}"), if is_angle { "R" } else { "T" });
            weights.push(is_coupled(tie).then(|| number(if is_angle { weight } else { weight * self.metres }))?);
        }
        matches!(weights.len(), 2 | 3).then(|| tag.with("coefficients", weights.join(", ")))
    }

    /// A deck's preload pushes its markers apart.
    fn spring(&self, index: usize, spring: &Spring) -> Option<Tag> {
        let (kind, [i, j], values) = match &spring.ends {
            SpringEnds::Markers(markers) => {
                let rates = [spring.stiffness, spring.damping].map(|rate| rate * self.metres);
                ("TRANSLATIONAL", *markers, [rates[0], rates[1], spring.rest / self.metres, -spring.preload])
            }
            SpringEnds::Sum(terms) => {
                let [(coordinate, sense)] = terms[..] else { return None };
                let (tie, rest) = (&self.rig.ties[coordinate.tie], self.rig.reading(coordinate) + sense * spring.rest);
                if !coordinate.is_angle {
                    // A distance has no sign, so a spring along a slide is a bushing that acts along z alone.
                    let [stiffness, damping, preload] =
                        [spring.stiffness, spring.damping, spring.stiffness * rest - spring.preload]
                            .map(|it| [0.0, 0.0, it]);
                    let (name, span, rates) =
                        (spring.name.clone(), spring.span, [stiffness, damping, [0.0; 3], [0.0; 3]]);
                    return Some(self.bushing(
                        self.rig.bushings.len() + index,
                        &Bushing { name, span, i: tie.i, j: tie.j, preload, rates },
                    ));
                }
                let torques = [spring.stiffness, spring.damping, -sense * spring.preload].map(|it| it / self.metres);
                ("ROTATIONAL", [tie.i, tie.j], [torques[0], torques[1], rest, torques[2]])
            }
        };
        let tag = between(element("Force_SpringDamper", index, &spring.name).with("type", kind), i, j);
        Some(tag.with_each(["stiffness", "damping", "length", "preload"], values.map(number).to_vec()))
    }

    fn bushing(&self, index: usize, bushing: &Bushing) -> Tag {
        let mut tag = between(element("Force_Bushing", index, &bushing.name), bushing.i, bushing.j);
        let [stiffness, damping, twisting, drag] = bushing.rates;

        let (per_length, torque) = (self.metres, 1.0 / self.metres);
        let groups = [
            ("k", stiffness, per_length),
            ("c", damping, per_length),
            ("kt", twisting, torque),
            ("ct", drag, torque),
            ("preload_", bushing.preload, 1.0),
        ];
        for (prefix, values, factor) in groups {
            tag = ["x", "y", "z"]
                .iter()
                .zip(values)
                .fold(tag, |tag, (axis, value)| tag.with(&format!("{prefix}{axis}"), number(value * factor)));
        }
        tag
    }
}
