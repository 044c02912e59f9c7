//! Sampled poses, for pictures.

use std::cell::LazyCell;
use std::ops::Range;

use super::Curve;
use crate::check::evaluator::{Evaluator, Gauge, Subject};
use crate::check::{Options, Program, Setting, Sweep, Watch};
use crate::diagnostic::Diagnostic;
use crate::geometry::Form;
use crate::lower::{Role, System};
use crate::math::{Expr, Frame, Tape};
use crate::model::{Assertion, Condition, Model, Solid, StudyId};
use crate::prove::{Cell, Inquiry, NO_PAIR, Objective, Scene};
use crate::solve::State;
use crate::source::Span;
use crate::units::Dim;

#[derive(Clone, Debug)]
pub struct Animation {
    /// What the stills range over, and how many steps the grid takes on each: none if there is no grid.
    pub axes: Vec<(Sweep, usize)>,
    /// In the nominal build: a grid over the axes, of which the last varies fastest, and then any further lines.
    /// If the mechanism does not assemble, the drawing alone.
    pub stills: Vec<Still>,
    /// With one axis, all the stills. The first on each axis passes through the first marked pose.
    pub lines: Vec<Line>,
    /// Whether the mechanism locks, and the axes cover only what it can reach.
    pub is_cut_short: bool,
    /// The study that is played, if it is not the sweep.
    pub study: Option<StudyId>,
    /// The poses that were asked for, or the nearest that exist. They may be of other builds.
    pub marked: Vec<Still>,
    /// The span of each assertion that [`Still::margins`] follows, with its context and its margin's dimension.
    pub plotted: Vec<(Span, String, Dim)>,
    pub curves: Vec<Curve>,
    /// The form of each of the model's shapes in the nominal build.
    pub forms: Vec<Form<f64>>,
}

/// Stills at even steps over the whole of one axis, with the others held.
#[derive(Clone, Debug)]
pub struct Line {
    pub axis: usize,
    pub stills: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct Still {
    /// The value on each axis.
    pub at: Vec<f64>,
    /// World frames and positions, in the order of the model's lists.
    pub bodies: Vec<Frame<f64>>,
    pub features: Vec<Frame<f64>>,
    pub pins: Vec<[f64; 2]>,
    pub shaft_angles: Vec<f64>,
    /// The input of each of the model's timings.
    pub inputs: Vec<f64>,
    /// In a study, the place at which each contact acts, and its force on its second thing.
    pub contacts: Vec<[[f64; 3]; 2]>,
    /// NaN where the assertion's `where` leaves this pose out.
    pub margins: Vec<f64>,
    /// The margins that meet an overlap with a mesh, whose whole depth would take too long to find.
    pub rough: Vec<usize>,
    /// In a marked still, for each plotted assertion on a clearance, the closest pair.
    pub gaps: Vec<Option<GapMark>>,
}

#[derive(Clone, Debug)]
pub struct GapMark {
    pub solids: [Solid; 2],
    pub points: [[f64; 3]; 2],
    pub gap: f64,
}

/// Places everything that a picture shows.
pub struct Camera<'a> {
    model: &'a Model,
    tape: Tape,
}

struct Plot<'a> {
    inquiry: Inquiry<'a>,
    margin: Objective,
    gauge: Gauge,
}

/// The poses that are to be shot.
#[derive(Default)]
pub struct Layout {
    pub axes: Vec<(Sweep, usize)>,
    /// Each with its value on each axis.
    pub poses: Vec<(Vec<f64>, State)>,
    pub lines: Vec<Line>,
    /// Whether margins and reports are plotted over them.
    pub has_curves: bool,
}

/// About `stills` poses of the motion, and one for each of `marked`, whose settings name drives or tolerances.
pub fn animation(program: &Program, stills: usize, marked: &[Vec<Setting>], watch: Option<Watch>) -> Animation {
    shoot(program, marked, watch, |evaluator, _, _| {
        let count = evaluator.sweeps().len();
        evaluator.grid(((stills as f64).powf(1.0 / count.max(1) as f64).round() as usize).max(2))
    })
}

