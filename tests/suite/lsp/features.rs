//! What each request answers.

use super::*;

const LIBRARY: &str = "units mm
let size = 20
part leg(hub) {
  pin foot near (size, 0)
  link shin(hub, foot)
}
";

const USER: &str = "use \"lib.mech\"
pin O at (0, 0)
leg left(O)
drive theta = angle(left.shin)
let own = 2
assert left.foot.x <= size * own
";

#[test]
fn hover_gives_docs_values_and_ranges() {
    let (mut client, _scratch) = open(ARM, &[]);
    client.ask("inlayHint", "|units");
    for (context, expected) in [
        ("li|nk", "Properties: `length`"),
        ("|length", "It takes a length"),
        ("length: reach|", "30 mm\n\nHow far it reaches."),
        ("1|in", "One inch"),
        ("|θ", "0° .. 180°"),
        ("|angle", "Over the whole motion: 0° .. 180°"),
        ("assert |height", "Over the whole motion: 0 .. 30 mm"),
        ("A.|x", "Over the whole motion: -30 .. 30 mm"),
        ("|across", "least at θ = 180°"),
        ("|assert", "proved"),
    ] {
        let hover = client.ask("hover", context);
        assert!(hover["contents"]["value"].as_str().is_some_and(|text| text.contains(expected)), "{context}: {hover}");
    }
    assert_eq!(client.ask("hover", "|🔧"), Value::Null);
}

#[test]
fn hints_give_margins_and_ranges() {
    let text = format!("{ARM}for i in 1 .. 3 {{\n  assert height <= 10 * i + 5 because \"so\" // note\n}}");
    let (mut client, _scratch) = open(&text, &[]);
    let hints = client.ask("inlayHint", "|units");
    let [proved, range, refuted] = strings(&hints, "label")[..] else { panic!("{hints}") };
    assert!(proved.starts_with("proved: ") && proved.contains("2 mm"), "{proved}");
    assert_eq!((range, refuted), ("-30 .. 30 mm", "refuted: misses by 15 mm at θ = 90° (worst of 3)"));
    assert!(text[offset(&text, &hints[2]["position"])..].starts_with(" // note"));
    assert_eq!(client.ask("inlayHint", "|for").as_array().unwrap().len(), 1);
}

#[test]
fn completion_suits_the_place() {
    let (mut client, _scratch) = open("", &[("lib.mech", LIBRARY)]);
    for (line, offered, withheld) in [
        ("|", "link leg assert", "O width"),
        ("li|", "link", "O"),
        ("link a(O, |", "O left size", "link foot hub"),
        ("link |", "", "O link"),
        ("link a(O, O) { length: 1, |}", "width polygon", "length O"),
        ("link a(O, O) { wi|", "width", "O"),
        ("link a(O, O) {\n  length: 1\n  |\n}", "width", "mm"),
        ("disc { | }", "radius", "link"),
        ("link a(O, O) { ends: | }", "round", "O"),
        ("pin B |", "at near", "O"),
        ("let a = 5 |", "mm deg", "O"),
        ("let a = 5m|", "mm", "O"),
        ("units |", "mm", "deg"),
        ("assert cl|", "clearance theta own pi", "leg link"),
        ("assert left.|", "foot shin", "O x"),
        ("assert left.foot.|", "x y", "shin"),
        ("assert own > 1 wh|", "where because", "O"),
        ("mate |", "tangent", "clearance"),
        ("for i in 1 .. 2 { pin P[i] near (|, 0) }", "i P", "hub"),
        ("for i in 1 .. 2 { pin P[i] near (i, 0); let b = 1 }\nassert |", "P", "i b"),
        ("// li|", "", "link"),
    ] {
        client.write(MAIN, &format!("{USER}{}", line.replace('|', "")));
        let items = client.ask("completion", &format!("* own\n{line}"));
        let labels = strings(&items, "label");
        assert!(offered.split_whitespace().all(|it| labels.contains(&it)), "{line}: {labels:?}");
        assert!(!withheld.split_whitespace().any(|it| labels.contains(&it)), "{line}: {labels:?}");
    }
    client.write(MAIN, "disc { rad }");
    let items = client.ask("completion", "rad|");
    let radius = items.as_array().unwrap().iter().find(|item| item["label"] == "radius").unwrap();
    assert_eq!(applied("disc { rad }", &json!([radius["textEdit"]])), "disc { radius:  }");
}

