//! Gaps that involve a mesh, whose inside counts as well as its triangles.
//!
//! Apart, the gap is that of the surfaces. Together, the floor and the ceiling both bound the shortest parting move,
//! but they do not close in on it.
//! A point is inside by the winding number along a ray. Balls inside one body show how deep the other has sunk.

use smallvec::SmallVec;

use super::body::Body;
use super::boxes::outer_floor;
use super::moving::{Direction, Number, add_times, bound, centre_of, fixed, highest, identity, lowest};
use super::union::{self, Bodies, Near};
use crate::geometry::shapes::form::{Contact, Form, Piece, Placed};
use crate::geometry::shapes::mesh::{Hit, Mesh};
use crate::geometry::shapes::obb_tree::Node;
use crate::geometry::space::{
    Vector, abs, add, combine, dot, greatest, norm, piercing, scale, sub, triangle_axes, unit,
};
use crate::math::{Taylor, down};

/// Surfaces closer than this fraction of the bodies' size may touch, for all that floats can tell.
const TOUCHING: f64 = 1e-12;

/// Triangles that cross by more than this fraction of the size show an overlap well enough.
const CROSSING: f64 = 1e-3;

/// Bodies are backed off by at least this many touching distances, so that the gap then shows.
const LEAST_BACKING: f64 = 20.0;
/// How many normals are tried as ways out. Each costs two whole bounds.
const MOST_WAYS: usize = 6;
/// Normals with a greater cosine than this count as one.
const SAME_WAY: f64 = 0.999;
/// Keeps a move within its stated length, though its way has unit length only to rounding.
const SHORT_OF_SHIFT: f64 = 1.0 - 1e-9;
/// Depths for a probe, as shares of the mesh's least half size: deep for a good bound, then shallow for thin walls.
const PROBE_DEPTHS: [f64; 6] = [0.5, -0.5, 0.03, -0.03, 1e-3, -1e-3];
/// How many sunk parts of a body are probed. Any one shows the overlap, and each costs a search.
const MOST_SUNK: usize = 4;
/// How many of a mesh's surfaces get a probe of their own.
const MOST_SURFACES: usize = 8;
/// How many more are spread over its triangles, to find a thick part.
const SPREAD_PROBES: usize = 32;

fn size<T: Number>(bodies: Bodies<T>) -> f64 {
    bodies.iter().map(|body| norm(body.still.origin) + body.form.radius()).sum()
}

/// Whether a point is inside a mesh, in the still picture.
fn is_inside<T: Number>(body: &Body<T>, point: Vector) -> bool {
    let Some(mesh) = body.form.mesh().filter(|_| !body.flat) else { return false };
    let is_in_line = |node: &Node| {
        let (offset, extent) = (sub(body.place(node.centre), point), node.extent());
        let reach = combine(&body.still.axes.map(abs), extent);
        let pad = TOUCHING * (norm(point) + norm(node.centre) + norm(extent) + norm(body.still.origin));
        offset[0].abs() <= reach[0] + pad && offset[1].abs() <= reach[1] + pad && offset[2] >= -reach[2] - pad
    };
    let mut hits = SmallVec::<[Hit; 8]>::new();
    mesh.tree().walk(is_in_line, |facet| match piercing(mesh.facet(facet).map(|at| body.place(at)), point) {
        0 => {}
        way => hits.extend((facet < mesh.own_triangles().len()).then_some((facet, way))),
    });
    mesh.is_solid(crate::geometry::frames::point_in(&body.still, point), &hits)
}

/// A local point of each connected part of a form, and the radius of a ball about it that the part holds in any build.
fn landmarks<T: Number>(form: &Form<T>) -> impl Iterator<Item = (Vector, f64)> {
    let of_mesh = form.mesh().into_iter().flat_map(|mesh| mesh.surfaces().iter().map(|&facet| mesh.facet(facet)[0]));
    let mean = |piece: &Piece<T>| {
        let sum = piece.points.iter().map(|point| sub(centre_of(point), centre_of(&piece.points[0]))).reduce(add)?;
        let radius = (piece.ball.centre() - piece.ball.drift()).max(0.0);
        Some((add(centre_of(&piece.points[0]), scale(1.0 / piece.points.len() as f64, sum)), radius))
    };
    of_mesh.map(|point| (point, 0.0)).chain(form.pieces().iter().filter_map(mean))
}

/// Whether a part of one body lies in the other, given that their surfaces are apart.
pub fn is_nested<T: Number>([a, b]: Bodies<T>) -> bool {
    [(a, b), (b, a)].iter().any(|(inner, outer)| landmarks(inner.form).any(|(at, _)| is_inside(outer, inner.place(at))))
}

