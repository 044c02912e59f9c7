//! A mechanism as parts that move and the figures that they carry. Both pictures are made from it.

use rustc_hash::FxHashMap;

use super::dials::Dials;
use super::figures::{self, Figure, Look};
use super::rods::{self, Rod};
use crate::commands::{Animation, Still};
use crate::geometry::Form;
use crate::geometry::frames::{self, Pose};
use crate::geometry::space::{Vector, norm, scale, sub};
use crate::model::{FeatureKind, Mobility, Model, Placement, Solid};
use crate::source::Span;

const PALETTE: [&str; 8] = ["#5b9be0", "#f0ab47", "#56b98d", "#a58bdc", "#4cbfce", "#df8fbc", "#b1bd52", "#cf9468"];
const FIXED_COLOUR: &str = "#a3abb5";
/// Past this many pins or bodies, names and every pin's path would hide the mechanism.
const UNCLUTTERED: usize = 16;
const MOST_TRACES: usize = 64;

/// From where a spatial mechanism is first seen, in degrees.
pub const AZIMUTH: f64 = -55.0;
pub const ELEVATION: f64 = 24.0;

/// Lengths are in units of [`Scene::metres`].
pub struct Scene {
    pub is_spatial: bool,
    /// False if there is nothing but shafts, which have no place and no size.
    pub is_to_scale: bool,
    /// A millimetre, or a power of ten of it that keeps the coordinates of a handy size.
    pub metres: f64,
    /// The model's bodies, then its pins, its dials and its rods.
    pub parts: Vec<Part>,
    /// From back to front.
    pub figures: Vec<Figure>,
    pub labels: Vec<Spot>,
    /// The points whose paths are shown.
    pub traces: Vec<Spot>,
    /// The pose of every part, in each of the animation's stills and marked stills.
    pub stills: Vec<Vec<Pose>>,
    pub marked: Vec<Vec<Pose>>,
}

pub struct Part {
    pub name: String,
    pub span: Span,
    pub colour: &'static str,
    /// For a pin, the highest layer of its links.
    pub layers: Vec<i64>,
    pub is_fixed: bool,
    pub is_body: bool,
    /// For a dial, the index of its shaft.
    pub shaft: Option<usize>,
}

/// A named point in a part's frame.
pub struct Spot {
    pub part: usize,
    pub point: Vector,
    pub name: String,
}

impl Spot {
    pub fn at(&self, pose: &[Pose]) -> Vector {
        frames::point_from(&pose[self.part], self.point)
    }
}

impl Scene {
    pub fn new(model: &Model, animation: &Animation) -> Scene {
        let is_spatial =
            model.bodies.iter().any(|body| matches!(body.mobility, Mobility::Spatial | Mobility::Particle))
                || animation.forms.iter().any(|form| !matches!(form, Form::Outline(_)));
        let size = size_of_motion(model, animation);
        let metres = 1e-3 * if (0.01..10.0).contains(&size) { 1.0 } else { 10f64.powf((size * 10.0).log10().floor()) };
        let (rods, dials) = (
            rods::of(model, animation),
            Dials::new(bounds_of_motion(animation).map_or([0.0; 3], |[low, _]| low), size),
        );
        let poses = |stills: &[Still]| stills.iter().map(|still| poses(still, &dials, &rods, metres)).collect();
        let mut scene = Scene {
            is_spatial,
            is_to_scale: model.bodies.len() + model.pins.len() + model.features.len() > 1,
            metres,
            parts: parts(model, &rods),
            figures: Vec::new(),
            labels: Vec::new(),
            traces: Vec::new(),
            stills: poses(&animation.stills),
            marked: poses(&animation.marked),
        };
        scene.figures = figures::of(model, animation, &dials, &rods, &scene, size);
        scene.add_spots(model);
        scene
    }

    /// The part that is, or carries, a solid.
    pub fn part_of(model: &Model, solid: Solid) -> usize {
        match solid {
            Solid::Body(body) => body.0,
            Solid::Shape(shape) => model.shapes[shape.0].body.0,
            Solid::Pin(pin) => model.bodies.len() + pin.0,
        }
    }

