//! Holds the source to its layering.

use std::fs;

use crate::support::{assert_none, files, root};

/// A module uses only those on earlier rows.
const ORDER: &[&[&str]] = &[
    &["threads", "source", "linalg", "kernel"],
    &["diagnostic"],
    &["units"],
    &["math"],
    &["geometry"],
    &["contour", "meshes"],
    &["syntax"],
    &["model"],
    &["sema"],
    &["lower"],
    &["solve"],
    &["prove"],
    &["dynamics"],
    &["check"],
    &["commands"],
    &["report"],
    &["draw", "exchange", "ide"],
    &["api"],
    &["lsp"],
    &["cli", "benchmarks", "fuzzing", "playground"],
    &["scripting"],
];

/// The modules that may touch files, streams or the clock. `api` does so only to read files.
const EDGE: [&str; 3] = ["api", "lsp", "cli"];
const OUTSIDE_WORLD: [&str; 8] =
    ["std::fs", "std::env", "std::process", "Instant", "stdout()", "stderr()", "println!", "dbg!"];

struct Line {
    module: String,
    place: String,
    text: String,
}

/// Every line of the library but for comments and tests, which come last in a file.
fn lines() -> Vec<Line> {
    let mut lines = Vec::new();
    for path in files("src", "rs") {
        let relative = path.strip_prefix(root().join("src")).unwrap().with_extension("");
        let module = if relative.starts_with("prove/kernel") {
            "kernel"
        } else {
            relative.iter().next().unwrap().to_str().unwrap()
        };
        if matches!(module, "lib" | "main") || relative.to_str().unwrap().contains("tests") {
            continue;
        }
        let source = fs::read_to_string(&path).unwrap();
        let code = (1..).zip(source.lines()).take_while(|(_, text)| !text.ends_with("mod tests {"));
        lines.extend(code.filter(|(_, text)| !text.trim_start().starts_with("//")).map(|(number, text)| Line {
            module: module.to_owned(),
            place: format!("{}:{number}", path.display()),
            text: text.to_owned(),
        }));
    }
    lines
}

fn rank(module: &str) -> Option<usize> {
    ORDER.iter().position(|row| row.contains(&module))
}

#[test]
fn modules_use_only_earlier_ones() {
    let mut faults = Vec::new();
    for Line { module, place, text } in lines() {
        let own = rank(&module).unwrap_or_else(|| panic!("`{module}` has no place in the order"));
        for path in text.split("crate::").skip(1).filter(|path| !path.starts_with("prove::kernel")) {
            let named = if path.starts_with('{') { path } else { path.split(':').next().unwrap() };
            let is_later = |used: &&str| *used != module && rank(used).is_some_and(|rank| rank >= own);
            let later = named.split(|it: char| !it.is_alphanumeric() && it != '_').filter(is_later);
            faults.extend(later.map(|used| format!("{place} uses `{used}`")));
        }
    }
    assert_none(&faults);
}

#[test]
fn the_kernel_is_small_and_stands_alone() {
    let kernel: Vec<Line> =
        lines().into_iter().filter(|it| it.module == "kernel" && !it.text.trim().is_empty()).collect();
    assert!(kernel.len() <= 4000, "{} lines", kernel.len());
    let reaches_out = |line: &&Line| line.text.contains("crate::") || line.text.contains("super::super::");
    assert_none(&kernel.iter().filter(reaches_out).map(|line| line.place.clone()).collect::<Vec<_>>());
}

#[test]
fn only_the_edge_touches_the_outside_world() {
    let touches = |line: &Line| !EDGE.contains(&&*line.module) && OUTSIDE_WORLD.iter().any(|it| line.text.contains(it));
    assert_none(&lines().into_iter().filter(touches).map(|line| line.place).collect::<Vec<_>>());
}
