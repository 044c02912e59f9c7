//! One pose, or the whole motion, as an SVG file at true scale.
//!
//! Colours are plain attributes, which every program reads. A style sheet only swaps ink and paper in the dark.

mod compose;
mod dimensions;
mod gap;
mod plan;
mod sheet;
mod spatial;
mod visible;

use super::dimensions::Dimension;
use super::findings::{self, Finding, Gap};
use super::scene::Scene;
use crate::check::{Notation, Outcome, Program, Setting};
use crate::commands::{self, Animation, Still};
use crate::geometry::frames::Pose;
use crate::model::{LengthUnit, Study, StudyId};
use crate::report::path_of;
use crate::source::Span;
use crate::units::Dim;

const STILLS: usize = 241;
const SECONDS_PER_SWEEP: f64 = 4.0;

/// What a sheet shows.
struct Subject<'a> {
    scene: &'a Scene,
    /// One pose of every part, or those of a cycle that lasts `seconds`.
    poses: Vec<&'a [Pose]>,
    seconds: f64,
    /// The poses along which points are traced.
    route: Vec<&'a [Pose]>,
    /// The parts that stand out; if there are none, all do.
    focus: Vec<usize>,
    gap: Option<Gap>,
    is_failure: bool,
    unit: &'a LengthUnit,
    title: &'a str,
    /// Says which pose or motion this is.
    subtitle: String,
    note: String,
    dimensions: &'a [Dimension],
    /// Whether it is set into a page for print, which stays light.
    is_printed: bool,
}

/// The pose at the given settings, or else the worst one.
pub fn drawing(program: &Program, outcome: &Outcome, at: &[Setting]) -> String {
    let model = &program.model;
    let (findings, _) = findings::of(model, outcome);
    let worst = worst(&findings);
    let settings = worst.filter(|_| at.is_empty()).map_or(at, |finding| &finding.at);
    let is_in = |study: &Study, span: Span| study.assertions.iter().any(|assertion| assertion.span == span);
    let check = worst.filter(|_| at.is_empty()).and_then(|finding| finding.check);
    let study = check.and_then(|check| model.studies.iter().position(|study| is_in(study, check.span)));
    let animation = stills_of(program, study.map(StudyId), STILLS, &[settings.to_vec()]);
    let scene = Scene::new(model, &animation);
    let mut subject = Subject::new(&scene, &animation, outcome);

    if let (Some(still), Some(pose)) = (animation.marked.first(), scene.marked.first()) {
        subject.poses = vec![pose];
        subject.subtitle = Notation(&model.unit).pose(&reached(&animation, still, settings));
    }
    let gap = |finding: &Finding| finding.gap(model, &animation, &scene, 0);
    match worst {
        Some(finding) if at.is_empty() || animation.axes.is_empty() => {
            subject.gap = gap(finding);
            if finding.is_failure() {
                subject.is_failure = true;
                subject.focus = subject
                    .gap
                    .as_ref()
                    .map_or_else(|| finding.blamed(model, &scene, outcome), |gap| gap.parts.to_vec());
                subject.note = finding.diagnostic.map(|it| it.message.replace('`', "")).unwrap_or_default();
            }
        }
        _ => {
            subject.gap = findings.iter().filter_map(gap).min_by(|a, b| a.metres.total_cmp(&b.metres));
            subject.is_failure = subject.gap.as_ref().is_some_and(|gap| gap.metres < -1e-7 * model.size);
        }
    }
    compose::render(&subject)
}

/// The first marked pose with these dimensions, to be set into a page for print.
pub fn dimensioned(scene: &Scene, animation: &Animation, outcome: &Outcome, dimensions: &[Dimension]) -> String {
    let mut subject = Subject { dimensions, is_printed: true, ..Subject::new(scene, animation, outcome) };
    if let (Some(still), Some(pose)) = (animation.marked.first(), scene.marked.first()) {
        subject.poses = vec![pose];
        subject.subtitle = Notation(&outcome.unit).pose(&reached(animation, still, &[]));
    }
    compose::render(&subject)
}

/// The stills of a study, if it can begin, and else those of the sweep.
fn stills_of(program: &Program, study: Option<StudyId>, stills: usize, marked: &[Vec<Setting>]) -> Animation {
    let of_study = study.and_then(|study| commands::study_animation(program, study, stills, marked));
    of_study.unwrap_or_else(|| commands::animation(program, stills, marked, None))
}

