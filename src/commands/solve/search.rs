//! Looks for the best design in floats: an even sample of the ranges, and then SLSQP from the best of it.

use std::cell::RefCell;
use std::rc::Rc;

use super::candidate::{Design, Found, least};
use crate::diagnostic::Diagnostic;
use crate::threads::parallel_map;

/// The designs that are sampled for each `param`, and the most that are tried for one that moves at all.
const SAMPLES: usize = 16;
const MOST_TRIED: u32 = 2000;
/// The best of them that are improved. A design that takes a whole check gets fewer.
const STARTS: [usize; 2] = [6, 2];
/// The designs that one run may look at, and the runs from one start.
const EVALUATIONS: usize = 60;
const RUNS: usize = 4;
/// The step of a difference, as a share of a range: usually, and where a margin is sampled and so has steps of its own.
const STEP: [f64; 2] = [1e-6, 1e-2];
/// A margin may be this far below zero, which is within the resolution.
const SLACK: f64 = 3e-8;
/// Round numbers may cost this share of the objective; or, if there is none, this much squared distance from the file's own.
const ROUNDING_COST: f64 = 2e-3;
const ROUNDING_DISTANCE: f64 = 0.01;
/// Round numbers are multiples of these times a power of ten. Only for the first few are the other values moved to suit.
const GRAINS: [f64; 2] = [1.0, 0.5];
const REFITTED_GRAINS: usize = 7;
const DECADES: i32 = 7;

#[derive(Clone)]
pub struct Point {
    /// Of each range.
    pub shares: Vec<f64>,
    pub found: Found,
}

/// For each row, and then for the soundness.
pub struct Demands {
    pub held_back: Vec<f64>,
    pub is_waived: Vec<bool>,
}

impl Point {
    pub fn gain(&self) -> f64 {
        least(&self.found.gain)
    }

    pub fn at(design: &Design, shares: Vec<f64>) -> Option<Self> {
        Some(Self { found: design.assess(&shares)?, shares })
    }
}

impl Demands {
    fn shortfall(&self, found: &Found) -> f64 {
        let short =
            (0..found.rows.len()).filter(|&row| !self.is_waived[row]).map(|row| self.held_back[row] - found.least(row));
        Some(short.fold(0.0, f64::max)).filter(|&short| short > SLACK).unwrap_or(0.0)
    }

    pub fn are_met(&self, found: &Found) -> bool {
        self.shortfall(found) == 0.0
    }

    /// The better comes first.
    fn order(&self, a: &Point, b: &Point) -> std::cmp::Ordering {
        self.shortfall(&a.found).total_cmp(&self.shortfall(&b.found)).then(b.gain().total_cmp(&a.gain()))
    }
}

/// The file's own design and the most promising of a sample. `None` if none moves.
pub fn starts(design: &mut Design) -> Result<Option<Vec<Point>>, Box<Diagnostic>> {
    let count = design.knobs.len();
    let own: Vec<f64> = (0..count).map(|knob| design.share(knob, design.knobs[knob].nominal).clamp(0.0, 1.0)).collect();
    let sampled =
        |index: u32| (0..count as u32).map(|knob| f64::from(sobol_burley::sample(index, knob, 0))).collect::<Vec<_>>();
    let mut tried = [own].into_iter().chain((0..MOST_TRIED).map(sampled));
    let first = loop {
        let Some(shares) = tried.next() else { return Ok(None) };
        if design.adopt(&shares)? {
            break shares;
        }
    };
    let (design, kind) = (&*design, usize::from(design.is_slow));
    let sample = tried.take(SAMPLES * count / (1 + 3 * kind)).collect();
    let mut points: Vec<Point> =
        parallel_map(sample, |_, shares| Point::at(design, shares)).into_iter().flatten().collect();
    let plain = Demands { held_back: vec![0.0; design.rows.len() + 1], is_waived: vec![false; design.rows.len() + 1] };
    points.sort_by(|a, b| plain.order(a, b));
    points.truncate(STARTS[kind]);
    Ok(Some(Point::at(design, first).into_iter().chain(points).collect()))
}

/// One run of SLSQP. It makes a further variable, the level, as high as it can, and keeps some facets above that.
struct Run<'a> {
    design: &'a Design<'a>,
    demands: &'a Demands,
    start: &'a Point,
    /// The knobs that may move.
    free: &'a [usize],
    /// The gain that counts as one. Without it, the level is that of the margins.
    unit: Option<f64>,
    last: RefCell<Visit>,
    best: RefCell<Point>,
}

