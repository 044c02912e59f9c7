//! One function for each request.

use std::sync::Arc;
use std::time::{Duration, Instant};

use gen_lsp_types as lsp;
use lsp_server::ErrorCode;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::convert::{self, Findings};
use super::document::Document;
use super::workspace::Workspace;
use super::{positions, solving};
use crate::check::Options;
use crate::diagnostic::{Code, Diagnostic};
use crate::ide::{self, Category, Snapshot, Symbol};
use crate::source::SourceFile;
use crate::syntax::format;

/// How long a hover may spend on the range of a measure. Other requests wait meanwhile.
const HOVER_TIME: Duration = Duration::from_millis(500);
const MOST_WORKSPACE_SYMBOLS: usize = 1000;

pub type Failure = (ErrorCode, String);
type Answer<T> = Result<T, Failure>;

pub fn capabilities() -> Value {
    let legend = json!({ "tokenTypes": convert::TOKEN_TYPES, "tokenModifiers": ["declaration"] });
    json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": { "openClose": true, "change": lsp::TextDocumentSyncKind::Incremental },
        "hoverProvider": true,
        "inlayHintProvider": true,
        "completionProvider": { "triggerCharacters": ["."] },
        "definitionProvider": true,
        "referencesProvider": true,
        "documentHighlightProvider": true,
        "renameProvider": { "prepareProvider": true },
        "documentSymbolProvider": true,
        "workspaceSymbolProvider": true,
        "semanticTokensProvider": { "legend": legend, "full": true },
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
        "executeCommandProvider": { "commands": [solving::COMMAND] },
        "documentFormattingProvider": true,
    })
}

pub fn answer(workspace: &Workspace, method: &str, params: Value) -> Answer<Value> {
    let call = Call { workspace, params };
    match method {
        "textDocument/hover" => call.run(hover),
        "textDocument/inlayHint" => call.run(inlay_hints),
        "textDocument/completion" => call.run(completion),
        "textDocument/definition" => call.run(definition),
        "textDocument/references" => call.run(references),
        "textDocument/documentHighlight" => call.run(highlight),
        "textDocument/prepareRename" => call.run(prepare_rename),
        "textDocument/rename" => call.run(rename),
        "textDocument/documentSymbol" => call.run(symbols),
        "textDocument/semanticTokens/full" => call.run(semantic_tokens),
        "textDocument/codeAction" => call.run(quick_fixes),
        "textDocument/formatting" => call.run(formatting),
        "workspace/symbol" => Ok(json!(workspace_symbols(workspace, &decode(call.params)?))),
        _ => Err((ErrorCode::MethodNotFound, format!("there is no method `{method}`"))),
    }
}

fn decode<P: DeserializeOwned>(params: Value) -> Answer<P> {
    serde_json::from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))
}

struct Call<'a> {
    workspace: &'a Workspace,
    params: Value,
}

impl Call<'_> {
    fn run<P: DeserializeOwned, R: Serialize>(self, handler: fn(Subject, P) -> Answer<R>) -> Answer<Value> {
        let lsp::TextDocumentIdentifier { uri } = decode(self.params["textDocument"].clone())?;
        let not_open = || (ErrorCode::InvalidParams, format!("{} is not open", uri.0));
        let document = self.workspace.documents.get(&uri.0).ok_or_else(not_open)?;
        Ok(json!(handler(Subject { workspace: self.workspace, document }, decode(self.params)?)?))
    }
}

/// The document that a request is about.
#[derive(Clone, Copy)]
struct Subject<'a> {
    workspace: &'a Workspace,
    document: &'a Document,
}

impl<'a> Subject<'a> {
    fn snapshot(self) -> &'a Snapshot {
        self.workspace.snapshot(self.document)
    }

    fn offset(self, params: &lsp::TextDocumentPositionParams) -> u32 {
        positions::offset(self.snapshot().source(), params.position) as u32
    }

    fn range(self, bytes: std::ops::Range<usize>) -> lsp::Range {
        positions::range(self.snapshot().source(), bytes)
    }

    /// The other files that spell the name at `offset`, and so may mean the same by it.
    fn others(self, offset: u32) -> Vec<Snapshot> {
        let Some(place) = ide::declared_name(self.snapshot(), offset) else { return Vec::new() };
        let (name, files) = (&place.file.text()[place.bytes], self.workspace.files());
        let home = ide::definition(self.snapshot(), offset).map(|place| place.file.path());
        let can_reach = |path: &str, text: &str| Some(path) == home || text.contains("use");
        let texts = self.workspace.texts(Some(self.document));
        let likely =
            texts.filter(|(path, text)| *path != self.document.path && text.contains(name) && can_reach(path, text));
        likely.map(|(path, text)| Snapshot::new(&path, &text, &files)).collect()
    }
}

