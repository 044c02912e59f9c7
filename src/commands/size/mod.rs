//! `mech size`: the stretches of one parameter over which every assertion holds.
//!
//! Stretches are found by checking single values, which can miss a narrow one. Each is then proved as one wide
//! tolerance, and is cut in two wherever that finds a failure. So a stretch that is called proved has no gap, however
//! narrow. Where no such proof can be had, the answer says that the stretch is only sampled.

mod probe;
mod search;

use super::Answer;
use crate::check::{Notation, Options, Refusal, compile_with};
use crate::diagnostic::suggest;
use crate::model::Param;
use crate::sema::{Override, OverrideValue};
use crate::source::Files;
use crate::units::Dim;
use probe::Prober;
use search::{Beyond, Evidence, Search, Stretch};

pub fn size(path: &str, text: &str, files: &dyn Files, name: &str, options: &Options) -> Result<Answer, Refusal> {
    let compile = |value: Option<OverrideValue>| {
        compile_with(
            path,
            text,
            files,
            options,
            Vec::from_iter(value.map(|value| Override { name: name.to_owned(), value })),
        )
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
    if model.zones.iter().flat_map(|zone| &model.tolerances[zone.tolerances.clone()]).any(|it| it.param == index) {
        return Err(Refusal::Usage(format!("`{name}` is a coordinate of a zone; give it a `param` of its own")));
    }
    let (param, tolerance) = (&model.params[index], model.tolerances.iter().find(|tolerance| tolerance.param == index));
    let band = tolerance.map_or([0.0; 2], |t| [t.low - param.nominal, t.high - param.nominal]);
    let prober = Prober::new(name, &compile, options, band);
    let usual = if param.dim == Dim::LENGTH { 0.1 * model.size } else { 1.0 };
    let reach = Some(param.nominal.abs()).filter(|&reach| reach > 0.0).unwrap_or(usual);
    let has_study =
        !model.sampled.assertions.is_empty() || model.studies.iter().any(|study| !study.assertions.is_empty());
    let mut search = Search::new(&prober, param.nominal, reach, notation.unit(param.dim).1, has_study);
    let is_count = param.dim == Dim::NONE && prober.takes_only_whole(param.nominal);
    let stretches = if is_count { search.whole_stretches() } else { search.stretches() };

    let wording = Wording { param, notation, reach };
    if stretches.is_empty() {
        let why = prober.failure(param.nominal).unwrap_or_default();
        let text = format!("no value of {name} that was tried passes\n  at {}: {why}\n", wording.show(param.nominal));
        return Ok(Answer { text, is_success: false });
    }
    let mut text: String = stretches.iter().map(|stretch| wording.stretch(stretch)).collect();
    if search.is_cut_short() {
        text += &format!("the search stopped at its limit of {} gaps, so more values may pass\n", search::MOST_GAPS);
    }
    Ok(Answer { text, is_success: true })
}

struct Wording<'a> {
    param: &'a Param,
    notation: Notation<'a>,
    reach: f64,
}

impl Wording<'_> {
    fn show(&self, value: f64) -> String {
        self.notation.digits(value, self.param.dim, 9)
    }

    fn stretch(&self, Stretch { ends: [low, high], evidence }: &Stretch) -> String {
        let (from, to) = (self.show(low.value), self.show(high.value));
        let starts = low.beyond != Beyond::Untried && (low.value.abs() > 1e-3 * self.reach || low.value < 0.0);
        let range = match (starts, high.beyond != Beyond::Untried) {
            _ if from == to => format!("at {to}"),
            (true, true) => format!("from {from} up to {to}"),
            (false, true) => format!("up to {to}"),
            (true, false) => format!("from {from} up"),
            _ if matches!(evidence, Evidence::Sampled(_)) => "everywhere".to_owned(),
            _ => "at every value that was tried".to_owned(),
        };
        let mut text = match evidence {
            Evidence::Sampled(_) if range == "everywhere" => {
                format!("{} passes at every value that was tried, but is only sampled\n", self.param.name)
            }
            Evidence::Sampled(_) => {
                format!("{} passes {range} at the values tried, but is only sampled\n", self.param.name)
            }
            _ => format!("{} passes {range}\n", self.param.name),
        };
        for (word, end) in [("below", low), ("above", high)] {
            let beyond = match &end.beyond {
                Beyond::Fails(why) => why,
                Beyond::Untried => "the search ended here",
                Beyond::Passes => "the next stretch adjoins",
            };
            text += &format!("  {word} {}: {beyond}\n", self.show(end.value));
        }
        let assuming =
            |clauses: &[String]| clauses.iter().map(|it| format!("  assuming that {it}\n")).collect::<String>();
        text + &match evidence {
            Evidence::Proved(clauses) => {
                format!("  proved at both ends and for every value between\n{}", assuming(clauses))
            }
            Evidence::Counted(clauses) => {
                format!("  proved for every whole number in that range\n{}", assuming(clauses))
            }
            Evidence::Sampled(why) => format!("  only sampled, since {why}\n"),
        }
    }
}