#[test]
fn names_are_followed_and_renamed_across_files() {
    let broken = format!("{USER}report gap = left.foot.y + (size\n");
    let other = "use \"../lib.mech\"\nlet twice = 2 * size";
    let unrelated = "// for use alone\nlet size = 1";
    let (mut client, _scratch) =
        open(&broken, &[("lib.mech", LIBRARY), ("in/other.mech", other), ("own.mech", unrelated)]);
    for (context, expected) in
        [("|leg", "leg"), ("left.|foot.x", "foot"), ("left.|foot.y", "foot"), ("(|size", "size"), ("|lib", "")]
    {
        let found = client.ask("definition", context);
        assert_eq!((&found["uri"], covered(LIBRARY, &found["range"])), (&json!(client.uri("lib.mech")), expected));
    }
    assert_eq!(client.ask("references", "|foot").as_array().unwrap().len(), 4);
    assert_eq!(client.ask("documentHighlight", "|left").as_array().unwrap().len(), 4);

    client.write("lib.mech", LIBRARY);
    let changes = client.ask_in("lib.mech", "rename", "let |size")["changes"].take();
    assert_eq!(changes.as_object().unwrap().len(), 3);
    for (name, text) in [(MAIN, &*broken), ("lib.mech", LIBRARY), ("in/other.mech", other)] {
        assert_eq!(applied(text, &changes[client.uri(name)]), text.replace("size", "renamed"));
    }
}

#[test]
fn functions_lists_and_laws_are_known() {
    let text = "units mm\n/// Starts gently.\nlet ease(share) = share^2\nlet all = [ease(step) for step in 1 .. 3]\n\
        law lift {\n  segment { to: 90deg, value: sum(all), shape: ease }\n}\ndrive t in 0deg .. 90deg\nreport top = lift(t)\n";
    let (mut client, _scratch) = open(text, &[]);
    for (context, expected) in
        [("[|ease", "Starts gently."), ("top = |lift", "1 segment over 0° .. 90°"), ("|sum", "list")]
    {
        let hover = client.ask("hover", context);
        assert!(hover["contents"]["value"].as_str().is_some_and(|text| text.contains(expected)), "{context}: {hover}");
    }
    for name in ["ease", "share", "step", "lift"] {
        let changes = client.ask("rename", &format!("|{name}"))["changes"].take();
        assert_eq!(applied(text, &changes[client.uri(MAIN)]), text.replace(name, "renamed"));
    }
    for (context, offered) in [
        ("share) = |", "share"),
        ("top = |", "ease"),
        ("top = |", "lift"),
        ("lift {\n  |", "cycloidal"),
        ("[ease(|", "step"),
    ] {
        assert!(strings(&client.ask("completion", context), "label").contains(&offered), "{context}");
    }
    let untidy = text.replace("ease(share) = ", "ease( share )=").replace(" for ", "   for ");
    client.write(MAIN, &untidy);
    assert_eq!(applied(&untidy, &client.ask("formatting", "|units")), text);
}

#[test]
fn a_rename_that_would_change_the_meaning_is_refused() {
    let (mut client, _scratch) = open(USER, &[("lib.mech", LIBRARY)]);
    assert_eq!(covered(USER, &client.ask("prepareRename", "o|wn")), "own");
    assert_eq!(client.ask("prepareRename", "|angle"), Value::Null);
    for (name, reason) in
        [("size", "clash"), ("theta", "clash"), ("near", "reserved"), ("2a", "one word"), ("", "one word")]
    {
        let mut params = client.params(MAIN, "|own");
        params["newName"] = name.into();
        let reply = client.request("textDocument/rename", params);
        assert!(reply["error"]["message"].as_str().is_some_and(|it| it.contains(reason)), "{name}: {reply}");
    }
}

