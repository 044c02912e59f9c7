//! What a plot shows, in the unit that it is shown in, and its scale. The page and the sheet both draw these.

use super::wording::Wording;
use crate::check::{Notation, Program, Reading, Setting};
use crate::commands::Animation;
use crate::units::{Dim, format_number};

pub struct Chart {
    pub unit: String,
    /// In each still, and then in each marked one.
    pub values: Vec<f64>,
    /// The values that are fit to draw but not to read, as they have only part of the depth of an overlap.
    pub rough: Vec<usize>,
    /// The least and the greatest value over the builds, in some stills.
    pub band: Vec<(usize, [f64; 2])>,
    /// What the check found, each with its SI place on each axis. That is NaN if the check does not say.
    pub dots: Vec<(Vec<f64>, f64)>,
    /// Says what is plotted, and where its extremes are.
    pub caption: String,
}

/// A range of values, and the round ones in it.
pub struct Scale {
    pub ends: [f64; 2],
    pub ticks: Vec<f64>,
}

impl Scale {
    /// With at most five ticks. Values that differ only by rounding count as one.
    pub fn new([low, high]: [f64; 2]) -> Self {
        let size = low.abs().max(high.abs());
        if high - low <= 1e-9 * size || size < 1e-12 {
            let (middle, room) = if size < 1e-12 { (0.0, 1.0) } else { (low, 0.1 * size) };
            return Self { ends: [middle - room, middle + room], ticks: vec![middle] };
        }
        let decade = 10f64.powf(((high - low) / 5.0).log10().floor());
        let stride = [2.0, 5.0].into_iter().find(|it| (high - low) / (it * decade) < 5.0).unwrap_or(10.0) * decade;
        let ticks = (0..6).map(|step| ((low / stride - 1e-9).ceil() + f64::from(step)) * stride);
        Self { ends: [low, high], ticks: ticks.filter(|&tick| tick <= high + 1e-9 * stride).collect() }
    }

    /// How far along a value lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        (value - self.ends[0]) / (self.ends[1] - self.ends[0])
    }

    pub fn label(&self, tick: f64, unit: &str) -> String {
        let space = if unit.is_empty() || unit == "°" { "" } else { " " };
        let number = format_number(tick, if self.ticks.len() == 1 { 6 } else { 12 });
        format!("{}{space}{unit}", number.replace('-', "−"))
    }
}

/// Where some settings lie on an animation's axes.
pub fn on_axes(animation: &Animation, at: &[Setting]) -> Vec<f64> {
    let value = |name: &str| at.iter().find(|it| it.name == name).map_or(f64::NAN, |it| it.value);
    animation.axes.iter().map(|(axis, _)| value(&axis.name)).collect()
}

impl Chart {
    /// `None` if no value is finite.
    pub fn new(si: impl Iterator<Item = f64>, (unit, size): (String, f64)) -> Option<Self> {
        let values: Vec<f64> = si.map(|value| value / size).collect();
        let is_known = values.iter().any(|value| value.is_finite());
        is_known.then_some(Self {
            unit,
            values,
            rough: Vec::new(),
            band: Vec::new(),
            dots: Vec::new(),
            caption: String::new(),
        })
    }

    pub fn of_report(program: &Program, animation: &Animation, wording: &Wording, reading: &Reading) -> Option<Self> {
        animation.axes.first()?;
        let curve = animation.curves.iter().find(|it| it.span == reading.span && it.name == reading.name)?;
        let (notation, dim) = wording.of(reading.span, reading.dim);
        let size = notation.unit(dim).1;
        let mut chart = Self::new(curve.values.iter().copied(), notation.unit(dim))?;
        chart.rough = curve.rough.clone();
        let is_wide = |&(_, [low, high]): &(usize, [f64; 2])| high - low > 1e-9 * high.abs().max(1e-3 * size);
        if curve.band.iter().any(is_wide) {
            chart.band = curve.band.iter().map(|(still, ends)| (*still, ends.map(|end| end / size))).collect();
        }
        if let Some(inner) = curve.inner {
            if !chart.rough.is_empty() {
                chart.caption = format!("`{}`, without the whole depth of overlaps with a mesh", program.quote(inner));
                return Some(chart);
            }
            let [low, high] = chart.ends().map(|end| notation.digits(end * size, dim, 5));
            chart.caption = format!("`{}`, sampled: from {low} to {high}", program.quote(inner));
            return Some(chart);
        }
        let extremes = [(reading.min, &reading.min_at), (reading.max, &reading.max_at)];
        chart.dots = extremes.iter().map(|(value, at)| (on_axes(animation, at), value / size)).collect();
        let [least, greatest] =
            extremes.map(|(value, at)| notation.value(value, dim) + &place(animation, notation, at));
        chart.caption = if least == greatest { least } else { format!("least {least}; greatest {greatest}") };
        Some(chart)
    }

    fn ends(&self) -> [f64; 2] {
        let all =
            self.values.iter().chain(self.band.iter().flat_map(|it| &it.1)).chain(self.dots.iter().map(|it| &it.1));
        all.filter(|it| it.is_finite()).fold([f64::MAX, f64::MIN], |[low, high], &it| [low.min(it), high.max(it)])
    }

    /// One that holds everything in it, and zero too if that `matters`.
    pub fn scale(&self, matters: bool) -> Scale {
        let [low, high] = self.ends();
        Scale::new(if matters { [low.min(0.0), high.max(0.0)] } else { [low, high] })
    }
}

/// Such as ` at theta = 90°`, without the tolerances.
fn place(animation: &Animation, notation: Notation, at: &[Setting]) -> String {
    let is_axis = |it: &&Setting| animation.axes.iter().any(|(axis, _)| axis.name == it.name);
    let at: Vec<Setting> = at.iter().filter(is_axis).cloned().collect();
    if at.is_empty() { String::new() } else { format!(" at {}", notation.pose(&at)) }
}

/// The unit of a law's derivative of some order, and its size. Derivatives by an angle are by the radian.
pub fn derivative_unit(notation: Notation, [input, output]: [Dim; 2], order: usize) -> (String, f64) {
    let (below, step) = if input == Dim::ANGLE { ("rad".to_owned(), 1.0) } else { notation.unit(input) };
    let (above, size) = notation.unit(output);
    let unit =
        if order == 0 || below.is_empty() { above } else { format!("{above}/{below}{}", ["", "²", "³"][order - 1]) };
    (unit, size / step.powi(order as i32))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scale_has_a_few_round_ticks() {
        assert_eq!(Scale::new([-0.3, 47.0]).ticks, [0.0, 10.0, 20.0, 30.0, 40.0]);
        assert_eq!(Scale::new([0.0, 360.0]).ticks, [0.0, 100.0, 200.0, 300.0]);
        assert_eq!(Scale::new([2000.0, 2000.0 + 1e-10]).ticks, [2000.0]);
        let fine = Scale::new([89.95, 90.21]);
        assert_eq!(
            fine.ticks.iter().map(|&it| fine.label(it, "mm")).collect::<Vec<_>>(),
            ["90 mm", "90.1 mm", "90.2 mm"]
        );
    }
}
