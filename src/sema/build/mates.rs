//! Mates and `constrain`: what is written, and the equations that it comes to.

use std::f64::consts::PI;

use super::contact::{Core, Element, angle_row, arranged, length_row};
use super::frames::PARALLEL_SINE;
use super::{Given, Thing};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::{Expr, Frame};
use crate::model::{self, BodyId, Condition, Constraint, ConstraintKind, Equation, Feature, FeatureKind, Sense};
use crate::sema::checker::{Checker, SlotId};
use crate::sema::facts::Varies;
use crate::sema::kinds::{FEATURES, MATE, RELATIONS, Relation, RelationKind};
use crate::sema::names::{ScopeId, with_suggestion};
use crate::source::Span;
use crate::syntax::tree::{self, BinaryOp, Block, ExprKind};
use crate::units::Dim;

const COINCIDENT_TYPES: &[&str] =
    &["POI_POI", "POI_LIN", "POI_SPH", "POI_CYL", "POI_CON", "LIN_LIN", "LIN_CYL", "LIN_PLA"];
const TANGENT_TYPES: &[&str] =
    &["SPH_SPH", "SPH_LIN", "SPH_CYL", "SPH_PLA", "SPH_CON", "LIN_CYL", "CYL_CYL", "PLA_CYL", "PLA_CON"];
/// Pairs that can coincide, for which MotionSolve has no name.
const UNNAMED_TYPES: &[&str] = &["POI_PLA", "PLA_PLA"];

/// The cosine of 45°. Axes that are drawn further than that from parallel do not show which way they are to point.
const CLEARLY_ALONG: f64 = std::f64::consts::FRAC_1_SQRT_2;

/// A mate whose parts have been read.
struct Mate<'m> {
    relation: &'static Relation,
    /// The relation's name.
    word: Span,
    /// In the order of the type's name.
    elements: [Element; 2],
    /// The pair's part of that name, such as `POI_LIN`.
    pair: String,
    /// What follows `==`.
    value: Option<(Expr, Span)>,
    given: &'m Given,
}

impl<'a> Checker<'a> {
    pub(super) fn add_constraint(
        &mut self,
        given: &Given,
        kind: ConstraintKind,
        mut equations: Vec<Equation>,
    ) -> Thing {
        equations.retain(|equation| equation.residual != Expr::ZERO);
        let (name, span, is_virtual) = (given.name.clone(), given.span, given.is_set("virtual"));
        self.model.constraints.push(Constraint {
            name,
            span,
            kind,
            equations,
            is_virtual,
            sense: None,
            may_jump: false,
        });
        Thing::Constraint(self.model.constraints.len() - 1)
    }

    fn bare(&self, slot: SlotId, span: Span) -> Given {
        Given { slot, name: self.path(slot), span, arguments: Vec::new(), place: None, properties: Vec::new() }
    }

    pub fn constrain(&mut self, slot: SlotId, equation: &'a tree::Expr) -> Option<()> {
        let item = self.item(equation, self.slot(slot).scope)?;
        let condition = self.truth(&item)?;
        let mut equations = Vec::new();
        for conjunct in condition.conjuncts() {
            let Condition::Compare(it @ model::Comparison { relation: model::Relation::Equal, .. }) = conjunct else {
                let error = Diagnostic::new(Code::WrongType, item.span, "`constrain` takes an equation, `a == b`");
                return self.error(error.help("to check an inequality, write `assert`"));
            };
            self.require_formula_of(it.left, Varies::WithPose, it.left_span, "`constrain`")?;
            self.require_formula_of(it.right, Varies::WithPose, it.right_span, "`constrain`")?;
            self.require_angle_equation(it)?;
            if !self.claims.unsigned.is_empty() {
                self.claims.angle_equations.push(it.clone());
            }
            let residual = self.graph.sub(it.left, it.right);
            // What follows a law or a free drive is meant as it is written, however it is drawn.
            let is_timed = self.note_timings(residual) || self.reads_free_drive(residual);
            equations.push(Equation {
                residual,
                dim: it.dim,
                up_to_turns: it.dim == Dim::ANGLE && !is_timed,
                side: None,
            });
        }
        self.suspect_world_equation(slot, &equations.iter().map(|it| it.residual).collect::<Vec<_>>(), item.span)?;
        self.slot_mut(slot).thing = self.add_equations(&self.bare(slot, item.span), equations);
        Some(())
    }

