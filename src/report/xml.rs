//! Writes XML, for the JUnit report and the exports. Pictures use its escaping.

use std::fmt::{self, Display, Write};

use super::text::printable_char;

/// A long chain of bodies must not make the file grow with its square.
const DEEPEST_INDENT: usize = 30;

/// Displays text escaped for the content or a quoted attribute of XML or HTML. Line feeds are kept.
pub struct Xml<'a>(pub &'a str);

impl Display for Xml<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '&' => out.write_str("&amp;"),
            '<' => out.write_str("&lt;"),
            '>' => out.write_str("&gt;"),
            '"' => out.write_str("&quot;"),
            '\'' => out.write_str("&#39;"),
            '\n' => out.write_char('\n'),
            other => out.write_char(printable_char(other)),
        })
    }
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

    /// The whole element. `content` is markup already.
    pub fn around(self, content: impl Display) -> String {
        format!("<{0}{1}>{content}</{0}>", self.name, self.attributes)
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
        self.text += &format!("{:indent$}{line}\n", "", indent = 2 * self.open.len().min(DEEPEST_INDENT));
    }

    pub fn add_text(&mut self, tag: Tag, text: &str) {
        self.add(tag.around(Xml(text)));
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
    fn elements_are_nested_escaped_and_closed() {
        let mut out = Markup::new(Tag::new("a").with("b", "<\""));
        out.open(Tag::new("c"));
        out.add(Tag::new("d").around(Tag::new("e")));
        out.add_text(Tag::new("f"), "&");
        let body = "<a b=\"&lt;&quot;\">\n  <c>\n    <d><e/></d>\n    <f>&amp;</f>\n  </c>\n</a>\n";
        assert_eq!(out.finish().split_once('\n').unwrap().1, body);
    }
}
