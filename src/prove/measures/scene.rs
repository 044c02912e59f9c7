//! Evaluates objectives over a part of a cell, or at a point of it.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::builds::BuildModel;
use super::chains::Linked;
use super::gaps::Live;
use super::objective::{Bound, Filter, Objective};
use super::posed::{ItemTapes, Posed, Seen};
use crate::geometry::{lowest, metered, overlap};
use crate::lower::{Opaque, Role, Solids, System};
use crate::math::{Expr, Interval, Taylor, Var, down};
use crate::model::{BodyId, Solid};
use crate::prove::cell::Cell;
use crate::prove::kernel::region::UNIT;
use crate::prove::kernel::swing::Cloud;
use crate::prove::kernel::terms::{Terms, greatest};
use crate::prove::{Atlas, Effort, Motion};

/// A machine and its motion, ready for questions.
pub struct Prover<'a> {
    pub atlas: &'a Atlas<'a>,
    pub motion: Motion,
    pub solids: Solids<'a>,
    pub effort: Effort<'a>,
    /// The values of the measures that belong to no pose, such as counts.
    pub facts: RefCell<FxHashMap<Var, Fact>>,
    /// The requirements of each `lowest` that has a condition of its own, and those of a strict one with its edges taken in.
    pub stretches: RefCell<FxHashMap<Var, (Filter, Option<Filter>)>>,
    items: RefCell<FxHashMap<Seen, Rc<ItemTapes>>>,
    lowest_objectives: RefCell<FxHashMap<Var, Rc<Objective>>>,
    pub clouds: RefCell<FxHashMap<usize, Option<Rc<Cloud>>>>,
    pub chains: RefCell<FxHashMap<[usize; 2], Option<Rc<Linked>>>>,
    /// Those of all its inquiries together.
    pub steps: std::cell::Cell<u64>,
}

#[derive(Clone, Copy, Debug)]
pub struct Fact {
    pub estimate: f64,
    pub bounds: Interval,
}

/// The questions of one statement, which share its `where`.
pub struct Inquiry<'a> {
    pub prover: &'a Prover<'a>,
    pub filter: Filter,
    /// How many of its requirements, from the first, also narrow a `lowest` inside. The rest are those of one outside.
    pub shared: usize,
    /// How closely each `lowest` is wanted, where that is known.
    pub precisions: RefCell<FxHashMap<Var, f64>>,
    pub lowests: RefCell<FxHashMap<LowestOver, Rc<BuildModel>>>,
    /// A `lowest` inside the `where` is not narrowed by it.
    pub unfiltered: Option<Box<Inquiry<'a>>>,
    /// The depth of such an overlap has no close bounds, so a search need not try for them.
    pub has_met_mesh_overlap: std::cell::Cell<bool>,
    /// Whether a pose has had an overlap of things with several pieces.
    pub has_met_compound: std::cell::Cell<bool>,
    /// While set, the depth of such an overlap is bounded for the whole things, which is slow. So is one with a mesh.
    pub is_thorough: std::cell::Cell<bool>,
    /// How many boxes have stayed in doubt because the whole things lie deeper than any of their pieces.
    pub wedged_boxes: std::cell::Cell<u64>,
    /// Whether one may have, counting overlaps with a mesh and bounds from above.
    pub has_met_sunk: std::cell::Cell<bool>,
    /// How far apart the bounds on a length have stayed in one pose, as a cam with tolerances is known only so closely.
    pub blur: std::cell::Cell<f64>,
    pub steps: std::cell::Cell<u64>,
    /// While a search runs, the step by which those inside it must end.
    pub last_inner_step: std::cell::Cell<Option<u64>>,
}

/// A `lowest`, and the bits of a box of builds.
type LowestOver = (Var, Vec<u64>);

pub struct Scene<'a> {
    pub inquiry: &'a Inquiry<'a>,
    pub cell: &'a Cell,
    view: View,
    values: RefCell<FxHashMap<Var, Taylor>>,
    posed: RefCell<FxHashMap<Seen, Rc<Posed>>>,
}

