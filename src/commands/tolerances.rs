//! `mech tolerances`: for each statement, the proved worst case beside the statistics, and what each tolerance adds.

use std::ops::Range;

use crate::check::statistics::{Column, Number, Samples, deviation, sample};
use crate::check::{Check, Options, Outcome, Program, Reading, Refusal, Verdict, check};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::Expr;
use crate::model::{Assertion, Condition, Count, Model, Report, Symbol};
use crate::source::Span;
use crate::units::Dim;

const BINS: usize = 16;
/// The tolerances that are tried for one that alone can make an assertion pass, and the halvings that find by how much.
const MOST_TRIED: usize = 6;
const BISECTIONS: usize = 8;
/// More statements than this are not sampled.
const MOST_COLUMNS: usize = 400;

pub struct Analysis {
    pub outcome: Outcome,
    pub entries: Vec<Entry>,
}

/// An assertion or a report.
pub struct Entry {
    pub span: Span,
    pub text: String,
    pub check: Option<Check>,
    /// The worst case of a report, or of what a statistic is taken of.
    pub reading: Option<Reading>,
    pub numbers: Vec<Scattered>,
    pub advice: Option<Advice>,
}

/// One number of each build. Values are SI.
pub struct Scattered {
    /// `value`, `lowest`, `highest`, or `margin`; or, of a range, `margin below` and `margin above`.
    pub what: &'static str,
    pub dim: Dim,
    pub nominal: f64,
    pub mean: f64,
    pub sigma: f64,
    pub builds: usize,
    pub jammed: usize,
    /// For a margin, the share of builds that move and meet it.
    pub passing: Option<f64>,
    /// The least and the greatest value, and how many builds lie in each of equal bins between them.
    pub ends: [f64; 2],
    pub histogram: Vec<usize>,
    /// The greatest first.
    pub shares: Vec<Share>,
}

pub struct Share {
    pub name: String,
    pub dim: Dim,
    /// For a zone, in the direction that counts most.
    pub slope: f64,
    /// To first order.
    pub of_variance: f64,
}

/// With this one tolerance tightened so far, the assertion passes.
pub struct Advice {
    pub name: String,
    pub dim: Dim,
    /// How far it then reaches below and above its nominal value.
    pub band: [f64; 2],
}

fn scattered(model: &Model, samples: &Samples, what: &'static str, dim: Dim, sign: f64) -> Option<Scattered> {
    let values = || samples.values().filter(|it| it.is_finite()).map(|it| sign * it);
    let ends = [values().reduce(f64::min)?, values().reduce(f64::max)?];
    let mut histogram = vec![0; BINS];
    values().for_each(|value| {
        histogram[(((value - ends[0]) / (ends[1] - ends[0]) * BINS as f64) as usize).min(BINS - 1)] += 1
    });
    let share = |it: &crate::model::Contributor| {
        let slope = if it.zone.is_some() {
            it.effect(&samples.slopes)
        } else {
            sign * samples.slopes.get(it.tolerances.start)?
        };
        let of_variance = (slope * deviation(model, it)).powi(2);
        (of_variance > 0.0).then(|| Share { name: it.name.to_owned(), dim: it.dim, slope, of_variance })
    };
    let mut shares: Vec<Share> = model.contributors().iter().filter_map(share).collect();
    let total: f64 = shares.iter().map(|it| it.of_variance).sum();
    shares.iter_mut().for_each(|it| it.of_variance /= total);
    shares.retain(|it| it.of_variance > 1e-6);
    shares.sort_by(|a, b| b.of_variance.total_cmp(&a.of_variance));
    let passing =
        what.starts_with("margin").then(|| values().filter(|&it| it >= 0.0).count() as f64 / samples.count() as f64);
    let (nominal, mean, sigma, builds, jammed) =
        (sign * samples.nominal, sign * samples.mean(), samples.sigma(), samples.count(), samples.left_out());
    samples.fault.is_none().then_some(Scattered {
        what,
        dim,
        nominal,
        mean,
        sigma,
        builds,
        jammed,
        passing,
        ends,
        histogram,
        shares,
    })
}

