//! What the page's script is given. `types.d.ts` describes it.

use serde_json::{Value, json};

use crate::check::{Notation, Outcome, Program};
use crate::commands::{Animation, Line, Still};
use crate::draw::chart::{Chart, derivative_unit};
use crate::draw::figures::{Figure, Shape};
use crate::draw::findings::Finding;
use crate::draw::outline::Rounded;
use crate::draw::scene::{AZIMUTH, ELEVATION, Scene, Spot};
use crate::draw::wording::Wording;
use crate::geometry::frames::{self, Pose};
use crate::geometry::space::{add, dot, scale};
use crate::math::Tape;
use crate::report::{self, Paint};
use crate::units::Dim;

/// The cosine of 30°.
const FINE_TURN: f64 = 0.866;
/// The laws that are plotted.
const MOST_LAWS: usize = 24;

pub struct Source<'a> {
    pub program: &'a Program,
    pub outcome: &'a Outcome,
    pub animation: &'a Animation,
    pub scene: &'a Scene,
    pub wording: &'a Wording<'a>,
}

/// Rounded to so many decimals, to keep the page small. What is not finite becomes `null`.
fn rounded(value: f64, decimals: i32) -> Value {
    let grain = 10f64.powi(decimals);
    match (value * grain).round() / grain {
        whole if whole.fract() == 0.0 && whole.abs() < 1e15 => json!(whole as i64),
        other => json!(other),
    }
}

