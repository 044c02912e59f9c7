//! Numbers and XML elements, as the exports write them.

use std::fmt::{self, Display};

use crate::report::Xml;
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

/// The start of an element. It displays as an empty one.
#[derive(Clone)]
pub struct Tag {
    name: &'static str,
    attributes: String,
}

impl Tag {
    pub fn new(name: &'static str) -> Tag {
        Tag { name, attributes: String::new() }
    }

    pub fn with(mut self, name: &str, value: impl Display) -> Tag {
        self.attributes += &format!(" {name}=\"{}\"", Xml(&value.to_string()));
        self
    }

    pub fn with_each<'n>(self, names: impl IntoIterator<Item = &'n str>, values: Vec<String>) -> Tag {
        names.into_iter().zip(values).fold(self, |tag, (name, value)| tag.with(name, value))
    }
}

impl Display for Tag {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "<{}{}/>", self.name, self.attributes)
    }
}

/// An indented XML document.
pub struct Markup {
    text: String,
    open: Vec<&'static str>,
}

impl Markup {
    pub fn new(root: Tag) -> Markup {
        let mut markup = Markup { text: "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".to_owned(), open: Vec::new() };
        markup.open(root);
        markup
    }

    pub fn add(&mut self, line: impl Display) {
        // A long chain of bodies must not make the file grow with its square.
        self.text += &format!("{:indent$}{line}\n", "", indent = 2 * self.open.len().min(30));
    }

    pub fn add_text(&mut self, tag: Tag, text: &str) {
        self.add(format_args!("<{0}{1}>{2}</{0}>", tag.name, tag.attributes, Xml(text)));
    }

    pub fn open(&mut self, tag: Tag) {
        self.add(format_args!("<{}{}>", tag.name, tag.attributes));
        self.open.push(tag.name);
    }

    pub fn close(&mut self) {
        let name = self.open.pop().unwrap_or_default();
        self.add(format_args!("</{name}>"));
    }

    /// Writes nothing if there are no children.
    pub fn group(&mut self, tag: Tag, children: impl IntoIterator<Item = Tag>) {
        let mut children = children.into_iter().peekable();
        if children.peek().is_some() {
            self.open(tag);
            children.for_each(|child| self.add(child));
            self.close();
        }
    }

    pub fn finish(mut self) -> String {
        while !self.open.is_empty() {
            self.close();
        }
        self.text
    }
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
