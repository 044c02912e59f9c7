//! One shape or pin, placed over a box.

use std::cell::OnceCell;
use std::rc::Rc;

use super::forms::{Forms, Ring};
use super::profile::{Profiled, Rimmed};
use crate::geometry::{
    Bore, Contact, Form, Lying, Placed, Plate, Plates, Whole, comes_within, contact, extent_terms, gap_ceiling,
    gap_floor, reach,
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

/// How to place one item.
pub struct ItemTapes {
    frame: Tape,
    /// The numbers of the form and its bores, in the order in which `map` visits them, if a tolerance changes any.
    sizes: Option<Tape>,
    plain: usize,
    bores: Vec<Bore<f64>>,
    form: Rc<Forms>,
    /// If it is a plate: that, with x and y of its origin and of its x axis.
    plate: Option<(Rc<Plate>, Tape)>,
    ring: Option<Ring>,
    profile: Option<Rc<Profiled>>,
}

pub struct Posed {
    /// That of a plate is made only if it is needed.
    frame: OnceCell<Box<Frame<Taylor>>>,
    /// And so is that of a profile.
    form: OnceCell<Rc<Forms>>,
    plate: Option<Lying>,
    profile: Option<Box<Rimmed>>,
    pub reach: [Interval; 3],
}

impl ItemTapes {
    pub fn new(system: &System, (index, base): Seen) -> Self {
        let (item, graph) = (system.item(index, base), &system.graph);
        let mut sizes = Vec::new();
        let mut note = |&size: &Expr| {
            sizes.push(size);
            graph.value(size).unwrap_or(f64::NAN)
        };
        let (shape, centre) = (system.model.shapes.get(index), item.form.map(&mut note));
        let holes = shape.map(|shape| shape.holes.clone()).unwrap_or_default();
        let bores: Vec<_> = holes.bores.iter().map(|bore| bore.map(|&size| note(&system.measure(size)))).collect();
        let exact = |&size: &f64| Taylor::constant(size);
        let is_fixed = sizes.iter().all(|&size| graph.value(size).is_some());
        let Frame { origin, axes: [along, _, up] } = item.frame;
        let rise = graph.value(up[2]).filter(|_| is_fixed && bores.is_empty() && up[..2] == [Expr::ZERO; 2]);
        let plate = rise.and_then(|rise| Plate::new(&centre, rise < 0.0));
        let mut ring = item.ring.map(|corners| Ring::new(system, &corners, &holes.starts, &item.form));
        let profile = shape.and_then(|shape| shape.profile.as_ref());
        Self {
            profile: profile.map(|it| Rc::new(Profiled::new(system, it, ring.take(), &centre))),
            frame: Tape::new(graph, &item.frame.entries().copied().collect::<Vec<_>>()),
            sizes: (!is_fixed).then(|| Tape::new(graph, &sizes)),
            form: Rc::new(Forms::with_bores(
                centre.map(exact),
                holes.plain,
                bores.iter().map(|it| it.map(exact)).collect(),
            )),
            plain: holes.plain,
            bores,
            plate: plate
                .filter(|_| profile.is_none())
                .map(|plate| (Rc::new(plate), Tape::new(graph, &[origin[0], origin[1], along[0], along[1]]))),
            ring,
        }
    }

    pub fn inputs(&self) -> impl Iterator<Item = Var> + '_ {
        let sizes = self
            .sizes
            .iter()
            .chain(self.ring.as_ref().map(|ring| &ring.tape))
            .chain(self.profile.as_ref().map(|it| &it.build));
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
            return Posed { frame: OnceCell::new(), form: Rc::clone(&self.form).into(), plate, profile: None, reach };
        }
        let mut entries = self.frame.run(slots, &load).cloned();
        let frame = Box::new(Frame::IDENTITY.map(|_| entries.next().unwrap_or_else(Taylor::unknown)));
        if let Some(profile) = self.profile.as_ref().map(|it| Box::new(Rimmed::new(it, &load))) {
            let reach = reach(Placed { frame: &frame, form: &profile.disc() });
            return Posed { frame: frame.into(), form: OnceCell::new(), plate, profile: Some(profile), reach };
        }
        let form = match (&self.ring, &self.sizes) {
            (Some(ring), _) => Rc::new(ring.forms(&load)),
            (_, Some(sizes)) => {
                let mut sizes = sizes.evaluate(&load).into_iter();
                let mut next = |_: &f64| sizes.next().unwrap_or_else(Taylor::unknown);
                let form = self.form.centre.map(&mut next);
                Rc::new(Forms::with_bores(form, self.plain, self.bores.iter().map(|it| it.map(&mut next)).collect()))
            }
            _ => Rc::clone(&self.form),
        };
        Posed {
            reach: reach(Placed { frame: &frame, form: &form.outer }),
            frame: frame.into(),
            form: form.into(),
            plate,
            profile: None,
        }
    }
}

