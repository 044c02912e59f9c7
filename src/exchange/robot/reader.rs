//! What both readers share: the files that a robot names, and the account of all that is left out.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use nalgebra::Vector3;
use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;

use super::Request;
use super::element::{Element, Read, bad};
use super::model::{Mass, Motion, Robot, Solid};
use crate::diagnostic::{Code, Diagnostic, some_of};
use crate::meshes;
use crate::report::abridged;
use crate::sema::tidy;
use crate::source::{Files, Sources, Span};

pub const MOST_LINKS: usize = 10_000;
/// A limit beyond this, in radians or metres, stands for none.
const BOUNDLESS: f64 = 600.0;
/// A size below this, in metres, stands for none.
const TINY: f64 = 1e-9;

pub struct Reader<'a> {
    pub sources: &'a mut Sources,
    pub files: &'a dyn Files,
    pub request: &'a Request,
    diagnostics: Vec<Diagnostic>,
    /// For each sort of thing that is passed over: the first of them, and how many there are.
    passed: BTreeMap<String, (Span, usize)>,
    /// What is wrong with each mesh that has been looked at.
    faults: FxHashMap<PathBuf, Option<String>>,
}

impl<'a> Reader<'a> {
    pub fn new(sources: &'a mut Sources, files: &'a dyn Files, request: &'a Request) -> Self {
        Self { sources, files, request, diagnostics: Vec::new(), passed: BTreeMap::new(), faults: FxHashMap::default() }
    }

    pub fn warn(&mut self, span: Span, message: String) {
        self.diagnostics.push(Diagnostic::new(Code::LeftOut, span, message));
    }

    /// Reports a mistake, so that the reading can go on to the next.
    pub fn survive<T>(&mut self, read: Read<T>) -> Option<T> {
        read.map_err(|error| self.diagnostics.push(*error)).ok()
    }

    pub fn pass_over(&mut self, what: &str, span: Span) {
        self.passed.entry(abridged(what, 40)).or_insert((span, 0)).1 += 1;
    }

    /// Passes over each child that has none of these names.
    pub fn read_only(&mut self, element: &Element, names: &str) {
        let others = element.children.iter().filter(|child| !names.split(' ').any(|name| name == child.name));
        others.for_each(|child| self.pass_over(&child.name, child.span));
    }

    pub fn finish(mut self) -> Vec<Diagnostic> {
        if let Some(first) = self.passed.values().map(|it| it.0).min() {
            let counts: Vec<_> = self.passed.iter().map(|(what, (_, count))| format!("{count} {what}")).collect();
            let message = format!("these are not imported: {}", some_of(&counts, 30, String::clone));
            self.diagnostics.push(Diagnostic::new(Code::LeftOut, first, message).label("the first of them"));
        }
        self.diagnostics
    }

    /// `None`, with a warning, for a shape that takes up no room.
    pub fn sized(&mut self, solid: Solid, sizes: &[f64], span: Span) -> Read<Option<Solid>> {
        if sizes.iter().any(|&size| size < 0.0) {
            return bad(span, "a size cannot be negative");
        } else if sizes.iter().all(|&size| size < TINY) {
            self.warn(span, "a shape without a size is left out".to_owned());
            return Ok(None);
        }
        let least = |size: f64| size.max(TINY);
        Ok(Some(match solid {
            Solid::Box(sides) => Solid::Box(sides.map(least)),
            Solid::Rod { radius, length } => Solid::Rod { radius: least(radius), length: least(length) },
            Solid::Capsule { radius, length } => Solid::Capsule { radius: least(radius), length },
            other => other,
        }))
    }

    /// The limits of a joint, unless they are too wide to mean any.
    pub fn range(&mut self, [low, high]: [f64; 2], span: Span) -> Read<Option<[f64; 2]>> {
        if low > high {
            let error =
                Diagnostic::new(Code::BadDeck, span, format!("the lower limit, {low}, is above the upper, {high}"));
            return Err(error.help("swap them").into());
        } else if low.abs().max(high.abs()) > BOUNDLESS {
            self.pass_over("limit that stands for none", span);
            return Ok(None);
        }
        Ok(Some([low, high]))
    }

    /// Leaves out a tensor that no body can have.
    pub fn possible(&mut self, mut mass: Mass, span: Span) -> Read<Mass> {
        let moments = mass.inertia.symmetric_eigenvalues();
        if mass.mass < 0.0 {
            return bad(span, "a mass cannot be negative");
        } else if moments.min() < -1e-10 * moments.max() || mass.inertia.diagonal().min() < 0.0 {
            self.warn(span, "an inertia that is negative about some axis is left out".to_owned());
            mass.inertia.fill(0.0);
        }
        Ok(mass)
    }

