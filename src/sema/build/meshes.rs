//! Meshes, and the doubts that they raise.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::shapes::hull_of;
use super::{Given, Thing};
use crate::diagnostic::{Code, Diagnostic, counted};
use crate::geometry::frames::{self, point_from};
use crate::geometry::space::{Vector, norm, sub};
use crate::geometry::{Facet, Form, Mesh, hull_triangles};
use crate::math::{Expr, Frame};
use crate::meshes;
use crate::model::ShapeId;
use crate::sema::checker::Checker;
use crate::sema::kinds::Sign;
use crate::sema::load::beside;
use crate::source::Span;
use crate::units::{Dim, format_number};

/// A hull with no more corners than this is one convex piece. A larger one is quicker as a mesh.
const MOST_CORNERS: usize = 256;
/// A mesh that is so many times too large or too small is likely in another unit.
const MISFIT: f64 = 300.0;
/// A screw may be far smaller than its machine. But not all of a machine's meshes are.
const ALL_TOO_SMALL: f64 = 1000.0;

/// What to make of a file.
#[derive(Clone, Copy)]
struct Reading {
    unit: Option<f64>,
    /// That of the file which names it.
    usual_unit: Option<f64>,
    scale: Vector,
    is_hull: bool,
}

#[derive(Default)]
pub struct Meshes {
    /// By path, and by the bits of the reading.
    forms: FxHashMap<(PathBuf, [u64; 6]), Form<Expr>>,
    /// Those that state no `unit`, each with the place of its `file`.
    unvouched: Vec<(ShapeId, Span)>,
}

fn median(mut sizes: Vec<f64>) -> Option<f64> {
    sizes.sort_by(f64::total_cmp);
    sizes.get(sizes.len() / 2).copied()
}

