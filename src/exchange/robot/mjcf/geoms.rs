//! The shapes of MJCF, and the masses that they give to a body that states none.

use std::f64::consts::PI;

use nalgebra::{Matrix3, Translation3, Vector3};

use super::settings::{quaternion, toward};
use super::{Contents, Walk};
use crate::exchange::robot::element::{Element, Read, bad};
use crate::exchange::robot::model::{Geom, Mass, Pose, Solid};

/// The side of the block that stands for a plane, in metres, and its depth. That of water is the usual density.
const FLOOR: [f64; 2] = [100.0, 1.0];
const DENSITY: f64 = 1000.0;

/// A geom's type, its frame and its half sizes.
struct Primitive<'e> {
    kind: &'e str,
    pose: Pose,
    half: Vector3<f64>,
}

impl Primitive<'_> {
    /// Its volume, and its moments for a mass of one.
    fn measures(&self) -> Option<(f64, Vector3<f64>)> {
        let (r, h, squares) = (self.half.x, self.half.y, self.half.map(|it| it * it));
        let (sums, tube, ball) =
            (squares.map(|own| squares.sum() - own), 2.0 * PI * r * r * h, 4.0 / 3.0 * PI * r.powi(3));
        let of_tube = Vector3::new(r * r / 4.0 + h * h / 3.0, r * r / 4.0 + h * h / 3.0, r * r / 2.0);
        let of_caps = Vector3::repeat(0.4 * r * r) + Vector3::new(1.0, 1.0, 0.0) * (h * h + 0.75 * r * h);
        Some(match self.kind {
            "box" => (8.0 * self.half.product(), sums / 3.0),
            "sphere" => (ball, Vector3::repeat(0.4 * r * r)),
            "ellipsoid" => (4.0 / 3.0 * PI * self.half.product(), sums / 5.0),
            "cylinder" => (tube, of_tube),
            "capsule" => (tube + ball, (tube * of_tube + ball * of_caps) / (tube + ball).max(f64::MIN_POSITIVE)),
            _ => return None,
        })
    }
}