/// `lay_out` is told what kept the mechanism from moving, and the marked poses.
pub fn shoot(
    program: &Program,
    marked: &[Vec<Setting>],
    watch: Option<Watch>,
    lay_out: impl FnOnce(&Evaluator, &[Diagnostic], &[State]) -> Layout,
) -> Animation {
    let model = &program.model;
    let Some(machine) = model.is_whole.then(|| program.assemble().ok()).flatten() else {
        let pins: Vec<_> = model.pins.iter().map(|pin| pin.position).collect();
        let drawing =
            Camera::new(model, &model.graph, pins.as_flattened(), |expr| expr).shoot(&model.drawn, Vec::new());
        return Animation {
            marked: vec![drawing.clone(); marked.len()],
            stills: vec![drawing],
            ..Animation::of(model)
        };
    };
    program.evaluate(&machine, &Options { watch, ..Options::default() }, |evaluator, errors| {
        let camera = Camera::of(evaluator.system());
        let plots = model.assertions.iter().filter_map(|assertion| evaluator.plot(assertion));
        let (plotted, plots): (Vec<_>, Vec<Plot>) = plots.unzip();
        let marked: Vec<State> = marked.iter().map(|settings| evaluator.pose_at(settings)).collect();
        let Layout { axes, poses, lines, has_curves } = lay_out(evaluator, &errors, &marked);
        let shoot = |at: Vec<f64>, state: &State, is_marked: bool| {
            let (mut still, pose) = (camera.shoot(state, at), LazyCell::new(|| Cell::of_state(state)));
            for (index, plot) in plots.iter().enumerate().filter(|_| is_marked || has_curves) {
                plot.inquiry.has_met_mesh_overlap.set(false);
                still.margins.push(if evaluator.goes_on() { plot.margin_at(&pose) } else { f64::NAN });
                still.rough.extend(plot.inquiry.has_met_mesh_overlap.get().then_some(index));
            }
            still.gaps = plots.iter().filter(|_| is_marked).map(|plot| plot.gap_at(&pose)).collect();
            still
        };
        let states: Vec<&State> = poses.iter().map(|pose| &pose.1).chain(&marked).collect();
        let mark = |state: &State| shoot(evaluator.drives_of(state)[..axes.len()].to_vec(), state, true);
        Animation {
            marked: marked.iter().map(mark).collect(),
            stills: poses.iter().map(|(at, state)| shoot(at.clone(), state, false)).collect(),
            curves: if has_curves { evaluator.curves(&states, &lines) } else { Vec::new() },
            is_cut_short: !evaluator.has_motion && !axes.is_empty(),
            axes,
            lines,
            plotted,
            ..Animation::of(model)
        }
    })
}

impl Animation {
    /// One without poses.
    pub fn of(model: &Model) -> Self {
        Self {
            axes: Vec::new(),
            stills: Vec::new(),
            lines: Vec::new(),
            is_cut_short: false,
            study: None,
            marked: Vec::new(),
            plotted: Vec::new(),
            curves: Vec::new(),
            forms: model.shapes.iter().map(|shape| shape.form.map(|&size| model.as_drawn(size))).collect(),
        }
    }
}

impl<'a> Camera<'a> {
    pub fn of(system: &System<'a>) -> Self {
        let shafts =
            system.vars().filter(|&var| matches!(system.role(var), Role::Shaft)).map(|var| system.quantity(var));
        let rest: Vec<Expr> = system.pins.iter().flatten().copied().chain(shafts).collect();
        Self::new(system.model, &system.graph, &rest, |expr| system.measure(expr))
    }

    /// `lower` takes an expression of the model into `graph`. `rest` has the pins' coordinates and the shafts' angles.
    fn new(model: &'a Model, graph: &crate::math::Graph, rest: &[Expr], lower: impl Fn(Expr) -> Expr) -> Self {
        let lowered = |frame: &Frame| frame.map(|&entry| lower(entry));
        let poses: Vec<Frame> = model.bodies.iter().map(|body| lowered(&body.pose)).collect();
        let carried = model.features.iter().map(|feature| (feature.body, &feature.frame));
        let frames =
            poses.iter().copied().chain(carried.map(|(body, frame)| graph.compose(&poses[body.0], &lowered(frame))));
        let mut outputs: Vec<Expr> = frames.flat_map(|frame| frame.entries().copied().collect::<Vec<_>>()).collect();
        outputs.extend(model.timings.iter().map(|timing| lower(timing.input)));
        outputs.extend(rest);
        Self { model, tape: Tape::new(graph, &outputs) }
    }

    pub fn shoot(&self, state: &[f64], at: Vec<f64>) -> Still {
        let mut values = self
            .tape
            .evaluate(|var| state[var.index()])
            .into_iter()
            .map(|value| if value.is_finite() { value } else { 0.0 });
        let mut next = || values.next().unwrap_or(0.0);
        let counts = [self.model.bodies.len(), self.model.features.len()];
        let [bodies, features] = counts.map(|count| (0..count).map(|_| Frame::IDENTITY.map(|_| next())).collect());
        let inputs = self.model.timings.iter().map(|_| next()).collect();
        let pins = self.model.pins.iter().map(|_| [next(), next()]).collect();
        let shaft_angles = self.model.shafts.iter().map(|_| next()).collect();
        Still {
            at,
            bodies,
            features,
            pins,
            shaft_angles,
            inputs,
            contacts: Vec::new(),
            margins: Vec::new(),
            rough: Vec::new(),
            gaps: Vec::new(),
        }
    }
}

