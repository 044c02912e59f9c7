//! `mech solve`: values of the `param`s with which every assertion is proved, and the objective is as good as can be.
//!
//! The search is in floats, on the nominal build. Its best design is written into the source, and that text is checked.
//! What the proof takes off each margin, for tolerances or for what the search missed, is then held back from it, and
//! the search goes on from there. So an answer never rests on the search.

mod candidate;
mod rewrite;
mod search;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::check::{Options, Outcome, Program, Refusal, Setting, Verdict, check, compile};
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::source::{Files, Span};
use crate::threads::parallel_map;
use candidate::{Design, Knob};
use search::{Demands, Point};

const MOST_KNOBS: usize = 40;
/// Rounds of search and proof; and how many of them may only be spent on a better objective.
const MOST_ROUNDS: usize = 12;
const POLISHING_ROUNDS: usize = 2;
/// Margins are in shares of their sizes. So much is held back from each at first, and so much too much is left alone.
const PAD: f64 = 2e-6;
const SETTLED: f64 = 2e-4;
/// With more assertions than this, those that conflict are not told from the rest.
const MOST_SIFTED: usize = 24;

pub struct Solution {
    /// Each `param` that has a `range`, and its former value.
    pub params: Vec<(Setting, f64)>,
    pub objective: Option<Setting>,
    /// The source with those values, and its check. Without an answer, the source as it was.
    pub text: String,
    pub outcome: Outcome,
    /// Why there is no answer.
    pub failure: Option<Diagnostic>,
    /// The assertions that stand in each other's way, with their texts.
    pub conflict: Vec<(Span, String)>,
}

fn knobs(program: &Program, options: &Options) -> Result<Vec<Knob>, Refusal> {
    let (model, notation) = (&program.model, program.notation());
    let (mut knobs, mut errors) = (Vec::<Knob>::new(), Vec::new());
    for (index, param) in
        model.params.iter().enumerate().filter(|(_, it)| options.overrides.iter().all(|set| set.0 != it.name))
    {
        let Some(freedom) = param.freedom else { continue };
        let error = |message: String| Diagnostic::new(Code::BadValue, freedom.written, message);
        let (slack, [low, high]) = (1e-12 * (freedom.range[1] - freedom.range[0]), freedom.range);
        if !(low - slack..=high + slack).contains(&param.nominal) {
            let [value, low, high] = [param.nominal, low, high].map(|it| notation.value(it, param.dim));
            errors.push(
                error(format!("`{}` is {value}, outside its range", param.name))
                    .help(format!("write a value from {low} to {high}, or widen the `range`")),
            );
        } else if freedom.written.file.0 != 0 || knobs.iter().any(|it| it.freedom.written == freedom.written) {
            let help = "declare it at the top level of the file that is solved, and pass it to the part";
            errors.push(error(format!("`{}` has no place of its own to write its value in", param.name)).help(help));
        }
        let band = model
            .tolerances
            .iter()
            .find(|it| it.param == index)
            .map_or([0.0; 2], |it| [it.low, it.high].map(|end| end - param.nominal));
        knobs.push(Knob {
            name: param.name.clone(),
            dim: param.dim,
            nominal: param.nominal,
            freedom,
            band,
            writing: rewrite::Writing::of(program, param, freedom),
        });
    }
    let span = model.params.first().map_or(Span::default(), |it| it.span);
    if knobs.is_empty() {
        let error = Diagnostic::new(Code::BadValue, span, "no `param` has a `range`, so there is nothing to solve for");
        errors.push(error.help("say where one may lie, as in `param reach = 40 { range: 30 .. 60 }`"));
    } else if knobs.len() > MOST_KNOBS {
        errors.push(Diagnostic::new(Code::Limit, span, format!("`mech solve` moves at most {MOST_KNOBS} `param`s")));
    }
    if errors.is_empty() { Ok(knobs) } else { Err(Refusal::Errors(errors)) }
}

pub fn solve(path: &str, text: &str, files: &(dyn Files + Sync), options: &Options) -> Result<Solution, Refusal> {
    let solution = seek(path, text, files, options);
    // A check that is cut short has no errors, and a search that is finds nothing. Neither is an answer.
    if options.goes_on(1.0) { solution } else { Err(interrupted()) }
}

fn interrupted() -> Refusal {
    Refusal::Usage("the search was interrupted".to_owned())
}