/// What is known of one place. SLSQP asks for each facet by itself.
#[derive(Default)]
struct Visit {
    place: Vec<f64>,
    facets: Option<Rc<[f64]>>,
    /// Along each axis, once they are wanted.
    slopes: Vec<Vec<f64>>,
}

impl Run<'_> {
    /// As many as the start has: first those of the rows, less what is held back, and then those of the gain.
    fn facets(&self, found: &Found) -> Vec<f64> {
        let alike = |own: &[f64], first: &[f64]| own.iter().cycle().take(first.len()).copied().collect::<Vec<_>>();
        let rows = (0..found.rows.len()).filter(|&row| !self.demands.is_waived[row]);
        let of_rows = rows.flat_map(|row| {
            alike(&found.rows[row], &self.start.found.rows[row])
                .into_iter()
                .map(move |it| it - self.demands.held_back[row])
        });
        let of_gain = self.unit.into_iter().flat_map(|unit| {
            alike(&found.gain, &self.start.found.gain).into_iter().map(move |it| (it - self.start.gain()) / unit)
        });
        of_rows.chain(of_gain).collect()
    }

    fn look(&self, place: &[f64]) -> Option<Vec<f64>> {
        let mut shares = self.start.shares.clone();
        self.free.iter().zip(place).for_each(|(&knob, share)| shares[knob] = share.clamp(0.0, 1.0));
        if shares == self.start.shares {
            return Some(self.facets(&self.start.found));
        }
        let point = shares.iter().all(|it| it.is_finite()).then(|| Point::at(self.design, shares))??;
        let facets = self.facets(&point.found);
        if self.demands.order(&point, &self.best.borrow()).is_lt() {
            *self.best.borrow_mut() = point;
        }
        Some(facets)
    }

    /// One facet, and its slopes if they are wanted. A design that does not move is far below every level.
    fn facet(&self, index: usize, place: &[f64], slopes: Option<&mut [f64]>) -> f64 {
        if self.last.borrow().place != place {
            *self.last.borrow_mut() =
                Visit { place: place.to_vec(), facets: self.look(place).map(Rc::from), slopes: Vec::new() };
        }
        let Some(facets) = self.last.borrow().facets.clone() else {
            slopes.into_iter().for_each(|slopes| slopes.fill(0.0));
            return -1e3;
        };
        let along = |axis: usize| {
            let step = STEP[usize::from(self.design.is_slow)];
            let differences =
                [step, -step].into_iter().filter(|by| (0.0..=1.0).contains(&(place[axis] + by))).find_map(|by| {
                    let moved = self.look(&[&place[..axis], &[place[axis] + by], &place[axis + 1..]].concat())?;
                    Some(moved.iter().zip(&*facets).map(|(new, old)| (new - old) / by).collect())
                });
            differences.unwrap_or_else(|| vec![0.0; facets.len()])
        };
        if let Some(slopes) = slopes {
            if self.last.borrow().slopes.is_empty() {
                let all = (0..place.len()).map(along).collect();
                self.last.borrow_mut().slopes = all;
            }
            slopes.iter_mut().zip(&self.last.borrow().slopes).for_each(|(slope, own)| *slope = own[index]);
        }
        facets[index]
    }

    fn climb(self, evaluations: usize) -> Point {
        let (count, facets) = (self.free.len(), self.facets(&self.start.found));
        let first_levelled = if self.unit.is_some() { facets.len() - self.start.found.gain.len() } else { 0 };
        let run = &self;
        let constraint = |index: usize| {
            move |at: &[f64], mut slopes: Option<&mut [f64]>, _: &mut ()| {
                let weight = f64::from(index >= first_levelled);
                let facet = run.facet(index, &at[..count], slopes.as_deref_mut().map(|slopes| &mut slopes[..count]));
                if let Some(slopes) = slopes {
                    slopes.iter_mut().for_each(|slope| *slope = -*slope);
                    slopes[count] = weight;
                }
                weight * at[count] - facet
            }
        };
        let depth = |at: &[f64], slopes: Option<&mut [f64]>, _: &mut ()| {
            slopes.into_iter().for_each(|slopes| {
                slopes.iter_mut().enumerate().for_each(|(axis, slope)| *slope = -f64::from(axis == count))
            });
            -at[count]
        };
        let top = if self.unit.is_some() { 1e6 } else { 1e-3 };
        let start: Vec<f64> = self
            .free
            .iter()
            .map(|&knob| self.start.shares[knob])
            .chain([least(&facets[first_levelled..]).clamp(-1e3, top)])
            .collect();
        let bounds: Vec<(f64, f64)> = self.free.iter().map(|_| (0.0, 1.0)).chain([(-1e6, top)]).collect();
        let stop = slsqp::StopTols { ftol_abs: 1e-9, xtol_abs: vec![1e-9; count + 1], ..Default::default() };
        // However it ends, the best design that it has seen is kept.
        _ = slsqp::minimize(
            depth,
            &start,
            &bounds,
            &(0..facets.len()).map(constraint).collect::<Vec<_>>(),
            (),
            evaluations,
            Some(stop),
        );
        self.best.into_inner()
    }
}

