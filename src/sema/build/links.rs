//! Links: their pins, their lengths and their frames.

use super::Thing;
use super::given::Given;
use crate::diagnostic::{Code, Diagnostic};
use crate::math::{Expr, Frame, Vec3};
use crate::model::{BodyId, FeatureKind, Link, Mobility, Pin, PinId, Placement};
use crate::sema::checker::Checker;
use crate::sema::limits;
use crate::source::Span;
use crate::units::Dim;

/// Lengths this close, relative to their size, differ only by rounding.
const ROUNDING: f64 = 1e-12;

impl Checker<'_> {
    pub fn link(&mut self, given: &Given) -> Option<Thing> {
        let pins = self.link_pins(given)?;
        let is_fixed = pins.iter().all(|&pin| self.is_fixed_pin(pin));
        let mut place = |pin: &PinId| {
            let position = self.model.pins[pin.0].position;
            let [x, y] = if is_fixed { position } else { position.map(|entry| self.graph.constant(self.drawn(entry))) };
            [x, y, Expr::ZERO]
        };
        let drawn: Vec<Vec3> = pins.iter().map(&mut place).collect();
        let has_lengths = given.span_of("length").or(given.span_of("lengths")).is_some();
        let (drawing, reach) = self.link_frame(given, &drawn, has_lengths && !is_fixed)?;
        let further = drawn[2..].iter().map(|&point| self.graph.point_in(&drawing, point));
        let mut places = vec![[Expr::ZERO; 2], [reach, Expr::ZERO]];
        places.extend(further.map(|[x, y, _]| [x, y]));
        self.apply_lengths(given, &mut places)?;

        let body = self.add_body(
            given,
            if is_fixed { Mobility::Fixed } else { Mobility::Planar },
            (drawing, self.own_flips()),
        );
        self.add_link_outline(given, body, &places);
        self.model.bodies[body.0].link = Some(Link { pins: pins.into_iter().zip(places).collect(), has_lengths });
        Some(Thing::Body(body))
    }

    fn link_pins(&mut self, given: &Given) -> Option<Vec<PinId>> {
        if given.arguments.len() > limits::LINK_PINS {
            return self.error(Diagnostic::new(
                Code::Limit,
                given.span,
                format!("a link may have {} pins", limits::LINK_PINS),
            ));
        }
        let mut pins = Vec::with_capacity(given.arguments.len());
        for argument in &given.arguments {
            let pin = match argument.thing()? {
                (Thing::Pin(pin), _) => pin,
                (Thing::Feature(index), span) => self.pin_at_point(index, span)?,
                _ => return None,
            };
            if pins.contains(&pin) {
                return self
                    .bad_value(argument.span, format!("this link names `{}` twice", self.model.pins[pin.0].name));
            }
            pins.push(pin);
        }
        Some(pins)
    }

    fn pin_at_point(&mut self, index: usize, span: Span) -> Option<PinId> {
        if let Some(&pin) = self.things.pin_of_point.get(&index) {
            return Some(pin);
        }
        let point = self.model.features[index].clone();
        if !matches!(point.kind, FeatureKind::Point | FeatureKind::Frame) {
            let message = format!("expected a pin or a point, but `{}` is neither", point.name);
            return self.error(Diagnostic::new(Code::WrongType, span, message));
        }
        let (placement, [x, y, _]) = self.seat_pin(point.body, point.frame.origin, span)?;
        let pin = Pin {
            name: point.name,
            span: point.span,
            placement,
            position: [x, y],
            diameter: Expr::ZERO,
            through: false,
            play: 0.0,
        };
        let pin = self.add_pin(pin);
        self.things.pin_of_point.insert(index, pin);
        Some(pin)
    }

    /// The frame of a link as drawn, and the distance between its first two pins.
    fn link_frame(&mut self, given: &Given, drawn: &[Vec3], may_coincide: bool) -> Option<(Frame, Expr)> {
        let graph = self.graph;
        let chord = graph.minus(drawn[1], drawn[0]);
        let reach = graph.norm(chord);
        if self.least(reach) >= 1.0 / limits::MAGNITUDE {
            return Some((graph.planar_frame(drawn[0], graph.div(chord[0], reach), graph.div(chord[1], reach)), reach));
        } else if may_coincide {
            return Some((Frame::at(drawn[0]), reach));
        }
        let message = format!("`{}` has no length: its first two pins are at the same place", given.name);
        self.error(Diagnostic::new(Code::BadValue, given.arguments[1].span, message).help("draw them apart"))
    }

    /// Puts the stated lengths in place of those drawn.
    fn apply_lengths(&mut self, given: &Given, places: &mut [[Expr; 2]]) -> Option<()> {
        let help = match places.len() {
            2 => "write `length: …`",
            3 => "write `lengths: (PQ, QR, RP)`",
            _ => "draw its pins exactly, or make it a `body` that holds them",
        };
        for (name, count) in [("length", 2), ("lengths", 3)] {
            if let Some(span) = given.span_of(name).filter(|_| places.len() != count) {
                let message = format!("`{name}` is for a link with {count} pins, and this has {}", places.len());
                return self.error(Diagnostic::new(Code::BadValue, span, message).help(help));
            }
        }
        if let Some(length) = given.scalar("length") {
            places[1][0] = length;
        } else if let Some(&[pq, qr, rp]) = given.scalars("lengths") {
            let side = self.drawn(places[2][1]) / self.drawn(pq);
            places[2] = self.third_corner([pq, qr, rp], side, given.span_of("lengths")?)?;
            places[1][0] = pq;
        }
        Some(())
    }

    /// The place of R in a triangle with these sides, on the side of PQ that has the sign of `side`.
    fn third_corner(&mut self, [pq, qr, rp]: [Expr; 3], side: f64, span: Span) -> Option<[Expr; 2]> {
        let graph = self.graph;
        let perimeter = graph.sum([pq, qr, rp]);
        let noise = ROUNDING * self.drawn(perimeter);
        let along =
            graph.div(graph.sub(graph.add(graph.square(pq), graph.square(rp)), graph.square(qr)), graph.times(2.0, pq));
        let slacks = [[pq, qr, rp], [qr, rp, pq], [rp, pq, qr]].map(|[a, b, c]| graph.sub(graph.add(b, c), a));
        for slack in slacks {
            let least = self.least(slack);
            if least < -noise {
                let when = if self.drawn(slack) < -noise { "" } else { " at the edge of their tolerances" };
                let error = Diagnostic::new(Code::BadValue, span, format!("these lengths make no triangle{when}"));
                return self
                    .error(error.label(format!("one is {} more than the other two", self.show(-least, Dim::LENGTH))));
            } else if self.greatest(slack) <= noise {
                return Some([along, Expr::ZERO]);
            }
        }
        if side.abs() <= ROUNDING {
            let error =
                Diagnostic::new(Code::BadValue, span, "these lengths make a triangle, but its pins are drawn in line");
            return self.error(error.help("draw the third pin on the side where it belongs"));
        }
        // Heron's formula stays accurate for a thin triangle.
        let area_times_four =
            graph.sqrt(slacks.into_iter().fold(perimeter, |product, slack| graph.mul(product, slack)));
        Some([along, graph.div(area_times_four, graph.times(2.0 * side.signum(), pq))])
    }

    /// The place of a pin in the frame of a link that names it or a body that carries it.
    pub fn place_on(&self, pin: PinId, body: BodyId) -> Option<[Expr; 2]> {
        match self.model.pins[pin.0].placement {
            Placement::On(carrier, place) if carrier == body => Some(place),
            _ => self.pins_of(body).iter().find(|(own, _)| *own == pin).map(|&(_, place)| place),
        }
    }

    fn pins_of(&self, body: BodyId) -> &[(PinId, [Expr; 2])] {
        self.model.bodies[body.0].link.as_ref().map_or(&[], |link| &link.pins)
    }

    pub fn shared_pin(&self, a: BodyId, b: BodyId) -> Option<PinId> {
        let named_by =
            |link, other| self.pins_of(link).iter().map(|it| it.0).find(|&pin| self.place_on(pin, other).is_some());
        named_by(a, b).or_else(|| named_by(b, a))
    }
}
