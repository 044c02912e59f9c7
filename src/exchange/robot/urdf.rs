//! Reads URDF.

use nalgebra::{Matrix3, UnitQuaternion};
use rustc_hash::FxHashMap;

use super::element::{Element, Read, bad};
use super::model::{Geom, Joint, Link, Mass, Motion, Pose, Robot, Role, Solid};
use super::reader::{MOST_LINKS, Reader};
use crate::diagnostic::{Code, Diagnostic, listed, suggest};

/// Elements of one kind, and the place of each among them by its name.
struct Named<'a> {
    kind: &'a str,
    elements: Vec<&'a Element>,
    places: FxHashMap<&'a str, usize>,
}

impl<'a> Named<'a> {
    fn new(root: &'a Element, kind: &'a str) -> Read<Self> {
        let (elements, mut places) = (root.all(kind).collect::<Vec<_>>(), FxHashMap::default());
        for (index, element) in elements.iter().enumerate() {
            if index == MOST_LINKS {
                return Err(Diagnostic::new(
                    Code::Limit,
                    element.span,
                    format!("a robot may have {MOST_LINKS} {kind}s"),
                )
                .into());
            } else if let Some(first) = places.insert(element.needed("name")?, index) {
                let error =
                    Diagnostic::new(Code::BadDeck, element.place("name"), format!("two {kind}s have this name"));
                return Err(error.also(elements[first].place("name"), "the first").into());
            }
        }
        Ok(Self { kind, elements, places })
    }

    /// The one that an attribute of the same name as their kind names.
    fn find(&self, element: &Element) -> Read<usize> {
        let name = element.needed(self.kind)?;
        self.places.get(name).copied().ok_or_else(|| {
            let help = suggest(name, self.places.keys().copied()).map(|meant| format!("did you mean `{meant}`?"));
            Diagnostic {
                help,
                ..Diagnostic::new(Code::BadDeck, element.place(self.kind), format!("no {} has this name", self.kind))
            }
            .into()
        })
    }
}

fn origin(element: &Element) -> Read<Pose> {
    let Some(origin) = element.child("origin") else { return Ok(Pose::identity()) };
    let [roll, pitch, yaw] = origin.numbers("rpy")?.unwrap_or_default();
    Ok(Pose::from_parts(origin.vector("xyz", [0.0; 3])?.into(), UnitQuaternion::from_euler_angles(roll, pitch, yaw)))
}

pub fn read(reader: &mut Reader, root: &Element) -> Read<Robot> {
    reader.read_only(root, "link joint");
    let (links, joints) = (Named::new(root, "link")?, Named::new(root, "joint")?);
    let (first, order) = tree(root, &links, &joints)?;
    let mut robot = Robot { name: root.text("name").unwrap_or("robot").to_owned(), ..Robot::default() };
    let mut numbers = vec![0; links.elements.len()];
    robot.links.push(link(reader, links.elements[first], Pose::identity())?);
    for &(index, [parent, child]) in &order {
        let element = joints.elements[index];
        let pose = robot.links[numbers[parent]].pose * origin(element)?;
        numbers[child] = robot.links.len();
        robot.joints.push(joint(reader, element, [numbers[parent], numbers[child]], &pose)?);
        robot.links.push(link(reader, links.elements[child], pose)?);
    }
    let places: FxHashMap<usize, usize> = order.iter().enumerate().map(|(place, it)| (it.0, place)).collect();
    let mimics = order
        .iter()
        .map(|it| joints.elements[it.0].child("mimic"))
        .enumerate()
        .filter_map(|(own, it)| Some((own, it?)));
    for (own, mimic) in mimics.filter(|it| robot.joints[it.0].has_value()).collect::<Vec<_>>() {
        let (master, terms) =
            (places[&joints.find(mimic)?], vec![mimic.number("offset", 0.0)?, mimic.number("multiplier", 1.0)?]);
        let leader =
            |&joint: &usize| if let Role::Follows(leader, _) = robot.joints[joint].role { leader } else { None };
        if std::iter::successors(Some(master), leader).any(|joint| joint == own) {
            return bad(mimic.span, "this joint mimics itself");
        }
        robot.joints[own].role = Role::Follows(robot.joints[master].has_value().then_some(master), terms);
    }
    Ok(robot)
}

/// A joint, with its parent and its child.
type Branch = (usize, [usize; 2]);

/// The root link, and the joints from there outward, depth first.
fn tree(root: &Element, links: &Named, joints: &Named) -> Read<(usize, Vec<Branch>)> {
    let (mut above, mut below) = (vec![None; links.elements.len()], vec![Vec::new(); links.elements.len()]);
    let name = |link: usize| links.elements[link].text("name").unwrap_or_default();
    for (index, joint) in joints.elements.iter().enumerate() {
        let ends = [links.find(joint.needed_child("parent")?)?, links.find(joint.needed_child("child")?)?];
        if let Some((first, _)) = above[ends[1]].replace((index, ends[0])) {
            let message = format!("`{}` is the child of two joints, so the links make a loop", name(ends[1]));
            let error = Diagnostic::new(Code::BadDeck, joint.span, message)
                .also(joints.elements[first].span, "the other joint");
            return Err(error.help("URDF describes a tree: leave one joint out, and add it to the result").into());
        }
        below[ends[0]].push((index, ends));
    }
    let roots: Vec<usize> = (0..above.len()).filter(|&link| above[link].is_none()).collect();
    let (mut order, mut waiting) =
        (Vec::new(), roots.iter().flat_map(|&root| below[root].iter().rev().copied()).collect::<Vec<Branch>>());
    while let Some(branch) = waiting.pop() {
        order.push(branch);
        waiting.extend(std::mem::take(&mut below[branch.1[1]]).into_iter().rev());
    }
    if let Some(hanging) = (0..above.len()).find(|&link| above[link].is_some() && !below[link].is_empty()) {
        let (joint, parent) =
            std::iter::successors(above[hanging], |it| above[it.1]).take(above.len()).last().unwrap_or_default();
        return bad(joints.elements[joint].span, format!("the links make a loop: `{}` hangs on itself", name(parent)));
    }
    match roots[..] {
        [] => bad(root.span, "this robot has no link"),
        [only] => Ok((only, order)),
        [first, second, ..] => {
            let message =
                format!("{} both hang on no joint, and a robot has one root", listed(&[name(first), name(second)]));
            Err(Diagnostic::new(Code::BadDeck, links.elements[second].span, message)
                .help("join them by a `fixed` joint")
                .into())
        }
    }
}

