//! The soundness campaign. `cargo test` runs a slice; this runs it all, and prints the counts:
//!
//! ```text
//! cargo test --release --test suite whole_campaign -- --ignored --nocapture
//! ```
//!
//! `MECHANISMS=500` sets how many, and `FIRST_SEED` where to start. The source of each trial that goes wrong is kept.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Mutex;
use std::thread;

use fastrand::Rng;

use super::drawing::View;
use super::planar::{Recipe, Travel};
use super::spatial::{self, Kind};
use super::trial::{Finding, Trial};
use crate::support::assert_none;

#[derive(Clone, Copy, Debug)]
enum Family {
    /// With the number of loops.
    Planar(usize, Travel),
    Toleranced(usize, Travel),
    /// A planar linkage of spatial bodies.
    Hinged(usize),
    Spatial(Kind),
}

const FAMILIES: [Family; 20] = [
    Family::Planar(1, Travel::Range),
    Family::Planar(2, Travel::Sketched),
    Family::Planar(2, Travel::Range),
    Family::Planar(3, Travel::Range),
    Family::Planar(1, Travel::LimitToLimit),
    Family::Planar(2, Travel::LimitToLimit),
    Family::Planar(2, Travel::Backward),
    Family::Planar(0, Travel::TwoDrives),
    Family::Planar(1, Travel::TwoDrives),
    Family::Toleranced(1, Travel::Range),
    Family::Toleranced(2, Travel::Range),
    Family::Toleranced(1, Travel::LimitToLimit),
    Family::Hinged(2),
    Family::Spatial(Kind::Rssr),
    Family::Spatial(Kind::Spherical),
    Family::Spatial(Kind::SliderCrank),
    Family::Spatial(Kind::Wishbone),
    Family::Spatial(Kind::Bennett),
    Family::Spatial(Kind::Arm(1)),
    Family::Spatial(Kind::Arm(2)),
];

impl Family {
    fn trial(self, random: &mut Rng) -> Option<Trial> {
        let (loops, travel) = match self {
            Self::Planar(loops, travel) | Self::Toleranced(loops, travel) => (loops, travel),
            Self::Hinged(loops) => (loops, Travel::Range),
            Self::Spatial(kind) => return spatial::trial(random, kind),
        };
        let design = Recipe { loops, travel, has_tolerances: matches!(self, Self::Toleranced(..)) }.design(random);
        let view = if random.bool() { View::PLAIN } else { View::random(random) };
        design.trial(random, &View { is_spatial: matches!(self, Self::Hinged(_)), ..view })
    }
}

/// The findings of one trial, and the words for the worst if that is a fault.
fn run(seed: u64) -> (Vec<Finding>, Option<String>) {
    let (family, mut random) = (FAMILIES[seed as usize % FAMILIES.len()], Rng::with_seed(seed));
    let record = std::iter::repeat_with(|| family.trial(&mut random)).flatten().next().unwrap().run();
    let (worst, why) = record.findings.iter().max_by_key(|(finding, _)| finding).unwrap();
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("trial_{seed}.mech"));
    let words = format!("{} {family:?} {worst:?}: {why}", path.display());
    let undecided = record.findings.iter().filter(|(finding, _)| *finding == Finding::Undecided).count();
    if *worst != Finding::Right {
        fs::write(&path, &record.source).unwrap();
        println!("{words} ({undecided} undecided)");
    }
    (record.findings.iter().map(|(finding, _)| *finding).collect(), (*worst > Finding::Loose).then_some(words))
}

/// Fails on any wrong answer, and returns the share of the assertions that were left undecided.
fn campaign(seeds: impl Iterator<Item = u64> + Clone + Send) -> f64 {
    let waiting = Mutex::new(seeds.clone());
    let work = || std::iter::from_fn(|| waiting.lock().unwrap().next()).map(run).collect::<Vec<_>>();
    let trials: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> = (0..thread::available_parallelism().unwrap().get()).map(|_| scope.spawn(work)).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    let (mut counts, mut faults) = (BTreeMap::<Finding, usize>::new(), Vec::new());
    for (findings, fault) in trials {
        findings.into_iter().for_each(|finding| *counts.entry(finding).or_default() += 1);
        faults.extend(fault);
    }
    println!("{} mechanisms, whose assertions and reports came out {counts:?}", seeds.count());
    assert_none(&faults);
    let assertions = counts.values().sum::<usize>() * 4 / 5;
    counts.get(&Finding::Undecided).map_or(0.0, |&undecided| undecided as f64 / assertions as f64)
}

#[test]
fn a_slice_of_the_campaign_is_clean() {
    assert!(campaign(0..60) < 0.001);
}

/// With tolerances, their extremes lie on ridges, on kinks that move, or beside a limit.
#[test]
fn the_hard_trials_are_decided() {
    assert_eq!(campaign([210, 1491, 2411, 2569, 3230, 3351, 3571, 3761, 3809].into_iter()), 0.0);
}

/// Some have tolerances that shift their limits far. In the others, rounding keeps the remainder of a cell level.
#[test]
fn the_hard_motions_are_enclosed() {
    assert_eq!(campaign([3871, 3951, 8771, 6036, 6392, 7572].into_iter()), 0.0);
}

#[test]
#[ignore = "it takes minutes"]
fn the_whole_campaign_is_clean() {
    let setting = |name: &str, default: u64| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let first = setting("FIRST_SEED", 0);
    assert!(campaign(first..first + setting("MECHANISMS", 10_000)) < 0.001);
}
