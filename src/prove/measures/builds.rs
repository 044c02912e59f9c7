//! `lowest`: the least value over one build's motion, as a function of the build.
//!
//! Over a box of builds it is enclosed by a plane. The ceiling comes from staying at the pose where the middle build has
//! its least; the floor from a search for the least of the measure less that plane.

use std::rc::Rc;

use super::gaps::Live;
use super::objective::{Filter, Objective};
use super::question::Scope;
use super::scene::{Inquiry, Scene};
use crate::geometry::lowest;
use crate::math::{Expr, Interval, Taylor, Var};
use crate::prove::cell::Cell;
use crate::prove::kernel::terms::Terms;
use crate::prove::kernel::{ADMITTED_OUTSIDE, Margin, Patch};
use crate::prove::search::{Aim, Extreme};
use crate::prove::witness::Witness;

pub struct BuildModel {
    /// The value less, for each tolerance, its slope times its distance from `middle`.
    level: Interval,
    slopes: Vec<f64>,
    middle: Vec<f64>,
    /// Where the middle build has its least.
    pub witness: Option<Witness>,
}

/// Where a requirement is never met.
pub enum Miss {
    In(Vec<f64>),
    Nowhere,
    Unknown,
}

/// A short stretch of the motion in a box of builds.
struct Near {
    cell: Cell,
    /// Terms whose least is at most the negative of what each build reaches there.
    negated: Terms,
    /// The requirements that may fail in it.
    unmet: Vec<Margin>,
}

impl Near {
    /// Takes each build where a function is zero, if every build has such a pose.
    fn keep_to_zero_of(&mut self, level: &Taylor) -> bool {
        let steepest = (0..self.cell.patch.wide).max_by(|&a, &b| level.slope(a).abs().total_cmp(&level.slope(b).abs()));
        let Some(axis) = steepest.filter(|&axis| 2.0 * level.slope(axis).abs() > level.magnitude()) else {
            return false;
        };
        // There, any multiple of it changes nothing.
        self.negated.iter_mut().for_each(|term| term.add_scaled(-term.slope(axis) / level.slope(axis), level));
        true
    }

    /// An axis along which the least term falls and another rises, and a polynomial that is zero where they cross.
    fn kink(&self) -> Option<(usize, Taylor)> {
        let by_centre = |a: &&Taylor, b: &&Taylor| a.centre().total_cmp(&b.centre());
        let first = self.negated.iter().min_by(by_centre)?;
        let axis = (0..self.cell.patch.wide).max_by(|&a, &b| first.slope(a).abs().total_cmp(&first.slope(b).abs()))?;
        let second = self.negated.iter().filter(|term| term.slope(axis) * first.slope(axis) < 0.0).min_by(by_centre)?;
        Some((axis, (first - second).polynomial()))
    }

    /// The slopes of a plane that no build's least exceeds, and its height at `middle`.
    fn plane(mut self, middle: &[f64]) -> (Vec<f64>, f64) {
        let Patch { axes, wide, extent, .. } = &self.cell.patch;
        let highest = self.negated.iter().min_by(|a, b| a.centre().total_cmp(&b.centre()));
        let slope = |axis: usize| highest.map_or(0.0, |term| -term.slope(axis) / extent[axis].radius());
        let slopes: Vec<f64> =
            (*wide..axes.len()).map(slope).map(|slope| if slope.is_finite() { slope } else { 0.0 }).collect();
        for ((var, &slope), &middle) in axes[*wide..].iter().zip(&slopes).zip(middle) {
            let offset = self.cell.values[var.index()].clone().offset(-middle);
            self.negated.iter_mut().for_each(|term| term.add_scaled(slope, &offset));
        }
        (slopes, -lowest(&self.negated))
    }
}

/// How far along a drive a build is followed, to meet a requirement or a kink.
const LONGEST_REACH: f64 = 0.2;
/// The boxes that the floor of one model may take. It improves as the builds narrow, so it need not be exact.
const BOXES_PER_FLOOR: u64 = 150;
const MOST_BOXES_OF_BUILDS: usize = 64;
/// With no reach at all, the rounding of the witness would span the cell and loosen its hold on the branch.
const REACHES: [f64; 9] = [1e-11, 1e-6, 1e-5, 1e-4, 1e-3, 4e-3, 0.016, 0.06, LONGEST_REACH];
/// A kink is looked for so many times as far off as its slope puts it.
const KINK_REACH: f64 = 1.5;
/// Where nothing says how closely a `lowest` is wanted: as a share of its size, which is at least the second share of the scale.
const PRECISION: f64 = 2e-9;
const LEAST_SIZE: f64 = 1e-3;
/// In units of the resolution, how closely a shortfall is bracketed.
const SHORTFALL_PRECISION: f64 = 0.1;
/// Builds that differ by less than this share are one.
const ONE_BUILD: f64 = 1e-13;
/// Slopes are taken over this share of each tolerance.
const SLOPE_SHARE: f64 = 1e-3;

