//! Reads two columns of numbers from a CSV file, as spreadsheets and loggers write them.

use csv::{ReaderBuilder, StringRecord, Trim};

use crate::diagnostic::{Code, some_of, suggest};
use crate::sema::limits;
use crate::units::{self, Dim, UNITS};

/// With semicolons or tabs between the cells, a comma is a decimal mark.
const DELIMITERS: [u8; 3] = *b",;\t";
/// So many rows may stand above the headings.
const MOST_TITLES: usize = 100;
/// A message quotes so many headings, and so many characters of a cell.
const MOST_LISTED: usize = 12;
const LONGEST_QUOTE: usize = 40;

pub struct Column {
    pub values: Vec<f64>,
    /// In SI units, if its heading has one.
    pub unit: Option<(f64, Dim)>,
}

pub struct Fault {
    pub code: Code,
    pub reason: String,
    pub help: Option<String>,
    /// Which of the two names is at fault, if either is.
    pub column: Option<usize>,
}

impl Fault {
    pub fn new(code: Code, reason: String) -> Self {
        Self { code, reason, help: None, column: None }
    }

    fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    fn of(self, column: usize) -> Self {
        Self { column: Some(column), ..self }
    }
}

fn bad(reason: String) -> Fault {
    Fault::new(Code::BadValue, reason)
}

fn quoted(cell: &str) -> String {
    let start: String = cell.chars().take(LONGEST_QUOTE).collect();
    format!("`{start}{}`", if start.len() < cell.len() { "…" } else { "" })
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = ReaderBuilder::new();
    // Text that is decoded already, with rows of any length, leaves the reader nothing to refuse.
    builder
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .from_reader(text.as_bytes())
        .into_records()
        .flatten()
}

/// The line of a record, as an editor or a spreadsheet counts it.
fn line(text: &str, record: &StringRecord) -> usize {
    let start = record.position().map_or(0, |position| position.byte() as usize).min(text.len());
    let blank = text.as_bytes()[start..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
    let before = String::from_utf8_lossy(&text.as_bytes()[..start + blank]).replace("\r\n", "\n");
    1 + before.matches(['\n', '\r']).count()
}

/// The name in a heading, and the unit in brackets after it.
fn parts(heading: &str) -> (&str, Option<&str>) {
    let split = |(open, close): (char, char)| heading.strip_suffix(close)?.rsplit_once(open);
    [('(', ')'), ('[', ']')]
        .into_iter()
        .find_map(split)
        .map_or((heading, None), |(name, unit)| (name.trim(), Some(unit.trim())))
}

/// The columns with a name: those that have it exactly, or else in any letter case.
fn named(headings: &StringRecord, name: &str) -> Vec<usize> {
    let find = |is_same: &dyn Fn(&str) -> bool| -> Vec<usize> {
        (0..headings.len())
            .filter(|&column| is_same(&headings[column]) || is_same(parts(&headings[column]).0))
            .collect()
    };
    let exact = find(&|heading| heading == name.trim());
    if exact.is_empty() { find(&|heading| heading.to_lowercase() == name.trim().to_lowercase()) } else { exact }
}

/// Such as `mm`, `m/s^2` or `N·m`.
fn unit(text: &str) -> Option<(f64, Dim)> {
    let (mut total, mut sign) = ((1.0, Dim::NONE), 1);
    for piece in text.split_inclusive(['/', '*', '·']) {
        let factor = piece.trim_end_matches(['/', '*', '·']).trim().replace('²', "^2").replace('³', "^3");
        let (symbol, power) =
            factor.split_once('^').map_or(Some((&*factor, 1)), |(it, power)| Some((it, power.parse::<i8>().ok()?)))?;
        if symbol != "1" {
            let any_case =
                || UNITS.iter().find(|it| [it.symbol, it.name].iter().any(|own| own.eq_ignore_ascii_case(symbol)));
            let (unit, power) = (units::lookup(symbol).or_else(any_case)?, sign * i32::from(power));
            total = (total.0 * unit.factor.powi(power), total.1 * unit.dim.powi(power));
        }
        sign = if piece.ends_with('/') { -1 } else { 1 };
    }
    Some(total).filter(|(factor, dim)| factor.is_normal() && !dim.overflowed() && !text.is_empty())
}

/// Says which name is missing, from the row that looks most like the headings.
fn without_headings(text: &str, names: [&str; 2]) -> Fault {
    let rows = DELIMITERS.into_iter().flat_map(|delimiter| records(text, delimiter).take(MOST_TITLES));
    let words = |row: &StringRecord| row.iter().filter(|cell| cell.starts_with(char::is_alphabetic)).count();
    let score = |row: &StringRecord| (names.iter().filter(|name| !named(row, name).is_empty()).count(), words(row));
    let Some(row) = rows.max_by_key(score).filter(|row| words(row) > 0) else {
        return bad("it has no row of headings".to_owned())
            .help("name its columns in a first row, as in `time (s),lift (mm)`");
    };
    let (column, known) =
        (usize::from(!named(&row, names[0]).is_empty()), row.iter().map(|it| parts(it).0).collect::<Vec<_>>());
    let help = match suggest(names[column], known.iter().copied()) {
        Some(meant) => format!("did you mean {}?", quoted(meant)),
        None if known.len() == 1 => {
            format!("its one heading is {}; part the cells by commas, semicolons or tabs", quoted(&row[0]))
        }
        None => format!("its headings are {}", some_of(&known, MOST_LISTED, |it| quoted(it))),
    };
    bad(format!("it has no column named {}", quoted(names[column]))).help(help).of(column)
}

/// The headings of the first row that has the most of these names: each one's name, and whether it states a unit.
pub fn headings(text: &str, names: &[&str]) -> Vec<(String, bool)> {
    let rows = DELIMITERS.into_iter().flat_map(|delimiter| records(text, delimiter).take(MOST_TITLES));
    let row =
        rows.min_by_key(|row| names.iter().filter(|name| named(row, name).is_empty()).count()).unwrap_or_default();
    row.iter()
        .filter(|cell| !cell.is_empty())
        .map(parts)
        .map(|(name, unit)| (name.to_owned(), unit.is_some()))
        .collect()
}

/// One column, in any order.
pub fn column(text: &str, name: &str, has_scale: bool) -> Result<Column, Fault> {
    sheet(text, [name; 2])?.column([name; 2], 0, has_scale)
}

fn sheet<'t>(text: &'t str, names: [&str; 2]) -> Result<Sheet<'t>, Fault> {
    let is_headings = |row: &StringRecord| row.len() > 1 && names.iter().all(|name| !named(row, name).is_empty());
    let found = DELIMITERS
        .into_iter()
        .find_map(|it| Some((it, records(text, it).take(MOST_TITLES).position(|row| is_headings(&row))?)));
    let (delimiter, titles) = found.ok_or_else(|| without_headings(text, names))?;
    let mut rows = records(text, delimiter).skip(titles);
    let headings = rows.next().unwrap_or_default();
    let rows: Vec<StringRecord> =
        rows.filter(|row| row.iter().any(|cell| !cell.is_empty())).take(limits::ROWS + 1).collect();
    if rows.len() > limits::ROWS {
        return Err(Fault::new(Code::Limit, format!("it has over {} rows", limits::ROWS)));
    } else if rows.len() < 2 {
        return Err(bad("it needs at least two rows under its headings".to_owned()));
    } else if let Some(row) = rows.iter().find(|row| row.iter().skip(headings.len()).any(|cell| !cell.is_empty())) {
        let fault = bad(format!("row {} has {} cells, under {} headings", line(text, row), row.len(), headings.len()));
        return Err(fault.help("if its commas are decimal marks, part the cells by semicolons"));
    }
    Ok(Sheet { text, delimiter, headings, rows })
}