/// For each statement with a statistic, a report of the first measure that one is taken of.
fn underlying(model: &Model) -> Vec<Report> {
    let of = |span: Span, measures: Vec<Expr>, filter: &Option<(Condition, Span)>| {
        let (measure, dim) = model.graph.variables(&measures).into_iter().find_map(|var| match model.symbol(var) {
            Symbol::Statistic(statistic) => statistic.subject(&model.graph),
            _ => None,
        })?;
        Some(Report { name: String::new(), span, measure, dim, filter: filter.clone(), note: None })
    };
    let of_assertions =
        model.sampled.assertions.iter().filter_map(|it| of(it.span, it.condition.measures(), &it.filter));
    of_assertions
        .chain(model.sampled.reports.iter().filter_map(|it| of(it.span, vec![it.measure], &it.filter)))
        .collect()
}

/// Whether each build has a value of its own for a measure.
fn is_by_build(model: &Model, measure: Expr) -> bool {
    model.graph.variables(&[measure]).into_iter().all(|var| match model.symbol(var) {
        Symbol::SweptArea(_) | Symbol::Pieces(_) | Symbol::Count(Count::Layers) => false,
        other => other.operands().into_iter().all(|inner| is_by_build(model, inner)),
    })
}

pub fn tolerances(program: &Program, options: &Options) -> Result<Analysis, Refusal> {
    if program.has_errors() {
        return Err(Refusal::Errors(program.diagnostics.clone()));
    } else if program.model.tolerances.is_empty() {
        let span = program.model.params.first().map_or(Span::default(), |it| it.span);
        let error = Diagnostic::new(Code::BadValue, span, "no `param` has a tolerance, so every build is the same");
        return Err(Refusal::Errors(vec![error.help("give one, as in `param reach = 40 +- 0.1`")]));
    }
    let mut outcome = check(program, options);
    let (written, under) = (program.model.reports.clone(), underlying(&program.model));
    let mut bare = program.clone();
    (bare.model.assertions, bare.model.sampled, bare.model.studies, bare.model.reports) =
        (Vec::new(), Default::default(), Vec::new(), under.clone());
    let worst = if under.is_empty() { Vec::new() } else { check(&bare, options).reports };
    let (model, mut entries, mut columns) = (&program.model, Vec::new(), Vec::new());
    let mut add = |entry: Entry, filter: &Option<(Condition, Span)>, numbers: Vec<(&'static str, Dim, f64, Expr)>| {
        for (what, dim, sign, measure) in numbers.into_iter().filter(|it| is_by_build(model, it.3)) {
            let column = Column {
                number: Number::Least(model.graph.times(sign, measure)),
                filter: filter.clone(),
                span: entry.span,
            };
            columns.extend((columns.len() < MOST_COLUMNS).then_some((column, (entries.len(), what, dim, sign))));
        }
        entries.push(entry);
    };
    let checked = |it: &Assertion| {
        outcome.checks.iter().find(|check| check.span == it.span && check.context == it.context).cloned()
    };
    for assertion in &model.assertions {
        let conjuncts = assertion.condition.conjuncts();
        let margins = conjuncts.iter().filter_map(|it| if let Condition::Compare(it) = it { Some(it) } else { None });
        let is_range = matches!(margins.clone().collect::<Vec<_>>()[..], [a, b] if a.left == b.left && a.right_span == b.right_span);
        let names = if is_range { ["margin below", "margin above"] } else { ["margin"; 2] };
        let numbers = margins.enumerate().map(|(index, it)| {
            (names[index.min(1)], it.dim, 1.0, it.relation.excess(&model.graph, model.graph.sub(it.left, it.right)))
        });
        let entry = Entry {
            span: assertion.span,
            text: assertion.text.clone(),
            check: checked(assertion),
            reading: None,
            numbers: Vec::new(),
            advice: None,
        };
        add(entry, &assertion.filter, numbers.collect());
    }
    for (report, readings) in written.iter().map(|it| (it, &outcome.reports)).chain(under.iter().map(|it| (it, &worst)))
    {
        let claim = model.sampled.assertions.iter().find(|it| it.span == report.span);
        let reading = readings.iter().find(|it| it.span == report.span && it.name == report.name).cloned();
        let text = claim
            .map(|it| it.text.clone())
            .or((!report.name.is_empty()).then(|| report.name.clone()))
            .unwrap_or_else(|| program.quote(report.span));
        let entry = Entry {
            span: report.span,
            text,
            check: claim.and_then(checked),
            reading,
            numbers: Vec::new(),
            advice: None,
        };
        add(
            entry,
            &report.filter,
            vec![("lowest", report.dim, 1.0, report.measure), ("highest", report.dim, -1.0, report.measure)],
        );
    }
    let (columns, places): (Vec<Column>, Vec<_>) = columns.into_iter().unzip();
    let (samples, _) = sample(program, options, &columns).map_err(Refusal::Errors)?;
    for (samples, (entry, what, dim, sign)) in samples.iter().zip(places) {
        entries[entry].numbers.extend(scattered(model, samples, what, dim, sign));
    }
    for entry in &mut entries {
        if let [low, high] = &mut entry.numbers[..]
            && low.what == "lowest"
            && (high.nominal - low.nominal).abs() <= 1e-9 * low.nominal.abs()
            && (high.mean - low.mean).abs() <= 0.02 * low.sigma + 1e-9 * low.mean.abs()
        {
            low.what = "value";
            entry.numbers.pop();
        }
        let failed = entry.check.as_ref().filter(|it| it.verdict == Verdict::Refuted);
        entry.advice = failed.and_then(|failed| advise(program, options, failed, &entry.numbers));
    }
    entries.sort_by_key(|entry| entry.span);
    outcome
        .diagnostics
        .retain(|it| !matches!(it.code, Code::Refuted) && outcome.checks.iter().all(|check| check.span != it.span()));
    Ok(Analysis { outcome, entries })
}

