//! Finds, in floats, where two convex cores are nearest or overlap least deeply.
//!
//! The search runs on their difference, the set of all `b − a`, whose signed distance from the origin is their gap.

use smallvec::{SmallVec, smallvec};

use super::epa::Polytope;
use crate::geometry::bounds::body::{Core, Spot};
use crate::geometry::space::{
    AXES, Vector, abs, add, cross, dot, greatest, norm, reject, scale, side, sub, triangle_axes, unit,
};
use crate::geometry::work;

/// The share of the pieces' size below which a length is rounding.
const NOISE: f64 = 2e-14;
/// Polytopes end in a few rounds. Curved pieces only converge, and may stall on rounding.
const MOST_ROUNDS: usize = 100;
const MOST_STALLS: usize = 3;
/// A tilt that only breaks ties.
const NUDGE: f64 = 1e-9;
/// A search has converged if its two bounds are within so many times the noise.
const CONVERGED: f64 = 4.0;
/// As shares of the size: a gap from which the way between the cores is a good normal, and a depth that is only a touch.
const CLEAR: f64 = 1e-4;
const TOUCH: f64 = 1e-10;

/// A point of the difference, and the spots that make it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Corner {
    pub spots: [Spot; 2],
    pub at: Vector,
}

/// Up to three corners, and the weights that give their point nearest to the origin.
#[derive(Clone, Debug)]
pub struct Simplex {
    pub corners: SmallVec<[(Corner, f64); 3]>,
    pub nearest: Vector,
}

impl Simplex {
    pub fn of_point(corner: Corner) -> Self {
        Self { corners: smallvec![(corner, 1.0)], nearest: corner.at }
    }

    pub fn of_segment(p: Corner, q: Corner) -> Self {
        let edge = sub(q.at, p.at);
        let (before, after) = (-dot(p.at, edge), dot(q.at, edge));
        if before <= 0.0 || after <= 0.0 {
            return Self::of_point(if before <= 0.0 { p } else { q });
        }
        // Written so as to stay square to the edge however close the origin is.
        let nearest = scale(1.0 / dot(edge, edge), cross(edge, cross(p.at, edge)));
        Self { corners: smallvec![(p, after / (before + after)), (q, before / (before + after))], nearest }
    }

    pub fn of_triangle(corners: [Corner; 3]) -> Self {
        let normal = triangle_axes(corners.map(|corner| corner.at)).map_or([0.0; 3], |axes| axes[1]);
        let opposite = |i: usize| (corners[(i + 1) % 3], corners[(i + 2) % 3]);
        let areas = [0, 1, 2].map(opposite).map(|(p, q)| dot(normal, cross(p.at, sub(q.at, p.at))));
        if areas.iter().all(|&area| area > 0.0) {
            let weights = scale(1.0 / areas.iter().sum::<f64>(), areas);
            let nearest = scale(dot(normal, corners[0].at), normal);
            return Self { corners: corners.into_iter().zip(weights).collect(), nearest };
        }
        let sides = (0..3).filter(|&i| areas[i] <= 0.0).map(opposite).map(|(p, q)| Self::of_segment(p, q));
        Self::best(sides).unwrap_or_else(|| Self::of_point(corners[0]))
    }

    /// The nearest face of a tetrahedron that holds its last corner, or none if the origin is inside.
    fn of_tetrahedron([a, b, c, new]: [Corner; 4], is_outside: bool) -> Option<Self> {
        let faces = [[a, b, new], [b, c, new], [c, a, new]];
        let volume = side([a.at, c.at, b.at], new.at);
        let is_facing = |face: &[Corner; 3]| side(face.map(|corner| corner.at), [0.0; 3]) * volume <= 0.0;
        let facing = Self::best(faces.into_iter().filter(is_facing).map(Self::of_triangle));
        facing.or_else(|| is_outside.then(|| Self::of_triangle([a, b, c])))
    }

    pub fn best(choices: impl Iterator<Item = Self>) -> Option<Self> {
        greatest(choices, |choice| -dot(choice.nearest, choice.nearest))
    }

