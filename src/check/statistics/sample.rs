//! Works out numbers for many builds, until their statistics have settled.
//!
//! The builds come from several independent sequences. How far those disagree is the standard error.

use std::rc::Rc;

use super::builds::draw;
use crate::check::evaluator::{Evaluator, Subject};
use crate::check::rehearsal::{Formula, Least, Rehearsal};
use crate::check::{Options, Program, Sweep};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::Expr;
use crate::model::{Condition, Report};
use crate::prove::FAILS;
use crate::source::Span;
use crate::threads::parallel_map;
use crate::units::Dim;

const SEQUENCES: usize = 16;
/// They are dealt out in so many lots, however many cores there are.
const LOTS: usize = 4;
/// The builds of each sequence: in a brief sample, at first, at least for a yield, and at most.
const BRIEF: usize = 8;
const FIRST: usize = 128;
const FEWEST_FOR_YIELD: usize = 1024;
const MOST: usize = 16_384;
/// What two standard errors may be: as a share of σ, and for a yield.
const PRECISION: f64 = 0.01;
const YIELD_PRECISION: f64 = 0.002;
/// A measure that differs between poses by more than this share of its size, or of its drawing, has no one value.
const ONE_VALUE: f64 = 1e-6;

/// One number for each build, from expressions of the model.
#[derive(Clone, PartialEq)]
pub enum Number {
    /// It must be the same in every pose that the `where` admits.
    Only(Expr),
    /// The least over those poses.
    Least(Expr),
    /// 1 if it holds there, and 0 if it does not or the build jams.
    Holds(Condition),
}

#[derive(Clone)]
pub struct Column {
    pub number: Number,
    pub filter: Option<(Condition, Span)>,
    pub span: Span,
}

/// The values of one column. NaN stands for a build that is left out.
#[derive(Clone, Default)]
pub struct Samples {
    sequences: [Vec<f64>; SEQUENCES],
    pub fault: Option<Diagnostic>,
    /// The nominal build's value, and its slope by each tolerance, in SI units.
    pub nominal: f64,
    pub slopes: Vec<f64>,
}

fn moments<'v>(values: impl Iterator<Item = &'v f64> + Clone) -> [f64; 2] {
    let known = values.filter(|value| value.is_finite());
    let (count, first) = (known.clone().count() as f64, known.clone().next().copied().unwrap_or(f64::NAN));
    let mean = first + known.clone().map(|value| value - first).sum::<f64>() / count;
    [mean, (known.map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0)).sqrt()]
}

impl Samples {
    pub fn values(&self) -> impl Iterator<Item = &f64> + Clone {
        self.sequences.iter().flatten()
    }

    pub fn count(&self) -> usize {
        SEQUENCES * self.sequences[0].len()
    }

    pub fn left_out(&self) -> usize {
        self.values().filter(|value| !value.is_finite()).count()
    }

    pub fn mean(&self) -> f64 {
        moments(self.values())[0]
    }

    pub fn sigma(&self) -> f64 {
        moments(self.values())[1]
    }

    fn is_settled(&self, is_yield: bool) -> bool {
        let each = self.sequences.each_ref().map(|values| moments(values.iter()));
        let error = |which: usize| 2.0 * moments(each.iter().map(|it| &it[which]))[1] / (SEQUENCES as f64).sqrt();
        let is_rough = match is_yield {
            true => error(0) > YIELD_PRECISION || self.sequences[0].len() < FEWEST_FOR_YIELD,
            false => error(0).max(error(1)) > PRECISION * self.sigma() + 1e-12 * self.mean().abs(),
        };
        self.fault.is_some() || !is_rough
    }
}

enum Reader {
    Still(Formula),
    Posed(Rc<Least>),
}

impl Column {
    fn subjects(&self) -> Vec<Subject> {
        match &self.number {
            Number::Holds(condition) => condition.comparisons().into_iter().map(Subject::from).collect(),
            &(Number::Only(measure) | Number::Least(measure)) => {
                vec![Subject { sides: vec![(measure, self.span)], dim: Dim::NONE }]
            }
        }
    }

    fn reader(&self, evaluator: &Evaluator, rehearsal: &Rehearsal) -> Result<Reader, Box<Diagnostic>> {
        let (system, subjects, mut errors) = (evaluator.system(), self.subjects(), Vec::new());
        let lost = || Diagnostic::new(Code::BadValue, self.span, "this could not be worked out");
        let (_, narrowing) =
            evaluator.prepare(&subjects, &self.filter, &mut errors).ok_or_else(|| errors.pop().unwrap_or_else(lost))?;
        let (requirements, is_still) = (&narrowing.requirements, |measure| evaluator.objective(measure).is_pose_free);
        for side in subjects.iter().flat_map(|it| &it.sides).map(|side| system.measure(side.0)) {
            if !matches!(self.number, Number::Least(_)) && !is_still(side) {
                let [low, high] =
                    [side, system.graph.neg(side)].map(|it| rehearsal.lowest(&rehearsal.least(it, requirements)));
                let pins = requirements.iter().filter(|it| it.1).count();
                if pins == 0 && !system.drives.is_empty()
                    || -high - low > ONE_VALUE * low.abs().max(system.scale.min(1.0))
                {
                    let error = Diagnostic::new(
                        Code::BadValue,
                        self.span,
                        "a statistic needs one number for each build, and this varies with the pose",
                    );
                    return Err(error
                        .help(
                            "take its `lowest`, `highest` or `spread`, or pick one pose, as in `where theta == 90deg`",
                        )
                        .into());
                }
            }
        }
        let measure = match &self.number {
            Number::Holds(condition) => evaluator.margin(condition),
            &(Number::Only(measure) | Number::Least(measure)) => system.measure(measure),
        };
        Ok(match is_still(measure) {
            true => Reader::Still(rehearsal.formula(measure, requirements)),
            false => Reader::Posed(rehearsal.least(measure, requirements)),
        })
    }
}

