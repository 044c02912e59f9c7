//! One design, compiled and measured in floats.
//!
//! A margin with a `lowest` in it has a kink wherever two dips are equally deep, and the best designs lie on such kinks.
//! So each margin is given as *facets*: smooth functions of the design, one for each part of the motion, whose least it is.

use super::rewrite::{Writing, edited};
use crate::check::evaluator::{Evaluator, Inset};
use crate::check::rehearsal::Rehearsal;
use crate::check::{Options, Outcome, Program, Verdict, check, compile, compile_with};
use crate::diagnostic::{Code, Diagnostic};
use crate::lower::RESOLUTION;
use crate::math::Expr;
use crate::model::{Assertion, Comparison, Condition, Freedom, Model, Relation, Report, Symbol};
use crate::sema::{Override, OverrideValue};
use crate::source::{Files, Span};
use crate::units::Dim;

/// So many `lowest`s of one margin have facets. Any others count by their values.
const FACETED: usize = 2;
/// No margin counts as more than this. One over a part of the motion that a `where` leaves out counts as this.
const AMPLE: f64 = 10.0;
/// So many tolerances are tried at their ends. What any others take is learnt from the proofs.
const WEIGHED: usize = 64;

/// A `param` that may be moved.
pub struct Knob {
    pub name: String,
    pub dim: Dim,
    pub nominal: f64,
    pub freedom: Freedom,
    /// How far its tolerance reaches below and above its value.
    pub band: [f64; 2],
    pub writing: Writing,
}

/// One of the conditions that the assertions join with `and`.
pub struct Row {
    pub span: Span,
    pub text: String,
    /// Whether it is one side of an equality, from which nothing can be held back.
    pub is_exact: bool,
    /// The SI value of a margin of one.
    pub scale: f64,
}

pub struct Design<'a> {
    pub path: &'a str,
    pub text: &'a str,
    pub files: &'a (dyn Files + Sync),
    pub options: &'a Options,
    pub knobs: Vec<Knob>,
    pub rows: Vec<Row>,
    /// Whether something is sampled or run, which needs a whole check of its own.
    pub is_slow: bool,
    pub has_goal: bool,
    /// The signs of the determinants in the first design that moved. They tell its branch.
    branch: Option<Vec<bool>>,
    /// Each `param` with a tolerance, at one end of it and at the other: its name, nominal value and offsets.
    bands: Vec<(String, f64, [f64; 2])>,
    /// What those take off each facet, to first order. It is taken off all that is measured.
    losses: Vec<Vec<f64>>,
}

/// The facets of each row, and then of the soundness of the motion; and those of the objective, of which more is better.
#[derive(Clone, Default)]
pub struct Found {
    pub rows: Vec<Vec<f64>>,
    pub gain: Vec<f64>,
    scales: Vec<f64>,
    branch: Vec<bool>,
}

pub fn least(facets: &[f64]) -> f64 {
    facets.iter().copied().fold(f64::INFINITY, f64::min)
}

impl Found {
    pub fn least(&self, row: usize) -> f64 {
        least(&self.rows[row])
    }
}

/// Makes an assertion of each row, whose context is its number, and drops the reports.
pub fn split(model: &mut Model) -> Vec<Row> {
    let mut rows = Vec::new();
    let of_studies = model.studies.iter_mut().map(|it| (&mut it.assertions, &mut it.reports));
    let lists =
        [(&mut model.assertions, &mut model.reports), (&mut model.sampled.assertions, &mut model.sampled.reports)];
    for (assertions, reports) in lists.into_iter().chain(of_studies) {
        reports.clear();
        for whole in std::mem::take(assertions) {
            for conjunct in whole.condition.conjuncts() {
                let sides = match conjunct {
                    Condition::Compare(it) if it.relation == Relation::Equal => [Relation::AtLeast, Relation::AtMost]
                        .map(|relation| Condition::Compare(Comparison { relation, ..it.clone() }))
                        .into(),
                    other => vec![other.clone()],
                };
                for condition in &sides {
                    assertions.push(Assertion {
                        condition: condition.clone(),
                        context: rows.len().to_string(),
                        ..whole.clone()
                    });
                    rows.push(Row {
                        span: whole.span,
                        text: whole.text.clone(),
                        is_exact: sides.len() > 1,
                        scale: 1.0,
                    });
                }
            }
        }
    }
    rows
}

fn is_sampled(model: &Model, report: &Report) -> bool {
    model.graph.variables(&[report.measure]).into_iter().any(|var| matches!(model.symbol(var), Symbol::Statistic(_)))
}

