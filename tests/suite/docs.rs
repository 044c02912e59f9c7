//! Runs the snippets of the README and the manual, each page in a folder that holds a copy of `examples`.
//!
//! A `mech` block must check without a diagnostic, unless words after its fence say otherwise:
//!
//! | word | meaning |
//! | --- | --- |
//! | a code, such as `refuted` | it gives these codes and no others |
//! | `fragment` | it only has to parse |
//! | `file=NAME` | it is saved under this name, for later blocks |
//! | `append=NAME` | it is added to that file, and the whole is checked |
//! | `budget=N` | it is checked with this budget |
//!
//! A block in another language is saved too, if it has `file=NAME`.
//!
//! In a `console` block, each `$ mech …` must print the lines after it, where `...` stands for any number of lines.
//! `UPDATE_DOCS=1 cargo test docs` rewrites the blocks that differ.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};

use crate::markdown::{Block, blocks};
use crate::support::{Scratch, assert_none, files, root};

#[test]
fn every_snippet_does_what_it_says() {
    let readme = Some(root().join("README.md")).filter(|path| path.exists());
    assert_none(&files("docs", "md").iter().chain(&readme).flat_map(|page| run_page(page)).collect::<Vec<_>>());
}

fn run_page(path: &Path) -> Vec<String> {
    let scratch = Scratch::new();
    for example in ["mech", "urdf", "srdf", "obj", "csv"].into_iter().flat_map(|extension| files("examples", extension))
    {
        scratch.write(example.strip_prefix(root()).unwrap(), fs::read(&example).unwrap());
    }
    let page = fs::read_to_string(path).unwrap();
    let (mut faults, mut updates) = (Vec::new(), Vec::new());
    for block in blocks(&page) {
        let fault = match block.language {
            "mech" => source_fault(&block, &scratch),
            "console" => match replay(block.text, &scratch) {
                actual if actual == block.text => None,
                actual if env::var_os("UPDATE_DOCS").is_some() => {
                    updates.push((block.bytes.clone(), actual));
                    None
                }
                actual => Some(format!("the session now reads\n{actual}")),
            },
            _ => {
                block.option("file").into_iter().for_each(|name| scratch.write(name, block.text));
                None
            }
        };
        faults.extend(fault.map(|fault| format!("{}:{}: {fault}", path.display(), block.line)));
    }
    if !updates.is_empty() {
        let mut updated = page.clone();
        updates.into_iter().rev().for_each(|(bytes, text)| updated.replace_range(bytes, &text));
        fs::write(path, updated).unwrap();
    }
    faults
}

fn source_fault(block: &Block, scratch: &Scratch) -> Option<String> {
    let name = block.option("file").or(block.option("append")).unwrap_or("snippet.mech");
    let before = block.option("append").map(|name| [scratch.read(name), b"\n".to_vec()].concat()).unwrap_or_default();
    scratch.write(name, [&before, block.text.as_bytes()].concat());
    let run = scratch.mech(&[block.check_args(name), vec!["--format", "json"]].concat());
    let document = run.json();
    let diagnostics = document["files"][0]["diagnostics"].as_array().unwrap();
    let found: BTreeSet<_> = diagnostics.iter().map(|diagnostic| diagnostic["code"].as_str().unwrap()).collect();
    let wanted: BTreeSet<_> = block.flags().into_iter().collect();
    let is_right = if wanted.contains("fragment") { !found.contains("syntax") } else { found == wanted };
    (!is_right).then(|| format!("wanted {wanted:?}, but got\n{}", scratch.mech(&block.check_args(name)).stdout))
}

/// The session as it runs today. Output that matches is kept as it is written.
fn replay(session: &str, scratch: &Scratch) -> String {
    let mut actual = String::new();
    let lines: Vec<_> = session.lines().collect();
    for exchange in lines.chunk_by(|_, next| !next.starts_with("$ ")) {
        let line = exchange[0].strip_prefix("$ mech").unwrap_or_else(|| panic!("cannot run `{}`", exchange[0]));
        let run = scratch.mech(&split_words(line));
        let output = run.stdout + &run.stderr;
        let printed: Vec<_> = output.lines().collect();
        let shown = if matches(&exchange[1..], &printed) { &exchange[1..] } else { &printed };
        actual.extend(exchange[..1].iter().chain(shown).flat_map(|line| [line, "\n"]));
    }
    actual
}

/// Splits at spaces, except between double quotes.
fn split_words(line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for (index, part) in line.split('"').enumerate() {
        if index % 2 == 1 { words.push(part) } else { words.extend(part.split_whitespace()) }
    }
    words
}

fn matches(pattern: &[&str], lines: &[&str]) -> bool {
    match pattern {
        [] => lines.is_empty(),
        [gap, rest @ ..] if gap.trim() == "..." => (0..=lines.len()).any(|skip| matches(rest, &lines[skip..])),
        [first, rest @ ..] => lines.first() == Some(first) && matches(rest, &lines[1..]),
    }
}