pub fn floor(bodies: Bodies<Taylor>, enough: f64) -> Vec<Taylor> {
    let (size, outer) = (size(bodies), outer_floor(bodies));
    if outer > enough {
        return vec![bound(outer)];
    }
    // Surfaces that never meet are nested all over the box or nowhere.
    let clear = TOUCHING * size;
    let terms = union::floor(bodies, enough.max(2.0 * clear), clear, None);
    let least = lowest(&terms);
    if least > clear && !is_nested(bodies) {
        return terms;
    }
    let backed_off =
        if least <= clear { backed_off(bodies, (-enough).max(LEAST_BACKING * clear), clear) } else { None };
    vec![bound(backed_off.unwrap_or(outer).max(outer))]
}

/// Touching triangles cannot tell resting from sunk. But if a small move parts the bodies, they overlap by less.
fn backed_off([a, b]: Bodies<Taylor>, shift: f64, clear: f64) -> Option<f64> {
    let mut ways: Vec<Vector> = Vec::new();
    let touches = union::nearest_few([a, b], shift, shift);
    touches.first().filter(|near| near.contact.gap.abs() < shift)?;
    for near in touches {
        let facets = [a, b].into_iter().zip(near.pieces).filter_map(|(body, index)| {
            triangle_axes(body.form.mesh().filter(|_| !body.flat)?.facet(index).map(|at| body.place(at)))
        });
        for way in facets.map(|axes| axes[1]).chain([near.found.normal]) {
            if ways.len() < MOST_WAYS && ways.iter().all(|&old| dot(old, way).abs() < SAME_WAY) {
                ways.push(way);
            }
        }
    }
    // In a corner, the way out is along several normals at once.
    let [p, q, r] = [0, 1, 2].map(|k| ways.get(k).copied().unwrap_or([0.0; 3]));
    let mixed = [[1., 1., 1.], [1., 1., -1.], [1., -1., 1.], [1., -1., -1.]].map(|signs| combine(&[p, q, r], signs));
    let mixed = mixed.into_iter().filter_map(unit).filter(|_| q != [0.0; 3]);
    ways.into_iter().chain(mixed).flat_map(|way| [way, scale(-1.0, way)]).find_map(|way| {
        let mut frame = b.frame.clone();
        add_times(&mut frame.origin, &Taylor::constant(shift * SHORT_OF_SHIFT), &fixed(way));
        let moved = [a, &Body::new(Placed { frame: &frame, form: b.form }, b.flat)];
        let least = lowest(&union::floor(moved, clear, clear, Direction::near(&fixed(way))));
        (least > clear && !is_nested(moved)).then(|| down(least - shift))
    })
}

/// A ball inside one of the bodies, given in its frame.
#[derive(Clone, Copy)]
struct Probe {
    side: usize,
    centre: Vector,
    radius: f64,
}

impl Probe {
    /// The largest ball about a local point, if that is inside the mesh.
    fn in_mesh(side: usize, form: &Form<impl Number>, centre: Vector) -> Option<Self> {
        let (frame, form) = (identity::<f64>(), form.mesh().and(Some(form))?.map(Number::centre));
        let (body, point) = (Body::new(Placed { frame: &frame, form: &form }, false), ball(centre, 0.0));
        let bodies = [&body, &body.with(&point)];
        let near = if is_inside(&body, centre) { union::nearest(bodies)? } else { return None };
        let radius = near.found.separation - TOUCHING * size(bodies);
        (radius > 0.0).then_some(Self { side, centre, radius })
    }

    /// How the ball meets the other body in the still picture. For a mesh, only if the centre is inside it.
    fn contact<T: Number>(&self, bodies: Bodies<T>) -> Option<Contact> {
        let (own, other, form) = (bodies[self.side], bodies[1 - self.side], ball(self.centre, self.radius));
        let is_sunk = other.form.mesh().is_some();
        if is_sunk && !is_inside(other, own.place(self.centre)) {
            return None;
        }
        let Contact { gap, on_a, on_b } = union::nearest([&own.with(&form), other])?.contact;
        let [on_a, on_b] = if self.side == 0 { [on_a, on_b] } else { [on_b, on_a] };
        Some(Contact { gap: if is_sunk { -gap - 2.0 * self.radius } else { gap }, on_a, on_b })
    }

    fn ceiling(&self, bodies: Bodies<Taylor>) -> Option<Vec<Taylor>> {
        let (own, other) = (bodies[self.side], bodies[1 - self.side]);
        if other.form.mesh().is_none() {
            let form = ball(self.centre, self.radius);
            let pair = [&own.with(&form), other];
            return Some(union::nearest(pair)?.ceiling(pair));
        }
        let clear = TOUCHING * size(bodies);
        // A point of a piece strays from the still picture if the piece varies.
        let play = own.form.pieces().iter().flat_map(|piece| &piece.points).flatten().map(Number::drift);
        let (radius, form) = (self.radius - 2.0 * play.fold(0.0, f64::max) - clear, ball(self.centre, 0.0));
        let depths = union::floor([&own.with(&form), other], f64::INFINITY, 0.0, None);
        let is_sunk = lowest(&depths) > clear - radius.min(0.0);
        is_sunk.then(|| depths.iter().map(|depth| (-depth).offset(-radius)).collect())
    }
}