/// Leaves no statement but a report of the objective.
pub fn keep_only_goal(model: &mut Model) -> Option<Report> {
    let report = model.goal.clone()?.report;
    (model.assertions, model.reports, model.sampled, model.studies) = Default::default();
    if is_sampled(model, &report) { &mut model.sampled.reports } else { &mut model.reports }.push(report.clone());
    Some(report)
}

fn facets(evaluator: &Evaluator, rehearsal: &Rehearsal, measure: Expr, filter: &[(Expr, bool)]) -> Vec<f64> {
    if !evaluator.objective(measure).is_pose_free {
        return rehearsal.with_pieces(&rehearsal.least(measure, filter), <[f64]>::to_vec);
    }
    let formula = rehearsal.formula(measure, filter);
    let (value, mut rising) = (rehearsal.value(&formula, None), Vec::new());
    for (var, own) in formula.lowests() {
        let low = rehearsal.lowest(own);
        let step = 1e-6 * low.abs().max(1e-3);
        let slope = (rehearsal.value(&formula, Some((var, step))) - value) / step;
        rising.extend((slope > 0.0).then(|| {
            rehearsal.with_pieces(own, |pieces| pieces.iter().map(|it| slope * (it - low)).collect::<Vec<_>>())
        }));
    }
    let add = |sums: Vec<f64>, rises: &Vec<f64>| {
        sums.iter().flat_map(|sum| rises.iter().map(move |rise| sum + rise)).collect()
    };
    rising.iter().take(FACETED).fold(vec![value], add)
}

impl<'a> Design<'a> {
    /// The source, with these values for its knobs.
    pub fn with_values(&self, values: &[f64]) -> String {
        let changed = self
            .knobs
            .iter()
            .zip(values)
            .filter(|(knob, value)| knob.writing.number(**value) != knob.writing.number(knob.nominal));
        edited(
            self.text,
            changed
                .map(|(knob, &value)| (knob.freedom.written, knob.writing.number(value) + &knob.writing.suffix))
                .collect(),
        )
    }

    pub fn new(
        path: &'a str,
        text: &'a str,
        files: &'a (dyn Files + Sync),
        options: &'a Options,
        program: &Program,
        knobs: Vec<Knob>,
    ) -> Self {
        let mut model = program.model.clone();
        let rows = split(&mut model);
        let is_slow = rows.len() > model.assertions.len()
            || model.goal.as_ref().is_some_and(|goal| is_sampled(&model, &goal.report));
        let band = |it: &crate::model::Contributor| {
            let own = Some(&model.tolerances[it.tolerances.start]).filter(|_| it.zone.is_none() && !is_slow)?;
            let param = &model.params[own.param];
            Some((param.name.clone(), param.nominal, [own.low, own.high].map(|end| end - param.nominal)))
        };
        let (bands, has_goal) =
            (model.contributors().iter().filter_map(band).take(WEIGHED).collect(), model.goal.is_some());
        Self { path, text, files, options, knobs, rows, is_slow, has_goal, branch: None, bands, losses: Vec::new() }
    }

    pub fn has_bands(&self) -> bool {
        !self.bands.is_empty()
    }

    /// Finds what the tolerances take off each facet near one design. A proof only tells what they take off the least.
    pub fn weigh(&mut self, shares: &[f64]) -> Option<()> {
        let nominal = self.assess(shares)?.rows;
        let mut losses: Vec<Vec<f64>> = nominal.iter().map(|row| vec![0.0; row.len()]).collect();
        for (name, value, ends) in &self.bands {
            let ends = ends.map(|by| self.measure(shares, Some((name, *value, by))).ok().flatten());
            for (row, losses) in
                losses.iter_mut().enumerate().take(self.rows.len()).filter(|it| !self.rows[it.0].is_exact)
            {
                let alike = ends.iter().flatten().map(|it| &it.rows[row]).filter(|it| it.len() == nominal[row].len());
                for (facet, loss) in losses.iter_mut().enumerate().filter(|it| nominal[row][it.0] < AMPLE) {
                    *loss += alike.clone().map(|moved| nominal[row][facet] - moved[facet]).fold(0.0, f64::max);
                }
            }
        }
        self.losses = losses;
        Some(())
    }

    pub fn goes_on(&self) -> bool {
        self.options.goes_on(0.0)
    }

    pub fn written(&self) -> Vec<f64> {
        self.knobs.iter().map(|knob| knob.nominal).collect()
    }