#[test]
fn symbols_nest_and_are_found_in_closed_files() {
    let (mut client, _scratch) = open(&format!("{LIBRARY}pin B near (\nassert size > 1"), &[("lib.mech", LIBRARY)]);
    let symbols = client.ask("documentSymbol", "|units");
    assert_eq!(strings(&symbols, "name"), ["size", "leg", "B", "assert size > 1"]);
    assert_eq!(strings(&symbols[1]["children"], "detail"), ["pin", "link"]);
    let found = client.request("workspace/symbol", json!({ "query": "SHI" }));
    assert_eq!(strings(&found["result"], "name"), ["shin", "shin"]);
}

#[test]
fn semantic_tokens_cover_the_right_text() {
    let scratch = Scratch::new();
    let mut client = Client::spawn(scratch.path());
    let welcome = client.request("initialize", json!({ "capabilities": {} }));
    let legend = &welcome["result"]["capabilities"]["semanticTokensProvider"]["legend"]["tokenTypes"];
    let text = "/* a\n🔧 */ param θ = 2 mm\ndisc { radius: abs(θ $ pi) }";
    client.write(MAIN, text);
    let data: Vec<usize> = serde_json::from_value(client.ask("semanticTokens/full", "|/*")["data"].take()).unwrap();
    let (mut line, mut column) = (0, 0);
    let tokens = data.chunks(5).map(|token| {
        (line, column) = (line + token[0], if token[0] == 0 { column + token[1] } else { token[1] });
        let range = json!({ "start": { "line": line, "character": column }, "end": { "line": line, "character": column + token[2] } });
        format!("{}={}{}", covered(text, &range), legend[token[3]].as_str().unwrap(), "!".repeat(token[4]))
    });
    let expected = "/* a=comment 🔧 */=comment param=keyword θ=parameter! 2=number mm=number \
        disc=type radius=property abs=function θ=parameter pi=enumMember";
    assert_eq!(tokens.collect::<Vec<_>>().join(" "), expected);
}

#[test]
fn quick_fixes_and_formatting_restore_the_file() {
    let (mut client, _scratch) = open("", &[]);
    for (right, wrong) in [("4.6", "4,6"), ("angle(arm)", "angle(amr)"), ("length:", "lenght:")] {
        let text = ARM.replace(right, wrong);
        client.write(MAIN, &text);
        let actions = client.ask("codeAction", &format!("|{wrong}"));
        assert_eq!(applied(&text, &actions[0]["edit"]["changes"][client.uri(MAIN)]), ARM);
        assert_eq!(client.ask("codeAction", "|report"), json!([]));
    }
    let untidy = ARM.replace(" = ", "=");
    client.write(MAIN, &untidy);
    assert_eq!(applied(&untidy, &client.ask("formatting", "|units")), ARM);
    client.write(MAIN, "pin  A at (");
    assert_eq!(client.ask("formatting", "|pin"), json!([]));
}

#[test]
fn every_request_is_answered_anywhere_in_a_mangled_file() {
    let (mut client, _scratch) = open("", &[("lib.mech", LIBRARY)]);
    let whole: Vec<char> =
        format!("{USER}{LIBRARY}for i in 1 .. 2 {{ pin θ[i] at (i, 2 mm) }} /* 🔧 */").chars().collect();
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        let (mut characters, place) = (whole.clone(), random.usize(..whole.len()));
        let inserted = (0..random.usize(..3)).map(|_| whole[random.usize(..whole.len())]).collect::<Vec<_>>();
        characters.splice(place..(place + random.usize(..12)).min(whole.len()), inserted);
        let cursor = (place + random.usize(..4)).min(characters.len());
        client.write(MAIN, &String::from_iter(&characters));
        let context = String::from_iter(&characters[..cursor]) + "|";
        let methods =
            "hover completion definition references documentSymbol semanticTokens/full codeAction inlayHint formatting";
        for method in methods.split(' ') {
            client.ask(method, &context);
        }
        assert!(client.passed_over.drain(..).all(|message| message["method"] == "textDocument/publishDiagnostics"));
    }
}