/// The column of inputs, which rise, and that of outputs.
pub fn read(text: &str, names: [&str; 2], has_scale: bool) -> Result<[Column; 2], Fault> {
    let sheet = sheet(text, names)?;
    let columns = [sheet.column(names, 0, has_scale)?, sheet.column(names, 1, has_scale)?];
    let Some(row) = super::first_fall(&columns[0].values) else { return Ok(columns) };
    let [before, own] = [row - 1, row].map(|row| columns[0].values[row]);
    let reason = format!("its inputs must rise, and row {} has {own} after {before}", line(text, &sheet.rows[row]));
    Err(bad(reason).help("sort the rows, and give each input once"))
}

struct Sheet<'t> {
    text: &'t str,
    delimiter: u8,
    headings: StringRecord,
    rows: Vec<StringRecord>,
}

impl Sheet<'_> {
    fn column(&self, names: [&str; 2], which: usize, has_scale: bool) -> Result<Column, Fault> {
        let [place] = named(&self.headings, names[which])[..] else {
            return Err(bad(format!("several of its columns are named {}", quoted(names[which])))
                .help("rename all but one")
                .of(which));
        };
        let (heading, written) = (quoted(&self.headings[place]), parts(&self.headings[place]).1);
        let unit = written.and_then(unit);
        if unit.is_none() && !has_scale {
            let reason = match written {
                Some(unit) => format!("{} in the heading {heading} is no unit", quoted(unit)),
                None => format!("the heading {heading} has no unit"),
            };
            let help = "write one in brackets, as in `elbow (deg)`, or give the table `scale: (1 s, 1deg)`";
            return Err(Fault::new(Code::MissingUnit, reason).help(help).of(which));
        }
        let cells = || self.rows.iter().map(|row| (row, row.get(place).unwrap_or_default()));
        let has_commas = self.delimiter != b',' && cells().any(|(_, cell)| cell.contains(','));
        // Between tabs, `1,250` may as well be a whole number.
        let is_decimal = |cell: &str| {
            cell.split_once(',').is_some_and(|(whole, rest)| rest.len() != 3 || whole.trim_start_matches('-') == "0")
        };
        let is_unclear = self.delimiter == b'\t' && has_commas && !cells().any(|(_, cell)| is_decimal(cell));
        let number = |(row, cell): (&StringRecord, &str)| {
            let value =
                if has_commas { cell.replace(',', ".") } else { cell.to_owned() }.replace('−', "-").parse::<f64>();
            let (what, help) = match value {
                _ if cell.is_empty() => ("is empty".to_owned(), "fill it in, or delete the row"),
                _ if has_commas && cell.contains('.') || is_unclear && cell.contains(',') => (
                    format!("has {}, whose marks may part thousands", quoted(cell)),
                    "write numbers without grouping, and with one decimal mark",
                ),
                Ok(value) if value.abs() <= limits::MAGNITUDE => return Ok(value),
                _ if cell.contains(',') => {
                    (format!("has {}", quoted(cell)), "write a decimal point, or part the cells by semicolons")
                }
                _ => (
                    format!("has {}, which is no number", quoted(cell)),
                    "a cell holds a plain number; its unit goes in the heading",
                ),
            };
            Err(bad(format!("row {}, column {} ({heading}) {what}", line(self.text, row), place + 1)).help(help))
        };
        Ok(Column { values: cells().map(number).collect::<Result<_, _>>()?, unit })
    }
}