    /// From the share of each range.
    pub fn values(&self, shares: &[f64]) -> Vec<f64> {
        self.knobs
            .iter()
            .zip(shares)
            .map(|(knob, share)| knob.freedom.range[0] * (1.0 - share) + knob.freedom.range[1] * share)
            .collect()
    }

    pub fn share(&self, knob: usize, value: f64) -> f64 {
        let [low, high] = self.knobs[knob].freedom.range;
        (value - low) / (high - low)
    }

    /// The check of a text, row by row.
    pub fn prove(&self, text: &str) -> Outcome {
        let mut program = compile(self.path, text, self.files, self.options);
        split(&mut program.model);
        check(&program, self.options)
    }

    /// Takes a design as the one whose branch is kept, and whose sizes the margins are shares of. False if it does not move.
    pub fn adopt(&mut self, shares: &[f64]) -> Result<bool, Box<Diagnostic>> {
        let Some(found) = self.measure(shares, None)? else { return Ok(false) };
        self.rows.iter_mut().zip(found.scales).for_each(|(row, scale)| row.scale = scale);
        self.branch = Some(found.branch);
        Ok(true)
    }

    /// `None` if the design is refused, does not move, or lies on another branch.
    pub fn assess(&self, shares: &[f64]) -> Option<Found> {
        let is_drawn =
            |found: &Found| self.branch.as_ref().is_none_or(|it| it.len() != found.branch.len() || *it == found.branch);
        self.measure(shares, None).ok()?.filter(is_drawn)
    }

    /// `moved` is a `param`, its nominal value, and how far off that it is built.
    fn measure(&self, shares: &[f64], moved: Option<(&str, f64, f64)>) -> Result<Option<Found>, Box<Diagnostic>> {
        // SLSQP cannot be stopped, so a cancelled search runs out on designs that cost nothing.
        if !self.goes_on() {
            return Ok(None);
        }
        let set = |(knob, nominal): (&Knob, f64)| {
            let [low, high] = knob.band.map(|by| if self.is_slow { nominal + by } else { nominal });
            Override { name: knob.name.clone(), value: OverrideValue::Si { nominal, low, high } }
        };
        let mut values: Vec<Override> = self.knobs.iter().zip(self.values(shares)).map(set).collect();
        if let Some((name, nominal, by)) = moved {
            let own = self.knobs.iter().position(|knob| knob.name == name);
            let nominal = by + own.map_or(nominal, |knob| self.values(shares)[knob]);
            values.retain(|it| it.name != name);
            values.push(Override {
                name: name.to_owned(),
                value: OverrideValue::Si { nominal, low: nominal, high: nominal },
            });
        }
        let mut program = compile_with(self.path, self.text, self.files, self.options, values);
        if program.has_errors()
            || !program.bad_overrides.is_empty()
            || split(&mut program.model).len() != self.rows.len()
            || !self.goes_on()
        {
            return Ok(None);
        }
        let goal = program.model.goal.clone().map(|goal| {
            (is_sampled(&program.model, &goal.report), if goal.is_greatest { 1.0 } else { -1.0 }, goal.report)
        });
        let distance: f64 =
            (0..shares.len()).map(|knob| (shares[knob] - self.share(knob, self.knobs[knob].nominal)).powi(2)).sum();
        let mut found = Found {
            rows: vec![vec![1.0]; self.rows.len() + 1],
            gain: vec![-distance],
            scales: vec![1.0; self.rows.len()],
            branch: Vec::new(),
        };
        if self.is_slow
            && self.run(program.clone(), goal.as_ref().filter(|it| it.0).map(|it| (it.1, &it.2)), &mut found).is_none()
        {
            return Ok(None);
        }
        let goal = goal.filter(|it| !it.0);
        if goal.is_some() || !program.model.assertions.is_empty() {
            program.model.reports.extend(goal.iter().map(|it| it.2.clone()));
            program.model.tighten(0..program.model.tolerances.len(), 0.0);
            let Ok(machine) = program.assemble() else { return Ok(None) };
            let swept = program.evaluate(&machine, self.options, |evaluator, errors| match errors.is_empty() {
                true => self.sweep(evaluator, goal.as_ref().map(|it| (it.1, &it.2)), &mut found),
                false => Ok(false),
            });
            if !swept? {
                return Ok(None);
            }
        }
        let has_values = found
            .rows
            .iter()
            .chain([&found.gain])
            .all(|own| least(own).is_finite() && !own.iter().any(|it| it.is_nan()));
        let ample = least(&found.gain) + AMPLE * least(&found.gain).abs();
        found.rows.iter_mut().flatten().for_each(|facet| *facet = facet.min(AMPLE));
        for (row, losses) in found.rows.iter_mut().zip(&self.losses).filter(|it| it.0.len() == it.1.len()) {
            row.iter_mut().zip(losses).for_each(|(facet, loss)| *facet -= loss);
        }
        found.gain.iter_mut().filter(|facet| facet.is_infinite()).for_each(|facet| *facet = ample);
        Ok(has_values.then_some(found))
    }

