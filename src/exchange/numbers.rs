//! Numbers, as the exports write them.

use crate::units::format_number;

/// To 14 digits of `scale`, so that the rounding in a computed value does not show.
pub fn tidy(value: f64, scale: f64) -> String {
    let lost = if scale > value.abs() { (scale / value.abs()).log10().floor() } else { 0.0 };
    if lost >= 14.0 { "0".to_owned() } else { format_number(value, 14 - lost as usize) }
}

pub fn number(value: f64) -> String {
    tidy(value, 0.0)
}

/// Each to 14 digits of the largest, or of `scale` if that is more.
pub fn tidy_all(values: &[f64], scale: f64) -> Vec<String> {
    let scale = values.iter().fold(scale, |most, value| most.max(value.abs()));
    values.iter().map(|&value| tidy(value, scale)).collect()
}

/// [`tidy_all`], between spaces.
pub fn spaced(values: &[f64], scale: f64) -> String {
    tidy_all(values, scale).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_does_not_show() {
        assert_eq!(tidy_all(&[6e-17, -0.0, 0.1 + 0.2, 0.001_000_000_000_000_07], 1.0), ["0", "0", "0.3", "0.001"]);
        assert_eq!(number(6e-17), "6e-17");
    }
}
