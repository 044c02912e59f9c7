//! Tolerances that keep within a disc or a ball.

use std::ops::Range;

use super::System;
use crate::math::{Expr, Var};
use crate::model::{BodyId, PinId};

/// In scaled values.
pub struct Zone {
    /// Indexes [`System::tolerances`].
    pub tolerances: Range<usize>,
    pub centre: Vec<f64>,
    pub radius: f64,
    pub is_play: bool,
}

impl Zone {
    /// How far a build lies from the centre.
    pub fn distance(&self, build: &[f64]) -> f64 {
        build[self.tolerances.clone()]
            .iter()
            .zip(&self.centre)
            .map(|(at, centre)| (at - centre).powi(2))
            .sum::<f64>()
            .sqrt()
    }

    /// Moves a build to the rim, in this direction from the centre. Without one, it stays.
    pub fn push(&self, build: &mut [f64], direction: &[f64]) {
        let size = direction.iter().map(|part| part * part).sum::<f64>().sqrt();
        for ((at, centre), part) in build[self.tolerances.clone()].iter_mut().zip(&self.centre).zip(direction) {
            *at = if size.is_normal() { centre + self.radius * part / size } else { *at };
        }
    }

    /// Moves a build that lies outside straight toward the centre, as far as the rim.
    pub fn pull_in(&self, build: &mut [f64]) {
        if self.distance(build) > self.radius {
            let offset: Vec<f64> =
                build[self.tolerances.clone()].iter().zip(&self.centre).map(|(at, centre)| at - centre).collect();
            self.push(build, &offset);
        }
    }
}

impl System<'_> {
    pub(super) fn add_zones(&mut self) {
        for zone in self.model.zones.iter().filter(|zone| zone.tolerances.end <= self.tolerances.len()) {
            let vars = &self.tolerances[zone.tolerances.clone()];
            self.holes.extend(zone.hole.map(|hole| (hole, [vars[0], vars[1]])));
            self.zones.push(Zone {
                tolerances: zone.tolerances.clone(),
                centre: vars.iter().map(|var| self.drawn[var.index()]).collect(),
                radius: zone.radius / self.variable(vars[0]).unit,
                is_play: zone.hole.is_some(),
            });
        }
    }

    /// Whether a variable is a coordinate of a hole with play.
    pub fn is_play(&self, var: Var) -> bool {
        (self.tolerances.len() - 2 * self.holes.len()..self.tolerances.len()).contains(&var.index())
    }

    /// How far, scaled, the hole of a link is from its pin.
    pub(super) fn play(&self, pin: PinId, link: BodyId) -> [Expr; 2] {
        self.holes.get(&(pin, link)).map_or([Expr::ZERO; 2], |vars| vars.map(|var| self.graph.var(var)))
    }
}
