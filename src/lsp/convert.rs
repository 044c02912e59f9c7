//! Our places, edits, diagnostics and tokens in the protocol's terms.

use std::collections::HashMap;
use std::ops::Range;

use gen_lsp_types as lsp;

use super::document::Document;
use super::positions::range;
use super::workspace::Workspace;
use crate::diagnostic::{Code, Diagnostic};
use crate::ide::{self, Category, Place, ROOT, Snapshot};
use crate::report::without_source;
use crate::source::{Sources, Span};

/// The legend of the semantic tokens.
pub const TOKEN_TYPES: [&str; 10] =
    ["keyword", "comment", "string", "number", "type", "property", "function", "enumMember", "variable", "parameter"];

pub fn location(workspace: &Workspace, Place { file, bytes }: Place) -> lsp::Location {
    lsp::Location { uri: lsp::Uri(workspace.uri_of(file.path())), range: range(file, bytes) }
}

pub fn edit<'a>(workspace: &Workspace, edits: impl Iterator<Item = (Place<'a>, &'a str)>) -> lsp::WorkspaceEdit {
    let mut changes: HashMap<_, Vec<_>> = HashMap::new();
    for (place, text) in edits {
        let lsp::Location { uri, range } = location(workspace, place);
        changes.entry(uri).or_default().push(lsp::TextEdit { range, new_text: text.to_owned() });
    }
    lsp::WorkspaceEdit { changes: Some(changes), ..Default::default() }
}

pub fn markdown(value: String) -> lsp::MarkupContent {
    lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value }
}

/// A document's diagnostics as they stand: with the verdicts if they are in.
pub struct Findings<'a> {
    workspace: &'a Workspace,
    document: &'a Document,
    sources: &'a Sources,
    pub diagnostics: &'a [Diagnostic],
}

impl<'a> Findings<'a> {
    pub fn of(workspace: &'a Workspace, document: &'a Document) -> Findings<'a> {
        let (sources, diagnostics) = match document.outcome() {
            Some(outcome) => (&outcome.sources, &outcome.diagnostics),
            None => {
                let program = &workspace.snapshot(document).program;
                (&program.sources, &program.diagnostics)
            }
        };
        Findings { workspace, document, sources, diagnostics }
    }

    pub fn place(&self, span: Span) -> Place<'a> {
        Place { file: self.sources.file(span.file), bytes: span.range() }
    }

    /// Where in the document a diagnostic is shown.
    pub fn anchor(&self, diagnostic: &Diagnostic) -> Range<usize> {
        match diagnostic.span() {
            own if own.file == ROOT => own.range(),
            _ => ide::anchor(self.workspace.snapshot(self.document), diagnostic).range(),
        }
    }

    pub fn convert(&self, diagnostic: &Diagnostic) -> lsp::Diagnostic {
        let is_here = diagnostic.span().file == ROOT;
        let related = diagnostic.labels.iter().skip(is_here.into()).map(|label| lsp::DiagnosticRelatedInformation {
            location: location(self.workspace, self.place(label.span)),
            message: if label.message.is_empty() { "here" } else { &label.message }.to_owned(),
        });
        let origin =
            if is_here { String::new() } else { format!("in {}: ", self.place(diagnostic.span()).file.path()) };
        let severity =
            if diagnostic.is_error() { lsp::DiagnosticSeverity::Error } else { lsp::DiagnosticSeverity::Warning };
        lsp::Diagnostic {
            range: range(self.sources.file(ROOT), self.anchor(diagnostic)),
            severity: Some(severity),
            code: Some(diagnostic.code.as_str().to_owned().into()),
            code_description: None,
            source: Some("mech".to_owned()),
            message: (origin + &without_source(diagnostic)).into(),
            tags: (diagnostic.code == Code::Unused).then(|| vec![lsp::DiagnosticTag::Unnecessary]),
            related_information: Some(related.collect()),
            data: None,
        }
    }
}

pub fn diagnostics(workspace: &Workspace, document: &Document) -> Vec<lsp::Diagnostic> {
    let findings = Findings::of(workspace, document);
    findings.diagnostics.iter().map(|diagnostic| findings.convert(diagnostic)).collect()
}

/// Five numbers for each token, or for each line of one, each placed relative to the one before.
pub fn semantic_tokens(snapshot: &Snapshot) -> Vec<u32> {
    let (file, mut data) = (snapshot.source(), Vec::new());
    let width = |bytes: Range<usize>| file.text()[bytes].encode_utf16().count() as u32;
    let (mut last_line, mut last_start) = (1, 0);
    for highlight in ide::highlights(snapshot) {
        let (span, name) = (highlight.span, token_type(highlight.category));
        let index = TOKEN_TYPES.iter().position(|known| *known == name).unwrap_or(0) as u32;
        for line in file.position(span.start).line..=file.position(span.end).line {
            let whole = file.line_range(line);
            let piece = whole.start.max(span.start as usize)..whole.end.min(span.end as usize);
            if !piece.is_empty() {
                let gap = width(last_start.max(whole.start)..piece.start);
                data.extend([line - last_line, gap, width(piece.clone()), index, highlight.is_declaration.into()]);
                (last_line, last_start) = (line, piece.start);
            }
        }
    }
    data
}

fn token_type(category: Category) -> &'static str {
    match category {
        Category::Keyword => "keyword",
        Category::Comment => "comment",
        Category::String => "string",
        Category::Number | Category::Unit => "number",
        Category::Kind => "type",
        Category::Property => "property",
        Category::Function => "function",
        Category::Constant => "enumMember",
        Category::Thing | Category::Value | Category::Claim => "variable",
        Category::Parameter => "parameter",
    }
}

pub fn completion_kind(category: Category) -> lsp::CompletionItemKind {
    use lsp::CompletionItemKind as Kind;
    match category {
        Category::Keyword => Kind::Keyword,
        Category::Unit => Kind::Unit,
        Category::Kind => Kind::Class,
        Category::Property => Kind::Property,
        Category::Function => Kind::Function,
        Category::Constant => Kind::Constant,
        _ => Kind::Variable,
    }
}

pub fn symbol_kind(category: Category) -> lsp::SymbolKind {
    use lsp::SymbolKind as Kind;
    match category {
        Category::Keyword => Kind::Namespace,
        Category::Kind => Kind::Class,
        Category::Value => Kind::Constant,
        Category::Parameter => Kind::Variable,
        Category::Claim => Kind::Event,
        _ => Kind::Object,
    }
}

/// One edit, over the lines from the first that changes to the last, so that the cursor and marks elsewhere stay put.
pub fn difference(source: &crate::source::SourceFile, new: &str) -> Option<lsp::TextEdit> {
    let old = Some(source.text()).filter(|&old| old != new)?;
    let same = |(old, new): (&str, &str)| (old == new).then_some(old.len());
    let head: usize = old.split_inclusive('\n').zip(new.split_inclusive('\n')).map_while(same).sum();
    let tail: usize =
        old[head..].split_inclusive('\n').rev().zip(new[head..].split_inclusive('\n').rev()).map_while(same).sum();
    let range = super::positions::range(source, head..old.len() - tail);
    Some(lsp::TextEdit { range, new_text: new[head..new.len() - tail].to_owned() })
}
