//! Pins that take up room, and the pairs that `clearance()` tests.

use std::f64::consts::TAU;
use std::rc::Rc;

use fastrand::Rng;

use super::planar::Design;
use crate::random::linkage::{Linkage, Pin, Pose};
use crate::random::outline::{Outline, Point};
use crate::random::trial::{Question, Trial, Unit};
use crate::random::view::View;
use crate::random::{between, pick};

/// A fat roller on a thin arm passes a post. It is a disc in the plain view, and a pin in any other.
pub fn roller(random: &mut Rng, view: &View) -> Option<Trial> {
    let (mut trial, local) = (Trial::new(view, 3.0), view.local());
    let (radius, width, end) = (between(random, 0.1, 0.3), between(random, 0.02, 0.1), between(random, 1.0, 3.0));
    let post = Point::from_angle(TAU * random.f64()) * between(random, 1.2, 1.8);
    let (centre, tip, own_tip) = (view.place(Point::ZERO), view.place(Point::X), local.place(Point::X));
    let (diameter, strip) = (view.length(2.0 * radius), format!("width: {}, ends: round", view.length(width)));
    let disc = format!("disc at {own_tip} {{ radius: {} }}", view.length(radius));
    let stud = format!("pin stud at {own_tip} {{ diameter: {diameter} }}");
    match view.spelling().map(|mut spelling| spelling.u8(..3)) {
        Some(0) => state!(trial, "pin T near {tip} {{ diameter: {diameter} }}\nlink arm(O, T) {{ {strip} }}"),
        Some(1) => state!(trial, "pin T near {tip}\nlink arm(O, T) {{ {strip}, {stud} }}"),
        None => state!(trial, "pin T near {tip}\nlink arm(O, T) {{ {strip}, {disc} }}"),
        _ => state!(
            trial,
            "body arm near {centre} {{ {}, bar((0, 0), {own_tip}) {{ {strip} }}, {stud} }}",
            view.bearing()
        ),
    }
    match trial.lines[0].starts_with("body") {
        true => state!(trial, "revolute(ground, arm) at {centre}"),
        false => state!(trial, "pin O at {centre}"),
    }
    state!(trial, "disc post at {} {{ radius: {} }}", view.place(post), view.length(0.15));
    trial.drive("theta", &view.turn_of("arm")?, [-end, end], Unit::ANGLE);
    trial.ask("clearance()".to_owned(), Unit::LENGTH, move |at| {
        let tip = Point::from_angle(at[0]);
        Outline::disc(post, 0.15)
            .least_gap(&[Outline::disc(tip, radius), Outline::of_link(&[Point::ZERO, tip], width, true)])
    });
    Some(trial)
}

#[derive(Clone, Copy, PartialEq)]
enum Thing {
    Link(usize),
    Pin(usize),
    Block,
}

/// A linkage whose pins all have a diameter, and a block.
struct Stack {
    linkage: Rc<Linkage>,
    /// The layer of each link and of the block; none stands for all.
    layers: Vec<Option<u8>>,
    block_layer: Option<u8>,
    /// The radius of each pin, and whether it goes through all layers.
    pins: Vec<(f64, bool)>,
    block: Point,
    /// The first link's, or zero.
    boss: f64,
    ignored: Option<(Thing, Thing)>,
}

impl Stack {
    fn span(&self, thing: Thing) -> [u8; 2] {
        let of_layer = |layer: Option<u8>| layer.map_or([u8::MIN, u8::MAX], |layer| [layer; 2]);
        match thing {
            Thing::Link(link) => of_layer(self.layers[link]),
            Thing::Block => of_layer(self.block_layer),
            Thing::Pin(pin) if self.pins[pin].1 => of_layer(None),
            Thing::Pin(pin) => {
                let links = self.linkage.links.iter().zip(&self.layers).filter(|(link, _)| link.pins.contains(&pin));
                links.map(|(_, &layer)| of_layer(layer)).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap()
            }
        }
    }

    fn is_fixed(&self, thing: Thing) -> bool {
        thing == Thing::Block || matches!(thing, Thing::Pin(pin) if matches!(self.linkage.pins[pin], Pin::Fixed))
    }

    fn pairs(&self) -> Vec<(Thing, Thing)> {
        let Linkage { links, pins, .. } = &*self.linkage;
        let things: Vec<Thing> =
            (0..links.len()).map(Thing::Link).chain((0..pins.len()).map(Thing::Pin)).chain([Thing::Block]).collect();
        let is_tested = |&(a, b): &(Thing, Thing)| {
            let is_joined = match (a, b) {
                (Thing::Link(a), Thing::Link(b)) => self.linkage.are_joined(a, b),
                (Thing::Link(link), Thing::Pin(pin)) => links[link].pins.contains(&pin),
                _ => self.is_fixed(a) && self.is_fixed(b),
            };
            let (first, second) = (self.span(a), self.span(b));
            !is_joined && first[0] <= second[1] && second[0] <= first[1] && self.ignored != Some((a, b))
        };
        (0..things.len())
            .flat_map(|b| (0..b).map(move |a| (a, b)))
            .map(|(a, b)| (things[a], things[b]))
            .filter(is_tested)
            .collect()
    }