    /// Adds equations that the user's own formulas go into.
    pub(super) fn add_equations(&mut self, given: &Given, equations: Vec<Equation>) -> Thing {
        let may_jump = equations.iter().any(|equation| self.has_steps(equation.residual));
        let thing = self.add_constraint(given, ConstraintKind::Equation, equations);
        self.model.constraints.last_mut().into_iter().for_each(|constraint| constraint.may_jump = may_jump);
        thing
    }

    fn reads_free_drive(&self, expr: Expr) -> bool {
        self.reads(expr, |it| matches!(*it, model::Symbol::Drive(id) if self.symbol_of(self.model.drives[id.0].measure).is_some_and(|it| matches!(it, model::Symbol::Parameter(_)))))
    }

    pub fn mate(&mut self, slot: SlotId, written: &'a tree::Expr, block: Option<&'a Block>) -> Option<()> {
        let (scope, span) = (self.slot(slot).scope, self.slot(slot).name.map_or(written.span, |name| name.span));
        let properties = self.read_properties(&MATE, block, span, scope);
        let (call, value) = match &written.kind {
            ExprKind::Binary { op: BinaryOp::Equal, left, right, .. } => (&**left, Some(&**right)),
            _ => (written, None),
        };
        let (relation, word, arguments) = self.relation(call)?;
        let things =
            arguments.each_ref().map(|it| self.item(it, scope).and_then(|item| self.thing_of(&item, &FEATURES)));
        let value = match value {
            Some(value) => Some((self.held_value(relation, value, scope)?, value.span)),
            None => None,
        };
        let (mut things, given) =
            ([things[0]?, things[1]?], Given { properties: properties?, ..self.bare(slot, span) });
        if let Some(side) = things.iter().position(|thing| matches!(thing, Thing::Curve(_))) {
            self.slot_mut(slot).thing =
                self.mate_with_curve(&given, (relation, word), things[1 - side], things[side])?;
            return Some(());
        }
        self.require_two_bodies(things, call.span)?;
        let mut elements = [self.element_of(things[0])?, self.element_of(things[1])?];
        if elements[1].rank() < elements[0].rank() {
            (things, elements) = ([things[1], things[0]], [elements[1], elements[0]]);
        }
        let pair = format!("{}_{}", elements[0].code(), elements[1].code());
        let mate = Mate { relation, word, elements, pair, value, given: &given };
        let (mut equations, value) = self.mate_equations(&mate)?;
        equations.retain(|equation| !self.is_identity(equation));
        let features = [self.feature_index(things[0])?, self.feature_index(things[1])?];
        let kind = ConstraintKind::Mate { type_name: mate.type_name(), features, value };
        let sense = self.sense(&mate, features, value);
        if let (Some(span), None) = (given.span_of("opposed"), sense) {
            let error =
                Diagnostic::new(Code::BadMate, span, "`opposed` is for a mate that keeps two axes or normals parallel");
            return self.error(error.help("leave it out; `flip: true` takes the other side of a plane"));
        }
        self.slot_mut(slot).thing = self.add_constraint(&given, kind, equations);
        self.model.constraints.last_mut()?.sense = sense;
        Some(())
    }

    /// What says which way the axes point, if the mate keeps them parallel. It holds the distance or angle `value`.
    fn sense(&mut self, mate: &Mate, features: [usize; 2], value: Expr) -> Option<Sense> {
        let [a, b] = &mate.elements;
        let planes = mate.elements.iter().filter(|it| it.core() == Core::Plane).count();
        let keeps_parallel = match mate.relation.kind {
            RelationKind::Angle => self.straight_sense(value).is_some(),
            RelationKind::Parallel => planes != 1,
            RelationKind::Perpendicular => planes == 1,
            RelationKind::Concentric => a.core() != Core::Point && b.core() != Core::Point,
            _ if [a.core(), b.core()] == [Core::Axis; 2] => {
                mate.are_parallel().unwrap_or_else(|| self.are_drawn_parallel(a, b))
            }
            _ => planes == 2,
        };
        let is_unplaced = |feature: usize| {
            let body = self.model.features[feature].body;
            !self.is_fixed(body) && self.things.bodies[body.0].is_unplaced
        };
        let is_guessed =
            features.into_iter().any(is_unplaced) || self.drawn(self.graph.dot(a.axis, b.axis)).abs() < CLEARLY_ALONG;
        keeps_parallel.then_some(match mate.stated_sense() {
            None if mate.relation.kind != RelationKind::Angle && is_guessed => Sense::Guessed,
            None if mate.relation.kind != RelationKind::Angle => Sense::Drawn,
            _ => Sense::Stated,
        })
    }

