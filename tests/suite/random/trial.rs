//! One writing of a mechanism, and all that is known of it without the checker.

use std::rc::Rc;

use fastrand::Rng;

use super::oracle::{Formula, Narrowing, Quantity, Range, Summary, derivative};
use super::subject::Input;
use super::view::View;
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

/// An SI unit, and the power of length in it.
#[derive(Clone, Copy, PartialEq)]
pub struct Unit {
    pub name: &'static str,
    pub lengths: i32,
}

impl Unit {
    pub const NUMBER: Self = Self::new("", 0);
    pub const ANGLE: Self = Self::new("rad", 0);
    pub const SPIN: Self = Self::new("rad/s", 0);
    pub const TIME: Self = Self::new("s", 0);
    pub const LENGTH: Self = Self::new("m", 1);
    pub const RATE: Self = Self::new("m/rad", 1);
    pub const SPEED: Self = Self::new("m/s", 1);
    pub const ACCELERATION: Self = Self::new("m/s^2", 1);
    pub const FORCE: Self = Self::new("N", 1);
    pub const TORQUE: Self = Self::new("N*m", 2);
    pub const POWER: Self = Self::new("W", 2);
    pub const INERTIA: Self = Self::new("kg*m^2", 2);
    pub const TORSION: Self = Self::new("N*m/rad", 2);
    pub const DRAG: Self = Self::new("N*m*s/rad", 2);
    pub const PRESSURE: Self = Self::new("Pa", -1);
    pub const DENSITY: Self = Self::new("kg/m^3", -3);

    pub const fn new(name: &'static str, lengths: i32) -> Self {
        Self { name, lengths }
    }
}

/// A measure with a formula. It is reported, and asserted against thresholds on both sides of each extreme.
#[derive(Clone)]
pub struct Question {
    pub measure: String,
    /// Empty, or a whole `where`.
    pub filter: String,
    pub unit: Unit,
    pub quantity: Quantity,
    /// How many resolutions the formula can be trusted to.
    pub doubt: f64,
    /// How far the thresholds keep from the extremes, if that is more than the resolution.
    pub slack: f64,
}

/// An assertion whose truth is known.
pub struct Claim {
    pub statement: String,
    pub holds: bool,
    /// In SI units.
    pub margin: Option<f64>,
}

/// A report whose ends are known, or else must be the same in every view.
pub struct Reading {
    pub measure: String,
    pub unit: Unit,
    pub truth: Option<Range>,
    pub within: f64,
}

/// A param for `mech size`, and the stretches over which it passes, in millimetres.
pub struct Sizing {
    pub param: &'static str,
    pub stretches: Vec<Range>,
}

pub struct Trial {
    pub view: View,
    pub lines: Vec<String>,
    pub files: Vec<(String, Vec<u8>)>,
    /// The diagonal of the moving parts, or a little more.
    pub size: f64,
    pub drives: Vec<Axis>,
    pub tolerances: Vec<Axis>,
    pub questions: Vec<Question>,
    /// The kind of study in which the claims and readings stand, and its own statements.
    pub study: Option<(&'static str, Vec<String>)>,
    pub claims: Vec<Claim>,
    pub readings: Vec<Reading>,
    pub sizing: Option<Sizing>,
    /// The code of a diagnostic that must be given.
    pub complaint: Option<&'static str>,
    /// The code of an error that may be given in place of an answer.
    pub refusal: Option<&'static str>,
    /// Whether a spring may give too little for floats. A warning of that then excuses the numbers, but no verdict.
    pub may_blur: bool,
    /// With a budget, `undecided` is no fault.
    pub budget: Option<u64>,
    /// Whether each question gets a report beside its assertions.
    pub has_reports: bool,
    /// Further measures, such that every number with an exponent bears on one of them or on a question or a reading.
    pub probes: Option<Vec<String>>,
}

impl Axis {
    pub fn new(name: &str, range: Range, unit: f64) -> Self {
        Self { name: name.to_owned(), range, read: Rc::new(move |value, _| value / unit) }
    }
}

impl Question {
    pub fn new(measure: String, unit: Unit, formula: Formula) -> Self {
        Self { measure, filter: String::new(), unit, quantity: Quantity::of(formula), doubt: 1.0, slack: 0.0 }
    }

    pub fn rate(self) -> Self {
        Self::new(format!("rate({}, theta)", self.measure), Unit::RATE, derivative(self.quantity.formula))
    }

    pub fn summarised(mut self, random: &mut Rng) -> Self {
        let (word, summary) =
            pick(random, &[("lowest", Summary::Lowest), ("highest", Summary::Highest), ("spread", Summary::Spread)]);
        (self.measure, self.quantity.summary) = (format!("{word}({})", self.measure), summary);
        self
    }