fn seek(path: &str, text: &str, files: &(dyn Files + Sync), options: &Options) -> Result<Solution, Refusal> {
    // The checks on the way would each report their own progress.
    let done = Arc::new(AtomicU64::new(0));
    let (outer, shown) = (options.watch.clone(), Arc::clone(&done));
    let watch = outer.map(|outer| Arc::new(move |_| outer(f64::from_bits(shown.load(Ordering::Relaxed)))) as _);
    let (options, advance) =
        (&Options { watch, ..options.clone() }, |share: f64| done.store(share.to_bits(), Ordering::Relaxed));
    let program = compile(path, text, files, options);
    if program.has_errors() {
        return Err(Refusal::Errors(program.diagnostics));
    }
    let mut design = Design::new(path, text, files, options, &program, knobs(&program, options)?);
    let mut solver = Solver { program: &program, best: None };
    if program.model.goal.is_none() && !check(&program, options).has_errors() {
        solver.best = Some((design.written(), text.to_owned(), 0.0));
        return Ok(solver.finish(&design, None, Vec::new()));
    }
    let Some(mut starts) = search::starts(&mut design).map_err(|error| Refusal::Errors(vec![*error]))? else {
        let error = Diagnostic::new(
            Code::CannotReach,
            design.knobs[0].freedom.written,
            "no values within the ranges were found with which the mechanism moves",
        );
        return Ok(solver.finish(
            &design,
            Some(error.help("`mech check` says what stops it; widen the ranges")),
            Vec::new(),
        ));
    };
    advance(0.1);
    let pads = design.rows.iter().map(|row| if row.is_exact { 0.0 } else { PAD }).chain([0.0]).collect();
    let mut demands = Demands { held_back: pads, is_waived: vec![false; design.rows.len() + 1] };
    let (mut points, mut polished) = (starts.clone(), 0);
    if design.has_bands() {
        points = search::improve_all(&design, &demands, points);
        if let Some(best) = points.first() {
            design.weigh(&best.shares);
        }
        [points, starts] =
            [points, starts].map(|all| all.into_iter().filter_map(|it| Point::at(&design, it.shares)).collect());
    }
    let design = &design;
    let mut last_error = None;
    for round in (0..MOST_ROUNDS).take_while(|_| design.goes_on()) {
        points = search::improve_all(design, &demands, points);
        advance(1.0 - 0.5f64.powi(round as i32 + 1));
        let Some(best) = points.first().filter(|best| demands.are_met(&best.found)) else { break };
        // The first round with tolerances only measures what they take.
        let is_trial = round == 0 && !program.model.tolerances.is_empty();
        let point = if is_trial { best.clone() } else { search::rounded(design, &demands, best.clone()) };
        let values = design.values(&point.shares);
        let written = design.with_values(&values);
        let outcome = design.prove(&written);
        let is_settled = demands.learn(design, &point, &outcome, round);
        last_error = outcome.diagnostics.iter().find(|it| it.is_error()).map(|it| (it.code, it.message.clone()));
        if last_error.is_none() && solver.best.as_ref().is_none_or(|best| point.gain() > best.2 || polished == 0) {
            solver.best = Some((values, written, point.gain()));
            polished += usize::from(!is_trial);
        }
        if solver.best.is_some() && !is_trial && (is_settled || polished >= POLISHING_ROUNDS) {
            break;
        }
        points.truncate(if round == 0 { 3 } else { 1 });
    }
    if !design.goes_on() {
        return Err(interrupted());
    } else if solver.best.is_some() {
        return Ok(solver.finish(design, None, Vec::new()));
    } else if let Some((code, message)) =
        last_error.filter(|_| points.first().is_some_and(|best| demands.are_met(&best.found)))
    {
        let error = Diagnostic::new(code, design.knobs[0].freedom.written, "no values were found that could be proved");
        return Ok(solver.finish(design, Some(error.help(format!("with the best that were: {message}"))), Vec::new()));
    }
    let conflict = conflict(design, demands, [points, starts].concat());
    Ok(solver.finish(design, Some(worded(design, &conflict)), conflict))
}

