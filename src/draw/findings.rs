//! The verdicts and diagnostics of a check, each with the pose and the parts that show it.

use rustc_hash::FxHashSet;

use super::scene::Scene;
use crate::check::{Check, Notation, Outcome, Setting, Verdict};
use crate::commands::Animation;
use crate::diagnostic::Diagnostic;
use crate::geometry::space::{Vector, scale};
use crate::model::{Assertion, ConstraintKind, GapQuery, Model, StudyId, Symbol};
use crate::report::{failures, other_diagnostics, passes};
use crate::source::Span;
use crate::units::Dim;

/// Each costs a pose and a plot.
const MOST_FINDINGS: usize = 300;

/// A check, a diagnostic, or a failed check and its diagnostic.
pub struct Finding<'a> {
    pub check: Option<&'a Check>,
    pub diagnostic: Option<&'a Diagnostic>,
    /// Empty if it has no pose of its own.
    pub at: Vec<Setting>,
}

/// The closest points of two parts, in the scene's units.
pub struct Gap {
    pub parts: [usize; 2],
    pub points: [Vector; 2],
    pub metres: f64,
    pub text: String,
}

/// Errors first, then warnings, then what held; and how many more there are.
pub fn of<'a>(model: &Model, outcome: &'a Outcome) -> (Vec<Finding<'a>>, usize) {
    let others =
        other_diagnostics(outcome).map(|it| Finding { check: None, diagnostic: Some(it), at: settings(model, it) });
    let checks = outcome.checks.iter().zip(failures(outcome));
    let checks = checks.map(|(check, diagnostic)| Finding {
        check: Some(check),
        diagnostic,
        at: check.worst_at.as_ref().unwrap_or(&check.at).clone(),
    });
    let mut findings: Vec<_> = others.chain(checks).collect();
    findings.sort_by_key(|finding| (!finding.is_failure(), finding.diagnostic.is_none()));
    let left_out = findings.len().saturating_sub(MOST_FINDINGS);
    findings.truncate(MOST_FINDINGS);
    (findings, left_out)
}

/// The class that gives a verdict its colour on a page.
pub fn tone(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Proved => "good",
        Verdict::Conditional | Verdict::Sampled => "caution",
        Verdict::Refuted | Verdict::Undecided => "bad",
    }
}

/// The assertion that a check is about, and the study that it is in.
pub fn assertion_of<'a>(model: &'a Model, check: &Check) -> Option<(&'a Assertion, Option<StudyId>)> {
    let swept = model.assertions.iter().chain(&model.sampled.assertions).map(|it| (it, None));
    let studies = model.studies.iter().enumerate();
    let studied = studies.flat_map(|(index, study)| study.assertions.iter().map(move |it| (it, Some(StudyId(index)))));
    swept.chain(studied).find(|(it, _)| it.span == check.span && it.context == check.context)
}

fn settings(model: &Model, diagnostic: &Diagnostic) -> Vec<Setting> {
    let drives = model.drives.iter().map(|drive| (&*drive.name, drive.dim));
    let dims = drives.chain(model.params.iter().map(|param| (&*param.name, param.dim))).chain([("time", Dim::TIME)]);
    let setting = |(name, value): &(String, f64)| {
        dims.clone().find(|(known, _)| known == name).map(|(_, dim)| Setting { name: name.clone(), dim, value: *value })
    };
    diagnostic.at.iter().filter_map(setting).collect()
}

impl Finding<'_> {
    pub fn is_failure(&self) -> bool {
        self.check.is_some_and(|check| !passes(check.verdict)) || self.diagnostic.is_some_and(Diagnostic::is_error)
    }

    /// Whether it has a pose in the study that is played, or else in the sweep.
    pub fn has_pose_in(&self, model: &Model, played: Option<StudyId>) -> bool {
        let is_played = match self.check.and_then(|check| assertion_of(model, check)) {
            Some((_, study)) => study == played,
            None if self.at.iter().any(|it| it.name == "time") => played.is_some_and(|id| {
                let (name, message) = (&model.studies[id.0].name, self.diagnostic.map_or("", |it| &it.message));
                model.studies.len() == 1 || message.contains(&format!("`{name}`"))
            }),
            None => played.is_none(),
        };
        is_played && !self.at.is_empty()
    }

    /// Its place in the animation's margins and gaps.
    pub fn plot(&self, animation: &Animation) -> Option<usize> {
        let check = self.check?;
        animation.plotted.iter().position(|(span, context, _)| *span == check.span && *context == check.context)
    }

    /// The gap that it is about, in one of the animation's marked stills.
    pub fn gap(&self, model: &Model, animation: &Animation, scene: &Scene, marked: usize) -> Option<Gap> {
        let mark = animation.marked.get(marked)?.gaps.get(self.plot(animation)?)?.as_ref()?;
        mark.points.iter().flatten().chain([&mark.gap]).all(|number| number.is_finite()).then(|| Gap {
            parts: mark.solids.map(|solid| Scene::part_of(model, solid)),
            points: mark.points.map(|point| scale(1.0 / scene.metres, point)),
            metres: mark.gap,
            text: Notation(&model.unit).amount(mark.gap, Dim::LENGTH),
        })
    }

    /// The parts that its diagnostic labels, or that a study's clearance is between. A joint stands for its two bodies.
    pub fn blamed(&self, model: &Model, scene: &Scene, outcome: &Outcome) -> Vec<usize> {
        let labels = self.diagnostic.map_or(&[][..], |diagnostic| &diagnostic.labels);
        let line = |span: Span| (span.file, outcome.sources.position(span).line);
        let lines: FxHashSet<_> = labels.iter().map(|label| line(label.span)).collect();
        // The ground is declared nowhere.
        let mut parts: Vec<_> =
            (1..scene.parts.len()).filter(|&it| lines.contains(&line(scene.parts[it].span))).collect();
        let joints = model.joints.iter().filter(|joint| lines.contains(&line(joint.span)));
        parts.extend(joints.flat_map(|joint| joint.sides.map(|(body, _)| body.0)));
        for constraint in model.constraints.iter().filter(|constraint| lines.contains(&line(constraint.span))) {
            if let ConstraintKind::Mate { features, .. } = constraint.kind {
                parts.extend(features.map(|feature| model.features[feature].body.0));
            }
        }
        if let Some((assertion, Some(_))) = self.check.and_then(|check| assertion_of(model, check)) {
            for var in model.graph.variables(&assertion.condition.measures()) {
                if let Symbol::Clearance(GapQuery::Between(a, b)) = *model.symbol(var) {
                    parts.extend([a, b].map(|solid| Scene::part_of(model, solid)));
                }
            }
        }
        parts.sort_unstable();
        parts.dedup();
        parts
    }
}
