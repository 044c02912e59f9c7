//! Checks the annotated files in `tests/cases`. An expectation is a comment on the line that it is about:
//!
//! ```text
//! //~ proved | refuted | sampled | holds    a check's verdict; `holds` is proved or conditional
//! //~ fails                                 refuted or undecided: anything but a pass
//! //~ error CODE | warning CODE             a diagnostic on this line
//! //~ unchecked                             another error keeps this check from a verdict
//! ... at NAME VALUE UNIT within TOL         after a verdict or a diagnostic: the pose that it gives
//! //~ is VALUE UNIT within TOL              a report that is constant
//! //~ about VALUE UNIT within TOL           a statistic, which has no bounds
//! //~ spans LOW .. HIGH UNIT within TOL     a report's least and greatest value
//! ```
//!
//! An error that no line expects fails the case, and a warning does not. Outside a study, a report's proved bounds
//! must enclose the true range, and tightly.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{assert_none, files, mech};

macro_rules! folders {
    ($($folder:ident),*) => {
        $(#[test]
        fn $folder() {
            check_folder(stringify!($folder));
        })*

        #[test]
        fn every_folder_has_a_test() {
            let is_tested = |path: &Path| [$(stringify!($folder)),*].iter().any(|name| path.parent().unwrap().ends_with(name));
            assert!(files("tests/cases", "mech").iter().all(|path| is_tested(path)));
        }
    };
}

folders!(
    assemblies, bench, cams, contact, design, drawings, errors, events, laws, mates, motion, planar, reported, scale,
    shafts, solve, soundness, spatial, springs
);

fn check_folder(folder: &str) {
    let paths = files(Path::new("tests/cases").join(folder), "mech");
    assert!(!paths.is_empty());
    let report = |path: &Path| {
        let faults = faults(path, &fs::read_to_string(path).unwrap());
        (!faults.is_empty()).then(|| format!("{}\n  {}", path.display(), faults.join("\n  ")))
    };
    assert_none(&paths.iter().filter_map(|path| report(path)).collect::<Vec<_>>());
}

fn faults(path: &Path, text: &str) -> Vec<String> {
    let run = mech(&["check", "--format", "json", path.to_str().unwrap()]);
    let Ok(document) = serde_json::from_str::<Value>(&run.stdout) else {
        return vec![format!("exit {} without JSON: {}", run.status, run.stderr)];
    };
    let case = Case::new(text, &document["files"][0]);
    let mut faults = case.faults();
    if run.status != i32::from(case.notes.keys().any(|&line| case.expected_error(line).is_some())) {
        faults.push(format!("exit status {}", run.status));
    }
    faults
}

type Finding = Result<(), String>;

fn require(holds: bool, fault: impl FnOnce() -> String) -> Finding {
    if holds { Ok(()) } else { Err(fault()) }
}

struct Case<'a> {
    lines: Vec<&'a str>,
    /// The words of each expectation, by line.
    notes: BTreeMap<usize, Vec<&'a str>>,
    result: &'a Value,
}