impl Plot<'_> {
    fn margin_at(&self, pose: &Cell) -> f64 {
        let amount = self.gauge.amount(self.inquiry.estimate(&self.margin, pose));
        if self.inquiry.admits(pose) && amount.abs() < 0.5 * NO_PAIR { amount } else { f64::NAN }
    }

    fn gap_at(&self, pose: &Cell) -> Option<GapMark> {
        let contacts =
            self.margin.pair_sets().iter().filter_map(|set| Scene::new(&self.inquiry, pose, &[]).contact(set));
        let (items, contact) = contacts.min_by(|a, b| a.1.gap.total_cmp(&b.1.gap))?;
        let solids = items.map(|item| match self.inquiry.prover.solids.owner(item) {
            Solid::Body(_) => Solid::Shape(crate::model::ShapeId(item)),
            pin => pin,
        });
        Some(GapMark { solids, points: [contact.on_a, contact.on_b], gap: contact.gap })
    }
}

impl<'a> Evaluator<'a> {
    /// So many steps on each drive.
    pub fn grid(&self, steps: usize) -> Layout {
        let sweeps = self.sweeps();
        let poses = (0..steps.saturating_pow(sweeps.len() as u32).min(1 << 16)).map(|it| self.grid_pose(it, steps));
        Layout {
            poses: poses.map(|(at, state)| (at[..sweeps.len()].to_vec(), state)).collect(),
            lines: Vec::from_iter((sweeps.len() == 1).then_some(Line { axis: 0, stills: 0..steps })),
            axes: sweeps.into_iter().map(|sweep| (sweep, steps)).collect(),
            has_curves: false,
        }
    }

    /// The SI value of each drive in a pose.
    pub fn drives_of(&self, state: &[f64]) -> Vec<f64> {
        let system = self.system();
        system.drives.iter().map(|&drive| state[drive.index()] * system.variable(drive).unit).collect()
    }

    /// The margin of an assertion's first clause, and of any others that are measured alike.
    fn plot(&self, assertion: &Assertion) -> Option<((Span, String, Dim), Plot<'a>)> {
        let comparisons = assertion.condition.comparisons();
        let subjects: Vec<Subject> = comparisons.iter().copied().map(Subject::from).collect();
        let (inquiry, _) = self.prepare(&subjects, &assertion.filter, &mut Vec::new())?;
        let first = comparisons.first()?;
        let (gauge, graph) = (self.gauge(first), &self.system().graph);
        let in_first_units = |condition: &Condition| {
            condition.margin(graph, &mut |comparison| {
                let own = self.gauge(comparison);
                let (step, zero) = (own.amount(1.0) - own.amount(0.0), own.amount(0.0) - gauge.amount(0.0));
                let amount = graph.add(graph.times(step, own.margin), graph.constant(zero));
                if comparison.dim == first.dim {
                    graph.times(1.0 / (gauge.amount(1.0) - gauge.amount(0.0)), amount)
                } else {
                    own.margin
                }
            })
        };
        let margin = self.flatten(in_first_units(&assertion.condition)).1;
        Some(((assertion.span, assertion.context.clone(), first.dim), Plot { inquiry, margin, gauge }))
    }

    fn pose_at(&self, settings: &[Setting]) -> State {
        let (system, motion) = (self.system(), &self.prover.motion);
        let wanted = |var: crate::math::Var| stated(system, settings, var).unwrap_or(motion.start[var.index()]);
        let (cell, point) =
            motion.locate(system, &system.drives.iter().map(|&drive| wanted(drive)).collect::<Vec<_>>());
        let state = cell.exact_state(&point);
        let mut targets: Vec<_> = system.tolerances.iter().map(|&var| (var, wanted(var))).collect();
        // Where the motion was cut short, the pose that is asked for is usually the one where it locked.
        targets.extend(system.drives.iter().filter(|_| !self.has_motion).map(|&drive| (drive, wanted(drive))));
        let chart = cell.chart().cloned().or_else(|| self.prover.atlas.chart(&system.drives, &state));
        match chart.filter(|_| !targets.is_empty()) {
            Some(chart) => chart.plan.walk(&state, &targets, |state| chart.strain(state) <= 1.0).state,
            None => state,
        }
    }
}

fn stated(system: &System, settings: &[Setting], var: crate::math::Var) -> Option<f64> {
    let variable = system.variable(var);
    settings.iter().find(|setting| setting.name == variable.name).map(|setting| setting.value / variable.unit)
}