impl Source<'_> {
    pub fn page(&self, findings: &[Finding], left_out: usize) -> Value {
        let Source { outcome, animation, scene, .. } = *self;
        let poses: Vec<_> = scene.stills.iter().chain(&scene.marked).map(Vec::as_slice).collect();
        let [low, high] = scene.bounds(&poses, &scene.view());
        let mut marks = 1..;
        let (model, wording) = (&self.program.model, self.wording);
        let findings = findings
            .iter()
            .map(|it| self.finding(it, it.has_pose_in(model, animation.study).then(|| marks.next()).flatten()));
        let reports = outcome.reports.iter().map(|it| {
            let plot = Chart::of_report(self.program, animation, wording, it).map(|chart| self.plot(&chart, false));
            json!({ "name": it.name, "text": wording.reading(it), "plot": plot })
        });
        let marked = animation.marked.iter().map(|still| self.on_axes(|axis| still.at[axis]));
        json!({
            "title": report::path_of(outcome),
            "summary": report::summary(&[outcome], Paint::Plain).trim_end(),
            "hasPassed": !outcome.has_errors(),
            "isSpatial": scene.is_spatial,
            "isToScale": scene.is_to_scale,
            "isCyclic": scene.is_cyclic(),
            "view": { "azimuth": AZIMUTH.to_radians(), "elevation": ELEVATION.to_radians() },
            "centre": frames::point_from(&scene.view(), scale(0.5, add(low, high))),
            "extent": [high[0] - low[0], high[1] - low[1]],
            "unit": { "name": outcome.unit.name, "size": outcome.unit.metres / scene.metres },
            "axes": (0..animation.axes.len()).map(|index| self.axis(index)).collect::<Value>(),
            "stills": animation.stills.len(),
            "lines": animation.lines.iter().map(|line| self.line(line)).collect::<Value>(),
            "isCutShort": animation.is_cut_short,
            "studies": outcome.studies.iter().map(|study| self.study(study)).collect::<Value>(),
            "marked": marked.collect::<Value>(),
            "parts": (0..scene.parts.len()).map(|part| self.part(part, &poses)).collect::<Value>(),
            "figures": scene.figures.iter().map(figure).collect::<Value>(),
            "labels": scene.labels.iter().map(spot).collect::<Value>(),
            "traces": scene.traces.iter().map(spot).collect::<Value>(),
            "findings": findings.collect::<Value>(),
            "leftOut": left_out,
            "reports": reports.collect::<Value>(),
            "contacts": (0..animation.stills.first().map_or(0, |it| it.contacts.len())).map(|it| self.contact(it)).collect::<Value>(),
            "laws": (0..model.timings.len().min(MOST_LAWS)).filter_map(|index| self.law(index)).collect::<Value>(),
        })
    }

    pub fn notation(&self) -> Notation<'_> {
        self.wording.of_file()
    }

    /// In the unit that the page shows.
    pub fn shown(&self, si: f64, dim: Dim) -> f64 {
        si / self.notation().unit(dim).1
    }

    fn on_axes(&self, si: impl Fn(usize) -> f64) -> Value {
        self.animation.axes.iter().enumerate().map(|(index, (axis, _))| self.shown(si(index), axis.dim)).collect()
    }

    fn axis(&self, index: usize) -> Value {
        let (axis, steps) = &self.animation.axes[index];
        let [from, to] = axis.range.map(|end| self.shown(end, axis.dim));
        json!({
            "name": axis.name,
            "unit": self.notation().unit(axis.dim).0,
            "from": from,
            "to": to,
            "steps": steps,
            "isTime": axis.dim == Dim::TIME,
            "isCoarse": self.is_grid_coarse(index),
        })
    }

    fn line(&self, Line { axis, stills }: &Line) -> Value {
        json!({
            "axis": axis,
            "at": self.on_axes(|other| self.animation.stills[stills.start].at[other]),
            "first": stills.start,
            "stride": 1,
            "steps": stills.len(),
            "isCoarse": (stills.start + 1..stills.end).any(|still| self.are_far(still - 1, still)),
        })
    }

    /// Whether a body turns so far between two stills that a blend of them would shrink it.
    fn are_far(&self, one: usize, other: usize) -> bool {
        let is_far = |(a, b): (&Pose, &Pose)| a.axes.into_iter().zip(b.axes).any(|(a, b)| dot(a, b) < FINE_TURN);
        self.animation.stills[one].bodies.iter().zip(&self.animation.stills[other].bodies).any(is_far)
    }

    fn is_grid_coarse(&self, axis: usize) -> bool {
        let steps: Vec<usize> = self.animation.axes.iter().map(|it| it.1).collect();
        let stride: usize = steps[axis + 1..].iter().product();
        let mut starts =
            (0..steps.iter().product::<usize>()).filter(|start| start / stride % steps[axis] + 1 < steps[axis]);
        starts.any(|start| self.are_far(start, start + stride))
    }

    fn part(&self, index: usize, poses: &[&[Pose]]) -> Value {
        let part = &self.scene.parts[index];
        let entries = |pose: &Pose| {
            let ([x, y, z], [along, across, _]) = (pose.origin.map(|it| rounded(it, 4)), pose.axes);
            let turn = along.into_iter().chain(across).map(|it| rounded(it, 6));
            if self.scene.is_spatial {
                [x, y, z].into_iter().chain(turn).collect::<Vec<_>>()
            } else {
                [x, y].into_iter().chain(turn.take(2)).collect()
            }
        };
        let is_still = poses.iter().all(|pose| pose[index] == poses[0][index]);
        let track = poses.iter().take(if is_still { 1 } else { usize::MAX }).flat_map(|pose| entries(&pose[index]));
        let balls = self.scene.figures.iter().filter(|it| it.part == index).flat_map(|it| it.shape.extremes());
        let balls: Vec<_> = balls.collect();
        let angles =
            |shaft: usize| self.all_stills().map(|still| rounded(still.shaft_angles[shaft], 5)).collect::<Value>();
        json!({
            "box": (!balls.is_empty()).then(|| frames::bounds(balls).map(|corner| corner.map(|it| rounded(it, 3)))),
            "angles": part.shaft.map(angles),
            "name": part.name,
            "colour": part.colour,
            "layers": part.layers,
            "isFixed": part.is_fixed,
            "isBody": part.is_body,
            "track": track.collect::<Value>(),
        })
    }

    pub fn all_stills(&self) -> impl Iterator<Item = &Still> {
        self.animation.stills.iter().chain(&self.animation.marked)
    }

    /// Its values are rounded to what it can show.
    pub fn plot(&self, chart: &Chart, is_margin: bool) -> Value {
        let scale = chart.scale(is_margin);
        let decimals = (6.0 - (scale.ends[1] - scale.ends[0]).log10().floor()).clamp(0.0, 15.0) as i32;
        let round = |value: f64| rounded(value, decimals);
        let dot = |(at, value): &(Vec<f64>, f64)| json!({ "at": self.on_axes(|axis| at[axis]), "value": value });
        json!({
            "unit": chart.unit,
            "caption": chart.caption,
            "values": chart.values.iter().map(|&value| round(value)).collect::<Value>(),
            "band": chart.band.iter().map(|(still, [low, high])| json!([still, round(*low), round(*high)])).collect::<Value>(),
            "dots": chart.dots.iter().map(dot).collect::<Value>(),
            "rough": chart.rough,
            "ends": scale.ends,
            "ticks": scale.ticks.iter().map(|&tick| json!([tick, scale.label(tick, &chart.unit)])).collect::<Value>(),
            "failsOver": vec![[0; 0]; self.animation.axes.len()],
        })
    }

    /// The place and the force of a contact, in each still and then in each marked one.
    fn contact(&self, index: usize) -> Value {
        let entries = |still: &Still| {
            let [place, force] = still.contacts[index];
            place.map(|it| rounded(it / self.scene.metres, 4)).into_iter().chain(force.map(|it| json!(it as f32)))
        };
        self.all_stills().flat_map(entries).collect()
    }

    /// A law's value in each still, and its first three derivatives by its own input.
    fn law(&self, index: usize) -> Option<Value> {
        let (model, timing) = (&self.program.model, &self.program.model.timings[index]);
        self.animation.axes.first()?;
        let slopes = std::iter::successors(Some(timing.law), |&it| Some(model.graph.slope_by(it, timing.argument)));
        let tape = Tape::new(&model.graph, &slopes.take(4).collect::<Vec<_>>());
        let at =
            |input: f64| tape.evaluate(|var| if var == timing.argument { input } else { model.drawn[var.index()] });
        let values: Vec<Vec<f64>> = self.all_stills().map(|still| at(still.inputs[index])).collect();
        let plot = |order: usize| {
            let unit = derivative_unit(self.notation(), timing.dims, order);
            Some(self.plot(&Chart::new(values.iter().map(|it| it[order]), unit)?, false))
        };
        Some(json!({ "name": timing.name, "plots": (0..4).map(plot).collect::<Option<Value>>()? }))
    }
}

fn figure(figure: &Figure) -> Value {
    let mut entry = json!({ "part": figure.part, "look": figure.look, "namePlace": figure.name_place });
    match &figure.shape {
        Shape::Flat(pieces) => entry["path"] = json!(pieces.iter().map(Rounded::path).collect::<String>()),
        Shape::Solid(surface) => {
            entry["vertices"] = surface.vertices.iter().flatten().map(|&coordinate| rounded(coordinate, 4)).collect();
            entry["triangles"] = json!(surface.triangles.as_flattened());
        }
    }
    entry
}

fn spot(spot: &Spot) -> Value {
    json!({ "part": spot.part, "point": spot.point, "name": spot.name })
}