    fn grown(&self, new: Corner, is_outside: bool) -> Option<Self> {
        match self.corners[..] {
            [(a, _), (b, _), (c, _)] => Self::of_tetrahedron([a, b, c, new], is_outside),
            [(a, _), (b, _)] => Some(Self::of_triangle([a, b, new])),
            _ => Some(Self::of_segment(self.corners[0].0, new)),
        }
    }
}

/// The point nearest the origin of a convex set, to a share of its distance. `None` if the set seems to hold the origin.
///
/// `lowest` gives the point of the set that is least far along a direction, and `guess` is a direction to start from.
pub fn nearest_point(guess: Vector, share: f64, lowest: impl Fn(Vector) -> Vector) -> Option<Vector> {
    let corner = |direction: Vector| Corner { at: lowest(direction), ..Corner::default() };
    let (mut simplex, mut is_outside) = (Simplex::of_point(corner(guess)), false);
    for _ in 0..MOST_ROUNDS {
        let (nearest, square) = (simplex.nearest, dot(simplex.nearest, simplex.nearest));
        let next = corner(nearest);
        is_outside |= dot(nearest, next.at) > 0.0;
        if dot(nearest, next.at) >= (1.0 - share) * square || simplex.corners.iter().any(|old| old.0.at == next.at) {
            break;
        }
        let grown = simplex.grown(next, is_outside)?;
        if dot(grown.nearest, grown.nearest) >= square {
            break;
        }
        simplex = grown;
    }
    is_outside.then_some(simplex.nearest)
}

/// The gap between two cores.
#[derive(Clone, Debug)]
pub struct Found {
    pub gap: f64,
    /// The unit direction from the first to the second in which they are farthest apart.
    pub normal: Vector,
    /// How far apart they are in that direction.
    pub separation: f64,
    pub simplex: Simplex,
}

#[derive(Clone, Copy)]
pub struct Difference<'a> {
    pub cores: [&'a Core; 2],
    pub flat: bool,
}