/// The whole motion, in a loop. A file without drives plays its first study.
pub fn animation(program: &Program, outcome: &Outcome) -> String {
    let model = &program.model;
    let study = model.default_study();
    let animation = stills_of(program, study, STILLS.pow(model.drives.len().clamp(1, 2) as u32).min(2000), &[]);
    if animation.axes.is_empty() {
        return drawing(program, outcome, &[]);
    }
    let scene = Scene::new(model, &animation);
    let mut subject = Subject::new(&scene, &animation, outcome);
    let notation = Notation(&outcome.unit);
    let ranges = animation.axes.iter().map(|(axis, _)| {
        let [from, to] = axis.range.map(|end| notation.place(end, axis.dim));
        format!("{} from {from} to {to}", axis.name)
    });
    subject.subtitle = ranges.collect::<Vec<_>>().join(", ");
    subject.poses =
        tour(&animation).into_iter().filter_map(|still| scene.stills.get(still)).map(Vec::as_slice).collect();
    subject.seconds = SECONDS_PER_SWEEP * animation.axes.len() as f64;
    match &animation.axes[..] {
        [(axis, _)] if axis.dim == Dim::TIME => subject.seconds = (axis.range[1] - axis.range[0]).clamp(2.0, 20.0),
        [_] if !scene.is_cyclic() => {
            subject.poses.extend(subject.poses.clone().into_iter().rev().skip(1));
            subject.seconds *= 1.5;
        }
        _ => {}
    }
    compose::render(&subject)
}

impl<'a> Subject<'a> {
    fn new(scene: &'a Scene, animation: &Animation, outcome: &'a Outcome) -> Self {
        let stills = || scene.stills.iter().map(Vec::as_slice);
        Subject {
            scene,
            poses: stills().take(1).collect(),
            seconds: 0.0,
            route: if animation.axes.len() == 1 { stills().collect() } else { Vec::new() },
            focus: Vec::new(),
            gap: None,
            is_failure: false,
            unit: &outcome.unit,
            title: path_of(outcome).rsplit(['/', '\\']).next().unwrap_or_default(),
            subtitle: String::new(),
            note: String::new(),
            dimensions: &[],
            is_printed: false,
        }
    }

    fn is_faded(&self, part: usize) -> bool {
        !self.focus.is_empty() && !self.focus.contains(&part)
    }
}

/// The failure, or else the check, with the least margin of length; failing that, the first.
fn worst<'a>(findings: &'a [Finding<'a>]) -> Option<&'a Finding<'a>> {
    let margin = |finding: &Finding| match finding.check {
        None => f64::NEG_INFINITY,
        Some(check) => check.margin.filter(|margin| margin.dim == Dim::LENGTH).map_or(f64::INFINITY, |it| it.found),
    };
    let candidates = findings.iter().filter(|it| it.is_failure() || it.check.is_some() && !it.at.is_empty());
    candidates.min_by(|a, b| b.is_failure().cmp(&a.is_failure()).then(margin(a).total_cmp(&margin(b))))
}

/// Where a still lies on each axis, and the other settings that it was asked for.
fn reached(animation: &Animation, still: &Still, asked: &[Setting]) -> Vec<Setting> {
    let axes = animation.axes.iter().zip(&still.at);
    let on_axes = axes.map(|((axis, _), &value)| Setting { name: axis.name.clone(), dim: axis.dim, value });
    let others = asked.iter().filter(|setting| animation.axes.iter().all(|(axis, _)| axis.name != setting.name));
    on_axes.filter(|setting| setting.value.is_finite()).chain(others.cloned()).collect()
}

/// The stills of one axis in order; with several, each in turn goes to both of its ends and back to its middle.
fn tour(animation: &Animation) -> Vec<usize> {
    let steps: Vec<_> = animation.axes.iter().map(|(_, steps)| *steps).collect();
    if steps.len() == 1 {
        return (0..animation.stills.len()).collect();
    }
    let stride = |axis: usize| steps[axis + 1..].iter().product::<usize>();
    let centre: usize = (0..steps.len()).map(|axis| steps[axis] / 2 * stride(axis)).sum();
    let mut stills = Vec::new();
    for (axis, &count) in steps.iter().enumerate() {
        let there_and_back = (count / 2..count).chain((0..count.saturating_sub(1)).rev()).chain(1..=count / 2);
        stills.extend(there_and_back.map(|step| centre - count / 2 * stride(axis) + step * stride(axis)));
    }
    stills
}

/// At most `most` of the items, evenly spread, with the first and the last.
fn thinned<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    let count = items.len().min(most.max(2));
    (0..count).map(|index| items[index * (items.len() - 1) / (count - 1).max(1)]).collect()
}
