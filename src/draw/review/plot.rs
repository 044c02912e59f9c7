//! A chart along one line of stills, as SVG.

use crate::check::{Notation, Setting};
use crate::commands::{Animation, Line};
use crate::draw::chart::{Chart, Scale};
use crate::draw::outline::{Point, Short, polyline};
use crate::report::{Tag, Xml, abridged};
use crate::units::Dim;

const SIZE: [f64; 2] = [340.0, 160.0];
/// The edges of the area that the curve is in.
const LEFT: f64 = 66.0;
const RIGHT: f64 = 322.0;
const TOP: f64 = 8.0;
const BOTTOM: f64 = 124.0;

fn label([x, y]: Point, anchor: &str, words: &str) -> String {
    Tag::new("text").with("x", Short(x)).with("y", Short(y)).with("text-anchor", anchor).around(Xml(words))
}

fn path(class: &str, data: String) -> String {
    if data.is_empty() { data } else { Tag::new("path").with("class", class).with("d", data).to_string() }
}

pub fn plot(animation: &Animation, line: &Line, chart: &Chart, notation: Notation) -> String {
    let (axis, up) = (&animation.axes[line.axis].0, chart.scale(false));
    let (unit, size) = notation.unit(axis.dim);
    let mut along = Scale::new(axis.range.map(|end| end / size));
    if axis.dim == Dim::ANGLE && (180.0..=450.0).contains(&(along.ends[1] - along.ends[0])) {
        let quarters = (0..6).map(|step| 90.0 * ((along.ends[0] / 90.0 - 1e-9).ceil() + f64::from(step)));
        along.ticks = quarters.filter(|&tick| tick <= along.ends[1] + 1e-6).collect();
    }
    let x = |value: f64| LEFT + (RIGHT - LEFT) * along.share(value);
    let y = |value: f64| BOTTOM + (TOP - BOTTOM) * up.share(value);
    let point = |still: usize, value: f64| [x(animation.stills[still].at[line.axis] / size), y(value)];

    let rules = along.ticks.iter().map(|&it| [[x(it), TOP], [x(it), BOTTOM]]);
    let rules = rules.chain(up.ticks.iter().map(|&it| [[LEFT, y(it)], [RIGHT, y(it)]]));
    let mut out = path("rule", rules.map(polyline).collect());
    out += &path("frame", polyline([[LEFT, TOP], [LEFT, BOTTOM], [RIGHT, BOTTOM]]));
    out.extend(along.ticks.iter().map(|&it| label([x(it), BOTTOM + 13.0], "middle", &along.label(it, &unit))));
    out.extend(up.ticks.iter().map(|&it| label([LEFT - 4.0, y(it) + 3.0], "end", &up.label(it, &chart.unit))));

    let band: Vec<_> = chart.band.iter().filter(|it| line.stills.contains(&it.0)).collect();
    let outline = |run: &[&(usize, [f64; 2])]| {
        let lower = run.iter().map(|it| point(it.0, it.1[0]));
        polyline(lower.chain(run.iter().rev().map(|it| point(it.0, it.1[1])))) + "Z"
    };
    out += &path("band", band.split(|it| !it.1[0].is_finite()).filter(|run| !run.is_empty()).map(outline).collect());
    let points: Vec<Point> = line.stills.clone().map(|still| point(still, chart.values[still])).collect();
    out += &path("curve", points.split(|it| !it[1].is_finite()).map(|run| polyline(run.iter().copied())).collect());
    for (at, value) in chart.dots.iter().filter(|dot| dot.0[line.axis].is_finite()) {
        let dot = Tag::new("circle").with("cx", Short(x(at[line.axis] / size))).with("cy", Short(y(*value)));
        out += &dot.with("r", 2.5).to_string();
    }

    let places = animation.axes.iter().zip(&animation.stills[line.stills.start].at);
    let held = places.filter(|((other, _), _)| other.name != axis.name);
    let held: Vec<_> = held.map(|((it, _), &value)| Setting { name: it.name.clone(), dim: it.dim, value }).collect();
    let title =
        if held.is_empty() { axis.name.clone() } else { format!("{}, with {}", axis.name, notation.pose(&held)) };
    out += &label([0.5 * (LEFT + RIGHT), SIZE[1] - 8.0], "middle", &abridged(&title, 56));
    Tag::new("svg").with("viewBox", format!("0 0 {} {}", SIZE[0], SIZE[1])).with("role", "img").around(out)
}
