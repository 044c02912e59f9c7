//! Everything that a check found, in SI units. `docs/check.schema.json` describes it.
//!
//! Fields may be added, but none may change. serde writes a number that is not finite as `null`.

use serde::{Serialize, Serializer};

use super::{Place, path_of, verdict_name};
use crate::check::{self, Outcome, Setting, Stretches};
use crate::diagnostic;
use crate::source::Sources;

const VERSION: u32 = 1;

pub fn render(outcomes: &[&Outcome]) -> String {
    pretty(&Document { version: VERSION, files: outcomes.iter().map(|outcome| File::new(outcome)).collect() })
}

/// A list in the form of a file's `diagnostics`.
#[cfg(feature = "scripting")]
pub fn diagnostics_json(sources: &Sources, diagnostics: &[diagnostic::Diagnostic]) -> String {
    pretty(&diagnostics.iter().map(|it| Diagnostic::new(sources, it)).collect::<Vec<_>>())
}

pub fn pretty(document: &impl Serialize) -> String {
    serde_json::to_string_pretty(document).expect("every key is a string") + "\n"
}

/// An object that keeps the order of its keys.
struct Object<'a, T>(Vec<(&'a str, T)>);

impl<T: Serialize> Serialize for Object<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

fn pose(settings: &[Setting]) -> Object<'_, f64> {
    Object(settings.iter().map(|setting| (&*setting.name, setting.value)).collect())
}

fn ranges(stretches: &[Stretches]) -> Object<'_, &[[f64; 2]]> {
    Object(stretches.iter().map(|along| (&*along.drive, &*along.ranges)).collect())
}

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    files: Vec<File<'a>>,
}

#[derive(Serialize)]
struct File<'a> {
    path: &'a str,
    diagnostics: Vec<Diagnostic<'a>>,
    checks: Vec<Check<'a>>,
    reports: Vec<Report<'a>>,
    drives: Vec<Drive<'a>>,
    dropped_tolerances: Object<'a, f64>,
    studies: Vec<Study<'a>>,
}

impl File<'_> {
    fn new(outcome: &Outcome) -> File<'_> {
        let sources = &outcome.sources;
        File {
            path: path_of(outcome),
            diagnostics: outcome.diagnostics.iter().map(|it| Diagnostic::new(sources, it)).collect(),
            checks: outcome.checks.iter().map(|check| Check::new(sources, check)).collect(),
            reports: outcome.reports.iter().map(|reading| Report::new(sources, reading)).collect(),
            drives: outcome.drives.iter().map(Drive::new).collect(),
            dropped_tolerances: pose(&outcome.made_exact),
            studies: outcome.studies.iter().map(|study| Study::new(sources, study)).collect(),
        }
    }
}

#[derive(Serialize)]
struct Diagnostic<'a> {
    code: &'static str,
    severity: &'static str,
    message: &'a str,
    help: Option<&'a str>,
    at: Object<'a, f64>,
    labels: Vec<Label<'a>>,
    fixes: Vec<Fix<'a>>,
}

#[derive(Serialize)]
struct Label<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    primary: bool,
    message: &'a str,
}

#[derive(Serialize)]
struct Fix<'a> {
    title: &'a str,
    edits: Vec<Edit<'a>>,
}

#[derive(Serialize)]
struct Edit<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    text: &'a str,
}

impl<'a> Diagnostic<'a> {
    fn new(sources: &'a Sources, diagnostic: &'a diagnostic::Diagnostic) -> Self {
        let label = |label: &'a diagnostic::Label| Label {
            place: Place::of(sources, label.span),
            primary: label.primary,
            message: &label.message,
        };
        let fix = |fix: &'a diagnostic::Fix| Fix {
            title: &fix.title,
            edits: fix.edits.iter().map(|(span, text)| Edit { place: Place::of(sources, *span), text }).collect(),
        };
        Diagnostic {
            code: diagnostic.code.as_str(),
            severity: diagnostic.severity.as_str(),
            message: &diagnostic.message,
            help: diagnostic.help.as_deref(),
            at: Object(diagnostic.at.iter().map(|(name, value)| (&**name, *value)).collect()),
            labels: diagnostic.labels.iter().map(label).collect(),
            fixes: diagnostic.fixes.iter().map(fix).collect(),
        }
    }
}

