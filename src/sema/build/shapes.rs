//! Outlines, solids and meshes.

use std::f64::consts::SQRT_2;
use std::path::Path;
use std::sync::Arc;

use super::Thing;
use super::given::{Given, Spot};
use crate::diagnostic::{Code, Diagnostic};
use crate::geometry::space::{dot, scale, sub};
use crate::geometry::{Form, Mesh, Piece, PolygonFault, convex_pieces, hull_indices};
use crate::math::{Expr, Frame, Graph, Vec3};
use crate::model::{BodyId, Mobility, Shape, ShapeId};
use crate::sema::checker::Checker;
use crate::sema::limits;
use crate::sema::load::beside;
use crate::source::Span;

const ORIGIN: Vec3 = [Expr::ZERO; 3];

fn hull_of(points: Vec<Vec3>) -> Piece<Expr> {
    Piece { points, disc: Expr::ZERO, ball: Expr::ZERO }
}

/// The hull of an octagon or a disc, `width` across, at each centre. Two centres must lie along +x.
fn strip(graph: &Graph, centres: &[[Expr; 2]], width: Expr, is_round: bool) -> Piece<Expr> {
    let half = graph.times(0.5, width);
    if is_round {
        return Piece { disc: half, ..hull_of(centres.iter().map(|&[x, y]| [x, y, Expr::ZERO]).collect()) };
    }
    let short = graph.times(0.5 * (SQRT_2 - 1.0), width);
    let right = [[short, graph.neg(half)], [half, graph.neg(short)], [half, short], [short, half]];
    let left = right.map(|corner| corner.map(|entry| graph.neg(entry)));
    let around = |[x, y]: [Expr; 2], corners: [[Expr; 2]; 4]| {
        corners.map(|[dx, dy]| [graph.add(x, dx), graph.add(y, dy), Expr::ZERO])
    };
    if let [first, second] = *centres {
        return hull_of([around(first, left), around(second, right)].concat());
    }
    let corners: Vec<Vec3> =
        centres.iter().flat_map(|&centre| [around(centre, left), around(centre, right)]).flatten().collect();
    let exact: Option<Vec<[f64; 2]>> =
        corners.iter().map(|&[x, y, _]| Some([graph.value(x)?, graph.value(y)?])).collect();
    match exact {
        Some(exact) => hull_of(hull_indices(&exact).into_iter().map(|index| corners[index]).collect()),
        None => hull_of(corners),
    }
}

