//! Words what kept a study from its end, and what makes its results doubtful.

use crate::check::Setting;
use crate::check::evaluator::located;
use crate::check::study::{Stage, Trial};
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::dynamics::{Fault, Party, Record};
use crate::math::Var;
use crate::model::{Comparison, ElementId, ElementKind, StudyKind, Symbol};
use crate::prove::{Cell, Filter, Inquiry, Scene};
use crate::source::Span;
use crate::units::Dim;

/// Past this angle a linear bushing is a poor model.
const MOST_TWIST: f64 = 0.3;
const MOST_LABELS: usize = 64;

impl<'a> Stage<'a> {
    pub fn in_build(&self, error: Diagnostic, build: &[Setting]) -> Diagnostic {
        if build.is_empty() {
            return error;
        }
        located(
            Diagnostic { message: format!("{} when {}", error.message, self.program.notation().pose(build)), ..error },
            build,
        )
    }

    /// The thing that an unknown belongs to.
    fn owner(&self, var: Var) -> (&'a str, Span) {
        let (model, name) = (&self.program.model, self.system().variables.get(var.index()).map_or("", |it| &it.name));
        let inner = name.split_once('(').and_then(|(_, rest)| rest.strip_suffix(')'));
        let owns = |own: &str| {
            inner.map_or_else(|| name.strip_prefix(own).is_some_and(|rest| rest.starts_with('.')), |inner| inner == own)
        };
        let things = (model.shafts.iter().map(|it| (&*it.name, it.span)))
            .chain(model.joints.iter().map(|it| (&*it.name, it.span)))
            .chain(model.pins.iter().map(|it| (&*it.name, it.span)))
            .chain(model.bodies.iter().map(|it| (&*it.name, it.span)));
        things
            .filter(|thing| owns(thing.0))
            .max_by_key(|thing| thing.0.len())
            .unwrap_or((&self.study.name, self.study.span))
    }

    fn element(&self, id: ElementId) -> (&'a str, Span) {
        (&self.program.model.elements[id.0].name, self.program.model.elements[id.0].span)
    }

    pub fn study_error(&self, fault: &Fault, record: &Record) -> Diagnostic {
        let at = self.settings(record.ends[1][self.equations().time.index()], &[]);
        let (study, when) = (&self.study.name, self.when(&at));
        let pushing = |error: Diagnostic, hardest: Option<ElementId>| match hardest.map(|id| self.element(id)) {
            Some((name, span)) => error.also(span, format!("`{name}` pushes hardest")),
            None => error,
        };
        let error = match *fault {
            Fault::NoInertia(var) => {
                let (name, span) = self.owner(var);
                Diagnostic::new(
                    Code::NoInertia,
                    span,
                    format!("`{name}` can move in `{study}`{when}, and has no inertia"),
                )
                .label("so its acceleration has no value")
                .help("give `mass` or `inertia` to something that moves with it, or hold it")
            }
            Fault::Fight(ref parties) => self.fight(parties, &when),
            Fault::Undefined(element) => {
                let (name, span) = self.element(element);
                Diagnostic::new(Code::BadValue, span, format!("`{name}` has no value in `{study}`{when}"))
                    .help("keep each root and divisor in its domain, and a gearbox within its gears")
            }
            Fault::Diverged(var, hardest) => {
                let message = format!("`{study}` diverges{when}: `{}` cannot be followed", self.owner(var).0);
                let error =
                    Diagnostic::new(Code::Diverged, self.study.span, message).also(self.owner(var).1, "moves fastest");
                pushing(error, hardest)
                    .help("look for a force that grows with the motion, or a motor that drives into a dead centre")
            }
            Fault::NoEquilibrium(var, hardest) => {
                let message = format!("`{study}` finds no equilibrium: nothing stops `{}`", self.owner(var).0);
                let error = Diagnostic::new(Code::NoEquilibrium, self.study.span, message)
                    .also(self.owner(var).1, "keeps moving");
                pushing(error, hardest).help("hold it with a joint, a spring or a stronger brake")
            }
            Fault::Chatter(element) => {
                let (name, span) = self.element(element);
                Diagnostic::new(
                    Code::Diverged,
                    self.study.span,
                    format!("`{study}` cannot go on{when}: `{name}` switches back and forth without end"),
                )
                .also(span, "each switch undoes the last")
                .help("for dry friction use a `brake` or a `clutch`; otherwise smooth the jump")
            }
            Fault::StartsDeep(element, depth) => {
                let ((name, span), depth) = (self.element(element), self.program.notation().amount(depth, Dim::LENGTH));
                Diagnostic::new(
                    Code::BadValue,
                    span,
                    format!("the two sides of `{name}` start {depth} deep in each other"),
                )
                .label("that is over a quarter of the thinner one, and would throw them apart")
                .help("draw them apart or just touching, or name only the shapes that are to meet")
            }
            Fault::Exhausted => {
                Diagnostic::new(Code::Limit, self.study.span, format!("`{study}` runs out of budget{when}")).help(
                    format!(
                        "shorten it, loosen its `tolerance`, damp what vibrates, or raise `--budget` from {}",
                        self.prover.effort.budget
                    ),
                )
            }
        };
        located(error, &at)
    }

