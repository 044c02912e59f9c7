//! Holds what the checker makes of a trial to what is known of it.

use super::oracle::{Narrowing, Range, Summary};
use super::subject::{Answer, Check, Input, Pose, Report, Verdict};
use super::trial::{Axis, Question, Sizing, Trial, Unit};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Finding {
    Right,
    /// An error that the trial allows in place of an answer.
    Refused,
    /// Loose, on a small budget.
    Rough,
    /// Undecided, on a small budget.
    Unfinished,
    Undecided,
    /// A report whose bounds hold, but are further than the resolution from the truth.
    Loose,
    /// Two writings of one mechanism got different answers.
    Disagreement,
    /// Something has no effect, or is a mistake, and no diagnostic says so.
    Silence,
    FalseError,
    WrongNumber,
    FalseRefutation,
    FalsePass,
    /// A panic or a hang.
    Crash,
}

/// What came of one file.
pub struct Record {
    pub input: Input,
    pub findings: Vec<(Finding, String)>,
    /// Each assertion, its verdict, and whether it is about each pose and not about the motion as a whole.
    pub verdicts: Vec<(String, Option<Verdict>, bool)>,
    /// The ends of each reading, in the design's units.
    pub readings: Vec<Option<Range>>,
}

/// An assertion that `sign` times a measure is at least `sign` times `limit`.
struct Threshold {
    sign: f64,
    limit: f64,
    statement: String,
}

impl Finding {
    pub fn is_fault(self) -> bool {
        self > Self::Loose
    }
}

impl Record {
    pub fn new(input: Input) -> Self {
        Self { input, findings: Vec::new(), verdicts: Vec::new(), readings: Vec::new() }
    }

    /// Notes a crash in place of the answer.
    pub fn ask(&mut self) -> Option<Answer> {
        self.input.check().map_err(|how| self.findings.push((Finding::Crash, how))).ok()
    }

    pub fn require(&mut self, is_right: bool, otherwise: Finding, words: String) {
        self.findings.push((if is_right { Finding::Right } else { otherwise }, words));
    }
}

impl Trial {
    pub fn run(&self, truths: &[Range]) -> Record {
        let thresholds: Vec<_> =
            self.questions.iter().zip(truths).map(|(it, &truth)| self.thresholds(it, truth)).collect();
        let assertions = thresholds.iter().flatten().map(|it| it.statement.clone());
        let mut record =
            Record::new(self.input(
                &self.lines,
                assertions.chain(self.reports().into_iter().filter(|_| self.has_reports)).collect(),
            ));
        let Some(answer) = record.ask() else { return record };
        for (index, thresholds) in thresholds.iter().enumerate() {
            self.judge_question(index, truths[index], thresholds, &answer, &mut record);
        }
        self.judge_claims(&answer, &mut record);
        self.judge_readings(&answer, &mut record);
        if let Some(code) = self.complaint {
            let is_given = answer.diagnostics.iter().any(|it| it.code == code);
            record.require(is_given, Finding::Silence, format!("`{code}` is due"));
        }
        if let Some(sizing) = &self.sizing {
            judge_sizing(sizing, &mut record);
        }
        let is_warned = answer.diagnostics.iter().any(|it| it.message.starts_with("rounding blurs"));
        for (finding, _) in &mut record.findings {
            *finding = match *finding {
                Finding::Loose if self.budget.is_some() => Finding::Rough,
                Finding::Undecided if self.budget.is_some() => Finding::Unfinished,
                Finding::WrongNumber | Finding::FalseError if is_warned && self.may_blur => Finding::Refused,
                other => other,
            };
        }
        record
    }

    fn resolution(&self, question: &Question, [low, high]: Range) -> f64 {
        let size = match question.unit {
            Unit::LENGTH => self.size,
            Unit::ANGLE => 1.0,
            _ => low.abs().max(high.abs()).max(self.size),
        };
        1e-7 * size * question.doubt
    }

    /// Just inside and just outside both ends, and one that is missed by so much that a rough search will do.
    fn thresholds(&self, question: &Question, truth @ [low, high]: Range) -> [Threshold; 5] {
        let step = question.slack.max(1.2 * self.resolution(question, truth));
        let gross = low + 2.0 * step + 0.05 * (high - low);
        [(1.0, low - step), (1.0, low + step), (-1.0, high + step), (-1.0, high - step), (1.0, gross)].map(
            |(sign, limit)| {
                let (relation, written) =
                    (if sign > 0.0 { ">=" } else { "<=" }, self.view.amount(limit, question.unit));
                Threshold {
                    sign,
                    limit,
                    statement: format!("assert {} {relation} {written}{}", question.measure, question.filter),
                }
            },
        )
    }

