//! What can be checked and filled in only once every thing is built.

use rustc_hash::{FxHashMap, FxHashSet};

use super::build::Thing;
use super::checker::{Checker, SlotId, State};
use super::claims::LateUse;
use super::load::{Program, SettingValue, override_complaint};
use super::{Analysed, Index};
use crate::diagnostic::{Code, Diagnostic};
use crate::geometry::Form;
use crate::geometry::frames::point_from;
use crate::geometry::space::{combine, norm, sub};
use crate::math::{Expr, Frame, Graph, Vec3};
use crate::model::{
    BodyId, Condition, Constraint, ConstraintKind, GapQuery, LengthUnit, Model, Pin, PinId, Placement, ShapeId, Solid,
    Symbol,
};
use crate::source::Span;

/// An assertion lists at most this many `param`s.
const LISTED_PARAMS: usize = 32;

pub fn empty_model(program: &Program) -> Model {
    let (name, metres) = program.files[0].unit.map_or(("mm", 1e-3), |unit| (unit.symbol, unit.factor));
    Model {
        graph: Graph::default(),
        symbols: Vec::new(),
        drawn: Vec::new(),
        unit: LengthUnit { name: name.to_owned(), metres, uses_rpm: false },
        size: metres,
        bodies: Vec::new(),
        pins: Vec::new(),
        extremes: Vec::new(),
        features: Vec::new(),
        shapes: Vec::new(),
        shafts: Vec::new(),
        joints: Vec::new(),
        constraints: Vec::new(),
        drives: Vec::new(),
        curves: Vec::new(),
        parameters: Vec::new(),
        stops: Vec::new(),
        stopped: Vec::new(),
        live: crate::model::Live::default(),
        timings: Vec::new(),
        params: Vec::new(),
        tolerances: Vec::new(),
        zones: Vec::new(),
        goal: None,
        sampled: Default::default(),
        loads: None,
        actuators: Vec::new(),
        ignored: Vec::new(),
        ignored_pins: Vec::new(),
        groups: Vec::new(),
        ties: Vec::new(),
        masses: Vec::new(),
        elements: Vec::new(),
        studies: Vec::new(),
        efforts: Vec::new(),
        assertions: Vec::new(),
        reports: Vec::new(),
        is_whole: !program.is_damaged,
    }
}

fn solids_of(symbol: &Symbol) -> Vec<Solid> {
    match *symbol {
        Symbol::Clearance(GapQuery::Between(a, b)) | Symbol::Overlap(a, b) => vec![a, b],
        Symbol::Clearance(GapQuery::Around(solid)) | Symbol::Extent(solid, _) => vec![solid],
        Symbol::SweptArea(body) => vec![Solid::Body(body)],
        _ => Vec::new(),
    }
}

fn measures(condition: Option<&Condition>, filter: Option<&(Condition, Span)>) -> Vec<Expr> {
    condition.into_iter().chain(filter.map(|(filter, _)| filter)).flat_map(Condition::measures).collect()
}

