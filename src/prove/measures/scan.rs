//! The stretches of one drive over which a margin is met.

use std::rc::Rc;

use super::gaps::Live;
use super::objective::Objective;
use super::scene::{Inquiry, Scene};
use crate::geometry::lowest;
use crate::math::{Interval, Taylor, Var};
use crate::prove::cell::{Cell, Origin};
use crate::prove::kernel::region::nested;
use crate::prove::kernel::{FAILS, PASSES};
use crate::prove::motion::Track;
use crate::prove::witness::Witness;

/// In units of the resolution: a margin below the first is unmet. Between it and a pass, the state changes only past
/// the middle, by the second.
pub const UNMET: f64 = -0.1;
const HYSTERESIS: f64 = 0.1;
/// The narrowest place that is told apart, scaled: where stretches are counted, and where they are only shown.
const FINEST_COUNTED: f64 = 1e-12;
const FINEST_SHOWN: f64 = 1e-6;
/// A remainder that solving afresh cannot lower, and a part that cannot be halved.
const ROUNDING: f64 = 1e-14;
/// Stands for a remainder without a bound.
const HUGE: f64 = 1e300;
/// A cell is solved afresh if a split leaves this share of a remainder that is over the second number, in units of the
/// resolution, and over the third share of the margin.
const NOISY: [f64; 3] = [0.4, 0.05, 0.2];
const BISECTIONS: usize = 50;
/// The even steps in which the drives are tried where they are not scanned: all together, and each at least.
const SAMPLES: usize = 240;
const FEWEST_SAMPLES: usize = 24;
/// A stretch round a crossing is cut out only if its radius, in coordinates, is below the second. It is at least the first.
const CUT: [f64; 2] = [1e-12, 0.1];

/// Scaled values of a drive.
#[derive(Default)]
pub struct Stretches {
    pub met: Vec<Interval>,
    pub unmet: Vec<Interval>,
    /// False if some place could not be decided.
    pub is_certain: bool,
}

struct Scan<'a> {
    inquiry: &'a Inquiry<'a>,
    margin: &'a Objective,
    drive: Var,
    /// A place narrower than this keeps the state of the place before.
    finest: f64,
    last_step: u64,
    is_met: Option<bool>,
    found: Stretches,
}

impl Inquiry<'_> {
    /// Along the one drive of the nominal build, with every stretch proved.
    pub fn stretches(&self, margin: &Objective) -> Stretches {
        self.scan(margin, &self.prover.motion.nominal, 0, FINEST_COUNTED)
    }

    /// Along a drive through a witness, all else being held, to about a millionth of a radian.
    pub fn stretches_through(&self, margin: &Objective, witness: &Witness, slot: usize) -> Stretches {
        let (prover, motion) = (self.prover, &self.prover.motion);
        let (cell, point) = witness.whole();
        let mut start = point.clone();
        // From a dead centre itself, either branch could be followed.
        if let Some((slope, sign)) = cell.guard().filter(|_| witness.is_at_own_limit()) {
            let is_falling = sign * cell.values[slope.index()].slope(0) < 0.0;
            start[0] = if is_falling { cell.domain[0].lo } else { cell.domain[0].hi };
        }
        let follow =
            || Track::follow(prover.atlas, &cell.pinpoint(&start), slot, motion.ranges[slot], false, prover.effort);
        let cells: Vec<_> = if cell.patch.axes.len() == 1 {
            motion.nominal.to_vec()
        } else {
            follow().cells.into_iter().map(Rc::new).collect()
        };
        match margin.as_gap().filter(|&(_, offset)| margin.has_mesh && offset <= 0.0 && !cells.is_empty()) {
            Some((factor, offset)) => {
                let here = cell.values[prover.system().drives[slot].index()].value_at(&point);
                self.sample(margin, ((FAILS - offset) / factor).max(0.0), &cells, slot, here)
            }
            None => self.scan(margin, &cells, slot, FINEST_SHOWN),
        }
    }

    /// Where meshes come within a distance, from even samples and the place `here`. Bounds on them would take far longer.
    fn sample(&self, margin: &Objective, distance: f64, cells: &[Rc<Cell>], slot: usize, here: f64) -> Stretches {
        let (drive, range) = (self.prover.system().drives[slot], self.prover.motion.ranges[slot]);
        if !self.prover.follows(margin, drive) {
            return Stretches { unmet: vec![range], ..Stretches::default() };
        }
        let fails = |value: f64| {
            let cell = &cells[cells.partition_point(|cell| cell.ends(drive).hi < value).min(cells.len() - 1)];
            let pose = Cell::of_state(&cell.exact_state(&[cell.locate(drive, value)]));
            (self.prover.effort.goes_on)() && Scene::at(self, &pose, &[]).comes_within(&margin.gaps[0], distance)
        };
        let steps = (SAMPLES / self.prover.system().drives.len()).max(FEWEST_SAMPLES);
        let even = (0..=steps).map(|step| range.nearest(range.lo + range.width() * step as f64 / steps as f64));
        let mut samples: Vec<(f64, bool)> = even.chain([range.nearest(here)]).map(|at| (at, fails(at))).collect();
        samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut ends = Vec::from_iter(samples[0].1.then_some(range.lo));
        for two in samples.windows(2).filter(|two| two[0].1 != two[1].1) {
            let mut change = Interval::new(two[0].0, two[1].0);
            while change.width() > FINEST_SHOWN {
                change = change.halves()[usize::from(fails(change.mid()) == two[0].1)];
            }
            ends.push(change.mid());
        }
        ends.push(range.hi);
        let unmet = ends.as_chunks().0.iter().map(|&[from, to]| Interval::new(from, to)).collect();
        Stretches { unmet, ..Stretches::default() }
    }

    fn scan(&self, margin: &Objective, cells: &[Rc<Cell>], slot: usize, finest: f64) -> Stretches {
        let (drive, last_step) =
            (self.prover.system().drives[slot], self.steps.get().saturating_add(self.prover.effort.budget));
        let found = Stretches { is_certain: true, ..Stretches::default() };
        let mut scan = Scan { inquiry: self, margin, drive, finest, last_step, is_met: None, found };
        cells.iter().for_each(|cell| scan.visit(cell, cell.domain[0], Live::fresh(margin), f64::INFINITY));
        scan.found
    }
}

