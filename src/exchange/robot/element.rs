//! An XML element that knows its place, and the numbers in its attributes.

use nalgebra::Vector3;
use roxmltree::Node;

use crate::diagnostic::{Code, Diagnostic};
use crate::report::abridged;
use crate::source::{FileId, Sources, Span, parse_xml};

/// No number of a robot is larger, but for a limit that stands for none.
const LARGEST: f64 = 1e12;

pub type Read<T> = Result<T, Box<Diagnostic>>;

pub fn bad<T>(span: Span, message: impl Into<String>) -> Read<T> {
    Err(Diagnostic::new(Code::BadDeck, span, message).into())
}

#[derive(Clone)]
pub struct Attribute {
    pub name: String,
    pub value: String,
    pub span: Span,
}

#[derive(Clone, Default)]
pub struct Element {
    pub name: String,
    /// Of its name.
    pub span: Span,
    /// Of two with one name, the later counts.
    pub attributes: Vec<Attribute>,
    pub children: Vec<Element>,
}

fn needs_xacro<T>(sources: &Sources, span: Span) -> Read<T> {
    let path = sources.file(span.file).path();
    let stem = path.trim_end_matches(".xacro").trim_end_matches(".urdf");
    let target = if path.ends_with(".xacro") { format!("{stem}.urdf") } else { format!("{stem}_expanded.urdf") };
    let error = Diagnostic::new(Code::BadDeck, span, "this is a xacro file, whose macros must be expanded first");
    Err(error.help(format!("run `xacro {path} -o {target}`, and import that")).into())
}

pub fn parse(sources: &Sources, file: FileId) -> Read<Element> {
    let whole = sources.file(file).text();
    let start = whole.len() - whole.trim_start().len();
    let span =
        |range: std::ops::Range<usize>| Span::new(file, (start + range.start) as u32, (start + range.end) as u32);
    let document = match (parse_xml(&whole[start..]), whole[start..].find("<xacro:")) {
        (Ok(document), _) => document,
        (Err((_, reason)), Some(at)) if reason.contains("xacro") => {
            return needs_xacro(sources, span(at + 1..at + "<xacro".len()));
        }
        (Err((at, reason)), _) => return bad(span(at..at), format!("this is not sound XML: {reason}")),
    };
    let is_macro = |node: &Node| {
        let is_read = !node.ancestors().any(|it| ["gazebo", "ros2_control"].contains(&it.tag_name().name()));
        node.tag_name().namespace().is_some_and(|it| it.contains("xacro"))
            || is_read && node.attributes().any(|it| it.value().contains("${") || it.value().contains("$("))
    };
    match document.descendants().find(is_macro) {
        Some(node) => needs_xacro(sources, span(node.range().start..node.range().start + 1)),
        None => Ok(convert(document.root_element(), &span)),
    }
}

fn convert(node: Node, span: &dyn Fn(std::ops::Range<usize>) -> Span) -> Element {
    let (name, start) = (node.tag_name().name(), node.range().start + 1);
    let attribute = |it: roxmltree::Attribute| Attribute {
        name: it.name().to_owned(),
        value: it.value().to_owned(),
        span: span(it.range()),
    };
    let written = node.document().input_text()[start..].find(|it: char| it.is_whitespace() || it == '>' || it == '/');
    Element {
        name: name.to_owned(),
        span: span(start..start + written.unwrap_or(0)),
        attributes: node.attributes().map(attribute).collect(),
        children: node.children().filter(Node::is_element).map(|child| convert(child, span)).collect(),
    }
}

impl Element {
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Element> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub fn child<'a>(&'a self, name: &'a str) -> Option<&'a Element> {
        self.all(name).next()
    }

    pub fn needed_child<'a>(&'a self, name: &'a str) -> Read<&'a Element> {
        self.child(name).map_or_else(|| bad(self.span, format!("this `{}` has no `{name}`", self.name)), Ok)
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().rfind(|it| it.name == name)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.attribute(name).map(|it| it.value.trim())
    }

    pub fn needed(&self, name: &str) -> Read<&str> {
        self.text(name).map_or_else(|| bad(self.span, format!("this `{}` has no `{name}`", self.name)), Ok)
    }

    /// That of an attribute, or else its own.
    pub fn place(&self, name: &str) -> Span {
        self.attribute(name).map_or(self.span, |it| it.span)
    }

    /// Those that an attribute lists, which may be infinite. There are none if it is left out.
    pub fn any_numbers(&self, name: &str) -> Read<Vec<f64>> {
        let number = |word: &str| match word.parse::<f64>() {
            Ok(value) if !value.is_nan() => Ok(value),
            _ if word.contains(',') => bad(self.place(name), "numbers have a decimal point, and spaces between them"),
            _ => bad(self.place(name), format!("`{}` is not a number", abridged(word, 40))),
        };
        self.text(name).unwrap_or_default().split_whitespace().map(number).collect()
    }

    pub fn list(&self, name: &str) -> Read<Vec<f64>> {
        let numbers = self.any_numbers(name)?;
        if numbers.iter().all(|it| it.abs() <= LARGEST) {
            Ok(numbers)
        } else {
            bad(self.place(name), "this number is too large")
        }
    }

    pub fn numbers<const N: usize>(&self, name: &str) -> Read<Option<[f64; N]>> {
        match <[f64; N]>::try_from(self.list(name)?) {
            Ok(numbers) => Ok(Some(numbers)),
            Err(numbers) if numbers.is_empty() => Ok(None),
            Err(numbers) => bad(
                self.place(name),
                format!("`{name}` takes {}, and has {}", crate::diagnostic::counted(N, "number"), numbers.len()),
            ),
        }
    }

    pub fn number(&self, name: &str, default: f64) -> Read<f64> {
        Ok(self.numbers(name)?.map_or(default, |[only]| only))
    }

    pub fn vector(&self, name: &str, default: [f64; 3]) -> Read<Vector3<f64>> {
        Ok(self.numbers(name)?.unwrap_or(default).into())
    }

    /// A unit vector.
    pub fn direction(&self, name: &str, default: [f64; 3]) -> Read<Vector3<f64>> {
        let unit = self.vector(name, default)?.try_normalize(1e-100);
        unit.map_or_else(|| bad(self.place(name), "this axis is zero, so it points nowhere"), Ok)
    }
}
