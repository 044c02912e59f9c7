//! What each part looks like: its true shapes, and symbols for the things that have none.

use std::collections::BTreeMap;

use serde::Serialize;

use super::dials::Dials;
use super::outline::Rounded;
use super::rods::{Make, Rod};
use super::scene::Scene;
use super::surface::{Surface, circle, samples};
use crate::commands::{Animation, Still};
use crate::geometry::frames::{self, Pose, WORLD};
use crate::geometry::space::{Vector, add, dot, greatest, norm, scale, sub};
use crate::geometry::{Form, Piece};
use crate::math::{Expr, Frame};
use crate::model::{self, Curve, Feature, FeatureKind, Joint, JointKind, Model, Placement};

/// The radius of a pin's symbol, as a share of the mechanism's size. The other symbols go by it.
const SYMBOL: f64 = 0.009;
/// The straight steps of a curve, and the meshes of a surface each way.
const WIRE_STEPS: usize = 240;
const NET_LINES: usize = 10;

/// In the order in which a flat drawing stacks them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Look {
    /// What holds a pivot, a slide or a point in place.
    Support,
    /// A feature, which takes up no room.
    Guide,
    Material,
    Pin,
    Point,
}

/// In its part's frame.
pub struct Figure {
    pub part: usize,
    pub look: Look,
    pub shape: Shape,
    /// Where the part's name is written on it.
    pub name_place: Option<Vector>,
}

pub enum Shape {
    Flat(Vec<Rounded>),
    Solid(Surface),
}

impl Shape {
    /// Balls whose hull is close to the shape's.
    pub fn extremes(&self) -> Vec<(Vector, f64)> {
        match self {
            Shape::Flat(pieces) => pieces
                .iter()
                .flat_map(|piece| piece.corners.iter().map(|&[x, y]| ([x, y, 0.0], piece.radius)))
                .collect(),
            Shape::Solid(surface) => {
                let ways = (0..125).map(|index| [index % 5, index / 5 % 5, index / 25].map(|it| f64::from(it - 2)));
                let furthest = |way| greatest(&surface.vertices, |&&vertex| dot(vertex, way));
                ways.filter_map(furthest).map(|&vertex| (vertex, 0.0)).collect()
            }
        }
    }

    /// The middle of a flat shape's first piece, and how far that piece reaches from there.
    pub fn middle(&self) -> Option<(Vector, f64)> {
        let Shape::Flat(pieces) = self else { return None };
        let piece = pieces.first()?;
        let corners: Vec<_> = piece.corners.iter().map(|&[x, y]| [x, y, 0.0]).collect();
        let middle = mean(&corners);
        Some((middle, piece.radius + corners.iter().map(|&corner| norm(sub(corner, middle))).fold(0.0, f64::max)))
    }
}

/// `size` is that of the mechanism, in metres.
pub fn of(model: &Model, animation: &Animation, dials: &Dials, rods: &[Rod], scene: &Scene, size: f64) -> Vec<Figure> {
    if animation.stills.is_empty() {
        return Vec::new();
    }
    let mut sketch =
        Sketch { model, animation, scene, size, symbol: symbol_size(model, size), shapes: BTreeMap::new() };
    for (shape, form) in model.shapes.iter().zip(&animation.forms) {
        let (body, frame) = (shape.body.0, sketch.nominal(&shape.frame));
        let Some(profile) = &shape.profile else {
            sketch.add_form(body, Look::Material, &frame, form);
            continue;
        };
        // A groove is the fainter track round its inner wall.
        for (wall, look) in profile.walls.iter().zip([Look::Material, Look::Guide]) {
            sketch.add_form(body, look, &frame, &Form::within(wall));
        }
    }
    model.curves.iter().for_each(|curve| sketch.add_curve(curve));
    sketch.add_skeletons();
    for feature in &model.features {
        sketch.add_feature(feature);
        sketch.add_stays(feature);
    }
    model.joints.iter().for_each(|joint| sketch.add_joint(joint));
    sketch.add_pins();
    let first_rod = scene.parts.len() - rods.len();
    (model.bodies.len() + model.pins.len()..first_rod).for_each(|part| sketch.add_dial(part, dials.radius));
    (first_rod..).zip(rods).for_each(|(part, rod)| sketch.add_rod(part, rod));

    let mut figures: Vec<_> =
        sketch.shapes.into_iter().map(|((part, look), shape)| Figure { part, look, shape, name_place: None }).collect();
    figures.sort_by_key(|figure| {
        let part = &scene.parts[figure.part];
        // A pin lies on the highest of its links, under any layer above that.
        let stratum = if figure.look == Look::Pin && !part.layers.is_empty() { Look::Material } else { figure.look };
        (stratum, part.layers.first().copied(), figure.look, !part.is_fixed)
    });
    figures
}