fn ball<T: Number>(centre: Vector, radius: f64) -> Form<T> {
    Form::Solid(vec![Piece { ball: T::constant(radius), ..Piece::hull(&[centre]) }])
}

/// Such a form is its own best probe.
fn is_ball<T: Number>(form: &Form<T>) -> bool {
    matches!(form, Form::Solid(pieces) if matches!(&pieces[..], [it] if it.points.len() == 1 && it.disc.size() == 0.0))
}

/// Points to either side of a facet, over `foot`, at a few depths.
fn beside(mesh: &Mesh, facet: usize, foot: Option<Vector>) -> impl Iterator<Item = Vector> {
    let corners = mesh.facet(facet);
    let foot = foot.unwrap_or(combine(&corners, [1.0 / 3.0; 3]));
    let normal = triangle_axes(corners).map_or([0.0; 3], |axes| axes[1]);
    let reach = mesh.tree().nodes[0].half.into_iter().fold(f64::INFINITY, f64::min);
    PROBE_DEPTHS.into_iter().map(move |depth| add(foot, scale(depth * reach, normal)))
}

/// The ball that shows the deepest overlap, of those at each part of the bodies and beside touching triangles.
///
/// Without `touches`, only the first kind is tried, which takes no time.
fn best_probe<T: Number>(bodies: Bodies<T>, touches: Option<&[Near]>) -> Option<(Probe, Contact)> {
    let mut probes = Vec::new();
    for (side, body) in bodies.into_iter().enumerate() {
        let other = bodies[1 - side];
        let sunk = landmarks(body.form).filter(|it| is_inside(other, body.place(it.0))).take(MOST_SUNK);
        probes.extend(sunk.map(|(centre, radius)| Probe { side, centre, radius }));
        let Some((mesh, touches)) = body.form.mesh().zip(touches) else { continue };
        let local = |at: Vector| body.still.axes.map(|axis| dot(axis, sub(at, body.still.origin)));
        let feet = touches.iter().flat_map(|near| {
            let on_facet = Some(local([near.contact.on_a, near.contact.on_b][side])).filter(|_| !body.flat);
            [(near.pieces[side], None), (near.pieces[side], on_facet)]
        });
        let spread = (0..body.count()).step_by(body.count().div_ceil(SPREAD_PROBES));
        let sites =
            mesh.surfaces().iter().copied().take(MOST_SURFACES).chain(spread).map(|facet| (facet, None)).chain(feet);
        let may_count = |&at: &Vector| other.form.mesh().is_none() || is_inside(other, body.place(at));
        let in_mesh = |(facet, foot)| {
            beside(mesh, facet, foot).filter(may_count).find_map(|centre| Probe::in_mesh(side, body.form, centre))
        };
        probes.extend(sites.filter_map(in_mesh));
    }
    let contacts = probes.into_iter().filter_map(|probe| Some((probe, probe.contact(bodies)?)));
    greatest(contacts, |(_, contact)| -contact.gap)
}

/// The nearest pair of pieces, and a ball that shows more overlap than they do.
fn evidence<T: Number>(bodies: Bodies<T>) -> Option<(Near, Option<(Probe, Contact)>)> {
    let touching = TOUCHING * size(bodies);
    let near = union::nearest_few(bodies, touching, f64::INFINITY);
    let gap = near.first()?.contact.gap;
    let probe = match gap > touching {
        true if !is_nested(bodies) => None,
        _ if bodies.iter().any(|body| is_ball(body.form)) => best_probe(bodies, None),
        true => best_probe(bodies, Some(&[])),
        false if gap < -CROSSING * size(bodies) => best_probe(bodies, None),
        false => best_probe(bodies, Some(&near)),
    };
    Some((near.into_iter().next()?, probe.filter(|(_, contact)| contact.gap < gap)))
}

pub fn contact<T: Number>(bodies: Bodies<T>) -> Option<Contact> {
    evidence(bodies).map(|(near, probe)| probe.map_or(near.contact, |(_, contact)| contact))
}

pub fn ceiling(bodies: Bodies<Taylor>) -> Option<Vec<Taylor>> {
    let (near, probe) = evidence(bodies)?;
    let probed = probe.and_then(|(probe, _)| probe.ceiling(bodies));
    greatest(probed.into_iter().chain([near.ceiling(bodies)]), |terms| -highest(terms))
}
