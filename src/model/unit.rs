//! The units in which a file's values are shown.

use crate::units::{Dim, format_number};

/// The unit in which a file's lengths are shown.
#[derive(Clone, Debug)]
pub struct LengthUnit {
    pub name: String,
    pub metres: f64,
    /// Whether angular speeds are shown in rpm.
    pub uses_rpm: bool,
}

impl LengthUnit {
    /// The unit in which `dim` is shown, and its size in SI units.
    pub fn unit_of(&self, dim: Dim) -> (String, f64) {
        let Self { name, metres, uses_rpm } = self;
        let power = |exponent: i8| if exponent == 1 { String::new() } else { format!("^{exponent}") };
        match dim {
            Dim::ANGLE => ("°".to_owned(), 1f64.to_radians()),
            Dim::ANGULAR_SPEED if *uses_rpm => ("rpm".to_owned(), std::f64::consts::TAU / 60.0),
            Dim::PRESSURE => ("MPa".to_owned(), 1e6),
            Dim { length: length @ 1.., mass: 0, time: 0, angle: angle @ ..=0, temperature: 0 } => {
                let per_angle = if angle == 0 { String::new() } else { format!("/rad{}", power(-angle)) };
                (format!("{name}{}{per_angle}", power(length)), metres.powi(length.into()))
            }
            _ => (dim.si_symbol(), 1.0),
        }
    }

    /// An SI value with its unit, to so many significant digits.
    pub fn show(&self, value: f64, dim: Dim, digits: usize) -> String {
        let (unit, size) = self.unit_of(dim);
        let space = if unit.is_empty() || dim == Dim::ANGLE { "" } else { " " };
        format!("{}{space}{unit}", format_number(value / size, digits))
    }
}
