//! A table of waypoints for the joints to follow.

use std::path::Path;

use super::element::Read;
use super::model::{Motion, Robot, Role};
use super::reader::{Reader, quoted};
use crate::diagnostic::{Code, Diagnostic, some_of};
use crate::sema::table_file::{self, Fault};
use crate::source::{FileId, Span};
use crate::units::{Dim, format_number};

pub struct Trajectory {
    /// That of the one drive, as source.
    pub range: String,
    /// For each joint that follows a column, the properties of its table.
    pub tables: Vec<Option<String>>,
}

fn unit_of(dim: Dim) -> String {
    if dim == Dim::NONE { String::new() } else { format!(" {}", dim.si_symbol()) }
}

/// The first column is the input, unless it is a joint's. The rows are then counted.
pub fn read(reader: &mut Reader, robot: &Robot, table: FileId, path: &Path) -> Read<Trajectory> {
    let text = reader.sources.file(table).text().to_owned();
    let span = Span::new(table, 0, reader.sources.file(table).line_range(1).end as u32);
    let refusal = |fault: Fault| {
        Box::new(Diagnostic {
            help: fault.help,
            ..Diagnostic::new(fault.code, span, format!("cannot follow this table: {}", fault.reason))
        })
    };
    let names: Vec<&str> = robot.joints.iter().filter(|joint| joint.has_value()).map(|joint| &*joint.name).collect();
    let headings = table_file::headings(&text, &names);
    let is_joint = |heading: &str| names.iter().any(|name| name.eq_ignore_ascii_case(heading));
    if !headings.iter().any(|it| is_joint(&it.0)) {
        let help =
            format!("head its columns by the names of joints: {}", some_of(&names, 12, |name| format!("`{name}`")));
        return Err(refusal(Fault {
            help: Some(help),
            ..Fault::new(Code::BadValue, "no column is named after a joint".to_owned())
        }));
    }
    let input = headings.first().filter(|first| !is_joint(&first.0));
    let (mut used, mut range, mut tables) = (Vec::from_iter(input), String::new(), Vec::new());
    for joint in &robot.joints {
        let is_driven = joint.has_value() && matches!(joint.role, Role::Driven);
        let like = headings.iter().filter(|it| is_driven && it.0.eq_ignore_ascii_case(&joint.name));
        let Some(heading @ (name, has_unit)) = like.min_by_key(|it| it.0 != joint.name) else {
            is_driven.then(|| {
                reader.warn(
                    joint.span,
                    format!("the table has no column for `{}`, so it keeps a drive of its own", joint.name),
                )
            });
            tables.push(None);
            continue;
        };
        let (dim, column) = (
            if joint.motion == Motion::Turns { Dim::ANGLE } else { Dim::LENGTH },
            table_file::column(&text, name, !has_unit),
        );
        let column = column.map_err(refusal)?;
        if column.unit.is_some_and(|unit| unit.1 != dim) {
            return Err(refusal(Fault::new(Code::WrongUnit, format!("`{name}` takes {}", dim.describe()))));
        }
        used.push(heading);
        tables.push(Some(match input {
            Some((time, is_timed)) => {
                table_file::column(&text, time, !is_timed).map_err(refusal)?;
                let [inputs, _] = table_file::read(&text, [time, name], true).map_err(refusal)?;
                let is_time = ["t", "time"].contains(&&*time.to_lowercase());
                let (factor, own) = inputs.unit.unwrap_or((1.0, if is_time { Dim::TIME } else { Dim::NONE }));
                let ends = [0, inputs.values.len() - 1]
                    .map(|row| format_number(factor * inputs.values[row], 15) + &unit_of(own));
                range = ends.join(" .. ");
                let [first, second] = [(is_timed, own), (has_unit, dim)]
                    .map(|(is_stated, dim)| unit_of(if *is_stated { Dim::NONE } else { dim }));
                let scale =
                    if *is_timed && *has_unit { String::new() } else { format!(", scale: (1{first}, 1{second})") };
                format!("file: {}, input: {}, output: {}{scale}", reader.quoted(path), quoted(time), quoted(name))
            }
            None => {
                let point = |(row, value): (usize, &f64)| {
                    format!("({}, {})", row + 1, format_number(value * column.unit.map_or(1.0, |it| it.0), 15))
                };
                range = format!("1 .. {}", column.values.len());
                format!(
                    "points: [{}], scale: (1, 1{})",
                    column.values.iter().enumerate().map(point).collect::<Vec<_>>().join(", "),
                    unit_of(dim)
                )
            }
        }));
    }
    let idle: Vec<_> = headings.iter().filter(|it| !used.contains(it)).collect();
    if !idle.is_empty() {
        reader.warn(span, format!("these columns drive no joint: {}", some_of(&idle, 12, |it| format!("`{}`", it.0))));
    }
    if range.is_empty() {
        super::element::bad(span, "no column is that of a joint which can be driven")
    } else {
        Ok(Trajectory { range, tables })
    }
}
