//! What the page's script is given. `types.d.ts` describes it.

use serde_json::{Value, json};

use crate::check::{Notation, Outcome, Reading, Sweep, Verdict};
use crate::commands::{Animation, Still};
use crate::draw::figures::{Figure, Shape};
use crate::draw::findings::Finding;
use crate::draw::outline::Rounded;
use crate::draw::scene::{AZIMUTH, ELEVATION, Scene, Spot};
use crate::geometry::frames::{self, Pose};
use crate::geometry::space::{add, dot, scale};
use crate::math::Tape;
use crate::model::Model;
use crate::report::{self, Paint, Place, describe_check, describe_reading, verdict_name};
use crate::units::Dim;

/// The cosine of 30°.
const FINE_TURN: f64 = 0.866;
/// The laws that are plotted.
const MOST_LAWS: usize = 24;

pub struct Source<'a> {
    pub model: &'a Model,
    pub outcome: &'a Outcome,
    pub animation: &'a Animation,
    pub scene: &'a Scene,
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
        let findings = findings.iter().map(|it| self.finding(it, if it.at.is_empty() { None } else { marks.next() }));
        let reports = outcome.reports.iter().map(
            |it| json!({ "name": it.name, "text": describe_reading(it, self.notation()), "plot": self.curve(it) }),
        );
        let marked = animation.marked.iter().map(|still| self.on_axes(|axis| still.at[axis]));
        json!({
            "title": report::path_of(outcome),
            "summary": report::summary(&[outcome], Paint::Plain).trim_end(),
            "hasPassed": !outcome.has_errors(),
            "isSpatial": scene.is_spatial,
            "isCyclic": scene.is_cyclic(),
            "view": { "azimuth": AZIMUTH.to_radians(), "elevation": ELEVATION.to_radians() },
            "centre": frames::point_from(&scene.view(), scale(0.5, add(low, high))),
            "extent": [high[0] - low[0], high[1] - low[1]],
            "unit": { "name": outcome.unit.name, "size": outcome.unit.metres / scene.metres },
            "axes": (0..animation.axes.len()).map(|index| self.axis(index)).collect::<Value>(),
            "stills": animation.stills.len(),
            "marked": marked.collect::<Value>(),
            "parts": (0..scene.parts.len()).map(|part| self.part(part, &poses)).collect::<Value>(),
            "figures": scene.figures.iter().map(figure).collect::<Value>(),
            "labels": scene.labels.iter().map(spot).collect::<Value>(),
            "traces": scene.traces.iter().map(spot).collect::<Value>(),
            "findings": findings.collect::<Value>(),
            "leftOut": left_out,
            "reports": reports.collect::<Value>(),
            "contacts": (0..animation.stills.first().map_or(0, |it| it.contacts.len())).map(|it| self.contact(it)).collect::<Value>(),
            "laws": (0..self.model.timings.len().min(MOST_LAWS)).filter_map(|index| self.law(index)).collect::<Value>(),
        })
    }

    fn notation(&self) -> Notation<'_> {
        Notation(&self.outcome.unit)
    }

    /// In the unit that the page shows.
    fn shown(&self, si: f64, dim: Dim) -> f64 {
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
            "isCoarse": self.is_coarse(index),
        })
    }

    /// Whether a body turns so far in one step of an axis that a blend of two stills would shrink it.
    fn is_coarse(&self, axis: usize) -> bool {
        let (stills, steps) = (&self.animation.stills, self.animation.axes[axis].1);
        let stride: usize = self.animation.axes[axis + 1..].iter().map(|(_, steps)| steps).product();
        let is_far = |(a, b): (&Pose, &Pose)| a.axes.into_iter().zip(b.axes).any(|(a, b)| dot(a, b) < FINE_TURN);
        let mut starts = (0..stills.len().saturating_sub(stride)).filter(|start| start / stride % steps + 1 < steps);
        starts.any(|start| stills[start].bodies.iter().zip(&stills[start + stride].bodies).any(is_far))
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
        json!({
            "name": part.name,
            "colour": part.colour,
            "layers": part.layers,
            "isFixed": part.is_fixed,
            "isBody": part.is_body,
            "track": track.collect::<Value>(),
        })
    }

    fn finding(&self, finding: &Finding, marked: Option<usize>) -> Value {
        let Source { model, outcome, animation, scene } = *self;
        let marked = marked.filter(|&index| index < animation.marked.len());
        let gap = finding.gap(model, animation, scene, marked.unwrap_or(0));
        let span = finding.check.map(|check| check.span).or(finding.diagnostic.map(|it| it.span())).unwrap_or_default();
        let place = Place::of(&outcome.sources, span);
        let tone = match finding.check {
            _ if finding.is_failure() => "bad",
            Some(check) if check.verdict == Verdict::Proved => "good",
            _ => "caution",
        };
        let mut card = json!({
            "tone": tone,
            "place": if span.file.0 == 0 { format!("line {}", place.line) } else { format!("{}:{}", place.path, place.line) },
            "marked": marked,
            "pose": self.notation().pose(&finding.at),
            "parts": gap.as_ref().map_or_else(|| finding.blamed(model, scene, outcome), |gap| gap.parts.to_vec()),
            "gap": gap.map(|gap| json!({ "points": gap.points, "text": gap.text })),
            "plot": self.plot(finding),
        });
        self.add_words(finding, &mut card);
        card
    }

    fn add_words(&self, finding: &Finding, card: &mut Value) {
        let mut notes = Vec::new();
        if let Some(check) = finding.check {
            card["word"] = json!(verdict_name(check.verdict));
            card["code"] = json!(check.text);
            notes.push(check.context.clone());
            notes.extend(finding.diagnostic.is_none().then(|| describe_check(check, self.notation())));
            notes.extend(check.assumptions.iter().map(|assumption| format!("assuming that {assumption}")));
        }
        if let Some(diagnostic) = finding.diagnostic {
            card["word"] = json!(diagnostic.code.as_str());
            card["message"] = json!(diagnostic.message);
            card["help"] = json!(diagnostic.help);
            notes.push(diagnostic.labels[0].message.clone());
        }
        notes.retain(|note| !note.is_empty());
        card["notes"] = json!(notes);
    }

    /// Rounded to what a plot can show. `None` if no value is finite.
    fn series(&self, si: impl Iterator<Item = f64>, dim: Dim) -> Option<Value> {
        let values: Vec<_> = si.map(|value| self.shown(value, dim)).collect();
        let largest = values.iter().filter(|value| value.is_finite()).map(|value| value.abs()).reduce(f64::max)?;
        let decimals = (5.0 - largest.log10().floor()).clamp(0.0, 15.0) as i32;
        Some(values.into_iter().map(|value| rounded(value, decimals)).collect())
    }

    /// A report's measure over the whole of the study that is played.
    fn curve(&self, reading: &Reading) -> Option<Value> {
        let (_, values) =
            self.animation.curves.iter().find(|it| it.0 == reading.name && !self.animation.axes.is_empty())?;
        self.graph(values.iter().copied(), reading.dim)
    }

    fn graph(&self, si: impl Iterator<Item = f64>, dim: Dim) -> Option<Value> {
        let (unit, values) = (self.notation().unit(dim).0, self.series(si, dim)?);
        Some(
            json!({ "unit": unit, "margins": values, "worst": null, "failsOver": vec![[0; 0]; self.animation.axes.len()] }),
        )
    }

    /// The place and the force of a contact, in each still and then in each marked one.
    fn contact(&self, index: usize) -> Value {
        let entries = |still: &Still| {
            let [place, force] = still.contacts[index];
            place.map(|it| rounded(it / self.scene.metres, 4)).into_iter().chain(force.map(|it| json!(it as f32)))
        };
        self.animation.stills.iter().chain(&self.animation.marked).flat_map(entries).collect()
    }

    /// A law's value in each still, and its first three derivatives by its own input.
    fn law(&self, index: usize) -> Option<Value> {
        let (model, timing) = (self.model, &self.model.timings[index]);
        self.animation.axes.first()?;
        let slopes = std::iter::successors(Some(timing.law), |&it| Some(model.graph.slope_by(it, timing.argument)));
        let tape = Tape::new(&model.graph, &slopes.take(4).collect::<Vec<_>>());
        let at =
            |input: f64| tape.evaluate(|var| if var == timing.argument { input } else { model.drawn[var.index()] });
        let values: Vec<Vec<f64>> = self.animation.stills.iter().map(|still| at(still.inputs[index])).collect();
        let [input, output] = timing.dims;
        let plot = |order: usize| {
            let (unit, size) = if input == Dim::ANGLE { ("rad".to_owned(), 1.0) } else { self.notation().unit(input) };
            let mut plot = self.graph(values.iter().map(|it| it[order] * size.powi(order as i32)), output)?;
            if order > 0 && !unit.is_empty() {
                plot["unit"] = json!(format!("{}/{unit}{}", self.notation().unit(output).0, ["", "²", "³"][order - 1]));
            }
            Some(plot)
        };
        Some(json!({ "name": timing.name, "plots": (0..4).map(plot).collect::<Option<Value>>()? }))
    }

    fn plot(&self, finding: &Finding) -> Option<Value> {
        let (check, index, animation) = (finding.check?, finding.plot(self.animation)?, self.animation);
        let dim = animation.plotted[index].2;
        let margins = self.series(animation.stills.iter().map(|still| still.margins[index]), dim)?;
        let fails_over = |(axis, _): &(Sweep, usize)| {
            let ranges =
                check.fails_over.iter().filter(|along| along.drive == axis.name).flat_map(|along| &along.ranges);
            ranges.map(|range| json!(range.map(|end| self.shown(end, axis.dim)))).collect::<Value>()
        };
        let has_margin = animation.stills.iter().any(|still| still.margins[index].abs() > 0.0);
        (!animation.axes.is_empty() && (has_margin || finding.is_failure())).then(|| {
            json!({
                "unit": self.notation().unit(dim).0,
                "margins": margins,
                "worst": check.margin.map(|margin| self.shown(margin.found, margin.dim)),
                "failsOver": animation.axes.iter().map(fails_over).collect::<Value>(),
            })
        })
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