impl Reader {
    fn read(&self, rehearsal: &Rehearsal) -> f64 {
        match self {
            _ if rehearsal.is_jammed() => f64::NAN,
            Self::Still(formula) => rehearsal.value(formula, None),
            Self::Posed(least) => rehearsal.lowest(least),
        }
    }
}

/// The program with each tolerance at its nominal value, and with no statement but these columns.
fn pinned(program: &Program, columns: &[Column]) -> Program {
    let mut pinned = program.clone();
    pinned.model.tighten(0..program.model.tolerances.len(), 0.0);
    pinned.model.assertions.clear();
    let reports = |column: &Column| {
        let (span, filter) = (column.span, column.filter.clone());
        let sides = column.subjects().into_iter().flat_map(|it| it.sides);
        sides.map(move |side| Report {
            name: String::new(),
            span,
            measure: side.0,
            dim: Dim::NONE,
            filter: filter.clone(),
            note: None,
        })
    };
    pinned.model.reports = columns.iter().flat_map(reports).collect();
    pinned
}

/// What one lot adds to each column that is due, and the drives.
fn run_lot(
    program: &Program,
    pinned: &Program,
    options: &Options,
    due: &[&Column],
    lot: usize,
    indices: [usize; 2],
) -> Result<(Vec<Samples>, Vec<Sweep>), Vec<Diagnostic>> {
    pinned.evaluate(&pinned.assemble()?, options, |evaluator, errors| {
        if !errors.is_empty() {
            return Err(errors);
        }
        let (model, system, mut rehearsal) = (&program.model, evaluator.system(), Rehearsal::new(evaluator, false));
        let readers: Vec<_> = due.iter().map(|column| column.reader(evaluator, &rehearsal)).collect();
        let mut read = |build: &[f64]| -> Vec<f64> {
            let scaled: Vec<f64> =
                build.iter().zip(&system.tolerances).map(|(value, &var)| value / system.variable(var).unit).collect();
            rehearsal.enter(&scaled);
            let values: Vec<f64> =
                readers.iter().map(|it| it.as_ref().map_or(f64::NAN, |it| it.read(&rehearsal))).collect();
            let finished = |(value, column): (f64, &&Column)| match column.number {
                Number::Holds(_) => f64::from(!rehearsal.is_jammed() && value >= FAILS && value.is_finite()),
                _ => {
                    if rehearsal.is_jammed() {
                        f64::NAN
                    } else {
                        value
                    }
                }
            };
            values.into_iter().zip(due).map(finished).collect()
        };
        let (contributors, mut found) = (model.contributors(), vec![Samples::default(); due.len()]);
        for sequence in (lot..SEQUENCES).step_by(LOTS) {
            for index in (indices[0]..indices[1]).take_while(|_| evaluator.goes_on()) {
                let values = read(&draw(model, &contributors, sequence as u32, index as u32));
                found.iter_mut().zip(values).for_each(|(own, value)| own.sequences[sequence].push(value));
            }
        }
        if lot == 0 && indices[0] == 0 && !options.samples_briefly {
            let nominal: Vec<f64> = model.tolerances.iter().map(|it| model.params[it.param].nominal).collect();
            found.iter_mut().zip(read(&nominal)).for_each(|(own, value)| own.nominal = value);
            for (index, tolerance) in model.tolerances.iter().enumerate().take(model.made_tolerances()) {
                let step = (tolerance.high - tolerance.low) / 12.0;
                let [below, above] = [-step, step]
                    .map(|by| read(&[&nominal[..index], &[nominal[index] + by], &nominal[index + 1..]].concat()));
                found
                    .iter_mut()
                    .enumerate()
                    .for_each(|(column, own)| own.slopes.push((above[column] - below[column]) / (2.0 * step)));
            }
        }
        found.iter_mut().zip(readers).for_each(|(own, reader)| own.fault = reader.err().map(|error| *error));
        Ok((found, evaluator.sweeps()))
    })
}

/// The samples of each column, and the drives. It fails if the nominal build cannot move.
pub fn sample(
    program: &Program,
    options: &Options,
    columns: &[Column],
) -> Result<(Vec<Samples>, Vec<Sweep>), Vec<Diagnostic>> {
    let (pinned, mut samples, mut drives) =
        (pinned(program, columns), vec![Samples::default(); columns.len()], Vec::new());
    let (mut due, mut indices): (Vec<usize>, _) =
        ((0..columns.len()).collect(), [0, if options.samples_briefly { BRIEF } else { FIRST }]);
    while !due.is_empty() {
        let wanted: Vec<&Column> = due.iter().map(|&index| &columns[index]).collect();
        let jobs = (0..LOTS).map(|_| (program.clone(), pinned.clone())).collect();
        let lots =
            parallel_map(jobs, |lot, (program, pinned)| run_lot(&program, &pinned, options, &wanted, lot, indices));
        for (lot, found) in lots.into_iter().enumerate() {
            let (found, sweeps) = found?;
            for (&index, new) in due.iter().zip(found) {
                match lot == 0 && indices[0] == 0 {
                    true => samples[index] = new,
                    false => {
                        samples[index].sequences.iter_mut().zip(new.sequences).for_each(|(all, more)| all.extend(more))
                    }
                }
            }
            drives = sweeps;
        }
        let goes_on = !options.samples_briefly && indices[1] < MOST && options.goes_on(0.0);
        due.retain(|&index| goes_on && !samples[index].is_settled(matches!(columns[index].number, Number::Holds(_))));
        indices = [indices[1], 2 * indices[1]];
    }
    Ok((samples, drives))
}
