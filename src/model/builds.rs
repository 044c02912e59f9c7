//! What sets one build apart from another, and what may be changed to find a better design.

use std::ops::Range;

use super::{Assertion, BodyId, Model, PinId, Report};
use crate::math::Var;
use crate::source::Span;
use crate::units::Dim;

/// A numeric `param`, by the path that `--set` takes; or one coordinate of a zone.
#[derive(Clone, Debug)]
pub struct Param {
    pub name: String,
    pub span: Span,
    pub dim: Dim,
    pub nominal: f64,
    /// Whether its value in the source has a tolerance, and the one that was set in its place has none.
    pub is_made_exact: bool,
    pub freedom: Option<Freedom>,
}

/// Where a `param` may be moved, and how its value is written.
#[derive(Clone, Copy, Debug)]
pub struct Freedom {
    pub range: [f64; 2],
    /// The source of the nominal value.
    pub written: Span,
    /// The SI value of a plain 1 there, if that is a plain number.
    pub plain: Option<f64>,
}

#[derive(Clone, Debug)]
pub struct Tolerance {
    /// Indexes [`Model::params`].
    pub param: usize,
    pub var: Var,
    /// The nominal value lies between them.
    pub low: f64,
    pub high: f64,
    pub scatter: Scatter,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scatter {
    Normal { cpk: f64 },
    Uniform,
}

/// Two or three tolerances that together keep within a disc or a ball, about the middles of their bands.
#[derive(Clone, Debug)]
pub struct Zone {
    pub name: String,
    pub tolerances: Range<usize>,
    pub radius: f64,
    /// For play, which is drawn anew in each pose: the pin, and the link whose hole is off its centre.
    pub hole: Option<(PinId, BodyId)>,
}

/// One tolerance as the user wrote it: a band, or a zone.
pub struct Contributor<'a> {
    pub name: &'a str,
    pub span: Span,
    pub dim: Dim,
    pub tolerances: Range<usize>,
    pub zone: Option<&'a Zone>,
}

#[derive(Clone, Debug)]
pub struct Goal {
    pub report: Report,
    pub is_greatest: bool,
}

/// The statements that read statistics.
#[derive(Clone, Debug, Default)]
pub struct Sampled {
    pub assertions: Vec<Assertion>,
    pub reports: Vec<Report>,
}

impl Sampled {
    pub fn is_empty(&self) -> bool {
        self.assertions.is_empty() && self.reports.is_empty()
    }
}

impl Contributor<'_> {
    pub fn is_play(&self) -> bool {
        self.zone.is_some_and(|zone| zone.hole.is_some())
    }

    /// Its share of a change that is given for each tolerance, from the middle of its band to the end.
    pub fn effect(&self, effects: &[f64]) -> f64 {
        effects.get(self.tolerances.clone()).into_iter().flatten().map(|it| it * it).sum::<f64>().sqrt()
    }
}

impl Model {
    /// Those of play come last. This is how many come before.
    pub fn made_tolerances(&self) -> usize {
        self.zones.iter().find(|zone| zone.hole.is_some()).map_or(self.tolerances.len(), |zone| zone.tolerances.start)
    }

    pub fn contributors(&self) -> Vec<Contributor<'_>> {
        let (mut found, mut zones, mut next) = (Vec::new(), self.zones.iter().peekable(), 0);
        while let Some(tolerance) = self.tolerances.get(next) {
            let (param, zone) = (&self.params[tolerance.param], zones.next_if(|zone| zone.tolerances.start == next));
            let (name, tolerances) = zone.map_or((&param.name, next..next + 1), |it| (&it.name, it.tolerances.clone()));
            next = tolerances.end;
            found.push(Contributor { name, span: param.span, dim: param.dim, tolerances, zone });
        }
        found
    }

    /// Shrinks some tolerances toward their nominal values, to a share of their size. A zone must be among them whole.
    pub fn tighten(&mut self, tolerances: Range<usize>, share: f64) {
        for tolerance in &mut self.tolerances[tolerances.clone()] {
            let nominal = self.params[tolerance.param].nominal;
            [tolerance.low, tolerance.high] =
                [tolerance.low, tolerance.high].map(|end| nominal + share * (end - nominal));
        }
        self.zones.iter_mut().filter(|it| tolerances.contains(&it.tolerances.start)).for_each(|it| it.radius *= share);
    }
}
