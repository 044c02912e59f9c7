//! SI values, worded in a file's own units.

use crate::check::{Setting, Sweep};
use crate::diagnostic::some_of;
use crate::model::LengthUnit;
use crate::units::Dim;

const MOST_SETTINGS: usize = 24;

#[derive(Clone, Copy, Debug)]
pub struct Notation<'a>(pub &'a LengthUnit);

impl Notation<'_> {
    /// The unit in which `dim` is shown, and its size in SI units.
    pub fn unit(self, dim: Dim) -> (String, f64) {
        self.0.unit_of(dim)
    }

    /// A number and its unit, such as `6 mm` or `191.6°`, to so many significant digits.
    pub fn digits(self, value: f64, dim: Dim, digits: usize) -> String {
        self.0.show(value, dim, digits)
    }

    /// A measured value.
    pub fn value(self, value: f64, dim: Dim) -> String {
        self.digits(value, dim, 6)
    }

    /// The size of a miss or a margin: to three decimals, or two digits if that is more.
    pub fn amount(self, value: f64, dim: Dim) -> String {
        let whole_digits = (value / self.unit(dim).1).abs().log10().floor() + 1.0;
        self.digits(value, dim, (whole_digits + 3.0).clamp(2.0, 6.0) as usize)
    }

    /// A place in the motion, to a tenth of a degree or to five digits.
    pub fn place(self, value: f64, dim: Dim) -> String {
        // A search that ends on zero leaves rounding noise.
        let value = if (value / self.unit(dim).1).abs() < 1e-11 { 0.0 } else { value };
        let shown = if dim == Dim::ANGLE { ((value.to_degrees() * 10.0).round() / 10.0).to_radians() } else { value };
        self.digits(shown, dim, if dim == Dim::ANGLE { 8 } else { 5 })
    }

    /// Two places, with more digits if it takes those to tell them apart.
    pub fn ends(self, ends: [f64; 2], dim: Dim) -> [String; 2] {
        let rough = ends.map(|end| self.place(end, dim));
        if (ends[1] - ends[0]).abs() > 0.01 * self.unit(dim).1.max(ends[0].abs() * 0.1) && rough[0] != rough[1] {
            rough
        } else {
            ends.map(|end| self.value(end, dim))
        }
    }

    /// `theta runs from 0° to 360°`
    pub fn sweep(self, sweep: &Sweep) -> String {
        let [from, to] = self.ends(sweep.range, sweep.dim);
        format!("{} runs from {from} to {to}", sweep.name)
    }

    /// A pose, to so many significant digits.
    pub fn pose_with(self, settings: &[Setting], digits: usize) -> String {
        list(settings, |it| self.digits(it.value, it.dim, digits))
    }

    /// `theta = 191.6°, a = 10.1 mm`
    pub fn pose(self, settings: &[Setting]) -> String {
        list(settings, |it| self.place(it.value, it.dim))
    }
}

/// Each hole with play has two coordinates, which the labels on its pin put better.
fn list(settings: &[Setting], value: impl Fn(&Setting) -> String) -> String {
    let own = &settings[..settings.iter().take_while(|it| !it.name.starts_with("play(")).count()];
    let text = some_of(own, MOST_SETTINGS, |it| format!("{} = {}", it.name, value(it)));
    match (own.len() < settings.len(), own.is_empty()) {
        (false, _) => text,
        (true, false) => text + ", with play",
        (true, true) => "the worst of the play".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_read_in_the_files_units() {
        let unit = LengthUnit { name: "mm".to_owned(), metres: 1e-3, uses_rpm: false };
        let notation = Notation(&unit);
        assert_eq!(notation.amount(-9.088e-5, Dim::LENGTH), "-0.091 mm");
        assert_eq!(notation.amount(1.2345e-9, Dim::LENGTH), "1.2e-6 mm");
        assert_eq!(notation.place(3.3441, Dim::ANGLE), "191.6°");
        assert_eq!(notation.value(5.3e-4, Dim::AREA), "530 mm^2");
        assert_eq!(notation.value(0.03, Dim::LENGTH / Dim::ANGLE), "30 mm/rad");
        assert_eq!(notation.value(2.0, Dim::TORQUE), "2 N*m");
    }
}