impl Checker<'_> {
    pub fn mesh(&mut self, given: &Given) -> Option<Thing> {
        let (name, span, holder) = (given.text("file")?, given.span_of("file")?, self.holder(given)?);
        let unit = match given.scalar("unit") {
            Some(unit) => Some(self.constant(unit, given.span_of("unit")?, "the unit of a mesh")?),
            None => None,
        };
        let mut scale = self.mesh_scale(given)?;
        scale[1] *= self.flips(holder).inherited().sense();
        let reading =
            Reading { unit, usual_unit: self.unit_at(span).map(|it| it.factor), scale, is_hull: given.is_set("hull") };
        let bits = [
            unit.unwrap_or(0.0),
            reading.usual_unit.unwrap_or(0.0),
            scale[0],
            scale[1],
            scale[2],
            f64::from(reading.is_hull),
        ];
        let key = (beside(self.sources, span.file, name), bits.map(f64::to_bits));
        if !self.things.meshes.forms.contains_key(&key) {
            let form = self.read_mesh(&key.0, reading, span)?;
            self.things.meshes.forms.insert(key.clone(), form);
        }
        let form = self.things.meshes.forms[&key].clone();
        self.spend(form.mesh().map_or(MOST_CORNERS, |mesh| mesh.vertices().len() / 8), span)?;
        let thing = self.place_shape(given, Frame::IDENTITY, form)?;
        self.things.meshes.unvouched.extend(unit.is_none().then_some((ShapeId(self.model.shapes.len() - 1), span)));
        Some(thing)
    }

    fn mesh_scale(&mut self, given: &Given) -> Option<Vector> {
        let Some(item) = given.item("scale") else { return Some([1.0; 3]) };
        let parts: Vec<_> = item.entries().map_or_else(|| vec![item.clone(); 3], Iterator::collect);
        let Ok(parts) = <[_; 3]>::try_from(parts) else { return self.wrong_type(item, "one number, or three") };
        let [x, y, z] = parts.map(|part| {
            let factor = self.dimension("scale", &part, Dim::NONE, Sign::NotZero)?;
            self.constant(factor, part.span, "the scale of a mesh")
        });
        Some([x?, y?, z?])
    }

    fn read_mesh(&mut self, path: &Path, reading: Reading, span: Span) -> Option<Form<Expr>> {
        if self.is_reported(Code::BadShape, span) {
            return None;
        }
        let refusal = |code: Code, reason: String| {
            Diagnostic::new(code, span, format!("cannot use `{}`: {reason}", path.display()))
        };
        let code = || if self.files.is_past_limit(path) { Code::Limit } else { Code::BadImport };
        let bytes = self.files.read(path).map_err(|reason| (code(), reason));
        let soup =
            bytes.and_then(|bytes| meshes::read(&bytes, path, self.files).map_err(|reason| (Code::BadShape, reason)));
        let soup = soup.map_or_else(|(code, reason)| self.error(refusal(code, reason)), Some)?;
        let Some(metres) = reading.unit.or(soup.metres).or(reading.usual_unit) else {
            let error = Diagnostic::new(Code::MissingUnit, span, "an STL or OBJ file does not say what its unit is");
            return self.error(error.help("add `unit: 1 mm` here, or a line such as `units mm` to the file"));
        };
        self.spend(soup.facets.len() / 4, span)?;
        let factors = reading.scale.map(|factor| factor * metres);
        let facets = soup.scaled(factors);
        let form = if reading.is_hull {
            self.wrapped(&facets)
        } else {
            Mesh::from_facets(&facets).map(|it| Form::Mesh(Arc::new(it)))
        };
        let form = form.map_or_else(|reason| self.error(refusal(Code::BadShape, reason)), Some)?;
        if let Some((count, place)) = form.mesh().and_then(Mesh::gaps) {
            let place = [0, 1, 2].map(|k| format_number(place[k] / factors[k], 6)).join(", ");
            let message = format!(
                "`{}` is not closed: it has {} with a triangle on one side only",
                path.display(),
                counted(count, "edge")
            );
            let help = "its triangles are tested, and it is solid where they wind round a point; close it, or write `hull: true`";
            self.error::<()>(
                Diagnostic::new(Code::OpenMesh, span, message)
                    .label(format!("one gap is at ({place}) in that file"))
                    .help(help),
            );
        }
        Some(form)
    }

    fn wrapped(&self, facets: &[Facet]) -> Result<Form<Expr>, String> {
        let mut points = facets.as_flattened().to_vec();
        Mesh::require_finite(facets)?;
        points.sort_unstable_by_key(|point| point.map(f64::to_bits));
        points.dedup();
        let triangles = hull_triangles(&points);
        let mut corners = triangles.concat();
        corners.sort_unstable();
        corners.dedup();
        match corners.len() {
            0 => Err("it is flat, so its hull has no volume".into()),
            1..=MOST_CORNERS => Ok(Form::Solid(vec![hull_of(
                corners.into_iter().map(|it| points[it].map(|entry| self.graph.constant(entry))).collect(),
            )])),
            _ => {
                let facets: Vec<Facet> = triangles.into_iter().map(|it| it.map(|corner| points[corner])).collect();
                Mesh::from_facets(&facets).map(|mesh| Form::Mesh(Arc::new(mesh)))
            }
        }
    }

    /// The diagonal of the box round the joints, the pins and the origins of the shapes.
    fn skeleton_size(&mut self) -> f64 {
        let model = &self.model;
        let seats = model.joints.iter().map(|it| it.sides[0]).chain(model.shapes.iter().map(|it| (it.body, it.frame)));
        let pins = model.pins.iter().map(|pin| (Frame::IDENTITY, [pin.position[0], pin.position[1], Expr::ZERO]));
        let places: Vec<_> = seats.map(|(body, seat)| (model.bodies[body.0].pose, seat.origin)).chain(pins).collect();
        let [low, high] = frames::bounds(
            places.into_iter().map(|(pose, at)| (point_from(&self.drawn_frame(&pose), self.drawn_vector(at)), 0.0)),
        );
        norm(sub(high, low))
    }

    /// Warns of each mesh whose size is out of all proportion to that of the rest.
    pub fn suspect_mesh_units(&mut self) -> Option<()> {
        let unvouched = Some(std::mem::take(&mut self.things.meshes.unvouched)).filter(|it| !it.is_empty())?;
        let forms: Vec<_> = self.model.shapes.iter().map(|shape| shape.form.clone()).collect();
        let size = |form: Form<Expr>| {
            let [low, high] = form.map(|&size| self.drawn(size)).bounds();
            norm(sub(high, low))
        };
        let sizes: Vec<f64> = forms.into_iter().map(size).collect();
        let (skeleton, typical) = (self.skeleton_size(), median(unvouched.iter().map(|it| sizes[it.0.0]).collect())?);
        let is_vouched = |index: &usize| unvouched.binary_search_by_key(index, |it| it.0.0).is_err();
        let known = median((0..sizes.len()).filter(is_vouched).map(|index| sizes[index]).collect());
        let least = unvouched.iter().map(|it| sizes[it.0.0]).fold(f64::INFINITY, f64::min);
        for (shape, span) in unvouched {
            let (own, usual) = (sizes[shape.0], known.unwrap_or(typical));
            let largest = Some(skeleton.max(known.unwrap_or(0.0))).filter(|&it| it > 0.0).unwrap_or(least);
            let (word, other) = match () {
                () if own > MISFIT * largest => ("large", largest),
                () if MISFIT * own < usual && (known.is_some() || skeleton == 0.0 || usual < MISFIT * skeleton) => {
                    ("small", usual)
                }
                () if ALL_TOO_SMALL * own.max(typical) < skeleton => ("small", skeleton),
                () => continue,
            };
            let [own, other] = [own, other].map(|size| self.model.unit.show(size, Dim::LENGTH, 3));
            let warning = Diagnostic::new(
                Code::Suspect,
                span,
                format!("this mesh is far too {word} for its neighbours: is it in another unit?"),
            );
            let help = "say what 1 stands for in it, as in `unit: 1 mm` or `unit: 1 m`; that also ends this warning";
            self.error::<()>(warning.label(format!("it is {own} across, and they are {other}")).help(help));
        }
        Some(())
    }
}
