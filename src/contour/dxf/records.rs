//! Splits a DXF file, text or binary, into records.
//!
//! The `dxf` crate passes over each entity that it does not know and leaves no trace of it, so it only writes here.

use std::borrow::Cow;

use super::codes::{Kind, kind_of};
use crate::contour::Fault;
use crate::contour::curve::Point;
use crate::source::decode_as;

const SENTINEL: &[u8] = b"AutoCAD Binary DXF\r\n\x1A\0";

pub struct Pair<'a> {
    pub code: u16,
    pub value: Cow<'a, str>,
    /// Of the value. A binary file has none.
    line: Option<u32>,
}

/// An entity, a table's entry or the like.
pub struct Record<'a> {
    /// In capitals, as is the section.
    pub kind: String,
    pub section: String,
    line: Option<u32>,
    pairs: Vec<Pair<'a>>,
}

/// Some pairs that belong together.
#[derive(Clone, Copy)]
pub struct Group<'r>(pub &'r [Pair<'r>]);

/// The pairs that give a variable of the header its value.
pub fn variable<'r>(records: &'r [Record], name: &str) -> Option<Group<'r>> {
    let header = records.iter().find(|record| record.section == "HEADER")?;
    header.group().each(9).find(|it| it.0[0].value.eq_ignore_ascii_case(name))
}

/// The label of the encoding that a drawing names. From AutoCAD 2007 on, all are in UTF-8 whatever they name.
pub fn code_page(records: &[Record]) -> Option<String> {
    let is_old = variable(records, "$ACADVER").and_then(|it| it.text(1)).is_none_or(|version| version < "AC1021");
    let page = variable(records, "$DWGCODEPAGE").filter(|_| is_old)?.text(3)?.to_lowercase();
    Some(match page.strip_prefix("ansi_")? {
        "932" => "shift_jis".to_owned(),
        "936" => "gbk".to_owned(),
        "950" => "big5".to_owned(),
        number => format!("windows-{number}"),
    })
}

/// Every record before `EOF`, without comments and applications' own data. `text` is the bytes, read by that label.
pub fn records<'a>(bytes: &[u8], text: &'a str, label: &str) -> Result<Vec<Record<'a>>, Fault> {
    let pairs = bytes.strip_prefix(SENTINEL).map_or_else(|| text_pairs(text), |it| binary_pairs(it, label))?;
    let (mut records, mut is_aside) = (Vec::<Record>::new(), false);
    for pair in pairs {
        match (pair.code, records.last_mut()) {
            (0, last) => {
                let section = last.filter(|it| it.kind != "ENDSEC").map(|it| it.section.clone()).unwrap_or_default();
                records.push(Record { kind: pair.value.to_uppercase(), section, line: pair.line, pairs: Vec::new() });
                is_aside = false;
            }
            (102, _) => is_aside = pair.value.starts_with('{'),
            (2, Some(last)) if last.kind == "SECTION" && last.pairs.is_empty() => {
                last.section = pair.value.to_uppercase();
                last.pairs.push(pair);
            }
            (..999, Some(last)) if !is_aside => last.pairs.push(pair),
            _ => {}
        }
    }
    Ok(records)
}

fn is_end(pair: &Pair) -> bool {
    pair.code == 0 && pair.value.eq_ignore_ascii_case("EOF")
}

fn text_pairs(text: &str) -> Result<Vec<Pair<'_>>, Fault> {
    let lines = text.split_terminator(if text.contains('\n') { '\n' } else { '\r' });
    let lines = lines.map(|line| line.trim_matches(|it: char| it.is_whitespace() || it == '\x1A'));
    let (mut numbered, mut pairs) = ((1..).zip(lines.clone()).skip_while(|(_, line)| line.is_empty()), Vec::new());
    while let Some((line, code)) = numbered.next() {
        let code = code.parse().map_err(|_| {
            Fault::new(format!("line {line} should hold a DXF group code")).help(match pairs.is_empty() {
                true => "the file must be a DXF or an SVG drawing; save a DWG file as DXF",
                false => "codes and values take turns, so a line has been lost or added; export the drawing again",
            })
        })?;
        match numbered.next().map(|(line, value)| Pair { code, value: value.into(), line: Some(line) }) {
            Some(pair) if is_end(&pair) => return Ok(pairs),
            pair => pairs.extend(pair),
        }
    }
    Err(Fault::new(format!("it is cut short: it ends at line {} without `EOF`", lines.count())))
}

fn binary_pairs<'a>(mut bytes: &[u8], label: &str) -> Result<Vec<Pair<'a>>, Fault> {
    // The first code is 0. It has taken two bytes since R13.
    let (is_wide, mut pairs) = (bytes.starts_with(&[0, 0]), Vec::new());
    loop {
        match binary_pair(&mut bytes, is_wide, label) {
            Some(pair) if is_end(&pair) => return Ok(pairs),
            Some(pair) => pairs.push(pair),
            None => {
                return Err(Fault::new(format!("it is damaged or cut short, {} bytes before its end", bytes.len())));
            }
        }
    }
}

