//! Puts the parts, the labels, the lens and the caption together on a sheet.

use super::gap::LENS;
use super::sheet::{MARGIN, SCALE_BAR, Sheet, TEXT};
use super::{Subject, plan, spatial};

pub fn render(subject: &Subject) -> String {
    let sheet = Sheet::new(subject);
    let parts = if subject.scene.is_spatial { spatial::parts(&sheet) } else { plan::parts(&sheet) };
    let lens = subject.gap.as_ref().and_then(|gap| sheet.lens(gap));
    let Subject { title, subtitle, note, .. } = subject;
    let (unit, length) = (sheet.unit, |text: &str| text.chars().count() as f64);

    let columns = (length(title) + length(subtitle) + SCALE_BAR).max(length(note)).min(120.0);
    let beside = if lens.is_some() { (2.0 * LENS + MARGIN) * unit } else { 0.0 };
    let right = (sheet.high[0] + beside).max(sheet.low[0] + 0.56 * TEXT * unit * columns);
    let baseline = sheet.high[1] + (MARGIN + TEXT) * unit;
    let bottom = baseline + if note.is_empty() { 0.0 } else { 1.6 * TEXT * unit };

    let mut out = sheet.opening([right + MARGIN * unit, bottom + 0.7 * MARGIN * unit]) + &parts;
    out.extend(subject.dimensions.iter().map(|dimension| sheet.dimension_line(dimension)));
    out.extend(subject.scene.labels.iter().map(|spot| sheet.label(spot)));
    out.extend(subject.gap.iter().map(|gap| sheet.mark(gap, lens.is_some())));
    out.extend(lens);
    out += &sheet.caption(baseline);
    out.extend(subject.scene.is_to_scale.then(|| sheet.scale_bar([right, baseline])));
    out + "</svg>\n"
}
