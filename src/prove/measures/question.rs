//! One objective over the poses that a `where` admits, as the kernel asks for it.

use std::borrow::Cow;
use std::rc::Rc;

use super::chains::{self, Term};
use super::gaps::Live;
use super::objective::Objective;
use super::scene::{Inquiry, Prover, Scene};
use crate::lower::Zone;
use crate::math::{Interval, Var, down, up};
use crate::prove::cell::Cell;
use crate::prove::kernel::terms::Terms;
use crate::prove::kernel::{Cover, Disc, Margin, Measure, Patch, View};
use crate::prove::ladder::{self, Hint};
use crate::prove::{MANY_DRIVES, is_large};

/// What to search, beyond the objective.
#[derive(Clone, Copy, Default)]
pub struct Scope<'a> {
    /// The builds to cover, if not all.
    pub builds: Option<&'a [Interval]>,
    /// Subtracted from the objective: for each tolerance, this slope times its distance from the middle of `builds`.
    pub tilt: &'a [f64],
    pub most_boxes: Option<u64>,
}

pub struct Question<'a> {
    pub inquiry: &'a Inquiry<'a>,
    pub objective: &'a Objective,
    pub scope: Scope<'a>,
    cover: Cow<'a, Cover<Cell>>,
    builds: Vec<Option<Interval>>,
    /// Those that it depends on. A `lowest` is a function of the whole box of builds, so only play confines it.
    pub zones: Vec<&'a Zone>,
    /// If it is the least of some parts that hulls can bound, as a clearance is of its pairs: the memo of each.
    pairwise: Option<Vec<Memo>>,
}

/// What a box passes on to its parts.
#[derive(Clone)]
pub struct Memo {
    live: Vec<Live>,
    /// If it stands for one pair of things, which a chain links.
    term: Option<Rc<Term>>,
    hint: Hint,
    pub advice: Option<Advice>,
}

/// What the last crude bound has seen of a box that it left in doubt.
#[derive(Clone, Copy)]
pub struct Advice {
    /// The objective in the middle, if the shapes were their hulls.
    pub middle: f64,
    pub axis: Option<usize>,
    /// Whether the cell's remainder loosens the bound more than any axis does.
    pub is_blurred: bool,
    /// Whether crude bounds on its halves are likely to settle it.
    pub is_promising: bool,
}

/// With more pairs than this, they are not bounded one by one.
const MOST_PAIRS: usize = 10_000;
/// With fewer drives, Taylor models alone bound a height or a distance sooner.
const DRIVES_FOR_REACHES: usize = 4;
/// So many bounds on hulls cost about as much as one by Taylor models.
const FEW_BOXES: f64 = 4.0;
/// A bound on hulls counts one step, and one more for every so many corners.
const CORNERS_PER_STEP: usize = 1000;

impl Memo {
    pub fn is_linked(&self) -> bool {
        self.term.is_some()
    }

    /// Whether hulls can stand in for its shapes where only an estimate is wanted.
    pub fn is_snug(&self) -> bool {
        self.term.as_ref().is_some_and(|term| term.linked.is_snug)
    }

    /// All that its part reads, if that is less than the objective does.
    pub fn inputs(&self) -> Option<&[Var]> {
        self.term.as_ref().map(|term| &term.linked.inputs[..])
    }
}

/// Each pair that a chain links gets a memo of its own, since it needs only the joints of that chain. The rest share one.
fn pairwise(prover: &Prover, objective: &Objective, whole: &Memo) -> Option<Vec<Memo>> {
    let (mut memos, mut rest, (factor, offset)) = (Vec::new(), Vec::new(), objective.as_gap()?);
    let only = |pairs: &[[usize; 2]], term| Memo { live: vec![whole.live[0].only(pairs)], term, ..*whole };
    for pair in prover.solids.listed(&objective.gaps[0], MOST_PAIRS)? {
        match prover.linked(pair) {
            Some(linked) => {
                // However shallow the overlap of two hulls, that of the things which they are part of may be deep.
                let is_whole = !objective.has_mesh && !prover.solids.is_compound(&objective.gaps[0], pair);
                let least =
                    if (is_whole || objective.asks_only_sign[0]) && !linked.is_flat { f64::NEG_INFINITY } else { 0.0 };
                memos.push(only(&[pair], Some(Rc::new(Term { linked, factor, offset, least }))));
            }
            None => rest.push(pair),
        }
    }
    (!memos.is_empty()).then(|| memos.into_iter().chain((!rest.is_empty()).then(|| only(&rest, None))).collect())
}