fn joint(reader: &mut Reader, element: &Element, links: [usize; 2], pose: &Pose) -> Read<Joint> {
    let (name, kind) = (element.needed("name")?, element.needed("type")?);
    let motion = match kind {
        "fixed" => return Ok(Joint::fixed(name, element.span, links, pose.translation.vector)),
        "revolute" | "continuous" => Motion::Turns,
        "prismatic" => Motion::Slides,
        "planar" => Motion::Planar,
        "floating" => Motion::Floating,
        "spherical" => Motion::Ball,
        _ => {
            return bad(element.place("type"), "a joint is revolute, continuous, prismatic, fixed, planar or floating");
        }
    };
    reader.read_only(element, "origin parent child axis limit mimic");
    let axis = element.child("axis").filter(|_| !matches!(motion, Motion::Floating | Motion::Ball));
    let axis = axis.unwrap_or(&Element::default()).direction("xyz", [1.0, 0.0, 0.0])?;
    let limit = element.child("limit");
    limit
        .filter(|it| it.text("effort").or(it.text("velocity")).is_some())
        .iter()
        .for_each(|it| reader.pass_over("limit on effort and velocity", it.span));
    let range = match limit.filter(|_| matches!(kind, "revolute" | "prismatic")) {
        Some(limit) => {
            let [low, high] = ["lower", "upper"].map(|end| match limit.any_numbers(end)?[..] {
                [] => Ok(0.0),
                [only] => Ok(only),
                _ => bad(limit.place(end), "a limit is one number"),
            });
            reader.range([low?, high?], limit.span)?
        }
        None => None,
    };
    Ok(Joint {
        motion,
        axis: pose.rotation * axis,
        range,
        ..Joint::fixed(name, element.span, links, pose.translation.vector)
    })
}

fn link(reader: &mut Reader, element: &Element, pose: Pose) -> Read<Link> {
    reader.read_only(element, "collision inertial");
    let (name, mut geoms) = (element.needed("name")?.to_owned(), Vec::new());
    for collision in element.all("collision") {
        for shape in &collision.needed_child("geometry")?.children {
            let (pose, solid) = (origin(collision)?, solid(reader, shape));
            geoms.extend(reader.survive(solid).flatten().map(|solid| Geom { pose, solid }));
        }
    }
    if let Some(visual) = element.child("visual").filter(|_| element.child("collision").is_none()) {
        reader.warn(visual.span, format!("`{name}` has no `collision`, so nothing is tested against it"));
    }
    let mass = element.child("inertial").map(|inertial| mass(reader, inertial)).transpose()?;
    Ok(Link { name, pose, geoms, mass })
}

fn solid(reader: &mut Reader, shape: &Element) -> Read<Option<Solid>> {
    let size = |name: &str| shape.needed(name).and_then(|_| shape.number(name, 0.0));
    match &*shape.name {
        "box" => {
            let sides = shape.needed("size").and_then(|_| shape.vector("size", [0.0; 3]))?;
            reader.sized(Solid::Box(sides), sides.as_slice(), shape.span)
        }
        "sphere" => reader.sized(Solid::Ball(size("radius")?), &[size("radius")?], shape.span),
        "cylinder" | "capsule" => {
            let (radius, length) = (size("radius")?, size("length")?);
            let solid =
                if shape.name == "capsule" { Solid::Capsule { radius, length } } else { Solid::Rod { radius, length } };
            reader.sized(solid, &[radius, length], shape.span)
        }
        "mesh" => {
            let name = shape.needed("filename")?;
            let scale = if let [same] = shape.list("scale")?[..] {
                [same; 3].into()
            } else {
                shape.vector("scale", [1.0; 3])?
            };
            reader.mesh(&reader.places(name), (name, shape.place("filename")), scale, false).map(Some)
        }
        _ => bad(shape.span, "a shape is a box, a sphere, a cylinder, a capsule or a mesh"),
    }
}

fn mass(reader: &mut Reader, inertial: &Element) -> Read<Mass> {
    let (pose, absent) = (origin(inertial)?, Element::default());
    let [xx, yy, zz, xy, xz, yz] = ["ixx", "iyy", "izz", "ixy", "ixz", "iyz"]
        .map(|it| inertial.child("inertia").unwrap_or(&absent).number(it, 0.0));
    let (xy, xz, yz, turn) = (xy?, xz?, yz?, pose.rotation.to_rotation_matrix());
    let inertia = turn * Matrix3::new(xx?, xy, xz, xy, yy?, yz, xz, yz, zz?) * turn.transpose();
    let mass = inertial.child("mass").unwrap_or(&absent).number("value", 0.0)?;
    reader.possible(Mass { mass, centre: pose.translation.vector, inertia }, inertial.span)
}
