//! What assertions and reports have in common: margins, `where` and the naming of poses.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::implied::{Contents, Implied};
use super::undriven::Trials;
use super::whole_motion::Finding;
use super::{Program, Setting, Sweep};
use crate::diagnostic::{Code, Diagnostic};
use crate::lower::{Opaque, Role, System};
use crate::math::{Binary, Expr, Interval, Node, Unary, Var};
use crate::model::{Assertion, Comparison, Condition, Relation, Report, Symbol};
use crate::prove::kernel::{ADMITTED_OUTSIDE, ROUNDING_OUTSIDE};
use crate::prove::{Filter, Inquiry, Miss, Objective, Prover, Requirement, Witness};
use crate::solve::State;
use crate::source::Span;
use crate::units::Dim;

pub struct Evaluator<'a> {
    pub program: &'a Program,
    pub prover: &'a Prover<'a>,
    /// False if the mechanism could not be moved, so that only what belongs to no pose can be told.
    pub has_motion: bool,
    pub findings: RefCell<FxHashMap<Var, Rc<Finding>>>,
    pub trials: Trials,
    samples: OnceCell<Vec<State>>,
    /// The size that sets the resolution of each list of measures.
    pub sizes: RefCell<FxHashMap<Vec<Expr>, f64>>,
}

/// A strict comparison has its margin magnified by this, so that equality fails it.
const STRICTNESS: f64 = 100.0;
/// With this in its place, sides fail only if they agree to 1e-14 of their size, or are the wrong way round.
const TIE_STRICTNESS: f64 = 5e6;

/// How far inside a strict comparison of a `where` the poses that are searched begin.
#[derive(Clone, Copy)]
pub enum Inset {
    /// Far enough that a margin which is zero on the edge has become a strict one.
    Clear,
    /// Far enough that no witness is outside.
    Close,
    /// Far enough that none which refutes is.
    Closest,
    /// As close, where a margin that grows from zero on the edge is still tiny. Only a tie fails a strict comparison.
    ForTies,
    /// The edge is taken in, so a bound holds for all that is admitted.
    None,
}

impl Inset {
    fn resolutions(self) -> f64 {
        match self {
            Self::Clear => 0.25,
            Self::Close => 2.0 * ADMITTED_OUTSIDE,
            Self::Closest | Self::ForTies => 2.0 * ROUNDING_OUTSIDE,
            Self::None => 0.0,
        }
    }
}

/// A comparison as a margin in units of its resolution, which passes at about zero.
pub struct Gauge {
    pub margin: Expr,
    /// `left − right`
    pub difference: Expr,
    pub resolution: f64,
    /// That of a strict comparison.
    strictness: Option<f64>,
}

impl Gauge {
    /// A value of the margin in SI units.
    pub fn amount(&self, margin: f64) -> f64 {
        self.resolution * self.strictness.map_or(margin, |it| (margin + 1.0) / it)
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(program: &'a Program, prover: &'a Prover<'a>, has_motion: bool) -> Self {
        Self {
            program,
            prover,
            has_motion,
            findings: RefCell::default(),
            trials: Trials::default(),
            samples: OnceCell::new(),
            sizes: RefCell::default(),
        }
    }

    pub fn system(&self) -> &'a System<'a> {
        self.prover.system()
    }

    /// False once the work has been cancelled.
    pub fn goes_on(&self) -> bool {
        (self.prover.effort.goes_on)()
    }

    /// Ranks assertions by the time that they are likely to take.
    pub fn expense(&self, assertion: &Assertion) -> (bool, bool, usize) {
        let (system, sides) = (self.system(), assertion.condition.measures());
        let objective = self.objective(system.graph.sum(sides.into_iter().map(|side| system.measure(side))));
        let axes = [&system.drives, &system.tolerances].map(|vars| self.prover.among(&objective, vars).len());
        (
            objective.has_mesh,
            !objective.lowests.is_empty(),
            (1 + axes[1]) * axes[0].pow(2) * (1 + objective.pair_sets().len()),
        )
    }

    pub fn objective(&self, expr: Expr) -> Objective {
        Objective::new(self.prover, expr)
    }

    pub fn everywhere(&self) -> Inquiry<'a> {
        Inquiry::new(self.prover, Filter::default())
    }

