//! The value of each report of the sweep in each pose, and how far tolerances move it.

use super::{Line, band};
use crate::check::evaluator::Evaluator;
use crate::model::{Relation, Report};
use crate::prove::{Cell, Inquiry, NO_PAIR, Objective};
use crate::solve::State;
use crate::source::Span;

const MOST_CURVES: usize = 48;
/// What the bands may cost, in variables that are solved for and values that are read.
const BAND_WORK: usize = 200_000;
/// However dear it is, a line's band has about so many places.
const FEWEST_PLACES: usize = 8;

/// One report. Values are SI.
#[derive(Clone, Debug)]
pub struct Curve {
    pub name: String,
    pub span: Span,
    /// If the report is a `lowest`, `highest` or `spread`: the source of its measure, which the values are then of.
    pub inner: Option<Span>,
    /// In each still, and then in each marked one. NaN where there is none.
    pub values: Vec<f64>,
    /// The values that meet an overlap with a mesh, whose whole depth would take too long to find.
    pub rough: Vec<usize>,
    /// For some stills on lines, in order: the least and the greatest value that was found in any build.
    pub band: Vec<(usize, [f64; 2])>,
}

impl Curve {
    pub fn new(report: &Report, inner: Option<Span>, values: Vec<f64>) -> Self {
        Self { name: report.name.clone(), span: report.span, inner, values, rough: Vec::new(), band: Vec::new() }
    }
}

struct Gauge<'a> {
    report: &'a Report,
    inner: Option<Span>,
    inquiry: Inquiry<'a>,
    objective: Objective,
    /// False for a `where` that picks one pose, which would leave nothing to plot.
    is_narrowed: bool,
}

impl Gauge<'_> {
    fn value_at(&self, pose: &Cell) -> f64 {
        let is_shown = !self.is_narrowed || self.inquiry.admits(pose);
        let value = is_shown.then(|| self.inquiry.estimate(&self.objective, pose));
        value.filter(|value| value.abs() < 0.5 * NO_PAIR).unwrap_or(f64::NAN)
    }

    /// A `lowest` would take a search in each build.
    fn has_band(&self) -> bool {
        let narrowing = self.inquiry.filter.0.iter().map(|it| &*it.margin);
        narrowing.chain([&self.objective]).all(|it| it.lowests.is_empty())
    }
}

impl<'a> Evaluator<'a> {
    /// One for each report that changes with the pose, or that is an extreme of something that does.
    pub fn curves(&self, states: &[&State], lines: &[Line]) -> Vec<Curve> {
        let reports = self.program.model.reports.iter().filter(|_| !lines.is_empty());
        let gauges: Vec<Gauge> = reports.filter_map(|report| self.curve_gauge(report)).take(MOST_CURVES).collect();
        let mut curves: Vec<Curve> = gauges.iter().map(|it| Curve::new(it.report, it.inner, Vec::new())).collect();
        for pose in states.iter().filter(|_| !gauges.is_empty()).map(|state| Cell::of_state(state)) {
            for (curve, gauge) in curves.iter_mut().zip(&gauges) {
                gauge.inquiry.has_met_mesh_overlap.set(false);
                let value = if self.goes_on() { gauge.value_at(&pose) } else { f64::NAN };
                curve.rough.extend(gauge.inquiry.has_met_mesh_overlap.get().then_some(curve.values.len()));
                curve.values.push(value);
            }
        }
        let mut banded: Vec<_> = curves.iter_mut().zip(&gauges).filter(|it| it.1.has_band()).collect();
        let (model, system) = (&self.program.model, self.system());
        if banded.is_empty() || model.tolerances.is_empty() {
            return curves;
        }
        let cost = 2 * (model.tolerances.len() + banded.len()) * (system.variables.len() + 8 * banded.len());
        let places = (BAND_WORK / cost / lines.len()).max(FEWEST_PLACES);
        for Line { stills, .. } in lines {
            let (stride, last) = (stills.len().div_ceil(places), stills.end - 1);
            for still in (stills.start..last).step_by(stride).chain([last]).take_while(|_| self.goes_on()) {
                let nominal: Vec<f64> = banded.iter().map(|it| it.0.values[still]).collect();
                let ends = band(model, &nominal, |build| {
                    let pose = Cell::of_state(&self.in_build(states[still], build)?);
                    Some(banded.iter().map(|it| it.1.value_at(&pose)).collect())
                });
                banded.iter_mut().zip(ends).for_each(|((curve, _), ends)| curve.band.push((still, ends)));
            }
        }
        curves
    }

    fn curve_gauge(&self, report: &'a Report) -> Option<Gauge<'a>> {
        let extremes = || self.program.model.extremes.iter().filter(|it| it.value == report.measure);
        let extreme = extremes().find(|it| report.span.to(it.span) == report.span).or(extremes().next());
        let measure = self.system().measure(extreme.map_or(report.measure, |it| it.measure));
        if !self.has_motion || self.objective(measure).is_pose_free {
            return None;
        }
        let (inquiry, _) = self.prepare(&[report.into()], &report.filter, &mut Vec::new())?;
        let is_narrowed =
            report.filter.iter().flat_map(|it| it.0.comparisons()).all(|it| it.relation != Relation::Equal);
        Some(Gauge {
            report,
            inner: extreme.map(|it| it.span),
            inquiry,
            objective: self.objective(self.with_estimates(measure)),
            is_narrowed,
        })
    }

    /// The pose of another build at the same values of the drives, if it has one.
    fn in_build(&self, state: &[f64], build: &[f64]) -> Option<State> {
        let system = self.system();
        let chart = self.prover.atlas.chart(&system.drives, state)?;
        let targets: Vec<_> =
            system.tolerances.iter().zip(build).map(|(&var, value)| (var, value / system.variable(var).unit)).collect();
        let mut walk = chart.plan.walk(state, &targets, |state| chart.strain(state) <= 1.0);
        (walk.has_arrived && chart.rates.as_ref().is_none_or(|rates| rates.solve(&mut walk.state)))
            .then_some(walk.state)
    }
}
