//! Follows one statement through a run: its extremes, also between samples, and the times at which it fails.

use rustc_hash::FxHashMap;

use super::Stage;
use super::meter::Meter;
use crate::dynamics::{EnvelopeTape, Party, Passage, sample_times, sharp_parts};
use crate::lower::RESOLUTION;
use crate::math::{Expr, GoldenSection};
use crate::model::{Comparison, Condition, Relation};
use crate::units::Dim;

/// Extra samples stand this share of a spacing inside each end, to show which way a value leaves it.
const NUDGE: f64 = 1e-3;
pub const MOST_STRETCHES: usize = 64;
/// The unit of a state such as `broken`, which has no amount: it decides a condition only where nothing else can.
const STATE_UNIT: f64 = 1e-28;

#[derive(Clone, Copy)]
pub enum Question<'a> {
    Holds(&'a Condition),
    /// The least and the greatest value of a reading.
    Range(Expr),
    /// The range of the greatest of these readings, which a point then holds too.
    Greatest(&'a [Expr]),
}

/// How one comparison is measured. Its sides are two readings in a row.
pub struct Scale<'a> {
    pub comparison: &'a Comparison,
    /// The size that sets its resolution, and whether that grows to the greatest side so far.
    size: f64,
    grows: bool,
    /// What its margin is counted in. Those of one dimension share it, so that the least margin is the least amount.
    pub unit: f64,
}

/// A statement at one time.
#[derive(Clone)]
pub struct Point {
    pub time: f64,
    /// To be made least: a margin, which fails below zero; or a value and its negative.
    pub aims: [f64; 2],
    pub is_admitted: bool,
    /// The comparison that decides the margin.
    pub decisive: usize,
    pub readings: Vec<f64>,
    /// What the probe's envelopes are made from.
    pub leaves: Vec<f64>,
    pub pose: Vec<f64>,
}

pub struct Probe<'a> {
    pub question: Question<'a>,
    filter: Option<&'a Condition>,
    /// Its readings, and then the leaves of its envelopes.
    pub meter: Meter<'a>,
    readings: usize,
    /// Those of each comparison's difference, and of a report's measure; unless its samples show all there is.
    pub envelopes: Option<EnvelopeTape>,
    reads_shares: bool,
    /// Those of the `where` that are not about the time alone, and then those of the condition.
    pub scales: Vec<Scale<'a>>,
    pub requirements: usize,
    /// The times that the `where` admits.
    window: [f64; 2],
    pub least: [Option<Point>; 2],
    pub first_failure: Option<Point>,
    pub failing: Vec<[f64; 2]>,
    is_failing: bool,
    /// The first time at which it has no value.
    pub undefined: Option<f64>,
    /// The redundant constraints that leave it open.
    pub sharers: Option<Vec<Party>>,
}

/// A passage whose first samples are shared between the probes.
pub struct Sampled<'p> {
    passage: &'p mut dyn Passage,
    times: Vec<f64>,
    states: Vec<Vec<f64>>,
}

impl Sampled<'_> {
    pub fn spend(&mut self, operations: u64) -> bool {
        self.passage.spend(operations)
    }

    fn state(&mut self, time: f64) -> &[f64] {
        let Ok(index) = self.times.binary_search_by(|it| it.total_cmp(&time)) else { return self.passage.state(time) };
        if self.states[index].is_empty() {
            self.states[index] = self.passage.state(time).to_vec();
        }
        &self.states[index]
    }
}

pub fn watch_all(probes: &mut [&mut Probe], passage: &mut dyn Passage) {
    let times = nudged(sample_times(passage.span()).into());
    let mut sampled = Sampled { passage, states: vec![Vec::new(); times.len()], times };
    probes.iter_mut().for_each(|probe| probe.watch(&mut sampled));
}

fn nudged(mut times: Vec<f64>) -> Vec<f64> {
    if let (&[first, second, ..], &[.., before, last]) = (&times[..], &times[..]) {
        times.extend([first + NUDGE * (second - first), last - NUDGE * (last - before)]);
    }
    times.sort_by(f64::total_cmp);
    times.dedup();
    times
}

