//! The lengths that define a mechanism: between the pins, joints and points of each body, and between fixed pins.

use crate::check::Notation;
use crate::commands::{Still, band};
use crate::geometry::frames;
use crate::geometry::space::{Vector, norm, sub};
use crate::math::{Expr, Tape, Vec3};
use crate::model::{BodyId, Feature, FeatureKind, Model, Placement};
use crate::units::{Dim, format_number};

/// Each is tried in every build that may be the worst for any of them.
pub const MOST_DIMENSIONS: usize = 120;

pub struct Dimension {
    pub body: String,
    pub between: [String; 2],
    /// In the world, in metres.
    pub ends: [Vector; 2],
    /// The length and its tolerance, in the file's unit and without it.
    pub length: String,
    pub tolerance: String,
}

/// A pin, a joint or a point: its name, its place in its body, and its place in the world.
type Seat<'a> = (&'a str, Vec3, Vector);

/// `±0.1`, `+0.1 −0.2` or nothing, for a value that reaches so far below and above its nominal one.
pub fn tolerance_text(reach: [f64; 2], size: f64) -> String {
    match reach.map(|side| format_number(side / size, 4)) {
        [below, above] if below == "0" && above == "0" => String::new(),
        [below, above] if below == above => format!("±{above}"),
        [below, above] => format!("+{above} −{below}"),
    }
}

fn seats<'a>(model: &'a Model, still: &Still, body: BodyId) -> Vec<Seat<'a>> {
    let pin = |index: usize, [x, y]: [Expr; 2]| {
        (&*model.pins[index].name, [x, y, Expr::ZERO], [still.pins[index][0], still.pins[index][1], 0.0])
    };
    let mut seats: Vec<Seat> =
        model.bodies[body.0].link.iter().flat_map(|it| &it.pins).map(|it| pin(it.0.0, it.1)).collect();
    for (index, own) in model.pins.iter().enumerate() {
        match own.placement {
            Placement::Fixed if body == BodyId::GROUND => seats.push(pin(index, own.position)),
            Placement::On(on, place) if on == body => seats.push(pin(index, place)),
            _ => {}
        }
    }
    let world = |origin: Vec3| frames::point_from(&still.bodies[body.0], origin.map(|it| model.as_drawn(it)));
    for joint in &model.joints {
        let sides = joint.sides.iter().filter(|side| side.0 == body);
        seats.extend(sides.map(|(_, frame)| (&*joint.name, frame.origin, world(frame.origin))));
    }
    let is_point = |it: &&Feature| it.body == body && body != BodyId::GROUND && it.kind == FeatureKind::Point;
    for point in model.features.iter().filter(is_point) {
        seats.push((point.name.rsplit('.').next().unwrap_or_default(), point.frame.origin, world(point.frame.origin)));
    }
    seats
}

/// Those of one pose, and whether there are more.
pub fn of(model: &Model, still: &Still) -> (Vec<Dimension>, bool) {
    let mut pairs: Vec<(usize, [Seat; 2])> = Vec::new();
    // The ground comes last, so that a fixed link stands for it.
    for body in (1..model.bodies.len()).chain([0]) {
        let seats = seats(model, still, BodyId(body));
        // Each further seat is placed by its distances from the first two.
        for (a, b) in (1..seats.len()).flat_map(|b| (0..b.min(2)).map(move |a| (a, b))) {
            let pair = [seats[a], seats[b]];
            let is_same = |known: &[Seat; 2]| pair.iter().all(|seat| known.iter().any(|it| it.0 == seat.0));
            let is_new = body != 0 || !pairs.iter().any(|known| is_same(&known.1));
            if is_new && norm(sub(pair[0].2, pair[1].2)) > 1e-9 * model.size && pairs.len() <= MOST_DIMENSIONS {
                pairs.push((body, pair));
            }
        }
        if pairs.len() > MOST_DIMENSIONS {
            break;
        }
    }
    let has_more = pairs.len() > MOST_DIMENSIONS;
    pairs.truncate(MOST_DIMENSIONS);

    let offsets: Vec<Expr> = pairs.iter().flat_map(|(_, [a, b])| model.graph.minus(b.1, a.1)).collect();
    let tape = Tape::new(&model.graph, &offsets);
    let lengths = |build: &[f64]| {
        let mut values = model.drawn.clone();
        let made = model.tolerances.iter().zip(build).take(model.made_tolerances());
        made.for_each(|(tolerance, &value)| values[tolerance.var.index()] = value);
        tape.evaluate(|var| values[var.index()]).chunks(3).map(|it| norm([it[0], it[1], it[2]])).collect::<Vec<_>>()
    };
    let (nominal, size) = (lengths(&[]), Notation(&model.unit).unit(Dim::LENGTH).1);
    let bands = band(model, &nominal, |build| Some(lengths(build)));
    let dimension = |(index, &(body, seats)): (usize, &(usize, [Seat; 2]))| {
        let (length, [low, high]) = (nominal[index], bands[index]);
        let reach = [length - low, high - length].map(|side| if side > 1e-12 * length { side } else { 0.0 });
        Dimension {
            body: model.bodies[body].name.clone(),
            between: seats.map(|seat| seat.0.to_owned()),
            ends: seats.map(|seat| seat.2),
            length: format_number(length / size, 6),
            tolerance: tolerance_text(reach, size),
        }
    };
    (pairs.iter().enumerate().map(dimension).collect(), has_more)
}
