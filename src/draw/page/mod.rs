//! One HTML page that needs no network, on which the mechanism moves.
//!
//! The user's text reaches the page only as JSON, and the script only ever sets it as text.

mod cards;
mod data;

use super::findings;
use super::scene::Scene;
use super::wording::Wording;
use crate::check::{Outcome, Program, Watch};
use crate::commands;
use crate::model::{Drive, Model, StudyId};
use crate::report::{Xml, path_of};
use crate::units::Dim;

const MARKUP: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
/// Each uses only those before it.
const MODULES: [&str; 12] = [
    include_str!("dom.js"),
    include_str!("motion.js"),
    include_str!("stills.js"),
    include_str!("camera.js"),
    include_str!("swept.js"),
    include_str!("flat.js"),
    include_str!("solid.js"),
    include_str!("overlay.js"),
    include_str!("plot.js"),
    include_str!("panel.js"),
    include_str!("controls.js"),
    include_str!("main.js"),
];

/// Keeps the page of a large mechanism to a few megabytes.
const MOST_POSES: usize = 150_000;

pub fn page(program: &Program, outcome: &Outcome, study: Option<StudyId>, watch: Option<Watch>) -> String {
    let model = &program.model;
    let (findings, left_out) = findings::of(model, outcome);
    let stills = stills_wanted(model);
    // The page opens on the assembled pose, which needs no settings.
    let marked = |played: Option<StudyId>| -> Vec<_> {
        let posed = findings.iter().filter(|it| it.has_pose_in(model, played)).map(|it| it.at.clone());
        [Vec::new()].into_iter().chain(posed).collect()
    };
    let played = study.and_then(|id| commands::study_animation(program, id, stills, &marked(study)));
    let animation = played.unwrap_or_else(|| commands::survey(program, stills, &marked(None), watch));
    let (scene, wording) = (Scene::new(model, &animation), Wording::new(outcome));

    let source = data::Source { program, outcome, animation: &animation, scene: &scene, wording: &wording };
    let data = source.page(&findings, left_out);
    // Without a `<`, no text can end the script element that holds it.
    let data = data.to_string().replace('<', "\\u003c");
    let title = Xml(path_of(outcome)).to_string();
    let fillings = [&*title, STYLE, &data, &script(), ""];
    MARKUP.split("@@").zip(fillings).flat_map(<[&str; 2]>::from).collect()
}

pub fn stills_wanted(model: &Model) -> usize {
    let wanted = match &model.drives[..] {
        [Drive { dim: Dim::ANGLE, range: Some([from, to]), .. }] => {
            ((to - from).to_degrees() / 3.0).clamp(361.0, 3601.0) as usize
        }
        [] | [_] => 361,
        // 47 steps on two drives, 13 on three, and 3 on seven.
        _ => 2209,
    };
    let lines = if model.drives.len() > 1 { 3 } else { 1 };
    wanted.min(MOST_POSES / lines / (model.bodies.len() + model.pins.len()).max(1)).max(16)
}

/// The modules as one, since a page on disk cannot import. Each import is on a line of its own.
fn script() -> String {
    let lines = MODULES.iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import "));
    lines.flat_map(|line| [line.strip_prefix("export ").unwrap_or(line), "\n"]).collect()
}
