//! `mech draw` and `mech view`

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use super::output::{self, Console};
use super::progress::with_progress;
use super::{Status, args, inputs};
use crate::api::Error;
use crate::api::disk::Disk;
use crate::check::{Notation, Outcome, Program, Setting, Watch};
use crate::diagnostic::suggest;
use crate::source::Files;
use crate::units::{self, Dim};
use crate::{commands, draw, report};

const POLL: Duration = Duration::from_millis(100);
/// How often the files are looked at during a check.
const BUSY_POLL: Duration = Duration::from_millis(20);

pub fn draw(args: &args::Draw, console: &Console) -> Result<Status, Error> {
    let extension = args.picture.output.path.as_deref().and_then(Path::extension).map(|it| it.to_ascii_lowercase());
    if extension.is_some_and(|it| ["png", "jpg", "jpeg", "gif", "pdf"].iter().any(|other| it == *other)) {
        return Err(Error::new("`mech draw` writes SVG only; name a `.svg` file"));
    }
    make(
        &args.picture,
        (&args::Packages { package: Vec::new() }, Some(false)),
        &Disk,
        None,
        console,
        |program, outcome| {
            let settings = args.at.iter().map(|(name, value)| setting(name, value, program, outcome));
            let at = settings.collect::<Result<Vec<_>, _>>()?;
            Ok(if args.animate { draw::animation(program, outcome) } else { draw::drawing(program, outcome, &at) })
        },
    )
}

pub fn view(args: &args::View, console: &Console) -> Result<Status, Error> {
    let page = |program: &Program, outcome: &Outcome, watch: Option<Watch>| {
        let named = args.study.as_deref().map(|name| program.study_named(name)).transpose().map_err(Error::new)?;
        if args.sheet {
            let checker = args.picture.budget.limit(args.picture.model.overrides.checker());
            return Ok(draw::review(program, outcome, named, &checker.options(watch)));
        }
        Ok(draw::page(program, outcome, named.or(program.model.default_study()), watch))
    };
    let write = |files: &dyn Files, watch: Option<Watch>| {
        make(
            &args.picture,
            (&args.packages, args.pairs.then_some(true)),
            files,
            watch.clone(),
            console,
            |program, outcome| page(program, outcome, watch),
        )
    };
    let file = &args.picture.model.file;
    if !args.watch {
        return write(&Disk, None);
    }
    if inputs::is_stream(file) {
        return Err(Error::new("`--watch` needs a file, not standard input"));
    }
    let mut watched = Watched::of(file);
    write(&watched, Some(watched.while_unchanged()))?;
    loop {
        console.say("watching for changes; Ctrl-C ends it\n");
        watched.wait_for_change();
        watched = Watched::of(file);
        // An editor may have the file away for a moment, so nothing ends the watch now.
        write(&watched, Some(watched.while_unchanged())).unwrap_or_else(|error| console.complain(&error));
    }
}

/// A failure is worth a picture, so only a file that does not describe a whole mechanism fails the command.
/// Unless `shows_pairs` says, only a robot gets the pairs that can meet.
fn make(
    args: &args::Picture,
    (packages, shows_pairs): (&args::Packages, Option<bool>),
    files: &dyn Files,
    watch: Option<Watch>,
    console: &Console,
    picture: impl FnOnce(&Program, &Outcome) -> Result<String, Error>,
) -> Result<Status, Error> {
    let checker = args.budget.limit(args.model.overrides.checker());
    let Some(opened) = super::robot::open(&args.model.file, packages, files, console)? else {
        return Ok(Status::Failed);
    };
    let program = checker.compile_with(&opened.input, files)?;
    if !program.model.is_whole {
        return Ok(console.show(&program.sources, &program.diagnostics).max(Status::Failed));
    }
    let outcome = with_progress(1, |progress| {
        let watch = watch.clone().or(progress.watch(0));
        let mut outcome = checker.prove(&program, watch.clone());
        let pairs =
            shows_pairs.unwrap_or(opened.is_robot).then(|| commands::pairs(&program, 0.0, &checker.options(watch)));
        pairs.iter().flatten().for_each(|pairs| commands::pairs_as_outcome(&program, pairs, &mut outcome));
        outcome
    });
    let goes_on = || watch.as_ref().is_none_or(|watch| watch(1.0));
    let Some(text) = goes_on().then(|| picture(&program, &outcome)).filter(|_| goes_on()) else {
        return Ok(Status::Passed);
    };
    output::deliver(args.output.path.as_deref(), &args.model.file, text?)?;
    if outcome.has_errors() {
        console.say(format_args!("drawn, but its check {}", report::summary(&[&outcome], report::Paint::Plain)));
    }
    Ok(Status::Passed)
}

