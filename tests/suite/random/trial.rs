//! A mechanism whose measures are known, and what the checker makes of thresholds next to their extremes.

use std::rc::Rc;

use fastrand::Rng;
use mechcheck::{Check, Checker, Outcome, Verdict};

use super::oracle::{Formula, Narrowing, Quantity, Range, Summary, derivative};
use super::{between, pick};

type Reader = dyn Fn(f64, &[f64]) -> f64;

/// A drive or a tolerance.
#[derive(Clone)]
pub struct Axis {
    pub name: String,
    pub range: Range,
    /// From the checker's SI value, in a build, to the one that formulas take.
    pub read: Rc<Reader>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Length,
    Angle,
    /// A length for each radian.
    Rate,
}

#[derive(Clone)]
pub struct Question {
    pub measure: String,
    /// Empty, or a whole `where`.
    pub filter: String,
    pub unit: Unit,
    pub quantity: Quantity,
    /// How many resolutions the formula can be trusted to.
    pub doubt: f64,
}

pub struct Trial {
    pub source: String,
    /// The metres in a length of one, and the drawing's diagonal or a little more in such lengths.
    pub scale: f64,
    pub size: f64,
    pub drives: Vec<Axis>,
    pub tolerances: Vec<Axis>,
    pub questions: Vec<Question>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Finding {
    Right,
    Undecided,
    /// A report whose bounds hold, but are further than the resolution from the truth.
    Loose,
    FalsePass,
    FalseRefutation,
    WrongNumber,
    FalseError,
}

pub struct Record {
    pub source: String,
    pub verdicts: Vec<Verdict>,
    /// One for each assertion, report and unexpected error.
    pub findings: Vec<(Finding, String)>,
}

impl Axis {
    pub fn new(name: &str, range: Range, unit: f64) -> Self {
        Self { name: name.to_owned(), range, read: Rc::new(move |value, _| value / unit) }
    }
}

impl Question {
    pub fn new(measure: String, unit: Unit, formula: Formula) -> Self {
        Self { measure, filter: String::new(), unit, quantity: Quantity::of(formula), doubt: 1.0 }
    }

    pub fn rate(self) -> Self {
        Self::new(format!("rate({}, theta)", self.measure), Unit::Rate, derivative(self.quantity.formula))
    }

    pub fn summarised(mut self, random: &mut Rng) -> Self {
        let (word, summary) =
            pick(random, &[("lowest", Summary::Lowest), ("highest", Summary::Highest), ("spread", Summary::Spread)]);
        (self.measure, self.quantity.summary) = (format!("{word}({})", self.measure), summary);
        self
    }
}

impl Trial {
    fn ranges(&self) -> [Vec<Range>; 2] {
        [&self.drives, &self.tolerances].map(|axes| axes.iter().map(|axis| axis.range).collect())
    }

    fn si_unit(&self, unit: Unit) -> (f64, &'static str) {
        match unit {
            Unit::Length => (self.scale, "m"),
            Unit::Angle => (1.0, "rad"),
            Unit::Rate => (self.scale, "m/rad"),
        }
    }

    fn write(&self, value: f64, unit: Unit) -> String {
        let (size, name) = self.si_unit(unit);
        format!("{:e} {name}", value * size)
    }

    /// Narrows a question to where another measure is above, or at, a level that every build passes through.
    pub fn narrowed(&self, mut question: Question, by: &Question, random: &mut Rng) -> Question {
        let [drives, tolerances] = self.ranges();
        let bound = |summary| Quantity { summary, ..by.quantity.clone() }.range(&drives, &tolerances);
        let (low, high) = (bound(Summary::Lowest)[1], bound(Summary::Highest)[0]);
        if high - low > 0.05 {
            let (level, formula) = (low + (high - low) * between(random, 0.1, 0.9), by.quantity.formula.clone());
            let (relation, sign) = pick(random, &[(">=", 1.0), ("<=", -1.0), ("==", 1.0)][..4 - drives.len()]);
            let margin: Formula = Rc::new(move |at| sign * (formula(at) - level));
            question.filter = format!(" where {} {relation} {}", by.measure, self.write(level, by.unit));
            question.quantity.narrowing = if relation == "==" { Narrowing::On } else { Narrowing::Above }(margin);
        }
        question
    }

    /// Reports each measure, and asserts bounds just inside and just outside both ends of its true range.
    pub fn run(&self) -> Record {
        let [drives, tolerances] = self.ranges();
        let truths: Vec<Range> = self.questions.iter().map(|it| it.quantity.range(&drives, &tolerances)).collect();
        let mut source = self.source.clone();
        for (index, (question, &truth)) in self.questions.iter().zip(&truths).enumerate() {
            let Question { measure, filter, unit, .. } = question;
            source += &format!("report r{index} = {measure}{filter}\n");
            for (sign, limit) in self.limits(question, truth) {
                let relation = if sign > 0.0 { ">=" } else { "<=" };
                source += &format!("assert {measure} {relation} {}{filter}\n", self.write(limit, *unit));
            }
        }
        let outcome = Checker::new().check_text("trial.mech", &source).unwrap();
        let findings = self.judge(&outcome, &truths);
        Record { source, verdicts: outcome.checks().map(|check| check.verdict()).collect(), findings }
    }

