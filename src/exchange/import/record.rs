//! A statement of a deck, in the words of the `.adm` format whichever format it came in.

use std::cell::Cell;

use crate::diagnostic::{Code, Diagnostic};
use crate::geometry::space::Vector;
use crate::report::abridged;
use crate::source::Span;

/// An error, or the warning that a statement is left out.
pub type Read<T> = Result<T, Box<Diagnostic>>;

/// The kind of a statement that only concerns pictures, results or the solver's settings.
pub const OUTPUT: &str = "OUTPUT";
/// The kind of any other statement that has no counterpart.
pub const OTHER: &str = "";
/// Larger numbers are taken for damage.
const LARGEST: f64 = 1e30;

pub struct Record {
    pub kind: &'static str,
    /// What the deck's format calls it.
    pub word: String,
    pub id: Option<u64>,
    pub label: Option<String>,
    /// Of the word.
    pub span: Span,
    pub fields: Vec<Field>,
    pub is_xml: bool,
}

pub struct Field {
    pub name: String,
    /// What the deck's format calls it.
    pub word: String,
    /// `TRUE` for a word that stands alone.
    pub value: String,
    pub span: Span,
    is_read: Cell<bool>,
    is_known: bool,
}

pub fn bad<T>(span: Span, message: impl Into<String>) -> Read<T> {
    Err(Diagnostic::new(Code::BadDeck, span, message).into())
}

/// A Fortran real, or an angle in degrees if it ends in `D`.
pub fn real(text: &str) -> Option<f64> {
    let parse = |text: &str| text.parse().or_else(|_| text.replace(['D', 'd'], "e").parse()).ok();
    let value =
        text.strip_suffix(['D', 'd']).map_or_else(|| parse(text), |degrees| parse(degrees).map(f64::to_radians));
    value.filter(|value| value.abs() <= LARGEST)
}

impl Field {
    pub fn new(name: &str, word: &str, value: &str, span: Span) -> Field {
        Field {
            name: name.to_owned(),
            word: word.to_owned(),
            value: value.trim().to_owned(),
            span,
            is_read: Cell::new(false),
            is_known: true,
        }
    }

    /// One whose meaning is not known, so that not even its zero is idle.
    pub fn unknown(self) -> Field {
        Field { is_known: false, ..self }
    }

    pub fn items(&self) -> impl Iterator<Item = &str> {
        self.value.split(|it: char| it.is_whitespace() || it == ',' || it == ':').filter(|item| !item.is_empty())
    }

    pub fn refuse<T>(&self, wanted: &str) -> Read<T> {
        bad(self.span, format!("`{}` takes {wanted}, and not `{}`", self.word, abridged(&self.value, 40)))
    }

    /// As many as one of `counts`.
    pub fn reals(&self, counts: &[usize]) -> Read<Vec<f64>> {
        let values = self.items().map(real).collect::<Option<Vec<_>>>();
        values.filter(|values| counts.contains(&values.len())).map_or_else(
            || match counts {
                [1] => self.refuse("a number"),
                _ => self.refuse(&format!(
                    "{} numbers",
                    counts.iter().map(usize::to_string).collect::<Vec<_>>().join(" or ")
                )),
            },
            Ok,
        )
    }

    pub fn id(&self) -> Read<u64> {
        self.value.parse().or_else(|_| self.refuse("an id"))
    }

    /// Whether it was never asked for, and may say something.
    pub fn is_neglected(&self) -> bool {
        let is_idle = |item: &str| real(item) == Some(0.0) || item.eq_ignore_ascii_case("FALSE");
        // A first place of zero need not be where the deck draws it.
        let is_place = matches!(&*self.name, "IC" | "ICDISP" | "ICROT" | "ICTRAN");
        !(self.is_read.get() || self.is_known && !is_place && self.items().all(is_idle))
    }
}

impl Record {
    /// Such as `JOINT/3`.
    pub fn title(&self) -> String {
        let word = abridged(&self.word, 40);
        self.id.map_or(word.clone(), |id| format!("{word}{}{id}", if self.is_xml { ' ' } else { '/' }))
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name).inspect(|field| field.is_read.set(true))
    }

    pub fn required(&self, name: &str) -> Read<&Field> {
        let word = if self.is_xml { super::xml::attribute_for(self.kind, name) } else { name };
        self.field(name).map_or_else(|| bad(self.span, format!("{} lacks `{word}`", self.title())), Ok)
    }

    /// The id under `name`, unless it is left out or zero.
    pub fn reference(&self, name: &str) -> Option<&Field> {
        self.field(name).filter(|field| field.value.parse() != Ok(0))
    }

    pub fn real(&self, name: &str) -> Read<Option<f64>> {
        self.field(name).map(|field| Ok(field.reals(&[1])?[0])).transpose()
    }

    pub fn vector(&self, name: &str) -> Read<Option<Vector>> {
        self.field(name).map(|field| field.reals(&[3]).map(|it| [it[0], it[1], it[2]])).transpose()
    }

    pub fn is_set(&self, name: &str) -> Read<bool> {
        let Some(field) = self.field(name) else { return Ok(false) };
        match &*field.value.to_uppercase() {
            "TRUE" | "YES" | "ON" | "1" => Ok(true),
            "FALSE" | "NO" | "OFF" | "0" => Ok(false),
            _ => field.refuse("TRUE or FALSE"),
        }
    }

    /// In capitals and without spaces.
    pub fn type_name(&self) -> Read<String> {
        Ok(self.required("TYPE")?.items().collect::<String>().to_uppercase())
    }

    /// The warning that this statement is left out.
    pub fn skip<T>(&self, reason: impl AsRef<str>) -> Read<T> {
        Err(Diagnostic::new(Code::LeftOut, self.span, format!("{} is not imported: {}", self.title(), reason.as_ref()))
            .into())
    }
}
