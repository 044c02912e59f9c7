//! Every kind of convex shape, placed at random, with formulas for its reach and its distance from a point.

use std::f64::consts::PI;
use std::rc::Rc;

use fastrand::Rng;
use parry3d_f64::math::{Matrix, Pose, Rotation, Vector};

use super::outline::{Outline, Point, hull, star};
use super::view::{View, flat, raised};
use super::{between, direction, perhaps, pick, spot, tuple};

/// A frame, as `at`, `axis`, `xaxis` and `angle` give it.
#[derive(Clone, Copy)]
pub struct Placing {
    origin: Vector,
    axis: Vector,
    side: Vector,
    angle: f64,
}

impl Placing {
    pub fn random(random: &mut Rng, reach: f64) -> Self {
        let axis = direction(random);
        let side = std::iter::repeat_with(|| direction(random)).find(|side| side.dot(axis).abs() < 0.9).unwrap();
        Self { origin: reach * spot(random), axis, side, angle: between(random, -PI, PI) }
    }

    pub fn pose(self) -> Pose {
        let y = self.axis.cross(self.side).normalize();
        let rotation = Rotation::from_mat3(&Matrix::from_cols(y.cross(self.axis), y, self.axis));
        Pose::from_parts(self.origin, rotation * Rotation::from_rotation_z(self.angle))
    }

    /// The same frame, if what holds it has this pose.
    pub fn carried(self, by: Pose) -> Self {
        Self { origin: by * self.origin, axis: by.rotation * self.axis, side: by.rotation * self.side, ..self }
    }

    pub fn place(self, view: &View) -> String {
        view.spot(self.origin)
    }

    pub fn axes(self, view: &View) -> String {
        format!(
            "axis: {}, xaxis: {}, angle: {:e} rad",
            view.way(self.axis),
            view.way(self.side),
            view.hand * self.angle
        )
    }
}

type Field = Rc<dyn Fn(Vector) -> f64>;

pub struct Solid {
    pub kind: &'static str,
    arguments: String,
    properties: String,
    pub file: Option<(String, Vec<u8>)>,
    /// In its own frame: how far it reaches along a unit vector, and the signed distance of a point.
    pub reach: Field,
    pub distance: Option<Field>,
}