    fn resolution(&self, question: &Question, [low, high]: Range) -> f64 {
        let size = match question.unit {
            Unit::Length => self.size,
            Unit::Angle => 1.0,
            Unit::Rate => low.abs().max(high.abs()).max(self.size),
        };
        1e-7 * size * question.doubt
    }

    /// Each limit, after 1 if it is a floor and −1 if it is a ceiling.
    fn limits(&self, question: &Question, truth @ [low, high]: Range) -> [(f64, f64); 4] {
        let step = 1.2 * self.resolution(question, truth);
        [(1.0, low - step), (1.0, low + step), (-1.0, high + step), (-1.0, high - step)]
    }

    /// What the formula gives at the pose, or in the build, that a check names.
    fn at_witness(&self, question: &Question, check: &Check) -> Option<f64> {
        let read = |axes: &[Axis], build: &[f64]| -> Option<Vec<f64>> {
            let value =
                |axis: &Axis| Some((axis.read)(check.at(&axis.name)?, build).clamp(axis.range[0], axis.range[1]));
            axes.iter().map(value).collect()
        };
        let (quantity, build) = (&question.quantity, read(&self.tolerances, &[])?);
        if quantity.summary != Summary::Each {
            return Some(quantity.in_build(&self.ranges()[0], &build)[0]);
        }
        let at = [read(&self.drives, &build)?, build].concat();
        let is_admitted = match &quantity.narrowing {
            Narrowing::Everywhere => true,
            Narrowing::Above(margin) => margin(&at) > -1e-7,
            Narrowing::On(margin) => margin(&at).abs() < 1e-7,
        };
        is_admitted.then(|| (quantity.formula)(&at))
    }

    fn judge(&self, outcome: &Outcome, truths: &[Range]) -> Vec<(Finding, String)> {
        let checks: Vec<Check> = outcome.checks().collect();
        let missing = || {
            let is_verdict = |at: usize| checks.iter().any(|check| check.location().line() == at);
            let error = outcome.diagnostics().find(|it| it.is_error() && !is_verdict(it.location().line())).unwrap();
            (
                if error.code() == "undecided" { Finding::Undecided } else { Finding::FalseError },
                error.message().to_owned(),
            )
        };
        if checks.len() != 4 * truths.len() {
            return vec![missing(); 5 * truths.len()];
        }
        let mut findings = Vec::new();
        for (index, ((question, &sampled), checks)) in
            self.questions.iter().zip(truths).zip(checks.chunks(4)).enumerate()
        {
            // Sampling can miss an extreme, and the formula then has the last word on the pose that the checker found.
            let witnessed: Vec<Option<f64>> = checks.iter().map(|check| self.at_witness(question, check)).collect();
            let [low, high] = witnessed.iter().flatten().fold(sampled, |[low, high], &it| [it.min(low), it.max(high)]);
            let resolution = self.resolution(question, sampled);
            for ((check, (sign, limit)), value) in checks.iter().zip(self.limits(question, sampled)).zip(witnessed) {
                let miss = sign * (limit - if sign > 0.0 { low } else { high });
                let is_near = |value: f64| (value - limit).abs() < resolution;
                let finding = match check.verdict() {
                    Verdict::Undecided => Finding::Undecided,
                    Verdict::Refuted if value.is_some_and(|value| sign * (limit - value) > 0.0) => Finding::Right,
                    // At a dead centre, the rounded value of the drive tells the pose only so closely.
                    Verdict::Refuted if miss > 0.0 && value.is_some_and(is_near) => Finding::Right,
                    Verdict::Refuted if miss > 0.0 => Finding::WrongNumber,
                    Verdict::Refuted => Finding::FalseRefutation,
                    _ if miss <= resolution => Finding::Right,
                    _ => Finding::FalsePass,
                };
                findings.push((finding, format!("{}, with {value:?} of {low} .. {high}", check.text())));
            }
            let Some(report) = outcome.reports().find(|report| report.name() == format!("r{index}")) else {
                findings.push(missing());
                continue;
            };
            let bounds = report.bounds().unwrap();
            let found @ [lower, min, max, upper] = [*bounds.start(), report.min(), report.max(), *bounds.end()]
                .map(|it| it / self.si_unit(question.unit).0);
            let finding = match [low - lower, upper - high] {
                slack if !slack.iter().all(|&slack| slack >= -0.5 * resolution) => Finding::FalsePass,
                _ if !(min >= low - resolution && max <= high + resolution) => Finding::WrongNumber,
                slack if slack.iter().any(|&slack| slack > resolution) => Finding::Loose,
                _ => Finding::Right,
            };
            findings.push((finding, format!("{} gives {found:?} for {low} .. {high}", report.name())));
        }
        findings
    }
}
