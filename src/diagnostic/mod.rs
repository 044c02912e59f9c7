//! What the checker has to say about a file, apart from how it is printed.

mod code;
mod suggest;
mod wording;

pub use code::{Code, Severity};
pub use suggest::suggest;
pub use wording::{counted, listed, some_of};

use crate::source::Span;

/// One error or warning.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub code: Code,
    pub severity: Severity,
    pub message: String,
    /// The first is the primary label, and no other is.
    pub labels: Vec<Label>,
    pub help: Option<String>,
    pub fixes: Vec<Fix>,
    /// The drives, tolerances or time at which it happens, in SI units.
    pub at: Vec<(String, f64)>,
}

/// A stretch of source that a diagnostic points at. Its message may be empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub span: Span,
    pub message: String,
    pub primary: bool,
}

/// A repair that a program can apply: each span is replaced by its text.
#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<(Span, String)>,
}

impl Diagnostic {
    /// A diagnostic whose primary label covers `span`.
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            code,
            severity: code.severity(),
            message: message.into(),
            labels: vec![Label { span, message: String::new(), primary: true }],
            help: None,
            fixes: Vec::new(),
            at: Vec::new(),
        }
    }

    /// Sets the text of the primary label.
    pub fn label(mut self, message: impl Into<String>) -> Diagnostic {
        self.labels[0].message = message.into();
        self
    }

    /// Adds a secondary label.
    pub fn also(mut self, span: Span, message: impl Into<String>) -> Diagnostic {
        self.labels.push(Label { span, message: message.into(), primary: false });
        self
    }

    /// Says what would mend it.
    pub fn help(mut self, help: impl Into<String>) -> Diagnostic {
        self.help = Some(help.into());
        self
    }

    /// Offers to replace `span`.
    pub fn fix(mut self, title: impl Into<String>, span: Span, replacement: impl Into<String>) -> Diagnostic {
        self.fixes.push(Fix { title: title.into(), edits: vec![(span, replacement.into())] });
        self
    }

    /// Records the value of a drive, a tolerance or the time.
    pub fn at(mut self, name: impl Into<String>, value: f64) -> Diagnostic {
        self.at.push((name.into(), value));
        self
    }

    /// The span of the primary label.
    pub fn span(&self) -> Span {
        self.labels[0].span
    }

    /// Whether it fails the check.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::FileId;

    #[test]
    fn the_builder_keeps_one_primary_label() {
        let (here, there) = (Span::new(FileId(0), 4, 5), Span::new(FileId(0), 0, 1));
        let warning = Diagnostic::new(Code::Unused, here, "unused").also(there, "there").label("here");
        let labels: Vec<_> = warning.labels.iter().map(|label| (label.span, &*label.message, label.primary)).collect();
        assert_eq!(labels, [(here, "here", true), (there, "there", false)]);
        assert!(!warning.is_error());
        assert!(Diagnostic::new(Code::Limit, here, "too deep").is_error());
    }
}