    /// The names and places of those parties that the user wrote.
    fn sources(&self, parties: &[Party]) -> Vec<(&'a str, Span)> {
        let source = |party: &Party| match *party {
            Party::Element(element) => Some(self.element(element)),
            Party::Structure(cause) => self.system().source(cause),
        };
        let mut sources: Vec<_> = parties.iter().filter_map(source).collect();
        sources.dedup();
        sources
    }

    /// A warning for each statement and each `limit` that rests on a force which redundant constraints leave open.
    pub fn open_forces(&self, trials: &[Trial]) -> Vec<Diagnostic> {
        let warning = |span: Span, subject: &str, parties: &[Party]| {
            let sources = self.sources(parties);
            let names = match &sources[..] {
                [] => "redundant constraints".to_owned(),
                [only] => format!("the redundant equations of `{}`", only.0),
                _ => listed(&sources.iter().map(|source| source.0).collect::<Vec<_>>()),
            };
            let message =
                format!("{subject} depends on how {names} share a load, which `{}` cannot tell", self.study.name);
            let warning = Diagnostic::new(Code::Suspect, span, message)
                .label("this takes one share of many, in which the spare constraints carry nothing")
                .help(
                    "read their sum, free what is held twice, or put a `bushing` or a `spring` in place of one of them",
                );
            let others = sources.iter().filter(|source| source.1 != span).take(MOST_LABELS);
            others.fold(warning, |warning, source| warning.also(source.1, "shares the load"))
        };
        let spans = self.study.assertions.iter().map(|it| it.span).chain(self.study.reports.iter().map(|it| it.span));
        let statements = spans.enumerate().filter_map(|(index, span)| {
            let parties = trials.iter().find_map(|trial| trial.probes[index].sharers.as_ref())?;
            Some(warning(span, &format!("`{}`", self.program.quote(span)), parties))
        });
        let limits = trials.iter().map(|trial| &trial.record.open_loads).find(|loads| !loads.is_empty());
        let limits = limits.into_iter().flatten().map(|(element, parties)| {
            let (name, span) = self.element(*element);
            warning(span, &format!("whether `{name}` breaks"), parties)
        });
        statements.chain(limits).collect()
    }

    fn fight(&self, parties: &[Party], when: &str) -> Diagnostic {
        let sources = self.sources(parties);
        let mut names: Vec<&str> = sources.iter().map(|source| source.0).collect();
        names.reverse();
        let message = match &names[..] {
            [only] => format!("`{only}` asks for a speed of something that cannot move{when}"),
            _ => format!("{} ask for different speeds{when}", listed(&names)),
        };
        let error =
            Diagnostic::new(Code::Conflict, sources.first().map_or(self.study.span, |source| source.1), message)
                .label("cannot have its speed")
                .help("keep one speed source, give a motor a `limit`, or put a `clutch` between them");
        sources.iter().skip(1).take(MOST_LABELS).fold(error, |error, source| error.also(source.1, "given this"))
    }

    /// Warns of each spring in whose force rounding shows.
    pub fn blurs(&self, record: &Record, settings: &[Setting]) -> Vec<Diagnostic> {
        let warning = |&(element, share): &(ElementId, f64)| {
            let ((name, span), parts) = (self.element(element), share.recip().ceil());
            let message = format!("rounding blurs the force of `{name}` in `{}`", self.study.name);
            let warning = Diagnostic::new(Code::Approximate, span, message)
                .label(format!("by about 1 part in {parts}, since it gives so little"))
                .help("lower its `stiffness`, draw it nearer the origin, or put a joint in its place");
            self.in_build(warning, settings)
        };
        record.blurred.iter().map(warning).collect()
    }