impl Checker<'_> {
    pub(super) fn add_shape(&mut self, given: &Given, body: BodyId, frame: Frame, form: Form<Expr>) -> ShapeId {
        let id = ShapeId(self.model.shapes.len());
        let has_name = self.slot(given.slot).name.is_some();
        let name = if has_name { given.name.clone() } else { self.model.bodies[body.0].name.clone() };
        self.model.shapes.push(Shape { name, span: given.span, body, frame, form, ring: None, profile: None });
        self.model.bodies[body.0].shapes.push(id);
        self.params.shape_slots.push(given.slot);
        id
    }

    pub(super) fn add_link_outline(&mut self, given: &Given, body: BodyId, places: &[[Expr; 2]]) {
        let (graph, is_round) = (self.graph, given.text("ends") == Some("round"));
        let mut pieces = Vec::from_iter(given.scalar("width").map(|width| strip(graph, places, width, is_round)));
        if let Some(boss) = given.scalar("boss") {
            pieces.extend(places.iter().map(|&place| strip(graph, &[place], boss, is_round)));
        }
        if !pieces.is_empty() {
            self.add_shape(given, body, Frame::IDENTITY, Form::Outline(pieces));
        }
    }

    /// Puts a form, given in the frame `inner` within the declaration's own, into the enclosing body.
    fn place_shape(&mut self, given: &Given, inner: Frame, form: Form<Expr>) -> Option<Thing> {
        let holder = self.holder(given)?;
        let own = self.local_frame(given, holder)?;

        let shape = match holder {
            BodyId::GROUND => {
                let body = self.add_body(given, Mobility::Fixed, own);
                self.add_shape(given, body, inner, form)
            }
            _ => {
                if let Some(span) = given.span_of("layer") {
                    let error = Diagnostic::new(Code::BadValue, span, "a shape is in the layers of its body");
                    return self.error(error.help(format!("give `layer` to `{}`", self.model.bodies[holder.0].name)));
                }
                self.add_shape(given, holder, self.graph.compose(&own, &inner), form)
            }
        };
        Some(Thing::Shape(shape))
    }

    fn place_solid(&mut self, given: &Given, inner: Frame, piece: Piece<Expr>) -> Option<Thing> {
        self.place_shape(given, inner, Form::Solid(vec![piece]))
    }

    fn place_outline(&mut self, given: &Given, inner: Frame, mut pieces: Vec<Piece<Expr>>) -> Option<Thing> {
        let Some(ends) = given.scalars("z") else { return self.place_shape(given, inner, Form::Outline(pieces)) };
        for piece in &mut pieces {
            piece.points = ends.iter().flat_map(|&z| piece.points.iter().map(move |&[x, y, _]| [x, y, z])).collect();
        }
        self.place_shape(given, inner, Form::Solid(pieces))
    }

    /// The points under `name`, in the declaration's own frame.
    pub(super) fn own_points(&mut self, given: &Given, name: &str) -> Option<Vec<(Vec3, Span)>> {
        let holder = self.holder(given)?;
        let own = self.local_frame(given, holder)?;
        let point = |&(spot, span)| {
            let point = self.local_point(spot, span, holder)?;
            let is_named = matches!(spot, Spot::Named(_));
            Some((if is_named { self.graph.point_in(&own, point) } else { point }, span))
        };
        given.spots(name)?.iter().map(point).collect()
    }

    fn flat_points(&mut self, given: &Given, name: &str) -> Option<Vec<(Vec3, Span)>> {
        let points = self.own_points(given, name)?;
        let Some(&(_, span)) = points.iter().find(|(point, _)| point[2] != Expr::ZERO) else { return Some(points) };
        let error = Diagnostic::new(Code::BadShape, span, "the points of an outline lie in its xy plane");
        self.error(error.help("give two coordinates, and a thickness with `z: low .. high`"))
    }

    pub fn polygon(&mut self, given: &Given) -> Option<Thing> {
        self.require_one_source(given)?;
        if given.text("file").is_some() {
            let pieces = self.drawn_pieces(given)?;
            return self.place_outline(given, Frame::IDENTITY, pieces);
        }
        let mut points = self.flat_points(given, "points")?;
        points.dedup_by_key(|(point, _)| *point);
        if points.len() > 1 && points.first().map(|it| it.0) == points.last().map(|it| it.0) {
            points.pop();
        }
        let pieces = self.listed_pieces(given, &points)?;
        let thing = self.place_outline(given, Frame::IDENTITY, pieces)?;
        let ring: Vec<[Expr; 2]> = points.iter().map(|&([x, y, _], _)| [x, y]).collect();
        let varies = ring.len() > 3 && ring.iter().flatten().any(|&entry| self.graph.value(entry).is_none());
        self.model.shapes.last_mut()?.ring = varies.then_some(ring);
        Some(thing)
    }

    /// As the nominal build is cut.
    fn listed_pieces(&mut self, given: &Given, points: &[(Vec3, Span)]) -> Option<Vec<Piece<Expr>>> {
        let whole = given.span_of("points")?;
        self.spend(points.len() * points.len() / 64, whole)?;
        let nominal: Vec<[f64; 2]> = points.iter().map(|&([x, y, _], _)| [self.drawn(x), self.drawn(y)]).collect();
        let fault = |message| Diagnostic::new(Code::BadShape, whole, message);
        let mut pieces = match convex_pieces(&nominal) {
            Ok(pieces) => pieces,
            Err(PolygonFault::TooFewPoints) => {
                return self.error(fault("a polygon needs at least three different points"));
            }
            Err(PolygonFault::NoArea) => return self.error(fault("this polygon has no area: its points lie in line")),
            Err(PolygonFault::Crosses(a, b)) => {
                let error = fault("this polygon crosses itself")
                    .also(points[a].1, format!("the edge from point {}", a + 1))
                    .also(points[b].1, format!("meets the edge from point {}", b + 1));
                return self.error(error.help("list the points in order around the outline"));
            }
        };
        if points.iter().flat_map(|(point, _)| point).any(|&entry| self.graph.value(entry).is_none()) {
            restore_straight_corners(&mut pieces, points.len());
        }
        Some(pieces.iter().map(|piece| hull_of(piece.iter().map(|&index| points[index].0).collect())).collect())
    }

    pub fn disc(&mut self, given: &Given) -> Option<Thing> {
        self.place_outline(
            given,
            Frame::IDENTITY,
            vec![Piece { disc: given.scalar("radius")?, ..hull_of(vec![ORIGIN]) }],
        )
    }

    /// The corners of a centred rectangle or block.
    fn corners(&self, size: &[Expr]) -> Piece<Expr> {
        let corner = |bits: usize| {
            let half = |axis: usize, &side| self.graph.times(if bits >> axis & 1 == 0 { -0.5 } else { 0.5 }, side);
            [0, 1, 2].map(|axis| size.get(axis).map_or(Expr::ZERO, |side| half(axis, side)))
        };
        hull_of((0..1 << size.len()).map(corner).collect())
    }

    pub fn rect(&mut self, given: &Given) -> Option<Thing> {
        self.place_outline(given, Frame::IDENTITY, vec![self.corners(given.scalars("size")?)])
    }

    pub fn cuboid(&mut self, given: &Given) -> Option<Thing> {
        self.place_solid(given, Frame::IDENTITY, self.corners(given.scalars("size")?))
    }

    /// The unit vector from one end to the other, and their distance.
    fn run_between(&mut self, (p, _): (Vec3, Span), (q, span): (Vec3, Span)) -> Option<(Vec3, Expr)> {
        let chord = self.graph.minus(q, p);
        let length = self.graph.norm(chord);
        if self.least(length) < 1.0 / limits::MAGNITUDE {
            return self.error(Diagnostic::new(Code::BadShape, span, "both ends are at the same place"));
        }
        Some((self.graph.unit(chord), length))
    }

    pub fn bar(&mut self, given: &Given) -> Option<Thing> {
        let (p, q) = (self.flat_points(given, "p")?[0], self.flat_points(given, "q")?[0]);
        let ([cos, sin, _], length) = self.run_between(p, q)?;
        let centres = [[Expr::ZERO; 2], [length, Expr::ZERO]];
        let piece = strip(self.graph, &centres, given.scalar("width")?, given.text("ends") == Some("round"));
        self.place_outline(given, self.graph.planar_frame(p.0, cos, sin), vec![piece])
    }

    pub fn ball(&mut self, given: &Given) -> Option<Thing> {
        self.place_solid(given, Frame::IDENTITY, Piece { ball: given.scalar("radius")?, ..hull_of(vec![ORIGIN]) })
    }

    pub fn capsule(&mut self, given: &Given) -> Option<Thing> {
        let ends = vec![self.own_points(given, "p")?[0].0, self.own_points(given, "q")?[0].0];
        self.place_solid(given, Frame::IDENTITY, Piece { ball: given.scalar("radius")?, ..hull_of(ends) })
    }

    pub fn rod(&mut self, given: &Given) -> Option<Thing> {
        let (p, q) = (self.own_points(given, "p")?[0], self.own_points(given, "q")?[0]);
        let (axis, length) = self.run_between(p, q)?;
        let piece = Piece { disc: given.scalar("radius")?, ..hull_of(vec![ORIGIN, [Expr::ZERO, Expr::ZERO, length]]) };
        let frame = self.frame_about(p.0, axis);
        self.place_solid(given, frame, piece)
    }

    pub fn hull(&mut self, given: &Given) -> Option<Thing> {
        let points: Vec<Vec3> = self.own_points(given, "points")?.into_iter().map(|(point, _)| point).collect();
        if !has_volume(points.iter().map(|&point| self.drawn_vector(point)).collect()) {
            let error = Diagnostic::new(Code::BadShape, given.span_of("points")?, "these points enclose no volume");
            return self.error(error.help("give at least four that are not in one plane"));
        }
        self.place_solid(given, Frame::IDENTITY, hull_of(points))
    }

    pub fn mesh(&mut self, given: &Given) -> Option<Thing> {
        let (name, span) = (given.text("file")?, given.span_of("file")?);
        let metres = match (given.scalar("unit"), self.unit_at(span)) {
            (Some(unit), _) => self.constant(unit, given.span_of("unit")?, "the unit of a mesh")?,
            (None, Some(unit)) => unit.factor,
            (None, None) => {
                let error = Diagnostic::new(Code::MissingUnit, span, "an STL file does not say what its unit is");
                return self.error(error.help("add `unit: 1 mm` here, or a line such as `units mm` to the file"));
            }
        };
        let key = (beside(self.sources, span.file, name), metres.to_bits());
        if !self.things.meshes.contains_key(&key) {
            let mesh = self.read_mesh(&key.0, metres, span)?;
            self.things.meshes.insert(key.clone(), Arc::new(mesh));
        }
        let mesh = Arc::clone(&self.things.meshes[&key]);
        self.spend(mesh.vertices().len() / 8, span)?;
        self.place_shape(given, Frame::IDENTITY, Form::Mesh(mesh))
    }

    fn read_mesh(&mut self, path: &Path, metres: f64, span: Span) -> Option<Mesh> {
        if self.is_reported(Code::BadShape, span) {
            return None;
        }
        let code = || if self.files.is_past_limit(path) { Code::Limit } else { Code::BadImport };
        let read = self.files.read(path).map_err(|reason| (code(), reason));
        match read.and_then(|bytes| Mesh::from_stl(&bytes, metres).map_err(|reason| (Code::BadShape, reason))) {
            Ok(mesh) => self.spend(mesh.triangles().len(), span).map(|()| mesh),
            Err((code, reason)) => {
                self.error(Diagnostic::new(code, span, format!("cannot use `{}`: {reason}", path.display())))
            }
        }
    }
}

