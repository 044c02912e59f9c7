//! `mech size`: the range of one parameter over which every assertion holds.
//!
//! Each end is found by checking single values. The range between them is then proved as one wide tolerance.

use super::program::compile_with;
use super::{Answer, Options, Outcome, Program, Refusal, Verdict, check};
use crate::diagnostic::suggest;
use crate::sema::{Override, OverrideValue};
use crate::source::Files;
use crate::units::Dim;

/// The search doubles its reach this many times, from a sixty-fourth of the value.
const DOUBLINGS: i32 = 13;
/// Each end is given to this many significant digits.
const DIGITS: i32 = 5;

/// How far a whole number is followed each way.
const MOST_COUNTED: i32 = 50;

struct Sizer<'a> {
    compile: &'a dyn Fn(Option<OverrideValue>) -> Program,
    options: &'a Options,
    /// How far the parameter's own tolerance reaches below and above its value.
    band: [f64; 2],
}

struct End {
    value: f64,
    /// What fails just beyond; `None` if the search ended first.
    failure: Option<String>,
}

pub fn size(path: &str, text: &str, files: &dyn Files, name: &str, options: &Options) -> Result<Answer, Refusal> {
    let compile = |value: Option<OverrideValue>| {
        compile_with(path, text, files, options, value.map(|value| Override { name: name.to_owned(), value }))
    };
    let program = compile(None);
    let (model, notation) = (&program.model, program.notation());
    if program.has_errors() {
        return Err(Refusal::Errors(program.diagnostics));
    }
    let Some(index) = model.params.iter().position(|param| param.name == name) else {
        let hint = suggest(name, model.params.iter().map(|param| &*param.name))
            .map(|near| format!("; did you mean `{near}`?"));
        return Err(Refusal::Usage(format!(
            "the file has no numeric `param` named `{name}`{}",
            hint.unwrap_or_default()
        )));
    };
    let (param, tolerance) = (&model.params[index], model.tolerances.iter().find(|tolerance| tolerance.param == index));
    let sizer = Sizer {
        compile: &compile,
        options,
        band: tolerance.map_or([0.0; 2], |t| [t.low - param.nominal, t.high - param.nominal]),
    };
    let unit = notation.unit(param.dim).1;
    let reach = Some(param.nominal.abs()).filter(|&reach| reach > 0.0).unwrap_or(if param.dim == Dim::LENGTH {
        0.1 * model.size
    } else {
        1.0
    });
    let show = |value: f64| notation.digits(value, param.dim, 9);
    let is_count = param.dim == Dim::NONE && sizer.takes_only_whole(param.nominal);
    let offset =
        |step: i32| if is_count { f64::from(step + 1) } else { reach / 64.0 * 2f64.powf(f64::from(step) / 4.0) };
    let nearby = (0..=DOUBLINGS * 4).flat_map(|step| [offset(step), -offset(step)]);
    let mut candidates = [0.0]
        .into_iter()
        .chain(nearby)
        .map(|offset| param.nominal + offset)
        .chain((1..12).map(|k| param.nominal / 2f64.powi(k)));
    let Some(inside) = candidates.find(|&value| sizer.failure(value).is_none()) else {
        let why = sizer.failure(param.nominal).unwrap_or_default();
        return Ok(Answer {
            text: format!("no value of {name} that was tried passes\n  at {}: {why}\n", show(param.nominal)),
            is_success: false,
        });
    };
    let [low, high] = [-1.0, 1.0]
        .map(|way| if is_count { sizer.whole_end(inside, way) } else { sizer.end(inside, way * reach, unit) });
    let mut text =
        match (low.failure.as_ref().filter(|_| low.value.abs() > 1e-3 * reach || low.value < 0.0), &high.failure) {
            (Some(_), Some(_)) => format!("{name} passes from {} up to {}\n", show(low.value), show(high.value)),
            (None, Some(_)) => format!("{name} passes up to {}\n", show(high.value)),
            (Some(_), None) => format!("{name} passes from {} up\n", show(low.value)),
            (None, None) => format!("{name} passes at every value that was tried\n"),
        };
    for (word, end) in [("below", &low), ("above", &high)] {
        let beyond = end.failure.as_deref().unwrap_or("the search ended here");
        text += &format!("  {word} {}: {beyond}\n", show(end.value));
    }
    text += &match model.studies.iter().any(|study| !study.assertions.is_empty()) {
        true => "  only sampled, since an assertion stands in a study\n".to_owned(),
        false if is_count => "  proved for every whole number in that range\n".to_owned(),
        false => format!(
            "  proved at both ends{}\n",
            sizer.between(name, [low.value, inside, high.value], &|value| notation.value(value, param.dim))
        ),
    };
    Ok(Answer { text, is_success: true })
}

fn first_error(outcome: &Outcome) -> Option<String> {
    let error = outcome.diagnostics.iter().find(|diagnostic| diagnostic.is_error())?;
    Some(format!("{} (line {})", error.message, outcome.sources.position(error.span()).line))
}