    /// 1 for an angle of 0°, and −1 for one of 180°.
    fn straight_sense(&self, angle: Expr) -> Option<f64> {
        self.graph.value(angle).filter(|it| it.abs() < 1e-9 || (it - PI).abs() < 1e-9).map(|it| libm::cos(it).signum())
    }

    fn relation(&mut self, call: &'a tree::Expr) -> Option<(&'static Relation, Span, &'a [tree::Expr; 2])> {
        let names: Vec<&str> = RELATIONS.iter().map(|relation| relation.name).collect();
        let help = || format!("the relations are `{}`", names.join("`, `"));
        let ExprKind::Call { function, arguments } = &call.kind else {
            let message =
                "a mate is a relation between two features, such as `coincident(a, b)` or `distance(a, b) == 5`";
            return self.error(Diagnostic::new(Code::BadMate, call.span, message).help(help()));
        };
        let Some(relation) = RELATIONS.iter().find(|relation| relation.name == function.text) else {
            let error =
                Diagnostic::new(Code::UnknownName, function.span, format!("no mate is named `{}`", function.text));
            return self.error(with_suggestion(error.help(help()), &function.text, names));
        };
        match arguments[..].try_into() {
            Ok(arguments) => Some((relation, function.span, arguments)),
            Err(_) => self.error(
                Diagnostic::new(Code::BadMate, call.span, "a mate takes two features")
                    .help(format!("write `{}`; for any other equation, write `constrain`", relation.signature)),
            ),
        }
    }

    fn held_value(&mut self, relation: &Relation, value: &'a tree::Expr, scope: ScopeId) -> Option<Expr> {
        let dim = match relation.kind {
            RelationKind::Distance => Dim::LENGTH,
            RelationKind::Angle => Dim::ANGLE,
            _ => {
                return self.error(Diagnostic::new(
                    Code::BadMate,
                    value.span,
                    format!("`{}` takes no value", relation.name),
                ));
            }
        };
        let item = self.item(value, scope)?;
        let expr = self.scalar(&item, dim)?;
        self.require_still(expr, item.span)
    }

    fn require_two_bodies(&mut self, [a, b]: [Thing; 2], span: Span) -> Option<()> {
        let holds = |body: BodyId, thing| match thing {
            Thing::Pin(pin) if body != BodyId::GROUND => self.place_on(pin, body).is_some(),
            _ => self.seat(thing).is_some_and(|(own, _)| own == body),
        };
        let mut bodies = [a, b].into_iter().filter_map(|thing| self.seat(thing)).map(|(body, _)| body);
        match bodies.find(|&body| holds(body, a) && holds(body, b)) {
            Some(body) => self.on_one_body(body, span),
            None if a == b => self.error(Diagnostic::new(Code::BadMate, span, "this mates a pin with itself")),
            None => Some(()),
        }
    }

    pub fn on_one_body<T>(&mut self, body: BodyId, span: Span) -> Option<T> {
        let message =
            format!("both of these are on `{}`, so nothing can move to mate them", self.model.bodies[body.0].name);
        self.error(Diagnostic::new(Code::BadMate, span, message).help("name features of two different bodies"))
    }

    /// A free pin's feature is seated on a link once all links are known.
    fn feature_index(&mut self, thing: Thing) -> Option<usize> {
        let pin = match thing {
            Thing::Feature(index) => return Some(index),
            Thing::Pin(pin) => pin,
            _ => return None,
        };
        if !self.things.point_of_pin.contains_key(&pin) {
            let drawn = self.world_frame(thing)?.origin.map(|entry| self.graph.constant(self.drawn(entry)));
            let (body, frame) = self.seat(thing).unwrap_or((BodyId::GROUND, Frame::at(drawn)));
            let (name, span) = (self.model.pins[pin.0].name.clone(), self.model.pins[pin.0].span);
            let index = self.add_feature(Feature { name, span, kind: FeatureKind::Point, body, frame }, true);
            self.things.point_of_pin.insert(pin, index);
        }
        self.things.point_of_pin.get(&pin).copied()
    }