impl Checker<'_> {
    /// The model still lacks its graph.
    pub fn finish(mut self, is_indexed: bool) -> Analysed {
        self.derive_profiles();
        self.fill_groups();
        self.suspect_mesh_units();
        self.warn_of_faceted_contacts();
        self.check_contacts();
        self.loosen_studies();
        self.list_live_measures();
        self.seat_free_pins();
        self.check_layers();
        self.suspect_joints_and_masses();
        self.suspect_directions();
        self.spread_gravity();
        self.check_rings();
        self.share_limits();
        self.drop_faulty_claims();
        self.gather_loads();
        self.list_params();
        self.measure_drawing();
        self.finish_params();
        self.take_override_errors();
        self.check_nothing_is_lost();
        self.check_angle_equations();
        self.warn_of_unused();
        self.warn_of_dropped_tolerances();
        self.add_play();
        self.warn_of_play_left_out();
        self.set_statements_apart();
        let index = if is_indexed { self.take_index() } else { Index::default() };
        self.diagnostics.sort_by_key(Diagnostic::span);
        Analysed { model: self.model, diagnostics: self.diagnostics, index, bad_overrides: self.params.bad_overrides }
    }

    /// Each pin of each link, with the link and the pin's place on it.
    fn link_pins_in_order(&self) -> impl Iterator<Item = (BodyId, PinId, [Expr; 2])> {
        let links =
            self.model.bodies.iter().enumerate().filter_map(|(id, body)| Some((BodyId(id), body.link.as_ref()?)));
        links.flat_map(|(body, link)| link.pins.iter().map(move |&(pin, place)| (body, pin, place)))
    }

    /// Puts the feature of each free pin that a mate names on a link, which must not hold the mate's other pin too.
    fn seat_free_pins(&mut self) {
        let mut seats: FxHashMap<usize, Vec<(BodyId, [Expr; 2])>> = FxHashMap::default();
        for (body, pin, place) in self.link_pins_in_order() {
            if let Some(&feature) = self.things.point_of_pin.get(&pin) {
                seats.entry(feature).or_default().push((body, place));
            }
        }
        for (pin, index) in &self.things.point_of_pin {
            if let (Placement::Free, Some(seats)) = (self.model.pins[pin.0].placement, seats.get(index)) {
                let (feature, (body, [x, y])) = (&mut self.model.features[*index], seats[0]);
                (feature.body, feature.frame) = (body, Frame::at([x, y, Expr::ZERO]));
            }
        }
        let common_link = |constraint: &Constraint| {
            let ConstraintKind::Mate { features: [a, b], .. } = &constraint.kind else { return None };
            let (first, second) = (seats.get(a)?, seats.get(b)?);
            Some((first.iter().find(|(link, _)| second.iter().any(|it| it.0 == *link))?.0, constraint.span))
        };
        for (link, span) in self.model.constraints.iter().filter_map(common_link).collect::<Vec<_>>() {
            self.model.is_whole = false;
            self.on_one_body::<()>(link, span);
        }
    }

    /// Two links on one pin cannot be in one layer.
    fn check_layers(&mut self) {
        let carrier = |(pin, it): (usize, &Pin)| match it.placement {
            Placement::On(body, _) if self.model.bodies[body.0].link.is_some() => Some((body, PinId(pin))),
            _ => None,
        };
        let carried = self.model.pins.iter().enumerate().filter_map(carrier);
        let seats = carried.chain(self.link_pins_in_order().map(|(body, pin, _)| (body, pin)));
        let mut seats: Vec<_> =
            seats.filter_map(|(body, pin)| Some((self.things.bodies[body.0].layer_span?, body, pin))).collect();
        seats.sort_unstable();
        let mut taken: FxHashMap<(PinId, i64), (Span, BodyId)> = FxHashMap::default();
        for (span, body, pin) in seats {
            for layer in self.model.bodies[body.0].layers.clone() {
                let (other_span, other) = *taken.entry((pin, layer)).or_insert((span, body));
                if other == body {
                    continue;
                }
                let [first, second] = [other, body].map(|body| &self.model.bodies[body.0].name);
                let pin = &self.model.pins[pin.0].name;
                let message =
                    format!("`{first}` and `{second}` share the pin `{pin}`, so both cannot be in layer {layer}");
                let error = Diagnostic::new(Code::BadValue, span, message)
                    .also(other_span, format!("the layer of `{first}`"))
                    .help("move one of them; `mech layers` finds a stack that can be built");
                self.error::<()>(error);
            }
        }
    }

    pub fn shapes_of(&self, solid: Solid) -> Vec<ShapeId> {
        match solid {
            Solid::Body(body) => self.model.bodies[body.0].shapes.clone(),
            Solid::Shape(shape) => vec![shape],
            Solid::Pin(_) => Vec::new(),
        }
    }

    /// Whether a shape is an outline that is drawn out along the world's z.
    fn is_planar_outline(&self, shape: ShapeId) -> bool {
        let axis = self.shape_axis(shape);
        matches!(self.model.shapes[shape.0].form, Form::Outline(_)) && axis[..2] == [Expr::ZERO; 2]
    }

    fn shape_axis(&self, shape: ShapeId) -> Vec3 {
        let shape = &self.model.shapes[shape.0];
        self.graph.direction_from(&self.model.bodies[shape.body.0].pose, shape.frame.axes[2])
    }

    fn check_late_use(&mut self, late: &LateUse) -> Option<()> {
        let symbol = self.symbol_of(late.expr)?.clone();
        if matches!(symbol, Symbol::Pieces(_)) && self.model.drives.len() > 1 {
            return self.bad_value(
                late.span,
                format!("`pieces` counts along one drive, and there are {}", self.model.drives.len()),
            );
        }
        if matches!(symbol, Symbol::Rate(..)) && self.model.drives.len() != 1 {
            return self.bad_value(
                late.span,
                format!("`instant_center` needs one drive, and there are {}", self.model.drives.len()),
            );
        }
        if let Symbol::Clearance(GapQuery::Between(a, b)) | Symbol::Overlap(a, b) = symbol {
            self.require_more_than_a_cam(a, b, late.span)?;
            self.require_more_than_a_cam(b, a, late.span)?;
        }
        let groups = match symbol {
            Symbol::Clearance(GapQuery::Across(a, b)) => vec![a, b],
            Symbol::Clearance(GapQuery::Beyond(group)) => vec![group],
            _ => Vec::new(),
        };
        for (group, &span) in groups.into_iter().zip(&late.arguments) {
            let takes_room = |&solid: &Solid| matches!(solid, Solid::Pin(_)) || !self.shapes_of(solid).is_empty();
            if !self.model.groups[group].members.iter().any(takes_room) {
                let error = Diagnostic::new(Code::BadValue, span, "nothing in this has a shape to measure");
                return self
                    .model
                    .is_whole
                    .then(|| self.error(error.help("give its links a `width`, or put shapes in its bodies")))?;
            }
        }
        let outcomes: Vec<_> = solids_of(&symbol)
            .into_iter()
            .zip(&late.arguments)
            .map(|(solid, &span)| self.check_solid(&symbol, solid, span))
            .collect();
        outcomes.into_iter().collect()
    }

    fn require_more_than_a_cam(&mut self, solid: Solid, other: Solid, span: Span) -> Option<()> {
        let body = match other {
            Solid::Body(body) => body,
            Solid::Shape(shape) => self.model.shapes[shape.0].body,
            Solid::Pin(pin) => {
                if let Placement::On(body, _) = self.model.pins[pin.0].placement {
                    body
                } else {
                    return Some(());
                }
            }
        };
        let shapes = self.shapes_of(solid);
        let is_followed =
            |shape: &ShapeId| self.model.shapes[shape.0].profile.as_ref().is_some_and(|it| it.follower == body);
        let Some(cam) = shapes.first().filter(|_| shapes.iter().all(is_followed)) else { return Some(()) };
        let (cam, follower) = (&self.model.shapes[cam.0], &self.model.bodies[body.0].name);
        let error = Diagnostic::new(Code::JoinedPair, span, format!("`{follower}` follows `{}`, so they always touch", cam.name))
            .also(cam.span, "this cam is not tested against its follower")
            .help("to test a part of the follower, put that in a body of its own, declared `at` its place inside the follower");
        self.error(error)
    }

    fn check_solid(&mut self, symbol: &Symbol, solid: Solid, span: Span) -> Option<()> {
        let shapes = self.shapes_of(solid);
        let has_thick_pin = |id: BodyId| {
            let is_on = |pin: &Pin| matches!(pin.placement, Placement::On(body, _) if body == id);
            self.model.pins.iter().any(|pin| is_on(pin) && pin.diameter != Expr::ZERO)
        };
        if let (Solid::Body(id), true) = (solid, shapes.is_empty())
            && !has_thick_pin(id)
        {
            let body = &self.model.bodies[id.0];
            let help = match body.link {
                Some(_) => "give it a `width`, or put a shape in its braces",
                None if id == BodyId::GROUND => "a shape outside any body is a body of its own: name that",
                None => "put a shape, such as a `disc` or a `box`, in its braces; features take up no room",
            };
            let error =
                Diagnostic::new(Code::BadValue, span, format!("`{}` has no shape to measure", body.name)).help(help);
            return if self.slot(self.things.bodies[id.0].slot).is_spoiled { None } else { self.error(error) };
        }
        match *symbol {
            Symbol::Overlap(..) | Symbol::SweptArea(_)
                if !shapes.iter().all(|&shape| self.is_planar_outline(shape)) =>
            {
                let error =
                    Diagnostic::new(Code::WrongType, span, "this measure is for outlines that stay in the xy plane");
                self.error(error.help("`clearance` and `extent` also work on solids"))
            }
            Symbol::Extent(_, direction) => {
                let outlines =
                    shapes.into_iter().filter(|shape| matches!(self.model.shapes[shape.0].form, Form::Outline(_)));
                let mut axes: Vec<Vec3> = outlines.map(|shape| self.shape_axis(shape)).collect();
                axes.extend(matches!(solid, Solid::Pin(_)).then_some(Frame::IDENTITY.axes[2]));
                if axes.into_iter().all(|axis| self.drawn(self.graph.dot(axis, direction)).abs() < 1e-12) {
                    return Some(());
                }
                let error = Diagnostic::new(Code::BadValue, span, "this has no end in that direction");
                self.error(error.help("an outline runs through all z unless it has `z: low .. high`"))
            }
            _ => Some(()),
        }
    }

    /// The variables that `roots` depend on, also through the operands of symbols.
    pub fn symbols_under(&self, mut roots: Vec<Expr>) -> FxHashSet<Expr> {
        let mut found = FxHashSet::default();
        while !roots.is_empty() {
            for var in self.graph.variables(&std::mem::take(&mut roots)) {
                if found.insert(self.graph.var(var)) {
                    roots.extend(self.model.symbol(var).operands());
                }
            }
        }
        found
    }

    fn drop_faulty_claims(&mut self) {
        let uses = std::mem::take(&mut self.claims.late_uses);
        let faulty: FxHashSet<Expr> =
            uses.iter().filter(|late| self.check_late_use(late).is_none()).map(|late| late.expr).collect();
        if faulty.is_empty() {
            return;
        }
        let mut studies = std::mem::take(&mut self.model.studies);
        let (mut assertions, mut reports) =
            (std::mem::take(&mut self.model.assertions), std::mem::take(&mut self.model.reports));
        let is_sound = |roots| self.symbols_under(roots).is_disjoint(&faulty);
        let own = studies.iter_mut().map(|study| (&mut study.assertions, &mut study.reports));
        for (assertions, reports) in own.chain([(&mut assertions, &mut reports)]) {
            assertions.retain(|it| is_sound(measures(Some(&it.condition), it.filter.as_ref())));
            reports.retain(|it| is_sound([measures(None, it.filter.as_ref()), vec![it.measure]].concat()));
        }
        self.model.studies = studies;
        (self.model.assertions, self.model.reports) = (assertions, reports);
    }

    /// Adds to each assertion the `param`s of the shapes that it measures, and then those of the mechanism.
    fn list_params(&mut self) {
        if self.model.params.is_empty() {
            return;
        }
        let params_of = |slots: &mut dyn Iterator<Item = SlotId>| {
            let mut listed = Vec::new();
            extend_params(&mut listed, slots.flat_map(|slot| &self.slot(slot).params).map(|&param| param as usize));
            listed
        };
        let of_all_shapes = params_of(&mut self.params.shape_slots.iter().copied());
        let is_shape = |slot: SlotId| matches!(self.slot(slot).thing, Thing::Shape(_));
        let of_mechanism =
            params_of(&mut (0..self.slots.len()).map(SlotId).filter(|&it| self.slot(it).builds() && !is_shape(it)));
        let mut lists = Vec::new();
        for assertion in &self.model.assertions {
            let mut listed = assertion.params.clone();
            let mut symbols = Vec::from_iter(self.symbols_under(assertion.condition.measures()));
            symbols.sort_unstable();
            for symbol in symbols.into_iter().filter_map(|expr| self.symbol_of(expr)) {
                let shapes = solids_of(symbol).into_iter().flat_map(|solid| self.shapes_of(solid));
                extend_params(&mut listed, params_of(&mut shapes.map(|shape| self.params.shape_slots[shape.0])));
                if matches!(symbol, Symbol::Clearance(query) if !matches!(query, GapQuery::Between(..))) {
                    extend_params(&mut listed, of_all_shapes.iter().copied());
                }
            }
            extend_params(&mut listed, of_mechanism.iter().copied());
            lists.push(listed);
        }
        self.model.assertions.iter_mut().zip(lists).for_each(|(assertion, listed)| assertion.params = listed);
    }

    fn measure_drawing(&mut self) {
        let poses: Vec<Frame<f64>> =
            (0..self.model.bodies.len()).map(|it| self.drawn_frame(&{ self.model.bodies[it].pose })).collect();
        let mut bounds = Bounds { low: [f64::INFINITY; 3], high: [f64::NEG_INFINITY; 3] };
        for pin in 0..self.model.pins.len() {
            let [x, y] = self.model.pins[pin].position;
            bounds.add(self.drawn_vector([x, y, Expr::ZERO]), [0.0; 3]);
        }
        let features = self.model.features.iter().map(|feature| (feature.body, feature.frame));
        for (body, frame) in features.chain(self.model.joints.iter().flat_map(|joint| joint.sides)).collect::<Vec<_>>()
        {
            bounds.add(point_from(&poses[body.0], self.drawn_vector(frame.origin)), [0.0; 3]);
        }
        for curve in &self.model.curves {
            curve
                .samples
                .iter()
                .flatten()
                .for_each(|&point| bounds.add(point_from(&poses[curve.body.0], point), [0.0; 3]));
        }
        let shapes = std::mem::take(&mut self.model.shapes);
        for shape in &shapes {
            let (pose, frame) = (&poses[shape.body.0], self.drawn_frame(&shape.frame));
            let world = |point| point_from(pose, point_from(&frame, point));
            match &shape.form {
                Form::Mesh(mesh) => mesh.vertices().iter().for_each(|&vertex| bounds.add(world(vertex), [0.0; 3])),
                Form::Outline(pieces) | Form::Solid(pieces) => {
                    let axis = combine(&pose.axes, frame.axes[2]);
                    for piece in pieces {
                        let (disc, ball) = (self.drawn(piece.disc), self.drawn(piece.ball));
                        let reach = axis.map(|along| ball + disc * (1.0 - along * along).max(0.0).sqrt());
                        piece.points.iter().for_each(|&point| bounds.add(world(self.drawn_vector(point)), reach));
                    }
                }
            }
        }
        self.model.shapes = shapes;
        let diagonal = norm(sub(bounds.high, bounds.low));
        if diagonal.is_normal() {
            self.model.size = diagonal;
        }
    }

    /// Mistakes in the text of an override are the command's, not the file's.
    fn take_override_errors(&mut self) {
        for setting in &self.program.settings {
            let SettingValue::Written(text) = &setting.value else { continue };
            let (own, others) = std::mem::take(&mut self.diagnostics)
                .into_iter()
                .partition::<Vec<_>, _>(|it| it.span().file == text.span.file);
            self.params.bad_overrides.extend(own.first().map(|error| override_complaint(&setting.name, error)));
            self.references.retain(|reference| reference.span.file != text.span.file);
            self.diagnostics = others;
        }
    }

    /// A statement that failed without a word would pass unnoticed.
    fn check_nothing_is_lost(&mut self) {
        let is_silent = self.params.bad_overrides.is_empty() && !self.diagnostics.iter().any(Diagnostic::is_error);
        if is_silent && let Some(slot) = self.slots.iter().find(|slot| matches!(slot.state, State::Failed)) {
            self.diagnostics.push(Diagnostic::new(Code::BadValue, slot.span(), "this could not be worked out"));
        }
    }
}

fn extend_params(listed: &mut Vec<usize>, more: impl IntoIterator<Item = usize>) {
    for param in more {
        if listed.len() < LISTED_PARAMS && !listed.contains(&param) {
            listed.push(param);
        }
    }
}

struct Bounds {
    low: [f64; 3],
    high: [f64; 3],
}

impl Bounds {
    fn add(&mut self, point: [f64; 3], reach: [f64; 3]) {
        self.low = [0, 1, 2].map(|i| self.low[i].min(point[i] - reach[i]));
        self.high = [0, 1, 2].map(|i| self.high[i].max(point[i] + reach[i]));
    }
}