    pub fn sweeps(&self) -> Vec<Sweep> {
        let system = self.system();
        let sweep = |(&var, range): (&Var, &Interval)| {
            let variable = system.variable(var);
            Sweep {
                name: variable.name.clone(),
                dim: variable.dim,
                range: [range.lo, range.hi].map(|end| end * variable.unit),
            }
        };
        system.drives.iter().zip(&self.prover.motion.ranges).filter(|_| self.has_motion).map(sweep).collect()
    }

    /// A few poses from all over the nominal motion.
    pub fn samples(&self) -> &[State] {
        self.samples.get_or_init(|| {
            let count = if self.system().drives.is_empty() { 1 } else { 5 };
            let pose = |sample: usize| self.pose_along(|slot| 0.09 + 0.2 * ((sample * (slot % 4 + 1)) % 5) as f64);
            (0..count).map(pose).collect()
        })
    }

    /// The nominal pose in which each drive has gone a share of its range.
    pub fn pose_along(&self, share: impl Fn(usize) -> f64) -> State {
        let motion = &self.prover.motion;
        let places = motion.ranges.iter().enumerate().map(|(slot, range)| range.lo + range.width() * share(slot));
        let (cell, point) = motion.locate(self.system(), &places.collect::<Vec<_>>());
        cell.exact_state(&point)
    }

    pub fn gauge(&self, comparison: &Comparison) -> Gauge {
        self.gauge_with(comparison, STRICTNESS)
    }

    fn gauge_with(&self, comparison: &Comparison, strictness: f64) -> Gauge {
        let (system, graph) = (self.system(), &self.system().graph);
        let (left, right) = (system.measure(comparison.left), system.measure(comparison.right));
        let (difference, resolution) = (graph.sub(left, right), self.resolution(comparison.dim, &[left, right]));
        let excess = comparison.relation.excess(graph, difference);
        let strictness = comparison.relation.is_strict().then_some(strictness);
        let margin = graph.times(1.0 / resolution, excess);
        let margin = strictness.map_or(margin, |it| graph.sub(graph.times(it, margin), Expr::ONE));
        Gauge { margin, difference, resolution, strictness }
    }

    pub fn margin(&self, condition: &Condition) -> Expr {
        condition.margin(&self.system().graph, &mut |comparison| self.gauge(comparison).margin)
    }

    /// That of an assertion over the poses of an inset.
    pub fn margin_within(&self, condition: &Condition, inset: Inset) -> Expr {
        let strictness = if matches!(inset, Inset::ForTies) { TIE_STRICTNESS } else { STRICTNESS };
        condition.margin(&self.system().graph, &mut |comparison| self.gauge_with(comparison, strictness).margin)
    }

    /// The margins of a `where`, each with whether it must be zero.
    pub fn requirements(&self, filter: Option<&Condition>, inset: Inset) -> Vec<(Expr, bool)> {
        let graph = &self.system().graph;
        let requirement = |condition: &Condition| {
            let Condition::Compare(comparison) = condition else { return (self.margin(condition), false) };
            let gauge = self.gauge(comparison);
            let sign = if matches!(comparison.relation, Relation::AtMost | Relation::Less) { -1.0 } else { 1.0 };
            let margin = graph.times(sign / gauge.resolution, gauge.difference);
            (
                graph.sub(margin, graph.constant(if gauge.strictness.is_some() { inset.resolutions() } else { 0.0 })),
                comparison.relation == Relation::Equal,
            )
        };
        filter.into_iter().flat_map(Condition::conjuncts).map(requirement).collect()
    }