    /// What the formula gives at a pose, or in a build, that the checker names.
    fn at_witness(&self, question: &Question, pose: &Pose) -> Option<f64> {
        let read = |axes: &[Axis], build: &[f64]| -> Option<Vec<f64>> {
            let value = |axis: &Axis| {
                let value = (axis.read)(pose.value(&axis.name)?, build).clamp(axis.range[0], axis.range[1]);
                // At a dead centre, the root of the drive's rounding would move the pose by resolutions.
                Some(axis.range.into_iter().find(|end| (value - end).abs() < 1e-12).unwrap_or(value))
            };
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

    /// Why an assertion or a report has no answer.
    fn missing(&self, answer: &Answer, statement: &str) -> (Finding, String) {
        let errors: Vec<_> = answer.errors().collect();
        let finding = match errors.iter().map(|it| it.code.as_str()).find(|&code| code != "undecided") {
            None if errors.is_empty() => Finding::Silence,
            None => Finding::Undecided,
            code if code == self.refusal => Finding::Refused,
            Some(_) => Finding::FalseError,
        };
        let errors: Vec<_> = errors.iter().take(2).map(|it| format!("{}: {}", it.code, it.message)).collect();
        (finding, format!("{errors:?} for `{statement}`"))
    }

    fn judge_question(
        &self,
        index: usize,
        sampled: Range,
        thresholds: &[Threshold],
        answer: &Answer,
        record: &mut Record,
    ) {
        let question = &self.questions[index];
        let (resolution, unit) = (self.resolution(question, sampled), self.view.size(question.unit));
        let checks: Vec<_> = thresholds.iter().map(|it| answer.check(record.input.line(&it.statement))).collect();
        let report = self.has_reports.then(|| answer.report(record.input.line(&question.report(index)))).flatten();

        // Sampling can miss an extreme, and the formula then has the last word on the pose that the checker found.
        let witnessed: Vec<_> = checks.iter().map(|&check| self.at_witness(question, &check?.at)).collect();
        let ends = report.map_or([None; 2], |it| [&it.min_at, &it.max_at].map(|at| self.at_witness(question, at)));
        let widen = |[low, high]: Range, &value: &f64| [value.min(low), value.max(high)];
        let truth = witnessed.iter().chain(&ends).flatten().fold(sampled, widen);
        let known = Known { truth, resolution, unit };

        for ((threshold, check), value) in thresholds.iter().zip(checks).zip(witnessed) {
            let statement = &threshold.statement;
            record.findings.push(match check {
                Some(check @ Check { verdict, margin, at, .. }) => (
                    known.judge_check(threshold, check, value, question.quantity.summary),
                    format!("`{statement}` is {verdict:?} with {margin:?} at {at:?}, which has {value:?} of {truth:?}"),
                ),
                None => self.missing(answer, statement),
            });
            let is_of_each_pose = question.quantity.summary == Summary::Each;
            record.verdicts.push((statement.clone(), check.map(|it| it.verdict), is_of_each_pose));
        }
        if !self.has_reports {
            return;
        }
        record.findings.push(report.map_or_else(
            || self.missing(answer, &question.report(index)),
            |it| {
                let (finding, found) = known.judge_report(it, ends);
                (finding, format!("r{index} gives {found:?} for {truth:?}, at poses that have {ends:?}"))
            },
        ));
    }

    fn judge_claims(&self, answer: &Answer, record: &mut Record) {
        for claim in &self.claims {
            let check = answer.check(record.input.line(&claim.statement));
            record.verdicts.push((claim.statement.clone(), check.map(|it| it.verdict), false));
            let Some(&Check { verdict, margin, .. }) = check else {
                record.findings.push(self.missing(answer, &claim.statement));
                continue;
            };
            let is_found =
                |truth: f64| margin.and_then(|it| it.found).is_some_and(|it| (it / truth - 1.0).abs() < 1e-4);
            let finding = match verdict {
                Verdict::Undecided => Finding::Undecided,
                Verdict::Refuted if claim.holds => Finding::FalseRefutation,
                _ if verdict.passes() && !claim.holds => Finding::FalsePass,
                _ if !claim.margin.is_none_or(is_found) => Finding::WrongNumber,
                _ => Finding::Right,
            };
            record.findings.push((finding, format!("`{}` is {verdict:?} with {margin:?}", claim.statement)));
        }
    }

    fn judge_readings(&self, answer: &Answer, record: &mut Record) {
        for (index, reading) in self.readings.iter().enumerate() {
            let statement = reading.report(index);
            let report = answer.report(record.input.line(&statement));
            let found = report.map(|it| [it.min, it.max].map(|end| end / self.view.size(reading.unit)));
            record.readings.push(found);
            match (found, reading.truth) {
                (None, _) => record.findings.push(self.missing(answer, &statement)),
                (Some(found), Some(truth)) => {
                    let words = format!("`{statement}` gives {found:?} for {truth:?}");
                    record.require(are_near(found, truth, reading.within), Finding::WrongNumber, words);
                }
                (Some(_), None) => {}
            }
        }
    }
}

pub fn are_near(a: Range, b: Range, within: f64) -> bool {
    (0..2).all(|end| (a[end] - b[end]).abs() <= within)
}

/// The range of a measure, in the design's units, and the SI value of one of those.
struct Known {
    truth: Range,
    resolution: f64,
    unit: f64,
}

impl Known {
    /// `value` is the formula's at the pose that the check names.
    fn judge_check(
        &self,
        &Threshold { sign, limit, .. }: &Threshold,
        check: &Check,
        value: Option<f64>,
        summary: Summary,
    ) -> Finding {
        let miss = sign * (limit - self.truth[usize::from(sign < 0.0)]);
        let is_near = |value: f64, to: f64| (value - to).abs() < self.resolution;
        let [found, lower] = check.margin.map_or([None; 2], |it| [it.found, it.lower]).map(|it| Some(it? / self.unit));
        let is_own = match check.verdict {
            // The top of a bracket is a bound. So is the least margin found of a `lowest`, which belongs to no one pose.
            verdict if verdict == Verdict::Undecided || verdict.passes() && summary != Summary::Each => {
                found.is_none_or(|found| found >= -miss - self.resolution)
            }
            _ => found.zip(value).is_none_or(|(found, value)| is_near(value, limit + sign * found)),
        };
        let is_bound = lower.is_none_or(|lower| lower <= self.resolution - miss);
        // At a dead centre, the rounded value of the drive tells the pose only so closely.
        let is_shown = |value: f64| sign * (limit - value) > 0.0 || is_near(value, limit);
        match check.verdict {
            Verdict::Refuted if miss <= 0.0 => Finding::FalseRefutation,
            Verdict::Refuted if !value.is_some_and(is_shown) => Finding::WrongNumber,
            verdict if verdict.passes() && miss > self.resolution => Finding::FalsePass,
            _ if !is_own || !is_bound => Finding::WrongNumber,
            Verdict::Undecided => Finding::Undecided,
            _ => Finding::Right,
        }
    }

    /// `ends` are the formula's values at the poses that the report names.
    fn judge_report(&self, report: &Report, ends: [Option<f64>; 2]) -> (Finding, [f64; 4]) {
        let Self { truth: [low, high], resolution, unit } = *self;
        let found @ [lower, min, max, upper] =
            [report.lower.unwrap(), report.min, report.max, report.upper.unwrap()].map(|it| it / unit);
        let is_own = |(value, end): (f64, Option<f64>)| end.is_none_or(|end| (value - end).abs() < resolution);
        let finding = match [low - lower, upper - high] {
            slack if !slack.iter().all(|&slack| slack >= -0.5 * resolution) => Finding::FalsePass,
            _ if !(min >= low - resolution && max <= high + resolution) => Finding::WrongNumber,
            _ if ![min, max].into_iter().zip(ends).all(is_own) => Finding::WrongNumber,
            slack if slack.iter().any(|&slack| slack > resolution) => Finding::Loose,
            _ => Finding::Right,
        };
        (finding, found)
    }
}

/// The lines that are not indented give the ends of each stretch.
fn judge_sizing(Sizing { param, stretches }: &Sizing, record: &mut Record) {
    let advice = match record.input.run(&["size", Input::NAME, param]) {
        Ok(advice) => advice,
        Err(how) => return record.findings.push((Finding::Crash, how)),
    };
    let words = advice.lines().filter(|line| !line.starts_with(' ')).flat_map(str::split_whitespace);
    let ends: Vec<f64> = words.filter_map(|word| word.parse().ok()).collect();
    let passes = |ends: &[f64]| {
        let is_within =
            |&[low, high]: &Range| ends.iter().all(|end| (low * (1.0 - 1e-4)..high * (1.0 + 1e-4)).contains(end));
        stretches.iter().any(is_within)
    };
    let finding = match ends.len() {
        _ if !ends.chunks(2).all(passes) => Finding::FalsePass,
        count if count != 2 * stretches.len() => Finding::WrongNumber,
        _ => Finding::Right,
    };
    record.findings.push((finding, format!("{stretches:?} pass, and `mech size` says: {advice}")));
}