impl Sizer<'_> {
    fn outcome(&self, value: OverrideValue) -> Outcome {
        let mut program = (self.compile)(Some(value));
        program.model.reports.clear();
        let refused = program
            .bad_overrides
            .drain(..)
            .map(|why| crate::diagnostic::Diagnostic::new(crate::diagnostic::Code::BadValue, Default::default(), why));
        program.diagnostics.extend(refused.collect::<Vec<_>>());
        check(&program, &Options { skips_margins: true, ..self.options.clone() })
    }

    /// What is known of the values between two that pass.
    fn between(&self, name: &str, [low, inside, high]: [f64; 3], show: &dyn Fn(f64) -> String) -> String {
        const SAMPLED: &str = "; between them it was only sampled";
        let whole = |nominal: f64| OverrideValue::Si { nominal, low: low + self.band[0], high: high + self.band[1] };
        // What is taken as drawn follows a set value, but not a tolerance. Then the wide tolerance is another mechanism.
        let [first, last] = [low, high].map(|nominal| (self.compile)(Some(whole(nominal))).model);
        if !first.has_dimensions_of(&last) {
            return SAMPLED.to_owned();
        }
        let outcome = self.outcome(whole(inside));
        let refuted = outcome.checks.iter().filter(|check| check.verdict == Verdict::Refuted);
        match refuted.flat_map(|check| &check.at).find(|setting| setting.name == name) {
            _ if first_error(&outcome).is_none() => " and for every value between".to_owned(),
            Some(gap) if self.failure(gap.value).is_some() => {
                format!(", but it fails between them, at {}", show(gap.value))
            }
            _ => SAMPLED.to_owned(),
        }
    }

    /// Whether the parameter counts something, as the rounds of a loop or the teeth of a gear.
    fn takes_only_whole(&self, value: f64) -> bool {
        let is_hemmed_in = value.fract() == 0.0 && self.is_refused(value - 0.01) && self.is_refused(value + 0.01);
        is_hemmed_in && !(self.is_refused(value - 1.0) && self.is_refused(value + 1.0))
    }

    /// The last whole number that passes, going one at a time.
    fn whole_end(&self, inside: f64, way: f64) -> End {
        let value = |step: i32| inside + way * f64::from(step);
        let failing = (1..=MOST_COUNTED).find_map(|step| Some((step, self.failure(value(step))?)));
        let (passing, failure) = failing.map_or((MOST_COUNTED, None), |(step, why)| (step - 1, Some(why)));
        End { value: value(passing), failure }
    }

    /// Whether the source itself rules this value out.
    fn is_refused(&self, value: f64) -> bool {
        let program = (self.compile)(Some(OverrideValue::Si { nominal: value, low: value, high: value }));
        program.has_errors()
    }

    /// Why the file fails with this value, if it does.
    fn failure(&self, value: f64) -> Option<String> {
        first_error(&self.outcome(OverrideValue::Si {
            nominal: value,
            low: value + self.band[0],
            high: value + self.band[1],
        }))
    }

    /// The last round number that passes on the way from `inside` in the direction of `reach`.
    fn end(&self, mut inside: f64, reach: f64, unit: f64) -> End {
        // A length that is hardly more than its own tolerance takes long to prove, and nobody wants it.
        let least = -4.0 * self.band[0];
        if reach < 0.0 && 0.0 < least && least < inside && self.is_refused(0.0) && self.failure(least).is_none() {
            return End { value: least, failure: None };
        }
        let start = inside;
        let mut outside = None;
        for doubling in 0..DOUBLINGS {
            let value = start + reach / 64.0 * 2f64.powi(doubling);
            match self.failure(value) {
                Some(why) => {
                    outside = Some((value, why));
                    break;
                }
                None => inside = value,
            }
        }
        let size = |value: f64| (value.abs().max(1e-3 * reach.abs()) / unit).log10().floor();
        let round = |value: f64, step: f64| {
            if reach > 0.0 { (value / step + 1e-6).floor() * step } else { (value / step - 1e-6).ceil() * step }
        };
        let step_at = |value: f64| unit * 10f64.powf(size(value) + f64::from(1 - DIGITS));
        let Some((mut outside, mut why)) = outside else {
            return End { value: round(inside, 100.0 * step_at(inside)), failure: None };
        };
        while (outside - inside).abs() > 1.001 * step_at(inside) {
            let middle = (0.5 * (inside + outside) / step_at(inside)).round() * step_at(inside);
            if (middle - inside) * (outside - middle) <= 0.0 {
                break;
            }
            match self.failure(middle) {
                Some(failure) => (outside, why) = (middle, failure),
                None => inside = middle,
            }
        }
        let rounded = round(inside, step_at(inside));
        End {
            value: if rounded == inside || self.failure(rounded).is_none() { rounded } else { inside },
            failure: Some(why),
        }
    }
}