/// A centre and a radius for each axis.
type Part = SmallVec<[(f64, f64); 4]>;

enum View {
    Whole,
    Part(Part),
    Point(SmallVec<[f64; 4]>),
}

/// With more items than this in all of them together, cells do not keep them placed.
const MOST_KEPT_ITEMS: usize = 16_384;
/// A `lowest` is found to this share of the resolution of what reads it.
const LOWEST_PRECISION: f64 = 0.04;
/// The evaluations that the overlap of two items is worth.
const OVERLAP_WEIGHT: usize = 8;
/// A floor whose remainder is below this share of it is good enough to show.
const SHOWN: f64 = 1e-3;
/// What is enough is raised by these shares as it is passed down, so that rounding cannot leave a bound just short of it.
const SCALED_PAD: f64 = 1e-9;
const SUM_PAD: f64 = 1e-12;
/// So many units of geometric work count as one step.
const GEOMETRY_PER_STEP: u64 = 16;
/// A sum has no more terms than this. Those of one side are merged instead.
const MOST_TERMS: usize = 64;

impl<'a> Prover<'a> {
    pub fn new(atlas: &'a Atlas<'a>, motion: Motion, effort: Effort<'a>) -> Self {
        let solids = Solids::new(atlas.system().model, atlas.system().study);
        let (facts, items, lowest_objectives, clouds, chains) = Default::default();
        Self {
            atlas,
            motion,
            solids,
            effort,
            stretches: RefCell::default(),
            facts,
            items,
            lowest_objectives,
            clouds,
            chains,
            steps: 0.into(),
        }
    }

    pub fn system(&self) -> &'a System<'a> {
        self.atlas.system()
    }

    pub fn item(&self, seen: Seen) -> Rc<ItemTapes> {
        Rc::clone(self.items.borrow_mut().entry(seen).or_insert_with(|| Rc::new(ItemTapes::new(self.system(), seen))))
    }

    /// The measure inside a `lowest`.
    pub fn lowest_objective(&self, var: Var) -> Rc<Objective> {
        let known = self.lowest_objectives.borrow().get(&var).cloned();
        known.unwrap_or_else(|| {
            let Role::Opaque(Opaque::Lowest(measure)) = *self.system().role(var) else {
                unreachable!("only a `lowest` has one")
            };
            let objective = Rc::new(Objective::new(self, measure));
            self.lowest_objectives.borrow_mut().insert(var, Rc::clone(&objective));
            objective
        })
    }

    /// Those of `vars` that an objective can depend on.
    pub fn among(&self, objective: &Objective, vars: &[Var]) -> Vec<Var> {
        if vars.is_empty() {
            return Vec::new();
        } else if objective.is_pose_free {
            return vars.iter().copied().filter(|var| objective.inputs.contains(var)).collect();
        }
        let needs: Vec<_> =
            self.atlas.charts().iter().map(|chart| objective.needs(chart, self.system().variables.len())).collect();
        vars.iter().copied().filter(|var| needs.iter().any(|needs| needs[var.index()])).collect()
    }

    /// Whether an objective can change as one drive moves alone.
    pub fn follows(&self, objective: &Objective, drive: Var) -> bool {
        self.atlas.charts().iter().any(|chart| {
            let mut needs = vec![false; self.system().variables.len()];
            objective.inputs.iter().for_each(|var| needs[var.index()] = true);
            chart.spread_needs(&mut needs);
            needs[drive.index()] || !chart.given.contains(&drive)
        })
    }

    /// One that reads a rate or a load leaves play out.
    pub fn tolerances_of(&self, objective: &Objective) -> Vec<Var> {
        let (system, mut found) = (self.system(), self.among(objective, &self.system().tolerances));
        if !system.zones.is_empty()
            && objective.inputs.iter().any(|&var| matches!(system.role(var), Role::Slope { .. }))
        {
            found.retain(|&var| !system.is_play(var));
        }
        found
    }

