//! Warns of tolerances that are written and take no effect, since the drawing is taken at its nominal size.

use rustc_hash::FxHashSet;

use super::checker::Checker;
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::math::{Expr, Var};
use crate::model::{
    BodyId, ElementKind, GapQuery, JointKind, Mobility, PinId, Placement, Solid, StudyId, Symbol, TieKind,
};
use crate::units::Dim;

/// A length that varies by less than this share of itself varies only by rounding.
const ROUNDING: f64 = 1e-9;

impl Checker<'_> {
    /// After an error, a use may have gone unseen.
    pub fn warn_of_dropped_tolerances(&mut self) {
        let has_errors = self.diagnostics.iter().any(Diagnostic::is_error) || !self.params.bad_overrides.is_empty();
        let claims_nothing = self.model.assertions.is_empty() && self.model.reports.is_empty();
        // Such a file is there to be used by others.
        let is_library = claims_nothing && self.model.bodies.len() == 1;
        if self.model.tolerances.is_empty() || has_errors || is_library {
            return;
        }
        let reached = self.symbols_under(self.dimensions_in_effect());
        let in_drawing = self.symbols_under(self.things.rough_places());
        for tolerance in self.model.tolerances.clone() {
            let (param, var) = (&self.model.params[tolerance.param], self.graph.var(tolerance.var));
            let is_told = || self.diagnostics.iter().any(|it| it.code == Code::Unused && it.span() == param.span);
            if reached.contains(&var) || self.sources.text(param.span).starts_with('_') || is_told() {
                continue;
            }
            let name = &param.name;
            let (message, help) = if in_drawing.contains(&var) {
                (
                    format!("the tolerance on `{name}` reaches nothing but a `near`, which only shows where to start"),
                    "put it on a dimension, such as a link's `length` or a place after `at`",
                )
            } else {
                (
                    format!("the tolerance on `{name}` reaches nothing that is checked"),
                    "put it on a dimension, or remove it; what is measured from the drawing takes nominal values",
                )
            };
            self.error::<()>(Diagnostic::new(Code::Unused, param.span, message).help(help));
        }
        (0..self.model.bodies.len()).for_each(|body| _ = self.suspect_nominal_link(BodyId(body), &reached));
    }

    /// Every expression that the sweep or a study works with. Measures, mates and joints hold their own features.
    fn dimensions_in_effect(&self) -> Vec<Expr> {
        let model = &self.model;
        let mut roots = model.measures(None);
        roots.extend((0..model.studies.len()).flat_map(|study| model.measures(Some(StudyId(study)))));
        for element in &model.elements {
            roots.extend(element.measures());
            roots.extend(if let ElementKind::Shaft(_, inertia) = element.kind { Some(inertia) } else { None });
            if let Some(TieKind::Mesh { efficiency, backlash }) = element.tie.as_ref().map(|tie| tie.kind) {
                roots.extend([efficiency, backlash]);
            }
        }
        for mass in &model.masses {
            roots.extend(mass.inertia.as_flattened().iter().chain(&mass.centre).chain([&mass.mass]));
        }
        for shape in &model.shapes {
            roots.extend(shape.frame.entries().chain(model.bodies[shape.body.0].pose.entries()));
            shape.form.map(|&size| roots.push(size));
            roots.extend(shape.ring.iter().flatten().flatten());
        }
        for joint in &model.joints {
            for (body, seat) in &joint.sides {
                roots.extend(seat.entries().chain(model.bodies[body.0].pose.entries()));
            }
            roots.extend(if let JointKind::Screw { lead } = joint.kind { Some(lead) } else { None });
        }
        let links = model.bodies.iter().flat_map(|body| &body.link).flat_map(|link| &link.pins);
        roots.extend(links.clone().flat_map(|pin| pin.1));
        let measured = model.symbols.iter().flat_map(|symbol| match *symbol {
            Symbol::Clearance(GapQuery::Between(a, b)) | Symbol::Overlap(a, b) => vec![a, b],
            Symbol::Clearance(GapQuery::Around(solid)) | Symbol::Extent(solid, _) => vec![solid],
            _ => Vec::new(),
        });
        let listed = model.groups.iter().flat_map(|group| group.members.iter().copied());
        let held: FxHashSet<Solid> = links.map(|pin| Solid::Pin(pin.0)).chain(measured).chain(listed).collect();
        for (index, pin) in model.pins.iter().enumerate() {
            let is_carried = matches!(pin.placement, Placement::On(body, _) if !self.is_fixed(body));
            let takes_room = pin.through || pin.diameter != Expr::ZERO;
            if is_carried || takes_room || held.contains(&Solid::Pin(PinId(index))) {
                roots.extend(pin.position.into_iter().chain(pin.seat().into_iter().flatten()).chain([pin.diameter]));
            }
        }
        roots
    }

    /// Warns of a link whose pins are drawn with a tolerance between them, which its own lengths then lack.
    fn suspect_nominal_link(&mut self, id: BodyId, reached: &FxHashSet<Expr>) -> Option<()> {
        let (graph, body) = (self.graph, self.model.bodies[id.0].clone());
        let link = body.link.filter(|link| !link.has_lengths && body.mobility != Mobility::Fixed)?;
        let near = |pin: &PinId| self.things.near_pins.get(pin).copied();
        let rough: Vec<Expr> = link.pins.iter().filter_map(|(pin, _)| near(pin)).flatten().collect();
        // One that reaches nothing else has had its warning.
        let mut drawn_with: Vec<Var> = graph.variables(&rough);
        drawn_with.retain(|&var| reached.contains(&graph.var(var)));
        drawn_with.first()?;
        let place = |pin: &PinId| {
            let own = self.model.pins[pin.0].position;
            near(pin)
                .unwrap_or([own[0], own[1], Expr::ZERO])
                .map(|it| self.freeze(it, |var, _| drawn_with.contains(&var)))
        };
        let places: Vec<_> = link.pins.iter().map(|(pin, _)| place(pin)).collect();
        let chords = (0..2).flat_map(|from| places[from + 1..].iter().map(move |&to| (from, to)));
        let (length, spread) = chords.collect::<Vec<_>>().into_iter().find_map(|(from, to)| {
            let length = graph.norm(graph.minus(to, places[from]));
            let spread = self.greatest(length) - self.least(length);
            (spread > ROUNDING * self.drawn(length)).then_some((length, spread))
        })?;
        let params = graph.variables(&[length]).into_iter().filter_map(|var| match self.model.symbol(var) {
            Symbol::Tolerance(id) => Some(&*self.model.params[self.model.tolerances[id.0].param].name),
            _ => None,
        });
        let message = format!(
            "`{}` is measured from the drawing, so it lacks the tolerance on {}",
            body.name,
            listed(&params.collect::<Vec<_>>())
        );
        let help = match places.len() {
            2 => "give it its `length`",
            3 => "give it its `lengths`",
            _ => "make it a `body` that holds its pins `at` their places",
        };
        let label = format!(
            "is the same in every build, where its pins are drawn to vary by {}",
            self.show(spread, Dim::LENGTH)
        );
        self.error(Diagnostic::new(Code::Suspect, body.span, message).label(label).help(help))
    }
}