fn hover(subject: Subject, params: lsp::TextDocumentPositionParams) -> Answer<Option<lsp::Hover>> {
    let deadline = Instant::now() + HOVER_TIME;
    let options = Options { watch: Some(Arc::new(move |_| Instant::now() < deadline)), ..Options::default() };
    let files = subject.workspace.files();
    let found = ide::hover(subject.snapshot(), subject.document.outcome(), subject.offset(&params), &files, &options);
    Ok(found.map(|(span, text)| lsp::Hover {
        contents: convert::markdown(text).into(),
        range: Some(subject.range(span.range())),
    }))
}

fn inlay_hints(subject: Subject, params: lsp::InlayHintParams) -> Answer<Vec<lsp::InlayHint>> {
    let hints = subject.document.outcome().map(|outcome| ide::hints(subject.snapshot(), outcome));
    let all = hints.into_iter().flatten().map(|hint| lsp::InlayHint {
        position: subject.range(hint.span.range()).end,
        label: hint.label.into(),
        kind: None,
        text_edits: None,
        tooltip: (!hint.details.is_empty()).then(|| hint.details.join("\n").into()),
        padding_left: Some(true),
        padding_right: None,
        data: None,
    });
    Ok(all.filter(|hint| (params.range.start..=params.range.end).contains(&hint.position)).collect())
}

fn completion(subject: Subject, params: lsp::TextDocumentPositionParams) -> Answer<Vec<lsp::CompletionItem>> {
    let (typed, completions) = ide::completions(subject.snapshot(), subject.offset(&params));
    let range = subject.range(typed.range());
    let has_colon = subject.document.text[typed.end as usize..].starts_with(':');
    let is_member = subject.document.text[..typed.start as usize].trim_end().ends_with('.');
    let items = completions.into_iter().enumerate().map(|(rank, completion)| {
        let colon = if completion.category == Category::Property && !has_colon && !is_member { ": " } else { "" };
        lsp::CompletionItem {
            text_edit: Some(lsp::TextEdit { range, new_text: format!("{}{colon}", completion.label) }.into()),
            label: completion.label,
            kind: Some(convert::completion_kind(completion.category)),
            documentation: completion.doc.map(|doc| convert::markdown(doc).into()),
            sort_text: Some(format!("{rank:06}")),
            ..Default::default()
        }
    });
    Ok(items.collect())
}

fn definition(subject: Subject, params: lsp::TextDocumentPositionParams) -> Answer<Option<lsp::Location>> {
    let place = ide::definition(subject.snapshot(), subject.offset(&params));
    Ok(place.map(|place| convert::location(subject.workspace, place)))
}

fn references(subject: Subject, params: lsp::ReferenceParams) -> Answer<Vec<lsp::Location>> {
    let offset = subject.offset(&params.text_document_position_params);
    let locate = |place| convert::location(subject.workspace, place);
    let left_out =
        ide::definition(subject.snapshot(), offset).filter(|_| !params.context.include_declaration).map(locate);
    let others = subject.others(offset);
    let places = ide::references(subject.snapshot(), offset, &others).into_iter();
    Ok(places
        .map(|place| convert::location(subject.workspace, place))
        .filter(|it| Some(it) != left_out.as_ref())
        .collect())
}

fn highlight(subject: Subject, params: lsp::TextDocumentPositionParams) -> Answer<Vec<lsp::DocumentHighlight>> {
    let spans = ide::occurrences(subject.snapshot(), subject.offset(&params));
    Ok(spans
        .into_iter()
        .map(|span| lsp::DocumentHighlight { range: subject.range(span.range()), kind: None })
        .collect())
}

fn prepare_rename(subject: Subject, params: lsp::TextDocumentPositionParams) -> Answer<Option<lsp::Range>> {
    Ok(ide::declared_name(subject.snapshot(), subject.offset(&params)).map(|place| subject.range(place.bytes)))
}

fn rename(subject: Subject, params: lsp::RenameParams) -> Answer<lsp::WorkspaceEdit> {
    let offset = subject.offset(&params.text_document_position_params);
    let others = subject.others(offset);
    let places = ide::rename(subject.snapshot(), offset, &others, &params.new_name, &subject.workspace.files())
        .map_err(|reason| (ErrorCode::RequestFailed, reason))?;
    Ok(convert::edit(subject.workspace, places.into_iter().map(|place| (place, &*params.new_name))))
}

