//! `lowest`: the least value over one build's motion, as a function of the build.
//!
//! Over a box of builds it is enclosed by a plane. The ceiling comes from staying at the pose where the middle build has
//! its least; the floor from a search for the least of the measure less that plane.

use std::rc::Rc;

use super::cell::Cell;
use super::gaps::Live;
use super::objective::Objective;
use super::scene::{Inquiry, Scene, Terms, lowest};
use super::search::{ADMITTED_OUTSIDE, Aim, Extreme, Scope};
use super::witness::Witness;
use crate::math::{Expr, Interval, Taylor, Var};

pub(super) struct BuildModel {
    /// The value less, for each tolerance, its slope times its distance from `middle`.
    level: Interval,
    slopes: Vec<f64>,
    middle: Vec<f64>,
    /// Where the middle build has its least.
    pub witness: Option<Witness>,
}

/// The boxes that the floor of one model may take. It improves as the builds narrow, so it need not be exact.
const BOXES_PER_FLOOR: u64 = 150;
const MOST_BOXES_OF_BUILDS: usize = 64;

impl Scene<'_> {
    pub(super) fn lowest(&self, var: Var) -> Taylor {
        let tolerances = &self.inquiry.prover.system().tolerances;
        let model = self.build_model(var);
        let mut value = Taylor::within(model.level);
        for ((&var, &slope), &middle) in tolerances.iter().zip(&model.slopes).zip(&model.middle) {
            value.add_scaled(slope, &self.value(var).offset(-middle));
        }
        value
    }

    pub(super) fn build_model(&self, var: Var) -> Rc<BuildModel> {
        let (inquiry, prover) = (self.inquiry, self.inquiry.prover);
        let objective = prover.lowest_objective(var);
        let measures = inquiry.filter.0.iter().map(|requirement| &*requirement.margin).chain([&*objective]);
        let relevant: Vec<Var> = measures.flat_map(|measure| prover.tolerances_of(measure)).collect();
        let range = |(&tolerance, &whole): (&Var, &Interval)| match relevant.contains(&tolerance) {
            true => self.value(tolerance).range().intersect(whole).unwrap_or(whole),
            false => Interval::point(prover.motion.start[tolerance.index()]),
        };
        let builds: Vec<Interval> = prover.system().tolerances.iter().zip(&prover.motion.builds).map(range).collect();
        let key = (var, builds.iter().flat_map(|range| [range.lo.to_bits(), range.hi.to_bits()]).collect());
        let known = inquiry.lowests.borrow().get(&key).cloned();
        known.unwrap_or_else(|| {
            let precision = inquiry.precisions.borrow().get(&var).copied();
            let precision = precision.unwrap_or_else(|| 2e-9 * inquiry.size_of(&objective));
            let model = Rc::new(inquiry.model_over(&objective, &builds, precision));
            inquiry.lowests.borrow_mut().insert(key, Rc::clone(&model));
            model
        })
    }
}