/// The objective and the margins of the `where` that narrow it.
pub fn measures<'a>(inquiry: &'a Inquiry, objective: &'a Objective) -> impl Iterator<Item = &'a Objective> + Clone {
    let narrowing = inquiry.filter.0.iter().filter(|_| !objective.is_pose_free);
    narrowing.map(|requirement| &*requirement.margin).chain([objective])
}

impl<'a> Question<'a> {
    pub fn new(inquiry: &'a Inquiry<'a>, objective: &'a Objective, scope: Scope<'a>) -> Self {
        let (prover, motion, tolerances) =
            (inquiry.prover, &inquiry.prover.motion, &inquiry.prover.system().tolerances);
        let through_lowest = inquiry.filter.0.iter().filter(|_| !objective.lowests.is_empty()).map(|it| &*it.margin);
        let read = measures(inquiry, objective).chain(through_lowest);
        let relevant: Vec<Var> = read.flat_map(|measure| prover.tolerances_of(measure)).collect();
        // A tolerance that cannot matter stays at one value.
        let wanted = |(var, &range): (&Var, &Interval)| match relevant.contains(var) {
            true => range,
            false => Interval::point(range.nearest(motion.start[var.index()])),
        };
        let wanted: Vec<Interval> = tolerances.iter().zip(scope.builds.unwrap_or(&motion.builds)).map(wanted).collect();
        let narrowed =
            |(wanted, all): (&Interval, &Interval)| (wanted != all && !objective.is_pose_free).then_some(*wanted);
        let builds = wanted.iter().zip(&motion.builds).map(narrowed).collect();
        let cover = if objective.is_pose_free {
            let patch = Patch::new(tolerances.clone(), 0, wanted);
            Cow::Owned(Cover::of_one(Rc::new(Cell::stated(patch, &motion.start))))
        } else {
            Cow::Borrowed(if relevant.is_empty() { &motion.nominal } else { &motion.cells })
        };
        let confines = |zone: &&Zone| {
            (zone.is_play || scope.builds.is_none())
                && tolerances[zone.tolerances.clone()].iter().any(|var| relevant.contains(var))
        };
        let zones = prover.system().zones.iter().filter(confines).collect();
        let mut question = Self { inquiry, objective, scope, cover, builds, zones, pairwise: None };
        let drives = if scope.tilt.is_empty() { question.cover[0].patch.wide } else { 0 };
        if drives >= MANY_DRIVES {
            let whole = question.memo();
            let of_term = |term: Term| Memo { term: Some(Rc::new(term)), ..whole.clone() };
            let reaches = || prover.reaches(objective).map(|terms| terms.into_iter().map(of_term).collect());
            question.pairwise =
                pairwise(prover, objective, &whole).or_else(|| (drives >= DRIVES_FOR_REACHES).then(reaches)?);
        }
        question
    }

    pub fn is_large(&self) -> bool {
        is_large(&self.cover[0].patch)
    }

    pub fn is_pairwise(&self) -> bool {
        self.pairwise.is_some()
    }

    /// The objective at a point in floats, with hulls for shapes where they are snug. Infinite outside the `where`.
    pub fn estimate(&self, cell: &Cell, point: &[f64], memo: &Memo) -> f64 {
        let (inquiry, pose) = (self.inquiry, std::cell::LazyCell::new(|| Cell::of_state(&cell.exact_state(point))));
        inquiry.spend_steps(1);
        let value = match memo.term.as_deref() {
            _ if !inquiry.filter.0.is_empty() && !inquiry.admits(&pose) => f64::INFINITY,
            Some(Term { linked, factor, offset, .. }) if linked.is_snug => {
                let values = chains::values(&linked.coordinates(inquiry.prover, cell), point);
                offset + factor * ladder::reading(&linked.hulls.over(&values))
            }
            _ => {
                inquiry.spend(cell);
                Scene::at(inquiry, &pose, &[]).ceiling(self.objective, &mut memo.live.clone()).0
            }
        };
        if value.is_nan() { f64::INFINITY } else { value }
    }

