//! What must hold between the answers for two files. None of it needs a formula.

use fastrand::Rng;

use super::judge::{Finding, Record, are_near};
use super::subject::{Answer, Verdict};
use super::trial::Trial;

/// Two writings of one mechanism have the same verdicts and readings.
pub fn agree(trial: &Trial, first: &Record, second: &mut Record) {
    let mut findings = Vec::new();
    for ((_, before, _), (statement, after, _)) in first.verdicts.iter().zip(&second.verdicts) {
        if let (&Some(before), &Some(after)) = (before, after) {
            let agrees = before.passes() == after.passes() || [before, after].contains(&Verdict::Undecided);
            findings.push((agrees, format!("`{statement}` is {after:?}, and {before:?} in the plain view")));
        }
    }
    for (reading, (before, after)) in trial.readings.iter().zip(first.readings.iter().zip(&second.readings)) {
        if let (Some(before), Some(after), None) = (*before, *after, reading.truth) {
            let within = reading.within * before[0].abs().max(before[1].abs()).max(1.0);
            let words = format!("`{}` gives {after:?}, and {before:?} in the plain view", reading.measure);
            findings.push((are_near(before, after, within), words));
        }
    }
    for (agrees, words) in findings {
        second.require(agrees, Finding::Disagreement, words);
    }
}

/// With tighter tolerances and ranges, nothing that passed is refuted.
pub fn tighten(trial: &Trial, wide: &Record) -> Option<Record> {
    let tighter = |line: &String| match line.rsplit_once(" in ").filter(|_| line.starts_with("drive")) {
        Some((head, range)) => {
            let (low, high) = range.split_once(" .. ").unwrap();
            format!("{head} in 0.9 * ({low}) + 0.1 * ({high}) .. 0.1 * ({low}) + 0.9 * ({high})")
        }
        None => line.replace(" +- ", " +- 0.6 * "),
    };
    let lines: Vec<String> = trial.lines.iter().map(tighter).collect();
    let passed = wide.verdicts.iter().filter(|(_, verdict, is_each)| *is_each && verdict.is_some_and(Verdict::passes));
    let passed: Vec<String> = passed.map(|(statement, ..)| statement.clone()).collect();
    (lines != trial.lines && !passed.is_empty()).then_some(())?;
    let mut record = Record::new(trial.input(&lines, passed.clone()));
    let Some(answer) = record.ask() else { return Some(record) };
    for statement in passed {
        if let Some(check) = answer.check(record.input.line(&statement)) {
            let words = format!("`{statement}` is {:?}, and passed in a wider box", check.verdict);
            record.require(check.verdict != Verdict::Refuted, Finding::Disagreement, words);
        }
    }
    Some(record)
}

/// The line and the bytes of each number that has an exponent, but for zeros and the places of a drawing.
fn numbers(lines: &[String]) -> Vec<(usize, std::ops::Range<usize>)> {
    let mut found = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let drawing = line.find(" near ").map_or(0..0, |start| start..start + line[start..].find(')').unwrap_or(0));
        let mut start = 0;
        for word in line.split(|it: char| !it.is_ascii_alphanumeric() && !"-._".contains(it)) {
            let number = word.trim_end_matches("mm");
            if number.contains('e') && number.parse().is_ok_and(|it: f64| it.abs() > 1e-12) && !drawing.contains(&start)
            {
                found.push((index, start..start + number.len()));
            }
            start += word.len() + 1;
        }
    }
    found
}

fn figures(answer: &Answer) -> Vec<f64> {
    answer.reports.iter().flat_map(|report| [report.min, report.max]).collect()
}

/// Changing one number changes a report, or a diagnostic points at its line. Tries up to `count` of them.
pub fn change_numbers(trial: &Trial, random: &mut Rng, count: usize) -> Vec<Record> {
    let Some(probes) = &trial.probes else { return Vec::new() };
    let probes = probes.iter().enumerate().map(|(index, measure)| format!("report probe{index} = {measure}"));
    let reports: Vec<String> = probes.chain(trial.reports()).collect();
    let mut unchanged = Record::new(trial.input(&trial.lines, reports.clone()));
    let Some(before) = unchanged.ask() else { return vec![unchanged] };
    let change = |(index, bytes): (usize, std::ops::Range<usize>)| {
        let (mut lines, number) = (trial.lines.clone(), &trial.lines[index][bytes.clone()]);
        lines[index].replace_range(bytes, &format!("{:e}", 0.9 * number.parse::<f64>().unwrap()));
        let mut record = Record::new(trial.input(&lines, reports.clone()));
        if let Some(after) = record.ask() {
            let (line, [old, new]) = (record.input.line(&lines[index]), [&before, &after].map(figures));
            let is_named = after.diagnostics.iter().flat_map(|it| &it.labels).any(|label| label.line == line);
            let is_same = old.len() == new.len() && old.iter().zip(&new).all(|(a, b)| (a - b).abs() <= 1e-12 * a.abs());
            let words = format!("line {line} had {number}, and gave the same answer");
            record.require(is_named || !is_same || after.errors().count() > 0, Finding::Silence, words);
        }
        record
    };
    random.choose_multiple(numbers(&trial.lines), count).into_iter().map(change).collect()
}

#[test]
fn only_numbers_with_an_exponent_are_changed() {
    let lines = ["pin e2 near (1e1, 2e0) { diameter: -3.5e-1mm, layer: 2, at: (0e0, 4e0 N) }".to_owned()];
    let found: Vec<&str> = numbers(&lines).into_iter().map(|(line, bytes)| &lines[line][bytes]).collect();
    assert_eq!(found, ["-3.5e-1", "4e0"]);
}
