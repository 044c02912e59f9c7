//! Shapes as MuJoCo geoms, which are only for the eye.

use std::f64::consts::TAU;

use super::Rig;
use crate::exchange::numbers::{number, spaced};
use crate::geometry::frames::{self, Pose};
use crate::geometry::space::{Vector, add};
use crate::geometry::{Form, Piece};
use crate::report::Tag;

/// The sides of a polygon that stands for a circle.
const SIDES: u32 = 32;
/// An outline that is cut into more pieces than this is shown as their hull.
const MOST_PIECES: usize = 64;

impl Rig<'_> {
    /// The geoms of a part. Their meshes are added to `assets`.
    pub(super) fn geoms(&self, part: usize, assets: &mut Vec<Tag>) -> Vec<Tag> {
        let (assembly, model) = (self.assembly, self.assembly.model);
        let Some(body) = model.bodies.get(part) else { return Vec::new() };
        let thickness = model.size / 50.0;
        let slab =
            [body.layers.first(), body.layers.last()].map(|layer| thickness * layer.map_or(0.0, |&it| it as f64));
        let mut geoms = Vec::new();
        for shape in body.shapes.iter().map(|shape| &model.shapes[shape.0]) {
            let frame = shape.frame.map(|&entry| assembly.value(entry));
            let mut mesh = |tag: Tag| {
                let name = format!("mesh_{}", assets.len() + 1);
                assets.push(tag.with("name", &name));
                placed(Tag::new("geom").with("type", "mesh").with("mesh", name), &frame, model.size)
            };
            let hull = |points: Vec<Vector>| Tag::new("mesh").with("vertex", spaced(&points.concat(), 0.0));
            match shape.form.map(|&size| assembly.value(size)) {
                Form::Mesh(surface) => {
                    let faces: Vec<_> = surface.own_triangles().concat().iter().map(u32::to_string).collect();
                    geoms.push(mesh(hull(surface.vertices().to_vec()).with("face", faces.join(" "))));
                }
                Form::Outline(pieces) => {
                    let heights = [slab[0] - 0.45 * thickness, slab[1] + 0.45 * thickness];
                    for pieces in pieces.chunks(if pieces.len() > MOST_PIECES { pieces.len() } else { 1 }) {
                        let flat = pieces.iter().flat_map(swept_points);
                        geoms.push(mesh(hull(flat.flat_map(|[x, y, _]| heights.map(|z| [x, y, z])).collect())));
                    }
                }
                Form::Solid(pieces) if pieces.len() > MOST_PIECES => {
                    geoms.push(mesh(hull(pieces.iter().flat_map(swept_points).collect())))
                }
                Form::Solid(pieces) => {
                    geoms.extend(
                        pieces
                            .iter()
                            .map(|piece| rounded(&frame, piece).unwrap_or_else(|| mesh(hull(swept_points(piece))))),
                    );
                }
            }
        }
        if let Some(link) = body.link.as_ref().filter(|_| geoms.is_empty()) {
            let pins: Vec<_> =
                link.pins.iter().map(|(_, at)| [assembly.value(at[0]), assembly.value(at[1]), slab[0]]).collect();
            let bar = |two: &[Vector]| {
                rounded(&frames::WORLD, &Piece { points: two.to_vec(), disc: 0.0, ball: thickness / 2.0 })
            };
            geoms.extend(pins.windows(2).filter_map(bar));
        }
        geoms
    }
}

fn swept_points(piece: &Piece<f64>) -> Vec<Vector> {
    let rim = (0..if piece.disc > 0.0 { SIDES } else { 1 })
        .map(|step| libm::sincos(TAU * f64::from(step) / f64::from(SIDES)));
    rim.flat_map(|(sin, cos)| {
        piece.points.iter().map(move |&point| add(point, [piece.disc * cos, piece.disc * sin, 0.0]))
    })
    .collect()
}

/// A ball or a capsule.
fn rounded(frame: &Pose, piece: &Piece<f64>) -> Option<Tag> {
    let ends = [piece.points.first()?, piece.points.last()?].map(|&end| frames::point_from(frame, end));
    let tag = match ends[0] == ends[1] {
        true => Tag::new("geom").with("type", "sphere").with("pos", spaced(&ends[0], 0.0)),
        false => Tag::new("geom").with("type", "capsule").with("fromto", spaced(&ends.concat(), 0.0)),
    };
    (piece.ball > 0.0).then(|| tag.with("size", number(piece.ball)))
}

/// The tag of a geom or a body, with its place and its axes.
pub fn placed(tag: Tag, frame: &Pose, size: f64) -> Tag {
    let (tag, axes) = (tag.with("pos", spaced(&frame.origin, size)), spaced(&frame.axes[..2].concat(), 1.0));
    if axes == "1 0 0 0 1 0" { tag } else { tag.with("xyaxes", axes) }
}
