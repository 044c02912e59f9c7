//! Outlines and solids.

use std::f64::consts::SQRT_2;

use super::Thing;
use super::given::{Given, Spot};
use crate::diagnostic::{Code, Diagnostic};
use crate::geometry::space::{dot, scale, sub};
use crate::geometry::{Form, Piece, PolygonFault, convex_pieces, hull_indices, pieces_with_holes};
use crate::math::{Expr, Frame, Graph, Vec3};
use crate::model::{BodyId, Holes, Mobility, Shape, ShapeId};
use crate::sema::checker::Checker;
use crate::sema::limits;
use crate::source::Span;

const ORIGIN: Vec3 = [Expr::ZERO; 3];

pub(super) fn hull_of(points: Vec<Vec3>) -> Piece<Expr> {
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
        self.model.shapes.push(Shape {
            name,
            span: given.span,
            body,
            frame,
            form,
            ring: None,
            holes: Holes::default(),
            profile: None,
        });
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
    pub(super) fn place_shape(&mut self, given: &Given, inner: Frame, form: Form<Expr>) -> Option<Thing> {
        let holder = self.holder(given)?;
        let own = self.local_frame(given, holder)?;

        let shape = match holder {
            _ if holder == BodyId::GROUND || self.is_placement(holder) && self.is_fixed(holder) => {
                let pose = self.graph.compose(&self.model.bodies[holder.0].pose, &own);
                let body = self.add_body(given, Mobility::Fixed, (pose, self.flips(holder).inherited()));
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

    pub(super) fn place_outline(&mut self, given: &Given, inner: Frame, pieces: Vec<Piece<Expr>>) -> Option<Thing> {
        let form = self.slab(given, pieces);
        self.place_shape(given, inner, form)
    }

    /// Flat pieces, drawn out over the declaration's `z`.
    pub(super) fn slab(&self, given: &Given, mut pieces: Vec<Piece<Expr>>) -> Form<Expr> {
        let Some(ends) = given.scalars("z") else { return Form::Outline(pieces) };
        for piece in &mut pieces {
            piece.points = ends.iter().flat_map(|&z| piece.points.iter().map(move |&[x, y, _]| [x, y, z])).collect();
        }
        Form::Solid(pieces)
    }

    /// The points under `name`, in the declaration's own frame.
    pub(super) fn own_points(&mut self, given: &Given, name: &str) -> Option<Vec<(Vec3, Span)>> {
        self.own_spots(given, given.spots(name)?)
    }

    fn own_spots(&mut self, given: &Given, spots: &[(Spot, Span)]) -> Option<Vec<(Vec3, Span)>> {
        let holder = self.holder(given)?;
        let own = self.local_frame(given, holder)?;
        let point = |&(spot, span): &(Spot, Span)| match spot {
            Spot::Coordinates { at, .. } => Some((self.flips(holder).inherited().reflect(self.graph, at), span)),
            Spot::Named(_) => {
                self.local_point(spot, span, holder).map(|point| (self.graph.point_in(&own, point), span))
            }
        };
        spots.iter().map(point).collect()
    }

    fn flat_points(&mut self, given: &Given, spots: &[(Spot, Span)]) -> Option<Vec<(Vec3, Span)>> {
        let points = self.own_spots(given, spots)?;
        let Some(&(_, span)) = points.iter().find(|(point, _)| point[2] != Expr::ZERO) else { return Some(points) };
        let error = Diagnostic::new(Code::BadShape, span, "the points of an outline lie in its xy plane");
        self.error(error.help("give two coordinates, and a thickness with `z: low .. high`"))
    }

    /// The corners of a loop, each once.
    fn loop_points(&mut self, given: &Given, spots: &[(Spot, Span)]) -> Option<Vec<(Vec3, Span)>> {
        let mut points = self.flat_points(given, spots)?;
        points.dedup_by_key(|(point, _)| *point);
        if points.len() > 1 && points.first().map(|it| it.0) == points.last().map(|it| it.0) {
            points.pop();
        }
        Some(points)
    }

    pub fn polygon(&mut self, given: &Given) -> Option<Thing> {
        self.require_one_source(given)?;
        if given.text("file").is_some() {
            return self.drawn_polygon(given);
        }
        let (mut points, mut starts) = (self.loop_points(given, given.spots("points")?)?, Vec::new());
        for hole in given.loops("holes").unwrap_or_default() {
            starts.push(points.len());
            points.extend(self.loop_points(given, hole)?);
        }
        let pieces = self.listed_pieces(given, &points, &starts)?;
        let thing = self.place_outline(given, Frame::IDENTITY, pieces)?;
        let ring: Vec<[Expr; 2]> = points.iter().map(|&([x, y, _], _)| [x, y]).collect();
        let varies = ring.len() > 3 && ring.iter().flatten().any(|&entry| self.graph.value(entry).is_none());
        let shape = self.model.shapes.last_mut()?;
        (shape.ring, shape.holes.starts) = (varies.then_some(ring), starts);
        Some(thing)
    }

    /// As the nominal build is cut.
    fn listed_pieces(&mut self, given: &Given, points: &[(Vec3, Span)], holes: &[usize]) -> Option<Vec<Piece<Expr>>> {
        let whole = given.span_of("points")?;
        self.spend(points.len() * points.len() / 64, whole)?;
        let nominal: Vec<[f64; 2]> = points.iter().map(|&([x, y, _], _)| [self.drawn(x), self.drawn(y)]).collect();
        let fault = |span, message| Diagnostic::new(Code::BadShape, span, message);
        let cut = convex_pieces(&nominal[..holes.first().map_or(nominal.len(), |&first| first)]);
        let at_fault = if cut.is_ok() { given.span_of("holes").unwrap_or(whole) } else { whole };
        let mut pieces = match cut
            .and_then(|plain| if holes.is_empty() { Ok(plain) } else { pieces_with_holes(&nominal, holes, |_| true) })
        {
            Ok(pieces) => pieces,
            Err(PolygonFault::TooFewPoints) => {
                return self.error(fault(at_fault, "a polygon needs at least three different points"));
            }
            Err(PolygonFault::NoArea) => {
                return self.error(fault(at_fault, "this polygon has no area: its points lie in line"));
            }
            Err(PolygonFault::Outside(first)) => {
                return self.error(fault(points[first].1, "this hole lies outside the polygon"));
            }
            Err(PolygonFault::Crosses(a, b)) => {
                let (message, help) = match at_fault == whole {
                    true => ("this polygon crosses itself", "list the points in order around the outline"),
                    false => ("a hole meets an edge", "keep each hole clear of the outline and of the others"),
                };
                let number = |point: usize| 1 + point - holes.iter().rfind(|&&start| start <= point).unwrap_or(&0);
                let error = fault(at_fault, message)
                    .also(points[a].1, format!("the edge from point {}", number(a)))
                    .also(points[b].1, format!("meets the edge from point {}", number(b)));
                return self.error(error.help(help));
            }
        };
        if points.iter().flat_map(|(point, _)| point).any(|&entry| self.graph.value(entry).is_none()) {
            restore_straight_corners(&mut pieces, points.len());
        }
        Some(pieces.iter().map(|piece| hull_of(piece.iter().map(|&index| points[index].0).collect())).collect())
    }

    pub fn disc(&mut self, given: &Given) -> Option<Thing> {
        if let Some(bore) = self.bore_of(given)? {
            return self.place_pierced(given, Frame::IDENTITY, Vec::new(), vec![bore]);
        }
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
        let (p, q) = (self.flat_points(given, given.spots("p")?)?[0], self.flat_points(given, given.spots("q")?)?[0]);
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
        match self.bore_of(given)? {
            Some(bore) => self.place_pierced(
                given,
                frame,
                Vec::new(),
                vec![crate::geometry::Bore { ends: Some([Expr::ZERO, length]), ..bore }],
            ),
            None => self.place_solid(given, frame, piece),
        }
    }

    pub fn hull(&mut self, given: &Given) -> Option<Thing> {
        let points: Vec<Vec3> = self.own_points(given, "points")?.into_iter().map(|(point, _)| point).collect();
        if !has_volume(points.iter().map(|&point| self.drawn_vector(point)).collect()) {
            let error = Diagnostic::new(Code::BadShape, given.span_of("points")?, "these points enclose no volume");
            return self.error(error.help("give at least four that are not in one plane"));
        }
        self.place_solid(given, Frame::IDENTITY, hull_of(points))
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
