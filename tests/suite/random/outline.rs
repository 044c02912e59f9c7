//! Convex outlines, and the signed gap between two.

use std::f64::consts::{FRAC_PI_4, FRAC_PI_8, TAU};

use fastrand::Rng;
pub use parry2d_f64::math::Vector as Point;

use super::between;

/// All that lies within `radius` of a convex polygon, a segment or a point. Corners run anticlockwise.
#[derive(Clone)]
pub struct Outline {
    pub corners: Vec<Point>,
    pub radius: f64,
}

impl Outline {
    pub fn disc(centre: Point, radius: f64) -> Self {
        Self { corners: vec![centre], radius }
    }

    /// The triangles that make up a polygon, all of which can be seen from `centre`.
    pub fn fan(corners: &[Point], centre: Point) -> Vec<Self> {
        let slice =
            |k: usize| Self { corners: vec![centre, corners[k], corners[(k + 1) % corners.len()]], radius: 0.0 };
        (0..corners.len()).map(slice).collect()
    }

    /// A link's, through two or three pins.
    pub fn of_link(pins: &[Point], width: f64, is_round: bool) -> Self {
        if is_round {
            return Self { corners: hull(pins.to_vec()), radius: 0.5 * width };
        }
        let spoke = (pins[1] - pins[0]).normalize() * (0.5 * width / FRAC_PI_8.cos());
        let spokes = (0..8).map(|k| Point::from_angle(FRAC_PI_8 + FRAC_PI_4 * f64::from(k)).rotate(spoke));
        Self { corners: hull(spokes.flat_map(|spoke| pins.iter().map(move |pin| *pin + spoke)).collect()), radius: 0.0 }
    }

    pub fn reach(&self, along: Point) -> f64 {
        self.corners.iter().map(|corner| corner.dot(along)).fold(f64::MIN, f64::max) + self.radius * along.length()
    }

    /// The least gap to any of some pieces. Where it is negative, only its sign is that of the whole.
    pub fn least_gap(&self, pieces: &[Self]) -> f64 {
        pieces.iter().map(|piece| self.gap(piece)).fold(f64::INFINITY, f64::min)
    }

    fn edges(&self) -> impl Iterator<Item = (Point, Point)> {
        self.corners.iter().copied().zip(self.corners.iter().copied().cycle().skip(1))
    }

    /// How far `other` stays outside the edge that parts them best.
    fn parting(&self, other: &Self) -> f64 {
        let outside = |(from, to): (Point, Point)| {
            let along = (to - from).normalize();
            other.corners.iter().map(|corner| (*corner - from).perp_dot(along)).fold(f64::INFINITY, f64::min)
        };
        self.edges().filter(|(from, to)| from != to).map(outside).fold(f64::NEG_INFINITY, f64::max)
    }

    fn nearest_corner(&self, other: &Self) -> f64 {
        let mut least = f64::INFINITY;
        for (from, to) in self.edges() {
            let (edge, square) = (to - from, (to - from).length_squared().max(1e-300));
            for corner in other.corners.iter().map(|corner| *corner - from) {
                least = least.min(corner.distance_squared(edge * (corner.dot(edge) / square).clamp(0.0, 1.0)));
            }
        }
        least.sqrt()
    }

    pub fn gap(&self, other: &Self) -> f64 {
        let parting = self.parting(other).max(other.parting(self));
        let is_apart = parting >= -1e-13 || self.corners.len() + other.corners.len() < 4;
        let cores = if is_apart { self.nearest_corner(other).min(other.nearest_corner(self)) } else { parting };
        cores - self.radius - other.radius
    }
}

pub fn hull(mut points: Vec<Point>) -> Vec<Point> {
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut corners = Vec::new();
    for _ in 0..2 {
        let floor = corners.len();
        for &point in &points {
            while matches!(corners[floor..], [.., a, b] if Point::perp_dot(b - a, point - a) <= 0.0) {
                corners.pop();
            }
            corners.push(point);
        }
        corners.pop();
        points.reverse();
    }
    corners
}

/// The corners of a polygon, often dented, all of which can be seen from `centre`.
pub fn star(random: &mut Rng, centre: Point, size: f64) -> Vec<Point> {
    let count = random.u32(5..9);
    let corner = |k: u32| {
        let angle = TAU * (f64::from(k) + 0.8 * random.f64()) / f64::from(count);
        centre + Point::from_angle(angle) * size * between(random, 0.3, 1.0)
    };
    (0..count).map(corner).collect()
}

#[test]
fn the_gap_agrees_with_parry() {
    use parry2d_f64::{math::Pose, query::contact, shape::ConvexPolygon};
    let mut random = Rng::with_seed(1);
    for _ in 0..500 {
        let [a, b] = [0.0, 2.0 * random.f64()]
            .map(|x| Outline { corners: hull(star(&mut random, Point::new(x, 0.0), 1.0)), radius: 0.0 });
        let [first, second] = [&a, &b].map(|it| ConvexPolygon::from_convex_hull(&it.corners).unwrap());
        let contact = contact(&Pose::IDENTITY, &first, &Pose::IDENTITY, &second, 10.0).unwrap().unwrap();
        assert!((contact.dist - a.gap(&b)).abs() < 1e-6, "{} and {}", contact.dist, a.gap(&b));
    }
}