impl Inquiry<'_> {
    /// A build, if one can be found, in which a shortfall, in units of the resolution, is nowhere made up.
    pub fn build_that_misses(&self, shortfall: &Objective) -> Option<Vec<f64>> {
        let mut waiting = vec![self.prover.motion.builds.clone()];
        for _ in 0..MOST_BOXES_OF_BUILDS {
            let builds = waiting.pop()?;
            let model = self.model_over(shortfall, &builds, 0.1);
            let slope = |index: usize| model.slopes.get(index).copied().unwrap_or(0.0);
            let effect = |index: usize| slope(index).abs() * builds[index].radius();
            if model.level.hi + (0..builds.len()).map(effect).sum::<f64>() <= 1.0 {
                continue;
            }
            let end = |(index, range): (usize, &Interval)| {
                if slope(index) > 0.0 {
                    range.hi
                } else if slope(index) < 0.0 {
                    range.lo
                } else {
                    range.mid()
                }
            };
            let worst: Vec<Interval> = builds.iter().enumerate().map(end).map(Interval::point).collect();
            if self.least_in(shortfall, Aim::Bracket(0.1), Scope { builds: Some(&worst), ..Scope::default() }).lower
                > 0.5
            {
                return Some(worst.iter().map(|range| range.lo).collect());
            }
            waiting.splice(0..0, self.halves(&builds)?);
        }
        None
    }

    /// A build at the ends of the tolerances of which it is proved that no pose meets the `where`.
    pub fn end_build_without_pose(&self) -> Option<Vec<f64>> {
        let (prover, whole) = (self.prover, &self.prover.motion.builds);
        let relevant: Vec<Var> = self.filter.0.iter().flat_map(|it| prover.tolerances_of(&it.margin)).collect();
        let nominal = prover.system().tolerances.iter().map(|var| prover.motion.start[var.index()]);
        let nominal: Vec<f64> = nominal.zip(whole).map(|(value, range)| range.nearest(value)).collect();
        let moved = (0..whole.len()).filter(|&index| relevant.contains(&prover.system().tolerances[index]));
        let ends = moved.flat_map(|index| [whole[index].lo, whole[index].hi].map(|end| (index, end)));
        let mut builds = ends.map(|(index, end)| [&nominal[..index], &[end], &nominal[index + 1..]].concat());
        builds.find(|build| self.admits_no_pose_in(&build.iter().copied().map(Interval::point).collect::<Vec<_>>()))
    }

    /// Whether it is proved that no pose of any of these builds meets the `where`.
    pub fn admits_no_pose_in(&self, builds: &[Interval]) -> bool {
        self.any_pose(builds).lower == f64::INFINITY
    }

    /// Looks in these builds for a pose that meets the `where`.
    pub fn any_pose(&self, builds: &[Interval]) -> Extreme {
        let mut anything = Objective::new(self.prover, Expr::ZERO);
        anything.is_pose_free = false;
        self.least_in(&anything, Aim::Decide, Scope { builds: Some(builds), ..Scope::default() })
    }

    fn model_over(&self, objective: &Objective, builds: &[Interval], precision: f64) -> BuildModel {
        let middle: Vec<f64> = builds.iter().map(|range| range.mid()).collect();
        let is_one_build = builds.iter().all(|range| range.width() <= 1e-13 * range.magnitude());
        let centre: Vec<Interval> =
            if is_one_build { builds.to_vec() } else { middle.iter().map(|&mid| Interval::point(mid)).collect() };
        let least =
            self.least_in(objective, Aim::Bracket(precision), Scope { builds: Some(&centre), ..Scope::default() });
        let mut model = BuildModel { level: Interval::ENTIRE, slopes: Vec::new(), middle, witness: least.best };
        let Some(witness) = model.witness.as_ref().filter(|_| least.undefined.is_none()) else { return model };
        if is_one_build || objective.is_pose_free && builds.is_empty() {
            model.level = Interval::new(least.lower, witness.ceiling);
        } else if let Some((cell, negated)) = self.ceiling_near(objective, witness, builds) {
            let highest = negated.iter().min_by(|a, b| a.centre().total_cmp(&b.centre()));
            let slope = |axis: usize| highest.map_or(0.0, |term| -term.slope(axis) / cell.patch.extent[axis].radius());
            model.slopes = (cell.patch.wide..cell.domain.len())
                .map(slope)
                .map(|slope| if slope.is_finite() { slope } else { 0.0 })
                .collect();
            let mut level = negated;
            for ((var, &slope), &middle) in
                cell.patch.axes[cell.patch.wide..].iter().zip(&model.slopes).zip(&model.middle)
            {
                level
                    .iter_mut()
                    .for_each(|term| term.add_scaled(slope, &cell.values[var.index()].clone().offset(-middle)));
            }
            let ceiling = -lowest(&level);
            let aim = Aim::Bracket(precision.max(0.5 * (ceiling - witness.value)));
            let floor = self.least_in(
                objective,
                aim,
                Scope { builds: Some(builds), tilt: &model.slopes, most_boxes: Some(BOXES_PER_FLOOR) },
            );
            model.level = Interval::new(floor.lower, ceiling);
        }
        model
    }

    /// A rough size of an objective's values.
    fn size_of(&self, objective: &Objective) -> f64 {
        let cells = &self.prover.motion.nominal;
        let sample = |cell: &Rc<Cell>| {
            let centre: Vec<f64> = cell.domain.iter().map(|range| range.mid()).collect();
            Scene::at(self, cell, &centre).ceiling(objective, &mut Live::fresh(objective)).0.abs()
        };
        let size =
            cells.iter().step_by(cells.len() / 3 + 1).map(sample).filter(|size| size.is_finite()).fold(0.0, f64::max);
        size.min(1.0).max(1e-3 * self.prover.system().scale.min(1.0))
    }

    /// A cell over `builds`, and terms whose least is at most the negative of what each build reaches near `witness`.
    ///
    /// If a requirement moves with the build, the cell reaches far enough along the drive for every build to meet it.
    fn ceiling_near(&self, objective: &Objective, witness: &Witness, builds: &[Interval]) -> Option<(Cell, Terms)> {
        let ((parent, point), wide) = (witness.whole(), witness.cell.patch.wide);
        let ranges = &self.prover.motion.ranges;
        // With no reach at all, the rounding of the witness would span the cell, and loosen its hold on the branch.
        for reach in [1e-11, 1e-6, 1e-5, 1e-4, 1e-3, 4e-3, 0.016, 0.06, 0.2] {
            let around = |(axis, (var, value)): (usize, (Var, f64))| {
                let range = Interval::point(value).widen(reach);
                if self.prover.system().drives[axis] == var {
                    range.intersect(ranges[axis]).unwrap_or(Interval::point(value))
                } else {
                    range
                }
            };
            let extent =
                witness.coordinates().into_iter().take(wide).enumerate().map(around).chain(builds.iter().copied());
            let cell = parent.over(extent.collect(), &point, None)?;
            let mut negated = Scene::new(self, &cell, &cell.domain).floors(
                objective,
                -1.0,
                f64::INFINITY,
                &mut Live::fresh(objective),
            );
            let margins = Scene::new(self.unfiltered(), &cell, &cell.domain).margins(&self.filter);
            let mut unmet = margins.iter().filter(|margin| !objective.is_pose_free && !margin.is_met(ADMITTED_OUTSIDE));
            let margin = match (unmet.next(), unmet.next()) {
                (None, _) => return Some((cell, negated)),
                (Some(margin), None) => margin.enclosure(),
                _ => continue,
            };
            let axis = (0..wide).max_by(|&a, &b| margin.slope(a).abs().total_cmp(&margin.slope(b).abs()))?;
            if margin.slope(axis).abs() > margin.magnitude() - margin.slope(axis).abs() {
                // The margin is zero somewhere along this axis, and there any multiple of it changes nothing.
                negated.iter_mut().for_each(|term| term.add_scaled(-term.slope(axis) / margin.slope(axis), &margin));
                return Some((cell, negated));
            }
        }
        None
    }

    /// Where the middle build of a witness has the least of each `lowest` in an objective.
    pub fn inner_witnesses(&self, objective: &Objective, witness: &Witness) -> Vec<Witness> {
        let scene = Scene::at(self, &witness.cell, &witness.point);
        objective.lowests.iter().filter_map(|&var| scene.build_model(var).witness.clone()).collect()
    }

    /// How much each tolerance, from its middle to its end, changes an objective at a witness.
    pub fn sensitivities(&self, objective: &Objective, witness: &Witness) -> Vec<f64> {
        let (builds, wide) = (&self.prover.motion.builds, witness.cell.patch.wide);
        if builds.is_empty() {
            return Vec::new();
        }
        let place = witness.coordinates();
        let around = |(axis, &(_, value)): (usize, &(Var, f64))| match axis.checked_sub(wide).map(|index| builds[index])
        {
            Some(range) => Interval::point(value).widen(1e-3 * range.radius()).intersect(range).unwrap_or(range),
            None => Interval::point(value),
        };
        let (whole, point) = witness.whole();
        let Some(cell) = whole.over(place.iter().enumerate().map(around).collect(), &point, None) else {
            return Vec::new();
        };
        let terms =
            Scene::new(self, &cell, &cell.domain).floors(objective, 1.0, f64::INFINITY, &mut Live::fresh(objective));
        let Some(least) = terms.iter().min_by(|a, b| a.centre().total_cmp(&b.centre())) else { return Vec::new() };
        (wide..place.len())
            .map(|axis| least.slope(axis) / cell.patch.extent[axis].radius() * builds[axis - wide].radius())
            .collect()
    }
}