impl Scene<'_> {
    pub fn lowest(&self, var: Var) -> Taylor {
        let tolerances = &self.inquiry.prover.system().tolerances;
        let model = self.build_model(var);
        let mut value = Taylor::within(model.level);
        for ((&var, &slope), &middle) in tolerances.iter().zip(&model.slopes).zip(&model.middle) {
            value.add_scaled(slope, &self.value(var).offset(-middle));
        }
        value
    }

    pub fn build_model(&self, var: Var) -> Rc<BuildModel> {
        let (inquiry, prover) = (self.inquiry, self.inquiry.prover);
        let objective = prover.lowest_objective(var);
        let narrowing = inquiry.filter.0.iter().flat_map(|requirement| prover.tolerances_of(&requirement.margin));
        let relevant: Vec<Var> = narrowing.chain(prover.tolerances_under(var)).collect();
        let range = |(&tolerance, &whole): (&Var, &Interval)| match relevant.contains(&tolerance) {
            true if prover.system().is_play(tolerance) => whole,
            true => self.value(tolerance).range().intersect(whole).unwrap_or(whole),
            false => Interval::point(prover.motion.start[tolerance.index()]),
        };
        let builds: Vec<Interval> = prover.system().tolerances.iter().zip(&prover.motion.builds).map(range).collect();
        let key = (var, builds.iter().flat_map(|range| [range.lo.to_bits(), range.hi.to_bits()]).collect());
        let known = inquiry.lowests.borrow().get(&key).cloned();
        known.unwrap_or_else(|| {
            let precision = inquiry.precisions.borrow().get(&var).copied();
            let precision = precision.unwrap_or_else(|| PRECISION * inquiry.size_of(&objective));
            let model = Rc::new(inquiry.model_of_lowest(var, &objective, &builds, precision));
            inquiry.lowests.borrow_mut().insert(key, Rc::clone(&model));
            model
        })
    }
}

