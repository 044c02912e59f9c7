//! Tolerances of place: a point that lies anywhere in a disc or a ball, and the play of a pin.

use super::checker::{Checker, SlotId};
use super::limits;
use super::values::{Item, Number, Value};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::Expr;
use crate::model::{BodyId, Mobility, Param, PinId, Scatter, Zone};
use crate::source::Span;
use crate::units::Dim;

impl Checker<'_> {
    /// The coordinates of a point in a zone round `centre`. Each is a `param` of its own, named as in `mount.x`.
    fn add_zone(&mut self, zone: Zone, (span, dim): (Span, Dim), centre: &[Expr], scatter: Scatter) -> Vec<Expr> {
        let first = self.model.tolerances.len();
        let mut coordinate = |(&middle, axis): (&Expr, &str)| {
            let (name, nominal, is_made_exact) =
                (format!("{}.{axis}", zone.name), self.drawn(middle), zone.radius == 0.0);
            let index = self.add_coordinate(Param { name, span, dim, nominal, is_made_exact, freedom: None });
            let ends = [nominal - zone.radius, nominal + zone.radius];
            if is_made_exact { middle } else { self.add_tolerance(index, middle, (ends, scatter), None) }
        };
        let coordinates = centre.iter().zip(["x", "y", "z"]).map(&mut coordinate).collect();
        let tolerances = first..self.model.tolerances.len();
        self.model.zones.extend((!tolerances.is_empty()).then_some(Zone { tolerances, ..zone }));
        coordinates
    }

    /// A `param` that is a point. Without a radius, it has been set to an exact place.
    pub fn zoned_point(
        &mut self,
        slot: SlotId,
        centre: &Item,
        radius: Option<&Item>,
        scatter: Scatter,
    ) -> Option<Value> {
        let vector = self.vector(centre)?;
        let dim = Some(self.uniform(&vector)?.1.dim).filter(|&dim| dim != Dim::NONE).unwrap_or(Dim::LENGTH);
        let middle = self.fit_vector(&vector, dim)?;
        middle.iter().try_for_each(|&entry| self.require_still(entry, centre.span).map(drop))?;
        let size = match radius {
            Some(item) => {
                let size = self.dimension("+-", item, dim, super::kinds::Sign::NotNegative)?;
                self.constant(size, item.span, "the size of a tolerance")?
            }
            None => 0.0,
        };
        let mut coordinates = middle[..if vector.is_planar { 2 } else { 3 }].to_vec();
        if radius.is_none() || size > 0.0 {
            let zone = Zone { name: self.path(slot), tolerances: 0..0, radius: size, hole: None };
            coordinates = self.add_zone(zone, (self.slot(slot).span(), dim), &coordinates, scatter);
        }
        Some(Value::vector(coordinates.into_iter().map(|entry| Number::new(entry, dim)), centre.span))
    }

    /// Gives each moving link a zone for its hole at each pin that has play.
    pub fn add_play(&mut self) {
        for (index, pin) in self.model.pins.iter().cloned().enumerate().filter(|it| it.1.play > 0.0).collect::<Vec<_>>()
        {
            let has_hole = |&body: &usize| {
                let body = &self.model.bodies[body];
                body.mobility != Mobility::Fixed
                    && body.link.iter().flat_map(|it| &it.pins).any(|it| it.0 == PinId(index))
            };
            let links: Vec<usize> = (0..self.model.bodies.len()).filter(has_hole).collect();
            if links.is_empty() && self.model.is_whole {
                let warning = Diagnostic::new(
                    Code::Unused,
                    pin.span,
                    format!("no moving link names `{}`, so its `play` does nothing", pin.name),
                );
                self.error::<()>(warning.help("play lies between a pin and the holes of its links"));
            } else if self.model.tolerances.len() + 2 * links.len() > limits::TOLERANCES {
                let message = format!(
                    "a mechanism may have {} tolerances, and each hole with play counts as two",
                    limits::TOLERANCES
                );
                self.give_up::<()>(pin.span, message);
                return;
            }
            for link in links {
                let name = format!("play({}, {})", pin.name, self.model.bodies[link].name);
                let zone = Zone { name, tolerances: 0..0, radius: pin.play, hole: Some((PinId(index), BodyId(link))) };
                self.add_zone(zone, (pin.span, Dim::LENGTH), &[Expr::ZERO; 2], Scatter::Uniform);
            }
        }
    }
}
