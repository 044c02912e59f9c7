//! One shape or pin, placed over a box.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::geometry::{
    Contact, Form, Lying, Piece, Placed, Plate, Plates, Rim, comes_within, contact, cut, gap_ceiling, gap_floor,
    nominal_pieces, reach,
};
use crate::lower::System;
use crate::math::{Expr, Frame, Interval, Tape, Taylor, Var, with_slots};
use crate::model::BodyId;

/// Covers the rounding of the distance between two boxes.
pub const BOX_ROUNDING: f64 = 1e-14;

/// The evaluations that the stand-ins for a profile are worth.
const RIM_WEIGHT: u64 = 6;

/// An item, and the body from which it is seen.
pub type Seen = (usize, BodyId);

/// A form over the box, and at its centre.
type Forms = Rc<(Form<Taylor>, Form<f64>)>;

/// How to place one item.
pub struct ItemTapes {
    frame: Tape,
    /// The numbers of the form, in the order in which `map` visits them, if a tolerance changes any.
    sizes: Option<Tape>,
    form: Forms,
    /// If it is a plate: that, with x and y of its origin and of its x axis.
    plate: Option<(Rc<Plate>, Tape)>,
    ring: Option<Ring>,
    rim: Option<Rc<Rim>>,
    /// The true outline lies within this of the ring.
    pub blur: f64,
}

/// A polygon that tolerances reshape, and that is therefore cut anew in each box.
struct Ring {
    /// The x and y of each corner, after the two heights if it has any.
    tape: Tape,
    is_prism: bool,
    nominal: Vec<Vec<usize>>,
}

impl Ring {
    fn new(system: &System, corners: &[[Expr; 2]], form: &Form<Expr>) -> Self {
        let heights = match form {
            Form::Solid(pieces) => {
                [pieces[0].points.first(), pieces[0].points.last()].iter().flatten().map(|it| it[2]).collect()
            }
            _ => Vec::new(),
        };
        let tape = Tape::new(&system.graph, &[&heights, corners.as_flattened()].concat());
        let drawn = tape.evaluate(|var| system.drawn[var.index()]);
        Self { nominal: nominal_pieces(drawn[heights.len()..].as_chunks().0), is_prism: !heights.is_empty(), tape }
    }

    fn forms(&self, load: impl Fn(Var) -> Taylor) -> (Form<Taylor>, Option<Form<Taylor>>) {
        let values = self.tape.evaluate(load);
        let (heights, corners) = values.as_chunks().0.split_at(usize::from(self.is_prism));
        let cut = cut(corners, heights.first(), &self.nominal);
        (cut.outer, cut.inner)
    }
}

pub struct Posed {
    /// That of a plate is made only if it is needed.
    frame: OnceCell<Box<Frame<Taylor>>>,
    form: Forms,
    /// Where `form` may hold more than the shape: a form that holds no more.
    inner: Option<Form<Taylor>>,
    plate: Option<Lying>,
    rim: Option<Rc<Rim>>,
    pub reach: [Interval; 3],
    /// How far `form` may reach beyond the shape, where that is more than the resolution. `inner` may, by half of it.
    pub blur: f64,
}

impl ItemTapes {
    pub fn new(system: &System, (index, base): Seen) -> Self {
        let (item, graph) = (system.item(index, base), &system.graph);
        let mut sizes = Vec::new();
        let centre = item.form.map(|&size| {
            sizes.push(size);
            graph.value(size).unwrap_or(f64::NAN)
        });
        let is_fixed = sizes.iter().all(|&size| graph.value(size).is_some());
        let Frame { origin, axes: [along, _, up] } = item.frame;
        let rise = graph.value(up[2]).filter(|_| is_fixed && up[..2] == [Expr::ZERO; 2]);
        let plate = rise.and_then(|rise| Plate::new(&centre, rise < 0.0));
        let profile = system.model.shapes.get(index).and_then(|shape| shape.profile.as_ref());
        Self {
            rim: profile.and_then(|it| Some(Rc::new(Rim::new(it.corners.as_ref()?, it.error)))),
            frame: Tape::new(graph, &item.frame.entries().copied().collect::<Vec<_>>()),
            sizes: (!is_fixed).then(|| Tape::new(graph, &sizes)),
            form: Rc::new((centre.map(|&size| Taylor::constant(size)), centre)),
            plate: plate.map(|plate| (Rc::new(plate), Tape::new(graph, &[origin[0], origin[1], along[0], along[1]]))),
            blur: profile.filter(|it| it.corners.is_none()).map_or(0.0, |it| it.error),
            ring: item.ring.map(|corners| Ring::new(system, &corners, &item.form)),
        }
    }