#[derive(Serialize)]
struct Check<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    text: &'a str,
    context: &'a str,
    verdict: &'static str,
    assumptions: &'a [String],
    margin: Option<Margin>,
    at: Object<'a, f64>,
    fails_over: Object<'a, &'a [[f64; 2]]>,
}

#[derive(Serialize)]
struct Margin {
    unit: String,
    found: f64,
    lower: f64,
}

impl<'a> Check<'a> {
    fn new(sources: &'a Sources, check: &'a check::Check) -> Self {
        Check {
            place: Place::of(sources, check.span),
            text: &check.text,
            context: &check.context,
            verdict: verdict_name(check.verdict),
            assumptions: &check.assumptions,
            margin: check.margin.map(|it| Margin { unit: it.dim.si_symbol(), found: it.found, lower: it.lower }),
            at: pose(&check.at),
            fails_over: ranges(&check.fails_over),
        }
    }
}

#[derive(Serialize)]
struct Report<'a> {
    name: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
    unit: String,
    min: f64,
    max: f64,
    lower: Option<f64>,
    upper: Option<f64>,
    tight: bool,
    min_at: Object<'a, f64>,
    max_at: Object<'a, f64>,
    note: Option<&'a str>,
    stretches: Object<'a, &'a [[f64; 2]]>,
}

impl<'a> Report<'a> {
    fn new(sources: &'a Sources, reading: &'a check::Reading) -> Self {
        // `null` is kept for studies, so a side without a bound gets the widest number.
        let bounds = reading.bounds.map(|[lower, upper]| [lower.max(f64::MIN), upper.min(f64::MAX)]);
        Report {
            name: &reading.name,
            place: Place::of(sources, reading.span),
            unit: reading.dim.si_symbol(),
            min: reading.min,
            max: reading.max,
            lower: bounds.map(|[lower, _]| lower),
            upper: bounds.map(|[_, upper]| upper),
            tight: reading.is_tight,
            min_at: pose(&reading.min_at),
            max_at: pose(&reading.max_at),
            note: reading.note.as_deref(),
            stretches: ranges(reading.stretches.as_slice()),
        }
    }
}

#[derive(Serialize)]
struct Drive<'a> {
    name: &'a str,
    unit: String,
    range: [f64; 2],
}

impl Drive<'_> {
    fn new(sweep: &check::Sweep) -> Drive<'_> {
        Drive { name: &sweep.name, unit: sweep.dim.si_symbol(), range: sweep.range }
    }
}

#[derive(Serialize)]
struct Study<'a> {
    name: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
    duration: Option<f64>,
    builds: usize,
    events: Vec<Event<'a>>,
    ledger: Option<Ledger<'a>>,
    springs: Vec<Spring<'a>>,
}

#[derive(Serialize)]
struct Event<'a> {
    time: f64,
    element: &'a str,
    change: &'static str,
}

#[derive(Serialize)]
struct Ledger<'a> {
    r#in: Vec<Entry<'a>>,
    out: Vec<Entry<'a>>,
    heat: Vec<Entry<'a>>,
    kinetic: f64,
    potential: f64,
    error: f64,
}

#[derive(Serialize)]
struct Entry<'a> {
    element: &'a str,
    energy: f64,
}

#[derive(Serialize)]
struct Spring<'a> {
    name: &'a str,
    tension: f64,
    deflection: f64,
}

impl<'a> Study<'a> {
    fn new(sources: &'a Sources, study: &'a check::Account) -> Self {
        let entries =
            |list: &'a [(String, f64)]| list.iter().map(|it| Entry { element: &it.0, energy: it.1 }).collect();
        let ledger = |it: &'a check::Ledger| Ledger {
            r#in: entries(&it.put_in),
            out: entries(&it.taken_out),
            heat: entries(&it.heat),
            kinetic: it.kinetic,
            potential: it.potential,
            error: it.error,
        };
        let event = |it: &'a check::Happening| Event { time: it.time, element: &it.element, change: it.change };
        let spring =
            |it: &'a check::Strain| Spring { name: &it.spring, tension: it.tension, deflection: it.deflection };
        Study {
            name: &study.name,
            place: Place::of(sources, study.span),
            duration: study.duration,
            builds: study.builds,
            events: study.events.iter().map(event).collect(),
            ledger: study.ledger.as_ref().map(ledger),
            springs: study.strains.iter().map(spring).collect(),
        }
    }
}