    /// The equations, and the distance or angle that they hold.
    fn mate_equations(&mut self, mate: &Mate) -> Option<(Vec<Equation>, Expr)> {
        if let Some(error) = mate.lack_of_meaning().or_else(|| mate.idle_flag()) {
            return self.error(error);
        }
        let ([a, b], graph) = (&mate.elements, self.graph);
        let has_one_plane = (a.core() == Core::Plane) != (b.core() == Core::Plane);
        let rows = match (mate.relation.kind, has_one_plane) {
            (RelationKind::Angle, _) => return self.angle_equations(mate),
            (RelationKind::Distance, _) => {
                let distance = self.held_distance(mate)?;
                return Some((self.distance_equations(mate, distance)?, distance));
            }
            (RelationKind::Coincident | RelationKind::Tangent, _) => self.distance_equations(mate, Expr::ZERO)?,
            (RelationKind::Parallel, false) | (RelationKind::Perpendicular, true) => {
                self.parallel_rows(a, b, mate.stated_sense())
            }
            (RelationKind::Parallel, true) | (RelationKind::Perpendicular, false) => {
                vec![angle_row(graph.dot(a.axis, b.axis))]
            }
            (RelationKind::Concentric, _) => self.core_rows(mate, Expr::ZERO),
        };
        Some((rows, Expr::ZERO))
    }

    fn angle_equations(&mut self, mate: &Mate) -> Option<(Vec<Equation>, Expr)> {
        let ([a, b], graph) = (&mate.elements, self.graph);
        let (angle, span) = match mate.value {
            Some(value) => value,
            None => (graph.constant(self.drawn(self.angle_between(a.axis, b.axis))), mate.word),
        };
        if let Some(sense) = self.straight_sense(angle) {
            if mate.value.is_some() && mate.stated_sense().is_some_and(|stated| stated != sense) {
                let error =
                    Diagnostic::new(Code::BadMate, mate.given.span_of("opposed")?, "`opposed` contradicts the angle");
                return self.error(error.also(span, "this says which way they point").help("leave `opposed` out"));
            }
            let sense = mate.stated_sense().unwrap_or(sense);
            let angle = if sense > 0.0 { Expr::ZERO } else { graph.constant(PI) };
            return Some((self.parallel_rows(a, b, Some(sense)), angle));
        } else if self.least(angle) <= 0.0 || self.greatest(angle) >= PI {
            let error = Diagnostic::new(Code::BadValue, span, "the angle between two axes lies between 0° and 180°");
            return self
                .error(error.help("for an angle with a sign, `constrain` a `signed_angle` or a joint's `angle`"));
        }
        let turn = graph.cross(a.axis, b.axis);
        let side =
            (turn[..2] == [Expr::ZERO; 2] && graph.value(turn[2]).is_none()).then(|| self.on_drawn_side(turn[2]));
        let residual = graph.div(graph.sub(graph.cos(angle), graph.dot(a.axis, b.axis)), graph.sin(angle));
        Some((vec![Equation { side, ..angle_row(residual) }], angle))
    }

    fn held_distance(&mut self, mate: &Mate) -> Option<Expr> {
        if let Some((distance, span)) = mate.value {
            if self.drawn(distance) >= 0.0 {
                return Some(distance);
            }
            let error = Diagnostic::new(Code::BadValue, span, "a mate's distance cannot be negative");
            return self.error(error.help("for the other side, add `flip: true` with a plane, or else `inside: true`"));
        }
        let [a, b] = &mate.elements;
        let outside = self.separation(a, b, mate.are_parallel())?;
        let [outside, first, second] = [outside, a.radius(), b.radius()].map(|length| self.drawn(length));
        let distance = match (mate.given.is_set("inside"), mate.given.is_set("flip")) {
            (true, _) if b.core() != Core::Cone => -outside - 2.0 * first.min(second),
            (false, false) => outside,
            _ => -outside - 2.0 * (first + second),
        };
        let size =
            a.origin.iter().chain(&b.origin).map(|&entry| self.drawn(entry).abs()).fold(first + second, f64::max);
        Some(self.graph.constant(if distance.abs() <= 1e-12 * size { 0.0 } else { distance }))
    }

