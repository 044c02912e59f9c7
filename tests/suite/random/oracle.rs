//! The true range of a measure, from its closed form, by dense sampling and refinement.

use std::rc::Rc;

use fastrand::Rng;

use super::between;

/// A function of the drives followed by the tolerances.
pub type Formula = Rc<dyn Fn(&[f64]) -> f64>;
pub type Range = [f64; 2];

#[derive(Clone)]
pub enum Narrowing {
    Everywhere,
    /// To where this is at least zero.
    Above(Formula),
    /// To where this is zero.
    On(Formula),
}

/// What is taken over the motion of each build.
#[derive(Clone, Copy, PartialEq)]
pub enum Summary {
    Each,
    Lowest,
    Highest,
    Spread,
}

#[derive(Clone)]
pub struct Quantity {
    pub formula: Formula,
    pub narrowing: Narrowing,
    pub summary: Summary,
}

const CLOSER_SAMPLES: usize = 100;

/// The least of `f`, which is infinite where it does not count.
pub fn least_along([low, high]: Range, samples: usize, f: &mut dyn FnMut(f64) -> f64) -> f64 {
    let place = |index: usize| low + (high - low) * index as f64 / samples as f64;
    let values: Vec<f64> = (0..=samples).map(|index| f(place(index))).collect();
    let is_dip = |&i: &usize| (i == 0 || values[i] < values[i - 1]) && values[i] <= values[(i + 1).min(samples)];
    let mut dips: Vec<usize> = (0..=samples).filter(is_dip).filter(|&i| values[i].is_finite()).collect();
    dips.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let refine = |&dip: &usize| {
        let (mut best, mut step) = ((values[dip], place(dip)), (high - low) / samples as f64);
        while step > 1e-11 * (high - low) {
            step /= 2.0;
            for at in [best.1 - step, best.1 + step].into_iter().filter(|at| (low..=high).contains(at)) {
                best = Some((f(at), at)).filter(|tried| tried.0 < best.0).unwrap_or(best);
            }
        }
        best.0
    };
    let least = dips.iter().take(2 + samples / 100).map(refine).fold(f64::INFINITY, f64::min);
    // Two dips can lie between one pair of samples, as where an edge passes a corner.
    match dips.first().filter(|_| samples > CLOSER_SAMPLES) {
        Some(&dip) => least.min(least_along([dip.max(3) - 3, (dip + 3).min(samples)].map(place), CLOSER_SAMPLES, f)),
        None => least,
    }
}

/// The last place on the way from `inside` to `outside` that `is_inside`.
pub fn boundary(mut inside: f64, mut outside: f64, is_inside: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..60 {
        let middle = 0.5 * (inside + outside);
        *(if is_inside(middle) { &mut inside } else { &mut outside }) = middle;
    }
    inside
}

/// The corners of a box, its centre and a few points that are spread through it.
pub fn builds(ranges: &[Range]) -> Vec<Vec<f64>> {
    let point = |share: &dyn Fn(usize) -> f64| -> Vec<f64> {
        ranges.iter().enumerate().map(|(axis, [low, high])| low + (high - low) * share(axis)).collect()
    };
    let corners = (0..1usize << ranges.len()).map(|bits| point(&|axis| (bits >> axis & 1) as f64));
    let inner = (0..3).map(|k| point(&|axis| (0.5 + 0.618 * (k * (axis + 1)) as f64).fract()));
    corners.chain(inner.filter(|_| !ranges.is_empty())).collect()
}

/// The least of `f` that steps along the axes of a box find. A corner that no long step improves on is taken as it is.
fn descend(ranges: &[Range], (mut least, mut at): (f64, Vec<f64>), f: impl Fn(&[f64]) -> f64) -> f64 {
    let (mut share, mut steps) = (0.5, 0);
    let is_corner =
        |at: &[f64]| ranges.iter().zip(at).all(|(range, it)| range.iter().any(|end| (end - it).abs() < 1e-12));
    while share > if is_corner(&at) { 0.1 } else { 1e-7 } && steps < 200 {
        let before = least;
        for (axis, sign) in (0..ranges.len()).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]) {
            let ([low, high], mut moved) = (ranges[axis], at.clone());
            moved[axis] = (at[axis] + sign * share * (high - low)).clamp(low, high);
            let value = if moved == at { least } else { f(&moved) };
            if value < least - 1e-12 {
                (least, at) = (value, moved);
            }
        }
        (share, steps) = (if least < before { share } else { share / 2.0 }, steps + 1);
    }
    least
}

impl Quantity {
    pub fn of(formula: Formula) -> Self {
        Self { formula, narrowing: Narrowing::Everywhere, summary: Summary::Each }
    }

    /// Its least and greatest value in one build.
    pub fn in_build(&self, drives: &[Range], build: &[f64]) -> Range {
        let mut at = [&vec![0.0; drives.len()], build].concat();
        let [low, high] = [1.0, -1.0].map(|sign| sign * self.least(sign, drives, 0, &mut at));
        match self.summary {
            Summary::Each => [low, high],
            Summary::Lowest => [low; 2],
            Summary::Highest => [high; 2],
            Summary::Spread => [high - low; 2],
        }
    }