    fn pieces(&self, thing: Thing, pose: &Pose) -> Vec<Outline> {
        match thing {
            Thing::Pin(pin) => vec![Outline::disc(pose.places[pin], self.pins[pin].0)],
            Thing::Block => vec![Outline::disc(self.block, 0.1)],
            Thing::Link(link) => {
                let ends = self.linkage.links[link].pins.iter().filter(|_| link == 0 && self.boss > 0.0);
                let bosses = ends.map(|&pin| Outline::disc(pose.places[pin], 0.5 * self.boss));
                bosses.chain([self.linkage.outline(link, pose)]).collect()
            }
        }
    }
}

pub fn layers(random: &mut Rng, view: &View) -> Option<Trial> {
    let design = Design::plain(random, 1);
    let (linkage, has_layers) = (Rc::clone(&design.linkage), random.u8(..4) > 0);
    let mut layers: Vec<Option<u8>> = Vec::new();
    for link in 0..linkage.links.len() {
        let is_free =
            |&layer: &Option<u8>| (0..link).all(|other| layers[other] != layer || !linkage.are_joined(link, other));
        let layer = std::iter::repeat_with(|| Some(random.u8(1..=3))).find(is_free).unwrap();
        layers.push(layer);
    }
    let stack = Stack {
        layers: layers.into_iter().map(|layer| layer.filter(|_| has_layers)).collect(),
        block_layer: pick(random, &[None, Some(1), Some(2), Some(3)]),
        pins: linkage.pins.iter().map(|_| (between(random, 0.02, 0.12), random.u8(..5) == 0)).collect(),
        block: Point::new(between(random, -1.0, 1.0), between(random, -1.0, 1.0)),
        boss: if linkage.links[0].is_round && random.bool() { 0.3 } else { 0.0 },
        ignored: (linkage.links.len() == 3 && random.bool()).then_some((Thing::Link(0), Thing::Link(2))),
        linkage: Rc::clone(&linkage),
    };
    let (mut trial, layer) =
        (design.bare_trial(view)?, |layer: Option<u8>| layer.map_or(String::new(), |it| format!("layer: {it}, ")));
    for (line, &(radius, is_through)) in trial.lines.iter_mut().zip(&stack.pins) {
        *line += &format!(" {{ diameter: {}, through: {is_through} }}", view.length(2.0 * radius));
    }
    for (index, line) in trial.lines[stack.pins.len()..][..stack.layers.len()].iter_mut().enumerate() {
        let boss =
            if index == 0 && stack.boss > 0.0 { format!("boss: {}, ", view.length(stack.boss)) } else { String::new() };
        *line = line.replacen("{ ", &format!("{{ {}{boss}", layer(stack.layers[index])), 1);
    }
    let (place, radius) = (view.place(stack.block), view.length(0.1));
    state!(trial, "body block at {place} {{ {}disc {{ radius: {radius} }} }}", layer(stack.block_layer));
    trial.lines.extend(stack.ignored.map(|_| "ignore(l0, l2)".to_owned()));
    let pairs = stack.pairs();
    if view.far.is_none() {
        let bodies = pairs.iter().filter(|pair| !matches!(pair, (Thing::Pin(_), _) | (_, Thing::Pin(_))));
        trial.is("pairs()".to_owned(), Unit::NUMBER, bodies.count() as f64, 0.0);
    } else {
        trial.is("mobility()".to_owned(), Unit::NUMBER, 1.0, 0.0);
    }
    // A link with bosses is not convex, so the depth in one of its pieces is not its own.
    let (measure, floor) = if stack.boss > 0.0 { ("max(clearance(), 0)", 0.0) } else { ("clearance()", f64::MIN) };
    let gap = design.formula(move |pose| {
        let gap = |&(a, b): &(Thing, Thing)| {
            let others = stack.pieces(b, pose);
            stack.pieces(a, pose).iter().map(|piece| piece.least_gap(&others)).fold(f64::MAX, f64::min)
        };
        pairs.iter().map(gap).fold(f64::MAX, f64::min).max(floor)
    });
    // Two pins of one link keep their gap, so an extreme is often level.
    trial.questions.push(Question { slack: 1e-4, ..Question::new(measure.to_owned(), Unit::LENGTH, gap) });
    Some(trial)
}
