//! Finds the stretches of values that pass, and what can be proved of each.

use super::probe::{Prober, Proof};
use crate::math::GoldenSection;

/// The search doubles its reach this many times, from a sixty-fourth of the value.
const DOUBLINGS: i32 = 12;
/// It also takes this many even steps each way, out to the size of the value.
const EVEN_STEPS: i32 = 8;
/// Each end is given to this many significant digits.
const DIGITS: i32 = 5;
/// How far a whole number is followed each way, and through how many failures in a row once one has passed.
const MOST_COUNTED: i32 = 50;
const MOST_MISSED: i32 = 12;
/// A stretch is cut at no more gaps than this.
pub const MOST_GAPS: usize = 64;
/// A range that is neither proved nor refuted is halved this many times.
const HALVINGS: usize = 3;
/// A stretch that cannot be proved is tried at this many even steps, and then where each margin dips.
const SAMPLES: usize = 32;
/// How many steps narrow down one dip or peak of a margin, and how many of those are followed.
const NARROWINGS: usize = 24;
const MOST_FOLLOWED: usize = 8;

#[derive(Clone, PartialEq)]
pub enum Beyond {
    Fails(String),
    Untried,
    /// Another stretch, of which more or less is known.
    Passes,
}

#[derive(Clone)]
pub struct End {
    pub value: f64,
    pub beyond: Beyond,
}

pub enum Evidence {
    /// For every value, or for every whole number, on these assumptions.
    Proved(Vec<String>),
    Counted(Vec<String>),
    /// With the reason.
    Sampled(&'static str),
}

pub struct Stretch {
    pub ends: [End; 2],
    pub evidence: Evidence,
}

const IN_A_STUDY: &str = "an assertion stands in a study";
const FOLLOWS_DRAWING: &str = "what is measured from the drawing, or a drive's range, changes with it";
const UNDECIDED: &str = "the check of the whole range as one tolerance was undecided";

pub struct Search<'a> {
    prober: &'a Prober<'a>,
    nominal: f64,
    /// The size of the values that are of interest, and that of the unit in which they are shown.
    reach: f64,
    unit: f64,
    has_study: bool,
    gaps: usize,
}

impl<'a> Search<'a> {
    pub fn new(prober: &'a Prober<'a>, nominal: f64, reach: f64, unit: f64, has_study: bool) -> Self {
        Self { prober, nominal, reach, unit, has_study, gaps: 0 }
    }

    /// Whether there were so many gaps that some stretches are left out.
    pub fn is_cut_short(&self) -> bool {
        self.gaps > MOST_GAPS
    }

    fn passes(&self, value: f64) -> bool {
        self.prober.probe(value, false).failure.is_none()
    }

    /// The runs of whole numbers that pass, in rising order.
    pub fn whole_stretches(&self) -> Vec<Stretch> {
        let mut values = vec![self.nominal];
        for way in [-1.0, 1.0] {
            let mut last_pass = self.passes(self.nominal).then_some(0);
            for step in 1..=MOST_COUNTED {
                let value = self.nominal + way * f64::from(step);
                values.push(value);
                last_pass = self.passes(value).then_some(step).or(last_pass);
                if last_pass.is_some_and(|last| step - last >= MOST_MISSED) {
                    break;
                }
            }
        }
        values.sort_by(f64::total_cmp);
        let end = |value: f64, next: f64| {
            let why = values.contains(&next).then(|| self.prober.failure(next)).flatten();
            End { value, beyond: why.map_or(Beyond::Untried, Beyond::Fails) }
        };
        let stretch = |run: &[f64]| {
            let (low, high) = (run[0], run[run.len() - 1]);
            let clauses = run.iter().flat_map(|&value| self.prober.probe(value, false).assumptions.clone());
            let evidence =
                if self.has_study { Evidence::Sampled(IN_A_STUDY) } else { Evidence::Counted(distinct(clauses)) };
            Stretch { ends: [end(low, low - 1.0), end(high, high + 1.0)], evidence }
        };
        let runs = values.chunk_by(|&a, &b| self.passes(a) == self.passes(b));
        runs.filter(|run| self.passes(run[0])).map(stretch).collect()
    }