fn binary_pair(bytes: &mut &[u8], is_wide: bool, label: &str) -> Option<Pair<'static>> {
    fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
        bytes.split_off(..N)?.try_into().ok()
    }
    let narrow = if is_wide { None } else { Some(take::<1>(bytes)?[0]).filter(|&code| code != u8::MAX) };
    let code = narrow.map(u16::from).or_else(|| take(bytes).map(u16::from_le_bytes))?;
    let value = match kind_of(code)? {
        Kind::Flag if is_wide => take::<1>(bytes)?[0].to_string(),
        Kind::Flag | Kind::Int16 => i16::from_le_bytes(take(bytes)?).to_string(),
        Kind::Int32 => i32::from_le_bytes(take(bytes)?).to_string(),
        Kind::Int64 => i64::from_le_bytes(take(bytes)?).to_string(),
        Kind::Real => format!("{:?}", f64::from_le_bytes(take(bytes)?)),
        Kind::Text => {
            let length = bytes.iter().position(|&byte| byte == 0)?;
            decode_as(&bytes.split_off(..=length)?[..length], label)
        }
        Kind::Bytes => {
            let [length] = take(bytes)?;
            bytes.split_off(..usize::from(length)).map(|_| String::new())?
        }
    };
    Some(Pair { code, value: value.into(), line: None })
}

impl Pair<'_> {
    pub fn number(&self) -> Result<f64, Fault> {
        let parse = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
        parse(&self.value).ok_or_else(|| {
            let place = self.line.map_or(format!("a group {}", self.code), |line| format!("line {line}"));
            match parse(&self.value.replace('.', "").replace(',', ".")).filter(|_| self.value.contains(',')) {
                Some(_) => {
                    Fault::new(format!("{place} should hold a number, but `{}` has a decimal comma", self.value)).help(
                        "DXF always has a decimal point; export it again with the point as the system's separator",
                    )
                }
                None => Fault::new(format!("{place} should hold a number")),
            }
        })
    }
}

impl Record<'_> {
    pub fn group(&self) -> Group<'_> {
        Group(&self.pairs)
    }

    /// A fault that names the record, and goes on with these words.
    pub fn fault(&self, rest: &str) -> Fault {
        let place = self.line.map_or(String::new(), |line| format!(" at line {line}"));
        let layer = self.group().name(8).map_or(String::new(), |layer| format!(", on the layer `{layer}`,"));
        Fault::new(format!("the {}{place}{layer} {rest}", self.kind))
    }
}

impl<'r> Group<'r> {
    pub fn text(self, code: u16) -> Option<&'r str> {
        self.0.iter().find(|pair| pair.code == code).map(|pair| &*pair.value)
    }

    /// With each `\U+00E9` as its character.
    pub fn name(self, code: u16) -> Option<String> {
        let mut parts = self.text(code)?.split("\\U+");
        let first = parts.next()?.to_owned();
        Some(parts.fold(first, |name, part| {
            match part.get(..4).and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?)) {
                Some(character) => format!("{name}{character}{}", &part[4..]),
                None => format!("{name}\\U+{part}"),
            }
        }))
    }

    pub fn number_or(self, code: u16, default: f64) -> Result<f64, Fault> {
        self.0.iter().find(|pair| pair.code == code).map_or(Ok(default), Pair::number)
    }

    pub fn number(self, code: u16) -> Result<f64, Fault> {
        self.number_or(code, 0.0)
    }

    pub fn numbers(self, code: u16) -> Result<Vec<f64>, Fault> {
        self.0.iter().filter(|pair| pair.code == code).map(Pair::number).collect()
    }

    pub fn has_flag(self, code: u16, flag: u32) -> Result<bool, Fault> {
        Ok(self.number(code)? as u32 & flag != 0)
    }

    /// `code` is that of its x.
    pub fn point(self, code: u16) -> Result<Point, Fault> {
        Ok(Point::new(self.number(code)?, self.number(code + 10)?))
    }

    /// The runs of pairs that each start with this code.
    pub fn each(self, code: u16) -> impl Iterator<Item = Group<'r>> {
        self.0.chunk_by(move |_, next| next.code != code).filter(move |run| run[0].code == code).map(Group)
    }

    /// The pairs before the first with one of these codes, and the rest.
    pub fn split_at(self, codes: &[u16]) -> [Group<'r>; 2] {
        let (before, rest) = self.0.split_at(self.0.iter().take_while(|pair| !codes.contains(&pair.code)).count());
        [Group(before), Group(rest)]
    }
}
