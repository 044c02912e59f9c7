//! The main loop: the life of the connection, edits, and when results are shown.

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::Instant;

use gen_lsp_types as lsp;
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use rustc_hash::FxHashSet;
use serde::Serialize;
use serde_json::{Value, from_value, json};

use super::capabilities::Client;
use super::document::{Document, Progress};
use super::requests::{self, Failure};
use super::transport::{self, Malformed};
use super::worker::{self, Finding, Job, Proof};
use super::workspace::Workspace;
use super::{convert, solving, uri};
use crate::check::Outcome;

/// The extensions of sources, meshes, drawings and tables.
const WATCHED: &str = "mech,stl,obj,dae,gltf,glb,bin,3mf,dxf,svg,csv,tsv";
const BUG: &str = "mech has a bug, so it gives no answer here; please report it with the file";

enum Event {
    Client(Result<Message, Malformed>),
    Finding(Box<Finding>),
    Proof(Box<Proof>),
    Solved(RequestId, Box<Job>, Option<Result<String, String>>),
    /// A document has waited long enough for its verdicts.
    Deadline,
    InputEnded,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    New,
    Running,
    ShutDown,
}

/// Serves one editor on standard input and output, and says whether it asked for a shutdown before it left.
pub fn serve() -> bool {
    let (sender, events) = channel();
    let (findings, proofs, solved) = (sender.clone(), sender.clone(), sender.clone());
    let tell = move |finding: Finding| drop(findings.send(Event::Finding(finding.into())));
    let jobs = worker::spawn(tell, move |proof| drop(proofs.send(Event::Proof(proof.into()))));
    thread::spawn(move || {
        let mut input = io::stdin().lock();
        let messages = std::iter::from_fn(|| transport::read(&mut input)).map(Event::Client);
        messages.chain([Event::InputEnded]).try_for_each(|event| sender.send(event).ok())
    });
    let mut server = Server {
        output: io::BufWriter::new(io::stdout()),
        jobs,
        solved,
        phase: Phase::New,
        client: Client::default(),
        watched: FxHashSet::default(),
        workspace: Workspace::default(),
        waiting: Vec::new(),
        requests_sent: 0,
    };
    server.run(&events).is_ok() && server.phase == Phase::ShutDown
}

struct Server<W> {
    output: W,
    jobs: Sender<Job>,
    solved: Sender<Event>,
    phase: Phase,
    client: Client,
    /// The files that it has been asked to watch one by one.
    watched: FxHashSet<PathBuf>,
    workspace: Workspace,
    /// Requests whose answers will be better once a proof is done.
    waiting: Vec<Request>,
    requests_sent: i32,
}

impl<W: Write> Server<W> {
    fn run(&mut self, events: &Receiver<Event>) -> io::Result<()> {
        loop {
            match self.next_event(events) {
                Event::InputEnded => return Ok(()),
                Event::Client(Ok(Message::Notification(note))) if note.method == "exit" => return Ok(()),
                Event::Client(Ok(Message::Notification(note))) if self.phase == Phase::Running => self.note(note)?,
                Event::Client(Ok(Message::Request(request))) => self.request(request)?,
                Event::Client(Ok(_)) => {}
                Event::Client(Err(malformed)) => malformed.answer(&mut self.output)?,
                Event::Finding(finding) => self.hear(*finding),
                Event::Proof(proof) => self.accept(*proof)?,
                Event::Solved(id, job, answer) => self.apply(id, &job, answer)?,
                Event::Deadline => self.publish_overdue()?,
            }
            for request in std::mem::take(&mut self.waiting) {
                self.request(request)?;
            }
        }
    }

    fn next_event(&self, events: &Receiver<Event>) -> Event {
        match self.workspace.documents.values().filter_map(Document::deadline).min() {
            Some(deadline) if deadline <= Instant::now() => Event::Deadline,
            Some(deadline) => {
                events.recv_timeout(deadline.saturating_duration_since(Instant::now())).unwrap_or(Event::Deadline)
            }
            None => events.recv().unwrap_or(Event::InputEnded),
        }
    }

    fn refreshes_hints(&self) -> bool {
        self.client.can("/workspace/inlayHint/refreshSupport")
    }

    fn notify(&mut self, method: &str, params: impl Serialize) -> io::Result<()> {
        let mut params = json!(params);
        self.client.fit(method, &Value::Null, &mut params);
        Message::from(Notification::new(method.to_owned(), params)).write(&mut self.output)
    }