    fn distance_equations(&mut self, mate: &Mate, distance: Expr) -> Option<Vec<Equation>> {
        let ((a, b), graph) = (arranged(&mate.elements[0], &mate.elements[1]), self.graph);
        let sense = if mate.given.is_set("flip") || mate.given.is_set("inside") { -1.0 } else { 1.0 };
        let outer_reach = graph.sum([distance, a.radius(), b.radius()]);
        if a.core() == Core::Plane {
            let mut rows = vec![length_row(graph.sub(graph.times(sense, self.height_over(a, b)), outer_reach))];
            let tilt = graph.times(sense, graph.dot(a.axis, b.axis));
            match (b.core(), self.opening(b)) {
                (_, Some((_, sin, cos))) => rows.push(angle_row(graph.div(graph.add(tilt, sin), cos))),
                (Core::Axis, _) => rows.push(angle_row(tilt)),
                (Core::Plane, _) => rows.extend(self.parallel_rows(a, b, mate.stated_sense())),
                _ => {}
            }
            return Some(rows);
        } else if let Some((out, down)) = self.off_cone(a.origin, b) {
            return Some(vec![Equation {
                side: Some(down),
                ..length_row(graph.sub(graph.times(sense, out), outer_reach))
            }]);
        }
        let reach = if mate.given.is_set("inside") { self.inner_reach(mate, a, b, distance)? } else { outer_reach };
        let reach = self.settled_reach(mate, reach, graph.add(a.radius(), b.radius()))?;
        if a.core() == Core::Point || mate.are_parallel().unwrap_or_else(|| self.are_drawn_parallel(a, b)) {
            return Some(self.core_rows(mate, reach));
        } else if self.drawn(graph.norm(graph.cross(a.axis, b.axis))) < PARALLEL_SINE {
            let error =
                Diagnostic::new(Code::BadMate, mate.given.span_of("parallel")?, "these axes are drawn parallel");
            return self.error(error.help("draw them crossing, to show which passes on which side"));
        }
        let offset = self.skew_offset(a, b);
        Some(vec![length_row(graph.sub(self.on_drawn_side(offset), reach))])
    }

    /// Keeps two centres, a centre and an axis, or two parallel axes `reach` apart.
    fn core_rows(&mut self, mate: &Mate, reach: Expr) -> Vec<Equation> {
        let (a, b) = arranged(&mate.elements[0], &mate.elements[1]);
        if b.core() == Core::Point {
            return self.rows_at_reach(&self.graph.minus(a.origin, b.origin), reach);
        }
        let mut rows = self.rows_at_reach(&self.off_axis(a.origin, b), reach);
        if a.core() != Core::Point {
            rows.extend(self.parallel_rows(a, b, mate.stated_sense()));
        }
        rows
    }

    /// The distance between the cores when the smaller lies within the larger.
    fn inner_reach(&mut self, mate: &Mate, a: &Element, b: &Element, distance: Expr) -> Option<Expr> {
        let (small, large) = if self.drawn(a.radius()) <= self.drawn(b.radius()) { (a, b) } else { (b, a) };
        if small.core() == Core::Axis && large.core() == Core::Point {
            let message = format!("an endless {} cannot lie inside a sphere", small.noun());
            return self.error(Diagnostic::new(Code::BadMate, mate.given.span_of("inside")?, message));
        }
        Some(self.graph.sub(self.graph.sub(large.radius(), small.radius()), distance))
    }

    /// A distance between cores that is either exactly zero or positive in every build.
    fn settled_reach(&mut self, mate: &Mate, reach: Expr, radii: Expr) -> Option<Expr> {
        let (least, noise) = (self.least(reach), 1e-12 * self.drawn(radii));
        if least > noise {
            return Some(reach);
        } else if least >= -noise && self.greatest(reach) <= noise {
            return Some(Expr::ZERO);
        }
        let span = mate.value.map_or(mate.word, |(_, span)| span);
        if self.drawn(reach) < -noise {
            let excess = self.show(-least, Dim::LENGTH);
            return self.bad_value(span, format!("there is {excess} too little room inside for this distance"));
        }
        self.bad_value(span, "within the tolerances, the distance between the two centres falls to zero")
    }
}