    /// In rising order.
    pub fn stretches(&mut self) -> Vec<Stretch> {
        let (mut values, floor) = self.values_to_try(1);
        if !values.iter().any(|&value| self.passes(value)) {
            values = self.values_to_try(4).0;
        }
        values.extend(self.passes_between_failures(&values));
        values.sort_by(f64::total_cmp);
        let (mut found, mut first) = (Vec::new(), 0);
        for run in values.chunk_by(|&a, &b| self.passes(a) == self.passes(b)).collect::<Vec<_>>() {
            let (low, high, after) = (run[0], run[run.len() - 1], first + run.len());
            if self.passes(low) {
                let below = first.checked_sub(1).filter(|_| Some(low) != floor).map(|before| values[before]);
                let ends =
                    [(low, below, 1.0), (high, values.get(after).copied(), -1.0)].map(|(inside, outside, way)| {
                        outside.map_or_else(|| self.open_end(inside, way, run), |outside| self.end(inside, outside))
                    });
                self.evaluate(ends, HALVINGS, &mut found);
            }
            first = after;
        }
        joined(found)
    }

    /// Values in rising order, with so many to each doubling; and the least that is worth trying, if there is one.
    fn values_to_try(&self, density: i32) -> (Vec<f64>, Option<f64>) {
        let far = (0..=DOUBLINGS * density).map(|step| 2f64.powf(f64::from(step) / f64::from(density)) / 64.0);
        let even = (1..EVEN_STEPS * density).map(|step| f64::from(step) / f64::from(EVEN_STEPS * density));
        let offsets = far.chain(even).flat_map(|share| [share, -share]).chain([0.0]);
        let mut values: Vec<f64> = offsets.map(|share| self.nominal + share * self.reach).collect();
        values.extend((4..if density > 1 { 12 } else { 7 }).map(|halvings| self.nominal / 2f64.powi(halvings)));
        // A length that is hardly more than its own tolerance takes long to prove, and nobody wants it.
        let floor = Some(-4.0 * self.prober.band[0])
            .filter(|&least| 0.0 < least && least < self.nominal && self.prober.is_refused(0.0));
        values.retain(|&value| floor.is_none_or(|floor| value > floor));
        values.extend(floor);
        values.sort_by(f64::total_cmp);
        values.dedup();
        (values, floor)
    }

    /// Looks for a narrow stretch between failures: where one kind gives way to another, and where a miss is least.
    fn passes_between_failures(&self, values: &[f64]) -> Vec<f64> {
        let place = |value: f64| self.prober.probe(value, false).failure.as_ref().map(|&(_, span)| span);
        let change = |pair: &[f64]| {
            let ([mut low, mut high], before) = ([pair[0], pair[1]], place(pair[0]));
            while (high - low) > self.step_at(low) {
                let middle = 0.5 * (low + high);
                match place(middle) {
                    None => return Some(middle),
                    same if same == before => low = middle,
                    _ => high = middle,
                }
            }
            None
        };
        // Where the source itself is refused, as for a length below zero, there is nothing to come between.
        let is_measured = |value: f64| place(value).is_some() && !self.prober.is_refused(value);
        let changes =
            values.windows(2).filter(|it| place(it[0]) != place(it[1]) && it.iter().all(|&it| is_measured(it)));
        let mut found: Vec<f64> = changes.take(MOST_FOLLOWED).filter_map(change).collect();

        let miss = |value: f64| {
            let probe = self.prober.probe(value, false);
            let least = probe.margins.iter().map(|it| it.1).fold(0.0, f64::min);
            if probe.failure.is_some() && least == 0.0 { f64::INFINITY } else { -least }
        };
        let fails_throughout = |three: &&[f64]| three.iter().all(|&it| !self.passes(it) && miss(it).is_finite());
        let peaks = values.windows(3).filter(fails_throughout).filter(|it| is_dip([0, 1, 2].map(|k| miss(it[k]))));
        found.extend(peaks.take(MOST_FOLLOWED).filter_map(|three| narrow(three, miss, |value| self.passes(value))));
        found
    }