impl<'a> Case<'a> {
    fn new(text: &'a str, result: &'a Value) -> Self {
        let note =
            |(line, text): (usize, &'a str)| Some((line, text.split_once("//~")?.1.split_whitespace().collect()));
        Case { lines: text.lines().collect(), notes: (1..).zip(text.lines()).filter_map(note).collect(), result }
    }

    fn faults(&self) -> Vec<String> {
        let unmet = self.notes.iter().filter_map(|(&line, note)| {
            self.meets(line, note).err().map(|fault| format!("line {line}: wanted `{}`; {fault}", note.join(" ")))
        });
        let errors = self.list("diagnostics").filter(|diagnostic| diagnostic["severity"] == "error");
        unmet.chain(errors.filter_map(|error| self.expects(error).err())).collect()
    }

    fn list(&self, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
        self.result[key].as_array().unwrap().iter()
    }

    fn expected_error(&self, line: usize) -> Option<&str> {
        match self.notes.get(&line)?[..] {
            ["error", code, ..] | [code @ ("refuted" | "fails"), ..] => Some(code),
            _ => None,
        }
    }

    fn expects(&self, error: &Value) -> Finding {
        let is_expected = match self.expected_error(primary_line(error)) {
            Some("fails") => error["code"] == "refuted" || error["code"] == "undecided",
            code => code == error["code"].as_str(),
        };
        require(is_expected, || format!("unexpected {}: {}", error["code"], error["message"]))?;
        let is_constraint = |line: usize| {
            let kind = self.lines[line - 1].trim_start().split([' ', '(']).next().unwrap();
            ["link", "mate", "constrain", "revolute", "prismatic"].contains(&kind)
        };
        match labelled_lines(error).find(|&line| self.expected_error(line).is_none() && is_constraint(line)) {
            Some(line) if error["code"] == "conflict" => Err(format!("line {line} is blamed, and innocent")),
            _ => Ok(()),
        }
    }

    fn meets(&self, line: usize, note: &[&str]) -> Finding {
        if matches!(note[0], "error" | "unchecked") {
            require(self.list("checks").all(|check| check["line"] != line), || "it has a verdict".to_owned())?;
        }
        match *note {
            ["unchecked"] => Ok(()),
            [severity @ ("error" | "warning"), code, ref pose @ ..] => match self.diagnostics(line, severity, code)[..]
            {
                [found, ref more @ ..] if more.is_empty() || severity == "warning" => has_pose(found, pose),
                ref found => Err(format!("reported {} times", found.len())),
            },
            ["is", value, ref tail @ ..] => self.has_range(line, [value, value], tail),
            ["about", value, ref tail @ ..] => {
                let (report, (unit, within)) = (self.only("reports", line)?, unit_and_tolerance(tail));
                let is_near = (in_unit(&report["min"], unit) - number(value)).abs() <= within;
                require(is_near && report["lower"].is_null(), || format!("got {report}"))
            }
            ["spans", low, "..", high, ref tail @ ..] => self.has_range(line, [low, high], tail),
            [verdict, ref pose @ ..] => self.has_verdict(line, verdict, pose),
            [] => unreachable!("its first word was read above"),
        }
    }

    /// A conflict is on every line that it labels.
    fn diagnostics(&self, line: usize, severity: &str, code: &str) -> Vec<&Value> {
        let same: Vec<_> =
            self.list("diagnostics").filter(|it| it["severity"] == severity && it["code"] == code).collect();
        let labels_line = same.iter().flat_map(|it| labelled_lines(it)).any(|labelled| labelled == line);
        same.into_iter().filter(|it| if code == "conflict" { labels_line } else { primary_line(it) == line }).collect()
    }

    fn only(&self, key: &str, line: usize) -> Result<&Value, String> {
        match self.list(key).filter(|it| it["line"] == line).collect::<Vec<_>>()[..] {
            [one] => Ok(one),
            ref found => Err(format!("{} results on this line", found.len())),
        }
    }

    fn has_verdict(&self, line: usize, wanted: &str, pose: &[&str]) -> Finding {
        let check = self.only("checks", line)?;
        let verdict = check["verdict"].as_str().unwrap();
        let holds = matches!(verdict, "proved" | "conditional");
        let fails = matches!(verdict, "refuted" | "undecided");
        require(!(holds && matches!(wanted, "refuted" | "fails")), || format!("UNSOUND: got {verdict}"))?;
        let is_wanted = verdict == wanted || holds && wanted == "holds" || fails && wanted == "fails";
        require(is_wanted, || format!("got {verdict}"))?;
        if wanted == "refuted" {
            // What is taken over the whole motion of one exact build has no pose.
            let is_summary = ["spread(", "highest(", "lowest("].iter().any(|it| self.lines[line - 1].contains(it));
            let has_pose = check["at"].as_object().is_some_and(|at| !at.is_empty());
            require(has_pose || is_summary, || "it has no pose".to_owned())?;
            require(self.diagnostics(line, "error", "refuted").len() == 1, || "not one diagnostic".to_owned())?;
        }
        has_pose(check, pose)
    }

    fn has_range(&self, line: usize, range: [&str; 2], tail: &[&str]) -> Finding {
        let report = self.only("reports", line)?;
        let ([low, high], (unit, within)) = (range.map(number), unit_and_tolerance(tail));
        let [min, max, lower, upper] = ["min", "max", "lower", "upper"].map(|key| in_unit(&report[key], unit));
        require((min - low).abs() <= within && (max - high).abs() <= within, || format!("got {min} .. {max}"))?;
        if self.lines[..line - 1].iter().any(|text| text.starts_with("settle") || text.starts_with("simulate")) {
            return Ok(());
        }
        let size = low.abs().max(high.abs());
        let (rounding, loosest) = (within / 100.0 + 1e-10 * size, (10.0 * within).max(1e-6 * size));
        require(low - lower <= loosest && upper - high <= loosest, || format!("loose bounds {lower} .. {upper}"))?;
        require(lower <= low + rounding && upper >= high - rounding, || format!("UNSOUND bounds {lower} .. {upper}"))
    }
}

fn has_pose(found: &Value, pose: &[&str]) -> Finding {
    match *pose {
        [] => Ok(()),
        ["at", name, value, ref tail @ ..] => {
            let (unit, within) = unit_and_tolerance(tail);
            let miss = in_unit(&found["at"][name], unit) - number(value);
            require(miss.abs() <= within, || format!("its pose is {}", found["at"]))
        }
        _ => panic!("{pose:?} is no pose"),
    }
}

fn unit_and_tolerance<'a>(tail: &[&'a str]) -> (&'a str, f64) {
    match *tail {
        [] => ("", 0.0),
        [unit] => (unit, 0.0),
        ["within", within] => ("", number(within)),
        [unit, "within", within] => (unit, number(within)),
        _ => panic!("{tail:?} is no unit and tolerance"),
    }
}