    pub fn report(&self, index: usize) -> String {
        format!("report r{index} = {}{}", self.measure, self.filter)
    }
}

impl Reading {
    pub fn report(&self, index: usize) -> String {
        format!("report v{index} = {}", self.measure)
    }
}

impl Trial {
    pub fn new(view: &View, size: f64) -> Self {
        Self {
            view: *view,
            lines: Vec::new(),
            files: Vec::new(),
            size,
            drives: Vec::new(),
            tolerances: Vec::new(),
            questions: Vec::new(),
            study: None,
            claims: Vec::new(),
            readings: Vec::new(),
            sizing: None,
            complaint: None,
            refusal: None,
            may_blur: false,
            budget: None,
            has_reports: true,
            probes: None,
        }
    }

    pub fn drive(&mut self, name: &str, measure: &str, range: Range, unit: Unit) {
        let [low, high] = range.map(|end| self.view.threshold(end, unit));
        state!(self, "drive {name} = {measure} in {low} .. {high}");
        self.drives.push(Axis::new(name, range, self.view.size(unit)));
    }

    /// Declares a length with a tolerance, and gives its index among the tolerances.
    pub fn tolerance(&mut self, name: &str, nominal: f64, by: f64) -> usize {
        state!(self, "param {name} = {}mm +- {}mm", self.view.length(nominal), self.view.length(by));
        self.tolerances.push(Axis::new(name, [nominal - by, nominal + by], self.view.metres()));
        self.tolerances.len() - 1
    }

    pub fn ask(&mut self, measure: String, unit: Unit, formula: impl Fn(&[f64]) -> f64 + 'static) -> &mut Question {
        self.questions.push(Question::new(measure, unit, Rc::new(formula)));
        self.questions.last_mut().unwrap()
    }

    pub fn claim(&mut self, holds: bool, condition: String) -> &mut Claim {
        self.claims.push(Claim { statement: format!("assert {condition}"), holds, margin: None });
        self.claims.last_mut().unwrap()
    }

    pub fn spans(&mut self, measure: String, unit: Unit, truth: Range, within: f64) {
        self.readings.push(Reading { measure, unit, truth: Some(truth), within });
    }

    pub fn is(&mut self, measure: String, unit: Unit, truth: f64, within: f64) {
        self.spans(measure, unit, [truth; 2], within);
    }

    pub fn observe(&mut self, measure: String, unit: Unit, within: f64) {
        self.readings.push(Reading { measure, unit, truth: None, within });
    }

    /// Makes it a run in time, which lasts longer in any view but the plain one. Gives the `where` of the first part.
    pub fn simulate(&mut self, duration: f64, longest: f64, mut statements: Vec<String>) -> String {
        let factor = self.view.spelling().map_or(1.0, |mut spelling| longest.powf(spelling.f64()));
        statements.push(format!("duration: {} s", duration * factor));
        self.study = Some(("simulate", statements));
        format!("where time <= {duration} s")
    }

    pub fn ranges(&self) -> [Vec<Range>; 2] {
        [&self.drives, &self.tolerances].map(|axes| axes.iter().map(|axis| axis.range).collect())
    }

    pub fn truths(&self) -> Vec<Range> {
        let [drives, tolerances] = self.ranges();
        self.questions.iter().map(|it| it.quantity.range(&drives, &tolerances)).collect()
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
            question.filter = format!(" where {} {relation} {}", by.measure, self.view.amount(level, by.unit));
            question.quantity.narrowing = if relation == "==" { Narrowing::On } else { Narrowing::Above }(margin);
        }
        question
    }

    /// The file with its claims and readings, `lines` in place of its own, and `more`.
    pub fn input(&self, lines: &[String], more: Vec<String>) -> Input {
        // A joint's limits are claimed by its own declaration.
        let claims = self.claims.iter().map(|it| it.statement.clone()).filter(|it| it.starts_with("assert"));
        let mut known: Vec<String> =
            claims.chain(self.readings.iter().enumerate().map(|(index, it)| it.report(index))).collect();
        if let Some((kind, statements)) = &self.study {
            known = vec![format!("{kind} run {{\n{}\n}}", [&statements[..], &known].concat().join("\n"))];
        }
        Input {
            source: self.view.file([lines, &known, &more].concat()),
            files: self.files.clone(),
            budget: self.budget,
        }
    }

    pub fn reports(&self) -> Vec<String> {
        self.questions.iter().enumerate().map(|(index, it)| it.report(index)).collect()
    }
}