/// A long chain is far larger than its links, which the symbols must not hide.
fn symbol_size(model: &Model, size: f64) -> f64 {
    let links = model.bodies.iter().filter_map(|body| body.link.as_ref()?.pins.get(1));
    let longest = links.map(|(_, [length, _])| model.as_drawn(*length)).reduce(f64::max);
    SYMBOL * longest.map_or(size, |longest| size.min(4.0 * longest))
}

/// Takes metres, and keeps the scene's units.
struct Sketch<'a> {
    model: &'a Model,
    animation: &'a Animation,
    scene: &'a Scene,
    size: f64,
    symbol: f64,
    shapes: BTreeMap<(usize, Look), Shape>,
}

fn ball(points: &[Vector], radius: f64) -> Piece<f64> {
    Piece { points: points.to_vec(), disc: 0.0, ball: radius }
}

fn cylinder(radius: f64, half_length: f64) -> Piece<f64> {
    Piece { points: vec![[0.0, 0.0, -half_length], [0.0, 0.0, half_length]], disc: radius, ball: 0.0 }
}

fn block(half_width: f64, heights: [f64; 2]) -> Piece<f64> {
    let sides = [-half_width, half_width];
    ball(&(0..8).map(|index| [sides[index % 2], sides[index / 2 % 2], heights[index / 4]]).collect::<Vec<_>>(), 0.0)
}

/// At most so many steps through the indices below `count`, from the first to the last.
fn spaced(count: usize, steps: usize) -> impl Iterator<Item = usize> {
    let steps = steps.min(count - 1);
    (0..=steps).map(move |step| step * (count - 1) / steps.max(1))
}

fn mean(points: &[Vector]) -> Vector {
    scale(1.0 / points.len() as f64, points.iter().copied().fold([0.0; 3], add))
}