    /// Values that are reached. They are the extremes unless the box has too many sides to sample.
    pub fn range(&self, drives: &[Range], tolerances: &[Range]) -> Range {
        if drives.len() > 2 || tolerances.len() > 3 {
            return self.explored(&[drives, tolerances].concat());
        }
        let tried: Vec<_> =
            builds(tolerances).into_iter().map(|build| (self.in_build(drives, &build), build)).collect();
        [(0, 1.0), (1, -1.0)].map(|(end, sign)| {
            let start = tried.iter().min_by(|a, b| (sign * a.0[end]).total_cmp(&(sign * b.0[end]))).unwrap();
            let height = |build: &[f64]| sign * self.in_build(drives, build)[end];
            sign * descend(tolerances, (sign * start.0[end], start.1.clone()), height)
        })
    }

    /// By descents from the best of some random places.
    fn explored(&self, ranges: &[Range]) -> Range {
        assert!(self.summary == Summary::Each && matches!(self.narrowing, Narrowing::Everywhere));
        let mut random = Rng::with_seed(0);
        [1.0, -1.0].map(|sign| {
            let height = |at: &[f64]| sign * (self.formula)(at);
            let mut place = || ranges.iter().map(|&[low, high]| between(&mut random, low, high)).collect::<Vec<_>>();
            let mut starts: Vec<_> = (0..200).map(|_| place()).map(|at| (height(&at), at)).collect();
            starts.sort_by(|a, b| a.0.total_cmp(&b.0));
            sign * starts.into_iter().take(3).map(|start| descend(ranges, start, height)).fold(f64::INFINITY, f64::min)
        })
    }

    /// Over the drives from `slot` on.
    fn least(&self, sign: f64, drives: &[Range], slot: usize, at: &mut [f64]) -> f64 {
        match (&self.narrowing, drives.get(slot)) {
            (Narrowing::On(level), Some(&range)) if slot + 1 == drives.len() => {
                let place = |value: f64| [&at[..slot], &[value], &at[slot + 1..]].concat();
                let roots = roots(range, |value| level(&place(value)));
                roots.into_iter().map(|root| sign * (self.formula)(&place(root))).fold(f64::INFINITY, f64::min)
            }
            (_, Some(&range)) => least_along(range, if drives.len() == 1 { 300 } else { 24 }, &mut |value| {
                at[slot] = value;
                self.least(sign, drives, slot + 1, at)
            }),
            (Narrowing::Above(margin), None) if margin(at) < 0.0 => f64::INFINITY,
            (_, None) => sign * (self.formula)(at),
        }
    }
}

fn roots([low, high]: Range, f: impl Fn(f64) -> f64) -> Vec<f64> {
    let samples: Vec<(f64, bool)> =
        (0..=1000).map(|k| low + (high - low) * f64::from(k) / 1000.0).map(|at| (at, f(at) > 0.0)).collect();
    let crossings = samples.windows(2).filter(|pair| pair[0].1 != pair[1].1);
    crossings.map(|pair| boundary(pair[0].0, pair[1].0, |at| (f(at) > 0.0) == pair[0].1)).collect()
}

/// The derivative along the first drive, by differences of sixth order.
pub fn derivative(formula: Formula) -> Formula {
    const STEP: f64 = 1e-4;
    Rc::new(move |at| {
        let moved = |by: f64| formula(&[&[at[0] + by * STEP], &at[1..]].concat());
        let rise = |by: f64| moved(by) - moved(-by);
        (45.0 * rise(1.0) - 9.0 * rise(2.0) + rise(3.0)) / (60.0 * STEP)
    })
}

#[test]
fn extremes_are_found_between_samples_and_on_boundaries() {
    let wave = Quantity::of(Rc::new(|at| at[1] * at[0].sin()));
    let is_near = |found: Range, wanted: Range| (0..2).all(|end| (found[end] - wanted[end]).abs() < 1e-9);
    assert!(is_near(wave.range(&[[0.0, 6.0]], &[[1.0, 2.0]]), [-2.0, 2.0]));
    let level: Formula = Rc::new(|at| at[0].cos() - 0.8);
    let narrowed = |narrowing| Quantity { narrowing, ..wave.clone() }.in_build(&[[0.0, 6.0]], &[1.0]);
    assert!(is_near(narrowed(Narrowing::Above(level.clone())), [-0.6, 0.6]));
    assert!(is_near(narrowed(Narrowing::On(level.clone())), [-0.6, 0.6]));
    let hill = Quantity::of(Rc::new(|at| at[0] - (at[1] - 1.3).powi(2)));
    assert!(is_near(hill.range(&[[0.0, 1.0]], &[[1.0, 2.0]]), [-0.49, 1.0]));
    assert!((derivative(level)(&[1.0]) + 1f64.sin()).abs() < 1e-11);
}