impl Mate<'_> {
    fn can_coincide(&self) -> bool {
        COINCIDENT_TYPES.iter().chain(UNNAMED_TYPES).any(|pair| *pair == self.pair)
    }

    fn can_touch(&self) -> bool {
        TANGENT_TYPES.contains(&self.pair.as_str())
    }

    fn type_name(&self) -> String {
        let prefix = match self.relation.kind {
            _ if UNNAMED_TYPES.contains(&self.pair.as_str()) => None,
            RelationKind::Coincident => Some("COI"),
            RelationKind::Tangent => Some("TAN"),
            RelationKind::Distance => (self.pair != "POI_CON").then_some("DIS"),
            _ => None,
        };
        prefix.map_or(self.relation.name.to_owned(), |prefix| format!("{prefix}_{}", self.pair))
    }

    /// One endless axis within another can only be parallel to it.
    fn are_parallel(&self) -> Option<bool> {
        let is_coincident = self.relation.kind == RelationKind::Coincident;
        let stated = self.given.flag("parallel").or(self.stated_sense().map(|_| true));
        if is_coincident || self.given.is_set("inside") { Some(true) } else { stated }
    }

    /// The cosine between the axes that `opposed` asks for.
    fn stated_sense(&self) -> Option<f64> {
        self.given.flag("opposed").map(|is_opposed| if is_opposed { -1.0 } else { 1.0 })
    }

    fn lack_of_meaning(&self) -> Option<Diagnostic> {
        let [a, b] = &self.elements;
        let are_frames = a.kind == FeatureKind::Frame && b.kind == FeatureKind::Frame;
        let has_meaning = match self.relation.kind {
            RelationKind::Coincident => self.can_coincide() && !are_frames,
            RelationKind::Tangent => self.can_touch(),
            RelationKind::Distance => self.can_coincide() || self.can_touch(),
            RelationKind::Parallel | RelationKind::Perpendicular | RelationKind::Angle => a.has_axis() && b.has_axis(),
            RelationKind::Concentric => a.core() != Core::Plane && b.core() != Core::Plane,
        };
        if has_meaning {
            return None;
        }
        let message = format!("`{}` has no meaning for a {} and a {}", self.relation.name, a.noun(), b.noun());
        let error = Diagnostic::new(Code::BadMate, self.word, message);
        let meant = match self.relation.kind {
            RelationKind::Coincident if are_frames => {
                return Some(
                    error.help("`weld(a, b)` holds two frames together, and `spherical(a, b)` only their origins"),
                );
            }
            RelationKind::Coincident if self.can_touch() => "tangent",
            RelationKind::Tangent | RelationKind::Concentric if self.can_coincide() => "coincident",
            _ => return Some(error),
        };
        Some(error.help(format!("did you mean `{meant}`?")).fix(format!("write `{meant}`"), self.word, meant))
    }

    /// A property that is set and could do nothing, or could not be met.
    fn idle_flag(&self) -> Option<Diagnostic> {
        use RelationKind::{Coincident, Distance, Tangent};
        let has_sides = matches!(self.relation.kind, Coincident | Tangent | Distance);
        let has_plane = self.elements.iter().any(|element| element.core() == Core::Plane);
        let has_inside = self.elements.iter().any(|it| it.radius() != Expr::ZERO || it.core() == Core::Cone);
        let are_axes = self.elements.iter().all(|element| element.core() == Core::Axis);
        let (name, message) = match self.given.flag("parallel") {
            _ if self.given.is_set("flip") && !(has_sides && has_plane) => {
                ("flip", "`flip` is for a distance from a plane")
            }
            _ if self.given.is_set("inside") && !(has_sides && has_inside && !has_plane) => {
                ("inside", "`inside` is for what lies within a sphere, a cylinder or a cone")
            }
            Some(_) if !(has_sides && are_axes) => ("parallel", "`parallel` is for a distance between two axes"),
            Some(false) if self.are_parallel() == Some(true) => ("parallel", "these axes can only be parallel"),
            _ => return None,
        };
        Some(Diagnostic::new(Code::BadMate, self.given.span_of(name)?, message))
    }
}