    /// The frame in which the mechanism is first seen, by a viewer who looks down its z axis.
    pub fn view(&self) -> Pose {
        let (azimuth, elevation) = (AZIMUTH.to_radians(), ELEVATION.to_radians());
        let towards = [elevation.cos() * azimuth.cos(), elevation.cos() * azimuth.sin(), elevation.sin()];
        if self.is_spatial { frames::along([0.0; 3], towards) } else { frames::WORLD }
    }

    /// Whether the last still is the first again, so that the motion can repeat without turning back.
    pub fn is_cyclic(&self) -> bool {
        let (Some(first), Some(last)) = (self.stills.first(), self.stills.last()) else { return false };
        first.iter().zip(last).all(|(a, b)| a.entries().zip(b.entries()).all(|(a, b)| (a - b).abs() < 1e-2))
    }

    /// The box, in the frame `view`, that holds every figure in these poses.
    pub fn bounds(&self, poses: &[&[Pose]], view: &Pose) -> [Vector; 2] {
        let mut corners = Vec::new();
        for figure in &self.figures {
            let balls = figure.shape.extremes();
            for pose in poses.iter().take(if self.parts[figure.part].is_fixed { 1 } else { usize::MAX }) {
                let seen = frames::frame_in(view, &pose[figure.part]);
                if frames::is_finite(&seen) && !balls.is_empty() {
                    let placed = balls.iter().map(|&(centre, radius)| (frames::point_from(&seen, centre), radius));
                    corners.extend(frames::bounds(placed).map(|corner| (corner, 0.0)));
                }
            }
        }
        frames::bounds(corners)
    }

    fn add_spots(&mut self, model: &Model) {
        let (mut links_on, mut swings) = (vec![0; model.pins.len()], vec![false; model.pins.len()]);
        for link in model.bodies.iter().flat_map(|body| &body.link) {
            let is_pivoted = link.pins.iter().any(|(pin, _)| model.pins[pin.0].placement == Placement::Fixed);
            for (pin, _) in &link.pins {
                links_on[pin.0] += 1;
                swings[pin.0] |= is_pivoted;
            }
        }
        let is_sparse = model.pins.len().max(model.bodies.len()) <= UNCLUTTERED;
        let spot = |part, point, name: &str| Spot { part, point, name: name.to_owned() };
        for (index, pin) in model.pins.iter().enumerate().filter(|(_, pin)| !matches!(pin.placement, Placement::On(..)))
        {
            let spot = || spot(model.bodies.len() + index, [0.0; 3], &pin.name);
            self.labels.extend(is_sparse.then(spot));
            // A joint that only swings about a pivot traces a plain arc.
            let is_telling = links_on[index] < 2 || is_sparse && !swings[index];
            self.traces.extend((pin.placement == Placement::Free && is_telling).then(spot));
        }
        for feature in model.features.iter().filter(|feature| feature.kind == FeatureKind::Point) {
            let point = scale(1.0 / self.metres, feature.frame.origin.map(|it| model.as_drawn(it)));
            let spot = || spot(feature.body.0, point, feature.name.rsplit('.').next().unwrap_or_default());
            self.labels.extend((is_sparse && model.features.len() <= UNCLUTTERED).then(spot));
            self.traces.extend((!self.parts[feature.body.0].is_fixed).then(spot));
        }
        self.traces.truncate(MOST_TRACES);
        if is_sparse && !self.is_spatial {
            // A particle is labelled as a point.
            let named = (1..model.bodies.len()).filter(|&body| model.bodies[body].mobility != Mobility::PlanarParticle);
            named.for_each(|part| self.place_name(part));
        }
        let shafts = (model.bodies.len() + model.pins.len()..).zip(&model.shafts).take(Dials::MOST);
        self.labels.extend(shafts.map(|(part, shaft)| spot(part, [0.0; 3], &shaft.name)));
    }