    /// Those of the measure inside a `lowest`, and of its own condition.
    pub fn tolerances_under(&self, lowest: Var) -> Vec<Var> {
        let (system, mut found) = (self.system(), self.tolerances_of(&self.lowest_objective(lowest)));
        for side in system
            .stretches
            .get(&lowest)
            .iter()
            .flat_map(|it| it.0.measures())
            .filter(|_| !system.tolerances.is_empty())
        {
            found.extend(self.tolerances_of(&Objective::new(self, system.measure(side))));
        }
        found
    }
}

impl<'a> Inquiry<'a> {
    pub fn new(prover: &'a Prover<'a>, filter: Filter) -> Self {
        let unfiltered = (!filter.0.is_empty()).then(|| Box::new(Self::new(prover, Filter::default())));
        Self {
            prover,
            shared: filter.0.len(),
            filter,
            precisions: RefCell::default(),
            lowests: RefCell::default(),
            unfiltered,
            has_met_mesh_overlap: false.into(),
            has_met_compound: false.into(),
            is_thorough: false.into(),
            wedged_boxes: 0.into(),
            has_met_sunk: false.into(),
            blur: 0.0.into(),
            steps: 0.into(),
            last_inner_step: None.into(),
        }
    }

    /// Says that `measure` is wanted to within `resolution`, so that each `lowest` in it is not found too closely.
    pub fn expect(&self, measure: Expr, resolution: f64) {
        let graph = &self.prover.system().graph;
        for (var, slope) in graph.gradient(measure) {
            let precision = graph.value(slope).map(|slope| LOWEST_PRECISION * resolution / slope.abs());
            let mut known = self.precisions.borrow_mut();
            precision
                .into_iter()
                .for_each(|new| _ = known.entry(var).and_modify(|old| *old = old.min(new)).or_insert(new));
        }
    }

    /// Whether the last search was left in doubt by things that lie deeper in each other than any of their pieces do.
    pub fn has_met_wedge(&self) -> bool {
        self.has_met_compound.get()
    }

    pub fn unfiltered(&self) -> &Self {
        self.unfiltered.as_deref().unwrap_or(self)
    }

    /// An objective's value in one pose, in floats; NaN where it has none.
    pub fn estimate(&self, objective: &Objective, pose: &Cell) -> f64 {
        let ceiling = Scene::at(self, pose, &[]).value_and_ceiling(objective);
        if ceiling.1.is_finite() { ceiling.0 } else { f64::NAN }
    }

    /// The same with the whole depth of an overlap with a mesh, which takes long to find.
    pub fn value_shown(&self, objective: &Objective, pose: &Cell) -> f64 {
        self.has_met_mesh_overlap.set(false);
        let estimate = self.estimate(objective, pose);
        if !self.has_met_mesh_overlap.get() {
            return estimate;
        }
        self.value_in_mesh(objective, pose)
    }

    pub fn value_in_mesh(&self, objective: &Objective, pose: &Cell) -> f64 {
        Scene::at(self, pose, &[]).ceiling(objective, &mut vec![Live::SHOWN; objective.gaps.len()]).0
    }

    /// Whether a pose meets the `where`, to within the resolution.
    pub fn admits(&self, pose: &Cell) -> bool {
        self.filter.0.iter().all(|requirement| {
            let margin = self.unfiltered().estimate(&requirement.margin, pose);
            margin >= -1.0 && (margin <= 1.0 || !requirement.is_equality)
        })
    }
}

impl<'a> Scene<'a> {
    pub fn new(inquiry: &'a Inquiry<'a>, cell: &'a Cell, part: &[Interval]) -> Self {
        let halves = part.iter().map(|range| (range.mid(), 0.5 * range.width()));
        Self::with_view(
            inquiry,
            cell,
            if part.iter().all(|&range| range == UNIT) { View::Whole } else { View::Part(halves.collect()) },
        )
    }

    pub fn at(inquiry: &'a Inquiry<'a>, cell: &'a Cell, point: &[f64]) -> Self {
        Self::with_view(inquiry, cell, View::Point(point.into()))
    }

    fn with_view(inquiry: &'a Inquiry<'a>, cell: &'a Cell, view: View) -> Self {
        Self { inquiry, cell, view, values: RefCell::default(), posed: RefCell::default() }
    }

