//! What decides how the elements of MJCF read: includes, the compiler's settings, classes of defaults and assets.

use std::f64::consts::PI;
use std::path::PathBuf;

use nalgebra::{Quaternion, Rotation3, Unit, UnitQuaternion, Vector3};
use rustc_hash::FxHashMap;

use crate::diagnostic::{Code, Diagnostic};
use crate::exchange::robot::element::{self, Attribute, Element, Read, bad};
use crate::exchange::robot::model::Pose;
use crate::exchange::robot::reader::Reader;
use crate::source::decode_xml;

/// Elements may nest so deep through includes. A model may be so many files, of so many bytes in all.
const DEPTH: usize = 256;
const MOST_FILES: usize = 200;
const MOST_BYTES: usize = 64 << 20;
const TURNS: [&str; 5] = ["quat", "axisangle", "euler", "xyaxes", "zaxis"];

/// Puts the contents of each file that is included in the place of its `include`.
pub fn include(reader: &mut Reader, holder: &mut Element, depth: usize) -> Read<()> {
    let limit = |span, message: String| Err(Diagnostic::new(Code::Limit, span, message).into());
    if depth > DEPTH {
        return limit(holder.span, format!("with its includes, the model nests over {DEPTH} deep"));
    }
    for mut child in std::mem::take(&mut holder.children) {
        if child.name != "include" {
            include(reader, &mut child, depth + 1)?;
            holder.children.push(child);
            continue;
        }
        let (name, span, sources) = (child.needed("file")?, child.place("file"), &reader.sources);
        let bytes: usize = sources.ids().map(|file| sources.file(file).text().len()).sum();
        if sources.ids().count() >= MOST_FILES || bytes > MOST_BYTES {
            return limit(
                span,
                format!(
                    "a model may include {MOST_FILES} files, of {} MiB in all; does one include itself?",
                    MOST_BYTES >> 20
                ),
            );
        }
        let beside = reader.request.folder.join(sources.file(span.file).path()).with_file_name(name);
        let path = reader.find(&[reader.request.folder.join(name), beside], (name, span))?;
        let bytes = reader.files.read(&path).or_else(|reason| bad(span, format!("cannot read this file: {reason}")))?;
        let file = reader.sources.add(path.display().to_string(), decode_xml(&bytes));
        let mut root = element::parse(reader.sources, file)?;
        include(reader, &mut root, depth + 1)?;
        holder.children.extend(root.children);
    }
    Ok(())
}

#[derive(Default)]
pub struct Settings {
    /// What 1 stands for in an angle.
    pub radians: f64,
    /// All the `compiler` elements as one.
    pub compiler: Element,
    /// For each class, the defaults of each kind of element.
    classes: FxHashMap<String, FxHashMap<String, Vec<Attribute>>>,
    pub meshes: FxHashMap<String, Element>,
}

/// Later attributes override earlier ones. Any way of giving a turn overrides all the others, and a short list of sizes
/// leaves the rest as they were.
fn overlay(base: &mut Vec<Attribute>, own: &[Attribute]) {
    if own.iter().any(|it| TURNS.contains(&&*it.name)) {
        base.retain(|it| !TURNS.contains(&&*it.name));
    }
    for mut attribute in own.iter().cloned() {
        if let Some(earlier) = base.extract_if(.., |it| it.name == attribute.name).last().filter(|it| it.name == "size")
        {
            let rest = earlier.value.split_whitespace().skip(attribute.value.split_whitespace().count());
            attribute.value.extend(rest.flat_map(|word| [" ", word]));
        }
        base.push(attribute);
    }
}

impl Settings {
    pub fn read(reader: &mut Reader, root: &Element) -> Read<Self> {
        let compiler = Element {
            attributes: root.all("compiler").flat_map(|it| it.attributes.clone()).collect(),
            ..Element::default()
        };
        let radians = match compiler.text("angle").unwrap_or("degree") {
            "degree" => PI / 180.0,
            "radian" => 1.0,
            _ => return bad(compiler.place("angle"), "`angle` is `degree` or `radian`"),
        };
        if compiler.text("coordinate") == Some("global") {
            return bad(
                compiler.place("coordinate"),
                "global coordinates are not read; save the model from MuJoCo to convert them",
            );
        }
        for name in ["settotalmass", "boundmass", "boundinertia", "balanceinertia", "inertiagrouprange"] {
            compiler.attribute(name).iter().for_each(|it| reader.pass_over(name, it.span));
        }
        let mut settings = Self { radians, compiler, ..Self::default() };
        settings.classes.insert("main".to_owned(), FxHashMap::default());
        root.all("default").for_each(|class| settings.add_class(class, "main"));
        for asset in root.all("asset") {
            reader.read_only(asset, "mesh");
            for mesh in asset.all("mesh") {
                let stem = PathBuf::from(mesh.text("file").unwrap_or_default())
                    .file_stem()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into_owned();
                let own = settings.completed(mesh, "main")?;
                settings.meshes.insert(mesh.text("name").map_or(stem, str::to_owned), own);
            }
        }
        Ok(settings)
    }

