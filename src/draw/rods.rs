//! What is drawn between two points: a rod for a mate that keeps them apart, and a zigzag of rods for a spring.
//! A bushing is a zigzag with a sleeve at each end.

use crate::commands::{Animation, Still};
use crate::geometry::frames::{self, Pose};
use crate::geometry::space::{Vector, add, norm, scale, sub};
use crate::model::{Anchor, ConstraintKind, ElementKind, Model};
use crate::source::Span;

/// Past these counts, springs are drawn as plain lines, and then not at all.
const MOST_ZIGZAGS: usize = 16;
const MOST_SPRINGS: usize = 1000;
const RODS_IN_ZIGZAG: usize = 32;
/// A zigzag is this much longer than its spring ever gets.
const SLACK: f64 = 1.4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Make {
    Bar,
    Wire,
    Sleeve,
}

pub struct Rod<'a> {
    pub name: &'a str,
    pub span: Span,
    pub make: Make,
    pub length: f64,
    ends: [Anchor; 2],
    /// Its place among so many rods of one length, which fold as the ends close in.
    place: usize,
    count: usize,
}

fn position(anchor: Anchor, still: &Still) -> Vector {
    match anchor {
        Anchor::Feature(feature) => still.features[feature].origin,
        Anchor::Pin(pin) => [still.pins[pin.0][0], still.pins[pin.0][1], 0.0],
    }
}

pub fn of<'a>(model: &'a Model, animation: &Animation) -> Vec<Rod<'a>> {
    let longest = |[from, to]: [Anchor; 2]| {
        let length = |still: &Still| norm(sub(position(to, still), position(from, still)));
        animation.stills.iter().chain(&animation.marked).map(length).fold(0.0, f64::max)
    };
    let mut rods = Vec::new();
    for mate in &model.constraints {
        if let ConstraintKind::Mate { type_name, features, .. } = &mate.kind
            && type_name == "DIS_POI_POI"
        {
            let (name, span, ends) = (&*mate.name, mate.span, features.map(Anchor::Feature));
            rods.push(Rod { name, span, make: Make::Bar, length: longest(ends), ends, place: 0, count: 1 });
        }
    }
    let springs: Vec<_> = model.elements.iter().filter_map(|element| Some((element, element.ends?))).collect();
    let (count, slack) = if springs.len() <= MOST_ZIGZAGS { (RODS_IN_ZIGZAG, SLACK) } else { (2, 1.0) };
    for &(spring, ends) in springs.iter().filter(|_| springs.len() <= MOST_SPRINGS) {
        let (name, span, length) = (&*spring.name, spring.span, slack * longest(ends) / count as f64);
        rods.extend((0..count).map(|place| Rod { name, span, make: Make::Wire, length, ends, place, count }));
        let sleeve = |end| Rod { name, span, make: Make::Sleeve, length: 0.0, ends: [end; 2], place: 0, count: 1 };
        rods.extend(ends.into_iter().filter(|_| matches!(spring.kind, ElementKind::Bushing(_))).map(sleeve));
    }
    rods
}

impl Rod<'_> {
    /// It lies along x, and is upright if it is in the xy plane.
    pub fn pose(&self, still: &Still) -> Pose {
        let [from, to] = self.ends.map(|end| position(end, still));
        let (step, chord) = (scale(1.0 / self.count as f64, sub(to, from)), sub(to, from));
        let [across, ..] = frames::along(from, if norm(chord) > 0.0 { chord } else { [1.0, 0.0, 0.0] }).axes;
        let bulge = if self.count > 2 { (self.length.powi(2) - norm(step).powi(2)).max(0.0).sqrt() } else { 0.0 };
        let bend = |place: usize| {
            add(add(from, scale(place as f64, step)), scale(bulge * [0.0, 1.0, 0.0, -1.0][place % 4], across))
        };
        // The two rods of a plain line start from its ends, and slide over each other.
        let (start, end) = if self.count == 2 && self.place == 1 { (2, 1) } else { (self.place, self.place + 1) };
        let [across, up, way] = frames::along(from, sub(bend(end), bend(start))).axes;
        Pose { origin: bend(start), axes: [way, across, up] }
    }
}
