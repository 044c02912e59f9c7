//! Runs the command under test, which is `MECH_BINARY` if that is set, and reads its answer.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use serde::Deserialize;

use crate::support::Scratch;

/// A hundred times the slowest trial, so that only a hang takes as long, even on a busy machine.
const PATIENCE: Duration = Duration::from_secs(600);

/// A source, and the files that it names.
#[derive(Clone)]
pub struct Input {
    pub source: String,
    pub files: Vec<(String, Vec<u8>)>,
    pub budget: Option<u64>,
}

#[derive(Deserialize)]
pub struct Answer {
    pub diagnostics: Vec<Diagnostic>,
    pub checks: Vec<Check>,
    pub reports: Vec<Report>,
}

#[derive(Deserialize)]
pub struct Diagnostic {
    pub code: String,
    pub severity: String,
    pub message: String,
    pub labels: Vec<Label>,
}

#[derive(Deserialize)]
pub struct Label {
    pub line: usize,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Proved,
    Conditional,
    Sampled,
    Refuted,
    Undecided,
}

#[derive(Deserialize)]
pub struct Check {
    pub line: usize,
    pub verdict: Verdict,
    pub margin: Option<Margin>,
    pub at: Pose,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Margin {
    pub found: Option<f64>,
    pub lower: Option<f64>,
}

#[derive(Deserialize)]
pub struct Report {
    pub line: usize,
    pub min: f64,
    pub max: f64,
    pub lower: Option<f64>,
    pub upper: Option<f64>,
    pub min_at: Pose,
    pub max_at: Pose,
}

#[derive(Debug, Deserialize)]
pub struct Pose(BTreeMap<String, f64>);

impl Pose {
    /// The value of a drive or a tolerance, in whatever part it stands.
    pub fn value(&self, name: &str) -> Option<f64> {
        self.0.iter().find(|(path, _)| path.rsplit('.').next() == Some(name)).map(|(_, &value)| value)
    }
}

impl Verdict {
    pub fn passes(self) -> bool {
        !matches!(self, Self::Refuted | Self::Undecided)
    }
}

impl Input {
    pub const NAME: &str = "trial.mech";

    /// The number of the line on which a statement stands.
    pub fn line(&self, statement: &str) -> usize {
        1 + self.source.lines().position(|line| line == statement).unwrap()
    }

    /// What the command prints, or how it crashed or hung.
    pub fn run(&self, arguments: &[&str]) -> Result<String, String> {
        let folder = Scratch::with(&[(Self::NAME, &self.source)]);
        self.files.iter().for_each(|(name, bytes)| folder.write(name, bytes));
        let mut command = Command::new(env::var_os("MECH_BINARY").unwrap_or(env!("CARGO_BIN_EXE_mech").into()));
        command.current_dir(folder.path()).args(arguments).args(self.budget.map(|steps| format!("--budget={steps}")));
        let (mut reader, writer) = io::pipe().unwrap();
        let mut child =
            command.stdin(Stdio::null()).stderr(writer.try_clone().unwrap()).stdout(writer).spawn().unwrap();
        // It holds the pipe open.
        drop(command);
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            let mut printed = String::new();
            _ = sender.send(reader.read_to_string(&mut printed).map(|_| printed));
        });
        let Ok(printed) = receiver.recv_timeout(PATIENCE) else {
            child.kill().and_then(|()| child.wait()).unwrap();
            return Err(format!("no answer after {PATIENCE:?}"));
        };
        match (child.wait().unwrap(), printed.unwrap()) {
            (status, printed) if matches!(status.code(), Some(0 | 1)) => Ok(printed),
            (status, printed) => Err(format!("{status}: {printed}")),
        }
    }

    pub fn check(&self) -> Result<Answer, String> {
        #[derive(Deserialize)]
        struct Output {
            files: (Answer,),
        }
        let printed = self.run(&["check", "--format=json", Self::NAME])?;
        serde_json::from_str(&printed).map(|it: Output| it.files.0).map_err(|error| format!("{error} in {printed}"))
    }
}

impl Answer {
    pub fn check(&self, line: usize) -> Option<&Check> {
        self.checks.iter().find(|check| check.line == line)
    }

    pub fn report(&self, line: usize) -> Option<&Report> {
        self.reports.iter().find(|report| report.line == line)
    }

    /// The errors that are not the verdict on an assertion.
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|it| it.severity == "error" && self.check(it.labels[0].line).is_none())
    }
}