    fn ask(&mut self, method: &str, params: Value) -> io::Result<()> {
        self.requests_sent = self.requests_sent.wrapping_add(1);
        Message::from(Request::new(self.requests_sent.into(), method.to_owned(), params)).write(&mut self.output)
    }

    fn reply(&mut self, id: RequestId, result: Result<Value, Failure>) -> io::Result<()> {
        let response = match result {
            Ok(value) => Response { id, response_result: Ok(value) },
            Err((code, message)) => Response::new_err(id, code as i32, message),
        };
        Message::from(response).write(&mut self.output)
    }

    fn request(&mut self, request: Request) -> io::Result<()> {
        let uri = request.params["textDocument"]["uri"].clone();
        let mut result = match (self.phase, &*request.method) {
            (Phase::New, "initialize") => Ok(self.initialize(&request.params)),
            (Phase::New, _) => Err((ErrorCode::ServerNotInitialized, "`initialize` must come first".to_owned())),
            (Phase::ShutDown, _) => Err((ErrorCode::InvalidRequest, "the server is shut down".to_owned())),
            (_, "initialize") => Err((ErrorCode::InvalidRequest, "the server is running already".to_owned())),
            (_, "shutdown") => {
                self.phase = Phase::ShutDown;
                std::mem::take(&mut self.workspace.documents).values().for_each(|document| document.ticket.void());
                Ok(Value::Null)
            }
            (_, "workspace/executeCommand") => match self.solve(&request) {
                Some(()) => return Ok(()),
                None => Err((
                    ErrorCode::InvalidParams,
                    format!("the one command is `{}`, on an open file", solving::COMMAND),
                )),
            },
            _ if self.should_wait(&request) => {
                self.waiting.push(request);
                return Ok(());
            }
            (_, method) => catch_unwind(AssertUnwindSafe(|| requests::answer(&self.workspace, method, request.params)))
                .unwrap_or_else(|_| Err((ErrorCode::InternalError, BUG.to_owned()))),
        };
        result.iter_mut().for_each(|value| self.client.fit(&request.method, &uri, value));
        self.reply(request.id, result)
    }

    fn initialize(&mut self, params: &Value) -> Value {
        let folders = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let uris = folders.chain([&params["rootUri"]]).filter_map(Value::as_str);
        self.workspace.folders = uris.map(|folder| uri::to_path(folder).into()).collect();
        self.workspace.folders.sort();
        self.workspace.folders.dedup();
        self.client = Client(params["capabilities"].clone());
        self.phase = Phase::Running;
        let server = json!({ "name": "mech", "version": env!("CARGO_PKG_VERSION") });
        let mut offer = requests::capabilities();
        self.client.fit_offer(&mut offer);
        json!({ "capabilities": offer, "serverInfo": server })
    }

    fn should_wait(&self, request: &Request) -> bool {
        let document = subject(request).and_then(|uri| self.workspace.documents.get(uri));
        match (document.map(|document| &document.progress), &*request.method) {
            (
                Some(Progress::Started(_)),
                "textDocument/inlayHint" | "textDocument/hover" | "textDocument/codeAction",
            ) => true,
            // A client that cannot be told to ask again gets its one answer late.
            (Some(Progress::Slow), "textDocument/inlayHint") => !self.refreshes_hints(),
            _ => false,
        }
    }

    fn turn_away(&mut self, code: ErrorCode, reason: &str, is_chosen: impl Fn(&Request) -> bool) -> io::Result<()> {
        let chosen: Vec<_> = self.waiting.extract_if(.., |request| is_chosen(request)).collect();
        chosen.into_iter().try_for_each(|request| self.reply(request.id, Err((code, reason.to_owned()))))
    }

    /// A notification has no reply, so a malformed one is only logged.
    fn note(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        let handled = match &*method {
            "initialized" => Ok(self.watch(vec![json!(format!("**/*.{{{WATCHED},{}}}", WATCHED.to_uppercase()))])),
            "textDocument/didOpen" => from_value(params).map(|params| self.open(params)),
            "textDocument/didChange" => from_value(params).map(|params| self.change(params)),
            "textDocument/didClose" => from_value(params).map(|params| self.close(params)),
            "workspace/didChangeWatchedFiles" => from_value(params).map(|params| self.changed_on_disk(params)),
            "$/cancelRequest" => from_value(params["id"].clone()).map(|id: RequestId| {
                self.turn_away(ErrorCode::RequestCanceled, "the request was cancelled", |request| request.id == id)
            }),
            _ => return Ok(()),
        };
        handled.unwrap_or_else(|error| {
            self.notify("window/logMessage", json!({ "type": 1, "message": format!("{method} is malformed: {error}") }))
        })
    }