fn run(
    design: &Design,
    demands: &Demands,
    start: &Point,
    free: &[usize],
    unit: Option<f64>,
    evaluations: usize,
) -> Point {
    if free.is_empty() || !design.goes_on() {
        return start.clone();
    }
    Run { design, demands, start, free, unit, last: RefCell::default(), best: RefCell::new(start.clone()) }
        .climb(evaluations)
}

fn all_knobs(design: &Design) -> Vec<usize> {
    (0..design.knobs.len()).collect()
}

pub fn can_meet(design: &Design, demands: &Demands, start: &Point) -> bool {
    demands.are_met(&start.found)
        || demands.are_met(&run(design, demands, start, &all_knobs(design), None, EVALUATIONS).found)
}

fn unit_of(design: &Design, point: &Point) -> Option<f64> {
    Some(if design.has_goal && point.gain() != 0.0 { point.gain().abs() } else { 1.0 })
}

fn improve(design: &Design, demands: &Demands, mut point: Point) -> Point {
    let free = all_knobs(design);
    for _ in 0..RUNS {
        let (before, unit) = (point.clone(), unit_of(design, &point));
        point = run(design, demands, &point, &free, unit, EVALUATIONS);
        if !demands.are_met(&point.found) {
            point = run(design, demands, &point, &free, None, EVALUATIONS);
        } else if demands.are_met(&before.found) && (point.gain() - before.gain()).abs() <= 1e-4 * point.gain().abs() {
            break;
        }
        if demands.shortfall(&point.found) > 0.9 * demands.shortfall(&before.found) {
            break;
        }
    }
    point
}

/// The designs that some lead to, the best first, and each once.
pub fn improve_all(design: &Design, demands: &Demands, starts: Vec<Point>) -> Vec<Point> {
    let mut points = parallel_map(starts, |_, start| improve(design, demands, start));
    points.sort_by(|a, b| demands.order(a, b));
    points.dedup_by(|a, b| a.shares.iter().zip(&b.shares).all(|(a, b)| (a - b).abs() < 0.01));
    points
}

/// Puts each value in turn on the roundest number that costs next to nothing.
pub fn rounded(design: &Design, demands: &Demands, mut point: Point) -> Point {
    let enough = point.gain() - if design.has_goal { ROUNDING_COST * point.gain().abs() } else { ROUNDING_DISTANCE };
    let (mut free, is_good) = (all_knobs(design), |it: &Point| demands.are_met(&it.found) && it.gain() >= enough);
    for (index, knob) in design.knobs.iter().enumerate() {
        free.retain(|&other| other != index);
        let ([low, high], unit, value) = (knob.freedom.range, knob.writing.unit, design.values(&point.shares)[index]);
        let coarsest = ((high - low) / unit / 10.0).log10().floor() as i32;
        let grains = (0..DECADES).flat_map(|finer| GRAINS.map(|grain| grain * 10f64.powi(coarsest - finer) * unit));
        let mut tried = Vec::new();
        let better = grains.enumerate().find_map(|(rank, grain)| {
            let mut near = [(value / grain).floor() * grain, (value / grain).ceil() * grain];
            near.sort_by(|a, b| (a - value).abs().total_cmp(&(b - value).abs()));
            near.into_iter().enumerate().find_map(|(side, near)| {
                let share = Some(design.share(index, near))
                    .filter(|it| (-1e-12..=1.0 + 1e-12).contains(it) && !tried.contains(it))?;
                tried.push(share);
                let moved = Point::at(
                    design,
                    [&point.shares[..index], &[share.clamp(0.0, 1.0)], &point.shares[index + 1..]].concat(),
                )?;
                let refits = !is_good(&moved) && (side == 0 || rank > 1) && rank < REFITTED_GRAINS && !design.is_slow;
                Some(if refits {
                    run(design, demands, &moved, &free, unit_of(design, &point), EVALUATIONS / 4)
                } else {
                    moved
                })
                .filter(is_good)
            })
        });
        point = better.unwrap_or(point);
    }
    point
}