impl Demands {
    /// Holds back what a proof took off each margin. True if that is about what was held back already.
    fn learn(&mut self, design: &Design, point: &Point, outcome: &Outcome, round: usize) -> bool {
        let (mut is_settled, pad) = (true, PAD * 3f64.powi(round as i32));
        for check in &outcome.checks {
            let Some(row) = check.context.parse::<usize>().ok().filter(|&row| !design.rows[row].is_exact) else {
                continue;
            };
            let (nominal, has_passed) =
                (point.found.least(row), !matches!(check.verdict, Verdict::Refuted | Verdict::Undecided));
            let held = match check.margin.filter(|it| it.found.is_finite() && check.verdict != Verdict::Undecided) {
                Some(margin) => {
                    (nominal - margin.found / design.rows[row].scale).max(0.0) + if has_passed { PAD } else { pad }
                }
                None if has_passed => self.held_back[row],
                None => 2.0 * self.held_back[row].max(nominal) + 1e-3,
            };
            is_settled &= self.held_back[row] - held < SETTLED || nominal > self.held_back[row] + 10.0 * SETTLED;
            self.held_back[row] = held;
        }
        // Some build jams, so the design is kept further from its dead centres.
        if outcome.has_errors() && outcome.checks.len() < design.rows.len() {
            self.held_back[design.rows.len()] = 2.0 * point.found.least(design.rows.len()) + 1e-3;
        }
        is_settled
    }
}

/// Assertions that could not be met together, although they could without any one of them.
fn conflict(design: &Design, mut demands: Demands, points: Vec<Point>) -> Vec<(Span, String)> {
    let mut statements: Vec<(Span, String)> = design.rows.iter().map(|row| (row.span, row.text.clone())).collect();
    statements.sort();
    statements.dedup_by_key(|it| it.0);
    if statements.len() <= MOST_SIFTED {
        statements.retain(|&(span, _)| {
            let before = demands.is_waived.clone();
            design.rows.iter().zip(&mut demands.is_waived).for_each(|(row, is_waived)| *is_waived |= row.span == span);
            let is_needed =
                parallel_map(points.iter().take(6).collect(), |_, start| search::can_meet(design, &demands, start))
                    .contains(&true);
            if is_needed {
                demands.is_waived = before;
            }
            is_needed
        });
    }
    statements
}

fn worded(design: &Design, conflict: &[(Span, String)]) -> Diagnostic {
    let texts: Vec<&str> = conflict.iter().map(|it| &*it.1).collect();
    let (message, help) = match conflict.len() {
        0 => ("with which every build moves".to_owned(), "tighten the tolerances, or widen the ranges"),
        1 => (format!("that meet {}", listed(&texts)), "ease it, or widen the ranges"),
        _ => (format!("that meet {} together", listed(&texts)), "ease any one of these, or widen the ranges"),
    };
    let first = conflict.first().map_or(design.knobs[0].freedom.written, |it| it.0);
    let error = Diagnostic::new(Code::Refuted, first, format!("no values within the ranges were found {message}"));
    conflict.iter().skip(1).fold(error, |error, other| error.also(other.0, "stands in its way")).help(help)
}

struct Solver<'a> {
    program: &'a Program,
    /// The values, the text that has them, and the gain of the best design that is proved.
    best: Option<(Vec<f64>, String, f64)>,
}

impl Solver<'_> {
    fn finish(self, design: &Design, failure: Option<Diagnostic>, conflict: Vec<(Span, String)>) -> Solution {
        let Some((values, text, _)) = self.best else {
            return Solution {
                params: Vec::new(),
                objective: None,
                text: design.text.to_owned(),
                outcome: Outcome::of(self.program),
                failure,
                conflict,
            };
        };
        let compiled = |text: &str| compile(design.path, text, design.files, design.options);
        let (mut text, mut program) = (text.clone(), compiled(&text));
        let mut outcome = check(&program, design.options);
        if let Some(redrawn) = rewrite::redrawn(&program).filter(|_| text != design.text) {
            let other = compiled(&redrawn);
            let checked = (!other.has_errors() && other.model.has_dimensions_of(&program.model))
                .then(|| check(&other, design.options));
            if let Some(checked) = checked.filter(|it| !it.has_errors()) {
                (text, program, outcome) = (redrawn, other, checked);
            }
        }
        let setting = |(knob, value): (&Knob, f64)| {
            (Setting { name: knob.name.clone(), dim: knob.dim, value: knob.writing.as_written(value) }, knob.nominal)
        };
        let params = design.knobs.iter().zip(values).map(setting).collect();
        Solution { params, objective: objective(program, design.options), text, outcome, failure, conflict }
    }
}

/// Its value in the nominal build, as a report of it would give.
fn objective(mut program: Program, options: &Options) -> Option<Setting> {
    let report = candidate::keep_only_goal(&mut program.model)?;
    if program.model.sampled.is_empty() {
        program.model.tighten(0..program.model.tolerances.len(), 0.0);
    }
    let value = check(&program, options).reports.first()?.min;
    Some(Setting { name: report.name, dim: report.dim, value })
}