    fn watch(&mut self, patterns: Vec<Value>) -> io::Result<()> {
        if patterns.is_empty() || !self.client.can("/workspace/didChangeWatchedFiles/dynamicRegistration") {
            return Ok(());
        }
        let options = json!({ "watchers": patterns.iter().map(|it| json!({ "globPattern": it })).collect::<Value>() });
        let id = format!("files-{}", self.requests_sent);
        let registration = json!({ "id": id, "method": "workspace/didChangeWatchedFiles", "registerOptions": options });
        self.ask("client/registerCapability", json!({ "registrations": [registration] }))
    }

    /// Those that lie outside the workspace, or have an unusual extension, are watched one by one.
    fn watch_named(&mut self, paths: &[PathBuf]) -> io::Result<()> {
        let is_usual = |path: &Path| path.extension().is_some_and(|own| WATCHED.split(',').any(|it| own == it));
        let is_covered =
            |path: &Path| is_usual(path) && self.workspace.folders.iter().any(|folder| path.starts_with(folder));
        let is_relative = self.client.can("/workspace/didChangeWatchedFiles/relativePatternSupport");
        let pattern = |path: &PathBuf| match is_relative {
            true => Some(
                json!({ "baseUri": uri::from_path(path.parent()?.to_str()?), "pattern": path.file_name()?.to_str()? }),
            ),
            false => Some(json!(path.to_str()?)),
        };
        let patterns = paths
            .iter()
            .filter(|&path| !is_covered(path) && self.watched.insert(path.clone()))
            .filter_map(pattern)
            .collect();
        self.watch(patterns)
    }

    fn open(&mut self, params: lsp::DidOpenTextDocumentParams) -> io::Result<()> {
        let uri = params.text_document.uri.0.clone();
        if let Some(earlier) = self.workspace.documents.insert(uri.clone(), Document::new(params.text_document)) {
            earlier.ticket.void();
        }
        self.changed(&uri)
    }

    fn change(&mut self, params: lsp::DidChangeTextDocumentParams) -> io::Result<()> {
        let uri = params.text_document.text_document_identifier.uri.0;
        let Some(document) = self.workspace.documents.get_mut(&uri) else { return Ok(()) };
        document.version = params.text_document.version;
        params.content_changes.into_iter().for_each(|change| document.edit(change));
        self.changed(&uri)
    }

    fn close(&mut self, params: lsp::DidCloseTextDocumentParams) -> io::Result<()> {
        let uri = params.text_document.uri.0;
        let Some(document) = self.workspace.documents.remove(&uri) else { return Ok(()) };
        document.ticket.void();
        self.notify("textDocument/publishDiagnostics", json!({ "uri": uri, "diagnostics": [] }))?;
        self.changed(&uri)
    }

    fn changed_on_disk(&mut self, params: lsp::DidChangeWatchedFilesParams) -> io::Result<()> {
        for change in params.changes {
            if !self.workspace.documents.contains_key(&change.uri.0) {
                self.changed(&change.uri.0)?;
            }
        }
        Ok(())
    }

    /// Starts afresh on a file and on all that may depend on it. The file itself goes first.
    fn changed(&mut self, uri: &str) -> io::Result<()> {
        let path = uri::to_path(uri);
        let mut affected = Vec::new();
        for (other, document) in &mut self.workspace.documents {
            if other == uri || document.may_depend_on(Path::new(&path)) {
                document.invalidate();
                affected.insert(if other == uri { 0 } else { affected.len() }, other.clone());
            }
        }
        for uri in affected {
            self.jobs.send(self.job(uri)).map_err(|_| io::Error::other("the worker has stopped"))?;
        }
        self.turn_away(ErrorCode::ContentModified, "the text has changed", |request| subject(request) == Some(uri))
    }

    fn job(&self, uri: String) -> Job {
        let Document { path, text, ticket, .. } = &self.workspace.documents[&uri];
        Job { uri, path: path.clone(), text: text.clone(), files: self.workspace.files(), ticket: ticket.clone() }
    }

