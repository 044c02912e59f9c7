//! Writes a robot as source. Each link is drawn where it stands with every joint at zero.

use nalgebra::Vector3;

use super::Imported;
use super::model::{Geom, Hold, Joint, Link, Motion, Pose, Robot, Role, Solid};
use super::reader::Reader;
use super::trajectory::Trajectory;
use crate::exchange::names::{Names, block, is_reserved};
use crate::report::printable;
use crate::units::format_number;

/// Places and directions get so many decimals, which keeps a long arm true to a nanometre.
const DECIMALS: usize = 11;
const SAME: f64 = 1e-11;
/// Further words that the source itself uses.
const TAKEN: [&str; 6] = ["m", "kg", "rad", "s", "angle", "travel"];

type Vector = Vector3<f64>;

fn number(value: f64) -> String {
    format_number(format!("{value:.DECIMALS$}").parse().unwrap_or(value), 15)
}

fn point(at: &Vector) -> String {
    format!("({}, {}, {})", number(at.x), number(at.y), number(at.z))
}

fn direction(along: &Vector) -> String {
    match (0..3).find(|&k| (0..3).all(|other| other == k || along[other].abs() < SAME)) {
        Some(k) => format!("{}{}", if along[k] < 0.0 { "-" } else { "" }, ["x", "y", "z"][k]),
        None => point(along),
    }
}

/// `axis` and `xaxis`, unless they are what they would be anyway.
fn orientation(pose: &Pose) -> Vec<String> {
    let [side, axis] = [Vector::x(), Vector::z()].map(|it| pose.rotation * it);
    let is_usual = (Vector::x() - axis * axis.x).try_normalize(0.5).is_some_and(|usual| (usual - side).norm() < SAME);
    let axis = Some(direction(&axis)).filter(|it| it != "z").map(|it| format!("axis: {it}"));
    axis.into_iter().chain((!is_usual).then(|| format!("xaxis: {}", direction(&side)))).collect()
}

fn place(at: &Vector) -> String {
    if at.norm() < SAME { String::new() } else { format!(" at {}", point(at)) }
}

fn shape(Geom { pose, solid }: &Geom, reader: &Reader) -> String {
    let placed = |kind: &str, own: Vec<String>| {
        format!("{kind}{}{}", place(&pose.translation.vector), block([own, orientation(pose)].concat()))
    };
    let between = |kind: &str, radius: f64, length: f64| {
        let [from, to] = [-0.5, 0.5].map(|end| point(&pose.transform_point(&[0.0, 0.0, end * length].into()).coords));
        format!("{kind}({from}, {to}) {{ radius: {} }}", number(radius))
    };
    match solid {
        Solid::Box(size) | Solid::Floor(size) => placed("box", vec![format!("size: {}", point(size))]),
        Solid::Ball(radius) => format!("ball{} {{ radius: {} }}", place(&pose.translation.vector), number(*radius)),
        Solid::Rod { radius, length } => between("rod", *radius, *length),
        Solid::Capsule { radius, length } => between("capsule", *radius, *length),
        Solid::Hull(points) => {
            placed("hull", vec![format!("points: [{}]", points.iter().map(point).collect::<Vec<_>>().join(", "))])
        }
        Solid::Mesh { path, scale, is_hull } => {
            let factors = scale.map(|it| format_number(it, 15));
            let scale = if factors.iter().all(|it| *it == factors[0]) {
                factors[0].clone()
            } else {
                format!("({})", factors.as_slice().join(", "))
            };
            let own = [
                Some(format!("file: {}", reader.quoted(path))),
                (scale != "1").then(|| format!("scale: {scale}")),
                is_hull.then(|| "hull: true".to_owned()),
            ];
            placed("mesh", own.into_iter().flatten().collect())
        }
    }
}

fn weight(link: &Link) -> Vec<String> {
    let Some(mass) = link.mass.as_ref().filter(|it| it.mass > 0.0 || it.inertia.max() > 0.0) else { return Vec::new() };
    let entries = [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)].map(|it| mass.inertia[it]);
    let entries = crate::exchange::numbers::tidy_all(&entries, 0.0);
    let count = if entries[3..].iter().all(|it| it == "0") { 3 } else { 6 };
    let inertia =
        (mass.inertia.max() > 0.0).then(|| format!("inertia: ({} kg*m^2)", entries[..count].join(" kg*m^2, ")));
    [format!("mass: {} kg, center: {}", format_number(mass.mass, 12), point(&mass.centre))]
        .into_iter()
        .chain(inertia)
        .collect()
}

fn legal(name: &str) -> String {
    let own: String =
        name.chars().map(|it| if unicode_ident::is_xid_continue(it) && it != '·' { it } else { '_' }).collect();
    match own.chars().next() {
        _ if is_reserved(&own) || TAKEN.contains(&&*own) => own + "_",
        Some(first) if first == '_' || unicode_ident::is_xid_start(first) => own,
        _ => format!("_{own}"),
    }
}

