//! Reads MuJoCo's MJCF.

mod equalities;
mod geoms;
mod settings;

use nalgebra::Vector3;
use rustc_hash::FxHashMap;

use super::element::{Element, Read, bad};
use super::model::{Joint, Link, Motion, Pose, Robot};
use super::reader::{MOST_LINKS, Reader};
use crate::diagnostic::{Code, Diagnostic};
use settings::Settings;

struct Walk<'a, 'r> {
    reader: &'a mut Reader<'r>,
    settings: Settings,
    robot: Robot,
    /// The link of each body, and the link and the frame of each site, by name.
    bodies: FxHashMap<String, usize>,
    sites: FxHashMap<String, (usize, Pose)>,
}

/// What a body holds, with any `frame`s opened: each element with its defaults, and the frame that it is given in.
type Contents<'e> = Vec<(&'e Element, Pose, String)>;

pub fn read(reader: &mut Reader, mut root: Element) -> Read<Robot> {
    settings::include(reader, &mut root, 0)?;
    reader.read_only(&root, "compiler default asset worldbody equality contact actuator");
    let (settings, name) = (Settings::read(reader, &root)?, root.text("model").unwrap_or("robot").to_owned());
    let robot = Robot { name, links: vec![Link { name: "world".to_owned(), ..Link::default() }], ..Robot::default() };
    let mut walk = Walk {
        reader,
        settings,
        robot,
        bodies: FxHashMap::from_iter([("world".to_owned(), 0)]),
        sites: FxHashMap::default(),
    };
    root.needed_child("worldbody")?;
    for world in root.all("worldbody") {
        let contents = walk.contents(world, Pose::identity(), "main")?;
        walk.fill(0, &contents)?;
    }
    for actuator in root.all("actuator").flat_map(|it| &it.children) {
        walk.reader.pass_over("actuator", actuator.span);
        let named = walk.robot.joints.iter_mut().filter(|joint| actuator.text("joint") == Some(&joint.name));
        named.for_each(|joint| joint.is_actuated = true);
    }
    root.all("equality").flat_map(|it| &it.children).try_for_each(|it| walk.equality(it))?;
    for contact in root.all("contact") {
        walk.reader.read_only(contact, "exclude");
        for pair in contact.all("exclude") {
            walk.robot.ignored.push([walk.body_named(pair, "body1")?, walk.body_named(pair, "body2")?]);
        }
    }
    Ok(walk.robot)
}

impl Walk<'_, '_> {
    /// The world, if the attribute is left out.
    fn body_named(&self, element: &Element, attribute: &str) -> Read<usize> {
        let found = self.bodies.get(element.text(attribute).unwrap_or("world")).copied();
        found.map_or_else(|| bad(element.place(attribute), "no body has this name"), Ok)
    }