    /// A wider scene whose centre lies `shift` radii along an axis, if the cell has room; and this scene as a part of it.
    pub fn shifted(&self, axis: usize, shift: f64) -> Option<(Self, Part)> {
        let View::Part(part) = &self.view else { return None };
        let (mut wider, growth) = (part.clone(), 1.0 + shift.abs());
        wider[axis] = (part[axis].0 + shift * part[axis].1, growth * part[axis].1);
        let mut within: Part = smallvec![(0.0, 1.0); part.len()];
        within[axis] = (-shift / growth, 1.0 / growth);
        (wider[axis].0.abs() + wider[axis].1 < 1.0)
            .then(|| (Self::with_view(self.inquiry, self.cell, View::Part(wider)), within))
    }

    pub fn is_point(&self) -> bool {
        matches!(self.view, View::Point(_)) || self.cell.domain.is_empty()
    }

    pub(super) fn note_blur(&self, blur: f64) {
        if blur > self.inquiry.blur.get() && self.is_point() {
            self.inquiry.blur.set(blur);
        }
    }

    pub fn value(&self, var: Var) -> Taylor {
        let (system, whole) = (self.inquiry.prover.system(), &self.cell.values[var.index()]);
        if let Role::Opaque(opaque) = system.role(var) {
            return self.opaque(var, opaque);
        }
        match &self.view {
            _ if whole.is_exactly(whole.centre()) => whole.clone(),
            View::Whole => whole.clone(),
            View::Point(point) if point.len() <= 1 => Taylor::within(whole.range_at(point)),
            View::Part(part) if part.len() == 1 => whole.restrict(part),
            // With several axes, it pays to remember.
            View::Point(point) => self.remembered(var, || Taylor::within(whole.range_at(point))),
            View::Part(part) => self.remembered(var, || whole.restrict(part)),
        }
    }

    fn remembered(&self, var: Var, work_out: impl FnOnce() -> Taylor) -> Taylor {
        self.values.borrow_mut().entry(var).or_insert_with(work_out).clone()
    }

    /// An item in the world.
    pub fn posed(&self, item: usize) -> Rc<Posed> {
        self.seen((item, BodyId::GROUND))
    }

    pub fn seen(&self, item: Seen) -> Rc<Posed> {
        let prover = self.inquiry.prover;
        let is_kept =
            matches!(self.view, View::Whole) && prover.solids.count() * prover.motion.cells.len() <= MOST_KEPT_ITEMS;
        let cache = if is_kept { &self.cell.posed } else { &self.posed };
        Rc::clone(
            cache.borrow_mut().entry(item).or_insert_with(|| Rc::new(prover.item(item).pose(|var| self.value(var)))),
        )
    }

