//! The life of a connection: edits, diagnostics, cancellation and bad messages.

use super::*;

/// Its proof takes seconds.
const SLOW: &str = "units mm
pin O at (0, 0)
pin A near (30, 0)
link arm(O, A)
drive theta = angle(arm)
for i in 1 .. 3000 {
  report wave[i] = sin(theta * (500 + i)) * cos(theta * 333) * A.y
}
report undefined = sqrt(A.y / 1mm)
";

#[test]
fn a_squiggle_follows_the_edits() {
    let broken = ARM.replace("angle(arm)", "angle(amr)");
    let (mut client, _scratch) = open(&broken, &[]);
    let unknown = client.diagnostics(MAIN, &["unknown-name"]).remove(0);
    assert_eq!(unknown["range"]["start"], json!({ "line": 6, "character": 25 }));
    assert_eq!(covered(&broken, &unknown["range"]), "amr");

    let limit = json!({ "start": { "line": 8, "character": 17 }, "end": { "line": 8, "character": 99 } });
    let changes = json!([{ "range": unknown["range"], "text": "arm" }, { "range": limit, "text": "25" }]);
    let document = json!({ "uri": client.uri(MAIN), "version": 2 });
    client.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
    let refuted = client.wait_for(|message| message["params"]["diagnostics"][0]["code"] == "refuted");
    assert!(refuted["params"]["diagnostics"][0]["message"].as_str().unwrap().contains("θ = 90°"), "{refuted}");

    client.write(MAIN, ARM);
    client.diagnostics(MAIN, &[]);
    client.notify("textDocument/didClose", json!({ "textDocument": document }));
    let cleared =
        client.wait_for(|message| message["params"].get("uri").is_some() && message["params"]["version"].is_null());
    assert_eq!(cleared["params"]["diagnostics"], json!([]));
}

#[test]
fn a_collision_names_both_links() {
    let jansen = std::fs::read_to_string(crate::support::root().join("tests/cases/planar/jansen_leg.mech")).unwrap();
    let (mut client, _scratch) = open(&jansen, &[]);
    let related = client.diagnostics(MAIN, &["refuted"]).remove(0)["relatedInformation"].take();
    let names: Vec<_> =
        related.as_array().unwrap().iter().map(|it| covered(&jansen, &it["location"]["range"])).collect();
    assert!(names.contains(&"k") && names.contains(&"top"), "{names:?}");
}

#[test]
fn an_edit_cancels_the_proof_and_nothing_stale_is_shown() {
    let (mut client, _scratch) = open(SLOW, &[]);
    client.diagnostics(MAIN, &[]);
    assert_eq!(client.ask("definition", "angle(|arm)")["range"]["start"]["line"], 3);
    let [cancelled, overtaken] =
        [(); 2].map(|()| client.begin("textDocument/inlayHint", client.params(MAIN, "|units")));
    client.notify("$/cancelRequest", json!({ "id": cancelled }));
    client.write(MAIN, ARM);
    assert_eq!(client.reply(cancelled)["error"]["code"], -32800);
    assert_eq!(client.reply(overtaken)["error"]["code"], -32801);
    assert_eq!(client.ask("inlayHint", "|units").as_array().unwrap().len(), 2);
    assert!(client.passed_over.iter().all(|message| message["params"]["diagnostics"] == json!([])));
}

#[test]
fn a_verdict_shows_while_the_rest_is_still_at_work() {
    let (mut client, _scratch) = open(&format!("{SLOW}assert A.y < 0\n"), &[]);
    // The whole check has the error of the last report too.
    assert_eq!(client.diagnostics(MAIN, &["refuted"])[0]["range"]["start"]["line"], 9);
}

#[test]
fn a_file_follows_the_files_that_it_uses() {
    let scratch = Scratch::new();
    let able =
        json!({ "inlayHint": { "refreshSupport": true }, "didChangeWatchedFiles": { "dynamicRegistration": true } });
    let mut client = Client::start(scratch.path(), json!({ "workspace": able }));
    client.wait_for(|message| message["method"] == "client/registerCapability");
    client.write(MAIN, "use \"lib.mech\"\nassert size > 2mm");
    client.diagnostics(MAIN, &["bad-import"]);
    client.wait_for(|message| message["method"] == "workspace/inlayHint/refresh");

    scratch.write("lib.mech", "let size = 1mm");
    client.notify(
        "workspace/didChangeWatchedFiles",
        json!({ "changes": [{ "uri": client.uri("lib.mech"), "type": 1 }] }),
    );
    client.diagnostics(MAIN, &["refuted"]);

    client.write("lib.mech", "let size = 3 MM");
    let inherited = client.diagnostics(MAIN, &["syntax"]).remove(0);
    assert_eq!(covered(client.text(MAIN), &inherited["range"]), "\"lib.mech\"");
    assert_eq!(inherited["relatedInformation"][0]["location"]["uri"], client.uri("lib.mech"));

    client.notify("textDocument/didClose", json!({ "textDocument": { "uri": client.uri("lib.mech") } }));
    client.diagnostics(MAIN, &["refuted"]);
}