    /// Adds what is known of a range whose ends pass to `found`.
    fn evaluate(&mut self, [low, high]: [End; 2], halvings: usize, found: &mut Vec<Stretch>) {
        let range = [low.value, high.value];
        let middle = self.rounded(0.5 * (low.value + high.value));
        let has_middle = low.value < middle && middle < high.value;
        let nominal =
            if (low.value..=high.value).contains(&self.nominal) { self.nominal } else { 0.5 * (range[0] + range[1]) };
        let proof = match self.has_study {
            true => Proof::Impossible(Vec::new()),
            false if low.value == high.value => Proof::Holds(self.prober.probe(low.value, false).assumptions.clone()),
            false => self.prober.prove(range, nominal),
        };
        let (named, why) = match proof {
            Proof::Holds(clauses) => {
                return found.push(Stretch { ends: [low, high], evidence: Evidence::Proved(clauses) });
            }
            Proof::Lacks(named) => (named, UNDECIDED),
            Proof::Impossible(named) => (named, if self.has_study { IN_A_STUDY } else { FOLLOWS_DRAWING }),
        };
        // A build that fails belongs to each nominal value within the parameter's own tolerance of it.
        let near = named.iter().flat_map(|value| [0.0, self.prober.band[0], self.prober.band[1]].map(|it| value - it));
        let mut gap = near
            .chain([middle])
            .chain(self.prober.between_switches(range))
            .find(|&it| low.value < it && it < high.value && !self.passes(it));
        if gap.is_none() && why == UNDECIDED && halvings > 0 && has_middle {
            let middle = End { value: middle, beyond: Beyond::Passes };
            self.evaluate([low, middle.clone()], halvings - 1, found);
            return self.evaluate([middle, high], halvings - 1, found);
        }
        gap = gap.or_else(|| self.sampled_failure(range, SAMPLES >> (HALVINGS - halvings)));
        let Some(gap) = gap else { return found.push(Stretch { ends: [low, high], evidence: Evidence::Sampled(why) }) };
        self.gaps += 1;
        if !self.is_cut_short() {
            let [before, after] = range.map(|inside| self.end(inside, gap));
            self.evaluate([low, before], halvings, found);
            self.evaluate([after, high], halvings, found);
        }
    }

    /// A value that fails in a range that cannot be proved, if even steps or the dips of a margin lead to one.
    fn sampled_failure(&self, [low, high]: [f64; 2], steps: usize) -> Option<f64> {
        let mut values: Vec<f64> = (0..steps).map(|step| low + (high - low) * step as f64 / steps as f64).collect();
        values.extend(self.values_to_try(1).0.into_iter().filter(|&it| low < it && it < high).chain([high]));
        values.sort_by(f64::total_cmp);
        values.dedup();
        let fails = |value: f64| {
            low < value && value < high && self.prober.probe(value, true).failure.is_some() && !self.passes(value)
        };
        if let Some(&value) = values.iter().find(|&&value| fails(value)) {
            return Some(value);
        }
        let margin = |value: f64, check: usize| {
            self.prober.probe(value, true).margins.get(check).map_or(f64::INFINITY, |it| it.1)
        };
        let checks = 0..self.prober.probe(low, true).margins.len();
        let mut dips: Vec<(f64, usize, &[f64])> = Vec::new();
        for (check, three) in checks.flat_map(|check| values.windows(3).map(move |three| (check, three))) {
            let margins = [0, 1, 2].map(|k| margin(three[k], check));
            // The sharpest dips are the likeliest to go below zero.
            dips.extend(is_dip(margins).then(|| (margins[1] / margins[0].max(margins[2]), check, three)));
        }
        dips.sort_by(|a, b| a.0.total_cmp(&b.0));
        dips.into_iter().take(MOST_FOLLOWED).find_map(|(_, check, three)| narrow(three, |it| margin(it, check), fails))
    }