    fn add_class(&mut self, class: &Element, parent: &str) {
        let (name, mut own) = (class.text("class").unwrap_or("main"), self.classes[parent].clone());
        class
            .children
            .iter()
            .filter(|it| it.name != "default")
            .for_each(|it| overlay(own.entry(it.name.clone()).or_default(), &it.attributes));
        self.classes.insert(name.to_owned(), own);
        class.all("default").for_each(|inner| self.add_class(inner, name));
    }

    /// An element with the defaults of its own class, or else of this one.
    pub fn completed(&self, element: &Element, class: &str) -> Read<Element> {
        let Some(defaults) = self.classes.get(element.text("class").unwrap_or(class)) else {
            return bad(
                element.place("class"),
                format!("there is no class `{}`", element.text("class").unwrap_or(class)),
            );
        };
        let kind = if ["connect", "weld"].contains(&&*element.name) || element.text("joint1").is_some() {
            "equality"
        } else {
            &element.name
        };
        let mut attributes = defaults.get(kind).cloned().unwrap_or_default();
        overlay(&mut attributes, &element.attributes);
        Ok(Element { name: element.name.clone(), span: element.span, attributes, children: Vec::new() })
    }

    /// What `pos` gives, with any one of the ways to give a turn.
    pub fn pose(&self, element: &Element) -> Read<Pose> {
        let nowhere = |name: &str| bad(element.place(name), format!("this `{name}` points nowhere"));
        let turn = if let Some(parts) = element.numbers("quat")? {
            quaternion(parts).map_or_else(|| nowhere("quat"), Ok)?
        } else if let Some([x, y, z, angle]) = element.numbers("axisangle")? {
            let turn = Unit::try_new(Vector3::new(x, y, z), 1e-100)
                .map(|axis| UnitQuaternion::from_axis_angle(&axis, self.radians * angle));
            turn.map_or_else(|| nowhere("axisangle"), Ok)?
        } else if let Some(angles) = element.numbers("euler")? {
            self.euler(angles)?
        } else if let Some([a, b, c, d, e, f]) = element.numbers("xyaxes")? {
            let x = Vector3::new(a, b, c).try_normalize(1e-100);
            let Some((x, z)) = x.and_then(|x| Some((x, x.cross(&Vector3::new(d, e, f)).try_normalize(1e-100)?))) else {
                return bad(element.place("xyaxes"), "these two axes span no plane");
            };
            Rotation3::from_basis_unchecked(&[x, z.cross(&x), z]).into()
        } else {
            toward(&element.direction("zaxis", [0.0, 0.0, 1.0])?)
        };
        Ok(Pose::from_parts(element.vector("pos", [0.0; 3])?.into(), turn))
    }

    /// A small letter is an axis that turns along, and a capital one that stays.
    fn euler(&self, angles: [f64; 3]) -> Read<UnitQuaternion<f64>> {
        let (letters, mut turn) = (self.compiler.text("eulerseq").unwrap_or("xyz"), UnitQuaternion::identity());
        if letters.len() != 3 || !letters.chars().all(|it| "xyzXYZ".contains(it)) {
            return bad(self.compiler.place("eulerseq"), "`eulerseq` is three of the letters x, y, z, X, Y and Z");
        }
        for (letter, angle) in letters.bytes().zip(angles) {
            let step = UnitQuaternion::from_axis_angle(
                &Vector3::ith_axis(usize::from(letter.to_ascii_lowercase() - b'x')),
                self.radians * angle,
            );
            turn = if letter.is_ascii_lowercase() { turn * step } else { step * turn };
        }
        Ok(turn)
    }
}

pub fn quaternion([w, x, y, z]: [f64; 4]) -> Option<UnitQuaternion<f64>> {
    Unit::try_new(Quaternion::new(w, x, y, z), 1e-100)
}

/// The least turn that takes z to a unit vector.
pub fn toward(axis: &Vector3<f64>) -> UnitQuaternion<f64> {
    let normal = Unit::try_new(Vector3::z().cross(axis), 1e-14).unwrap_or(Vector3::x_axis());
    UnitQuaternion::from_axis_angle(&normal, libm::atan2(axis.xy().norm(), axis.z))
}