impl Posed {
    fn frame(&self) -> &Frame<Taylor> {
        self.frame.get_or_init(|| Box::new(self.plate.as_ref().expect("all but a plate come with a frame").frame()))
    }

    fn form(&self) -> &Forms {
        self.form.get_or_init(|| self.profile.as_ref().expect("all but a profile come with a form").forms())
    }

    /// It holds the shape, and is the shape if that [`Self::is_exact`].
    pub fn placed(&self) -> Placed<'_, Taylor> {
        Placed { frame: self.frame(), form: &self.form().outer }
    }

    /// A frame and a form that hold the shape, and whether they are the shape, but for their own doubt. A profile is
    /// followed to this share of its size.
    pub fn outline(&self, share: f64) -> (Frame<Taylor>, Form<Taylor>, bool) {
        match self.profile.as_ref().and_then(|profile| profile.rough(share)) {
            Some(rough) => (self.frame().clone(), rough, true),
            None => (self.frame().clone(), self.form().outer.clone(), self.is_exact()),
        }
    }

    pub fn is_exact(&self) -> bool {
        self.form().within().is_none()
    }

    /// Whether each piece of [`Self::placed_within`] lies in the same piece of [`Self::placed`].
    pub fn has_like_pieces(&self) -> bool {
        self.form().inner.is_none()
    }

    /// The two with these forms, if either has round holes.
    fn pierced<'a>(&'a self, other: &'a Self, place: fn(&Self) -> Placed<Taylor>) -> Option<[Whole<'a>; 2]> {
        let holes = [self, other].map(|it| it.form.get().and_then(|form| form.pierced.as_ref()));
        holes.iter().any(Option::is_some).then(|| [Whole(place(self), holes[0]), Whole(place(other), holes[1])])
    }

    /// Terms whose greatest is how far it reaches that way, and how far they may be blurred.
    pub fn extent(&self, direction: &[Taylor; 3]) -> (Vec<Taylor>, f64) {
        let (terms, blur) = match &self.profile {
            Some(profile) => (profile.placed(self.frame()).extent(direction), profile.blur()),
            None => {
                let form = self.form().pierced.as_ref().map_or(&self.form().outer, |it| &it.filled);
                (extent_terms(Placed { frame: self.frame(), form }, direction), self.blur())
            }
        };
        let blurred = Taylor::within(Interval::new(-blur, 0.0));
        (terms.iter().map(|term| term + &blurred).collect(), blur)
    }

    /// See [`Forms::blur`].
    pub fn blur(&self) -> f64 {
        self.form().blur
    }

    /// The shape holds it.
    pub fn placed_within(&self) -> Placed<'_, Taylor> {
        Placed { frame: self.frame(), form: self.form().within().unwrap_or(&self.form().outer) }
    }

    pub fn plates<'a>(&'a self, other: &'a Self) -> Option<Plates<'a>> {
        Some(Plates([self.plate.as_ref()?, other.plate.as_ref()?]))
    }

    /// If one of the two is a profile: that, and the two with it first.
    fn profile_first<'a>(&'a self, other: &'a Self) -> Option<(&'a Rimmed, [&'a Self; 2])> {
        [[self, other], [other, self]].into_iter().find_map(|pair| Some((pair[0].profile.as_deref()?, pair)))
    }

    pub fn is_mesh(&self) -> bool {
        self.profile.is_none() && matches!(self.form().centre, Form::Mesh(_))
    }

    /// How many plain evaluations one with this shape is worth.
    pub fn weight(&self) -> u64 {
        match self.form.get().map(|form| &form.centre) {
            None => RIM_WEIGHT,
            Some(Form::Mesh(mesh)) => 2 * mesh.triangles().len().isqrt() as u64,
            Some(form) if self.profile.is_some() => {
                form.pieces().iter().map(|it| it.points.len()).sum::<usize>().isqrt() as u64
            }
            Some(form) => form.pieces().len().isqrt() as u64 / 2,
        }
    }

    /// A lower bound on the gap, from the two boxes alone.
    pub fn apart_from(&self, other: &Self) -> f64 {
        let apart = self.reach.iter().zip(&other.reach).map(|(a, b)| (a.lo - b.hi).max(b.lo - a.hi).max(0.0).powi(2));
        Some(apart.sum::<f64>().sqrt() * (1.0 - BOX_ROUNDING)).filter(|&gap| gap > 0.0).unwrap_or(f64::NEG_INFINITY)
    }

    pub fn floor(&self, other: &Self, enough: f64) -> Vec<Taylor> {
        if let Some([a, b]) = self.pierced(other, Self::placed) {
            return a.floor(b, enough);
        }
        let of_whole = || gap_floor(self.placed(), other.placed(), enough);
        match self.profile_first(other) {
            Some((profile, [own, other])) => profile.placed(own.frame()).floor(other.placed(), enough, of_whole),
            None => self.plates(other).and_then(|plates| plates.floor(enough)).unwrap_or_else(of_whole),
        }
    }

    /// Also gives how far the forms that were used may reach beyond the shapes.
    pub fn ceiling(&self, other: &Self) -> (Vec<Taylor>, f64) {
        let pierced = self.pierced(other, Self::placed_within);
        let quick = match self.profile_first(other) {
            _ if pierced.is_some() => pierced.map(|[a, b]| (a.ceiling(b), self.blur() + other.blur())),
            Some((profile, [own, other])) => profile
                .placed(own.frame())
                .ceiling(other.placed_within())
                .map(|terms| (terms, profile.blur() + other.blur())),
            None => self.plates(other).and_then(|plates| plates.ceiling()).map(|terms| (terms, 0.0)),
        };
        let (terms, blur) = quick
            .unwrap_or_else(|| (gap_ceiling(self.placed_within(), other.placed_within()), self.blur() + other.blur()));
        (terms.into_iter().map(|term| term.offset(blur)).collect(), blur)
    }

    /// At the centre of the box.
    pub fn comes_within(&self, other: &Self, distance: f64) -> bool {
        self.apart_from(other) <= distance
            && match self.profile_first(other) {
                Some(_) => self.contact(other).gap <= distance,
                None if self.pierced(other, Self::placed).is_some() => self.contact(other).gap <= distance,
                None => self.at_centre(|a| other.at_centre(|b| comes_within(a, b, distance))),
            }
    }

    pub fn contact(&self, other: &Self) -> Contact {
        if let Some([a, b]) = self.pierced(other, Self::placed) {
            return a.contact(b);
        }
        let quick = self.profile_first(other).and_then(|(profile, [own, second])| {
            let Contact { gap, on_a, on_b } = second.at_centre(|second| profile.contact(own.frame(), second))?;
            Some(if std::ptr::eq(own, self) {
                Contact { gap, on_a, on_b }
            } else {
                Contact { gap, on_a: on_b, on_b: on_a }
            })
        });
        quick.unwrap_or_else(|| self.at_centre(|a| other.at_centre(|b| contact(a, b))))
    }

    fn at_centre<T>(&self, work: impl FnOnce(Placed<f64>) -> T) -> T {
        work(Placed { frame: &self.frame().map(Taylor::centre), form: &self.form().centre })
    }
}