impl Solid {
    pub fn random(random: &mut Rng, view: &View) -> Self {
        let kind = pick(random, &["polygon", "disc", "rect", "bar", "box", "ball", "capsule", "rod", "hull", "mesh"]);
        let (local, radius) = (view.local(), between(random, 0.05, 0.3));
        // Sixty-fourths are exact in a binary mesh.
        let half = ((spot(random).abs() * 0.3 + 0.05) * 64.0).round() / 64.0;
        let [p, q] = [-1.0, 1.0].map(|end| Vector::X * 0.3 * end + 0.2 * spot(random));
        let corner = |(x, y): (f64, f64)| Point::new(x * half.x, y * half.y);
        let block =
            Outline { corners: [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(corner).into(), radius: 0.0 };
        let (round, ends) =
            (format!("radius: {}", view.length(radius)), format!("({}, {})", local.spot(p), local.spot(q)));
        let slab = [between(random, -0.3, -0.05), between(random, 0.05, 0.3)];
        let flat_shape = |outline: Outline, properties: String| {
            Self::prism(
                kind,
                outline,
                slab,
                format!("{properties}, z: {} .. {}", view.length(slab[0]), view.length(slab[1])),
            )
        };
        let of_points = |points: Vec<Vector>, radius: f64, properties: String| {
            let reach = move |along: Vector| points.iter().map(|it| it.dot(along)).fold(f64::MIN, f64::max) + radius;
            Self { kind, arguments: String::new(), properties, file: None, reach: Rc::new(reach), distance: None }
        };
        match kind {
            "polygon" => {
                let corners = hull(star(random, Point::ZERO, 0.4));
                let points: Vec<String> = corners.iter().map(|&corner| local.place(corner)).collect();
                flat_shape(Outline { corners, radius: 0.0 }, format!("points: [{}]", points.join(", ")))
            }
            "disc" => flat_shape(Outline { corners: vec![Point::ZERO], radius }, round),
            "rect" => {
                flat_shape(block, format!("size: ({}, {})", view.length(2.0 * half.x), view.length(2.0 * half.y)))
            }
            "bar" => {
                let ends = perhaps(random, ", ends: round".to_owned());
                let outline = Outline::of_link(&[flat(p), flat(q)], radius, !ends.is_empty());
                let arguments = format!("({}, {})", local.place(flat(p)), local.place(flat(q)));
                Self { arguments, ..flat_shape(outline, format!("width: {}{ends}", view.length(radius))) }
            }
            "box" => Self::prism(kind, block, [-half.z, half.z], format!("size: {}", tuple(2.0 * half * view.scale))),
            "mesh" => {
                let file = ("solid.stl".to_owned(), stl(&shell(&block.corners, Point::ZERO, half.z), random.bool()));
                let properties = format!("file: \"solid.stl\", unit: {}", view.length(1.0));
                Self { file: Some(file), ..Self::prism(kind, block, [-half.z, half.z], properties) }
            }
            "ball" => Self {
                distance: Some(Rc::new(move |at| at.length() - radius)),
                ..of_points(vec![Vector::ZERO], radius, round)
            },
            "capsule" => {
                let nearest =
                    move |at: Vector| p.lerp(q, ((at - p).dot(q - p) / p.distance_squared(q)).clamp(0.0, 1.0));
                let distance = Rc::new(move |at: Vector| at.distance(nearest(at)) - radius);
                Self { arguments: ends, distance: Some(distance), ..of_points(vec![p, q], radius, round) }
            }
            "rod" => {
                let axis = (q - p).normalize();
                let reach = move |along: Vector| p.dot(along).max(q.dot(along)) + radius * axis.cross(along).length();
                let distance = move |at: Vector| {
                    extruded(axis.cross(at - p).length() - radius, axis.dot(at - p), [0.0, p.distance(q)])
                };
                Self {
                    kind,
                    arguments: ends,
                    properties: round,
                    file: None,
                    reach: Rc::new(reach),
                    distance: Some(Rc::new(distance)),
                }
            }
            _ => {
                let points: Vec<Vector> = (0..6).map(|_| 0.4 * direction(random)).collect();
                let written: Vec<String> = points.iter().map(|&point| local.spot(point)).collect();
                of_points(points, 0.0, format!("points: [{}]", written.join(", ")))
            }
        }
    }

    fn prism(kind: &'static str, outline: Outline, [low, high]: [f64; 2], properties: String) -> Self {
        let section = outline.clone();
        let reach = move |along: Vector| section.reach(flat(along)) + (low * along.z).max(high * along.z);
        let distance = move |at: Vector| extruded(outline.gap(&Outline::disc(flat(at), 0.0)), at.z, [low, high]);
        Self {
            kind,
            arguments: String::new(),
            properties,
            file: None,
            reach: Rc::new(reach),
            distance: Some(Rc::new(distance)),
        }
    }

    /// `more` is empty, or starts with a comma.
    pub fn declaration(&self, name: &str, placing: Placing, view: &View, more: &str) -> String {
        let Self { kind, arguments, properties, .. } = self;
        let axes = if *kind == "ball" { String::new() } else { format!(", {}", placing.axes(view)) };
        format!("{kind} {name}{arguments} at {} {{ {properties}{axes}{more} }}", placing.place(view))
    }
}

/// The signed distance from a prism, given that from its section.
fn extruded(across: f64, height: f64, [low, high]: [f64; 2]) -> f64 {
    let along = (low - height).max(height - high);
    across.max(along).min(0.0) + across.max(0.0).hypot(along.max(0.0))
}

pub type Triangle = [Vector; 3];

/// The outward faces of a prism, whose corners run anticlockwise and can all be seen from `centre`.
pub fn shell(corners: &[Point], centre: Point, half_height: f64) -> Vec<Triangle> {
    let (up, middle) = (Vector::Z * half_height, raised(centre));
    let faces = |k: usize| {
        let [a, b] = [corners[k], corners[(k + 1) % corners.len()]].map(raised);
        [
            [middle + up, a + up, b + up],
            [middle - up, b - up, a - up],
            [a - up, b - up, b + up],
            [a - up, b + up, a + up],
        ]
    };
    (0..corners.len()).flat_map(faces).collect()
}

pub fn stl(triangles: &[Triangle], is_binary: bool) -> Vec<u8> {
    if is_binary {
        let record = |triangle: &Triangle| {
            let numbers = [Vector::ZERO].iter().chain(triangle).flat_map(Vector::to_array).collect::<Vec<_>>();
            numbers.into_iter().flat_map(|number| (number as f32).to_le_bytes()).chain([0; 2])
        };
        let count = (triangles.len() as u32).to_le_bytes();
        return [0; 80].into_iter().chain(count).chain(triangles.iter().flat_map(record)).collect();
    }
    let facet = |triangle: &Triangle| {
        let corners = triangle.map(|Vector { x, y, z }| format!("vertex {x} {y} {z}\n")).concat();
        format!("facet normal 0 0 0\nouter loop\n{corners}endloop\nendfacet\n")
    };
    format!("solid part\n{}endsolid part\n", triangles.iter().map(facet).collect::<String>()).into()
}