    /// The last digit that is shown of a value.
    fn step_at(&self, value: f64) -> f64 {
        let size = (value.abs().max(1e-3 * self.reach) / self.unit).log10().floor();
        self.unit * 10f64.powf(size + f64::from(1 - DIGITS))
    }

    fn rounded(&self, value: f64) -> f64 {
        (value / self.step_at(value)).round() * self.step_at(value)
    }

    /// The end of a run of passing values at which the search ended, rounded inward, which is in the direction `way`.
    fn open_end(&self, inside: f64, way: f64, run: &[f64]) -> End {
        let step = 100.0 * self.step_at(inside);
        let rounded = way * (way * inside / step - 1e-6).ceil() * step;
        let is_within = (run[0]..=run[run.len() - 1]).contains(&rounded) && self.passes(rounded);
        End { value: if is_within { rounded } else { inside }, beyond: Beyond::Untried }
    }

    /// The last round number that passes on the way from `inside` to `outside`, which fails.
    fn end(&self, mut inside: f64, mut outside: f64) -> End {
        let start = inside;
        while (outside - inside).abs() > 1.001 * self.step_at(inside).min(self.step_at(outside)) {
            let middle = self.rounded(0.5 * (inside + outside));
            if (middle - inside) * (outside - middle) <= 0.0 {
                break;
            }
            *(if self.passes(middle) { &mut inside } else { &mut outside }) = middle;
        }
        // A start that is no round number is shown as it is, since a rounder one might lie past the other end.
        let rounded = self.rounded(inside);
        let is_between = (rounded - start) * (outside - rounded) > 0.0;
        let value = if is_between && self.passes(rounded) { rounded } else { inside };
        End { value, beyond: Beyond::Fails(self.prober.failure(outside).unwrap_or_default()) }
    }
}

/// Whether the middle one of three values is the least, by more than their own noise.
fn is_dip([before, middle, after]: [f64; 3]) -> bool {
    middle <= before.min(after) && before.max(after) - middle > 1e-3 * middle.abs() && before.max(after).is_finite()
}

/// Goes down a dip of `height` by golden sections, until it comes to a value that `is_sought`.
fn narrow(three: &[f64], height: impl Fn(f64) -> f64, is_sought: impl Fn(f64) -> bool) -> Option<f64> {
    let mut search = GoldenSection::new([three[0], three[2]], three[1]);
    for _ in 0..NARROWINGS {
        let trial = search.trial();
        if is_sought(trial) {
            return Some(trial);
        }
        search.narrow(height(trial) < height(search.best()));
    }
    None
}

fn distinct(clauses: impl IntoIterator<Item = String>) -> Vec<String> {
    Vec::from_iter(std::collections::BTreeSet::from_iter(clauses))
}

/// Joins the halves of a range where the same is known of both.
fn joined(stretches: Vec<Stretch>) -> Vec<Stretch> {
    let mut joined: Vec<Stretch> = Vec::new();
    for Stretch { ends: [low, high], evidence } in stretches {
        let last = joined.last_mut().filter(|last| last.ends[1].value == low.value && low.beyond == Beyond::Passes);
        match (last, evidence) {
            (Some(Stretch { ends, evidence: Evidence::Proved(known) }), Evidence::Proved(more)) => {
                (ends[1], *known) = (high, distinct(known.drain(..).chain(more)));
            }
            (Some(Stretch { ends, evidence: Evidence::Sampled(_) }), Evidence::Sampled(_)) => ends[1] = high,
            (_, evidence) => joined.push(Stretch { ends: [low, high], evidence }),
        }
    }
    joined
}
