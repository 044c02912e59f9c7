//! The cards of the page: one for each finding, and one for each study.

use serde_json::{Value, json};

use super::data::Source;
use crate::check::{Account, Program, Setting, Sweep};
use crate::draw::chart::{Chart, on_axes};
use crate::draw::findings::{Finding, assertion_of, tone};
use crate::report::{Place, study_rows, verdict_name};
use crate::units::Dim;

const MOST_EVENTS: usize = 200;

impl Source<'_> {
    pub fn finding(&self, finding: &Finding, marked: Option<usize>) -> Value {
        let Source { program: Program { model, .. }, outcome, animation, scene, .. } = *self;
        let marked = marked.filter(|&index| index < animation.marked.len());
        let gap = finding.gap(model, animation, scene, marked.unwrap_or(0));
        let span = finding.check.map(|check| check.span).or(finding.diagnostic.map(|it| it.span())).unwrap_or_default();
        let place = Place::of(&outcome.sources, span);
        let mut card = json!({
            "tone": if finding.is_failure() { "bad" } else { finding.check.map_or("caution", |it| tone(it.verdict)) },
            "place": if span.file.0 == 0 { format!("line {}", place.line) } else { format!("{}:{}", place.path, place.line) },
            "marked": marked,
            "pose": marked.map(|_| self.notation().pose(&finding.at)).unwrap_or_default(),
            "parts": gap.as_ref().map_or_else(|| finding.blamed(model, scene, outcome), |gap| gap.parts.to_vec()),
            "gap": gap.map(|gap| json!({ "points": gap.points, "text": gap.text })),
            "plot": self.margins(finding, marked),
            "notes": self.notes(finding),
        });
        if let Some(check) = finding.check {
            card["word"] = json!(verdict_name(check.verdict));
            card["code"] = json!(check.text);
        }
        if let Some(diagnostic) = finding.diagnostic {
            card["word"] = json!(diagnostic.code.as_str());
            card["message"] = json!(diagnostic.message);
            card["help"] = json!(diagnostic.help);
        }
        card
    }

    fn notes(&self, finding: &Finding) -> Vec<String> {
        let (model, mut notes) = (&self.program.model, Vec::new());
        // A study's own label gives speeds in rad/s, whatever they are written in.
        let is_reworded = finding.check.is_some_and(|it| it.worst_at.is_some());
        if let Some(check) = finding.check {
            notes.push(check.context.clone());
            notes.extend((finding.diagnostic.is_none() || is_reworded).then(|| self.wording.check(check)));
            notes.extend(check.assumptions.iter().map(|assumption| format!("assuming that {assumption}")));
        }
        notes.extend(finding.diagnostic.filter(|_| !is_reworded).map(|it| it.labels[0].message.clone()));
        let is_tolerance = |it: &&Setting| model.tolerances.iter().any(|own| model.params[own.param].name == it.name);
        let build: Vec<Setting> = finding.at.iter().filter(is_tolerance).cloned().collect();
        if finding.is_failure() && !build.is_empty() {
            notes.push(format!("in the build with {}", self.notation().pose_with(&build, 6)));
        }
        let study = finding.check.and_then(|check| assertion_of(model, check)?.1);
        let unplayed = study.filter(|_| study != self.animation.study && finding.is_failure());
        notes.extend(unplayed.map(|id| format!("`--study {}` plays it", model.studies[id.0].name)));
        notes.retain(|note| !note.is_empty());
        notes
    }

    fn margins(&self, finding: &Finding, marked: Option<usize>) -> Option<Value> {
        let (check, index, animation) = (finding.check?, finding.plot(self.animation)?, self.animation);
        let has_margin = animation.stills.iter().any(|still| still.margins[index].abs() > 0.0);
        if animation.axes.is_empty() || !has_margin && !finding.is_failure() {
            return None;
        }
        // The check's margin is that of the clause that decides it, which may be measured in something else.
        let own = animation.plotted[index].2;
        let worst = check.margin.filter(|it| it.dim == own || it.dim == Dim::WORK && own == Dim::ENERGY);
        let (notation, dim) = self.wording.of(check.span, worst.map_or(own, |it| it.dim));
        let mut chart = Chart::new(self.all_stills().map(|still| still.margins[index]), notation.unit(dim))?;
        chart.rough = self.all_stills().enumerate().filter(|it| it.1.rough.contains(&index)).map(|it| it.0).collect();
        if let Some((found, marked)) = worst.map(|it| it.found / notation.unit(dim).1).zip(marked) {
            chart.dots.push((on_axes(animation, &finding.at), found));
            chart.values[animation.stills.len() + marked] = found;
            chart.rough.retain(|&still| still != animation.stills.len() + marked);
        }
        let fails_over = |(axis, _): &(Sweep, usize)| {
            let ranges =
                check.fails_over.iter().filter(|along| along.drive == axis.name).flat_map(|along| &along.ranges);
            ranges.map(|range| json!(range.map(|end| self.shown(end, axis.dim)))).collect::<Value>()
        };
        let mut plot = self.plot(&chart, true);
        plot["failsOver"] = animation.axes.iter().map(fails_over).collect();
        Some(plot)
    }

    pub fn study(&self, study: &Account) -> Value {
        let notation = self.notation();
        let is_played = self.animation.study.is_some_and(|id| self.program.model.studies[id.0].span == study.span);
        let events = study.events.iter().take(MOST_EVENTS).map(|event| {
            json!({
                "text": format!("{} {}", event.element, event.change),
                "when": study.duration.map(|_| notation.value(event.time, Dim::TIME)).unwrap_or_default(),
                "time": (is_played && study.duration.is_some()).then_some(event.time),
            })
        });
        json!({
            "name": study.name,
            "events": events.collect::<Value>(),
            "leftOut": study.events.len().saturating_sub(MOST_EVENTS),
            "rows": study_rows(study, notation).into_iter().filter(|row| row.0 != "event").collect::<Vec<_>>(),
        })
    }
}
