//! Holds the generators to the table of kinds: whatever the language has is drawn on, or has an excuse.
//!
//! The table is read from the reference, which another test keeps equal to it.

use std::collections::BTreeSet;
use std::fs;

use fastrand::Rng;

use super::campaign::writings;
use super::families::FAMILIES;
use crate::support::{assert_none, root};

/// A term that no family writes, and why not.
const EXCUSES: [(&str, &str); 2] = [("maximize", OBJECTIVE), ("minimize", OBJECTIVE)];
const OBJECTIVE: &str = "no verdict rests on an objective, and the tasks in `tests/cases/solve` test it";

/// `kind`, `kind.property`, `mate relation`, `mate.property`, or `measure()`.
fn table() -> BTreeSet<String> {
    let (mut terms, mut section, mut kind, mut has_properties) = (BTreeSet::new(), "", "", false);
    let reference = fs::read_to_string(root().join("docs/reference.md")).unwrap();
    for line in reference.lines() {
        if let Some(heading) = line.strip_prefix("## ") {
            (section, kind) = (
                heading,
                match heading {
                    "Parts" => "placed",
                    "Params" => "param",
                    _ => "mate",
                },
            );
        } else if let Some(heading) = line.strip_prefix("### ") {
            kind = heading;
            terms.insert(kind.to_owned());
        } else if let Some(row) = line.strip_prefix("| `") {
            let name = row.split(['`', '(']).next().unwrap();
            terms.extend(match section {
                _ if has_properties => Some(format!("{kind}.{name}")),
                "Mates" => Some(format!("mate {name}")),
                "Constants" => None,
                _ => Some(format!("{name}()")),
            });
        } else if !line.starts_with("| ---") {
            has_properties = line.starts_with("| property");
        }
    }
    terms
}

/// The terms of a source, and other words in the same forms.
fn terms(source: &str) -> BTreeSet<String> {
    let (mut terms, mut rest) = (BTreeSet::new(), source);
    // The first word of the statement at each depth of braces, and the depth of brackets.
    let (mut heads, mut brackets, mut previous) = (vec![""], 0, "");
    while let Some(first) = rest.chars().next() {
        let length = rest.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(rest.len());
        let word;
        (word, rest) = rest.split_at(length.max(first.len_utf8()));
        let depth = heads.len() - 1;
        match word {
            " " => continue,
            "{" => heads.push(""),
            "}" => _ = heads.pop(),
            "(" | "[" => brackets += 1,
            ")" | "]" => brackets -= 1,
            "\n" | "," if brackets == 0 => heads[depth] = "",
            _ if heads[depth].is_empty() && rest.starts_with(':') => {
                terms.insert(format!("{}.{word}", heads[depth - 1]));
                heads[depth] = "a property";
            }
            _ if heads[depth].is_empty() => {
                terms.insert(word.to_owned());
                heads[depth] = word;
            }
            _ if previous == "mate" => _ = terms.insert(format!("mate {word}")),
            // The word after a kind is a name.
            _ if previous != heads[depth] || matches!(previous, "assert" | "constrain") => {
                terms.extend(rest.starts_with('(').then(|| format!("{word}()")));
            }
            _ => {}
        }
        previous = word;
    }
    terms
}

#[test]
fn the_terms_of_a_source_are_found() {
    let found =
        terms("body b near (0, 0) { mass: abs(m), rod tan(p, q) { radius: 2 } }\nmate angle(f, g) { flip: true }");
    let wanted = ["abs()", "body", "body.mass", "mate", "mate angle", "mate.flip", "rod", "rod.radius"];
    assert_eq!(found.intersection(&table()).count(), wanted.len() - 1);
    assert!(table().len() > 350);
    assert!(wanted.iter().all(|term| found.contains(*term)), "{found:?}");
}

#[test]
fn every_term_has_a_generator_or_an_excuse() {
    let (table, mut written) = (table(), BTreeSet::new());
    let excused: BTreeSet<String> = EXCUSES.iter().map(|(term, _)| (*term).to_owned()).collect();
    for family in FAMILIES {
        // The longer a family has gone on giving new terms, the longer it is worth waiting for the next.
        let (mut random, mut round, mut fruitful) = (Rng::with_seed(0), 0, 0);
        while round < 2 + 10 * fruitful.min(30) {
            let before = written.len();
            for trial in writings(family, &mut random) {
                written.extend(&terms(&trial.input(&trial.lines, trial.reports()).source) & &table);
            }
            round += 1;
            fruitful = if written.len() > before { round } else { fruitful };
        }
    }
    let unwritten = table.iter().filter(|&term| !written.contains(term) && !excused.contains(term));
    let unwritten = unwritten.map(|term| format!("`{term}` has no generator, and no excuse"));
    let stale = excused.iter().filter(|&term| written.contains(term) || !table.contains(term));
    assert_none(&unwritten.chain(stale.map(|term| format!("the excuse for `{term}` is stale"))).collect::<Vec<_>>());
}