struct Writer<'a> {
    robot: &'a Robot,
    names: Names,
    links: Vec<String>,
    /// For each joint: the name of its drive, and its own.
    joints: Vec<[String; 2]>,
}

pub fn write(robot: &Robot, path: Option<&Trajectory>, reader: &mut Reader) -> Imported {
    let mut names = Names::default();
    let wanted: Vec<&str> =
        robot.links.iter().map(|it| &*it.name).chain(robot.joints.iter().map(|it| &*it.name)).collect();
    let is_named = |&index: &usize| {
        index.checked_sub(robot.links.len()).is_none_or(|joint| robot.joints[joint].motion != Motion::Fixed)
    };
    // A name that can stay as it is does so.
    let (mut order, mut given) =
        ((0..wanted.len()).filter(is_named).collect::<Vec<_>>(), vec![String::new(); wanted.len()]);
    order.sort_by_key(|&index| legal(wanted[index]) != wanted[index]);
    order.iter().for_each(|&index| given[index] = names.fresh(&legal(wanted[index])));
    let renamed = order
        .iter()
        .filter(|&&it| given[it] != wanted[it])
        .map(|&it| (given[it].clone(), wanted[it].to_owned()))
        .collect();
    let joints = given
        .split_off(robot.links.len())
        .into_iter()
        .map(|drive| (names.fresh(&format!("j_{drive}")), drive))
        .map(|it| [it.1, it.0])
        .collect();
    let mut writer = Writer { robot, names, links: given, joints };
    let (mut features, is_fixed) = (vec![Vec::new(); robot.links.len()], robot.fixed_links());
    let closures = writer.closures(&mut features);
    let mut sections = vec![format!("// {}\nunits m", printable(&robot.name.replace(['\n', '\r'], " ")))];
    for (index, (link, features)) in robot.links.iter().zip(features).enumerate() {
        let turn = Some(orientation(&link.pose).join(", ")).filter(|it| !it.is_empty());
        let lines: Vec<String> = turn
            .into_iter()
            .chain(weight(link))
            .chain(link.geoms.iter().map(|it| shape(it, reader)))
            .chain(features)
            .collect();
        let inside = if lines.len() > 1 || !link.geoms.is_empty() {
            format!(" {{\n{}\n}}", lines.join("\n"))
        } else {
            block(lines)
        };
        sections.push(format!(
            "body {} {} {}{inside}",
            writer.links[index],
            if is_fixed[index] { "at" } else { "near" },
            point(&link.pose.translation.vector)
        ));
    }
    let moving = (0..robot.joints.len()).filter(|&it| !is_fixed[robot.joints[it].links[1]]);
    sections.push(moving.filter_map(|it| writer.joint(it, path)).chain(closures).collect::<Vec<_>>().join("\n"));
    sections.push(writer.motions(path, reader).join("\n"));
    let mut ignored: Vec<_> = robot.ignored.iter().filter(|[a, b]| a != b).collect();
    ignored.sort_unstable();
    ignored.dedup();
    sections
        .push(ignored.iter().map(|&&[a, b]| format!("ignore({}, {})\n", writer.links[a], writer.links[b])).collect());
    sections.retain(|section| !section.is_empty());
    Imported { name: robot.name.clone(), text: sections.join("\n\n") + "\n", warnings: Vec::new(), renamed }
}

impl Joint {
    fn quantity(&self, value: f64) -> String {
        let degrees = format_number(value.to_degrees(), 10);
        match self.motion {
            Motion::Turns if degrees.len() <= format_number(value, 15).len().min(6) => degrees + "deg",
            Motion::Turns => format!("{} rad", format_number(value, 15)),
            _ => format!("{} m", format_number(value, 15)),
        }
    }

    fn stretch(&self, ends: [f64; 2], offset: f64) -> String {
        ends.map(|end| self.quantity(end - offset)).join(" .. ")
    }
}