    fn contents<'e>(&self, holder: &'e Element, frame: Pose, class: &str) -> Read<Contents<'e>> {
        let (class, mut contents) = (holder.text("childclass").unwrap_or(class), Vec::new());
        for child in &holder.children {
            match &*child.name {
                "frame" => contents.extend(self.contents(
                    child,
                    frame * self.settings.pose(child)?,
                    child.text("class").unwrap_or(class),
                )?),
                _ => contents.push((child, frame, class.to_owned())),
            }
        }
        Ok(contents)
    }

    /// Gives a link its shapes, its mass and the bodies that hang on it.
    fn fill(&mut self, link: usize, contents: &Contents) -> Read<()> {
        self.weigh(link, contents)?;
        for (element, frame, class) in contents {
            match &*element.name {
                "body" => self.body(link, element, *frame, class)?,
                "geom" => {
                    let geom = self.settings.completed(element, class).and_then(|own| self.geom(&own, frame));
                    self.robot.links[link].geoms.extend(self.reader.survive(geom).flatten());
                }
                "site" => {
                    let pose = frame * self.settings.pose(&self.settings.completed(element, class)?)?;
                    self.sites.extend(element.text("name").map(|name| (name.to_owned(), (link, pose))));
                    self.reader.pass_over("site", element.span);
                }
                "joint" | "freejoint" | "inertial" => {}
                "replicate" | "attach" | "composite" | "flexcomp" => {
                    let message = format!(
                        "the bodies that a `{}` makes are left out; save the model from MuJoCo to have them written out",
                        element.name
                    );
                    self.reader.warn(element.span, message);
                }
                other => self.reader.pass_over(other, element.span),
            }
        }
        Ok(())
    }

    /// Each joint but the last gets a link without mass, for the next to hang on.
    fn body(&mut self, mut parent: usize, element: &Element, frame: Pose, class: &str) -> Read<()> {
        if self.robot.links.len() >= MOST_LINKS {
            return Err(
                Diagnostic::new(Code::Limit, element.span, format!("a robot may have {MOST_LINKS} bodies")).into()
            );
        }
        let pose = self.robot.links[parent].pose * frame * self.settings.pose(element)?;
        let name = element.text("name").map_or_else(|| format!("body_{}", self.robot.links.len()), str::to_owned);
        let contents = self.contents(element, Pose::identity(), class)?;
        let joints: Vec<_> = contents.iter().filter(|it| matches!(&*it.0.name, "joint" | "freejoint")).collect();
        for index in 0..joints.len().max(1) {
            let own = if index + 1 < joints.len() { format!("{name}_{}", index + 1) } else { name.clone() };
            let mut joint = Joint::fixed(
                &format!("{own}_joint"),
                element.span,
                [parent, self.robot.links.len()],
                pose.translation.vector,
            );
            if let Some((written, frame, class)) = joints.get(index) {
                joint = self.joint(&self.settings.completed(written, class)?, &(pose * frame), joint)?;
            }
            parent = self.robot.links.len();
            self.robot.joints.push(joint);
            self.robot.links.push(Link { name: own, pose, ..Link::default() });
        }
        if self.bodies.insert(name, parent).is_some() {
            return bad(element.place("name"), "two bodies have this name");
        }
        self.fill(parent, &contents)
    }

    fn joint(&mut self, element: &Element, frame: &Pose, fixed: Joint) -> Read<Joint> {
        let motion = match element.text("type").unwrap_or(if element.name == "freejoint" { "free" } else { "hinge" }) {
            "hinge" => Motion::Turns,
            "slide" => Motion::Slides,
            "ball" => Motion::Ball,
            "free" => Motion::Floating,
            _ => return bad(element.place("type"), "a joint is a hinge, a slide, a ball or free"),
        };
        let unit = if motion == Motion::Slides { 1.0 } else { self.settings.radians };
        let stated =
            element.numbers::<2>("range")?.filter(|&ends| ends != [0.0; 2] && element.text("limited") != Some("false"));
        let range = match stated.filter(|_| matches!(motion, Motion::Turns | Motion::Slides)) {
            Some(ends) => self.reader.range(ends.map(|end| unit * end), element.place("range"))?,
            None => None,
        };
        stated
            .filter(|_| motion == Motion::Ball)
            .iter()
            .for_each(|_| self.reader.pass_over("range of a ball joint", element.place("range")));
        for name in ["stiffness", "damping", "armature", "frictionloss"]
            .into_iter()
            .filter(|name| element.list(name).is_ok_and(|it| it.iter().any(|&it| it != 0.0)))
        {
            self.reader.pass_over(name, element.place(name));
        }
        let origin: Vector3<f64> = frame.transform_point(&element.vector("pos", [0.0; 3])?.into()).coords;
        let (axis, reference) =
            (frame.rotation * element.direction("axis", [0.0, 0.0, 1.0])?, unit * element.number("ref", 0.0)?);
        let name = element.text("name").map_or(fixed.name.clone(), str::to_owned);
        Ok(Joint { name, span: element.span, motion, origin, axis, reference, range, ..fixed })
    }
}