    /// Every place where the file that a URDF names could be, the likeliest first.
    pub fn places(&self, name: &str) -> Vec<PathBuf> {
        let (folder, name) = (&self.request.folder, name.replace('\\', "/"));
        let Some(rest) = ["package://", "model://"].iter().find_map(|scheme| name.strip_prefix(scheme)) else {
            let own = name
                .strip_prefix("file://")
                .map_or(name.clone(), |it| percent_decode_str(it).decode_utf8_lossy().into_owned());
            return folder.ancestors().take(2).map(|above| above.join(&own)).collect();
        };
        let (package, within) = rest.trim_start_matches('/').split_once('/').unwrap_or(("", rest));
        if let Some((_, given)) = self.request.packages.iter().rfind(|it| it.0 == package) {
            return vec![given.join(within.trim_start_matches('/'))];
        }
        // A package's folder need not have its name.
        let homes = folder.ancestors().map(|above| above.join(package)).chain(folder.ancestors().map(Path::to_owned));
        homes.map(|home| home.join(within.trim_start_matches('/'))).collect()
    }

    /// The first of these places that has a file.
    pub fn find(&self, places: &[PathBuf], attribute: (&str, Span)) -> Read<PathBuf> {
        let mut tried: Vec<PathBuf> = Vec::new();
        for place in places.iter().map(|place| tidy(place)) {
            if self.files.has(&place) {
                return Ok(place);
            }
            tried.extend((!tried.contains(&place)).then_some(place));
        }
        let mut help: String = tried.iter().map(|place| format!("\n  {}", place.display())).collect();
        if let Some((package, _)) = attribute.0.strip_prefix("package://").and_then(|rest| rest.split_once('/')) {
            help += &format!("\nsay where the package is, with `--package {package}=FOLDER`");
        }
        let error =
            Diagnostic::new(Code::BadImport, attribute.1, format!("there is no file `{}`", abridged(attribute.0, 200)));
        Err(error.help(format!("these were tried:{help}")).into())
    }

    /// A mesh that is there and can be read.
    pub fn mesh(
        &mut self,
        places: &[PathBuf],
        attribute: (&str, Span),
        scale: Vector3<f64>,
        is_hull: bool,
    ) -> Read<Solid> {
        let (path, files) = (self.find(places, attribute)?, self.files);
        let fault = self
            .faults
            .entry(path.clone())
            .or_insert_with(|| files.read(&path).and_then(|it| meshes::read(&it, &path, files)).err());
        match fault {
            Some(reason) => {
                Err(Diagnostic::new(Code::BadShape, attribute.1, format!("cannot use `{}`: {reason}", path.display()))
                    .into())
            }
            None if scale.abs().min() < TINY * TINY => bad(attribute.1, "the scale of this mesh is zero"),
            None => Ok(Solid::Mesh { path, scale, is_hull }),
        }
    }

    /// A path as the result names it, in quotes.
    pub fn quoted(&self, path: &Path) -> String {
        let relative = |home: &PathBuf| {
            let shared = home.components().zip(path.components()).take_while(|(a, b)| a == b).count();
            let up = home.components().skip(shared).map(|_| Component::ParentDir);
            (shared > 1).then(|| up.chain(path.components().skip(shared)).collect::<PathBuf>())
        };
        let path = self.request.home.as_ref().and_then(relative).unwrap_or_else(|| path.to_owned());
        quoted(&path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
    }
}

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace(['\n', '\r'], " "))
}

impl Robot {
    /// A robot that floats in an empty world is held still, which changes nothing between its own links.
    pub fn hold_floating_base(&mut self, reader: &mut Reader) {
        let is_fixed = self.fixed_links();
        let mut scenery = self.links.iter().zip(&is_fixed).filter(|it| *it.1).flat_map(|it| &it.0.geoms);
        let is_alone = scenery.all(|geom| matches!(geom.solid, Solid::Floor(_)))
            && self.joints.iter().filter(|it| is_fixed[it.links[0]] && !is_fixed[it.links[1]]).count() == 1;
        for joint in self.joints.iter_mut().filter(|it| matches!(it.motion, Motion::Floating | Motion::Planar)) {
            let name = &self.links[joint.links[1]].name;
            if is_alone && is_fixed[joint.links[0]] {
                joint.motion = Motion::Fixed;
                reader.warn(joint.span, format!("`{name}` is free to move about, and is held where it is drawn"));
            } else {
                reader.warn(joint.span, format!("`{name}` is free to move about, and gets no drive"));
            }
        }
    }
}