    /// The rows of the sweep. False if one has no value, or the work is cancelled.
    fn sweep(
        &self,
        evaluator: &Evaluator,
        goal: Option<(f64, &Report)>,
        found: &mut Found,
    ) -> Result<bool, Box<Diagnostic>> {
        let (system, rehearsal) = (evaluator.system(), Rehearsal::new(evaluator, true));
        let graph = &system.graph;
        for (row, assertion) in evaluator.program.model.assertions.iter().enumerate() {
            let lacks_facts = |side: Expr| evaluator.establish_facts(system.measure(side), assertion.span).is_err();
            if !evaluator.goes_on() || assertion.condition.measures().into_iter().any(lacks_facts) {
                return Ok(false);
            }
            let (is_single, mut own) = (matches!(assertion.condition, Condition::Compare(_)), self.rows[row].scale);
            let margin = assertion.condition.margin(graph, &mut |it| {
                let (left, right) = (system.measure(it.left), system.measure(it.right));
                if self.branch.is_none() || !is_single {
                    own = evaluator.resolution(it.dim, &[left, right]) / RESOLUTION;
                }
                graph.times(1.0 / own, it.relation.excess(graph, graph.sub(left, right)))
            });
            found.scales[row] = own;
            found.rows[row] = facets(
                evaluator,
                &rehearsal,
                margin,
                &evaluator.requirements(assertion.filter.as_ref().map(|it| &it.0), Inset::Clear),
            );
        }
        if let Some((sign, report)) = goal {
            let measure = graph.times(sign, system.measure(report.measure));
            if !evaluator.objective(measure).is_pose_free {
                let error = Diagnostic::new(
                    Code::BadValue,
                    report.span,
                    "an objective is one number for a design, and this varies with the pose",
                );
                return Err(error.help("take its `lowest`, `highest` or `spread`").into());
            } else if evaluator.establish_facts(measure, report.span).is_err() {
                return Ok(false);
            }
            found.gain = facets(evaluator, &rehearsal, measure, &[]);
        }
        let (motion, atlas) = (&evaluator.prover.motion, evaluator.prover.atlas);
        if !motion.has_limits && !evaluator.program.model.tolerances.is_empty()
            || self.knobs.iter().any(|it| it.band != [0.0; 2])
        {
            found.rows[self.rows.len()] =
                vec![if motion.has_limits { 1.0 } else { rehearsal.lowest(&rehearsal.soundness) }];
        }
        let determinants =
            atlas.chart(&system.drives, &motion.start).map(|chart| chart.plan.determinants(&motion.start));
        found.branch = determinants.into_iter().flatten().map(|it| it > 0.0).collect();
        Ok(evaluator.goes_on())
    }

    /// The rows of statistics and of studies, from a check of those alone.
    fn run(&self, mut program: Program, goal: Option<(f64, &Report)>, found: &mut Found) -> Option<()> {
        let swept = std::mem::take(&mut program.model.assertions).len();
        program.model.sampled.reports.extend(goal.map(|it| it.1.clone()));
        let outcome = check(&program, &Options { samples_briefly: true, ..self.options.clone() });
        (outcome.checks.len() + swept == self.rows.len()).then_some(())?;
        let of_studies = program.model.studies.iter().flat_map(|it| &it.assertions);
        for assertion in program.model.sampled.assertions.iter().chain(of_studies) {
            let (row, check) = (
                assertion.context.parse::<usize>().ok()?,
                outcome.checks.iter().find(|it| it.context == assertion.context)?,
            );
            let margin = check.margin.map(|it| it.found).filter(|it| it.is_finite());
            let stated = assertion.condition.measures().into_iter().filter_map(|side| program.model.graph.value(side));
            let size = stated.chain(margin).fold(f64::MIN_POSITIVE, |most, it| most.max(it.abs()));
            found.scales[row] = if self.branch.is_none() { size } else { self.rows[row].scale };
            found.rows[row] = vec![
                margin.map_or(if check.verdict == Verdict::Sampled { 1.0 } else { -1.0 }, |it| it / found.scales[row]),
            ];
        }
        if let Some((sign, _)) = goal {
            found.gain = vec![sign * outcome.reports.first()?.min];
        }
        Some(())
    }
}