/// Puts each point that lies in the middle of an edge back into that edge's piece, as a tolerance may push it out.
pub(super) fn restore_straight_corners(pieces: &mut [Vec<usize>], count: usize) {
    let mut kept = pieces.concat();
    kept.sort_unstable();
    kept.dedup();
    for (&from, &to) in kept.iter().zip(kept.iter().cycle().skip(1)).filter(|&(from, to)| (from + 1) % count != *to) {
        if let Some(piece) = pieces.iter_mut().find(|piece| piece.contains(&from) && piece.contains(&to)) {
            piece.extend((from + 1..).map(|index| index % count).take_while(|&index| index != to));
        }
    }
}

/// Whether the points span three dimensions.
fn has_volume(points: Vec<[f64; 3]>) -> bool {
    let mut offsets: Vec<[f64; 3]> = points.iter().map(|&point| sub(point, points[0])).collect();
    let noise = 1e-24 * offsets.iter().map(|&offset| dot(offset, offset)).fold(0.0, f64::max);
    (0..3).all(|_| {
        let longest = offsets.iter().copied().max_by(|&a, &b| dot(a, a).total_cmp(&dot(b, b))).unwrap_or_default();
        for offset in &mut offsets {
            let share = dot(*offset, longest) / dot(longest, longest);
            *offset = sub(*offset, scale(share, longest));
        }
        dot(longest, longest) > noise
    })
}
