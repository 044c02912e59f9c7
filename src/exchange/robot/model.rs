//! A robot as URDF and MJCF both describe it. Lengths are in metres, and angles in radians.

use std::path::PathBuf;

use nalgebra::{Isometry3, Matrix3, Vector3};

use crate::source::Span;

pub type Pose = Isometry3<f64>;

/// The first link is the root, and each joint comes after that of its parent.
#[derive(Default)]
pub struct Robot {
    pub name: String,
    pub links: Vec<Link>,
    pub joints: Vec<Joint>,
    pub closures: Vec<Closure>,
    pub ignored: Vec<[usize; 2]>,
}

#[derive(Default)]
pub struct Link {
    pub name: String,
    /// In the world.
    pub pose: Pose,
    pub geoms: Vec<Geom>,
    pub mass: Option<Mass>,
}

/// In its link's frame. The inertia is about the centre.
pub struct Mass {
    pub mass: f64,
    pub centre: Vector3<f64>,
    pub inertia: Matrix3<f64>,
}

pub struct Geom {
    /// In its link's frame.
    pub pose: Pose,
    pub solid: Solid,
}

/// Each is centred on its frame, with its length along z.
pub enum Solid {
    Box(Vector3<f64>),
    /// One that stands for the ground, below its frame.
    Floor(Vector3<f64>),
    Ball(f64),
    Rod {
        radius: f64,
        length: f64,
    },
    Capsule {
        radius: f64,
        length: f64,
    },
    Mesh {
        path: PathBuf,
        scale: Vector3<f64>,
        is_hull: bool,
    },
    Hull(Vec<Vector3<f64>>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Motion {
    Fixed,
    Turns,
    Slides,
    Ball,
    Planar,
    Floating,
}

pub struct Joint {
    pub name: String,
    pub span: Span,
    pub motion: Motion,
    /// The parent and the child.
    pub links: [usize; 2],
    /// In the world.
    pub origin: Vector3<f64>,
    pub axis: Vector3<f64>,
    /// Its value as it is drawn.
    pub reference: f64,
    pub range: Option<[f64; 2]>,
    pub role: Role,
    pub is_actuated: bool,
}

pub enum Role {
    Driven,
    /// A loop decides it.
    Passive,
    /// How far it is from its drawn value is this polynomial, lowest power first, of how far another joint is.
    Follows(Option<usize>, Vec<f64>),
}

/// Holds a frame of one link to a frame of another.
pub struct Closure {
    pub name: String,
    pub sides: [(usize, Pose); 2],
    pub hold: Hold,
}

pub enum Hold {
    Weld,
    Point,
    /// The loop lies in a plane with this normal, along which the point needs no holding.
    InPlane(Vector3<f64>),
}

impl Joint {
    /// One that holds its child where it is.
    pub fn fixed(name: &str, span: Span, links: [usize; 2], origin: Vector3<f64>) -> Self {
        let (motion, axis, role) = (Motion::Fixed, Vector3::z(), Role::Driven);
        Self {
            name: name.to_owned(),
            span,
            motion,
            links,
            origin,
            axis,
            reference: 0.0,
            range: None,
            role,
            is_actuated: false,
        }
    }

    pub fn has_value(&self) -> bool {
        matches!(self.motion, Motion::Turns | Motion::Slides)
    }
}

impl Robot {
    /// Whether each link is welded to the root.
    pub fn fixed_links(&self) -> Vec<bool> {
        let mut is_fixed = vec![true; self.links.len()];
        self.joints.iter().for_each(|it| is_fixed[it.links[1]] = is_fixed[it.links[0]] && it.motion == Motion::Fixed);
        is_fixed
    }
}