impl Scale<'_> {
    /// By how much it holds, in SI units.
    fn excess(&self, [left, right]: [f64; 2]) -> f64 {
        match self.comparison.relation {
            Relation::AtLeast | Relation::Greater => left - right,
            Relation::AtMost | Relation::Less => right - left,
            Relation::Equal => -(left - right).abs(),
            Relation::NotEqual => (left - right).abs(),
        }
    }

    /// The miss that passes, or less than none if it is strict.
    pub fn slack(&self) -> f64 {
        let is_strict = self.comparison.relation.is_strict();
        RESOLUTION * self.size * if is_strict { -0.01 } else { 1.0 }
    }

    /// At least zero where it holds to within its resolution.
    pub fn margin(&self, sides: [f64; 2]) -> f64 {
        (self.excess(sides) + self.slack()) / self.unit
    }
}

impl<'a> Probe<'a> {
    pub fn new(stage: &Stage<'a>, question: Question<'a>, filter: Option<&'a Condition>, start: &[f64]) -> Self {
        let (equations, system) = (stage.equations(), stage.system());
        let (mut window, mut comparisons) = ([0.0, f64::INFINITY], Vec::new());
        let fixed = |side: Expr| {
            let is_fixed = system.graph.variables(&[side]).iter().all(|var| system.tolerances.contains(var));
            is_fixed.then(|| system.value(side, start))
        };
        for comparison in filter.iter().flat_map(|filter| filter.comparisons()) {
            let ([left, right], time) =
                ([comparison.left, comparison.right].map(|it| equations.reading(it)), system.graph.var(equations.time));
            match fixed(if left == time { right } else { left }).filter(|_| left == time || right == time) {
                Some(edge) => narrow(&mut window, comparison.relation, left == time, stage.snapped(edge)),
                None => comparisons.push(comparison),
            }
        }
        let requirements = comparisons.len();
        let mut measures = Vec::new();
        match question {
            Question::Holds(condition) => comparisons.extend(condition.comparisons()),
            Question::Range(measure) => measures.push(measure),
            Question::Greatest(all) => {
                measures.extend(all.iter().map(|&it| equations.reading(it)));
                measures.push(measures.iter().fold(Expr::ZERO, |most, &it| system.graph.max(most, it)));
            }
        }
        measures
            .splice(0..0, comparisons.iter().flat_map(|it| [it.left, it.right]).map(|side| equations.reading(side)));
        let scale = |comparison: &'a Comparison| {
            let (&Comparison { left, right, dim, .. }, model) = (comparison, system.model);
            let parts =
                || system.sizes.of_mechanisms(system.graph.variables(&[left, right].map(|it| equations.reading(it))));
            let natural = if dim.mass == 0 && dim.time == 0 { parts().powi(dim.length.into()) } else { 1.0 };
            let stated = [left, right]
                .iter()
                .filter_map(|&side| model.graph.value(side))
                .fold(0.0, |most, it| it.abs().max(most));
            let is_natural = dim == Dim::LENGTH || dim == Dim::ANGLE;
            let size = if is_natural {
                natural
            } else if stated > 0.0 {
                stated
            } else {
                1e-2 * natural
            };
            Scale { comparison, size, grows: !is_natural && stated == 0.0, unit: RESOLUTION * size }
        };
        let mut scales: Vec<Scale> = comparisons.into_iter().map(scale).collect();
        share_units(stage, &mut scales[requirements..]);
        let (readings, reads_shares) = (measures.len(), equations.reads_shares(&measures));
        let envelopes = envelopes(stage, question, &scales, &measures);
        measures.extend(envelopes.iter().flat_map(|tape| &tape.leaves));
        Self {
            question,
            filter,
            meter: Meter::new(stage, measures),
            readings,
            envelopes,
            reads_shares,
            scales,
            requirements,
            window,
            least: [None, None],
            first_failure: None,
            failing: Vec::new(),
            is_failing: false,
            undefined: None,
            sharers: None,
        }
    }

    pub fn measures(&self) -> Vec<Expr> {
        self.meter.measures[..self.readings].to_vec()
    }

    /// The one time that its `where` admits, if there is but one.
    pub fn instant(&self) -> Option<f64> {
        (self.window[0] == self.window[1]).then_some(self.window[0])
    }

    /// A probe for the next `lowest` that it does not know yet. One in the `where` is not narrowed by it.
    pub fn scout(&self, stage: &Stage<'a>, start: &[f64]) -> Option<Self> {
        let &(var, inner) = self.meter.lowests.get(self.meter.known.len())?;
        let narrowing = Meter::new(stage, self.meter.measures[..2 * self.requirements].to_vec()).lowests;
        let filter = self.filter.filter(|_| narrowing.iter().all(|it| it.0 < var));
        let mut scout = Self::new(stage, Question::Range(inner), filter, start);
        scout.meter.known = self.meter.known.clone();
        Some(scout)
    }

    pub fn learn(&mut self, scout: &Self) {
        let least =
            scout.least[0].as_ref().filter(|_| scout.undefined.is_none()).map_or(f64::NAN, |point| point.aims[0]);
        self.meter.known.push((self.meter.lowests[self.meter.known.len()].0, least));
        self.sharers = self.sharers.take().or_else(|| scout.sharers.clone());
    }

    /// The comparison that decides a point, its two sides, and by how much it holds.
    pub fn decision(&self, point: &Point) -> Option<(&'a Comparison, [f64; 2], f64)> {
        let (scale, sides) = (self.scales.get(point.decisive)?, sides(&point.readings, point.decisive));
        let excess = scale.excess(sides);
        Some((scale.comparison, sides, if excess.abs() < 0.01 * RESOLUTION * scale.size { 0.0 } else { excess }))
    }

    /// The margin of a condition whose first comparison is `next`, and the comparison that decides it.
    fn margin(&self, condition: &Condition, readings: &[f64], next: &mut usize) -> (f64, usize) {
        let (parts, sign) = match condition {
            Condition::Compare(_) => {
                *next += 1;
                return (self.scales[*next - 1].margin(sides(readings, *next - 1)), *next - 1);
            }
            Condition::All(parts) => (parts, 1.0),
            Condition::Any(parts) => (parts, -1.0),
        };
        let margins: Vec<_> = parts.iter().map(|part| self.margin(part, readings, next)).collect();
        let undefined = margins.iter().copied().find(|it| it.0.is_nan());
        undefined
            .or(margins.into_iter().min_by(|a, b| (sign * a.0).total_cmp(&(sign * b.0))))
            .unwrap_or((sign * 1e30, usize::MAX))
    }

    pub fn point(&mut self, time: f64, state: &[f64]) -> Point {
        let mut readings = self.meter.read(state);
        let (leaves, pose) = (readings.split_off(self.readings), self.meter.pose(state).to_vec());
        for (index, scale) in self.scales.iter_mut().enumerate().filter(|(_, scale)| scale.grows) {
            scale.size = sides(&readings, index)
                .into_iter()
                .filter(|side| side.is_finite())
                .fold(scale.size, |most, it| most.max(it.abs()));
        }
        let is_met = |index: usize| self.scales[index].margin(sides(&readings, index)) >= 0.0;
        let is_admitted = (self.window[0]..=self.window[1]).contains(&time) && (0..self.requirements).all(is_met);
        let (aim, decisive) = match self.question {
            Question::Holds(condition) => self.margin(condition, &readings, &mut { self.requirements }),
            _ => (readings[readings.len() - 1], usize::MAX),
        };
        Point { time, aims: [aim, -aim], is_admitted, decisive, readings, leaves, pose }
    }

    pub fn sample(&mut self, time: f64, passage: &mut Sampled) -> Point {
        self.point(time, passage.state(time))
    }

    /// The two points, as near together as can be, between which `is_past` comes to hold.
    fn bisect(&mut self, mut ends: [Point; 2], passage: &mut Sampled, is_past: impl Fn(&Point) -> bool) -> [Point; 2] {
        for _ in 0..44 {
            let middle = self.sample(0.5 * (ends[0].time + ends[1].time), passage);
            let side = usize::from(is_past(&middle));
            ends[side] = middle;
        }
        ends
    }

    fn watch(&mut self, passage: &mut Sampled) {
        let [from, to] =
            [self.window[0].max(passage.times[0]), self.window[1].min(passage.times[passage.times.len() - 1])];
        if from > to || self.undefined.is_some() || self.least[0].is_some() && self.meter.measures == [Expr::ZERO] {
            return;
        }
        if from == to {
            let point = self.sample(from, passage);
            return self.scan(vec![point], passage);
        }
        let points = sample_times([from, to]).map(|time| self.sample(time, passage));
        self.explore(points, 0, passage);
    }

    /// Follows the statement over samples that show all that matters to it.
    pub fn scan(&mut self, mut points: Vec<Point>, passage: &mut Sampled) {
        let times: Vec<f64> = points.iter().map(|point| point.time).collect();
        for time in nudged(times.clone()).into_iter().filter(|time| !times.contains(time)) {
            let point = self.sample(time, passage);
            points.insert(points.partition_point(|point| point.time < time), point);
        }
        self.add_edges(&mut points, passage);
        self.find_sharers(&points, passage);
        points.iter().for_each(|point| self.note(point));
        for aim in 0..if let Question::Holds(_) = self.question { 1 } else { 2 } {
            self.add_dips(aim, &mut points, passage);
        }
        if let Question::Holds(_) = self.question {
            self.follow_failures(&points, passage);
        }
    }

    /// Looks in the middle of what is admitted: at an end, the pose may be singular for an instant.
    fn find_sharers(&mut self, points: &[Point], passage: &mut Sampled) {
        if !self.reads_shares || self.sharers.is_some() {
            return;
        }
        let admitted: Vec<f64> = points.iter().filter(|point| point.is_admitted).map(|point| point.time).collect();
        // A `where` that reads a force is in doubt also where it is not met.
        let unmet = (self.requirements > 0).then(|| points[points.len() / 2].time);
        let Some(time) = admitted.get(admitted.len() / 2).copied().or(unmet) else { return };
        let Self { meter, scales, question, readings, requirements, .. } = self;
        let comparisons = if admitted.is_empty() { *requirements } else { scales.len() };
        self.sharers = passage.passage.sharers(time, &mut |state| {
            let all = meter.read(state);
            let measure = (matches!(question, Question::Range(_)) && !admitted.is_empty()).then(|| all[*readings - 1]);
            (0..comparisons).map(|it| sides(&all, it)).map(|[left, right]| left - right).chain(measure).collect()
        });
    }

    pub fn note(&mut self, point: &Point) {
        if point.is_admitted && !point.aims[0].is_finite() {
            self.undefined.get_or_insert(point.time);
        }
        for (aim, least) in self.least.iter_mut().enumerate() {
            if point.is_admitted && least.as_ref().is_none_or(|least| point.aims[aim] < least.aims[aim]) {
                *least = Some(point.clone());
            }
        }
    }

    /// Adds the points at which the sides of a comparison in the `where` cross.
    fn add_edges(&mut self, points: &mut Vec<Point>, passage: &mut Sampled) {
        for (requirement, index) in
            (0..self.requirements).flat_map(|it| (1..points.len()).map(move |index| (it, index))).collect::<Vec<_>>()
        {
            let is_above = |point: &Point| point.readings[2 * requirement] > point.readings[2 * requirement + 1];
            let ends = [points[index - 1].clone(), points[index].clone()];
            let later = is_above(&ends[1]);
            if is_above(&ends[0]) != later {
                let [before, after] = self.bisect(ends, passage, |point| is_above(point) == later);
                let inside = [
                    before.time - NUDGE * (before.time - points[index - 1].time),
                    after.time + NUDGE * (points[index].time - after.time),
                ];
                points.extend([before, after].into_iter().chain(inside.map(|time| self.sample(time, passage))));
            }
        }
        points.sort_by(|a, b| a.time.total_cmp(&b.time));
        points.dedup_by(|a, b| a.time == b.time);
    }

    /// Adds the bottom of each dip that could be deeper than the least so far.
    fn add_dips(&mut self, aim: usize, points: &mut Vec<Point>, passage: &mut Sampled) {
        for index in 2..points.len() {
            let [a, b, c] = [&points[index - 2], &points[index - 1], &points[index]];
            let (before, after, value) = (b.time - a.time, c.time - b.time, b.aims[aim]);
            let (fall, rise) = (a.aims[aim] - value, c.aims[aim] - value);
            let Some(least) = self.least[aim].as_ref().filter(|_| a.is_admitted && b.is_admitted && c.is_admitted)
            else {
                continue;
            };
            let grain = if let Question::Holds(_) = self.question { 1e-3 } else { 0.0 } + 1e-11 * value.abs();
            if fall >= 0.0
                && rise >= 0.0
                && value - 2.0 * (fall / before * after).max(rise / after * before) < least.aims[aim] - grain
            {
                let bottom = self.descend(aim, [a.time, c.time], b.clone(), passage);
                self.note(&bottom);
                points.push(bottom);
            }
        }
        points.sort_by(|a, b| a.time.total_cmp(&b.time));
        points.dedup_by(|a, b| a.time == b.time);
    }

    /// A search by golden sections.
    fn descend(&mut self, aim: usize, ends: [f64; 2], mut best: Point, passage: &mut Sampled) -> Point {
        let mut search = GoldenSection::new(ends, best.time);
        for _ in 0..36 {
            let trial = self.sample(search.trial(), passage);
            let is_lower = trial.is_admitted && (trial.aims[aim] < best.aims[aim] || trial.aims[aim].is_nan());
            search.narrow(is_lower);
            best = if is_lower { trial } else { best };
        }
        best
    }

    fn follow_failures(&mut self, points: &[Point], passage: &mut Sampled) {
        let fails = |point: &Point| point.is_admitted && point.aims[0] < 0.0;
        for (index, point) in points.iter().enumerate() {
            let is_failing = fails(point);
            if self.failing.len() == MOST_STRETCHES && !self.is_failing {
                return;
            } else if std::mem::replace(&mut self.is_failing, is_failing) != is_failing {
                let ends = [points[index.saturating_sub(1)].clone(), point.clone()];
                let [before, after] =
                    if index == 0 { ends } else { self.bisect(ends, passage, |it| fails(it) == is_failing) };
                match self.failing.last_mut() {
                    Some(stretch) if !is_failing => stretch[1] = before.time,
                    _ => self.failing.push([after.time; 2]),
                }
                self.first_failure.get_or_insert(after);
            }
            if let Some(stretch) = self.failing.last_mut().filter(|_| is_failing) {
                stretch[1] = point.time;
            }
        }
    }
}