/// The value of a drive or a toleranced parameter, which must lie in its range.
fn setting(name: &str, text: &str, program: &Program, outcome: &Outcome) -> Result<Setting, Error> {
    let model = &program.model;
    let drives = outcome.drives.iter().map(|drive| (&*drive.name, drive.dim, drive.range));
    let params = model
        .tolerances
        .iter()
        .map(|it| (&*model.params[it.param].name, model.params[it.param].dim, [it.low, it.high]));
    let known = drives.chain(params);
    let refusal = |reason: String| Error::new(format!("cannot draw `{name}` at {text}: {reason}"));
    let Some((_, dim, range)) = known.clone().find(|(known, ..)| *known == name) else {
        let hint = suggest(name, known.map(|(known, ..)| known)).map(|close| format!("; did you mean `{close}`?"));
        return Err(refusal(format!(
            "no drive or tolerance of that name moves the mechanism{}",
            hint.unwrap_or_default()
        )));
    };
    let [low, high] = range.map(|end| Notation(&model.unit).value(end, dim));
    let value = quantity(text, dim, model.unit.metres)
        .ok_or_else(|| refusal(format!("it takes {}, such as {high}", dim.describe())))?;
    // An end that is copied from a message has been rounded.
    let slack = 1e-3 * (range[1] - range[0]);
    if !(range[0] - slack..=range[1] + slack).contains(&value) {
        return Err(refusal(format!("it only goes from {low} to {high}")));
    }
    Ok(Setting { name: name.to_owned(), dim, value: value.max(range[0]).min(range[1]) })
}

/// A number and one unit, in SI. As in a file, a length may leave its unit out, and so may zero.
pub fn quantity(text: &str, dim: Dim, length_unit: f64) -> Option<f64> {
    let number = text.trim_end_matches(|character: char| !character.is_ascii_digit() && character != '.');
    let value: f64 = number.replace('−', "-").parse().ok()?;
    match text[number.len()..].trim() {
        "" if dim == Dim::LENGTH => Some(value * length_unit),
        "" => (dim == Dim::NONE || value == 0.0).then_some(value),
        symbol => units::lookup(symbol).filter(|unit| unit.dim == dim).map(|unit| value * unit.factor),
    }
}

/// The length that a flag gives, which must be above zero; or zero too, if it `may_be_zero`.
pub fn length(flag: &str, text: Option<&str>, program: &Program, may_be_zero: bool) -> Result<Option<f64>, Error> {
    let Some(text) = text else { return Ok(None) };
    let length = quantity(text, Dim::LENGTH, program.model.unit.metres)
        .filter(|&it| (0.0..1e15).contains(&it) && (may_be_zero || it > 0.0));
    let sign = if may_be_zero { "of zero or more" } else { "above zero" };
    length
        .map(Some)
        .ok_or_else(|| Error::new(format!("`--{flag}` takes a length {sign}, such as 3mm, and not `{text}`")))
}

type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    fs::metadata(path).ok().and_then(|entry| Some((entry.modified().ok()?, entry.len())))
}

/// The disk, and the state in which each file was before it was read.
#[derive(Clone)]
struct Watched(Arc<Mutex<Vec<(PathBuf, Stamp)>>>);

impl Watched {
    fn of(file: &Path) -> Watched {
        Watched(Arc::new(Mutex::new(vec![(file.to_owned(), stamp(file))])))
    }

    fn stamps(&self) -> MutexGuard<'_, Vec<(PathBuf, Stamp)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_unchanged(&self) -> bool {
        self.stamps().iter().all(|(path, before)| stamp(path) == *before)
    }

    fn wait_for_change(&self) {
        while self.is_unchanged() {
            thread::sleep(POLL);
        }
    }

    /// Cancels the work once a file has changed.
    fn while_unchanged(&self) -> Watch {
        let (watched, last) = (self.clone(), Mutex::new((Instant::now(), true)));
        Arc::new(move |_| {
            let mut last = last.lock().unwrap_or_else(PoisonError::into_inner);
            if last.1 && last.0.elapsed() >= BUSY_POLL {
                *last = (Instant::now(), watched.is_unchanged());
            }
            last.1
        })
    }
}

impl Files for Watched {
    fn read(&self, path: &Path) -> Result<Vec<u8>, String> {
        self.stamps().push((path.to_owned(), stamp(path)));
        Disk.read(path)
    }

    fn has(&self, path: &Path) -> bool {
        Disk.has(path)
    }

    fn is_past_limit(&self, path: &Path) -> bool {
        Disk.is_past_limit(path)
    }
}
