//! A study at even steps, for `mech trace` and `mech view`.

use super::animation::Camera;
use super::table::MOST_VALUES;
use super::{Animation, Curve, Line, Still, Table};
use crate::check::study::meter::Meter;
use crate::check::study::probe::Probe;
use crate::check::study::{Stage, stage};
use crate::check::{Options, Program, Refusal, Setting, Sweep};
use crate::diagnostic::suggest;
use crate::dynamics::{Request, settle};
use crate::math::Expr;
use crate::model::{ElementKind, Mobility, Observed, Report, StudyId};
use crate::units::Dim;

impl Program {
    /// The study with this name.
    pub fn study_named(&self, name: &str) -> Result<StudyId, String> {
        let names = self.model.studies.iter().map(|study| &*study.name);
        names.clone().position(|own| own == name).map(StudyId).ok_or_else(|| {
            let hint = suggest(name, names.clone()).or(names.clone().next());
            format!(
                "no study is named `{name}`{}",
                hint.map(|it| format!("; did you mean `{it}`?")).unwrap_or_default()
            )
        })
    }
}

impl<'a> Stage<'a> {
    /// What the frames range over: the time, or the steps of a relaxation.
    fn axis(&self, end: f64) -> Sweep {
        let (name, dim) = if self.duration().is_some() { ("time", Dim::TIME) } else { ("step", Dim::NONE) };
        Sweep { name: name.to_owned(), dim, range: [0.0, end] }
    }

    /// Shows the nominal build at these rising times, or after every step of a relaxation, as far as it gets.
    fn play(&self, times: &[f64], measures: &[Expr], show: &mut dyn FnMut(f64, &[f64])) {
        let (build, mut shown) = (self.nominal(), 0);
        if self.duration().is_none() {
            let request = Request { start: &build.start, measures, stops: &[], effort: self.prover.effort };
            settle(
                self.laws,
                &request,
                &mut |state| {
                    show(shown as f64, state);
                    shown += 1;
                },
                &mut |_| {},
            );
            return;
        }
        self.perform(&build, measures, &[], &mut |passage| {
            let [first, last] = passage.span();
            while let Some(&time) = times.get(shown).filter(|&&time| time <= last && (self.prover.effort.goes_on)()) {
                show(time, passage.state(time.max(first)));
                shown += 1;
            }
        });
    }

    fn even_times(&self, count: usize) -> Vec<f64> {
        let duration = self.duration().unwrap_or(0.0);
        (0..count).map(|index| (duration * index as f64 / (count - 1).max(1) as f64).min(duration)).collect()
    }

    /// Where the pins, bodies and shafts are.
    fn columns(&self) -> Vec<(String, Dim, Expr)> {
        let (model, system, equations) = (&self.program.model, self.system(), self.equations());
        let pins = model.pins.iter().zip(&system.pins).map(|(pin, place)| (&pin.name, &place[..]));
        let bodies =
            model.bodies.iter().zip(&system.poses).filter(|(body, _)| body.link.is_none()).map(|(body, pose)| {
                let count = match body.mobility {
                    Mobility::Fixed => 0,
                    Mobility::Planar | Mobility::PlanarParticle => 2,
                    Mobility::Spatial | Mobility::Particle => 3,
                };
                (&body.name, &pose.origin[..count])
            });
        let coordinates = |(name, place): (&String, &[Expr])| {
            place
                .iter()
                .zip(["x", "y", "z"])
                .map(|(&it, axis)| (format!("{name}.{axis}"), Dim::LENGTH, it))
                .collect::<Vec<_>>()
        };
        let mut columns: Vec<_> = pins.chain(bodies).flat_map(coordinates).collect();
        for (_, element) in &equations.elements {
            if let ElementKind::Shaft(angle, _) = element.kind {
                let speed = equations.observed(Observed::Speed(system.measure(angle)));
                columns.push((format!("angle({})", element.name), Dim::ANGLE, equations.reading(angle)));
                columns
                    .extend(self.duration().map(|_| (format!("speed({})", element.name), Dim::ANGULAR_SPEED, speed)));
            }
        }
        columns
    }
}

