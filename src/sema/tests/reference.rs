//! Writes the reference page from the table of kinds. `UPDATE_DOCS=1 cargo test reference` saves it.

use std::path::Path;
use std::{env, fs};

use crate::sema::kinds::{
    self, CONSTANTS, Function, Kind, MATE, MATHEMATICS, MEASURES, PLACEMENT, RELATIONS, SECTIONS,
};
use crate::units::UNITS;

const INTRODUCTION: &str = "# Reference

Every kind, property, relation, function and unit that is built in. [The language](language.md) says how they fit together.

This page is made from the table that the checker reads. To change it, edit `src/sema/kinds/` and run
`UPDATE_DOCS=1 cargo test reference`.
";

fn table<const N: usize>(headings: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let line = |cells: [String; N]| format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "));
    let rows: String = rows.into_iter().map(line).collect();
    if rows.is_empty() {
        rows
    } else {
        format!("\n{}{}{rows}", line(headings.map(String::from)), line(["---"; N].map(String::from)))
    }
}

fn properties(kind: &Kind) -> String {
    let rows = kind.properties().map(|it| {
        [format!("`{}`", it.name), it.ty.describe(), it.default.unwrap_or("required").to_owned(), it.doc.to_owned()]
    });
    table(["property", "takes", "default", "meaning"], rows)
}

fn entry(kind: &Kind) -> String {
    let groups = kind.arguments.chunk_by(|a, b| a.ty.describe() == b.ty.describe());
    let arguments = groups.map(|group| {
        let names: Vec<&str> = group.iter().map(|argument| argument.name).collect();
        format!(" `{}`: {}.", names.join("`, `"), group[0].ty.describe())
    });
    format!(
        "\n### {}\n\n`{}`\n\n{}{}\n{}",
        kind.name,
        kind.signature(),
        kind.doc,
        arguments.collect::<String>(),
        properties(kind)
    )
}

fn listing<'a>(heading: &str, rows: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    format!(
        "\n## {heading}\n{}",
        table(["written", "meaning"], rows.map(|(code, doc)| [format!("`{code}`"), doc.to_owned()]))
    )
}

fn page() -> String {
    let mut page = INTRODUCTION.to_owned();
    for (heading, kinds) in SECTIONS {
        page += &format!("\n## {heading}\n{}", kinds.iter().map(entry).collect::<String>());
    }
    page += &format!("\n## Parts\n\n{}\n{}", PLACEMENT.doc, properties(&PLACEMENT));
    page += &format!("\n## Params\n\n{}\n{}", kinds::PARAM.doc, properties(&kinds::PARAM));
    let calls = |functions: &'static [Function]| functions.iter().map(|it| (it.signature, it.doc));
    page += &(listing("Mates", RELATIONS.iter().map(|it| (it.signature, it.doc))) + &properties(&MATE));
    page += &listing("Measures", calls(MEASURES));
    page += &listing("Measures of force and time", calls(kinds::FORCE_MEASURES));
    page += &listing("Statistics", calls(kinds::STATISTICS));
    page += &listing("Functions", calls(MATHEMATICS));
    page += &listing("Constants", CONSTANTS.iter().map(|it| (it.name, it.doc)));
    let units = UNITS.chunk_by(|a, b| a.dim == b.dim).map(|group| {
        let symbols: Vec<&str> = group.iter().map(|unit| unit.symbol).collect();
        [group[0].dim.describe(), format!("`{}`", symbols.join("` `"))]
    });
    page + "\n## Units\n" + &table(["for", "units"], units)
}

#[test]
fn the_reference_matches_the_table() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/reference.md");
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, page()).unwrap();
    }
    let saved = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(saved == page(), "run `UPDATE_DOCS=1 cargo test reference`");
}

#[test]
fn no_name_stands_twice_in_the_table() {
    let is_unique = |names: Vec<&str>| names.iter().enumerate().all(|(index, name)| !names[..index].contains(name));
    assert!(is_unique(kinds::all().map(|kind| kind.name).collect()));
    assert!(is_unique(kinds::functions().map(|function| function.name).collect()));
    for kind in kinds::all() {
        let arguments = kind.arguments.iter().map(|argument| argument.name);
        assert!(is_unique(arguments.chain(kind.properties().map(|property| property.name)).collect()), "{}", kind.name);
    }
}
