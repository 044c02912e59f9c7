//! One objective over the poses that a `where` admits, as the kernel asks for it.

use std::borrow::Cow;
use std::rc::Rc;

use super::gaps::Live;
use super::objective::Objective;
use super::scene::{Inquiry, Scene};
use crate::math::{Interval, Var};
use crate::prove::cell::Cell;
use crate::prove::kernel::terms::Terms;
use crate::prove::kernel::{Cover, Margin, Measure, Patch, View};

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
            let patch = Patch { axes: tolerances.clone(), wide: 0, extent: wanted };
            Cow::Owned(Cover::of_one(Rc::new(Cell::stated(patch, &motion.start))))
        } else {
            Cow::Borrowed(if relevant.is_empty() { &motion.nominal } else { &motion.cells })
        };
        Self { inquiry, objective, scope, cover, builds }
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
    type Memo = Vec<Live>;

    fn cover(&self) -> &Cover<Cell> {
        &self.cover
    }

    fn builds(&self) -> &[Option<Interval>] {
        &self.builds
    }

    fn memo(&self) -> Vec<Live> {
        Live::fresh(self.objective)
    }

    fn floors(&self, cell: &Cell, view: View, sign: f64, enough: f64, live: &mut Vec<Live>) -> Terms {
        let (scene, Scope { builds, tilt, .. }) = (scene(self.inquiry, cell, view), self.scope);
        let mut terms = scene.floors(self.objective, sign, if tilt.is_empty() { enough } else { f64::INFINITY }, live);
        let tolerances = &self.inquiry.prover.system().tolerances;
        for ((&slope, &var), range) in tilt.iter().zip(tolerances).zip(builds.into_iter().flatten()) {
            let offset = scene.value(var).offset(-range.mid());
            terms.iter_mut().for_each(|term| term.add_scaled(-sign * slope, &offset));
        }
        terms
    }

    fn crude_floor(&self, cell: &Cell, region: &[Interval], enough: f64) -> Option<f64> {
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

    fn stated_margins(&self) -> usize {
        self.inquiry.filter.0.len()
    }

    fn varies(&self) -> bool {
        !self.objective.inputs.is_empty()
    }
}