fn symbols(subject: Subject, _: lsp::DocumentSymbolParams) -> Answer<Vec<lsp::DocumentSymbol>> {
    Ok(document_symbols(subject, ide::outline(&subject.document.text)))
}

fn document_symbols(subject: Subject, symbols: Vec<Symbol>) -> Vec<lsp::DocumentSymbol> {
    let convert = |Symbol { name, detail, category, name_span, span, children }| {
        let (kind, children) = (convert::symbol_kind(category), Some(document_symbols(subject, children)));
        let (whole, selected) = (subject.range(span.range()), subject.range(name_span.range()));
        lsp::DocumentSymbol::new(name, detail, kind, None, None, whole, selected, children)
    };
    symbols.into_iter().map(convert).collect()
}

fn workspace_symbols(workspace: &Workspace, params: &lsp::WorkspaceSymbolParams) -> Vec<Value> {
    let query = params.query.to_lowercase();
    let in_file = |(path, text): (String, String)| {
        let (mut pending, mut found) = (ide::outline(&text), Vec::new());
        let file = SourceFile::new(path, text);
        while let Some(Symbol { name, detail, category, name_span, children, .. }) = pending.pop() {
            pending.extend(children);
            if detail.is_some() && name.to_lowercase().contains(&query) {
                let location = convert::location(workspace, ide::Place { file: &file, bytes: name_span.range() });
                found.push(json!({ "name": name, "kind": convert::symbol_kind(category), "location": location }));
            }
        }
        found.into_iter().rev()
    };
    workspace.texts(None).flat_map(in_file).take(MOST_WORKSPACE_SYMBOLS).collect()
}

fn semantic_tokens(subject: Subject, _: lsp::SemanticTokensParams) -> Answer<Value> {
    Ok(json!({ "data": convert::semantic_tokens(subject.snapshot()) }))
}

fn quick_fixes(subject: Subject, params: lsp::CodeActionParams) -> Answer<Vec<lsp::CodeAction>> {
    let findings = Findings::of(subject.workspace, subject.document);
    let chosen = positions::bytes(subject.snapshot().source(), params.range);
    let is_wanted = params.context.only.is_none_or(|kinds| kinds.contains(&lsp::CodeActionKind::QuickFix));
    let mut actions = Vec::new();
    for diagnostic in findings.diagnostics.iter().filter(|_| is_wanted) {
        let shown = findings.anchor(diagnostic);
        for fix in diagnostic.fixes.iter().filter(|_| shown.start <= chosen.end && chosen.start <= shown.end) {
            let edits = fix.edits.iter().map(|(span, text)| (findings.place(*span), &**text));
            let (first, rest) = fix.title.split_at_checked(1).unwrap_or(("", &fix.title));
            actions.push(lsp::CodeAction {
                title: first.to_uppercase() + rest,
                kind: Some(lsp::CodeActionKind::QuickFix),
                diagnostics: Some(vec![findings.convert(diagnostic)]),
                is_preferred: Some(diagnostic.fixes.len() == 1),
                edit: Some(convert::edit(subject.workspace, edits)),
                ..Default::default()
            });
        }
    }
    let has_ranges = subject.snapshot().program.model.params.iter().any(|it| it.freedom.is_some());
    let is_chosen = |it: &&Diagnostic| {
        let shown = findings.anchor(it);
        it.code == Code::Refuted && shown.start <= chosen.end && chosen.start <= shown.end
    };
    if let Some(refuted) = findings.diagnostics.iter().find(is_chosen).filter(|_| is_wanted && has_ranges) {
        let title = "Solve for the params that have a range".to_owned();
        let command = json!({ "title": title, "command": solving::COMMAND, "arguments": [params.text_document.uri] });
        actions.push(lsp::CodeAction {
            title,
            kind: Some(lsp::CodeActionKind::QuickFix),
            diagnostics: Some(vec![findings.convert(refuted)]),
            command: Some(decode(command)?),
            ..Default::default()
        });
    }
    Ok(actions)
}

fn formatting(subject: Subject, _: lsp::DocumentFormattingParams) -> Answer<Vec<lsp::TextEdit>> {
    let new = format(&subject.document.text);
    Ok(new.and_then(|new| convert::difference(subject.snapshot().source(), &new)).into_iter().collect())
}