    /// One enclosure of a measure that has no formula.
    fn opaque(&self, var: Var, opaque: &Opaque) -> Taylor {
        let prover = self.inquiry.prover;
        let fold = |terms: Terms, pick: fn(&Taylor, &Taylor) -> Taylor| {
            terms.into_iter().reduce(|a, b| pick(&a, &b)).unwrap_or_else(Taylor::unknown)
        };
        match *opaque {
            Opaque::Clearance(query) => {
                let (pairs, mut live) = (prover.solids.pairs(query), Live::ALL);
                let floor = fold(self.gap_floors(&pairs, &mut live, f64::INFINITY), Taylor::min);
                floor.hull(&fold(self.gap_ceilings(&pairs, &mut live, f64::INFINITY), Taylor::max))
            }
            Opaque::Overlap(a, b) => {
                let [a, b] = [(a, b), (b, a)].map(|(solid, other)| {
                    prover
                        .solids
                        .items_against(solid, Some(other))
                        .into_iter()
                        .map(|item| self.posed(item))
                        .collect::<Vec<_>>()
                });
                if !a.iter().chain(&b).all(|item| item.has_like_pieces()) {
                    return Taylor::unknown();
                }
                let shared = |place: fn(&Posed) -> crate::geometry::Placed<Taylor>| {
                    let [a, b] = [&a, &b].map(|items| items.iter().map(|item| place(item)).collect::<Vec<_>>());
                    self.inquiry.spend_times(self.cell, (OVERLAP_WEIGHT * a.len() * b.len()) as u64);
                    overlap(&a, &b)
                };
                let (most, is_exact) = (shared(Posed::placed), a.iter().chain(&b).all(|item| item.is_exact()));
                if is_exact { most } else { most.hull(&shared(Posed::placed_within)) }
            }
            Opaque::Extent(solid, direction) => {
                let direction =
                    crate::math::Tape::new(&prover.system().graph, &direction).evaluate(|var| self.value(var));
                fold(self.extent_terms(solid, &direction), Taylor::max)
            }
            Opaque::Distance { curve, point, path } => self.distance_to_curve(curve, point, path),
            Opaque::Lowest(_) => self.lowest(var),
            Opaque::Impulse(ref jumps) if !prover.facts.borrow().contains_key(&var) => {
                let surfaces: Vec<Expr> =
                    jumps.iter().filter(|it| prover.motion.counts(it.site)).map(|it| it.surface).collect();
                let surfaces =
                    crate::math::Tape::new(&prover.system().graph, &surfaces).evaluate(|var| self.value(var));
                let may_jump = surfaces.iter().any(|surface| surface.range().contains(0.0));
                if may_jump { Taylor::unknown() } else { Taylor::constant(0.0) }
            }
            _ => match prover.facts.borrow().get(&var) {
                Some(fact) => Taylor::within(fact.bounds),
                None => Taylor::unknown(),
            },
        }
    }

    fn extent_terms(&self, solid: Solid, direction: &[Taylor]) -> Terms {
        let direction = [0, 1, 2].map(|axis| direction[axis].clone());
        let solids = &self.inquiry.prover.solids;
        // A pin has no end along z, so its body's extent counts it only across that.
        let items = if direction[2].is_exactly(0.0) { solids.items(solid) } else { solids.shapes(solid) };
        let terms = |item: Rc<Posed>| {
            let (terms, blur) = item.extent(&direction);
            self.note_blur(blur);
            self.inquiry.spend_times(self.cell, item.weight());
            terms
        };
        items.into_iter().flat_map(|item| terms(self.posed(item))).collect()
    }

    /// Terms whose least is at most `sign` times the objective. What stays above `enough` may be bounded crudely.
    pub fn floors(&self, objective: &Objective, sign: f64, enough: f64, live: &mut [Live]) -> Terms {
        self.inquiry.spend_times(self.cell, objective.weight);
        let outputs = objective.tape.evaluate(|var| self.value(var));
        let (terms, work) =
            metered(|| Descent { scene: self, objective, outputs, sign, live }.floors(&objective.tree, enough));
        self.inquiry.spend_steps(work / GEOMETRY_PER_STEP);
        terms
    }

    /// A number that the objective exceeds, if its gaps are cheap to bound and all else in it is constant.
    pub fn crude_floor(&self, objective: &Objective, enough: f64) -> Option<f64> {
        self.crude_floor_of(objective, &objective.tree, enough).filter(|floor| floor.is_finite())
    }

    fn crude_floor_of(&self, objective: &Objective, bound: &Bound, enough: f64) -> Option<f64> {
        let floor = |bound: &Bound, enough: f64| self.crude_floor_of(objective, bound, enough);
        match bound {
            &Bound::Constant(value) => Some(value),
            &Bound::Gap(gap, factor) if factor > 0.0 => {
                let (set, solids) = (&objective.gaps[gap], &self.inquiry.prover.solids);
                let is_whole = || set.first.len() == 1 && !solids.is_compound(set, [set.first[0]; 2]);
                let floor = self.crude_gap(set, enough / factor)?;
                (floor >= 0.0 || objective.asks_only_sign[gap] || is_whole()).then(|| down(factor * floor))
            }
            Bound::Sum(a, b) => {
                let (&Bound::Constant(value), rest) =
                    (if matches!(**a, Bound::Constant(_)) { (&**a, b) } else { (&**b, a) })
                else {
                    return None;
                };
                Some(down(value + floor(rest, enough - value)?))
            }
            Bound::Least(parts) => parts.iter().try_fold(f64::MAX, |least, part| Some(least.min(floor(part, enough)?))),
            _ => None,
        }
    }

