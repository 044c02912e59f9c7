//! Writes a linkage as source text.

use std::f64::consts::TAU;

use fastrand::Rng;

use super::linkage::{Linkage, Pin};
use super::outline::Point;
use super::view::View;

impl View {
    /// A link's angle in the linkage's own frame, given what that is at the start.
    pub fn angle(&self, link: usize, start: f64) -> String {
        let offset = self.drawn_angle(start) * self.hand - start;
        match (self.is_spatial, offset == 0.0 && self.hand > 0.0) {
            (true, _) => format!("({} * angle(j{link}_0) + {start:e} rad)", self.hand),
            (_, true) => format!("angle(l{link})"),
            _ => format!("({} * angle(l{link}) - {offset:e} rad)", self.hand),
        }
    }

    pub fn pin(&self, linkage: &Linkage, pin: usize) -> String {
        carrier(linkage, pin).filter(|_| self.is_spatial).map_or(format!("P{pin}"), |link| format!("l{link}.P{pin}"))
    }

    /// The declarations, with each free pin drawn up to `roughness` from its place.
    pub fn draw(&self, linkage: &Linkage, roughness: f64) -> Vec<String> {
        let mut lines = if self.is_spatial { self.bodies(linkage) } else { self.links(linkage, roughness) };
        for (index, pin) in linkage.pins.iter().enumerate() {
            if let Pin::Slider { along, .. } = pin {
                let across = self.coordinate(&self.pin(linkage, index), linkage.places[index], along.perp());
                lines.push(format!("constrain {across} == 0"));
            }
        }
        lines
    }

    fn links(&self, linkage: &Linkage, roughness: f64) -> Vec<String> {
        let (mut random, mut lines) = (Rng::with_seed(self.seed), Vec::new());
        let mut draw = |(pin, &place): (&Pin, &Point)| match pin {
            Pin::Fixed => place,
            _ => place + Point::from_angle(TAU * random.f64()) * roughness * random.f64(),
        };
        let mut sketches = std::iter::repeat_with(|| linkage.pins.iter().zip(&linkage.places).map(&mut draw).collect());
        let sketch: Vec<Point> = sketches.find(|sketch: &Vec<Point>| linkage.bends_alike(sketch)).unwrap();
        for (index, (pin, place)) in linkage.pins.iter().zip(sketch).enumerate() {
            let word = if matches!(pin, Pin::Fixed) { "at" } else { "near" };
            lines.push(format!("pin P{index} {word} {}", self.place(place)));
        }
        for (index, link) in linkage.links.iter().enumerate() {
            let side =
                |k: usize| self.length(linkage.places[link.pins[k]].distance(linkage.places[link.pins[(k + 1) % 3]]));
            let size = match linkage.tolerances.iter().find(|tolerance| tolerance.0 == index) {
                Some(&(_, by)) => {
                    lines.push(format!("param d{index} = {}mm +- {}mm", self.length(link.length), self.length(by)));
                    format!("length: d{index}")
                }
                None if link.pins.len() == 3 => format!("lengths: ({}, {}, {})", side(0), side(1), side(2)),
                None => format!("length: {}", self.length(link.length)),
            };
            let pins: Vec<String> = link.pins.iter().map(|pin| format!("P{pin}")).collect();
            let (width, ends) = (self.length(link.width), if link.is_round { ", ends: round" } else { "" });
            lines.push(format!("link l{index}({}) {{ {size}, width: {width}{ends} }}", pins.join(", ")));
        }
        lines
    }

    fn bodies(&self, linkage: &Linkage) -> Vec<String> {
        let point = |pin: usize| format!("point P{pin} at {}", self.place(linkage.places[pin]));
        let mut lines: Vec<String> =
            (0..linkage.pins.len()).filter(|&pin| carrier(linkage, pin).is_none()).map(point).collect();
        for (index, link) in linkage.links.iter().enumerate() {
            let points: Vec<String> = link.pins.iter().map(|&pin| point(pin)).collect();
            lines.push(format!("body l{index} {{ {} }}", points.join(", ")));
            for (slot, &pin) in link.pins.iter().enumerate().filter(|&(_, &pin)| carrier(linkage, pin) != Some(index)) {
                let other = carrier(linkage, pin).map_or("ground".to_owned(), |other| format!("l{other}"));
                lines.push(format!(
                    "revolute j{index}_{slot}({other}, l{index}) at {}",
                    self.place(linkage.places[pin])
                ));
            }
        }
        lines
    }
}

/// The first link that holds a pin that moves.
fn carrier(linkage: &Linkage, pin: usize) -> Option<usize> {
    linkage.links.iter().position(|link| link.pins.contains(&pin)).filter(|_| !matches!(linkage.pins[pin], Pin::Fixed))
}