    pub fn inputs(&self) -> impl Iterator<Item = Var> + '_ {
        let sizes = self.sizes.iter().chain(self.ring.as_ref().map(|ring| &ring.tape));
        self.frame.inputs().chain(sizes.flat_map(Tape::inputs))
    }

    pub fn pose(&self, load: impl Fn(Var) -> Taylor) -> Posed {
        with_slots(|slots| self.pose_in(slots, load))
    }

    fn pose_in(&self, slots: &mut Vec<Taylor>, load: impl Fn(Var) -> Taylor) -> Posed {
        let plate = self.plate.as_ref().and_then(|(plate, tape)| {
            let mut entries = tape.run(slots, &load).cloned();
            Lying::new(plate, [entries.next()?, entries.next()?], [entries.next()?, entries.next()?])
        });
        if let Some(reach) = plate.as_ref().map(Lying::reach) {
            return Posed {
                frame: OnceCell::new(),
                form: Rc::clone(&self.form),
                inner: None,
                plate,
                rim: None,
                reach,
                blur: 0.0,
            };
        }
        let mut entries = self.frame.run(slots, &load).cloned();
        let frame = Box::new(Frame::IDENTITY.map(|_| entries.next().unwrap_or_else(Taylor::unknown)));
        let (form, inner) = match (&self.ring, &self.sizes) {
            (Some(ring), _) => {
                let (outer, inner) = ring.forms(&load);
                if self.blur == 0.0 {
                    (Some(outer), inner)
                } else {
                    let rounded = |piece: &Piece<Taylor>| Piece { disc: Taylor::constant(self.blur), ..piece.clone() };
                    (Some(Form::Outline(outer.pieces().iter().map(rounded).collect())), inner.or(Some(outer)))
                }
            }
            (_, Some(sizes)) => {
                let mut sizes = sizes.evaluate(&load).into_iter();
                (Some(self.form.1.map(|_| sizes.next().unwrap_or_else(Taylor::unknown))), None)
            }
            _ => (None, None),
        };
        let form = form.map_or(Rc::clone(&self.form), |form| {
            let centre = form.map(Taylor::centre);
            Rc::new((form, centre))
        });
        let disc = self.rim.as_ref().map(|rim| rim.disc());
        Posed {
            reach: reach(Placed { frame: &frame, form: disc.as_ref().unwrap_or(&form.0) }),
            rim: self.rim.clone(),
            frame: frame.into(),
            form,
            inner,
            plate,
            blur: 2.0 * self.blur,
        }
    }
}

impl Posed {
    fn frame(&self) -> &Frame<Taylor> {
        self.frame.get_or_init(|| Box::new(self.plate.as_ref().expect("all but a plate come with a frame").frame()))
    }

    /// It holds the shape, and is the shape if that [`Self::is_exact`].
    pub fn placed(&self) -> Placed<'_, Taylor> {
        Placed { frame: self.frame(), form: &self.form.0 }
    }

    pub fn is_exact(&self) -> bool {
        self.inner.is_none()
    }

    /// The shape holds it.
    pub fn placed_within(&self) -> Placed<'_, Taylor> {
        Placed { frame: self.frame(), form: self.inner.as_ref().unwrap_or(&self.form.0) }
    }

    pub fn plates<'a>(&'a self, other: &'a Self) -> Option<Plates<'a>> {
        Some(Plates([self.plate.as_ref()?, other.plate.as_ref()?]))
    }

    /// If one of the two is a profile: that, and the two with it first.
    fn rim_and_other<'a>(&'a self, other: &'a Self) -> Option<(&'a Rim, [&'a Self; 2])> {
        [[self, other], [other, self]].into_iter().find_map(|pair| Some((pair[0].rim.as_deref()?, pair)))
    }

    pub fn is_mesh(&self) -> bool {
        matches!(self.form.1, Form::Mesh(_))
    }

    /// How many plain evaluations one with this shape is worth.
    pub fn weight(&self) -> u64 {
        match &self.form.1 {
            _ if self.rim.is_some() => RIM_WEIGHT,
            Form::Outline(pieces) | Form::Solid(pieces) => pieces.len().isqrt() as u64 / 2,
            Form::Mesh(mesh) => 2 * mesh.triangles().len().isqrt() as u64,
        }
    }

    /// A lower bound on the gap, from the two boxes alone.
    pub fn apart_from(&self, other: &Self) -> f64 {
        let apart = self.reach.iter().zip(&other.reach).map(|(a, b)| (a.lo - b.hi).max(b.lo - a.hi).max(0.0).powi(2));
        Some(apart.sum::<f64>().sqrt() * (1.0 - BOX_ROUNDING)).filter(|&gap| gap > 0.0).unwrap_or(f64::NEG_INFINITY)
    }

    pub fn floor(&self, other: &Self, enough: f64) -> Vec<Taylor> {
        let of_plates = self.plates(other).and_then(|plates| plates.floor(enough));
        of_plates.unwrap_or_else(|| match self.rim_and_other(other) {
            Some((rim, [own, other])) => rim.floor(own.placed(), other.placed(), enough),
            None => gap_floor(self.placed(), other.placed(), enough),
        })
    }

    pub fn ceiling(&self, other: &Self) -> Vec<Taylor> {
        let of_plates = self.plates(other).and_then(|plates| plates.ceiling());
        let terms = of_plates.unwrap_or_else(|| match self.rim_and_other(other) {
            Some((rim, [own, other])) => rim.ceiling(own.placed(), other.placed_within()),
            None => gap_ceiling(self.placed_within(), other.placed_within()),
        });
        terms.into_iter().map(|term| term.offset(0.5 * (self.blur + other.blur))).collect()
    }

    /// At the centre of the box.
    pub fn comes_within(&self, other: &Self, distance: f64) -> bool {
        self.apart_from(other) <= distance
            && match self.rim_and_other(other) {
                Some(_) => self.contact(other).gap <= distance,
                None => self.at_centre(other, |a, b| comes_within(a, b, distance)),
            }
    }

    pub fn contact(&self, other: &Self) -> Contact {
        self.at_centre(other, |a, b| match (&self.rim, &other.rim) {
            (Some(rim), _) => rim.contact(a, b),
            (_, Some(rim)) => {
                let Contact { gap, on_a, on_b } = rim.contact(b, a);
                Contact { gap, on_a: on_b, on_b: on_a }
            }
            _ => contact(a, b),
        })
    }

    fn at_centre<T>(&self, other: &Self, work: impl FnOnce(Placed<f64>, Placed<f64>) -> T) -> T {
        let frames = [self, other].map(|posed| posed.frame().map(Taylor::centre));
        work(Placed { frame: &frames[0], form: &self.form.1 }, Placed { frame: &frames[1], form: &other.form.1 })
    }
}