/// The one tolerance that can make a failed assertion pass, and is tightened least for that.
fn advise(program: &Program, options: &Options, failed: &Check, numbers: &[Scattered]) -> Option<Advice> {
    let (mut alone, whole) = (program.clone(), &program.model);
    let model = &mut alone.model;
    (model.reports, model.sampled.reports, model.studies) = Default::default();
    for list in [&mut model.assertions, &mut model.sampled.assertions] {
        list.retain(|it| it.span == failed.span && it.context == failed.context);
    }
    let passes = |tolerances: &Range<usize>, share: f64| {
        let mut tightened = alone.clone();
        tightened.model.tighten(tolerances.clone(), share);
        let checks = check(&tightened, &Options { skips_margins: true, ..options.clone() }).checks;
        matches!(&checks[..], [it] if !matches!(it.verdict, Verdict::Refuted | Verdict::Undecided))
    };
    let weight = |name: &str| {
        numbers
            .iter()
            .flat_map(|it| &it.shares)
            .filter(|it| it.name == name)
            .map(|it| it.of_variance)
            .fold(0.0, f64::max)
    };
    let mut tried: Vec<(String, Range<usize>, f64)> = Vec::new();
    for it in whole.contributors() {
        // All the holes of one pin share its play.
        let name = it
            .zone
            .and_then(|zone| zone.hole)
            .map_or(it.name.to_owned(), |(pin, _)| format!("the play of {}", whole.pins[pin.0].name));
        match tried.last_mut().filter(|last| last.0 == name) {
            Some(last) => last.1.end = it.tolerances.end,
            None => tried.push((
                name,
                it.tolerances.clone(),
                if it.is_play() { 1e-9 * it.tolerances.len() as f64 } else { weight(it.name) },
            )),
        }
    }
    tried.sort_by(|a, b| b.2.total_cmp(&a.2));
    let (name, tolerances, _) = tried.into_iter().take(MOST_TRIED).find(|it| passes(&it.1, 0.0))?;
    let mut shares = [0.0, 1.0];
    for _ in 0..BISECTIONS {
        let middle = 0.5 * (shares[0] + shares[1]);
        shares[usize::from(!passes(&tolerances, middle))] = middle;
    }
    let (own, param) = (&whole.tolerances[tolerances.start], &whole.params[whole.tolerances[tolerances.start].param]);
    let (band, unit) = ([param.nominal - own.low, own.high - param.nominal], program.notation().unit(param.dim).1);
    // The wider side is rounded down to two digits.
    let wider = band[0].max(band[1]);
    let grain = unit * 10f64.powf((shares[0] * wider / unit).log10().floor() - 1.0);
    let rounded = [shares[1], shares[0]].map(|share| (share * wider / grain).floor() * grain / wider);
    let share = rounded.into_iter().find(|&share| share > 0.0 && passes(&tolerances, share)).unwrap_or(shares[0]);
    Some(Advice { name, dim: param.dim, band: band.map(|side| side * share) })
}
