//! The profile of a cam, placed over a box. Its rim bounds most gaps, and all of it is made only if that cannot.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use super::forms::{Forms, Ring};
use crate::geometry::{Contact, Form, Piece, Placed, PlacedRim, Rim};
use crate::lower::System;
use crate::math::{Frame, Tape, Taylor, Var};
use crate::model::Profile;

pub struct Profiled {
    rim: Arc<Rim>,
    blur: f64,
    /// Each tolerance, from −1 to 1.
    pub build: Tape,
    /// The coarse polygon, as tolerances shape it or as it is without, and how far the true outline may be from it.
    ring: Option<Ring>,
    coarse: Form<f64>,
    error: f64,
    whole: OnceCell<Rc<Forms>>,
}

pub struct Rimmed {
    profile: Rc<Profiled>,
    build: Vec<Taylor>,
    tolerances: Vec<(Var, Taylor)>,
}

impl Profiled {
    pub fn new(system: &System, profile: &Profile, ring: Option<Ring>, coarse: &Form<f64>) -> Self {
        let build = Tape::new(&system.graph, &profile.build.iter().map(|&it| system.measure(it)).collect::<Vec<_>>());
        let Profile { ref rim, blur, error, .. } = *profile;
        Self { rim: Arc::clone(rim), blur, build, ring, coarse: coarse.clone(), error, whole: OnceCell::new() }
    }
}

impl Rimmed {
    pub fn new(profile: &Rc<Profiled>, load: impl Fn(Var) -> Taylor) -> Self {
        let tolerances = profile.build.inputs().map(|var| (var, load(var))).collect();
        Self { profile: Rc::clone(profile), build: profile.build.evaluate(load), tolerances }
    }

    /// How far the rim may reach beyond the shape, where that is more than the resolution.
    pub fn blur(&self) -> f64 {
        self.profile.blur
    }

    pub fn disc(&self) -> Form<Taylor> {
        self.profile.rim.disc()
    }

    /// See [`Rim::rough`].
    pub fn rough(&self, share: f64) -> Option<Form<Taylor>> {
        self.profile.rim.rough(share)
    }

    pub fn placed<'a>(&'a self, frame: &'a Frame<Taylor>) -> PlacedRim<'a, Taylor> {
        PlacedRim { rim: &self.profile.rim, frame, build: &self.build }
    }

    /// At the centre of the box.
    pub fn contact(&self, frame: &Frame<Taylor>, other: Placed<f64>) -> Option<Contact> {
        let build: Vec<f64> = self.build.iter().map(Taylor::centre).collect();
        PlacedRim { rim: &self.profile.rim, frame: &frame.map(Taylor::centre), build: &build }.contact(other)
    }

    pub fn forms(&self) -> Rc<Forms> {
        let Profiled { ref rim, ref ring, ref coarse, blur, error, ref whole, .. } = *self.profile;
        let Some(ring) = ring else {
            return Rc::clone(whole.get_or_init(|| {
                let (centre, blur) = rim.whole().map_or_else(|| (coarse.clone(), 2.0 * error), |fine| (fine, blur));
                let outer = centre.map(|&size| Taylor::constant(size));
                Rc::new(Forms { inner: (blur > 0.0).then(|| outer.clone()), outer, centre, blur, pierced: None })
            }));
        };
        let load =
            |var: Var| self.tolerances.iter().find(|it| it.0 == var).map_or_else(Taylor::unknown, |it| it.1.clone());
        let Forms { outer, inner, .. } = ring.forms(load);
        let rounded = |piece: &Piece<Taylor>| Piece { disc: Taylor::constant(error), ..piece.clone() };
        let rounded = Form::Outline(outer.pieces().iter().map(rounded).collect());
        Rc::new(Forms { blur: 2.0 * error, ..Forms::new(rounded, inner.or(Some(outer))) })
    }
}
