//! One page to print for a review. It has no script, and needs no network.

mod html;
mod plot;
mod tables;

use super::chart::Chart;
use super::scene::Scene;
use super::wording::Wording;
use super::{dimensions, svg};
use crate::check::{Options, Outcome, Program};
use crate::commands::{self, Animation};
use crate::model::StudyId;
use crate::report::{self, Paint, Xml, path_of};
use html::{element, prose, section, text};

const MARKUP: &str = include_str!("review.html");
const STYLE: &str = include_str!("review.css");
/// More lines than this would hide the drawing. The table has them all.
const MOST_DRAWN: usize = 24;
const MOST_STUDIES: usize = 12;
const MOST_PLOTS: usize = 96;

/// It plots the reports of the sweep and of each study, or else those of `only` one study.
pub fn review(program: &Program, outcome: &Outcome, only: Option<StudyId>, options: &Options) -> String {
    let (model, wording) = (&program.model, Wording::new(outcome));
    let (stills, assembled) = (super::page::stills_wanted(model), [Vec::new()]);
    let swept = commands::survey(program, stills, &assembled, options.watch.clone());
    let studies = (0..model.studies.len()).map(StudyId).filter(|&id| only.is_none_or(|only| only == id));
    let studied: Vec<Animation> = studies
        .filter(|id| !model.studies[id.0].reports.is_empty())
        .take(MOST_STUDIES)
        .filter_map(|id| commands::study_animation(program, id, stills.min(721), &assembled))
        .collect();
    let plotted: Vec<&Animation> = only.is_none().then_some(&swept).into_iter().chain(&studied).collect();

    let (dimensions, has_more) = swept.marked.first().map(|still| dimensions::of(model, still)).unwrap_or_default();
    let drawn = if dimensions.len() <= MOST_DRAWN { &dimensions[..] } else { &[] };
    let drawing = svg::dimensioned(&Scene::new(model, &swept), &swept, outcome, drawn);
    let lengths = tables::dimensions(model, &dimensions, has_more);
    let parameters = section("Parameters", tables::parameters(model, &wording));
    let body = [
        heading(outcome, &wording),
        element("div", "top", element("figure", "drawing", drawing) + &section("Dimensions", lengths)),
        section("Requirements", tables::requirements(model, outcome, &wording)),
        section("Other findings", tables::diagnostics(outcome)),
        section("Reports", tables::reports(outcome, &wording)),
        section("Plots", plots(program, outcome, &wording, &plotted)),
        section("Studies", tables::studies(outcome, &wording)),
        element("div", "columns", parameters + &section("Stack", tables::stack(program, options))),
    ];
    let fillings = [&*Xml(path_of(outcome)).to_string(), STYLE, &body.join("\n"), ""];
    MARKUP.split("@@").zip(fillings).flat_map(<[&str; 2]>::from).collect()
}

fn heading(outcome: &Outcome, wording: &Wording) -> String {
    let (notation, summary) = (wording.of_file(), report::summary(&[outcome], Paint::Plain));
    let mut facts: Vec<String> = outcome.drives.iter().map(|drive| notation.sweep(drive)).collect();
    if !outcome.made_exact.is_empty() {
        facts.push(format!("set exactly, without tolerance: {}", notation.pose_with(&outcome.made_exact, 6)));
    }
    let lines = [
        element("h1", "", text(path_of(outcome))),
        element("p", if outcome.has_errors() { "bad" } else { "good" }, text(summary.trim_end())),
        element("p", "note", text(&facts.join("; "))),
    ];
    element("header", "", lines.concat())
}

/// Each report against each axis, through the assembled pose.
fn plots(program: &Program, outcome: &Outcome, wording: &Wording, animations: &[&Animation]) -> String {
    let (mut figures, mut has_band) = (Vec::new(), false);
    for (animation, reading) in
        animations.iter().flat_map(|it| outcome.reports.iter().map(move |reading| (it, reading)))
    {
        let Some(chart) = Chart::of_report(program, animation, wording, reading) else { continue };
        has_band |= !chart.band.is_empty();
        for line in &animation.lines {
            let caption = if line.axis == 0 { &chart.caption } else { "" };
            let title = element("b", "", text(&reading.name)) + " " + &prose(caption);
            let picture = plot::plot(animation, line, &chart, wording.of_file());
            figures.push(element("figure", "plot", element("figcaption", "", title) + &picture));
        }
    }
    if figures.is_empty() {
        return String::new();
    }
    let mut note = "Curves are sampled from the nominal build. Dots are the extremes that the check found.".to_owned();
    note.extend(
        has_band.then_some(" A band spans the builds with all tolerances at their worst ends, and is no proof."),
    );
    note.extend(
        (figures.len() > MOST_PLOTS).then(|| format!(" {} more plots are left out.", figures.len() - MOST_PLOTS)),
    );
    figures.truncate(MOST_PLOTS);
    element("div", "plots", figures.concat()) + &element("p", "note", note)
}