    fn solve(&self, request: &Request) -> Option<()> {
        let uri = request.params["arguments"][0].as_str().filter(|&uri| self.workspace.documents.contains_key(uri))?;
        let (id, solved) = (request.id.clone(), self.solved.clone());
        let deliver = move |job: Job, answer| drop(solved.send(Event::Solved(id, job.into(), answer)));
        (request.params["command"] == solving::COMMAND).then(|| solving::spawn(self.job(uri.to_owned()), deliver))
    }

    fn apply(&mut self, id: RequestId, job: &Job, answer: Option<Result<String, String>>) -> io::Result<()> {
        let Some(document) = self.workspace.documents.get(&job.uri).filter(|_| job.ticket.is_valid()) else {
            return self.reply(id, Err((ErrorCode::ContentModified, "the text has changed".to_owned())));
        };
        match answer.unwrap_or_else(|| Err(BUG.to_owned())) {
            Ok(text) => {
                let edits = Vec::from_iter(convert::difference(self.workspace.snapshot(document).source(), &text));
                self.ask(
                    "workspace/applyEdit",
                    json!({ "label": "Solve", "edit": { "changes": { &job.uri: edits } } }),
                )?;
            }
            Err(message) => self.notify("window/showMessage", json!({ "type": 2, "message": message }))?,
        }
        self.reply(id, Ok(Value::Null))
    }

    fn hear(&mut self, finding: Finding) {
        let is_news = finding.ticket.is_valid() && (finding.check.is_some() || !finding.diagnostics.is_empty());
        if let Some(document) = self.workspace.documents.get_mut(&finding.uri).filter(|_| is_news) {
            document.news.push(finding);
            document.publish_soon();
        }
    }

    /// Adds a document's news to what is shown of it.
    fn take_news(&mut self, uri: &str) -> Option<()> {
        let document = self.workspace.documents.get(uri).filter(|document| !document.news.is_empty())?;
        let first =
            document.so_far.is_none().then(|| Box::new(Outcome::of(&self.workspace.snapshot(document).program)));
        let document = self.workspace.documents.get_mut(uri)?;
        let mut so_far = document.so_far.take().or(first)?;
        for Finding { check, diagnostics, .. } in document.news.drain(..) {
            so_far.checks.extend(check);
            so_far.diagnostics.extend(diagnostics);
        }
        so_far.checks.sort_by_key(|check| check.span);
        document.so_far = Some(so_far);
        Some(())
    }

    fn accept(&mut self, Proof { uri, ticket, outcome, reads }: Proof) -> io::Result<()> {
        self.watch_named(if ticket.is_valid() { &reads } else { &[] })?;
        let Some(document) = self.workspace.documents.get_mut(&uri).filter(|_| ticket.is_valid()) else {
            return Ok(());
        };
        let has_panicked = outcome.is_none();
        (document.news, document.so_far) = (Vec::new(), None);
        document.progress = Progress::Done { outcome: outcome.map(Box::new), reads };
        if has_panicked {
            self.notify("window/showMessage", json!({ "type": 1, "message": BUG }))?;
        }
        self.publish(&uri)
    }

    fn publish_overdue(&mut self) -> io::Result<()> {
        let mut overdue = Vec::new();
        for (uri, document) in &mut self.workspace.documents {
            if document.deadline().is_some_and(|deadline| deadline <= Instant::now()) {
                document.progress = Progress::Slow;
                overdue.push(uri.clone());
            }
        }
        overdue.iter().try_for_each(|uri| {
            self.take_news(uri);
            self.publish(uri)
        })
    }

    fn publish(&mut self, uri: &str) -> io::Result<()> {
        let document = &self.workspace.documents[uri];
        let diagnostics = catch_unwind(AssertUnwindSafe(|| convert::diagnostics(&self.workspace, document)));
        let (uri, version) = (lsp::Uri(uri.to_owned()), Some(document.version));
        let params = lsp::PublishDiagnosticsParams { uri, version, diagnostics: diagnostics.unwrap_or_default() };
        self.notify("textDocument/publishDiagnostics", params)?;
        if self.refreshes_hints() { self.ask("workspace/inlayHint/refresh", Value::Null) } else { Ok(()) }
    }
}

/// The address of the document that a request is about.
fn subject(request: &Request) -> Option<&str> {
    request.params["textDocument"]["uri"].as_str()
}
