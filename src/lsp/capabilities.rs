//! Fits what the server sends to what the client says that it can do.
//!
//! A client that says nothing at all about a feature gets it whole.

use serde_json::{Value, json};

/// The last kind of symbol, and of completion, that every client knows; and the kind of each that is a variable.
const LAST_KIND: u64 = 18;
const VARIABLE: [u64; 2] = [13, 6];

#[derive(Default)]
pub struct Client(pub Value);

fn each(list: &mut Value) -> impl Iterator<Item = &mut Value> {
    list.as_array_mut().into_iter().flatten()
}

fn remove(object: &mut Value, key: &str) -> Value {
    object.as_object_mut().and_then(|object| object.remove(key)).unwrap_or_default()
}

/// Markdown without its fences and the marks round its words.
fn make_plain(content: &mut Value) {
    let Some(text) = content["value"].as_str() else { return };
    let lines: Vec<_> = text
        .lines()
        .filter(|line| !line.starts_with("```"))
        .map(|line| line.replace('`', "").replace("**", ""))
        .collect();
    *content = json!({ "kind": "plaintext", "value": lines.join("\n") });
}

fn flattened(symbols: &mut Value, uri: &Value, container: &Value, out: &mut Vec<Value>) {
    for symbol in each(symbols) {
        let (name, location) = (symbol["name"].clone(), json!({ "uri": uri, "range": symbol["range"] }));
        out.push(json!({ "name": name, "kind": symbol["kind"], "location": location, "containerName": container }));
        flattened(&mut remove(symbol, "children"), uri, &name, out);
    }
}

fn fit_kinds(items: &mut Value, known: &Value, variable: u64) {
    for item in each(items) {
        let is_known =
            known.as_array().map_or(item["kind"].as_u64() <= Some(LAST_KIND), |kinds| kinds.contains(&item["kind"]));
        if !is_known {
            item["kind"] = json!(variable);
        }
        item.get_mut("children").into_iter().for_each(|children| fit_kinds(children, known, variable));
    }
}

impl Client {
    pub fn can(&self, capability: &str) -> bool {
        self.0.pointer(capability) == Some(&Value::Bool(true))
    }

    /// What it says about the feature that a method belongs to.
    fn about(&self, method: &str) -> Option<&Value> {
        self.0.pointer(&format!("/{method}")).filter(|it| it.is_object())
    }

    pub fn fit_offer(&self, offer: &mut Value) {
        if self.about("textDocument/rename").is_some_and(|it| it["prepareSupport"] != true) {
            offer["renameProvider"] = json!(true);
        }
        if self.about("textDocument/codeAction").is_some_and(|it| it["codeActionLiteralSupport"].is_null()) {
            remove(offer, "codeActionProvider");
        }
    }

    /// `value` is the result of a request about the document at `uri`, or what a notification carries.
    pub fn fit(&self, method: &str, uri: &Value, value: &mut Value) {
        let Some(said) = self.about(method).filter(|_| !value.is_null()) else { return };
        let reads_markdown = |formats: &Value| formats.as_array().is_some_and(|all| all.contains(&json!("markdown")));
        match method {
            "textDocument/hover" if !reads_markdown(&said["contentFormat"]) => make_plain(&mut value["contents"]),
            "textDocument/completion" => {
                fit_kinds(value, &said["completionItemKind"]["valueSet"], VARIABLE[1]);
                if !reads_markdown(&said["completionItem"]["documentationFormat"]) {
                    each(value).filter_map(|item| item.get_mut("documentation")).for_each(make_plain);
                }
            }
            "textDocument/documentSymbol" | "workspace/symbol" => {
                fit_kinds(value, &said["symbolKind"]["valueSet"], VARIABLE[0]);
                if method != "workspace/symbol" && said["hierarchicalDocumentSymbolSupport"] != true {
                    let mut flat = Vec::new();
                    flattened(value, uri, &json!(""), &mut flat);
                    *value = flat.into();
                }
            }
            "textDocument/codeAction" if said["codeActionLiteralSupport"].is_null() => *value = json!([]),
            "textDocument/codeAction" if said["isPreferredSupport"] != true => {
                each(value).for_each(|it| _ = remove(it, "isPreferred"))
            }
            "textDocument/publishDiagnostics" => {
                each(&mut value["diagnostics"]).for_each(|it| fit_diagnostic(said, it))
            }
            _ => {}
        }
    }
}

/// Where other places cannot be shown as links, they are given in words.
fn fit_diagnostic(said: &Value, diagnostic: &mut Value) {
    if said["tagSupport"].is_null() {
        remove(diagnostic, "tags");
    }
    if said["relatedInformation"] != true {
        let mut message = diagnostic["message"].as_str().unwrap_or_default().to_owned();
        for related in each(&mut remove(diagnostic, "relatedInformation")) {
            let line = related["location"]["range"]["start"]["line"].as_u64().unwrap_or(0) + 1;
            message += &format!("\nline {line}: {}", related["message"].as_str().unwrap_or_default());
        }
        diagnostic["message"] = json!(message);
    }
}