/// A missing number is NaN, which fails every comparison. A unit that is not listed is SI.
fn in_unit(si: &Value, unit: &str) -> f64 {
    let size = match unit {
        "nm" => 1e-9,
        "mm" => 1e-3,
        "km" => 1e3,
        "mm^2" => 1e-6,
        "deg" => 1f64.to_radians(),
        _ => 1.0,
    };
    si.as_f64().unwrap_or(f64::NAN) / size
}

fn number(text: &str) -> f64 {
    text.parse().unwrap()
}

fn labelled_lines(diagnostic: &Value) -> impl Iterator<Item = usize> {
    diagnostic["labels"].as_array().unwrap().iter().map(|label| label["line"].as_u64().unwrap() as usize)
}

fn primary_line(diagnostic: &Value) -> usize {
    let labels = diagnostic["labels"].as_array().unwrap();
    let primary: Vec<_> = labels.iter().filter(|label| label["primary"] == true).collect();
    assert_eq!(primary.len(), 1, "{diagnostic}");
    primary[0]["line"].as_u64().unwrap() as usize
}

#[test]
fn the_runner_notices_wrong_answers() {
    let result = serde_json::json!({
        "diagnostics": [{ "code": "cycle", "severity": "error", "labels": [{ "line": 3, "primary": true }] }],
        "checks": [{ "line": 1, "verdict": "proved" }],
        "reports": [{ "line": 2, "min": 0.001, "max": 0.002, "lower": 0.001, "upper": 0.00199 }],
    });
    let right = "a //~ holds\nb //~ spans 1 .. 1.99 mm within 0.02\nc //~ error cycle";
    assert_none(&Case::new(right, &result).faults());
    let faults = Case::new("a //~ refuted\nb //~ spans 1 .. 2 mm within 0.02\nc", &result).faults();
    assert!(faults[0].contains("UNSOUND") && faults[1].contains("UNSOUND") && faults[2].starts_with("unexpected"));
}