impl Walk<'_, '_> {
    fn primitive<'e>(&self, geom: &'e Element, frame: &Pose) -> Read<Primitive<'e>> {
        let (kind, sizes) = (geom.text("type").unwrap_or("sphere"), geom.list("size")?);
        let mut half = Vector3::from_fn(|k, _| sizes.get(k).copied().unwrap_or(0.0));
        let Some([a, b, c, d, e, f]) = geom.numbers("fromto")? else {
            return Ok(Primitive { kind, pose: frame * self.settings.pose(geom)?, half });
        };
        let (from, to) = (Vector3::new(a, b, c), Vector3::new(d, e, f));
        let Some(axis) = (from - to).try_normalize(1e-100) else {
            return bad(geom.place("fromto"), "both ends are at the same place");
        };
        let reach = 0.5 * (to - from).norm();
        half = if matches!(kind, "box" | "ellipsoid") {
            Vector3::new(half.x, half.x, reach)
        } else {
            Vector3::new(half.x, reach, 0.0)
        };
        Ok(Primitive { kind, pose: frame * Pose::from_parts((0.5 * (from + to)).into(), toward(&axis)), half })
    }

    pub(super) fn geom(&mut self, geom: &Element, frame: &Pose) -> Read<Option<Geom>> {
        if geom.number("contype", 1.0)? == 0.0 && geom.number("conaffinity", 1.0)? == 0.0 {
            self.reader.pass_over("geom that collides with nothing", geom.span);
            return Ok(None);
        }
        let Primitive { kind, mut pose, half } = self.primitive(geom, frame)?;
        let (radius, length) = (half.x, 2.0 * half.y);
        let solid = match kind {
            "mesh" => return self.mesh(geom, pose).map(Some),
            _ if geom.text("mesh").is_some() => {
                self.reader
                    .warn(geom.span, format!("a {kind} that is fitted to a mesh is taken as the hull of that mesh"));
                return self.mesh(geom, pose).map(Some);
            }
            "plane" => {
                pose *= Translation3::new(0.0, 0.0, -0.5 * FLOOR[1]);
                self.reader
                    .warn(geom.span, format!("a plane has no end, and is taken as a block {} m across", FLOOR[0]));
                return Ok(Some(Geom { pose, solid: Solid::Floor([FLOOR[0], FLOOR[0], FLOOR[1]].into()) }));
            }
            "sphere" => Solid::Ball(radius),
            "box" => Solid::Box(2.0 * half),
            "cylinder" => Solid::Rod { radius, length },
            "capsule" => Solid::Capsule { radius, length },
            "ellipsoid" => {
                let radius = half.sum() - half.max() - half.min();
                pose *= toward(&Vector3::ith(half.imax(), 1.0));
                self.reader.warn(geom.span, "an ellipsoid is taken as the capsule that holds it".to_owned());
                Solid::Capsule { radius, length: 2.0 * (half.max() - radius).max(0.0) }
            }
            "hfield" | "sdf" => {
                self.reader.warn(geom.span, format!("a geom of the type `{kind}` is left out"));
                return Ok(None);
            }
            _ => return bad(geom.place("type"), "MJCF has no such type of geom"),
        };
        Ok(self.reader.sized(solid, half.as_slice(), geom.span)?.map(|solid| Geom { pose, solid }))
    }

    /// MuJoCo collides with the hull of a mesh.
    fn mesh(&mut self, geom: &Element, pose: Pose) -> Read<Geom> {
        let Some(mesh) = self.settings.meshes.get(geom.needed("mesh")?) else {
            return bad(geom.place("mesh"), "no mesh has this name");
        };
        let (scale, turn) =
            (mesh.vector("scale", [1.0; 3])?, mesh.numbers("refquat")?.and_then(quaternion).unwrap_or_default());
        let shift = mesh.vector("refpos", [0.0; 3])?;
        let Some(name) = mesh.text("file") else {
            let points = mesh
                .list("vertex")?
                .as_chunks::<3>()
                .0
                .iter()
                .map(|&it| (turn.inverse() * (Vector3::from(it) - shift)).component_mul(&scale))
                .collect::<Vec<_>>();
            return if points.len() < 4 {
                bad(mesh.span, "a mesh needs a `file`, or four vertices")
            } else {
                Ok(Geom { pose, solid: Solid::Hull(points) })
            };
        };
        if turn.angle() > 0.0 && scale.max() != scale.min() {
            return bad(mesh.place("refquat"), "a mesh that is both turned and stretched unevenly cannot be imported");
        }
        let compiler = &self.settings.compiler;
        let folder =
            self.reader.request.folder.join(compiler.text("meshdir").or(compiler.text("assetdir")).unwrap_or_default());
        let own = if compiler.text("strippath") == Some("true") {
            name.rsplit(['/', '\\']).next().unwrap_or(name)
        } else {
            name
        };
        let beside =
            self.reader.request.folder.join(self.reader.sources.file(mesh.span.file).path()).with_file_name(own);
        let solid = self.reader.mesh(&[folder.join(own), beside], (name, mesh.place("file")), scale, true)?;
        Ok(Geom { pose: pose * turn.inverse() * Translation3::from(-shift.component_mul(&scale)), solid })
    }

    pub(super) fn weigh(&mut self, link: usize, contents: &Contents) -> Read<()> {
        let source = self.settings.compiler.text("inertiafromgeom").unwrap_or("auto").to_owned();
        if let Some((inertial, frame, _)) = contents.iter().find(|it| it.0.name == "inertial" && source != "true") {
            let (pose, [xx, yy, zz]) =
                (frame * self.settings.pose(inertial)?, inertial.numbers("diaginertia")?.unwrap_or_default());
            let [xx, yy, zz, xy, xz, yz] = inertial.numbers("fullinertia")?.unwrap_or([xx, yy, zz, 0.0, 0.0, 0.0]);
            let mass = placed(inertial.number("mass", 0.0)?, &pose, Matrix3::new(xx, xy, xz, xy, yy, yz, xz, yz, zz));
            self.robot.links[link].mass = Some(self.reader.possible(mass, inertial.span)?);
            return Ok(());
        }
        let mut parts = Vec::new();
        for (geom, frame, class) in contents.iter().filter(|it| it.0.name == "geom" && link > 0 && source != "false") {
            let geom = self.settings.completed(geom, class)?;
            let (primitive, density) = (self.primitive(&geom, frame)?, geom.number("density", DENSITY)?);
            match primitive.measures().filter(|_| geom.text("mesh").is_none()) {
                Some((volume, moments)) => {
                    let mass = geom.number("mass", density * volume)?;
                    parts.push(placed(mass, &primitive.pose, Matrix3::from_diagonal(&(mass * moments))));
                }
                None if geom.number("mass", density)? > 0.0 => self.reader.pass_over("mass of a mesh", geom.span),
                None => {}
            }
        }
        let mass: f64 = parts.iter().map(|part| part.mass).sum();
        let centre = parts.iter().map(|part| part.centre * part.mass).sum::<Vector3<f64>>() / mass;
        let about_centre = |part: &Mass| {
            let arm = part.centre - centre;
            part.inertia + part.mass * (Matrix3::identity() * arm.norm_squared() - arm * arm.transpose())
        };
        self.robot.links[link].mass =
            (mass > 0.0).then(|| Mass { mass, centre, inertia: parts.iter().map(about_centre).sum() });
        Ok(())
    }
}

fn placed(mass: f64, pose: &Pose, inertia: Matrix3<f64>) -> Mass {
    let turn = pose.rotation.to_rotation_matrix();
    Mass { mass, centre: pose.translation.vector, inertia: turn * inertia * turn.transpose() }
}
