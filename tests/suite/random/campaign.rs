//! The soundness campaign. `cargo test` runs a slice; this runs it all, and prints the counts:
//!
//! ```text
//! cargo test --release --test suite whole_campaign -- --ignored --nocapture
//! ```
//!
//! | variable | what it sets |
//! | --- | --- |
//! | `MECHANISMS`, `FIRST_SEED` | how many seeds are tried, and from which on |
//! | `FAMILIES` | the only families whose seeds are tried, with commas between them |
//! | `MECH_BINARY` | the full path of another build of `mech`, to try in place of this one |
//!
//! A file that goes wrong is printed, and kept with the files that it names.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use fastrand::Rng;

use super::families::{self, FAMILIES, Family};
use super::judge::{Finding, Record};
use super::relations;
use super::subject::Input;
use super::trial::Trial;
use super::view::View;
use crate::support::assert_none;

/// The most of all assertions that may be undecided on the default budget.
const UNDECIDED_SHARE: f64 = 0.001;

/// Seeds enough for every family to have a turn, and for most to have three.
const SLICE: u64 = 135;

#[derive(Default)]
struct Tally {
    mechanisms: usize,
    faulty: usize,
    files: usize,
    assertions: usize,
    findings: BTreeMap<Finding, usize>,
    time: Duration,
}

/// One mechanism, written in the plain view and in a random one.
pub fn writings(family: &Family, random: &mut Rng) -> [Trial; 2] {
    let attempt = || {
        let design = random.u64(..);
        let write = |view: &View| (family.write)(&mut Rng::with_seed(design), view);
        Some([write(&View::PLAIN)?, (0..10).find_map(|_| write(&View::random(random, family.may_tilt)))?])
    };
    std::iter::repeat_with(attempt).flatten().next().unwrap()
}

/// Each mechanism is tried in two views. Now and then it is also tightened, or has some of its numbers changed.
fn experiment(seed: u64) -> Vec<Record> {
    let random = &mut Rng::with_seed(seed);
    let [plain, other] = writings(Family::of(seed), random);
    let truths = plain.truths();
    let (first, mut second) = (plain.run(&truths), other.run(&truths));
    relations::agree(&other, &first, &mut second);
    let more = match random.u8(..3) {
        0 => relations::tighten(&plain, &first).into_iter().collect(),
        1 => relations::change_numbers(&plain, random, 3),
        _ => Vec::new(),
    };
    [first, second].into_iter().chain(more).collect()
}

/// Keeps the files of a record that is not all as it should be, and gives the words for its worst finding if that is a fault.
fn review(label: &str, record: &Record) -> Option<String> {
    let (worst, why) =
        record.findings.iter().max_by_key(|(finding, _)| finding).filter(|it| it.0 >= Finding::Undecided)?;
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("campaign").join(label);
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join(Input::NAME), &record.input.source).unwrap();
    record.input.files.iter().for_each(|(name, bytes)| fs::write(folder.join(name), bytes).unwrap());
    let words = format!("{worst:?} in {}: {why}", folder.display());
    println!("{words}\n{}", if worst.is_fault() { &record.input.source } else { "" });
    worst.is_fault().then_some(words)
}

impl Tally {
    fn add(&mut self, records: &[Record], time: Duration) {
        let findings = || records.iter().flat_map(|record| &record.findings).map(|(finding, _)| *finding);
        self.mechanisms += 1;
        self.faulty += usize::from(findings().any(Finding::is_fault));
        self.files += records.len();
        self.assertions += records.iter().map(|record| record.verdicts.len()).sum::<usize>();
        self.time += time;
        findings().for_each(|finding| *self.findings.entry(finding).or_default() += 1);
    }

    fn print(&self, name: &str) {
        let Self { mechanisms, faulty, files, assertions, findings, time } = self;
        println!(
            "{name:<22}{mechanisms:>11}{faulty:>7}{files:>7}{assertions:>11}{:>8.1}  {findings:?}",
            time.as_secs_f64()
        );
    }
}

/// Fails on any wrong answer, and returns the share of the assertions that were left undecided.
fn campaign(seeds: impl Iterator<Item = u64> + Send, run: impl Fn(u64) -> (&'static str, Vec<Record>) + Sync) -> f64 {
    let waiting = Mutex::new(seeds);
    let results = Mutex::new((Tally::default(), BTreeMap::<&str, Tally>::new(), Vec::new()));
    let work = || {
        for seed in std::iter::from_fn(|| waiting.lock().unwrap().next()) {
            let start = Instant::now();
            let (name, records) = run(seed);
            let (time, (all, families, faults)) = (start.elapsed(), &mut *results.lock().unwrap());
            all.add(&records, time);
            families.entry(name).or_default().add(&records, time);
            faults.extend((0..).zip(&records).filter_map(|(index, it)| review(&format!("{name}_{seed}_{index}"), it)));
        }
    };
    thread::scope(|scope| (0..thread::available_parallelism().unwrap().get()).for_each(|_| _ = scope.spawn(work)));
    let (all, families, faults) = results.into_inner().unwrap();
    println!("{:<22} mechanisms faulty  files assertions seconds  findings", "family");
    families.iter().for_each(|(name, tally)| tally.print(name));
    all.print("all");
    assert_none(&faults);
    all.findings.get(&Finding::Undecided).map_or(0.0, |&undecided| undecided as f64 / all.assertions as f64)
}

fn of_its_family(seed: u64) -> (&'static str, Vec<Record>) {
    (Family::of(seed).name, experiment(seed))
}

fn hard(seed: u64) -> (&'static str, Vec<Record>) {
    let trial = families::hard_trial(seed);
    ("hard", vec![trial.run(&trial.truths())])
}

#[test]
fn a_slice_of_the_campaign_is_clean() {
    assert!(campaign(0..SLICE, of_its_family) < UNDECIDED_SHARE);
}

/// With tolerances, their extremes lie on ridges, on kinks that move, or beside a limit.
#[test]
fn the_hard_trials_are_decided() {
    assert_eq!(campaign([210, 1491, 2411, 2569, 3230, 3351, 3571, 3761, 3809].into_iter(), hard), 0.0);
}

/// Some have tolerances that shift their limits far. In the others, rounding keeps the remainder of a cell level.
#[test]
fn the_hard_motions_are_enclosed() {
    assert_eq!(campaign([3871, 3951, 8771, 6036, 6392, 7572].into_iter(), hard), 0.0);
}

#[test]
#[ignore = "it takes minutes"]
fn the_whole_campaign_is_clean() {
    let setting = |name: &str, default: u64| env::var(name).map_or(default, |value| value.parse().unwrap());
    let chosen = env::var("FAMILIES").ok();
    for name in chosen.iter().flat_map(|names| names.split(',')) {
        assert!(FAMILIES.iter().any(|family| family.name == name), "no family is called `{name}`");
    }
    let is_chosen =
        |&seed: &u64| chosen.as_ref().is_none_or(|names| names.split(',').any(|it| it == Family::of(seed).name));
    let seeds = (setting("FIRST_SEED", 0)..).filter(is_chosen).take(setting("MECHANISMS", 10_000) as usize);
    assert!(campaign(seeds, of_its_family) < UNDECIDED_SHARE);
}