    /// For a point: the objective's value, and a bound that it does not exceed. The value of an overlap is that of the
    /// shortest move found that parts the things whole.
    pub fn value_and_ceiling(&self, objective: &Objective) -> (f64, f64) {
        self.inquiry.has_met_compound.set(false);
        let (value, ceiling) = self.ceiling(objective, &mut vec![Live::ALL; objective.gaps.len()]);
        if !self.inquiry.has_met_compound.get() {
            return (value, ceiling);
        }
        let floors = self.floors(objective, 1.0, f64::INFINITY, &mut vec![Live::ALL; objective.gaps.len()]);
        (
            floors
                .iter()
                .filter(|term| term.remainder() < SHOWN * term.centre().abs())
                .map(Taylor::centre)
                .fold(value, f64::min),
            ceiling,
        )
    }

    /// An estimate of the objective at the centre, and a bound that it never exceeds.
    pub fn ceiling(&self, objective: &Objective, live: &mut [Live]) -> (f64, f64) {
        let terms = self.floors(objective, -1.0, f64::INFINITY, live);
        terms.iter().fold((f64::NEG_INFINITY, f64::NEG_INFINITY), |(value, most), term| {
            (value.max(-term.centre()), most.max(-term.range().lo))
        })
    }
}

struct Descent<'a> {
    scene: &'a Scene<'a>,
    objective: &'a Objective,
    outputs: Vec<Taylor>,
    sign: f64,
    live: &'a mut [Live],
}

impl Descent<'_> {
    fn floors(&mut self, bound: &Bound, enough: f64) -> Terms {
        let scaled = |terms: Terms, factor: f64| terms.iter().map(|term| term.scale(factor)).collect::<Terms>();
        match bound {
            Bound::Constant(value) => smallvec![Taylor::constant(self.sign * value)],
            Bound::Smooth(output) => smallvec![self.outputs[*output].scale(self.sign)],
            &Bound::Gap(gap, factor) => {
                let (pairs, live, factor) = (&self.objective.gaps[gap], &mut self.live[gap], factor * self.sign);
                if factor < 0.0 {
                    return scaled(self.scene.gap_ceilings(pairs, live, enough / factor), factor);
                }
                let enough = enough / factor;
                scaled(self.scene.gap_floors(pairs, live, enough + SCALED_PAD * enough.abs()), factor)
            }
            &Bound::Extent(solid, direction, factor) => {
                let terms = scaled(self.scene.extent_terms(solid, &self.outputs[direction..]), factor * self.sign);
                if factor * self.sign < 0.0 {
                    terms
                } else {
                    greatest(terms.into_iter().map(|term| smallvec![term]).collect())
                }
            }
            Bound::Sum(a, b) => {
                let (easy, hard) = if matches!(**b, Bound::Constant(_) | Bound::Smooth(_)) { (b, a) } else { (a, b) };
                let mut easy = self.floors(easy, f64::INFINITY);
                let needed = enough - lowest(&easy);
                let hard = self.floors(
                    hard,
                    if needed.is_nan() {
                        f64::INFINITY
                    } else {
                        needed + SUM_PAD * enough.abs() + SUM_PAD * needed.abs()
                    },
                );
                if easy.len() * hard.len() > MOST_TERMS {
                    easy = easy.into_iter().reduce(|a, b| a.min(&b)).into_iter().collect();
                }
                easy.iter().flat_map(|a| hard.iter().map(move |b| a + b)).collect()
            }
            Bound::Least(parts) | Bound::Greatest(parts) => {
                let is_least = matches!(bound, Bound::Least(_)) == (self.sign > 0.0);
                let parts = parts.iter().map(|part| self.floors(part, enough));
                if is_least { parts.flatten().collect() } else { greatest(parts.collect()) }
            }
        }
    }
}