impl Difference<'_> {
    pub fn size(&self) -> f64 {
        self.cores[0].size + self.cores[1].size
    }

    /// Lengths below this are rounding.
    pub fn noise(&self) -> f64 {
        NOISE * self.size()
    }

    pub fn is_known(&self) -> bool {
        self.cores.iter().all(|core| core.is_known())
    }

    pub fn is_curved(&self) -> bool {
        self.cores.iter().any(|core| core.rim.is_some())
    }

    pub fn radius(&self) -> f64 {
        self.cores[0].radius + self.cores[1].radius
    }

    pub fn drift(&self) -> f64 {
        self.cores[0].most_drift() + self.cores[1].most_drift()
    }

    pub fn corner(&self, spots: [Spot; 2]) -> Corner {
        Corner { spots, at: sub(self.cores[1].at(spots[1]), self.cores[0].at(spots[0])) }
    }

    /// The corner that is least far along `normal`.
    #[inline]
    pub fn lowest(&self, normal: Vector) -> Corner {
        self.corner([self.cores[0].support(normal), self.cores[1].support(scale(-1.0, normal))])
    }

    /// A number that the gap between the whole pieces exceeds all over the box, whatever the search found.
    pub fn crude_floor(&self, normal: Vector) -> f64 {
        let drift = self.cores[0].drift_along(normal) + self.cores[1].drift_along(normal);
        dot(normal, self.lowest(normal).at) - self.radius() - drift
    }

    /// The nearest points of the whole pieces.
    pub fn points(&self, found: &Found) -> [Vector; 2] {
        [(0, 1.0), (1, -1.0)].map(|(side, sign)| {
            let core = self.cores[side];
            let parts =
                found.simplex.corners.iter().map(|(corner, weight)| scale(*weight, core.at(corner.spots[side])));
            parts.fold(scale(sign * core.radius, found.normal), add)
        })
    }

    /// Stops early, with a rough answer, once the crude floor is above `enough`.
    pub fn search(&self, enough: f64) -> Found {
        let [a, b] = self.cores;
        let middle = |core: &Core| add(core.points[0], core.points[core.points.len() / 2]);
        let (mut normal, noise) = (unit(sub(middle(b), middle(a))).unwrap_or(AXES[0]), self.noise());
        let (drift, clear) = (add(a.stray, b.stray), enough + self.radius() + a.radius_drift + b.radius_drift + noise);
        let mut corner = self.lowest(normal);
        let (mut simplex, mut separation, mut stalls) = (Simplex::of_point(corner), dot(normal, corner.at), 0);
        let mut is_inside = false;
        for _ in 0..MOST_ROUNDS {
            let distance = norm(simplex.nearest);
            work::count(1);
            if separation - dot(abs(normal), drift) > clear {
                return Found { gap: distance, normal, separation, simplex };
            } else if distance <= noise || distance - separation <= noise || stalls > MOST_STALLS {
                break;
            }
            let trial = scale(1.0 / distance, simplex.nearest);
            corner = self.lowest(trial);
            if dot(trial, corner.at) > separation {
                (normal, separation) = (trial, dot(trial, corner.at));
            }
            if distance - separation <= noise || simplex.corners.iter().any(|old| old.0.at == corner.at) {
                break;
            }
            let Some(next) = simplex.grown(corner, separation > 0.0) else {
                is_inside = true;
                break;
            };
            stalls += usize::from(norm(next.nearest) >= distance);
            simplex = next;
        }
        let gap = if is_inside { 0.0 } else { norm(simplex.nearest) };
        self.settle(Found { gap, normal, separation, simplex }, corner)
    }

    /// The axis of a disc that is not just a shadow.
    pub fn disc_axis(&self) -> Option<Vector> {
        self.cores.iter().find_map(|core| core.rim).filter(|_| !self.flat).and_then(|[u, v]| unit(cross(u, v)))
    }

    /// The way out square to a disc's axis. Near that axis all such ways are much alike, which a polytope cannot resolve.
    fn sideways(&self) -> Option<Found> {
        let axis = self.disc_axis()?;
        let flatten = |core: &Core| core.points.iter().map(|&point| reject(point, axis)).collect();
        let shadows = self.cores.map(|core| Core { points: flatten(core), rim: None, ..core.clone() });
        let seen = Difference { cores: shadows.each_ref(), flat: false }.search(f64::INFINITY);
        let normal = unit(reject(seen.normal, axis)).filter(|_| seen.gap > self.noise())?;
        let (separation, facing) = (dot(normal, self.lowest(normal).at), self.lowest(normal).spots);
        let end = |sign: f64| {
            let spots = self.lowest(add(normal, scale(sign * NUDGE, axis))).spots;
            self.corner([0, 1].map(|side| Spot { rim: facing[side].rim, ..spots[side] }))
        };
        Some(Found { gap: separation, normal, separation, simplex: Simplex::of_segment(end(1.0), end(-1.0)) })
    }

    /// Looks from the inside if the cores overlap, or come too close for the way between them to be a good normal.
    fn settle(&self, outside: Found, last: Corner) -> Found {
        if outside.gap - outside.separation <= CONVERGED * self.noise() || outside.separation > CLEAR * self.size() {
            return outside;
        }
        let mut inside = Polytope::new(*self, &outside.simplex, last).deepen();
        inside = self.sideways().filter(|found| found.separation > inside.separation + self.noise()).unwrap_or(inside);
        if inside.gap > -TOUCH * self.size() && norm(outside.simplex.nearest) < norm(inside.simplex.nearest) {
            // The cores only touch, and the search from outside knows better where.
            inside.simplex = outside.simplex.clone();
        }
        if outside.gap <= self.noise() && inside.separation >= outside.separation {
            inside
        } else if inside.separation > outside.separation {
            Found { normal: inside.normal, separation: inside.separation, ..outside }
        } else {
            Found { gap: if outside.gap <= self.noise() { outside.separation } else { outside.gap }, ..outside }
        }
    }
}