impl Sketch<'_> {
    fn nominal(&self, frame: &Frame) -> Pose {
        frame.map(|&entry| self.model.as_drawn(entry))
    }

    fn place(&self, frame: &Pose, points: &[Vector]) -> Vec<Vector> {
        points.iter().map(|&point| scale(1.0 / self.scene.metres, frames::point_from(frame, point))).collect()
    }

    fn add(&mut self, part: usize, look: Look, frame: &Pose, piece: &Piece<f64>) {
        let is_exact = !self.scene.is_spatial && (piece.disc == 0.0 || frame.axes[2][2].abs() > 1.0 - 1e-9);
        let points = self.place(frame, &if is_exact { piece.points.clone() } else { samples(piece) });
        if !points.iter().flatten().all(|coordinate| coordinate.is_finite()) {
            return;
        }
        if self.scene.is_spatial {
            return self.add_surface(part, look, Surface::hull(&points));
        }
        let radius = if is_exact { (piece.disc + piece.ball) / self.scene.metres } else { 0.0 };
        if let Shape::Flat(pieces) = self.shapes.entry((part, look)).or_insert(Shape::Flat(Vec::new())) {
            pieces.push(Rounded::hull(&points.iter().map(|&[x, y, _]| [x, y]).collect::<Vec<_>>(), radius));
        }
    }

    fn add_surface(&mut self, part: usize, look: Look, surface: Surface) {
        if let Shape::Solid(whole) = self.shapes.entry((part, look)).or_insert(Shape::Solid(Surface::default())) {
            whole.append(surface);
        }
    }

    fn add_form(&mut self, body: usize, look: Look, frame: &Pose, form: &Form<f64>) {
        match form {
            Form::Solid(pieces) => pieces.iter().for_each(|piece| self.add(body, look, frame, piece)),
            Form::Outline(pieces) => {
                // An outline runs through all z, so among solids a slice stands for it.
                let layer = self.scene.parts[body].layers.first().map_or(0.0, |&layer| layer as f64);
                let heights = [-1.0, 1.0].map(|side| (2.0 * layer + side) * self.symbol);
                for piece in pieces {
                    let points = piece.points.iter().flat_map(|&[x, y, _]| heights.map(|z| [x, y, z])).collect();
                    self.add(body, look, frame, &Piece { points, ..*piece });
                }
            }
            Form::Mesh(mesh) => {
                let surface =
                    Surface { vertices: self.place(frame, mesh.vertices()), triangles: mesh.own_triangles().to_vec() };
                self.add_surface(body, look, surface);
            }
        }
    }

    /// A curve is a wire, and a surface a net of them.
    fn add_curve(&mut self, curve: &Curve) {
        let (rows, hair) = (&curve.samples, 0.25 * self.symbol);
        let columns = spaced(rows[0].len(), NET_LINES).map(|step| rows.iter().map(|row| row[step]).collect::<Vec<_>>());
        for line in spaced(rows.len(), NET_LINES).map(|row| rows[row].clone()).chain(columns) {
            let corners: Vec<Vector> =
                spaced(line.len(), WIRE_STEPS / rows.len().min(NET_LINES)).map(|it| line[it]).collect();
            for ends in corners.windows(2) {
                // In space, a rounded end would take hundreds of facets.
                let tips = |&end: &Vector| {
                    WORLD.axes.into_iter().flat_map(move |axis| [hair, -hair].map(|by| add(end, scale(by, axis))))
                };
                let piece = if self.scene.is_spatial {
                    ball(&ends.iter().flat_map(tips).collect::<Vec<_>>(), 0.0)
                } else {
                    ball(ends, hair)
                };
                self.add(curve.body.0, Look::Guide, &WORLD, &piece);
            }
        }
    }

    /// A body without a shape is drawn as thin bars between the places where it is held or marked.
    fn add_skeletons(&mut self) {
        let model = self.model;
        let origin = |origin: [Expr; 3]| origin.map(|it| model.as_drawn(it));
        let radius = self.symbol * if self.scene.is_spatial { 0.7 } else { 1.3 };
        let mut places = vec![Vec::new(); model.bodies.len()];
        for (body, frame) in model.joints.iter().flat_map(|joint| &joint.sides) {
            places[body.0].push(origin(frame.origin));
        }
        for feature in model.features.iter().filter(|feature| !matches!(feature.kind, FeatureKind::Cone { .. })) {
            places[feature.body.0].push(origin(feature.frame.origin));
        }
        for (index, body) in model.bodies.iter().enumerate().skip(1).filter(|(_, body)| body.shapes.is_empty()) {
            let pins = body.link.iter().flat_map(|link| &link.pins).map(|&(_, [x, y])| origin([x, y, Expr::ZERO]));
            let ends: Vec<_> = pins.chain(places[index].iter().copied()).collect();
            let bars: Vec<_> = match ends[..] {
                [a, b] => vec![[a, b]],
                [a, b, c] => vec![[a, b], [b, c], [c, a]],
                _ => ends.iter().map(|&end| [end, mean(&ends)]).collect(),
            };
            bars.iter().for_each(|bar| self.add(index, Look::Material, &WORLD, &ball(bar, radius)));
        }
    }

    fn add_feature(&mut self, feature: &Feature) {
        let (body, value) = (feature.body.0, |expr| self.model.as_drawn(expr));
        let (reach, hair) = (self.size * if self.scene.parts[body].is_fixed { 0.45 } else { 0.15 }, 0.2 * self.symbol);
        // Among solids, a surface would hide the shapes that it describes.
        let is_in_the_way = self.scene.is_spatial && !self.model.bodies[body].shapes.is_empty();
        let (look, piece) = match feature.kind {
            FeatureKind::Point | FeatureKind::Frame => (Look::Point, ball(&[[0.0; 3]], 0.6 * self.symbol)),
            _ if is_in_the_way => return,
            FeatureKind::Line => (Look::Guide, cylinder(hair, reach)),
            FeatureKind::Plane => (Look::Guide, block(reach, [-2.0 * hair, 0.0])),
            FeatureKind::Sphere { radius } => (Look::Guide, ball(&[[0.0; 3]], value(radius))),
            FeatureKind::Cylinder { radius } => (Look::Guide, cylinder(value(radius), reach)),
            FeatureKind::Cone { radius, height } => {
                let points: Vec<_> = circle(value(radius)).chain([[0.0, 0.0, value(height)]]).collect();
                (Look::Guide, ball(&points, 0.0))
            }
        };
        self.add(body, look, &self.nominal(&feature.frame), &piece);
    }

    fn add_joint(&mut self, joint: &Joint) {
        let [(first, on_first), (second, on_second)] = joint.sides.map(|(body, frame)| (body.0, self.nominal(&frame)));
        let symbol = self.symbol * if self.scene.is_spatial { 1.6 } else { 1.0 };
        if matches!(joint.kind, JointKind::Prismatic | JointKind::Cylindrical | JointKind::Screw { .. }) {
            let travel = |still: &Still| {
                let world = frames::point_from(&still.bodies[second], on_second.origin);
                frames::point_in(&on_first, frames::point_in(&still.bodies[first], world))[2]
            };
            let travels = || self.animation.stills.iter().map(travel);
            let ends = [travels().fold(0.0, f64::min) - 4.0 * symbol, travels().fold(0.0, f64::max) + 4.0 * symbol];
            self.add(first, Look::Support, &on_first, &block(0.35 * symbol, ends));
        }
        let piece = match joint.kind {
            JointKind::Revolute | JointKind::Cylindrical | JointKind::Screw { .. } => cylinder(symbol, 2.0 * symbol),
            JointKind::Prismatic => block(0.8 * symbol, [-1.6 * symbol, 1.6 * symbol]),
            JointKind::Spherical | JointKind::Universal => ball(&[[0.0; 3]], 1.2 * symbol),
            JointKind::Planar => cylinder(2.5 * symbol, 0.3 * symbol),
            JointKind::Weld => block(0.8 * symbol, [-0.8 * symbol, 0.8 * symbol]),
        };
        self.add(second, Look::Pin, &on_second, &piece);
        if joint.kind == JointKind::Universal {
            self.add_trunnion(first, &on_first);
            self.add_trunnion(second, &on_second);
        }
    }

    /// One bar of a universal joint's cross: along the frame's z axis, as far as the body has material round it.
    fn add_trunnion(&mut self, body: usize, frame: &Pose) {
        let Some(Shape::Solid(surface)) = self.shapes.get(&(body, Look::Material)) else { return };
        let local = surface.vertices.iter().map(|&vertex| frames::point_in(frame, scale(self.scene.metres, vertex)));
        let on_axis = local.filter(|[x, y, _]| x.hypot(*y) < 2.0 * self.symbol);
        if let Some(reach) = on_axis.map(|[_, _, z]| z.abs()).reduce(f64::max) {
            self.add(body, Look::Pin, frame, &cylinder(self.symbol, reach + self.symbol));
        }
    }

    /// Hairlines from a bar's pins to a point that lies off it, which would otherwise seem to float.
    fn add_stays(&mut self, feature: &Feature) {
        let body = &self.model.bodies[feature.body.0];
        let (point, Some(link)) = (self.nominal(&feature.frame).origin, &body.link) else { return };
        if feature.kind == FeatureKind::Point && link.pins.len() == 2 && !body.shapes.is_empty() {
            for (_, [x, _]) in &link.pins {
                let stay = ball(&[[self.model.as_drawn(*x), 0.0, 0.0], point], 0.1 * self.symbol);
                self.add(feature.body.0, Look::Support, &WORLD, &stay);
            }
        }
    }

    fn add_pins(&mut self) {
        let symbol = self.symbol;
        // The symbol stays inside the narrowest round end.
        let is_of_link = |(shape, _): &(&model::Shape, _)| self.model.bodies[shape.body.0].link.is_some();
        let ends = self.model.shapes.iter().zip(&self.animation.forms).filter(is_of_link).map(|(_, form)| match form {
            Form::Outline(pieces) => pieces.first().map_or(0.0, |piece| piece.disc),
            _ => 0.0,
        });
        let hole = ends.filter(|&end| end > 0.0).fold(symbol, |hole, end| hole.min(0.55 * end)).max(0.4 * symbol);
        for (index, pin) in self.model.pins.iter().enumerate() {
            let (part, radius) = (self.model.bodies.len() + index, self.model.as_drawn(pin.diameter) / 2.0);
            self.add(part, Look::Pin, &WORLD, &cylinder(if radius > 0.0 { radius } else { hole }, 2.0 * symbol));
            if pin.placement == Placement::Fixed && !self.scene.is_spatial {
                let stand = [[0.0; 3], [-2.6, -4.6, 0.0], [2.6, -4.6, 0.0]].map(|corner| scale(symbol, corner));
                self.add(part, Look::Support, &WORLD, &ball(&stand, 0.2 * symbol));
            }
        }
    }

    fn add_dial(&mut self, part: usize, radius: f64) {
        self.add(part, Look::Material, &WORLD, &cylinder(radius, self.symbol));
        let hand = [0.0, 0.9 * radius].map(|x| [x, 0.0, self.symbol]);
        self.add(part, Look::Point, &WORLD, &ball(&hand, 0.25 * self.symbol));
    }

    fn add_rod(&mut self, part: usize, rod: &Rod) {
        let (look, radius) = match rod.make {
            Make::Bar => (Look::Material, 0.5),
            Make::Wire => (Look::Point, 0.18),
            Make::Sleeve => (Look::Material, 2.2),
        };
        self.add(part, look, &WORLD, &ball(&[[0.0; 3], [rod.length, 0.0, 0.0]], radius * self.symbol));
    }
}