    /// Warns of each rigid `limit` that a knock has passed through, each contact that is too soft for what hits it,
    /// and each spring that is too stiff for floats.
    pub fn approximations(&self, trials: &[Trial]) -> Vec<Diagnostic> {
        let mut warnings: Vec<Diagnostic> = Vec::new();
        for trial in trials {
            let knocked = trial.record.knocked.iter().map(|event| {
                let ((name, span), at) = (self.element(event.element), self.settings(event.time, &trial.settings));
                let warning = Diagnostic::new(
                    Code::Approximate,
                    span,
                    format!("`{name}` is knocked in `{}`{}", self.study.name, self.when(&at)),
                );
                located(
                    warning
                        .label("a rigid knock has no torque to hold against its limit")
                        .help("give it a `stiffness`"),
                    &at,
                )
            });
            let sunk = trial.record.sunk.iter().map(|&(element, depth)| {
                let ((name, span), depth) = (self.element(element), self.program.notation().amount(depth, Dim::LENGTH));
                let warning = Diagnostic::new(
                    Code::Approximate,
                    span,
                    format!("`{name}` sinks in by {depth} in `{}`", self.study.name),
                );
                self.in_build(
                    warning.label("that is over half of the thinner thing").help("raise its `stiffness`"),
                    &trial.settings,
                )
            });
            for warning in knocked.chain(sunk).chain(self.blurs(&trial.record, &trial.settings)) {
                warnings.extend(
                    warnings
                        .iter()
                        .all(|it| {
                            it.message != warning.message && (trial.settings.is_empty() || it.span() != warning.span())
                        })
                        .then_some(warning),
                );
            }
        }
        warnings
    }

    /// What to say if a clearance has failed because two bodies have passed into each other.
    pub fn missing_contact(&self, comparison: &Comparison, sides: [f64; 2], pose: &[f64]) -> Option<String> {
        let (model, solids) = (&self.program.model, &self.prover.solids);
        let vars = model.graph.variables(&[comparison.left, comparison.right]);
        let query = vars
            .into_iter()
            .find_map(|var| if let Symbol::Clearance(query) = *model.symbol(var) { Some(query) } else { None })?;
        (sides[0].min(sides[1]) < 0.0 && !pose.is_empty()).then_some(())?;
        let (inquiry, pose) = (Inquiry::new(self.prover, Filter::default()), Cell::of_state(pose));
        let pair = Scene::new(&inquiry, &pose, &[])
            .culprits(&solids.pairs(query))
            .filter(|&[a, b]| !solids.have_contact(a, b))?;
        let [a, b] = pair.map(|item| model.shapes.get(item).map(|shape| &model.bodies[shape.body.0].name));
        Some(format!(
            "shapes pass through each other unless they have a contact; to have these push back, add `contact({}, {}) {{ stiffness: … }}`",
            a?, b?
        ))
    }

    pub fn large_twist(&self, trial: &Trial) -> Option<Diagnostic> {
        let most = trial.probes.last()?.least[1].as_ref().filter(|most| most.aims[0] > MOST_TWIST * MOST_TWIST)?;
        let index = (0..most.readings.len() - 1).find(|&index| most.readings[index] == most.aims[0])?;
        let (_, bushing) =
            self.equations().elements.iter().filter(|it| matches!(it.1.kind, ElementKind::Bushing(_))).nth(index)?;
        let (angle, at) =
            (self.program.notation().place(most.aims[0].sqrt(), Dim::ANGLE), self.settings(most.time, &trial.settings));
        let message = format!("`{}` turns by {angle} in `{}`{}", bushing.name, self.study.name, self.when(&at));
        let warning = Diagnostic::new(Code::LargeTwist, bushing.span, message)
            .label("a bushing is a model for turns of up to 0.3 rad");
        Some(located(warning.help("stiffen it, line up its two frames, or use a joint with a `spring`"), &at))
    }

    pub fn imbalance(&self, trial: &Trial) -> Option<Diagnostic> {
        let (ledger, StudyKind::Simulate { tolerance, .. }) = (self.ledger(&trial.record)?, self.study.kind) else {
            return None;
        };
        let share = (1e3 * tolerance).clamp(1e-4, 1e-2);
        (ledger.error.abs() > share * trial.record.energy_scale.max(ledger.turnover())).then(|| {
            let missing = self.program.notation().digits(ledger.error.abs(), Dim::NONE, 3);
            let message = format!("the energy of `{}` does not balance: it is out by {missing} J", self.study.name);
            let help = "tighten its `tolerance`, and look for a pose at which the mechanism jams";
            self.in_build(Diagnostic::new(Code::Unbalanced, self.study.span, message).help(help), &trial.settings)
        })
    }
}