#[test]
fn bad_messages_get_errors_and_the_server_lives_on() {
    let (mut client, _scratch) = open(ARM, &[]);
    let is_error =
        |id: Value, code: i32| move |message: &Value| message["id"] == id && message["error"]["code"] == code;
    for bytes in [&b"Content-Length: 2\r\n\r\n{]"[..], b"Content-Length: 1\r\n\r\n\xFF", b"Content-Length: x\r\n\r\n{}"]
    {
        client.send_bytes(bytes);
        client.wait_for(is_error(Value::Null, -32700));
    }
    client.send(json!({ "id": "a", "method": 5 }));
    client.wait_for(is_error(json!("a"), -32600));
    client.send("[]");
    client.wait_for(is_error(Value::Null, -32600));
    client.notify("textDocument/didChange", json!(7));
    client.wait_for(|message| message["method"] == "window/logMessage");

    let at =
        |uri: &str, line: i64| json!({ "textDocument": { "uri": uri }, "position": { "line": line, "character": 0 } });
    for (method, params, code) in [
        ("no/such", Value::Null, -32601),
        ("initialize", json!({}), -32600),
        ("textDocument/hover", json!([1]), -32602),
        ("textDocument/hover", at(&client.uri(MAIN), -1), -32602),
        ("textDocument/hover", at("untitled:closed", 0), -32602),
    ] {
        assert_eq!(client.request(method, params)["error"]["code"], code);
    }
    assert_eq!(client.request("textDocument/hover", at(&client.uri(MAIN), 1 << 30)).get("result"), Some(&Value::Null));
    assert!(client.ask("hover", "|link").is_object());
}

#[test]
fn the_exit_status_tells_whether_it_was_shut_down() {
    for shuts_down in [true, false] {
        let scratch = Scratch::new();
        let mut client = Client::spawn(scratch.path());
        assert_eq!(client.request("shutdown", Value::Null)["error"]["code"], -32002);
        assert_eq!(client.request("initialize", json!({ "capabilities": {} }))["result"]["serverInfo"]["name"], "mech");
        client.write(MAIN, SLOW);
        if shuts_down {
            assert_eq!(client.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
            assert_eq!(client.request("workspace/symbol", json!({ "query": "" }))["error"]["code"], -32600);
        }
        client.notify("exit", Value::Null);
        assert_eq!(client.server.wait().unwrap().success(), shuts_down);
    }
}

#[test]
fn the_manual_shows_the_set_up_that_is_tested() {
    let read = |path| std::fs::read_to_string(crate::support::root().join(path)).unwrap();
    for path in ["editors/neovim/mech.lua", "editors/helix/languages.toml"] {
        assert!(read("docs/editors.md").contains(&read(path)), "{path}");
    }
}

#[test]
fn solving_is_a_fix_for_a_refuted_assertion() {
    let source = "param reach = 40mm { range: 10mm .. 50mm } // θ\nassert reach <= 25mm\n";
    let (mut client, _scratch) = open(source, &[]);
    let (range, uri) = (client.diagnostics(MAIN, &["refuted"])[0]["range"].take(), client.uri(MAIN));
    let params = json!({ "textDocument": { "uri": uri }, "range": range, "context": { "diagnostics": [] } });
    let actions = client.request("textDocument/codeAction", params)["result"].take();
    let command = actions.as_array().unwrap().last().unwrap()["command"].clone();
    assert!(client.request("workspace/executeCommand", command.clone())["error"].is_null());
    let edit = client.wait_for(|it| it["method"] == "workspace/applyEdit")["params"]["edit"]["changes"][&uri][0].take();
    let value: f64 =
        edit["newText"].as_str().unwrap()["param reach = ".len()..].split("mm").next().unwrap().parse().unwrap();
    assert!((20.0..=25.0).contains(&value) && edit["range"]["end"] == json!({ "line": 1, "character": 0 }), "{edit}");

    client.write(MAIN, &source.replace("25mm", "5mm"));
    client.request("workspace/executeCommand", command);
    let shown = client.wait_for(|it| it["method"] == "window/showMessage");
    assert!(shown["params"]["message"].as_str().unwrap().contains("reach <= 5mm"), "{shown}");
}

#[test]
fn a_plain_client_gets_plain_answers() {
    let scratch = Scratch::new();
    let mut client = Client::start(scratch.path(), json!({ "textDocument": { "hover": {}, "documentSymbol": {} } }));
    client.write(MAIN, ARM);
    assert_eq!(client.ask("hover", "|link")["contents"]["kind"], "plaintext");
    assert!(client.ask("documentSymbol", "|units")[0]["location"]["uri"].is_string());
}