/// The time, the places and the reports at `steps` times of a run, or at each step of a relaxation.
pub fn study_trace(program: &Program, name: &str, steps: usize, options: &Options) -> Result<Table, Refusal> {
    let study = program.study_named(name).map_err(Refusal::Usage)?;
    let table = stage(program, study, options, |stage| {
        let (places, reports) = (stage.columns(), &stage.study.reports);
        if steps.saturating_mul(places.len() + reports.len() + 8) > MOST_VALUES {
            return Ok(None);
        }
        let mut probes: Vec<Probe> = stage.try_build(&stage.nominal())?.probes;
        let probes = &mut probes[stage.study.assertions.len()..][..reports.len()];
        let (mut meter, mut values) = (Meter::new(stage, places.iter().map(|place| place.2).collect()), Vec::new());
        let measures: Vec<Expr> = probes.iter().flat_map(|probe| probe.measures()).collect();
        stage.play(&stage.even_times(steps), &measures, &mut |at, state| {
            let points = probes.iter_mut().map(|probe| probe.point(state[stage.equations().time.index()], state));
            let readings = points.map(|point| if point.is_admitted { point.aims[0] } else { f64::NAN });
            values.extend([at].into_iter().chain(meter.read(state)).chain(readings));
        });
        let Sweep { name, dim, .. } = stage.axis(0.0);
        let named = places
            .into_iter()
            .map(|(name, dim, _)| (name, dim))
            .chain(reports.iter().map(|it| (it.name.clone(), it.dim)));
        Ok(Some(Table { columns: [(name, dim)].into_iter().chain(named).collect(), values }))
    });
    let too_many =
        || Refusal::Usage(format!("that many steps would give more than {MOST_VALUES} values; ask for fewer"));
    table.map_err(Refusal::Errors)?.ok_or_else(too_many)
}

/// About `stills` poses of a study, as far as it gets, and one for each of `marked`. `None` if it cannot begin.
pub fn study_animation(program: &Program, study: StudyId, stills: usize, marked: &[Vec<Setting>]) -> Option<Animation> {
    let model = &program.model;
    let animation = stage(program, study, &Options::default(), |stage| {
        let (system, build, assertions) = (stage.system(), stage.nominal(), &stage.study.assertions);
        let mut probes = stage.try_build(&build).map_or_else(|_| stage.probes(&build), |trial| trial.probes);
        probes.pop();
        let camera = Camera::of(system);
        let measures: Vec<Expr> = probes.iter().flat_map(|probe| probe.measures()).collect();
        let dims = assertions.iter().map(|it| it.condition.comparisons().first().map_or(Dim::NONE, |first| first.dim));
        let plotted: Vec<_> = assertions.iter().zip(dims).map(|(it, dim)| (it.span, it.context.clone(), dim)).collect();
        // A marked time is played too, so that its pose and its values are its own.
        let time_of = |settings: &Vec<Setting>| settings.iter().find(|it| it.name == "time").map_or(0.0, |it| it.value);
        let even = stage.even_times(stills).into_iter().map(|time| (time, false));
        let mut times: Vec<(f64, bool)> = even.chain(marked.iter().map(|it| (time_of(it), true))).collect();
        times.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut shots: Vec<(Still, Vec<f64>)> = Vec::new();
        stage.play(&times.iter().map(|it| it.0).collect::<Vec<_>>(), &measures, &mut |at, state| {
            let mut still =
                Still { contacts: stage.equations().contact_forces(state), ..camera.shoot(state, vec![at]) };
            let mut values = Vec::new();
            for (index, probe) in probes.iter_mut().enumerate() {
                let point = probe.point(state[stage.equations().time.index()], state);
                let Some((.., dim)) = plotted.get(index) else {
                    values.push(point.aims[0]);
                    continue;
                };
                let decision = probe.decision(&point).filter(|it| point.is_admitted && it.0.dim == *dim);
                still.margins.push(decision.filter(|it| !stage.is_state(it.0)).map_or(f64::NAN, |it| it.2));
            }
            shots.push((still, values));
        });
        let is_run = stage.duration().is_some();
        let even: Vec<_> = shots.iter().enumerate().filter(|it| !is_run || !times[it.0].1).map(|it| it.1).collect();
        let Some(last) = even.last().map(|shot| shot.0.at[0]) else { return Ok(None) };
        let nearest = |settings: &Vec<Setting>| {
            let distance = |still: &Still| (still.at[0] - if is_run { time_of(settings) } else { last }).abs();
            shots.iter().min_by(|a, b| distance(&a.0).total_cmp(&distance(&b.0)))
        };
        let marked: Vec<_> = marked.iter().filter_map(nearest).collect();
        let curve = |(index, report): (usize, &Report)| {
            Curve::new(report, None, even.iter().chain(&marked).map(|shot| shot.1[index]).collect())
        };
        let moves = even.len() > 1;
        Ok(Some(Animation {
            axes: Vec::from_iter(moves.then(|| (stage.axis(last), even.len()))),
            lines: Vec::from_iter(moves.then_some(Line { axis: 0, stills: 0..even.len() })),
            stills: even.iter().map(|shot| shot.0.clone()).collect(),
            marked: marked.iter().map(|shot| shot.0.clone()).collect(),
            study: Some(study),
            plotted,
            curves: stage.study.reports.iter().enumerate().map(curve).collect(),
            ..Animation::of(model)
        }))
    });
    animation.ok().flatten()
}
