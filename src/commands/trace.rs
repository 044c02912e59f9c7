//! `mech trace`

use super::playback::study_trace;
use super::table::{MOST_VALUES, Table};
use crate::check::evaluator::Evaluator;
use crate::check::{Options, Program, Refusal};
use crate::math::{Bundle, Expr, Interval, Tape, Taylor};
use crate::prove::Cell;
use crate::solve::State;
use crate::units::Dim;

/// Follows the study that is named, or else the drives. A file without drives has its first study followed.
pub fn trace(program: &Program, study: Option<&str>, steps: usize, options: &Options) -> Result<Table, Refusal> {
    let first_study = program.model.default_study().map(|study| &program.model.studies[study.0]);
    match study.or(first_study.map(|study| &*study.name)) {
        Some(_) if !program.model.is_whole => Err(Refusal::Errors(Vec::new())),
        Some(name) => study_trace(program, name, steps, options),
        None => sweep_trace(program, steps, options),
    }
}

/// The drives, pins and reports at `steps` positions of each drive.
fn sweep_trace(program: &Program, steps: usize, options: &Options) -> Result<Table, Refusal> {
    let (model, machine) = (&program.model, program.machine()?);
    program.evaluate(&machine, options, |evaluator, mut errors| {
        let system = evaluator.system();
        let mut columns: Vec<_> = model.drives.iter().map(|drive| (drive.name.clone(), drive.dim)).collect();
        let mut places: Vec<Expr> = system.drives.iter().map(|&drive| system.quantity(drive)).collect();
        for (pin, place) in model.pins.iter().zip(&system.pins) {
            columns.extend(["x", "y"].map(|axis| (format!("{}.{axis}", pin.name), Dim::LENGTH)));
            places.extend(place);
        }
        columns.extend(model.reports.iter().map(|report| (report.name.clone(), report.dim)));
        let prepare = |report: &crate::model::Report| {
            let (inquiry, _) = evaluator.prepare(&[report.into()], &report.filter, &mut errors)?;
            Some((inquiry, evaluator.objective(evaluator.with_estimates(system.measure(report.measure)))))
        };
        let reports: Vec<_> = model.reports.iter().map(prepare).collect();
        let Some(reports) = reports.into_iter().collect::<Option<Vec<_>>>().filter(|_| errors.is_empty()) else {
            return Err(Refusal::Errors(errors));
        };
        let count = steps
            .checked_pow(model.drives.len() as u32)
            .filter(|count| count.saturating_mul(columns.len() + 8) <= MOST_VALUES);
        let count = count.ok_or_else(|| {
            Refusal::Usage(format!("that many steps would give more than {MOST_VALUES} values; ask for fewer"))
        })?;
        let mut tracer = Tracer { evaluator, places: Tape::new(&system.graph, &places), steps, arc: None };
        let mut values = Vec::with_capacity(count * columns.len() + 8);
        for index in (0..count).take_while(|_| evaluator.goes_on()) {
            let Some(state) = tracer.place(index, &mut values, !reports.is_empty()) else { continue };
            let pose = Cell::of_state(&state);
            for (inquiry, objective) in &reports {
                let is_shown = objective.is_pose_free || inquiry.admits(&pose);
                values.push(if is_shown { inquiry.estimate(objective, &pose) } else { f64::NAN });
            }
        }
        Ok(Table { columns, values })
    })
}

/// Gives the rows of a trace. Where they lie close together, they are read off polynomials.
struct Tracer<'a> {
    evaluator: &'a Evaluator<'a>,
    places: Tape,
    steps: usize,
    arc: Option<Arc>,
}

/// A stretch of one drive that is short enough for its polynomials to be exact to the digits that are shown.
struct Arc {
    /// The last value of the drive that it covers.
    until: f64,
    /// `None` where no such polynomials were found.
    exact: Option<(Cell, Bundle)>,
}

/// So many arcs to a cell of the motion bring its remainder below rounding.
const ARCS_PER_CELL: f64 = 8.0;
/// An arc costs about as much as this many poses.
const ROWS_PER_ARC: f64 = 16.0;

impl Tracer<'_> {
    /// Adds the drives and pins of a row, and returns its pose if that is wanted.
    fn place(&mut self, index: usize, values: &mut Vec<f64>, wants_pose: bool) -> Option<State> {
        if let ([range], 2..) = (&self.evaluator.prover.motion.ranges[..], self.steps) {
            let stride = range.width() / (self.steps - 1) as f64;
            let at = range.nearest(range.lo + stride * index as f64);
            if self.arc.as_ref().is_none_or(|arc| at > arc.until) {
                self.arc = Some(self.arc_from(at, stride));
            }
            if let Some(Arc { exact: Some((cell, places)), .. }) = &self.arc {
                let point = [cell.patch.coordinate(0, at)];
                places.append_values(point[0], values);
                return wants_pose.then(|| cell.state_at(&point));
            }
        }
        let (at, state) = self.evaluator.grid_pose(index, self.steps);
        values.extend(at.iter().chain(&self.places.evaluate(|var| state[var.index()])[at.len()..]));
        wants_pose.then_some(state)
    }

    fn arc_from(&self, at: f64, stride: f64) -> Arc {
        let system = self.evaluator.system();
        let (cell, point) = self.evaluator.prover.motion.locate(system, &[at]);
        let is_dense =
            cell.patch.axes == system.drives && cell.patch.extent[0].width() > ARCS_PER_CELL * ROWS_PER_ARC * stride;
        let Some(&start) = point.first().filter(|_| is_dense) else { return Arc { until: at, exact: None } };
        let part = Interval::new(start, (start + 2.0 / ARCS_PER_CELL).min(cell.domain[0].hi));
        let exact = cell.refine(&[part], None).filter(|fine| fine.error() < 1e-11).map(|fine| {
            let places = self.places.evaluate(|var| fine.values[var.index()].clone());
            (fine, places)
        });
        let is_exact = |(_, places): &(Cell, Vec<Taylor>)| {
            places.iter().all(|place| place.remainder() < 1e-11 * place.magnitude().max(system.scale))
        };
        let exact = exact.filter(is_exact).map(|(fine, places)| (fine, Bundle::new(&places)));
        Arc { until: cell.patch.values(0, part).hi, exact }
    }
}

impl Evaluator<'_> {
    /// The drives' SI values and the nominal pose at one place of a grid that has `steps` on each drive, ends included.
    pub fn grid_pose(&self, mut index: usize, steps: usize) -> (Vec<f64>, State) {
        let (system, motion) = (self.system(), &self.prover.motion);
        let mut at = vec![0.0; motion.ranges.len()];
        for (value, range) in at.iter_mut().zip(&motion.ranges).rev() {
            *value = range.nearest(range.lo + range.width() * (index % steps) as f64 / (steps - 1).max(1) as f64);
            index /= steps;
        }
        let (cell, point) = motion.locate(system, &at);
        at.iter_mut().zip(&system.drives).for_each(|(value, &drive)| *value *= system.variable(drive).unit);
        (at, cell.exact_state(&point))
    }
}