impl Inquiry<'_> {
    /// A strict condition of its own is searched from just inside. Its floor must hold up to the very edge.
    fn model_of_lowest(&self, var: Var, objective: &Objective, builds: &[Interval], precision: f64) -> BuildModel {
        let (own, closed) = self.prover.stretches.borrow().get(&var).cloned().unzip();
        if own.is_none() && self.prover.system().stretches.contains_key(&var) {
            return BuildModel { level: Interval::ENTIRE, slopes: Vec::new(), middle: Vec::new(), witness: None };
        }
        let mut model = self.narrowed_by(own, |it| it.model_over(objective, builds, precision));
        if let Some(closed) = closed.flatten().filter(|_| model.level.lo.is_finite()) {
            let most_boxes = (!model.slopes.is_empty()).then_some(BOXES_PER_FLOOR);
            let scope = Scope { builds: Some(builds), tilt: &model.slopes, most_boxes };
            let aim = Aim::Bracket(precision.max(0.5 * model.level.width()));
            let floor = self.narrowed_by(Some(closed), |it| it.least_in(objective, aim, scope).lower.get());
            model.level.lo = model.level.lo.min(floor);
        }
        model
    }

    /// Works with the requirements of one `lowest`: the statement's, and then its own.
    fn narrowed_by<T>(&self, own: Option<Filter>, work: impl FnOnce(&Inquiry) -> T) -> T {
        if own.is_none() && self.shared == self.filter.0.len() {
            return work(self);
        }
        let filter = Filter([&self.filter.0[..self.shared], &own.unwrap_or_default().0].concat());
        let inner = Inquiry {
            shared: self.shared,
            steps: self.steps.clone(),
            last_inner_step: self.last_inner_step.clone(),
            ..Inquiry::new(self.prover, filter)
        };
        let result = work(&inner);
        self.steps.set(inner.steps.get());
        result
    }

    /// For each tolerance, whether it is play. That belongs to the pose, and not to the build.
    fn loose(&self) -> impl Iterator<Item = bool> + '_ {
        self.prover.system().tolerances.iter().map(|&var| self.prover.system().is_play(var))
    }

    /// Looks for a build in which a shortfall, in units of the resolution, is nowhere made up.
    pub fn build_that_misses(&self, shortfall: &Objective) -> Miss {
        let mut waiting = vec![self.prover.motion.builds.clone()];
        for _ in 0..MOST_BOXES_OF_BUILDS {
            let Some(builds) = waiting.pop() else { return Miss::Nowhere };
            let model = self.model_over(shortfall, &builds, SHORTFALL_PRECISION);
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
            let mut build: Vec<f64> = builds.iter().enumerate().map(end).collect();
            self.prover.system().zones.iter().for_each(|zone| zone.pull_in(&mut build));
            let point =
                |(index, is_play): (usize, bool)| if is_play { builds[index] } else { Interval::point(build[index]) };
            let worst: Vec<Interval> = self.loose().enumerate().map(point).collect();
            if self
                .least_in(
                    shortfall,
                    Aim::Bracket(SHORTFALL_PRECISION),
                    Scope { builds: Some(&worst), ..Scope::default() },
                )
                .lower
                .get()
                > 0.5
            {
                return Miss::In(build);
            }
            let Some(halves) = self.halves(&builds) else { break };
            waiting.splice(0..0, halves);
        }
        Miss::Unknown
    }

    /// A build at the ends of the tolerances of which it is proved that no pose meets the `where`.
    pub fn end_build_without_pose(&self) -> Option<Vec<f64>> {
        let (prover, whole) = (self.prover, &self.prover.motion.builds);
        let relevant: Vec<Var> = self.filter.0.iter().flat_map(|it| prover.tolerances_of(&it.margin)).collect();
        let nominal = prover.system().tolerances.iter().map(|var| prover.motion.start[var.index()]);
        let nominal: Vec<f64> = nominal.zip(whole).map(|(value, range)| range.nearest(value)).collect();
        let moved = (0..whole.len()).filter(|&index| {
            index < prover.system().model.made_tolerances() && relevant.contains(&prover.system().tolerances[index])
        });
        let ends = moved.flat_map(|index| [whole[index].lo, whole[index].hi].map(|end| (index, end)));
        let mut builds = ends.map(|(index, end)| [&nominal[..index], &[end], &nominal[index + 1..]].concat());
        let with_play = |build: &[f64]| -> Vec<Interval> {
            self.loose()
                .enumerate()
                .map(|(index, is_play)| if is_play { whole[index] } else { Interval::point(build[index]) })
                .collect()
        };
        builds.find(|build| self.admits_no_pose_in(&with_play(build)))
    }

    /// Whether it is proved that no pose of any of these builds meets the `where`.
    pub fn admits_no_pose_in(&self, builds: &[Interval]) -> bool {
        self.any_pose(builds).lower.get() == f64::INFINITY
    }

    /// Looks in these builds for a pose that meets the `where`.
    pub fn any_pose(&self, builds: &[Interval]) -> Extreme {
        let anything = Objective::new(self.prover, Expr::ZERO).over_poses();
        self.least_in(&anything, Aim::Decide, Scope { builds: Some(builds), ..Scope::default() })
    }

    fn model_over(&self, objective: &Objective, builds: &[Interval], precision: f64) -> BuildModel {
        let middle: Vec<f64> = builds.iter().map(|range| range.mid()).collect();
        let is_one = |(range, is_play): (&Interval, bool)| is_play || range.width() <= ONE_BUILD * range.magnitude();
        let is_one_build = builds.iter().zip(self.loose()).all(is_one);
        let in_middle = |(&range, is_play): (&Interval, bool)| {
            if is_one_build || is_play { range } else { Interval::point(range.mid()) }
        };
        let centre: Vec<Interval> = builds.iter().zip(self.loose()).map(in_middle).collect();
        let least =
            self.least_in(objective, Aim::Bracket(precision), Scope { builds: Some(&centre), ..Scope::default() });
        let mut model = BuildModel { level: Interval::ENTIRE, slopes: Vec::new(), middle, witness: least.best };
        let Some(witness) = model.witness.as_ref().filter(|_| least.undefined.is_none()) else { return model };
        if is_one_build || objective.is_pose_free && builds.is_empty() {
            model.level = Interval::new(least.lower.get(), witness.ceiling().get());
        } else if let Some(held) = self.ceiling_near(objective, witness, builds) {
            let followed =
                self.ceiling_on_kink(objective, witness, builds, &held).map(|near| near.plane(&model.middle));
            let held = held.plane(&model.middle);
            let (slopes, ceiling) = followed.filter(|followed| followed.1 < held.1).unwrap_or(held);
            model.slopes = slopes;
            let aim = Aim::Bracket(precision.max(0.5 * (ceiling - witness.value)));
            let floor = self.least_in(
                objective,
                aim,
                Scope { builds: Some(builds), tilt: &model.slopes, most_boxes: Some(BOXES_PER_FLOOR) },
            );
            model.level = Interval::new(floor.lower.get(), ceiling);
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
        size.min(1.0).max(LEAST_SIZE * self.prover.system().scale.min(1.0))
    }

    /// The poses of `builds` whose drives are within `reach` of those of `witness`.
    fn near(&self, objective: &Objective, witness: &Witness, builds: &[Interval], reach: f64) -> Option<Near> {
        let ((parent, point), wide) = (witness.whole(), witness.cell.patch.wide);
        let around = |(axis, (var, value)): (usize, (Var, f64))| {
            let range = Interval::point(value).widen(reach);
            if self.prover.system().drives[axis] == var {
                range.intersect(self.prover.motion.ranges[axis]).unwrap_or(Interval::point(value))
            } else {
                range
            }
        };
        let place = witness.coordinates();
        let held = |(index, (&range, is_play)): (usize, (&Interval, bool))| match place.get(wide + index) {
            Some(&(_, value)) if is_play => Interval::point(value),
            _ => range,
        };
        let extent = place
            .iter()
            .copied()
            .take(wide)
            .enumerate()
            .map(around)
            .chain(builds.iter().zip(self.loose()).enumerate().map(held));
        let cell = parent.over(extent.collect(), &point, None)?;
        let negated =
            Scene::new(self, &cell, &cell.domain).floors(objective, -1.0, f64::INFINITY, &mut Live::fresh(objective));
        let mut unmet = Scene::new(self.unfiltered(), &cell, &cell.domain).margins(&self.filter);
        unmet.retain(|margin| !objective.is_pose_free && !margin.is_met(ADMITTED_OUTSIDE));
        Some(Near { cell, negated, unmet })
    }

    /// What each build reaches near `witness`.
    ///
    /// If a requirement moves with the build, the cell reaches far enough along the drive for every build to meet it.
    fn ceiling_near(&self, objective: &Objective, witness: &Witness, builds: &[Interval]) -> Option<Near> {
        for reach in REACHES {
            let mut near = self.near(objective, witness, builds, reach)?;
            let is_met = match &near.unmet[..] {
                [] => true,
                [margin] => near.keep_to_zero_of(&margin.enclosure()),
                _ => false,
            };
            if is_met {
                return Some(near);
            }
        }
        None
    }

    /// The same, if the least lies on a kink: each build is then taken at its own kink.
    fn ceiling_on_kink(&self, objective: &Objective, at: &Witness, builds: &[Interval], held: &Near) -> Option<Near> {
        let (axis, split) = held.kink().filter(|_| held.unmet.is_empty())?;
        let reach = KINK_REACH * held.cell.patch.extent[axis].radius() * split.magnitude() / split.slope(axis).abs();
        let mut near = (reach < LONGEST_REACH).then(|| self.near(objective, at, builds, reach))??;
        let (_, split) = near.kink().filter(|_| near.unmet.is_empty())?;
        near.keep_to_zero_of(&split).then_some(near)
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
        let ((whole, point), mut place) = (witness.whole(), witness.coordinates());
        // Every build reaches a stated range, so builds are compared at one value of the drive, and not of its stand-in.
        let driven = (self.prover.motion.overshoots && whole.guard().is_some()).then(|| witness.state());
        if let Some(state) = &driven {
            let drive = self.prover.system().drives[0];
            place[0] = (drive, state[drive.index()]);
        }
        let around = |(axis, &(_, value)): (usize, &(Var, f64))| match axis.checked_sub(wide).map(|index| builds[index])
        {
            Some(range) => Interval::point(value).widen(SLOPE_SHARE * range.radius()).intersect(range).unwrap_or(range),
            None => Interval::point(value),
        };
        let extent = place.iter().enumerate().map(around).collect();
        let cell = match driven {
            Some(state) => self.prover.atlas.chart(&[place[0].0], &state).and_then(|chart| {
                let patch = Patch::new(place.iter().map(|it| it.0).collect(), 1, extent);
                Cell::enclose(&chart, patch, state, None, None).ok()
            }),
            None => whole.over(extent, &point, None),
        };
        let Some(cell) = cell else { return Vec::new() };
        let terms =
            Scene::new(self, &cell, &cell.domain).floors(objective, 1.0, f64::INFINITY, &mut Live::fresh(objective));
        let Some(least) = terms.iter().min_by(|a, b| a.centre().total_cmp(&b.centre())) else { return Vec::new() };
        (wide..place.len())
            .map(|axis| least.slope(axis) / cell.patch.extent[axis].radius() * builds[axis - wide].radius())
            .collect()
    }
}
