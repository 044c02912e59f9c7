//! What `mech solve` and `mech tolerances` print: for a person, or as JSON in SI units.

use std::fmt::Write;

use serde_json::{Map, Value, json};

use super::{Paint, Place, describe_check, describe_reading, printable, results, verdict_name};
use crate::check::Notation;
use crate::commands::{Advice, Analysis, Scattered, Solution};
use crate::diagnostic::counted;
use crate::units::Dim;

const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const MOST_SHARES: usize = 12;

pub fn solution(solution: &Solution, paint: Paint) -> String {
    let (notation, mut text) = (Notation(&solution.outcome.unit), String::new());
    let width = solution.params.iter().map(|it| it.0.name.chars().count()).max().unwrap_or(0);
    for (new, old) in &solution.params {
        let [value, before] = [new.value, *old].map(|it| notation.digits(it, new.dim, 10));
        let change = if value == before { String::new() } else { format!(", was {before}") };
        _ = writeln!(text, "  {}", printable(&format!("{:width$} = {value}{change}", new.name)));
    }
    if let Some(it) = &solution.objective {
        _ = writeln!(text, "\n  {} is {}", printable(&it.name), notation.value(it.value, it.dim));
    }
    text + "\n" + &results::table(&solution.outcome, paint)
}

pub fn solution_json(solution: &Solution) -> String {
    let line = |span| Place::of(&solution.outcome.sources, span).line;
    let checks = solution
        .outcome
        .checks
        .iter()
        .map(|it| json!({ "line": line(it.span), "text": it.text, "verdict": verdict_name(it.verdict) }));
    super::json::pretty(&json!({
        "version": 1,
        "solved": solution.failure.is_none(),
        "params": solution.params.iter().map(|it| (it.0.name.clone(), json!(it.0.value))).collect::<Map<_, _>>(),
        "objective": solution.objective.as_ref().map(|it| it.value),
        "checks": checks.collect::<Value>(),
        "conflict": solution.conflict.iter().map(|(span, text)| json!({ "line": line(*span), "text": text })).collect::<Value>(),
        "message": solution.failure.as_ref().map(|it| &it.message),
    }))
}

fn percent(share: f64) -> String {
    let decimals = if share > 0.99 && share < 1.0 { 2 } else { 1 };
    format!("{:.decimals$}%", 100.0 * share)
}

fn scatter(number: &Scattered, notation: Notation, lines: &mut Vec<String>) {
    let Scattered { what, dim, builds, .. } = *number;
    let [nominal, mean, low, high] =
        [number.nominal, number.mean, number.ends[0], number.ends[1]].map(|it| notation.digits(it, dim, 5));
    let passing = number.passing.map_or(String::new(), |share| format!(", {} pass", percent(share)));
    let jams = if number.jammed > 0 { format!(", of which {} jam", number.jammed) } else { String::new() };
    lines.push(format!(
        "  {what:12}  nominal {nominal}, mean {mean}, sigma {}{passing}",
        notation.digits(number.sigma, dim, 3)
    ));
    let most = number.histogram.iter().copied().max().unwrap_or(0).max(1);
    let bars: String = number.histogram.iter().map(|count| BARS[(8 * count).div_ceil(most)]).collect();
    lines.extend(
        (low != high).then(|| format!("  {:12}  {low} {bars} {high}  ({}{jams})", "", counted(builds, "build"))),
    );
    let width = number.shares.iter().map(|it| it.name.chars().count()).max().unwrap_or(0);
    for share in number.shares.iter().take(MOST_SHARES) {
        let (per, size) = notation.unit(share.dim);
        let slope = notation.digits(share.slope * size, dim, 3)
            + &if share.dim == Dim::NONE { String::new() } else { format!(" per {per}") };
        lines.push(format!("  {:12}  {:>6}  {:width$}  {slope}", "", percent(share.of_variance), share.name));
    }
    lines.extend(
        (number.shares.len() > MOST_SHARES)
            .then(|| format!("  {:12}  and {} more", "", number.shares.len() - MOST_SHARES)),
    );
}

pub fn advice(Advice { name, dim, band }: &Advice, notation: Notation) -> String {
    match band.map(|side| notation.digits(side, *dim, 4)) {
        _ if *band == [0.0; 2] => format!("`{name}` would have to be exact"),
        [below, above] if below == above => format!("tighten `{name}` to ± {above}"),
        [below, above] => format!("tighten `{name}` to plus {above}, minus {below}"),
    }
}

pub fn analysis(Analysis { outcome, entries }: &Analysis) -> String {
    let (notation, mut lines) = (Notation(&outcome.unit), Vec::new());
    for entry in entries {
        lines.push(format!("{} (line {})", entry.text, Place::of(&outcome.sources, entry.span).line));
        if let Some(check) = &entry.check {
            lines.push(format!("  {:12}  {}", verdict_name(check.verdict), describe_check(check, notation)));
        }
        match &entry.reading {
            Some(reading) => lines.push(format!("  {:12}  {}", "worst case", describe_reading(reading, notation))),
            None if entry.check.is_none() => lines.push(format!("  {:12}  not proved", "worst case")),
            None => {}
        }
        entry.numbers.iter().for_each(|number| scatter(number, notation, &mut lines));
        if entry.check.as_ref().is_some_and(|it| it.verdict == crate::check::Verdict::Refuted) {
            let help = entry
                .advice
                .as_ref()
                .map_or("no one tolerance is enough: tighten several, or move a nominal value".to_owned(), |it| {
                    advice(it, notation)
                });
            lines.push(format!("  {:12}  {help}", "to pass"));
        }
        lines.push(String::new());
    }
    lines.pop();
    lines.iter().map(|line| format!("{}\n", printable(line.trim_end()))).collect()
}

pub fn analysis_json(Analysis { outcome, entries }: &Analysis) -> String {
    let number = |it: &Scattered| {
        let shares = it.shares.iter().map(|it| json!({ "name": it.name, "slope": it.slope, "share": it.of_variance }));
        json!({
            "what": it.what, "nominal": it.nominal, "mean": it.mean, "sigma": it.sigma, "builds": it.builds, "jammed": it.jammed,
            "yield": it.passing, "histogram": { "from": it.ends[0], "to": it.ends[1], "counts": it.histogram }, "contributors": shares.collect::<Value>(),
        })
    };
    let entries = entries.iter().map(|it| {
        json!({
            "line": Place::of(&outcome.sources, it.span).line,
            "text": it.text,
            "verdict": it.check.as_ref().map(|check| verdict_name(check.verdict)),
            "margin": it.check.as_ref().and_then(|check| check.margin).map(|margin| margin.found),
            "worst_case": it.reading.as_ref().and_then(|reading| reading.bounds),
            "statistics": it.numbers.iter().map(number).collect::<Value>(),
            "tighten": it.advice.as_ref().map(|it| json!({ "name": it.name, "minus": it.band[0], "plus": it.band[1] })),
        })
    });
    super::json::pretty(&json!({ "version": 1, "statements": entries.collect::<Value>() }))
}
