//! The triangles of a file, gathered from wherever its nodes put them.

use nalgebra::{Matrix4, Point3};

use super::{MOST_TRIANGLES, too_many};
use crate::geometry::space::Vector;
use crate::geometry::{Facet, triangulate};

/// Nodes may hold one another this deep, and be visited so often in all.
const DEPTH: usize = 200;
const VISITS: usize = 1_000_000;

pub type Transform = Matrix4<f64>;

#[derive(Debug, Default)]
pub struct Soup {
    pub facets: Vec<Facet>,
    /// What 1 stands for, if the format says.
    pub metres: Option<f64>,
    visits: usize,
}

/// Numbers between spaces.
pub fn numbers<T: std::str::FromStr>(text: &str) -> Result<Vec<T>, String> {
    let number = |word: &str| word.parse().map_err(|_| format!("`{:.20}` is not a number that fits there", word));
    text.split_ascii_whitespace().map(number).collect()
}

/// Adds the triangles of a face, whose corners are indices into `points`.
pub fn add_face(
    facets: &mut Vec<Facet>,
    points: &[Vector],
    corners: impl Iterator<Item = usize>,
) -> Result<(), String> {
    let point = |index: usize| {
        points.get(index).copied().ok_or_else(|| format!("a face names vertex {index}, and there are {}", points.len()))
    };
    let face = corners.map(point).collect::<Result<smallvec::SmallVec<[Vector; 4]>, _>>()?;
    match face[..] {
        [a, b, c] => facets.push([a, b, c]),
        _ => facets.extend(triangulate(&face).into_iter().map(|triangle| triangle.map(|corner| face[corner]))),
    }
    if facets.len() > MOST_TRIANGLES { Err(too_many()) } else { Ok(()) }
}

/// Adds a strip of triangles, or a fan.
pub fn add_strip(facets: &mut Vec<Facet>, points: &[Vector], corners: &[usize], is_fan: bool) -> Result<(), String> {
    (2..corners.len()).try_for_each(|last| {
        let triangle = if is_fan { [0, last - 1, last] } else { [last - 2 + last % 2, last - 1 - last % 2, last] };
        add_face(facets, points, triangle.into_iter().map(|corner| corners[corner]))
    })
}

impl Soup {
    pub fn of(facets: Vec<Facet>) -> Self {
        Self { facets, ..Self::default() }
    }

    pub fn in_unit(metres: f64) -> Self {
        Self { metres: Some(metres), ..Self::default() }
    }

    /// Counts a node, so that nodes which hold themselves, or each other many times, come to an end.
    pub fn visit(&mut self, depth: usize) -> Result<(), String> {
        self.visits += 1;
        match depth > DEPTH {
            true => Err(format!("its nodes hold one another more than {DEPTH} deep")),
            false if self.visits > VISITS => Err(format!("it has more than {VISITS} nodes")),
            false => Ok(()),
        }
    }

    /// A transform that mirrors leaves them facing outward.
    pub fn add(&mut self, facets: &[Facet], transform: &Transform) -> Result<(), String> {
        if self.facets.len() + facets.len() > MOST_TRIANGLES {
            return Err(too_many());
        }
        let order = if transform.fixed_view::<3, 3>(0, 0).determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
        let place = |corner: Vector| transform.transform_point(&Point3::from(corner)).into();
        self.facets.extend(facets.iter().map(|facet| order.map(|corner| place(facet[corner]))));
        Ok(())
    }

    /// Its triangles, stretched along each axis.
    pub fn scaled(mut self, factors: Vector) -> Vec<Facet> {
        for facet in &mut self.facets {
            *facet = facet.map(|corner| [0, 1, 2].map(|k| corner[k] * factors[k] + 0.0));
            if factors.iter().product::<f64>() < 0.0 {
                facet.swap(1, 2);
            }
        }
        self.facets
    }
}
