//! Masses, gravity, and the springs and bushings that are linear.

use super::{Bushing, Mass, Rig, Spring, SpringEnds, left_out};
use crate::geometry::space::{Vector, add, dot, scale, sub};
use crate::math::Expr;
use crate::model::{Anchor, Element, ElementKind, Linear, TieKind};

const ENTRIES: [(usize, usize); 6] = [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)];

impl Mass {
    /// The two as one rigid body.
    fn joined(self, other: Mass) -> Mass {
        let mass = self.mass + other.mass;
        let (share, offset) = (if mass > 0.0 { other.mass / mass } else { 0.0 }, sub(other.centre, self.centre));
        let spread = ENTRIES.map(|(i, j)| if i == j { dot(offset, offset) } else { 0.0 } - offset[i] * offset[j]);
        let inertia = std::array::from_fn(|k| self.inertia[k] + other.inertia[k] + self.mass * share * spread[k]);
        Mass { mass, centre: add(self.centre, scale(share, offset)), inertia }
    }
}

impl Rig<'_> {
    pub(super) fn add_loads(&mut self) {
        let (assembly, model) = (self.assembly, self.assembly.model);
        for given in &model.masses {
            let inertia = ENTRIES.map(|(i, j)| assembly.value(given.inertia[i][j]));
            let mass = Mass { mass: assembly.value(given.mass), centre: self.vector(given.centre), inertia };
            let total = &mut self.parts[given.body.0].mass;
            *total = Some(total.map_or(mass, |total| total.joined(mass)));
        }
        model.elements.iter().filter(|element| element.study.is_none()).for_each(|element| self.add_element(element));
        // A solver moves no part without mass, so one that has only an inertia is given a trace of one.
        for mass in self.parts.iter_mut().map(|part| &mut part.mass) {
            *mass = mass.filter(|it| it.mass > 0.0 || it.inertia[2] > 0.0);
            mass.iter_mut()
                .filter(|it| it.mass == 0.0)
                .for_each(|it| it.mass = 1e-6 * it.inertia[2] / model.size.powi(2));
        }
    }

    fn vector(&self, vector: [Expr; 3]) -> Vector {
        vector.map(|entry| self.assembly.value(entry))
    }

    fn add_element(&mut self, element: &Element) {
        if let ElementKind::Shaft(angle, inertia) = element.kind {
            let moment = self.assembly.value(inertia);
            let part = self.terms(angle).and_then(|terms| Some(self.parts_of(&self.ties[terms.first()?.0.tie])[0]));
            let mass = Mass { mass: 0.0, centre: [0.0; 3], inertia: [moment, moment, moment, 0.0, 0.0, 0.0] };
            part.into_iter().for_each(|part| self.parts[part].mass = Some(mass));
        }
        let is_ideal = |kind| kind == TieKind::Mesh { efficiency: Expr::ONE, backlash: Expr::ZERO };
        let is_idle = element.pushes.is_empty()
            && element.contact.is_none()
            && element.mount.is_none()
            && element.tie.as_ref().is_none_or(|tie| is_ideal(tie.kind));
        let is_whole = match element.linear {
            Some(linear) => self.add_linear(element, linear).is_some(),
            None => is_idle && element.strength.is_none(),
        };
        if !is_whole {
            let message =
                format!("the forces of `{}` are not those of gravity, or of a linear spring or bushing", element.name);
            self.warnings.push(left_out(element.span, message).label("the export lacks them"));
        }
    }

    fn add_linear(&mut self, element: &Element, linear: Linear) -> Option<()> {
        let marker = |anchor| match anchor {
            Anchor::Feature(index) => Some(index),
            Anchor::Pin(pin) => self.pin_markers[pin.0],
        };
        let span = element.span;
        match linear {
            Linear::Gravity(acceleration) => self.gravity = self.vector(acceleration),
            Linear::Spring { coordinate, rest, stiffness, damping, preload } => {
                let [here, rest, stiffness, damping, preload] =
                    [coordinate, rest, stiffness, damping, preload].map(|it| self.assembly.value(it));
                let (ends, rest) = match element.ends {
                    Some([p, q]) => (SpringEnds::Markers([marker(p)?, marker(q)?]), rest),
                    None => (SpringEnds::Sum(self.terms(coordinate).filter(|terms| !terms.is_empty())?), rest - here),
                };
                self.springs.push(Spring {
                    name: self.names.fresh(&element.name),
                    span,
                    ends,
                    stiffness,
                    damping,
                    rest,
                    preload,
                });
            }
            Linear::Bushing { ends: [f, g], rest, rates } => {
                let (i, j, rest, rates) =
                    (marker(g)?, marker(f)?, self.vector(rest), rates.map(|rate| self.vector(rate)));
                let preload = [0, 1, 2].map(|k| rates[0][k] * rest[k]);
                self.bushings.push(Bushing { name: self.names.fresh(&element.name), span, i, j, preload, rates });
            }
        }
        Some(())
    }
}
