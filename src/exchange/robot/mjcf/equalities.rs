//! The equalities of MJCF, which close loops and tie joints together.

use nalgebra::Vector3;

use super::Walk;
use super::settings::quaternion;
use crate::exchange::robot::element::{Element, Read, bad};
use crate::exchange::robot::model::{Closure, Hold, Pose, Role};

impl Walk<'_, '_> {
    pub(super) fn equality(&mut self, written: &Element) -> Read<()> {
        let element = &self.settings.completed(written, "main")?;
        let hold = match &*element.name {
            _ if element.text("active") == Some("false") => {
                self.reader.pass_over("equality that is not active", element.span);
                return Ok(());
            }
            "joint" => return self.tie(element),
            "connect" => Hold::Point,
            "weld" => Hold::Weld,
            other => {
                self.reader.warn(element.span, format!("an equality of the kind `{other}` is left out"));
                return Ok(());
            }
        };
        let sides = self.sides(element)?;
        if sides[0].0 == sides[1].0 {
            return bad(element.span, "both sides of this equality are on one body");
        }
        self.robot.closures.push(Closure { name: element.text("name").unwrap_or("closure").to_owned(), sides, hold });
        Ok(())
    }

    /// A `connect` gives its anchor in the first body, and a `weld` in the second. The other side is as it is drawn.
    fn sides(&self, element: &Element) -> Read<[(usize, Pose); 2]> {
        if element.text("site1").is_some() {
            let site = |name: &str| {
                self.sites
                    .get(element.needed(name)?)
                    .copied()
                    .map_or_else(|| bad(element.place(name), "no site has this name"), Ok)
            };
            return Ok([site("site1")?, site("site2")?]);
        }
        element.needed("body1")?;
        let [first, second] = [self.body_named(element, "body1")?, self.body_named(element, "body2")?];
        let anchor = Pose::from(element.vector("anchor", [0.0; 3])?);
        let seen = self.robot.links[first].pose.inverse() * self.robot.links[second].pose;
        if element.name == "connect" {
            return Ok([(first, anchor), (second, seen.inverse() * anchor)]);
        }
        let stated = |[x, y, z, a, b, c, d]: [f64; 7]| {
            Some(Pose::from_parts(Vector3::new(x, y, z).into(), quaternion([a, b, c, d])?))
        };
        Ok([(first, element.numbers("relpose")?.and_then(stated).unwrap_or(seen * anchor)), (second, anchor)])
    }

    fn tie(&mut self, element: &Element) -> Read<()> {
        let joint = |name: &str| {
            let found = self.robot.joints.iter().position(|it| it.has_value() && element.text(name) == Some(&it.name));
            found.map_or_else(|| bad(element.place(name), "no hinge or slide has this name"), Ok)
        };
        let (own, master) = (joint("joint1")?, element.text("joint2").map(|_| joint("joint2")).transpose()?);
        let stated = element.list("polycoef")?;
        let terms = [0.0, 1.0, 0.0, 0.0, 0.0]
            .into_iter()
            .enumerate()
            .map(|(power, usual)| stated.get(power).copied().unwrap_or(usual));
        if master == Some(own) || matches!(self.robot.joints[own].role, Role::Follows(..)) {
            self.reader.warn(element.span, "a second equality on one joint is left out".to_owned());
        } else {
            self.robot.joints[own].role = Role::Follows(master, terms.collect());
        }
        Ok(())
    }
}