impl Writer<'_> {
    /// How far a joint is from where it is drawn.
    fn moved(&self, index: usize) -> String {
        format!(
            "{}({})",
            if self.robot.joints[index].motion == Motion::Turns { "angle" } else { "travel" },
            self.joints[index][1]
        )
    }

    fn value(&self, index: usize) -> String {
        let joint = &self.robot.joints[index];
        if joint.reference == 0.0 {
            self.moved(index)
        } else {
            format!("{} + {}", self.moved(index), joint.quantity(joint.reference))
        }
    }

    fn joint(&self, index: usize, path: Option<&Trajectory>) -> Option<String> {
        let joint = &self.robot.joints[index];
        let sides = format!("({}, {})", self.links[joint.links[0]], self.links[joint.links[1]]);
        let kind = match joint.motion {
            Motion::Fixed => return Some(format!("weld{sides}")),
            Motion::Floating => return None,
            Motion::Turns => "revolute",
            Motion::Slides => "prismatic",
            Motion::Ball => "spherical",
            Motion::Planar => "planar",
        };
        let bound = match joint.role {
            Role::Passive => Some("stops"),
            _ => path.and_then(|path| path.tables[index].as_ref()).map(|_| "limits"),
        };
        let bound =
            bound.zip(joint.range).map(|(word, ends)| format!("{word}: {}", joint.stretch(ends, joint.reference)));
        let axis = (joint.motion != Motion::Ball).then(|| format!("axis: {}", direction(&joint.axis)));
        Some(format!(
            "{kind} {}{sides} at {}{}",
            self.joints[index][1],
            point(&joint.origin),
            block(axis.into_iter().chain(bound))
        ))
    }

    /// Their joints and mates. The features that those hold go to each link's list.
    fn closures(&mut self, features: &mut [Vec<String>]) -> Vec<String> {
        let close = |closure: &super::model::Closure| {
            let name = self.names.fresh(&legal(&closure.name));
            let [a, b] = [0, 1].map(|side| {
                let (link, pose) = &closure.sides[side];
                let (kind, own) = match closure.hold {
                    Hold::Weld => ("frame", orientation(pose)),
                    Hold::InPlane(normal) if side == 1 => (
                        "line",
                        vec![format!(
                            "axis: {}",
                            direction(&(self.robot.links[*link].pose.rotation.inverse() * normal))
                        )],
                    ),
                    _ => ("point", Vec::new()),
                };
                features[*link].push(format!("{kind} {name} at {}{}", point(&pose.translation.vector), block(own)));
                format!("{}.{name}", self.links[*link])
            });
            let word = match closure.hold {
                Hold::Weld => "weld",
                Hold::Point => "spherical",
                Hold::InPlane(_) => "mate coincident",
            };
            format!("{word}({a}, {b})")
        };
        self.robot.closures.iter().map(close).collect()
    }

    fn following(&self, index: usize, master: Option<usize>, terms: &[f64]) -> String {
        let joint = &self.robot.joints[index];
        let unit = |joint: &Joint| if joint.motion == Motion::Turns { "1 rad" } else { "1 m" };
        let term = |(power, &factor): (usize, &f64)| {
            let (factor, master) = (Some(factor).filter(|&it| it != 0.0)?, master.filter(|_| power > 0));
            let Some(master) = master else { return (power == 0).then(|| joint.quantity(factor)) };
            let (moved, leader) = (self.moved(master), &self.robot.joints[master]);
            Some(match power {
                1 if leader.motion == joint.motion && factor == 1.0 => moved,
                1 if leader.motion == joint.motion => format!("{} * {moved}", format_number(factor, 15)),
                1 => format!("{} * ({moved} / {})", joint.quantity(factor), unit(leader)),
                _ => format!("{} * ({moved} / {})^{power}", joint.quantity(factor), unit(leader)),
            })
        };
        let terms: Vec<String> = terms.iter().enumerate().rev().filter_map(term).collect();
        format!(
            "constrain {} == {}",
            self.moved(index),
            if terms.is_empty() { joint.quantity(0.0) } else { terms.join(" + ").replace("+ -", "- ") }
        )
    }

    /// The drives, and what follows them.
    fn motions(&mut self, path: Option<&Trajectory>, reader: &mut Reader) -> Vec<String> {
        let time = self.names.fresh("t");
        let mut lines = Vec::from_iter(path.map(|path| format!("drive {time} in {}", path.range)));
        for (index, joint) in self.robot.joints.iter().enumerate() {
            let (name, value) = (&self.joints[index][0], self.value(index));
            match (&joint.role, path.and_then(|path| path.tables[index].as_ref()), joint.range) {
                _ if joint.motion == Motion::Ball && self.robot.closures.is_empty() => {
                    reader.warn(joint.span, format!("`{}` is a ball joint, which gets no drive", joint.name));
                }
                _ if !joint.has_value() => {}
                (Role::Passive, ..) => {}
                (Role::Follows(master, terms), ..) => lines.push(self.following(index, *master, terms)),
                (_, Some(table), _) => {
                    lines.push(format!("table {name} {{ {table} }}\nconstrain {value} == {name}({time})"))
                }
                (_, _, Some(ends)) => lines.push(format!("drive {name} = {value} in {}", joint.stretch(ends, 0.0))),
                _ if !self.robot.closures.is_empty() => lines.push(format!("drive {name} = {value}")),
                _ if joint.motion == Motion::Turns => {
                    lines.push(format!("drive {name} = {value} in -180deg .. 180deg"))
                }
                _ => {
                    reader
                        .warn(joint.span, format!("`{}` has no limits, so its drive goes 1 m either way", joint.name));
                    lines.push(format!("drive {name} = {value} in -1 m .. 1 m"));
                }
            }
        }
        lines
    }
}