    /// A number that the objective of one linked pair exceeds.
    fn swing_floor(&self, cell: &Cell, region: &[Interval], enough: f64, memo: &mut Memo) -> Option<f64> {
        let &Term { ref linked, factor, offset, least } = &**memo.term.as_ref()?;
        if self.least() >= enough {
            memo.advice = None;
            return Some(self.least());
        }
        let coordinates = linked.coordinates(self.inquiry.prover, cell);
        let (picture, mut attempts) = (linked.hulls.over(&chains::ranges(&coordinates, region)), 0);
        let outlook = ladder::climb(&picture, up((enough - offset) / factor).max(least), &mut memo.hint, &mut attempts);
        let corners: usize = linked.hulls.clouds.iter().map(|cloud| cloud.size()).sum();
        self.inquiry.spend_steps(attempts * (1 + corners / CORNERS_PER_STEP) as u64);
        memo.advice = outlook.map(|it| {
            // Joints that move together are taken apart by hulls, and not by Taylor models.
            let is_promising =
                it.boxes.is_some_and(|boxes| boxes <= FEW_BOXES || chains::are_independent(&coordinates));
            let (axis, is_blurred) = chains::axis_to_split(&coordinates, region, &it.stakes);
            Advice { middle: offset + factor * it.middle, axis, is_blurred, is_promising }
        });
        let floor = Some(picture.floor()).filter(|&floor| floor >= least);
        Some(floor.map_or(f64::NEG_INFINITY, |floor| down(offset + down(factor * floor))))
    }
}

fn scene<'a>(inquiry: &'a Inquiry, cell: &'a Cell, view: View) -> Scene<'a> {
    match view {
        View::Part(part) => Scene::new(inquiry, cell, part),
        View::Point(point) => Scene::at(inquiry, cell, point),
    }
}

impl Measure for Question<'_> {
    type Cell = Cell;
    type Memo = Memo;

    fn cover(&self) -> &Cover<Cell> {
        &self.cover
    }

    fn builds(&self) -> &[Option<Interval>] {
        &self.builds
    }

    fn memo(&self) -> Memo {
        Memo { live: Live::fresh(self.objective), term: None, hint: Hint::default(), advice: None }
    }

    fn parts(&self) -> Vec<Memo> {
        self.pairwise.clone().unwrap_or_else(|| vec![self.memo()])
    }

    fn floors(&self, cell: &Cell, view: View, sign: f64, enough: f64, Memo { live, .. }: &mut Memo) -> Terms {
        let (scene, Scope { builds, tilt, .. }) = (scene(self.inquiry, cell, view), self.scope);
        let mut terms = scene.floors(self.objective, sign, if tilt.is_empty() { enough } else { f64::INFINITY }, live);
        let tolerances = &self.inquiry.prover.system().tolerances;
        for ((&slope, &var), range) in tilt.iter().zip(tolerances).zip(builds.into_iter().flatten()) {
            let offset = scene.value(var).offset(-range.mid());
            terms.iter_mut().for_each(|term| term.add_scaled(-sign * slope, &offset));
        }
        terms
    }

    fn crude_floor(&self, cell: &Cell, region: &[Interval], enough: f64, memo: &mut Memo) -> Option<f64> {
        if self.is_pairwise() {
            return self.swing_floor(cell, region, enough, memo);
        }
        self.scope
            .tilt
            .is_empty()
            .then(|| Scene::new(self.inquiry, cell, region).crude_floor(self.objective, enough))?
    }

    fn least(&self) -> f64 {
        if self.scope.tilt.is_empty() { self.objective.least } else { f64::NEG_INFINITY }
    }

    fn margins(&self, cell: &Cell, view: View) -> Vec<Margin> {
        if self.objective.is_pose_free {
            return Vec::new();
        }
        scene(self.inquiry.unfiltered(), cell, view).margins(&self.inquiry.filter)
    }

    fn discs(&self, cell: &Cell, view: View) -> Vec<Disc> {
        let (tolerances, scene) =
            (&self.inquiry.prover.system().tolerances, std::cell::LazyCell::new(|| scene(self.inquiry, cell, view)));
        let disc = |zone: &&Zone| {
            let offset = |(index, centre): (usize, &f64)| {
                (cell.patch.wide + index, scene.value(tolerances[index]).offset(-centre))
            };
            Disc { offsets: zone.tolerances.clone().zip(&zone.centre).map(offset).collect(), radius: zone.radius }
        };
        self.zones.iter().map(disc).collect()
    }

    fn stated_margins(&self) -> usize {
        self.inquiry.filter.0.len()
    }

    fn varies(&self) -> bool {
        !self.objective.inputs.is_empty()
    }
}