impl Scan<'_> {
    fn visit(&mut self, cell: &Cell, part: Interval, mut live: Vec<Live>, parent_noise: f64) {
        self.inquiry.spend(cell);
        let scene = Scene::new(self.inquiry, cell, &[part]);
        let floors = scene.floors(self.margin, 1.0, 0.0, &mut live);
        let centre = least_at(&floors, 0.0);
        // The two states overlap by less than the resolution, and one gives way to the other only past the middle.
        if lowest(&floors) >= PASSES && (self.is_met != Some(false) || centre > FAILS + HYSTERESIS) {
            return self.record(cell, part, true);
        }
        let is_hopeless = [-1.0, 0.0, 1.0].into_iter().any(|at| least_at(&floors, at) > 0.0);
        let (estimate, ceiling) =
            if is_hopeless { (centre, f64::INFINITY) } else { scene.ceiling(self.margin, &mut live) };
        if ceiling < UNMET && (self.is_met != Some(true) || estimate < FAILS - HYSTERESIS) {
            return self.record(cell, part, false);
        }
        let is_spent = self.inquiry.steps.get() > self.last_step || !(self.inquiry.prover.effort.goes_on)();
        if is_spent || cell.patch.values(0, part).width() < self.finest || part.width() < ROUNDING {
            self.found.is_certain = false;
            return self.record(cell, part, self.is_met.filter(|_| !is_spent).unwrap_or(estimate >= FAILS));
        }
        let noise = floors.iter().map(|term| term.remainder()).fold(0.0, f64::max).min(HUGE);
        let is_noisy = noise > NOISY[0] * parent_noise
            && noise > NOISY[1]
            && noise > NOISY[2] * centre.abs()
            && matches!(cell.origin, Origin::Verified(_));
        if let Some(finer) = (is_noisy && cell.error() > ROUNDING).then(|| cell.refine(&[part], None)).flatten() {
            return self.visit(&finer, finer.domain[0], live, f64::INFINITY);
        }
        let doubtful =
            crossing(&floors).map_or(Interval::point(part.mid()), |doubtful| nested(&[part], &[doubtful])[0]);
        let mut ends = vec![part.lo, doubtful.lo, doubtful.hi, part.hi];
        ends.dedup();
        if ends.len() == 2 {
            ends.insert(1, part.mid());
        }
        let mut pieces: Vec<Interval> = ends.windows(2).map(|ends| Interval::new(ends[0], ends[1])).collect();
        if !cell.is_rising {
            pieces.reverse();
        }
        pieces.into_iter().for_each(|piece| self.visit(cell, piece, live.clone(), noise));
    }

    fn record(&mut self, cell: &Cell, part: Interval, is_met: bool) {
        let [a, b] = [part.lo, part.hi].map(|end| cell.values[self.drive.index()].value_at(&[end]));
        let stretches = if is_met { &mut self.found.met } else { &mut self.found.unmet };
        match stretches.last_mut().filter(|_| self.is_met == Some(is_met)) {
            Some(last) => *last = last.hull(Interval::between(a, b)),
            None => stretches.push(Interval::between(a, b)),
        }
        self.is_met = Some(is_met);
    }
}

fn least_at(terms: &[Taylor], at: f64) -> f64 {
    terms.iter().map(|term| term.value_at(&[at])).fold(f64::INFINITY, f64::min)
}

/// A short stretch round a place where the least of some terms seems to pass from one state to the other.
fn crossing(terms: &[Taylor]) -> Option<Interval> {
    let excess = |at: f64| least_at(terms, at) - FAILS;
    let (mut low, mut high) = ((-1.0, excess(-1.0)), (1.0, excess(1.0)));
    (low.1 * high.1 < 0.0 && terms.iter().all(Taylor::is_known)).then_some(())?;
    let doubt = HYSTERESIS + 2.0 * terms.iter().map(Taylor::remainder).fold(0.0, f64::max);
    for _ in 0..BISECTIONS {
        if (high.1 - low.1).abs() < doubt {
            break;
        }
        let middle = 0.5 * (low.0 + high.0);
        let middle = (middle, excess(middle));
        *(if middle.1 * low.1 > 0.0 { &mut low } else { &mut high }) = middle;
    }
    let reach = (doubt * (high.0 - low.0) / (high.1 - low.1).abs()).max(CUT[0]);
    let at = low.0 + (high.0 - low.0) * low.1 / (low.1 - high.1);
    (reach < CUT[1]).then(|| Interval::new((at - reach).max(-1.0), (at + reach).min(1.0)))
}