    pub fn inquiry(&self, requirements: &[(Expr, bool)]) -> Inquiry<'a> {
        Inquiry::new(self.prover, self.filter(requirements))
    }

    pub fn filter(&self, requirements: &[(Expr, bool)]) -> Filter {
        let requirement = |&(margin, is_equality): &(Expr, bool)| Requirement {
            margin: Rc::new(self.objective(margin)),
            is_equality,
        };
        Filter(requirements.iter().map(requirement).collect())
    }

    /// Gets ready for a statement. `subjects` are its measures in the model, each with its dimension and its place.
    ///
    /// `None` if an error, which may be added here, keeps it from being evaluated.
    pub fn prepare(
        &self,
        subjects: &[Subject],
        filter: &Option<(Condition, Span)>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<(Inquiry<'a>, Narrowing<'a>)> {
        self.prepare_within(subjects, (filter, Inset::Close), diagnostics)
    }

    pub fn prepare_within(
        &self,
        subjects: &[Subject],
        (filter, inset): (&Option<(Condition, Span)>, Inset),
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<(Inquiry<'a>, Narrowing<'a>)> {
        let contents = self.contents(subjects);
        let narrowing = filter.iter().flat_map(|(filter, _)| filter.comparisons()).map(Subject::from);
        let subjects: Vec<Subject> = subjects.iter().cloned().chain(narrowing).collect();
        for subject in &subjects {
            for (measure, span) in subject.sides.iter().map(|&(measure, span)| (self.system().measure(measure), span)) {
                if !self.has_motion && self.needs_motion(measure) {
                    return None;
                }
                self.establish_facts(measure, span).map_err(|error| diagnostics.push(*error)).ok()?;
            }
        }
        if let Some(error) = subjects.iter().find_map(|subject| {
            self.indeterminate(subject).or_else(|| self.undriven(subject)).or_else(|| self.unheld(subject))
        }) {
            diagnostics.push(error);
            return None;
        }
        let requirements = self.requirements(filter.as_ref().map(|(filter, _)| filter), inset);
        let mut is_met_by_all = true;
        if let Some((filter, span)) = filter {
            let is_met = self.is_met_by_every_build(filter, &requirements, *span);
            is_met_by_all = is_met.map_err(|error| diagnostics.push(*error)).ok()?;
        }
        let measures = subjects.iter().flat_map(|it| &it.sides).map(|side| self.system().measure(side.0));
        let stretches =
            measures.filter(|_| !self.system().stretches.is_empty()).flat_map(|measure| self.opaques(measure));
        for (own, span) in stretches.filter_map(|(var, _)| self.system().stretches.get(&var)) {
            let both = Condition::All(filter.iter().map(|it| it.0.clone()).chain([own.clone()]).collect());
            let is_met = self.is_met_by_every_build(&both, &self.requirements(Some(&both), inset), *span);
            is_met_by_all &= is_met.map_err(|error| diagnostics.push(*error)).ok()?;
        }
        let implied = Implied::new(self, filter.as_ref().map(|(filter, _)| filter), contents);
        Some((self.inquiry(&requirements), Narrowing { requirements, implied, is_met_by_all }))
    }

    pub fn contents(&self, subjects: &[Subject]) -> Contents {
        let model = &self.program.model;
        let sides: Vec<Expr> = subjects.iter().flat_map(|it| &it.sides).map(|side| side.0).collect();
        let is_step = |expr: Expr| {
            matches!(
                model.graph.node(expr),
                Node::Select(..) | Node::Unary(Unary::Floor, _) | Node::Binary(Binary::Guard, ..)
            )
        };
        Contents {
            has_rate: sides.iter().any(|&side| !self.rates_in(side).is_empty()),
            has_step: model.graph.reachable(&sides).into_iter().any(is_step),
        }
    }

    /// The `rate`s that a measure of the model reads.
    pub fn rates_in(&self, measure: Expr) -> Vec<Var> {
        let model = &self.program.model;
        let rates = |var: Var| match *model.symbol(var) {
            Symbol::Lowest(inner, _) => self.rates_in(inner),
            Symbol::Rate(..) => vec![var],
            _ => Vec::new(),
        };
        model.graph.variables(&[measure]).into_iter().flat_map(rates).collect()
    }

    /// The measures without a formula that `measure` reads, at any depth.
    pub fn opaques(&self, measure: Expr) -> Vec<(Var, &'a Opaque)> {
        let (system, mut found, mut waiting) = (self.system(), Vec::new(), vec![measure]);
        while let Some(expr) = waiting.pop() {
            for var in system.graph.variables(&[expr]) {
                let Role::Opaque(opaque) = system.role(var) else { continue };
                if found.iter().all(|&(known, _)| known != var) {
                    found.push((var, opaque));
                    waiting.extend(
                        system
                            .stretches
                            .get(&var)
                            .iter()
                            .flat_map(|it| it.0.measures())
                            .map(|side| system.measure(side)),
                    );
                    match opaque {
                        Opaque::Lowest(inner) => waiting.push(*inner),
                        Opaque::Impulse(jumps) => waiting.extend(jumps.iter().map(|jump| jump.measure)),
                        Opaque::Pieces(condition) => {
                            waiting.extend(condition.measures().into_iter().map(|side| system.measure(side)))
                        }
                        _ => {}
                    }
                }
            }
        }
        found.sort_by_key(|&(var, _)| var);
        found
    }

    pub fn needs_motion(&self, measure: Expr) -> bool {
        use crate::model::Count::Layers;
        let spans_motion = |(_, opaque): &(Var, &Opaque)| {
            matches!(opaque, Opaque::Lowest(_) | Opaque::SweptArea(_) | Opaque::Pieces(_) | Opaque::Count(Layers))
        };
        self.opaques(measure).iter().any(spans_motion) || !self.objective(measure).is_pose_free
    }

    /// Whether it is proved that every build meets a `where` in some pose. It is an error if one is found that never does.
    fn is_met_by_every_build(
        &self,
        filter: &Condition,
        requirements: &[(Expr, bool)],
        span: Span,
    ) -> Result<bool, Box<Diagnostic>> {
        let (system, graph) = (self.system(), &self.system().graph);
        let error =
            |message: &str| Diagnostic::new(Code::BadValue, span, message).label("so there would be nothing to check");
        if self.inquiry(requirements).admits_no_pose_in(&self.prover.motion.builds) {
            let ranges: Vec<_> = self.sweeps().iter().map(|sweep| self.program.notation().sweep(sweep)).collect();
            let error = error("no pose meets this `where`");
            let help = format!("widen it: {}", ranges.join(", and "));
            return Err(Box::new(if ranges.is_empty() { error } else { error.help(help) }));
        }
        let (varying, steady): (Vec<_>, Vec<_>) = requirements
            .iter()
            .partition(|(margin, _)| !self.prover.tolerances_of(&self.objective(*margin)).is_empty());
        let (equalities, bounds): (Vec<_>, Vec<_>) = varying.into_iter().partition(|&(_, is_equality)| is_equality);
        let shortfall = bounds.iter().map(|&(margin, _)| graph.neg(margin)).reduce(|a, b| graph.max(a, b));
        let (outer, inner) = (self.inquiry(&steady), self.inquiry(&[steady, bounds].concat()));
        let sides = equalities.iter().flat_map(|&(margin, _)| [margin, graph.neg(margin)]).map(|side| (&inner, side));
        // Both signs of an equality are reached. It is met between them if the other conditions leave one box of drives.
        let others = filter.conjuncts().into_iter().filter(|it| !Implied::bounds_a_drive(self, it)).count();
        let mut is_proved = equalities.is_empty() || others <= 1;
        let build = shortfall
            .map(|shortfall| (&outer, shortfall))
            .into_iter()
            .chain(sides)
            .find_map(|(inquiry, side)| match inquiry.build_that_misses(&self.objective(side)) {
                Miss::In(build) => Some(build),
                Miss::Nowhere => None,
                Miss::Unknown => {
                    is_proved = false;
                    None
                }
            })
            // Each requirement alone may be met in every build, but not all of them in one pose.
            .or_else(|| (requirements.len() > 1).then(|| self.inquiry(requirements).end_build_without_pose())?);
        let Some(build) = build else { return Ok(is_proved) };
        let settings: Vec<_> =
            system.tolerances.iter().zip(build).map(|(&var, value)| setting(system, var, value)).collect();
        let error = error("some builds never meet this `where`")
            .help(format!("widen it to take in the build with {}", self.program.notation().pose(&settings)));
        Err(Box::new(located(error, &settings)))
    }

    /// The drives and tolerances of a witness. Without a pose of its own, it takes that of its first `lowest`, or one
    /// that meets the `where`.
    pub fn settings(&self, inquiry: &Inquiry, objective: &Objective, witness: &Witness) -> Vec<Setting> {
        let (system, motion, own) = (self.system(), &self.prover.motion, witness.state_of(&self.system().drives));
        let inner =
            inquiry.inner_witnesses(objective, witness).first().filter(|_| objective.is_pose_free).map(Witness::state);
        let admitted = || {
            let build: Vec<_> = system.tolerances.iter().map(|var| Interval::point(own[var.index()])).collect();
            let is_needed = objective.is_pose_free && !inquiry.filter.0.is_empty();
            is_needed.then(|| inquiry.any_pose(&build).best)?.map(|witness| witness.state())
        };
        let inner = inner.or_else(admitted);
        let pose = inner.as_ref().unwrap_or(&own);
        let drives = system.drives.iter().zip(&motion.ranges).map(|(&var, range)| {
            let value = pose[var.index()];
            (var, if (range.nearest(value) - value).abs() < 1e-9 { range.nearest(value) } else { value })
        });
        let build =
            system.tolerances.iter().zip(&motion.builds).map(|(&var, range)| (var, range.nearest(own[var.index()])));
        drives.chain(build).map(|(var, value)| setting(system, var, value)).collect()
    }

    /// The error for a measure that has no value at some pose.
    pub fn undefined(&self, span: Span, at: &[Setting]) -> Diagnostic {
        let place = if at.is_empty() {
            "it has none".to_owned()
        } else {
            format!("it has none at {}", self.program.notation().pose(at))
        };
        let error = Diagnostic::new(Code::BadValue, span, "this does not always have a value").label(place);
        located(
            error.help("keep each root, inverse sine and divisor in its domain, or leave such poses out with `where`"),
            at,
        )
    }

    /// `measure` with its one `lowest` opened up, if its least is then the same. The search then finds the pose.
    pub fn flatten(&self, measure: Expr) -> (Expr, Objective) {
        let (system, objective) = (self.system(), self.objective(measure));
        let graph = &system.graph;
        if let (&[lowest], true) = (&objective.lowests[..], objective.is_pose_free)
            && let Role::Opaque(Opaque::Lowest(inner)) = *system.role(lowest)
            && graph.is_rising_in(measure, lowest)
            && !system.stretches.contains_key(&lowest)
        {
            let opened = graph.import(graph, measure, &mut FxHashMap::default(), |var| {
                if var == lowest { inner } else { graph.var(var) }
            });
            return (opened, self.objective(opened));
        }
        (measure, objective)
    }
}

/// What a `where` means for a statement.
pub struct Narrowing<'a> {
    /// Its margins, each with whether it must be zero.
    pub requirements: Vec<(Expr, bool)>,
    pub implied: Implied<'a>,
    /// Whether it is proved that no build is left without a pose.
    pub is_met_by_all: bool,
}

/// A measure, or the two sides of a comparison.
#[derive(Clone)]
pub struct Subject {
    pub sides: Vec<(Expr, Span)>,
    pub dim: Dim,
}

impl From<&Comparison> for Subject {
    fn from(comparison: &Comparison) -> Self {
        Self {
            sides: vec![(comparison.left, comparison.left_span), (comparison.right, comparison.right_span)],
            dim: comparison.dim,
        }
    }
}

impl From<&Report> for Subject {
    fn from(report: &Report) -> Self {
        Self { sides: vec![(report.measure, report.span)], dim: report.dim }
    }
}

/// From a scaled value.
pub fn setting(system: &System, var: Var, value: f64) -> Setting {
    let variable = system.variable(var);
    Setting { name: variable.name.clone(), dim: variable.dim, value: value * variable.unit }
}

pub fn located(diagnostic: Diagnostic, at: &[Setting]) -> Diagnostic {
    at.iter().fold(diagnostic, |diagnostic, setting| diagnostic.at(&setting.name, setting.value))
}
