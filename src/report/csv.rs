//! A trace as comma-separated values, in the file's own units.

use std::fmt::{self, Display, Write};

use super::text::printable;
use crate::check::Notation;
use crate::commands::Table;
use crate::units::{Dim, format_number};

/// Significant digits of a column's largest value. More would show rounding noise.
const DIGITS: i32 = 12;

/// Displays a table row by row, so that a long one need not be held as text.
pub struct Csv<'a>(pub &'a Table, pub Notation<'a>);

impl Display for Csv<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Csv(table, notation) = *self;
        let headings: Vec<_> = table.columns.iter().map(|(name, dim)| heading(name, *dim, notation)).collect();
        writeln!(out, "{}", headings.join(","))?;
        let columns: Vec<_> = (0..table.columns.len()).map(|index| Column::new(table, index, notation)).collect();
        for row in table.rows() {
            for (index, (&value, column)) in row.iter().zip(&columns).enumerate() {
                if index > 0 {
                    out.write_char(',')?;
                }
                column.write(value, out)?;
            }
            out.write_char('\n')?;
        }
        Ok(())
    }
}

fn heading(name: &str, dim: Dim, notation: Notation) -> String {
    let text = match dim {
        Dim::NONE => printable(name).into_owned(),
        Dim::ANGLE => format!("{} (deg)", printable(name)),
        _ => format!("{} ({})", printable(name), notation.unit(dim).0),
    };
    if text.contains([',', '"']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}

struct Column {
    unit: f64,
    /// The decimals that are kept and that power of ten, if a float holds it exactly.
    scale: Option<(usize, f64)>,
}

impl Column {
    fn new(table: &Table, index: usize, notation: Notation) -> Column {
        let unit = notation.unit(table.columns[index].1).1;
        let sizes = table.rows().map(|row| (row[index] / unit).abs());
        let largest = sizes.filter(|size| size.is_finite()).fold(0.0, f64::max);
        let decimals = f64::from(DIGITS - 1) - largest.log10().floor();
        Column {
            unit,
            scale: (0.0..=22.0).contains(&decimals).then(|| (decimals as usize, 10f64.powi(decimals as i32))),
        }
    }

    /// A value that does not exist leaves its cell empty.
    fn write(&self, si: f64, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = si / self.unit;
        match self.scale {
            _ if !value.is_finite() => Ok(()),
            Some((decimals, scale)) => write_decimal((value * scale).round() as i64, decimals, out),
            None => out.write_str(&format_number(value, DIGITS as usize)),
        }
    }
}

/// Writes `whole` with the point moved left by `decimals`, and no zeros at the end. Formatting a float takes far longer.
fn write_decimal(whole: i64, decimals: usize, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    let mut text = [b'0'; 32];
    let (point, mut start, mut rest) = (text.len() - 1 - decimals, text.len(), whole.unsigned_abs());
    text[point] = b'.';
    while rest > 0 {
        start -= 1 + usize::from(start - 1 == point);
        text[start] = b'0' + (rest % 10) as u8;
        rest /= 10;
    }
    start = start.min(point - 1) - usize::from(whole < 0);
    if whole < 0 {
        text[start] = b'-';
    }
    let digits = str::from_utf8(&text[start..]).map_err(|_| fmt::Error)?;
    out.write_str(digits.trim_end_matches('0').trim_end_matches('.'))
}