    /// In the middle of the body's first piece, unless a point is marked there.
    fn place_name(&mut self, part: usize) {
        let is_body = |figure: &&mut Figure| figure.part == part && matches!(figure.look, Look::Material | Look::Guide);
        let Some(figure) = self.figures.iter_mut().rfind(is_body) else { return };
        figure.name_place = figure.shape.middle().map(|(middle, reach)| {
            let is_taken =
                self.labels.iter().any(|spot| spot.part == part && norm(sub(spot.point, middle)) < 0.3 * reach);
            if is_taken { sub(middle, [0.5 * reach, 0.0, 0.0]) } else { middle }
        });
    }
}

/// The box that the points and pins sweep, if there are any.
fn bounds_of_motion(animation: &Animation) -> Option<[Vector; 2]> {
    let features = animation.stills.iter().flat_map(|still| &still.features).map(|frame| frame.origin);
    let pins = animation.stills.iter().flat_map(|still| &still.pins).map(|&[x, y]| [x, y, 0.0]);
    let mut points = features.chain(pins).filter(|point| norm(*point).is_finite()).map(|point| (point, 0.0)).peekable();
    points.peek().is_some().then(|| frames::bounds(points))
}

/// The diagonal of the drawing, or of what its points sweep if that is more.
fn size_of_motion(model: &Model, animation: &Animation) -> f64 {
    bounds_of_motion(animation).map_or(model.size, |[low, high]| norm(sub(high, low)).max(model.size))
}

fn poses(still: &Still, dials: &Dials, rods: &[Rod], metres: f64) -> Vec<Pose> {
    let pins = still.pins.iter().map(|&[x, y]| frames::at([x, y, 0.0]));
    let shafts =
        still.shaft_angles.iter().take(Dials::MOST).enumerate().map(|(index, &angle)| dials.pose(index, angle));
    let all = still.bodies.iter().copied().chain(pins).chain(shafts).chain(rods.iter().map(|rod| rod.pose(still)));
    all.map(|pose| Pose { origin: scale(1.0 / metres, pose.origin), ..pose }).collect()
}

fn parts(model: &Model, rods: &[Rod]) -> Vec<Part> {
    let part = |name: &str, span, is_fixed| Part {
        name: name.to_owned(),
        span,
        colour: FIXED_COLOUR,
        layers: Vec::new(),
        is_fixed,
        is_body: false,
        shaft: None,
    };
    let mut parts = Vec::new();
    // The bodies that one statement makes in a loop or a part share a colour.
    let mut colours = FxHashMap::default();
    for body in &model.bodies {
        let is_fixed = body.mobility == Mobility::Fixed;
        let next = PALETTE[colours.len() % PALETTE.len()];
        let key = (body.span, if model.bodies.len() <= PALETTE.len() { parts.len() } else { 0 });
        let colour = if is_fixed { FIXED_COLOUR } else { *colours.entry(key).or_insert(next) };
        parts.push(Part {
            colour,
            layers: body.layers.clone(),
            is_body: true,
            ..part(&body.name, body.span, is_fixed)
        });
    }
    parts.extend(model.pins.iter().map(|pin| part(&pin.name, pin.span, pin.placement == Placement::Fixed)));
    for body in &model.bodies {
        for (pin, _) in body.link.iter().flat_map(|link| &link.pins).filter(|(pin, _)| !model.pins[pin.0].through) {
            let layers = &mut parts[model.bodies.len() + pin.0].layers;
            *layers = Vec::from_iter(layers.last().max(body.layers.last()).copied());
        }
    }
    let shafts = model.shafts.iter().take(Dials::MOST).zip(PALETTE.iter().cycle()).enumerate();
    parts.extend(shafts.map(|(index, (shaft, colour))| Part {
        colour,
        shaft: Some(index),
        ..part(&shaft.name, shaft.span, false)
    }));
    parts.extend(rods.iter().map(|rod| part(rod.name, rod.span, false)));
    parts
}