/// Gives the comparisons of each dimension the finest of their units.
fn share_units(stage: &Stage, scales: &mut [Scale]) {
    let mut finest: FxHashMap<Dim, f64> = FxHashMap::default();
    for scale in scales.iter() {
        let unit = finest.entry(scale.comparison.dim).or_insert(scale.unit);
        *unit = unit.min(scale.unit);
    }
    for scale in scales {
        scale.unit = if stage.is_state(scale.comparison) { STATE_UNIT } else { finest[&scale.comparison.dim] };
    }
}

/// The envelopes of a statement with these readings, unless it is about one measure that is smooth by its form.
fn envelopes(stage: &Stage, question: Question, scales: &[Scale], readings: &[Expr]) -> Option<EnvelopeTape> {
    let graph = &stage.system().graph;
    let differences = readings.chunks(2).take(scales.len()).map(|sides| graph.sub(sides[0], sides[1]));
    let outputs: Vec<Expr> = match question {
        _ if stage.duration().is_none() => return None,
        Question::Holds(_) => differences.collect(),
        Question::Range(measure) => differences.chain([measure]).collect(),
        Question::Greatest(_) => return None,
    };
    let sharp = sharp_parts(stage.equations(), &outputs);
    let has_corner = scales.iter().any(|scale| scale.comparison.relation == Relation::NotEqual);
    (outputs.len() > 1 || has_corner || !sharp.is_empty())
        .then(|| EnvelopeTape::new(stage.equations(), &outputs, &sharp))
}

fn sides(readings: &[f64], comparison: usize) -> [f64; 2] {
    [readings[2 * comparison], readings[2 * comparison + 1]]
}

/// Narrows a window by a comparison of the time with `edge`.
fn narrow(window: &mut [f64; 2], relation: Relation, is_time_first: bool, edge: f64) {
    let is_strict = matches!(relation, Relation::Less | Relation::Greater);
    let is_upper = matches!(relation, Relation::Less | Relation::AtMost) == is_time_first;
    if relation == Relation::Equal || !is_upper {
        window[0] = window[0].max(if is_strict { edge.next_up() } else { edge });
    }
    if relation == Relation::Equal || is_upper {
        window[1] = window[1].min(if is_strict { edge.next_down() } else { edge });
    }
}
